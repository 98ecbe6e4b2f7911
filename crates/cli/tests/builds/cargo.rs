//! `cargo hone`.

use crate::folder::Folder;

fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n{rest}")
}

const MACROS: &str = r#"#[proc_macro]
pub fn count(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    input.into_iter().count().to_string().parse().unwrap()
}"#;

const LIBRARY: &str = r#"/// ```
/// assert_eq!(sums::checked(3), 6);
/// ```
#[inline(never)]
pub fn checked(n: u32) -> u32 {
    assert!(n < 100);
    folded_away(n)
}
fn folded_away(n: u32) -> u32 { (0..n + 1).fold(0, |sum, it| sum + it) }
#[unsafe(no_mangle)]
pub extern "C" fn exported(n: u32) -> u32 { checked(n) }
#[test]
#[should_panic]
fn refuses() { checked(100); }
"#;

const APP: &str = r#"struct Noisy;
impl Drop for Noisy {
    fn drop(&mut self) { println!("unwound"); }
}
fn main() {
    let workers = [4, macros::count!(a b c)].map(|n| std::thread::spawn(move || sums::checked(n)));
    println!("{:?}", workers.map(|worker| worker.join().unwrap()));
    let caught = std::panic::catch_unwind(|| { let _noisy = Noisy; sums::checked(100) });
    println!("{} {} {:?}", caught.is_err(), env!("FROM_SCRIPT"), std::env::args().skip(1).collect::<Vec<_>>());
}"#;

/// Where the results are.
const OUT: &str = "target/hone/*-linux-*";

/// A clang that notes each module that it compiles, and whether it is alone in that.
const NOTING_CLANG: &str = r#"#!/bin/sh
[ "$1" = -c ] || exec clang-22 "$@"
mkdir "$0.busy" || echo overlap >>"$0.log"
for it; do case $it in -O?) echo $it >>"$0.log";; esac; done
clang-22 "$@"; code=$?
rmdir "$0.busy"; exit $code
"#;

/// A program and a library, both tiny.
fn small(rest: &str) -> Folder {
    Folder::new(&[
        ("Cargo.toml", &manifest("app", &format!("[dependencies]\nsums = {{ path = \"sums\" }}\n{rest}"))),
        ("src/main.rs", "fn main() { std::process::exit(sums::checked(3) as i32 - 6) }"),
        ("sums/Cargo.toml", &manifest("sums", "")),
        ("sums/src/lib.rs", LIBRARY),
        ("clang", NOTING_CLANG),
    ])
}

/// The levels of the modules that reach the back end.
fn compiled(folder: &Folder, script: &str) -> Vec<String> {
    folder.run(&format!(": >clang.log; export HONE_CLANG=./clang; {script}"));
    let mut levels: Vec<String> = folder.read("clang.log").lines().map(String::from).collect();
    levels.sort();
    levels
}

#[test]
fn a_workspace_runs_and_passes_its_tests() {
    let dependencies = "[dependencies]\nsums = { path = \"../sums\" }\nmacros = { path = \"../macros\" }";
    let folder = Folder::new(&[
        ("Cargo.toml", "[workspace]\nresolver = \"3\"\nmembers = [\"app\", \"sums\", \"macros\"]"),
        ("app/Cargo.toml", &manifest("app", dependencies)),
        ("app/build.rs", r#"fn main() { println!("cargo::rustc-env=FROM_SCRIPT=scripted") }"#),
        ("app/src/main.rs", APP),
        ("sums/Cargo.toml", &manifest("sums", "[lib]\ncrate-type = [\"rlib\", \"cdylib\"]")),
        ("sums/src/lib.rs", LIBRARY),
        ("macros/Cargo.toml", &manifest("macros", "[lib]\nproc-macro = true")),
        ("macros/src/lib.rs", MACROS),
        ("user.c", "int exported(int); int main(void) { return exported(4) - 10; }"),
    ]);
    let ran = folder.run("cd app; HONE_FLAGS=-stats cargo hone run --release -- --target-dir 'a \"b'");
    assert_eq!(ran.out, "[10, 6]\nunwound\ntrue scripted [\"--target-dir\", \"a \\\"b\"]\n");
    let mut optimized = ran.optimized();
    optimized.dedup();
    assert_eq!(optimized, ["app", "sums"]);
    assert!(!ran.err.contains("Optimizing") && !folder.has("target/release"), "{}", ran.err);
    folder.run(&format!("cp {OUT}/release/deps/libsums.so .; clang-22 user.c ./libsums.so; ./a.out"));

    let tested = folder.run("cargo hone test --release --manifest-path sums/Cargo.toml").out;
    assert_eq!(tested.matches("test result: ok. 1 passed").count(), 2, "{tested}");
}

#[test]
fn objects_are_cached_by_content_options_and_build() {
    let folder = small("");
    let has_helper = || folder.run(&format!("llvm-nm-22 {OUT}/release/app")).out.contains("folded_away");
    let build = "cargo hone run --release -j1";
    // The two crates and the allocator's shim, one at a time.
    assert_eq!(compiled(&folder, build), ["-O3"; 3]);
    assert!(!has_helper());
    assert!(!folder.run(&format!("HONE_CLANG=./clang {build}")).err.contains("Compiling"));
    assert_eq!(compiled(&folder, &format!("touch src/main.rs sums/src/lib.rs; {build}")), [""; 0]);
    assert_eq!(compiled(&folder, &format!("sed -i 's/3) as i32 - 6/4) as i32 - 10/' src/main.rs; {build}")), ["-O3"]);

    // Nothing but hone optimizes.
    for _ in 0..2 {
        let script = format!("echo >>my.rules; HONE_FLAGS='-O0 --rules=my.rules' {build}");
        assert_eq!(compiled(&folder, &script).len(), 3);
    }
    assert!(has_helper());
    assert_eq!(compiled(&folder, build), [""; 0]);
    assert!(!has_helper());

    folder.install();
    assert_eq!(compiled(&folder, &format!("PATH=\"$PWD/bin:$PATH\" {build}")).len(), 3);
    folder.run(&format!("touch -t 202001010000 target/hone/hone-objects/*; PATH=\"$PWD/bin:$PATH\" {build}"));
    assert_eq!(folder.run("ls target/hone/hone-objects").out, "");
    folder.run("touch target/plain; cargo hone clean");
    assert!(folder.has("target/plain") && !folder.has("target/hone"));
}

#[test]
fn a_damaged_object_in_the_cache_is_made_again() {
    let folder = small("");
    let expected = folder.run("cargo hone run").out;
    let damage =
        r#"for it in target/hone/hone-objects/*.o; do printf bad | dd of="$it" bs=1 seek=70 conv=notrunc; done"#;
    let again = folder.run(&format!("{damage}; touch src/main.rs; cargo hone run"));
    assert_eq!(again.out, expected);
    folder.run(r#"for it in target/hone/hone-objects/*.o; do [ "$(tail -c +71 "$it" | head -c 3)" != bad ]; done"#);
}

#[test]
fn what_assembly_includes_is_found_from_the_workspace_and_is_not_cached() {
    let main = r##"std::arch::global_asm!(r#".data; .globl BYTE; BYTE: .incbin "byte"; .text"#);
        unsafe extern "C" { safe static BYTE: u8; }
        fn main() { print!("{}", BYTE as char) }"##;
    let folder = Folder::new(&[("Cargo.toml", &manifest("app", "")), ("src/main.rs", main)]);
    for byte in ["a", "b"] {
        folder.write("byte", byte);
        assert_eq!(folder.run("cd src; touch main.rs; cargo hone run --release").out, byte);
    }
}

#[test]
fn profiles_are_kept() {
    let profiles = "[profile.dev]\nsplit-debuginfo = \"packed\"\n[profile.dev.package.sums]\nopt-level = \"s\"
        [profile.thin]\ninherits = \"release\"\nlto = \"thin\"\npanic = \"abort\"\nopt-level = 1";
    let folder = small(profiles);
    assert_eq!(compiled(&folder, "cargo hone run -j1"), ["-O0", "-O0", "-Os"]);
    assert!(folder.run(&format!("llvm-dwarfdump-22 --name=folded_away {OUT}/debug/app")).out.contains("DW_TAG_subp"));

    // With the standard library in it, the module has several parts, of which an edit changes few.
    let build = "cargo hone run -j1 --profile thin --target-dir=other";
    let parts = compiled(&folder, build);
    assert!(parts.len() > 2 && parts.iter().all(|level| level == "-O1"), "{parts:?}");
    assert_eq!(compiled(&folder, &format!("sed -i 's/3) as i32 - 6/4) as i32 - 10/' src/main.rs; {build}")), ["-O1"]);
    folder.run("other/hone/*-linux-*/thin/app");
}

#[test]
fn the_users_flags_linker_and_wrapper_are_kept() {
    let folder = small("");
    folder.write("src/main.rs", "fn main() { print!(\"{} {}\", cfg!(configured), cfg!(from_variable)) }");
    folder.write("my-gcc", "#!/bin/sh\necho >>\"$0.log\"\nexec cc \"$@\"\n");
    folder.write("wrapper", "#!/bin/sh\necho \"$@\" >>\"$0.log\"\nexec \"$@\"\n");
    let config = "[build]\nrustc-wrapper = \"./wrapper\"\ntarget-dir = \"out\"\nbuild-dir = \"between\"
        [target.'cfg(unix)']\nlinker = \"./my-gcc\"\nrustflags = [\"--cfg\", \"configured\"]";
    folder.write(".cargo/config.toml", config);
    let ran = folder.run("HONE_FLAGS=-stats cargo hone run --release");
    assert!(ran.out == "true false" && ran.optimized().contains(&"app"), "{}", ran.err);
    assert!(folder.has("my-gcc.log") && folder.read("wrapper.log").contains("--crate-name app"));
    assert!(folder.has("out/hone") && folder.has("between/hone") && !folder.has("between/release"));
    assert_eq!(folder.run("RUSTFLAGS='--cfg from_variable' cargo hone run --release").out, "false true");

    let profiled = folder.run("HONE_FLAGS=-stats cargo hone rustc --release -- -Cpasses=globaldce");
    assert!(profiled.err.contains("note: passes needs LLVM's pipeline, so rustc compiles `app` without hone"));
    assert!(!profiled.optimized().contains(&"app"));
}

#[test]
fn a_command_line_may_be_too_long_for_the_system() {
    let folder = small("");
    let script = r#"fn main() { println!("cargo::rustc-link-arg=-Wl,--defsym={}=0", "x".repeat(140_000)) }"#;
    folder.write("build.rs", script);
    assert!(folder.run("HONE_FLAGS=-stats cargo hone run --release").optimized().contains(&"sums"));
}

#[test]
fn progress_shows_on_a_terminal() {
    let folder = small("");
    let on_terminal = |command: &str| folder.run(&format!("script -qec '{command}' /dev/null")).out;
    let shown = on_terminal("cargo hone build --release");
    assert!(shown.contains("Optimizing sums (") && shown.contains("(3/3)"), "{shown}");
    assert_eq!(on_terminal("HONE_FLAGS=-O1 cargo hone -q build --release"), "");
}

#[test]
fn what_cannot_work_is_a_clear_error() {
    let folder = small("");
    for version in ["13.0.0", "23.1.0"] {
        folder
            .write("rustc", &format!("#!/bin/sh\nrustc \"$@\" | sed 's/^LLVM version: .*/LLVM version: {version}/'\n"));
        folder.fails("RUSTC=./rustc cargo hone build", 1, &format!("LLVM {version}, but hone reads LLVM 14 to 22"));
    }
    folder.fails("HONE_CLANG=nowhere cargo hone build", 1, "install clang 22");
    folder.fails("HONE_FLAGS=-passes=bogus cargo hone build", 1, "unknown pass 'bogus'");
    folder.fails("cargo hone publish", 1, "unknown command 'publish'");
    folder.fails("cargo hone build --config 'build.rustc-wrapper=\"x\"'", 1, "set RUSTC_WRAPPER instead");
    folder.fails("cargo hone build --manifest-path nowhere/Cargo.toml", 101, "does not exist");
    folder.fails("cargo hone build --target wasm32-unknown-unknown", 101, "builds only for Linux");
    assert!(folder.run("cargo hone --help").out.contains("Usage: cargo hone"));
}

#[test]
fn an_interruption_leaves_no_object() {
    let folder = Folder::named("stalls", &[("Cargo.toml", &manifest("app", ""))]);
    let include = format!(".include {:?}", folder.path.join("stall"));
    folder.write("src/main.rs", &format!("fn main() {{ unsafe {{ std::arch::asm!({include:?}) }} }}"));
    folder.interrupt("exec cargo hone build --release -j1", true);
    folder.run("! find target/hone/hone-objects -mindepth 1 ! -name '*.lock' | grep .");
    folder.run("rm stall; touch stall; cargo hone run --release");
}

#[test]
fn packages_are_installed_from_a_path_git_and_a_registry() {
    let folder = Folder::named(
        "plain",
        &[
            ("tool/Cargo.toml", &manifest("tool", "[features]\nloud = []")),
            ("tool/src/main.rs", "fn main() { print!(\"{}\", cfg!(feature = \"loud\")) }"),
            ("wrapper", "#!/bin/sh\necho >>\"$0.log\"\nexec \"$@\"\n"),
            ("home/config.toml", "[source.crates-io]\nreplace-with = \"here\"\n[source.here]\ndirectory = \"vendor\""),
            // `cargo install` does not read the configuration of the current folder.
            ("work/.cargo/config.toml", "[build]\ntarget = \"thumbv7m-none-eabi\"\nrustc-wrapper = \"false\""),
        ],
    );
    folder.run(r#"mkdir vendor; cp -r tool vendor; echo '{"files":{}}' >vendor/tool/.cargo-checksum.json"#);
    folder.run("cd tool; git init -q; git add .; git -c user.name=a -c user.email=a@example.org commit -qm a");
    let start = "export CARGO_HOME=$PWD/home RUSTC_WRAPPER=../wrapper HONE_FLAGS=-stats; cd work; cargo hone install";
    for (options, root, printed) in [
        ("--path ${PWD%/*}/tool", "../home", "false"),
        ("--git file://$PWD/../tool --features loud --root git", "git", "true"),
        ("tool@0.1.0 --root registry", "registry", "false"),
        ("tool --force --features loud --target-dir kept", "../home", "true"),
    ] {
        let ran = folder.run(&format!("{start} {options}; rm ../wrapper.log; {root}/bin/tool"));
        assert!(ran.out == printed && ran.optimized().contains(&"tool"), "{options}\n{}", ran.err);
    }
    assert!(folder.has("tool/target/hone") && folder.has("work/kept/hone") && !folder.has("work/target"));
    assert!(folder.run(&format!("{start} --list")).out.contains("tool v0.1.0"));
    folder.fails(&format!("{start} absent"), 101, "could not find `absent`");
}

/// Takes the place of nextest where that is not installed: it too hands cargo's options to `cargo test`.
const NEXTEST: &str = "#!/bin/sh\n[ $2 = run ]\nshift 2\nexec cargo test --tests \"$@\" >&2\n";

#[test]
fn check_and_nextest_work() {
    let folder = small("");
    folder.write("last/cargo-nextest", NEXTEST);
    assert_eq!(compiled(&folder, "cargo hone check"), [""; 0]);
    let ran = folder.run(r#"PATH="$PATH:$PWD/last" HONE_FLAGS=-stats cargo hone nextest run --release -p sums"#);
    assert!(ran.optimized().contains(&"sums") && ran.err.contains("1 passed"), "{}", ran.err);
    assert!(!folder.has("target/debug") && !folder.has("target/release"));
    folder.fails("echo 'const A: u8 = ();' >>src/main.rs; cargo hone check", 101, "mismatched types");
}

const STATIC_LIBRARY: &str = r#"#![cfg_attr(panic = "abort", no_std)]
#[cfg(panic = "abort")]
#[panic_handler]
fn stop(_: &core::panic::PanicInfo) -> ! { loop {} }
#[unsafe(no_mangle)]
extern "C" fn twice(n: u32) -> u32 {
    loops::generic_loop(&mut [1]);
    sums::checked(n) * 2
}"#;

#[test]
fn a_c_linker_takes_a_static_library() {
    // LTO with all of `std` would take long.
    let folder = small(
        "loops = { path = \"loops\" }\n[lib]\ncrate-type = [\"staticlib\"]
        [profile.lto]\ninherits = \"release\"\nlto = true\npanic = \"abort\"",
    );
    folder.write("src/lib.rs", STATIC_LIBRARY);
    folder.write("sums/src/lib.rs", &format!("#![no_std]\n{LIBRARY}"));
    folder.write("loops/Cargo.toml", &manifest("loops", ""));
    folder.write("loops/src/lib.rs", LOOPS);
    folder.write("user.c", "int twice(int); int main(void) { return twice(4) - 20; }");
    // rustc keeps a crate without builtins out of LTO.
    for (profile, modules) in [("release", &["app", "loops", "sums"][..]), ("lto", &["app", "loops"])] {
        let built = folder.run(&format!("HONE_FLAGS=-stats cargo hone build --lib --profile {profile}"));
        let mut optimized = built.optimized();
        optimized.dedup();
        assert_eq!(optimized, modules);
        folder.run(&format!("cc -fno-use-linker-plugin user.c {OUT}/{profile}/libapp.a; ./a.out"));
    }
    folder.write("clang", "#!/bin/sh\n[ \"$1\" = --version ] && exec clang-22 \"$@\"\n");
    folder.fails("HONE_CLANG=./clang HONE_FLAGS=-O1 cargo hone build --lib --release", 101, "cannot compile");
    folder.run(&format!("! ls {OUT}/release/deps/*.a"));
}

const LOOPS: &str = r#"#![no_std]
#![cfg_attr(all(), no_builtins)]
#[unsafe(no_mangle)]
pub fn own_loop(to: &mut [u8], from: &[u8]) { for (to, from) in to.iter_mut().zip(from) { *to = *from } }
#[unsafe(no_mangle)]
pub fn generic_loop(bytes: &mut [u8]) { bytes.iter_mut().for_each(|byte| *byte = 0) }
"#;

#[test]
fn crates_without_builtins_are_optimized_and_keep_their_loops() {
    let folder = small("");
    let main = "#![no_builtins]\nfn main() {
        let (mut to, mut from) = ([0; 99], [7; 99]);
        sums::own_loop(&mut to, &from);
        sums::generic_loop(&mut from);
        assert!(to == [7; 99] && from == [0; 99]);
    }";
    folder.write("src/main.rs", main);
    let calls = || {
        let ran = folder.run("HONE_FLAGS=-stats cargo hone run --release");
        assert!(ran.optimized().contains(&"sums") && ran.optimized().contains(&"app"), "{}", ran.err);
        let show = |name: &str| format!("llvm-objdump-22 --disassemble-symbols={name} {OUT}/release/app");
        let code = ["own_loop", "generic_loop"].map(|name| folder.run(&show(name)).out);
        assert!(code.iter().all(|code| code.contains("_loop>:")), "{code:?}");
        code.map(|code| code.contains("call") || code.contains("jmpq\t*"))
    };
    folder.write("sums/src/lib.rs", LOOPS);
    assert_eq!(calls(), [false; 2]);
    folder.write("sums/src/lib.rs", &LOOPS.replace("all()", "any()").replace("pub fn", "#[inline(never)] pub fn"));
    assert_eq!(calls(), [true; 2]);
}

#[test]
fn global_assembly_has_the_users_processor_and_features() {
    let folder = small("");
    folder.write("clang", "#!/bin/sh\necho \"$@\" >>\"$0.log\"\nexec clang-22 \"$@\"\n");
    folder.run("HONE_CLANG=./clang RUSTFLAGS='-Ctarget-cpu=x86-64-v2 -Ctarget-feature=+pclmulqdq' cargo hone build");
    let log = folder.read("clang.log");
    assert!(log.contains("-target-cpu -Xclang x86-64-v2 ") && log.contains("-Xclang +pclmul "), "{log}");
}

/// Needs no standard library, and shows the ABI of floats and wide integers, and the kind of thread-local storage.
const BARE: &str = r#"#![feature(no_core, lang_items, thread_local)]
#![no_core]
#![allow(internal_features)]
#[lang = "pointee_sized"] trait PointeeSized {}
#[lang = "meta_sized"] trait MetaSized: PointeeSized {}
#[lang = "sized"] trait Sized: MetaSized {}
#[lang = "copy"] trait Copy {}
impl Copy for u64 {}
impl Copy for f64 {}
unsafe extern "C" {
    #[thread_local] safe static LOCAL: u64;
    safe fn callee(a: u64, b: f64, c: f64);
}
#[unsafe(no_mangle)] extern "C" fn caller(a: f64, b: f64) { callee(LOCAL, b, a) }
"#;

/// Requires the header, the attributes, the relocations and the code of rustc's own object.
fn compare_with_rustc(targets: &[&str]) {
    let package = manifest("bare", "[lib]\ncrate-type = [\"staticlib\"]\n[profile.release]\npanic = \"abort\"");
    let folder = Folder::new(&[("Cargo.toml", &package), ("src/lib.rs", BARE)]);
    let options: String = targets.iter().map(|target| format!(" --target {target}")).collect();
    // clang lets the linker turn calls through the GOT into direct ones.
    let start = "export RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zrelax-elf-relocations";
    folder.run(&format!("{start}; cargo hone build --release {options}; cargo build --release {options}"));
    // The layout of the file, and what makes no difference to the machine.
    let ignored = ["File:", "Section", "Offset", "StringTable", "Size:"];
    let describe = |library: String| -> Vec<String> {
        let text = folder.run(&format!("llvm-readobj-22 -h -A -r -x .text.caller {library}/release/libbare.a")).out;
        let text = text.replace("_za128rs1p0", "");
        let parts = text.split("Attribute {").filter(|part| !part.contains("ABI_FP_exceptions"));
        let lines = parts.flat_map(str::lines).filter(|line| !ignored.iter().any(|word| line.contains(word)));
        lines.map(String::from).collect()
    };
    for target in targets {
        let theirs = describe(format!("target/{target}"));
        assert!(theirs.iter().any(|line| line.contains("callee")), "{theirs:?}");
        assert_eq!(describe(format!("target/hone/{target}")), theirs, "{target}");
    }
}

#[test]
fn objects_are_for_rustcs_target() {
    compare_with_rustc(&[
        "aarch64-linux-android",
        "arm-unknown-linux-gnueabihf",
        "loongarch64-unknown-linux-gnu",
        "mips64-openwrt-linux-musl",
        "powerpc-unknown-linux-gnuspe",
        "riscv64gc-unknown-linux-gnu",
        "thumbv7neon-unknown-linux-gnueabihf",
    ]);
}

#[test]
#[ignore = "takes half a minute; for a new release of rustc or clang"]
fn objects_are_for_rustcs_target_on_every_linux() {
    let listed = Folder::new(&[]).run("rustc --print target-list").out;
    // clang has no back end for the first, and rustc itself fails on a thread-local of the second.
    let works = |target: &str| !target.starts_with("csky") && target != "loongarch64-unknown-linux-ohos";
    let targets = listed.lines().filter(|target| target.contains("-linux-") && works(target));
    compare_with_rustc(&targets.collect::<Vec<_>>());
}
