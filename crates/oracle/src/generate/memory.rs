//! Statements that access memory or call functions.

use super::{Focus, I32, I64, Ty, Writer};

/// How the name of a pointer into constant memory begins.
const CONSTANT: &str = "%constant";

impl Writer<'_> {
    pub(super) fn declare_objects(&mut self) {
        self.objects = ["%p", "%q", "@open", "@hidden"].map(String::from).into();
        if self.focus == Focus::Reading {
            return;
        }
        // With few objects, accesses often meet.
        let is_crowded = self.focus != Focus::Nothing && self.focus != Focus::Aliasing;
        let share = |object: &str| {
            if !is_crowded {
                67
            } else if object.starts_with('%') {
                50
            } else {
                25
            }
        };
        self.objects.retain(|object| self.rng.u8(..100) < share(object));
        for _ in 0..self.rng.u8(..3 - u8::from(is_crowded)).max(u8::from(self.objects.is_empty())) {
            let is_cell = self.chance(if matches!(self.focus, Focus::Threads | Focus::Calls) { 75 } else { 10 });
            let allocation = if is_cell { "call ptr @malloc(i64 256)" } else { "alloca [256 x i8], align 16" };
            let slot = self.temporary(allocation.into());
            self.cells.extend(is_cell.then(|| slot.clone()));
            match self.rng.u8(..8) {
                0 => {}
                1 => self.emit(format!("call void @llvm.memcpy(ptr {slot}, ptr @table, i64 256, i1 false)")),
                fill => self.emit(format!("call void @llvm.memset(ptr {slot}, i8 {}, i64 256, i1 false)", fill / 6)),
            }
            self.objects.push(slot);
        }
        if self.focus == Focus::Aliasing || self.chance(10) {
            self.classify_objects();
        }
    }

    pub(super) fn object(&mut self) -> String {
        let index = self.details.usize(..self.objects.len());
        self.objects[index].clone()
    }

    /// A pointer to at least 32 bytes, aligned to 4.
    pub(super) fn address(&mut self, may_be_constant: bool) -> String {
        if let Some(again) = self.existing(Ty::Pointer).filter(|_| self.chance(55)) {
            return again;
        }
        let is_constant = may_be_constant && self.details.u8(..100) < 8;
        let (base, counters) = (if is_constant { "@table".into() } else { self.object() }, self.scope.counters.clone());
        let class = self.classes.get(&base).copied();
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
        let is_plain = !expression.starts_with("select");
        if is_constant {
            let name = self.fresh(if is_plain { CONSTANT } else { "%v" });
            self.emit(format!("{name} = {expression}"));
            return name;
        }
        let name = self.define(Ty::Pointer, expression);
        self.classes.extend(class.filter(|_| is_plain).map(|class| (name.clone(), class)));
        name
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

    pub(super) fn stored_value(&mut self, ty: Ty) -> String {
        match self.rng.u8(..10) {
            0 if self.focus == Focus::Slots => self.pick(&["undef", "poison"]).into(),
            1 if self.focus == Focus::Slots && ty == I32 => {
                let (value, amount) = (self.value(I32), self.value(I32));
                self.temporary(format!("shl nuw i32 {value}, {amount}"))
            }
            _ => self.operand(ty),
        }
    }

    pub(super) fn memory_statement(&mut self) {
        let (roll, ty) = (self.rng.u8(..if self.focus == Focus::Reading { 10 } else { 32 }), self.stored_type());
        let (pointer, volatile) = (self.address(roll < 10), self.sometimes(4, "volatile "));
        let aliasing = self.alias_metadata(&pointer);
        match roll {
            0..=9 => {
                let metadata =
                    if ty == I32 { self.sometimes(5, ", !range !1") } else { self.sometimes(5, ", !noundef !0") };
                let is_invariant = pointer.starts_with(CONSTANT) && self.details.bool();
                let metadata = [metadata, &aliasing, if is_invariant { ", !invariant.load !0" } else { "" }].concat();
                let loaded = self.define(ty, format!("load {volatile}{ty}, ptr {pointer}, align 4{metadata}"));
                if matches!(ty, Ty::Int(_)) {
                    self.resized(&loaded, ty, I32);
                }
            }
            10..=20 => {
                let value = self.stored_value(ty);
                self.emit(format!("store {volatile}{ty} {value}, ptr {pointer}, align 4{aliasing}"));
            }
            21 => {
                let (byte, size) = (self.operand(Ty::Int(8)), self.pick(&[1, 4, 8, 12, 32]));
                self.emit(format!("call void @llvm.memset(ptr {pointer}, i8 {byte}, i64 {size}, i1 false){aliasing}"));
            }
            22 | 23 => {
                let (source, size) = (self.address(true), self.pick(&[4, 8, 12, 16, 32]));
                let name = self.pick(&["memcpy", "memmove"]);
                self.emit(format!("call void @llvm.{name}(ptr {pointer}, ptr {source}, i64 {size}, i1 false)"));
            }
            24 => {
                let source = self.address(true);
                self.through_temporary(&pointer, &source);
            }
            25 => self.synchronization(),
            26 if self.chance(40) => self.call_with(&pointer),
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
}
