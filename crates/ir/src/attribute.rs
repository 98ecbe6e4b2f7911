//! Attributes of functions, parameters, results and calls.

mod kinds;

use std::cmp::Ordering;

pub use kinds::AttrKind;
use smallvec::SmallVec;

use crate::{Align, ApInt, Context, MemoryEffects, Symbol, Type};

/// What follows an attribute's keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttrShape {
    Flag,
    Type,
    Int,
    Range,
    Ranges,
}

/// What happens if an attribute does not hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breach {
    /// It promises nothing: it is a hint, or says how to compile or to call.
    Never,
    Poison,
    Undefined,
}

/// What becomes of an attribute or an attachment when one instruction does the work of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MergeRule {
    /// Instructions that differ in it cannot be merged.
    Same,
    /// It stays if both have it alike.
    Both,
    /// The smaller number stays.
    Least,
    /// It lists what may happen, and the lists are joined.
    Union,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Places: u8 {
        const FUNCTION = 1;
        const PARAM = 2;
        const RESULT = 4;
    }
}

bitflags::bitflags! {
    /// What a call may keep of a pointer.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Captures: u8 {
        const ADDRESS_IS_NULL = 1;
        const ADDRESS = 3;
        const READ_PROVENANCE = 4;
        const PROVENANCE = 12;
    }
}

impl Captures {
    /// The value of a `captures` attribute.
    pub fn encode(through_result: Captures, otherwise: Captures) -> u64 {
        u64::from(otherwise.bits() << 4 | through_result.bits())
    }

    /// What is captured through the result, and what otherwise.
    pub fn decode(value: u64) -> (Captures, Captures) {
        (Captures::from_bits_retain(value as u8 & 15), Captures::from_bits_retain(value as u8 >> 4))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attr {
    Flag(AttrKind),
    /// Encoded as in bitcode; alignments are in bytes.
    Int(AttrKind, u64),
    Type(AttrKind, Type),
    /// `range`: from the first bound up to, but not including, the second.
    Range(Box<(ApInt, ApInt)>),
    Initializes(Box<[(i64, i64)]>),
    /// A key and a value, which may be empty.
    String(Symbol, Symbol),
}

impl Attr {
    /// `captures(none)`
    pub const NO_CAPTURE: Attr = Attr::Int(AttrKind::Captures, 0);

    /// `None` for a string attribute.
    pub fn kind(&self) -> Option<AttrKind> {
        match *self {
            Attr::Flag(kind) | Attr::Int(kind, _) | Attr::Type(kind, _) => Some(kind),
            Attr::Range(_) => Some(AttrKind::Range),
            Attr::Initializes(_) => Some(AttrKind::Initializes),
            Attr::String(..) => None,
        }
    }

    pub fn align(align: Align) -> Attr {
        Attr::Int(AttrKind::Align, align.bytes())
    }

    pub fn memory(effects: MemoryEffects) -> Attr {
        Attr::Int(AttrKind::Memory, effects.bits())
    }
}

/// A uniqued [`AttrSetData`]; read it with `ctx[set]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrSet(pub(crate) u32);

impl AttrSet {
    pub const EMPTY: AttrSet = AttrSet(0);

    pub fn is_empty(self) -> bool {
        self == AttrSet::EMPTY
    }
}

/// The attributes of one place: keywords in their order, then strings by key.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct AttrSetData {
    kinds: u128,
    /// Asked for so often that it is worth a copy.
    memory: MemoryEffects,
    /// The [`key_bit`] of each string attribute. Most that are asked for are absent.
    keys: u64,
    attrs: Box<[Attr]>,
}

/// Few keys that occur together share a bit.
#[inline]
fn key_bit(key: &[u8]) -> u64 {
    let first = key.first().copied().unwrap_or(0);
    1 << ((key.len() + usize::from(first) * 5) % 64)
}

impl AttrSetData {
    pub fn iter(&self) -> std::slice::Iter<'_, Attr> {
        self.attrs.iter()
    }

    #[inline]
    pub fn has(&self, kind: AttrKind) -> bool {
        self.kinds >> kind as u32 & 1 != 0
    }

    #[inline]
    pub fn get(&self, kind: AttrKind) -> Option<&Attr> {
        self.has(kind).then(|| &self.attrs[(self.kinds & ((1 << kind as u32) - 1)).count_ones() as usize])
    }

    pub fn int(&self, kind: AttrKind) -> Option<u64> {
        match self.get(kind)? {
            Attr::Int(_, value) => Some(*value),
            _ => None,
        }
    }

    pub fn ty(&self, kind: AttrKind) -> Option<Type> {
        match self.get(kind)? {
            Attr::Type(_, ty) => Some(*ty),
            _ => None,
        }
    }

    pub fn align(&self) -> Option<Align> {
        Align::from_bytes(self.int(AttrKind::Align)?)
    }

    pub fn range(&self) -> Option<&(ApInt, ApInt)> {
        match self.get(AttrKind::Range)? {
            Attr::Range(bounds) => Some(bounds),
            _ => None,
        }
    }

    #[inline]
    pub fn memory(&self) -> MemoryEffects {
        self.memory
    }

    /// What may be captured through the result, and what otherwise.
    pub fn captures(&self) -> (Captures, Captures) {
        Captures::decode(self.int(AttrKind::Captures).unwrap_or(0xff))
    }

    /// The keys and values of the string attributes.
    pub fn strings(&self) -> impl Iterator<Item = (Symbol, Symbol)> + '_ {
        self.attrs[self.kinds.count_ones() as usize..].iter().filter_map(|attr| match *attr {
            Attr::String(key, value) => Some((key, value)),
            _ => None,
        })
    }
}

/// A uniqued [`AttrListData`]; read it with `ctx[list]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrList(pub(crate) u32);

impl AttrList {
    pub const EMPTY: AttrList = AttrList(0);
}

/// All attributes of a function or call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrListData {
    pub function: AttrSet,
    pub result: AttrSet,
    /// May be shorter than the parameter list.
    pub params: SmallVec<[AttrSet; 6]>,
}

impl AttrListData {
    #[inline]
    pub fn param(&self, index: usize) -> AttrSet {
        self.params.get(index).copied().unwrap_or_default()
    }

    pub fn param_mut(&mut self, index: usize) -> &mut AttrSet {
        self.params.resize(self.params.len().max(index + 1), AttrSet::EMPTY);
        &mut self.params[index]
    }

    /// The function's set, the result's, then each parameter's.
    pub fn sets(&self) -> impl Iterator<Item = AttrSet> + '_ {
        [self.function, self.result].into_iter().chain(self.params.iter().copied())
    }
}

/// Which attributes a list has, for the questions that are asked of every call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AttrSummary {
    pub function: u128,
    pub result: u128,
    /// Those of any parameter.
    pub params: u128,
    pub memory: MemoryEffects,
}

impl AttrSummary {
    pub const EMPTY: AttrSummary = AttrSummary { function: 0, result: 0, params: 0, memory: MemoryEffects::UNKNOWN };
}

/// An attribute list or a call site, with the summary of its attributes.
pub(crate) struct Summarized<T> {
    pub data: T,
    pub summary: AttrSummary,
}

impl Context {
    fn compare_attrs(&self, a: &Attr, b: &Attr) -> Ordering {
        let rank = |attr: &Attr| attr.kind().map_or(usize::MAX, |kind| kind as usize);
        match (a, b) {
            (Attr::String(a, _), Attr::String(b, _)) => self[*a].cmp(&self[*b]),
            _ => rank(a).cmp(&rank(b)),
        }
    }

    /// A later attribute replaces an earlier one of the same kind or key.
    pub fn attr_set(&self, attrs: impl IntoIterator<Item = Attr>) -> AttrSet {
        let mut attrs: SmallVec<[Attr; 8]> = attrs.into_iter().collect();
        attrs.sort_by(|a, b| self.compare_attrs(a, b));
        attrs.reverse();
        attrs.dedup_by(|a, b| self.compare_attrs(a, b).is_eq());
        attrs.reverse();
        let make = |attrs: &[Attr]| {
            let kinds = attrs.iter().filter_map(Attr::kind).fold(0, |kinds, kind| kinds | 1 << kind as u32);
            let mut data = AttrSetData { kinds, memory: MemoryEffects::UNKNOWN, keys: 0, attrs: attrs.into() };
            data.memory = data.int(AttrKind::Memory).map_or(data.memory, MemoryEffects::from_bits);
            data.keys = data.strings().fold(0, |keys, (key, _)| keys | key_bit(&self[key]));
            data
        };
        AttrSet(self.0.attr_sets.intern_with(&attrs[..], |known, attrs| *known.attrs == **attrs, make))
    }

    pub fn with_attr(&self, set: AttrSet, attr: Attr) -> AttrSet {
        self.with_attrs(set, [attr].into_iter())
    }

    pub fn with_attrs(&self, set: AttrSet, attrs: impl Iterator<Item = Attr> + Clone) -> AttrSet {
        let is_present = |attr: Attr| attr.kind().is_some_and(|kind| self[set].get(kind) == Some(&attr));
        if attrs.clone().all(is_present) { set } else { self.attr_set(self[set].iter().cloned().chain(attrs)) }
    }

    pub fn without_attr(&self, set: AttrSet, kind: AttrKind) -> AttrSet {
        if self[set].has(kind) { self.retain_attrs(set, |attr| attr.kind() != Some(kind)) } else { set }
    }

    pub fn retain_attrs(&self, set: AttrSet, keep: impl Fn(&Attr) -> bool) -> AttrSet {
        if self[set].iter().all(&keep) {
            set
        } else {
            self.attr_set(self[set].iter().filter(|attr| keep(attr)).cloned())
        }
    }

    /// The value of a string attribute.
    #[inline]
    pub fn string_attr(&self, set: AttrSet, key: &str) -> Option<&[u8]> {
        (self[set].keys & key_bit(key.as_bytes()) != 0).then(|| self.find_string_attr(set, key))?
    }

    fn find_string_attr(&self, set: AttrSet, key: &str) -> Option<&[u8]> {
        self[set].strings().find(|entry| self[entry.0] == *key.as_bytes()).map(|entry| &self[entry.1])
    }

    pub fn attr_list(&self, mut data: AttrListData) -> AttrList {
        while data.params.last() == Some(&AttrSet::EMPTY) {
            data.params.pop();
        }
        let summarize = |data: AttrListData| {
            let function = &self[data.function];
            let params = data.params.iter().fold(0, |kinds, &set| kinds | self[set].kinds);
            let result = self[data.result].kinds;
            Summarized {
                data,
                summary: AttrSummary { function: function.kinds, result, params, memory: function.memory },
            }
        };
        AttrList(self.0.attr_lists.intern_with(data, |known, data| known.data == *data, summarize))
    }

    #[inline]
    pub(crate) fn attr_summary(&self, list: AttrList) -> &AttrSummary {
        &self.0.attr_lists.get(list.0).summary
    }

    pub fn update_attrs(&self, list: AttrList, update: impl FnOnce(&mut AttrListData)) -> AttrList {
        let mut data = self[list].clone();
        update(&mut data);
        if data == self[list] { list } else { self.attr_list(data) }
    }

    #[inline]
    pub fn function_attrs(&self, list: AttrList) -> &AttrSetData {
        &self[self[list].function]
    }

    #[inline]
    pub fn result_attrs(&self, list: AttrList) -> &AttrSetData {
        &self[self[list].result]
    }

    #[inline]
    pub fn param_attrs(&self, list: AttrList, index: usize) -> &AttrSetData {
        &self[self[list].param(index)]
    }

    /// Whether a parameter or result of type `ty` may carry the attribute.
    pub fn attr_fits_type(&self, attr: &Attr, ty: Type) -> bool {
        use AttrKind::*;
        match attr.kind() {
            Some(AllocAlign | SExt | ZExt | NoExt) => ty.is_int(),
            Some(Range) => matches!(attr, Attr::Range(bounds) if self.int_width(ty) == Some(bounds.0.width())),
            Some(Align) => self.scalar(ty).is_pointer(),
            Some(
                NoAlias
                | NonNull
                | ReadNone
                | ReadOnly
                | Dereferenceable
                | DereferenceableOrNull
                | Writable
                | DeadOnUnwind
                | Initializes
                | Captures
                | DeadOnReturn
                | Nest
                | SwiftError
                | Preallocated
                | InAlloca
                | ByVal
                | StructRet
                | ByRef
                | ElementType
                | AllocatedPointer,
            ) => ty.is_pointer(),
            Some(NoFpClass) => self.is_float_like(ty),
            Some(NoUndef) => ty != Type::VOID,
            _ => true,
        }
    }
}
