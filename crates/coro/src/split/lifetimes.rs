//! What a function does with one stack slot, and how far along the control flow that matters.

use hone_edit::Function;
use hone_ir::{Block, Body, CastOp, Inst, Intrinsic, Map, ModRef, Op, Set, Use, Value};

use super::flow::Flow;

/// What an instruction does to a slot. The first two are its lifetime markers.
#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    Start,
    End,
    Read,
    Write,
    /// A write of the whole slot.
    Overwrite,
    /// From here on, anything may read or write it.
    Escape,
}

pub struct Lifetime {
    /// In the order of their instructions.
    events: Map<Block, Vec<(Inst, Event)>>,
    /// The objects that its address is stored in.
    pub holders: Vec<Value>,
    /// The instructions that use it, or a pointer into it.
    pub users: Vec<Inst>,
}

impl Lifetime {
    pub fn of(f: &Function<'_>, slot: Value, size: Option<u64>) -> Lifetime {
        let body = &*f.body;
        let mut lifetime = Lifetime { events: Map::default(), holders: Vec::new(), users: Vec::new() };
        let mut pending = vec![slot];
        let mut seen = Set::default();
        while let Some(pointer) = pending.pop() {
            for used in body.uses(pointer) {
                let user = body.user(used);
                lifetime.users.push(user);
                match body.op(user) {
                    Op::Gep(_) | Op::Phi | Op::Select | Op::Cast(CastOp::AddrSpaceCast | CastOp::BitCast) => {
                        if seen.insert(user) {
                            pending.push(user.into());
                        }
                        continue;
                    }
                    Op::Store(_) if body.operand_index(used) == 0 => {
                        lifetime.holders.push(f.memory().underlying_object(body.operand(user, 1)));
                    }
                    _ => {}
                }
                let whole_size = if pointer == slot { size } else { None };
                if let Some(event) = event_of(f, used, whole_size) {
                    lifetime.add(body, user, event);
                }
            }
        }
        lifetime
    }

    pub fn add(&mut self, body: &Body, inst: Inst, event: Event) {
        let events = self.events.entry(body.block_of(inst)).or_default();
        // An instruction that copies the slot onto itself reads first.
        let is_earlier = |known: &(Inst, Event)| {
            if known.0 == inst { event == Event::Overwrite } else { body.comes_before(known.0, inst) }
        };
        let index = events.iter().rposition(is_earlier).map_or(0, |index| index + 1);
        events.insert(index, (inst, event));
    }

    /// In no order.
    pub fn events(&self, wanted: Event) -> impl Iterator<Item = Inst> + '_ {
        self.events.values().flatten().filter(move |event| event.1 == wanted).map(|event| event.0)
    }

    pub fn has(&self, event: Event) -> bool {
        self.events(event).next().is_some()
    }

    /// The blocks that are entered after one of these events, with no lifetime marker in between.
    pub fn blocks_after(&self, body: &Body, causes: &[Event]) -> Set<Block> {
        let decides =
            |event: &&(Inst, Event)| causes.contains(&event.1) || matches!(event.1, Event::Start | Event::End);
        let last = |block: &Block| Some(self.events.get(block)?.iter().rfind(decides)?.1);
        let is_source = |block: &Block| last(block).is_some_and(|event| causes.contains(&event));
        let mut pending = Vec::from_iter(self.events.keys().copied().filter(is_source));
        let mut entered = Set::default();
        while let Some(block) = pending.pop() {
            pending.extend(body.successors(block).filter(|&to| entered.insert(to) && last(&to).is_none()));
        }
        entered
    }

    /// The landings from which a resumed coroutine may read what the slot held.
    pub fn landings_before_reads(&self, body: &Body, flow: &Flow) -> Vec<Block> {
        let first = |block: &Block| self.events.get(block)?.iter().map(|it| it.1).find(|&event| event != Event::Write);
        let reads =
            |block: &Block| flow.is_resumed[*block] && matches!(first(block), Some(Event::Read | Event::Escape));
        let mut pending = Vec::from_iter(self.events.keys().copied().filter(reads));
        let mut seen = Set::<Block>::default();
        let mut landings = Vec::new();
        while let Some(block) = pending.pop() {
            if flow.is_landing[block] {
                landings.push(block);
            } else {
                let is_passed = |from: &Block| flow.is_resumed[*from] && first(from).is_none();
                pending.extend(body.predecessors(block).filter(is_passed).filter(|&from| seen.insert(from)));
            }
        }
        landings
    }

    /// Whether the slot may be alive at an instruction, given the blocks that it enters alive.
    pub fn is_alive_at(&self, body: &Body, entered: &Set<Block>, point: Inst) -> bool {
        let block = body.block_of(point);
        let is_earlier_marker =
            |event: &&(Inst, Event)| matches!(event.1, Event::Start | Event::End) && body.comes_before(event.0, point);
        let marker = self.events.get(&block).and_then(|events| events.iter().rfind(is_earlier_marker));
        marker.map_or(entered.contains(&block), |marker| marker.1 == Event::Start)
    }
}

/// `size` is that of the slot, if the operand is its start.
fn event_of(f: &Function<'_>, used: Use, size: Option<u64>) -> Option<Event> {
    let body = &*f.body;
    let user = body.user(used);
    let index = body.operand_index(used);
    let write = |bytes: Option<u64>| if size.is_some() && bytes >= size { Event::Overwrite } else { Event::Write };
    Some(match (body.op(user), body.intrinsic(user)) {
        (Op::Load(_), _) => Event::Read,
        (Op::Store(_), _) if index == 1 => write(f.layout.store_size(body.ty(body.operand(user, 0)))),
        (Op::AtomicRmw(..) | Op::CmpXchg { .. }, _) if index == 0 => Event::Read,
        (_, Some(Intrinsic::LifetimeStart)) => Event::Start,
        (_, Some(Intrinsic::LifetimeEnd)) => Event::End,
        (_, Some(Intrinsic::CoroId | Intrinsic::Assume)) => return None,
        (_, Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset)) if index == 0 => {
            write(f.ctx.as_u64(body.operand(user, 2)))
        }
        (Op::Call(_) | Op::Invoke(_), _) if f.memory().argument_captures(user, index).is_empty() => {
            let access = f.memory().argument_access(user, index, ModRef::all());
            if access.contains(ModRef::READ) { Event::Read } else { Event::Write }
        }
        _ => Event::Escape,
    })
}
