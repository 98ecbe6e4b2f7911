//! The types at which a rule is proved.

use hone_rules::{Class, Rule, TypeId};
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Scalar {
    pub width: u32,
    pub float: bool,
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.float {
            f.write_str(crate::semantics::float::format(self.width).name())
        } else {
            write!(f, "i{}", self.width)
        }
    }
}

/// A type for each of a rule's variables.
pub(super) type Typing = Vec<Scalar>;

/// The widest free integer type of each tier. The first tier in which a rule has an instance must be proved.
pub(super) const TIERS: [u32; 4] = [8, 16, 32, 64];

/// The most typings in a tier; a rule with more gets an even sample of them.
const MAX_TYPINGS: usize = 160;

/// The free types multiply the typings, so a rule with more is not attempted.
pub(super) const MAX_FREE_TYPES: usize = 5;

fn candidates(class: Class, tier: u32) -> Vec<Scalar> {
    let ints = |widths: &[u32]| widths.iter().map(|&width| Scalar { width, float: false }).collect::<Vec<_>>();
    let floats = [16, 32, 64].map(|width| Scalar { width, float: true });
    match class {
        Class::Int if tier == 8 => ints(&[1, 2, 3, 4, 5, 6, 7, 8]),
        Class::Int => ints(&TIERS).into_iter().filter(|int| int.width <= tier).collect(),
        Class::Float => floats.into_iter().filter(|float| float.width <= tier.max(16)).collect(),
        Class::Any => [ints(&[1, 4]), vec![floats[0]]].concat(),
    }
}

/// The well-typed instances that belong to a tier, smallest first.
pub(super) fn typings(rule: &Rule, tier: u32) -> Vec<Typing> {
    let mut typings = vec![Typing::new()];
    for var in &rule.types {
        let choices =
            var.width.map_or_else(|| candidates(var.class, tier), |width| vec![Scalar { width, float: false }]);
        typings = typings.iter().flat_map(|start| choices.iter().map(|next| [&start[..], &[*next]].concat())).collect();
    }
    typings.retain(|typing| {
        let is_new = |(var, ty): (&hone_rules::TypeVar, &Scalar)| {
            var.width.is_none() && ty.width == tier && !(ty.float && tier == 16)
        };
        (tier == 8 || rule.types.iter().zip(typing).any(is_new))
            && rule.well_typed(|id: TypeId| typing[usize::from(id)].width)
    });
    typings.sort_by_key(|typing| typing.iter().map(|ty| ty.width).sum::<u32>());
    let stride = typings.len().div_ceil(MAX_TYPINGS).max(1);
    typings.into_iter().step_by(stride).collect()
}
