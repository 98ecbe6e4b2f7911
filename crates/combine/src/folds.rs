//! The folds that are code, in the order in which they are tried.

use std::sync::OnceLock;

use hone_edit::Function;
use hone_ir::{Inst, Intrinsic, Op, Value};

use crate::integer;
use crate::kinds::*;
use crate::{Expr, Simplifier};

/// A fold with its name, and the instructions that it looks at.
pub(crate) type Row<F> = (&'static str, Kinds, F);

/// Gives a value that exists already, or a constant.
pub(crate) type Simplification = fn(&Simplifier<'_>, &Expr<'_>) -> Option<Value>;

/// Gives the value that replaces the instruction, or the instruction itself after changing or erasing anything. With
/// `None` it has changed nothing.
pub(crate) type Combination = fn(&mut Function<'_>, Inst) -> Option<Value>;

/// Those before the rules, then those after.
#[rustfmt::skip]
static SIMPLIFICATIONS: [&[Row<Simplification>]; 2] = [
    &[
        ("undefined_operand", BINARY.or(INTRINSIC).over(INTERNED), integer::undefined::simplify),
        ("phi_of_one_value", PHI, crate::flow::phi::simplify),
        ("needless_freeze", FREEZE, crate::flow::freeze::simplify),
        ("same_address", GEP, crate::memory::address::simplify),
        ("pointer_order", ICMP, crate::memory::compare::simplify),
        ("pointer_distance", SUB.over(CAST.or(INTERNED)), crate::memory::compare::simplify_difference),
        ("load_from_constant", LOAD.over(GEP.or(CAST).or(INTRINSIC)), crate::memory::access::simplify_load),
        ("pointer_intrinsic_result", INTRINSIC, crate::memory::calls::simplify),
        ("fixed_object_size", INTRINSIC, crate::memory::object_size::simplify),
        ("known_lane", EXTRACT_ELEMENT.or(INSERT_ELEMENT), crate::vector::element::simplify),
        ("idle_shuffle", SHUFFLE, crate::vector::origin::simplify_shuffle),
        ("idle_reversal", INTRINSIC, crate::vector::lanewise::simplify_reversal),
        ("known_member", EXTRACT_VALUE.or(INSERT_VALUE), crate::aggregate::simplify),
        ("select_of_constants", SELECT, integer::select::simplify_constants),
        ("cast_round_trip", CAST, crate::cast::simplify),
        ("special_float_operand", FLOAT_BINARY, crate::float::simplify::operator),
        ("idle_float_intrinsic", INTRINSIC, crate::float::simplify::intrinsic),
        ("float_to_zero", CAST, crate::float::simplify::to_integer),
        ("decided_fcmp", FCMP, crate::float::compare::simplify),
    ],
    &[
        ("shift_by_known_amount", SHIFT, integer::flags::simplify_shift),
        ("sum_cancels", ADD.or(SUB).over(INT_BINARY), integer::linear::simplify),
        ("logic_cancels", BITWISE.or(SELECT), integer::truth_table::simplify),
        ("logic_under_equality", AND.or(OR), integer::substitute::simplify_logic),
        ("select_covered_by_arm", SELECT, integer::select::simplify),
        ("regrouping_cancels", BITWISE.or(MUL).over(INT_BINARY), integer::regroup::simplify),
        ("same_for_each_choice", BINARY.or(COMPARE).over(SELECT.or(PHI)), integer::thread::simplify),
        ("one_possible_value", DIV.or(REM).or(INTRINSIC), integer::flags::simplify_to_constant),
        ("fixed_point_identity", INTRINSIC, integer::checked::simplify_fixed_point),
        ("checked_zero", INTRINSIC, integer::checked::simplify),
        ("decided_icmp", ICMP, crate::icmp::simplify),
        ("equal_operands", INT_BINARY, crate::icmp::of_equal_operands),
        ("redundant_icmp", AND.or(OR), crate::icmp::logic::simplify),
    ],
];

/// Those before the rules, then those after.
#[rustfmt::skip]
static COMBINATIONS: [&[Row<Combination>]; 2] = [
    &[
        ("constant_to_the_right", BINARY.or(COMPARE).or(INTRINSIC).over(CONSTANT), integer::operand_order::combine),
        ("canonical_address", GEP, crate::memory::address::combine),
        ("compare_offsets", ICMP, crate::memory::compare::combine),
        ("subtract_offsets", SUB, crate::memory::compare::difference),
        ("address_as_integer", CAST.over(GEP), crate::memory::compare::address_as_integer),
        ("load", LOAD, crate::memory::access::load),
        ("store", STORE, crate::memory::access::store),
        ("merge_stores", STORE, crate::memory::access::merge_stores),
        ("atomic", ATOMIC, crate::memory::access::atomic),
        ("stack_object", ALLOCA, crate::memory::allocation::alloca),
        ("heap_object", CALL, crate::memory::allocation::heap),
        ("empty_scope", INTRINSIC, crate::memory::allocation::empty_scope),
        ("block_transfer", INTRINSIC, crate::memory::transfer::block),
        ("masked_access", INTRINSIC, crate::memory::transfer::masked),
        ("pointer_intrinsic", INTRINSIC, crate::memory::calls::pointer_intrinsic),
        ("dynamic_object_size", INTRINSIC, crate::memory::object_size::dynamic_object_size),
        ("call", CALL, crate::memory::calls::call),
        ("library_call", CALL, crate::library::combine),
        ("phi", PHI, crate::flow::phi::combine),
        ("freeze", FREEZE, crate::flow::freeze::combine),
        ("branch", COND_BR, crate::flow::branch::conditional),
        ("switch", SWITCH, crate::flow::branch::switch),
        ("before_unreachable", UNREACHABLE, crate::flow::branch::unreachable),
        ("assume", INTRINSIC, crate::flow::branch::assume),
        ("extract_member", EXTRACT_VALUE, crate::aggregate::extract),
        ("insert_member", INSERT_VALUE, crate::aggregate::insert),
        ("repeated_clause", OTHER, crate::aggregate::landing_pad),
        ("canonical_shuffle", SHUFFLE, crate::vector::shuffle::canonicalize),
        ("select_as_shuffle", SELECT, crate::vector::shuffle::from_select),
        ("rebuild_vector", SHUFFLE.or(INSERT_ELEMENT), crate::vector::origin::rebuild),
        ("demanded_lanes", SHUFFLE.or(INSERT_ELEMENT).or(EXTRACT_ELEMENT).or(SELECT).or(INTRINSIC).over(VECTOR), crate::vector::demanded::combine),
        ("extract_lane", EXTRACT_ELEMENT, crate::vector::element::extract),
        ("insert_lane", INSERT_ELEMENT, crate::vector::element::insert),
        ("shuffle_of_operations", SHUFFLE, crate::vector::shuffle::of_operations),
        ("reduction", INTRINSIC, crate::vector::reduce::combine),
        ("vector_bitcast", BITCAST, crate::vector::bitcast::combine),
        ("truncated_vector", TRUNC, crate::vector::bitcast::truncation),
        ("compare_splat_bits", ICMP.over(BITCAST), crate::vector::bitcast::compare_splat),
        ("operand_is_not_null", CALL.or(RET).over(SELECT.or(GEP)), crate::memory::calls::exclude_null),
        ("select_of_masked_load", SELECT, crate::memory::transfer::select_of_masked),
        ("trigonometric_quotient", FLOAT_BINARY, crate::library::math::quotient),
        ("icmp_with_constant", ICMP, crate::icmp::constant::combine),
        ("minimal_logic", BITWISE.or(SELECT), integer::truth_table::combine),
        ("cast_pair", CAST, crate::cast::combine_pair),
        ("retype", TRUNC.or(EXT).over(COMPUTATION.or(SELECT).or(PHI).or(SHUFFLE)), crate::cast::retype::combine),
        ("demanded_bits", INT_BINARY.or(TRUNC).or(INTRINSIC), crate::demanded_bits::combine),
        ("joined_comparisons", BITWISE.or(SELECT).over(COMPUTATION.or(SELECT).or(EXTRACT_VALUE).or(CALL)), crate::logic::combine),
        ("fcmp", FCMP, crate::float::compare::combine),
    ],
    &[
        ("three_way_comparison", SELECT.or(ICMP).or(ADD).or(SUB).or(OR).over(COMPUTATION.or(SELECT)), integer::three_way::combine),
        ("free_complement", BITWISE.or(SELECT).or(SUB).or(INTRINSIC), integer::invert::combine),
        ("collect_sum", ADD.or(SUB).or(MUL).or(SHL).or(XOR).or(OR), integer::linear::combine),
        ("free_negation", SUB.or(MUL), integer::negate::combine),
        ("regroup", BITWISE.or(ADD).or(MUL).over(INT_BINARY), integer::regroup::combine),
        ("common_multiplier", ADD.or(SUB).over(MUL), integer::regroup::factor),
        ("distribute_constant", MUL.over(ADD.or(OR)), integer::regroup::distribute_constant),
        ("shift_into_leaves", SHIFT, integer::shift::into_leaves),
        ("add_shift_amounts", SHIFT, integer::shift::add_amounts),
        ("mask_after_shl", SHL, integer::shift::mask_after_shl),
        ("shift_by_logarithm", MUL.or(DIV).or(INTRINSIC), integer::logarithm::combine),
        ("reversal_of_bits", OR.or(INTRINSIC), integer::permute::combine),
        ("checked_arithmetic", INTRINSIC, integer::checked::combine_call),
        ("field_of_checked_arithmetic", EXTRACT_VALUE, integer::checked::combine_field),
        ("select_arm_under_condition", SELECT, integer::select::combine),
        ("select_on_bit", SELECT, integer::select_bit::combine),
        ("operation_after_select", SELECT, integer::select_hoist::combine),
        ("icmp_by_cases", ICMP.over(COMPUTATION.or(SELECT)), crate::icmp::cases::combine),
        ("icmp_operands", ICMP, crate::icmp::operands::combine),
        ("compare_order", COMPARE, crate::icmp::operands::order),
        ("class_test", ICMP.or(XOR).or(INTRINSIC), crate::float::classes::combine_test),
        ("float_intrinsic", INTRINSIC, crate::float::intrinsics::combine),
        ("float_negation", FNEG.or(FLOAT_BINARY), crate::float::negate::combine),
        ("select_of_float_sum", SELECT, crate::float::negate::select_of_sum),
        ("both_float_extremes", FLOAT_BINARY, crate::float::intrinsics::of_both_extremes),
        ("float_sum", FLOAT_BINARY, crate::float::linear::combine),
        ("float_magnitude", SELECT, crate::float::magnitude::combine),
        ("float_product", FLOAT_BINARY, crate::float::intrinsics::product),
        ("float_extremum", SELECT, crate::float::intrinsics::select_of_extremum),
        ("truncated_float_arithmetic", CAST.over(FLOAT_BINARY), crate::float::narrow::truncated_arithmetic),
        ("extended_float_intrinsic", INTRINSIC, crate::float::narrow::extended_intrinsic),
        ("converted_integer_arithmetic", FLOAT_BINARY, crate::float::narrow::integer_arithmetic),
        ("demanded_classes", RET, crate::float::classes::combine_return),
        ("math_intrinsic", INTRINSIC, crate::library::math::combine),
        ("shuffle_after_operation", COMPUTATION.or(SELECT).over(VECTOR), crate::vector::lanewise::combine),
        ("into_select", COMPUTATION.or(GEP).or(EXTRACT_VALUE).or(EXTRACT_ELEMENT).over(SELECT), crate::flow::distribute::over_select),
        ("into_phi", COMPUTATION.or(SELECT).or(EXTRACT_VALUE).over(PHI), crate::flow::distribute::over_phi),
        ("constant_expression", ANY.over(INTERNED), crate::memory::address::refold_operands),
        ("infer_flags", ADD.or(SUB).or(MUL).or(SHIFT), integer::flags::infer),
        ("cast_flags", CAST, crate::cast::infer_flags),
        ("sink", VALUE, crate::flow::sink::sink),
        (INVERTS_PREDICATE, COMPARE, integer::invert::canonical_predicate),
    ],
];

/// The last fold of comparisons. No fold before it tells a predicate from its inverse.
pub(crate) const INVERTS_PREDICATE: &str = "canonical_predicate";

/// The folds that look at one kind of instruction: those before the rules, and those after.
pub(crate) struct Folds {
    pub simplifications: [Vec<Row<Simplification>>; 2],
    pub combinations: [Vec<Row<Combination>>; 2],
}

/// The folds of a kind of instruction are gathered when it is first met.
pub(crate) struct FoldsByKind {
    disabled: Vec<String>,
    gathered: Box<[OnceLock<Folds>]>,
}

impl FoldsByKind {
    pub fn without(disabled: &[String]) -> FoldsByKind {
        FoldsByKind { disabled: disabled.to_vec(), gathered: (0..=OTHER.index()).map(|_| OnceLock::new()).collect() }
    }

    fn chosen<F: Copy>(&self, rows: &[Row<F>], bit: u32) -> Vec<Row<F>> {
        let is_chosen = |row: &&Row<F>| row.1.has_root(bit) && self.disabled.iter().all(|name| name != row.0);
        rows.iter().filter(is_chosen).copied().collect()
    }

    #[inline]
    pub fn of(&self, op: Op, intrinsic: Option<Intrinsic>) -> &Folds {
        let bit = Kinds::of(op, intrinsic).index();
        self.gathered[bit as usize].get_or_init(|| Folds {
            simplifications: SIMPLIFICATIONS.map(|rows| self.chosen(rows, bit)),
            combinations: COMBINATIONS.map(|rows| self.chosen(rows, bit)),
        })
    }
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    let simplifications = SIMPLIFICATIONS.into_iter().flatten().map(|row| row.0);
    simplifications.chain(COMBINATIONS.into_iter().flatten().map(|row| row.0))
}
