//! Addresses that come through a phi.

use hone_edit::{Function, cfg, require};
use hone_ir::{BinaryOp, Flags, Inst, Op, Position, Type, Value};
use hone_simplify::memory::path::Path;
use smallvec::SmallVec;

use super::address::merged_flags;
use super::compare::build_offset;

/// A phi with more entries is left alone.
const MAX_ENTRIES: usize = 8;

/// The base, bytes and flags of a constant step.
fn as_constant_step(f: &Function, value: Value) -> Option<(Value, i64, Flags)> {
    let (Op::Gep(Type::I8), &[base, bytes]) = f.body.def(value) else { return None };
    f.body.ty(value).is_pointer().then_some((base, f.ctx.as_i64(bytes)?, f.body.flags(value)))
}

/// A constant step joins those that lead to its phi.
///
/// ```llvm
/// getelementptr i8, (phi [(getelementptr i8, %p, 4), %a], [(getelementptr i8, %q, 8), %b]), 1
///   =>  phi [(getelementptr i8, %p, 5), %a], [(getelementptr i8, %q, 9), %b]
/// ```
pub(crate) fn step_before_phi(f: &mut Function, gep: Inst) -> Option<Value> {
    let (phi, bytes, flags) = as_constant_step(f, gep.into())?;
    let phi = phi.as_inst().filter(|&phi| f.body.has_one_use(phi) && f.body.operands(phi).len() <= MAX_ENTRIES)?;
    let step = |(value, from): (Value, _)| {
        require(value != gep && f.body.has_one_use(value))?;
        Some((value.as_inst()?, as_constant_step(f, value)?, from))
    };
    let steps: SmallVec<[_; 4]> = f.body.incoming(phi).map(step).collect::<Option<_>>()?;
    let mut entries = SmallVec::<[_; 4]>::new();
    for (inner, (base, first, inner_flags), from) in steps {
        let longer = f.before(inner).offset(merged_flags(flags, inner_flags), base, first.wrapping_add(bytes));
        entries.push((longer, from));
    }
    Some(cfg::new_phi(f.body, f.body.block_of(phi), f.body.ty(gep), entries).into())
}

/// A pointer that a loop of one block only advances and compares becomes an offset from the base of its bound.
///
/// ```llvm
/// %p = phi [(getelementptr inbounds i8, %a, %i), %entry], [(getelementptr inbounds i8, %p, 4), %loop]
/// icmp ult %p, (getelementptr inbounds i8, %a, 400)
///   =>  %n = phi [%i, %entry], [(add nsw %n, 4), %loop]
///       icmp ult (getelementptr inbounds i8, %a, %n), (getelementptr inbounds i8, %a, 400)
/// ```
pub(crate) fn count_in_offsets(f: &mut Function, comparison: Inst) -> Option<Value> {
    let (body, block) = (&*f.body, f.body.block_of(comparison));
    let (Op::ICmp(predicate), &[a, b]) = body.def(comparison) else { return None };
    let (phi, bound) = if body.op(a) == Op::Phi { (a.as_inst()?, b) } else { (b.as_inst()?, a) };
    require(body.block_of(phi) == block && body.operands(phi).len() == 2 && !predicate.is_signed())?;
    let next = body.incoming_value(phi, block).filter(|&next| body.has_one_use(next))?;
    let (from, bytes, flags) = as_constant_step(f, next)?;
    let is_idle = |user: Inst| user == comparison || next == user || body.block_of(user) != block;
    require(from == phi && flags.contains(Flags::INBOUNDS) && body.users(phi).all(is_idle))?;
    let (start, entry) = body.incoming(phi).find(|&(_, from)| from != block)?;
    let end = body.terminator(entry).filter(|&end| matches!(body.op(end), Op::Br | Op::CondBr))?;
    let [path, to_bound] = Path::pair(f, start, bound)?;
    require((path.flags() & to_bound.flags()).contains(Flags::INBOUNDS) && to_bound.constant().is_some())?;

    let base = path.base().unwrap_or(start);
    let ty = f.layout.index_type(body.ty(phi));
    let top = body.first_insertion(block)?;
    let step = f.ctx.sint(ty, bytes);
    let first = build_offset(&path, &mut f.at(Position::Before(end)), ty);
    let offset = cfg::new_phi(f.body, block, ty, [(first, entry)]);
    let pointer = f.at(top).gep(Type::I8, Flags::GEP_INBOUNDS, base, &[offset.into()]);
    let advanced = f.before(next.as_inst()?).binary(BinaryOp::Add, Flags::NSW, offset, step);
    f.body.add_incoming(offset, advanced, block);
    f.body.replace_all_uses(phi, pointer);
    Some(comparison.into())
}
