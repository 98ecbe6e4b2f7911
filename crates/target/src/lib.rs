//! What a machine does cheaply, as data, with its [`CostModel`] and its C [`Library`]. To add a target, write its file
//! and list it in [`Target::describe`].

mod aarch64;
mod address_spaces;
mod addressing;
mod cost;
mod generic;
mod library;
mod triple;
mod vector;
mod wasm;
mod x86_64;

pub use address_spaces::{AddressSpace, specific_address_spaces};
pub use addressing::{AddressMode, Addressing, Scales};
pub use cost::{CostKind, CostModel, Operation};
use hone_ir::{AttrKind, Global, Module};
pub use library::Library;
use triple::Triple;
pub use vector::{CostName, VectorUnit};

const STREAMING_MODES: [&str; 3] =
    ["aarch64_pstate_sm_enabled", "aarch64_pstate_sm_compatible", "aarch64_pstate_sm_body"];

/// Whether a new constant may hold the addresses of globals, which the linker or the loader must then fill in.
pub fn allows_address_tables(module: &Module) -> bool {
    let triple = Triple::of(module);
    // On Arm, `-fropi` and `-frwpi` leave no trace in the IR. Neither goes with `-fpic`, Mach-O or Windows.
    let may_move_unrelocated =
        triple.is_arm_32() && module.flag("PIC Level").is_none() && !triple.is_system(&["apple", "windows"]);
    !may_move_unrelocated && !triple.is_device() && !triple.is_arch(&["bpf"])
}

/// What selects a description.
#[derive(Clone, Copy, Debug, Default)]
pub struct Machine<'a> {
    pub triple: &'a str,
    pub cpu: &'a str,
    /// As in `+avx2,-bmi`.
    pub features: &'a str,
    /// In bits, from `prefer-vector-width`.
    pub preferred_vector_width: Option<u32>,
    pub is_position_independent: bool,
    /// Whether the code is for a program and not for a shared library.
    pub is_executable: bool,
}

impl Machine<'_> {
    /// Whether a feature is on. The last mention counts; without one the processor decides.
    fn has(&self, feature: &str, by_default: bool) -> bool {
        let mention = self.features.rsplit(',').find(|mention| mention.get(1..) == Some(feature));
        mention.map_or(by_default, |mention| mention.starts_with('+'))
    }

    fn cpu_is_among(&self, prefixes: &[&str]) -> bool {
        prefixes.iter().any(|prefix| self.cpu.starts_with(prefix))
    }
}

/// Which `and` of a value, compared with zero, is one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaskTests {
    None,
    OneBit,
    Any,
}

#[derive(Clone, Debug)]
pub struct Target {
    /// The widths of integer that instructions work on, rising.
    pub int_widths: &'static [u32],
    /// The least width at which comparisons are at their best.
    pub natural_width: u32,
    /// The width of a vector register.
    pub vector_bits: u32,
    /// What the vectorizers may use.
    pub vectors: Option<VectorUnit>,
    pub addressing: Addressing,
    /// An addition holds a signed or negated constant of this many bits.
    pub immediate_bits: u32,
    /// Whether that constant may also be shifted left by its own width.
    pub has_shifted_immediates: bool,
    /// Whether the low part of a register can be used as it is.
    pub truncates_freely: bool,
    /// The widths from and to which every result is zero-extended anyway.
    pub free_zero_extension: Option<(u32, u32)>,
    /// The address spaces below this are all the same memory.
    pub flat_address_spaces: u32,
    pub has_carry_flag: bool,
    /// Whether a subtraction's borrow is worth more than a separate comparison.
    pub has_borrow_flag: bool,
    /// Whether one instruction gives both a quotient and a remainder.
    pub divides_with_remainder: bool,
    pub mask_tests: MaskTests,
    /// Whether a right shift and a mask are one instruction.
    pub extracts_bit_fields: bool,
    /// Whether `ctlz` and `cttz` of zero need no branch.
    pub counts_zeros_of_zero: bool,
    /// Whether `ctpop` is one cheap instruction.
    pub counts_ones: bool,
    /// Whether a branch that is predicted well beats a select.
    pub prefers_predictable_branches: bool,
    /// The size up to which a loop gains from being unrolled partly, which is about what the processor replays without
    /// decoding it again. It is zero where nothing is known to be gained.
    pub partial_unroll_size: u32,
    pub has_cheap_fabs: bool,
    /// The lane widths at which a vector shift is much cheaper if all lanes move alike.
    pub uniform_shift_widths: &'static [u32],
    /// Whether vector arithmetic can extend its operands, and multiply by one lane.
    pub has_widening_vector_operations: bool,
}

impl Target {
    /// The target of a function, by the module's triple and the function's `target-cpu` and `target-features`.
    pub fn of(module: &Module, function: &Global) -> Target {
        let ctx = module.ctx();
        let text = |bytes| str::from_utf8(bytes).unwrap_or_default();
        let attrs = ctx[function.attrs()].function;
        let attr = |key| text(ctx.string_attr(attrs, key).unwrap_or_default());
        let is_set =
            |flag| module.flag(flag).and_then(|level| ctx.md_as_int(level)).is_some_and(|level| !level.is_zero());
        let is_position_independent = is_set("PIC Level");
        let target = Target::describe(&Machine {
            triple: text(&ctx[module.triple]),
            cpu: attr("target-cpu"),
            features: attr("target-features"),
            preferred_vector_width: attr("prefer-vector-width").parse().ok(),
            is_position_independent,
            is_executable: !is_position_independent || is_set("PIE Level"),
        });
        // Kernels must not touch vector registers, and Arm's streaming mode lacks NEON.
        let may_stream = STREAMING_MODES.iter().any(|mode| ctx.string_attr(attrs, mode).is_some());
        let is_barred = ctx[attrs].has(AttrKind::NoImplicitFloat) || attr("use-soft-float") == "true" || may_stream;
        if is_barred { Target { vectors: None, ..target } } else { target }
    }

    pub fn describe(machine: &Machine) -> Target {
        match machine.triple.split('-').next() {
            Some("x86_64" | "x86_64h" | "amd64") => x86_64::describe(machine),
            Some("aarch64" | "aarch64_be" | "arm64" | "arm64e") => aarch64::describe(machine),
            Some("wasm32" | "wasm64") => wasm::describe(machine),
            _ => generic::TARGET,
        }
    }

    pub fn is_legal_int(&self, width: u32) -> bool {
        self.int_widths.contains(&width)
    }

    /// The width of the register that holds an integer, unless that takes several.
    pub fn register_width(&self, width: u32) -> Option<u32> {
        self.int_widths.iter().copied().find(|&register| register >= width)
    }

    /// Whether one instruction adds or compares with this constant.
    pub fn is_legal_immediate(&self, constant: i64) -> bool {
        let magnitude = constant.unsigned_abs();
        let bits = self.immediate_bits;
        let is_shifted = self.has_shifted_immediates && magnitude.trailing_zeros() >= bits;
        magnitude >> bits == 0 || is_shifted && magnitude >> bits >> bits == 0
    }

    pub fn is_free_truncation(&self, from: u32) -> bool {
        self.truncates_freely && self.register_width(from).is_some()
    }

    pub fn is_free_zero_extension(&self, from: u32, to: u32) -> bool {
        self.free_zero_extension == Some((from, to))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(triple: &str, cpu: &str, features: &str) -> Target {
        Target::describe(&Machine { triple, cpu, features, ..Machine::default() })
    }

    #[test]
    fn the_last_mention_of_a_feature_overrules_the_processor() {
        let shifts = |cpu, features| target("x86_64-linux", cpu, features).uniform_shift_widths;
        assert_eq!(shifts("", ""), [8, 16, 32, 64]);
        assert_eq!(shifts("haswell", ""), [8, 16]);
        assert_eq!(shifts("haswell", "+avx2,-avx2"), [8, 16, 32, 64]);
        assert_eq!(shifts("core2", "+avx512bw"), [8]);
    }

    #[test]
    fn addresses_are_legal_as_the_manuals_say() {
        let folds = |triple, scale, offset| {
            let mode = AddressMode { has_global: false, has_base: true, scale, offset };
            target(triple, "", "").addressing.folds(&mode, 4)
        };
        assert!(folds("x86_64", 8, -5) && !folds("x86_64", 16, 0) && !folds("x86_64", 0, 1 << 31));
        assert!(folds("aarch64", 4, 0) && !folds("aarch64", 8, 0) && !folds("aarch64", 4, 4));
        assert!(folds("aarch64", 0, 16380) && !folds("aarch64", 0, 16384) && !folds("aarch64", 0, 257));
        assert!(folds("riscv64", 0, 8) && !folds("riscv64", 1, 0));
    }

    #[test]
    fn aarch64_shifts_its_immediates() {
        let target = target("aarch64", "", "");
        assert!(target.is_legal_immediate(-4095) && target.is_legal_immediate(0xfff000));
        assert!(!target.is_legal_immediate(4097) && !target.is_legal_immediate(1 << 24));
    }
}
