//! The tree of a best-first search on a problem: how its states are stored, and its ways replayed.

use crate::Store;
use crate::engine::best_first::SearchTree;
use crate::engine::graph::{Graph, NO_PARENT, StateId};
use crate::engine::store::{Layout, Numbering, StateTable};
use crate::search::driver::Run;

/// An array by rank may take this much from the start. It is cleared in some ten microseconds.
const SMALL_ARRAY_BYTES: u64 = 272 << 10;
/// An array by rank may take this much from the start, if the caller has asked for ranks.
const REQUESTED_ARRAY_BYTES: u64 = 32 << 20;
/// An array may take this much for each state found. That is cleared faster than one is hashed.
const ARRAY_BYTES_PER_STATE: u64 = 128;
/// A packed state is hashed faster than it is ranked, so there an array must save memory.
const ARRAY_BYTES_PER_PACKED_STATE: u64 = 8;
/// Packed states are expanded so quickly that growing a table from less than this would show.
const FIRST_PACKED_STATES: usize = 1792;

pub(crate) type Tree<'a, G> = SearchTree<<G as Graph>::Node, u64, Ranks<'a, G>, ()>;

/// A graph's ranks, as the numbering of a table.
pub(crate) struct Ranks<'a, G>(&'a G);

impl<G: Graph> Numbering<G::Node> for Ranks<'_, G> {
    #[inline(always)]
    fn if_numbered<R>(&self, work: impl FnOnce() -> Option<R>) -> Option<R> {
        self.0.if_ranked(work)
    }

    #[inline(always)]
    fn number(&self, node: &G::Node) -> u64 {
        self.0.rank(node)
    }

    #[inline(always)]
    fn heap_bytes(&self, node: &G::Node) -> usize {
        self.0.heap_bytes(node)
    }
}

fn layout<G: Graph>(run: &Run<'_, G>) -> Layout {
    let is_requested = run.store == Some(Store::Ranked);
    let mut layout = Layout {
        count: run.graph.rank_count(run.starts).filter(|_| run.store != Some(Store::Hashed)),
        is_paged: is_requested,
        free_bytes: if is_requested { REQUESTED_ARRAY_BYTES } else { SMALL_ARRAY_BYTES },
        bytes_per_state: ARRAY_BYTES_PER_STATE,
        ..Layout::HASHED
    };
    if G::CAN_EXPAND_AHEAD {
        layout.bytes_per_state = ARRAY_BYTES_PER_PACKED_STATE;
        if run.budget.bytes_left() > 1 << 20 {
            layout.first_states = FIRST_PACKED_STATES;
        }
    }
    layout
}

/// Replaces each state on the way to `end` by the equal one that the move to it gives now. They may
/// differ in a field that `Eq` ignores, if a state has got another way since it was expanded.
/// Returns `None` if a move is gone.
#[inline(never)]
pub(super) fn refresh_way<G: Graph>(graph: &G, tree: &mut Tree<'_, G>, end: StateId) -> Option<()> {
    // The parent links are turned round for the walk from the start, which then restores them.
    let (mut id, mut next) = (end, NO_PARENT);
    while id != NO_PARENT {
        (next, id) = (id, std::mem::replace(&mut tree.table.value_mut(id).parent, next));
    }
    while next != NO_PARENT {
        if id != NO_PARENT {
            let state = emitted(graph, tree.table.state(id), tree.table.state(next))?;
            *tree.table.get_mut(next).0 = state;
        }
        (id, next) = (next, std::mem::replace(&mut tree.table.value_mut(next).parent, id));
    }
    Some(())
}

/// Returns the state equal to `to` that the cheapest move from `from` gives.
pub(crate) fn emitted<G: Graph>(graph: &G, from: &G::Node, to: &G::Node) -> Option<G::Node> {
    let mut cheapest: Option<(G::Node, u64)> = None;
    Run::each_edge(graph, from, &mut |end, cost| {
        if end == *to && cheapest.as_ref().is_none_or(|&(_, least)| cost < least) {
            cheapest = Some((end, cost));
        }
    });
    cheapest.map(|(end, _)| end)
}

/// Returns an empty tree for the states of `run`.
#[inline(always)]
pub(crate) fn new_tree<'a, G: Graph>(run: &Run<'a, G>) -> Tree<'a, G> {
    SearchTree::new(StateTable::new(Ranks(run.graph), layout(run)))
}
