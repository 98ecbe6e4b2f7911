//! Shifts of whole trees, and shifts by variable amounts whose sum is a constant.

use hone_analysis::pattern::{as_not, with_constant};
use hone_edit::{Builder, Function, require};
use hone_ir::{ApInt, BinaryOp, Body, CastOp, Const, Flags, Inst, Op, Type, Value};
use hone_simplify::Simplifier;

/// How deep a shift may sink into a tree.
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
                let Some(inner) = s.ctx.as_int(amount).and_then(|int| int.shift_amount()) else { return false };
                if op == self.op || inner == self.amount {
                    return true;
                }
                // The bits that the inner shift drops and a shorter one would keep.
                let lost = || {
                    let ones = ApInt::all_ones(s.ctx.int_width(s.body.ty(x)).unwrap_or(1));
                    let kept_by = |amount| Shift { amount, ..self }.apply(&ones);
                    kept_by(inner - self.amount) & !kept_by(inner)
                };
                inner > self.amount && lost().is_subset_of(&s.facts.known_bits(x).zero)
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

/// ```llvm
/// lshr (or (shl i8 %x, 4), 0x30), 4  =>  or (and %x, 15), 3
/// ```
pub(crate) fn into_leaves(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (Op::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr)), &[tree, amount]) = f.body.def(inst) else { return None };
    let shift = Shift { op, amount: f.ctx.as_int(amount)?.shift_amount()? };
    shift.is_absorbed(&Simplifier::new(f, inst), tree, 0).then(|| shift.build(&mut f.before(inst), tree))
}

/// The source of a value that is this cast, and otherwise the value.
fn without(body: &Body, cast: CastOp, value: Value) -> Value {
    body.matches(value, Op::Cast(cast)).map_or(value, |[source]| source)
}

/// The sum or difference of two amounts, as a constant of type `ty`. Each is below the width of `ty`, and their own
/// type must hold the result.
fn combined_amount(s: &Simplifier<'_>, op: BinaryOp, a: Value, b: Value, ty: Type) -> Option<Const> {
    let [a, b] = [a, b].map(|amount| without(s.body, CastOp::ZExt, amount));
    let has_room = s.ctx.int_width(s.body.ty(a))? > s.ctx.int_width(ty)?.next_power_of_two().ilog2();
    require(s.body.ty(a) == s.body.ty(b) && has_room && !a.is_const())?;
    let combined = s.binary(op, Flags::NONE, a, b)?;
    s.folder.resize(combined.as_const()?, ty, op == BinaryOp::Sub)
}

/// Two shifts one way, perhaps with a truncation between.
///
/// ```llvm
/// shl (shl %x, %n), (sub 8, %n)  =>  shl %x, 8
/// ```
pub(crate) fn add_amounts(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (op, &[middle, outer_amount]) = f.body.def(inst) else { return None };
    let s = Simplifier::new(f, inst);
    let inner = without(s.body, CastOp::Trunc, middle);
    let [x, inner_amount] = s.body.matches(inner, op)?;
    let (wide, ty) = (s.body.ty(inner), s.body.ty(inst));
    let sum = combined_amount(&s, BinaryOp::Add, inner_amount, outer_amount, wide)?;
    let total = s.int(sum.into())?.shift_amount()?;
    // After a truncation, a right shift sees other high bits, unless only the sign is left.
    let survives_truncation = op == Op::Binary(BinaryOp::Shl) || Some(total + 1) == s.ctx.int_width(wide);
    let frees_one = || s.body.has_one_use(middle) || s.body.has_one_use(outer_amount);
    require(wide == ty || survives_truncation && frees_one())?;
    let flags = if wide == ty { s.body.flags(inst) & s.body.flags(inner) } else { Flags::NONE };
    let amount = f.ctx.uint(wide, total.into());
    let mut builder = f.before(inst);
    let shifted = builder.value(op, wide, flags, &[x, amount.into()]);
    Some(builder.resize(shifted, ty, false))
}

/// A value of which a variable number of low bits is kept.
struct LowBits {
    source: Value,
    count: Value,
    /// Whether `count` is that of the bits which are kept, or of the others.
    counts_kept: bool,
}

/// `x & ~(-1 << n)`, `x & ((1 << n) - 1)`, `x & (-1 >> n)` or `(x << n) >> n`.
fn as_low_bits(s: &Simplifier<'_>, value: Value) -> Option<LowBits> {
    use BinaryOp::*;
    let body = s.body;
    let amount_of = |shift: Value, op: BinaryOp, is_shifted: fn(&ApInt) -> bool| {
        let [shifted, amount] = body.matches(shift, Op::Binary(op))?;
        is_shifted(&s.int(shifted)?).then_some(amount)
    };
    let under_mask = |source: Value, mask: Value| {
        let (count, counts_kept) = if let Some(high) = as_not(body, mask) {
            (amount_of(high, Shl, ApInt::is_all_ones)?, true)
        } else if let Some((power, _)) = with_constant(body, mask, Add).filter(|(_, step)| step.is_all_ones()) {
            (amount_of(power, Shl, ApInt::is_one)?, true)
        } else {
            (amount_of(mask, LShr, ApInt::is_all_ones)?, false)
        };
        Some(LowBits { source, count, counts_kept })
    };
    match body.def(value) {
        (Op::Binary(And), &[a, b]) => under_mask(a, b).or_else(|| under_mask(b, a)),
        (Op::Binary(LShr | AShr), &[raised, count]) => {
            let [source, same] = body.matches(raised, Op::Binary(Shl))?;
            (same == count).then_some(LowBits { source, count, counts_kept: false })
        }
        _ => None,
    }
}

/// A mask of low bits before a `shl`, where the two amounts leave a constant number of bits: it goes, or goes after.
///
/// ```llvm
/// shl (and i8 %x, (lshr -1, %n)), %n                     =>  shl %x, %n
/// shl (and i8 %x, (not (shl -1, %n))), (%m = sub 6, %n)  =>  and (shl %x, %m), 63
/// ```
pub(crate) fn mask_after_shl(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    use BinaryOp::*;
    let body = &*f.body;
    let [middle, amount] = body.matches(inst, Op::Binary(Shl))?;
    require(!amount.is_const())?;
    let s = Simplifier::new(f, inst);
    let masked = without(body, CastOp::Trunc, middle);
    let LowBits { source, count, counts_kept } = as_low_bits(&s, masked)?;
    let (wide, ty) = (body.ty(masked), body.ty(inst));
    let (wide_width, width) = (s.ctx.int_width(wide)?, s.ctx.int_width(ty)?);
    let combined = combined_amount(&s, if counts_kept { Add } else { Sub }, amount, count, wide)?;
    let combined = s.int(combined.into())?.to_i64()?;
    let kept = u32::try_from(if counts_kept { combined } else { combined + i64::from(wide_width) }).ok()?;
    let needs_mask = kept < width;
    // An `ashr` fills with the sign, which no mask does.
    require(!needs_mask || body.has_one_use(masked) && body.op(masked) != Op::Binary(AShr))?;
    require(wide == ty || body.has_one_use(middle))?;
    let mask = f.ctx.int(ty, &ApInt::low_bits(width, kept.min(width)));
    let mut builder = f.before(inst);
    let narrow = builder.resize(source, ty, false);
    let shifted = builder.binary(Shl, Flags::NONE, narrow, amount);
    Some(if needs_mask { builder.binary(And, Flags::NONE, shifted, mask) } else { shifted })
}
