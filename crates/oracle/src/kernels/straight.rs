//! Straight code: lanes that compute nearly the same tree, and what becomes of their values.

use super::calls::Fill;
use super::writer::{I1, I8, I16, I32, I64, Ty, Value, Writer};

enum Tree {
    /// The element that each lane loads.
    Load(usize, Vec<i64>),
    /// A vector, and the lane of it that each lane takes.
    Extract(String, Vec<i64>),
    Constants,
    Splat(Value),
    /// The operation of the even lanes, and of the odd ones.
    Operation([&'static str; 2], Box<[Tree; 2]>),
    Intrinsic(&'static str, Box<[Tree; 2]>),
    Select(&'static str, Box<[Tree; 2]>),
    /// In a type twice as wide, and shifted right by so much.
    Widened(&'static str, &'static str, i64, Box<[Tree; 2]>),
}

/// A group of lanes.
struct Group {
    ty: Ty,
    lanes: usize,
    /// In how many of a hundred places a lane departs from the tree.
    noise: u32,
    /// The values of the lanes so far.
    done: Vec<Value>,
}

impl Writer {
    fn order(&mut self, lanes: usize) -> Vec<i64> {
        let (mut order, lane): (Vec<i64>, usize) = ((0..lanes as i64).collect(), self.rng.usize(..lanes));
        match self.rng.u8(..16) {
            0 => order.reverse(),
            1 => self.rng.shuffle(&mut order),
            2 => order.iter_mut().for_each(|index| *index /= 2),
            3 => order.iter_mut().for_each(|index| *index *= 2),
            4 => order[lane] = lanes as i64,
            5 => order.rotate_left(1),
            _ => {}
        }
        order
    }

    fn leaf(&mut self, group: &Group) -> Tree {
        let (array, order) = (self.some_array(group.ty), self.order(group.lanes));
        self.widen(array, 1, 2 * group.lanes);
        let is_plain = self.arrays[array].ty == group.ty && group.ty.bits().is_power_of_two();
        if !is_plain || self.chance(88) {
            return Tree::Load(array, order);
        }
        let count = order.iter().max().expect("there are lanes") + 1;
        let ty = format!("<{count} x {}>", group.ty);
        let vector = self.define(group.ty, format!("load {ty}, ptr %a{array}, align {}", self.align(group.ty)));
        Tree::Extract(format!("{ty} {vector}"), order)
    }

    fn tree(&mut self, group: &Group, depth: u32) -> Tree {
        if depth == 0 || group.ty == Ty::Ptr {
            return self.leaf(group);
        }
        let right = match self.rng.u8(..8) {
            0 | 1 => Tree::Constants,
            2 => Tree::Splat(self.invariant(group.ty)),
            3 => self.tree(group, depth - 1),
            _ => self.leaf(group),
        };
        let (operands, is_float) = (Box::new([self.tree(group, depth - 1), right]), group.ty.is_float());
        match self.rng.u8(..12) {
            0 if is_float => Tree::Intrinsic(self.pick(&["minnum", "maximum", "copysign"]), operands),
            0 => Tree::Intrinsic(self.pick(&["smin", "umax", "uadd.sat", "ssub.sat"]), operands),
            1 => Tree::Select(self.any_predicate(group.ty), operands),
            2 | 3 => Tree::Operation(if is_float { ["fsub", "fadd"] } else { ["add", "sub"] }, operands),
            4..=6 if matches!(group.ty, I8 | I16 | I32) => {
                let (cast, op) = (self.pick(&["zext", "sext"]), self.pick(&["add", "sub", "mul"]));
                Tree::Widened(cast, op, self.pick(&[0, 1, group.ty.bits().into()]), operands)
            }
            _ if is_float => Tree::Operation([self.pick(&["fadd", "fsub", "fmul", "fdiv"]); 2], operands),
            _ => Tree::Operation([self.pick(&["add", "sub", "mul", "and", "xor", "shl", "ashr", "udiv"]); 2], operands),
        }
    }

    fn operands(&mut self, trees: &[Tree; 2], group: &Group) -> [Value; 2] {
        let mut operands = [self.lane(&trees[0], group), self.lane(&trees[1], group)];
        if self.chance(group.noise) {
            operands.reverse();
        }
        if let Some(earlier) = group.done.last().filter(|_| self.chance(group.noise / 4)) {
            operands[1] = earlier.clone();
        }
        if self.chance(group.noise / 3) && self.block == "entry" {
            self.results.push(operands[0].clone());
        }
        operands
    }

    /// The value of the group's next lane.
    fn lane(&mut self, tree: &Tree, group: &Group) -> Value {
        let (ty, lane) = (group.ty, group.done.len());
        match tree {
            Tree::Load(array, order) => {
                let address = self.element(*array, &I64.constant(order[lane]));
                let value = self.load(*array, &address, "");
                self.convert(&value, ty)
            }
            Tree::Extract(vector, order) => self.define(ty, format!("extractelement {vector}, i64 {}", order[lane])),
            Tree::Constants => ty.constant(self.rng.i64(1..8)),
            Tree::Splat(value) => value.clone(),
            Tree::Operation(_, trees) if self.chance(group.noise / 2) => self.lane(&trees[0], group),
            Tree::Operation(ops, trees) => {
                let ([a, b], op) = (self.operands(trees, group), ops[lane % 2]);
                let (b, flags): (Value, &[&str]) = match op {
                    "shl" => (self.with("and", &b, 7), &["nsw", "nuw"]),
                    "ashr" => (self.with("and", &b, 7), &["exact"]),
                    "udiv" => (self.with("or", &b, 1), &["exact"]),
                    "add" | "sub" | "mul" => (b, &["nsw", "nuw"]),
                    _ => (b, &[""]),
                };
                // Often it is the first lane that has a flag, since a vectorizer may copy that lane's.
                let flag = if self.chance(if lane == 0 { 25 } else { group.noise }) { self.pick(flags) } else { "" };
                self.binary(&format!("{op} {flag}"), &a, &b)
            }
            Tree::Intrinsic(name, trees) => {
                let [a, b] = self.operands(trees, group);
                self.intrinsic("", name, &[&a, &b])
            }
            Tree::Select(predicate, trees) => {
                let [a, b] = self.operands(trees, group);
                let predicate = if self.chance(group.noise) { self.any_predicate(ty) } else { predicate };
                let holds = self.compare(predicate, &a, &b);
                self.select(&holds, &a, &b)
            }
            Tree::Widened(cast, op, shift, trees) => {
                let cast = if self.chance(group.noise) { self.pick(&["zext", "sext"]) } else { cast };
                let [a, b] = self.operands(trees, group).map(|value| self.cast(cast, &value, Ty::Int(2 * ty.bits())));
                let wide = self.binary(op, &a, &b);
                let shifted = if *shift == 0 { wide } else { self.with("lshr", &wide, *shift) };
                self.cast("trunc", &shifted, ty)
            }
        }
    }

    /// What other lanes may be unable to move across.
    fn obstacle(&mut self, group: &Group) {
        if self.chance(30) {
            let flag = self.with("sub", &I64.named("%stride"), 1);
            // Not `memory(none)`: `llc-22` drops such a call even if it may not return.
            let effects = self.pick(&["", "memory(inaccessiblemem: readwrite)"]);
            return self.line(format!("call void @halt_if({flag:#}) {effects}"));
        }
        let (array, index) = (self.some_array(group.ty), I64.constant(self.rng.i64(0..group.lanes as i64)));
        let address = self.element(array, &index);
        if self.rng.bool() {
            let value = self.invariant(group.ty);
            self.store(array, &address, &value, "");
        } else if self.block == "entry" {
            let value = self.load(array, &address, "");
            self.results.push(value);
        }
    }

    /// Computes all lanes, and gives each to `then` at once.
    fn lanes(&mut self, group: &mut Group, mut then: impl FnMut(&mut Writer, usize, &Value)) -> Vec<Value> {
        let depth = self.pick(&[0, 1, 1, 1, 2, 2, 3]);
        let (tree, hindered) = (self.tree(group, depth), self.chance(25).then(|| self.rng.usize(1..group.lanes)));
        for lane in 0..group.lanes {
            if hindered == Some(lane) {
                self.obstacle(group);
            }
            let value = self.lane(&tree, group);
            then(self, lane, &value);
            group.done.push(value);
        }
        std::mem::take(&mut group.done)
    }

    fn store_lane(&mut self, array: usize, index: i64, value: &Value) {
        self.widen(array, 1, index as usize);
        let address = self.element(array, &I64.constant(index));
        self.store(array, &address, value, "");
    }

    fn store_all(&mut self, group: &Group, values: &[Value]) {
        let (array, order) = (self.some_array(group.ty), self.order(group.lanes));
        let hindered = self.chance(15).then(|| self.rng.usize(1..group.lanes));
        for (lane, value) in values.iter().enumerate() {
            if hindered == Some(lane) {
                self.obstacle(group);
            }
            self.store_lane(array, order[lane], value);
        }
    }

    /// Loads consecutive elements of a new array.
    fn row(&mut self, group: &Group, fill: Fill) -> Vec<Value> {
        let array = self.new_array(group.ty, fill);
        let load = |lane: usize| {
            let address = self.element(array, &I64.constant(lane as i64));
            self.load(array, &address, "")
        };
        (0..group.lanes).map(load).collect()
    }

    fn horizontal_reduction(&mut self, group: &mut Group) {
        let op = self.pick(match group.ty {
            Ty::Float(_) => &["fadd fast", "fadd reassoc nsz", "fadd", "fmul fast", "maxnum"][..],
            _ => &["add", "add nsw", "mul", "xor", "or", "smax", "umin"],
        });
        let mut terms = match op {
            "add nsw" => self.row(group, Fill::Seesaw),
            "fmul fast" => self.row(group, Fill::Factors),
            "fadd fast" | "fadd reassoc nsz" => self.row(group, Fill::Whole),
            _ => self.lanes(group, |_, _, _| {}),
        };
        if self.chance(25) {
            terms.push(self.pick(&terms));
        }
        let is_chain = self.chance(70);
        while terms.len() > 1 {
            let (a, b) = (terms.remove(0), terms.remove(0));
            let is_call = matches!(op, "maxnum" | "smax" | "umin");
            let sum = if is_call { self.intrinsic("", op, &[&a, &b]) } else { self.binary(op, &a, &b) };
            if self.chance(group.noise / 2) {
                self.results.push(sum.clone());
            }
            terms.insert(if is_chain { 0 } else { terms.len() }, sum);
        }
        self.results.extend(terms);
    }

    /// `a && b && ...` or its dual, where a term may be poison if an earlier one decides.
    fn logical_reduction(&mut self, group: &Group) {
        let (ty, is_all) = (group.ty, self.rng.bool());
        let (mut result, values): (Option<Value>, Vec<Value>) = (None, self.row(group, Fill::Sparse));
        let mut previous = ty.constant(0);
        for value in values {
            let term = self.binary("sub nuw", &value, &previous);
            let test = self.compare(if is_all { "eq" } else { "ne" }, &term, &ty.constant(0));
            result = Some(match result {
                Some(result) if is_all => self.select(&result, &test, &I1.named("false")),
                Some(result) => self.select(&result, &I1.named("true"), &test),
                None => test,
            });
            previous = value;
        }
        self.results.extend(result);
    }

    fn build_vector(&mut self, group: &mut Group) {
        let (values, order) = (self.lanes(group, |_, _, _| {}), self.order(group.lanes));
        let count = order.iter().max().expect("there are lanes") + 1;
        let (ty, mut vector) =
            (format!("<{count} x {}>", group.ty), self.pick(&["poison", "zeroinitializer"]).to_owned());
        for (value, index) in values.iter().zip(order) {
            vector = self.define(group.ty, format!("insertelement {ty} {vector}, {value:#}, i64 {index}")).to_string();
        }
        let array = self.new_array(group.ty, Fill::Any);
        self.widen(array, 1, count as usize);
        self.arrays[array].is_written = true;
        self.line(format!("store {ty} {vector}, ptr %a{array}, align {}", self.align(group.ty)));
    }

    pub(super) fn straight_kernel(&mut self) -> String {
        let (lanes, noise) =
            (self.pick(&[2, 2, 3, 4, 4, 4, 4, 5, 6, 7, 8, 8, 8, 12, 16, 16]), self.pick(&[0, 0, 8, 20]));
        let mut group = Group { ty: self.ty, lanes, noise, done: Vec::new() };
        match self.rng.u8(..14) {
            0..=2 if group.ty != Ty::Ptr => self.horizontal_reduction(&mut group),
            3 => {
                group.ty = self.int_type();
                self.logical_reduction(&group);
            }
            4 => self.build_vector(&mut group),
            5 | 6 => {
                let is_odd = self.cast("trunc", &I64.named("%x"), I1);
                let phis = self.branch(&is_odd, |w, _| w.lanes(&mut group, |_, _, _| {}));
                self.store_all(&group, &phis);
            }
            7..=9 => {
                let array = self.some_array(group.ty);
                self.lanes(&mut group, |w, lane, value| w.store_lane(array, lane as i64, value));
            }
            _ => {
                let values = self.lanes(&mut group, |_, _, _| {});
                self.store_all(&group, &values);
            }
        }
        let result = self.hash(&self.results.clone());
        format!("entry:\n{}{}  ret {result:#}\n", self.entry, self.text)
    }
}
