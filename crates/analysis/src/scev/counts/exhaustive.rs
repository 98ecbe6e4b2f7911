//! Checks the count of `while (i PREDICATE bound) i += step` for every start, step, bound and predicate.
//!
//! The interpreter runs each addition and each comparison once, and the fate of every loop follows from those tables.
//! A count in terms of arguments is worked out once and evaluated for all their values. The counter has 4 bits, or
//! `HONE_TRIP_COUNT_BITS`.

use std::rc::Rc;
use std::sync::Arc;

use hone_ir::{Context, Module, Type, Value};
use hone_num::FloatEnv;
use rayon::prelude::*;

use crate::scev::{Node, ScalarEvolution, ScevCache, Term};
use crate::{Dominators, FactCache, FunctionView, LoopInfo};

const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const FLAGS: [&str; 3] = ["", "nsw", "nuw"];
const UNGUARDED_SHAPES: usize = 24;
const SHAPES: usize = 4 * UNGUARDED_SHAPES;
/// Where few numbers are constant there are few functions, so each is tried in more shapes, up to so many in all.
const FUNCTIONS: usize = 256;
/// At 8 bits, three constants that their own formula has no count for go on to the slow general way with only each so
/// many bounds. That leaves out no test for equality, which sees only the distance to its bound.
const GENERAL_STRIDE: usize = 51;
const NEVER: u16 = u16::MAX;

/// A start, a step and a bound side by side, the last in the low bits.
type Case = usize;

/// What the interpreter says of one predicate.
struct Truth {
    bits: u32,
    predicate: &'static str,
    /// Of two numbers, for each flag.
    sums: [Vec<Option<u64>>; 3],
    /// Of two numbers: the predicate, `sgt` and `slt`.
    comparisons: [Vec<Option<u64>>; 3],
    /// For each case, the first iteration in which the counter fails the test.
    failures: Vec<u16>,
    /// For each flag, start and step, the first iteration in which the counter is poison.
    wraps: [Vec<u16>; 3],
}

#[derive(Clone, Copy, Debug)]
struct Shape {
    flag: usize,
    tests_next: bool,
    must_progress: bool,
    has_other_exit: bool,
    /// What is tested before the loop: the loop's test of the start, that the step is positive, or that it is negative.
    guard: Option<usize>,
}

impl Shape {
    fn numbered(number: usize) -> Shape {
        let [tests_next, must_progress, has_other_exit] = [0, 1, 2].map(|bit| number >> bit & 1 == 1);
        let guard = (number / UNGUARDED_SHAPES).checked_sub(1);
        Shape { flag: number / 8 % 3, tests_next, must_progress, has_other_exit, guard }
    }

    fn module(self, Truth { bits, predicate, .. }: &Truth) -> Module {
        let guards = [
            format!("{predicate} i{bits} %start, %bound"),
            format!("sgt i{bits} %step, 0"),
            format!("slt i{bits} %step, 0"),
        ];
        let guard = self.guard.map_or("br label %before".into(), |guard| {
            format!("%enters = icmp {}\n br i1 %enters, label %before, label %done", guards[guard])
        });
        let (flag, tested) = (FLAGS[self.flag], if self.tests_next { "%next" } else { "%i" });
        let attribute = if self.must_progress { "mustprogress" } else { "" };
        let back = if self.has_other_exit { "br i1 %leaves, label %done, label %head" } else { "br label %head" };
        let text = format!(
            "define void @f(i{bits} %start, i{bits} %step, i{bits} %bound, i1 %leaves) {attribute} {{
              {guard}
            before:
              br label %head
            head:
              %i = phi i{bits} [ %start, %before ], [ %next, %latch ]
              %next = add {flag} i{bits} %i, %step
              %stays = icmp {predicate} i{bits} {tested}, %bound
              br i1 %stays, label %latch, label %done
            latch:
              {back}
            done:
              ret void
            }}"
        );
        hone_text::read(&Context::new(), text.as_bytes(), b"loop", &Default::default()).unwrap()
    }
}

impl Truth {
    fn new(bits: u32, predicate: &'static str) -> Truth {
        let table = |result: u32, operation: String| {
            let head = format!("define i{result} @f(i{bits} %a, i{bits} %b)");
            let text = format!("{head} {{\n %r = {operation} i{bits} %a, %b\n ret i{result} %r\n}}");
            hone_oracle::tabulate(text.as_bytes(), bits).unwrap()
        };
        let sums = FLAGS.map(|flag| table(bits, format!("add {flag}")));
        let comparisons = [predicate, "sgt", "slt"].map(|predicate| table(1, format!("icmp {predicate}")));
        let mut truth = Truth { bits, predicate, sums, comparisons, failures: Vec::new(), wraps: Default::default() };
        let size = 1 << bits;
        for (start, step) in (0..size * size).map(|pair| (pair / size, pair % size)) {
            // A counter that has not failed or wrapped after so many steps has come round, and never will.
            let values = |flag| {
                let values = std::iter::successors(Some(start), |&value| truth.sum(flag, value, step));
                values.take(size + 1).collect::<Vec<usize>>()
            };
            let values = [0, 1, 2].map(values);
            for (wraps, values) in truth.wraps.iter_mut().zip(&values) {
                wraps.push(if values.len() > size { NEVER } else { values.len() as u16 });
            }
            for bound in 0..size {
                let failure = values[0].iter().position(|&value| !truth.holds(0, value, bound));
                truth.failures.push(failure.map_or(NEVER, |iteration| iteration as u16));
            }
        }
        truth
    }

    #[inline]
    fn sum(&self, flag: usize, a: usize, b: usize) -> Option<usize> {
        self.sums[flag][a << self.bits | b].map(|sum| sum as usize)
    }

    #[inline]
    fn holds(&self, comparison: usize, a: usize, b: usize) -> bool {
        self.comparisons[comparison][a << self.bits | b] == Some(1)
    }

    /// The start, the step or the bound.
    #[inline]
    fn number(&self, case: Case, index: usize) -> usize {
        case >> ((2 - index as u32) * self.bits) & ((1 << self.bits) - 1)
    }

    fn allows(&self, shape: Shape, case: Case, count: u64) -> bool {
        let (start, step, bound) = (self.number(case, 0), self.number(case, 1), self.number(case, 2));
        let (a, b) = if shape.guard == Some(0) { (start, bound) } else { (step, 0) };
        if shape.guard.is_some_and(|guard| !self.holds(guard, a, b)) {
            return true;
        }
        let first = if shape.tests_next { self.sum(shape.flag, start, step) } else { Some(start) };
        let Some(counter) = first.map(|first| first << self.bits | step) else { return true };
        let (failure, wrap) = (self.failures[counter << self.bits | bound], self.wraps[shape.flag][counter]);
        // A run that is bound for undefined behaviour can have any count, but another exit may save it.
        match () {
            () if failure < wrap => count == u64::from(failure),
            () if wrap != NEVER => !shape.has_other_exit || count >= u64::from(wrap),
            () => shape.must_progress && !shape.has_other_exit,
        }
    }

    /// A term's value in each case.
    fn evaluate(&self, e: &ScalarEvolution<'_>, term: Term, cases: &[Case]) -> Vec<u64> {
        let of = |term: Term| self.evaluate(e, term, cases);
        let combined = |mut a: Vec<u64>, b: Term, operation: &dyn Fn(u64, u64) -> u64| {
            a.iter_mut().zip(of(b)).for_each(|(a, b)| *a = operation(*a, b));
            a
        };
        let signed = |value: u64, width: u32| (value as i64) << (64 - width) >> (64 - width);
        let width = e.width(term);
        let mut values = match *e.node(term) {
            Node::Sum(ref constant, ref parts) => {
                parts.iter().fold(vec![constant.low_u64(); cases.len()], |sum, (part, factor)| {
                    let factor = factor.low_u64();
                    combined(sum, *part, &|sum, part| sum + part * factor)
                })
            }
            Node::Leaf(value) => {
                let index = e.f.body.args().position(|arg| arg == value).expect("a count is invariant");
                cases.iter().map(|&case| self.number(case, index) as u64).collect()
            }
            Node::Product(ref factors) => factors[1..]
                .iter()
                .fold(of(factors[0]), |product, &factor| combined(product, factor, &u64::wrapping_mul)),
            Node::Extend { narrow, signed: true } => {
                of(narrow).into_iter().map(|value| signed(value, e.width(narrow)) as u64).collect()
            }
            Node::Extend { narrow: inner, .. } | Node::Truncate(inner) | Node::Frozen(inner) => of(inner),
            Node::Quotient(a, b) => combined(of(a), b, &|a, b| a.checked_div(b).unwrap_or(u64::MAX)),
            Node::Extreme(predicate, a, b) => {
                let (is_less, flip) = (predicate.is_less(), u64::from(predicate.is_signed()) << (width - 1));
                combined(of(a), b, &|a, b| if (a ^ flip < b ^ flip) == is_less { a } else { b })
            }
            Node::Choose(..) => panic!("a count is invariant"),
        };
        values.iter_mut().for_each(|value| *value &= (1 << width) - 1);
        values
    }

    /// Checks one function, which has the `constants` of `known` and takes the `rest` as arguments. Returns how many
    /// cases have a count.
    fn check(&self, module: &Module, shape: Shape, constants: [bool; 3], known: Case, rest: &[Case]) -> usize {
        let id = module.definitions().next().unwrap();
        let mut body = module.body(id).unwrap().clone();
        let constant =
            |case, index| Value::from(module.ctx().uint(Type::int(self.bits), self.number(case, index) as u64));
        // One function serves for all constant bounds, since each is only a term of the comparison.
        let bounds_vary = constants == [true; 3];
        for index in (0..3 - usize::from(bounds_vary)).filter(|&index| constants[index]) {
            let arg = body.args().nth(index).unwrap();
            body.replace_all_uses(arg, constant(known, index));
        }
        let dominators = Arc::new(Dominators::new(&body));
        let cache = ScevCache::new(Rc::new(LoopInfo::new(&body, &dominators)), dominators.clone());
        let f = FunctionView {
            ctx: module.ctx(),
            module,
            layout: module.layout(),
            header: &module[id],
            body: &body,
            env: FloatEnv::new(false, None, None),
            dominators: Some(&dominators),
            fact_cache: &FactCache::default(),
            counters: &Default::default(),
        };
        let e = ScalarEvolution::new(f, &cache);
        let of = e.loops.loops().next().unwrap();
        let judge = |case: Case, count: u64| {
            let numbers = || [0, 1, 2].map(|index| self.number(case, index));
            let is_right = self.allows(shape, case, count);
            assert!(
                is_right,
                "{} {:?} has the count {count}: {shape:?}, constant {constants:?}",
                self.predicate,
                numbers()
            );
        };
        if bounds_vary {
            let branch = e.f.body.terminator(e.loops.header(of)).unwrap();
            let comparison = e.as_comparison(e.f.body.operand(branch, 0), true).unwrap();
            cache.counting.set(1);
            let mut test = e.as_test(of, branch, comparison, true).filter(|_| !comparison.predicate.is_equality());
            let mut count = |case: Case| {
                let (mut comparison, bound) = (comparison, constant(case, 2));
                (comparison.values[1], comparison.terms[1]) = (Some(bound), e.term(bound)?);
                let by_formula = test.as_mut().and_then(|test| {
                    test.comparison = comparison;
                    e.constant_count(test)
                });
                let goes_on = self.number(case, 2).is_multiple_of(GENERAL_STRIDE) || self.bits < 8;
                let count = by_formula.or_else(|| goes_on.then(|| e.count(of, branch, comparison, true))?)?;
                Some(e.as_constant(count).expect("the count of constants is one").low_u64())
            };
            return rest.iter().filter_map(|&bound| count(known | bound).map(|it| judge(known | bound, it))).count();
        }
        let Some(count) = e.exit_counts(of)[0].exact else { return 0 };
        for chunk in rest.chunks(1024) {
            let cases: Vec<Case> = chunk.iter().map(|rest| known | rest).collect();
            cases.iter().zip(self.evaluate(&e, count, &cases)).for_each(|(&case, count)| judge(case, count));
        }
        rest.len()
    }

    /// For each choice of the numbers that are constant, how many cases have a count, summed over the shapes.
    fn check_all(&self) -> [usize; 8] {
        let modules: Vec<Module> = (0..SHAPES).map(|number| Shape::numbered(number).module(self)).collect();
        let within = |mask: Case| -> Vec<Case> {
            std::iter::successors(Some(mask), |&case| Some(case.checked_sub(1)? & mask)).collect()
        };
        let field = |index: usize| ((1 << self.bits) - 1) << ((2 - index as u32) * self.bits);
        std::array::from_fn(|choice| {
            let constants = [4, 2, 1].map(|bit| choice & bit != 0);
            let in_function = (0..3).filter(|&index| constants[index]).take(2).map(field).sum();
            let (functions, rest) = (within(in_function), within((0..3).map(field).sum::<Case>() - in_function));
            let check = |(&known, turn): (&Case, usize)| {
                let first = ((known as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize % UNGUARDED_SHAPES;
                // 35 and `SHAPES` share no factor.
                let number = (first + 35 * turn) % SHAPES;
                self.check(&modules[number], Shape::numbered(number), constants, known, &rest)
            };
            let turns = (FUNCTIONS / functions.len()).clamp(1, SHAPES);
            functions.iter().flat_map(|known| (0..turns).map(move |turn| (known, turn))).map(check).sum()
        })
    }
}

#[test]
fn every_trip_count_agrees_with_the_interpreter() {
    let bits = std::env::var("HONE_TRIP_COUNT_BITS").map_or(4, |bits| bits.parse().expect("a number of bits"));
    assert!((2..=8).contains(&bits), "a counter has 2 to 8 bits");
    PREDICATES.into_par_iter().for_each(|predicate| {
        let counted = Truth::new(bits, predicate).check_all();
        println!("{predicate}: {counted:?} counts, by which of start, step and bound are constant (4, 2, 1)");
        let with_constant_step: usize = [2, 3, 6, 7].map(|choice| counted[choice]).iter().sum();
        assert!(with_constant_step > 1 << (3 * bits - 1), "too few loops have a count");
    });
}
