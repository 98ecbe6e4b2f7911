//! Interleaved groups: accesses that skip elements, and between them fill the gaps.
//!
//! ```text
//! re = p[2 * i]               %both = load <8 x float>, p + 2 * i
//! im = p[2 * i + 1]     =>    %re = shuffle %both, <0, 2, 4, 6>;  %im = shuffle %both, <1, 3, 5, 7>
//! ```
//!
//! Loads are made with the first of their group and stores with the last. Only loads may leave gaps, which lie between
//! two accesses to one object as long as the scalar loop does the last iteration.

use hone_analysis::require;
use hone_analysis::scev::ScalarEvolution;
use smallvec::{SmallVec, smallvec};

use super::accesses::Access;
use super::dependences::Dependences;
use super::graph::Graph;

/// The most elements in one stride.
const MAX_FACTOR: u64 = 8;

#[derive(Clone)]
pub struct Group {
    /// By rising address, each access that has a place in one stride.
    pub slots: SmallVec<[Option<usize>; 8]>,
    /// The member with which all are made.
    pub leader: usize,
}

impl Group {
    /// Each with its slot.
    pub fn members(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.slots.iter().enumerate().filter_map(|(slot, member)| Some((slot, (*member)?)))
    }

    /// Whether it reads beyond what the iteration does.
    pub fn overruns(&self) -> bool {
        self.slots[0].is_none() || self.slots[self.slots.len() - 1].is_none()
    }
}

pub fn form(scev: ScalarEvolution<'_>, dependences: &Dependences, graph: &mut Graph) {
    let mut waiting: Vec<usize> =
        (0..graph.accesses.len()).filter(|&index| factor(&graph.accesses[index]).is_some()).collect();
    // A group begins at the member that lies farthest back, so that its gap is ahead.
    waiting.sort_by_key(|&index| {
        graph.accesses[index].walk.map(|walk| i128::from(walk.offset) * i128::from(walk.stride.signum()))
    });
    while !waiting.is_empty() {
        let group = gather(&graph.accesses, &mut waiting);
        let leader = &graph.accesses[group.leader];
        let may_have_gaps = !leader.is_store && !scev.f.memory().watches_loads();
        if (may_have_gaps || group.members().count() == group.slots.len()) && can_move(graph, dependences, &group) {
            let position = leader.position;
            for (_, member) in group.members() {
                graph.accesses[member].position = position;
                graph.accesses[member].group = Some(graph.groups.len());
            }
            graph.groups.push(group);
        }
    }
}

/// How many elements the access moves on in each iteration, if it can be in a group.
fn factor(access: &Access) -> Option<usize> {
    require(access.is_sure && access.is_dense)?;
    let stride = access.walk?.stride.unsigned_abs();
    require(stride.is_multiple_of(access.size))?;
    let factor = stride / access.size;
    (2..=MAX_FACTOR).contains(&factor).then_some(factor as usize)
}

/// Takes the first of the waiting accesses, and those that share its stride.
fn gather(accesses: &[Access], waiting: &mut Vec<usize>) -> Group {
    let first = &accesses[waiting[0]];
    let (own, factor) = first.walk.zip(factor(first)).expect("only such accesses wait");
    let mut slots: SmallVec<[Option<usize>; 8]> = smallvec![None; factor];
    waiting.retain(|&index| {
        let other = &accesses[index];
        let is_alike = (other.is_store, other.ty) == (first.is_store, first.ty);
        let Some(walk) = other.walk.filter(|walk| is_alike && walk.is_beside(&own) && walk.base == own.base) else {
            return true;
        };
        let distance = walk.offset.abs_diff(own.offset);
        if !distance.is_multiple_of(first.size) {
            return true;
        }
        let Some(slot @ None) = slots.get_mut((distance / first.size) as usize) else { return true };
        *slot = Some(index);
        false
    });
    if own.stride < 0 {
        slots.reverse();
    }
    let members = slots.iter().flatten().copied();
    let position = |&index: &usize| accesses[index].position;
    let leader = if first.is_store { members.max_by_key(position) } else { members.min_by_key(position) };
    Group { leader: leader.expect("the first is a member"), slots }
}

/// Whether the members pass only accesses that they never meet on their way to the leader.
fn can_move(graph: &Graph, dependences: &Dependences, group: &Group) -> bool {
    let goal = graph.accesses[group.leader].position;
    group.members().all(|(_, member)| {
        let start = graph.accesses[member].position;
        let is_passed = |&other: &usize| (start.min(goal)..=start.max(goal)).contains(&graph.accesses[other].position);
        (0..graph.accesses.len()).filter(is_passed).all(|other| !dependences.may_meet(member, other))
    })
}
