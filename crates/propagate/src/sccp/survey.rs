//! Finds the globals that are used in some way that the solver cannot follow.

use hone_ir::{AttrKind, Body, GlobalId, Inst, Module, Op, Reference, SideTable, parallel};

/// Whether the solver looks into a definition.
pub fn is_solved(module: &Module, id: GlobalId) -> bool {
    let attrs = module.ctx().function_attrs(module[id].attrs());
    !attrs.has(AttrKind::OptNone) && !attrs.has(AttrKind::Naked)
}

/// The variable that a plain load or store accesses as a whole.
pub fn accessed_variable(module: &Module, body: &Body, inst: Inst) -> Option<GlobalId> {
    let (access, pointer, ty) = match body.def(inst) {
        (Op::Load(access), &[pointer]) => (access, pointer, body.ty(inst)),
        (Op::Store(access), &[value, pointer]) => (access, pointer, body.ty(value)),
        _ => return None,
    };
    module.ctx().as_global(pointer).filter(|&id| access.is_simple() && module[id].value_type == ty)
}

/// Marks each global that is not only called, loaded or stored to by functions that are solved.
pub fn exposed_globals(module: &Module) -> SideTable<GlobalId, bool> {
    let mut exposed = SideTable::with_len(module.global_bound());
    for &id in module.globals() {
        module[id].constants().for_each(|constant| module.ctx().globals_in(constant, |id| exposed[id] = true));
    }
    let exposed_by = |id: GlobalId| {
        let (body, is_solved) = (module.body(id).expect("it is a definition"), is_solved(module, id));
        let is_followed = |reference: &Reference| {
            // A store's value comes before its address.
            let is_address = reference.operand() + 1 == body.operands(reference.inst).len();
            reference.is_call(module) && !matches!(body.op(reference.inst), Op::CallBr(_))
                || is_address && accessed_variable(module, body, reference.inst).is_some()
        };
        Vec::from_iter(body.references().iter().filter(|it| !is_solved || !is_followed(it)).map(|it| it.global))
    };
    let by_bodies = parallel::map(module.definitions().collect::<Vec<_>>(), exposed_by);
    by_bodies.into_iter().flatten().for_each(|id| exposed[id] = true);
    exposed
}
