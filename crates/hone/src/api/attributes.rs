//! Attributes of functions and calls.

use hone_ir::{Attr, AttrKind, AttrList, AttrSet, AttrShape, CallingConv, Places};

use super::{Scope, Type};
use crate::error::require;
use crate::{Error, Result};

/// What an attribute speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Place {
    /// The function or call as a whole.
    Function,
    /// What it returns.
    Result,
    /// A parameter or argument, counted from 0.
    Param(usize),
}

/// Attributes to add. A `&str` converts to [`Attribute::Text`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Attribute<'a> {
    /// One or more as the text format spells them, such as `nounwind memory(read)` or `noundef align 8`.
    Text(&'a str),
    /// One that takes a type, such as `byval` or `sret`.
    Typed(&'a str, Type),
    /// A key and a value, such as `target-cpu` and `znver4`. Both may hold any characters.
    KeyValue(&'a str, &'a str),
}

impl<'a> From<&'a str> for Attribute<'a> {
    fn from(text: &'a str) -> Attribute<'a> {
        Attribute::Text(text)
    }
}

/// The attributes of a function or call, with the types that they speak of.
pub(super) struct Attributed<'a> {
    pub scope: Scope<'a>,
    pub list: AttrList,
    pub result: hone_ir::Type,
    pub params: Vec<hone_ir::Type>,
}

impl Attributed<'_> {
    fn at(&self, place: Place) -> Result<(AttrSet, Places, Option<hone_ir::Type>)> {
        let list = &self.scope.ir.ctx()[self.list];
        Ok(match place {
            Place::Function => (list.function, Places::FUNCTION, None),
            Place::Result => (list.result, Places::RESULT, Some(self.result)),
            Place::Param(index) => {
                require!(index < self.params.len(), "there is no parameter {index}");
                (list.param(index), Places::PARAM, Some(self.params[index]))
            }
        })
    }

    fn with_set(&self, place: Place, set: AttrSet) -> AttrList {
        self.scope.ir.ctx().update_attrs(self.list, |list| match place {
            Place::Function => list.function = set,
            Place::Result => list.result = set,
            Place::Param(index) => *list.param_mut(index) = set,
        })
    }

    pub fn texts(&self, place: Place) -> Result<Vec<String>> {
        let (module, set) = (self.scope.ir, self.at(place)?.0);
        let texts = || module.ctx()[set].iter().map(|attr| hone_text::attribute_text(module, attr)).collect();
        Ok(self.scope.context.with_stack(texts))
    }

    pub fn with(&self, place: Place, attribute: Attribute<'_>) -> Result<AttrList> {
        let (module, ctx, (set, places, ty)) = (self.scope.ir, self.scope.ir.ctx(), self.at(place)?);
        let added = match attribute {
            Attribute::Text(text) => self
                .scope
                .context
                .with_stack_for(text.matches(['(', '[', '{', '<']).count() as u32, || {
                    hone_text::read_attributes(module, text, places)
                })
                .map_err(|error| Error::in_text("attribute", text.as_bytes(), error.offset, &error.message))?,
            Attribute::Typed(name, ty) => {
                let kind = AttrKind::from_name(name).filter(|kind| kind.shape() == AttrShape::Type);
                let kind = kind.ok_or_else(|| Error::misuse(format!("'{name}' is no attribute that takes a type")))?;
                ctx.attr_set([Attr::Type(kind, self.scope.context.raw_type(ty)?)])
            }
            Attribute::KeyValue(key, value) => {
                require!(!key.contains('\0') && !value.contains('\0'), "an attribute cannot hold a zero byte");
                ctx.attr_set([Attr::String(ctx.symbol(key), ctx.symbol(value))])
            }
        };
        for attr in ctx[added].iter() {
            let fits = attr.kind().is_none_or(|kind| kind.places().contains(places))
                && ty.is_none_or(|ty| ctx.attr_fits_type(attr, ty));
            require!(fits, "the attribute '{}' does not apply here", attr.kind().map_or("", AttrKind::name));
        }
        Ok(self.with_set(place, ctx.attr_set(ctx[set].iter().chain(ctx[added].iter()).cloned())))
    }

    pub fn without(&self, place: Place, name: &str) -> Result<AttrList> {
        let ctx = self.scope.ir.ctx();
        let is_kept = |attr: &Attr| match attr {
            Attr::String(key, _) => ctx[*key] != *name.as_bytes(),
            _ => attr.kind() != AttrKind::from_name(name),
        };
        Ok(self.with_set(place, ctx.retain_attrs(self.at(place)?.0, is_kept)))
    }
}

pub(super) fn convention(scope: Scope<'_>, keyword: &str) -> Result<CallingConv> {
    hone_text::read_convention(scope.ir, keyword)
        .map_err(|_| Error::misuse(format!("unknown calling convention '{keyword}'")))
}
