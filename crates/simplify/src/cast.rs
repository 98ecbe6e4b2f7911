//! Pairs of casts that are one cast, or none.

use hone_edit::{Function, require};
use hone_ir::{CastOp, Flags, Op, Type, Value};

use crate::{Expr, Simplifier};

/// The one cast that takes the source of the cast `inner` to `ty` as `inner` and then `outer` do, and its flags.
/// A pointer that went through an integer is never the same pointer, since it may have gained provenance.
pub fn merged(f: &Function, outer: CastOp, flags: Flags, inner: Value, ty: Type) -> Option<(CastOp, Flags, Value)> {
    use CastOp::*;
    let body = &*f.body;
    let (Op::Cast(first), &[source]) = body.def(inner) else { return None };
    let (from, inner_flags) = (body.ty(source), body.flags(inner));
    let widens = f.ctx.scalar_bits(from) < f.ctx.scalar_bits(ty);
    let format = |ty| f.ctx.float_format(ty);
    // Whether an extension gives back the number that a truncation took.
    let keeps_unsigned = inner_flags.contains(Flags::NUW);
    let keeps_signed = inner_flags.contains(Flags::NSW) && (outer == SExt || flags.contains(Flags::NNEG));
    let (op, flags) = match (first, outer) {
        (ZExt, ZExt | SExt) => (ZExt, inner_flags),
        (SExt, SExt) | (BitCast, BitCast) | (AddrSpaceCast, AddrSpaceCast) => (outer, Flags::NONE),
        (SExt, ZExt) if flags.contains(Flags::NNEG) => (ZExt, flags),
        (Trunc, Trunc) | (FpExt, FpExt) => (outer, flags & inner_flags),
        (ZExt | SExt, Trunc) if widens => (first, inner_flags),
        (ZExt | SExt, Trunc) => (Trunc, Flags::NONE),
        (Trunc, ZExt) if keeps_unsigned && widens => (ZExt, Flags::NONE),
        (Trunc, ZExt) if keeps_unsigned => (Trunc, Flags::NUW),
        (Trunc, ZExt | SExt) if keeps_signed && widens => (outer, flags),
        (Trunc, ZExt | SExt) if keeps_signed => (Trunc, Flags::NSW),
        (ZExt, UiToFp | SiToFp) => (UiToFp, inner_flags),
        (SExt, SiToFp) | (FpExt, FpToSi | FpToUi) => (outer, Flags::NONE),
        (FpExt, FpTrunc) if f.env.denormals(format(from)?).is_ieee() => match (format(from)?, format(ty)?) {
            (from, to) if to.contains(from) => (FpExt, flags & inner_flags),
            (from, to) if from.contains(to) => (FpTrunc, flags & inner_flags),
            _ => return None,
        },
        (IntToPtr, PtrToInt | PtrToAddr)
            if f.ctx.scalar_bits(from)?.min(f.ctx.scalar_bits(ty)?) <= f.layout.pointer_bits(body.ty(inner)) =>
        {
            (if widens { ZExt } else { Trunc }, Flags::NONE)
        }
        _ => return None,
    };
    require(![from, body.ty(inner), ty].contains(&Type::X86_AMX))?;
    Some((op, flags, source))
}

/// A cast that undoes another.
///
/// ```llvm
/// trunc (zext i8 %x to i32) to i8  =>  %x
/// ```
pub(crate) fn simplify(s: &Simplifier, expr: &Expr) -> Option<Value> {
    let (Op::Cast(op), &[operand]) = (expr.op, expr.operands) else { return None };
    if s.body.ty(operand) == expr.ty {
        return Some(operand);
    }
    let (_, _, source) = merged(s.f, op, expr.flags, operand, expr.ty)?;
    (s.body.ty(source) == expr.ty).then_some(source)
}
