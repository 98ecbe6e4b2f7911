//! Moves extensions to where they are free: into a load, or behind an offset that an address absorbs.
//!
//! ```llvm
//! sext (add nsw (load i16, ptr %p), 1) to i32    =>    add nsw (sext (load i16, ptr %p) to i32), 1
//! ```
//!
//! An extension commutes with bitwise operations, and with arithmetic that does not wrap in its order.

use hone_analysis::pattern::with_constant;
use hone_edit::{Function, Keep, require};
use hone_ir::{BinaryOp, Block, CastOp, Flags, Inst, Op, Position, Use, Value};
use hone_target::Target;
use smallvec::SmallVec;

/// How many operations an extension is moved past.
const MAX_STEPS: usize = 4;

/// Whether an operation with a constant gives the extension of its result when done on extended operands.
fn commutes(f: &Function, inst: Inst, signed: bool) -> bool {
    use BinaryOp::*;
    let (Op::Binary(op), &[_, constant]) = f.body.def(inst) else { return false };
    let is_masked_next =
        || f.body.only_user(inst).is_some_and(|user| with_constant(f.body, user.into(), And).is_some());
    f.ctx.as_int(constant).is_some()
        && match op {
            And | Or => true,
            Xor => !f.ctx.is_all_ones(constant),
            LShr => !signed,
            // The mask, extended with zeros, clears what the narrow shift would have lost.
            Shl if !signed && is_masked_next() => true,
            Add | Sub | Mul | Shl => f.body.flags(inst).contains(if signed { Flags::NSW } else { Flags::NUW }),
            _ => false,
        }
}

/// Moves an extension up to the load that it comes from, past operations with constants.
pub fn hoist(f: &mut Function, target: &Target, extension: Inst) -> Option<()> {
    let (op, ty) = (f.body.op(extension), f.body.ty(extension));
    let (signed, width) = (op == Op::Cast(CastOp::SExt), ty.int_width()?);
    target.register_width(width)?;
    let (mut steps, mut source) = (SmallVec::<[Inst; MAX_STEPS]>::new(), f.body.operand(extension, 0).as_inst()?);
    let can_be_shared = |value: Inst| f.body.has_one_use(value) || target.is_free_truncation(width);
    while steps.len() < MAX_STEPS && commutes(f, source, signed) && can_be_shared(source) {
        steps.push(source);
        let Some(next) = f.body.operand(source, 0).as_inst() else { break };
        source = next;
    }
    let is_load =
        matches!(f.body.op(source), Op::Load(_)) && matches!(f.body.ty(source).int_width(), Some(8 | 16 | 32));
    if is_load && can_be_shared(source) {
        if steps.is_empty() {
            require(f.body.block_of(source) != f.body.block_of(extension))?;
            f.hoist(extension, Position::After(source), Keep::SAME_RESULT);
            f.drop_location(extension);
            f.count("extensions moved to loads");
            return Some(());
        }
        let is_free = !signed && target.is_free_zero_extension(f.body.ty(source).int_width()?, width);
        if f.body.has_one_use(source) && !is_free && steps.iter().all(|&step| fits_wide(f, target, step, signed)) {
            return widen(f, extension, &steps, Position::After(source));
        }
    }
    require(signed)?;
    expose_offset(f, target, extension, *steps.first()?)
}

/// Writes `a[i + 1]` as `a[i]` with an offset, where `extension` sign-extends a `sum` that does not wrap.
fn expose_offset(f: &mut Function, target: &Target, extension: Inst, sum: Inst) -> Option<()> {
    require(f.body.op(sum) == Op::Binary(BinaryOp::Add) && f.body.has_one_use(sum))?;
    let is_index = |user: Inst| {
        matches!(f.body.op(user), Op::Gep(_)) && f.body.users(user).all(|access| f.body.op(access).access().is_some())
    };
    require(target.addressing.has_offset_with_index && fits_wide(f, target, sum, true))?;
    require(f.body.users(extension).all(is_index))?;
    widen(f, extension, &[sum], Position::Before(sum))
}

/// Whether the constant of an operation is still an immediate once it is extended.
fn fits_wide(f: &Function, target: &Target, step: Inst, signed: bool) -> bool {
    let constant = f.ctx.as_int(f.body.operand(step, 1)).and_then(|constant| constant.resize(64, signed).to_i64());
    constant.is_some_and(|constant| target.is_legal_immediate(constant))
}

/// Does `steps`, which lead from the extension's operand back to a source, in the wide type.
fn widen(f: &mut Function, extension: Inst, steps: &[Inst], start: Position) -> Option<()> {
    let (signed, ty) = (f.body.op(extension) == Op::Cast(CastOp::SExt), f.body.ty(extension));
    let source = f.body.operand(*steps.last()?, 0);
    let location = f.body.location(source.as_inst().unwrap_or(extension));
    let mut wide = f.at(start).with_location(location).resize(source, ty, signed);
    let mut truncations = SmallVec::<[Value; MAX_STEPS]>::new();
    for &step in steps.iter().rev() {
        let op = f.body.op(step);
        let narrow = f.body.ty(step);
        let constant = f.body.operand(step, 1);
        let flags =
            f.body.flags(step) & (Flags::DISJOINT | Flags::EXACT | if signed { Flags::NSW } else { Flags::NUW });
        let mut build = f.before(step);
        let constant = build.resize(constant, ty, signed);
        wide = build.value(op, ty, flags, &[wide, constant]);
        let low = build.resize(wide, narrow, false);
        f.body.replace_all_uses(step, low);
        f.body.erase(step);
        truncations.push(low);
    }
    f.body.replace(extension, wide);
    truncations.into_iter().for_each(|low| _ = f.erase_if_dead(low));
    f.count("operations widened");
    Some(())
}

/// Repeats next to a load the mask that other blocks put on it, so that the back end loads only those bytes.
pub fn mask_load(f: &mut Function, target: &Target, load: Inst) -> Option<()> {
    let (body, ty) = (&*f.body, f.body.ty(load));
    require(body.op(load).access()?.is_simple() && target.is_legal_int(ty.int_width()?))?;
    let first = body.only_user(load)?;
    let masking = if body.op(first) == Op::Phi { body.only_user(first)? } else { first };
    let (_, mask) = with_constant(body, masking.into(), BinaryOp::And)?;
    require(mask.is_mask() && matches!(mask.trailing_ones(), 8 | 16 | 32) && !mask.is_all_ones())?;
    require(masking != first || body.block_of(masking) != body.block_of(load))?;
    let (mask, location) = (body.operand(masking, 1), body.location(load));
    let masked = f.at(Position::After(load)).with_location(location).binary(BinaryOp::And, Flags::NONE, load, mask);
    f.body.replace_uses_if(load.into(), masked, |body, used| body.user(used) == first);
    f.count("loads masked");
    Some(())
}

/// If a value and its extension both live on in other blocks, those take the value from the extension.
pub fn share_with_source(f: &mut Function, target: &Target, extension: Inst) -> Option<()> {
    let (Op::Cast(CastOp::ZExt | CastOp::SExt), &[source]) = f.body.def(extension) else { return None };
    let (home, narrow) = (f.body.block_of(extension), f.body.ty(source));
    require(
        target.is_free_truncation(f.body.ty(extension).int_width()?) && f.body.block_of(source.as_inst()?) == home,
    )?;
    let is_far = |user: Inst| f.body.block_of(user) != home;
    require(f.body.users(extension).any(is_far))?;
    let mut uses: SmallVec<[(Block, Use); 8]> = SmallVec::new();
    for used in f.body.uses(source).filter(|&used| is_far(f.body.user(used))) {
        let op = f.body.op(f.body.user(used));
        require(op != Op::Phi && op.access().is_none() && !op.is_pad())?;
        uses.push((f.body.use_block(used), used));
    }
    require(!uses.is_empty())?;
    // The source's users did not promise that it is not negative.
    f.body.set_flags(extension, Flags::NONE);
    uses.sort_by_key(|used| used.0);
    for group in uses.chunk_by(|a, b| a.0 == b.0) {
        let position = f.body.first_insertion(group[0].0)?;
        let low = f.at(position).resize(extension.into(), narrow, false);
        group.iter().for_each(|used| f.body.replace_use(used.1, low));
    }
    f.count("extensions shared");
    Some(())
}
