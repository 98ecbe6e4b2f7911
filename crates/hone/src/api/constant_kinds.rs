//! Taking constants and inline assembly apart.

use std::borrow::Cow;

use hone_ir::{Const, ConstKind, GlobalId, Op};

use super::{Flags, Global, Opcode, Type, Value};
use crate::{Context, Result};

/// What a constant is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConstantKind<'a> {
    /// The bits of an integer, from the least significant 64 up. See also [`Context::as_int`].
    Int(Vec<u64>),
    /// A float, which [`Context::as_float`] reads.
    Float,
    /// `null`, `none` or `zeroinitializer`.
    Zero,
    /// `undef`
    Undef,
    /// `poison`
    Poison,
    /// The address of a global.
    Global(Global),
    /// An array of `i8`.
    Bytes(&'a [u8]),
    /// The members of another array, a struct or a vector.
    Aggregate(Vec<Value>),
    /// A vector with this in every lane.
    Splat(Value),
    /// An operation that is left to the linker or the loader.
    #[non_exhaustive]
    Expression {
        /// What it does.
        opcode: Opcode,
        /// Such as `inbounds`.
        flags: Flags,
        /// As [`Opcode`] lists them, and then the mask of a `shufflevector`.
        operands: Vec<Value>,
        /// What a `getelementptr` indexes.
        stated_type: Option<Type>,
    },
    /// The address of a block in this function.
    BlockAddress(Global),
    /// `dso_local_equivalent`
    DsoLocalEquivalent(Global),
    /// `no_cfi`
    NoCfi(Global),
    /// `ptrauth`: the pointer, the key, two discriminators and the deactivation symbol.
    PtrAuth(Vec<Value>),
    /// The callee of a call of inline assembly.
    Assembly(InlineAssembly<'a>),
    /// An argument that [`MetadataBuilder::as_argument`](crate::MetadataBuilder::as_argument) reads.
    Metadata,
}

/// Inline assembly. A reference to it converts to a [`Callee`](crate::Callee).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InlineAssembly<'a> {
    /// The function type that it is called with.
    pub ty: Type,
    /// The instructions.
    pub text: Cow<'a, str>,
    /// Such as `=r,r,~{memory}`.
    pub constraints: Cow<'a, str>,
    /// Whether it does more than its constraints show.
    pub has_side_effects: bool,
    /// Whether it needs an aligned stack.
    pub aligns_stack: bool,
    /// Whether it is in Intel's syntax.
    pub is_intel: bool,
    /// Whether it may throw.
    pub can_unwind: bool,
}

impl<'a> InlineAssembly<'a> {
    /// Assembly that has side effects, and none of the other properties.
    pub fn new(ty: Type, text: &'a str, constraints: &'a str) -> InlineAssembly<'a> {
        InlineAssembly {
            ty,
            text: text.into(),
            constraints: constraints.into(),
            has_side_effects: true,
            aligns_stack: false,
            is_intel: false,
            can_unwind: false,
        }
    }
}

impl Context {
    /// Takes a constant apart.
    pub fn constant_kind(&self, value: Value) -> Result<ConstantKind<'_>> {
        let (ctx, constant) = (&self.ir, self.raw_constant(value)?);
        let wrap = |part: Const| self.wrap_constant(part, value.owner);
        let wrap_all = |parts: &[Const]| parts.iter().copied().map(wrap).collect::<Vec<_>>();
        let global =
            |id: GlobalId| Global { id, address: wrap(ctx.constant(ctx.const_type(constant), ConstKind::Global(id))) };
        Ok(match ctx.const_kind(constant) {
            ConstKind::Int(int) => {
                let word = |start: u32| int.extract(start, (int.width() - start).min(64)).low_u64();
                ConstantKind::Int((0..int.width()).step_by(64).map(word).collect())
            }
            ConstKind::Float(_) => ConstantKind::Float,
            ConstKind::Null | ConstKind::Zero | ConstKind::NoneToken => ConstantKind::Zero,
            ConstKind::Undef => ConstantKind::Undef,
            ConstKind::Poison => ConstantKind::Poison,
            ConstKind::Global(id) => ConstantKind::Global(global(id)),
            ConstKind::Bytes(bytes) => ConstantKind::Bytes(bytes),
            ConstKind::Aggregate(members) => ConstantKind::Aggregate(wrap_all(members)),
            ConstKind::Splat(lane) => ConstantKind::Splat(wrap(lane)),
            ConstKind::Expr(expr) => {
                let (mut operands, mut stated_type) = (wrap_all(&expr.operands), None);
                match expr.op {
                    Op::ShuffleVector(mask) => operands.push(wrap(mask)),
                    Op::Gep(element) => stated_type = Some(self.wrap_type(element)),
                    _ => {}
                }
                let opcode = Opcode::of(expr.op).expect("an expression is an operation");
                ConstantKind::Expression { opcode, flags: Flags(expr.flags), operands, stated_type }
            }
            ConstKind::BlockAddress { function, .. } => ConstantKind::BlockAddress(global(function)),
            ConstKind::DsoLocalEquivalent(id) => ConstantKind::DsoLocalEquivalent(global(id)),
            ConstKind::NoCfi(id) => ConstantKind::NoCfi(global(id)),
            ConstKind::PtrAuth(operands) => ConstantKind::PtrAuth(wrap_all(operands)),
            ConstKind::InlineAsm(assembly) => ConstantKind::Assembly(InlineAssembly {
                ty: self.wrap_type(assembly.ty),
                text: String::from_utf8_lossy(&ctx[assembly.text]),
                constraints: String::from_utf8_lossy(&ctx[assembly.constraints]),
                has_side_effects: assembly.side_effects,
                aligns_stack: assembly.align_stack,
                is_intel: assembly.intel_dialect,
                can_unwind: assembly.can_unwind,
            }),
            ConstKind::Metadata(_) => ConstantKind::Metadata,
        })
    }
}
