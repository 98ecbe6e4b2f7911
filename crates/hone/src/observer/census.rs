//! Puts the rewrites of folds in code and of unproved rules to the solver, and counts what it says.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, MutexGuard};

use hone_analysis::Dominators;
use hone_edit::{Function, Watcher};
use hone_ir::{Body, Inst, Value};
use hone_prove::{Judgement, Outcome, Rewrite, Shapes};

/// What the solver said of the rewrites of any number of runs.
pub struct Census {
    /// The verdicts so far.
    pub shapes: Shapes,
    /// Each rewrite is looked at with a chance of one in so many.
    one_in: u64,
    seed: u64,
    /// If there are any, only the folds with these names count.
    only: Vec<String>,
    counts: Mutex<Counts>,
}

/// The rewrites that were looked at.
#[derive(Default)]
pub struct Counts {
    /// Those of built-in rules that are proved.
    pub by_proved_rules: u64,
    /// The others, by the name of their fold or rule.
    pub folds: BTreeMap<String, Tally>,
}

/// The rewrites of one fold.
#[derive(Default)]
pub struct Tally {
    /// How many had each outcome.
    pub outcomes: BTreeMap<Outcome, u64>,
    /// The hashes of their shapes.
    pub shapes: HashSet<u64>,
    /// Those that are not proved, by shape and reason.
    pub open: BTreeMap<(Option<u64>, String), Open>,
}

/// Like rewrites that are not proved.
pub struct Open {
    /// Of the first.
    pub judgement: Judgement,
    /// Where the first was.
    pub function: String,
    /// How many there were.
    pub count: u64,
}

impl Census {
    /// Looks at a sample of one rewrite in `one_in`, which `seed` picks, and `only` at some folds if it names any.
    pub fn new(shapes: Shapes, one_in: u64, seed: u64, only: Vec<String>) -> Census {
        Census { shapes, one_in, seed, only, counts: Mutex::default() }
    }

    /// What was counted so far.
    pub fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().expect("no holder panics")
    }

    fn record(&self, fold: &str, function: &str, judgement: Judgement) {
        let mut counts = self.counts();
        let (tally, hash) =
            (counts.folds.entry(fold.to_owned()).or_default(), judgement.shape.as_ref().map(|it| it.hash));
        *tally.outcomes.entry(judgement.outcome).or_default() += 1;
        tally.shapes.extend(hash);
        if judgement.outcome > Outcome::ProvedGivenFacts {
            let key = (hash, judgement.reason.clone());
            tally.open.entry(key).or_insert(Open { judgement, function: function.to_owned(), count: 0 }).count += 1;
        }
    }
}

impl std::fmt::Debug for Census {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Census").finish_non_exhaustive()
    }
}

/// Takes the census of one function.
pub struct Taker<'a> {
    census: &'a Census,
    function: String,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    /// Of the body at the last visit.
    version: Option<u64>,
    /// That body, if its next rewrite is in the sample.
    before: Option<Body>,
    /// With their CFG version.
    dominators: Option<(u64, Dominators)>,
    failure: Option<String>,
}

impl<'a> Taker<'a> {
    pub fn new(census: &'a Census, function: String) -> Taker<'a> {
        Taker { census, function, state: RefCell::default() }
    }

    /// An error means that the solver failed.
    pub fn end_pass(&self) -> Result<(), String> {
        self.state.take().failure.map_or(Ok(()), Err)
    }
}

impl Watcher for Taker<'_> {
    fn visiting(&self, f: &Function<'_>, _: Inst) {
        let (state, version) = (&mut *self.state.borrow_mut(), f.body.version());
        if state.version.replace(version) != Some(version) {
            let mut lot = DefaultHasher::new();
            (self.census.seed, &self.function, version).hash(&mut lot);
            state.before = lot.finish().is_multiple_of(self.census.one_in).then(|| f.body.clone());
        }
    }

    fn rewrote(&self, f: &Function<'_>, name: &str, root: Inst, value: Value) {
        let state = &mut *self.state.borrow_mut();
        state.version = None;
        let is_wanted = self.census.only.is_empty() || self.census.only.iter().any(|only| only == name);
        let Some(before) = state.before.take().filter(|_| state.failure.is_none() && is_wanted) else { return };
        if hone_simplify::is_proved_rule(name) {
            self.census.counts().by_proved_rules += 1;
            return;
        }
        state.dominators.take_if(|cached| cached.0 != before.cfg_version());
        let (_, dominators) = state.dominators.get_or_insert_with(|| (before.cfg_version(), Dominators::new(&before)));
        let rewrite = Rewrite { module: f.module, id: f.id, env: f.env, before: &before, after: f.body, root, value };
        match rewrite.judge(dominators, &self.census.shapes) {
            Ok(judgement) => self.census.record(name, &self.function, judgement),
            Err(error) => state.failure = Some(error.to_string()),
        }
    }
}
