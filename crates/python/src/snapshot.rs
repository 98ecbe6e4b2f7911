//! A function as plain data, which Python may keep whatever becomes of its module.

use std::collections::HashMap;

use hone::{Global, Module, Result, Value};
use pyo3::IntoPyObject;

/// Becomes a `dict`, as do its parts. A value is known by its index in the parameters, then the instructions, then the
/// constants.
#[derive(Default, IntoPyObject)]
pub struct Function {
    name: String,
    r#type: String,
    params: Vec<Operand>,
    instructions: Vec<Instruction>,
    constants: Vec<Operand>,
    blocks: Vec<Block>,
}

#[derive(IntoPyObject)]
struct Operand {
    name: String,
    r#type: String,
    text: String,
}

#[derive(IntoPyObject)]
struct Instruction {
    value: Operand,
    opcode: &'static str,
    block: usize,
    operands: Vec<usize>,
    /// For a phi, the block of each operand.
    incoming: Vec<usize>,
    callee: Option<String>,
}

#[derive(IntoPyObject)]
struct Block {
    name: String,
    successors: Vec<usize>,
}

pub fn function(module: &Module, global: Global) -> Result<Function> {
    let (header, context) = (module.header(global)?, module.context());
    let (name, r#type) = (header.name().into(), context.type_text(header.value_type())?);
    let mut snapshot = Function { name, r#type, ..Function::default() };
    if header.is_declaration() {
        return Ok(snapshot);
    }
    let f = module.function(global)?;
    let describe = |value: Value| -> Result<Operand> {
        Ok(Operand { name: f.name(value)?.into(), r#type: context.type_text(f.type_of(value)?)?, text: f.text(value)? })
    };
    let blocks: HashMap<hone::Block, usize> = f.blocks().into_iter().zip(0..).collect();
    let mut values: HashMap<Value, usize> = f.params().into_iter().chain(f.instructions()).zip(0..).collect();

    snapshot.params = f.params().into_iter().map(describe).collect::<Result<_>>()?;
    for block in f.blocks() {
        let successors = f.successors(block)?.iter().map(|successor| blocks[successor]).collect();
        snapshot.blocks.push(Block { name: f.block_name(block)?.into(), successors });
    }
    for instruction in f.instructions() {
        let mut operands = Vec::new();
        for operand in f.operands(instruction)? {
            let count = values.len();
            let index = *values.entry(operand).or_insert(count);
            if index == count {
                snapshot.constants.push(describe(operand)?);
            }
            operands.push(index);
        }
        let callee = f.callee(instruction)?.map(|callee| module.header(callee)).transpose()?;
        snapshot.instructions.push(Instruction {
            value: describe(instruction)?,
            opcode: f.keyword(instruction)?,
            block: blocks[&f.block_of(instruction)?],
            operands,
            incoming: f.incoming(instruction).unwrap_or_default().iter().map(|(_, source)| blocks[source]).collect(),
            callee: callee.map(|header| header.name().into()),
        });
    }
    Ok(snapshot)
}
