//! The termination lint: a rule lowers a cost or says why not.

use crate::{Kind, NodeId, Rule};

/// The price of the instructions that `top` is computed from, then how many of their operands are not constants.
fn cost(rule: &Rule, top: NodeId) -> (u32, usize) {
    let (mut seen, mut pending, mut cost) = (0u32, vec![top], (0, 0));
    while let Some(id) = pending.pop() {
        let Some(operation) = rule.operation(id).filter(|_| seen >> id & 1 == 0) else { continue };
        seen |= 1 << id;
        let is_variable = |id: &&NodeId| matches!(rule.node(**id).kind, Kind::Input | Kind::Instruction(_));
        cost = (cost.0 + operation.op.price(), cost.1 + operation.operands().iter().filter(is_variable).count());
        pending.extend(operation.operands());
    }
    cost
}

pub(crate) fn lowers_cost(rule: &Rule) -> bool {
    cost(rule, rule.result) < cost(rule, 0)
}
