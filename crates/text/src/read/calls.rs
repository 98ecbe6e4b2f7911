//! `call`, `invoke` and `callbr`.

use hone_ir::{
    AttrKind, AttrList, AttrListData, AttrSet, Bundle, CallSite, CallSiteData, Flags, Op, Places, TailKind, Type, Value,
};
use hone_upgrade::DebugIntrinsic;
use smallvec::SmallVec;

use super::body::BodyParser;
use super::cursor::{Name, Parsed, fail_at};
use super::instructions::{DebugCall, Statement};

impl BodyParser<'_, '_> {
    pub fn push_argument(&mut self, ty: Type) -> Parsed<()> {
        if ty != Type::METADATA {
            return self.push_value(ty);
        }
        let start = self.at;
        let operand = self.debug_operand()?;
        let Some(argument) = operand.into_argument(self.ctx) else {
            return fail_at(start, "only a debug record takes a !DIArgList");
        };
        self.operands.push(argument);
        Ok(())
    }

    pub fn call(&mut self, opcode: &[u8], tail: TailKind) -> Parsed<Statement> {
        let ctx = self.ctx;
        let flags = self.flags(if opcode == b"call" { Flags::FAST_MATH } else { Flags::NONE });
        let conv = self.calling_convention()?;
        let mut attrs = AttrListData { result: self.value_attrs(Places::RESULT)?, ..AttrListData::default() };
        let pointer = Type::pointer(self.parser.address_space(self.parser.module.layout().program_address_space)?);
        let type_start = self.at;
        let written = self.type_or_void()?;

        // Inline assembly and undeclared intrinsics need the function type, which the arguments may have to give.
        let callee_start = self.at;
        let mut callee = None;
        let mut undeclared = Name::Number(0);
        if self.peek() == b'@' {
            let name = self.name()?;
            if opcode == b"call"
                && let Some(intrinsic) = DebugIntrinsic::of_function(name.text())
            {
                return self.debug_call(intrinsic);
            }
            match self.scope.globals.get(&name) {
                Some(&id) => {
                    self.reference(id, pointer, callee_start)?;
                    callee = Some(self.module.address(id).into());
                }
                None => undeclared = name,
            }
        } else if self.sees("asm") {
            while self.peek() != b'(' {
                self.skip_token()?;
            }
        } else {
            callee = Some(self.value(pointer)?);
        }

        let types = self.arguments(&mut attrs, tail)?;
        let declared = callee.and_then(|callee| ctx.as_global(callee)).map(|id| self.module[id].value_type);
        let is_as_written = |&ty: &Type| {
            let signature = ty.is_function().then(|| ctx.signature(ty));
            signature.is_some_and(|it| it.result == written && *it.params == *types && !it.variadic)
        };
        let ty = match declared.filter(is_as_written) {
            _ if written.is_function() => written,
            Some(ty) => ty,
            None => self.checked(ctx.function_type(written, &types, false), type_start)?,
        };
        let attrs_start = self.at;
        attrs.function = self.function_attrs(false)?;
        if ctx[attrs.function].has(AttrKind::Align) {
            return fail_at(attrs_start, "a call has no alignment");
        }
        let bundles = if self.eat(b'[') { self.bundles()? } else { SmallVec::new() };
        let inputs = self.operands.len();
        if opcode != b"call" {
            self.expect_word("to")?;
            self.push_target()?;
            if opcode == b"invoke" {
                self.expect_word("unwind")?;
                self.push_target()?;
            } else {
                self.push_targets()?;
            }
        }
        let dests = (self.operands.len() - inputs) as u32;
        let callee = callee.map_or_else(|| self.late_callee(callee_start, &undeclared, ty), Ok)?;
        self.operands.push(callee);
        let data = CallSiteData { ty, attrs: AttrList::EMPTY, conv, tail, bundles, dests };
        let site = self.call_site(callee, data, attrs);
        let op = match opcode {
            b"call" => Op::Call(site),
            b"invoke" => Op::Invoke(site),
            _ => Op::CallBr(site),
        };
        Ok(Statement::Instruction(op, Type::VOID, flags))
    }

    /// Calls of one callee are mostly alike, and comparing with the last is quicker than uniquing.
    fn call_site(&mut self, callee: Value, mut data: CallSiteData, attrs: AttrListData) -> CallSite {
        let ctx = self.ctx;
        let last = self.recent_sites.get(callee);
        let is_same = |known: &AttrListData| {
            (known.function, known.result) == (attrs.function, attrs.result)
                && known.params.len() <= attrs.params.len()
                && attrs.params.iter().enumerate().all(|(index, &set)| known.param(index) == set)
        };
        data.attrs = match last.map(|last| ctx[last].attrs) {
            Some(list) if is_same(&ctx[list]) => list,
            _ => ctx.attr_list(attrs),
        };
        last.filter(|&last| ctx[last] == data).unwrap_or_else(|| {
            let site = ctx.call_site(data);
            self.recent_sites.insert(callee, site);
            site
        })
    }

    fn arguments(&mut self, attrs: &mut AttrListData, tail: TailKind) -> Parsed<SmallVec<[Type; 8]>> {
        self.expect(b'(')?;
        let mut types = SmallVec::new();
        let mut first = true;
        let mut forwards = false;
        while self.more(&mut first, b')')? {
            if tail == TailKind::MustTail && self.eat_ellipsis() {
                forwards = true;
                self.expect(b')')?;
                break;
            }
            let ty = self.ty()?;
            types.push(ty);
            attrs.params.push(if ty == Type::METADATA { AttrSet::EMPTY } else { self.value_attrs(Places::PARAM)? });
            self.push_argument(ty)?;
        }
        if tail == TailKind::MustTail && forwards != self.variadic {
            return self.fail("a musttail call ends in '...' exactly if its caller is variadic");
        }
        Ok(types)
    }

    fn bundles(&mut self) -> Parsed<SmallVec<[Bundle; 1]>> {
        let mut bundles = SmallVec::new();
        while bundles.is_empty() || self.eat(b',') {
            let tag = self.symbol()?;
            let before = self.operands.len();
            let mut first = true;
            self.expect(b'(')?;
            while self.more(&mut first, b')')? {
                let ty = self.ty()?;
                self.push_argument(ty)?;
            }
            bundles.push(Bundle { tag, len: (self.operands.len() - before) as u32 });
        }
        self.expect(b']').map(|()| bundles)
    }

    fn late_callee(&mut self, start: usize, name: &Name<'_>, ty: Type) -> Parsed<Value> {
        if self.source[start] == b'@' {
            return match hone_upgrade::declare_on_use(self.module, name.text(), ty) {
                Some(id) => Ok(self.module.address(id).into()),
                None => fail_at(start, format!("use of undefined value '@{name}'")),
            };
        }
        let resume = std::mem::replace(&mut self.at, start);
        self.word();
        let asm = self.inline_asm(ty)?;
        if self.peek() != b'(' {
            return self.fail("expected '('");
        }
        self.at = resume;
        Ok(asm)
    }

    fn debug_call(&mut self, intrinsic: DebugIntrinsic) -> Parsed<Statement> {
        self.expect(b'(')?;
        let mut operands = Vec::new();
        let mut first = true;
        let mut has_offset = false;
        while self.more(&mut first, b')')? {
            if self.eat_word("i64") {
                has_offset |= self.signed()? != 0;
                continue;
            }
            self.expect_word("metadata")?;
            operands.push(self.debug_operand()?);
        }
        self.function_attrs(false)?;
        Ok(Statement::DebugCall(Box::new(DebugCall { intrinsic, operands, has_offset })))
    }
}
