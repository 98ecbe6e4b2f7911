//! Complements that take no instruction: the `not` of a tree sinks into its leaves, or into its users.

use hone_analysis::pattern::{Logic, as_logic, as_not};
use hone_edit::{Builder, Function, Keep, require};
use hone_ir::{BinaryOp, Body, CastOp, Flags, FloatPredicate, Inst, IntPredicate, Intrinsic, Op, Value};
use smallvec::SmallVec;

/// How deep a `not` may sink into a tree.
const MAX_DEPTH: u32 = 5;
/// A condition with more uses is not inverted for them.
const MAX_USERS: usize = 16;

/// The maximum for a minimum, and the other way round.
fn dual(intrinsic: Intrinsic) -> Option<Intrinsic> {
    use Intrinsic::*;
    match intrinsic {
        Smin => Some(Smax),
        Smax => Some(Smin),
        Umin => Some(Umax),
        Umax => Some(Umin),
        _ => None,
    }
}

fn inverse_comparison(op: Op) -> Option<Op> {
    match op {
        Op::ICmp(predicate) => Some(Op::ICmp(predicate.inverse())),
        Op::FCmp(predicate) => Some(Op::FCmp(predicate.inverse())),
        _ => None,
    }
}

/// How the complement of a value is made.
#[derive(Clone, Copy, Default)]
struct Plan {
    /// The operands to invert, with one bit for each.
    places: u8,
    /// How many `not`s that removes.
    removed: u32,
}

fn plan(body: &Body, value: Value, depth: u32) -> Option<Plan> {
    use BinaryOp::*;
    if let Some(constant) = value.as_const() {
        require(!body.ctx().contains_expr(constant) && body.ctx().int_width(body.ty(value)).is_some())?;
        return Some(Plan::default());
    }
    if as_not(body, value).is_some() {
        return Some(Plan { places: 0, removed: 1 });
    }
    require(depth < MAX_DEPTH && body.has_one_use(value))?;
    let one = |place: u8| {
        let inner = plan(body, body.operand(value, place.into()), depth + 1)?;
        Some(Plan { places: 1 << place, removed: inner.removed })
    };
    let both = |first: u8, second: u8| {
        let (a, b) = (one(first)?, one(second)?);
        Some(Plan { places: a.places | b.places, removed: a.removed + b.removed })
    };
    match body.op(value) {
        Op::ICmp(_) | Op::FCmp(_) => Some(Plan::default()),
        Op::Binary(Add | Xor) => one(0).or_else(|| one(1)),
        Op::Binary(Sub | AShr) | Op::Cast(CastOp::SExt | CastOp::Trunc) => one(0),
        Op::Binary(And | Or) => both(0, 1),
        Op::Select => match as_logic(body, value) {
            Some(logic) => both(0, if logic.is_and { 1 } else { 2 }),
            None => both(1, 2),
        },
        Op::Call(_) => dual(body.intrinsic(value)?).and_then(|_| both(0, 1)),
        _ => None,
    }
}

/// If the complement of a value that loses its one user takes no more instructions: how many `not`s go with it.
pub(crate) fn cost(body: &Body, value: Value) -> Option<u32> {
    plan(body, value, 0).map(|plan| plan.removed)
}

/// The complement of a value. It is a plain `not` unless [`cost`] accepts the value.
pub(crate) fn build(builder: &mut Builder<'_, '_>, value: Value) -> Value {
    build_at(builder, value, 0)
}

fn build_at(builder: &mut Builder<'_, '_>, value: Value, depth: u32) -> Value {
    use BinaryOp::*;
    let body = &*builder.function.body;
    if let Some(source) = as_not(body, value) {
        return source;
    }
    let (Some(inst), Some(Plan { places, .. })) = (value.as_inst(), plan(body, value, depth)) else {
        return builder.not(value);
    };
    let (op, ty, flags, intrinsic) = (body.op(inst), body.ty(inst), body.flags(inst), body.intrinsic(inst));
    let logic = as_logic(body, value);
    let mut operands = SmallVec::<[Value; 3]>::from_slice(body.operands(inst));
    for (_, operand) in operands.iter_mut().enumerate().filter(|(place, _)| places >> place & 1 != 0) {
        *operand = build_at(builder, *operand, depth + 1);
    }
    let ctx = builder.function.ctx;
    let new = match op {
        // `~(x + y)` is `~x - y`.
        Op::Binary(Add) => {
            let inverted = usize::from(places == 0b10);
            builder.binary(Sub, Flags::NONE, operands[inverted], operands[1 - inverted])
        }
        Op::Binary(Sub) => builder.binary(Add, Flags::NONE, operands[0], operands[1]),
        Op::Binary(And) => builder.binary(Or, Flags::NONE, operands[0], operands[1]),
        Op::Binary(Or) => builder.binary(And, Flags::NONE, operands[0], operands[1]),
        Op::Select => match logic {
            Some(logic) if logic.is_and => builder.select(operands[0], ctx.all_ones(ty), operands[1]),
            Some(_) => builder.select(operands[0], operands[2], ctx.zero(ty)),
            None => builder.value(op, ty, Flags::NONE, &operands),
        },
        _ if let Some(dual) = intrinsic.and_then(dual) => builder.intrinsic(dual, ty, Flags::NONE, &operands[..2]),
        _ if let Some(inverse) = inverse_comparison(op) => builder.value(inverse, ty, flags, &operands),
        _ => builder.value(op, ty, Flags::NONE, &operands),
    };
    if let (Op::Select, Some(new), Some(mut weights)) = (op, new.as_inst(), builder.function.weights(inst)) {
        if logic.is_some() {
            weights.reverse();
        }
        builder.function.set_weights(new, &weights);
    }
    new
}

/// Whether every user of a condition could take its complement as it is. A logical `and` or `or` would lose its form.
fn users_accept_complement(body: &Body, condition: Inst, except: Option<Inst>) -> bool {
    let accepts = |used| {
        let user = body.user(used);
        match body.op(user) {
            _ if Some(user) == except => true,
            Op::Select => body.operand_index(used) == 0 && as_logic(body, user.into()).is_none(),
            Op::CondBr => true,
            _ => as_not(body, user.into()).is_some(),
        }
    };
    body.uses(condition).nth(MAX_USERS).is_none() && body.uses(condition).all(accepts)
}

/// Makes the users of `old` work with `new`, which is its complement and may be the same instruction.
fn hand_complement_to_users(f: &mut Function<'_>, old: Inst, new: Value, except: Option<Inst>) {
    for user in f.body.users(old).filter(|&user| Some(user) != except).collect::<SmallVec<[Inst; 4]>>() {
        if matches!(f.body.op(user), Op::Binary(_)) {
            f.body.replace_all_uses(user, new);
            f.body.touch(user);
        } else {
            f.preserving_cfg(|f| f.swap_outcomes(user));
            f.change_operand(user, 0, new, Keep::SAME_RUNS);
        }
    }
}

fn invert_comparison(f: &mut Function<'_>, compare: Inst, except: Option<Inst>) -> Option<Value> {
    let inverse =
        inverse_comparison(f.body.op(compare)).filter(|_| users_accept_complement(f.body, compare, except))?;
    f.body.replace_in_records(compare.into(), f.ctx.poison(f.body.ty(compare)).into());
    f.change_op(compare, inverse, Keep::SAME_RUNS);
    hand_complement_to_users(f, compare, compare.into(), except);
    Some(compare.into())
}

/// A comparison is strict, or an equality, if its users can follow.
///
/// ```llvm
/// select (icmp ule %x, %y), %a, %b  =>  select (icmp ugt %x, %y), %b, %a
/// ```
pub(crate) fn canonical_predicate(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    use {FloatPredicate::*, IntPredicate as Int};
    let is_loose = matches!(f.body.op(inst), Op::ICmp(Int::Ne | Int::Ule | Int::Uge | Int::Sle | Int::Sge));
    let is_loose_float = matches!(f.body.op(inst), Op::FCmp(One | Ole | Oge))
        && f.body.only_user(inst).is_some_and(|user| f.body.op(user) == Op::CondBr);
    require(is_loose || is_loose_float)?;
    invert_comparison(f, inst, None)
}

/// ```llvm
/// not (add (not %x), %y)    =>  sub %x, %y
/// select (not %c), %a, %b   =>  select %c, %b, %a
/// sub (not %x), (not %y)    =>  sub %y, %x
/// umin((not %x), (not %y))  =>  not umax(%x, %y)
/// ```
pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let body = &*f.body;
    if let Some(source) = as_not(body, inst.into()) {
        if cost(body, source).is_some() && !source.is_const() {
            return Some(build(&mut f.before(inst), source));
        }
        let source = source.as_inst()?;
        let inverted = match as_logic(body, source.into()) {
            Some(logic) => invert_logic(f, source, logic),
            None => invert_comparison(f, source, None),
        };
        return inverted.map(|_| inst.into());
    }
    if let Some(logic) = as_logic(body, inst.into()) {
        return invert_logic(f, inst, logic);
    }
    match (body.def(inst), body.intrinsic(inst).and_then(dual)) {
        // The comparison may have had other users when it was visited.
        ((Op::Select, &[condition, ..]), _) if matches!(body.op(condition), Op::ICmp(_)) => {
            canonical_predicate(f, condition.as_inst()?).map(|_| inst.into())
        }
        ((Op::Select, &[condition, a, b]), _) => {
            // With poison lanes in its constant it is still a logical and or or, which the rules would turn back.
            let is = |arm, truth| f.ctx.as_int_or_poison(arm).is_some_and(|int| int.is_one() == truth);
            let is_logical = body.ty(condition) == body.ty(inst) && (is(a, true) || is(b, false));
            let source = as_not(body, condition).filter(|_| !is_logical)?;
            f.swap_outcomes(inst);
            f.change_operand(inst, 0, source, Keep::SAME_RUNS);
            Some(inst.into())
        }
        ((Op::Binary(BinaryOp::Sub), &[a, b]), _)
            if holds_not_in_extreme(body, a, b) || holds_not_in_extreme(body, b, a) =>
        {
            let mut builder = f.before(inst);
            let [a, b] = [a, b].map(|side| as_not(builder.function.body, side).unwrap_or_else(|| builder.not(side)));
            Some(builder.binary(BinaryOp::Sub, Flags::NONE, b, a))
        }
        ((Op::Binary(BinaryOp::Sub), &[a, b]), _) if !a.is_const() && cost(body, a)? + cost(body, b)? > 0 => {
            let mut builder = f.before(inst);
            let [a, b] = [a, b].map(|operand| build(&mut builder, operand));
            Some(builder.binary(BinaryOp::Sub, Flags::NONE, b, a))
        }
        // The `not` moves to the outside, where it may vanish into a user.
        ((_, &[a, b, _]), Some(dual))
            if [a, b].iter().any(|&side| as_not(body, side).is_some() && body.has_one_use(side)) =>
        {
            require(cost(body, a).is_some() && cost(body, b).is_some())?;
            let (ty, mut builder) = (body.ty(inst), f.before(inst));
            let operands = [a, b].map(|operand| build(&mut builder, operand));
            let extreme = builder.intrinsic(dual, ty, Flags::NONE, &operands);
            Some(builder.not(extreme))
        }
        _ => None,
    }
}

/// Whether a shared minimum or maximum could move a `not` to its outside, if the one other user let go of that.
///
/// ```llvm
/// sub (%n = not %x), (%m = umin %n, (not %y))  =>  sub (not %m), %x
/// ```
fn holds_not_in_extreme(body: &Body, not: Value, extreme: Value) -> bool {
    let (Some(_), &[a, b, _]) = (body.intrinsic(extreme).and_then(dual), body.operands(extreme)) else { return false };
    let other = if a == not { b } else { a };
    let is_operand_once = (a == not) != (b == not);
    let has_no_third_user = || body.users(not).nth(2).is_none();
    is_operand_once
        && as_not(body, not).is_some()
        && has_no_third_user()
        && !body.has_one_use(extreme)
        && cost(body, other).is_some()
}

/// De Morgan's law on conditions, if it removes a `not` and the users take the complement.
///
/// ```llvm
/// br (and (not %c), (icmp eq %x, %y)), %a, %b  =>  br (or %c, (icmp ne %x, %y)), %b, %a
/// ```
fn invert_logic(f: &mut Function<'_>, inst: Inst, logic: Logic) -> Option<Value> {
    let (body, sides) = (&*f.body, [logic.first, logic.second]);
    let is_not = |value: Value| as_not(body, value).is_some();
    if sides[0] == sides[1] || sides.iter().any(|side| side.is_const()) || !users_accept_complement(body, inst, None) {
        return None;
    }
    let removed = sides.iter().filter(|&&side| is_not(side)).count()
        + body.users(inst).filter(|&user| is_not(user.into())).count();
    let flips_in_place = |side: Value| {
        let is_shared_comparison = inverse_comparison(body.op(side)).is_some() && !body.has_one_use(side);
        side.as_inst().filter(|&side| is_shared_comparison && users_accept_complement(body, side, Some(inst)))
    };
    let added = || sides.iter().filter(|&&side| cost(body, side).is_none() && flips_in_place(side).is_none()).count();
    require(removed > 0 && added() < removed)?;
    // One side may be a `not` of the other, which flipping that would change.
    require(!sides.iter().any(|&side| as_not(body, side).is_some_and(|source| sides.contains(&source))))?;
    let (ctx, ty) = (f.ctx, body.ty(inst));
    let [a, b] = sides.map(|side| (side, flips_in_place(side))).map(|(side, shared)| {
        shared
            .and_then(|shared| invert_comparison(f, shared, Some(inst)))
            .unwrap_or_else(|| build(&mut f.before(inst), side))
    });
    let mut builder = f.before(inst);
    let complement = match (logic.is_select, logic.is_and) {
        (true, true) => builder.select(a, ctx.all_ones(ty), b),
        (true, false) => builder.select(a, b, ctx.zero(ty)),
        (false, is_and) => builder.binary(if is_and { BinaryOp::Or } else { BinaryOp::And }, Flags::NONE, a, b),
    };
    hand_complement_to_users(f, inst, complement, None);
    Some(inst.into())
}
