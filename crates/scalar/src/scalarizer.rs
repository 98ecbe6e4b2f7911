//! `scalarizer`: does the work on vectors lane by lane, for a target or a tool that has none.
//!
//! ```text
//! %s = add nsw <2 x i32> %a, %b            %s.i0 = add nsw i32 %a.i0, %b.i0
//! %x = extractelement %s, 1          =>    %s.i1 = add nsw i32 %a.i1, %b.i1     ; in place of %x
//! ```
//!
//! Each result is put together again at once, so the code is right after each step. What nothing needs of those
//! vectors goes at the end. Poison is per lane, so each lane keeps the flags of the whole.

mod lanes;

use hone_edit::{Function, Keep, Parameter, Parameters, Run, require};
use hone_ir::{Access, Flags, Inst, IntPredicate, Op, Type, Value};

use self::lanes::Lanes;

/// A chain that fills a vector costs the square of this.
const MAX_LANES: u32 = 256;

#[derive(Clone, Copy)]
pub struct Options {
    splits_accesses: bool,
    splits_variable_indices: bool,
}

pub const PARAMETERS: Parameters<Options> = Parameters {
    defaults: || Options { splits_accesses: false, splits_variable_indices: true },
    list: &[
        Parameter::Switch("load-store", |options| &mut options.splits_accesses),
        Parameter::Switch("variable-insert-extract", |options| &mut options.splits_variable_indices),
    ],
    build: |options| Run::function(move |f| scalarize(f, options)),
};

struct Scalarizer<'f, 'a> {
    f: &'f mut Function<'a>,
    options: Options,
    lanes: Lanes,
    /// Each phi of vectors with those of its lanes, which get their entries when all else is split.
    phis: Vec<(Inst, Vec<Inst>)>,
}

fn scalarize(f: &mut Function<'_>, options: Options) {
    // In this order, only a phi comes before its operands.
    let order: Vec<Inst> = f.body.reverse_post_order().into_iter().flat_map(|block| f.body.insts(block)).collect();
    let mut scalarizer = Scalarizer { f, options, lanes: Lanes::default(), phis: Vec::new() };
    for inst in order {
        if scalarizer.split(inst).is_some() {
            scalarizer.f.count("instructions");
        }
    }
    scalarizer.finish();
}

impl Scalarizer<'_, '_> {
    fn lane_count(&self, value: Value) -> Option<u32> {
        self.f.ctx.fixed_lanes(self.f.body.ty(value)).filter(|&count| count <= MAX_LANES)
    }

    /// With `None`, nothing has changed.
    fn split(&mut self, inst: Inst) -> Option<()> {
        let op = self.f.body.op(inst);
        match op {
            Op::Store(access) => return self.store(inst, access),
            Op::ExtractElement => return self.extract(inst),
            _ => {}
        }
        let count = self.lane_count(inst.into())?;
        let lanes = match op {
            Op::Phi => return self.phi(inst, count),
            Op::Binary(_) | Op::FNeg | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Freeze | Op::Gep(_) => {
                self.lanewise(inst, count)
            }
            // A `bitcast` may move the borders of lanes.
            Op::Cast(_) if self.lane_count(self.f.body.operand(inst, 0)) == Some(count) => self.lanewise(inst, count),
            Op::Call(_) => self.intrinsic(inst, count)?,
            Op::InsertElement => self.insert(inst)?,
            Op::ShuffleVector(mask) => self.shuffle(inst, self.f.ctx.mask_lanes(mask).collect())?,
            Op::Load(access) => self.load(inst, access)?,
            _ => return None,
        };
        self.lanes.replace(self.f, inst, lanes, inst);
        self.f.erase(inst);
        Some(())
    }

    /// The operands of each lane. One that is no vector counts for all.
    fn operands_by_lane(&mut self, inst: Inst, operands: &[Value], count: u32) -> Vec<Vec<Value>> {
        let mut rows = vec![Vec::new(); count as usize];
        for &operand in operands {
            let column = if self.f.body.ty(operand).is_vector() {
                self.lanes.of(self.f, operand, inst)
            } else {
                vec![self.lanes.settled(self.f, operand, inst); count as usize]
            };
            rows.iter_mut().zip(column).for_each(|(row, value)| row.push(value));
        }
        rows
    }

    fn lanewise(&mut self, inst: Inst, count: u32) -> Vec<Value> {
        let op = self.f.body.op(inst);
        let flags = self.f.body.flags(inst);
        let operands = self.f.body.operands(inst).to_vec();
        let (ty, mut lanes) = (self.f.ctx.scalar(self.f.body.ty(inst)), Vec::new());
        for row in self.operands_by_lane(inst, &operands, count) {
            let lane = self.f.before(inst).value(op, ty, flags, &row);
            if let Some(new) = lane.as_inst() {
                self.f.copy_metadata(new, inst, Keep::SAME_RESULT);
            }
            lanes.push(lane);
        }
        lanes
    }

    fn intrinsic(&mut self, call: Inst, count: u32) -> Option<Vec<Value>> {
        let (ctx, body) = (self.f.ctx, &*self.f.body);
        let intrinsic = body.intrinsic(call).filter(|intrinsic| intrinsic.is_lanewise())?;
        require(!body.has_bundles(call) && !body.is_must_tail(call))?;
        let args = body.call_args(call).to_vec();
        let flags = body.flags(call);
        let ty = ctx.scalar(body.ty(call));
        require(args.iter().all(|&arg| !body.ty(arg).is_vector() || self.lane_count(arg) == Some(count)))?;
        let params: Vec<Type> = args.iter().map(|&arg| ctx.scalar(body.ty(arg))).collect();
        let callee = self.f.module.declare_intrinsic(intrinsic, ctx.function_type(ty, &params, false))?;
        // `strictfp` must stay. What the call says of its vectors need not.
        let of_function = ctx[body.call_attrs(call)].function;
        let attrs = ctx.update_attrs(hone_ir::AttrList::EMPTY, |attrs| attrs.function = of_function);
        let mut lanes = Vec::new();
        for row in self.operands_by_lane(call, &args, count) {
            let lane = self.f.before(call).call(callee, flags, &row);
            self.f.body.set_call_attrs(lane, attrs);
            self.f.copy_metadata(lane, call, Keep::SAME_RESULT);
            lanes.push(lane.into());
        }
        Some(lanes)
    }

    fn shuffle(&mut self, inst: Inst, mask: Vec<Option<u32>>) -> Option<Vec<Value>> {
        let operands = [0, 1].map(|index| self.f.body.operand(inst, index));
        self.lane_count(operands[0])?;
        let mut sources = operands.map(|operand| self.lanes.of(self.f, operand, inst)).concat();
        for (place, source) in (0..).zip(&mut sources) {
            if mask.iter().filter(|&&chosen| chosen == Some(place)).count() > 1 {
                *source = self.lanes.settled(self.f, *source, inst);
            }
        }
        let poison = self.f.ctx.poison(self.f.ctx.scalar(self.f.body.ty(inst))).into();
        Some(mask.into_iter().map(|chosen| chosen.map_or(poison, |place| sources[place as usize])).collect())
    }

    /// Whether the index is that of each lane, for the lanes that its type can count to.
    fn index_tests(&mut self, inst: Inst, index: Value, count: u32) -> Vec<Value> {
        let (ctx, ty) = (self.f.ctx, self.f.body.ty(index));
        let width = ty.int_width().expect("an index is an integer");
        let index = self.lanes.settled(self.f, index, inst);
        let places = (0..u64::from(count)).take_while(|place| place.checked_shr(width).unwrap_or(0) == 0);
        let tests: Vec<Value> =
            places.map(|place| self.f.before(inst).icmp(IntPredicate::Eq, index, ctx.uint(ty, place))).collect();
        self.lanes.note(&tests);
        tests
    }

    fn insert(&mut self, inst: Inst) -> Option<Vec<Value>> {
        let [vector, element, index] = [0, 1, 2].map(|index| self.f.body.operand(inst, index));
        let (count, place) = (self.lane_count(vector)?, self.f.ctx.as_u64(index));
        require(place.map_or(self.options.splits_variable_indices, |place| place < count.into()))?;
        let mut lanes = self.lanes.of(self.f, vector, inst);
        if let Some(place) = place {
            lanes[place as usize] = element;
            return Some(lanes);
        }
        for (lane, is_chosen) in lanes.iter_mut().zip(self.index_tests(inst, index, count)) {
            *lane = self.f.before(inst).select(is_chosen, element, *lane);
        }
        Some(lanes)
    }

    fn extract(&mut self, inst: Inst) -> Option<()> {
        let [vector, index] = [0, 1].map(|index| self.f.body.operand(inst, index));
        let (count, place) = (self.lane_count(vector)?, self.f.ctx.as_u64(index));
        let value = if let Some(place) = place {
            *self.lanes.known(vector)?.get(usize::try_from(place).ok()?)?
        } else {
            require(self.options.splits_variable_indices)?;
            let lanes = self.lanes.of(self.f, vector, inst);
            // An index past the end gives poison, for which the first lane may stand.
            let others = self.index_tests(inst, index, count).into_iter().zip(&lanes).skip(1);
            others.fold(lanes[0], |value, (is_chosen, &lane)| self.f.before(inst).select(is_chosen, lane, value))
        };
        self.f.body.replace_all_uses(inst, value);
        self.f.erase(inst);
        Some(())
    }

    /// The address of each lane of a vector in memory, and how to access it.
    fn places(&mut self, inst: Inst, vector: Value, pointer: Value, access: Access) -> Option<Vec<(Value, Access)>> {
        let count = self.lane_count(vector).filter(|_| self.options.splits_accesses && access.is_simple())?;
        // Lanes lie without gaps, so others would share bytes.
        let bits = self.f.layout.bit_size(self.f.ctx.scalar(self.f.body.ty(vector))).filter(|bits| bits % 8 == 0)?;
        let place = |lane: u64| {
            let offset = lane * bits / 8;
            let address = self.f.before(inst).offset(Flags::NONE, pointer, offset as i64);
            (address, Access::plain(access.align.at_offset(offset)))
        };
        Some((0..count.into()).map(place).collect())
    }

    fn load(&mut self, load: Inst, access: Access) -> Option<Vec<Value>> {
        let (ty, mut lanes) = (self.f.ctx.scalar(self.f.body.ty(load)), Vec::new());
        for (address, access) in self.places(load, load.into(), self.f.body.operand(load, 0), access)? {
            let lane = self.f.before(load).load(ty, address, access);
            self.f.copy_place_metadata(lane, load);
            lanes.push(lane.into());
        }
        Some(lanes)
    }

    fn store(&mut self, store: Inst, access: Access) -> Option<()> {
        let [vector, pointer] = [0, 1].map(|index| self.f.body.operand(store, index));
        let places = self.places(store, vector, pointer, access)?;
        for (value, (address, access)) in self.lanes.of(self.f, vector, store).into_iter().zip(places) {
            let lane = self.f.before(store).store(value, address, access);
            self.f.copy_place_metadata(lane, store);
        }
        self.f.erase(store);
        Some(())
    }

    fn phi(&mut self, phi: Inst, count: u32) -> Option<()> {
        let body = &*self.f.body;
        let first = body.inst_at(body.first_insertion(body.block_of(phi))?)?;
        require(body.operands(phi).iter().all(|&value| lanes::place_after(body, value).is_some()))?;
        let (ty, flags) = (self.f.ctx.scalar(body.ty(phi)), body.flags(phi));
        // Until the entries are split too, `undef` keeps anything from being taken for known of them.
        let unknown = Value::from(self.f.ctx.undef(ty));
        let entries: Vec<_> = body.incoming_blocks(phi).iter().map(|&from| (unknown, from)).collect();
        let parts: Vec<Inst> = (0..count).map(|_| self.f.before(phi).phi(ty, entries.iter().copied())).collect();
        parts.iter().for_each(|&part| self.f.body.set_flags(part, flags));
        self.lanes.replace(self.f, phi, parts.iter().map(|&part| part.into()).collect(), first);
        self.phis.push((phi, parts));
        Some(())
    }

    fn finish(self) {
        let Scalarizer { f, mut lanes, phis, .. } = self;
        for (phi, parts) in phis {
            for (entry, vector) in f.body.operands(phi).to_vec().into_iter().enumerate() {
                for (&part, value) in parts.iter().zip(lanes.of(f, vector, phi)) {
                    f.change_operand(part, entry, value, Keep::SAME_RUNS);
                }
            }
            f.erase(phi);
        }
        lanes.erase_unused(f);
    }
}
