//! Giving a function another parameter.

use super::{Body, Position};
use crate::{Flags, Inst, Op, Type, Value};

impl Body {
    /// Adds an argument at the end. It takes the row of an instruction, which gets another handle.
    pub fn push_arg(&mut self, ty: Type) -> Value {
        let (occupant, arg) = (Inst(self.arg_count as u32), Value::arg(self.arg_count));
        if self.arg_count == self.rows.len() {
            self.create(Op::Leaf, ty, Flags::NONE, &[]);
        } else if self.is_placed(occupant) {
            let copy = self.duplicate(occupant);
            self.place(copy, Position::Before(occupant));
            self.replace(occupant, copy);
        }
        let row = self.row_mut(occupant);
        (row.op, row.ty, row.flags, row.intrinsic) = (Op::Leaf, ty, Flags::NONE, None);
        self.set_name(arg, b"");
        self.arg_count += 1;
        self.version += 1;
        arg
    }
}
