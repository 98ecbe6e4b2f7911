//! A machine of which little is assumed: any that has no file of its own.

use crate::{Addressing, MaskTests, Scales, Target};

pub const TARGET: Target = Target {
    int_widths: &[32],
    natural_width: 1,
    vector_bits: 128,
    vectors: None,
    addressing: Addressing {
        offsets: -128..=127,
        scaled_offsets: 0,
        scales: Scales::None,
        has_offset_with_index: false,
        folds_globals: false,
        folds_thread_locals: false,
    },
    immediate_bits: 7,
    has_shifted_immediates: false,
    truncates_freely: false,
    free_zero_extension: None,
    flat_address_spaces: 0,
    has_carry_flag: false,
    has_borrow_flag: false,
    divides_with_remainder: false,
    mask_tests: MaskTests::None,
    extracts_bit_fields: false,
    counts_zeros_of_zero: false,
    counts_ones: false,
    prefers_predictable_branches: false,
    partial_unroll_size: 0,
    has_cheap_fabs: true,
    uniform_shift_widths: &[],
    has_widening_vector_operations: false,
};
