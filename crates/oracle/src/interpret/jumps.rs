//! `setjmp`, and the second return from it.

use hone_ir::{ApInt, AttrKind, Body, Inst, Intrinsic, Op};

use super::control::Frame;
use super::datum::{Datum, Grade, Scalar};
use super::{Machine, Step, unsupported};

/// How often unknown functions jump to one `setjmp` unasked.
const MAX_JUMPS: u32 = 2;

/// A call of `setjmp` whose function has not ended.
pub(super) struct Landing {
    /// How many functions were running.
    depth: usize,
    call: Inst,
    buffer: Option<Datum>,
    values: Vec<Datum>,
    clock: u64,
    jumps: u32,
}

impl<'a> Machine<'a> {
    pub(super) fn returns_twice(&self, body: &Body, call: Inst) -> bool {
        body.intrinsic(call) == Some(Intrinsic::EhSjljSetjmp)
            || self.module.call_has(body, call, AttrKind::ReturnsTwice)
    }

    /// Gives the first result of the call.
    pub(super) fn set_jump(&mut self, frame: &Frame<'a>, call: Inst, buffer: Option<Datum>) -> Step<Datum> {
        let ty = frame.body.ty(call);
        if !matches!(frame.body.op(call), Op::Call(_)) || !ty.is_int() {
            return unsupported("a call that returns twice but is unlike `setjmp`");
        }
        let (depth, values, clock) = (self.stack.len(), frame.values.clone(), self.memory.clock);
        self.landings.push(Landing { depth, call, buffer, values, clock, jumps: 0 });
        self.filled(ty, Grade::Exact)
    }

    /// The last `setjmp` on this buffer.
    pub(super) fn landing_for(&self, buffer: &Datum) -> Option<usize> {
        let address = |buffer: &Datum| buffer.members().first().cloned().and_then(|first| first.as_defined_int());
        self.landings
            .iter()
            .rposition(|landing| landing.buffer.as_ref().is_some_and(|it| address(it) == address(buffer)))
    }

    /// The last `setjmp`, while the run can afford to go back to it.
    pub(super) fn any_landing(&self) -> Option<usize> {
        self.landings.last().filter(|landing| landing.jumps < MAX_JUMPS).map(|_| self.landings.len() - 1)
    }

    /// If the jump ends in this frame, gives the call that returns again.
    pub(super) fn land(&mut self, frame: &mut Frame<'a>, index: usize) -> Step<Option<Inst>> {
        let Some(landing) = self.landings.get_mut(index).filter(|it| it.depth == self.stack.len()) else {
            return Ok(None);
        };
        landing.jumps += 1;
        // As in C, a local that was changed meanwhile is indeterminate unless it is volatile.
        let is_source = self.world.expected.is_none();
        for (value, old) in frame.values.iter_mut().zip(&landing.values).filter(|(value, old)| value != old) {
            *value = old.clone().degraded(if is_source { Grade::Wild } else { Grade::Exact });
        }
        for &slot in frame.slots.iter().filter(|_| is_source) {
            let slot = &mut self.memory.objects[slot];
            if slot.changed_at > landing.clock {
                slot.bytes.iter_mut().for_each(|byte| byte.grade = byte.grade.max(Grade::Wild));
            }
        }
        let call = landing.call;
        self.landings.truncate(index + 1);
        frame.set(call, Scalar::exact(ApInt::one(self.width(frame.body.ty(call))?)).into());
        Ok(Some(call))
    }

    /// For when the innermost function has ended.
    pub(super) fn forget_landings(&mut self) {
        self.landings.retain(|landing| landing.depth <= self.stack.len());
    }
}
