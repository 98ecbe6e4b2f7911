//! Runs of statements that almost allow a rewrite. Statements that are picked one by one seldom line up like this.

use super::{I32, Writer};

impl Writer<'_> {
    pub(super) fn near_miss(&mut self) {
        match self.rng.u8(..5) {
            0 | 1 => self.flagged_chain(),
            2 => self.half_known_operands(),
            3 => self.repeated_access(),
            _ => self.escape_through_memory(),
        }
    }

    pub(super) fn publish(&mut self, value: &str) {
        let offset = 4 * self.rng.u8(..16);
        self.emit(format!("store i32 {value}, ptr getelementptr (i8, ptr @results, i64 {offset})"));
    }

    /// One operation on several values, with flags that hold only for this order.
    fn flagged_chain(&mut self) {
        let op = self.pick(&["add nsw", "add nsw", "add nuw", "sub nsw", "mul nsw", "or disjoint"]);
        let mut total = self.value(I32);
        for _ in 0..self.rng.u8(2..4) {
            let operand = match self.rng.u8(..3) {
                0 => self.pick(&[i32::MAX, i32::MIN, 1 << 30, -1 << 30]).to_string(),
                _ => self.operand(I32),
            };
            total = self.temporary(format!("{op} i32 {total}, {operand}"));
        }
        self.publish(&total);
    }

    /// A signed operation of which only one operand has a known sign.
    fn half_known_operands(&mut self) {
        let (first, second, mask) = (self.value(I32), self.value(I32), self.pick(&[255, i32::MAX]));
        let mut operands =
            [format!("and i32 {first}, {mask}"), format!("xor i32 {second}, -2")].map(|it| self.temporary(it));
        if self.chance(25) {
            operands.reverse();
        }
        let [a, b] = operands;
        let expression = match self.pick(&["sdiv", "sdiv", "srem", "smin", "smax"]) {
            op @ ("sdiv" | "srem") => format!("{op} i32 {a}, {}", self.temporary(format!("or i32 {b}, 2"))),
            name => format!("call i32 @llvm.{name}(i32 {a}, i32 {b})"),
        };
        let result = self.temporary(expression);
        self.publish(&result);
    }

    /// Two accesses to one place, of which one may have to stay.
    fn repeated_access(&mut self) {
        let pointer = self.address(false);
        for percent in [70, 20] {
            let (volatile, value) = (self.sometimes(percent, "volatile "), self.operand(I32));
            if self.chance(80) {
                self.emit(format!("store {volatile}i32 {value}, ptr {pointer}"));
            } else {
                self.define(I32, format!("load {volatile}i32, ptr {pointer}"));
            }
        }
    }

    /// An object that a call can reach only through a stored pointer.
    fn escape_through_memory(&mut self) {
        let (object, value) = (self.object(), self.value(I32));
        self.emit(format!("store ptr {object}, ptr @box"));
        self.emit(format!("store i32 {value}, ptr {object}"));
        self.define(I32, "call i32 @unknown(i32 0)".into());
        self.emit("store ptr null, ptr @box".into());
        let loaded = self.define(I32, format!("load i32, ptr {object}"));
        self.publish(&loaded);
    }
}
