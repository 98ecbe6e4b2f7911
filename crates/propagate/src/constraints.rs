//! `constraint-elimination`: decides comparisons from the linear relations that hold where they are used.
//!
//! ```llvm
//!   br (and (icmp ult %i, %n), (icmp ule %n, %len)), %then, ..
//! then:
//!   %next = add i64 %i, 1
//!   %ok = icmp ule i64 %next, %len    =>    true
//! ```
//!
//! A branch on poison is undefined, and a comparison of poison may become anything. So the values in the conditions and in
//! the question, and all that they are computed from, are taken to keep what their flags promise. A proof takes an undef
//! to be one value, which is one of the ways in which the program may run.

mod conditions;
mod induction;
mod prover;
mod reading;

use hone_analysis::FunctionView;
use hone_analysis::pattern::{as_checked, as_logic, as_min_max};
use hone_edit::{Function, cfg, require};
use hone_ir::{BinaryOp, Flags, Inst, IntPredicate, Intrinsic, Op, Use, Value};
use smallvec::SmallVec;

use self::conditions::{Claim, Conditions, Path, Relation};
use self::prover::Prover;
use crate::strengthen::{replace, without_overflow};

/// At how many of its uses a comparison is tried.
const MAX_USES: usize = 8;
/// How many values are searched for an undef that is used twice.
const MAX_UNDEF_STEPS: usize = 16;

enum Edit {
    /// A use of a comparison has this outcome.
    Outcome(Use, bool),
    Constant(Inst, i64),
    /// A minimum or maximum is its operand of this index.
    Operand(Inst, usize),
    NoOverflow(Inst, BinaryOp, Flags),
}

pub fn constraint_elimination(f: &mut Function) {
    let is_question = |inst: Inst| match f.body.def(inst) {
        (Op::ICmp(_), &[a, _]) => reading::width(f.view(), a).is_some(),
        (Op::Call(_), &[a, _, _]) => f.body.intrinsic(inst).is_some() && reading::width(f.view(), a).is_some(),
        _ => false,
    };
    let questions: Vec<Inst> = f.body.all_insts().filter(|&inst| is_question(inst)).collect();
    if questions.is_empty() {
        return;
    }
    let dominators = f.dominators();
    let mut search = Search { f: f.view(), conditions: Conditions::new(f.view(), &dominators), edits: Vec::new() };
    for inst in questions.into_iter().filter(|&inst| dominators.is_reachable(f.body.block_of(inst))) {
        match f.body.op(inst) {
            Op::ICmp(_) => search.comparison(inst),
            _ => search.intrinsic(inst),
        };
    }
    let edits = search.edits;
    apply(f, &edits);
}

fn apply(f: &mut Function, edits: &[Edit]) {
    let mut decided = Vec::new();
    for edit in edits {
        let &Edit::Outcome(used, outcome) = edit else { continue };
        let (user, outcome) = (f.body.user(used), if outcome { Value::TRUE } else { Value::FALSE });
        decided.push(f.body.used_value(used));
        match f.body.op(user) {
            Op::Phi => cfg::set_incoming(f.body, user, f.body.use_block(used), outcome),
            _ => f.body.replace_use(used, outcome),
        }
        f.count("uses of comparisons");
    }
    for edit in edits {
        match *edit {
            Edit::Outcome(..) => {}
            Edit::Constant(inst, value) => replace(f, inst, f.ctx.sint(f.body.ty(inst), value).into(), "constants"),
            Edit::Operand(call, index) => replace(f, call, f.body.operand(call, index), "minima and maxima"),
            Edit::NoOverflow(call, op, flags) => {
                let plain = without_overflow(f, call, op, flags);
                replace(f, call, plain, "overflow checks");
            }
        }
    }
    decided.into_iter().for_each(|comparison| _ = f.erase_if_dead(comparison));
}

/// Finds the edits. None is made meanwhile, so the conditions and the stored facts stay good.
struct Search<'a> {
    f: FunctionView<'a>,
    conditions: Conditions<'a>,
    edits: Vec<Edit>,
}

impl<'a> Search<'a> {
    fn prover(&self, asker: Inst, question: Claim, path: Path) -> Option<Prover<'a>> {
        let is_combined = self.f.body.touch_since_settled(asker).is_none();
        let evidence = self.conditions.evidence(question, path, is_combined)?;
        Some(Prover::new(self.f, question, &evidence))
    }

    fn decide(&self, compare: Inst, path: Path) -> Option<bool> {
        let question = Claim::of(self.f, (compare.into(), true))?;
        self.prover(compare, question, path)?.decide(question)
    }

    fn comparison(&mut self, compare: Inst) -> Option<()> {
        let body = self.f.body;
        let mut answers: SmallVec<[(Path, Option<bool>); 2]> = SmallVec::new();
        for used in body.uses(compare) {
            let user = body.user(used);
            // An assumption is worth more than its removal.
            if body.intrinsic(user) == Some(Intrinsic::Assume) {
                continue;
            }
            let place = if body.op(user) == Op::Phi { body.terminator(body.use_block(used))? } else { user };
            let path = self.conditions.at(place);
            if answers.len() < MAX_USES && answers.iter().all(|answer| answer.0 != path) {
                answers.push((path, self.decide(compare, path)));
            }
            let Some(&(_, answer)) = answers.iter().find(|answer| answer.0 == path) else { continue };
            let outcome = answer.or_else(|| self.beside_operand(compare, used, path));
            self.edits.extend(outcome.map(|outcome| Edit::Outcome(used, outcome)));
        }
        Some(())
    }

    /// The outcome of an operand of an `and` or an `or` whenever the other operand leaves the result open.
    fn beside_operand(&mut self, compare: Inst, used: Use, path: Path) -> Option<bool> {
        let body = self.f.body;
        let logic = as_logic(body, body.user(used).into()).filter(|logic| logic.first != logic.second)?;
        let is_first = logic.first == compare;
        let other = if is_first { logic.second } else { logic.first };
        let narrowed = self.conditions.given(path, (other, logic.is_and));
        require(narrowed != path)?;
        let outcome = self.decide(compare, narrowed)?;
        if is_first {
            // Of two operands that imply each other, the first stays.
            let reverse = self.conditions.given(path, (compare.into(), logic.is_and));
            require(other.as_inst().and_then(|other| self.decide(other, reverse)).is_none())?;
            require(!logic.is_select || self.f.facts().implies_poison(other, compare.into()))?;
        }
        (outcome != logic.is_and || self.picks_undef_once(other)).then_some(outcome)
    }

    fn intrinsic(&mut self, call: Inst) -> Option<()> {
        use Intrinsic::*;
        let body = self.f.body;
        let (path, operands @ [a, b]) = (self.conditions.at(call), [body.operand(call, 0), body.operand(call, 1)]);
        let edit = match body.intrinsic(call)? {
            Smin | Smax | Umin | Umax => {
                let picks_first = as_min_max(body, call.into())?.0.non_strict();
                let claims = [[a, b], [b, a]].map(|operands| Claim::comparison(picks_first, operands));
                let mut prover = self.prover(call, claims[0], path)?;
                let wins = |&index: &usize| prover.proves(claims[index]) && self.picks_undef_once(operands[index]);
                Edit::Operand(call, (0..2).find(wins)?)
            }
            kind @ (Scmp | Ucmp) => {
                let claim = |order: IntPredicate| Claim::comparison(order.with_signedness(kind == Scmp), operands);
                let (less, greater) = (claim(IntPredicate::Ult), claim(IntPredicate::Ugt));
                let mut prover = self.prover(call, less, path)?;
                Edit::Constant(call, if prover.decide(less)? { -1 } else { prover.decide(greater)?.into() })
            }
            kind @ (UaddSat | SaddSat) => self.no_overflow(call, BinaryOp::Add, kind == SaddSat, path)?,
            kind @ (UsubSat | SsubSat) => self.no_overflow(call, BinaryOp::Sub, kind == SsubSat, path)?,
            _ => as_checked(body, call.into()).and_then(|(op, signed, ..)| self.no_overflow(call, op, signed, path))?,
        };
        self.edits.push(edit);
        Some(())
    }

    fn no_overflow(&self, call: Inst, op: BinaryOp, signed: bool, path: Path) -> Option<Edit> {
        let operands = [self.f.body.operand(call, 0), self.f.body.operand(call, 1)];
        let question = Claim { relation: Relation::Fits { op, signed }, operands };
        require(self.prover(call, question, path)?.proves(question))?;
        let flags = if signed { Flags::NSW } else { Flags::NUW };
        // If the uses of an undef differ it may overflow after all. A checked operation then wraps as the plain one does.
        let always_fits = self.picks_undef_once(call.into());
        require(always_fits || self.f.body.ty(call).is_struct())?;
        Some(Edit::NoOverflow(call, op, if always_fits { flags } else { Flags::NONE }))
    }

    /// Whether a value uses no undef twice, so that a proof covers every result that it can have.
    fn picks_undef_once(&self, value: Value) -> bool {
        let (body, facts) = (self.f.body, self.f.facts());
        let (mut found, mut next) = (SmallVec::<[Value; 8]>::from_slice(&[value]), 0);
        while let Some(&value) = found.get(next) {
            next += 1;
            let parts = match body.op(value) {
                Op::ICmp(_) | Op::Select | Op::Binary(_) => body.operands(value).into(),
                _ if body.intrinsic(value).is_some() => body.call_args(value).into(),
                _ => reading::parts(self.f, value),
            };
            for part in parts.into_iter().filter(|&part| !facts.is_not_undef(part)) {
                if found.contains(&part) || found.len() == MAX_UNDEF_STEPS {
                    return false;
                }
                found.push(part);
            }
        }
        true
    }
}
