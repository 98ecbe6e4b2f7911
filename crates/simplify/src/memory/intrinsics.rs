//! Intrinsics on pointers that give back what they take.

use hone_ir::{CastOp, Intrinsic, Op, Value};

use crate::vector::is_off;
use crate::{Expr, Simplifier};

/// ```llvm
/// ptrmask(ptr align 8 %p, -8)    =>  %p
/// launder.invariant.group(null)  =>  null  ; where null is no valid address
/// ```
pub(crate) fn simplify(s: &Simplifier, e: &Expr) -> Option<Value> {
    let memory = s.f.memory();
    match (e.intrinsic?, e.operands) {
        (Intrinsic::LaunderInvariantGroup | Intrinsic::StripInvariantGroup, &[pointer, _]) => {
            memory.is_invalid_address(pointer).then_some(pointer)
        }
        (Intrinsic::Ptrmask, &[pointer, mask, _]) => {
            if s.ctx.is_poison(mask) {
                return Some(s.ctx.poison(e.ty).into());
            }
            if s.ctx.is_undef(pointer) {
                return Some(s.ctx.zero(e.ty).into());
            }
            let is_own_address = s.body.matches(mask, Op::Cast(CastOp::PtrToInt)) == Some([pointer]);
            let is_repeated =
                s.body.matches_intrinsic(pointer, Intrinsic::Ptrmask).is_some_and(|[_, inner]| inner == mask);
            let clears_nothing = || {
                let (kept, address) = (s.facts.known_bits(mask).one, s.facts.known_bits(pointer).zero);
                (&kept | &address.zext_or_trunc(kept.width())).is_all_ones()
            };
            let is_trivial = s.ctx.is_poison(pointer) || s.ctx.is_zero(pointer) || s.ctx.is_undef(mask);
            (is_trivial || is_own_address || is_repeated || clears_nothing()).then_some(pointer)
        }
        (Intrinsic::MaskedLoad | Intrinsic::MaskedGather, &[_, mask, otherwise, _]) => {
            is_off(s.f, mask).then_some(otherwise)
        }
        (Intrinsic::GcRelocate, &[token, _, derived, _]) => {
            let statepoint = token.as_inst().filter(|&call| s.body.intrinsic(call) == Some(Intrinsic::GcStatepoint))?;
            let (_, live) = s.body.bundles(statepoint).find(|&(tag, _)| &s.ctx[tag] == b"gc-live")?;
            let pointer = *live.get(usize::try_from(s.ctx.as_u64(derived)?).ok()?)?;
            let is_no_object = s.ctx.is_zero(pointer) || s.ctx.is_undef_or_poison(pointer);
            (is_no_object && s.body.ty(pointer) == e.ty).then_some(pointer)
        }
        _ => None,
    }
}
