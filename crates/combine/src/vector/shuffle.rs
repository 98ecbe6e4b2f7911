//! The canonical form of a shuffle, and shuffles of computed vectors.

use hone_edit::{Builder, Function, Keep, require};
use hone_ir::{BinaryOp, CastOp, Const, Flags, Inst, Lanes, Op, Value};
use hone_num::FpClass;
use hone_simplify::vector::{Mask, as_insert, is_identity, lane_count};
use smallvec::SmallVec;

use super::{as_shuffle, can_trap, constant_lanes, index, inputs, is_lanewise, repeat_on};
use crate::integer::select_hoist::identity;

/// How deep a tree may be that is computed in the order of its shuffle.
const MAX_DEPTH: u32 = 6;

fn set(f: &mut Function, shuffle: Inst, operands: [Value; 2], mask: &[Option<u32>]) -> Option<Value> {
    f.change_op(shuffle, Op::ShuffleVector(f.ctx.shuffle_mask(mask)), Keep::NOTHING);
    f.change_operands(shuffle, &operands, Keep::NOTHING);
    Some(shuffle.into())
}

/// Whether every lane stays in its place, so that the shuffle only chooses between its operands.
fn is_blend(mask: &Mask, count: u32) -> bool {
    mask.len() == count as usize
        && (0..).zip(mask).all(|(position, lane)| lane.is_none_or(|lane| lane % count == position))
}

/// ```llvm
/// shufflevector %v, %v, <0, 2>                                 =>  shufflevector %v, poison, <0, 0>
/// shufflevector %v, %w, <2, 1>                                 =>  shufflevector %w, %v, <0, 3>
/// shufflevector (insertelement poison, %x, 1), poison, <1, 1>  =>  the same with lane 0
/// ```
pub(crate) fn canonicalize(f: &mut Function, shuffle: Inst) -> Option<Value> {
    let (a, b, mask) = as_shuffle(f, shuffle)?;
    let count = lane_count(f, a)?;
    let poison = f.ctx.poison(f.body.ty(a)).into();
    let mapped = |map: &dyn Fn(u32) -> u32| mask.iter().map(|lane| lane.map(map)).collect::<Mask>();
    if a == b && !a.is_const() {
        return set(f, shuffle, [a, poison], &mapped(&|lane| lane % count));
    }
    let starts_with_second =
        is_blend(&mask, count) && mask[0].is_some_and(|lane| lane >= count) && !f.ctx.is_undef_or_poison(b);
    if f.ctx.is_undef_or_poison(a) && !b.is_const() || starts_with_second {
        return set(f, shuffle, [b, a], &mapped(&|lane| (lane + count) % (2 * count)));
    }
    // A splat is made from lane zero.
    let (base, scalar, lane) = as_insert(f, a)?;
    require(lane != 0 && f.body.has_one_use(a))?;
    require(f.ctx.is_poison(base) && mask.iter().flatten().all(|&picked| picked == lane))?;
    let zero = index(f, 0);
    let poison = f.ctx.poison(f.body.ty(shuffle)).into();
    let first = f.before(shuffle).insert_element(poison, scalar, zero);
    set(f, shuffle, [first, poison], &mapped(&|_| 0))
}

/// ```llvm
/// select <true, false>, %v, %w  =>  shufflevector %v, %w, <0, 3>
/// ```
pub(crate) fn from_select(f: &mut Function, select: Inst) -> Option<Value> {
    let [condition, a, b] = f.body.matches(select, Op::Select)?;
    let (lanes, count) = (constant_lanes(f, condition)?, lane_count(f, condition)?);
    let pick = |(position, &lane): (u32, &Const)| match lane {
        Const::FALSE => Some(Some(count + position)),
        _ if f.ctx.is_poison(lane) => Some(None),
        _ => (lane == Const::TRUE || f.ctx.is_undef(lane)).then_some(Some(position)),
    };
    let mask = f.ctx.shuffle_mask(&(0..).zip(&lanes).map(pick).collect::<Option<Mask>>()?);
    Some(f.before(select).shuffle(a, b, mask))
}

/// The lanes that both arms share need no select.
///
/// ```llvm
/// select %c, (shufflevector %v, %w, <0, 3>), %v  =>  shufflevector %v, (select %c, %w, %v), <0, 3>
/// ```
pub(crate) fn select_of_blend(f: &mut Function, select: Inst) -> Option<Value> {
    let [condition, yes, no] = f.body.matches(select, Op::Select)?;
    let (side, mut sources, mask) = [(0, yes, no), (1, no, yes)].into_iter().find_map(|(side, blend, other)| {
        let (a, b, mask) = as_shuffle(f, blend).filter(|_| f.body.has_one_use(blend))?;
        let is_plain = is_blend(&mask, lane_count(f, a)?) && !mask.contains(&None) && !a.is_const() && !b.is_const();
        (is_plain && a != b && [a, b].contains(&other)).then_some((side, [a, b], mask))
    })?;
    let mask = f.ctx.shuffle_mask(&mask);
    let mut arms = [yes, no];
    let own = usize::from(sources[0] == arms[1 - side]);
    arms[side] = sources[own];
    let mut builder = f.before(select);
    sources[own] = builder.select(condition, arms[0], arms[1]);
    Some(builder.shuffle(sources[0], sources[1], mask))
}

pub(crate) fn of_operations(f: &mut Function, shuffle: Inst) -> Option<Value> {
    let (a, b, mask) = as_shuffle(f, shuffle)?;
    if f.ctx.is_poison(b) {
        return reorder_tree(f, shuffle, a, &mask)
            .or_else(|| as_truncation(f, shuffle, a, &mask))
            .or_else(|| narrow_select(f, shuffle, a, &mask));
    }
    blend_constants(f, shuffle, [a, b], &mask).or_else(|| hoist_unary(f, shuffle, [a, b]))
}

/// `variable op constant`, or the reverse.
#[derive(Clone, Copy)]
struct Partial {
    op: BinaryOp,
    flags: Flags,
    variable: Value,
    constant: Const,
    is_constant_first: bool,
}

impl Partial {
    fn of(f: &Function, value: Value) -> Option<Partial> {
        let (Op::Binary(op), &[a, b]) = f.body.def(value) else { return None };
        let (variable, constant) = if b.is_const() { (a, b) } else { (b, a) };
        let constant = constant.as_const()?;
        Some(Partial { op, flags: f.body.flags(value), variable, constant, is_constant_first: !b.is_const() })
    }

    /// The same as a multiplication or addition.
    fn restated(self, f: &Function) -> Option<Partial> {
        let (ctx, ty) = (f.ctx, f.body.ty(self.variable));
        let (op, flags, constant) = match (self.op, self.is_constant_first) {
            (BinaryOp::Shl, false) => {
                let power = f.folder().binary(BinaryOp::Shl, Flags::NONE, ctx.uint(ty, 1), self.constant)?;
                (BinaryOp::Mul, self.flags & Flags::NUW, power)
            }
            (BinaryOp::Or, false) if self.flags.contains(Flags::DISJOINT) => {
                (BinaryOp::Add, Flags::NO_WRAP, self.constant)
            }
            (BinaryOp::Sub, true) if ctx.as_int_or_poison(self.constant)?.is_zero() => {
                (BinaryOp::Mul, self.flags & Flags::NSW, ctx.all_ones(ty))
            }
            _ => return None,
        };
        Some(Partial { op, flags, constant, is_constant_first: false, ..self })
    }

    /// The same operation with the constant that makes it do nothing.
    fn idle(self, f: &Function) -> Option<Partial> {
        let ty = f.body.ty(self.variable);
        // Float arithmetic may change a NaN or flush a subnormal.
        let keeps_bits = || {
            let facts = f.facts();
            facts.denormals(self.variable).is_ieee() && facts.float_classes(self.variable).never(FpClass::NAN)
        };
        require(!self.is_constant_first && (!self.op.is_float() || keeps_bits()))?;
        let constant = match self.op {
            BinaryOp::UDiv | BinaryOp::SDiv => f.ctx.uint(ty, 1),
            op => identity(f, op, ty)?,
        };
        Some(Partial { constant, flags: self.flags - Flags::FAST_MATH, ..self })
    }
}

/// A blend of two like operations with constants is one operation with a blended constant.
///
/// ```llvm
/// shufflevector (add %v, <1, 2>), (add %v, <3, 4>), <0, 3>  =>  add %v, <1, 4>
/// shufflevector (add %v, <1, 2>), %v, <0, 3>                =>  add %v, <1, 0>
/// ```
fn blend_constants(f: &mut Function, shuffle: Inst, [a, b]: [Value; 2], mask: &Mask) -> Option<Value> {
    let count = lane_count(f, a).filter(|&count| is_blend(mask, count))?;
    let (left, right) = (Partial::of(f, a), Partial::of(f, b));
    let forms =
        |partial: Option<Partial>| [partial, partial.and_then(|partial| partial.restated(f))].into_iter().flatten();
    let are_alike = |a: &Partial, b: &Partial| a.op == b.op && a.is_constant_first == b.is_constant_first;
    let (left, right) = match (left, right) {
        (Some(left), _) if left.variable == b => (left, left.idle(f)?),
        (_, Some(right)) if right.variable == a => (right.idle(f)?, right),
        _ => forms(left).find_map(|left| Some((left, forms(right).find(|right| are_alike(&left, right))?)))?,
    };
    require(left.variable == right.variable || f.body.has_one_use(a) || f.body.has_one_use(b))?;
    // No lane of a division may become poison.
    let fill = |(position, lane): (u32, &Option<u32>)| lane.or(left.op.is_division().then_some(position));
    let full = f.ctx.shuffle_mask(&(0..count).zip(mask).map(fill).collect::<Mask>());
    let constant = f.folder().shuffle(left.constant, right.constant, full)?.into();
    let mut builder = f.before(shuffle);
    let variable = if left.variable == right.variable {
        left.variable
    } else {
        builder.shuffle(left.variable, right.variable, full)
    };
    let [x, y] = if left.is_constant_first { [constant, variable] } else { [variable, constant] };
    Some(builder.binary(left.op, left.flags & right.flags, x, y))
}

/// ```llvm
/// shufflevector (fneg %v), (fneg %w), <0, 3>  =>  fneg (shufflevector %v, %w, <0, 3>)
/// ```
fn hoist_unary(f: &mut Function, shuffle: Inst, [a, b]: [Value; 2]) -> Option<Value> {
    let (left, right) = (a.as_inst()?, b.as_inst()?);
    let (&[x], &[y], Op::ShuffleVector(mask)) = (inputs(f, left), inputs(f, right), f.body.op(shuffle)) else {
        return None;
    };
    let op = f.body.op(left);
    require(is_lanewise(f, left) && op == f.body.op(right) && f.body.intrinsic(left) == f.body.intrinsic(right))?;
    require(f.body.ty(x) == f.body.ty(y))?;
    let is_bitcast = op == Op::Cast(CastOp::BitCast);
    require(f.body.has_one_use(a) || f.body.has_one_use(b))?;
    require(is_bitcast || lane_count(f, shuffle) <= lane_count(f, a))?;
    // The shuffle must get no wider.
    require(f.layout.bit_size(f.body.ty(x)) <= f.layout.bit_size(f.body.ty(a)))?;
    require(!matches!(op, Op::Cast(CastOp::Trunc | CastOp::FpTrunc)))?;
    let (shape, flags) = (f.body.ty(shuffle), f.body.flags(left) & f.body.flags(right));
    let builder = &mut f.before(shuffle);
    let mixed = builder.shuffle(x, y, mask);
    let result = repeat_on(builder, left, shape, &[mixed]);
    result.as_inst().inspect(|&inst| f.body.set_flags(inst, flags));
    Some(result)
}

/// Whether a vector is computed only from constants and inserted scalars, so that it can be computed in another order.
fn can_reorder(f: &Function, value: Value, mask: &Mask, depth: u32) -> bool {
    if !f.body.ty(value).is_vector() || constant_lanes(f, value).is_some() {
        return true;
    }
    let Some(inst) = value.as_inst().filter(|&inst| depth < MAX_DEPTH && f.body.has_one_use(inst)) else {
        return false;
    };
    match as_insert(f, inst) {
        Some((vector, _, lane)) => {
            mask.iter().filter(|&&picked| picked == Some(lane)).count() <= 1 && can_reorder(f, vector, mask, depth + 1)
        }
        None => {
            let divides_by_poison = || can_trap(f, inst) && mask.contains(&None);
            let may_name_field = || matches!(f.body.op(inst), Op::Gep(_)) && inputs(f, inst).len() > 2;
            let can_follow = |&input: &Value| can_reorder(f, input, mask, depth + 1);
            is_lanewise(f, inst) && !divides_by_poison() && !may_name_field() && inputs(f, inst).iter().all(can_follow)
        }
    }
}

fn reorder(b: &mut Builder, value: Value, mask: &Mask) -> Value {
    let (ctx, ty) = (b.function.ctx, b.ty(value));
    let Some(inst) = value.as_inst().filter(|_| ty.is_vector()) else {
        return if ty.is_vector() { b.shuffle(value, ctx.poison(ty).into(), ctx.shuffle_mask(mask)) } else { value };
    };
    if let Some((vector, scalar, lane)) = as_insert(b.function, inst) {
        let rest = reorder(b, vector, mask);
        let position = mask.iter().position(|&picked| picked == Some(lane));
        return position.map_or(rest, |position| b.insert_element(rest, scalar, index(b.function, position as u32)));
    }
    let mut inputs = SmallVec::<[Value; 4]>::from_slice(inputs(b.function, inst));
    inputs.iter_mut().for_each(|input| *input = reorder(b, *input, mask));
    repeat_on(b, inst, ctx.vector_type(ctx.scalar(ty), Lanes::fixed(mask.len() as u32)), &inputs)
}

/// ```llvm
/// %sum = add (insertelement poison, %x, 0), <3, 4>
/// shufflevector %sum, poison, <1, 0>  =>  add (insertelement poison, %x, 1), <4, 3>
/// ```
fn reorder_tree(f: &mut Function, shuffle: Inst, source: Value, mask: &Mask) -> Option<Value> {
    let count = lane_count(f, source)?;
    require(!source.is_const() && mask.len() <= count as usize)?;
    require(mask.iter().flatten().all(|&lane| lane < count) && can_reorder(f, source, mask, 0))?;
    Some(reorder(&mut f.before(shuffle), source, mask))
}

/// Picking the low part of each wide lane is a truncation.
///
/// ```llvm
/// shufflevector (bitcast <2 x i16> %v to <4 x i8>), poison, <0, 2>  =>  trunc %v  ; little-endian
/// ```
fn as_truncation(f: &mut Function, shuffle: Inst, source: Value, mask: &Mask) -> Option<Value> {
    let [wide] = f.body.matches(source, Op::Cast(CastOp::BitCast))?;
    let ty = f.body.ty(shuffle);
    require(f.ctx.int_width(f.body.ty(wide)).is_some() && f.ctx.int_width(ty).is_some())?;
    let (count, total) = (lane_count(f, wide)?, lane_count(f, source)?);
    require(count as usize == mask.len() && total > count && total % count == 0)?;
    let ratio = total / count;
    let low = if f.layout.big_endian { ratio - 1 } else { 0 };
    require((0..).zip(mask).all(|(position, lane)| lane.is_none_or(|lane| lane == position * ratio + low)))?;
    Some(f.before(shuffle).resize(wide, ty, false))
}

/// The front of a select whose mask was widened is a select of the fronts.
///
/// ```llvm
/// %wide = shufflevector <2 x i1> %c, poison, <0, 1, poison, poison>
/// shufflevector (select %wide, %v, %w), poison, <0, 1>  =>  select %c, (the front of %v), (the front of %w)
/// ```
fn narrow_select(f: &mut Function, shuffle: Inst, select: Value, mask: &Mask) -> Option<Value> {
    let [condition, a, b] = f.body.matches(select, Op::Select)?;
    require(f.body.has_one_use(select) && f.body.has_one_use(condition))?;
    let (narrow, _, widening) = as_shuffle(f, condition)?;
    require(lane_count(f, narrow) == Some(mask.len() as u32) && widening.len() > mask.len())?;
    require(is_identity(mask) && is_identity(&widening[..mask.len()]))?;
    let poison = f.ctx.poison(f.body.ty(a)).into();
    let mask = f.ctx.shuffle_mask(mask);
    let mut builder = f.before(shuffle);
    let [a, b] = [a, b].map(|arm| builder.shuffle(arm, poison, mask));
    Some(builder.select(narrow, a, b))
}
