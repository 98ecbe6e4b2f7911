//! Random integer code on few values and few operations, so that parts of it meet.

use fastrand::Rng;
use hone_rules::{Op, Op::*, Shape};

use crate::instances::{BOOL, Operand, Scalar, Writer};

const FAMILIES: &[&[Op]] = &[
    &[And, Or, Xor],
    &[Add, Sub],
    &[Add, Sub, Mul, Shl, Xor],
    &[Shl, LShr, AShr, And, Or],
    &[Select, ICmp],
    &[Select, ICmp, ICmp, And],
    &[Trunc, ZExt, SExt],
    &[UMin, UMax, SMin, SMax, Abs],
    &[UDiv, SDiv, URem, SRem, Mul],
    Op::ALL,
];

fn value(
    writer: &mut Writer<'_>,
    ty: Scalar,
    ops: &[Op],
    widths: [u32; 3],
    depth: u32,
    pool: &mut Vec<Operand>,
) -> Operand {
    let alike: Vec<&Operand> = pool.iter().filter(|operand| operand.ty == ty).collect();
    let (op, other) =
        (*writer.rng.choice(ops).unwrap(), Scalar { width: writer.rng.choice(widths).unwrap(), float: false });
    let operand_type = match op.shape() {
        Shape::Test(hone_rules::Class::Int) => (ty == BOOL).then_some(other),
        Shape::Convert(..) => op.accepts(other.width, ty.width).then_some(other),
        _ => op.accepts(ty.width, ty.width).then_some(ty),
    };
    let is_integer = (op as u8) < FNeg as u8;
    let new = match operand_type.filter(|_| is_integer) {
        _ if depth > 0 && writer.rng.u8(..5) == 0 => return writer.constant(ty, None),
        _ if depth > 0 && !alike.is_empty() && writer.rng.u32(..4) < depth => {
            return writer.rng.choice(alike).unwrap().clone();
        }
        _ if depth >= 4 || depth > 0 && writer.rng.u8(..5) == 0 => writer.argument(ty),
        None if writer.rng.u8(..4) == 0 => writer.argument(ty),
        None => return value(writer, ty, ops, widths, depth, pool),
        Some(operand_type) => {
            let operand = |place| match (op, place) {
                (Select, 0) => value(writer, BOOL, ops, widths, depth + 1, pool),
                (Xor, 1) if writer.rng.bool() => writer.constant(ty, Some(-1)),
                (Sub, 0) if writer.rng.u8(..4) == 0 => writer.constant(ty, Some(0)),
                (Shl | LShr | AShr | And | ICmp, 1) if writer.rng.bool() => writer.constant(operand_type, None),
                _ => value(writer, operand_type, ops, widths, depth + 1, pool),
            };
            let operands: Vec<Operand> = (0..op.arity()).map(operand).collect();
            writer.instruction(op, ty, 0, None, &operands)
        }
    };
    if writer.rng.u8(..10) == 0 {
        writer.keep(&new);
    }
    pool.push(new.clone());
    new
}

pub fn function(rng: &mut Rng) -> String {
    let ops = [*rng.choice(FAMILIES).unwrap(), *rng.choice(FAMILIES).unwrap()].concat();
    let narrow = [[1, 1, 4], [4, 4, 4], [8, 8, 8], [3, 4, 8], [1, 5, 5], [8, 16, 32]];
    let wide = [[4, 12, 12], [12, 33, 64], [8, 65, 65], [33, 64, 128], [64, 128, 129], [65, 256, 256]];
    let choices = if rng.u8(..5) == 0 { wide } else { narrow };
    let widths = rng.choice(choices).unwrap();
    let ty = Scalar { width: rng.choice([1, widths[1], widths[2], widths[2]]).unwrap(), float: false };
    let mut writer = Writer::new(rng);
    let result = value(&mut writer, ty, &ops, widths, 0, &mut Vec::new());
    writer.finish(&result)
}
