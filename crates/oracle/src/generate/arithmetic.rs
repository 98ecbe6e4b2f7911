//! Statements that only compute.

use super::{BOOL, Focus, Ty, Writer};

pub(super) const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

impl Ty {
    /// The width of an integer or of a lane.
    pub(super) fn width(self) -> Option<u32> {
        match self {
            Ty::Int(width) | Ty::Vector(_, width) => Some(width),
            _ => None,
        }
    }

    fn with_width(self, width: u32) -> Ty {
        match self {
            Ty::Vector(lanes, _) => Ty::Vector(lanes, width),
            _ => Ty::Int(width),
        }
    }
}

/// A number as the text of a constant of this width.
pub(super) fn literal(width: u32, value: i128) -> String {
    (value << (128 - width) >> (128 - width)).to_string()
}

impl Writer<'_> {
    fn integer(&mut self, width: u32) -> i128 {
        let bit = 1 << self.rng.u32(..width);
        match self.rng.u8(..10) {
            0..=3 => self.rng.i128(0..9),
            4 => self.rng.i128(-3..0),
            5 => bit,
            6 => bit - 1,
            7 => -bit,
            8 => (1 << (width - 1)) - self.rng.i128(0..2),
            _ => self.rng.i128(..),
        }
    }

    /// A constant whose lanes are mostly equal.
    fn lanes(&mut self, ty: Ty, mut lane: impl FnMut(&mut Self, u32) -> i128) -> String {
        let width = ty.width().expect("it holds integers");
        let first = literal(width, lane(self, width));
        let Ty::Vector(count, _) = ty else { return first };
        let is_splat = self.chance(70);
        let text = |_| format!("i{width} {}", if is_splat { first.clone() } else { literal(width, lane(self, width)) });
        format!("<{}>", (0..count).map(text).collect::<Vec<_>>().join(", "))
    }

    pub(super) fn constant(&mut self, ty: Ty) -> String {
        match ty {
            Ty::Pointer => "@open".into(),
            _ if self.rng.u8(..150) == 0 => self.pick(&["undef", "poison"]).into(),
            Ty::Float(_) => {
                let (infinity, nan) = ("0x7FF0000000000000", "0x7FF8000000000000");
                let (large, huge) = ("0x4330000000000000", "0x47E0000000000000");
                self.pick(&["0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "3.0", "-8.0", large, huge, infinity, nan])
                    .into()
            }
            _ => self.lanes(ty, Self::integer),
        }
    }

    /// Flags for the operation that an expression begins with.
    fn flagged(&mut self, expression: &str) -> String {
        let (op, rest) = expression.split_once(' ').expect("it has operands");
        let flags: &[&'static str] = match op {
            "add" | "sub" | "mul" | "shl" | "trunc" => &[" nuw", " nsw"],
            "udiv" | "sdiv" | "lshr" | "ashr" => &[" exact"],
            "or" => &[" disjoint"],
            "zext" => &[" nneg"],
            "icmp" => &[" samesign"],
            "fadd" | "fsub" | "fmul" | "fdiv" | "fneg" | "fcmp" => return format!("{op}{} {rest}", self.fast_math()),
            "call" if rest.starts_with("float") || rest.starts_with("double") => {
                return format!("{op}{} {rest}", self.fast_math());
            }
            _ => &[],
        };
        let percent = if op == "icmp" { 3 } else { 12 };
        format!("{op}{} {rest}", self.some_of(flags, percent))
    }

    fn some_of(&mut self, flags: &[&str], percent: u8) -> String {
        flags.iter().copied().filter(|_| self.details.u8(..100) < percent).collect()
    }

    /// Mixed as when code that was built with different options is inlined.
    fn fast_math(&mut self) -> String {
        match self.details.u8(..8) {
            _ if self.focus != Focus::FastMath => self.some_of(&[" nnan", " ninf", " nsz"], 12),
            0..=2 => String::new(),
            3 => " fast".into(),
            4 | 5 => " reassoc nsz".into(),
            _ => self.some_of(&[" reassoc", " nnan", " ninf", " nsz", " arcp", " contract", " afn"], 50),
        }
    }

    fn compute(&mut self, ty: Ty, expression: String) -> String {
        let text = self.flagged(&expression);
        self.scope.expressions.push((ty, expression));
        self.define(ty, text)
    }

    pub(super) fn resized(&mut self, value: &str, from: Ty, to: Ty) -> String {
        let op = match from.width().cmp(&to.width()) {
            std::cmp::Ordering::Equal => return value.into(),
            std::cmp::Ordering::Less => self.pick(&["zext", "sext"]),
            std::cmp::Ordering::Greater => "trunc",
        };
        self.compute(to, format!("{op} {from} {value} to {to}"))
    }

    fn comparison(&mut self, ty: Ty) -> String {
        let (a, b) = (self.value(ty), self.operand(ty));
        let test = match ty {
            Ty::Float(_) => format!("fcmp {}", self.pick(&["oeq", "une", "olt", "ole", "ugt", "ord", "one", "ueq"])),
            _ => format!("icmp {}", self.pick(&PREDICATES)),
        };
        self.compute(ty.with_width(1), format!("{test} {ty} {a}, {b}"))
    }

    pub(super) fn condition(&mut self) -> String {
        let ty = if self.chance(8) { Ty::Pointer } else { self.any_type() };
        match self.rng.u8(..10) {
            _ if matches!(ty, Ty::Vector(..)) => self.value(BOOL),
            0..=2 => self.value(BOOL),
            3 | 4 => {
                let (a, b) = (self.value(BOOL), self.comparison(ty));
                let forms = [
                    format!("and i1 {a}, {b}"),
                    format!("or i1 {a}, {b}"),
                    format!("select i1 {a}, i1 {b}, i1 false"),
                    format!("select i1 {a}, i1 true, i1 {b}"),
                ];
                let form = self.pick(&forms);
                self.compute(BOOL, form)
            }
            _ => self.comparison(ty),
        }
    }

    pub(super) fn arithmetic(&mut self) {
        let (ty, earlier) = (self.any_type(), self.scope.expressions.clone());
        let (a, b) = (self.value(ty), self.operand(ty));
        let expression = match (self.rng.u8(..20), ty) {
            (0 | 1, _) if let Some((ty, again)) = self.recent(&earlier) => return drop(self.compute(ty, again)),
            (2..=4, _) => {
                let is_by_lanes = matches!(ty, Ty::Vector(..));
                let condition = if is_by_lanes { self.comparison(ty) } else { self.condition() };
                format!("select {} {condition}, {ty} {a}, {ty} {b}", ty.with_width(1))
            }
            (5, _) if self.chance(30) => format!("freeze {ty} {a}"),
            (_, Ty::Float(_)) => return self.float_arithmetic(ty, &a, &b),
            (6 | 7, _) => {
                let width = if self.chance(50) { self.any_type().width() } else { None };
                let other = ty.with_width(width.unwrap_or_else(|| self.pick(&[1, 8, 64])));
                let there = self.resized(&a, ty, other);
                let operand = self.operand(other);
                let op = self.pick(&["add", "and", "xor", "mul"]);
                let there = if self.chance(50) {
                    self.compute(other, format!("{op} {other} {there}, {operand}"))
                } else {
                    there
                };
                return drop(self.resized(&there, other, ty));
            }
            (8 | 9, _) => self.intrinsic(ty, &a, &b),
            (10 | 11, Ty::Vector(count, width)) => {
                let (lane, at) = (Ty::Int(width), self.rng.u32(..count));
                let mask: Vec<String> = (0..count).map(|_| format!("i32 {}", self.rng.u32(..2 * count))).collect();
                match self.rng.u8(..3) {
                    0 => return drop(self.compute(lane, format!("extractelement {ty} {a}, i32 {at}"))),
                    1 => format!("insertelement {ty} {a}, {lane} {}, i32 {at}", self.operand(lane)),
                    _ => format!("shufflevector {ty} {a}, {ty} {b}, <{count} x i32> <{}>", mask.join(", ")),
                }
            }
            (12 | 13, _) => {
                let in_range = self.lanes(ty, |w, width| w.rng.i128(0..width.into()));
                let amount =
                    if self.chance(20) { self.temporary(format!("and {ty} {b}, {in_range}")) } else { in_range };
                format!("{} {ty} {a}, {amount}", self.pick(&["shl", "lshr", "ashr"]))
            }
            (14, _) if ty.width() > Some(3) => {
                let divisor = if self.chance(15) { b } else { self.lanes(ty, |w, _| w.pick(&[2, 3, 4, 5, 7, -2])) };
                format!("{} {ty} {a}, {divisor}", self.pick(&["udiv", "sdiv", "urem", "srem"]))
            }
            _ => {
                let (a, b) = if self.chance(15) { (b, a) } else { (a, b) };
                format!("{} {ty} {a}, {b}", self.pick(&["add", "add", "sub", "mul", "and", "or", "xor"]))
            }
        };
        self.compute(ty, expression);
    }

    fn intrinsic(&mut self, ty: Ty, a: &str, b: &str) -> String {
        match self.rng.u8(..7) {
            0 => {
                let name = self.pick(&["abs", "ctlz", "cttz"]);
                format!("call {ty} @llvm.{name}({ty} {a}, i1 {})", self.chance(20))
            }
            1 => format!("call {ty} @llvm.{}({ty} {a})", self.pick(&["ctpop", "bitreverse"])),
            2 => {
                format!("call {ty} @llvm.{}({ty} {a}, {ty} {}, {ty} {b})", self.pick(&["fshl", "fshr"]), self.value(ty))
            }
            3 => {
                let (name, flag) = (self.pick(&["uadd", "sadd", "usub", "ssub", "umul", "smul"]), ty.with_width(1));
                let pair =
                    self.temporary(format!("call {{{ty}, {flag}}} @llvm.{name}.with.overflow({ty} {a}, {ty} {b})"));
                self.compute(flag, format!("extractvalue {{{ty}, {flag}}} {pair}, 1"));
                format!("extractvalue {{{ty}, {flag}}} {pair}, 0")
            }
            _ => {
                let name = self.pick(&["smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]);
                format!("call {ty} @llvm.{name}({ty} {a}, {ty} {b})")
            }
        }
    }

    fn float_arithmetic(&mut self, ty: Ty, a: &str, b: &str) {
        let int = super::I32;
        let expression = match self.rng.u8(..if self.focus == Focus::FastMath { 24 } else { 10 }) {
            0 => format!("fneg {ty} {a}"),
            1 => format!("call {ty} @llvm.{}({ty} {a})", self.pick(&["fabs", "floor", "trunc"])),
            2 => format!("call {ty} @llvm.{}({ty} {a}, {ty} {b})", self.pick(&["copysign", "minimum", "maximum"])),
            3 => format!("{} i32 {} to {ty}", self.pick(&["sitofp", "uitofp"]), self.value(int)),
            4 => return drop(self.compute(int, format!("fptosi {ty} {a} to i32"))),
            _ => format!("{} {ty} {a}, {b}", self.pick(&["fadd", "fadd", "fsub", "fmul", "fdiv"])),
        };
        self.compute(ty, expression);
    }
}
