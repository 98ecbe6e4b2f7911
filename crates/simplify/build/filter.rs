//! Compiles a rule to a filter: Rust code that tells quickly that the rule does not apply.
//!
//! A filter only ever says no. The interpreter has the last word, and a build with debug assertions asks it also where
//! the filter says no. A condition that has no form here is left to it.

use std::fmt::Write;

use hone_rules::{Expr, ExprId, Fact, Function, Kind, NodeId, Op, Operation, Rule, TypeId};

/// The sieve alone rules out nearly all rules with a larger source.
const MAX_INSTRUCTIONS: usize = 2;
/// Parts of an expression may be shared, and its text repeats them.
const MAX_TEXT: usize = 600;

/// The body of a function of `m: &Matcher` and `shape0: &Shape`. `None` if the rule is not worth the code.
pub fn compile(rule: &Rule) -> Option<String> {
    let instructions = Vec::from_iter((0..rule.source_len).filter_map(|id| Some((id, rule.operation(id)?))));
    if instructions.len() > MAX_INSTRUCTIONS || rule.ops().any(Op::is_float_arithmetic) {
        return None;
    }
    let mut writer = Writer { rule, text: String::new(), bound: 1 };
    writer.check_width(0);
    let mut inverted = None;
    for &(id, operation) in &instructions {
        writer.instruction(id, operation, inverted);
        inverted = rule.invertible_condition(operation).map(|condition| (id, condition));
    }
    for condition in &rule.conditions {
        writer.condition(condition.expr);
    }
    Some(format!("{}return true;\n{}false", writer.text, "}\n".repeat(instructions.len())))
}

/// Opens a loop over the orders of each instruction's operands. Node `N` is the variable `nN`.
struct Writer<'r> {
    rule: &'r Rule,
    text: String,
    bound: u32,
}

impl Writer<'_> {
    fn line(&mut self, line: String) {
        _ = writeln!(self.text, "{line}");
    }

    fn reject_if(&mut self, test: String) {
        let leave = if self.text.contains("for (") { "continue" } else { "return false" };
        self.line(format!("if {test} {{ {leave}; }}"));
    }

    /// `inverted` is a select whose arms may be read exchanged, with its condition.
    fn instruction(&mut self, id: NodeId, operation: &Operation, inverted: Option<(NodeId, NodeId)>) {
        if id != 0 {
            self.line(format!("let Some(shape{id}) = m.shape(n{id}, Op::{:?}) else {{ continue }};", operation.op));
        }
        if operation.flags != 0 {
            self.reject_if(format!("shape{id}.flags & {0} != {0}", operation.flags));
        }
        let predicate = match inverted {
            Some((select, condition)) if condition == id => {
                format!("if order{select} == 0 {{ shape{id}.predicate }} else {{ shape{id}.predicate.inverse() }}")
            }
            _ => format!("shape{id}.predicate"),
        };
        let orders = match self.rule.invertible_condition(operation) {
            Some(_) => "select_orders",
            None if operation.op.commutes() => "commuted_orders",
            None => "one_order",
        };
        self.line(format!("for (order{id}, operands, predicate{id}) in {orders}(shape{id}.operands, {predicate}) {{"));
        if let Some(fixed) = self.rule.fixed_predicate(operation) {
            self.reject_if(format!("predicate{id} != {fixed:?}"));
        }
        for (place, &operand) in operation.operands().iter().enumerate() {
            self.bind(operand, place);
        }
    }

    fn bind(&mut self, id: NodeId, place: usize) {
        if self.bound >> id & 1 != 0 {
            return self.reject_if(format!("operands[{place}] != n{id}"));
        }
        self.bound |= 1 << id;
        self.line(format!("let n{id} = operands[{place}];"));
        match self.rule.node(id).kind {
            Kind::Literal(literal) => self.reject_if(format!("!m.may_be_literal(n{id}, {literal})")),
            Kind::AnyConstant => self.reject_if(format!("!n{id}.is_const()")),
            _ => {}
        }
        self.check_width(id);
    }

    fn check_width(&mut self, id: NodeId) {
        if let Some(width) = self.rule.types[usize::from(self.rule.node(id).ty)].width {
            self.reject_if(format!("{}.is_some_and(|width| width != {width})", node_width(id)));
        }
    }

    fn condition(&mut self, id: ExprId) {
        if let Expr::Call(Function::Choose, [first, second, otherwise]) = self.rule.expr(id)
            && self.rule.expr(otherwise) == Expr::Truth(false)
        {
            self.condition(first);
            self.condition(second);
        } else if let Some(text) = self.expr(id) {
            self.reject_if(format!("fails(|| Some({text}))"));
        }
    }

    fn width(&self, ty: TypeId) -> String {
        let var = self.rule.types[usize::from(ty)];
        var.width.map_or_else(|| format!("{}?", node_width(var.node.unwrap_or(0))), |width| format!("{width}u32"))
    }

    /// Code that leaves by `?` where it cannot tell, as on vectors and wide integers.
    fn expr(&self, id: ExprId) -> Option<String> {
        let text = match self.rule.expr(id) {
            Expr::Truth(truth) => truth.to_string(),
            Expr::Number(number) => format!("({number}i128)"),
            Expr::Relation(predicate) => format!("{predicate:?}"),
            Expr::WidthOf(ty) => format!("i128::from({})", self.width(ty)),
            Expr::Lane(node) => format!("m.word(n{node})?"),
            Expr::PredicateOf(node) => format!("predicate{node}"),
            Expr::HasFlag(node, flag) => format!("(shape{node}.flags & {flag} != 0)"),
            Expr::Fit(number, ty) => format!("Word::fit({}, {})?", self.expr(number)?, self.width(ty)),
            Expr::Apply(op, ty, arguments) => self.operation(op, ty, arguments)?,
            Expr::Call(function, arguments) => self.call(function, arguments)?,
            Expr::Ask(fact, arguments) => self.question(fact, arguments)?,
            Expr::Real(..) | Expr::PrecisionOf(_) | Expr::ValueOf(_) | Expr::LaneCount => return None,
        };
        (text.len() <= MAX_TEXT).then_some(text)
    }

    fn operation(&self, op: Op, ty: TypeId, [a, b, _]: [ExprId; 3]) -> Option<String> {
        use Op::*;
        let (first, name) = (self.expr(a)?, op.name());
        Some(match op {
            Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr => format!("{first}.{name}({})", self.expr(b)?),
            Ctpop | Ctlz | Cttz => format!("{first}.{name}()"),
            Trunc | ZExt | SExt => format!("{first}.resize({}, {})", self.width(ty), op == SExt),
            _ => return None,
        })
    }

    fn call(&self, function: Function, arguments: [ExprId; 3]) -> Option<String> {
        use Function::*;
        let texts = arguments[..function.arity()].iter().map(|&argument| self.expr(argument));
        Some(match (function, &texts.collect::<Option<Vec<_>>>()?[..]) {
            (Choose, [test, a, b]) => format!("(if {test} {{ {a} }} else {{ {b} }})"),
            (Not, [a]) => format!("(!{a})"),
            (Equal, [a, b]) => format!("({a} == {b})"),
            (Less, [a, b]) => format!("({a} < {b})"),
            (Plus, [a, b]) => format!("{a}.checked_add({b})?"),
            (Minus, [a, b]) => format!("{a}.checked_sub({b})?"),
            (Unsigned, [a]) => format!("{a}.unsigned()"),
            (Signed, [a]) => format!("{a}.signed()"),
            (Compare, [predicate, a, b]) => format!("{a}.compare({predicate}, {b})?"),
            (Swapped | Inverse | ToSigned | ToUnsigned | Strict | NonStrict, [a]) => {
                format!("Function::{function:?}.map_predicate({a})?")
            }
            _ => return None,
        })
    }

    fn question(&self, fact: Fact, [a, b, _]: [ExprId; 3]) -> Option<String> {
        let value = |id: ExprId| match self.rule.expr(id) {
            Expr::ValueOf(node) if node != 0 => Some(format!("n{node}")),
            _ => None,
        };
        let first = value(a)?;
        Some(match fact {
            Fact::NoCommonBits if let Some(second) = value(b) => format!("m.no_common_bits({first}, {second})?"),
            Fact::NoCommonBits => format!("m.has_zeros({first}, {})?", self.expr(b)?),
            Fact::KnownOnes => format!("m.has_ones({first}, {})?", self.expr(b)?),
            Fact::OneUse => format!("m.s.body.has_one_use({first})"),
            Fact::IsConstant => format!("{first}.is_const()"),
            Fact::IsVector => format!("m.s.body.ty({first}).is_vector()"),
            _ => return None,
        })
    }
}

fn node_width(id: NodeId) -> String {
    if id == 0 { "Word::width_of(m.ty)".to_owned() } else { format!("m.width(n{id})") }
}
