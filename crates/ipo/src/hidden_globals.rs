//! `recompute-globalsaa`: finds the local variables whose addresses go nowhere but into accesses, and which functions
//! can reach them. It changes no code; the alias analysis reads what it finds.
//!
//! ```text
//! %a = load @count
//! store 0, ptr %p          ; %p cannot point to @count
//! call @sort(ptr %p)       ; neither @sort nor its callees name @count, run unknown code or synchronize
//! %b = load @count         ; so this is %a
//! ```
//!
//! What a call may do is a fact about its behaviour, so it stays true while functions are inlined and simplified.

use hone_analysis::Memory;
use hone_edit::require;
use hone_ir::{
    AttrKind, Body, Captures, Footprint, GlobalId, HiddenGlobals, Inst, MemoryLocation, ModRef, Module, Op, Reference,
    SideTable, ThreadLocal, VariableSet, parallel,
};
use smallvec::SmallVec;

use crate::attributes::is_exact;
use crate::call_graph::CallGraph;
use crate::globals::points_into;
use crate::references::{self, InBodies};

/// How many addresses are followed from one operand that names a variable.
const MAX_ADDRESSES: usize = 64;

/// What a function does with each variable that it names. `None` if the address escapes.
type Accesses = Vec<(GlobalId, Option<ModRef>)>;

pub(crate) fn analyse(module: &mut Module) {
    module.hidden = find(module).unwrap_or_default();
}

fn find(module: &Module) -> Option<HiddenGlobals> {
    let is_plain = |&id: &GlobalId| {
        let global = &module[id];
        global.as_variable().is_some_and(|variable| !variable.constant && !variable.externally_initialized)
            && global.linkage.is_local()
            && global.section.is_empty()
            && global.thread_local == ThreadLocal::No
    };
    let variables: Vec<GlobalId> = module.globals().iter().copied().filter(is_plain).collect();
    require(!variables.is_empty())?;
    let (references, is_named) = (references::in_bodies(module), references::outside_bodies(module));
    let mut is_hidden = SideTable::<GlobalId, bool>::with_len(module.global_bound());
    variables.iter().for_each(|&id| is_hidden[id] = !is_named[id]);

    let accesses: Vec<Accesses> = parallel::map(&references, |(id, references)| {
        let named = references.iter().filter(|reference| is_hidden[reference.global]);
        named.map(|reference| (reference.global, follow(module, *id, reference))).collect()
    });
    accesses.iter().flatten().filter(|access| access.1.is_none()).for_each(|access| is_hidden[access.0] = false);

    let mut hidden = HiddenGlobals::default();
    for (number, id) in variables.into_iter().filter(|&id| is_hidden[id]).enumerate() {
        hidden.bits[id] = Some((number % VariableSet::BITS as usize) as u8);
    }
    require(!hidden.is_empty())?;
    add_footprints(module, &references, &accesses, &mut hidden);
    Some(hidden)
}

/// What is done through one operand that names a variable. `None` if the address escapes.
fn follow(module: &Module, function: GlobalId, reference: &Reference) -> Option<ModRef> {
    let body = module.body(function)?;
    let memory = Memory::new(module, &module[function], body);
    require(points_into(module, body.operand(reference.inst, reference.operand()).as_const()?, reference.global))?;
    let mut pending = SmallVec::<[(Inst, usize); 8]>::from_slice(&[(reference.inst, reference.operand())]);
    let (mut addresses, mut access) = (SmallVec::<[Inst; 8]>::new(), ModRef::empty());
    while let Some((user, operand)) = pending.pop() {
        require(!body.is_volatile(user))?;
        match (body.op(user), operand) {
            (Op::Load(_), _) => access |= ModRef::READ,
            (Op::Store(_), 1) => access |= ModRef::WRITE,
            (Op::AtomicRmw(..) | Op::CmpXchg { .. }, 0) => access = ModRef::all(),
            (Op::ICmp(_), _) => {}
            (Op::Gep(_) | Op::Phi | Op::Select, _) if addresses.contains(&user) => {}
            (Op::Gep(_) | Op::Phi | Op::Select, _) if body.ty(user).is_pointer() && addresses.len() < MAX_ADDRESSES => {
                addresses.push(user);
                pending.extend(body.uses(user).map(|used| (body.user(used), body.operand_index(used))));
            }
            // One like `memcpy` or `strlen`, which cannot pass the address on to code of this module.
            (Op::Call(_) | Op::Invoke(_), _) => {
                let effects = module.call_effects(body, user);
                require(module[module.callee(body, user)?].is_declaration())?;
                require(effects.at(MemoryLocation::Other).is_empty())?;
                require(!memory.argument_captures(user, operand).intersects(Captures::PROVENANCE))?;
                require(module.call_has(body, user, AttrKind::NoCallback) || memory.library_call(user).is_some())?;
                access |= memory.argument_access(user, operand, effects.at(MemoryLocation::Arguments));
            }
            _ => return None,
        }
    }
    Some(access)
}

fn add_footprints(module: &Module, references: &InBodies, accesses: &[Accesses], hidden: &mut HiddenGlobals) {
    let own = parallel::map(references, |&(id, _)| own_footprint(module, id));
    for (((id, _), accesses), mut footprint) in references.iter().zip(accesses).zip(own) {
        for &(variable, access) in accesses {
            footprint.add(hidden.set_of(variable), access.unwrap_or(ModRef::all()));
        }
        hidden.footprints[*id] = footprint;
    }
    // The others cannot gain, and are left out of the search for cycles.
    let graph = CallGraph::new(module, references, |id| hidden.footprints[id] != Footprint::ALL);
    for ids in graph.components() {
        let mut footprint = Footprint::default();
        for &id in ids {
            footprint.join(hidden.footprints[id]);
            let references = module.body(id).expect("it is a definition").references();
            let callees = references.iter().filter(|it| it.is_call(module) && has_known_code(module, it.global));
            callees.for_each(|callee| footprint.join(hidden.footprints[callee.global]));
        }
        ids.iter().for_each(|&id| hidden.footprints[id] = footprint);
    }
}

fn has_known_code(module: &Module, id: GlobalId) -> bool {
    module.body(id).is_some() && is_exact(module, id)
}

/// What a function lets unknown code do, apart from its calls of functions whose code is known.
fn own_footprint(module: &Module, id: GlobalId) -> Footprint {
    let Some(body) = module.body(id).filter(|_| is_exact(module, id)) else { return Footprint::ALL };
    let (memory, mut footprint) = (Memory::new(module, &module[id], body), Footprint::default());
    for inst in body.all_insts() {
        let access = match body.op(inst) {
            Op::Load(access) | Op::Store(access) if access.is_unordered() => continue,
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => unknown_access(module, body, memory, inst),
            // Other threads and signal handlers may get their turn here, and a personality function at a pad.
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } | Op::Fence(..) => ModRef::all(),
            op if op.is_pad() || op == Op::Resume => ModRef::all(),
            _ => continue,
        };
        footprint.add(VariableSet::MAX, access);
        if footprint == Footprint::ALL {
            break;
        }
    }
    footprint
}

/// What a call may do to any hidden variable through code that is not known.
fn unknown_access(module: &Module, body: &Body, memory: Memory<'_>, call: Inst) -> ModRef {
    let (callee, is_plain) = (module.callee(body, call), !body.has_bundles(call) || body.intrinsic(call).is_some());
    if is_plain && callee.is_some_and(|callee| has_known_code(module, callee)) {
        return ModRef::empty();
    }
    if memory.may_synchronize(call) || body.is_volatile(call) || module.returns_twice(body, call) {
        return ModRef::all();
    }
    let stays_outside = is_plain
        && callee.is_some_and(|callee| module[callee].is_declaration())
        && module.call_has(body, call, AttrKind::NoCallback);
    if stays_outside { ModRef::empty() } else { module.call_effects(body, call).at(MemoryLocation::Other) }
}
