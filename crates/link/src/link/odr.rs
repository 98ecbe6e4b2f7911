//! Makes one node of the debug types that several inputs describe under one identifier, and of their members.

use hone_ir::{Attachments, Context, Field, Map, Md, Module, NodeKind, Set, parallel};

use super::live::Live;
use super::{Inputs, Source};
use crate::remap::{SharedNode, with_scopes};

const FLAG_FORWARD_DECLARATION: u64 = 1 << 2;
const FLAG_STATIC_MEMBER: u64 = 1 << 12;

/// The identifier of a type, the name of a member or null, and the tag.
type Key = [Md; 3];

fn key(ctx: &Context, md: Md) -> Option<Key> {
    let node = ctx.as_node(md)?;
    let (owner, member) = match node.kind {
        NodeKind::CompositeType => (md, Md::NULL),
        NodeKind::Subprogram if !node.distinct => (node.get(Field::Scope), node.get(Field::LinkageName)),
        NodeKind::DerivedType if has_flag(ctx, md, FLAG_STATIC_MEMBER) => {
            (node.get(Field::Scope), node.get(Field::Name))
        }
        _ => return None,
    };
    let identifier = ctx.field(owner, Field::Identifier);
    if identifier.is_null() || (owner != md && member.is_null()) {
        return None;
    }
    // A type within a function belongs to one input's copy of that function.
    let is_local = with_scopes(ctx, owner).any(|scope| ctx.node_kind(scope).is_some_and(NodeKind::is_local_scope));
    (!is_local).then_some([identifier, member, node.get(Field::Tag)])
}

fn has_flag(ctx: &Context, node: Md, flag: u64) -> bool {
    ctx.number_of(ctx.field(node, Field::Flags)) & flag != 0
}

/// The node that is copied for all with its key.
struct Chosen {
    input: usize,
    node: Md,
    copy: Md,
}

/// For each input. The first definition is the one that is copied, or else the first declaration.
pub(super) fn shared_nodes(inputs: &Inputs<'_>, live: &Live) -> Vec<Vec<SharedNode>> {
    let ctx = inputs.modules[0].ctx();
    let is_definition = |node: Md| !has_flag(ctx, node, FLAG_FORWARD_DECLARATION);
    let keyed = parallel::map(0..inputs.modules.len(), |input| keyed_nodes(inputs, live, input));
    let mut chosen = Map::<Key, Chosen>::default();
    for (input, nodes) in keyed.iter().enumerate() {
        for &(key, node) in nodes {
            let source = chosen.entry(key).or_insert_with(|| Chosen { input, node, copy: ctx.reserve_node() });
            if is_definition(node) && !is_definition(source.node) {
                *source = Chosen { input, node, ..*source };
            }
        }
    }
    let share = |input: usize, &(key, old): &(Key, Md)| {
        let source = &chosen[&key];
        // Where a program breaks the one-definition rule, the fragments of a variable must still fit its type.
        let fits = !is_definition(old) || ctx.field(old, Field::Size) == ctx.field(source.node, Field::Size);
        let is_source = source.input == input && source.node == old;
        fits.then_some(SharedNode { old, new: source.copy, is_source })
    };
    keyed.iter().enumerate().map(|(input, nodes)| nodes.iter().filter_map(|it| share(input, it)).collect()).collect()
}

fn keyed_nodes(inputs: &Inputs<'_>, live: &Live, input: usize) -> Vec<(Key, Md)> {
    let module: &Module = inputs.modules[input];
    let ctx = module.ctx();
    let mut walk = Walk { ctx, seen: Set::default(), pending: Vec::new(), found: Vec::new() };
    if module.named_nodes("llvm.dbg.cu").is_empty() {
        return walk.found;
    }
    module.named_metadata.iter().flat_map(|named| &named.nodes).for_each(|&node| walk.from(node));
    for Source { id, .. } in inputs.globals_of(input).filter(|source| live.defined.contains(source)) {
        walk.attachments(module[id].attachments);
        let Some(body) = module.body(id) else { continue };
        for inst in body.all_insts() {
            walk.from(body.location(inst));
            body.records_before(inst).for_each(|record| walk.from(body.record(record).variable));
        }
    }
    walk.found
}

struct Walk<'a> {
    ctx: &'a Context,
    seen: Set<Md>,
    pending: Vec<Md>,
    found: Vec<(Key, Md)>,
}

impl Walk<'_> {
    fn attachments(&mut self, list: Attachments) {
        self.ctx[list].iter().for_each(|entry| self.from(entry.1));
    }

    fn from(&mut self, root: Md) {
        self.pending.push(root);
        while let Some(md) = self.pending.pop() {
            if md.is_node() && self.seen.insert(md) {
                self.found.extend(key(self.ctx, md).map(|key| (key, md)));
                self.pending.extend(self.ctx.md_operands(md));
            }
        }
    }
}
