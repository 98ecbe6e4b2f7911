//! Short-lived stack slots, and what their addresses tell.

use super::{Focus, I32, I64, Writer};

const SHAPES: [(&str, u32); 7] = [
    ("[16 x i8]", 16),
    ("[16 x i8]", 16),
    ("[8 x i8]", 8),
    ("[2 x i32]", 8),
    ("i64", 8),
    ("{i32, i32, i32}", 12),
    ("<4 x i32>", 16),
];

impl Writer<'_> {
    pub(super) fn new_slot(&mut self, ty: &str) -> String {
        let slot = self.fresh("%t");
        self.lines.insert(1, format!("  {slot} = alloca {ty}, align 4"));
        slot
    }

    fn copy(&mut self, to: &str, from: &str, size: u32) {
        self.emit(format!("call void @llvm.memcpy(ptr {to}, ptr {from}, i64 {size}, i1 false)"));
    }

    fn field(&mut self, slot: &str, size: u32) -> String {
        let offset = 4 * self.rng.u32(..size / 4);
        self.temporary(format!("getelementptr inbounds i8, ptr {slot}, i64 {offset}"))
    }

    fn store_field(&mut self, slot: &str, size: u32) {
        let (field, value) = (self.field(slot, size), self.stored_value(I32));
        self.emit(format!("store i32 {value}, ptr {field}"));
    }

    /// Fills a slot and copies it, as Rust does with every move.
    pub(super) fn through_temporary(&mut self, destination: &str, source: &str) {
        let (ty, size) = self.pick(&SHAPES);
        let (slot, has_markers) = (self.new_slot(ty), self.chance(70));
        if has_markers {
            self.emit(format!("call void @llvm.lifetime.start(ptr {slot})"));
        }
        match self.rng.u8(..if self.focus == Focus::Slots { 6 } else { 16 }) {
            0..=2 => self.call_with(&slot),
            3 => {
                (0..3).for_each(|_| self.store_field(&slot, size));
                // As in a union, a member that cannot be cut may lie over the fields.
                if self.details.bool() {
                    self.temporary(format!("load double, ptr {slot}, align 4"));
                }
            }
            _ => self.copy(&slot, source, size),
        }
        match self.rng.u8(..10) {
            0 => self.emit(format!("call void @writer(ptr {slot})")),
            1 => self.store_field(&slot, size),
            2 => self.memory_statement(),
            3..=8 if matches!(self.focus, Focus::Threads | Focus::Calls) => self.interlude(),
            _ => {}
        }
        match self.rng.u8(..8) {
            0 => drop(self.define(I32, format!("call i32 @reader(ptr {slot})"))),
            1 => {
                let field = self.field(&slot, size);
                self.define(I32, format!("load i32, ptr {field}"));
            }
            _ => self.copy(destination, &slot, size),
        }
        if has_markers {
            self.emit(format!("call void @llvm.lifetime.end(ptr {slot})"));
        }
    }

    /// Compares a pointer with an address that is counted from an object, and may lie far outside it.
    pub(super) fn stray_comparison(&mut self) -> String {
        let base = if self.chance(70) { self.new_slot("i32") } else { self.object() };
        let counters = self.scope.counters.clone();
        let (ty, count) = self.recent(&counters).unwrap_or_else(|| (I32, self.value(I32)));
        let (index, stride) = (self.resized(&count, ty, I64), self.pick(&[4, 256, 4096]));
        let stray = self.temporary(format!("getelementptr [{stride} x i8], ptr {base}, i64 {index}"));
        let (predicate, other) = (self.pick(&["eq", "ne"]), self.object());
        let outcome = self.temporary(format!("icmp {predicate} ptr {stray}, {other}"));
        self.temporary(format!("zext i1 {outcome} to i32"))
    }
}
