//! The address arithmetic that a load or store does by itself.

use std::ops::RangeInclusive;

/// A wider access is made in parts of this many bytes.
const WIDEST_ACCESS: u64 = 16;

/// `global + base + index × scale + offset`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AddressMode {
    pub has_global: bool,
    pub has_base: bool,
    /// Zero if there is no index.
    pub scale: i64,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scales {
    None,
    /// One, or the size of the access.
    AccessSize,
    PowersUpTo(i64),
}

#[derive(Clone, Debug)]
pub struct Addressing {
    pub offsets: RangeInclusive<i64>,
    /// An offset may also be up to this many times the size of the access.
    pub scaled_offsets: i64,
    pub scales: Scales,
    pub has_offset_with_index: bool,
    /// Whether a global of this program can be added to registers.
    pub folds_globals: bool,
    /// The same for its thread-local variables.
    pub folds_thread_locals: bool,
}

impl Addressing {
    /// Whether an access of `size` bytes needs no other instruction for its address.
    pub fn folds(&self, mode: &AddressMode, size: u64) -> bool {
        let size = if size.is_power_of_two() { size.min(WIDEST_ACCESS) as i64 } else { 1 };
        let is_scaled_offset = mode.offset % size == 0 && (0..=self.scaled_offsets).contains(&(mode.offset / size));
        let is_legal_scale = match self.scales {
            Scales::None => false,
            Scales::AccessSize => mode.scale == 1 || mode.scale == size,
            Scales::PowersUpTo(most) => (1..=most).contains(&mode.scale) && mode.scale.count_ones() == 1,
        };
        let folds_offset = self.offsets.contains(&mode.offset) || is_scaled_offset;
        let folds_index = mode.scale == 0 || is_legal_scale && (mode.offset == 0 || self.has_offset_with_index);
        let folds_global = self.folds_globals || self.folds_thread_locals || !mode.has_global;
        folds_offset && folds_index && folds_global
    }
}
