//! Type inference by unification.

use crate::Class;
use crate::error::{Error, Span};

pub(super) type Var = usize;

#[derive(Clone, Copy)]
struct Entry {
    parent: Var,
    class: Class,
    width: Option<u32>,
}

#[derive(Default)]
pub(super) struct Types(Vec<Entry>);

impl Types {
    pub fn fresh(&mut self, class: Class) -> Var {
        self.0.push(Entry { parent: self.0.len(), class, width: None });
        self.0.len() - 1
    }

    pub fn integer(&mut self, width: u32) -> Var {
        let var = self.fresh(Class::Int);
        self.0[var].width = Some(width);
        var
    }

    pub fn find(&self, mut var: Var) -> Var {
        while self.0[var].parent != var {
            var = self.0[var].parent;
        }
        var
    }

    pub fn class(&self, var: Var) -> Class {
        self.0[self.find(var)].class
    }

    pub fn width(&self, var: Var) -> Option<u32> {
        self.0[self.find(var)].width
    }

    pub fn require(&mut self, var: Var, class: Class, span: Span) -> Result<(), Error> {
        let wanted = self.fresh(class);
        self.unify(var, wanted, span)
    }

    pub fn unify(&mut self, a: Var, b: Var, span: Span) -> Result<(), Error> {
        let (a, b) = (self.find(a), self.find(b));
        let class = match (self.0[a].class, self.0[b].class) {
            (class, Class::Any) | (Class::Any, class) => class,
            (first, second) if first == second => first,
            (Class::Pointer, _) | (_, Class::Pointer) => {
                return Err(Error::new(span, "this would be both a pointer and a number"));
            }
            _ => return Err(Error::new(span, "this would be both an integer and a float")),
        };
        let width = match (self.0[a].width, self.0[b].width) {
            (Some(first), Some(second)) if first != second => {
                return Err(Error::new(span, format!("this would be both i{first} and i{second}")));
            }
            (first, second) => first.or(second),
        };
        self.0[b].parent = a;
        self.0[a] = Entry { parent: a, class, width };
        Ok(())
    }
}
