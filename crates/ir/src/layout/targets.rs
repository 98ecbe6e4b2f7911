//! The data layout that each target has by default.

const X86_POINTERS: &str = "p270:32:32-p271:32:32-p272:64:64";
const GPU_VECTORS: &str = "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

/// Whether the target is one of Apple's systems or uses their object format.
pub fn is_apple(triple: &str) -> bool {
    ["darwin", "macos", "ios", "watchos", "tvos", "xros", "driverkit", "bridgeos", "macho"]
        .iter()
        .any(|system| triple.contains(system))
}

/// `None` for an architecture that hone does not know.
pub fn layout_of_triple(triple: &str) -> Option<String> {
    let (arch, system) = triple.split_once('-').unwrap_or((triple, ""));
    let has = |words: &[&str]| words.iter().any(|word| system.contains(word));
    let elf = system.ends_with("-elf");
    let apple = !elf && is_apple(triple);
    let windows = has(&["windows", "win32", "mingw", "cygwin", "uefi"]);
    let mangling = match () {
        () if apple => 'o',
        () if windows && !elf => 'w',
        () if has(&["aix"]) => 'a',
        () => 'e',
    };
    let little = arch.ends_with("le") || arch.ends_with("el");
    let (usually_big, usually_little) =
        (if little { 'e' } else { 'E' }, if arch.contains("eb") || arch.ends_with("_be") { 'E' } else { 'e' });
    Some(match arch {
        "x86_64" | "x86_64h" | "amd64" => {
            let pointer = if system.ends_with("x32") { "-p:32:32" } else { "" };
            format!("e-m:{mangling}{pointer}-{X86_POINTERS}-i64:64-i128:128-f80:128-n8:16:32:64-S128")
        }
        "i386" | "i486" | "i586" | "i686" if has(&["elfiamcu"]) => {
            format!("e-m:e-p:32:32-{X86_POINTERS}-i64:32-f64:32-f128:32-n8:16:32-a:0:32-S32")
        }
        "i386" | "i486" | "i586" | "i686" | "i786" | "i886" | "i986" => {
            let windows = windows && !has(&["uefi"]);
            let darwin = apple && !has(&["none", "unknown-macho"]);
            let mangling = if mangling == 'w' { 'x' } else { mangling };
            let long_double = if darwin || (windows && !has(&["gnu", "mingw", "cyg", "itanium"])) { 128 } else { 32 };
            let (scalars, stack) =
                if windows { ("i64:64-i128:128", "a:0:32-S32") } else { ("i128:128-f64:32:64", "S128") };
            format!("e-m:{mangling}-p:32:32-{X86_POINTERS}-{scalars}-f80:{long_double}-n8:16:32-{stack}")
        }
        "aarch64" | "aarch64_be" | "aarch64_32" | "arm64" | "arm64e" | "arm64ec" | "arm64_32" => {
            let pointer = if arch.ends_with("_32") || system.ends_with("ilp32") { "-p:32:32" } else { "" };
            let small = match mangling {
                'o' => "",
                'w' => "-p:64:64-i32:32",
                _ => "-i8:8:32-i16:16:32",
            };
            format!("{usually_little}-m:{mangling}{pointer}-{X86_POINTERS}{small}-i64:64-i128:128-n32:64-S128-Fn32")
        }
        _ if arch.starts_with("arm") || arch.starts_with("thumb") || arch.starts_with("xscale") => {
            let is_m_profile = arch.ends_with("m") && arch != "arm" || arch.contains("m.");
            let embedded = is_m_profile || has(&["eabi", "none", "unknown-macho"]);
            let rest = match () {
                () if apple && arch.ends_with("v7k") => "i64:64-a:0:32-n32-S128",
                () if (apple || has(&["netbsd"])) && !embedded => "f64:32:64-v64:32:64-v128:32:128-a:0:32-n32-S32",
                () => "i64:64-v128:64:128-a:0:32-n32-S64",
            };
            format!("{usually_little}-m:{mangling}-p:32:32-Fi8-{rest}")
        }
        "powerpc" | "powerpcle" | "powerpcspe" | "ppc" | "ppc32" | "ppcle" => match mangling {
            'a' => "E-m:a-p:32:32-Fi32-i64:64-n32-f64:32:64".into(),
            _ => format!("{usually_big}-m:{mangling}-p:32:32-Fn32-i64:64-n32"),
        },
        "powerpc64" | "powerpc64le" | "ppc64" | "ppc64le" => {
            let freebsd = system.split_once("freebsd").map(|(_, version)| version.split(['.', '-']).next());
            let is_new_freebsd =
                freebsd.flatten().is_some_and(|major| !major.parse().is_ok_and(|major: u32| major < 13));
            let functions = if little || is_new_freebsd || has(&["musl", "openbsd"]) { "Fn32" } else { "Fi64" };
            let pointer = if has(&["lv2"]) { "-p:32:32" } else { "" };
            let doubles = if mangling == 'a' { "-f64:32:64" } else { "" };
            let vectors = if has(&["linux", "aix"]) { "-S128-v256:256:256-v512:512:512" } else { "" };
            format!("{usually_big}-m:{mangling}{pointer}-{functions}-i64:64-i128:128-n32:64{doubles}{vectors}")
        }
        "wasm32" | "wasm64" => {
            let (bits, quad) = (&arch[4..], if has(&["emscripten"]) { "-f128:64" } else { "" });
            format!("e-m:e-p:{bits}:{bits}-p10:8:8-p20:8:8-i64:64-i128:128{quad}-n32:64-S128-ni:1:10:20")
        }
        _ if ["mips64", "mipsisa64", "mipsn32"].iter().any(|name| arch.starts_with(name)) => {
            let pointer = if has(&["abin32"]) { "-p:32:32" } else { "" };
            format!("{usually_big}-m:e{pointer}-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128")
        }
        _ if arch.starts_with("mips") => format!("{usually_big}-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"),
        "s390x" | "systemz" => {
            let system = if has(&["zos"]) { "l-p1:32:32" } else { "e" };
            format!("E-m:{system}-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64")
        }
        "sparc" | "sparcel" => format!("{usually_big}-m:e-p:32:32-i64:64-i128:128-f128:64-n32-S64"),
        "bpf" | "bpfel" | "bpfeb" | "riscv64" | "loongarch64" => {
            format!("{usually_little}-m:e-p:64:64-i64:64-i128:128-n32:64-S128")
        }
        "amdgcn" => {
            let pointers = "p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32";
            let buffers = "p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32";
            format!("e-m:e-{pointers}-{buffers}-i64:64-{GPU_VECTORS}-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9")
        }
        "r600" => format!("e-m:e-p:32:32-i64:64-{GPU_VECTORS}-v2048:2048-n32:64-S32-A5-G1"),
        "spirv32" => format!("e-p:32:32-i64:64-{GPU_VECTORS}-n8:16:32:64-G1"),
        "spirv64" if has(&["amdhsa"]) => format!("e-i64:64-{GPU_VECTORS}-n32:64-S32-G1-P4-A0"),
        "spirv64" if has(&["intel"]) => format!("e-i64:64-{GPU_VECTORS}-n8:16:32:64-G1-P9-A0"),
        // `spir` has 32-bit pointers by its specification, and in clang.
        "spir" => format!("e-p:32:32-i64:64-{GPU_VECTORS}-n8:16:32:64-G1"),
        "spir64" | "spirv64" => format!("e-i64:64-{GPU_VECTORS}-n8:16:32:64-G1"),
        _ if arch == "spirv" || arch.starts_with("spirv1.") => format!("e-i64:64-{GPU_VECTORS}-n8:16:32:64-G10"),
        _ => fixed_layout(arch)?.into(),
    })
}

fn fixed_layout(arch: &str) -> Option<&'static str> {
    Some(match arch {
        "riscv32" | "loongarch32" => "e-m:e-p:32:32-i64:64-n32-S128",
        "riscv32be" => "E-m:e-p:32:32-i64:64-n32-S128",
        "riscv64be" => "E-m:e-p:64:64-i64:64-i128:128-n32:64-S128",
        "arc" => "e-m:e-p:32:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32",
        "csky" => "e-m:e-S32-p:32:32-i32:32:32-i64:32:32-f32:32:32-f64:32:32-v64:32:32-v128:32:32-a:0:32-Fi32-n32",
        "sparcv9" | "sparc64" => "E-m:e-i64:64-i128:128-n32:64-S128",
        "nvptx" => "e-p:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
        "nvptx64" => "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
        "avr" => "e-P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8",
        "hexagon" => {
            "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-f64:64:64-v32:32:32-\
             v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048"
        }
        "lanai" => "E-m:e-p:32:32-i64:64-a:0:32-n32-S64",
        "m68k" => "E-m:e-p:32:16:32-i8:8:8-i16:16:16-i32:16:32-n8:16:32-a:0:16-S16",
        "msp430" => "e-m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16",
        "ve" => {
            "e-m:e-i64:64-n32:64-S128-v64:64:64-v128:64:64-v256:64:64-v512:64:64-v1024:64:64-v2048:64:64-\
             v4096:64:64-v8192:64:64-v16384:64:64"
        }
        "xcore" => "e-m:e-p:32:32-i1:8:32-i8:8:32-i16:16:32-i64:32-f64:32-a:0:32-n32",
        "xtensa" => "e-m:e-p:32:32-i8:8:32-i16:16:32-i64:64-n32",
        "dxil" => {
            "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64-v48:16:16-v96:32:32-\
             v192:64:64"
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_environment_can_narrow_pointers() {
        let has_short_pointers = |triple| super::layout_of_triple(triple).unwrap().contains("-p:32:32");
        let short = ["mips64el-linux-gnuabin32", "mipsisa64r6-unknown-linux-muslabin32", "powerpc64-scei-lv2"];
        assert!(short.into_iter().chain(["x86_64-linux-gnux32", "mipsisa32r6el-linux-gnu"]).all(has_short_pointers));
        assert!(!["mips64el-linux-gnuabi64", "powerpc64-linux-gnu"].into_iter().any(has_short_pointers));
    }
}
