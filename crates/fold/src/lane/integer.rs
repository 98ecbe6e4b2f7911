//! Intrinsics on integers, one lane at a time.

use hone_ir::Intrinsic;
use hone_num::ApInt;

use super::Lane;

/// The result, `width` bits wide. No operand is poison.
pub(crate) fn intrinsic(intrinsic: Intrinsic, operands: &[Lane], width: u32) -> Option<Lane> {
    use Intrinsic as I;
    if operands.contains(&Lane::Undef) {
        return with_undef(intrinsic, operands, width);
    }
    let operand = |index: usize| operands.get(index)?.as_int();
    let a = operand(0)?;
    let count = |count: u32| ApInt::from_u64(width, count.into());
    let signed = is_signed(intrinsic);
    Some(Lane::Int(match intrinsic {
        I::Abs if a.is_signed_min() && operand(1)?.is_one() => return Some(Lane::Poison),
        I::Ctlz | I::Cttz if a.is_zero() && operand(1)?.is_one() => return Some(Lane::Poison),
        I::Abs => a.abs(),
        I::Ctlz => count(a.leading_zeros()),
        I::Cttz => count(a.trailing_zeros()),
        I::Ctpop => count(a.count_ones()),
        I::Bswap => a.swap_bytes(),
        I::Bitreverse => a.reverse_bits(),
        I::Smin => a.smin(operand(1)?),
        I::Smax => a.smax(operand(1)?),
        I::Umin => a.umin(operand(1)?),
        I::Umax => a.umax(operand(1)?),
        I::Scmp | I::Ucmp => ApInt::from_i64(width, a.compare(operand(1)?, signed) as i64),
        I::SaddSat | I::UaddSat => a.saturating_add(operand(1)?, signed),
        I::SsubSat | I::UsubSat => a.saturating_sub(operand(1)?, signed),
        I::SshlSat | I::UshlSat => match operand(1)?.shift_amount() {
            Some(amount) => a.saturating_shl(amount, signed),
            None => return Some(Lane::Poison),
        },
        I::Fshl => a.funnel_shl(operand(1)?, operand(2)?.urem_u32(width)),
        I::Fshr => a.funnel_shr(operand(1)?, operand(2)?.urem_u32(width)),
        I::Clmul => {
            let b = operand(1)?;
            (0..width).filter(|&bit| b.bit(bit)).fold(ApInt::zero(width), |sum, bit| sum ^ a.shl(bit))
        }
        I::SmulFix | I::SmulFixSat | I::UmulFix | I::UmulFixSat => {
            let wide = width.checked_mul(2).filter(|&wide| wide <= ApInt::MAX_WIDTH)?;
            let product = a.resize(wide, signed) * operand(1)?.resize(wide, signed);
            let scale = operand(2)?.limited(width);
            let product = if signed { product.ashr(scale) } else { product.lshr(scale) };
            match intrinsic {
                I::SmulFixSat | I::UmulFixSat if !product.fits(width, signed) => {
                    if signed && product.is_negative() {
                        ApInt::signed_min(width)
                    } else {
                        ApInt::max_value(width, signed)
                    }
                }
                _ => product.trunc(width),
            }
        }
        _ => return None,
    }))
}

fn is_signed(intrinsic: Intrinsic) -> bool {
    use Intrinsic as I;
    matches!(intrinsic, I::Smin | I::Smax | I::Scmp | I::SaddSat | I::SsubSat | I::SshlSat | I::SmulFix | I::SmulFixSat)
        || matches!(intrinsic, I::SaddWithOverflow | I::SsubWithOverflow | I::SmulWithOverflow)
}

/// Each undef operand takes the value that gives the simplest result.
fn with_undef(id: Intrinsic, operands: &[Lane], width: u32) -> Option<Lane> {
    use Intrinsic as I;
    let undef = |index: usize| operands.get(index) == Some(&Lane::Undef);
    Some(Lane::Int(match id {
        I::Bswap | I::Bitreverse => return Some(Lane::Undef),
        I::Smin | I::Smax | I::Umin | I::Umax | I::Fshl | I::Fshr if undef(0) && undef(1) => return Some(Lane::Undef),
        I::SaddSat | I::UaddSat | I::SsubSat | I::UsubSat if undef(0) && undef(1) => return Some(Lane::Undef),
        I::Abs | I::Ctlz | I::Cttz if operands.get(1)?.as_int()?.is_one() => return Some(Lane::Poison),
        I::Smin | I::Umin => ApInt::min_value(width, is_signed(id)),
        I::Smax | I::Umax => ApInt::max_value(width, is_signed(id)),
        I::SaddSat | I::UaddSat => ApInt::all_ones(width),
        I::Abs | I::Ctlz | I::Cttz | I::Ctpop | I::SsubSat | I::UsubSat | I::Scmp | I::Ucmp => ApInt::zero(width),
        I::Fshl | I::Fshr if undef(2) || operands.get(2)?.as_int()?.urem_u32(width) == 0 => {
            return Some(operands[usize::from(id == I::Fshr)].clone());
        }
        _ => {
            let zeroed = |lane: &Lane| if *lane == Lane::Undef { Lane::Int(ApInt::zero(width)) } else { lane.clone() };
            return intrinsic(id, &operands.iter().map(zeroed).collect::<Vec<_>>(), width);
        }
    }))
}

/// The two fields of an `llvm.*.with.overflow`. `width` matters only to the first.
pub(crate) fn with_overflow(intrinsic: Intrinsic, a: &Lane, b: &Lane, width: u32) -> Option<[Lane; 2]> {
    use Intrinsic as I;
    let signed = is_signed(intrinsic);
    let (value, overflow) = match (intrinsic, a, b) {
        (_, Lane::Poison, _) | (_, _, Lane::Poison) => return Some([Lane::Poison, Lane::Poison]),
        (I::SaddWithOverflow | I::UaddWithOverflow, Lane::Int(a), Lane::Int(b)) => a.overflowing_add(b, signed),
        (I::SsubWithOverflow | I::UsubWithOverflow, Lane::Int(a), Lane::Int(b)) => a.overflowing_sub(b, signed),
        (I::SmulWithOverflow | I::UmulWithOverflow, Lane::Int(a), Lane::Int(b)) => a.overflowing_mul(b, signed),
        // The undef operand is the complement of the other, equal to it, or zero.
        (I::SaddWithOverflow | I::UaddWithOverflow, ..) => (ApInt::all_ones(width), false),
        _ => (ApInt::zero(width), false),
    };
    Some([Lane::Int(value), Lane::Int(ApInt::from_bool(overflow))])
}
