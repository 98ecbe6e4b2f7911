//! Looks for the source of a user's rule without applying it, to tell why the rule never fires.

use hone_ir::{Body, Inst};
use hone_rules::{Kind, NodeId, Rule};

use super::RuleSet;
use super::binding::Binding;
use super::shape::{Shape, operation_of};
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
    /// Tells `found` of each variant of an added rule that `is_wanted` by name, and each of `roots` that has the shape
    /// of its source.
    pub fn sightings<'s>(
        &self,
        body: &Body,
        roots: impl Iterator<Item = Inst>,
        is_wanted: impl Fn(&str) -> bool,
        simplifier: impl Fn(Inst) -> Simplifier<'s>,
        mut found: impl FnMut(&str, Inst, Fit),
    ) {
        for root in roots {
            let numbers = operation_of(body, root.into()).and_then(|op| self.added_by_root.get(op as usize));
            let Some(numbers) = numbers.filter(|numbers| !numbers.is_empty()) else { continue };
            let (s, expr) = (simplifier(root), Expr::of(body, root));
            let Some(shape) = Shape::of(body, s.f.layout, &expr) else { continue };
            let below = shape.operands.map(|operand| operation_of(body, operand));
            for rule in numbers.iter().map(|&number| &self.added[number]) {
                let is_present = |&id: &NodeId| rule.operation(id).is_none_or(|inner| below.contains(&Some(inner.op)));
                if rule.root().operands().iter().all(is_present)
                    && is_wanted(&rule.name)
                    && let Some(fit) = fit(&s, &expr, &shape, rule)
                {
                    found(&rule.name, root, fit);
                }
            }
        }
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
