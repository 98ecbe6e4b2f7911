//! What each instruction needs beyond the types of its operands.

use hone_ir::{Access, AttrKind, Body, CastOp, GlobalId, InstView, Op, Ordering, Type, Value};

use crate::{Checked, Locate, Verifier, exceptions, flow, require};

impl Verifier<'_> {
    pub(crate) fn body(&mut self, id: GlobalId, body: &Body) -> Checked {
        body.prefetch();
        flow::check(self.module, id, body)?;
        let ctx = self.ctx;
        let attrs = self.header(id).attrs;
        let is_naked = ctx.function_attrs(attrs).has(AttrKind::Naked);
        for (index, arg) in body.args().enumerate() {
            require(!is_naked || !body.has_uses(arg), "a naked function cannot use its arguments")?;
            if ctx.param_attrs(attrs, index).has(AttrKind::SwiftError) {
                self.swift_error(body, arg)?;
            }
        }
        let mut handles_exceptions = false;
        for view @ InstView { inst, op, .. } in body.views() {
            self.instruction(id, body, view).at(inst)?;
            handles_exceptions |=
                op.is_pad() || matches!(op, Op::Invoke(_) | Op::Resume | Op::CleanupRet | Op::CatchRet);
        }
        if handles_exceptions { exceptions::check(self.header(id), body) } else { Ok(()) }
    }

    #[inline(always)]
    fn instruction(&mut self, id: GlobalId, body: &Body, view: InstView<'_>) -> Checked {
        use Ordering::*;
        let InstView { inst, op, ty, operands, .. } = view;
        match op.call_site() {
            Some(site) => self.call(id, body, view, site)?,
            None => self.constants_among(operands)?,
        }
        match op {
            Op::Load(access) if access.is_atomic() => self.atomic(access, ty, &[Release, AcqRel])?,
            Op::Store(access) if access.is_atomic() => self.atomic(access, body.ty(operands[0]), &[Acquire, AcqRel])?,
            Op::AtomicRmw(_, access) => self.atomic(access, ty, &[NotAtomic, Unordered])?,
            Op::CmpXchg { access, failure, .. } => {
                require(matches!(failure, Monotonic | Acquire | SeqCst), "cmpxchg cannot fail with this ordering")?;
                self.atomic(access, body.ty(operands[1]), &[NotAtomic, Unordered])?;
            }
            Op::Fence(ordering, _) => {
                require(!matches!(ordering, NotAtomic | Unordered | Monotonic), "a fence cannot have this ordering")?
            }
            Op::Alloca { ty: allocated, swifterror, .. } => {
                require(allocated != Type::X86_AMX, "x86_amx cannot be allocated")?;
                if swifterror {
                    require(
                        allocated.is_pointer() && self.ctx.is_one(operands[0]),
                        "a swifterror alloca holds one pointer",
                    )?;
                    self.swift_error(body, inst.into())?;
                }
            }
            Op::Cast(CastOp::PtrToAddr) => self.address_cast(op, body.ty(operands[0]), ty)?,
            _ => {}
        }
        let attachments = body.attachments(inst);
        if attachments.is_empty() { Ok(()) } else { self.attachments(body, view, attachments) }
    }

    fn atomic(&self, access: Access, ty: Type, forbidden: &[Ordering]) -> Checked {
        require(!forbidden.contains(&access.ordering), "this instruction cannot have this ordering")?;
        let lane = self.ctx.scalar(ty);
        let bits = self.module.layout().bit_size(ty).unwrap_or(0);
        let fits = (lane.is_int() || lane.is_float() || lane.is_pointer()) && bits >= 8 && bits.is_power_of_two();
        require(fits, "an atomic access needs numbers or pointers, and a size in bytes that is a power of two")
    }

    fn swift_error(&self, body: &Body, slot: Value) -> Checked {
        body.uses(slot).try_for_each(|used| {
            let (user, index) = (body.user(used), body.operand_index(used));
            let is_allowed = match body.op(user) {
                Op::Load(_) => true,
                Op::Store(_) => index == 1,
                Op::Call(_) | Op::Invoke(_) => self.module.call_param_has(body, user, index, AttrKind::SwiftError),
                _ => false,
            };
            require(is_allowed, "a swifterror value can only be loaded from, stored to or passed as swifterror")
                .at(user)
        })
    }
}
