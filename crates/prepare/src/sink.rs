//! Copies an instruction into the blocks of its users, where it becomes part of them or costs nothing.

use hone_analysis::pattern::{as_icmp, with_constant};
use hone_edit::{Function, Keep, require};
use hone_ir::{BinaryOp, Block, CastOp, Inst, Op, Type, Use};
use hone_target::{MaskTests, Target};
use smallvec::SmallVec;

use crate::vectors;

/// The widest values that one register holds.
const MAX_FLOAT_BITS: u64 = 80;
const MAX_INTEGER_BITS: u32 = 64;

pub fn to_users(f: &mut Function, target: &Target, inst: Inst) -> Option<()> {
    let is_no_phi = |f: &Function, used: Use| f.body.op(f.body.user(used)) != Op::Phi;
    match f.body.op(inst) {
        _ if vectors::is_foldable(f, target, inst) => {
            // A splat takes the insertion of its scalar along.
            let source = f.body.operand(inst, 0).as_inst().filter(|&source| f.body.op(source) == Op::InsertElement);
            let source = source.filter(|_| matches!(f.body.op(inst), Op::ShuffleVector(_)));
            copy_to(f, inst, "vector operands sunk", |f, used| vectors::folds_operand(f, target, used));
            let is_splat = |f: &Function, used: Use| vectors::splat_source(f, f.body.user(used).into()).is_some();
            copy_to(f, source?, "vector operands sunk", is_splat)
        }
        // A comparison's result is dear to keep, since all share one register of flags.
        Op::ICmp(_) | Op::FCmp(_) if !f.body.ty(inst).is_vector() => {
            let operands = [0, 1].map(|index| f.body.operand(inst, index));
            // Comparing what no register holds may be a call.
            let ty = f.body.ty(operands[0]);
            require(f.layout.bit_size(ty).is_some_and(|bits| bits <= MAX_FLOAT_BITS) || ty.is_int())?;
            copy_to(f, inst, "comparisons sunk", is_no_phi)?;
            // They now have users in other blocks.
            for operand in operands.into_iter().filter_map(|operand| operand.as_inst()) {
                if f.body.is_placed(operand) && matches!(f.body.op(operand), Op::Cast(_) | Op::Binary(_)) {
                    to_users(f, target, operand);
                }
            }
            Some(())
        }
        Op::Cast(_) if is_free_cast(f, target, inst) => copy_to(f, inst, "casts sunk", |_, _| true),
        Op::Binary(BinaryOp::And) if is_tested_mask(f, target, inst) => {
            let source = f.body.operand(inst, 0);
            copy_to(f, inst, "masks sunk", is_no_phi)?;
            sink_shift(f, target, source.as_inst()?)
        }
        _ => sink_shift(f, target, inst),
    }
}

fn sink_shift(f: &mut Function, target: &Target, shift: Inst) -> Option<()> {
    let is_shift = matches!(f.body.def(shift), (Op::Binary(BinaryOp::LShr | BinaryOp::AShr), [_, by]) if by.is_const());
    require(target.extracts_bit_fields && is_shift && f.body.ty(shift).is_int())?;
    copy_to(f, shift, "shifts sunk", |f, used| {
        let user = f.body.user(used);
        f.body.op(user) == Op::Cast(CastOp::Trunc)
            || with_constant(f.body, user.into(), BinaryOp::And).is_some_and(|(_, mask)| mask.is_mask())
    })
}

pub fn is_free_cast(f: &Function, target: &Target, cast: Inst) -> bool {
    let (Op::Cast(op), &[source]) = f.body.def(cast) else { return false };
    let (from, to) = (f.body.ty(source), f.body.ty(cast));
    let register = |ty: Type| target.register_width(ty.int_width()?);
    let is_flat = |ty: Type| ty.address_space().is_some_and(|space| space < target.flat_address_spaces);
    match op {
        _ if from.is_vector() || to.is_vector() => false,
        CastOp::AddrSpaceCast => is_flat(from) && is_flat(to),
        CastOp::BitCast => from == to,
        CastOp::Trunc => register(from).is_some() && register(from) == register(to),
        CastOp::PtrToInt | CastOp::IntToPtr => {
            let is_integral = !f.layout.is_non_integral(from) && !f.layout.is_non_integral(to);
            is_integral && f.layout.bit_size(from) == f.layout.bit_size(to)
        }
        // Beside its user, the high half of a pair of registers is seen to be needless.
        CastOp::ZExt | CastOp::SExt => to.int_width().is_some_and(|width| width > MAX_INTEGER_BITS),
        _ => false,
    }
}

fn is_tested_mask(f: &Function, target: &Target, and: Inst) -> bool {
    let is_test = |user: Inst| as_icmp(f.body, user.into()).is_some_and(|(_, _, zero)| f.ctx.is_zero(zero));
    let is_one_instruction = match target.mask_tests {
        MaskTests::None => false,
        MaskTests::OneBit => f.ctx.as_int(f.body.operand(and, 1)).is_some_and(|mask| mask.is_power_of_two()),
        MaskTests::Any => true,
    };
    // Two operands that die here would take two registers in place of one.
    let frees_a_register = f.body.operands(and).iter().all(|&operand| f.body.has_one_use(operand));
    is_one_instruction && f.body.ty(and).is_int() && !frees_a_register && f.body.users(and).all(is_test)
}

/// Gives the chosen uses in each other block one copy.
fn copy_to(f: &mut Function, inst: Inst, event: &str, is_chosen: impl Fn(&Function, Use) -> bool) -> Option<()> {
    let home = f.body.is_placed(inst).then(|| f.body.block_of(inst))?;
    let is_far =
        |&(block, used): &(Block, Use)| block != home && !f.body.op(f.body.user(used)).is_pad() && is_chosen(f, used);
    let mut uses: SmallVec<[(Block, Use); 8]> =
        f.body.uses(inst).map(|used| (f.body.use_block(used), used)).filter(is_far).collect();
    require(!uses.is_empty())?;
    uses.sort_by_key(|used| used.0);
    for group in uses.chunk_by(|a, b| a.0 == b.0) {
        if let Some(position) = f.body.first_insertion(group[0].0) {
            let copy = f.clone_at(inst, position, Keep::SAME_RUNS);
            f.body.derive_name(copy, inst, ".sunk");
            group.iter().for_each(|used| f.body.replace_use(used.1, copy));
            f.count(event);
        }
    }
    if f.is_dead(inst) {
        f.erase(inst);
    }
    Some(())
}
