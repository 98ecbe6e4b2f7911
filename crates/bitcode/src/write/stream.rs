//! Writes the bitstream: blocks, abbreviations and records.

use crate::codes::{CHAR6, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding, FIRST_ABBREVIATION, UNABBREVIATED};

/// Most blocks are smaller, and never grow.
const INITIAL_BYTES: usize = 512;
const MAX_COPIED_BYTES: usize = 16 << 10;

/// The contents of one block. They start and end on a word, so blocks can be written apart and joined later.
pub struct Stream {
    /// What comes before `bytes`. Large blocks are moved here, not copied.
    pieces: Vec<Vec<u8>>,
    bytes: Vec<u8>,
    pending: Pending,
    /// The width of abbreviation numbers.
    width: u32,
}

/// Fewer than 32 bits that come after the bytes. Loops work on a copy, which stays in registers.
#[derive(Clone, Copy, Default)]
struct Pending {
    bits: u64,
    len: u32,
}

impl Pending {
    /// At most 32 bits.
    #[inline(always)]
    fn fixed(&mut self, bytes: &mut Vec<u8>, value: u64, width: u32) {
        debug_assert!(value >> width == 0, "{value} needs more than {width} bits");
        self.bits |= value << self.len;
        self.len += width;
        if self.len >= 32 {
            bytes.extend_from_slice(&(self.bits as u32).to_le_bytes());
            (self.bits, self.len) = (self.bits >> 32, self.len - 32);
        }
    }

    #[inline(always)]
    fn vbr(&mut self, bytes: &mut Vec<u8>, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(bytes, value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(bytes, value, width);
    }

    /// Says whether the field fits.
    #[inline(always)]
    fn number(&mut self, bytes: &mut Vec<u8>, number: &Number, field: u64) -> bool {
        let mut value = field ^ number.literal;
        while value >= number.limit {
            if !number.is_vbr {
                return false;
            }
            self.fixed(bytes, value & (number.limit - 1) | number.limit, number.width);
            value >>= number.width - 1;
        }
        self.fixed(bytes, value, number.width);
        true
    }
}

/// A literal, fixed or variable-width field, in one form that is written without asking which it is.
#[derive(Clone, Copy)]
struct Number {
    literal: u64,
    /// What is less fits in one chunk.
    limit: u64,
    width: u32,
    is_vbr: bool,
}

impl Number {
    fn of(encoding: Encoding) -> Number {
        let fixed = |width: u32| Number { literal: 0, limit: 1 << width, width, is_vbr: false };
        match encoding {
            Encoding::Literal(literal) => Number { literal, ..fixed(0) },
            Encoding::Fixed(width) => fixed(width),
            Encoding::Vbr(width) => Number { limit: 1 << (width - 1), is_vbr: true, ..fixed(width) },
            Encoding::Char6 => fixed(6),
            Encoding::Array | Encoding::Blob => unreachable!("{encoding:?} is no number"),
        }
    }
}

/// A code that does not fit in six bits.
const NO_CHAR6: u8 = 64;

static CHAR6_CODES: [u8; 128] = {
    let (mut codes, mut code) = ([NO_CHAR6; 128], 0);
    while code < 64 {
        codes[CHAR6[code] as usize] = code as u8;
        code += 1;
    }
    codes
};

impl Stream {
    pub fn new(width: u32) -> Stream {
        Stream { pieces: Vec::new(), bytes: Vec::with_capacity(INITIAL_BYTES), pending: Pending::default(), width }
    }

    /// At most 32 bits.
    #[inline]
    pub fn fixed(&mut self, value: u64, width: u32) {
        self.pending.fixed(&mut self.bytes, value, width);
    }

    #[inline]
    pub fn vbr(&mut self, value: u64, width: u32) {
        self.pending.vbr(&mut self.bytes, value, width);
    }

    #[inline]
    fn start_entry(&mut self, id: usize) {
        self.fixed(id as u64, self.width);
    }

    fn align(&mut self) {
        self.fixed(0, (32 - self.pending.len) % 32);
    }

    /// The bytes so far, padded to a word.
    pub fn into_pieces(mut self) -> Vec<Vec<u8>> {
        self.align();
        self.pieces.push(self.bytes);
        self.pieces
    }

    /// Ends `inner` and adds it as a block.
    pub fn block(&mut self, id: u32, mut inner: Stream) {
        inner.start_entry(END_BLOCK);
        inner.align();
        self.start_entry(ENTER_BLOCK);
        self.vbr(id.into(), 8);
        self.vbr(inner.width.into(), 4);
        self.align();
        self.fixed(inner.pieces.iter().chain([&inner.bytes]).map(Vec::len).sum::<usize>() as u64 / 4, 32);
        self.append(inner);
    }

    /// Adds what another stream holds. Both must stand at the end of a word.
    pub fn append(&mut self, other: Stream) {
        debug_assert_eq!((self.pending.len, other.pending.len), (0, 0));
        if other.pieces.is_empty() && other.bytes.len() <= MAX_COPIED_BYTES {
            self.bytes.extend_from_slice(&other.bytes);
        } else {
            self.pieces.push(std::mem::take(&mut self.bytes));
            self.pieces.extend(other.into_pieces());
        }
    }

    pub fn record(&mut self, code: u32, fields: &[u64]) {
        let (mut pending, bytes) = (self.pending, &mut self.bytes);
        pending.fixed(bytes, UNABBREVIATED as u64, self.width);
        pending.vbr(bytes, code.into(), 6);
        pending.vbr(bytes, fields.len() as u64, 6);
        for &field in fields {
            pending.vbr(bytes, field, 6);
        }
        self.pending = pending;
    }

    /// A record of some fields and then a string.
    pub fn text_record(&mut self, code: u32, fields: &[u64], text: &[u8]) {
        self.record(code, &fields.iter().copied().chain(text.iter().map(|&byte| byte.into())).collect::<Vec<_>>());
    }

    pub fn define(&mut self, encodings: &[Encoding]) {
        self.start_entry(DEFINE_ABBREVIATION);
        self.vbr(encodings.len() as u64, 5);
        for &encoding in encodings {
            let (kind, width) = match encoding {
                Encoding::Literal(value) => {
                    self.fixed(1, 1);
                    self.vbr(value, 8);
                    continue;
                }
                Encoding::Fixed(width) => (1, Some(width)),
                Encoding::Vbr(width) => (2, Some(width)),
                Encoding::Array => (3, None),
                Encoding::Char6 => (4, None),
                Encoding::Blob => (5, None),
            };
            self.fixed(kind << 1, 4);
            width.into_iter().for_each(|width| self.vbr(width.into(), 5));
        }
    }

    /// Writes a record in an abbreviation if it fits, and says whether it does.
    #[inline(always)]
    fn try_abbreviated(&mut self, abbreviation: &Abbreviation, fields: &[u64]) -> bool {
        let Abbreviation { id, numbers, element } = abbreviation;
        if fields.len() < numbers.len() || (element.is_none() && fields.len() > numbers.len()) {
            return false;
        }
        let (mut pending, start, bytes) = (self.pending, self.bytes.len(), &mut self.bytes);
        pending.fixed(bytes, *id, self.width);
        for (number, &field) in numbers.iter().zip(fields) {
            if !pending.number(bytes, number, field) {
                bytes.truncate(start);
                return false;
            }
        }
        if let Some(element) = *element {
            let Some(after) = array(pending, bytes, element, &fields[numbers.len()..]) else {
                bytes.truncate(start);
                return false;
            };
            pending = after;
        }
        self.pending = pending;
        true
    }

    /// Defines the block's abbreviation number `index` for one record of some fields and a blob, and writes that.
    pub fn blob_record(&mut self, index: usize, code: u32, fields: &[u64], bytes: &[u8]) {
        let numbers = vec![Encoding::Vbr(6); fields.len()];
        self.define(&[&[Encoding::Literal(code.into())], &numbers[..], &[Encoding::Blob]].concat());
        self.start_entry(FIRST_ABBREVIATION + index);
        fields.iter().for_each(|&field| self.vbr(field, 6));
        self.vbr(bytes.len() as u64, 6);
        self.align();
        self.bytes.extend_from_slice(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }
}

/// `None` if an element does not fit.
#[inline(never)]
fn array(mut pending: Pending, bytes: &mut Vec<u8>, element: Encoding, elements: &[u64]) -> Option<Pending> {
    pending.vbr(bytes, elements.len() as u64, 6);
    let number = Number::of(element);
    for &field in elements {
        let field = if element == Encoding::Char6 { (*CHAR6_CODES.get(field as usize)?).into() } else { field };
        if !pending.number(bytes, &number, field) {
            return None;
        }
    }
    Some(pending)
}

struct Abbreviation {
    id: u64,
    numbers: Box<[Number]>,
    /// Of the array that ends the record, if one does.
    element: Option<Encoding>,
}

/// The abbreviations of one kind of block. A record takes the first that fits it.
pub struct Abbreviations {
    /// Each starts with its code.
    all: Vec<Vec<Encoding>>,
    by_code: Vec<Vec<Abbreviation>>,
}

impl Abbreviations {
    pub fn new(rows: impl IntoIterator<Item = (u32, Vec<Encoding>)>) -> Abbreviations {
        let (mut all, mut by_code) = (Vec::new(), Vec::<Vec<Abbreviation>>::new());
        for (code, encodings) in rows {
            let (scalars, element) = match encodings[..] {
                [ref scalars @ .., Encoding::Array, element] => (scalars, Some(element)),
                ref scalars => (scalars, None),
            };
            let id = (FIRST_ABBREVIATION + all.len()) as u64;
            let numbers = scalars.iter().copied().map(Number::of).collect();
            by_code.resize_with(by_code.len().max(code as usize + 1), Vec::new);
            by_code[code as usize].push(Abbreviation { id, numbers, element });
            all.push([vec![Encoding::Literal(code.into())], encodings].concat());
        }
        Abbreviations { all, by_code }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// A stream for a block that has these abbreviations, and room for one more.
    pub fn stream(&self) -> Stream {
        Stream::new((FIRST_ABBREVIATION + self.all.len() + 1).next_power_of_two().ilog2())
    }

    pub fn define(&self, stream: &mut Stream) {
        self.all.iter().for_each(|encodings| stream.define(encodings));
    }

    pub fn write(&self, stream: &mut Stream, code: u32, fields: &[u64]) {
        for abbreviation in self.by_code.get(code as usize).map_or(&[][..], Vec::as_slice) {
            if stream.try_abbreviated(abbreviation, fields) {
                return;
            }
        }
        stream.record(code, fields);
    }
}
