//! Constant expressions that LLVM 22 no longer has. They are folded, or become instructions.

use hone_fold::Folder;
use hone_ir::{
    BinaryOp, Block, Body, CastOp, Const, ConstExpr, ConstKind, Context, Flags, GlobalKind, Map, Module, Op, Position,
    Type, Value,
};
use hone_num::FloatEnv;

use crate::Problem;

pub fn is_obsolete_expression(op: Op) -> bool {
    use CastOp::*;
    !matches!(
        op,
        Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor)
            | Op::Cast(Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast)
            | Op::Gep(_)
            | Op::ExtractElement
            | Op::InsertElement
            | Op::ShuffleVector(_)
    )
}

/// Whether [`upgrade`](crate::upgrade) must see an expression: it is obsolete, or it is plain arithmetic, which may
/// stand where only a number can.
pub fn needs_rewriting(ctx: &Context, expr: &ConstExpr) -> bool {
    let is_arithmetic = matches!(expr.op, Op::Binary(_) | Op::Cast(CastOp::Trunc));
    let is_null_as_number = expr.op == Op::Cast(CastOp::PtrToInt) && ctx.is_zero(expr.operands[0]);
    is_obsolete_expression(expr.op)
        || is_null_as_number
        || (is_arithmetic && expr.operands.iter().all(|&operand| ctx.as_int(operand).is_some()))
}

struct Rewriter<'a> {
    ctx: &'a Context,
    folder: Folder<'a>,
    /// Each constant folded as far as it goes, with an obsolete operation that is left in it.
    folded: Map<Const, (Const, Option<Op>)>,
}

impl Rewriter<'_> {
    fn fold(&mut self, constant: Const) -> (Const, Option<Op>) {
        let kind = self.ctx.const_kind(constant);
        if kind.operands().is_empty() {
            return (constant, None);
        }
        if let Some(&known) = self.folded.get(&constant) {
            return known;
        }
        let (operands, left): (Vec<Const>, Vec<Option<Op>>) =
            kind.operands().iter().map(|&operand| self.fold(operand)).unzip();
        let left = left.into_iter().flatten().next();
        let rebuilt = self.ctx.with_operands(constant, &operands);
        let result = match kind {
            ConstKind::Expr(expr) if needs_rewriting(self.ctx, expr) => {
                let ty = self.ctx.const_type(constant);
                let value = if left.is_none() { self.folder.fold(expr.op, ty, expr.flags, &operands) } else { None };
                value.map_or((rebuilt, Some(expr.op)), |value| (value, None))
            }
            _ => (rebuilt, left),
        };
        self.folded.insert(constant, result);
        result
    }

    /// The constant as instructions at `position`. `made` holds the parts that are there already.
    fn expand(
        &mut self,
        body: &mut Body,
        position: Position,
        constant: Const,
        made: &mut Map<Const, Value>,
    ) -> Option<Value> {
        let (constant, left) = self.fold(constant);
        if left.is_none() {
            return Some(constant.into());
        }
        if let Some(&known) = made.get(&constant) {
            return Some(known);
        }
        let ctx = self.ctx;
        let ty = ctx.const_type(constant);
        let kind = ctx.const_kind(constant);
        let operands = kind.operands().iter().map(|&part| self.expand(body, position, part, made));
        let operands: Vec<Value> = operands.collect::<Option<_>>()?;
        let mut add = |op, flags, operands: &[Value]| Value::from(body.insert(position, op, ty, flags, operands));
        let empty = Value::from(ctx.poison(ty));
        let lane = |index: u32| Value::from(ctx.uint(Type::I32, index.into()));
        let value = match kind {
            ConstKind::Expr(expr) => add(expr.op, expr.flags, &operands),
            ConstKind::Splat(_) => {
                let first = add(Op::InsertElement, Flags::NONE, &[empty, operands[0], lane(0)]);
                add(Op::ShuffleVector(ctx.zero(ctx.with_scalar(ty, Type::I32))), Flags::NONE, &[first, empty])
            }
            ConstKind::Aggregate(_) => (0..).zip(operands).fold(empty, |whole, (index, member)| match ty.is_vector() {
                true => add(Op::InsertElement, Flags::NONE, &[whole, member, lane(index)]),
                false => add(Op::InsertValue(ctx.indices(&[index])), Flags::NONE, &[whole, member]),
            }),
            _ => return None,
        };
        made.insert(constant, value);
        Some(value)
    }

    /// A debug record makes no code, so it loses what does not fold.
    fn fold_for_record(&mut self, value: Value) -> Value {
        match value.as_const().map(|constant| self.fold(constant)) {
            Some((constant, None)) => constant.into(),
            Some((constant, Some(_))) => self.ctx.poison(self.ctx.const_type(constant)).into(),
            None => value,
        }
    }

    fn rewrite_body(&mut self, body: &mut Body) -> Option<()> {
        for inst in body.all_insts().collect::<Vec<_>>() {
            // Several edges from one block must bring a phi the same value.
            let mut on_edges = Map::<Block, Map<Const, Value>>::default();
            for index in 0..body.operands(inst).len() {
                let Some(constant) = body.operand(inst, index).as_const() else { continue };
                let block = body.use_block(body.operand_use(inst, index));
                let user = if body.op(inst) == Op::Phi { body.terminator(block)? } else { inst };
                let value = self.expand(body, Position::Before(user), constant, on_edges.entry(block).or_default())?;
                body.set_operand(inst, index, value);
            }
            for id in body.records_before(inst).collect::<Vec<_>>() {
                body.update_record(id, |record| {
                    for value in record.all_values_mut() {
                        *value = self.fold_for_record(*value);
                    }
                });
            }
        }
        Some(())
    }
}

pub fn upgrade(module: &mut Module) -> Result<(), Problem> {
    let mut folded = Map::default();
    for id in module.globals().to_vec() {
        let mut kind = module[id].kind.clone();
        let mut body = module.take_body(id);
        let mut rewriter = Rewriter { ctx: module.ctx(), folder: Folder::new(module, FloatEnv::default()), folded };
        let problem = |what: &str| {
            let message =
                format!("@{} holds {what}, which LLVM 22 cannot express there", module.name(id).escape_ascii());
            Problem { global: id, message }
        };
        let constants = match &mut kind {
            GlobalKind::Variable(variable) => vec![variable.initializer.as_mut()],
            GlobalKind::Function(header) => {
                vec![header.personality.as_mut(), header.prefix.as_mut(), header.prologue.as_mut()]
            }
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => vec![Some(target)],
        };
        for constant in constants.into_iter().flatten() {
            *constant = match rewriter.fold(*constant) {
                (value, None) => value,
                (_, Some(op)) => return Err(problem(&format!("the constant expression '{}'", op.name()))),
            };
        }
        if let Some(body) = &mut body {
            rewriter.rewrite_body(body).ok_or_else(|| problem("an old constant expression"))?;
        }
        folded = rewriter.folded;
        module[id].kind = kind;
        if let Some(body) = body {
            module.set_body(id, body);
        }
    }
    Ok(())
}
