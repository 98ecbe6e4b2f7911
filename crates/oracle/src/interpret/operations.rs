//! The operations that only compute: by lanes, on addresses, and on whole vectors and aggregates.

use hone_ir::{ApInt, CastOp, Flags, Op, Type, TypeKind};

use super::datum::{Datum, Grade, Scalar};
use super::memory::Object;
use super::{Machine, Step, integers, random_bits, unsupported};

impl Machine<'_> {
    /// Applies `lane` to each lane of the operands, for a result that has the shape of `ty`.
    pub(super) fn by_lanes(
        &mut self,
        ty: Type,
        operands: &[Datum],
        mut lane: impl FnMut(&mut Self, &[&Scalar]) -> Step<Scalar>,
    ) -> Step<Datum> {
        let count = self.ctx.fixed_lanes(ty);
        let mut at = |index: usize| {
            lane(self, &operands.iter().map(|operand| operand.lane(index)).collect::<Vec<_>>()).map(Datum::from)
        };
        match count {
            Some(count) => (0..count as usize).map(at).collect::<Step<_>>().map(Datum::Many),
            None if ty.is_vector() => unsupported("a scalable vector"),
            None => at(0),
        }
    }

    pub(super) fn compute(
        &mut self,
        op: Op,
        ty: Type,
        flags: Flags,
        types: &[Type],
        operands: &[Datum],
    ) -> Step<Datum> {
        let (ctx, lane_type) = (self.ctx, self.ctx.scalar(ty));
        match op {
            Op::Binary(op) if !op.is_float() => self.by_lanes(ty, operands, |m, x| m.binary(op, flags, x[0], x[1])),
            Op::ICmp(predicate) => self.by_lanes(ty, operands, |m, x| Ok(m.compare(predicate, flags, x[0], x[1]))),
            Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) => {
                self.by_lanes(ty, operands, |m, x| Ok(integers::resize(op, flags, x[0], m.width(lane_type)?)))
            }
            Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr) => {
                self.by_lanes(ty, operands, |m, x| m.address_as_int(x[0], m.width(lane_type)?))
            }
            Op::Cast(CastOp::IntToPtr) => self.by_lanes(ty, operands, |m, x| {
                let bits = x[0].bits.zext_or_trunc(m.width(lane_type)?);
                Ok(Scalar { origin: m.memory.origin_at(bits.low_u64()), bits, grade: x[0].grade.computed(false) })
            }),
            Op::Cast(CastOp::BitCast) if !ctx.is_scalable(ty) => self.bitcast(&operands[0], ty),
            Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => unsupported(op.name()),
            Op::Binary(_) | Op::FNeg | Op::FCmp(_) | Op::Cast(_) => {
                self.by_lanes(ty, operands, |m, x| m.float_operation(op, flags, ctx.scalar(types[0]), lane_type, x))
            }
            Op::Select => {
                let chosen = match &operands[0] {
                    Datum::Scalar(condition) => select(condition, &operands[1], &operands[2]),
                    Datum::Many(conditions) => {
                        let arms = operands[1].members().iter().zip(operands[2].members());
                        Datum::Many(conditions.iter().zip(arms).map(|(c, (a, b))| select(c.scalar(), a, b)).collect())
                    }
                };
                Ok(self.with_fast_math(chosen, ty, flags))
            }
            Op::Freeze => {
                let mut frozen = operands[0].clone();
                frozen.for_each(&mut |scalar| match scalar.grade {
                    Grade::Poison => {
                        *scalar = Scalar::graded(random_bits(&mut self.choices, scalar.bits.width()), Grade::Chosen)
                    }
                    grade => scalar.grade = grade.min(Grade::Chosen),
                });
                Ok(frozen)
            }
            Op::Gep(element) => self.by_lanes(ty, operands, |m, x| m.address(element, flags, x[0], &x[1..])),
            Op::ExtractElement | Op::InsertElement => {
                let (lanes, index) = (operands[0].members(), operands[operands.len() - 1].scalar());
                let at = index.bits.limited(u32::MAX) as usize;
                let result = match (lanes.get(at), op) {
                    (None, _) => self.filled(ty, Grade::Poison)?,
                    (Some(lane), Op::ExtractElement) => lane.clone(),
                    _ => Datum::Many([&lanes[..at], &operands[1..2], &lanes[at + 1..]].concat()),
                };
                Ok(result.degraded(index.grade.computed(true)))
            }
            Op::ShuffleVector(mask) if !ctx.is_scalable(ty) => {
                let (lanes, width) = ([operands[0].members(), operands[1].members()].concat(), self.width(lane_type)?);
                let pick =
                    |lane: Option<u32>| lane.map_or(Scalar::poison(width).into(), |at| lanes[at as usize].clone());
                Ok(Datum::Many(ctx.mask_lanes(mask).map(pick).collect()))
            }
            Op::ExtractValue(path) => {
                Ok(ctx[path].iter().fold(&operands[0], |outer, &index| &outer.members()[index as usize]).clone())
            }
            Op::InsertValue(path) => Ok(with_member(&operands[0], &ctx[path], &operands[1])),
            other => unsupported(other.name()),
        }
    }

    fn address(&mut self, mut ty: Type, flags: Flags, base: &Scalar, indices: &[&Scalar]) -> Step<Scalar> {
        let (width, mut result) = (base.bits.width(), base.clone());
        let orders =
            [(Flags::NUSW, true), (Flags::NUW, false)].map(|(flag, signed)| flags.contains(flag).then_some(signed));
        let is_inside = |objects: &[Object], address: &ApInt| {
            base.origin.is_some_and(|origin| objects[origin.object].spans(address.low_u64()))
        };
        let (mut total, mut is_valid) = (ApInt::zero(width), true);
        for (position, index) in indices.iter().enumerate() {
            let (count, stride) = match self.ctx.type_kind(ty) {
                TypeKind::Struct(data) if position > 0 => {
                    let field = index.bits.low_u64() as usize;
                    let offset = self.layout.struct_layout(ty).offsets[field];
                    ty = data.fields[field];
                    (ApInt::one(width), Some(offset))
                }
                kind => {
                    ty = if position > 0 { self.ctx.member_type(ty, 0).expect("it can be indexed") } else { ty };
                    is_valid &= orders.iter().flatten().all(|&signed| index.bits.fits(width, signed));
                    let is_packed = position > 0 && matches!(kind, TypeKind::Vector(..));
                    (
                        index.bits.sext_or_trunc(width),
                        if is_packed { self.layout.store_size(ty) } else { self.layout.alloc_size(ty) },
                    )
                }
            };
            let Some(stride) = stride.map(|stride| ApInt::from_u64(width, stride)) else {
                return unsupported("a scalable stride");
            };
            let offset = &count * &stride;
            for &signed in orders.iter().flatten() {
                let moved = &result.bits + &offset;
                is_valid &=
                    count.checked_mul(&stride, signed).is_some() && total.checked_add(&offset, signed).is_some();
                is_valid &= moved.ult(&result.bits) == (signed && offset.is_negative());
            }
            total += &offset;
            result.bits = &result.bits + &offset;
            result.grade = result.grade.max(index.grade).computed(!flags.is_empty());
            if flags.contains(Flags::INBOUNDS) && !offset.is_zero() {
                is_valid &=
                    is_inside(&self.memory.objects, &base.bits) && is_inside(&self.memory.objects, &result.bits);
            }
        }
        if !is_valid {
            result.grade = Grade::Poison;
        }
        Ok(result)
    }
}

fn select(condition: &Scalar, if_true: &Datum, if_false: &Datum) -> Datum {
    let (chosen, other) = if condition.bits.is_zero() { (if_false, if_true) } else { (if_true, if_false) };
    chosen.clone().degraded(condition.grade.computed(other.worst_grade() >= Grade::Wild))
}

fn with_member(aggregate: &Datum, path: &[u32], member: &Datum) -> Datum {
    let Some((&index, rest)) = path.split_first() else { return member.clone() };
    let mut members = aggregate.members().to_vec();
    members[index as usize] = with_member(&members[index as usize], rest, member);
    Datum::Many(members)
}
