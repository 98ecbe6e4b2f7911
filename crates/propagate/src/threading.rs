//! `jump-threading`: where the way into a block decides the way out, takes that way through a copy of the block.
//!
//! ```text
//! a: br %m    b: br %m                       a: br %m'        b: br %m
//! m: %c = phi [true, %a], [%y, %b]    =>     m': ...; br %t   m: ...; br %y, %t, %f
//!    ...; br %c, %t, %f
//! ```
//!
//! Every path runs the same instructions as before, except for a branch whose outcome it has fixed.

mod copy;
mod expose;

use hone_analysis::lvi::{Lattice, LazyValueInfo, MAX_CHAIN};
use hone_analysis::pattern::as_icmp;
use hone_edit::{Function, Limit, cfg, require};
use hone_ir::{AttrKind, Block, Inst, Op, SideTable, Value};
use smallvec::SmallVec;

use crate::exits::{Exits, chooser, exits, restrict};

/// Each round starts from a fresh dominator tree.
const MAX_ROUNDS: usize = 4;
/// How often one block is rewritten in a round.
const MAX_VISITS: usize = 16;
/// Mending SSA form after a copy may take time linear in the function.
const MAX_COPIES: usize = 2048;
const MAX_PREDECESSORS: usize = 256;
/// How far below a condition the values are looked at that might decide it.
const MAX_OPERAND_DEPTH: u32 = 4;
/// How many ways into a predecessor are told apart.
const MAX_EARLIER_PREDECESSORS: usize = 8;
/// The copies that a function gets besides one for each block.
const BASE_COPIES: usize = 16;
/// How many instructions may be copied to save one branch, usually and under `minsize`.
const ALLOWANCE: usize = 6;
const SMALL_ALLOWANCE: usize = 3;
/// How many operands of an instruction are looked at. A select has so many.
const MAX_OPERANDS: usize = 3;

struct Threader<'t, 'a> {
    f: &'t mut Function<'a>,
    lvi: LazyValueInfo,
    /// Copying one, or leading a new edge to one, would give a loop a second entrance or a second latch.
    is_header: SideTable<Block, bool>,
    /// How many instructions may be copied to save one branch.
    allowance: usize,
    copies_left: usize,
}

pub fn jump_threading(f: &mut Function) {
    let allowance = if f.attrs().has(AttrKind::MinSize) { SMALL_ALLOWANCE } else { ALLOWANCE };
    let mut copies_left = MAX_COPIES.min(BASE_COPIES + f.body.block_bound());
    // Blocks far from the changes of a round seldom gain from another.
    let mut is_settled = SideTable::<Block, bool>::default();
    for _ in 0..MAX_ROUNDS {
        if f.body.next_block(f.body.entry()).is_none() {
            return;
        }
        if f.dominators().preorder().len() < f.body.block_count() {
            cfg::erase_unreachable_blocks(f.body);
        }
        let has_choice = |block: Block| f.body.terminator(block).and_then(|last| chooser(f, last)).is_some();
        if !f.body.blocks().any(|block| !is_settled[block] && has_choice(block)) {
            return;
        }
        let (lvi, mut is_header) = (f.lazy_value_info(), SideTable::default());
        let dominators = lvi.guards.dominators.clone();
        let mut is_earlier = SideTable::<Block, bool>::with_len(f.body.block_bound());
        for &block in dominators.reverse_post_order() {
            is_earlier[block] = true;
            f.body.successors(block).filter(|&to| is_earlier[to]).for_each(|to| is_header[to] = true);
        }
        let mut threader = Threader { f, lvi, is_header, allowance, copies_left };
        let (mut changed, bound) = (Vec::new(), threader.f.body.block_bound());
        for &start in dominators.reverse_post_order().iter().filter(|&&block| !is_settled[block]) {
            let mut block = start;
            for _ in 0..MAX_VISITS {
                let Some(next) = threader.improve(block) else { break };
                changed.push(next);
                block = next;
            }
        }
        copies_left = threader.copies_left;
        if changed.is_empty() {
            return;
        }
        cfg::erase_unreachable_blocks(f.body);
        changed.extend(f.body.blocks_since(bound));
        is_settled = settled_blocks(f, changed);
    }
    f.reach(Limit::Sweeps);
}

/// Marks the blocks that lie more than a few edges after all that changed.
fn settled_blocks(f: &Function, mut frontier: Vec<Block>) -> SideTable<Block, bool> {
    let mut is_settled = SideTable::filled_with(true);
    for _ in 0..=MAX_CHAIN {
        frontier.retain(|&block| f.body.is_block_placed(block) && std::mem::take(&mut is_settled[block]));
        frontier = frontier.iter().flat_map(|&block| f.body.successors(block)).collect();
    }
    is_settled
}

impl Threader<'_, '_> {
    /// Makes one change, and gives the block to go on with.
    fn improve(&mut self, block: Block) -> Option<Block> {
        let body = &*self.f.body;
        require(body.is_block_placed(block))?;
        let last = body.terminator(block)?;
        let tested = chooser(self.f, last)?;
        if block != body.entry() && !body.has_uses(block) {
            return None;
        }
        if let Some(head) = self.merge_upwards(block) {
            return Some(head);
        }
        let known = self.known_at_end(tested, last);
        if let exits @ (Exits::One(_) | Exits::None) = exits(self.f, last, &known) {
            self.decide(last, &exits);
            return Some(block);
        }
        let mut edges = 0;
        let sources = cfg::distinct(self.f.body.predecessors(block).take(MAX_PREDECESSORS + 1).inspect(|_| edges += 1));
        if !self.may_vary(tested, block, last, 0) || !self.f.within(Limit::Edges, edges <= MAX_PREDECESSORS) {
            return self.forward_load(tested, block, &sources).map(|()| block);
        }
        let cost = self.cost(block);
        let mut ways = SmallVec::<[(Block, Block); 8]>::new();
        for &from in &sources {
            match self.target(tested, last, &[block, from]) {
                Some(to) => ways.push((to, from)),
                None if cost.is_none() => return None,
                None => {}
            }
        }
        if ways.len() == sources.len() && ways.iter().all(|way| way.0 == ways[0].0) {
            self.decide(last, &Exits::One(ways.first()?.0));
            return Some(block);
        }
        let cost = cost?;
        self.thread_commonest(block, ways)
            .or_else(|| self.forward_load(tested, block, &sources))
            .or_else(|| self.unfold_select(tested, last))
            .or_else(|| {
                sources
                    .iter()
                    .take(MAX_EARLIER_PREDECESSORS)
                    .find_map(|&from| self.split_source(tested, last, from, cost))
            })
            .map(|()| block)
    }

    fn merge_upwards(&mut self, block: Block) -> Option<Block> {
        let body = &mut *self.f.body;
        let head = body.single_predecessor(block).filter(|&head| head != block && !body.is_address_taken(block))?;
        body.matches::<1>(body.terminator(head)?, Op::Br)?;
        cfg::merge_blocks(body, head, block);
        self.is_header.set(head, self.is_header[head] || self.is_header[block]);
        self.f.count("blocks merged");
        Some(head)
    }

    fn known_at_end(&mut self, tested: Value, last: Inst) -> Lattice {
        let f = &*self.f;
        if let Some(constant) = tested.as_const() {
            return Lattice::of_constant(f.ctx, constant);
        }
        let is_combined = tested.as_inst().is_some_and(|inst| f.body.touch_since_settled(inst).is_none());
        if is_combined && !self.has_context(tested, last, 0) {
            return Lattice::Anything;
        }
        let known = match self.lvi.at(f.view(), tested, last) {
            Lattice::Nothing => Lattice::Anything,
            known => known,
        };
        if !known.is_anything() || f.body.op(last) != Op::CondBr {
            return known;
        }
        // A freeze that nothing else sees may be given the outcome that its operand has unless it is poison.
        let source = f.body.matches(tested, Op::Freeze).filter(|_| f.body.has_one_use(tested));
        let condition = source.map_or(tested, |[source]| source);
        let outcome = source.and_then(|_| self.lvi.at(f.view(), condition, last).outcome(f.ctx));
        let related =
            || as_icmp(f.body, condition).and_then(|comparison| self.lvi.related_at(f.view(), comparison, last));
        Lattice::of_outcome(outcome.or_else(related).or_else(|| implied(f, condition, f.body.block_of(last))))
    }

    /// Whether a phi or another test may tell more of a value than `instcombine` has seen in its definition.
    fn has_context(&self, value: Value, last: Inst, depth: u32) -> bool {
        match self.f.body.def(value) {
            (Op::Phi, _) => true,
            _ if self.lvi.guards.is_tested_besides(value, Some(last)) => true,
            (Op::Load(_) | Op::Gep(_), _) => false,
            (Op::Call(_) | Op::Invoke(_), _) if self.f.body.intrinsic(value).is_none() => false,
            (_, operands) => {
                depth == MAX_OPERAND_DEPTH || operands.iter().any(|&operand| self.has_context(operand, last, depth + 1))
            }
        }
    }

    /// Whether the way into `block` can tell anything of a value.
    fn may_vary(&self, value: Value, block: Block, last: Inst, depth: u32) -> bool {
        let body = &*self.f.body;
        let is_local = value.as_inst().is_some_and(|inst| body.block_of(inst) == block);
        match body.def(value) {
            _ if value.is_const() => false,
            (Op::Phi, _) => true,
            (Op::Load(_) | Op::Call(_), _) if is_local && body.intrinsic(value).is_none() => false,
            _ if !is_local && (body.ty(value).is_pointer() || self.lvi.guards.is_tested_besides(value, Some(last))) => {
                true
            }
            (_, operands) => {
                depth < MAX_OPERAND_DEPTH
                    && operands.iter().take(MAX_OPERANDS).any(|&operand| self.may_vary(operand, block, last, depth + 1))
            }
        }
    }

    /// Where a terminator goes if control came along `path`.
    fn target(&mut self, tested: Value, last: Inst, path: &[Block]) -> Option<Block> {
        let f = &*self.f;
        // A freeze in another block may have to give several runs of this one the same outcome.
        let is_private =
            f.body.has_one_use(tested) && tested.as_inst().is_some_and(|it| f.body.block_of(it) == path[0]);
        let source = f.body.matches(tested, Op::Freeze).filter(|_| is_private);
        let known = self.lvi.along(f.view(), source.map_or(tested, |[source]| source), path);
        target_given(f, last, &known)
    }

    /// Restricts a terminator, and erases the blocks that this leaves without a predecessor.
    fn decide(&mut self, last: Inst, exits: &Exits) {
        let mut orphans = cfg::distinct(self.f.body.successors(self.f.body.block_of(last)));
        restrict(self.f, last, exits);
        while let Some(block) = orphans.pop() {
            let body = &mut *self.f.body;
            if body.is_block_placed(block) && !body.has_uses(block) && !body.is_address_taken(block) {
                orphans.extend(body.successors(block));
                cfg::erase_blocks(body, &[block]);
            }
        }
    }

    /// `ways` holds a target and the predecessor from which it is taken.
    fn thread_commonest(&mut self, block: Block, mut ways: SmallVec<[(Block, Block); 8]>) -> Option<()> {
        ways.retain(|&mut (to, from)| !self.is_header[to] && to != block && cfg::can_redirect(self.f.body, from));
        ways.sort_unstable();
        let group = ways.chunk_by(|a, b| a.0 == b.0).max_by_key(|group| group.len())?;
        let leaves_a_way_in = self.f.body.predecessors(block).any(|from| group.iter().all(|way| way.1 != from));
        require(leaves_a_way_in)?;
        self.copy_for(&group.iter().map(|way| way.1).collect::<cfg::Blocks>(), block, Some(group[0].0));
        self.f.count("jumps threaded");
        Some(())
    }

    /// Copies a predecessor for those of its own predecessors that decide `last`, which can be threaded next.
    fn split_source(&mut self, tested: Value, last: Inst, from: Block, cost: usize) -> Option<()> {
        let body = &*self.f.body;
        let (block, edges) = (body.block_of(last), body.predecessors(from).take(MAX_EARLIER_PREDECESSORS + 1).count());
        let is_simple = matches!(body.op(body.terminator(from)?), Op::Br | Op::CondBr) && cfg::has_phis(body, from);
        require(is_simple && (2..=MAX_EARLIER_PREDECESSORS).contains(&edges))?;
        require(body.successors(from).all(|to| !self.is_header[to]))?;
        self.cost(from).filter(|own| own + cost <= self.allowance && self.copies_left > 1)?;
        let mut sources = cfg::distinct(body.predecessors(from));
        sources.retain(|earlier| cfg::can_redirect(body, *earlier));
        let (earlier, to) = sources.into_iter().find_map(|earlier| {
            let to = self.target(tested, last, &[block, from, earlier]).filter(|&to| !self.is_header[to])?;
            self.f.body.unique_predecessor(from).is_none().then_some((earlier, to))
        })?;
        let copy = self.copy_for(&[earlier], from, None);
        if self.f.body.successors(copy).any(|next| next == block) {
            self.copy_for(&[copy], block, Some(to));
        }
        self.f.count("jumps threaded through two blocks");
        Some(())
    }
}

/// What the branches just before a block tell of a condition that ranges do not cover.
fn implied(f: &Function, condition: Value, mut block: Block) -> Option<bool> {
    for _ in 1..MAX_CHAIN {
        let from = f.body.single_predecessor(block)?;
        if let Some((test, if_true, _)) = f.body.as_cond_br(f.body.terminator(from)?) {
            let shares = |operand: &Value| !operand.is_const() && f.body.operands(test).contains(operand);
            let is_related = test == condition || f.body.operands(condition).iter().take(2).any(shares);
            let outcome = is_related.then(|| f.facts().implies(test, if_true == block, condition)).flatten();
            if outcome.is_some() {
                return outcome;
            }
        }
        block = from;
    }
    None
}

fn target_given(f: &Function, last: Inst, known: &Lattice) -> Option<Block> {
    match exits(f, last, known) {
        Exits::One(to) => Some(to),
        Exits::Some(open) => {
            let targets = f.body.successors(f.body.block_of(last));
            let mut taken = targets.zip(open).filter(|edge| edge.1).map(|edge| edge.0);
            taken.next().filter(|&first| taken.all(|other| other == first))
        }
        Exits::None | Exits::All => None,
    }
}
