//! Seeded modules of text IR: odd widths, flags, vectors, floats, memory, calls, branches and loops.
//!
//! Few of their runs have undefined behaviour, and much of their code is redundant, so that passes find work.

mod arithmetic;
mod flow;
mod memory;
mod near_misses;

use std::fmt;

use fastrand::Rng;

const PRELUDE: &str = r#"target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@open = global [256 x i8] zeroinitializer, align 16
@hidden = internal global [256 x i8] zeroinitializer, align 16
@table = internal constant [32 x i64] [i64 3, i64 -1, i64 4, i64 1, i64 5, i64 9, i64 2, i64 6, i64 5, i64 3, i64 5, i64 8, i64 9, i64 7, i64 9, i64 3, i64 2, i64 3, i64 8, i64 4, i64 6, i64 2, i64 6, i64 4, i64 3, i64 3, i64 8, i64 3, i64 2, i64 7, i64 9, i64 5], align 16
@box = global ptr null
@results = global [64 x i8] zeroinitializer, align 16
declare i32 @unknown(i32)
declare void @escape(ptr)
declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @check(i32) memory(none)
declare i32 @reader(ptr captures(none)) memory(read) nounwind willreturn
declare void @writer(ptr captures(none)) memory(argmem: readwrite) nounwind willreturn
declare i32 @personality(...)
"#;

/// How many functions a module exports. Each may call one internal function.
const FUNCTIONS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Ty {
    Int(u32),
    /// Lanes and their width.
    Vector(u32, u32),
    Float(&'static str),
    Pointer,
}

const BOOL: Ty = Ty::Int(1);
const I32: Ty = Ty::Int(32);
const I64: Ty = Ty::Int(64);

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Int(width) => write!(f, "i{width}"),
            Ty::Vector(lanes, width) => write!(f, "<{lanes} x i{width}>"),
            Ty::Float(name) => f.write_str(name),
            Ty::Pointer => f.write_str("ptr"),
        }
    }
}

/// What may be used at the present place.
#[derive(Clone, Default)]
struct Scope {
    values: Vec<(Ty, String)>,
    /// Right-hand sides without their flags, to be computed again.
    expressions: Vec<(Ty, String)>,
    /// Counters of enclosing loops.
    counters: Vec<(Ty, String)>,
}

struct Writer<'r> {
    rng: &'r mut Rng,
    lines: Vec<String>,
    block: String,
    names: u32,
    scope: Scope,
    /// The few types that the function computes in.
    types: Vec<Ty>,
    /// Pointers to the start of 256 bytes that may be written.
    objects: Vec<String>,
    /// Where enclosing statements end, the outermost first.
    joins: Vec<flow::Join>,
    /// How many in a hundred statements touch memory.
    memory_share: u32,
    /// How many in a hundred statements branch.
    flow_share: u32,
    budget: u32,
    helper: Option<String>,
}

pub fn generate(seed: u64) -> String {
    let (mut rng, mut text) = (Rng::with_seed(seed), PRELUDE.to_owned());
    for index in 0..FUNCTIONS {
        let helper = (rng.u8(..3) == 0).then(|| format!("@helper{index}"));
        helper.iter().for_each(|name| text += &function(&mut rng, &format!("internal i32 {name}"), None));
        text += &function(&mut rng, &format!("i32 @f{index}"), helper);
    }
    text + "!0 = !{}\n!1 = !{i32 0, i32 100}\n!2 = !{!\"branch_weights\", i32 1, i32 200}\n"
}

fn function(rng: &mut Rng, head: &str, helper: Option<String>) -> String {
    let is_helper = head.starts_with("internal");
    let mut types = vec![I32];
    for _ in 0..rng.u8(..3) {
        let odd = [1, 3, 7, 8, 8, 12, 16, 33, 64, 64, 65].map(Ty::Int);
        let other = [Ty::Vector(2, 8), Ty::Vector(4, 32), Ty::Vector(3, 5), Ty::Float("float"), Ty::Float("double")];
        types.insert(0, rng.choice([&odd[..], &other].concat()).expect("there are types"));
    }
    let (memory_share, flow_share) = (rng.u32(..4) * 18, rng.u32(..4) * 8);
    let budget = rng.u32(4..if is_helper { 16 } else { 50 });
    let (lines, block, scope, objects, joins) = Default::default();
    let mut w =
        Writer { rng, lines, block, names: 0, scope, types, objects, joins, memory_share, flow_share, budget, helper };
    let param_types = if is_helper { vec![I32, I32] } else { [&w.types[..], &[w.types[0], BOOL]].concat() };
    let mut params = Vec::new();
    for (index, ty) in param_types.into_iter().enumerate() {
        params.push(format!("{ty} {}%a{index}", w.sometimes(if is_helper { 0 } else { 50 }, "noundef ")));
        w.scope.values.push((ty, format!("%a{index}")));
    }
    params.push(format!("ptr {}%p", w.sometimes(if is_helper { 10 } else { 30 }, "noalias ")));
    params.push(format!("ptr {}%q", w.sometimes(if is_helper { 0 } else { 50 }, "align 8 dereferenceable(256) ")));
    w.start("entry".into());
    w.declare_objects();
    while w.budget > 0 {
        w.statement();
    }
    w.finish();
    format!("define {head}({}) personality ptr @personality {{\n{}\n}}\n", params.join(", "), w.lines.join("\n"))
}

impl Writer<'_> {
    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn sometimes(&mut self, percent: u32, text: &'static str) -> &'static str {
        if self.chance(percent) { text } else { "" }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// One of the choices, the last few most often.
    fn recent<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        let reach = if self.chance(60) { choices.len().min(3) } else { choices.len() };
        (reach > 0).then(|| self.pick(&choices[choices.len() - reach..]))
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn emit(&mut self, line: String) {
        self.lines.push(format!("  {line}"));
    }

    fn start(&mut self, label: String) {
        self.lines.push(format!("{label}:"));
        self.block = label;
    }

    /// Computes a value that later code does not pick by chance.
    fn temporary(&mut self, expression: String) -> String {
        let name = self.fresh("%v");
        self.emit(format!("{name} = {expression}"));
        name
    }

    fn define(&mut self, ty: Ty, expression: String) -> String {
        let name = self.temporary(expression);
        self.scope.values.push((ty, name.clone()));
        name
    }

    fn any_type(&mut self) -> Ty {
        let index = if self.chance(40) { 0 } else { self.rng.usize(..self.types.len()) };
        self.types[index]
    }

    fn existing(&mut self, ty: Ty) -> Option<String> {
        let names: Vec<String> = self.scope.values.iter().filter(|it| it.0 == ty).map(|it| it.1.clone()).collect();
        self.recent(&names)
    }

    fn value(&mut self, ty: Ty) -> String {
        self.existing(ty).unwrap_or_else(|| self.constant(ty))
    }

    fn operand(&mut self, ty: Ty) -> String {
        if self.chance(45) { self.constant(ty) } else { self.value(ty) }
    }

    fn statement(&mut self) {
        self.budget = self.budget.saturating_sub(1);
        match self.rng.u32(..100) {
            _ if self.chance(6) => self.near_miss(),
            roll if roll < self.memory_share => self.memory_statement(),
            roll if roll >= 100 - self.flow_share && self.joins.len() < 4 => self.flow_statement(),
            _ => self.arithmetic(),
        }
    }

    /// Makes the latest values visible, and returns.
    fn finish(&mut self) {
        let latest: Vec<(Ty, String)> = self.scope.values.iter().rev().take(3).cloned().collect();
        for (slot, (ty, name)) in latest.into_iter().enumerate().filter(|(_, value)| value.0 != Ty::Pointer) {
            self.emit(format!(
                "store {ty} {name}, ptr getelementptr (i8, ptr @open, i64 {}), align 1",
                208 + 16 * slot
            ));
        }
        let result = self.value(I32);
        self.emit(format!("ret i32 {result}"));
    }
}
