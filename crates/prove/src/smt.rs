//! SMT-LIB terms. Every name in a query is made here, so no text of a user's reaches the solver.

use hone_num::ApInt;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fmt::{self, Write};

/// A truth, a bit vector or a float in a [`Script`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    id: usize,
    /// Of a bit vector; otherwise 0.
    pub width: u32,
}

pub(crate) const FALSE: Term = Term { id: 0, width: 0 };
pub(crate) const TRUE: Term = Term { id: 1, width: 0 };

impl From<bool> for Term {
    fn from(value: bool) -> Self {
        if value { TRUE } else { FALSE }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Node {
    head: String,
    arguments: Vec<Term>,
}

/// A pool of shared terms.
#[derive(Default)]
pub(crate) struct Script {
    nodes: RefCell<Vec<Node>>,
    ids: RefCell<HashMap<Node, usize>>,
    variables: RefCell<Vec<Term>>,
    /// Unknown functions: a name that stays here, then the widths of the arguments and of the result.
    functions: RefCell<Vec<(String, Vec<u32>)>>,
}

impl Script {
    pub fn new() -> Self {
        let script = Self::default();
        script.call("false", &[], 0);
        script.call("true", &[], 0);
        script
    }

    pub fn call(&self, head: impl fmt::Display, arguments: &[Term], width: u32) -> Term {
        let mut nodes = self.nodes.borrow_mut();
        let node = Node { head: head.to_string(), arguments: arguments.to_vec() };
        let id = *self.ids.borrow_mut().entry(node).or_insert_with_key(|node| {
            nodes.push(node.clone());
            nodes.len() - 1
        });
        Term { id, width }
    }

    /// A new bit vector, or with width 0 a new truth.
    pub fn variable(&self, width: u32) -> Term {
        let mut variables = self.variables.borrow_mut();
        let term = self.call(format_args!("v{}", variables.len()), &[], width);
        variables.push(term);
        term
    }

    /// An unknown function of the arguments. Applications with one name and the same widths share it.
    pub fn apply(&self, name: &str, arguments: &[Term], width: u32) -> Term {
        let function = (name.to_owned(), arguments.iter().map(|argument| argument.width).chain([width]).collect());
        let mut functions = self.functions.borrow_mut();
        let index = functions.iter().position(|known| *known == function).unwrap_or_else(|| {
            functions.push(function);
            functions.len() - 1
        });
        self.call(format_args!("u{index}"), arguments, width)
    }

    /// The term and all its parts, each after its own, but not the parts of those that `is_known` accepts.
    pub fn parts(&self, term: Term, is_known: impl Fn(&Term) -> bool) -> Vec<Term> {
        let (nodes, mut seen, mut parts) = (self.nodes.borrow(), HashSet::from([term]), vec![term]);
        let mut next = 0;
        while let Some(&part) = parts.get(next) {
            next += 1;
            parts
                .extend(nodes[part.id].arguments.iter().filter(|argument| !is_known(&part) && seen.insert(**argument)));
        }
        parts.sort_unstable_by_key(|part| part.id);
        parts
    }

    /// The name of a term's function, and its arguments.
    pub fn definition(&self, term: Term) -> (String, Vec<Term>) {
        let Node { head, arguments } = self.nodes.borrow()[term.id].clone();
        (head, arguments)
    }

    /// The variables and the applications of unknown functions in a term.
    pub fn leaves(&self, term: Term) -> Vec<Term> {
        let is_leaf = |part: &Term| self.nodes.borrow()[part.id].head.starts_with(['u', 'v']);
        self.parts(term, |_| false).into_iter().filter(is_leaf).collect()
    }

    /// The term with some parts replaced. The map learns what became of the other parts.
    pub fn substitute(&self, term: Term, replaced: &mut HashMap<Term, Term>) -> Term {
        for part in self.parts(term, |part| replaced.contains_key(part)) {
            if !replaced.contains_key(&part) {
                let Node { head, arguments } = self.nodes.borrow()[part.id].clone();
                let arguments: Vec<Term> = arguments.iter().map(|argument| replaced[argument]).collect();
                replaced.insert(part, self.call(head, &arguments, part.width));
            }
        }
        replaced[&term]
    }

    /// For each unknown function, the widths of its arguments and of its result.
    pub fn signatures(&self) -> Vec<Vec<u32>> {
        self.functions.borrow().iter().map(|function| function.1.clone()).collect()
    }

    pub fn variables(&self) -> Vec<Term> {
        self.variables.borrow().clone()
    }

    /// `value`, wrapped or sign-extended to `width` bits; with width 0, whether it is not zero.
    pub fn int(&self, width: u32, value: i128) -> Term {
        match width {
            0 => Term::from(value != 0),
            1..=128 => {
                self.call(format_args!("(_ bv{} {width})", value as u128 & (u128::MAX >> (128 - width))), &[], width)
            }
            _ => self.resize(self.int(128, value), width, true),
        }
    }

    pub fn sign_mask(&self, width: u32) -> Term {
        self.constant(width, &ApInt::signed_min(width))
    }

    /// Like [`int`](Self::int), for a value of any width.
    pub fn constant(&self, width: u32, value: &ApInt) -> Term {
        match width {
            0 => Term::from(!value.is_zero()),
            _ => self.call(format_args!("(_ bv{} {width})", value.to_string_unsigned()), &[], width),
        }
    }

    pub fn not(&self, a: Term) -> Term {
        if a == TRUE || a == FALSE { Term::from(a == FALSE) } else { self.call("not", &[a], 0) }
    }

    fn connect(&self, head: &str, settling: bool, terms: impl IntoIterator<Item = Term>) -> Term {
        let terms: Vec<Term> = terms.into_iter().filter(|term| *term != Term::from(!settling)).collect();
        match terms[..] {
            _ if terms.contains(&settling.into()) => settling.into(),
            [] => Term::from(!settling),
            [only] => only,
            _ => self.call(head, &terms, 0),
        }
    }

    pub fn all(&self, terms: impl IntoIterator<Item = Term>) -> Term {
        self.connect("and", false, terms)
    }

    pub fn any(&self, terms: impl IntoIterator<Item = Term>) -> Term {
        self.connect("or", true, terms)
    }

    pub fn implies(&self, a: Term, b: Term) -> Term {
        self.any([self.not(a), b])
    }

    pub fn choose(&self, condition: Term, a: Term, b: Term) -> Term {
        match condition {
            TRUE => a,
            FALSE => b,
            _ if a == b => a,
            _ => self.call("ite", &[condition, a, b], a.width),
        }
    }

    pub fn equal(&self, a: Term, b: Term) -> Term {
        if a == b { TRUE } else { self.test("=", a, b) }
    }

    pub fn differ(&self, a: Term, b: Term) -> Term {
        self.not(self.equal(a, b))
    }

    pub fn is(&self, a: Term, value: i128) -> Term {
        self.equal(a, self.int(a.width, value))
    }

    pub fn test(&self, head: &str, a: Term, b: Term) -> Term {
        self.call(head, &[a, b], 0)
    }

    pub fn less(&self, a: Term, b: Term, signed: bool) -> Term {
        self.test(if signed { "bvslt" } else { "bvult" }, a, b)
    }

    pub fn binary(&self, head: &str, a: Term, b: Term) -> Term {
        self.call(head, &[a, b], a.width)
    }

    pub fn extract(&self, a: Term, low: u32, width: u32) -> Term {
        self.call(format_args!("(_ extract {} {low})", low + width - 1), &[a], width)
    }

    pub fn concat(&self, high: Term, low: Term) -> Term {
        self.call("concat", &[high, low], high.width + low.width)
    }

    pub fn bit(&self, a: Term, index: u32) -> Term {
        self.is(self.extract(a, index, 1), 1)
    }

    pub fn sign(&self, a: Term) -> Term {
        self.bit(a, a.width - 1)
    }

    /// A truth as an `i1`.
    pub fn to_bit(&self, truth: Term) -> Term {
        self.choose(truth, self.int(1, 1), self.int(1, 0))
    }

    pub fn resize(&self, a: Term, width: u32, signed: bool) -> Term {
        match width.checked_sub(a.width) {
            None => self.extract(a, 0, width),
            Some(0) => a,
            Some(more) => {
                self.call(format_args!("(_ {}_extend {more})", if signed { "sign" } else { "zero" }), &[a], width)
            }
        }
    }

    /// A term as text, with each shared part written once.
    pub fn text(&self, term: Term) -> String {
        let nodes = self.nodes.borrow();
        let mut needed = vec![false; term.id + 1];
        needed[term.id] = true;
        for id in (0..=term.id).rev() {
            if needed[id] {
                nodes[id].arguments.iter().for_each(|argument| needed[argument.id] = true);
            }
        }
        let name = |id: usize| if nodes[id].arguments.is_empty() { nodes[id].head.clone() } else { format!("t{id}") };
        let (mut text, mut open) = (String::new(), 0);
        for id in (0..=term.id).filter(|id| needed[*id] && !nodes[*id].arguments.is_empty()) {
            let arguments: Vec<String> = nodes[id].arguments.iter().map(|argument| name(argument.id)).collect();
            _ = writeln!(text, "(let ((t{id} ({} {})))", nodes[id].head, arguments.join(" "));
            open += 1;
        }
        text + &name(term.id) + &")".repeat(open)
    }

    /// The commands that declare every variable and assert `claim`.
    pub fn query(&self, claim: Term) -> String {
        let mut text = String::new();
        for (index, variable) in self.variables.borrow().iter().enumerate() {
            _ = match variable.width {
                0 => writeln!(text, "(declare-const v{index} Bool)"),
                width => writeln!(text, "(declare-const v{index} (_ BitVec {width}))"),
            };
        }
        for (index, (_, widths)) in self.functions.borrow().iter().enumerate() {
            let sort = |&width: &u32| if width == 0 { "Bool".to_owned() } else { format!("(_ BitVec {width})") };
            let mut sorts: Vec<String> = widths.iter().map(sort).collect();
            let result = sorts.pop().expect("a function has a result");
            _ = writeln!(text, "(declare-fun u{index} ({}) {result})", sorts.join(" "));
        }
        format!("{text}(assert {})\n", self.text(claim))
    }
}
