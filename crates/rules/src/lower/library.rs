//! The named functions of the language.

use crate::{Class, Fact, Function};

/// Functions on constants that are defined in the language itself, so that the matcher and the prover cannot
/// disagree on them. One that shares its name with an analysis serves when no argument is a `%value`.
pub(super) const DERIVED: &[(&str, &[&str], &str)] = &[
    ("SMAX", &[], "-1 u>> 1"),
    ("SMIN", &[], "~(-1 u>> 1)"),
    ("mask", &["a"], "~(-1 << a)"),
    ("high_mask", &["a"], "~(-1 u>> a)"),
    ("log2", &["a"], "width(a) - 1 - uint(ctlz(a))"),
    ("active_bits", &["a"], "width(a) - uint(ctlz(a))"),
    ("significant_bits", &["a"], "width(a) + 1 - sign_bits(a)"),
    ("sign_bits", &["a"], "uint(ctlz(a s< 0 ? ~a : a))"),
    ("min", &["a", "b"], "a < b ? a : b"),
    ("max", &["a", "b"], "a < b ? b : a"),
    ("pow2", &["a"], "ctpop(a) == 1"),
    ("pow2_or_zero", &["a"], "a & (a - 1) == 0"),
    ("is_mask", &["a"], "a != 0 && a & (a + 1) == 0"),
    ("is_shifted_mask", &["a"], "a != 0 && is_mask(a | (a - 1))"),
    ("nonneg", &["a"], "known(a s>= 0)"),
    ("negative", &["a"], "known(a s< 0)"),
    ("positive", &["a"], "known(a s> 0)"),
    ("nonzero", &["a"], "known(a != 0)"),
    ("known_zero", &["a", "b"], "no_common_bits(a, b)"),
    ("no_common_bits", &["a", "b"], "a & b == 0"),
    ("known_one", &["a", "b"], "a & b == b"),
    ("add_nuw", &["a", "b"], "!uadd.overflow(a, b)"),
    ("add_nsw", &["a", "b"], "!sadd.overflow(a, b)"),
    ("sub_nuw", &["a", "b"], "!usub.overflow(a, b)"),
    ("sub_nsw", &["a", "b"], "!ssub.overflow(a, b)"),
    ("mul_nuw", &["a", "b"], "!umul.overflow(a, b)"),
    ("mul_nsw", &["a", "b"], "!smul.overflow(a, b)"),
    ("shl_nuw", &["a", "b"], "a << b u>> b == a"),
    ("shl_nsw", &["a", "b"], "a << b s>> b == a"),
    ("is_signed", &["a"], "a != unsigned(a)"),
    ("is_unsigned", &["a"], "a != signed(a)"),
    ("is_equality", &["a"], "a == eq || a == ne"),
    ("is_strict", &["a"], "a != nonstrict(a)"),
    ("is_less", &["a"], "unsigned(strict(a)) == ult"),
    ("is_greater", &["a"], "unsigned(strict(a)) == ugt"),
    ("is_nan", &["a"], "fcmp(uno, a, a)"),
    ("is_inf", &["a"], "fabs(a) == inf"),
    ("is_zero", &["a"], "fabs(a) == 0.0"),
    ("is_finite", &["a"], "fcmp(one, fabs(a), inf)"),
    ("sign_clear", &["a"], "fabs(a) == a"),
];

/// Each analysis with the number and the class of its arguments, which have one type.
pub(super) const FACTS: &[(&str, Fact, usize, Class)] = &[
    ("no_common_bits", Fact::NoCommonBits, 2, Class::Int),
    ("known_one", Fact::KnownOnes, 2, Class::Int),
    ("pow2", Fact::PowerOfTwo, 1, Class::Int),
    ("pow2_or_zero", Fact::PowerOfTwoOrZero, 1, Class::Int),
    ("sign_bits", Fact::SignBits, 1, Class::Int),
    ("add_nuw", Fact::AddNuw, 2, Class::Int),
    ("add_nsw", Fact::AddNsw, 2, Class::Int),
    ("sub_nuw", Fact::SubNuw, 2, Class::Int),
    ("sub_nsw", Fact::SubNsw, 2, Class::Int),
    ("mul_nuw", Fact::MulNuw, 2, Class::Int),
    ("mul_nsw", Fact::MulNsw, 2, Class::Int),
    ("implies", Fact::Implies, 2, Class::Int),
    ("excludes", Fact::Excludes, 2, Class::Int),
    ("covers", Fact::Covers, 2, Class::Int),
    ("implied_by", Fact::ImpliedBy, 2, Class::Int),
    ("implies_poison", Fact::ImpliesPoison, 2, Class::Any),
    ("not_undef", Fact::NotUndef, 1, Class::Any),
    ("not_poison", Fact::NotPoison, 1, Class::Any),
    ("never_nan", Fact::NeverNan, 1, Class::Float),
    ("never_inf", Fact::NeverInf, 1, Class::Float),
    ("never_neg_zero", Fact::NeverNegZero, 1, Class::Float),
    ("never_pos_zero", Fact::NeverPosZero, 1, Class::Float),
    ("never_negative", Fact::NeverNegative, 1, Class::Float),
    ("sign_clear", Fact::SignClear, 1, Class::Float),
    ("one_use", Fact::OneUse, 1, Class::Any),
    ("constant", Fact::IsConstant, 1, Class::Any),
    ("vector", Fact::IsVector, 1, Class::Any),
];

pub(super) const PREDICATE_FUNCTIONS: &[(&str, Function)] = &[
    ("swapped", Function::Swapped),
    ("inverse", Function::Inverse),
    ("signed", Function::ToSigned),
    ("unsigned", Function::ToUnsigned),
    ("strict", Function::Strict),
    ("nonstrict", Function::NonStrict),
];

pub(super) fn arity(fact: Fact) -> usize {
    match fact {
        Fact::Known => 3,
        Fact::Desirable => 2,
        _ => FACTS.iter().find(|row| row.1 == fact).map_or(0, |row| row.2),
    }
}

/// Whether the answer says anything that a proof could use.
pub(super) fn promises(fact: Fact) -> bool {
    !matches!(fact, Fact::OneUse | Fact::IsConstant | Fact::IsVector | Fact::Desirable)
}
