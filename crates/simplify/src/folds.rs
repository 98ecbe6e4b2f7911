//! The simplifications that are code, in the order in which they are tried.

use crate::kinds::*;
use crate::steps::{Rows, Simplification};
use crate::{aggregate, cast, float, flow, icmp, integer, memory, vector};

#[rustfmt::skip]
pub(crate) static SIMPLIFICATIONS: Rows<Simplification> = [
    &[
        ("undefined_operand", BINARY.or(INTRINSIC).over(INTERNED), integer::undefined::simplify),
        ("phi_of_one_value", PHI, flow::phi),
        ("needless_freeze", FREEZE, flow::freeze),
        ("same_address", GEP, memory::address::simplify),
        ("pointer_order", ICMP.with(POINTERS), memory::compare::simplify),
        ("pointer_distance", SUB.over(CAST.or(INTERNED)), memory::compare::simplify_difference),
        ("address_cancels", CAST.over(GEP), memory::compare::simplify_address),
        ("load_from_constant", LOAD.over(GEP.or(CAST).or(INTRINSIC)), memory::load::simplify),
        ("pointer_intrinsic_result", INTRINSIC.with(POINTERS).with(RESULT), memory::intrinsics::simplify),
        ("fixed_object_size", INTRINSIC.with(POINTERS).with(RESULT), memory::object_size::simplify),
        ("known_lane", EXTRACT_ELEMENT.or(INSERT_ELEMENT), vector::element::simplify),
        ("idle_shuffle", SHUFFLE, vector::origin::simplify_shuffle),
        ("idle_reversal", INTRINSIC.over(VECTOR), vector::reversal::simplify),
        ("known_subvector", INTRINSIC.over(VECTOR), vector::element::simplify_subvector),
        ("known_member", EXTRACT_VALUE.or(INSERT_VALUE), aggregate::simplify),
        ("select_of_constants", SELECT, integer::select::simplify_constants),
        ("cast_round_trip", CAST, cast::simplify),
        ("special_float_operand", FLOAT_BINARY, float::operator),
        ("idle_float_intrinsic", INTRINSIC.with(FLOATS), float::intrinsic),
        ("float_to_zero", CAST.with(FLOATS), float::to_integer),
        ("decided_fcmp", FCMP, float::compare),
    ],
    &[
        ("select_of_equal_float", SELECT.over(FCMP), float::equality::simplify_select),
        ("shift_by_known_amount", SHIFT, integer::known::simplify_shift),
        ("sum_cancels", ADD.or(SUB).over(INT_BINARY), integer::linear::simplify),
        ("logic_cancels", BITWISE.or(SELECT).over(BITWISE.or(SELECT)), integer::truth_table::simplify),
        ("logic_under_equality", AND.or(OR).with(BOOLEAN), integer::substitute::simplify_logic),
        ("select_covered_by_arm", SELECT, integer::select::simplify),
        ("regrouping_cancels", BITWISE.or(MUL).over(INT_BINARY), integer::regroup::simplify),
        ("same_for_each_choice", BINARY.or(COMPARE).over(SELECT.or(PHI)), integer::thread::simplify),
        ("one_possible_value", DIV.or(REM).or(INTRINSIC).with(INTEGERS), integer::known::simplify_to_constant),
        ("fixed_point_identity", INTRINSIC.with(INTEGERS), integer::checked::simplify_fixed_point),
        ("checked_zero", INTRINSIC.with(INTEGERS), integer::checked::simplify),
        ("decided_icmp", ICMP, icmp::simplify),
        ("equal_operands", SUB.or(BITWISE).or(DIV).or(REM).with(NO_CONSTANT), icmp::of_equal_operands),
        ("redundant_icmp", AND.or(OR).with(BOOLEAN), icmp::logic::simplify),
    ],
];
