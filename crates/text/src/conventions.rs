//! The keywords of calling conventions.

use hone_ir::CallingConv;

#[rustfmt::skip]
const KEYWORDS: &[(u16, &str)] = &[
    (0, "ccc"), (8, "fastcc"), (9, "coldcc"), (10, "ghccc"), (13, "anyregcc"), (14, "preserve_mostcc"),
    (15, "preserve_allcc"), (16, "swiftcc"), (17, "cxx_fast_tlscc"), (18, "tailcc"), (19, "cfguard_checkcc"),
    (20, "swifttailcc"), (21, "preserve_nonecc"), (64, "x86_stdcallcc"), (65, "x86_fastcallcc"), (66, "arm_apcscc"),
    (67, "arm_aapcscc"), (68, "arm_aapcs_vfpcc"), (69, "msp430_intrcc"), (70, "x86_thiscallcc"), (71, "ptx_kernel"),
    (72, "ptx_device"), (75, "spir_func"), (76, "spir_kernel"), (77, "intel_ocl_bicc"), (78, "x86_64_sysvcc"),
    (79, "win64cc"), (80, "x86_vectorcallcc"), (81, "hhvmcc"), (82, "hhvm_ccc"), (83, "x86_intrcc"),
    (84, "avr_intrcc"), (85, "avr_signalcc"), (87, "amdgpu_vs"), (88, "amdgpu_gs"), (89, "amdgpu_ps"),
    (90, "amdgpu_cs"), (91, "amdgpu_kernel"), (92, "x86_regcallcc"), (93, "amdgpu_hs"), (95, "amdgpu_ls"),
    (96, "amdgpu_es"), (97, "aarch64_vector_pcs"), (98, "aarch64_sve_vector_pcs"), (100, "amdgpu_gfx"),
    (102, "aarch64_sme_preservemost_from_x0"), (103, "aarch64_sme_preservemost_from_x2"), (104, "amdgpu_cs_chain"),
    (105, "amdgpu_cs_chain_preserve"), (106, "m68k_rtdcc"), (107, "graalcc"), (110, "riscv_vector_cc"),
    (111, "aarch64_sme_preservemost_from_x1"), (124, "amdgpu_gfx_whole_wave"), (125, "cheriot_compartmentcallcc"),
    (126, "cheriot_compartmentcalleecc"), (127, "cheriot_librarycallcc"),
];

/// `riscv_vls_cc(32)` to `riscv_vls_cc(65536)`.
const RISCV_VLS: std::ops::RangeInclusive<u16> = 112..=123;

pub fn from_keyword(word: &[u8]) -> Option<CallingConv> {
    // This runs on every call, where the next word is nearly always a type or an attribute.
    let likely = word.ends_with(b"cc") || word.contains(&b'_');
    if likely { crate::words::lookup(KEYWORDS, word).map(CallingConv) } else { None }
}

pub fn riscv_vls(length: u64) -> Option<CallingConv> {
    RISCV_VLS.clone().find(|number| 32 << (number - RISCV_VLS.start()) == length).map(CallingConv)
}

pub fn spelling(CallingConv(number): CallingConv) -> String {
    match KEYWORDS.iter().find(|entry| entry.0 == number) {
        // LLVM prints a space after these two.
        Some((84 | 85, keyword)) => format!("{keyword} "),
        Some((_, keyword)) => keyword.to_string(),
        None if RISCV_VLS.contains(&number) => format!("riscv_vls_cc({})", 32 << (number - RISCV_VLS.start())),
        None => format!("cc{number}"),
    }
}
