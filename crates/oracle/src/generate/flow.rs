//! Statements that branch.

use super::arithmetic::{PREDICATES, literal};
use super::{BOOL, Focus, I32, Ty, Writer};

/// A block that is still to come, with what each edge into it gives its phis.
pub(super) struct Join {
    label: String,
    types: Vec<Ty>,
    edges: Vec<(String, Vec<String>)>,
}

impl Writer<'_> {
    fn open_join(&mut self) -> usize {
        let mut types: Vec<Ty> = (0..self.rng.u8(1..3)).map(|_| self.any_type()).collect();
        types.extend([BOOL, Ty::Pointer].into_iter().filter(|_| self.rng.u8(..5) == 0));
        let label = self.fresh("join");
        self.joins.push(Join { label, types, edges: Vec::new() });
        self.joins.len() - 1
    }

    /// Notes an edge from the present block, and gives its target.
    fn edge_to(&mut self, join: usize) -> String {
        let types = self.joins[join].types.clone();
        let pick = |ty| if self.chance(25) { self.constant(ty) } else { self.value(ty) };
        let values = types.into_iter().map(pick).collect();
        self.joins[join].edges.push((self.block.clone(), values));
        format!("label %{}", self.joins[join].label)
    }

    fn close_join(&mut self) {
        let Join { label, types, edges } = self.joins.pop().expect("one is open");
        self.start(label);
        for (index, ty) in types.into_iter().enumerate() {
            let entries: Vec<String> =
                edges.iter().map(|(from, values)| format!("[{}, %{from}]", values[index])).collect();
            self.define(ty, format!("phi {ty} {}", entries.join(", ")));
        }
    }

    pub(super) fn statements(&mut self, most: u8) {
        for _ in 0..self.rng.u8(..=most) {
            if self.budget > 0 {
                self.statement();
            }
        }
    }

    /// Some statements from `label` on, then a jump to the join.
    fn arm(&mut self, label: String, join: usize) {
        let outer = self.scope.clone();
        self.start(label);
        self.statements(3);
        let target = self.edge_to(join);
        self.emit(format!("br {target}"));
        self.scope = outer;
    }

    /// Goes on if the condition has the given outcome, and to the join otherwise.
    fn leave_unless(&mut self, condition: &str, outcome: bool, join: usize) {
        let (next, away) = (self.fresh("next"), self.edge_to(join));
        let [first, second] = if outcome { [format!("label %{next}"), away] } else { [away, format!("label %{next}")] };
        let weights = self.sometimes(10, ", !prof !2");
        self.emit(format!("br i1 {condition}, {first}, {second}{weights}"));
        self.start(next);
    }

    pub(super) fn flow_statement(&mut self) {
        if !self.joins.is_empty() && self.chance(20) {
            let (condition, outcome, join) = (self.condition(), self.chance(50), self.rng.usize(..self.joins.len()));
            return self.leave_unless(&condition, outcome, join);
        }
        if matches!(self.focus, Focus::Calls | Focus::Reading) && self.chance(12) {
            return self.dead_end();
        }
        let (outer, join) = (self.scope.clone(), self.open_join());
        match self.rng.u8(..if self.focus == Focus::Nothing { 20 } else { 26 }) {
            0 | 1 => self.twin_arms(join),
            2..=8 => {
                let (condition, [first, second]) = (self.condition(), [(); 2].map(|()| self.fresh("arm")));
                let is_one_sided = self.chance(35);
                let other = if is_one_sided { self.edge_to(join) } else { format!("label %{second}") };
                self.emit(format!("br i1 {condition}, label %{first}, {other}"));
                [first, second].into_iter().take(2 - usize::from(is_one_sided)).for_each(|arm| self.arm(arm, join));
            }
            9 | 10 => {
                let arms: Vec<String> = (0..self.rng.u8(2..5)).map(|_| self.fresh("case")).collect();
                let (value, first, gap) = (self.value(I32), self.rng.i32(-2..3), self.pick(&[1, 1, 2]));
                let case = |at: i32| format!("i32 {}, label %{}", first + at * gap, arms[at as usize % arms.len()]);
                let cases: Vec<String> = (1..arms.len() as i32 + self.rng.i32(0..3)).map(case).collect();
                self.emit(format!("switch i32 {value}, label %{} [{}]", arms[0], cases.join(" ")));
                arms.into_iter().for_each(|arm| self.arm(arm, join));
            }
            11 => self.try_call(join),
            12 => self.knot(join),
            _ => self.counted_loop(join),
        }
        self.scope = outer;
        self.close_join();
    }

    /// Two arms that differ in details only, which passes like to merge.
    fn twin_arms(&mut self, join: usize) {
        let (condition, [first, second]) = (self.condition(), [(); 2].map(|()| self.fresh("twin")));
        self.emit(format!("br i1 {condition}, label %{first}, label %{second}"));
        let (draws, budget) = (self.rng.clone(), self.budget);
        self.arm(first, join);
        (*self.rng, self.budget) = (draws, budget);
        self.arm(second, join);
    }

    /// A way on which the function never returns.
    fn dead_end(&mut self) {
        let (condition, [end, next]) = (self.condition(), ["end", "next"].map(|stem| self.fresh(stem)));
        self.emit(format!("br i1 {condition}, label %{end}, label %{next}"));
        self.start(end.clone());
        if self.focus == Focus::Reading || self.chance(40) {
            self.emit(format!("br label %{end}"));
        } else {
            self.emit("call void @leave()".into());
            self.emit("unreachable".into());
        }
        self.start(next);
    }

    fn try_call(&mut self, join: usize) {
        let (call, result, [normal, pad]) =
            (self.call(), self.fresh("%v"), ["normal", "pad"].map(|stem| self.fresh(stem)));
        self.emit(format!("{result} = invoke {call} to label %{normal} unwind label %{pad}"));
        let outer = self.scope.clone();
        self.start(pad);
        let exception = self.temporary("landingpad {ptr, i32} catch ptr null".into());
        self.statements(2);
        let last = if self.chance(40) {
            format!("resume {{ptr, i32}} {exception}")
        } else {
            format!("br {}", self.edge_to(join))
        };
        self.emit(last);
        self.scope = outer;
        self.scope.values.push((I32, result));
        self.arm(normal, join);
    }

    /// A cycle with two ways in.
    fn knot(&mut self, join: usize) {
        let (condition, labels, fuel) = (self.condition(), [(); 2].map(|()| self.fresh("knot")), self.fresh("%t"));
        self.lines.insert(1, format!("  {fuel} = alloca i32"));
        self.emit(format!("store i32 3, ptr {fuel}"));
        self.emit(format!("br i1 {condition}, label %{}, label %{}", labels[0], labels[1]));
        for (own, other) in labels.iter().zip(labels.iter().rev()) {
            let outer = self.scope.clone();
            self.start(own.clone());
            self.statements(2);
            let old = self.define(I32, format!("load i32, ptr {fuel}"));
            let new = self.temporary(format!("add i32 {old}, -1"));
            self.emit(format!("store i32 {new}, ptr {fuel}"));
            let (more, away) = (self.temporary(format!("icmp sgt i32 {new}, 0")), self.edge_to(join));
            self.emit(format!("br i1 {more}, label %{other}, {away}"));
            self.scope = outer;
        }
    }

    fn counted_loop(&mut self, exit: usize) {
        let width = self.any_type().width().filter(|&width| width > 2).unwrap_or(32);
        let (ty, step) = (Ty::Int(width), self.pick(&[1, 1, 1, 1, -1, -1, 2, 3, -2]));
        // Now and then the counter crosses an end of the signed or the unsigned range.
        let origin = self.pick(&[0, 0, 0, 1, 8, 8, -2, (1 << (width - 1)) - 3]);
        let trips = self.rng.i128(0..10);
        let start = if self.chance(20) { self.value(ty) } else { literal(width, origin) };
        let bound = match self.rng.u8(..4) {
            0 => self.value(ty),
            1 => self.temporary(format!("add {ty} {start}, {}", literal(width, step * trips))),
            _ => literal(width, origin + step * trips),
        };
        let usual = if step > 0 { ["ne", "slt", "ult", "sle"] } else { ["ne", "sgt", "ugt", "sge"] };
        let predicate = if self.chance(90) { self.pick(&usual) } else { self.pick(&PREDICATES) };
        let mut carried = vec![(ty, start)];
        for _ in 0..self.rng.u8(..3) {
            let ty = self.any_type();
            carried.push((ty, self.operand(ty)));
        }
        let (header, from) = (self.fresh("loop"), self.block.clone());
        self.emit(format!("br label %{header}"));
        self.start(header.clone());
        let first_phi = self.lines.len();
        let phis: Vec<String> =
            carried.iter().map(|(ty, first)| self.define(*ty, format!("phi {ty} [{first}, %{from}]"))).collect();
        self.scope.counters.push((ty, phis[0].clone()));
        let test = |w: &mut Self, counter: &str| {
            let more = w.temporary(format!("icmp {predicate} {ty} {counter}, {bound}"));
            w.leave_unless(&more, true, exit);
        };
        let is_tested_first = self.chance(50);
        if is_tested_first {
            test(self, &phis[0]);
        }
        self.statements(5);
        let mut updates = Vec::new();
        for (index, ((ty, _), phi)) in carried.iter().zip(&phis).enumerate() {
            let flags = [self.sometimes(if step > 0 { 25 } else { 0 }, "nuw "), self.sometimes(40, "nsw ")].concat();
            let amount = if index == 0 { literal(width, step) } else { self.operand(*ty) };
            let is_sum = index == 0 || ty.width().is_some() && self.chance(60);
            updates.push(if is_sum {
                self.define(*ty, format!("add {flags}{ty} {phi}, {amount}"))
            } else {
                self.value(*ty)
            });
        }
        if !is_tested_first {
            let tested = if self.chance(80) { &updates[0] } else { &phis[0] };
            test(self, tested);
        }
        self.emit(format!("br label %{header}"));
        for (index, update) in updates.iter().enumerate() {
            // Stack slots that were added since have moved the phis down.
            let line =
                self.lines[first_phi..].iter_mut().find(|line| line.starts_with(&format!("  {} =", phis[index])));
            *line.expect("the phi was written") += &format!(", [{update}, %{}]", self.block);
        }
    }
}
