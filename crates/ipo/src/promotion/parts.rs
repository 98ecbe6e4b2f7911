//! The values that can stand for a pointer parameter.

use hone_analysis::{AliasCache, Direction, Location, Memory};
use hone_edit::require;
use hone_ir::{
    Align, Attr, AttrKind, Block, Body, Breach, GlobalId, Inst, Md, MdKind, ModRef, Module, Op, SideTable, Type, Value,
};
use smallvec::SmallVec;

use super::Calls;

const MAX_PARTS: usize = 3;
/// How far into the entry block a load is looked for that is sure to run.
const MAX_SURE: usize = 128;
/// How many instructions that write may lie between the entry and the loads.
const MAX_WRITES: usize = 64;
/// Loads of one part differ in their tags at most.
const MAX_LOCATIONS: usize = 4 * MAX_PARTS;
/// A wider vector is passed as further attributes of both sides say.
const MAX_BITS: u64 = 128;
/// These choose the registers for floats and vectors.
const REGISTER_SETTINGS: [&str; 3] = ["target-cpu", "target-features", "use-soft-float"];

pub(super) struct Promotion {
    pub index: usize,
    /// By offset. They do not overlap.
    pub parts: Vec<Part>,
    /// The type and alignment of the copy, if the parameter is `byval`.
    pub copied: Option<(Type, Align)>,
    pub is_written: bool,
}

/// One load in each caller.
pub(super) struct Part {
    pub offset: i64,
    pub ty: Type,
    pub align: Align,
    pub metadata: SmallVec<[(MdKind, Md); 2]>,
}

/// All that is done with a parameter.
#[derive(Default)]
pub(super) struct Uses {
    /// Plain loads and stores, with their offsets.
    pub accesses: SmallVec<[(Inst, i64); 8]>,
    /// Each comes after its base.
    pub addresses: SmallVec<[Inst; 4]>,
    /// The function's calls of itself that pass the parameter on in its place.
    recursions: SmallVec<[Inst; 2]>,
}

impl Uses {
    pub fn of(memory: Memory<'_>, body: &Body, index: usize, function: GlobalId) -> Option<Uses> {
        let (mut uses, mut pending) = (Uses::default(), SmallVec::<[_; 8]>::from_slice(&[(Value::arg(index), 0i64)]));
        while let Some((pointer, offset)) = pending.pop() {
            for used in body.uses(pointer) {
                let (user, operand) = (body.user(used), body.operand_index(used));
                match (body.op(user), operand) {
                    (Op::Load(access), _) | (Op::Store(access), 1) if access.is_simple() => {
                        uses.accesses.push((user, offset));
                    }
                    (Op::Gep(_), 0) if body.ty(user).is_pointer() => {
                        let step = memory.gep_terms(user.into()).filter(|terms| terms.scaled.is_empty())?.offset;
                        pending.push((user.into(), offset.checked_add(step)?));
                        uses.addresses.push(user);
                    }
                    _ if pointer == Value::arg(operand)
                        && operand < body.call_args(user).len()
                        && body.called_global(user) == Some(function) =>
                    {
                        uses.recursions.push(user);
                    }
                    _ => return None,
                }
            }
        }
        Some(uses)
    }
}

/// A parameter that is being looked at.
struct Parameter<'a> {
    module: &'a Module,
    function: GlobalId,
    body: &'a Body,
    memory: Memory<'a>,
    index: usize,
    calls: &'a Calls,
    is_copy: bool,
}

impl Promotion {
    pub fn new(module: &Module, function: GlobalId, index: usize, calls: &Calls) -> Option<Promotion> {
        let (ctx, body) = (module.ctx(), module.body(function)?);
        let memory = Memory::new(module, &module[function], body);
        let mut uses = Uses::of(memory, body, index, function).filter(|uses| !uses.accesses.is_empty())?;
        let attrs = ctx.param_attrs(module[function].attrs(), index);
        let copied = attrs.ty(AttrKind::ByVal);
        let parameter = Parameter { module, function, body, memory, index, calls, is_copy: copied.is_some() };
        let is_written = uses.accesses.iter().any(|access| matches!(body.op(access.0), Op::Store(_)));
        let has_room = || body.ty(Value::arg(index)) == Type::pointer(module.layout().alloca_address_space);
        require(!is_written || copied.is_some() && has_room())?;

        uses.accesses.sort_by_key(|access| access.1);
        let places = Vec::from_iter(uses.accesses.chunk_by(|a, b| a.1 == b.1));
        let wants_small_code = ctx.function_attrs(module[function].attrs()).has(AttrKind::OptSize);
        require(places.len() <= if wants_small_code && copied.is_none() { 1 } else { MAX_PARTS })?;
        let parts = places.into_iter().map(|accesses| parameter.part(accesses)).collect::<Option<Vec<Part>>>()?;
        let is_before = |[part, next]: &[Part; 2]| parameter.end_of(part).is_some_and(|end| end <= next.offset as u64);
        require(parts.array_windows().all(is_before) && parameter.is_passed_plainly())?;
        require(copied.is_some() || parameter.is_unchanged(&uses))?;

        let stated = uses.accesses.iter().filter_map(|access| body.op(access.0).access()).map(|access| access.align);
        let align = stated.chain(attrs.align()).max()?;
        Some(Promotion { index, parts, copied: copied.map(|ty| (ty, align)), is_written })
    }
}

impl Parameter<'_> {
    fn end_of(&self, part: &Part) -> Option<u64> {
        u64::from(u32::try_from(part.offset).ok()?).checked_add(self.module.layout().store_size(part.ty)?)
    }

    /// For the accesses at one offset.
    fn part(&self, accesses: &[(Inst, i64)]) -> Option<Part> {
        let (body, (first, offset)) = (self.body, accesses[0]);
        let insts = || accesses.iter().map(|access| access.0);
        let ty = self.memory.accessed(first)?.1;
        require(insts().all(|inst| self.memory.accessed(inst).is_some_and(|it| it.1 == ty)))?;
        require(self.can_pass(ty))?;

        let sure = self.first_sure(|inst| accesses.contains(&(inst, offset))).filter(|_| !self.is_copy);
        let align_of = |inst: Inst| body.op(inst).access().map(|access| access.align);
        let align = sure.map_or_else(|| insts().filter_map(align_of).min(), align_of)?;
        let mut part = Part { offset, ty, align, metadata: SmallVec::new() };
        let end = self.end_of(&part)?;
        if self.is_copy {
            part.align = align.min(self.memory.alignment(Value::arg(self.index)).at_offset(offset as u64));
            let first = body.first(body.entry())?;
            return self.memory.is_dereferenceable(Value::arg(self.index), end, first).then_some(part);
        }
        require(sure.is_some() || self.can_speculate(&part, end))?;

        // What gives poison or turns a check off must be on all loads. The rest holds only of a load that runs.
        let shared =
            |kind| body.metadata(first, kind).filter(|&it| insts().all(|x| body.metadata(x, kind) == Some(it)));
        let common = [MdKind::NONNULL, MdKind::RANGE, MdKind::NOSANITIZE];
        part.metadata.extend(common.into_iter().filter_map(|it| Some((it, shared(it)?))));
        let of_sure = |kind| Some((kind, body.metadata(sure?, kind)?));
        part.metadata.extend([MdKind::NOUNDEF, MdKind::TBAA].into_iter().filter_map(of_sure));
        Some(part)
    }

    /// The first of these instructions, if every call gets to it.
    fn first_sure(&self, is_wanted: impl Fn(Inst) -> bool) -> Option<Inst> {
        let passed = self.body.insts(self.body.entry()).take_while(|&it| self.module.always_continues(self.body, it));
        passed.take(MAX_SURE).find(|&inst| is_wanted(inst))
    }

    /// Whether caller and callee would use the same register for the type.
    fn can_pass(&self, ty: Type) -> bool {
        let ctx = self.module.ctx();
        let settings = |id: GlobalId| ctx[self.module[id].attrs()].function;
        let agrees = |&(caller, _): &(GlobalId, Inst)| {
            let (own, other) = (settings(self.function), settings(caller));
            own == other || REGISTER_SETTINGS.iter().all(|key| ctx.string_attr(own, key) == ctx.string_attr(other, key))
        };
        let is_small = self.module.layout().bit_size(ty).is_some_and(|bits| bits <= MAX_BITS);
        let needs_agreement = ty.is_float() || ty.is_vector();
        is_small && (ty.is_int() || ty.is_pointer() || needs_agreement && self.calls.iter().all(agrees))
    }

    /// Whether no attribute gives the parameter a role in the calling convention, other than as a copy.
    fn is_passed_plainly(&self) -> bool {
        self.calls.iter().all(|&(caller, call)| {
            let body = self.module.body(caller).expect("it has a call");
            let [own, callee] = self.module.call_param_attrs(body, call, self.index);
            let is_plain = |kind: AttrKind| kind.breach() != Breach::Never || kind == AttrKind::ByVal && self.is_copy;
            own.iter().chain(callee.iter()).filter_map(Attr::kind).all(is_plain)
        })
    }

    /// Whether each caller can load the part, though the function might not.
    fn can_speculate(&self, part: &Part, end: u64) -> bool {
        let own = Value::arg(self.index);
        let is_readable = |memory: Memory<'_>, pointer: Value, point: Inst| {
            memory.alignment(pointer).at_offset(part.offset as u64) >= part.align
                && memory.is_dereferenceable(pointer, end, point)
        };
        let is_promised = self.body.first(self.body.entry()).is_some_and(|first| is_readable(self.memory, own, first));
        self.calls.iter().all(|&(caller, call)| {
            let body = self.module.body(caller).expect("it has a call");
            let memory = Memory::new(self.module, &self.module[caller], body);
            let pointer = body.operand(call, self.index);
            let is_passed_on = caller == self.function && pointer == own;
            !memory.watches_loads() && (is_promised || is_passed_on || is_readable(memory, pointer, call))
        })
    }

    /// Whether each load gives what it would at the entry.
    fn is_unchanged(&self, uses: &Uses) -> bool {
        let mut locations = SmallVec::<[Location; MAX_PARTS]>::new();
        for location in uses.accesses.iter().filter_map(|access| self.memory.location(access.0)) {
            let location = location.without_scopes();
            if !locations.contains(&location) && !self.memory.is_steady(&location, Direction::Earlier) {
                locations.push(location);
            }
            if locations.len() > MAX_LOCATIONS {
                return false;
            }
        }
        if locations.is_empty() {
            return true;
        }
        let readers = uses.accesses.iter().map(|access| access.0).chain(uses.recursions.iter().copied());
        self.writes_before(readers).is_some_and(|writes| {
            let cache = (!writes.is_empty()).then(|| AliasCache::new(self.body, &self.body.reverse_post_order()));
            let memory = cache.as_ref().map_or(self.memory, |cache| self.memory.with_cache(cache));
            let spares = |write: Inst, location| !memory.affects(write, location, ModRef::WRITE, Direction::Earlier);
            writes.into_iter().all(|write| locations.iter().all(|location| spares(write, location)))
        })
    }

    /// The instructions that may write and may run before one of these. `None` if there are too many.
    fn writes_before(&self, readers: impl Iterator<Item = Inst>) -> Option<Vec<Inst>> {
        let body = self.body;
        let (mut writes, mut is_seen, mut is_entered) =
            (Vec::new(), SideTable::<Inst, bool>::default(), SideTable::<Block, bool>::default());
        let mut pending: Vec<(Block, Option<Inst>)> = readers.map(|it| (body.block_of(it), body.prev(it))).collect();
        while let Some((block, last)) = pending.pop() {
            let earlier = std::iter::successors(last, |&inst| body.prev(inst));
            let unseen = earlier.take_while(|&inst| !std::mem::replace(&mut is_seen[inst], true));
            writes.extend(unseen.filter(|&inst| self.module.may_write(body, inst)));
            require(writes.len() <= MAX_WRITES)?;
            if !std::mem::replace(&mut is_entered[block], true) {
                pending.extend(body.predecessors(block).map(|from| (from, body.last(from))));
            }
        }
        Some(writes)
    }
}
