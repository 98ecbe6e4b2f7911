//! The intrinsics on pointers and fixed-point numbers, which rules lack.

use hone_ir::{Inst, Intrinsic};

use super::execute::Run;
use super::{Model, Symbolic};
use crate::semantics::Value;

impl Run<'_> {
    pub(super) fn masked_pointer(&mut self, call: Inst) -> Model<Symbolic> {
        let (s, shared) = (self.s, self.shared);
        let (operands, undefs) = self.operands(self.side.body.call_args(call))?;
        let lane = |(pointer, mask): (&Value, &Value)| {
            let address = s.binary("bvand", shared.address(pointer.bits), mask.bits);
            Value { bits: shared.with_address(pointer.bits, address), poison: s.any([pointer.poison, mask.poison]) }
        };
        Ok(Symbolic { lanes: operands[0].lanes.iter().zip(&operands[1].lanes).map(lane).collect(), undefs })
    }

    /// Any bound on the bytes that are left of the object, from below or from above as the call asks.
    pub(super) fn object_size(&mut self, call: Inst) -> Model<Symbolic> {
        let (s, shared, body) = (self.s, self.shared, self.side.body);
        shared.doubt.set(Some("the size of an object"));
        let (pointer, width) = (self.operand(body.operand(call, 0))?.lanes[0], shared.width(body.ty(call))?);
        let (address, [start, end]) = (shared.address(pointer.bits), shared.bounds(shared.object(pointer.bits)));
        let is_outside = s.any([s.less(address, start, false), s.less(end, address, false)]);
        let left = s.choose(is_outside, s.int(address.width, 0), s.binary("bvsub", end, address));
        let answer = self.choice(width, None);
        let [wide, left] = [answer, left].map(|number| s.resize(number, width.max(address.width), false));
        let bits = if shared.ctx.is_one(body.operand(call, 1)) {
            s.choose(s.less(left, wide, false), s.int(width, 0), answer)
        } else {
            s.choose(s.less(wide, left, false), s.int(width, -1), answer)
        };
        Ok(Symbolic { lanes: vec![Value { bits, poison: pointer.poison }], undefs: Vec::new() })
    }

    /// A product that is not exact may be rounded either way, and one that does not fit is undefined behaviour.
    pub(super) fn fixed_point_product(&mut self, call: Inst, which: Intrinsic) -> Model<Symbolic> {
        let (s, args, signed) = (self.s, self.side.body.call_args(call), which == Intrinsic::SmulFix);
        let scale = self.shared.ctx.as_u64(args[2]).expect("the scale is immediate") as i128;
        let ((operands, undefs), mut lanes) = (self.operands(&args[..2])?, Vec::new());
        for (a, b) in operands[0].lanes.iter().zip(&operands[1].lanes) {
            let (width, poison) = (a.bits.width, s.any([a.poison, b.poison]));
            let wide = |bits| s.resize(bits, 2 * width + 1, signed);
            let (product, amount) = (s.binary("bvmul", wide(a.bits), wide(b.bits)), s.int(2 * width + 1, scale));
            let down = s.binary("bvashr", product, amount);
            let goes_up = s.all([s.differ(s.binary("bvshl", down, amount), product), self.choice(0, None)]);
            let rounded = s.binary("bvadd", down, s.resize(s.to_bit(goes_up), down.width, false));
            let bits = s.resize(rounded, width, false);
            self.undefined_if(s.all([s.not(poison), s.differ(wide(bits), rounded)]));
            lanes.push(Value { bits, poison });
        }
        Ok(Symbolic { lanes, undefs })
    }
}
