//! Checks that a module is well formed, function bodies in parallel.
//!
//! What LLVM accepts is never refused. Rules about one vendor's intrinsics or attributes are left to its back end.

mod attachments;
mod attributes;
mod calls;
mod constants;
mod conventions;
mod debug_info;
mod debug_nodes;
mod exceptions;
mod flow;
mod globals;
mod inline_asm;
mod instructions;
mod intrinsics;
mod module_metadata;
mod strip;
mod tbaa;

pub use attachments::verify_attachment;
pub use attributes::EXCLUSIVE_ON_FUNCTIONS;
pub use debug_info::{CheckedNodes, verify_debug_info, verify_node};
use hone_ir::{
    Attachments, AttrList, AttrSet, Body, CallSite, Const, Context, FunctionHeader, GlobalId, Inst, Md, Module, Places,
    Recent, Set, SideTable, Type, parallel,
};
pub use strip::strip_debug_info;

/// A broken rule, and where it is broken.
#[derive(Debug)]
pub struct Failure {
    pub rule: String,
    pub global: Option<GlobalId>,
    pub inst: Option<Inst>,
    pub node: Option<Md>,
}

/// The mask of `nofpclass` and `llvm.is.fpclass` that has every class.
const ALL_FLOAT_CLASSES: u64 = (1 << 10) - 1;

type Checked<T = ()> = Result<T, Box<Failure>>;

/// Inlined, so that the caller is seen to leave and keeps nothing alive for after the call.
#[inline(always)]
fn fail<T>(rule: impl Into<String>) -> Checked<T> {
    Err(failure(rule))
}

#[cold]
#[inline(never)]
fn failure(rule: impl Into<String>) -> Box<Failure> {
    Box::new(Failure { rule: rule.into(), global: None, inst: None, node: None })
}

#[inline]
fn require(holds: bool, rule: &str) -> Checked {
    if holds { Ok(()) } else { fail(rule) }
}

/// Adds a place to a failure that has none of that kind yet.
trait Locate: Sized {
    fn locate(self, add: impl FnOnce(&mut Failure)) -> Self;

    #[inline]
    fn at(self, inst: Inst) -> Self {
        self.locate(|failure| failure.inst = failure.inst.or(Some(inst)))
    }

    fn within(self, global: GlobalId) -> Self {
        self.locate(|failure| failure.global = failure.global.or(Some(global)))
    }

    fn about(self, node: Md) -> Self {
        self.locate(|failure| failure.node = failure.node.or(Some(node).filter(|node| node.is_node())))
    }
}

impl<T> Locate for Checked<T> {
    #[inline]
    fn locate(mut self, add: impl FnOnce(&mut Failure)) -> Self {
        if let Err(failure) = &mut self {
            add(failure);
        }
        self
    }
}

/// Something that is valid wherever it stands, once it has been checked.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Known {
    Const(Const),
    /// A call without variadic arguments, and its callee.
    Call(CallSite, Option<GlobalId>),
    Attachments(AttachmentUse),
    /// On a function of this type or a call with its parameters, and whether that is an intrinsic.
    AttrList(AttrList, Type, bool),
    AccessTag(Md),
    ScopeList(Md),
    ValueAttrs(AttrSet, Type, Places),
    FunctionAttrs(AttrSet),
}

/// A list on an instruction with this opcode and type.
type AttachmentUse = (Attachments, std::mem::Discriminant<hone_ir::Op>, Type);

/// One worker's state.
struct Verifier<'a> {
    ctx: &'a Context,
    module: &'a Module,
    /// Whether each global is in the module, and may be used as a value. One body alone is not worth the table.
    usable: Option<&'a SideTable<GlobalId, bool>>,
    /// The header that the one function being checked gets at the next barrier.
    new_header: Option<&'a FunctionHeader>,
    known: Set<Known>,
    /// Lists that were found valid, each with its `!prof`.
    recent_attachments: Recent<AttachmentUse, Option<Md>>,
    /// Calls of a global that were found valid and need only these checks again.
    recent_calls: Recent<(CallSite, GlobalId), calls::PlainCall>,
}

impl<'a> Verifier<'a> {
    fn new(module: &'a Module, usable: Option<&'a SideTable<GlobalId, bool>>) -> Verifier<'a> {
        let (known, recent_attachments, recent_calls) = Default::default();
        Verifier { ctx: module.ctx(), module, usable, new_header: None, known, recent_attachments, recent_calls }
    }

    /// Of the function whose body is being checked.
    fn header(&self, id: GlobalId) -> &'a FunctionHeader {
        self.new_header.or(self.module[id].as_function()).expect("only a function has a body")
    }

    #[inline]
    fn is_usable(&self, id: GlobalId) -> bool {
        self.usable.map_or_else(|| globals::may_be_named(self.module, id), |usable| usable[id])
    }
}

/// Checks a body that is meant for the function `id`, but not its debug info, nor that its globals are still listed.
pub fn verify_body(module: &Module, id: GlobalId, body: &Body) -> Result<(), Box<Failure>> {
    Verifier::new(module, None).body(id, body).within(id)
}

/// Checks a function that passes are at work on, with the header that it is about to get. Of its debug info, only how
/// that ties to the body is checked.
pub fn verify_function(
    module: &Module,
    id: GlobalId,
    new_header: Option<&FunctionHeader>,
    body: &Body,
) -> Result<(), Box<Failure>> {
    let mut verifier = Verifier { new_header, ..Verifier::new(module, None) };
    verifier.function(id, &module[id], verifier.header(id)).within(id)?;
    verifier.body(id, body).within(id)?;
    debug_info::verify_ties(module, id, body).within(id)
}

/// Cuts the globals into runs that are each worth a task.
fn tasks(module: &Module) -> Vec<&[GlobalId]> {
    const TASK_INSTRUCTIONS: usize = 8000;
    /// What the header of a global costs, in instructions.
    const HEADER: usize = 4;
    parallel::tasks(module.globals(), TASK_INSTRUCTIONS, |&id| HEADER + module.body(id).map_or(0, Body::row_count))
}

/// Checks everything but debug info, and reports the first failure in module order.
pub fn verify(module: &Module) -> Result<(), Box<Failure>> {
    let mut usable = SideTable::default();
    module.globals().iter().for_each(|&id| usable[id] = globals::may_be_named(module, id));
    let verifier = || Verifier::new(module, Some(&usable));
    let run = |verifier: &mut Verifier<'_>, task: &[GlobalId]| {
        let failure = task.iter().try_for_each(|&id| verifier.global(id).within(id)).err();
        // What was being checked is in the set already, and is not known to be valid.
        failure.inspect(|_| verifier.known.clear())
    };
    let failure = parallel::Part::run(|part| {
        parallel::find_first(tasks(module), verifier, |verifier, task| part.job(|| run(verifier, task)))
    });
    match failure {
        Some(failure) => Err(failure),
        None => verifier().module_metadata(),
    }
}
