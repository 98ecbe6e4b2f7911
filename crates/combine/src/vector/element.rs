//! `extractelement` and `insertelement`.

use hone_edit::{Function, Keep, cfg, require};
use hone_ir::{BinaryOp, CastOp, Flags, Inst, Intrinsic, Op, Position, Type, Value};
use hone_simplify::vector::element::known_lane;
use hone_simplify::vector::origin::Origin;
use hone_simplify::vector::{as_insert, lane_count};
use smallvec::SmallVec;

use super::{as_shuffle, can_trap, constant_lanes, index, inputs, is_lanewise, repeat_on};
use crate::flow::with_operand;

/// ```llvm
/// extractelement %v, i32 1  =>  extractelement %v, i64 1
/// ```
fn canonical_index(f: &mut Function, inst: Inst) -> Option<Value> {
    let position = f.body.operands(inst).len() - 1;
    let at = Some(f.body.operand(inst, position)).filter(|&at| f.body.ty(at) != Type::I64)?;
    with_operand(f, inst, position, f.ctx.uint(Type::I64, f.ctx.as_u64(at)?), Keep::NOTHING)
}

/// Whether taking a lane of the vector makes no more instructions than it frees.
fn is_cheap_lane(f: &Function, vector: Value, at: Value, depth: u32) -> bool {
    known_lane(f, vector, at).is_some()
        || at.is_const() && (as_insert(f, vector).is_some() || f.body.intrinsic(vector) == Some(Intrinsic::Stepvector))
        || vector.as_inst().is_some_and(|inst| {
            depth < 4
                && f.body.has_one_use(inst)
                && (matches!(f.body.op(inst), Op::Load(_)) || is_cheap_to_scalarize(f, inst, at, depth + 1))
        })
}

fn is_cheap_to_scalarize(f: &Function, inst: Inst, at: Value, depth: u32) -> bool {
    let vectors = || inputs(f, inst).iter().filter(|&&input| f.body.ty(input).is_vector());
    let is_in_range =
        f.ctx.as_u64(at).zip(f.ctx.lanes(f.body.ty(inst))).is_some_and(|(lane, lanes)| lane < lanes.min.into());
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
    let ([vector, at], ty) = (f.body.matches(inst, Op::ExtractElement)?, f.body.ty(inst));
    let has_lane =
        |vector: Value, lane: u64| f.ctx.lanes(f.body.ty(vector)).is_some_and(|lanes| lane < lanes.min.into());
    let lane = f.ctx.as_u64(at).filter(|&lane| has_lane(vector, lane)).map(|lane| lane as u32);
    if let Some(own) = lane
        && let Origin::Lane(source, lane) = Origin::of(f, vector, own)
        && (source, lane) != (vector, own)
    {
        f.change_operand(inst, 0, source, Keep::NOTHING);
        return with_operand(f, inst, 1, index(f, lane), Keep::NOTHING);
    }
    let source = vector.as_inst()?;
    if let (Op::ShuffleVector(mask), &[first, _]) = f.body.def(source)
        && let Some(picked) = f.ctx.splat_or_poison(mask).and_then(|lane| f.ctx.as_u64(lane))
        && has_lane(first, picked)
    {
        f.change_operand(inst, 0, first, Keep::NOTHING);
        return with_operand(f, inst, 1, index(f, picked as u32), Keep::NOTHING);
    }
    if f.body.intrinsic(source) == Some(Intrinsic::Stepvector) {
        return lane
            .filter(|lane| Some(32 - lane.leading_zeros()) <= ty.int_width())
            .map(|lane| f.ctx.uint(ty, lane.into()).into());
    }
    if f.body.op(source) == Op::Phi {
        return scalarize_recurrence(f, inst, source, at);
    }
    let is_free =
        inputs(f, source).iter().all(|&input| !f.body.ty(input).is_vector() || known_lane(f, input, at).is_some());
    if (f.body.has_one_use(source) && f.body.op(source) != Op::Cast(CastOp::BitCast) || is_free)
        && is_cheap_to_scalarize(f, source, at, 0)
    {
        let inputs = SmallVec::<[Value; 4]>::from_slice(inputs(f, source));
        let b = &mut f.before(inst);
        let lanes: SmallVec<[Value; 4]> = inputs
            .iter()
            .map(|&input| if b.ty(input).is_vector() { b.extract_element(input, at) } else { input })
            .collect();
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
    let ([source], ty, ctx) = (f.body.matches(cast, Op::Cast(CastOp::BitCast))?, f.body.ty(inst), f.ctx);
    let (wide, narrow) = (ctx.scalar_bits(f.body.ty(source))?, ctx.scalar_bits(ty)?);
    let ratio = Some(wide / narrow).filter(|_| wide % narrow == 0)?;
    let scalar =
        if f.body.ty(source).is_vector() { known_lane(f, source, index(f, lane / ratio).into())? } else { source };
    let part = if f.layout.big_endian { ratio - 1 - lane % ratio } else { lane % ratio };
    let made = usize::from(part != 0)
        + usize::from(!ty.is_int())
        + usize::from(!f.body.ty(scalar).is_int())
        + usize::from(ratio > 1);
    let freed =
        1 + usize::from(f.body.has_one_use(cast)) * (1 + usize::from(source != scalar && f.body.has_one_use(source)));
    require(
        made <= freed && (part == 0 || source != scalar || matches!(wide, 8 | 16 | 32) || f.layout.is_legal_int(wide)),
    )?;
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
    let [update] = f.body.users(phi).filter(|&user| !is_extract(user)).take(2).collect::<SmallVec<[Inst; 2]>>()[..]
    else {
        return None;
    };
    let (Op::Binary(_), &[a, b]) = f.body.def(update) else { return None };
    require(
        at.is_const()
            && f.body.only_user(update) == Some(phi)
            && !can_trap(f, update)
            && is_cheap_to_scalarize(f, update, at, 0),
    )?;
    let entries: Vec<_> = f.body.incoming(phi).collect();
    let can_extract = |&(value, from): &(Value, _)| {
        f.body.terminator(from).is_some_and(|end| value != end && matches!(f.body.op(end), Op::Br | Op::CondBr))
    };
    require(
        entries.iter().all(can_extract) && cfg::distinct(entries.iter().map(|entry| entry.1)).len() == entries.len(),
    )?;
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

/// ```llvm
/// insertelement (zext %v), (zext %x), %i         =>  zext (insertelement %v, %x, %i)
/// insertelement (insertelement %v, %x, 1), 7, 0  =>  insertelement (insertelement %v, 7, 0), %x, 1
/// insertelement %v, (extractelement %w, 0), 1    =>  shufflevector %v, %w, <0, 2>
/// ```
pub(crate) fn insert(f: &mut Function, inst: Inst) -> Option<Value> {
    if let Some(changed) = canonical_index(f, inst) {
        return Some(changed);
    }
    let ([vector, element, at], ty, ctx) = (f.body.matches(inst, Op::InsertElement)?, f.body.ty(inst), f.ctx);
    // The same cast of the vector and of the element is done once, afterwards.
    if let (Op::Cast(cast), &[narrow]) = f.body.def(element)
        && let narrow_type = f.body.ty(narrow)
        && (narrow_type.is_int() || narrow_type.is_float())
        && f.body.has_one_use(element)
    {
        let shape = ctx.with_scalar(ty, narrow_type);
        let base = match f.body.matches(vector, Op::Cast(cast)) {
            Some([base]) => Some(base).filter(|&base| {
                f.body.ty(base) == shape
                    && f.body.has_one_use(vector)
                    && matches!(cast, CastOp::BitCast | CastOp::ZExt | CastOp::SExt | CastOp::FpExt)
            }),
            None if cast != CastOp::BitCast || !ctx.is_undef_or_poison(vector) => None,
            None => Some(if ctx.is_poison(vector) { ctx.poison(shape) } else { ctx.undef(shape) }.into()),
        };
        if let Some(base) = base {
            let mut b = f.before(inst);
            let filled = b.insert_element(base, narrow, at);
            return Some(b.cast(cast, Flags::NONE, filled, ty));
        }
    }
    let (_, _, lane) = as_insert(f, inst)?;
    // Constants go in first, where they fold, and the rest in the order of their lanes.
    if let Some((base, earlier, other)) = as_insert(f, vector).filter(|_| f.body.has_one_use(vector))
        && !earlier.is_const()
        && other != lane
        && (element.is_const() || other > lane)
    {
        let other = index(f, other);
        let mut b = f.before(inst);
        let first = b.insert_element(base, element, at);
        return Some(b.insert_element(first, earlier, other));
    }
    // A lane that comes from a vector of the same type, and stays a lane, is a shuffle.
    let count = lane_count(f, inst)?;
    let [source, from] = f.body.matches(element, Op::ExtractElement).filter(|parts| f.body.ty(parts[0]) == ty)?;
    let from = ctx.as_u64(from).filter(|&from| from < count.into())? as u32;
    require(
        as_shuffle(f, vector).is_none()
            && constant_lanes(f, source).is_none()
            && f.body.users(inst).all(|user| as_insert(f, user).is_none()),
    )?;
    let mask: Vec<_> =
        (0..count).map(|position| Some(if position == lane { count + from } else { position })).collect();
    Some(f.before(inst).shuffle(vector, source, ctx.shuffle_mask(&mask)))
}
