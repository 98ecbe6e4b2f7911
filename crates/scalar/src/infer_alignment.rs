//! `infer-alignment`: gives each load and store the alignment that its address is known to have.
//!
//! ```llvm
//! store i64 0, ptr %p, align 16
//! load i32, ptr (%p + 8), align 1    =>    align 8
//! ```
//!
//! That comes from the object, from the known bits of the address, or from an earlier access in the block, which would
//! have been undefined otherwise.

use hone_edit::Function;
use hone_ir::{Align, Inst, Map, Op, Value};

pub fn infer_alignment(f: &mut Function) {
    let mut raised: Vec<(Inst, Align)> = Vec::new();
    let mut of_base: Map<Value, Align> = Map::default();
    let memory = f.memory();
    for block in f.body.blocks() {
        of_base.clear();
        for inst in f.body.insts(block) {
            let ((Op::Load(access), &[pointer]) | (Op::Store(access), &[_, pointer])) = f.body.def(inst) else {
                continue;
            };
            let (base, offset) = memory.strip_offset(pointer);
            let known = of_base.entry(base).or_insert_with(|| {
                let zeros = f.facts_at(inst).fact(base).map_or(0, |fact| fact.min_trailing_zeros());
                memory.alignment(base).max(Align::from_log2(zeros))
            });
            let align = known.at_offset(offset as u64);
            if align > access.align {
                raised.push((inst, align));
            }
            *known = access.align.at_offset(offset as u64).max(*known);
        }
    }
    for (inst, align) in raised {
        f.set_alignment(inst, align);
        f.count("alignments raised");
    }
}
