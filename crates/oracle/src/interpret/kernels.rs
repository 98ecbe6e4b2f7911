//! A run on given arguments and memory, in which nothing else exists.

use std::fmt;
use std::ops::Range;

use hone_ir::{Align, ApInt, Attachments, AttrList, GlobalId};

use super::datum::{Datum, Grade, Scalar};
use super::memory::{Byte, Kind};
use super::{Machine, Step, Stop};

#[derive(Clone)]
pub(crate) struct Buffer {
    pub address: u64,
    /// The kernel relies on no more of the address than its remainder by this.
    pub align: u64,
    pub bytes: Vec<u8>,
}

#[derive(Clone)]
pub(crate) struct Call {
    /// The first arguments.
    pub numbers: [i64; 4],
    /// The next ones, each as a buffer and an offset in it. Those that are left are poison.
    pub pointers: Vec<(usize, usize)>,
    pub buffers: Vec<Buffer>,
    /// Whether the buffers are cut down to what the source accesses.
    pub is_tight: bool,
}

/// What a call has done.
pub(crate) struct Effect {
    /// `None` if it halted.
    result: Option<Datum>,
    buffers: Vec<Vec<Byte>>,
    written: Vec<Vec<bool>>,
    /// Of each buffer, from the first to the last byte that was accessed.
    pub touched: Vec<Option<Range<usize>>>,
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [n, stride, limit, x] = self.numbers;
        write!(f, "n = {n}, stride = {stride}, limit = {limit}, x = {x}")?;
        for (index, &(buffer, offset)) in self.pointers.iter().enumerate() {
            write!(f, ", a{index} = buffer {buffer} + {offset} of {} bytes", self.buffers[buffer].bytes.len())?;
        }
        Ok(())
    }
}

impl Effect {
    /// How this fails to refine the source's effect.
    pub fn departure(&self, source: &Effect) -> Option<String> {
        for (buffer, (ours, theirs)) in self.written.iter().zip(&source.written).enumerate() {
            if let Some(at) = ours.iter().zip(theirs).position(|(&ours, &theirs)| ours && !theirs) {
                return Some(format!("it writes byte {at} of buffer {buffer}, which the source does not"));
            }
        }
        match (&self.result, &source.result) {
            (None, None) => None,
            (Some(ours), Some(theirs)) if ours.refines(theirs) => self.differing_byte(source),
            (Some(ours), Some(theirs)) => Some(format!("it returns {ours} instead of {theirs}")),
            _ => Some("only one of the two returns".into()),
        }
    }

    fn differing_byte(&self, source: &Effect) -> Option<String> {
        self.buffers.iter().zip(&source.buffers).enumerate().find_map(|(buffer, (ours, theirs))| {
            let at = ours.iter().zip(theirs).position(|(ours, &theirs)| !ours.refines(theirs))?;
            Some(format!("byte {at} of buffer {buffer} is {} instead of {}", ours[at], theirs[at]))
        })
    }

    /// The same for what a compiled kernel left. Poison and open choices in the source match anything.
    pub fn departure_of(&self, result: Option<u64>, buffers: &[&[u8]]) -> Option<String> {
        let result = result.map(|bits| Scalar::exact(ApInt::from_u64(64, bits)).into());
        let buffers = buffers.iter().map(|bytes| bytes.iter().copied().map(Byte::exact).collect()).collect();
        Effect { result, buffers, written: Vec::new(), touched: Vec::new() }.departure(self)
    }
}

impl Machine<'_> {
    pub fn run_kernel(&mut self, id: GlobalId, call: &Call) -> Step<Effect> {
        for buffer in &call.buffers {
            let object = self.memory.allocate(Kind::Input, 0, Align::ONE, Some(buffer.address))?;
            self.memory.objects[object].bytes = buffer.bytes.iter().copied().map(Byte::exact).collect();
        }
        let numbers = call.numbers.map(|number| Scalar::exact(ApInt::from_i64(64, number)));
        let pointers = call.pointers.iter().map(|&(buffer, at)| self.memory.pointer_to(buffer, 64).moved(at as i64));
        let mut args: Vec<Datum> = numbers.into_iter().chain(pointers).map(Datum::from).collect();
        let count = self.ctx.signature(self.module[id].value_type).params.len();
        args.resize(count, Scalar::graded(ApInt::zero(64), Grade::Poison).into());
        let result = match self.call_defined(id, args, AttrList::EMPTY, Attachments::EMPTY) {
            Err(Stop::Halted) => None,
            result => Some(result?),
        };

        let mut written: Vec<Vec<bool>> = call.buffers.iter().map(|buffer| vec![false; buffer.bytes.len()]).collect();
        let mut touched: Vec<Option<Range<usize>>> = vec![None; call.buffers.len()];
        for (buffer, range, writes) in self.accesses().filter(|access| access.0 < call.buffers.len()) {
            let old = touched[buffer].clone().unwrap_or(range.clone());
            touched[buffer] = Some(old.start.min(range.start)..old.end.max(range.end));
            if writes {
                written[buffer][range].fill(true);
            }
        }
        let objects = self.memory.objects.drain(..call.buffers.len());
        Ok(Effect { result, buffers: objects.map(|object| object.bytes).collect(), written, touched })
    }

    /// The one function that kernels call.
    pub(super) fn halt_if(&mut self, flag: &Datum) -> Step<Datum> {
        self.require_defined(flag.worst_grade(), "halting on poison or undef")?;
        if flag.scalar().bits.is_zero() { Ok(Datum::NOTHING) } else { Err(Stop::Halted) }
    }
}
