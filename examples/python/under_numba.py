"""Puts hone in place of LLVM's passes in Numba, and compares the two on some kernels.

Numba has no hook for this, so `use_hone` replaces two private methods of version 0.68.
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any, TypedDict

import hone
import llvmlite.binding as llvm
import numba
import numpy as np
from numba.core.codegen import CPUCodeLibrary

ROUNDS = 5
SAMPLES = 300


def use_hone() -> None:
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()

    def optimize_functions(library: Any, module: Any) -> None:
        module.data_layout = library.codegen._data_layout

    def optimize_module(library: Any) -> None:
        module = hone.parse(library._final_module.as_bitcode(), library.name, threads=1).set_processor(cpu, features)
        module.optimize("default<O3>", vectorize_slp=bool(numba.config.SLP_VECTORIZE))
        library._final_module = llvm.parse_bitcode(module.to_bitcode())
        library._final_module.name = library.name
        # Numba's own pass, which removes pairs of reference counts.
        passes = llvm.create_new_module_pass_manager()
        passes.add_refprune_pass()
        passes.run(library._final_module, library.codegen._pass_builder())

    CPUCodeLibrary._optimize_functions = optimize_functions
    CPUCodeLibrary._optimize_final_module = optimize_module


def dot(x: Any, y: Any) -> Any:
    total = 0.0
    for i in range(len(x)):
        total += x[i] * y[i]
    return total


def axpy(x: Any, y: Any) -> Any:
    for i in range(len(x)):
        y[i] += 0.5 * x[i]
    return y


def expression(x: Any, y: Any) -> Any:
    return 2.0 * x + y * y - 1.0


def stencil(x: Any, y: Any) -> Any:
    for i in range(1, x.shape[0] - 1):
        for j in range(1, x.shape[1] - 1):
            y[i, j] = 0.25 * (x[i - 1, j] + x[i + 1, j] + x[i, j - 1] + x[i, j + 1])
    return y


# Each with the shape of its arrays, and whether it may add in any order.
KERNELS: list[tuple[Callable[[Any, Any], Any], tuple[int, ...], bool]] = [
    (dot, (16384,), True),
    (axpy, (16384,), False),
    (expression, (8192,), False),
    (stencil, (128, 128), False),
]


class Measure(TypedDict):
    optimizing: float
    running: float
    result: list[float]


def aligned(numbers: Any) -> Any:
    """As floats from the start of a cache line, so that neither side gains by where its allocator puts them."""
    room = np.empty(numbers.size + 8)
    start = -room.ctypes.data % 64 // room.itemsize
    floats = room[start : start + numbers.size].reshape(numbers.shape)
    floats[...] = numbers
    return floats


def measure() -> dict[str, Measure]:
    spent: list[float] = []

    def timed(method: Callable[..., None]) -> Callable[..., None]:
        def call(*arguments: Any) -> None:
            start = time.process_time()
            method(*arguments)
            spent.append(time.process_time() - start)

        return call

    CPUCodeLibrary._optimize_functions = timed(CPUCodeLibrary._optimize_functions)
    CPUCodeLibrary._optimize_final_module = timed(CPUCodeLibrary._optimize_final_module)
    # The first compile also builds Numba's runtime.
    numba.njit(lambda: 0)()

    measures: dict[str, Measure] = {}
    for kernel, shape, is_loose in KERNELS:
        # Small whole numbers, whose sums are exact in any order.
        x, y = aligned(np.random.default_rng(1).integers(0, 100, (2, *shape)))
        compiled = numba.njit(kernel, fastmath=is_loose)
        spent.clear()
        result = np.ravel(compiled(x, y)).tolist()
        times = []
        for _ in range(SAMPLES):
            start = time.perf_counter()
            compiled(x, y)
            times.append(time.perf_counter() - start)
        measures[kernel.__name__] = {"optimizing": sum(spent), "running": min(times), "result": result}
    return measures


def compare() -> None:
    rounds: dict[str, list[dict[str, Measure]]] = {"llvm": [], "hone": []}
    for _ in range(ROUNDS):
        for side, measures in rounds.items():
            measures.append(json.loads(subprocess.check_output([sys.executable, __file__, side])))

    print(f"{'hone / LLVM':12}{'optimizing CPU, ms':>28}{'run time, us':>28}")
    ratios: list[list[float]] = []
    for name, first in rounds["llvm"][0].items():
        if any(it[name]["result"] != first["result"] for it in rounds["hone"]):
            sys.exit(f"the results of {name} differ")
        optimizing = [1e3 * min(it[name]["optimizing"] for it in rounds[side]) for side in ["hone", "llvm"]]
        running = [1e6 * min(it[name]["running"] for it in rounds[side]) for side in ["hone", "llvm"]]
        cells = [f"{ours:.1f} / {theirs:.1f} = {ours / theirs:.2f}" for ours, theirs in [optimizing, running]]
        print(f"{name:12}{cells[0]:>28}{cells[1]:>28}")
        ratios.append([ours / theirs for ours, theirs in [optimizing, running]])
    columns = list(zip(*ratios, strict=True))
    print(f"{'geomean':12}" + "".join(f"{statistics.geometric_mean(column):28.2f}" for column in columns))
    print(f"{'worst':12}" + "".join(f"{max(column):28.2f}" for column in columns))


if __name__ == "__main__":
    if len(sys.argv) == 1:
        compare()
    else:
        if sys.argv[1] == "hone":
            use_hone()
        print(json.dumps(measure()))
