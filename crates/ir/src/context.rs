//! The owner of everything that is uniqued.

use std::ops::Index;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crate::attribute::{AttrListData, AttrSetData, Summarized};
use crate::constant::ConstEntry;
use crate::metadata::{FIXED_KINDS, Leaf};
use crate::table::Interner;
use crate::types::TypeEntry;
use crate::{
    Attachments, AttrList, AttrSet, CallSite, CallSiteData, Const, Indices, Md, MdKind, Node, SyncScope, TailKind,
};

/// A uniqued byte string. The default is the empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symbol(pub(crate) u32);

impl Symbol {
    pub const EMPTY: Symbol = Symbol(0);

    pub fn is_empty(self) -> bool {
        self == Symbol::EMPTY
    }

    /// A dense number for side tables, below [`Context::symbol_bound`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) struct Tables {
    pub symbols: Interner<Box<[u8]>>,
    pub types: Interner<TypeEntry>,
    pub constants: Interner<ConstEntry>,
    pub attr_sets: Interner<AttrSetData>,
    pub attr_lists: Interner<Summarized<AttrListData>>,
    pub call_sites: Interner<Summarized<CallSiteData>>,
    pub has_must_tail: AtomicBool,
    pub indices: Interner<Box<[u32]>>,
    pub nodes: Interner<Node>,
    pub leaves: Interner<Leaf>,
    pub attachments: Interner<Box<[(MdKind, Md)]>>,
    /// The constants, other than numbers, in nodes and metadata arguments. Some come more than once.
    pub constants_in_metadata: Mutex<Vec<Const>>,
    sync_scopes: Mutex<Vec<Symbol>>,
}

/// Uniques types, constants, attributes, strings and metadata for any number of threads. A clone is the same context.
#[derive(Clone)]
pub struct Context(pub(crate) Arc<Tables>);

impl Default for Context {
    fn default() -> Context {
        Context::scrambled(0)
    }
}

impl Context {
    pub fn new() -> Context {
        Context::default()
    }

    /// A context that numbers its handles in another order for each seed, to show that no result depends on them.
    pub fn scrambled(seed: u64) -> Context {
        let ctx = Context(Arc::new(Tables {
            symbols: Interner::new(seed, 1 + FIXED_KINDS.len() as u32),
            types: Interner::new(seed, 0),
            constants: Interner::new(seed, 0),
            attr_sets: Interner::new(seed, 1),
            attr_lists: Interner::new(seed, 1),
            call_sites: Interner::new(seed, 0),
            has_must_tail: AtomicBool::new(false),
            indices: Interner::new(seed, 0),
            nodes: Interner::new(seed, 0),
            leaves: Interner::new(seed, 0),
            attachments: Interner::new(seed, 1),
            constants_in_metadata: Mutex::default(),
            sync_scopes: Mutex::default(),
        }));
        ctx.symbol("");
        for name in FIXED_KINDS {
            ctx.symbol(name);
        }
        ctx.attr_set([]);
        ctx.attr_list(AttrListData::default());
        ctx.attachments(&[]);
        ctx.sync_scope(b"singlethread");
        ctx.sync_scope(b"");
        ctx
    }

    pub fn symbol(&self, bytes: impl AsRef<[u8]>) -> Symbol {
        Symbol(self.0.symbols.intern_slice(bytes.as_ref()))
    }

    pub fn symbol_bound(&self) -> usize {
        self.0.symbols.table.bound()
    }

    pub fn call_site(&self, data: CallSiteData) -> CallSite {
        if data.tail == TailKind::MustTail {
            self.0.has_must_tail.store(true, Ordering::Relaxed);
        }
        let summarize = |data: CallSiteData| Summarized { summary: *self.attr_summary(data.attrs), data };
        CallSite(self.0.call_sites.intern_with(data, |known, data| known.data == *data, summarize))
    }

    /// A quick test. If it says no, no body has a `musttail` call.
    #[inline]
    pub fn may_have_must_tail(&self) -> bool {
        self.0.has_must_tail.load(Ordering::Relaxed)
    }

    pub fn indices(&self, indices: &[u32]) -> Indices {
        Indices(self.0.indices.intern_slice(indices))
    }

    /// The scope of this name, or `None` once 256 are in use.
    pub fn sync_scope(&self, name: &[u8]) -> Option<SyncScope> {
        let name = self.symbol(name);
        let mut scopes = self.0.sync_scopes.lock().unwrap_or_else(PoisonError::into_inner);
        let index = scopes.iter().position(|&known| known == name).unwrap_or_else(|| {
            scopes.push(name);
            scopes.len() - 1
        });
        u8::try_from(index).ok().map(SyncScope)
    }

    pub fn sync_scope_name(&self, scope: SyncScope) -> Symbol {
        self.0.sync_scopes.lock().unwrap_or_else(PoisonError::into_inner)[scope.0 as usize]
    }
}

macro_rules! index_by {
    ($($handle:ty => $table:ident $(.$field:ident)?: $output:ty),*) => {$(
        impl Index<$handle> for Context {
            type Output = $output;

            #[inline]
            fn index(&self, handle: $handle) -> &$output {
                &self.0.$table.get(handle.0)$(.$field)?
            }
        }
    )*};
}

index_by!(
    Symbol => symbols: [u8],
    AttrSet => attr_sets: AttrSetData,
    AttrList => attr_lists.data: AttrListData,
    CallSite => call_sites.data: CallSiteData,
    Indices => indices: [u32],
    Attachments => attachments: [(MdKind, Md)]
);
