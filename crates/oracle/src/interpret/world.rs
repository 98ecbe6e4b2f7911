//! All that is outside the module: unknown functions, other threads, devices, and the caller after the end.
//!
//! In the source's run, the world does at random whatever the attributes allow, and records it. In the other run it does
//! the same again, and each thing that it sees must refine what it saw before.

use hone_ir::{ApInt, Attachments, Attr, AttrKind, AttrList, Captures, MemoryLocation, ModRef, Ordering, Type};

use super::calls::Attributes;
use super::datum::{Datum, Grade, Scalar};
use super::memory::{Byte, Kind, Manner};
use super::{Machine, Step, Stop, require};

/// What an event costs, in instructions.
const EVENT_FUEL: u64 = 100;
/// A run that has so many events ends with the next call that may never return.
const MAX_EVENTS: usize = 24;
const MAX_VIEW: usize = 1024;
const MAX_TOUCHES: usize = 24;

/// Where the world got a pointer.
#[derive(Clone, Copy, PartialEq)]
enum Root {
    Argument(usize),
    Kept(usize),
    Found(usize),
}

/// What the world does through one pointer. Offsets count from it.
#[derive(Clone)]
struct Touch {
    root: Root,
    start: i64,
    seen: Vec<Byte>,
    /// Where in `seen` there are pointers that it follows.
    pointers: Vec<usize>,
    writes: Vec<(i64, Vec<Byte>)>,
    is_kept: bool,
}

#[derive(Clone)]
enum Ending {
    Returns(Datum),
    ReturnsPointer(Root),
    ReturnsNewObject,
    Unwinds,
    Halts,
}

#[derive(Clone)]
struct Event {
    name: Vec<u8>,
    args: Vec<Datum>,
    touches: Vec<Touch>,
    ending: Ending,
}

#[derive(Default)]
pub(crate) struct Trace {
    ordered: Vec<Event>,
    /// Calls that may be moved, merged or left out, since they write at most through their arguments.
    loose: Vec<Event>,
}

pub(crate) struct World<'a> {
    expected: Option<&'a Trace>,
    own: Trace,
    events: usize,
    /// The pointers that it has whether or not a call passes them.
    pub kept: Vec<Scalar>,
}

impl<'a> World<'a> {
    pub fn new(expected: Option<&'a Trace>) -> World<'a> {
        World { expected, own: Trace::default(), events: 0, kept: Vec::new() }
    }

    pub fn into_trace(self) -> Trace {
        self.own
    }
}

/// An event before anything is decided about it.
struct Request<'a> {
    name: Vec<u8>,
    args: Vec<Datum>,
    attrs: Attributes<'a>,
    metadata: Attachments,
    result: Type,
    /// What it may do through its arguments.
    argument_rights: ModRef,
    /// What it may do through other pointers.
    other_rights: ModRef,
    is_ordered: bool,
    is_call: bool,
}

fn is_movable(arg: &Datum) -> bool {
    arg.members().iter().any(|it| matches!(it, Datum::Scalar(it) if it.is_movable()))
}

impl<'a> Machine<'a> {
    fn plain_request(&self, name: &str, args: Vec<Datum>, rights: ModRef) -> Request<'a> {
        let (attrs, metadata) = (Attributes { ctx: self.ctx, lists: [AttrList::EMPTY; 2] }, Attachments::EMPTY);
        Request {
            name: name.into(),
            args,
            attrs,
            metadata,
            result: Type::VOID,
            argument_rights: rights,
            other_rights: rights,
            is_ordered: true,
            is_call: false,
        }
    }

    /// A release lets other threads look, but what they write is not seen before an acquire.
    pub(super) fn synchronize(&mut self, ordering: Ordering) -> Step<()> {
        // Of two fences in a row one may go, and passes may empty the stretch between two.
        let trace = self.world.expected.unwrap_or(&self.world.own);
        if trace.ordered[..self.world.events].last().is_some_and(|event| event.name == b"synchronization") {
            return Ok(());
        }
        let rights = if ordering == Ordering::Release { ModRef::READ } else { ModRef::all() };
        self.event(self.plain_request("synchronization", Vec::new(), rights)).map(drop)
    }

    /// Passes may split and retype the volatile accesses of a stack slot, so those are not compared.
    pub(super) fn note_volatile(&mut self, name: &str, pointer: &Scalar, bytes: &[Byte]) -> Step<()> {
        if pointer.origin.is_some_and(|origin| self.memory.objects[origin.object].kind == Kind::Stack) {
            return Ok(());
        }
        let value = |byte: &Byte| {
            let grade = byte.grade.max(if byte.is_movable() { Grade::Chosen } else { Grade::Exact });
            Scalar::graded(ApInt::from_u64(8, byte.bits.into()), grade).into()
        };
        let args = vec![pointer.clone().into(), Datum::Many(bytes.iter().map(value).collect())];
        self.event(self.plain_request(name, args, ModRef::empty())).map(drop)
    }

    /// The caller looks at the result and at all memory that it can reach.
    pub(super) fn finish(&mut self, ending: &str, result: Datum, observed: Vec<Scalar>) -> Step<()> {
        self.world.kept.extend(observed);
        self.event(self.plain_request(ending, vec![result], ModRef::READ)).map(drop)
    }

    pub(super) fn call_unknown(
        &mut self,
        name: Vec<u8>,
        attrs: Attributes<'a>,
        metadata: Attachments,
        result: Type,
        args: Vec<Datum>,
    ) -> Step<Datum> {
        let effects = attrs.effects();
        let hidden = effects.at(MemoryLocation::Inaccessible);
        require(self.memory.promises.allow_inaccessible(hidden), "a call that the `memory` attribute rules out")?;
        let (argument_rights, other_rights) =
            (effects.at(MemoryLocation::Arguments), effects.at(MemoryLocation::Other));
        let is_ordered = effects.with(MemoryLocation::Arguments, ModRef::empty()).may_write();
        self.event(Request {
            name,
            args,
            attrs,
            metadata,
            result,
            argument_rights,
            other_rights,
            is_ordered,
            is_call: true,
        })
    }

    fn event(&mut self, request: Request<'a>) -> Step<Datum> {
        self.fuel = self.fuel.checked_sub(EVENT_FUEL).ok_or(Stop::OutOfFuel)?;
        let is_twin = |event: &Event| event.args.iter().map(is_movable).eq(request.args.iter().map(is_movable));
        let (event, found) = match self.world.expected {
            Some(trace) if request.is_ordered => {
                let name = request.name.escape_ascii();
                let differs = |how: String| Stop::Differs(format!("at `{name}`, {how}"));
                let event =
                    trace.ordered.get(self.world.events).ok_or_else(|| differs("the source has ended".into()))?;
                (event.clone(), self.observe(event, &request, false).map_err(differs)?)
            }
            Some(trace) => {
                // A call on a stack slot stands in for one on other memory only if no call on that memory fits.
                let recall = |(twins, exactly): (bool, bool)| {
                    self.recall(trace.loose.iter().filter(|event| is_twin(event) == twins), &request, exactly)
                };
                let known = [(true, true), (true, false), (false, true), (false, false)].into_iter().find_map(recall);
                known.map_or_else(|| self.invent(&request), Ok)?
            }
            None => {
                let loose = std::mem::take(&mut self.world.own.loose);
                let known = (!request.is_ordered).then(|| self.recall(loose.iter(), &request, true)).flatten();
                self.world.own.loose = loose;
                if let Some((event, _)) = known.as_ref().filter(|known| !is_twin(&known.0)) {
                    self.world.own.loose.push(Event { args: request.args.clone(), ..event.clone() });
                }
                known.map_or_else(|| self.invent(&request), Ok)?
            }
        };
        self.world.events += usize::from(request.is_ordered);
        self.perform(&event, &request, &found)
    }

    fn recall<'e>(
        &mut self,
        events: impl Iterator<Item = &'e Event>,
        request: &Request<'a>,
        exactly: bool,
    ) -> Option<(Event, Vec<Scalar>)> {
        let mut alike = events.filter(|event| event.name == request.name);
        alike.find_map(|event| self.observe(event, request, exactly).ok().map(|found| (event.clone(), found)))
    }

    fn pointer(&self, root: Root, args: &[Datum], found: &[Scalar]) -> Option<Scalar> {
        match root {
            Root::Argument(index) => Some(args[index].scalar().clone()),
            Root::Kept(index) => self.world.kept.get(index).cloned(),
            Root::Found(index) => found.get(index).cloned(),
        }
    }

    fn pointer_in(&mut self, bytes: &[Byte]) -> Option<Scalar> {
        self.decode(Type::PTR, bytes).ok().map(|datum| datum.scalar().clone())
    }

    /// Looks where a recorded event looked, and gives the pointers that it finds, or says what differs.
    fn observe(&mut self, event: &Event, request: &Request<'a>, exactly: bool) -> Result<Vec<Scalar>, String> {
        if event.name != request.name || event.args.len() != request.args.len() {
            return Err(format!("the source has `{}`", event.name.escape_ascii()));
        }
        for (index, (ours, theirs)) in request.args.iter().zip(&event.args).enumerate() {
            let is_only_looked_through = !request.is_ordered && is_movable(theirs);
            let is_same = ours.refines(theirs)
                && (!exactly || is_only_looked_through || ours.worst_grade() == theirs.worst_grade());
            if !is_same && request.attrs.copied_type(index).is_none() {
                return Err(format!("value {index} is {ours} instead of {theirs}"));
            }
        }
        let mut found = Vec::new();
        for touch in event.touches.iter().filter(|touch| !touch.seen.is_empty()) {
            let pointer =
                self.pointer(touch.root, &request.args, &found).ok_or("a pointer is missing")?.moved(touch.start);
            let bytes = self.read(&pointer, touch.seen.len() as u64, Manner::PLAIN).map_err(|stop| stop.to_string())?;
            let differs =
                |(ours, theirs): (&Byte, &Byte)| !ours.refines(*theirs) || exactly && ours.grade != theirs.grade;
            if let Some(at) = bytes.iter().zip(&touch.seen).position(differs) {
                let show = |byte: Byte| Datum::from(Scalar::graded(ApInt::from_u64(8, byte.bits.into()), byte.grade));
                let address = pointer.bits.low_u64() + at as u64;
                return Err(format!(
                    "the byte at {address:#x} is {} instead of {}",
                    show(bytes[at]),
                    show(touch.seen[at])
                ));
            }
            found.extend(touch.pointers.iter().filter_map(|&at| self.pointer_in(&bytes[at..])));
        }
        Ok(found)
    }

    /// Decides what an event does, and records it.
    fn invent(&mut self, request: &Request<'a>) -> Step<(Event, Vec<Scalar>)> {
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
        let event = Event { name: request.name.clone(), args: request.args.clone(), touches, ending };
        if request.is_ordered { &mut self.world.own.ordered } else { &mut self.world.own.loose }.push(event.clone());
        Ok((event, found))
    }

    fn plan_touch(&mut self, root: Root, request: &Request<'a>, found: &[Scalar], rng: &mut fastrand::Rng) -> Touch {
        let mut touch =
            Touch { root, start: 0, seen: Vec::new(), pointers: Vec::new(), writes: Vec::new(), is_kept: false };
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
        let (manner, was_doubtful) = (Manner { metadata: request.metadata, ..Manner::PLAIN }, self.memory.is_doubtful);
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
        Ok(if may_unwind && (roll < 2 || attrs.has(AttrKind::NoReturn) && roll < 12) {
            Ending::Unwinds
        } else if may_halt && (roll == 2 && !self.setup.is_main || is_tired || attrs.has(AttrKind::NoReturn)) {
            Ending::Halts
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

    fn perform(&mut self, event: &Event, request: &Request<'a>, found: &[Scalar]) -> Step<Datum> {
        let missing = || Stop::Differs(format!("at `{}`, a pointer is missing", event.name.escape_ascii()));
        for touch in event.touches.iter().filter(|touch| touch.is_kept || !touch.writes.is_empty()) {
            let pointer = self.pointer(touch.root, &request.args, found).ok_or_else(missing)?;
            for (offset, bytes) in &touch.writes {
                self.write(&pointer.moved(*offset), bytes, Manner::PLAIN)?;
            }
            self.world.kept.extend(touch.is_kept.then_some(pointer));
        }
        match &event.ending {
            Ending::Returns(value) => Ok(value.clone()),
            Ending::ReturnsPointer(root) => {
                self.pointer(*root, &request.args, found).map(Datum::from).ok_or_else(missing)
            }
            Ending::ReturnsNewObject => self.new_heap_object(request.result),
            Ending::Unwinds => Err(Stop::Unwinding),
            Ending::Halts if self.world.expected.is_some_and(|trace| self.world.events < trace.ordered.len()) => {
                Err(Stop::Differs(format!("`{}` never returns, before all has happened", event.name.escape_ascii())))
            }
            Ending::Halts => Err(Stop::Halted),
        }
    }
}
