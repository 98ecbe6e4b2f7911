//! Rules of one root operation, behind their sieves.

use std::borrow::Cow;
use std::sync::OnceLock;

use hone_ir::{Body, Value};
use hone_rules::sieve::Sieve;
use hone_rules::{Op, Rule};

use super::binding::Binding;
use super::build::Plan;
use super::filter::{FILTERS, Filter, Matcher};
use super::probe::{Root, head};
use super::shape::Shape;
use crate::{Expr, Simplifier};

/// For each root operation, the rules that create no instruction and then the others: their sieves, and each serialized.
static BUILT_IN: [[&[u8]; 2]; Op::ALL.len()] = include!(concat!(env!("OUT_DIR"), "/tables.rs"));

/// A built-in rule is decoded when it is first tried, which in a small module few are.
struct Entry {
    bytes: &'static [u8],
    rule: OnceLock<Box<Rule>>,
    filter: Option<Filter>,
}

impl Entry {
    #[inline]
    fn rule(&self) -> &Rule {
        self.rule.get_or_init(|| postcard::from_bytes(self.bytes).expect("the build script wrote it"))
    }

    #[inline(never)]
    fn apply(&self, s: &Simplifier<'_>, expr: &Expr<'_>, root: &Shape) -> Option<Plan> {
        Binding::new(s, expr, self.rule()).apply(root)
    }
}

pub(super) struct Table {
    sieves: Cow<'static, [u8]>,
    entries: Vec<Entry>,
}

impl Table {
    pub fn new(rules: Vec<Rule>) -> Table {
        let sieves = Sieve::encode(&rules).into();
        let entry = |rule: Rule| Entry { bytes: &[], rule: Box::new(rule).into(), filter: None };
        Table { sieves, entries: rules.into_iter().map(entry).collect() }
    }

    pub fn built_in(root: usize) -> [Table; 2] {
        [0, 1].map(|group| {
            let encoded = BUILT_IN[root][group];
            let (sieves, rules): (&[u8], Vec<&[u8]>) =
                postcard::from_bytes(encoded).expect("the build script wrote it");
            let entry = |(bytes, &filter)| Entry { bytes, rule: OnceLock::new(), filter };
            Table { sieves: sieves.into(), entries: rules.into_iter().zip(FILTERS[root][group]).map(entry).collect() }
        })
    }

    pub fn into_rules(self) -> impl Iterator<Item = Rule> {
        self.entries.into_iter().map(|entry| entry.rule().clone())
    }

    /// Whether any rule's root may take the value in that very place.
    #[inline]
    pub fn accepts_operand(&self, body: &Body, place: usize, value: Value) -> bool {
        Sieve::all_in(&self.sieves).any(|sieve| sieve.accepts_operand(place, head(body, value) as u8))
    }

    pub fn find(&self, s: &Simplifier<'_>, expr: &Expr<'_>, seen: &Root) -> Option<(&Rule, Plan)> {
        let (root, matcher) = (&seen.shape, Matcher { s, ty: expr.ty });
        for (index, sieve) in Sieve::all_in(&self.sieves).enumerate() {
            let mut candidates = sieve.candidates(&seen.seen, seen.may_be_boolean, || seen.below(s.body, s.f.layout));
            while candidates != 0 {
                let entry = &self.entries[index * Sieve::CAPACITY + candidates.trailing_zeros() as usize];
                candidates &= candidates - 1;
                if entry.filter.is_some_and(|filter| !filter(&matcher, root)) {
                    debug_assert!(entry.apply(s, expr, root).is_none(), "the filter hides {}", entry.rule().name);
                } else if let Some(plan) = entry.apply(s, expr, root) {
                    return Some((entry.rule(), plan));
                }
            }
        }
        None
    }
}
