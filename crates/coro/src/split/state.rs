//! The intrinsics that all parts lower alike, once the frame is laid out.
//!
//! ```text
//! call i64 @llvm.coro.size.i64()                      48
//! call token @llvm.coro.save(..)                =>    store i8 2, ptr <index>    ; and a null resume part, if final
//! call void @llvm.coro.end(.., i1 true, ..)           the same as the save of the final suspension
//! ```

use hone_edit::{Builder, Function, Keep};
use hone_ir::{BinaryOp, CastOp, Flags, Inst, Intrinsic, Position, Type};

use super::frame::Frame;
use super::shape::Shape;
use super::suspensions::Suspension;
use crate::abi::{self, Part};
use crate::intrinsics::{calls_of, is_unwinding_end, replace_calls};

pub fn lower(f: &mut Function<'_>, shape: &Shape, suspensions: &[Suspension], frame: &Frame) {
    let ctx = f.ctx;
    replace_calls(f.body, Intrinsic::CoroSize, |body, call| ctx.uint(body.ty(call), frame.allocated_size).into());
    replace_calls(f.body, Intrinsic::CoroAlign, |body, call| ctx.uint(body.ty(call), frame.align.bytes()).into());
    for (number, suspension) in suspensions.iter().enumerate() {
        record(&mut f.before(suspension.save), shape, frame, Some(number), suspension.is_final);
        f.erase(suspension.save);
    }
    let dominators = f.dominators();
    let has_frame = |f: &Function<'_>, call: Inst| dominators.available_at(f.body, shape.frame(), call);
    let last = suspensions.iter().position(|suspension| suspension.is_final);
    for end in calls_of(f.body, Intrinsic::CoroEnd) {
        if is_unwinding_end(f.body, end) {
            if has_frame(f, end) {
                record(&mut f.before(end), shape, frame, last, true);
            }
            f.erase(end);
        }
    }
    if let Some(offset) = frame.allocation {
        align_frame(f, shape, frame, offset);
        let mut frees = calls_of(f.body, Intrinsic::CoroFree);
        frees.retain(|&free| has_frame(f, free));
        for free in frees {
            let mut builder = f.before(free);
            let field = abi::field(&mut builder, shape.frame(), offset);
            let allocation = builder.load(Type::PTR, field, abi::pointer_access(builder.function.layout));
            f.change_operand(free, 1, allocation, Keep::NOTHING);
        }
    }
}

/// Stores in the frame where the coroutine is.
fn record(builder: &mut Builder<'_, '_>, shape: &Shape, frame: &Frame, suspension: Option<usize>, is_done: bool) {
    let (ctx, layout) = (builder.function.ctx, builder.function.layout);
    if is_done {
        abi::store_part(builder, shape.frame(), Part::Resume, ctx.zero(Type::PTR).into());
    }
    if let (Some(number), Some((offset, ty))) = (suspension, frame.index) {
        let field = abi::field(builder, shape.frame(), offset);
        let access = frame.index_access(layout, offset, ty);
        builder.store(ctx.uint(ty, number as u64).into(), field, access);
    }
}

/// Starts the frame at the first aligned address of the allocation, which it remembers at `offset`.
fn align_frame(f: &mut Function<'_>, shape: &Shape, frame: &Frame, offset: u64) {
    let allocation = f.body.operand(shape.begin, 1);
    let ty = f.layout.index_type(Type::PTR);
    let mask = f.ctx.uint(ty, frame.align.bytes() - 1);
    let mut builder = f.before(shape.begin);
    let address = builder.cast(CastOp::PtrToInt, Flags::NONE, allocation, ty);
    let negated = builder.neg(Flags::NONE, address);
    let padding = builder.binary(BinaryOp::And, Flags::NONE, negated, mask);
    let start = builder.gep(Type::I8, Flags::NONE, allocation, &[padding]);
    f.change_operand(shape.begin, 1, start, Keep::NOTHING);

    let mut builder = f.at(Position::After(shape.begin));
    let field = abi::field(&mut builder, shape.frame(), offset);
    builder.store(allocation, field, abi::pointer_access(builder.function.layout));
}
