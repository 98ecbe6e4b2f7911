//! Copies graphs of metadata, which may have cycles and any depth.

use hone_ir::{Attachments, Context, Field, Map, Md, MdKind, Node, NodeKind};
use smallvec::SmallVec;

use super::Remapper;

pub(crate) struct SharedNode {
    pub old: Md,
    pub new: Md,
    /// Whether this is the one that is copied.
    pub is_source: bool,
}

#[derive(Default)]
pub(crate) struct Nodes<'a> {
    /// Null while the operands of a uniqued node are being copied.
    copies: Map<Md, Md>,
    lists: Map<Attachments, Attachments>,
    /// Nodes whose copies have a handle but no operands yet.
    undefined: Vec<Md>,
    /// What to copy in place of a compile unit.
    pub unit_stand_ins: Option<&'a dyn Fn(Md) -> Md>,
    /// The copies of the compile units, in the order in which they were reached.
    pub units: Vec<Md>,
}

impl Remapper<'_> {
    /// Gives nodes the reserved handles of copies that several modules share.
    pub fn share(&mut self, nodes: &[SharedNode]) {
        self.nodes.copies.extend(nodes.iter().map(|node| (node.old, node.new)));
        self.nodes.undefined.extend(nodes.iter().filter(|node| node.is_source).map(|node| node.old));
        self.define_all();
    }

    pub fn attachments(&mut self, old: Attachments) -> Attachments {
        if old.is_empty() {
            return old;
        }
        if let Some(&new) = self.nodes.lists.get(&old) {
            return new;
        }
        let ctx = self.ctx;
        let list: SmallVec<[(MdKind, Md); 4]> = ctx[old].iter().map(|&(kind, md)| (kind, self.metadata(md))).collect();
        *self.nodes.lists.entry(old).or_insert(ctx.attachments(&list))
    }

    pub fn metadata(&mut self, old: Md) -> Md {
        let new = self.reach(old);
        self.define_all();
        new
    }

    fn define_all(&mut self) {
        while let Some(next) = self.nodes.undefined.pop() {
            self.define(next);
        }
    }

    fn node(&self, md: Md) -> &Node {
        self.ctx.as_node(md).expect("it is a node")
    }

    fn define(&mut self, old: Md) {
        let ctx = self.ctx;
        let new = self.nodes.copies[&old];
        let is_unit = self.node(old).kind == NodeKind::CompileUnit;
        if is_unit {
            self.nodes.units.push(new);
        }
        let source = match self.nodes.unit_stand_ins {
            Some(stand_in) if is_unit => stand_in(old),
            _ => old,
        };
        let operands: SmallVec<[Md; 24]> = ctx.md_operands(source).iter().map(|&it| self.reach(it)).collect();
        let Node { kind, distinct, .. } = *self.node(source);
        ctx.define_node(new, Node { kind, distinct, operands: operands[..].into() });
    }

    /// Gives `root` a handle. A uniqued node is made after its operands, and a distinct one is left for later.
    fn reach(&mut self, root: Md) -> Md {
        if let Some(new) = self.at_once(root) {
            return new;
        }
        let ctx = self.ctx;
        // Each node that is under way, with the place where its operands start.
        let mut path = SmallVec::<[(Md, usize); 8]>::from_slice(&[(root, 0)]);
        let mut operands = SmallVec::<[Md; 32]>::new();
        while let Some(&(old, start)) = path.last() {
            if let Some(&next) = ctx.md_operands(old).get(operands.len() - start) {
                match self.at_once(next) {
                    Some(new) => operands.push(new),
                    None => path.push((next, operands.len())),
                }
                continue;
            }
            let kind = self.node(old).kind;
            let new = self.nodes.copies.get_mut(&old).expect("it is under way");
            if new.is_null() {
                *new = ctx.node(kind, &operands[start..]);
            } else {
                ctx.define_node(*new, Node { kind, distinct: false, operands: operands[start..].into() });
            }
            operands.truncate(start);
            operands.push(*new);
            path.pop();
        }
        operands[0]
    }

    /// `None` for a uniqued node that is met for the first time, which is then under way.
    fn at_once(&mut self, old: Md) -> Option<Md> {
        let ctx = self.ctx;
        if !old.is_node() {
            let Some(constant) = ctx.md_as_const(old) else { return Some(old) };
            return Some(self.try_constant(constant).map_or(Md::NULL, |new| ctx.md_const(new)));
        }
        if let Some(new) = self.nodes.copies.get_mut(&old) {
            if new.is_null() {
                // A cycle of uniqued nodes closes here.
                *new = ctx.reserve_node();
            }
            return Some(*new);
        }
        if !self.node(old).distinct {
            self.nodes.copies.insert(old, Md::NULL);
            return None;
        }
        self.nodes.undefined.push(old);
        Some(*self.nodes.copies.entry(old).or_insert(ctx.reserve_node()))
    }
}

/// A new distinct node like `old`, with other values in some fields.
pub(crate) fn with_fields(ctx: &Context, old: Md, fields: impl IntoIterator<Item = (Field, Md)>) -> Md {
    let node = ctx.as_node(old).expect("it is a debug node");
    let mut operands = node.operands.to_vec();
    for (field, value) in fields {
        operands[node.kind.position(field).expect("the node has the field")] = value;
    }
    ctx.distinct_node(node.kind, &operands)
}

/// A node, and the subprograms and other scopes around it.
pub(crate) fn with_scopes(ctx: &Context, node: Md) -> impl Iterator<Item = Md> {
    /// Ends a cycle of scopes.
    const MAX_SCOPES: usize = 1024;
    std::iter::successors(Some(node), |&inner| Some(ctx.field(inner, Field::Scope)).filter(|outer| outer.is_node()))
        .take(MAX_SCOPES)
}
