//! Whether some scalars do one operation, and which of their operands go together.

use hone_edit::{Function, require};
use hone_ir::{ApInt, BinaryOp, Body, Flags, Inst, Op, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::Bundle;
use super::address::Address;
use crate::operation::{MAX_LANES, Opcode, Operation, inputs};

/// How many levels of operands decide which way round a lane goes.
const LOOK_AHEAD: u32 = 2;
/// How well two scalars suit neighbouring lanes, as a score.
const CONSECUTIVE: u32 = 8;
const NEARBY: u32 = 5;
const SAME_VALUE: u32 = 4;
const BOTH_CONSTANT: u32 = 3;
/// Any two instructions of one kind, before their operands count.
const SAME_KIND: u32 = 2;
/// Up to how many elements apart two loads or extractions are nearby.
const MAX_NEARBY: u64 = 8;

/// What the lanes of a bundle do.
#[derive(Clone)]
pub struct Work {
    pub operation: Operation,
    /// What the lanes with a bit in the mask do instead.
    pub alternate: Option<(Operation, u64)>,
    /// The lanes that are no such instruction, and pass their value through with a neutral second operand.
    pub passive: u64,
    pub operands: SmallVec<[Bundle; 3]>,
}

type Operands = SmallVec<[Value; 3]>;

/// The vector and the constant index of an `extractelement`.
pub fn as_extract(body: &Body, value: Value) -> Option<(Value, u32)> {
    let [vector, index] = body.matches(value, Op::ExtractElement)?;
    let index = body.ctx().as_u64(index)?;
    let lanes = body.ctx().fixed_lanes(body.ty(vector))?;
    (index < lanes.into() && lanes <= MAX_LANES).then_some((vector, index as u32))
}

/// The opcode, where two that differ only in the order of their operands are one.
pub fn kind(body: &Body, value: Value) -> Option<Opcode> {
    Some(match (body.op(value), body.intrinsic(value)) {
        (_, Some(intrinsic)) => Opcode::Intrinsic(intrinsic),
        (Op::ICmp(predicate), _) if predicate.is_greater() => Opcode::Plain(Op::ICmp(predicate.swapped())),
        (Op::FCmp(predicate), _) if predicate.outcomes() > predicate.swapped().outcomes() => {
            Opcode::Plain(Op::FCmp(predicate.swapped()))
        }
        (Op::Load(_), _) => Opcode::Plain(Op::Load(hone_ir::Access::plain(hone_ir::Align::ONE))),
        (Op::Leaf | Op::Call(_) | Op::Invoke(_) | Op::Alloca { .. } | Op::Freeze, _) => return None,
        (op, _) => Opcode::Plain(op),
    })
}

fn commutes(opcode: Opcode) -> bool {
    match opcode {
        Opcode::Plain(Op::Binary(op)) => op.is_commutative(),
        Opcode::Plain(Op::ICmp(predicate)) => predicate == predicate.swapped(),
        Opcode::Plain(Op::FCmp(predicate)) => predicate == predicate.swapped(),
        Opcode::Plain(_) => false,
        Opcode::Intrinsic(intrinsic) => intrinsic.is_commutative(),
    }
}

/// The operands and flags with which an instruction is the wanted operation.
fn restated(body: &Body, inst: Inst, wanted: Opcode) -> Option<(Operands, Flags)> {
    let own = Operation::of(body, inst)?;
    let mut operands = Operands::from_slice(inputs(body, inst));
    match (own.opcode, wanted) {
        _ if own.opcode == wanted => {}
        (Opcode::Plain(Op::ICmp(own)), Opcode::Plain(Op::ICmp(wanted))) if own.swapped() == wanted => {
            operands.swap(0, 1);
        }
        (Opcode::Plain(Op::FCmp(own)), Opcode::Plain(Op::FCmp(wanted))) if own.swapped() == wanted => {
            operands.swap(0, 1);
        }
        (Opcode::Plain(Op::Binary(op)), Opcode::Plain(Op::Binary(wanted))) => {
            let amount = body.ctx().as_int(operands[1])?;
            let second = match (op, wanted) {
                (BinaryOp::Shl, BinaryOp::Mul) => ApInt::one_bit(amount.width(), amount.shift_amount()?),
                (BinaryOp::Sub, BinaryOp::Add) | (BinaryOp::Add, BinaryOp::Sub) => -amount,
                (BinaryOp::Or, BinaryOp::Add) if own.flags.contains(Flags::DISJOINT) => amount,
                _ => return None,
            };
            operands[1] = body.ctx().scalar_int(&second).into();
            return Some((operands, Flags::NONE));
        }
        _ => return None,
    }
    Some((operands, own.flags))
}

/// The second operand that leaves an integer as it is.
fn neutral(body: &Body, operation: Operation) -> Option<Value> {
    use BinaryOp::*;
    let ctx = body.ctx();
    Some(Value::from(match operation.as_binary()? {
        Add | Sub | Or | Xor | Shl | LShr | AShr => ctx.zero(operation.ty),
        // In one bit, one is minus one.
        Mul if operation.ty != Type::I1 => ctx.uint(operation.ty, 1),
        And => ctx.all_ones(operation.ty),
        _ => return None,
    }))
}

/// What the scalars do: one operation if possible, else two, else one that up to half of the lanes sit out. Only the
/// instructions of one block count.
pub fn work_of(f: &Function<'_>, scalars: &[Value]) -> Option<Work> {
    let body = &*f.body;
    let is_operation = |inst: &Inst| body.op(*inst) != Op::Freeze && Operation::of(body, *inst).is_some();
    let first = scalars.iter().filter_map(|scalar| scalar.as_inst()).find(is_operation)?;
    let in_block = |scalar: &Value| scalar.as_inst().filter(|&inst| body.block_of(inst) == body.block_of(first));
    let insts: SmallVec<[Option<Inst>; 8]> =
        scalars.iter().map(|scalar| in_block(scalar).filter(is_operation)).collect();

    let main = Operation::of(body, first)?;
    let differs = |inst: &&Inst| restated(body, **inst, main.opcode).is_none();
    let other = insts.iter().flatten().find(differs).and_then(|&inst| Operation::of(body, inst));
    // Both operations run in all lanes, so neither may trap.
    let alternate = || other.filter(|other| !other.is_division() && !main.is_division());
    let attempt = |main, other, most_passive| lanes_as(body, scalars, &insts, main, other, most_passive);
    let mut work = attempt(main, None, 0)
        .or_else(|| attempt(other?, None, 0))
        .or_else(|| attempt(main, Some(alternate()?), 0))
        .or_else(|| attempt(main, None, scalars.len() / 2))
        .or_else(|| attempt(other?, None, scalars.len() / 2))?;
    align_operands(f, &mut work);
    Some(work)
}

/// Restates each lane as `main`, or else as `other`, or else as passive.
fn lanes_as(
    body: &Body,
    scalars: &[Value],
    insts: &[Option<Inst>],
    main: Operation,
    other: Option<Operation>,
    mut most_passive: usize,
) -> Option<Work> {
    let all_flags = |operation: Operation| Operation { flags: Flags::all(), ..operation };
    let alternate = other.map(|other| (all_flags(other), 0));
    let mut work = Work { operation: all_flags(main), alternate, passive: 0, operands: SmallVec::new() };
    for (lane, (&scalar, &inst)) in scalars.iter().zip(insts).enumerate() {
        let operands = if let Some((operands, flags)) = inst.and_then(|inst| restated(body, inst, main.opcode)) {
            work.operation.flags &= flags;
            operands
        } else if body.ctx().is_poison(scalar) && !main.is_division() {
            work.passive |= 1 << lane;
            let unused = |(index, &input): (usize, &Value)| match main.needs_scalar(index) {
                true => input,
                false => body.ctx().poison(body.ty(input)).into(),
            };
            let like_main = insts.iter().flatten().find(|&&inst| restated(body, inst, main.opcode).is_some())?;
            inputs(body, *like_main).iter().enumerate().map(unused).collect()
        } else if let Some((other, lanes)) = &mut work.alternate {
            let (operands, flags) = restated(body, inst?, other.opcode)?;
            other.flags &= flags;
            *lanes |= 1 << lane;
            operands
        } else {
            work.passive |= 1 << lane;
            most_passive = most_passive.checked_sub(1)?;
            smallvec![scalar, neutral(body, main)?]
        };
        if lane == 0 {
            work.operands.resize(operands.len(), Bundle::new());
        }
        require(operands.len() == work.operands.len())?;
        work.operands.iter_mut().zip(operands).for_each(|(bundle, operand)| bundle.push(operand));
    }
    let fits = |(index, bundle): (usize, &Bundle)| {
        let is_shared = main.needs_scalar(index) || other.is_some_and(|other| other.needs_scalar(index));
        let is_like_first =
            |&operand: &Value| if is_shared { operand == bundle[0] } else { body.ty(operand) == body.ty(bundle[0]) };
        bundle.iter().all(is_like_first)
    };
    let is_address = |operation: Operation| matches!(operation.opcode, Opcode::Plain(Op::Gep(_)));
    let is_plain_address =
        !other.is_some_and(is_address) && (!is_address(main) || other.is_none() && work.operands.len() == 2);
    let agree = other.is_none_or(|other| {
        (0..work.operands.len()).all(|index| main.needs_scalar(index) == other.needs_scalar(index))
    });
    (is_plain_address && agree && work.operands.iter().enumerate().all(fits)).then_some(work)
}

/// Turns each lane that commutes the way that is most like the lane before.
fn align_operands(f: &Function<'_>, work: &mut Work) {
    let [left, right, ..] = &mut work.operands[..] else { return };
    let may_turn = |lane: usize| match work.alternate {
        Some((other, lanes)) if lanes >> lane & 1 == 1 => commutes(other.opcode),
        _ => commutes(work.operation.opcode),
    };
    let likeness = |a: Value, b: Value| affinity(f, a, b, LOOK_AHEAD);
    for lane in 1..left.len() {
        // The first lane gives way to a second that cannot.
        let turned = if lane == 1 && !may_turn(lane) { 0 } else { lane };
        if !may_turn(turned) {
            continue;
        }
        let straight = likeness(left[lane - 1], left[lane]) + likeness(right[lane - 1], right[lane]);
        if likeness(left[lane - 1], right[lane]) + likeness(right[lane - 1], left[lane]) > straight {
            std::mem::swap(&mut left[turned], &mut right[turned]);
        }
    }
}

/// How well `b` suits the lane after `a`.
fn affinity(f: &Function<'_>, a: Value, b: Value, depth: u32) -> u32 {
    let body = &*f.body;
    let by_distance = |elements: Option<i64>| match elements {
        Some(1) => CONSECUTIVE,
        Some(distance) if distance.unsigned_abs() <= MAX_NEARBY => NEARBY,
        _ => 1,
    };
    match (kind(body, a), kind(body, b)) {
        _ if a == b => SAME_VALUE,
        _ if a.is_const() && b.is_const() => BOTH_CONSTANT,
        (Some(own), Some(other)) if own != other => {
            u32::from(matches!((body.op(a), body.op(b)), (Op::Binary(_), Op::Binary(_))))
        }
        (Some(Opcode::Plain(Op::Load(_))), Some(_)) => {
            by_distance(Address::of(f, a).zip(Address::of(f, b)).and_then(|(a, b)| a.elements_to(&b)))
        }
        (Some(Opcode::Plain(Op::ExtractElement)), Some(_)) => {
            let lanes = as_extract(body, a).zip(as_extract(body, b)).filter(|(a, b)| a.0 == b.0);
            by_distance(lanes.map(|(a, b)| i64::from(b.1) - i64::from(a.1)))
        }
        (Some(opcode), Some(_)) if depth > 0 && opcode != Opcode::Plain(Op::Phi) => {
            let pair = |own: usize, other: usize| match (body.operands(a).get(own), body.operands(b).get(other)) {
                (Some(&a), Some(&b)) => affinity(f, a, b, depth - 1),
                _ => 0,
            };
            let crossed = if commutes(opcode) { pair(0, 1) + pair(1, 0) } else { 0 };
            SAME_KIND + crossed.max(pair(0, 0) + pair(1, 1))
        }
        (Some(_), Some(_)) => SAME_KIND,
        _ => 0,
    }
}
