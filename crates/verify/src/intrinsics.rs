//! What target-independent intrinsics need beyond their signatures.

use hone_ir::Intrinsic::*;
use hone_ir::{AttrKind, Body, FloatPredicate, GlobalId, Inst, Intrinsic, Op, Type, Value};

use crate::{ALL_FLOAT_CLASSES, Checked, Verifier, require};

const ROUNDING_MODES: [&str; 6] =
    ["round.dynamic", "round.tonearest", "round.tonearestaway", "round.downward", "round.upward", "round.towardzero"];
const EXCEPTION_MODES: [&str; 3] = ["fpexcept.ignore", "fpexcept.maytrap", "fpexcept.strict"];

impl Verifier<'_> {
    #[inline]
    pub(crate) fn intrinsic(&self, caller: GlobalId, body: &Body, call: Inst, intrinsic: Intrinsic) -> Checked {
        let ctx = self.ctx;
        let (args, ty) = (body.call_args(call), body.ty(call));
        let arg_type = |index: usize| body.ty(args[index]);
        // What is no small constant is out of every range.
        let number = |index: usize| ctx.as_u64(args[index]).unwrap_or(u64::MAX);
        let bundles = |tag: &str| body.bundles(call).filter(|bundle| ctx[bundle.0] == *tag.as_bytes()).count();
        require(
            !matches!(body.op(call), Op::Invoke(_)) || intrinsic.can_be_invoked(),
            "this intrinsic cannot be invoked",
        )?;
        let (holds, rule) = match intrinsic {
            LifetimeStart | LifetimeEnd => (
                matches!(body.op(args[0]), Op::Alloca { .. }) || ctx.is_poison(args[0]),
                "only an alloca has a lifetime",
            ),
            Assume => return body.bundles(call).try_for_each(|(tag, inputs)| self.assumption(body, &ctx[tag], inputs)),
            NoaliasScopeDecl => {
                let list = ctx.as_metadata(args[0]).unwrap_or_default();
                require(ctx.md_operands(list).len() == 1, "a scope declaration needs a list of one scope")?;
                return self.scope_list(list);
            }
            Bswap => (ctx.int_width(ty).is_some_and(|width| width % 16 == 0), "bswap needs an even number of bytes"),
            Scmp | Ucmp => (
                ctx.int_width(ty) > Some(1) && ctx.lanes(ty) == ctx.lanes(arg_type(0)),
                "the result needs the operands' lanes, and two bits",
            ),
            Lrint | Llrint | Lround | Llround | FptosiSat | FptouiSat => {
                (ctx.lanes(ty) == ctx.lanes(arg_type(0)), "the result needs the operand's lanes")
            }
            IsFpclass => (number(1) <= ALL_FLOAT_CLASSES, "the mask of classes has unknown bits"),
            Ptrmask => {
                let fits = ctx.scalar(ty).is_pointer() && self.module.layout().index_type(ty) == arg_type(1);
                (fits, "ptrmask needs a pointer and a mask of its index type")
            }
            Prefetch => (number(1) < 2 && number(2) < 4 && number(3) < 2, "an argument of prefetch is out of range"),
            SmulFix | SmulFixSat | SdivFix | SdivFixSat => {
                (Some(number(2)) < ctx.int_width(ty).map(u64::from), "the scale must be less than the width")
            }
            UmulFix | UmulFixSat | UdivFix | UdivFixSat => {
                (Some(number(2)) <= ctx.int_width(ty).map(u64::from), "the scale must not exceed the width")
            }
            VaStart => (ctx.signature(self.module[caller].value_type).variadic, "va_start needs a variadic function"),
            Gcroot | Gcread | Gcwrite => (self.header(caller).gc.is_some(), "this needs a function with a collector"),
            GcStatepoint => {
                let callee_type = ctx.param_attrs(body.call_attrs(call), 2).ty(AttrKind::ElementType);
                (
                    callee_type.is_some_and(Type::is_function),
                    "the callee of a statepoint needs a function 'elementtype'",
                )
            }
            GcRelocate | GcResult => {
                let is_tied =
                    body.intrinsic(args[0]) == Some(GcStatepoint) || matches!(body.op(args[0]), Op::LandingPad { .. });
                (is_tied || ctx.is_undef_or_poison(args[0]), "this needs the token of a statepoint")
            }
            Guard => (bundles("deopt") == 1, "a guard needs one \"deopt\" bundle"),
            Deoptimize => {
                let returns = body.next(call).is_some_and(|next| body.op(next) == Op::Ret);
                (bundles("deopt") == 1 && returns, "deoptimize needs one \"deopt\" bundle, and a return after it")
            }
            ConvergenceEntry | ConvergenceAnchor | ConvergenceLoop => (
                bundles("convergencectrl") == usize::from(intrinsic == ConvergenceLoop),
                "only the loop intrinsic takes a convergence token, and it must",
            ),
            CallPreallocatedArg => {
                let fits = body.intrinsic(args[0]) == Some(CallPreallocatedSetup)
                    && self.module.call_has(body, call, AttrKind::Preallocated);
                (fits, "this needs a setup token and a 'preallocated' attribute")
            }
            MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic | MemsetElementUnorderedAtomic => {
                let is_aligned = |index: usize| {
                    ctx.param_attrs(body.call_attrs(call), index).int(AttrKind::Align) >= Some(number(3))
                };
                let fits =
                    number(3).is_power_of_two() && (0..2).filter(|&index| arg_type(index).is_pointer()).all(is_aligned);
                (fits, "the element size must be a power of two that the pointers are aligned to")
            }
            MemsetPattern => (ctx.is_sized(arg_type(1)), "a pattern needs a size"),
            GetDynamicAreaOffset => {
                let stack = Type::pointer(self.module.layout().alloca_address_space);
                (ty == self.module.layout().int_ptr_type(stack), "the offset must be as wide as a pointer to the stack")
            }
            GetActiveLaneMask => (ty.is_vector() && ctx.scalar(ty) == Type::I1, "the mask must be a vector of i1"),
            GetVectorLength => (ctx.as_i64(args[1]) > Some(0), "the vectorization factor must be positive"),
            Stepvector => (ctx.int_width(ty) >= Some(8), "stepvector needs integers of at least 8 bits"),
            VectorReduceAdd | VectorReduceMul | VectorReduceAnd | VectorReduceOr | VectorReduceXor
            | VectorReduceSmax | VectorReduceSmin | VectorReduceUmax | VectorReduceUmin => {
                (ty.is_int(), "this reduction needs integers")
            }
            VectorReduceFadd | VectorReduceFmul | VectorReduceFmax | VectorReduceFmin => {
                (ty.is_float(), "this reduction needs floats")
            }
            VectorExtract => (
                self.is_subvector(ty, arg_type(0), number(1)),
                "the subvector must lie in the vector, at a multiple of its length",
            ),
            VectorInsert => (
                self.is_subvector(arg_type(1), ty, number(2)),
                "the subvector must lie in the vector, at a multiple of its length",
            ),
            MatrixTranspose | MatrixMultiply => {
                // The dimensions come last. Of a product's three, the middle one is not the result's.
                let dimensions = if intrinsic == MatrixMultiply { 3 } else { 2 };
                let (rows, columns) = (number(args.len() - dimensions), number(args.len() - 1));
                (ctx.fixed_lanes(ty).map(u64::from) == rows.checked_mul(columns), "the matrix does not fill the result")
            }
            // Any but the dynamic one.
            FptruncRound => (self.names_one_of(args[1], &ROUNDING_MODES[1..]), "unknown rounding mode"),
            _ if intrinsic.name().starts_with("experimental.constrained.") => {
                return self.constrained(body, intrinsic, args);
            }
            _ => return Ok(()),
        };
        require(holds, rule)
    }

    fn names_one_of(&self, argument: Value, names: &[&str]) -> bool {
        let text = self.ctx.as_metadata(argument).and_then(|md| self.ctx.md_as_bytes(md));
        names.iter().any(|name| Some(name.as_bytes()) == text)
    }

    fn constrained(&self, body: &Body, intrinsic: Intrinsic, args: &[Value]) -> Checked {
        let mut modes = args.iter().rev().filter(|&&arg| body.ty(arg) == Type::METADATA);
        require(
            modes.next().is_some_and(|&mode| self.names_one_of(mode, &EXCEPTION_MODES)),
            "unknown exception behaviour",
        )?;
        // The first and the last are `false` and `true`, which compare nothing.
        let predicates = FloatPredicate::ALL.map(FloatPredicate::name);
        let names: &[&str] =
            if matches!(intrinsic, ConstrainedFcmp | ConstrainedFcmps) { &predicates[1..15] } else { &ROUNDING_MODES };
        require(modes.all(|&mode| self.names_one_of(mode, names)), "unknown rounding mode or predicate")
    }

    fn is_subvector(&self, part: Type, whole: Type, start: u64) -> bool {
        self.ctx.as_vector(part).zip(self.ctx.as_vector(whole)).is_some_and(|((lane, few), (whole_lane, many))| {
            let fits = few.scalable != many.scalable || start.saturating_add(few.min.into()) <= many.min.into();
            lane == whole_lane && start.is_multiple_of(few.min.into()) && fits
        })
    }

    fn assumption(&self, body: &Body, tag: &[u8], inputs: &[Value]) -> Checked {
        let types: smallvec::SmallVec<[Type; 3]> = inputs.iter().map(|&input| body.ty(input)).collect();
        let fits = match (tag, &types[..]) {
            (b"ignore", _) => true,
            (b"separate_storage", types) => types.len() == 2 && types.iter().all(|ty| ty.is_pointer()),
            (b"align", [pointer, rest @ ..]) => {
                pointer.is_pointer() && matches!(rest.len(), 1 | 2) && rest.iter().all(|ty| ty.is_int())
            }
            (b"align", []) => false,
            _ => types.len() <= 2 && str::from_utf8(tag).ok().and_then(AttrKind::from_name).is_some(),
        };
        require(fits, "an assumption must be an attribute with fitting inputs")
    }
}
