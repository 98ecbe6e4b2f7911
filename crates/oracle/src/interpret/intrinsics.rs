//! Intrinsics, and the functions of the C library whose meaning passes rely on.

use hone_ir::{Align, ApInt, Flags, Inst, Intrinsic, Type};

use super::control::Frame;
use super::datum::{Datum, Grade, Scalar};
use super::integers::{self, outcome};
use super::memory::{Byte, Kind, Life, Manner};
use super::vectors::Reduction;
use super::{Machine, Step, require, unsupported};

impl<'a> Machine<'a> {
    pub(super) fn intrinsic(&mut self, frame: &Frame<'a>, call: Inst, which: Intrinsic, args: &[Datum]) -> Step<Datum> {
        use Intrinsic::*;
        let (body, ty) = (frame.body, frame.body.ty(call));
        match which {
            Assume if body.has_bundles(call) => return unsupported("an assumption with bundles"),
            Assume => {
                self.require_defined(args[0].worst_grade(), "an assumption of poison")?;
                require(args[0].scalar().bits.is_one(), "a false assumption")?;
            }
            LifetimeStart | LifetimeEnd => {
                if let Some(origin) = args[0].scalar().origin {
                    self.set_life(origin.object, if which == LifetimeStart { Life::Live } else { Life::Dormant });
                }
            }
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => {
                let manner = |index: usize| {
                    let align = self.ctx.param_attrs(body.call_attrs(call), index).align().unwrap_or(Align::ONE);
                    Manner { align, metadata: body.attachments(call), ..Manner::PLAIN }
                };
                self.transfer(which, args, [manner(0), manner(1)])?;
            }
            MaskedLoad | MaskedGather => return self.masked_load(body, call, args),
            MaskedStore | MaskedScatter => self.masked_store(body, call, args)?,
            NoaliasScopeDecl => {
                let list = self.ctx.as_metadata(body.operand(call, 0));
                self.memory.promises.declare_scopes(list.map_or(&[], |list| self.ctx.md_operands(list)));
            }
            Sideeffect => self.memory.clock += 1,
            Donothing | Prefetch | FakeUse | Pseudoprobe | Stackrestore => {}
            ConvergenceAnchor | ConvergenceEntry | ConvergenceLoop => {}
            Frameaddress | Stacksave => return self.filled(ty, Grade::Chosen),
            Expect | ExpectWithProbability | SsaCopy | ThreadlocalAddress => return Ok(args[0].clone()),
            _ => {
                let types: Vec<Type> = body.call_args(call).iter().map(|&arg| body.ty(arg)).collect();
                return self.pure_intrinsic(which, ty, body.flags(call), &types, args);
            }
        }
        Ok(Datum::NOTHING)
    }

    pub(super) fn pure_intrinsic(
        &mut self,
        which: Intrinsic,
        ty: Type,
        flags: Flags,
        types: &[Type],
        args: &[Datum],
    ) -> Step<Datum> {
        use Intrinsic::*;
        if let Some(checked) = integers::checked(which) {
            let mut field = |pick: fn((ApInt, bool)) -> ApInt| {
                self.by_lanes(types[0], args, |_, x| {
                    Ok(outcome(Some(pick(checked(&x[0].bits, &x[1].bits))), 1, x, false))
                })
            };
            return Ok(Datum::Many(vec![field(|pair| pair.0)?, field(|pair| ApInt::from_bool(pair.1))?]));
        }
        if let Some(step) = Reduction::of(which) {
            return self.reduce(step, ty, flags, args);
        }
        if which == VectorReverse {
            return Ok(Datum::Many(args[0].members().iter().rev().cloned().collect()));
        }
        if matches!(which, VectorExtract | VectorInsert) && !types.iter().any(|&ty| self.ctx.is_scalable(ty)) {
            let (mut lanes, start) =
                (args[0].members().to_vec(), args[args.len() - 1].scalar().bits.low_u64() as usize);
            if which == VectorExtract {
                let count = self.ctx.fixed_lanes(ty).map_or_else(|| unsupported(which.name()), Ok)? as usize;
                return Ok(Datum::Many(lanes[start..start + count].to_vec()));
            }
            lanes[start..start + args[1].members().len()].clone_from_slice(args[1].members());
            return Ok(Datum::Many(lanes));
        }
        let has_shape = |&other: &Type| {
            !other.is_aggregate() && (!other.is_vector() || self.ctx.lanes(other) == self.ctx.lanes(ty))
        };
        let is_by_lanes = types.iter().all(|&ty| ty != Type::METADATA) && types.iter().all(has_shape);
        let Some(&first) = types.first().filter(|_| is_by_lanes) else { return unsupported(which.name()) };
        let lane_types = [self.ctx.scalar(first), self.ctx.scalar(ty)];
        let width = self.width(lane_types[1]).or_else(|_| unsupported(which.name()))?;
        self.by_lanes(ty, args, |m, x| {
            integers::intrinsic(which, width, x).map_or_else(|| m.float_intrinsic(which, flags, lane_types, x), Ok)
        })
    }

    fn length(&mut self, length: &Datum) -> Step<u64> {
        self.require_defined(length.worst_grade(), "a length that is poison or undef")?;
        Ok(length.scalar().bits.low_u64())
    }

    fn transfer(&mut self, which: Intrinsic, args: &[Datum], manners: [Manner; 2]) -> Step<()> {
        let (to, from, length) = (args[0].scalar(), args[1].scalar(), self.length(&args[2])?);
        if length == 0 {
            return Ok(());
        }
        self.memory.locate(to, length)?;
        let bytes = if matches!(which, Intrinsic::Memset | Intrinsic::MemsetInline) {
            vec![Byte { bits: from.bits.byte(0), grade: from.grade, pointer: None }; length as usize]
        } else {
            let distance = to.bits.low_u64().abs_diff(from.bits.low_u64());
            require(which == Intrinsic::Memmove || distance == 0 || distance >= length, "a memcpy that overlaps")?;
            self.read(from, length, manners[1])?
        };
        self.write(to, &bytes, manners[0])?;
        let is_volatile = args.get(3).is_some_and(|flag| flag.scalar().bits.is_one());
        if is_volatile && !matches!(which, Intrinsic::Memset | Intrinsic::MemsetInline) {
            self.note_volatile("volatile load", from, &[])?;
        }
        if is_volatile { self.note_volatile("volatile store", to, &bytes) } else { Ok(()) }
    }

    pub(super) fn library_call(&mut self, name: &str, ty: Type, args: &[Datum]) -> Step<Datum> {
        let allocate = |size: Step<u64>, fill: Byte, machine: &mut Self| {
            let object = machine.memory.allocate(Kind::Heap, size?, Align::from_log2(4), None)?;
            machine.memory.objects[object].bytes.fill(fill);
            Ok(machine.memory.pointer_to(object, machine.width(ty)?).into())
        };
        match name {
            "malloc" | "_Znwm" | "_Znam" => allocate(self.length(&args[0]), Byte::UNDEF, self),
            "calloc" => {
                let size = self.length(&args[0])?.saturating_mul(self.length(&args[1])?);
                allocate(Ok(size), Byte::exact(0), self)
            }
            "free" | "_ZdlPv" | "_ZdaPv" | "_ZdlPvm" | "_ZdaPvm" => self.free(args[0].scalar()),
            "memcpy" | "memmove" | "memset" => {
                let which = Intrinsic::from_name(name.as_bytes()).expect("each has an intrinsic");
                self.transfer(which, args, [Manner::PLAIN; 2]).map(|()| args[0].clone())
            }
            "strlen" => {
                for length in 0.. {
                    let byte = self.read(&args[0].scalar().moved(length), 1, Manner::PLAIN)?[0];
                    self.require_defined(byte.grade, "the length of an undefined string")?;
                    if byte.bits == 0 {
                        return Ok(Scalar::exact(ApInt::from_i64(self.width(ty)?, length)).into());
                    }
                }
                unreachable!("every object ends")
            }
            other => unsupported(other),
        }
    }

    fn free(&mut self, pointer: &Scalar) -> Step<Datum> {
        self.require_defined(pointer.grade, "freeing poison or undef")?;
        if !pointer.bits.is_zero() {
            let (origin, range) = self.memory.locate(pointer, 0)?;
            let object = &self.memory.objects[origin.object];
            require(object.kind == Kind::Input || object.kind == Kind::Heap && range.start == 0, "a bad `free`")?;
            self.deallocate(origin.object)?;
        }
        self.filled(Type::VOID, Grade::Exact)
    }
}
