//! A builder that borrows nothing between its calls.

use std::borrow::Cow;

use hone_ir::{Body, GlobalId};

use super::{Builder, Cursor, Definition};
use crate::api::function::Caches;
use crate::api::{Function, Stamp};
use crate::error::require;
use crate::{Error, Global, Module, Result};

/// A [`Builder`] that can be kept beside its module, in a compiler's own struct or by a binding to another language.
///
/// The module may change between two calls, and the builder's values and blocks stay good. After a pass has run, or a
/// global was replaced or removed, every call is an error.
#[must_use = "the module changes only when it is given the definition"]
pub struct OwnedBuilder {
    generation: Stamp,
    /// `None` during a call, and so after one that panicked.
    parts: Option<Parts>,
}

struct Parts {
    id: GlobalId,
    body: Body,
    stamp: Stamp,
    caches: Caches,
    cursor: Cursor,
}

impl Module {
    /// Like [`builder`](Self::builder), but the result does not borrow the module.
    pub fn owned_builder(&self, function: Global) -> Result<OwnedBuilder> {
        self.builder(function).map(OwnedBuilder::park)
    }
}

impl OwnedBuilder {
    fn park(builder: Builder<'_>) -> OwnedBuilder {
        let Builder { function: Function { id, body, stamp, caches, .. }, cursor, generation } = builder;
        OwnedBuilder { generation, parts: Some(Parts { id, body: body.into_owned(), stamp, caches, cursor }) }
    }

    fn resume<'a>(&mut self, module: &'a Module) -> Result<Builder<'a>> {
        let is_current = self.generation == module.generation;
        require!(Handle: is_current, "the builder belongs to another module, or is out of date");
        let parts = self.parts.take().ok_or_else(|| Error::misuse("the builder lost its code in a panic"))?;
        let mut function = Function::new(module.scope(), parts.id, Cow::Owned(parts.body), parts.stamp);
        function.caches = parts.caches;
        let mut builder = Builder { function, cursor: parts.cursor, generation: self.generation };
        if builder.cursor.location.is_null() {
            // The function may have got debug info since.
            builder.go_to(builder.cursor.position);
        }
        Ok(builder)
    }

    /// Lends the builder to `work`, where it last stood. This copies no code. What `work` did before an error stays.
    pub fn with<T>(&mut self, module: &Module, work: impl FnOnce(&mut Builder<'_>) -> Result<T>) -> Result<T> {
        let mut builder = self.resume(module)?;
        let result = work(&mut builder);
        *self = OwnedBuilder::park(builder);
        result
    }

    /// Verifies the code. [`Module::define`] then puts it in the module.
    pub fn finish(mut self, module: &Module) -> Result<Definition> {
        self.resume(module)?.finish()
    }
}
