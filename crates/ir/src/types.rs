//! Types. Scalars live in the handle; the rest are uniqued in the context and never change.

use std::fmt::Write;

use crate::{Context, FloatFormat, Symbol};

const TAG_BITS: u32 = 3;
const SIMPLE: u32 = 0;
const INT: u32 = 1;
const POINTER: u32 = 2;
const VECTOR: u32 = 3;
const ARRAY: u32 = 4;
const STRUCT: u32 = 5;
const FUNCTION: u32 = 6;
const TARGET: u32 = 7;

const FIRST_FLOAT: u32 = 5;
const FLOATS: [FloatFormat; 7] = {
    use FloatFormat::*;
    [Half, BFloat, Single, Double, X86Fp80, Fp128, PpcFp128]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u32);

/// The length of a vector: `min` lanes, times `vscale` if it is scalable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lanes {
    pub min: u32,
    pub scalable: bool,
}

impl Lanes {
    pub const fn fixed(count: u32) -> Lanes {
        Lanes { min: count, scalable: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    /// `None` for a literal struct; the empty symbol for an identified struct that prints as a number.
    pub name: Option<Symbol>,
    pub fields: Box<[Type]>,
    pub packed: bool,
    pub opaque: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub params: Box<[Type]>,
    pub variadic: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    pub name: Symbol,
    pub types: Box<[Type]>,
    pub ints: Box<[u32]>,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeKind<'a> {
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    Float(FloatFormat),
    Int(u32),
    /// Holds the address space.
    Pointer(u32),
    Vector(Type, Lanes),
    Array(Type, u64),
    Struct(&'a StructType),
    Function(&'a FunctionType),
    Target(&'a TargetType),
}

#[derive(PartialEq, Eq, Hash)]
enum Composite {
    Vector(Type, Lanes),
    Array(Type, u64),
    Struct(StructType),
    Function(FunctionType),
    Target(TargetType),
}

pub(crate) struct TypeEntry {
    composite: Composite,
    depth: u32,
    sized: bool,
    scalable: bool,
}

impl Type {
    pub const VOID: Type = Type::tagged(SIMPLE, 0);
    pub const LABEL: Type = Type::tagged(SIMPLE, 1);
    pub const METADATA: Type = Type::tagged(SIMPLE, 2);
    pub const TOKEN: Type = Type::tagged(SIMPLE, 3);
    pub const X86_AMX: Type = Type::tagged(SIMPLE, 4);
    pub const HALF: Type = Type::float(FloatFormat::Half);
    pub const FLOAT: Type = Type::float(FloatFormat::Single);
    pub const DOUBLE: Type = Type::float(FloatFormat::Double);
    pub const I1: Type = Type::int(1);
    pub const I8: Type = Type::int(8);
    pub const I16: Type = Type::int(16);
    pub const I32: Type = Type::int(32);
    pub const I64: Type = Type::int(64);
    pub const PTR: Type = Type::pointer(0);
    pub const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;

    const fn tagged(tag: u32, payload: u32) -> Type {
        Type(payload << TAG_BITS | tag)
    }

    const fn tag(self) -> u32 {
        self.0 & ((1 << TAG_BITS) - 1)
    }

    pub(crate) const fn payload(self) -> u32 {
        self.0 >> TAG_BITS
    }

    pub const fn int(width: u32) -> Type {
        Type::tagged(INT, width)
    }

    pub const fn float(format: FloatFormat) -> Type {
        Type::tagged(SIMPLE, FIRST_FLOAT + format as u32)
    }

    pub const fn pointer(address_space: u32) -> Type {
        Type::tagged(POINTER, address_space)
    }

    /// The width of a scalar integer type. See [`Context::scalar`] for vectors.
    #[inline]
    pub fn int_width(self) -> Option<u32> {
        self.is_int().then_some(self.payload())
    }

    #[inline]
    pub fn float_format(self) -> Option<FloatFormat> {
        self.is_float().then(|| FLOATS[(self.payload() - FIRST_FLOAT) as usize])
    }

    #[inline]
    pub fn address_space(self) -> Option<u32> {
        self.is_pointer().then_some(self.payload())
    }

    #[inline]
    pub fn is_int(self) -> bool {
        self.tag() == INT
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self.tag() == SIMPLE && self.payload() >= FIRST_FLOAT
    }

    #[inline]
    pub fn is_pointer(self) -> bool {
        self.tag() == POINTER
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        self.tag() == VECTOR
    }

    pub fn is_array(self) -> bool {
        self.tag() == ARRAY
    }

    pub fn is_struct(self) -> bool {
        self.tag() == STRUCT
    }

    pub fn is_aggregate(self) -> bool {
        self.is_array() || self.is_struct()
    }

    pub fn is_function(self) -> bool {
        self.tag() == FUNCTION
    }

    pub fn is_target(self) -> bool {
        self.tag() == TARGET
    }

    /// Whether the type is made of other types or has parameters.
    #[inline]
    pub fn is_composite(self) -> bool {
        self.tag() >= VECTOR
    }

    /// Whether a value can have this type.
    pub fn is_first_class(self) -> bool {
        self != Type::VOID && !self.is_function()
    }
}

impl Context {
    fn type_entry(&self, composite: Composite) -> TypeEntry {
        let (members, result): (&[Type], _) = match &composite {
            Composite::Vector(element, _) | Composite::Array(element, _) => (std::slice::from_ref(element), None),
            Composite::Struct(data) => (&data.fields, None),
            Composite::Function(data) => (&data.params, Some(&data.result)),
            Composite::Target(data) => (&data.types, None),
        };
        let depth = 1 + members.iter().chain(result).map(|&member| self.type_depth(member)).max().unwrap_or(0);
        let all_sized = members.iter().all(|&member| self.is_sized(member));
        let any_scalable = members.iter().any(|&member| self.is_scalable(member));
        let (sized, scalable) = match &composite {
            Composite::Vector(_, lanes) => (true, lanes.scalable),
            Composite::Array(..) => (all_sized, any_scalable),
            Composite::Struct(data) => {
                let uniform = || members.iter().all(|&field| field == members[0] && field.is_vector());
                (!data.opaque && all_sized && (!any_scalable || uniform()), any_scalable)
            }
            Composite::Function(_) => (false, false),
            Composite::Target(data) => {
                let stored = self.target_storage(data);
                (self.is_sized(stored), self.is_scalable(stored))
            }
        };
        TypeEntry { composite, depth, sized, scalable }
    }

    fn composite(&self, tag: u32, composite: Composite) -> Type {
        // Computing a target type's entry interns its storage type, which must not happen under the shard's lock.
        let entry = self.type_entry(composite);
        let TypeEntry { composite, depth, sized, scalable } = entry;
        let make = |composite| TypeEntry { composite, depth, sized, scalable };
        Type::tagged(tag, self.0.types.intern_with(composite, |known, new| known.composite == *new, make))
    }

    #[inline]
    fn entry(&self, ty: Type) -> &TypeEntry {
        self.0.types.get(ty.payload())
    }

    pub fn vector_type(&self, element: Type, lanes: Lanes) -> Type {
        self.composite(VECTOR, Composite::Vector(element, lanes))
    }

    pub fn array_type(&self, element: Type, len: u64) -> Type {
        self.composite(ARRAY, Composite::Array(element, len))
    }

    /// A literal struct.
    pub fn struct_type(&self, fields: &[Type], packed: bool) -> Type {
        self.composite(
            STRUCT,
            Composite::Struct(StructType { name: None, fields: fields.into(), packed, opaque: false }),
        )
    }

    /// A new identified struct, distinct from every other. It is opaque without `fields`.
    pub fn identified_struct(&self, name: Symbol, fields: Option<&[Type]>, packed: bool) -> Type {
        let data =
            StructType { name: Some(name), fields: fields.unwrap_or(&[]).into(), packed, opaque: fields.is_none() };
        Type::tagged(STRUCT, self.0.types.table.push(self.type_entry(Composite::Struct(data))))
    }

    pub fn function_type(&self, result: Type, params: &[Type], variadic: bool) -> Type {
        let same = |known: &TypeEntry, _: &_| {
            matches!(&known.composite, Composite::Function(data)
                if data.result == result && *data.params == *params && data.variadic == variadic)
        };
        let make = |_| self.type_entry(Composite::Function(FunctionType { result, params: params.into(), variadic }));
        Type::tagged(FUNCTION, self.0.types.intern_with((result, params, variadic), same, make))
    }

    pub fn target_type(&self, data: TargetType) -> Type {
        self.composite(TARGET, Composite::Target(data))
    }

    #[inline]
    pub fn type_kind(&self, ty: Type) -> TypeKind<'_> {
        match ty.tag() {
            INT => TypeKind::Int(ty.payload()),
            POINTER => TypeKind::Pointer(ty.payload()),
            SIMPLE => match ty {
                Type::VOID => TypeKind::Void,
                Type::LABEL => TypeKind::Label,
                Type::METADATA => TypeKind::Metadata,
                Type::TOKEN => TypeKind::Token,
                Type::X86_AMX => TypeKind::X86Amx,
                _ => TypeKind::Float(FLOATS[(ty.payload() - FIRST_FLOAT) as usize]),
            },
            _ => match &self.entry(ty).composite {
                Composite::Vector(element, lanes) => TypeKind::Vector(*element, *lanes),
                Composite::Array(element, len) => TypeKind::Array(*element, *len),
                Composite::Struct(data) => TypeKind::Struct(data),
                Composite::Function(data) => TypeKind::Function(data),
                Composite::Target(data) => TypeKind::Target(data),
            },
        }
    }

    /// The parts of a type that must be a function type.
    #[inline]
    pub fn signature(&self, ty: Type) -> &FunctionType {
        match ty.is_function().then(|| &self.entry(ty).composite) {
            Some(Composite::Function(data)) => data,
            _ => panic!("{ty:?} is not a function type"),
        }
    }

    pub fn as_struct(&self, ty: Type) -> Option<&StructType> {
        match self.type_kind(ty) {
            TypeKind::Struct(data) => Some(data),
            _ => None,
        }
    }

    #[inline]
    pub fn as_vector(&self, ty: Type) -> Option<(Type, Lanes)> {
        if !ty.is_vector() {
            return None;
        }
        match self.entry(ty).composite {
            Composite::Vector(element, lanes) => Some((element, lanes)),
            _ => None,
        }
    }

    /// The lane type of a vector, or the type itself.
    #[inline]
    pub fn scalar(&self, ty: Type) -> Type {
        self.as_vector(ty).map_or(ty, |(element, _)| element)
    }

    #[inline]
    pub fn lanes(&self, ty: Type) -> Option<Lanes> {
        self.as_vector(ty).map(|(_, lanes)| lanes)
    }

    /// The length of a vector that is not scalable.
    pub fn fixed_lanes(&self, ty: Type) -> Option<u32> {
        self.lanes(ty).filter(|lanes| !lanes.scalable).map(|lanes| lanes.min)
    }

    /// The width of an integer, or of the lanes of an integer vector.
    #[inline]
    pub fn int_width(&self, ty: Type) -> Option<u32> {
        self.scalar(ty).int_width()
    }

    /// The format of a float, or of the lanes of a float vector.
    pub fn float_format(&self, ty: Type) -> Option<FloatFormat> {
        self.scalar(ty).float_format()
    }

    /// The bits of an integer or float, or of each lane of a vector of them.
    pub fn scalar_bits(&self, ty: Type) -> Option<u32> {
        let scalar = self.scalar(ty);
        scalar.int_width().or_else(|| scalar.float_format().map(FloatFormat::bit_width))
    }

    /// `scalar`, as a vector of the same length if `shape` is a vector.
    #[inline]
    pub fn with_scalar(&self, shape: Type, scalar: Type) -> Type {
        self.lanes(shape).map_or(scalar, |lanes| self.vector_type(scalar, lanes))
    }

    /// How many members a struct, array or fixed vector has.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match self.type_kind(ty) {
            TypeKind::Struct(data) => Some(data.fields.len() as u64),
            TypeKind::Array(_, len) => Some(len),
            TypeKind::Vector(_, lanes) if !lanes.scalable => Some(lanes.min.into()),
            _ => None,
        }
    }

    /// The type of a struct's field, or of any element of an array or vector whatever the index.
    pub fn member_type(&self, ty: Type, index: u64) -> Option<Type> {
        match self.type_kind(ty) {
            TypeKind::Struct(data) => data.fields.get(usize::try_from(index).ok()?).copied(),
            TypeKind::Array(element, _) | TypeKind::Vector(element, _) => Some(element),
            _ => None,
        }
    }

    /// The type that `extractvalue` reaches, if the indices are in range.
    pub fn type_at(&self, aggregate: Type, indices: &[u32]) -> Option<Type> {
        indices.iter().try_fold(aggregate, |ty, &index| {
            (ty.is_aggregate() && u64::from(index) < self.member_count(ty)?)
                .then(|| self.member_type(ty, index.into()))?
        })
    }

    /// The types that `ty` is directly made of.
    pub fn subtypes(&self, ty: Type) -> impl DoubleEndedIterator<Item = Type> + '_ {
        let (first, rest): (_, &[Type]) = match self.type_kind(ty) {
            TypeKind::Vector(element, _) | TypeKind::Array(element, _) => (Some(element), &[]),
            TypeKind::Struct(data) => (None, &data.fields),
            TypeKind::Function(data) => (Some(data.result), &data.params),
            TypeKind::Target(data) => (None, &data.types),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }

    /// Whether the type can be stored in memory.
    #[inline]
    pub fn is_sized(&self, ty: Type) -> bool {
        match ty.tag() {
            INT | POINTER => true,
            SIMPLE => ty.is_float() || ty == Type::X86_AMX,
            _ => self.entry(ty).sized,
        }
    }

    /// Whether the type is or holds a scalable vector.
    #[inline]
    pub fn is_scalable(&self, ty: Type) -> bool {
        ty.is_composite() && self.entry(ty).scalable
    }

    /// Whether values of the type may not pass through a phi: tokens, and the handles of DirectX.
    #[inline]
    pub fn is_token_like(&self, ty: Type) -> bool {
        let is_handle = |name: &[u8]| name.starts_with(b"dx.") && name != b"dx.Padding";
        ty == Type::TOKEN
            || ty.is_target() && matches!(self.type_kind(ty), TypeKind::Target(data) if is_handle(&self[data.name]))
    }

    pub fn type_depth(&self, ty: Type) -> u32 {
        if ty.is_composite() { self.entry(ty).depth } else { 0 }
    }

    /// Whether instructions that yield this type may carry fast-math flags.
    pub fn is_float_like(&self, mut ty: Type) -> bool {
        if let Some(data) = self.as_struct(ty) {
            let uniform = data.name.is_none() && data.fields.iter().all(|&field| field == data.fields[0]);
            return uniform && data.fields.first().is_some_and(|&field| self.scalar(field).is_float());
        }
        while let TypeKind::Array(element, _) = self.type_kind(ty) {
            ty = element;
        }
        self.scalar(ty).is_float()
    }

    /// The type whose size and alignment a target type has; `void` if it has none.
    pub fn target_storage(&self, data: &TargetType) -> Type {
        let scalable = |element, min| self.vector_type(element, Lanes { min, scalable: true });
        let int = |index: usize| data.ints.get(index).copied().unwrap_or(0);
        match &self[data.name] {
            b"aarch64.svcount" => scalable(Type::I1, 16),
            b"amdgcn.named.barrier" => self.vector_type(Type::I32, Lanes::fixed(4)),
            b"riscv.vector.tuple" => {
                let lanes = data.types.first().and_then(|&ty| self.lanes(ty)).map_or(0, |lanes| lanes.min);
                scalable(Type::I8, lanes.max(8).saturating_mul(int(0)).max(1))
            }
            b"spirv.IntegralConstant" | b"spirv.Literal" => Type::VOID,
            b"spirv.Padding" | b"dx.Padding" => self.array_type(Type::I8, int(0).into()),
            b"spirv.Type" if int(1) > 0 && int(2) > 0 => {
                let unit = int(2).saturating_mul(8).min(crate::ApInt::MAX_WIDTH);
                self.array_type(Type::int(unit), (int(1) / int(2)).into())
            }
            b"spirv.Type" | b"llvm.test.vectorelement" => Type::I32,
            name if name.starts_with(b"spirv.") || name.starts_with(b"dx.") => Type::PTR,
            _ => Type::VOID,
        }
    }

    /// Appends the spelling that the type has in the name of an overloaded intrinsic.
    pub(crate) fn mangle(&self, ty: Type, out: &mut String) {
        let text = |symbol: Symbol| String::from_utf8_lossy(&self[symbol]);
        let _ = match self.type_kind(ty) {
            TypeKind::Void => write!(out, "isVoid"),
            TypeKind::Label => write!(out, "label"),
            TypeKind::Metadata => write!(out, "Metadata"),
            TypeKind::Token => write!(out, "token"),
            TypeKind::X86Amx => write!(out, "x86amx"),
            TypeKind::Float(FloatFormat::BFloat) => write!(out, "bf16"),
            TypeKind::Float(FloatFormat::PpcFp128) => write!(out, "ppcf128"),
            TypeKind::Float(format) => write!(out, "f{}", format.bit_width()),
            TypeKind::Int(width) => write!(out, "i{width}"),
            TypeKind::Pointer(address_space) => write!(out, "p{address_space}"),
            TypeKind::Vector(_, lanes) => write!(out, "{}v{}", if lanes.scalable { "nx" } else { "" }, lanes.min),
            TypeKind::Array(_, len) => write!(out, "a{len}"),
            TypeKind::Struct(StructType { name: Some(name), .. }) => return *out += &format!("s_{}s", text(*name)),
            TypeKind::Struct(_) => write!(out, "sl_"),
            TypeKind::Function(_) => write!(out, "f_"),
            TypeKind::Target(data) => write!(out, "t{}", text(data.name)),
        };
        for member in self.subtypes(ty) {
            *out += if ty.is_target() { "_" } else { "" };
            self.mangle(member, out);
        }
        match self.type_kind(ty) {
            TypeKind::Struct(_) => out.push('s'),
            TypeKind::Function(data) => *out += if data.variadic { "varargf" } else { "f" },
            TypeKind::Target(data) => {
                out.extend(data.ints.iter().map(|int| format!("_{int}")));
                out.push('t');
            }
            _ => {}
        }
    }
}
