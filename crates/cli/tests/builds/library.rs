//! What C programs may count on when they call their library.

use crate::folder::Folder;

const DECLARATIONS: &str = "typedef __SIZE_TYPE__ size_t;
double pow(double, double), exp(double), exp2(double), floor(double), fmod(double, double), cabs(_Complex double);
int printf(const char *, ...), memcmp(const void *, const void *, size_t);
void *malloc(size_t), *memset(void *, int, size_t), *memmove(void *, const void *, size_t);
char *strcpy(char *, const char *);
";

const SAME: &str = "int f(void *a, void *b, size_t n) { return memcmp(a, b, n) == 0; }";
const SAME_OR_WEAK: &str = "#ifdef WEAK
__attribute__((weak))
#endif
int bcmp(const void *, const void *, size_t);
void *address = bcmp;
int f(void *a, void *b, size_t n) { return memcmp(a, b, n) == 0; }";
const LESSER: &str = "double f(double a, double b) { return a < b ? a : b; }";
const TEN: &str = "double f(double x) { return pow(10, x); }";
const TWO: &str = "double f(double x) { return pow(2, x); }";
const SQUARE: &str = "double f(double x) { return pow(x, 2); }";
const SCALE: &str = "float exp2f(float); float f(int n) { return exp2f(n); }";
const CHARACTER: &str = "void f(long c) { printf(\"%c\", (int)c); }";
const COPY: &str = "void f(char *p) { strcpy(p, \"more than a word\"); }";
const CLEAR: &str = "static void clear(char *p, size_t n) { while (n--) *p++ = 0; }";
const ZEROED: &str = "static void *zeroed(size_t n) { return memset(malloc(n), 0, n); }";
const NAMES: &str = "char *f(int x) { switch (x) { case 0: return \"a\"; case 1: return \"b\"; case 2: return \"c\";
  case 3: return \"d\"; } return 0; }";

#[track_caller]
fn check(folder: &Folder, flags: &str, source: &str, text: &str, is_expected: bool) {
    folder.write("f.c", &format!("{DECLARATIONS}{source}\n"));
    let ir = folder.run(&format!("hone-cc -w -O2 {flags} -S -emit-llvm f.c -o -")).out;
    let is_there = ir.lines().any(|line| line.contains(text) && !line.starts_with("attributes"));
    assert_eq!(is_there, is_expected, "`{text}` with {flags}\n{ir}");
}

/// Each row has a source, what the first flags make of it, and flags that must prevent that.
#[test]
fn a_new_call_exists_is_allowed_and_does_as_well() {
    let folder = Folder::new(&[]);
    let linux = "--target=x86_64-linux-gnu";
    for (source, text, allowing, preventing) in [
        (SAME, "@bcmp", "", "--target=aarch64-linux-android"),
        (SAME, "@bcmp", "", "-fno-builtin-bcmp"),
        (SAME_OR_WEAK, "call i32 @bcmp", "", "-DWEAK"),
        (LESSER, "minnum", "-ffast-math", "-ffast-math -fno-builtin-fmin"),
        (TEN, "exp10", "-ffast-math", "-fno-math-errno"),
        (TEN, "exp10", "-ffast-math", "-ffast-math --target=aarch64-linux-android"),
        (TWO, "exp2", "-fno-math-errno", "-fno-math-errno -fno-builtin-exp2"),
        (SCALE, "ldexp", "", "--target=x86_64-w64-windows-gnu"),
        (COPY, "memcpy", "", "-fno-builtin-memcpy"),
        (SQUARE, "fmul", "-fno-math-errno", ""),
        ("double f(double x) { return pow(x, -1); }", "fdiv", "-fno-math-errno", ""),
        ("double f(double x) { return pow(4, x); }", "exp2", "-fno-math-errno", ""),
        ("double f(double x) { return pow(x, 9); }", "powi", "-fapprox-func -fno-math-errno", "-fapprox-func"),
        ("float f(float x) { return exp(x); }", "exp.f32", "-ffast-math", "-ffast-math -fno-builtin-expf"),
        (NAMES, "switch.table", "--target=armv7m-none-eabi -fpic", "--target=armv7m-none-eabi -fropi"),
    ] {
        check(&folder, &format!("{linux} {allowing}"), source, text, true);
        check(&folder, &format!("{linux} {preventing}"), source, text, false);
    }
}

#[test]
fn a_library_function_is_not_made_to_call_itself() {
    let folder = Folder::new(&[]);
    for (helper, name, definition, text) in [
        (CLEAR, "memset", "void *NAME(void *p, int c, size_t n) { clear(p, n); return p; }", "@llvm.memset"),
        (ZEROED, "calloc", "void *NAME(size_t n, size_t m) { return zeroed(n * m); }", "call ptr @calloc"),
        (
            "",
            "memcpy",
            "void *NAME(void *restrict p, const void *restrict q, size_t n) { return memmove(p, q, n); }",
            "@llvm.memcpy",
        ),
        ("", "exp2", "double NAME(double x) { return pow(2, x); }", "@llvm.exp2"),
        ("", "floorf", "float NAME(float x) { return floor(x); }", "@llvm.floor.f32"),
        ("", "fmodf", "float NAME(float x, float y) { return fmod(x, y); }", "frem float"),
    ] {
        for (name, is_expected) in [("other", true), (name, false)] {
            let source = format!("{helper} {}", definition.replace("NAME", name));
            check(&folder, "-fno-math-errno", &source, text, is_expected);
        }
    }
}

#[test]
fn a_new_call_passes_its_arguments_as_the_target_does() {
    let folder = Folder::new(&[]);
    for (flags, declaration) in [
        ("--target=x86_64-linux-gnu", "declare i32 @putchar(i32)"),
        ("--target=sparc64-linux-gnu", "declare signext i32 @putchar(i32 signext)"),
        ("--target=ppc64le-linux-gnu", "declare signext i32 @putchar(i32 signext)"),
        ("--target=mips64-linux-gnu", "declare i32 @putchar(i32 signext)"),
        ("--target=i686-linux-gnu -mregparm=3", "declare i32 @putchar(i32 inreg)"),
        ("--target=msp430", "declare i16 @putchar(i16)"),
    ] {
        check(&folder, flags, CHARACTER, declaration, true);
    }
    let magnitude = "float f(float a, float b) { return cabs(__builtin_complex((double)a, (double)b)); }";
    check(&folder, "--target=x86_64-linux-gnu -ffast-math", magnitude, "@cabsf", false);
}

#[test]
fn under_fast_math_a_finite_value_is_neither_infinite_nor_nan() {
    let source = "#include <cmath>
#include <limits>
#define TEST(name, test) __attribute__((noinline)) bool name(double x) { if (test) return true; return false; }
TEST(equal, x == INFINITY) TEST(at_least, x >= INFINITY) TEST(at_most, x <= -INFINITY) TEST(is_inf, std::isinf(x))
TEST(magnitude, std::fabs(x) == INFINITY) TEST(limit, x == std::numeric_limits<double>::infinity())
TEST(is_nan, std::isnan(x)) TEST(equal_nan, x == NAN) TEST(less_nan, x < NAN) TEST(own, x != x)
TEST(less, x < INFINITY) TEST(other, x != -INFINITY) TEST(is_finite, std::isfinite(x)) TEST(other_nan, x != NAN)
TEST(below_limit, x < std::numeric_limits<double>::infinity())
int main(int x, char **) {
  int wrong = equal(x) | at_least(x) | at_most(x) | is_inf(x) | magnitude(x) | limit(x);
  wrong |= (is_nan(x) | equal_nan(x) | less_nan(x) | own(x)) << 1;
  return wrong | !(less(x) & other(x) & is_finite(x) & other_nan(x) & below_limit(x)) << 2;
}
";
    Folder::new(&[("main.cpp", source)]).run("hone-cxx -w -O2 -ffast-math main.cpp -o main; ./main");
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn fortified_calls_stop_each_overflow_and_nothing_else() {
    let folder = Folder::new(&[("fortified.c", include_str!("fortified.c"))]);
    let shapes = folder.run("hone-cc -w -O2 -D_FORTIFY_SOURCE=3 fortified.c -o fortified; ./fortified").out;
    for shape in 0..shapes.trim().parse::<std::num::NonZeroU32>().unwrap().get() {
        folder.run(&format!("./fortified {shape} 0"));
        folder.fails(&format!("ulimit -c 0; ./fortified {shape} 1 || exit $?"), 134, "buffer overflow detected");
    }
}
