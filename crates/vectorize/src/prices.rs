//! What scalar and vector code costs, by the target's tables. What they lack is done lane by lane.

use hone_edit::Function;
use hone_ir::{AttrKind, BinaryOp, CastOp, Context, Op, Type, Value};
use hone_target::VectorUnit;

use crate::operation::{Opcode, Operation};

/// Of a call, and of a scalar operation that the tables lack.
pub const CALL: u32 = 10;
/// Of a scalar operation on integers that are wider than any in the tables.
const WIDE_INTEGER: u32 = 3;

/// What is known of the last operand of an operation, which decides how shifts and divisions are done.
#[derive(Clone, Copy, PartialEq)]
pub enum Amount {
    Varying,
    Uniform,
    Constant,
    PowerOfTwo,
    /// They differ from lane to lane.
    Constants,
    /// Both factors of a product are extended from half its width or less.
    Halves {
        signed: bool,
    },
}

impl Amount {
    /// Of a value that all lanes share.
    pub fn of_uniform(ctx: &Context, value: Value) -> Amount {
        match ctx.as_int(value) {
            Some(constant) if constant.is_power_of_two() => Amount::PowerOfTwo,
            Some(_) => Amount::Constant,
            None => Amount::Uniform,
        }
    }
}

/// The kinds of shuffle that the tables price.
#[derive(Clone, Copy, PartialEq)]
pub enum Shuffle {
    Broadcast,
    Reverse,
    /// The last lane of one vector, and then all but the last of another.
    Splice,
    /// Each lane stays in its place.
    Blend,
    /// Any lanes of one vector.
    Permute,
    /// Any lanes of two.
    Mix,
}

#[derive(Clone, Copy)]
pub struct Prices {
    pub unit: VectorUnit,
}

impl Prices {
    /// `None` if the function must stay scalar.
    pub fn of(f: &Function<'_>) -> Option<Prices> {
        let unit = f.costs().target().vectors?;
        (!f.attrs().has(AttrKind::StrictFp)).then_some(Prices { unit })
    }

    /// For code that has vectors already, whatever the target is.
    pub fn for_existing_vectors(f: &Function<'_>) -> Option<Prices> {
        let unit = f.costs().target().vectors.unwrap_or_else(VectorUnit::typical);
        (!f.attrs().has(AttrKind::StrictFp)).then_some(Prices { unit })
    }

    pub fn lane_bits(&self, ty: Type) -> Option<u32> {
        self.unit.lane(ty).map(|lane| lane.1)
    }

    /// For what only moves bits, and so was measured on integers alone.
    fn moving(&self, name: [&'static str; 2], ty: Type, lanes: u32) -> Option<u32> {
        let bits = if ty == Type::HALF { 16 } else { self.lane_bits(ty)? };
        self.unit.cost(name, Type::int(bits), lanes)
    }

    /// `source` is the type of the first operand.
    pub fn operation(&self, operation: Operation, source: Type, amount: Amount, lanes: u32) -> u32 {
        self.measured(operation, source, amount, lanes).unwrap_or_else(|| {
            if lanes > 1 {
                let scalar = self.operation(operation, source, amount, 1);
                return lanes * scalar + self.unpack(source, lanes) + self.build(operation.ty, lanes);
            }
            match operation.opcode {
                Opcode::Plain(Op::ICmp(_) | Op::FCmp(_) | Op::Select) => 1,
                Opcode::Plain(Op::Binary(op)) if op.is_division() => CALL,
                Opcode::Intrinsic(_) if operation.ty.is_float() => CALL,
                _ => WIDE_INTEGER,
            }
        })
    }

    fn measured(&self, operation: Operation, source: Type, amount: Amount, lanes: u32) -> Option<u32> {
        let cost = |name: &'static str, variant: &'static str| self.unit.cost([name, variant], source, lanes);
        let is_constant = matches!(amount, Amount::Constant | Amount::PowerOfTwo);
        match operation.opcode {
            // The width of a mask's lanes is that of the comparisons behind it.
            Opcode::Plain(Op::Binary(_) | Op::Select | Op::ICmp(_))
                if source == Type::I1 && operation.ty == Type::I1 =>
            {
                Some(1)
            }
            Opcode::Plain(Op::Binary(op)) => {
                let variant = match amount {
                    _ if is_constant && op.is_shift() => "constant",
                    Amount::Uniform if op.is_shift() && lanes > 1 => "uniform",
                    Amount::PowerOfTwo if op.is_division() || op == BinaryOp::Mul => "power",
                    Amount::Constant if op.is_division() || op == BinaryOp::Mul => "constant",
                    Amount::Halves { signed } if lanes > 1 => {
                        let variant = if signed { "signed-halves" } else { "halves" };
                        return cost("mul", "").into_iter().chain(cost("mul", variant)).min();
                    }
                    Amount::Constants if op.is_division() => return Some(cost(op.name(), "constant")? + 2),
                    Amount::Constants if op == BinaryOp::Shl => return cost("shl", "").min(cost("mul", "")),
                    _ => "",
                };
                cost(op.name(), variant)
            }
            Opcode::Plain(Op::Cast(op)) => self.cast(op, source, operation.ty, lanes),
            Opcode::Plain(Op::ICmp(predicate)) if predicate.is_equality() => cost("icmp", "equal"),
            Opcode::Plain(Op::ICmp(predicate)) => {
                cost("icmp", if predicate.is_signed() { "signed" } else { "unsigned" })
            }
            Opcode::Plain(Op::Select) => self.moving(["select", ""], operation.ty, lanes),
            Opcode::Plain(Op::Freeze) => Some(0),
            Opcode::Plain(Op::Gep(_)) if lanes == 1 => Some(0),
            Opcode::Plain(Op::Gep(_)) => Some(cost("add", "")? * if is_constant { 1 } else { 2 }),
            Opcode::Plain(op) => cost(op.name(), ""),
            Opcode::Intrinsic(intrinsic) if is_constant => {
                cost(intrinsic.name(), "constant").or_else(|| cost(intrinsic.name(), ""))
            }
            Opcode::Intrinsic(intrinsic) => cost(intrinsic.name(), ""),
        }
    }

    fn cast(&self, op: CastOp, from: Type, to: Type, lanes: u32) -> Option<u32> {
        use CastOp::*;
        if from == to {
            return Some(0);
        }
        let (_, from_bits) = self.unit.lane(from)?;
        let (name, to_bits) = self.unit.lane(to)?;
        let op = match op {
            _ if from == Type::I1 && to.is_int() => return Some(self.unit.registers_for(to, lanes)),
            _ if to == Type::I1 => return Some(self.unit.registers_for(from, lanes)),
            BitCast | AddrSpaceCast | PtrToInt | PtrToAddr | IntToPtr if from_bits == to_bits => return Some(0),
            Trunc | ZExt | SExt if from_bits == to_bits => return Some(self.unit.registers_for(to, lanes)),
            PtrToInt | PtrToAddr | IntToPtr if from_bits < to_bits => ZExt,
            PtrToInt | PtrToAddr | IntToPtr => Trunc,
            op => op,
        };
        self.unit.cost([op.name(), name], from, lanes)
    }

    pub fn shuffle(&self, shuffle: Shuffle, ty: Type, lanes: u32) -> u32 {
        let name = match shuffle {
            Shuffle::Broadcast => "broadcast",
            Shuffle::Reverse => "reverse",
            Shuffle::Splice => "splice",
            Shuffle::Blend => "blend",
            Shuffle::Permute => "permute",
            Shuffle::Mix => "mix",
        };
        self.unit.cost([name, ""], ty, lanes).unwrap_or(lanes)
    }

    /// Any shuffle of one or two vectors that have so many lanes each.
    pub fn mask(&self, mask: &[Option<u32>], ty: Type, lanes: u32) -> u32 {
        let length = mask.len() as u32;
        let sources = || (0..).zip(mask).filter_map(|(lane, source)| Some((lane, (*source)?)));
        let Some((first_lane, first)) = sources().next() else { return 0 };
        let is_one_source = sources().all(|(_, source)| source / lanes == first / lanes);
        let is_slice = sources().all(|(lane, source)| source + first_lane == first + lane) && first >= first_lane;
        let in_register = lanes / self.unit.registers_for(ty, lanes);
        let kind = if is_one_source {
            // Whole registers are there for nothing. An aligned part of one, or one lane for all, takes a move.
            if is_slice && (first - first_lane).is_multiple_of(in_register.max(1)) {
                return 0;
            }
            let is_aligned_slice = is_slice && (first - first_lane).is_multiple_of(length);
            if is_aligned_slice || sources().all(|(_, source)| source == first) {
                return 1;
            }
            Shuffle::Permute
        } else if is_slice && length == 2 * lanes {
            // Two vectors end to end are moved only if they share a register.
            return u32::from(self.unit.registers_for(ty, length) == 1);
        } else if sources().all(|(lane, source)| source % lanes == lane) {
            Shuffle::Blend
        } else {
            Shuffle::Mix
        };
        self.shuffle(kind, ty, length.max(lanes).max(2))
    }

    /// Inserts a scalar into each lane.
    pub fn build(&self, ty: Type, lanes: u32) -> u32 {
        self.unit.cost(["build", ""], ty, lanes).unwrap_or(lanes)
    }

    /// Extracts each lane.
    pub fn unpack(&self, ty: Type, lanes: u32) -> u32 {
        self.unit.cost(["unpack", ""], ty, lanes).unwrap_or(lanes)
    }

    /// A load or a store of adjacent lanes.
    pub fn access(&self, is_store: bool, ty: Type, lanes: u32) -> u32 {
        self.moving([if is_store { "store" } else { "load" }, ""], ty, lanes).unwrap_or(2 * lanes)
    }

    pub fn masked_access(&self, is_store: bool, ty: Type, lanes: u32) -> Option<u32> {
        self.moving([if is_store { "masked.store" } else { "masked.load" }, ""], ty, lanes).filter(|_| ty != Type::HALF)
    }

    pub fn gather(&self, is_store: bool, ty: Type, lanes: u32) -> Option<u32> {
        self.moving([if is_store { "masked.scatter" } else { "masked.gather" }, ""], ty, lanes)
    }

    /// One access of `factor` interleaved vectors, with the shuffles that sort their lanes.
    pub fn group(&self, is_store: bool, factor: usize, ty: Type, lanes: u32) -> Option<u32> {
        let factor = ["2", "3", "4", "5", "6", "7", "8"].get(factor - 2)?;
        self.moving([if is_store { "store" } else { "load" }, factor], ty, lanes)
    }
}
