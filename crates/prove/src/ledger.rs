//! The record of what was proved, kept beside each rules file.

use crate::{Verdict, fingerprint};
use hone_rules::Definition;
use std::collections::BTreeMap;
use std::fmt;

const HEADER: &str = "; hone proof ledger 1: rule, hash of its queries, widest proof or `trusted`";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    pub fingerprint: u64,
    /// As in [`Verdict::Proved`]; `None` for a trusted rule.
    pub width: Option<u32>,
}

impl Entry {
    /// The entry for a rule that is proved or trusted.
    pub fn new(definition: &Definition, verdict: &Verdict) -> Option<Self> {
        let width = match verdict {
            Verdict::Proved { width } => Some(*width),
            Verdict::Trusted(_) => None,
            Verdict::Refuted(_) | Verdict::NotProved(_) => return None,
        };
        Some(Self { fingerprint: fingerprint(definition), width })
    }
}

/// Entries by rule name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Ledger(pub BTreeMap<String, Entry>);

impl Ledger {
    /// Reads a ledger; an error is the number of the first bad line. Later fields of a line are left for later releases.
    pub fn parse(text: &str) -> Result<Self, usize> {
        let entry = |line: &str| {
            let mut fields = line.split_whitespace();
            let (name, fingerprint) = (fields.next()?, u64::from_str_radix(fields.next()?, 16).ok()?);
            let width = match fields.next()? {
                "trusted" => None,
                width => Some(width.parse().ok()?),
            };
            Some((name.to_owned(), Entry { fingerprint, width }))
        };
        let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.starts_with(';') && !line.trim().is_empty());
        lines.map(|(number, line)| entry(line).ok_or(number)).collect::<Result<_, _>>().map(Self)
    }

    /// The entry for a rule, unless the rule or the semantics has changed since.
    pub fn current(&self, definition: &Definition) -> Option<Entry> {
        self.0.get(&definition.name).copied().filter(|entry| entry.fingerprint == fingerprint(definition))
    }
}

impl fmt::Display for Ledger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADER}")?;
        self.0.iter().try_for_each(|(name, entry)| match entry.width {
            Some(width) => writeln!(f, "{name} {:016x} {width}", entry.fingerprint),
            None => writeln!(f, "{name} {:016x} trusted", entry.fingerprint),
        })
    }
}
