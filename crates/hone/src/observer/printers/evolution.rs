//! `print<scalar-evolution>`. A polynomial in a loop's iteration number is shown as LLVM's chain of recurrences:
//! `{a,+,b}<%loop>` starts at `a` and grows by `b`.

use hone_analysis::Loop;
use hone_analysis::scev::{Node, ScalarEvolution, Term};
use hone_edit::Function;
use hone_ir::{ApInt, Inst, Op, Value};

use super::Subject;

/// No polynomial of the analysis has a longer chain.
const MAX_CHAIN: i64 = 8;

pub fn scalar_evolution(subject: &Subject<'_>) -> String {
    // The analysis needs loops in their canonical forms, which only a copy gets.
    let mut body = subject.body.clone();
    let mut f = Function::new(subject.module, subject.id, &mut body);
    hone_edit::loops::prepare(&mut f);
    let cache = f.scev_cache();
    let printer = Printer { subject, scev: f.scev(&cache) };

    let (name, global) = (subject.name, hone_text::global_name(subject.module, subject.id));
    let mut text = format!("Printing analysis 'Scalar Evolution Analysis' for function '{name}':\n");
    text += &format!("Classifying expressions for: {global}\n");
    text.extend(subject.body.all_insts().filter_map(|inst| printer.instruction(inst)));
    text += &format!("Determining loop execution counts for: {global}\n");
    text.extend(cache.loops.loops().rev().map(|of| printer.counts(of)));
    text
}

struct Printer<'a> {
    subject: &'a Subject<'a>,
    scev: ScalarEvolution<'a>,
}

impl Printer<'_> {
    fn instruction(&self, inst: Inst) -> Option<String> {
        let (scev, body) = (self.scev, self.scev.f.body);
        let is_shown = body.is_placed(inst) && !matches!(body.op(inst), Op::ICmp(_) | Op::FCmp(_));
        let block = is_shown.then(|| body.block_of(inst)).filter(|&block| scev.dominators.is_reachable(block))?;
        let term = scev.term(inst.into())?;
        let mut text = format!("  {}\n  -->  {}", self.subject.line(inst), self.term(term));
        if let Some(of) = scev.loops.loop_of(block) {
            let last = scev.backedge_taken_count(of).and_then(|count| scev.at_iteration(term, of, count));
            text += &format!("\t\tExits: {}", last.map_or_else(|| "<<Unknown>>".to_owned(), |last| self.term(last)));
        }
        Some(text + "\n")
    }

    fn counts(&self, of: Loop) -> String {
        let (scev, header) = (self.scev, self.value(self.scev.loops.header(of).into()));
        let count = scev.backedge_taken_count(of);
        let exact = match count.map(|count| (count, scev.as_constant(count))) {
            Some((count, Some(number))) => {
                format!("backedge-taken count is i{} {}", scev.width(count), number.to_string_signed())
            }
            Some((count, None)) => format!("backedge-taken count is {}", self.term(count)),
            None => "Unpredictable backedge-taken count.".to_owned(),
        };
        let most = match scev.max_backedge_taken_count(of) {
            Some(most) => {
                let width = count.map_or(u64::BITS, |count| scev.width(count));
                format!("constant max backedge-taken count is i{width} {most}")
            }
            None => "Unpredictable constant max backedge-taken count.".to_owned(),
        };
        format!("Loop {header}: {exact}\nLoop {header}: {most}\n")
    }

    /// A phi that only closes a loop goes by its operand.
    fn value(&self, mut value: Value) -> String {
        let body = self.scev.f.body;
        while let (Op::Phi, &[only]) = body.def(value)
            && value.row() >= Some(self.subject.body.row_count())
        {
            value = only;
        }
        self.subject.listing.operand(self.subject.module, body, value)
    }

    /// The innermost loop whose iteration number is in the term, other than under a cast or the like.
    fn innermost(&self, term: Term) -> Option<Loop> {
        match &*self.scev.node(term) {
            &Node::Choose(of, _) => Some(of),
            Node::Sum(_, parts) => parts.iter().filter_map(|part| self.innermost(part.0)).max(),
            Node::Product(factors) => factors.iter().filter_map(|&factor| self.innermost(factor)).max(),
            _ => None,
        }
    }

    fn is_polynomial(&self, term: Term, of: Loop) -> bool {
        match &*self.scev.node(term) {
            _ if self.scev.is_invariant(term, of) => true,
            &Node::Choose(own, _) => own == of,
            Node::Sum(_, parts) => parts.iter().all(|part| self.is_polynomial(part.0, of)),
            Node::Product(factors) => factors.iter().all(|&factor| self.is_polynomial(factor, of)),
            _ => false,
        }
    }

    /// The chain is the first of each row of differences.
    fn recurrence(&self, term: Term) -> Option<String> {
        let (scev, of) = (self.scev, self.innermost(term).filter(|&of| self.is_polynomial(term, of))?);
        let mut row: Vec<Term> =
            (0..MAX_CHAIN).map(|number| scev.at_number(term, of, number)).collect::<Option<_>>()?;
        let mut chain = Vec::new();
        while row.iter().any(|&entry| !scev.is_zero(entry)) {
            chain.push(row[0]);
            row = row.windows(2).map(|pair| scev.sub(pair[1], pair[0])).collect();
        }
        let chain =
            (!row.is_empty() && chain.len() > 1).then(|| Vec::from_iter(chain.iter().map(|&it| self.term(it))))?;
        Some(format!("{{{}}}<{}>", chain.join(",+,"), self.value(scev.loops.header(of).into())))
    }

    fn term(&self, term: Term) -> String {
        if let Some(text) = self.recurrence(term) {
            return text;
        }
        let cast = |name: &str, inner: Term| {
            format!("({name} i{} {} to i{})", self.scev.width(inner), self.term(inner), self.scev.width(term))
        };
        match &*self.scev.node(term) {
            Node::Sum(constant, parts) => self.sum(constant, parts),
            &Node::Leaf(value) => self.value(value),
            &Node::Choose(of, order) => format!("choose({}, {order})", self.value(self.scev.loops.header(of).into())),
            Node::Product(factors) => {
                format!("({})", Vec::from_iter(factors.iter().map(|&factor| self.term(factor))).join(" * "))
            }
            &Node::Extend { narrow, signed } => cast(if signed { "sext" } else { "zext" }, narrow),
            &Node::Truncate(wide) => cast("trunc", wide),
            &Node::Quotient(a, b) => format!("({} /u {})", self.term(a), self.term(b)),
            &Node::Extreme(predicate, a, b) => {
                let sign = if predicate.is_signed() { 's' } else { 'u' };
                let end = if predicate.is_less() { "min" } else { "max" };
                format!("({} {sign}{end} {})", self.term(a), self.term(b))
            }
            &Node::Frozen(inner) => format!("(freeze {})", self.term(inner)),
        }
    }

    fn sum(&self, constant: &ApInt, parts: &[(Term, ApInt)]) -> String {
        let scaled = |(part, factor): &(Term, ApInt)| {
            if factor.is_one() {
                self.term(*part)
            } else {
                format!("({} * {})", factor.to_string_signed(), self.term(*part))
            }
        };
        let number = (parts.is_empty() || !constant.is_zero()).then(|| constant.to_string_signed());
        let summands = Vec::from_iter(number.into_iter().chain(parts.iter().map(scaled)));
        if let [only] = &summands[..] { only.clone() } else { format!("({})", summands.join(" + ")) }
    }
}
