//! Calls of functions outside the module, and their declarations.

use fastrand::Rng;

use super::{Focus, I32, Ty, Writer};

/// How many functions a module declares with attributes that are picked at random.
const OUTSIDERS: usize = 3;

pub(super) fn declare_outsiders(rng: &mut Rng) -> String {
    let declare = |index: usize| {
        let captures = rng.choice(["", " captures(none)", " captures(address)", " captures(address)"]);
        let memories = ["", "", "", " memory(argmem: readwrite, inaccessiblemem: readwrite)", " memory(argmem: write)"];
        let memory = rng.choice(memories);
        let flags = [(75, " nounwind"), (40, " willreturn"), (30, " nofree"), (30, " nosync")];
        let flags: String = flags.into_iter().filter(|flag| rng.u8(..100) < flag.0).map(|flag| flag.1).collect();
        format!("declare void @outsider{index}(ptr{}){}{flags}\n", captures.unwrap_or(""), memory.unwrap_or(""))
    };
    (0..OUTSIDERS).map(declare).collect()
}

impl Writer<'_> {
    /// A callee with its result type and arguments.
    pub(super) fn call(&mut self) -> String {
        let (a, b) = (self.value(I32), self.operand(I32));
        match self.helper.clone() {
            Some(helper) if self.chance(70) => {
                format!("i32 {helper}(i32 {a}, i32 {b}, ptr {}, ptr {})", self.object(), self.object())
            }
            _ if self.focus == Focus::Reading => format!("i32 @{}(i32 {a})", self.pick(&["pure", "check", "halts"])),
            _ => format!("i32 @{}(i32 {a})", self.pick(&["unknown", "unknown", "unknown", "pure", "check", "halts"])),
        }
    }

    pub(super) fn call_with(&mut self, pointer: &str) {
        // Two calls often have to agree in their attributes.
        let index = self.rng.usize(..2 * OUTSIDERS).saturating_sub(OUTSIDERS);
        self.emit(format!("call void @outsider{index}(ptr {pointer})"));
    }

    pub(super) fn call_outside(&mut self) {
        if self.chance(50) {
            return self.emit("call void @step()".into());
        }
        let pointer = self.object();
        self.call_with(&pointer);
    }

    pub(super) fn set_jump(&mut self) {
        let name = self.pick(&["setjmp", "llvm.eh.sjlj.setjmp"]);
        self.define(I32, format!("call i32 @{name}(ptr @context)"));
    }

    pub(super) fn convergent_call(&mut self) {
        let mut bundle = String::new();
        if self.focus == Focus::Tokens {
            let token = self.temporary("call token @llvm.experimental.convergence.anchor()".into());
            self.statements(2);
            bundle = format!(" [\"convergencectrl\"(token {token})]");
        }
        if self.chance(40) {
            return self.emit(format!("call void @barrier(){bundle}"));
        }
        let value = self.operand(I32);
        self.define(I32, format!("call i32 @vote(i32 {value}){bundle}"));
    }

    /// A call that takes the place of the function, whose parameters have these types before the two pointers.
    pub(super) fn must_tail_call(&mut self, types: &[Ty]) -> String {
        let name = format!("@onward{}", self.declarations.len());
        let params: String = types.iter().map(|ty| format!("{ty}, ")).collect();
        self.declarations.push(format!("declare i32 {name}({params}ptr, ptr)"));
        let args: String = types.iter().map(|&ty| format!("{ty} {}, ", self.value(ty))).collect();
        self.temporary(format!("musttail call i32 {name}({args}ptr %p, ptr %q)"))
    }
}
