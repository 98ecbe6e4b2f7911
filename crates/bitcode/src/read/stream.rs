//! The bitstream: blocks, abbreviations and records.

use hone_ir::Map;

use crate::codes::{
    CHAR6, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding, FIRST_ABBREVIATION, UNABBREVIATED, other,
};

/// The reason is boxed to keep results small.
pub type Read<T> = Result<T, Box<Malformed>>;

#[derive(Debug)]
pub struct Malformed {
    pub reason: String,
    /// The byte after the record at fault.
    pub offset: Option<usize>,
}

/// Inlined, so that the caller is seen to leave and keeps nothing alive for after the call.
#[inline(always)]
pub fn malformed<T>(reason: impl Into<String>) -> Read<T> {
    Err(boxed(reason))
}

#[cold]
#[inline(never)]
fn boxed(reason: impl Into<String>) -> Box<Malformed> {
    Box::new(Malformed { reason: reason.into(), offset: None })
}

#[cold]
fn unknown(what: &str, index: u64) -> Box<Malformed> {
    boxed(format!("unknown {what} {index}"))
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

/// A literal, fixed or variable-width field, in one form that is read without asking which it is.
#[derive(Clone, Copy)]
struct Number {
    literal: u64,
    mask: u64,
    /// The bit that says that another chunk follows, or zero.
    more: u64,
    width: u32,
}

impl Number {
    const VBR6: Number = Number::vbr(6);

    const fn fixed(width: u32) -> Number {
        Number { literal: 0, mask: (1 << width) - 1, more: 0, width }
    }

    const fn vbr(width: u32) -> Number {
        Number { more: 1 << (width - 1), ..Number::fixed(width) }
    }

    fn of(encoding: Encoding) -> Option<Number> {
        match encoding {
            Encoding::Literal(literal) => Some(Number { literal, ..Number::fixed(0) }),
            Encoding::Fixed(width) => Some(Number::fixed(width)),
            Encoding::Vbr(width) => Some(Number::vbr(width)),
            _ => None,
        }
    }
}

pub struct Abbreviation {
    /// `None` if no record could be read with it. That is an error only where one tries.
    code: Option<Encoding>,
    /// The fields up to the first that is no number, which in most abbreviations is all of them.
    numbers: Box<[Number]>,
    rest: Box<[Encoding]>,
}

impl Abbreviation {
    fn new(encodings: &[Encoding]) -> Abbreviation {
        let fields = encodings.get(1..).unwrap_or_default();
        let numbers: Box<[Number]> = fields.iter().copied().map_while(Number::of).collect();
        Abbreviation { code: encodings.first().copied(), rest: fields[numbers.len()..].into(), numbers }
    }
}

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
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8).and_then(<[u8]>::first_chunk) {
            Some(chunk) => u64::from_le_bytes(*chunk),
            None => last_word(self.bytes, start),
        };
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
        self.number(Number::vbr(width))
    }

    #[inline(always)]
    fn number(&mut self, Number { literal, mask, more, width }: Number) -> u64 {
        let first = self.window() & mask;
        self.position += width as usize;
        if first & more == 0 {
            return first | literal;
        }
        let (mut value, mut shift) = (first ^ more, width - 1);
        loop {
            let chunk = self.window() & mask;
            self.position += width as usize;
            value |= (chunk & !more) << shift;
            shift += width - 1;
            if chunk & more == 0 || shift >= 64 {
                return value;
            }
        }
    }

    /// Reads numbers of six-bit chunks, which most fields are. One window holds nine chunks.
    #[inline(always)]
    fn fill_with_vbr6(&mut self, fields: &mut [u64]) {
        const MORE: u64 = 1 << 5;
        const LOW: u64 = MORE - 1;
        let (mut window, mut refill_at) = (0, 0);
        for field in fields {
            if self.position >= refill_at {
                // Up to here, three chunks are left.
                (window, refill_at) = (self.window(), self.position + 37);
            }
            if window & MORE == 0 {
                *field = window & LOW;
                (window, self.position) = (window >> 6, self.position + 6);
            } else if window >> 6 & MORE == 0 {
                *field = window & LOW | (window >> 6 & LOW) << 5;
                (window, self.position) = (window >> 12, self.position + 12);
            } else if window >> 12 & MORE == 0 {
                *field = window & LOW | (window >> 6 & LOW) << 5 | (window >> 12 & LOW) << 10;
                (window, self.position) = (window >> 18, self.position + 18);
            } else {
                (*field, refill_at) = (self.number(Number::VBR6), 0);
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
    #[inline(always)]
    fn count(&mut self) -> Read<usize> {
        let count = self.vbr(6);
        if count > self.left() as u64 { malformed("a length exceeds its block") } else { Ok(count as usize) }
    }

    #[inline(always)]
    fn left(&self) -> usize {
        (self.bytes.len() * 8).saturating_sub(self.position)
    }

    #[inline(always)]
    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    bytes.get(start..).unwrap_or_default().iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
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
        Block { bits: self.bits, width: self.width, standard, own: Vec::new(), fields: Buffer::default(), blob: &[] }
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
                Entry::Record(other::SELECT_BLOCK) => subject = block.record().optional(),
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

/// The fields of the last record. It never shrinks, so making room writes nothing.
#[derive(Default)]
struct Buffer {
    slots: Vec<u64>,
    len: usize,
}

impl Buffer {
    /// Adds fields for the caller to fill.
    #[inline(always)]
    fn add(&mut self, count: usize) -> &mut [u64] {
        let (start, end) = (self.len, self.len + count);
        if end > self.slots.len() {
            self.grow(end);
        }
        self.len = end;
        &mut self.slots[start..end]
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        self.slots.resize(len + 32, 0);
    }
}

pub struct Block<'a> {
    bits: Bits<'a>,
    width: u32,
    standard: &'a [Abbreviation],
    own: Vec<Abbreviation>,
    fields: Buffer,
    pub blob: &'a [u8],
}

/// The outermost blocks of a file, after its magic number.
pub fn top_level_blocks(bytes: &[u8]) -> Read<Vec<Unopened<'_>>> {
    let mut file = Block {
        bits: Bits { bytes, position: 32 },
        width: 2,
        standard: &[],
        own: Vec::new(),
        fields: Buffer::default(),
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
    #[inline(always)]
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
                Entry::Record(code) => self.locate(visit(code, self.record()))?,
                Entry::Block(_) => {}
                Entry::End => return Ok(()),
            }
        }
    }

    #[inline]
    pub fn record(&self) -> Fields<'_> {
        Fields { rest: &self.fields.slots[..self.fields.len], blob: self.blob }
    }

    #[inline(always)]
    pub fn next(&mut self) -> Read<Entry<'a>> {
        (self.fields.len, self.blob) = (0, &[]);
        let mut id = self.bits.fixed(self.width) as usize;
        while id == DEFINE_ABBREVIATION {
            let defined = self.define_abbreviation();
            if defined.is_err() {
                return self.checked(defined).map(|()| Entry::End);
            }
            id = self.bits.fixed(self.width) as usize;
        }
        match id {
            END_BLOCK => self.checked(Ok(Entry::End)),
            ENTER_BLOCK => {
                let inner = self.nested_block();
                self.checked(inner).map(Entry::Block)
            }
            _ => {
                let code = if id == UNABBREVIATED { self.unabbreviated() } else { self.abbreviated(id) };
                self.checked(code).map(Entry::Record)
            }
        }
    }

    /// What was read past the end of the block is zeros, and means nothing.
    #[inline(always)]
    fn checked<T>(&self, result: Read<T>) -> Read<T> {
        let is_inside = self.bits.position <= self.bits.bytes.len() * 8;
        self.locate(if is_inside { result } else { malformed("a block ends too early") })
    }

    #[inline(never)]
    fn unabbreviated(&mut self) -> Read<u32> {
        let mut bits = self.bits;
        let (code, count) = (bits.vbr(6), bits.count()?);
        bits.fill_with_vbr6(self.fields.add(count));
        self.bits.position = bits.position;
        Ok(code as u32)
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
        self.own.push(Abbreviation::new(&encodings));
        Ok(())
    }

    #[inline(never)]
    fn abbreviated(&mut self, id: usize) -> Read<u32> {
        let index = id - FIRST_ABBREVIATION;
        let known = self.standard.get(index).or_else(|| self.own.get(index - self.standard.len()));
        let Abbreviation { code, numbers, rest } = known.or_malformed("a record has an unknown abbreviation")?;
        let mut bits = self.bits;
        let code = match code.or_malformed("a record has a malformed abbreviation")? {
            Encoding::Literal(code) => code,
            other => bits.scalar(other),
        };
        for (field, &number) in self.fields.add(numbers.len()).iter_mut().zip(numbers) {
            *field = bits.number(number);
        }
        self.bits.position =
            if rest.is_empty() { bits.position } else { read_rest(bits, rest, &mut self.fields, &mut self.blob)? };
        Ok(code as u32)
    }
}

/// Reads the fields of an abbreviation from its first array, blob or character on, and gives the position after them.
#[inline(never)]
fn read_rest<'a>(mut bits: Bits<'a>, rest: &[Encoding], fields: &mut Buffer, blob: &mut &'a [u8]) -> Read<usize> {
    for &encoding in rest {
        match encoding {
            Encoding::Array => {
                let (elements, element) = (fields.add(bits.count()?), rest[rest.len() - 1]);
                match element {
                    Encoding::Vbr(6) => bits.fill_with_vbr6(elements),
                    Encoding::Fixed(width) => elements.iter_mut().for_each(|field| *field = bits.fixed(width)),
                    _ => elements.iter_mut().for_each(|field| *field = bits.scalar(element)),
                }
                break;
            }
            Encoding::Blob => {
                let len = bits.count()?;
                bits.align();
                let start = bits.position / 8;
                *blob = bits.bytes.get(start..start + len).or_malformed("a blob is cut off")?;
                bits.position += len * 8;
                bits.align();
            }
            _ => fields.add(1)[0] = bits.scalar(encoding),
        }
    }
    Ok(bits.position)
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
    #[inline(always)]
    pub fn choice<T: Copy>(&mut self, table: &[T], what: &str) -> Read<T> {
        let index = self.next()?;
        table.get(index as usize).copied().ok_or_else(|| unknown(what, index))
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
