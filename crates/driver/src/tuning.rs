//! The options of `opt` that reach into the passes of a pipeline. They become parameters of those passes.

/// Settings for some passes, wherever a pipeline has them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tuning {
    /// The price below which `inline` takes a callee, also into callers that ask for small code. It replaces the
    /// threshold of a level, and yields to a parameter that the text of a pipeline gives.
    pub inline_threshold: Option<i32>,
    /// Unrolls only the loops that ask for it.
    pub disable_loop_unrolling: bool,
    /// What `internalize` leaves visible: names, or patterns with `*`, `?` and `[..]`.
    pub public_symbols: Vec<String>,
    /// What `forceattrs` adds: `ATTRIBUTE` for all functions, or `FUNCTION:ATTRIBUTE`.
    pub added_attributes: Vec<String>,
    /// What it removes, likewise.
    pub removed_attributes: Vec<String>,
}

impl Tuning {
    /// The parameters of a pass that has these by itself. `None` if it is left out.
    pub(crate) fn parameters(&self, pass: &str, own: &str, is_default: bool) -> Option<Vec<String>> {
        let mut parameters = Vec::from_iter(own.split_terminator(';').map(String::from));
        let mut add = |key: &str, values: &[String]| {
            parameters.extend(values.iter().map(|value| format!("{key}={value}")));
        };
        match (pass, self.inline_threshold) {
            ("inline" | "inline-devirtualized", Some(threshold)) if is_default || own.is_empty() => {
                return Some(vec![format!("threshold-for-all={threshold}")]);
            }
            ("loop-unroll-tiny", _) if self.disable_loop_unrolling => return None,
            ("loop-unroll" | "loop-unroll-full", _) if self.disable_loop_unrolling => {
                parameters.push("only-when-forced".to_owned());
            }
            ("internalize", _) => add("preserve-glob", &self.public_symbols),
            ("forceattrs", _) => {
                add("add", &self.added_attributes);
                add("remove", &self.removed_attributes);
            }
            _ => {}
        }
        Some(parameters)
    }
}
