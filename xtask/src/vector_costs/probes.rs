//! A small function for each operation, type and number of lanes.
//!
//! In the templates `$T` is the vector type, `$L` its lane, `$M` its mask and `$I` integers of its shape.

use super::{Machine, X86};

const INTS: &[&str] = &["i8", "i16", "i32", "i64"];
const FLOATS: &[&str] = &["float", "double"];
const ALL: &[&str] = &["i8", "i16", "i32", "i64", "float", "double"];
const MAX_GROUP: u32 = 8;

/// An operation costs what `function` does beyond `baseline`.
pub struct Probe {
    pub function: String,
    pub baseline: String,
}

pub struct Row {
    pub name: String,
    pub lane: &'static str,
    /// For 1, 2, 4 and more lanes.
    pub columns: Vec<Option<Probe>>,
    /// Whether the operation counts as missing if the back end has to branch for it.
    pub needs_instruction: bool,
    pub may_be_free: bool,
}

#[derive(Clone, Copy)]
struct Shape {
    lane: &'static str,
    lanes: u32,
}

fn bits(lane: &str) -> u32 {
    match lane {
        "float" => 32,
        "double" => 64,
        _ => lane[1..].parse().expect("an integer type"),
    }
}

impl Shape {
    fn of(self, lane: &str) -> String {
        if self.lanes == 1 { lane.to_owned() } else { format!("<{} x {lane}> ", self.lanes) }
    }

    fn splat(self, number: u32) -> String {
        if self.lanes == 1 { number.to_string() } else { format!("splat ($L {number})") }
    }

    fn shuffle(self, operands: &str, count: u32, source: impl Fn(u32) -> u32) -> String {
        let mask: Vec<String> = (0..count).map(|lane| format!("i32 {}", source(lane))).collect();
        format!("shufflevector {operands}, <{count} x i32> <{}>", mask.join(", "))
    }

    /// `code` ends in a line that defines `%r`, unless the result is `void`.
    fn function(self, result: &str, code: &str) -> String {
        let returned = if result == "void" { "" } else { "%r" };
        let parameters = "$T %a, $T %b, $T %c, $L %x, ptr %p, ptr %q";
        let text = format!("define {result} @probe({parameters}) #0 {{\n{code}\nret {result} {returned}\n}}\n");
        let integers = self.of(&format!("i{}", bits(self.lane)));
        let text = text.replace("$T", &self.of(self.lane)).replace("$M", &self.of("i1"));
        text.replace("$I", &integers).replace("$L", self.lane)
    }

    fn probe(self, result: &str, code: &str) -> Option<Probe> {
        Some(Probe { function: self.function(result, code), baseline: self.function("void", "") })
    }

    fn vector_probe(self, result: &str, code: &str) -> Option<Probe> {
        self.probe(result, code).filter(|_| self.lanes > 1)
    }
}

struct Rows<'a> {
    machine: &'a Machine,
    list: Vec<Row>,
}

impl Rows<'_> {
    fn add(&mut self, name: &str, lanes: &[&'static str], probe: impl Fn(Shape) -> Option<Probe>) {
        self.add_widening(name, lanes, 0, probe);
    }

    /// For an operation that also works on lanes of `other_bits`.
    fn add_widening(
        &mut self,
        name: &str,
        lanes: &[&'static str],
        other_bits: u32,
        probe: impl Fn(Shape) -> Option<Probe>,
    ) {
        // Wider vectors would be passed in memory. They cost as much as their parts.
        let registers = if self.machine.model.is_some() { 2 } else { 1 };
        for &lane in lanes {
            let most = registers * self.machine.register_bits / bits(lane).max(other_bits);
            let columns = (0..=most.ilog2()).map(|log| probe(Shape { lane, lanes: 1 << log })).collect();
            let (needs_instruction, may_be_free) = (name.starts_with("masked."), name.starts_with("trunc/"));
            self.list.push(Row { name: name.to_owned(), lane, columns, needs_instruction, may_be_free });
        }
    }

    fn arithmetic(&mut self) {
        let binary = |op: &str, second: &str| format!("%r = {op} $T %a, {second}");
        for op in "add sub mul and or xor shl lshr ashr udiv sdiv urem srem".split(' ') {
            self.add(op, INTS, |shape| shape.probe("$T", &binary(op, "%b")));
        }
        for op in "fadd fsub fmul fdiv frem".split(' ') {
            self.add(op, FLOATS, |shape| shape.probe("$T", &binary(op, "%b")));
        }
        for (name, shift) in [("mul/halves", "lshr"), ("mul/signed-halves", "ashr")] {
            self.add(name, &INTS[2..], |shape| {
                let half = shape.splat(bits(shape.lane) / 2 + 1);
                let product = format!("%s = {shift} $T %a, {half}\n%t = {shift} $T %b, {half}\n%r = mul $T %s, %t");
                let baseline = shape.function("$T", &format!("%s = {shift} $T %a, {half}\n%r = xor $T %s, %b"));
                Some(Probe { baseline, ..shape.vector_probe("$T", &product)? })
            });
        }
        self.add("fneg", FLOATS, |shape| shape.probe("$T", "%r = fneg $T %a"));
        for op in "shl lshr ashr mul udiv sdiv urem srem".split(' ') {
            let is_shift = op.contains("sh");
            let constant = |shape: Shape| shape.probe("$T", &binary(op, &shape.splat(if is_shift { 5 } else { 43 })));
            self.add(&format!("{op}/constant"), INTS, constant);
            if is_shift {
                self.add(&format!("{op}/uniform"), INTS, |shape| {
                    let splat = shape.shuffle("$T %b, $T poison", shape.lanes, |_| 0);
                    shape.vector_probe("$T", &format!("%s = {splat}\n{}", binary(op, "%s")))
                });
            } else {
                self.add(&format!("{op}/power"), INTS, |shape| shape.probe("$T", &binary(op, &shape.splat(8))));
            }
        }
    }

    fn comparisons(&mut self) {
        let mask = |test: &str| format!("%m = {test} $T %a, %b\n%r = sext $M %m to $I");
        let tests = [("icmp/equal", "icmp eq"), ("icmp/signed", "icmp sgt"), ("icmp/unsigned", "icmp ugt")];
        for (name, test) in tests {
            self.add(name, INTS, |shape| shape.vector_probe("$I", &mask(test)));
        }
        self.add("fcmp", FLOATS, |shape| shape.vector_probe("$I", &mask("fcmp olt")));
        self.add("select", INTS, |shape| {
            let probe = shape.vector_probe("$T", "%m = icmp sgt $T %a, %b\n%r = select $M %m, $T %c, $T %b")?;
            Some(Probe { baseline: shape.function("$I", &mask("icmp sgt")), ..probe })
        });
    }

    fn casts(&mut self) {
        for (&from, &to) in ALL.iter().flat_map(|from| ALL.iter().map(move |to| (from, to))) {
            let ops: &[&str] = match (FLOATS.contains(&from), FLOATS.contains(&to), bits(to) > bits(from)) {
                _ if from == to => &[],
                (false, false, true) => &["zext", "sext"],
                (false, false, false) => &["trunc"],
                (false, true, _) => &["uitofp", "sitofp"],
                (true, false, _) => &["fptoui", "fptosi"],
                (true, true, true) => &["fpext"],
                (true, true, false) => &["fptrunc"],
            };
            for op in ops {
                let probe = |shape: Shape| shape.probe(&shape.of(to), &format!("%r = {op} $T %a to {}", shape.of(to)));
                self.add_widening(&format!("{op}/{to}"), &[from], bits(to), probe);
            }
        }
    }

    fn intrinsics(&mut self) {
        let (one, two, three) = ("$T %a", "$T %a, $T %b", "$T %a, $T %b, $T %c");
        let families = [
            ("ctpop bitreverse", INTS, one),
            ("bswap", &INTS[1..], one),
            ("abs ctlz cttz", INTS, "$T %a, i1 false"),
            ("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat scmp ucmp", INTS, two),
            ("fshl fshr", INTS, three),
            ("fabs sqrt floor ceil trunc rint nearbyint round roundeven", FLOATS, one),
            ("copysign minnum maxnum minimum maximum minimumnum maximumnum", FLOATS, two),
            ("fma fmuladd", FLOATS, three),
        ];
        for (names, lanes, arguments) in families {
            for name in names.split(' ') {
                self.add(name, lanes, |shape| shape.probe("$T", &format!("%r = call $T @llvm.{name}({arguments})")));
            }
        }
        for name in ["fshl", "fshr"] {
            let call = |shape: Shape| format!("%r = call $T @llvm.{name}($T %a, $T %a, $T {})", shape.splat(5));
            self.add(&format!("{name}/constant"), INTS, |shape| shape.probe("$T", &call(shape)));
        }
    }

    fn reductions(&mut self) {
        let families = [
            ("add mul and or xor smin smax umin umax", INTS, "", ""),
            ("fadd fmul", FLOATS, "fast", "$L %x, "),
            ("fmin fmax", FLOATS, "fast", ""),
            ("fminimum fmaximum", FLOATS, "", ""),
        ];
        for (names, lanes, flags, start) in families {
            for name in names.split(' ').map(|name| format!("vector.reduce.{name}")) {
                let code = format!("%r = call {flags} $L @llvm.{name}({start}$T %a)");
                self.add(&name, lanes, |shape| shape.vector_probe("$L", &code));
            }
        }
    }

    fn shuffles(&mut self) {
        type Source = fn(u32, u32) -> u32;
        let patterns: [(&str, Source); 5] = [
            ("reverse", |lane, lanes| lanes - 1 - lane),
            ("splice", |lane, lanes| lanes - 1 + lane),
            ("blend", |lane, lanes| lane + lane % 2 * lanes),
            ("permute", |lane, lanes| (5 * lane + 3) % lanes),
            ("mix", |lane, lanes| (5 * lane + 3) % (2 * lanes)),
        ];
        for (name, source) in patterns {
            let code = |shape: Shape| shape.shuffle("$T %a, $T %b", shape.lanes, |lane| source(lane, shape.lanes));
            self.add(name, ALL, |shape| shape.vector_probe("$T", &format!("%r = {}", code(shape))));
        }
        self.add("broadcast", ALL, |shape| {
            let splat = shape.shuffle("$T %s, $T poison", shape.lanes, |_| 0);
            shape.vector_probe("$T", &format!("%s = insertelement $T poison, $L %x, i32 0\n%r = {splat}"))
        });
    }

    /// All lanes go in or come out one by one. Empty assembly stands for the scalar code at the other end.
    fn lanes(&mut self) {
        let float_register = match self.machine.triple {
            X86 => "x",
            "wasm32" => "r",
            _ => "w",
        };
        let register = |shape: Shape| if FLOATS.contains(&shape.lane) { float_register } else { "r" };
        self.add("build", ALL, |shape| {
            let insert = |lane: u32| {
                let scalar = format!("%s{lane} = call $L asm sideeffect \"\", \"={}\"()", register(shape));
                format!("{scalar}\n%v{} = insertelement $T %v{lane}, $L %s{lane}, i32 {lane}\n", lane + 1)
            };
            let code: String = (0..shape.lanes).map(insert).collect();
            shape.vector_probe("$T", &code.replace("%v0,", "poison,").replace(&format!("%v{} =", shape.lanes), "%r ="))
        });
        self.add("unpack", ALL, |shape| {
            let extract = |lane: u32| {
                let sink = format!("call void asm sideeffect \"\", \"{}\"($L %s{lane})", register(shape));
                format!("%s{lane} = extractelement $T %a, i32 {lane}\n{sink}\n")
            };
            shape.vector_probe("void", &(0..shape.lanes).map(extract).collect::<String>())
        });
    }

    fn accesses(&mut self) {
        self.add("load", INTS, |shape| shape.probe("$T", "%r = load $T, ptr %p, align 1"));
        self.add("store", INTS, |shape| shape.probe("void", "store $T %a, ptr %p, align 1"));
        let mask = "%m = icmp slt $T %a, zeroinitializer";
        self.add("masked.load", INTS, |shape| {
            shape.vector_probe("$T", &format!("{mask}\n%r = call $T @llvm.masked.load(ptr %p, $M %m, $T poison)"))
        });
        self.add("masked.store", INTS, |shape| {
            shape.vector_probe("void", &format!("{mask}\ncall void @llvm.masked.store($T %b, ptr %p, $M %m)"))
        });
        let pointers = format!("{mask}\n%v = getelementptr $L, ptr %p, $T %c");
        self.add("masked.gather", &INTS[2..], |shape| {
            let call = format!("%r = call $T @llvm.masked.gather({} %v, $M %m, $T poison)", shape.of("ptr"));
            shape.vector_probe("$T", &format!("{pointers}\n{call}"))
        });
        self.add("masked.scatter", &INTS[2..], |shape| {
            let call = format!("call void @llvm.masked.scatter($T %b, {} %v, $M %m)", shape.of("ptr"));
            shape.vector_probe("void", &format!("{pointers}\n{call}"))
        });
    }

    /// The members of an interleaved group lie side by side at `%p`, and each whole at `%q`.
    fn groups(&mut self, factor: u32) {
        let place = |member: u32| format!("%q{member} = getelementptr i8, ptr %q, i64 {}\n", 256 * member);
        let put = |member: u32, value: &str| format!("store volatile $T {value}, ptr %q{member}, align 1\n");
        let get = |member: u32| format!("%v{member} = load $T, ptr %q{member}, align 1\n");
        let each = |line: &dyn Fn(u32) -> String| (0..factor).map(|at| place(at) + &line(at)).collect::<String>();
        let wide = |shape: Shape| format!("<{} x $L>", shape.lanes * factor);
        self.add(&format!("load/{factor}"), INTS, |shape| {
            let operands = format!("{0} %w, {0} poison", wide(shape));
            let split = |member: u32| {
                let shuffle = shape.shuffle(&operands, shape.lanes, |lane| lane * factor + member);
                format!("%v{member} = {shuffle}\n{}", put(member, &format!("%v{member}")))
            };
            let code = format!("%w = load {}, ptr %p, align 1\n{}", wide(shape), each(&split));
            let baseline = shape.function("void", &each(&|member| put(member, "%a")));
            Some(Probe { baseline, ..shape.vector_probe("void", &code)? })
        });
        self.add(&format!("store/{factor}"), INTS, |shape| {
            let (mut code, mut lanes) = (each(&get), shape.lanes);
            let mut level: Vec<String> = (0..factor).map(|member| format!("%v{member}")).collect();
            while level.len() > 1 {
                let join = |pair: &[String]| {
                    let (first, second) = (&pair[0], pair.get(1).map_or("poison", |second| second));
                    let operands = format!("<{lanes} x $L> {first}, <{lanes} x $L> {second}");
                    code += &format!("{first}j = {}\n", shape.shuffle(&operands, 2 * lanes, |lane| lane));
                    format!("{first}j")
                };
                (level, lanes) = (level.chunks(2).map(join).collect(), 2 * lanes);
            }
            let operands = format!("<{lanes} x $L> {}, <{lanes} x $L> poison", level[0]);
            let woven = shape.shuffle(&operands, shape.lanes * factor, |at| at % factor * shape.lanes + at / factor);
            code += &format!("%w = {woven}\nstore {} %w, ptr %p, align 1", wide(shape));
            let baseline = shape.function("void", &each(&get).replace("load", "load volatile"));
            Some(Probe { baseline, ..shape.vector_probe("void", &code)? })
        });
    }
}

pub fn rows(machine: &Machine) -> Vec<Row> {
    let mut rows = Rows { machine, list: Vec::new() };
    rows.arithmetic();
    rows.comparisons();
    rows.casts();
    rows.intrinsics();
    rows.reductions();
    rows.shuffles();
    rows.lanes();
    rows.accesses();
    (2..=MAX_GROUP).for_each(|factor| rows.groups(factor));
    rows.list
}
