//! Finds the arguments that need not be tried as undef, once a proof without undef stands.
//!
//! Each use of undef is a view with a value of its own. If the target has one view of an argument, the source can take
//! that value for all of its own, and the proof covers the case. The same goes for one view in each claim, as long as no
//! choice of the source serves two claims.

use std::collections::HashSet;

use hone_ir::AttrKind;

use super::execute::Run;
use super::refine::{claims, execute, uncovered_accesses};
use super::shared::Shared;
use super::{Model, Side};
use crate::smt::{FALSE, Script, Term};

/// The inputs of which the run has several views among some leaves.
fn seen_twice(run: &Run<'_>, leaves: &HashSet<Term>) -> Vec<Term> {
    let mut seen = HashSet::new();
    let views = run.choices.iter().filter(|choice| leaves.contains(&choice.variable));
    views.filter_map(|choice| choice.input).filter(|&input| !seen.insert(input)).collect()
}

pub(super) fn arguments_that_matter(sides: [Side<'_>; 2], iterations: u32) -> Model<Vec<usize>> {
    let (ctx, attrs) = (sides[0].module.ctx(), sides[0].module[sides[0].id].attrs());
    let mut arguments: Vec<usize> = (0..sides[0].body.args().len()).collect();
    arguments.retain(|&index| !ctx.param_attrs(attrs, index).has(AttrKind::NoUndef));
    if arguments.is_empty() {
        return Ok(arguments);
    }
    let s = &Script::new();
    let shared = Shared::new(s, sides, &arguments)?;
    let [source, target] = execute(&shared, iterations)?;
    let parts = claims(&source, &target).into_iter().map(|claim| claim.0);
    let parts = parts.chain([uncovered_accesses(&source, &target), target.beyond_bound]);
    let mut parts: Vec<HashSet<Term>> = parts.map(|part| s.leaves(part).into_iter().collect()).collect();
    let is_shared = |variable: Term| parts.iter().filter(|leaves| leaves.contains(&variable)).count() > 1;
    if target.beyond_bound != FALSE || source.choices.iter().any(|choice| is_shared(choice.variable)) {
        parts = vec![parts.into_iter().flatten().collect()];
    }
    let inputs: Vec<Term> = parts.iter().flat_map(|leaves| seen_twice(&target, leaves)).collect();
    arguments.retain(|&index| shared.inputs[index].iter().any(|lane| inputs.contains(&lane.0.bits)));
    Ok(arguments)
}
