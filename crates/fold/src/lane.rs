//! Scalars as plain numbers, and folding vectors lane by lane.

pub(crate) mod integer;
pub(crate) mod math;

use hone_ir::{Const, ConstKind, Type};
use hone_num::{ApInt, Float, FloatFormat};
use smallvec::SmallVec;

use crate::Folder;

/// The most members that a fold spells out one by one.
pub(crate) const MAX_MEMBERS: u64 = 1 << 12;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Lane {
    Int(ApInt),
    Float(Float),
    Undef,
    Poison,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LaneType {
    Int(u32),
    Float(FloatFormat),
}

impl Lane {
    pub(crate) fn as_int(&self) -> Option<&ApInt> {
        if let Lane::Int(value) = self { Some(value) } else { None }
    }
}

impl LaneType {
    pub(crate) fn of(ty: Type) -> Option<LaneType> {
        ty.int_width().map(LaneType::Int).or(ty.float_format().map(LaneType::Float))
    }
}

impl Folder<'_> {
    /// A scalar that is no address and no expression.
    pub(crate) fn lane(&self, scalar: Const) -> Option<Lane> {
        match self.ctx.const_kind(scalar) {
            ConstKind::Int(value) => Some(Lane::Int(value)),
            ConstKind::Float(value) => Some(Lane::Float(value)),
            ConstKind::Undef => Some(Lane::Undef),
            ConstKind::Poison => Some(Lane::Poison),
            _ => None,
        }
    }

    /// A [`lane`](Self::lane) that arithmetic can work on.
    pub(crate) fn plain_lane(&self, scalar: Const) -> Option<Lane> {
        self.lane(scalar).filter(|lane| !matches!(lane, Lane::Float(value) if !value.is_computable()))
    }

    pub(crate) fn plain_lanes(&self, scalars: &[Const]) -> Option<SmallVec<[Lane; 3]>> {
        scalars.iter().map(|&scalar| self.plain_lane(scalar)).collect()
    }

    pub(crate) fn scalar(&self, ty: Type, lane: Lane) -> Const {
        match lane {
            Lane::Int(value) => self.ctx.int(ty, &value),
            Lane::Float(value) => self.ctx.float(ty, value),
            Lane::Undef => self.ctx.undef(ty),
            Lane::Poison => self.ctx.poison(ty),
        }
    }

    /// Every member of a struct, an array or a fixed vector.
    pub(crate) fn members(&self, constant: Const) -> Option<Vec<Const>> {
        let count = self.ctx.member_count(self.ty(constant)).filter(|&count| count <= MAX_MEMBERS)?;
        (0..count).map(|index| self.ctx.member(constant, index)).collect()
    }

    /// A fixed vector of type `ty`, from the index of each lane.
    pub(crate) fn tabulate(&self, ty: Type, lane: impl FnMut(u64) -> Option<Const>) -> Option<Const> {
        let count = self.ctx.member_count(ty).filter(|&count| count <= MAX_MEMBERS)?;
        Some(self.ctx.aggregate(ty, &(0..count).map(lane).collect::<Option<Vec<_>>>()?))
    }

    /// Folds each lane of a result of type `ty` from its lane type and the operands' lanes. A scalar operand serves
    /// every lane.
    pub(crate) fn by_lane(
        &self,
        ty: Type,
        operands: &[Const],
        fold: &dyn Fn(Type, &[Const]) -> Option<Const>,
    ) -> Option<Const> {
        if !ty.is_vector() {
            return fold(ty, operands);
        }
        let pick = |lane: &dyn Fn(Const) -> Option<Const>| -> Option<SmallVec<[Const; 4]>> {
            let pick_one = |&operand: &Const| if self.ty(operand).is_vector() { lane(operand) } else { Some(operand) };
            operands.iter().map(pick_one).collect()
        };
        let scalar = self.ctx.scalar(ty);
        match pick(&|vector| self.ctx.splat_value(vector)) {
            Some(lanes) => Some(self.ctx.splat(ty, fold(scalar, &lanes)?)),
            None => self.tabulate(ty, |index| fold(scalar, &pick(&|vector| self.ctx.member(vector, index))?)),
        }
    }
}
