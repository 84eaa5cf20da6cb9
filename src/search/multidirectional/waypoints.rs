//! The fronts of all waypoints in one table, so that one look-up finds every front that holds a state.

use super::network::{FrontEntry, FrontId};
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::graph::{Graph, NO_PARENT, StateId};
use crate::engine::memory::SegmentedVec;
use crate::engine::store::HashedRegistry;
use std::hash::Hash;

/// A front passes over a state if this number of other fronts that go its way hold it. Without such a bound,
/// waypoints that lie close together would each search the same states, and each meet all the rest.
const MAX_HOLDERS: usize = 8;

/// The visit of one front to one state. A waypoint's [`FrontEntry`] has a visit's id.
#[derive(Clone, Copy)]
struct Visit {
    state: StateId,
    front: FrontId,
    depth: u32,
    /// The visit that this one came from.
    parent: StateId,
    /// The visit to the same state before this one.
    earlier: StateId,
}

pub(super) struct WaypointFronts<N> {
    registry: HashedRegistry<N>,
    /// For each state.
    last_visits: SegmentedVec<StateId>,
    visits: SegmentedVec<Visit>,
}

impl<N: Clone + Eq + Hash> WaypointFronts<N> {
    pub(super) fn new() -> Self {
        Self {
            registry: HashedRegistry::empty(),
            last_visits: SegmentedVec::new(),
            visits: SegmentedVec::new(),
        }
    }

    /// Returns the id of the next visit.
    pub(super) fn len(&self) -> StateId {
        self.visits.len()
    }

    pub(super) fn node(&self, visit: StateId) -> &N {
        &self.registry.states.nodes[self.visits[visit].state]
    }

    /// Returns the nodes from a visit back to its waypoint.
    pub(super) fn way_back(&self, visit: StateId) -> impl Iterator<Item = &N> + Clone {
        self.follow(visit, |visit| visit.parent).map(|entry| self.node(entry.id))
    }

    /// Returns the fronts that hold `node`.
    pub(super) fn holders(&self, node: &N) -> impl Iterator<Item = FrontEntry> {
        let state = if self.len() == 0 { None } else { self.registry.find(node) };
        self.follow(state.map_or(NO_PARENT, |state| self.last_visits[state]), |visit| visit.earlier)
    }

    /// Returns the fronts that held the state of `visit` before it.
    pub(super) fn earlier_holders(&self, visit: StateId) -> impl Iterator<Item = FrontEntry> {
        self.follow(self.visits[visit].earlier, |visit| visit.earlier)
    }

    fn follow(
        &self,
        mut id: StateId,
        next: fn(&Visit) -> StateId,
    ) -> impl Iterator<Item = FrontEntry> + Clone {
        std::iter::from_fn(move || {
            let visit = (id != NO_PARENT).then(|| &self.visits[id])?;
            let id = std::mem::replace(&mut id, next(visit));
            Some(FrontEntry { front: visit.front, id, depth: visit.depth })
        })
    }

    /// Adds `node` to a front, unless that holds it or passes it over.
    pub(super) fn enter(
        &mut self,
        graph: &impl Graph<Node = N>,
        front: FrontId,
        node: N,
        parent: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<Option<FrontEntry>, Limit> {
        let (state, is_new) = self.registry.intern(graph, node, NO_PARENT, budget)?;
        if is_new {
            self.last_visits.push(NO_PARENT, budget)?;
        }
        let earlier = self.last_visits[state];
        let mut holders = 0;
        for holder in self.follow(earlier, |visit| visit.earlier) {
            holders += usize::from(holder.front.direction() == front.direction());
            if holder.front == front || holders == MAX_HOLDERS {
                return Ok(None);
            }
        }
        let id = self.len();
        let depth = if parent == NO_PARENT { 0 } else { self.visits[parent].depth + 1 };
        self.visits.push(Visit { state, front, depth, parent, earlier }, budget)?;
        self.last_visits[state] = id;
        Ok(Some(FrontEntry { front, id, depth }))
    }
}
