//! What is known of the local variables whose addresses go nowhere but into accesses.

use crate::{GlobalId, ModRef, SideTable};

/// A set of hidden variables. Several may share a bit.
pub type VariableSet = u128;

/// What a call of a function may do to hidden variables, itself, through callbacks or by way of other threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    pub reads: VariableSet,
    pub writes: VariableSet,
}

impl Footprint {
    pub const ALL: Footprint = Footprint { reads: VariableSet::MAX, writes: VariableSet::MAX };

    pub fn add(&mut self, variables: VariableSet, access: ModRef) {
        self.reads |= if access.contains(ModRef::READ) { variables } else { 0 };
        self.writes |= if access.contains(ModRef::WRITE) { variables } else { 0 };
    }

    pub fn join(&mut self, other: Footprint) {
        self.reads |= other.reads;
        self.writes |= other.writes;
    }
}

/// No argument, loaded pointer or result of a call points into a hidden variable. A pass must keep that true: it may not
/// put such an address in memory, or pass it to a function that has a body.
#[doc(alias = "GlobalsAA")]
pub struct HiddenGlobals {
    /// The number of each hidden variable's bit.
    pub bits: SideTable<GlobalId, Option<u8>>,
    pub footprints: SideTable<GlobalId, Footprint>,
}

impl Default for HiddenGlobals {
    fn default() -> HiddenGlobals {
        HiddenGlobals { bits: SideTable::default(), footprints: SideTable::filled_with(Footprint::ALL) }
    }
}

impl HiddenGlobals {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bits.is_unused()
    }

    /// The empty set for any other global.
    #[inline]
    pub fn set_of(&self, variable: GlobalId) -> VariableSet {
        self.bits[variable].map_or(0, |bit| 1 << bit)
    }
}
