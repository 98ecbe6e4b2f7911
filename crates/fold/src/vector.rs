//! Choosing and moving values: `select`, and the instructions on vectors and aggregates.

use hone_ir::{Const, Flags, Op, Type};
use hone_num::ApInt;

use crate::Folder;
use crate::lane::Lane;

impl Folder<'_> {
    pub fn select(&self, condition: Const, a: Const, b: Const) -> Option<Const> {
        let ctx = self.ctx;
        match self.lane(ctx.splat_value(condition).unwrap_or(condition)) {
            Some(Lane::Int(chosen)) => Some(if chosen.is_zero() { b } else { a }),
            Some(Lane::Poison) => Some(ctx.poison(self.ty(a))),
            Some(_) => Some(if ctx.is_undef_or_poison(a) { a } else { b }),
            None if a == b || ctx.is_poison(b) || ctx.is_undef(b) && self.is_well_defined(a) => Some(a),
            None if ctx.is_poison(a) || ctx.is_undef(a) && self.is_well_defined(b) => Some(b),
            None if !self.ty(condition).is_vector() => None,
            None => self.by_lane(self.ty(a), &[condition, a, b], &|_, lanes| self.select(lanes[0], lanes[1], lanes[2])),
        }
    }

    /// Whether an index is sure to be past the end of a vector.
    fn is_past_the_end(&self, vector: Type, index: Const) -> bool {
        let beyond = |(index, count): (ApInt, u32)| index.limited(count) == count;
        self.ctx.is_undef_or_poison(index)
            || self.ctx.as_int(index).zip(self.ctx.fixed_lanes(vector)).is_some_and(beyond)
    }

    pub fn extract_element(&self, vector: Const, index: Const) -> Option<Const> {
        if self.is_past_the_end(self.ty(vector), index) {
            return Some(self.ctx.poison(self.ctx.scalar(self.ty(vector))));
        }
        if let Some(expr) = self.as_expr(vector).filter(|expr| expr.op == Op::InsertElement)
            && let [rest, element, at] = *expr.operands
        {
            let same = self.ctx.as_u64(at)? == self.ctx.as_u64(index)?;
            return if same { Some(element) } else { self.extract_element(rest, index) };
        }
        self.ctx.splat_value(vector).or_else(|| self.ctx.member(vector, self.ctx.as_u64(index)?))
    }

    pub fn insert_element(&self, vector: Const, element: Const, index: Const) -> Option<Const> {
        let ty = self.ty(vector);
        if self.is_past_the_end(ty, index) {
            return Some(self.ctx.poison(ty));
        }
        if self.ctx.splat_value(vector) == Some(element) {
            return Some(vector);
        }
        let at = self.ctx.as_u64(index)?;
        if self.ctx.is_scalable(ty) {
            return self.expr(Op::InsertElement, ty, Flags::NONE, &[vector, element, index]);
        }
        self.tabulate(ty, |lane| if lane == at { Some(element) } else { self.ctx.member(vector, lane) })
    }

    pub fn shuffle(&self, a: Const, b: Const, mask: Const) -> Option<Const> {
        let ctx = self.ctx;
        let (scalar, lanes) = ctx.as_vector(self.ty(a))?;
        let ty = ctx.with_scalar(self.ty(mask), scalar);
        if ctx.is_undef_or_poison(mask) {
            return Some(ctx.poison(ty));
        }
        if ctx.is_zero(mask) {
            return Some(ctx.splat(ty, self.extract_element(a, ctx.zero(Type::I32))?));
        }
        self.tabulate(ty, |lane| match ctx.as_u64(ctx.member(mask, lane)?) {
            None => Some(ctx.poison(scalar)),
            Some(from) if from < lanes.min.into() => ctx.member(a, from),
            Some(from) => ctx.member(b, from - u64::from(lanes.min)),
        })
    }

    pub fn extract_value(&self, aggregate: Const, path: &[u32]) -> Option<Const> {
        path.iter().try_fold(aggregate, |outer, &index| self.ctx.member(outer, index.into()))
    }

    pub fn insert_value(&self, aggregate: Const, member: Const, path: &[u32]) -> Option<Const> {
        let Some((&index, rest)) = path.split_first() else { return Some(member) };
        let mut members = self.members(aggregate)?;
        let slot = members.get_mut(index as usize)?;
        *slot = self.insert_value(*slot, member, rest)?;
        Some(self.ctx.aggregate(self.ty(aggregate), &members))
    }
}
