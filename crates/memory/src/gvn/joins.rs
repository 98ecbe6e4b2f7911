//! The search for a load's result along every path to it, and the load that completes those paths.
//!
//! ```llvm
//! a: store i32 %x, ptr %p; br %join          a: store i32 %x, ptr %p; br %join
//! b: br %join                          =>    b: %v.pre = load i32, ptr %p; br %join
//! join: %v = load i32, ptr %p                join: %v = phi [%x, %a], [%v.pre, %b]
//! ```
//!
//! One edge at most gets a load, so no path runs more of them. The old load was sure to follow that edge, or else the
//! place must be known to be readable there.

use hone_analysis::memory_ssa::Budget;
use hone_analysis::{Available, Location};
use hone_edit::ssa::Variable;
use hone_edit::{Keep, Limit, cfg, require};
use hone_ir::{Block, Inst, MdKind, Op, Position, SideTable, Value};

use super::forward::{Finding, Query, Source};
use super::{Progress, Sweep};
use crate::key::Key;
use crate::speculate::{can_load_at, is_readable_unless_null};

/// The steps of a search, at most and on average. A read costs one, and a write or a block more.
pub const MAX_STEPS: u32 = 1200;
pub const USUAL_STEPS: u32 = 150;
const WRITE_STEPS: u32 = 4;
const BLOCK_STEPS: u32 = 6;
const MAX_PREDECESSORS: usize = 100;
/// How many reads at the start of a block are searched for the same load.
const MAX_TWIN_DISTANCE: usize = 16;

/// A base and an offset.
type Address = (Value, i64);

/// The blocks whose ends a search has come by.
#[derive(Default)]
pub struct Paths {
    /// The address that is sought at the end of each, and whether alias scopes were trusted there.
    addresses: SideTable<Block, Option<(Address, bool)>>,
    blocks: Vec<Block>,
    sources: Vec<(Block, Source)>,
    pending: Vec<(Block, Query)>,
}

impl Paths {
    /// Forgets all but the first blocks and sources.
    fn truncate(&mut self, blocks: usize, sources: usize) {
        self.blocks.drain(blocks..).for_each(|block| self.addresses[block] = None);
        self.sources.truncate(sources);
        self.pending.clear();
    }
}

fn address(location: &Location) -> Address {
    (location.base, location.offset)
}

impl Sweep<'_, '_> {
    /// Looks through a block, from its end or from just before an instruction.
    fn scan(&self, block: Block, from: Option<Inst>, query: &Query, budget: &mut Budget) -> Finding {
        let body = &*self.f.body;
        let in_block = |value: Value| value.as_inst().filter(|&inst| body.block_of(inst) == block);
        let select = in_block(query.location.base).filter(|&base| body.op(base) == Op::Select);
        let mut last = from;
        for (inst, row) in self.ssa.backwards(block, from) {
            if !budget.spend(if row.defines { WRITE_STEPS } else { 1 }) {
                return Finding::Clobber;
            }
            if body.is_placed(inst) {
                if select.is_some_and(|select| body.comes_before(inst, select)) {
                    break;
                }
                match self.examine(inst, row.defines, query) {
                    Finding::Nothing => {}
                    finding => return finding,
                }
            }
            last = Some(inst);
        }
        let source = match (select, in_block(query.location.object.value)) {
            (Some(select), _) => self.source_by_select(select, last, query, budget),
            (_, Some(slot)) if matches!(body.op(slot), Op::Alloca { .. }) => self.initial_contents(slot, query),
            _ if block == body.entry() || !budget.spend(BLOCK_STEPS) => None,
            _ => return Finding::Nothing,
        };
        source.map_or(Finding::Clobber, Finding::Source)
    }

    /// Finds accesses of both addresses that a select chooses from. `from` is the first node after the select.
    fn source_by_select(&self, select: Inst, from: Option<Inst>, query: &Query, budget: &mut Budget) -> Option<Source> {
        let body = &*self.f.body;
        let mut arm = |index: usize| {
            let query = self.relocated(query, body.operand(select, index), query.location.offset);
            let (mut block, mut from) = (body.block_of(select), from);
            loop {
                for (inst, row) in self.ssa.backwards(block, from) {
                    require(budget.spend(WRITE_STEPS))?;
                    if !body.is_placed(inst) {
                        continue;
                    }
                    match self.examine(inst, row.defines, &query) {
                        Finding::Nothing => {}
                        Finding::Source(Source::One(Available::Access(access, 0))) => {
                            return (body.ty(self.f.view().moved_value(access)) == query.ty).then_some(access);
                        }
                        _ => return None,
                    }
                }
                (block, from) = (body.unique_predecessor(block).filter(|_| budget.spend(BLOCK_STEPS))?, None);
            }
        };
        Some(Source::Select(select, [arm(1)?, arm(2)?]))
    }

    /// The result of a load, made of what the paths to it hold.
    pub(super) fn search(&mut self, query: &Query) -> Option<Value> {
        if !self.f.legality().can_phi_type(query.ty) {
            return None;
        }
        let (mut budget, mut paths) = (self.allowance.withdraw(), std::mem::take(&mut self.paths));
        let value = self.search_within(query, &mut paths, &mut budget);
        if value.is_none() {
            budget.report(self.f.view());
        }
        self.allowance.give_back(budget);
        paths.truncate(0, 0);
        self.paths = paths;
        value
    }

    fn search_within(&mut self, query: &Query, paths: &mut Paths, budget: &mut Budget) -> Option<Value> {
        let (mut block, mut from) = (self.block, Some(query.load));
        let (mut is_conditional, mut may_stop) = (false, self.may_have_stopped);
        loop {
            match self.scan(block, from, query, budget) {
                Finding::Source(source) => return Some(self.materialize(source, query, Position::Before(query.load))),
                Finding::Clobber => return None,
                Finding::Nothing => {}
            }
            let Some(above) = self.f.body.unique_predecessor(block) else { break };
            is_conditional |= self.f.body.single_successor(above).is_none();
            may_stop |=
                !is_conditional && self.ssa.forwards(above, None).take(MAX_STEPS as usize).any(|(_, row)| row.may_stop);
            (block, from) = (above, None);
        }
        let edges: cfg::Blocks = self.f.body.predecessors(block).take(MAX_PREDECESSORS + 1).collect();
        if !self.f.within(Limit::Edges, edges.len() <= MAX_PREDECESSORS) {
            return None;
        }
        let mut lacking = None;
        for source in cfg::distinct(edges.into_iter()) {
            if !self.explore(block, source, query, paths, budget)
                && (lacking.replace(source).is_some() || is_conditional || !self.options.load_pre)
            {
                return None;
            }
        }
        let (mut variable, mut moved) = (Variable::new(query.ty), None);
        if let Some(source) = lacking {
            // If a path from another edge leads through the block, the variable means another address there.
            require(!paths.sources.is_empty() && paths.addresses[source].is_none())?;
            let (copy, twin) = self.load_in(source, block, query, may_stop)?;
            variable.define(source, copy.into());
            moved = twin.zip(Some(copy));
        }
        for &(home, source) in &paths.sources {
            let end = Position::Before(self.f.body.terminator(home).expect("a predecessor has a terminator"));
            variable.define(home, self.materialize(source, query, end));
        }
        let mut value = variable.at_start(self.f.body, block);
        if let Some((twin, copy)) = moved {
            self.f.absorb(copy, twin);
            self.replace(twin, copy.into(), "loads removed");
            if self.f.body.op(value) == Op::Phi && self.f.body.operands(value).iter().all(|&input| input == copy) {
                value = copy.into();
            }
        }
        Some(self.adopt_phis(&variable.phis, value, query.load))
    }

    /// Whether every path through the edge into `join` has a source. If not, `paths` stays as it was.
    fn explore(&self, join: Block, source: Block, query: &Query, paths: &mut Paths, budget: &mut Budget) -> bool {
        let (blocks, sources) = (paths.blocks.len(), paths.sources.len());
        let is_complete = self.follow_paths(join, source, query, paths, budget).is_some();
        if !is_complete {
            paths.truncate(blocks, sources);
        }
        is_complete
    }

    fn follow_paths(
        &self,
        join: Block,
        source: Block,
        start: &Query,
        paths: &mut Paths,
        budget: &mut Budget,
    ) -> Option<()> {
        let body = &*self.f.body;
        let start = &Query { location: start.location.without_bounds(), ..*start };
        paths.pending.push((source, self.translate_query(start, join, source)?));
        let mut rescanned = cfg::Blocks::new();
        while let Some((block, query)) = paths.pending.pop() {
            let (sought, has_scopes) = (address(&query.location), !query.location.scopes.is_empty());
            let earlier = paths.addresses[block];
            if let Some((known, had_scopes)) = earlier {
                // One variable stands for the load, so each block can be asked about one address only.
                require(known == sought)?;
                // What scopes showed of a block does not hold for its runs in earlier rounds.
                if has_scopes || !had_scopes || rescanned.contains(&block) {
                    continue;
                }
                rescanned.push(block);
            }
            match self.scan(block, None, &query, budget) {
                Finding::Clobber => return None,
                Finding::Source(source) => paths.sources.extend(earlier.is_none().then_some((block, source))),
                Finding::Nothing if block == join && sought != address(&start.location) => return None,
                Finding::Nothing if block == join && query.location.scopes == start.location.scopes => {}
                Finding::Nothing if let Some(above) = body.unique_predecessor(block) => {
                    paths.pending.push((above, query))
                }
                Finding::Nothing => {
                    for above in body.predecessors(block) {
                        require(budget.spend(1))?;
                        paths.pending.push((above, self.translate_query(&query, block, above)?));
                    }
                }
            }
            if earlier.is_none() {
                paths.addresses[block] = Some((sought, has_scopes));
                paths.blocks.push(block);
            }
        }
        Some(())
    }

    /// Repeats the load on the edge into `join`. An edge that has no place for it is split for the next sweep.
    /// Gives the copy, and a load on the other edge that it makes needless.
    fn load_in(&mut self, source: Block, join: Block, query: &Query, may_stop: bool) -> Option<(Inst, Option<Inst>)> {
        let (body, load) = (&*self.f.body, query.load);
        let (pointer, align) = (body.operand(load, 0), body.op(load).access()?.align);
        let end = body.terminator(source)?;
        let is_valid = |pointer: Value| can_load_at(self.f, end, pointer, query.ty, align);
        // A branch may be what shows the pointer not to be null, which tells only once its edge is split.
        let may_become_valid = |pointer: Value| body.op(end) == Op::CondBr && is_readable_unless_null(self.f, pointer);
        let is_safe = !may_stop || self.translate(pointer, join, source).is_some_and(is_valid);
        if !self.can_rebuild(pointer, join) || !is_safe && !may_become_valid(pointer) {
            return None;
        }
        let twin = self.twin_on_other_edge(end, join, query).filter(|_| is_safe);
        if body.op(end) != Op::Br && twin.is_none() {
            let is_back_edge = self.dominators.dominates(join, source);
            if cfg::can_redirect(body, source)
                && body.pad(join).is_none()
                && (!is_back_edge || self.options.splits_back_edges)
                && !self.agenda.is_last_sweep
            {
                self.agenda.edges_to_split.push((source, join));
                self.agenda.progress[load] = Progress::Changed;
            }
            return None;
        }
        let pointer = self.rebuild(pointer, join, source);
        let keep = if may_stop { Keep::SAME_RESULT } else { Keep::OTHER_SCOPES };
        let copy = self.f.clone_with(load, &[pointer], Position::Before(end), keep);
        self.f.body.derive_name(copy, load, ".pre");
        if !may_stop && !self.ssa.renews_scopes {
            for kind in [MdKind::ALIAS_SCOPE, MdKind::NOALIAS] {
                self.f.body.set_metadata(copy, kind, self.f.body.metadata(load, kind));
            }
        }
        self.ssa.append_load(source, copy);
        self.agenda.progress[copy] = Progress::Settled;
        if let Some(location) = self.ssa.memory(self.f.view()).location(copy) {
            self.note_touch(&location);
        }
        self.f.count("loads copied to a predecessor");
        Some((copy, twin))
    }

    /// The same load at the start of a branch's other successor, if the sweep has passed that. Both can move above it.
    fn twin_on_other_edge(&self, branch: Inst, join: Block, query: &Query) -> Option<Inst> {
        let body = &*self.f.body;
        let (_, if_true, if_false) = body.as_cond_br(branch)?;
        let other = if if_true == join { if_false } else { if_true };
        let source = body.single_predecessor(other)?;
        require(self.dominators.preorder_index(other) < self.dominators.preorder_index(self.block))?;
        let pointer = self.translate(body.operand(query.load, 0), join, source)?;
        let reads =
            self.ssa.forwards(other, None).take(MAX_TWIN_DISTANCE).take_while(|(_, row)| !row.defines && !row.may_stop);
        let is_twin = |&inst: &Inst| body.operands(inst) == [pointer] && self.f.common_op(inst, query.load).is_some();
        reads.map(|(inst, _)| inst).find(is_twin).filter(|&twin| twin != query.load)
    }

    /// Names the phis that stand for a load, and gives its result: `value`, or an older phi that is the same.
    fn adopt_phis(&mut self, phis: &[Inst], value: Value, load: Inst) -> Value {
        for &phi in phis {
            if self.f.body.is_placed(phi) {
                self.f.body.derive_name(phi, load, ".phi");
                self.f.body.set_location(phi, self.f.body.location(load));
                self.agenda.released.push(phi);
            }
        }
        let Some(phi) = value.as_inst().filter(|phi| phis.contains(phi)) else { return value };
        let key = Key::of(self.f.body, phi);
        if let Some(leader) = self.leader(self.table.find(&key), phi, self.block) {
            self.f.reuse(leader, phi);
            return leader.into();
        }
        self.table.insert(key, phi, hone_ir::Flags::NONE);
        value
    }
}
