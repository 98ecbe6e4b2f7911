//! Target-independent intrinsics whose name or signature has changed.

use hone_ir::{
    Align, Attr, Body, CastOp, Const, Context, GlobalId, Inst, Intrinsic, Map, Module, Op, Set, Type, Value,
};

use crate::{DebugIntrinsic, Problem};

/// How many casts of a stack slot are looked through. Unreachable code may have cycles.
const MAX_CASTS: usize = 64;

/// Old names without `llvm.`, and how they start now.
const RENAMED: &[(&str, &str)] = &[
    ("experimental.vector.reduce.v2.", "vector.reduce."),
    ("experimental.vector.", "vector."),
    ("experimental.stepvector", "stepvector"),
    ("flt.rounds", "get.rounding"),
    ("invariant.group.barrier", "launder.invariant.group"),
];

#[rustfmt::skip]
const VENDORS: &[&str] = &[
    "aarch64", "amdgcn", "arm", "bpf", "dx", "hexagon", "loongarch", "mips", "nvvm", "ppc", "r600", "riscv", "s390",
    "spv", "ve", "wasm", "x86", "xcore",
];

/// How the arguments of a call change.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    Keep,
    /// The new parameters at the end get zero.
    AppendZeros,
    /// A lifetime marker no longer starts with a size.
    DropSize,
    /// An alignment argument becomes an attribute of these pointer arguments.
    MoveAlignment(usize, &'static [usize]),
    /// The sign of the offset chooses between a left and a right splice.
    Splice,
    /// `coro.end` no longer says whether it is in a resumed part.
    DropResult,
}

/// What a declaration comes to.
#[derive(Clone, Copy)]
struct Plan {
    intrinsic: Intrinsic,
    ty: Type,
    change: Change,
}

fn current_intrinsic(name: &[u8]) -> Option<Intrinsic> {
    let name = str::from_utf8(name).ok().filter(|name| name.starts_with("llvm."))?;
    let bare = &name["llvm.".len()..];
    let renamed = RENAMED.iter().find_map(|(old, new)| Some(format!("llvm.{new}{}", bare.strip_prefix(old)?)));
    let renamed = renamed.as_deref().unwrap_or(name);
    let is_splice = renamed.starts_with("llvm.vector.splice");
    let known = [name, renamed].iter().find_map(|name| Intrinsic::of_function(name.as_bytes()));
    known.or(is_splice.then_some(Intrinsic::VectorSpliceLeft))
}

fn plan(ctx: &Context, name: &[u8], ty: Type) -> Option<Plan> {
    use Intrinsic::*;
    let intrinsic = current_intrinsic(name)?;
    let old = ctx.signature(ty);
    let mut params = old.params.to_vec();
    let mut result = old.result;
    let (change, appended): (_, &[Type]) = match (intrinsic, params.len()) {
        (LifetimeStart | LifetimeEnd, 2) => (Change::DropSize, &[]),
        (MaskedLoad | MaskedGather, 4) => (Change::MoveAlignment(1, &[0]), &[]),
        (MaskedStore | MaskedScatter, 4) => (Change::MoveAlignment(2, &[1]), &[]),
        (Memcpy | Memmove, 5) => (Change::MoveAlignment(3, &[0, 1]), &[]),
        (Memset, 5) => (Change::MoveAlignment(3, &[0]), &[]),
        (VectorSpliceLeft, 3) if Intrinsic::of_function(name).is_none() => (Change::Splice, &[]),
        (CoroEnd, 2) if result == Type::I1 => (Change::DropResult, &[Type::TOKEN]),
        (CoroEnd | CoroEndAsync, _) if result == Type::I1 => (Change::DropResult, &[]),
        (CoroEnd, 2) => (Change::AppendZeros, &[Type::TOKEN]),
        (Ctlz | Cttz, 1) | (Objectsize, 3) => (Change::AppendZeros, &[Type::I1]),
        (Objectsize, 2) => (Change::AppendZeros, &[Type::I1, Type::I1]),
        (VarAnnotation | PtrAnnotation, 4) => (Change::AppendZeros, &[Type::PTR]),
        _ => (Change::Keep, &[]),
    };
    match change {
        Change::DropSize => drop(params.remove(0)),
        Change::MoveAlignment(position, _) => drop(params.remove(position)),
        Change::DropResult => result = Type::VOID,
        _ => {}
    }
    params.extend(appended);
    let ty = ctx.function_type(result, &params, old.variadic);
    intrinsic.overloads(ctx, ty).is_ok().then_some(Plan { intrinsic, ty, change })
}

/// Whether a name is that of an intrinsic of one target.
pub fn is_vendor_intrinsic(name: &[u8]) -> bool {
    let vendor = name.strip_prefix(b"llvm.").and_then(|rest| rest.split(|&byte| byte == b'.').next());
    VENDORS.iter().any(|known| Some(known.as_bytes()) == vendor)
}

/// Declares an intrinsic that text calls without declaring it.
pub fn declare_on_use(module: &Module, name: &[u8], ty: Type) -> Option<GlobalId> {
    match plan(module.ctx(), name, ty) {
        Some(Plan { intrinsic, change: Change::Keep, .. }) => module.declare_intrinsic(intrinsic, ty),
        None if !is_vendor_intrinsic(name) => None,
        _ => module.declare_function(name, ty, Default::default()),
    }
}

pub fn upgrade(module: &mut Module) -> Result<(), Problem> {
    let ctx = module.ctx().clone();
    let mut plans = Map::default();
    let mut removed = Set::default();
    for id in module.globals().to_vec() {
        let name = module.name(id);
        let old_type = module[id].value_type;
        if !name.starts_with(b"llvm.") || module[id].as_function().is_none_or(|header| header.has_body) {
            continue;
        }
        if DebugIntrinsic::of_function(name).is_some() {
            removed.insert(id);
        } else if let Some(plan @ Plan { intrinsic, ty, change }) = plan(&ctx, name, old_type) {
            // The name of an intrinsic on a numbered struct ends in a number that keeps it apart.
            let is_current = |mangled: String| {
                name == mangled.as_bytes() || (mangled.contains("s_s") && name.starts_with(mangled.as_bytes()))
            };
            if change != Change::Keep || !intrinsic.mangled_name(&ctx, ty).is_ok_and(is_current) {
                plans.insert(id, plan);
                removed.insert(id);
            }
        }
    }
    // The old declarations give up their names first, since a new one may need the same name.
    let stale: Vec<GlobalId> = module.globals().iter().copied().filter(|id| plans.contains_key(id)).collect();
    module.retain_globals(|id| !removed.contains(&id));
    for id in stale {
        module.declare_intrinsic(plans[&id].intrinsic, plans[&id].ty);
        module.apply_requests();
    }
    if !plans.is_empty() {
        for id in module.definitions().collect::<Vec<_>>() {
            rewrite_calls(module, id, &plans)?;
        }
    }
    module.apply_requests();
    Ok(())
}

fn rewrite_calls(module: &mut Module, id: GlobalId, plans: &Map<GlobalId, Plan>) -> Result<(), Problem> {
    let Some(mut body) = module.take_body(id) else { return Ok(()) };
    let planned = |call: Inst| Some((call, *plans.get(&module.callee(&body, call)?)?));
    for (call, plan) in body.all_insts().filter_map(planned).collect::<Vec<_>>() {
        if rewrite_call(module, &mut body, call, plan).is_none() {
            let caller = module.name(id).escape_ascii();
            let message = format!("cannot upgrade a call of llvm.{} in @{caller}", plan.intrinsic.name());
            return Err(Problem { global: id, message });
        }
    }
    module.set_body(id, body);
    Ok(())
}

/// The alloca that a typed pointer was cast from.
fn underlying_alloca(body: &Body, pointer: Value) -> Option<Value> {
    let source = |&value: &Value| match body.def(value) {
        (Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast), &[source]) => Some(source),
        (Op::Gep(_), [source, indices @ ..]) if indices.iter().all(|&index| body.ctx().is_zero(index)) => Some(*source),
        _ => None,
    };
    let mut sources = std::iter::successors(Some(pointer), source).take(MAX_CASTS);
    sources.find(|&value| matches!(body.op(value), Op::Alloca { .. }))
}

fn rewrite_call(module: &Module, body: &mut Body, call: Inst, plan: Plan) -> Option<()> {
    let Plan { mut intrinsic, mut ty, change } = plan;
    let ctx = module.ctx();
    let count = body.call_args(call).len();
    let mut operands = body.operands(call).to_vec();
    let mut attrs = ctx[body.call_attrs(call)].clone();
    // Each argument gets a set, so that they can be moved by position.
    attrs.param_mut(count);
    let zeros = ctx.signature(ty).params.iter().skip(count).map(|&param| Value::from(ctx.zero(param)));
    operands.splice(count..count, zeros);
    match change {
        Change::Keep | Change::AppendZeros => {}
        Change::DropSize => {
            let Some(alloca) = underlying_alloca(body, operands[1]) else {
                // Only an alloca has a lifetime now.
                return matches!(body.op(call), Op::Call(_)).then(|| body.erase(call));
            };
            operands.splice(..2, [alloca]);
            attrs.params.clear();
            ty = ctx.function_type(Type::VOID, &[body.ty(alloca)], false);
        }
        Change::MoveAlignment(position, pointers) => {
            let bytes = ctx.as_u64(operands.remove(position))?;
            attrs.params.remove(position);
            if bytes != 0 {
                let align = Align::from_bytes(bytes)?;
                for &pointer in pointers {
                    attrs.params[pointer] = ctx.with_attr(attrs.params[pointer], Attr::align(align));
                }
            }
        }
        Change::Splice => {
            let offset = ctx.as_i64(operands[2])?;
            if offset < 0 {
                intrinsic = Intrinsic::VectorSpliceRight;
            }
            operands[2] = ctx.uint(Type::I32, offset.unsigned_abs()).into();
        }
        Change::DropResult if body.has_uses(call) => return None,
        Change::DropResult => {
            body.replace_all_uses(call, Const::FALSE);
            body.set_unique_name(call, b"");
            body.set_type(call, Type::VOID);
        }
    }
    *operands.last_mut()? = module.address(module.declare_intrinsic(intrinsic, ty)?).into();
    body.set_operands(call, &operands);
    body.update_call_site(call, |site| {
        site.ty = ty;
        site.attrs = ctx.attr_list(attrs);
    });
    body.set_intrinsic(call, Some(intrinsic));
    Some(())
}
