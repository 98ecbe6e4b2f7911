//! Builds the two functions of a cut.
//!
//! ```llvm
//! define i32 @after(i32 %input) {
//!   %small = icmp ult i32 %input, 10
//!   call void @llvm.assume(i1 %small)    ; a branch that governs the rewrite
//!   %sum = add nuw i32 %input, 1         ; what changed
//!   call void (...) @observe(i32 %sum)   ; its users
//!   ret i32 0                            ; which edge of a selected branch leaves the cut
//! }
//! ```
//!
//! A branch that is not selected goes any way, and instructions that are left out become calls with their effects.

#![expect(clippy::disallowed_methods, reason = "it builds bodies")]

use hone_analysis::Memory;
use hone_ir::{
    Attr, AttrKind, AttrListData, BinaryOp, Block, Body, CallSiteData, Context, Flags, GlobalId, Inst, Intrinsic, Map,
    MdKind, Module, Op, Position, Type, Value,
};

use super::Cutting;
use super::change::holds;
use super::inputs::{Assumed, assumed};
use super::plan::{Departure, Plan};
use super::symbols::{Effects, Symbols};
use crate::ir::PROMISES;

/// The metadata that says something of a result.
const OF_RESULTS: [MdKind; 6] = [
    MdKind::RANGE,
    MdKind::NONNULL,
    MdKind::NOUNDEF,
    MdKind::ALIGN,
    MdKind::DEREFERENCEABLE,
    MdKind::DEREFERENCEABLE_OR_NULL,
];

pub(super) struct Cut {
    pub module: Module,
    /// Before and after.
    pub functions: [GlobalId; 2],
}

/// The arguments of both functions.
#[derive(Default)]
struct Parameters {
    types: Vec<Type>,
    attrs: AttrListData,
    /// For each input, unless a call gives it.
    inputs: Vec<Option<Value>>,
    /// For each departure, what chooses its way.
    choices: Vec<Option<Value>>,
}

impl Parameters {
    fn new(plan: &Plan<'_>, assumed: &[Assumed]) -> Parameters {
        let (mut parameters, body) = (Parameters::default(), plan.change.before);
        for (&input, assumed) in plan.inputs.iter().zip(assumed) {
            // The result of a call may be poison, but is not undef.
            let is_called_for = plan.is_called_for(input) || assumed.is_not_undef && input.as_inst().is_some();
            let argument = (!is_called_for).then(|| parameters.add(body.ctx(), body.ty(input), &assumed.attrs));
            parameters.inputs.push(argument);
        }
        for Departure { way, .. } in &plan.ways {
            let is_open = way.targets.len() + usize::from(way.may_exit) > 1 && !plan.has_cycle;
            let argument = is_open.then(|| parameters.add(body.ctx(), Type::I8, &[Attr::Flag(AttrKind::NoUndef)]));
            parameters.choices.push(argument);
        }
        parameters
    }

    fn add(&mut self, ctx: &Context, ty: Type, attrs: &[Attr]) -> Value {
        self.types.push(ty);
        self.attrs.params.push(ctx.attr_set(attrs.iter().cloned()));
        Value::arg(self.types.len() - 1)
    }
}

impl Cut {
    pub fn new(plan: &Plan<'_>) -> Cutting<Cut> {
        let (change, assumed) = (plan.change, assumed(plan));
        let (source, ctx) = (change.rewrite.module, change.before.ctx());
        let header = &source[change.rewrite.id];
        let mut symbols = Symbols::new(change.rewrite, plan.touches_memory);
        for (inst, body) in change.versions(plan.selection.insts.iter().copied()) {
            if Memory::new(source, header, body).library_call(inst).is_some() {
                symbols.library.extend(body.called_global(inst));
            }
        }
        let parameters = Parameters::new(plan, &assumed);
        let has_meaning = |attr: &Attr| match attr {
            Attr::String(key, _) => ctx[*key].starts_with(b"denormal-fp-math"),
            _ => matches!(attr.kind(), Some(AttrKind::StrictFp | AttrKind::NullPointerIsValid)),
        };
        let function = ctx.retain_attrs(ctx[header.attrs()].function, has_meaning);
        let attrs = ctx.attr_list(AttrListData { function, ..parameters.attrs.clone() });
        let ty = ctx.function_type(Type::I32, &parameters.types, false);
        let functions = ["before", "after"].map(|name| symbols.function(name, ty, attrs));
        for (id, is_after) in functions.into_iter().zip([false, true]) {
            let body = Writer::new(plan, &parameters, &assumed, &mut symbols, is_after).write()?;
            symbols.module.set_body(id, Box::new(body));
        }
        Ok(Cut { module: symbols.module, functions })
    }
}

struct Writer<'w, 'a> {
    plan: &'w Plan<'a>,
    parameters: &'w Parameters,
    assumed: &'w [Assumed],
    symbols: &'w mut Symbols<'a>,
    is_after: bool,
    ctx: &'a Context,
    old: &'a Body,
    new: Body,
    here: Block,
    values: Map<Value, Value>,
    /// For each new block that ends a kept one or stands for its edge, the kept one.
    origins: Map<Block, Block>,
    exit: Option<Block>,
    /// What the instructions that were left out since the last one written may do.
    skipped: Effects,
    /// Whether accesses keep `!tbaa` and its like. They matter only if the rewrite makes or changes such a promise.
    keeps_promises: bool,
}

impl<'w, 'a> Writer<'w, 'a> {
    fn new(
        plan: &'w Plan<'a>,
        parameters: &'w Parameters,
        assumed: &'w [Assumed],
        symbols: &'w mut Symbols<'a>,
        is_after: bool,
    ) -> Self {
        let (before, after, ctx) = (plan.change.before, plan.change.after, plan.change.before.ctx());
        let promises =
            |body: &Body, inst: Inst| ctx.retain_attachments(body.attachments(inst), |kind| PROMISES.contains(&kind));
        let is_new_promise = |&inst: &Inst| {
            let is_old = || holds(before, inst) && promises(before, inst) == promises(after, inst);
            holds(after, inst) && !promises(after, inst).is_empty() && !is_old()
        };
        let mut new = Body::new(ctx, &parameters.types);
        Writer {
            plan,
            parameters,
            assumed,
            symbols,
            is_after,
            ctx,
            old: if is_after { after } else { before },
            here: new.insert_block(None),
            new,
            values: Map::default(),
            origins: Map::default(),
            exit: None,
            skipped: Effects::NONE,
            keeps_promises: plan.change.changed.iter().any(is_new_promise),
        }
    }

    fn write(mut self) -> Cutting<Body> {
        let plan = self.plan;
        self.values.insert(plan.region.entry.into(), self.here.into());
        for &block in &plan.blocks[1..] {
            self.values.insert(block.into(), self.new.insert_block(None).into());
        }
        self.prologue()?;
        for &block in &plan.blocks {
            self.block(block)?;
        }
        for &phi in &plan.selection.insts {
            if self.is_written(phi) && self.old.op(phi) == Op::Phi {
                self.fill_phi(phi)?;
            }
        }
        Ok(self.new)
    }

    fn is_written(&self, inst: Inst) -> bool {
        let change = self.plan.change;
        let is_dropped = self.is_after && inst == change.rewrite.root && change.drops_root();
        self.plan.selection.has(inst) && holds(self.old, inst) && !is_dropped
    }

    fn value(&mut self, value: Value) -> Cutting<Value> {
        let value = if self.is_after { self.plan.change.committed(value) } else { value };
        match value.as_const() {
            Some(constant) => Ok(self.symbols.constant(constant)?.into()),
            None => self.values.get(&value).copied().ok_or("a value is used before it is defined"),
        }
    }

    fn append(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Inst {
        self.new.insert(Position::End(self.here), op, ty, flags, operands)
    }

    fn call(&mut self, callee: GlobalId, args: &[Value], attrs: AttrListData) -> Value {
        let (ctx, global) = (self.ctx, &self.symbols.module[callee]);
        let (ty, intrinsic) = (global.value_type, global.as_function().and_then(|header| header.intrinsic));
        let site = ctx.call_site(CallSiteData { attrs: ctx.attr_list(attrs), ..CallSiteData::plain(ty) });
        let operands = [args, &[self.symbols.module.address(callee).into()]].concat();
        let call = self.append(Op::Call(site), ctx.signature(ty).result, Flags::NONE, &operands);
        self.new.set_intrinsic(call, intrinsic);
        call.into()
    }

    fn call_outside(&mut self, stem: &str, effects: Effects, args: &[Value]) {
        let callee = self.symbols.outside(stem, Type::VOID, effects);
        self.call(callee, args, AttrListData::default());
    }

    fn call_intrinsic(&mut self, intrinsic: Intrinsic, arg: Value) {
        let callee = self.symbols.intrinsic(intrinsic, self.ctx.function_type(Type::VOID, &[self.new.ty(arg)], false));
        self.call(callee, &[arg], AttrListData::default());
    }

    fn call_for(&mut self, ty: Type, attrs: &[Attr]) -> Value {
        let callee = self.symbols.outside("input.", ty, Effects::NONE);
        let result = self.ctx.attr_set(attrs.iter().cloned());
        self.call(callee, &[], AttrListData { result, ..AttrListData::default() })
    }

    fn input(&mut self, index: usize) {
        let (ctx, input, assumed) = (self.ctx, self.plan.inputs[index], &self.assumed[index]);
        let ty = self.old.ty(input);
        let mut value = self.parameters.inputs[index].unwrap_or_else(|| self.call_for(ty, &assumed.attrs));
        for (op, flags, constant) in &assumed.checks {
            value = self.append(Op::Binary(*op), ty, *flags, &[value, ctx.int(ty, constant).into()]).into();
        }
        if assumed.is_defined {
            let callee = self.symbols.outside("defined", Type::VOID, Effects::NONE);
            let params = [ctx.attr_set([Attr::Flag(AttrKind::NoUndef)])].into_iter().collect();
            self.call(callee, &[value], AttrListData { params, ..AttrListData::default() });
        }
        self.values.insert(input, value);
    }

    /// Whether an input is made where the function has it, and not at the start.
    fn stays_in_place(&self, input: Value) -> bool {
        self.plan.is_called_for(input) && input.as_inst().is_some_and(|inst| !self.plan.region.follows(inst))
    }

    fn prologue(&mut self) -> Cutting<()> {
        let plan = self.plan;
        let is_slot = |inst: &&Inst| matches!(plan.change.before.op(**inst), Op::Alloca { .. });
        for &slot in plan.prologue.iter().filter(is_slot) {
            self.copy(slot)?;
        }
        for (index, &input) in plan.inputs.iter().enumerate() {
            if !self.stays_in_place(input) {
                self.input(index);
            }
        }
        for &inst in plan.prologue.iter().filter(|inst| !is_slot(inst)) {
            self.copy(inst)?;
        }
        for guard in &plan.guards {
            let mut holds = self.value(guard.condition)?;
            if !guard.outcome {
                holds = self.append(Op::Binary(BinaryOp::Xor), Type::I1, Flags::NONE, &[holds, Value::TRUE]).into();
            }
            self.call_intrinsic(Intrinsic::Assume, holds);
        }
        Ok(())
    }

    fn copy(&mut self, inst: Inst) -> Cutting<()> {
        let (old, plan) = (self.old, self.plan);
        let operands = if old.op(inst) == Op::Phi { &[] } else { old.operands(inst) };
        let operands = operands.iter().map(|&operand| self.value(operand)).collect::<Cutting<Vec<_>>>()?;
        let copy = self.append(self.symbols.op(old.op(inst)), old.ty(inst), old.flags(inst), &operands);
        let is_kept = |kind: MdKind| OF_RESULTS.contains(&kind) || self.keeps_promises && PROMISES.contains(&kind);
        self.new.set_attachments(copy, self.ctx.retain_attachments(old.attachments(inst), is_kept));
        self.new.set_intrinsic(copy, old.intrinsic(inst));
        self.values.insert(inst.into(), copy.into());
        if matches!(old.op(inst), Op::Alloca { .. }) && (plan.region.follows(inst) || plan.is_used_outside(inst)) {
            // Code outside the cut may have filled the slot, and kept its address.
            if plan.starts_life_of(inst) {
                self.call_intrinsic(Intrinsic::LifetimeStart, copy.into());
            }
            self.call_outside("other", Effects::MEMORY, &[copy.into()]);
        }
        Ok(())
    }

    fn fill_phi(&mut self, phi: Inst) -> Cutting<()> {
        let copy = self.values[&phi.into()].as_inst().expect("it was copied");
        let sources: Vec<Block> = self.new.predecessors(self.new.block_of(copy)).collect();
        for from in sources {
            let value = self.old.incoming_value(phi, self.origins[&from]).ok_or("a phi lacks an entry")?;
            let value = self.value(value)?;
            self.new.add_incoming(copy, value, from);
        }
        Ok(())
    }

    /// Notes the effects of an instruction that is left out.
    fn skip(&mut self, inst: Inst) {
        let (plan, module, body) = (self.plan, self.plan.change.rewrite.module, self.plan.change.before);
        if plan.touches_memory && !plan.selection.is_apart(inst) {
            self.skipped.reads |= module.may_read(body, inst);
            self.skipped.writes |= module.may_write(body, inst);
        }
        self.skipped.may_stop |= !module.always_continues(body, inst);
    }

    fn flush(&mut self) {
        let effects = std::mem::take(&mut self.skipped);
        if effects != Effects::NONE {
            self.call_outside("other", effects, &[]);
        }
    }

    fn block(&mut self, block: Block) -> Cutting<()> {
        let (plan, old) = (self.plan, self.old);
        self.here = self.values[&block.into()].as_block().expect("it is a block");
        let last = old.last(block).expect("a block has a terminator");
        let (phis, others): (Vec<Inst>, Vec<Inst>) =
            plan.region.insts(old, block).partition(|&it| old.op(it) == Op::Phi);
        for &phi in &phis {
            if self.is_written(phi) {
                self.copy(phi)?;
            }
        }
        // A fold may have added a phi anywhere among the others, so the inputs come after all of them.
        for inst in phis.into_iter().chain(others) {
            // Both functions part what they leave out at the same places, or one call would stand for different code.
            if plan.seams.contains(&inst) {
                self.flush();
            }
            for &(_, seen) in plan.observed.iter().filter(|observed| observed.0 == inst) {
                let value = self.value(if self.is_after { plan.change.successor(seen.into()) } else { seen.into() })?;
                self.flush();
                self.call_outside("observe", Effects::NONE, &[value]);
            }
            if !plan.selection.has(inst) {
                self.skip(inst);
            } else if self.is_written(inst) && inst != last && old.op(inst) != Op::Phi {
                self.flush();
                self.copy(inst)?;
            } else if plan.change.is_stable(inst) {
                self.flush();
            }
            if let Some(index) = plan.inputs.iter().position(|&input| input == inst && self.stays_in_place(input)) {
                self.flush();
                self.input(index);
            }
        }
        self.terminator(last)
    }

    fn terminator(&mut self, last: Inst) -> Cutting<()> {
        let (plan, block, end) = (self.plan, self.old.block_of(last), self.here);
        let mut edges = Map::<Block, Block>::default();
        let departures = plan.ways.iter().enumerate().filter(|(_, departure)| departure.from == block);
        for (index, departure) in departures {
            if let Some(edge) = departure.edge {
                self.here = self.new.insert_block(None);
                edges.insert(edge, self.here);
            }
            self.origins.insert(self.here, block);
            self.depart(index, departure);
        }
        if plan.selection.has(last) {
            let mut operands = Vec::new();
            for &operand in self.old.operands(last) {
                operands.push(operand.as_block().map_or_else(|| self.value(operand), |to| Ok(edges[&to].into()))?);
            }
            self.here = end;
            self.append(self.old.op(last), Type::VOID, Flags::NONE, &operands);
        }
        Ok(())
    }

    fn depart(&mut self, index: usize, Departure { edge, way, .. }: &Departure) {
        let (ctx, before) = (self.ctx, self.plan.change.before);
        let number = ctx.uint(Type::I32, if edge.is_some() { index as u64 + 1 } else { 0 }).into();
        if way.targets.is_empty() {
            self.skipped = Effects::NONE;
            return self.leave(number);
        }
        if edge.is_some() {
            self.call_outside("observe", Effects::NONE, &[number]);
        }
        way.skipped.iter().flat_map(|&block| before.insts(block)).for_each(|inst| self.skip(inst));
        self.flush();
        let mut targets: Vec<Value> = way.targets.iter().map(|&target| self.values[&target.into()]).collect();
        targets.extend(way.may_exit.then(|| Value::from(self.exit())));
        if targets.len() == 1 {
            self.append(Op::Br, Type::VOID, Flags::NONE, &targets);
            return;
        }
        let choice = self.parameters.choices[index];
        let choice = choice.unwrap_or_else(|| self.call_for(Type::I8, &[Attr::Flag(AttrKind::NoUndef)]));
        let cases = (0..).zip(&targets[1..]).flat_map(|(case, &target)| [ctx.uint(Type::I8, case).into(), target]);
        let operands: Vec<Value> = [choice, targets[0]].into_iter().chain(cases).collect();
        self.append(Op::Switch, Type::VOID, Flags::NONE, &operands);
    }

    fn exit(&mut self) -> Block {
        if let Some(exit) = self.exit {
            return exit;
        }
        let (here, exit) = (self.here, self.new.insert_block(None));
        self.here = exit;
        self.leave(self.ctx.zero(Type::I32).into());
        (self.here, self.exit) = (here, Some(exit));
        exit
    }

    fn leave(&mut self, number: Value) {
        if self.plan.has_slots && self.plan.touches_memory {
            // The slots outlive the cut.
            self.call_outside("other", Effects { reads: true, ..Effects::NONE }, &[]);
        }
        self.append(Op::Ret, Type::VOID, Flags::NONE, &[number]);
    }
}
