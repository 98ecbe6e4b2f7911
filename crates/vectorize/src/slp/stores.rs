//! Trees from stores to adjacent addresses.

use hone_edit::{Function, require};
use hone_ir::{Access, Inst, Map, Value};

use super::address::{Address, Origin};
use super::emit::{share_promises, sweep};
use super::loads::can_sink;
use super::tree::Tree;
use super::{Bundle, Context, try_windows};

/// Where a store sorts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    origin: usize,
    /// How often its address has been stored to before.
    repeat: usize,
    offset: i64,
    size: i64,
}

/// The runs of at least two stores, each by rising address. A second store to one address is in a later run.
pub fn runs(f: &Function<'_>, stores: &[Inst]) -> Vec<Vec<Inst>> {
    let stored_type = |&store: &Inst| f.body.ty(f.body.operand(store, 0));
    if stores.len() < 2 || stores.len() == 2 && stored_type(&stores[0]) != stored_type(&stores[1]) {
        return Vec::new();
    }
    let mut origins = Map::<Origin, usize>::default();
    let mut repeats = Map::<(usize, i64), usize>::default();
    let mut sorted = Vec::with_capacity(stores.len());
    for &store in stores {
        let Some(Address { origin, offset, size }) = Address::of(f, store.into()) else { continue };
        let next = origins.len();
        let origin = *origins.entry(origin).or_insert(next);
        let repeat = *repeats.entry((origin, offset)).and_modify(|count| *count += 1).or_default();
        sorted.push((Place { origin, repeat, offset, size }, store));
    }
    sorted.sort_by_key(|entry| entry.0);
    let runs = sorted.chunk_by(|(a, _), (b, _)| *b == Place { offset: a.offset.wrapping_add(a.size), ..*a });
    runs.filter(|run| run.len() > 1).map(|run| run.iter().map(|entry| entry.1).collect()).collect()
}

pub fn vectorize(f: &mut Function<'_>, context: &Context, run: &[Inst]) {
    let widest = context.full_lanes(f.body.ty(f.body.operand(run[0], 0)));
    try_windows(run.len(), widest, |window| attempt(f, context, &run[window]).is_some());
}

fn attempt(f: &mut Function<'_>, context: &Context, stores: &[Inst]) -> Option<()> {
    let body = &*f.body;
    let prices = &context.prices;
    let lanes = stores.len() as u32;
    let scalars: Bundle = stores.iter().map(|&store| body.operand(store, 0)).collect();
    let accesses: Bundle = stores.iter().map(|&store| Value::from(store)).collect();
    let last = body.latest(stores.iter().copied())?;
    let ty = body.ty(scalars[0]);
    let gain = (lanes * prices.access(true, ty, 1)) as i32 - prices.access(true, ty, lanes) as i32;

    let mut tree = Tree::new(f, context, stores, body.block_of(last));
    let root = tree.grow(&scalars, last, 0);
    let plan = tree.into_plan(root, gain)?;
    require(can_sink(f, context, &accesses, &[]))?;
    let mut garbage = Vec::new();
    let vector = plan.emit(f, context, &mut garbage);
    let pointer = f.body.operand(stores[0], 1);
    let align = f.body.op(stores[0]).access()?.align;
    let store = f.before(last).store(vector, pointer, Access::plain(align));
    share_promises(f, store, &accesses);
    for &old in stores {
        garbage.extend_from_slice(f.body.operands(old));
        f.erase(old);
    }
    sweep(f, garbage);
    Some(())
}
