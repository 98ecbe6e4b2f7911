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
    /// A pointer to at least 64 bytes, and their object if it is on the heap.
    fn place(&mut self, how: Use) -> (String, Option<String>) {
        let is_local = self.focus == Focus::Slots && self.chance(50);
        let is_new_cell = self.focus == Focus::Threads && how == Use::Store && self.chance(40);
        let object = match (self.focus, how) {
            _ if is_local => self.new_slot("[64 x i8]"),
            _ if is_new_cell => self.temporary("call ptr @malloc(i64 256)".into()),
            (Focus::Threads | Focus::Calls, Use::Load) if self.chance(50) => "%q".into(),
            _ => self.object(),
        };
        let offset = self.pick(&[0, 0, 4, 32]) * u32::from(!is_local);
        let pointer = self.temporary(format!("getelementptr inbounds i8, ptr {object}, i64 {offset}"));
        (pointer, Some(object).filter(|object| is_new_cell || self.cells.contains(object)))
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
                // A store of one value in each round would be hoisted rather than sunk.
                let counter = self.scope.counters.last().filter(|counter| counter.0 == I32).cloned();
                let value = counter.filter(|_| self.chance(70)).map_or_else(|| self.stored_value(I32), |it| it.1);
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
        let usual = self.pick_use();
        let pointer = self.place(usual).0;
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
        let pointer = self.place(Use::Store).0;
        self.use_place(Use::Store, &pointer);
        self.set_jump();
        let last = self.pick_use();
        self.use_and_publish(Use::Load, &pointer);
        self.use_and_publish(last, &pointer);
        self.call_outside();
    }

    /// A short loop that uses a place, or one after another, in each round or in some.
    pub(super) fn in_loop_with_interlude(&mut self) {
        let (how, is_about_threads) = (self.pick_use(), self.focus == Focus::Threads);
        let (mut pointer, cell) = self.place(how);
        let position = self.rng.u8(..if is_about_threads { 9 } else { 3 });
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
        if self.chance(if how != Use::Store && is_about_threads { 70 } else { 20 }) {
            pointer = self.temporary(format!("getelementptr inbounds i32, ptr {pointer}, i32 {counter}"));
        }
        if position == 2 {
            self.interlude();
        }
        let is_conditional = self.chance(if how == Use::Load && !is_about_threads { 60 } else { 15 });
        let found = if is_conditional { self.use_at_times(how, &pointer) } else { self.use_place(how, &pointer) };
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
        if let Some(cell) = cell.filter(|_| self.chance(80)) {
            self.share(&cell);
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
