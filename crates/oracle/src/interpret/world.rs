//! All that is outside the module: unknown functions, devices, and the caller after the end.
//!
//! In the source's run, the world does at random whatever the attributes allow, and records it. In the other run it does
//! the same again, and each thing that it sees must refine what it saw before.

mod plan;

use hone_ir::{ApInt, Attachments, AttrKind, AttrList, MemoryLocation, ModRef, Type};

use super::addresses::Search;
use super::calls::Attributes;
use super::datum::{Datum, Grade, Scalar};
use super::memory::{Byte, Kind, Life, Manner};
use super::threads::Meeting;
use super::{Machine, Step, Stop, require};

/// What an event costs, in instructions.
const EVENT_FUEL: u64 = 100;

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
    is_freed: bool,
}

#[derive(Clone)]
enum Ending {
    Returns(Datum),
    ReturnsPointer(Root),
    ReturnsNewObject,
    Unwinds,
    Jumps(Option<usize>),
    Halts,
}

/// What a call does that leaves no mark, but that an attribute of a caller may deny.
#[derive(Clone, Copy, Default)]
struct Conduct {
    synchronizes: bool,
    /// It calls the function that is judged.
    calls_back: bool,
}

#[derive(Clone)]
struct Event {
    /// Copies of an event keep it.
    number: usize,
    name: Vec<u8>,
    args: Vec<Datum>,
    conduct: Conduct,
    touches: Vec<Touch>,
    /// The arguments that it adds to the addresses that it knows, and whether pairs of those are equal.
    noted: Vec<usize>,
    comparisons: Vec<(usize, usize, bool)>,
    ending: Ending,
}

#[derive(Default)]
pub(crate) struct Trace {
    ordered: Vec<Event>,
    /// Calls that may be moved, merged or left out, since they write at most through their arguments.
    loose: Vec<Event>,
    pub(super) meetings: Vec<Meeting>,
    pub search: Search,
}

pub(crate) struct World<'a> {
    pub expected: Option<&'a Trace>,
    pub own: Trace,
    events: usize,
    /// The pointers that it has whether or not a call passes them.
    pub kept: Vec<Scalar>,
    /// The pointers whose address it has been shown.
    addresses: Vec<Scalar>,
}

impl<'a> World<'a> {
    pub fn new(expected: Option<&'a Trace>) -> World<'a> {
        World { expected, own: Trace::default(), events: 0, kept: Vec::new(), addresses: Vec::new() }
    }

    /// Whether the source's run has had ordered events that this one has not.
    pub fn has_events_left(&self) -> bool {
        self.expected.is_some_and(|trace| self.events < trace.ordered.len())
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

impl Request<'_> {
    fn manner(&self) -> Manner {
        Manner { metadata: self.metadata, ..Manner::PLAIN }
    }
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
        self.hand_over()?;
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
        let request =
            Request { name, args, attrs, metadata, result, argument_rights, other_rights, is_ordered, is_call: true };
        let conduct = match self.world.expected {
            None => self.plan_conduct(&request),
            Some(trace) => {
                let is_this = |event: &&Event| is_ordered && event.name == request.name;
                trace.ordered.get(self.world.events).filter(is_this).map_or(Conduct::default(), |event| event.conduct)
            }
        };
        let is_promised = |promise: AttrKind| attrs.has(promise) || self.memory.promises.is_made(promise);
        require(!conduct.calls_back || !is_promised(AttrKind::NoRecurse), "`norecurse` is broken")?;
        require(!conduct.synchronizes || !is_promised(AttrKind::NoSync), "`nosync` is broken")?;
        if !conduct.synchronizes {
            return self.event(request);
        }
        self.hand_over()?;
        let outcome = self.event(request);
        if matches!(outcome, Ok(_) | Err(Stop::Unwinding | Stop::Jumping(_))) {
            self.take_over()?;
        }
        outcome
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
                if let Some((chosen, _)) = &known {
                    let others = trace.loose.iter().filter(|event| event.number != chosen.number);
                    self.has_guessed = self.has_guessed || self.recall(others, &request, false).is_some();
                }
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
        self.memory.clock += u64::from(request.is_ordered);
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

    pub(super) fn pointer_in(&mut self, bytes: &[Byte]) -> Option<Scalar> {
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
            let bytes =
                self.read(&pointer, touch.seen.len() as u64, request.manner()).map_err(|stop| stop.to_string())?;
            let differs =
                |(ours, theirs): (&Byte, &Byte)| !ours.refines(*theirs) || exactly && ours.grade != theirs.grade;
            if let Some(at) = bytes.iter().zip(&touch.seen).position(differs) {
                let address = pointer.bits.low_u64() + at as u64;
                return Err(format!("the byte at {address:#x} is {} instead of {}", bytes[at], touch.seen[at]));
            }
            found.extend(touch.pointers.iter().filter_map(|&at| self.pointer_in(&bytes[at..])));
        }
        Ok(found)
    }

    fn perform(&mut self, event: &Event, request: &Request<'a>, found: &[Scalar]) -> Step<Datum> {
        let missing = || Stop::Differs(format!("at `{}`, a pointer is missing", event.name.escape_ascii()));
        for touch in event.touches.iter().filter(|touch| touch.is_kept || !touch.writes.is_empty()) {
            let pointer = self.pointer(touch.root, &request.args, found).ok_or_else(missing)?;
            for (offset, bytes) in &touch.writes {
                self.write(&pointer.moved(*offset), bytes, request.manner())?;
            }
            self.world.kept.extend(touch.is_kept.then_some(pointer));
        }
        for touch in event.touches.iter().filter(|touch| touch.is_freed) {
            let object =
                self.pointer(touch.root, &request.args, found).and_then(|it| it.origin).ok_or_else(missing)?.object;
            require(!request.attrs.has(AttrKind::NoFree), "`nofree` is broken")?;
            if self.memory.objects[object].life != Life::Gone {
                self.deallocate(object)?;
            }
        }
        let addresses = &mut self.world.addresses;
        addresses.extend(event.noted.iter().map(|&index| request.args[index].scalar().clone()));
        for &(new, old, is_equal) in &event.comparisons {
            if (addresses[new].bits == addresses[old].bits) != is_equal {
                let (name, how) = (event.name.escape_ascii(), if is_equal { "differs from" } else { "equals" });
                return Err(Stop::Differs(format!("at `{name}`, an address {how} one that was shown before")));
            }
        }
        match &event.ending {
            Ending::Jumps(landing) => Err(Stop::Jumping(*landing)),
            Ending::Returns(value) => Ok(value.clone()),
            Ending::ReturnsPointer(root) => {
                self.pointer(*root, &request.args, found).map(Datum::from).ok_or_else(missing)
            }
            Ending::ReturnsNewObject => self.new_heap_object(request.result),
            Ending::Unwinds => Err(Stop::Unwinding),
            Ending::Halts if self.world.has_events_left() => {
                Err(Stop::Differs(format!("`{}` never returns, before all has happened", event.name.escape_ascii())))
            }
            Ending::Halts => Err(Stop::Halted),
        }
    }
}
