//! Conditions in folds that return `Option`.

/// For `?`: goes on only if the condition holds.
#[inline]
pub(crate) fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
