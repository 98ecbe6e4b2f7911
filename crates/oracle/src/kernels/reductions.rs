//! Values that accumulate over a loop.

use super::calls::Fill;
use super::writer::{I32, I64, Value, Writer};

/// A phi, its first value and its next one.
type Cycle = [Value; 3];

impl Writer {
    pub(super) fn reduction(&mut self) {
        let [phi, start, next] = match self.rng.u8(..16) {
            0..=4 => self.int_reduction(),
            5 | 6 => self.ordered_sum(),
            7 | 8 => self.extremum(),
            9 | 10 => self.selection(),
            11 => self.narrow_sum(),
            _ => self.float_reduction(),
        };
        self.carry(&phi, &start, &next);
        self.the_loop.carried.push(phi.clone());
        match self.rng.u8(..20) {
            0 => self.write_somewhere(&next),
            1 => self.write_somewhere(&phi),
            2 => self.results.push(phi),
            3 | 4 => {
                let array = self.new_array(next.ty, Fill::Any);
                let address = self.in_entry(|w| w.element(array, &I64.constant(0)));
                self.store(array, &address, &next, "");
            }
            _ => {}
        }
        self.results.push(next);
    }

    /// Applies the step always, or under a select or a branch.
    fn accumulate(&mut self, start: Value, mut step: impl FnMut(&mut Writer, &Value) -> Value) -> Cycle {
        let phi = self.fresh(start.ty);
        let next = match self.rng.u8(..8) {
            0 => {
                let (condition, updated) = (self.condition(), step(self, &phi));
                self.select(&condition, &updated, &phi)
            }
            1 => {
                let condition = self.condition();
                self.branch(&condition, |w, holds| vec![if holds { step(w, &phi) } else { phi.clone() }]).remove(0)
            }
            2 => {
                let halfway = step(self, &phi);
                if self.chance(20) {
                    self.results.push(halfway.clone());
                }
                step(self, &halfway)
            }
            _ => step(self, &phi),
        };
        [phi, start, next]
    }

    fn int_reduction(&mut self) -> Cycle {
        let ty = self.int_type();
        let (mut op, start) = (self.pick(&["add", "add", "sub", "mul", "and", "or", "xor"]), self.invariant(ty));
        self.accumulate(start, |w, sum| {
            // Arbitrary terms would soon leave all bits set or clear.
            let term = if matches!(op, "and" | "or") { w.stream(ty, Fill::Sparse) } else { w.expression(ty, 1) };
            let term = match op {
                "and" => w.with("xor", &term, -1),
                "mul" => w.with("or", &term, 1),
                _ => term,
            };
            let next = if w.chance(25) { w.binary(op, &term, sum) } else { w.binary(op, sum, &term) };
            if w.chance(40) {
                op = w.pick(&["add", "sub", "xor"]);
            }
            next
        })
    }

    /// `nsw` holds in the loop's own order only.
    fn ordered_sum(&mut self) -> Cycle {
        let ty = self.int_type();
        let (phi, term, op) = (self.fresh(ty), self.stream(ty, Fill::Seesaw), self.pick(&["add nsw", "sub nsw"]));
        let next = self.binary(op, &phi, &term);
        [phi, ty.constant(0), next]
    }

    /// A sum of narrow terms in a wide type, masked to about their width.
    fn narrow_sum(&mut self) -> Cycle {
        let (ty, mask) = (self.int_type(), self.pick(&[0xff, 0xff, 0x1ff, 0xffff, 0xfe]));
        let start = self.invariant(I32);
        self.accumulate(start, |w, sum| {
            let term = w.varying(ty);
            let (low, term) = (w.with("and", sum, mask), w.convert(&term, I32));
            w.binary("add", &low, &term)
        })
    }

    fn extremum(&mut self) -> Cycle {
        let ty = self.int_type();
        let (name, predicate) = self.pick(&[("smin", "slt"), ("smax", "sge"), ("umin", "ule"), ("umax", "ugt")]);
        let (start, is_select) = (self.invariant(ty), self.chance(30));
        self.accumulate(start, |w, best| {
            let term = w.stream(ty, Fill::Uniform);
            if !is_select {
                return w.intrinsic("", name, &[best, &term]);
            }
            let is_better = w.compare(predicate, &term, best);
            w.select(&is_better, &term, best)
        })
    }

    /// Whether a condition ever held, or the index or a value of the last iteration in which it did.
    fn selection(&mut self) -> Cycle {
        let ty = self.int_type();
        let flag = self.stream(ty, Fill::Sparse);
        let is_set = self.compare("ne", &flag, &ty.constant(0));
        let chosen = match self.rng.u8(..6) {
            0 | 1 => self.invariant(ty),
            2 => self.varying(ty),
            3 => self.convert(&self.the_loop.index.clone(), ty),
            _ => self.the_loop.index.clone(),
        };
        let (phi, start) = (self.fresh(chosen.ty), self.invariant(chosen.ty));
        let next =
            if self.chance(80) { self.select(&is_set, &chosen, &phi) } else { self.select(&is_set, &phi, &chosen) };
        [phi, start, next]
    }

    /// With `reassoc`, the terms give one result in any order. Without it, they do not.
    fn float_reduction(&mut self) -> Cycle {
        let (ty, kind) = (self.float_type(), self.rng.u8(..8));
        let (start, flags) = (self.invariant(ty), self.pick(&["fast", "reassoc", "reassoc nsz", "", "nnan nsz"]));
        let fill = match kind {
            0..=4 if !flags.contains("reassoc") && flags != "fast" => Fill::Any,
            4 => Fill::Factors,
            5.. if flags.is_empty() => Fill::Special,
            _ => Fill::Whole,
        };
        self.the_loop.orders_floats |= matches!(fill, Fill::Any | Fill::Special);
        let name = self.pick(&["minnum", "maxnum", "minimum", "maximum"]);
        let predicate = self.pick(&["olt", "ogt", "ule"]);
        self.accumulate(start, |w, sum| {
            let term = w.stream(ty, fill);
            match kind {
                0 | 1 => w.binary(&format!("fadd {flags}"), sum, &term),
                2 => w.binary(&format!("fsub {flags}"), sum, &term),
                3 => w.intrinsic(flags, "fmuladd", &[&term, &ty.constant(2), sum]),
                4 => w.binary(&format!("fmul {flags}"), sum, &term),
                5 | 6 => w.intrinsic(flags, name, &[sum, &term]),
                _ => {
                    let is_better = w.compare(&format!("{flags} {predicate}"), &term, sum);
                    w.define(ty, format!("select {flags} {is_better:#}, {term:#}, {sum:#}"))
                }
            }
        })
    }
}
