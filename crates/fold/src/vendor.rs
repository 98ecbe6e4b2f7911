//! The vector intrinsics of x86 and AArch64: which lanes each reads, and what it gives on constants.

mod evaluate;
mod table;

use hone_ir::{Body, Const, Context, Inst, Module, Op, Type};
use hone_num::ApInt;
use smallvec::{SmallVec, smallvec};
pub use table::{Count, FloatOp, Layout, Meaning, Selector};

/// x86 repeats many operations in each block of this many bits.
const BLOCK_BITS: u32 = 128;
/// Each table of a `tbl` or `tbx` has so many bytes.
const TABLE_BYTES: u32 = 16;

/// The index of an operand and one of its lanes. A scalar has lane zero.
pub type Input = (usize, u32);

/// What a lane of a permutation is.
#[derive(Clone, Copy, PartialEq)]
pub enum Pick {
    Lane(Input),
    Zero,
    Poison,
}

/// A call of a known intrinsic, with types that suit its meaning.
pub struct Vendor<'a> {
    pub meaning: Meaning,
    ctx: &'a Context,
    ty: Type,
    params: SmallVec<[Type; 4]>,
}

fn meaning_of(name: &[u8]) -> Option<Meaning> {
    let name = str::from_utf8(name.strip_prefix(b"llvm.")?).ok()?;
    if let Some(rest) = name.strip_prefix("aarch64.neon.") {
        return table::neon(rest.split('.').next()?);
    }
    let (extension, rest) = name.strip_prefix("x86.")?.split_once('.')?;
    let stem = [".128", ".256", ".512"].iter().find_map(|size| rest.strip_suffix(size)).unwrap_or(rest);
    let is_known = matches!(extension, "sse" | "sse2" | "ssse3" | "sse41" | "avx" | "avx2" | "avx512");
    if is_known { table::x86(stem) } else { None }
}

impl<'a> Vendor<'a> {
    pub fn called(module: &'a Module, body: &Body, call: Inst) -> Option<Vendor<'a>> {
        if !matches!(body.op(call), Op::Call(_)) || body.has_bundles(call) {
            return None;
        }
        let name = module.name(module.callee(body, call)?);
        let meaning = meaning_of(name)?;
        let params = body.call_args(call).iter().map(|&arg| body.ty(arg)).collect();
        let vendor = Vendor { meaning, ctx: module.ctx(), ty: body.ty(call), params };
        // Some MMX forms go by the same names, and hold all their lanes in one integer.
        let is_mmx = name.starts_with(b"llvm.x86.") && vendor.params.first().is_some_and(|&ty| vendor.count(ty) < 2);
        (!is_mmx && vendor.is_well_typed()).then_some(vendor)
    }

    fn count(&self, ty: Type) -> u32 {
        self.ctx.fixed_lanes(ty).unwrap_or(1)
    }

    fn bits(&self, ty: Type) -> u32 {
        self.ctx.scalar_bits(ty).unwrap_or(0)
    }

    /// The number of lanes in the result.
    pub fn lanes(&self) -> u32 {
        self.count(self.ty)
    }

    /// The verifier does not check these calls, and some names have forms with further operands.
    fn is_well_typed(&self) -> bool {
        use FloatOp::*;
        let ty = self.ty;
        let params = &self.params[..];
        let lanes = self.lanes();
        let is_plain =
            |&ty: &Type| !self.ctx.is_scalable(ty) && (8..=64).contains(&self.bits(ty)) && self.count(ty) <= 64;
        if !is_plain(&ty) || !params.iter().all(is_plain) {
            return false;
        }
        let is_int = |ty: Type| self.ctx.scalar(ty).is_int();
        let is_lanewise = |&param: &Type| !param.is_vector() || self.count(param) == lanes;
        let has_blocks = self.bits(ty).is_power_of_two() && (lanes * self.bits(ty)).is_multiple_of(BLOCK_BITS);
        match (self.meaning, params) {
            (Meaning::Shift(_, Count::LowQuadword), &[x, count]) => {
                let has_same_lanes = count.is_vector() && self.ctx.scalar(count) == self.ctx.scalar(ty);
                let is_one_block = self.count(count) * self.bits(count) == BLOCK_BITS;
                x == ty && is_int(ty) && has_blocks && has_same_lanes && is_one_block
            }
            (Meaning::Shift(..), &[x, count]) => {
                x == ty && is_int(ty) && has_blocks && (count == ty || count == Type::I32)
            }
            (Meaning::ShiftEitherWay { .. }, &[x, count]) => x == ty && count == ty && is_int(ty),
            (Meaning::Integer(Layout::Lanewise, _), [_] | [_, _]) => is_int(ty) && params.iter().all(is_lanewise),
            (Meaning::Integer(Layout::Pairs, _), &[a, b]) => {
                is_int(ty) && a == b && self.count(a) == 2 * lanes && self.bits(a) <= 16
            }
            (Meaning::Integer(Layout::Packed, _), &[a, b]) => {
                is_int(ty) && has_blocks && a == b && 2 * self.count(a) == lanes
            }
            (Meaning::Float(_, FirstIf(_)), &[a, b]) | (Meaning::Float(_, Compare), &[a, b, Type::I8]) => {
                a == ty && b == ty
            }
            (Meaning::Float(_, Test(_)), &[a, b]) => a == b && ty.is_int(),
            (Meaning::Float(Layout::Lanewise, Integral), &[a, Type::I32]) | (Meaning::Float(_, Estimate), &[a]) => {
                a == ty
            }
            (Meaning::Float(Layout::LowestOfRest, Integral), &[a, b, Type::I32]) => a == ty && b == ty,
            (Meaning::Float(_, ToInt { .. }), &[a]) => is_int(ty) && (lanes == 1 || self.count(a) == lanes),
            (Meaning::Float(_, Convert), &[a, _]) => a == ty,
            (Meaning::SignMask, &[a]) => ty.is_int() && a.is_vector() && self.count(a) <= self.bits(ty),
            (Meaning::Permute(Selector::Table { has_fallback }), [first, .., table, selector]) if has_fallback => {
                *first == ty && *selector == ty && self.are_tables(&params[1..params.len() - 1], *table)
            }
            (Meaning::Permute(Selector::Table { has_fallback: false }), [tables @ .., selector])
                if !tables.is_empty() =>
            {
                *selector == ty && self.are_tables(tables, tables[0])
            }
            (Meaning::Permute(Selector::BySign), &[a, b, selector]) => has_blocks && [a, b, selector] == [ty; 3],
            (Meaning::Permute(Selector::Bytes | Selector::WithinBlock), &[a, selector])
            | (Meaning::Permute(Selector::Anywhere), &[a, selector] | &[a, selector, _]) => {
                has_blocks && a == ty && params[2..].iter().all(|&b| b == ty) && self.count(selector) == lanes
            }
            _ => false,
        }
    }

    fn are_tables(&self, tables: &[Type], model: Type) -> bool {
        let has_bytes = |ty: Type| ty.is_vector() && self.ctx.scalar(ty) == Type::I8;
        let is_table = has_bytes(model) && self.count(model) == TABLE_BYTES;
        has_bytes(self.ty) && is_table && tables.iter().all(|&table| table == model)
    }

    /// The operand that says which lanes a permutation takes.
    pub fn selector(&self) -> Option<usize> {
        match self.meaning {
            Meaning::Permute(Selector::BySign | Selector::Table { .. }) => Some(self.params.len() - 1),
            Meaning::Permute(_) => Some(1),
            _ => None,
        }
    }

    /// The selector, or the count of a shift.
    pub fn control(&self) -> Option<usize> {
        match self.meaning {
            Meaning::Shift(..) | Meaning::ShiftEitherWay { .. } => Some(1),
            _ => self.selector(),
        }
    }

    /// Whether all lanes but the lowest are those of the first operand.
    pub fn keeps_upper_lanes(&self) -> bool {
        matches!(self.meaning, Meaning::Float(Layout::Lowest | Layout::LowestOfRest, _))
    }

    /// The lanes on which a lane of the result may depend, operand by operand. A constant selector narrows them.
    pub fn inputs(&self, lane: u32, selector: Option<Const>) -> SmallVec<[Input; 4]> {
        let operands = 0..self.params.len();
        let own_lane = |operand: usize| (operand, if self.params[operand].is_vector() { lane } else { 0 });
        let all_lanes = |operand: usize| (0..self.count(self.params[operand])).map(move |lane| (operand, lane));
        let per_block = BLOCK_BITS / self.bits(self.ty);
        let layout = match self.meaning {
            Meaning::Integer(layout, _) | Meaning::Float(layout, _) => layout,
            Meaning::Shift(_, Count::Lanewise) | Meaning::ShiftEitherWay { .. } => Layout::Lanewise,
            Meaning::Shift(_, Count::LowQuadword) => {
                return [(0, lane)].into_iter().chain(all_lanes(1).take(per_block as usize / 2)).collect();
            }
            Meaning::SignMask => return all_lanes(0).collect(),
            Meaning::Permute(kind) => {
                let pick = selector.and_then(|selector| self.pick(lane, selector));
                let block = lane - lane % per_block;
                let may_be_picked = |operand: usize| match (pick, kind) {
                    _ if Some(operand) == self.selector() => lane..lane + 1,
                    (Some(Pick::Lane((picked, other))), _) if picked == operand => other..other + 1,
                    (Some(_), _) => 0..0,
                    (None, Selector::Bytes | Selector::WithinBlock) => block..block + per_block,
                    (None, Selector::BySign) => lane..lane + 1,
                    (None, Selector::Table { has_fallback: true }) if operand == 0 => lane..lane + 1,
                    (None, _) => 0..u32::MAX,
                };
                let mut inputs = SmallVec::new();
                for operand in operands {
                    let lanes = may_be_picked(operand);
                    let end = lanes.end.min(self.count(self.params[operand]));
                    inputs.extend((lanes.start..end).map(|other| (operand, other)));
                }
                return inputs;
            }
        };
        match layout {
            Layout::Lowest | Layout::LowestOfRest if lane > 0 => smallvec![(0, lane)],
            Layout::LowestOfRest => operands.skip(1).map(own_lane).collect(),
            Layout::Lanewise | Layout::Lowest => operands.map(own_lane).collect(),
            Layout::Pairs => operands.flat_map(|operand| [(operand, 2 * lane), (operand, 2 * lane + 1)]).collect(),
            Layout::Packed => {
                let block = lane / per_block;
                let place = lane % per_block;
                let half = per_block / 2;
                smallvec![((place / half) as usize, block * half + place % half)]
            }
        }
    }

    /// The bits of a lane of a constant. An undef is taken for zero.
    fn lane_bits(&self, constant: Const, lane: u32) -> Option<ApInt> {
        let ctx = self.ctx;
        let ty = ctx.const_type(constant);
        let scalar = if ty.is_vector() { ctx.member(constant, lane.into())? } else { constant };
        if ctx.is_undef(scalar) {
            return Some(ApInt::zero(self.bits(ty)));
        }
        ctx.as_int(scalar).or_else(|| Some(ctx.as_float(scalar)?.to_int_bits()))
    }

    /// The lane that a constant selector chooses.
    pub fn pick(&self, lane: u32, selector: Const) -> Option<Pick> {
        let Meaning::Permute(kind) = self.meaning else { return None };
        if self.ctx.is_poison(self.ctx.member(selector, lane.into())?) {
            return Some(Pick::Poison);
        }
        let code = self.lane_bits(selector, lane)?;
        let index = code.low_u64() as u32;
        let lanes = self.lanes();
        let per_block = BLOCK_BITS / self.bits(self.ty);
        let in_block = |index: u32| (0, lane - lane % per_block + index % per_block);
        Some(Pick::Lane(match kind {
            Selector::Bytes if code.is_negative() => return Some(Pick::Zero),
            // Of two lanes, the second bit chooses.
            Selector::WithinBlock if per_block == 2 => in_block(index >> 1),
            Selector::Bytes | Selector::WithinBlock => in_block(index),
            Selector::Anywhere => (2 * ((index / lanes) as usize % (self.params.len() - 1)), index % lanes),
            Selector::BySign => (usize::from(code.is_negative()), lane),
            Selector::Table { has_fallback } => match usize::from(has_fallback) + (index / TABLE_BYTES) as usize {
                table if table < self.params.len() - 1 => (table, index % TABLE_BYTES),
                _ if has_fallback => (0, lane),
                _ => return Some(Pick::Zero),
            },
        }))
    }

    /// How far a constant count shifts a lane: to the left or, with `ShiftEitherWay`, if negative, to the right.
    pub fn shift_count(&self, lane: u32, count: Const) -> Option<i32> {
        let width = self.bits(self.ty);
        if let Meaning::ShiftEitherWay { .. } = self.meaning {
            return Some(i32::from(self.lane_bits(count, lane)?.byte(0) as i8).clamp(-(width as i32), width as i32));
        }
        let mut parts = self.inputs(lane, None).into_iter().skip(1).map(|input| self.lane_bits(count, input.1));
        let low = parts.next()??.limited(width);
        parts.try_fold(low as i32, |count, part| Some(if part?.is_zero() { count } else { width as i32 }))
    }
}
