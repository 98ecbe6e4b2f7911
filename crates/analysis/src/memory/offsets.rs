//! Compares two addresses in one object whose offsets are not constant.
//!
//! Each address becomes a sum of scaled indices, and equal terms cancel. The accesses are apart if what is left is a
//! constant that is large enough (`a[i]` and `a[i + 1]`), if they take turns (`a[i].x` and `a[j].y`), or if the bounds
//! of the indices keep one below the other (`a[i & 3]` and `a[4]`).

use hone_ir::{BinaryOp, CastOp, Flags, Op, Value, require};
use smallvec::SmallVec;

use super::{Extent, Location, MAX_STEPS, Memory, Overlap};
use crate::linear::gcd;

/// How many operations of an index are looked through.
const MAX_INDEX_STEPS: usize = 4;

/// How a narrow integer is brought to the width of an offset.
#[derive(Clone, Copy, PartialEq)]
enum Widening {
    None,
    Signed,
    Unsigned,
}

/// The least and the greatest offset from the root.
type Bounds = (i128, i128);

/// `root + constant + Σ index × scale`, modulo the size of the address space.
struct Sum {
    root: Value,
    constant: i64,
    terms: SmallVec<[(Value, Widening, i64); 4]>,
    /// The equation holds without the modulus too.
    is_exact: bool,
    bounds: Option<Bounds>,
}

impl Sum {
    fn add_term(&mut self, index: Value, widening: Widening, scale: i64) {
        match self.terms.iter_mut().find(|term| (term.0, term.1) == (index, widening)) {
            Some(term) => term.2 = term.2.wrapping_add(scale),
            None => self.terms.push((index, widening, scale)),
        }
    }

    fn add_constant(&mut self, constant: i128) {
        let sum = i128::from(self.constant) + constant;
        self.is_exact &= i32::try_from(sum).is_ok();
        self.constant = sum as i64;
    }
}

impl Memory<'_> {
    /// Follows the address up through its `getelementptr`s.
    fn sum(&self, location: &Location) -> Option<Sum> {
        let (root, start) = (location.base, i128::from(location.offset));
        let mut sum = Sum { root, constant: 0, terms: SmallVec::new(), is_exact: true, bounds: Some((start, start)) };
        sum.add_constant(start);
        let width = 64 - u32::from(location.spare_bits);
        require(self.body.ty(root).is_pointer())?;
        for _ in 0..MAX_STEPS {
            let Some(step) = self.gep_terms(sum.root) else { break };
            sum.root = step.base;
            sum.is_exact &= step.flags.contains(Flags::INBOUNDS) || step.scaled.is_empty();
            sum.add_constant(step.offset.into());
            let mut bounds = Some((i128::from(step.offset), i128::from(step.offset)));
            for (index, stride) in step.scaled {
                let own = self.body.ty(index).int_width().filter(|&own| own <= width)?;
                let stride = i32::try_from(stride).ok()?;
                let is_forward = step.flags.contains(Flags::GEP_INBOUNDS | Flags::NUW);
                // No object is so large that an offset within it could wrap around to its other parts.
                let most = self.index_bound(index).map(|most| i128::from(most) * i128::from(stride));
                let most = most.or(is_forward.then_some(i128::from(i64::MAX >> location.spare_bits)));
                bounds = bounds.zip(most).map(|((low, high), most)| (low, high + most));
                self.add_index(&mut sum, index, if own < width { Widening::Signed } else { Widening::None }, stride);
            }
            sum.bounds = sum.bounds.zip(bounds).map(|(outer, inner)| (outer.0 + inner.0, outer.1 + inner.1));
        }
        Some(sum)
    }

    /// A small number that an index, which is then not negative, cannot exceed.
    fn index_bound(&self, index: Value) -> Option<u32> {
        let is_extended = self.body.op(index) == Op::Cast(CastOp::ZExt);
        let narrow = if is_extended { self.body.operand(index, 0) } else { index };
        let by_operation = match self.body.def(narrow) {
            (Op::Binary(BinaryOp::And), &[_, mask]) => self.ctx.as_i64(mask),
            (Op::Binary(BinaryOp::URem), &[_, count]) => self.ctx.as_i64(count).filter(|&n| n > 0).map(|n| n - 1),
            _ => None,
        };
        let by_width = self.body.ty(narrow).int_width().filter(|&width| is_extended && width <= 32);
        by_operation.and_then(|most| u32::try_from(most).ok()).or(by_width.map(|width| u32::MAX >> (32 - width)))
    }

    /// Adds `index × scale`, with the constants that can be pulled out of the index.
    fn add_index(&self, sum: &mut Sum, mut index: Value, mut widening: Widening, mut scale: i32) {
        for _ in 0..MAX_INDEX_STEPS {
            let flags = self.body.flags(index);
            match self.body.def(index) {
                (Op::Cast(CastOp::SExt), &[narrow]) if widening != Widening::Unsigned => {
                    (index, widening) = (narrow, Widening::Signed);
                }
                (Op::Cast(CastOp::ZExt), &[narrow]) => {
                    index = narrow;
                    widening = if flags.contains(Flags::NNEG) { Widening::Signed } else { Widening::Unsigned };
                }
                (Op::Binary(op), &[inner, constant]) if let Some(constant) = self.ctx.as_int(constant) => {
                    let flags = if flags.contains(Flags::DISJOINT) { Flags::NO_WRAP } else { flags };
                    // An extension distributes only over an operation that does not wrap in its order.
                    let (needed, constant) = match widening {
                        Widening::None => (Flags::NONE, constant.to_i64()),
                        Widening::Signed => (Flags::NSW, constant.to_i64()),
                        Widening::Unsigned => (Flags::NUW, constant.to_u64().map(|constant| constant as i64)),
                    };
                    let Some(constant) = constant.filter(|_| flags.contains(needed)) else { break };
                    let (factor, addend) = match op {
                        BinaryOp::Add => (1, constant),
                        BinaryOp::Or if !flags.is_empty() => (1, constant),
                        BinaryOp::Mul => (constant, 0),
                        BinaryOp::Shl if (0..31).contains(&constant) => (1 << constant, 0),
                        _ => break,
                    };
                    let Ok(scaled) = i32::try_from(i128::from(scale) * i128::from(factor)) else { break };
                    sum.is_exact &= widening != Widening::None || flags.contains(Flags::NSW);
                    sum.add_constant(i128::from(addend) * i128::from(scale));
                    (index, scale) = (inner, scaled);
                }
                _ => break,
            }
        }
        sum.add_term(index, widening, scale.into());
    }

    pub(super) fn overlap_by_terms(&self, a: &Location, b: &Location) -> Overlap {
        if a.extent == Extent::Anywhere || b.extent == Extent::Anywhere {
            return Overlap::May;
        }
        let Some((from, mut to)) = self.sum(a).zip(self.sum(b)).filter(|(a, b)| a.root == b.root) else {
            return Overlap::May;
        };
        from.terms.iter().for_each(|&(index, widening, scale)| to.add_term(index, widening, -scale));
        let distance = to.constant.wrapping_sub(from.constant);
        // The true distance differs from that by a multiple of the period.
        let period = to.terms.iter().fold(0, |period, term| gcd(period, term.2.unsigned_abs()));
        if period == 0 {
            return self.overlap_at(distance, a, b);
        }
        let Some((a_size, b_size)) = a.extent.bound().zip(b.extent.bound()) else { return Overlap::May };
        // Wrapping keeps only the powers of two in the period.
        let is_exact = from.is_exact && to.is_exact && a.spare_bits == 0;
        let period = if is_exact { period } else { 1 << period.trailing_zeros() };
        let phase = distance.rem_euclid(period as i64) as u64;
        let interleave = a_size <= phase && b_size <= period - phase && period <= i64::MAX as u64 >> a.spare_bits;
        let lies_below = |lower: Bounds, lower_size: u64, upper: Bounds, upper_size: u64| {
            let ((first, lower_last), (upper_first, last)) = (lower, upper);
            let could_wrap_around = last + i128::from(upper_size) - first > 1 << (64 - a.spare_bits);
            lower_last + i128::from(lower_size) <= upper_first && !could_wrap_around
        };
        let are_apart = |(a, b)| lies_below(a, a_size, b, b_size) || lies_below(b, b_size, a, a_size);
        if interleave || from.bounds.zip(to.bounds).is_some_and(are_apart) { Overlap::No } else { Overlap::May }
    }
}
