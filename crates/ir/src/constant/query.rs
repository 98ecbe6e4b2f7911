//! Questions about constants. Each takes any value and answers "no" for one that is not a constant.

use super::{Const, ConstKind, Stored};
use crate::{ApInt, Context, Float, GlobalId, Md, Type, Value};

impl Context {
    #[inline]
    fn kind_of(&self, value: impl Into<Value>) -> Option<ConstKind<'_>> {
        Some(self.const_kind(value.into().as_const()?))
    }

    #[inline]
    fn is_interned_as(&self, value: Value, test: impl FnOnce(&ConstKind<'_>) -> bool) -> bool {
        let entry = value.as_const().filter(|constant| !constant.is_inline()).map(|it| self.0.constants.get(it.0));
        entry.is_some_and(|entry| matches!(&entry.stored, Stored::Plain(kind) if test(kind)))
    }

    /// The value of an integer, or of every lane of a vector (none of them poison).
    #[inline]
    pub fn as_int(&self, value: impl Into<Value>) -> Option<ApInt> {
        let constant = value.into().as_const()?;
        match constant.as_small_int() {
            Some((width, small)) => Some(ApInt::from_i64(width, small)),
            None if constant.is_inline() => None,
            None => self.interned_int(constant),
        }
    }

    fn interned_int(&self, constant: Const) -> Option<ApInt> {
        let Stored::Plain(kind) = &self.0.constants.get(constant.0).stored else { return None };
        match kind {
            ConstKind::Int(value) => Some(value.clone()),
            ConstKind::Splat(lane) => self.as_int(*lane),
            ConstKind::Zero => self.int_width(self.const_type(constant)).map(ApInt::zero),
            _ => None,
        }
    }

    /// Like [`as_int`](Self::as_int), but some lanes may be poison.
    #[inline]
    pub fn as_int_or_poison(&self, value: impl Into<Value>) -> Option<ApInt> {
        let constant = value.into().as_const()?;
        match constant.as_small_int() {
            Some((width, small)) => Some(ApInt::from_i64(width, small)),
            None if constant.is_inline() => None,
            None => self.interned_int_or_poison(constant),
        }
    }

    fn interned_int_or_poison(&self, constant: Const) -> Option<ApInt> {
        match self.0.constants.get(constant.0).stored {
            Stored::Aggregate(_) => self.as_int(self.splat_or_poison(constant)?),
            _ => self.interned_int(constant),
        }
    }

    /// [`as_int`](Self::as_int) as an unsigned number, if it fits.
    pub fn as_u64(&self, value: impl Into<Value>) -> Option<u64> {
        self.as_int(value)?.to_u64()
    }

    /// [`as_int`](Self::as_int) as a signed number, if it fits.
    pub fn as_i64(&self, value: impl Into<Value>) -> Option<i64> {
        self.as_int(value)?.to_i64()
    }

    /// The value of a float, or of every lane of a vector (none of them poison).
    pub fn as_float(&self, value: impl Into<Value>) -> Option<Float> {
        let constant = value.into().as_const()?;
        match self.const_kind(constant) {
            ConstKind::Float(value) => Some(value),
            ConstKind::Splat(lane) => self.as_float(lane),
            ConstKind::Zero => self.float_format(self.const_type(constant)).map(|format| Float::from_bits(format, 0)),
            _ => None,
        }
    }

    /// Like [`as_float`](Self::as_float), but some lanes may be poison.
    pub fn as_float_or_poison(&self, value: impl Into<Value>) -> Option<Float> {
        let constant = value.into().as_const()?;
        self.as_float(constant).or_else(|| self.as_float(self.splat_or_poison(constant)?))
    }

    #[inline]
    pub fn as_global(&self, value: impl Into<Value>) -> Option<GlobalId> {
        let constant = value.into().as_const()?;
        if constant.is_inline() {
            return constant.as_inline_global();
        }
        match self.0.constants.get(constant.0).stored {
            Stored::Plain(ConstKind::Global(id)) => Some(id),
            _ => None,
        }
    }

    pub fn as_metadata(&self, value: impl Into<Value>) -> Option<Md> {
        match self.kind_of(value)? {
            ConstKind::Metadata(md) => Some(md),
            _ => None,
        }
    }

    /// Whether every bit is zero: `0`, `+0.0`, `null`, `none` or `zeroinitializer`.
    #[inline]
    pub fn is_zero(&self, value: impl Into<Value>) -> bool {
        let Some(constant) = value.into().as_const() else { return false };
        constant.as_small_int().map_or_else(|| self.is_interned_zero(constant), |(_, small)| small == 0)
    }

    fn is_interned_zero(&self, constant: Const) -> bool {
        self.is_interned_as(constant.into(), |kind| match kind {
            ConstKind::Int(value) => value.is_zero(),
            ConstKind::Float(value) => value.bits() == 0,
            kind => matches!(kind, ConstKind::Null | ConstKind::Zero | ConstKind::NoneToken),
        })
    }

    pub fn is_one(&self, value: impl Into<Value>) -> bool {
        self.as_int(value).is_some_and(|value| value.is_one())
    }

    pub fn is_all_ones(&self, value: impl Into<Value>) -> bool {
        self.as_int(value).is_some_and(|value| value.is_all_ones())
    }

    #[inline]
    pub fn is_poison(&self, value: impl Into<Value>) -> bool {
        self.is_interned_as(value.into(), |kind| matches!(kind, ConstKind::Poison))
    }

    /// Whether this is `undef` itself, not `poison`.
    #[inline]
    pub fn is_undef(&self, value: impl Into<Value>) -> bool {
        self.is_interned_as(value.into(), |kind| matches!(kind, ConstKind::Undef))
    }

    #[inline]
    pub fn is_undef_or_poison(&self, value: impl Into<Value>) -> bool {
        self.is_interned_as(value.into(), |kind| matches!(kind, ConstKind::Undef | ConstKind::Poison))
    }

    /// Whether `test` holds for the constant or for anything that it is made of.
    pub fn any_part(&self, constant: Const, mut test: impl FnMut(&ConstKind<'_>) -> bool) -> bool {
        if self.const_depth(constant) == 0 {
            return test(&self.const_kind(constant));
        }
        let mut pending = smallvec::SmallVec::<[Const; 8]>::from_slice(&[constant]);
        let mut seen = crate::Set::default();
        while let Some(next) = pending.pop() {
            let kind = self.const_kind(next);
            if test(&kind) {
                return true;
            }
            pending.extend(
                kind.operands().iter().copied().filter(|&part| self.const_depth(part) == 0 || seen.insert(part)),
            );
        }
        false
    }

    pub fn contains_undef(&self, constant: Const) -> bool {
        self.any_part(constant, |kind| matches!(kind, ConstKind::Undef))
    }

    pub fn contains_poison(&self, constant: Const) -> bool {
        self.any_part(constant, |kind| matches!(kind, ConstKind::Poison))
    }

    pub fn contains_undef_or_poison(&self, constant: Const) -> bool {
        self.any_part(constant, |kind| matches!(kind, ConstKind::Undef | ConstKind::Poison))
    }

    /// Calls `found` with each global in a constant, and more than once for some.
    #[inline]
    pub fn globals_in(&self, constant: Const, mut found: impl FnMut(GlobalId)) {
        if constant.is_inline() {
            return constant.as_inline_global().into_iter().for_each(found);
        }
        self.any_part(constant, |kind| {
            kind.global().into_iter().for_each(&mut found);
            false
        });
    }

    pub fn contains_expr(&self, constant: Const) -> bool {
        self.any_part(constant, |kind| matches!(kind, ConstKind::Expr(_)))
    }

    /// A member of a struct, array or vector. `None` if out of range or inside an expression.
    pub fn member(&self, constant: Const, index: u64) -> Option<Const> {
        let ty = self.const_type(constant);
        if index >= self.member_count(ty).or_else(|| Some(self.lanes(ty)?.min.into()))? {
            return None;
        }
        match self.const_kind(constant) {
            ConstKind::Aggregate(members) => Some(members[index as usize]),
            ConstKind::Bytes(bytes) => Some(self.uint(Type::I8, bytes[index as usize].into())),
            ConstKind::Splat(lane) => Some(lane),
            ConstKind::Zero => Some(self.zero(self.member_type(ty, index)?)),
            ConstKind::Undef => Some(self.undef(self.member_type(ty, index)?)),
            ConstKind::Poison => Some(self.poison(self.member_type(ty, index)?)),
            _ => None,
        }
    }

    /// The constant that every lane of a vector holds.
    pub fn splat_value(&self, constant: Const) -> Option<Const> {
        let uniform = !matches!(self.const_kind(constant), ConstKind::Aggregate(_));
        (uniform && self.const_type(constant).is_vector()).then(|| self.member(constant, 0))?
    }

    /// The constant that every lane of a vector holds, poison lanes aside.
    pub fn splat_or_poison(&self, constant: Const) -> Option<Const> {
        match self.const_kind(constant) {
            ConstKind::Aggregate(lanes) if self.const_type(constant).is_vector() => {
                let mut defined = lanes.iter().copied().filter(|&lane| !self.is_poison(lane));
                let first = defined.next()?;
                defined.all(|lane| lane == first).then_some(first)
            }
            _ => self.splat_value(constant),
        }
    }

    /// The lanes of a shuffle mask (the least number, if it is scalable); `None` is a poison lane.
    pub fn mask_lanes(&self, mask: Const) -> impl Iterator<Item = Option<u32>> + '_ {
        let count = self.lanes(self.const_type(mask)).map_or(0, |lanes| lanes.min);
        (0..count).map(move |lane| Some(self.as_u64(self.member(mask, lane.into())?)? as u32))
    }
}
