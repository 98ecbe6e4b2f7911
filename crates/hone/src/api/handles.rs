//! Handles. Each says who gave it out, so that nobody else takes it.

use std::sync::atomic::{AtomicU64, Ordering};

use hone_ir::{ApInt, FloatFormat};

use crate::Result;
use crate::error::require;

/// Names a context, a module or one state of a function. No two in a process are alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stamp(u64);

impl Stamp {
    pub const NONE: Stamp = Stamp(0);

    pub fn fresh() -> Stamp {
        Stamp::fresh_run(1)
    }

    /// The first of `count` stamps in a row.
    pub fn fresh_run(count: usize) -> Stamp {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Stamp(NEXT.fetch_add(count as u64, Ordering::Relaxed))
    }

    pub fn nth(self, index: usize) -> Stamp {
        Stamp(self.0 + index as u64)
    }
}

/// A type. Scalar types are good everywhere; the others are good in the [`Context`](crate::Context) that made them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub(super) raw: hone_ir::Type,
    pub(super) context: Stamp,
}

macro_rules! scalar_types {
    ($($name:ident $text:literal $raw:expr;)*) => {$(
        #[doc = concat!("`", $text, "`")]
        pub const $name: Type = Type::scalar($raw);
    )*};
}

impl Type {
    scalar_types! {
        VOID "void" hone_ir::Type::VOID;
        I1 "i1" hone_ir::Type::I1;
        I8 "i8" hone_ir::Type::I8;
        I16 "i16" hone_ir::Type::I16;
        I32 "i32" hone_ir::Type::I32;
        I64 "i64" hone_ir::Type::I64;
        I128 "i128" hone_ir::Type::int(128);
        HALF "half" hone_ir::Type::HALF;
        BFLOAT "bfloat" hone_ir::Type::float(FloatFormat::BFloat);
        FLOAT "float" hone_ir::Type::FLOAT;
        DOUBLE "double" hone_ir::Type::DOUBLE;
        X86_FP80 "x86_fp80" hone_ir::Type::float(FloatFormat::X86Fp80);
        FP128 "fp128" hone_ir::Type::float(FloatFormat::Fp128);
        PPC_FP128 "ppc_fp128" hone_ir::Type::float(FloatFormat::PpcFp128);
        PTR "ptr" hone_ir::Type::PTR;
        TOKEN "token" hone_ir::Type::TOKEN;
        METADATA "metadata" hone_ir::Type::METADATA;
    }

    const fn scalar(raw: hone_ir::Type) -> Type {
        Type { raw, context: Stamp::NONE }
    }

    /// The integer type of 1 to 2^23 bits.
    pub fn int(bits: u32) -> Result<Type> {
        require!((1..=ApInt::MAX_WIDTH).contains(&bits), "an integer cannot have {bits} bits");
        Ok(Type::scalar(hone_ir::Type::int(bits)))
    }

    /// The pointer type of an address space below 2^24.
    pub fn pointer(address_space: u32) -> Result<Type> {
        require!(address_space <= hone_ir::Type::MAX_ADDRESS_SPACE, "there is no address space {address_space}");
        Ok(Type::scalar(hone_ir::Type::pointer(address_space)))
    }
}

/// An instruction, a parameter or a constant. Equal constants have equal handles.
///
/// A constant is good in its [`Context`](crate::Context), or in its [`Module`](crate::Module) if it mentions a global.
/// Instructions and parameters are good in the [`Builder`](crate::Builder) that gave them out; those from
/// [`Module::function`](crate::Module::function) are good until code in that module changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub(super) raw: hone_ir::Value,
    pub(super) context: Stamp,
    /// The function of a local, or the module of a constant that mentions a global.
    pub(super) owner: Stamp,
}

impl Value {
    /// Whether this is a constant. The address of a global is one.
    pub fn is_constant(self) -> bool {
        self.raw.is_const()
    }

    /// Whether this is an instruction, with or without a result.
    pub fn is_instruction(self) -> bool {
        self.raw.as_inst().is_some()
    }
}

/// A basic block. It is good where the instructions of its function are: see [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub(super) raw: hone_ir::Block,
    pub(super) owner: Stamp,
}

/// A function, variable, alias or ifunc. It is good in its [`Module`](crate::Module) until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Global {
    pub(super) id: hone_ir::GlobalId,
    pub(super) address: Value,
}

impl Global {
    /// The constant pointer to the global.
    pub fn address(self) -> Value {
        self.address
    }
}
