//! The folds of x86 and AArch64 intrinsics give what the instructions give, on random operands.
//!
//! Each case is a function. The program prints its result as compiled from the source, where the operands are hidden
//! from the back end, and as compiled after `instcombine`. `HONE_ROUNDS=N` makes more cases.

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::Command;

use fastrand::Rng;
use hone_oracle::{Tool, limited, pipe};

/// Names, and the types of their result and operands. `4i32` is a vector, and `#8:i32` an immediate of 0 to 7.
/// `?` marks a result that has no fold on constants.
const X86: &str = "
    sse2.ps{ll,rl,ra}.w 8i16 8i16 8i16; sse2.ps{ll,rl,ra}.d 4i32 4i32 4i32; sse2.ps{ll,rl}.q 2i64 2i64 2i64;
    sse2.ps{ll,rl,ra}i.w 8i16 8i16 i32; sse2.ps{ll,rl,ra}i.d 4i32 4i32 i32; sse2.ps{ll,rl}i.q 2i64 2i64 i32;
    avx2.ps{ll,ra}.w 16i16 16i16 8i16; avx2.psrli.d 8i32 8i32 i32;
    avx2.ps{ll,rl,ra}v.d 4i32 4i32 4i32; avx2.ps{ll,rl}v.q.256 4i64 4i64 4i64;
    sse2.pack{ss,us}wb.128 16i8 8i16 8i16; sse2.packssdw.128 8i16 4i32 4i32; sse41.packusdw 8i16 4i32 4i32;
    avx2.packuswb 32i8 16i16 16i16; avx2.packssdw 16i16 8i32 8i32;
    sse2.pavg.b 16i8 16i8 16i8; sse2.{pavg,pmulh,pmulhu}.w 8i16 8i16 8i16; ssse3.{pmul.hr.sw,psign.w}.128 8i16 8i16 8i16;
    avx2.psign.b 32i8 32i8 32i8; avx2.psign.d 8i32 8i32 8i32; sse2.pmadd.wd 4i32 8i16 8i16;
    avx2.pmadd.ub.sw 16i16 32i8 32i8;
    ssse3.pshuf.b.128 16i8 16i8 16i8; avx2.pshuf.b 32i8 32i8 32i8; avx.vpermilvar.ps.256 8float 8float 8i32;
    avx.vpermilvar.pd.256 4double 4double 4i64; avx2.permd 8i32 8i32 8i32; avx2.permps 8float 8float 8i32;
    sse41.pblendvb 16i8 16i8 16i8 16i8; sse41.blendvps 4float 4float 4float 4float;
    sse41.blendvpd 2double 2double 2double 2double; avx.blendv.ps.256 8float 8float 8float 8float;
    avx.blendv.pd.256 4double 4double 4double 4double;
    sse.movmsk.ps i32 4float; avx.movmsk.pd.256 i32 4double; sse2.pmovmskb.128 i32 16i8; avx2.pmovmskb i32 32i8;
    sse.{min,max}.{ps,ss} 4float 4float 4float; sse2.{min,max}.{pd,sd} 2double 2double 2double;
    sse.cmp.{ps,ss} 4float 4float 4float #32:i8; sse2.cmp.{pd,sd} 2double 2double 2double #32:i8;
    sse41.round.ps 4float 4float #16:i32; sse41.round.pd 2double 2double #16:i32;
    sse41.round.ss 4float 4float 4float #16:i32; sse41.round.sd 2double 2double 2double #16:i32;
    sse.{rcp,rsqrt}.{ps,ss} ?4float 4float; sse2.cvtsd2ss 4float 4float 2double;
    sse.cvt{,t}ss2si i32 4float; sse.cvt{,t}ss2si64 i64 4float; sse2.cvt{,t}sd2si i32 2double;
    sse2.cvt{,t}sd2si64 i64 2double; sse2.cvt{,t}ps2dq 4i32 4float; avx.cvt{,t}.ps2dq.256 8i32 8float;
    sse.{,u}comi{eq,neq,lt,le,gt,ge}.ss i32 4float 4float; sse2.{,u}comi{eq,neq,lt,le,gt,ge}.sd i32 2double 2double";

const AVX512: &str = "
    avx512.ps{ll,rl,ra}.q.512 8i64 8i64 2i64; avx512.psrai.q.128 2i64 2i64 i32; avx512.psrav.q.256 4i64 4i64 4i64;
    avx512.ps{ll,rl,ra}v.w.128 8i16 8i16 8i16; avx512.packsswb.512 64i8 32i16 32i16; avx512.pshuf.b.512 64i8 64i8 64i8;
    avx512.pmaddw.d.512 16i32 32i16 32i16; avx512.pmaddubs.w.512 32i16 64i8 64i8;
    avx512.permvar.qi.128 16i8 16i8 16i8; avx512.permvar.hi.128 8i16 8i16 8i16; avx512.permvar.si.512 16i32 16i32 16i32;
    avx512.permvar.di.256 4i64 4i64 4i64; avx512.permvar.sf.512 16float 16float 16i32;
    avx512.permvar.df.256 4double 4double 4i64; avx512.vpermi2var.qi.512 64i8 64i8 64i8 64i8;
    avx512.vpermi2var.hi.128 8i16 8i16 8i16 8i16; avx512.vpermi2var.d.128 4i32 4i32 4i32 4i32;
    avx512.vpermi2var.q.128 2i64 2i64 2i64 2i64; avx512.vpermi2var.ps.128 4float 4float 4i32 4float;
    avx512.vpermi2var.pd.256 4double 4double 4i64 4double";

const NEON: &str = "
    {s,u}{shl,qadd,qsub,hadd,rhadd,abd,min,max}.v8i8 8i8 8i8 8i8; {s,u}{shl,qadd,qsub}.v2i64 2i64 2i64 2i64;
    {rshrn,sqshrn,uqshrn,sqrshrn,uqrshrn,sqshrun,sqrshrun}.v8i8 8i8 8i16 #9:i32; {sq,uq}rshrn.v2i32 2i32 2i64 #33:i32;
    {sqxtn,uqxtn,sqxtun}.v4i16 4i16 4i32; {s,u}mull.v2i64 2i64 2i32 2i32; {s,u}mull.v8i16 8i16 8i8 8i8;
    tbl1.v8i8 8i8 16i8 8i8; tbl2.v16i8 16i8 16i8 16i8 16i8; tbl3.v8i8 8i8 16i8 16i8 16i8 8i8;
    tbl4.v16i8 16i8 16i8 16i8 16i8 16i8 16i8; tbx1.v16i8 16i8 16i8 16i8 16i8; tbx2.v8i8 8i8 8i8 16i8 16i8 8i8;
    tbx3.v8i8 8i8 8i8 16i8 16i8 16i8 8i8; tbx4.v8i8 8i8 8i8 16i8 16i8 16i8 16i8 8i8;
    fcvt{n,a,m,p,z}{s,u}.v2i32.v2f32 2i32 2float; fcvt{n,z}{s,u}.i64.f64 i64 double;
    {frecpe,frsqrte}.v4f32 ?4float 4float";

/// The names that braces stand for, as in a shell.
fn expand(pattern: &str) -> Vec<String> {
    let Some((start, rest)) = pattern.split_once('{') else { return vec![pattern.into()] };
    let (choices, end) = rest.split_once('}').unwrap();
    choices.split(',').flat_map(|choice| expand(&format!("{start}{choice}{end}"))).collect()
}

#[derive(Clone, Copy)]
struct Shape {
    /// Zero for a scalar.
    lanes: usize,
    lane: &'static str,
    immediates: Option<u64>,
}

impl Shape {
    fn parse(word: &'static str) -> Shape {
        if let Some((count, lane)) = word.strip_prefix('#').and_then(|rest| rest.split_once(':')) {
            return Shape { lanes: 0, lane, immediates: count.parse().ok() };
        }
        let (count, lane) = word.split_at(word.find(char::is_alphabetic).unwrap());
        Shape { lanes: count.trim_start_matches('?').parse().unwrap_or(0), lane, immediates: None }
    }

    fn bits(self) -> u32 {
        self.lane[1..].parse().unwrap_or(if self.lane == "float" { 32 } else { 64 })
    }

    fn with_lane(self, lane: &str) -> String {
        if self.lanes == 0 { lane.into() } else { format!("<{} x {lane}>", self.lanes) }
    }

    fn ty(self) -> String {
        self.with_lane(self.lane)
    }

    fn int_ty(self) -> String {
        self.with_lane(&format!("i{}", self.bits()))
    }

    /// The bits of a random constant. Tame ones are small whole numbers, on which every fold applies.
    fn random(self, rng: &mut Rng, is_tame: bool) -> String {
        let (bits, style) = (self.bits(), if is_tame { 0 } else { rng.u8(..5) });
        let lane = |index: usize| {
            let number = match (self.lane.starts_with('i'), style) {
                (true, 0) if index > 0 && self.lanes * bits as usize == 128 && is_tame => 0,
                (true, 0) => rng.u64(..u64::from(bits)),
                (true, 1) => rng.i64(-i64::from(bits) - 1..=0) as u64,
                (true, 2) => (rng.u64(..3) << (bits - rng.u32(1..=2) * bits / 4)).wrapping_sub(rng.u64(..2)),
                (true, 3) => (1u64 << (bits - 1)) - rng.u64(..2),
                (true, _) => rng.u64(..) >> rng.choice([0, 0, 56, 58]).unwrap(),
                (false, _) => {
                    let special = [0.0, -0.0, f64::NAN, f64::INFINITY, -3e9, 3e9, 1e-40, 0.1];
                    let value = match style {
                        0 => f64::from(rng.u8(..3)),
                        1 => rng.choice(special).unwrap(),
                        _ => f64::from(rng.i8(-8..40)) / 4.0,
                    };
                    if bits == 32 { (value as f32).to_bits().into() } else { value.to_bits() }
                }
            };
            ((number << (64 - bits)) as i64 >> (64 - bits)).to_string()
        };
        let lanes: Vec<String> = (0..self.lanes.max(1)).map(lane).collect();
        let typed = lanes.iter().map(|lane| format!("i{bits} {lane}"));
        if self.lanes == 0 { lanes[0].clone() } else { format!("<{}>", typed.collect::<Vec<_>>().join(", ")) }
    }
}

/// How hone sees an operand. The reference sees each as `Hidden`.
#[derive(Clone, Copy, PartialEq)]
enum Sight {
    Constant,
    /// A constant that is joined with zeros from memory, so that its idle lanes can be made poison.
    Hidden,
    /// Hidden, and then cut down to a valid count.
    InRange,
    /// Hidden, and then spread from its sign.
    Signs,
}

struct Case {
    name: String,
    result: Shape,
    operands: Vec<(Shape, String, Sight)>,
    /// Which lanes of the result are kept.
    kept: Vec<bool>,
    must_fold: bool,
}

impl Case {
    fn function(&self, number: usize, is_reference: bool) -> String {
        let (mut text, mut args) = (format!("define void @case{number}(ptr %out) {{\n"), Vec::new());
        for (index, (shape, constant, sight)) in self.operands.iter().enumerate() {
            let (ty, int, bits) = (shape.ty(), shape.int_ty(), shape.bits());
            if shape.immediates.is_some() {
                args.push(format!("{ty} {constant}"));
                continue;
            }
            let mut value = constant.clone();
            if is_reference || *sight != Sight::Constant {
                writeln!(text, "  %z{index} = load volatile {int}, ptr @zeros").unwrap();
                writeln!(text, "  %h{index} = xor {int} %z{index}, {constant}").unwrap();
                value = format!("%h{index}");
            }
            if *sight == Sight::InRange {
                let most = self.result.bits() - 1;
                let most = if shape.lanes == 0 { most.to_string() } else { format!("splat (i{bits} {most})") };
                writeln!(text, "  %n{index} = and {int} {value}, {most}").unwrap();
                value = format!("%n{index}");
            } else if *sight == Sight::Signs {
                writeln!(text, "  %c{index} = icmp sgt {int} {value}, zeroinitializer").unwrap();
                writeln!(text, "  %n{index} = sext {} %c{index} to {int}", shape.with_lane("i1")).unwrap();
                value = format!("%n{index}");
            }
            writeln!(text, "  %x{index} = bitcast {int} {value} to {ty}").unwrap();
            args.push(format!("{ty} %x{index}"));
        }
        let (ty, kept) = (self.result.ty(), self.kept.iter().map(|kept| format!("i1 {kept}")));
        let mask = match self.result.lanes {
            0 => "i1 true".into(),
            _ => format!("{} <{}>", self.result.with_lane("i1"), kept.collect::<Vec<_>>().join(", ")),
        };
        writeln!(text, "  %r = call {ty} @{}({})", self.name, args.join(", ")).unwrap();
        text + &format!(
            "  %k = select {mask}, {ty} %r, {ty} zeroinitializer\n  store {ty} %k, ptr %out\n  ret void\n}}\n"
        )
    }
}

fn cases(prefix: &str, table: &'static str, rng: &mut Rng) -> Vec<Case> {
    let rounds: usize = std::env::var("HONE_ROUNDS").map_or(1, |count| count.parse().unwrap());
    let mut cases = Vec::new();
    for row in table.split(';') {
        let words: Vec<&str> = row.split_whitespace().collect();
        let (result, shapes) = (Shape::parse(words[1]), words[2..].iter().map(|word| Shape::parse(word)));
        for (name, kind) in expand(words[0]).iter().flat_map(|name| (0..8 * rounds).map(move |kind| (name, kind % 8))) {
            let operand = |(index, shape): (usize, Shape)| {
                let is_last = index + 3 == words.len();
                let sight = match kind {
                    0..4 => Sight::Constant,
                    4 | 5 if index > 0 && (is_last || name.contains("vpermi2")) => Sight::Constant,
                    6 if is_last && name.contains(".ps") && shape.lane.starts_with('i') => Sight::InRange,
                    6 if is_last && name.contains("blendv") => Sight::Signs,
                    _ => Sight::Hidden,
                };
                let least = u64::from(name.contains("shr"));
                let immediate = shape.immediates.map(|count| rng.u64(least..count).to_string());
                (shape, immediate.unwrap_or_else(|| shape.random(rng, kind == 0)), sight)
            };
            let operands = shapes.clone().enumerate().map(operand).collect();
            let kept = (0..result.lanes).map(|_| kind != 7 || rng.u8(..3) == 0).collect();
            let must_fold = kind == 0 && !words[1].starts_with('?');
            cases.push(Case { name: format!("{prefix}{name}"), result, operands, kept, must_fold });
        }
    }
    cases
}

/// A program that writes 64 bytes for each case.
fn program(cases: &[Case], is_reference: bool) -> String {
    let size = 64 * cases.len();
    let mut text = String::from("@zeros = global [64 x i8] zeroinitializer, align 64\n");
    writeln!(text, "@out = global [{size} x i8] zeroinitializer, align 64\ndeclare i64 @write(i32, ptr, i64)").unwrap();
    let mut declared = Vec::new();
    for (number, case) in cases.iter().enumerate() {
        if !declared.contains(&&case.name) {
            declared.push(&case.name);
            let params: Vec<String> = case.operands.iter().map(|operand| operand.0.ty()).collect();
            let signature = format!("{} @{}({})", case.result.ty(), case.name, params.join(", "));
            writeln!(text, "declare {signature} nounwind willreturn memory(none)").unwrap();
        }
        text += &case.function(number, is_reference);
    }
    text += "define i32 @main() noinline optnone {\n";
    for number in 0..cases.len() {
        writeln!(text, "  call void @case{number}(ptr getelementptr ([64 x i8], ptr @out, i64 {number}))").unwrap();
    }
    text + &format!("  call i64 @write(i32 1, ptr @out, i64 {size})\n  ret i32 0\n}}\n")
}

fn run(module: &[u8], triple: &str, features: &str, emulator: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let [object, program] = ["cases.o", "program"].map(|name| folder.path().join(name));
    let mut llc = limited(600, "llc-22");
    llc.args([format!("-mtriple={triple}"), format!("-mattr={features}")]);
    pipe(llc.args(["-O1", "-relocation-model=pic", "-filetype=obj", "-o"]).arg(&object), module).unwrap();
    let mut link = Command::new("clang-22");
    link.arg(format!("--target={triple}")).args(["-static", "-fuse-ld=lld"]);
    pipe(link.arg(&object).arg("-o").arg(&program), &[]).unwrap();
    pipe(limited(60, "env").args(emulator).arg(&program), &[]).unwrap()
}

fn check(prefix: &str, table: &'static str, triple: &str, features: &str, emulator: &[&str]) {
    let cases = cases(prefix, table, &mut Rng::with_seed(1));
    let hone = Tool::new(env!("CARGO_BIN_EXE_hone").into());
    let optimized =
        String::from_utf8(hone.optimize("instcombine", program(&cases, false).as_bytes()).unwrap()).unwrap();
    let [expected, actual] =
        [&program(&cases, true), &optimized].map(|module| run(module.as_bytes(), triple, features, emulator));
    assert_eq!([expected.len(), actual.len()], [64 * cases.len(); 2]);
    let bodies: Vec<&str> = optimized.split("define ").skip(1).map(|rest| rest.split("\n}").next().unwrap()).collect();
    for (number, case) in cases.iter().enumerate() {
        let [expected, actual] = [&expected, &actual].map(|output| &output[64 * number..][..64]);
        assert_eq!(expected, actual, "{}became {}", case.function(number, false), bodies[number]);
        assert!(!case.must_fold || !bodies[number].contains("@llvm."), "no fold in {}", bodies[number]);
    }
    let has_idle_lanes = |body: &&&str| body.contains(prefix) && body.contains(" poison,");
    assert!(bodies.iter().filter(has_idle_lanes).count() >= cases.len() / 32, "few lanes were found idle");
}

#[test]
fn x86_intrinsics_fold_to_what_they_compute() {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        return check("llvm.x86.", X86, "x86_64-unknown-linux-gnu", "+avx2", &[]);
    }
    check("llvm.x86.", X86, "x86_64-unknown-linux-gnu", "+avx2", &["qemu-x86_64", "-cpu", "max"]);
}

#[test]
fn avx512_intrinsics_fold_to_what_they_compute() {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512vbmi") && is_x86_feature_detected!("avx512vl") {
        return check("llvm.x86.", AVX512, "x86_64-unknown-linux-gnu", "+avx512vbmi,+avx512vl", &[]);
    }
    // Not through `eprintln!`, which the harness hides when a test passes.
    writeln!(std::io::stderr(), "AVX-512 intrinsics not run: this processor lacks them").unwrap();
}

#[test]
fn neon_intrinsics_fold_to_what_they_compute() {
    check("llvm.aarch64.neon.", NEON, "aarch64-unknown-linux-gnu", "+neon", &["qemu-aarch64"]);
}
