//! Drops a module's debug info.

use hone_ir::{Attachments, Body, Context, GlobalId, Map, Md, MdKind, Module, NodeKind, parallel};

/// Says whether there was any.
pub fn strip_debug_info(module: &mut Module) -> bool {
    let ctx = module.ctx().clone();
    let named_before = module.named_metadata.len();
    let is_debug_name = |name: &[u8]| name.starts_with(b"llvm.dbg.") || name == b"llvm.gcov";
    module.named_metadata.retain(|named| !is_debug_name(&ctx[named.name]));
    let mut changed = module.named_metadata.len() != named_before;
    let mut loops = Map::default();
    let may_have_some = |&id: &GlobalId| module.body(id).is_some_and(may_have_debug_info);
    let is_affected = parallel::map(module.globals(), may_have_some);
    for (id, is_affected) in module.globals().to_vec().into_iter().zip(is_affected) {
        let kept = ctx.with_attachment(module[id].attachments, MdKind::DBG, None);
        changed |= std::mem::replace(&mut module[id].attachments, kept) != kept;
        let Some(body) = module.body_mut(id).filter(|_| is_affected) else { continue };
        changed |= body.has_records();
        body.erase_all_records();
        for inst in body.all_insts().collect::<Vec<_>>() {
            changed |= !body.location(inst).is_null();
            body.set_location(inst, Md::NULL);
            #[expect(clippy::disallowed_methods, reason = "only debug info changes")]
            body.set_attachments(inst, stripped(&ctx, body.attachments(inst), &mut loops));
        }
    }
    changed
}

fn is_debug_kind(ctx: &Context, kind: MdKind) -> bool {
    kind == MdKind::DI_ASSIGN_ID || ctx[kind.0] == *b"heapallocsite"
}

/// Every module that has no debug info comes through here, so most bodies get only this look.
fn may_have_debug_info(body: &Body) -> bool {
    let ctx = body.ctx();
    let is_location = |&md: &Md| ctx.node_kind(md) == Some(NodeKind::Location);
    let is_debug = |&(kind, node): &(MdKind, Md)| {
        is_debug_kind(ctx, kind) || kind == MdKind::LOOP && ctx.md_operands(node).iter().any(is_location)
    };
    body.has_records() || body.may_have_locations() || body.attached().any(|(_, list)| ctx[list].iter().any(is_debug))
}

fn stripped(ctx: &Context, list: Attachments, loops: &mut Map<Md, Option<Md>>) -> Attachments {
    if list.is_empty() {
        return list;
    }
    let list = ctx.retain_attachments(list, |kind| !is_debug_kind(ctx, kind));
    let Some(old) = ctx.attachment(list, MdKind::LOOP) else { return list };
    ctx.with_attachment(list, MdKind::LOOP, *loops.entry(old).or_insert_with(|| without_locations(ctx, old)))
}

/// A loop's node names itself, then may give where the loop starts and ends. `None` if that is all.
fn without_locations(ctx: &Context, old: Md) -> Option<Md> {
    let properties = ctx.md_operands(old).get(1..).unwrap_or_default();
    let kept: Vec<Md> =
        properties.iter().copied().filter(|&md| ctx.node_kind(md) != Some(NodeKind::Location)).collect();
    if kept.len() == properties.len() {
        return Some(old);
    }
    (!kept.is_empty()).then(|| ctx.self_naming_tuple(kept))
}
