//! The bitstream: blocks, abbreviations and records.

use std::sync::Arc;

use hone_ir::Map;

use crate::codes::{CHAR6, Encoding, other};

/// The reason is boxed to keep results small.
pub type Read<T> = Result<T, Box<Malformed>>;

#[derive(Debug)]
pub struct Malformed {
    pub reason: String,
    /// The byte after the record at fault.
    pub offset: Option<usize>,
}

#[cold]
pub fn malformed<T>(reason: impl Into<String>) -> Read<T> {
    Err(Box::new(Malformed { reason: reason.into(), offset: None }))
}

pub trait OrMalformed<T> {
    fn or_malformed(self, reason: &str) -> Read<T>;
}

impl<T> OrMalformed<T> for Option<T> {
    #[inline]
    fn or_malformed(self, reason: &str) -> Read<T> {
        match self {
            Some(value) => Ok(value),
            None => malformed(reason),
        }
    }
}

/// Real abbreviations have about ten operands. The limit keeps a record from being far longer than its bits.
const MAX_ABBREVIATION_LEN: u64 = 256;
const MAX_STANDARD_ABBREVIATIONS: usize = 256;

/// Empty if no record could be read with it. That is an error only where one tries.
type Abbreviation = Arc<[Encoding]>;

/// The abbreviations that every block of a kind starts with.
pub type BlockInfo = Map<u64, Vec<Abbreviation>>;

#[derive(Clone, Copy)]
struct Bits<'a> {
    /// Up to the end of the block.
    bytes: &'a [u8],
    position: usize,
}

impl Bits<'_> {
    /// At least 56 bits, with zeros past the end. Callers check the position after each record.
    #[inline(always)]
    fn window(&self) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let word = rest.first_chunk().map_or_else(|| last_word(rest), |chunk| u64::from_le_bytes(*chunk));
        word >> (self.position % 8)
    }

    #[inline(always)]
    fn fixed(&mut self, width: u32) -> u64 {
        let value = self.window() & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    #[inline(always)]
    fn vbr(&mut self, width: u32) -> u64 {
        let (more, first) = (1 << (width - 1), self.fixed(width));
        if first & more == 0 {
            return first;
        }
        let (mut value, mut shift) = (first & (more - 1), width - 1);
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
            shift += width - 1;
            if chunk & more == 0 || shift >= 64 {
                return value;
            }
        }
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: Encoding) -> u64 {
        match encoding {
            Encoding::Literal(value) => value,
            Encoding::Fixed(width) => self.fixed(width),
            Encoding::Vbr(width) => self.vbr(width),
            _ => CHAR6[self.fixed(6) as usize].into(),
        }
    }

    /// A length that the rest of the block could hold.
    #[inline]
    fn count(&mut self) -> Read<usize> {
        let count = self.vbr(6);
        if count > self.left() as u64 { malformed("a length exceeds its block") } else { Ok(count as usize) }
    }

    fn left(&self) -> usize {
        (self.bytes.len() * 8).saturating_sub(self.position)
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

#[cold]
fn last_word(rest: &[u8]) -> u64 {
    rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// The numbers that are packed into a blob, six bits at a time.
pub fn packed_numbers(bytes: &[u8]) -> impl Iterator<Item = u64> {
    let mut bits = Bits { bytes, position: 0 };
    std::iter::from_fn(move || (bits.left() >= 6).then(|| bits.vbr(6)))
}

/// A block that has not been opened. Skipping it costs nothing.
#[derive(Clone, Copy)]
pub struct Unopened<'a> {
    pub id: u32,
    bits: Bits<'a>,
    width: u32,
}

impl<'a> Unopened<'a> {
    pub fn open(self, info: &'a BlockInfo) -> Block<'a> {
        let standard = info.get(&self.id.into()).map_or(&[][..], Vec::as_slice);
        Block { bits: self.bits, width: self.width, standard, own: Vec::new(), fields: Vec::new(), blob: &[] }
    }

    pub fn byte_len(&self) -> usize {
        self.bits.left() / 8
    }

    /// Reads this as the block that holds the abbreviations of other blocks.
    pub fn block_info(self) -> Read<BlockInfo> {
        let (none, mut info, mut subject) = (BlockInfo::default(), BlockInfo::default(), None);
        let mut block = self.open(&none);
        loop {
            let entry = block.next()?;
            if !block.own.is_empty() {
                let list = info.entry(subject.or_malformed("an abbreviation belongs to no block")?).or_default();
                list.append(&mut block.own);
                list.truncate(MAX_STANDARD_ABBREVIATIONS);
            }
            match entry {
                Entry::End => return Ok(info),
                Entry::Record(other::SELECT_BLOCK) => subject = block.fields.first().copied(),
                _ => {}
            }
        }
    }
}

pub enum Entry<'a> {
    /// The code; the fields are in the block.
    Record(u32),
    Block(Unopened<'a>),
    End,
}

pub struct Block<'a> {
    bits: Bits<'a>,
    width: u32,
    standard: &'a [Abbreviation],
    own: Vec<Abbreviation>,
    pub fields: Vec<u64>,
    pub blob: &'a [u8],
}

/// The outermost blocks of a file, after its magic number.
pub fn top_level_blocks(bytes: &[u8]) -> Read<Vec<Unopened<'_>>> {
    let mut file = Block {
        bits: Bits { bytes, position: 32 },
        width: 2,
        standard: &[],
        own: Vec::new(),
        fields: Vec::new(),
        blob: &[],
    };
    let mut blocks = Vec::new();
    // Tools may pad the file.
    while file.bits.left() >= 64 && file.bits.window() & 3 == 1 {
        file.bits.position += 2;
        blocks.push(file.nested_block()?);
    }
    Ok(blocks)
}

impl<'a> Block<'a> {
    /// Says where an error happened, unless an inner block has.
    pub fn locate<T>(&self, mut result: Read<T>) -> Read<T> {
        if let Err(error) = &mut result {
            error.offset.get_or_insert(self.bits.position / 8);
        }
        result
    }

    /// Calls `visit` with the code and fields of each record, and skips nested blocks.
    pub fn for_each(mut self, mut visit: impl FnMut(u32, Fields<'_>) -> Read<()>) -> Read<()> {
        loop {
            match self.next()? {
                Entry::Record(code) => self.locate(visit(code, Fields { rest: &self.fields, blob: self.blob }))?,
                Entry::Block(_) => {}
                Entry::End => return Ok(()),
            }
        }
    }

    #[inline]
    pub fn record(&self) -> Fields<'_> {
        Fields { rest: &self.fields, blob: self.blob }
    }

    #[inline]
    pub fn next(&mut self) -> Read<Entry<'a>> {
        let entry = self.entry();
        if self.bits.position > self.bits.bytes.len() * 8 {
            return self.locate(malformed("a block ends too early"));
        }
        self.locate(entry)
    }

    #[inline]
    fn entry(&mut self) -> Read<Entry<'a>> {
        self.fields.clear();
        self.blob = &[];
        loop {
            match self.bits.fixed(self.width) as usize {
                0 => return Ok(Entry::End),
                1 => return self.nested_block().map(Entry::Block),
                2 => self.define_abbreviation()?,
                3 => {
                    let mut bits = self.bits;
                    let (code, count) = (bits.vbr(6), bits.count()?);
                    self.fields.extend((0..count).map(|_| bits.vbr(6)));
                    self.bits = bits;
                    return Ok(Entry::Record(code as u32));
                }
                id => return self.abbreviated(id - 4).map(Entry::Record),
            }
        }
    }

    fn nested_block(&mut self) -> Read<Unopened<'a>> {
        let (id, width) = (self.bits.vbr(8) as u32, self.bits.vbr(4));
        self.bits.align();
        let words = self.bits.fixed(32) as usize;
        let (position, end) = (self.bits.position, self.bits.position / 8 + words * 4);
        let bytes =
            self.bits.bytes.get(..end).filter(|_| (1..=32).contains(&width)).or_malformed("a block is cut off")?;
        self.bits.position = end * 8;
        Ok(Unopened { id, bits: Bits { bytes, position }, width: width as u32 })
    }

    fn define_abbreviation(&mut self) -> Read<()> {
        let len = Some(self.bits.vbr(5)).filter(|len| (1..=MAX_ABBREVIATION_LEN).contains(len));
        let mut encodings = Vec::new();
        for _ in 0..len.or_malformed("an abbreviation has a wrong length")? {
            let kind = if self.bits.fixed(1) == 1 { 0 } else { self.bits.fixed(3) + 1 };
            encodings.push(match (kind, if matches!(kind, 2 | 3) { self.bits.vbr(5) } else { 0 }) {
                (0, _) => Encoding::Literal(self.bits.vbr(8)),
                (2 | 3, 0) => Encoding::Literal(0),
                (2, width @ ..=32) => Encoding::Fixed(width as u32),
                (3, width @ ..=32) => Encoding::Vbr(width as u32),
                (4, _) => Encoding::Array,
                (5, _) => Encoding::Char6,
                (6, _) => Encoding::Blob,
                _ => return malformed("an abbreviation has an unknown encoding"),
            });
        }
        let before_array = match encodings[..] {
            [ref others @ .., Encoding::Array, Encoding::Fixed(_) | Encoding::Vbr(_) | Encoding::Char6] => others,
            _ => &encodings[..],
        };
        let is_usable = !matches!(before_array, [] | [Encoding::Blob, ..])
            && !before_array.iter().any(|encoding| matches!(encoding, Encoding::Array))
            && !encodings.iter().any(|encoding| matches!(encoding, Encoding::Vbr(1)));
        if !is_usable {
            encodings.clear();
        }
        self.own.push(encodings.into());
        Ok(())
    }

    #[inline]
    fn abbreviated(&mut self, index: usize) -> Read<u32> {
        let known = self.standard.get(index).or_else(|| self.own.get(index - self.standard.len()));
        let (encodings, mut bits) = (known.or_malformed("a record has an unknown abbreviation")?, self.bits);
        let code = bits.scalar(*encodings.first().or_malformed("a record has a malformed abbreviation")?) as u32;
        for &encoding in &encodings[1..] {
            match encoding {
                Encoding::Array => {
                    let (count, element) = (bits.count()?, encodings[encodings.len() - 1]);
                    self.fields.extend((0..count).map(|_| bits.scalar(element)));
                    break;
                }
                Encoding::Blob => {
                    let len = bits.count()?;
                    bits.align();
                    self.blob =
                        bits.bytes.get(bits.position / 8..bits.position / 8 + len).or_malformed("a blob is cut off")?;
                    bits.position += len * 8;
                    bits.align();
                }
                _ => self.fields.push(bits.scalar(encoding)),
            }
        }
        self.bits = bits;
        Ok(code)
    }
}

/// The fields of a record that are not read yet.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    pub rest: &'a [u64],
    pub blob: &'a [u8],
}

impl<'a> Fields<'a> {
    #[inline]
    pub fn optional(&mut self) -> Option<u64> {
        self.rest.split_off_first().copied()
    }

    /// A field that older producers leave out.
    #[inline]
    pub fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    #[inline]
    pub fn next(&mut self) -> Read<u64> {
        self.optional().or_malformed("a record is too short")
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn take(&mut self, count: u64) -> Read<&'a [u64]> {
        self.rest.split_off(..count as usize).or_malformed("a record is too short")
    }

    /// The entry of a table that the next field names.
    #[inline]
    pub fn choice<T: Copy>(&mut self, table: &[T], what: &str) -> Read<T> {
        let index = self.next()?;
        table.get(index as usize).copied().map_or_else(|| malformed(format!("unknown {what} {index}")), Ok)
    }

    /// Like [`choice`](Self::choice), where 0 or a missing field means none.
    pub fn optional_choice<T: Copy>(&mut self, table: &[T], what: &str) -> Read<Option<T>> {
        match self.or_zero() {
            0 => Ok(None),
            index => Fields { rest: &[index - 1], blob: &[] }.choice(table, what).map(Some),
        }
    }

    /// The text that ends a record, which may be given as a blob.
    pub fn bytes(self) -> Vec<u8> {
        self.rest.iter().map(|&field| field as u8).chain(self.blob.iter().copied()).collect()
    }
}
