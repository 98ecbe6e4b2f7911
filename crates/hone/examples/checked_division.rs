//! A pass of one's own: traps before an integer division by zero, unless known bits rule that out.
//!
//! ```sh
//! cargo run --example checked_division -- app.ll
//! ```

use std::error::Error;
use std::io::Write;

use hone::BinaryOp::{SDiv, SRem, UDiv, URem};
use hone::{Builder, Context, IntPredicate, Opcode, Pipeline, ReadOptions, RunOptions, Settings, Type, TypeKind};

fn check_divisions(b: &mut Builder<'_>) -> hone::Result<()> {
    for division in b.instructions() {
        if !matches!(b.opcode(division)?, Some(Opcode::Binary(UDiv | SDiv | URem | SRem))) {
            continue;
        }
        let (divisor, ty) = (b.operands(division)?[1], b.type_of(division)?);
        if !matches!(b.context().type_kind(ty)?, TypeKind::Int(_)) || b.known_bits(divisor)?.ones() != 0 {
            continue;
        }
        let (head, rest, trap) = (b.block_of(division)?, b.split_block(division)?, b.append_block("trap")?);
        if let Some(jump) = b.terminator(head)? {
            b.position_before(jump)?;
            b.erase(jump)?;
        }
        let is_zero = b.icmp(IntPredicate::Eq, divisor, b.context().zero(ty)?)?;
        b.cond_br(is_zero, trap, rest)?;
        b.position_at_end(trap)?;
        b.intrinsic("llvm.trap", Type::VOID, &[])?;
        b.unreachable()?;
    }
    Ok(())
}

pub fn run(args: &[String], out: &mut dyn Write) -> Result<(), Box<dyn Error>> {
    let [path] = args else { return Err("usage: checked_division FILE".into()) };
    let mut module = Context::new(Settings::default())?.read(&std::fs::read(path)?, path, &ReadOptions::default())?;
    let pipeline =
        Pipeline::default().then("sroa")?.then_pass("checked-division", check_divisions).then("default<O2>")?;
    module.optimize(&pipeline, &RunOptions::default())?;
    Ok(module.write_text(out)?)
}

#[cfg(not(test))]
fn main() -> Result<(), Box<dyn Error>> {
    run(&std::env::args().skip(1).collect::<Vec<_>>(), &mut std::io::stdout())
}
