//! `vector-combine`: folds of vector code that pay only by the target's costs, or that look at a whole tree.
//!
//! ```llvm
//! add (extractelement %v, 1), (extractelement %w, 1)  =>  extractelement (add %v, %w), 1
//! ```
//!
//! Each lane that is used is computed as it was. The pass makes no vectors where the code had none, so it also runs on
//! targets whose costs are not known.

mod identity;

use hone_edit::{Function, require};
use hone_ir::{CastOp, Flags, Inst, Op, Value};

use crate::operation::{MAX_LANES, Operation, extract};
use crate::prices::{Amount, Prices};
use crate::slp::{self, as_extract};

pub fn vector_combine(f: &mut Function<'_>) {
    let ops = || f.body.all_insts().map(|inst| f.body.op(inst));
    if !ops().any(|op| matches!(op, Op::ShuffleVector(_) | Op::ExtractElement)) {
        return;
    }
    let Some(prices) = Prices::for_existing_vectors(f) else { return };
    if ops().any(|op| op == Op::ExtractElement) {
        slp::rejoin_lanes(f, prices);
    }
    let dominators = f.dominators();
    let insts: Vec<Inst> = dominators.reverse_post_order().iter().flat_map(|&block| f.body.insts(block)).collect();
    for inst in insts {
        if !f.body.is_placed(inst) {
            continue;
        }
        let new = match f.body.op(inst) {
            Op::ShuffleVector(_) => identity::undo_shuffles(f, inst),
            Op::Cast(CastOp::BitCast) => shuffle_after_bitcast(f, &prices, inst),
            Op::Binary(_) => extract_after_operation(f, &prices, inst),
            _ => None,
        };
        if let Some(new) = new {
            f.body.replace_all_uses(inst, new);
            f.erase_if_dead(inst);
            f.count("folds");
        }
    }
}

/// Does an operation on the same lane of two vectors to the vectors. The other lanes may become poison, but must not
/// trap.
fn extract_after_operation(f: &mut Function<'_>, prices: &Prices, inst: Inst) -> Option<Value> {
    let body = &*f.body;
    let operation = Operation::of(body, inst)?;
    let (v, lane) = as_extract(body, body.operand(inst, 0))?;
    let (w, other_lane) = as_extract(body, body.operand(inst, 1))?;
    require(lane == other_lane && body.ty(v) == body.ty(w) && !operation.is_division())?;
    let source = f.ctx.scalar(body.ty(v));
    let lanes = f.ctx.fixed_lanes(body.ty(v)).filter(|&lanes| lanes > 1)?;
    // The other lanes of floats may be slow subnormals, and the first is there for nothing.
    require(!source.is_float() && v != w && body.operands(inst).iter().all(|&operand| body.has_one_use(operand)))?;
    let price = |lanes: u32| prices.operation(operation, source, Amount::Varying, lanes);
    require(price(lanes) <= price(1))?;
    let mut b = f.before(inst);
    let vector = operation.emit(&mut b, lanes, &[v, w]);
    Some(extract(&mut b, vector, lane))
}

/// Moves a shuffle after a bitcast, where it can meet its like.
///
/// ```llvm
/// bitcast (shufflevector <4 x i16> %v, poison, <2, 3, 0, 1>) to <2 x i32>
///     =>  shufflevector (bitcast %v to <2 x i32>), poison, <1, 0>
/// ```
///
/// Only to wider lanes: a narrower one would take poison from its neighbours before it is shuffled, not after.
fn shuffle_after_bitcast(f: &mut Function<'_>, prices: &Prices, cast: Inst) -> Option<Value> {
    let (ctx, body) = (f.ctx, &*f.body);
    let shuffle = body.operand(cast, 0);
    let (Op::ShuffleVector(mask), &[source, second]) = body.def(shuffle) else { return None };
    require(body.has_one_use(shuffle) && ctx.is_poison(second) && body.ty(source) == body.ty(shuffle))?;
    let ty = body.ty(cast);
    let narrow = ctx.fixed_lanes(body.ty(source))?;
    let wide = ctx.fixed_lanes(body.ty(cast))?;
    require(narrow <= MAX_LANES && narrow > wide && narrow.is_multiple_of(wide))?;
    let ratio = narrow / wide;
    let mask = Vec::from_iter(ctx.mask_lanes(mask));
    // The narrow lanes of a wide one must be those of one wide lane of the source, in order.
    let widen = |piece: &[Option<u32>]| {
        let first = piece[0].filter(|first| first.is_multiple_of(ratio) && *first < narrow)?;
        require((first..).zip(piece).all(|(lane, &own)| own == Some(lane)))?;
        Some(Some(first / ratio))
    };
    let widened: Vec<Option<u32>> = mask.chunks(ratio as usize).map(widen).collect::<Option<_>>()?;
    require(prices.mask(&widened, ctx.scalar(ty), wide) <= prices.mask(&mask, ctx.scalar(body.ty(source)), narrow))?;
    let mut b = f.before(cast);
    let whole = b.cast(CastOp::BitCast, Flags::NONE, source, ty);
    Some(b.shuffle(whole, ctx.poison(ty).into(), ctx.shuffle_mask(&widened)))
}
