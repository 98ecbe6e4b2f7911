//! A user's choice of peephole rules.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use hone_combine::{RuleSet, customized_rules};

use crate::{Error, Result};

/// The peephole rules of a run. The default is those that are built in.
///
/// ```
/// let rule = "rule my_xor\n  sub (or %x, %y), (and %x, %y)\n  => xor %x, %y\n";
/// let mut options = hone::RunOptions::default();
/// options.rules = hone::Rules::default().with(rule, "mine.rules")?;
/// assert!(hone::Rules::default().without("no_such_rule").is_err());
/// # Ok::<(), hone::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Rules {
    added: Vec<hone_rules::Definition>,
    /// The file and line of each.
    places: Vec<String>,
    disabled: Vec<String>,
    set: Option<Arc<RuleSet>>,
}

impl Rules {
    /// Adds the rules of a `.rules` file, which are tried after the others. `name` stands in messages. The rules are
    /// taken on trust: `hone-prove rules` proves them.
    pub fn with(mut self, text: &str, name: &str) -> Result<Rules> {
        let definitions = hone_rules::compile(text).map_err(|error| Error::rendered(error.render(name, text)))?;
        self.places.extend(definitions.iter().map(|definition| format!("{name}:{}", definition.line)));
        self.added.extend(definitions);
        self.indexed().map_err(|why| Error::in_file(name, why))
    }

    /// Switches off a rule or a fold in code, by the name that a [`Rewrite`](crate::Rewrite) gives.
    pub fn without(mut self, rule: &str) -> Result<Rules> {
        self.disabled.push(rule.to_owned());
        self.indexed().map_err(Error::misuse)
    }

    fn indexed(self) -> Result<Rules, String> {
        Ok(Rules { set: Some(Arc::new(customized_rules(self.added.clone(), &self.disabled)?)), ..self })
    }

    /// The name and the place of each added rule that is not switched off.
    pub(crate) fn active(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.added.iter().zip(&self.places).filter(|(rule, _)| !self.disabled.contains(&rule.name));
        all.map(|(rule, place)| (rule.name.as_str(), place.as_str()))
    }

    pub(crate) fn set(&self) -> Option<&(dyn Any + Sync)> {
        self.set.as_deref().map(|set| set as _)
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let added: Vec<&str> = self.added.iter().map(|rule| rule.name.as_str()).collect();
        f.debug_struct("Rules").field("added", &added).field("disabled", &self.disabled).finish()
    }
}
