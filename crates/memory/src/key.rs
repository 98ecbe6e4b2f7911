//! When two instructions compute the same.

use std::hash::{Hash, Hasher};

use hone_analysis::pattern::{as_checked, as_field};
use hone_ir::{BinaryOp, Block, Body, Inst, Intrinsic, Op, Type, Value};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Plain,
    /// The operation is the comparison by which the first operand is picked.
    MinMax,
    /// The operation and the first two operands are the condition.
    SelectByComparison,
}

/// An expression in a form that its trivial variants share.
#[derive(PartialEq, Eq)]
pub struct Key {
    form: Form,
    op: Op,
    ty: Type,
    operands: SmallVec<[Value; 4]>,
}

/// Few keys differ in nothing but their form or type.
impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.op.hash(state);
        self.operands.iter().for_each(|operand| operand.hash(state));
    }
}

/// Constants come last, and have no order among themselves.
fn is_reversed(a: Value, b: Value) -> bool {
    a.row().unwrap_or(usize::MAX) > b.row().unwrap_or(usize::MAX)
}

fn commutes(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    let of_floats = [Maxnum, Minnum, Maximum, Minimum, Maximumnum, Minimumnum, Fma, Fmuladd];
    let checked = [SaddWithOverflow, UaddWithOverflow, SmulWithOverflow, UmulWithOverflow];
    let others = [Smax, Smin, Umax, Umin, SaddSat, UaddSat, SmulFix, UmulFix, SmulFixSat, UmulFixSat];
    of_floats.contains(&intrinsic) || checked.contains(&intrinsic) || others.contains(&intrinsic)
}

/// The comparison with the opposite outcome.
pub fn inverse(op: Op) -> Option<Op> {
    match op {
        Op::ICmp(predicate) => Some(Op::ICmp(predicate.inverse())),
        Op::FCmp(predicate) => Some(Op::FCmp(predicate.inverse())),
        _ => None,
    }
}

impl Key {
    #[inline]
    pub fn new(mut op: Op, ty: Type, operands: &[Value]) -> Key {
        // A copy of unknown length would call `memcpy`.
        let mut operands = match *operands {
            [a] => SmallVec::from_buf_and_len([a; 4], 1),
            [a, b] => SmallVec::from_buf_and_len([a, b, b, b], 2),
            [a, b, c] => SmallVec::from_buf_and_len([a, b, c, c], 3),
            _ => SmallVec::from_slice(operands),
        };
        if let [a, b] = &mut operands[..]
            && is_reversed(*a, *b)
        {
            let commuted = match op {
                Op::Binary(binary) => binary.is_commutative().then_some(op),
                Op::ICmp(predicate) => Some(Op::ICmp(predicate.swapped())),
                Op::FCmp(predicate) => Some(Op::FCmp(predicate.swapped())),
                _ => None,
            };
            if let Some(commuted) = commuted {
                (op, *a, *b) = (commuted, *b, *a);
            }
        }
        Key { form: Form::Plain, op, ty, operands }
    }

    pub fn of(body: &Body, inst: Inst) -> Key {
        let ty = body.ty(inst);
        match body.def(inst) {
            (Op::ExtractValue(_), _)
                if let Some((op, _, a, b)) = as_field(body, inst.into(), 0).and_then(|pair| as_checked(body, pair)) =>
            {
                Key::new(Op::Binary(op), ty, &[a, b])
            }
            (Op::Phi, _) => {
                let mut entries: SmallVec<[(Value, Block); 4]> = body.incoming(inst).collect();
                entries.sort_unstable_by_key(|entry| entry.1);
                let operands = entries.iter().map(|entry| entry.0).chain([body.block_of(inst).into()]).collect();
                Key { form: Form::Plain, op: Op::Phi, ty, operands }
            }
            (_, operands) => Key::with_operands(body, inst, operands),
        }
    }

    /// The key that an instruction would have with other operands.
    pub fn with_operands(body: &Body, inst: Inst, operands: &[Value]) -> Key {
        match (body.op(inst), operands) {
            (Op::Select, &[condition, a, b]) => Key::of_select(body, condition, a, b),
            (Op::Call(_), _) => {
                let mut operands = SmallVec::from_slice(operands);
                if body.intrinsic(inst).is_some_and(commutes) && is_reversed(operands[0], operands[1]) {
                    operands.swap(0, 1);
                }
                Key { form: Form::Plain, op: Op::Leaf, ty: body.ty(inst), operands }
            }
            (op, _) => Key::new(op, body.ty(inst), operands),
        }
    }

    fn of_select(body: &Body, mut condition: Value, mut a: Value, mut b: Value) -> Key {
        let ty = body.ty(a);
        if let Some([inner, mask]) = body.matches(condition, Op::Binary(BinaryOp::Xor))
            && body.ctx().as_int(mask).is_some_and(|mask| mask.is_all_ones())
        {
            (condition, a, b) = (inner, b, a);
        }
        let (op, compared) = body.def(condition);
        if inverse(op).is_none() || !body.flags(condition).is_empty() {
            return Key::new(Op::Select, ty, &[condition, a, b]);
        }
        let Key { mut op, mut operands, .. } = Key::new(op, ty, compared);
        // Equal pointers may differ in provenance, so only integers have a minimum whichever way ties go.
        if let Op::ICmp(predicate) = op
            && !predicate.is_equality()
            && body.ctx().int_width(ty).is_some()
            && (operands[..] == [a, b] || operands[..] == [b, a])
        {
            let op = Op::ICmp(predicate.inverse_if(operands[0] != a).strict());
            return Key { form: Form::MinMax, op, ty, operands };
        }
        let holds_when_equal = match op {
            Op::ICmp(predicate) => predicate.is_true_when_equal(),
            Op::FCmp(predicate) => predicate.is_true_when_nan(),
            _ => false,
        };
        if let Some(opposite) = inverse(op).filter(|_| holds_when_equal) {
            (op, a, b) = (opposite, b, a);
        }
        operands.extend([a, b]);
        Key { form: Form::SelectByComparison, op, ty, operands }
    }
}
