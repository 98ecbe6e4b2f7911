//! `inline` and `always-inline`: replaces calls by copies of their callees, which were optimized before.

mod compatible;
mod cost;
mod locations;
mod scopes;
mod splice;
mod transplant;

use std::rc::Rc;

use hone_edit::{Function, cfg};
use hone_ir::{AttrKind, Block, Body, GlobalId, Inst, Map, Op};

/// No function with more instructions is inlined, unless it must be or has one call.
pub(crate) const MAX_CALLEE: usize = 500;
/// A caller that has so many rows takes only what must be inlined, and what is smaller than its call.
const MAX_CALLER: usize = 100_000;
/// How deeply inlining goes on in code that it has just brought in.
const MAX_DEPTH: usize = 12;
const DEFAULT_THRESHOLD: i64 = 225;

/// The threshold, or `None` if only `alwaysinline` counts.
pub(crate) fn parse(parameters: &[&str]) -> Result<Option<i64>, String> {
    match parameters {
        [] => Ok(Some(DEFAULT_THRESHOLD)),
        ["only-mandatory"] => Ok(None),
        [only] if let Some(Ok(limit)) = only.strip_prefix("threshold=").map(str::parse::<u16>) => {
            Ok(Some(limit.into()))
        }
        _ => Err(format!("inline has no parameters `{}`", parameters.join(";"))),
    }
}

struct Callee<'a> {
    id: GlobalId,
    body: &'a Body,
    /// In reverse post-order.
    blocks: Vec<Block>,
}

pub(crate) fn inline(f: &mut Function<'_>, threshold: Option<i64>) {
    let (module, version) = (f.module, f.body.version());
    let has_body = |body: &Body, call: Inst| module.callee(body, call).filter(|&id| module.body(id).is_some());
    // Each call with the callees whose inlining brought it here.
    let calls =
        f.body.all_insts().filter(|&inst| f.body.op(inst).call_site().is_some() && has_body(f.body, inst).is_some());
    let mut pending: Vec<(Inst, Rc<[GlobalId]>)> = calls.map(|call| (call, Rc::default())).collect();
    let mut callees = Map::<GlobalId, Option<Callee<'_>>>::default();
    let mut tails = Vec::new();
    // The last call goes first, so that splitting a block never moves an instruction twice.
    while let Some((call, history)) = pending.pop() {
        let Some(id) = has_body(f.body, call).filter(|id| !history.contains(id)) else { continue };
        let is_forced = module.call_has(f.body, call, AttrKind::AlwaysInline);
        let is_last_call = history.is_empty() && f.is_called_once.is_some_and(|table| table[id]);
        if !compatible::is_allowed(f, call, id, is_forced) || !is_forced && threshold.is_none() {
            continue;
        }
        let callee = callees.entry(id).or_insert_with(|| {
            let body = module.body(id).expect("it has one");
            let is_small = is_forced || is_last_call || body.inst_count() <= MAX_CALLEE;
            (is_small && compatible::are_alike(f, id, body)).then(|| Callee {
                id,
                body,
                blocks: body.reverse_post_order(),
            })
        });
        let Some(callee) = callee else { continue };
        let limit = threshold.filter(|_| !is_forced).map(|base| match f.body.row_count() {
            ..MAX_CALLER => cost::threshold(f, call, callee, base, is_last_call),
            _ => 0,
        });
        let Some(plan) = cost::plan(f, call, callee, limit) else { continue };
        let (exposed, tail) = splice::splice(f, call, callee, &plan);
        tails.push(tail);
        f.count("calls inlined");
        if history.len() < MAX_DEPTH {
            let history: Rc<[GlobalId]> = history.iter().copied().chain([id]).collect();
            pending.extend(exposed.into_iter().map(|call| (call, history.clone())));
        }
    }
    if f.body.version() != version && f.body.blocks().any(|block| block != f.body.entry() && !f.body.has_uses(block)) {
        cfg::erase_unreachable_blocks(f.body);
    }
    // Likewise the first is merged first.
    tails.into_iter().rev().for_each(|tail| merge_into_only_return(f.body, tail));
}

fn merge_into_only_return(body: &mut Body, tail: Block) {
    let jumps = |head: &Block| *head != tail && body.terminator(*head).is_some_and(|last| body.op(last) == Op::Br);
    if let Some(head) = body.unique_predecessor(tail).filter(jumps) {
        cfg::merge_blocks(body, head, tail);
    }
}

fn is_static_alloca(body: &Body, inst: Inst) -> bool {
    matches!(body.def(inst), (Op::Alloca { inalloca: false, .. }, [count]) if count.is_const())
        && body.block_of(inst) == body.entry()
}
