//! The frame of a loop: how it counts, where it leaves, and what lies around it.

use super::calls::Fill;
use super::writer::{I8, I32, I64, Ty, Value, Writer};

/// The number of the first kernel's `llvm.loop` node.
const FIRST_HINT: usize = 100;

/// Which values of `%n` a kernel is called with.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trips {
    /// It is straight code.
    Few,
    Any,
    Constant(i64),
    /// The count is an `i8`, in which 0 stands for 256.
    Byte,
}

pub(super) struct Loop {
    /// Whether its result depends on the order in which floats are combined.
    pub orders_floats: bool,
    /// An `i64` that takes about `%n` small values.
    pub index: Value,
    pub trips: Trips,
    /// Each with its first and its next value.
    phis: Vec<[Value; 3]>,
    /// The steps of the inductions.
    steps: String,
    /// The phis that make the result if the loop leaves from its header.
    pub carried: Vec<Value>,
    /// The blocks that it leaves to, each with what makes the result there.
    exits: Vec<(String, Vec<Value>)>,
    pub declares_scope: bool,
}

impl Loop {
    pub fn new() -> Loop {
        Loop {
            orders_floats: false,
            index: I64.constant(0),
            trips: Trips::Few,
            phis: Vec::new(),
            steps: String::new(),
            carried: Vec::new(),
            exits: Vec::new(),
            declares_scope: false,
        }
    }
}

/// The loop goes on while the predicate holds of the two values.
struct Test(&'static str, Value, Value);

impl Writer {
    pub(super) fn carry(&mut self, phi: &Value, start: &Value, next: &Value) {
        self.the_loop.phis.push([phi, start, next].map(Value::clone));
    }

    /// A phi and its next value, which is computed at the end of the iteration.
    pub(super) fn induction(
        &mut self,
        start: &Value,
        step: impl FnOnce(&mut Writer, &Value) -> Value,
    ) -> (Value, Value) {
        let phi = self.fresh(start.ty);
        std::mem::swap(&mut self.the_loop.steps, &mut self.text);
        let next = step(self, &phi);
        std::mem::swap(&mut self.the_loop.steps, &mut self.text);
        self.carry(&phi, start, &next);
        (phi, next)
    }

    fn counter(&mut self, start: &Value, op: &str, step: i64) -> (Value, Value) {
        self.induction(start, |w, counter| w.with(op, counter, step))
    }

    /// Sets the index, and gives the test at the end of an iteration.
    fn count(&mut self) -> Test {
        let (n, form) = (I64.named("%n"), self.rng.u8(..20));
        let (first, step) = if form == 0 { self.pick(&[(1, 1), (3, 1), (0, 2), (1, 3)]) } else { (0, 1) };
        if let 1..=3 = form {
            let ty = self.pick(&[I64, I64, I32]);
            let start = self.in_entry(|w| w.cast("trunc", &n, ty));
            let (left, next) = self.counter(&start, "add nsw", -1);
            let index = self.with("add nsw", &left, -1);
            self.the_loop.index = self.cast("zext", &index, I64);
            return if self.rng.bool() { Test("sgt", left, ty.constant(1)) } else { Test("ne", next, ty.constant(0)) };
        }
        if let 4..=6 = form {
            let (op, end) =
                (self.pick(&["add nuw nsw", "add nsw", "add"]), self.in_entry(|w| w.cast("trunc", &n, I32)));
            let (counter, next) = self.counter(&I32.constant(0), op, 1);
            self.the_loop.index = self.convert(&counter, I64);
            return Test(self.pick(&["slt", "ult", "ne"]), next, end);
        }
        let (index, next) = self.counter(&I64.constant(first), "add nuw nsw", step);
        self.the_loop.index = index.clone();
        match form {
            0 | 7 => Test(self.pick(&["slt", "ult"]), next, n),
            8 | 9 => {
                let last = self.in_entry(|w| w.with("add nsw", &n, -1));
                let (predicate, counter) = self.pick(&[("sle", &next), ("ule", &next), ("ult", &index)]);
                Test(predicate, counter.clone(), last)
            }
            10 => {
                self.the_loop.trips = Trips::Byte;
                let start = self.in_entry(|w| w.cast("trunc", &n, I8));
                Test("ne", self.counter(&start, "add", -1).1, I8.constant(0))
            }
            11 | 12 => {
                let array = self.new_array(self.ty, Fill::Any);
                let end = self.in_entry(|w| w.element(array, &n));
                let start = Ty::Ptr.named(format!("%a{array}"));
                let (pointer, next) = self.induction(&start, |w, pointer| w.moved(array, pointer, &I64.constant(1)));
                let value = self.load(array, &pointer, "");
                self.values.push(value);
                Test(self.pick(&["ne", "ult"]), next, end)
            }
            13 | 14 => {
                let trips = self.pick(&[2, 3, 4, 7, 8, 15, 16, 17, 32, 33, 64, 67, 128]);
                self.the_loop.trips = Trips::Constant(trips);
                Test("ne", next, I64.constant(trips))
            }
            _ => Test("ne", next, n),
        }
    }

    /// Leaves the loop if the condition holds.
    fn leave_if(&mut self, condition: &Value) {
        let (exit, rest) = (self.label(), self.label());
        self.line(format!("br {condition:#}, label %{exit}, label %{rest}"));
        let results = [&self.results[..], std::slice::from_ref(&self.the_loop.index)].concat();
        self.the_loop.exits.push((exit, results));
        self.start(&rest);
    }

    fn early_exit(&mut self) {
        let condition = if self.rng.bool() {
            let predicate = self.pick(&["eq", "sge", "ugt"]);
            self.compare(predicate, &self.the_loop.index.clone(), &I64.named("%limit"))
        } else {
            let ty = self.int_type();
            let value = self.stream(ty, Fill::Sparse);
            self.compare("ne", &value, &ty.constant(0))
        };
        self.leave_if(&condition);
    }

    fn hints(&mut self, kernel: usize) -> String {
        let mut hints = Vec::new();
        // To ask for vectors is to allow any order of floats.
        if self.chance(25) && !self.the_loop.orders_floats {
            hints.push(format!("vectorize.enable\", i1 {}", self.chance(90)));
        }
        if self.chance(15) && !self.the_loop.orders_floats {
            hints.push(format!("vectorize.width\", i32 {}", self.pick(&[1, 2, 3, 4, 4, 8, 16, 32])));
        }
        if self.chance(15) {
            hints.push(format!("interleave.count\", i32 {}", self.rng.u8(1..=4)));
        }
        if hints.is_empty() {
            return String::new();
        }
        let (node, list) = (FIRST_HINT + kernel, hints.iter().map(|hint| format!(", !{{!\"llvm.loop.{hint}}}")));
        self.metadata += &format!("!{node} = distinct !{{!{node}{}}}\n", list.collect::<String>());
        format!(", !llvm.loop !{node}")
    }

    /// With a constant count, says of some arrays that all of them, or all but the last element, can be read.
    fn promise_extents(&mut self, trips: i64) {
        for index in 0..self.arrays.len() {
            let elements = trips as usize - usize::from(self.chance(25));
            self.arrays[index].dereferenceable =
                if self.chance(70) { elements * self.arrays[index].ty.size() } else { 0 };
        }
    }

    /// The header and the blocks up to the back edge, without the phis.
    fn iteration(&mut self, kernel: usize, is_nested: bool) {
        (self.block, self.the_loop.trips) = ("header".into(), Trips::Any);
        let is_rotated = self.chance(94);
        let test = if is_rotated {
            Some(self.count())
        } else {
            self.the_loop.index = self.counter(&I64.constant(0), "add nuw nsw", 1).0;
            let is_done = self.compare("sge", &self.the_loop.index.clone(), &I64.named("%n"));
            self.leave_if(&is_done);
            None
        };
        if is_nested {
            self.the_loop.index = self.binary("add nsw", &self.the_loop.index.clone(), &I64.named("%row"));
        }
        for _ in 0..self.pick(&[1, 1, 1, 2, 2, 3]) {
            if self.chance(5) {
                self.early_exit();
            }
            self.statement();
        }
        if self.chance(3) {
            self.early_exit();
        }
        self.text += &std::mem::take(&mut self.the_loop.steps);
        let hints = self.hints(kernel);
        let Some(Test(predicate, a, b)) = test else {
            self.the_loop.exits[0].1.extend(self.the_loop.carried.clone());
            return self.line(format!("br label %header{hints}"));
        };
        if predicate == "ne" && self.chance(80) {
            let is_done = self.compare("eq", &a, &b);
            self.line(format!("br {is_done:#}, label %exit, label %header{hints}"));
        } else {
            let goes_on = self.compare(predicate, &a, &b);
            self.line(format!("br {goes_on:#}, label %header, label %exit{hints}"));
        }
        self.the_loop.exits.push(("exit".into(), self.results.clone()));
    }

    pub(super) fn loop_kernel(&mut self, kernel: usize) -> String {
        let is_nested = self.chance(10);
        self.iteration(kernel, is_nested);
        let (iteration, latch) = (std::mem::take(&mut self.text), self.block.clone());
        if let Trips::Constant(trips) = self.the_loop.trips {
            self.promise_extents(trips);
        }

        self.text = format!("entry:\n{}", self.entry);
        let is_guarded = self.the_loop.trips == Trips::Any;
        if is_guarded {
            self.line("%runs = icmp sgt i64 %n, 0");
        }
        self.line(if is_guarded { "br i1 %runs, label %before, label %end" } else { "br label %before" });
        self.start("before");
        if is_nested {
            self.line("%row = phi i64 [0, %entry], [%limit, %after]");
            self.line("%earlier = phi i64 [0, %entry], [%total, %after]");
            self.line("%is.first = phi i1 [true, %entry], [false, %after]");
        }
        self.line("br label %header");
        self.start("header");
        for [phi, start, next] in std::mem::take(&mut self.the_loop.phis) {
            self.line(format!("{phi} = phi {} [{start}, %before], [{next}, %{latch}]", phi.ty));
        }
        self.text += &iteration;

        let mut entries = Vec::new();
        for (label, results) in std::mem::take(&mut self.the_loop.exits) {
            self.start(&label);
            entries.push(format!("[{}, %{label}]", self.hash(&results)));
            self.line("br label %after");
        }
        self.start("after");
        self.line(format!("%{} = phi i64 {}", if is_nested { "part" } else { "total" }, entries.join(", ")));
        if is_nested {
            self.line("%total = sub i64 %part, %earlier");
        }
        self.line(if is_nested { "br i1 %is.first, label %before, label %end" } else { "br label %end" });
        self.start("end");
        self.line(format!("%result = phi i64 [%total, %after]{}", if is_guarded { ", [-1, %entry]" } else { "" }));
        self.line("ret i64 %result");
        std::mem::take(&mut self.text)
    }
}
