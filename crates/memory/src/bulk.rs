//! The intrinsics that copy or fill a run of bytes, and what the passes ask of other calls and writes.

use hone_edit::{Function, Keep};
use hone_ir::{Align, Attr, AttrKind, Body, Flags, Inst, Intrinsic, Type, Value};
use smallvec::SmallVec;

/// A call of `memcpy`, `memmove` or `memset` that is neither volatile nor atomic.
#[derive(Clone, Copy)]
pub struct Bulk {
    pub call: Inst,
    pub intrinsic: Intrinsic,
    pub target: Value,
    /// The pointer that is read, or the byte that is repeated.
    pub source: Value,
    pub length: Value,
}

impl Bulk {
    #[inline]
    pub fn of(body: &Body, call: Inst) -> Option<Bulk> {
        let intrinsic = body.intrinsic(call).filter(|&intrinsic| is_bulk(intrinsic))?;
        let &[target, source, length, Value::FALSE, _] = body.operands(call) else { return None };
        Some(Bulk { call, intrinsic, target, source, length })
    }

    pub fn is_fill(&self) -> bool {
        matches!(self.intrinsic, Intrinsic::Memset | Intrinsic::MemsetInline)
    }
}

/// A pointer argument with the alignment that the call promises for it.
#[derive(Clone, Copy)]
pub struct Aligned(pub Value, pub Align);

impl Aligned {
    pub fn argument(f: &Function<'_>, call: Inst, index: usize) -> Aligned {
        let align = f.ctx.param_attrs(f.body.call_attrs(call), index).align();
        Aligned(f.body.operand(call, index), align.unwrap_or(Align::ONE))
    }

    /// The pointer of a load or store.
    pub fn of_access(f: &Function<'_>, access: Inst) -> Option<Aligned> {
        Some(Aligned(*f.body.operands(access).last()?, f.body.op(access).access()?.align))
    }

    /// The pointer further on in its object, computed before `point`.
    pub fn advanced(self, f: &mut Function<'_>, point: Inst, bytes: u64) -> Aligned {
        Aligned(f.before(point).offset(Flags::GEP_INBOUNDS, self.0, bytes as i64), self.1.at_offset(bytes))
    }

    /// Makes it an argument of a call, which then promises nothing else of it.
    pub fn pass(self, f: &mut Function<'_>, call: Inst, index: usize) {
        f.change_operand(call, index, self.0, Keep::SAME_ACCESS);
        let set = f.ctx.attr_set([Attr::align(self.1)]);
        let attrs = f.ctx.update_attrs(f.body.call_attrs(call), |attrs| *attrs.param_mut(index) = set);
        f.body.set_call_attrs(call, attrs);
    }
}

/// Makes a `memset` just before `point`.
pub fn fill(f: &mut Function<'_>, point: Inst, target: Aligned, byte: Value, length: Value) -> Inst {
    f.before(point).fill(target.0, target.1, byte, length)
}

/// Makes a `memcpy` or the like just before `point`.
pub fn copy(f: &mut Function<'_>, point: Inst, kind: Intrinsic, [target, source]: [Aligned; 2], length: Value) -> Inst {
    let call =
        f.before(point).intrinsic_call(kind, Type::VOID, Flags::NONE, &[target.0, source.0, length, Value::FALSE]);
    target.pass(f, call, 0);
    source.pass(f, call, 1);
    call
}

/// Whether the call or its callee gives an argument an attribute.
pub fn argument_has(f: &Function<'_>, call: Inst, index: usize, kind: AttrKind) -> bool {
    f.module.call_param_has(f.body, call, index, kind)
}

/// Erases a write and the operands that only it used, and counts that as `event`.
pub fn erase_write(f: &mut Function<'_>, write: Inst, event: &str) {
    let operands = SmallVec::<[Value; 6]>::from_slice(f.body.operands(write));
    f.erase(write);
    operands.into_iter().for_each(|operand| _ = f.erase_if_dead(operand));
    f.count(event);
}

fn is_bulk(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(intrinsic, Memcpy | MemcpyInline | Memmove | Memset | MemsetInline)
}
