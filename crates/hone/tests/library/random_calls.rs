//! Calls in any order on any handles: none may panic, and LLVM must accept whatever is finished.

use hone::*;

use crate::{context, pipe};

const START: &str = "(i32 %x, ptr %p, <2 x i32> %v, double %d, {i32, ptr} %s) personality ptr @helper {
    entry:\n br label %loop
    loop:\n %i = phi i32 [ 0, %entry ], [ %next, %loop ]\n %next = add i32 %i, %x\n %m = call i32 @llvm.umax(i32 %i, i32 3)
    store i32 %m, ptr %p\n %c = icmp ult i32 %next, 9\n br i1 %c, label %loop, label %end
    end:\n ret i32 %next\n}\n";
const KINDS: &[&str] = &["range", "tbaa", "prof", "llvm.loop", "noalias", "nonnull", "align", "mine"];
const FUNCTIONS: usize = 900;

struct Pools {
    random: std::cell::RefCell<fastrand::Rng>,
    types: Vec<Type>,
    values: Vec<Value>,
    blocks: Vec<Block>,
    nodes: Vec<Metadata>,
}

impl Pools {
    fn pick<T: Copy>(&self, items: &[T]) -> T {
        items[self.random.borrow_mut().usize(..items.len())]
    }

    /// Gives the values that the call made.
    fn call(&self, b: &mut Builder<'_>, helper: Global) -> Result<Vec<Value>> {
        let ([x, y, z], ty) = ([(); 3].map(|()| self.pick(&self.values)), self.pick(&self.types));
        let ([first, second], small) = ([(); 2].map(|()| self.pick(&self.blocks)), self.pick(&[0, 1, 2, 3]));
        let ordering = self.pick(&[Ordering::NotAtomic, Ordering::Acquire, Ordering::SeqCst]);
        let args = &[x, y, z][..small];
        let choice = self.random.borrow_mut().u32(..54);
        Ok(vec![match choice {
            0 => b.binary(self.pick(&[BinaryOp::Add, BinaryOp::UDiv, BinaryOp::Shl, BinaryOp::FMul]), x, y)?,
            1 => b.cast(self.pick(&[CastOp::ZExt, CastOp::BitCast, CastOp::PtrToInt, CastOp::FpToSi]), x, ty)?,
            2 => b.icmp(IntPredicate::Ult, x, y)?,
            3 => b.select(x, y, z)?,
            4 => b.freeze(x)?,
            5 => b.extract_element(x, y)?,
            6 => b.insert_element(x, y, z)?,
            7 => b.shuffle(x, x, y)?,
            8 => b.extract_value(x, &[1, 0, 7][..small])?,
            9 => b.insert_value(x, y, &[small as u32])?,
            10 => b.alloca(ty)?,
            11 => b.load(ty, x)?,
            12 => b.store(x, y)?,
            13 => b.gep(ty, x, args)?,
            14 => b.field_address(ty, x, small as u32)?,
            15 => b.atomic_rmw(AtomicOp::Xchg, x, y, ordering)?,
            16 => b.compare_exchange(x, y, y, ordering, ordering)?,
            17 => b.phi(ty, &[(x, first), (y, second)][..small.min(2)])?,
            18 => b.ret(args.first().copied())?,
            19 => b.cond_br(x, first, second)?,
            20 => b.switch(x, first, &[(y, second)])?,
            21 => b.call(helper, args)?,
            22 => b.call(Callee::Pointer(ty, z), args)?,
            23 => b.invoke(helper, args, first, second)?,
            24 => b.landing_pad(ty, true, args)?,
            25 => b.intrinsic(self.pick(&["llvm.umax", "llvm.ctlz", "llvm.fabs", "llvm.assume"]), ty, args)?,
            26 => b.set_flags(x, self.pick(&[Flags::NSW, Flags::FAST, Flags::INBOUNDS]))?,
            27 => b.set_ordering(x, ordering)?,
            28 => b.set_operand(x, small, y)?,
            29 => b.set_name(x, self.pick(&["", "x", "1", "a b"]))?,
            30 => b.add_attribute(x, self.pick(&[Place::Result, Place::Param(small)]), "noundef")?,
            31 => b.constant_data(x)?,
            32 => b.dynamic_alloca(ty, x)?,
            33 | 34 => b.set_attachment(x, self.pick(KINDS), self.pick(&self.nodes))?,
            35 => b.add_bundle(x, self.pick(&["deopt", "align", "nonnull", "funclet"]), &[y, z][..small.min(2)])?,
            36 => b.metadata().argument(self.pick(&self.nodes))?,
            37 => b.block_address(first)?,
            38 => b.indirect_br(x, &[first, second][..small.min(2)])?,
            39 => b.cleanup_pad(args.first().copied(), &[y])?,
            40 => b.catch_switch(None, &[first, second][..small.min(2)], None)?,
            41 => b.set_sync_scope(x, "singlethread")?,
            42 => b.add_case(x, y, first).map(|()| x)?,
            other => return self.edit(b, other - 43, [x, y], first).map(|()| Vec::new()),
        }])
    }

    fn edit(&self, b: &mut Builder<'_>, choice: u32, [x, y]: [Value; 2], block: Block) -> Result<()> {
        match choice {
            0 => b.position_at_end(block),
            1 => b.position_before(x),
            2 => b.erase(x),
            3 => b.replace_uses(x, y),
            4 => b.move_here(x),
            5 => b.split_block(x).map(drop),
            6 => b.add_incoming(x, y, block),
            7 => b.remove_incoming(x, block),
            8 => b.erase(b.terminator(block)?.unwrap_or(x)),
            9 => b.append_block("").and_then(|new| b.position_at_end(new)),
            _ => {
                b.erase_unreachable_blocks();
                Ok(())
            }
        }
    }

    fn ask(&self, b: &Builder<'_>) -> [bool; 7] {
        let (x, y, block) = (self.pick(&self.values), self.pick(&self.values), self.pick(&self.blocks));
        let regions = [Region::Access(x), Region::Bytes(x, u64::MAX), Region::Bytes(y, 4), Region::Object(y)];
        _ = (b.alias(self.pick(&regions), self.pick(&regions)), b.may_write_to(x, self.pick(&regions)));
        _ = (b.signed_range(x, y), b.trip_count(block), b.attachments(x));
        let text = b.text(x).is_ok();
        let dominator = b.immediate_dominator(block).and(b.immediate_post_dominator(block)).is_ok();
        let (bits, available) = (b.known_bits(x).is_ok(), b.is_available(x, y).is_ok());
        [text, dominator, bits, available, b.has_side_effects(x).is_ok(), b.users(x).is_ok(), b.loops().is_empty()]
    }
}

#[test]
fn random_calls_give_errors_or_valid_code() -> Result<()> {
    let c = context(2);
    let source: String = (0..FUNCTIONS).map(|n| format!("define i32 @f{n}{START}")).collect();
    let mut module = c.read((source + "declare i32 @helper(...)").as_bytes(), "random", &Default::default())?;
    let (helper, vector) = (module.lookup("helper").unwrap(), c.vector_type(Type::I32, 2)?);
    let mut types =
        vec![Type::VOID, Type::TOKEN, Type::I1, Type::I32, Type::I32, Type::I64, Type::PTR, Type::DOUBLE, vector];
    types.extend([c.struct_type(&[Type::I32, Type::PTR])?, c.scalable_vector_type(Type::I32, 2)?, c.struct_type(&[])?]);
    types.extend([c.array_type(Type::I64, u64::MAX)?, module.header(helper)?.value_type()]);
    let mut constants: Vec<Value> = types.iter().filter_map(|&ty| c.zero(ty).ok()).collect();
    constants.extend([
        c.poison(vector)?,
        c.int(vector, 1)?,
        module.lookup("llvm.umax.i32").unwrap().address(),
        helper.address(),
    ]);
    let m = module.metadata();
    let nodes = vec![
        m.tuple(&[])?,
        m.range(Type::I32, 0..=9)?,
        m.range(Type::I64, -1..=1)?,
        m.tbaa_access(m.tbaa_scalar("int", m.tbaa_root("root")?)?, &[])?,
        m.branch_weights(&[1, 9])?,
        m.loop_hints(&[LoopHint::Unroll(2)])?,
        m.tuple(&[m.alias_scope("scope", m.alias_domain("domain")?)?.into()])?,
        m.tuple(&[m.placeholder().into()])?,
    ];
    let (mut accepted, mut finished) = (0, 0);
    for (seed, function) in (0..).zip(module.defined_functions()) {
        let outcome = module.build(function, |b| {
            let values = [constants.clone(), b.params(), b.params(), b.instructions(), b.instructions()].concat();
            let random = fastrand::Rng::with_seed(seed).into();
            let mut pools = Pools { random, types: types.clone(), values, blocks: b.blocks(), nodes: nodes.clone() };
            for round in 0..seed % 150 {
                let before = b.instructions();
                match pools.call(b, helper) {
                    Ok(made) => (accepted, pools.values) = (accepted + 1, [pools.values, made].concat()),
                    Err(error) => assert_eq!(b.instructions(), before, "{error}"),
                }
                pools
                    .blocks
                    .extend(b.blocks().into_iter().filter(|new| !pools.blocks.contains(new)).collect::<Vec<_>>());
                if round % 8 == 0 {
                    pools.ask(b);
                }
            }
            Ok(())
        });
        finished += usize::from(outcome.is_ok());
    }
    assert!(accepted > 10 * FUNCTIONS && (FUNCTIONS / 20..FUNCTIONS).contains(&finished), "{accepted} {finished}");
    pipe("opt-22", &["-disable-output"], &module.to_bitcode()?);
    pipe("opt-22", &["-disable-output"], module.to_string().as_bytes());
    module.optimize(&"default<O2>".parse()?, &Default::default())?;
    module.verify()
}
