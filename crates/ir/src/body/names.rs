//! Names of local values. Passes may repeat a name; clashes are resolved once, before writing.

use std::borrow::Cow;

use super::Body;
use crate::{Block, Handle, Map, SideTable, Value};

#[derive(Clone, Copy, Default, PartialEq)]
struct Span {
    start: u32,
    len: u32,
}

#[derive(Clone, Copy)]
struct RowIndex(usize);

impl Handle for RowIndex {
    fn index(self) -> usize {
        self.0
    }
}

#[derive(Clone, Default)]
pub(super) struct Names {
    bytes: Vec<u8>,
    rows: SideTable<RowIndex, Span>,
    blocks: SideTable<Block, Span>,
    may_clash: bool,
}

impl Names {
    #[inline]
    fn span(&self, value: Value) -> Span {
        match (value.row(), value.as_block()) {
            (Some(row), _) => self.rows[RowIndex(row)],
            (_, Some(block)) => self.blocks[block],
            _ => Span::default(),
        }
    }

    #[inline]
    fn set_span(&mut self, value: Value, span: Span) {
        match (value.row(), value.as_block()) {
            (Some(row), _) => self.rows.set(RowIndex(row), span),
            (_, Some(block)) => self.blocks.set(block, span),
            _ => {}
        }
    }
}

impl Body {
    /// Gives values the names that their counterparts have in another body.
    pub(super) fn copy_names(&mut self, from: &Body, counterpart: impl Fn(Value) -> Value) {
        if from.has_names() {
            from.values().for_each(|value| self.set_unique_name(counterpart(value), from.name(value)));
            self.names.may_clash = from.names.may_clash;
        }
    }

    /// Empty for a value that prints as a number.
    #[inline]
    pub fn name(&self, value: impl Into<Value>) -> &[u8] {
        let span = self.names.span(value.into());
        &self.names.bytes[span.start as usize..][..span.len as usize]
    }

    /// Whether any value was ever named.
    pub fn has_names(&self) -> bool {
        !self.names.bytes.is_empty()
    }

    /// Names a value. A number is appended later if another value has the same name.
    pub fn set_name(&mut self, value: impl Into<Value>, name: &[u8]) {
        self.set_unique_name(value, name);
        self.names.may_clash |= !name.is_empty();
    }

    /// Gives a value a name that the caller knows to be free.
    #[inline]
    pub fn set_unique_name(&mut self, value: impl Into<Value>, name: &[u8]) {
        let span =
            Span { start: if name.is_empty() { 0 } else { self.names.bytes.len() as u32 }, len: name.len() as u32 };
        self.names.bytes.extend_from_slice(name);
        self.names.set_span(value.into(), span);
    }

    /// Names `value` after `source` with a suffix, if `source` has a name.
    pub fn derive_name(&mut self, value: impl Into<Value>, source: impl Into<Value>, suffix: &str) {
        let source = self.name(source);
        if !source.is_empty() {
            // Repeated derivation must not make names grow without bound.
            let name = [&source[..source.len().min(200)], suffix.as_bytes()].concat();
            self.set_name(value, &name);
        }
    }

    /// Moves the name of `source`, if it has one, to `value`.
    pub fn take_name(&mut self, value: impl Into<Value>, source: impl Into<Value>) {
        let (value, source) = (value.into(), source.into());
        let span = self.names.span(source);
        if span.len != 0 && !value.is_const() && self.ty(value) != crate::Type::VOID {
            self.names.set_span(source, Span::default());
            self.names.set_span(value, span);
        }
    }

    /// The arguments, blocks and instructions in the order in which text lists them.
    pub fn values(&self) -> impl Iterator<Item = Value> + '_ {
        let in_block = |block: Block| std::iter::once(block.into()).chain(self.insts(block).map(Value::from));
        self.args().chain(self.blocks().flat_map(in_block))
    }

    /// Appends a number to each name that an earlier value has too.
    pub fn make_names_unique(&mut self) {
        if !std::mem::take(&mut self.names.may_clash) {
            return;
        }
        let mut next_suffix = Map::<Cow<'_, [u8]>, u32>::default();
        let named = self.values().filter(|&value| !self.name(value).is_empty());
        let clashing: Vec<Value> =
            named.filter(|&value| next_suffix.insert(self.name(value).into(), 1).is_some()).collect();
        let mut renamed = Vec::with_capacity(clashing.len());
        for value in clashing {
            let base = self.name(value);
            let numbered = |suffix: u32| (suffix, [base, suffix.to_string().as_bytes()].concat());
            let mut candidates = (next_suffix[base]..).map(numbered);
            let (suffix, name) =
                candidates.find(|(_, name)| !next_suffix.contains_key(&name[..])).expect("a free name");
            next_suffix.insert(base.into(), suffix + 1);
            next_suffix.insert(name.clone().into(), 1);
            renamed.push((value, name));
        }
        for (value, name) in renamed {
            self.set_unique_name(value, &name);
        }
    }

    /// This body, or a copy if [`make_names_unique`](Self::make_names_unique) might change it.
    pub fn with_unique_names(&self) -> Cow<'_, Body> {
        let mut body = Cow::Borrowed(self);
        if self.names.may_clash {
            body.to_mut().make_names_unique();
        }
        body
    }
}
