//! Makes one access of several that move the parts of one integer, with a `bswap` if its bytes are in reverse order.
//!
//! ```llvm
//! or (zext (load i8, %p)), (shl (zext (load i8, %p + 1)), 8)      =>  load i16, %p
//! store (trunc %x), %p  and  store (trunc (lshr %x, 8)), %p + 1   =>  store i16 (trunc %x), %p
//! ```
//!
//! The wide access stands where the last narrow one did, so it touches no byte that the program might not have. One poison
//! byte spoils a wide load, but so it did the `or`.

use hone_analysis::Direction;
use hone_edit::{Function, require};
use hone_ir::{Access, BinaryOp, Block, CastOp, Flags, Inst, Intrinsic, ModRef, Op, Type, Value};
use smallvec::SmallVec;

/// How many pieces of a value, or stores of a block, are looked at together.
const MAX_PARTS: usize = 32;
/// How deep a tree of `or`s, shifts and extensions is taken apart.
const MAX_DEPTH: u32 = 32;
/// How many instructions an access may be moved past.
const MAX_SCAN: usize = 64;

/// An access that moves the bits from `bit` up of the integer `whole`.
#[derive(Clone, Copy)]
struct Part {
    access: Inst,
    base: Value,
    offset: i64,
    whole: Value,
    bit: u32,
    width: u32,
}

impl Part {
    fn new(f: &Function, access: Inst, whole: Value, bit: u32) -> Option<Part> {
        require(f.body.op(access).access()?.is_simple())?;
        let (pointer, ty) = f.memory().accessed(access)?;
        let width = ty.int_width().filter(|width| width.is_multiple_of(8))?;
        require(bit + width <= f.body.ty(whole).int_width()?)?;
        let (base, offset) = f.memory().strip_offset(pointer);
        Some(Part { access, base, offset, whole, bit, width })
    }
}

/// Parts that lie side by side in memory and in their integer, from the lowest address up.
struct Run {
    parts: SmallVec<[Part; 8]>,
    is_reversed: bool,
}

impl Run {
    /// The longest run from a part on that fills a register.
    fn from(f: &Function, first: Part, parts: &[Part], is_reversed: bool) -> Option<Run> {
        let rises = f.layout.big_endian == is_reversed;
        let follows = |part: &Part, last: &Part| {
            let is_next_in_memory = || last.offset.checked_add((last.width / 8).into()) == Some(part.offset);
            let (lower, higher) = if rises { (last, part) } else { (part, last) };
            (part.base, part.whole) == (last.base, last.whole)
                && is_next_in_memory()
                && higher.bit == lower.bit + lower.width
                && f.body.block_of(part.access) == f.body.block_of(last.access)
        };
        let next = |last: &Part| parts.iter().copied().find(|part| follows(part, last));
        let chain = std::iter::successors(Some(first), next).take_while(|part| !is_reversed || part.width == 8);
        let mut run = Run { parts: chain.collect(), is_reversed };
        while run.parts.len() > 1 {
            if run.width().is_power_of_two() && f.costs().target().register_width(run.width()).is_some() {
                return Some(run);
            }
            run.parts.pop();
        }
        None
    }

    /// Removes the next run that can become one access, and the parts before it.
    fn take(f: &Function, parts: &mut Vec<Part>) -> Option<Run> {
        parts.sort_by_key(|part| part.offset);
        while parts.len() > 1 {
            let first = parts.remove(0);
            let mut runs = [false, true].into_iter().filter_map(|is_reversed| Run::from(f, first, parts, is_reversed));
            if let Some(run) = runs.find(|run| run.can_wait(f)) {
                parts.retain(|part| !run.has(part.access));
                return Some(run);
            }
        }
        None
    }

    fn has(&self, inst: Inst) -> bool {
        self.parts.iter().any(|part| part.access == inst)
    }

    fn width(&self) -> u32 {
        self.parts.iter().map(|part| part.width).sum()
    }

    fn lowest_bit(&self) -> u32 {
        self.parts[0].bit.min(self.parts[self.parts.len() - 1].bit)
    }

    fn last(&self, f: &Function) -> Inst {
        f.body.latest(self.parts.iter().map(|part| part.access)).expect("there are parts")
    }

    /// Whether each access can move down to the last.
    fn can_wait(&self, f: &Function) -> bool {
        let (memory, last) = (f.memory(), self.last(f));
        self.parts.iter().all(|part| {
            let Some(location) = memory.location(part.access) else { return false };
            let is_store = matches!(f.body.op(part.access), Op::Store(_));
            let conflicts = if is_store { ModRef::all() } else { ModRef::WRITE };
            let can_pass = |inst: Inst| {
                !memory.affects(inst, &location, conflicts, Direction::Later)
                    && (!is_store || f.module.always_continues(f.body, inst))
            };
            let between = std::iter::successors(Some(part.access), |&inst| f.body.next(inst));
            let mut between = between.take_while(|&inst| inst != last).enumerate();
            between.all(|(count, inst)| count < MAX_SCAN && (self.has(inst) || can_pass(inst)))
        })
    }

    /// The address and the manner of the wide access.
    fn start(&self, f: &Function) -> (Value, Access) {
        let first = self.parts[0].access;
        let (pointer, _) = f.memory().accessed(first).expect("a part is an access");
        (pointer, f.body.op(first).access().expect("a part is an access"))
    }
}

/// A value that is zero-extended and shifted left.
type Piece = (Value, u32);

/// Takes a piece apart into pieces whose `or` it is.
fn split(f: &Function, (value, shift): Piece, depth: u32, pieces: &mut SmallVec<[Piece; 8]>) {
    let body = &*f.body;
    let width = |value: Value| body.ty(value).int_width().expect("the pieces are integers");
    let is_inner = (depth == 0 || body.has_one_use(value)) && depth < MAX_DEPTH && pieces.len() < MAX_PARTS;
    let start = pieces.len();
    match body.def(value) {
        _ if !is_inner => {}
        (Op::Binary(BinaryOp::Or), operands) => {
            operands.iter().for_each(|&operand| split(f, (operand, shift), depth + 1, pieces));
        }
        (Op::Binary(BinaryOp::Shl), &[inner, amount])
            if let Some(amount) = f.ctx.as_int(amount).and_then(|amount| amount.shift_amount()) =>
        {
            split(f, (inner, shift + amount), depth + 1, pieces);
        }
        (Op::Cast(CastOp::ZExt), &[narrow]) => {
            split(f, (narrow, shift), depth + 1, pieces);
            // What the narrow type has shifted out must stay out.
            if pieces[start..].iter().any(|&(piece, low)| low + width(piece) > shift + width(narrow)) {
                pieces.truncate(start);
                pieces.push((narrow, shift));
            }
        }
        _ => {}
    }
    if pieces.len() == start {
        pieces.push((value, shift));
    }
}

/// Rebuilds a tree of `or`s with one load for each run of its pieces.
pub(super) fn merge_loads(f: &mut Function, root: Inst) -> Option<Value> {
    let ty = f.body.ty(root);
    let width = ty.int_width().filter(|&width| width >= 16)?;
    // The root of a tree of `or`s has been tried with all its pieces.
    require(f.body.only_user(root).is_none_or(|user| f.body.op(user) != Op::Binary(BinaryOp::Or)))?;
    let mut pieces = SmallVec::new();
    split(f, (root.into(), 0), 0, &mut pieces);
    require(pieces.iter().all(|&(_, shift)| shift < width))?;
    let as_part = |&(value, shift): &Piece| {
        let load =
            value.as_inst().filter(|&inst| matches!(f.body.op(inst), Op::Load(_)) && f.body.has_one_use(inst))?;
        Part::new(f, load, root.into(), shift)
    };
    let count = pieces.len();
    let mut parts = pieces.iter().filter_map(as_part).collect();
    while let Some(run) = Run::take(f, &mut parts) {
        let (pointer, access) = run.start(f);
        let last = run.last(f);
        let wide = Type::int(run.width());
        let mut builder = f.before(last);
        let mut value = builder.load(wide, pointer, access).into();
        if run.is_reversed {
            value = builder.intrinsic(Intrinsic::Bswap, wide, Flags::NONE, &[value]);
        }
        pieces.retain(|piece| !piece.0.as_inst().is_some_and(|load| run.has(load)));
        pieces.push((value, run.lowest_bit()));
    }
    require(pieces.len() < count)?;
    let (ctx, mut builder) = (f.ctx, f.before(root));
    pieces.into_iter().fold(None, |all, (value, shift)| {
        let mut piece = builder.resize(value, ty, false);
        if shift > 0 {
            piece = builder.binary(BinaryOp::Shl, Flags::NONE, piece, ctx.uint(ty, shift.into()));
        }
        Some(all.map_or(piece, |all| builder.binary(BinaryOp::Or, Flags::NONE, all, piece)))
    })
}

/// A store of `trunc %x` or of `trunc (lshr %x, C)`.
fn as_stored_part(f: &Function, store: Inst) -> Option<Part> {
    let (Op::Store(_), &[stored, _]) = f.body.def(store) else { return None };
    let [wide] = f.body.matches(stored, Op::Cast(CastOp::Trunc))?;
    match f.body.def(wide) {
        (Op::Binary(BinaryOp::LShr | BinaryOp::AShr), &[whole, amount]) if amount.is_const() => {
            Part::new(f, store, whole, f.ctx.as_int(amount)?.shift_amount()?)
        }
        _ => Part::new(f, store, wide, 0),
    }
}

/// Replaces each run of stores in a block by one.
pub(super) fn merge_stores(f: &mut Function, block: Block) {
    let all: Vec<Part> = f.body.insts(block).filter_map(|inst| as_stored_part(f, inst)).collect();
    for mut parts in all.chunks(MAX_PARTS).map(<[Part]>::to_vec) {
        while let Some(run) = Run::take(f, &mut parts) {
            let (pointer, access) = run.start(f);
            let last = run.last(f);
            let wide = Type::int(run.width());
            let mut value = run.parts[0].whole;
            let amount = f.ctx.uint(f.body.ty(value), run.lowest_bit().into());
            let mut builder = f.before(last);
            if run.lowest_bit() > 0 {
                value = builder.binary(BinaryOp::LShr, Flags::NONE, value, amount);
            }
            value = builder.resize(value, wide, false);
            if run.is_reversed {
                value = builder.intrinsic(Intrinsic::Bswap, wide, Flags::NONE, &[value]);
            }
            builder.store(value, pointer, access);
            for part in run.parts {
                let operands = [0, 1].map(|index| f.body.operand(part.access, index));
                f.erase(part.access);
                operands.into_iter().for_each(|operand| _ = f.erase_if_dead(operand));
            }
            f.count("wide stores");
        }
    }
}
