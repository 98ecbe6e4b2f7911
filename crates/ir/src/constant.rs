//! Constants, and how they are made. Each has one form, so equal constants have equal handles.

mod query;

use crate::{ApInt, Context, Flags, Float, GlobalId, Md, Op, Symbol, Type, TypeKind};

const INLINE_BIT: u32 = 1 << 30;
const PAYLOAD_BITS: u32 = 27;
const PAYLOAD_MASK: u32 = (1 << PAYLOAD_BITS) - 1;
const INLINE_WIDTHS: [u32; 5] = [1, 8, 16, 32, 64];
const INLINE_GLOBAL: u32 = 5;

/// A constant. Small integers and globals of address space 0 live in the handle; the rest are in the context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Const(pub(crate) u32);

/// `add`, `sub`, `xor`, `trunc`, a pointer cast, `bitcast`, `getelementptr` or a vector operation on constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstExpr {
    pub op: Op,
    pub flags: Flags,
    pub operands: Box<[Const]>,
    /// The byte range of `getelementptr inrange(..)`.
    pub in_range: Option<Box<(ApInt, ApInt)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    /// The function type that it is called with.
    pub ty: Type,
    pub text: Symbol,
    pub constraints: Symbol,
    pub side_effects: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub can_unwind: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind<'a> {
    /// A scalar integer.
    Int(ApInt),
    /// A scalar float.
    Float(Float),
    /// A scalar null pointer.
    Null,
    /// `zeroinitializer` of a vector, aggregate or target type.
    Zero,
    NoneToken,
    Undef,
    Poison,
    Global(GlobalId),
    /// An `i8` array of plain integers that are not all zero.
    Bytes(&'a [u8]),
    /// The members of any other struct or array, or of a vector whose lanes differ.
    Aggregate(&'a [Const]),
    /// A vector whose lanes are all this constant, which is not zero, undef or poison.
    Splat(Const),
    Expr(&'a ConstExpr),
    /// The block of `function` whose [`address_label`](crate::Body::address_label) is `label`.
    BlockAddress {
        function: GlobalId,
        label: Symbol,
    },
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    /// Pointer, key, discriminator, address discriminator and deactivation symbol.
    PtrAuth(&'a [Const]),
    InlineAsm(&'a InlineAsm),
    /// Metadata as an argument of a call.
    Metadata(Md),
}

enum Stored {
    Plain(ConstKind<'static>),
    Bytes(Box<[u8]>),
    Aggregate(Box<[Const]>),
    PtrAuth(Box<[Const]>),
    Expr(Box<ConstExpr>),
    InlineAsm(InlineAsm),
}

pub(crate) struct ConstEntry {
    ty: Type,
    depth: u32,
    stored: Stored,
}

impl ConstEntry {
    #[inline]
    fn kind(&self) -> ConstKind<'_> {
        match &self.stored {
            Stored::Plain(kind) => kind.clone(),
            Stored::Bytes(bytes) => ConstKind::Bytes(bytes),
            Stored::Aggregate(members) => ConstKind::Aggregate(members),
            Stored::PtrAuth(operands) => ConstKind::PtrAuth(operands),
            Stored::Expr(expr) => ConstKind::Expr(expr),
            Stored::InlineAsm(asm) => ConstKind::InlineAsm(asm),
        }
    }
}

impl ConstKind<'_> {
    /// The constants that this one is directly made of.
    pub fn operands(&self) -> &[Const] {
        match self {
            ConstKind::Aggregate(operands) | ConstKind::PtrAuth(operands) => operands,
            ConstKind::Expr(expr) => &expr.operands,
            ConstKind::Splat(lane) => std::slice::from_ref(lane),
            _ => &[],
        }
    }

    /// The global that this constant names itself.
    pub fn global(&self) -> Option<GlobalId> {
        use ConstKind::*;
        match *self {
            Global(id) | DsoLocalEquivalent(id) | NoCfi(id) | BlockAddress { function: id, .. } => Some(id),
            _ => None,
        }
    }

    fn store(self) -> Stored {
        Stored::Plain(match self {
            ConstKind::Bytes(bytes) => return Stored::Bytes(bytes.into()),
            ConstKind::Aggregate(members) => return Stored::Aggregate(members.into()),
            ConstKind::PtrAuth(operands) => return Stored::PtrAuth(operands.into()),
            ConstKind::Expr(expr) => return Stored::Expr(Box::new(expr.clone())),
            ConstKind::InlineAsm(asm) => return Stored::InlineAsm(*asm),
            ConstKind::Int(value) => ConstKind::Int(value),
            ConstKind::Float(value) => ConstKind::Float(value),
            ConstKind::Null => ConstKind::Null,
            ConstKind::Zero => ConstKind::Zero,
            ConstKind::NoneToken => ConstKind::NoneToken,
            ConstKind::Undef => ConstKind::Undef,
            ConstKind::Poison => ConstKind::Poison,
            ConstKind::Global(id) => ConstKind::Global(id),
            ConstKind::Splat(lane) => ConstKind::Splat(lane),
            ConstKind::BlockAddress { function, label } => ConstKind::BlockAddress { function, label },
            ConstKind::DsoLocalEquivalent(id) => ConstKind::DsoLocalEquivalent(id),
            ConstKind::NoCfi(id) => ConstKind::NoCfi(id),
            ConstKind::Metadata(md) => ConstKind::Metadata(md),
        })
    }
}

impl Const {
    pub const FALSE: Const = Const::inline(0, 0);
    pub const TRUE: Const = Const::inline(0, PAYLOAD_MASK);

    const fn inline(code: u32, payload: u32) -> Const {
        Const(INLINE_BIT | code << PAYLOAD_BITS | payload & PAYLOAD_MASK)
    }

    pub const fn bool(value: bool) -> Const {
        if value { Const::TRUE } else { Const::FALSE }
    }

    /// `value` is sign-extended from `width`.
    #[inline]
    fn small(width: u32, value: i64) -> Option<Const> {
        let code = INLINE_WIDTHS.iter().position(|&known| known == width)?;
        let limit = 1 << (PAYLOAD_BITS - 1);
        (-limit..limit).contains(&value).then(|| Const::inline(code as u32, value as u32))
    }

    #[inline]
    fn inline_code(self) -> Option<u32> {
        (self.0 & INLINE_BIT != 0).then_some(self.0 >> PAYLOAD_BITS & 7)
    }

    /// The width and signed value of an integer that lives in the handle. Other integers give `None`.
    #[inline]
    pub fn as_small_int(self) -> Option<(u32, i64)> {
        let width = *INLINE_WIDTHS.get(self.inline_code()? as usize)?;
        Some((width, i64::from((self.0 << (32 - PAYLOAD_BITS)) as i32 >> (32 - PAYLOAD_BITS))))
    }

    #[inline]
    fn as_inline_global(self) -> Option<GlobalId> {
        (self.inline_code() == Some(INLINE_GLOBAL)).then_some(GlobalId(self.0 & PAYLOAD_MASK))
    }

    /// Whether this is a small integer or a global, which are made of nothing else.
    #[inline]
    pub fn is_inline(self) -> bool {
        self.0 & INLINE_BIT != 0
    }
}

impl Context {
    fn intern_const(&self, ty: Type, kind: ConstKind<'_>) -> Const {
        let make = |(ty, kind): (Type, ConstKind<'_>)| {
            let depth = kind.operands().iter().map(|&operand| self.const_depth(operand) + 1).max().unwrap_or(0);
            ConstEntry { ty, depth, stored: kind.store() }
        };
        Const(self.0.constants.intern_with((ty, kind), |known, new| known.ty == new.0 && known.kind() == new.1, make))
    }

    #[inline]
    pub fn const_type(&self, constant: Const) -> Type {
        match constant.inline_code() {
            Some(INLINE_GLOBAL) => Type::PTR,
            Some(code) => Type::int(INLINE_WIDTHS[code as usize]),
            None => self.0.constants.get(constant.0).ty,
        }
    }

    #[inline]
    pub fn const_kind(&self, constant: Const) -> ConstKind<'_> {
        if let Some((width, value)) = constant.as_small_int() {
            ConstKind::Int(ApInt::from_i64(width, value))
        } else if let Some(id) = constant.as_inline_global() {
            ConstKind::Global(id)
        } else {
            self.0.constants.get(constant.0).kind()
        }
    }

    /// How deeply other constants nest in this one.
    pub fn const_depth(&self, constant: Const) -> u32 {
        if constant.is_inline() { 0 } else { self.0.constants.get(constant.0).depth }
    }

    /// A scalar integer of the value's width.
    #[inline]
    pub fn scalar_int(&self, value: &ApInt) -> Const {
        let small = value.to_i64().and_then(|small| Const::small(value.width(), small));
        small.unwrap_or_else(|| self.intern_const(Type::int(value.width()), ConstKind::Int(value.clone())))
    }

    /// An integer of type `ty`, in every lane if that is a vector.
    #[inline]
    pub fn int(&self, ty: Type, value: &ApInt) -> Const {
        debug_assert_eq!(self.int_width(ty), Some(value.width()));
        self.splat(ty, self.scalar_int(value))
    }

    /// Like [`int`](Self::int), truncating or zero-extending the value.
    pub fn uint(&self, ty: Type, value: u64) -> Const {
        self.int(ty, &ApInt::from_u64(self.int_width(ty).expect("an integer type"), value))
    }

    /// Like [`int`](Self::int), truncating or sign-extending the value.
    pub fn sint(&self, ty: Type, value: i64) -> Const {
        self.int(ty, &ApInt::from_i64(self.int_width(ty).expect("an integer type"), value))
    }

    /// `true` or `false`, in every lane if `ty` is a vector.
    pub fn bool(&self, ty: Type, value: bool) -> Const {
        self.splat(ty, Const::bool(value))
    }

    /// A float of type `ty`, in every lane if that is a vector.
    pub fn float(&self, ty: Type, value: Float) -> Const {
        debug_assert_eq!(self.float_format(ty), Some(value.format()));
        self.splat(ty, self.intern_const(Type::float(value.format()), ConstKind::Float(value)))
    }

    /// `0`, `+0.0`, `null`, `none` or `zeroinitializer`.
    pub fn zero(&self, ty: Type) -> Const {
        match self.type_kind(ty) {
            TypeKind::Int(width) => self.scalar_int(&ApInt::zero(width)),
            TypeKind::Float(format) => self.float(ty, Float::from_bits(format, 0)),
            TypeKind::Pointer(_) => self.intern_const(ty, ConstKind::Null),
            TypeKind::Token => self.intern_const(ty, ConstKind::NoneToken),
            _ => self.intern_const(ty, ConstKind::Zero),
        }
    }

    /// The integer or integer vector with every bit set.
    pub fn all_ones(&self, ty: Type) -> Const {
        self.sint(ty, -1)
    }

    pub fn undef(&self, ty: Type) -> Const {
        self.intern_const(ty, ConstKind::Undef)
    }

    pub fn poison(&self, ty: Type) -> Const {
        self.intern_const(ty, ConstKind::Poison)
    }

    /// The address of a global. [`Module::address`](crate::Module::address) knows the address space.
    #[inline]
    pub fn global(&self, id: GlobalId, address_space: u32) -> Const {
        if address_space == 0 && id.0 <= PAYLOAD_MASK {
            return Const::inline(INLINE_GLOBAL, id.0);
        }
        self.intern_const(Type::pointer(address_space), ConstKind::Global(id))
    }

    /// The form that `ty` has when all its members are `member`, if that is zero, undef or poison.
    fn uniform(&self, ty: Type, member: Const) -> Option<Const> {
        match self.const_kind(member) {
            ConstKind::Undef => Some(self.undef(ty)),
            ConstKind::Poison => Some(self.poison(ty)),
            _ => self.is_zero(member).then(|| self.zero(ty)),
        }
    }

    /// `lane` in every lane of `ty`, or `lane` itself if `ty` is a scalar.
    #[inline]
    pub fn splat(&self, ty: Type, lane: Const) -> Const {
        if !ty.is_vector() {
            return lane;
        }
        self.uniform(ty, lane).unwrap_or_else(|| self.intern_const(ty, ConstKind::Splat(lane)))
    }

    /// A struct, array or fixed vector of type `ty`.
    pub fn aggregate(&self, ty: Type, members: &[Const]) -> Const {
        let Some(&first) = members.first() else { return self.zero(ty) };
        if ty.is_vector() && members.iter().all(|&member| member == first) {
            return self.splat(ty, first);
        }
        let alike = |&member: &Const| match self.const_kind(first) {
            kind @ (ConstKind::Undef | ConstKind::Poison) => self.const_kind(member) == kind,
            _ => self.is_zero(member),
        };
        if let Some(uniform) = members.iter().all(alike).then(|| self.uniform(ty, first)).flatten() {
            return uniform;
        }
        let byte = |member: &Const| member.as_small_int().filter(|int| int.0 == 8).map(|int| int.1 as u8);
        if let Some(bytes) = ty.is_array().then(|| members.iter().map(byte).collect::<Option<Vec<u8>>>()).flatten() {
            return self.intern_const(ty, ConstKind::Bytes(&bytes));
        }
        self.intern_const(ty, ConstKind::Aggregate(members))
    }

    /// A fixed vector of at least one lane.
    pub fn vector(&self, lanes: &[Const]) -> Const {
        self.aggregate(self.vector_type(self.const_type(lanes[0]), crate::Lanes::fixed(lanes.len() as u32)), lanes)
    }

    /// The mask of a fixed `shufflevector`; `None` is a poison lane.
    pub fn shuffle_mask(&self, lanes: &[Option<u32>]) -> Const {
        let lane =
            |lane: &Option<u32>| lane.map_or_else(|| self.poison(Type::I32), |lane| self.uint(Type::I32, lane.into()));
        self.vector(&lanes.iter().map(lane).collect::<Vec<_>>())
    }

    /// An array of `i8`.
    pub fn bytes(&self, bytes: &[u8]) -> Const {
        let ty = self.array_type(Type::I8, bytes.len() as u64);
        if bytes.iter().all(|&byte| byte == 0) { self.zero(ty) } else { self.intern_const(ty, ConstKind::Bytes(bytes)) }
    }

    /// The expression as it stands. Passes use the constant folder instead.
    pub fn expr(&self, ty: Type, expr: &ConstExpr) -> Const {
        self.intern_const(ty, ConstKind::Expr(expr))
    }

    pub fn metadata_value(&self, md: Md) -> Const {
        self.note_constants(&[md]);
        self.intern_const(Type::METADATA, ConstKind::Metadata(md))
    }

    /// The constant of type `ty` that `kind` describes, in its canonical form.
    pub fn constant(&self, ty: Type, kind: ConstKind<'_>) -> Const {
        match kind {
            ConstKind::Int(value) => self.int(ty, &value),
            ConstKind::Float(value) => self.float(ty, value),
            ConstKind::Null | ConstKind::Zero | ConstKind::NoneToken => self.zero(ty),
            ConstKind::Global(id) => self.global(id, ty.address_space().unwrap_or(0)),
            ConstKind::Bytes(bytes) => self.bytes(bytes),
            ConstKind::Aggregate(members) => self.aggregate(ty, members),
            ConstKind::Splat(lane) => self.splat(ty, lane),
            other => self.intern_const(ty, other),
        }
    }

    /// The same kind of constant made of other [`operands`](ConstKind::operands), without folding.
    pub fn with_operands(&self, constant: Const, operands: &[Const]) -> Const {
        let ty = self.const_type(constant);
        match self.const_kind(constant) {
            ConstKind::Aggregate(_) => self.aggregate(ty, operands),
            ConstKind::Splat(_) => self.splat(ty, operands[0]),
            ConstKind::PtrAuth(_) => self.intern_const(ty, ConstKind::PtrAuth(operands)),
            ConstKind::Expr(expr) => self.expr(ty, &ConstExpr { operands: operands.into(), ..expr.clone() }),
            _ => constant,
        }
    }
}
