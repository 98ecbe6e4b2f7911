//! Phis and `freeze`s that give their operand.

use hone_edit::require;
use hone_ir::Value;

use crate::{Expr, Simplifier};

/// A phi that has one value, apart from itself, undef and poison.
///
/// ```llvm
/// %p = phi [%x, %a], [%p, %b], [undef, %c]  =>  %x
/// ```
///
/// The value must dominate the phi, and must not bring poison where there was only undef.
pub(crate) fn phi(s: &Simplifier, e: &Expr) -> Option<Value> {
    let phi = e.inst?;
    let mut only = None;
    let mut has_undef = false;
    for &value in e.operands.iter().filter(|&&value| value != phi) {
        if s.ctx.is_undef(value) {
            has_undef = true;
        } else if !s.ctx.is_poison(value) {
            require(*only.get_or_insert(value) == value)?;
        }
    }
    let Some(value) = only else { return Some(if has_undef { s.ctx.undef(e.ty) } else { s.ctx.poison(e.ty) }.into()) };
    let is_available = s.f.cached_dominators()?.available_in(s.body, value, s.body.block_of(phi));
    (is_available && (!has_undef || s.facts.is_not_poison(value))).then_some(value)
}

/// ```llvm
/// freeze %x  =>  %x  ; %x is neither undef nor poison
/// ```
pub(crate) fn freeze(s: &Simplifier, e: &Expr) -> Option<Value> {
    Some(e.operands[0]).filter(|&value| s.facts.is_well_defined(value))
}
