//! Simplifies a vector on the knowledge that only some of its lanes are used.
//!
//! ```llvm
//! extractelement (add (insertelement %v, %x, 1), <3, 4>), 0  =>  extractelement (add %v, <3, poison>), 0
//! ```
//!
//! The other lanes may become anything, even poison. One run makes one change.

use hone_edit::{Function, Keep, require};
use hone_ir::{AttrKind, AttrList, CastOp, Const, Inst, Intrinsic, Op, Value};
use hone_simplify::vector::{Mask, as_insert, lane_count};

use super::{as_shuffle, can_trap, constant_lanes, inputs, is_lanewise};

/// How far below the root a demand is passed on.
const MAX_DEPTH: u32 = 10;

/// The most users whose demands are added up.
const MAX_USERS: usize = 8;

/// Lanes that do not matter may be poison, except to `noundef`.
const WITH_POISON_LANES: Keep = Keep::SAME_RUNS.difference(Keep::SAME_CONDITIONS);

/// One bit for each lane.
type Lanes = u128;

fn all(count: u32) -> Lanes {
    Lanes::MAX >> (Lanes::BITS - count)
}

fn has(lanes: Lanes, lane: u32) -> bool {
    lanes >> lane & 1 != 0
}

fn collect(count: u32, test: impl Fn(u32) -> bool) -> Lanes {
    (0..count).filter(|&lane| test(lane)).fold(0, |lanes, lane| lanes | 1 << lane)
}

/// The lanes of a constant mask that may be `wanted`.
fn may_be(f: &Function, mask: Value, wanted: bool) -> Option<Lanes> {
    let lanes = constant_lanes(f, mask)?;
    Some(collect(lanes.len() as u32, |lane| lanes[lane as usize] != Const::bool(!wanted)))
}

/// The lanes of an operand on which the given lanes of the result depend.
fn demand_on(f: &Function, inst: Inst, index: usize, demanded: Lanes) -> Option<Lanes> {
    use Intrinsic::*;
    let (op, operands) = f.body.def(inst);
    let count = lane_count(f, operands[index])?;
    match (op, f.body.intrinsic(inst), index) {
        (Op::ExtractElement, _, 0) => {
            f.ctx.as_u64(operands[1]).filter(|&lane| lane < count.into()).map(|lane| 1 << lane)
        }
        (Op::InsertElement, _, 0) => Some(demanded & !as_insert(f, inst).map_or(0, |(_, _, lane)| 1 << lane)),
        (Op::ShuffleVector(mask), ..) => {
            let picks = (0..lane_count(f, inst)?).zip(f.ctx.mask_lanes(mask));
            let picked = picks.filter_map(|(lane, picked)| picked.filter(|_| has(demanded, lane)));
            let from_operand = picked.filter(|lane| (lane / count) as usize == index);
            Some(from_operand.fold(0, |lanes, lane| lanes | 1 << (lane % count)))
        }
        (Op::Select, _, 1 | 2) => Some(demanded & may_be(f, operands[0], index == 1).unwrap_or(Lanes::MAX)),
        (Op::Cast(CastOp::BitCast), ..) => {
            let own = lane_count(f, inst).filter(|own| own % count == 0 || count % own == 0)?;
            let overlapping = |lane: u32| lane * own / count..((lane + 1) * own).div_ceil(count);
            Some(collect(count, |lane| overlapping(lane).any(|part| has(demanded, part))))
        }
        // A call that is promised defined values may get and give no poison lanes.
        (Op::Call(_), ..) if f.ctx[f.body.call_attrs(inst)].sets().any(|set| f.ctx[set].has(AttrKind::NoUndef)) => None,
        (Op::Call(_), None, _) => {
            let vendor = super::vendor::called(f, inst)?;
            let selector = vendor.selector().and_then(|selector| operands[selector].as_const());
            // An undef lane of the selector stays undef, so it may yet pick any lane.
            let selector = selector.filter(|&selector| !f.ctx.contains_undef(selector));
            // A constant count or selector is better left whole.
            require(!operands[index].is_const() || vendor.control() != Some(index))?;
            let inputs =
                (0..vendor.lanes()).filter(|&lane| has(demanded, lane)).flat_map(|lane| vendor.inputs(lane, selector));
            Some(inputs.filter(|&(operand, _)| operand == index).fold(0, |lanes, (_, lane)| lanes | 1 << lane))
        }
        (_, Some(MaskedLoad | MaskedGather), 2) => Some(demanded & may_be(f, operands[1], false)?),
        (_, Some(MaskedGather), 0) => may_be(f, operands[1], true),
        (_, Some(MaskedStore | MaskedScatter), 0 | 1) => may_be(f, operands[2], true),
        // A constant mask, shift amount or field number is better left whole.
        (Op::Select | Op::Gep(_), ..) if operands[index].is_const() && (op == Op::Select || operands.len() > 2) => None,
        (Op::Binary(op), ..) if op.is_shift() && operands[index].is_const() => None,
        (Op::Call(_), ..) if f.body.call_attrs(inst) != AttrList::EMPTY => None,
        _ => (is_lanewise(f, inst) && !can_trap(f, inst)).then_some(demanded),
    }
}

/// An earlier operation that computes the same in one lane, from a shuffle that leaves that lane in its place.
///
/// ```llvm
/// %t = mul (shufflevector %v, poison, <0, 0>), %w
/// extractelement (mul %v, %w), 0  =>  extractelement %t, 0
/// ```
fn twin_in_lane(f: &Function, inst: Inst, lane: u32) -> Option<Inst> {
    let (op @ Op::Binary(binary), &[a, b]) = f.body.def(inst) else { return None };
    let keeps_lane = |value: Value, source: Value| {
        as_shuffle(f, value)
            .is_some_and(|(first, _, mask)| first == source && mask.get(lane as usize) == Some(&Some(lane)))
    };
    let agrees = |x: Value, y: Value| x == a && keeps_lane(y, b) || y == b && keeps_lane(x, a);
    let is_twin = |&other: &Inst| {
        f.body.matches(other, op).is_some_and(|[x, y]| agrees(x, y) || binary.is_commutative() && agrees(y, x))
            && f.cached_dominators().is_some_and(|tree| tree.available_at(f.body, other.into(), inst))
    };
    let shared = [a, b].into_iter().filter(|&operand| !operand.is_const() && !f.body.has_one_use(operand));
    shared.flat_map(|operand| f.body.users(operand).take(MAX_USERS)).filter(|&other| other != inst).find(is_twin)
}

/// The operand of a shuffle that has the demanded lanes in their places, or the shuffle with fewer lanes in its mask.
fn narrow_shuffle(f: &mut Function, inst: Inst, demanded: Lanes, is_own: bool) -> Option<Value> {
    let (a, b, mask) = as_shuffle(f, inst)?;
    let count = lane_count(f, a)?;
    if f.body.ty(a) == f.body.ty(inst) {
        for (source, first) in [(a, 0), (b, count)] {
            let stays = |lane: u32| mask[lane as usize].is_none_or(|picked| picked == first + lane);
            if (0..count).all(|lane| !has(demanded, lane) || stays(lane)) {
                return Some(source);
            }
        }
    }
    let is_poison = |picked: u32| {
        let source = if picked < count { a } else { b };
        let lane = source.as_const().and_then(|source| f.ctx.member(source, (picked % count).into()));
        lane.is_some_and(|lane| f.ctx.is_poison(lane))
    };
    let thin = |(lane, picked): (u32, &Option<u32>)| picked.filter(|&picked| has(demanded, lane) && !is_poison(picked));
    let thinned: Mask = (0..).zip(&mask).map(thin).collect();
    let is_plain_splat = || mask.iter().all(|&picked| picked == Some(0));
    require(is_own && thinned != mask && !is_plain_splat())?;
    f.change_op(inst, Op::ShuffleVector(f.ctx.shuffle_mask(&thinned)), Keep::NOTHING);
    Some(inst.into())
}

/// Another value that agrees with `value` in the demanded lanes. With `is_own` it may be the same, changed in place.
fn narrow(f: &mut Function, value: Value, demanded: Lanes, is_own: bool, depth: u32) -> Option<Value> {
    require(lane_count(f, value).is_some())?;
    let ty = f.body.ty(value);
    if demanded == 0 {
        return Some(f.ctx.poison(ty).into()).filter(|&poison| poison != value);
    }
    if value.is_const() {
        let poison = f.ctx.poison(f.ctx.scalar(ty));
        let thin = |(lane, constant): (u32, Const)| if has(demanded, lane) { constant } else { poison };
        let lanes: Vec<Const> = (0..).zip(constant_lanes(f, value)?).map(thin).collect();
        return Some(f.ctx.vector(&lanes).into()).filter(|&new| new != value);
    }
    let inst = value.as_inst().filter(|_| depth < MAX_DEPTH)?;
    if let Some((vector, ..)) = as_insert(f, inst).filter(|&(_, _, lane)| !has(demanded, lane)) {
        return Some(vector);
    }
    if !has(demanded, 0) && super::vendor::called(f, inst).is_some_and(|vendor| vendor.keeps_upper_lanes()) {
        return Some(f.body.operand(inst, 0));
    }
    if let Some(narrowed) = narrow_shuffle(f, inst, demanded, is_own) {
        return Some(narrowed);
    }
    if demanded.is_power_of_two()
        && let Some(twin) = twin_in_lane(f, inst, demanded.trailing_zeros())
    {
        f.body.set_flags(twin, f.body.flags(twin) & f.body.flags(inst));
        return Some(twin.into());
    }
    require(is_own)?;
    narrow_operands(f, inst, demanded, depth).map(|()| value)
}

fn narrow_operands(f: &mut Function, inst: Inst, demanded: Lanes, depth: u32) -> Option<()> {
    for index in 0..inputs(f, inst).len() {
        let operand = f.body.operand(inst, index);
        let Some(lanes) = demand_on(f, inst, index, demanded) else { continue };
        if Some(lanes) == lane_count(f, operand).map(all) {
            continue;
        }
        if let Some(new) = narrow(f, operand, lanes, f.body.has_one_use(operand), depth + 1) {
            f.change_operand(inst, index, new, WITH_POISON_LANES);
            f.body.touch(inst);
            return Some(());
        }
    }
    None
}

/// Narrows a vector to what all its users together need.
fn narrow_shared(f: &mut Function, vector: Value) -> Option<()> {
    require(!f.body.has_one_use(vector) && f.body.uses(vector).nth(MAX_USERS).is_none())?;
    let demand =
        |lanes: Lanes, used| Some(lanes | demand_on(f, f.body.user(used), f.body.operand_index(used), Lanes::MAX)?);
    let full = all(lane_count(f, vector.as_inst()?)?);
    let demanded = f.body.uses(vector).try_fold(0, demand).filter(|&lanes| lanes & full != full)?;
    let new = narrow(f, vector, demanded, true, 0)?;
    for used in f.body.uses(vector).collect::<Vec<_>>() {
        f.change_operand(f.body.user(used), f.body.operand_index(used), new, WITH_POISON_LANES);
    }
    Some(())
}

pub(crate) fn combine(f: &mut Function, inst: Inst) -> Option<Value> {
    let is_masked = matches!(
        f.body.intrinsic(inst),
        Some(Intrinsic::MaskedStore | Intrinsic::MaskedScatter | Intrinsic::MaskedLoad | Intrinsic::MaskedGather)
    );
    require(is_masked || f.body.call_site(inst).is_none())?;
    narrow_from(f, inst)
}

/// Narrows what an instruction reads, where all of its result is needed.
pub(super) fn narrow_from(f: &mut Function, inst: Inst) -> Option<Value> {
    let narrowed = match lane_count(f, inst) {
        Some(count) => narrow(f, inst.into(), all(count), true, 0),
        None if f.body.op(inst) == Op::Select => return None,
        None => narrow_operands(f, inst, Lanes::MAX, 0).map(|()| inst.into()),
    };
    narrowed.or_else(|| narrow_shared(f, f.body.operand(inst, 0)).map(|()| inst.into()))
}
