//! Debug locations of inlined code, which say through which calls it came.

use hone_ir::{Context, Field, Map, Md, Node, NodeKind};
use smallvec::SmallVec;

#[derive(Default)]
pub(super) struct Locations {
    /// The call's location, as a node of its own: two calls on one line are two instances of the callee.
    site: Md,
    moved: Map<Md, Md>,
}

impl Locations {
    pub fn new(ctx: &Context, call: Md) -> Locations {
        let site = ctx.as_node(call).map_or(Md::NULL, |node| ctx.distinct_node(node.kind, &node.operands));
        Locations { site, moved: Map::default() }
    }

    /// Whether the caller has debug info.
    pub fn is_kept(&self) -> bool {
        !self.site.is_null()
    }

    #[inline]
    pub fn moved(&mut self, ctx: &Context, location: Md) -> Md {
        if self.is_kept() && !location.is_null() { self.moved_chain(ctx, location) } else { Md::NULL }
    }

    fn moved_chain(&mut self, ctx: &Context, location: Md) -> Md {
        let position = NodeKind::Location.position(Field::InlinedAt).expect("a location has the field");
        let (mut chain, mut link) = (SmallVec::<[(Md, &Node); 8]>::new(), location);
        let mut outer = loop {
            match (self.moved.get(&link), ctx.as_node(link)) {
                (Some(&known), _) => break known,
                (_, None) => break self.site,
                (_, Some(node)) => chain.push((std::mem::replace(&mut link, node.operands[position]), node)),
            }
        };
        for (old, node) in chain.into_iter().rev() {
            let mut operands = SmallVec::<[Md; 8]>::from_slice(&node.operands);
            operands[position] = outer;
            // The chain ends in a new node, and the locations that other passes make for it have no column.
            outer = match (node.distinct, node.get(Field::Column)) {
                (true, _) => ctx.distinct_node(node.kind, &operands),
                (_, Md::NULL) => ctx.node(node.kind, &operands),
                _ => ctx.unrepeatable_location(&operands),
            };
            self.moved.insert(old, outer);
        }
        outer
    }

    /// A loop's node names itself, and may give where the loop starts and ends.
    pub fn moved_loop(&mut self, ctx: &Context, old: Md) -> Md {
        let properties = ctx.md_operands(old).get(1..).unwrap_or_default();
        let is_location = |md: Md| ctx.node_kind(md) == Some(NodeKind::Location);
        if !properties.iter().any(|&md| is_location(md)) || self.moved.contains_key(&old) {
            return self.moved.get(&old).copied().unwrap_or(old);
        }
        let properties = properties.iter().map(|&md| if is_location(md) { self.moved(ctx, md) } else { md });
        let new = ctx.self_naming_tuple(properties.filter(|md| !md.is_null()));
        self.moved.insert(old, new);
        new
    }
}
