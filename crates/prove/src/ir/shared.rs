//! What both runs have in common: the inputs, the objects, and all that the surroundings decide.
//!
//! A pointer is three fields, from the top: the parameter that it is based on, its object, and its address.

use std::cell::{Cell, RefCell};

use hone_ir::{AttrKind, Context, DataLayout, FloatFormat, GlobalId, Linkage, Symbol, Type, TypeKind};

use super::{Model, Side, unmodelled};
use crate::semantics::Value;
use crate::smt::{FALSE, Script, Term};

pub(super) const OBJECT_BITS: u32 = 8;
pub(super) const TAG_BITS: u32 = OBJECT_BITS + 4;
/// Object 0 is nothing, globals follow, and the surroundings have the rest up to here.
pub(super) const FIRST_ESCAPED: u32 = 128;
/// Stack slots that no other code can reach.
pub(super) const FIRST_PRIVATE: u32 = 160;
const MAX_GLOBALS: usize = 64;
const MAX_LANES: usize = 64;
/// How much of a constant global is known.
pub(super) const KNOWN_BYTES: u64 = 256;

/// The attributes whose breach is undefined behaviour that the model does not see. See `refine::uncovered_accesses`.
const RESTRICTIONS: [AttrKind; 7] = {
    use AttrKind::*;
    [NoAlias, ReadOnly, ReadNone, WriteOnly, Captures, Memory, Initializes]
};

pub(super) struct Shared<'a> {
    pub s: &'a Script,
    pub ctx: &'a Context,
    pub layout: &'a DataLayout,
    pub sides: [Side<'a>; 2],
    pub address_bits: u32,
    pub has_restrictions: bool,
    /// The lanes of each argument, and whether each is undef instead.
    pub inputs: Vec<Vec<(Value, Term)>>,
    pub globals: RefCell<Vec<Symbol>>,
    /// What is true of every state.
    pub axioms: RefCell<Vec<Term>>,
    /// The objects whose addresses matter.
    compared: RefCell<Vec<Term>>,
    /// Why a counterexample may be none.
    pub doubt: Cell<Option<&'static str>>,
}

impl<'a> Shared<'a> {
    pub fn new(s: &'a Script, sides: [Side<'a>; 2], undef_arguments: &[usize]) -> Model<Shared<'a>> {
        let [source, target] = sides;
        let (ctx, layout) = (source.module.ctx(), source.module.layout());
        let address_bits = layout.pointer_bits(Type::PTR);
        if layout.text() != target.module.layout().text() {
            return unmodelled("a change of the data layout");
        }
        let attrs = source.module[source.id].attrs();
        let has_restrictions = ctx[attrs].sets().any(|set| RESTRICTIONS.iter().any(|&kind| ctx[set].has(kind)));
        let (inputs, globals, axioms, compared, doubt) = Default::default();
        let mut shared =
            Shared { s, ctx, layout, sides, address_bits, has_restrictions, inputs, globals, axioms, compared, doubt };
        let shapes = |side: Side<'_>| {
            let result = ctx.signature(side.module[side.id].value_type).result;
            side.body.args().map(|arg| side.body.ty(arg)).chain([result]).map(|ty| shared.leaves(ty)).collect()
        };
        let [ours, theirs]: [Model<Vec<_>>; 2] = sides.map(shapes);
        if ours? != theirs? {
            return unmodelled("a change of the function's type");
        }
        for (index, arg) in source.body.args().enumerate() {
            let may_be_undef = undef_arguments.contains(&index);
            let lane = |ty: Type| {
                let mut bits = shared.foreign(s.variable(shared.width(ty)?), ty, FIRST_ESCAPED);
                if ty.is_pointer() {
                    let via = if has_restrictions { index.min(14) as i128 + 1 } else { 0 };
                    bits = s.concat(s.int(TAG_BITS - OBJECT_BITS, via), shared.key(bits));
                }
                let is_undef = if may_be_undef && !ty.is_pointer() { s.variable(0) } else { FALSE };
                Ok((Value { bits, poison: s.variable(0) }, is_undef))
            };
            let lanes = shared.leaves(source.body.ty(arg))?.into_iter().map(lane).collect::<Model<_>>()?;
            shared.inputs.push(lanes);
        }
        Ok(shared)
    }

    pub fn assume(&self, axiom: Term) {
        self.axioms.borrow_mut().push(axiom);
    }

    /// No other scalar in the model has as many.
    pub fn pointer_bits(&self) -> u32 {
        TAG_BITS + self.address_bits
    }

    pub fn width(&self, ty: Type) -> Model<u32> {
        match self.ctx.type_kind(ty) {
            TypeKind::Int(width @ ..=128) if width != self.pointer_bits() => Ok(width),
            TypeKind::Float(format @ (FloatFormat::Half | FloatFormat::Single | FloatFormat::Double)) => {
                Ok(format.bit_width())
            }
            TypeKind::Pointer(0) if self.address_bits <= 64 && self.layout.index_bits(ty) == self.address_bits => {
                Ok(self.pointer_bits())
            }
            _ => unmodelled("a type in it"),
        }
    }

    /// The scalars that a type is made of.
    pub fn leaves(&self, ty: Type) -> Model<Vec<Type>> {
        let Some(count) = self.ctx.member_count(ty) else {
            return if ty == Type::VOID { Ok(Vec::new()) } else { self.width(ty).map(|_| vec![ty]) };
        };
        let mut leaves = Vec::new();
        for index in 0..count {
            leaves.extend(self.leaves(self.ctx.member_type(ty, index).expect("it has the member"))?);
            if leaves.len().max(index as usize) > MAX_LANES {
                return unmodelled("so large a value");
            }
        }
        Ok(leaves)
    }

    pub fn address(&self, pointer: Term) -> Term {
        self.s.extract(pointer, 0, self.address_bits)
    }

    pub fn object(&self, pointer: Term) -> Term {
        self.s.extract(pointer, self.address_bits, OBJECT_BITS)
    }

    /// The object and the address, which name a byte.
    pub fn key(&self, pointer: Term) -> Term {
        self.s.extract(pointer, 0, self.address_bits + OBJECT_BITS)
    }

    pub fn with_address(&self, pointer: Term, address: Term) -> Term {
        self.s.concat(self.s.extract(pointer, self.address_bits, pointer.width - self.address_bits), address)
    }

    pub fn moved(&self, pointer: Term, offset: u64) -> Term {
        let offset_bits = self.s.int(self.address_bits, offset.into());
        if offset == 0 {
            pointer
        } else {
            self.with_address(pointer, self.s.binary("bvadd", self.address(pointer), offset_bits))
        }
    }

    pub fn is_below(&self, object: Term, bound: u32) -> Term {
        self.s.less(object, self.s.int(OBJECT_BITS, bound.into()), false)
    }

    /// Bits from the surroundings, which know no object from `bound` on.
    pub fn foreign(&self, bits: Term, ty: Type, bound: u32) -> Term {
        if ty.is_pointer() {
            self.assume(self.is_below(self.object(bits), bound));
        }
        bits
    }

    /// The pointer that an integer is cast to. The surroundings decide which object goes with each address.
    pub fn pointer_at(&self, integer: Term) -> Term {
        let (s, address) = (self.s, self.s.resize(integer, self.address_bits, false));
        self.doubt.set(Some("a pointer that is made of an integer"));
        let object = s.choose(s.is(address, 0), s.int(OBJECT_BITS, 0), s.apply("object at", &[address], OBJECT_BITS));
        self.foreign(s.concat(s.resize(object, TAG_BITS, false), address), Type::PTR, FIRST_PRIVATE)
    }

    /// The first address of an object and the one after its last.
    pub fn bounds(&self, object: Term) -> [Term; 2] {
        let s = self.s;
        let [start, end] = ["start", "end"].map(|name| s.apply(name, &[object], self.address_bits));
        let is_real =
            s.all([s.not(s.is(start, 0)), s.test("bvule", start, end), s.not(s.sign(s.binary("bvsub", end, start)))]);
        self.assume(s.choose(s.is(object, 0), s.all([s.is(start, 0), s.is(end, 0)]), is_real));
        [start, end]
    }

    /// How many of the events that may free memory an object outlives.
    pub fn lifespan(&self, object: Term) -> Term {
        self.s.apply("lifespan", &[object], 8)
    }

    pub fn is_writable(&self, object: Term) -> Term {
        self.s.apply("writable", &[object], 0)
    }

    /// Notes that the address of a pointer is looked at, so that its object must overlap no other such.
    pub fn expose(&self, pointer: Term) {
        let (s, object, mut compared) = (self.s, self.object(pointer), self.compared.borrow_mut());
        if !compared.contains(&object) {
            for &other in compared.iter() {
                let ([a, b], [c, d]) = (self.bounds(object), self.bounds(other));
                self.assume(s.any([s.equal(object, other), s.test("bvule", b, c), s.test("bvule", d, a)]));
            }
            compared.push(object);
        }
    }

    /// A pointer to the start of an object that lasts for the whole run.
    pub fn declare_object(&self, number: u32, size: Option<u64>, align: u64, is_writable: bool) -> Term {
        let (s, object) = (self.s, self.s.int(OBJECT_BITS, number.into()));
        let [start, end] = self.bounds(object);
        self.assume(self.is_aligned(start, align));
        self.assume(size.map_or(true.into(), |size| s.is(s.binary("bvsub", end, start), size.into())));
        self.assume(s.all([s.is(self.lifespan(object), -1), s.equal(self.is_writable(object), is_writable.into())]));
        s.concat(s.int(TAG_BITS, number.into()), start)
    }

    pub fn is_aligned(&self, address: Term, align: u64) -> Term {
        if align > 1 { self.s.is(self.s.extract(address, 0, align.ilog2().min(address.width)), 0) } else { true.into() }
    }

    /// A pointer to a global, which must be alike in both modules.
    pub fn global(&self, side: Side<'_>, id: GlobalId) -> Model<Term> {
        let (global, name) = (&side.module[id], side.module[id].name());
        let describe = |other: Side<'_>| {
            let twin = if std::ptr::eq(other.module, side.module) { id } else { other.module.lookup(name)? };
            let own = &other.module[twin];
            let is_constant = own.as_variable().map(|variable| variable.constant);
            Some((is_constant, self.layout.alloc_size(own.value_type), own.align, self.contents(other, twin)))
        };
        let [before, after] = self.sides.map(describe);
        let is_plain = global.as_variable().is_some() || global.as_function().is_some();
        if !is_plain
            || name.is_empty()
            || global.linkage == Linkage::ExternWeak
            || before.is_some() && after.is_some() && before != after
        {
            return unmodelled("an alias, or a weak, unnamed or changed global");
        }
        let mut globals = self.globals.borrow_mut();
        let index = globals.iter().position(|&known| known == name).unwrap_or_else(|| {
            globals.push(name);
            globals.len() - 1
        });
        let (Some((is_constant, size, ..)), ..MAX_GLOBALS) = (before, index) else { return unmodelled("a new global") };
        let natural = size.map_or(1, |_| self.layout.abi_align(global.value_type).bytes());
        let align = global.align.map_or(natural, |align| align.bytes());
        if global.is_declaration() || global.align.is_none() || global.unnamed_addr != hone_ir::UnnamedAddr::None {
            self.doubt
                .set(self.doubt.get().or((is_constant != Some(false)).then_some("a global that is only partly known")));
        }
        let size =
            if is_constant.is_none() { Some(1) } else { size.filter(|&size| size > 0 || !global.is_declaration()) };
        Ok(self.declare_object(index as u32 + 1, size, align, is_constant == Some(false)))
    }

    /// The bytes of a constant global, each if it is a known number.
    pub fn contents(&self, side: Side<'_>, id: GlobalId) -> Option<Vec<Option<u64>>> {
        let initializer = side.module.constant_initializer(id)?;
        let (folder, size) = (
            hone_fold::Folder::new(side.module, Default::default()),
            self.layout.alloc_size(side.module[id].value_type)?,
        );
        let byte = |offset: u64| self.ctx.as_u64(folder.load_from(initializer, Type::I8, offset as i64)?);
        Some((0..size.min(KNOWN_BYTES)).map(byte).collect())
    }
}
