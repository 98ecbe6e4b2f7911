"""Runs against the installed package: `cargo xtask check-bindings` makes a fresh environment for it."""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path

import hone

EXAMPLES = Path(__file__).parents[3] / "examples"
BIN = Path(sys.executable).parent

USER = """
declare i32 @multiply(i32, i32)
define i32 @power(i32 %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %so_far = phi i32 [ 1, %entry ], [ %product, %loop ]
  %product = tail call i32 @multiply(i32 %so_far, i32 %x)
  %next = add i32 %i, 1
  %more = icmp slt i32 %i, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %product
}
"""
RUNTIME = "@unused = global i8 0\ndefine i32 @multiply(i32 %a, i32 %b) {\n %c = mul i32 %a, %b\n ret i32 %c\n}"


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


class Modules(unittest.TestCase):
    def test_the_package_and_its_command_agree(self):
        path = EXAMPLES / "clamp.ll"
        module = hone.parse(path.read_text(), str(path)).optimize()
        self.assertIn("llvm.umin", str(module))
        self.assertEqual(str(module), output_of(BIN / "hone", "-O2", "-S", path))
        self.assertEqual(str(hone.parse(bytearray(module.to_bitcode()), str(path), threads=1)), str(module))

    def test_the_wrappers_are_installed(self):
        self.assertIn("llvm", output_of(BIN / "hone-cc", "-O2", "-S", "-emit-llvm", "-o-", EXAMPLES / "primes.c"))

    def test_a_linked_module_runs(self):
        host, runtime = hone.host(), hone.parse(RUNTIME)
        module = hone.parse(USER, triple=host.triple).link(runtime, only_needed=True, internalize=True)
        module.set_processor(host.cpu, host.features).optimize("default<O3>")
        self.assertEqual(module.triple, host.triple)
        self.assertNotIn("@multiply", str(module))
        self.assertIn("@unused", str(runtime))
        self.assertIn("power:", module.to_assembly(tool="clang-22"))
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "power.o").write_bytes(module.to_object())
            Path(folder, "main.c").write_text("int power(int, int); int main(void) { return power(3, 4); }")
            output_of("cc", "main.c", "power.o", cwd=folder)
            self.assertEqual(subprocess.run(Path(folder, "a.out"), check=False).returncode, 81)

    def test_rules_of_ones_own_apply(self):
        source = "define i8 @f(i8 %x) {\n %y = udiv i8 %x, 255\n ret i8 %y\n}"
        rule = "rule anything\n  zext (icmp eq %x, -1)\n  => 7\n"
        self.assertIn("ret i8 7", str(hone.parse(source).optimize("instcombine", rules=rule)))

    def test_walking(self):
        module = hone.parse(USER)
        self.assertEqual([(f.name, f.is_declaration) for f in module.functions], [("multiply", True), ("power", False)])
        power = module.function("power")
        module.link(hone.parse(RUNTIME)).optimize()
        entry, loop, done = power.blocks
        self.assertEqual((power.type, [param.name for param in power.params]), ("i32 (i32, i32)", ["x", "n"]))
        self.assertEqual((loop.successors, loop.predecessors), ([loop, done], [entry, loop]))
        self.assertEqual([it.opcode for it in loop.instructions], ["phi", "phi", "call", "add", "icmp", "br"])
        _, so_far, product, *_ = loop.instructions
        self.assertEqual((product.callee, product.operands[:2]), ("multiply", [so_far, power.params[0]]))
        self.assertEqual(str(product), "%product = tail call i32 @multiply(i32 %so_far, i32 %x)")
        self.assertEqual(so_far.incoming[1], (product, loop))
        self.assertEqual(product.users, [so_far, power.instructions[-1]])
        self.assertRaises(KeyError, module.function, "missing")


class Mistakes(unittest.TestCase):
    def refused(self, kind, words, call):
        with self.assertRaisesRegex(hone.Error, words) as caught:
            call()
        self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).kind, kind)

    def test_errors_are_exceptions(self):
        module = hone.parse(RUNTIME, "runtime")
        before = str(module)
        self.refused("parse", "^bad.ll:2:", lambda: hone.parse("\ndefine 7", "bad.ll"))
        self.refused("parse", "error", lambda: hone.parse(module.to_bitcode()[:60]))
        self.refused("verify", "in @f", lambda: hone.parse("define i8 @f() {\n %x = add i8 %x, 1\n ret i8 %x\n}"))
        self.refused("parse", "polish", lambda: module.optimize("polish"))
        self.refused("link", "defined in both", lambda: module.link(module))
        self.refused("tool", "cannot run no-such-llc", lambda: module.to_object(tool="no-such-llc"))
        self.assertRaises(TypeError, hone.parse, 7)
        self.assertEqual(str(module), before)

    def test_warnings_are_pythons(self):
        with self.assertWarnsRegex(hone.HoneWarning, "freebsd") as caught:
            hone.parse("", triple="x86_64-linux-gnu").link(hone.parse("", triple="x86_64-unknown-freebsd"))
        self.assertEqual(caught.filename, __file__)


class Processes(unittest.TestCase):
    def test_optimizing_releases_the_gil(self):
        module = hone.parse("".join(USER.replace("@power", f"@p{n}").replace("@mul", f"@m{n}") for n in range(300)))
        # Python then switches threads only where one lets go of its own accord.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        events = []
        worker = threading.Thread(target=lambda: (module.optimize(), events.append("optimized")))
        worker.start()
        events.append("went on")
        worker.join()
        self.assertEqual(events, ["went on", "optimized"])

    def test_a_module_works_after_a_fork(self):
        module = hone.parse(USER)
        if (child := os.fork()) == 0:
            is_right = "mul i32" in str(module.link(hone.parse(RUNTIME)).optimize())
            os._exit(0 if is_right else 1)
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_the_example_runs_under_llvmlite(self):
        self.assertEqual(output_of(sys.executable, EXAMPLES / "python/under_llvmlite.py"), "499500\n")


if __name__ == "__main__":
    unittest.main()
