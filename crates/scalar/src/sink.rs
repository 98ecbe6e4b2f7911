//! `sink`: moves an instruction down past branches, so that it runs only on the way to its uses.
//!
//! ```llvm
//!   %x = mul i32 %a, %b             br i1 %c, %then, %else
//!   br i1 %c, %then, %else    =>  then:
//! then:                             %x = mul i32 %a, %b
//! ```
//!
//! It goes to the lowest block that dominates its uses and lies in no further loop. One that reads memory goes at most to
//! a block that only its own leads to, and passes no write of what it reads.

use hone_analysis::{Direction, Dominators, LoopInfo};
use hone_edit::{Function, require};
use hone_ir::{Block, Inst, Intrinsic, ModRef, Op};
use smallvec::SmallVec;

const MAX_USES: usize = 32;
/// How many blocks above the first use are tried.
const MAX_CLIMB: usize = 32;
/// How many writes a read may be moved past.
const MAX_WRITES: usize = 16;

pub fn sink(f: &mut Function) {
    if f.body.block_count() == 1 {
        return;
    }
    let (dominators, loops) = (f.dominators(), f.loops());
    let (mut insts, mut writes) = (Vec::new(), Vec::new());
    // Users go first, and their operands follow them.
    for &block in dominators.reverse_post_order().iter().rev() {
        if f.body.successors(block).nth(1).is_none() {
            continue;
        }
        insts.extend(f.body.insts_backwards(block));
        writes.clear();
        for inst in insts.drain(..) {
            if f.module.may_write(f.body, inst) {
                writes.push(inst);
            } else if let Some(target) = target(f, &dominators, &loops, inst, &writes)
                && f.sink_into(inst, target).is_some()
            {
                f.count("instructions sunk");
            }
        }
    }
}

fn target(f: &Function, dominators: &Dominators, loops: &LoopInfo, inst: Inst, writes: &[Inst]) -> Option<Block> {
    let (body, home) = (&*f.body, f.body.block_of(inst));
    let mut needed: SmallVec<[Block; 4]> = SmallVec::new();
    for (count, used) in body.uses(inst).enumerate() {
        let block = Some(body.use_block(used)).filter(|&block| block != home && count < MAX_USES)?;
        needed.extend(dominators.is_reachable(block).then_some(block));
    }
    // The order of a use list is no part of the program.
    let first = needed.iter().copied().min_by_key(|&block| dominators.preorder_index(block))?;
    let reads = f.module.may_read(body, inst);
    require(!reads || can_pass(f, inst, writes))?;
    let runs_no_more = |block: Block| {
        let is_in_no_further_loop = || loops.loop_of(block).is_none_or(|inner| loops.contains(inner, home));
        body.unique_predecessor(block) == Some(home)
            || !reads && !loops.has_irreducible_cycle() && is_in_no_further_loop()
    };
    let above = std::iter::successors(Some(first), |&block| dominators.immediate(block));
    above.take(MAX_CLIMB).take_while(|&block| block != home).find(|&block| {
        needed.iter().all(|&user| dominators.dominates(block, user))
            && runs_no_more(block)
            && f.legality().can_sink(inst, block)
    })
}

/// Whether a read gives the same after these writes.
fn can_pass(f: &Function, read: Inst, writes: &[Inst]) -> bool {
    let memory = f.memory();
    let location = matches!(f.body.op(read), Op::Load(_)).then(|| memory.location(read)).flatten();
    let is_apart = |&write: &Inst| {
        f.body.intrinsic(write) != Some(Intrinsic::NoaliasScopeDecl)
            && location.as_ref().is_some_and(|read| !memory.affects(write, read, ModRef::WRITE, Direction::Later))
    };
    writes.len() <= MAX_WRITES && writes.iter().all(is_apart)
}
