//! Follows lanes through shuffles, inserts and extracts, and builds a vector anew from where they come from.

use hone_edit::{Function, require};
use hone_ir::{Const, Inst, Op, Type, Value};
use smallvec::SmallVec;

use super::{Mask, as_insert, as_shuffle, index, lane_count};
use crate::{Expr, Simplifier};

/// The most instructions that are looked through.
const MAX_STEPS: usize = 2 * super::MAX_LANES as usize;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Scalar(Value),
    Lane(Value, u32),
}

impl Origin {
    fn value(self) -> Value {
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
    fn step(self, f: &Function) -> Option<Origin> {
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

type Origins = SmallVec<[Origin; 16]>;

/// A vector as a shuffle of at most two others, into which scalars are inserted.
struct Plan {
    sources: SmallVec<[Value; 2]>,
    mask: Mask,
    inserts: SmallVec<[(Value, u32); 4]>,
    /// The inserts are all of one scalar, and the rest is poison.
    is_splat: bool,
}

impl Plan {
    fn of(f: &Function, origins: &[Origin], ty: Type) -> Option<Plan> {
        let mut plan = Plan {
            sources: SmallVec::new(),
            mask: SmallVec::from_elem(None, origins.len()),
            inserts: SmallVec::new(),
            is_splat: false,
        };
        let mut constants = SmallVec::<[(usize, Const); 16]>::new();
        for (position, &origin) in origins.iter().enumerate().filter(|entry| !entry.1.is_poison(f)) {
            match origin {
                Origin::Scalar(scalar) if let Some(constant) = scalar.as_const() => {
                    constants.push((position, constant))
                }
                Origin::Scalar(scalar) => plan.inserts.push((scalar, position as u32)),
                Origin::Lane(vector, lane) => plan.mask[position] = Some(plan.first_lane_of(f, vector)? + lane),
            }
        }
        if !constants.is_empty() {
            let shape = plan.sources.first().map_or(ty, |&source| f.body.ty(source));
            let mut lanes = vec![f.ctx.poison(f.ctx.scalar(ty)); f.ctx.fixed_lanes(shape)? as usize];
            let first = plan.sources.len() * lanes.len();
            for (position, constant) in constants {
                let free = || lanes.iter().position(|&lane| lane == constant || f.ctx.is_poison(lane));
                let lane = if shape == ty { position } else { free()? };
                (lanes[lane], plan.mask[position]) = (constant, Some((first + lane) as u32));
            }
            plan.first_lane_of(f, f.ctx.vector(&lanes).into())?;
        }
        plan.is_splat = plan.sources.is_empty()
            && plan.inserts.len() > 1
            && plan.inserts.iter().all(|insert| insert.0 == plan.inserts[0].0);
        Some(plan)
    }

    fn first_lane_of(&mut self, f: &Function, vector: Value) -> Option<u32> {
        if !self.sources.contains(&vector) {
            require(
                self.sources.len() < 2 && self.sources.iter().all(|&source| f.body.ty(source) == f.body.ty(vector)),
            )?;
            self.sources.push(vector);
        }
        Some(if self.sources[0] == vector { 0 } else { lane_count(f, vector)? })
    }

    fn needs_shuffle(&self, f: &Function, ty: Type) -> bool {
        let stays = (0..).zip(&self.mask).all(|(position, &lane)| lane.is_none_or(|lane| lane == position));
        !(stays && self.sources.iter().all(|&source| f.body.ty(source) == ty))
    }

    fn cost(&self, f: &Function, ty: Type) -> usize {
        if self.is_splat { 2 } else { usize::from(self.needs_shuffle(f, ty)) + self.inserts.len() }
    }

    fn build(mut self, f: &mut Function, place: Inst) -> Value {
        let (ctx, ty) = (f.ctx, f.body.ty(place));
        let mut vector = self.sources.first().copied().unwrap_or_else(|| ctx.poison(ty).into());
        if self.is_splat {
            self.inserts.iter().for_each(|insert| self.mask[insert.1 as usize] = Some(0));
            vector = f.before(place).insert_element(vector, self.inserts[0].0, ctx.zero(Type::I64));
            self.inserts.clear();
        }
        if self.is_splat || self.needs_shuffle(f, ty) {
            let second = self.sources.get(1).copied().unwrap_or_else(|| ctx.poison(f.body.ty(vector)).into());
            vector = f.before(place).shuffle(vector, second, ctx.shuffle_mask(&self.mask));
        }
        for (scalar, lane) in self.inserts {
            let lane = index(f, lane);
            vector = f.before(place).insert_element(vector, scalar, lane);
        }
        vector
    }
}

/// Replaces a tree of shuffles, inserts and extracts by fewer instructions.
pub(crate) fn rebuild(f: &mut Function, root: Inst) -> Option<Value> {
    let (ty, count) = (f.body.ty(root), lane_count(f, root)?);
    // The last insert of a chain speaks for all.
    require(!f.body.has_one_use(root) || f.body.users(root).all(|user| as_insert(f, user).is_none()))?;
    let mut origins: Origins = (0..count).map(|lane| Origin::Lane(root.into(), lane)).collect();
    let (mut dying, mut best) = (SmallVec::<[Inst; 16]>::new(), None::<(usize, Plan)>);
    let mut next = Some(root);
    for step in 0..MAX_STEPS {
        let Some(inst) = next else { break };
        let dies = |inst: Inst, dying: &[Inst]| {
            inst == root || f.body.users(inst).take(MAX_STEPS).all(|user| dying.contains(&user))
        };
        if dies(inst, &dying) {
            dying.push(inst);
        }
        for origin in origins.iter_mut().filter(|origin| origin.value() == inst) {
            *origin = origin.step(f)?;
        }
        let open =
            || origins.iter().filter(|origin| origin.step(f).is_some()).filter_map(|origin| origin.value().as_inst());
        next = open().find(|&inst| dies(inst, &dying)).or_else(|| open().next());
        if let Some(plan) = Plan::of(f, &origins, ty) {
            let cost = plan.cost(f, ty);
            // At equal cost, a splat and a shorter chain are the better forms.
            let is_neater = cost == dying.len()
                && step > 0
                && (plan.is_splat && f.body.op(root) == Op::InsertElement
                    || as_shuffle(f, root).is_some() && cost == 1 && plan.inserts.len() == 1);
            let gain = (2 * dying.len() + usize::from(is_neater)).saturating_sub(2 * cost);
            if gain > best.as_ref().map_or(0, |best| best.0) {
                best = Some((gain, plan));
            }
        }
    }
    Some(best?.1.build(f, root))
}

/// A shuffle that puts every lane back where it was, or only picks constants.
pub(crate) fn simplify_shuffle(s: &Simplifier, e: &Expr) -> Option<Value> {
    let (Op::ShuffleVector(mask), &[a, b]) = (e.op, e.operands) else { return None };
    if s.ctx.is_undef_or_poison(mask) {
        return Some(s.ctx.poison(e.ty).into());
    }
    if s.body.ty(a) == e.ty
        && s.ctx.is_poison(b)
        && matches!(s.body.op(a), Op::ShuffleVector(inner) if s.ctx.splat_value(inner).is_some())
    {
        return Some(a);
    }
    require(s.ctx.fixed_lanes(e.ty)? <= super::MAX_LANES)?;
    let mut origins: Origins =
        s.ctx.mask_lanes(mask).map(|lane| Origin::in_shuffle(s.f, [a, b], lane)).collect::<Option<_>>()?;
    for _ in 0..8 {
        if let Some(plan) = Plan::of(s.f, &origins, e.ty).filter(|plan| plan.cost(s.f, e.ty) == 0) {
            return Some(plan.sources.first().copied().unwrap_or_else(|| s.ctx.poison(e.ty).into()));
        }
        let opened = origins.iter().find(|origin| origin.step(s.f).is_some())?.value();
        for origin in origins.iter_mut().filter(|origin| origin.value() == opened) {
            *origin = origin.step(s.f)?;
        }
    }
    None
}
