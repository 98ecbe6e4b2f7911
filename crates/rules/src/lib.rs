//! The language of peephole rules, which `docs/rules.md` describes.
//!
//! [`compile`] turns a `.rules` file into [`Rule`]s: small flat tables that the matcher runs and the prover reads.
//! Built-in rules are compiled, indexed and serialized at build time, so nothing is left to parse at start-up. This
//! crate knows no IR.

mod cost;
mod error;
mod expand;
mod lex;
mod lower;
mod op;
mod parse;
mod predicate;
mod rule;
pub mod sieve;

pub use error::Error;
pub use op::{Class, Op, Shape, flag};
pub use predicate::Predicate;
pub use rule::*;

use std::collections::HashSet;

/// One `rule` of a file, with a variant for each choice of its `for` lines.
#[derive(Debug, Clone)]
pub struct Definition {
    pub name: String,
    /// The line of the `rule` keyword, from 1.
    pub line: usize,
    pub variants: Vec<Variant>,
}

/// A rule as the matcher needs it, and what only messages need.
#[derive(Debug, Clone)]
pub struct Variant {
    pub rule: Rule,
    /// The choices made by `for` lines, such as `shr = lshr`; empty without any.
    pub label: String,
    /// The name of each node; empty for a node that has none.
    pub node_names: Vec<String>,
    /// Why the rule is taken without proof, if it is.
    pub trusted: Option<String>,
}

/// Compiles the text of a `.rules` file, stopping at the first mistake.
pub fn compile(text: &str) -> Result<Vec<Definition>, Error> {
    let tokens = lex::tokens(text)?;
    let mut names = HashSet::new();
    let mut definitions = Vec::new();
    for template in expand::templates(&tokens)? {
        if !names.insert(template.name.text) {
            return Err(Error::new(template.name.span, "another rule has this name"));
        }
        let mut variants = Vec::new();
        for (label, tokens) in template.expansions()? {
            let compiled = parse::rule(&tokens, template.end).and_then(|ast| lower::rule(template.name, &ast));
            variants.push(Variant { label: label.clone(), ..compiled.map_err(|error| error.in_variant(&label))? });
        }
        definitions.push(Definition { name: template.name.text.to_owned(), line: template.name.line, variants });
    }
    Ok(definitions)
}
