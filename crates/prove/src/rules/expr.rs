//! Conditions, constant expressions and the contracts of analyses, as terms.
//!
//! A whole number is a signed bit vector that is wide enough never to wrap.

use super::instance::{Instance, Reader, TooLarge};
use crate::semantics::{self, Chooser, Flags, Instruction, Value, float, int, pointer};
use crate::smt::{FALSE, Script, TRUE, Term};
use hone_num::{Float, FloatFormat};
use hone_rules::{Expr, ExprId, Fact, Function, Kind, Op, Predicate, TypeId};

const MAX_NUMBER_BITS: u32 = 8 * hone_rules::MAX_WIDTH;
/// The most combinations of views for which an analysis's claim is stated.
const MAX_CLAIMS: usize = 16;

/// What an expression gives, and when it has a value.
#[derive(Clone, Copy)]
pub(super) struct Partial {
    pub term: Term,
    pub defined: Term,
    /// Whether it is a float or a float predicate.
    float: bool,
}

/// Constant expressions make no choices: they have no flags, and no value where they would give a NaN.
struct NoChoice<'a>(&'a Script);

impl Chooser for NoChoice<'_> {
    fn truth(&mut self) -> Term {
        FALSE
    }

    fn bits(&mut self, width: u32) -> Term {
        self.0.int(width, 0)
    }
}

fn number(s: &Script, value: i64) -> Term {
    s.int(65 - (if value < 0 { !value } else { value }).leading_zeros(), value.into())
}

fn aligned(s: &Script, a: Term, b: Term, spare: u32) -> (Term, Term) {
    let width = a.width.max(b.width) + spare;
    (s.resize(a, width, true), s.resize(b, width, true))
}

impl Instance<'_> {
    pub fn expr(&mut self, id: ExprId) -> Result<Partial, TooLarge> {
        if let Some(known) = self.exprs[usize::from(id)] {
            return Ok(known);
        }
        let (s, rule) = (self.s, self.rule);
        let total = |term| Partial { term, defined: TRUE, float: false };
        let partial = match rule.expr(id) {
            Expr::Truth(truth) => total(truth.into()),
            Expr::Number(value) => total(number(s, value)),
            Expr::Real(bits, ty) => {
                let width = self.scalar(ty).width;
                let (real, exact) = Float::from_bits(FloatFormat::Double, bits.into()).convert(float::format(width));
                Partial { term: s.int(width, real.bits() as i128), defined: exact.into(), float: true }
            }
            Expr::Relation(predicate) => Partial { float: predicate.is_float(), ..total(s.int(4, predicate.0.into())) },
            Expr::WidthOf(ty) => total(number(s, self.scalar(ty).width.into())),
            Expr::LaneCount => total(number(s, self.lanes.count as i64)),
            Expr::PrecisionOf(ty) => total(number(s, float::format(self.scalar(ty).width).precision().into())),
            Expr::Lane(node) => {
                Partial { float: self.scalar(rule.node(node).ty).float, ..total(self.terms(node).views[0]) }
            }
            Expr::ValueOf(_) => total(TRUE),
            Expr::PredicateOf(node) => Partial {
                float: rule.operation(node).is_some_and(|compare| compare.op == Op::FCmp),
                ..total(self.terms(node).predicate.expect("only a comparison names a predicate"))
            },
            Expr::HasFlag(node, flag) => total(self.terms(node).flags.get(flag)),
            Expr::Apply(op, ty, arguments) => {
                let arguments = self.arguments(&arguments[..op.arity()])?;
                self.apply(op, ty, &arguments)
            }
            Expr::Call(function, arguments) => {
                let arguments = self.arguments(&arguments[..function.arity()])?;
                call(s, function, &arguments)
            }
            Expr::Fit(whole, ty) => {
                let (whole, width) = (self.expr(whole)?, self.scalar(ty).width);
                let wide = s.resize(whole.term, whole.term.width.max(width + 1), true);
                let term = s.resize(wide, width, true);
                let fits = s.any([false, true].map(|signed| s.equal(s.resize(term, wide.width, signed), wide)));
                Partial { term, defined: s.all([whole.defined, fits]), float: false }
            }
            Expr::Ask(fact, arguments) => {
                let arguments = self.arguments(&arguments[..fact.arity()])?;
                // A count of bits must not look negative.
                let count_bits = self.typing.iter().map(|ty| ty.width.ilog2() + 2).fold(9, u32::max);
                let term = s.variable(if fact == Fact::SignBits { count_bits } else { 0 });
                self.questions.push((id, term));
                Partial { term, defined: s.all(arguments.iter().map(|argument| argument.defined)), float: false }
            }
        };
        if partial.term.width > MAX_NUMBER_BITS {
            return Err(TooLarge);
        }
        self.exprs[usize::from(id)] = Some(partial);
        Ok(partial)
    }

    fn arguments(&mut self, ids: &[ExprId]) -> Result<Vec<Partial>, TooLarge> {
        ids.iter().map(|id| self.expr(*id)).collect()
    }

    fn apply(&self, op: Op, ty: TypeId, arguments: &[Partial]) -> Partial {
        let (s, ty, first) = (self.s, self.scalar(ty), arguments[0].term);
        if !op.resizes() && !op.accepts(first.width, ty.width) {
            return Partial { term: s.int(ty.width, 0), defined: FALSE, float: ty.float };
        }
        let operands: Vec<Value> = arguments.iter().map(|argument| argument.term.into()).collect();
        let instruction = Instruction { op, operands: &operands, flags: Flags::NONE, predicate: None, width: ty.width };
        let value = semantics::evaluate(s, &instruction, &mut NoChoice(s));
        let missing = match op {
            Op::Shl | Op::LShr | Op::AShr => FALSE,
            _ if ty.float && op.is_float_arithmetic() => float::is(s, "NaN", value.bits),
            _ => s.any([value.poison, semantics::undefined(s, op, &operands)]),
        };
        let defined = s.all(arguments.iter().map(|argument| argument.defined).chain([s.not(missing)]));
        Partial { term: value.bits, defined, float: ty.float }
    }

    /// Ways to give each input one of its views.
    fn view_choices(&self) -> Vec<Vec<usize>> {
        let mut choices = vec![Vec::new()];
        for (id, node) in (0..).zip(self.rule.source()) {
            let lanes = (0..self.lanes.count).filter(|_| node.kind == Kind::Input);
            let views = lanes.map(|lane| self.nodes[self.slot(id, lane)].views.len()).fold(1, usize::max);
            let extended = (0..views).flat_map(|view| choices.iter().map(move |start| [&start[..], &[view]].concat()));
            choices = extended.take(MAX_CLAIMS).collect();
        }
        choices
    }

    /// Adds what each answer of an analysis promises.
    pub fn assume_answers(&mut self) -> Result<(), TooLarge> {
        let (s, questions) = (self.s, std::mem::take(&mut self.questions));
        for (lane, &(id, answer)) in (0..self.lanes.count).flat_map(|lane| questions.iter().map(move |it| (lane, it))) {
            self.lane = lane;
            let Expr::Ask(fact, ids) = self.rule.expr(id) else { continue };
            let mut first_seen = None;
            for views in self.view_choices() {
                let mut arguments = Vec::new();
                for argument in &ids[..fact.arity()] {
                    arguments.push(match self.rule.expr(*argument) {
                        Expr::ValueOf(node) => self.outcome(node, &mut Reader::Analysis(&views))?.value,
                        _ => self.expr(*argument)?.term.into(),
                    });
                }
                let first_seen = *first_seen.get_or_insert(arguments[0].bits);
                self.assumptions.push(promise(s, fact, answer, &arguments, first_seen));
            }
        }
        Ok(())
    }
}

fn call(s: &Script, function: Function, arguments: &[Partial]) -> Partial {
    let [a, b, c] = [0, 1, 2].map(|at| arguments[at.min(arguments.len() - 1)]);
    let mut defined = s.all(arguments.iter().map(|argument| argument.defined));
    let arithmetic = |head, spare| {
        let (a, b) = aligned(s, a.term, b.term, spare);
        s.binary(head, a, b)
    };
    let term = match function {
        Function::Choose => {
            let (chosen, other) = aligned(s, b.term, c.term, 0);
            let defined = s.all([a.defined, s.choose(a.term, b.defined, c.defined)]);
            return Partial { term: s.choose(a.term, chosen, other), defined, float: b.float };
        }
        Function::Not => s.not(a.term),
        Function::Equal | Function::Less => {
            let (a, b) = aligned(s, a.term, b.term, 0);
            if function == Function::Equal { s.equal(a, b) } else { s.less(a, b, true) }
        }
        Function::Plus => arithmetic("bvadd", 1),
        Function::Minus => arithmetic("bvsub", 1),
        Function::Times => arithmetic("bvmul", a.term.width.min(b.term.width)),
        Function::Quotient => {
            defined = s.all([defined, s.not(s.is(b.term, 0))]);
            arithmetic("bvsdiv", 1)
        }
        Function::Unsigned => s.resize(a.term, a.term.width + 1, false),
        Function::Signed => a.term,
        Function::Compare if a.float => float::compare(s, a.term, b.term, c.term),
        Function::Compare => int::compare(s, a.term, b.term, c.term),
        Function::IsNormal => float::is(s, "Normal", a.term),
        _ => {
            let mapped = Predicate::all(a.float).filter_map(|from| Some((from, function.map_predicate(from)?)));
            let term = mapped
                .fold(a.term, |other, (from, to)| s.choose(s.is(a.term, from.0.into()), s.int(4, to.0.into()), other));
            return Partial { term, defined, float: a.float };
        }
    };
    Partial { term, defined, float: false }
}

/// The contract of each analysis. `first_seen` is the first argument under the first choice of views.
fn promise(s: &Script, fact: Fact, answer: Term, arguments: &[Value], first_seen: Term) -> Term {
    let [a, b, c] = [0, 1, 2].map(|at| arguments[at.min(arguments.len() - 1)].bits);
    let any_poison = s.any(arguments.iter().map(|argument| argument.poison));
    let at_most_one_bit = || s.is(s.binary("bvand", a, s.binary("bvsub", a, s.int(a.width, 1))), 0);
    let fits = |head, signed| s.not(int::overflows(s, head, a, b, signed));
    let claim = match fact {
        Fact::SignBits => {
            let count = |bits: u32| s.int(answer.width, bits.into());
            let repeats =
                |at: u32| s.implies(s.less(count(at), answer, false), s.equal(s.bit(a, a.width - 1 - at), s.sign(a)));
            let in_range = s.all([s.not(s.is(answer, 0)), s.not(s.less(count(a.width), answer, false))]);
            return s.all([in_range, s.any([any_poison, s.all((1..a.width).map(repeats))])]);
        }
        Fact::ImpliesPoison => return s.implies(answer, s.implies(arguments[0].poison, arguments[1].poison)),
        Fact::NotPoison => return s.implies(answer, s.not(any_poison)),
        Fact::NoCommonBits => s.is(s.binary("bvand", a, b), 0),
        Fact::KnownOnes => s.equal(s.binary("bvand", a, b), b),
        Fact::Known => int::compare(s, a, b, c),
        Fact::PowerOfTwo => s.all([at_most_one_bit(), s.not(s.is(a, 0))]),
        Fact::PowerOfTwoOrZero => at_most_one_bit(),
        Fact::AddNuw | Fact::AddNsw => fits("bvadd", fact == Fact::AddNsw),
        Fact::SubNuw | Fact::SubNsw => fits("bvsub", fact == Fact::SubNsw),
        Fact::MulNuw | Fact::MulNsw => fits("bvmul", fact == Fact::MulNsw),
        Fact::Implies => s.implies(s.is(a, 1), s.is(b, 1)),
        Fact::Excludes => s.implies(s.is(a, 1), s.is(b, 0)),
        Fact::Covers => s.implies(s.is(a, 0), s.is(b, 1)),
        Fact::ImpliedBy => s.implies(s.is(a, 0), s.is(b, 0)),
        Fact::NotUndef => s.equal(a, first_seen),
        Fact::NeverNan => s.not(float::is(s, "NaN", a)),
        Fact::NeverInf => s.not(float::is(s, "Infinite", a)),
        Fact::NeverNegZero => s.differ(a, s.sign_mask(a.width)),
        Fact::NeverPosZero => s.not(s.is(a, 0)),
        Fact::NeverNegative => s.any([s.not(s.sign(a)), float::is(s, "Zero", a), float::is(s, "NaN", a)]),
        Fact::SignClear => s.not(s.sign(a)),
        Fact::NeverNull => s.not(s.is(pointer::address(s, a), 0)),
        Fact::NullIsInvalid => s.not(s.is(pointer::start(s, a), 0)),
        Fact::OneUse | Fact::IsConstant | Fact::IsVector | Fact::Desirable => TRUE,
    };
    s.implies(answer, s.any([any_poison, claim]))
}
