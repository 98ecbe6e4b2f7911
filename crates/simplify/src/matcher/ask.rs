//! The analyses that conditions ask. The prover holds the contract of each.

use hone_ir::Value;
use hone_num::{FpClass, Overflow, WrappingOp};
use hone_rules::{ExprId, Fact};

use super::binding::Binding;
use super::evaluate::Datum;
use super::shape::int_predicate;
use crate::integer::is_desirable_change;

impl Binding<'_> {
    pub fn ask(&self, fact: Fact, arguments: [ExprId; 3], lane: u32) -> Option<Datum> {
        let (s, facts) = (self.s, &self.s.facts);
        let skipped = usize::from(fact == Fact::Known);
        let first = self.evaluate(arguments[skipped], lane)?;
        let second = if fact.arity() > 1 { self.evaluate(arguments[skipped + 1], lane)? } else { first.clone() };
        let ty = match (&first, &second) {
            (&Datum::Number(from), &Datum::Number(to)) => {
                return Some(Datum::Truth(is_desirable_change(s.f, from.try_into().ok()?, to.try_into().ok()?)));
            }
            (&Datum::Node(node), _) | (_, &Datum::Node(node)) => self.type_of(node),
            _ => return None,
        };
        // What holds of every lane of a value, with one lane's constant, holds of that lane.
        let value = |datum: Datum| match datum {
            Datum::Node(0) => self.root.inst.map(Value::from),
            Datum::Node(node) => Some(self.value(node)),
            constant => self.splat(constant, ty).map(Value::from),
        };
        if fact == Fact::IsVector {
            return Some(Datum::Truth(ty.is_vector()));
        }
        let (a, b) = (value(first)?, value(second)?);
        if s.body.ty(a).is_vector() != s.body.ty(b).is_vector() {
            return Some(Datum::Truth(false));
        }
        let fits = |op, signed| facts.overflow(op, a, b, signed) == Overflow::Never;
        let never = |classes| facts.float_classes(a).never(classes);
        Some(Datum::Truth(match fact {
            Fact::SignBits => return Some(Datum::Number(facts.sign_bits(a).into())),
            Fact::NoCommonBits => facts.no_common_bits(a, b),
            Fact::KnownOnes => s.int(b)?.is_subset_of(&facts.known_bits(a).one),
            Fact::Known => {
                let Datum::Predicate(predicate) = self.evaluate(arguments[0], lane)? else { return None };
                self.is_known(int_predicate(predicate)?, a, b)
            }
            Fact::PowerOfTwo | Fact::PowerOfTwoOrZero => facts.is_power_of_two(a, fact == Fact::PowerOfTwoOrZero),
            Fact::AddNuw | Fact::AddNsw => fits(WrappingOp::Add, fact == Fact::AddNsw),
            Fact::SubNuw | Fact::SubNsw => fits(WrappingOp::Sub, fact == Fact::SubNsw),
            Fact::MulNuw | Fact::MulNsw => fits(WrappingOp::Mul, fact == Fact::MulNsw),
            Fact::Implies => facts.implies(a, true, b) == Some(true),
            Fact::Excludes => facts.implies(a, true, b) == Some(false),
            Fact::Covers => facts.implies(a, false, b) == Some(true),
            Fact::ImpliedBy => facts.implies(a, false, b) == Some(false),
            Fact::ImpliesPoison => facts.implies_poison(a, b),
            Fact::NotUndef => facts.is_not_undef(a),
            Fact::NotPoison => facts.is_not_poison(a),
            Fact::NeverNan => never(FpClass::NAN),
            Fact::NeverInf => never(FpClass::INF),
            Fact::NeverNegZero => never(FpClass::NEG_ZERO),
            Fact::NeverPosZero => never(FpClass::POS_ZERO),
            Fact::NeverNegative => never(FpClass::NEG_INF | FpClass::NEG_NORMAL | FpClass::NEG_SUBNORMAL),
            Fact::SignClear => facts.float_sign(a) == Some(false),
            Fact::NeverNull => facts.is_non_zero(a),
            Fact::NullIsInvalid => !s.f.memory().null_is_valid(ty),
            Fact::OneUse => !a.is_const() && s.body.has_one_use(a),
            Fact::IsConstant => a.is_const(),
            Fact::IsVector | Fact::Desirable => return None,
        }))
    }

    /// Comparisons with zero have analyses of their own, which cost less.
    fn is_known(&self, predicate: hone_ir::IntPredicate, a: Value, b: Value) -> bool {
        use hone_ir::IntPredicate::*;
        let facts = &self.s.facts;
        match (predicate, self.s.ctx.is_zero(b)) {
            (Sge, true) => facts.is_non_negative(a),
            (Slt, true) => facts.is_negative(a),
            (Ne, true) => facts.is_non_zero(a),
            _ => facts.compare(predicate, a, b) == Some(true),
        }
    }
}
