//! The headers of variables, functions, aliases and ifuncs.

use crate::keyword::keywords;
use crate::{Align, Attachments, AttrList, AttrSet, CallingConv, Const, Intrinsic, Symbol, Type};

/// A global of one module. Ids are never reused, and have no order: see [`Module::globals`](crate::Module::globals).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalId(pub(crate) u32);

impl crate::Handle for GlobalId {
    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ComdatId(pub(crate) u32);

impl crate::Handle for ComdatId {
    fn index(self) -> usize {
        self.0 as usize
    }
}

keywords! {
    Linkage {
        External "external", AvailableExternally "available_externally", LinkOnce "linkonce",
        LinkOnceOdr "linkonce_odr", Weak "weak", WeakOdr "weak_odr", Appending "appending", Internal "internal",
        Private "private", ExternWeak "extern_weak", Common "common",
    }
}

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Internal | Linkage::Private)
    }

    /// Whether the linker may put a definition with another meaning in this one's place.
    pub fn is_interposable(self) -> bool {
        matches!(self, Linkage::LinkOnce | Linkage::Weak | Linkage::ExternWeak | Linkage::Common)
    }

    /// Whether the linker may pick another definition at all.
    pub fn is_replaceable(self) -> bool {
        self.is_interposable() || matches!(self, Linkage::LinkOnceOdr | Linkage::WeakOdr | Linkage::AvailableExternally)
    }
}

// Each of these is in bitcode order.
keywords!(Visibility { Default "default", Hidden "hidden", Protected "protected" });
keywords!(DllStorage { Default "", Import "dllimport", Export "dllexport" });
keywords!(UnnamedAddr { None "", Global "unnamed_addr", Local "local_unnamed_addr" });
keywords!(CodeModel { Tiny "tiny", Small "small", Kernel "kernel", Medium "medium", Large "large" });
keywords! {
    ThreadLocal { No "", GeneralDynamic "generaldynamic", LocalDynamic "localdynamic", InitialExec "initialexec", LocalExec "localexec" }
}
keywords! {
    ComdatKind { Any "any", ExactMatch "exactmatch", Largest "largest", NoDeduplicate "nodeduplicate", SameSize "samesize" }
}

bitflags::bitflags! {
    /// In bitcode order.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Sanitizers: u8 {
        const NO_ADDRESS = 1;
        const NO_HWADDRESS = 2;
        const MEMTAG = 4;
        const ADDRESS_DYNINIT = 8;
    }
}

#[derive(Clone, Debug)]
pub struct Comdat {
    pub name: Symbol,
    pub kind: ComdatKind,
}

#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub initializer: Option<Const>,
    pub constant: bool,
    pub externally_initialized: bool,
    pub attrs: AttrSet,
    pub code_model: Option<CodeModel>,
    pub sanitizers: Sanitizers,
}

#[derive(Clone, Debug, Default)]
pub struct FunctionHeader {
    pub attrs: AttrList,
    pub conv: CallingConv,
    /// True for a definition, even while a pass holds its body.
    pub has_body: bool,
    /// Set when the name and type are those of a target-independent intrinsic.
    pub intrinsic: Option<Intrinsic>,
    pub gc: Option<Symbol>,
    pub personality: Option<Const>,
    pub prefix: Option<Const>,
    pub prologue: Option<Const>,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable(Variable),
    Function(FunctionHeader),
    Alias(Const),
    IFunc(Const),
}

#[derive(Clone, Debug)]
pub struct Global {
    /// Empty for a global that prints as a number. Changed through [`Module::rename`](crate::Module::rename).
    pub(crate) name: Symbol,
    pub kind: GlobalKind,
    /// The type of what the global's address points to.
    pub value_type: Type,
    pub address_space: u32,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dll_storage: DllStorage,
    pub thread_local: ThreadLocal,
    pub unnamed_addr: UnnamedAddr,
    pub dso_local: bool,
    pub align: Option<Align>,
    pub section: Symbol,
    pub partition: Symbol,
    pub comdat: Option<ComdatId>,
    pub attachments: Attachments,
}

impl Global {
    /// An external global with no other property.
    pub fn new(name: Symbol, value_type: Type, kind: GlobalKind) -> Global {
        Global {
            name,
            kind,
            value_type,
            address_space: 0,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dll_storage: DllStorage::Default,
            thread_local: ThreadLocal::No,
            unnamed_addr: UnnamedAddr::None,
            dso_local: false,
            align: None,
            section: Symbol::EMPTY,
            partition: Symbol::EMPTY,
            comdat: None,
            attachments: Attachments::EMPTY,
        }
    }

    pub fn name(&self) -> Symbol {
        self.name
    }

    #[inline]
    pub fn as_function(&self) -> Option<&FunctionHeader> {
        match &self.kind {
            GlobalKind::Function(header) => Some(header),
            _ => None,
        }
    }

    pub fn as_function_mut(&mut self) -> Option<&mut FunctionHeader> {
        match &mut self.kind {
            GlobalKind::Function(header) => Some(header),
            _ => None,
        }
    }

    #[inline]
    pub fn as_variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// The attributes of a function; empty for another global.
    #[inline]
    pub fn attrs(&self) -> AttrList {
        self.as_function().map_or(AttrList::EMPTY, |header| header.attrs)
    }

    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(header) => !header.has_body,
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
        }
    }

    /// Whether linkage or visibility make `dso_local` go without saying.
    pub fn is_implicitly_dso_local(&self) -> bool {
        self.linkage.is_local() || (self.visibility != Visibility::Default && self.linkage != Linkage::ExternWeak)
    }

    /// The initializer, the target of an alias or ifunc, or a function's prefix, prologue and personality.
    pub fn constants(&self) -> impl Iterator<Item = Const> + use<> {
        let constants = match &self.kind {
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Function(header) => [header.prefix, header.prologue, header.personality],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(*target), None, None],
        };
        constants.into_iter().flatten()
    }
}
