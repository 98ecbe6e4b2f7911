//! Calls, and what the attributes of a call and its callee promise.

use hone_ir::Intrinsic::{EhSjljLongjmp, EhSjljSetjmp, Trap, Ubsantrap};
use hone_ir::{Align, Attachments, AttrKind, AttrList, Captures, ConstKind, GlobalId, Inst, ModRef, TailKind, Type};

use super::control::Frame;
use super::datum::Datum;
use super::memory::{Byte, Kind, Life, Manner};
use super::promises::Claims;
use super::{Machine, Step, Stop, require, unsupported};

const MAX_DEPTH: usize = 200;

/// The attributes of a call and of its callee.
#[derive(Clone, Copy)]
pub(super) struct Attributes<'a> {
    pub ctx: &'a hone_ir::Context,
    pub lists: [AttrList; 2],
}

impl Attributes<'_> {
    pub fn has(self, kind: AttrKind) -> bool {
        self.lists.iter().any(|&list| self.ctx.function_attrs(list).has(kind))
    }

    pub fn effects(self) -> hone_ir::MemoryEffects {
        self.ctx.function_attrs(self.lists[0]).memory() & self.ctx.function_attrs(self.lists[1]).memory()
    }

    pub fn param_has(self, index: usize, kind: AttrKind) -> bool {
        self.lists.iter().any(|&list| self.ctx.param_attrs(list, index).has(kind))
    }

    pub fn dereferenceable(self, index: usize) -> u64 {
        let sizes = self.lists.map(|list| self.ctx.param_attrs(list, index).int(AttrKind::Dereferenceable));
        sizes.into_iter().flatten().max().unwrap_or(0)
    }

    /// The type of what the callee gets a copy of.
    pub fn copied_type(self, index: usize) -> Option<Type> {
        self.lists.iter().find_map(|&list| self.ctx.param_attrs(list, index).ty(AttrKind::ByVal))
    }

    /// What may be done through a copy of a parameter that outlives the call.
    pub fn allowed_afterwards(self, index: usize) -> ModRef {
        let captures = self.lists.map(|list| self.ctx.param_attrs(list, index).captures()).map(|(a, b)| a | b);
        match captures[0] & captures[1] {
            kept if kept.contains(Captures::PROVENANCE) => ModRef::all(),
            kept if kept.contains(Captures::READ_PROVENANCE) => ModRef::READ,
            _ => ModRef::empty(),
        }
    }

    /// What may be done through a parameter.
    pub fn allowed(self, index: usize) -> ModRef {
        let bans = [
            (AttrKind::ReadNone, ModRef::all()),
            (AttrKind::ReadOnly, ModRef::WRITE),
            (AttrKind::WriteOnly, ModRef::READ),
        ];
        bans.into_iter().filter(|ban| self.param_has(index, ban.0)).fold(ModRef::all(), |left, ban| left - ban.1)
    }
}

impl<'a> Machine<'a> {
    pub(super) fn call(&mut self, frame: &mut Frame<'a>, call: Inst) -> Step<Datum> {
        let (body, ty) = (frame.body, frame.body.ty(call));
        let site = body.call_site(call).expect("it is a call");
        let mut args = self.operands(frame, body.call_args(call))?;
        let callee = body.callee(call).expect("it is a call");
        let (id, name) = match callee.as_const().map(|callee| self.ctx.const_kind(callee)) {
            Some(ConstKind::InlineAsm(asm)) => (None, self.ctx[asm.text].to_vec()),
            _ => {
                let pointer = self.operand(frame, callee)?.scalar().clone();
                self.require_defined(pointer.grade, "a call of poison or undef")?;
                match pointer.origin.map(|origin| self.memory.objects[origin.object].kind) {
                    Some(Kind::Function(id)) => (Some(id), self.module.name(id).to_vec()),
                    Some(Kind::Input) => (None, format!("{:#x}", pointer.bits.low_u64()).into_bytes()),
                    _ => return Err(Stop::Undefined("a call of what is no function")),
                }
            }
        };
        let header = id.map(|id| &self.module[id]);
        if header.is_some_and(|header| header.value_type != site.ty) {
            return unsupported("a call with another type than its callee's");
        }
        let conv = header.and_then(|header| header.as_function()).map_or(site.conv, |function| function.conv);
        require(conv == site.conv, "a call with another convention than its callee's")?;
        let attrs = Attributes { ctx: self.ctx, lists: [site.attrs, header.map_or(AttrList::EMPTY, |it| it.attrs())] };
        let intrinsic = body.intrinsic(call);
        if intrinsic.is_none() && body.bundles(call).any(|(tag, _)| &self.ctx[tag] != b"convergencectrl") {
            return unsupported("operand bundles");
        }
        let caller = &self.module[*self.stack.last().expect("a function is running")];
        let library = hone_analysis::Memory::new(self.module, caller, body).library_call(call);
        let defined = id.filter(|&id| self.module.body(id).is_some() && library.is_none());
        let buffer = self.returns_twice(body, call).then(|| args.first().cloned());
        if buffer.is_some() && defined.is_some() {
            return unsupported("a definition that returns twice");
        }
        // With a token, which threads are together is for the token to say.
        let is_convergent = attrs.has(AttrKind::Convergent) && intrinsic.is_none() && !body.has_bundles(call);
        let outer_instance = self.instance;
        self.instance = outer_instance.filter(|_| is_convergent).map(|outer| frame.trail.instance(outer, call));
        let outer_slots = self.memory.withheld.len();
        let passes_copy = (0..args.len()).any(|index| attrs.copied_type(index).is_some());
        if matches!(site.tail, TailKind::Tail | TailKind::MustTail) && intrinsic.is_none() && !passes_copy {
            self.memory.withheld.extend(&frame.slots);
        }
        let outcome = if let Some(id) = defined {
            self.call_defined(id, args, site.attrs, body.attachments(call))
        } else {
            let types: Vec<Type> = body.call_args(call).iter().map(|&arg| body.ty(arg)).collect();
            self.check_arguments(attrs, &types, &mut args)?;
            let outcome = match (intrinsic, library) {
                (Some(EhSjljSetjmp | EhSjljLongjmp | Trap | Ubsantrap), _) => {
                    self.call_unknown(name, attrs, body.attachments(call), ty, args)
                }
                (Some(intrinsic), _) => self.intrinsic(frame, call, intrinsic, &args),
                _ if self.setup.is_kernel && name == b"halt_if" => self.halt_if(&args[0]),
                (_, Some(name)) => self.library_call(name, ty, &args),
                _ if name.starts_with(b"llvm.")
                    || name.starts_with(b"ilogb")
                    || attrs.has(AttrKind::AllocKind)
                    || attrs.has(AttrKind::AllocSize) =>
                {
                    unsupported(name.escape_ascii())
                }
                _ => {
                    self.convergent_calls.extend(self.instance.map(|instance| (name.clone(), instance)));
                    self.call_unknown(name, attrs, body.attachments(call), ty, args)
                }
            };
            self.check_outcome(attrs, ty, outcome)
        };
        self.memory.withheld.truncate(outer_slots);
        self.instance = outer_instance;
        let mut result = outcome?;
        if let Some(buffer) = buffer {
            result = self.set_jump(frame, call, buffer)?;
        }
        self.hold_to(&Claims::of_metadata(self.ctx, body.attachments(call)), ty, &mut result)?;
        Ok(if intrinsic.is_some() { result } else { self.with_fast_math(result, ty, body.flags(call)) })
    }

    fn check_arguments(&mut self, attrs: Attributes<'a>, types: &[Type], args: &mut [Datum]) -> Step<()> {
        for (index, (&ty, arg)) in types.iter().zip(args).enumerate() {
            for list in attrs.lists {
                let attrs = self.ctx.param_attrs(list, index);
                // On a copy, `align` speaks of where the copy goes.
                if !attrs.has(AttrKind::ByVal) {
                    self.hold_to(&Claims::of_attributes(attrs), ty, arg)?;
                }
            }
        }
        Ok(())
    }

    fn check_outcome(&mut self, attrs: Attributes<'a>, ty: Type, outcome: Step<Datum>) -> Step<Datum> {
        match outcome {
            Err(Stop::Unwinding) if attrs.has(AttrKind::NoUnwind) => Err(Stop::Undefined("`nounwind` is broken")),
            Err(Stop::Halted | Stop::Endless | Stop::Jumping(_)) if attrs.has(AttrKind::WillReturn) => {
                Err(Stop::Undefined("`willreturn` is broken"))
            }
            Err(stop) => Err(stop),
            Ok(mut result) => {
                require(!attrs.has(AttrKind::NoReturn), "`noreturn` is broken")?;
                for list in attrs.lists {
                    self.hold_to(&Claims::of_attributes(self.ctx.result_attrs(list)), ty, &mut result)?;
                }
                Ok(result)
            }
        }
    }

    pub(super) fn call_defined(
        &mut self,
        id: GlobalId,
        mut args: Vec<Datum>,
        site: AttrList,
        metadata: Attachments,
    ) -> Step<Datum> {
        let (body, header) = (self.module.body(id).expect("it is defined"), &self.module[id]);
        let (attrs, signature) =
            (Attributes { ctx: self.ctx, lists: [site, header.attrs()] }, self.ctx.signature(header.value_type));
        if self.stack.len() == MAX_DEPTH {
            return unsupported("calls that nest so deeply");
        }
        require(!attrs.has(AttrKind::NoRecurse) || !self.stack.contains(&id), "`norecurse` is broken")?;
        args.truncate(signature.params.len());
        self.check_arguments(attrs, &signature.params, &mut args)?;
        let (first_object, mut copies) = (self.memory.objects.len(), Vec::new());
        for (index, arg) in args.iter_mut().enumerate() {
            let Some(ty) = attrs.copied_type(index) else { continue };
            let size = self.layout.alloc_size(ty).unwrap_or(u64::MAX);
            let align = self.ctx.param_attrs(header.attrs(), index).align().unwrap_or(Align::from_log2(4));
            let (bytes, copy) =
                (self.read(arg.scalar(), size, Manner::PLAIN)?, self.memory.allocate(Kind::Stack, size, align, None)?);
            self.memory.objects[copy].bytes = bytes;
            *arg = self.memory.pointer_to(copy, arg.scalar().bits.width()).into();
            copies.push(copy);
        }
        self.memory.promises.enter(attrs, metadata, first_object);
        for (index, arg) in args.iter_mut().enumerate() {
            arg.for_each(&mut |scalar| {
                let readable = self.memory.locate(scalar, attrs.dereferenceable(index)).map_or(0..0, |found| found.1);
                if let Some(origin) = &mut scalar.origin {
                    self.memory.promises.lend(origin, attrs, index, readable);
                }
            });
        }
        self.stack.push(id);
        let mut frame = Frame::new(body, args.clone());
        let outcome = self.execute(&mut frame);
        self.stack.pop();
        self.forget_landings();
        self.memory.promises.leave();
        for slot in frame.slots.into_iter().chain(copies) {
            self.memory.objects[slot].life = Life::Gone;
        }
        let is_dead = |index: usize| {
            attrs.param_has(index, AttrKind::DeadOnReturn)
                || outcome.is_err() && attrs.param_has(index, AttrKind::DeadOnUnwind)
        };
        for (_, arg) in args.iter().enumerate().filter(|(index, _)| is_dead(*index)) {
            if let Some(origin) = arg.scalar().origin {
                self.memory.objects[origin.object].bytes.fill(Byte::POISON);
            }
        }
        if let (Ok(result), Some(index)) =
            (&outcome, (0..args.len()).find(|&index| attrs.param_has(index, AttrKind::Returned)))
        {
            require(result.refines(&args[index]) || args[index].refines(result), "`returned` is broken")?;
        }
        self.check_outcome(attrs, signature.result, outcome)
    }
}
