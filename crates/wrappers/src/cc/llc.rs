//! `llc` as the back end of a compile. It starts sooner than clang, and makes the same object if it is told all that
//! clang's options say to the back end. So it is used only where each option is known.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use super::job::Compile;

/// hone has verified the module, and the bitcode reader would verify it once more for its debug info.
pub const NO_VERIFIER: [&str; 2] = ["-disable-verify", "-disable-auto-upgrade-debug-info"];

/// Options that have done their work once there is IR: in what the front end made, or in attributes and module flags.
const SPENT: &str = "-cc1 -v -emit-obj -disable-free -clear-ast-before-backend -disable-llvm-verifier \
    -discard-value-names -main-file-name -pic-level -pic-is-pie -fmath-errno -ffp-contract=on -ffp-contract=off \
    -fno-rounding-math -mconstructor-aliases -tune-cpu -gkey-instructions -resource-dir -dependency-file -MT -MP \
    -sys-header-deps -module-file-deps -ferror-limit -stack-protector -stack-protector-buffer-size -vectorize-loops \
    -vectorize-slp -fdwarf2-cfi-asm -o -x -dumpdir -relaxed-aliasing -fno-plt -pedantic -pedantic-errors -w \
    -fdeprecated-macro -fwrapv -fwrapv-pointer -funroll-loops -fno-unroll-loops -pthread -fstack-clash-protection \
    -fno-rtti -fcxx-exceptions -fexceptions -fcolor-diagnostics -fno-signed-char -fskip-odr-check-in-gmf -fopenmp \
    -fcommon -fno-threadsafe-statics -ffreestanding -fno-inline -fno-inline-functions -finline-functions \
    -fhalf-no-semantic-interposition -fsemantic-interposition -fno-delete-null-pointer-checks -fno-implicit-modules \
    -fsized-deallocation -fno-sized-deallocation -fgnu89-inline -nostdsysteminc -nobuiltininc -nostdinc++ \
    -include -include-pch -imacros -isysroot -idirafter -iquote -isystem -internal-isystem -internal-externc-isystem";

/// Likewise, by their starts.
const SPENT_FAMILIES: &str = "-D -U -I -W -O -std= -mframe-pointer= -funwind-tables= -dwarf-version= -fgnuc-version= \
    -fdebug-compilation-dir= -fcoverage- -fdebug-prefix-map= -fmacro-prefix-map= -fvisibility -fcf-protection= \
    -fno-builtin -fdiagnostics- -fmessage-length= -ftemplate- -fconstexpr- -fstrict-flex-arrays= \
    -ftrivial-auto-var-init= -fprofile-instrument-use -flto -ffat-lto-objects";

/// Options that `llc` has under another name.
const RENAMED: &[(&str, &str)] = &[
    ("-ffunction-sections", "-function-sections"),
    ("-fdata-sections", "-data-sections"),
    ("-faddrsig", "-addrsig"),
    ("-enable-tlsdesc", "-enable-tlsdesc"),
    ("-debugger-tuning=gdb", "-debugger-tune=gdb"),
    ("-debug-info-kind=constructor", "-emit-call-site-info"),
    ("-debug-info-kind=standalone", "-emit-call-site-info"),
];

/// The starts of features that only allow more instructions. Functions carry them, and `llc` would put its own list
/// over a function's.
const SPENT_FEATURES: &str = "+sse +ssse3 +avx +fma +f16c +bmi +popcnt +lzcnt +crc +aes +sha +pclmul +vpclmulqdq \
    +v8a +fp-armv8 +neon +outline-atomics -fmv";

/// Reads bitcode from standard input.
pub fn command(compile: &Compile, object: &Path) -> Option<Command> {
    let llc = Path::new(&compile.job.program).with_file_name("llc");
    let arguments = arguments(compile).filter(|_| llc.is_file())?;
    let mut command = Command::new(llc);
    command.args(NO_VERIFIER).args(arguments).arg("-o").arg(object);
    Some(command)
}

/// The back end has no levels for size, which functions ask for by attributes.
pub fn level(level: &str) -> String {
    format!("-O{}", if matches!(level, "s" | "z") { "2" } else { level })
}

fn arguments(compile: &Compile) -> Option<Vec<String>> {
    let job = compile.job;
    let starts_among = |list: &str, word: &str| list.split(' ').any(|start| word.starts_with(start));
    let value = |position: usize| job.arguments.get(position + 1).and_then(|word: &OsString| word.to_str());
    let mut arguments = vec!["-filetype=obj".to_owned(), level(compile.level), "-relocation-model=static".into()];
    for (position, option) in job.options().filter(|(_, word)| word.starts_with('-') && *word != "-") {
        match option {
            "-triple" => {
                let (processor, system) = value(position)?.split_once('-')?;
                let is_linux = system.ends_with("linux-gnu") || system.ends_with("linux-musl");
                (is_linux && ["x86_64", "aarch64"].contains(&processor)).then_some(())?;
            }
            // IR from a file may lack the attributes.
            "-x" => (value(position)? != "ir").then_some(())?,
            "-mrelocation-model" => arguments[2] = format!("-relocation-model={}", value(position)?),
            "-target-cpu" => arguments.push(format!("-mcpu={}", value(position)?)),
            "-target-abi" => arguments.push(format!("-target-abi={}", value(position)?)),
            "-target-feature" => starts_among(SPENT_FEATURES, value(position)?).then_some(())?,
            _ if SPENT.split(' ').any(|spent| spent == option) || starts_among(SPENT_FAMILIES, option) => {}
            _ => arguments.push(RENAMED.iter().find(|&&(name, _)| name == option)?.1.into()),
        }
    }
    Some(arguments)
}
