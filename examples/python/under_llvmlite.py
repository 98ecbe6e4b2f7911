"""llvmlite builds and runs a function, and hone optimizes it in between. Needs an llvmlite on LLVM 22."""

import ctypes

import hone
import llvmlite.binding as llvm
from llvmlite import ir


def build_sum() -> ir.Module:
    """`sum(numbers, count)`, with its variables in memory as a simple front end leaves them."""
    i64 = ir.IntType(64)
    module = ir.Module("example")
    function = ir.Function(module, ir.FunctionType(i64, [i64.as_pointer(), i64]), "sum")
    numbers, count = function.args
    entry, test, body, done = (function.append_basic_block(name) for name in ["entry", "test", "body", "done"])

    b = ir.IRBuilder(entry)
    index, total = b.alloca(i64), b.alloca(i64)
    b.store(i64(0), index)
    b.store(i64(0), total)
    b.branch(test)

    b.position_at_end(test)
    b.cbranch(b.icmp_signed("<", b.load(index), count), body, done)

    b.position_at_end(body)
    b.store(b.add(b.load(total), b.load(b.gep(numbers, [b.load(index)]))), total)
    b.store(b.add(b.load(index), i64(1)), index)
    b.branch(test)

    b.position_at_end(done)
    b.ret(b.load(total))
    return module


def main() -> None:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()

    # In place of `create_pass_builder(..).getModulePassManager().run(..)`.
    module = hone.parse(str(build_sum()), triple=llvm.get_process_triple())
    module.set_processor(llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())
    module.optimize("default<O3>")
    optimized = llvm.parse_bitcode(module.to_bitcode())

    machine = llvm.Target.from_triple(module.triple).create_target_machine()
    with llvm.create_mcjit_compiler(optimized, machine) as engine:
        engine.finalize_object()
        signature = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64)
        numbers = (ctypes.c_int64 * 1000)(*range(1000))
        print(signature(engine.get_function_address("sum"))(numbers, len(numbers)))


if __name__ == "__main__":
    main()
