//! What an iteration does.

use super::calls::Fill;
use super::writer::{I64, Value, Writer};

impl Writer {
    pub(super) fn statement(&mut self) {
        match self.rng.u8(..28) {
            0..=3 => self.assignment(),
            4..=6 => self.dependence(),
            7..=9 => self.interleaved_groups(),
            10..=13 => {
                let value = self.conditional(2);
                self.consume(value);
            }
            14..=16 => {
                let value = self.guarded();
                self.consume(value);
            }
            17 | 18 => self.recurrence(),
            19 | 20 => self.derived_induction(),
            21 if !self.the_loop.declares_scope => self.scoped_copy(),
            _ => self.reduction(),
        }
    }

    pub(super) fn write_somewhere(&mut self, value: &Value) {
        let array = self.some_array(value.ty);
        let address = self.walk(array);
        self.store(array, &address, value, "");
    }

    /// Stores a value, and may use it after the loop.
    fn consume(&mut self, value: Value) {
        self.write_somewhere(&value);
        if self.chance(20) {
            self.results.push(value.clone());
        }
        self.values.push(value);
    }

    fn assignment(&mut self) {
        let value = self.expression(self.ty, 2);
        self.consume(value);
    }

    /// `a[i + d] = f(a[i])`, or a store to `a[i + d]` before the load.
    fn dependence(&mut self) {
        let array = self.new_array(self.ty, Fill::Any);
        let distance = self.pick(&[0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 32]) * self.pick(&[1, -1]);
        let (from, mut to) = (self.current(array, 0), self.current(array, distance));
        if self.is_packed && self.rng.bool() {
            to = self.define(to.ty, format!("getelementptr i8, {to:#}, i64 -1"));
        }
        if self.chance(30) {
            let value = self.expression(self.ty, 1);
            self.store(array, &to, &value, "");
            let loaded = self.load(array, &from, "");
            return self.consume(loaded);
        }
        let loaded = self.load(array, &from, "");
        let (a, b) = (self.convert(&loaded, I64), self.the_loop.index.clone());
        let changed = if loaded.ty.is_float() { self.with("fadd", &loaded, 1) } else { self.binary("add", &a, &b) };
        self.store(array, &to, &changed, "");
    }

    /// The members of a group in any order, and maybe with gaps.
    fn members(&mut self, stride: i64) -> Vec<i64> {
        let mut members: Vec<i64> = (0..stride.abs()).collect();
        self.rng.shuffle(&mut members);
        if self.chance(35) {
            members.truncate(self.rng.usize(1..members.len()));
        }
        members
    }

    /// Strided loads and stores, which may be of one array and take turns.
    fn interleaved_groups(&mut self) {
        let strides = [2, 2, 3, 4, -2, -3];
        let (from, load_stride) = (self.new_array(self.ty, Fill::Any), self.pick(&strides));
        let is_in_place = self.chance(30);
        let (to, store_stride) =
            if is_in_place { (from, load_stride) } else { (self.new_array(self.ty, Fill::Any), self.pick(&strides)) };
        let (mut loads, mut stores) = (self.members(load_stride), self.members(store_stride));
        // A member of the next group makes a dependence between iterations.
        if self.chance(15) {
            loads[0] += load_stride * self.pick(&[1, -1]);
        }
        let (takes_turns, mut loaded) = (self.chance(30), Vec::new());
        while !loads.is_empty() || !stores.is_empty() {
            let may_store = takes_turns && !loaded.is_empty() && !stores.is_empty();
            let stores_now = loads.is_empty() || may_store && self.rng.bool();
            if !stores_now {
                let address = self.member(from, load_stride, loads.remove(0));
                loaded.push(self.load(from, &address, ""));
                continue;
            }
            let (a, b) = (loaded[stores.len() % loaded.len()].clone(), self.pick(&loaded));
            let value = if self.rng.bool() { a } else { self.mixed(&a, &b) };
            let address = self.member(to, store_stride, stores.remove(0));
            self.store(to, &address, &value, "");
        }
    }

    /// A value that depends on both.
    fn mixed(&mut self, a: &Value, b: &Value) -> Value {
        let ty = if a.ty.is_float() || a.ty.bits() < 64 { a.ty } else { I64 };
        let (a, b) = (self.convert(a, ty), self.convert(b, ty));
        self.binary(if ty.is_float() { "fadd" } else { "add" }, &a, &b)
    }

    /// An `if` or a `switch` whose arms load, store and nest.
    fn conditional(&mut self, depth: u32) -> Value {
        let (ty, shared) = (self.ty, self.chance(30).then(|| self.new_array(self.ty, Fill::Any)));
        let arm = |w: &mut Writer| {
            let value = match w.rng.u8(..8) {
                0 if depth > 1 => w.conditional(depth - 1),
                1 => w.guarded(),
                2 | 3 => w.invariant(ty),
                _ => w.expression(ty, 1),
            };
            match shared {
                Some(array) if w.chance(75) => {
                    let address = w.current(array, 0);
                    w.store(array, &address, &value, "");
                }
                None if w.chance(25) => w.write_somewhere(&value),
                _ => {}
            }
            vec![w.convert(&value, ty)]
        };
        if self.chance(80) {
            let condition = self.condition();
            return self.branch(&condition, |w, _| arm(w)).remove(0);
        }
        let key_type = self.int_type();
        let key = self.varying(key_type);
        let key = self.with("and", &key, 7);
        let labels = [self.label(), self.label(), self.label()];
        let cases = [0, 1, 3, 6].map(|case| format!("{key_type} {case}, label %{}", labels[1 + case % 2]));
        self.line(format!("switch {key:#}, label %{} [{}]", labels[0], cases.join(" ")));
        self.join(&labels, |w, _| arm(w)).remove(0)
    }

    /// `operation` where the condition holds, and an invariant elsewhere.
    fn only_if(&mut self, condition: &Value, mut operation: impl FnMut(&mut Writer) -> Value) -> Value {
        let mut ty = self.ty;
        let arm = |w: &mut Writer, holds: bool| {
            let value = if holds { operation(w) } else { w.invariant(ty) };
            ty = value.ty;
            vec![value]
        };
        self.branch(condition, arm).remove(0)
    }

    /// An operation that would trap, fault or give poison in the iterations that skip it.
    fn guarded(&mut self) -> Value {
        let ty = self.int_type();
        match self.rng.u8(..5) {
            0 => {
                let divisor = if self.chance(80) { self.varying(ty) } else { self.invariant(ty) };
                let (op, test) = self.pick(&[("udiv", "ne"), ("urem", "ne"), ("sdiv", "sgt"), ("srem", "sgt")]);
                let (dividend, is_safe) = (self.varying(ty), self.compare(test, &divisor, &ty.constant(0)));
                self.only_if(&is_safe, |w| w.binary(op, &dividend, &divisor))
            }
            1 => {
                // The address of the first lane is poison.
                let (array, index) = (self.new_array(ty, Fill::Any), self.the_loop.index.clone());
                let has_previous = self.compare("ne", &index, &I64.constant(0));
                self.only_if(&has_previous, |w| {
                    let previous = w.with("sub nuw nsw", &index, 1);
                    let address = w.element(array, &previous);
                    w.load(array, &address, "")
                })
            }
            2 => {
                let (array, index) = (self.new_array(ty, Fill::Any), self.varying(ty));
                let is_inside = self.compare("ult", &index, &ty.constant(8));
                self.only_if(&is_inside, |w| {
                    let address = w.element(array, &index);
                    w.load(array, &address, "")
                })
            }
            3 => {
                // The inner condition is poison where the outer one is false.
                let amount = self.varying(ty);
                let is_inside = self.compare("ult", &amount, &ty.constant(ty.bits().into()));
                self.only_if(&is_inside, |w| {
                    let bits = w.binary("lshr", &ty.constant(0x55), &amount);
                    let is_large = w.compare("ugt", &bits, &ty.constant(20));
                    w.only_if(&is_large, |w| {
                        w.write_somewhere(&bits);
                        bits.clone()
                    })
                })
            }
            _ => {
                let value = self.varying(ty);
                let (sum, fits) = (self.with("sub nuw", &value, 5), self.compare("uge", &value, &ty.constant(5)));
                self.select(&fits, &sum, &value)
            }
        }
    }

    /// Uses a value of the last iteration, or of the one before.
    fn recurrence(&mut self) {
        let (ty, order) = (self.ty, self.pick(&[1, 1, 2]));
        let phis: Vec<Value> = (0..order).map(|_| self.fresh(ty)).collect();
        let oldest = &phis[order - 1];
        // A use before the new value must sink below it, and a store may be unable to.
        let early = self.chance(40).then(|| self.mixed(oldest, oldest));
        if let Some(early) = early.as_ref().filter(|_| self.chance(40)) {
            self.write_somewhere(early);
        }
        let mut newest = self.varying(ty);
        if self.chance(15) {
            let fed_back = self.mixed(&newest, oldest);
            newest = self.convert(&fed_back, ty);
        }
        let value = self.mixed(early.as_ref().unwrap_or(oldest), &newest);
        self.consume(value);
        for (phi, next) in phis.iter().zip([&newest].into_iter().chain(&phis)) {
            let start = self.invariant(ty);
            self.carry(phi, &start, next);
        }
        if self.rng.bool() {
            self.results.push(oldest.clone());
            self.the_loop.carried.push(oldest.clone());
        }
    }

    /// A second counter. One of floats without `reassoc` rounds at each step.
    fn derived_induction(&mut self) {
        let ty = if self.chance(40) { self.float_type() } else { self.int_type() };
        let (start, mut step) = (self.invariant(ty), self.invariant(ty));
        let op = self.pick(if ty.is_float() { &["fadd fast", "fsub reassoc", "fadd"] } else { &["add", "add", "sub"] });
        if op == "fadd" {
            step = self.in_entry(|w| w.with("fdiv", &step, 7));
            self.the_loop.orders_floats = true;
        }
        let phi = self.fresh(ty);
        let next = self.binary(op, &phi, &step);
        self.carry(&phi, &start, &next);
        self.write_somewhere(&phi);
        self.the_loop.carried.push(phi.clone());
        if self.chance(60) {
            let result = self.pick(&[phi, next]);
            self.results.push(result);
        }
    }

    /// As after inlining a function with `noalias` parameters: the two are apart only within one iteration.
    fn scoped_copy(&mut self) {
        self.the_loop.declares_scope = true;
        let from = self.new_array(self.ty, Fill::Any);
        let (to, distance) =
            if self.rng.bool() { (from, self.pick(&[1, 2, 8, -1])) } else { (self.new_array(self.ty, Fill::Any), 0) };
        let (source, destination) = (self.current(from, 0), self.current(to, distance));
        self.line("call void @llvm.experimental.noalias.scope.decl(metadata !4)");
        let value = self.load(from, &source, ", !alias.scope !4");
        let value = self.mixed(&value, &value);
        self.store(to, &destination, &value, ", !noalias !4");
    }
}
