//! The data layout: sizes, alignments and offsets of types.

mod parse;
mod targets;

pub use targets::{is_apple, layout_of_triple};

use crate::table::OnceTable;
use crate::{Align, Context, Type, TypeKind};

/// A number of bits or bytes, times `vscale` if it is scalable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub min: u64,
    pub scalable: bool,
}

impl Size {
    pub fn fixed(self) -> Option<u64> {
        (!self.scalable).then_some(self.min)
    }
}

/// In a struct of scalable vectors the size and offsets count in units of `vscale`.
#[derive(Debug)]
pub struct StructLayout {
    /// In bytes, with the padding at the end.
    pub size: u64,
    pub offsets: Box<[u64]>,
    align: Align,
}

impl StructLayout {
    /// The last field that starts at or before `offset`.
    pub fn field_at(&self, offset: u64) -> Option<usize> {
        self.offsets.partition_point(|&start| start <= offset).checked_sub(1)
    }
}

#[derive(Clone, Copy)]
struct Alignments {
    abi: Align,
    preferred: Align,
}

#[derive(Clone, Copy)]
struct PointerSpec {
    address_space: u32,
    bits: u32,
    index_bits: u32,
    align: Alignments,
    non_integral: bool,
}

/// Sizes saturate at 2^64 - 1. The fixed-size queries give `None` for a type that is unsized, scalable or that large.
pub struct DataLayout {
    ctx: Context,
    text: String,
    pub big_endian: bool,
    pub alloca_address_space: u32,
    pub program_address_space: u32,
    pub global_address_space: u32,
    pub stack_align: Option<Align>,
    /// The alignment of function pointers, and whether a function's own alignment adds to it.
    pub function_pointer_align: Option<(Align, bool)>,
    /// The widths that the target's registers have.
    pub legal_ints: Vec<u32>,
    /// Each sorted by bits.
    ints: Vec<(u32, Alignments)>,
    floats: Vec<(u32, Alignments)>,
    vectors: Vec<(u32, Alignments)>,
    aggregates: Alignments,
    /// Address space 0 comes first.
    pointers: Vec<PointerSpec>,
    structs: OnceTable<StructLayout>,
    /// Of structs and arrays.
    alloc_sizes: OnceTable<Option<u64>>,
}

impl DataLayout {
    /// The string that the layout was parsed from.
    pub fn text(&self) -> &str {
        &self.text
    }

    #[inline]
    fn pointer(&self, address_space: u32) -> &PointerSpec {
        self.pointers.iter().find(|spec| spec.address_space == address_space).unwrap_or(&self.pointers[0])
    }

    #[inline]
    fn pointer_of(&self, ty: Type) -> &PointerSpec {
        if ty == Type::PTR {
            return &self.pointers[0];
        }
        self.pointer(self.ctx.scalar(ty).address_space().unwrap_or(0))
    }

    /// The width of a pointer type, or of the lanes of a vector of pointers.
    pub fn pointer_bits(&self, pointer: Type) -> u32 {
        self.pointer_of(pointer).bits
    }

    /// The width in which addresses of this pointer type are computed.
    #[inline]
    pub fn index_bits(&self, pointer: Type) -> u32 {
        self.pointer_of(pointer).index_bits
    }

    /// The integer, or vector of integers, as wide as the pointer.
    pub fn int_ptr_type(&self, pointer: Type) -> Type {
        self.ctx.with_scalar(pointer, Type::int(self.pointer_bits(pointer)))
    }

    /// The integer, or vector of integers, that indexes the pointer.
    #[inline]
    pub fn index_type(&self, pointer: Type) -> Type {
        let scalar = Type::int(self.index_bits(pointer));
        if pointer.is_vector() { self.ctx.with_scalar(pointer, scalar) } else { scalar }
    }

    /// Whether `ty` is a pointer (or a vector of them) whose bits are unstable or not all there is to it.
    pub fn is_non_integral(&self, ty: Type) -> bool {
        self.ctx.scalar(ty).is_pointer() && self.pointer_of(ty).non_integral
    }

    pub fn is_legal_int(&self, width: u32) -> bool {
        self.legal_ints.contains(&width)
    }

    pub fn struct_layout(&self, ty: Type) -> &StructLayout {
        self.structs.get_or_init(ty.payload(), || {
            let data = self.ctx.as_struct(ty).expect("a struct type");
            let (mut end, mut align) = (0u64, Align::ONE);
            let place = |&field: &Type| {
                let field_align = if data.packed { Align::ONE } else { self.abi_align(field) };
                let offset = round_up(end, field_align);
                end = offset.saturating_add(self.scaled_alloc_size(field).min);
                align = align.max(field_align);
                offset
            };
            let offsets = data.fields.iter().map(place).collect();
            StructLayout { size: round_up(end, align), offsets, align }
        })
    }

    /// The bits of a value, without padding. An unsized type has none.
    pub fn scaled_bit_size(&self, ty: Type) -> Size {
        let min = match self.ctx.type_kind(ty) {
            TypeKind::Int(width) => width.into(),
            TypeKind::Float(format) => format.bit_width().into(),
            TypeKind::Pointer(address_space) => self.pointer(address_space).bits.into(),
            TypeKind::X86Amx => 8192,
            TypeKind::Vector(lane, lanes) => self.scaled_bit_size(lane).min * u64::from(lanes.min),
            TypeKind::Array(..) | TypeKind::Struct(_) => self.scaled_store_size(ty).min.saturating_mul(8),
            TypeKind::Target(data) => return self.scaled_bit_size(self.ctx.target_storage(data)),
            _ => 0,
        };
        Size { min, scalable: self.ctx.is_scalable(ty) }
    }

    /// The bytes that a store may overwrite.
    pub fn scaled_store_size(&self, ty: Type) -> Size {
        let min = match self.ctx.type_kind(ty) {
            TypeKind::Array(element, len) => self.scaled_alloc_size(element).min.saturating_mul(len),
            TypeKind::Struct(_) => self.struct_layout(ty).size,
            _ => self.scaled_bit_size(ty).min.div_ceil(8),
        };
        Size { min, scalable: self.ctx.is_scalable(ty) }
    }

    /// The bytes from one array element to the next.
    pub fn scaled_alloc_size(&self, ty: Type) -> Size {
        let size = self.scaled_store_size(ty);
        if ty.is_array() { size } else { Size { min: round_up(size.min, self.abi_align(ty)), ..size } }
    }

    fn exact(&self, ty: Type, size: Size) -> Option<u64> {
        size.fixed().filter(|&size| size != u64::MAX && self.ctx.is_sized(ty))
    }

    pub fn bit_size(&self, ty: Type) -> Option<u64> {
        self.exact(ty, self.scaled_bit_size(ty))
    }

    #[inline]
    pub fn store_size(&self, ty: Type) -> Option<u64> {
        let scalar_bits = ty.int_width().or_else(|| ty.address_space().map(|space| self.pointer(space).bits));
        scalar_bits.map(|bits| bits.div_ceil(8).into()).or_else(|| self.exact(ty, self.scaled_store_size(ty)))
    }

    #[inline]
    pub fn alloc_size(&self, ty: Type) -> Option<u64> {
        if ty == Type::I8 { Some(1) } else { self.other_alloc_size(ty) }
    }

    fn other_alloc_size(&self, ty: Type) -> Option<u64> {
        let work_out = || self.exact(ty, self.scaled_alloc_size(ty));
        match self.ctx.type_kind(ty) {
            TypeKind::Struct(_) | TypeKind::Array(..) => *self.alloc_sizes.get_or_init(ty.payload(), work_out),
            TypeKind::Int(_) | TypeKind::Pointer(_) => Some(round_up(self.store_size(ty)?, self.abi_align(ty))),
            _ => work_out(),
        }
    }

    fn alignments(&self, ty: Type) -> Alignments {
        let listed_or_natural = |specs: &[(u32, Alignments)]| {
            let bits = self.scaled_bit_size(ty).min;
            let natural = Align::from_log2(bits.div_ceil(8).next_power_of_two().ilog2());
            let listed = specs.iter().find(|spec| u64::from(spec.0) == bits);
            listed.map_or(Alignments { abi: natural, preferred: natural }, |spec| spec.1)
        };
        match self.ctx.type_kind(ty) {
            TypeKind::Int(width) => {
                self.ints.iter().find(|spec| spec.0 >= width).unwrap_or(&self.ints[self.ints.len() - 1]).1
            }
            TypeKind::Pointer(address_space) => self.pointer(address_space).align,
            TypeKind::Float(_) => listed_or_natural(&self.floats),
            TypeKind::Vector(..) => listed_or_natural(&self.vectors),
            TypeKind::X86Amx => Alignments { abi: Align::from_log2(6), preferred: Align::from_log2(6) },
            TypeKind::Array(element, _) => self.alignments(element),
            TypeKind::Target(data) => self.alignments(self.ctx.target_storage(data)),
            TypeKind::Struct(data) => {
                let fields = self.struct_layout(ty).align;
                let abi = if data.packed { Align::ONE } else { fields.max(self.aggregates.abi) };
                Alignments { abi, preferred: fields.max(self.aggregates.preferred) }
            }
            _ => Alignments { abi: Align::ONE, preferred: Align::ONE },
        }
    }

    pub fn abi_align(&self, ty: Type) -> Align {
        self.alignments(ty).abi
    }

    pub fn preferred_align(&self, ty: Type) -> Align {
        self.alignments(ty).preferred
    }
}

fn round_up(size: u64, align: Align) -> u64 {
    size.checked_next_multiple_of(align.bytes()).unwrap_or(u64::MAX)
}
