//! Where control goes once the result of a suspension, or another integer, is known.

use hone_edit::Function;
use hone_ir::{Block, Body, Const, Flags, Inst, Intrinsic, Op, Type, Value};

/// The results of `llvm.coro.suspend` in a coroutine that has been entered again.
pub const RESUMED: u64 = 0;
pub const DESTROYED: u64 = 1;

/// Marks the suspension that `coro-early` puts where an exception leaves a coroutine.
pub const UNWINDING: &str = "coro-unwinding";

pub fn is_unwinding(body: &Body, suspend: Inst) -> bool {
    body.ctx().string_attr(body.ctx()[body.call_attrs(suspend)].function, UNWINDING).is_some()
}

/// Whether the coroutine is done at this suspension, and can only be destroyed.
pub fn is_final(body: &Body, suspend: Inst) -> bool {
    body.operand(suspend, 1) == Value::TRUE || is_unwinding(body, suspend)
}

/// The only block that a terminator can go to, given what is known of its condition.
pub fn decided_target(body: &Body, last: Inst, known: impl Fn(Value) -> Option<Const>) -> Option<Block> {
    let number = |condition: Value| known(condition).filter(|&it| body.ctx().as_int(it).is_some());
    match body.def(last) {
        (Op::Br, &[target]) => target.as_block(),
        (Op::CondBr, &[condition, if_true, if_false]) => {
            let target = if body.ctx().is_zero(number(condition)?) { if_false } else { if_true };
            target.as_block()
        }
        (Op::Switch, &[condition, ..]) => {
            let number = number(condition)?;
            let case = body.switch_cases(last).find(|&(case, _)| case == number);
            Some(case.map_or(body.switch_default(last), |(_, target)| target))
        }
        _ => None,
    }
}

/// Where a block goes if `value`, which it switches on or compares with a constant, is `result`.
pub fn target_after(f: &Function<'_>, block: Block, value: Inst, result: u64) -> Option<Block> {
    let result = f.ctx.uint(Type::I8, result);
    let known = |condition: Value| match f.body.def(condition) {
        _ if condition == value => Some(result),
        (op @ Op::ICmp(_), &[tested, other]) if tested == value => {
            f.folder().fold(op, Type::I1, Flags::NONE, &[result, other.as_const()?])
        }
        _ => None,
    };
    decided_target(f.body, f.body.terminator(block)?, known)
}

/// Where a block that suspends goes once the coroutine is entered again. `None` if it does not, or that is unclear.
pub fn targets_on_entry(f: &Function<'_>, block: Block) -> Option<Vec<Block>> {
    let suspend = f.body.insts_backwards(block).find(|&it| f.body.intrinsic(it) == Some(Intrinsic::CoroSuspend))?;
    let results: &[u64] = if is_final(f.body, suspend) { &[DESTROYED] } else { &[RESUMED, DESTROYED] };
    results.iter().map(|&result| target_after(f, block, suspend, result)).collect()
}
