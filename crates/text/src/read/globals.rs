//! The headers of variables, aliases, ifuncs and functions.

use hone_ir::{
    AttrKind, AttrListData, CodeModel, ComdatId, DllStorage, FunctionHeader, Global, GlobalKind, Linkage, Places,
    Symbol, ThreadLocal, Type, UnnamedAddr, Variable, Visibility,
};

use super::cursor::{Name, Parsed, error_at, fail_at};
use super::parser::{BlockMention, Parser};
use crate::words::{SANITIZER_WORDS, lookup};

/// Where a function's body is, and the names that its parameters have there.
pub struct BodyText<'s> {
    pub params: Vec<(Option<Name<'s>>, usize)>,
    pub start: usize,
    pub end: usize,
}

impl<'s> Parser<'s, '_> {
    /// Linkage and what follows it. Also says whether a linkage was written.
    fn linkage_and_visibility(&mut self, kind: GlobalKind) -> Parsed<(Global, bool)> {
        let start = self.at;
        let mut global = Global::new(Symbol::EMPTY, Type::VOID, kind);
        let linkage = self.keyword(Linkage::from_name);
        global.linkage = linkage.unwrap_or(Linkage::External);
        global.dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        global.visibility = self.keyword(Visibility::from_name).unwrap_or(Visibility::Default);
        global.dll_storage = self.keyword(DllStorage::from_name).unwrap_or(DllStorage::Default);
        let has_defaults = global.visibility == Visibility::Default && global.dll_storage == DllStorage::Default;
        if global.linkage.is_local() && !has_defaults {
            return fail_at(start, "a symbol with local linkage has no visibility or DLL storage class");
        }
        global.dso_local |= global.is_implicitly_dso_local();
        Ok((global, linkage.is_some()))
    }

    fn comdat(&mut self, own_name: &Name<'s>) -> Parsed<Option<ComdatId>> {
        let start = self.at;
        let name = if self.peek() == b'(' { self.enclosed(|parser| parser.comdat_name())? } else { own_name.clone() };
        match self.scope.comdats.get(&name) {
            Some(&id) => Ok(Some(id)),
            None => fail_at(start, format!("use of undefined comdat '${name}'")),
        }
    }

    /// `@name = ..`
    pub fn global(&mut self) -> Parsed<Global> {
        let name = self.name()?;
        self.expect(b'=')?;
        let (mut global, has_linkage) = self.linkage_and_visibility(GlobalKind::Variable(Variable::default()))?;
        if self.eat_word("thread_local") {
            let model = |parser: &mut Self| parser.expect_keyword("a thread-local model", ThreadLocal::from_name);
            global.thread_local = if self.peek() == b'(' { self.enclosed(model)? } else { ThreadLocal::GeneralDynamic };
        }
        global.unnamed_addr = self.keyword(UnnamedAddr::from_name).unwrap_or(UnnamedAddr::None);
        if self.sees("alias") || self.sees("ifunc") {
            let is_alias = self.word() == b"alias";
            global.value_type = self.ty()?;
            self.expect(b',')?;
            let start = self.at;
            let untyped = ["bitcast", "getelementptr", "addrspacecast", "inttoptr"].iter().any(|word| self.sees(word));
            let target = if untyped { self.nested(Self::expression)? } else { self.typed_constant()? };
            let address_space = self.ctx.const_type(target).address_space();
            global.address_space = address_space.ok_or_else(|| error_at(start, "the target must be a pointer"))?;
            global.kind = if is_alias { GlobalKind::Alias(target) } else { GlobalKind::IFunc(target) };
        } else {
            global.address_space = self.address_space(0)?;
            let externally_initialized = self.eat_word("externally_initialized");
            let constant = self.eat_word("constant");
            if !constant {
                self.expect_word("global")?;
            }
            let start = self.at;
            let ty = self.ty()?;
            if ty.is_function() || [Type::LABEL, Type::METADATA, Type::TOKEN, Type::X86_AMX].contains(&ty) {
                return fail_at(start, "a global variable cannot have this type");
            }
            let is_declaration = has_linkage && matches!(global.linkage, Linkage::External | Linkage::ExternWeak);
            let initializer = if is_declaration { None } else { Some(self.constant(ty)?) };
            global.value_type = ty;
            global.kind =
                GlobalKind::Variable(Variable { initializer, constant, externally_initialized, ..Variable::default() });
        }
        self.global_properties(&mut global, &name)?;
        Ok(global)
    }

    fn global_properties(&mut self, global: &mut Global, name: &Name<'s>) -> Parsed<()> {
        let mut attachments = Vec::new();
        while self.eat(b',') {
            if self.peek() == b'!' && !matches!(global.kind, GlobalKind::Alias(_)) {
                attachments.push(self.attachment()?);
                continue;
            }
            let start = self.at;
            let word = self.word();
            match (word, &mut global.kind) {
                (b"partition", _) => global.partition = self.symbol()?,
                (b"section", GlobalKind::Variable(_)) => global.section = self.symbol()?,
                (b"align", GlobalKind::Variable(_)) => global.align = Some(self.alignment()?),
                (b"comdat", GlobalKind::Variable(_)) => global.comdat = self.comdat(name)?,
                (b"code_model", GlobalKind::Variable(variable)) => {
                    let model = str::from_utf8(&self.string()?).ok().and_then(CodeModel::from_name);
                    variable.code_model = Some(model.ok_or_else(|| error_at(start, "unknown code model"))?);
                }
                (_, GlobalKind::Variable(variable)) if let Some(sanitizer) = lookup(SANITIZER_WORDS, word) => {
                    variable.sanitizers |= sanitizer
                }
                _ => return fail_at(start, "unknown property of a global"),
            }
        }
        if let GlobalKind::Variable(variable) = &mut global.kind {
            variable.attrs = self.function_attrs(false)?;
        }
        global.attachments = self.ctx.attachments(&attachments);
        Ok(())
    }

    /// `define ..` or `declare ..`, leaving any body for later.
    pub fn function(&mut self) -> Parsed<(Global, Option<BodyText<'s>>)> {
        let ctx = self.ctx;
        let has_body = self.word() == b"define";
        let mut attachments = Vec::new();
        while !has_body && self.peek() == b'!' {
            attachments.push(self.attachment()?);
        }
        let start = self.at;
        let (mut global, _) = self.linkage_and_visibility(GlobalKind::Function(FunctionHeader::default()))?;
        let linkage_fits = match global.linkage {
            Linkage::External => true,
            Linkage::ExternWeak => !has_body,
            Linkage::Appending | Linkage::Common => false,
            _ => has_body,
        };
        if !linkage_fits {
            return fail_at(start, "this function cannot have this linkage");
        }
        let mut header = FunctionHeader { has_body, conv: self.calling_convention()?, ..FunctionHeader::default() };
        let mut attrs = AttrListData { result: self.value_attrs(Places::RESULT)?, ..AttrListData::default() };
        let start = self.at;
        let result = self.type_or_void()?;
        let name = self.expect_name(b'@')?;

        self.expect(b'(')?;
        let mut types = Vec::new();
        let mut params = Vec::new();
        let mut variadic = false;
        let mut first = true;
        while self.more(&mut first, b')')? {
            if self.eat_ellipsis() {
                variadic = true;
                self.expect(b')')?;
                break;
            }
            types.push(self.ty()?);
            attrs.params.push(self.value_attrs(Places::PARAM)?);
            let start = self.at;
            params.push((if self.peek() == b'%' { Some(self.name()?) } else { None }, start));
        }
        global.value_type = self.checked(ctx.function_type(result, &types, variadic), start)?;

        global.unnamed_addr = self.keyword(UnnamedAddr::from_name).unwrap_or(UnnamedAddr::None);
        global.address_space = self.address_space(self.module.layout().program_address_space)?;
        attrs.function = self.function_attrs(false)?;
        global.align = ctx[attrs.function].align();
        if global.align.is_some() {
            attrs.function = ctx.without_attr(attrs.function, AttrKind::Align);
        }
        header.attrs = ctx.attr_list(attrs);
        self.function_properties(&mut global, &mut header, &name)?;
        while has_body && self.peek() == b'!' {
            attachments.push(self.attachment()?);
        }
        global.kind = GlobalKind::Function(header);
        global.attachments = ctx.attachments(&attachments);
        let body = has_body.then(|| BodyText { params, start: self.at, end: self.source.len() });
        self.at = body.as_ref().map_or(self.at, |body| body.end);
        Ok((global, body))
    }

    fn function_properties(&mut self, global: &mut Global, header: &mut FunctionHeader, name: &Name<'s>) -> Parsed<()> {
        loop {
            let start = self.at;
            match self.word() {
                b"section" => global.section = self.symbol()?,
                b"partition" => global.partition = self.symbol()?,
                b"comdat" => global.comdat = self.comdat(name)?,
                b"align" => global.align = Some(self.alignment()?),
                b"gc" => header.gc = Some(self.symbol()?).filter(|name| !name.is_empty()),
                b"prefix" => header.prefix = Some(self.typed_constant()?),
                b"prologue" => header.prologue = Some(self.typed_constant()?),
                b"personality" => header.personality = Some(self.typed_constant()?),
                b"" => return Ok(()),
                _ => return fail_at(start, "unknown attribute or property of a function"),
            }
        }
    }

    /// `, { 1, 0, 2 }`. hone keeps no order of uses, so this is only checked.
    pub fn use_list_indices(&mut self) -> Parsed<()> {
        self.expect(b',')?;
        let start = self.at;
        self.expect(b'{')?;
        let mut indices = self.list(b'}', |parser| parser.unsigned(32))?;
        let reorders = !indices.is_sorted();
        indices.sort_unstable();
        let permutes = indices.iter().copied().eq(0..indices.len() as u64);
        if reorders && permutes {
            Ok(())
        } else {
            fail_at(start, "the indices must be a permutation that changes the order")
        }
    }

    /// `uselistorder` or `uselistorder_bb` outside a function.
    pub fn use_list_order(&mut self) -> Parsed<()> {
        if self.word() == b"uselistorder" {
            self.typed_constant()?;
        } else {
            let function = self.global_id()?;
            self.expect(b',')?;
            let start = self.at;
            let block = self.expect_name(b'%')?;
            if let Name::Number(_) = block {
                return fail_at(start, "the block must have a name");
            }
            self.loose.blocks.push(BlockMention { function, name: block, label: None, start });
        }
        self.use_list_indices()
    }
}
