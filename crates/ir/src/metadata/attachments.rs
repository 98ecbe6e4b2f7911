//! Metadata attached to instructions and globals.

use crate::{Context, Md, MergeRule, Symbol};

/// The name of an attachment, such as `tbaa`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MdKind(pub Symbol);

/// What an attachment of an instruction says, which decides the edits that it survives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MdRole {
    /// Of the result, which is poison otherwise.
    Poison,
    /// Of this very run of the instruction, on pain of undefined behaviour.
    Undefined,
    /// Of the accessed bytes as a whole.
    Type,
    /// Of each accessed byte.
    Place,
    /// Of each accessed byte, within one run of a scope's declaration or of a loop.
    Scope,
    /// Nothing that can be false, and suits any instruction.
    Note,
    /// Nothing that can be false, of this kind of instruction.
    Hint,
}

macro_rules! fixed_kinds {
    ($($name:ident $text:literal $number:literal $role:ident $merge:ident,)*) => {
        /// Every context interns these first, which gives each the symbol after its number.
        pub(crate) const FIXED_KINDS: &[&str] = &[$($text),*];

        impl MdKind {
            $(pub const $name: MdKind = MdKind(Symbol($number + 1));)*

            /// A kind that hone does not know may promise anything.
            pub fn role(self) -> MdRole {
                self.fixed_number().map_or(MdRole::Undefined, |number| [$(MdRole::$role),*][number])
            }

            pub fn merge_rule(self) -> MergeRule {
                self.fixed_number().map_or(MergeRule::Both, |number| [$(MergeRule::$merge),*][number])
            }
        }
    };
}

// Name, text, number in bitcode, role, merge rule.
fixed_kinds! {
    DBG "dbg" 0 Hint Both,
    TBAA "tbaa" 1 Type Both,
    PROF "prof" 2 Hint Both,
    FPMATH "fpmath" 3 Hint Both,
    RANGE "range" 4 Poison Both,
    TBAA_STRUCT "tbaa.struct" 5 Type Both,
    INVARIANT_LOAD "invariant.load" 6 Place Both,
    ALIAS_SCOPE "alias.scope" 7 Scope Both,
    NOALIAS "noalias" 8 Scope Both,
    NONTEMPORAL "nontemporal" 9 Place Both,
    MEM_PARALLEL_LOOP_ACCESS "llvm.mem.parallel_loop_access" 10 Scope Both,
    NONNULL "nonnull" 11 Poison Both,
    DEREFERENCEABLE "dereferenceable" 12 Undefined Both,
    DEREFERENCEABLE_OR_NULL "dereferenceable_or_null" 13 Undefined Both,
    MAKE_IMPLICIT "make.implicit" 14 Undefined Both,
    UNPREDICTABLE "unpredictable" 15 Hint Both,
    INVARIANT_GROUP "invariant.group" 16 Type Both,
    ALIGN "align" 17 Poison Both,
    LOOP "llvm.loop" 18 Undefined Both,
    TYPE "type" 19 Undefined Both,
    SECTION_PREFIX "section_prefix" 20 Undefined Both,
    ABSOLUTE_SYMBOL "absolute_symbol" 21 Undefined Both,
    ASSOCIATED "associated" 22 Undefined Both,
    CALLEES "callees" 23 Undefined Both,
    IRR_LOOP "irr_loop" 24 Undefined Both,
    ACCESS_GROUP "llvm.access.group" 25 Scope Both,
    CALLBACK "callback" 26 Undefined Both,
    PRESERVE_ACCESS_INDEX "llvm.preserve.access.index" 27 Undefined Both,
    VCALL_VISIBILITY "vcall_visibility" 28 Undefined Both,
    NOUNDEF "noundef" 29 Undefined Both,
    ANNOTATION "annotation" 30 Note Both,
    NOSANITIZE "nosanitize" 31 Note Both,
    FUNC_SANITIZE "func_sanitize" 32 Undefined Both,
    EXCLUDE "exclude" 33 Undefined Both,
    MEMPROF "memprof" 34 Undefined Both,
    CALLSITE "callsite" 35 Undefined Both,
    KCFI_TYPE "kcfi_type" 36 Undefined Both,
    PCSECTIONS "pcsections" 37 Undefined Both,
    DI_ASSIGN_ID "DIAssignID" 38 Undefined Both,
    CORO_OUTSIDE_FRAME "coro.outside.frame" 39 Undefined Both,
    MMRA "mmra" 40 Hint Same,
    NOALIAS_ADDRSPACE "noalias.addrspace" 41 Place Both,
    CALLEE_TYPE "callee_type" 42 Undefined Both,
    NOFREE "nofree" 43 Undefined Both,
    CAPTURES "captures" 44 Undefined Both,
    ALLOC_TOKEN "alloc_token" 45 Undefined Both,
    IMPLICIT_REF "implicit.ref" 46 Undefined Both,
}

impl MdKind {
    /// The kinds that have the same number in every module.
    pub fn fixed() -> impl ExactSizeIterator<Item = MdKind> {
        (0..FIXED_KINDS.len() as u32).map(|number| MdKind(Symbol(number + 1)))
    }

    pub fn fixed_number(self) -> Option<usize> {
        self.0.index().checked_sub(1).filter(|&number| number < FIXED_KINDS.len())
    }
}

/// A uniqued list of attachments: the fixed kinds by number, then the others as given. Read it with `ctx[list]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attachments(pub(crate) u32);

impl Attachments {
    pub const EMPTY: Attachments = Attachments(0);

    pub fn is_empty(self) -> bool {
        self == Attachments::EMPTY
    }
}

type List = smallvec::SmallVec<[(MdKind, Md); 4]>;

impl Context {
    pub fn attachments(&self, list: &[(MdKind, Md)]) -> Attachments {
        let mut sorted = List::from_slice(list);
        sorted.sort_by_key(|(kind, _)| kind.fixed_number().unwrap_or(usize::MAX));
        Attachments(self.0.attachments.intern_slice(&sorted))
    }

    #[inline]
    pub fn attachment(&self, list: Attachments, kind: MdKind) -> Option<Md> {
        if list.is_empty() { None } else { self[list].iter().find(|entry| entry.0 == kind).map(|entry| entry.1) }
    }

    /// The list with one kind set or removed.
    pub fn with_attachment(&self, list: Attachments, kind: MdKind, node: Option<Md>) -> Attachments {
        if self.attachment(list, kind) == node {
            return list;
        }
        let others = self[list].iter().copied().filter(|entry| entry.0 != kind);
        self.attachments(&others.chain(node.map(|node| (kind, node))).collect::<List>())
    }

    pub fn retain_attachments(&self, list: Attachments, mut keep: impl FnMut(MdKind) -> bool) -> Attachments {
        let kept: List = self[list].iter().copied().filter(|entry| keep(entry.0)).collect();
        match kept.len() {
            0 => Attachments::EMPTY,
            len if len == self[list].len() => list,
            _ => self.attachments(&kept),
        }
    }
}
