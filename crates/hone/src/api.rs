//! Building, walking and editing IR. Each call checks its handles and types, so the crates below see no misuse.

mod analyses;
mod attributes;
mod builder;
mod constants;
mod function;
mod globals;
mod handles;
mod header;
mod keywords;
mod lines;
mod scope;
mod types;

pub use analyses::{KnownBits, Loop};
pub use attributes::{Attribute, Place};
pub use builder::{Builder, Callee, Definition};
pub use function::Function;
pub(crate) use handles::Stamp;
pub use handles::{Block, Global, Type, Value};
pub use header::{GlobalKind, Header, HeaderMut};
pub use keywords::{
    AtomicOp, BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Linkage, Opcode, Ordering, TailCall, Visibility,
};
pub(crate) use scope::Scope;
pub use types::{Layout, TypeKind};
