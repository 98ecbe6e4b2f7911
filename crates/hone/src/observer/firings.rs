//! Puts each firing of a peephole rule into words.

use std::cell::RefCell;

use hone_edit::{Function, Watcher};
use hone_ir::{Block, Body, Handle, Inst, Md, Set, Value};
use hone_text::Listing;

use crate::{Rewrite, SourceLocation};

/// The most instructions that are shown as dying with a rewritten one.
const MAX_DYING: usize = 16;
/// The most operands, and the most users, that are watched for changes in place.
const MAX_NEIGHBOURS: usize = 8;

pub struct Firings<'a> {
    listing: &'a Listing,
    visit: RefCell<Visit>,
    /// Their function and pass are left empty.
    recorded: RefCell<Vec<Rewrite>>,
}

/// An instruction before any fold looked at it.
#[derive(Default)]
struct Visit {
    name: String,
    text: String,
    operands: Vec<Value>,
    /// Operands and users with their lines, as a fold may change those too.
    neighbours: Vec<(Inst, String)>,
    block: Option<Block>,
    location: Md,
    next: Option<Inst>,
    /// Instructions from this number on are new.
    first_new: usize,
}

impl<'a> Firings<'a> {
    pub fn new(listing: &'a Listing) -> Firings<'a> {
        Firings { listing, visit: RefCell::default(), recorded: RefCell::default() }
    }

    pub fn take(&self) -> Vec<Rewrite> {
        self.recorded.take()
    }
}

impl Visit {
    /// The old operands, and theirs, that nothing uses once `value` has replaced `inst`, in the order of definition.
    fn dying(&self, f: &Function<'_>, inst: Inst, value: Value) -> Vec<Inst> {
        let (mut dying, mut pending) = (Vec::new(), self.operands.clone());
        while let Some(candidate) = pending.pop().filter(|_| dying.len() < MAX_DYING) {
            let goes = |user: Inst| dying.contains(&user) || (user == inst && value != inst);
            if let Some(source) = candidate.as_inst().filter(|&source| candidate != value && source != inst)
                && (f.body.is_placed(source) && !dying.contains(&source))
                && (f.is_removable(source) && f.body.users(source).all(goes))
            {
                dying.push(source);
                pending.extend(f.body.operands(source));
            }
        }
        dying.reverse();
        dying
    }

    /// The new instructions that the result is made of or that stand next to it.
    fn created(&self, body: &Body, inst: Inst, value: Value) -> Vec<Inst> {
        let is_new = |candidate: &Inst| candidate.index() >= self.first_new && body.is_placed(*candidate);
        let anchors = self.next.into_iter().chain([inst]).filter(|&anchor| body.is_placed(anchor));
        let run_before =
            |anchor| std::iter::successors(body.prev(anchor), |&later| body.prev(later)).take_while(is_new);
        let mut pending: Vec<Value> = anchors.flat_map(run_before).map(Value::from).collect();
        pending.extend(body.operands(inst).iter().chain([&value]));
        let (mut created, mut seen) = (Vec::new(), Set::default());
        while let Some(candidate) = pending.pop() {
            if let Some(new) = candidate.as_inst().filter(|new| is_new(new) && seen.insert(*new)) {
                created.push(new);
                pending.extend(body.operands(new));
            }
        }
        created.sort();
        created
    }
}

impl Watcher for Firings<'_> {
    fn visiting(&self, f: &Function<'_>, inst: Inst) {
        let sources = f.body.operands(inst).iter().take(MAX_NEIGHBOURS).filter_map(|operand| operand.as_inst());
        let mut neighbours: Vec<Inst> = sources.chain(f.body.users(inst).take(MAX_NEIGHBOURS)).collect();
        neighbours.retain(|&other| other != inst);
        neighbours.sort();
        neighbours.dedup();
        self.visit.replace(Visit {
            neighbours: neighbours
                .into_iter()
                .map(|other| (other, self.listing.line(f.module, f.body, other.into())))
                .collect(),
            block: Some(f.body.block_of(inst)),
            name: self.listing.operand(f.module, f.body, inst.into()),
            text: self.listing.line(f.module, f.body, inst.into()),
            operands: f.body.operands(inst).to_vec(),
            location: f.body.location(inst),
            next: f.body.next(inst),
            first_new: f.body.row_count(),
        });
    }

    fn rewrote(&self, f: &Function<'_>, name: &str, inst: Inst, value: Value) {
        let (visit, line) = (self.visit.take(), |inst: Inst| self.listing.line(f.module, f.body, inst.into()));
        let dying = visit.dying(f, inst, value);
        let mut before: Vec<String> = dying.iter().copied().map(line).collect();
        let mut after: Vec<String> = visit.created(f.body, inst, value).into_iter().map(line).collect();
        if value != inst && f.body.ty(inst) != hone_ir::Type::VOID {
            after.push(format!("{} = {}", visit.name, self.listing.operand(f.module, f.body, value)));
        } else if value == inst && f.body.is_placed(inst) {
            let new_block = Some(f.body.block_of(inst)).filter(|&block| Some(block) != visit.block);
            let note =
                new_block.map(|block| format!(" ; now in {}", self.listing.operand(f.module, f.body, block.into())));
            after.push(line(inst) + &note.unwrap_or_default());
        }
        before.push(visit.text);
        for (other, old) in visit.neighbours.into_iter().filter(|neighbour| !dying.contains(&neighbour.0)) {
            let new = f.body.is_placed(other).then(|| line(other));
            if new.as_ref() != Some(&old) {
                before.push(old);
                after.extend(new);
            }
        }
        let (rule, location) = (Some(name.to_owned()), SourceLocation::of(f.ctx, visit.location));
        self.recorded.borrow_mut().push(Rewrite { rule, before, after, location, ..Rewrite::blank("", "") });
    }
}
