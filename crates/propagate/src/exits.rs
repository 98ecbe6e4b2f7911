//! Which edges a terminator can take, and removing the others.

use hone_analysis::lvi::Lattice;
use hone_edit::{Function, Weights, cfg};
use hone_ir::{Block, ConstKind, Inst, Op, Position, Value};

pub enum Exits {
    /// The terminator never runs, or has undefined behaviour.
    None,
    One(Block),
    /// Of a switch: whether its default and each of its cases can be taken.
    Some(Vec<bool>),
    All,
}

/// The operand by which a terminator chooses an edge.
pub fn chooser(f: &Function, last: Inst) -> Option<Value> {
    matches!(f.body.op(last), Op::CondBr | Op::Switch | Op::IndirectBr).then(|| f.body.operand(last, 0))
}

/// The edges of a terminator, given what is known of its [`chooser`].
pub fn exits(f: &Function, last: Inst, known: &Lattice) -> Exits {
    let (ctx, body) = (f.ctx, &*f.body);
    match (body.op(last), known) {
        (_, Lattice::Anything) => Exits::All,
        (_, Lattice::Nothing) => Exits::None,
        (_, Lattice::Constant(constant)) if ctx.is_undef(*constant) => Exits::None,
        (Op::CondBr, _) => match (body.as_cond_br(last), known.outcome(ctx)) {
            (Some((_, if_true, if_false)), Some(outcome)) => Exits::One(if outcome { if_true } else { if_false }),
            _ => Exits::All,
        },
        (Op::Switch, _) => {
            let ty = body.ty(body.operand(last, 0));
            let range = known.range(ctx, ty.int_width().expect("a switch tests an integer"));
            if let Some(only) = range.as_single().map(|only| ctx.int(ty, only)) {
                let case = body.switch_cases(last).find(|case| case.0 == only);
                return Exits::One(case.map_or(body.switch_default(last), |case| case.1));
            }
            let cases = body.switch_cases(last).map(|case| ctx.as_int(case.0).is_none_or(|case| range.contains(&case)));
            let mut open: Vec<bool> = std::iter::once(false).chain(cases).collect();
            let covered = open.iter().filter(|&&open| open).count() as u64;
            open[0] = range.span().to_u64().is_none_or(|span| span >= covered);
            if open.contains(&false) { Exits::Some(open) } else { Exits::All }
        }
        (_, Lattice::Constant(address) | Lattice::Guess(address)) => match ctx.const_kind(*address) {
            ConstKind::BlockAddress { function, label } if function == f.id => {
                let mut targets = body.successors(body.block_of(last));
                targets.find(|&target| body.address_label(target) == label).map_or(Exits::None, Exits::One)
            }
            _ => Exits::All,
        },
        _ => Exits::All,
    }
}

/// Leaves a terminator only the given edges, and says whether it had others. Blocks may become unreachable.
pub fn restrict(f: &mut Function, last: Inst, exits: &Exits) -> bool {
    let (block, tested) = (f.body.block_of(last), f.body.operand(last, 0));
    match exits {
        Exits::All => return false,
        Exits::None => _ = cfg::set_terminator(f.body, block, Op::Unreachable, &[]),
        Exits::One(target) => _ = cfg::set_terminator(f.body, block, Op::Br, &[(*target).into()]),
        Exits::Some(open) => {
            let mut default = f.body.switch_default(last);
            if !open[0] && !cfg::is_dead_end(f.body, default) {
                default = f.body.insert_block(Some(default));
                f.at(Position::End(default)).unreachable();
            } else if !open[1..].contains(&false) {
                return false;
            }
            let cases = f.body.operands(last)[2..].chunks_exact(2).zip(&open[1..]).filter(|case| *case.1);
            let operands: Vec<Value> =
                [tested, default.into()].into_iter().chain(cases.flat_map(|case| case.0.iter().copied())).collect();
            let weights = f.weights(last).map(|old| {
                let cases = old.iter().zip(open).skip(1).filter(|case| *case.1).map(|case| *case.0);
                std::iter::once(if open[0] { old[0] } else { 0 }).chain(cases).collect::<Weights>()
            });
            if operands.len() == 2 {
                cfg::set_terminator(f.body, block, Op::Br, &[default.into()]);
            } else {
                let switch = cfg::set_terminator(f.body, block, Op::Switch, &operands);
                weights.inspect(|weights| f.set_weights(switch, weights));
            }
        }
    }
    f.erase_if_dead(tested);
    f.count("branches decided");
    true
}
