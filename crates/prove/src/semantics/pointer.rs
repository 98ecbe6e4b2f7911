//! Pointers in rules.
//!
//! From the top, a pointer is a bit that tells like objects apart, the start and the end of its object, and its address.
//! Only a pointer that is the same in all of these may stand for it.

use super::{Instruction, Value, int};
use crate::smt::{FALSE, Script, Term};
use hone_rules::{Op, flag};

/// The bits of a pointer whose address has `width`.
pub(crate) const fn bits(width: u32) -> u32 {
    3 * width + 1
}

fn field(s: &Script, pointer: Term, index: u32) -> Term {
    let width = pointer.width / 3;
    s.extract(pointer, index * width, width)
}

pub(crate) fn address(s: &Script, pointer: Term) -> Term {
    field(s, pointer, 0)
}

pub(crate) fn start(s: &Script, pointer: Term) -> Term {
    field(s, pointer, 2)
}

/// All of a pointer but its address.
pub(crate) fn object(s: &Script, pointer: Term) -> Term {
    let width = pointer.width / 3;
    s.extract(pointer, width, pointer.width - width)
}

/// Whether an address lies in the object of a pointer or at its end. No object covers half of all addresses.
fn is_in_bounds(s: &Script, pointer: Term, address: Term) -> Term {
    let (start, end) = (start(s, pointer), field(s, pointer, 1));
    let faults = [s.less(address, start, false), s.less(end, address, false), s.sign(s.binary("bvsub", end, start))];
    s.not(s.any(faults))
}

fn step(s: &Script, instruction: &Instruction<'_>) -> Value {
    let [stride, base, index] = [0, 1, 2].map(|place| instruction.operands[place].bits);
    let has = |flag: u16| instruction.flags.get(flag);
    let (old, offset) = (address(s, base), s.binary("bvmul", index, stride));
    let new = s.binary("bvadd", old, offset);
    let wraps = |signed: bool| {
        let goes_down = if signed { s.sign(offset) } else { FALSE };
        s.any([int::overflows(s, "bvmul", index, stride, signed), s.differ(s.less(new, old, false), goes_down)])
    };
    let stays = s.any([s.is(offset, 0), s.all([old, new].map(|address| is_in_bounds(s, base, address)))]);
    let poison = s.any([
        s.all([has(flag::NUW), wraps(false)]),
        s.all([s.any([has(flag::NUSW), has(flag::INBOUNDS)]), wraps(true)]),
        s.all([has(flag::INBOUNDS), s.not(stays)]),
    ]);
    Value { bits: s.concat(object(s, base), new), poison }
}

/// As for integers, the operands' poison is the caller's to add. `inttoptr` takes its object as a second operand.
pub(crate) fn evaluate(s: &Script, instruction: &Instruction<'_>) -> Value {
    let operands = instruction.operands;
    match instruction.op {
        Op::Gep => step(s, instruction),
        Op::PtrToInt => address(s, operands[0].bits).into(),
        Op::IntToPtr => s.concat(operands[1].bits, operands[0].bits).into(),
        _ => {
            let addresses = [0, 1].map(|place| address(s, operands[place].bits).into());
            int::evaluate(s, &Instruction { op: Op::ICmp, operands: &addresses, ..*instruction })
        }
    }
}
