//! Declarations of alias scopes that tell nothing.

use hone_edit::Function;
use hone_ir::{Attachments, Inst, Intrinsic, Md, MdKind, Set};

/// A scope separates accesses only if some are in it and others are marked as apart from it.
pub(crate) fn erase_idle_declarations(f: &mut Function) {
    if !f.body.may_call(Intrinsic::NoaliasScopeDecl) {
        return;
    }
    let declarations: Vec<Inst> =
        f.body.all_insts().filter(|&inst| f.body.intrinsic(inst) == Some(Intrinsic::NoaliasScopeDecl)).collect();
    if declarations.is_empty() {
        return;
    }
    let in_use = f.body.attached().filter(|&(inst, _)| f.body.is_placed(inst));
    let in_use: Set<Attachments> = in_use.map(|(_, attachments)| attachments).collect();
    let [members, outsiders] = [MdKind::ALIAS_SCOPE, MdKind::NOALIAS].map(|kind| {
        let lists: Set<Md> = in_use.iter().filter_map(|&attachments| f.ctx.attachment(attachments, kind)).collect();
        lists.into_iter().flat_map(|list| f.ctx.md_operands(list)).collect::<Set<&Md>>()
    });
    for declaration in declarations {
        let scopes = f.ctx.as_metadata(f.body.operand(declaration, 0)).map_or(&[][..], |list| f.ctx.md_operands(list));
        if !scopes.iter().any(|scope| members.contains(scope) && outsiders.contains(scope)) {
            f.body.erase(declaration);
        }
    }
}
