//! Arithmetic of one iteration, none of which is poison.

use super::writer::{I1, I8, I16, I32, I64, Ty, Value, Writer};

const PREDICATES: [&str; 8] = ["slt", "sgt", "sle", "ult", "ugt", "uge", "eq", "ne"];
const FLOAT_PREDICATES: [&str; 5] = ["olt", "ogt", "ole", "ult", "uge"];

impl Writer {
    pub(super) fn convert(&mut self, value: &Value, ty: Ty) -> Value {
        let op = match (value.ty, ty) {
            _ if value.ty == ty => return value.clone(),
            (Ty::Int(from), Ty::Int(to)) if from > to => "trunc",
            (Ty::Int(_), Ty::Int(_)) => self.pick(&["zext", "sext"]),
            (Ty::Int(..=64), Ty::Float(_)) => self.pick(&["sitofp", "uitofp"]),
            (Ty::Float(from), Ty::Float(to)) if from > to => "fptrunc",
            (Ty::Float(_), Ty::Float(_)) => "fpext",
            (Ty::Float(_), Ty::Int(8 | 16 | 32 | 64)) => {
                return self.define(ty, format!("call {ty} @llvm.fptosi.sat.{ty}.{}({value:#})", value.ty.suffix()));
            }
            (Ty::Ptr, I64) => "ptrtoint",
            (I64, Ty::Ptr) => "inttoptr",
            _ => {
                let word = self.convert(value, I64);
                return self.convert(&word, ty);
            }
        };
        self.cast(op, value, ty)
    }

    /// A constant, or what an argument gives. A float is small, whole and positive.
    pub(super) fn invariant(&mut self, ty: Ty) -> Value {
        if self.chance(40) {
            return ty.constant(if ty.is_float() {
                self.rng.i64(1..9)
            } else {
                self.pick(&[0, 1, -1, 3, 7, 100, -128])
            });
        }
        self.in_entry(|w| {
            let mut x = I64.named("%x");
            if ty.is_float() {
                x = w.with("and", &x, 14);
                x = w.with("or", &x, 1);
            }
            w.convert(&x, ty)
        })
    }

    /// A value that differs between iterations.
    pub(super) fn varying(&mut self, ty: Ty) -> Value {
        let value = match self.rng.u8(..10) {
            0 => self.the_loop.index.clone(),
            1..=4 if let Some(value) = self.rng.choice(&self.values) => value.clone(),
            _ => {
                let array = self.some_array(ty);
                let address = self.walk(array);
                let value = self.load(array, &address, "");
                self.values.push(value.clone());
                value
            }
        };
        self.convert(&value, ty)
    }

    pub(super) fn condition(&mut self) -> Value {
        let index = self.the_loop.index.clone();
        match self.rng.u8(..8) {
            0 | 1 => {
                let predicate = self.pick(&["slt", "ult", "sge"]);
                self.compare(predicate, &index, &I64.named("%limit"))
            }
            2 => {
                let low = self.with("and", &index, 3);
                self.compare("eq", &low, &I64.constant(1))
            }
            3 if self.chance(40) => self.in_entry(|w| w.compare("eq", &I64.named("%stride"), &I64.constant(1))),
            _ => {
                let (a, b) = (self.varying(self.ty), self.invariant(self.ty));
                self.any_comparison(&a, &b)
            }
        }
    }

    pub(super) fn any_predicate(&mut self, ty: Ty) -> &'static str {
        self.pick(if ty.is_float() { &FLOAT_PREDICATES } else { &PREDICATES })
    }

    fn any_comparison(&mut self, a: &Value, b: &Value) -> Value {
        let predicate = self.any_predicate(a.ty);
        self.compare(predicate, a, b)
    }

    pub(super) fn expression(&mut self, ty: Ty, depth: u32) -> Value {
        if depth == 0 || self.chance(15) {
            return self.varying(ty);
        }
        let a = self.expression(ty, depth - 1);
        let b = if self.chance(60) { self.varying(ty) } else { self.invariant(ty) };
        match ty {
            _ if self.chance(10) => {
                let condition = self.condition();
                self.select(&condition, &a, &b)
            }
            Ty::Ptr => {
                let offset = self.varying(I32);
                self.define(ty, format!("getelementptr i16, {a:#}, {offset:#}"))
            }
            Ty::Float(_) => self.float_operation(&a, &b),
            I8 | I16 | I32 if self.chance(35) => self.widened(&a, &b),
            _ => self.int_operation(&a, &b),
        }
    }

    fn float_operation(&mut self, a: &Value, b: &Value) -> Value {
        match self.rng.u8(..12) {
            0 => {
                let name = self.pick(&["fabs", "floor", "trunc", "rint"]);
                self.intrinsic("", name, &[a])
            }
            1 => {
                let name = self.pick(&["minnum", "maxnum", "minimum", "copysign"]);
                self.intrinsic("", name, &[a, b])
            }
            2 => {
                let magnitude = self.intrinsic("", "fabs", &[a]);
                self.intrinsic("", "sqrt", &[&magnitude])
            }
            3 => {
                let name = self.pick(&["fma", "fmuladd"]);
                self.intrinsic("", name, &[a, &a.ty.constant(2), b])
            }
            4 => self.define(a.ty, format!("fneg {a:#}")),
            5 => self.with("fdiv", a, 3),
            _ => {
                let op = self.pick(&["fadd", "fsub", "fmul"]);
                self.binary(op, a, b)
            }
        }
    }

    fn int_operation(&mut self, a: &Value, b: &Value) -> Value {
        match self.rng.u8(..14) {
            0 | 1 => {
                let name = self.pick(&["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "usub.sat"]);
                self.intrinsic("", name, &[a, b])
            }
            2 => match self.pick(&["abs", "ctlz", "cttz", "ctpop", "bitreverse", "fshl"]) {
                name @ ("ctpop" | "bitreverse") => self.intrinsic("", name, &[a]),
                "fshl" => self.intrinsic("", "fshl", &[a, a, b]),
                name => self.intrinsic("", name, &[a, &I1.named("false")]),
            },
            3 | 4 => {
                let (op, amount) = (self.pick(&["shl", "lshr", "ashr"]), self.with("and", b, 7));
                self.binary(op, a, &amount)
            }
            5 => {
                let (op, divisor) = (self.pick(&["udiv", "sdiv", "urem", "srem"]), self.pick(&[2, 3, 7, 8]));
                self.with(op, a, divisor)
            }
            _ => {
                let op = self.pick(&["add", "add", "sub", "mul", "and", "or", "xor"]);
                self.binary(op, a, b)
            }
        }
    }

    /// Extends, computes, shifts, clamps and truncates, so that only some of the upper bits are of no account.
    pub(super) fn widened(&mut self, a: &Value, b: &Value) -> Value {
        let (bits, wide) = (i64::from(a.ty.bits()), if a.ty == I32 { I64 } else { I32 });
        let (x, y) = (self.convert(a, wide), self.convert(b, wide));
        let op = self.pick(&["add nsw", "sub nsw", "mul", "xor"]);
        let mut value = self.binary(op, &x, &y);
        for _ in 0..self.rng.u8(1..=3) {
            value = match self.rng.u8(..7) {
                0 => self.with("add", &value, 1),
                1 | 2 => {
                    let (op, amount) =
                        (self.pick(&["lshr", "ashr", "shl"]), self.pick(&[1, 2, bits - 1, bits, bits + 1]));
                    self.with(op, &value, amount)
                }
                3 => self.intrinsic("", "abs", &[&value, &I1.named("false")]),
                4 => {
                    let op = self.pick(&["sdiv", "udiv", "urem"]);
                    self.with(op, &value, 3)
                }
                _ => {
                    let (low, high) = self.pick(&[(0, (1 << bits) - 1), (-1 << (bits - 1), (1 << (bits - 1)) - 1)]);
                    let beyond = self.pick(&[0, 0, 1]);
                    let raised = self.intrinsic("", "smax", &[&value, &wide.constant(low)]);
                    self.intrinsic("", "smin", &[&raised, &wide.constant(high + beyond)])
                }
            };
        }
        self.cast("trunc", &value, a.ty)
    }
}
