//! Quick looks that tell whether a pass is likely to gain its cost on a function.

use hone_edit::Function;
use hone_ir::{BinaryOp, Body, Inst, Op, Value};

/// How many operations may lie on the way from a phi back to itself.
const MAX_CYCLE: u32 = 4;

/// Whether some path ends in a failure, as that behind a bounds check or an assertion does.
pub fn has_checks(f: &Function) -> bool {
    f.body.blocks().any(|block| f.body.last(block).is_some_and(|last| f.body.op(last) == Op::Unreachable))
}

/// Whether an integer starts as a constant and is then computed from itself by more than adding. Scalar evolution
/// knows nothing of such a recurrence, and a search that assumes the best may.
///
/// ```llvm
/// %state = phi [1907, %entry], [(srem (mul nsw %state, 27611), 74383), %loop]
/// ```
pub fn has_nonlinear_recurrence(f: &Function) -> bool {
    let body = &*f.body;
    let is_recurrence = |phi: Inst| {
        let inputs = body.operands(phi);
        let is_nonlinear = |&input: &Value| {
            !matches!(body.op(input), Op::Binary(BinaryOp::Add | BinaryOp::Sub)) && comes_of(body, input, phi, 0)
        };
        body.ty(phi).is_int() && inputs.iter().any(|input| input.is_const()) && inputs.iter().any(is_nonlinear)
    };
    body.blocks().flat_map(|block| body.phis(block)).any(is_recurrence)
}

fn comes_of(body: &Body, value: Value, phi: Inst, depth: u32) -> bool {
    let (Op::Binary(_) | Op::Cast(_) | Op::ICmp(_), operands) = body.def(value) else { return false };
    operands.iter().any(|&operand| operand == phi || depth < MAX_CYCLE && comes_of(body, operand, phi, depth + 1))
}
