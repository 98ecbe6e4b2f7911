//! Facts about pointers: what they point into, how much can be read there, and how it is aligned.

mod alias;
mod cache;
mod effects;
mod escape;
mod hidden;
mod library;
mod location;
mod offsets;
mod readable;
mod types;

pub use alias::{Alias, Overlap, Place};
pub use cache::{AliasCache, BlockOrder};
pub use effects::Direction;
use hone_ir::{
    Align, AttrKind, AttrSetData, Body, CastOp, Const, ConstKind, Context, DataLayout, Flags, Global, GlobalKind, Inst,
    Intrinsic, MdKind, Module, Op, Type, TypeKind, Value, ValueKind,
};
pub use library::Allocation;
pub use location::{Extent, Location, Object, Origin};
use smallvec::SmallVec;

/// How many address computations a question looks through. Unreachable code may hold cycles of them.
const MAX_STEPS: usize = 12;

/// Answers questions about the pointers and memory accesses of one function. It is cheap to make and to copy.
#[derive(Clone, Copy)]
pub struct Memory<'a> {
    module: &'a Module,
    function: &'a Global,
    body: &'a Body,
    ctx: &'a Context,
    layout: &'a DataLayout,
    cache: Option<&'a AliasCache>,
}

/// A `getelementptr` as `base + offset + Σ index × stride`, in bytes.
pub struct GepTerms {
    pub base: Value,
    pub flags: Flags,
    pub offset: i64,
    pub scaled: SmallVec<[(Value, u64); 2]>,
    /// The bytes that the constant indices cover, either way. It exceeds the offset if they turn back or wrap.
    distance: u64,
}

impl GepTerms {
    fn advance(&mut self, index: i64, stride: u64) {
        self.offset = self.offset.wrapping_add(index.wrapping_mul(stride as i64));
        self.distance = self.distance.saturating_add(index.unsigned_abs().saturating_mul(stride));
    }

    /// Whether the flags may make poison even though both the base and the result lie in one object.
    pub fn may_stray(&self) -> bool {
        let is_direct = self.distance == self.offset.unsigned_abs();
        !is_direct && !self.flags.is_empty() || self.offset < 0 && self.flags.contains(Flags::NUW)
    }
}

impl<'a> Memory<'a> {
    pub fn new(module: &'a Module, function: &'a Global, body: &'a Body) -> Memory<'a> {
        Memory { module, function, body, ctx: module.ctx(), layout: module.layout(), cache: None }
    }

    /// With a cache, answers come sooner and take into account which objects have escaped.
    #[inline]
    pub fn with_cache(self, cache: &'a AliasCache) -> Memory<'a> {
        Memory { cache: Some(cache), ..self }
    }

    fn function_has(&self, kind: AttrKind) -> bool {
        self.ctx.function_attrs(self.function.attrs()).has(kind)
    }

    /// Whether an object may lie at address zero of this pointer type.
    pub fn null_is_valid(&self, pointer: Type) -> bool {
        self.ctx.scalar(pointer) != Type::PTR || self.function_has(AttrKind::NullPointerIsValid)
    }

    /// Whether any access through the pointer has undefined behaviour.
    pub fn is_invalid_address(&self, pointer: Value) -> bool {
        pointer.is_const()
            && (self.ctx.is_undef_or_poison(pointer)
                || self.ctx.is_zero(pointer) && !self.null_is_valid(self.body.ty(pointer)))
    }

    /// The terms of a `getelementptr` instruction or expression. `None` if a stride is scalable.
    pub fn gep_terms(&self, value: Value) -> Option<GepTerms> {
        if let (Op::Gep(element), operands) = self.body.def(value) {
            return self.terms(element, self.body.flags(value), operands.iter().copied());
        }
        let ConstKind::Expr(expr) = self.ctx.const_kind(value.as_const()?) else { return None };
        let Op::Gep(element) = expr.op else { return None };
        self.terms(element, expr.flags, expr.operands.iter().map(|&operand| operand.into()))
    }

    fn terms(&self, mut ty: Type, flags: Flags, mut operands: impl Iterator<Item = Value>) -> Option<GepTerms> {
        let mut terms = GepTerms { base: operands.next()?, flags, offset: 0, scaled: SmallVec::new(), distance: 0 };
        let spare_bits = 64u32.checked_sub(self.layout.index_bits(self.body.ty(terms.base)))?;
        for (position, index) in operands.enumerate() {
            let small = index.as_const().and_then(Const::as_small_int).map(|(_, small)| small);
            let constant = small.or_else(|| Some(self.ctx.as_int(index)?.sext_or_trunc(64).low_u64() as i64));
            if position > 0 && ty.is_struct() {
                let field = constant.filter(|_| !self.ctx.is_scalable(ty))? as usize;
                terms.advance(1, *self.layout.struct_layout(ty).offsets.get(field)?);
                ty = self.ctx.member_type(ty, field as u64)?;
                continue;
            }
            if position > 0 {
                ty = match self.ctx.type_kind(ty) {
                    TypeKind::Array(element, _) => element,
                    TypeKind::Vector(lane, _) if self.is_densely_packed(lane) => lane,
                    _ => return None,
                };
            }
            match constant {
                Some(0) => {}
                Some(index) => terms.advance(index, self.layout.alloc_size(ty)?),
                None => terms.scaled.push((index, self.layout.alloc_size(ty)?)),
            }
        }
        terms.offset = terms.offset << spare_bits >> spare_bits;
        Some(terms)
    }

    /// Whether the type has no padding bits, so that vectors and arrays of it are laid out alike.
    pub fn is_densely_packed(&self, ty: Type) -> bool {
        self.layout.alloc_size(ty).is_some_and(|size| size.checked_mul(8) == self.layout.bit_size(ty))
    }

    /// Whether a store of the type writes undef between or after its members. To skip that could leave poison there.
    pub fn has_padding(&self, ty: Type) -> bool {
        let mut pending = SmallVec::<[Type; 8]>::from_slice(&[ty]);
        let mut seen = hone_ir::Set::default();
        while let Some(whole) = pending.pop().filter(|_| ty.is_aggregate()) {
            let sizes = self.ctx.subtypes(whole).map(|member| self.layout.store_size(member)).sum::<Option<u64>>();
            let copies = if whole.is_array() { self.ctx.member_count(whole) } else { Some(1) };
            if sizes.zip(copies).and_then(|(size, copies)| size.checked_mul(copies)) != self.layout.store_size(whole) {
                return true;
            }
            pending.extend(self.ctx.subtypes(whole).filter(|&member| member.is_aggregate() && seen.insert(member)));
        }
        false
    }

    /// A pointer as another one plus a constant number of bytes.
    #[inline]
    pub fn strip_offset(&self, pointer: Value) -> (Value, i64) {
        // A canonical address is at most one step of bytes from a value that is no such step.
        let is_base = |value: Value| match self.body.def(value) {
            (Op::Gep(_), [.., last]) => !last.is_const(),
            _ => value.as_const().is_none_or(Const::is_inline),
        };
        match self.body.def(pointer) {
            _ if is_base(pointer) => (pointer, 0),
            (Op::Gep(Type::I8), &[base, index])
                if let Some((_, bytes)) = index.as_const().and_then(Const::as_small_int)
                    && self.body.ty(pointer) == Type::PTR
                    && (32..=64).contains(&self.layout.index_bits(Type::PTR))
                    && is_base(base) =>
            {
                (base, bytes)
            }
            _ => self.strip_steps(pointer),
        }
    }

    fn strip_steps(&self, mut pointer: Value) -> (Value, i64) {
        let mut offset = 0i64;
        for _ in 0..MAX_STEPS {
            let Some((base, step)) = self.constant_step(pointer) else { break };
            let ty = self.body.ty(pointer);
            let Some(spare_bits) = ty.address_space().and_then(|_| 64u32.checked_sub(self.layout.index_bits(ty)))
            else {
                break;
            };
            (pointer, offset) = (base, offset.wrapping_add(step) << spare_bits >> spare_bits);
        }
        (pointer, offset)
    }

    #[inline]
    fn constant_step(&self, pointer: Value) -> Option<(Value, i64)> {
        match self.body.def(pointer) {
            (Op::Gep(Type::I8), &[base, index]) if let Some((_, bytes)) = index.as_const()?.as_small_int() => {
                Some((base, bytes))
            }
            (Op::Gep(_), [.., last]) if !last.is_const() => None,
            (Op::Gep(_) | Op::Leaf, _) => {
                self.gep_terms(pointer).filter(|terms| terms.scaled.is_empty()).map(|terms| (terms.base, terms.offset))
            }
            _ => None,
        }
    }

    /// The pointer from which this one takes its provenance, as far as that can be followed.
    pub fn underlying_object(&self, mut pointer: Value) -> Value {
        use Intrinsic::{LaunderInvariantGroup, Ptrmask, StripInvariantGroup};
        let derives = |op: Op| matches!(op, Op::Gep(_) | Op::Cast(CastOp::AddrSpaceCast | CastOp::BitCast));
        for _ in 0..MAX_STEPS {
            let passes_on =
                || matches!(self.body.intrinsic(pointer), Some(LaunderInvariantGroup | StripInvariantGroup | Ptrmask));
            pointer = match (self.body.def(pointer), pointer.as_const()) {
                ((op, &[source, ..]), _) if derives(op) || passes_on() => source,
                (_, Some(constant)) if !constant.is_inline() => match self.ctx.const_kind(constant) {
                    ConstKind::Expr(expr) if derives(expr.op) => expr.operands[0].into(),
                    _ => break,
                },
                _ => break,
            };
        }
        pointer
    }

    /// The attributes that describe an argument or the result of a call.
    fn attributes(&self, value: Value) -> SmallVec<[&'a AttrSetData; 2]> {
        match value.kind() {
            ValueKind::Arg(index) => SmallVec::from_slice(&[self.ctx.param_attrs(self.function.attrs(), index)]),
            ValueKind::Inst(call) if self.body.op(call).call_site().is_some() => {
                self.module.call_result_attrs(self.body, call).into()
            }
            _ => SmallVec::new(),
        }
    }

    fn has_attribute(&self, value: Value, kind: AttrKind) -> bool {
        self.module.value_has(self.function, self.body, value, kind)
    }

    fn metadata_number(&self, value: Value, kind: MdKind) -> Option<u64> {
        self.ctx.md_as_int(*self.ctx.md_operands(self.body.metadata(value, kind)?).first()?)?.to_u64()
    }

    pub fn alloca_size(&self, alloca: Inst) -> Option<u64> {
        let (Op::Alloca { ty, .. }, &[count]) = self.body.def(alloca) else { return None };
        self.layout.alloc_size(ty)?.checked_mul(self.ctx.as_u64(count)?)
    }

    /// Whether the instruction makes a slot that is part of the frame, and lasts as long.
    pub fn is_static_slot(&self, inst: Inst) -> bool {
        matches!(self.body.def(inst), (Op::Alloca { inalloca: false, .. }, [count]) if count.is_const())
            && self.body.block_of(inst) == self.body.entry()
    }

    /// The exact size of the object that starts at a pointer, unless that is null.
    pub fn object_size(&self, object: Value) -> Option<u64> {
        match object.kind() {
            ValueKind::Inst(inst) => self.alloca_size(inst).or_else(|| self.allocated_size(inst)),
            ValueKind::Arg(_) => self.layout.alloc_size(self.attributes(object)[0].ty(AttrKind::ByVal)?),
            _ => {
                let id = self.ctx.as_global(object).filter(|&id| !self.module.is_interposable(id))?;
                self.module[id].as_variable()?.initializer?;
                self.layout.alloc_size(self.module[id].value_type)
            }
        }
    }

    /// The base of a pointer, and how many bytes from there on hold both an access of `size` bytes and every address
    /// on the way to it. An address outside its object may be poison.
    pub fn span_from_base(&self, mut pointer: Value, size: u64) -> Option<(Value, u64)> {
        // All three count from the access.
        let (mut position, mut lowest, mut highest) = (0i128, 0i128, i128::from(size));
        for _ in 0..MAX_STEPS {
            let Some((base, step)) = self.constant_step(pointer) else { break };
            if (step < 0 || self.body.op(pointer) != Op::Gep(Type::I8)) && self.gep_terms(pointer)?.may_stray() {
                return None;
            }
            (pointer, position) = (base, position - i128::from(step));
            (lowest, highest) = (lowest.min(position), highest.max(position));
        }
        (position == lowest).then_some((pointer, u64::try_from(highest - position).ok()?))
    }

    /// The alignment that attributes, allocations and address arithmetic show.
    pub fn alignment(&self, mut pointer: Value) -> Align {
        let mut offsets = 0u64;
        for _ in 0..MAX_STEPS {
            let Some(terms) = self.gep_terms(pointer) else { break };
            offsets |= terms.scaled.iter().fold(terms.offset as u64, |bits, term| bits | term.1);
            pointer = terms.base;
        }
        let declared = match (self.body.op(pointer), self.ctx.as_global(pointer).map(|id| &self.module[id])) {
            (Op::Alloca { align, .. }, _) => Some(align),
            (Op::Load(_), _) => self.metadata_number(pointer, MdKind::ALIGN).and_then(Align::from_bytes),
            (_, Some(global @ Global { kind: GlobalKind::Variable(_), .. })) => {
                global.align.or_else(|| self.unstated_alignment(global))
            }
            _ => self.attributes(pointer).iter().filter_map(|attrs| attrs.align()).max(),
        };
        declared.unwrap_or(Align::ONE).at_offset(offsets)
    }

    /// The alignment of a variable that states none. The back end gives more to one that it lays out freely.
    fn unstated_alignment(&self, variable: &Global) -> Option<Align> {
        /// A variable of more bytes than this is aligned to so many.
        const LARGE: u64 = 16;
        let ty = variable.value_type;
        let size = self.layout.store_size(ty)?;
        let is_ours = !variable.is_declaration() && !variable.linkage.is_replaceable() && variable.section.is_empty();
        if !is_ours {
            return Some(self.layout.abi_align(ty));
        }
        let by_size = if size > LARGE { Align::from_log2(LARGE.ilog2()) } else { Align::ONE };
        Some(self.layout.preferred_align(ty).max(by_size))
    }

    /// Whether the pointer is into memory that never changes.
    pub fn is_constant(&self, pointer: Value) -> bool {
        let global = self.ctx.as_global(self.underlying_object(pointer));
        global.and_then(|id| self.module[id].as_variable()).is_some_and(|variable| variable.constant)
    }

    /// Whether the pointer is a `swifterror` slot, which only plain loads, stores and calls may use.
    pub fn is_swift_error(&self, pointer: Value) -> bool {
        matches!(self.body.op(pointer), Op::Alloca { swifterror: true, .. })
            || pointer.as_arg().is_some() && self.has_attribute(pointer, AttrKind::SwiftError)
    }
}
