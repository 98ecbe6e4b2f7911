//! The intrinsics that work on the handle of any coroutine.
//!
//! ```text
//! call void @llvm.coro.resume(ptr %h)                  %part = call ptr @llvm.coro.subfn.addr(ptr %h, i8 0)
//!                                                      call fastcc void %part(ptr %h)
//! call i1 @llvm.coro.done(ptr %h)                =>    %resume = load ptr, ptr %h
//!                                                      icmp eq ptr %resume, null
//! call ptr @llvm.coro.promise(ptr %h, i32 8, i1 false) getelementptr inbounds i8, ptr %h, i64 16
//! ```

use hone_edit::{Function, Keep, cfg};
use hone_ir::{
    Align, Body, Const, Flags, FunctionHeader, Global, GlobalKind, IntPredicate, Intrinsic, Linkage, Module, Op, Type,
    UnnamedAddr, Value, Variable,
};

use crate::abi::{self, Part};
use crate::intrinsics::{calls_of, edit_callers, remove_needless_invokes, replace_calls};

/// Lowers them in each function, and then hands that to `go_on`.
pub fn lower(module: &mut Module, go_on: fn(&mut Function<'_>) -> Result<(), String>) -> Result<(), String> {
    let calls_noop = |body: &Body| !calls_of(body, Intrinsic::CoroNoop).is_empty();
    let needs_noop = module.definitions().any(|id| module.body(id).is_some_and(calls_noop));
    let noop = needs_noop.then(|| add_noop_frame(module));
    edit_callers(module, |f| {
        remove_needless_invokes(f);
        if let Some(frame) = noop {
            replace_calls(f.body, Intrinsic::CoroNoop, |_, _| frame.into());
        }
        lower_entries(f, Intrinsic::CoroResume, Part::Resume);
        lower_entries(f, Intrinsic::CoroDestroy, Part::Destroy);
        lower_done(f);
        lower_promises(f)?;
        go_on(f)
    })
}

fn lower_entries(f: &mut Function<'_>, intrinsic: Intrinsic, part: Part) {
    for call in calls_of(f.body, intrinsic) {
        let handle = f.body.operand(call, 0);
        let callee = abi::ask_for_part(&mut f.before(call), handle, part);
        f.change_operand(call, f.body.operands(call).len() - 1, callee, Keep::SAME_RUNS);
        f.body.set_intrinsic(call, None);
        f.body.update_call_site(call, |site| site.conv = abi::CONVENTION);
    }
}

fn lower_done(f: &mut Function<'_>) {
    for call in calls_of(f.body, Intrinsic::CoroDone) {
        let handle = f.body.operand(call, 0);
        let null = f.ctx.zero(Type::PTR);
        let mut builder = f.before(call);
        let resume = abi::load_part(&mut builder, handle, Part::Resume);
        let is_done = builder.icmp(IntPredicate::Eq, resume, null);
        f.body.replace(call, is_done);
    }
}

fn lower_promises(f: &mut Function<'_>) -> Result<(), String> {
    for call in calls_of(f.body, Intrinsic::CoroPromise) {
        let [pointer, align, is_from_promise] = [0, 1, 2].map(|index| f.body.operand(call, index));
        let align = f.ctx.as_u64(align).and_then(|bytes| Align::from_bytes(bytes.max(1)));
        let (Some(align), Some(is_from_promise)) = (align, f.ctx.as_u64(is_from_promise)) else {
            return Err("llvm.coro.promise needs a constant direction, and a power of two for its alignment".into());
        };
        let distance = abi::promise_offset(f.layout, align) as i64;
        let offset = if is_from_promise == 1 { -distance } else { distance };
        let moved: Value = f.before(call).offset(Flags::INBOUNDS | Flags::NUSW, pointer, offset);
        f.body.replace(call, moved);
    }
    Ok(())
}

/// A frame whose parts do nothing.
fn add_noop_frame(module: &mut Module) -> Const {
    let ctx = module.ctx().clone();
    let private = |name: &str, ty, kind| {
        let mut global = Global::new(ctx.symbol(name), ty, kind);
        global.linkage = Linkage::Private;
        global.dso_local = true;
        global
    };
    let header = FunctionHeader { conv: abi::CONVENTION, ..FunctionHeader::default() };
    let mut function = private("coro.noop.part", abi::part_type(&ctx), GlobalKind::Function(header));
    function.unnamed_addr = UnnamedAddr::Global;
    let function = module.add_global(function);

    let mut body = Box::new(Body::new(&ctx, &[Type::PTR]));
    let entry = body.insert_block(None);
    cfg::append_dead_end(&mut body, entry);
    cfg::set_terminator(&mut body, entry, Op::Ret, &[]);
    module.set_body(function, body);

    let ty = ctx.array_type(Type::PTR, 2);
    let parts = ctx.aggregate(ty, &[module.address(function); 2]);
    let variable = Variable { initializer: Some(parts), constant: true, ..Variable::default() };
    let frame = module.add_global(private("coro.noop.frame", ty, GlobalKind::Variable(variable)));
    module.address(frame)
}
