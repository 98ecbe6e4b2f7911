//! Shifts of whole trees, and shifts by variable amounts whose sum is a constant.

use hone_analysis::pattern::{as_not, with_constant};
use hone_edit::{Builder, Function};
use hone_ir::{ApInt, BinaryOp, Body, CastOp, Const, Flags, Inst, Op, Type, Value};
use hone_simplify::Simplifier;

const MAX_DEPTH: u32 = 6;

/// A logical shift by a constant that is to be done in the leaves of a tree.
#[derive(Clone, Copy)]
struct Shift {
    op: BinaryOp,
    amount: u32,
}

impl Shift {
    fn apply(self, int: &ApInt) -> ApInt {
        if self.op == BinaryOp::Shl { int.shl(self.amount) } else { int.lshr(self.amount) }
    }

    /// Whether the shifted tree takes no more instructions than the tree.
    fn is_absorbed(self, s: &Simplifier<'_>, value: Value, depth: u32) -> bool {
        use BinaryOp::*;
        if value.is_const() || depth == MAX_DEPTH || !s.body.has_one_use(value) {
            return s.ctx.as_int(value).is_some();
        }
        let absorbs = |operand: &Value| self.is_absorbed(s, *operand, depth + 1);
        match s.body.def(value) {
            (Op::Binary(And | Or | Xor), operands) | (Op::Select, [_, operands @ ..]) => operands.iter().all(absorbs),
            (Op::Binary(op @ (Shl | LShr)), &[x, amount]) => {
                s.ctx.as_int(amount).and_then(|int| int.shift_amount()).is_some_and(|inner| {
                    let ones = ApInt::all_ones(s.ctx.int_width(s.body.ty(x)).unwrap_or(1));
                    // The bits that the inner shift drops and a shorter one would keep.
                    let lost = || {
                        Shift { op: self.op, amount: inner - self.amount }.apply(&ones)
                            & !Shift { op: self.op, amount: inner }.apply(&ones)
                    };
                    op == self.op
                        || inner == self.amount
                        || inner > self.amount && lost().is_subset_of(&s.facts.known_bits(x).zero)
                })
            }
            (Op::Binary(Mul), &[_, factor]) => {
                self.op == LShr && s.ctx.as_int(factor).is_some_and(|int| (-int).exact_log2() == Some(self.amount))
            }
            _ => false,
        }
    }

    fn build(self, builder: &mut Builder<'_, '_>, value: Value) -> Value {
        use BinaryOp::*;
        let (ctx, ty, op) = (builder.function.ctx, builder.ty(value), builder.function.body.op(value));
        if let Some(int) = ctx.as_int(value) {
            return ctx.int(ty, &self.apply(&int)).into();
        }
        let operands = builder.function.body.operands(value).to_vec();
        let width = ctx.int_width(ty).unwrap_or(1);
        let masked = |builder: &mut Builder<'_, '_>, x| {
            builder.binary(And, Flags::NONE, x, ctx.int(ty, &self.apply(&ApInt::all_ones(width))))
        };
        match op {
            Op::Binary(inner @ (Shl | LShr)) => match ctx.as_u64(operands[1]).unwrap_or(0) as u32 {
                first if inner == self.op && first + self.amount >= width => ctx.zero(ty).into(),
                first if inner == self.op => {
                    builder.binary(inner, Flags::NONE, operands[0], ctx.uint(ty, (first + self.amount).into()))
                }
                first if first == self.amount => masked(builder, operands[0]),
                first => builder.binary(inner, Flags::NONE, operands[0], ctx.uint(ty, (first - self.amount).into())),
            },
            Op::Binary(Mul) => {
                let negated = builder.neg(Flags::NONE, operands[0]);
                masked(builder, negated)
            }
            _ => {
                let shifted = |(place, &operand)| {
                    if op == Op::Select && place == 0 { operand } else { self.build(builder, operand) }
                };
                let operands: Vec<Value> = operands.iter().enumerate().map(shifted).collect();
                builder.value(op, ty, Flags::NONE, &operands)
            }
        }
    }
}

pub(crate) fn into_leaves(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (Op::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr)), &[tree, amount]) = f.body.def(inst) else { return None };
    let shift = Shift { op, amount: f.ctx.as_int(amount)?.shift_amount()? };
    shift.is_absorbed(&Simplifier::new(f, inst), tree, 0).then(|| shift.build(&mut f.before(inst), tree))
}

fn without(body: &Body, cast: CastOp, value: Value) -> Value {
    body.matches(value, Op::Cast(cast)).map_or(value, |[source]| source)
}

/// The sum or difference of two amounts, as a constant of type `ty`. Each is below the width of `ty`, and their own
/// type must hold the result.
fn combined_amount(s: &Simplifier<'_>, op: BinaryOp, a: Value, b: Value, ty: Type) -> Option<Const> {
    let [a, b] = [a, b].map(|amount| without(s.body, CastOp::ZExt, amount));
    let has_room = s.ctx.int_width(s.body.ty(a))? > s.ctx.int_width(ty)?.next_power_of_two().ilog2();
    let combined =
        (s.body.ty(a) == s.body.ty(b) && has_room && !a.is_const()).then(|| s.binary(op, Flags::NONE, a, b))??;
    s.folder.resize(combined.as_const()?, ty, op == BinaryOp::Sub)
}

/// Two shifts one way, perhaps with a truncation between.
pub(crate) fn add_amounts(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (s, (op, &[middle, outer_amount])) = (Simplifier::new(f, inst), f.body.def(inst)) else { return None };
    let inner = without(s.body, CastOp::Trunc, middle);
    let ([x, inner_amount], wide, ty) = (s.body.matches(inner, op)?, s.body.ty(inner), s.body.ty(inst));
    let sum = combined_amount(&s, BinaryOp::Add, inner_amount, outer_amount, wide)?;
    let total = s.int(sum.into())?.shift_amount()?;
    // After a truncation, a right shift sees other high bits, unless only the sign is left.
    let survives_truncation = op == Op::Binary(BinaryOp::Shl) || Some(total + 1) == s.ctx.int_width(wide);
    if wide != ty && !(survives_truncation && (s.body.has_one_use(middle) || s.body.has_one_use(outer_amount))) {
        return None;
    }
    let flags = if wide == ty { s.body.flags(inst) & s.body.flags(inner) } else { Flags::NONE };
    let (amount, mut builder) = (f.ctx.uint(wide, total.into()), f.before(inst));
    let shifted = builder.value(op, wide, flags, &[x, amount.into()]);
    Some(builder.resize(shifted, ty, false))
}

/// A mask of low bits before a `shl`, where the two amounts leave a constant number of bits: it goes, or goes after.
pub(crate) fn mask_after_shl(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    use BinaryOp::*;
    let (s, body) = (Simplifier::new(f, inst), &*f.body);
    let [middle, amount] = body.matches(inst, Op::Binary(Shl)).filter(|[_, amount]| !amount.is_const())?;
    let masked = without(body, CastOp::Trunc, middle);
    let (wide, ty) = (body.ty(masked), body.ty(inst));
    let ones_shifted = |value, op| {
        body.matches(value, Op::Binary(op)).filter(|[ones, _]| s.int(*ones).is_some_and(|int| int.is_all_ones()))
    };
    let there_and_back = |value| {
        let (Op::Binary(LShr | AShr), &[shifted, count]) = body.def(value) else { return None };
        body.matches(shifted, Op::Binary(Shl)).filter(|[_, same]| *same == count)
    };
    // `count` is how many bits are kept (`Add`) or cleared (`Sub`).
    let (x, count, op) = match body.def(masked) {
        (Op::Binary(And), &[a, b]) => [(a, b), (b, a)].into_iter().find_map(|(x, mask)| match as_not(body, mask) {
            Some(high) => Some((x, ones_shifted(high, Shl)?[1], Add)),
            None if let Some((power, _)) = with_constant(body, mask, Add).filter(|(_, int)| int.is_all_ones()) => {
                let [_, count] = body
                    .matches(power, Op::Binary(Shl))
                    .filter(|[one, _]| s.int(*one).is_some_and(|int| int.is_one()))?;
                Some((x, count, Add))
            }
            None => Some((x, ones_shifted(mask, LShr)?[1], Sub)),
        })?,
        _ => there_and_back(masked).map(|[x, count]| (x, count, Sub))?,
    };
    let (wide_width, width) = (s.ctx.int_width(wide)?, s.ctx.int_width(ty)?);
    let combined = s.int(combined_amount(&s, op, amount, count, wide)?.into())?.to_i64()?;
    let kept = u32::try_from(combined + if op == Sub { i64::from(wide_width) } else { 0 }).ok()?;
    let needs_mask = kept < width;
    if needs_mask && (!body.has_one_use(masked) || body.op(masked) == Op::Binary(AShr))
        || wide != ty && !body.has_one_use(middle)
    {
        return None;
    }
    let (mask, mut builder) = (f.ctx.int(ty, &ApInt::low_bits(width, kept.min(width))), f.before(inst));
    let narrow = builder.resize(x, ty, false);
    let shifted = builder.binary(Shl, Flags::NONE, narrow, amount);
    Some(if needs_mask { builder.binary(And, Flags::NONE, shifted, mask) } else { shifted })
}
