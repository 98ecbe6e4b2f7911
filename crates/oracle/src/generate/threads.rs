//! Statements that order memory between threads.

use super::{I32, Writer};

impl Writer<'_> {
    /// Mostly a place of its own, which leaves passes free to move the other accesses.
    fn flag(&mut self) -> String {
        if self.chance(75) { self.pick(&["@flag", "@other.flag"]).into() } else { self.address(false) }
    }

    pub(super) fn synchronization(&mut self) {
        let (value, scope) = (self.operand(I32), self.sometimes(5, "syncscope(\"singlethread\") "));
        let any = self.pick(&["monotonic", "acquire", "release", "release", "acq_rel", "seq_cst"]);
        let expression = match self.rng.u8(..12) {
            0..=3 => {
                let ordering = if any == "monotonic" { "release" } else { any };
                return self.emit(format!("fence {scope}{ordering}"));
            }
            4..=6 => {
                let (flag, ordering) =
                    (self.flag(), self.pick(&["unordered", "monotonic", "release", "release", "seq_cst"]));
                return self.emit(format!("store atomic i32 {value}, ptr {flag} {scope}{ordering}, align 4"));
            }
            7 | 8 => {
                let ordering = self.pick(&["unordered", "monotonic", "acquire", "acquire", "seq_cst"]);
                format!("load atomic i32, ptr {} {scope}{ordering}, align 4", self.flag())
            }
            9 => {
                let op = self.pick(&["add", "sub", "xchg", "or"]);
                format!("atomicrmw {op} ptr {}, i32 {value} {scope}{any}", self.flag())
            }
            10 => {
                let (flag, failure) = (self.flag(), self.pick(&["monotonic", "acquire"]));
                let pair = self.temporary(format!("cmpxchg ptr {flag}, i32 0, i32 {value} {scope}{any} {failure}"));
                format!("extractvalue {{i32, i1}} {pair}, 0")
            }
            _ => return self.call_outside(),
        };
        self.define(I32, expression);
    }

    /// Hands an object to other threads, which a relaxed store can do after a fence.
    pub(super) fn share(&mut self, object: &str) {
        let ordering = self.pick(&["monotonic", "monotonic", "release"]);
        self.emit(format!("store atomic ptr {object}, ptr @mailbox {ordering}, align 8"));
    }
}
