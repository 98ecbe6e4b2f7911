//! What a processor's vector unit has, and what its operations cost.
//!
//! The tables in `vector/` are measured by `cargo xtask vector-costs`. Their unit is one simple instruction, and their
//! first column prices scalar code on the same scale.

use std::fmt;
use std::sync::LazyLock;

use hone_ir::{Map, Type};

/// An operation as the tables name it, with its variant or the empty string: `["shl", "constant"]`, `["zext", "i32"]`.
pub type CostName = [&'static str; 2];

/// For 1, 2, 4 and more lanes.
type Costs = Vec<Option<u16>>;

/// The operation, its variant and the type of its lanes.
type Key = (&'static str, Option<&'static str>, &'static str);

/// `memcmp` takes hundreds of cycles on an empty string, whose address is in no page.
fn key([operation, variant]: CostName, lane: &'static str) -> Key {
    (operation, Some(variant).filter(|variant| !variant.is_empty()), lane)
}

pub(crate) struct Table(LazyLock<Map<Key, Costs>>);

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table").finish_non_exhaustive()
    }
}

macro_rules! tables {
    ($($name:ident $file:literal)*) => {
        $(pub(crate) static $name: Table = Table(LazyLock::new(|| parse(include_str!($file))));)*
    };
}

tables! {
    SSE2 "vector/sse2.txt"
    SSE4 "vector/sse4.txt"
    AVX "vector/avx.txt"
    AVX2 "vector/avx2.txt"
    AVX512 "vector/avx512.txt"
    NEON "vector/neon.txt"
    SIMD128 "vector/simd128.txt"
}

fn parse(text: &'static str) -> Map<Key, Costs> {
    let row = |line: &'static str| {
        let mut words = line.split(' ');
        let (operation, lane) = (words.next()?, words.next()?);
        let name = operation.split_once('/').unwrap_or((operation, ""));
        Some((key(name.into(), lane), words.map(|cost| cost.parse().ok()).collect()))
    };
    text.lines().filter(|line| !line.starts_with('#')).filter_map(row).collect()
}

#[derive(Clone, Copy, Debug)]
pub struct VectorUnit {
    pub(crate) table: &'static Table,
    /// The width that the function prefers, which may be less than the processor has.
    pub register_bits: u32,
    pub registers: u32,
    /// How many independent copies of a loop's body it can keep busy.
    pub max_interleave: u32,
    pub(crate) pointer_bits: u32,
}

impl VectorUnit {
    /// A stand-in for the unit of a target that hone does not know.
    pub fn typical() -> VectorUnit {
        VectorUnit { table: &SSE4, register_bits: 128, registers: 16, max_interleave: 1, pointer_bits: 64 }
    }

    /// The name and the width of the lanes that hold a scalar type, if any do.
    pub fn lane(&self, ty: Type) -> Option<(&'static str, u32)> {
        Some(match ty.int_width().or(ty.is_pointer().then_some(self.pointer_bits)) {
            Some(..=8) => ("i8", 8),
            Some(9..=16) => ("i16", 16),
            Some(17..=32) => ("i32", 32),
            Some(33..=64) => ("i64", 64),
            None if ty == Type::FLOAT => ("float", 32),
            None if ty == Type::DOUBLE => ("double", 64),
            _ => return None,
        })
    }

    /// The cost of an operation on so many lanes of a scalar type; one lane is scalar code. `None` if the processor
    /// cannot do it, or it was not measured.
    pub fn cost(&self, name: CostName, ty: Type, lanes: u32) -> Option<u32> {
        let (lane, bits) = self.lane(ty)?;
        let costs = self.table.0.get(&key(name, lane))?;
        // The widest table was measured with registers that a function may prefer not to use.
        let avoids_widest = std::ptr::eq(self.table, &AVX512) && self.register_bits < 512;
        let last = if avoids_widest { (self.register_bits / bits).ilog2() as usize } else { usize::MAX };
        let wanted = lanes.next_power_of_two().ilog2() as usize;
        let column = wanted.min(last).min(costs.len() - 1);
        Some(u32::from(costs[column]?) << (wanted - column))
    }

    /// How many registers a vector takes.
    pub fn registers_for(&self, ty: Type, lanes: u32) -> u32 {
        self.lane(ty).map_or(lanes, |(_, bits)| lanes.div_ceil(self.register_bits / bits))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Machine, Target};

    fn unit(triple: &str, cpu: &str, features: &str) -> Option<VectorUnit> {
        Target::describe(&Machine { triple, cpu, features, ..Machine::default() }).vectors
    }

    #[test]
    fn features_choose_the_unit() {
        let bits = |triple, cpu, features| unit(triple, cpu, features).map(|unit| unit.register_bits);
        assert_eq!([bits("x86_64", "", ""), bits("x86_64", "haswell", "")], [Some(128), Some(256)]);
        assert_eq!([bits("x86_64", "x86-64-v4", ""), bits("x86_64", "znver4", "")], [Some(256), Some(512)]);
        assert_eq!([bits("x86_64", "haswell", "-avx"), bits("x86_64", "haswell", "-sse")], [Some(128), None]);
        assert_eq!([bits("aarch64", "", ""), bits("aarch64", "", "-neon")], [Some(128), None]);
        assert_eq!([bits("wasm32", "", "+simd128"), bits("wasm32", "", "")], [Some(128), None]);
        assert_eq!(bits("riscv64", "", "+v"), None);
    }

    #[test]
    fn a_wide_vector_costs_what_its_parts_do() {
        let add = |cpu, lanes| unit("x86_64", cpu, "").unwrap().cost(["add", ""], Type::I32, lanes);
        assert_eq!([add("", 4), add("", 8), add("", 64)], [Some(1), Some(2), Some(16)]);
        assert_eq!([add("x86-64-v4", 16), add("znver4", 16)], [Some(2), Some(1)]);
    }

    #[test]
    fn only_some_units_mask_their_accesses() {
        let masks = |cpu, ty| unit("x86_64", cpu, "").unwrap().cost(["masked.store", ""], ty, 8).is_some();
        assert!(masks("haswell", Type::I32) && masks("x86-64-v4", Type::I8));
        assert!(!masks("haswell", Type::I8) && !masks("nehalem", Type::I32));
    }
}
