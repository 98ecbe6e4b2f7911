//! Tells a loop that only finishes what an unrolled or vectorized one has left over.
//!
//! ```text
//! for i in (0 .. n / 4 * 4).step_by(4): four at once
//! for i in n / 4 * 4 .. n:              one
//! ```
//!
//! The second runs too few times to gain from unrolling. This is a guess, on which only profit rests.

use hone_analysis::LoopShape;
use hone_analysis::pattern::with_constant;
use hone_analysis::scev::ScalarEvolution;
use hone_ir::{BinaryOp, Body, Op, Value};

/// How far up from the start of a counter its rounding is looked for.
const MAX_DEPTH: u32 = 3;
const MAX_PHI_INPUTS: usize = 3;
/// The most elements that the main loop is taken to do at once.
const MAX_BLOCK: u64 = 16;
/// A mask that reaches beyond so many bits, or beyond half of its type, rounds a number and does not pick a field.
const MAX_FIELD_BITS: u32 = 16;

pub fn finishes_leftovers(scev: ScalarEvolution<'_>, shape: LoopShape) -> bool {
    let body = scev.f.body;
    let steps_by_one = |next: Value| with_constant(body, next, BinaryOp::Add).is_some_and(|(_, step)| step.is_one());
    let counters = scev.induction_variables(shape.id);
    counters.iter().any(|iv| steps_by_one(iv.next) && is_rounded(body, iv.start, 0))
}

/// Whether a value is another one rounded down to a small multiple, or such a one plus something.
fn is_rounded(body: &Body, value: Value, depth: u32) -> bool {
    use BinaryOp::*;
    let is_block = |size: Option<u64>| size.is_some_and(|size| (2..=MAX_BLOCK).contains(&size));
    let constant = |value: Value| body.ctx().as_int(value);
    let divisor = |quotient: Value| match body.def(quotient) {
        (Op::Binary(SDiv | UDiv), &[_, by]) => constant(by)?.to_u64(),
        (Op::Binary(AShr | LShr), &[_, by]) => 1u64.checked_shl(constant(by)?.shift_amount()?),
        _ => None,
    };
    let holds_of_any = |values: &[Value]| depth < MAX_DEPTH && values.iter().any(|&it| is_rounded(body, it, depth + 1));
    match body.def(value) {
        (Op::Binary(Shl | Mul), &[quotient, by]) => by.is_const() && is_block(divisor(quotient)),
        // A mask may also clear high bits that are known to be zero.
        (Op::Binary(And), &[_, mask]) => constant(mask).is_some_and(|mask| {
            mask.active_bits() > MAX_FIELD_BITS.min(mask.width() / 2)
                && is_block(1u64.checked_shl(mask.trailing_zeros()))
        }),
        (Op::Binary(Sub), &[_, rest]) => {
            matches!(body.def(rest), (Op::Binary(SRem | URem), &[_, by]) if is_block(body.ctx().as_u64(by)))
        }
        (Op::Binary(Add | Or) | Op::Cast(_), operands) => holds_of_any(operands),
        (Op::Phi, inputs) => inputs.len() <= MAX_PHI_INPUTS && holds_of_any(inputs),
        _ => false,
    }
}
