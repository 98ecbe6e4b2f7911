//! Calls, and what attributes and metadata say of values.

use hone_ir::MemoryLocation::{Arguments, Inaccessible};
use hone_ir::{
    ApInt, AttrKind, AttrList, AttrSet, AttrSetData, CallingConv, Inst, Intrinsic, MdKind, MemoryEffects, ModRef,
    TailKind, Type,
};

use super::execute::Run;
use super::memory::{Change, Write, short_transfer};
use super::shared::{FIRST_PRIVATE, Shared};
use super::{Model, Symbolic, unmodelled};
use crate::semantics::Value;
use crate::smt::Term;

const MAX_EVENTS: usize = 100;

/// The attributes that the model gives their meaning, and those that have none for it.
const UNDERSTOOD: [AttrKind; 19] = {
    use AttrKind::*;
    [
        NoUndef,
        NonNull,
        Align,
        Range,
        NoFpClass,
        Dereferenceable,
        DereferenceableOrNull,
        NoReturn,
        Cold,
        Hot,
        NoInline,
        InlineHint,
        AlwaysInline,
        OptSize,
        MinSize,
        UwTable,
        StackProtect,
        StackProtectStrong,
        StackProtectReq,
    ]
};

/// The attributes that say all that there is to say of a call, if it keeps a state of its own.
const OF_EFFECTS: [AttrKind; 4] = [AttrKind::Memory, AttrKind::NoSync, AttrKind::NoUnwind, AttrKind::WillReturn];

/// The attributes that must be the same in both functions, since the model does not know what they rule out.
pub(super) fn other_attributes(shared: &Shared<'_>, list: AttrList) -> AttrList {
    let ctx = shared.ctx;
    let strip = |set: &mut AttrSet| {
        *set = ctx.retain_attrs(*set, |attr| attr.kind().is_none_or(|kind| !UNDERSTOOD.contains(&kind)))
    };
    ctx.update_attrs(list, |list| list.params.iter_mut().chain([&mut list.function, &mut list.result]).for_each(strip))
}

/// A call of an unknown function.
pub(super) struct Event {
    pub guard: Term,
    pub clock: Term,
    pub name: String,
    /// What two calls must agree in to be the same.
    pub manner: ([AttrList; 2], CallingConv),
    pub is_tail: bool,
    /// The callee, then the arguments.
    pub lanes: Vec<Value>,
    /// How many writes came before it.
    pub writes: usize,
    pub sees_memory: bool,
}

impl Run<'_> {
    fn hold_to_ranges(&self, ranges: &[(ApInt, ApInt)], value: &mut Symbolic) {
        let s = self.s;
        for lane in value.lanes.iter_mut().filter(|_| !ranges.is_empty()) {
            let number = |bits: &ApInt| s.int(lane.bits.width, bits.to_u128().expect("the width was checked") as i128);
            let is_in = |(lower, upper): &(ApInt, ApInt)| {
                s.less(s.binary("bvsub", lane.bits, number(lower)), number(&(upper - lower)), false)
            };
            lane.poison = s.any([lane.poison, s.not(s.any(ranges.iter().map(is_in)))]);
        }
    }

    /// `sizes` are the bytes that can be read, always and unless the pointer is null.
    fn hold_pointer(&mut self, is_not_null: bool, align: u64, sizes: [Option<u64>; 2], value: &mut Symbolic) {
        let (s, shared) = (self.s, self.shared);
        for lane in value.lanes.iter_mut().filter(|_| is_not_null || align > 1) {
            let address = shared.address(lane.bits);
            lane.poison = s.any([
                lane.poison,
                s.all([is_not_null.into(), s.is(address, 0)]),
                s.not(shared.is_aligned(address, align)),
            ]);
        }
        for (size, may_be_null) in sizes.into_iter().zip([false, true]).filter_map(|(size, it)| Some((size?, it))) {
            self.require_defined(value);
            for lane in value.lanes.clone() {
                let is_excused = s.all([may_be_null.into(), s.is(shared.address(lane.bits), 0)]);
                self.undefined_if(s.not(s.any([is_excused, self.is_dereferenceable(lane.bits, size)])));
            }
        }
    }

    pub(super) fn hold_to_attributes(&mut self, attrs: &AttrSetData, ty: Type, value: &mut Symbolic) -> Model<()> {
        use AttrKind::*;
        self.shared.leaves(ty)?;
        if let Some(kind) = [ByVal, InAlloca, Preallocated, DeadOnReturn].into_iter().find(|&kind| attrs.has(kind)) {
            return unmodelled(format_args!("`{}`", kind.name()));
        }
        self.hold_to_ranges(attrs.range().map_or(&[], std::slice::from_ref), value);
        if let Some(classes) = attrs.int(NoFpClass) {
            value
                .lanes
                .iter_mut()
                .for_each(|lane| lane.poison = self.s.any([lane.poison, self.is_in_classes(lane.bits, classes)]));
        }
        let sizes = [Dereferenceable, DereferenceableOrNull].map(|kind| attrs.int(kind));
        self.hold_pointer(attrs.has(NonNull), attrs.int(Align).unwrap_or(1), sizes, value);
        if attrs.has(NoUndef) {
            self.require_defined(value);
        }
        Ok(())
    }

    pub(super) fn hold_to_metadata(&mut self, inst: Inst, value: &mut Symbolic) -> Model<()> {
        let (ctx, body) = (self.shared.ctx, self.side.body);
        let numbers = |kind| {
            body.metadata(inst, kind)
                .map_or(&[][..], |node| ctx.md_operands(node))
                .iter()
                .filter_map(|&md| ctx.md_as_int(md))
        };
        let number = |kind| numbers(kind).next().and_then(|number| number.to_u64());
        let ranges: Vec<(ApInt, ApInt)> =
            numbers(MdKind::RANGE).step_by(2).zip(numbers(MdKind::RANGE).skip(1).step_by(2)).collect();
        self.hold_to_ranges(&ranges, value);
        let sizes = [MdKind::DEREFERENCEABLE, MdKind::DEREFERENCEABLE_OR_NULL].map(number);
        self.hold_pointer(
            body.metadata(inst, MdKind::NONNULL).is_some(),
            number(MdKind::ALIGN).unwrap_or(1),
            sizes,
            value,
        );
        if body.metadata(inst, MdKind::NOUNDEF).is_some() {
            self.require_defined(value);
        }
        if body.metadata(inst, MdKind::CALLEES).is_some() { unmodelled("`!callees`") } else { Ok(()) }
    }

    pub(super) fn call(&mut self, call: Inst) -> Model<Symbolic> {
        let (module, body, ty) = (self.side.module, self.side.body, self.side.body.ty(call));
        if body.has_bundles(call) || module.call_has(body, call, AttrKind::ReturnsTwice) {
            return unmodelled("a call with operand bundles or `returns_twice`");
        }
        let is_transfer =
            matches!(body.intrinsic(call), Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset));
        let intrinsic = body.intrinsic(call).filter(|_| !is_transfer || short_transfer(body, call).is_some());
        let (mut args, mut poisoned) = (Vec::new(), Vec::new());
        for (index, &arg) in body.call_args(call).iter().enumerate() {
            let sets = module.call_param_attrs(body, call, index);
            let is_plain =
                |set: &&AttrSetData| set.iter().all(|attr| attr.kind().is_none_or(|kind| !UNDERSTOOD.contains(&kind)));
            let mut value = Symbolic::default();
            if intrinsic.is_none() || !sets.iter().all(is_plain) || self.is_opaque(call) {
                value = self.operand(arg)?;
                let before = value.lanes.clone();
                sets.into_iter().try_for_each(|attrs| self.hold_to_attributes(attrs, body.ty(arg), &mut value))?;
                poisoned.extend(
                    value.lanes.iter().zip(before).filter(|(new, old)| new.poison != old.poison).map(|it| it.0.poison),
                );
            }
            args.push(value);
        }
        let mut value = match intrinsic {
            Some(which) => self.intrinsic(call, which, args, &poisoned)?,
            None => self.function(call, &args)?,
        };
        for attrs in module.call_result_attrs(body, call) {
            self.hold_to_attributes(attrs, ty, &mut value)?;
        }
        self.hold_to_metadata(call, &mut value)?;
        self.undefined_if(module.call_has(body, call, AttrKind::NoReturn).into());
        Ok(value)
    }

    /// Whether the call is of an intrinsic that only computes, in a way that the model does not know.
    fn is_opaque(&self, call: Inst) -> bool {
        let (module, body) = (self.side.module, self.side.body);
        let name = body.intrinsic(call).map_or("", Intrinsic::name);
        let is_known =
            hone_rules::Op::named(name).is_some() || name.ends_with(".with.overflow") || name == "is.fpclass";
        let has_numbers = body.call_args(call).iter().all(|&arg| !self.shared.ctx.scalar(body.ty(arg)).is_pointer());
        !is_known
            && has_numbers
            && !body.call_args(call).is_empty()
            && module.call_has(body, call, AttrKind::Speculatable)
            && !module.has_side_effects(body, call)
            && !module.may_read(body, call)
    }

    /// `poisoned` says when an attribute makes an argument poison.
    fn intrinsic(&mut self, call: Inst, which: Intrinsic, args: Vec<Symbolic>, poisoned: &[Term]) -> Model<Symbolic> {
        use Intrinsic::*;
        let (s, body, ty) = (self.s, self.side.body, self.side.body.ty(call));
        let operands = body.call_args(call);
        match which {
            Assume => {
                let holds = self.defined_operand(operands[0])?;
                self.undefined_if(s.is(holds, 0));
            }
            Memcpy | Memmove | Memset => {
                let is_empty = self.shared.ctx.is_zero(operands[2]);
                self.undefined_if(s.all([(!is_empty).into(), s.any(poisoned.iter().copied())]));
                self.transfer(call, which)?;
            }
            LifetimeStart | LifetimeEnd if !operands[0].is_const() => {
                let pointer = self.defined_operand(operands[0])?;
                self.reset(pointer, which == LifetimeStart);
            }
            Donothing => {}
            IsConstant => return Ok(Symbolic { lanes: vec![self.choice(1, None).into()], undefs: Vec::new() }),
            _ if !poisoned.is_empty() => return unmodelled("an attribute on an intrinsic's argument"),
            Ptrmask => return self.masked_pointer(call),
            Objectsize => return self.object_size(call),
            SmulFix | UmulFix => return self.fixed_point_product(call, which),
            Expect | ExpectWithProbability => return self.operand(operands[0]),
            _ => {
                if let Some(value) = self.numeric_intrinsic(which, ty, body.flags(call), operands)? {
                    return Ok(value);
                }
                if !self.is_opaque(call) {
                    return unmodelled(format_args!("`llvm.{}`", which.name()));
                }
                let lanes: Vec<Value> = args.iter().flat_map(|arg| arg.lanes.iter().copied()).collect();
                let name = |index: usize| format!("{} {index} {:?} {ty:?}", which.name(), body.flags(call));
                let result = |(index, ty): (usize, Type)| Ok(self.opaque(&name(index), &lanes, self.shared.width(ty)?));
                let lanes = self.shared.leaves(ty)?.into_iter().enumerate().map(result).collect::<Model<_>>()?;
                return Ok(Symbolic { lanes, undefs: args.into_iter().flat_map(|arg| arg.undefs).collect() });
            }
        }
        Ok(Symbolic::default())
    }

    fn function(&mut self, call: Inst, args: &[Symbolic]) -> Model<Symbolic> {
        let (module, body) = (self.side.module, self.side.body);
        if let Some(known) = self.library(call, args)? {
            return Ok(known);
        }
        let result = self.event(call, args)?;
        let is_returned = |&index: &usize| {
            module.call_param_has(body, call, index, AttrKind::Returned)
                && body.ty(body.operand(call, index)) == body.ty(call)
        };
        Ok((0..args.len()).find(is_returned).map_or(result, |index| self.anew(&args[index])))
    }

    /// An event that stands for what several functions of the library do alike.
    pub(super) fn library_event(&mut self, name: String, args: &[Symbolic], writes: bool, ty: Type) -> Model<Symbolic> {
        let lanes = args.iter().flat_map(|arg| self.observe(arg)).collect();
        let manner = ([AttrList::EMPTY; 2], CallingConv::C);
        let (guard, clock, count) = (self.reached, self.clock, self.writes.len());
        let event = Event { guard, clock, name, manner, is_tail: false, lanes, writes: count, sees_memory: true };
        self.happen(event, writes, writes, ty)
    }

    /// Records an event, and gives its result.
    fn happen(&mut self, event: Event, may_free: bool, may_write: bool, ty: Type) -> Model<Symbolic> {
        let (s, shared, guard, clock) = (self.s, self.shared, event.guard, event.clock);
        if self.events.len() == MAX_EVENTS {
            return unmodelled("so many calls");
        }
        self.events.push(event);
        let tick = s.resize(s.to_bit(guard), 8, false);
        self.clock = s.binary("bvadd", clock, tick);
        if may_free {
            self.age = s.binary("bvadd", self.age, tick);
        }
        if may_write {
            self.writes.push(Write { guard, change: Change::Havoc { clock: self.clock } });
        }
        let result = |(index, ty): (usize, Type)| {
            let [bits, poison] =
                [shared.width(ty)?, 0].map(|width| s.apply(&format!("result {index} {ty:?}"), &[clock], width));
            Ok(Value { bits: shared.foreign(bits, ty, FIRST_PRIVATE), poison })
        };
        let lanes = shared.leaves(ty)?.into_iter().enumerate().map(result).collect::<Model<_>>()?;
        Ok(Symbolic { lanes, undefs: Vec::new() })
    }

    fn event(&mut self, call: Inst, args: &[Symbolic]) -> Model<Symbolic> {
        let (s, shared, module, body) = (self.s, self.shared, self.side.module, self.side.body);
        let (site, callee) = (body.call_site(call).expect("it is a call"), module.callee(body, call));
        let attrs = [site.attrs, module.callee_attrs(body, call)].map(|list| other_attributes(shared, list));
        let is_library = hone_analysis::Memory::new(module, &module[self.side.id], body).library_call(call).is_some();
        let is_special = callee.is_some_and(|id| !module[id].is_declaration() || module.name(id).starts_with(b"llvm."));
        let effects = module.call_effects(body, call);
        let (hidden, shown) = (effects.at(Inaccessible), effects.with(Inaccessible, ModRef::empty()));
        // Through a lock that only it can see, a call lets other threads at all memory.
        let is_isolated = module.call_has(body, call, AttrKind::NoSync);
        let is_uniform = shown == MemoryEffects::everywhere(shown.at(Arguments)).with(Inaccessible, ModRef::empty());
        let is_exact = |kind: AttrKind| hidden == ModRef::all() && is_uniform && OF_EFFECTS.contains(&kind);
        let sets = attrs.iter().flat_map(|&list| shared.ctx[list].sets());
        let has_keywords =
            sets.flat_map(|set| shared.ctx[set].iter()).any(|it| it.kind().is_some_and(|it| !is_exact(it)));
        if is_library || is_special || has_keywords || callee.is_none() && body.called_global(call).is_some() {
            shared.doubt.set(Some("a call of a function of which something is known"));
        }
        let mut lanes = match callee.and_then(|id| Some((id, module[id].as_function()?))) {
            Some((_, header)) if header.conv != site.conv => return unmodelled("a call with the wrong convention"),
            Some(_) => Vec::new(),
            None => vec![self.defined_operand(body.callee(call).expect("it is a call"))?.into()],
        };
        args.iter().for_each(|arg| lanes.extend(self.observe(arg)));
        let name = callee.map_or_else(|| "a pointer".into(), |id| format!("@{}", module.name(id).escape_ascii()));
        let (guard, clock, is_tail) =
            (self.reached, self.clock, matches!(site.tail, TailKind::Tail | TailKind::MustTail));
        let continues = module.always_continues(body, call);
        let sees_memory = shown != MemoryEffects::NONE || !is_isolated || !continues;
        let (manner, writes) = ((attrs, site.conv), self.writes.len());
        let event = Event { guard, clock, name, manner, is_tail, lanes, writes, sees_memory };
        let may_write = shown.may_write() || !is_isolated && effects.may_write();
        let result = self.happen(event, shown.may_write() || !is_isolated, may_write, body.ty(call))?;
        if !continues {
            self.reached = s.all([guard, s.apply("returns", &[clock], 0)]);
        }
        self.with_fast_math(result, body.ty(call), body.flags(call))
    }
}
