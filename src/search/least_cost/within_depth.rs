//! The cheapest path within a depth limit, by a search with several labels for each state.
//!
//! The cheapest way to a state may use up moves that a more expensive way leaves for later. So this
//! keeps each way that no other *dominates*, by costing no more and having no more moves. That can
//! be many ways for a state, so it runs only once the plain search has met the limit.

use super::{End, Search, outcome};
use crate::Limit;
use crate::costs::engine::{Label, Lookup, NO_NODE, NodeId, NodeStore, OpenList};
use crate::graph::{Children, Graph};
use crate::runtime::alloc::SegmentedVec;
use crate::search::driver::{Incompleteness, SearchResult};

type WayId = u32;
const NO_WAY: WayId = WayId::MAX;

/// A path from a start to a state.
#[derive(Clone, Copy)]
struct Way {
    node: NodeId,
    g: u64,
    depth: u32,
    /// The way that this one extends by a move.
    parent: WayId,
    /// The next way to the same state, which has more moves and costs less.
    next: WayId,
    is_open: bool,
}

struct Ways {
    all: SegmentedVec<Way>,
    /// For each state, the way with the fewest moves.
    first: SegmentedVec<WayId>,
    open: OpenList<u64>,
    /// The lowest estimate so far, and the first way to have it.
    closest: Option<(u64, WayId)>,
}

impl Ways {
    /// The states of a way, from its end back.
    fn nodes(&self, id: Option<WayId>) -> impl Iterator<Item = NodeId> + Clone {
        let parent = |&id: &WayId| Some(self.all[id].parent).filter(|&id| id != NO_WAY);
        std::iter::successors(id, parent).map(|id| self.all[id].node)
    }
}

impl<G: Graph> Search<'_, '_, G> {
    /// Searches again from the starts. The table is kept, but only to number the states.
    #[cold]
    pub(super) fn within_depth(
        mut self,
        estimate: Option<&dyn Fn(&G::Node) -> u64>,
        is_exact: bool,
    ) -> SearchResult<G> {
        let (all, first) = (SegmentedVec::new(), SegmentedVec::new());
        let mut ways = Ways { all, first, open: OpenList::new(), closest: None };
        let end = self.find_way(&mut ways, estimate.unwrap_or(&|_| 0));
        let Self { run, table, .. } = self;
        let states = |id| ways.nodes(id).map(|id| &table.nodes[id].state);
        let result = end.and_then(|end| outcome(run, end, |id| states(Some(id)), is_exact));
        if estimate.is_some() {
            run.set_closest(&result, states(ways.closest.map(|(_, id)| id)));
        }
        result
    }

    fn find_way(
        &mut self,
        ways: &mut Ways,
        estimate: &dyn Fn(&G::Node) -> u64,
    ) -> Result<End, Limit> {
        self.front = 0;
        for start in self.run.starts {
            self.add_way(ways, start.clone(), 0, NO_WAY, estimate)?;
        }
        let mut edges = Children::new();
        let mut skipped = Incompleteness::default();
        let mut least_cut_f = u64::MAX;
        while let Some(id) = ways.open.pop() {
            let run = &mut *self.run;
            run.budget.tick(1)?;
            if !std::mem::take(&mut ways.all[id].is_open) {
                continue;
            }
            run.recorder.note_front(self.front, &mut run.budget);
            self.front -= 1;
            let Way { node, g, depth, .. } = ways.all[id];
            let state = &self.table.nodes[node].state;
            run.budget.depth = depth as usize;
            if run.goal.is_goal(state, &mut run.budget) {
                return Ok(End::Goal { id, is_cheapest: g <= least_cut_f });
            }
            if run.budget.depth == run.budget.max_depth {
                least_cut_f = least_cut_f.min(g.saturating_add(estimate(state)));
                continue;
            }
            edges.expand_with_costs(run.graph, state, None, &mut run.budget)?;
            for (to, step) in edges.drain() {
                match g.checked_add(step) {
                    Some(g) => self.add_way(ways, to, g, id, estimate)?,
                    None => skipped.limit = Some(Limit::Cost),
                }
            }
        }
        // The limit hides nothing behind a state that was also reached by fewer moves.
        for node in 0..ways.first.len() {
            self.run.budget.tick(1)?;
            let first = ways.first[node];
            if first != NO_WAY && ways.all[first].depth as usize == self.run.budget.max_depth {
                skipped.limit = Some(Limit::Depth);
            }
        }
        Ok(End::Exhausted(skipped))
    }

    /// Opens a way to `state`, unless another dominates it, and drops those that it dominates.
    fn add_way(
        &mut self,
        ways: &mut Ways,
        state: G::Node,
        g: u64,
        parent: WayId,
        estimate: &dyn Fn(&G::Node) -> u64,
    ) -> Result<(), Limit> {
        let (from, depth) = match parent {
            NO_WAY => (NO_NODE, 0),
            _ => (ways.all[parent].node, ways.all[parent].depth + 1),
        };
        let node = match self.look_up(&state)? {
            Lookup::Known(node) => node,
            Lookup::New(key) => self.store(key, state, Label { g, step: 0, parent: from })?,
        };
        while ways.first.len() <= node {
            self.run.budget.tick(1)?;
            ways.first.push(NO_WAY, &mut self.run.budget)?;
        }

        let (mut before, mut next) = (NO_WAY, ways.first[node]);
        while next != NO_WAY {
            self.run.budget.tick(1)?;
            let other = &mut ways.all[next];
            if other.depth <= depth && other.g <= g {
                return Ok(());
            } else if other.depth < depth {
                before = next;
            } else if other.g >= g {
                self.front -= usize::from(std::mem::take(&mut other.is_open));
            } else {
                break;
            }
            next = other.next;
        }
        let id = ways.all.len();
        ways.all.push(Way { node, g, depth, parent, next, is_open: true }, &mut self.run.budget)?;
        match before {
            NO_WAY => ways.first[node] = id,
            _ => ways.all[before].next = id,
        }

        let h = estimate(&self.table.nodes[node].state);
        if ways.closest.is_none_or(|(lowest, _)| h < lowest) {
            ways.closest = Some((h, id));
        }
        self.before_push(&mut ways.open)?;
        ways.open.push(g, h, id);
        self.front += 1;
        self.run.budget.tick(1)
    }
}
