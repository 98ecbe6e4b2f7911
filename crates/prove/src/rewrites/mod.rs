//! Proofs of single rewrites of the peephole passes.
//!
//! A rewrite is cut out of its function as two small ones, for the validator. Every run of the function shows as runs
//! of the cut, so a proof holds for the function, and for each rewrite with the same cut: its shape. A counterexample
//! may be one that the surroundings rule out, so the cut is then widened.

mod change;
mod cut;
mod inputs;
mod plan;
mod region;
mod selection;
mod shapes;
mod symbols;

use std::io;

use hone_analysis::Dominators;
use hone_ir::{Body, GlobalId, Inst, Module, Value};
use hone_num::FloatEnv;

use self::change::{Change, holds};
use self::cut::Cut;
use self::plan::Plan;
use self::selection::Context;
pub use self::shapes::{Shape, Shapes};
use crate::ir::{OUT_OF_STEPS, has_undef_argument};
use crate::{Side, Validation};

/// The cuts that are tried, in order.
const CONTEXTS: [Context; 7] = [
    Context::BARE,
    Context { depth: 1, ..Context::BARE },
    Context { depth: 4, surroundings: true, ..Context::BARE },
    Context { surroundings: true, facts: true, ..Context::BARE },
    Context { depth: 2, surroundings: true, facts: true, ..Context::BARE },
    Context { depth: 1, users: true, joins: true, ..Context::BARE },
    Context { depth: 6, surroundings: true, joins: true, facts: true, users: false },
];

/// The largest function that is tried whole.
const MAX_WHOLE: usize = 100;

/// The error says why a rewrite cannot be cut out.
type Cutting<T> = Result<T, &'static str>;

/// One firing of a fold, before the driver has put `value` in the place of `root`.
pub struct Rewrite<'a> {
    pub module: &'a Module,
    pub id: GlobalId,
    pub env: FloatEnv,
    pub before: &'a Body,
    pub after: &'a Body,
    pub root: Inst,
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Proved,
    /// If what the analyses say of the inputs is true. Rules are proved on the same terms.
    ProvedGivenFacts,
    /// For a few iterations of a loop.
    Bounded,
    Undecided,
    /// The widest cut has a counterexample, which the rest of the function may rule out.
    Suspect,
    /// The whole function has a counterexample.
    Refuted,
}

pub struct Judgement {
    pub outcome: Outcome,
    /// Why it is not proved.
    pub reason: String,
    /// The cut that the outcome is of.
    pub shape: Option<Shape>,
}

impl Judgement {
    fn of(validation: Validation, shape: Option<Shape>) -> Judgement {
        let (outcome, reason) = match validation {
            Validation::Proved => (Outcome::Proved, String::new()),
            Validation::ProvedToIterations(count) => (Outcome::Bounded, format!("proved to {count} iterations")),
            Validation::NotProved(reason) => (Outcome::Undecided, reason),
            Validation::Wrong(words) => (Outcome::Suspect, words),
        };
        Judgement { outcome, reason, shape }
    }
}

impl Rewrite<'_> {
    /// `dominators` are those of either body.
    pub fn judge(&self, dominators: &Dominators, shapes: &Shapes) -> io::Result<Judgement> {
        let by_cuts = match Change::new(self, dominators) {
            Ok(change) => judge_cuts(&change, shapes)?,
            Err(reason) => Judgement::of(Validation::NotProved(reason.into()), None),
        };
        if by_cuts.outcome <= Outcome::Bounded || self.before.inst_count() > MAX_WHOLE {
            return Ok(by_cuts);
        }
        let whole = Judgement::of(self.validate_whole(shapes)?, None);
        let is_suspect = by_cuts.outcome == Outcome::Suspect;
        Ok(match whole.outcome {
            Outcome::Undecided => by_cuts,
            // A later iteration may reach the counterexample.
            Outcome::Bounded if is_suspect => by_cuts,
            // In the model no load or call gives undef, but in the function one may.
            Outcome::Proved if is_suspect && has_undef_argument(&by_cuts.reason) => by_cuts,
            Outcome::Suspect => Judgement { outcome: Outcome::Refuted, shape: by_cuts.shape, ..whole },
            _ => whole,
        })
    }

    fn validate_whole(&self, shapes: &Shapes) -> io::Result<Validation> {
        let mut after = self.after.clone();
        if self.value != self.root && holds(&after, self.root) {
            after.replace_all_uses(self.root, self.value);
            if !self.module.has_side_effects(&after, self.root) {
                after.erase(self.root);
            }
        }
        let [source, target] = [self.before, &after].map(|body| Side { module: self.module, id: self.id, body });
        shapes.validate(source, target)
    }
}

fn judge_cuts(change: &Change<'_>, shapes: &Shapes) -> io::Result<Judgement> {
    let mut widest: Option<Judgement> = None;
    // A wider cut is no easier than one that was too hard.
    let mut too_deep = u32::MAX;
    let mut has_counterexample = false;
    for context in CONTEXTS {
        if context.depth >= too_deep {
            continue;
        }
        let cut = match Plan::new(change, context).and_then(|plan| Cut::new(&plan)) {
            Ok(cut) => cut,
            Err(reason) => {
                widest.get_or_insert_with(|| Judgement::of(Validation::NotProved(reason.into()), None));
                continue;
            }
        };
        let (shape, validation) = shapes.decide(&cut, context.facts)?;
        let judgement = Judgement::of(validation, Some(shape));
        if judgement.reason == OUT_OF_STEPS && !context.users {
            too_deep = context.depth;
        }
        has_counterexample |= judgement.outcome == Outcome::Suspect;
        match judgement.outcome {
            Outcome::Proved if context.facts => {
                return Ok(Judgement { outcome: Outcome::ProvedGivenFacts, ..judgement });
            }
            Outcome::Proved | Outcome::Bounded => return Ok(judgement),
            _ if context.users && widest.is_some() => {}
            _ => widest = Some(judgement),
        }
    }
    let mut widest = widest.expect("there are contexts");
    if has_counterexample && widest.outcome == Outcome::Undecided {
        widest.reason = format!("a narrower cut has a counterexample, and {}", widest.reason);
    }
    Ok(widest)
}
