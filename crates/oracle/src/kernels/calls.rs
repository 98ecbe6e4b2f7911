//! The arguments of a kernel: trip counts, contents of arrays, and how arrays overlap.

use fastrand::Rng;

use super::loops::Trips;
use super::writer::{Ty, Writer};
use crate::interpret::{Buffer, Call};

const TRIPS: [i64; 18] = [0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65];
const OVERLAPPING_CALLS: usize = 16;
/// The values of [`Fill::Indices`] are below this.
pub(super) const INDICES: u64 = 24;

/// What an array holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fill {
    /// Small, extreme and random integers, or floats whose sums round. Only such arrays are written or overlap.
    Any,
    /// Integers with no favourites, so that the greatest lies anywhere.
    Uniform,
    /// Zeros, and now and then one bit.
    Sparse,
    Indices,
    /// Large numbers, each followed by its negation.
    Seesaw,
    /// Small positive whole floats.
    Whole,
    /// Floats whose product stays small and whole.
    Factors,
    /// Floats among which are both zeros and NaN.
    Special,
}

fn element(rng: &mut Rng, ty: Ty, fill: Fill, previous: Option<u128>) -> u128 {
    let top = 1u128 << (ty.bits() - 1);
    if ty.is_float() {
        let value = match fill {
            Fill::Whole => f64::from(rng.u8(1..40)),
            Fill::Factors if rng.u8(..24) == 0 => 2.0,
            Fill::Factors => [1.0, -1.0][rng.usize(..2)],
            Fill::Special if rng.u8(..8) == 0 => [0.0, -0.0, 0.0, -0.0, f64::NAN][rng.usize(..5)],
            Fill::Special => rng.f64() * 9.0,
            _ => (0.5 + rng.f64()) * [1.0, -1.0, 0.75, 5.0, -0.3][rng.usize(..5)],
        };
        return if ty.bits() == 32 { (value as f32).to_bits().into() } else { value.to_bits().into() };
    }
    match (fill, rng.u8(..24)) {
        (Fill::Sparse, 0) => 1 << rng.u32(..ty.bits()),
        (Fill::Sparse, _) | (Fill::Any, 0..=2) => 0,
        (Fill::Indices, _) => rng.u64(..INDICES).into(),
        (Fill::Seesaw, _) => previous.map_or(rng.u128(top / 4..top / 2), u128::wrapping_neg),
        (Fill::Any, 3..=9) => rng.u128(..10),
        (Fill::Any, 10..=13) => [u128::MAX, top, top - 1, u128::MAX - 2][rng.usize(..4)],
        _ => rng.u128(..),
    }
}

fn contents(rng: &mut Rng, ty: Ty, fill: Fill, size: usize) -> Vec<u8> {
    let (mut bytes, mut first_of_pair) = (Vec::with_capacity(size), None);
    while bytes.len() < size {
        let bits = element(rng, ty, fill, first_of_pair);
        first_of_pair = first_of_pair.xor(Some(bits));
        bytes.extend(&bits.to_le_bytes()[..ty.size()]);
    }
    bytes
}

/// The second array starts so many bytes after the first.
#[derive(Clone, Copy)]
struct Overlap {
    arrays: [usize; 2],
    distance: i64,
}

impl Writer {
    pub(super) fn calls(&mut self) -> Vec<Call> {
        let mut trips = match self.the_loop.trips {
            Trips::Few => vec![8; 10],
            Trips::Constant(count) => vec![count; 8],
            Trips::Any => [&TRIPS[..], &[self.rng.i64(127..=129), self.rng.i64(66..=150)]].concat(),
            Trips::Byte => [&TRIPS[1..], &[255, 256]].concat(),
        };
        let mut overlapping = OVERLAPPING_CALLS;
        // An index of 16 bits needs large buffers.
        if self.arrays.iter().any(|array| array.reach > 1 << 12) {
            (trips, overlapping) = (trips.into_iter().step_by(2).collect(), 2);
        }
        let mut calls: Vec<Call> = trips.into_iter().map(|n| self.call(n, None)).collect();
        let pairs = self.pairs_that_may_overlap();
        for _ in 0..if pairs.is_empty() { 0 } else { overlapping } {
            let n = match self.the_loop.trips {
                Trips::Few => 8,
                Trips::Constant(count) => count,
                Trips::Any | Trips::Byte => self.pick(&[8, 16, 19, 32, 32, 37, 64, 70]),
            };
            let arrays = self.pick(&pairs);
            let distance = self.distance(arrays, n);
            calls.push(self.call(n, Some(Overlap { arrays, distance })));
        }
        calls
    }

    fn pairs_that_may_overlap(&self) -> Vec<[usize; 2]> {
        let may_overlap = |pair: &[usize; 2]| {
            let [a, b] = pair.map(|index| &self.arrays[index]);
            let are_free = [a, b].iter().all(|array| array.fill == Fill::Any && !array.is_noalias);
            are_free && (a.is_written || b.is_written) && (a.ty == b.ty || !self.has_type_tags)
        };
        (0..self.arrays.len()).flat_map(|b| (0..b).map(move |a| [a, b])).filter(may_overlap).collect()
    }

    /// Small, near the size of a few vectors, or such that only the ends meet.
    fn distance(&mut self, arrays: [usize; 2], n: i64) -> i64 {
        let either = self.pick(&arrays);
        let (size, stride) = (self.arrays[either].ty.size() as i64, self.arrays[either].stride as i64);
        let elements = match self.rng.u8(..8) {
            0..=3 => self.rng.i64(0..5),
            4 => self.rng.i64(5..20),
            5 => self.pick(&[8, 16, 32, 64]) - self.rng.i64(0..2),
            _ => n * self.pick(&[1, stride]) - self.rng.i64(0..3),
        };
        let bytes = elements * size + if self.rng.bool() { self.rng.i64(1 - size..size) } else { 0 };
        let align = self.align(self.arrays[arrays[1]].ty) as i64;
        bytes / align * align * self.pick(&[1, -1])
    }

    /// How many bytes the accesses of an array may lie from its pointer.
    fn room(&self, array: usize, n: i64) -> usize {
        let array = &self.arrays[array];
        ((array.stride * (2 * n as usize + 8) + array.reach) * array.ty.size()).next_multiple_of(16)
    }

    fn call(&mut self, n: i64, overlap: Option<Overlap>) -> Call {
        let stride = self.pick(&[1, 1, 1, 1, 1, 0, 2, 3, -1]);
        let limit = if self.chance(40) { n + self.rng.i64(-2..=1) } else { self.rng.i64(0..=n) }.max(0);
        // A narrow counter that starts at `x` wraps early, at the very end, or never.
        let to_wrap = if self.rng.bool() { n + self.rng.i64(-2..=1) } else { self.rng.i64(0..=n) };
        let x = match self.rng.u8(..6) {
            0 => self.rng.i64(..),
            1 | 2 => self.rng.i64(-2..10),
            _ => self.pick(&[0, 1 << 7, 1 << 15]) + self.pick(&[-to_wrap, -to_wrap, to_wrap]),
        };
        let mut call =
            Call { numbers: [n, stride, limit, x], pointers: Vec::new(), buffers: Vec::new(), is_tight: false };
        let mut places: Vec<u64> = (1..=self.arrays.len() as u64).collect();
        self.rng.shuffle(&mut places);
        for (index, place) in places.into_iter().enumerate() {
            let (ty, fill) = (self.arrays[index].ty, self.arrays[index].fill);
            let (mut room, mut align) = (self.room(index, n), self.align(ty));
            match overlap {
                Some(Overlap { arrays: [first, second], distance }) if index == second => {
                    let (buffer, offset) = call.pointers[first];
                    call.pointers.push((buffer, offset.strict_add_signed(distance as isize)));
                    continue;
                }
                Some(Overlap { arrays: [first, second], distance }) if index == first => {
                    room = room.max(self.room(second, n) + (distance.unsigned_abs() as usize).next_multiple_of(16));
                    align = align.max(self.align(self.arrays[second].ty));
                }
                _ => {}
            }
            let (align, bytes) = (align as u64, contents(&mut self.rng, ty, fill, 2 * room));
            call.pointers.push((call.buffers.len(), room));
            call.buffers.push(Buffer { address: (place << 24) + align * self.rng.u64(..8), align, bytes });
        }
        call
    }
}
