//! What builders make runs as it should.

use hone::*;

use crate::{context, pipe};

/// Prints the same from text, from bitcode, and after `-O2`.
pub fn output_of(module: &mut Module) -> Result<String> {
    module.verify()?;
    let printed = pipe("lli-22", &[], module.to_string().as_bytes());
    assert_eq!(pipe("lli-22", &[], &module.to_bitcode()?), printed);
    module.optimize(&"default<O2>".parse()?, &Default::default())?;
    assert_eq!(pipe("lli-22", &[], &module.to_bitcode()?), printed);
    Ok(printed)
}

/// A module whose `main` prints the `i64` values that `body` gives.
pub fn printing(module: &mut Module, body: impl FnOnce(&mut Builder<'_>) -> Result<Vec<Value>>) -> Result<String> {
    let c = module.context().clone();
    let main = module.declare_function("main", c.function_type(Type::I32, &[])?)?;
    module.build(main, |b| {
        let printf = b.declare_function("printf", c.variadic_function_type(Type::I32, &[Type::PTR])?)?;
        let format = b.c_string("%lld ")?;
        for value in body(b)? {
            b.call(printf, &[format, value])?;
        }
        b.ret(Some(c.zero(Type::I32)?))
    })?;
    output_of(module)
}

pub fn host_module(c: &Context) -> Result<Module> {
    c.new_module("test", &format!("{}-unknown-linux-gnu", std::env::consts::ARCH))
}

#[test]
fn globals_aggregates_vectors_and_atomics() -> Result<()> {
    let c = context(2);
    let (mut module, int) = (host_module(&c)?, |value| c.int(Type::I64, value).unwrap());
    let array = c.array_type(Type::I64, 3)?;
    let record = c.named_struct_type("record", c.struct_type(&[Type::I8, Type::PTR, Type::DOUBLE])?)?;
    let (table, entry) = (module.declare_variable("table", array)?, module.declare_variable("entry", record)?);
    module.header_mut(table)?.set_initializer(c.aggregate(array, &[10, 20, 30].map(int))?)?.set_alignment(32)?;
    let fields = [c.int(Type::I8, 200)?, module.constant_offset(table.address(), 8)?, c.float(Type::DOUBLE, 2.5)?];
    module
        .header_mut(entry)?
        .set_initializer(c.aggregate(record, &fields)?)?
        .set_constant(true)?
        .set_linkage(Linkage::Private);
    assert_eq!((module.layout().size_of(record)?, module.layout().offset_of(record, 2)?), (24, 16));

    let printed = printing(&mut module, |b| {
        let copy = b.alloca(record)?;
        b.intrinsic("llvm.memcpy", Type::VOID, &[copy, entry.address(), int(24), c.bool(false)])?;
        let whole = b.load(record, copy)?;
        let (byte, second) = (b.extract_value(whole, &[0])?, b.extract_value(whole, &[1])?);
        let signed = b.cast(CastOp::SExt, byte, Type::I64)?;
        let old = b.atomic_rmw(AtomicOp::Add, second, int(5), Ordering::SeqCst)?;
        let exchange = b.compare_exchange(second, int(25), int(7), Ordering::AcqRel, Ordering::Acquire)?;
        b.fence(Ordering::Release)?;

        let field = b.field_address(record, copy, 2)?;
        let float = b.load(Type::DOUBLE, field)?;
        let square = b.binary(BinaryOp::FMul, float, float)?;
        b.set_flags(square, Flags::NNAN | Flags::NSZ)?;
        let negated = b.fneg(square)?;
        let is_less = b.fcmp(FloatPredicate::Olt, negated, float)?;
        let rounded = b.cast(CastOp::FpToSi, negated, Type::I64)?;

        let (pair, mask) = (c.vector_type(Type::I64, 2)?, c.vector_type(Type::I32, 2)?);
        let lanes = b.load(pair, table.address())?;
        let lanes = b.insert_element(lanes, old, int(0))?;
        let lanes =
            b.shuffle(lanes, c.poison(pair)?, c.aggregate(mask, &[c.int(Type::I32, 1)?, c.zero(Type::I32)?])?)?;
        let lanes = b.binary(BinaryOp::Mul, lanes, c.int(pair, 3)?)?;
        let sum = b.intrinsic("llvm.vector.reduce.add", Type::I64, &[lanes])?;
        Ok(vec![
            signed,
            b.extract_value(exchange, &[0])?,
            b.select(is_less, rounded, old)?,
            b.extract_element(lanes, int(0))?,
            sum,
        ])
    })?;
    assert_eq!(printed, "-56 25 -6 21 81 ");
    Ok(())
}

#[test]
fn loops_switches_variadic_functions_and_by_value_arguments() -> Result<()> {
    let c = context(2);
    let (mut module, int) = (host_module(&c)?, |value| c.int(Type::I64, value).unwrap());
    let pair = c.struct_type(&[Type::I64, Type::I64])?;
    let clobber = module.declare_function("clobber", c.function_type(Type::VOID, &[Type::PTR])?)?;
    let mut header = module.header_mut(clobber)?;
    header
        .add_attribute(Place::Param(0), Attribute::Typed("byval", pair))?
        .add_attribute(Place::Function, "noinline nounwind")?;
    header.add_attribute(Place::Function, Attribute::KeyValue("note", "a \"b\""))?.set_convention("fastcc")?;
    assert_eq!(module.header(clobber)?.attributes(Place::Function)?, ["noinline", "nounwind", r#""note"="a \22b\22""#]);
    module.build(clobber, |b| {
        let store = b.store(int(99), b.param(0)?)?;
        b.set_volatile(store, true)?;
        b.ret(None)
    })?;

    let sum_type = c.variadic_function_type(Type::I64, &[Type::I64])?;
    let sum = module.declare_function("sum", sum_type)?;
    module.build(sum, |b| {
        let (entry, test, round, end) =
            (b.entry(), b.append_block("test")?, b.append_block("")?, b.append_block("test")?);
        let list = b.alloca(c.array_type(Type::I64, 4)?)?;
        b.intrinsic("llvm.va_start", Type::VOID, &[list])?;
        b.br(test)?;
        b.position_at_end(test)?;
        let left = b.phi(Type::I64, &[(b.param(0)?, entry)])?;
        b.switch(left, round, &[(int(0), end)])?;
        let total = b.phi(Type::I64, &[(int(0), entry)])?;
        b.position_at_end(round)?;
        let next = b.va_arg(Type::I64, list)?;
        for (phi, step) in [(total, next), (left, int(-1))] {
            let stepped = b.binary(BinaryOp::Add, phi, step)?;
            b.add_incoming(phi, stepped, round)?;
        }
        b.br(test)?;
        b.position_at_end(end)?;
        b.ret(Some(total))
    })?;

    let printed = printing(&mut module, |b| {
        let slot = b.dynamic_alloca(pair, int(1))?;
        b.store(c.aggregate(pair, &[int(1), int(2)])?, slot)?;
        b.call(clobber, &[slot])?;
        b.call(Callee::Assembly(c.function_type(Type::VOID, &[])?, "nop", ""), &[])?;
        Ok(vec![b.load(Type::I64, slot)?, b.call(Callee::Pointer(sum_type, sum.address()), &[3, 100, 20, 3].map(int))?])
    })?;
    assert_eq!(printed, "1 123 ");
    Ok(())
}

#[test]
fn an_invoke_catches_what_cxx_throws() -> Result<()> {
    let c = context(2);
    let mut module = host_module(&c)?;
    let mut declare = |name, result, params: &[Type]| module.declare_function(name, c.function_type(result, params)?);
    let (main, personality) = (declare("main", Type::I32, &[])?, declare("__gxx_personality_v0", Type::I32, &[])?);
    let (throw, puts) =
        (declare("_ZSt17__throw_bad_allocv", Type::VOID, &[])?, declare("puts", Type::I32, &[Type::PTR])?);
    module.header_mut(main)?.set_personality(personality)?;
    module.build(main, |b| {
        let (normal, unwind) = (b.append_block("")?, b.append_block("")?);
        b.invoke(throw, &[], normal, unwind)?;
        b.position_at_end(normal)?;
        b.unreachable()?;
        b.position_at_end(unwind)?;
        b.landing_pad(c.struct_type(&[Type::PTR, Type::I32])?, false, &[c.zero(Type::PTR)?])?;
        b.call(puts, &[b.c_string("caught")?])?;
        b.ret(Some(c.zero(Type::I32)?))
    })?;
    assert_eq!(output_of(&mut module)?, "caught\n");
    Ok(())
}

#[test]
fn constants_fold_and_read_back() -> Result<()> {
    let c = context(1);
    let mut module = host_module(&c)?;
    let f = module.declare_function("f", c.function_type(Type::VOID, &[])?)?;
    let mut b = module.builder(f)?;
    let product = b.binary(BinaryOp::Mul, c.int(Type::I8, 100)?, c.int(Type::I8, 2)?)?;
    assert_eq!((c.as_int(product)?, c.as_uint(product)?), (Some(-56), Some(200)));
    assert_eq!(b.intrinsic("llvm.ctpop", Type::I8, &[product])?, c.int(Type::I8, 3)?);
    assert_eq!(c.as_float(b.cast(CastOp::SiToFp, product, Type::HALF)?)?, Some(-56.0));
    assert!(b.instructions().is_empty());
    let wide = Type::int(200)?;
    assert_eq!(c.wide_int(wide, &[0, 1])?, c.int(wide, 1 << 64)?);
    assert_eq!((c.as_int(c.int(wide, -3)?)?, c.as_uint(c.int(wide, -3)?)?), (Some(-3), None));
    let pointers = c.aggregate(c.array_type(Type::PTR, 2)?, &[c.zero(Type::PTR)?, f.address()])?;
    assert_eq!(c.as_member(pointers, 0)?, Some(c.zero(Type::PTR)?));
    assert_eq!(c.as_global(c.as_member(pointers, 1)?.unwrap())?, Some(f));
    assert_eq!(c.constant_type(module.constant_cast(CastOp::PtrToInt, f.address(), Type::I64)?)?, Type::I64);
    Ok(())
}

#[test]
fn jumps_through_a_table_and_cases_added_later() -> Result<()> {
    let c = context(1);
    let (mut module, int) = (host_module(&c)?, |value| c.int(Type::I64, value).unwrap());
    let pick = module.declare_function("pick", c.function_type(Type::I64, &[Type::I64])?)?;
    module.build(pick, |b| {
        let [jump, zero, one, seven] = ["jump", "zero", "one", "seven"].map(|name| b.append_block(name).unwrap());
        let switch = b.switch(b.param(0)?, jump, &[])?;
        b.add_case(switch, int(7), seven)?;
        crate::refused(b.add_case(switch, c.bool(true), seven), "the switch's type");
        crate::refused(b.block_address(b.entry()), "entry block");
        b.position_at_end(jump)?;
        let addresses = [b.block_address(zero)?, b.block_address(one)?];
        let table = b.constant_data(c.aggregate(c.array_type(Type::PTR, 2)?, &addresses)?)?;
        let entry = b.gep(Type::PTR, table, &[b.param(0)?])?;
        let address = b.load(Type::PTR, entry)?;
        b.indirect_br(address, &[zero, one])?;
        for (block, result) in [(zero, 10), (one, 11), (seven, 17)] {
            b.position_at_end(block)?;
            b.ret(Some(int(result)))?;
        }
        Ok(())
    })?;
    let calls = |b: &mut Builder<'_>| [1, 0, 7].into_iter().map(|arg| b.call(pick, &[int(arg)])).collect();
    assert_eq!(printing(&mut module, calls)?, "11 10 17 ");
    Ok(())
}

#[test]
fn funclets_bundles_and_assembly_that_jumps() -> Result<()> {
    let c = context(1);
    let (mut module, ty) = (c.new_module("test", "x86_64-pc-windows-msvc")?, c.function_type(Type::VOID, &[])?);
    let [f, g, routine] = ["f", "g", "__CxxFrameHandler3"].map(|name| module.declare_function(name, ty).unwrap());
    module.header_mut(f)?.set_personality(routine)?;
    module.build(f, |b| {
        let [next, dispatch, handler, cleanup, end] =
            ["next", "dispatch", "handler", "cleanup", "end"].map(|name| b.append_block(name).unwrap());
        let (null, one, slot) = (c.zero(Type::PTR)?, c.int(Type::I32, 1)?, b.alloca(Type::I32)?);
        let exchange = b.compare_exchange(slot, one, one, Ordering::SeqCst, Ordering::Monotonic)?;
        b.set_weak(exchange, true).and_then(|_| b.set_sync_scope(exchange, "singlethread"))?;
        assert_eq!(b.sync_scope(exchange)?, "singlethread");
        let invoke = b.invoke(g, &[], next, dispatch)?;
        b.add_bundle(invoke, "deopt", &[one, null]).and_then(|_| b.add_bundle(invoke, "mine", &[]))?;
        assert_eq!(b.bundles(invoke)?, [("deopt".into(), vec![one, null]), ("mine".into(), vec![])]);
        b.position_at_end(next)?;
        let mut assembly = InlineAssembly::new(ty, "jmp ${0:l}", "!i");
        assembly.is_intel = true;
        let skipped = b.append_block("skipped")?;
        b.call_br(&assembly, &[], skipped, &[end])?;
        b.position_at_end(skipped).and_then(|()| b.unreachable())?;
        b.position_at_end(dispatch)?;
        let switch = b.catch_switch(None, &[handler], Some(cleanup))?;
        b.position_at_end(handler)?;
        let pad = b.catch_pad(switch, &[null, c.int(Type::I32, 64)?, null])?;
        b.catch_ret(pad, end)?;
        b.position_at_end(cleanup)?;
        let (pad, call) = (b.cleanup_pad(None, &[])?, b.call(g, &[])?);
        b.add_bundle(call, "funclet", &[pad])?;
        b.cleanup_ret(pad, None)?;
        b.position_at_end(end).and_then(|()| b.ret(None))
    })?;
    let lines = [
        "cmpxchg weak ptr %1, i32 1, i32 1 syncscope(\"singlethread\") seq_cst monotonic",
        "invoke void @g() [ \"deopt\"(i32 1, ptr null), \"mine\"() ]",
        "callbr void asm sideeffect inteldialect \"jmp ${0:l}\", \"!i\"()",
        "%3 = catchswitch within none [label %handler] unwind label %cleanup",
        "%4 = catchpad within %3 [ptr null, i32 64, ptr null]\n  catchret from %4 to label %end",
        "call void @g() [ \"funclet\"(token %5) ]\n  cleanupret from %5 unwind to caller",
    ];
    crate::assert_holds(&crate::accepted(&mut module)?, &lines);
    Ok(())
}

#[test]
fn locations_reach_the_line_table_through_inlining() -> Result<()> {
    let c = context(1);
    let (mut module, ty) = (host_module(&c)?, c.function_type(Type::VOID, &[])?);
    let mut callee = module.declare_function("effect", ty)?;
    for (name, line) in [("inner", 10), ("outer", 20)] {
        let function = module.declare_function(name, ty)?;
        crate::refused(module.builder(function)?.set_location(1, 1), "no source file");
        module.header_mut(function)?.set_source("app.calc", line)?;
        module.build(function, |b| {
            b.set_location(line + 1, 5)?;
            let call = b.call(callee, &[])?;
            assert_eq!(b.location(call)?.unwrap().to_string(), format!("app.calc:{}:5", line + 1));
            b.ret(None)
        })?;
        callee = function;
    }
    module.optimize(&"default<O2>".parse()?, &Default::default())?;
    let assembly = pipe("llc-22", &[], &module.to_bitcode()?);
    assert_eq!(assembly.matches("app.calc:11:5 @[ app.calc:21:5 ]").count(), 1, "{assembly}");
    Ok(())
}

#[test]
fn the_deepest_types_and_constants_fit_on_a_small_stack() -> Result<()> {
    let c = context(1);
    let mut module = host_module(&c)?;
    let f = module.declare_function("f", c.function_type(Type::VOID, &[Type::PTR])?)?;
    let wrap = |inner: Value, _| c.aggregate(c.struct_type(&[c.constant_type(inner)?])?, &[inner]);
    let deep = (0..2047).try_fold(f.address(), wrap)?;
    module.build(f, |b| {
        let store = b.store(deep, b.param(0)?)?;
        assert!(b.text(store)?.contains("{ ptr @f }") && c.type_text(b.type_of(deep)?)?.contains("{ ptr }"));
        let (ty, zero) = (b.type_of(deep)?, c.zero(Type::I32)?);
        assert_eq!(b.extract_value(deep, &[0; 2047])?, f.address());
        b.insert_value(deep, c.zero(Type::PTR)?, &[0; 2047])?;
        let slot = b.alloca(ty)?;
        let innermost = b.gep(ty, slot, &[zero; 2048])?;
        assert_eq!(b.known_bits(innermost)?.zeros() & 7, 7);
        crate::refused(b.binary(BinaryOp::Add, deep, deep), "must be integers");
        b.ret(None)
    })?;
    assert_eq!(module.layout().size_of(c.constant_type(deep)?)?, 8);
    let fresh = c.read(&module.to_bitcode()?, "deep", &Default::default())?;
    let code = fresh.function(fresh.defined_functions()[0])?;
    let address = code.instructions().into_iter().find(|&value| code.opcode(value).unwrap() == Some(Opcode::Gep));
    assert_eq!(code.known_bits(address.unwrap())?.zeros() & 7, 7);
    Ok(())
}

#[test]
fn structs_of_one_name_stay_apart() -> Result<()> {
    let mut module = crate::read("%S = type { i8 }\n@a = external global %S");
    let c = module.context().clone();
    module.declare_variable("b", c.named_struct_type("S", c.struct_type(&[Type::I64])?)?)?;
    let text = pipe("opt-22", &["-S"], module.to_string().as_bytes());
    assert!(text.contains("%S = type { i8 }") && text.contains("%0 = type { i64 }"), "{text}");
    Ok(())
}

#[test]
fn the_order_in_which_threads_build_does_not_show() -> Result<()> {
    let text = |threads: usize| -> Result<String> {
        let c = context(1);
        let (mut module, ty) = (host_module(&c)?, c.function_type(Type::VOID, &[Type::PTR])?);
        let functions: Vec<Global> =
            (0..64).map(|n| module.declare_function(&format!("f{n}"), ty)).collect::<Result<_>>()?;
        let build = |&function: &Global| {
            let mut b = module.builder(function)?;
            let name = b.header(function)?.name();
            b.call(b.declare_function(&format!("helper{}", &name[1..2]), ty)?, &[b.c_string(&name)?])?;
            b.ret(None)?;
            b.finish()
        };
        let definitions: Vec<Result<Definition>> = std::thread::scope(|scope| {
            let shares = functions.chunks(64 / threads).rev();
            let workers: Vec<_> =
                shares.map(|share| scope.spawn(|| share.iter().map(build).collect::<Vec<_>>())).collect();
            workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
        });
        definitions.into_iter().try_for_each(|definition| module.define(definition?))?;
        module.verify().map(|()| module.to_string())
    };
    assert_eq!(text(1)?.matches("call void @helper").count(), 64);
    assert_eq!(text(1)?, text(8)?);
    Ok(())
}
