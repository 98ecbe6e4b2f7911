//! `globaldce`, `strip-dead-prototypes` and `elim-avail-extern`: remove the globals, or the definitions, that nothing
//! needs.
//!
//! ```llvm
//! define internal void @a() { call @b() }
//! define internal void @b() { call @a() }    =>    (nothing)
//! ```
//!
//! A definition is live if another module may rely on it, if metadata or something live names it, or if its comdat has
//! a live member. A module that needs a `linkonce` or `available_externally` one has a copy or gets it from elsewhere.

use hone_ir::{Attachments, AttrKind, ComdatId, GlobalId, GlobalKind, Linkage, Module, SideTable};

use crate::references;

pub(crate) fn remove_dead_globals(module: &mut Module) {
    remove_dead(module, |_, _| true);
}

/// Removes the declarations of functions and variables that nothing names.
pub(crate) fn remove_dead_declarations(module: &mut Module) {
    remove_dead(module, |module, id| module[id].is_declaration());
}

/// Removes the `alwaysinline` functions that nothing names any more, which a back end may be unable to compile.
pub fn remove_inlined(module: &mut Module) {
    let is_inlined = |module: &Module, id: GlobalId| {
        module.body(id).is_some() && module.ctx().function_attrs(module[id].attrs()).has(AttrKind::AlwaysInline)
    };
    if module.definitions().any(|id| is_inlined(module, id)) {
        remove_dead(module, is_inlined);
    }
}

pub(crate) fn remove_dead(module: &mut Module, is_candidate: impl Fn(&Module, GlobalId) -> bool) {
    let (mut members, mut pending) = (SideTable::<ComdatId, Vec<GlobalId>>::default(), Vec::new());
    // This fills the bodies' caches in parallel.
    references::in_bodies(module);
    for &id in module.globals() {
        module[id].comdat.inspect(|&comdat| members[comdat].push(id));
        let may_go = module[id].is_declaration()
            || module[id].linkage.is_local()
            || matches!(module[id].linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr | Linkage::AvailableExternally);
        pending.extend((!may_go || !is_candidate(module, id)).then_some(id));
    }
    pending.extend(references::in_metadata(module));
    let mut is_live = SideTable::<GlobalId, bool>::with_len(module.global_bound());
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_live[id], true) {
            if let Some(body) = module.body(id) {
                pending.extend(body.references().iter().map(|reference| reference.global).filter(|&id| !is_live[id]));
            }
            module[id].constants().for_each(|constant| module.ctx().globals_in(constant, |other| pending.push(other)));
            // The linker keeps or drops a group as a whole.
            module[id].comdat.inspect(|&comdat| pending.append(&mut members[comdat]));
        }
    }
    remove(module, &is_live);
}

/// Removes the other globals, which nothing but debug records may name.
pub(crate) fn remove(module: &mut Module, is_kept: &SideTable<GlobalId, bool>) {
    let (ctx, count) = (module.ctx().clone(), module.globals().len());
    module.retain_globals(|id| is_kept[id]);
    for id in module.definitions().filter(|_| module.globals().len() != count).collect::<Vec<_>>() {
        let Some(body) = module.body_mut(id).filter(|body| body.has_records()) else { continue };
        let is_gone = |value: hone_ir::Value| {
            let mut is_gone = false;
            value.as_const().inspect(|&constant| ctx.globals_in(constant, |id| is_gone |= !is_kept[id]));
            is_gone
        };
        let records = body.all_insts().flat_map(|inst| body.records_before(inst));
        for record in records.filter(|&record| body.record(record).all_values().any(is_gone)).collect::<Vec<_>>() {
            let lose = |value: &mut hone_ir::Value| {
                if let Some(constant) = value.as_const().filter(|_| is_gone(*value)) {
                    *value = ctx.poison(ctx.const_type(constant)).into();
                }
            };
            body.update_record(record, |record| record.all_values_mut().for_each(lose));
        }
    }
}

/// Another module defines these, so their definitions here were only for the optimizer to look at.
pub(crate) fn drop_available_definitions(module: &mut Module) {
    for id in module.globals().to_vec() {
        let has_labels = module.body(id).is_some_and(|body| body.blocks().any(|block| body.is_address_taken(block)));
        if module[id].linkage != Linkage::AvailableExternally || has_labels {
            continue;
        }
        match &mut module[id].kind {
            GlobalKind::Variable(variable) => variable.initializer = None,
            GlobalKind::Function(header) => {
                (header.has_body, header.personality, header.prefix, header.prologue) = (false, None, None, None);
                module[id].attachments = Attachments::EMPTY;
                module.take_body(id);
            }
            _ => continue,
        }
        module[id].linkage = Linkage::External;
    }
}
