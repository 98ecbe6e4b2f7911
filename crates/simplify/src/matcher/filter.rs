//! The filters that the build script compiles from the built-in rules, and what their code calls.

use hone_ir::{Type, Value};
use hone_rules::{Function, Op, Predicate};

use super::shape::{Shape, int_predicate};
use crate::Simplifier;

/// Gives `false` only if the rule does not apply.
pub(super) type Filter = fn(&Matcher<'_>, &Shape) -> bool;

/// For each root operation, those of the rules that create no instruction and then the others.
#[allow(unused, clippy::all, reason = "generated code")]
pub(super) static FILTERS: [[&[Option<Filter>]; 2]; Op::ALL.len()] = include!(concat!(env!("OUT_DIR"), "/filters.rs"));

pub(super) struct Matcher<'m> {
    pub s: &'m Simplifier<'m>,
    /// Of the root.
    pub ty: Type,
}

impl Matcher<'_> {
    fn shape(&self, value: Value, op: Op) -> Option<Shape> {
        Shape::of_value(self.s.body, self.s.f.layout, value).filter(|shape| shape.op == op)
    }

    fn width(&self, value: Value) -> Option<u32> {
        Word::width_of(self.s.body.ty(value))
    }

    fn word(&self, value: Value) -> Option<Word> {
        match value.as_const()?.as_small_int() {
            Some((width, small)) => Some(Word::new(small as u64, width)),
            None => Some(Word::new(self.s.ctx.as_u64(value)?, self.width(value)?)),
        }
    }

    fn may_be_literal(&self, value: Value, literal: i64) -> bool {
        let is_it = |word: Word| i128::from(literal) == if literal < 0 { word.signed() } else { word.unsigned() };
        value.is_const() && self.word(value).is_none_or(is_it)
    }

    fn no_common_bits(&self, a: Value, b: Value) -> Option<bool> {
        self.width(a).map(|_| self.s.facts.no_common_bits(a, b))
    }

    fn has_zeros(&self, value: Value, bits: Word) -> Option<bool> {
        Some(bits.bits & !self.s.facts.fact(value)?.zero == 0)
    }

    fn has_ones(&self, value: Value, bits: Word) -> Option<bool> {
        Some(bits.bits & !self.s.facts.fact(value)?.one == 0)
    }
}

/// Whether a condition is known not to hold.
#[inline(always)]
fn fails(condition: impl FnOnce() -> Option<bool>) -> bool {
    condition() == Some(false)
}

/// A way to read an instruction: its number, the operands and the predicate.
type Order = (u8, [Value; 3], Predicate);

#[inline(always)]
fn one_order(operands: [Value; 3], predicate: Predicate) -> [Order; 1] {
    [(0, operands, predicate)]
}

#[inline(always)]
fn commuted_orders([a, b, c]: [Value; 3], predicate: Predicate) -> impl Iterator<Item = Order> {
    (0..2).map(move |order| if order == 0 { (0, [a, b, c], predicate) } else { (1, [b, a, c], predicate.swapped()) })
}

#[inline(always)]
fn select_orders([condition, a, b]: [Value; 3], predicate: Predicate) -> impl Iterator<Item = Order> {
    (0..2).map(move |order| (order, if order == 0 { [condition, a, b] } else { [condition, b, a] }, predicate))
}

/// A scalar integer constant of up to 64 bits, with the operations of the rule language.
#[derive(Clone, Copy, PartialEq)]
struct Word {
    bits: u64,
    width: u32,
}

#[allow(dead_code, reason = "which operations the built-in rules use may change")]
impl Word {
    #[inline]
    fn new(bits: u64, width: u32) -> Word {
        Word { bits: bits & u64::MAX >> (64 - width), width }
    }

    #[inline]
    fn width_of(ty: Type) -> Option<u32> {
        ty.int_width().filter(|&width| width <= 64)
    }

    fn fit(number: i128, width: u32) -> Option<Word> {
        (width <= 64 && (-1 << (width - 1)..1 << width).contains(&number)).then(|| Word::new(number as u64, width))
    }

    fn unsigned(self) -> i128 {
        self.bits.into()
    }

    fn signed(self) -> i128 {
        ((self.bits << (64 - self.width)) as i64 >> (64 - self.width)).into()
    }

    fn compare(self, predicate: Predicate, other: Word) -> Option<bool> {
        let signed = int_predicate(predicate)?.is_signed();
        let order = if signed { self.signed().cmp(&other.signed()) } else { self.bits.cmp(&other.bits) };
        Some(predicate.has([Predicate::LESS, Predicate::EQUAL, Predicate::GREATER][(order as i8 + 1) as usize]))
    }

    fn resize(self, width: u32, signed: bool) -> Word {
        Word::new(if signed { self.signed() as u64 } else { self.bits }, width)
    }

    fn with(self, bits: u64) -> Word {
        Word::new(bits, self.width)
    }

    fn add(self, other: Word) -> Word {
        self.with(self.bits.wrapping_add(other.bits))
    }

    fn sub(self, other: Word) -> Word {
        self.with(self.bits.wrapping_sub(other.bits))
    }

    fn mul(self, other: Word) -> Word {
        self.with(self.bits.wrapping_mul(other.bits))
    }

    fn and(self, other: Word) -> Word {
        self.with(self.bits & other.bits)
    }

    fn or(self, other: Word) -> Word {
        self.with(self.bits | other.bits)
    }

    fn xor(self, other: Word) -> Word {
        self.with(self.bits ^ other.bits)
    }

    fn shl(self, amount: Word) -> Word {
        self.with(self.bits.unbounded_shl(amount.bits.min(64) as u32))
    }

    fn lshr(self, amount: Word) -> Word {
        self.with(self.bits.unbounded_shr(amount.bits.min(64) as u32))
    }

    fn ashr(self, amount: Word) -> Word {
        self.with((self.signed() >> amount.bits.min(64)) as u64)
    }

    fn ctpop(self) -> Word {
        self.with(self.bits.count_ones().into())
    }

    fn ctlz(self) -> Word {
        self.with((self.bits.leading_zeros() - (64 - self.width)).into())
    }

    fn cttz(self) -> Word {
        self.with(self.bits.trailing_zeros().min(self.width).into())
    }
}
