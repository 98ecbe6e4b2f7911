//! What the commands share. This is no stable API.
#![doc(hidden)]

mod findings;
mod optimizing;
pub mod output;
mod progress;

use std::ffi::OsString;
use std::io;

pub use findings::Clock;
pub use optimizing::Optimizing;
pub use progress::Bar;

/// Prints the script that makes `shell` complete a command.
pub fn print_completions(shell: clap_complete::Shell, mut command: clap::Command) -> io::Result<()> {
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut command, name, &mut script);
    output::to_stdout(|out| out.write_all(&script))
}

/// Respells `opt`'s options for clap, which wants two dashes before a long option and one before `O2`.
pub fn with_clap_dashes(words: impl IntoIterator<Item = impl Into<OsString>>) -> impl Iterator<Item = OsString> {
    let mut options_ended = false;
    words.into_iter().map(Into::into).map(move |word| {
        options_ended |= word == "--";
        match word.as_encoded_bytes() {
            _ if options_ended => word,
            [b'-', b'-', b'O', level] => format!("-O{}", *level as char).into(),
            [b'-', b'-', ..] | [b'-', b'O', _] => word,
            [b'-', _, _, ..] => [OsString::from("-"), word].into_iter().collect(),
            _ => word,
        }
    })
}
