//! Deciding a rule: one query for each variant and each choice of types.

mod counterexample;
mod expr;
mod instance;
mod samples;
mod typing;
mod vectors;

use crate::smt::{Script, TRUE, Term};
use crate::solver::{Answer, Solver};
use fastrand::Rng;
use hone_rules::{Definition, Kind, Variant};
use instance::{Choices, Instance, TooLarge};
use std::collections::HashMap;
use std::io;
use typing::{Lanes, MAX_FREE_TYPES, Scalar, TIERS, Typing, proved_lanes, sampled_lanes, sampled_typings, typings};
use xxhash_rust::xxh64::Xxh64;

/// The most sets of the source's choices that are tried in one proof.
const MAX_ROUNDS: usize = 64;

/// How hard to try, in z3's steps for each query.
#[derive(Debug, Clone, Copy)]
pub struct Effort {
    /// At the least widths, where the rule must be proved.
    pub required: u32,
    /// At 16, 32 and 64 bits, where it is only tried; 0 leaves them out.
    pub wide: u32,
}

impl Default for Effort {
    fn default() -> Self {
        Self { required: 200_000_000, wide: 300_000 }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// At the widths of 1 to 8, 16, 32 and 64 that are no more than `width`. At other widths, no sample value refutes it.
    Proved { width: u32 },
    /// It rests on fast-math flags that have no exact meaning; this is its author's reason.
    Trusted(String),
    /// With a counterexample in words, one fact a line.
    Refuted(String),
    /// With the reason.
    NotProved(String),
}

enum Failure {
    Solver(io::Error),
    Refuted(String),
    Undecided(&'static str),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Solver(error)
    }
}

impl From<TooLarge> for Failure {
    fn from(_: TooLarge) -> Self {
        Self::Undecided("the rule is too large")
    }
}

/// Decides whether every variant's result refines its source. An error means that the solver failed.
pub fn prove(solver: &mut Solver, definition: &Definition, effort: Effort) -> io::Result<Verdict> {
    if let Some(reason) = &definition.variants[0].trusted {
        return Ok(Verdict::Trusted(reason.clone()));
    }
    let mut width = u32::MAX;
    let failure = each_variant(solver, definition, effort.required, |prover| {
        width = width.min(prover.all_tiers(effort.wide, width)?);
        Ok(())
    })?;
    if let Some(refuted @ Verdict::Refuted(_)) = failure {
        return Ok(refuted);
    }
    // A rule that applies only to wide integers is not proved, but may yet be refuted.
    Ok(try_samples(solver, definition)?.or(failure).unwrap_or(Verdict::Proved { width }))
}

/// The part of [`prove`] that tries a rule on corner and random values, at widths up to the greatest at which rules
/// apply. `None` if they show nothing against it.
pub fn try_samples(solver: &mut Solver, definition: &Definition) -> io::Result<Option<Verdict>> {
    each_variant(solver, definition, Effort::default().required, |mut prover| {
        let mut rng = Rng::with_seed(0);
        let typings = sampled_typings(&prover.variant.rule, &mut rng);
        typings.iter().try_for_each(|typing| prover.refines(typing, Some(&mut rng)))
    })
}

/// The verdict on a rule for a variant of which `check` fails.
fn each_variant(
    solver: &mut Solver,
    definition: &Definition,
    steps: u32,
    mut check: impl FnMut(Prover<'_>) -> Result<(), Failure>,
) -> io::Result<Option<Verdict>> {
    let mut undecided = None;
    for variant in &definition.variants {
        let label = |separator| {
            if variant.label.is_empty() { String::new() } else { format!("for {}{separator}", variant.label) }
        };
        match check(Prover { solver, variant, steps }) {
            Ok(()) => {}
            Err(Failure::Solver(error)) => return Err(error),
            Err(Failure::Refuted(words)) => return Ok(Some(Verdict::Refuted(label("\n") + &words))),
            Err(Failure::Undecided(reason)) => undecided = undecided.or(Some(label(", ") + reason)),
        }
    }
    Ok(undecided.map(Verdict::NotProved))
}

/// A hash of the queries that stand for a rule. It changes with the rule's meaning and with the semantics of the
/// operations in it, but not with names, comments or `when`.
pub fn fingerprint(definition: &Definition) -> u64 {
    let mut hash = Xxh64::new(0);
    for variant in definition.variants.iter().filter(|variant| is_attempted(variant)) {
        hash.update(&[u8::from(variant.trusted.is_some())]);
        for typing in TIERS.iter().filter_map(|tier| typings(&variant.rule, *tier).pop()) {
            let (script, lanes) = (Script::new(), proved_lanes(&variant.rule).pop().expect("there is a length"));
            let Ok(mut instance) = Instance::new(&script, &variant.rule, &typing, lanes) else { continue };
            let Ok((explained, _)) = instance.explained_by(&mut Choices::new(None)) else { continue };
            let claim = script.all(instance.assumptions.iter().copied().chain([script.not(explained)]));
            hash.update(script.query(claim).as_bytes());
        }
    }
    hash.digest()
}

fn is_attempted(variant: &Variant) -> bool {
    variant.rule.types.iter().filter(|ty| ty.width.is_none()).count() <= MAX_FREE_TYPES
}

struct Prover<'a> {
    solver: &'a mut Solver,
    variant: &'a Variant,
    steps: u32,
}

impl Prover<'_> {
    /// The last tier that is proved, with all before it. Those past `enough` are not tried.
    fn all_tiers(mut self, wide_steps: u32, enough: u32) -> Result<u32, Failure> {
        if !is_attempted(self.variant) {
            return Err(TooLarge.into());
        }
        let mut reached = None;
        for tier in TIERS {
            let typings = typings(&self.variant.rule, tier);
            if reached.is_some() && (wide_steps == 0 || tier > enough) {
                break;
            }
            match typings.iter().try_for_each(|typing| self.refines(typing, None)) {
                Err(Failure::Undecided(_)) if reached.is_some() => break,
                other => other?,
            }
            if reached.is_some() || self.applies_at_any(&typings)? {
                (reached, self.steps) = (Some(tier), wide_steps);
            }
        }
        reached.ok_or(Failure::Undecided("its conditions never hold, or its source is always poison"))
    }

    fn possible(&mut self, script: &Script, claims: &[Term]) -> Result<bool, Failure> {
        match self.solver.check(script, script.all(claims.iter().copied()), self.steps)? {
            Answer::Possible => Ok(true),
            Answer::Impossible => Ok(false),
            Answer::Unknown => Err(Failure::Undecided("the solver ran out of steps")),
        }
    }

    fn applies_at_any(&mut self, typings: &[Typing]) -> Result<bool, Failure> {
        for typing in typings.iter().rev() {
            for lanes in proved_lanes(&self.variant.rule).into_iter().rev() {
                if self.applies(typing, lanes)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether the proof says anything: the conditions can hold of a source that gives a value.
    fn applies(&mut self, typing: &[Scalar], lanes: Lanes) -> Result<bool, Failure> {
        let (s, rule) = (&Script::new(), &self.variant.rule);
        let mut instance = Instance::new(s, rule, typing, lanes)?;
        let (_, source) = instance.explained_by(&mut Choices::new(None))?;
        let gives_value = s.not(s.any([source.undefined, source.value.poison]));
        instance.assumptions.push(if rule.node(rule.result).kind == Kind::Poison { TRUE } else { gives_value });
        self.possible(s, &instance.assumptions)
    }

    fn refines(&mut self, typing: &[Scalar], mut samples: Option<&mut Rng>) -> Result<(), Failure> {
        let rule = &self.variant.rule;
        let all = samples.as_deref_mut().map_or_else(|| proved_lanes(rule), |rng| sampled_lanes(rule, rng));
        all.into_iter().try_for_each(|lanes| self.lane_refines(typing, lanes, samples.as_deref_mut()))
    }

    /// Looks for inputs that no choices of the source explain. Choices that explain one candidate join the next query.
    /// With `samples`, the solver only checks the candidates that those give.
    fn lane_refines(&mut self, typing: &[Scalar], lanes: Lanes, mut samples: Option<&mut Rng>) -> Result<(), Failure> {
        let s = &Script::new();
        let mut instance = Instance::new(s, &self.variant.rule, typing, lanes)?;
        let (inputs, mut claims) = (s.variables(), instance.assumptions.clone());
        let (explained, source) = instance.explained_by(&mut Choices::new(Some(Vec::new())))?;
        if samples.is_some() {
            // The last claim implies these, but they lead the search.
            claims.extend([s.not(source.undefined), s.any([s.not(source.value.poison), instance.result.undefined])]);
        }
        claims.push(s.not(explained));
        let mut open = Choices::new(None);
        let (explainable, _) = instance.explained_by(&mut open)?;
        let views = instance.nodes.iter().flat_map(|node| node.views.windows(2));
        let no_undef = s.all(views.map(|pair| s.equal(pair[0], pair[1])));
        let first_views: HashMap<Term, Term> =
            instance.nodes.iter().flat_map(|node| node.views.iter().map(|&view| (view, node.views[0]))).collect();

        for _ in 0..MAX_ROUNDS {
            if let Some(rng) = samples.as_deref_mut() {
                let Some(values) = samples::search(s, &claims, &inputs, &first_views, rng) else { return Ok(()) };
                let pins =
                    inputs.iter().zip(&values).map(|(&input, value)| s.equal(input, s.constant(input.width, value)));
                if !self.possible(s, &claims.iter().copied().chain(pins).collect::<Vec<_>>())? {
                    return Err(Failure::Undecided("the solver does not confirm a counterexample among the samples"));
                }
            } else if !self.possible(s, &claims)? {
                return Ok(());
            }
            let candidate = self.pinned(s, &inputs)?;
            if open.made.is_empty() || !self.possible(s, &[candidate, explainable])? {
                // A counterexample without undef is the plainer one, but another choice of zero's sign may explain it.
                let is_exact = samples.is_none() && open.made.iter().all(|choice| choice.width != 0);
                if !(is_exact && self.possible(s, &[&claims[..], &[no_undef]].concat())?) {
                    self.possible(s, &[candidate])?;
                }
                return Err(Failure::Refuted(counterexample::describe(self.solver, self.variant, &instance, source)?));
            }
            let choices = open.made.iter().map(|choice| self.solver.value(s, *choice)).collect::<io::Result<_>>()?;
            claims.push(s.not(instance.explained_by(&mut Choices::new(Some(choices)))?.0));
        }
        Err(Failure::Undecided("the source has too many choices"))
    }

    /// The claim that each variable has its value in the solver's model.
    fn pinned(&mut self, s: &Script, variables: &[Term]) -> io::Result<Term> {
        let values = variables.iter().map(|variable| Ok(s.equal(*variable, self.solver.constant(s, *variable)?)));
        Ok(s.all(values.collect::<io::Result<Vec<_>>>()?))
    }
}
