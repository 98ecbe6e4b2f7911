//! Where control goes after a coroutine is resumed, and where its frame may be gone.

use hone_analysis::{Loop, LoopInfo};
use hone_edit::Function;
use hone_ir::{Block, Body, Intrinsic, Set, SideTable, Value};

use super::shape::Shape;
use super::suspensions::Suspension;
use crate::intrinsics::{calls_of, is_unwinding_end};

pub struct Flow {
    /// The blocks at which a part enters the coroutine, one for each suspension.
    pub is_landing: SideTable<Block, bool>,
    /// The blocks that the resume and destroy parts may run.
    pub is_resumed: SideTable<Block, bool>,
    /// The blocks that may run without a frame: before it is made, once it is handed over, or once it is freed.
    pub lacks_frame: SideTable<Block, bool>,
    /// For each block, the outermost loop around it in which nothing suspends.
    pub tight_loop: SideTable<Block, Option<Loop>>,
}

/// How a value gets from its definition to some blocks by way of a suspension.
#[derive(Default)]
pub struct Crossing {
    pub landings: Vec<Block>,
    /// The blocks between those and the uses.
    pub blocks: Set<Block>,
}

impl Flow {
    pub fn new(f: &mut Function<'_>, shape: &Shape, suspensions: &[Suspension]) -> Result<Flow, String> {
        let (dominators, loops) = (f.dominators(), f.loops());
        let body = &*f.body;
        let start = body.block_of(shape.begin);
        let mut is_landing = SideTable::<Block, bool>::default();
        for suspension in suspensions {
            is_landing[suspension.landing] = true;
        }
        let is_resumed = reach(suspensions.iter().map(|it| it.landing), |block| successors_once_resumed(body, block));
        if is_resumed[start] || suspensions.iter().any(|it| !dominators.available_at(body, shape.frame(), it.save)) {
            return Err("llvm.coro.begin must run once, before every llvm.coro.save and llvm.coro.suspend".into());
        }

        let frees = calls_of(body, Intrinsic::CoroFree).into_iter().map(|free| body.block_of(free));
        let ends = frees.chain(suspensions.iter().map(|it| it.suspended));
        let mut lacks_frame = reach(ends, |block| body.successors(block).collect());
        let gaps = suspensions.iter().flat_map(|it| &it.gap).copied();
        let too_early = body.blocks().filter(|&block| !dominators.dominates(start, block));
        for block in gaps.chain(too_early) {
            lacks_frame[block] = true;
        }

        let tight_loop = tight_loops(body, &loops, suspensions);
        Ok(Flow { is_landing, is_resumed, lacks_frame, tight_loop })
    }

    /// For a value of the block `home` that is needed at the start of `uses`.
    pub fn crossing(&self, body: &Body, home: Block, uses: impl Iterator<Item = Block>) -> Crossing {
        // Back from the uses to the landings, and then forward through the blocks that were passed.
        let mut live = Set::<Block>::default();
        let mut landings = Vec::new();
        let mut is_new = |block: Block| block != home && self.is_resumed[block] && live.insert(block);
        let mut pending: Vec<Block> = uses.filter(|&block| is_new(block)).collect();
        while let Some(block) = pending.pop() {
            if self.is_landing[block] {
                landings.push(block);
            } else {
                pending.extend(body.predecessors(block).filter(|&from| is_new(from)));
            }
        }
        let mut blocks = Set::from_iter(landings.iter().copied());
        let mut pending = landings.clone();
        while let Some(block) = pending.pop() {
            pending.extend(body.successors(block).filter(|&to| live.contains(&to) && blocks.insert(to)));
        }
        Crossing { landings, blocks }
    }
}

/// The block that makes an instruction or an argument.
pub fn home(body: &Body, value: Value) -> Block {
    value.as_inst().map_or(body.entry(), |inst| body.block_of(inst))
}

/// Whether a block opens with the `llvm.coro.end` at which a part returns.
pub fn is_end(body: &Body, block: Block) -> bool {
    let end = body.first_non_phi(block).filter(|&first| body.intrinsic(first) == Some(Intrinsic::CoroEnd));
    end.is_some_and(|end| !is_unwinding_end(body, end))
}

fn successors_once_resumed(body: &Body, block: Block) -> Vec<Block> {
    let mut successors = match body.terminator(block).and_then(|last| body.as_cond_br(last)) {
        Some((condition, _, if_false)) if body.intrinsic(condition) == Some(Intrinsic::CoroIsInRamp) => vec![if_false],
        _ => body.successors(block).collect(),
    };
    successors.retain(|&to| !is_end(body, to));
    successors
}

fn reach(starts: impl Iterator<Item = Block>, successors: impl Fn(Block) -> Vec<Block>) -> SideTable<Block, bool> {
    let mut is_reached = SideTable::<Block, bool>::default();
    let mut pending = Vec::from_iter(starts);
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_reached[block], true) {
            pending.extend(successors(block));
        }
    }
    is_reached
}

fn tight_loops(body: &Body, loops: &LoopInfo, suspensions: &[Suspension]) -> SideTable<Block, Option<Loop>> {
    let around = |block: Block| std::iter::successors(loops.loop_of(block), |&inner| loops.parent(inner));
    let suspending: Set<Block> = suspensions.iter().flat_map(|it| around(it.fork)).map(|it| loops.header(it)).collect();
    let mut table = SideTable::default();
    for block in body.blocks() {
        table[block] = around(block).take_while(|&it| !suspending.contains(&loops.header(it))).last();
    }
    table
}
