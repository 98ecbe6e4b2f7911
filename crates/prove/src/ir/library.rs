//! Calls of the C library whose work the model knows. Any other call is an event like that of an unknown function.

use hone_analysis::Memory;
use hone_ir::{Inst, Type};
use hone_rules::Op as Lanewise;

use super::execute::Run;
use super::{Model, Symbolic};
use crate::semantics::{Value, float};
use crate::smt::{FALSE, Term};

/// The most bytes that one call may scan.
const MAX_SCANNED: u64 = 256;
/// The most of them that are not constant.
const MAX_READ: u64 = 32;

/// The functions on floats that are exactly their intrinsics, `errno` aside.
const EXACT: [&str; 10] =
    ["fabs", "copysign", "sqrt", "floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint"];

/// A pointer argument, whose bytes are read in order.
struct Cursor {
    pointer: Term,
    /// What it points to, if that is a constant.
    bytes: Option<Vec<u8>>,
}

fn single(bits: Term, poison: Term) -> Option<Symbolic> {
    Some(Symbolic { lanes: vec![Value { bits, poison }], undefs: Vec::new() })
}

impl Run<'_> {
    fn memory(&self) -> Memory<'_> {
        Memory::new(self.side.module, &self.side.module[self.side.id], self.side.body)
    }

    /// `args` have their attributes applied. `None` if the call is to be an ordinary event.
    pub(super) fn library(&mut self, call: Inst, args: &[Symbolic]) -> Model<Option<Symbolic>> {
        let Some(name) = self.memory().library_call(call) else { return Ok(None) };
        let (body, ctx) = (self.side.body, self.shared.ctx);
        let operands = body.call_args(call);
        let length = operands.get(2).and_then(|&length| ctx.as_u64(length));
        let known = match name {
            "strlen" => self.string_length(call)?,
            "strcmp" | "strncmp" | "memcmp" | "bcmp" => self.comparison(call, name, args, length)?,
            "abs" | "labs" | "llabs" => self.exactly(Lanewise::Abs, hone_rules::flag::MIN_POISON, call, args)?,
            _ if EXACT.contains(&name) => self.math(call, name, args)?,
            _ if !body.has_uses(call) => self.output(call, name, args)?,
            _ => None,
        };
        if known.is_some() {
            self.shared.doubt.set(Some("a function of the C library"));
        }
        Ok(known)
    }

    /// The bytes from a pointer to the end of the constant that it points into, as far as they are known.
    fn constant_bytes(&self, pointer: hone_ir::Value) -> Option<Vec<u8>> {
        let (base, offset) = self.memory().strip_offset(pointer);
        let bytes = self.shared.contents(self.side, self.shared.ctx.as_global(base)?)?;
        Some(bytes.get(usize::try_from(offset).ok()?..)?.iter().map_while(|&byte| Some(byte? as u8)).collect())
    }

    fn constant_text(&self, pointer: hone_ir::Value) -> Option<Vec<u8>> {
        let mut bytes = self.constant_bytes(pointer)?;
        bytes.truncate(bytes.iter().position(|&byte| byte == 0)?);
        Some(bytes)
    }

    fn string_length(&mut self, call: Inst) -> Model<Option<Symbolic>> {
        let Some(text) = self.constant_text(self.side.body.operand(call, 0)) else { return Ok(None) };
        let width = self.shared.width(self.side.body.ty(call))?;
        Ok(single(self.s.int(width, text.len() as i128), FALSE))
    }

    /// A byte, which must be there to read if `is_needed`.
    fn byte_of(&mut self, call: Inst, cursor: &Cursor, offset: u64, is_needed: Term) -> Model<Value> {
        let s = self.s;
        if let Some(&byte) = cursor.bytes.as_ref().and_then(|bytes| bytes.get(offset as usize)) {
            return Ok(s.int(8, byte.into()).into());
        }
        let (pointer, reached) = (self.shared.moved(cursor.pointer, offset), self.reached);
        self.reached = s.all([reached, is_needed]);
        let accessed = self.access_at(call, pointer, 1, 1, false);
        self.reached = reached;
        let byte = self.read(accessed?, 1).lanes[0].bits;
        Ok(Value { bits: s.extract(byte, 0, 8), poison: s.sign(byte) })
    }

    /// Only the sign of the result is fixed, and of `bcmp` only whether it is zero.
    fn comparison(
        &mut self,
        call: Inst,
        name: &str,
        args: &[Symbolic],
        length: Option<u64>,
    ) -> Model<Option<Symbolic>> {
        let (s, body, is_text) = (self.s, self.side.body, name.starts_with("str"));
        let operands = [body.operand(call, 0), body.operand(call, 1)];
        let texts = operands.iter().filter(|_| is_text).filter_map(|&operand| self.constant_text(operand));
        let bound = texts.map(|text| text.len() as u64 + 1).chain(length).min();
        let bytes = operands.map(|operand| self.constant_bytes(operand));
        let limit = if bytes.iter().all(Option::is_some) { MAX_SCANNED } else { MAX_READ };
        let Some(bound) = bound.filter(|&bound| bound <= limit && (name != "strncmp" || length.is_some())) else {
            return if is_text { Ok(None) } else { self.long_comparison(call, name, args) };
        };
        let mut cursors = Vec::new();
        for (operand, bytes) in operands.into_iter().zip(bytes).filter(|_| bound > 0) {
            cursors.push(Cursor { pointer: self.defined_operand(operand)?, bytes });
        }
        let (mut goes_on, mut is_less, mut differs, mut poison) = (Term::from(true), FALSE, FALSE, FALSE);
        for offset in 0..bound {
            let is_needed = if is_text { goes_on } else { true.into() };
            let a = self.byte_of(call, &cursors[0], offset, is_needed)?;
            let b = self.byte_of(call, &cursors[1], offset, is_needed)?;
            poison = s.any([poison, s.all([is_needed, s.any([a.poison, b.poison])])]);
            is_less = s.any([is_less, s.all([goes_on, s.less(a.bits, b.bits, false)])]);
            differs = s.any([differs, s.all([goes_on, s.differ(a.bits, b.bits)])]);
            goes_on = s.all([goes_on, s.equal(a.bits, b.bits), s.not(s.all([is_text.into(), s.is(a.bits, 0)]))]);
        }
        let width = self.shared.width(body.ty(call))?;
        let any = self.non_zero(width);
        let (negative, positive) =
            (s.choose(s.sign(any), any, s.int(width, -1)), s.choose(s.sign(any), s.int(width, 1), any));
        let unequal = if name == "bcmp" { any } else { s.choose(is_less, negative, positive) };
        Ok(single(s.choose(differs, unequal, s.int(width, 0)), poison))
    }

    fn non_zero(&mut self, width: u32) -> Term {
        let any = self.choice(width, None);
        self.s.choose(self.s.is(any, 0), self.s.int(width, 1), any)
    }

    /// `memcmp` and `bcmp` are one event, which tells `bcmp` only whether the bytes differ.
    fn long_comparison(&mut self, call: Inst, name: &str, args: &[Symbolic]) -> Model<Option<Symbolic>> {
        let (s, ty) = (self.s, self.side.body.ty(call));
        let mut result = self.library_event("a comparison of memory".into(), args, false, ty)?;
        if name == "bcmp" {
            let order = result.lanes[0].bits;
            result.lanes[0].bits = s.choose(s.is(order, 0), order, self.non_zero(order.width));
        }
        Ok(Some(result))
    }

    fn exactly(&mut self, op: Lanewise, flags: u16, call: Inst, args: &[Symbolic]) -> Model<Option<Symbolic>> {
        let lanes = self.by_lanes(op, flags, None, self.side.body.ty(call), args)?;
        Ok(Some(Symbolic { lanes, undefs: args.iter().flat_map(|arg| arg.undefs.clone()).collect() }))
    }

    fn math(&mut self, call: Inst, name: &str, args: &[Symbolic]) -> Model<Option<Symbolic>> {
        let (s, module, body) = (self.s, self.side.module, self.side.body);
        let op = Lanewise::named(if name == "trunc" { "ftrunc" } else { name }).expect("rules know it");
        let flags = body.flags(call);
        if op == Lanewise::Sqrt && module.may_write(body, call) && !flags.contains(hone_ir::Flags::NNAN) {
            let (Value { bits, poison }, reached) = (args[0].lanes[0], self.reached);
            let is_number = s.not(s.any([poison, float::is(s, "Zero", bits), float::is(s, "NaN", bits)]));
            self.reached = s.all([reached, is_number, s.sign(bits)]);
            self.library_event("a domain error".into(), &[], true, Type::VOID)?;
            self.reached = reached;
        }
        self.exactly(op, flags.bits(), call, args)
    }

    /// What a call whose result is not used prints, if that is constant, and the number of its stream argument.
    fn printed(&self, call: Inst, name: &str) -> Option<(Vec<u8>, Option<usize>)> {
        let (ctx, operands) = (self.shared.ctx, self.side.body.call_args(call));
        let formatted = |operands: &[hone_ir::Value]| match (&self.constant_text(operands[0])?[..], &operands[1..]) {
            (b"%s", &[text, ..]) => self.constant_text(text),
            (b"%s\n", &[text, ..]) => Some([self.constant_text(text)?, vec![b'\n']].concat()),
            (format, _) => (!format.contains(&b'%')).then(|| format.to_vec()),
        };
        Some(match name {
            "printf" => (formatted(operands)?, None),
            "fprintf" => (formatted(&operands[1..])?, Some(0)),
            "puts" => ([self.constant_text(operands[0])?, vec![b'\n']].concat(), None),
            "fputs" => (self.constant_text(operands[0])?, Some(1)),
            "putchar" | "fputc" => (vec![ctx.as_u64(operands[0])? as u8], (name == "fputc").then_some(1)),
            "fwrite" => {
                let size = ctx.as_u64(operands[1])?.checked_mul(ctx.as_u64(operands[2])?)?;
                (self.constant_bytes(operands[0])?.get(..usize::try_from(size).ok()?)?.to_vec(), Some(3))
            }
            _ => return None,
        })
    }

    /// Any two ways to print the same text are the same event.
    fn output(&mut self, call: Inst, name: &str, args: &[Symbolic]) -> Model<Option<Symbolic>> {
        let Some((text, stream)) = self.printed(call, name) else { return Ok(None) };
        let (stream, ty) = (stream.map_or(&[][..], |index| &args[index..=index]), self.side.body.ty(call));
        self.library_event(format!("the output of \"{}\"", text.escape_ascii()), stream, true, ty).map(Some)
    }
}
