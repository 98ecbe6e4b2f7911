//! The text of one kernel, and what is known of its arrays.

use std::fmt;

use fastrand::Rng;

use super::ARRAYS;
use super::calls::Fill;
use super::loops::Loop;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ty {
    Int(u32),
    Float(u32),
    Ptr,
}

pub(super) const I1: Ty = Ty::Int(1);
pub(super) const I8: Ty = Ty::Int(8);
pub(super) const I16: Ty = Ty::Int(16);
pub(super) const I32: Ty = Ty::Int(32);
pub(super) const I64: Ty = Ty::Int(64);
pub(super) const FLOAT: Ty = Ty::Float(32);
pub(super) const DOUBLE: Ty = Ty::Float(64);
/// An array of `i24` or `i48` has padding, which a vector of them lacks.
pub(super) const TYPES: [Ty; 10] = [I8, I16, I32, I64, FLOAT, DOUBLE, Ty::Ptr, Ty::Int(24), Ty::Int(48), Ty::Int(128)];

impl Ty {
    pub fn bits(self) -> u32 {
        match self {
            Ty::Int(bits) | Ty::Float(bits) => bits,
            Ty::Ptr => 64,
        }
    }

    /// The bytes of an array's element.
    pub fn size(self) -> usize {
        self.bits().div_ceil(8).next_power_of_two() as usize
    }

    pub fn is_float(self) -> bool {
        matches!(self, Ty::Float(_))
    }

    /// As in the name of an intrinsic.
    pub fn suffix(self) -> String {
        format!("{}{}", if self.is_float() { 'f' } else { 'i' }, self.bits())
    }

    pub fn constant(self, number: i64) -> Value {
        let name = match self {
            Ty::Int(bits @ ..64) => (number << (64 - bits) >> (64 - bits)).to_string(),
            Ty::Int(_) => number.to_string(),
            Ty::Float(_) => format!("{number}.0"),
            Ty::Ptr => "null".into(),
        };
        Value { ty: self, name }
    }

    pub fn named(self, name: impl Into<String>) -> Value {
        Value { ty: self, name: name.into() }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Int(bits) => write!(f, "i{bits}"),
            Ty::Float(32) => write!(f, "float"),
            Ty::Float(_) => write!(f, "double"),
            Ty::Ptr => write!(f, "ptr"),
        }
    }
}

/// `{value:#}` prints the type too.
#[derive(Clone)]
pub(super) struct Value {
    pub ty: Ty,
    name: String,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() { write!(f, "{} {}", self.ty, self.name) } else { f.write_str(&self.name) }
    }
}

pub(super) struct Array {
    pub ty: Ty,
    pub fill: Fill,
    pub is_noalias: bool,
    pub is_written: bool,
    /// The most elements that an access moves in one iteration.
    pub stride: usize,
    /// How many elements further than that an access may lie, either way.
    pub reach: usize,
    pub dereferenceable: usize,
}

pub(super) struct Writer {
    pub rng: Rng,
    /// The type of most values.
    pub ty: Ty,
    pub arrays: Vec<Array>,
    /// Whether accesses claim no alignment.
    pub is_packed: bool,
    pub has_type_tags: bool,
    /// In a hundred arrays.
    noalias_share: u32,
    pub entry: String,
    pub text: String,
    pub metadata: String,
    pub block: String,
    names: u32,
    /// What later statements may use.
    pub values: Vec<Value>,
    /// What the kernel's result depends on.
    pub results: Vec<Value>,
    pub the_loop: Loop,
}

impl Writer {
    pub fn new(mut rng: Rng) -> Writer {
        let mut writer = Writer {
            ty: I32,
            arrays: Vec::new(),
            is_packed: rng.u8(..5) == 0,
            has_type_tags: rng.u8(..3) == 0,
            noalias_share: [0, 0, 50, 100][rng.usize(..4)],
            entry: String::new(),
            text: String::new(),
            metadata: String::new(),
            block: "entry".into(),
            names: 0,
            values: Vec::new(),
            results: Vec::new(),
            the_loop: Loop::new(),
            rng,
        };
        writer.ty = writer.any_type();
        writer
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub fn any_type(&mut self) -> Ty {
        if self.chance(8) { self.pick(&TYPES[6..]) } else { self.pick(&[I8, I16, I32, I32, I32, I64, FLOAT, DOUBLE]) }
    }

    /// Mostly the kernel's own type, if that is one.
    pub fn int_type(&mut self) -> Ty {
        if matches!(self.ty, Ty::Int(..=64)) && self.chance(80) { self.ty } else { self.pick(&TYPES[..4]) }
    }

    pub fn float_type(&mut self) -> Ty {
        if self.ty.is_float() { self.ty } else { self.pick(&[FLOAT, DOUBLE]) }
    }

    pub fn new_array(&mut self, ty: Ty, fill: Fill) -> usize {
        let is_noalias = self.chance(self.noalias_share);
        self.arrays.push(Array { ty, fill, is_noalias, is_written: false, stride: 1, reach: 0, dereferenceable: 0 });
        self.arrays.len() - 1
    }

    pub fn align(&self, ty: Ty) -> usize {
        if self.is_packed { 1 } else { ty.size() }
    }

    pub fn parameters(&self) -> String {
        let mut text = "i64 noundef %n, i64 noundef %stride, i64 noundef %limit, i64 noundef %x".to_owned();
        for index in 0..ARRAYS {
            text += ", ptr";
            if let Some(array) = self.arrays.get(index) {
                text += if array.is_noalias { " noalias" } else { "" };
                if array.dereferenceable > 0 {
                    text += &format!(" align {} dereferenceable({})", self.align(array.ty), array.dereferenceable);
                }
            }
            text += &format!(" %a{index}");
        }
        text
    }

    pub fn line(&mut self, line: impl fmt::Display) {
        self.text += &format!("  {line}\n");
    }

    /// A name for a value that is defined later.
    pub fn fresh(&mut self, ty: Ty) -> Value {
        self.names += 1;
        ty.named(format!("%v{}", self.names))
    }

    pub fn define(&mut self, ty: Ty, instruction: impl fmt::Display) -> Value {
        let value = self.fresh(ty);
        self.line(format!("{value} = {instruction}"));
        value
    }

    pub fn label(&mut self) -> String {
        self.names += 1;
        format!("b{}", self.names)
    }

    pub fn start(&mut self, label: &str) {
        self.text += &format!("{label}:\n");
        self.block = label.into();
    }

    /// Writes in the entry block.
    pub fn in_entry<T>(&mut self, write: impl FnOnce(&mut Writer) -> T) -> T {
        std::mem::swap(&mut self.entry, &mut self.text);
        let result = write(self);
        std::mem::swap(&mut self.entry, &mut self.text);
        result
    }

    pub fn binary(&mut self, op: &str, a: &Value, b: &Value) -> Value {
        self.define(a.ty, format!("{op} {a:#}, {b}"))
    }

    /// With a constant on the right.
    pub fn with(&mut self, op: &str, a: &Value, number: i64) -> Value {
        self.binary(op, a, &a.ty.constant(number))
    }

    pub fn compare(&mut self, predicate: &str, a: &Value, b: &Value) -> Value {
        self.define(I1, format!("{} {predicate} {a:#}, {b}", if a.ty.is_float() { "fcmp" } else { "icmp" }))
    }

    pub fn select(&mut self, condition: &Value, a: &Value, b: &Value) -> Value {
        self.define(a.ty, format!("select {condition:#}, {a:#}, {b:#}"))
    }

    pub fn cast(&mut self, op: &str, value: &Value, ty: Ty) -> Value {
        if value.ty == ty { value.clone() } else { self.define(ty, format!("{op} {value:#} to {ty}")) }
    }

    pub fn intrinsic(&mut self, flags: &str, name: &str, args: &[&Value]) -> Value {
        let (ty, list) = (args[0].ty, args.iter().map(|arg| format!("{arg:#}")).collect::<Vec<_>>());
        self.define(ty, format!("call {flags} {ty} @llvm.{name}.{}({})", ty.suffix(), list.join(", ")))
    }

    /// Writes an arm for each label, and joins the values that they give.
    pub fn join(&mut self, labels: &[String], mut arm: impl FnMut(&mut Writer, usize) -> Vec<Value>) -> Vec<Value> {
        let (end, visible, mut arms) = (self.label(), self.values.len(), Vec::new());
        for (index, label) in labels.iter().enumerate() {
            self.start(label);
            let values = arm(self, index);
            arms.push((values, self.block.clone()));
            self.values.truncate(visible);
            self.line(format!("br label %{end}"));
        }
        self.start(&end);
        let phi = |(index, first): (usize, &Value)| {
            let entries: Vec<String> = arms.iter().map(|arm| format!("[{}, %{}]", arm.0[index], arm.1)).collect();
            self.define(first.ty, format!("phi {} {}", first.ty, entries.join(", ")))
        };
        arms[0].0.iter().enumerate().map(phi).collect()
    }

    /// `arm` is told whether the condition holds.
    pub fn branch(&mut self, condition: &Value, mut arm: impl FnMut(&mut Writer, bool) -> Vec<Value>) -> Vec<Value> {
        let labels = [self.label(), self.label()];
        self.line(format!("br {condition:#}, label %{}, label %{}", labels[0], labels[1]));
        self.join(&labels, |writer, index| arm(writer, index == 0))
    }

    /// An `i64` that depends on all these values.
    pub fn hash(&mut self, values: &[Value]) -> Value {
        let mut hash: Option<Value> = None;
        for value in values {
            let bits =
                if value.ty.is_float() { self.cast("bitcast", value, Ty::Int(value.ty.bits())) } else { value.clone() };
            let word = self.convert(&bits, I64);
            let scaled = hash.map(|hash| self.with("mul", &hash, 1_000_003));
            hash = Some(scaled.map_or(word.clone(), |scaled| self.binary("xor", &scaled, &word)));
        }
        hash.unwrap_or(I64.constant(0))
    }
}
