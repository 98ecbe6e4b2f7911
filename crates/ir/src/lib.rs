//! LLVM IR in memory, with three owners.
//!
//! - A [`Context`] uniques types, constants, attributes, strings and metadata. Many threads add to it at once, so its
//!   handles have no order and never print.
//! - A [`Module`] holds the data layout and the headers of globals. It is frozen while function passes run.
//! - A [`Body`] holds one function's blocks and instructions. No use list leaves it.

#![expect(clippy::disallowed_methods, reason = "this crate defines them")]

mod attribute;
mod body;
mod constant;
mod context;
mod effects;
mod instruction;
mod intrinsic;
mod keyword;
mod layout;
mod metadata;
mod module;
pub mod parallel;
mod recent;
mod table;
mod types;
mod typing;
mod value;

pub use attribute::{
    Attr, AttrKind, AttrList, AttrListData, AttrSet, AttrSetData, AttrShape, Breach, Captures, MergeRule, Places,
};
pub use body::{
    Assignment, Body, BodyBuffers, DebugRecord, InstView, Origins, Position, RecordId, RecordKind, Reference, Touch,
    Use,
};
pub use constant::{Const, ConstExpr, ConstKind, InlineAsm};
pub use context::{Context, Symbol};
pub use effects::{CallSummary, MemoryEffects, MemoryLocation, ModRef};
pub use hone_num::{ApInt, Float, FloatFormat, FloatPredicate, IntPredicate};
pub use instruction::{
    Access, Align, BinaryOp, Bundle, CallSite, CallSiteData, CallingConv, CastOp, Flags, Indices, Op, Ordering, RmwOp,
    SyncScope, TailKind,
};
pub use intrinsic::{Intrinsic, SignatureError};
pub use layout::{DataLayout, Size, StructLayout, is_apple, layout_of_triple};
pub use metadata::{
    Attachments, Field, FieldSpec, FieldType, GraphNode, GraphOperand, Md, MdKind, MdRole, MdView, Node, NodeKind,
    dwarf,
};
pub use module::{
    CodeModel, Comdat, ComdatId, ComdatKind, DllStorage, Footprint, FunctionHeader, Global, GlobalId, GlobalKind,
    HiddenGlobals, Linkage, Module, NamedMetadata, Sanitizers, ThreadLocal, UnnamedAddr, Variable, VariableSet,
    Visibility,
};
pub use recent::Recent;
pub use types::{FunctionType, Lanes, StructType, TargetType, Type, TypeKind};
pub use value::{Block, Handle, Inst, SideTable, Value, ValueKind};

/// How deeply types, constants and inline metadata may nest. Code may recurse on them this far.
pub const MAX_NESTING: u32 = 2048;

/// A hash map for handles. Its order differs from run to run, so never iterate over one to make output.
pub type Map<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
/// The set that goes with [`Map`].
pub type Set<K> = std::collections::HashSet<K, foldhash::fast::RandomState>;

/// For `?` in a function that returns `Option`: goes on only if the condition holds.
#[inline]
pub fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
