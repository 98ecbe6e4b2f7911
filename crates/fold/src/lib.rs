//! The constant folder: what an operation gives when all its operands are constants.
//!
//! A result refines the operation: where that has undefined behaviour, gives poison or has a choice, the result may be
//! any allowed value. Results never depend on the host. They hold only the constant expressions that LLVM 22 has.

mod address;
mod arithmetic;
mod call;
mod cast;
mod compare;
mod lane;
mod load;
mod vector;
pub mod vendor;

pub use address::Address;
pub use arithmetic::evaluate;
use hone_ir::{
    BinaryOp, Body, Const, ConstExpr, ConstKind, Context, DataLayout, Flags, Global, Inst, Module, Op, Type, require,
};
use hone_num::FloatEnv;
use smallvec::SmallVec;

/// The deepest constant expression that the folder makes or looks through.
const MAX_DEPTH: u32 = 16;
/// How many parts of a constant are refolded. They may be shared, so the depth does not bound the work.
const MAX_REFOLDED: usize = 256;

/// Folds for one function of a module. It is cheap to make and to copy.
#[derive(Clone, Copy)]
pub struct Folder<'a> {
    ctx: &'a Context,
    module: &'a Module,
    layout: &'a DataLayout,
    env: FloatEnv,
    caller: Option<&'a Global>,
    exact: bool,
}

impl<'a> Folder<'a> {
    #[inline]
    pub fn new(module: &'a Module, env: FloatEnv) -> Folder<'a> {
        Folder { ctx: module.ctx(), module, layout: module.layout(), env, caller: None, exact: false }
    }

    /// A folder that honours the function's `no-builtin` attributes.
    #[inline]
    pub fn within(self, function: &'a Global) -> Folder<'a> {
        Folder { caller: Some(function), ..self }
    }

    /// A folder that gives poison where a flag such as `nsw` is violated, for asking whether two things are equal.
    /// Otherwise the result wraps, which is what programs that overflow by mistake expect.
    pub fn exact(self) -> Folder<'a> {
        Folder { exact: true, ..self }
    }

    /// The result, of type `ty`, of any operation but a call or a phi.
    pub fn fold(&self, op: Op, ty: Type, flags: Flags, operands: &[Const]) -> Option<Const> {
        match (op, operands) {
            (Op::Binary(op), &[a, b]) => self.binary(op, flags, a, b),
            (Op::FNeg, &[value]) => self.fneg(flags, value),
            (Op::Cast(op), &[value]) => self.cast(op, flags, value, ty),
            (Op::ICmp(predicate), &[a, b]) => self.icmp(predicate, flags, a, b),
            (Op::FCmp(predicate), &[a, b]) => self.fcmp(predicate, flags, a, b),
            (Op::Select, &[condition, a, b]) => self.select(condition, a, b),
            (Op::Freeze, &[value]) => self.is_well_defined(value).then_some(value),
            (Op::Load(access), &[pointer]) if !access.volatile => self.load(ty, pointer),
            (Op::Gep(element), _) => self.gep(element, ty, flags, operands),
            (Op::ShuffleVector(mask), &[a, b]) => self.shuffle(a, b, mask),
            (Op::ExtractElement, &[vector, index]) => self.extract_element(vector, index),
            (Op::InsertElement, &[vector, element, index]) => self.insert_element(vector, element, index),
            (Op::ExtractValue(path), &[aggregate]) => self.extract_value(aggregate, &self.ctx[path]),
            (Op::InsertValue(path), &[aggregate, member]) => self.insert_value(aggregate, member, &self.ctx[path]),
            _ => None,
        }
    }

    /// The value of an instruction whose operands are all constants, calls too. It may still have effects.
    #[inline]
    pub fn instruction(&self, body: &Body, inst: Inst) -> Option<Const> {
        let operands = body.operands(inst);
        if operands.is_empty() || !operands.iter().all(|operand| operand.is_const()) {
            return None;
        }
        let constants: SmallVec<[Const; 4]> = operands.iter().filter_map(|operand| operand.as_const()).collect();
        self.instruction_with(body, inst, &constants)
    }

    /// What an instruction would give with other operands. Those of a call end with its callee.
    pub fn instruction_with(&self, body: &Body, inst: Inst, operands: &[Const]) -> Option<Const> {
        let operands: SmallVec<[Const; 4]> = operands.iter().map(|&operand| self.refold(operand)).collect();
        match body.op(inst) {
            Op::Call(_) => self.call(body, inst, &operands),
            op => self.fold(op, body.ty(inst), body.flags(inst), &operands),
        }
    }

    /// The canonical form of a constant that may hold expressions as a front end wrote them.
    pub fn refold(&self, constant: Const) -> Const {
        let mut fuel = MAX_REFOLDED;
        self.refold_within(constant, &mut fuel)
    }

    fn refold_within(&self, constant: Const, fuel: &mut usize) -> Const {
        if constant.is_inline() {
            return constant;
        }
        let ty = self.ty(constant);
        let kind = self.ctx.const_kind(constant);
        let holds_expressions =
            matches!(kind, ConstKind::Expr(_)) || ty.is_vector() && self.ctx.const_depth(constant) > 1;
        if !holds_expressions || *fuel < kind.operands().len() {
            return constant;
        }
        *fuel -= kind.operands().len();
        let operands: SmallVec<[Const; 4]> =
            kind.operands().iter().map(|&part| self.refold_within(part, fuel)).collect();
        let folded = match kind {
            ConstKind::Expr(expr) => match (expr.op, &expr.in_range) {
                (Op::Gep(element), Some(range)) => self.gep_in_range(element, ty, expr.flags, &operands, Some(range)),
                _ => self.fold(expr.op, ty, expr.flags, &operands),
            },
            _ => None,
        };
        folded.unwrap_or_else(|| self.ctx.with_operands(constant, &operands))
    }

    /// Whether no part of the constant is or can give undef or poison.
    pub fn is_well_defined(&self, constant: Const) -> bool {
        let may_be_undefined = |kind: &ConstKind<'_>| match kind {
            ConstKind::Undef | ConstKind::Poison => true,
            ConstKind::Expr(expr) => match expr.op {
                Op::Gep(_) => !expr.flags.is_empty() && !self.stays_in_its_global(expr),
                Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor) | Op::Cast(_) => !expr.flags.is_empty(),
                _ => true,
            },
            _ => false,
        };
        constant.is_inline() || !self.ctx.any_part(constant, may_be_undefined)
    }

    fn ty(&self, constant: Const) -> Type {
        self.ctx.const_type(constant)
    }

    fn as_expr(&self, constant: Const) -> Option<&'a ConstExpr> {
        if let ConstKind::Expr(expr) = self.ctx.const_kind(constant) { Some(expr) } else { None }
    }

    /// The first operand of an expression that is `op`.
    fn operand_of(&self, op: Op, constant: Const) -> Option<Const> {
        self.as_expr(constant).filter(|expr| expr.op == op).map(|expr| expr.operands[0])
    }

    fn expr(&self, op: Op, ty: Type, flags: Flags, operands: &[Const]) -> Option<Const> {
        let shallow = operands.iter().all(|&operand| self.ctx.const_depth(operand) < MAX_DEPTH);
        shallow.then(|| self.ctx.expr(ty, &ConstExpr { op, flags, operands: operands.into(), in_range: None }))
    }
}
