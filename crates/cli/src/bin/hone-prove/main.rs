//! `hone-prove`: proves rules and rewritten functions with z3.

mod ir;
mod rewrites;
mod rules;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Proves that rewrites of LLVM IR are right. Needs z3 on the PATH.
#[derive(Parser)]
#[command(name = "hone-prove", version)]
enum Command {
    /// Proves peephole rules
    ///
    /// Exit status: 0 if all are proved; 1 if one is refuted, or on an error; 2 if one is not proved.
    Rules(rules::Rules),
    /// Proves that each function of one module refines its namesake in another
    ///
    /// Exit status: 0 if all are proved, outright or to the bound; 1 if one is wrong, or on an error; 2 if one is not
    /// proved.
    Ir(ir::Ir),
    /// Optimizes modules, and proves each peephole rewrite that no proved rule makes
    ///
    /// Exit status: 0 if all are proved, outright or to the bound; 1 if one is refuted, or on an error; 2 if one is not
    /// proved.
    Rewrites(rewrites::Rewrites),
    /// Prints a script that makes a shell complete this command
    Completions { shell: clap_complete::Shell },
}

fn status(wrong: usize, not_proved: usize) -> ExitCode {
    ExitCode::from(match (wrong, not_proved) {
        (0, 0) => 0,
        (0, _) => 2,
        _ => 1,
    })
}

fn main() -> ExitCode {
    let outcome = match Command::try_parse() {
        Ok(Command::Rules(rules)) => rules.run(),
        Ok(Command::Ir(ir)) => ir.run(),
        Ok(Command::Rewrites(rewrites)) => rewrites.run(),
        Ok(Command::Completions { shell }) => {
            hone_cli::print_completions(shell, Command::command()).map(|()| ExitCode::SUCCESS).map_err(Into::into)
        }
        // clap's own status for a mistake is 2, which here means "not proved".
        Err(error) => return ExitCode::from(u8::from(error.print().is_err() || error.use_stderr())),
    };
    outcome.unwrap_or_else(|error| {
        let has_place = error.is::<rules::Located>() || error.is::<hone::Error>();
        let _ = writeln!(io::stderr(), "{}{error:#}", if has_place { "" } else { "hone-prove: error: " });
        ExitCode::FAILURE
    })
}
