//! A function as analyses see it.

use hone_fold::Folder;
use hone_ir::{AttrSetData, Body, Context, DataLayout, Global, Inst, Module};
use hone_num::FloatEnv;

use crate::{Counters, Dominators, FactCache, Facts, Legality, Memory};

/// Read-only access to a function and to what is cached of it. It is cheap to make and to copy.
///
/// An analysis that outlives an edit keeps only its answers, and gets a new view with each question.
#[derive(Clone, Copy)]
pub struct FunctionView<'a> {
    pub ctx: &'a Context,
    pub module: &'a Module,
    pub layout: &'a DataLayout,
    pub header: &'a Global,
    pub body: &'a Body,
    pub env: FloatEnv,
    /// Without it, facts see few of the branches that govern a place.
    pub dominators: Option<&'a Dominators>,
    pub fact_cache: &'a FactCache,
    pub counters: &'a Counters,
}

impl<'a> FunctionView<'a> {
    pub fn attrs(&self) -> &'a AttrSetData {
        self.ctx.function_attrs(self.header.attrs())
    }

    /// What is known of values anywhere.
    #[inline]
    pub fn facts(&self) -> Facts<'a> {
        let facts = Facts::new(self.module, self.header, self.body, self.env).with_cache(self.fact_cache);
        self.dominators.map_or(facts, |dominators| facts.with_dominators(dominators))
    }

    /// What is known of values when `inst` runs.
    #[inline]
    pub fn facts_at(&self, inst: Inst) -> Facts<'a> {
        self.facts().at(inst)
    }

    /// What is known of pointers, memory accesses and library calls.
    #[inline]
    pub fn memory(&self) -> Memory<'a> {
        Memory::new(self.module, self.header, self.body)
    }

    /// What may be moved, duplicated, merged or put in a phi.
    #[inline]
    pub fn legality(&self) -> Legality<'a> {
        Legality::new(self.module, self.header, self.body)
    }

    #[inline]
    pub fn folder(&self) -> Folder<'a> {
        Folder::new(self.module, self.env).within(self.header)
    }
}
