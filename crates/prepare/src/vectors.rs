//! Shows the back end the vector operands that are the same in all lanes, or that an instruction extends by itself.

use hone_edit::{Function, Keep, require};
use hone_ir::{BinaryOp, CastOp, Flags, Inst, Intrinsic, Op, Position, Type, Use, Value};
use hone_target::Target;
use smallvec::SmallVec;

/// The vector and the lane that a shuffle repeats.
pub fn splat_source(f: &Function, value: Value) -> Option<(Value, u32)> {
    let (Op::ShuffleVector(mask), &[source, _]) = f.body.def(value) else { return None };
    if f.ctx.is_zero(mask) {
        return Some((source, 0));
    }
    let mut lanes = f.ctx.mask_lanes(mask).flatten();
    lanes.next().filter(|&first| lanes.all(|lane| lane == first)).map(|lane| (source, lane))
}

/// The scalar that stands for a value in every lane. A scalar stands for itself.
fn scalar_of(f: &Function, value: Value) -> Option<Value> {
    if !f.body.ty(value).is_vector() {
        return Some(value);
    }
    if let Some(constant) = value.as_const() {
        return f.ctx.splat_value(constant).map(Value::from);
    }
    let (source, lane) = splat_source(f, value)?;
    let [_, scalar, index] = f.body.matches(source, Op::InsertElement)?;
    (f.ctx.as_u64(index) == Some(lane.into()) && lane < f.ctx.lanes(f.body.ty(source))?.min).then_some(scalar)
}

/// Which operand is the amount, if this is a vector shift that is cheaper when all lanes move alike.
fn uniform_amount(f: &Function, target: &Target, shift: Inst) -> Option<usize> {
    let ty = f.body.ty(shift);
    require(ty.is_vector() && target.uniform_shift_widths.contains(&f.ctx.int_width(ty)?))?;
    match (f.body.op(shift), f.body.intrinsic(shift)) {
        (Op::Binary(op), _) if op.is_shift() => Some(1),
        (_, Some(Intrinsic::Fshl | Intrinsic::Fshr)) => Some(2),
        _ => None,
    }
}

/// Whether some users may absorb the instruction.
pub fn is_foldable(f: &Function, target: &Target, inst: Inst) -> bool {
    let is_extension = matches!(f.body.op(inst), Op::Cast(CastOp::ZExt | CastOp::SExt));
    f.body.ty(inst).is_vector()
        && (is_extension && target.has_widening_vector_operations || splat_source(f, inst.into()).is_some())
}

/// Whether the user absorbs an operand that [`is_foldable`].
pub fn folds_operand(f: &Function, target: &Target, used: Use) -> bool {
    use BinaryOp::*;
    let (user, operand) = (f.body.user(used), f.body.used_value(used));
    if let (Op::Cast(_), &[narrow]) = f.body.def(operand) {
        let doubles = f.ctx.int_width(f.body.ty(narrow)).map(|width| 2 * width) == f.ctx.int_width(f.body.ty(operand));
        return doubles && matches!(f.body.op(user), Op::Binary(Add | Sub | Mul));
    }
    let multiplies = matches!(f.body.op(user), Op::Binary(Mul | FMul))
        || matches!(f.body.intrinsic(user), Some(Intrinsic::Fma | Intrinsic::Fmuladd))
            && f.body.operand_index(used) < 2;
    multiplies && target.has_widening_vector_operations
        || uniform_amount(f, target, user) == Some(f.body.operand_index(used))
}

/// A shift by a choice of two splats becomes a choice of two shifts.
pub fn split_shift(f: &mut Function, target: &Target, shift: Inst) -> Option<()> {
    let index = uniform_amount(f, target, shift)?;
    let amount = f.body.operand(shift, index);
    let [condition, first, second] = f.body.matches(amount, Op::Select).filter(|_| f.body.has_one_use(amount))?;
    require([first, second].iter().all(|&arm| splat_source(f, arm).is_some() || scalar_of(f, arm).is_some()))?;
    let [if_true, if_false] = [first, second].map(|arm| {
        let with_arm = |at: usize, operand: Value| if at == index { arm } else { operand };
        f.clone_mapped(shift, Position::Before(shift), Keep::SAME_RESULT, with_arm)
    });
    let choice = f.before(shift).select(condition, if_true, if_false);
    f.body.replace(shift, choice);
    f.erase_if_dead(amount);
    f.count("shifts split");
    Some(())
}

/// The type that the last index of a `getelementptr` over `outer` steps over, given the indices before it.
fn stepped_over(f: &Function, outer: Type, earlier: &[Value]) -> Option<Type> {
    // The first index stays in `outer`, and the last is no constant.
    earlier.iter().map(Some).chain([None]).skip(1).try_fold(outer, |ty, index| {
        require(ty.is_aggregate())?;
        let field = if ty.is_struct() { f.ctx.as_u64(*index?)? } else { 0 };
        f.ctx.subtypes(ty).nth(field as usize)
    })
}

/// Writes the addresses of a gather or scatter, its operand `index`, as one scalar base and one vector of indices.
pub fn expose_base(f: &mut Function, call: Inst, index: usize) -> Option<()> {
    let addresses = f.body.operand(call, index);
    require(!addresses.is_const())?;
    let (outer, operands) = match f.body.def(addresses) {
        (Op::Gep(element), operands) => (element, SmallVec::<[Value; 4]>::from_slice(operands)),
        _ => (Type::I8, SmallVec::from_slice(&[addresses])),
    };
    let (&last, leading) = operands.split_last()?;
    let mut scalars: SmallVec<[Value; 4]> =
        leading.iter().map(|&operand| scalar_of(f, operand)).collect::<Option<_>>()?;
    let (element, lanes) = match scalar_of(f, last) {
        Some(scalar) => {
            require(!(f.ctx.is_zero(last) && operands.len() == 2 && scalars[0] == operands[0]))?;
            scalars.push(scalar);
            let accessed = if index == 0 { call.into() } else { f.body.operand(call, 0) };
            (f.ctx.scalar(f.body.ty(accessed)), f.ctx.zero(f.layout.index_type(f.body.ty(addresses))).into())
        }
        None => {
            let is_done = operands.len() == 2 && scalars[0] == operands[0];
            let is_near = addresses.as_inst().is_some_and(|gep| f.body.block_of(gep) == f.body.block_of(call));
            require(!(leading.is_empty() || is_done && is_near))?;
            (stepped_over(f, outer, &scalars[1..])?, last)
        }
    };
    let mut build = f.before(call);
    let base = if scalars.len() == 1 { scalars[0] } else { build.gep(outer, Flags::NONE, scalars[0], &scalars[1..]) };
    let exposed = build.gep(element, Flags::NONE, base, &[lanes]);
    f.body.replace_operand(call, index, exposed);
    f.erase_if_dead(addresses);
    f.count("vector bases exposed");
    Some(())
}
