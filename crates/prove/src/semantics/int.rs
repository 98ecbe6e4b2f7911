//! Integer operations.

use super::{Instruction, Value};
use crate::smt::{FALSE, Script, Term};
use hone_rules::{Op, Predicate, flag};

pub(crate) fn has_bit(s: &Script, predicate: Term, bit: u8) -> Term {
    s.bit(predicate, bit.trailing_zeros())
}

pub(crate) fn compare(s: &Script, predicate: Term, a: Term, b: Term) -> Term {
    let has = |bit| has_bit(s, predicate, bit);
    let less = s.choose(has(Predicate::SIGNED_OR_UNORDERED), s.less(a, b, true), s.less(a, b, false));
    s.choose(s.equal(a, b), has(Predicate::EQUAL), s.choose(less, has(Predicate::LESS), has(Predicate::GREATER)))
}

/// Whether `bvadd`, `bvsub` or `bvmul` wraps.
pub(crate) fn overflows(s: &Script, head: &str, a: Term, b: Term, signed: bool) -> Term {
    let wide = |term| s.resize(term, if head == "bvmul" { 2 * a.width } else { a.width + 1 }, signed);
    s.differ(s.binary(head, wide(a), wide(b)), wide(s.binary(head, a, b)))
}

fn shift_loses_bits(s: &Script, a: Term, amount: Term, signed: bool) -> Term {
    s.differ(s.binary(if signed { "bvashr" } else { "bvlshr" }, s.binary("bvshl", a, amount), amount), a)
}

fn pieces_reversed(s: &Script, a: Term, size: u32) -> Term {
    (1..a.width / size).fold(s.extract(a, 0, size), |high, at| s.concat(high, s.extract(a, at * size, size)))
}

fn trailing_zeros(s: &Script, a: Term) -> Term {
    let count = |zeros: u32| s.int(a.width, zeros.into());
    (0..a.width).rev().fold(count(a.width), |higher, at| s.choose(s.bit(a, at), count(at), higher))
}

/// The result, and when the operation itself makes it poison. The operands' poison is the caller's to add.
pub(crate) fn evaluate(s: &Script, instruction: &Instruction<'_>) -> Value {
    use Op::*;
    let Instruction { op, operands, flags, predicate, width } = *instruction;
    let (a, b) = (operands[0].bits, operands.get(1).unwrap_or(&operands[0]).bits);
    let signed = matches!(op, SDiv | SExt | SMin | SMax | SCmp | SAddSat | SSubSat | SShlSat)
        || matches!(op, SAddOverflow | SSubOverflow | SMulOverflow);
    let head = match op {
        Add | UAddSat | SAddSat | UAddValue | SAddValue | UAddOverflow | SAddOverflow => "bvadd",
        Sub | USubSat | SSubSat | USubValue | SSubValue | USubOverflow | SSubOverflow => "bvsub",
        Mul | UMulValue | SMulValue | UMulOverflow | SMulOverflow => "bvmul",
        Shl | UShlSat | SShlSat => "bvshl",
        UDiv => "bvudiv",
        SDiv => "bvsdiv",
        URem => "bvurem",
        SRem => "bvsrem",
        LShr => "bvlshr",
        AShr => "bvashr",
        And => "bvand",
        Or => "bvor",
        Xor => "bvxor",
        _ => "",
    };
    let plain = || s.binary(head, a, b);
    let when = |flag, broken: &dyn Fn() -> Term| match flags.get(flag) {
        FALSE => FALSE,
        set => s.all([set, broken()]),
    };
    let wraps = |signed| match op {
        Shl | UShlSat | SShlSat => shift_loses_bits(s, a, b, signed),
        Trunc => s.differ(s.resize(s.resize(a, width, false), a.width, signed), a),
        _ => overflows(s, head, a, b, signed),
    };
    let breaks_no_wrap = || s.any([when(flag::NUW, &|| wraps(false)), when(flag::NSW, &|| wraps(true))]);
    let oversized = || s.not(s.less(b, s.int(width, width.into()), false));
    let saturated = || {
        let signed_limit = s.choose(s.sign(a), s.sign_mask(width), s.call("bvnot", &[s.sign_mask(width)], width));
        s.choose(wraps(signed), if signed { signed_limit } else { s.int(width, -i128::from(op != USubSat)) }, plain())
    };
    let (bits, poison) = match op {
        Add | Sub | Mul => (plain(), breaks_no_wrap()),
        UDiv | SDiv => {
            let remainder = s.binary(if signed { "bvsrem" } else { "bvurem" }, a, b);
            (plain(), when(flag::EXACT, &|| s.not(s.is(remainder, 0))))
        }
        Shl => (plain(), s.any([oversized(), breaks_no_wrap()])),
        LShr | AShr => {
            (plain(), s.any([oversized(), when(flag::EXACT, &|| s.differ(s.binary("bvshl", plain(), b), a))]))
        }
        Or => (plain(), when(flag::DISJOINT, &|| s.not(s.is(s.binary("bvand", a, b), 0)))),
        URem | SRem | And | Xor | UAddValue | SAddValue | USubValue | SSubValue | UMulValue | SMulValue => {
            (plain(), FALSE)
        }
        ICmp => {
            let holds = compare(s, predicate.expect("a comparison has one"), a, b);
            (s.to_bit(holds), when(flag::SAMESIGN, &|| s.differ(s.sign(a), s.sign(b))))
        }
        Trunc => (s.resize(a, width, false), breaks_no_wrap()),
        ZExt | SExt => (s.resize(a, width, signed), when(flag::NNEG, &|| s.sign(a))),
        SMin | UMin => (s.choose(s.less(a, b, signed), a, b), FALSE),
        SMax | UMax => (s.choose(s.less(a, b, signed), b, a), FALSE),
        Abs => {
            let is_least = || s.equal(a, s.sign_mask(width));
            (s.choose(s.sign(a), s.call("bvneg", &[a], width), a), when(flag::MIN_POISON, &is_least))
        }
        Ctpop => {
            let narrow = width.ilog2() + 1;
            let add_bit = |sum, at| s.binary("bvadd", sum, s.resize(s.extract(a, at, 1), narrow, false));
            (s.resize((0..width).fold(s.int(narrow, 0), add_bit), width, false), FALSE)
        }
        Ctlz | Cttz => {
            let from_low_end = if op == Ctlz { pieces_reversed(s, a, 1) } else { a };
            (trailing_zeros(s, from_low_end), when(flag::ZERO_POISON, &|| s.is(a, 0)))
        }
        Bswap => (pieces_reversed(s, a, 8), FALSE),
        Bitreverse => (pieces_reversed(s, a, 1), FALSE),
        Fshl | Fshr => {
            let amount = s.resize(s.binary("bvurem", operands[2].bits, s.int(width, width.into())), 2 * width, false);
            let (head, low) = if op == Fshl { ("bvshl", width) } else { ("bvlshr", 0) };
            (s.extract(s.binary(head, s.concat(a, b), amount), low, width), FALSE)
        }
        UAddSat | SAddSat | USubSat | SSubSat => (saturated(), FALSE),
        UShlSat | SShlSat => (saturated(), oversized()),
        UCmp | SCmp => {
            let not_less = s.choose(s.equal(a, b), s.int(width, 0), s.int(width, 1));
            (s.choose(s.less(a, b, signed), s.int(width, -1), not_less), FALSE)
        }
        UAddOverflow | SAddOverflow | USubOverflow | SSubOverflow | UMulOverflow | SMulOverflow => {
            (s.to_bit(wraps(signed)), FALSE)
        }
        ToBits | FromBits => (a, FALSE),
        _ => unreachable!("`{}` is no integer operation", op.name()),
    };
    Value { bits, poison }
}
