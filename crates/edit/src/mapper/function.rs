//! Copies of whole functions.

use hone_ir::{
    Body, Context, Field, Global, GlobalId, Inst, Linkage, Map, Md, MdKind, Module, NodeKind, RecordId, UnnamedAddr,
};
use smallvec::SmallVec;

/// Adds a local copy of a definition, named after it with a suffix. Ask [`Module::can_copy_code`] first.
pub fn copy_function(module: &mut Module, id: GlobalId, suffix: &str) -> GlobalId {
    let (ctx, old) = (module.ctx().clone(), module[id].clone());
    let mut body = Box::new(module.body(id).expect("it is a definition").clone());
    let mut new = Global::new(ctx.symbol([module.name(id), suffix.as_bytes()].concat()), old.value_type, old.kind);
    (new.linkage, new.dso_local, new.unnamed_addr) = (Linkage::Internal, true, UnnamedAddr::Global);
    (new.address_space, new.align) = (old.address_space, old.align);
    (new.section, new.partition) = (old.section, old.partition);
    new.attachments = ctx.retain_attachments(old.attachments, |kind| kind == MdKind::PROF);
    if let Some(subprogram) = ctx.attachment(old.attachments, MdKind::DBG) {
        let copy = copy_subprogram(&ctx, subprogram, &[], &mut body);
        new.attachments = ctx.with_attachment(new.attachments, MdKind::DBG, Some(copy));
    }
    let copy = module.add_global(new);
    module.set_body(copy, body);
    copy
}

/// Moves the debug info of a copied body to a copy of its subprogram, in which these fields differ.
pub fn copy_subprogram(ctx: &Context, subprogram: Md, changes: &[(Field, Md)], body: &mut Body) -> Md {
    // The variables that it retains have the old one for their scope.
    let copy = with_fields(ctx, subprogram, &[changes, &[(Field::RetainedNodes, Md::NULL)]].concat());
    Rescoper { ctx, copies: Map::from_iter([(subprogram, copy)]) }.rescope(body);
    copy
}

fn with_fields(ctx: &Context, old: Md, changes: &[(Field, Md)]) -> Md {
    let node = ctx.as_node(old).expect("it is a debug node");
    let mut operands = SmallVec::<[Md; 16]>::from_slice(&node.operands);
    for &(field, value) in changes {
        operands[node.kind.position(field).expect("the node has the field")] = value;
    }
    if node.distinct { ctx.distinct_node(node.kind, &operands) } else { ctx.node(node.kind, &operands) }
}

/// Moves debug info to another subprogram, since two functions cannot share one.
struct Rescoper<'a> {
    ctx: &'a Context,
    copies: Map<Md, Md>,
}

impl Rescoper<'_> {
    fn rescope(&mut self, body: &mut Body) {
        let ctx = self.ctx;
        for inst in body.all_insts().collect::<Vec<Inst>>() {
            body.set_location(inst, self.moved(body.location(inst)));
            if let Some(id) = body.metadata(inst, MdKind::DI_ASSIGN_ID) {
                body.set_metadata(inst, MdKind::DI_ASSIGN_ID, Some(self.assignment(id)));
            }
            if let Some(node) = body.metadata(inst, MdKind::LOOP) {
                body.set_metadata(inst, MdKind::LOOP, Some(self.loop_properties(node)));
            }
            for id in body.records_before(inst).collect::<Vec<RecordId>>() {
                body.update_record(id, |record| {
                    // The variable of inlined code belongs to the function that it came from.
                    if ctx.field(record.location, Field::InlinedAt).is_null() {
                        record.variable = self.moved(record.variable);
                    }
                    record.location = self.moved(record.location);
                    if let Some(assignment) = &mut record.assignment {
                        assignment.id = self.assignment(assignment.id);
                    }
                });
            }
        }
    }

    fn assignment(&mut self, id: Md) -> Md {
        *self.copies.entry(id).or_insert_with(|| self.ctx.distinct_node(NodeKind::AssignId, &[]))
    }

    fn loop_properties(&mut self, old: Md) -> Md {
        if let Some(&new) = self.copies.get(&old) {
            return new;
        }
        let ctx = self.ctx;
        let entries: Vec<Md> = ctx.md_operands(old).iter().skip(1).map(|&entry| self.moved(entry)).collect();
        *self.copies.entry(old).or_insert(ctx.self_naming_tuple(entries))
    }

    /// The field that leads from a node towards the subprogram that holds it.
    fn link(&self, node: Md) -> Option<Field> {
        use NodeKind::{Label, LexicalBlock, LexicalBlockFile, LocalVariable, Location};
        match self.ctx.node_kind(node)? {
            Location if !self.ctx.field(node, Field::InlinedAt).is_null() => Some(Field::InlinedAt),
            Location | LexicalBlock | LexicalBlockFile | LocalVariable | Label => Some(Field::Scope),
            _ => None,
        }
    }

    fn moved(&mut self, mut node: Md) -> Md {
        let mut chain = SmallVec::<[(Md, Field); 8]>::new();
        while let Some(field) = self.link(node).filter(|_| !self.copies.contains_key(&node)) {
            // This also ends a cycle of scopes.
            self.copies.insert(node, node);
            chain.push((node, field));
            node = self.ctx.field(node, field);
        }
        let mut outer = self.copies.get(&node).copied().unwrap_or(node);
        for (old, field) in chain.into_iter().rev() {
            outer = with_fields(self.ctx, old, &[(field, outer)]);
            self.copies.insert(old, outer);
        }
        outer
    }
}
