//! The associative and distributive laws, used where a regrouped part simplifies.

use hone_edit::require;
use hone_ir::{BinaryOp, Flags, Op, Value};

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
        let feeds_b = |source: Value| any_source(s, b, 0, &|other| source == other);
        return a.is_const() || b.is_const() || any_source(s, a, 0, &feeds_b);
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
pub enum Regrouped {
    Existing(Value),
    New(BinaryOp, Value, Value),
}

fn regroup(s: &Simplifier<'_>, op: BinaryOp, nested: Value, other: Value) -> Option<Regrouped> {
    let (Op::Binary(inner), &[a, b]) = s.body.def(nested) else { return None };
    // Sums cancel in `linear`, and meet their constants in rules.
    let is_scalar_sum = op == BinaryOp::Add && inner == op && s.body.ty(other).is_int();
    require(!is_scalar_sum || [a, b, other].iter().any(|&part| is_complex(s, part)))?;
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

/// The first regrouping of an operation with one of its operands that `accept` takes.
pub fn either_side(s: &Simplifier<'_>, e: &Expr<'_>, accept: impl Fn(&Regrouped) -> bool) -> Option<Regrouped> {
    let (Op::Binary(op), &[a, b]) = (e.op, e.operands) else { return None };
    [(a, b), (b, a)].into_iter().find_map(|(nested, other)| regroup(s, op, nested, other).filter(&accept))
}

/// ```llvm
/// and (and %x, %y), %x  =>  and %x, %y  ; as `and %x, %x` is %x
/// ```
pub(crate) fn simplify(s: &Simplifier<'_>, e: &Expr<'_>) -> Option<Value> {
    require(s.is_outermost())?;
    match either_side(s, e, |found| matches!(found, Regrouped::Existing(_)))? {
        Regrouped::Existing(value) => Some(value),
        Regrouped::New(..) => None,
    }
}
