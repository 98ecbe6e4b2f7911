//! Prints what stands outside function bodies.

use hone_ir::{
    AttrKind, AttrSet, Body, CallingConv, ConstKind, Global, GlobalId, GlobalKind, Intrinsic, Linkage, MemoryEffects,
    Set, ThreadLocal, UnnamedAddr, Value, Visibility,
};

use super::instructions::{BodyWriter, local_numbers};
use super::writer::Writer;
use crate::conventions;
use crate::words::SANITIZER_WORDS;

impl Writer<'_> {
    /// The module's settings, struct types and comdats.
    pub fn preamble(&mut self) {
        let (ctx, module, numbering) = (self.ctx, self.module, self.numbering);
        if !module.identifier.is_empty() && !module.identifier.iter().any(|byte| b"\n\r".contains(byte)) {
            self.text("; ModuleID = '").escaped(&module.identifier, |_| true).text("'\n");
        }
        let settings = [
            ("source_filename", &module.source_filename[..]),
            ("target datalayout", module.layout().text().as_bytes()),
            ("target triple", &ctx[module.triple]),
        ];
        for (name, value) in settings.into_iter().filter(|setting| !setting.1.is_empty()) {
            self.text(name).text(" = ").quoted(value).text("\n");
        }
        self.text_if(!module.assembly.is_empty(), "\n");
        for line in module.assembly.split_inclusive(|&byte| byte == b'\n') {
            self.text("module asm ").quoted(line.strip_suffix(b"\n").unwrap_or(line)).text("\n");
        }

        let mut structs = numbering.structs.clone();
        structs.sort_by_key(|ty| !numbering.unnamed_structs.contains_key(ty));
        self.text_if(!structs.is_empty(), "\n");
        for (ty, data) in structs.into_iter().filter_map(|ty| Some((ty, ctx.as_struct(ty)?))) {
            self.ty(ty).text(" = type ").struct_body(data).text("\n");
        }

        let mut seen = Set::default();
        let used = numbering.functions.iter().chain(&numbering.variables).filter_map(|&id| module[id].comdat);
        for comdat in used.filter(|&id| seen.insert(id)).map(|id| module.comdat(id)) {
            self.text("\n$").name(&ctx[comdat.name]).text(" = comdat ").text(comdat.kind.name()).text("\n");
        }
    }

    fn linkage_and_visibility(&mut self, global: &Global) -> &mut Self {
        if global.linkage != Linkage::External {
            self.keyword(global.linkage.name());
        }
        self.text_if(global.dso_local && !global.is_implicitly_dso_local(), "dso_local ");
        if global.visibility != Visibility::Default {
            self.keyword(global.visibility.name());
        }
        self.keyword(global.dll_storage.name())
    }

    fn placement(&mut self, global: &Global, separator: &str) -> &mut Self {
        for (word, name) in [("section ", global.section), ("partition ", global.partition)] {
            if !name.is_empty() {
                self.text(separator).text(word).quoted_symbol(name);
            }
        }
        self
    }

    fn comdat_and_alignment(&mut self, global: &Global, separator: &str) -> &mut Self {
        if let Some(comdat) = global.comdat.map(|id| self.module.comdat(id)) {
            let name = &self.ctx[comdat.name];
            self.text(separator).text("comdat");
            if comdat.name != global.name() {
                self.text("($").name(name).text(")");
            }
        }
        match global.align {
            Some(align) => self.text(separator).text("align ").number(align.bytes()),
            None => self,
        }
    }

    /// A variable, alias or ifunc.
    pub fn global(&mut self, id: GlobalId) {
        let global = &self.module[id];
        let is_external = global.is_declaration() && global.linkage == Linkage::External;
        self.global_name(id).text(" = ").text_if(is_external, "external ").linkage_and_visibility(global);
        match global.thread_local {
            ThreadLocal::No => {}
            ThreadLocal::GeneralDynamic => _ = self.text("thread_local "),
            model => _ = self.text("thread_local(").text(model.name()).text(") "),
        }
        self.keyword(global.unnamed_addr.name());
        match &global.kind {
            GlobalKind::Variable(variable) => {
                if global.address_space != 0 {
                    self.address_space(global.address_space).text(" ");
                }
                self.text_if(variable.externally_initialized, "externally_initialized ");
                self.text(if variable.constant { "constant " } else { "global " }).ty(global.value_type);
                if let Some(initializer) = variable.initializer {
                    self.text(" ").constant(initializer);
                }
                self.placement(global, ", ");
                if let Some(model) = variable.code_model {
                    self.text(", code_model ").quoted(model.name().as_bytes());
                }
                for (_, word) in SANITIZER_WORDS.iter().filter(|entry| variable.sanitizers.contains(entry.0)) {
                    self.text(", ").text(word);
                }
                self.comdat_and_alignment(global, ", ")
                    .attachments(global.attachments, ", ")
                    .group_reference(variable.attrs);
            }
            &GlobalKind::Alias(target) | &GlobalKind::IFunc(target) => {
                self.text(if matches!(global.kind, GlobalKind::Alias(_)) { "alias " } else { "ifunc " });
                self.ty(global.value_type).text(", ");
                let is_expression = matches!(self.ctx.const_kind(target), ConstKind::Expr(_));
                if is_expression {
                    self.constant(target)
                } else {
                    self.typed_constant(target)
                };
                self.placement(global, ", ").attachments(global.attachments, ", ");
            }
            GlobalKind::Function(_) => {}
        }
        self.text("\n");
    }

    /// The lines above a function that has these attributes.
    fn function_comments(&mut self, id: GlobalId, attrs: AttrSet) {
        let own = &self.ctx[attrs];
        let mut keywords = own.iter().filter(|attr| attr.kind().is_some()).peekable();
        if keywords.peek().is_some() {
            self.text("; Function Attrs:");
            keywords.for_each(|attr| _ = self.text(" ").attr(attr, false));
            self.text("\n");
        }
        // hone has no list of vendors' intrinsics, so it goes by the attributes that LLVM gives those it knows: always
        // some, and `nocallback` if it is x86's and touches no memory.
        let name = self.module.name(id);
        let is_retired = name.starts_with(b"llvm.x86.")
            && name != b"llvm.x86.seh.lsda"
            && own.memory() == MemoryEffects::NONE
            && !own.has(AttrKind::NoCallback);
        let is_known = Intrinsic::of_function(name).is_some()
            || (hone_upgrade::is_vendor_intrinsic(name) && !attrs.is_empty() && !is_retired);
        self.text_if(name.starts_with(b"llvm.") && !is_known, "; Unknown intrinsic\n");
    }

    pub fn function(&mut self, id: GlobalId, body: Option<&Body>) {
        let ctx = self.ctx;
        let global = &self.module[id];
        let Some(header) = global.as_function() else { return };
        let attrs = &ctx[header.attrs];
        let signature = ctx.signature(global.value_type);
        self.function_comments(id, attrs.function);
        if body.is_some() {
            self.text("define")
        } else {
            self.text("declare").attachments(global.attachments, " ")
        };
        self.text(" ").linkage_and_visibility(global);
        if header.conv != CallingConv::C {
            self.keyword(&conventions::spelling(header.conv));
        }
        ctx[attrs.result].iter().for_each(|attr| _ = self.attr(attr, false).text(" "));
        self.ty(signature.result).text(" ").global_name(id).text("(");
        let body = body.map(Body::with_unique_names);
        let mut next_number = 0..;
        self.separated(signature.params.iter().enumerate(), |writer, (index, &ty)| {
            writer.ty(ty).attrs(attrs.param(index), false);
            match body.as_ref().map(|body| body.name(Value::arg(index))) {
                Some([]) => writer.text(" %").number(next_number.next().unwrap_or(0)),
                Some(name) => writer.text(" %").name(name),
                None => writer,
            }
        });
        self.text_if(signature.variadic && !signature.params.is_empty(), ", ")
            .text_if(signature.variadic, "...")
            .text(")");
        self.text_if(global.unnamed_addr != UnnamedAddr::None, " ").text(global.unnamed_addr.name());
        if global.address_space != 0 || self.module.layout().program_address_space != 0 {
            self.text(" ").address_space(global.address_space);
        }
        self.group_reference(attrs.function).placement(global, " ").comdat_and_alignment(global, " ");
        if let Some(gc) = header.gc {
            self.text(" gc ").quoted_symbol(gc);
        }
        for (word, constant) in
            [(" prefix ", header.prefix), (" prologue ", header.prologue), (" personality ", header.personality)]
        {
            if let Some(constant) = constant {
                self.text(word).typed_constant(constant);
            }
        }
        if let Some(body) = &body {
            self.attachments(global.attachments, " ").text(" {");
            BodyWriter::new(self, body, &local_numbers(body)).blocks(signature.variadic);
            self.text("}");
        }
        self.text("\n");
    }

    pub fn groups_and_named_metadata(&mut self) {
        let (module, numbering) = (self.module, self.numbering);
        self.text_if(!numbering.groups.is_empty(), "\n");
        for (number, &set) in numbering.groups.iter().enumerate() {
            self.text("attributes #").number(number).text(" = {").attrs(set, true).text(" }\n");
        }
        self.text_if(!module.named_metadata.is_empty(), "\n");
        for named in &module.named_metadata {
            self.metadata_name(named.name)
                .text(" = !{")
                .separated(named.nodes.iter().copied(), Self::metadata)
                .text("}\n");
        }
        self.text_if(!numbering.nodes.is_empty(), "\n");
    }
}
