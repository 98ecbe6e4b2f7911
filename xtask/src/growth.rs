//! How time and memory grow with the size of the input.

mod shapes;

use crate::bench::{Format, optimize};
use crate::measure::{Table, best_of, scratch_dir};
use anyhow::Result;
use std::fs;
use std::path::Path;

pub fn growth(hone: &Path, names: &[String], runs: u32) -> Result<()> {
    let columns = [("-O2: CPU, s", 3), ("memory, MB", 0), ("codegenprepare: CPU, s", 3), ("memory, MB", 0)];
    let mut table = Table::new("growth: with 100,000 instructions / with 10,000", &columns);
    for shape in crate::select(shapes::SHAPES, |shape| shape.name, names)? {
        let inputs = ["large", "small"].map(|size| scratch_dir().join(format!("{}-{size}.ll", shape.name)));
        fs::write(&inputs[0], shape.module(10 * shape.pieces))?;
        fs::write(&inputs[1], shape.module(shape.pieces))?;
        let mut fractions = Vec::new();
        for flag in ["-O2", "-passes=codegenprepare"] {
            let [large, small] = best_of(runs, |side| optimize(hone, &[flag], &inputs[side], Format::Bitcode))?;
            fractions.extend([(large.cpu, small.cpu), (large.memory, small.memory)]);
        }
        table.add(shape.name, &fractions);
    }
    Ok(())
}
