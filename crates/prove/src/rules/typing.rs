//! The types at which a rule is proved.

use fastrand::Rng;
use hone_rules::{Class, MAX_LANES, MAX_WIDTH, Rule, TypeId};
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Scalar {
    pub width: u32,
    pub float: bool,
    pub pointer: bool,
}

impl Scalar {
    fn new(class: Class, width: u32) -> Scalar {
        Scalar { width, float: class == Class::Float, pointer: class == Class::Pointer }
    }

    /// Of a value, which for a pointer is more than its address.
    pub fn bits(self) -> u32 {
        if self.pointer { crate::semantics::pointer::bits(self.width) } else { self.width }
    }
}

/// The length of a rule's vectors, and the lane of its result that a query is about.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lanes {
    pub count: usize,
    pub checked: usize,
}

/// A rule that looks across lanes is proved for vectors of up to so many, and tried on samples with these.
const PROVED_LANES: usize = 4;
const SAMPLED_LANES: [usize; 4] = [5, 8, 17, MAX_LANES as usize];

/// Those for which a rule is proved, the longest last.
pub(super) fn proved_lanes(rule: &Rule) -> Vec<Lanes> {
    let longest = if rule.vectors == 0 { 1 } else { PROVED_LANES };
    let of_length = |count| (0..if rule.is_vector(0) { count } else { 1 }).map(move |checked| Lanes { count, checked });
    (1..=longest).flat_map(of_length).collect()
}

pub(super) fn sampled_lanes(rule: &Rule, rng: &mut Rng) -> Vec<Lanes> {
    if rule.vectors == 0 {
        return proved_lanes(rule);
    }
    SAMPLED_LANES.map(|count| Lanes { count, checked: if rng.bool() { count - 1 } else { rng.usize(..count) } }).into()
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.float {
            f.write_str(crate::semantics::float::format(self.width).name())
        } else if self.pointer {
            write!(f, "ptr")
        } else {
            write!(f, "i{}", self.width)
        }
    }
}

/// A type for each of a rule's variables.
pub(super) type Typing = Vec<Scalar>;

/// The widest free integer type of each tier. The first tier in which a rule has an instance must be proved.
pub(super) const TIERS: [u32; 4] = [8, 16, 32, 64];

/// The widths at which a rule is tried on sample values: those that are no power of two, those around the sizes of
/// machine words, and those where a proof may run out of steps.
const SAMPLED_WIDTHS: [u32; 12] = [12, 16, 24, 32, 33, 48, 64, 65, 128, 129, 256, MAX_WIDTH];

/// How often the other types are drawn before a width is taken not to suit a type.
const MAX_DRAWS: usize = 40;

/// The most typings in a tier; a rule with more gets an even sample of them.
const MAX_TYPINGS: usize = 160;

/// The free types multiply the typings, so a rule with more is not attempted.
pub(super) const MAX_FREE_TYPES: usize = 5;

fn candidates(class: Class, tier: u32) -> Vec<Scalar> {
    let ints = |widths: &[u32]| widths.iter().map(|&width| Scalar::new(Class::Int, width)).collect::<Vec<_>>();
    let floats = [16, 32, 64].map(|width| Scalar::new(Class::Float, width));
    match class {
        Class::Int if tier == 8 => ints(&[1, 2, 3, 4, 5, 6, 7, 8]),
        Class::Int => ints(&TIERS).into_iter().filter(|int| int.width <= tier).collect(),
        Class::Float => floats.into_iter().filter(|float| float.width <= tier.max(16)).collect(),
        Class::Pointer => candidates(Class::Int, tier).iter().map(|int| Scalar::new(class, int.width)).collect(),
        Class::Any => [ints(&[1, 4]), vec![floats[0]]].concat(),
    }
}

/// The well-typed instances that belong to a tier, smallest first.
pub(super) fn typings(rule: &Rule, tier: u32) -> Vec<Typing> {
    let mut typings = vec![Typing::new()];
    for var in &rule.types {
        let choices =
            var.width.map_or_else(|| candidates(var.class, tier), |width| vec![Scalar::new(Class::Int, width)]);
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

/// For each sampled width and each free type, an instance in which that type has that width, narrowest first.
pub(super) fn sampled_typings(rule: &Rule, rng: &mut Rng) -> Vec<Typing> {
    // Longer vectors are tried even if no type is free.
    let mut typings = Vec::from_iter((rule.vectors != 0).then(|| typings(rule, TIERS[0]).pop()).flatten());
    for width in SAMPLED_WIDTHS {
        let near =
            [1, 8, 16, 32, 64, width / 2, width - 1, width, width + 1, 2 * width].map(|near| near.min(MAX_WIDTH));
        let can_have_it = |var: &hone_rules::TypeVar| var.class != Class::Float || matches!(width, 32 | 64);
        for (chosen, _) in rule.types.iter().enumerate().filter(|(_, var)| var.width.is_none() && can_have_it(var)) {
            let mut draw = |(place, var): (usize, &hone_rules::TypeVar)| {
                let float = var.class == Class::Float;
                let others: &[u32] = if float { &[16, 32, 64] } else { &near };
                let free = if place == chosen { width } else { others[rng.usize(..others.len())] };
                Scalar::new(var.class, var.width.unwrap_or(free))
            };
            let mut drawn = (0..MAX_DRAWS).map(|_| rule.types.iter().enumerate().map(&mut draw).collect::<Typing>());
            let found = drawn.find(|typing| rule.well_typed(|id| typing[usize::from(id)].width));
            typings.extend(found.filter(|typing| !typings.contains(typing)));
        }
    }
    typings
}
