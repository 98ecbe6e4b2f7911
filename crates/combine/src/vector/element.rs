//! `extractelement` and `insertelement`.

use hone_edit::{Function, Keep, cfg, require};
use hone_ir::{BinaryOp, CastOp, Flags, Inst, Intrinsic, Op, Position, Type, Value};
use hone_simplify::vector::element::known_lane;
use hone_simplify::vector::origin::Origin;
use hone_simplify::vector::{as_insert, lane_count, lane_in_range};
use smallvec::SmallVec;

use super::{as_shuffle, can_trap, constant_lanes, index, inputs, is_lanewise, repeat_on};
use crate::flow::with_operand;

/// How deep a tree of lanewise operations is searched for lanes that are at hand.
const MAX_DEPTH: u32 = 4;

/// ```llvm
/// extractelement %v, i32 1  =>  extractelement %v, i64 1
/// ```
fn canonical_index(f: &mut Function, inst: Inst) -> Option<Value> {
    let position = f.body.operands(inst).len() - 1;
    let at = f.body.operand(inst, position);
    require(f.body.ty(at) != Type::I64)?;
    with_operand(f, inst, position, f.ctx.uint(Type::I64, f.ctx.as_u64(at)?), Keep::NOTHING)
}

/// Whether taking a lane of the vector makes no more instructions than it frees.
fn is_cheap_lane(f: &Function, vector: Value, at: Value, depth: u32) -> bool {
    let folds_away = || as_insert(f, vector).is_some() || f.body.intrinsic(vector) == Some(Intrinsic::Stepvector);
    if known_lane(f, vector, at).is_some() || at.is_const() && folds_away() {
        return true;
    }
    let Some(inst) = vector.as_inst().filter(|&inst| depth < MAX_DEPTH && f.body.has_one_use(inst)) else {
        return false;
    };
    matches!(f.body.op(inst), Op::Load(_)) || is_cheap_to_scalarize(f, inst, at, depth + 1)
}

/// Whether one lane of the instruction can be computed alone, with at most one extract that stays.
fn is_cheap_to_scalarize(f: &Function, inst: Inst, at: Value, depth: u32) -> bool {
    let vectors = || inputs(f, inst).iter().filter(|&&input| f.body.ty(input).is_vector());
    // A lane out of range is poison, which a division must not be given.
    let is_in_range = lane_in_range(f, inst.into(), at).is_some();
    is_lanewise(f, inst)
        && (is_in_range || !can_trap(f, inst))
        && vectors().filter(|&&input| !is_cheap_lane(f, input, at, depth)).count() <= 1
}

/// Takes a lane from where it comes from, or computes that lane alone.
///
/// ```llvm
/// extractelement (shufflevector %v, poison, <1, 0>), 0  =>  extractelement %v, 1
/// extractelement (add %v, <3, 4>), 1                    =>  add (extractelement %v, 1), 4
/// ```
pub(crate) fn extract(f: &mut Function, inst: Inst) -> Option<Value> {
    if let Some(changed) = canonical_index(f, inst) {
        return Some(changed);
    }
    let [vector, at] = f.body.matches(inst, Op::ExtractElement)?;
    let ty = f.body.ty(inst);
    let lane = lane_in_range(f, vector, at);
    if let Some(own) = lane
        && let Origin::Lane(source, lane) = Origin::of(f, vector, own)
        && (source, lane) != (vector, own)
    {
        f.change_operand(inst, 0, source, Keep::NOTHING);
        return with_operand(f, inst, 1, index(f, lane), Keep::NOTHING);
    }
    let source = vector.as_inst()?;
    if let (Op::ShuffleVector(mask), &[first, _]) = f.body.def(source)
        && let Some(picked) = f.ctx.splat_or_poison(mask)
        && let Some(picked) = lane_in_range(f, first, picked.into())
    {
        f.change_operand(inst, 0, first, Keep::NOTHING);
        return with_operand(f, inst, 1, index(f, picked), Keep::NOTHING);
    }
    if f.body.intrinsic(source) == Some(Intrinsic::Stepvector) {
        let lane = lane?;
        require(u32::BITS - lane.leading_zeros() <= ty.int_width()?)?;
        return Some(f.ctx.uint(ty, lane.into()).into());
    }
    if f.body.op(source) == Op::Phi {
        return scalarize_recurrence(f, inst, source, at);
    }
    let is_free =
        inputs(f, source).iter().all(|&input| !f.body.ty(input).is_vector() || known_lane(f, input, at).is_some());
    let dies = f.body.has_one_use(source) && f.body.op(source) != Op::Cast(CastOp::BitCast);
    if (dies || is_free) && is_cheap_to_scalarize(f, source, at, 0) {
        let inputs = SmallVec::<[Value; 4]>::from_slice(inputs(f, source));
        let b = &mut f.before(inst);
        let lane_of = |&input: &Value| if b.ty(input).is_vector() { b.extract_element(input, at) } else { input };
        let lanes: SmallVec<[Value; 4]> = inputs.iter().map(lane_of).collect();
        return Some(repeat_on(b, source, ty, &lanes));
    }
    extract_bits(f, inst, source, lane?)
}

/// A lane of a bitcast is some bits of a scalar, if the bitcast is of that scalar or of a vector that holds it.
///
/// ```llvm
/// extractelement (bitcast i32 %x to <2 x i16>), 1  =>  trunc (lshr %x, 16)  ; little-endian
/// ```
fn extract_bits(f: &mut Function, inst: Inst, cast: Inst, lane: u32) -> Option<Value> {
    let [source] = f.body.matches(cast, Op::Cast(CastOp::BitCast))?;
    let (ctx, ty) = (f.ctx, f.body.ty(inst));
    let (wide, narrow) = (ctx.scalar_bits(f.body.ty(source))?, ctx.scalar_bits(ty)?);
    require(wide % narrow == 0)?;
    let ratio = wide / narrow;
    let scalar =
        if f.body.ty(source).is_vector() { known_lane(f, source, index(f, lane / ratio).into())? } else { source };
    let part = if f.layout.big_endian { ratio - 1 - lane % ratio } else { lane % ratio };
    let steps = [!f.body.ty(scalar).is_int(), part != 0, ratio > 1, !ty.is_int()];
    let made = steps.into_iter().filter(|&step| step).count();
    let frees_source = source != scalar && f.body.has_one_use(source);
    let freed = if f.body.has_one_use(cast) { 2 + usize::from(frees_source) } else { 1 };
    let shifts_well = || source != scalar || matches!(wide, 8 | 16 | 32) || f.layout.is_legal_int(wide);
    require(made <= freed && (part == 0 || shifts_well()))?;
    let mut b = f.before(inst);
    let mut bits = b.cast(CastOp::BitCast, Flags::NONE, scalar, Type::int(wide));
    if part != 0 {
        bits = b.binary(BinaryOp::LShr, Flags::NONE, bits, ctx.uint(Type::int(wide), (part * narrow).into()));
    }
    let bits = b.resize(bits, Type::int(narrow), false);
    Some(b.cast(CastOp::BitCast, Flags::NONE, bits, ty))
}

/// A vector that goes around a loop only to have one lane taken can be that lane.
///
/// ```llvm
/// %v = phi [%w, %entry], [(add %v, <1, 2>), %loop]
/// extractelement %v, 1  =>  %s = phi [(extractelement %w, 1), %entry], [(add %s, 2), %loop]
/// ```
fn scalarize_recurrence(f: &mut Function, extract: Inst, phi: Inst, at: Value) -> Option<Value> {
    let is_extract = |user: Inst| f.body.matches(user, Op::ExtractElement) == Some([phi.into(), at]);
    let others: SmallVec<[Inst; 2]> = f.body.users(phi).filter(|&user| !is_extract(user)).take(2).collect();
    let [update] = others[..] else { return None };
    let (Op::Binary(_), &[a, b]) = f.body.def(update) else { return None };
    require(at.is_const() && f.body.only_user(update) == Some(phi))?;
    require(!can_trap(f, update) && is_cheap_to_scalarize(f, update, at, 0))?;
    let entries: Vec<_> = f.body.incoming(phi).collect();
    let can_extract = |&(value, from): &(Value, _)| {
        f.body.terminator(from).is_some_and(|end| value != end && matches!(f.body.op(end), Op::Br | Op::CondBr))
    };
    require(entries.iter().all(can_extract))?;
    require(cfg::distinct(entries.iter().map(|&(_, from)| from)).len() == entries.len())?;
    let ty = f.body.ty(extract);
    let scalar = cfg::new_phi(f.body, f.body.block_of(phi), ty, []);
    let builder = &mut f.before(update);
    let lanes = [a, b].map(|input| if input == phi { scalar.into() } else { builder.extract_element(input, at) });
    let next = repeat_on(builder, update, ty, &lanes);
    for (value, from) in entries {
        let lane = if value == update {
            next
        } else {
            f.at(Position::Before(f.body.terminator(from)?)).extract_element(value, at)
        };
        f.body.add_incoming(scalar, lane, from);
    }
    for user in f.body.users(phi).filter(|&user| user != update && user != extract).collect::<Vec<Inst>>() {
        f.body.replace_all_uses(user, scalar);
    }
    Some(scalar.into())
}

pub(crate) fn insert(f: &mut Function, inst: Inst) -> Option<Value> {
    canonical_index(f, inst)
        .or_else(|| cast_after_insert(f, inst))
        .or_else(|| sort_inserts(f, inst))
        .or_else(|| insert_as_shuffle(f, inst))
}

/// The same cast of the vector and of the element is done once, afterwards.
///
/// ```llvm
/// insertelement (zext %v), (zext %x), %i  =>  zext (insertelement %v, %x, %i)
/// ```
fn cast_after_insert(f: &mut Function, inst: Inst) -> Option<Value> {
    let [vector, element, at] = f.body.matches(inst, Op::InsertElement)?;
    let (Op::Cast(cast), &[narrow]) = f.body.def(element) else { return None };
    let (ctx, ty, narrow_type) = (f.ctx, f.body.ty(inst), f.body.ty(narrow));
    require((narrow_type.is_int() || narrow_type.is_float()) && f.body.has_one_use(element))?;
    let shape = ctx.with_scalar(ty, narrow_type);
    let base = match f.body.matches(vector, Op::Cast(cast)) {
        Some([base]) => {
            require(matches!(cast, CastOp::BitCast | CastOp::ZExt | CastOp::SExt | CastOp::FpExt))?;
            require(f.body.ty(base) == shape && f.body.has_one_use(vector))?;
            base
        }
        None if cast != CastOp::BitCast || !ctx.is_undef_or_poison(vector) => return None,
        None if ctx.is_poison(vector) => ctx.poison(shape).into(),
        None => ctx.undef(shape).into(),
    };
    let mut b = f.before(inst);
    let filled = b.insert_element(base, narrow, at);
    Some(b.cast(cast, Flags::NONE, filled, ty))
}

/// Constants go in first, where they fold, and the rest in the order of their lanes.
///
/// ```llvm
/// insertelement (insertelement %v, %x, 1), 7, 0  =>  insertelement (insertelement %v, 7, 0), %x, 1
/// ```
fn sort_inserts(f: &mut Function, inst: Inst) -> Option<Value> {
    let (vector, element, lane) = as_insert(f, inst)?;
    let (base, earlier, other) = as_insert(f, vector)?;
    require(f.body.has_one_use(vector) && !earlier.is_const() && other != lane)?;
    require(element.is_const() || other > lane)?;
    let (at, other) = (f.body.operand(inst, 2), index(f, other));
    let mut b = f.before(inst);
    let first = b.insert_element(base, element, at);
    Some(b.insert_element(first, earlier, other))
}

/// A lane that comes from a vector of the same type, and stays a lane, is a shuffle.
///
/// ```llvm
/// insertelement %v, (extractelement %w, 0), 1  =>  shufflevector %v, %w, <0, 2>
/// ```
fn insert_as_shuffle(f: &mut Function, inst: Inst) -> Option<Value> {
    let (vector, element, lane) = as_insert(f, inst)?;
    let count = lane_count(f, inst)?;
    let [source, from] = f.body.matches(element, Op::ExtractElement)?;
    require(f.body.ty(source) == f.body.ty(inst))?;
    let from = lane_in_range(f, source, from)?;
    require(as_shuffle(f, vector).is_none() && constant_lanes(f, source).is_none())?;
    require(f.body.users(inst).all(|user| as_insert(f, user).is_none()))?;
    let mask: Vec<_> =
        (0..count).map(|position| Some(if position == lane { count + from } else { position })).collect();
    let mask = f.ctx.shuffle_mask(&mask);
    Some(f.before(inst).shuffle(vector, source, mask))
}
