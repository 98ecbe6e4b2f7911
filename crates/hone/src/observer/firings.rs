//! Puts each firing of a peephole rule into words.

use std::cell::RefCell;

use hone_edit::{Function, Watcher};
use hone_ir::{Body, Handle, Inst, Md, Set, Value};
use hone_text::Listing;

use crate::{Rewrite, SourceLocation};

/// The most instructions that are shown as dying with a rewritten one.
const MAX_DYING: usize = 16;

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
        self.visit.replace(Visit {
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
        let mut before: Vec<String> = visit.dying(f, inst, value).into_iter().map(line).collect();
        let mut after: Vec<String> = visit.created(f.body, inst, value).into_iter().map(line).collect();
        if value != inst && f.body.ty(inst) != hone_ir::Type::VOID {
            after.push(format!("{} = {}", visit.name, self.listing.operand(f.module, f.body, value)));
        } else if value == inst && f.body.is_placed(inst) {
            after.push(line(inst));
        }
        before.push(visit.text);
        let (function, pass, events) = Default::default();
        let (rule, location) = (Some(name.to_owned()), SourceLocation::of(f.ctx, visit.location));
        self.recorded.borrow_mut().push(Rewrite { function, pass, rule, events, before, after, location });
    }
}
