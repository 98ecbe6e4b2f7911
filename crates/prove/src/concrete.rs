//! Terms evaluated on numbers, which stays cheap at widths that are too much for the solver.

use std::cmp::Ordering;
use std::collections::HashMap;

use hone_num::{ApInt, Float, FloatFormat, Round};

use crate::semantics::float;
use crate::smt::{Script, Term};

#[derive(Clone, PartialEq)]
enum Datum {
    /// A truth is one bit.
    Bits(ApInt),
    Float(Float),
    Mode(Round),
}

impl From<bool> for Datum {
    fn from(truth: bool) -> Datum {
        Datum::Bits(ApInt::from_bool(truth))
    }
}

/// What an SMT-LIB function does.
#[derive(Clone, Copy)]
enum Function {
    /// A variable or a constant.
    Leaf,
    All,
    Any,
    Choose,
    Equal,
    Unary(fn(&ApInt) -> ApInt),
    Binary(fn(&ApInt, &ApInt) -> ApInt),
    Extract {
        low: u32,
        width: u32,
    },
    Extend {
        width: u32,
        signed: bool,
    },
    ToFloat(FloatFormat),
    ToInt(u32),
    OfFloats(fn(Float, Float) -> Datum),
    Rounded(fn(Round, [Float; 3]) -> Float),
}

struct Step {
    function: Function,
    arguments: Vec<usize>,
}

/// The parts of a term, each in a slot after those of its arguments, with their values.
pub(crate) struct Evaluator {
    slots: HashMap<Term, usize>,
    steps: Vec<Step>,
    values: Vec<Datum>,
    has_changed: Vec<bool>,
}

impl Evaluator {
    /// Every variable starts as zero.
    pub fn new(script: &Script, terms: &[Term]) -> Evaluator {
        let mut this =
            Evaluator { slots: HashMap::new(), steps: Vec::new(), values: Vec::new(), has_changed: Vec::new() };
        for &term in terms {
            for part in script.parts(term, |part| this.slots.contains_key(part)) {
                if !this.slots.contains_key(&part) {
                    this.add(script, part);
                }
            }
        }
        this
    }

    fn add(&mut self, script: &Script, term: Term) {
        let (head, arguments) = script.definition(term);
        let function = if arguments.is_empty() { Function::Leaf } else { function(&head, term.width) };
        let step = Step { function, arguments: arguments.iter().map(|argument| self.slots[argument]).collect() };
        self.values.push(if arguments.is_empty() { leaf(&head, term.width) } else { self.evaluate(&step) });
        self.slots.insert(term, self.steps.len());
        self.steps.push(step);
        self.has_changed.push(false);
    }

    pub fn slot(&self, term: Term) -> Option<usize> {
        self.slots.get(&term).copied()
    }

    /// The value of a truth or a bit vector.
    pub fn bits(&self, slot: usize) -> &ApInt {
        match &self.values[slot] {
            Datum::Bits(bits) => bits,
            _ => unreachable!("terms are well sorted"),
        }
    }

    fn float(&self, slot: usize) -> Float {
        match self.values[slot] {
            Datum::Float(float) => float,
            _ => unreachable!("terms are well sorted"),
        }
    }

    /// Gives a variable a value, and computes again what depends on it.
    pub fn assign(&mut self, variable: usize, value: ApInt) {
        self.values[variable] = Datum::Bits(value);
        self.has_changed.fill(false);
        self.has_changed[variable] = true;
        for slot in variable + 1..self.steps.len() {
            if self.steps[slot].arguments.iter().any(|&argument| self.has_changed[argument]) {
                let value = self.evaluate(&self.steps[slot]);
                self.has_changed[slot] = value != self.values[slot];
                self.values[slot] = value;
            }
        }
    }

    fn evaluate(&self, Step { function, arguments }: &Step) -> Datum {
        let (first, last) = (arguments[0], arguments[arguments.len() - 1]);
        let holds = |&slot: &usize| self.bits(slot).is_one();
        let mode = if let Datum::Mode(mode) = self.values[first] { Some(mode) } else { None };
        match *function {
            Function::Leaf => unreachable!("a leaf has no arguments"),
            Function::All => arguments.iter().all(holds).into(),
            Function::Any => arguments.iter().any(holds).into(),
            Function::Choose => self.values[if holds(&first) { arguments[1] } else { last }].clone(),
            Function::Equal => (self.values[first] == self.values[last]).into(),
            Function::Unary(compute) => Datum::Bits(compute(self.bits(first))),
            Function::Binary(compute) => Datum::Bits(compute(self.bits(first), self.bits(last))),
            Function::Extract { low, width } => Datum::Bits(self.bits(first).extract(low, width)),
            Function::Extend { width, signed } => Datum::Bits(self.bits(first).resize(width, signed)),
            Function::ToFloat(format) => Datum::Float(match (mode, &self.values[last]) {
                (None, _) => Float::from_bits(format, self.bits(last).low_u64().into()),
                (Some(mode), Datum::Bits(int)) => Float::from_int(format, int, true, mode).value,
                (Some(mode), _) => self.float(last).convert_rounding(format, mode).value,
            }),
            Function::ToInt(width) => Datum::Bits(self.float(last).to_int_saturating(width, true)),
            Function::OfFloats(compute) => compute(self.float(first), self.float(last)),
            Function::Rounded(compute) => {
                let operands = [1, 2, 3].map(|place| self.float(*arguments.get(place).unwrap_or(&last)));
                Datum::Float(compute(mode.expect("the mode comes first"), operands))
            }
        }
    }
}

fn leaf(head: &str, width: u32) -> Datum {
    match head {
        "true" => true.into(),
        "RNE" => Datum::Mode(Round::NearestTiesToEven),
        "RNA" => Datum::Mode(Round::NearestTiesToAway),
        "RTN" => Datum::Mode(Round::TowardNegative),
        "RTP" => Datum::Mode(Round::TowardPositive),
        "RTZ" => Datum::Mode(Round::TowardZero),
        _ => Datum::Bits(match head.strip_prefix("(_ bv").and_then(|rest| rest.split_once(' ')) {
            Some((digits, _)) => ApInt::from_digits(digits.as_bytes(), 10).zext_or_trunc(width),
            None => ApInt::zero(width.max(1)),
        }),
    }
}

/// Division by zero and shifts by too much are as SMT-LIB defines them.
fn function(head: &str, width: u32) -> Function {
    use Function::*;
    let mut words = head.trim_matches(['(', '_', ' ', ')']).split(' ');
    let name = words.next().unwrap_or_default();
    let indices: Vec<u32> = words.filter_map(|index| index.parse().ok()).collect();
    match name {
        "and" => All,
        "or" => Any,
        "ite" => Choose,
        "=" => Equal,
        "not" | "bvnot" => Unary(|a| !a),
        "bvneg" => Unary(|a| -a),
        "bvand" => Binary(|a, b| a & b),
        "bvor" => Binary(|a, b| a | b),
        "bvxor" => Binary(|a, b| a ^ b),
        "bvadd" => Binary(|a, b| a + b),
        "bvsub" => Binary(|a, b| a - b),
        "bvmul" => Binary(|a, b| a * b),
        "bvudiv" => Binary(|a, b| if b.is_zero() { !b } else { a.udiv(b) }),
        "bvsdiv" => Binary(|a, b| match (b.is_zero(), a.is_negative()) {
            (false, _) => a.sdiv(b),
            (true, true) => b.plus_one(),
            (true, false) => !b,
        }),
        "bvurem" => Binary(|a, b| if b.is_zero() { a.clone() } else { a.urem(b) }),
        "bvsrem" => Binary(|a, b| if b.is_zero() { a.clone() } else { a.srem(b) }),
        "bvshl" => Binary(|a, b| b.shift_amount().map_or(ApInt::zero(a.width()), |amount| a.shl(amount))),
        "bvlshr" => Binary(|a, b| b.shift_amount().map_or(ApInt::zero(a.width()), |amount| a.lshr(amount))),
        "bvashr" => Binary(|a, b| a.ashr(b.limited(a.width() - 1))),
        "bvult" => Binary(|a, b| ApInt::from_bool(a.ucmp(b).is_lt())),
        "bvslt" => Binary(|a, b| ApInt::from_bool(a.scmp(b).is_lt())),
        "concat" => Binary(|high, low| {
            let mut joined = low.zext(low.width() + high.width());
            joined.insert(low.width(), high);
            joined
        }),
        "extract" => Extract { low: indices[1], width },
        "zero_extend" | "sign_extend" => Extend { width, signed: name == "sign_extend" },
        "to_fp" => ToFloat(float::format(indices.iter().sum())),
        "fp.to_sbv" => ToInt(width),
        "fp.to_ieee_bv" => OfFloats(|x, _| Datum::Bits(x.to_int_bits())),
        "fp.neg" => OfFloats(|x, _| Datum::Float(-x)),
        "fp.isNaN" => OfFloats(|x, _| x.is_nan().into()),
        "fp.isInfinite" => OfFloats(|x, _| x.is_infinite().into()),
        "fp.isZero" => OfFloats(|x, _| x.is_zero().into()),
        "fp.isNormal" => OfFloats(|x, _| x.is_normal().into()),
        "fp.eq" => OfFloats(|x, y| x.compare(y).is_some_and(Ordering::is_eq).into()),
        "fp.lt" => OfFloats(|x, y| x.compare(y).is_some_and(Ordering::is_lt).into()),
        "fp.leq" => OfFloats(|x, y| x.compare(y).is_some_and(Ordering::is_le).into()),
        "fp.add" => Rounded(|mode, [x, y, _]| x.add(y, mode).value),
        "fp.sub" => Rounded(|mode, [x, y, _]| x.sub(y, mode).value),
        "fp.mul" => Rounded(|mode, [x, y, _]| x.mul(y, mode).value),
        "fp.div" => Rounded(|mode, [x, y, _]| x.div(y, mode).value),
        "fp.fma" => Rounded(|mode, [x, y, z]| x.mul_add(y, z, mode).value),
        "fp.sqrt" => Rounded(|_, [x, ..]| x.sqrt().expect("no format in a proof is wider than `double`").value),
        "fp.roundToIntegral" => Rounded(|mode, [x, ..]| x.round_to_integral(mode).value),
        _ => unreachable!("no rule's semantics uses `{head}`"),
    }
}
