//! What each operation means, for one lane.

pub(crate) mod float;
pub(crate) mod int;
pub(crate) mod pointer;

use crate::smt::{FALSE, Script, Term};
use hone_rules::{Op, flag};

/// Floats are held as their bits.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Value {
    pub bits: Term,
    pub poison: Term,
}

impl From<Term> for Value {
    fn from(bits: Term) -> Self {
        Self { bits, poison: FALSE }
    }
}

/// Whether each flag is set.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Flags([Term; flag::NAMES.len()]);

impl Flags {
    pub const NONE: Self = Self([FALSE; flag::NAMES.len()]);

    pub fn from_fn(mut is_set: impl FnMut(u16) -> Term) -> Self {
        Self(std::array::from_fn(|bit| is_set(1 << bit)))
    }

    pub fn get(&self, flag: u16) -> Term {
        self.0[flag.trailing_zeros() as usize]
    }
}

/// Makes the choices that the semantics leaves open: a proof must hold for all of a result's, and for some of a
/// source's.
pub(crate) trait Chooser {
    fn truth(&mut self) -> Term;
    fn bits(&mut self, width: u32) -> Term;
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Instruction<'a> {
    pub op: Op,
    pub operands: &'a [Value],
    pub flags: Flags,
    /// The four low bits of a `Predicate`.
    pub predicate: Option<Term>,
    /// Of the result.
    pub width: u32,
}

pub(crate) fn evaluate(s: &Script, instruction: &Instruction<'_>, chooser: &mut dyn Chooser) -> Value {
    let operands = instruction.operands;
    match instruction.op {
        Op::Freeze => s.choose(operands[0].poison, chooser.bits(instruction.width), operands[0].bits).into(),
        Op::Select => {
            let pick = |a, b| s.choose(s.is(operands[0].bits, 1), a, b);
            let poison = s.any([operands[0].poison, pick(operands[1].poison, operands[2].poison)]);
            let chosen = Value { bits: pick(operands[1].bits, operands[2].bits), poison };
            float::with_fast_math(s, chosen, &instruction.flags, chooser)
        }
        op if op.flags() & flag::FAST_MATH != 0 || op.is_float_arithmetic() => float::evaluate(s, instruction, chooser),
        op => {
            let evaluate = if op.is_on_pointers() { pointer::evaluate } else { int::evaluate };
            let Value { bits, poison } = evaluate(s, instruction);
            Value { bits, poison: s.any(operands.iter().map(|operand| operand.poison).chain([poison])) }
        }
    }
}

/// When executing an operation is undefined behaviour.
pub(crate) fn undefined(s: &Script, op: Op, operands: &[Value]) -> Term {
    let (true, &[a, b]) = (op.divides(), operands) else { return FALSE };
    let may_be_least = s.any([a.poison, s.equal(a.bits, s.sign_mask(a.bits.width))]);
    let overflows = s.all([matches!(op, Op::SDiv | Op::SRem).into(), may_be_least, s.is(b.bits, -1)]);
    s.any([b.poison, s.is(b.bits, 0), overflows])
}

/// Whether `result` may stand where `source` stood.
pub(crate) fn refines(s: &Script, result: Value, source: Value) -> Term {
    s.any([source.poison, s.all([s.not(result.poison), s.equal(result.bits, source.bits)])])
}
