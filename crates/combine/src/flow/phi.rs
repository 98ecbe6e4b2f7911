//! Webs of phis that have one value, phis that repeat another, and phis of like operations.

use std::mem::discriminant;

use hone_edit::{Function, Keep, Limit, cfg, require};
use hone_ir::{ApInt, BinaryOp, Block, CastOp, Flags, Inst, Op, Type, Value};
use smallvec::SmallVec;

use super::following;

/// The most phis in a web that is searched, and the most neighbours that a phi is compared with.
const MAX_PHIS: usize = 16;

/// A phi with more entries is only simplified.
const MAX_ENTRIES: usize = 128;

/// An instruction other than a phi joins an unused cycle only while that has fewer members.
const MAX_COMPUTED_CYCLE: usize = 3;

/// How many instructions a load may be moved past.
const MAX_SCAN: usize = 16;

pub(crate) fn combine(f: &mut Function, phi: Inst) -> Option<Value> {
    let entries = f.body.operands(phi).len();
    require(entries > 0 && f.within(Limit::Edges, entries <= MAX_ENTRIES))?;
    if let Some(value) = unused_cycle(f, phi).or_else(|| value_of_web(f, phi)).or_else(|| twin(f, phi)) {
        return Some(value);
    }
    // The block of a `catchswitch` has no room for other instructions.
    require(!f.body.op(f.body.last(f.body.block_of(phi))?).is_pad())?;
    sink_common_operation(f, phi)
        .or_else(|| narrow(f, phi))
        .or_else(|| as_condition(f, phi))
        .or_else(|| dependent_recurrence(f, phi))
        .or_else(|| super::recurrence::settle(f, phi))
        .or_else(|| only_tested_for_zero(f, phi))
}

/// A phi that feeds nothing but its own cycle.
///
/// ```llvm
/// %i = phi [0, %entry], [%next, %loop]  =>  poison
/// %next = add %i, 1
/// ```
fn unused_cycle(f: &Function, phi: Inst) -> Option<Value> {
    let may_cycle =
        |user: Inst| !matches!(f.body.op(user), Op::Load(_) | Op::Store(_) | Op::Call(_) | Op::CondBr | Op::Ret);
    require(f.body.users(phi).next().is_none_or(may_cycle))?;
    let mut cycle = SmallVec::<[Inst; 8]>::from_slice(&[phi]);
    let mut next = 0;
    while let Some(&member) = cycle.get(next) {
        next += 1;
        for user in f.body.users(member) {
            if !cycle.contains(&user) {
                let (op, operands) = f.body.def(user);
                let may_join = op == Op::Phi || cycle.len() < MAX_COMPUTED_CYCLE && f.legality().is_total(op, operands);
                require(cycle.len() < MAX_PHIS && may_join)?;
                cycle.push(user);
            }
        }
    }
    Some(f.ctx.poison(f.body.ty(phi)).into())
}

/// The one value that enters a web of phis.
///
/// ```llvm
/// %a = phi [%x, %entry], [%b, %latch]  =>  %x
/// %b = phi [%a, %left], [%x, %right]
/// ```
fn value_of_web(f: &Function, phi: Inst) -> Option<Value> {
    require(f.body.operands(phi).iter().any(|&value| f.body.op(value) == Op::Phi))?;
    let mut web = SmallVec::<[Inst; 8]>::from_slice(&[phi]);
    let mut next = 0;
    let mut only = None;
    while let Some(&member) = web.get(next) {
        next += 1;
        for &value in f.body.operands(member) {
            match value.as_inst().filter(|&inst| f.body.op(inst) == Op::Phi) {
                Some(inner) if web.contains(&inner) => {}
                Some(inner) if web.len() < MAX_PHIS => web.push(inner),
                _ => require(*only.get_or_insert(value) == value)?,
            }
        }
    }
    let value = only?;
    f.cached_dominators()?.available_in(f.body, value, f.body.block_of(phi)).then_some(value)
}

/// A phi that repeats another of its block. That one keeps the flags that both have.
///
/// ```llvm
/// %a = phi [%x, %left], [%y, %right]
/// %b = phi [%y, %right], [%x, %left]  =>  %a
/// ```
fn twin(f: &mut Function, phi: Inst) -> Option<Value> {
    let body = &*f.body;
    let differs_at_once = |other: Inst| {
        body.incoming_blocks(other)[0] == body.incoming_blocks(phi)[0] && body.operand(other, 0) != body.operand(phi, 0)
    };
    let agrees = |other: Inst| body.incoming(phi).all(|(value, from)| body.incoming_value(other, from) == Some(value));
    let is_same =
        |&other: &Inst| other != phi && body.ty(other) == body.ty(phi) && !differs_at_once(other) && agrees(other);
    let twin = body.phis(body.block_of(phi)).take(MAX_PHIS).find(is_same)?;
    f.body.set_flags(twin, f.body.flags(twin) & f.body.flags(phi));
    Some(twin.into())
}

/// Whether a load gives the same at the start of the next block, and is not better off where it is.
fn can_sink_load(f: &Function, load: Inst, from: Block) -> bool {
    let pointer = f.body.operand(load, 0);
    f.body.op(load).access().is_some_and(|access| access.is_simple())
        && f.body.block_of(load) == from
        && !matches!(f.body.op(f.memory().strip_offset(pointer).0), Op::Alloca { .. })
        && following(f, load).enumerate().all(|(count, later)| count < MAX_SCAN && !f.module.may_write(f.body, later))
}

/// Does once, after the join, what each predecessor does for the phi alone.
///
/// ```llvm
/// phi [(add %a, %x), %left], [(add %b, %x), %right]  =>  add (phi [%a, %left], [%b, %right]), %x
/// ```
fn sink_common_operation(f: &mut Function, phi: Inst) -> Option<Value> {
    let (body, block) = (&*f.body, f.body.block_of(phi));
    let model = body.operand(phi, 0).as_inst()?;
    let (op, operands) = body.def(model);
    let is_fit = |(value, from): (Value, Block)| {
        let inst =
            value.as_inst().filter(|&inst| f.common_op(model, inst).is_some() && body.only_user(inst) == Some(phi))?;
        (op.access().is_none() || can_sink_load(f, inst, from)).then_some(inst)
    };
    let is_arithmetic = matches!(op, Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Cast(_) | Op::FNeg);
    require(is_arithmetic || matches!(op, Op::Gep(_) | Op::Load(_) | Op::ExtractValue(_) | Op::InsertValue(_)))?;
    require(body.operands(phi).iter().all(|&value| discriminant(&body.op(value)) == discriminant(&op)))?;
    let row: SmallVec<[Inst; 4]> = body.incoming(phi).map(is_fit).collect::<Option<_>>()?;
    let varies = |&index: &usize| row.iter().any(|&inst| body.operand(inst, index) != operands[index]);
    let varying: SmallVec<[usize; 2]> = (0..operands.len()).filter(varies).collect();
    // A phi would hide slots from `sroa`, and constant indices and divisors from the back end.
    let is_good_phi = |&index: &usize| {
        let column = || row.iter().map(|&inst| body.operand(inst, index));
        match op {
            Op::Gep(_) if index == 0 => !column().all(|base| matches!(body.op(base), Op::Alloca { .. })),
            Op::Gep(_) => !column().any(Value::is_const),
            Op::Cast(_) => super::is_desirable_retyping(f, body.ty(phi), body.ty(operands[0])),
            Op::Binary(op) if op.is_division() && index == 1 => !column().any(Value::is_const),
            _ => true,
        }
    };
    require((varying.len() <= 1 || matches!(op, Op::InsertValue(_))) && varying.iter().all(is_good_phi))?;
    require(varying.iter().all(|&index| row.iter().all(|&inst| f.legality().can_vary_operand(inst, index))))?;
    let dominators = f.cached_dominators()?;
    let is_at_hand = |index: usize| varying.contains(&index) || dominators.available_in(body, operands[index], block);
    require((0..operands.len()).all(is_at_hand))?;

    let mut operands = SmallVec::<[Value; 4]>::from_slice(operands);
    for index in varying {
        let column = row.iter().map(|&inst| f.body.operand(inst, index));
        let entries: SmallVec<[_; 4]> = column.zip(f.body.incoming_blocks(phi).iter().copied()).collect();
        operands[index] = cfg::new_phi(f.body, block, f.body.ty(operands[index]), entries).into();
    }
    let sunk = f.clone_with(model, &operands, f.body.first_insertion(block)?, Keep::OTHER_SCOPES);
    row.into_iter().for_each(|inst| f.absorb(sunk, inst));
    Some(sunk.into())
}

/// A phi of several `zext`s and of constants that fit becomes the `zext` of a narrow phi.
///
/// ```llvm
/// phi [(zext i8 %a), %p], [(zext i8 %b), %q], [7, %r]  =>  zext (phi i8 [%a, %p], [%b, %q], [7, %r])
/// ```
fn narrow(f: &mut Function, phi: Inst) -> Option<Value> {
    let extended = |value: Value| {
        f.body.matches(value, Op::Cast(CastOp::ZExt)).filter(|_| f.body.has_one_use(value)).map(|[narrow]| narrow)
    };
    let mut narrows = f.body.operands(phi).iter().filter_map(|&value| extended(value));
    let ty = f.body.ty(narrows.nth(1)?);
    let width = f.ctx.int_width(ty).filter(|_| f.body.operands(phi).iter().any(|value| value.is_const()))?;
    let narrowed = |(value, from): (Value, Block)| {
        let constant = || {
            let wide = f.ctx.as_int(value).filter(|wide| wide.fits(width, false))?;
            Some(f.ctx.int(ty, &wide.trunc(width)).into())
        };
        Some((extended(value).filter(|&narrow| f.body.ty(narrow) == ty).or_else(constant)?, from))
    };
    let entries: SmallVec<[_; 4]> = f.body.incoming(phi).map(narrowed).collect::<Option<_>>()?;
    let (block, wide) = (f.body.block_of(phi), f.body.ty(phi));
    let narrow = cfg::new_phi(f.body, block, ty, entries);
    Some(f.at(f.body.first_insertion(block)?).cast(CastOp::ZExt, Flags::NONE, narrow.into(), wide))
}

/// A phi of the constants that its dominator's branch or switch has just told apart is that condition.
///
/// ```llvm
/// br %c, %then, %else
/// ...
/// phi [true, %then], [false, %else]  =>  %c
/// ```
fn as_condition(f: &mut Function, phi: Inst) -> Option<Value> {
    let (body, block) = (&*f.body, f.body.block_of(phi));
    let dominators = f.cached_dominators()?;
    require(body.operands(phi).iter().all(|&value| value.is_const()))?;
    let above = dominators.immediate(block)?;
    let last = body.terminator(above)?;
    require(matches!(body.op(last), Op::CondBr | Op::Switch) && body.operands(last).len() <= 2 * MAX_ENTRIES)?;
    let condition = body.operand(last, 0);
    require(body.ty(condition) == body.ty(phi))?;
    let target_of = |number: ApInt| match body.as_cond_br(last) {
        Some((_, if_true, if_false)) => Some(if number.is_zero() { if_false } else { if_true }),
        None => body.switch_cases(last).find(|&(case, _)| case == f.ctx.scalar_int(&number)).map(|(_, target)| target),
    };
    let is_only_way = |target: Block, from: Block| match from == above {
        true => target == block && body.successors(above).filter(|&next| next == block).count() == 1,
        false => dominators.edge_dominates(body, above, target, from),
    };
    let explains = |is_inverted: bool| {
        body.incoming(phi).all(|(value, from)| {
            let number = f.ctx.as_int(value).map(|number| if is_inverted { !number } else { number });
            number.and_then(target_of).is_some_and(|target| is_only_way(target, from))
        })
    };
    if explains(false) {
        return Some(condition);
    }
    require(explains(true))?;
    Some(f.at(f.body.first_insertion(block)?).not(condition))
}

/// A recurrence that is a fixed value combined with another recurrence, which starts at the operation's identity.
///
/// ```llvm
/// %i = phi [0, %entry], [%next, %loop]
/// %j = phi [%base, %entry], [(add %base, %next), %loop]  =>  add %base, %i
/// ```
fn dependent_recurrence(f: &mut Function, phi: Inst) -> Option<Value> {
    let (body, block) = (&*f.body, f.body.block_of(phi));
    let (&[a, b], &[from_a, from_b]) = (body.operands(phi), body.incoming_blocks(phi)) else { return None };
    let find = |base: Value, entry: Block, update: Value, latch: Block| {
        let (op, &[x, y]) = body.def(update) else { return None };
        require(x == base || y == base && matches!(op, Op::Binary(_)))?;
        let (index, next) = if x == base { (1, y) } else { (0, x) };
        let ty = body.ty(next);
        let identity = match op {
            Op::Gep(_) | Op::Binary(BinaryOp::Add | BinaryOp::Or | BinaryOp::Xor) => f.ctx.zero(ty),
            Op::Binary(BinaryOp::Mul) => f.ctx.uint(ty, 1),
            Op::Binary(BinaryOp::And) => f.ctx.all_ones(ty),
            _ => return None,
        };
        let is_counter = |&other: &Inst| {
            other != phi
                && body.incoming_value(other, latch) == Some(next)
                && body.incoming_value(other, entry) == Some(identity.into())
        };
        let mut operands = [base; 2];
        operands[index] = body.phis(block).take(MAX_PHIS).find(is_counter)?.into();
        f.cached_dominators()?.available_in(body, base, block).then_some((update.as_inst()?, operands))
    };
    let (update, operands) = find(a, from_a, b, from_b).or_else(|| find(b, from_b, a, from_a))?;
    Some(f.clone_with(update, &operands, f.body.first_insertion(block)?, Keep::SAME_RESULT).into())
}

/// Where all that matters is whether a phi is zero, any value that is not zero can be a constant.
///
/// ```llvm
/// icmp eq (phi [(or %x, 4), %a], [%y, %b]), 0  =>  icmp eq (phi [1, %a], [%y, %b]), 0
/// ```
fn only_tested_for_zero(f: &mut Function, phi: Inst) -> Option<Value> {
    let (body, ty) = (&*f.body, f.body.ty(phi));
    require(ty.is_int() && ty != Type::I1)?;
    let is_test = |user: Inst| {
        let (Op::ICmp(predicate), &[_, zero]) = body.def(user) else { return false };
        predicate.is_equality() && f.ctx.is_zero(zero) && body.flags(user).is_empty()
    };
    let is_joined = |user: Inst| body.op(user) == Op::Binary(BinaryOp::Or) && body.only_user(user).is_some_and(is_test);
    require(body.users(phi).all(|user| is_test(user) || is_joined(user)))?;
    let is_set = |&(value, from): &(Value, Block)| {
        !value.is_const() && body.terminator(from).is_some_and(|end| f.facts_at(end).is_non_zero(value))
    };
    let (_, from) = body.incoming(phi).find(is_set)?;
    for user in body.users(phi).collect::<SmallVec<[Inst; 4]>>() {
        f.body.set_flags(user, Flags::NONE);
    }
    f.body.replace_in_records(phi.into(), f.ctx.poison(ty).into());
    cfg::set_incoming(f.body, phi, from, f.ctx.uint(ty, 1).into());
    Some(phi.into())
}
