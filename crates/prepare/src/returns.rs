//! Gives a `tail` call its own `ret`, so that the back end can make it a jump.
//!
//! ```llvm
//! a:    %x = tail call @f(); br %exit      =>    a: %x = tail call @f(); ret %x
//! exit: ret (phi [%x, %a], ..)
//! ```
//!
//! The block that is passed over holds nothing that matters once the frame is gone.

use hone_edit::{Function, cfg, require};
use hone_ir::{Block, Inst, Intrinsic, Op, TailKind, Value};

pub fn duplicate(f: &mut Function) {
    if f.ctx.string_attr(f.ctx[f.header.attrs()].function, "disable-tail-calls") == Some(b"true") {
        return;
    }
    let ends_in_ret = |&block: &Block| f.body.terminator(block).is_some_and(|last| f.body.op(last) == Op::Ret);
    for exit in f.body.blocks().filter(ends_in_ret).collect::<Vec<_>>() {
        duplicate_exit(f, exit);
    }
}

/// Whether a return may just as well come before the instruction.
fn is_moot(f: &Function, inst: Inst) -> bool {
    matches!(f.body.intrinsic(inst), Some(Intrinsic::LifetimeEnd | Intrinsic::FakeUse))
}

fn duplicate_exit(f: &mut Function, exit: Block) -> Option<()> {
    let ret = f.body.terminator(exit)?;
    require(f.body.insts(exit).all(|inst| inst == ret || f.body.op(inst) == Op::Phi || is_moot(f, inst)))?;
    let result = f.body.operands(ret).first().copied();
    let phi = result.and_then(Value::as_inst).filter(|&phi| f.body.block_of(phi) == exit);
    let ways: Vec<(Option<Value>, Block)> = match phi {
        Some(phi) => f.body.incoming(phi).map(|(value, from)| (Some(value), from)).collect(),
        None => f.body.predecessors(exit).map(|from| (result, from)).collect(),
    };
    for (value, from) in ways {
        if ends_in_tail_call(f, from, value).is_some() {
            let copy = cfg::set_terminator(f.body, from, Op::Ret, value.as_slice());
            f.body.set_location(copy, f.body.location(ret));
            f.body.retain_metadata(copy, |_| false);
            f.count("returns duplicated");
        }
    }
    if exit != f.body.entry() && !f.body.has_uses(exit) {
        cfg::erase_blocks(f.body, &[exit]);
    }
    Some(())
}

fn ends_in_tail_call(f: &Function, block: Block, result: Option<Value>) -> Option<()> {
    require(f.body.op(f.body.terminator(block)?) == Op::Br)?;
    let call = f.body.insts_backwards(block).skip(1).find(|&inst| !is_moot(f, inst))?;
    require(f.body.call_site(call)?.tail == TailKind::Tail)?;
    // These become calls of functions that return their first argument.
    let is_library = matches!(f.body.intrinsic(call), Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset));
    require(is_library || f.body.intrinsic(call).is_none())?;
    require(result.is_none_or(|result| {
        result == call || f.ctx.is_undef_or_poison(result) || is_library && result == f.body.operand(call, 0)
    }))
}
