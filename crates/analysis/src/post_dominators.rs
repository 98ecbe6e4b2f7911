//! The post-dominator tree: the dominator tree of the reversed CFG, whose root is a virtual exit.

use hone_ir::{Block, Body, Op, SideTable};

use crate::Dominators;
use crate::dominators::Graph;

/// A path ends at an *exit*: a block whose terminator may leave the function or is `unreachable`, or a block from which
/// no such one can be reached. So nothing else post-dominates a block of an endless loop, and what a branch skips by
/// entering that loop does not post-dominate the branch.
///
/// Only terminators count. A call may unwind and a loop with a way out may never take it, so a post-dominator is not
/// sure to run. Blocks that the entry cannot reach are treated like the others.
#[doc(alias = "PostDominatorTree")]
pub struct PostDominators {
    tree: Dominators,
    virtual_exit: Block,
}

impl PostDominators {
    pub fn new(body: &Body) -> PostDominators {
        let graph = Reversed::new(body);
        PostDominators { tree: Dominators::of(&graph), virtual_exit: graph.root() }
    }

    /// Whether every path from `earlier` to an exit goes through `later`. A block post-dominates itself, and one that
    /// was created after the tree is related to no other.
    pub fn post_dominates(&self, later: Block, earlier: Block) -> bool {
        later == earlier || later.max(earlier) < self.virtual_exit && self.tree.dominates(later, earlier)
    }

    /// The nearest other block that post-dominates this one. `None` if only the virtual exit does.
    pub fn immediate(&self, block: Block) -> Option<Block> {
        self.tree.immediate(block).filter(|&later| later != self.virtual_exit)
    }
}

fn ends_function(body: &Body, block: Block) -> bool {
    let unwinds_to_caller = |last| body.op(last) == Op::CatchSwitch { has_unwind: false };
    body.successors(block).next().is_none() || body.last(block).is_some_and(unwinds_to_caller)
}

/// The CFG with its edges turned round, and an edge from the virtual exit to each exit.
struct Reversed<'a> {
    body: &'a Body,
    exits: Vec<Block>,
    is_exit: SideTable<Block, bool>,
}

impl<'a> Reversed<'a> {
    fn new(body: &'a Body) -> Reversed<'a> {
        let mut reaches_end = SideTable::<Block, bool>::with_len(body.block_bound());
        let mut pending: Vec<Block> = body.blocks().filter(|&block| ends_function(body, block)).collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut reaches_end[block], true) {
                pending.extend(body.predecessors(block));
            }
        }
        let exits: Vec<Block> =
            body.blocks().filter(|&block| !reaches_end[block] || ends_function(body, block)).collect();
        let mut is_exit = SideTable::with_len(body.block_bound());
        exits.iter().for_each(|&exit| is_exit[exit] = true);
        Reversed { body, exits, is_exit }
    }
}

impl Graph for Reversed<'_> {
    fn root(&self) -> Block {
        self.body.virtual_block()
    }

    fn node_count(&self) -> usize {
        self.body.block_count() + 1
    }

    fn node_bound(&self) -> usize {
        self.body.block_bound() + 1
    }

    fn targets(&self, node: Block) -> impl Iterator<Item = Block> {
        let is_root = node == self.root();
        let exits = if is_root { &self.exits[..] } else { &[] };
        let predecessors = (!is_root).then(|| self.body.predecessors(node));
        exits.iter().copied().chain(predecessors.into_iter().flatten())
    }

    fn sources(&self, node: Block) -> impl Iterator<Item = Block> {
        self.body.successors(node).chain(self.is_exit[node].then(|| self.root()))
    }

    fn has_one_source(&self, node: Block) -> bool {
        self.sources(node).nth(1).is_none()
    }
}

#[cfg(test)]
#[expect(clippy::disallowed_methods, reason = "the tests build bodies")]
mod tests {
    use hone_ir::{Context, Flags, Position, Type, Value};

    use super::*;

    fn reached(body: &Body, start: Block, avoided: Option<Block>) -> Vec<Block> {
        let (mut seen, mut pending) = (Vec::new(), vec![start]);
        while let Some(block) = pending.pop() {
            if Some(block) != avoided && !seen.contains(&block) {
                seen.push(block);
                pending.extend(body.successors(block));
            }
        }
        seen
    }

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let (ctx, mut random) = (Context::new(), fastrand::Rng::with_seed(1));
        let (mut endless_blocks, mut with_immediate) = (0, 0);
        for _ in 0..2000 {
            let mut body = Body::new(&ctx, &[Type::PTR]);
            let blocks: Vec<Block> = (0..random.usize(1..14)).map(|_| body.insert_block(None)).collect();
            for &block in &blocks {
                let mut operands = vec![Value::arg(0)];
                let edges = [0, 1, 1, 1, 2, 2, 2, 3][random.usize(..8)];
                operands.extend((0..edges).map(|_| Value::from(blocks[random.usize(..blocks.len())])));
                body.insert(Position::End(block), Op::IndirectBr, Type::VOID, Flags::NONE, &operands);
            }
            let is_end = |block: Block| body.successors(block).next().is_none();
            let is_endless = |block: Block| !reached(&body, block, None).into_iter().any(is_end);
            let exits: Vec<Block> = blocks.iter().copied().filter(|&it| is_end(it) || is_endless(it)).collect();
            let by_definition = |later: Block, earlier: Block| {
                !reached(&body, earlier, Some(later)).iter().any(|block| exits.contains(block))
            };

            let tree = PostDominators::new(&body);
            for &earlier in &blocks {
                for &later in &blocks {
                    assert_eq!(tree.post_dominates(later, earlier), by_definition(later, earlier));
                }
                let strict = || blocks.iter().copied().filter(|&it| it != earlier && by_definition(it, earlier));
                let nearest = strict().find(|&near| strict().all(|far| by_definition(far, near)));
                assert_eq!(tree.immediate(earlier), nearest);
                endless_blocks += usize::from(is_endless(earlier));
                with_immediate += usize::from(nearest.is_some());
            }
            let new = body.insert_block(None);
            assert!(!tree.post_dominates(new, blocks[0]) && !tree.post_dominates(blocks[0], new));
        }
        assert!(endless_blocks > 1000 && with_immediate > 1000, "{endless_blocks}, {with_immediate}");
    }

    #[test]
    fn a_catchswitch_that_unwinds_to_the_caller_is_an_exit() {
        let text = b"define void @f() personality ptr null {
            entry: invoke void @f() to label %done unwind label %dispatch
            dispatch: %switch = catchswitch within none [label %handler] unwind to caller
            handler: %pad = catchpad within %switch []
              catchret from %pad to label %done
            done: ret void
            }";
        let module = hone_text::read(&Context::new(), text, b"test", &Default::default()).unwrap();
        let body = module.body(module.definitions().next().unwrap()).unwrap();
        let (tree, blocks) = (PostDominators::new(body), body.blocks().collect::<Vec<_>>());
        let found: Vec<_> = blocks.iter().map(|&block| tree.immediate(block)).collect();
        assert_eq!(found, [None, None, Some(blocks[3]), None]);
    }
}
