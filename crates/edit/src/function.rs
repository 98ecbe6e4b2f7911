//! A body together with its module and its cached analyses.

use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

use hone_analysis::lvi::LazyValueInfo;
use hone_analysis::memory_ssa::MemorySsa;
use hone_analysis::scev::{ScalarEvolution, ScevCache};
use hone_analysis::{Counters, Dominators, FactCache, Facts, FunctionView, Legality, Limit, LoopInfo, Remark};
use hone_fold::Folder;
use hone_ir::{
    AttrKind, AttrSetData, Body, Context, DataLayout, FunctionHeader, Global, GlobalId, Inst, Module, Position,
    SideTable, Value,
};
use hone_num::FloatEnv;
use hone_target::{CostModel, Target};

use crate::loops::LoopForms;
use crate::{Builder, Vectorization};

/// Follows the rewrites of the peephole passes.
pub trait Watcher {
    /// The pass is about to look at `inst`.
    fn visiting(&self, _f: &Function<'_>, _inst: Inst) {}

    /// A user's rule has simplified an operation for some pass, which need not be an instruction.
    fn simplified_by(&self, _rule: &str) {}

    /// A fold has fired, and `value` is about to replace `inst`. The fold may have changed or erased `inst` itself.
    /// What it made has the highest handles.
    fn rewrote(&self, f: &Function<'_>, name: &str, inst: Inst, value: Value);
}

/// What a function pass gets. It lives for a whole function pipeline, so analyses carry over from pass to pass.
pub struct Function<'a> {
    pub ctx: &'a Context,
    pub module: &'a Module,
    pub layout: &'a DataLayout,
    pub id: GlobalId,
    pub header: &'a Global,
    pub body: &'a mut Body,
    pub env: FloatEnv,
    /// The local functions that one call is the only reference to, if a pass that goes bottom-up asked.
    pub is_called_once: Option<&'a SideTable<GlobalId, bool>>,
    /// Whether this one is left out of them, to cut a long chain.
    pub cuts_chain: bool,
    /// The functions that such a pass has yet to get to, or will come back to.
    pub is_due: Option<&'a SideTable<GlobalId, bool>>,
    /// The calls that the inliner could not judge, since their callee was not known or not ready.
    pub open_calls: Vec<Inst>,
    /// What the header becomes at the next barrier.
    pub new_header: Option<FunctionHeader>,
    /// The bodies of the functions that were split off this one, which the module gets at the next barrier.
    pub parts: Vec<(GlobalId, Box<Body>)>,
    pub counters: Counters,
    /// Whether the running pass has counted anything. Putting loops into their canonical forms does not count.
    pub has_acted: Cell<bool>,
    /// The simplifier's `RuleSet`, if it is not the built-in one.
    pub rule_set: Option<&'a (dyn Any + Sync)>,
    pub watcher: Option<&'a dyn Watcher>,
    pub vectorization: Vectorization,
    /// What the source asks for and cannot have.
    pub warnings: Vec<Remark>,
    /// With the CFG version that they describe.
    dominators: Option<(u64, Arc<Dominators>)>,
    /// Other analyses of the CFG, likewise.
    analyses: Vec<(u64, Rc<dyn Any>)>,
    fact_cache: FactCache,
    pub(crate) loop_forms: LoopForms,
    /// With the version of the body that it describes.
    scev_cache: Option<(u64, Rc<ScevCache>)>,
    target: OnceCell<Target>,
}

impl<'a> Function<'a> {
    pub fn new(module: &'a Module, id: GlobalId, body: &'a mut Body) -> Function<'a> {
        let (ctx, header) = (module.ctx(), &module[id]);
        let attrs = ctx[header.attrs()].function;
        let [denormals, float_denormals] =
            ["denormal-fp-math", "denormal-fp-math-f32"].map(|key| str::from_utf8(ctx.string_attr(attrs, key)?).ok());
        let env = FloatEnv::new(ctx[attrs].has(AttrKind::StrictFp), denormals, float_denormals);
        Function {
            ctx,
            module,
            layout: module.layout(),
            id,
            header,
            body,
            env,
            is_called_once: None,
            cuts_chain: false,
            is_due: None,
            open_calls: Vec::new(),
            new_header: None,
            parts: Vec::new(),
            counters: Counters::default(),
            has_acted: Cell::new(false),
            rule_set: None,
            watcher: None,
            vectorization: Vectorization::default(),
            warnings: Vec::new(),
            dominators: None,
            analyses: Vec::new(),
            fact_cache: FactCache::default(),
            loop_forms: LoopForms::default(),
            scev_cache: None,
            target: OnceCell::new(),
        }
    }

    /// What an analysis gets to see.
    #[inline]
    pub fn view(&self) -> FunctionView<'_> {
        let Function { ctx, module, layout, header, env, ref fact_cache, ref counters, .. } = *self;
        FunctionView {
            ctx,
            module,
            layout,
            header,
            body: self.body,
            env,
            dominators: self.cached_dominators(),
            fact_cache,
            counters,
        }
    }

    pub fn attrs(&self) -> &'a AttrSetData {
        self.ctx.function_attrs(self.header.attrs())
    }

    pub fn wants_small_code(&self) -> bool {
        self.attrs().has(AttrKind::OptSize) || self.attrs().has(AttrKind::MinSize)
    }

    pub fn new_header(&mut self) -> &mut FunctionHeader {
        self.new_header.get_or_insert_with(|| self.header.as_function().expect("it is a function").clone())
    }

    /// What is known of pointers, memory accesses and library calls.
    #[inline]
    pub fn memory(&self) -> hone_analysis::Memory<'_> {
        hone_analysis::Memory::new(self.module, self.header, self.body)
    }

    /// What may be moved, duplicated, merged or put in a phi.
    #[inline]
    pub fn legality(&self) -> Legality<'_> {
        Legality::new(self.module, self.header, self.body)
    }

    /// What code costs on the function's processor.
    #[inline]
    pub fn costs(&self) -> CostModel<'_> {
        CostModel::new(self.module, self.header, &self.target)
    }

    /// Counts an event for `-stats`, which lists it under the running pass.
    #[inline]
    pub fn count(&self, what: &str) {
        self.has_acted.set(true);
        self.counters.count(what);
    }

    /// Tells `-stats` that a limit on work leaves code as it is.
    #[inline]
    pub fn reach(&self, limit: Limit) {
        self.counters.reach(limit);
    }

    /// Gives `is_within` back, and [reaches](Self::reach) the limit if it is false.
    #[inline]
    pub fn within(&self, limit: Limit, is_within: bool) -> bool {
        self.counters.within(limit, is_within)
    }

    /// The dominator tree, rebuilt if the CFG changed.
    pub fn dominators(&mut self) -> Arc<Dominators> {
        let version = self.body.cfg_version();
        let cached = self.dominators.take().filter(|cached| cached.0 == version);
        let cached = cached.unwrap_or_else(|| (version, Arc::new(Dominators::new(self.body))));
        self.dominators.insert(cached).1.clone()
    }

    /// The analysis of type `T`, which depends on the CFG alone. It is built only if the CFG changed.
    fn cfg_analysis<T: 'static>(&mut self, build: impl FnOnce(&mut Self) -> T) -> Rc<T> {
        let version = self.body.cfg_version();
        self.analyses.retain(|cached| cached.0 == version);
        self.analyses.iter().find_map(|cached| cached.1.clone().downcast().ok()).unwrap_or_else(|| {
            let built = Rc::new(build(self));
            self.analyses.push((version, built.clone()));
            built
        })
    }

    /// The loops, found again if the CFG changed. Most functions without any are told without a dominator tree.
    pub fn loops(&mut self) -> Rc<LoopInfo> {
        self.cfg_analysis(|f| {
            if !LoopInfo::may_have_cycle(f.body) {
                return LoopInfo::default();
            }
            let dominators = f.dominators();
            LoopInfo::new(f.body, &dominators)
        })
    }

    /// The store for the answers of [`scev`](Self::scev). It keeps those of earlier passes until the body changes.
    pub fn scev_cache(&mut self) -> Rc<ScevCache> {
        let version = self.body.version();
        let cached = self.scev_cache.take().filter(|cached| cached.0 == version);
        let cached = cached.unwrap_or_else(|| (version, Rc::new(ScevCache::new(self.loops(), self.dominators()))));
        self.scev_cache.insert(cached).1.clone()
    }

    #[inline]
    pub fn scev<'s>(&'s self, cache: &'s ScevCache) -> ScalarEvolution<'s> {
        ScalarEvolution::new(self.view(), cache)
    }

    /// Builds memory SSA form afresh.
    pub fn memory_ssa(&mut self) -> MemorySsa {
        let dominators = self.dominators();
        MemorySsa::new(self.view(), dominators)
    }

    /// Starts a lazy analysis of ranges afresh.
    pub fn lazy_value_info(&mut self) -> LazyValueInfo {
        let dominators = self.dominators();
        LazyValueInfo::new(self.body, dominators)
    }

    /// The dominator tree, if one was built since the CFG last changed.
    #[inline]
    pub fn cached_dominators(&self) -> Option<&Dominators> {
        self.dominators.as_ref().filter(|cached| cached.0 == self.body.cfg_version()).map(|cached| &*cached.1)
    }

    #[inline]
    pub fn folder(&self) -> Folder<'a> {
        Folder::new(self.module, self.env).within(self.header)
    }

    /// What is known of values anywhere. It sees dominating branches only while the dominator tree is cached.
    #[inline]
    pub fn facts(&self) -> Facts<'_> {
        self.view().facts()
    }

    /// For a pass that tells the cache of its edits.
    pub fn fact_cache(&mut self) -> (&mut FactCache, &Body) {
        (&mut self.fact_cache, self.body)
    }

    /// What is known of values when `inst` runs.
    #[inline]
    pub fn facts_at(&self, inst: Inst) -> Facts<'_> {
        self.facts().at(inst)
    }

    /// Runs an edit that leaves the same blocks with the same edges, such as replacing a terminator by its like.
    pub fn preserving_cfg<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        let cached = self.dominators.take().filter(|cached| cached.0 == self.body.cfg_version());
        let result = edit(self);
        self.dominators = cached.map(|cached| (self.body.cfg_version(), cached.1));
        result
    }

    /// Builds just before `inst`, with its debug location.
    pub fn before(&mut self, inst: Inst) -> Builder<'_, 'a> {
        let location = self.body.location(inst);
        self.at(Position::Before(inst)).with_location(location)
    }

    /// Builds at a position, with no debug location.
    pub fn at(&mut self, position: Position) -> Builder<'_, 'a> {
        Builder::new(self, position)
    }
}
