//! Trees of shifts, masks and `or`s that reverse the bytes or the bits of one value.
//!
//! ```llvm
//! or (shl i16 %x, 8), (lshr i16 %x, 8)  =>  bswap(%x)
//! ```
//!
//! Each bit of the result is traced to a bit of the source, or to zero.

use hone_edit::{Function, require};
use hone_ir::{ApInt, BinaryOp, Body, CastOp, Flags, Inst, Intrinsic, Op, Type, Value};

/// The number of a bit must fit in an entry of [`Origins`].
const MAX_WIDTH: u32 = 128;
/// How deep a tree is traced, and how many of its values.
const MAX_DEPTH: u32 = 64;
const MAX_STEPS: u32 = 256;

/// For each bit of a value, the bit of the source that it is; `None` if it is zero.
type Origins = Vec<Option<u8>>;

struct Tracer<'b> {
    body: &'b Body,
    source: Option<Value>,
    known: Vec<(Value, Origins)>,
    steps: u32,
}

impl Tracer<'_> {
    fn origins(&mut self, value: Value, depth: u32) -> Option<Origins> {
        if let Some((_, origins)) = self.known.iter().find(|(known, _)| *known == value) {
            return Some(origins.clone());
        }
        self.steps += 1;
        let (body, ctx) = (self.body, self.body.ctx());
        let width = ctx.int_width(body.ty(value))?;
        require(width <= MAX_WIDTH && self.steps < MAX_STEPS && depth < MAX_DEPTH)?;
        let width = width as usize;
        let operands = body.operands(value);
        let constant = |place: usize| operands.get(place).and_then(|&operand| ctx.as_int(operand));
        let amount = |place| constant(place).and_then(|int| int.shift_amount()).map(|amount| amount as usize);
        let mut of = |place: usize| self.origins(operands[place], depth + 1);
        let window =
            |bits: Origins, low: usize| (low..low + width).map(|bit| bits.get(bit).copied().flatten()).collect();
        let origins: Origins = match (body.op(value), body.intrinsic(value)) {
            (Op::Binary(BinaryOp::Or), _) => {
                let merge =
                    |(a, b): (Option<u8>, Option<u8>)| (a.is_none() || b.is_none() || a == b).then_some(a.or(b));
                of(0)?.into_iter().zip(of(1)?).map(merge).collect::<Option<_>>()?
            }
            (Op::Binary(BinaryOp::Shl), _) if let Some(amount) = amount(1) => {
                window([vec![None; amount], of(0)?].concat(), 0)
            }
            (Op::Binary(BinaryOp::LShr), _) if let Some(amount) = amount(1) => window(of(0)?, amount),
            (Op::Binary(BinaryOp::And), _) if let Some(mask) = constant(1) => {
                (0..).zip(of(0)?).map(|(bit, origin)| origin.filter(|_| mask.bit(bit))).collect()
            }
            (Op::Cast(CastOp::ZExt | CastOp::Trunc), _) => window(of(0)?, 0),
            (_, Some(Intrinsic::Bitreverse)) => of(0)?.into_iter().rev().collect(),
            (_, Some(Intrinsic::Bswap)) => of(0)?.rchunks(8).flatten().copied().collect(),
            (_, Some(Intrinsic::Fshl)) if let Some(amount) = amount(2) => {
                window([of(1)?, of(0)?].concat(), width - amount)
            }
            _ => {
                require(*self.source.get_or_insert(value) == value)?;
                (0..width).map(|bit| Some(bit as u8)).collect()
            }
        };
        self.known.push((value, origins.clone()));
        Some(origins)
    }
}

fn moves_bits(body: &Body, value: Value) -> bool {
    use BinaryOp::*;
    matches!(body.op(value), Op::Binary(Or | And | Shl | LShr) | Op::Cast(CastOp::ZExt | CastOp::Trunc) | Op::Call(_))
}

pub(crate) fn combine(f: &mut Function<'_>, inst: Inst) -> Option<Value> {
    let (body, ctx, ty) = (&*f.body, f.ctx, f.body.ty(inst));
    let is_root = match body.intrinsic(inst) {
        Some(intrinsic) => {
            matches!(intrinsic, Intrinsic::Fshl | Intrinsic::Bswap) && moves_bits(body, body.operand(inst, 0))
        }
        None => body.operands(inst).iter().all(|&operand| moves_bits(body, operand)),
    };
    require(is_root)?;
    let mut tracer = Tracer { body, source: None, known: Vec::new(), steps: 0 };
    let origins = tracer.origins(inst.into(), 0)?;
    let source = tracer.source.filter(|&source| source != inst)?;
    let width = origins.iter().rposition(Option::is_some)? + 1;
    let follows = |origin_of: &dyn Fn(usize) -> usize| {
        (0..width).all(|bit| origins[bit].is_none_or(|origin| usize::from(origin) == origin_of(bit)))
    };
    let intrinsic = if width.is_multiple_of(16) && follows(&|bit| width - 8 - bit / 8 * 8 + bit % 8) {
        Intrinsic::Bswap
    } else if width > 1 && follows(&|bit| width - 1 - bit) {
        Intrinsic::Bitreverse
    } else {
        return None;
    };
    let mut mask = ApInt::zero(width as u32);
    (0..width).for_each(|bit| mask.set_bit(bit as u32, origins[bit].is_some()));
    let narrow = ctx.with_scalar(ty, Type::int(width as u32));
    let extra_steps = [body.ty(source) != narrow, !mask.is_all_ones(), narrow != ty];
    let created = 1 + extra_steps.into_iter().filter(|&step| step).count();
    let traced = tracer.known.iter().map(|&(value, _)| value);
    let inner: Vec<Value> = traced.filter(|&value| value != source && value != inst).collect();
    require(created < super::dying_with(body, inst, &inner).len())?;
    let mut builder = f.before(inst);
    let source = builder.resize(source, narrow, false);
    let permuted = builder.intrinsic(intrinsic, narrow, Flags::NONE, &[source]);
    let masked = builder.binary(BinaryOp::And, Flags::NONE, permuted, ctx.int(narrow, &mask));
    Some(builder.resize(masked, ty, false))
}
