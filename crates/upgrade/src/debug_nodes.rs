//! Debug nodes whose place has changed.

use std::collections::BTreeMap;

use hone_ir::{Field, GraphNode, GraphOperand, NodeKind};

/// Deeper scopes are taken to be cycles.
const MAX_SCOPE_DEPTH: usize = 1 << 10;

fn child(graph: &[GraphNode], node: usize, field: Field) -> Option<usize> {
    match graph[node].operands[graph[node].kind.position(field)?] {
        GraphOperand::Node(position) => Some(position as usize),
        GraphOperand::Ready(_) => None,
    }
}

fn list(graph: &[GraphNode], node: usize, field: Field) -> Vec<GraphOperand> {
    child(graph, node, field).map_or(Vec::new(), |tuple| graph[tuple].operands.to_vec())
}

fn set_list(graph: &mut Vec<GraphNode>, node: usize, field: Field, items: Vec<GraphOperand>) {
    if let Some(position) = graph[node].kind.position(field) {
        graph[node].operands[position] = GraphOperand::Node(graph.len() as u32);
        graph.push(GraphNode { kind: NodeKind::Tuple, distinct: false, operands: items.into() });
    }
}

fn subprogram_around(graph: &[GraphNode], node: usize) -> Option<usize> {
    let scope_of = |&inner: &usize| child(graph, inner, Field::Scope);
    let scopes = std::iter::successors(scope_of(&node), scope_of).take(MAX_SCOPE_DEPTH);
    let mut local = scopes.take_while(|&scope| graph[scope].kind.is_local_scope());
    local.find(|&scope| graph[scope].kind == NodeKind::Subprogram)
}

/// Before LLVM 17 a compile unit listed the imports inside functions too. Now their subprogram retains them.
pub fn move_local_imports(graph: &mut Vec<GraphNode>) {
    let mut moved = BTreeMap::<usize, Vec<GraphOperand>>::new();
    for unit in (0..graph.len()).filter(|&node| graph[node].kind == NodeKind::CompileUnit).collect::<Vec<_>>() {
        let mut imports = list(graph, unit, Field::Imports);
        let count = imports.len();
        imports.retain(|&import| {
            let GraphOperand::Node(entity) = import else { return true };
            let Some(owner) = subprogram_around(graph, entity as usize) else { return true };
            moved.entry(owner).or_default().push(import);
            false
        });
        if imports.len() != count {
            set_list(graph, unit, Field::Imports, imports);
        }
    }
    for (subprogram, imports) in moved {
        let retained = [list(graph, subprogram, Field::RetainedNodes), imports].concat();
        set_list(graph, subprogram, Field::RetainedNodes, retained);
    }
}
