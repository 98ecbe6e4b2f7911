//! What the sieves of rules see of an expression.

use std::cell::OnceCell;

use hone_ir::{Body, DataLayout, Type, Value};
use hone_rules::Op;
use hone_rules::sieve::{Below, Leaf, Seen, has_repeat};

use super::shape::{self, Shape};
use crate::Expr;

/// One operation as the rules see it, decoded when they first look. It serves until the code changes.
#[derive(Default)]
pub struct Probe(OnceCell<Option<Root>>);

pub(super) struct Root {
    pub shape: Shape,
    pub seen: Seen,
    /// Of the result and of the first operand.
    pub may_be_boolean: [bool; 2],
    below: OnceCell<Below>,
}

impl Probe {
    /// `None` if no rule can name the operation.
    #[inline]
    pub(super) fn root(&self, body: &Body, layout: &DataLayout, expr: &Expr<'_>) -> Option<&Root> {
        self.0.get_or_init(|| Root::of(body, layout, expr)).as_ref()
    }
}

impl Root {
    // A cell's initializer counts as cold, so what is inlined there is compiled for size.
    #[inline(never)]
    fn of(body: &Body, layout: &DataLayout, expr: &Expr<'_>) -> Option<Root> {
        let shape = Shape::of(body, layout, expr)?;
        let may_be_boolean = [expr.ty, body.ty(shape.operands[0])].map(|ty| ty == Type::I1 || ty.is_vector());
        Some(Root { shape, seen: see(body, &shape), may_be_boolean, below: OnceCell::new() })
    }

    #[inline]
    pub fn below(&self, body: &Body, layout: &DataLayout) -> &Below {
        self.below.get_or_init(|| see_below(body, layout, &self.shape, &self.seen))
    }
}

#[inline(always)]
pub(super) fn head(body: &Body, value: Value) -> usize {
    let Some(constant) = value.as_const() else {
        return shape::operation_of(body, value).map_or(Leaf::Variable.head(), |op| op as usize);
    };
    match constant.as_small_int() {
        Some((1, 0)) => Leaf::False,
        Some((1, _)) => Leaf::True,
        Some((_, 0)) => Leaf::Zero,
        Some((_, 1)) => Leaf::One,
        Some((_, -1)) => Leaf::MinusOne,
        Some((8, -0x80 | 0x7f) | (16, -0x8000 | 0x7fff)) => Leaf::Extreme,
        Some(_) => Leaf::OtherInteger,
        None => interned_leaf(body, value),
    }
    .head()
}

fn interned_leaf(body: &Body, constant: Value) -> Leaf {
    match body.ctx().as_int_or_poison(constant) {
        Some(int) if int.width() == 1 && int.is_zero() => Leaf::False,
        Some(int) if int.width() == 1 => Leaf::True,
        Some(int) if int.width() == 2 => Leaf::Unsure,
        Some(int) if int.is_zero() => Leaf::Zero,
        Some(int) if int.is_one() => Leaf::One,
        Some(int) if int.is_all_ones() => Leaf::MinusOne,
        Some(int) if int.is_signed_min() || int.is_signed_max() => Leaf::Extreme,
        Some(_) => Leaf::OtherInteger,
        None => Leaf::Unsure,
    }
}

#[inline(always)]
fn see(body: &Body, shape: &Shape) -> Seen {
    let mut heads = [Leaf::Variable.head() as u8; 3];
    for (place, &operand) in shape.operands().iter().enumerate() {
        heads[place] = head(body, operand) as u8;
    }
    Seen::new(shape.op, shape.predicate, heads)
}

/// What the operands of the root are made of.
#[inline(never)]
fn see_below(body: &Body, layout: &DataLayout, root: &Shape, seen: &Seen) -> Below {
    let (mut values, mut count) = ([Value::FALSE; 12], 0);
    let mut note = |shape: &Shape| {
        for &operand in shape.operands() {
            values[count] = operand;
            count += 1;
        }
    };
    note(root);
    let mut operands = [None; 3];
    for place in (0..3).filter(|&place| usize::from(seen.heads[place]) < Op::ALL.len()) {
        if let Some(shape) = Shape::of_value(body, layout, root.operands[place]) {
            note(&shape);
            operands[place] = Some(see(body, &shape));
        }
    }
    Below { operands, has_repeat: has_repeat(&values[..count]) }
}
