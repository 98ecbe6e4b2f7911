//! Nodes as a reader finds them, referring to each other by position, and their way into the context.

use smallvec::SmallVec;

use crate::{Context, Md, Node, NodeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphOperand {
    Ready(Md),
    /// The position of another node in the graph.
    Node(u32),
}

#[derive(Clone, Debug)]
pub struct GraphNode {
    pub kind: NodeKind,
    pub distinct: bool,
    pub operands: SmallVec<[GraphOperand; 8]>,
}

impl GraphNode {
    /// A debug node whose fields are all left out.
    pub fn with_defaults(kind: NodeKind, distinct: bool) -> GraphNode {
        let mut operands = SmallVec::from_elem(GraphOperand::Ready(Md::NULL), kind.fields().len());
        for (operand, spec) in operands.iter_mut().zip(kind.fields()) {
            *operand = GraphOperand::Ready(Md::small(spec.default));
        }
        GraphNode { kind, distinct, operands }
    }
}

impl Context {
    /// Makes every node of a graph, which may have cycles and any depth. A node that is its own operand becomes distinct.
    pub fn build_nodes(&self, graph: &[GraphNode]) -> Vec<Md> {
        let mut built: Vec<Md> =
            graph.iter().map(|node| if node.distinct { self.reserve_node() } else { Md::NULL }).collect();
        let mut entered = vec![false; graph.len()];
        // The nodes that wait for their operands, each with the next operand to look at.
        let mut stack = Vec::<(usize, usize)>::new();
        let mut operands = Vec::new();
        for root in 0..graph.len() {
            if !std::mem::replace(&mut entered[root], true) {
                stack.push((root, 0));
            }
            while let Some((index, next)) = stack.pop() {
                let node = &graph[index];
                let is_unbuilt = |(position, operand): (usize, &GraphOperand)| match *operand {
                    GraphOperand::Node(other) if built[other as usize].is_null() => Some((position, other as usize)),
                    _ => None,
                };
                let waiting = (next..).zip(&node.operands[next..]).find_map(is_unbuilt);
                if let Some((position, other)) = waiting {
                    stack.push((index, position + 1));
                    if std::mem::replace(&mut entered[other], true) {
                        // It is on the stack, so this closes a cycle.
                        built[other] = self.reserve_node();
                    } else {
                        stack.push((other, 0));
                    }
                    continue;
                }
                operands.clear();
                operands.extend(node.operands.iter().map(|operand| match *operand {
                    GraphOperand::Ready(md) => md,
                    GraphOperand::Node(other) => built[other as usize],
                }));
                if built[index].is_null() {
                    built[index] = self.node(node.kind, &operands);
                } else {
                    let distinct = node.distinct || operands.contains(&built[index]);
                    self.define_node(built[index], Node { kind: node.kind, distinct, operands: operands[..].into() });
                }
            }
        }
        built
    }
}
