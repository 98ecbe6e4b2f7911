//! The folds that are code, in the order in which they are tried.

use std::sync::OnceLock;

use hone_edit::Function;
use hone_ir::{Body, Inst, Value};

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
        ("pointer_order", ICMP.with(POINTERS), crate::memory::compare::simplify),
        ("pointer_distance", SUB.over(CAST.or(INTERNED)), crate::memory::compare::simplify_difference),
        ("load_from_constant", LOAD.over(GEP.or(CAST).or(INTRINSIC)), crate::memory::access::simplify_load),
        ("pointer_intrinsic_result", INTRINSIC.with(POINTERS).with(RESULT), crate::memory::calls::simplify),
        ("fixed_object_size", INTRINSIC.with(POINTERS).with(RESULT), crate::memory::object_size::simplify),
        ("known_lane", EXTRACT_ELEMENT.or(INSERT_ELEMENT), crate::vector::element::simplify),
        ("idle_shuffle", SHUFFLE, crate::vector::origin::simplify_shuffle),
        ("idle_reversal", INTRINSIC.over(VECTOR), crate::vector::lanewise::simplify_reversal),
        ("known_member", EXTRACT_VALUE.or(INSERT_VALUE), crate::aggregate::simplify),
        ("select_of_constants", SELECT, integer::select::simplify_constants),
        ("cast_round_trip", CAST, crate::cast::simplify),
        ("special_float_operand", FLOAT_BINARY, crate::float::simplify::operator),
        ("idle_float_intrinsic", INTRINSIC.with(FLOATS), crate::float::simplify::intrinsic),
        ("float_to_zero", CAST.with(FLOATS), crate::float::simplify::to_integer),
        ("decided_fcmp", FCMP, crate::float::compare::simplify),
    ],
    &[
        ("shift_by_known_amount", SHIFT, integer::flags::simplify_shift),
        ("sum_cancels", ADD.or(SUB).over(INT_BINARY), integer::linear::simplify),
        ("logic_cancels", BITWISE.or(SELECT).over(BITWISE.or(SELECT)), integer::truth_table::simplify),
        ("logic_under_equality", AND.or(OR).with(BOOLEAN), integer::substitute::simplify_logic),
        ("select_covered_by_arm", SELECT, integer::select::simplify),
        ("regrouping_cancels", BITWISE.or(MUL).over(INT_BINARY), integer::regroup::simplify),
        ("same_for_each_choice", BINARY.or(COMPARE).over(SELECT.or(PHI)), integer::thread::simplify),
        ("one_possible_value", DIV.or(REM).or(INTRINSIC).with(INTEGERS), integer::flags::simplify_to_constant),
        ("fixed_point_identity", INTRINSIC.with(INTEGERS), integer::checked::simplify_fixed_point),
        ("checked_zero", INTRINSIC.with(INTEGERS), integer::checked::simplify),
        ("decided_icmp", ICMP, crate::icmp::simplify),
        ("equal_operands", SUB.or(BITWISE).or(DIV).or(REM).with(NO_CONSTANT), crate::icmp::of_equal_operands),
        ("redundant_icmp", AND.or(OR).with(BOOLEAN), crate::icmp::logic::simplify),
    ],
];

/// Those before the rules, then those after.
#[rustfmt::skip]
static COMBINATIONS: [&[Row<Combination>]; 2] = [
    &[
        ("constant_to_the_right", BINARY.or(COMPARE).or(INTRINSIC).with(CONSTANT_FIRST), integer::operand_order::combine),
        (CANONICAL_ADDRESS, GEP, crate::memory::address::combine),
        ("compare_offsets", ICMP, crate::memory::compare::combine),
        ("subtract_offsets", SUB, crate::memory::compare::difference),
        ("address_as_integer", CAST.over(GEP).with(POINTERS), crate::memory::compare::address_as_integer),
        ("load", LOAD, crate::memory::access::load),
        ("store", STORE, crate::memory::access::store),
        ("merge_stores", STORE, crate::memory::access::merge_stores),
        ("atomic", ATOMIC, crate::memory::access::atomic),
        ("stack_object", ALLOCA, crate::memory::allocation::alloca),
        ("heap_object", CALL, crate::memory::allocation::heap),
        ("empty_scope", INTRINSIC, crate::memory::allocation::empty_scope),
        ("block_transfer", INTRINSIC, crate::memory::transfer::block),
        ("masked_access", INTRINSIC.over(VECTOR), crate::memory::transfer::masked),
        ("pointer_intrinsic", INTRINSIC, crate::memory::calls::pointer_intrinsic),
        ("dynamic_object_size", INTRINSIC.with(POINTERS).with(RESULT), crate::memory::object_size::dynamic_object_size),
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
        ("select_as_shuffle", SELECT.over(VECTOR), crate::vector::shuffle::from_select),
        ("rebuild_vector", SHUFFLE.or(INSERT_ELEMENT), crate::vector::origin::rebuild),
        ("demanded_lanes", SHUFFLE.or(INSERT_ELEMENT).or(EXTRACT_ELEMENT).or(SELECT).or(INTRINSIC).over(VECTOR), crate::vector::demanded::combine),
        ("extract_lane", EXTRACT_ELEMENT, crate::vector::element::extract),
        ("insert_lane", INSERT_ELEMENT, crate::vector::element::insert),
        ("shuffle_of_operations", SHUFFLE, crate::vector::shuffle::of_operations),
        ("reduction", INTRINSIC.over(VECTOR), crate::vector::reduce::combine),
        ("vector_bitcast", BITCAST, crate::vector::bitcast::combine),
        ("truncated_vector", TRUNC.over(VECTOR.or(BITCAST).or(EXTRACT_ELEMENT).or(SHIFT)), crate::vector::bitcast::truncation),
        ("compare_splat_bits", ICMP.over(BITCAST), crate::vector::bitcast::compare_splat),
        ("operand_is_not_null", CALL.or(RET).over(SELECT.or(GEP)), crate::memory::calls::exclude_null),
        ("select_of_masked_load", SELECT.over(VECTOR), crate::memory::transfer::select_of_masked),
        ("trigonometric_quotient", FLOAT_BINARY, crate::library::math::quotient),
        ("icmp_with_constant", ICMP.with(INTEGERS), crate::icmp::constant::combine),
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
        ("select_on_bit", SELECT, integer::select_bit::combine),
        ("operation_after_select", SELECT, integer::select_hoist::combine),
        ("icmp_by_cases", ICMP.over(COMPUTATION.or(SELECT)), crate::icmp::cases::combine),
        ("icmp_operands", ICMP, crate::icmp::operands::combine),
        ("compare_order", COMPARE.over(CAST.or(FNEG).or(XOR).or(SUB)).with(NO_CONSTANT), crate::icmp::operands::order),
        ("class_test", ICMP.or(XOR).or(INTRINSIC).with(BOOLEAN), crate::float::classes::combine_test),
        ("float_intrinsic", INTRINSIC.with(FLOATS), crate::float::intrinsics::combine),
        ("float_negation", FNEG.or(FLOAT_BINARY), crate::float::negate::combine),
        ("select_of_float_sum", SELECT.with(FLOATS), crate::float::negate::select_of_sum),
        ("both_float_extremes", FLOAT_BINARY.with(FLOATS), crate::float::intrinsics::of_both_extremes),
        ("float_sum", FLOAT_BINARY, crate::float::linear::combine),
        ("float_magnitude", SELECT.with(FLOATS), crate::float::magnitude::combine),
        ("float_product", FLOAT_BINARY, crate::float::intrinsics::product),
        ("float_extremum", SELECT.with(FLOATS), crate::float::intrinsics::select_of_extremum),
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
        ("sink", VALUE.with(USED_ELSEWHERE), crate::flow::sink::sink),
        (INVERTS_PREDICATE, COMPARE, integer::invert::canonical_predicate),
    ],
];

/// The fold that makes most rewrites. Its commonest case runs before a sweep.
pub(crate) const CANONICAL_ADDRESS: &str = "canonical_address";

/// The last fold of comparisons. No fold before it tells a predicate from its inverse.
pub(crate) const INVERTS_PREDICATE: &str = "canonical_predicate";

/// One thing that is tried on an instruction.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    FoldConstants,
    Simplify(Simplification),
    SimplifyByRules,
    Combine(Combination),
    CombineByRules,
}

/// Some of the steps of one [`Folds`], as a bit for each.
#[derive(Clone, Copy, Default)]
pub(crate) struct Steps(pub u64);

impl Iterator for Steps {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let lowest = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(lowest)
    }
}

/// The steps for one kind of instruction in their order, with tables that tell which of them an instruction needs.
pub(crate) struct Folds {
    pub steps: Vec<(&'static str, Step)>,
    /// Those that create no instruction.
    pub simplifying: u64,
    pub by_rules: u64,
    by_operand: [u64; KIND_COUNT],
    by_traits: [u64; 1 << u8::BITS],
}

impl Folds {
    fn gather(root: usize, disabled: &[String]) -> Folds {
        let simplifications = SIMPLIFICATIONS.map(|rows| rows.iter().map(|row| (row.0, row.1, Step::Simplify(row.2))));
        let combinations = COMBINATIONS.map(|rows| rows.iter().map(|row| (row.0, row.1, Step::Combine(row.2))));
        let ([early_simplifications, late_simplifications], [early, late]) = (simplifications, combinations);
        let rule_root = if root == ICMP.index() { ICMP.with(INTEGERS) } else { RULE_ROOT.with(RESULT) };

        let mut rows = vec![("fold_constants", VALUE.with(CONSTANT_FIRST), Step::FoldConstants)];
        rows.extend(early_simplifications);
        rows.push(("", rule_root, Step::SimplifyByRules));
        rows.extend(late_simplifications);
        rows.extend(early);
        rows.push(("", rule_root, Step::CombineByRules));
        rows.extend(late);
        rows.retain(|row| row.1.has_root(root) && disabled.iter().all(|name| name != row.0));
        assert!(rows.len() <= u64::BITS as usize, "a set of steps is one word");

        let those = |test: &dyn Fn(&Row<Step>) -> bool| {
            (0..).zip(&rows).fold(0, |set, (bit, row)| set | u64::from(test(row)) << bit)
        };
        // A step that needs a trait is ruled out by each combination that lacks it.
        let mut by_traits = [those(&|_| true); 1 << u8::BITS];
        for needed in Traits::all().iter() {
            let allowed = those(&|row| row.1.accepts_traits(!needed));
            let lacking = by_traits.iter_mut().enumerate().filter(|(bits, _)| *bits as u8 & needed.bits() == 0);
            lacking.for_each(|(_, steps)| *steps &= allowed);
        }
        Folds {
            steps: rows.iter().map(|row| (row.0, row.2)).collect(),
            simplifying: those(&|row| !matches!(row.2, Step::Combine(_) | Step::CombineByRules)),
            by_rules: those(&|row| matches!(row.2, Step::SimplifyByRules | Step::CombineByRules)),
            by_operand: std::array::from_fn(|kind| those(&|row| row.1.accepts_operand(kind))),
            by_traits,
        }
    }

    /// The steps that may apply to an operation, which has the `known` traits beside those that it shows.
    #[inline(always)]
    pub fn steps_for(&self, body: &Body, expr: &Expr<'_>, known: Traits) -> u64 {
        let Some(&first) = expr.operands.first().filter(|_| expr.operands.len() <= MAX_OPERANDS) else {
            return self.by_traits[usize::from((known | !USED_ELSEWHERE).bits())];
        };
        let first_type = body.ty(first);
        let mut traits = known | Traits::of(expr, first, first_type) | NO_CONSTANT;
        let is_vector = expr.ty.is_vector() || first_type.is_vector();
        let mut steps = self.by_operand[if is_vector { VECTOR } else { OTHER }.index()];
        for &operand in expr.operands {
            steps |= match operand.as_const() {
                None => self.by_operand[Kinds::index_of_variable(body, operand) % KIND_COUNT],
                Some(constant) => {
                    traits -= NO_CONSTANT;
                    let interned = if constant.is_inline() { 0 } else { self.by_operand[INTERNED.index()] };
                    self.by_operand[CONSTANT.index()] | interned
                }
            };
        }
        steps & self.by_traits[usize::from(traits.bits())]
    }
}

/// The folds of a kind of instruction are gathered when it is first met.
pub(crate) struct FoldsByKind {
    disabled: Vec<String>,
    gathered: [OnceLock<Box<Folds>>; KIND_COUNT],
}

impl FoldsByKind {
    pub fn without(disabled: &[String]) -> FoldsByKind {
        FoldsByKind { disabled: disabled.to_vec(), gathered: [const { OnceLock::new() }; KIND_COUNT] }
    }

    #[inline(always)]
    pub fn of(&self, expr: &Expr<'_>) -> &Folds {
        let root = Kinds::index_of(expr.op, || expr.intrinsic) % KIND_COUNT;
        self.gathered[root].get_or_init(|| Box::new(Folds::gather(root, &self.disabled)))
    }
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    let simplifications = SIMPLIFICATIONS.into_iter().flatten().map(|row| row.0);
    simplifications.chain(COMBINATIONS.into_iter().flatten().map(|row| row.0))
}
