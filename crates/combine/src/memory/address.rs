//! The canonical `getelementptr` has one index, as wide as an address. A constant index counts bytes.

use hone_edit::{Builder, Function, Keep, cfg, require};
use hone_ir::{BinaryOp, CastOp, Const, Flags, Inst, Intrinsic, Op, Type, Value};
use hone_simplify::Simplifier;
use hone_simplify::memory::address::{as_address, is_byte_step};
use smallvec::SmallVec;

use crate::flow::with_operand;

/// The flags of one step that replaces two.
pub(super) fn merged_flags(a: Flags, b: Flags) -> Flags {
    if (a & b).contains(Flags::INBOUNDS) { a & b } else { a & b & Flags::NUW }
}

/// Whether no fold of addresses applies, as to most: it is a step of bytes with all flags, from a plain base.
#[inline]
pub(crate) fn is_canonical(f: &Function, gep: Inst) -> bool {
    let (Op::Gep(element), &[base, index]) = f.body.def(gep) else { return false };
    is_byte_step(element, &[index])
        && f.body.flags(gep).contains(Flags::INBOUNDS | Flags::NUW)
        && !base.is_const()
        && !matches!(f.body.op(base), Op::Gep(_) | Op::Select)
        && f.body.ty(index) == f.layout.index_type(f.body.ty(base))
}

/// Counts a constant step in bytes, in place. It leaves one of no bytes to the simplifier.
///
/// ```llvm
/// getelementptr inbounds {i32, i32}, ptr %p, i32 0, i32 1  =>  getelementptr inbounds nuw i8, ptr %p, i64 4
/// ```
#[inline]
pub(crate) fn count_in_bytes(f: &mut Function, gep: Inst) -> Option<()> {
    let (Op::Gep(element), &[base, ref indices @ ..]) = f.body.def(gep) else { return None };
    require(element != Type::I8 && !base.is_const() && f.body.ty(gep).is_pointer())?;
    require(indices.iter().all(|index| index.as_const().is_some_and(Const::is_inline)))?;
    let terms = f.memory().gep_terms(gep.into())?;
    require(terms.scaled.is_empty() && terms.offset != 0)?;
    set_byte_step(f, gep, terms.offset);
    Some(())
}

fn set_byte_step(f: &mut Function, gep: Inst, offset: i64) {
    let (base, flags) = (f.body.operand(gep, 0), f.body.flags(gep));
    let bytes = f.ctx.sint(f.layout.index_type(f.ctx.scalar(f.body.ty(gep))), offset);
    let stays_above = flags.contains(Flags::NUSW) && offset >= 0;
    f.change_op(gep, Op::Gep(Type::I8), Keep::SAME_RUNS);
    f.change_operands(gep, &[base, bytes.into()], Keep::SAME_RUNS);
    f.body.set_flags(gep, if stays_above { flags | Flags::NUW } else { flags });
}

/// Brings a step to the canonical form, and then tries the folds of [`Step`].
///
/// ```llvm
/// getelementptr i32, %p, i32 %i  =>  getelementptr i32, %p, i64 (sext %i)
/// ```
pub(crate) fn combine(f: &mut Function, gep: Inst) -> Option<Value> {
    let (Op::Gep(element), &[base, ref indices @ ..]) = f.body.def(gep) else { return None };
    require(!is_canonical(f, gep))?;
    let [index] = *indices else { return split_into_steps(f, gep) };
    let has_constant_size = || f.ctx.as_int(index).is_some() && !f.ctx.is_scalable(element);
    if index.is_const() && element != Type::I8 && has_constant_size() {
        return split_into_steps(f, gep);
    }
    let flags = f.body.flags(gep);
    let index_type = f.ctx.with_scalar(f.body.ty(index), f.layout.index_type(f.ctx.scalar(f.body.ty(base))));
    if f.body.ty(index) != index_type {
        let is_wider = f.ctx.int_width(f.body.ty(index)) > f.ctx.int_width(index_type);
        let (cast, flags) = match is_wider {
            true => (CastOp::Trunc, no_wrap_of(flags)),
            false if flags.contains(Flags::NUSW | Flags::NUW) && f.layout.alloc_size(element) > Some(0) => {
                (CastOp::ZExt, Flags::NNEG)
            }
            false => (CastOp::SExt, Flags::NONE),
        };
        let resized = f.before(gep).cast(cast, flags, index, index_type);
        return with_operand(f, gep, 1, resized, Keep::SAME_RUNS);
    }
    if flags.contains(Flags::NUSW) && !flags.contains(Flags::NUW) && f.facts_at(gep).is_non_negative(index) {
        f.body.set_flags(gep, flags | Flags::NUW);
        return Some(gep.into());
    }
    require(f.body.ty(gep).is_pointer())?;
    let Some(stride) = f.layout.alloc_size(element) else { return count_scalable_bytes(f, gep, element) };
    let step = Step { gep, element, stride, base, index, flags };
    step.merge_with_base(f)
        .or_else(|| step.split_sum(f))
        .or_else(|| step.infer_in_bounds(f))
        .or_else(|| step.address_only(f))
}

/// ```llvm
/// getelementptr <vscale x 4 x i32>, %p, %i  =>  getelementptr i8, %p, (mul %i, (mul nuw vscale(), 16))
/// ```
fn count_scalable_bytes(f: &mut Function, gep: Inst, element: Type) -> Option<Value> {
    let &[base, index] = f.body.operands(gep) else { return None };
    let (ty, flags) = (f.body.ty(index), f.body.flags(gep));
    require(ty.int_width() >= Some(32))?;
    let least = f.ctx.uint(ty, f.layout.scaled_alloc_size(element).min);
    let mut b = f.before(gep);
    let vscale = b.intrinsic(Intrinsic::Vscale, ty, Flags::NONE, &[]);
    let stride = b.binary(BinaryOp::Mul, Flags::NUW, vscale, least);
    let bytes = b.binary(BinaryOp::Mul, no_wrap_of(flags), index, stride);
    Some(b.gep(Type::I8, flags, base, &[bytes]))
}

/// Makes one `getelementptr` of each variable index, and one of each run of constant indices.
///
/// ```llvm
/// getelementptr {i32, i32}, %p, %i, 1  =>  getelementptr i8, (getelementptr {i32, i32}, %p, %i), 4
/// ```
fn split_into_steps(f: &mut Function, gep: Inst) -> Option<Value> {
    let (Op::Gep(mut ty), &[mut pointer, ref indices @ ..]) = f.body.def(gep) else { return None };
    let (flags, result) = (f.body.flags(gep), f.body.ty(gep));
    let terms = f.memory().gep_terms(gep.into()).filter(|_| !indices.is_empty())?;
    require(f.body.ty(pointer) == result || terms.scaled.iter().any(|&(index, _)| f.body.ty(index).is_vector()))?;
    let offset_type = f.layout.index_type(f.ctx.scalar(result));
    if terms.scaled.is_empty() {
        set_byte_step(f, gep, terms.offset);
        return Some(gep.into());
    }
    let mut steps = SmallVec::<[(Type, Value); 4]>::new();
    for (position, &index) in indices.iter().enumerate() {
        let (element, count) = if position == 0 {
            (ty, index)
        } else if ty.is_struct() {
            let field = f.ctx.as_u64(index)?;
            let offset = f.layout.struct_layout(ty).offsets[field as usize];
            ty = f.ctx.member_type(ty, field)?;
            (Type::I8, f.ctx.uint(offset_type, offset).into())
        } else {
            ty = f.ctx.subtypes(ty).next()?;
            (ty, index)
        };
        if !f.ctx.is_zero(count) {
            steps.push((element, count));
        }
    }
    let mut b = f.before(gep);
    for (ty, index) in steps {
        pointer = b.gep(ty, flags, pointer, &[index]);
    }
    Some(pointer)
}

/// A canonical `getelementptr` of one pointer.
struct Step {
    gep: Inst,
    element: Type,
    stride: u64,
    base: Value,
    index: Value,
    flags: Flags,
}

impl Step {
    fn of(f: &Function, value: Value) -> Option<Step> {
        let (Op::Gep(element), &[base, index]) = f.body.def(value) else { return None };
        require(f.body.ty(index) == f.layout.index_type(f.body.ty(base)))?;
        let gep = value.as_inst()?;
        let stride = f.layout.alloc_size(element)?;
        Some(Step { gep, element, stride, base, index, flags: f.body.flags(gep) })
    }

    fn constant(&self, f: &Function) -> Option<i64> {
        f.ctx.as_i64(self.index).filter(|_| self.stride == 1)
    }

    /// Two steps whose indices have a simple sum are one.
    ///
    /// ```llvm
    /// getelementptr i8, (getelementptr i8, %p, 4), 8  =>  getelementptr i8, %p, 12
    /// ```
    fn merge_with_base(&self, f: &mut Function) -> Option<Value> {
        use BinaryOp::{Add, Sub, Xor};
        let inner = Step::of(f, self.base).filter(|inner| inner.gep != self.gep)?;
        // A variable sum is simple only if a difference or another sum cancels in it.
        let may_cancel = |index: Value| matches!(f.body.op(index), Op::Binary(Add | Sub | Xor));
        let may_be_simple = match self.index.is_const() {
            true => inner.index.is_const(),
            false => may_cancel(self.index) || may_cancel(inner.index),
        };
        if inner.stride == self.stride && may_be_simple {
            let sum = Simplifier::new(f, self.gep).binary(Add, Flags::NONE, inner.index, self.index);
            if let Some(sum) = sum {
                let flags = merged_flags(self.flags, inner.flags);
                return Some(f.before(self.gep).gep(self.element, flags, inner.base, &[sum]));
            }
        }
        // Two constant steps around a variable one become one.
        let outer = self.constant(f)?;
        let first = Step::of(f, inner.base)?;
        let total = first.constant(f)?.wrapping_add(outer);
        require(f.body.has_one_use(inner.gep) && f.body.has_one_use(first.gep))?;
        let shared = self.flags & inner.flags & first.flags;
        let flags = if shared.contains(Flags::NUW) { merged_flags(shared, shared) } else { Flags::NONE };
        let mut b = f.before(self.gep);
        let start = b.offset(flags, first.base, total);
        Some(b.gep(inner.element, flags, start, &[inner.index]))
    }

    /// `p[i + j]` becomes `(p + i)[j]`, which lets constants gather and addresses be shared.
    ///
    /// ```llvm
    /// getelementptr i32, %p, (add %i, %j)  =>  getelementptr i32, (getelementptr i32, %p, %i), %j
    /// ```
    fn split_sum(&self, f: &mut Function) -> Option<Value> {
        let extended = match f.body.def(self.index) {
            (Op::Cast(CastOp::SExt), &[narrow]) => Some(narrow),
            (Op::Cast(CastOp::ZExt), &[narrow]) if f.body.flags(self.index).contains(Flags::NNEG) => Some(narrow),
            _ => None,
        };
        let sum = extended.unwrap_or(self.index);
        let (Op::Binary(op), &[x, y]) = f.body.def(sum) else { return None };
        let no_wrap = match op {
            BinaryOp::Add => f.body.flags(sum),
            BinaryOp::Or if f.body.flags(sum).contains(Flags::DISJOINT) => Flags::NO_WRAP,
            _ => return None,
        };
        require(extended.is_none() || no_wrap.contains(Flags::NSW) && y.is_const())?;
        let (ty, is_own) = (f.body.ty(self.index), f.body.has_one_use(self.index));
        // A constant step before this one takes the constant of the sum.
        if let Some(earlier) = Step::of(f, self.base)
            && let Some(bytes) = earlier.constant(f)
            && let Some(count) = f.ctx.as_i64(y)
        {
            let total = bytes.wrapping_add(count.wrapping_mul(self.stride as i64));
            let cancels = total == 0 && (is_own || extended.is_none());
            if cancels || is_own && f.body.has_one_use(earlier.gep) {
                let mut b = f.before(self.gep);
                let start = b.offset(Flags::NONE, earlier.base, total);
                let index = b.resize(x, ty, true);
                return Some(b.gep(self.element, Flags::NONE, start, &[index]));
            }
        }
        require(is_own && f.body.has_one_use(sum))?;
        let facts = f.facts_at(self.gep);
        // The flags stay if the new address lies between the base and the old one.
        let is_unsigned_sum = extended.is_none() && (no_wrap & self.flags).contains(Flags::NUW);
        let only_rises = || no_wrap.contains(Flags::NSW) && facts.is_non_negative(x) && facts.is_non_negative(y);
        let flags = if is_unsigned_sum || only_rises() { self.flags } else { Flags::NONE };
        let mut b = f.before(self.gep);
        Some([x, y].into_iter().fold(self.base, |pointer, part| {
            let index = b.resize(part, ty, true);
            b.gep(self.element, flags, pointer, &[index])
        }))
    }

    /// `p + (q - p)` has the address of `q`, which is all that comparisons and casts to integers see.
    ///
    /// ```llvm
    /// icmp eq (getelementptr i8, %p, (sub (ptrtoint %q), (ptrtoint %p))), %r  =>  icmp eq %q, %r
    /// ```
    fn address_only(&self, f: &mut Function) -> Option<Value> {
        let [end, start] = f.body.matches(self.index, Op::Binary(BinaryOp::Sub))?.map(|address| as_address(f, address));
        let end = end?;
        require(self.stride == 1 && start == Some(self.base) && f.body.ty(end) == f.body.ty(self.base))?;
        let sees_address = |op: Op| matches!(op, Op::ICmp(_) | Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr));
        let replaced =
            f.body.replace_uses_if(self.gep.into(), end, |body, used| sees_address(body.op(body.user(used))));
        (replaced > 0).then_some(self.gep.into())
    }

    /// ```llvm
    /// getelementptr i8, (alloca [8 x i8]), 4  =>  getelementptr inbounds i8, (alloca [8 x i8]), 4
    /// ```
    fn infer_in_bounds(&self, f: &mut Function) -> Option<Value> {
        require(!self.flags.contains(Flags::INBOUNDS) && self.constant(f).is_some())?;
        let memory = f.memory();
        require([self.gep.into(), self.base].into_iter().all(|end| memory.is_dereferenceable(end, 0, self.gep)))?;
        // Memory that is merely known to be readable may be freed later, and then nothing is in bounds of it.
        require(matches!(f.body.op(memory.strip_offset(self.base).0), Op::Alloca { .. }))?;
        f.body.set_flags(self.gep, self.flags | Flags::GEP_INBOUNDS);
        Some(self.gep.into())
    }
}

/// The flags that arithmetic on the offsets of an address computation can have.
pub(super) fn no_wrap_of(flags: Flags) -> Flags {
    (flags & Flags::NUW) | if flags.contains(Flags::NUSW) { Flags::NSW } else { Flags::NONE }
}

/// An index in bytes.
pub(super) fn scale(b: &mut Builder, index: Value, stride: u64, flags: Flags) -> Value {
    if stride == 1 {
        index
    } else {
        b.binary(BinaryOp::Mul, no_wrap_of(flags), index, b.function.ctx.uint(b.ty(index), stride))
    }
}

/// Gives the constant expressions among the operands their canonical form.
///
/// ```llvm
/// load (getelementptr (i32, @g, 2))  =>  load (getelementptr (i8, @g, 8))
/// ```
pub(crate) fn refold_operands(f: &mut Function, inst: Inst) -> Option<Value> {
    let refolded = |(index, operand): (usize, &Value)| {
        let constant =
            operand.as_const().filter(|&constant| !constant.is_inline() && f.ctx.const_depth(constant) > 0)?;
        let canonical = f.folder().refold(constant);
        (canonical != constant).then_some((index, canonical))
    };
    let (index, constant) = f.body.operands(inst).iter().enumerate().find_map(refolded)?;
    if f.body.op(inst) == Op::Phi {
        cfg::set_incoming(f.body, inst, f.body.incoming_blocks(inst)[index], constant.into());
    }
    require(f.body.callee(inst).is_none() || index + 1 < f.body.operands(inst).len())?;
    with_operand(f, inst, index, constant, Keep::SAME_RUNS)
}
