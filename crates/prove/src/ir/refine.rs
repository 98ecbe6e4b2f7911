//! States that the target refines the source, and decides it.
//!
//! For all inputs and all of the target's choices there must be choices of the source that match. The solver gets no
//! quantifier: the source's choices are guessed as terms, and each counterexample to the guesses either stands or gives
//! one more guess.

use std::collections::HashMap;
use std::io;

use super::calls::{Event, other_attributes};
use super::counterexample::describe;
use super::execute::{Choice, Run};
use super::memory::{Change, Write};
use super::shared::{FIRST_ESCAPED, FIRST_PRIVATE, OBJECT_BITS, Shared};
use super::{Model, ProofLimits, Side, Unmodelled, Validation, unmodelled};
use crate::semantics::{Value, refines};
use crate::smt::{FALSE, Script, TRUE, Term};
use crate::solver::{Answer, Solver};

const MAX_GUESSES: usize = 6;
pub(crate) const OUT_OF_STEPS: &str = "the solver ran out of steps";

/// What must hold, each with the words for its failure.
pub(super) type Claims = Vec<(Term, String)>;

/// The target's bytes refine the source's wherever either wrote, after so many writes of each.
fn memories_agree(source: &Run<'_>, target: &Run<'_>, counts: [usize; 2], bound: u32) -> Term {
    let (s, shared) = (source.s, source.shared);
    let writes = source.writes[..counts[0]].iter().chain(&target.writes[..counts[1]]);
    let written = |write: &Write| if let Change::Byte { key, .. } = write.change { Some(key) } else { None };
    // A lifetime marker changes every byte of its slot, for which one that the solver picks can stand.
    let has_markers = writes.clone().any(|write| matches!(write.change, Change::Reset { .. }));
    let any_key = (has_markers && bound > FIRST_ESCAPED && !source.escaped.is_empty())
        .then(|| s.variable(shared.address_bits + OBJECT_BITS));
    s.all(writes.filter_map(written).chain(any_key).map(|key| {
        // Undef is taken as one value for both, which only an escaping slot can show.
        let (undef, object) = (s.apply("undef", &[key], 8), shared.object(key));
        let runs = [(source, counts[0]), (target, counts[1])];
        let [before, after] = runs.map(|(run, count)| run.byte_at(key, count, undef));
        let [was_live, is_live] = runs.map(|(run, count)| run.is_live(object, count));
        let was_undef = s.all([s.equal(before, s.resize(undef, before.width, false)), s.not(s.sign(after))]);
        let data = s.resize(s.extract(after, 0, 8), before.width, false);
        let gains_object = s.all([s.equal(before, data), s.not(s.sign(after))]);
        let refines =
            s.any([s.sign(before), s.equal(before, after), gains_object, s.all([any_key.is_some().into(), was_undef])]);
        s.any([s.not(shared.is_below(object, bound)), s.all([refines, s.implies(was_live, is_live)])])
    }))
}

/// A pointer to no object, such as null, allows nothing that another with its address does not.
fn lane_refines(shared: &Shared<'_>, target: Value, source: Value) -> Term {
    let s = shared.s;
    if source.bits.width != shared.pointer_bits() {
        return refines(s, target, source);
    }
    let [new, old] = [target, source].map(|lane| Value { bits: shared.address(lane.bits), ..lane });
    s.any([refines(s, target, source), s.all([s.is(shared.object(source.bits), 0), refines(s, new, old)])])
}

fn all_refine(shared: &Shared<'_>, target: &[Value], source: &[Value]) -> Term {
    let is_alike = target.iter().map(|lane| lane.bits.width).eq(source.iter().map(|lane| lane.bits.width));
    let lanes = target.iter().zip(source).map(|(&target, &source)| lane_refines(shared, target, source));
    if is_alike { shared.s.all(lanes) } else { FALSE }
}

pub(super) fn claims(source: &Run<'_>, target: &Run<'_>) -> Claims {
    let (s, shared) = (source.s, source.shared);
    let mut claims =
        vec![(s.not(s.any(target.undefined.iter().copied())), "the target has undefined behaviour".to_owned())];
    for ours in &target.events {
        let is_it = |theirs: &Event| {
            if theirs.manner != ours.manner || ours.is_tail && !theirs.is_tail && !target.escaped.is_empty() {
                shared.doubt.set(Some("a call whose attributes changed"));
                return FALSE;
            }
            let counts = [theirs.writes, ours.writes];
            let memories = if ours.sees_memory { memories_agree(source, target, counts, FIRST_PRIVATE) } else { TRUE };
            s.all([
                theirs.guard,
                s.equal(theirs.clock, ours.clock),
                all_refine(shared, &ours.lanes, &theirs.lanes),
                memories,
            ])
        };
        let matches = s.any(source.events.iter().filter(|theirs| theirs.name == ours.name).map(is_it));
        claims.push((
            s.implies(ours.guard, matches),
            format!("a call of {} is new, or sees other arguments or memory", ours.name),
        ));
    }
    claims.push((
        s.all([s.equal(source.clock, target.clock), s.equal(source.returns, target.returns)]),
        "a call or a return is missing".into(),
    ));
    if source.returns != FALSE && target.returns != FALSE {
        claims.push((
            s.implies(source.returns, all_refine(shared, &target.result, &source.result)),
            "the results differ".into(),
        ));
    }
    let memories = memories_agree(source, target, [source.writes.len(), target.writes.len()], FIRST_ESCAPED);
    claims.push((s.implies(source.returns, memories), "memory differs at the return".into()));
    claims
}

/// The model does not know what `noalias`, `!tbaa` and the like rule out. That is no matter as long as each access of
/// the target that they apply to is one that the source makes too, with the same promises. This is when one is not.
pub(super) fn uncovered_accesses(source: &Run<'_>, target: &Run<'_>) -> Term {
    let s = source.s;
    let at_risk = target.accesses.iter().filter(|ours| source.shared.has_restrictions || !ours.promises.is_empty());
    s.any(at_risk.map(|ours| {
        let alike = source.accesses.iter().filter(|theirs| {
            theirs.size >= ours.size
                && theirs.is_write == ours.is_write
                && (ours.promises.is_empty() || theirs.promises == ours.promises)
        });
        s.all([
            ours.guard,
            s.not(s.any(alike.map(|theirs| s.all([theirs.guard, s.equal(theirs.pointer, ours.pointer)])))),
        ])
    }))
}

pub(super) fn execute<'a>(shared: &'a Shared<'a>, iterations: u32) -> Model<[Run<'a>; 2]> {
    let [before, after] = shared.sides.map(|side| other_attributes(shared, side.module[side.id].attrs()));
    if before != after {
        return unmodelled("a change of these attributes");
    }
    let [source, target] = shared.sides.map(|side| Run::new(shared, side, iterations));
    let (source, target) = (source?, target?);
    let fits = |(theirs, ours): (&(u64, u64), &(u64, u64))| theirs.0 == ours.0 && theirs.1 <= ours.1;
    if source.escaped.len() != target.escaped.len() || !source.escaped.iter().zip(&target.escaped).all(fits) {
        return unmodelled("a change of the stack slots that escape");
    }
    for (number, &(size, align)) in (FIRST_ESCAPED..).zip(&target.escaped) {
        shared.declare_object(number, Some(size), align, true);
    }
    Ok([source, target])
}

/// Answers each of the source's choices by a like one of the target's that was made at about the same time, or else by
/// a constant. With `in_turn`, successive choices get successive answers.
fn first_guess(s: &Script, source: &[Choice], target: &[Choice], in_turn: bool) -> HashMap<Term, Term> {
    let is_alike = |a: &Choice, b: &Choice| a.variable.width == b.variable.width && a.input == b.input;
    let answer = |(index, choice): (usize, &Choice)| {
        let turn =
            source[..index].iter().filter(|it| in_turn && is_alike(it, choice) && it.period == choice.period).count();
        let alike = || target.iter().filter(|other| is_alike(other, choice));
        let period = alike().map(|other| other.period).min_by_key(|period| period.abs_diff(choice.period));
        let nearest = alike().filter(|other| Some(other.period) == period).take(turn + 1).last();
        let fallback = || choice.input.unwrap_or_else(|| s.int(choice.variable.width, 0));
        (choice.variable, nearest.map_or_else(fallback, |other| other.variable))
    };
    source.iter().enumerate().map(answer).collect()
}

/// What a proof is worth that leaves out the runs `beyond_bound`. Only runs of which all of `is_defined` holds count.
fn verdict_with_loops(
    solver: &mut Solver,
    s: &Script,
    is_defined: [Term; 2],
    beyond_bound: Term,
    limits: ProofLimits,
) -> io::Result<Validation> {
    let mut ask =
        |case: Term| solver.check_with_functions(s, s.all(is_defined.into_iter().chain([case])), limits.steps);
    Ok(if ask(beyond_bound)? == Answer::Impossible {
        Validation::Proved
    } else if ask(s.not(beyond_bound))? == Answer::Possible {
        Validation::ProvedToIterations(limits.iterations)
    } else {
        Validation::NotProved(format!("no run is known to end within {} iterations", limits.iterations))
    })
}

/// Whether some run has no undefined behaviour, makes the last call that has arguments, and hands poison to none.
pub(crate) fn can_run(solver: &mut Solver, side: Side<'_>, limits: ProofLimits) -> io::Result<bool> {
    let s = &Script::new();
    let Ok(shared) = Shared::new(s, [side, side], &[]) else { return Ok(false) };
    let Ok(run) = Run::new(&shared, side, limits.iterations) else { return Ok(false) };
    let is_poisoned = |event: &Event| s.all([event.guard, s.any(event.lanes.iter().map(|lane| lane.poison))]);
    let faults = s.any(run.undefined.iter().copied().chain(run.events.iter().map(is_poisoned)));
    let with_operands = run.events.iter().rfind(|event| !event.lanes.is_empty());
    let gets_far = with_operands.map_or(run.returns, |event| event.guard);
    let claim = s.all(shared.axioms.borrow().iter().copied().chain([s.not(faults), gets_far]));
    Ok(solver.check_with_functions(s, claim, limits.steps)? == Answer::Possible)
}

pub(super) fn decide(
    solver: &mut Solver,
    sides: [Side<'_>; 2],
    limits: ProofLimits,
    undef_arguments: &[usize],
) -> io::Result<Validation> {
    let s = &Script::new();
    let shared = match Shared::new(s, sides, undef_arguments) {
        Ok(shared) => shared,
        Err(Unmodelled(reason)) => return Ok(Validation::NotProved(reason)),
    };
    let [source, target] = match execute(&shared, limits.iterations) {
        Ok(runs) => runs,
        Err(Unmodelled(reason)) => return Ok(Validation::NotProved(reason)),
    };
    let (claims, uncovered) = (claims(&source, &target), uncovered_accesses(&source, &target));
    let is_source_undefined = s.any(source.undefined.iter().copied());
    let beyond_bound = s.any([source.beyond_bound, target.beyond_bound]);
    let holds =
        s.any([is_source_undefined, beyond_bound, s.all(claims.iter().map(|claim| claim.0).chain([s.not(uncovered)]))]);
    let axioms = s.all(shared.axioms.borrow().iter().copied());
    let out_of_steps = || Ok(Validation::NotProved(OUT_OF_STEPS.into()));

    let used = s.leaves(holds);
    let [ours, theirs] = [&target, &source]
        .map(|run| run.choices.iter().copied().filter(|it| used.contains(&it.variable)).collect::<Vec<_>>());
    let mut guess = first_guess(s, &theirs, &ours, false);
    let mut refutation = s.substitute(s.not(holds), &mut first_guess(s, &theirs, &ours, true));
    for _ in 0..MAX_GUESSES {
        refutation = s.all([refutation, s.substitute(s.all([axioms, s.not(holds)]), &mut guess)]);
        match solver.check_with_functions(s, refutation, limits.steps)? {
            Answer::Unknown => return out_of_steps(),
            Answer::Impossible if beyond_bound == FALSE => return Ok(Validation::Proved),
            Answer::Impossible => {
                let is_defined = [axioms, s.not(is_source_undefined)];
                return verdict_with_loops(solver, s, is_defined, beyond_bound, limits);
            }
            Answer::Possible => {}
        }
        let words = describe(solver, &source, &target, &claims, &mut guess)?;
        let known = s.leaves(refutation);
        let values = known.iter().map(|&leaf| solver.constant(s, leaf)).collect::<io::Result<Vec<Term>>>()?;
        let this_case = s.all(known.iter().zip(&values).map(|(&leaf, &value)| s.equal(leaf, value)));
        let answer = if theirs.is_empty() {
            Answer::Impossible
        } else {
            solver.check_with_functions(s, s.all([this_case, axioms, holds]), limits.steps)?
        };
        match (answer, shared.doubt.get()) {
            (Answer::Unknown, _) => return out_of_steps(),
            (Answer::Impossible, None) => return Ok(Validation::Wrong(words)),
            (Answer::Impossible, Some(doubt)) => {
                return Ok(Validation::NotProved(format!(
                    "the functions differ in the model, but it simplifies {doubt}"
                )));
            }
            (Answer::Possible, _) => {}
        }
        // A term that has the right value here is likelier to be right elsewhere than the bare value.
        let results =
            target.result.iter().chain(target.events.iter().flat_map(|event| &event.lanes)).map(|lane| lane.bits);
        let terms: Vec<Term> = ours.iter().map(|it| it.variable).chain(results).chain(known).collect();
        let values = terms.iter().map(|&term| solver.constant(s, term)).collect::<io::Result<Vec<Term>>>()?;
        guess.clear();
        for choice in &theirs {
            let value = solver.constant(s, choice.variable)?;
            guess.insert(choice.variable, values.iter().position(|&it| it == value).map_or(value, |at| terms[at]));
        }
    }
    Ok(Validation::NotProved("no choices of undef and NaNs were found that match in every case".into()))
}
