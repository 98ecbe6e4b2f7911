//! The command line of cargo.

use std::ffi::OsString;

/// What follows cargo's command.
pub struct Arguments(pub Vec<OsString>);

impl Arguments {
    pub fn has<const N: usize>(&self, spellings: [&str; N]) -> bool {
        self.0.iter().take_while(|&it| it != "--").any(|it| spellings.iter().any(|spelling| it == spelling))
    }

    pub fn values(&self, option: &str) -> Vec<OsString> {
        Arguments(self.0.clone()).take(option)
    }

    /// Removes each `OPTION VALUE` and `OPTION=VALUE` before `--`, and returns the values.
    pub fn take(&mut self, option: &str) -> Vec<OsString> {
        let (mut rest, mut values) = (std::mem::take(&mut self.0).into_iter(), Vec::new());
        while let Some(argument) = rest.next() {
            match argument.to_str().and_then(|argument| argument.strip_prefix(option)) {
                Some("") if rest.len() > 0 => values.extend(rest.next()),
                Some(joined) if let Some(value) = joined.strip_prefix('=') => values.push(value.into()),
                _ if argument == "--" => self.0.extend([argument].into_iter().chain(&mut rest)),
                _ => self.0.push(argument),
            }
        }
        values
    }
}
