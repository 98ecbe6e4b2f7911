//! Building, walking and editing IR. Each call checks its handles and types, so the crates below see no misuse.

mod analyses;
mod attributes;
mod builder;
mod constant_kinds;
mod constants;
mod debug;
mod function;
mod globals;
mod handles;
mod header;
mod keywords;
mod metadata;
mod queries;
mod scope;
mod symbols;
mod transforms;
mod types;

pub use analyses::{KnownBits, Loop};
pub use attributes::{Attribute, Place};
pub use builder::{Builder, Callee, DebugRecord, Definition, OwnedBuilder};
pub use constant_kinds::{ConstantKind, InlineAssembly};
pub use debug::{
    CompileUnit, DebugBuilder, DebugLocation, DebugMember, DebugScope, DebugType, DebugVariable, Encoding,
};
pub use function::Function;
pub(crate) use handles::Stamp;
pub use handles::{Block, Global, Type, Value};
pub use header::{GlobalKind, Header, HeaderMut};
pub use keywords::{
    AtomicOp, BinaryOp, CastOp, ComdatKind, DllStorage, Flags, FloatPredicate, IntPredicate, Linkage, Opcode, Ordering,
    TailCall, ThreadLocal, Visibility,
};
pub(crate) use metadata::Ledger;
pub use metadata::{FlagBehavior, LoopHint, Metadata, MetadataBuilder, MetadataKind, Operand};
pub use queries::{Alias, Region, TripCount};
pub(crate) use scope::Scope;
pub(crate) use symbols::ComdatIndex;
pub use types::{Layout, TypeKind};
