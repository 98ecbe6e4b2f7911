//! Follows lanes through shuffles, inserts and extracts to where they come from.

use hone_edit::{Function, require};
use hone_ir::{Const, Op, Type, Value};
use smallvec::SmallVec;

use super::{Mask, as_insert, is_identity, lane_count};
use crate::{Expr, Simplifier};

/// The most instructions that are looked through.
pub const MAX_STEPS: usize = 2 * super::MAX_LANES as usize;

/// How many instructions behind a shuffle are opened in search of a vector that it repeats.
const MAX_OPENED: usize = 8;

/// What a lane is: a scalar, or a lane of another vector.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Scalar(Value),
    Lane(Value, u32),
}

impl Origin {
    pub fn value(self) -> Value {
        let (Origin::Scalar(value) | Origin::Lane(value, _)) = self;
        value
    }

    fn lane(f: &Function, vector: Value, lane: u32) -> Origin {
        let constant = vector.as_const().and_then(|constant| f.ctx.member(constant, lane.into()));
        constant.map_or(Origin::Lane(vector, lane), |constant| Origin::Scalar(constant.into()))
    }

    fn in_shuffle(f: &Function, [a, b]: [Value; 2], picked: Option<u32>) -> Option<Origin> {
        let count = f.ctx.lanes(f.body.ty(a))?.min;
        Some(match picked {
            None => Origin::Scalar(f.ctx.poison(f.ctx.scalar(f.body.ty(a))).into()),
            Some(lane) if lane < count => Origin::lane(f, a, lane),
            Some(lane) => Origin::lane(f, b, lane - count),
        })
    }

    /// The origin one instruction further back.
    pub fn step(self, f: &Function) -> Option<Origin> {
        match (self, f.body.def(self.value())) {
            (Origin::Scalar(_), (Op::ExtractElement, &[vector, at])) => {
                let lane = f.ctx.as_u64(at).filter(|&lane| Some(lane) < lane_count(f, vector).map(u64::from))?;
                Some(Origin::lane(f, vector, lane as u32))
            }
            (Origin::Lane(_, lane), (Op::ShuffleVector(mask), &[a, b])) => {
                Origin::in_shuffle(f, [a, b], f.ctx.as_u64(f.ctx.member(mask, lane.into())?).map(|lane| lane as u32))
            }
            (Origin::Lane(insert, lane), _) => {
                let (vector, element, at) = as_insert(f, insert)?;
                Some(if at == lane { Origin::Scalar(element) } else { Origin::lane(f, vector, lane) })
            }
            _ => None,
        }
    }

    /// Follows a lane to the scalar that was put there, or as far as it can be followed.
    pub fn of(f: &Function, vector: Value, lane: u32) -> Origin {
        let step = |&origin: &Origin| matches!(origin, Origin::Lane(..)).then(|| origin.step(f))?;
        std::iter::successors(Some(Origin::lane(f, vector, lane)), step)
            .take(MAX_STEPS)
            .last()
            .expect("there is a first")
    }

    fn is_poison(self, f: &Function) -> bool {
        matches!(self, Origin::Scalar(value) if f.ctx.is_poison(value))
    }
}

pub type Origins = SmallVec<[Origin; 16]>;

/// A vector as a shuffle of at most two others, into which scalars are inserted. Of two with different lengths, one is
/// as long as the result, and the other is shorter and first made as long.
pub struct Plan {
    pub sources: SmallVec<[Value; 2]>,
    pub mask: Mask,
    /// Each scalar with its lane.
    pub inserts: SmallVec<[(Value, u32); 4]>,
    /// The inserts are all of one scalar, and the rest is poison.
    pub is_splat: bool,
}

impl Plan {
    pub fn of(f: &Function, origins: &[Origin], ty: Type) -> Option<Plan> {
        let mut plan = Plan {
            sources: SmallVec::new(),
            mask: SmallVec::from_elem(None, origins.len()),
            inserts: SmallVec::new(),
            is_splat: false,
        };
        let mut constants = SmallVec::<[(usize, Const); 16]>::new();
        for (position, &origin) in origins.iter().enumerate().filter(|(_, origin)| !origin.is_poison(f)) {
            match origin {
                Origin::Scalar(scalar) if let Some(constant) = scalar.as_const() => {
                    constants.push((position, constant))
                }
                Origin::Scalar(scalar) => plan.inserts.push((scalar, position as u32)),
                Origin::Lane(vector, lane) => plan.mask[position] = Some(plan.first_lane_of(f, vector, ty)? + lane),
            }
        }
        // The constants make one more source.
        if !constants.is_empty() {
            let shape = plan.sources.first().map_or(ty, |&source| f.body.ty(source));
            let mut lanes = vec![f.ctx.poison(f.ctx.scalar(ty)); f.ctx.fixed_lanes(shape)? as usize];
            let first = plan.sources.len() * lanes.len();
            for (position, constant) in constants {
                let free = || lanes.iter().position(|&lane| lane == constant || f.ctx.is_poison(lane));
                let lane = if shape == ty { position } else { free()? };
                lanes[lane] = constant;
                plan.mask[position] = Some((first + lane) as u32);
            }
            plan.first_lane_of(f, f.ctx.vector(&lanes).into(), ty)?;
        }
        let repeats_one_scalar = || match plan.inserts[..] {
            [(first, _), _, ..] => plan.inserts.iter().all(|&(scalar, _)| scalar == first),
            _ => false,
        };
        plan.is_splat = plan.sources.is_empty() && repeats_one_scalar();
        Some(plan)
    }

    /// The number that the mask has for lane zero of a vector, which becomes a source if there is room.
    fn first_lane_of(&mut self, f: &Function, vector: Value, ty: Type) -> Option<u32> {
        let first = *self.sources.first().unwrap_or(&vector);
        let longest = lane_count(f, first)?.max(lane_count(f, vector)?);
        if !self.sources.contains(&vector) {
            let can_pair = f.body.ty(first) == f.body.ty(vector) || f.ctx.fixed_lanes(ty) == Some(longest);
            require(self.sources.len() < 2 && can_pair)?;
            self.sources.push(vector);
        }
        Some(if first == vector { 0 } else { longest })
    }

    /// Whether one source is shorter than the other.
    pub fn needs_widening(&self, f: &Function) -> bool {
        matches!(self.sources[..], [a, b] if f.body.ty(a) != f.body.ty(b))
    }

    pub fn needs_shuffle(&self, f: &Function, ty: Type) -> bool {
        !(is_identity(&self.mask) && self.sources.iter().all(|&source| f.body.ty(source) == ty))
    }

    pub fn cost(&self, f: &Function, ty: Type) -> usize {
        let shuffles = usize::from(self.needs_shuffle(f, ty)) + usize::from(self.needs_widening(f));
        if self.is_splat { 2 } else { shuffles + self.inserts.len() }
    }
}

/// A shuffle that puts every lane back where it was, or only picks constants.
///
/// ```llvm
/// shufflevector (shufflevector %v, poison, <1, 0>), poison, <1, 0>  =>  %v
/// ```
pub(crate) fn simplify_shuffle(s: &Simplifier, e: &Expr) -> Option<Value> {
    let (Op::ShuffleVector(mask), &[a, b]) = (e.op, e.operands) else { return None };
    if s.ctx.is_undef_or_poison(mask) {
        return Some(s.ctx.poison(e.ty).into());
    }
    let reads_first_only = || s.ctx.is_poison(b) || s.ctx.is_zero(mask);
    let is_splat = || matches!(s.body.op(a), Op::ShuffleVector(inner) if s.ctx.splat_value(inner).is_some());
    if s.body.ty(a) == e.ty && reads_first_only() && is_splat() {
        return Some(a);
    }
    require(s.ctx.fixed_lanes(e.ty)? <= super::MAX_LANES)?;
    let mut origins: Origins =
        s.ctx.mask_lanes(mask).map(|lane| Origin::in_shuffle(s.f, [a, b], lane)).collect::<Option<_>>()?;
    let repeats = |source: Value| {
        let is_same = |(lane, origin): (u32, &Origin)| {
            origin.is_poison(s.f)
                || origin.value() == source && origin.step(s.f) == Origin::Lane(source, lane).step(s.f)
        };
        s.body.ty(source) == e.ty
            && matches!(s.body.op(source), Op::ShuffleVector(_))
            && (0..).zip(&origins).all(is_same)
    };
    let mut found = [a, b].into_iter().find(|&source| repeats(source));
    // Where lanes are poison, a vector further back may do too, and then fewer instructions stay.
    for _ in 0..MAX_OPENED {
        if let Some(plan) = Plan::of(s.f, &origins, e.ty).filter(|plan| plan.cost(s.f, e.ty) == 0) {
            found = Some(plan.sources.first().copied().unwrap_or_else(|| s.ctx.poison(e.ty).into()));
        }
        let Some(opened) = origins.iter().find(|origin| origin.step(s.f).is_some()).map(|origin| origin.value()) else {
            break;
        };
        for origin in origins.iter_mut().filter(|origin| origin.value() == opened) {
            *origin = origin.step(s.f).unwrap_or(*origin);
        }
    }
    found
}
