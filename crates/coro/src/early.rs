//! `coro-early`: lowers what works on handles, and makes a coroutine safe for the passes that run before it is split.
//!
//! ```text
//! %promise = alloca i32                                 %frame = call ptr @llvm.coro.begin(..) noduplicate
//! %frame = call ptr @llvm.coro.begin(..)          =>    %field = getelementptr i8, ptr %frame, i64 16
//! store i32 1, ptr %promise                             store i32 1, ptr %field
//! ```
//!
//! Whoever has the handle can reach the promise, which alias analysis would not believe of a stack slot.

use hone_edit::Function;
use hone_ir::{Attr, AttrKind, AttrList, Body, Context, Inst, Intrinsic, Module, Op, Position};

use crate::intrinsics::{ID_PROMISE, calls_of, calls_on, has_coroutines, is_split, refuse_other_lowerings};
use crate::unwinding::suspend_on_unwinding;
use crate::{abi, handles};

pub fn lower(module: &mut Module) -> Result<(), String> {
    if has_coroutines(module) { handles::lower(module, prepare) } else { Ok(()) }
}

fn prepare(f: &mut Function<'_>) -> Result<(), String> {
    refuse_other_lowerings(f.body)?;
    let Some(id) = calls_of(f.body, Intrinsic::CoroId).into_iter().find(|&id| !is_split(f.body, id)) else {
        return Ok(());
    };
    let ctx = f.ctx;
    f.new_header().attrs = ctx.update_attrs(without_false_promises(ctx, f.header.attrs()), |attrs| {
        attrs.function = ctx.with_attr(attrs.function, Attr::Flag(AttrKind::PresplitCoroutine));
    });
    let begins = calls_on(f.body, id, Intrinsic::CoroBegin);
    if let [begin] = begins[..] {
        suspend_on_unwinding(f, begin);
        address_promise_by_handle(f, id, begin);
    }
    // A coroutine has one frame, and each `llvm.coro.save` stores the number of one suspension.
    for &call in begins.iter().chain(&calls_of(f.body, Intrinsic::CoroSuspend)) {
        forbid_copies(f.body, call);
    }
    Ok(())
}

/// Drops what holds only until a function returns, since the code after a suspension runs later than that.
pub fn without_false_promises(ctx: &Context, attrs: AttrList) -> AttrList {
    use AttrKind::*;
    let of_function = [Memory, NoFree, NoSync, NoReturn, NoRecurse, WillReturn, Speculatable];
    let of_parameter =
        [NoAlias, Captures, NoFree, ReadNone, ReadOnly, WriteOnly, Writable, Initializes, DeadOnReturn, DeadOnUnwind];
    let without =
        |set, kinds: &[AttrKind]| ctx.retain_attrs(set, |attr| attr.kind().is_none_or(|kind| !kinds.contains(&kind)));
    ctx.update_attrs(attrs, |attrs| {
        attrs.function = without(attrs.function, &of_function);
        attrs.params.iter_mut().for_each(|set| *set = without(*set, &of_parameter));
    })
}

fn forbid_copies(body: &mut Body, call: Inst) {
    let ctx = body.ctx().clone();
    let attrs = ctx.update_attrs(body.call_attrs(call), |attrs| {
        attrs.function = ctx.with_attr(attrs.function, Attr::Flag(AttrKind::NoDuplicate));
    });
    body.set_call_attrs(call, attrs);
}

fn address_promise_by_handle(f: &mut Function<'_>, id: Inst, begin: Inst) {
    let promise = f.body.operand(id, ID_PROMISE);
    let Op::Alloca { align, .. } = f.body.op(promise) else { return };
    let markers: Vec<Inst> = f.body.users(promise).filter(|&user| f.body.is_lifetime_marker(user)).collect();
    markers.into_iter().for_each(|marker| f.erase(marker));

    let dominators = f.dominators();
    let follows_begin = |body: &Body, used| dominators.available_for(body, begin.into(), used);
    let can_move = |used| f.body.user(used) == id || follows_begin(f.body, used);
    if f.body.uses(promise).all(can_move) && f.body.users(promise).any(|user| user != id) {
        let offset = abi::promise_offset(f.layout, align);
        let field = abi::field(&mut f.at(Position::After(begin)), begin.into(), offset);
        f.body.derive_name(field, promise, ".field");
        f.body.replace_uses_if(promise, field, follows_begin);
    }
}
