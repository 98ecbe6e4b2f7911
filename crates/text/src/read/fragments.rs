//! Reads pieces of the syntax that stand alone.

use hone_ir::{AttrSet, CallingConv, Module, Places};

use super::ReadError;
use super::cursor::Parsed;
use super::parser::{Parser, Scope};

fn read_whole<T>(
    module: &Module,
    text: &str,
    what: &str,
    parse: impl FnOnce(&mut Parser<'_, '_>) -> Parsed<T>,
) -> Result<T, ReadError> {
    let scope = Scope { source: text.as_bytes(), ..Scope::default() };
    let parsed = Parser::new(module, &scope).within(0, text.len(), |parser| {
        let start = parser.at;
        let parsed = parse(parser)?;
        if parser.at > start && parser.is_at_end() { Ok(parsed) } else { parser.fail(format!("expected {what}")) }
    });
    parsed.map_err(|error| *error)
}

/// One or more attributes with spaces between them.
pub fn read_attributes(module: &Module, text: &str, place: Places) -> Result<AttrSet, ReadError> {
    read_whole(module, text, "an attribute", |parser| {
        let mut attrs = Vec::new();
        while let Some(attr) = parser.attribute(place, false)? {
            attrs.push(attr);
        }
        Ok(module.ctx().attr_set(attrs))
    })
}

pub fn read_convention(module: &Module, text: &str) -> Result<CallingConv, ReadError> {
    read_whole(module, text, "a calling convention", |parser| parser.calling_convention())
}
