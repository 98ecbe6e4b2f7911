//! What the two functions of a cut have in common: their inputs, their blocks, and what is observed of them.

use hone_ir::{Block, Inst, Intrinsic, Op, Set, Type, Value};

use super::Cutting;
use super::change::{Change, holds};
use super::region::{Region, Way};
use super::selection::{Context, Guard, Selection};

/// With `joins`, a region of at most so many blocks keeps its real branches.
const FEW_BLOCKS: usize = 8;
const MAX_BLOCKS: usize = 200;

pub(super) struct Plan<'a> {
    pub change: &'a Change<'a>,
    pub selection: Selection<'a>,
    pub region: Region<'a>,
    /// The selected instructions that have run before the region, in their order.
    pub prologue: Vec<Inst>,
    pub guards: Vec<Guard>,
    /// The values that the cut uses and does not compute.
    pub inputs: Vec<Value>,
    /// The values that code outside the cut uses, each after the landmark before which it is observed.
    pub observed: Vec<(Inst, Inst)>,
    /// The landmarks at which either body has an instruction that the other lacks there.
    pub seams: Set<Inst>,
    /// The blocks that the cut keeps, in reverse post-order.
    pub blocks: Vec<Block>,
    pub ways: Vec<Departure>,
    pub has_cycle: bool,
    pub has_slots: bool,
    pub touches_memory: bool,
}

/// How a kept block is left: by one edge of a selected terminator, or else by any edge.
pub(super) struct Departure {
    pub from: Block,
    pub edge: Option<Block>,
    pub way: Way,
}

fn holds_pointer(ctx: &hone_ir::Context, ty: Type) -> bool {
    ty.is_pointer() || ctx.subtypes(ty).any(|part| holds_pointer(ctx, part))
}

impl<'a> Plan<'a> {
    pub fn new(change: &'a Change<'a>, context: Context) -> Cutting<Plan<'a>> {
        let selection = Selection::new(change, context)?;
        let region = Region::new(change, &selection.pinned);
        let unstable = change.changed.iter().copied().filter(|&inst| !change.is_stable(inst));
        let seams = change.versions(unstable).map(|(inst, body)| change.landmark(body, inst)).collect();
        let mut plan = Plan {
            change,
            selection,
            region,
            prologue: Vec::new(),
            guards: Vec::new(),
            inputs: Vec::new(),
            observed: Vec::new(),
            seams,
            blocks: Vec::new(),
            ways: Vec::new(),
            has_cycle: false,
            has_slots: false,
            touches_memory: false,
        };
        plan.place_guards();
        let module = change.rewrite.module;
        for (inst, body) in change.versions(plan.selection.insts.iter().copied()) {
            plan.has_slots |= matches!(body.op(inst), Op::Alloca { .. });
            plan.touches_memory |= module.may_read(body, inst) || module.may_write(body, inst);
        }
        plan.order_prologue()?;
        plan.find_inputs();
        plan.find_observed()?;
        plan.choose_blocks()?;
        let needs_loop = context.users && change.before.op(change.rewrite.root) == Op::Phi;
        if plan.has_cycle && context.joins && !needs_loop {
            return Err("its context spans a loop");
        }
        Ok(plan)
    }

    /// A guard before the region becomes an assumption, and one inside stays what it is.
    fn place_guards(&mut self) {
        let body = self.change.before;
        for guard in self.selection.guards.clone() {
            if self.region.follows(guard.inst) {
                self.guards.push(guard);
            } else {
                self.selection.add_branch(guard.inst);
            }
        }
        if self.selection.context.joins && self.region.blocks.len() <= FEW_BLOCKS {
            let order = self.change.dominators.reverse_post_order().iter();
            for &block in order.filter(|block| self.region.blocks.contains(block)) {
                let stays = |next: Block| next != self.region.entry && self.region.blocks.contains(&next);
                let last = body.last(block).expect("a block has a terminator");
                if matches!(body.op(last), Op::CondBr | Op::Switch) && body.successors(block).any(stays) {
                    self.selection.add_branch(last);
                }
            }
        }
    }

    fn order_prologue(&mut self) -> Cutting<()> {
        let (body, dominators) = (self.change.before, self.change.dominators);
        self.prologue = self.selection.insts.iter().copied().filter(|&inst| self.region.follows(inst)).collect();
        // What a phi takes from a dead block has not run, so a division there says nothing of its divisor.
        let has_run = |&inst: &Inst| dominators.dominates(body.block_of(inst), self.region.entry);
        if !self.prologue.iter().all(has_run) {
            return Err("its context may not have run");
        }
        let depth = |inst: Inst| dominators.depth(body.block_of(inst));
        self.prologue.sort_by(|&a, &b| {
            depth(a).cmp(&depth(b)).then_with(|| body.comes_before(b, a).cmp(&body.comes_before(a, b)))
        });
        Ok(())
    }

    fn find_inputs(&mut self) {
        let (change, mut values) = (self.change, Vec::new());
        for (inst, body) in change.versions(self.selection.insts.iter().copied()) {
            let is_taken = |index: usize| {
                body.op(inst) != Op::Phi || change.dominators.is_reachable(body.incoming_blocks(inst)[index])
            };
            values.extend((0..).zip(body.operands(inst)).filter(|operand| is_taken(operand.0)).map(|it| *it.1));
        }
        values.extend(change.changed.iter().map(|&inst| change.successor(inst.into())));
        values.extend(self.guards.iter().map(|guard| guard.condition));
        let mut seen = Set::default();
        let is_outside = |value: Value| value.as_inst().is_none_or(|inst| !self.selection.has(inst));
        values.retain(|&value| value.row().is_some() && is_outside(value) && seen.insert(value));
        self.inputs = values;
    }

    /// Whether an instruction of the first body has a user that is not in the cut.
    pub fn is_used_outside(&self, inst: Inst) -> bool {
        let body = self.change.before;
        let is_outside =
            |user: Inst| !self.selection.has(user) && self.change.dominators.is_reachable(body.block_of(user));
        holds(body, inst) && body.users(inst).any(is_outside)
    }

    fn find_observed(&mut self) -> Cutting<()> {
        let (module, body) = (self.change.rewrite.module, self.change.before);
        let mut affected = self.change.changed.clone();
        let is_affected = |inst: Inst, affected: &[Inst]| {
            let mut operands = body.operands(inst).iter().filter_map(|operand| operand.as_inst());
            module.may_read(body, inst) || operands.any(|operand| affected.contains(&operand))
        };
        while let Some(&next) =
            self.selection.insts.iter().find(|&&inst| !affected.contains(&inst) && is_affected(inst, &affected))
        {
            affected.push(next);
        }
        affected.retain(|&inst| self.is_used_outside(inst));
        if affected.iter().any(|&inst| self.region.follows(inst)) {
            return Err("it changes what its own context rests on");
        }
        self.observed = affected.into_iter().map(|inst| (self.change.place_after(inst), inst)).collect();
        Ok(())
    }

    /// Whether an input is the result of a call at its place. An argument could neither change from one iteration to
    /// the next, nor point into a stack slot.
    pub fn is_called_for(&self, input: Value) -> bool {
        let Some(inst) = input.as_inst() else { return false };
        let body = self.change.before;
        self.has_cycle && !self.region.follows(inst) || self.has_slots && holds_pointer(body.ctx(), body.ty(inst))
    }

    fn choose_blocks(&mut self) -> Cutting<()> {
        let (change, region, body) = (self.change, &self.region, self.change.before);
        let mut kept = Set::from_iter([region.entry]);
        for (inst, body) in change.versions(self.selection.insts.iter().copied().filter(|&it| !region.follows(it))) {
            kept.insert(body.block_of(inst));
            kept.extend(if body.op(inst) == Op::Phi { body.incoming_blocks(inst) } else { &[] });
        }
        kept.retain(|&block| change.dominators.is_reachable(block));
        if kept.len() > MAX_BLOCKS {
            return Err("it spans too many blocks");
        }
        self.has_cycle = region.repeats(&kept);
        let called = self.inputs.iter().filter(|&&input| self.is_called_for(input)).filter_map(|it| it.as_inst());
        kept.extend(called.filter(|&inst| !region.follows(inst)).map(|inst| body.block_of(inst)));
        self.has_cycle = region.repeats(&kept);
        self.blocks = change.dominators.reverse_post_order().iter().copied().filter(|it| kept.contains(it)).collect();
        for &from in &self.blocks {
            if self.selection.has(body.last(from).expect("a block has a terminator")) {
                let mut seen = Set::default();
                for edge in body.successors(from).filter(|&edge| seen.insert(edge)) {
                    self.ways.push(Departure { from, edge: Some(edge), way: region.way([edge].into_iter(), &kept) });
                }
            } else {
                self.ways.push(Departure { from, edge: None, way: region.way(body.successors(from), &kept) });
            }
        }
        Ok(())
    }

    /// Whether the cut starts the life of a stack slot, which is then dead at first.
    pub fn starts_life_of(&self, slot: Inst) -> bool {
        let mut versions = self.change.versions(self.selection.insts.iter().copied());
        versions.any(|(inst, body)| body.matches_intrinsic(inst, Intrinsic::LifetimeStart) == Some([slot.into()]))
    }
}
