//! Finds how much of an address the target's addressing modes absorb, and whether that pays.

use hone_edit::{Function, require};
use hone_ir::{AttrKind, BinaryOp, Block, CastOp, Flags, Inst, Intrinsic, Op, SideTable, ThreadLocal, Value};
use hone_target::{AddressMode, Target};
use smallvec::SmallVec;

use super::accesses;
use crate::sink::is_free_cast;

const MAX_DEPTH: u32 = 5;
/// How many operations one match may try.
const MAX_STEPS: u32 = 48;
/// How many uses of a value are looked at.
const MAX_USES: usize = 100;
/// No address scales an index by a shift of so many bits.
const SHIFT_LIMIT: u64 = 32;

/// `global + base + index × scale + offset`.
#[derive(Clone, Default)]
pub struct Match {
    pub global: Option<Value>,
    pub base: Option<Value>,
    pub index: Option<(Value, i64)>,
    pub offset: i64,
    /// The instructions that the mode does the work of.
    pub folded: SmallVec<[Inst; 4]>,
}

impl Match {
    fn registers(&self) -> impl Iterator<Item = Value> {
        self.base.into_iter().chain(self.index.map(|index| index.0))
    }
}

pub struct Matcher<'m, 'a> {
    pub f: &'m Function<'a>,
    target: &'m Target,
    block: Block,
    size: u64,
    /// For each instruction asked about, whether all its uses end in accesses.
    only_addresses: &'m mut SideTable<Inst, Option<bool>>,
    index_bits: u32,
    steps: u32,
}

impl<'m, 'a> Matcher<'m, 'a> {
    pub fn new(
        f: &'m Function<'a>,
        target: &'m Target,
        block: Block,
        size: u64,
        only_addresses: &'m mut SideTable<Inst, Option<bool>>,
    ) -> Self {
        Matcher { f, target, block, size, only_addresses, index_bits: 0, steps: 0 }
    }

    pub fn fold(&mut self, address: Value) -> Match {
        (self.index_bits, self.steps) = (self.f.layout.index_bits(self.f.body.ty(address)), 0);
        self.add(&Match::default(), address, 1, 0).unwrap_or_default()
    }

    pub fn is_legal(&self, mode: &Match) -> bool {
        let scale = mode.index.map_or(0, |index| index.1);
        let mode = AddressMode {
            has_global: mode.global.is_some(),
            has_base: mode.base.is_some(),
            scale,
            offset: mode.offset,
        };
        self.target.addressing.folds(&mode, self.size)
    }

    /// The mode with `value × scale` added.
    fn add(&mut self, mode: &Match, value: Value, scale: i64, depth: u32) -> Option<Match> {
        let folded = value.as_inst().filter(|_| depth < MAX_DEPTH && self.steps < MAX_STEPS).and_then(|inst| {
            self.steps += 1;
            let mut with = self.add_operation(mode, inst, scale, depth + 1).filter(|with| self.is_legal(with))?;
            require(self.pays(inst, mode, &with))?;
            with.folded.push(inst);
            Some(with)
        });
        folded.or_else(|| self.add_leaf(mode, value, scale))
    }

    fn add_leaf(&self, mode: &Match, value: Value, scale: i64) -> Option<Match> {
        let mut mode = mode.clone();
        let is_near = |id| self.f.module[id].thread_local == ThreadLocal::No && self.is_ours(id);
        let is_global = self.target.addressing.folds_globals && self.f.ctx.as_global(value).is_some_and(is_near);
        match mode.index {
            _ if let Some(constant) = self.f.ctx.as_i64(value) => {
                mode.offset = mode.offset.checked_add(constant.checked_mul(scale)?)?;
            }
            _ if scale == 1 && is_global && mode.global.is_none() => mode.global = Some(value),
            _ if scale == 1 && mode.base.is_none() => mode.base = Some(value),
            None => mode.index = Some((value, scale)),
            Some((index, old)) if index == value => mode.index = Some((value, old.checked_add(scale)?)),
            Some(_) => return None,
        }
        self.is_legal(&mode).then_some(mode)
    }

    /// Whether a global is sure to be in the same program or library.
    fn is_ours(&self, id: hone_ir::GlobalId) -> bool {
        self.f.module[id].dso_local || self.f.module[id].is_implicitly_dso_local()
    }

    fn add_operation(&mut self, mode: &Match, inst: Inst, scale: i64, depth: u32) -> Option<Match> {
        let (f, ty) = (self.f, self.f.body.ty(inst));
        // Narrower arithmetic wraps before it is extended.
        require(ty.is_pointer() || ty.int_width() == Some(self.index_bits))?;
        match f.body.def(inst) {
            (Op::Gep(_), _) if scale == 1 => {
                let terms = f.memory().gep_terms(inst.into())?;
                let mut mode = Match { offset: mode.offset.checked_add(terms.offset)?, ..mode.clone() };
                match terms.scaled[..] {
                    [] => self.add(&mode, terms.base, 1, depth),
                    [(index, stride)] => {
                        let stride = i64::try_from(stride).ok()?;
                        let with_index = self.add(&mode, index, stride, depth);
                        let deep = with_index.and_then(|mode| self.add(&mode, terms.base, 1, depth));
                        deep.or_else(|| {
                            mode = self.add_leaf(&mode, index, stride)?;
                            self.add(&mode, terms.base, 1, depth)
                        })
                    }
                    _ => None,
                }
            }
            (Op::Binary(op), &[a, b]) if op == BinaryOp::Add || f.body.flags(inst).contains(Flags::DISJOINT) => {
                // The sum that steps a loop's counter is computed anyway, and the counter dies there.
                require(!(f.body.op(a) == Op::Phi && f.body.operands(a).contains(&inst.into())))?;
                let mode = self.add(mode, b, scale, depth)?;
                self.add(&mode, a, scale, depth)
            }
            (Op::Binary(BinaryOp::Mul), &[a, b]) => self.add(mode, a, scale.checked_mul(f.ctx.as_i64(b)?)?, depth),
            (Op::Binary(BinaryOp::Shl), &[a, b]) => {
                let factor = 1i64 << f.ctx.as_u64(b).filter(|&amount| amount < SHIFT_LIMIT)?;
                self.add(mode, a, scale.checked_mul(factor)?, depth)
            }
            (Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast | CastOp::PtrToInt | CastOp::IntToPtr), &[source]) => {
                require(is_free_cast(f, self.target, inst))?;
                self.add(mode, source, scale, depth)
            }
            (Op::Call(_), &[variable, _]) if f.body.intrinsic(inst) == Some(Intrinsic::ThreadlocalAddress) => {
                // A coroutine may go on in another thread.
                require(self.target.addressing.folds_thread_locals && !f.attrs().has(AttrKind::PresplitCoroutine))?;
                let id = f.ctx.as_global(variable)?;
                let has_fixed_offset =
                    matches!(f.module[id].thread_local, ThreadLocal::InitialExec | ThreadLocal::LocalExec);
                require(scale == 1 && mode.global.is_none() && (has_fixed_offset || self.is_ours(id)))?;
                Some(Match { global: Some(variable), ..mode.clone() })
            }
            _ => None,
        }
    }

    /// Folding pays unless it keeps more values alive: its operands as well as its result.
    fn pays(&mut self, inst: Inst, before: &Match, after: &Match) -> bool {
        let body = &*self.f.body;
        let is_alive = |value: Value| {
            value.is_const()
                || before.registers().any(|register| register == value)
                || value.as_inst().is_some_and(|slot| {
                    matches!(body.op(slot), Op::Alloca { .. }) && body.block_of(slot) == body.entry()
                })
                || body.users(value).take(MAX_USES).any(|user| body.block_of(user) == self.block)
        };
        body.has_one_use(inst)
            || after.registers().all(is_alive)
            || *self.only_addresses[inst].get_or_insert_with(|| only_addresses(self.f, inst))
    }
}

/// Whether every use is an access, or arithmetic on the way to one that is likely to fold too.
fn only_addresses(f: &Function, inst: Inst) -> bool {
    let has_index = |inst: Inst| f.body.operands(inst).iter().filter(|operand| !operand.is_const()).count() > 1;
    let (mut pending, mut seen) = (SmallVec::<[(Inst, bool); 8]>::from_slice(&[(inst, has_index(inst))]), 0);
    while let Some((value, is_indexed)) = pending.pop() {
        for used in f.body.uses(value) {
            let (user, index) = (f.body.user(used), f.body.operand_index(used));
            seen += 1;
            match f.body.op(user) {
                _ if seen > MAX_USES => return false,
                _ if accesses(f, user).iter().any(|access| access.operand == index) => {}
                Op::Gep(_) | Op::Binary(BinaryOp::Add) if is_indexed && has_index(user) => return false,
                Op::Binary(BinaryOp::Shl | BinaryOp::Mul) if has_index(user) => return false,
                Op::Gep(_)
                | Op::Binary(BinaryOp::Add | BinaryOp::Shl | BinaryOp::Mul)
                | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast | CastOp::PtrToInt | CastOp::IntToPtr) => {
                    pending.push((user, is_indexed || has_index(user)));
                }
                _ => return false,
            }
        }
    }
    true
}
