//! Estimates of the size of code.

use hone_analysis::FunctionView;
use hone_ir::{Block, Body, Inst, Op};

/// About how many machine instructions some blocks take.
pub fn of_blocks(f: FunctionView<'_>, blocks: &[Block]) -> u64 {
    blocks.iter().flat_map(|&block| f.body.insts(block)).map(|inst| of_inst(f, inst)).sum()
}

pub fn of_inst(f: FunctionView<'_>, inst: Inst) -> u64 {
    use hone_ir::CastOp::{BitCast, IntToPtr, PtrToInt, SExt, Trunc, ZExt};
    use hone_ir::Intrinsic::*;
    let body = f.body;
    let is_access = |user| body.op(user).access().is_some();
    match body.def(inst) {
        (Op::Phi | Op::Freeze | Op::ExtractValue(_) | Op::Cast(Trunc | BitCast | PtrToInt | IntToPtr), _) => 0,
        (Op::Gep(_), [_, indices @ ..]) => {
            let variables = indices.iter().filter(|index| !index.is_const()).count();
            u64::from(variables > 1 || variables == 1 && !body.users(inst).take(4).all(is_access))
        }
        (Op::Cast(ZExt | SExt), &[source]) => u64::from(!matches!(body.op(source), Op::Load(_))),
        (Op::Binary(op), _) if op.is_division() => 4,
        (Op::Switch, operands) => operands.len() as u64 / 2,
        (Op::Call(_) | Op::Invoke(_), _) => match body.intrinsic(inst) {
            Some(Assume | LifetimeStart | LifetimeEnd | NoaliasScopeDecl | Expect) => 0,
            Some(Memcpy | Memmove | Memset) | None => 1 + body.call_args(inst).len() as u64,
            Some(_) => 1,
        },
        _ => 1,
    }
}

/// Whether an instruction calls a function, which may yet be inlined, and not an intrinsic.
pub fn is_real_call(body: &Body, inst: Inst) -> bool {
    body.op(inst).call_site().is_some() && body.intrinsic(inst).is_none()
}
