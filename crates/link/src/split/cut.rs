//! Cuts a sequence of groups at places that names decide, so that an edit moves few of them.

use hone_ir::{GlobalId, Module};
use xxhash_rust::xxh64::xxh64;

use crate::globals::{is_emitted, stem};

/// What the back end spends on any function, in instructions.
const FUNCTION_OVERHEAD: usize = 4;
/// No piece of a cut weighs less than so many eighths of the most that a run may.
const LEAST_EIGHTHS: usize = 3;

pub(super) fn weight(module: &Module, id: GlobalId) -> usize {
    module.body(id).filter(|_| is_emitted(&module[id])).map_or(0, |body| body.inst_count() + FUNCTION_OVERHEAD)
}

/// A run that weighs more than `most` is cut before the group whose name has the least hash, and so are its pieces.
/// Weights only rule out the places near its ends.
pub(super) fn runs(module: &Module, groups: &[&[GlobalId]], most: usize) -> Vec<Vec<GlobalId>> {
    let least = (most * LEAST_EIGHTHS / 8).max(1);
    // The weight of all groups before each.
    let mut before = vec![0];
    for (index, group) in groups.iter().enumerate() {
        before.push(before[index] + group.iter().map(|&id| weight(module, id)).sum::<usize>());
    }
    let hash = |group: &&[GlobalId]| group.first().map_or(0, |&id| xxh64(stem(module.name(id)), 0));
    let hashes: Vec<u64> = groups.iter().map(hash).collect();

    let mut runs = Vec::new();
    let mut pending = vec![(0, groups.len())];
    while let Some((start, end)) = pending.pop() {
        let leaves_enough = |&at: &usize| before[at] - before[start] >= least && before[end] - before[at] >= least;
        match (start..end).filter(leaves_enough).min_by_key(|&at| hashes[at]) {
            Some(at) if before[end] - before[start] > most => pending.extend([(at, end), (start, at)]),
            _ => runs.push(groups[start..end].concat()),
        }
    }
    runs
}
