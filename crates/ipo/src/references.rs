//! Where a module names its globals.

use std::sync::Arc;

use hone_edit::calls::bound_call;
use hone_ir::{
    Body, Const, Context, GlobalId, GlobalKind, Inst, Intrinsic, Linkage, Map, Module, Reference, Set, SideTable,
    Value, parallel,
};

/// Each function that has a body, with its references.
pub(crate) type InBodies = Vec<(GlobalId, Arc<[Reference]>)>;

pub(crate) fn in_bodies(module: &Module) -> InBodies {
    let scan = |id: GlobalId| (id, module.body(id).expect("it is a definition").references());
    let ids: Vec<GlobalId> = module.definitions().collect();
    let scan_run = |run: &[GlobalId]| run.iter().copied().map(scan).collect::<Vec<_>>();
    parallel::map(ids.chunks(16).collect::<Vec<_>>(), scan_run).into_iter().flatten().collect()
}

/// The globals that metadata names. Metadata cannot be changed, so these must stay as they are.
pub(crate) fn in_metadata(module: &Module) -> impl Iterator<Item = GlobalId> {
    let (ctx, mut found) = (module.ctx(), Vec::new());
    ctx.constants_in_metadata().into_iter().for_each(|constant| ctx.globals_in(constant, |id| found.push(id)));
    // The context may hold the metadata of other modules too.
    found.into_iter().filter(|&id| hone_ir::Handle::index(id) < module.global_bound())
}

/// Which globals something other than an instruction names.
pub(crate) fn outside_bodies(module: &Module) -> SideTable<GlobalId, bool> {
    let mut is_named = SideTable::with_len(module.global_bound());
    for constant in module.globals().iter().flat_map(|&id| module[id].constants()) {
        module.ctx().globals_in(constant, |id| is_named[id] = true);
    }
    in_metadata(module).for_each(|id| is_named[id] = true);
    is_named
}

/// Which globals are named where [`replace`] must not or cannot put another.
pub(crate) fn pinned(module: &Module) -> SideTable<GlobalId, bool> {
    let mut is_pinned = SideTable::<GlobalId, bool>::default();
    in_metadata(module).for_each(|id| is_pinned[id] = true);
    let pins = |id: &&GlobalId| module[**id].as_variable().is_none() || module[**id].linkage == Linkage::Appending;
    for constant in module.globals().iter().filter(pins).flat_map(|&id| module[id].constants()) {
        module.ctx().globals_in(constant, |id| is_pinned[id] = true);
    }
    is_pinned
}

/// The calls of each local function that is named by nothing else, in module order.
pub(crate) fn only_called(module: &Module, references: &InBodies) -> Vec<(GlobalId, Vec<(GlobalId, Inst)>)> {
    let (mut is_named, mut calls) = (outside_bodies(module), SideTable::<GlobalId, Vec<(GlobalId, Inst)>>::default());
    for (caller, references) in references {
        for reference @ &Reference { global, inst, .. } in references.iter() {
            let is_call = reference.is_call(module);
            is_named[global] |= !is_call;
            if is_call && module[global].linkage.is_local() {
                calls[global].push((*caller, inst));
            }
        }
    }
    let tied = tied_by_calls(module, references);
    let is_plain = |&id: &GlobalId| {
        let (ctx, attrs) = (module.ctx(), module[id].attrs());
        let kinds = [
            hone_ir::AttrKind::InAlloca,
            hone_ir::AttrKind::Preallocated,
            hone_ir::AttrKind::Naked,
            hone_ir::AttrKind::OptNone,
        ];
        module[id].linkage.is_local()
            && !is_named[id]
            && !tied.contains(&id)
            && !ctx.signature(module[id].value_type).variadic
            && !ctx[attrs].sets().any(|set| kinds.iter().any(|&kind| ctx[set].has(kind)))
    };
    module
        .definitions()
        .filter(is_plain)
        .collect::<Vec<_>>()
        .into_iter()
        .map(|id| (id, std::mem::take(&mut calls[id])))
        .collect()
}

/// The functions on both ends of a call that must precede its `ret`, which ties the type of one to that of the other.
fn tied_by_calls(module: &Module, references: &InBodies) -> Set<GlobalId> {
    let bodies = references.iter().map(|&(id, _)| (id, module.body(id).expect("it is a definition")));
    let may_have_some = |body: &Body| module.ctx().may_have_must_tail() || body.may_call(Intrinsic::Deoptimize);
    let bodies: Vec<(GlobalId, &Body)> = bodies.filter(|(_, body)| may_have_some(body)).collect();
    let tied = parallel::map(bodies, |(caller, body)| {
        let calls = body.returns().filter_map(|ret| bound_call(body, ret));
        Vec::from_iter(calls.flat_map(|call| body.called_global(call).into_iter().chain([caller])))
    });
    tied.into_iter().flatten().collect()
}

fn replaced(ctx: &Context, constant: Const, done: &mut Map<Const, Const>) -> Const {
    if let Some(&new) = done.get(&constant) {
        return new;
    }
    let kind = ctx.const_kind(constant);
    if kind.operands().is_empty() {
        return constant;
    }
    let operands: Vec<Const> = kind.operands().iter().map(|&operand| replaced(ctx, operand, done)).collect();
    let new = if operands == kind.operands() { constant } else { ctx.with_operands(constant, &operands) };
    done.insert(constant, new);
    new
}

/// Replaces addresses of globals by other constants, in all bodies and initializers.
pub(crate) fn replace(module: &mut Module, mut replacements: Map<Const, Const>) {
    let ctx = module.ctx().clone();
    for (id, references) in in_bodies(module) {
        let body = module.body_mut(id).expect("it is a definition");
        for (inst, operand) in references.iter().map(|reference| (reference.inst, reference.operand())) {
            let old = body.operand(inst, operand).as_const().expect("a reference is a constant");
            let new = Value::from(replaced(&ctx, old, &mut replacements));
            if new != old {
                body.replace_operand(inst, operand, new);
            }
        }
    }
    for id in module.globals().to_vec() {
        if let GlobalKind::Variable(hone_ir::Variable { initializer: Some(initializer), .. }) = &mut module[id].kind {
            *initializer = replaced(&ctx, *initializer, &mut replacements);
        }
    }
}
