//! Two integer comparisons as tests of one value, whose sets can then be intersected.

use hone_edit::{Function, require};
use hone_ir::{ApInt, BinaryOp, Op, Value};
use hone_num::{BitTest, ConstantRange, KnownBits};
use smallvec::SmallVec;

use super::test::{Form, Set, Test};
use crate::{Expr, Simplifier};

/// The most links in a chain.
const MAX_STEPS: usize = 4;

/// The operand of an `and` or `or` that says it all, or the constant.
///
/// ```llvm
/// and (icmp ult %x, 4), (icmp ult %x, 8)  =>  icmp ult %x, 4
/// and (icmp ult %x, 4), (icmp ugt %x, 8)  =>  false
/// ```
pub(crate) fn simplify(s: &Simplifier, expr: &Expr) -> Option<Value> {
    let (Op::Binary(op), &[a, b]) = (expr.op, expr.operands) else { return None };
    require(s.ctx.int_width(expr.ty) == Some(1))?;
    let is_and = op == BinaryOp::And;
    let orders = [(a, b), (b, a)];
    for (x, y) in orders {
        if let Some(implied) = s.facts.implies(x, is_and, y) {
            return Some(if implied == is_and { x } else { s.ctx.bool(expr.ty, !is_and).into() });
        }
    }
    // Wherever `x` decides, `y` does too.
    if let Some((_, y)) = orders.into_iter().find(|&(x, y)| s.facts.implies(x, !is_and, y) == Some(!is_and)) {
        return Some(y);
    }
    let (left, right) = meet(chain(s.f, a, !is_and)?, chain(s.f, b, !is_and)?)?;
    let form = intersection(&left.test.set, &right.test.set)?.form();
    match form {
        Form::Constant(outcome) => Some(s.ctx.bool(expr.ty, outcome == is_and).into()),
        _ if form == left.test.set.form() => Some(a),
        _ => (form == right.test.set.form()).then_some(b),
    }
}

/// A condition as a test of one of the values that it is computed from.
#[derive(Clone)]
pub struct Link {
    pub test: Test,
    /// How many instructions die if that value is tested instead.
    pub freed: u32,
}

/// The links of a condition, from the value that it tests itself back to those that this is computed from.
pub type Chain = SmallVec<[Link; MAX_STEPS]>;

pub fn chain(f: &Function, condition: Value, negated: bool) -> Option<Chain> {
    let test = Test::of(f, condition)?;
    let mut dies = f.body.has_one_use(condition);
    let test = Test { set: test.set.inverse_if(negated), ..test };
    let mut chain: Chain = smallvec::smallvec![Link { test, freed: u32::from(dies) }];
    while let Some(last) = chain.last().filter(|_| chain.len() < MAX_STEPS)
        && let Some(test) = last.test.step(f)
    {
        dies &= f.body.has_one_use(last.test.value);
        let freed = last.freed + u32::from(dies);
        chain.push(Link { test, freed });
    }
    Some(chain)
}

/// The tests of the nearest value that both chains have.
pub fn meet(left: Chain, right: Chain) -> Option<(Link, Link)> {
    left.into_iter().find_map(|link| {
        let other = right.iter().find(|other| other.test.value == link.test.value)?;
        Some((link, other.clone()))
    })
}

/// The values that lie in both sets, if one test can tell them.
pub fn intersection(a: &Set, b: &Set) -> Option<Set> {
    let of_ranges = || a.range()?.exact_intersect(&b.range()?).map(Set::Range);
    let of_bits = || a.bits()?.and(&b.bits()?).map(Set::Bits);
    let mixed = |range: &Set, bits: &Set| restricted(&range.range()?, &bits.bits()?);
    of_ranges().or_else(of_bits).or_else(|| mixed(a, b)).or_else(|| mixed(b, a))
}

/// The members of a range that pass a bit test, where each side of zero passes, fails or is a block as a whole.
fn restricted(range: &ConstantRange, test: &BitTest) -> Option<Set> {
    if range.is_full() || range.is_empty() {
        return Some(if range.is_full() { Set::Bits(test.clone()) } else { Set::Range(range.clone()) });
    }
    let zero = ApInt::zero(range.width());
    let pieces = match range.wraps(false) {
        true => [
            ConstantRange::non_full(range.lower().clone(), zero.clone()),
            ConstantRange::non_full(zero, range.upper().clone()),
        ],
        false => [range.clone(), ConstantRange::empty(range.width())],
    };
    let [first, second] = pieces.map(|piece| {
        let common = KnownBits::between(piece.lower(), &piece.last());
        match BitTest::new(common.known(), common.one, true).implies(test) {
            _ if piece.is_empty() => Some(Set::Range(piece)),
            Some(passes) => Some(Set::Range(if passes { piece } else { ConstantRange::empty(piece.width()) })),
            None => {
                let block = BitTest::from_range(&piece)?;
                let failing = || block.and(&test.clone().inverse_if(true))?.as_range();
                block.and(test).map(Set::Bits).or_else(|| piece.exact_intersect(&failing()?.inverse()).map(Set::Range))
            }
        }
    });
    match (first?, second?) {
        (none, only) | (only, none) if none.form() == Form::Constant(false) => Some(only),
        (first, second) => first.range()?.exact_union(&second.range()?).map(Set::Range),
    }
}
