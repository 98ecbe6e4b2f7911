//! Finds the user's rules that never fire, and what stood in their way.
//!
//! Between passes, a function is searched for the patterns of the rules that have not fired yet. If one is gone after
//! a pass, the fold that rewrote one of its instructions is to blame, or else the pass.

use std::cell::{Cell, RefCell};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use hone_analysis::Facts;
use hone_edit::Function;
use hone_ir::{AttrKind, Inst, Map, Module, Set, Value};
use hone_simplify::{Fit, RuleSet, Simplifier};

use crate::RunOptions;

/// Why a rule has not fired at some place, the most telling first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Obstacle {
    Fold(String),
    Pass(&'static str),
    NotVisited,
    Price,
    Condition,
}

struct Rule<'a> {
    name: &'a str,
    place: &'a str,
    has_fired: AtomicBool,
    /// With a function. The least is kept, which does not depend on the order of threads.
    obstacle: Mutex<Option<(Obstacle, String)>>,
}

pub struct IdleRules<'a> {
    rules: Vec<Rule<'a>>,
    numbers: Map<&'a str, usize>,
}

impl<'a> IdleRules<'a> {
    pub fn new(options: &'a RunOptions) -> Option<IdleRules<'a>> {
        let rule = |(name, place)| Rule { name, place, has_fired: AtomicBool::new(false), obstacle: Mutex::new(None) };
        let rules: Vec<Rule<'a>> = options.rules.active().filter(|_| options.warn_of_idle_rules).map(rule).collect();
        let numbers = rules.iter().enumerate().map(|(number, rule)| (rule.name, number)).collect();
        (!rules.is_empty()).then_some(IdleRules { rules, numbers })
    }

    pub fn note_firing(&self, name: &str) {
        if let Some(&number) = self.numbers.get(name) {
            self.rules[number].has_fired.store(true, Ordering::Relaxed);
        }
    }

    fn is_idle(&self, name: &str) -> bool {
        self.numbers.get(name).is_some_and(|&number| self.rules[number].is_idle())
    }

    pub fn warnings(&self, module: &Module) -> Vec<String> {
        let is_optnone = |id| module.ctx().function_attrs(module[id].attrs()).has(AttrKind::OptNone);
        let optnone = module.definitions().any(is_optnone);
        self.rules.iter().filter(|rule| rule.is_idle()).map(|rule| rule.warning(optnone)).collect()
    }
}

impl Rule<'_> {
    fn is_idle(&self) -> bool {
        !self.has_fired.load(Ordering::Relaxed)
    }

    fn warning(&self, has_optnone: bool) -> String {
        let why = match self.obstacle.lock().expect("no worker has panicked").clone() {
            Some((Obstacle::Fold(fold), function)) => {
                format!("`{fold}` took its pattern first in {function}; --disable-rule {fold} moves that aside")
            }
            Some((Obstacle::Pass(pass), function)) => format!("the pass {pass} took its pattern first in {function}"),
            Some((Obstacle::NotVisited, function)) => {
                format!("its pattern is in {function}, but instcombine did not run on it")
            }
            Some((Obstacle::Price, function)) => format!(
                "its pattern is in {function}, but the result costs more than what would die; `when always` lifts that"
            ),
            Some((Obstacle::Condition, function)) => {
                format!("its pattern is in {function}, but its conditions are not known to hold")
            }
            None if has_optnone => "no code has its pattern, and passes skip the `optnone` functions".to_owned(),
            None => "no code has its pattern".to_owned(),
        };
        format!("{}: warning: the rule `{}` never fired: {why}", self.place, self.name)
    }
}

/// The number of a rule, and the root of some code to which it would apply.
type Site = (usize, Inst);

/// Follows the patterns in one function.
pub struct Lookout<'a> {
    rules: &'a IdleRules<'a>,
    function: String,
    /// Of the body at the last search.
    version: Cell<Option<u64>>,
    /// Those that were found then, and that no fold has taken since.
    sites: RefCell<Set<Site>>,
    /// The sites that each instruction is part of.
    sites_of: RefCell<Map<Inst, Vec<Site>>>,
}

impl<'a> Lookout<'a> {
    pub fn new(rules: &'a IdleRules<'a>, function: String) -> Lookout<'a> {
        let (version, sites, sites_of) = Default::default();
        Lookout { rules, function, version, sites, sites_of }
    }

    pub fn before_pass(&self, f: &Function<'_>) {
        if self.version.get().is_none() {
            self.search(f);
        }
    }

    pub fn after_pass(&self, f: &Function<'_>, pass: &'static str) {
        if self.version.get() != Some(f.body.version()) {
            let old = self.sites.take();
            self.search(f);
            old.difference(&self.sites.borrow()).for_each(|site| self.blame(site.0, Obstacle::Pass(pass)));
        }
    }

    pub fn rewrote(&self, f: &Function<'_>, fold: &str, inst: Inst, value: Value) {
        self.rules.note_firing(fold);
        let is_replaced = value != inst;
        let fitting = |root: Inst| {
            let mut rules = Vec::new();
            let roots = f.body.is_placed(root).then_some(root).into_iter();
            self.look_at(f, roots, |(rule, _), fit| rules.extend(matches!(fit, Fit::Applies(_)).then_some(rule)));
            rules.into_iter()
        };
        // A pattern may have come about within the pass. What is being replaced still stands.
        if is_replaced {
            fitting(inst).for_each(|rule| self.blame(rule, Obstacle::Fold(fold.to_owned())));
        }
        for &site @ (rule, root) in self.sites_of.borrow().get(&inst).into_iter().flatten() {
            let is_taken = is_replaced || fitting(root).all(|other| other != rule);
            if is_taken && self.sites.borrow_mut().remove(&site) {
                self.blame(rule, Obstacle::Fold(fold.to_owned()));
            }
        }
    }

    fn search(&self, f: &Function<'_>) {
        self.version.set(Some(f.body.version()));
        let (mut sites, mut sites_of) = (Set::default(), Map::<Inst, Vec<Site>>::default());
        let has_idle_rule = self.rules.rules.iter().any(Rule::is_idle);
        let blocks = if has_idle_rule { f.body.reverse_post_order() } else { Vec::new() };
        self.look_at(f, blocks.into_iter().flat_map(|block| f.body.insts(block)), |site, fit| {
            let obstacle = match fit {
                Fit::FailsCondition => Obstacle::Condition,
                Fit::DoesNotPay => Obstacle::Price,
                Fit::Applies(insts) => {
                    sites.insert(site);
                    insts.into_iter().for_each(|inst| sites_of.entry(inst).or_default().push(site));
                    Obstacle::NotVisited
                }
            };
            self.blame(site.0, obstacle);
        });
        self.sites.replace(sites);
        self.sites_of.replace(sites_of);
    }

    fn look_at(&self, f: &Function<'_>, roots: impl Iterator<Item = Inst>, mut found: impl FnMut(Site, Fit)) {
        // Without the cache of facts, so that looking changes nothing of what the passes find.
        let simplifier = |root: Inst| {
            let facts = Facts::new(f.module, f.header, f.body, f.env);
            let mut simplifier = Simplifier::new(f, root);
            simplifier.facts = f.cached_dominators().map_or(facts, |tree| facts.with_dominators(tree)).at(root);
            simplifier
        };
        let found = |name: &str, root, fit| found((self.rules.numbers[name], root), fit);
        RuleSet::of(f).sightings(f.body, roots, |name| self.rules.is_idle(name), simplifier, found);
    }

    fn blame(&self, rule: usize, obstacle: Obstacle) {
        let mut least = self.rules.rules[rule].obstacle.lock().expect("no worker has panicked");
        if least.as_ref().is_none_or(|(old, function)| (&obstacle, &self.function) < (old, function)) {
            *least = Some((obstacle, self.function.clone()));
        }
    }
}
