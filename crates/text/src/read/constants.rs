//! Constants and constant expressions.

use hone_ir::{
    ApInt, BinaryOp, CastOp, Const, ConstExpr, ConstKind, Flags, FloatPredicate, GlobalId, InlineAsm, IntPredicate, Op,
    Type, TypeKind, Value,
};

use super::ReadError;
use super::cursor::{Parsed, error_at, fail_at};
use super::parser::{BlockMention, Parser};
use crate::floats;
use crate::words::{FLAG_WORDS, lookup};

/// Longer decimal numbers would take quadratic time.
const MAX_DIGITS: usize = 100_000;
/// A literal of up to so many bytes fits an `i64`.
const MAX_SHORT_INTEGER: usize = 18;

impl Parser<'_, '_> {
    pub fn typed_constant(&mut self) -> Parsed<Const> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    #[inline]
    pub fn constant(&mut self, ty: Type) -> Parsed<Const> {
        match self.peek() {
            b'0'..=b'9' | b'-' if let Some(width) = ty.int_width() => {
                let value = self.integer(width)?;
                Ok(self.ctx.scalar_int(&value))
            }
            b'@' => self.global_address(ty),
            _ => {
                let start = self.at;
                let constant = self.nested(|parser| parser.other_constant(ty))?;
                self.require_type(self.ctx.const_type(constant), ty, start).map(|()| constant)
            }
        }
    }

    #[inline]
    pub fn require_type(&self, found: Type, expected: Type, start: usize) -> Parsed<()> {
        if found == expected { Ok(()) } else { Err(self.wrong_type(found, expected, start)) }
    }

    #[cold]
    fn wrong_type(&self, found: Type, expected: Type, start: usize) -> Box<ReadError> {
        let (found, expected) = (self.describe(found), self.describe(expected));
        error_at(start, format!("this has type '{found}', but '{expected}' is expected"))
    }

    /// An integer literal, wrapped to `width` bits.
    #[inline]
    pub fn integer(&mut self, width: u32) -> Parsed<ApInt> {
        let sign = usize::from(self.peek() == b'-');
        let mut value = 0i64;
        let mut len = sign;
        while len < MAX_SHORT_INTEGER && self.peek_at(len).is_ascii_digit() {
            value = value * 10 + i64::from(self.peek_at(len) - b'0');
            len += 1;
        }
        if len == sign || super::cursor::is_name_byte(self.peek_at(len)) {
            return Ok(self.long_integer()?.sext_or_trunc(width));
        }
        self.advance(len);
        Ok(ApInt::from_i64(width, if sign == 1 { -value } else { value }))
    }

    /// An integer literal of any size, as a signed number that is wide enough.
    pub fn long_integer(&mut self) -> Parsed<ApInt> {
        let start = self.at;
        let negative = self.peek() == b'-';
        self.at += usize::from(negative);
        let (digits, radix, signed) = match self.word() {
            [kind @ (b'u' | b's'), b'0', b'x', digits @ ..] => (digits, 16, *kind == b's'),
            digits => (digits, 10, false),
        };
        let are_digits = || digits.iter().all(|&digit| (digit as char).is_digit(radix));
        if !(1..=MAX_DIGITS).contains(&digits.len()) || !are_digits() || self.peek() == b'.' {
            return fail_at(start, format!("expected an integer of at most {MAX_DIGITS} digits"));
        }
        let value = ApInt::from_digits(digits, radix);
        let value = value.zext_or_trunc((value.active_bits() + u32::from(!signed)).max(1));
        Ok(if negative { -value } else { value })
    }

    pub fn global_id(&mut self) -> Parsed<GlobalId> {
        let start = self.at;
        let name = self.expect_name(b'@')?;
        let id = self.scope.globals.get(&name).copied();
        id.ok_or_else(|| error_at(start, format!("use of undefined value '@{name}'")))
    }

    fn global_address(&mut self, ty: Type) -> Parsed<Const> {
        let start = self.at;
        let id = self.global_id()?;
        self.reference(id, ty, start)?;
        Ok(self.ctx.global(id, ty.address_space().unwrap_or(0)))
    }

    /// Checks, now or later, that the address of a global has the type `ty`.
    pub fn reference(&mut self, id: GlobalId, ty: Type, start: usize) -> Parsed<()> {
        if self.scope.has_headers || !ty.is_pointer() {
            return self.require_type(Type::pointer(self.module[id].address_space), ty, start);
        }
        self.loose.references.push((id, ty, start));
        Ok(())
    }

    fn other_constant(&mut self, ty: Type) -> Parsed<Const> {
        let ctx = self.ctx;
        let start = self.at;
        match self.peek() {
            b'0'..=b'9' | b'-' | b'+' => return self.float(ty),
            b'[' | b'{' | b'<' => return self.aggregate(ty),
            b'u' | b's' if let (Some(width), b'0') = (ty.int_width(), self.peek_at(1)) => {
                return Ok(ctx.scalar_int(&self.integer(width)?));
            }
            _ => {}
        }
        let holds_data = ty.is_first_class() && ty != Type::LABEL && ty != Type::METADATA;
        Ok(match self.word() {
            b"null" if ty.is_pointer() => ctx.zero(ty),
            b"true" => Const::TRUE,
            b"false" => Const::FALSE,
            b"zeroinitializer" if holds_data && ctx.has_zero(ty) => ctx.zero(ty),
            b"undef" if holds_data => ctx.undef(ty),
            b"poison" if holds_data => ctx.poison(ty),
            b"none" => ctx.zero(Type::TOKEN),
            b"null" | b"zeroinitializer" | b"undef" | b"poison" => {
                return fail_at(start, "this constant cannot have this type");
            }
            b"c" => ctx.bytes(&self.string()?),
            b"splat" if ty.is_vector() => {
                let lane = self.enclosed(Self::typed_constant)?;
                self.require_type(ctx.const_type(lane), ctx.scalar(ty), start)?;
                ctx.splat(ty, lane)
            }
            b"blockaddress" => self.enclosed(|parser| parser.block_address(ty))?,
            word @ (b"dso_local_equivalent" | b"no_cfi") => {
                let id = self.global_id()?;
                self.reference(id, ty, start)?;
                let kind = if word == b"no_cfi" { ConstKind::NoCfi(id) } else { ConstKind::DsoLocalEquivalent(id) };
                ctx.constant(ty, kind)
            }
            b"ptrauth" => self.pointer_authentication()?,
            _ => {
                self.at = start;
                self.expression()?
            }
        })
    }

    fn float(&mut self, ty: Type) -> Parsed<Const> {
        let start = self.at;
        let rest = self.rest();
        let Some(format) = ty.float_format() else { return self.fail("a number needs an integer or float type") };
        let continues = |index: usize| {
            let is_sign_of_exponent = || matches!(rest[index - 1..=index], [b'e' | b'E', b'+' | b'-']);
            rest[index].is_ascii_alphanumeric() || rest[index] == b'.' || is_sign_of_exponent()
        };
        let len = (1..rest.len()).find(|&index| !continues(index)).unwrap_or(rest.len());
        self.advance(len);
        match str::from_utf8(&rest[..len]).ok().and_then(|text| floats::parse(text, format)) {
            Some(value) => Ok(self.ctx.float(ty, value)),
            None => fail_at(start, format!("this is no value of type '{}'", format.name())),
        }
    }

    fn aggregate(&mut self, ty: Type) -> Parsed<Const> {
        let ctx = self.ctx;
        let start = self.at;
        let angled = self.eat(b'<');
        let (close, fits) = match ctx.type_kind(ty) {
            TypeKind::Struct(data) => (b'}', data.packed == angled && !data.opaque && self.eat(b'{')),
            TypeKind::Array(..) => (b']', !angled && self.eat(b'[')),
            _ => (b'>', angled && ty.is_vector()),
        };
        if !fits {
            return fail_at(start, format!("this is no constant of type '{}'", self.describe(ty)));
        }
        let mut index = 0;
        let members = self.list(close, |parser| {
            let start = parser.at;
            let member = parser.typed_constant()?;
            let found = ctx.const_type(member);
            index += 1;
            parser.require_type(found, ctx.member_type(ty, index - 1).unwrap_or(found), start).map(|()| member)
        })?;
        if angled && close != b'>' {
            self.expect(b'>')?;
        }
        if ctx.member_count(ty) != Some(members.len() as u64) {
            return fail_at(start, format!("'{}' does not have {} members", self.describe(ty), members.len()));
        }
        Ok(if members.is_empty() && ty.is_array() { ctx.poison(ty) } else { ctx.aggregate(ty, &members) })
    }

    fn block_address(&mut self, ty: Type) -> Parsed<Const> {
        let start = self.at;
        let function = self.global_id()?;
        self.reference(function, ty, start)?;
        self.expect(b',')?;
        let start = self.at;
        let block = self.expect_name(b'%')?;
        let label = self.ctx.symbol(format!("{block:?}"));
        self.loose.blocks.push(BlockMention { function, name: block, label: Some(label), start });
        Ok(self.ctx.constant(ty, ConstKind::BlockAddress { function, label }))
    }

    fn pointer_authentication(&mut self) -> Parsed<Const> {
        let ctx = self.ctx;
        let start = self.at;
        self.expect(b'(')?;
        let mut operands = self.list(b')', Self::typed_constant)?;
        let defaults = [Type::I64, Type::PTR, Type::PTR].map(|ty| ctx.zero(ty));
        operands.extend(defaults.iter().skip(operands.len().wrapping_sub(2)));
        ctx.pointer_authentication(&operands).or_else(|why| fail_at(start, why))
    }

    /// The opcode of an arithmetic operation, cast or comparison, with its flags and predicate.
    #[inline]
    pub fn simple_operation(&mut self, word: &[u8]) -> Parsed<Option<(Op, Flags)>> {
        let name = str::from_utf8(word).unwrap_or_default();
        let op = match name {
            "icmp" => {
                let flags = self.flags(Flags::SAMESIGN);
                return Ok(Some((Op::ICmp(self.expect_keyword("a predicate", IntPredicate::from_name)?), flags)));
            }
            "fcmp" => {
                let flags = self.flags(Flags::FAST_MATH);
                return Ok(Some((Op::FCmp(self.expect_keyword("a predicate", FloatPredicate::from_name)?), flags)));
            }
            "fneg" => Op::FNeg,
            "select" => Op::Select,
            "freeze" => Op::Freeze,
            "extractelement" => Op::ExtractElement,
            "insertelement" => Op::InsertElement,
            _ if let Some(op) = BinaryOp::from_name(name) => Op::Binary(op),
            _ if let Some(op) = CastOp::from_name(name) => Op::Cast(op),
            _ => return Ok(None),
        };
        Ok(Some((op, self.flags(op.allowed_flags()))))
    }

    /// Takes any of the `allowed` flags.
    #[inline]
    pub fn flags(&mut self, allowed: Flags) -> Flags {
        let mut flags = Flags::NONE;
        while matches!(self.rest(), [b'a' | b'c'..=b'f' | b'n' | b'r' | b's', ..] | [b'i', b'n', ..]) {
            let word = self.peek_word();
            let flag = match word {
                b"inbounds" => Flags::GEP_INBOUNDS,
                b"fast" => Flags::FAST_MATH,
                _ => lookup(FLAG_WORDS, word).unwrap_or(Flags::NONE),
            };
            if flag.is_empty() || !allowed.contains(flag) {
                break;
            }
            flags |= flag;
            self.advance(word.len());
        }
        flags
    }

    pub fn expression(&mut self) -> Parsed<Const> {
        let ctx = self.ctx;
        let start = self.at;
        let word = self.word();
        let (mut op, flags) = match word {
            b"getelementptr" => (Op::Gep(Type::VOID), self.flags(Flags::GEP_INBOUNDS | Flags::NUW)),
            b"shufflevector" | b"extractvalue" | b"insertvalue" => (Op::Leaf, Flags::NONE),
            _ => self.simple_operation(word)?.ok_or_else(|| error_at(start, "expected a value"))?,
        };
        let mut bounds = None;
        if matches!(op, Op::Gep(_)) && self.eat_word("inrange") {
            bounds = Some(self.enclosed(|parser| {
                let low = parser.long_integer()?;
                parser.expect(b',')?;
                Ok((low, parser.long_integer()?))
            })?);
        }
        self.expect(b'(')?;
        if let Op::Gep(element) = &mut op {
            *element = self.ty()?;
            self.expect(b',')?;
        }
        let mut operands = Vec::new();
        let mut path = Vec::new();
        while operands.is_empty() || self.eat(b',') {
            // Before LLVM 19, `inrange` marked an index. It only licenses optimizations, so it can go.
            self.eat_word("inrange");
            if op == Op::Leaf && !operands.is_empty() && self.peek().is_ascii_digit() {
                path.push(self.unsigned(32)? as u32);
            } else {
                operands.push(self.typed_constant()?);
            }
        }
        let stated = if let Op::Cast(_) = op { self.expect_word("to").and_then(|()| self.ty())? } else { Type::VOID };
        self.expect(b')')?;
        op = match word {
            b"shufflevector" if operands.len() == 3 => Op::ShuffleVector(operands.remove(2)),
            b"extractvalue" => Op::ExtractValue(ctx.indices(&path)),
            b"insertvalue" => Op::InsertValue(ctx.indices(&path)),
            _ => op,
        };
        let bits = self.module.layout().index_bits(ctx.const_type(operands[0]));
        let in_range = bounds.map(|(low, high)| Box::new((low.sext_or_trunc(bits), high.sext_or_trunc(bits))));
        let expr = ConstExpr { op, flags, operands: operands.into(), in_range };
        self.loose.has_obsolete_expressions |= hone_upgrade::needs_rewriting(ctx, &expr);
        ctx.checked_expr(stated, &expr).or_else(|why| fail_at(start, why))
    }

    /// What follows `asm`, for a call with the function type `ty`.
    pub fn inline_asm(&mut self, ty: Type) -> Parsed<Value> {
        let [side_effects, align_stack, intel_dialect, can_unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.eat_word(word));
        let text = self.symbol()?;
        self.expect(b',')?;
        let asm =
            InlineAsm { ty, text, constraints: self.symbol()?, side_effects, align_stack, intel_dialect, can_unwind };
        Ok(self.ctx.constant(Type::PTR, ConstKind::InlineAsm(&asm)).into())
    }
}
