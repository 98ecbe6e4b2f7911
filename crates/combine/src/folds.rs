//! The combinations that are code, in the order in which they are tried.

use std::sync::LazyLock;

use hone_edit::Function;
use hone_rules::Definition;
use hone_simplify::kinds::*;
use hone_simplify::steps::{Combination, FoldsByKind, Rows};
use hone_simplify::{RuleSet, dynamic_object_size};

use crate::integer;

#[rustfmt::skip]
static COMBINATIONS: Rows<Combination> = [
    &[
        ("constant_to_the_right", BINARY.or(COMPARE).or(INTRINSIC).with(CONSTANT_FIRST), integer::operand_order::combine),
        (CANONICAL_ADDRESS, GEP, crate::memory::address::combine),
        ("compare_offsets", ICMP, crate::memory::compare::combine),
        ("compare_float_entry", FCMP.over(LOAD), crate::memory::table::compare_entry),
        ("count_in_offsets", ICMP.over(PHI).with(POINTERS), crate::memory::joins::count_in_offsets),
        ("step_before_phi", GEP.over(PHI), crate::memory::joins::step_before_phi),
        ("address_of_phi", CAST.over(PHI).with(POINTERS), crate::memory::compare::address_of_phi),
        ("subtract_offsets", SUB, crate::memory::compare::difference),
        ("address_as_integer", CAST.over(GEP).with(POINTERS), crate::memory::compare::address_as_integer),
        ("load", LOAD, crate::memory::access::load),
        ("store", STORE, crate::memory::access::store),
        ("merge_stores", STORE, crate::memory::access::merge_stores),
        ("atomic", ATOMIC, crate::memory::access::atomic),
        ("stack_object", ALLOCA, crate::memory::allocation::alloca),
        ("heap_object", CALL, crate::memory::allocation::heap),
        ("empty_scope", INTRINSIC.or(LIFETIME_MARKER), crate::memory::allocation::empty_scope),
        ("block_transfer", INTRINSIC, crate::memory::transfer::block),
        ("masked_access", INTRINSIC.over(VECTOR), crate::memory::transfer::masked),
        ("pointer_intrinsic", INTRINSIC, crate::memory::calls::pointer_intrinsic),
        ("masked_address", CAST.over(INTRINSIC).with(POINTERS), crate::memory::calls::masked_address),
        ("dynamic_object_size", INTRINSIC.with(POINTERS).with(RESULT), dynamic_object_size),
        ("call", CALL, crate::memory::calls::call),
        ("library_call", CALL, crate::library::combine),
        ("phi", PHI, crate::flow::phi::combine),
        ("freeze", FREEZE, crate::flow::freeze::combine),
        ("branch", COND_BR, crate::flow::branch::conditional),
        ("condition_below_branch", COND_BR, crate::flow::decided::uses_below_branch),
        ("switch", SWITCH, crate::flow::branch::switch),
        ("before_unreachable", UNREACHABLE, crate::flow::branch::unreachable),
        ("assume", INTRINSIC, crate::flow::branch::assume),
        ("extract_member", EXTRACT_VALUE, crate::aggregate::extract),
        ("insert_member", INSERT_VALUE, crate::aggregate::insert),
        ("repeated_clause", OTHER, crate::aggregate::landing_pad),
        ("canonical_shuffle", SHUFFLE, crate::vector::shuffle::canonicalize),
        ("select_as_shuffle", SELECT.over(VECTOR), crate::vector::shuffle::from_select),
        ("shuffle_of_bitcast", SHUFFLE.over(BITCAST), crate::vector::bitcast::shuffle),
        ("rebuild_vector", SHUFFLE.or(INSERT_ELEMENT), crate::vector::rebuild::rebuild),
        ("demanded_lanes", SHUFFLE.or(INSERT_ELEMENT).or(EXTRACT_ELEMENT).or(SELECT).or(INTRINSIC).over(VECTOR), crate::vector::demanded::combine),
        ("vendor_intrinsic", CALL.over(VECTOR), crate::vector::vendor::combine),
        ("extract_lane", EXTRACT_ELEMENT, crate::vector::element::extract),
        ("insert_lane", INSERT_ELEMENT, crate::vector::element::insert),
        ("shuffle_of_operations", SHUFFLE, crate::vector::shuffle::of_operations),
        ("reduction", INTRINSIC.over(VECTOR.or(SHUFFLE).or(INTRINSIC)), crate::vector::reduce::combine),
        ("subvector", INTRINSIC.over(VECTOR), crate::vector::subvector::combine),
        ("difference_of_sums", SUB.over(INTRINSIC), crate::vector::reduce::difference),
        ("logic_of_bitcasts", BITWISE.over(BITCAST), crate::vector::bitcast::logic),
        ("select_of_blend", SELECT.over(SHUFFLE), crate::vector::shuffle::select_of_blend),
        ("vector_bitcast", BITCAST, crate::vector::bitcast::combine),
        ("truncated_vector", TRUNC.over(VECTOR.or(BITCAST).or(EXTRACT_ELEMENT).or(SHIFT)), crate::vector::bitcast::truncation),
        ("compare_splat_bits", ICMP.over(BITCAST), crate::vector::compare::of_splat),
        ("compare_all_lanes", ICMP.over(BITCAST), crate::vector::compare::of_all_lanes),
        ("operand_is_not_null", CALL.or(RET).over(SELECT.or(GEP)), crate::memory::calls::exclude_null),
        ("select_of_masked_load", SELECT.over(VECTOR), crate::memory::transfer::select_of_masked),
        ("trigonometric_quotient", FLOAT_BINARY, crate::library::math::quotient),
        ("float_under_equality", SELECT.over(FCMP), crate::float::select::under_equality),
        ("icmp_with_constant", ICMP.with(INTEGERS), crate::icmp::constant::combine),
        ("select_before_its_test", ICMP.over(INT_BINARY.or(INTRINSIC)).with(INTEGERS), crate::icmp::selecting::select_first),
        ("minimal_logic", BITWISE.or(SELECT).over(BITWISE.or(SELECT)), integer::truth_table::combine),
        ("cast_pair", CAST, crate::cast::combine_pair),
        ("retype", TRUNC.or(EXT).over(COMPUTATION.or(SELECT).or(PHI).or(SHUFFLE)), crate::cast::retype::combine),
        ("demanded_bits", INT_BINARY.or(TRUNC).or(INTRINSIC).with(INTEGERS), crate::demanded_bits::combine),
        ("joined_comparisons", BITWISE.or(SELECT).over(COMPUTATION.or(SELECT).or(EXTRACT_VALUE).or(CALL)).with(BOOLEAN), crate::logic::combine),
        ("fcmp", FCMP, crate::float::compare::combine),
    ],
    &[
        ("three_way_comparison", SELECT.or(ICMP).or(ADD).or(SUB).or(OR).over(COMPUTATION.or(SELECT)), integer::three_way::combine),
        ("free_complement", BITWISE.or(SELECT).or(SUB).or(INTRINSIC).with(INTEGERS), integer::invert::combine),
        ("collect_sum", ADD.or(SUB).or(MUL).or(SHL).or(XOR).or(OR), integer::linear::combine),
        ("free_negation", SUB.or(MUL), integer::negate::combine),
        ("regroup", BITWISE.or(ADD).or(MUL).over(INT_BINARY), integer::regroup::combine),
        ("merge_recurrences", BITWISE.or(ADD).or(MUL).over(INT_BINARY).with(NO_CONSTANT), crate::flow::recurrence::merge),
        ("common_multiplier", ADD.or(SUB).over(MUL), integer::regroup::factor),
        ("distribute_constant", MUL.over(ADD.or(OR)), integer::regroup::distribute_constant),
        ("shift_into_leaves", SHIFT, integer::shift::into_leaves),
        ("add_shift_amounts", SHIFT, integer::shift::add_amounts),
        ("mask_after_shl", SHL, integer::shift::mask_after_shl),
        ("shift_by_logarithm", MUL.or(DIV).or(INTRINSIC).with(INTEGERS), integer::logarithm::combine),
        ("reversal_of_bits", OR.or(INTRINSIC).with(INTEGERS), integer::permute::combine),
        ("checked_arithmetic", INTRINSIC.with(INTEGERS), integer::checked::combine_call),
        ("field_of_checked_arithmetic", EXTRACT_VALUE, integer::checked::combine_field),
        ("select_arm_under_condition", SELECT, integer::select::combine),
        ("select_at_join", SELECT, crate::flow::decided::select_at_join),
        ("select_on_bit", SELECT, integer::select_bit::combine),
        ("operation_after_select", SELECT, integer::select_hoist::combine),
        ("bound_from_arm", SELECT.over(ICMP), crate::icmp::selecting::share_bound),
        ("overflow_of_wide_arithmetic", ICMP.over(ADD.or(MUL)), crate::icmp::overflow::combine),
        ("icmp_by_cases", ICMP.over(COMPUTATION.or(SELECT)), crate::icmp::cases::combine),
        ("icmp_operands", ICMP, crate::icmp::operands::combine),
        ("compare_order", COMPARE.over(CAST.or(FNEG).or(XOR).or(SUB)).with(NO_CONSTANT), crate::icmp::operands::order),
        ("class_test", ICMP.or(XOR).or(INTRINSIC).with(BOOLEAN), crate::float::classes::combine_test),
        ("float_intrinsic", INTRINSIC.with(FLOATS), crate::float::intrinsics::combine),
        ("float_negation", FNEG.or(FLOAT_BINARY), crate::float::negate::combine),
        ("both_float_extremes", FLOAT_BINARY.with(FLOATS), crate::float::intrinsics::of_both_extremes),
        ("float_sum", FLOAT_BINARY, crate::float::linear::combine),
        ("float_magnitude", SELECT.with(FLOATS), crate::float::magnitude::combine),
        ("select_of_like_calls", SELECT.over(INTRINSIC).with(FLOATS), crate::float::select::of_like_calls),
        ("float_product", FLOAT_BINARY, crate::float::intrinsics::product),
        ("float_extremum", SELECT.with(FLOATS), crate::float::intrinsics::select_of_extremum),
        ("ordered_choice", SELECT.over(FCMP).with(FLOATS), crate::float::select::ordered_choice),
        ("sign_bit_of_float", BITWISE.over(BITCAST), crate::float::magnitude::sign_bit),
        ("truncated_float_arithmetic", CAST.over(FLOAT_BINARY), crate::float::narrow::truncated_arithmetic),
        ("extended_float_intrinsic", INTRINSIC.with(FLOATS), crate::float::narrow::extended_intrinsic),
        ("converted_integer_arithmetic", FLOAT_BINARY, crate::float::narrow::integer_arithmetic),
        ("demanded_classes", RET.with(FLOATS), crate::float::classes::combine_return),
        ("math_intrinsic", INTRINSIC.with(FLOATS), crate::library::math::combine),
        ("shuffle_after_operation", COMPUTATION.or(SELECT).over(VECTOR), crate::vector::lanewise::combine),
        ("into_select", COMPUTATION.or(GEP).or(EXTRACT_VALUE).or(EXTRACT_ELEMENT).over(SELECT).with(RESULT), crate::flow::distribute::over_select),
        ("into_phi", COMPUTATION.or(SELECT).or(EXTRACT_VALUE).over(PHI).with(RESULT), crate::flow::distribute::over_phi),
        ("constant_expression", ANY.over(INTERNED), crate::memory::address::refold_operands),
        ("infer_flags", ADD.or(SUB).or(MUL).or(SHIFT), integer::flags::infer),
        ("cast_flags", CAST, crate::cast::infer_flags),
        (SINK, VALUE.with(USED_ELSEWHERE), crate::flow::sink::sink),
        (INVERTS_PREDICATE, COMPARE, integer::invert::canonical_predicate),
    ],
];

/// The fold that has a budget of its own.
pub(crate) const SINK: &str = "sink";

/// The fold that makes most rewrites. Its commonest case runs before a sweep.
pub(crate) const CANONICAL_ADDRESS: &str = "canonical_address";

/// The last fold of comparisons. No fold before it tells a predicate from its inverse.
pub(crate) const INVERTS_PREDICATE: &str = "canonical_predicate";

/// The built-in rules and after them `added`, without the rules and folds that `disabled` names.
pub fn customized_rules(added: Vec<Definition>, disabled: &[String]) -> Result<RuleSet, String> {
    RuleSet::customized(added, disabled, COMBINATIONS)
}

/// The names of all folds in code.
pub fn fold_names() -> impl Iterator<Item = &'static str> {
    hone_simplify::steps::names(COMBINATIONS)
}

/// The simplifications and combinations that the passes on this function obey, in one table.
pub(crate) fn of<'a>(f: &Function<'a>) -> &'a FoldsByKind {
    // The simplifier's built-in set knows no combinations. A customized one was given them.
    static BUILT_IN: LazyLock<FoldsByKind> = LazyLock::new(|| FoldsByKind::new(COMBINATIONS, &[]));
    if f.rule_set.is_some() { &RuleSet::of(f).folds } else { &BUILT_IN }
}
