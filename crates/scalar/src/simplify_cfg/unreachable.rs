//! Finds code that cannot run without undefined behaviour, and removes the ways into it.
//!
//! ```llvm
//!       br %c, %fail, %next            =>    call @llvm.assume(not %c); br %next
//! fail: store i32 0, ptr null
//! ```
//!
//! The search goes back only over instructions that are sure to pass control on: a call that may exit first stays.

use hone_edit::{Function, cfg, require};
use hone_ir::{AttrKind, Block, Flags, Inst, Intrinsic, Op, TailKind, Type, Value};

use super::branch::negated_condition;
use super::switch::{Cases, is_large_switch};
use super::{Changed, Site, jump, site_of, unwind};

/// How far after a phi a use that forbids one of its values is looked for.
const MAX_SCAN: usize = 8;

/// A phi with more entries loses all that are fatal at once.
const MAX_SINGLE_CUTS: usize = 16;

/// Whether running the instruction is undefined behaviour.
fn is_fatal(f: &Function, inst: Inst) -> bool {
    match f.body.def(inst) {
        (Op::Store(access), &[_, pointer]) => !access.volatile && f.memory().is_invalid_address(pointer),
        (Op::Call(_), &[condition, ..]) if f.body.intrinsic(inst) == Some(Intrinsic::Assume) => {
            condition == Value::FALSE || f.ctx.is_undef_or_poison(condition)
        }
        (Op::Call(_) | Op::Invoke(_), &[.., callee]) => f.memory().is_invalid_address(callee),
        _ => false,
    }
}

fn never_returns(f: &Function, call: Inst) -> bool {
    let fails = f.body.intrinsic(call) == Some(Intrinsic::Guard) && f.body.operand(call, 0) == Value::FALSE;
    (fails || f.module.call_has(f.body, call, AttrKind::NoReturn))
        && f.body.call_site(call).is_some_and(|site| site.tail != TailKind::MustTail)
}

/// Ends each block where control cannot go on, and drops the edges that calls never take.
pub(super) fn mark_dead_ends(f: &mut Function) {
    let mut next = Some(f.body.entry());
    while let Some(block) = next {
        next = f.body.next_block(block);
        let end_at = |inst: Inst| match f.body.op(inst) {
            Op::Call(_) if f.body.is_lifetime_marker(inst) => None,
            Op::Store(_) | Op::Call(_) | Op::Invoke(_) if is_fatal(f, inst) => Some(inst),
            Op::Call(_) if never_returns(f, inst) => f.body.next(inst),
            _ => None,
        };
        let end = f.body.insts(block).find_map(end_at);
        if let Some(end) = end.filter(|&end| f.body.op(end) != Op::Unreachable) {
            cfg::make_unreachable(f.body, end);
        }
        let last = site_of(f, block).last;
        if !matches!(f.body.op(last), Op::Invoke(_)) {
            continue;
        }
        if let Some(normal) =
            f.body.normal_target(last).filter(|&normal| never_returns(f, last) && !cfg::is_dead_end(f.body, normal))
        {
            cfg::abandon_uses(f.body, last);
            cfg::set_edge_count(f.body, block, normal, 0);
            let dead_end = new_dead_end(f, normal);
            cfg::set_successor(f.body, last, f.body.operands(last).len() - 3, dead_end);
        }
        if !f.module.may_throw(f.body, last) && !unwind::catches_faults(f) {
            cfg::invoke_to_call(f.body, last);
            f.erase_if_dead(last);
        }
    }
}

pub(super) fn new_dead_end(f: &mut Function, next: Block) -> Block {
    let block = f.body.insert_block(Some(next));
    f.at(hone_ir::Position::End(block)).unreachable();
    block
}

/// Rewrites a block on the knowledge that it does not go on to `avoided`.
fn avoid(f: &mut Function, from: Block, avoided: Block) -> Changed {
    let last = site_of(f, from).last;
    match f.body.op(last) {
        Op::Br | Op::CondBr | Op::CleanupRet if f.body.successors(from).all(|to| to == avoided) => {
            super::set_terminator(f, from, Op::Unreachable, &[]);
        }
        Op::CondBr => {
            let (condition, if_true, if_false) = f.body.as_cond_br(last)?;
            let (fact, target) =
                if if_true == avoided { (negated_condition(f, last), if_false) } else { (condition, if_true) };
            f.before(last).intrinsic_call(Intrinsic::Assume, Type::VOID, Flags::NONE, &[fact]);
            jump(f, from, target);
        }
        Op::Switch => {
            let mut cases = Cases::of(f, last)?;
            let count = cases.list.len();
            let moves_default = cases.default.target == avoided && !cfg::is_dead_end(f.body, avoided);
            cases.list.retain(|case| case.1.target != avoided);
            require(moves_default || cases.list.len() < count)?;
            if moves_default {
                cases.default.target = new_dead_end(f, avoided);
            }
            cases.install(f, from);
        }
        // A `catchswitch` stays: inside a funclet, all ways of unwinding must agree on where they lead.
        Op::Invoke(_) if f.body.unwind_target(last) == Some(avoided) => {
            cfg::invoke_to_call(f.body, last);
            let promise = |attrs: &mut hone_ir::AttrListData| {
                attrs.function = f.ctx.with_attr(attrs.function, hone_ir::Attr::Flag(AttrKind::NoUnwind))
            };
            f.body.set_call_attrs(last, f.ctx.update_attrs(f.body.call_attrs(last), promise));
        }
        _ => return None,
    }
    Some(())
}

/// Drops all the cases of a large switch that lead straight into undefined behaviour.
pub(super) fn drop_fatal_cases(f: &mut Function, Site { block, last }: Site) -> Changed {
    require(is_large_switch(f, last))?;
    let mut cases = Cases::of(f, last)?;
    let has_fatal_phi =
        |to: Block| f.body.phis(to).any(|phi| is_fatal_entry(f, phi, cfg::incoming(f.body, phi, block)));
    let mut fatal = cfg::distinct(f.body.successors(block));
    fatal.retain(|to| cfg::is_dead_end(f.body, *to) || has_fatal_phi(*to));
    let (count, default) = (cases.list.len(), cases.default.target);
    cases.list.retain(|case| fatal.binary_search(&case.1.target).is_err());
    let moves_default = fatal.contains(&default) && !cfg::is_dead_end(f.body, default);
    require(moves_default || cases.list.len() < count)?;
    if moves_default {
        cases.default.target = new_dead_end(f, default);
    }
    cases.install(f, block);
    Some(())
}

/// What certainly leads to `unreachable` is unreachable too.
pub(super) fn retreat(f: &mut Function, Site { block, last }: Site) -> Changed {
    let version = f.body.version();
    while let Some(inst) =
        f.body.prev(last).filter(|&inst| !f.body.op(inst).is_pad() && f.module.always_continues(f.body, inst))
    {
        cfg::abandon_uses(f.body, inst);
        f.body.erase(inst);
    }
    if f.body.prev(last).is_none_or(|pad| matches!(f.body.op(pad), Op::LandingPad { .. } | Op::CleanupPad)) {
        for from in cfg::distinct(f.body.predecessors(block)) {
            if !is_large_switch(f, site_of(f, from).last) {
                avoid(f, from, block);
            }
        }
    }
    require(f.body.version() != version).or_else(|| unwind::merge_failing_invokes(f, block))
}

/// Whether `user` has undefined behaviour if its operand `value` is this constant.
fn forbids(f: &Function, user: Inst, value: Inst, constant: Value) -> bool {
    let (body, is_undefined) = (&*f.body, f.ctx.is_undef_or_poison(constant));
    let is_invalid = || body.ty(constant).is_pointer() && f.memory().is_invalid_address(constant);
    let breaks = |attrs: &[&hone_ir::AttrSetData]| {
        let has = |kind| attrs.iter().any(|attrs| attrs.has(kind));
        has(AttrKind::NoUndef) && (is_undefined || has(AttrKind::NonNull) && is_invalid())
    };
    match body.def(user) {
        (Op::Load(access), &[pointer]) | (Op::Store(access), &[_, pointer]) => {
            pointer == value && !access.volatile && is_invalid()
        }
        (Op::Binary(op), &[_, divisor]) => {
            op.is_division() && divisor == value && (is_undefined || f.ctx.is_zero(constant))
        }
        (Op::Ret, &[result]) => result == value && breaks(&[f.ctx.result_attrs(f.header.attrs())]),
        (Op::Call(_) | Op::Invoke(_), &[.., callee]) => {
            let mut positions = body.call_args(user).iter().enumerate().filter(|&(_, &arg)| arg == value);
            callee == value && is_invalid()
                || positions.any(|(index, _)| breaks(&f.module.call_param_attrs(body, user, index)))
        }
        _ => false,
    }
}

/// Whether some use of a value would be undefined behaviour.
pub(super) fn is_suspect(f: &Function, value: Value) -> bool {
    f.ctx.is_zero(value) || f.ctx.is_undef_or_poison(value)
}

/// Whether the block of a phi cannot bear that it has this value.
fn is_fatal_entry(f: &Function, phi: Inst, constant: Value) -> bool {
    let (body, mut value) = (&*f.body, phi);
    let first = body.first_non_phi(body.block_of(phi)).filter(|_| is_suspect(f, constant));
    for inst in std::iter::successors(first, |&inst| body.next(inst)).take(MAX_SCAN) {
        if forbids(f, inst, value, constant) {
            return true;
        }
        // An address in bounds of null is null or poison.
        let stays_invalid = body.flags(inst).contains(Flags::INBOUNDS)
            || matches!(body.op(inst), Op::Gep(_)) && f.ctx.is_poison(constant);
        if stays_invalid && body.operand(inst, 0) == value && body.has_one_use(value) {
            value = inst;
        } else if !f.module.always_continues(body, inst) {
            break;
        }
    }
    false
}

/// Cuts edges on which a phi gets a null or undefined value that the block then cannot bear.
pub(super) fn cut_fatal_edge(f: &mut Function, block: Block) -> Changed {
    let body = &*f.body;
    let can_avoid = |from: Block| {
        let last = site_of(f, from).last;
        matches!(body.op(last), Op::Br | Op::CondBr | Op::Switch) && !is_large_switch(f, last)
    };
    let (phi, (constant, from)) = body.phis(block).find_map(|phi| {
        let suspects = body.incoming(phi).filter(|&(value, from)| is_suspect(f, value) && can_avoid(from));
        Some((phi, suspects.take(MAX_SCAN).find(|entry| is_fatal_entry(f, phi, entry.0))?))
    })?;
    if body.operands(phi).len() <= MAX_SINGLE_CUTS {
        return avoid(f, from, block);
    }
    let fatal = body.incoming(phi).filter(|&(value, from)| value == constant && can_avoid(from));
    let sources = cfg::distinct(fatal.map(|entry| entry.1));
    require(sources.into_iter().filter(|&from| avoid(f, from, block).is_some()).count() > 0)
}
