//! Edits of whole globals: renaming, cloning, replacing, removing and inlining.

use hone_ir::{Attr, AttrKind, Body, Const, ConstKind, Context, GlobalId, GlobalKind, Inst, Map, Md, Set};

use super::{Global, Stamp, Value};
use crate::error::require;
use crate::{Module, Result};

/// Edits of whole globals.
impl Module {
    /// Gives a global a name that no other has.
    pub fn rename(&mut self, global: Global, name: &str) -> Result<()> {
        let id = self.scope().id(global)?;
        if self.ir.name(id) != name.as_bytes() {
            require!(!self.ir.name(id).starts_with(b"llvm."), "the name of this global is what gives it its meaning");
            let name = self.free_name(name)?;
            self.ir.rename(id, name);
        }
        Ok(())
    }

    /// Adds an internal copy of a function that has code, with debug info of its own.
    pub fn clone_function(&mut self, function: Global, name: &str) -> Result<Global> {
        let id = self.scope().function_id(function)?;
        if self.is_as_read() {
            self.verify()?;
        }
        require!(self.ir.body(id).is_some(), "@{} has no code", self.ir.name(id).escape_ascii());
        let is_possible = self.ir.can_copy_code(id, None);
        require!(Pass: is_possible, "the code has blocks with addresses, or names what is private to its comdat");
        let name = self.free_name(name)?;
        let copy = hone_edit::mapper::copy_function(&mut self.ir, id, ".copy");
        self.ir.rename(copy, name);
        // Unlike a pass, the user may compare the two addresses.
        self.ir[copy].unnamed_addr = self.ir[id].unnamed_addr;
        self.expire_locals();
        Ok(self.scope().wrap_global(copy))
    }

    /// Makes all code, initializers and aliases name `new` where they name `old`, those of `new` too. Metadata and
    /// block addresses stay with `old`. Builders that are at work become out of date.
    pub fn replace_global(&mut self, old: Global, new: Global) -> Result<()> {
        let (from, to) = (self.scope().constant(old.address)?, self.scope().constant(new.address)?);
        let ctx = self.ir.ctx().clone();
        require!(ctx.const_type(from) == ctx.const_type(to), "the two globals are in different address spaces");
        self.begin_change();
        let (ir, mut replacer) = (&mut self.ir, Replacer { ctx: &ctx, old: old.id, new: new.id, done: Map::default() });
        self.context.with_stack(|| {
            for id in ir.globals().to_vec() {
                replacer.in_header(&mut ir[id].kind);
                if let Some(body) = ir.body_mut(id) {
                    replacer.in_body(body);
                }
            }
        });
        self.expire_code();
        Ok(())
    }

    /// Removes globals that nothing else in the module names. Builders that are at work become out of date.
    pub fn remove_globals(&mut self, globals: &[Global]) -> Result<()> {
        let ids: Set<GlobalId> = globals.iter().map(|&global| self.scope().id(global)).collect::<Result<_>>()?;
        self.begin_change();
        let ctx = self.ir.ctx().clone();
        let is_doomed = |constant| ctx.any_part(constant, |part| part.global().is_some_and(|id| ids.contains(&id)));
        let kept: Vec<GlobalId> = self.ir.globals().iter().copied().filter(|id| !ids.contains(id)).collect();
        for &id in &kept {
            let in_code = |body: &Body| body.references().iter().any(|reference| ids.contains(&reference.global));
            let is_user = self.ir[id].constants().any(is_doomed) || self.ir.body(id).is_some_and(in_code);
            require!(!is_user, "the global is still used by {}", hone_text::global_name(&self.ir, id));
        }
        // The context's list is short, but holds the constants of other modules too.
        if ctx.constants_in_metadata().into_iter().any(is_doomed) {
            let named = self.ledger.constants_below(&ctx, self.metadata_roots(&kept));
            require!(!named.into_iter().any(is_doomed), "the global is still used by metadata");
            self.ledger.forget_checks();
        }
        self.ir.retain_globals(|id| !ids.contains(&id));
        for id in kept {
            if let Some(body) = self.ir.body_mut(id) {
                map_records(body, |old| if is_doomed(old) { ctx.poison(ctx.const_type(old)) } else { old });
            }
        }
        self.expire_code();
        Ok(())
    }

    /// The metadata that the module's lists and these globals hold directly.
    fn metadata_roots(&self, globals: &[GlobalId]) -> Vec<Md> {
        let ctx = self.ir.ctx();
        let mut roots: Vec<Md> = self.ir.named_metadata.iter().flat_map(|named| named.nodes.iter().copied()).collect();
        for &id in globals {
            roots.extend(ctx[self.ir[id].attachments].iter().map(|entry| entry.1));
            let Some(body) = self.ir.body(id) else { continue };
            for inst in body.all_insts() {
                roots.push(body.location(inst));
                roots.extend(ctx[body.attachments(inst)].iter().map(|entry| entry.1));
                roots.extend(body.operands(inst).iter().filter_map(|&operand| ctx.as_metadata(operand)));
                roots.extend(
                    body.records_before(inst).flat_map(|id| [body.record(id).variable, body.record(id).location]),
                );
            }
        }
        roots
    }

    fn expire_code(&mut self) {
        self.generation = Stamp::fresh();
        self.expire_locals();
    }

    /// Puts a copy of the callee's code in place of one direct call, whatever that costs, as `alwaysinline` on the
    /// call would. So `alwaysinline` calls in that copy are inlined too. The `call` comes from
    /// [`function`](Self::function). The module is verified first.
    pub fn inline_call(&mut self, caller: Global, call: Value) -> Result<()> {
        let (id, call) = self.function(caller).and_then(|code| Ok((code.id, code.raw_call(call)?.0)))?;
        self.verify()?;
        let mut body = Box::new(self.ir.body(id).expect("it has code").clone());
        let callee = self.ir.callee(&body, call).filter(|&callee| callee != id && self.ir.body(callee).is_some());
        let is_plain = !matches!(body.op(call), hone_ir::Op::CallBr(_));
        require!(Pass: is_plain && callee.is_some(), "only a direct call of another function that has code can be inlined");
        let is_final = callee.is_some_and(|callee| !self.ir.is_interposable(callee));
        require!(Pass: is_final, "the linker may put other code in the callee's place");
        let (is_inlined, header) = self.context.with_stack(|| {
            let mut f = hone_edit::Function::new(&self.ir, id, &mut body);
            (inline_only(&mut f, call), f.new_header)
        });
        self.ir.apply_requests();
        require!(Pass: is_inlined, "the call is noinline, or the callee's code would not mean the same in the caller");
        if let Some(header) = header {
            self.ir[id].kind = GlobalKind::Function(header);
        }
        body.make_names_unique();
        self.ir.set_body(id, body);
        self.expire_locals();
        Ok(())
    }
}

/// Runs the inliner of `alwaysinline` calls so that it starts from this one alone. Says whether the call is gone.
fn inline_only(f: &mut hone_edit::Function<'_>, call: Inst) -> bool {
    let ctx = f.ctx;
    let mark = |body: &mut Body, call: Inst, kind: AttrKind, is_set: bool| {
        let attrs = ctx.update_attrs(body.call_attrs(call), |attrs| {
            let others = ctx.without_attr(attrs.function, kind);
            attrs.function = if is_set { ctx.with_attr(others, Attr::Flag(kind)) } else { others };
        });
        body.set_call_attrs(call, attrs);
    };
    let is_due = |&other: &Inst| {
        other != call
            && f.body.call_site(other).is_some_and(|site| !ctx.function_attrs(site.attrs).has(AttrKind::NoInline))
            && f.module.call_has(f.body, other, AttrKind::AlwaysInline)
    };
    let held_back: Vec<Inst> = f.body.all_insts().filter(is_due).collect();
    held_back.iter().for_each(|&other| mark(f.body, other, AttrKind::NoInline, true));
    mark(f.body, call, AttrKind::AlwaysInline, true);
    hone_ipo::inline(f, None);
    for other in held_back {
        if f.body.is_placed(other) {
            mark(f.body, other, AttrKind::NoInline, false);
        }
    }
    !f.body.is_placed(call)
}

/// Gives the debug records of a body other constants.
fn map_records(body: &mut Body, mut map: impl FnMut(Const) -> Const) {
    if !body.has_records() {
        return;
    }
    for id in body.all_insts().flat_map(|inst| body.records_before(inst)).collect::<Vec<_>>() {
        body.update_record(id, |record| {
            for value in record.all_values_mut() {
                *value = value.as_const().map_or(*value, |constant| map(constant).into());
            }
        });
    }
}

struct Replacer<'a> {
    ctx: &'a Context,
    old: GlobalId,
    new: GlobalId,
    done: Map<Const, Const>,
}

impl Replacer<'_> {
    fn in_header(&mut self, kind: &mut GlobalKind) {
        let constants = match kind {
            GlobalKind::Variable(variable) => [variable.initializer.as_mut(), None, None],
            GlobalKind::Function(header) => {
                [header.prefix.as_mut(), header.prologue.as_mut(), header.personality.as_mut()]
            }
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(target), None, None],
        };
        for constant in constants.into_iter().flatten() {
            *constant = self.replaced(*constant);
        }
    }

    fn in_body(&mut self, body: &mut Body) {
        let old = self.old;
        for reference in body.references().iter().filter(|reference| reference.global == old) {
            let constant = body.operand(reference.inst, reference.operand()).as_const();
            let new = self.replaced(constant.expect("a reference is a constant"));
            body.replace_operand(reference.inst, reference.operand(), new);
        }
        map_records(body, |constant| self.replaced(constant));
    }

    fn replaced(&mut self, constant: Const) -> Const {
        let (ctx, ty) = (self.ctx, self.ctx.const_type(constant));
        match ctx.const_kind(constant) {
            ConstKind::Global(id) if id == self.old => ctx.constant(ty, ConstKind::Global(self.new)),
            ConstKind::NoCfi(id) if id == self.old => ctx.constant(ty, ConstKind::NoCfi(self.new)),
            ConstKind::DsoLocalEquivalent(id) if id == self.old => {
                ctx.constant(ty, ConstKind::DsoLocalEquivalent(self.new))
            }
            kind if kind.operands().is_empty() => constant,
            _ if let Some(&new) = self.done.get(&constant) => new,
            kind => {
                let operands: Vec<Const> = kind.operands().iter().map(|&operand| self.replaced(operand)).collect();
                *self.done.entry(constant).or_insert(ctx.with_operands(constant, &operands))
            }
        }
    }
}
