//! A local variable that holds null or one other address holds the latter wherever it is called or accessed through.
//!
//! ```text
//! @hook = internal global ptr null
//! store ptr @log, ptr @hook
//! call (load ptr @hook)()            =>    call @log()
//! ```

use hone_analysis::Memory;
use hone_edit::require;
use hone_ir::{Const, GlobalId, Module, Op, ThreadLocal, Type, Use};

use super::Usage;

pub(super) fn forward_address(module: &mut Module, id: GlobalId, usage: &Usage) -> Option<()> {
    let (address, stored) = (module.address(id), only_address(module, id, usage)?);
    for &(function, load) in &usage.reads {
        let body = module.body(function)?;
        let is_whole =
            matches!(body.def(load), (Op::Load(_), &[from]) if from == address) && body.ty(load) == Type::PTR;
        if !is_whole || Memory::new(module, &module[function], body).null_is_valid(Type::PTR) {
            continue;
        }
        // The address of an access is its last operand, as is a callee.
        let needs_object = |&used: &Use| {
            let user = body.user(used);
            matches!(body.op(user), Op::Load(_) | Op::Store(_) | Op::Call(_) | Op::Invoke(_))
                && body.operand_index(used) + 1 == body.operands(user).len()
                && !body.is_volatile(user)
                && !body.has_bundles(user)
                && (body.call_site(user).is_none()
                    || !body.location(user).is_null()
                    || !has_debug_info(module, function))
        };
        let uses: Vec<Use> = body.uses(load).filter(needs_object).collect();
        let body = module.body_mut(function)?;
        uses.into_iter().for_each(|used| body.replace_use(used, stored));
    }
    Some(())
}

/// Then a direct call needs a location.
fn has_debug_info(module: &Module, id: GlobalId) -> bool {
    module.ctx().attachment(module[id].attachments, hone_ir::MdKind::DBG).is_some()
}

/// What the variable holds whenever it is not null.
fn only_address(module: &Module, id: GlobalId, usage: &Usage) -> Option<Const> {
    let ctx = module.ctx();
    let address = module.address(id);
    let mut found = None;
    require(module[id].value_type == Type::PTR && ctx.is_zero(module.definitive_initializer(id)?))?;
    for &(function, write) in &usage.writes {
        let (Op::Store(_), &[value, to]) = module.body(function)?.def(write) else { return None };
        let value = value.as_const().filter(|&value| to == address && ctx.const_type(value) == Type::PTR)?;
        require(ctx.is_zero(value) || *found.get_or_insert(value) == value)?;
    }
    require(module.can_name_anywhere(found?))?;
    // Another thread would name another variable.
    found.filter(|&value| ctx.as_global(value).is_some_and(|target| module[target].thread_local == ThreadLocal::No))
}
