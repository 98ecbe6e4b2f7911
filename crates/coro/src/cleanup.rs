//! `coro-cleanup`: lowers what was kept for `coro-elide`, and fails on any `llvm.coro.*` that a back end would meet.
//!
//! ```text
//! call i1 @llvm.coro.alloc(token %id)                    true
//! call ptr @llvm.coro.begin(token %id, ptr %memory)  =>  %memory
//! call ptr @llvm.coro.free(token %id, ptr %memory)       %memory
//! call ptr @llvm.coro.subfn.addr(ptr %h, i8 0)           load ptr, ptr %h
//! ```

use hone_edit::Function;
use hone_ir::{Inst, Intrinsic, Module, Type, Value};

use crate::abi::{self, Part};
use crate::elide::{Parts, devirtualize};
use crate::handles;
use crate::intrinsics::{calls_of, calls_on, has_coroutines, is_for_coroutines, is_split, refuse_other_lowerings};

pub fn lower(module: &mut Module) -> Result<(), String> {
    if has_coroutines(module) { handles::lower(module, lower_rest) } else { Ok(()) }
}

fn lower_rest(f: &mut Function<'_>) -> Result<(), String> {
    refuse_other_lowerings(f.body)?;
    commit_to_allocations(f);
    for call in calls_of(f.body, Intrinsic::CoroSubfnAddr) {
        let part = Part::asked_by(f, call).ok_or("llvm.coro.subfn.addr needs 0 or 1 for its index")?;
        let handle = f.body.operand(call, 0);
        let function = abi::load_part(&mut f.before(call), handle, part);
        f.body.replace(call, function);
    }
    match f.body.all_insts().filter_map(|inst| f.body.intrinsic(inst)).find(|&it| is_for_coroutines(it)) {
        Some(left) => Err(format!("llvm.{} is not in a coroutine that coro-split has split", left.name())),
        None => Ok(()),
    }
}

/// Gives up eliding for the split coroutines whose ramps are in this function.
pub fn commit_to_allocations(f: &mut Function<'_>) {
    for id in calls_of(f.body, Intrinsic::CoroId) {
        if !is_split(f.body, id) {
            continue;
        }
        if let Some(parts) = Parts::of(f, id) {
            for begin in calls_on(f.body, id, Intrinsic::CoroBegin) {
                devirtualize(f, begin, Part::Resume, parts.resume);
                devirtualize(f, begin, Part::Destroy, parts.destroy);
            }
        }
        commit_to_allocation(f, id);
    }
}

pub fn commit_to_allocation(f: &mut Function<'_>, id: Inst) {
    for call in calls_on(f.body, id, Intrinsic::CoroAlloc) {
        f.body.replace(call, Value::TRUE);
    }
    for intrinsic in [Intrinsic::CoroBegin, Intrinsic::CoroFree] {
        for call in calls_on(f.body, id, intrinsic) {
            f.body.replace(call, f.body.operand(call, 1));
        }
    }
    f.body.replace(id, f.ctx.zero(Type::TOKEN));
}
