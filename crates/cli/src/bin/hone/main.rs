//! `hone`: LLVM IR in, optimized IR out.

mod arguments;
mod output;

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use arguments::Arguments;
use hone::{Context, Module, Pipeline, ReadOptions, Report, RunOptions, Settings};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments = match Arguments::from_command_line() {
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

/// The wall time of the steps around the passes.
#[derive(Default)]
struct Clock(Vec<(&'static str, Duration)>);

impl Clock {
    fn time<T>(&mut self, step: &'static str, work: impl FnOnce() -> T) -> T {
        let (start, result) = (Instant::now(), work());
        self.0.push((step, start.elapsed()));
        result
    }
}

fn read_input(path: &Path) -> Result<(String, Vec<u8>)> {
    let (name, bytes) = if path == Path::new("-") {
        let mut bytes = Vec::new();
        ("<stdin>".to_owned(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
    } else {
        (path.display().to_string(), std::fs::read(path))
    };
    let bytes = bytes.map_err(|error| anyhow!("{name}: error: cannot read: {error}"))?;
    Ok((name, bytes))
}

fn write_output(arguments: &Arguments, module: &mut Module) -> Result<()> {
    let bitcode = if arguments.text { None } else { Some(module.to_bitcode()?) };
    let written = output::write(&arguments.output, |out| match &bitcode {
        Some(bitcode) => out.write_all(bitcode),
        None => module.write_text(out),
    });
    written.map_err(|error| anyhow!("{}: error: cannot write: {error}", arguments.output.display()))
}

fn run(arguments: &Arguments) -> Result<()> {
    if arguments.print_passes {
        return Ok(output::to_stdout(|out| out.write_all(hone::pass_list().as_bytes()))?);
    }
    let pipeline: Pipeline = arguments.pipeline().parse()?;
    if arguments.print_pipeline_passes {
        return Ok(output::to_stdout(|out| writeln!(out, "{pipeline}"))?);
    }
    let writes_bitcode = !arguments.text && !arguments.disable_output;
    if writes_bitcode && arguments.output == Path::new("-") && io::stdout().is_terminal() && !arguments.force {
        bail!("error: not writing bitcode to a terminal; use -S for text, -o for a file, or -f to insist");
    }
    let (mut settings, mut reading, mut running) = (Settings::default(), ReadOptions::default(), RunOptions::default());
    (settings.threads, settings.scramble_handles) = (arguments.threads, arguments.scramble_handles);
    (reading.triple, reading.data_layout) = (arguments.mtriple.clone(), arguments.data_layout.clone());
    (reading.cpu, reading.features) = (arguments.mcpu.clone(), arguments.mattr.clone());
    (running.time_passes, running.statistics) = (arguments.time_passes, arguments.stats);
    running.print_after_all = arguments.print_after_all;

    let (context, mut clock) = (Context::new(settings)?, Clock::default());
    let mut module = clock.time("read", || -> Result<_> {
        let (name, source) = read_input(&arguments.input)?;
        Ok(context.read(&source, &name, &reading)?)
    })?;
    if !arguments.disable_verify {
        clock.time("verify input", || module.verify())?;
    }
    let report = clock.time("all passes", || module.optimize(&pipeline, &running))?;
    io::stderr().write_all(&report.dumps)?;
    if !arguments.disable_verify {
        clock.time("verify output", || module.verify())?;
    }
    if !arguments.disable_output {
        clock.time("write", || write_output(arguments, &mut module))?;
    }
    module.take_warnings().iter().try_for_each(|warning| writeln!(io::stderr(), "hone: {warning}"))?;
    // The process is about to end, and freeing a large module takes as long as a pass.
    std::mem::forget(module);
    Ok(show_report(&report, if arguments.time_passes { &clock.0 } else { &[] })?)
}

fn show_report(report: &Report, steps: &[(&str, Duration)]) -> io::Result<()> {
    let mut out = io::stderr().lock();
    for ((pass, event), count) in &report.statistics {
        writeln!(out, "{count:9} {pass} - {event}")?;
    }
    let mut passes: Vec<(&str, Duration)> = report.times.iter().map(|(&pass, &time)| (pass, time)).collect();
    passes.sort_by_key(|pass| std::cmp::Reverse(pass.1));
    for (title, rows) in [("Seconds in each pass, summed over threads", &passes[..]), ("Seconds of wall time", steps)] {
        if !rows.is_empty() {
            writeln!(out, "{title}:")?;
        }
        for (name, time) in rows {
            writeln!(out, "{:9.4} {name}", time.as_secs_f64())?;
        }
    }
    Ok(())
}
