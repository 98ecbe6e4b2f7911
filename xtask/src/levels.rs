//! What each level of hone and of `opt-22` costs, against how fast its programs run.

use crate::bench::bitcode_of;
use crate::corpus::Program;
use crate::measure::{Cost, Table, best_of, geometric_mean, measure, scratch_dir};
use crate::results::run_program;
use anyhow::Result;
use plotters::prelude::*;
use std::path::{Path, PathBuf};
use std::process::Command;

const LEVELS: [&str; 4] = ["-O1", "-O2", "-O3", "-Os"];
const TOOLS: [(&str, RGBColor); 2] = [("hone", RGBColor(0, 114, 178)), ("opt-22", RGBColor(213, 94, 0))];
const SETTINGS: usize = TOOLS.len() * LEVELS.len();
/// `opt-22 -O2`.
const BASELINE: usize = LEVELS.len() + 1;

/// Seconds of CPU.
#[derive(Clone, Copy)]
struct Times {
    optimizing: f64,
    running: f64,
}

/// The number of a setting's tool, and its level.
fn setting(number: usize) -> (usize, &'static str) {
    (number / LEVELS.len(), LEVELS[number % LEVELS.len()])
}

pub fn levels(hone: &Path, programs: &[Program], runs: u32) -> Result<()> {
    let times: Vec<_> = programs.iter().map(|program| measure_program(hone, program, runs)).collect::<Result<_>>()?;
    let mut points = Vec::new();
    for number in 0..SETTINGS {
        let (tool, level) = setting(number);
        let title = format!("levels: `{} {level}` / `opt-22 -O2`", TOOLS[tool].0);
        let mut table = Table::new(&title, &[("optimizing, s", 3), ("running, s", 3)]);
        for (program, times) in programs.iter().zip(&times) {
            let (own, baseline) = (times[number], times[BASELINE]);
            table.add(program.name, &[(own.optimizing, baseline.optimizing), (own.running, baseline.running)]);
        }
        table.print_summary(f64::max);
        let mean = |of: fn(Times) -> f64| geometric_mean(times.iter().map(|all| of(all[number]) / of(all[BASELINE])));
        points.push((mean(|times| times.optimizing), mean(|times| times.running)));
    }
    let file = scratch_dir().join("levels.svg");
    plot(&points, &file)?;
    println!("\n{}", file.display());
    Ok(())
}

fn measure_program(hone: &Path, program: &Program, runs: u32) -> Result<[Times; SETTINGS]> {
    let input = bitcode_of(program, None)?;
    let executable = |number: usize| -> PathBuf { scratch_dir().join(format!("level-{number}")) };
    let module = |number: usize| executable(number).with_extension("bc");
    let optimizing: [Cost; SETTINGS] = best_of(1, |number| {
        let (tool, level) = setting(number);
        let mut command = Command::new([hone, Path::new("opt-22")][tool]);
        measure(command.arg(level).arg(&input).arg("-o").arg(module(number)))
    })?;
    for number in 0..SETTINGS {
        crate::back_end::build(program, &module(number), &["-O2"], &executable(number))?;
    }
    let running: [Cost; SETTINGS] = best_of(runs, |number| run_program(&executable(number), program))?;
    Ok(std::array::from_fn(|number| Times { optimizing: optimizing[number].cpu, running: running[number].cpu }))
}

/// One point for each setting.
fn plot(points: &[(f64, f64)], file: &Path) -> Result<()> {
    let costliest = points.iter().map(|point| point.0).fold(1.0, f64::max);
    let fastest = points.iter().map(|point| point.1).fold(1.0, f64::min);
    let slowest = points.iter().map(|point| point.1).fold(1.0, f64::max);
    let font = ("sans-serif", 16);

    let canvas = SVGBackend::new(file, (720, 400)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .margin(20)
        .x_label_area_size(50)
        .y_label_area_size(65)
        .build_cartesian_2d(0.0..costliest + 0.2, fastest - 0.05..slowest + 0.05)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style(font)
        .x_desc("CPU to optimize (opt-22 -O2 is 1)")
        .y_desc("Run time (opt-22 -O2 is 1)")
        .draw()?;
    for ((tool, colour), points) in TOOLS.into_iter().zip(points.chunks(LEVELS.len())) {
        let marks = points.iter().zip(LEVELS).map(|(&point, level)| {
            // `-O3` is close by on its right.
            let offset = if level == "-O2" { (-12, -22) } else { (7, -6) };
            EmptyElement::at(point) + Circle::new((0, 0), 4, colour.filled()) + Text::new(level, offset, font)
        });
        chart.draw_series(marks)?.label(tool).legend(move |(x, y)| Circle::new((x + 10, y), 4, colour.filled()));
    }
    chart.configure_series_labels().position(SeriesLabelPosition::UpperRight).label_font(font).draw()?;
    Ok(canvas.present()?)
}
