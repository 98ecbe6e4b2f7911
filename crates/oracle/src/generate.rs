//! Seeded modules of text IR: odd widths, flags, vectors, floats, memory, atomics, calls, branches and loops.
//!
//! Few of their runs have undefined behaviour, and much of their code is redundant, so that passes find work.

mod aliasing;
mod arithmetic;
mod calls;
mod flow;
mod memory;
mod near_misses;
mod obstacles;
mod slots;
mod threads;

use std::collections::HashMap;
use std::fmt;

use fastrand::Rng;

const PRELUDE: &str = r#"target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@open = global [256 x i8] zeroinitializer, align 16
@hidden = internal global [256 x i8] zeroinitializer, align 16
@table = internal constant [32 x i64] [i64 3, i64 -1, i64 4, i64 1, i64 5, i64 9, i64 2, i64 6, i64 5, i64 3, i64 5, i64 8, i64 9, i64 7, i64 9, i64 3, i64 2, i64 3, i64 8, i64 4, i64 6, i64 2, i64 6, i64 4, i64 3, i64 3, i64 8, i64 3, i64 2, i64 7, i64 9, i64 5], align 16
@box = global ptr null
@mailbox = global ptr null
@flag = global i32 0
@other.flag = global i32 0
@context = global [5 x ptr] zeroinitializer
@results = global [64 x i8] zeroinitializer, align 16
declare i32 @unknown(i32)
declare void @escape(ptr)
declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @check(i32) memory(none)
declare i32 @reader(ptr captures(none)) memory(read) nounwind willreturn
declare void @writer(ptr captures(none)) memory(argmem: readwrite) nounwind willreturn
declare i32 @halts(i32) memory(none) nounwind
declare void @step() nounwind
declare void @leave() noreturn nounwind
declare i32 @setjmp(ptr) returns_twice nounwind
declare noalias ptr @malloc(i64)
declare i32 @vote(i32) convergent memory(none) nounwind willreturn
declare void @barrier() convergent nounwind willreturn
declare i32 @personality(...)
"#;

/// How many functions a module exports. Each may call one internal function.
const FUNCTIONS: usize = 7;
/// How many of them have no focus. The others are smaller.
const PLAIN_FUNCTIONS: usize = 2;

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

/// What a function has much of. Features that spoil each other's rewrites seldom meet in one.
#[derive(Clone, Copy, PartialEq)]
enum Focus {
    Nothing,
    Threads,
    /// Calls that may leave by `longjmp`, never return, free memory, or return twice.
    Calls,
    /// Small stack slots, their addresses, and poison in their bytes.
    Slots,
    Aliasing,
    FastMath,
    Convergence,
    /// Convergent calls with control tokens.
    Tokens,
    /// It writes no memory, so that much can be inferred of it.
    Reading,
}

const FOCUSES: [Focus; 13] = {
    use Focus::*;
    [Threads, Threads, Threads, Calls, Calls, Calls, Slots, Slots, Aliasing, FastMath, Convergence, Tokens, Reading]
};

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
    /// Picks flags, metadata and objects, so that the same draws from `rng` give statements that are nearly alike.
    details: Rng,
    /// Lines for the end of the module.
    declarations: &'r mut Vec<String>,
    focus: Focus,
    lines: Vec<String>,
    block: String,
    names: u32,
    scope: Scope,
    /// The few types that the function computes in.
    types: Vec<Ty>,
    /// Pointers to the start of 256 bytes that may be written.
    objects: Vec<String>,
    /// Those of the objects that are on the heap.
    cells: Vec<String>,
    /// For pointers whose accesses have alias metadata, the class of their object.
    classes: HashMap<String, usize>,
    /// The alias scopes of each class, if the function has those instead of `!tbaa`.
    scope_lists: Vec<String>,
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
    let (mut rng, mut declarations) = (Rng::with_seed(seed), Vec::new());
    let mut text = PRELUDE.to_owned() + &calls::declare_outsiders(&mut rng);
    for index in 0..FUNCTIONS {
        let focus = if index < PLAIN_FUNCTIONS { Focus::Nothing } else { FOCUSES[rng.usize(..FOCUSES.len())] };
        let helper = (rng.u8(..3) == 0).then(|| format!("@helper{index}"));
        if let Some(name) = &helper {
            // A call of a convergent helper would need a token.
            let focus = if focus == Focus::Tokens { Focus::Nothing } else { focus };
            text += &function(&mut rng, &mut declarations, focus, &format!("internal i32 {name}"), None);
        }
        text += &function(&mut rng, &mut declarations, focus, &format!("i32 @f{index}"), helper);
    }
    text += "!0 = !{}\n!1 = !{i32 0, i32 100}\n!2 = !{!\"branch_weights\", i32 1, i32 200}\n";
    text + aliasing::TYPES + &declarations.join("\n") + "\n"
}

fn function(rng: &mut Rng, declarations: &mut Vec<String>, focus: Focus, head: &str, helper: Option<String>) -> String {
    let is_helper = head.starts_with("internal");
    let floats = [Ty::Float("float"), Ty::Float("double")];
    let mut types = vec![I32];
    for _ in 0..rng.u8(..if focus == Focus::Nothing { 3 } else { 2 }) {
        let odd = [1, 3, 7, 8, 8, 12, 16, 33, 64, 64, 65].map(Ty::Int);
        let vectors = [Ty::Vector(2, 8), Ty::Vector(4, 32), Ty::Vector(3, 5)];
        types.insert(0, rng.choice([&odd[..], &vectors, &floats].concat()).expect("there are types"));
    }
    let (memory_share, flow_share, most) = match focus {
        Focus::Nothing => (rng.u32(..4) * 18, rng.u32(..4) * 8, 50),
        Focus::FastMath => (0, rng.u32(..2) * 8, 16),
        _ => (rng.u32(2..5) * 14, rng.u32(1..4) * 12, 9),
    };
    if focus == Focus::FastMath {
        let ty = floats[rng.usize(..floats.len())];
        types = vec![ty, ty, I32];
    }
    let (budget, details) = (rng.u32(most / 12 + 1..if is_helper { most / 3 + 1 } else { most }), rng.fork());
    let mut w = Writer {
        rng,
        details,
        declarations,
        focus,
        lines: Vec::new(),
        block: String::new(),
        names: 0,
        scope: Scope::default(),
        types,
        objects: Vec::new(),
        cells: Vec::new(),
        classes: HashMap::new(),
        scope_lists: Vec::new(),
        joins: Vec::new(),
        memory_share,
        flow_share,
        budget,
        helper,
    };
    let param_types = if is_helper { vec![I32, I32] } else { [&w.types[..], &[w.types[0], BOOL]].concat() };
    let mut params = Vec::new();
    for (index, ty) in param_types.iter().copied().enumerate() {
        params.push(format!("{ty} {}%a{index}", w.sometimes(if is_helper { 0 } else { 50 }, "noundef ")));
        w.scope.values.push((ty, format!("%a{index}")));
    }
    params.push(format!("ptr {}%p", w.sometimes(if is_helper { 10 } else { 40 }, "noalias ")));
    params.push(format!("ptr {}%q", w.sometimes(if is_helper { 0 } else { 65 }, "align 8 dereferenceable(256) ")));
    w.start("entry".into());
    w.declare_objects();
    while w.budget > 0 {
        w.statement();
    }
    w.finish(&param_types);
    let convergent = if matches!(focus, Focus::Convergence | Focus::Tokens) { "convergent " } else { "" };
    let (params, attrs) = (params.join(", "), [w.sometimes(40, "mustprogress "), convergent].concat());
    format!("define {head}({params}) {attrs}personality ptr @personality {{\n{}\n}}\n", w.lines.join("\n"))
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
            _ if self.focus != Focus::Nothing && self.chance(45) => self.focused_statement(),
            _ if self.focus != Focus::Reading && self.chance(6) => self.near_miss(),
            roll if roll < self.memory_share => self.memory_statement(),
            roll if roll >= 100 - self.flow_share && self.joins.len() < 4 => self.flow_statement(),
            _ => self.arithmetic(),
        }
    }

    fn focused_statement(&mut self) {
        let focus = self.focus;
        match focus {
            Focus::Calls if self.chance(15) => self.around_setjmp(),
            Focus::Threads | Focus::Calls | Focus::Slots if self.chance(45) => self.in_loop_with_interlude(),
            Focus::Threads | Focus::Calls | Focus::Slots if self.chance(80) => self.around_interludes(),
            Focus::Aliasing if self.chance(30) => self.scoped_copy(),
            _ => self.interlude(),
        }
    }

    /// One statement of the kind that the function is about, which may stand in the way of a rewrite.
    fn interlude(&mut self) {
        let focus = self.focus;
        match focus {
            Focus::Threads => self.synchronization(),
            Focus::Calls if self.chance(5) => self.set_jump(),
            Focus::Calls if self.chance(85) => self.call_outside(),
            Focus::Slots if self.chance(50) => self.call_outside(),
            Focus::Slots | Focus::Aliasing => self.memory_statement(),
            Focus::Convergence | Focus::Tokens => self.convergent_call(),
            Focus::Calls | Focus::Reading => {
                let call = self.call();
                self.define(I32, format!("call {call}"));
            }
            Focus::Nothing | Focus::FastMath => self.arithmetic(),
        }
    }

    /// Makes the latest values visible, and returns.
    fn finish(&mut self, param_types: &[Ty]) {
        let shown = if self.focus == Focus::Reading { 0 } else { 3 };
        let latest: Vec<(Ty, String)> = self.scope.values.iter().rev().take(shown).cloned().collect();
        for (slot, (ty, name)) in latest.into_iter().enumerate().filter(|(_, value)| value.0 != Ty::Pointer) {
            self.emit(format!(
                "store {ty} {name}, ptr getelementptr (i8, ptr @open, i64 {}), align 1",
                208 + 16 * slot
            ));
        }
        if let Some(cell) = self.cells.pop().filter(|_| self.chance(70)) {
            self.share(&cell);
        }
        let passes_on = self.focus != Focus::Reading && self.chance(6);
        let result = if passes_on { self.must_tail_call(param_types) } else { self.value(I32) };
        self.emit(format!("ret i32 {result}"));
    }
}
