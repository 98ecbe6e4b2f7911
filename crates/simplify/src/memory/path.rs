//! A pointer as the steps that lead to it from a base.

use hone_analysis::GepTerms;
use hone_edit::{Function, require};
use hone_ir::{Body, CastOp, Flags, IntPredicate, Op, Value};
use smallvec::SmallVec;

use super::address::as_address;

/// The most steps that are followed back from a pointer.
const MAX_STEPS: usize = 6;

/// The steps from a base to a pointer, the last one first.
pub struct Path {
    pub steps: SmallVec<[Step; 2]>,
}

pub struct Step {
    /// The pointer that it leads to.
    pub end: Value,
    pub terms: GepTerms,
}

impl Path {
    pub fn to(f: &Function, mut pointer: Value) -> Path {
        let mut steps = SmallVec::new();
        while let Some(terms) = f.memory().gep_terms(pointer).filter(|_| steps.len() < MAX_STEPS) {
            let end = std::mem::replace(&mut pointer, terms.base);
            steps.push(Step { end, terms });
        }
        Path { steps }
    }

    /// Where the first step starts, if there is one.
    pub fn base(&self) -> Option<Value> {
        self.steps.last().map(|step| step.terms.base)
    }

    /// The paths to two pointers from the nearest base that they share.
    pub fn pair(f: &Function, a: Value, b: Value) -> Option<[Path; 2]> {
        require(f.body.ty(a) == f.body.ty(b))?;
        require(may_share_base(f.body, a, b))?;
        let [mut left, mut right] = [a, b].map(|pointer| Path::to(f, pointer));
        let bases = |path: &Path, end: Value| {
            std::iter::once(end).chain(path.steps.iter().map(|step| step.terms.base)).collect::<SmallVec<[Value; 8]>>()
        };
        let theirs = bases(&right, b);
        let shared = |(index, base): (usize, &Value)| Some((index, theirs.iter().position(|other| other == base)?));
        let (from_a, from_b) = bases(&left, a).iter().enumerate().find_map(shared)?;
        left.steps.truncate(from_a);
        right.steps.truncate(from_b);
        Some([left, right])
    }

    /// The flags of the path taken as one step.
    pub fn flags(&self) -> Flags {
        let shared = self.steps.iter().fold(Flags::GEP_INBOUNDS | Flags::NUW, |flags, step| flags & step.terms.flags);
        if self.steps.len() > 1 && !shared.contains(Flags::INBOUNDS) { shared & Flags::NUW } else { shared }
    }

    /// The bytes that the path covers, if no step is variable.
    pub fn constant(&self) -> Option<i64> {
        let add = |sum: i64, Step { terms, .. }: &Step| terms.scaled.is_empty().then(|| sum.wrapping_add(terms.offset));
        self.steps.iter().try_fold(0, add)
    }
}

/// A quick test that works out no offsets. Constants may be steps themselves, which it does not follow.
fn may_share_base(body: &Body, a: Value, b: Value) -> bool {
    let bases = |end: Value| {
        let step = |&pointer: &Value| matches!(body.op(pointer), Op::Gep(_)).then(|| body.operand(pointer, 0));
        std::iter::successors(Some(end), step).take(MAX_STEPS + 1)
    };
    bases(a).any(|ours| bases(b).any(|theirs| ours == theirs || ours.is_const() && theirs.is_const()))
}

/// The comparison of offsets that says the same as one of addresses.
pub fn offset_predicate(predicate: IntPredicate, [a, b]: &[Path; 2]) -> Option<IntPredicate> {
    match a.flags() & b.flags() {
        _ if predicate.is_equality() => Some(predicate),
        _ if predicate.is_signed() => None,
        flags if flags.contains(Flags::NUW) => Some(predicate),
        flags => flags.contains(Flags::NUSW).then(|| predicate.signed()),
    }
}

/// The two pointers whose addresses, perhaps both truncated, are subtracted.
pub fn subtracted_pointers(f: &Function, operands: &[Value]) -> Option<[Path; 2]> {
    let pointer =
        |value: Value| as_address(f, f.body.matches(value, Op::Cast(CastOp::Trunc)).map_or(value, |[wide]| wide));
    Path::pair(f, pointer(operands[0])?, pointer(operands[1])?)
}
