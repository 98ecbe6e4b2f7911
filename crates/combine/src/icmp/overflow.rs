//! Arithmetic that is done in a wider type only to see whether it overflows.

use hone_edit::{Function, Keep, require};
use hone_ir::{BinaryOp, CastOp, Flags, Inst, Intrinsic, Op, Type, Value};
use hone_num::ConstantRange;
use hone_simplify::icmp::logic::chain;
use smallvec::SmallVec;

/// The most users that the wide result may have.
const MAX_USERS: usize = 8;

/// The other users must read only the narrow bits.
///
/// ```llvm
/// %p = mul i64 (zext i32 %x), (zext i32 %y)  =>  %c = umul.with.overflow(%x, %y)
/// icmp ugt %p, 4294967295                    =>  extractvalue %c, 1
/// trunc %p to i32                            =>  extractvalue %c, 0
/// ```
pub(crate) fn combine(f: &mut Function, compare: Inst) -> Option<Value> {
    let (body, ctx) = (&*f.body, f.ctx);
    let subject = body.operand(compare, 0);
    let is_offset = body.op(subject) == Op::Binary(BinaryOp::Add) && body.operand(subject, 1).is_const();
    let (wide, tester) = if is_offset { (body.operand(subject, 0), subject.as_inst()?) } else { (subject, compare) };
    let (Op::Binary(op), &[a, b]) = body.def(wide) else { return None };
    let (intrinsic, extension) = match op {
        BinaryOp::Mul => (Intrinsic::UmulWithOverflow, CastOp::ZExt),
        BinaryOp::Add => (Intrinsic::SaddWithOverflow, CastOp::SExt),
        _ => return None,
    };
    let ([x], [y]) = (body.matches(a, Op::Cast(extension))?, body.matches(b, Op::Cast(extension))?);
    let (ty, signed) = (body.ty(wide), extension == CastOp::SExt);
    let width = body.ty(x).int_width()?.max(body.ty(y).int_width()?);
    let is_exact = signed || ty.int_width()? >= 2 * width || body.flags(wide).contains(Flags::NUW);
    require(is_exact && matches!(width, 8 | 16 | 32 | 64) && (!is_offset || body.has_one_use(subject)))?;

    let link = chain(f, compare.into(), false)?.into_iter().find(|link| link.test.value == wide)?;
    let tested = link.test.set.range()?;
    let fitting = ConstantRange::full(width).resize(tested.width(), signed);
    require(tested == fitting || tested == fitting.inverse())?;
    let reads_narrow_bits = |user: Inst| match body.def(user) {
        (Op::Cast(CastOp::Trunc), _) => body.ty(user).int_width() <= Some(width),
        (Op::Binary(BinaryOp::And), &[_, mask]) => ctx.as_int(mask).is_some_and(|mask| mask.active_bits() <= width),
        _ => false,
    };
    let readers: SmallVec<[Inst; 4]> = body.users(wide).filter(|&user| user != tester).take(MAX_USERS).collect();
    require(readers.len() < MAX_USERS && readers.iter().all(|&user| reads_narrow_bits(user)))?;

    let narrow = Type::int(width);
    let mut builder = f.before(wide.as_inst()?);
    let operands = [x, y].map(|operand| builder.resize(operand, narrow, signed));
    let call = builder.intrinsic(intrinsic, ctx.struct_type(&[narrow, Type::I1], false), Flags::NONE, &operands);
    let value = builder.extract_value(call, &[0]);
    let low_bits = builder.resize(value, ty, false);
    for reader in readers {
        f.change_operand(reader, 0, low_bits, Keep::NOTHING);
    }
    let mut builder = f.before(compare);
    let overflows = builder.extract_value(call, &[1]);
    Some(if tested == fitting { builder.not(overflows) } else { overflows })
}
