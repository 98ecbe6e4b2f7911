//! `print<domtree>`, `print<postdomtree>` and `print<loops>`.

use hone_analysis::{Dominators, LoopInfo, PostDominators};
use hone_ir::{Block, Map};

use super::Subject;

const RULE: &str = "=============================--------------------------------";
/// Deeper lines are indented no further, or a chain of blocks would take quadratic room.
const MAX_INDENT: usize = 200;

/// A line for each node under `root`, with the numbers that a walk has when it enters and leaves the node. `None` is
/// the virtual exit.
fn tree_lines(subject: &Subject<'_>, root: Option<Block>, children: &Map<Option<Block>, Vec<Block>>) -> String {
    let children_of = |node: Option<Block>| children.get(&node).into_iter().flatten().map(|&child| Some(child));
    let (mut order, mut pending) = (Vec::new(), vec![(root, 0)]);
    while let Some((node, depth)) = pending.pop() {
        order.push((node, depth));
        pending.extend(children_of(node).rev().map(|child| (child, depth + 1)));
    }
    let mut sizes = Map::<Option<Block>, usize>::default();
    for &(node, _) in order.iter().rev() {
        sizes.insert(node, 1 + children_of(node).map(|child| sizes[&child]).sum::<usize>());
    }
    let line = |(index, (node, depth)): (usize, (Option<Block>, usize))| {
        let name = node.map_or_else(|| " <<exit node>>".to_owned(), |block| subject.operand(block));
        let (indent, entered) = ("  ".repeat(MAX_INDENT.min(depth + 1)), 2 * index - depth);
        format!("{indent}[{}] {name} {{{entered},{}}} [{depth}]\n", depth + 1, entered + 2 * sizes[&node] - 1)
    };
    order.into_iter().enumerate().map(line).collect()
}

fn by_parent(
    blocks: impl Iterator<Item = Block>,
    parent: impl Fn(Block) -> Option<Block>,
) -> Map<Option<Block>, Vec<Block>> {
    let mut children = Map::<_, Vec<Block>>::default();
    blocks.for_each(|block| children.entry(parent(block)).or_default().push(block));
    children
}

pub fn dominators(subject: &Subject<'_>) -> String {
    let (tree, entry, name) = (Dominators::new(subject.body), subject.body.entry(), subject.name);
    let children = by_parent(subject.body.blocks().filter(|&it| tree.is_reachable(it)), |it| tree.immediate(it));
    let (lines, root) = (tree_lines(subject, Some(entry), &children), subject.operand(entry));
    format!("DominatorTree for function: {name}\n{RULE}\nInorder Dominator Tree: \n{lines}Roots: {root} \n")
}

pub fn post_dominators(subject: &Subject<'_>) -> String {
    let (body, tree, name) = (subject.body, PostDominators::new(subject.body), subject.name);
    let lines = tree_lines(subject, None, &by_parent(body.blocks(), |block| tree.immediate(block)));
    let exits = body.blocks().filter(|&block| body.successors(block).next().is_none());
    let roots: String = exits.map(|block| subject.operand(block) + " ").collect();
    format!("PostDominatorTree for function: {name}\n{RULE}\nInorder PostDominator Tree: \n{lines}Roots: {roots}\n")
}

pub fn loops(subject: &Subject<'_>) -> String {
    let (body, loops) = (subject.body, LoopInfo::new(subject.body, &Dominators::new(subject.body)));
    let mut text = format!("Loop info for function '{}':\n", subject.name);
    let mut inner_loops = Map::<_, Vec<_>>::default();
    loops.loops().rev().for_each(|of| inner_loops.entry(loops.parent(of)).or_default().push(of));
    let mut pending = inner_loops.remove(&None).unwrap_or_default();
    while let Some(of) = pending.pop() {
        let describe = |&block: &Block| {
            let roles = [
                (block == loops.header(of), "<header>"),
                (body.successors(block).any(|to| to == loops.header(of)), "<latch>"),
                (body.successors(block).any(|to| !loops.contains(of, to)), "<exiting>"),
            ];
            subject.operand(block) + &String::from_iter(roles.into_iter().filter(|role| role.0).map(|role| role.1))
        };
        let (depth, blocks) = (loops.depth(of) as usize, Vec::from_iter(loops.blocks(of).iter().map(describe)));
        text += &format!("{}Loop at depth {depth} containing: {}\n", "    ".repeat(depth - 1), blocks.join(","));
        pending.extend(inner_loops.remove(&Some(of)).unwrap_or_default());
    }
    text
}
