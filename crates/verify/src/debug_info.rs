//! Debug info: every reachable node, and how locations and records tie to their function.

use std::sync::atomic::{AtomicBool, Ordering};

use hone_ir::{
    Attachments, Body, Context, DebugRecord, Field, GlobalId, Inst, InstView, Map, Md, MdKind, Module, Node, NodeKind,
    Recent, RecordKind, Set, Type, dwarf, parallel,
};

use crate::{Checked, Failure, Locate, debug_nodes, fail, require, tasks};

/// Through how many typedefs and qualifiers the size of a type is sought. They may form a cycle.
const MAX_TYPE_DEPTH: usize = 64;

/// The nodes of one module that were found valid. Nodes never change, so a later verification skips them.
#[derive(Default)]
pub struct CheckedNodes(Vec<AtomicBool>);

pub fn verify_debug_info(module: &Module, checked: &mut CheckedNodes) -> Result<(), Box<Failure>> {
    let bound = module.ctx().node_bound();
    checked.0.resize_with(bound, AtomicBool::default);
    let run = |checked: &CheckedNodes, task: &[GlobalId]| {
        let mut walker = Walker::new(module, checked);
        if task.is_empty() {
            walker.named_metadata()
        } else {
            task.iter().try_for_each(|&id| walker.global(id).within(id))
        }
    };
    // A task without globals stands for the named metadata.
    let tasks = [&[&[][..]], &tasks(module)[..]].concat();
    if !parallel::map(&tasks, |task| run(checked, task).is_ok()).contains(&false) {
        return each_subprogram_has_one_function(module);
    }
    // Which worker meets a shared node first is a race, so the failure to report is found again in order.
    let fresh = CheckedNodes((0..bound).map(|_| AtomicBool::default()).collect());
    *checked = CheckedNodes::default();
    tasks.iter().try_for_each(|task| run(&fresh, task))
}

/// Checks the fields of one node, but not the nodes that they hold.
pub fn verify_node(ctx: &Context, md: Md) -> Result<(), Box<Failure>> {
    ctx.as_node(md).map_or(Ok(()), |node| debug_nodes::check(ctx, md, node))
}

/// Checks the locations and records of one body, and walks no nodes.
pub(crate) fn verify_ties(module: &Module, id: GlobalId, body: &Body) -> Checked {
    Walker::new(module, &CheckedNodes::default()).body(id, body)
}

fn subprogram_of(module: &Module, id: GlobalId) -> Option<Md> {
    module.ctx().attachment(module[id].attachments, MdKind::DBG)
}

fn each_subprogram_has_one_function(module: &Module) -> Checked {
    let mut seen = Set::default();
    module.definitions().try_for_each(|id| {
        require(subprogram_of(module, id).is_none_or(|node| seen.insert(node)), "two functions have one subprogram")
            .within(id)
    })
}

struct Walker<'a> {
    ctx: &'a Context,
    module: &'a Module,
    checked: &'a CheckedNodes,
    pending: Vec<Md>,
    /// For a scope, the subprogram around it. For a location, that of the function it is inlined into.
    subprograms: Map<Md, Md>,
    /// The scope and inlined-at site of locations that were found valid, with the subprogram of their function.
    recent_places: Recent<(Md, Md, Option<Md>)>,
    recent_attachments: Recent<Attachments>,
}

impl<'a> Walker<'a> {
    fn new(module: &'a Module, checked: &'a CheckedNodes) -> Walker<'a> {
        let (pending, subprograms, recent_places, recent_attachments) = Default::default();
        Walker { ctx: module.ctx(), module, checked, pending, subprograms, recent_places, recent_attachments }
    }

    #[inline]
    fn is_new(&self, md: Md) -> bool {
        let flag = md.node_index().and_then(|index| self.checked.0.get(index));
        flag.is_some_and(|flag| !flag.load(Ordering::Relaxed) && !flag.swap(true, Ordering::Relaxed))
    }

    #[inline]
    fn walk(&mut self, root: Md) -> Checked {
        if self.is_new(root) { self.walk_new(root) } else { Ok(()) }
    }

    #[inline(never)]
    fn walk_new(&mut self, root: Md) -> Checked {
        self.pending.push(root);
        while let Some(md) = self.pending.pop() {
            let Some(node) = self.ctx.as_node(md) else { continue };
            if node.kind != NodeKind::Tuple {
                debug_nodes::check(self.ctx, md, node).about(md)?;
            }
            for &operand in node.operands.iter() {
                if self.is_new(operand) {
                    self.pending.push(operand);
                }
            }
        }
        Ok(())
    }

    fn is(&self, md: Md, kind: NodeKind) -> bool {
        self.ctx.node_kind(md) == Some(kind)
    }

    fn named_metadata(&mut self) -> Checked {
        let module = self.module;
        module.named_nodes("llvm.dbg.cu").iter().try_for_each(|&unit| {
            require(self.is(unit, NodeKind::CompileUnit), "this is no compile unit").about(unit)
        })?;
        module.named_metadata.iter().flat_map(|named| &named.nodes).try_for_each(|&node| self.walk(node))
    }

    fn global(&mut self, id: GlobalId) -> Checked {
        let ctx = self.ctx;
        let global = &self.module[id];
        let mut count = 0;
        for &(kind, md) in &ctx[global.attachments] {
            self.walk(md)?;
            count += usize::from(kind == MdKind::DBG);
            let fits = match (global.as_function(), ctx.as_node(md)) {
                (Some(header), Some(node)) => {
                    node.kind == NodeKind::Subprogram && node.distinct == header.has_body && count == 1
                }
                _ => self.is(md, NodeKind::GlobalVariableExpression),
            };
            require(kind != MdKind::DBG || fits, "this global cannot have this !dbg").about(md)?;
        }
        self.module.body(id).map_or(Ok(()), |body| self.body(id, body))
    }

    fn body(&mut self, id: GlobalId, body: &Body) -> Checked {
        let subprogram = subprogram_of(self.module, id);
        let mut last_location = Md::NULL;
        if subprogram.is_some() || body.may_have_locations() || body.has_records() {
            body.prefetch();
            for InstView { inst, .. } in body.views() {
                self.instruction(body, inst, subprogram, &mut last_location).at(inst)?;
            }
        }
        for (inst, list) in body.attached() {
            if self.recent_attachments.get(list).is_none() && body.is_placed(inst) {
                self.attachments(list).at(inst)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn instruction(&mut self, body: &Body, inst: Inst, subprogram: Option<Md>, last_location: &mut Md) -> Checked {
        let location = body.location(inst);
        if location.is_null() {
            let has_debug_body = |callee| {
                self.module.body(callee).is_some()
                    && subprogram_of(self.module, callee).is_some()
                    && !self.module.is_interposable(callee)
            };
            let is_inlinable = subprogram.is_some() && self.module.callee(body, inst).is_some_and(has_debug_body);
            require(!is_inlinable, "a call that can be inlined needs a !dbg location")?;
        } else if std::mem::replace(last_location, location) != location {
            self.location(location, subprogram)?;
        }
        if body.has_records() {
            body.records_before(inst).try_for_each(|id| self.record(body, body.record(id), subprogram))?;
        }
        Ok(())
    }

    fn attachments(&mut self, list: Attachments) -> Checked {
        for &(kind, node) in &self.ctx[list] {
            require(
                kind != MdKind::DI_ASSIGN_ID || self.is(node, NodeKind::AssignId),
                "!DIAssignID needs a DIAssignID",
            )?;
            self.walk(node)?;
        }
        self.recent_attachments.insert(list, ());
        Ok(())
    }

    #[inline]
    fn location(&mut self, location: Md, subprogram: Option<Md>) -> Checked {
        let Some([_, _, scope, inlined_at, ..]) = self.ctx.as_node(location).and_then(Node::as_location) else {
            return fail("a debug location must be a DILocation").about(location);
        };
        // Its other fields are numbers, and any will do.
        let place = (scope, inlined_at, subprogram);
        if self.recent_places.get(place).is_none() {
            self.walk(location)?;
            let outer = if inlined_at.is_null() { scope } else { inlined_at };
            let is_inside = subprogram.is_none() || self.enclosing(outer) == subprogram;
            require(is_inside, "the debug location is in another function").about(location)?;
            self.recent_places.insert(place, ());
        }
        Ok(())
    }

    /// Follows inlined-at sites and then scopes up to a subprogram. `None` on a cycle.
    fn enclosing(&mut self, start: Md) -> Option<Md> {
        let mut path = smallvec::SmallVec::<[Md; 8]>::new();
        let mut current = start;
        let found = loop {
            let node = self.ctx.as_node(current)?;
            if node.kind == NodeKind::Subprogram {
                break current;
            }
            // Until its subprogram is found, a node stands for itself.
            let known = *self.subprograms.entry(current).or_insert(current);
            match known {
                _ if known != current => break known,
                _ if path.len() > self.subprograms.len() => return None,
                _ => path.push(current),
            }
            current = Some(node.get(Field::InlinedAt)).filter(|site| !site.is_null()).unwrap_or(node.get(Field::Scope));
        };
        self.subprograms.extend(path.into_iter().map(|step| (step, found)));
        Some(found)
    }

    #[inline(never)]
    fn record(&mut self, body: &Body, record: &DebugRecord, subprogram: Option<Md>) -> Checked {
        let ctx = self.ctx;
        let is_label = record.kind == RecordKind::Label;
        let subject = if is_label { NodeKind::Label } else { NodeKind::LocalVariable };
        require(self.is(record.variable, subject), "a debug record needs a local variable or label")?;
        let assigned = record.assignment.iter().flat_map(|assignment| {
            [(assignment.id, NodeKind::AssignId), (assignment.address_expression, NodeKind::Expression)]
        });
        for (md, kind) in assigned.chain((!is_label).then_some((record.expression, NodeKind::Expression))) {
            require(self.is(md, kind), "a debug record has an operand of the wrong kind")?;
            self.walk(md)?;
        }
        self.walk(record.variable)?;
        self.location(record.location, subprogram)?;
        for value in record.all_values() {
            require(
                value.as_inst().is_none_or(|inst| body.is_placed(inst)),
                "a debug record names an erased instruction",
            )?;
            let is_empty_node =
                || ctx.as_metadata(value).and_then(|md| ctx.as_node(md)).is_some_and(|node| node.operands.is_empty());
            require(
                body.ty(value) != Type::METADATA || is_empty_node(),
                "a debug record needs a value or an empty node",
            )?;
        }
        let [declared, used] = [record.variable, record.location].map(|md| ctx.field(md, Field::Scope));
        require(
            declared == used || self.enclosing(declared) == self.enclosing(used),
            "a debug record's variable and location are in different subprograms",
        )
        .about(record.variable)?;
        // A fragment is an operator, an offset and a size.
        if ctx.md_operands(record.expression).len() >= 3
            && let Some((offset, size)) = dwarf::fragment(&ctx.expression_elements(record.expression))
            && let Some(whole) = self.size_of(record.variable)
        {
            let is_part = offset.saturating_add(size) <= whole && size != whole;
            require(is_part, "a fragment must be a proper part of its variable").about(record.variable)?;
        }
        Ok(())
    }

    /// The bits of a variable that the program wrote, through typedefs and qualifiers.
    fn size_of(&self, variable: Md) -> Option<u64> {
        const ARTIFICIAL_FLAG: u64 = 1 << 6;
        let ctx = self.ctx;
        let base = |&ty: &Md| self.is(ty, NodeKind::DerivedType).then(|| ctx.field(ty, Field::BaseType));
        let types = std::iter::successors(Some(ctx.field(variable, Field::Type)), base).take(MAX_TYPE_DEPTH);
        let size = types.map(|ty| ctx.number_of(ctx.field(ty, Field::Size))).find(|&size| size != 0)?;
        let is_artificial = ctx.number_of(ctx.field(variable, Field::Flags)) & ARTIFICIAL_FLAG != 0;
        (!is_artificial).then_some(size)
    }
}
