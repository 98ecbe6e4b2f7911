//! The calls that make a function a coroutine, and what keeps one from being split.

use hone_edit::Function;
use hone_ir::{Align, AttrKind, Inst, Intrinsic, Op, Value};

use crate::abi;
use crate::cleanup::commit_to_allocation;
use crate::intrinsics::{ID_ALIGNMENT, ID_PROMISE, calls_of, erase_calls, replace_calls};

pub struct Shape {
    pub id: Inst,
    pub begin: Inst,
    pub promise: Option<Inst>,
    /// What the allocation is known to have. `None` if the coroutine passes `llvm.coro.align` to its allocator.
    pub given_align: Option<Align>,
    /// Whether it asks `llvm.coro.alloc` before it allocates.
    pub can_skip_allocation: bool,
}

impl Shape {
    pub fn find(f: &Function<'_>) -> Result<Option<Shape>, String> {
        let (id, begin) = match calls_of(f.body, Intrinsic::CoroBegin)[..] {
            [] => return Ok(None),
            [begin] => (f.body.operand(begin, 0), begin),
            _ => return Err("a coroutine must have only one llvm.coro.begin".into()),
        };
        let Some(id) = id.as_inst().filter(|&id| calls_of(f.body, Intrinsic::CoroId) == [id]) else {
            return Err("llvm.coro.begin must take the coroutine's only llvm.coro.id".into());
        };
        refuse_unsupported(f)?;
        let promise = match f.body.operand(id, ID_PROMISE) {
            promise if f.ctx.is_zero(promise) => None,
            promise => {
                let slot = promise.as_inst().filter(|&slot| f.memory().is_static_slot(slot));
                Some(slot.ok_or("the promise must be a stack slot of the entry block")?)
            }
        };
        let given_align = match f.ctx.as_u64(f.body.operand(id, ID_ALIGNMENT)) {
            Some(0) => Align::from_bytes(abi::header_size(f.layout)),
            bytes => bytes.and_then(Align::from_bytes),
        };
        let given_align = given_align.ok_or("llvm.coro.id needs a power of two for its alignment")?;
        let calls = |intrinsic| !calls_of(f.body, intrinsic).is_empty();
        Ok(Some(Shape {
            id,
            begin,
            promise,
            given_align: (!calls(Intrinsic::CoroAlign)).then_some(given_align),
            can_skip_allocation: calls(Intrinsic::CoroAlloc),
        }))
    }

    pub fn frame(&self) -> Value {
        self.begin.into()
    }
}

fn refuse_unsupported(f: &Function<'_>) -> Result<(), String> {
    let refuse = |what: &str| Err(format!("hone cannot split a coroutine with {what}"));
    let is_special = |kind| f.ctx[f.header.attrs()].params.iter().any(|&set| f.ctx[set].has(kind));
    if [AttrKind::InAlloca, AttrKind::Preallocated, AttrKind::SwiftError].into_iter().any(is_special) {
        return refuse("an inalloca, preallocated or swifterror parameter");
    }
    if f.layout.alloca_address_space != 0 || f.header.address_space != 0 {
        return refuse("its stack or its code in an address space other than 0");
    }
    if f.body.blocks().any(|block| f.body.is_address_taken(block)) {
        return refuse("a block whose address is taken");
    }
    for inst in f.body.all_insts() {
        match f.body.op(inst) {
            Op::CleanupPad | Op::CatchSwitch { .. } => return refuse("funclets for its exception handling"),
            Op::Alloca { inalloca, swifterror, .. } if inalloca || swifterror => {
                return refuse("an inalloca or swifterror slot");
            }
            Op::Call(_) if f.body.is_must_tail(inst) => return refuse("a musttail call"),
            _ => {}
        }
    }
    Ok(())
}

/// For a coroutine whose `llvm.coro.begin` was found to be unreachable, as it is if allocating always fails.
pub fn lower_without_frame(f: &mut Function<'_>) -> Result<(), String> {
    if !calls_of(f.body, Intrinsic::CoroSuspend).is_empty() {
        return Err("llvm.coro.suspend must come after an llvm.coro.begin".into());
    }
    for id in calls_of(f.body, Intrinsic::CoroId) {
        commit_to_allocation(f, id);
    }
    let ctx = f.ctx;
    let size = abi::header_size(f.layout);
    for intrinsic in [Intrinsic::CoroSize, Intrinsic::CoroAlign] {
        replace_calls(f.body, intrinsic, |body, call| ctx.uint(body.ty(call), size).into());
    }
    replace_calls(f.body, Intrinsic::CoroIsInRamp, |_, _| Value::TRUE);
    erase_calls(f, Intrinsic::CoroEnd);
    Ok(())
}
