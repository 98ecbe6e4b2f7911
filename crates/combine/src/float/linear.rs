//! Sums whose terms `reassoc` and `nsz` allow to be collected.
//!
//! ```llvm
//! fadd (fmul %x, 3.0), %x              =>  fmul %x, 4.0
//! fsub (fadd %x, 2.0), (fadd %y, 0.5)  =>  fadd (fsub %x, %y), 1.5
//! ```

use hone_edit::{Function, require};
use hone_ir::{BinaryOp, Flags, Float, Inst, Op, Value};
use hone_num::Round;
use smallvec::SmallVec;

const ROUND: Round = Round::NearestTiesToEven;
/// How far below its root a sum is taken apart.
const MAX_DEPTH: u32 = 3;

struct Sum {
    /// Each value with its factor.
    terms: SmallVec<[(Value, Float); 4]>,
    constant: Float,
    /// How many instructions die with the root, itself included.
    freed: usize,
    /// What all the arithmetic in the sum has.
    flags: Flags,
}

impl Sum {
    fn add(&mut self, f: &Function, value: Value, factor: Float, depth: u32) {
        if let Some([x]) = f.body.matches(value, Op::FNeg).filter(|_| depth <= MAX_DEPTH && !f.body.has_one_use(value))
        {
            // The negation stays, and with it what it negates.
            return self.add(f, x, -factor, MAX_DEPTH.max(depth + 1));
        }
        if let Some(constant) = f.ctx.as_float(value) {
            self.constant = self.constant.add(constant.mul(factor, ROUND).value, ROUND).value;
            return;
        }
        let is_open = depth == 0 || depth < MAX_DEPTH && f.body.has_one_use(value);
        let parts: &[(Value, Float)] = match f.body.def(value) {
            _ if !is_open => &[],
            (Op::FNeg, &[x]) => &[(x, -factor)],
            _ if !f.body.flags(value).contains(Flags::REASSOC) => &[],
            (Op::Binary(BinaryOp::FAdd), &[a, b]) => &[(a, factor), (b, factor)],
            (Op::Binary(BinaryOp::FSub), &[a, b]) => &[(a, factor), (b, -factor)],
            (Op::Binary(BinaryOp::FMul), &[x, by]) if let Some(by) = f.ctx.as_float(by) => {
                &[(x, factor.mul(by, ROUND).value)]
            }
            _ => &[],
        };
        if parts.is_empty() {
            match self.terms.iter_mut().find(|(term, _)| *term == value) {
                Some((_, known)) => *known = known.add(factor, ROUND).value,
                None => self.terms.push((value, factor)),
            }
            return;
        }
        if f.body.op(value) != Op::FNeg {
            self.flags &= f.body.flags(value);
        }
        self.freed += 1;
        for &(part, factor) in parts {
            self.add(f, part, factor, depth + 1);
        }
    }
}

pub(crate) fn combine(f: &mut Function, inst: Inst) -> Option<Value> {
    let (ty, flags) = (f.body.ty(inst), f.body.flags(inst));
    let is_sum = matches!(f.body.op(inst), Op::Binary(BinaryOp::FAdd | BinaryOp::FSub));
    let format =
        f.ctx.float_format(ty).filter(|_| is_sum && flags.contains(Flags::REASSOC | Flags::NSZ) && !f.env.strict)?;
    let mut sum = Sum { terms: SmallVec::new(), constant: Float::zero(format), freed: 0, flags };
    sum.add(f, inst.into(), Float::one(format), 0);
    let Sum { mut terms, constant, freed, flags } = sum;
    let flags = super::regrouped(flags);
    terms.retain(|(_, factor)| !factor.is_zero());
    require(terms.iter().all(|(_, factor)| factor.is_normal()) && (constant.is_normal() || constant.is_zero()))?;
    // What is added comes before what is subtracted, and the constant last unless nothing else is added.
    let is_unit = |factor: Float| factor.abs().is_exactly(1.0);
    let is_subtracted = |&(_, factor): &(Value, Float)| is_unit(factor) && factor.is_negative();
    terms.sort_by_key(is_subtracted);
    if !constant.is_zero() || terms.is_empty() {
        let position = if terms.iter().all(|(_, factor)| factor.is_negative()) { 0 } else { terms.len() };
        terms.insert(position, (f.ctx.float(ty, constant).into(), Float::one(format)));
    }
    let scalings = terms.iter().filter(|&&(_, factor)| !is_unit(factor)).count();
    let created = terms.len() - 1 + scalings + usize::from(is_subtracted(&terms[0]));
    require(created < freed)?;
    let (ctx, mut builder) = (f.ctx, f.before(inst));
    terms.into_iter().fold(None, |total, (value, factor)| {
        let subtracts = factor.is_negative() && (total.is_some() || is_unit(factor));
        let factor = ctx.float(ty, if subtracts { -factor } else { factor });
        let term = if ctx.as_float(factor).is_some_and(is_unit) {
            value
        } else {
            builder.binary(BinaryOp::FMul, flags, value, factor)
        };
        Some(match total {
            Some(total) => builder.binary(if subtracts { BinaryOp::FSub } else { BinaryOp::FAdd }, flags, total, term),
            None if subtracts => builder.fneg(flags, term),
            None => term,
        })
    })
}
