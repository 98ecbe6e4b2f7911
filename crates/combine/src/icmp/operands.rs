//! Comparisons that analyses of their operands improve, and those of pointers with their integers.

use hone_analysis::pattern::{as_field, as_icmp, as_min_max, as_neg, as_not, other_operand, with_constant};
use hone_edit::{Function, Keep, require};
use hone_ir::{BinaryOp, CastOp, Const, Flags, Inst, IntPredicate, Intrinsic, Op, Value};
use hone_simplify::commuted;

use super::selecting::picks_min_or_max;
use crate::integer::invert;

/// The most differences in an `or` that become comparisons.
const MAX_PAIRS: usize = 8;

/// How far a value is followed to see that it is a mask.
const MAX_MASK_DEPTH: u32 = 4;

pub(crate) fn combine(f: &mut Function, inst: Inst) -> Option<Value> {
    let (predicate, a, b) = as_icmp(f.body, inst.into())?;
    let sides = [(predicate, a, b), (predicate.swapped(), b, a)];
    for (predicate, a, b) in sides {
        let found = match f.body.op(a) {
            Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr) => of_pointer_cast(f, inst, predicate, a, b),
            Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc) => of_resized(f, inst, predicate, a, b),
            Op::ExtractValue(_) => of_field(f, inst, predicate, a, b),
            Op::Call(_) => of_min_max(f, inst, predicate, a, b),
            Op::Binary(BinaryOp::And) => of_masked_self(f, inst, predicate, a, b)
                .or_else(|| of_high_mask(f, inst, predicate, a, b))
                .or_else(|| of_subset(f, inst, predicate, a, b)),
            Op::Binary(BinaryOp::Or) => of_high_mask(f, inst, predicate, a, b)
                .or_else(|| of_subset(f, inst, predicate, a, b))
                .or_else(|| of_differences(f, inst, predicate, a, b))
                .or_else(|| of_touching_ranges(f, inst, predicate, a, b)),
            _ => None,
        };
        if found.is_some() {
            return found;
        }
    }
    of_complements(f, inst, predicate, a, b).or_else(|| by_known_signs(f, inst, predicate, a, b))
}

/// A cast, a negation or a complement stands on the right of a comparison, unless a constant does.
///
/// ```llvm
/// icmp ult (zext %x), %y  =>  icmp ugt %y, (zext %x)
/// ```
pub(crate) fn order(f: &mut Function, inst: Inst) -> Option<Value> {
    let (op, &[a, b]) = f.body.def(inst) else { return None };
    let is_unary = |value| {
        matches!(f.body.op(value), Op::Cast(_) | Op::FNeg) || as_not(f.body, value).or(as_neg(f.body, value)).is_some()
    };
    require(commuted(op).is_some() && !b.is_const() && is_unary(a) && !is_unary(b))?;
    f.commute(inst);
    Some(inst.into())
}

/// The second field of a checked sum or of a `cmpxchg` says how the first compares with an operand.
///
/// ```llvm
/// icmp ult (extractvalue (%s = uadd.with.overflow(%x, %y)), 0), %x  =>  extractvalue %s, 1
/// ```
fn of_field(f: &mut Function, inst: Inst, predicate: IntPredicate, field: Value, other: Value) -> Option<Value> {
    let pair = as_field(f.body, field, 0)?;
    let is_told = match (f.body.def(pair), predicate) {
        ((Op::CmpXchg { weak: false, .. }, &[_, expected, _]), IntPredicate::Eq) => other == expected,
        (_, IntPredicate::Ult) => f.body.matches_intrinsic::<2>(pair, Intrinsic::UaddWithOverflow)?.contains(&other),
        _ => false,
    };
    is_told.then(|| f.before(inst).extract_value(pair, &[1]))
}

/// Operands with one sign compare the same in both orders, of which the unsigned is canonical.
///
/// ```llvm
/// icmp slt (and %x, 7), (and %y, 7)  =>  icmp samesign ult (and %x, 7), (and %y, 7)
/// ```
fn by_known_signs(f: &mut Function, inst: Inst, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
    if predicate.is_equality() || predicate.is_unsigned() && f.body.flags(inst).contains(Flags::SAMESIGN) {
        return None;
    }
    let facts = f.facts_at(inst);
    let sign = facts.known_bits(b).sign()?;
    require(facts.known_bits(a).sign() == Some(sign) && !picks_min_or_max(f, inst))?;
    f.change_op(inst, Op::ICmp(predicate.unsigned()), Keep::SAME_RESULT);
    f.body.set_flags(inst, Flags::SAMESIGN);
    Some(inst.into())
}

/// Operands whose ranges share only one end are either in order or equal.
///
/// ```llvm
/// icmp ult %x, %y  =>  icmp ne %x, %y  ; %x is at most 5, and %y at least 5
/// ```
fn of_touching_ranges(f: &mut Function, inst: Inst, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
    require(!predicate.is_equality() && !b.is_const() && predicate.is_less() == predicate.is_strict())?;
    let (facts, signed) = (f.facts_at(inst), predicate.is_signed());
    require(facts.range(a, signed).max(signed) == facts.range(b, signed).min(signed) && !picks_min_or_max(f, inst))?;
    Some(f.before(inst).icmp(IntPredicate::Eq.inverse_if(predicate.is_strict()), a, b))
}

/// Addresses compare as their integers do. No rule can name the constant, which may be an address.
///
/// ```llvm
/// icmp eq (ptrtoint %p), 0  =>  icmp eq %p, null
/// ```
fn of_pointer_cast(f: &mut Function, inst: Inst, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
    let x = f.body.operand(a, 0);
    let constant = b.as_const()?;
    let (pointer, integer, back) = match f.body.op(a) {
        Op::Cast(CastOp::PtrToInt) => (f.body.ty(x), f.body.ty(a), CastOp::IntToPtr),
        _ => (f.body.ty(a), f.body.ty(x), CastOp::PtrToInt),
    };
    require(f.layout.int_ptr_type(pointer) == integer && f.layout.index_type(pointer) == integer)?;
    require(!f.layout.is_non_integral(pointer))?;
    let y = f.folder().cast(back, Flags::NONE, constant, f.body.ty(x))?;
    Some(f.before(inst).icmp(predicate, x, y))
}

/// Compares the sources of two extensions, or of truncations that lose nothing.
///
/// ```llvm
/// icmp slt (zext i8 %x to i32), (zext i16 %y to i32)  =>  icmp ult (zext i8 %x to i16), %y
/// icmp ult (trunc nuw %x), (trunc nuw %y)             =>  icmp ult %x, %y
/// ```
fn of_resized(f: &mut Function, inst: Inst, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
    // The source, and whether it has the same unsigned value and the same signed value.
    let source = |value: Value| match (f.body.def(value), f.body.flags(value)) {
        ((Op::Cast(CastOp::ZExt), &[x]), flags) => Some((x, true, flags.contains(Flags::NNEG))),
        ((Op::Cast(CastOp::SExt), &[x]), _) => Some((x, false, true)),
        ((Op::Cast(CastOp::Trunc), &[x]), flags) => Some((x, flags.contains(Flags::NUW), flags.contains(Flags::NSW))),
        _ => None,
    };
    let ((x, x_unsigned, x_signed), (y, y_unsigned, y_signed)) = (source(a)?, source(b)?);
    let is_truncation = |value| f.body.op(value) == Op::Cast(CastOp::Trunc);
    let truncates = is_truncation(a) || is_truncation(b);
    let signed = !(x_unsigned && y_unsigned) || truncates && predicate.is_signed();
    require(!signed || x_signed && y_signed)?;
    let predicate = if signed { predicate } else { predicate.unsigned() };
    let is_usual =
        |ty| f.ctx.int_width(ty).is_some_and(|width| matches!(width, 8 | 16 | 32) || f.layout.is_legal_int(width));
    let rank =
        |value| (is_truncation(a) && is_truncation(b) && is_usual(f.body.ty(value)), f.ctx.int_width(f.body.ty(value)));
    let wider = if rank(x) < rank(y) { f.body.ty(y) } else { f.body.ty(x) };
    let needs_cast = f.body.ty(x) != f.body.ty(y);
    require(!needs_cast || f.body.has_one_use(a) || f.body.has_one_use(b))?;
    let leaves_usual_type = truncates && is_usual(f.body.ty(a)) && !is_usual(wider);
    require(!leaves_usual_type)?;
    let mut builder = f.before(inst);
    let (x, y) = (builder.resize(x, wider, signed), builder.resize(y, wider, signed));
    Some(builder.icmp(predicate, x, y))
}

/// A minimum or maximum of which one operand is known to compare in some way.
///
/// ```llvm
/// icmp ult umin(%x, %y), %z  =>  icmp ult %y, %z  ; %x is at least %z
/// icmp eq umin(%x, %y), %x   =>  icmp ule %x, %y
/// ```
fn of_min_max(f: &mut Function, inst: Inst, predicate: IntPredicate, chosen: Value, z: Value) -> Option<Value> {
    let (picks, x, y) = as_min_max(f.body, chosen)?;
    let facts = f.facts_at(inst);
    let same_sign = || facts.is_non_negative(z) && facts.is_non_negative(chosen);
    let predicate = match predicate {
        _ if predicate.is_equality() || predicate.is_signed() == picks.is_signed() => predicate,
        _ if same_sign() => predicate.flipped_signedness(),
        _ => return None,
    };
    let (ty, ctx) = (f.body.ty(inst), f.ctx);
    let (predicate, a, b) = [(x, y), (y, x)].into_iter().find_map(|(x, y)| {
        // The builder folds this comparison to the outcome.
        let constant = |outcome| Some((IntPredicate::Eq, ctx.bool(ty, true).into(), ctx.bool(ty, outcome).into()));
        if !predicate.is_equality() {
            let outcome = facts.fold_icmp(predicate, x, z)?;
            return if outcome == (predicate.is_less() == picks.is_less()) {
                constant(outcome)
            } else {
                Some((predicate, y, z))
            };
        }
        if facts.fold_icmp(IntPredicate::Eq, x, z)? {
            return Some((picks.non_strict().inverse_if(predicate == IntPredicate::Ne), x, y));
        }
        if facts.fold_icmp(picks, x, z)? { constant(predicate == IntPredicate::Ne) } else { Some((predicate, y, z)) }
    })?;
    Some(f.before(inst).icmp(predicate, a, b))
}

/// `x & mask` against `x`, for a mask of low bits, asks whether `x` is at most the mask.
///
/// ```llvm
/// icmp eq (and %x, (%m = lshr -1, %n)), %x  =>  icmp ule %x, %m
/// ```
fn of_masked_self(f: &mut Function, inst: Inst, predicate: IntPredicate, masked: Value, x: Value) -> Option<Value> {
    use IntPredicate::*;
    let mask = other_operand(f.body, masked, BinaryOp::And, x)?;
    let facts = f.facts_at(inst);
    let relation = match predicate {
        Eq | Uge => Ule,
        Ne | Ult => Ugt,
        Sge | Slt if facts.is_non_negative(mask) => predicate.swapped(),
        _ => return None,
    };
    is_low_mask(f, mask, false, 0).then(|| f.before(inst).icmp(relation, x, mask))
}

/// A test of the bits above a mask of low bits is a comparison with that mask, or with its complement.
///
/// ```llvm
/// icmp eq (or %x, (%m = lshr -1, %n)), %m        =>  icmp ule %x, %m
/// icmp eq (and %x, (not (%m = lshr -1, %n))), 0  =>  icmp ule %x, %m
/// ```
fn of_high_mask(f: &mut Function, inst: Inst, predicate: IntPredicate, joined: Value, other: Value) -> Option<Value> {
    use IntPredicate::*;
    let (Op::Binary(op), &[p, q]) = f.body.def(joined) else { return None };
    let is_and = op == BinaryOp::And;
    let relation = match predicate {
        Eq => Ule,
        Ne => Ugt,
        Ult if is_and => Ugt,
        _ => return None,
    };
    let is_extreme = predicate.is_equality() && if is_and { f.ctx.is_zero(other) } else { f.ctx.is_all_ones(other) };
    let inverts = |value| is_extreme && f.body.has_one_use(joined) && invert::cost(f.body, value).is_some();
    let sides = [(p, q), (q, p)].into_iter().filter(|(_, mask)| !mask.is_const()).find_map(|(x, mask)| {
        // Each side tells whether it is complemented.
        let sides = match is_and {
            true if other == mask => [(mask, false), (x, false)],
            false if other == mask => [(x, false), (mask, false)],
            true if inverts(mask) => [(x, false), (mask, true)],
            true if inverts(x) => [(mask, false), (x, true)],
            false if inverts(x) => [(x, true), (mask, false)],
            _ => return None,
        };
        is_low_mask(f, mask, is_and, 0).then_some(sides)
    })?;
    let mut builder = f.before(inst);
    let [a, b] = sides.map(|(value, inverted)| if inverted { invert::build(&mut builder, value) } else { value });
    Some(builder.icmp(relation, a, b))
}

/// A test for a subset names the value once, if the complement of the mask is free.
///
/// ```llvm
/// icmp eq (and %x, (xor %y, 1)), %x  =>  icmp eq (and %x, (xor %y, -2)), 0
/// ```
fn of_subset(f: &mut Function, inst: Inst, predicate: IntPredicate, joined: Value, x: Value) -> Option<Value> {
    let Op::Binary(op) = f.body.op(joined) else { return None };
    require(predicate.is_equality() && !x.is_const() && f.body.has_one_use(joined))?;
    let mask = other_operand(f.body, joined, op, x)?;
    require(invert::cost(f.body, mask).is_some())?;
    let ty = f.body.ty(x);
    let bound = if op == BinaryOp::And { f.ctx.zero(ty) } else { f.ctx.all_ones(ty) };
    let mut builder = f.before(inst);
    let complement = invert::build(&mut builder, mask);
    let outside = builder.binary(op, Flags::NONE, x, complement);
    Some(builder.icmp(predicate, outside, bound))
}

/// An `or` of differences is zero if each pair is equal.
///
/// ```llvm
/// icmp eq (or (xor %a, %b), (sub %c, %d)), 0  =>  and (icmp eq %a, %b), (icmp eq %c, %d)
/// ```
fn of_differences(f: &mut Function, inst: Inst, predicate: IntPredicate, union: Value, zero: Value) -> Option<Value> {
    require(predicate.is_equality() && f.ctx.is_zero(zero))?;
    let mut pending = vec![union];
    let mut pairs = Vec::new();
    while let Some(next) = pending.pop() {
        match f.body.def(next) {
            _ if !f.body.has_one_use(next) || pending.len() + pairs.len() >= MAX_PAIRS => return None,
            (Op::Binary(BinaryOp::Or), &[a, b]) => pending.extend([b, a]),
            (Op::Binary(BinaryOp::Xor | BinaryOp::Sub), &[a, b]) => pairs.push((a, b)),
            _ => return None,
        }
    }
    let join = if predicate == IntPredicate::Eq { BinaryOp::And } else { BinaryOp::Or };
    let mut builder = f.before(inst);
    let tests: Vec<Value> = pairs.into_iter().map(|(a, b)| builder.icmp(predicate, a, b)).collect();
    tests.into_iter().reduce(|a, b| builder.binary(join, Flags::NONE, a, b))
}

/// Complements are in the opposite order, which pays if taking them removes a `not`.
///
/// ```llvm
/// icmp ult (not %x), (not %y)  =>  icmp ugt %x, %y
/// ```
fn of_complements(f: &mut Function, inst: Inst, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
    require(a != b && invert::cost(f.body, a)? + invert::cost(f.body, b)? > 0)?;
    let mut builder = f.before(inst);
    let [a, b] = [a, b].map(|side| invert::build(&mut builder, side));
    Some(builder.icmp(predicate.swapped(), a, b))
}

fn is_constant_low_mask(f: &Function, constant: Const, inverted: bool) -> bool {
    let fits = |lane: Const| {
        let mask = f.ctx.as_int(lane).map(|int| if inverted { !int } else { int });
        f.ctx.is_poison(lane) || mask.is_some_and(|int| int.is_zero() || int.is_mask())
    };
    match f.ctx.fixed_lanes(f.body.ty(constant)) {
        Some(count) if f.ctx.as_int(constant).is_none() => {
            (0..count).all(|lane| f.ctx.member(constant, lane.into()).is_some_and(fits))
        }
        _ => fits(constant),
    }
}

/// Whether each lane is zeros and then ones, or with `inverted` ones and then zeros. Either run may be empty.
fn is_low_mask(f: &Function, value: Value, inverted: bool, depth: u32) -> bool {
    use BinaryOp::*;
    if let Some(constant) = value.as_const() {
        return is_constant_low_mask(f, constant, inverted);
    }
    let of = |operand, inverted| depth < MAX_MASK_DEPTH && is_low_mask(f, operand, inverted, depth + 1);
    let is_bit = |operand| f.facts().is_power_of_two(operand, true);
    let decrements = |value| with_constant(f.body, value, Add).and_then(|(x, step)| step.is_all_ones().then_some(x));
    match f.body.def(value) {
        _ if let Some(inner) = as_not(f.body, value) => of(inner, !inverted),
        _ if let Some(bit) = decrements(value) => !inverted && is_bit(bit),
        (Op::Binary(Sub), &[zero, bit]) => inverted && f.ctx.is_zero(zero) && is_bit(bit),
        (Op::Binary(Xor), &[a, b]) => !inverted && (decrements(a) == Some(b) || decrements(b) == Some(a)),
        (Op::Binary(And | Or), &[a, b]) | (Op::Select, &[_, a, b]) => of(a, inverted) && of(b, inverted),
        (Op::Binary(LShr), &[a, amount]) => {
            let is_top_cleared =
                || f.body.matches(a, Op::Binary(Shl)).is_some_and(|[ones, by]| by == amount && of(ones, false));
            !inverted && (of(a, false) || is_top_cleared())
        }
        (Op::Binary(Shl), &[a, _]) => inverted && of(a, true),
        (Op::Binary(AShr), &[a, _]) | (Op::Cast(CastOp::SExt), &[a]) => of(a, inverted),
        (Op::Cast(CastOp::ZExt), &[a]) => !inverted && of(a, false),
        _ if let Some((_, a, b)) = as_min_max(f.body, value) => of(a, inverted) && of(b, inverted),
        _ => f.body.matches_intrinsic(value, Intrinsic::Bitreverse).is_some_and(|[a]| of(a, !inverted)),
    }
}
