//! What the sieves of rules see of an expression.

use hone_ir::{Body, Type, Value};
use hone_rules::Op;
use hone_rules::sieve::{Leaf, Probe, Seen, has_repeat};

use super::shape::{self, Shape};

#[inline]
fn head(body: &Body, value: Value) -> usize {
    if !value.is_const() {
        return shape::operation_of(body, value).map_or(Leaf::Variable.head(), |op| op as usize);
    }
    let leaf = match body.ctx().as_int_or_poison(value) {
        Some(int) if int.width() == 1 && int.is_zero() => Leaf::False,
        Some(int) if int.width() == 1 => Leaf::True,
        Some(int) if int.width() == 2 => Leaf::Unsure,
        Some(int) if int.is_zero() => Leaf::Zero,
        Some(int) if int.is_one() => Leaf::One,
        Some(int) if int.is_all_ones() => Leaf::MinusOne,
        Some(int) if int.is_signed_min() || int.is_signed_max() => Leaf::Extreme,
        Some(_) => Leaf::OtherInteger,
        None => Leaf::Unsure,
    };
    leaf.head()
}

pub(super) fn probe(body: &Body, root: &Shape, ty: Type) -> Probe {
    let (mut values, mut count) = ([Value::FALSE; 12], 0);
    let mut see = |shape: &Shape| {
        let mut heads = [Leaf::Variable.head(); 3];
        for (place, &operand) in shape.operands[..shape.op.arity()].iter().enumerate() {
            (heads[place], values[count]) = (head(body, operand), operand);
            count += 1;
        }
        Seen { op: shape.op, predicate: shape.predicate, heads }
    };
    let (seen, mut operands) = (see(root), [None; 3]);
    for place in (0..3).filter(|&place| seen.heads[place] < Op::ALL.len()) {
        operands[place] = Shape::of_value(body, root.operands[place]).as_ref().map(&mut see);
    }
    let may_be_boolean = [ty, body.ty(root.operands[0])].map(|ty| ty == Type::I1 || ty.is_vector());
    Probe { root: seen, operands, has_repeat: has_repeat(&values[..count]), may_be_boolean }
}
