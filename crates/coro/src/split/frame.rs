//! Where each field of a frame lies.

use std::cmp::Reverse;

use hone_edit::Function;
use hone_ir::{Access, Align, DataLayout, Map, Type, Value};

use super::shape::Shape;
use super::slots::Group;
use crate::abi;

pub struct Frame {
    pub size: u64,
    pub align: Align,
    /// What `llvm.coro.size` is, which leaves room to align the frame.
    pub allocated_size: u64,
    /// The field that tells at which suspension the coroutine is, if it has several.
    pub index: Option<(u64, Type)>,
    /// The field that holds the start of the allocation, if the frame needs more alignment than that has.
    pub allocation: Option<u64>,
    pub group_offsets: Vec<u64>,
    spills: Map<Value, (u64, Access)>,
}

/// What a field is for.
#[derive(Clone, Copy)]
enum Content {
    Group(usize),
    Spill(Value),
    Index(Type),
    Allocation,
}

impl Frame {
    /// The promise comes right after the header. The other fields follow by falling alignment.
    pub fn lay_out(
        f: &Function<'_>,
        shape: &Shape,
        suspensions: usize,
        groups: &[Group],
        spilled: &[Value],
    ) -> Result<Frame, String> {
        let layout = f.layout;
        let mut space = Space { end: abi::header_size(layout), holes: Vec::new() };
        let mut group_offsets = vec![0; groups.len()];
        let mut wanted = Vec::<(Content, u64, Align)>::new();
        for (index, group) in groups.iter().enumerate() {
            if group.is_promise {
                group_offsets[index] = space.take(group.size, group.align);
            } else {
                wanted.push((Content::Group(index), group.size, group.align));
            }
        }
        let typed = |content: Content, ty: Type| {
            // A spill is not worth aligning the frame for.
            let align = layout.abi_align(ty).min(shape.given_align.unwrap_or(Align::MAX));
            (content, layout.store_size(ty).expect("it can be spilled"), align)
        };
        wanted.extend(spilled.iter().map(|&value| typed(Content::Spill(value), f.body.ty(value))));
        if suspensions > 1 {
            let bits = (suspensions - 1).ilog2() + 1;
            let ty = Type::int(bits.max(u8::BITS).next_power_of_two());
            wanted.push(typed(Content::Index(ty), ty));
        }
        let aligns = groups.iter().map(|group| group.align).chain(wanted.iter().map(|field| field.2));
        let align = aligns.fold(layout.abi_align(Type::PTR), Align::max);
        let slack = shape.given_align.map_or(0, |given| align.bytes().saturating_sub(given.bytes()));
        if slack > 0 {
            wanted.push(typed(Content::Allocation, Type::PTR));
        }

        let mut index = None;
        let mut allocation = None;
        let mut spills = Map::default();
        wanted.sort_by_key(|&(_, size, align)| (Reverse(align), size));
        for (content, size, align) in wanted {
            let offset = space.take(size, align);
            match content {
                Content::Group(group) => group_offsets[group] = offset,
                Content::Spill(value) => _ = spills.insert(value, (offset, Access::plain(align))),
                Content::Index(ty) => index = Some((offset, ty)),
                Content::Allocation => allocation = Some(offset),
            }
        }
        // A frame must take less than a quarter of the address space.
        if space.end >> (layout.index_bits(Type::PTR).min(64) - 2) != 0 {
            return Err("the frame of the coroutine is too large for the address space".into());
        }
        let size = align.round_up(space.end);
        Ok(Frame { size, align, allocated_size: size + slack, index, allocation, group_offsets, spills })
    }

    /// How the [`index`](Self::index) field is accessed.
    pub fn index_access(&self, layout: &DataLayout, offset: u64, ty: Type) -> Access {
        Access::plain(layout.abi_align(ty).min(self.align.at_offset(offset)))
    }

    /// The offset of a spilled value, and how it is accessed.
    pub fn spill(&self, value: Value) -> Option<(u64, Access)> {
        self.spills.get(&value).copied()
    }
}

/// Hands out offsets, filling the holes that alignment has left.
struct Space {
    end: u64,
    holes: Vec<(u64, u64)>,
}

impl Space {
    fn take(&mut self, size: u64, align: Align) -> u64 {
        let fits = |&(start, end): &(u64, u64)| align.round_up(start).saturating_add(size) <= end;
        let hole = self.holes.iter().position(fits).map(|index| self.holes.remove(index));
        let start = hole.map_or(self.end, |hole| hole.0);
        let offset = align.round_up(start).max(start);
        let end = offset.saturating_add(size);
        if start < offset {
            self.holes.push((start, offset));
        }
        if let Some((_, end_of_hole)) = hole
            && end < end_of_hole
        {
            self.holes.push((end, end_of_hole));
        }
        self.end = self.end.max(end);
        offset
    }
}
