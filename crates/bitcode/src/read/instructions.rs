//! The record of each instruction. Operand types are checked afterwards, by the rules in `hone_ir`.

use hone_ir::{
    Access, Align, Bundle, CallSiteData, CallingConv, CastOp, Flags, Md, Op, Ordering, Position, RmwOp, SyncScope,
    TailKind, Type, Value,
};
use hone_upgrade::DebugIntrinsic;

use super::body::{BodyReader, Made};
use super::stream::{Fields, OrMalformed, Read, malformed};
use crate::codes::function::*;
use crate::encodings::*;

#[inline(always)]
fn align(field: u64) -> Read<Align> {
    super::globals::align(field)?.or_malformed("an access has no alignment")
}

impl BodyReader<'_> {
    #[inline(always)]
    fn ty(&self, fields: &mut Fields<'_>) -> Read<Type> {
        fields.choice(&self.tables.types, "type")
    }

    #[inline(always)]
    fn push_typed(&mut self, fields: &mut Fields<'_>) -> Read<Value> {
        let value = self.typed(fields)?;
        self.operands.push(value);
        Ok(value)
    }

    #[inline(always)]
    fn push_untyped(&mut self, fields: &mut Fields<'_>, ty: Type) -> Read<()> {
        let value = self.untyped(fields, ty)?;
        self.operands.push(value);
        Ok(())
    }

    /// Two operands of one type.
    #[inline(always)]
    fn push_pair(&mut self, fields: &mut Fields<'_>) -> Read<Type> {
        let ty = self.push_typed(fields).map(|first| self.body.ty(first))?;
        self.push_untyped(fields, ty).map(|()| ty)
    }

    #[inline(always)]
    fn push_targets(&mut self, fields: &mut Fields<'_>, count: u64) -> Read<()> {
        for _ in 0..count {
            self.operands.push(self.target(fields)?);
        }
        Ok(())
    }

    fn ordering_and_scope(&self, fields: &mut Fields<'_>) -> Read<(Ordering, SyncScope)> {
        Ok((
            fields.choice(Ordering::ALL, "ordering")?,
            fields.choice(&self.tables.sync_scopes, "synchronization scope")?,
        ))
    }

    #[inline(always)]
    fn access(&self, fields: &mut Fields<'_>, atomic: bool) -> Read<Access> {
        let (align, volatile) = (align(fields.next()?)?, fields.next()? != 0);
        let (ordering, scope) =
            if atomic { self.ordering_and_scope(fields)? } else { (Ordering::NotAtomic, SyncScope::SYSTEM) };
        Ok(Access { align, ordering, volatile, scope })
    }

    #[inline]
    pub fn instruction(&mut self, code: u32, mut record: Fields<'_>) -> Read<()> {
        let fields = &mut record;
        // The type of the result, where the operands do not give it.
        let mut stated = Type::VOID;
        self.operands.clear();
        let op = match code {
            LOAD | LOADATOMIC => {
                self.push_typed(fields)?;
                stated = self.ty(fields)?;
                Op::Load(self.access(fields, code == LOADATOMIC)?)
            }
            STORE | STOREATOMIC => {
                self.push_typed(fields)?;
                self.push_typed(fields)?;
                // The record has the pointer first.
                self.operands.swap(0, 1);
                Op::Store(self.access(fields, code == STOREATOMIC)?)
            }
            GEP => {
                let (flags, op) = (fields.next()?, Op::Gep(self.ty(fields)?));
                while !fields.is_empty() {
                    self.push_typed(fields)?;
                }
                return self.finish(op, stated, decode_flags(op, flags)).map(drop);
            }
            CALL | INVOKE | CALLBR => return self.call(code, fields),
            BR if fields.rest.len() == 1 => self.push_targets(fields, 1).map(|()| Op::Br)?,
            BR => {
                let (if_true, if_false) = (self.target(fields)?, self.target(fields)?);
                self.push_untyped(fields, Type::I1)?;
                self.operands.extend([if_true, if_false]);
                Op::CondBr
            }
            BINOP => {
                let is_float = self.ctx.scalar(self.push_pair(fields)?).is_float();
                Op::Binary(decode_binary(fields.next()?, is_float).or_malformed("unknown binary operation")?)
            }
            CAST => {
                self.push_typed(fields)?;
                stated = self.ty(fields)?;
                Op::Cast(fields.choice(CastOp::ALL, "cast")?)
            }
            CMP2 => {
                self.push_pair(fields)?;
                decode_predicate(fields.next()?).or_malformed("unknown predicate")?
            }
            VSELECT => {
                self.push_pair(fields)?;
                self.push_typed(fields)?;
                // The record has the condition last.
                self.operands.rotate_right(1);
                Op::Select
            }
            RET if fields.is_empty() => Op::Ret,
            RET => self.push_typed(fields).map(|_| Op::Ret)?,
            PHI => return self.phi(fields),
            ALLOCA => {
                let (ty, count_type) = (self.ty(fields)?, self.ty(fields)?);
                let count = self.value(fields.next()?, count_type)?;
                let packed = fields.next()?;
                self.operands.push(count);
                stated = Type::pointer(match fields.optional() {
                    Some(space) => super::types::address_space(space)?,
                    None => self.module.layout().alloca_address_space,
                });
                Op::Alloca {
                    ty,
                    align: align(alloca_align_field(packed))?,
                    inalloca: packed & ALLOCA_INALLOCA != 0,
                    swifterror: packed & ALLOCA_SWIFTERROR != 0,
                }
            }
            OPERAND_BUNDLE => return self.bundle(fields),
            _ => self.rare_instruction(code, fields, &mut stated)?,
        };
        self.finish(op, stated, decode_flags(op, fields.or_zero())).map(drop)
    }

    #[inline(never)]
    fn phi(&mut self, fields: &mut Fields<'_>) -> Read<()> {
        let ty = self.ty(fields)?;
        let (entries, flags) = fields.rest.as_chunks::<2>();
        for [distance, _] in entries {
            let value = self.value(self.absolute(decode_signed(*distance) as u64), ty)?;
            self.operands.push(value);
        }
        let phi = self.finish(Op::Phi, ty, decode_flags(Op::Phi, flags.first().copied().unwrap_or(0)))?;
        for (index, [_, block]) in entries.iter().enumerate() {
            self.body.set_incoming_block(phi, index, *self.blocks.get(*block as usize).or_malformed("unknown block")?);
        }
        Ok(())
    }

    #[inline(never)]
    fn rare_instruction(&mut self, code: u32, fields: &mut Fields<'_>, stated: &mut Type) -> Read<Op> {
        let ctx = self.ctx;
        let path = |fields: &mut Fields<'_>| {
            ctx.indices(&fields.rest.iter().map(|&index| index as u32).collect::<smallvec::SmallVec<[u32; 4]>>())
        };
        Ok(match code {
            UNREACHABLE => Op::Unreachable,
            RESUME => self.push_typed(fields).map(|_| Op::Resume)?,
            FREEZE => self.push_typed(fields).map(|_| Op::Freeze)?,
            UNOP => self.push_typed(fields).and_then(|_| fields.choice(&[Op::FNeg], "unary operation"))?,
            EXTRACTVAL => self.push_typed(fields).map(|_| Op::ExtractValue(path(fields)))?,
            INSERTVAL => {
                self.push_typed(fields)?;
                self.push_typed(fields)?;
                Op::InsertValue(path(fields))
            }
            EXTRACTELT => {
                self.push_typed(fields)?;
                self.push_typed(fields)?;
                Op::ExtractElement
            }
            INSERTELT => {
                let vector = self.push_typed(fields)?;
                self.push_untyped(fields, ctx.scalar(self.body.ty(vector)))?;
                self.push_typed(fields)?;
                Op::InsertElement
            }
            SHUFFLEVEC => {
                self.push_pair(fields)?;
                let mask = self.typed(fields)?;
                Op::ShuffleVector(mask.as_const().or_malformed("a shuffle mask must be constant")?)
            }
            SWITCH => {
                let ty = self.ty(fields)?;
                self.push_untyped(fields, ty)?;
                self.push_targets(fields, 1)?;
                while let Some(case) = fields.optional() {
                    self.operands.extend([self.known(case).or_malformed("unknown constant")?, self.target(fields)?]);
                }
                Op::Switch
            }
            INDIRECTBR => {
                let ty = self.ty(fields)?;
                self.push_untyped(fields, ty)?;
                self.push_targets(fields, fields.rest.len() as u64)?;
                Op::IndirectBr
            }
            VAARG => {
                let ty = self.ty(fields)?;
                self.push_untyped(fields, ty)?;
                *stated = self.ty(fields)?;
                Op::VaArg
            }
            FENCE => self.ordering_and_scope(fields).map(|(ordering, scope)| Op::Fence(ordering, scope))?,
            CMPXCHG => {
                self.push_typed(fields)?;
                self.push_pair(fields)?;
                let volatile = fields.next()? != 0;
                let (ordering, scope) = self.ordering_and_scope(fields)?;
                let failure = fields.choice(Ordering::ALL, "ordering")?;
                let weak = fields.next()? != 0;
                Op::CmpXchg {
                    weak,
                    access: Access { align: align(fields.next()?)?, ordering, volatile, scope },
                    failure,
                }
            }
            ATOMICRMW => {
                self.push_typed(fields)?;
                self.push_typed(fields)?;
                let op = fields.choice(RmwOp::ALL, "atomic operation")?;
                let volatile = fields.next()? != 0;
                let (ordering, scope) = self.ordering_and_scope(fields)?;
                Op::AtomicRmw(op, Access { align: align(fields.next()?)?, ordering, volatile, scope })
            }
            LANDINGPAD => {
                *stated = self.ty(fields)?;
                let cleanup = fields.next()? != 0;
                for _ in 0..fields.next()? {
                    // The type of a clause tells its kind as well.
                    let _is_filter = fields.next()?;
                    self.push_typed(fields)?;
                }
                Op::LandingPad { cleanup }
            }
            CATCHPAD | CLEANUPPAD => {
                self.push_untyped(fields, Type::TOKEN)?;
                for _ in 0..fields.next()? {
                    self.push_typed(fields)?;
                }
                if code == CATCHPAD { Op::CatchPad } else { Op::CleanupPad }
            }
            CATCHSWITCH => {
                self.push_untyped(fields, Type::TOKEN)?;
                let handlers = fields.next()?;
                self.push_targets(fields, handlers)?;
                let has_unwind = !fields.is_empty();
                if has_unwind {
                    self.operands.insert(1, self.target(fields)?);
                }
                Op::CatchSwitch { has_unwind }
            }
            CLEANUPRET | CATCHRET => {
                self.push_untyped(fields, Type::TOKEN)?;
                self.push_targets(fields, fields.rest.len() as u64)?;
                if code == CATCHRET { Op::CatchRet } else { Op::CleanupRet }
            }
            _ => return malformed(format!("unknown instruction record {code}")),
        })
    }

    fn metadata_argument(&self, field: u64) -> Read<Value> {
        self.debug_operand(self.absolute(field))?
            .into_argument(self.ctx)
            .or_malformed("only a debug record takes a DIArgList")
    }

    fn bundle(&mut self, fields: &mut Fields<'_>) -> Read<()> {
        let tag = fields.choice(&self.tables.bundle_tags, "operand bundle")?;
        let before = self.bundles.1.len();
        while let Some(&first) = fields.rest.first() {
            let input = if first == BUNDLE_METADATA {
                self.metadata_argument(fields.take(2)?[1])?
            } else {
                self.typed(fields)?
            };
            self.bundles.1.push(input);
        }
        self.bundles.0.push(Bundle { tag, len: (self.bundles.1.len() - before) as u32 });
        Ok(())
    }

    #[inline(never)]
    fn call(&mut self, code: u32, fields: &mut Fields<'_>) -> Read<()> {
        let (ctx, tables) = (self.ctx, self.tables);
        // The list of attributes is looked up only for a site that is new.
        let mut attrs_field = *fields;
        let (attrs, bits) = (fields.next()?, fields.next()?);
        let flags = if code == CALL && bits & CALL_HAS_FLAGS != 0 {
            decode_flags(Op::Select, fields.next()?)
        } else {
            Flags::NONE
        };
        match code {
            INVOKE => self.push_targets(fields, 2)?,
            CALLBR => {
                self.push_targets(fields, 1)?;
                let indirect = fields.next()?;
                self.push_targets(fields, indirect)?;
            }
            _ => {}
        }
        let dests = self.operands.len();
        let type_number = fields.clone().or_zero();
        let key = [code.into(), attrs, bits, type_number];
        let ty = Some(self.ty(fields)?).filter(|ty| ty.is_function()).or_malformed("a call needs a function type")?;
        let callee = self.typed(fields)?;
        let signature = ctx.signature(ty);
        if signature.params.first() == Some(&Type::METADATA)
            && let Some(intrinsic) =
                ctx.as_global(callee).and_then(|id| DebugIntrinsic::of_function(self.module.name(id)))
        {
            let operands =
                fields.rest.iter().map(|&field| self.debug_operand(self.absolute(field))).collect::<Read<Vec<_>>>()?;
            let record =
                intrinsic.record(ctx, &operands, Md::NULL).or_malformed("a debug intrinsic has wrong operands")?;
            self.made.push(Made::Record(self.body.insert_record(Position::End(self.current_block()?), record)));
            return Ok(());
        }
        for &param in &signature.params {
            let argument = if param == Type::METADATA {
                self.metadata_argument(fields.next()?)?
            } else {
                self.untyped(fields, param)?
            };
            self.operands.push(argument);
        }
        while !fields.is_empty() {
            self.push_typed(fields)?;
        }
        // The order of operands is the arguments, the inputs of bundles, the targets and the callee.
        if code != CALL || !self.bundles.1.is_empty() {
            self.operands.append(&mut self.bundles.1);
            self.operands.rotate_left(dests);
        }
        self.operands.push(callee);

        let is_plain = code != CALLBR && self.bundles.0.is_empty();
        let site = match self.call_sites.get(&key).filter(|_| is_plain) {
            Some(&site) => site,
            None => {
                let tail = match code {
                    CALL if bits & CALL_MUST_TAIL != 0 => TailKind::MustTail,
                    CALL if bits & CALL_NO_TAIL != 0 => TailKind::NoTail,
                    CALL if bits & CALL_TAIL != 0 => TailKind::Tail,
                    _ => TailKind::None,
                };
                let conv = CallingConv((bits >> u32::from(code != INVOKE)) as u16 & CallingConv::MAX);
                let attrs = attrs_field.optional_choice(&tables.attributes, "attribute list")?.unwrap_or_default();
                let site = ctx.call_site(CallSiteData {
                    ty,
                    attrs,
                    conv,
                    tail,
                    bundles: std::mem::take(&mut self.bundles.0),
                    dests: dests as u32,
                });
                self.call_sites.extend(is_plain.then_some((key, site)));
                site
            }
        };
        let op = match code {
            CALL => Op::Call(site),
            INVOKE => Op::Invoke(site),
            _ => Op::CallBr(site),
        };
        let call = self.finish(op, Type::VOID, flags)?;
        self.body.set_intrinsic(call, self.module.intrinsic_called(callee, ty));
        Ok(())
    }
}
