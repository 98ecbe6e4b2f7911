//! Types. Typed pointers of LLVM 14 to 16 become `ptr`.

use hone_ir::{ApInt, FloatFormat, Lanes, TargetType, Type};

use super::cursor::{Name, Parsed, fail_at};
use super::parser::Parser;

impl<'s> Parser<'s, '_> {
    /// Any type but `void`.
    #[inline(always)]
    pub fn ty(&mut self) -> Parsed<Type> {
        let start = self.at;
        match self.type_or_void()? {
            Type::VOID => fail_at(start, "only a function's result can be void"),
            ty => Ok(ty),
        }
    }

    #[inline]
    pub fn type_or_void(&mut self) -> Parsed<Type> {
        let (ty, len) = match self.rest().first_chunk::<8>() {
            Some([b'p', b't', b'r', b' ' | b',', ..]) => (Type::PTR, 3),
            Some([b'i', b'3', b'2', b' ' | b',', ..]) => (Type::I32, 3),
            Some([b'i', b'6', b'4', b' ' | b',', ..]) => (Type::I64, 3),
            Some([b'i', b'1', b'6', b' ' | b',', ..]) => (Type::I16, 3),
            Some([b'i', b'8', b' ' | b',', ..]) => (Type::I8, 2),
            Some([b'i', b'1', b' ' | b',', ..]) => (Type::I1, 2),
            Some([b'v', b'o', b'i', b'd', b' ', ..]) => (Type::VOID, 4),
            _ => return self.any_type(),
        };
        let start = self.at;
        self.advance(len);
        if matches!(self.rest(), [b'(' | b'*', ..] | [b'a', b'd', ..]) {
            self.at = start;
            return self.any_type();
        }
        Ok(ty)
    }

    #[inline(never)]
    fn any_type(&mut self) -> Parsed<Type> {
        let start = self.at;
        let hidden = if self.may_hide_cycles { self.typed_pointer_ahead() } else { None };
        let mut ty = hidden.map_or_else(|| self.base_type(), Ok)?;
        let follows_ptr = hidden.is_none() && self.source[start..].starts_with(b"ptr");
        if follows_ptr && (self.peek() == b'*' || self.sees("addrspace")) {
            return self.fail("'ptr' takes no '*' and one address space");
        }
        loop {
            if self.eat(b'(') {
                ty = self.nested(|parser| parser.function_type(ty))?;
                self.checked(ty, start)?;
            } else if self.peek() == b'*' || self.sees("addrspace") {
                if [Type::VOID, Type::LABEL, Type::METADATA, Type::TOKEN].contains(&ty) {
                    return self.fail("nothing can point to this type");
                }
                ty = Type::pointer(self.address_space(0)?);
                self.expect(b'*')?;
            } else {
                return Ok(ty);
            }
        }
    }

    /// Skips a type that ends in `*` without looking at what it points to, which may be the type being defined.
    fn typed_pointer_ahead(&mut self) -> Option<Type> {
        let mut resume = self.at;
        let mut pointer = None;
        let mut going = !self.sees("ptr") && self.skip_token().is_ok();
        while going {
            going = match self.peek() {
                b'(' => self.skip_token().is_ok(),
                _ => match self.address_space(0) {
                    Ok(address_space) if self.eat(b'*') => {
                        resume = self.at;
                        pointer = Some(Type::pointer(address_space));
                        true
                    }
                    _ => false,
                },
            };
        }
        self.at = resume;
        pointer
    }

    pub fn checked(&self, ty: Type, start: usize) -> Parsed<Type> {
        self.ctx.check_type(ty).or_else(|why| fail_at(start, why))
    }

    fn base_type(&mut self) -> Parsed<Type> {
        let start = self.at;
        if self.peek() == b'%' {
            let name = self.name()?;
            return self.named_type(&name, start);
        }
        if matches!(self.peek(), b'[' | b'<' | b'{') || self.sees("target") {
            let ty = self.nested(Self::composite_type)?;
            return self.checked(ty, start);
        }
        if self.peek() == b'i' && self.peek_at(1).is_ascii_digit() {
            self.at += 1;
            return match self.unsigned(32) {
                Ok(width) if (1..=ApInt::MAX_WIDTH).contains(&(width as u32)) => Ok(Type::int(width as u32)),
                _ => fail_at(start, format!("an integer type has 1 to {} bits", ApInt::MAX_WIDTH)),
            };
        }
        Ok(match self.word() {
            b"ptr" => Type::pointer(self.address_space(0)?),
            b"void" => Type::VOID,
            b"label" => Type::LABEL,
            b"double" => Type::DOUBLE,
            b"float" => Type::FLOAT,
            b"metadata" => Type::METADATA,
            b"token" => Type::TOKEN,
            b"half" => Type::HALF,
            b"bfloat" => Type::float(FloatFormat::BFloat),
            b"x86_fp80" => Type::float(FloatFormat::X86Fp80),
            b"fp128" => Type::float(FloatFormat::Fp128),
            b"ppc_fp128" => Type::float(FloatFormat::PpcFp128),
            b"x86_amx" => Type::X86_AMX,
            b"x86_mmx" => self.ctx.vector_type(Type::I64, Lanes::fixed(1)),
            _ => return fail_at(start, "expected a type"),
        })
    }

    /// The fields of a struct and whether it is packed, if one comes next.
    fn struct_body(&mut self) -> Parsed<Option<(Vec<Type>, bool)>> {
        let start = self.at;
        let packed = self.eat(b'<');
        if !self.eat(b'{') {
            self.at = start;
            return Ok(None);
        }
        let fields = self.list(b'}', Self::ty)?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(Some((fields, packed)))
    }

    fn composite_type(&mut self) -> Parsed<Type> {
        if let Some((fields, packed)) = self.struct_body()? {
            return Ok(self.ctx.struct_type(&fields, packed));
        }
        if self.eat_word("target") {
            return self.enclosed(Self::target_type);
        }
        let is_vector = self.peek() == b'<';
        self.advance(1);
        let scalable = is_vector && self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let len = self.unsigned(if is_vector { 32 } else { 64 })?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(if is_vector { b'>' } else { b']' })?;
        Ok(if is_vector {
            self.ctx.vector_type(element, Lanes { min: len as u32, scalable })
        } else {
            self.ctx.array_type(element, len)
        })
    }

    fn target_type(&mut self) -> Parsed<Type> {
        let name = self.symbol()?;
        let mut types = Vec::new();
        let mut ints = Vec::new();
        while self.eat(b',') {
            if self.peek().is_ascii_digit() || !ints.is_empty() {
                ints.push(self.unsigned(32)? as u32);
            } else {
                types.push(self.type_or_void()?);
            }
        }
        Ok(self.ctx.target_type(TargetType { name, types: types.into(), ints: ints.into() }))
    }

    fn function_type(&mut self, result: Type) -> Parsed<Type> {
        let mut params = Vec::new();
        let mut first = true;
        while self.more(&mut first, b')')? {
            if self.eat_ellipsis() {
                self.expect(b')')?;
                return Ok(self.ctx.function_type(result, &params, true));
            }
            params.push(self.ty()?);
        }
        Ok(self.ctx.function_type(result, &params, false))
    }

    /// The type of this name, parsing its definition if nothing has needed it yet.
    pub fn named_type(&mut self, name: &Name<'s>, start: usize) -> Parsed<Type> {
        let Some(definition) = self.scope.types.get(name) else {
            return fail_at(start, format!("use of undefined type '%{name}'"));
        };
        if let Some(&ty) = definition.ty.get() {
            return Ok(ty);
        }
        let item = &definition.item;
        let has_star = self.scope.source[item.start..item.end].contains(&b'*');
        let outer = std::mem::replace(&mut self.may_hide_cycles, has_star);
        let ty = self.nested(|parser| parser.within(item.start, item.end, Self::type_definition))?;
        self.may_hide_cycles = outer;
        Ok(*definition.ty.get_or_init(|| ty))
    }

    fn type_definition(&mut self) -> Parsed<Type> {
        let start = self.at;
        let name = self.name()?;
        let name = self.ctx.symbol(name.text());
        self.expect(b'=')?;
        self.expect_word("type")?;
        if self.eat_word("opaque") {
            return Ok(self.ctx.identified_struct(name, None, false));
        }
        match self.struct_body()? {
            Some((fields, packed)) => self.checked(self.ctx.identified_struct(name, Some(&fields), packed), start),
            None => self.ty(),
        }
    }

    /// `addrspace(N)`, or `default` if there is none.
    #[inline]
    pub fn address_space(&mut self, default: u32) -> Parsed<u32> {
        if self.eat_word("addrspace") { self.enclosed(Self::address_space_number) } else { Ok(default) }
    }

    fn address_space_number(&mut self) -> Parsed<u32> {
        if self.peek() != b'"' {
            return Ok(self.unsigned(24)? as u32);
        }
        let start = self.at;
        let layout = self.module.layout();
        match &*self.string()? {
            b"A" => Ok(layout.alloca_address_space),
            b"G" => Ok(layout.global_address_space),
            b"P" => Ok(layout.program_address_space),
            _ => fail_at(start, "a symbolic address space is \"A\", \"G\" or \"P\""),
        }
    }
}
