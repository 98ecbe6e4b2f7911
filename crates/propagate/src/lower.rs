//! `lower-expect` and `lower-constant-intrinsics`, which answer the questions that a front end leaves as calls.
//!
//! ```llvm
//! br (call @llvm.expect(%c, true)), %a, %b    =>    br %c, %a, %b, !prof {2000, 1}
//! call @llvm.is.constant(%x)                  =>    false
//! call @llvm.objectsize(%unknown, false, ..)  =>    -1
//! ```
//!
//! `llvm.expect` gives its first operand. The other two may always answer that they do not know, so they are asked
//! late.

use hone_analysis::lvi::Lattice;
use hone_analysis::pattern::as_icmp;
use hone_edit::{Function, Weights, cfg};
use hone_ir::{ApInt, BinaryOp, CastOp, Inst, Intrinsic, Op, Value};
use hone_simplify::{Simplifier, dynamic_object_size};

use crate::exits::{Exits, chooser, exits, restrict};

/// The odds of an expected outcome.
const LIKELY: u64 = 2000;
/// How many selects and phis the size of an object is followed through.
const MAX_CHOICES: u32 = 32;

fn calls_of(f: &Function, intrinsics: &[Intrinsic]) -> Vec<Inst> {
    if !intrinsics.iter().any(|&intrinsic| f.body.may_call(intrinsic)) {
        return Vec::new();
    }
    f.body
        .all_insts()
        .filter(|&inst| f.body.intrinsic(inst).is_some_and(|called| intrinsics.contains(&called)))
        .collect()
}

pub fn lower_expect(f: &mut Function) {
    for call in calls_of(f, &[Intrinsic::Expect, Intrinsic::ExpectWithProbability]) {
        let value = f.body.operand(call, 0);
        if let Some(expected) = f.ctx.as_int(f.body.operand(call, 1)).filter(|_| f.body.ty(call).is_int()) {
            weigh_sources(f, call, value, expected.clone());
            for user in f.body.users(call).collect::<Vec<_>>() {
                weigh_user(f, call, user, &expected);
            }
        }
        if value != call {
            f.body.replace(call, value);
            f.count("expectations");
        }
    }
}

/// Gives the outcome with the number `likely`, of `count`, the probability that the call states.
fn weigh(f: &mut Function, call: Inst, inst: Inst, likely: usize, count: usize) {
    let stated = f.body.call_args(call).get(2).and_then(|&probability| f.ctx.as_float(probability));
    let (high, low) = stated.map_or((LIKELY, 1), |probability| {
        let probability = probability.to_f64();
        let scale = |share: f64| (share * f64::from(i32::MAX - 1)).ceil() as u64 + 1;
        (scale(probability), scale((1.0 - probability) / (count - 1).max(1) as f64))
    });
    f.set_weights(inst, &(0..count).map(|index| if index == likely { high } else { low }).collect::<Weights>());
}

fn weigh_user(f: &mut Function, call: Inst, user: Inst, expected: &ApInt) {
    let weigh_choice = |f: &mut Function, chooser: Inst, condition: Inst, outcome: bool| {
        if matches!(f.body.op(chooser), Op::CondBr | Op::Select) && f.body.operand(chooser, 0) == condition {
            weigh(f, call, chooser, usize::from(!outcome), 2);
        }
    };
    if f.body.op(user) == Op::Switch {
        let case = f.body.switch_cases(user).position(|case| f.ctx.as_int(case.0).as_ref() == Some(expected));
        let count = f.body.switch_cases(user).len() + 1;
        weigh(f, call, user, case.map_or(0, |case| case + 1), count);
    } else if let Some((predicate, _, bound)) = as_icmp(f.body, user.into()) {
        let Some(outcome) = f.ctx.as_int(bound).map(|bound| predicate.evaluate(expected, &bound)) else { return };
        f.body.users(user).collect::<Vec<_>>().into_iter().for_each(|chooser| weigh_choice(f, chooser, user, outcome));
    } else {
        weigh_choice(f, user, call, !expected.is_zero());
    }
}

/// In an expected `a && b`, the branch that skips `b` gives a phi the unexpected value.
fn weigh_sources(f: &mut Function, call: Inst, mut value: Value, mut expected: ApInt) -> Option<()> {
    for _ in 0..MAX_CHOICES {
        (value, expected) = match f.body.def(value) {
            (Op::Cast(CastOp::ZExt | CastOp::SExt), &[source]) => {
                (source, expected.trunc(f.body.ty(source).int_width()?))
            }
            (Op::Binary(BinaryOp::Xor), &[source, mask]) => (source, expected ^ f.ctx.as_int(mask)?),
            _ => break,
        };
    }
    let phi = value.as_inst().filter(|&phi| f.body.op(phi) == Op::Phi)?;
    for (input, mut from) in f.body.incoming(phi).collect::<Vec<_>>() {
        let mut to = f.body.block_of(phi);
        if let (Some(_), Some(earlier)) = (f.body.single_successor(from), f.body.single_predecessor(from)) {
            (from, to) = (earlier, from);
        }
        let branch = f.body.terminator(from)?;
        if let Some((_, if_true, _)) = f.body.as_cond_br(branch)
            && f.ctx.as_int(input).is_some_and(|input| input != expected)
        {
            weigh(f, call, branch, usize::from(if_true == to), 2);
        }
    }
    Some(())
}

/// Answers only the questions about sizes that can be answered already. Inlining an allocator would hide its
/// `allocsize`.
pub fn lower_known_sizes(f: &mut Function) {
    for call in calls_of(f, &[Intrinsic::Objectsize]) {
        if let Some(answer) = known_answer(f, call) {
            f.body.replace(call, answer);
            f.count("questions answered");
        }
    }
}

fn known_answer(f: &mut Function, call: Inst) -> Option<Value> {
    // Conditions count as facts only while the dominators are at hand.
    f.dominators();
    Simplifier::new(f, call).instruction(call).or_else(|| dynamic_object_size(f, call))
}

pub fn lower_constant_intrinsics(f: &mut Function) {
    let mut calls = calls_of(f, &[Intrinsic::IsConstant, Intrinsic::Objectsize]);
    // A size may be what `llvm.is.constant` asks about.
    calls.sort_by_key(|&call| f.body.intrinsic(call) == Some(Intrinsic::IsConstant));
    let mut branches = Vec::new();
    for call in calls {
        if f.body.is_placed(call) {
            let answer = known_answer(f, call).unwrap_or_else(|| last_answer(f, call));
            spread(f, call, answer, &mut branches);
            f.count("questions answered");
        }
    }
    let version = f.body.cfg_version();
    for last in branches {
        let tested = f.body.is_placed(last).then(|| chooser(f, last)?.as_const()).flatten();
        if let Some(only @ Exits::One(_)) = tested.map(|tested| exits(f, last, &Lattice::of_constant(f.ctx, tested))) {
            restrict(f, last, &only);
        }
    }
    if version != f.body.cfg_version() {
        cfg::erase_unreachable_blocks(f.body);
    }
}

fn last_answer(f: &Function, call: Inst) -> Value {
    let &[pointer, wants_least, ..] = f.body.call_args(call) else { return Value::FALSE };
    let (ty, wants_least) = (f.body.ty(call), wants_least == Value::TRUE);
    let fits = |size: &u64| Some(64 - size.leading_zeros()) <= ty.int_width();
    let unknown = if wants_least { f.ctx.zero(ty) } else { f.ctx.all_ones(ty) };
    let size = bytes_left(f, pointer, 0, wants_least, &mut { MAX_CHOICES }).filter(fits);
    size.map_or(unknown, |size| f.ctx.uint(ty, size)).into()
}

/// The least or the greatest number of bytes from `offset` after a pointer to the end of its object.
fn bytes_left(f: &Function, pointer: Value, offset: i64, wants_least: bool, fuel: &mut u32) -> Option<u64> {
    *fuel = fuel.checked_sub(1)?;
    let (base, own) = f.memory().strip_offset(pointer);
    let offset = offset.checked_add(own)?;
    let ((Op::Select, [_, choices @ ..]) | (Op::Phi, choices)) = f.body.def(base) else {
        let size = f.memory().object_size(base)?;
        return Some(u64::try_from(offset).map_or(0, |offset| size.saturating_sub(offset)));
    };
    let sizes = choices.iter().map(|&choice| bytes_left(f, choice, offset, wants_least, fuel));
    sizes.reduce(|a, b| Some(if wants_least { a?.min(b?) } else { a?.max(b?) }))?
}

/// Replaces an instruction, then the users that this simplifies, and lists the terminators among those.
fn spread(f: &mut Function, inst: Inst, value: Value, branches: &mut Vec<Inst>) {
    let mut pending: Vec<Inst> = f.body.users(inst).collect();
    f.body.replace(inst, value);
    while let Some(user) = pending.pop() {
        if f.body.op(user).is_terminator() {
            branches.push(user);
        } else if f.body.is_placed(user)
            && f.is_removable(user)
            && let Some(simpler) = Simplifier::new(f, user).instruction(user)
        {
            pending.extend(f.body.users(user));
            f.body.replace(user, simpler);
        }
    }
}
