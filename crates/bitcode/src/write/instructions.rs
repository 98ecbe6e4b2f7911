//! The record of each instruction.

use hone_ir::{Access, Body, CallSiteData, Inst, InstView, Op, TailKind, Type, Value};

use super::body::BodyWriter;
use super::stream::Stream;
use crate::codes::function::*;
use crate::encodings::*;

impl BodyWriter<'_> {
    #[inline(always)]
    fn push(&mut self, field: impl Into<u64>) -> &mut Self {
        self.fields.push(field.into());
        self
    }

    #[inline(always)]
    fn ty(&mut self, ty: Type) -> &mut Self {
        self.push(self.writer.ty(ty))
    }

    #[inline(always)]
    fn relative(&mut self, id: u64) -> &mut Self {
        self.push((self.next_id as u32).wrapping_sub(id as u32))
    }

    #[inline(always)]
    fn untyped(&mut self, value: Value) -> &mut Self {
        self.relative(self.id(value))
    }

    /// An operand, with its type if it comes later.
    #[inline(always)]
    fn typed(&mut self, body: &Body, value: Value) -> &mut Self {
        let id = self.id(value);
        self.relative(id);
        if id >= self.next_id { self.type_of(body, value) } else { self }
    }

    #[cold]
    fn type_of(&mut self, body: &Body, value: Value) -> &mut Self {
        self.ty(body.ty(value))
    }

    /// Arguments that no signature describes. The format cannot say that one is metadata.
    #[inline]
    fn free_arguments(&mut self, body: &Body, args: &[Value]) -> &mut Self {
        if args.iter().any(|&arg| body.ty(arg) == Type::METADATA) {
            self.met_free_metadata = true;
            return self;
        }
        self.all_typed(body, args)
    }

    #[inline]
    fn all_typed(&mut self, body: &Body, values: &[Value]) -> &mut Self {
        for &value in values {
            self.typed(body, value);
        }
        self
    }

    /// Blocks, or constants by their own number.
    #[inline]
    fn absolute(&mut self, values: &[Value]) -> &mut Self {
        values.iter().fold(self, |writer, &value| writer.push(writer.id(value)))
    }

    fn ordering(&mut self, access: Access) -> &mut Self {
        let scope = self.writer.index.sync_scopes.id(access.scope);
        self.push(access.ordering as u64).push(scope)
    }

    #[inline(always)]
    fn access(&mut self, access: Access, plain: u32, atomic: u32) -> u32 {
        self.push(encode_align(Some(access.align))).push(access.volatile);
        if access.is_atomic() { self.ordering(access).code(atomic) } else { plain }
    }

    /// Ends a chain of fields.
    fn code(&mut self, code: u32) -> u32 {
        code
    }

    /// Pushes the fields of an instruction and returns its code. The bundles of a call are written at once.
    #[inline(always)]
    pub fn instruction(&mut self, body: &Body, view: InstView<'_>, stream: &mut Stream) -> u32 {
        let InstView { inst, op, ty, operands, .. } = view;
        let flags = encode_flags(op, view.flags);
        let code = match (op, operands) {
            (Op::Load(access), &[pointer]) => self.typed(body, pointer).ty(ty).access(access, LOAD, LOADATOMIC),
            (Op::Store(access), &[value, pointer]) => {
                self.typed(body, pointer).typed(body, value).access(access, STORE, STOREATOMIC)
            }
            (Op::Gep(element), _) => return self.push(flags).ty(element).all_typed(body, operands).code(GEP),
            (Op::Call(site) | Op::Invoke(site) | Op::CallBr(site), _) => {
                let site = &body.ctx()[site];
                if !site.bundles.is_empty() {
                    self.bundles(body, inst, stream);
                }
                return self.call(body, view, site, flags);
            }
            (Op::Br, _) => self.absolute(operands).code(BR),
            (Op::CondBr, [condition, targets @ ..]) => self.absolute(targets).untyped(*condition).code(BR),
            (Op::Binary(op), &[a, b]) => self.typed(body, a).untyped(b).push(encode_binary(op)).code(BINOP),
            (Op::ICmp(_) | Op::FCmp(_), &[a, b]) => {
                self.typed(body, a).untyped(b).push(encode_predicate(op)).code(CMP2)
            }
            (Op::Cast(op), &[value]) => self.typed(body, value).ty(ty).push(op as u64).code(CAST),
            (Op::Select, &[condition, a, b]) => self.typed(body, a).untyped(b).typed(body, condition).code(VSELECT),
            (Op::Ret, _) => self.all_typed(body, operands).code(RET),
            (Op::Phi, _) => {
                self.ty(ty);
                for (value, block) in body.incoming(inst) {
                    let distance = self.next_id as i64 - self.id(value) as i64;
                    self.fields.extend([encode_signed(distance), self.block_id(block)]);
                }
                PHI
            }
            (Op::Alloca { ty: allocated, align, inalloca, swifterror }, &[count]) => {
                let mut packed = encode_alloca_align(align) | ALLOCA_EXPLICIT_TYPE;
                packed |= if inalloca { ALLOCA_INALLOCA } else { 0 };
                packed |= if swifterror { ALLOCA_SWIFTERROR } else { 0 };
                self.ty(allocated).ty(body.ty(count)).absolute(operands).push(packed);
                let usual_space = self.writer.module.layout().alloca_address_space;
                if let Some(space) = ty.address_space().filter(|&space| space != usual_space) {
                    self.push(space);
                }
                ALLOCA
            }
            _ => self.rare_instruction(body, op, ty, operands),
        };
        if flags != 0 {
            self.push(flags);
        }
        code
    }

    fn rare_instruction(&mut self, body: &Body, op: Op, ty: Type, operands: &[Value]) -> u32 {
        match (op, operands) {
            (Op::Unreachable, _) => UNREACHABLE,
            (Op::Resume, _) => self.all_typed(body, operands).code(RESUME),
            (Op::Freeze, _) => self.all_typed(body, operands).code(FREEZE),
            (Op::FNeg, _) => self.all_typed(body, operands).push(0u64).code(UNOP),
            (Op::ExtractValue(path) | Op::InsertValue(path), _) => {
                self.all_typed(body, operands).fields.extend(body.ctx()[path].iter().map(|&index| u64::from(index)));
                if operands.len() == 1 { EXTRACTVAL } else { INSERTVAL }
            }
            (Op::ExtractElement, _) => self.all_typed(body, operands).code(EXTRACTELT),
            (Op::InsertElement, &[vector, lane, index]) => {
                self.typed(body, vector).untyped(lane).typed(body, index).code(INSERTELT)
            }
            (Op::ShuffleVector(mask), &[a, b]) => self.typed(body, a).untyped(b).untyped(mask.into()).code(SHUFFLEVEC),
            (Op::Switch, &[value, ref rest @ ..]) => self.ty(body.ty(value)).untyped(value).absolute(rest).code(SWITCH),
            (Op::IndirectBr, &[value, ref rest @ ..]) => {
                self.ty(body.ty(value)).untyped(value).absolute(rest).code(INDIRECTBR)
            }
            (Op::VaArg, &[list]) => self.ty(body.ty(list)).untyped(list).ty(ty).code(VAARG),
            (Op::Fence(ordering, scope), _) => {
                self.ordering(Access { ordering, scope, ..Access::plain(hone_ir::Align::ONE) }).code(FENCE)
            }
            (Op::CmpXchg { access, failure, weak }, &[pointer, expected, new]) => {
                self.all_typed(body, &[pointer, expected]).untyped(new).push(access.volatile).ordering(access);
                self.push(failure as u64).push(weak).push(encode_align(Some(access.align))).code(CMPXCHG)
            }
            (Op::AtomicRmw(op, access), _) => {
                self.all_typed(body, operands).push(op as u64).push(access.volatile).ordering(access);
                self.push(encode_align(Some(access.align))).code(ATOMICRMW)
            }
            (Op::LandingPad { cleanup }, clauses) => {
                self.ty(ty).push(cleanup).push(clauses.len() as u64);
                for &clause in clauses {
                    let is_filter = body.ty(clause).is_array();
                    self.push(is_filter).typed(body, clause);
                }
                LANDINGPAD
            }
            (Op::CatchPad | Op::CleanupPad, &[parent, ref args @ ..]) => self
                .untyped(parent)
                .push(args.len() as u64)
                .free_arguments(body, args)
                .code(if op == Op::CatchPad { CATCHPAD } else { CLEANUPPAD }),
            (Op::CatchSwitch { has_unwind }, &[parent, ref targets @ ..]) => {
                let (unwind, handlers) = targets.split_at(has_unwind.into());
                self.untyped(parent).push(handlers.len() as u64).absolute(handlers).absolute(unwind).code(CATCHSWITCH)
            }
            (Op::CleanupRet, &[pad, ref unwind @ ..]) => self.untyped(pad).absolute(unwind).code(CLEANUPRET),
            (Op::CatchRet, &[pad, target]) => self.untyped(pad).absolute(&[target]).code(CATCHRET),
            _ => unreachable!("the verifier refuses {op:?} with these operands"),
        }
    }

    fn bundles(&mut self, body: &Body, call: Inst, stream: &mut Stream) {
        for (tag, inputs) in body.bundles(call) {
            self.push(self.writer.index.bundle_tags.id(tag));
            for &input in inputs {
                if body.ty(input) == Type::METADATA {
                    let id = self.metadata_id(input);
                    self.push(BUNDLE_METADATA).relative(id);
                } else {
                    self.typed(body, input);
                }
            }
            stream.record(OPERAND_BUNDLE, &self.fields);
            self.fields.clear();
        }
    }

    fn call(&mut self, body: &Body, call: InstView<'_>, site: &CallSiteData, flags: u64) -> u32 {
        let InstView { op, operands, .. } = call;
        let conv = u64::from(site.conv.0);
        let (targets, callee) = operands[operands.len() - 1 - site.dests as usize..].split_at(site.dests as usize);
        self.push(self.writer.attrs(site.attrs));
        let code = match op {
            Op::Invoke(_) => self.push(conv | INVOKE_EXPLICIT_TYPE).absolute(targets).code(INVOKE),
            Op::CallBr(_) => self
                .push(conv << 1 | CALL_EXPLICIT_TYPE)
                .absolute(&targets[..1])
                .push(site.dests - 1)
                .absolute(&targets[1..])
                .code(CALLBR),
            _ => {
                let tail = match site.tail {
                    TailKind::None => 0,
                    TailKind::Tail => CALL_TAIL,
                    TailKind::MustTail => CALL_TAIL | CALL_MUST_TAIL,
                    TailKind::NoTail => CALL_NO_TAIL,
                };
                let bits = conv << 1 | tail | CALL_EXPLICIT_TYPE;
                if flags == 0 {
                    self.push(bits);
                } else {
                    self.push(bits | CALL_HAS_FLAGS).push(flags);
                }
                CALL
            }
        };
        self.ty(site.ty).all_typed(body, callee);
        let params = &body.ctx().signature(site.ty).params;
        let args = &operands[..operands.len() - site.trailing_operands()];
        for (&param, &arg) in params.iter().zip(args) {
            self.relative(if param == Type::METADATA { self.metadata_id(arg) } else { self.id(arg) });
        }
        self.free_arguments(body, &args[params.len()..]).code(code)
    }
}
