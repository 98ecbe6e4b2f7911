//! Decides at random what an event does, within what attributes allow.

use hone_ir::{Attr, AttrKind, Captures, IntPredicate, MdKind, MemoryLocation, ModRef, Type};

use super::{Conduct, Ending, Event, Request, Root, Touch};
use crate::interpret::datum::{Datum, Grade, Scalar};
use crate::interpret::memory::{Byte, Kind};
use crate::interpret::{Machine, Step};

/// A run that has so many events ends with the next call that may never return.
const MAX_EVENTS: usize = 24;
const MAX_VIEW: usize = 1024;
const MAX_TOUCHES: usize = 24;
/// With how many of the addresses that it was shown before the world compares one.
const MAX_COMPARED: usize = 12;

impl<'a> Machine<'a> {
    /// Few runs survive a freed object, so most have none.
    pub(in crate::interpret) fn frees_objects(&self) -> bool {
        self.seed % 4 == 2
    }

    pub(super) fn plan_conduct(&self, request: &Request<'a>) -> Conduct {
        let (attrs, promises) = (request.attrs, &self.memory.promises);
        let is_allowed = |promise: AttrKind| !attrs.has(promise) && !promises.is_made(promise);
        let kinds = [MdKind::TBAA, MdKind::ALIAS_SCOPE, MdKind::NOALIAS];
        let is_confined = kinds.into_iter().any(|kind| self.ctx.attachment(request.metadata, kind).is_some())
            || !self.memory.withheld.is_empty()
            || !promises.allow_any_access();
        let is_unbounded = request.is_call && request.other_rights.is_all() && !is_confined;
        // A lock may lie in memory that only the callee sees.
        let may_have_lock = attrs.effects().at(MemoryLocation::Inaccessible).is_all()
            && !attrs.has(AttrKind::AllocKind)
            && !request.name.starts_with(b"llvm.");
        Conduct {
            synchronizes: (is_unbounded || request.is_call && may_have_lock && !is_confined)
                && is_allowed(AttrKind::NoSync),
            calls_back: is_unbounded
                && is_allowed(AttrKind::NoRecurse)
                && !attrs.has(AttrKind::NoCallback)
                && !self.setup.is_main,
        }
    }

    /// The arguments whose address a call notes, and what it finds when it compares them with those noted before.
    fn plan_comparisons(&self, request: &Request<'a>) -> (Vec<usize>, Vec<(usize, usize, bool)>) {
        let is_noted = |&index: &usize| {
            let params = request.attrs.lists.map(|list| self.ctx.param_attrs(list, index));
            matches!(request.args[index], Datum::Scalar(Scalar { origin: Some(_), grade: Grade::Exact, .. }))
                && params.iter().all(|param| param.captures().1.contains(Captures::ADDRESS))
                && request.attrs.copied_type(index).is_none()
        };
        let noted: Vec<usize> =
            (0..request.args.len()).filter(|_| request.is_call && request.is_ordered).filter(is_noted).collect();
        let known = &self.world.addresses;
        let address = |at: usize| known.get(at).unwrap_or_else(|| request.args[noted[at - known.len()]].scalar());
        let mut comparisons = Vec::new();
        for new in known.len()..known.len() + noted.len() {
            for old in new.saturating_sub(MAX_COMPARED)..new {
                if self.is_layout_irrelevant(IntPredicate::Eq, address(new), address(old)) {
                    comparisons.push((new, old, address(new).bits == address(old).bits));
                }
            }
        }
        (noted, comparisons)
    }

    /// Decides what an event does, and records it.
    pub(super) fn invent(&mut self, request: &Request<'a>) -> Step<(Event, Vec<Scalar>)> {
        let trace = &self.world.own;
        let mut rng =
            fastrand::Rng::with_seed(self.seed << 20 ^ (trace.ordered.len() << 10 ^ trace.loose.len()) as u64);
        let is_pointer = |arg: &Datum| matches!(arg, Datum::Scalar(Scalar { origin: Some(_), .. }));
        let passed = (0..request.args.len()).filter(|&index| is_pointer(&request.args[index])).map(Root::Argument);
        let mut roots: Vec<Root> = passed.collect();
        if !request.other_rights.is_empty() {
            roots.extend((0..self.world.kept.len()).map(Root::Kept));
        }
        let (mut touches, mut found) = (Vec::<Touch>::new(), Vec::new());
        while let Some(&root) = roots.get(touches.len()).filter(|_| touches.len() < MAX_TOUCHES || !request.is_call) {
            let mut touch = self.plan_touch(root, request, &found, &mut rng);
            for at in (0..touch.seen.len()).filter(|_| !request.other_rights.is_empty()) {
                let Some((origin, 0)) = touch.seen[at].pointer else { continue };
                let is_known = |known: &Scalar| known.origin.is_some_and(|known| known.object == origin.object);
                let is_new = !found.iter().chain(&self.world.kept).any(is_known);
                let is_whole = touch.seen.len() - at >= self.size(Type::PTR)? as usize;
                if let Some(pointer) = (is_new && is_whole).then(|| self.pointer_in(&touch.seen[at..])).flatten() {
                    touch.pointers.push(at);
                    roots.push(Root::Found(found.len()));
                    found.push(pointer);
                }
            }
            touches.push(touch);
        }
        let ending = self.plan_ending(request, &touches, &mut rng)?;
        let (conduct, (noted, comparisons)) = (self.plan_conduct(request), self.plan_comparisons(request));
        let (number, name, args) = (self.world.own.loose.len(), request.name.clone(), request.args.clone());
        let event = Event { number, name, args, conduct, touches, noted, comparisons, ending };
        if request.is_ordered { &mut self.world.own.ordered } else { &mut self.world.own.loose }.push(event.clone());
        Ok((event, found))
    }

    fn plan_touch(&mut self, root: Root, request: &Request<'a>, found: &[Scalar], rng: &mut fastrand::Rng) -> Touch {
        let mut touch = Touch {
            root,
            start: 0,
            seen: Vec::new(),
            pointers: Vec::new(),
            writes: Vec::new(),
            is_kept: false,
            is_freed: false,
        };
        let (pointer, attrs) = (self.pointer(root, &request.args, found).expect("it is a root"), request.attrs);
        let Ok((origin, at)) = self.memory.locate(&pointer, 0) else { return touch };
        let rest = (self.memory.objects[origin.object].bytes.len() - at.start).min(MAX_VIEW);
        let before = if origin.is_movable { 0 } else { at.start.min(MAX_VIEW) };
        let (mut rights, mut view) = (request.other_rights, -(before as i64)..rest as i64);
        touch.is_kept = request.is_ordered && request.is_call && matches!(root, Root::Found(_));
        if let Root::Argument(index) = root {
            rights = request.argument_rights & attrs.allowed(index);
            let params = attrs.lists.map(|list| self.ctx.param_attrs(list, index));
            let captures = params.iter().all(|param| param.captures().1.contains(Captures::PROVENANCE));
            touch.is_kept = request.is_ordered && request.is_call && captures && attrs.allowed(index).is_all();
            if let Some(size) = attrs.copied_type(index).and_then(|ty| self.layout.alloc_size(ty)) {
                (rights, view, touch.is_kept) = (ModRef::READ, 0..size as i64, false);
            } else if let Some(Attr::Initializes(ranges)) = params.iter().find_map(|it| it.get(AttrKind::Initializes)) {
                let fill = |&(start, end): &(i64, i64)| {
                    (start, vec![Byte::exact(rng.u8(..)); (end - start).min(4096) as usize])
                };
                touch.writes.extend(ranges.iter().map(fill));
                rights = ModRef::empty();
            } else if attrs.param_has(index, AttrKind::DeadOnReturn) || attrs.param_has(index, AttrKind::DeadOnUnwind) {
                rights -= ModRef::WRITE;
            }
        }
        let is_exclusive_to_another = request.args.iter().enumerate().any(|(index, arg)| {
            let is_into_it =
                matches!(arg, Datum::Scalar(Scalar { origin: Some(own), .. }) if own.object == origin.object);
            is_into_it && root != Root::Argument(index) && attrs.param_has(index, AttrKind::NoAlias)
        });
        if is_exclusive_to_another || view.is_empty() {
            return touch;
        }
        // What would be undefined or doubtful is left undone.
        let (manner, was_doubtful) = (request.manner(), self.memory.is_doubtful);
        let attempt = |machine: &mut Self, offset: i64, size: u64, how: ModRef| {
            let place = pointer.moved(offset);
            machine.memory.is_doubtful = false;
            let bytes = if how == ModRef::READ { machine.read(&place, size, manner).ok() } else { None };
            let is_done = bytes.is_some() || how == ModRef::WRITE && machine.claim_write(&place, size, manner).is_ok();
            (is_done && !std::mem::replace(&mut machine.memory.is_doubtful, was_doubtful))
                .then(|| bytes.unwrap_or_default())
        };
        if rights.contains(ModRef::READ) {
            touch.start = view.start;
            touch.seen = attempt(self, view.start, (view.end - view.start) as u64, ModRef::READ).unwrap_or_default();
        }
        if rights.contains(ModRef::WRITE) && rest > 0 && rng.u8(..4) != 0 {
            let size = rest.min(if rng.bool() { 4 } else { 64 });
            if attempt(self, 0, size as u64, ModRef::WRITE).is_some() {
                touch.writes.push((0, self.random_contents(rng, size)));
            }
        }
        let (object, promises) = (&self.memory.objects[origin.object], &self.memory.promises);
        let is_pinned = promises.is_pinned(origin.object)
            || matches!(root, Root::Argument(index) if attrs.param_has(index, AttrKind::NoFree));
        let may_free = request.is_call
            && request.is_ordered
            && rights.contains(ModRef::WRITE)
            && matches!(object.kind, Kind::Input | Kind::Heap)
            && !attrs.has(AttrKind::NoFree)
            && !is_pinned
            && promises.allow_freeing(origin.object);
        if may_free && self.frees_objects() && rng.bool() {
            let size = object.bytes.len() as u64;
            touch.is_freed = attempt(self, -(at.start as i64), size, ModRef::WRITE).is_some();
        }
        self.memory.is_doubtful = was_doubtful;
        touch
    }

    fn plan_ending(&mut self, request: &Request<'a>, touches: &[Touch], rng: &mut fastrand::Rng) -> Step<Ending> {
        let (attrs, roll) = (request.attrs, rng.u8(..24));
        let may_halt = request.is_call && !attrs.has(AttrKind::WillReturn);
        let may_unwind = request.is_call && !attrs.has(AttrKind::NoUnwind) && !self.setup.is_main;
        let is_tired = self.world.own.ordered.len() >= MAX_EVENTS && !self.setup.is_main;
        let returned = (0..request.args.len()).find(|&index| attrs.param_has(index, AttrKind::Returned));
        let result = attrs.lists.map(|list| self.ctx.result_attrs(list));
        // Had the source made other choices, a call that depends only on what it sees would have gone otherwise.
        let seen = touches.iter().flat_map(|touch| &touch.seen).map(|byte| byte.grade);
        let is_open =
            !request.is_ordered && request.args.iter().map(Datum::worst_grade).chain(seen).any(|it| it > Grade::Exact);
        self.memory.is_doubtful |= is_open && (may_halt || may_unwind);
        // A jump shows all that a halt does, and lets the caller look at its memory too.
        let may_jump = may_halt && request.other_rights.is_all() && !attrs.has(AttrKind::NoCallback);
        let is_stuck = attrs.has(AttrKind::NoReturn);
        let landing = match request.args.first().filter(|_| is_stuck) {
            Some(buffer) => self.landing_for(buffer),
            None => self.any_landing().filter(|_| (is_stuck || roll >= 16) && !self.setup.is_main),
        };
        // Every fourth run is soon over.
        let stops = roll == 2 || self.seed % 4 == 3 && (3..10).contains(&roll);
        Ok(if may_jump && landing.is_some() && !is_tired {
            Ending::Jumps(landing)
        } else if may_unwind && (roll < 2 || attrs.has(AttrKind::NoReturn) && roll < 12) {
            Ending::Unwinds
        } else if may_halt && (stops && !self.setup.is_main || is_tired || is_stuck) {
            if may_jump && !self.setup.is_main { Ending::Jumps(None) } else { Ending::Halts }
        } else if let Some(index) = returned.filter(|_| request.result.is_pointer()) {
            Ending::ReturnsPointer(Root::Argument(index))
        } else if let Some(index) = returned {
            Ending::Returns(request.args[index].clone())
        } else if request.result.is_pointer() && result.iter().any(|attrs| attrs.has(AttrKind::NoAlias)) {
            Ending::ReturnsNewObject
        } else if let Some(touch) =
            touches.iter().find(|touch| touch.is_kept && request.result.is_pointer() && roll > 12)
        {
            Ending::ReturnsPointer(touch.root)
        } else {
            let grade = if is_open { Grade::Wild } else { Grade::Exact };
            Ending::Returns(self.random_value(rng, request.result, &result)?.degraded(grade))
        })
    }
}
