//! Comparisons of an entry of a constant table.

use hone_analysis::pattern::with_constant;
use hone_edit::{Builder, Function, require};
use hone_ir::{ApInt, BinaryOp, Const, Flags, Inst, IntPredicate, Op, Type, Value};
use hone_simplify::memory::path::Path;

/// The longest constant table whose entries are each compared.
const MAX_TABLE: u64 = 1024;

/// A load from a constant table, with one variable index.
struct Lookup {
    table: Const,
    index: Value,
    /// The bytes before the first entry, and from each entry to the next.
    start: u64,
    stride: u64,
    count: u64,
    /// Whether the index may wrap when it is scaled.
    may_wrap: bool,
}

impl Lookup {
    fn of(f: &Function, load: Value) -> Option<Lookup> {
        let (Op::Load(access), &[pointer]) = f.body.def(load) else { return None };
        require(matches!(f.body.op(pointer), Op::Gep(_)) && f.memory().is_constant(pointer) && access.is_simple())?;
        let path = Path::to(f, pointer);
        let table = f.module.constant_initializer(f.ctx.as_global(path.base()?)?)?;
        let mut variable = path.steps.iter().map(|step| &step.terms).filter(|terms| !terms.scaled.is_empty());
        let terms = variable.next()?;
        let [(index, stride)] = terms.scaled[..] else { return None };
        require(variable.next().is_none() && f.body.ty(index) == f.layout.index_type(f.body.ty(pointer)))?;
        // A product that wraps may lead between two entries, unless the stride divides the size of memory.
        let may_wrap = !terms.flags.intersects(Flags::NUSW | Flags::NUW);
        require(!may_wrap || stride.is_power_of_two())?;
        let offset = path.steps.iter().fold(0i64, |sum, step| sum.wrapping_add(step.terms.offset));
        let start = u64::try_from(offset).ok().filter(|&start| start < stride)?;
        let first_end = start + f.layout.store_size(f.body.ty(load))?;
        let count = f.layout.alloc_size(f.ctx.const_type(table))?.checked_sub(first_end)? / stride + 1;
        (count <= MAX_TABLE).then_some(Lookup { table, index, start, stride, count, may_wrap })
    }

    /// The number of the entry. The bits that scaling shifts out of the index do not choose it.
    fn position(&self, b: &mut Builder, width: u32) -> Value {
        if !self.may_wrap || self.stride == 1 {
            return self.index;
        }
        let choosing = ApInt::low_bits(width, width.saturating_sub(self.stride.trailing_zeros()));
        b.binary(BinaryOp::And, Flags::NONE, self.index, b.function.ctx.int(b.ty(self.index), &choosing))
    }
}

/// A comparison of an entry of a constant table becomes a test of the index.
///
/// ```llvm
/// @table = constant [4 x i8] [0, 7, 7, 0]
/// icmp eq (load (getelementptr inbounds i8, @table, %i)), 7  =>  icmp ult (sub %i, 1), 2
/// ```
///
/// An index outside the table could not have been loaded from.
pub(crate) fn compare_entry(f: &mut Function, comparison: Inst) -> Option<Value> {
    let (op, &[entry, bound]) = f.body.def(comparison) else { return None };
    require(matches!(f.body.op(entry), Op::Load(_) | Op::Binary(BinaryOp::And)))?;
    let bound = bound.as_const()?;
    require(f.body.ty(comparison) == Type::I1)?;
    let masked = with_constant(f.body, entry, BinaryOp::And);
    let load = masked.as_ref().map_or(entry, |&(load, _)| load);
    let lookup @ Lookup { table, start, stride, count, .. } = Lookup::of(f, load)?;
    let (ctx, ty) = (f.ctx, f.body.ty(lookup.index));
    let outcome = |position: u64| {
        let mut tested = f.folder().load_from(table, f.body.ty(load), (start + position * stride) as i64)?;
        if let Some((_, mask)) = &masked {
            tested = ctx.scalar_int(&(&ctx.as_int(tested)? & mask));
        }
        Some(ctx.as_int(f.folder().fold(op, Type::I1, Flags::NONE, &[tested, bound])?)?.is_one())
    };
    let width = ty.int_width()?;
    let fits_mask = count <= width.into() && f.body.has_one_use(load);
    let mut outcomes = Vec::<bool>::new();
    let mut changes = 0;
    for position in 0..count {
        let next = outcome(position)?;
        changes += u32::from(outcomes.last().is_some_and(|&last| last != next));
        // With more changes, neither the hits nor the misses are one run.
        require(changes <= 2 || fits_mask)?;
        outcomes.push(next);
    }
    let positions =
        |wanted: bool| (0..count).filter(|&position| outcomes[position as usize] == wanted).collect::<Vec<u64>>();
    let is_run = |positions: &[u64]| positions.array_windows().all(|[a, b]| a + 1 == *b);
    let (hits, misses) = (positions(true), positions(false));
    if hits.is_empty() || misses.is_empty() {
        return Some(Const::bool(misses.is_empty()).into());
    }
    let is_inverted = !is_run(&hits) && is_run(&misses) || misses.len() == 1 && hits.len() > 1;
    let chosen = if is_inverted { &misses } else { &hits };
    require(is_run(chosen) || fits_mask)?;
    let mut b = f.before(comparison);
    let index = lookup.position(&mut b, width);
    if !is_run(chosen) {
        let bits =
            chosen.iter().fold(ApInt::zero(width), |bits, &position| &bits | &ApInt::one_bit(width, position as u32));
        let lowered = b.binary(BinaryOp::LShr, Flags::NONE, ctx.int(ty, &bits), index);
        return Some(b.resize(lowered, Type::I1, false));
    }
    let (first, length) = (chosen[0], chosen.len() as u64);
    Some(match length {
        1 => b.icmp(IntPredicate::Eq.inverse_if(is_inverted), index, ctx.uint(ty, first)),
        _ if first + length == count => b.icmp(IntPredicate::Uge.inverse_if(is_inverted), index, ctx.uint(ty, first)),
        _ => {
            let distance = b.binary(BinaryOp::Sub, Flags::NONE, index, ctx.uint(ty, first));
            b.icmp(IntPredicate::Ult.inverse_if(is_inverted), distance, ctx.uint(ty, length))
        }
    })
}
