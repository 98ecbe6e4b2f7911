//! Portable ways to count bits.

use hone_analysis::pattern::{as_neg, with_constant};
use hone_edit::{Function, require};
use hone_ir::{ApInt, BinaryOp, Body, Const, Flags, Inst, IntPredicate, Intrinsic, Op, Value};
use smallvec::SmallVec;

/// Wider integers are left alone.
const MAX_WIDTH: u32 = 128;
/// How many operations may lead from the lowest bit of a number to its place in a table.
const MAX_HASH_STEPS: usize = 8;

/// Adding up neighbouring fields of 1, 2, 4.. bits counts the ones.
///
/// ```llvm
/// %twos = sub %x, (and (lshr %x, 1), 0x5555)
/// %fours = add (and %twos, 0x3333), (and (lshr %twos, 2), 0x3333)
/// %eights = and (add %fours, (lshr %fours, 4)), 0x0f0f
/// lshr (mul %eights, 0x0101), 8                                       =>  ctpop %x
/// ```
pub(super) fn ones(f: &mut Function, root: Inst) -> Option<Value> {
    let (body, ty, value) = (&*f.body, f.body.ty(root), Value::from(root));
    let width = f.ctx.int_width(ty).filter(|width| (8..=MAX_WIDTH).contains(width) && width.is_power_of_two())?;
    let fields = Fields { body, width };
    let source = match body.op(root) {
        Op::Binary(BinaryOp::LShr) => fields.multiplied(value),
        _ => fields.counted(value, width).or_else(|| fields.folded(value)),
    }?;
    Some(f.before(root).intrinsic(Intrinsic::Ctpop, ty, Flags::NONE, &[source]))
}

/// Each method gives the number whose ones are counted.
struct Fields<'b> {
    body: &'b Body,
    width: u32,
}

impl Fields<'_> {
    /// The low `bits` of every field of a size.
    fn mask(&self, size: u32, bits: u32) -> ApInt {
        ApInt::splat(self.width, &ApInt::low_bits(size, bits))
    }

    fn shifted(&self, value: Value, amount: u32) -> Option<Value> {
        let (inner, by) = with_constant(self.body, value, BinaryOp::LShr)?;
        (by.shift_amount() == Some(amount)).then_some(inner)
    }

    /// What a mask is applied to that clears the upper half of each field, and keeps a count of up to `most`.
    fn masked(&self, value: Value, size: u32, most: u32) -> Option<Value> {
        let (inner, mask) = with_constant(self.body, value, BinaryOp::And)?;
        let (needed, allowed) = (self.mask(size, most.ilog2() + 1), self.mask(size, size / 2));
        (needed.is_subset_of(&mask) && mask.is_subset_of(&allowed)).then_some(inner)
    }

    /// Both orders of the operands of a sum.
    fn addends(&self, value: Value) -> impl Iterator<Item = [Value; 2]> {
        self.body.matches(value, Op::Binary(BinaryOp::Add)).into_iter().flat_map(|[a, b]| [[a, b], [b, a]])
    }

    /// The `x` of `x + (x >> amount)`.
    fn added_to_shifted(&self, value: Value, amount: u32) -> Option<Value> {
        self.addends(value).find(|&[low, high]| self.shifted(high, amount) == Some(low)).map(|pair| pair[0])
    }

    /// Each field of this size holds the number of ones in that field of the source.
    fn counted(&self, value: Value, size: u32) -> Option<Value> {
        let half = size / 2;
        if half == 0 {
            return Some(value);
        }
        let upper_halves = |value: Value| {
            let unmasked = (size == self.width).then_some(value);
            self.shifted(self.masked(value, size, half).or(unmasked)?, half)
        };
        let halves = match self.body.def(value) {
            (Op::Binary(BinaryOp::Sub), &[source, upper]) if size == 2 => {
                upper_halves(upper).filter(|&it| it == source)
            }
            // From four bits on, a half has room for the sum.
            (Op::Binary(BinaryOp::And), _) if half >= 4 => self.added_to_shifted(self.masked(value, size, size)?, half),
            _ => self.addends(value).find_map(|[lower, upper]| {
                self.masked(lower, size, half).filter(|&halves| upper_halves(upper) == Some(halves))
            }),
        };
        self.counted(halves?, half)
    }

    /// A multiplication sums all fields in the highest.
    fn multiplied(&self, value: Value) -> Option<Value> {
        let (product, amount) = with_constant(self.body, value, BinaryOp::LShr)?;
        let size = self.width - amount.shift_amount()?;
        require(size >= 8 && size.is_power_of_two())?;
        let (counts, factor) = with_constant(self.body, product, BinaryOp::Mul)?;
        require(factor == self.mask(size, 1))?;
        self.counted(counts, size)
    }

    /// Shifts and additions sum all fields in the lowest, which is then masked.
    fn folded(&self, value: Value) -> Option<Value> {
        let (mut sum, mask) = with_constant(self.body, value, BinaryOp::And)?;
        require(mask.trailing_ones() > self.width.ilog2())?;
        let mut size = self.width;
        while size / 2 >= mask.active_bits().max(8)
            && let Some(inner) = self.added_to_shifted(sum, size / 2)
        {
            (sum, size) = (inner, size / 2);
        }
        require(size < self.width)?;
        self.counted(sum, size)
    }
}

/// A constant table that maps any hash of a number's lowest one to the place of that bit.
///
/// ```llvm
/// load (@table + (lshr (mul (and %x, (neg %x)), 0x077cb531), 27))  =>  cttz %x
/// ```
///
/// The lookup is tried for each bit, and for zero.
pub(super) fn trailing_zeros(f: &mut Function, load: Inst) -> Option<Value> {
    let (body, ctx, ty) = (&*f.body, f.ctx, f.body.ty(load));
    let mut hash = body.operand(load, 0);
    let is_lookup = matches!(body.def(hash), (Op::Gep(_), [table, ..]) if table.is_const());
    require(is_lookup && ty.is_int() && body.op(load).access()?.is_simple())?;
    let mut steps: SmallVec<[Value; MAX_HASH_STEPS]> = SmallVec::new();
    let source = loop {
        require(matches!(body.op(hash), Op::Gep(_) | Op::Binary(_) | Op::Cast(_)) && steps.len() < MAX_HASH_STEPS)?;
        let mut variables = body.operands(hash).iter().copied().filter(|operand| !operand.is_const());
        let first = variables.next()?;
        if let Some(second) = variables.next() {
            require(body.op(hash) == Op::Binary(BinaryOp::And))?;
            let orders = [(first, second), (second, first)];
            let (source, _) = orders.into_iter().find(|&(x, negated)| as_neg(body, negated) == Some(x))?;
            break source;
        }
        steps.push(std::mem::replace(&mut hash, first));
    };
    let wide = body.ty(source);
    let width = wide.int_width().filter(|&width| width <= MAX_WIDTH)?;
    let entry = |lowest: ApInt| {
        let address = steps.iter().rev().try_fold(ctx.int(wide, &lowest), |inner, &step| {
            let operands: SmallVec<[Const; 3]> =
                body.operands(step).iter().map(|operand| operand.as_const().unwrap_or(inner)).collect();
            f.folder().fold(body.op(step), body.ty(step), Flags::NONE, &operands)
        })?;
        f.folder().load(ty, address)
    };
    let is_place = |bit: u32| entry(ApInt::one_bit(width, bit)).and_then(|it| ctx.as_u64(it)) == Some(bit.into());
    require((0..width).all(is_place))?;
    let of_zero = entry(ApInt::zero(width)).filter(|&entry| ctx.as_int(entry).is_some())?;
    let is_natural = ctx.as_u64(of_zero) == Some(width.into());
    // The count and the test for zero must see the same number.
    let needs_freeze = !is_natural && !f.facts_at(load).is_not_undef(source);
    let mut builder = f.before(load);
    let source = if needs_freeze { builder.freeze(source) } else { source };
    let count = builder.intrinsic(Intrinsic::Cttz, wide, Flags::NONE, &[source, Const::bool(!is_natural).into()]);
    let count = builder.resize(count, ty, false);
    if is_natural {
        return Some(count);
    }
    let is_zero = builder.icmp(IntPredicate::Eq, source, ctx.zero(wide));
    Some(builder.select(is_zero, of_zero, count))
}
