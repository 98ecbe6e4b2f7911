//! Random programs of branches and memory accesses must print the same under `lli-22` after each pipeline.
//!
//! `HONE_PROGRAMS=N` runs more of them.

use std::io::Write;
use std::process::{Command, Stdio};

const FUNCTIONS: u64 = 150;

const PIPELINES: &[&str] = &[
    "-passes=simplifycfg",
    "-passes=mem2reg,instcombine",
    "-passes=sroa,simplifycfg<switch-to-lookup;forward-switch-cond;hoist-common-insts;sink-common-insts;no-keep-loops>",
    "-O2",
];

/// `@run` calls a function on a grid of arguments and prints a hash of its results, its calls and its memory.
const HARNESS: &str = r#"
target datalayout = "e-i64:64-n8:16:32:64"
@hash = global i32 0
@memory = global [16 x i8] zeroinitializer, align 16
@format = constant [8 x i8] c"f%d %x\0A\00"
declare i32 @printf(ptr, ...)
define void @trace(i32 %value) noinline optnone {
  %old = load i32, ptr @hash
  %spread = mul i32 %old, 16777619
  %new = add i32 %spread, %value
  store i32 %new, ptr @hash
  ret void
}
define void @run(i32 %number, ptr %function) noinline optnone {
entry:
  store i32 1, ptr @hash
  store <4 x i32> <i32 1, i32 -2, i32 3, i32 77777>, ptr @memory
  br label %loop
loop:
  %step = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = urem i32 %step, 9
  %row = udiv i32 %step, 9
  %b = sub i32 %row, 1
  %result = call i32 %function(i32 %a, i32 %b, ptr @memory)
  call void @trace(i32 %result)
  %words = load <4 x i32>, ptr @memory
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %words)
  call void @trace(i32 %sum)
  %next = add i32 %step, 1
  %more = icmp ult i32 %next, 81
  br i1 %more, label %loop, label %exit
exit:
  %hash = load i32, ptr @hash
  call i32 (ptr, ...) @printf(ptr @format, i32 %number, i32 %hash)
  ret void
}
"#;

const PROLOGUE: &str = "
  %x = alloca i32\n  %y = alloca i32\n  %fuel = alloca i32\n  %pointer = alloca ptr
  %left = alloca [16 x i8], align 16\n  %right = alloca { i32, float, i64 }, align 16
  store i32 %a, ptr %x\n  store i32 0, ptr %y\n  store i32 3, ptr %fuel\n  store ptr %x, ptr %pointer
  call void @llvm.memset.p0.i64(ptr %left, i8 5, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %right, ptr %memory, i64 16, i1 false)
  br label %b0
";

/// Writes programs that have no undefined behaviour: all memory is initialized, and every loop burns fuel.
struct Generator {
    state: u64,
    text: String,
}

impl Generator {
    fn below(&mut self, bound: u64) -> u64 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    fn line(&mut self, line: String) {
        self.text += &format!("  {line}\n");
    }

    fn define(&mut self, instruction: String) -> String {
        let name = format!("%v{}", self.text.len());
        self.line(format!("{name} = {instruction}"));
        name
    }

    /// The address of `size` bytes in one of the arrays.
    fn bytes(&mut self, size: u64) -> String {
        let unit = if self.below(4) == 0 { 1 } else { size };
        let (base, offset) = (self.pick(&["%left", "%right", "%memory"]), self.below((16 - size) / unit + 1) * unit);
        self.define(format!("getelementptr inbounds i8, ptr {base}, i64 {offset}"))
    }

    /// The address of an `i32`.
    fn word(&mut self) -> String {
        match self.below(12) {
            0 => self.define("load ptr, ptr %pointer".into()),
            1 => {
                let (condition, a, b) = (self.comparison(), self.pick(&["%x", "%left"]), self.bytes(4));
                self.define(format!("select i1 {condition}, ptr {a}, ptr {b}"))
            }
            2 => self.bytes(4),
            _ => self.pick(&["%x", "%y", "%y", "%memory"]).into(),
        }
    }

    fn value(&mut self) -> String {
        match self.below(7) {
            0..3 => self.below(8).to_string(),
            3 => self.pick(&["%a", "%b"]).into(),
            4 => {
                let (op, a, b) = (self.pick(&["add", "xor", "and", "mul", "sub"]), self.value(), self.value());
                self.define(format!("{op} i32 {a}, {b}"))
            }
            _ => {
                let address = self.word();
                self.define(format!("load i32, ptr {address}, align 1"))
            }
        }
    }

    fn subject(&mut self) -> String {
        if self.below(3) == 0 { self.value() } else { self.pick(&["%a", "%a", "%b"]).into() }
    }

    fn comparison(&mut self) -> String {
        let (predicate, subject) = (self.pick(&["eq", "eq", "ne", "ne", "ult", "sgt", "sle"]), self.subject());
        let bound = self.below(8);
        self.define(format!("icmp {predicate} i32 {subject}, {bound}"))
    }

    fn condition(&mut self) -> String {
        if self.below(4) > 0 {
            return self.comparison();
        }
        let (op, a, b) = (self.pick(&["and", "or"]), self.condition(), self.comparison());
        self.define(format!("{op} i1 {a}, {b}"))
    }

    fn statement(&mut self) {
        let line = match self.below(12) {
            0 => format!("call void @trace(i32 {})", self.value()),
            1 => format!("store ptr {}, ptr %pointer", self.word()),
            2 => {
                let size = self.pick(&[1, 3, 4, 8, 12, 16]);
                let (to, from) = (self.bytes(size), self.bytes(size));
                format!("call void @llvm.memmove.p0.p0.i64(ptr {to}, ptr {from}, i64 {size}, i1 false)")
            }
            3 => {
                let (size, byte) = (self.pick(&[2, 6, 8, 16]), self.below(3));
                format!("call void @llvm.memset.p0.i64(ptr {}, i8 {byte}, i64 {size}, i1 false)", self.bytes(size))
            }
            4 => {
                let (ty, size) = self.pick(&[
                    ("i8", 1),
                    ("i16", 2),
                    ("i64", 8),
                    ("double", 8),
                    ("<2 x i32>", 8),
                    ("<4 x i32>", 16),
                    ("{ i32, i32 }", 8),
                ]);
                let from = self.bytes(size);
                let value = self.define(format!("load {ty}, ptr {from}, align 1"));
                format!("store {ty} {value}, ptr {}, align 1", self.bytes(size))
            }
            _ => format!("store i32 {}, ptr {}, align 1", self.value(), self.word()),
        };
        self.line(line);
    }

    fn terminator(&mut self, block: u64, count: u64) -> String {
        let later = |generator: &mut Generator| format!("label %b{}", count.min(block + 1 + generator.below(4)));
        match self.below(12) {
            0..3 => format!("br {}", later(self)),
            3 => format!("ret i32 {}", self.value()),
            4 => {
                let fuel = self.define("load i32, ptr %fuel".into());
                let less = self.define(format!("sub i32 {fuel}, 1"));
                self.line(format!("store i32 {less}, ptr %fuel"));
                let more = self.define(format!("icmp sgt i32 {less}, 0"));
                format!("br i1 {more}, label %b{}, {}", self.below(block + 1), later(self))
            }
            5 | 6 => {
                let (first, stride) = (self.below(3), self.pick(&[1, 1, 2, 4]));
                let cases: String =
                    (0..self.below(6)).map(|case| format!("i32 {}, {} ", first + case * stride, later(self))).collect();
                format!("switch i32 {}, {} [ {cases}]", self.subject(), later(self))
            }
            _ => format!("br i1 {}, {}, {}", self.condition(), later(self), later(self)),
        }
    }

    fn function(&mut self, number: u64) {
        self.text += &format!("define i32 @f{number}(i32 %a, i32 %b, ptr %memory) {{{PROLOGUE}");
        let count = 2 + self.below(12);
        for block in 0..count {
            self.text += &format!("b{block}:\n");
            (0..self.pick(&[0, 0, 1, 1, 1, 2, 5])).for_each(|_| self.statement());
            let terminator = self.terminator(block, count);
            self.line(terminator);
        }
        self.text += &format!("b{count}:\n");
        (0..self.below(3)).for_each(|_| self.statement());
        let (address, y) = (self.word(), self.define("load i32, ptr %y".into()));
        let other = self.define(format!("load i32, ptr {address}, align 1"));
        let result = self.define(format!("sub i32 {y}, {other}"));
        self.text += &format!("  ret i32 {result}\n}}\n");
    }
}

fn program(seed: u64) -> String {
    let mut generator = Generator { state: seed, text: HARNESS.into() };
    (0..FUNCTIONS).for_each(|number| generator.function(number));
    let calls: String =
        (0..FUNCTIONS).map(|number| format!("  call void @run(i32 {number}, ptr @f{number})\n")).collect();
    format!("{}define i32 @main() {{\n{calls}  ret i32 0\n}}\n", generator.text)
}

fn pipe(program: &str, arguments: &[&str], input: &str) -> Result<String, String> {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| format!("cannot run {program}: {error}"))?;
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn optimized_programs_print_the_same() {
    for seed in 0..std::env::var("HONE_PROGRAMS").map_or(2, |count| count.parse().unwrap()) {
        let source = program(seed);
        let expected = pipe("lli-22", &["-O0"], &source).unwrap();
        assert_eq!(expected.lines().count() as u64, FUNCTIONS);
        for pipeline in PIPELINES {
            let optimized = pipe(env!("CARGO_BIN_EXE_hone"), &["-S", pipeline], &source);
            let printed = optimized.and_then(|optimized| pipe("lli-22", &["-O0"], &optimized));
            if printed.as_ref() != Ok(&expected) {
                let path = format!("{}/generated-{seed}.ll", env!("CARGO_TARGET_TMPDIR"));
                std::fs::write(&path, &source).unwrap();
                let differing = printed.map(|printed| {
                    printed.lines().zip(expected.lines()).find(|(a, b)| a != b).map(|lines| lines.1.to_owned())
                });
                panic!("{pipeline} breaks {path}: {differing:?}");
            }
        }
    }
}
