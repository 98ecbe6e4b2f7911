//! Two integer comparisons as one. A disjunction is treated as the negation of a conjunction of negations.

use hone_analysis::pattern::{as_icmp, with_constant};
use hone_edit::{Function, require};
use hone_ir::{BinaryOp, CastOp, Flags, Inst, IntPredicate, Intrinsic, Op, Type, Value};
use hone_num::{BitTest, ConstantRange};
use hone_simplify::icmp::logic::{Link, chain, intersection, meet};
use hone_simplify::icmp::test::{Set, Test};
use smallvec::SmallVec;

use super::as_point;
use crate::logic::Pair;

pub(crate) fn merge(f: &mut Function, pair: &Pair) -> Option<Value> {
    if let Some(merged) = on_one_value(f, pair).or_else(|| on_variable_masks(f, pair)) {
        return Some(merged);
    }
    require(as_icmp(f.body, pair.first).is_some() && as_icmp(f.body, pair.second).is_some())?;
    let folds = [on_same_operands, on_population, on_two_values, as_range_check, with_substitution, on_adjacent_parts];
    folds.iter().find_map(|fold| fold(f, pair))
}

/// A comparison as it stands in the conjunction.
fn conjunct(f: &Function, pair: &Pair, condition: Value) -> Option<(IntPredicate, Value, Value)> {
    as_icmp(f.body, condition).map(|(predicate, a, b)| (predicate.inverse_if(!pair.is_and), a, b))
}

/// The comparison that holds for a set of the outcomes less, equal and greater, or the constant for none or all.
pub(crate) fn build_outcomes(f: &mut Function, at: Inst, outcomes: u8, signed: bool, a: Value, b: Value) -> Value {
    match IntPredicate::from_outcomes(outcomes, signed) {
        Some(predicate) => f.before(at).icmp(predicate, a, b),
        None => f.ctx.bool(f.body.ty(at), outcomes != 0).into(),
    }
}

/// The outcomes of two comparisons of the same operands in one order, whether that is signed, and the operands.
fn common_outcomes(f: &Function, first: Value, second: Value) -> Option<([u8; 2], bool, Value, Value)> {
    let ((p, a, b), (q, x, y)) = (as_icmp(f.body, first)?, as_icmp(f.body, second)?);
    require((a, b) == (x, y) || (a, b) == (y, x))?;
    let q = if (a, b) == (x, y) { q } else { q.swapped() };
    let is_one_order = p.is_equality() || q.is_equality() || p.is_signed() == q.is_signed();
    is_one_order.then_some(([p.outcomes(), q.outcomes()], p.is_signed() || q.is_signed(), a, b))
}

/// ```llvm
/// or (icmp slt %x, %y), (icmp eq %x, %y)  =>  icmp sle %x, %y
/// ```
fn on_same_operands(f: &mut Function, pair: &Pair) -> Option<Value> {
    let ([p, q], signed, a, b) = common_outcomes(f, pair.first, pair.second)?;
    Some(build_outcomes(f, pair.at, if pair.is_and { p & q } else { p | q }, signed, a, b))
}

/// Two tests of one value are one test of the intersection of their sets.
///
/// ```llvm
/// and (icmp ugt %x, 3), (icmp ult %x, 10)  =>  icmp ult (add %x, -4), 6
/// and (icmp ne %x, 4), (icmp ne %x, 6)     =>  icmp ne (and %x, -3), 4
/// ```
fn on_one_value(f: &mut Function, pair: &Pair) -> Option<Value> {
    let (left, right) = meet(chain(f, pair.first, !pair.is_and)?, chain(f, pair.second, !pair.is_and)?)?;
    let value = left.test.value;
    let freed = 1 + left.freed + right.freed;
    let Some(both) = intersection(&left.test.set, &right.test.set) else {
        let excluded = [left.test.set.range()?.inverse(), right.test.set.range()?.inverse()];
        return on_twin_ranges(f, pair, value, excluded, freed);
    };
    if both.form() == left.test.set.form() {
        return Some(pair.first);
    }
    if both.form() == right.test.set.form() && pair.may_hoist(f, pair.second) {
        return Some(pair.second);
    }
    let form = both.inverse_if(!pair.is_and).form();
    (form.cost() <= freed).then(|| form.build(&mut f.before(pair.at), value))
}

/// Two excluded ranges that differ in one bit are one range without that bit.
///
/// ```llvm
/// and (icmp ugt (sub %x, 65), 25), (icmp ugt (sub %x, 97), 25)  =>  icmp ugt (sub (and %x, -33), 65), 25
/// ```
fn on_twin_ranges(
    f: &mut Function,
    pair: &Pair,
    value: Value,
    [a, b]: [ConstantRange; 2],
    freed: u32,
) -> Option<Value> {
    let bit = a.lower() ^ b.lower();
    require(bit.is_power_of_two() && a.last() ^ b.last() == bit)?;
    require(a.span() == b.span() && a.span().ult(&bit) && !a.wraps(false) && !b.wraps(false))?;
    let without_bit = if a.lower().intersects(&bit) { b } else { a };
    let form = Set::Range(without_bit).inverse_if(pair.is_and).form();
    require(form.cost() < freed)?;
    let mask = f.ctx.int(f.body.ty(value), &!bit);
    let mut builder = f.before(pair.at);
    let masked = builder.binary(BinaryOp::And, Flags::NONE, value, mask);
    Some(form.build(&mut builder, masked))
}

/// A value is zero just if its population is.
///
/// ```llvm
/// and (icmp ne %x, 0), (icmp ult ctpop(%x), 2)  =>  icmp eq ctpop(%x), 1
/// ```
fn on_population(f: &mut Function, pair: &Pair) -> Option<Value> {
    let (count, set) = pair.both_orders().into_iter().find_map(|(zero_test, count_test)| {
        let (zero, count) = (Test::of(f, zero_test)?, Test::of(f, count_test)?);
        let range = zero.set.inverse_if(!pair.is_and).range()?;
        require(as_point(&range)?.is_zero())?;
        require(f.body.matches_intrinsic(count.value, Intrinsic::Ctpop) == Some([zero.value]))?;
        let both = range.exact_intersect(&count.set.inverse_if(!pair.is_and).range()?)?;
        Some((count.value, Set::Range(both)))
    })?;
    let form = set.inverse_if(!pair.is_and).form();
    require(form.cost() < 2)?;
    f.drop_poison_promises(count.as_inst()?);
    Some(form.build(&mut f.before(pair.at), count))
}

/// The same bits of two values are all clear, or all set.
///
/// ```llvm
/// and (icmp eq %x, 0), (icmp eq %y, 0)  =>  icmp eq (or %x, %y), 0
/// ```
fn on_two_values(f: &mut Function, pair: &Pair) -> Option<Value> {
    let bits = |condition| {
        let test = Test::of(f, condition)?;
        Some((test.value, test.set.inverse_if(!pair.is_and).bits()?.preferring(true)))
    };
    let ((a, test), (b, other)) = (bits(pair.first)?, bits(pair.second)?);
    require(f.body.ty(a) == f.body.ty(b) && test == other && test.equal)?;
    let must_die = if test.mask.is_signed_min() { 2 } else { 3 };
    require(pair.freed(f) >= must_die && pair.may_hoist(f, b))?;
    require(test.value.is_zero() || test.value == test.mask)?;
    let op = if test.value.is_zero() { BinaryOp::Or } else { BinaryOp::And };
    let mut builder = f.before(pair.at);
    let joined = builder.binary(op, Flags::NONE, a, b);
    Some(Set::Bits(test).inverse_if(!pair.is_and).form().build(&mut builder, joined))
}

/// What `x & mask` is compared with.
#[derive(Clone, Copy, PartialEq)]
enum Masked {
    Zero,
    Mask,
    Subject,
}

/// The ways to read a conjunct as `x & mask == ...`.
fn masked_readings(f: &Function, pair: &Pair, condition: Value) -> SmallVec<[(Masked, Value, Value); 4]> {
    let mut readings = SmallVec::new();
    if let Some(test) = Test::of(f, condition).filter(|test| f.body.op(test.value) != Op::Binary(BinaryOp::And))
        && let Some(bits) = test.set.inverse_if(!pair.is_and).bits().map(|bits| bits.preferring(true))
        && bits.equal
        && (bits.value.is_zero() || bits.value == bits.mask)
    {
        let kind = if bits.value.is_zero() { Masked::Zero } else { Masked::Mask };
        readings.push((kind, test.value, f.ctx.int(f.body.ty(test.value), &bits.mask).into()));
    }
    let Some((predicate, a, b)) = conjunct(f, pair, condition).filter(|(predicate, ..)| predicate.is_equality()) else {
        return readings;
    };
    for (masked, result) in [(a, b), (b, a)] {
        let Some([p, q]) = f.body.matches(masked, Op::Binary(BinaryOp::And)) else { continue };
        for (x, mask) in [(p, q), (q, p)].into_iter().filter(|(x, _)| !x.is_const()) {
            let is_one_bit = || f.facts_at(pair.at).is_power_of_two(mask, false);
            let kind = match (predicate == IntPredicate::Eq, f.ctx.is_zero(result)) {
                (true, true) => Masked::Zero,
                (true, _) if result == mask => Masked::Mask,
                (true, _) if result == x => Masked::Subject,
                (false, true) if is_one_bit() => Masked::Mask,
                (false, _) if result == mask && is_one_bit() => Masked::Zero,
                _ => continue,
            };
            readings.push((kind, x, mask));
        }
    }
    readings
}

/// Two tests of one value under masks are one test under both. A mask that a `select` shielded is frozen.
///
/// ```llvm
/// and (icmp eq (and %x, %m), 0), (icmp eq (and %x, %n), 0)  =>  icmp eq (and %x, (or %m, %n)), 0
/// ```
fn on_variable_masks(f: &mut Function, pair: &Pair) -> Option<Value> {
    let is_masked =
        |condition| f.body.operands(condition).iter().any(|&side| f.body.op(side) == Op::Binary(BinaryOp::And));
    if pair.freed(f) < 2 || !is_masked(pair.first) && !is_masked(pair.second) {
        return None;
    }
    let others = masked_readings(f, pair, pair.second);
    let (kind, x, first, second) = masked_readings(f, pair, pair.first).into_iter().find_map(|(kind, x, first)| {
        let &(_, _, second) = others.iter().find(|&&(other, y, _)| (other, y) == (kind, x))?;
        // Two scalar constants make a test of bits, which `on_one_value` has had.
        require(!first.is_const() || !second.is_const() || f.body.ty(x).is_vector())?;
        Some((kind, x, first, second))
    })?;
    let is_hoistable = pair.may_hoist(f, second);
    let zero = f.ctx.zero(f.body.ty(x));
    let mut builder = f.before(pair.at);
    let second = if is_hoistable { second } else { builder.freeze(second) };
    let join = if kind == Masked::Subject { BinaryOp::And } else { BinaryOp::Or };
    let mask = builder.binary(join, Flags::NONE, first, second);
    let masked = builder.binary(BinaryOp::And, Flags::NONE, x, mask);
    let expected = match kind {
        Masked::Zero => zero.into(),
        Masked::Mask => mask,
        Masked::Subject => x,
    };
    Some(builder.icmp(IntPredicate::Eq.inverse_if(!pair.is_and), masked, expected))
}

/// `0 <= x && x < n` for an `n` that is not negative is one unsigned comparison.
///
/// ```llvm
/// and (icmp sgt %x, -1), (icmp slt %x, %n)  =>  icmp ult %x, %n
/// ```
fn as_range_check(f: &mut Function, pair: &Pair) -> Option<Value> {
    let (predicate, x, limit) = pair.both_orders().into_iter().find_map(|(sign_test, bound_test)| {
        let test = Test::of(f, sign_test)?;
        let range = test.set.inverse_if(!pair.is_and).range()?;
        require(range.lower().is_zero() && range.upper().is_signed_min())?;
        let (predicate, a, b) = conjunct(f, pair, bound_test)?;
        let (predicate, x, limit) = if predicate.is_less() { (predicate, a, b) } else { (predicate.swapped(), b, a) };
        let is_subject = x == test.value || f.body.matches(x, Op::Cast(CastOp::SExt)) == Some([test.value]);
        require(is_subject && predicate.is_signed())?;
        require(f.facts_at(pair.at).is_non_negative(limit) && pair.may_hoist(f, limit))?;
        Some((predicate.unsigned(), x, limit))
    })?;
    Some(f.before(pair.at).icmp(predicate.inverse_if(!pair.is_and), x, limit))
}

/// Beside `x == C`, another comparison may read `C` for `x`.
///
/// ```llvm
/// and (icmp eq %x, 5), (icmp ult %y, %x)  =>  and (icmp eq %x, 5), (icmp ult %y, 5)
/// ```
fn with_substitution(f: &mut Function, pair: &Pair) -> Option<Value> {
    let (equality, other, x, constant) = pair.both_orders().into_iter().find_map(|(equality, other)| {
        let (predicate, x, constant) = conjunct(f, pair, equality)?;
        let is_defined = constant.as_const().is_some_and(|constant| !f.ctx.contains_undef_or_poison(constant));
        require(predicate == IntPredicate::Eq && is_defined)?;
        let operands = f.body.operands(other);
        require(operands.contains(&x) && !operands.iter().any(|side| side.is_const()))?;
        require(f.body.has_one_use(other) && !(pair.is_select && pair.is_apart))?;
        Some((equality, other, x, constant))
    })?;
    let (predicate, a, b) = as_icmp(f.body, other)?;
    let [a, b] = [a, b].map(|side| if side == x { constant } else { side });
    // The other comparison now ignores `x`, so it cannot shield the equality from poison, which a flag may cause.
    let joined = Pair { is_select: pair.is_select && equality == pair.first, ..*pair };
    if pair.is_select && !joined.is_select {
        f.drop_poison_promises(equality.as_inst()?);
    }
    let mut builder = f.before(pair.at);
    let substituted = builder.icmp(predicate, a, b);
    Some(joined.join(&mut builder, equality, substituted))
}

/// Two integers and the run of bits in which a conjunct says that they agree.
fn equal_parts(f: &Function, pair: &Pair, condition: Value) -> Option<([Value; 2], u32, u32)> {
    let (predicate, a, b) = conjunct(f, pair, condition).filter(|_| f.body.has_one_use(condition))?;
    if b.is_const() {
        let (difference, bits) = chain(f, condition, !pair.is_and)?.into_iter().find_map(|Link { test, .. }| {
            Some((f.body.matches(test.value, Op::Binary(BinaryOp::Xor))?, test.set.bits()?.preferring(true)))
        })?;
        let is_run = bits.equal && bits.value.is_zero() && bits.mask.is_shifted_mask();
        return is_run.then(|| (difference, bits.mask.trailing_zeros(), bits.mask.active_bits()));
    }
    let part = |side: Value| {
        let [whole] = f.body.matches(side, Op::Cast(CastOp::Trunc)).filter(|_| f.body.has_one_use(side))?;
        let shifted = with_constant(f.body, whole, BinaryOp::LShr).filter(|_| f.body.has_one_use(whole));
        Some(shifted.and_then(|(source, amount)| Some((source, amount.shift_amount()?))).unwrap_or((whole, 0)))
    };
    let ((x, start), (y, other_start)) = (part(a)?, part(b)?);
    let end = start + f.ctx.int_width(f.body.ty(a))?;
    let is_whole = Some(end) <= f.ctx.int_width(f.body.ty(x)) && f.body.ty(x) == f.body.ty(y);
    (predicate == IntPredicate::Eq && start == other_start && is_whole).then_some(([x, y], start, end))
}

/// Two runs of equal bits that touch are one run.
///
/// ```llvm
/// %low = icmp eq i8 (trunc %x), (trunc %y)
/// %high = icmp eq i8 (trunc (lshr %x, 8)), (trunc (lshr %y, 8))
/// and %low, %high  =>  icmp eq i16 (trunc %x), (trunc %y)
/// ```
fn on_adjacent_parts(f: &mut Function, pair: &Pair) -> Option<Value> {
    let ([x, y], start, end) = equal_parts(f, pair, pair.first)?;
    let (others, other_start, other_end) = equal_parts(f, pair, pair.second)?;
    require(others == [x, y] || others == [y, x])?;
    require(end == other_start || other_end == start)?;
    let (start, end) = (start.min(other_start), end.max(other_end));
    let ty = f.body.ty(x);
    let amount = f.ctx.uint(ty, start.into());
    let part = f.ctx.with_scalar(ty, Type::int(end - start));
    let mut builder = f.before(pair.at);
    let [x, y] = [x, y].map(|whole| {
        let shifted = if start == 0 { whole } else { builder.binary(BinaryOp::LShr, Flags::NONE, whole, amount) };
        builder.resize(shifted, part, false)
    });
    Some(builder.icmp(IntPredicate::Eq.inverse_if(!pair.is_and), x, y))
}

/// ```llvm
/// xor (icmp ule %x, %y), (icmp uge %x, %y)  =>  icmp ne %x, %y
/// xor (icmp slt %x, 0), (icmp slt %y, 0)    =>  icmp slt (xor %x, %y), 0
/// ```
pub(crate) fn merge_xor(f: &mut Function, at: Inst, first: Value, second: Value) -> Option<Value> {
    if let Some(([p, q], signed, a, b)) = common_outcomes(f, first, second) {
        return Some(build_outcomes(f, at, p ^ q, signed, a, b));
    }
    let (left, right) = (chain(f, first, false)?, chain(f, second, false)?);
    if let Some((Link { test: a, freed: a_freed }, Link { test: b, freed: b_freed })) =
        meet(left.clone(), right.clone())
    {
        let both = intersection(&a.set, &b.set);
        let neither = intersection(&a.set.inverse_if(true), &b.set.inverse_if(true));
        let form = intersection(&both?.inverse_if(true), &neither?.inverse_if(true))?.form();
        return (form.cost() <= 1 + a_freed + b_freed).then(|| form.build(&mut f.before(at), a.value));
    }
    // One bit of two values differs.
    let (Link { test: a, freed: a_freed }, Link { test: b, freed: b_freed }) =
        left.iter().zip(&right).take(2).next_back()?;
    let (test, other) = (a.set.bits()?.preferring(true), b.set.bits()?.preferring(true));
    if f.body.ty(a.value) != f.body.ty(b.value) || test.mask != other.mask || !test.mask.is_power_of_two() {
        return None;
    }
    let form = Set::Bits(BitTest::new(test.mask, test.value ^ other.value, false)).form();
    require(form.cost() <= a_freed + b_freed)?;
    let mut builder = f.before(at);
    let difference = builder.binary(BinaryOp::Xor, Flags::NONE, a.value, b.value);
    Some(form.build(&mut builder, difference))
}
