//! What is known of a value so far. It only ever grows, and only a few times.

use hone_analysis::lvi::Lattice;
use hone_ir::{ApInt, Module, Type};
use hone_num::ConstantRange;

#[derive(Clone)]
pub struct Cell {
    pub known: Lattice,
    growths: u32,
}

impl Cell {
    pub const EMPTY: Cell = Cell { known: Lattice::Nothing, growths: 0 };

    /// Makes room for more values, and says whether that took any. After `patience` changes, a range leaps to zero
    /// or to the end of the signed order; after two such leaps, nothing is known.
    #[inline]
    pub fn admit(&mut self, new: Lattice, patience: u32, module: &Module, ty: Type) -> bool {
        if new.is_nothing() || self.known.is_anything() {
            return false;
        }
        if self.known.is_nothing() {
            self.known = new;
            return true;
        }
        let joined = self.known.join(&new, module, ty);
        if joined == self.known {
            return false;
        }
        self.growths += 1;
        self.known = match (&self.known, joined) {
            (_, joined) if self.growths <= patience => joined,
            (Lattice::Range(old), Lattice::Range(new)) if self.growths <= patience + 2 => {
                Lattice::of_range(widen(old, &new))
            }
            (_, Lattice::NonNull) => Lattice::NonNull,
            _ => Lattice::Anything,
        };
        true
    }
}

fn widen(old: &ConstantRange, new: &ConstantRange) -> ConstantRange {
    let (least, most, width) = (new.min(true), new.max(true), new.width());
    let floor = if least.is_negative() { ApInt::signed_min(width) } else { ApInt::zero(width) };
    ConstantRange::inclusive(
        if least == old.min(true) { least } else { floor },
        if most == old.max(true) { most } else { ApInt::signed_max(width) },
    )
}
