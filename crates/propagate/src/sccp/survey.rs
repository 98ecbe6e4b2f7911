//! Finds the globals that are used in some way that the solver cannot follow.

use hone_ir::{AttrKind, Body, Const, ConstKind, GlobalId, Inst, Module, Op, SideTable};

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
    let mut expose = |constant: Const| {
        module.ctx().any_part(constant, |part| {
            if let ConstKind::Global(id) | ConstKind::DsoLocalEquivalent(id) | ConstKind::NoCfi(id) = part {
                exposed[*id] = true;
            }
            false
        });
    };
    for &id in module.globals() {
        module[id].constants().for_each(&mut expose);
        let Some(body) = module.body(id) else { continue };
        let is_solved = is_solved(module, id);
        for inst in body.all_insts() {
            let is_followed = match body.op(inst) {
                Op::Call(_) | Op::Invoke(_) => module.callee(body, inst).is_some(),
                _ => accessed_variable(module, body, inst).is_some(),
            };
            // Both a callee and an address come last.
            let operands = body.operands(inst);
            let others = &operands[..operands.len() - usize::from(is_solved && is_followed)];
            let constants = others.iter().filter_map(|operand| operand.as_const());
            constants.filter(|constant| constant.as_small_int().is_none()).for_each(&mut expose);
        }
    }
    exposed
}
