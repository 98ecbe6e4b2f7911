//! Finding the calls of `llvm.coro.*`.

use hone_edit::{Function, cfg};
use hone_ir::{AttrKind, Body, GlobalId, Inst, Intrinsic, Module, Op, Value};

/// The operands of `llvm.coro.id`.
pub const ID_ALIGNMENT: usize = 0;
pub const ID_PROMISE: usize = 1;
pub const ID_FUNCTION: usize = 2;
pub const ID_PARTS: usize = 3;

pub fn is_for_coroutines(intrinsic: Intrinsic) -> bool {
    intrinsic.name().starts_with("coro.")
}

fn is_declared_intrinsic(module: &Module, id: GlobalId) -> bool {
    module[id].as_function().and_then(|header| header.intrinsic).is_some_and(is_for_coroutines)
}

/// Whether the module declares any `llvm.coro.*`.
pub fn has_coroutines(module: &Module) -> bool {
    module.globals().iter().any(|&id| is_declared_intrinsic(module, id))
}

/// Edits each function that calls any `llvm.coro.*`.
pub fn edit_callers(
    module: &mut Module,
    mut edit: impl FnMut(&mut Function<'_>) -> Result<(), String>,
) -> Result<(), String> {
    let is_caller = |body: &Body| body.references().iter().any(|it| is_declared_intrinsic(module, it.global));
    let callers: Vec<GlobalId> = module.definitions().filter(|&id| module.body(id).is_some_and(is_caller)).collect();
    for id in callers {
        let mut body = module.take_body(id).expect("it is a definition");
        let mut f = Function::new(module, id, &mut body);
        let outcome = edit(&mut f);
        let new_header = f.new_header.take();
        drop(f);
        if let Some(header) = new_header {
            *module[id].as_function_mut().expect("it is a function") = header;
        }
        module.set_body(id, body);
        outcome.map_err(|why| format!("in @{}: {why}", module.name(id).escape_ascii()))?;
    }
    Ok(())
}

/// In layout order.
pub fn calls_of(body: &Body, intrinsic: Intrinsic) -> Vec<Inst> {
    if !body.may_call(intrinsic) {
        return Vec::new();
    }
    body.all_insts().filter(|&inst| body.intrinsic(inst) == Some(intrinsic)).collect()
}

/// The calls of an intrinsic that take this value first.
pub fn calls_on(body: &Body, value: Inst, intrinsic: Intrinsic) -> Vec<Inst> {
    let takes_it = |user: &Inst| body.intrinsic(*user) == Some(intrinsic) && body.operand(*user, 0) == value;
    let mut calls: Vec<Inst> = body.users(value).filter(takes_it).collect();
    calls.sort_unstable();
    calls.dedup();
    calls
}

pub fn replace_calls(body: &mut Body, intrinsic: Intrinsic, value: impl Fn(&Body, Inst) -> Value) {
    for call in calls_of(body, intrinsic) {
        body.replace(call, value(body, call));
    }
}

pub fn erase_calls(f: &mut Function<'_>, intrinsic: Intrinsic) {
    for call in calls_of(f.body, intrinsic) {
        f.erase(call);
    }
}

/// Whether an `llvm.coro.end` is on the path of an exception.
pub fn is_unwinding_end(body: &Body, end: Inst) -> bool {
    body.operand(end, 1) == Value::TRUE
}

/// Whether an `llvm.coro.id` is that of a split coroutine, whose ramp this function is or has inlined.
pub fn is_split(body: &Body, id: Inst) -> bool {
    !body.ctx().is_zero(body.operand(id, ID_PARTS))
}

/// Makes plain calls of the `llvm.coro.*` that are invoked though they cannot unwind.
pub fn remove_needless_invokes(f: &mut Function<'_>) {
    let is_needless = |&last: &Inst| {
        matches!(f.body.op(last), Op::Invoke(_))
            && f.body.intrinsic(last).is_some_and(is_for_coroutines)
            && f.module.call_has(f.body, last, AttrKind::NoUnwind)
    };
    let invokes: Vec<Inst> = f.body.blocks().filter_map(|block| f.body.last(block)).filter(is_needless).collect();
    invokes.into_iter().for_each(|invoke| cfg::invoke_to_call(f.body, invoke));
}

/// Fails on the intrinsics of the other lowerings.
pub fn refuse_other_lowerings(body: &Body) -> Result<(), String> {
    use Intrinsic::*;
    for intrinsic in body.all_insts().filter_map(|inst| body.intrinsic(inst)) {
        let kind = match intrinsic {
            CoroIdRetcon | CoroIdRetconOnce | CoroSuspendRetcon | CoroPrepareRetcon | CoroEndResults => "retcon",
            CoroAllocaAlloc | CoroAllocaFree | CoroAllocaGet => "retcon",
            CoroIdAsync | CoroSuspendAsync | CoroEndAsync | CoroPrepareAsync | CoroAsyncResume => "async",
            CoroAsyncContextAlloc | CoroAsyncContextDealloc | CoroAsyncSizeReplace => "async",
            CoroBeginCustomAbi => "custom",
            _ => continue,
        };
        return Err(format!("hone lacks the {kind} lowering of coroutines, which llvm.{} needs", intrinsic.name()));
    }
    Ok(())
}
