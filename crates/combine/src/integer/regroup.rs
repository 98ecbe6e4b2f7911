//! The associative and distributive laws, used where a regrouped part simplifies.

use hone_edit::Function;
use hone_ir::{BinaryOp, Flags, Inst, Op, Value};

use crate::{Expr, Simplifier};

/// How far below two conditions a value that they share is looked for.
const MAX_SOURCE_DEPTH: u32 = 2;

fn distributes(outer: BinaryOp, inner: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!((outer, inner), (And, Or | Xor) | (Or, And) | (Mul, Add | Sub))
}

fn is_complex(s: &Simplifier<'_>, value: Value) -> bool {
    matches!(s.body.op(value), Op::Binary(_) | Op::Select)
}

/// Whether an operation on the two has a chance to simplify. What known bits alone decide is left to demanded bits.
fn are_related(s: &Simplifier<'_>, a: Value, b: Value) -> bool {
    let parts = |value: Value| {
        let is_computed = matches!(s.body.op(value), Op::Binary(_) | Op::Cast(_) | Op::Select);
        let operands = if is_computed || s.body.intrinsic(value).is_some() { s.body.operands(value) } else { &[] };
        operands.iter().copied().filter(|part| !part.is_const()).chain([value])
    };
    if s.ctx.int_width(s.body.ty(a)) == Some(1) {
        return a.is_const()
            || b.is_const()
            || any_source(s, a, 0, &|first| any_source(s, b, 0, &|second| first == second));
    }
    a.is_const() && b.is_const() || parts(a).any(|first| parts(b).any(|second| first == second))
}

/// Whether `test` holds of a variable that a condition is computed from, itself included.
fn any_source(s: &Simplifier<'_>, value: Value, depth: u32, test: &dyn Fn(Value) -> bool) -> bool {
    let (op, operands) = s.body.def(value);
    let is_computed =
        matches!(op, Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::ExtractValue(_))
            || s.body.intrinsic(value).is_some();
    let goes_on = is_computed && depth < MAX_SOURCE_DEPTH;
    !value.is_const()
        && (test(value) || goes_on && operands.iter().any(|&operand| any_source(s, operand, depth + 1, test)))
}

/// What `(a inner b) op other` becomes when parts of it simplify.
enum Regrouped {
    Existing(Value),
    New(BinaryOp, Value, Value),
}

fn regroup(s: &Simplifier<'_>, op: BinaryOp, nested: Value, other: Value) -> Option<Regrouped> {
    let (Op::Binary(inner), &[a, b]) = s.body.def(nested) else { return None };
    // Sums cancel in `linear`, and meet their constants in rules.
    if op == BinaryOp::Add
        && inner == op
        && s.body.ty(other).is_int()
        && [a, b, other].iter().all(|&part| !is_complex(s, part))
    {
        return None;
    }
    let s = s.deeper()?;
    let with_other = |part| are_related(&s, part, other).then(|| s.binary(op, Flags::NONE, part, other))?;
    // The old instruction's flags were for its old place.
    let is_plain = s.body.flags(nested).is_empty() || op != BinaryOp::Mul;
    let joined = |op, x, y| s.binary(op, Flags::NONE, x, y).map_or(Regrouped::New(op, x, y), Regrouped::Existing);
    if inner == op {
        return [(a, b), (b, a)].into_iter().find_map(|(rest, part)| {
            let merged = with_other(part)?;
            Some(if merged == part && is_plain { Regrouped::Existing(nested) } else { joined(op, rest, merged) })
        });
    }
    // `other` is about to be used twice.
    if !distributes(op, inner) || other.as_const().is_some_and(|constant| s.ctx.contains_undef(constant)) {
        return None;
    }
    let is_identity = |value| if inner == BinaryOp::And { s.ctx.is_all_ones(value) } else { s.ctx.is_zero(value) };
    match (with_other(a), with_other(b)) {
        (Some(x), Some(y)) if (x, y) == (a, b) => Some(Regrouped::Existing(nested)),
        (Some(x), Some(y)) => Some(joined(inner, x, y)),
        (Some(x), None) if is_identity(x) && inner != BinaryOp::Sub => Some(Regrouped::New(op, b, other)),
        (None, Some(y)) if is_identity(y) => Some(Regrouped::New(op, a, other)),
        _ => None,
    }
}

fn either_side(s: &Simplifier<'_>, e: &Expr<'_>, accept: impl Fn(&Regrouped) -> bool) -> Option<Regrouped> {
    let (Op::Binary(op), &[a, b]) = (e.op, e.operands) else { return None };
    [(a, b), (b, a)].into_iter().find_map(|(nested, other)| regroup(s, op, nested, other).filter(&accept))
}

pub(crate) fn simplify(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    match s.is_outermost().then(|| either_side(s, e, |found| matches!(found, Regrouped::Existing(_))))?? {
        Regrouped::Existing(value) => Some(value),
        Regrouped::New(..) => None,
    }
}

pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let Regrouped::New(op, a, b) = either_side(&Simplifier::new(f, inst), &Expr::of(f.body, inst), |_| true)? else {
        return None;
    };
    let is_same = f.body.matches(inst, Op::Binary(op)).is_some_and(|old| old == [a, b] || old == [b, a]);
    (!is_same).then(|| f.before(inst).binary(op, Flags::NONE, a, b))
}

/// `x*y + x*z` becomes `x * (y + z)`.
pub(crate) fn factor(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (Op::Binary(op), &[left, right]) = f.body.def(inst) else { return None };
    let ([a, b], [c, d]) =
        (f.body.matches(left, Op::Binary(BinaryOp::Mul))?, f.body.matches(right, Op::Binary(BinaryOp::Mul))?);
    let (common, y, _, z) =
        [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)].into_iter().find(|parts| parts.0 == parts.2)?;
    let simplified = Simplifier::new(f, inst).binary(op, Flags::NONE, y, z);
    if simplified.is_none() && !f.body.has_one_use(left) && !f.body.has_one_use(right) {
        return None;
    }
    let flags = f.body.flags(inst) & f.body.flags(left) & f.body.flags(right) & Flags::NUW;
    let mut builder = f.before(inst);
    let sum = simplified.unwrap_or_else(|| builder.binary(op, Flags::NONE, y, z));
    Some(builder.binary(BinaryOp::Mul, if op == BinaryOp::Add { flags } else { Flags::NONE }, sum, common))
}

/// `(x + C1) * C2` becomes `x*C2 + C1*C2`, so that constants are added last.
pub(crate) fn distribute_constant(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let [sum, factor] = f.body.matches(inst, Op::Binary(BinaryOp::Mul))?;
    let is_disjoint = f.body.flags(sum).contains(Flags::DISJOINT);
    let [x, addend] = f.body.matches(sum, Op::Binary(if is_disjoint { BinaryOp::Or } else { BinaryOp::Add }))?;
    let is_plain = |value: Value| {
        value.as_const().is_some_and(|constant| !f.ctx.contains_expr(constant) && !f.ctx.contains_undef(constant))
    };
    if !is_plain(factor) || !is_plain(addend) || !f.body.has_one_use(sum) {
        return None;
    }
    let flags = f.body.flags(inst) & if is_disjoint { Flags::NUW } else { f.body.flags(sum) & Flags::NUW };
    let mut builder = f.before(inst);
    let [scaled, offset] = [x, addend].map(|part| builder.binary(BinaryOp::Mul, flags, part, factor));
    Some(builder.binary(BinaryOp::Add, flags, scaled, offset))
}
