//! Splits the source into its top-level items without parsing them, so that they can be parsed in any order.

use super::cursor::{Cursor, Name, Parsed};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Debug)]
pub enum ItemKind<'s> {
    /// `target`, `source_filename` or `module asm`.
    Setting,
    Type(Name<'s>),
    Comdat(Name<'s>),
    AttributeGroup,
    /// A variable, alias or ifunc.
    Global(Name<'s>),
    Function(Name<'s>),
    Node(u32),
    NamedMetadata,
    UseListOrder,
    Summary,
}

#[derive(Clone, Debug)]
pub struct Item<'s> {
    pub kind: ItemKind<'s>,
    pub start: usize,
    pub end: usize,
}

pub fn outline<'s>(source: &'s [u8]) -> Parsed<Vec<Item<'s>>> {
    let mut cursor = Cursor::new(source, if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 });
    let mut items = Vec::<Item>::new();
    let add = |items: &mut Vec<Item<'s>>, kind: ItemKind<'s>, start: usize| {
        if let Some(previous) = items.last_mut() {
            previous.end = start;
        }
        items.push(Item { kind, start, end: source.len() });
    };
    while !cursor.is_at_end() {
        let first = cursor;
        if let Some(number) = cursor.start_of_node() {
            add(&mut items, ItemKind::Node(number), first.at);
            cursor.skip_debug_node()?;
            continue;
        }
        cursor.skip_token()?;
        let name = || first.clone().name();
        let defines = cursor.peek() == b'=';
        let kind = match first.peek() {
            b'!' if defines && first.sees_metadata_name() => ItemKind::NamedMetadata,
            b'!' if defines && let Name::Number(number) = name()? => ItemKind::Node(number),
            b'%' if defines => ItemKind::Type(name()?),
            b'$' if defines => ItemKind::Comdat(first.clone().comdat_name()?),
            b'@' if defines => ItemKind::Global(name()?),
            b'^' if defines => ItemKind::Summary,
            _ => match first.peek_word() {
                b"define" | b"declare" => {
                    let sees_next_item = |cursor: &Cursor| cursor.sees("define") || cursor.sees("declare");
                    while cursor.peek() != b'@' && !sees_next_item(&cursor) && !cursor.is_at_end() {
                        cursor.skip_token()?;
                    }
                    ItemKind::Function(cursor.expect_name(b'@')?)
                }
                b"attributes" => ItemKind::AttributeGroup,
                b"source_filename" | b"module" if cursor.peek() != b':' => ItemKind::Setting,
                b"target" if cursor.peek() != b'(' => ItemKind::Setting,
                b"uselistorder" | b"uselistorder_bb" => ItemKind::UseListOrder,
                _ if items.is_empty() => return first.fail("expected a top-level entity"),
                _ => continue,
            },
        };
        add(&mut items, kind, first.at);
    }
    Ok(items)
}

impl<'s> Cursor<'s> {
    /// Takes `!N =` if it is spelled as LLVM prints it, and gives the number.
    #[inline]
    pub fn start_of_node(&mut self) -> Option<u32> {
        let (number, len) = if self.peek() == b'!' { self.short_number(1)? } else { return None };
        if !self.rest()[1 + len..].starts_with(b" =") {
            return None;
        }
        self.advance(len + 3);
        Some(number)
    }

    /// Moves past `distinct !Kind(..)`, or as much of it as surely starts no item.
    fn skip_debug_node(&mut self) -> Parsed<()> {
        self.eat_word("distinct");
        let mut ahead = *self;
        if ahead.sees_metadata_name() && ahead.skip_token().is_ok() && ahead.peek() == b'(' {
            *self = ahead;
            return self.skip_token();
        }
        Ok(())
    }

    /// `$name`; a comdat is never numbered.
    pub fn comdat_name(&mut self) -> Parsed<Name<'s>> {
        match self.expect_name(b'$')? {
            Name::Number(_) => self.fail("a comdat needs a name"),
            name => Ok(name),
        }
    }
}
