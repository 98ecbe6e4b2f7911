//! Memory SSA: all of memory as one variable, which every write defines.
//!
//! A pass builds it in one sweep and need not repair it: a node whose instruction was erased is passed over.

use std::cell::Cell;
use std::sync::Arc;

use hone_ir::{Access, AttrKind, Block, Body, Inst, Intrinsic, MemoryEffects, ModRef, Op, SideTable};
use smallvec::SmallVec;

use crate::{AliasCache, Allocation, BlockOrder, Direction, Dominators, FunctionView, Limit, Location, Memory};

/// How many nodes the search for a last write may pass.
const MAX_CLOBBER_STEPS: u32 = 100;
/// For how many of the longest searches an [`Allowance`] has steps at first.
const FIRST_SEARCHES: u32 = 64;

/// An instruction that touches memory or may not pass control on, a merge of states, or the state on entry.
#[doc(alias = "MemoryAccess", alias = "MemoryDef", alias = "MemoryUse", alias = "MemoryPhi")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Node(u32);

impl Node {
    const ENTRY: Node = Node(0);
}

#[derive(Clone, Copy)]
pub struct Row {
    /// `None` for a phi and for the entry.
    pub inst: Option<Inst>,
    pub block: Block,
    /// Whether it is a state of memory: a phi, the entry, or an instruction that may write.
    pub defines: bool,
    /// Whether the instruction may unwind or never end.
    pub may_stop: bool,
    /// The state that the instruction runs in.
    pub state: Node,
    /// The neighbouring instructions of the block that have nodes.
    previous: Node,
    next: Node,
}

#[derive(Clone, Copy, Default)]
struct Span {
    first: Node,
    last: Node,
    on_exit: Node,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clobber {
    /// Nothing in the function has written there.
    None,
    Write(Inst),
    Unknown,
}

/// A number of steps that a search may still take.
pub struct Budget(pub u32);

impl Budget {
    /// Whether the steps were there to take.
    #[inline]
    pub fn spend(&mut self, steps: u32) -> bool {
        let was_enough = self.0 >= steps;
        self.0 = self.0.saturating_sub(steps);
        was_enough
    }

    /// After a search that has failed, tells `-stats` if that was for want of steps.
    #[inline]
    pub fn report(&self, f: FunctionView<'_>) {
        if self.0 == 0 {
            f.counters.reach(Limit::MemorySteps);
        }
    }
}

/// Steps that the searches of a function share, so that few of them can take the most that one may.
pub struct Allowance {
    saved: u32,
    per_search: u32,
    most: u32,
}

impl Allowance {
    pub fn new(per_search: u32, most: u32) -> Allowance {
        Allowance { saved: FIRST_SEARCHES * most, per_search, most }
    }

    pub fn withdraw(&mut self) -> Budget {
        self.saved = self.saved.saturating_add(self.per_search);
        let steps = self.saved.min(self.most);
        self.saved -= steps;
        Budget(steps)
    }

    pub fn give_back(&mut self, rest: Budget) {
        self.saved = self.saved.saturating_add(rest.0);
    }
}

#[doc(alias = "MSSA")]
pub struct MemorySsa {
    pub dominators: Arc<Dominators>,
    pub aliases: AliasCache,
    /// Whether an alias scope is declared in a cycle, so that it says nothing of accesses in different rounds.
    pub renews_scopes: bool,
    rows: Vec<Row>,
    nodes: SideTable<Inst, Node>,
    spans: SideTable<Block, Span>,
    /// The last search that came by each node.
    marks: Vec<Cell<u32>>,
    search: Cell<u32>,
}

/// What an instruction that needs a node may do besides reading.
#[derive(Clone, Copy)]
pub struct Conduct {
    pub writes: bool,
    /// Whether it may unwind or never end.
    pub may_stop: bool,
}

/// `None` if the instruction needs no node.
#[inline(always)]
pub fn classify(f: FunctionView<'_>, inst: Inst) -> Option<Conduct> {
    use Intrinsic::{Assume, LifetimeEnd, LifetimeStart, NoaliasScopeDecl, Pseudoprobe, Sideeffect};
    let (writes, may_stop) = match f.body.op(inst) {
        Op::Load(access) => (!Access { volatile: false, ..access }.is_unordered(), false),
        Op::Store(access) | Op::CmpXchg { access, .. } | Op::AtomicRmw(_, access) => (true, access.volatile),
        Op::Fence(..) | Op::VaArg | Op::CatchRet => (true, false),
        Op::CatchPad => (true, true),
        Op::Call(_) => match f.body.intrinsic(inst) {
            Some(Assume | NoaliasScopeDecl | Pseudoprobe | Sideeffect) => return None,
            Some(LifetimeStart | LifetimeEnd) => (true, false),
            _ => return classify_call(f, inst),
        },
        Op::Invoke(_) | Op::CallBr(_) => return classify_call(f, inst),
        _ => return None,
    };
    Some(Conduct { writes, may_stop })
}

fn classify_call(f: FunctionView<'_>, call: Inst) -> Option<Conduct> {
    let (module, body) = (f.module, f.body);
    let summary = module.call_summary(body, call);
    let effects = if body.has_bundles(call) { module.call_effects(body, call) } else { summary.memory() };
    let may_stop = !summary.has(AttrKind::NoUnwind) || !summary.has(AttrKind::WillReturn) || body.is_volatile(call);
    let needs_node = effects != MemoryEffects::NONE
        || may_stop
        || body.intrinsic(call).is_none() && module.copies_arguments(body, call);
    needs_node.then_some(Conduct { writes: effects.may_write(), may_stop })
}

impl MemorySsa {
    pub fn new(f: FunctionView<'_>, dominators: Arc<Dominators>) -> MemorySsa {
        let body = f.body;
        let mut ssa = MemorySsa {
            aliases: AliasCache::new(body, dominators.reverse_post_order()),
            dominators: dominators.clone(),
            renews_scopes: false,
            rows: Vec::with_capacity(body.row_count() / 2),
            nodes: SideTable::with_len(body.row_count()),
            spans: SideTable::with_len(body.block_bound()),
            marks: Vec::new(),
            search: Cell::new(0),
        };
        ssa.add_state(body.entry());
        for &block in dominators.reverse_post_order() {
            let state = ssa.common_state(body, block).unwrap_or_else(|| ssa.add_state(block));
            ssa.spans[block] = Span { on_exit: state, ..Span::default() };
            for inst in body.insts(block) {
                if let Some(conduct) = classify(f, inst) {
                    ssa.append(block, inst, conduct);
                } else if body.intrinsic(inst) == Some(Intrinsic::NoaliasScopeDecl) {
                    ssa.renews_scopes |= ssa.order().may_repeat(block);
                }
            }
        }
        ssa.marks = vec![Cell::new(0); ssa.rows.len()];
        ssa
    }

    /// The state that all edges into a block bring, if that is known from the blocks before it.
    fn common_state(&self, body: &Body, block: Block) -> Option<Node> {
        let rank = self.order().rank(block);
        let mut common = None;
        for from in body.predecessors(block).filter(|&from| self.order().rank(from) != 0) {
            let state = self.spans[from].on_exit;
            if self.order().rank(from) >= rank || *common.get_or_insert(state) != state {
                return None;
            }
        }
        common.or(Some(Node::ENTRY))
    }

    fn add_state(&mut self, block: Block) -> Node {
        let none = Node::ENTRY;
        self.rows.push(Row {
            inst: None,
            block,
            defines: true,
            may_stop: false,
            state: none,
            previous: none,
            next: none,
        });
        Node(self.rows.len() as u32 - 1)
    }

    #[inline]
    fn append(&mut self, block: Block, inst: Inst, Conduct { writes: defines, may_stop }: Conduct) {
        let node = Node(self.rows.len() as u32);
        let span = &mut self.spans[block];
        let state = span.on_exit;
        let previous = std::mem::replace(&mut span.last, node);
        match previous {
            Node::ENTRY => span.first = node,
            _ => self.rows[previous.0 as usize].next = node,
        }
        if defines {
            span.on_exit = node;
        }
        self.rows.push(Row { inst: Some(inst), block, defines, may_stop, state, previous, next: Node::ENTRY });
        self.nodes[inst] = node;
    }

    /// Records a load that was put at the end of a block.
    pub fn append_load(&mut self, block: Block, load: Inst) {
        self.append(block, load, Conduct { writes: false, may_stop: false });
    }

    /// Hands the node of an instruction to one that takes its place, and writes if it did.
    pub fn rebind(&mut self, old: Inst, new: Inst) {
        let node = std::mem::take(&mut self.nodes[old]);
        self.rows[node.0 as usize].inst = Some(new);
        self.nodes[new] = node;
    }

    /// Follows the move of a write to just before an earlier write of its block. The nodes stay, and their instructions
    /// shift, which is sound if all of those between count as writes from then on.
    pub fn move_before(&mut self, moved: Inst, anchor: Inst) {
        let (first, last) = (self.nodes[anchor], self.nodes[moved]);
        let mut carried = (moved, false);
        for index in first.0..=last.0 {
            let row = &mut self.rows[index as usize];
            self.nodes[carried.0] = Node(index);
            let displaced = (row.inst.unwrap_or(moved), row.may_stop);
            (row.inst, row.may_stop, row.defines) = (Some(carried.0), carried.1, true);
            if index != first.0 {
                row.state = Node(index - 1);
            }
            carried = displaced;
        }
    }

    /// The instructions that may write, each after those that dominate it.
    pub fn writes(&self) -> Vec<Inst> {
        self.rows.iter().filter(|row| row.defines).filter_map(|row| row.inst).collect()
    }

    /// The instructions that have nodes, in the same order.
    pub fn accesses(&self) -> Vec<Inst> {
        self.rows.iter().filter_map(|row| row.inst).collect()
    }

    #[inline]
    pub fn memory<'m>(&'m self, f: FunctionView<'m>) -> Memory<'m> {
        f.memory().with_cache(&self.aliases)
    }

    #[inline]
    pub fn order(&self) -> &BlockOrder {
        &self.aliases.order
    }

    #[inline]
    pub fn row(&self, node: Node) -> &Row {
        &self.rows[node.0 as usize]
    }

    #[inline]
    pub fn node(&self, inst: Inst) -> Option<Node> {
        Some(self.nodes[inst]).filter(|&node| node != Node::ENTRY)
    }

    /// The state just before an instruction that has a node.
    #[inline]
    pub fn state_before(&self, inst: Inst) -> Node {
        debug_assert!(self.node(inst).is_some());
        self.row(self.nodes[inst]).state
    }

    /// The state just after an instruction that has a node.
    #[inline]
    pub fn state_after(&self, inst: Inst) -> Node {
        if self.row(self.nodes[inst]).defines { self.nodes[inst] } else { self.state_before(inst) }
    }

    #[inline]
    fn chain(&self, start: Node, step: fn(&Row) -> Node) -> impl Iterator<Item = (Inst, &Row)> {
        let rows = std::iter::successors(Some(self.row(start)), move |row| Some(self.row(step(row))));
        rows.map_while(|row| Some((row.inst?, row)))
    }

    /// The instructions with nodes that precede one in its block, nearest first. Some may have been erased.
    #[inline]
    pub fn before(&self, inst: Inst) -> impl Iterator<Item = (Inst, &Row)> {
        self.chain(self.row(self.nodes[inst]).previous, |row| row.previous)
    }

    /// Like [`before`](Self::before), from the end of the block if there is no instruction.
    #[inline]
    pub fn backwards(&self, block: Block, from: Option<Inst>) -> impl Iterator<Item = (Inst, &Row)> {
        self.chain(from.map_or(self.spans[block].last, |inst| self.row(self.nodes[inst]).previous), |row| row.previous)
    }

    /// The instructions with nodes that follow one in its block, or all of the block's.
    #[inline]
    pub fn forwards(&self, block: Block, from: Option<Inst>) -> impl Iterator<Item = (Inst, &Row)> {
        self.chain(from.map_or(self.spans[block].first, |inst| self.row(self.nodes[inst]).next), |row| row.next)
    }

    /// Whether no write on any path from state `from` to state `to`, which it dominates, is one that `interferes`
    /// accepts. That is also told whether the write may belong to another round of a cycle that renews alias scopes.
    pub fn is_clear(
        &self,
        body: &Body,
        (from, to): (Node, Node),
        budget: &mut Budget,
        mut interferes: impl FnMut(Inst, bool) -> bool,
    ) -> bool {
        if from == to {
            return true;
        }
        self.search.update(|search| search + 1);
        let mut pending = SmallVec::<[Node; 16]>::from_slice(&[to]);
        let mut is_other_round = false;
        while let Some(node) = pending.pop() {
            if node == from || self.marks[node.0 as usize].replace(self.search.get()) == self.search.get() {
                continue;
            }
            let row = self.row(node);
            match row.inst {
                _ if node == Node::ENTRY || !budget.spend(1) => return false,
                Some(inst) if body.is_placed(inst) && interferes(inst, is_other_round) => return false,
                Some(_) => pending.push(row.state),
                None => {
                    if !is_other_round && self.renews_scopes && self.order().may_repeat(row.block) {
                        // The writes so far were judged by their scopes, and may have run in other rounds too.
                        self.search.update(|search| search + 1);
                        is_other_round = true;
                    }
                    for source in body.predecessors(row.block).filter(|&source| self.order().rank(source) != 0) {
                        if !budget.spend(1) {
                            return false;
                        }
                        pending.push(self.spans[source].on_exit);
                    }
                }
            }
        }
        true
    }

    /// The last write to a location before an instruction, if that is the same on all paths.
    pub fn clobber(&self, f: FunctionView<'_>, point: Inst, location: &Location) -> Clobber {
        let (body, memory) = (f.body, self.memory(f));
        let mut state = self.state_before(point);
        let mut budget = Budget(MAX_CLOBBER_STEPS);
        let overwrites = |write: Inst| memory.affects(write, location, ModRef::WRITE, Direction::Earlier);
        while state != Node::ENTRY {
            let row = self.row(state);
            state = match (row.inst, self.dominators.immediate(row.block)) {
                _ if !f.counters.within(Limit::MemorySteps, budget.spend(1)) => return Clobber::Unknown,
                (Some(write), _) if body.is_placed(write) && overwrites(write) => return Clobber::Write(write),
                (Some(_), _) => row.state,
                // A phi is passed as a whole, up to the end of the block that dominates it.
                (None, above) => {
                    let above = above.map_or(Node::ENTRY, |above| self.spans[above].on_exit);
                    // In an earlier round of a cycle, the same instructions computed another address.
                    let is_fixed = self.dominators.available_in(body, location.base, row.block);
                    let sought = if is_fixed { *location } else { location.widened() };
                    if !self.is_unchanged(f, (above, state), &sought, Direction::Earlier, &mut budget) {
                        return Clobber::Unknown;
                    }
                    above
                }
            };
        }
        Clobber::None
    }

    /// Whether a location, whose last write is given, lies in an object that holds nothing yet.
    pub fn is_uninitialized(&self, f: FunctionView<'_>, clobber: Clobber, location: &Location) -> bool {
        let (body, object) = (f.body, f.memory().underlying_object(location.base));
        match clobber {
            Clobber::Write(maker) if object == maker => f.memory().allocation(maker) == Some(Allocation::Uninitialized),
            Clobber::Write(start) => body.matches_intrinsic(start, Intrinsic::LifetimeStart) == Some([object]),
            Clobber::None => matches!(body.op(object), Op::Alloca { .. }),
            Clobber::Unknown => false,
        }
    }

    /// Whether a read of a location, whose address is known in the first state, can move between the two states.
    pub fn is_unchanged(
        &self,
        f: FunctionView<'_>,
        states: (Node, Node),
        location: &Location,
        direction: Direction,
        budget: &mut Budget,
    ) -> bool {
        let memory = self.memory(f);
        let interferes = |write: Inst, is_other_round: bool| {
            let location = if is_other_round { location.without_scopes() } else { *location };
            memory.affects(write, &location, ModRef::WRITE, direction)
        };
        let had_steps = budget.0 > 0;
        let is_unchanged = memory.is_steady(location, direction) || self.is_clear(f.body, states, budget, interferes);
        if !is_unchanged && had_steps {
            budget.report(f);
        }
        is_unchanged
    }
}
