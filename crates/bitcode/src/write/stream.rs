//! Writes the bitstream: blocks, abbreviations and records.

use crate::codes::{CHAR6, Encoding};

const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: usize = 4;
const MAX_COPIED_BYTES: usize = 16 << 10;

/// The contents of one block. They start and end on a word, so blocks can be written apart and joined later.
pub struct Stream {
    /// What comes before `bytes`. Large blocks are moved here, not copied.
    pieces: Vec<Vec<u8>>,
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
    /// The width of abbreviation numbers.
    width: u32,
}

pub fn is_char6(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_'
}

static CHAR6_CODES: [u8; 128] = {
    let (mut codes, mut code) = ([0; 128], 0);
    while code < 64 {
        codes[CHAR6[code] as usize] = code as u8;
        code += 1;
    }
    codes
};

impl Stream {
    pub fn new(width: u32) -> Stream {
        Stream { pieces: Vec::new(), bytes: Vec::new(), pending: 0, pending_bits: 0, width }
    }

    /// At most 32 bits.
    #[inline(always)]
    pub fn fixed(&mut self, value: u64, width: u32) {
        debug_assert!(value >> width == 0, "{value} needs more than {width} bits");
        self.pending |= value << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            (self.pending, self.pending_bits) = (self.pending >> 32, self.pending_bits - 32);
        }
    }

    #[inline(always)]
    pub fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        self.fixed(0, (32 - self.pending_bits) % 32);
    }

    /// The bytes so far, padded to a word.
    pub fn into_pieces(mut self) -> Vec<Vec<u8>> {
        self.align();
        self.pieces.push(self.bytes);
        self.pieces
    }

    /// Ends `inner` and adds it as a block.
    pub fn block(&mut self, id: u32, mut inner: Stream) {
        inner.fixed(0, inner.width);
        inner.align();
        self.fixed(1, self.width);
        self.vbr(id.into(), 8);
        self.vbr(inner.width.into(), 4);
        self.align();
        self.fixed(inner.pieces.iter().chain([&inner.bytes]).map(Vec::len).sum::<usize>() as u64 / 4, 32);
        self.append(inner);
    }

    /// Adds what another stream holds. Both must stand at the end of a word.
    pub fn append(&mut self, other: Stream) {
        debug_assert_eq!((self.pending_bits, other.pending_bits), (0, 0));
        if other.pieces.is_empty() && other.bytes.len() <= MAX_COPIED_BYTES {
            self.bytes.extend_from_slice(&other.bytes);
        } else {
            self.pieces.push(std::mem::take(&mut self.bytes));
            self.pieces.extend(other.into_pieces());
        }
    }

    #[inline]
    pub fn record(&mut self, code: u32, fields: &[u64]) {
        self.fixed(UNABBREVIATED, self.width);
        self.vbr(code.into(), 6);
        self.vbr(fields.len() as u64, 6);
        fields.iter().for_each(|&field| self.vbr(field, 6));
    }

    /// A record of some fields and then a string.
    pub fn text_record(&mut self, code: u32, fields: &[u64], text: &[u8]) {
        self.record(code, &fields.iter().copied().chain(text.iter().map(|&byte| byte.into())).collect::<Vec<_>>());
    }

    pub fn define(&mut self, encodings: &[Encoding]) {
        self.fixed(2, self.width);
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

    #[inline(always)]
    fn scalar(&mut self, encoding: Encoding, field: u64) {
        match encoding {
            Encoding::Fixed(width) => self.fixed(field, width),
            Encoding::Vbr(width) => self.vbr(field, width),
            Encoding::Char6 => self.fixed(CHAR6_CODES[field as usize].into(), 6),
            _ => debug_assert_eq!(encoding, Encoding::Literal(field)),
        }
    }

    /// A record in the block's abbreviation number `index`, which starts with the record's code and must fit it.
    #[inline(always)]
    pub fn abbreviated(&mut self, index: usize, encodings: &[Encoding], fields: &[u64]) {
        self.fixed((FIRST_ABBREVIATION + index) as u64, self.width);
        let (scalars, element) = match encodings {
            [_, scalars @ .., Encoding::Array, element] => (scalars, Some(*element)),
            _ => (&encodings[1..], None),
        };
        scalars.iter().zip(fields).for_each(|(&encoding, &field)| self.scalar(encoding, field));
        if let Some(element) = element {
            self.vbr((fields.len() - scalars.len()) as u64, 6);
            fields[scalars.len()..].iter().for_each(|&field| self.scalar(element, field));
        }
    }

    /// Ends a record whose abbreviation ends in a blob.
    pub fn blob(&mut self, bytes: &[u8]) {
        self.vbr(bytes.len() as u64, 6);
        self.align();
        self.bytes.extend_from_slice(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }
}

/// The abbreviations of one kind of block. A record takes the first that fits it.
pub struct Abbreviations {
    all: Vec<Vec<Encoding>>,
    /// By code, the first abbreviation of a run that has it.
    first: Vec<usize>,
}

impl Abbreviations {
    /// Those with one code must be next to each other.
    pub fn new(all: impl IntoIterator<Item = (u32, Vec<Encoding>)>) -> Abbreviations {
        let (codes, all): (Vec<u32>, Vec<_>) =
            all.into_iter().map(|(code, rest)| (code, [vec![Encoding::Literal(code.into())], rest].concat())).unzip();
        let first = (0..=codes.iter().copied().max().unwrap_or(0))
            .map(|code| codes.iter().take_while(|&&other| other != code).count());
        Abbreviations { first: first.collect(), all }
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

    #[inline]
    pub fn write(&self, stream: &mut Stream, code: u32, fields: &[u64]) {
        let first = self.first.get(code as usize).copied().unwrap_or(self.all.len());
        let mut candidates =
            self.all[first..].iter().take_while(|encodings| encodings[0] == Encoding::Literal(code.into()));
        match candidates.position(|encodings| fits(&encodings[1..], fields)) {
            Some(offset) => stream.abbreviated(first + offset, &self.all[first + offset], fields),
            None => stream.record(code, fields),
        }
    }
}

#[inline]
fn fits(encodings: &[Encoding], fields: &[u64]) -> bool {
    let holds = |encoding: &Encoding, &field: &u64| match *encoding {
        Encoding::Literal(value) => field == value,
        Encoding::Fixed(width) => field >> width == 0,
        Encoding::Char6 => u8::try_from(field).is_ok_and(is_char6),
        _ => true,
    };
    let (scalars, element) = match encodings {
        [scalars @ .., Encoding::Array, element] => (scalars, Some(element)),
        _ => (encodings, None),
    };
    let Some((head, tail)) = fields.split_at_checked(scalars.len()) else { return false };
    scalars.iter().zip(head).all(|(encoding, field)| holds(encoding, field))
        && element.map_or(tail.is_empty(), |element| tail.iter().all(|field| holds(element, field)))
}
