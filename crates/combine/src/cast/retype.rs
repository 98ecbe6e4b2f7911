//! Computes a whole expression in the type that it is cast to.
//!
//! The new expression agrees with the old in the bits of the narrower type. Its instructions have no users outside it.

use hone_edit::{Function, Keep, require};
use hone_ir::{ApInt, BinaryOp, CastOp, Flags, Inst, Intrinsic, Op, Type, Value};
use smallvec::SmallVec;

use super::is_desirable;
use crate::integer::dying_with;

/// How far below the cast an expression is followed.
const MAX_DEPTH: u32 = 8;
/// A phi with more inputs keeps its type.
const MAX_PHI_INPUTS: usize = 8;
/// How many instructions of an expression are searched for those that it uses more than once.
const MAX_SEARCHED: usize = 24;

/// ```llvm
/// trunc (add i32 (zext i16 %x), 7) to i16  =>  add i16 %x, 7
/// zext (add i16 (trunc i32 %x), 7) to i32  =>  and (add i32 %x, 7), 0xffff
/// ```
pub(crate) fn combine(f: &mut Function, cast: Inst) -> Option<Value> {
    retype(f, cast, &[])
}

/// Narrows an expression that uses some of its instructions more than once.
///
/// ```llvm
/// %s = add i32 (zext i16 %x), 1
/// trunc (mul i32 %s, %s) to i16    =>    mul i16 (%t = add i16 %x, 1), %t
/// ```
pub(crate) fn narrow_shared(f: &mut Function, trunc: Inst) -> Option<Value> {
    let (body, source) = (&*f.body, f.body.operand(trunc, 0));
    let is_inner = |value: Value| matches!(body.op(value), Op::Binary(_) | Op::Select | Op::Cast(_));
    require(is_inner(source) && body.has_one_use(source))?;
    let mut inner = SmallVec::<[Value; 8]>::from_slice(&[source]);
    let mut next = 0;
    let mut repeats = false;
    while let Some(&value) = inner.get(next) {
        next += 1;
        for &operand in body.operands(value).iter().filter(|&&it| is_inner(it) && body.ty(it) == body.ty(source)) {
            if inner.contains(&operand) {
                repeats = true;
            } else if inner.len() < MAX_SEARCHED {
                inner.push(operand);
            }
        }
    }
    require(repeats)?;
    let dying = dying_with(body, trunc, &inner);
    retype(f, trunc, &dying)
}

/// `dying` lists instructions that may have several users, all of which go with the cast.
fn retype(f: &mut Function, cast: Inst, dying: &[Value]) -> Option<Value> {
    let (Op::Cast(op), &[source]) = f.body.def(cast) else { return None };
    let (from, ty) = (f.body.ty(source), f.body.ty(cast));
    let (from_width, width) = (f.ctx.int_width(from)?, f.ctx.int_width(ty)?);
    // An extension that is only truncated again goes away by itself.
    let is_undone =
        op != CastOp::Trunc && f.body.only_user(cast).is_some_and(|user| f.body.op(user) == Op::Cast(CastOp::Trunc));
    let is_wanted = is_desirable(f, from, ty) || op == CastOp::Trunc && ty.is_vector();
    if is_undone || !is_wanted || source.as_inst().is_none() {
        return None;
    }
    let plan =
        Plan { f, dying, ty, narrow: from_width.min(width), widens: from_width < width, signed: op == CastOp::SExt };
    let spoilt = plan.spoilt_bits(source, Some(cast), 0)?;
    let result = rebuild(f, source, ty, op == CastOp::SExt, &mut SmallVec::new());
    let facts = f.facts_at(cast);
    let kept = from_width.saturating_sub(spoilt);
    // After an extension, the new high bits are arbitrary unless the facts show them to be right.
    Some(match op {
        CastOp::ZExt if facts.known_bits(result).max_active_bits() > kept => {
            let mask = f.ctx.int(ty, &ApInt::low_bits(width, kept));
            f.before(cast).binary(BinaryOp::And, Flags::NONE, result, mask)
        }
        CastOp::SExt if facts.sign_bits(result) <= width - from_width => {
            let amount = f.ctx.uint(ty, (width - from_width).into());
            let mut builder = f.before(cast);
            let raised = builder.binary(BinaryOp::Shl, Flags::NONE, result, amount);
            builder.binary(BinaryOp::AShr, Flags::EXACT, raised, amount)
        }
        _ => result,
    })
}

struct Plan<'f, 'a> {
    f: &'f Function<'a>,
    dying: &'f [Value],
    ty: Type,
    /// The lesser of the two widths.
    narrow: u32,
    widens: bool,
    signed: bool,
}

impl Plan<'_, '_> {
    /// If the value can be computed in the new type: how many of the narrow type's high bits, which are zero in the
    /// value, would then be arbitrary. Only a zero extension can repair those.
    ///
    /// The result counts only where `place` runs, so its guards apply. `None` stands for the value's own place.
    fn spoilt_bits(&self, value: Value, place: Option<Inst>, depth: u32) -> Option<u32> {
        use BinaryOp::*;
        let body = &*self.f.body;
        if let Some(constant) = value.as_const() {
            return (!self.f.ctx.contains_expr(constant)).then_some(0);
        }
        let (op, operands) = body.def(value);
        let is_resize = matches!(op, Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt));
        let dies = body.only_user(value).is_some() || self.dying.contains(&value);
        if is_resize && (body.ty(operands[0]) == self.ty || dies) {
            return Some(0);
        }
        if depth == MAX_DEPTH || !dies {
            return None;
        }
        let inst = value.as_inst()?;
        let place = place.unwrap_or(inst);
        let facts = self.f.facts_at(place);
        let place_of_operands = match op {
            // An input may come from an earlier iteration than the one that later guards speak of.
            Op::Phi => None,
            // It may trap before a later guard is tested.
            Op::Binary(UDiv | URem) => Some(inst),
            _ => Some(place),
        };
        let of = |operand| self.spoilt_bits(operand, place_of_operands, depth + 1);
        let all_exact = |operands: &[Value]| operands.iter().all(|&operand| of(operand) == Some(0)).then_some(0);
        // An operation that may trap must be safe where it stands, not only where the cast does.
        let fits = |operand| self.f.facts().known_bits(operand).max_active_bits() <= self.narrow;
        match (op, operands) {
            (Op::Binary(op @ (And | Or | Xor)), &[a, b]) => match (of(a)?, of(b)?) {
                (0, 0) => Some(0),
                (spoilt, 0) if facts.known_bits(b).min_leading_zeros() >= spoilt => {
                    Some(if op == And { 0 } else { spoilt })
                }
                _ => None,
            },
            (Op::Binary(Add | Sub | Mul), _) => all_exact(operands),
            (Op::Binary(op @ (Shl | LShr)), &[a, amount]) if self.widens && !self.signed => {
                let amount = self.f.ctx.as_int(amount)?.shift_amount()?;
                Some(if op == Shl { of(a)?.saturating_sub(amount) } else { (of(a)? + amount).min(self.narrow) })
            }
            (Op::Binary(op @ (Shl | LShr | AShr)), &[a, amount]) if !self.widens => {
                all_exact(operands)?;
                let farthest = facts.known_bits(amount).max(false).limited(u32::MAX);
                let wide = self.f.ctx.int_width(body.ty(a))?;
                require(farthest < self.narrow)?;
                // The bits that a right shift brings down must be those that the narrow one fills in.
                let fills_alike = match op {
                    LShr => {
                        let reached = ApInt::low_bits(wide, (self.narrow + farthest).min(wide));
                        let entering = reached & !ApInt::low_bits(wide, self.narrow);
                        entering.is_subset_of(&facts.known_bits(a).zero)
                    }
                    AShr => facts.sign_bits(a) > wide - self.narrow,
                    _ => true,
                };
                fills_alike.then_some(0)
            }
            (Op::Binary(UDiv | URem), &[a, b]) if !self.widens => all_exact(operands).filter(|_| fits(a) && fits(b)),
            (Op::Select, &[_, a, b]) => of(a).filter(|&spoilt| of(b) == Some(spoilt)),
            (Op::Phi, inputs) if inputs.len() <= MAX_PHI_INPUTS => all_exact(inputs),
            (Op::ShuffleVector(_), &[a, _]) if !self.widens && body.ty(a) == body.ty(value) => all_exact(operands),
            (Op::Cast(op @ (CastOp::FpToSi | CastOp::FpToUi)), &[float]) if !self.widens => {
                let needed =
                    self.f.ctx.float_format(body.ty(float))?.max_exponent() + 1 + i32::from(op == CastOp::FpToSi);
                (self.narrow as i32 >= needed).then_some(0)
            }
            _ => (self.widens && !self.signed && body.intrinsic(value) == Some(Intrinsic::Vscale)).then_some(0),
        }
    }
}

/// The old values with their new ones.
type Rebuilt = SmallVec<[(Value, Value); 8]>;

/// Builds what a plan allowed, each instruction once and beside the old one.
fn rebuild(f: &mut Function, value: Value, ty: Type, signed: bool, done: &mut Rebuilt) -> Value {
    if let Some(&(_, new)) = done.iter().find(|&&(old, _)| old == value) {
        return new;
    }
    let new = build(f, value, ty, signed, done);
    done.push((value, new));
    new
}

fn build(f: &mut Function, value: Value, ty: Type, signed: bool, done: &mut Rebuilt) -> Value {
    let Some(inst) = value.as_inst() else {
        let resized = value.as_const().and_then(|constant| f.folder().resize(constant, ty, signed));
        return resized.expect("a plan has only plain constants as leaves").into();
    };
    let (op, mut operands) = (f.body.op(inst), f.body.operands(inst).to_vec());
    match op {
        Op::Cast(op @ (CastOp::FpToSi | CastOp::FpToUi)) => {
            return f.before(inst).cast(op, Flags::NONE, operands[0], ty);
        }
        Op::Cast(op) => return f.before(inst).resize(operands[0], ty, op == CastOp::SExt),
        Op::Call(_) => return f.before(inst).intrinsic(Intrinsic::Vscale, ty, Flags::NONE, &[]),
        _ => {}
    }
    for operand in &mut operands[usize::from(op == Op::Select)..] {
        *operand = rebuild(f, *operand, ty, signed, done);
    }
    if op == Op::Phi {
        let blocks = f.body.incoming_blocks(inst).to_vec();
        return f.before(inst).phi(ty, operands.into_iter().zip(blocks)).into();
    }
    let flags = f.body.flags(inst) & Flags::EXACT;
    let new = f.before(inst).inst(op, ty, flags, &operands);
    f.copy_metadata(new, inst, Keep::NOTHING);
    new.into()
}
