//! Looks for the source of a user's rule without applying it, to tell why the rule never fires.

use hone_ir::Inst;
use hone_rules::{Kind, Rule};

use super::RuleSet;
use super::binding::Binding;
use super::shape::Shape;
use crate::{Expr, Simplifier};

/// How well a rule suits code that has the shape of its source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fit {
    FailsCondition,
    /// The result costs more than what would die, or cannot be built with these types.
    DoesNotPay,
    /// With the instructions of the source, the root first.
    Applies(Vec<Inst>),
}

impl RuleSet {
    /// Each variant of the added rules that `is_wanted` by name and whose source has this root, with its fit.
    /// `simplifier` is asked only if there is some such operation.
    pub fn sightings<'s>(
        &self,
        body: &hone_ir::Body,
        root: Inst,
        is_wanted: impl Fn(&str) -> bool,
        simplifier: impl Fn() -> Simplifier<'s>,
    ) -> Vec<(&str, Fit)> {
        let expr = Expr::of(body, root);
        let Some(shape) = Shape::of(body, &expr) else { return Vec::new() };
        let candidates = self.added.iter().filter(|rule| rule.root().op == shape.op && is_wanted(&rule.name));
        candidates.filter_map(|rule| Some((rule.name.as_str(), fit(&simplifier(), &expr, &shape, rule)?))).collect()
    }
}

fn fit(s: &Simplifier<'_>, expr: &Expr<'_>, shape: &Shape, rule: &Rule) -> Option<Fit> {
    let mut binding = Binding::new(s, expr, rule);
    if binding.apply(shape).is_none() {
        let fit = if binding.has_met_conditions { Fit::DoesNotPay } else { Fit::FailsCondition };
        return binding.has_matched.then_some(fit);
    }
    let inner = (1..rule.source_len).filter(|&id| matches!(rule.node(id).kind, Kind::Instruction(_)));
    Some(Fit::Applies(expr.inst.into_iter().chain(inner.filter_map(|id| binding.value(id).as_inst())).collect()))
}
