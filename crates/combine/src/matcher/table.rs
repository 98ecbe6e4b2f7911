//! Rules of one root operation, behind their sieves.

use std::borrow::Cow;
use std::sync::OnceLock;

use hone_rules::sieve::Sieve;
use hone_rules::{Op, Rule};

use super::binding::Binding;
use super::build::Plan;
use super::probe::probe;
use super::shape::Shape;
use crate::{Expr, Simplifier};

/// For each root operation, the rules that create no instruction and then the others: their sieves, and each serialized.
static BUILT_IN: [[&[u8]; 2]; Op::ALL.len()] = include!(concat!(env!("OUT_DIR"), "/tables.rs"));

/// A built-in rule is decoded when it is first tried, which in a small module few are.
struct Entry {
    bytes: &'static [u8],
    rule: OnceLock<Box<Rule>>,
}

impl Entry {
    #[inline]
    fn rule(&self) -> &Rule {
        self.rule.get_or_init(|| postcard::from_bytes(self.bytes).expect("the build script wrote it"))
    }
}

pub(super) struct Table {
    sieves: Cow<'static, [u8]>,
    entries: Vec<Entry>,
}

impl Table {
    pub fn new(rules: Vec<Rule>) -> Table {
        let sieves = Sieve::encode(&rules).into();
        Table { sieves, entries: rules.into_iter().map(|it| Entry { bytes: &[], rule: Box::new(it).into() }).collect() }
    }

    pub fn built_in(root: usize) -> [Table; 2] {
        BUILT_IN[root].map(|bytes| {
            let (sieves, rules): (&[u8], Vec<&[u8]>) = postcard::from_bytes(bytes).expect("the build script wrote it");
            let entries = rules.into_iter().map(|bytes| Entry { bytes, rule: OnceLock::new() }).collect();
            Table { sieves: sieves.into(), entries }
        })
    }

    pub fn into_rules(self) -> impl Iterator<Item = Rule> {
        self.entries.into_iter().map(|entry| entry.rule().clone())
    }

    pub fn find(&self, s: &Simplifier<'_>, expr: &Expr<'_>, root: &Shape) -> Option<(&Rule, Plan)> {
        if self.entries.is_empty() {
            return None;
        }
        let (probe, mut binding) = (probe(s.body, root, expr.ty), None);
        for (index, sieve) in Sieve::all_in(&self.sieves).enumerate() {
            let mut candidates = sieve.candidates(&probe);
            while candidates != 0 {
                let rule = self.entries[index * Sieve::CAPACITY + candidates.trailing_zeros() as usize].rule();
                candidates &= candidates - 1;
                if let Some(plan) = binding.get_or_insert_with(|| Binding::new(s, expr, rule)).apply(rule, root) {
                    return Some((rule, plan));
                }
            }
        }
        None
    }
}
