//! Writes the tables of `crates/target/src/vector/`: what `llc-22` makes of each operation, priced by `llvm-mca-22`.
//!
//! A cost is the number of instructions, or what could run in the cycles for which they block the processor if that is more.

mod probes;

use crate::process::{capture, root};
use anyhow::{Context, Result, ensure};
use probes::{Probe, Row};
use rayon::prelude::*;
use std::fmt::Write;
use std::fs;
use std::process::Command;

/// What a call of the math library counts as.
const CALL: u32 = 10;
/// What mixed code gets done in the time for which a slow operation blocks it.
const INSTRUCTIONS_PER_CYCLE: f64 = 2.0;
const X86: &str = "x86_64-linux-gnu";

pub struct Machine {
    name: &'static str,
    triple: &'static str,
    /// What the code may use.
    cpu: &'static str,
    /// The processor that runs it. Without one, instructions are only counted.
    model: Option<&'static str>,
    register_bits: u32,
}

const fn x86(name: &'static str, cpu: &'static str, register_bits: u32) -> Machine {
    Machine { name, triple: X86, cpu, model: Some("icelake-server"), register_bits }
}

const MACHINES: &[Machine] = &[
    x86("sse2", "x86-64", 128),
    x86("sse4", "x86-64-v2", 128),
    x86("avx", "sandybridge", 256),
    x86("avx2", "x86-64-v3", 256),
    x86("avx512", "x86-64-v4", 512),
    Machine {
        name: "neon",
        triple: "aarch64-linux-gnu",
        cpu: "generic",
        model: Some("neoverse-n1"),
        register_bits: 128,
    },
    Machine { name: "simd128", triple: "wasm32", cpu: "bleeding-edge", model: None, register_bits: 128 },
];

/// The machine code of one probe.
#[derive(Default)]
struct Code {
    instructions: Vec<String>,
    calls: u32,
    branches: u32,
}

pub fn write_tables() -> Result<()> {
    MACHINES.par_iter().try_for_each(|machine| {
        let path = root().join(format!("crates/target/src/vector/{}.txt", machine.name));
        fs::write(path, table(machine).context(machine.name)?).context("cannot write the table")
    })
}

fn table(machine: &Machine) -> Result<String> {
    let rows: Vec<Row> = probes::rows(machine);
    let probes: Vec<&Probe> = rows.iter().flat_map(|row| row.columns.iter().flatten()).collect();
    let functions: Vec<&str> = probes.iter().flat_map(|probe| [&*probe.function, &*probe.baseline]).collect();
    let codes = compile(machine, &functions)?;
    let costs = price(machine, &codes)?;
    let mut results = codes.chunks(2).zip(costs.chunks(2));

    let mut text =
        "# By `cargo xtask vector-costs`: an operation, its type, and its cost on 1, 2, 4, .. lanes.\n".to_owned();
    for row in &rows {
        let mut cells = Vec::new();
        for column in &row.columns {
            let measured = column.as_ref().and_then(|_| results.next());
            let cost = measured.filter(|(code, _)| !row.needs_instruction || code[0].branches == 0);
            let least = u32::from(!row.may_be_free);
            cells.push(cost.map_or("-".into(), |(_, cost)| cost[0].saturating_sub(cost[1]).max(least).to_string()));
        }
        if cells.iter().any(|cell| cell != "-") {
            writeln!(text, "{} {} {}", row.name, row.lane, cells.join(" "))?;
        }
    }
    Ok(text)
}

fn compile(machine: &Machine, functions: &[&str]) -> Result<Vec<Code>> {
    let mut module = String::new();
    for (number, function) in functions.iter().enumerate() {
        module += &function.replace("@probe", &format!("@probe{number}"));
    }
    module += "attributes #0 = { nounwind \"prefer-vector-width\"=\"512\" }\n";
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, module)?;
    let mut llc = Command::new("llc-22");
    llc.args(["-O2", "-o", "-", "-asm-verbose=false", "-mtriple", machine.triple, "-mcpu", machine.cpu]);
    // A short cut for small dividends would be counted beside the division itself.
    llc.args((machine.triple == X86).then_some("-mattr=-idivq-to-divl"));
    let assembly = String::from_utf8(capture(llc.arg(file.path()))?)?;

    let mut codes = Vec::<Code>::new();
    for line in assembly.lines() {
        if line.starts_with("probe") && line.ends_with(':') {
            codes.push(Code::default());
        }
        let (Some(code), Some(instruction)) = (codes.last_mut(), line.strip_prefix('\t')) else { continue };
        let (mnemonic, operands) = instruction.split_once('\t').unwrap_or((instruction, ""));
        let mnemonic = mnemonic.trim_end();
        let is_jump = mnemonic.starts_with('j') || ["b", "b.", "tb", "cb", "br_if"].contains(&branch_family(mnemonic));
        if mnemonic.starts_with("call") || mnemonic == "bl" || is_jump && !operands.contains(['.', '0']) {
            code.calls += 1;
        } else if is_jump {
            code.branches += 1;
        } else if !is_free(mnemonic, operands) {
            code.instructions.push(instruction.to_owned());
        }
    }
    ensure!(codes.len() == functions.len(), "llc-22 wrote {} of {} functions", codes.len(), functions.len());
    Ok(codes)
}

fn branch_family(mnemonic: &str) -> &str {
    match mnemonic {
        "tbz" | "tbnz" | "cbz" | "cbnz" => &mnemonic[..2],
        _ if mnemonic.starts_with("b.") => "b.",
        _ => mnemonic,
    }
}

/// What belongs to the probe's calling convention, or would be done once before a loop.
fn is_free(mnemonic: &str, operands: &str) -> bool {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
    let is_copy = starts(&["movdqa", "movap", "vmovdqa", "vmovap", "movl"]) && !operands.contains('(')
        || mnemonic == "movq" && !operands.contains(['(', 'm'])
        || mnemonic == "mov" && !operands.contains('[');
    let loads_constant = operands.contains("(%rip)")
        && starts(&["mov", "vmov", "pmov", "vpmov", "vbroadcast", "vpbroadcast"])
        || operands.contains(":lo12:")
        || starts(&["adrp", "movi", "movk", "mvni", "movabs"]);
    let is_frame = starts(&[".", "#", "//", "ret", "vzeroupper", "push", "popq", "local.", "end_", "block"]);
    is_copy || loads_constant || is_frame || mnemonic.ends_with(".const")
}

fn price(machine: &Machine, codes: &[Code]) -> Result<Vec<u32>> {
    let mut cycles = machine.model.map(|model| block_cycles(machine, model, codes)).transpose()?.into_iter().flatten();
    let cost = |code: &Code| {
        let blocked = if code.instructions.is_empty() { 0.0 } else { cycles.next().unwrap_or(0.0) };
        (code.instructions.len() as u32).max((blocked * INSTRUCTIONS_PER_CYCLE).round() as u32)
            + code.branches
            + CALL * code.calls
    };
    Ok(codes.iter().map(cost).collect())
}

/// The reciprocal throughput of each piece of code that has instructions.
fn block_cycles(machine: &Machine, model: &str, codes: &[Code]) -> Result<Vec<f64>> {
    let comment = if machine.triple == X86 { "#" } else { "//" };
    let region =
        |code: &Code| format!("{comment} LLVM-MCA-BEGIN\n{}\n{comment} LLVM-MCA-END\n", code.instructions.join("\n"));
    let regions: Vec<String> = codes.iter().filter(|code| !code.instructions.is_empty()).map(region).collect();
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, regions.concat())?;
    let mut mca = Command::new("llvm-mca-22");
    mca.args(["-iterations=1", "-all-views=false", "-summary-view", "-mtriple", machine.triple, "-mcpu", model]);
    let report = String::from_utf8(capture(mca.arg(file.path()))?)?;
    let figures = report.lines().filter_map(|line| line.strip_prefix("Block RThroughput:"));
    let cycles = figures.map(|figure| figure.trim().parse()).collect::<Result<Vec<f64>, _>>()?;
    ensure!(cycles.len() == regions.len(), "llvm-mca-22 priced {} of {} regions", cycles.len(), regions.len());
    Ok(cycles)
}
