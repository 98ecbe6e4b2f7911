//! Judges `convergent` calls, by taking the runs of a function for the threads of a group.
//!
//! Threads that reach a call together in the source must do so in the result, and no others with them. So a call may
//! not be copied for the sides of a branch, merged from them, or moved under or above one.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use hone_ir::{Block, Inst};

/// One execution of a call. Threads whose instances are equal are together.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    /// A hash of the instruction and of the calls that lead to it.
    site: u64,
    /// A hash of the rounds that the loops on the way are in.
    rounds: u64,
}

/// The convergent calls of unknown functions that a run has made, with the callees' names.
pub(crate) type Calls = Vec<(Vec<u8>, Instance)>;

/// The way to a block without its cycles, and how often each block on it has been come back to.
#[derive(Default)]
pub(crate) struct Trail(Vec<(Block, u32)>);

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Trail {
    pub fn enter(&mut self, block: Block) {
        match self.0.iter().rposition(|step| step.0 == block) {
            Some(index) => {
                self.0.truncate(index + 1);
                self.0[index].1 += 1;
            }
            None => self.0.push((block, 0)),
        }
    }

    /// The instance of a call at the end of the trail, in a function that was called as `outer`.
    pub fn instance(&self, outer: Instance, call: Inst) -> Instance {
        let rounds: Vec<&(Block, u32)> = self.0.iter().filter(|step| step.1 > 0).collect();
        Instance { site: hash((outer.site, call)), rounds: hash((outer.rounds, rounds)) }
    }
}

/// For each side, the site that each of its instances has had on the other side, if any.
#[derive(Default)]
pub(crate) struct Convergence([HashMap<Instance, Option<u64>>; 2]);

impl Convergence {
    /// Takes in a run of the source and of the result that has returned, and says what is wrong.
    pub fn add(&mut self, calls: [&Calls; 2]) -> Result<(), String> {
        for (side, known) in self.0.iter_mut().enumerate() {
            for (position, (name, instance)) in calls[side].iter().enumerate() {
                let alike = |calls: &[(Vec<u8>, Instance)]| -> Vec<u64> {
                    calls.iter().filter(|call| call.0 == *name).map(|call| call.1.site).collect()
                };
                let (ours, theirs) = (alike(calls[side]), alike(calls[1 - side]));
                // Where only some calls are gone, it is unknown which.
                if !theirs.is_empty() && theirs.len() != ours.len() {
                    continue;
                }
                let partner = theirs.get(alike(&calls[side][..position]).len()).copied();
                if *known.entry(*instance).or_insert(partner) != partner {
                    let how = ["parts threads that the source has together", "joins threads that the source has apart"];
                    return Err(format!("at convergent `{}`, the result {}", name.escape_ascii(), how[side]));
                }
            }
        }
        Ok(())
    }
}
