//! What `!prof` says: the weights of branches, and measured counts.

use hone_ir::{Body, Context, Global, Inst, Md, MdKind, Module, Op};
use smallvec::SmallVec;

pub const BRANCH_WEIGHTS: &[u8] = b"branch_weights";
/// A value profile: a kind, the total count, and then pairs of a value and its count.
const VALUE_PROFILE: &[u8] = b"VP";

pub type Weights = SmallVec<[u64; 2]>;

fn tag(ctx: &Context, node: Md) -> Option<&[u8]> {
    ctx.md_as_bytes(*ctx.md_operands(node).first()?)
}

/// One weight for each successor, or two for a select. Each is below 2^32.
pub fn branch_weights(body: &Body, inst: Inst) -> Option<Weights> {
    let (ctx, node) = (body.ctx(), body.metadata(inst, MdKind::PROF)?);
    let number = |&weight: &Md| Some(ctx.md_as_int(weight)?.limited(u32::MAX).into());
    let weights: Weights = ctx.md_operands(node).iter().filter_map(number).collect();
    let targets = body.operands(inst).iter().filter(|operand| operand.as_block().is_some());
    let expected = if body.op(inst) == Op::Select { 2 } else { targets.count() };
    (tag(ctx, node) == Some(BRANCH_WEIGHTS) && weights.len() == expected).then_some(weights)
}

/// How often a function was called, if that was measured.
pub fn entry_count(ctx: &Context, function: &Global) -> Option<u64> {
    let node = ctx.attachment(function.attachments, MdKind::PROF)?;
    let count = ctx.md_as_int(*ctx.md_operands(node).get(1)?)?.to_u64()?;
    // A sampling profiler marks with this a function that it never saw.
    (count != u64::MAX).then_some(count)
}

/// How often a call ran, if that was measured.
pub fn call_count(body: &Body, call: Inst) -> Option<u64> {
    let (ctx, node) = (body.ctx(), body.metadata(call, MdKind::PROF)?);
    let mut counts =
        count_positions(ctx, node).filter_map(|index| ctx.md_as_int(ctx.md_operands(node)[index])?.to_u64());
    if tag(ctx, node)? == VALUE_PROFILE { counts.next() } else { counts.reduce(u64::saturating_add) }
}

/// Which operands of a call's `!prof` may be counts.
pub fn count_positions(ctx: &Context, node: Md) -> impl Iterator<Item = usize> + use<> {
    let end = ctx.md_operands(node).len();
    match tag(ctx, node) {
        Some(BRANCH_WEIGHTS) => (1..end).step_by(1),
        Some(VALUE_PROFILE) => (2..end).step_by(2),
        _ => (0..0).step_by(1),
    }
}

/// In millionths of all that was counted: the hot counts make up the first share, and all but the cold ones the second.
const HOT_SHARE: u64 = 990_000;
const WARM_SHARE: u64 = 999_999;

/// What the module flag `ProfileSummary` says of the counts of the whole program.
#[derive(Clone, Copy)]
pub struct Summary {
    least_hot: u64,
    /// `None` if the profile is partial, so that a low count says nothing.
    least_warm: Option<u64>,
}

impl Summary {
    pub fn of(module: &Module) -> Option<Summary> {
        let (ctx, fields) = (module.ctx(), module.flag("ProfileSummary")?);
        let field = |name: &[u8]| {
            let pair = ctx.md_operands(fields).iter().find(|&&pair| tag(ctx, pair) == Some(name))?;
            ctx.md_operands(*pair).get(1).copied()
        };
        let number = |md: Md| ctx.md_as_int(md)?.to_u64();
        // Each row has a share, and the least count among the greatest ones that make it up.
        let rows = ctx.md_operands(field(b"DetailedSummary")?);
        let least_count = |share: u64| {
            rows.iter().find_map(|&row| match *ctx.md_operands(row) {
                [own, count, ..] if number(own)? >= share => number(count),
                _ => None,
            })
        };
        let is_partial = field(b"IsPartialProfile").and_then(number).is_some_and(|flag| flag != 0);
        Some(Summary {
            least_hot: least_count(HOT_SHARE)?,
            least_warm: least_count(WARM_SHARE).filter(|_| !is_partial),
        })
    }

    pub fn is_hot(self, count: u64) -> bool {
        count >= self.least_hot.max(1)
    }

    pub fn is_cold(self, count: u64) -> bool {
        self.least_warm.is_some_and(|least| count <= least)
    }
}
