//! Repeats address arithmetic in the block of each access that can do it for free.
//!
//! The instructions are copied as they are, so their flags, provenance and pointer types stay right.

mod choices;
mod matcher;
mod rebase;

use hone_edit::{Function, Keep};
use hone_ir::{AttrKind, Block, Inst, Map, Op, Position, SideTable, Value};
use hone_target::Target;
use matcher::Matcher;
pub use rebase::derive_after_relocation;
use smallvec::SmallVec;

/// An operand that is the address of `size` bytes which its instruction accesses.
struct Accessed {
    operand: usize,
    size: u64,
}

fn accesses(f: &Function, inst: Inst) -> SmallVec<[Accessed; 1]> {
    let one = |operand: usize, value: Value| {
        SmallVec::from_buf([Accessed { operand, size: f.layout.store_size(f.body.ty(value)).unwrap_or(0) }])
    };
    match f.body.def(inst) {
        (Op::Load(_), _) => one(0, inst.into()),
        (Op::Store(_), &[value, _]) => one(1, value),
        (Op::AtomicRmw(..) | Op::CmpXchg { .. }, &[_, value, ..]) => one(0, value),
        (Op::Call(_), &[.., callee]) if is_assembly(f, callee) => {
            let is_memory =
                |&index: &usize| f.ctx.param_attrs(f.body.call_attrs(inst), index).has(AttrKind::ElementType);
            (0..f.body.call_args(inst).len()).filter(is_memory).map(|operand| Accessed { operand, size: 1 }).collect()
        }
        // To compute an address again for a rare call costs less than to keep it in a register all along.
        (Op::Call(_), _) if f.module.call_has(f.body, inst, AttrKind::Cold) && !f.body.is_must_tail(inst) => {
            let args = f.body.call_args(inst).iter().enumerate();
            let pointers = args.filter(|&(_, &arg)| f.body.ty(arg).is_pointer() && !f.attrs().has(AttrKind::OptSize));
            pointers.map(|(operand, _)| Accessed { operand, size: 1 }).collect()
        }
        _ => SmallVec::new(),
    }
}

fn is_assembly(f: &Function, callee: Value) -> bool {
    callee.as_const().is_some_and(|callee| matches!(f.ctx.const_kind(callee), hone_ir::ConstKind::InlineAsm(_)))
}

pub fn sink(f: &mut Function, target: &Target) {
    rebase::split_large_offsets(f, target);
    let dominators = f.dominators();
    let (mut only_addresses, mut replaced) = (SideTable::default(), Vec::new());
    for &block in dominators.reverse_post_order() {
        let Some(position) = f.body.first_insertion(block) else { continue };
        let mut copies = Copies { block, position, first_row: f.body.row_count(), made: Map::default() };
        for inst in f.body.insts(block).collect::<Vec<_>>() {
            for Accessed { operand, size } in accesses(f, inst) {
                let address = f.body.operand(inst, operand);
                let mut matcher = Matcher::new(f, target, block, size, &mut only_addresses);
                let new = if let Some(plan) = choices::plan(&matcher, &dominators, address) {
                    plan.build(f, inst)
                } else {
                    let folded = matcher.fold(address).folded;
                    copies.localize(f, address, &folded, &mut replaced)
                };
                if new != address {
                    f.body.replace_operand(inst, operand, new);
                    replaced.push(address);
                }
            }
        }
    }
    replaced.into_iter().for_each(|old| _ = f.erase_if_dead(old));
}

/// The copies at the top of one block, which all its accesses share.
struct Copies {
    block: Block,
    position: Position,
    /// Instructions from this row on were made for this block.
    first_row: usize,
    made: Map<Inst, Inst>,
}

impl Copies {
    /// The value, with all that is `folded` into it computed in this block. The depth is that of the match.
    fn localize(&mut self, f: &mut Function, value: Value, folded: &[Inst], replaced: &mut Vec<Value>) -> Value {
        let is_original = |inst: &Inst| folded.contains(inst) && value.row() < Some(self.first_row);
        let Some(inst) = value.as_inst().filter(is_original) else { return value };
        if let Some(&copy) = self.made.get(&inst) {
            return copy.into();
        }
        let old = SmallVec::<[Value; 4]>::from_slice(f.body.operands(inst));
        let new: SmallVec<[Value; 4]> =
            old.iter().map(|&operand| self.localize(f, operand, folded, replaced)).collect();
        let mut local = inst;
        if f.body.block_of(inst) != self.block {
            local = f.clone_at(inst, self.position, Keep::SAME_RESULT);
            f.body.derive_name(local, inst, ".sunk");
            self.position = Position::After(local);
            self.made.insert(inst, local);
            replaced.push(value);
            f.count("address parts sunk");
        }
        new.into_iter().enumerate().for_each(|(index, operand)| f.body.replace_operand(local, index, operand));
        local.into()
    }
}
