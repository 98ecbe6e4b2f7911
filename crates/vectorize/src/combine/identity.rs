//! Drops the shuffles that take vectors apart only to put the results together again.
//!
//! ```llvm
//! %even = fmul (shufflevector %v, <0, 2>), splat %k
//! %odd  = fmul (shufflevector %v, <1, 3>), splat %k
//! shufflevector %even, %odd, <0, 2, 1, 3>                =>  fmul %v, splat %k
//! ```
//!
//! Each lane of the result is followed up through shuffles and alike operations. If all end in their own lane of a
//! vector, in constants or in splats, the operations can work on those. Each lane is then computed as it was.

use hone_edit::{Builder, Function, require};
use hone_ir::{Const, Inst, Op, Value};
use hone_simplify::vector::splat_source;
use smallvec::SmallVec;

use crate::operation::{MAX_LANES, Opcode, Operation, build, inputs, shuffle, vector_of};

/// How many vector operations the result may take.
const MAX_OPERATIONS: usize = 24;
/// How many shuffles in a row are looked through.
const MAX_SHUFFLES: usize = 6;
/// The most scalars in a pattern that repeats across the lanes.
const MAX_PERIOD: usize = 4;

/// A vector with one of its lanes.
type Lane = (Value, u32);

/// How to make a vector without the shuffles.
enum Recipe {
    Ready(Value),
    /// Scalars that repeat over the lanes.
    Pattern(SmallVec<[Value; 4]>),
    Apply(Operation, Vec<Recipe>),
}

struct Search<'s, 'a> {
    f: &'s Function<'a>,
    operations: usize,
    /// The shuffles and operations that the lanes have passed.
    passed: SmallVec<[Value; 16]>,
}

pub fn undo_shuffles(f: &mut Function<'_>, root: Inst) -> Option<Value> {
    let count = f.ctx.fixed_lanes(f.body.ty(root)).filter(|count| (2..=MAX_LANES).contains(count))?;
    let feeds_shuffles = f.body.users(root).take(2).all(|user| matches!(f.body.op(user), Op::ShuffleVector(_)));
    require(!feeds_shuffles)?;
    let mut search = Search { f, operations: 0, passed: SmallVec::new() };
    let recipe = search.recipe((0..count).map(|lane| (root.into(), lane)).collect())?;
    require(matches!(recipe, Recipe::Apply(..)))?;
    // All that was passed must go, or the work would be done twice.
    let is_inner =
        |&value: &Value| value == root || f.body.users(value).all(|user| search.passed.contains(&user.into()));
    require(search.passed.iter().all(is_inner))?;
    Some(make(&mut f.before(root), &recipe, count))
}

impl Search<'_, '_> {
    fn pass(&mut self, value: Value) {
        if !self.passed.contains(&value) {
            self.passed.push(value);
        }
    }

    /// The scalar of a constant or a splat.
    fn scalar(&self, (vector, lane): Lane) -> Option<Value> {
        let member = |constant: Const| self.f.ctx.member(constant, lane.into()).map(Value::from);
        vector.as_const().map_or_else(|| splat_source(self.f, vector), member)
    }

    /// `None` for a lane that the mask makes poison.
    fn before_shuffles(&mut self, mut lane: Lane) -> Option<Lane> {
        for _ in 0..MAX_SHUFFLES {
            let (Op::ShuffleVector(mask), &[a, b]) = self.f.body.def(lane.0) else { break };
            if splat_source(self.f, lane.0).is_some() {
                break;
            }
            self.pass(lane.0);
            let count = self.f.ctx.fixed_lanes(self.f.body.ty(a))?;
            let source = self.f.ctx.member(mask, lane.1.into())?;
            let source = self.f.ctx.as_u64(source)? as u32;
            lane = if source < count { (a, source) } else { (b, source - count) };
        }
        Some(lane)
    }

    fn recipe(&mut self, lanes: Vec<Lane>) -> Option<Recipe> {
        let lanes: Vec<Lane> = lanes.into_iter().map(|lane| self.before_shuffles(lane)).collect::<Option<_>>()?;
        let body = &*self.f.body;
        let first = lanes[0].0;
        let is_whole = self.f.ctx.fixed_lanes(body.ty(first)) == Some(lanes.len() as u32);
        if is_whole && (0..).zip(&lanes).all(|(position, &lane)| lane == (first, position)) {
            return Some(Recipe::Ready(first));
        }
        if let Some(scalars) = lanes.iter().map(|&lane| self.scalar(lane)).collect::<Option<Vec<Value>>>() {
            return self.pattern(&scalars);
        }

        self.operations += 1;
        require(self.operations <= MAX_OPERATIONS)?;
        let mut operation = Operation::of_vectors(body, first.as_inst()?)?;
        let first_inputs = inputs(body, first.as_inst()?);
        for &(vector, _) in &lanes {
            let own = Operation::of_vectors(body, vector.as_inst()?).filter(|own| own.opcode == operation.opcode)?;
            let is_alike = |(&a, &b): (&Value, &Value)| {
                if body.ty(a).is_vector() {
                    body.ty(b).is_vector() && self.f.ctx.scalar(body.ty(a)) == self.f.ctx.scalar(body.ty(b))
                } else {
                    a == b
                }
            };
            require(first_inputs.iter().zip(inputs(body, vector.as_inst()?)).all(is_alike))?;
            operation.flags &= own.flags;
            self.pass(vector);
        }
        // Two lanes that were one must be frozen alike.
        require(!matches!(operation.opcode, Opcode::Plain(Op::Freeze | Op::Gep(_))))?;
        let operand = |(index, &input): (usize, &Value)| match body.ty(input).is_vector() {
            true => self.recipe(lanes.iter().map(|&(vector, lane)| (body.operand(vector, index), lane)).collect()),
            false => Some(Recipe::Ready(input)),
        };
        Some(Recipe::Apply(operation, first_inputs.iter().enumerate().map(operand).collect::<Option<_>>()?))
    }

    /// Constants, or a few values over and over, which a loop makes only once.
    fn pattern(&self, scalars: &[Value]) -> Option<Recipe> {
        if let Some(constants) = scalars.iter().map(|scalar| scalar.as_const()).collect::<Option<Vec<Const>>>() {
            return Some(Recipe::Ready(self.f.ctx.vector(&constants).into()));
        }
        let repeats =
            |&period: &usize| scalars.iter().enumerate().all(|(lane, &scalar)| scalar == scalars[lane % period]);
        (1..=scalars.len().min(MAX_PERIOD)).find(repeats).map(|period| Recipe::Pattern(scalars[..period].into()))
    }
}

fn make(b: &mut Builder, recipe: &Recipe, lanes: u32) -> Value {
    match recipe {
        Recipe::Ready(value) => *value,
        Recipe::Pattern(scalars) => {
            let ty = vector_of(b.function.ctx, b.ty(scalars[0]), lanes);
            let front = build(b, ty, scalars);
            shuffle(b, front, None, lanes, |lane| lane % scalars.len() as u32)
        }
        Recipe::Apply(operation, operands) => {
            let operands: SmallVec<[Value; 3]> = operands.iter().map(|operand| make(b, operand, lanes)).collect();
            operation.emit(b, lanes, &operands)
        }
    }
}
