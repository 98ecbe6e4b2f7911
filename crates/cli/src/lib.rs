//! What the commands share. This is no stable API.
#![doc(hidden)]

pub mod dashes;
mod dumping;
mod findings;
mod graphs;
mod old_flags;
mod optimizing;
pub mod output;
mod progress;
mod remarks;
mod steering;

use std::io;

pub use findings::{Clock, show_warnings};
pub use optimizing::Optimizing;
pub use progress::Bar;

/// Prints the script that makes `shell` complete a command.
pub fn print_completions(shell: clap_complete::Shell, mut command: clap::Command) -> io::Result<()> {
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut command, name, &mut script);
    output::to_stdout(|out| out.write_all(&script))
}

/// Prints a command's page for `man`.
pub fn print_manual_page(command: clap::Command) -> io::Result<()> {
    output::to_stdout(|out| clap_mangen::Man::new(command).render(out))
}
