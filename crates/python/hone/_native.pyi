from os import PathLike
from typing import TypedDict, final, type_check_only

__all__ = ["VERSION", "Module", "host"]

VERSION: str

@type_check_only
class OperandData(TypedDict):
    name: str
    type: str
    text: str

@type_check_only
class InstructionData(TypedDict):
    value: OperandData
    opcode: str
    block: int
    operands: list[int]
    incoming: list[int]
    callee: str | None

@type_check_only
class BlockData(TypedDict):
    name: str
    successors: list[int]

@type_check_only
class FunctionData(TypedDict):
    name: str
    type: str
    params: list[OperandData]
    instructions: list[InstructionData]
    constants: list[OperandData]
    blocks: list[BlockData]

@final
class Module:
    def __new__(cls, source: bytes, name: str, triple: str | None, threads: int | None) -> Module: ...
    def set_processor(self, cpu: str, features: str) -> None: ...
    def optimize(self, pipeline: str, rules: str | None, loops: bool, slp: bool) -> None: ...
    def link(self, other: Module, only_needed: bool, internalize: bool) -> None: ...
    def take_warnings(self) -> list[str]: ...
    def to_text(self) -> str: ...
    def to_bitcode(self) -> bytes: ...
    def to_object(self, level: int, pic: bool, tool: str | PathLike[str] | None) -> bytes: ...
    def to_assembly(self, level: int, pic: bool, tool: str | PathLike[str] | None) -> str: ...
    def target(self) -> tuple[str, str]: ...
    def functions(self, name: str | None) -> list[FunctionData]: ...

def host(tool: str | PathLike[str] | None) -> tuple[str, str, str]: ...
