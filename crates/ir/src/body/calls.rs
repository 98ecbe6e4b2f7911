//! The parts of `call`, `invoke` and `callbr`.

use super::Body;
use crate::{AttrList, CallSiteData, GlobalId, Inst, Intrinsic, Symbol, TailKind, Value};

fn filter_bit(intrinsic: Intrinsic) -> u128 {
    1 << (intrinsic as u32 % u128::BITS)
}

impl Body {
    #[inline]
    pub fn call_site(&self, value: impl Into<Value>) -> Option<&CallSiteData> {
        self.op(value).call_site().map(|site| &self.ctx[site])
    }

    /// Whether `value` is a `musttail` call, which nothing may part from its `ret`.
    #[inline]
    pub fn is_must_tail(&self, value: impl Into<Value>) -> bool {
        self.ctx.may_have_must_tail() && self.call_site(value).is_some_and(|site| site.tail == TailKind::MustTail)
    }

    /// Whether a call ends its function's frame, so that the `ret` must follow it.
    #[inline]
    pub fn must_precede_return(&self, call: Inst) -> bool {
        self.is_must_tail(call) || self.intrinsic(call) == Some(Intrinsic::Deoptimize)
    }

    /// The target-independent intrinsic that `value` calls.
    #[inline]
    pub fn intrinsic(&self, value: impl Into<Value>) -> Option<Intrinsic> {
        self.row_of(value)?.intrinsic
    }

    /// Records what a call's callee is. Whoever creates a call or changes its callee keeps this true.
    pub fn set_intrinsic(&mut self, call: Inst, intrinsic: Option<Intrinsic>) {
        self.row_mut(call).intrinsic = intrinsic;
        self.intrinsics_called |= intrinsic.map_or(0, filter_bit);
    }

    /// A quick test that may answer yes for an intrinsic that the body does not call.
    pub fn may_call(&self, intrinsic: Intrinsic) -> bool {
        self.intrinsics_called & filter_bit(intrinsic) != 0
    }

    /// Whether `value` calls `llvm.lifetime.start` or `llvm.lifetime.end`.
    #[inline]
    pub fn is_lifetime_marker(&self, value: impl Into<Value>) -> bool {
        matches!(self.intrinsic(value), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
    }

    /// The arguments of `value` if it calls `intrinsic` with `N` of them.
    #[inline]
    pub fn matches_intrinsic<const N: usize>(
        &self,
        value: impl Into<Value>,
        intrinsic: Intrinsic,
    ) -> Option<[Value; N]> {
        let value = value.into();
        if self.intrinsic(value) == Some(intrinsic) { self.call_args(value).try_into().ok() } else { None }
    }

    #[inline]
    pub fn callee(&self, value: impl Into<Value>) -> Option<Value> {
        let (op, operands) = self.def(value);
        op.call_site().and(operands.last().copied())
    }

    /// The global that is called, whatever its kind and type. See also [`Module::callee`](crate::Module::callee).
    pub fn called_global(&self, value: impl Into<Value>) -> Option<GlobalId> {
        self.ctx.as_global(self.callee(value)?)
    }

    /// Empty for anything but a call.
    #[inline]
    pub fn call_args(&self, value: impl Into<Value>) -> &[Value] {
        let value = value.into();
        let operands = self.operands(value);
        self.call_site(value).map_or(&[], |site| &operands[..operands.len() - site.trailing_operands()])
    }

    /// The tag and inputs of each operand bundle.
    pub fn bundles(&self, call: Inst) -> impl Iterator<Item = (Symbol, &[Value])> {
        let mut rest = &self.operands(call)[self.call_args(call).len()..];
        self.call_site(call).into_iter().flat_map(|site| &site.bundles).map(move |bundle| {
            let inputs;
            (inputs, rest) = rest.split_at(bundle.len as usize);
            (bundle.tag, inputs)
        })
    }

    pub fn has_bundles(&self, value: impl Into<Value>) -> bool {
        self.call_site(value).is_some_and(|site| !site.bundles.is_empty())
    }

    /// The attributes written on the call itself.
    pub fn call_attrs(&self, value: impl Into<Value>) -> AttrList {
        self.call_site(value).map_or(AttrList::EMPTY, |site| site.attrs)
    }

    /// Whether the instruction is a volatile access, or a call of an intrinsic that is volatile by an argument.
    pub fn is_volatile(&self, inst: Inst) -> bool {
        use Intrinsic::*;
        match self.intrinsic(inst) {
            Some(MatrixColumnMajorLoad) => self.operand(inst, 2) != Value::FALSE,
            Some(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline | MemsetPattern | MatrixColumnMajorStore) => {
                self.operand(inst, 3) != Value::FALSE
            }
            _ => self.op(inst).access().is_some_and(|access| access.volatile),
        }
    }

    /// Edits the site of a call. Does nothing to another instruction.
    pub fn update_call_site(&mut self, call: Inst, update: impl FnOnce(&mut CallSiteData)) {
        let Some(old) = self.call_site(call) else { return };
        let mut site = old.clone();
        update(&mut site);
        if site == *old {
            return;
        }
        let is_same_to_combiner = (site.ty, site.attrs, &site.bundles) == (old.ty, old.attrs, &old.bundles);
        let op = self.op(call).with_call_site(self.ctx.call_site(site));
        if is_same_to_combiner {
            self.staying_settled(call, |body| body.set_op(call, op))
        } else {
            self.set_op(call, op)
        }
    }

    pub fn set_call_attrs(&mut self, call: Inst, attrs: AttrList) {
        self.update_call_site(call, |site| site.attrs = attrs);
    }
}
