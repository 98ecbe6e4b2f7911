//! Single calls of `hone-cc` and `hone-cxx`.

use std::fs;

use crate::folder::{Folder, tools};

const MAIN: &str = "#include <stdio.h>
int twice(int);
static int helper(int x) { int y = x + 1; return y; }
int main(void) { printf(\"%d\\n\", twice(helper(20))); }
";
const TWICE: &str = "int twice(int x) { int y = x; return y + y; }\n";

fn sources() -> Folder {
    Folder::new(&[("main.c", MAIN), ("twice.c", TWICE)])
}

#[test]
fn each_level_reaches_hone() {
    let folder = sources();
    for (flag, level) in
        [("", "1"), ("1", "1"), ("g", "1"), ("2", "2"), ("3", "3"), ("fast", "3"), ("s", "s"), ("z", "z")]
    {
        let ended = folder.run(&format!("hone-cc -v -O{flag} -S -emit-llvm twice.c -o -"));
        assert!(ended.err.contains(&format!("optimizing twice.c with -O{level} ")), "{}", ended.err);
        assert!(ended.out.contains("define") && !ended.out.contains("alloca"), "{}", ended.out);
    }
    let ended = folder.run("HONE_FLAGS=-stats hone-cc -O2 -O0 -c twice.c; clang-22 -c twice.c -o plain.o; cmp *.o");
    assert_eq!(ended.err, "");
}

#[test]
fn clangs_options_switch_the_vectorizers() {
    let folder = sources();
    let source = "void f(float *a, int n, long *p) { p[0] = 1; p[1] = 2; while (n-- > 0) *a++ *= 3; }";
    let types = |options: &str| {
        let ended = folder.run(&format!("echo '{source}' | hone-cc -O2 {options} -S -emit-llvm -xc - -o -"));
        ["<4 x float>", "<2 x i64>"].map(|ty| ended.out.contains(ty))
    };
    assert_eq!(
        [types(""), types("-fno-vectorize"), types("-fno-slp-vectorize")],
        [[true, true], [false, true], [true, false]]
    );
}

#[test]
fn hone_flags_steer_the_only_middle_end() {
    let folder = sources();
    let compile = "hone-cc -O2 -S -emit-llvm twice.c -o -";
    assert!(folder.run(&format!("HONE_FLAGS=\"'-passes=function(verify)'\" {compile}")).out.contains("alloca"));
    assert!(folder.run(&format!("HONE_FLAGS=-O0 {compile}")).out.contains("alloca"));
    assert!(folder.run(&format!("HONE_FLAGS=-time-passes {compile}")).err.contains(" sroa\n"));
    folder.fails(&format!("HONE_FLAGS=-bogus {compile}"), 1, "HONE_FLAGS: error: unexpected argument");
    folder.fails(&format!("HONE_FLAGS=-passes=bogus {compile}"), 1, "unknown pass 'bogus'");
    folder.fails(&format!("HONE_FLAGS=\\' {compile}"), 1, "not closed");
}

#[test]
fn sources_of_any_kind_are_compiled_and_linked() {
    let folder = sources();
    folder.write("data.S", "#define VALUE 7\n.data\n.globl seven\nseven: .long VALUE\n.section .note.GNU-stack\n");
    folder.write("twice.txt", TWICE);
    folder.write("map", "{ global: main; };\n");
    folder.write("flags", "-O2 \"main.c\"\n-o 'from file'");
    for (script, optimized) in [
        ("hone-cc -O2 -Wall -Werror main.c data.S -x c twice.txt; ./a.out", &["main.c", "twice.txt"][..]),
        ("hone-cc -O2 -c main.c twice.c; hone-cc -O2 main.o twice.o -o linked; ./linked", &["main.c", "twice.c"]),
        ("hone-cc -O2 main.o -x c - -o piped <twice.c; ./piped", &["-"]),
        ("hone-cc -O2 main.o twice.c -Xlinker --version-script=map -o mapped; ./mapped", &["twice.c"]),
        ("hone-cc @flags twice.o; './from file'", &["main.c"]),
        ("echo main.o twice.o -o late | hone-cc @/dev/stdin; ./late", &[]),
        ("hone-cc -O2 -S twice.c; hone-cc main.o twice.s -o assembled; ./assembled", &["twice.c"]),
        ("hone-cc -O2 -c -emit-llvm twice.c; hone-cc -O2 main.o twice.bc -o ir; ./ir", &["twice.bc", "twice.c"]),
        ("hone-cc -O2 -fno-integrated-as main.o twice.c -o gnu; ./gnu", &["twice.c"]),
        ("hone-cc -O2 -fPIC -shared twice.c -o t.so; hone-cc main.o ./t.so -o shared; ./shared", &["twice.c"]),
        ("hone-cc -O2 -save-temps main.o twice.c -o kept; test -s twice.i; ./kept", &["twice.bc"]),
        ("yes -- -Wl,--gc-sections | head -n 20000 >long; hone-cc -O2 @long main.o twice.c; ./a.out", &["twice.c"]),
    ] {
        let ended = folder.run(&format!("export HONE_FLAGS=-stats; {script}"));
        assert_eq!((&*ended.out, &*ended.optimized()), ("42\n", optimized), "{script}");
    }
}

#[test]
fn names_pass_unchanged() {
    let folder = sources();
    let name = "o d'd\"$HOME`x`\\é;\n*";
    folder.write(&format!("{name}.c"), TWICE);
    let script =
        r#"HONE_FLAGS=-stats hone-cc -O2 main.c "$NAME.c" -o "$NAME$(printf '\377')"; "./$NAME$(printf '\377')""#;
    let ended = folder.end(folder.shell(script).env("NAME", name));
    assert!(ended.out == "42\n" && ended.err.contains(&format!("hone: {name}.c:")), "{}", ended.err);

    let ended = folder.end(folder.shell(r#"hone-cc -O2 -c twice.c "-l$NAME""#).env("NAME", "\n \"touch\" \"run\"\n"));
    assert!(ended.code == Some(0) && folder.has("twice.o") && !folder.has("run"), "{}", ended.err);
}

#[test]
fn side_files_are_those_of_clang() {
    let folder = sources();
    let flags = "-O2 -c -MD -MP -MJ main.json --serialize-diagnostics main.dia -Weverything -- main.c";
    let files = |compiler| {
        folder.run(&format!("rm -f main.[djo]*; {compiler} {flags}"));
        ["main.d", "main.json", "main.dia"].map(|name| folder.read(name))
    };
    assert_eq!(files("hone-cc"), files("clang-22"));

    folder.write("o u$t/keep", "");
    for flags in ["-MD -o 'o u$t/a.b.o'", "-MMD -MP", "-MD -MT x -o a.o", "-MD -MF a.d -o b.o", "-Wp,-MD,a.d"] {
        let rules = |compiler| {
            let show = r"find . -name '*.d' -print -exec cat {} \; -delete";
            folder.run(&format!("rm -f main.d; {compiler} -O2 -c main.c {flags}; {show}")).out
        };
        assert_eq!(rules("hone-cc"), rules("clang-22"), "{flags}");
    }

    let dump = folder.run("hone-cc -O2 -g -gsplit-dwarf -c main.c; llvm-dwarfdump-22 main.dwo").out;
    assert!(dump.contains("DW_UT_split_compile") && dump.contains("(\"main\")"), "{dump}");
    folder.run("hone-cc -O2 -g -c main.c -o 1.o; hone-cc -O2 -g -c main.c -o 2.o; cmp 1.o 2.o");
    folder.run("llvm-dwarfdump-22 --verify 1.o");
}

#[test]
fn options_in_response_files_count_as_on_the_command_line() {
    let folder = sources();
    folder.write("dry", "\u{feff}-###\r\n-O2 -c twice.c\r\n");
    for script in ["hone-cc @dry", "cat dry | hone-cc @/dev/stdin"] {
        let ended = folder.run(script);
        assert!(ended.err.contains("\"-cc1\"") && !folder.has("twice.o"), "{script}: {}", ended.err);
    }

    folder.write("inner", "-M'J' \"a b\"\\ c.json");
    folder.write("outer", "-O2 -c @inner twice.c");
    folder.write("ended", "-O2 -c @inner -- twice.c");
    for file in ["outer", "ended"] {
        let [ours, theirs] = ["hone-cc", "clang-22"].map(|compiler| {
            folder.run(&format!("rm -f *.json; {compiler} @{file}"));
            folder.read("a b c.json")
        });
        assert_eq!(ours, theirs, "{file}");
    }

    folder.write("forged", "-O2 -c twice.c '-l\n \"touch\" \"run\"\n'");
    assert!(folder.run("HONE_FLAGS=-stats hone-cc -v @forged").optimized() == ["twice.c"] && !folder.has("run"));
    folder.write("cycle", "@cycle @cycle");
    folder.fails("hone-cc @cycle", 1, "recursive expansion");
}

#[test]
fn output_and_status_are_those_of_clang() {
    let folder = sources();
    folder.write("warns.c", "int f(void) { int unused; return 0; }\n");
    folder.write("broken.c", "int f(void) { return x; }\n");
    for arguments in [
        "-O2 -Wall -Wbogus -c warns.c -lm",
        "-O2 -Wall -Werror -c warns.c",
        "-O2 -c broken.c twice.c",
        "-O2 broken.c main.c",
        "-O2 -c missing.c",
        "-O2 -c twice.c --bogus",
        "-O2 -c twice.c -o /dev/null",
        "-O2 twice.c -lmissing",
        "-O2 twice.c -Xlinker --version",
        "-O2 -E twice.c",
        "-O2 -M twice.c",
        "-O2 -fsyntax-only broken.c",
        "-O2 -### -c twice.c",
        "-dumpmachine",
        "-print-file-name=libc.a",
        "-v",
        "",
    ] {
        let [ours, theirs] = ["hone-cc", "clang-22"].map(|compiler| {
            let script =
                format!("touch broken.o; code=0; {compiler} {arguments} || code=$?; ls; rm *.o || :; exit $code");
            let ended = folder.end(&mut folder.shell(&script));
            (ended.code, ended.out, ended.err)
        });
        assert_eq!(ours, theirs, "{arguments}");
    }
    let version = folder.run("hone-cxx --version").out;
    assert!(version.starts_with(&folder.run("clang-22 --version").out) && version.contains("Middle end: hone"));
    let colored = folder.run("TERM=xterm NO_COLOR= script -qec 'hone-cc -O2 -Wall -c warns.c' /dev/null").out;
    assert!(colored.contains("\x1b[0;1;35mwarning: "), "{colored}");
}

#[test]
fn the_back_end_shows_places() {
    let folder = Folder::new(&[
        ("warns.c", "__attribute__((warning(\"careful\"))) void w(void);\nvoid f(void) { w(); }\n"),
        ("broken.c", "void f(void) { __asm__(\"bogus\"); }\n"),
    ]);
    let ended = folder.run("hone-cc -O2 -c -x c - -o warns.o <warns.c");
    assert!(ended.err.contains("<stdin>:2:16: warning: call to 'w'") && folder.has("warns.o"), "{}", ended.err);
    folder.fails("cat warns.c | hone-cc -O2 -c -x c /dev/stdin", 1, "that is a pipe");
    folder.fails("hone-cc -O2 -c broken.c", 1, "broken.c:1:24: error: ");
}

#[test]
fn what_needs_llvm_goes_to_clang_with_one_line() {
    let folder = sources();
    for (arguments, what) in [
        ("twice.c -fsanitize=address -fno-sanitize-ignorelist", "a sanitizer"),
        ("twice.c --coverage", "coverage"),
        ("twice.c -fprofile-generate", "profiling"),
        ("twice.c -fprofile-instr-generate", "profiling"),
        ("twice.c -finstrument-functions", "instrumentation"),
        ("twice.c -flto -fwhole-program-vtables", "devirtualizing whole programs"),
        ("twice.c -fpass-plugin=./missing.so", "a plugin"),
    ] {
        let [ours, theirs] = ["hone-cc", "clang-22"].map(|compiler| {
            let script = format!("rm -rf \"$XDG_CACHE_HOME\"; {compiler} -O2 -S -o - {arguments} -frandom-seed=1");
            folder.end(&mut folder.shell(&script))
        });
        let (note, rest) = ours.err.split_once('\n').unwrap();
        assert!(note.starts_with(&format!("hone-cc: note: {what} needs LLVM's pipeline")), "{note}");
        assert_eq!((ours.code, &ours.out, rest), (theirs.code, &theirs.out, &*theirs.err), "{arguments}");
    }
}

#[test]
fn only_a_coroutine_that_hone_cannot_split_goes_to_clang() {
    let source = "namespace std {
          template <class R> struct coroutine_traits { using promise_type = R; };
          template <class = void> struct coroutine_handle { static coroutine_handle from_address(void *) noexcept; };
        }
        struct All {
          All get_return_object(), initial_suspend(), final_suspend() noexcept;
          void return_void(), unhandled_exception(), await_resume() noexcept;
          bool await_ready() noexcept;
          void await_suspend(std::coroutine_handle<All>) noexcept;
        };
        All f() { co_return; }";
    let folder = Folder::new(&[("co.cpp", source)]);
    for (system, is_left) in [("linux-gnu", false), ("windows-msvc", true)] {
        let ended = folder.run(&format!("hone-cxx -std=c++20 -O2 --target=x86_64-{system} -c co.cpp; llvm-nm-22 co.o"));
        assert!(ended.out.contains(".resume") && ended.err.contains("without hone") == is_left, "{}", ended.err);
    }
}

#[test]
fn assembly_at_file_scope_gets_the_options_of_the_compile() {
    let folder = Folder::new(&[("inc/blob", "bytes")]);
    for (options, line) in [
        ("--target=riscv64-linux-gnu", "mul a0, a1, a2"),
        ("--target=aarch64-linux-gnu -march=armv8-a+crc", "crc32b w0, w1, w2"),
        ("--target=x86_64-linux-gnu -masm=intel", "mov eax, dword ptr [rdi]"),
        ("-Iinc", r#".incbin \"blob\""#),
        ("", r#".print \"hello\""#),
    ] {
        folder.write("a.c", &format!("__asm__(\"{line}\");\n{TWICE}"));
        let ended = folder.run(&format!("HONE_FLAGS=-stats hone-cc -O2 {options} -c a.c; llvm-nm-22 a.o"));
        assert!(ended.out.contains("T twice") && ended.err.contains("sroa"), "{line}: {}", ended.err);
        assert!(!ended.err.contains("without hone"), "{line}: {}", ended.err);
    }
}

#[test]
fn an_output_that_is_a_link_is_replaced_and_one_that_cannot_be_written_is_an_error() {
    let folder = sources();
    folder.run("ln -s main.c twice.o; hone-cc -O2 -c twice.c; test ! -L twice.o; grep -q printf main.c");
    let ended = folder.run("! hone-cc -O2 -c twice.c -o missing/twice.o");
    assert!(ended.err.contains("unable to open output") && !ended.err.contains("note"), "{}", ended.err);
}

#[test]
fn a_build_gets_a_note_once() {
    let makefile = "CFLAGS = -O2 -finstrument-functions\nall: main.o\n\t$(MAKE) twice.o\n";
    let folder = Folder::new(&[("main.c", MAIN), ("twice.c", TWICE), ("Makefile", makefile)]);
    // A build tool above the tests would count as the build, so the script leaves them.
    let make = "setsid --fork sh -c 'read ready <orphaned; make CC=hone-cc' 2>&1; echo >orphaned";
    let build = format!("rm -f *.o orphaned; mkfifo orphaned; ({make}) | grep -c 'without hone'");
    assert_eq!(folder.run(&format!("{build}; {build}; ls \"$XDG_CACHE_HOME/hone/notes\" | wc -l")).out, "1\n1\n1\n");
}

#[test]
fn clang_starts_once_for_a_file() {
    let folder = sources();
    folder.write("counted", "#!/bin/sh\necho >>starts\nexec clang-22 \"$@\"\n");
    for (arguments, optimized) in [
        ("-O2 -g -MD -c main.c", &["main.c"][..]),
        ("-O2 -flto -c twice.c -o lto.o", &["twice.c"]),
        ("-c twice.c", &[]),
        ("-O2 -finstrument-functions -c twice.c -o traced.o", &[]),
        ("-O2 main.o twice.o", &[]),
    ] {
        let ended = folder.run(&format!("rm -f starts; HONE_FLAGS=-stats HONE_CLANG=./counted hone-cc {arguments}"));
        assert_eq!((&*folder.read("starts"), &*ended.optimized()), ("\n", optimized), "{arguments}");
    }
}

#[test]
fn llc_makes_the_object_that_clang_would() {
    let folder = Folder::new(&[("all.c", include_str!("back_end.c"))]);
    for options in [
        "-O2",
        "-O1 -fno-pic -fno-addrsig -fcommon",
        "-O3 -g -fPIC -ffunction-sections -fdata-sections -mavx2 -mfma -fno-plt",
        "-Os -g -march=x86-64-v3 -fstack-protector-strong -fcf-protection -fstack-clash-protection",
        "-Oz -g -gdwarf-4 -fno-omit-frame-pointer -fvisibility=hidden -ffile-prefix-map=/=/x -fno-builtin",
        "-O2 -g -fPIC --target=aarch64-linux-gnu",
    ] {
        // The last option changes nothing, but is not known to leave the back end alone.
        let compile = format!("hone-cc -ffreestanding {options} -c all.c");
        let uses_llc = |more: &str| folder.run(&format!("{compile} -v {more}")).err.contains("/llc\"");
        assert_eq!([uses_llc("-o llc.o"), uses_llc("-o clang.o -fno-spell-checking")], [true, false], "{options}");
        folder.run(&format!("{compile}; cmp all.o llc.o; cmp llc.o clang.o"));
    }
}

#[test]
fn a_recorded_command_line_is_the_users() {
    let folder = sources();
    let recorded = |compiler: &str| {
        let compile =
            format!("HONE_FLAGS=-stats {compiler} -O2 -g -frecord-command-line -grecord-command-line -S twice.c -o -");
        folder.run(&format!("{compile} | grep -e -grecord | cut -d '\"' -f 2"))
    };
    let ours = recorded("hone-cc");
    assert_eq!((ours.out.lines().count(), ours.optimized()), (2, vec!["twice.c"]));
    assert_eq!(ours.out, recorded("clang-22").out);
}

#[test]
fn a_profile_of_the_front_end_reaches_hone() {
    let folder = Folder::new(&[("f.c", "int f(void) { return 1; }\n"), ("f.txt", "f\n24\n1\n1234\n")]);
    let compile = "HONE_FLAGS=-stats hone-cc -O2 -fprofile-instr-use=f.prof -S -emit-llvm f.c -o -";
    let ended = folder.run(&format!("llvm-profdata-22 merge f.txt -o f.prof; {compile}"));
    assert!(ended.optimized() == ["f.c"] && ended.out.contains("i64 1234}"), "{}{}", ended.out, ended.err);
    let ended =
        folder.run(&format!("(echo :ir; cat f.txt) >ir.txt; llvm-profdata-22 merge ir.txt -o f.prof; {compile}"));
    assert!(ended.optimized().is_empty() && ended.err.contains("a profile of IR"), "{}", ended.err);
}

#[test]
fn each_step_has_its_time() {
    let folder = sources();
    folder.run("HONE_TIMES=times hone-cc -O2 -flto main.c twice.c");
    let times = folder.read("times");
    for step in ["front-end", "hone", "back-end", "link"] {
        let seconds = times.lines().filter_map(|line| line.strip_prefix(step)?.trim().parse::<f64>().ok());
        assert!(seconds.sum::<f64>() > 0.0, "{step}: {times}");
    }
}

#[test]
fn a_missing_or_unfit_clang_says_what_to_install() {
    let folder = sources();
    folder.write("old", "#!/bin/sh\necho clang version 19.1.7\n");
    let advice = "install clang 22";
    for setting in ["HONE_CLANG=nowhere", "HONE_CLANG=./old", "HONE_CLANG=./main.c", "HONE_CLANG=hone-cc", "PATH=."] {
        folder.fails(&format!("it=$(command -v hone-cc); {setting} \"$it\" -O2 -c twice.c"), 1, advice);
    }
    folder.fails("HONE_CLANG=./old hone-cc --version", 1, "is not clang 22 but \"clang version 19.1.7\"");
    folder.run("ln -s \"$(command -v clang-22)\" clang; HONE_CLANG=./clang hone-cc -O2 -c twice.c");
    folder.run("ln -s \"$(command -v hone-cc)\" cc; PATH=. cc -O2 -c main.c");
    assert!(folder.has("twice.o") && folder.has("main.o"));
}

#[test]
fn threads_come_from_the_job_server() {
    let (folder, cores) = (sources(), std::thread::available_parallelism().unwrap().get());
    let script = "hone-cc -v -O2 -c twice.c";
    let takes = |err: String, threads: usize| assert!(err.contains(&format!("--threads={threads}\n")), "{err}");
    for tokens in [0, 1] {
        let (server, mut command) = (jobserver::Client::new(tokens).unwrap(), folder.shell(script));
        server.configure_make(&mut command);
        takes(folder.end(&mut command).err, cores.min(tokens + 1));
        assert_eq!(server.available().unwrap(), tokens);
    }
    takes(folder.run(script).err, cores);
    takes(folder.run(&format!("MAKEFLAGS='-j2 --jobserver-auth=3,4' {script} 3<&- 4<&-")).err, 1);
    folder.write("Makefile", &format!("all:\n\t+{script}\n"));
    takes(folder.run("make -j2").err, cores.min(2));
}

#[test]
fn an_interruption_leaves_nothing() {
    let folder = Folder::new(&[("stalls.c", r#"void f(void) { __asm__(".include \"stall\""); }"#)]);
    folder.interrupt("exec hone-cc -O2 -c stalls.c", false);
    assert_eq!(folder.run("ls").out, "stall\nstalls.c\n");
}

#[test]
fn ccache_hits_until_hone_is_new() {
    let folder = sources();
    let misses = |settings: &str| {
        let script = format!(r#"{settings} CCACHE_DIR="$PWD/cache" ccache bin/hone-cc -O2 -MD -c twice.c"#);
        folder.run(&format!(r#"rm -f twice.o log; CCACHE_LOGFILE="$PWD/log" {script}; test -s twice.o"#));
        folder.read("log").contains("Result: cache_miss")
    };
    folder.install();
    folder.run("touch -t 202001010000 bin/*");
    assert_eq!([misses(""), misses("")], [true, false]);
    folder.install();
    assert!(misses(""));

    let by_version = "CCACHE_COMPILERCHECK='%compiler% --version'";
    assert_eq!([misses(by_version), misses(by_version)], [true, false]);
    assert!(misses(&format!("{by_version} HONE_FLAGS=-O1")));
    // For `compiler_check = content`.
    for name in ["hone-cc", "hone-cxx"] {
        assert!(String::from_utf8_lossy(&fs::read(tools().join(name)).unwrap()).contains(env!("HONE_BUILD")));
    }
}

#[test]
fn values_and_earlier_actions_do_not_steer_the_wrapper() {
    let folder = sources();
    folder.write("m.cpp", "export module m; export int f() { return 1; }\n");
    folder.write("user.cpp", "import m; int g() { return f(); }\n");
    let uses_module = "clang++-22 -std=c++20 -O2 -fmodule-file=m=m.pcm -c user.cpp; rm m.pcm";
    folder.run(&format!("hone-cxx -std=c++20 -O2 -c m.cpp -Xclang -emit-module-interface -o m.pcm; {uses_module}"));
    folder.run(&format!("hone-cxx -std=c++20 -O2 -c -x c++-module m.cpp -fmodule-output=m.pcm; {uses_module}"));
    assert_eq!(folder.run("hone-cc -O2 --target=riscv64-linux-gnu -c twice.c").err, "");
    let ended = folder.run("HONE_FLAGS=-stats hone-cc -O2 -c twice.c -MD -MT -MJx -MF -### -o --version");
    assert!(ended.optimized() == ["twice.c"] && folder.has("--version") && !folder.has("x"), "{}", ended.err);
}

#[test]
fn a_lack_of_temporary_space_is_explained() {
    let folder = sources();
    folder.fails("TMPDIR=/missing hone-cc -O2 -c twice.c", 1, "cannot keep temporary files in /missing (TMPDIR");
    // No file can take a byte, as on a full disk.
    let script = "trap '' XFSZ; ulimit -f 0; LLVM_DISABLE_SYMBOLIZATION=1 hone-cc -O2 -c twice.c";
    let ended = folder.end(&mut folder.shell(script));
    assert!(
        ended.code != Some(0) && ended.err.contains("File too large") && ended.err.contains("TMPDIR"),
        "{}",
        ended.err
    );
}
