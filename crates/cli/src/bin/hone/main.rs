//! `hone`: LLVM IR in, optimized IR out.

mod arguments;
mod inputs;
mod recycler;
mod wrapped;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use arguments::Arguments;
use clap::{CommandFactory, FromArgMatches};
use hone::{Module, unstable};
use hone_cli::{dashes, output, show_warnings};
use inputs::Inputs;

#[global_allocator]
static ALLOCATOR: recycler::Recycler = recycler::Recycler;

fn main() -> ExitCode {
    if let Some(code) = hone_wrappers::serve(&wrapped::HONE) {
        return code;
    }
    let matches = dashes::matches(Arguments::command(), std::env::args_os());
    let arguments = match matches.and_then(|mut matches| Arguments::from_arg_matches_mut(&mut matches)) {
        Ok(arguments) => arguments,
        Err(error) => {
            let _ = error.print();
            return ExitCode::from(u8::from(error.use_stderr()));
        }
    };
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "hone: {error}");
            ExitCode::FAILURE
        }
    }
}

fn write_output(arguments: &Arguments, module: &mut Module) -> Result<()> {
    let pieces = if arguments.text { unstable::text_pieces(module) } else { unstable::bitcode_pieces(module)? };
    output::write(&arguments.output, &pieces)
}

fn run(arguments: &Arguments) -> Result<()> {
    if let Some(shell) = arguments.completions {
        return Ok(hone_cli::print_completions(shell, Arguments::command())?);
    }
    if arguments.manual_page {
        return Ok(hone_cli::print_manual_page(Arguments::command())?);
    }
    if arguments.print_passes {
        return Ok(output::to_stdout(|out| out.write_all(hone::pass_list().as_bytes()))?);
    }
    let pipeline = arguments.optimizing.pipeline()?;
    if arguments.print_pipeline_passes {
        return Ok(output::to_stdout(|out| writeln!(out, "{pipeline}"))?);
    }
    let writes_bitcode = !arguments.text && !arguments.disable_output;
    if writes_bitcode && arguments.output == Path::new("-") && io::stdout().is_terminal() && !arguments.force {
        bail!("error: not writing bitcode to a terminal; use -S for text, -o for a file, or -f to insist");
    }
    if arguments.internalize && arguments.input.len() + arguments.overrides.len() == 1 {
        let advice = "-internalize is for linking, and does nothing to one input; the pass is -passes=internalize";
        writeln!(io::stderr(), "hone: warning: {advice}")?;
    }
    let inputs = Inputs::load(arguments)?;
    arguments.optimizing.in_context(inputs.bytes(), |context, clock| {
        let modules = clock.time("read", || inputs.read(context, arguments))?;
        let mut module = match <[Module; 1]>::try_from(modules) {
            Ok([only]) => only,
            Err(several) => clock.time("link", || Module::link(several, &arguments.link_options()))?,
        };
        arguments.optimizing.run(&pipeline, &mut module, clock)?;
        if !arguments.disable_output {
            clock.time("write", || write_output(arguments, &mut module))?;
        }
        // Under `-disable-verify`, the bitcode writer may be the first to verify.
        show_warnings(&mut module)?;
        // The process is about to end, and freeing a large module takes as long as a pass.
        std::mem::forget(module);
        Ok(())
    })
}
