//! Runs compiled rules. They are data, so built-in rules and a user's share one engine.
//!
//! For each root operation, a sieve leaves a few candidates, and the compiled filter of a built-in rule turns most of
//! them down. The rest are matched against the code, then their conditions are evaluated, cheap ones first. Nothing is
//! created until all has passed.

mod addresses;
mod ask;
mod binding;
mod build;
mod evaluate;
mod filter;
mod probe;
mod shape;
mod sighting;
mod table;
mod vectors;

use std::any::Any;
use std::collections::HashSet;
use std::sync::{LazyLock, OnceLock};

use hone_edit::{Function, require};
use hone_ir::{Body, Inst, Value};
use hone_rules::{Definition, Op, Rule};

use crate::steps::{self, Combination, FoldsByKind, Rows};
use crate::{Expr, Simplifier};
pub use probe::Probe;
pub use sighting::Fit;
use table::Table;

/// Whether a built-in rule has this name, and is not merely trusted. The tests require a proof in its ledger.
pub fn is_proved_rule(name: &str) -> bool {
    const SORTED: &[(&str, bool)] = include!(concat!(env!("OUT_DIR"), "/rule_names.rs"));
    SORTED.binary_search(&(name, true)).is_ok()
}

fn built_in_rules(root: usize) -> impl Iterator<Item = Rule> {
    Table::built_in(root).into_iter().flat_map(Table::into_rules)
}

/// The rules and folds that a pass runs. The tables of an operation are opened when it is first met.
pub struct RuleSet {
    pub folds: FoldsByKind,
    added: Vec<Rule>,
    /// For each root operation, the numbers of those. Empty if there are none at all.
    added_by_root: Vec<Vec<usize>>,
    disabled: Vec<String>,
    /// For each root operation, the rules that create no instruction and then the others.
    tables: [OnceLock<[Table; 2]>; Op::ALL.len()],
}

impl RuleSet {
    fn new(added: Vec<Rule>, disabled: &[String], combinations: Rows<Combination>) -> RuleSet {
        let folds = FoldsByKind::new(combinations, disabled);
        let tables = [const { OnceLock::new() }; Op::ALL.len()];
        let mut added_by_root = vec![Vec::new(); if added.is_empty() { 0 } else { Op::ALL.len() }];
        added.iter().enumerate().for_each(|(number, rule)| added_by_root[rule.root().op as usize].push(number));
        RuleSet { folds, added, added_by_root, disabled: disabled.to_vec(), tables }
    }

    /// The one that the passes on this function obey.
    #[inline]
    pub fn of<'a>(f: &Function<'a>) -> &'a RuleSet {
        static BUILT_IN: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(Vec::new(), &[], [&[], &[]]));
        f.rule_set.map_or(&BUILT_IN, |set| (set as &dyn Any).downcast_ref().expect("it is a RuleSet"))
    }

    /// The built-in rules and after them `added`, without the rules and folds that `disabled` names.
    /// `combinations` are the combiner's folds, which share their names with these.
    pub fn customized(
        added: Vec<Definition>,
        disabled: &[String],
        combinations: Rows<Combination>,
    ) -> Result<RuleSet, String> {
        let built_in = (0..Op::ALL.len()).flat_map(built_in_rules).map(|rule| rule.name);
        let mut names: HashSet<String> = built_in.chain(steps::names(combinations).map(String::from)).collect();
        if let Some(twin) = added.iter().find(|definition| !names.insert(definition.name.clone())) {
            return Err(format!("two rules have the name '{}'", twin.name));
        }
        if let Some(unknown) = disabled.iter().find(|name| !names.contains(*name)) {
            return Err(format!("no rule that can be disabled has the name '{unknown}'"));
        }
        let added = added.into_iter().flat_map(|definition| definition.variants).map(|variant| variant.rule);
        Ok(RuleSet::new(added.collect(), disabled, combinations))
    }

    pub fn is_disabled(&self, name: &str) -> bool {
        self.disabled.iter().any(|disabled| disabled == name)
    }

    pub fn is_added(&self, name: &str) -> bool {
        self.added.iter().any(|rule| rule.name == name)
    }

    /// Whether an added rule may apply to a `getelementptr`.
    pub fn adds_steps(&self) -> bool {
        self.added_by_root.get(Op::Gep as usize).is_some_and(|rules| !rules.is_empty())
    }

    /// A quick test for the operations on pointers, which are many and have few rules. `group` is as in `tables`.
    #[inline(always)]
    fn may_have_rules(&self, body: &Body, expr: &Expr<'_>, group: usize) -> bool {
        match (expr.op, expr.operands) {
            // To a rule, the index comes after the stride and the base.
            (hone_ir::Op::Gep(_), &[_, index]) => self.tables(Op::Gep)[group].accepts_operand(body, 2, index),
            (hone_ir::Op::Gep(_), _) => false,
            (hone_ir::Op::ICmp(_), &[a, b]) if body.ty(a).is_pointer() => {
                let table = &self.tables(Op::PtrCmp)[group];
                table.accepts_operand(body, 0, a) || table.accepts_operand(body, 0, b)
            }
            _ => true,
        }
    }

    #[inline]
    fn tables(&self, root: Op) -> &[Table; 2] {
        self.tables[root as usize].get_or_init(|| {
            if self.added.is_empty() && self.disabled.is_empty() {
                return Table::built_in(root as usize);
            }
            let added = self.added.iter().filter(|rule| rule.root().op == root).cloned();
            let rules = built_in_rules(root as usize).chain(added);
            let (simplifying, others) =
                rules.filter(|rule| !self.disabled.contains(&rule.name)).partition(Rule::simplifies);
            [simplifying, others].map(Table::new)
        })
    }

    #[inline]
    pub(crate) fn simplify(&self, s: &Simplifier<'_>, expr: &Expr<'_>, probe: &Probe) -> Option<(&str, Value)> {
        require(self.may_have_rules(s.body, expr, 0))?;
        let root = probe.root(s.body, s.f.layout, expr)?;
        let (rule, plan) = self.tables(root.shape.op)[0].find(s, expr, root)?;
        if let Some(watcher) = s.f.watcher.filter(|_| self.is_added(&rule.name)) {
            watcher.simplified_by(&rule.name);
        }
        Some((&rule.name, plan.existing(rule)))
    }

    /// Applies the first of the rules that create instructions, and gives its name and the new value.
    #[inline]
    pub fn combine(&self, f: &mut Function<'_>, inst: Inst, probe: &Probe) -> Option<(&str, Value)> {
        let expr = Expr::of(f.body, inst);
        require(self.may_have_rules(f.body, &expr, 1))?;
        let root = probe.root(f.body, f.layout, &expr)?;
        let (rule, plan) = self.tables(root.shape.op)[1].find(&Simplifier::with_rules(f, inst, self), &expr, root)?;
        Some((&rule.name, plan.build(rule, f, inst)))
    }
}
