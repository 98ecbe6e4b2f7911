//! Making constants and reading them.

use hone_ir::{ApInt, Const, ConstKind, Float, MAX_NESTING};

use super::{Global, Stamp, Type, Value};
use crate::error::require;
use crate::{Context, Error, Result};

/// Constants. Where a function takes a vector type, every lane gets the value. The `as_` functions give `None` for
/// any other kind of value, and an error for one of another context.
impl Context {
    fn constant_of(&self, value: Value) -> Result<Option<Const>> {
        require!(Handle: value.context == self.stamp, "the value belongs to another context");
        Ok(value.raw.as_const())
    }

    pub(super) fn raw_constant(&self, value: Value) -> Result<Const> {
        self.constant_of(value)?.ok_or_else(|| Error::misuse("the value is no constant"))
    }

    /// `module` owns the constant only if that needs one.
    pub(super) fn wrap_constant(&self, constant: Const, module: Stamp) -> Value {
        let needs_module = |kind: &ConstKind<'_>| kind.global().is_some() || matches!(kind, ConstKind::Metadata(_));
        let is_owned = module != Stamp::NONE && self.ir.any_part(constant, needs_module);
        Value { raw: constant.into(), context: self.stamp, owner: if is_owned { module } else { Stamp::NONE } }
    }

    fn plain(&self, constant: Const) -> Value {
        self.wrap_constant(constant, Stamp::NONE)
    }

    fn int_width(&self, ty: Type) -> Result<u32> {
        self.ir.int_width(self.raw_type(ty)?).ok_or_else(|| Error::misuse("an integer constant needs an integer type"))
    }

    /// `true` or `false`.
    pub fn bool(&self, value: bool) -> Value {
        self.plain(Const::bool(value))
    }

    /// An integer. It must fit the type as a signed or as an unsigned number.
    pub fn int(&self, ty: Type, value: i128) -> Result<Value> {
        let (width, wide) = (self.int_width(ty)?, ApInt::from_u128(128, value as u128));
        require!(width >= 128 || wide.fits(width, value < 0), "{value} does not fit in {width} bits");
        Ok(self.plain(self.ir.int(ty.raw, &wide.resize(width, true))))
    }

    /// An unsigned integer of any size, from its least significant 64 bits up.
    pub fn wide_int(&self, ty: Type, words: &[u64]) -> Result<Value> {
        let (width, top) = (self.int_width(ty)?, words.iter().rposition(|&word| word != 0));
        let bits = top.map_or(0, |top| top * 64 + words[top].ilog2() as usize + 1);
        require!(bits <= width as usize, "a number of {bits} bits does not fit in {width}");
        Ok(self.plain(self.ir.int(ty.raw, &ApInt::from_words(width, &words[..bits.div_ceil(64)]))))
    }

    /// The float that is nearest to `value`. For exact bits, cast an integer.
    pub fn float(&self, ty: Type, value: f64) -> Result<Value> {
        let format = self.ir.float_format(self.raw_type(ty)?);
        let format = format.ok_or_else(|| Error::misuse("a float constant needs a float type"))?;
        Ok(self.plain(self.ir.float(ty.raw, Float::from_f64(format, value))))
    }

    fn sized(&self, ty: Type) -> Result<hone_ir::Type> {
        require!(self.ir.is_sized(self.raw_type(ty)?), "a constant cannot have the type {}", self.type_text(ty)?);
        Ok(ty.raw)
    }

    /// `0`, `0.0`, `null`, `none` or `zeroinitializer`.
    pub fn zero(&self, ty: Type) -> Result<Value> {
        require!(ty == Type::TOKEN || self.ir.has_zero(self.sized(ty)?), "this target type has no zero");
        Ok(self.plain(self.ir.zero(ty.raw)))
    }

    /// `poison`
    pub fn poison(&self, ty: Type) -> Result<Value> {
        Ok(self.plain(self.ir.poison(self.sized(ty)?)))
    }

    /// `undef`
    pub fn undef(&self, ty: Type) -> Result<Value> {
        Ok(self.plain(self.ir.undef(self.sized(ty)?)))
    }

    /// An array of `i8`. No zero is added.
    pub fn bytes(&self, bytes: &[u8]) -> Value {
        self.plain(self.ir.bytes(bytes))
    }

    /// A struct, array or fixed vector of constants.
    pub fn aggregate(&self, ty: Type, members: &[Value]) -> Result<Value> {
        let count = self.ir.member_count(self.sized(ty)?);
        require!(count == Some(members.len() as u64), "{} has not {} members", self.type_text(ty)?, members.len());
        let (mut owner, mut raw) = (Stamp::NONE, Vec::with_capacity(members.len()));
        for (index, &member) in (0..).zip(members) {
            let constant = self.raw_constant(member)?;
            let fits = self.ir.member_type(ty.raw, index) == Some(self.ir.const_type(constant));
            require!(fits, "member {index} of {} has the wrong type", self.type_text(ty)?);
            require!(self.ir.const_depth(constant) < MAX_NESTING, "the constant nests too deeply");
            if member.owner != Stamp::NONE {
                let agrees = owner == Stamp::NONE || owner == member.owner;
                require!(Handle: agrees, "the members belong to different modules");
                owner = member.owner;
            }
            raw.push(constant);
        }
        Ok(self.wrap_constant(self.ir.aggregate(ty.raw, &raw), owner))
    }

    /// The type of a constant.
    pub fn constant_type(&self, constant: Value) -> Result<Type> {
        Ok(self.wrap_type(self.ir.const_type(self.raw_constant(constant)?)))
    }

    /// An integer constant read as signed, if it fits. `true` is -1.
    pub fn as_int(&self, value: Value) -> Result<Option<i128>> {
        let int = self.constant_of(value)?.and_then(|constant| self.ir.as_int(constant));
        let int = int.filter(|int| int.width() <= 128 || int.fits(128, true));
        Ok(int.and_then(|int| int.resize(128, true).to_u128()).map(|bits| bits as i128))
    }

    /// An integer constant read as unsigned, if it fits.
    pub fn as_uint(&self, value: Value) -> Result<Option<u128>> {
        Ok(self.constant_of(value)?.and_then(|constant| self.ir.as_int(constant)?.to_u128()))
    }

    /// A float constant, rounded to the nearest `f64`.
    pub fn as_float(&self, value: Value) -> Result<Option<f64>> {
        Ok(self.constant_of(value)?.and_then(|constant| self.ir.as_float(constant)).map(Float::to_f64))
    }

    /// The global that `value` is the address of.
    pub fn as_global(&self, value: Value) -> Result<Option<Global>> {
        let id = self.constant_of(value)?.and_then(|constant| self.ir.as_global(constant));
        Ok(id.map(|id| Global { id, address: value }))
    }

    /// A member of a constant struct, array or vector.
    pub fn as_member(&self, value: Value, index: u64) -> Result<Option<Value>> {
        let member = self.constant_of(value)?.and_then(|constant| self.ir.member(constant, index));
        Ok(member.map(|member| self.wrap_constant(member, value.owner)))
    }
}
