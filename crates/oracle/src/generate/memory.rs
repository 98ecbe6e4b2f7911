//! Statements that access memory or call functions.

use super::{I32, I64, Ty, Writer};

impl Writer<'_> {
    pub(super) fn declare_objects(&mut self) {
        self.objects = ["%p", "%q", "@open", "@hidden"].map(String::from).into();
        self.objects.retain(|_| self.rng.u8(..3) > 0);
        for _ in 0..self.rng.u8(..3).max(u8::from(self.objects.is_empty())) {
            let slot = self.temporary("alloca [256 x i8], align 16".into());
            match self.rng.u8(..8) {
                0 => {}
                1 => self.emit(format!("call void @llvm.memcpy(ptr {slot}, ptr @table, i64 256, i1 false)")),
                fill => self.emit(format!("call void @llvm.memset(ptr {slot}, i8 {}, i64 256, i1 false)", fill / 6)),
            }
            self.objects.push(slot);
        }
    }

    pub(super) fn object(&mut self) -> String {
        let index = self.rng.usize(..self.objects.len());
        self.objects[index].clone()
    }

    /// A pointer to at least 32 bytes, aligned to 4.
    pub(super) fn address(&mut self, may_be_constant: bool) -> String {
        if let Some(again) = self.existing(Ty::Pointer).filter(|_| self.chance(55)) {
            return again;
        }
        let is_constant = may_be_constant && self.chance(8);
        let (base, counters) = (if is_constant { "@table".into() } else { self.object() }, self.scope.counters.clone());
        let flags = self.pick(&["", "inbounds ", "inbounds nuw "]);
        let expression = match (self.rng.u8(..10), self.recent(&counters)) {
            (0, _) => format!("select i1 {}, ptr {base}, ptr {}", self.condition(), self.object()),
            (1..=7, Some((ty, counter))) => {
                let index = self.resized(&counter, ty, I64);
                let middle = self.pick(&[64, 64, 68]);
                let base = self.temporary(format!("getelementptr i8, ptr {base}, i64 {middle}"));
                format!("getelementptr {}i32, ptr {base}, i64 {index}", flags.trim_end_matches("nuw "))
            }
            (1..=3, _) => {
                let index = format!("and i32 {}, {}", self.value(I32), self.pick(&[1, 3, 7]));
                let index = self.temporary(index);
                let index = if self.chance(40) { self.temporary(format!("add nsw i32 {index}, 1")) } else { index };
                format!("getelementptr {flags}{}, ptr {base}, i32 {index}", self.pick(&["i32", "i64"]))
            }
            _ => format!("getelementptr {flags}i8, ptr {base}, i64 {}", 4 * self.rng.u8(..5)),
        };
        if is_constant { self.temporary(expression) } else { self.define(Ty::Pointer, expression) }
    }

    /// A type that fills its bytes.
    fn stored_type(&mut self) -> Ty {
        match self.any_type() {
            ty if ty.width().is_some_and(|width| !width.is_multiple_of(8)) => {
                self.pick(&[Ty::Int(8), Ty::Int(16), I64])
            }
            ty => ty,
        }
    }

    pub(super) fn memory_statement(&mut self) {
        let (roll, ty) = (self.rng.u8(..32), self.stored_type());
        let (pointer, volatile) = (self.address(roll < 10), self.sometimes(4, "volatile "));
        match roll {
            0..=9 => {
                let metadata =
                    if ty == I32 { self.sometimes(5, ", !range !1") } else { self.sometimes(5, ", !noundef !0") };
                let loaded = self.define(ty, format!("load {volatile}{ty}, ptr {pointer}, align 4{metadata}"));
                if matches!(ty, Ty::Int(_)) {
                    self.resized(&loaded, ty, I32);
                }
            }
            10..=20 => {
                let value = self.operand(ty);
                self.emit(format!("store {volatile}{ty} {value}, ptr {pointer}, align 4"));
            }
            21 => {
                let (byte, size) = (self.operand(Ty::Int(8)), self.pick(&[1, 4, 8, 12, 32]));
                self.emit(format!("call void @llvm.memset(ptr {pointer}, i8 {byte}, i64 {size}, i1 false)"));
            }
            22 | 23 => {
                let (source, size) = (self.address(true), self.pick(&[4, 8, 12, 16, 32]));
                let name = self.pick(&["memcpy", "memmove"]);
                self.emit(format!("call void @llvm.{name}(ptr {pointer}, ptr {source}, i64 {size}, i1 false)"));
            }
            24 => self.through_temporary(&pointer),
            25 => {
                let value = self.value(I32);
                match self.rng.u8(..4) {
                    0 => self.emit("fence seq_cst".into()),
                    1 => self.emit(format!("store atomic i32 {value}, ptr {pointer} release, align 4")),
                    2 => drop(self.define(I32, format!("load atomic i32, ptr {pointer} acquire, align 4"))),
                    _ => drop(self.define(I32, format!("atomicrmw add ptr {pointer}, i32 {value} monotonic"))),
                }
            }
            26 => {
                let callee = self.pick(&["escape", "writer"]);
                self.emit(format!("call void @{callee}(ptr {pointer})"));
            }
            27 => drop(self.define(I32, format!("call i32 @reader(ptr {pointer})"))),
            _ => {
                let call = self.call();
                self.define(I32, format!("call {call}"));
            }
        }
    }

    /// A callee with its result type and arguments.
    pub(super) fn call(&mut self) -> String {
        let (a, b) = (self.value(I32), self.operand(I32));
        match self.helper.clone() {
            Some(helper) if self.chance(70) => {
                format!("i32 {helper}(i32 {a}, i32 {b}, ptr {}, ptr {})", self.object(), self.object())
            }
            _ => format!("i32 @{}(i32 {a})", self.pick(&["unknown", "unknown", "pure", "check"])),
        }
    }

    /// Fills a short-lived slot and copies it, as Rust does with every move.
    fn through_temporary(&mut self, destination: &str) {
        let (slot, source) = (self.fresh("%t"), self.address(true));
        self.lines.insert(1, format!("  {slot} = alloca [16 x i8], align 4"));
        self.emit(format!("call void @llvm.lifetime.start(ptr {slot})"));
        self.emit(format!("call void @llvm.memcpy(ptr {slot}, ptr {source}, i64 16, i1 false)"));
        match self.rng.u8(..4) {
            0 => self.emit(format!("call void @writer(ptr {slot})")),
            1 => self.memory_statement(),
            _ => {}
        }
        self.emit(format!("call void @llvm.memcpy(ptr {destination}, ptr {slot}, i64 16, i1 false)"));
        self.emit(format!("call void @llvm.lifetime.end(ptr {slot})"));
    }
}
