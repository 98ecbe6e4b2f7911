//! Runs compiled rules. They are data, so built-in rules and a user's share one engine.
//!
//! For each root operation, a sieve leaves a few candidates. Each is matched against the
//! code, then its conditions are evaluated, cheap ones first. Nothing is created until all has passed.

mod ask;
mod binding;
mod build;
mod evaluate;
mod shape;
mod sieve;

use std::any::Any;
use std::collections::HashSet;
use std::sync::{LazyLock, OnceLock};

use hone_edit::Function;
use hone_ir::{Inst, Value};
use hone_rules::{Definition, Op, Rule};

use crate::folds::{self, FoldsByKind};
use crate::{Expr, Simplifier};
use binding::Binding;
use build::Plan;
use shape::Shape;
use sieve::{Probe, Sieve};

/// The built-in rules of each root operation, serialized.
static SECTIONS: LazyLock<Vec<&[u8]>> = LazyLock::new(|| {
    postcard::from_bytes(include_bytes!(concat!(env!("OUT_DIR"), "/rules.bin"))).expect("the build script wrote it")
});

fn built_in_rules(root: usize) -> Vec<Rule> {
    postcard::from_bytes(SECTIONS[root]).expect("the build script wrote it")
}

/// The rules and folds that a pass runs. The rules of an operation are decoded and indexed when it is first met.
pub struct RuleSet {
    pub(crate) folds: FoldsByKind,
    added: Vec<Rule>,
    disabled: Vec<String>,
    /// For each root operation, the rules that create no instruction and then the others.
    tables: [OnceLock<[Table; 2]>; Op::ALL.len()],
}

struct Table {
    rules: Vec<Rule>,
    sieves: Vec<Sieve>,
}

impl Table {
    fn new(rules: Vec<Rule>) -> Table {
        Table { sieves: rules.chunks(Sieve::CAPACITY).map(Sieve::new).collect(), rules }
    }

    fn find(&self, s: &Simplifier<'_>, expr: &Expr<'_>, root: &Shape) -> Option<(&Rule, Plan)> {
        if self.rules.is_empty() {
            return None;
        }
        let (probe, mut binding) = (Probe::new(s.body, root, expr.ty), None);
        for (sieve, rules) in self.sieves.iter().zip(self.rules.chunks(Sieve::CAPACITY)) {
            let mut candidates = sieve.candidates(&probe);
            while candidates != 0 {
                let rule = &rules[candidates.trailing_zeros() as usize];
                candidates &= candidates - 1;
                if let Some(plan) = binding.get_or_insert_with(|| Binding::new(s, expr, rule)).apply(rule, root) {
                    return Some((rule, plan));
                }
            }
        }
        None
    }
}

impl RuleSet {
    fn new(added: Vec<Rule>, disabled: &[String]) -> RuleSet {
        let (folds, tables) = (FoldsByKind::without(disabled), [const { OnceLock::new() }; Op::ALL.len()]);
        RuleSet { folds, added, disabled: disabled.to_vec(), tables }
    }

    /// The one that the passes on this function obey.
    #[inline]
    pub(crate) fn of<'a>(f: &Function<'a>) -> &'a RuleSet {
        static BUILT_IN: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(Vec::new(), &[]));
        f.rule_set.map_or(&BUILT_IN, |set| (set as &dyn Any).downcast_ref().expect("it is a RuleSet"))
    }

    /// The built-in rules and after them `added`, without the rules and folds that `disabled` names.
    pub fn customized(added: Vec<Definition>, disabled: &[String]) -> Result<RuleSet, String> {
        let built_in = (0..Op::ALL.len()).flat_map(built_in_rules).map(|rule| rule.name);
        let mut names: HashSet<String> = built_in.chain(folds::names().map(String::from)).collect();
        if let Some(twin) = added.iter().find(|definition| !names.insert(definition.name.clone())) {
            return Err(format!("two rules have the name '{}'", twin.name));
        }
        if let Some(unknown) = disabled.iter().find(|name| !names.contains(*name)) {
            return Err(format!("no rule that can be disabled has the name '{unknown}'"));
        }
        let added = added.into_iter().flat_map(|definition| definition.variants).map(|variant| variant.rule);
        Ok(RuleSet::new(added.collect(), disabled))
    }

    pub(crate) fn is_added(&self, name: &str) -> bool {
        self.added.iter().any(|rule| rule.name == name)
    }

    fn tables(&self, root: Op) -> &[Table; 2] {
        self.tables[root as usize].get_or_init(|| {
            let added = self.added.iter().filter(|rule| rule.root().op == root).cloned();
            let rules = built_in_rules(root as usize).into_iter().chain(added);
            let (simplifying, others) =
                rules.filter(|rule| !self.disabled.contains(&rule.name)).partition(Rule::simplifies);
            [simplifying, others].map(Table::new)
        })
    }

    #[inline]
    pub(crate) fn simplify(&self, s: &Simplifier<'_>, expr: &Expr<'_>) -> Option<(&str, Value)> {
        let root = Shape::of(s.body, expr)?;
        let (rule, plan) = self.tables(root.op)[0].find(s, expr, &root)?;
        Some((&rule.name, plan.existing(rule)))
    }

    #[inline]
    pub(crate) fn combine(&self, f: &mut Function<'_>, inst: Inst) -> Option<(&str, Value)> {
        let expr = Expr::of(f.body, inst);
        let root = Shape::of(f.body, &expr)?;
        let (rule, plan) = self.tables(root.op)[1].find(&Simplifier::new(f, inst), &expr, &root)?;
        Some((&rule.name, plan.build(rule, f, inst)))
    }
}
