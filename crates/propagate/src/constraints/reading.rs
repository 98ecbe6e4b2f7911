//! Reads a value, as signed or as unsigned, as a linear form of others.
//!
//! An operation equals its exact result if a flag says so, or once that result is shown to fit its type.

use hone_analysis::linear::{Linear, MAX_WIDTH, limits, number};
use hone_analysis::pattern::{as_checked, as_field, as_min_max, as_not};
use hone_analysis::{FunctionView, GepTerms, require};
use hone_ir::{BinaryOp, Body, CastOp, Flags, Intrinsic, Op, Value};
use hone_num::NoWrap;
use smallvec::{SmallVec, smallvec};

use super::induction::Induction;
use super::prover::Prover;

/// How many operations of a value are looked through.
pub const MAX_DEPTH: u32 = 8;
const MAX_READINGS: usize = 96;

/// The bits of an integer or an address that can be read as a number.
#[inline]
pub fn width(f: FunctionView, value: Value) -> Option<u32> {
    let ty = f.body.ty(value);
    let of_address = || Some(f.layout.pointer_bits(ty)).filter(|&bits| bits == f.layout.index_bits(ty));
    let width = if ty.is_pointer() { of_address() } else { ty.int_width() };
    width.filter(|&width| width <= MAX_WIDTH)
}

/// A sum, a difference or a constant multiple, with the orders in which it does not wrap.
pub fn as_arithmetic(body: &Body, value: Value) -> Option<(BinaryOp, [Value; 2], NoWrap)> {
    use BinaryOp::*;
    let flags = body.flags(value);
    let no_wrap = NoWrap { unsigned: flags.contains(Flags::NUW), signed: flags.contains(Flags::NSW) };
    let (op, a, b, no_wrap) = match body.def(value) {
        (Op::Binary(Or), &[a, b]) if flags.contains(Flags::DISJOINT) => {
            (Add, a, b, NoWrap { unsigned: true, signed: true })
        }
        (Op::Binary(op @ (Add | Sub | Mul | Shl)), &[a, b]) => (op, a, b, no_wrap),
        _ => as_checked(body, as_field(body, value, 0)?).map(|(op, _, a, b)| (op, a, b, NoWrap::NONE))?,
    };
    (matches!(op, Add | Sub) || b.is_const() || op == Mul && a.is_const()).then_some((op, [a, b], no_wrap))
}

/// The terms of an address. It has flags only if they hold of these terms, whose constants are summed.
pub fn as_address(f: FunctionView, value: Value) -> Option<GepTerms> {
    require(f.body.ty(value).is_pointer())?;
    let mut terms = f.memory().gep_terms(value)?;
    let (least, greatest) = limits(width(f, value)?, true);
    let has_vast_stride = terms.scaled.iter().any(|term| i128::from(term.1) > greatest);
    if terms.may_stray() || has_vast_stride || i128::from(terms.offset) == least {
        terms.flags = Flags::NONE;
    }
    Some(terms)
}

/// The values that the reading of a value may be made of.
pub fn parts(f: FunctionView, value: Value) -> SmallVec<[Value; 3]> {
    use BinaryOp::*;
    use Intrinsic::{Abs, Smax, Smin, UaddSat, Umax, Umin, UsubSat};
    let body = f.body;
    match body.def(value) {
        (Op::Binary(Add | Sub | And | Or | URem), operands) | (Op::Gep(_), operands) => operands.into(),
        (Op::Binary(UDiv | LShr), &[a, _]) => smallvec![a],
        (Op::Binary(Mul | Shl | AShr | SDiv | Xor), &[a, b]) if a.is_const() || b.is_const() => smallvec![a, b],
        (Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc | CastOp::PtrToInt | CastOp::BitCast), &[source])
            if width(f, source).is_some() =>
        {
            smallvec![source]
        }
        (Op::Call(_), &[a, b, _])
            if matches!(body.intrinsic(value), Some(Abs | Smax | Smin | Umax | Umin | UaddSat | UsubSat)) =>
        {
            smallvec![a, b]
        }
        (Op::Select, &[_, a, b]) if as_min_max(body, value).is_some() => smallvec![a, b],
        (Op::ExtractValue(_), _) if let Some((_, [a, b], _)) = as_arithmetic(body, value) => smallvec![a, b],
        (Op::Phi, _) if let Some(induction) = Induction::of(f, value) => smallvec![induction.start],
        (Op::Leaf, _)
            if value.is_const()
                && let Some(terms) = as_address(f, value) =>
        {
            smallvec![terms.base]
        }
        _ => SmallVec::new(),
    }
}

/// A form that equals a value modulo the size of its type.
struct Congruent {
    form: Linear,
    /// The orders in which flags promise that the operation does not wrap.
    no_wrap: NoWrap,
}

const EXACT: NoWrap = NoWrap { unsigned: true, signed: true };

impl Prover<'_> {
    fn reading(&self, value: Value, signed: bool) -> Option<Linear> {
        self.readings.iter().find(|entry| (entry.0, entry.1) == (value, signed)).map(|entry| entry.2)
    }

    /// The number that a value stands for in the given order.
    pub(super) fn read(&mut self, value: Value, signed: bool, depth: u32) -> Option<Linear> {
        let width = width(self.f, value)?;
        self.orders[usize::from(signed)] = true;
        if value.is_const() {
            let known = self.f.ctx.as_int(value).map(|constant| number(&constant, signed));
            if let Some(known) = known.or(self.f.ctx.is_zero(value).then_some(0)) {
                return Some(Linear::constant(known));
            }
            require(!self.f.ctx.is_undef_or_poison(value))?;
        }
        if let Some(known) = self.reading(value, signed) {
            return Some(known);
        }
        require(self.readings.len() < MAX_READINGS)?;
        let limits = limits(width, signed);
        let congruent = (depth < MAX_DEPTH).then(|| self.congruent(value, signed, depth + 1)).flatten();
        let fits = |form: &Linear| self.system.is_plainly_within(form, limits);
        let form = match congruent {
            Some(Congruent { form, .. }) if fits(&form) => form,
            Some(Congruent { form, no_wrap }) if self.is_defined && no_wrap.covers(signed) => {
                self.system.assume_within(form, limits);
                form
            }
            _ => {
                let other = self.reading(value, !signed).filter(fits);
                let form = other.unwrap_or_else(|| self.unknown(value, signed, limits));
                if let Some(exact) = congruent.as_ref().map(|congruent| congruent.form)
                    && let Some(gap) = form.minus(&exact)
                {
                    self.system.add_rule(exact.margins(limits), gap, true);
                }
                form
            }
        };
        self.readings.push((value, signed, form));
        if let Some(other) = self.reading(value, !signed).filter(|other| *other != form) {
            let (as_signed, as_unsigned) = if signed { (form, other) } else { (other, form) };
            self.system.relate_orders(as_signed, as_unsigned, width);
        }
        match congruent {
            Some(Congruent { no_wrap, .. }) if !no_wrap.covers(signed) && no_wrap.covers(!signed) => {
                self.read(value, !signed, depth);
            }
            // Some of these operations give poison or trap on operands that would contradict what is learnt.
            None if depth < MAX_DEPTH && self.is_defined => _ = self.relate(value, &form, signed, depth + 1),
            _ => {}
        }
        Some(form)
    }

    fn unknown(&mut self, value: Value, signed: bool, limits: (i128, i128)) -> Linear {
        let is_bounded = self.is_defined && self.f.body.ty(value).is_int();
        let (low, high) = match is_bounded.then(|| self.f.facts().fact(value)).flatten() {
            Some(fact) if signed => (fact.smin.into(), fact.smax.into()),
            Some(fact) => (fact.umin.into(), fact.umax.into()),
            None => limits,
        };
        self.system.unknown(low, high)
    }

    /// What a value would be if its own operation did not wrap.
    pub(super) fn unwrapped(&mut self, value: Value, signed: bool) -> Option<Linear> {
        self.congruent(value, signed, 1).map(|congruent| congruent.form)
    }

    fn congruent(&mut self, value: Value, signed: bool, depth: u32) -> Option<Congruent> {
        let (f, body) = (self.f, self.f.body);
        if let Some((op, [a, b], no_wrap)) = as_arithmetic(body, value) {
            // A constant that may wrap is most likely a small step down.
            let is_exact = self.is_defined && no_wrap.covers(signed);
            let step = f.ctx.as_int(b).filter(|_| !is_exact).map(|step| Linear::constant(number(&step, true)));
            let (first, second) = (self.read(a, signed, depth)?, step.or_else(|| self.read(b, signed, depth))?);
            return Some(Congruent { form: Linear::exact(op, &first, &second)?, no_wrap });
        }
        if let Some(terms) = as_address(f, value) {
            return self.address(&terms, signed, depth);
        }
        if let Some(induction) = Induction::of(f, value) {
            let form = self.read(induction.start, signed, depth)?.combine(1, &self.travelled(&induction)?, 1)?;
            return Some(Congruent { form, no_wrap: induction.no_wrap });
        }
        if let Some(inverse) = as_not(body, value) {
            let (low, high) = limits(width(f, value)?, signed);
            return Some(Congruent {
                form: self.read(inverse, signed, depth)?.negated().plus(low + high),
                no_wrap: EXACT,
            });
        }
        let (Op::Cast(op), &[source]) = body.def(value) else { return None };
        let (flags, from) = (body.flags(value), width(f, source)?);
        let (form, no_wrap) = match op {
            CastOp::ZExt if flags.contains(Flags::NNEG) && self.is_defined => {
                let form = self.read(source, signed, depth)?;
                self.system.assume_within(form, (0, limits(from, true).1));
                (form, EXACT)
            }
            CastOp::ZExt => (self.read(source, false, depth)?, EXACT),
            CastOp::SExt => (self.read(source, true, depth)?, NoWrap::NONE),
            CastOp::Trunc => {
                let no_wrap = NoWrap { unsigned: flags.contains(Flags::NUW), signed: flags.contains(Flags::NSW) };
                (self.read(source, signed, depth)?, no_wrap)
            }
            CastOp::PtrToInt | CastOp::BitCast if width(f, value) == Some(from) => {
                require(!f.layout.is_non_integral(body.ty(source)))?;
                (self.read(source, signed, depth)?, EXACT)
            }
            _ => return None,
        };
        Some(Congruent { form, no_wrap })
    }

    fn address(&mut self, terms: &GepTerms, signed: bool, depth: u32) -> Option<Congruent> {
        let flags = if self.is_defined { terms.flags } else { Flags::NONE };
        let whole = width(self.f, terms.base)?;
        let mut form = self.read(terms.base, signed, depth)?.plus(terms.offset.into());
        for &(index, stride) in terms.scaled.iter().filter(|term| term.1 != 0) {
            let own = width(self.f, index)?;
            let number = if flags.contains(Flags::NUSW | Flags::NUW) {
                let number = self.read(index, false, depth)?;
                self.system.assume_within(number, (0, limits(own, true).1));
                number
            } else {
                // An index that is not extended is right in either order, modulo the size of an address.
                let is_unsigned = terms.flags.contains(Flags::NUW) && own >= whole;
                require(is_unsigned || !flags.contains(Flags::NUW))?;
                self.read(index, !is_unsigned, depth)?
            };
            form = form.combine(1, &number, stride.into())?;
        }
        let no_wrap = NoWrap { unsigned: flags.intersects(Flags::NUSW | Flags::NUW), signed: false };
        Some(Congruent { form, no_wrap })
    }

    /// Learns how the result of an operation that is not linear compares with its operands.
    fn relate(&mut self, value: Value, result: &Linear, signed: bool, depth: u32) -> Option<()> {
        use BinaryOp::*;
        let (body, width) = (self.f.body, width(self.f, value)?);
        let op = body.op(value);
        let intrinsic = body.intrinsic(value);
        let extreme = as_min_max(body, value);
        let (own_order, a, b) = match (op, body.operands(value)) {
            _ if let Some((predicate, a, b)) = extreme => (predicate.is_signed(), a, b),
            (Op::Binary(And | Or | URem | UDiv | LShr), &[a, b]) => (false, a, b),
            (Op::Binary(AShr | SDiv), &[a, b]) if b.is_const() => (true, a, b),
            (Op::Call(_), &[a, b, _]) => match intrinsic? {
                Intrinsic::Abs => (signed, a, b),
                Intrinsic::UaddSat | Intrinsic::UsubSat => (false, a, b),
                _ => return None,
            },
            _ => return None,
        };
        if own_order != signed {
            return self.read(value, own_order, depth - 1).map(drop);
        }
        let first = self.read(a, signed || intrinsic == Some(Intrinsic::Abs), depth)?;
        match (op, intrinsic) {
            (Op::Binary(op @ (UDiv | SDiv | LShr | AShr)), _) => {
                let constant = self.f.ctx.as_int(b);
                let divisor = match op {
                    LShr | AShr => constant.and_then(|amount| Some(1 << amount.shift_amount()?)),
                    _ => constant.map(|divisor| number(&divisor, signed)).filter(|&divisor| divisor > 0),
                };
                if let Some(divisor) = divisor.filter(|_| body.flags(value).contains(Flags::EXACT)) {
                    self.system.equate(first.combine(1, result, -divisor)?);
                } else if !signed || op == AShr && divisor.is_some() {
                    self.system.relate_quotient(result, &first, divisor);
                }
            }
            (Op::Binary(op), _) => {
                let (to_first, to_second) = (first.minus(result)?, self.read(b, false, depth)?.minus(result)?);
                let slacks = match op {
                    And => [to_first, to_second],
                    URem => [to_first, to_second.plus(-1)],
                    _ => [to_first.negated(), to_second.negated()],
                };
                slacks.into_iter().for_each(|slack| self.system.assume(slack));
            }
            // Read as signed, the magnitude of the least number is that number.
            (_, Some(Intrinsic::Abs)) if signed && b != Value::TRUE => self.system.assume(result.minus(&first)?),
            (_, Some(Intrinsic::Abs)) => self.system.relate_extreme(result, false, [first, first.negated()])?,
            (_, Some(Intrinsic::UaddSat)) => {
                let sum = first.combine(1, &self.read(b, false, depth)?, 1)?;
                self.system.relate_extreme(result, true, [sum, Linear::constant(limits(width, false).1)])?;
            }
            (_, Some(Intrinsic::UsubSat)) => {
                let difference = first.minus(&self.read(b, false, depth)?)?;
                self.system.relate_extreme(result, false, [difference, Linear::constant(0)])?;
            }
            _ => {
                let second = self.read(b, signed, depth)?;
                self.system.relate_extreme(result, extreme?.0.is_less(), [first, second])?;
            }
        }
        Some(())
    }
}
