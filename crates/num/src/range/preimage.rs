//! Which inputs a function sends into a range: how a comparison of a result becomes one of an operand.

use super::ConstantRange;
use crate::ApInt;

impl ConstantRange {
    /// The `x` from `first` up to `last` for which `function(x)` lies in `region`, where the function only rises or
    /// only falls on the way, its results being ordered as `signed_results` says.
    ///
    /// For other `x` the answer is whatever keeps the result one range.
    pub fn monotone_preimage(
        (first, last): (&ApInt, &ApInt),
        function: &dyn Fn(&ApInt) -> ApInt,
        signed_results: bool,
        region: &ConstantRange,
    ) -> ConstantRange {
        if region.is_empty() {
            return ConstantRange::empty(first.width());
        }
        if region.wraps(signed_results) {
            return ConstantRange::monotone_preimage((first, last), function, signed_results, &region.inverse())
                .inverse();
        }
        let (least, greatest) = (region.min(signed_results), region.max(signed_results));
        let below = |x: &ApInt| function(x).compare(&least, signed_results).is_lt();
        let above = |x: &ApInt| function(x).compare(&greatest, signed_results).is_gt();
        if function(first).compare(&function(last), signed_results).is_le() {
            ConstantRange::run_between((first, last), &below, &above)
        } else {
            ConstantRange::run_between((first, last), &above, &below)
        }
    }

    /// The values from `first` up to `last` that follow those for which `early` holds and precede those for which
    /// `late` does.
    pub fn run_between(
        (first, last): (&ApInt, &ApInt),
        early: &dyn Fn(&ApInt) -> bool,
        late: &dyn Fn(&ApInt) -> bool,
    ) -> ConstantRange {
        match (first_where(first, last, &|x| !early(x)), first_where(first, last, late)) {
            (None, _) => ConstantRange::empty(first.width()),
            (Some(start), Some(end)) => ConstantRange::non_full(start, end),
            (Some(start), None) => ConstantRange::inclusive(start, last.clone()),
        }
    }

    /// The same members of `domain`, in a range stretched over the values outside it to the ends of the signed or
    /// unsigned order, so that one comparison tests it wherever one can.
    pub fn stretched_beyond(&self, domain: &ConstantRange, signed: bool) -> ConstantRange {
        if self.contains_range(domain) {
            return ConstantRange::full(self.width());
        }
        if self.is_disjoint_from(domain) {
            return ConstantRange::empty(self.width());
        }
        let edge = ApInt::min_value(self.width(), signed);
        let inner = |bound: &ApInt| domain.contains(bound) && bound != domain.lower();
        match (inner(self.lower()), inner(self.upper())) {
            _ if domain.wraps(signed) || domain.is_full() => self.clone(),
            (false, _) => ConstantRange::non_full(edge, self.upper().clone()),
            (_, false) => ConstantRange::non_full(self.lower().clone(), edge),
            _ => self.clone(),
        }
    }
}

/// Bisects for the first value that passes a test which all later values pass too.
fn first_where(first: &ApInt, last: &ApInt, test: &dyn Fn(&ApInt) -> bool) -> Option<ApInt> {
    if test(first) {
        return Some(first.clone());
    }
    if !test(last) {
        return None;
    }
    let (mut low, mut high) = (first.clone(), last.clone());
    while low.plus_one() != high {
        let middle = &low + (&high - &low).lshr(1);
        let end = if test(&middle) { &mut high } else { &mut low };
        *end = middle;
    }
    Some(high)
}
