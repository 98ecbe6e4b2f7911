//! Makes the tables of a rule: orders its conditions and numbers its types.

use super::Lowering;
use super::types::Var;
use crate::error::{Error, Span};
use crate::lex::Token;
use crate::{Expr, ExprId, MAX_NODES, Node, NodeId, Rule, TypeId, TypeVar};

impl Lowering<'_, '_> {
    /// Puts the conditions that ask an analysis last.
    fn order_conditions(&mut self) {
        let mut is_costly = Vec::new();
        for (expr, _) in &self.exprs {
            let of = |argument: &ExprId| is_costly.get(usize::from(*argument)) == Some(&true);
            is_costly.push(match expr {
                Expr::Ask(fact, _) => fact.promises(),
                Expr::Apply(_, _, arguments) | Expr::Call(_, arguments) => arguments.iter().any(of),
                Expr::Fit(number, _) => of(number),
                _ => false,
            });
        }
        self.conditions.sort_by_key(|condition| is_costly[usize::from(condition.expr)]);
    }

    /// See [`Rule::reused`].
    fn reused(&self, result: NodeId) -> u32 {
        let mut read = 1 << result;
        for (expr, _) in &self.exprs {
            let Expr::Ask(fact, arguments) = expr else { continue };
            for argument in &arguments[..fact.arity()] {
                if fact.promises()
                    && let Expr::ValueOf(id) = self.exprs[usize::from(*argument)].0
                {
                    read |= 1 << id;
                }
            }
        }
        self.with_operands(read) & (u32::MAX >> (MAX_NODES - self.source_len))
    }

    fn number_type(&mut self, var: Var, numbered: &mut Vec<(Var, TypeVar)>, span: Span) -> Result<TypeId, Error> {
        let first_node = |this: &Self| {
            (0..this.source_len as NodeId).find(|id| this.types.find(this.type_of(*id)) == this.types.find(var))
        };
        if first_node(self).is_none() && self.types.width(var).is_none() {
            let unknown = |_| Error::new(span, "nothing in the source settles one of the rule's types");
            self.types.unify(self.main_type, var, span).map_err(unknown)?;
        }
        let root = self.types.find(var);
        if let Some(at) = numbered.iter().position(|(known, _)| *known == root) {
            return Ok(at as TypeId);
        }
        let ty = TypeVar { class: self.types.class(var), width: self.types.width(var), node: first_node(self) };
        numbered.push((root, ty));
        TypeId::try_from(numbered.len() - 1).map_err(|_| Error::new(span, "this rule has too many types"))
    }

    pub(super) fn finish(mut self, name: Token<'_>, result: NodeId, vectors: u32) -> Result<Rule, Error> {
        self.order_conditions();
        let reused = self.reused(result);
        // The first round settles the types that nothing constrains, which may narrow the class of the main type.
        let vars: Vec<Var> = self.nodes.iter().map(|n| n.ty).chain(self.exprs.iter().filter_map(|e| e.1)).collect();
        for var in vars {
            self.number_type(var, &mut Vec::new(), name.span)?;
        }
        let mut types = Vec::new();
        let mut nodes = Vec::new();
        let mut exprs = Vec::new();
        for at in 0..self.nodes.len() {
            let ty = self.number_type(self.nodes[at].ty, &mut types, name.span)?;
            nodes.push(Node { kind: self.nodes[at].kind, ty });
        }
        for (mut expr, var) in std::mem::take(&mut self.exprs) {
            use Expr::{Apply, Fit, PrecisionOf, Real, WidthOf};
            if let (Real(_, ty) | WidthOf(ty) | PrecisionOf(ty) | Apply(_, ty, _) | Fit(_, ty), Some(var)) =
                (&mut expr, var)
            {
                *ty = self.number_type(var, &mut types, name.span)?;
            }
            exprs.push(expr);
        }
        Ok(Rule {
            name: name.text.to_owned(),
            nodes,
            source_len: self.source_len as NodeId,
            result,
            types: types.into_iter().map(|(_, ty)| ty).collect(),
            exprs,
            conditions: self.conditions,
            optional_flags: self.optional_flags,
            reused,
            vectors,
            always: self.always,
            is_trusted: false,
        })
    }
}
