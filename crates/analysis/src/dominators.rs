//! The dominator tree, built by the semi-NCA algorithm. Queries take constant time.

use std::cell::Cell;

use hone_ir::{Block, Body, Handle, Inst, Op, Use, Value};
use smallvec::{SmallVec, smallvec};

const NONE: u32 = u32::MAX;
const FEW_BLOCKS: usize = 64;

#[derive(Clone, Copy)]
struct TreeNode {
    parent: Option<Block>,
    /// The node's subtree is `start..start + size` of the tree's preorder. Unreachable blocks have size 0.
    start: u32,
    size: u32,
    depth: u32,
}

const UNREACHABLE: TreeNode = TreeNode { parent: None, start: 0, size: 0, depth: 0 };

/// As in LLVM, an unreachable block is dominated by every block and dominates no reachable one. A block that was
/// created after the tree counts as unreachable.
pub struct Dominators {
    nodes: Vec<TreeNode>,
    preorder: Vec<Block>,
    reverse_post_order: Vec<Block>,
}

/// A block in depth-first order; the numbers are positions in that order.
#[derive(Clone, Copy)]
struct Visit {
    block: Block,
    /// The depth-first parent, until it becomes the immediate dominator.
    dominator: u32,
    /// In the forest of compressed paths; once the block is attached, where a leap up the tree lands.
    ancestor: u32,
    semi: u32,
    /// The least `semi` on the compressed path to `ancestor`; then the length of that leap.
    best: u32,
    /// Where its next child begins in the tree's preorder.
    next_start: u32,
}

thread_local! {
    static SCRATCH: Cell<Vec<Visit>> = const { Cell::new(Vec::new()) };
}

/// What a tree is built from: the CFG or its reverse.
pub(crate) trait Graph {
    fn root(&self) -> Block;
    fn node_count(&self) -> usize;
    /// A bound on the index of every node.
    fn node_bound(&self) -> usize;
    fn targets(&self, node: Block) -> impl Iterator<Item = Block>;
    /// Like `has_one_source`, it is not asked of the root.
    fn sources(&self, node: Block) -> impl Iterator<Item = Block>;
    fn has_one_source(&self, node: Block) -> bool;
}

impl Graph for Body {
    #[inline(always)]
    fn root(&self) -> Block {
        self.entry()
    }

    #[inline(always)]
    fn node_count(&self) -> usize {
        self.block_count()
    }

    #[inline(always)]
    fn node_bound(&self) -> usize {
        self.block_bound()
    }

    #[inline(always)]
    fn targets(&self, node: Block) -> impl Iterator<Item = Block> {
        self.successors(node)
    }

    #[inline(always)]
    fn sources(&self, node: Block) -> impl Iterator<Item = Block> {
        self.predecessors(node)
    }

    #[inline(always)]
    fn has_one_source(&self, node: Block) -> bool {
        self.has_one_use(node)
    }
}

impl Dominators {
    pub fn new(body: &Body) -> Dominators {
        Dominators::of(body)
    }

    #[inline]
    pub(crate) fn of(graph: &impl Graph) -> Dominators {
        let entry = graph.root();
        if graph.targets(entry).next().is_none() {
            let mut nodes = vec![UNREACHABLE; entry.index() + 1];
            nodes[entry.index()].size = 1;
            return Dominators { nodes, preorder: vec![entry], reverse_post_order: vec![entry] };
        }
        let mut number: SmallVec<[u32; FEW_BLOCKS]> = smallvec![NONE; graph.node_bound()];
        let number = &mut number[..];
        number[entry.index()] = 0;
        let mut visits = SCRATCH.take();
        visits.clear();
        visits.reserve(graph.node_count());
        visits.push(Visit { block: entry, dominator: 0, ancestor: 0, semi: 0, best: 0, next_start: 0 });
        let mut reverse_post_order = Vec::with_capacity(graph.node_count());
        let mut stack = Vec::with_capacity(graph.node_count().min(FEW_BLOCKS));
        stack.push((0, graph.targets(entry)));
        while let Some((parent, successors)) = stack.last_mut() {
            if let Some(block) = successors.find(|block| number[block.index()] == NONE) {
                let own = visits.len() as u32;
                number[block.index()] = own;
                visits.push(Visit {
                    block,
                    dominator: *parent,
                    ancestor: *parent,
                    semi: own,
                    best: own,
                    next_start: 0,
                });
                stack.push((own, graph.targets(block)));
            } else {
                reverse_post_order.push(visits[*parent as usize].block);
                stack.pop();
            }
        }
        reverse_post_order.reverse();
        find_immediate_dominators(graph, number, &mut visits);

        let mut nodes = vec![UNREACHABLE; number.len()];
        for (own, visit) in visits.iter().enumerate().rev() {
            nodes[visit.block.index()].size += 1;
            if own != 0 {
                nodes[visits[visit.dominator as usize].block.index()].size += nodes[visit.block.index()].size;
            }
        }
        // A dominator precedes its children here too, so it hands out their ranges in reverse post-order.
        let mut preorder = vec![entry; visits.len()];
        visits[0].next_start = 1;
        for &block in &reverse_post_order[1..] {
            let own = number[block.index()] as usize;
            let dominator = visits[own].dominator as usize;
            let (parent, start, size) =
                (visits[dominator].block, visits[dominator].next_start, nodes[block.index()].size);
            nodes[block.index()] =
                TreeNode { parent: Some(parent), start, size, depth: nodes[parent.index()].depth + 1 };
            (visits[dominator].next_start, visits[own].next_start) = (start + size, start + 1);
            preorder[start as usize] = block;
        }
        SCRATCH.set(visits);
        Dominators { nodes, preorder, reverse_post_order }
    }

    #[inline]
    fn node(&self, block: Block) -> &TreeNode {
        self.nodes.get(block.index()).unwrap_or(&UNREACHABLE)
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.node(block).size != 0
    }

    #[inline]
    pub fn immediate(&self, block: Block) -> Option<Block> {
        self.node(block).parent
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.node(block).depth
    }

    /// The block's position in [`preorder`](Self::preorder).
    pub fn preorder_index(&self, block: Block) -> u32 {
        self.node(block).start
    }

    /// The reachable blocks, each followed by all that it dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    pub fn reverse_post_order(&self) -> &[Block] {
        &self.reverse_post_order
    }

    /// The block and all that it dominates, in preorder.
    pub fn subtree(&self, block: Block) -> &[Block] {
        let node = self.node(block);
        &self.preorder[node.start as usize..][..node.size as usize]
    }

    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        let mut rest = self.subtree(block).get(1..).unwrap_or_default();
        std::iter::from_fn(move || {
            let child = *rest.first()?;
            rest = &rest[self.node(child).size as usize..];
            Some(child)
        })
    }

    /// A block dominates itself.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (above, below) = (self.node(above), self.node(below));
        below.size == 0 || below.start.wrapping_sub(above.start) < above.size
    }

    pub fn strictly_dominates(&self, above: Block, below: Block) -> bool {
        above != below && self.dominates(above, below)
    }

    /// The nearest block that dominates both. Takes time linear in their depth.
    pub fn common(&self, first: Block, second: Block) -> Option<Block> {
        std::iter::successors(Some(first), |&block| self.immediate(block)).find(|&block| self.dominates(block, second))
    }

    /// Whether every path to `block` takes the edge. One of several edges between two blocks dominates nothing.
    pub fn edge_dominates(&self, body: &Body, from: Block, to: Block, block: Block) -> bool {
        let mut outer = body.predecessors(to).filter(|&source| source == from || !self.dominates(to, source));
        self.dominates(to, block) && outer.next() == Some(from) && outer.next().is_none()
    }

    /// Whether `value` is defined on entry to `block`.
    pub fn available_in(&self, body: &Body, value: Value, block: Block) -> bool {
        let Some(inst) = value.as_inst() else { return true };
        let home = body.block_of(inst);
        match body.op(inst) {
            _ if !self.is_reachable(block) => true,
            Op::Invoke(_) => {
                body.normal_target(inst).is_some_and(|normal| self.edge_dominates(body, home, normal, block))
            }
            _ => self.strictly_dominates(home, block),
        }
    }

    /// Whether `value` is defined just before `point`.
    #[inline]
    pub fn available_at(&self, body: &Body, value: Value, point: Inst) -> bool {
        let block = body.block_of(point);
        match value.as_inst() {
            Some(inst) if body.block_of(inst) == block && !matches!(body.op(inst), Op::Invoke(_)) => {
                body.comes_before(inst, point) || !self.is_reachable(block)
            }
            _ => self.available_in(body, value, block),
        }
    }

    /// Whether `value` could stand in an operand slot. A phi uses its operand on the incoming edge.
    pub fn available_for(&self, body: &Body, value: Value, used: Use) -> bool {
        let (Some(inst), user) = (value.as_inst(), body.user(used)) else { return true };
        if body.op(user) != Op::Phi {
            return self.available_at(body, value, user);
        }
        let source = body.use_block(used);
        let is_invoke = matches!(body.op(inst), Op::Invoke(_));
        (body.block_of(inst) == source && (!is_invoke || body.normal_target(inst) == Some(body.block_of(user))))
            || self.available_in(body, value, source)
    }
}

#[inline(always)]
fn find_immediate_dominators(graph: &impl Graph, number: &[u32], visits: &mut [Visit]) {
    let mut path = SmallVec::new();
    for own in (1..visits.len()).rev() {
        let Visit { block, dominator: mut semi, .. } = visits[own];
        if !graph.has_one_source(block) {
            for source in graph.sources(block).map(|source| number[source.index()]).filter(|&it| it != NONE) {
                semi = semi.min(least_semi(visits, source as usize, own as u32, &mut path));
            }
        }
        (visits[own].semi, visits[own].best) = (semi, semi);
    }
    (1..visits.len()).for_each(|own| attach(visits, own));
}

/// Hangs a block under the first dominator of its parent that is not after its semidominator. Many joins may each lie
/// far below theirs, so the search takes leaps: two of one length, after a step, make a longer one.
#[inline(always)]
fn attach(visits: &mut [Visit], own: usize) {
    let Visit { mut dominator, semi, .. } = visits[own];
    while dominator > semi {
        let Visit { ancestor: leap, dominator: step, .. } = visits[dominator as usize];
        dominator = if leap > semi { leap } else { step };
    }
    let above = visits[dominator as usize];
    let landing = visits[above.ancestor as usize];
    let (leap, length) =
        if above.best == landing.best { (landing.ancestor, 2 * above.best + 1) } else { (dominator, 1) };
    visits[own] = Visit { dominator, ancestor: leap, best: length, ..visits[own] };
}

/// The least semidominator among `start` and its ancestors that come after `current`, compressing the path.
#[inline(always)]
fn least_semi(visits: &mut [Visit], start: usize, current: u32, path: &mut SmallVec<[usize; 16]>) -> u32 {
    if start as u32 <= current {
        return start as u32;
    }
    let mut top = start;
    while visits[top].ancestor > current {
        path.push(top);
        top = visits[top].ancestor as usize;
    }
    while let Some(below) = path.pop() {
        (visits[below].ancestor, visits[below].best) = (visits[top].ancestor, visits[below].best.min(visits[top].best));
        top = below;
    }
    visits[start].best
}

#[cfg(test)]
#[expect(clippy::disallowed_methods, reason = "the tests build bodies")]
mod tests {
    use hone_ir::{Context, Flags, Position, Type};

    use super::*;

    fn reaches(body: &Body, avoided: Block, goal: Block) -> bool {
        let (mut seen, mut pending) = (vec![avoided], vec![body.entry()]);
        while let Some(block) = pending.pop() {
            if !seen.contains(&block) {
                seen.push(block);
                pending.extend(body.successors(block));
            }
        }
        seen[1..].contains(&goal)
    }

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let (ctx, mut state) = (Context::new(), 1u64);
        let mut random = |bound: usize| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 33) as usize % bound
        };
        for _ in 0..2000 {
            let mut body = Body::new(&ctx, &[Type::PTR]);
            let blocks: Vec<Block> = (0..2 + random(12)).map(|_| body.insert_block(None)).collect();
            for &block in &blocks {
                let mut operands = vec![Value::arg(0)];
                operands.extend((0..1 + random(3)).map(|_| Value::from(blocks[1 + random(blocks.len() - 1)])));
                body.insert(Position::End(block), Op::IndirectBr, Type::VOID, Flags::NONE, &operands);
            }
            let tree = Dominators::new(&body);
            for &above in &blocks {
                assert!(tree.children(above).all(|child| tree.immediate(child) == Some(above)));
                for &below in &blocks {
                    assert_eq!(tree.dominates(above, below), !reaches(&body, above, below));
                }
            }
        }
    }
}
