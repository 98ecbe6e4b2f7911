//! The natural loops of a function. A cycle that can be entered at two blocks is not a loop.

mod properties;

use hone_ir::{Block, Body, Handle, Inst, Op, SideTable, Value};
pub use properties::LoopProperties;
use smallvec::SmallVec;

use crate::Dominators;

/// A loop of one [`LoopInfo`]. Loops are ordered as their headers are in [`LoopInfo::all_blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loop(u32);

impl Handle for Loop {
    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
struct Row {
    parent: Option<Loop>,
    /// The blocks are `start..start + size` of `LoopInfo::order`.
    start: u32,
    size: u32,
    depth: u32,
    height: u32,
}

/// A block that was created after the analysis is in no loop.
#[derive(Default)]
pub struct LoopInfo {
    rows: Vec<Row>,
    order: Vec<Block>,
    innermost: SideTable<Block, Option<Loop>>,
    has_irreducible_cycle: bool,
}

impl LoopInfo {
    /// Whether an edge goes against the layout order, as one in every cycle does. This takes no dominator tree.
    pub fn may_have_cycle(body: &Body) -> bool {
        if body.next_block(body.entry()).is_none() {
            return false;
        }
        let mut seen = SideTable::<Block, bool>::with_len(body.block_bound());
        body.blocks().any(|block| {
            seen[block] = true;
            body.successors(block).any(|next| seen[next])
        })
    }

    pub fn new(body: &Body, dominators: &Dominators) -> LoopInfo {
        let mut loops = LoopInfo::default();
        let headers = loops.discover(body, dominators);
        if !headers.is_empty() {
            loops.arrange(&headers, dominators.reverse_post_order());
        }
        loops
    }

    /// Finds the loops, inner ones first, and returns their headers.
    fn discover(&mut self, body: &Body, dominators: &Dominators) -> Vec<Block> {
        let mut headers = Vec::new();
        // A loop is walked backward from its latches. An inner one is passed in one step, from its header on.
        let mut pending = Vec::new();
        // For each loop, one around it: a union-find forest whose roots are the outermost loops so far.
        let mut around: Vec<Loop> = Vec::new();
        let mut is_later = SideTable::<Block, bool>::with_len(body.block_bound());
        for &header in dominators.reverse_post_order().iter().rev() {
            is_later[header] = true;
            for source in body.predecessors(header).filter(|&source| is_later[source]) {
                if dominators.dominates(header, source) {
                    pending.push(source);
                } else {
                    self.has_irreducible_cycle = true;
                }
            }
            if pending.is_empty() {
                continue;
            }
            let new = Loop(headers.len() as u32);
            headers.push(header);
            around.push(new);
            self.rows.push(Row { parent: None, start: 0, size: 1, depth: 1, height: 0 });
            self.innermost[header] = Some(new);
            while let Some(mut block) = pending.pop() {
                if let Some(mut inner) = self.innermost[block] {
                    while around[inner.index()] != inner {
                        around[inner.index()] = around[around[inner.index()].index()];
                        inner = around[inner.index()];
                    }
                    if inner == new {
                        continue;
                    }
                    let Row { size, height, .. } = self.rows[inner.index()];
                    around[inner.index()] = new;
                    self.rows[inner.index()].parent = Some(new);
                    let row = &mut self.rows[new.index()];
                    row.size += size;
                    row.height = row.height.max(height + 1);
                    block = headers[inner.index()];
                } else {
                    self.innermost[block] = Some(new);
                    self.rows[new.index()].size += 1;
                }
                pending.extend(body.predecessors(block).filter(|&source| dominators.is_reachable(source)));
            }
        }
        headers
    }

    /// Lists the blocks so that each loop's are adjacent, and numbers the loops in that order.
    fn arrange(&mut self, headers: &[Block], reverse_post_order: &[Block]) {
        // The next free place in the order: within each loop, and for an outermost one.
        let mut next_in = vec![0; headers.len()];
        let mut next_outside = 0;
        let total = self.rows.iter().filter(|row| row.parent.is_none()).map(|row| row.size as usize).sum();
        self.order = vec![headers[0]; total];
        for &block in reverse_post_order {
            let Some(own) = self.innermost[block].map(Loop::index) else { continue };
            if headers[own] == block {
                let Row { parent, size, .. } = self.rows[own];
                let next = parent.map_or(&mut next_outside, |parent| &mut next_in[parent.index()]);
                let start = std::mem::replace(next, *next + size);
                (self.rows[own].start, next_in[own]) = (start, start);
                self.rows[own].depth = parent.map_or(1, |parent| self.depth(parent) + 1);
            }
            self.order[next_in[own] as usize] = block;
            next_in[own] += 1;
        }
        let mut rows = Vec::<Row>::with_capacity(headers.len());
        let mut renamed = vec![None; headers.len()];
        for &block in &self.order {
            let own = self.innermost[block].expect("the order lists blocks of loops").index();
            if headers[own] == block {
                renamed[own] = Some(Loop(rows.len() as u32));
                let row = self.rows[own];
                rows.push(Row { parent: row.parent.and_then(|parent| renamed[parent.index()]), ..row });
            }
            self.innermost[block] = renamed[own];
        }
        self.rows = rows;
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Whether the function has a cycle that is not a loop. Such a cycle may lie within a loop, and may never end.
    pub fn has_irreducible_cycle(&self) -> bool {
        self.has_irreducible_cycle
    }

    /// Every loop, each before those within it and those that it leads to. Reversed, inner loops come first.
    pub fn loops(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + use<> {
        (0..self.rows.len() as u32).map(Loop)
    }

    /// The loop and all within it, at any depth.
    pub fn loops_within(&self, outer: Loop) -> impl Iterator<Item = Loop> + '_ {
        (outer.0..self.rows.len() as u32).map(Loop).take_while(move |&inner| self.encloses(outer, inner))
    }

    /// The innermost loop that holds a block.
    #[inline]
    pub fn loop_of(&self, block: Block) -> Option<Loop> {
        self.innermost[block]
    }

    pub fn parent(&self, inner: Loop) -> Option<Loop> {
        self.rows[inner.index()].parent
    }

    /// 1 for an outermost loop.
    pub fn depth(&self, of: Loop) -> u32 {
        self.rows[of.index()].depth
    }

    /// 0 for a loop with none within it.
    pub fn height(&self, of: Loop) -> u32 {
        self.rows[of.index()].height
    }

    #[inline]
    pub fn header(&self, of: Loop) -> Block {
        self.order[self.rows[of.index()].start as usize]
    }

    /// The blocks, those of inner loops too. Each comes after all that dominate it, so the header is first.
    pub fn blocks(&self, of: Loop) -> &[Block] {
        let row = &self.rows[of.index()];
        &self.order[row.start as usize..][..row.size as usize]
    }

    /// The instructions of [`blocks`](Self::blocks).
    pub fn insts<'a>(&'a self, body: &'a Body, of: Loop) -> impl Iterator<Item = Inst> + 'a {
        self.blocks(of).iter().flat_map(|&block| body.insts(block))
    }

    /// The blocks of all loops, each once.
    pub fn all_blocks(&self) -> &[Block] {
        &self.order
    }

    /// A loop encloses itself.
    #[inline]
    pub fn encloses(&self, outer: Loop, inner: Loop) -> bool {
        let outer = &self.rows[outer.index()];
        self.rows[inner.index()].start.wrapping_sub(outer.start) < outer.size
    }

    #[inline]
    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        self.loop_of(block).is_some_and(|inner| self.encloses(outer, inner))
    }

    /// Whether the value is defined outside the loop.
    #[inline]
    pub fn is_invariant(&self, body: &Body, of: Loop, value: Value) -> bool {
        value.as_inst().is_none_or(|inst| !self.contains(of, body.block_of(inst)))
    }

    /// The source of the only edge into the loop, if it ends in a plain jump.
    pub fn preheader(&self, body: &Body, of: Loop) -> Option<Block> {
        let mut outside = body.predecessors(self.header(of)).filter(|&source| !self.contains(of, source));
        let jumps = |block| body.terminator(block).is_some_and(|last| body.op(last) == Op::Br);
        outside.next().filter(|&first| outside.next().is_none() && jumps(first))
    }

    /// The source of the only edge back to the header.
    pub fn latch(&self, body: &Body, of: Loop) -> Option<Block> {
        let mut inside = body.predecessors(self.header(of)).filter(|&source| self.contains(of, source));
        inside.next().filter(|_| inside.next().is_none())
    }

    /// The source and target of each edge that leaves the loop.
    pub fn exit_edges<'a>(&'a self, body: &'a Body, of: Loop) -> impl Iterator<Item = (Block, Block)> + 'a {
        let edges = self.blocks(of).iter().flat_map(|&from| body.successors(from).map(move |to| (from, to)));
        edges.filter(move |edge| !self.contains(of, edge.1))
    }

    /// The blocks outside the loop to which it leads, each once.
    pub fn exits(&self, body: &Body, of: Loop) -> SmallVec<[Block; 8]> {
        let mut exits: SmallVec<[Block; 8]> = self.exit_edges(body, of).map(|edge| edge.1).collect();
        exits.sort_unstable();
        exits.dedup();
        exits
    }

    /// Whether only the loop leads to its exits.
    pub fn has_dedicated_exits(&self, body: &Body, of: Loop) -> bool {
        self.exits(body, of).iter().all(|&exit| body.predecessors(exit).all(|source| self.contains(of, source)))
    }
}

/// A loop that has a preheader and one latch.
#[doc(alias = "LoopSimplifyForm")]
#[derive(Clone, Copy)]
pub struct LoopShape {
    pub id: Loop,
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
}

impl LoopShape {
    pub fn of(body: &Body, loops: &LoopInfo, id: Loop) -> Option<LoopShape> {
        Some(LoopShape {
            id,
            preheader: loops.preheader(body, id)?,
            header: loops.header(id),
            latch: loops.latch(body, id)?,
        })
    }

    /// The jump into the loop.
    pub fn entry(&self, body: &Body) -> Inst {
        body.terminator(self.preheader).expect("a preheader ends in a jump")
    }
}
