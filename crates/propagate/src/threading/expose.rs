//! Rewrites that turn what a branch tests into a phi, whose inputs may decide it.

use hone_analysis::lvi::{Lattice, evaluate};
use hone_analysis::pattern::as_icmp;
use hone_analysis::{Available, Coercion};
use hone_edit::{Function, Keep, cfg, require};
use hone_ir::{AttrKind, Block, Inst, MdKind, Op, Position, Value};
use smallvec::SmallVec;

use super::{Threader, target_given};

/// How many instructions are searched for the last access to a place.
const MAX_SCAN: usize = 8;
const MAX_LOAD_SOURCES: usize = 8;
/// A switch may have many edges from one source.
const MAX_LOAD_EDGES: usize = 32;

/// The value that a terminator tests, itself or against a constant.
fn subject(f: &Function, tested: Value) -> Option<Inst> {
    as_icmp(f.body, tested).filter(|compare| compare.2.is_const()).map_or(tested, |compare| compare.1).as_inst()
}

/// The load or store that tells what `load` would read through `pointer` at the end of a block.
fn last_access(f: &Function, load: Inst, pointer: Value, block: Block) -> Option<Inst> {
    let (body, memory) = (&*f.body, f.memory());
    let end = body.last(block)?;
    let history = std::iter::once(end).chain(body.history(end)).take(MAX_SCAN);
    let forwarder = f.view().forwarder(load, Coercion::None);
    let is_source = |&inst: &Inst| {
        let (Op::Load(access) | Op::Store(access), &[.., to]) = body.def(inst) else { return false };
        to == pointer && access.is_simple() && matches!(forwarder.after_access(inst, 0), Some(Available::Access(..)))
    };
    let source = history.clone().take_while(|&inst| pointer != inst).find(is_source)?;
    let mut place = memory.place(load)?;
    place.pointer = pointer;
    history.take_while(|&inst| inst != source).all(|inst| !memory.may_clobber(inst, place)).then_some(source)
}

impl Threader<'_, '_> {
    /// Replaces a tested load by what the predecessors stored or loaded. Those that did neither share one load.
    pub(super) fn forward_load(&mut self, tested: Value, block: Block, sources: &[Block]) -> Option<()> {
        let f = &mut *self.f;
        let load = subject(f, tested).filter(|_| (2..=MAX_LOAD_SOURCES).contains(&sources.len()))?;
        let (Op::Load(access), &[pointer]) = f.body.def(load) else { return None };
        let local = pointer.as_inst().filter(|&pointer| f.body.block_of(pointer) == block);
        require(access.is_simple() && f.body.block_of(load) == block)?;
        require(!self.is_header[block] && f.body.pad(block).is_none())?;
        // The predecessors must have a name for the address.
        require(local.is_none_or(|pointer| f.body.op(pointer) == Op::Phi))?;
        require(f.body.predecessors(block).nth(MAX_LOAD_EDGES).is_none())?;
        require(f.legality().can_phi(load))?;
        let pointer_from = |f: &Function, from: Block| local.map_or(pointer, |phi| cfg::incoming(f.body, phi, from));
        let accesses: SmallVec<[Option<Inst>; 8]> =
            sources.iter().map(|&from| last_access(f, load, pointer_from(f, from), from)).collect();
        require(accesses.iter().any(Option::is_some))?;

        let missing: cfg::Blocks =
            sources.iter().zip(&accesses).filter(|pair| pair.1.is_none()).map(|pair| *pair.0).collect();
        let place = f.memory().place(load)?;
        let before = std::iter::successors(f.body.prev(load), |&inst| f.body.prev(inst));
        let is_passed = |(distance, inst): (usize, Inst)| {
            distance < MAX_SCAN
                && !f.memory().may_clobber(inst, place)
                && (missing.is_empty() || f.module.always_continues(f.body, inst))
        };
        require(before.take_while(|&inst| f.body.op(inst) != Op::Phi).enumerate().all(is_passed))?;
        require(missing.iter().all(|&from| cfg::can_redirect(f.body, from)))?;
        require(!accesses.contains(&Some(load)))?;

        let mut values: SmallVec<[(Block, Value); 8]> = SmallVec::new();
        for (&from, access) in sources.iter().zip(accesses).filter_map(|(from, access)| Some((from, access?))) {
            let before = f.body.attachments(access);
            values.push((from, f.forward_to(load, Available::Access(access, 0), Position::Before(load))));
            // What was worked out from the metadata of a load would outlive that.
            if before != f.body.attachments(access) {
                self.lvi.forget_results();
            }
        }
        if !missing.is_empty() {
            let middle = cfg::split_edges(f.body, &missing, block);
            let end = Position::Before(f.body.terminator(middle)?);
            let copy = f.clone_with(load, &[pointer_from(f, middle)], end, Keep::OTHER_SCOPES);
            values.push((middle, copy.into()));
        }
        let entry = |from: Block| Some((values.iter().find(|value| value.0 == from)?.1, from));
        let entries: Vec<(Value, Block)> = f.body.predecessors(block).filter_map(entry).collect();
        let phi = cfg::new_phi(f.body, block, f.body.ty(load), entries);
        f.body.replace(load, phi);
        f.count("loads forwarded");
        Some(())
    }

    /// Turns a select that feeds a tested phi into a branch, if an arm decides the test.
    pub(super) fn unfold_select(&mut self, tested: Value, last: Inst) -> Option<()> {
        let (f, block) = (&*self.f, self.f.body.block_of(last));
        let phi = subject(f, tested).filter(|&phi| f.body.op(phi) == Op::Phi && f.body.block_of(phi) == block)?;
        // The sanitizer would report the branch on a value that the program may never look at.
        require(!f.attrs().has(AttrKind::SanitizeMemory))?;
        let (select, from) = f.body.incoming(phi).find_map(|(input, from)| {
            let (select, [_, a, b]) = (input.as_inst()?, f.body.matches(input, Op::Select)?);
            f.body.matches::<1>(f.body.terminator(from)?, Op::Br)?;
            require(f.body.block_of(select) == from && f.body.has_one_use(select))?;
            let [first, second] = [a, b].map(|arm| {
                let mut known = self.lvi.on_edge(f.view(), arm, from, block);
                if let Some(compare) = tested.as_inst().filter(|&compare| compare != phi) {
                    let operand =
                        |value: Value| value.as_const().map_or(known.clone(), |c| Lattice::of_constant(f.ctx, c));
                    known = evaluate(f.view(), compare, &mut { operand });
                }
                target_given(f, last, &known).filter(|&to| !self.is_header[to])
            });
            (first != second).then_some((select, from))
        })?;
        let f = &mut *self.f;
        let [mut condition, if_true, if_false] = f.body.matches(select, Op::Select)?;
        let jump = f.body.terminator(from)?;
        if !f.facts_at(jump).is_well_defined(condition) {
            condition = f.before(jump).freeze(condition);
        }
        let side = f.body.insert_block(Some(block));
        let onward = cfg::append_jump(f.body, side, block);
        f.body.set_location(onward, f.body.location(jump));
        cfg::copy_incoming(f.body, block, from, side);
        cfg::set_incoming(f.body, phi, side, if_true);
        cfg::set_incoming(f.body, phi, from, if_false);
        let branch = cfg::set_terminator(f.body, from, Op::CondBr, &[condition, side.into(), block.into()]);
        for kind in [MdKind::PROF, MdKind::UNPREDICTABLE] {
            f.body.set_metadata(branch, kind, f.body.metadata(select, kind));
        }
        f.erase(select);
        f.count("selects unfolded");
        Some(())
    }
}
