//! Handles for what an instruction can name, and tables keyed by them.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::Const;

const CONST_BIT: u32 = 1 << 31;
const BLOCK_BIT: u32 = 1 << 30;
const ARG_BIT: u32 = 1 << 29;

/// An instruction of one body. Its number is stable and the same on every run, but says nothing of program order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Inst(pub(crate) u32);

/// A basic block of one body, numbered like [`Inst`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(pub(crate) u32);

/// An operand: an instruction, an argument, a block or a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Inst(Inst),
    Arg(usize),
    Block(Block),
    Const(Const),
}

impl Value {
    pub const TRUE: Value = Value(CONST_BIT | Const::TRUE.0);
    pub const FALSE: Value = Value(CONST_BIT | Const::FALSE.0);

    pub const fn arg(index: usize) -> Value {
        Value(ARG_BIT | index as u32)
    }

    #[inline]
    pub fn kind(self) -> ValueKind {
        if self.0 < ARG_BIT {
            ValueKind::Inst(Inst(self.0))
        } else if self.0 >= CONST_BIT {
            ValueKind::Const(Const(self.0 & !CONST_BIT))
        } else if self.0 >= BLOCK_BIT {
            ValueKind::Block(Block(self.0 & !BLOCK_BIT))
        } else {
            ValueKind::Arg((self.0 & !ARG_BIT) as usize)
        }
    }

    #[inline]
    pub(crate) fn bits(self) -> u32 {
        self.0
    }

    #[inline]
    pub fn as_inst(self) -> Option<Inst> {
        (self.0 < ARG_BIT).then_some(Inst(self.0))
    }

    #[inline]
    pub fn as_arg(self) -> Option<usize> {
        (ARG_BIT..BLOCK_BIT).contains(&self.0).then_some((self.0 & !ARG_BIT) as usize)
    }

    #[inline]
    pub fn as_block(self) -> Option<Block> {
        (BLOCK_BIT..CONST_BIT).contains(&self.0).then_some(Block(self.0 & !BLOCK_BIT))
    }

    #[inline]
    pub fn as_const(self) -> Option<Const> {
        self.is_const().then_some(Const(self.0 & !CONST_BIT))
    }

    #[inline]
    pub fn is_const(self) -> bool {
        self.0 >= CONST_BIT
    }

    /// The dense number of an instruction or argument, below [`Body::row_count`](crate::Body::row_count).
    #[inline]
    pub fn row(self) -> Option<usize> {
        (self.0 < BLOCK_BIT).then_some((self.0 & !ARG_BIT) as usize)
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.kind().fmt(f)
    }
}

impl From<Inst> for Value {
    #[inline]
    fn from(inst: Inst) -> Value {
        Value(inst.0)
    }
}

impl From<Block> for Value {
    #[inline]
    fn from(block: Block) -> Value {
        Value(BLOCK_BIT | block.0)
    }
}

impl From<Const> for Value {
    #[inline]
    fn from(constant: Const) -> Value {
        Value(CONST_BIT | constant.0)
    }
}

impl PartialEq<Inst> for Value {
    #[inline]
    fn eq(&self, inst: &Inst) -> bool {
        self.0 == inst.0
    }
}

impl PartialEq<Const> for Value {
    #[inline]
    fn eq(&self, constant: &Const) -> bool {
        *self == Value::from(*constant)
    }
}

/// A handle with a dense number.
pub trait Handle: Copy {
    fn index(self) -> usize;
}

impl Handle for Inst {
    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Handle for Block {
    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// A value for every handle: the default until written. It takes no memory until then, and grows by itself.
#[derive(Clone, Debug)]
pub struct SideTable<K, V> {
    values: Vec<V>,
    default: V,
    key: PhantomData<K>,
}

impl<K, V: Default> Default for SideTable<K, V> {
    fn default() -> Self {
        SideTable::filled_with(V::default())
    }
}

impl<K, V> SideTable<K, V> {
    pub const fn filled_with(default: V) -> Self {
        SideTable { values: Vec::new(), default, key: PhantomData }
    }

    /// Resets every entry and keeps the memory.
    pub fn clear(&mut self) {
        self.values.clear();
    }

    /// The entries up to some handle, beyond which all are the default.
    pub(crate) fn values(&self) -> &[V] {
        &self.values
    }

    /// Whether nothing was ever written.
    pub fn is_unused(&self) -> bool {
        self.values.is_empty()
    }
}

impl<K: Handle, V: Clone + Default> SideTable<K, V> {
    /// A table that need not grow for handles below `len`.
    pub fn with_len(len: usize) -> Self {
        SideTable { values: vec![V::default(); len], ..SideTable::default() }
    }
}

impl<K: Handle, V: Clone + PartialEq> SideTable<K, V> {
    /// A table of defaults, with room for `len` entries if this one is used at all.
    pub(crate) fn like(&self, len: usize) -> Self {
        let values = vec![self.default.clone(); if self.is_unused() { 0 } else { len }];
        SideTable { values, default: self.default.clone(), key: PhantomData }
    }

    /// Writes an entry without growing the table for a default value.
    #[inline]
    pub fn set(&mut self, key: K, value: V) {
        if key.index() < self.values.len() || value != self.default {
            self[key] = value;
        }
    }
}

impl<K: Handle, V> Index<K> for SideTable<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        self.values.get(key.index()).unwrap_or(&self.default)
    }
}

impl<K: Handle, V: Clone> IndexMut<K> for SideTable<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        if key.index() >= self.values.len() {
            self.grow(key.index());
        }
        &mut self.values[key.index()]
    }
}

impl<K, V: Clone> SideTable<K, V> {
    /// Resets every entry, and makes room for the handles below `len`.
    pub fn reset(&mut self, len: usize) {
        self.values.clear();
        self.values.resize(len, self.default.clone());
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        self.values.resize((index + 64).max(self.values.len() * 3 / 2), self.default.clone());
    }
}
