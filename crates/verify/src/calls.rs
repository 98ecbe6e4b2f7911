//! Calls: attributes, operand bundles and `musttail`.

use hone_ir::{
    AttrKind, AttrList, AttrSet, Body, CallSite, CallSiteData, CastOp, ConstKind, GlobalId, Inst, InstView, Intrinsic,
    Op, SignatureError, TailKind, Type, Value,
};
use smallvec::SmallVec;

use crate::{Checked, Known, Verifier, conventions, fail, inline_asm, require};

/// A vector is aligned to its size, and nothing to more than 2^32 bytes.
const MAX_VECTOR_BITS: u64 = 8 << 32;

/// The operand bundles that a call has at most once.
const SINGLE_BUNDLES: [&[u8]; 10] = [
    b"deopt",
    b"gc-transition",
    b"funclet",
    b"cfguardtarget",
    b"ptrauth",
    b"kcfi",
    b"preallocated",
    b"gc-live",
    b"clang.arc.attachedcall",
    b"convergencectrl",
];

/// The attributes that change how an argument is passed.
const ABI_ATTRS: [AttrKind; 10] = {
    use AttrKind::*;
    [StructRet, ByVal, InAlloca, InReg, AlignStack, SwiftSelf, SwiftAsync, SwiftError, Preallocated, ByRef]
};

/// What is left to check of a call whose site and callee have passed before. It has no bundles and no variadic
/// arguments, and no rule about `callbr`, `musttail` or `inalloca` applies to it.
#[derive(Clone, Copy)]
pub(crate) struct PlainCall {
    arg_count: u32,
    intrinsic: Option<Intrinsic>,
    has_immediates: bool,
}

impl Verifier<'_> {
    #[inline]
    pub(crate) fn call(&mut self, caller: GlobalId, body: &Body, view: InstView<'_>, site: CallSite) -> Checked {
        let InstView { inst: call, op, operands, .. } = view;
        let global = operands.last().and_then(|&callee| self.ctx.as_global(callee));
        let known = global.and_then(|id| self.recent_calls.get((site, id)));
        let Some(plain) = known.filter(|_| !matches!(op, Op::CallBr(_))) else {
            return self.any_call(caller, body, call);
        };
        self.constants_among(&operands[..plain.arg_count as usize])?;
        require(body.intrinsic(call) == plain.intrinsic, "the call is marked with the wrong intrinsic")?;
        if plain.has_immediates {
            self.immediate_arguments(body, call)?;
        }
        plain.intrinsic.map_or(Ok(()), |intrinsic| self.intrinsic(caller, body, call, intrinsic))
    }

    /// Checks all of a call, and remembers it if it is plain.
    fn any_call(&mut self, caller: GlobalId, body: &Body, call: Inst) -> Checked {
        let ctx = self.ctx;
        let (op, operands) = body.def(call);
        let args = body.call_args(call);
        let (Some(handle), Some(&callee)) = (op.call_site(), operands.last()) else { return Ok(()) };
        let site = &ctx[handle];
        let global = ctx.as_global(callee);
        self.constants_among(args)?;
        let asm = match callee.as_const().map(|callee| ctx.const_kind(callee)) {
            Some(ConstKind::InlineAsm(asm)) => Some(asm),
            _ => None,
        };
        let intrinsic = self.module.intrinsic_called(callee, site.ty);
        require(body.intrinsic(call) == intrinsic, "the call is marked with the wrong intrinsic")?;
        let is_reserved = || global.is_some_and(|id| self.module.name(id).starts_with(b"llvm."));
        let has_variadic_arguments = args.len() > ctx.signature(site.ty).params.len();
        if asm.is_some() || has_variadic_arguments || self.known.insert(Known::Call(handle, global)) {
            self.call_site(body, call, site, is_reserved(), asm.is_some())?;
        }
        match (asm, callee.as_const()) {
            (Some(asm), _) => inline_asm::check(body, call, asm)?,
            (_, Some(constant)) if global.is_none() => self.constant(constant)?,
            _ => {}
        }
        require(
            !matches!(op, Op::CallBr(_)) || asm.is_some() || is_reserved(),
            "callbr needs inline assembly or an intrinsic",
        )?;
        let is_common_intrinsic = |id| !self.is_usable(id) && !hone_upgrade::is_vendor_intrinsic(self.module.name(id));
        let is_immediate = |&set: &AttrSet| ctx[set].has(AttrKind::ImmArg);
        let has_immediates = global.is_some_and(is_common_intrinsic)
            && ctx[self.module.callee_attrs(body, call)].params.iter().any(is_immediate);
        if has_immediates {
            self.immediate_arguments(body, call)?;
        }
        if let Some(intrinsic) = intrinsic {
            self.intrinsic(caller, body, call, intrinsic)?;
        }
        if !site.bundles.is_empty() {
            self.bundles(body, call)?;
        }
        if site.tail == TailKind::MustTail {
            self.must_tail(caller, body, call, site)?;
        }
        let is_in_alloca = |&set: &AttrSet| ctx[set].has(AttrKind::InAlloca);
        let params = &ctx[site.attrs].params;
        if let Some(&last) = args.last()
            && params.len() == args.len()
            && params.last().is_some_and(is_in_alloca)
        {
            return require(
                !matches!(body.op(last), Op::Alloca { inalloca: false, .. }),
                "an inalloca argument must come from an inalloca alloca",
            );
        }
        let is_plain = site.bundles.is_empty() && site.tail != TailKind::MustTail && !ctx.signature(site.ty).variadic;
        if let Some(id) = global.filter(|_| is_plain) {
            let plain = PlainCall { arg_count: args.len() as u32, intrinsic, has_immediates };
            self.recent_calls.insert((handle, id), plain);
        }
        Ok(())
    }

    /// What depends only on the site, the callee and the types of the arguments.
    fn call_site(&mut self, body: &Body, call: Inst, site: &CallSiteData, is_intrinsic: bool, is_asm: bool) -> Checked {
        let (ctx, result) = (self.ctx, body.ty(call));
        let types: SmallVec<[Type; 8]> = body.call_args(call).iter().map(|&arg| body.ty(arg)).collect();
        self.attribute_list(site.attrs, site.ty, &types, is_intrinsic || is_asm)?;
        require(conventions::can_be_called(site.conv), "nothing can be called with this calling convention")?;
        let speculates = |attrs: AttrList| ctx.function_attrs(attrs).has(AttrKind::Speculatable);
        require(
            !speculates(site.attrs) || speculates(self.module.callee_attrs(body, call)),
            "only a function can be 'speculatable'",
        )?;
        let Some(id) = body.called_global(call).filter(|_| is_intrinsic) else {
            let is_special = |ty: &Type| [Type::METADATA, Type::TOKEN].contains(ty);
            let has_special =
                ctx.signature(site.ty).params.iter().any(is_special) || [Type::TOKEN, Type::X86_AMX].contains(&result);
            let too_aligned = |&ty: &Type| {
                ty.is_vector() && self.module.layout().bit_size(ty).is_some_and(|bits| bits > MAX_VECTOR_BITS)
            };
            require(
                !types.iter().chain([&result]).any(too_aligned),
                "an argument or result is aligned to more than 2^32 bytes",
            )?;
            return require(!has_special, "only an intrinsic can take or return metadata, token or x86_amx");
        };
        let (name, is_function) = (self.module.name(id), self.module[id].as_function().is_some());
        require(hone_upgrade::DebugIntrinsic::of_function(name).is_none(), "a debug intrinsic has wrong operands")?;
        let intrinsic = Intrinsic::of_function(name).filter(|_| is_function);
        match intrinsic.map(|intrinsic| intrinsic.overloads(ctx, self.module[id].value_type)) {
            Some(Err(SignatureError::Result)) => fail("the intrinsic has the wrong result type"),
            Some(Err(SignatureError::Parameters)) => fail("the intrinsic has the wrong parameters"),
            _ => require(
                // LLVM upgrades some calls of a vendor's intrinsic whatever it is declared as.
                self.module[id].value_type == site.ty || !is_function || hone_upgrade::is_vendor_intrinsic(name),
                "an intrinsic must be called with its own type",
            ),
        }
    }

    fn immediate_arguments(&self, body: &Body, call: Inst) -> Checked {
        let ctx = self.ctx;
        let params = &ctx[self.module.callee_attrs(body, call)].params;
        for (&set, &arg) in params.iter().zip(body.call_args(call)) {
            if !ctx[set].has(AttrKind::ImmArg) {
                continue;
            }
            require(ctx.as_int(arg).is_some() || ctx.as_float(arg).is_some(), "an 'immarg' argument must be a number")?;
            if let Some(((low, high), value)) = ctx[set].range().zip(ctx.as_int(arg)) {
                require((&value - low).ult(&(high - low)), "an 'immarg' argument is outside its range")?;
            }
        }
        Ok(())
    }

    fn bundles(&mut self, body: &Body, call: Inst) -> Checked {
        let ctx = self.ctx;
        let mut seen = [false; SINGLE_BUNDLES.len()];
        for (tag, inputs) in body.bundles(call) {
            let is_int = |value: Value, ty: Type| body.ty(value) == ty && ctx.as_int(value).is_some();
            let is_repeated = SINGLE_BUNDLES
                .iter()
                .position(|&single| ctx[tag] == *single)
                .is_some_and(|index| std::mem::replace(&mut seen[index], true));
            let fits = match (&ctx[tag], inputs) {
                (b"funclet", inputs) => {
                    matches!(*inputs, [pad] if matches!(body.op(pad), Op::CatchPad | Op::CleanupPad))
                }
                (b"cfguardtarget", inputs) => inputs.len() == 1,
                (b"ptrauth", inputs) => {
                    matches!(*inputs, [key, extra] if is_int(key, Type::I32) && body.ty(extra) == Type::I64)
                        && self.module.callee(body, call).is_none()
                }
                (b"kcfi", inputs) => matches!(*inputs, [id] if is_int(id, Type::I32)),
                (b"preallocated", inputs) => {
                    matches!(*inputs, [setup] if body.intrinsic(setup) == Some(Intrinsic::CallPreallocatedSetup))
                }
                (b"convergencectrl", inputs) => matches!(*inputs, [token] if body.ty(token) == Type::TOKEN),
                // Its input is an intrinsic.
                (b"clang.arc.attachedcall", _) if !is_repeated => continue,
                _ => true,
            };
            if is_repeated || !fits {
                return fail(format!(
                    "the operand bundle \"{}\" is repeated or has wrong inputs",
                    ctx[tag].escape_ascii()
                ));
            }
            self.constants_among(inputs)?;
        }
        Ok(())
    }

    fn must_tail(&self, caller: GlobalId, body: &Body, call: Inst, site: &CallSiteData) -> Checked {
        let (ctx, global) = (self.ctx, &self.module[caller]);
        let (outer, inner) = (ctx.signature(global.value_type), ctx.signature(site.ty));
        let same_convention = global.as_function().is_some_and(|header| header.conv == site.conv);
        require(
            same_convention && outer.variadic == inner.variadic && outer.result == inner.result,
            "a musttail call must match its caller",
        )?;
        let cast = body.next(call).filter(|&next| body.matches(next, Op::Cast(CastOp::BitCast)) == Some([call.into()]));
        let result = cast.unwrap_or(call);
        let returns = body.next(result).is_some_and(|next| match body.def(next) {
            (Op::Ret, operands) => operands.iter().all(|&value| value == result || ctx.is_undef_or_poison(value)),
            _ => false,
        });
        require(returns, "a musttail call must be followed by a return of its result")?;
        if conventions::guarantees_tail_calls(site.conv) {
            use AttrKind::*;
            let is_plain = |attrs: AttrList| {
                ctx[attrs].params.iter().all(|&set| {
                    ![InAlloca, InReg, SwiftError, Preallocated, ByRef].iter().any(|&kind| ctx[set].has(kind))
                })
            };
            return require(
                is_plain(site.attrs) && is_plain(global.attrs()) && !outer.variadic,
                "this musttail call cannot pass these arguments",
            );
        }
        let is_intrinsic = body.called_global(call).is_some_and(|id| !self.is_usable(id));
        require(
            is_intrinsic || outer.params == inner.params,
            "a musttail call must have the parameters of its caller",
        )?;
        let passed_alike = |index| {
            ABI_ATTRS.iter().all(|&kind| {
                ctx.param_attrs(site.attrs, index).get(kind) == ctx.param_attrs(global.attrs(), index).get(kind)
            })
        };
        require(
            (0..outer.params.len()).all(passed_alike),
            "a musttail call must pass its arguments as its caller gets them",
        )
    }
}
