//! What calling conventions ask of functions and calls.

use hone_ir::CallingConv;

const PTX_KERNEL: CallingConv = CallingConv(71);
const PTX_DEVICE: CallingConv = CallingConv(72);
const SPIR_KERNEL: CallingConv = CallingConv(76);
const INTEL_OPENCL_BUILTIN: CallingConv = CallingConv(77);
const AMDGPU_KERNEL: CallingConv = CallingConv(91);
pub const X86_INTERRUPT: CallingConv = CallingConv(83);

/// Vertex, geometry, pixel, compute and hull shaders.
const MAIN_SHADERS: [CallingConv; 5] =
    [CallingConv(87), CallingConv(88), CallingConv(89), CallingConv(90), CallingConv(93)];
const SHADER_PREAMBLES: [CallingConv; 2] = [CallingConv(95), CallingConv(96)];
const CHAINED_SHADERS: [CallingConv; 2] = [CallingConv(104), CallingConv(105)];
/// `tailcc` and `swifttailcc`.
const GUARANTEE_TAIL_CALLS: [CallingConv; 2] = [CallingConv(18), CallingConv(20)];

pub fn returns_void(conv: CallingConv) -> bool {
    [SPIR_KERNEL, AMDGPU_KERNEL].contains(&conv) || CHAINED_SHADERS.contains(&conv)
}

/// GPU kernels and shaders are only entered from outside.
pub fn can_be_called(conv: CallingConv) -> bool {
    !returns_void(conv) && !MAIN_SHADERS.contains(&conv) && !SHADER_PREAMBLES.contains(&conv)
}

pub fn can_be_variadic(conv: CallingConv) -> bool {
    let others = [
        CallingConv::FAST,
        CallingConv::COLD,
        PTX_KERNEL,
        PTX_DEVICE,
        SPIR_KERNEL,
        INTEL_OPENCL_BUILTIN,
        AMDGPU_KERNEL,
    ];
    !others.contains(&conv) && !MAIN_SHADERS.contains(&conv)
}

/// Whether a `musttail` call may have other parameters than its caller, if they are passed plainly.
pub fn guarantees_tail_calls(conv: CallingConv) -> bool {
    GUARANTEE_TAIL_CALLS.contains(&conv)
}
