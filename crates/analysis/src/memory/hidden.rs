//! Questions about the variables whose addresses go nowhere but into accesses. See [`hone_ir::HiddenGlobals`].

use hone_ir::{Inst, ModRef, Op, VariableSet, require};

use super::{Location, Memory, Object, Origin};

impl Memory<'_> {
    #[inline]
    fn hidden_set(&self, object: Object) -> VariableSet {
        let variable = (object.origin == Origin::Global).then(|| self.ctx.as_global(object.value)).flatten();
        variable.map_or(0, |id| self.module.hidden.set_of(id))
    }

    /// Whether the first is a hidden variable, and the second a pointer that came from elsewhere.
    #[inline]
    pub(super) fn is_hidden_from(&self, own: Object, other: Object) -> bool {
        // A pass may turn address arithmetic into integers.
        let is_foreign = || match other.origin {
            Origin::Outside => other.value.as_arg().is_some(),
            Origin::Loaded => !matches!(self.body.op(other.value), Op::Cast(_)),
            _ => false,
        };
        self.hidden_set(own) != 0 && is_foreign()
    }

    /// The variables that the location may lie in, if all are hidden.
    #[inline]
    pub(super) fn hidden_variables(&self, location: &Location) -> Option<VariableSet> {
        let own = self.hidden_set(location.object);
        require(own != 0)?;
        let Some(other) = location.other else { return Some(own) };
        let other = self.hidden_set(other);
        (other != 0).then_some(own | other)
    }

    /// Whether a call is known not to access these variables in the `asked` ways, nor to let another thread do so.
    pub(super) fn spares(&self, call: Inst, variables: VariableSet, asked: ModRef) -> bool {
        let Some(callee) = self.module.callee(self.body, call) else { return false };
        if self.body.has_bundles(call) {
            return false;
        }
        let footprint = &self.module.hidden.footprints[callee];
        let reads = asked.contains(ModRef::READ) && footprint.reads & variables != 0;
        let writes = asked.contains(ModRef::WRITE) && footprint.writes & variables != 0;
        !reads && !writes
    }

    /// Whether the location may lie in a hidden variable, so that its address must not be handed out.
    pub fn may_be_hidden(&self, location: &Location) -> bool {
        let may_be = |object: Object| self.hidden_set(object) != 0 || object.origin == Origin::Unknown;
        !self.module.hidden.is_empty() && location.objects().any(may_be)
    }
}
