//! Constants, and the objects that globals name.

use hone_ir::{Align, ApInt, Const, ConstKind, GlobalId, GlobalKind, Linkage, Type, TypeKind};

use super::datum::{Datum, Grade, Scalar};
use super::memory::{Byte, Kind, ObjectId};
use super::{Machine, Step, unsupported};

const MAX_MEMBERS: u64 = 1 << 16;
/// For an array that is declared without a length.
const GUESSED_SIZE: u64 = 1024;

impl Machine<'_> {
    /// A value of any type, from its scalars.
    pub(super) fn build(&mut self, ty: Type, make: &mut impl FnMut(&mut Self, Type, u32) -> Scalar) -> Step<Datum> {
        match (self.ctx.type_kind(ty), self.ctx.member_count(ty)) {
            (TypeKind::Void | TypeKind::Metadata | TypeKind::Token, _) => Ok(Datum::NOTHING),
            (_, Some(count @ ..=MAX_MEMBERS)) => {
                let member = |index| self.build(self.ctx.member_type(ty, index).expect("it has the member"), make);
                (0..count).map(member).collect::<Step<_>>().map(Datum::Many)
            }
            _ => self.width(ty).map(|width| make(self, ty, width).into()),
        }
    }

    pub(super) fn filled(&mut self, ty: Type, grade: Grade) -> Step<Datum> {
        self.build(ty, &mut |_, _, width| Scalar::graded(ApInt::zero(width), grade))
    }

    pub(super) fn constant(&mut self, constant: Const) -> Step<Datum> {
        let (ctx, ty) = (self.ctx, self.ctx.const_type(constant));
        Ok(match ctx.const_kind(constant) {
            ConstKind::Int(bits) => Scalar::exact(bits).into(),
            ConstKind::Float(float) => self.width(ty).map(|_| Scalar::exact(float.to_int_bits()))?.into(),
            ConstKind::Null | ConstKind::Zero | ConstKind::Metadata(_) => self.filled(ty, Grade::Exact)?,
            ConstKind::Undef => self.filled(ty, Grade::Undef)?,
            ConstKind::Poison => self.filled(ty, Grade::Poison)?,
            ConstKind::Bytes(_) | ConstKind::Aggregate(_) | ConstKind::Splat(_) => {
                let Some(count @ ..=MAX_MEMBERS) = ctx.member_count(ty) else {
                    return unsupported("a constant's size");
                };
                let member = |index| self.constant(ctx.member(constant, index).expect("it has the member"));
                Datum::Many((0..count).map(member).collect::<Step<_>>()?)
            }
            ConstKind::Global(id) => match self.module[id].kind {
                GlobalKind::Alias(target) => self.constant(target)?,
                _ => self.global_pointer(id)?.into(),
            },
            ConstKind::BlockAddress { function, label } => {
                let object = match self.labels.get(&(function, label)) {
                    Some(&object) => object,
                    None => self.memory.allocate(Kind::Label(label), 0, Align::ONE, None)?,
                };
                self.labels.insert((function, label), object);
                self.memory.pointer_to(object, self.width(ty)?).into()
            }
            ConstKind::Expr(expr) => {
                let types: Vec<Type> = expr.operands.iter().map(|&operand| ctx.const_type(operand)).collect();
                let operands = expr.operands.iter().map(|&operand| self.constant(operand)).collect::<Step<Vec<_>>>()?;
                self.compute(expr.op, ty, expr.flags, &types, &operands)?
            }
            _ => return unsupported("a kind of constant"),
        })
    }

    pub(super) fn global_pointer(&mut self, id: GlobalId) -> Step<Scalar> {
        let object = match self.globals.get(&id) {
            Some(&object) => object,
            None => self.create_global(id)?,
        };
        Ok(self.memory.pointer_to(object, self.width(Type::pointer(self.module[id].address_space))?))
    }

    fn create_global(&mut self, id: GlobalId) -> Step<ObjectId> {
        let global = &self.module[id];
        let (kind, size) = match &global.kind {
            _ if global.linkage == Linkage::ExternWeak => return unsupported("a weak reference"),
            GlobalKind::Function(_) => (Kind::Function(id), 0),
            GlobalKind::Variable(variable) => {
                let size = self.layout.alloc_size(global.value_type).unwrap_or(0);
                let size = if size == 0 && global.is_declaration() { GUESSED_SIZE } else { size };
                (if variable.constant { Kind::Constant } else { Kind::Variable }, size)
            }
            _ => return unsupported("an ifunc"),
        };
        let align = global.align.unwrap_or(Align::ONE).max(Align::from_log2(6));
        let object = self.memory.allocate(kind, size, align, self.setup.address_of(global.name()))?;
        self.globals.insert(id, object);
        self.memory.objects[object].is_public = kind == Kind::Variable && !global.linkage.is_local();
        // No pass may count on what other modules can change.
        let is_open = kind == Kind::Variable && !global.linkage.is_local() && !self.setup.is_main;
        let is_known = !is_open || self.seed.is_multiple_of(2);
        match global.as_variable().and_then(|variable| variable.initializer) {
            Some(initializer) if is_known && matches!(self.ctx.const_kind(initializer), ConstKind::Zero) => {
                self.memory.objects[object].bytes.fill(Byte::exact(0));
            }
            Some(initializer) if is_known => {
                let contents = self.constant(initializer)?;
                let bytes = self.encode(global.value_type, &contents)?;
                self.memory.objects[object].bytes[..bytes.len()].copy_from_slice(&bytes);
            }
            _ => self.fill_at_random(object),
        }
        // The global was there before the calls that are under way.
        self.memory.promises.predate(object);
        Ok(object)
    }
}
