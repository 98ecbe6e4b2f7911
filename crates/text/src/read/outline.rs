//! Splits the source into its top-level items without parsing them, so that they can be parsed in any order.

use super::cursor::{Cursor, Name, Parsed};

#[derive(Clone, Debug, PartialEq)]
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

pub fn outline(source: &[u8]) -> Parsed<Vec<Item<'_>>> {
    let mut cursor = Cursor::new(source, if source.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 });
    let mut items = Vec::<Item>::new();
    while !cursor.is_at_end() {
        let first = cursor;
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
                    while cursor.peek() != b'@'
                        && !cursor.sees("define")
                        && !cursor.sees("declare")
                        && !cursor.is_at_end()
                    {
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
        if let Some(previous) = items.last_mut() {
            previous.end = first.at;
        }
        items.push(Item { kind, start: first.at, end: source.len() });
    }
    Ok(items)
}

impl<'s> Cursor<'s> {
    /// `$name`; a comdat is never numbered.
    pub fn comdat_name(&mut self) -> Parsed<Name<'s>> {
        match self.expect_name(b'$')? {
            Name::Number(_) => self.fail("a comdat needs a name"),
            name => Ok(name),
        }
    }
}
