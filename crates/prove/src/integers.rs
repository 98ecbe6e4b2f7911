//! A query on bit vectors as one on whole numbers.
//!
//! Sums of 64-bit addresses that must not wrap are hard for a solver that works bit by bit, and easy in linear
//! arithmetic. An operation that is not linear gives any number here, so only the answer "impossible" counts.

use std::collections::HashMap;
use std::fmt::Write;

use hone_num::ApInt;

use crate::smt::{Script, Term};

/// Arithmetic is no help with more terms.
const MAX_TERMS: usize = 500;

/// The commands that assert `claim`, with each bit vector as its unsigned value. `None` if it is large, or speaks of
/// floats.
pub(crate) fn query(s: &Script, claim: Term) -> Option<String> {
    let parts = Some(s.parts(claim, |_| false)).filter(|parts| parts.len() <= MAX_TERMS)?;
    let (text, bindings, constraints, names, splits) = Default::default();
    let mut writer = Writer { s, text, bindings, constraints, names, splits, count: 0 };
    for (index, widths) in s.signatures().iter().enumerate() {
        let (result, arguments) = widths.split_last()?;
        let sorts: Vec<&str> = arguments.iter().map(|&width| sort(width)).collect();
        _ = writeln!(writer.text, "(declare-fun u{index} ({}) {})", sorts.join(" "), sort(*result));
    }
    for part in parts {
        let name = writer.define(part)?;
        writer.names.insert(part, name);
    }
    let Writer { text, bindings, constraints, names, .. } = writer;
    let (opening, closing) = (bindings.concat(), ")".repeat(bindings.len()));
    Some(format!("{text}(assert {opening}(and true {constraints}{}){closing})\n", names[&claim]))
}

fn sort(width: u32) -> &'static str {
    if width == 0 { "Bool" } else { "Int" }
}

fn power(exponent: u32) -> String {
    ApInt::one_bit(exponent + 1, exponent).to_string_unsigned()
}

/// The numbers in a head such as `(_ extract 7 0)`.
fn indices(head: &str) -> Vec<u32> {
    head.split([' ', ')']).filter_map(|word| word.parse().ok()).collect()
}

struct Writer<'s> {
    s: &'s Script,
    /// The declarations.
    text: String,
    /// Each opens a `let`.
    bindings: Vec<String>,
    constraints: String,
    names: HashMap<Term, String>,
    /// The quotient and the remainder of a number by a power of two.
    splits: HashMap<(String, u32), [String; 2]>,
    count: usize,
}

impl Writer<'_> {
    fn name(&mut self) -> String {
        self.count += 1;
        format!("k{}", self.count)
    }

    fn unknown(&mut self, sort: &str) -> String {
        let name = self.name();
        _ = writeln!(self.text, "(declare-const {name} {sort})");
        name
    }

    fn bounded(&mut self, number: String, width: u32) -> String {
        if width > 0 {
            _ = writeln!(self.constraints, "(<= 0 {number}) (< {number} {})", power(width));
        }
        number
    }

    fn split(&mut self, number: String, bits: u32) -> [String; 2] {
        let key = (number, bits);
        if !self.splits.contains_key(&key) {
            let (high, low) = (self.unknown("Int"), self.unknown("Int"));
            let low = self.bounded(low, bits);
            _ = writeln!(self.constraints, "(= {} (+ {low} (* {} {high})))", key.0, power(bits));
            self.splits.insert(key.clone(), [high, low]);
        }
        self.splits[&key].clone()
    }

    fn constant(&self, term: Term) -> Option<ApInt> {
        let (head, arguments) = self.s.definition(term);
        if head.contains("_extend") {
            return Some(self.constant(arguments[0])?.resize(term.width, head.contains("sign")));
        }
        let digits = head.strip_prefix("(_ bv")?.split(' ').next()?;
        Some(ApInt::from_digits(digits.as_bytes(), 10).zext_or_trunc(term.width))
    }

    fn signed(&self, term: Term) -> String {
        let number = &self.names[&term];
        format!("(ite (< {number} {}) {number} (- {number} {}))", power(term.width - 1), power(term.width))
    }

    /// Some bits of a term. The fields of a pointer are taken from where they were put in.
    fn field(&mut self, term: Term, low: u32, width: u32) -> String {
        let (head, arguments) = self.s.definition(term);
        let number = self.names[&term].clone();
        match (head.as_str(), &arguments[..]) {
            _ if width == term.width => number,
            ("concat", &[high, rest]) if low >= rest.width => self.field(high, low - rest.width, width),
            ("concat", &[_, rest]) if low + width <= rest.width => self.field(rest, low, width),
            (_, &[whole]) if head.starts_with("(_ extract") => self.field(whole, low + indices(&head)[1], width),
            _ if low == term.width - 1 => format!("(ite (< {number} {}) 0 1)", power(low)),
            _ => {
                let [upper, _] = if low == 0 { [number, String::new()] } else { self.split(number, low) };
                if low + width == term.width { upper } else { self.split(upper, width)[1].clone() }
            }
        }
    }

    /// An operation whose second operand is a constant.
    fn with_constant(&mut self, head: &str, a: Term, constant: &ApInt) -> Option<String> {
        let (number, width, digits) = (self.names[&a].clone(), a.width, constant.to_string_unsigned());
        let is_positive = !constant.is_zero() && !constant.is_negative();
        let (zeros, ones) = (constant.trailing_zeros(), constant.count_ones());
        Some(match (head, constant.shift_amount()) {
            ("bvmul", _) if constant.is_one() => number,
            ("bvmul", _) => self.split(format!("(* {digits} {})", self.signed(a)), width)[1].clone(),
            ("bvshl", Some(amount)) => format!("(* {} {})", power(amount), self.field(a, 0, width - amount)),
            ("bvlshr", Some(amount)) => self.field(a, amount, width - amount),
            ("bvashr", Some(amount)) => {
                let signs = format!("(- {} {})", power(width), power(width - amount));
                let rest = self.field(a, amount, width - amount);
                format!("(+ {rest} (ite (< {number} {}) 0 {signs}))", power(width - 1))
            }
            ("bvand", _) if ones > 0 && zeros + ones + constant.leading_zeros() == width => {
                format!("(* {} {})", power(zeros), self.field(a, zeros, ones))
            }
            ("bvxor", _) if constant.is_all_ones() => format!("(- {digits} {number})"),
            ("bvudiv", _) if is_positive => format!("(div {number} {digits})"),
            ("bvurem", _) if is_positive => format!("(mod {number} {digits})"),
            ("bvsdiv" | "bvsrem", _) if is_positive => {
                let (op, whole) = (if head == "bvsdiv" { "div" } else { "mod" }, power(width));
                let of_negative = format!("({op} (- {whole} {number}) {digits})");
                let negated = format!("(ite (= {of_negative} 0) 0 (- {whole} {of_negative}))");
                format!("(ite (< {number} {}) ({op} {number} {digits}) {negated})", power(width - 1))
            }
            _ => return None,
        })
    }

    /// The value of a term whose arguments have names, if it is linear.
    fn linear(&mut self, term: Term) -> Option<String> {
        let (head, arguments) = self.s.definition(term);
        let names: Vec<String> = arguments.iter().map(|argument| self.names[argument].clone()).collect();
        let whole = power(term.width);
        Some(match (head.as_str(), &arguments[..], &names[..]) {
            ("true" | "false", ..) => head,
            ("and" | "or" | "not" | "=" | "ite", ..) => format!("({head} {})", names.join(" ")),
            (_, [_, ..], _) if head.starts_with('u') => {
                self.bounded(format!("({head} {})", names.join(" ")), term.width)
            }
            ("bvult", _, [a, b]) => format!("(< {a} {b})"),
            ("bvule", _, [a, b]) => format!("(<= {a} {b})"),
            ("bvslt", &[a, b], _) => format!("(< {} {})", self.signed(a), self.signed(b)),
            ("bvadd", _, [a, b]) => format!("(ite (< (+ {a} {b}) {whole}) (+ {a} {b}) (- (+ {a} {b}) {whole}))"),
            ("bvsub", _, [a, b]) => format!("(ite (< {a} {b}) (+ (- {a} {b}) {whole}) (- {a} {b}))"),
            ("concat", &[_, rest], [high, low]) => format!("(+ {low} (* {} {high}))", power(rest.width)),
            (_, &[a], _) if head.starts_with("(_ extract") => self.field(a, indices(&head)[1], term.width),
            (_, _, [a]) if head.starts_with("(_ zero_extend") => a.clone(),
            (_, &[a], [number]) if head.starts_with("(_ sign_extend") => {
                let negative = format!("(+ {number} (- {whole} {}))", power(a.width));
                format!("(ite (< {number} {}) {number} {negative})", power(a.width - 1))
            }
            (_, &[a, b], _) if term.width > 0 => self.with_constant(&head, a, &self.constant(b)?)?,
            _ => return None,
        })
    }

    fn define(&mut self, term: Term) -> Option<String> {
        if let Some(constant) = self.constant(term) {
            return Some(constant.to_string_unsigned());
        }
        if let Some(value) = self.linear(term) {
            let name = self.name();
            self.bindings.push(format!("(let (({name} {value}))\n"));
            return Some(name);
        }
        // Floats have no width either, and are no truths.
        let is_variable = self.s.definition(term).0.starts_with(['u', 'v']);
        (term.width > 0 || is_variable).then(|| {
            let unknown = self.unknown(sort(term.width));
            self.bounded(unknown, term.width)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Solver;
    use crate::concrete::Evaluator;
    use crate::solver::Answer;

    /// Each linear operation must give the one value that it has on bit vectors.
    #[test]
    fn numbers_agree_with_bit_vectors() {
        let (s, mut solver) = (&Script::new(), Solver::start().unwrap());
        let (x, y) = (s.variable(8), s.variable(8));
        let heads = ["bvmul", "bvshl", "bvlshr", "bvashr", "bvudiv", "bvurem", "bvsdiv", "bvsrem"];
        let mut terms: Vec<Term> =
            heads.iter().flat_map(|head| [1, 6].map(|c| s.binary(head, x, s.int(8, c)))).collect();
        terms.extend([("bvmul", -3), ("bvand", 0x3c), ("bvxor", -1)].map(|(head, c)| s.binary(head, x, s.int(8, c))));
        terms.extend(["bvadd", "bvsub"].map(|head| s.binary(head, x, y)));
        terms.extend(["bvult", "bvslt"].map(|head| s.to_bit(s.test(head, x, y))));
        terms
            .extend([(0, 3), (2, 4), (7, 1), (6, 4), (9, 7)].map(|(low, width)| s.extract(s.concat(x, y), low, width)));
        terms.extend([s.resize(x, 12, true), s.resize(x, 12, false), s.extract(s.extract(x, 1, 6), 2, 3)]);
        let mut evaluator = Evaluator::new(s, &terms);
        for (a, b) in [(0, 0), (127, 1), (128, 128), (255, 1), (250, 7), (37, 200)] {
            for (variable, value) in [(x, a), (y, b)] {
                evaluator.assign(evaluator.slot(variable).unwrap(), ApInt::from_u64(8, value));
            }
            let value = |term: Term| s.constant(term.width, evaluator.bits(evaluator.slot(term).unwrap()));
            let agree = s.all(terms.iter().map(|&term| s.equal(term, value(term))));
            let inputs = s.all([s.is(x, a.into()), s.is(y, b.into())]);
            let mut ask = |claim: Term| solver.check_as_integers(s, s.all([inputs, claim]), 1_000_000).unwrap();
            assert!(ask(s.not(agree)) == Answer::Impossible && ask(agree) != Answer::Impossible, "{a} {b}");
        }
    }
}
