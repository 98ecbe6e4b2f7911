//! Functions in the shape of a rule's source, with random types, constants and flags.

use fastrand::Rng;
use hone_ir::ApInt;
use hone_rules::{Class, Kind, NodeId, Op, Predicate, Rule, flag};

pub const REALS: [f64; 12] = [0.0, -0.0, 1.0, -1.0, 2.0, -2.0, 0.5, 3.0, 4.0, 100.0, f64::INFINITY, f64::NEG_INFINITY];

/// A number that conditions are likely to ask for, perhaps made from an earlier one.
pub fn integer(width: u32, earlier: &[ApInt], rng: &mut Rng) -> ApInt {
    let small = |value: u32| ApInt::from_u64(width, value.into());
    let (bit, sign) = (ApInt::one_bit(width, rng.u32(..width)), ApInt::signed_min(width));
    let base = rng.choice(earlier).map_or(small(1), |base| base.sext_or_trunc(width));
    let power = ApInt::one_bit(width, base.urem_u32(width));
    match rng.u8(..8) {
        0..3 => {
            let counts = [0, 1, 2, width - 1, width, width / 2].map(small);
            let masks = [!small(0), !&sign, sign, bit.minus_one(), !&bit, -&bit, bit];
            rng.choice([&counts[..], &masks].concat()).unwrap()
        }
        3..5 => {
            let related = [!&base, -&base, base.plus_one(), base.minus_one(), small(width) - &base, base];
            rng.choice([&related[..], &[-&power, power.minus_one(), power]].concat()).unwrap()
        }
        5..7 => small(rng.u32(..width)),
        _ => ApInt::from_words(width, &(0..width.div_ceil(64)).map(|_| rng.u64(..)).collect::<Vec<_>>()),
    }
}

/// The widths at which code that assumes a power of two, or a machine word, goes wrong.
const ODD_WIDTHS: [u32; 7] = [12, 33, 64, 65, 128, 129, 256];

#[derive(Clone, Copy, PartialEq)]
pub struct Scalar {
    pub width: u32,
    pub float: bool,
}

pub const BOOL: Scalar = Scalar { width: 1, float: false };

#[derive(Clone)]
pub struct Operand {
    pub ty: Scalar,
    pub text: String,
}

/// The text of one function, written an instruction at a time.
pub struct Writer<'r> {
    pub rng: &'r mut Rng,
    is_vector: bool,
    parameters: Vec<String>,
    lines: Vec<String>,
    constants: Vec<ApInt>,
}

impl<'r> Writer<'r> {
    pub fn new(rng: &'r mut Rng) -> Self {
        Writer { is_vector: rng.u8(..6) == 0, rng, parameters: Vec::new(), lines: Vec::new(), constants: Vec::new() }
    }

    fn scalar(ty: Scalar) -> String {
        match (ty.float, ty.width) {
            (false, width) => format!("i{width}"),
            (true, 16) => "half".into(),
            (true, 32) => "float".into(),
            (true, _) => "double".into(),
        }
    }

    fn name(&self, ty: Scalar) -> String {
        if self.is_vector { format!("<2 x {}>", Self::scalar(ty)) } else { Self::scalar(ty) }
    }

    fn typed(&self, operand: &Operand) -> String {
        format!("{} {}", self.name(operand.ty), operand.text)
    }

    pub fn argument(&mut self, ty: Scalar) -> Operand {
        let text = format!("%a{}", self.parameters.len());
        let attribute = if self.parameters.is_empty() && self.rng.bool() { "noundef " } else { "" };
        self.parameters.push(format!("{} {attribute}{text}", self.name(ty)));
        Operand { ty, text }
    }

    /// A constant; a literal one if `fixed` says which.
    pub fn constant(&mut self, ty: Scalar, fixed: Option<i64>) -> Operand {
        let mut lane = || match ty.float {
            true => format!("0x{:016X}", self.rng.choice(REALS).unwrap().to_bits()),
            false => {
                let fixed = fixed.map(|value| ApInt::from_i64(ty.width, value));
                self.constants.push(fixed.unwrap_or_else(|| integer(ty.width, &self.constants, self.rng)));
                self.constants.last().unwrap().to_string_signed()
            }
        };
        let (first, second, scalar) = (lane(), lane(), Self::scalar(ty));
        self.constants.pop();
        let text = match self.rng.u8(..4) {
            _ if !self.is_vector => first,
            0 => format!("<{scalar} {first}, {scalar} poison>"),
            1 => format!("<{scalar} {first}, {scalar} {second}>"),
            _ => format!("splat ({scalar} {first})"),
        };
        Operand { ty, text }
    }

    fn line(&mut self, ty: Scalar, right_side: String) -> Operand {
        let text = format!("%v{}", self.lines.len());
        self.lines.push(format!("{text} = {right_side}"));
        Operand { ty, text }
    }

    /// It has the `required` flags and perhaps others. Without a predicate, a comparison gets any.
    pub fn instruction(
        &mut self,
        op: Op,
        ty: Scalar,
        required: u16,
        predicate: Option<Predicate>,
        operands: &[Operand],
    ) -> Operand {
        let allowed = if op == Op::Select && !ty.float { 0 } else { op.flags() };
        let flags = required | allowed & !flag::INEXACT & self.rng.u16(..) & self.rng.u16(..);
        let in_argument = flag::ZERO_POISON | flag::MIN_POISON;
        let words = flag::NAMES.iter().enumerate().filter(|(bit, _)| (flags & !in_argument) >> bit & 1 != 0);
        let words: String = words.map(|(_, word)| format!(" {word}")).collect();
        let mut typed: Vec<String> = operands.iter().map(|operand| self.typed(operand)).collect();
        let (name, result) = (op.name(), self.name(ty));
        let text = if let Some((checked, field)) =
            name.split_once('.').filter(|(_, field)| ["value", "overflow"].contains(field))
        {
            let pair = format!("{{ {}, {} }}", self.name(operands[0].ty), self.name(BOOL));
            let call = format!("call {pair} @llvm.{checked}.with.overflow({})", typed.join(", "));
            let known = self.lines.iter().find_map(|line| line.strip_suffix(&format!(" = {call}")).map(str::to_owned));
            let call = known.unwrap_or_else(|| self.line(ty, call).text);
            format!("extractvalue {pair} {call}, {}", u8::from(field == "overflow"))
        } else if op.is_call() {
            typed.extend((allowed & in_argument != 0).then(|| format!("i1 {}", flags & in_argument != 0)));
            format!("call{words} {result} @llvm.{}({})", name.replace("ftrunc", "trunc"), typed.join(", "))
        } else if let hone_rules::Shape::Convert(..) = op.shape() {
            format!("{}{words} {} to {result}", name.split('.').next().unwrap(), typed[0])
        } else if op.arity() == 2 {
            let any =
                self.rng.choice(Predicate::all(op == Op::FCmp).collect::<Vec<_>>()).filter(|_| op.has_predicate());
            format!(
                "{name}{words} {} {}, {}",
                predicate.or(any).map_or("", Predicate::name),
                typed[0],
                operands[1].text
            )
        } else {
            format!("{name}{words} {}", typed.join(", "))
        };
        self.line(ty, text)
    }

    /// Gives a value one more user.
    pub fn keep(&mut self, operand: &Operand) {
        self.lines.push(format!("call void @use({})", self.typed(operand)));
    }

    pub fn finish(self, result: &Operand) -> String {
        let (header, lines) =
            (format!("{} @f({})", self.name(result.ty), self.parameters.join(", ")), self.lines.join("\n  "));
        format!(
            "target datalayout = \"n8:16:32:64\"\ndeclare void @use()\ndefine {header} {{\n  {lines}\n  ret {}\n}}\n",
            self.typed(result)
        )
    }

    /// An argument, or a value of which analyses know something.
    fn input(&mut self, ty: Scalar, earlier: &[Operand]) -> Operand {
        let byte = Scalar { width: 8, float: false };
        let alike = earlier.iter().rfind(|operand| operand.ty == ty).cloned().filter(|_| self.rng.u8(..4) == 0);
        let (op, operands) = match self.rng.u8(..14) {
            0 if ty.float => (Op::FAbs, vec![self.argument(ty)]),
            1 | 2 if ty.float => (self.rng.choice([Op::UiToFp, Op::SiToFp]).unwrap(), vec![self.argument(byte)]),
            3 | 4 if ty.float => (Op::FAdd, vec![self.argument(ty), self.constant(ty, None)]),
            _ if ty.float => return self.argument(ty),
            0..3 if ty == BOOL => (Op::ICmp, vec![self.argument(byte), self.constant(byte, None)]),
            0 => (Op::Shl, vec![self.constant(ty, Some(1)), self.argument(ty)]),
            1..6 => {
                let op = self
                    .rng
                    .choice([Op::And, Op::And, Op::Or, Op::AShr, Op::LShr, Op::Shl, Op::URem, Op::SRem])
                    .unwrap();
                (op, vec![alike.unwrap_or_else(|| self.argument(ty)), self.constant(ty, None)])
            }
            6 => (Op::Freeze, vec![self.argument(ty)]),
            _ => return self.argument(ty),
        };
        let value = self.instruction(op, ty, 0, None, &operands);
        self.keep(&value);
        value
    }
}

struct Instance<'r> {
    rule: &'r Rule,
    types: Vec<Scalar>,
    nodes: Vec<Option<Operand>>,
    /// Whether every input is an argument, and nothing has other users.
    is_plain: bool,
}

impl Instance<'_> {
    fn node(&mut self, writer: &mut Writer<'_>, id: NodeId) -> Operand {
        if let Some(known) = &self.nodes[usize::from(id)] {
            return known.clone();
        }
        let ty = self.types[usize::from(self.rule.node(id).ty)];
        let operand = match self.rule.node(id).kind {
            Kind::Input if self.is_plain => writer.argument(ty),
            Kind::Input => writer.input(ty, &self.nodes.iter().flatten().cloned().collect::<Vec<_>>()),
            Kind::Literal(value) => writer.constant(ty, Some(value)),
            Kind::Instruction(operation) => {
                let operands: Vec<Operand> =
                    operation.operands().iter().map(|&operand| self.node(writer, operand)).collect();
                let value = writer.instruction(
                    operation.op,
                    ty,
                    operation.flags,
                    self.rule.fixed_predicate(&operation),
                    &operands,
                );
                if id != 0 && !self.is_plain && writer.rng.u8(..4) == 0 {
                    writer.keep(&value);
                }
                value
            }
            _ => writer.constant(ty, None),
        };
        self.nodes[usize::from(id)].insert(operand).clone()
    }
}

/// `None` if the types that were drawn do not suit the rule. Rules on pointers and across lanes need a file test.
pub fn of(rule: &Rule, is_wide: bool, rng: &mut Rng) -> Option<String> {
    if rule.vectors != 0 || rule.types.iter().any(|var| var.class == Class::Pointer) {
        return None;
    }
    let mut draw = |var: &hone_rules::TypeVar| {
        let widths: &[u32] = match var.class {
            Class::Float => &[16, 32, 64],
            _ if is_wide => &ODD_WIDTHS,
            _ => &[1, 3, 4, 4, 4, 8, 8, 8, 16, 32, 64],
        };
        Scalar { width: var.width.or(rng.choice(widths).copied()).unwrap(), float: var.class == Class::Float }
    };
    let types: Vec<Scalar> = rule.types.iter().map(&mut draw).collect();
    rule.well_typed(|ty| types[usize::from(ty)].width).then(|| {
        let mut instance = Instance { rule, types, nodes: vec![None; rule.nodes.len()], is_plain: rng.bool() };
        let mut writer = Writer::new(rng);
        let root = instance.node(&mut writer, 0);
        writer.finish(&root)
    })
}
