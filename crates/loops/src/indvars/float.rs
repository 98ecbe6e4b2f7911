//! Induction variables of floating-point type, and integers that pass through one.
//!
//! ```text
//! for (double x = 0; x < 100; x += 1)    =>    for (i32 i = 0; i < 100; i++)
//!   use(x)                                       use(sitofp i)
//! ```
//!
//! The loop ends before the variable leaves the whole numbers that its type holds, so no addition rounds.

use hone_analysis::LoopShape;
use hone_analysis::conditions::conjuncts;
use hone_analysis::scev::InductionVariable;
use hone_edit::{cfg, require};
use hone_ir::{ApInt, BinaryOp, CastOp, Flags, FloatFormat, Inst, IntPredicate, Op, Position, Type, Value};
use hone_num::Round;

use super::Simplifier;

/// Keeps a bound on exact integers, and sums of such bounds, within `i128`.
const MAX_EXACT_BITS: u32 = 80;

/// Whether every multiple of 2^twos up to this magnitude is a float of the format.
fn holds_all(format: FloatFormat, magnitude: u128, twos: u32) -> bool {
    let bits = 128 - magnitude.leading_zeros();
    magnitude >> twos <= 1 << format.precision() && bits as i32 - 1 <= format.max_exponent()
}

/// How many steps a number takes until `number predicate bound` fails.
fn steps_while(number: i128, step: i128, predicate: IntPredicate, bound: i128) -> Option<i128> {
    let holds = |number: i128| predicate.holds_for(number.cmp(&bound));
    let near = (bound - number) / step;
    // The outcome can change only at the bound, and on the first step.
    [0, 1, near, near + 1].into_iter().filter(|&steps| steps >= 0 && !holds(number + steps * step)).min()
}

impl Simplifier<'_, '_> {
    pub(super) fn convert_float_ivs(&mut self, shape: &LoopShape) {
        for iv in self.scev().induction_variables(shape.id) {
            self.convert_float_iv(shape, iv);
        }
    }

    fn whole_number(&self, value: Value) -> Option<i128> {
        let float = self.f.ctx.as_float(value).filter(|float| !float.is_negative_zero())?;
        let (int, is_whole) = float.to_int(64, true, Round::TowardZero)?;
        is_whole.then_some(int.to_i64()?.into())
    }

    /// The integer comparison that an `fcmp` of a whole number with a constant amounts to.
    fn as_whole_test(&self, test: Value) -> Option<(IntPredicate, Value, i128)> {
        let (Op::FCmp(predicate), &[a, b]) = self.f.body.def(test) else { return None };
        let (predicate, a, b) = if a.is_const() { (predicate.swapped(), b, a) } else { (predicate, a, b) };
        let orders = [std::cmp::Ordering::Less, std::cmp::Ordering::Equal, std::cmp::Ordering::Greater];
        let agrees =
            |int: &IntPredicate| orders.iter().all(|&order| int.holds_for(order) == predicate.holds_for(Some(order)));
        use IntPredicate::*;
        Some(([Eq, Ne, Slt, Sle, Sgt, Sge].into_iter().find(agrees)?, a, self.whole_number(b)?))
    }

    fn convert_float_iv(&mut self, shape: &LoopShape, iv: InductionVariable) -> Option<()> {
        let (body, ctx, phi) = (&*self.f.body, self.f.ctx, Value::from(iv.phi));
        let (float_type, next) = (body.ty(phi), iv.next.as_inst()?);
        let format = float_type.float_format().filter(|format| format.is_ieee() || format.bit_width() == 80)?;
        let step = match body.def(next) {
            _ if self.f.attrs().has(hone_ir::AttrKind::StrictFp) => return None,
            (Op::Binary(BinaryOp::FAdd), &[a, b]) if a == phi || b == phi => {
                self.whole_number(if a == phi { b } else { a })?
            }
            (Op::Binary(BinaryOp::FSub), &[a, b]) if a == phi => -self.whole_number(b)?,
            _ => return None,
        };
        let start = self.whole_number(iv.start).filter(|_| step != 0)?;
        // Where only its float value is needed, converting costs more than adding.
        let wants_integer = |user: Inst| {
            matches!(body.op(user), Op::Cast(CastOp::FpToSi | CastOp::FpToUi))
                || self.as_whole_test(user.into()).is_some()
        };
        require(body.users(phi).chain(body.users(next)).any(wants_integer))?;
        let exits = self.scev().exit_counts(shape.id);
        let conditions = exits.iter().filter_map(|exit| self.scev().staying_condition(shape.id, exit.branch));
        let own_counts = conditions.flat_map(|(condition, stays)| conjuncts(self.f.body, condition, stays)).filter_map(
            |(test, stays)| {
                let (predicate, tested, bound) =
                    self.as_whole_test(test).filter(|test| test.1 == phi || test.1 == next)?;
                steps_while(if tested == phi { start } else { start + step }, step, predicate.inverse_if(!stays), bound)
            },
        );
        let backedge_taken_count =
            own_counts.min().into_iter().chain(self.scev().max_backedge_taken_count(shape.id).map(i128::from)).min()?;
        let end = (backedge_taken_count + 1).checked_mul(step)?.checked_add(start)?;
        let magnitude = start.unsigned_abs().max(end.unsigned_abs());
        require(holds_all(format, magnitude, (start | step).trailing_zeros()))?;
        let width = [32, 64].into_iter().find(|width| magnitude.max(step.unsigned_abs()) >> (width - 1) == 0)?;

        let (ty, f) = (Type::int(width), &mut *self.f);
        let whole = cfg::new_phi(f.body, shape.header, ty, [(ctx.sint(ty, start as i64).into(), shape.preheader)]);
        let whole_next = f.before(next).binary(BinaryOp::Add, Flags::NSW, whole, ctx.sint(ty, step as i64));
        f.body.add_incoming(whole, whole_next, shape.latch);
        f.body.derive_name(whole, phi, ".int");
        f.body.derive_name(whole_next, next, ".int");
        let first = f.body.first_insertion(shape.header)?;
        for (old, new, position) in [(next, whole_next, Position::Before(next)), (iv.phi, whole.into(), first)] {
            for test in self.f.body.users(old).collect::<Vec<_>>() {
                let fits = |test: &(_, _, i128)| ApInt::from_i64(64, test.2 as i64).fits(width, true);
                if let Some((predicate, _, bound)) = self.as_whole_test(test.into()).filter(fits) {
                    let whole_test = self.f.before(test).icmp(predicate, new, ctx.sint(ty, bound as i64));
                    self.replace(test, whole_test, "float comparisons");
                }
            }
            let location = self.f.body.location(old);
            let float = self.f.at(position).with_location(location).cast(CastOp::SiToFp, Flags::NONE, new, float_type);
            self.replace(old, float, "float values");
            self.orphans.extend(float.as_inst());
        }
        Some(())
    }

    /// The integer that a conversion from a float gives, if the float was made of one without rounding.
    pub(super) fn skip_float(&mut self, inst: Inst) -> Option<Value> {
        let body = &*self.f.body;
        let (float, ty) = (body.operand(inst, 0), body.ty(inst));
        let (Op::Cast(op @ (CastOp::SiToFp | CastOp::UiToFp)), &[int]) = body.def(float) else { return None };
        let (format, signed) = (body.ty(float).float_format().filter(|format| format.is_ieee())?, op == CastOp::SiToFp);
        // A negative number has no unsigned result, so either extension will do.
        let keeps_sign = signed && body.op(inst) == Op::Cast(CastOp::FpToSi);
        let (term, limit) = (self.scev().term(int)?, 1 << format.precision().min(MAX_EXACT_BITS));
        let mut prover = self.scev().prover(inst);
        prover.take_as_defined(int);
        prover.is_within(term, signed, -limit, limit).then(|| self.f.before(inst).resize(int, ty, keeps_sign))
    }
}
