//! The state that parsing any item needs.

use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use hone_ir::{AttrSet, ComdatId, Context, GlobalId, GraphNode, MAX_NESTING, Map, Md, Module, Places, Symbol, Type};

use super::cursor::{Cursor, Name, Parsed};
use super::outline::Item;

pub struct TypeDefinition<'s> {
    pub item: Item<'s>,
    pub ty: OnceLock<Type>,
}

/// The module-level names. Each phase of reading adds to it, and the next shares it between threads.
#[derive(Default)]
pub struct Scope<'s> {
    pub source: &'s [u8],
    pub types: Map<Name<'s>, TypeDefinition<'s>>,
    pub comdats: Map<Name<'s>, ComdatId>,
    pub attribute_groups: Map<u32, AttrSet>,
    pub globals: Map<Name<'s>, GlobalId>,
    /// Whether the headers of the globals are known.
    pub has_headers: bool,
    /// The position of each `!N` among the definitions. Empty if that is always `N`.
    pub node_positions: Map<u32, u32>,
    pub node_count: u32,
    /// The nodes by position, once they are built.
    pub nodes: Vec<Md>,
}

/// A block that is named from outside its function.
pub struct BlockMention<'s> {
    pub function: GlobalId,
    pub name: Name<'s>,
    /// The label of a `blockaddress`.
    pub label: Option<Symbol>,
    pub start: usize,
}

/// What can be checked or finished only when more of the module is known. Offsets are for error messages.
#[derive(Default)]
pub struct Loose<'s> {
    /// Each global with the type that a reference gave it.
    pub references: Vec<(GlobalId, Type, usize)>,
    pub blocks: Vec<BlockMention<'s>>,
    /// Nodes written inside a definition. Their positions follow those of the definitions.
    pub inline_nodes: Vec<GraphNode>,
    pub has_obsolete_expressions: bool,
}

pub struct Parser<'s, 'a> {
    cursor: Cursor<'s>,
    pub ctx: &'a Context,
    pub module: &'a Module,
    pub scope: &'a Scope<'s>,
    pub loose: Loose<'s>,
    /// The attributes that a stretch of text starts with, and how many of its bytes they take.
    pub known_attrs: Map<(&'s [u8], Places), (AttrSet, usize)>,
    /// Whether the text may be a type definition with typed pointers, where `*` hides a cycle.
    pub may_hide_cycles: bool,
    depth: u32,
}

impl<'s> Deref for Parser<'s, '_> {
    type Target = Cursor<'s>;

    #[inline]
    fn deref(&self) -> &Cursor<'s> {
        &self.cursor
    }
}

impl DerefMut for Parser<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

impl<'s, 'a> Parser<'s, 'a> {
    pub fn new(module: &'a Module, scope: &'a Scope<'s>) -> Self {
        let cursor = Cursor::new(&[], 0);
        let loose = Loose::default();
        let known_attrs = Map::default();
        Parser { cursor, ctx: module.ctx(), module, scope, loose, known_attrs, may_hide_cycles: false, depth: 0 }
    }

    /// Runs `parse` on the text from `start` to `end`, all of which it must take.
    pub fn within<T>(&mut self, start: usize, end: usize, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.cursor, Cursor::new(&self.scope.source[..end], start));
        let parsed = parse(self)?;
        if !self.is_at_end() {
            return self.fail("expected a top-level entity");
        }
        self.cursor = outer;
        Ok(parsed)
    }

    /// Runs `parse` one level of nesting further down.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return self.fail(format!("this is recursive, or nests more than {MAX_NESTING} levels deep"));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Parses items with commas between them, up to and with `close`.
    pub fn list<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        let mut first = true;
        while self.more(&mut first, close)? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn enclosed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(b'(')?;
        let parsed = parse(self)?;
        self.expect(b')').map(|()| parsed)
    }

    pub fn symbol(&mut self) -> Parsed<Symbol> {
        let text = self.string()?;
        Ok(self.ctx.symbol(text))
    }

    pub fn describe(&self, ty: Type) -> String {
        crate::print::type_name(self.module, ty)
    }
}
