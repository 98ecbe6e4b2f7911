//! The options of the vectorizers, and what they say about each loop.

use std::process::Command;

use super::{file_with, hone, path_of, stdout_of};

const SOURCE: &str = "
void scale(float *a, const float *b, int n) {
  for (int i = 0; i < n; i++)
    a[i] = 2 * b[i];
}
void chain(int *a, int n) {
#pragma clang loop vectorize(enable)
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1] * a[i - 1] + 1;
}
float total(const float *a, int n) {
  float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(2)
  for (int i = 0; i < n; i++)
    sum += a[i];
  return sum;
}
void pair(long *restrict a, const long *b) {
  a[0] = b[0] + 1;
  a[1] = b[1] + 2;
}
";

fn module(debug: &str) -> String {
    let (file, mut clang) = (file_with(SOURCE), Command::new("clang-22"));
    clang.args(["--target=x86_64-linux-gnu", "-O2", "-fopenmp-simd", "-Xclang", "-disable-llvm-passes", debug]);
    stdout_of(clang.args(["-S", "-emit-llvm", "-o-", "-xc", path_of(&file)]))
}

#[test]
fn options_choose_what_is_vectorized() {
    let module = module("-g0");
    let types = |options: &[&str]| {
        let outcome = hone(&[&["-S"], options].concat(), &module);
        assert_eq!(outcome.status, 0, "{}", outcome.err);
        ["<4 x float>", "<16 x float>", "<2 x float>", "<2 x i64>"].map(|ty| outcome.out.contains(ty))
    };
    assert_eq!(types(&["-O2"]), [true, false, true, true]);
    assert_eq!(types(&["-O2", "-vectorize-loops=false"]), [false, false, true, true]);
    assert_eq!(types(&["-O2", "-vectorize-slp=0"]), [true, false, true, false]);
    assert_eq!(types(&["-O2", "-force-vector-width=16", "-force-vector-interleave=1"])[1..], [true, true, true]);
    assert_eq!(types(&["-O1"]), [false, false, true, false]);

    let refused = hone(&["-S", "-O2", "-force-vector-width=3"], &module);
    assert!(refused.status == 1 && refused.err.contains("no power of two"), "{}", refused.err);
}

#[test]
fn each_loop_is_explained_and_an_unmet_pragma_warns() {
    let outcome = hone(&["-S", "-O2", "--explain", "-verify-each"], &module("-g"));
    let has_line = |parts: &[&str]| outcome.err.lines().any(|line| parts.iter().all(|part| line.contains(part)));
    assert!(
        has_line(&["@scale: loop-vectorize: vectorized: 2 x 4 lanes, after 1 check at ", ":3:3"]),
        "{}",
        outcome.err
    );
    assert!(has_line(&["@chain: loop-vectorize: not vectorized: ", ":8:3"]), "{}", outcome.err);
    assert!(has_line(&[":8:3: warning: in @chain: a loop asks to be vectorized, but "]), "{}", outcome.err);
    assert_eq!((outcome.status, outcome.err.matches("warning").count()), (0, 1));
}

#[test]
fn debug_info_changes_no_vector() {
    let vectors = |debug: &str| {
        let optimized = hone(&["-S", "-O2"], &module(debug)).out;
        let lines = optimized.lines().filter(|line| line.contains(" x ") && !line.contains("#dbg"));
        lines.map(|line| line.split(", !").next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(vectors("-g"), vectors("-g0"));
}
