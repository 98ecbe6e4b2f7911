//! Modules of any size, in the shapes that generated code and lifters bring.

mod front_ends;

#[derive(Clone, Copy)]
pub struct Shape {
    pub name: &'static str,
    /// How many pieces make about 10,000 instructions.
    pub pieces: usize,
    text: fn(usize) -> String,
}

impl Shape {
    pub fn module(&self, pieces: usize) -> String {
        let header =
            "target triple = \"x86_64-unknown-linux-gnu\"\ndeclare i32 @opaque(i32)\ndeclare void @fill(ptr)\n";
        format!("{header}{}", (self.text)(pieces))
    }
}

pub const SHAPES: &[Shape] = &[
    Shape { name: "arithmetic", pieces: 2500, text: |count| in_a_row(ARITHMETIC, count) },
    Shape { name: "sum", pieces: 5000, text: |count| in_a_row(SUM, count) },
    Shape { name: "accesses", pieces: 2000, text: |count| in_a_row(ACCESSES, count) },
    Shape { name: "unknown-addresses", pieces: 2000, text: |count| in_a_row(UNKNOWN_ADDRESSES, count) },
    Shape { name: "diamonds", pieces: 1200, text: |count| in_a_row(DIAMOND, count) },
    Shape { name: "selects", pieces: 1500, text: |count| in_a_row(PURE_DIAMOND, count) },
    Shape { name: "early-exits", pieces: 3400, text: early_exits },
    Shape { name: "else-if", pieces: 2500, text: else_if },
    Shape { name: "switch-in-loop", pieces: 1700, text: switch_in_loop },
    Shape { name: "switch-table", pieces: 10_000, text: switch_table },
    Shape { name: "allocas", pieces: 1200, text: allocas },
    Shape { name: "escaping-allocas", pieces: 2000, text: escaping_allocas },
    Shape { name: "registers", pieces: 1250, text: registers },
    Shape { name: "loops", pieces: 1000, text: |count| in_a_row(LOOP, count) },
    Shape { name: "vector-loops", pieces: 1000, text: |count| in_a_row(VECTOR_LOOP, count) },
    Shape { name: "adjacent-stores", pieces: 2000, text: |count| in_a_row(ADJACENT_STORE, count) },
    Shape { name: "adjacent-terms", pieces: 2500, text: |count| in_a_row(ADJACENT_TERM, count) },
    Shape { name: "loop-body", pieces: 2000, text: loop_body },
    Shape { name: "nested-loops", pieces: 1300, text: nested_loops },
    Shape { name: "nested-branches", pieces: 1700, text: nested_branches },
    Shape { name: "invokes", pieces: 2500, text: invokes },
    Shape { name: "call-chain", pieces: 2500, text: call_chain },
    Shape { name: "inlined-calls", pieces: 10_000, text: inlined_calls },
    Shape { name: "small-functions", pieces: 2000, text: small_functions },
    Shape { name: "constant-array", pieces: 3400, text: constant_array },
    Shape { name: "calls-in-try", pieces: 5000, text: front_ends::calls_in_try },
    Shape { name: "dead-checks", pieces: 1700, text: front_ends::dead_checks },
    Shape { name: "struct-copies", pieces: 1700, text: front_ends::struct_copies },
    Shape { name: "flattened", pieces: 1150, text: front_ends::flattened },
    Shape { name: "counters", pieces: 2000, text: front_ends::counters },
    Shape { name: "exclusive-calls", pieces: 5000, text: front_ends::exclusive_calls },
    Shape { name: "linked-slots", pieces: 3400, text: front_ends::linked_slots },
    Shape { name: "linked-choices", pieces: 1700, text: front_ends::linked_choices },
    Shape { name: "impossible-cases", pieces: 3400, text: front_ends::impossible_cases },
];

/// Copies of `piece`, in which `N` is the number of the copy, `M` the next, `H` half of it and `R` a scattered one.
fn copies(piece: &str, numbers: impl Iterator<Item = usize>) -> String {
    let copy = |n: usize| {
        let numbers = [('N', n), ('M', n + 1), ('H', n / 2), ('R', n * 7919 % 4093)];
        numbers.iter().fold(format!("  {piece}\n"), |text, (letter, number)| text.replace(*letter, &number.to_string()))
    };
    numbers.map(copy).collect()
}

fn function(body: &str) -> String {
    format!("define i32 @f(ptr %p, i32 %n, i32 %v0) {{\nb0:\n{body}}}\n")
}

/// Each piece starts in the block `%bN` with the value `%vN`, and leaves `%vM` for the block `%bM`.
fn in_a_row(piece: &str, count: usize) -> String {
    function(&format!("{}  ret i32 %v{count}\n", copies(piece, 0..count)))
}

const VECTOR_LOOP: &str = "br label %lN
lN:
  %iN = phi i32 [ 0, %bN ], [ %jN, %lN ]
  %sN = phi i32 [ %vN, %bN ], [ %vM, %lN ]
  %aN = getelementptr i32, ptr %p, i32 %iN
  %xN = load i32, ptr %aN
  %vM = add i32 %sN, %xN
  store i32 R, ptr %aN
  %jN = add nsw i32 %iN, 1
  %cN = icmp slt i32 %jN, %n
  br i1 %cN, label %lN, label %bM
bM:";

const ADJACENT_STORE: &str = "%aN = getelementptr i32, ptr %p, i64 N
  %xN = load i32, ptr %aN
  %yN = mul i32 %xN, R
  %vM = xor i32 %yN, %n
  store i32 %vM, ptr %aN";

const ADJACENT_TERM: &str = "%aN = getelementptr i32, ptr %p, i64 N
  %xN = load i32, ptr %aN
  %yN = xor i32 %xN, R
  %vM = add i32 %vN, %yN";

const ARITHMETIC: &str = "%aN = mul i32 %vN, R
  %cN = lshr i32 %vN, 3
  %dN = xor i32 %aN, %cN
  %vM = add i32 %dN, %vH";

const SUM: &str = "%xN = call i32 @opaque(i32 N)
  %vM = add i32 %vN, %xN";

const ACCESSES: &str = "%aN = getelementptr i32, ptr %p, i64 N
  store i32 %vN, ptr %aN
  %cN = getelementptr i32, ptr %p, i64 H
  %lN = load i32, ptr %cN
  %vM = add i32 %vN, %lN";

const UNKNOWN_ADDRESSES: &str = "%aN = getelementptr i32, ptr %p, i32 %vN
  store i32 N, ptr %aN
  %cN = getelementptr i32, ptr %p, i32 %vH
  %lN = load i32, ptr %cN
  %vM = xor i32 %vN, %lN";

const DIAMOND: &str = "%tN = icmp ult i32 %vN, %n
  %aN = getelementptr i32, ptr %p, i64 N
  %cN = getelementptr i32, ptr %p, i64 H
  br i1 %tN, label %lN, label %rN
lN:
  store i32 %vN, ptr %aN
  br label %bM
rN:
  %xN = load i32, ptr %cN
  br label %bM
bM:
  %vM = phi i32 [ %n, %lN ], [ %xN, %rN ]";

const PURE_DIAMOND: &str = "%tN = icmp ult i32 %vN, R
  br i1 %tN, label %lN, label %rN
lN:
  %xN = add i32 %vN, %n
  br label %bM
rN:
  %yN = xor i32 %vN, N
  br label %bM
bM:
  %vM = phi i32 [ %xN, %lN ], [ %yN, %rN ]";

const LOOP: &str = "br label %hN
hN:
  %iN = phi i32 [ 0, %bN ], [ %jN, %hN ]
  %sN = phi i32 [ %vN, %bN ], [ %vM, %hN ]
  %wN = sext i32 %iN to i64
  %aN = getelementptr i32, ptr %p, i64 %wN
  %xN = load i32, ptr %aN
  %vM = xor i32 %sN, %xN
  store i32 %vM, ptr %aN
  %jN = add nsw i32 %iN, 1
  %tN = icmp slt i32 %jN, %n
  br i1 %tN, label %hN, label %bM
bM:";

fn entries(entry: &str, count: usize) -> String {
    copies(&format!(", {entry}"), 0..count).replace("\n  ", "")
}

/// One block and one phi with very many edges.
fn early_exits(count: usize) -> String {
    let piece = "%vM = call i32 @opaque(i32 %vN)\n  %tN = icmp slt i32 %vM, R\n  br i1 %tN, label %end, label %bM\nbM:";
    let (tests, entries) = (copies(piece, 0..count), entries("[ %vN, %bN ]", count));
    function(&format!("{tests}  br label %end\nend:\n  %r = phi i32 [ 0, %b{count} ]{entries}  ret i32 %r\n"))
}

/// One value with very many tests.
fn else_if(count: usize) -> String {
    let piece = "%tN = icmp eq i32 %n, N\n  br i1 %tN, label %cN, label %bM
cN:\n  %xN = call i32 @opaque(i32 R)\n  br label %end\nbM:";
    let (tests, entries) = (copies(piece, 0..count), entries("[ %xN, %cN ]", count));
    function(&format!("{tests}  br label %end\nend:\n  %r = phi i32 [ 0, %b{count} ]{entries}  ret i32 %r\n"))
}

/// An interpreter, with its state in stack slots as a front end leaves it.
fn switch_in_loop(count: usize) -> String {
    let case = "cN:\n  %xN = load i32, ptr %sum\n  %yN = mul i32 %xN, R\n  store i32 %yN, ptr %sum
  %aN = getelementptr i32, ptr %at, i64 H\n  store ptr %aN, ptr %next\n  br label %head";
    let (table, cases) = (copies("i32 N, label %cN", 0..count), copies(case, 0..count));
    function(&format!(
        "  %sum = alloca i32\n  %next = alloca ptr\n  store i32 %v0, ptr %sum\n  store ptr %p, ptr %next\n  br label %head
head:\n  %at = load ptr, ptr %next\n  %op = load i32, ptr %at\n  switch i32 %op, label %end [\n{table}  ]
{cases}end:\n  %r = load i32, ptr %sum\n  ret i32 %r\n"
    ))
}

fn switch_table(count: usize) -> String {
    let (table, cases) = (copies("i32 N, label %cN", 0..count), copies("cN:\n  br label %end", 0..count));
    let entries = entries("[ R, %cN ]", count);
    function(&format!(
        "  switch i32 %n, label %end [\n{table}  ]\n{cases}end:\n  %r = phi i32 [ 0, %b0 ]{entries}  ret i32 %r\n"
    ))
}

/// Each slot is written on one side of a branch of its own.
fn allocas(count: usize) -> String {
    let piece = "store i32 %vN, ptr %sN\n  %tN = icmp ult i32 %vN, R\n  br i1 %tN, label %lN, label %bM
lN:\n  %xN = call i32 @opaque(i32 %vN)\n  store i32 %xN, ptr %sN\n  br label %bM
bM:\n  %yN = load i32, ptr %sH\n  %vM = add i32 %vN, %yN";
    let (slots, code) = (copies("%sN = alloca i32", 0..count), copies(piece, 0..count));
    function(&format!("{slots}{code}  ret i32 %v{count}\n"))
}

fn escaping_allocas(count: usize) -> String {
    let piece =
        "store i32 %vN, ptr %sN\n  call void @fill(ptr %sN)\n  %yN = load i32, ptr %sH\n  %vM = add i32 %vN, %yN";
    let (slots, code) = (copies("%sN = alloca [4 x i32]", 0..count), copies(piece, 0..count));
    function(&format!("{slots}{code}  ret i32 %v{count}\n"))
}

/// Lifted machine code: few slots with very many accesses, and jumps backwards.
fn registers(count: usize) -> String {
    let piece = "%xN = load i32, ptr %state\n  %yN = load i32, ptr %other\n  %zN = add i32 %xN, %yN
  store i32 %zN, ptr %other\n  %wN = xor i32 %yN, R\n  store i32 %wN, ptr %state
  %tN = icmp eq i32 %zN, N\n  br i1 %tN, label %cH, label %cM\ncM:";
    function(&format!(
        "  %state = alloca [2 x i32]\n  %other = getelementptr i32, ptr %state, i64 1\n  store i32 %n, ptr %state
  store i32 %v0, ptr %other\n  br label %c0\nc0:\n{}  %r = load i32, ptr %other\n  ret i32 %r\n",
        copies(piece, 0..count)
    ))
}

fn loop_body(count: usize) -> String {
    format!(
        "define void @f(ptr %p, i32 %n) {{\nb0:\n  br label %head\nhead:\n  %v0 = phi i32 [ 0, %b0 ], [ %next, %head ]
{}  %next = add nsw i32 %v0, 1\n  %t = icmp slt i32 %next, %n\n  br i1 %t, label %head, label %end\nend:\n  ret void\n}}\n",
        copies(ACCESSES, 0..count)
    )
}

fn nested_loops(count: usize) -> String {
    let heads = copies("br label %bM\nbM:\n  %iN = phi i32 [ 0, %bN ], [ %jN, %eN ]", 0..count);
    let latch = "br label %eN\neN:\n  %aN = getelementptr i32, ptr %p, i32 %iN\n  store i32 N, ptr %aN
  %jN = add nsw i32 %iN, 1\n  %tN = icmp slt i32 %jN, %n\n  br i1 %tN, label %bM, label %xN\nxN:";
    function(&format!("{heads}{}  ret i32 0\n", copies(latch, (0..count).rev())))
}

fn nested_branches(count: usize) -> String {
    let test = "%vM = call i32 @opaque(i32 %vN)\n  %tN = icmp ugt i32 %vM, %vH\n  br i1 %tN, label %bM, label %eN\nbM:";
    let join = "br label %eN\neN:\n  %sN = phi i32 [ %vN, %bN ], [ %rM, %eM ]\n  %rN = mul i32 %sN, %vM";
    let (tests, joins) = (copies(test, 0..count), copies(join, (0..count).rev()));
    function(&format!("{tests}  br label %e{count}\ne{count}:\n  %r{count} = add i32 %n, 1\n{joins}  ret i32 %r0\n"))
}

/// A C++ function that builds many objects: each pad destroys one and goes on to the pad before it.
fn invokes(count: usize) -> String {
    let piece = "%vM = invoke i32 @opaque(i32 %vN) to label %bM unwind label %padN
padN:\n  %lN = landingpad { ptr, i32 } cleanup\n  br label %undoM
undoM:\n  %xN = call i32 @opaque(i32 %vN)\n  br label %undoN\nbM:";
    format!(
        "declare i32 @personality(...)\ndefine i32 @f(i32 %v0) personality ptr @personality {{\nb0:\n{}  ret i32 %v{count}
undo0:\n  ret i32 0\n}}\n",
        copies(piece, 0..count)
    )
}

fn call_chain(count: usize) -> String {
    let link = "define internal i32 @fN(i32 %x) {\n  %a = add i32 %x, R\n  %b = call i32 @fM(i32 %a)
  %c = xor i32 %b, %x\n  ret i32 %c\n}";
    let last = format!("define internal i32 @f{count}(i32 %x) {{\n  %y = call i32 @opaque(i32 %x)\n  ret i32 %y\n}}\n");
    copies(link, 0..count) + &last + &function("  %r = call i32 @f0(i32 %n)\n  ret i32 %r\n")
}

fn inlined_calls(count: usize) -> String {
    let callee =
        "define internal i32 @step(ptr %p, i32 %x) {\n  %t = icmp eq i32 %x, 0\n  br i1 %t, label %slow, label %fast
slow:\n  call void @fill(ptr %p)\n  ret i32 1\nfast:\n  %y = mul i32 %x, %x\n  ret i32 %y\n}\n";
    in_a_row("%vM = call i32 @step(ptr %p, i32 %vN)", count) + callee
}

fn small_functions(count: usize) -> String {
    let piece = "@gN = internal global i32 R\ndefine i32 @fN(i32 %x) {\n  %a = load i32, ptr @gN\n  %b = add i32 %a, %x
  store i32 %b, ptr @gN\n  %c = call i32 @fH(i32 %b)\n  ret i32 %c\n}";
    copies(piece, 0..count)
}

fn constant_array(count: usize) -> String {
    let (length, elements) = (10 * count + 1, entries("i32 R", 10 * count));
    let piece =
        "%aN = getelementptr i32, ptr @table, i64 N\n  %xN = load i32, ptr %aN\n  %vM = call i32 @opaque(i32 %xN)";
    format!("@table = internal global [{length} x i32] [ i32 0{elements} ]\n") + &in_a_row(piece, count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_has_ten_thousand_instructions() {
        let is_instruction = |line: &&str| {
            let word = line.split_whitespace().next().unwrap_or_default();
            line.contains(" = ") && word.starts_with('%') || ["br", "store", "call", "invoke", "ret"].contains(&word)
        };
        for shape in SHAPES {
            let count = shape.module(shape.pieces).lines().filter(is_instruction).count();
            assert!((10_000..13_000).contains(&count), "{} has {count}", shape.name);
        }
    }
}
