//! The arguments and the memory that a run starts with. Both runs of one seed get the same.

use fastrand::Rng;
use hone_ir::{
    Align, ApInt, AttrKind, AttrSetData, Float, GlobalId, Linkage, Map, Module, Symbol, Type, UnnamedAddr, Value,
};

use super::datum::{Datum, Grade, Scalar};
use super::memory::{Byte, Kind, ObjectId};
use super::{Machine, Step, random_bits};

/// The first objects of every run. They lie side by side, so that the end of one is the start of the next.
const SHARED_INPUTS: usize = 3;
const INPUT_SIZE: u64 = 512;
const INPUTS_START: u64 = 0x10_0000;
const GLOBALS_START: u64 = 0x100_0000;
/// How many globals the world looks at.
const MAX_GLOBALS: usize = 16;
const NOTABLE_FLOATS: &[f64] =
    &[0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 3.0, -7.25, 100.0, 0.1, 1e17, 1e-40, f64::INFINITY, -f64::INFINITY, f64::NAN];

/// What all runs of a function have in common.
pub(crate) struct Setup {
    pub is_main: bool,
    /// Whether the function is a generated kernel, whose inputs are given.
    pub is_kernel: bool,
    addresses: Map<Symbol, u64>,
    /// Variables that both modules have, with whether other modules can reach them.
    variables: Vec<(Symbol, bool)>,
    /// Of the source's parameters.
    attrs: hone_ir::AttrList,
    /// The integers that the function mentions, near which its behaviour is likely to change.
    landmarks: Vec<ApInt>,
}

impl Setup {
    pub fn new(source: &Module, id: GlobalId, target: &Module, is_main: bool) -> Setup {
        let (ctx, body) = (source.ctx(), source.body(id).expect("the function is defined"));
        let operands: Vec<Value> = body.all_insts().flat_map(|inst| body.operands(inst)).copied().collect();
        let (mut addresses, mut next) = (Map::default(), GLOBALS_START);
        for global in source.globals().iter().map(|&id| &source[id]) {
            let may_move = target.lookup(global.name()).is_none()
                || global.as_variable().is_some()
                    && (global.linkage == Linkage::Private || global.unnamed_addr == UnnamedAddr::Global);
            let size = source.layout().alloc_size(global.value_type).unwrap_or(0);
            if !may_move && size < 1 << 20 && global.align <= Some(Align::from_log2(12)) && next < 0x3000_0000 {
                addresses.insert(global.name(), next);
                next = Align::from_log2(12).round_up(next + size + 2 * INPUT_SIZE);
            }
        }
        let is_mutable = |module: &Module, id: GlobalId| module[id].as_variable().is_some_and(|it| !it.constant);
        let is_comparable = |&id: &GlobalId| {
            let twin = target.lookup(source[id].name()).filter(|&twin| is_mutable(target, twin));
            let size = |module: &Module, id: GlobalId| module.layout().alloc_size(module[id].value_type);
            is_mutable(source, id)
                && source[id].linkage != Linkage::ExternWeak
                && source[id].linkage != Linkage::Appending
                && size(source, id).is_some_and(|size| size < 1 << 16)
                && twin.is_some_and(|twin| size(target, twin) == size(source, id))
        };
        let mut variables: Vec<GlobalId> = source.globals().iter().copied().filter(is_comparable).collect();
        variables.sort_by_key(|&id| !operands.contains(&source.address(id).into()));
        variables.truncate(MAX_GLOBALS);
        let attrs = source[id].attrs();
        Setup {
            is_main,
            is_kernel: false,
            addresses,
            variables: variables.into_iter().map(|id| (source[id].name(), !source[id].linkage.is_local())).collect(),
            attrs,
            landmarks: operands.iter().filter_map(|&operand| ctx.as_int_or_poison(operand)).collect(),
        }
    }

    pub fn address_of(&self, name: Symbol) -> Option<u64> {
        self.addresses.get(&name).copied()
    }
}

impl Machine<'_> {
    /// The arguments, and pointers to the memory that only the caller sees.
    pub(super) fn make_inputs(&mut self, id: GlobalId) -> Step<(Vec<Datum>, Vec<Scalar>)> {
        let (mut rng, mut observed) = (Rng::with_seed(self.seed), Vec::new());
        let params = &self.ctx.signature(self.module[id].value_type).params;
        let attrs = |index: usize| self.ctx.param_attrs(self.setup.attrs, index);
        let is_exclusive = |index: usize| attrs(index).has(AttrKind::NoAlias) && !self.seed.is_multiple_of(8);
        let exclusive: Vec<usize> = (0..params.len()).filter(|&index| is_exclusive(index)).collect();
        let attrs: Vec<&AttrSetData> = (0..params.len()).map(attrs).collect();
        let width = self.width(Type::PTR)?;
        for object in 0..SHARED_INPUTS + exclusive.len() {
            self.memory.allocate(
                Kind::Input,
                INPUT_SIZE,
                Align::ONE,
                Some(INPUTS_START + object as u64 * INPUT_SIZE),
            )?;
            self.fill_at_random(object);
            self.memory.objects[object].is_public = object < SHARED_INPUTS;
            let pointer = self.memory.pointer_to(object, width).moved(INPUT_SIZE as i64 / 4);
            if object < SHARED_INPUTS { &mut self.world.kept } else { &mut observed }.push(pointer);
        }
        for &(name, is_public) in &self.setup.variables {
            let pointer = self.global_pointer(self.module.lookup(name).expect("both modules have it"))?;
            if is_public { &mut self.world.kept } else { &mut observed }.push(pointer);
        }
        let mut args: Vec<Datum> = Vec::new();
        for (index, &ty) in params.iter().enumerate() {
            let twin = rng.usize(..=index);
            args.push(match exclusive.iter().position(|&other| other == index) {
                Some(nth) => {
                    self.memory.pointer_to(SHARED_INPUTS + nth, self.width(ty)?).moved(INPUT_SIZE as i64 / 4).into()
                }
                None if twin < index && params[twin] == ty && !exclusive.contains(&twin) && rng.u8(..4) == 0 => {
                    args[twin].clone()
                }
                None if rng.u8(..40) == 0 && !attrs[index].has(AttrKind::NoUndef) => self.filled(ty, Grade::Poison)?,
                None => self.random_value(&mut rng, ty, &[attrs[index]])?,
            });
        }
        Ok((args, observed))
    }

    /// A value that likely has what the attributes promise. Its pointers are into the shared inputs.
    pub(super) fn random_value(&mut self, rng: &mut Rng, ty: Type, attrs: &[&AttrSetData]) -> Step<Datum> {
        self.build(ty, &mut |machine, ty, width| {
            if ty.is_pointer() {
                let may_be_null =
                    !attrs.iter().any(|it| it.has(AttrKind::NonNull) || it.has(AttrKind::Dereferenceable));
                let align = attrs.iter().filter_map(|it| it.align()).max().unwrap_or(Align::ONE);
                let offset = align.round_up(random_offset(rng));
                let pointer = machine.memory.pointer_to(rng.usize(..SHARED_INPUTS), width).moved(offset as i64);
                return if may_be_null && rng.u8(..10) == 0 { Scalar::exact(ApInt::zero(width)) } else { pointer };
            }
            Scalar::exact(match (ty.float_format(), attrs.iter().find_map(|it| it.range())) {
                (Some(format), _) => {
                    let pick = NOTABLE_FLOATS.get(rng.usize(..NOTABLE_FLOATS.len() + 6));
                    pick.map_or_else(|| random_bits(rng, width), |&value| Float::from_f64(format, value).to_int_bits())
                }
                (_, Some((lower, upper))) if lower != upper => lower + random_bits(rng, width).urem(&(upper - lower)),
                _ => machine.random_int(rng, width),
            })
        })
    }

    fn random_int(&self, rng: &mut Rng, width: u32) -> ApInt {
        let near = ApInt::from_i64(width, rng.i64(-1..=1));
        // Every other run has only small numbers, so that loops end and indices stay in bounds.
        match rng.u8(..if self.seed.is_multiple_of(2) { 4 } else { 12 }) {
            0..=2 => ApInt::from_u64(width, rng.u64(..12)),
            3 | 4 => ApInt::from_i64(width, rng.i64(-4..4)),
            5 => ApInt::signed_min(width) + near,
            6 => ApInt::one_bit(width, rng.u32(..width)) + near,
            7..=9 if let Some(landmark) = rng.choice(&self.setup.landmarks) => landmark.sext_or_trunc(width) + near,
            _ => random_bits(rng, width),
        }
    }

    /// Words that are small numbers or addresses of the inputs, in a mix that depends on the run.
    pub(super) fn random_contents(&self, rng: &mut Rng, size: usize) -> Vec<Byte> {
        let word_size = self.layout.pointer_bits(Type::PTR).div_ceil(8).min(8) as usize;
        let mut bytes = Vec::with_capacity(size + 8);
        while bytes.len() < size {
            let word = match if self.seed % 5 == 4 { rng.u64(..4) } else { self.seed % 5 } {
                0 => INPUTS_START + rng.u64(..SHARED_INPUTS as u64) * INPUT_SIZE + random_offset(rng),
                1 => rng.u64(..8) << 32 | rng.u64(..8),
                2 => rng.u64(..8),
                _ => rng.u64(..),
            };
            let start = bytes.len();
            bytes.extend(word.to_le_bytes()[..word_size].iter().map(|&bits| Byte::exact(bits)));
            if self.layout.big_endian {
                bytes[start..].reverse();
            }
        }
        bytes.truncate(size);
        bytes
    }

    pub(super) fn fill_at_random(&mut self, object: ObjectId) {
        let (size, own) = (self.memory.objects[object].bytes.len(), &self.memory.objects[object]);
        let place = if own.is_movable { size as u64 } else { own.address };
        self.memory.objects[object].bytes = self.random_contents(&mut Rng::with_seed(self.seed << 32 ^ place), size);
    }

    pub(super) fn new_heap_object(&mut self, ty: Type) -> Step<Datum> {
        let object = self.memory.allocate(Kind::Heap, INPUT_SIZE, Align::from_log2(6), None)?;
        self.fill_at_random(object);
        Ok(self.memory.pointer_to(object, self.width(ty)?).into())
    }
}

/// Mostly the same few places, so that pointers often overlap; now and then either end of the object.
fn random_offset(rng: &mut Rng) -> u64 {
    match rng.u8(..16) {
        0 => 0,
        1 => INPUT_SIZE,
        2..=5 => INPUT_SIZE / 4 + 4 * rng.u64(..5),
        _ => INPUT_SIZE / 4,
    }
}
