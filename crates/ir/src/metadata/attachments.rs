//! Metadata attached to instructions and globals.

use crate::{Context, Md, Symbol};

/// The name of an attachment, such as `tbaa`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MdKind(pub Symbol);

macro_rules! fixed_kinds {
    ($($name:ident $text:literal $number:literal,)*) => {
        /// Every context interns these first, which gives each the symbol after its number.
        pub(crate) const FIXED_KINDS: &[&str] = &[$($text),*];

        impl MdKind {
            $(pub const $name: MdKind = MdKind(Symbol($number + 1));)*
        }
    };
}

fixed_kinds! {
    DBG "dbg" 0,
    TBAA "tbaa" 1,
    PROF "prof" 2,
    FPMATH "fpmath" 3,
    RANGE "range" 4,
    TBAA_STRUCT "tbaa.struct" 5,
    INVARIANT_LOAD "invariant.load" 6,
    ALIAS_SCOPE "alias.scope" 7,
    NOALIAS "noalias" 8,
    NONTEMPORAL "nontemporal" 9,
    MEM_PARALLEL_LOOP_ACCESS "llvm.mem.parallel_loop_access" 10,
    NONNULL "nonnull" 11,
    DEREFERENCEABLE "dereferenceable" 12,
    DEREFERENCEABLE_OR_NULL "dereferenceable_or_null" 13,
    MAKE_IMPLICIT "make.implicit" 14,
    UNPREDICTABLE "unpredictable" 15,
    INVARIANT_GROUP "invariant.group" 16,
    ALIGN "align" 17,
    LOOP "llvm.loop" 18,
    TYPE "type" 19,
    SECTION_PREFIX "section_prefix" 20,
    ABSOLUTE_SYMBOL "absolute_symbol" 21,
    ASSOCIATED "associated" 22,
    CALLEES "callees" 23,
    IRR_LOOP "irr_loop" 24,
    ACCESS_GROUP "llvm.access.group" 25,
    CALLBACK "callback" 26,
    PRESERVE_ACCESS_INDEX "llvm.preserve.access.index" 27,
    VCALL_VISIBILITY "vcall_visibility" 28,
    NOUNDEF "noundef" 29,
    ANNOTATION "annotation" 30,
    NOSANITIZE "nosanitize" 31,
    FUNC_SANITIZE "func_sanitize" 32,
    EXCLUDE "exclude" 33,
    MEMPROF "memprof" 34,
    CALLSITE "callsite" 35,
    KCFI_TYPE "kcfi_type" 36,
    PCSECTIONS "pcsections" 37,
    DI_ASSIGN_ID "DIAssignID" 38,
    CORO_OUTSIDE_FRAME "coro.outside.frame" 39,
    MMRA "mmra" 40,
    NOALIAS_ADDRSPACE "noalias.addrspace" 41,
    CALLEE_TYPE "callee_type" 42,
    NOFREE "nofree" 43,
    CAPTURES "captures" 44,
    ALLOC_TOKEN "alloc_token" 45,
    IMPLICIT_REF "implicit.ref" 46,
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
