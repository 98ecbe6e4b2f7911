//! Spots a loop over a few dimensions or lanes at a glance, without any analysis.
//!
//! ```text
//! %i = phi [0, ..], [%i + 1, ..]; icmp %i, 3        %p = phi [%slot, ..], [%p + 8, ..]; icmp %p, %slot + 24
//! ```

use hone_edit::Function;
use hone_ir::{BinaryOp, Inst, Op, Value};

/// A loop may also run its test once more than that.
const MAX_ITERATIONS: u64 = 4;
pub const MAX_COUNT: u64 = MAX_ITERATIONS + 1;
/// A larger function is not inlined by its price, and is cleaned up once after the loop passes.
const MAX_FUNCTION: usize = 400;
/// How many users of a counter are looked at.
const MAX_USERS: usize = 8;

pub fn may_have_tiny_loop(f: &Function<'_>) -> bool {
    f.body.inst_count() <= MAX_FUNCTION
        && f.body.blocks().flat_map(|block| f.body.phis(block)).any(|phi| counts_to_few(f, phi))
}

fn counts_to_few(f: &Function<'_>, phi: Inst) -> bool {
    let body = &*f.body;
    let &[first, second] = body.operands(phi) else { return false };
    let is_step = |value: Value| match body.def(value) {
        (Op::Binary(BinaryOp::Add) | Op::Gep(_), &[from, by]) => from == phi && by.is_const(),
        _ => false,
    };
    let (start, next) = if is_step(second) { (first, second) } else { (second, first) };
    let is_near = |value: Value| match f.ctx.as_u64(value) {
        Some(number) => number <= MAX_ITERATIONS,
        None => matches!(body.op(f.memory().strip_offset(value).0), Op::Alloca { .. }),
    };
    let ends_soon = |user: Inst| match body.def(user) {
        (Op::ICmp(_), &[a, b]) => is_near(if a == phi || a == next { b } else { a }),
        _ => false,
    };
    is_step(next) && is_near(start) && body.users(phi).chain(body.users(next)).take(MAX_USERS).any(ends_soon)
}
