//! Casts: pairs of them, their flags, and those between integers and pointers or floats.

pub(crate) mod retype;

use hone_edit::{Function, Keep, require};
use hone_ir::{CastOp, Flags, FloatFormat, Inst, Op, Type, Value};
use hone_simplify::cast::merged;
use hone_simplify::integer::is_desirable_change;

/// Whether the target likes scalar integers of the one type at least as well as those of the other.
pub(crate) fn is_desirable(f: &Function, from: Type, to: Type) -> bool {
    from.int_width().zip(to.int_width()).is_some_and(|(from, to)| is_desirable_change(f, from, to))
}

/// Makes one cast of two, and takes a change of width out of a cast between integers and pointers.
///
/// ```llvm
/// zext (zext i8 %x to i16) to i32        =>  zext i8 %x to i32
/// fptosi (sitofp i8 %x to float) to i32  =>  sext i8 %x to i32
/// ptrtoint ptr %p to i32                 =>  trunc (ptrtoint ptr %p to i64) to i32
/// ```
pub(crate) fn combine_pair(f: &mut Function, inst: Inst) -> Option<Value> {
    use CastOp::*;
    let (Op::Cast(op), &[operand]) = f.body.def(inst) else { return None };
    let ty = f.body.ty(inst);
    if let Some((op, flags, source)) = merged(f, op, f.body.flags(inst), operand, ty) {
        return Some(f.before(inst).cast(op, flags, source, ty));
    }
    match (f.body.def(operand), op) {
        // Pointers are cast to and from integers of their own width only.
        (_, PtrToInt) if f.layout.int_ptr_type(f.body.ty(operand)) != ty => {
            let whole = f.layout.int_ptr_type(f.body.ty(operand));
            let mut builder = f.before(inst);
            let address = builder.cast(PtrToInt, Flags::NONE, operand, whole);
            Some(builder.resize(address, ty, false))
        }
        (_, IntToPtr) if f.layout.int_ptr_type(ty) != f.body.ty(operand) => {
            let whole = f.layout.int_ptr_type(ty);
            let mut builder = f.before(inst);
            let address = builder.resize(operand, whole, false);
            Some(builder.cast(IntToPtr, Flags::NONE, address, ty))
        }
        ((Op::Cast(first @ (SiToFp | UiToFp)), &[integer]), FpToSi | FpToUi | FpExt | FpTrunc) => {
            let format = f.ctx.float_format(f.body.ty(operand))?;
            // An integer too long for the format is out of the range of a short result, which is then poison.
            let is_short =
                f.ctx.int_width(ty).is_some_and(|width| width <= format.precision() && format != FloatFormat::PpcFp128);
            if !is_short && !converts_exactly(f, inst, integer, first == SiToFp, format) {
                return None;
            }
            let flags = f.body.flags(operand);
            Some(match op {
                FpExt | FpTrunc => f.before(inst).cast(first, flags, integer, ty),
                _ => f.before(inst).resize(integer, ty, first == SiToFp && op == FpToSi),
            })
        }
        _ => None,
    }
}

/// Whether the format holds every value that the integer can have.
pub(crate) fn converts_exactly(f: &Function, at: Inst, integer: Value, signed: bool, format: FloatFormat) -> bool {
    let facts = f.facts_at(at);
    let known = facts.known_bits(integer);
    let magnitude = if signed { known.width() - facts.sign_bits(integer) } else { known.max_active_bits() };
    let mut significant = magnitude.saturating_sub(known.min_trailing_zeros());
    // What came from a float has no more significant bits than that had.
    if let Some([float]) = f.body.matches(integer, Op::Cast(if signed { CastOp::FpToSi } else { CastOp::FpToUi })) {
        let source = f.ctx.float_format(f.body.ty(float)).filter(|&source| source != FloatFormat::PpcFp128);
        significant = source.map_or(significant, |source| significant.min(source.precision()));
    }
    format != FloatFormat::PpcFp128 && significant <= format.precision() && magnitude as i32 <= format.max_exponent()
}

/// States what is known of the operand's range, and prefers the unsigned cast of a value that is not negative.
///
/// ```llvm
/// sext (and i8 %x, 15) to i32   =>  zext nneg (and i8 %x, 15) to i32
/// trunc (and i32 %x, 15) to i8  =>  trunc nuw nsw (and i32 %x, 15) to i8
/// ```
pub(crate) fn infer_flags(f: &mut Function, inst: Inst) -> Option<Value> {
    use CastOp::*;
    let (Op::Cast(op), &[operand]) = f.body.def(inst) else { return None };
    let flags = f.body.flags(inst);
    let facts = f.facts_at(inst);
    let (op, inferred) = match op {
        ZExt | SExt if !flags.contains(Flags::NNEG) && facts.is_non_negative(operand) => (ZExt, Flags::NNEG),
        UiToFp | SiToFp if !flags.contains(Flags::NNEG) && facts.is_non_negative(operand) => (UiToFp, Flags::NNEG),
        Trunc if !flags.contains(Flags::NO_WRAP) => {
            let lost = f.ctx.int_width(f.body.ty(operand))? - f.ctx.int_width(f.body.ty(inst))?;
            let keeps_unsigned = flags.contains(Flags::NUW) || facts.known_bits(operand).min_leading_zeros() >= lost;
            let keeps_signed = flags.contains(Flags::NSW) || facts.sign_bits(operand) > lost;
            let mut inferred = flags;
            inferred.set(Flags::NUW, keeps_unsigned);
            inferred.set(Flags::NSW, keeps_signed);
            require(inferred != flags)?;
            (Trunc, inferred)
        }
        _ => return None,
    };
    f.change_op(inst, Op::Cast(op), Keep::SAME_RESULT);
    f.body.set_flags(inst, inferred);
    Some(inst.into())
}
