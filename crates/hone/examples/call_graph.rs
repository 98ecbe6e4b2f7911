//! Prints who calls whom, and from how deep in loops.
//!
//! ```sh
//! cargo run --example call_graph -- app.ll
//! ```

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::io::Write;

use hone::{Context, Opcode, ReadOptions, Settings};

pub fn run(args: &[String], out: &mut dyn Write) -> Result<(), Box<dyn Error>> {
    let [path] = args else { return Err("usage: call_graph FILE".into()) };
    let module = Context::new(Settings::default())?.read(&std::fs::read(path)?, path, &ReadOptions::default())?;
    for caller in module.defined_functions() {
        let function = module.function(caller)?;
        // Inner loops come later, so theirs is the depth that stays.
        let mut depths = HashMap::new();
        for found in function.loops() {
            depths.extend(found.blocks().iter().map(|&block| (block, found.depth())));
        }
        let mut callees = BTreeMap::<String, u32>::new();
        for instruction in function.instructions() {
            if matches!(function.opcode(instruction)?, Some(Opcode::Call | Opcode::Invoke)) {
                let name = match function.callee(instruction)? {
                    Some(callee) => module.header(callee)?.name().into_owned(),
                    None => "(indirect)".to_owned(),
                };
                let deepest = callees.entry(name).or_default();
                *deepest = depths.get(&function.block_of(instruction)?).copied().unwrap_or(0).max(*deepest);
            }
        }
        for (callee, depth) in callees {
            let note = if depth > 0 { format!(" at loop depth {depth}") } else { String::new() };
            writeln!(out, "{} -> {callee}{note}", module.header(caller)?.name())?;
        }
    }
    Ok(())
}

#[cfg(not(test))]
fn main() -> Result<(), Box<dyn Error>> {
    run(&std::env::args().skip(1).collect::<Vec<_>>(), &mut std::io::stdout())
}
