//! Selects on one bit, which move that bit into place.

use hone_analysis::pattern::{as_icmp, with_constant};
use hone_edit::{Function, require};
use hone_ir::{ApInt, BinaryOp, Body, CastOp, Flags, Inst, IntPredicate, Op, Value};

struct BitTest {
    source: Value,
    bit: u32,
    /// Whether the other bits of `source` are clear.
    is_isolated: bool,
    true_when_set: bool,
}

fn bit_test(body: &Body, condition: Value) -> Option<BitTest> {
    if let Some([source]) = body.matches(condition, Op::Cast(CastOp::Trunc)) {
        let is_isolated = body.flags(condition).contains(Flags::NUW);
        return Some(BitTest { source, bit: 0, is_isolated, true_when_set: true });
    }
    let (predicate, source, bound) = as_icmp(body, condition)?;
    let bound = body.ctx().as_int_or_poison(bound)?;
    let sign = |true_when_set| Some(BitTest { source, bit: bound.width() - 1, is_isolated: false, true_when_set });
    match predicate {
        IntPredicate::Slt if bound.is_zero() => sign(true),
        IntPredicate::Sgt if bound.is_all_ones() => sign(false),
        IntPredicate::Eq | IntPredicate::Ne if bound.is_zero() => {
            let [_, mask] = body.matches(source, Op::Binary(BinaryOp::And))?;
            let bit = body.ctx().as_int(mask)?.exact_log2()?;
            Some(BitTest { source, bit, is_isolated: true, true_when_set: predicate == IntPredicate::Ne })
        }
        _ => None,
    }
}

/// Arms that differ in one bit get it from the condition's bit, if that takes no more instructions.
///
/// ```llvm
/// select (icmp ne (and %x, 4), 0), (or %y, 16), %y  =>  or %y, (shl (and %x, 4), 2)
/// select (icmp slt i8 %x, 0), 1, 0                  =>  lshr %x, 7
/// ```
pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    use BinaryOp::*;
    let (body, ctx, ty) = (&*f.body, f.ctx, f.body.ty(inst));
    let [condition, a, b] = body.matches(inst, Op::Select)?;
    let width = ctx.int_width(ty).filter(|&width| width > 1 && ty.is_vector() == body.ty(condition).is_vector())?;
    let test = bit_test(body, condition)?;
    let (if_set, if_clear) = if test.true_when_set { (a, b) } else { (b, a) };
    let mut saved = 1 + usize::from(body.has_one_use(condition));
    // The result is `base op moved`, where `moved` is the bit or, if `flips`, its complement.
    let (op, base, target, flips) = match (ctx.as_int(if_set), ctx.as_int(if_clear)) {
        (Some(set), Some(clear)) => {
            let (op, bit) = match (&set ^ &clear).exact_log2() {
                Some(bit) => (Xor, bit),
                None if test.is_isolated => (Add, (&set - &clear).exact_log2()?),
                None => return None,
            };
            (op, (!clear.is_zero()).then_some(if_clear), bit, false)
        }
        _ => [(if_set, if_clear, false), (if_clear, if_set, true)].into_iter().find_map(|(changed, base, flips)| {
            let Op::Binary(op @ (Or | Xor | Add | Shl | LShr | AShr)) = body.op(changed) else { return None };
            let (operand, constant) = with_constant(body, changed, op)?;
            require(operand == base)?;
            let bit = constant.exact_log2()?;
            saved += usize::from(body.has_one_use(changed));
            Some((op, Some(base), bit, flips))
        })?,
    };
    let source_type = body.ty(test.source);
    let source_width = ctx.int_width(source_type)?;
    let needs_mask = !(test.is_isolated || test.bit == source_width - 1 && target == 0);
    let steps = [needs_mask, target != test.bit, source_width != width, flips, base.is_some()];
    // A select of two constants says more than as many instructions do.
    let wins_ties = base.is_some_and(Value::is_const) && target != test.bit;
    let created = steps.into_iter().filter(|&step| step).count();
    require(created + usize::from(wins_ties) <= saved)?;
    let mut builder = f.before(inst);
    let mut moved = test.source;
    if needs_mask {
        moved = builder.binary(And, Flags::NONE, moved, ctx.int(source_type, &ApInt::one_bit(source_width, test.bit)));
    }
    if target < test.bit {
        moved = builder.binary(LShr, Flags::NONE, moved, ctx.uint(source_type, (test.bit - target).into()));
    }
    moved = builder.resize(moved, ty, false);
    if target > test.bit {
        moved = builder.binary(Shl, Flags::NONE, moved, ctx.uint(ty, (target - test.bit).into()));
    }
    if flips {
        moved = builder.binary(Xor, Flags::NONE, moved, ctx.int(ty, &ApInt::one_bit(width, target)));
    }
    Some(base.map_or(moved, |base| builder.binary(op, Flags::NONE, base, moved)))
}
