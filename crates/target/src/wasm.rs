//! WebAssembly.

use crate::{Machine, Target, VectorUnit, generic, vector};

pub fn describe(machine: &Machine) -> Target {
    let has_simd = machine.has("simd128", machine.cpu == "bleeding-edge");
    let pointer_bits = if machine.triple.starts_with("wasm64") { 64 } else { 32 };
    // The engine allocates the registers, and unrolls as it sees fit.
    let unit =
        VectorUnit { table: &vector::SIMD128, register_bits: 128, registers: 16, max_interleave: 1, pointer_bits };
    Target { vectors: has_simd.then_some(unit), ..generic::TARGET }
}
