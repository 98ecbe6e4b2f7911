//! Float operations, with IEEE subnormals and rounding to nearest. A NaN that arithmetic makes may be any NaN.

use super::int::has_bit;
use super::{Chooser, Flags, Instruction, Value};
use crate::smt::{FALSE, Script, Term};
use hone_num::FloatFormat;
use hone_rules::{Op, Predicate, flag};

/// The format that a float of this many bits has in proofs.
pub(crate) fn format(width: u32) -> FloatFormat {
    match width {
        16 => FloatFormat::Half,
        32 => FloatFormat::Single,
        _ => FloatFormat::Double,
    }
}

/// An indexed SMT-LIB function that makes a float of this many bits.
fn maker(name: &str, width: u32) -> String {
    let precision = format(width).precision();
    format!("(_ {name} {} {precision})", width - precision)
}

fn number(s: &Script, bits: Term) -> Term {
    s.call(maker("to_fp", bits.width), &[bits], 0)
}

/// A test such as `fp.isNaN`.
pub(crate) fn is(s: &Script, class: &str, bits: Term) -> Term {
    s.call(format_args!("fp.is{class}"), &[number(s, bits)], 0)
}

pub(crate) fn compare(s: &Script, predicate: Term, a: Term, b: Term) -> Term {
    let (x, y) = (number(s, a), number(s, b));
    let outcomes = [
        (Predicate::EQUAL, s.test("fp.eq", x, y)),
        (Predicate::LESS, s.test("fp.lt", x, y)),
        (Predicate::GREATER, s.test("fp.lt", y, x)),
        (Predicate::SIGNED_OR_UNORDERED, s.any([is(s, "NaN", a), is(s, "NaN", b)])),
    ];
    s.any(outcomes.map(|(bit, happens)| s.all([has_bit(s, predicate, bit), happens])))
}

fn with_sign(s: &Script, bits: Term, negative: Term) -> Term {
    s.concat(s.to_bit(negative), s.extract(bits, 0, bits.width - 1))
}

/// An operand or a result as `nnan`, `ninf` and `nsz` leave it.
pub(crate) fn with_fast_math(s: &Script, value: Value, flags: &Flags, chooser: &mut dyn Chooser) -> Value {
    let when = |flag, class| match flags.get(flag) {
        FALSE => FALSE,
        set => s.all([set, is(s, class, value.bits)]),
    };
    let bits = match when(flag::NSZ, "Zero") {
        FALSE => value.bits,
        free => with_sign(s, value.bits, s.differ(s.sign(value.bits), s.all([free, chooser.truth()]))),
    };
    Value { bits, poison: s.any([value.poison, when(flag::NNAN, "NaN"), when(flag::NINF, "Infinite")]) }
}

fn any_nan(s: &Script, width: u32, chooser: &mut dyn Chooser) -> Term {
    let bits = chooser.bits(width);
    let nan = s.choose(is(s, "NaN", bits), bits, s.int(width, -1));
    with_sign(s, nan, s.differ(s.sign(nan), chooser.truth()))
}

fn to_integer(s: &Script, a: Term, width: u32, signed: bool) -> Value {
    let toward_zero = s.call("RTZ", &[], 0);
    let whole = s.call("fp.roundToIntegral", &[toward_zero, number(s, a)], 0);
    let power = |exponent: u32| {
        let power = hone_num::Float::one(format(a.width)).scale(exponent as i32);
        number(s, s.int(a.width, power.bits() as i128))
    };
    let limit = power(width - u32::from(signed));
    let least = if signed { s.call("fp.neg", &[limit], 0) } else { number(s, s.int(a.width, 0)) };
    let fits = s.all([s.test("fp.leq", least, whole), s.test("fp.lt", whole, limit), s.not(is(s, "Infinite", a))]);
    // Wide enough for a signed conversion to serve both kinds.
    let wide = s.call(format_args!("(_ fp.to_sbv {})", width + 2), &[toward_zero, whole], width + 2);
    Value { bits: s.resize(wide, width, false), poison: s.not(fits) }
}

pub(super) fn evaluate(s: &Script, instruction: &Instruction<'_>, chooser: &mut dyn Chooser) -> Value {
    use Op::*;
    let Instruction { op, operands, flags, predicate, width } = *instruction;
    let operands: Vec<Value> = operands.iter().map(|operand| with_fast_math(s, *operand, &flags, chooser)).collect();
    let mut poison = s.any(operands.iter().map(|operand| operand.poison));
    let (a, b) = (operands[0].bits, operands.get(1).unwrap_or(&operands[0]).bits);
    let rounded =
        |head: &str, mode: &str, arguments: &[Term]| s.call(head, &[&[s.call(mode, &[], 0)], arguments].concat(), 0);
    let arithmetic = |head: &str, mode: &str| {
        rounded(head, mode, &operands.iter().map(|operand| number(s, operand.bits)).collect::<Vec<_>>())
    };
    let mut encoded = |result: Term| {
        s.choose(
            s.call("fp.isNaN", &[result], 0),
            any_nan(s, width, chooser),
            s.call("fp.to_ieee_bv", &[result], width),
        )
    };
    let bits = match op {
        FCmp => return Value { bits: s.to_bit(compare(s, predicate.expect("a comparison has one"), a, b)), poison },
        FpToUi | FpToSi => {
            let converted = to_integer(s, a, width, op == FpToSi);
            return Value { bits: converted.bits, poison: s.any([poison, converted.poison]) };
        }
        FNeg => with_sign(s, a, s.not(s.sign(a))),
        FAbs => with_sign(s, a, FALSE),
        CopySign => with_sign(s, a, s.sign(b)),
        FAdd => encoded(arithmetic("fp.add", "RNE")),
        FSub => encoded(arithmetic("fp.sub", "RNE")),
        FMul | FDiv => {
            // Signs and magnitudes apart, so that rules which only move signs share one circuit.
            let magnitudes = [a, b].map(|operand| number(s, with_sign(s, operand, FALSE)));
            let magnitude = encoded(rounded(if op == FMul { "fp.mul" } else { "fp.div" }, "RNE", &magnitudes));
            let sign = s.choose(is(s, "NaN", magnitude), s.sign(magnitude), s.differ(s.sign(a), s.sign(b)));
            with_sign(s, magnitude, sign)
        }
        Sqrt => encoded(arithmetic("fp.sqrt", "RNE")),
        Fma => encoded(arithmetic("fp.fma", "RNE")),
        Floor => encoded(arithmetic("fp.roundToIntegral", "RTN")),
        Ceil => encoded(arithmetic("fp.roundToIntegral", "RTP")),
        FTrunc => encoded(arithmetic("fp.roundToIntegral", "RTZ")),
        Round => encoded(arithmetic("fp.roundToIntegral", "RNA")),
        RoundEven | Rint | NearbyInt => encoded(arithmetic("fp.roundToIntegral", "RNE")),
        FpExt | FpTrunc => encoded(arithmetic(&maker("to_fp", width), "RNE")),
        Minimum | Maximum => {
            let (x, y) = (number(s, a), number(s, b));
            let less = s.any([s.test("fp.lt", x, y), s.all([s.test("fp.eq", x, y), s.sign(a)])]);
            let ordered = if op == Minimum { s.choose(less, x, y) } else { s.choose(less, y, x) };
            encoded(s.choose(is(s, "NaN", a), x, s.choose(is(s, "NaN", b), y, ordered)))
        }
        UiToFp | SiToFp => {
            poison = s.any([poison, s.all([flags.get(flag::NNEG), s.sign(a)])]);
            // Widened, so that a signed conversion serves both kinds.
            let wide = s.resize(a, a.width.max(16) + 1, op == SiToFp);
            s.call("fp.to_ieee_bv", &[rounded(&maker("to_fp", width), "RNE", &[wide])], width)
        }
        _ => unreachable!("`{}` is no float operation", op.name()),
    };
    with_fast_math(s, Value { bits, poison }, &flags, chooser)
}
