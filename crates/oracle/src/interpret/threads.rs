//! What other threads may do while this one runs.
//!
//! Threads meet at atomic accesses, in calls that may synchronize, and before and after the function. Around each
//! meeting lies a window, from the last release before it to the first acquire after it:
//!
//! ```text
//! ... release ....... meeting ....... acquire ...
//!             [________ window ________]
//! ```
//!
//! In the window another thread may read the shared bytes that the source does not write there, and write or free those
//! that the source does not touch. So within its own window the result must show the same in the first kind and not
//! write them, and reads undef from the second kind. Accesses may thus move into a critical section but not out of it,
//! and fences are judged by their effect alone.

use std::ops::Range;

use fastrand::Rng;
use hone_ir::{AttrKind, ModRef, Ordering, SyncScope, Type};

use super::datum::{Grade, Origin, Scalar};
use super::memory::{Byte, Kind, Life, Manner, ObjectId};
use super::{Machine, Step, Stop, require, unsupported};

/// What an atomic access costs, in instructions.
const ATOMIC_FUEL: u64 = 60;
const MAX_REGIONS: usize = 24;
const MAX_REGION: usize = 1024;

/// What the source does to a byte in a window.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Usage {
    Nothing,
    /// An atomic write counts as this too, since it races with nothing.
    Reads,
    Writes,
}

/// Where another thread gets a pointer.
#[derive(Clone, Copy)]
enum Root {
    Kept(usize),
    Stored { region: usize, at: usize },
}

/// Bytes that another thread can reach at a meeting.
struct Region {
    root: Root,
    /// How many of them lie before the pointer.
    before: usize,
    /// The provenance and the place that they have in the source's run.
    origin: Origin,
    start: usize,
    is_shared: bool,
    /// Empty if the world has only just looked.
    contents: Vec<Byte>,
    usage: Vec<Usage>,
    /// What the other thread does.
    writes: Vec<(usize, Vec<Byte>)>,
    is_freed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    /// The start of the function, or the end of a call.
    Entry,
    /// The end of the function, or the start of a call.
    Exit,
    Atomic {
        address: u64,
        is_relaxed: bool,
        stores: bool,
    },
}

pub(super) struct Meeting {
    occasion: Occasion,
    /// How many lie between the last meeting and this one.
    releases: usize,
    /// Empty if the last meeting has the same window.
    regions: Vec<Region>,
}

/// Where a window begins.
#[derive(Clone, Copy, Default)]
struct Release {
    accesses: usize,
    objects: usize,
    /// Whether it can be what lets another thread free an object.
    may_free: bool,
}

/// Where the result's run has a region.
type Place = Option<(ObjectId, usize)>;

#[derive(Default)]
pub(super) struct Threads<'a> {
    accesses: Vec<(ObjectId, Range<usize>, Usage)>,
    last_release: Release,
    releases: usize,
    meetings: usize,
    /// In the source's run, the meetings whose window is open.
    open: Vec<(usize, Release)>,
    /// In the result's run, the last of those.
    current: Option<(&'a Meeting, Vec<Place>)>,
}

impl Occasion {
    fn describe(self) -> String {
        match self {
            Occasion::Entry | Occasion::Exit => "a call or the end".into(),
            Occasion::Atomic { address, .. } => format!("an atomic access at {address:#x}"),
        }
    }

    fn is_relaxed(self) -> bool {
        matches!(self, Occasion::Atomic { is_relaxed: true, .. })
    }
}

/// For each byte of an access that lies in a region, its index in the access and what the source does to it.
fn usages<'m>(
    (meeting, places): (&'m Meeting, &'m [Place]),
    object: ObjectId,
    range: &'m Range<usize>,
) -> impl Iterator<Item = (usize, Usage)> + 'm {
    let starts = places.iter().map(move |place| place.filter(|place| place.0 == object).map(|place| place.1));
    meeting.regions.iter().zip(starts).filter_map(|(region, start)| Some((region, start?))).flat_map(
        move |(region, start)| {
            let common = range.start.max(start)..range.end.min(start + region.usage.len());
            common.map(move |at| (at - range.start, region.usage[at - start]))
        },
    )
}

impl<'a> Machine<'a> {
    /// Passes may drop the atomic accesses of an object that they find to be private, so only these are meetings.
    pub(super) fn is_public(&self, pointer: &Scalar) -> bool {
        pointer.origin.is_some_and(|origin| self.memory.objects[origin.object].is_public)
    }

    pub(super) fn fence(&mut self, ordering: Ordering, scope: SyncScope) -> Step<()> {
        self.memory.clock += 1;
        self.check_may_synchronize(scope)?;
        if ordering != Ordering::Release {
            self.acquire(true);
        }
        if ordering != Ordering::Acquire {
            self.release(true);
        }
        Ok(())
    }

    /// Follows an access to a public object that is at least monotonic.
    pub(super) fn communicate(
        &mut self,
        (pointer, size): (&Scalar, u64),
        how: ModRef,
        ordering: Ordering,
        scope: SyncScope,
    ) -> Step<()> {
        self.fuel = self.fuel.checked_sub(ATOMIC_FUEL).ok_or(Stop::OutOfFuel)?;
        let (is_relaxed, stores) = (ordering == Ordering::Monotonic, how.contains(ModRef::WRITE));
        if !is_relaxed {
            self.check_may_synchronize(scope)?;
        }
        if !is_relaxed && stores && ordering != Ordering::Acquire {
            self.release(true);
        }
        let (origin, range) = self.memory.locate(pointer, size)?;
        self.note_access(origin.object, range, ModRef::READ)?;
        self.meet(Occasion::Atomic { address: pointer.bits.low_u64(), is_relaxed, stores })?;
        if !is_relaxed && how.contains(ModRef::READ) && ordering != Ordering::Release {
            self.acquire(true);
        }
        Ok(())
    }

    fn check_may_synchronize(&self, scope: SyncScope) -> Step<()> {
        let promises = &self.memory.promises;
        require(scope == SyncScope::SINGLE_THREAD || !promises.is_made(AttrKind::NoSync), "`nosync` is broken")?;
        require(promises.allow_any_access(), "synchronization that the `memory` attribute rules out")
    }

    /// Control passes to code that may begin with an acquire.
    pub(super) fn hand_over(&mut self) -> Step<()> {
        self.meet(Occasion::Exit).map(|()| self.acquire(false))
    }

    /// Control comes from code that may end with a release.
    pub(super) fn take_over(&mut self) -> Step<()> {
        self.release(false);
        self.meet(Occasion::Entry)
    }

    fn release(&mut self, may_free: bool) {
        let (accesses, objects) = (self.threads.accesses.len(), self.memory.objects.len());
        let may_free = may_free && self.frees_objects() && !self.memory.promises.is_made(AttrKind::NoFree);
        self.threads.last_release = Release { accesses, objects, may_free };
        self.threads.releases += 1;
    }

    /// For an access that is not atomic.
    pub(super) fn note_access(&mut self, object: ObjectId, range: Range<usize>, how: ModRef) -> Step<()> {
        let usage = if how == ModRef::READ { Usage::Reads } else { Usage::Writes };
        if usage == Usage::Writes {
            self.check_write(object, &range)?;
        }
        if !self.setup.is_main {
            self.threads.accesses.push((object, range, usage));
        }
        Ok(())
    }

    /// The accesses so far that were not atomic, each with whether it wrote.
    pub(super) fn accesses(&self) -> impl Iterator<Item = (ObjectId, Range<usize>, bool)> {
        self.threads.accesses.iter().map(|(object, range, usage)| (*object, range.clone(), *usage == Usage::Writes))
    }

    /// The source's contents end with a lifetime, but passes may move its markers, so this is no race.
    pub(super) fn note_lifetime(&mut self, object: ObjectId, whole: Range<usize>) {
        if self.world.expected.is_none() && !self.setup.is_main {
            self.threads.accesses.push((object, whole, Usage::Writes));
        }
    }

    fn check_write(&self, object: ObjectId, range: &Range<usize>) -> Step<()> {
        let Some((meeting, places)) = &self.threads.current else { return Ok(()) };
        let Some((at, _)) = usages((meeting, places), object, range).find(|used| used.1 != Usage::Writes) else {
            return Ok(());
        };
        let address = self.memory.objects[object].address + (range.start + at) as u64;
        Err(Stop::Differs(format!("the byte at {address:#x} is written while another thread may use it")))
    }

    /// Makes undef of what the result reads while another thread may write it.
    pub(super) fn spoil_racing_bytes(&mut self, object: ObjectId, range: &Range<usize>, bytes: &mut [Byte]) {
        let Some(trace) = self.world.expected else { return };
        let is_begun = |next: &&Meeting| self.threads.releases >= next.releases;
        let next = trace.meetings.get(self.threads.meetings).filter(is_begun);
        let next = next.map(|next| (next, self.places(next, false)));
        for (meeting, places) in self.threads.current.iter().chain(&next) {
            for (at, _) in usages((meeting, places), object, range).filter(|used| used.1 == Usage::Nothing) {
                bytes[at] = Byte::UNDEF;
            }
        }
    }

    fn meet(&mut self, occasion: Occasion) -> Step<()> {
        let (index, releases) = (self.threads.meetings, std::mem::take(&mut self.threads.releases));
        self.threads.meetings += 1;
        if let Some(trace) = self.world.expected {
            return self.repeat_meeting(trace.meetings.get(index), occasion);
        }
        let is_news = releases > 0 || matches!(occasion, Occasion::Atomic { stores: true, .. });
        let mut regions = Vec::new();
        if (is_news || self.threads.open.is_empty()) && !self.setup.is_main {
            regions = self.find_regions(occasion != Occasion::Entry);
            self.threads.open.push((index, self.threads.last_release));
        }
        self.world.own.meetings.push(Meeting { occasion, releases, regions });
        Ok(())
    }

    fn stored_pointer(&mut self, object: ObjectId, at: usize) -> Option<Scalar> {
        let size = self.size(Type::PTR).ok()? as usize;
        let bytes = self.memory.objects[object].bytes.get(at..at + size)?.to_vec();
        self.pointer_in(&bytes)
    }

    fn find_regions(&mut self, keeps_contents: bool) -> Vec<Region> {
        let kept = self.world.kept.iter().cloned().enumerate();
        let mut pointers: Vec<(Root, Scalar)> = kept.map(|(index, pointer)| (Root::Kept(index), pointer)).collect();
        let (mut regions, mut next) = (Vec::<Region>::new(), 0);
        while let Some((root, pointer)) = pointers.get(next).cloned().filter(|_| regions.len() < MAX_REGIONS) {
            next += 1;
            let Ok((origin, at)) = self.memory.locate(&pointer, 0) else { continue };
            let object = &self.memory.objects[origin.object];
            let is_known = regions.iter().any(|region| region.origin.object == origin.object);
            if is_known || pointer.grade != Grade::Exact || object.life != Life::Live || object.kind == Kind::Constant {
                continue;
            }
            let before = if origin.is_movable { 0 } else { at.start.min(MAX_REGION) };
            let start = at.start - before;
            let bytes = &object.bytes[start..object.bytes.len().min(at.start + MAX_REGION)];
            let starts_pointer = |&at: &usize| matches!(bytes[at].pointer, Some((_, 0)));
            let stored: Vec<usize> = (0..bytes.len()).filter(starts_pointer).collect();
            let (contents, usage) =
                (if keeps_contents { bytes.to_vec() } else { Vec::new() }, vec![Usage::Nothing; bytes.len()]);
            for at in stored {
                let root = Root::Stored { region: regions.len(), at };
                pointers.extend(self.stored_pointer(origin.object, start + at).map(|pointer| (root, pointer)));
            }
            let (is_shared, writes, is_freed) = (true, Vec::new(), false);
            regions.push(Region { root, before, origin, start, is_shared, contents, usage, writes, is_freed });
        }
        regions
    }

    /// Closes the open windows. If `is_seen`, the thread goes on to read what others have written.
    fn acquire(&mut self, is_seen: bool) {
        self.threads.current = None;
        let open = std::mem::take(&mut self.threads.open);
        for (position, &(index, release)) in open.iter().enumerate() {
            let mut regions = std::mem::take(&mut self.world.own.meetings[index].regions);
            self.fill_in_usage(&mut regions, release);
            if position + 1 == open.len() {
                let mut rng = Rng::with_seed(self.seed << 24 ^ index as u64);
                for region in regions.iter_mut().filter(|region| region.is_shared) {
                    self.interfere(region, is_seen, release.may_free, &mut rng);
                }
            }
            self.world.own.meetings[index].regions = regions;
        }
    }

    fn fill_in_usage(&self, regions: &mut [Region], release: Release) {
        for index in 0..regions.len() {
            // To read a pointer that is written in the window would be a race.
            let is_reached = match regions[index].root {
                Root::Kept(_) => true,
                Root::Stored { region, at } => regions[region].is_shared && regions[region].usage[at] != Usage::Writes,
            };
            let region = &mut regions[index];
            let object = region.origin.object;
            region.is_shared = is_reached && object < release.objects && self.memory.objects[object].life == Life::Live;
            for (_, range, usage) in self.threads.accesses[release.accesses..].iter().filter(|it| it.0 == object) {
                let [from, to] = [range.start, range.end].map(|at| at.saturating_sub(region.start));
                let known = region.usage.iter_mut().take(to).skip(from);
                known.filter(|known| **known < *usage).for_each(|known| *known = *usage);
            }
        }
    }

    /// Lets another thread free a region, or write all of it that it may.
    fn interfere(&mut self, region: &mut Region, writes: bool, may_free: bool, rng: &mut Rng) {
        let (origin, promises) = (region.origin, &self.memory.promises);
        if promises.is_reserved(origin.object) {
            return;
        }
        let is_input = self.memory.objects[origin.object].kind == Kind::Input;
        let is_unused = region.usage.iter().all(|&usage| usage == Usage::Nothing);
        if may_free && is_input && is_unused && !promises.is_pinned(origin.object) && rng.bool() {
            region.is_freed = true;
            self.memory.objects[origin.object].life = Life::Gone;
        } else if writes && rng.u8(..4) != 0 {
            let (fresh, mut at) = (self.random_contents(rng, region.usage.len()), 0);
            for run in region.usage.chunk_by(|a, b| a == b) {
                let place = region.start + at..region.start + at + run.len();
                let mut is_allowed =
                    || self.memory.promises.admit(self.ctx, origin, &place, ModRef::WRITE, Manner::PLAIN);
                if run[0] == Usage::Nothing && is_allowed().is_ok_and(|is_clear| is_clear) {
                    let bytes = &fresh[at..at + run.len()];
                    self.memory.objects[origin.object].bytes[place].copy_from_slice(bytes);
                    region.writes.push((at, bytes.to_vec()));
                }
                at += run.len();
            }
        }
    }

    /// Ends the source's run. Only now is it known which objects an attribute keeps from other threads.
    pub(super) fn close_meetings(&mut self) {
        self.acquire(false);
        for region in self.world.own.meetings.iter_mut().flat_map(|meeting| &mut meeting.regions) {
            if self.memory.promises.is_reserved(region.origin.object) {
                region.usage.fill(Usage::Writes);
            }
        }
    }

    /// Stored pointers can be followed only at the meeting itself.
    fn places(&mut self, meeting: &Meeting, follows_pointers: bool) -> Vec<Place> {
        let mut places: Vec<Place> = Vec::with_capacity(meeting.regions.len());
        for region in &meeting.regions {
            let pointer = match region.root {
                _ if !region.is_shared => None,
                Root::Kept(index) => self.world.kept.get(index).cloned(),
                Root::Stored { region, at } => places[region]
                    .filter(|_| follows_pointers)
                    .and_then(|(object, start)| self.stored_pointer(object, start + at)),
            };
            let locate = |pointer: Scalar| {
                self.memory.locate(&pointer.moved(-(region.before as i64)), region.usage.len() as u64).ok()
            };
            places.push(pointer.and_then(locate).map(|(origin, range)| (origin.object, range.start)));
        }
        places
    }

    fn repeat_meeting(&mut self, meeting: Option<&'a Meeting>, occasion: Occasion) -> Step<()> {
        let ours = occasion.describe();
        let Some(meeting) = meeting.filter(|meeting| meeting.occasion.describe() == ours) else {
            let theirs = meeting.map(|meeting| meeting.occasion);
            if occasion.is_relaxed() || theirs.is_some_and(Occasion::is_relaxed) {
                return unsupported("a change to the order of monotonic accesses");
            }
            let theirs = theirs.map_or("nothing more".into(), Occasion::describe);
            return Err(Stop::Differs(format!("there is {ours} where the source has {theirs}")));
        };
        if meeting.regions.is_empty() {
            return Ok(());
        }
        let places = self.places(meeting, true);
        self.threads.current = Some((meeting, places.clone()));
        let since_release = &self.threads.accesses[self.threads.last_release.accesses..];
        for (object, range, _) in since_release.iter().filter(|access| access.2 == Usage::Writes) {
            self.check_write(*object, range)?;
        }
        for (region, place) in meeting.regions.iter().zip(places) {
            let Some((object, start)) = place else { continue };
            let object = &mut self.memory.objects[object];
            let differs = |&at: &usize| {
                region.usage[at] != Usage::Writes && !object.bytes[start + at].refines(region.contents[at])
            };
            if let Some(at) = (0..region.contents.len()).find(differs) {
                let (address, byte) = (object.address + (start + at) as u64, object.bytes[start + at]);
                let how = format!("{byte} instead of {}", region.contents[at]);
                return Err(Stop::Differs(format!("at {ours}, another thread finds at {address:#x} the byte {how}")));
            }
            for (at, bytes) in &region.writes {
                object.bytes[start + at..][..bytes.len()].copy_from_slice(bytes);
            }
            if region.is_freed {
                object.life = Life::Gone;
            }
        }
        Ok(())
    }
}
