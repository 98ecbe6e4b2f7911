//! Uses of one place around an interlude, which may keep them from being merged, forwarded or moved out of a loop.

use super::{Focus, I32, Ty, Writer};

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Store,
    Load,
    Call,
    /// A copy to or from it, through a stack slot.
    CopyTo,
    CopyFrom,
    Compare,
}

impl Writer<'_> {
    /// An object, and a pointer to at least 64 bytes of it.
    fn place(&mut self) -> (String, String) {
        let is_local = self.focus == Focus::Slots && self.chance(50);
        let object = if is_local { self.new_slot("[64 x i8]") } else { self.object() };
        let offset = self.pick(&[0, 0, 4, 32]) * u32::from(!is_local);
        let pointer = self.temporary(format!("getelementptr inbounds i8, ptr {object}, i64 {offset}"));
        (object, pointer)
    }

    fn pick_use(&mut self) -> Use {
        use Use::*;
        match self.focus {
            Focus::Slots => self.pick(&[Store, Load, Call, Call, CopyTo, CopyTo, CopyTo, CopyFrom, Compare]),
            Focus::Threads => self.pick(&[Store, Store, Store, Load, Load, Load, CopyTo, CopyFrom, CopyFrom]),
            _ => self.pick(&[Store, Store, Store, Store, Load, Load, Load, Call, CopyTo, CopyFrom]),
        }
    }

    /// Gives what it has found out, if anything.
    fn use_place(&mut self, how: Use, pointer: &str) -> Option<String> {
        match how {
            Use::Load => return Some(self.temporary(format!("load i32, ptr {pointer}"))),
            Use::Compare => return Some(self.stray_comparison()),
            Use::Store => {
                let value = self.stored_value(I32);
                self.emit(format!("store i32 {value}, ptr {pointer}"));
            }
            Use::Call => self.call_with(pointer),
            Use::CopyTo => {
                let source = self.address(true);
                self.through_temporary(pointer, &source);
            }
            Use::CopyFrom => self.through_temporary("@results", pointer),
        }
        None
    }

    fn use_and_publish(&mut self, how: Use, pointer: &str) {
        if let Some(found) = self.use_place(how, pointer) {
            self.publish(&found);
        }
    }

    pub(super) fn around_interludes(&mut self) {
        let (pointer, usual) = (self.place().1, self.pick_use());
        for round in 0..self.rng.u8(2..4) {
            if round > 0 && self.chance(if self.focus == Focus::Slots { 20 } else { 80 }) {
                self.interlude();
            }
            let how = if self.chance(40) { usual } else { self.pick_use() };
            self.use_and_publish(how, &pointer);
        }
    }

    /// A place that changes between the two returns of a call.
    pub(super) fn around_setjmp(&mut self) {
        let pointer = self.place().1;
        self.use_place(Use::Store, &pointer);
        self.set_jump();
        let last = self.pick_use();
        self.use_and_publish(Use::Load, &pointer);
        self.use_and_publish(last, &pointer);
        self.call_outside();
    }

    /// A short loop that uses a place, or one after another, in each round or in some.
    pub(super) fn in_loop_with_interlude(&mut self) {
        let ((object, mut pointer), how) = (self.place(), self.pick_use());
        let position = self.rng.u8(..if self.focus == Focus::Threads { 6 } else { 3 });
        if position < 2 {
            self.interlude();
        }
        let (seed, outer) = (self.value(I32), self.scope.clone());
        let last = self.temporary(format!("and i32 {seed}, 7"));
        let ([header, latch, exit], from) = (["loop", "latch", "exit"].map(|it| self.fresh(it)), self.block.clone());
        let next = self.fresh("%v");
        self.emit(format!("br label %{header}"));
        self.start(header.clone());
        let counter = self.define(I32, format!("phi i32 [0, %{from}], [{next}, %{latch}]"));
        self.scope.counters.push((I32, counter.clone()));
        if self.chance(if how == Use::Store { 20 } else { 50 }) {
            pointer = self.temporary(format!("getelementptr inbounds i32, ptr {pointer}, i32 {counter}"));
        }
        if position == 2 {
            self.interlude();
        }
        let found = if self.chance(30) { self.use_at_times(how, &pointer) } else { self.use_place(how, &pointer) };
        if position > 2 {
            self.interlude();
        }
        if let Some(found) = found.as_ref().filter(|_| how == Use::Compare || self.chance(25)) {
            let entry = self.temporary(format!("getelementptr i32, ptr @results, i32 {counter}"));
            self.emit(format!("store i32 {found}, ptr {entry}"));
        }
        self.emit(format!("br label %{latch}"));
        self.start(latch);
        self.emit(format!("{next} = add nuw i32 {counter}, 1"));
        let more = self.temporary(format!("icmp ult i32 {counter}, {last}"));
        self.emit(format!("br i1 {more}, label %{header}, label %{exit}"));
        self.start(exit);
        self.scope = outer;
        found.inspect(|found| self.publish(found));
        if self.cells.contains(&object) && self.chance(70) {
            self.share(&object);
        }
    }

    fn use_at_times(&mut self, how: Use, pointer: &str) -> Option<String> {
        let (condition, [arm, join]) = (self.value(Ty::Int(1)), ["arm", "join"].map(|stem| self.fresh(stem)));
        let (from, outer) = (self.block.clone(), self.scope.clone());
        self.emit(format!("br i1 {condition}, label %{arm}, label %{join}"));
        self.start(arm);
        let (found, end) = (self.use_place(how, pointer), self.block.clone());
        self.emit(format!("br label %{join}"));
        self.start(join);
        self.scope = outer;
        found.map(|found| self.temporary(format!("phi i32 [0, %{from}], [{found}, %{end}]")))
    }
}
