//! The termination lint: a rule lowers a cost or says why not.

use crate::{Kind, NodeId, Operation, Rule};

/// The price of the instructions that `top` is computed from, then how many of their operands are not constants.
fn cost(rule: &Rule, top: NodeId) -> (u32, usize) {
    let mut price = 0;
    let mut variables = 0;
    let is_variable = |id: &&NodeId| matches!(rule.node(**id).kind, Kind::Input | Kind::Instruction(_));
    let reached = rule.reached(top, Operation::operands);
    let ids = (0..rule.nodes.len() as NodeId).filter(|id| reached >> id & 1 != 0);
    for operation in ids.filter_map(|id| rule.operation(id)) {
        price += operation.op.price();
        variables += operation.operands().iter().filter(is_variable).count();
    }
    (price, variables)
}

pub(crate) fn lowers_cost(rule: &Rule) -> bool {
    cost(rule, rule.result) < cost(rule, 0)
}
