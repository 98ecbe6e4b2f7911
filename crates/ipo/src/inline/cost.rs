//! What is left of a callee once the call's constants are put in, and whether that is small enough.

use hone_edit::Function;
use hone_ir::{AttrKind, BinaryOp, Block, CastOp, Const, Inst, IntPredicate, Intrinsic, Op, SideTable, Type, Value};
use smallvec::SmallVec;

use super::{Callee, compatible, unwind};

const INSTRUCTION: i64 = 5;
const CALL: i64 = 25;
const LAST_CALL_BONUS: i64 = 15_000;
const COLD_THRESHOLD: i64 = 45;
/// A recursive caller would need the callee's stack slots in each of its frames.
const MAX_STACK_OF_RECURSIVE: u64 = 1024;

/// What is known of a value of the callee.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Known {
    Nothing,
    Constant(Const),
    /// A fixed place in a stack slot of the caller, whose accesses will likely become values.
    Slot,
}

pub(super) struct Plan {
    /// The blocks that can be reached, each with the only successor that it takes, if that is decided.
    pub blocks: Vec<(Block, Option<Block>)>,
    /// By row.
    pub known: Vec<Known>,
    pub has_dynamic_allocas: bool,
    /// Of the landing pads.
    pub exception_type: Option<Type>,
}

impl Plan {
    pub fn of(&self, value: Value) -> Known {
        value.as_const().map(Known::Constant).or(value.row().map(|row| self.known[row])).unwrap_or(Known::Nothing)
    }

    fn constant(&self, value: Value) -> Option<Const> {
        if let Known::Constant(constant) = self.of(value) { Some(constant) } else { None }
    }
}

/// Whether the call is on a path that ends the program, or that its weights mark as rare.
fn is_cold(f: &Function<'_>, call: Inst) -> bool {
    let block = f.body.block_of(call);
    let is_unlikely = f.body.single_predecessor(block).and_then(|from| f.body.last(from)).is_some_and(|branch| {
        let targets = f.body.as_cond_br(branch).zip(f.predictable_outcome(branch));
        targets.is_some_and(|((_, if_true, _), likely)| likely != (if_true == block))
    });
    is_unlikely || f.module.call_has(f.body, call, AttrKind::Cold)
}

pub(super) fn threshold(f: &Function<'_>, call: Inst, callee: &Callee<'_>, base: i64, is_last_call: bool) -> i64 {
    let next = f.body.normal_target(call).unwrap_or(f.body.block_of(call));
    let is_dead_end = f.body.last(next).is_some_and(|last| f.body.op(last) == Op::Unreachable);
    let limit = if f.attrs().has(AttrKind::MinSize) {
        base.min(INSTRUCTION)
    } else if is_dead_end {
        0
    } else if f.attrs().has(AttrKind::OptSize) || is_cold(f, call) {
        base.min(COLD_THRESHOLD)
    } else {
        let hinted = if f.module.call_has(f.body, call, AttrKind::InlineHint) { base * 13 / 9 } else { base };
        if callee.blocks.len() == 1 { hinted * 3 / 2 } else { hinted }
    };
    limit + if is_last_call { LAST_CALL_BONUS } else { 0 }
}

/// `None` if the callee cannot be inlined, or costs more than `limit`.
pub(super) fn plan(f: &Function<'_>, call: Inst, callee: &Callee<'_>, limit: Option<i64>) -> Option<Plan> {
    walk(f, call, callee, limit, true)
}

/// With `decides_branches`, leaves out the blocks that constant conditions cut off.
fn walk(f: &Function<'_>, call: Inst, callee: &Callee<'_>, limit: Option<i64>, decides_branches: bool) -> Option<Plan> {
    let (body, args, header) = (callee.body, f.body.call_args(call), &f.module[callee.id]);
    let folder = f.folder().within(header);
    // The caller's floating-point environment, which the folder has, may be less strict.
    let is_strict = f.ctx.function_attrs(header.attrs()).has(AttrKind::StrictFp);
    let may_fold = |op: Op| if let Op::Call(_) = op { !is_strict } else { !op.is_terminator() && !op.is_pad() };
    let known = vec![Known::Nothing; body.row_count()];
    let mut plan = Plan { blocks: Vec::new(), known, has_dynamic_allocas: false, exception_type: None };
    let mut returns = 0;
    for (index, &arg) in args.iter().enumerate().take(body.args().len()) {
        let is_copied = f.ctx.param_attrs(f.module[callee.id].attrs(), index).has(AttrKind::ByVal);
        plan.known[index] = match arg.as_const() {
            _ if is_copied => Known::Slot,
            Some(constant) if !f.ctx.is_undef(constant) => Known::Constant(constant),
            _ if matches!(f.body.op(f.memory().strip_offset(arg).0), Op::Alloca { .. }) => Known::Slot,
            _ => Known::Nothing,
        };
    }
    let (mut cost, mut stack) = (-CALL - INSTRUCTION * (args.len() as i64 + 1), 0u64);
    // The accesses of stack slots are free, unless a call sees a slot and so keeps it in memory.
    let (mut slot_accesses, mut is_slot_seen) = (0, false);
    // Whether each block is reached, and where it goes once it has been looked at.
    let mut is_reached = SideTable::<Block, bool>::with_len(body.block_bound());
    let mut exits = SideTable::<Block, Option<Option<Block>>>::with_len(body.block_bound());
    is_reached[body.entry()] = true;
    for &block in &callee.blocks {
        if !is_reached[block] {
            // No edge of a block that is left out leads anywhere.
            exits[block] = Some(Some(body.entry()));
            continue;
        }
        let mut taken = None;
        for inst in body.insts(block) {
            let (op, operands) = body.def(inst);
            let constants = || {
                let all = operands.iter().map(|&operand| plan.constant(operand));
                all.clone().all(|it| it.is_some()).then(|| all.flatten().collect::<SmallVec<[Const; 4]>>())
            };
            let (mut known, mut price) = (Known::Nothing, INSTRUCTION);
            match op {
                Op::Phi => {
                    let is_live = |entry: &(Value, Block)| exits[entry.1].flatten().is_none_or(|to| to == block);
                    let mut entries = body.incoming(inst).filter(is_live).map(|entry| plan.of(entry.0));
                    known = entries.next().filter(|&first| entries.all(|other| other == first)).unwrap_or(known);
                    price = 0;
                }
                Op::CondBr | Op::Switch
                    if decides_branches
                        && let Some(bits) = plan.constant(operands[0]).filter(|&it| f.ctx.as_int(it).is_some()) =>
                {
                    let case = || {
                        body.switch_cases(inst)
                            .find(|case| case.0 == bits)
                            .map_or(body.switch_default(inst), |case| case.1)
                    };
                    taken = if op == Op::Switch {
                        Some(case())
                    } else {
                        operands[if bits == Const::TRUE { 1 } else { 2 }].as_block()
                    };
                    price = 0;
                }
                Op::Switch => price = INSTRUCTION * (operands.len() as i64 - 2).min(operands.len() as i64 / 2 + 4),
                Op::Ret => (returns, price) = (returns + 1, 0),
                Op::LandingPad { .. } | Op::Resume => plan.exception_type = unwind::exception_type(body, inst),
                Op::Br | Op::Unreachable | Op::ExtractValue(_) | Op::Freeze => price = 0,
                Op::Alloca { ty, .. } if callee.is_static_slot(f, inst) => {
                    let size = f
                        .layout
                        .alloc_size(ty)
                        .zip(f.ctx.as_u64(operands[0]))
                        .map(|(size, count)| size.saturating_mul(count));
                    (stack, price) = (stack.saturating_add(size.unwrap_or(0)), 0);
                }
                Op::Alloca { .. } => plan.has_dynamic_allocas = true,
                Op::Load(access) | Op::Store(access)
                    if access.is_simple() && plan.of(operands[operands.len() - 1]) == Known::Slot =>
                {
                    (slot_accesses, price) = (slot_accesses + INSTRUCTION, 0);
                }
                Op::Gep(_)
                    if operands[1..].iter().all(|&index| plan.constant(index).is_some())
                        && plan.constant(operands[0]).is_none() =>
                {
                    (known, price) = (plan.of(operands[0]), 0);
                }
                Op::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne))
                    if plan.of(operands[0]) == Known::Slot
                        && body.ty(inst) == Type::I1
                        && f.ctx.is_zero(operands[1])
                        && !f.memory().null_is_valid(body.ty(operands[0])) =>
                {
                    (known, price) = (Known::Constant(Const::bool(predicate == IntPredicate::Ne)), 0);
                }
                _ if may_fold(op)
                    && let Some(constant) =
                        constants().and_then(|constants| folder.instruction_with(body, inst, &constants))
                    && !f.module.has_side_effects(body, inst)
                    && !f.ctx.contains_undef(constant) =>
                {
                    (known, price) = (Known::Constant(constant), 0);
                }
                Op::Cast(CastOp::Trunc | CastOp::BitCast | CastOp::PtrToInt | CastOp::IntToPtr) => price = 0,
                Op::Cast(CastOp::ZExt | CastOp::SExt) if matches!(body.op(operands[0]), Op::Load(_)) => price = 0,
                Op::Binary(BinaryOp::FRem) => price += CALL,
                Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => {
                    use Intrinsic::*;
                    price = match body.intrinsic(inst) {
                        Some(
                            LifetimeStart | LifetimeEnd | Assume | NoaliasScopeDecl | Expect | IsConstant | Objectsize,
                        ) => 0,
                        Some(Memcpy | Memmove | Memset) if plan.constant(operands[2]).is_none() => {
                            CALL + 4 * INSTRUCTION
                        }
                        Some(_) => INSTRUCTION,
                        None => CALL + INSTRUCTION * (body.call_args(inst).len() as i64 + 1),
                    };
                    is_slot_seen |=
                        body.intrinsic(inst).is_none() && operands.iter().any(|&it| plan.of(it) == Known::Slot);
                }
                _ => {}
            }
            plan.known[Value::from(inst).row().expect("an instruction has a row")] = known;
            cost += price;
            if limit.is_some_and(|limit| cost + slot_accesses * i64::from(is_slot_seen) >= limit.max(1))
                || !compatible::can_move(f, call, callee, inst)
            {
                return None;
            }
        }
        exits[block] = Some(taken);
        // In an irreducible graph, a back edge may lead to a block that was taken to be dead.
        for next in body.successors(block).filter(|&next| taken.is_none_or(|taken| taken == next)) {
            if !std::mem::replace(&mut is_reached[next], true) && exits[next].is_some() {
                return walk(f, call, callee, limit, false);
            }
        }
        plan.blocks.push((block, taken));
    }
    let is_recursive = || f.body.all_insts().any(|inst| f.body.called_global(inst) == Some(f.id));
    let is_too_deep = limit.is_some() && stack > MAX_STACK_OF_RECURSIVE && is_recursive();
    let may_grow_stack = plan.has_dynamic_allocas && !callee.is_forced;
    let needs_token_phi = returns > 1 && f.body.is_token_like(call);
    (!is_too_deep && !may_grow_stack && !needs_token_phi).then_some(plan)
}
