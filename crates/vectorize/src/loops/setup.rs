//! The values that are computed before the vector loops: their count, their checks, and where addresses begin.
//!
//! All go into the preheader, in three stretches that become blocks later.

use hone_analysis::scev::{ScalarEvolution, ScevCache, Term};
use hone_edit::Function;
use hone_edit::loops::Expander;
use hone_ir::{BinaryOp, Flags, Inst, IntPredicate, Map, Type, Value};

use super::Plan;
use super::accesses::Walk;
use super::graph::Step;

/// What one term may cost.
const BUDGET: u32 = 48;

pub struct Setup {
    pub count: Value,
    pub is_short: Value,
    /// Whether a check fails.
    pub is_unsafe: Value,
    /// The last instructions that those two need.
    pub ends: [Option<Inst>; 2],
    /// Of each induction.
    pub steps: Vec<Value>,
    /// For each access that has a walk, the pointer at its origin.
    pub origins: Vec<Option<Value>>,
}

/// The first writes the count. The second writes what comes after the count has shown that a whole iteration runs, so
/// it may use what that iteration's addresses are made of.
fn expanders(scev: ScalarEvolution<'_>, plan: &Plan) -> [Expander; 2] {
    let body = scev.f.body;
    let entry = plan.shape.entry(body);
    let counting = || Expander::before(entry).adding_counters().trusting(scev, body.operand(plan.trips.first_exit, 0));
    let sure = plan.graph.accesses.iter().filter(|access| access.is_sure && !access.is_joined && access.walk.is_some());
    [counting(), sure.fold(counting(), |expander, access| expander.trusting(scev, access.pointer))]
}

/// The bytes from the base of a walk to its origin.
fn distance(scev: ScalarEvolution<'_>, walk: Walk) -> Term {
    scev.sub(walk.origin, scev.term(walk.base).expect("the base of a walk has a term"))
}

impl Setup {
    pub fn is_possible(scev: ScalarEvolution<'_>, plan: &Plan) -> bool {
        let [first, second] = expanders(scev, plan);
        let checked = plan.choice.checks.iter().flat_map(|check| check.condition.terms);
        let steps = plan.graph.inductions.iter().filter_map(|induction| match induction.step {
            Step::Term(step) => Some(step),
            Step::Float(..) => None,
        });
        let distances = plan.graph.accesses.iter().filter_map(|access| Some(distance(scev, access.walk?)));
        first.can_afford(scev, plan.choice.count, BUDGET)
            && checked.chain(steps).chain(distances).all(|term| second.can_afford(scev, term, BUDGET))
    }

    pub fn expand(f: &mut Function<'_>, cache: &ScevCache, plan: &Plan) -> Setup {
        let entry = plan.shape.entry(f.body);
        let [first, second] = expanders(f.scev(cache), plan);
        let mut made = Vec::new();
        let count = first.make(f, cache, plan.choice.count, &mut made);
        let least = f.ctx.uint(f.body.ty(count), plan.choice.least_count);
        let is_short = f.before(entry).icmp(IntPredicate::Ult, count, least);
        let end_of_count = f.body.prev(entry);

        // The checks must not capture a pointer, and nothing else may use their bare addresses.
        let checking = second.clone().exposing_nothing();
        let mut made_for_checks = made.clone();
        let mut is_unsafe = Value::FALSE;
        for check in &plan.choice.checks {
            let [a, b] = check.condition.terms.map(|term| checking.make(f, cache, term, &mut made_for_checks));
            let mut builder = f.before(entry);
            let fails = builder.icmp(check.condition.predicate.inverse(), a, b);
            let fails = if check.may_be_poison { builder.freeze(fails) } else { fails };
            is_unsafe = if is_unsafe == Value::FALSE {
                fails
            } else {
                builder.binary(BinaryOp::Or, Flags::NONE, is_unsafe, fails)
            };
        }
        let ends = [end_of_count, f.body.prev(entry)];

        let steps = plan.graph.inductions.iter().map(|induction| match induction.step {
            Step::Term(step) => second.make(f, cache, step, &mut made),
            Step::Float(_, _, step) if f.facts().is_not_poison(step) => step,
            Step::Float(_, _, step) => f.before(entry).freeze(step),
        });
        let steps = steps.collect();

        let mut pointers = Map::<(Value, Term), Value>::default();
        let origins = plan.graph.accesses.iter().map(|access| {
            let walk = access.walk?;
            let pointer = *pointers.entry((walk.base, walk.origin)).or_insert_with(|| {
                let bytes = second.make(f, cache, distance(f.scev(cache), walk), &mut made);
                if f.ctx.is_zero(bytes) {
                    walk.base
                } else {
                    f.before(entry).gep(Type::I8, Flags::NONE, walk.base, &[bytes])
                }
            });
            // A masked access must get some address even if no lane uses it.
            let is_defined = access.is_sure || f.facts().is_not_poison(pointer);
            Some(if is_defined { pointer } else { f.before(entry).freeze(pointer) })
        });
        let origins = origins.collect();
        Setup { count, is_short, is_unsafe, ends, steps, origins }
    }
}
