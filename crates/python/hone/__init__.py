"""An optimizer for LLVM IR that links no LLVM.

Long calls release the GIL. Threads may share a module; its calls then take turns.
"""

from __future__ import annotations

import warnings
from os import PathLike
from typing import NamedTuple

from . import _native, ir
from .errors import Error, HoneWarning
from .ir import Block, Function, Instruction, Value

__all__ = ["Block", "Error", "Function", "HoneWarning", "Host", "Instruction", "Module", "Value", "host", "parse"]
__version__ = _native.VERSION

Tool = str | PathLike[str] | None


class Module:
    """An LLVM module, from `parse`. `str()` gives its text."""

    def __init__(self, native: _native.Module) -> None:
        self._native = native

    def __str__(self) -> str:
        return self._native.to_text()

    @property
    def triple(self) -> str:
        return self._native.target()[0]

    @property
    def data_layout(self) -> str:
        return self._native.target()[1]

    @property
    def functions(self) -> list[Function]:
        """A copy of each function, with or without code."""
        return [ir.from_data(data) for data in self._native.functions(None)]

    def function(self, name: str) -> Function:
        """A copy of the function of this name, which has no `@`. Raises `KeyError` if there is none."""
        found = self._native.functions(name)
        if not found:
            raise KeyError(name)
        return ir.from_data(found[0])

    def set_processor(self, cpu: str, features: str = "") -> Module:
        """Names the processor of each function that names none, and adds features such as "+avx2,-bmi"."""
        self._native.set_processor(cpu, features)
        return self

    def optimize(
        self,
        pipeline: str = "default<O2>",
        *,
        rules: str | None = None,
        vectorize_loops: bool = True,
        vectorize_slp: bool = True,
    ) -> Module:
        """Runs passes, written as for `opt -passes=`. `rules` is the text of a `.rules` file."""
        self._native.optimize(pipeline, rules, vectorize_loops, vectorize_slp)
        self._warn()
        return self

    def link(self, other: Module, *, only_needed: bool = False, internalize: bool = False) -> Module:
        """Links a copy of `other` into this module, as `llvm-link` does. After an error, this one is as it was."""
        self._native.link(other._native, only_needed, internalize)
        self._warn()
        return self

    def to_bitcode(self) -> bytes:
        return self._native.to_bitcode()

    def to_object(self, *, level: int = 2, pic: bool = True, tool: Tool = None) -> bytes:
        """An object file, made by LLVM 22's `llc` or clang: `tool`, or the first that is on the `PATH`."""
        code = self._native.to_object(level, pic, tool)
        self._warn()
        return code

    def to_assembly(self, *, level: int = 2, pic: bool = True, tool: Tool = None) -> str:
        """As `to_object`."""
        code = self._native.to_assembly(level, pic, tool)
        self._warn()
        return code

    def _warn(self) -> None:
        for text in self._native.take_warnings():
            warnings.warn(text, HoneWarning, stacklevel=3)


def parse(
    source: str | bytes | bytearray | memoryview,
    name: str = "<input>",
    *,
    triple: str | None = None,
    threads: int | None = None,
) -> Module:
    """Reads and verifies text or bitcode from LLVM 14 to 22.

    `name` stands in messages, and `triple` replaces the module's. Without `threads`, all cores work on the module.
    """
    data = source.encode("utf-8", "surrogateescape") if isinstance(source, str) else bytes(memoryview(source))
    module = Module(_native.Module(data, name, triple, threads))
    module._warn()
    return module


class Host(NamedTuple):
    triple: str
    cpu: str
    features: str


def host(tool: Tool = None) -> Host:
    """This machine, as the back end of `Module.to_object` names it."""
    return Host(*_native.host(tool))
