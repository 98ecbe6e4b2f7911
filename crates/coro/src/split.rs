//! `coro-split`: gives a coroutine a frame, and splits it into a ramp and the parts that resume and destroy it.
//!
//! ```text
//! define ptr @f(i32 %n) presplitcoroutine {        define ptr @f(i32 %n) {
//!   %h = call ptr @llvm.coro.begin(..)               store @f.resume, @f.destroy and %n in %h
//!   %how = call i8 @llvm.coro.suspend(..)            ret ptr %h
//!   switch i8 %how, label %return [ .. ]     =>    }
//! resumed:                                         define internal fastcc void @f.resume(ptr %h) {
//!   call void @use(i32 %n)                           %n = load from %h
//!   ..                                               call void @use(i32 %n)
//! ```
//!
//! The frame is built in the one body, in which each suspension is a branch to both of its outcomes. Each part is then
//! a copy of that body without what it cannot reach.

mod debug;
mod flow;
mod frame;
mod lifetimes;
mod parts;
mod prune;
mod shape;
mod slots;
mod spills;
mod state;
mod suspensions;

use hone_edit::{Function, cfg};
use hone_ir::{AttrKind, Inst, Intrinsic, Value};

use self::flow::Flow;
use self::frame::Frame;
use self::shape::Shape;
use self::slots::Slots;
use self::spills::Spills;
use self::suspensions::Suspension;
use crate::cleanup::commit_to_allocations;
use crate::early::without_false_promises;
use crate::intrinsics::{refuse_other_lowerings, remove_needless_invokes, replace_calls};

/// A coroutine whose frame is built.
struct Coroutine {
    shape: Shape,
    suspensions: Vec<Suspension>,
    flow: Flow,
    frame: Frame,
    /// The addresses of the slots that are in the frame, with their offsets.
    fields: Vec<(Value, u64)>,
    /// A bound on the blocks that it came with.
    old_blocks: usize,
}

/// If it fails, the function is left as it was.
pub fn split(f: &mut Function<'_>, shares_fields: bool) -> Result<(), String> {
    if !f.attrs().has(AttrKind::PresplitCoroutine) {
        return Ok(());
    }
    let original = f.body.clone();
    match build_frame(f, shares_fields) {
        Ok(Some(coroutine)) => parts::split_off(f, &coroutine),
        Ok(None) => {}
        Err(why) => {
            *f.body = original;
            return Err(why);
        }
    }
    let ctx = f.ctx;
    let header = f.new_header();
    header.attrs = ctx.update_attrs(without_false_promises(ctx, header.attrs), |attrs| {
        attrs.function = ctx.without_attr(attrs.function, AttrKind::PresplitCoroutine);
    });
    f.count("coroutines split");
    Ok(())
}

/// `None` if no run gets as far as to have a frame.
fn build_frame(f: &mut Function<'_>, shares_fields: bool) -> Result<Option<Coroutine>, String> {
    refuse_other_lowerings(f.body)?;
    let old_blocks = f.body.block_bound();
    remove_needless_invokes(f);
    cfg::erase_unreachable_blocks(f.body);
    commit_to_allocations(f);
    forget_annotations(f);
    let Some(shape) = Shape::find(f)? else {
        return shape::lower_without_frame(f).map(|()| None);
    };
    replace_calls(f.body, Intrinsic::CoroFrame, |_, _| shape.begin.into());
    slots::gather_in_entry(f);
    spills::isolate_invoke_results(f.body);
    let suspensions = suspensions::make_explicit(f, &shape)?;
    let flow = Flow::new(f, &shape, &suspensions)?;

    let mut spills = Spills::find(f, &shape, &flow)?;
    let slots = Slots::find(f, &shape, &flow, spills.values())?;
    let is_debugged = f.attrs().has(AttrKind::OptNone);
    let groups = slots.groups(f, shares_fields && !is_debugged);
    let frame = Frame::lay_out(f, &shape, suspensions.len(), &groups, spills.values())?;

    spills.insert(f, &shape, &flow, &frame);
    debug::follow_spills(f, &shape, &flow, &frame);
    let fields = slots.move_to_frame(f, &shape, &flow, &groups, &frame)?;
    state::lower(f, &shape, &suspensions, &frame);
    Ok(Some(Coroutine { shape, suspensions, flow, frame, fields, old_blocks }))
}

/// `coro_elide_safe` speaks of this coroutine, and not of one that its ramp is inlined into.
fn forget_annotations(f: &mut Function<'_>) {
    let ctx = f.ctx;
    let is_annotated = |&call: &Inst| ctx.function_attrs(f.body.call_attrs(call)).has(AttrKind::CoroElideSafe);
    for call in f.body.all_insts().filter(is_annotated).collect::<Vec<_>>() {
        let attrs = ctx.update_attrs(f.body.call_attrs(call), |attrs| {
            attrs.function = ctx.without_attr(attrs.function, AttrKind::CoroElideSafe);
        });
        f.body.set_call_attrs(call, attrs);
    }
}
