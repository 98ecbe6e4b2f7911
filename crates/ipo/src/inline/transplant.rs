//! Copies what is left of a callee into the caller, and simplifies it on the way.
//!
//! ```text
//! @g(%on, %x):  br %on, %scale, %done           %r = call @g(true, %a)
//! scale:        %y = mul %x, 3; br %done                  =>
//! done:         %z = phi [%y, ..], [%x, ..]     %r = mul %a, 3
//!               ret %z
//! ```
//!
//! Constants take the place of what folds, and blocks that no live edge leads to are left out. A phi with one live edge
//! is its value, and a block whose only live edge is a jump continues the block before it. If a single run of
//! instructions remains, it goes just before the call and the caller's blocks stay as they are.

use hone_analysis::profile;
use hone_edit::mapper::Mapper;
use hone_edit::{Function, Share};
use hone_ir::{
    Attr, AttrKind, Block, Body, Flags, Inst, Intrinsic, Md, MdKind, Op, Position, RecordId, TailKind, Type, Value,
    ValueKind,
};
use smallvec::SmallVec;

use super::plan::{Known, Plan};
use super::scopes::Scopes;
use super::{Callee, tail_calls};

/// The copy. Nothing leads to its blocks yet.
#[derive(Default)]
pub(super) struct Copy {
    /// Empty if the copy stands before the call. It then has no `ret`.
    pub blocks: SmallVec<[Block; 8]>,
    pub returns: SmallVec<[Inst; 4]>,
    /// What a copy before the call yields.
    pub result: Option<Value>,
    pub slots: SmallVec<[Inst; 4]>,
    /// Landing pads, and what may unwind to the caller.
    pub unwinders: Vec<Inst>,
    pub exposed: Vec<Exposed>,
    /// Whether the callee's tail calls stay so.
    pub keeps_tails: bool,
}

/// A call that is worth a new look, and whether it was indirect in the callee.
pub(super) type Exposed = (Inst, bool);

struct Transplant<'t, 'a> {
    f: &'t mut Function<'a>,
    call: Inst,
    callee: &'t Callee<'a>,
    plan: &'t Plan,
    mapper: Mapper,
    scopes: Scopes<'a>,
    copy: Copy,
    /// The location of the call.
    site: Md,
    /// Whether the callee's instructions have locations that mean something in the caller.
    has_locations: bool,
    never_unwinds: bool,
    /// The callee's phis that were copied, and are still empty.
    phis: SmallVec<[Inst; 8]>,
    /// Those that gave way to their only live value.
    forwarded: SmallVec<[Inst; 4]>,
    /// Debug records may name later values, so they are copied last. These have no instruction to precede yet.
    waiting_records: Vec<RecordId>,
    records: Vec<(RecordId, Inst)>,
}

/// New blocks go before `next`. `arguments` stand for the parameters.
pub(super) fn transplant<'a>(
    f: &mut Function<'a>,
    call: Inst,
    callee: &Callee<'a>,
    plan: &Plan,
    arguments: &[Value],
    next: Option<Block>,
) -> Copy {
    let is_straight = fits_before_call(f.body, call, callee.body, plan);
    let mut transplant = Transplant::new(f, call, callee, plan, arguments);
    let start = if is_straight { Position::Before(call) } else { Position::End(transplant.make_blocks(next)) };
    transplant.declare_scopes(start);
    transplant.copy_run(callee.body.entry(), start);
    for &block in plan.blocks[1..].iter().filter(|&&block| !plan.flow(block).is_joined) {
        transplant.copy_run(block, Position::End(transplant.mapper.block(block)));
    }
    transplant.fill_phis();
    transplant.copy_records();
    transplant.copy
}

/// Whether one run of instructions remains, which ends in a plain return and needs nothing of the call.
fn fits_before_call(caller: &Body, call: Inst, callee: &Body, plan: &Plan) -> bool {
    let end = plan.blocks.last().and_then(|&block| callee.last(block));
    plan.blocks[1..].iter().all(|&block| plan.flow(block).is_joined)
        && end.is_some_and(|end| callee.op(end) == Op::Ret && !tail_calls::may_end_frame(callee, end))
        && !plan.has_dynamic_allocas
        && !caller.has_bundles(call)
}

/// The part of the callee's measured runs that came from this call.
fn share_of_runs(f: &Function<'_>, call: Inst, callee: &Callee<'_>) -> Option<Share> {
    Some(Share::new(profile::call_count(f.body, call)?, profile::entry_count(f.ctx, &f.module[callee.id])?))
}

impl<'t, 'a> Transplant<'t, 'a> {
    fn new(f: &'t mut Function<'a>, call: Inst, callee: &'t Callee<'a>, plan: &'t Plan, arguments: &[Value]) -> Self {
        let (ctx, site) = (f.ctx, f.body.location(call));
        let is_flat =
            !site.is_null() && ctx.string_attr(ctx[f.header.attrs()].function, "no-inline-line-tables").is_some();
        let mut mapper =
            Mapper::inlining(callee.body, if is_flat { Md::NULL } else { site }, share_of_runs(f, call, callee));
        callee.body.args().zip(arguments).for_each(|(parameter, &argument)| mapper.set(parameter, argument));
        f.body.reserve(callee.body.inst_count());

        // A tail call promises not to touch its caller's stack, which is now a larger one.
        let is_tail =
            f.body.call_site(call).is_some_and(|site| matches!(site.tail, TailKind::Tail | TailKind::MustTail));
        let keeps_tails = is_tail && f.body.call_args(call).starts_with(arguments);
        Transplant {
            call,
            callee,
            plan,
            mapper,
            scopes: Scopes::new(f, call, callee),
            copy: Copy { keeps_tails, ..Copy::default() },
            site,
            has_locations: !is_flat && ctx.attachment(f.module[callee.id].attachments, MdKind::DBG).is_some(),
            never_unwinds: !f.module.may_throw(f.body, call),
            phis: SmallVec::new(),
            forwarded: SmallVec::new(),
            waiting_records: Vec::new(),
            records: Vec::new(),
            f,
        }
    }

    /// Makes a block for each run, laid out as in the callee, and returns the first.
    fn make_blocks(&mut self, next: Option<Block>) -> Block {
        let (plan, body) = (self.plan, &mut *self.f.body);
        for &block in &plan.blocks {
            if !plan.flow(block).is_joined {
                self.mapper.set(block, body.create_block());
            }
            if let Some(joined) = plan.flow(block).taken.filter(|&taken| plan.flow(taken).is_joined) {
                self.mapper.set(joined, self.mapper.block(block));
            }
        }
        let starts_run = |&block: &Block| plan.flow(block).entrances > 0 && !plan.flow(block).is_joined;
        for block in self.callee.body.blocks().filter(starts_run) {
            let new = self.mapper.block(block);
            body.place_block(new, next);
            self.copy.blocks.push(new);
        }
        self.copy.blocks[0]
    }

    fn declare_scopes(&mut self, start: Position) {
        for list in self.scopes.declarations() {
            let list = self.f.ctx.metadata_value(list).into();
            let mut builder = self.f.at(start).with_location(self.site);
            builder.intrinsic_call(Intrinsic::NoaliasScopeDecl, Type::VOID, Flags::NONE, &[list]);
        }
    }

    /// Copies a block, and those that are joined to it.
    fn copy_run(&mut self, first: Block, position: Position) {
        let (source, mut next) = (self.callee.body, Some(first));
        while let Some(block) = next.take() {
            let flow = self.plan.flow(block);
            for inst in source.insts(block) {
                if self.mapper.keeps_debug_info() {
                    self.waiting_records.extend(source.records_before(inst));
                }
                match (source.op(inst), flow.taken) {
                    _ if let Known::Constant(constant) = self.plan.of(inst.into()) => self.mapper.set(inst, constant),
                    (Op::Phi, _) if flow.entrances == 1 => self.forward_phi(inst),
                    (Op::Br | Op::CondBr | Op::Switch, Some(taken)) if self.plan.flow(taken).is_joined => {
                        next = Some(taken)
                    }
                    (Op::CondBr | Op::Switch, Some(taken)) => self.jump(inst, taken, position),
                    (Op::Ret, _) if self.copy.blocks.is_empty() => {
                        self.copy.result = source.operands(inst).first().map(|&result| self.mapper.get(result));
                        self.assign_records(self.call);
                    }
                    _ => self.copy_inst(inst, position),
                }
            }
        }
    }

    fn forward_phi(&mut self, phi: Inst) {
        let (source, block) = (self.callee.body, self.callee.body.block_of(phi));
        let (value, _) =
            source.incoming(phi).find(|entry| self.plan.is_live(entry.1, block)).expect("one edge is live");
        self.mapper.set(phi, self.mapper.get(value));
        self.forwarded.push(phi);
    }

    /// Of what a decided branch says, only the properties of its loop apply to the jump.
    fn jump(&mut self, branch: Inst, target: Block, position: Position) {
        let (ctx, target) = (self.f.ctx, self.mapper.block(target));
        let jump = self.f.at(position).inst(Op::Br, Type::VOID, Flags::NONE, &[target.into()]);
        if let Some(properties) = self.callee.body.metadata(branch, MdKind::LOOP) {
            self.f.body.set_metadata(jump, MdKind::LOOP, Some(self.mapper.loop_properties(ctx, properties)));
        }
        self.locate(branch, jump, false);
        self.assign_records(jump);
    }

    #[inline]
    fn copy_inst(&mut self, inst: Inst, position: Position) {
        let source = self.callee.body;
        let (op, operands) = source.def(inst);
        let attachments = self.scopes.attachments(self.f, self.callee, inst, &mut self.mapper.scopes);
        let new = self.mapper.import(self.f, (source, inst), attachments, position);
        let is_slot = matches!(op, Op::Alloca { .. }) && self.callee.is_static_slot(self.f, inst);
        self.locate(inst, new, is_slot);
        match op {
            Op::Phi => return self.phis.push(inst),
            Op::Ret => self.copy.returns.push(new),
            Op::Alloca { .. } if is_slot => self.copy.slots.push(new),
            Op::LandingPad { .. } | Op::Resume => self.copy.unwinders.push(new),
            Op::CleanupRet | Op::CatchSwitch { .. } if source.unwind_target(inst).is_none() => {
                self.copy.unwinders.push(new)
            }
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => self.adapt_call(inst, new),
            _ => {}
        }
        let is_settled = source.touch_since_settled(inst).is_none();
        if is_settled && operands.iter().all(|&operand| self.tells_no_more(operand, op)) {
            self.f.body.settle(new);
        }
        // A slot will move to the entry block.
        if !is_slot {
            self.assign_records(new);
        }
    }

    /// Code without debug info gets the call's location, and so does a call that has none, since it must have one.
    #[inline]
    fn locate(&mut self, old: Inst, new: Inst, is_slot: bool) {
        if self.site.is_null() {
            return;
        }
        let own = self.mapper.location(self.f.ctx, self.callee.body.location(old));
        let is_bare = own.is_null() && !is_slot && (!self.has_locations || self.f.body.op(new).call_site().is_some());
        self.f.body.set_location(new, if is_bare { self.site } else { own });
    }

    /// Fits a copied call to its new caller, and notes whether it may unwind or is worth a new look.
    fn adapt_call(&mut self, old: Inst, new: Inst) {
        let (f, source) = (&mut *self.f, self.callee.body);
        let (ctx, op) = (f.ctx, source.op(old));
        if !self.copy.keeps_tails && source.call_site(old).is_some_and(|site| site.tail == TailKind::Tail) {
            f.body.update_call_site(new, |site| site.tail = TailKind::None);
        }

        if source.is_lifetime_marker(old) {
            return;
        }

        let [own, of_callee] = f.module.call_function_attrs(f.body, new);
        let has = |kind: AttrKind| own.has(kind) || of_callee.has(kind);
        let may_unwind = matches!(op, Op::Call(_)) && !has(AttrKind::NoUnwind);
        let is_forced = has(AttrKind::AlwaysInline);
        if may_unwind && self.never_unwinds {
            let attrs = ctx.update_attrs(f.body.call_attrs(new), |attrs| {
                attrs.function = ctx.with_attr(attrs.function, Attr::Flag(AttrKind::NoUnwind));
            });
            f.body.set_call_attrs(new, attrs);
        } else if may_unwind {
            self.copy.unwinders.push(new);
        }

        if f.body.intrinsic(new).is_some() || matches!(op, Op::CallBr(_)) {
            return;
        }
        let has_gained = |&operand: &Value| !operand.is_const() && self.plan.of(operand) != Known::Nothing;
        let was_indirect = source.callee(old).is_some_and(|callee| !callee.is_const());
        if is_forced || was_indirect || self.callee.has_unjudged_calls || source.operands(old).iter().any(has_gained) {
            self.copy.exposed.push((new, was_indirect));
        }
    }

    /// Whether what stands for an operand gives the combiner no new reason to look at its user.
    #[inline]
    fn tells_no_more(&self, operand: Value, user: Op) -> bool {
        match operand.kind() {
            // An argument that comes from memory or from further out tells as little as the parameter did.
            ValueKind::Arg(_) => {
                let argument = self.mapper.get(operand);
                let is_opaque = !argument.is_const() && matches!(self.f.body.op(argument), Op::Leaf | Op::Load(_));
                is_opaque && !matches!(user, Op::ICmp(_) | Op::Load(_))
            }
            ValueKind::Inst(_) => !matches!(self.plan.of(operand), Known::Constant(_)),
            ValueKind::Const(_) | ValueKind::Block(_) => true,
        }
    }

    fn fill_phis(&mut self) {
        let (source, body) = (self.callee.body, &mut *self.f.body);
        for &phi in &self.phis {
            let new = self.mapper.inst(phi);
            for (value, from) in source.incoming(phi).filter(|entry| self.plan.is_live(entry.1, source.block_of(phi))) {
                let block = self.mapper.block(from);
                // A decided switch may have had several edges to its target.
                if self.plan.flow(from).taken.is_none() || body.incoming_value(new, block).is_none() {
                    body.add_incoming(new, self.mapper.get(value), block);
                }
            }
        }
        // The combiner has not seen these with the value in place of the phi.
        let users = self.forwarded.iter().flat_map(|&phi| source.users(phi));
        users.filter_map(|user| self.mapper.find(user)).for_each(|user| body.touch(user));
    }

    #[inline]
    fn assign_records(&mut self, owner: Inst) {
        if !self.waiting_records.is_empty() {
            self.records.extend(self.waiting_records.drain(..).map(|record| (record, owner)));
        }
    }

    fn copy_records(&mut self) {
        let source = self.callee.body;
        for &(id, owner) in &self.records {
            let record = self.mapper.record(source, source.record(id));
            self.f.body.insert_record(Position::Before(owner), record);
        }
    }
}
