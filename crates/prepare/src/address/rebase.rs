//! Derives addresses from another base that lies near them.

use hone_edit::{Function, Keep, require};
use hone_ir::{Flags, Inst, Intrinsic, Op, Position, Value};
use hone_target::{AddressMode, Target};

use super::accesses;

/// How many bytes into an object a pointer is cheaper to derive again than to relocate.
const MAX_DERIVED_OFFSET: i64 = 128;
const MAX_RELOCATIONS: usize = 64;

/// An address at an offset that its access cannot hold.
struct Far {
    base: Value,
    offset: i64,
    size: u64,
    gep: Inst,
}

/// Offsets that are too large for an access, but close to one another, share one addition.
pub fn split_large_offsets(f: &mut Function, target: &Target) {
    let folds =
        |offset, size| target.addressing.folds(&AddressMode { has_base: true, offset, ..AddressMode::default() }, size);
    let as_far = |gep: Inst| {
        require(matches!(f.body.op(gep), Op::Gep(_)) && f.body.ty(gep).is_pointer())?;
        let terms = f.memory().gep_terms(gep.into())?;
        require(terms.scaled.is_empty() && !target.addressing.offsets.contains(&terms.offset))?;
        let is_address =
            |user: Inst| accesses(f, user).into_iter().find(|access| f.body.operand(user, access.operand) == gep);
        let size = f.body.users(gep).find_map(is_address)?.size;
        require(!folds(terms.offset, size))?;
        // A base that is itself rebased here would be gone by then.
        let is_stable = !terms.base.is_const() && !matches!(f.body.op(terms.base), Op::Gep(_));
        is_stable.then_some(Far { base: terms.base, offset: terms.offset, size, gep })
    };
    let mut all: Vec<Far> = f.body.all_insts().filter_map(as_far).collect();
    all.sort_by_key(|far| (far.base.row(), far.offset, far.gep));
    let mut rest = &all[..];
    while let Some(first) = rest.first() {
        // A round number may take one instruction to add.
        let round = first.offset & !0xfff;
        let start = if target.is_legal_immediate(round) && folds(first.offset - round, first.size) {
            round
        } else {
            first.offset
        };
        let is_near = |far: &&Far| {
            far.base == first.base && far.offset.checked_sub(start).is_some_and(|rest| folds(rest, far.size))
        };
        let group;
        (group, rest) = rest.split_at(rest.iter().take_while(is_near).count().max(1));
        if let Some(position) =
            after_definition(f, first.base).filter(|_| group[group.len() - 1].offset != first.offset)
        {
            // The new base may lie outside the object, and the flags spoke of other offsets.
            let base = f.at(position).offset(Flags::NONE, first.base, start);
            for far in group {
                let near = f.before(far.gep).offset(Flags::NONE, base, far.offset - start);
                f.body.replace(far.gep, near);
                f.count("large offsets split");
            }
        }
    }
}

fn after_definition(f: &Function, value: Value) -> Option<Position> {
    let Some(inst) = value.as_inst() else { return f.body.first_insertion(f.body.entry()) };
    match f.body.op(inst) {
        Op::Phi => f.body.first_insertion(f.body.block_of(inst)),
        Op::Invoke(_) => f.body.first_insertion(f.body.normal_target(inst).filter(|&next| f.body.has_one_use(next))?),
        op => (!op.is_terminator()).then_some(Position::After(inst)),
    }
}

/// A pointer at a small offset into an object need not be relocated by itself: it follows from the object's new place.
pub fn derive_after_relocation(f: &mut Function, relocation: Inst) -> Option<()> {
    let [token, base_index, derived_index] = f.body.matches_intrinsic(relocation, Intrinsic::GcRelocate)?;
    let (_, live) = f.body.bundles(token.as_inst()?).find(|bundle| &f.ctx[bundle.0] == b"gc-live")?;
    let [base, derived] = [base_index, derived_index].map(|index| live.get(f.ctx.as_u64(index)? as usize).copied());
    let terms = f.memory().gep_terms(derived?).filter(|terms| Some(terms.base) == base && terms.scaled.is_empty())?;
    require(f.body.ty(relocation).is_pointer() && (0..=MAX_DERIVED_OFFSET).contains(&terms.offset))?;
    let moved = f.body.users(token).take(MAX_RELOCATIONS).find(|&other| {
        f.body.matches_intrinsic(other, Intrinsic::GcRelocate) == Some([token, base_index, base_index])
            && (f.body.block_of(other), f.body.ty(other)) == (f.body.block_of(relocation), f.body.ty(relocation))
    })?;
    if f.body.comes_before(relocation, moved) {
        f.hoist(moved, Position::Before(relocation), Keep::SAME_RUNS);
    }
    let again = f.before(relocation).offset(Flags::NONE, moved.into(), terms.offset);
    require(again != relocation)?;
    f.body.replace(relocation, again);
    f.count("relocations saved");
    Some(())
}
