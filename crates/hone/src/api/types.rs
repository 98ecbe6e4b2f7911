//! Making types, taking them apart and measuring them.

use hone_ir::{DataLayout, FloatFormat, Lanes};

use super::scope::checked_name;
use super::{Scope, Stamp, Type};
use crate::error::require;
use crate::{Context, Error, Result};

/// What a [`Type`] is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeKind {
    /// No value.
    Void,
    /// An integer of this many bits.
    Int(u32),
    /// A float of this many bits. Compare the type itself to tell `half` from `bfloat`.
    Float(u32),
    /// A pointer into this address space.
    Pointer(u32),
    /// This many lanes of a type.
    Vector(Type, u32),
    /// A multiple of this many lanes of a type.
    ScalableVector(Type, u32),
    /// This many elements of a type.
    Array(Type, u64),
    /// A struct.
    #[non_exhaustive]
    Struct {
        /// The types of its fields.
        fields: Vec<Type>,
        /// Whether it has no padding.
        is_packed: bool,
    },
    /// A named struct whose fields are not known.
    Opaque,
    /// The type of a function.
    #[non_exhaustive]
    Function {
        /// What it returns.
        result: Type,
        /// What it takes.
        params: Vec<Type>,
        /// Whether it takes further arguments.
        is_variadic: bool,
    },
    /// `token`
    Token,
    /// `metadata`
    Metadata,
    /// `label`
    Label,
    /// `target(..)` or `x86_amx`
    Target,
}

/// Types.
impl Context {
    pub(super) fn raw_type(&self, ty: Type) -> Result<hone_ir::Type> {
        require!(Handle: ty.context == Stamp::NONE || ty.context == self.stamp, "the type belongs to another context");
        Ok(ty.raw)
    }

    fn raw_types(&self, types: &[Type]) -> Result<Vec<hone_ir::Type>> {
        types.iter().map(|&ty| self.raw_type(ty)).collect()
    }

    pub(super) fn wrap_type(&self, raw: hone_ir::Type) -> Type {
        Type { raw, context: if raw.is_composite() { self.stamp } else { Stamp::NONE } }
    }

    fn checked_type(&self, raw: hone_ir::Type) -> Result<Type> {
        Ok(self.wrap_type(self.ir.check_type(raw).map_err(Error::misuse)?))
    }

    /// `[len x element]`
    pub fn array_type(&self, element: Type, len: u64) -> Result<Type> {
        self.checked_type(self.ir.array_type(self.raw_type(element)?, len))
    }

    /// `<lanes x lane>`
    pub fn vector_type(&self, lane: Type, lanes: u32) -> Result<Type> {
        self.checked_type(self.ir.vector_type(self.raw_type(lane)?, Lanes::fixed(lanes)))
    }

    /// `<vscale x lanes x lane>`
    pub fn scalable_vector_type(&self, lane: Type, lanes: u32) -> Result<Type> {
        self.checked_type(self.ir.vector_type(self.raw_type(lane)?, Lanes { min: lanes, scalable: true }))
    }

    /// `{ fields }`
    pub fn struct_type(&self, fields: &[Type]) -> Result<Type> {
        self.checked_type(self.ir.struct_type(&self.raw_types(fields)?, false))
    }

    /// `<{ fields }>`, which has no padding.
    pub fn packed_struct_type(&self, fields: &[Type]) -> Result<Type> {
        self.checked_type(self.ir.struct_type(&self.raw_types(fields)?, true))
    }

    /// A new struct type with the fields of the struct `like`. It differs from every other type, even from one of the
    /// same name; in text, the later of two namesakes gets a number instead.
    pub fn named_struct_type(&self, name: &str, like: Type) -> Result<Type> {
        let data =
            self.ir.as_struct(self.raw_type(like)?).ok_or_else(|| Error::misuse("only a struct can be named"))?;
        let (name, fields) = (self.ir.symbol(checked_name(name)?), (!data.opaque).then_some(&data.fields[..]));
        self.checked_type(self.ir.identified_struct(name, fields, data.packed))
    }

    /// `result (params)`
    pub fn function_type(&self, result: Type, params: &[Type]) -> Result<Type> {
        self.checked_type(self.ir.function_type(self.raw_type(result)?, &self.raw_types(params)?, false))
    }

    /// `result (params, ...)`
    pub fn variadic_function_type(&self, result: Type, params: &[Type]) -> Result<Type> {
        self.checked_type(self.ir.function_type(self.raw_type(result)?, &self.raw_types(params)?, true))
    }

    /// Takes a type apart.
    pub fn type_kind(&self, ty: Type) -> Result<TypeKind> {
        use hone_ir::TypeKind as Raw;
        let list = |types: &[hone_ir::Type]| types.iter().map(|&raw| self.wrap_type(raw)).collect();
        Ok(match self.ir.type_kind(self.raw_type(ty)?) {
            Raw::Void => TypeKind::Void,
            Raw::Label => TypeKind::Label,
            Raw::Metadata => TypeKind::Metadata,
            Raw::Token => TypeKind::Token,
            Raw::X86Amx | Raw::Target(_) => TypeKind::Target,
            Raw::Int(bits) => TypeKind::Int(bits),
            Raw::Float(format) => TypeKind::Float(FloatFormat::bit_width(format)),
            Raw::Pointer(address_space) => TypeKind::Pointer(address_space),
            Raw::Vector(lane, lanes) if lanes.scalable => TypeKind::ScalableVector(self.wrap_type(lane), lanes.min),
            Raw::Vector(lane, lanes) => TypeKind::Vector(self.wrap_type(lane), lanes.min),
            Raw::Array(element, len) => TypeKind::Array(self.wrap_type(element), len),
            Raw::Struct(data) if data.opaque => TypeKind::Opaque,
            Raw::Struct(data) => TypeKind::Struct { fields: list(&data.fields), is_packed: data.packed },
            Raw::Function(data) => TypeKind::Function {
                result: self.wrap_type(data.result),
                params: list(&data.params),
                is_variadic: data.variadic,
            },
        })
    }

    /// The type as the text format spells it.
    pub fn type_text(&self, ty: Type) -> Result<String> {
        let raw = self.raw_type(ty)?;
        Ok(self.with_stack(|| hone_text::type_name(&hone_ir::Module::new(&self.ir), raw)))
    }
}

/// The sizes of types on a module's target, in bytes. A type with no fixed size is an error.
#[derive(Clone, Copy)]
pub struct Layout<'a>(pub(super) Scope<'a>);

impl<'a> Layout<'a> {
    /// The distance between two elements of an array, which is C's `sizeof`.
    pub fn size_of(&self, ty: Type) -> Result<u64> {
        let raw = self.0.context.raw_type(ty)?;
        let size = self.0.measure(raw, DataLayout::alloc_size);
        size.ok_or_else(|| self.0.mistyped("size", "the type has no fixed size", [raw].into_iter()))
    }

    /// The alignment that the ABI demands.
    pub fn align_of(&self, ty: Type) -> Result<u64> {
        self.size_of(ty).map(|_| self.0.measure(ty.raw, DataLayout::abi_align).bytes())
    }

    /// Where a field of a struct starts.
    pub fn offset_of(&self, ty: Type, field: u32) -> Result<u64> {
        self.size_of(ty)?;
        let offsets = if ty.raw.is_struct() { &self.0.ir.layout().struct_layout(ty.raw).offsets[..] } else { &[] };
        offsets.get(field as usize).copied().ok_or_else(|| Error::misuse(format!("the type has no field {field}")))
    }

    /// The data layout string.
    pub fn text(&self) -> &'a str {
        self.0.ir.layout().text()
    }
}
