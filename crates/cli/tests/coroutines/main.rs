//! C++ coroutines must run right once hone has split them, beside those of other compilers.

mod errors;

use std::path::{Path, PathBuf};
use std::process::Command;

const EXPECTED: &str = include_str!("program.expected");

fn source(name: &str) -> String {
    format!("{}/tests/coroutines/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Gives what the command prints.
fn run(folder: &Path, program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("{program}: {error}"));
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{program} {arguments:?} ends with {}: {complaints}", output.status);
    String::from_utf8(output.stdout).unwrap()
}

/// Holds `in.bc`, the unoptimized program, and `foreign.o`, which the other compiler has made.
struct Build(PathBuf);

impl Build {
    fn new(name: &str, flags: &[&str], other_compiler: &str) -> Build {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("coroutines").join(name);
        std::fs::create_dir_all(&folder).unwrap();
        let front_end = ["-std=c++20", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-o", "in.bc"];
        run(&folder, "clang++-22", &[flags, &front_end, &[&source("program.cpp")]].concat());
        run(&folder, other_compiler, &["-std=c++20", "-O2", "-c", &source("foreign.cpp"), "-o", "foreign.o"]);
        Build(folder)
    }

    fn optimize(&self, arguments: &[&str]) -> Vec<u8> {
        run(&self.0, env!("CARGO_BIN_EXE_hone"), &[arguments, &["in.bc", "-o", "out.bc"]].concat());
        std::fs::read(self.0.join("out.bc")).unwrap()
    }

    /// Leaves the executable in `program`.
    fn check(&self, arguments: &[&str], back_end_level: &str) {
        self.optimize(arguments);
        let back_end = [back_end_level, "-relocation-model=pic", "-filetype=obj", "out.bc", "-o", "out.o"];
        run(&self.0, "llc-22", &back_end);
        run(&self.0, "clang++-22", &["-pthread", "out.o", "foreign.o", "-o", "program"]);
        assert_eq!(self.run_program(&[]), EXPECTED, "with {arguments:?}");
    }

    fn run_program(&self, arguments: &[&str]) -> String {
        run(&self.0, self.0.join("program").to_str().unwrap(), arguments)
    }

    fn check_debugging(&self) {
        // Only a warning says that debug info is invalid, and then it is gone.
        let verified = run(&self.0, "opt-22", &["-passes=verify", "-S", "out.bc"]);
        assert!(verified.contains("DISubprogram"));
        run(&self.0, "llvm-dwarfdump-22", &["--verify", "--quiet", "out.o"]);
        let line = include_str!("program.cpp").lines().position(|line| line.contains("The debugger stops")).unwrap();
        let stop = format!("break program.cpp:{}", line + 1);
        let commands = ["-ex", &stop, "-ex", "run", "-ex", "info locals", "-ex", "info args", "-ex", "print *this"];
        let seen = run(&self.0, "gdb", &[&["-batch", "-nx", "program"], &commands[..]].concat());
        for wanted in
            ["[clone .resume]", "second = {0, 0.5, 1,", "aligned = {number = 5}", "wide = 10", "7, 88}", "member = 77"]
        {
            assert!(seen.contains(wanted), "gdb does not show {wanted}:\n{seen}");
        }
    }
}

#[test]
fn unoptimized_coroutines_run_and_can_be_debugged() {
    let build = Build::new("O0", &["-O0", "-g"], "clang++-22");
    build.check(&["-O0", "-verify-each"], "-O0");
    build.check_debugging();
}

#[test]
fn optimized_coroutines_run_and_can_be_debugged() {
    let build = Build::new("O2-g", &["-O2", "-g"], "clang++-22");
    build.check(&["-O2"], "-O2");
    build.check_debugging();
}

#[test]
fn frames_are_elided_and_every_order_of_passes_is_right() {
    let build = Build::new("O2", &["-O2"], "g++");
    build.check(&["-O2"], "-O2");
    assert_eq!(build.run_program(&["count"]), "1140 with 0 allocations\n3 with 1 allocations\n");
    let one_thread = build.optimize(&["-O2", "--threads=1"]);
    assert!(one_thread == build.optimize(&["-O2", "--threads=8", "--scramble-handles=7"]));

    let unsplit = "sroa,inline,sroa,instcombine<no-verify-fixpoint>,simplifycfg<hoist-common-insts;sink-common-insts>,\
        function-attrs,ipsccp,deadargelim,argpromotion,mergefunc,tailcallelim,loop-rotate,licm,gvn,memcpyopt,dse,sink";
    let split_last = format!("-passes=coro-early,{unsplit},coro-cond(cgscc(coro-split<reuse-storage>),coro-cleanup)");
    build.check(&[&split_last], "-O0");
    build.check(&["-passes=lto-pre-link<O2>,lto<Oz>"], "-O0");
    build.check(&["-O2", "-opt-bisect-limit=0"], "-O0");
}
