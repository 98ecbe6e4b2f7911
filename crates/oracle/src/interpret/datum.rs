//! Values at run time.

use std::fmt;

use hone_ir::ApInt;

use super::memory::ObjectId;
use super::promises::Lease;

/// How far the bits of a value can be relied on, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grade {
    Exact,
    /// An address in this movable object, as an integer.
    Address(u32),
    /// Other choices would have given other bits.
    Chosen,
    /// Each use sees other bits.
    Undef,
    /// Other choices might have given poison.
    Wild,
    Poison,
}

impl Grade {
    /// The grade of what is computed from values of which this is the worst.
    pub fn computed(self, may_create_poison: bool) -> Grade {
        match self {
            Grade::Address(_) | Grade::Chosen | Grade::Undef if may_create_poison => Grade::Wild,
            Grade::Address(_) | Grade::Undef => Grade::Chosen,
            other => other,
        }
    }

    /// Whether a value of this grade may replace one of the source's, given whether their bits agree.
    pub fn refines(self, source: Grade, agree: bool) -> bool {
        match source {
            Grade::Poison | Grade::Wild => true,
            Grade::Address(_) | Grade::Chosen | Grade::Undef => self != Grade::Poison,
            Grade::Exact => agree && !matches!(self, Grade::Poison | Grade::Undef),
        }
    }
}

/// The provenance of a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub object: ObjectId,
    pub lease: Lease,
    /// Whether the object's address may differ between the two runs.
    pub is_movable: bool,
}

/// An integer, a float or a pointer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Scalar {
    pub bits: ApInt,
    pub grade: Grade,
    pub origin: Option<Origin>,
}

impl Scalar {
    pub fn exact(bits: ApInt) -> Scalar {
        Scalar::graded(bits, Grade::Exact)
    }

    pub fn graded(bits: ApInt, grade: Grade) -> Scalar {
        Scalar { bits, grade, origin: None }
    }

    pub fn poison(width: u32) -> Scalar {
        Scalar::graded(ApInt::zero(width), Grade::Poison)
    }

    pub fn is_movable(&self) -> bool {
        self.origin.is_some_and(|origin| origin.is_movable)
    }

    /// The same pointer, so many bytes further on.
    pub fn moved(&self, offset: i64) -> Scalar {
        Scalar { bits: &self.bits + ApInt::from_i64(self.bits.width(), offset), ..self.clone() }
    }

    /// Makes the value poison if a promise about it is broken.
    pub fn promise(&mut self, holds: bool) {
        self.grade = if holds { self.grade.computed(true) } else { Grade::Poison };
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Datum {
    Scalar(Scalar),
    /// The lanes of a vector or the members of an aggregate.
    Many(Vec<Datum>),
}

impl From<Scalar> for Datum {
    fn from(scalar: Scalar) -> Datum {
        Datum::Scalar(scalar)
    }
}

impl Datum {
    pub const NOTHING: Datum = Datum::Many(Vec::new());

    pub fn scalar(&self) -> &Scalar {
        match self {
            Datum::Scalar(scalar) => scalar,
            Datum::Many(_) => panic!("verified IR has a scalar here"),
        }
    }

    /// A scalar is its own only member.
    pub fn members(&self) -> &[Datum] {
        match self {
            Datum::Scalar(_) => std::slice::from_ref(self),
            Datum::Many(members) => members,
        }
    }

    /// A scalar stands for every lane.
    pub fn lane(&self, index: usize) -> &Scalar {
        match self {
            Datum::Scalar(scalar) => scalar,
            Datum::Many(lanes) => lanes[index].scalar(),
        }
    }

    pub fn for_each(&mut self, visit: &mut impl FnMut(&mut Scalar)) {
        match self {
            Datum::Scalar(scalar) => visit(scalar),
            Datum::Many(members) => members.iter_mut().for_each(|member| member.for_each(visit)),
        }
    }

    pub fn worst_grade(&self) -> Grade {
        match self {
            Datum::Scalar(scalar) => scalar.grade,
            Datum::Many(members) => members.iter().map(Datum::worst_grade).max().unwrap_or(Grade::Exact),
        }
    }

    /// Lets no part be better than `grade`.
    pub fn degraded(mut self, grade: Grade) -> Datum {
        self.for_each(&mut |scalar| scalar.grade = scalar.grade.max(grade));
        self
    }

    pub fn refines(&self, source: &Datum) -> bool {
        match (self, source) {
            (Datum::Scalar(ours), Datum::Scalar(theirs)) => {
                let is_elsewhere = theirs.is_movable() && !ours.bits.is_zero();
                ours.grade.refines(theirs.grade, is_elsewhere || ours.bits == theirs.bits)
            }
            (Datum::Many(ours), Datum::Many(theirs)) => {
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| ours.refines(theirs))
            }
            _ => false,
        }
    }

    pub fn as_defined_int(&self) -> Option<i64> {
        let Datum::Scalar(Scalar { bits, grade, .. }) = self else { return None };
        bits.to_i64().filter(|_| *grade <= Grade::Chosen)
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Datum::Scalar(Scalar { grade: Grade::Poison, .. }) => write!(f, "poison"),
            Datum::Scalar(Scalar { grade: Grade::Undef, .. }) => write!(f, "undef"),
            Datum::Scalar(Scalar { bits, origin: Some(_), .. }) => write!(f, "{:#x}", bits.low_u64()),
            Datum::Scalar(Scalar { bits, .. }) => write!(f, "{bits:?}"),
            Datum::Many(members) => {
                write!(f, "<{}>", members.iter().map(Datum::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
