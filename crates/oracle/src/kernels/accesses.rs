//! Loads, stores, and the ways in which their addresses move through an array.

use super::calls::{Fill, INDICES};
use super::writer::{I8, I16, I32, I64, TYPES, Ty, Value, Writer};

/// The number of the first type's `!tbaa` tag.
const FIRST_TAG: usize = 10;

pub(super) fn type_tags() -> String {
    let tag = |(index, ty): (usize, &Ty)| {
        let node = format!("!{}", FIRST_TAG + TYPES.len() + index);
        format!("!{} = !{{{node}, {node}, i64 0}}\n{node} = !{{!\"{ty}\", !1, i64 0}}\n", FIRST_TAG + index)
    };
    TYPES.iter().enumerate().map(tag).collect()
}

impl Writer {
    /// A new array of arbitrary contents, or one that the kernel has. It may have another type.
    pub(super) fn some_array(&mut self, ty: Ty) -> usize {
        let old: Vec<usize> = (0..self.arrays.len()).filter(|&index| self.arrays[index].fill == Fill::Any).collect();
        if self.chance(25 * old.len() as u32) {
            return self.pick(&old);
        }
        let ty = if self.chance(10) { self.any_type() } else { ty };
        self.new_array(ty, Fill::Any)
    }

    fn manner(&self, array: usize) -> String {
        let ty = self.arrays[array].ty;
        let tag = TYPES.iter().position(|&other| other == ty).filter(|_| self.has_type_tags);
        let tag = tag.map_or(String::new(), |tag| format!(", !tbaa !{}", FIRST_TAG + tag));
        format!("align {}{tag}", self.align(ty))
    }

    pub(super) fn load(&mut self, array: usize, address: &Value, metadata: &str) -> Value {
        let ty = self.arrays[array].ty;
        self.define(ty, format!("load {ty}, {address:#}, {}{metadata}", self.manner(array)))
    }

    pub(super) fn store(&mut self, array: usize, address: &Value, value: &Value, metadata: &str) {
        let value = self.convert(value, self.arrays[array].ty);
        self.arrays[array].is_written = true;
        self.line(format!("store {value:#}, {address:#}, {}{metadata}", self.manner(array)));
    }

    pub(super) fn element(&mut self, array: usize, index: &Value) -> Value {
        self.moved(array, &Ty::Ptr.named(format!("%a{array}")), index)
    }

    pub(super) fn moved(&mut self, array: usize, base: &Value, index: &Value) -> Value {
        let flag = if self.chance(93) { "inbounds" } else { "" };
        self.define(Ty::Ptr, format!("getelementptr {flag} {}, {base:#}, {index:#}", self.arrays[array].ty))
    }

    /// The element of this iteration, or one that lies `distance` further on.
    pub(super) fn current(&mut self, array: usize, distance: i64) -> Value {
        let mut index = self.the_loop.index.clone();
        if distance != 0 {
            self.widen(array, 1, distance.unsigned_abs() as usize);
            index = self.with("add nsw", &index, distance);
        }
        self.element(array, &index)
    }

    /// Loads this iteration's element of a new array.
    pub(super) fn stream(&mut self, ty: Ty, fill: Fill) -> Value {
        let array = self.new_array(ty, fill);
        let address = self.current(array, 0);
        self.load(array, &address, "")
    }

    /// A member of this iteration's group of `stride` elements.
    pub(super) fn member(&mut self, array: usize, stride: i64, member: i64) -> Value {
        self.widen(array, stride.unsigned_abs() as usize, 0);
        let first = self.with("mul nsw", &self.the_loop.index.clone(), stride);
        let index = if member == 0 { first } else { self.with("add nsw", &first, member) };
        self.element(array, &index)
    }

    pub(super) fn widen(&mut self, array: usize, stride: usize, reach: usize) {
        let array = &mut self.arrays[array];
        (array.stride, array.reach) = (array.stride.max(stride), array.reach.max(reach));
    }

    /// An address for this iteration, mostly of consecutive elements.
    pub(super) fn walk(&mut self, array: usize) -> Value {
        let index = self.the_loop.index.clone();
        let index = match self.rng.u8(..40) {
            0 | 1 => {
                let distance = self.pick(&[-4, -1, 1, 1, 2, 8]);
                return self.current(array, distance);
            }
            2 | 3 => {
                let last = self.in_entry(|w| w.with("add nsw", &I64.named("%n"), -1));
                self.binary("sub nsw", &last, &index)
            }
            4 => {
                let (stride, member) = (self.pick(&[2, 3, 4, -2]), self.rng.i64(0..2));
                return self.member(array, stride, member);
            }
            5 => {
                self.widen(array, 3, 0);
                self.binary("mul nsw", &index, &I64.named("%stride"))
            }
            6 => {
                let index = self.pick(&[I64.constant(0), I64.constant(5), I64.named("%limit")]);
                return self.in_entry(|w| w.element(array, &index));
            }
            7 => {
                self.widen(array, 1, INDICES as usize);
                let index = self.stream(I32, Fill::Indices);
                self.convert(&index, I64)
            }
            8 | 9 => self.narrow_counter(array),
            10..=12 => return self.pointer_induction(array).0,
            _ => return self.current(array, 0),
        };
        self.element(array, &index)
    }

    /// An index that wraps in some calls.
    fn narrow_counter(&mut self, array: usize) -> Value {
        let ty = if self.arrays[array].ty == I8 && self.chance(40) { I16 } else { I8 };
        self.widen(array, 1, 1 << ty.bits());
        let start = self.in_entry(|w| w.cast("trunc", &I64.named("%x"), ty));
        let step = self.pick(&[1, 1, 1, -1]);
        let counter = self.induction(&start, |w, counter| w.with("add", counter, step)).0;
        self.convert(&counter, I64)
    }

    /// Its value in this iteration and in the next.
    pub(super) fn pointer_induction(&mut self, array: usize) -> (Value, Value) {
        let step = I64.constant(self.pick(&[1, 1, 1, 1, -1, 2]));
        self.widen(array, 2, 0);
        self.induction(&Ty::Ptr.named(format!("%a{array}")), |w, pointer| w.moved(array, pointer, &step))
    }
}
