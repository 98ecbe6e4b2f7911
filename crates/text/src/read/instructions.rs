//! The syntax of each instruction. Operand types are checked afterwards, by the rules in `hone_ir`.

use hone_ir::{Access, Align, Flags, Op, Ordering, RmwOp, SyncScope, TailKind, Type, Value};
use hone_upgrade::{DebugIntrinsic, DebugOperand};

use super::body::BodyParser;
use super::cursor::{Parsed, fail_at};

pub enum Statement {
    /// With the type that the text states for the result, if any. The operands are left in the parser.
    Instruction(Op, Type, Flags),
    DebugCall(Box<DebugCall>),
}

/// A call of `llvm.dbg.*`, which becomes a record.
pub struct DebugCall {
    pub intrinsic: DebugIntrinsic,
    /// `llvm.dbg.value` once took an offset. No record can hold one, so such a call is dropped.
    pub has_offset: bool,
    pub operands: Vec<DebugOperand>,
}

impl BodyParser<'_, '_> {
    #[inline(always)]
    pub fn push_typed(&mut self) -> Parsed<Type> {
        let ty = self.ty()?;
        self.push_value(ty).map(|()| ty)
    }

    #[inline(always)]
    pub fn push_value(&mut self, ty: Type) -> Parsed<()> {
        let value = self.value(ty)?;
        self.operands.push(value);
        Ok(())
    }

    #[inline(always)]
    pub fn push_target(&mut self) -> Parsed<()> {
        let target = self.target()?;
        self.operands.push(target);
        Ok(())
    }

    /// `[label %a, label %b]`
    pub fn push_targets(&mut self) -> Parsed<()> {
        self.expect(b'[')?;
        let mut first = true;
        while self.more(&mut first, b']')? {
            self.push_target()?;
        }
        Ok(())
    }

    /// Takes `count` typed operands and gives the type of the last.
    #[inline]
    fn push_several(&mut self, count: usize) -> Parsed<Type> {
        let mut ty = self.push_typed()?;
        for _ in 1..count {
            self.expect(b',')?;
            ty = self.push_typed()?;
        }
        Ok(ty)
    }

    #[inline]
    pub fn instruction(&mut self) -> Parsed<Statement> {
        let start = self.at;
        let word = self.word();
        let mut stated = Type::VOID;
        let mut flags = Flags::NONE;
        let op = match word {
            b"load" => {
                let (atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
                stated = self.ty()?;
                self.expect(b',')?;
                self.push_typed()?;
                Op::Load(self.plain_access(stated, atomic, volatile)?)
            }
            b"store" => {
                let (atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
                let ty = self.push_typed()?;
                self.expect(b',')?;
                self.push_typed()?;
                Op::Store(self.plain_access(ty, atomic, volatile)?)
            }
            b"getelementptr" => {
                flags = self.flags(Flags::GEP_INBOUNDS | Flags::NUW);
                let element = self.ty()?;
                while self.eat_operand_comma() {
                    self.push_typed()?;
                }
                Op::Gep(element)
            }
            b"br" if self.sees("label") => self.push_target().map(|()| Op::Br)?,
            b"br" => {
                self.push_typed()?;
                for _ in 0..2 {
                    self.expect(b',')?;
                    self.push_target()?;
                }
                Op::CondBr
            }
            b"call" | b"invoke" | b"callbr" => return self.call(word, TailKind::None),
            b"tail" | b"musttail" | b"notail" => {
                self.expect_word("call")?;
                let tail = str::from_utf8(word).ok().and_then(TailKind::from_name);
                return self.call(b"call", tail.unwrap_or(TailKind::None));
            }
            b"alloca" => return self.alloca(),
            b"phi" => {
                flags = self.flags(Flags::FAST_MATH);
                stated = self.ty()?;
                self.phi_entries(stated).map(|()| Op::Phi)?
            }
            b"ret" => {
                let start = self.at;
                let ty = self.type_or_void()?;
                self.require_type(ty, self.result_type, start)?;
                if ty != Type::VOID {
                    self.push_value(ty)?;
                }
                Op::Ret
            }
            _ => match self.simple_operation(word)? {
                Some((op, written)) => {
                    flags = written;
                    stated = self.simple_operands(op)?;
                    op
                }
                None => return self.rare_instruction(word, start),
            },
        };
        Ok(Statement::Instruction(op, stated, flags))
    }

    #[inline]
    fn simple_operands(&mut self, op: Op) -> Parsed<Type> {
        match op {
            Op::Cast(_) => {
                self.push_typed()?;
                self.expect_word("to")?;
                self.ty()
            }
            Op::Select | Op::InsertElement => self.push_several(3),
            Op::ExtractElement => self.push_several(2),
            Op::FNeg | Op::Freeze => self.push_typed(),
            _ => {
                let ty = self.push_typed()?;
                self.expect(b',')?;
                self.push_value(ty).map(|()| ty)
            }
        }
    }

    fn phi_entries(&mut self, ty: Type) -> Parsed<()> {
        self.incoming.clear();
        let mut more = self.peek() == b'[';
        while more {
            self.expect(b'[')?;
            self.push_value(ty)?;
            self.expect(b',')?;
            let from = self.value(Type::LABEL)?.as_block();
            self.incoming.extend(from);
            self.expect(b']')?;
            more = self.eat_operand_comma();
        }
        Ok(())
    }

    #[inline(never)]
    fn alloca(&mut self) -> Parsed<Statement> {
        let (inalloca, swifterror) = (self.eat_word("inalloca"), self.eat_word("swifterror"));
        let ty = self.ty()?;
        let mut count = None;
        let mut align = None;
        let mut address_space = 0;
        while self.eat_operand_comma() {
            if align.is_none() && self.eat_word("align") {
                align = Some(self.alignment()?);
            } else if self.sees("addrspace") {
                address_space = self.address_space(0)?;
                break;
            } else if count.is_none() && align.is_none() {
                count = Some(self.typed_value()?);
            } else {
                return self.fail("expected 'addrspace' or metadata");
            }
        }
        let count = count.unwrap_or_else(|| self.ctx.uint(Type::I32, 1).into());
        self.operands.push(count);
        let align = align.unwrap_or_else(|| self.module.layout().preferred_align(ty));
        let op = Op::Alloca { ty, align, inalloca, swifterror };
        Ok(Statement::Instruction(op, Type::pointer(address_space), Flags::NONE))
    }

    fn scope_and_ordering(&mut self) -> Parsed<(SyncScope, Ordering)> {
        let mut scope = Some(SyncScope::SYSTEM);
        if self.eat_word("syncscope") {
            scope = self.ctx.sync_scope(&self.enclosed(|parser| parser.string())?);
        }
        let Some(scope) = scope else { return self.fail("there are more than 256 synchronization scopes") };
        Ok((scope, self.ordering()?))
    }

    fn ordering(&mut self) -> Parsed<Ordering> {
        self.expect_keyword("an atomic ordering", |word| {
            Ordering::from_name(word).filter(|&found| found != Ordering::NotAtomic)
        })
    }

    #[inline(always)]
    fn plain_access(&mut self, ty: Type, atomic: bool, volatile: bool) -> Parsed<Access> {
        let (scope, ordering) =
            if atomic { self.scope_and_ordering()? } else { (SyncScope::SYSTEM, Ordering::NotAtomic) };
        let align = match self.eat_comma_and("align") {
            true => self.alignment()?,
            false if atomic => return self.fail("an atomic load or store must state its alignment"),
            false => self.module.layout().abi_align(ty),
        };
        Ok(Access { align, ordering, volatile, scope })
    }

    /// The alignment of `cmpxchg` or `atomicrmw`, which is the size of the value by default.
    fn natural_alignment(&mut self, ty: Type) -> Parsed<Align> {
        let size = self.module.layout().store_size(ty).and_then(Align::from_bytes);
        if self.eat_comma_and("align") { self.alignment() } else { Ok(size.unwrap_or(Align::ONE)) }
    }

    fn indices(&mut self) -> Parsed<hone_ir::Indices> {
        let mut path = smallvec::SmallVec::<[u32; 4]>::new();
        while self.eat_operand_comma() {
            path.push(self.unsigned(32)? as u32);
        }
        Ok(self.ctx.indices(&path))
    }

    /// `unwind to caller` or `unwind label %name`
    fn unwind_target(&mut self) -> Parsed<Option<Value>> {
        self.expect_word("unwind")?;
        if self.eat_word("to") { self.expect_word("caller").map(|()| None) } else { self.target().map(Some) }
    }

    #[inline(never)]
    fn rare_instruction(&mut self, word: &[u8], start: usize) -> Parsed<Statement> {
        let mut stated = Type::VOID;
        let op = match word {
            b"unreachable" => Op::Unreachable,
            b"resume" => self.push_typed().map(|_| Op::Resume)?,
            b"extractvalue" => Op::ExtractValue(self.push_typed().and_then(|_| self.indices())?),
            b"insertvalue" => Op::InsertValue(self.push_several(2).and_then(|_| self.indices())?),
            b"shufflevector" => {
                self.push_several(2)?;
                self.expect(b',')?;
                Op::ShuffleVector(self.typed_constant()?)
            }
            b"switch" => {
                self.push_several(2)?;
                self.expect(b'[')?;
                while !self.eat(b']') {
                    self.push_several(2)?;
                }
                Op::Switch
            }
            b"indirectbr" => {
                self.push_typed()?;
                self.expect(b',')?;
                self.push_targets().map(|()| Op::IndirectBr)?
            }
            b"va_arg" => {
                self.push_typed()?;
                self.expect(b',')?;
                stated = self.ty()?;
                Op::VaArg
            }
            b"fence" => self.scope_and_ordering().map(|(scope, ordering)| Op::Fence(ordering, scope))?,
            b"cmpxchg" => {
                let weak = self.eat_word("weak");
                let volatile = self.eat_word("volatile");
                let ty = self.push_several(3)?;
                let (scope, ordering) = self.scope_and_ordering()?;
                let failure = self.ordering()?;
                let access = Access { align: self.natural_alignment(ty)?, ordering, volatile, scope };
                Op::CmpXchg { access, failure, weak }
            }
            b"atomicrmw" => {
                let volatile = self.eat_word("volatile");
                let op = self.expect_keyword("an atomic operation", RmwOp::from_name)?;
                let ty = self.push_several(2)?;
                let (scope, ordering) = self.scope_and_ordering()?;
                Op::AtomicRmw(op, Access { align: self.natural_alignment(ty)?, ordering, volatile, scope })
            }
            b"landingpad" => {
                stated = self.ty()?;
                let cleanup = self.eat_word("cleanup");
                while self.sees("catch") || self.sees("filter") {
                    let start = self.at;
                    let is_filter = self.word() == b"filter";
                    if self.push_typed()?.is_array() != is_filter {
                        return fail_at(start, "a filter is an array, and a catch is not");
                    }
                }
                Op::LandingPad { cleanup }
            }
            b"catchpad" | b"cleanuppad" => {
                self.expect_word("within")?;
                self.push_value(Type::TOKEN)?;
                self.expect(b'[')?;
                let mut first = true;
                while self.more(&mut first, b']')? {
                    let ty = self.ty()?;
                    self.push_argument(ty)?;
                }
                if word == b"catchpad" { Op::CatchPad } else { Op::CleanupPad }
            }
            b"catchswitch" => {
                self.expect_word("within")?;
                self.push_value(Type::TOKEN)?;
                self.push_targets()?;
                let unwind = self.unwind_target()?;
                self.operands.splice(1..1, unwind);
                Op::CatchSwitch { has_unwind: unwind.is_some() }
            }
            b"cleanupret" => {
                self.expect_word("from")?;
                self.push_value(Type::TOKEN)?;
                let unwind = self.unwind_target()?;
                self.operands.extend(unwind);
                Op::CleanupRet
            }
            b"catchret" => {
                self.expect_word("from")?;
                self.push_value(Type::TOKEN)?;
                self.expect_word("to")?;
                self.push_target()?;
                Op::CatchRet
            }
            _ => return fail_at(start, "expected an instruction"),
        };
        Ok(Statement::Instruction(op, stated, Flags::NONE))
    }
}
