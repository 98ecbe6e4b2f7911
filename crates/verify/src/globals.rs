//! The headers of variables, functions, aliases and ifuncs.

use hone_ir::{
    AttrKind, CastOp, Const, ConstKind, DllStorage, FunctionHeader, Global, GlobalId, GlobalKind, Linkage, MdKind,
    Module, Op, Set, Type, UnnamedAddr, Variable, Visibility,
};

use crate::{Checked, Locate, Verifier, conventions, fail, require};

const SPECIAL_ARRAYS: [&[u8]; 4] = [b"llvm.used", b"llvm.compiler.used", b"llvm.global_ctors", b"llvm.global_dtors"];

/// Whether an instruction or constant may take the global's address.
pub fn may_be_named(module: &Module, id: GlobalId) -> bool {
    let name = module.name(id);
    !name.starts_with(b"llvm.") || (module[id].as_function().is_none() && !SPECIAL_ARRAYS.contains(&name))
}

impl Verifier<'_> {
    pub(crate) fn global(&mut self, id: GlobalId) -> Checked {
        let global = &self.module[id];
        self.common(global)?;
        match &global.kind {
            GlobalKind::Variable(variable) => self.variable(id, global, variable),
            GlobalKind::Function(header) => self.function(id, global, header),
            GlobalKind::Alias(target) => self.alias(id, global, *target),
            GlobalKind::IFunc(resolver) => self.ifunc(global, *resolver),
        }
    }

    fn common(&mut self, global: &Global) -> Checked {
        let ctx = self.ctx;
        let linkage = global.linkage;
        let is_declaration = global.is_declaration();
        let is_elsewhere = is_declaration || linkage == Linkage::AvailableExternally;
        require(
            !is_declaration || matches!(linkage, Linkage::External | Linkage::ExternWeak),
            "a declaration must be external or extern_weak",
        )?;
        let is_array = global.as_variable().is_some() && global.value_type.is_array();
        require(linkage != Linkage::Appending || is_array, "only an array variable can have appending linkage")?;
        require(!is_elsewhere || global.comdat.is_none(), "a declaration cannot be in a comdat")?;
        match global.dll_storage {
            DllStorage::Export => {
                require(global.visibility != Visibility::Hidden, "a dllexport global cannot be hidden")?
            }
            DllStorage::Import => {
                let fits = global.visibility == Visibility::Default && !global.dso_local && is_elsewhere;
                require(fits, "a dllimport global must be a visible declaration that is not dso_local")?;
            }
            DllStorage::Default => {}
        }
        for &(kind, node) in &ctx[global.attachments] {
            match (kind, ctx.md_operands(node)) {
                (MdKind::ASSOCIATED, operands) => {
                    let is_pointer =
                        |&md| ctx.md_as_const(md).is_some_and(|target| ctx.const_type(target).is_pointer());
                    require(operands.len() == 1 && operands.iter().all(is_pointer), "!associated needs one pointer")
                }
                (MdKind::ABSOLUTE_SYMBOL, _) => {
                    self.ranges(node, self.module.layout().int_ptr_type(Type::pointer(global.address_space)), true)
                }
                _ => Ok(()),
            }
            .about(node)?;
        }
        // The lists of used globals may hold intrinsics.
        let lists_uses = SPECIAL_ARRAYS[..2].contains(&&ctx[global.name()]);
        global.constants().filter(|_| !lists_uses).try_for_each(|constant| self.constant(constant))
    }

    fn variable(&self, id: GlobalId, global: &Global, variable: &Variable) -> Checked {
        let ctx = self.ctx;
        let (ty, name) = (global.value_type, self.module.name(id));
        require(
            ty.is_first_class() && ![Type::LABEL, Type::METADATA, Type::TOKEN, Type::X86_AMX].contains(&ty),
            "a variable cannot have this type",
        )?;
        require(!ctx.is_scalable(ty), "a global variable cannot hold scalable vectors")?;
        let Some(initializer) = variable.initializer else { return Ok(()) };
        require(
            ctx.const_type(initializer) == ty && ctx.is_sized(ty),
            "the initializer must have the variable's type, and a size",
        )?;
        let is_plain_zero = ctx.is_zero(initializer) && !variable.constant && global.comdat.is_none();
        require(
            global.linkage != Linkage::Common || is_plain_zero,
            "a common variable must be zero, not constant and in no comdat",
        )?;
        if SPECIAL_ARRAYS.contains(&name) { self.special_array(name, global, initializer) } else { Ok(()) }
    }

    /// A list of constructors, of destructors or of used globals.
    fn special_array(&self, name: &[u8], global: &Global, initializer: Const) -> Checked {
        let (ctx, ty) = (self.ctx, global.value_type);
        require(global.linkage == Linkage::Appending, "this variable must have appending linkage")?;
        let element = ctx.member_type(ty, 0).unwrap_or(ty);
        if name.ends_with(b"tors") {
            let function = Type::pointer(self.module.layout().program_address_space);
            let fits = match ctx.as_struct(element).map(|data| &data.fields[..]) {
                Some([Type::I32, pointer, data @ ..]) => {
                    *pointer == function && matches!(data, [data] if data.is_pointer())
                }
                _ => false,
            };
            return require(fits, "the elements must have the type { i32, ptr, ptr }");
        }
        let is_named = |&member: &Const| {
            ctx.as_global(self.without_casts(member)).is_some_and(|id| !self.module.name(id).is_empty())
        };
        let lists_globals = match ctx.const_kind(initializer) {
            ConstKind::Aggregate(members) => members.iter().all(is_named),
            _ => ctx.member_count(ty) == Some(0) && !ctx.is_zero(initializer),
        };
        require(element.is_pointer() && lists_globals, "this variable must be an array of named globals")
    }

    fn without_casts(&self, constant: Const) -> Const {
        match self.ctx.const_kind(constant) {
            ConstKind::Expr(expr) if matches!(expr.op, Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast)) => {
                self.without_casts(expr.operands[0])
            }
            _ => constant,
        }
    }

    fn alias(&self, id: GlobalId, global: &Global, target: Const) -> Checked {
        let ctx = self.ctx;
        let is_elsewhere = global.linkage == Linkage::AvailableExternally;
        require(!matches!(global.linkage, Linkage::Common | Linkage::ExternWeak), "an alias cannot have this linkage")?;
        require(
            ctx.const_type(target) == Type::pointer(global.address_space),
            "an alias must have the type of its target",
        )?;
        require(
            matches!(ctx.const_kind(target), ConstKind::Global(_) | ConstKind::Expr(_)),
            "an alias needs a global or an expression",
        )?;
        let mut pending = vec![target];
        let mut seen = Set::default();
        while let Some(constant) = pending.pop() {
            let kind = ctx.const_kind(constant);
            pending.extend(kind.operands().iter().filter(|&&operand| seen.insert(operand)));
            let ConstKind::Global(other_id) = kind else { continue };
            let other = &self.module[other_id];
            let is_defined = !other.is_declaration() && other.linkage != Linkage::AvailableExternally;
            require(
                if is_elsewhere { other.linkage == global.linkage } else { is_defined },
                "an alias must point to a definition",
            )?;
            if let GlobalKind::Alias(next) = other.kind {
                require(other_id != id, "aliases cannot form a cycle")?;
                require(!self.module.is_interposable(other_id), "an alias cannot point to an interposable alias")?;
                if seen.insert(next) {
                    pending.push(next);
                }
            }
        }
        Ok(())
    }

    fn ifunc(&self, global: &Global, resolver: Const) -> Checked {
        let ctx = self.ctx;
        require(
            !matches!(global.linkage, Linkage::Common | Linkage::ExternWeak | Linkage::AvailableExternally),
            "an ifunc cannot have this linkage",
        )?;
        require(
            ctx.const_type(resolver) == Type::pointer(global.address_space),
            "an ifunc must have the type of its resolver",
        )?;
        let named = |constant| ctx.as_global(self.without_casts(constant)).map(|id| &self.module[id]);
        let chain = std::iter::successors(named(resolver), |global| {
            if let GlobalKind::Alias(target) = global.kind { named(target) } else { None }
        });
        let is_defined_function = |global: &&Global| {
            global.as_function().is_some_and(|header| header.has_body) && global.linkage != Linkage::AvailableExternally
        };
        // A longer chain is a cycle.
        let Some(function) = chain.take(self.module.globals().len()).last().filter(is_defined_function) else {
            return fail("an ifunc needs a defined function as its resolver");
        };
        require(ctx.signature(function.value_type).result.is_pointer(), "a resolver must return a pointer")
    }

    pub(crate) fn function(&mut self, id: GlobalId, global: &Global, header: &FunctionHeader) -> Checked {
        let ctx = self.ctx;
        let signature = ctx.signature(global.value_type);
        let attrs = ctx.function_attrs(header.attrs);
        let is_intrinsic = self.module.name(id).starts_with(b"llvm.");
        require(global.linkage != Linkage::Common, "a function cannot have common linkage")?;
        self.attribute_list(header.attrs, global.value_type, &signature.params, is_intrinsic)?;
        let any_param = |kind| ctx[header.attrs].params.iter().any(|&set| ctx[set].has(kind));
        require(
            !any_param(AttrKind::StructRet) || signature.result == Type::VOID,
            "a function with 'sret' must return void",
        )?;
        require(
            !any_param(AttrKind::ElementType) && !attrs.has(AttrKind::Builtin),
            "only a call can have 'elementtype' or 'builtin'",
        )?;
        require(
            !attrs.has(AttrKind::JumpTable) || global.unnamed_addr == UnnamedAddr::Global,
            "'jumptable' needs 'unnamed_addr'",
        )?;
        let is_special = |ty: &Type| [Type::METADATA, Type::TOKEN, Type::X86_AMX].contains(ty);
        let has_special = signature.params.iter().chain([&signature.result]).any(is_special);
        require(is_intrinsic || !has_special, "only an intrinsic can take or return metadata, token or x86_amx")?;
        require(!is_intrinsic || !header.has_body, "an intrinsic cannot be defined")?;
        self.convention(header, signature)?;
        require(header.has_body || header.personality.is_none(), "a declaration has no personality")?;
        self.function_attachments(global, header)?;
        self.module.body(id).map_or(Ok(()), |body| self.body(id, body))
    }

    fn function_attachments(&self, global: &Global, header: &FunctionHeader) -> Checked {
        let ctx = self.ctx;
        let count = |kind: MdKind| ctx[global.attachments].iter().filter(|entry| entry.0 == kind).count();
        require(
            count(MdKind::PROF) <= header.has_body.into() && count(MdKind::KCFI_TYPE) <= 1,
            "the function has too many !prof or !kcfi_type",
        )?;
        for &(kind, node) in &ctx[global.attachments] {
            match (kind, ctx.md_operands(node)) {
                (MdKind::PROF, operands) => {
                    require(operands.len() > 1 && operands[0].as_symbol().is_some(), "!prof needs a name and a value")
                }
                (MdKind::KCFI_TYPE, operands) => require(
                    matches!(*operands, [id] if ctx.md_as_int(id).is_some_and(|id| id.width() == 32)),
                    "!kcfi_type needs one i32",
                ),
                _ => Ok(()),
            }
            .about(node)?;
        }
        Ok(())
    }

    fn convention(&self, header: &FunctionHeader, signature: &hone_ir::FunctionType) -> Checked {
        let first_is_byval = signature.params.is_empty() || self.ctx.param_attrs(header.attrs, 0).has(AttrKind::ByVal);
        require(
            header.conv != conventions::X86_INTERRUPT || first_is_byval,
            "the first parameter of an interrupt handler must be 'byval'",
        )?;
        require(
            !conventions::returns_void(header.conv) || signature.result == Type::VOID,
            "this calling convention must return void",
        )?;
        require(
            conventions::can_be_variadic(header.conv) || !signature.variadic,
            "this calling convention is not variadic",
        )
    }
}
