"""Functions, blocks and instructions. They are copies: a later change of their module does not show in them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._native import FunctionData


@dataclass(eq=False, repr=False)
class Value:
    """A parameter, a constant or an instruction. `str()` gives it as the text format spells it."""

    name: str
    """Without `%`. Empty for a constant, and for a value that prints as a number."""
    type: str
    text: str
    users: list[Instruction] = field(default_factory=list, init=False)
    """The instruction of each use in this function."""

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.text}>"


@dataclass(eq=False, repr=False)
class Instruction(Value):
    opcode: str
    """Such as "add" or "call"."""
    block: Block
    callee: str | None
    """The name of the function that it calls directly."""
    operands: list[Value] = field(default_factory=list, init=False)
    """Blocks are no operands."""
    incoming: list[tuple[Value, Block]] = field(default_factory=list, init=False)
    """What a phi yields on each edge."""


@dataclass(eq=False)
class Block:
    name: str
    instructions: list[Instruction] = field(default_factory=list, repr=False)
    successors: list[Block] = field(default_factory=list, repr=False)
    """The target of each edge, the true one first."""
    predecessors: list[Block] = field(default_factory=list, repr=False)


@dataclass(eq=False)
class Function:
    name: str
    type: str
    params: list[Value] = field(repr=False)
    """Empty for a declaration."""
    blocks: list[Block] = field(repr=False)
    """The entry block comes first."""

    @property
    def is_declaration(self) -> bool:
        return not self.blocks

    @property
    def instructions(self) -> list[Instruction]:
        return [instruction for block in self.blocks for instruction in block.instructions]


def from_data(data: FunctionData) -> Function:
    blocks = [Block(block["name"]) for block in data["blocks"]]
    for block, block_data in zip(blocks, data["blocks"], strict=True):
        for index in block_data["successors"]:
            block.successors.append(blocks[index])
            blocks[index].predecessors.append(block)

    params = [Value(**param) for param in data["params"]]
    instructions = [
        Instruction(**it["value"], opcode=it["opcode"], block=blocks[it["block"]], callee=it["callee"])
        for it in data["instructions"]
    ]
    values = [*params, *instructions, *(Value(**constant) for constant in data["constants"])]
    for instruction, it in zip(instructions, data["instructions"], strict=True):
        instruction.block.instructions.append(instruction)
        instruction.operands = [values[index] for index in it["operands"]]
        sources = [blocks[index] for index in it["incoming"]]
        instruction.incoming = list(zip(instruction.operands, sources, strict=False))
        for operand in instruction.operands:
            operand.users.append(instruction)
    return Function(data["name"], data["type"], params, blocks)
