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
fn profiles_are_kept() {
    let profiles = "[profile.dev]\nsplit-debuginfo = \"packed\"\n[profile.dev.package.sums]\nopt-level = \"s\"
        [profile.thin]\ninherits = \"release\"\nlto = \"thin\"\npanic = \"abort\"\nopt-level = 1";
    let folder = small(profiles);
    assert_eq!(compiled(&folder, "cargo hone run -j1"), ["-O0", "-O0", "-Os"]);
    assert!(folder.run(&format!("llvm-dwarfdump-22 --name=folded_away {OUT}/debug/app")).out.contains("DW_TAG_subp"));
    assert_eq!(compiled(&folder, "cargo hone run --profile thin --target-dir=other"), ["-O1"]);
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

    folder.write("sums/Cargo.toml", &manifest("sums", "[lib]\ncrate-type = [\"rlib\", \"staticlib\"]"));
    folder.fails("cargo hone build -p sums", 101, "`sums` is a static library");
    folder.run("cargo hone run");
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
