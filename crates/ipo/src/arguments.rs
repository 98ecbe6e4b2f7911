//! `deadargelim`: removes the parameters and results of local functions that nothing uses.
//!
//! ```llvm
//! define internal i32 @f(i32 %unused, ptr %p)    =>    define internal void @f(ptr %p)
//! call i32 @f(i32 1, ptr %q)                           call void @f(ptr %q)
//! ```
//!
//! The function is named only by direct calls, so all that knows its type changes with it.

use hone_edit::calls;
use hone_ir::{AttrKind, AttrList, AttrSet, Body, GlobalId, Inst, MdKind, Module, Type};

use crate::references;

pub(crate) fn remove_dead_arguments(module: &mut Module) {
    let references = references::in_bodies(module);
    for (id, calls) in references::only_called(module, &references) {
        shrink(module, id, &calls);
    }
}

fn shrink(module: &mut Module, id: GlobalId, calls: &[(GlobalId, Inst)]) {
    let (ctx, body) = (module.ctx().clone(), module.body(id).expect("it is a definition"));
    let caller = |function: GlobalId| module.body(function).expect("it has a call");
    let lists = || calls.iter().map(|&(function, call)| caller(function).call_attrs(call)).chain([module[id].attrs()]);
    let signature = ctx.signature(module[id].value_type);
    let is_kept: Vec<bool> = body.args().map(|arg| body.has_uses(arg)).collect();
    let is_handed_on = |body: &Body, call| body.bundles(call).any(|(tag, _)| &ctx[tag] == b"clang.arc.attachedcall");
    let is_result_used =
        calls.iter().any(|&(function, call)| caller(function).has_uses(call) || is_handed_on(caller(function), call));
    let result = if is_result_used { signature.result } else { Type::VOID };
    if result == signature.result && !is_kept.contains(&false) {
        return;
    }
    // These speak of parameters by their position.
    let kinds = [AttrKind::AllocSize, AttrKind::AllocKind, AttrKind::PresplitCoroutine];
    let has_callback = ctx.attachment(module[id].attachments, MdKind::CALLBACK).is_some();
    let is_positional = |set: AttrSet| kinds.iter().any(|&kind| ctx[set].has(kind));
    if has_callback || lists().any(|list| ctx[list].sets().any(is_positional)) {
        return;
    }
    let keeps = |index: usize| is_kept.get(index).is_none_or(|&is_kept| is_kept);
    let params: Vec<Type> =
        (0..is_kept.len()).filter(|&index| keeps(index)).map(|index| signature.params[index]).collect();
    let ty = ctx.function_type(result, &params, false);
    let shrunk = |list: AttrList| {
        ctx.update_attrs(list, |list| {
            list.params = (0..is_kept.len()).filter(|&index| keeps(index)).map(|index| list.param(index)).collect();
            if !is_result_used {
                list.result = AttrSet::EMPTY;
                list.params.iter_mut().for_each(|set| *set = ctx.without_attr(*set, AttrKind::Returned));
            }
        })
    };
    for &(function, call) in calls {
        let body = module.body_mut(function).expect("it has a call");
        calls::narrow_call(body, call, ty, shrunk(body.call_attrs(call)), keeps);
    }
    let body = module.body_mut(id).expect("it is a definition");
    body.retain_args(&is_kept);
    if !is_result_used {
        calls::discard_results(body);
    }
    module[id].value_type = ty;
    let header = module[id].as_function_mut().expect("it is a function");
    header.attrs = shrunk(header.attrs);
}
