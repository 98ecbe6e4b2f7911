//! Where a body names globals. Constants have no use lists, so this takes a walk, whose result is kept.

use std::sync::{Arc, Mutex, PoisonError};

use super::Body;
use crate::{GlobalId, Inst, Module, Type, Value};

/// An operand that names a global.
#[derive(Clone, Copy)]
pub struct Reference {
    pub global: GlobalId,
    pub inst: Inst,
    operand: u32,
    /// The type with which the instruction calls the global, or `void`.
    call_type: Type,
}

impl Reference {
    pub fn operand(&self) -> usize {
        self.operand as usize
    }

    /// Whether the instruction calls a function, with its own type.
    pub fn is_call(&self, module: &Module) -> bool {
        self.call_type == module[self.global].value_type && module[self.global].as_function().is_some()
    }
}

/// With the version of the body that they are of.
#[derive(Default)]
pub(super) struct Cache(Mutex<Option<(u64, Arc<[Reference]>)>>);

impl Clone for Cache {
    fn clone(&self) -> Cache {
        Cache::default()
    }
}

impl Body {
    /// In the order in which the operands were made. An operand may name several globals, or one several times.
    pub fn references(&self) -> Arc<[Reference]> {
        let mut cache = self.references.0.lock().unwrap_or_else(PoisonError::into_inner);
        cache.take_if(|cached| cached.0 != self.version);
        cache.get_or_insert_with(|| (self.version, self.find_references().into())).1.clone()
    }

    fn find_references(&self) -> Vec<Reference> {
        self.prefetch();
        let mut found = Vec::with_capacity(self.inst_count / 4);
        let may_name_global = |value: Value| value.as_const().filter(|it| it.as_small_int().is_none());
        for (used, constant) in self.filter_uses(may_name_global) {
            let (inst, operand) = (self.user(used), self.operand_index(used));
            let is_callee = operand + 1 == self.operands(inst).len() && self.ctx.as_global(constant).is_some();
            let call_type = self.call_site(inst).filter(|_| is_callee).map_or(Type::VOID, |site| site.ty);
            let operand = operand as u32;
            self.ctx.globals_in(constant, |global| found.push(Reference { global, inst, operand, call_type }));
        }
        found
    }
}
