//! Notes what a search explores: the size of its frontier, and the trace if one is asked for.
//!
//! The trace is behind a trait object that only `Problem::traced` makes, so a program that asks for
//! none compiles none.

use super::builder::TraceBuilder;
use crate::engine::budget::Budget;
use crate::engine::graph::{Edge, Graph, StateId};
use crate::engine::hasher::StateHasher;
use crate::engine::interface::SearchDirection;
use crate::engine::store::StateList;
use crate::space::Unpacked;
use crate::{Limit, Path, SearchSpace, Trace};
use std::collections::HashMap;
use std::ops::Range;

/// A state with more moves has them kept, so that it is not expanded again for each child.
const MANY_MOVES: usize = 32;
/// A state with many moves has them kept once in this many look-ups. By then, listing them has
/// cost as much as hashing them will.
const LOOKUPS_PER_KEPT: usize = 8;

/// The first of the cheapest moves to each child of one state, and its cost.
type MovesByChild<G> = HashMap<<G as Graph>::Node, (<G as Graph>::Label, u64), StateHasher>;

/// Begins the trace of a search from these starts. The number is the most states to record.
pub(crate) type BeginTrace<S, State = <S as SearchSpace>::State, Move = <S as SearchSpace>::Move> =
    for<'a> fn(&'a S, &[State], usize) -> Box<dyn Record<State, Move> + 'a>;

/// A trace that is being recorded, with the type of its space erased.
pub(crate) trait Record<State, Move> {
    /// Forgets all but the `starts`.
    fn restart(&mut self, starts: &[State]);
    fn is_cut(&self) -> bool;
    fn add_front(&mut self, states: u64);
    fn add_edge(&mut self, from: &State, to: &State, budget: &mut Budget<'_>) -> Result<(), Limit>;
    fn finish(self: Box<Self>, path: Option<&Path<State, Move>>) -> Box<Trace<State, Move>>;
}

/// Starts to record a trace. It is the only [`BeginTrace`].
pub(crate) fn begin_trace<'a, S: SearchSpace>(
    space: &'a S,
    starts: &[S::State],
    max_states: usize,
) -> Box<dyn Record<S::State, S::Move> + 'a> {
    Box::new(Recording {
        graph: Unpacked(space),
        max_states,
        trace: TraceBuilder::new(starts, max_states),
        caches: HashMap::default(),
        cache_bytes: 0,
        lookups: 0,
    })
}

pub(crate) struct TraceRecorder<'a, G: Graph> {
    graph: &'a G,
    recording: Option<Box<dyn Record<G::State, G::Move> + 'a>>,
}

struct Recording<G: Graph> {
    graph: G,
    max_states: usize,
    trace: TraceBuilder<G::State, G::Move>,
    caches: HashMap<G::Node, MovesByChild<G>, StateHasher>,
    /// The memory that is reserved for `caches`.
    cache_bytes: usize,
    lookups: usize,
}

impl<'a, G: Graph> TraceRecorder<'a, G> {
    pub(crate) fn new(
        graph: &'a G,
        recording: Option<Box<dyn Record<G::State, G::Move> + 'a>>,
    ) -> Self {
        Self { graph, recording }
    }

    /// Returns the trace, with `path` marked.
    pub(crate) fn into_trace(
        self,
        path: Option<&Path<G::State, G::Move>>,
    ) -> Option<Box<Trace<G::State, G::Move>>> {
        self.recording.map(|recording| recording.finish(path))
    }

    pub(crate) fn restart(&mut self, starts: &[G::State]) {
        self.recording.iter_mut().for_each(|recording| recording.restart(starts));
    }

    pub(crate) fn is_tracing(&self) -> bool {
        self.recording.is_some()
    }

    /// Returns whether there is a trace with room for more states.
    #[inline]
    pub(crate) fn wants_edges(&self) -> bool {
        self.recording.as_ref().is_some_and(|recording| !recording.is_cut())
    }

    /// Notes the size of the frontier between two steps.
    #[inline]
    pub(crate) fn note_front(&mut self, front: usize, budget: &mut Budget<'_>) {
        budget.note_front(front);
        if let Some(recording) = &mut self.recording {
            recording.add_front(front as u64);
        }
    }

    /// Counts and records the nodes of `ids` as tested, up to `hit`, and passes that on.
    #[inline]
    pub(crate) fn tested(
        &mut self,
        registry: &StateList<G::Node>,
        ids: Range<StateId>,
        hit: Option<StateId>,
        direction: SearchDirection,
        budget: &mut Budget<'_>,
    ) -> Result<Option<StateId>, Limit> {
        let ids = ids.start..hit.map_or(ids.end, |id| id + 1);
        budget.count_goal_tests(ids.len() as u64);
        self.record(registry, ids, direction, budget)?;
        Ok(hit)
    }

    /// Records the move between each of `ids` and its parent.
    #[inline(always)]
    pub(crate) fn record(
        &mut self,
        registry: &StateList<G::Node>,
        ids: Range<StateId>,
        direction: SearchDirection,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        if self.wants_edges() { self.add_edges(registry, ids, direction, budget) } else { Ok(()) }
    }

    #[cold]
    fn add_edges(
        &mut self,
        registry: &StateList<G::Node>,
        ids: Range<StateId>,
        direction: SearchDirection,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        for (id, parent) in ids.filter_map(|id| Some((id, registry.parent(id)?))) {
            let (from, to) = match direction {
                SearchDirection::Forward => (parent, id),
                SearchDirection::Backward => (id, parent),
            };
            self.record_move(&registry.nodes[from], &registry.nodes[to], budget)?;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn record_move(
        &mut self,
        from: &G::Node,
        to: &G::Node,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        match &mut self.recording {
            Some(recording) if !recording.is_cut() => self.graph.with_state(from, |from| {
                self.graph.with_state(to, |to| recording.add_edge(from, to, budget))
            }),
            _ => Ok(()),
        }
    }
}

impl<State, G> Record<State, G::Move> for Recording<G>
where
    State: Clone + Eq + std::hash::Hash,
    G: Graph<State = State, Node = State>,
{
    fn restart(&mut self, starts: &[State]) {
        self.trace = TraceBuilder::new(starts, self.max_states);
        self.caches = HashMap::default();
        self.cache_bytes = 0;
    }

    fn is_cut(&self) -> bool {
        self.trace.is_cut()
    }

    fn add_front(&mut self, states: u64) {
        self.trace.add_front(states);
    }

    fn add_edge(&mut self, from: &State, to: &State, budget: &mut Budget<'_>) -> Result<(), Limit> {
        budget.tick(1)?;
        // A backward search may walk out of a wall, by a move that cannot be made forward.
        let Some(label) = self.label(from, to, budget)? else { return Ok(()) };
        self.trace.reserve_edge()?;
        if self.trace.add_edge(from, self.graph.step(label), to) {
            let bytes = TraceBuilder::<State, G::Move>::BYTES_PER_EDGE + self.graph.heap_bytes(to);
            budget.reserve_bytes(bytes)?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>, path: Option<&Path<State, G::Move>>) -> Box<Trace<State, G::Move>> {
        self.trace.finish(path)
    }
}

impl<G: Graph> Recording<G> {
    /// Returns the first of the cheapest moves between two nodes.
    fn label(
        &mut self,
        from: &G::Node,
        to: &G::Node,
        budget: &mut Budget<'_>,
    ) -> Result<Option<G::Label>, Limit> {
        let graph = &self.graph;
        if let Some(by_child) = self.caches.get(from) {
            return Ok(by_child.get(to).map(|(label, _)| label.clone()));
        }
        let mut moves = 0;
        let label = graph.cheapest_edge(from, to, &mut moves).map(|(label, _)| label);
        if moves <= MANY_MOVES {
            return Ok(label);
        }
        budget.tick(moves)?;
        self.lookups += 1;
        // Twice the entries covers a hash table's slack.
        let entry_bytes = 2 * size_of::<Edge<G::Label, G::Node>>() + graph.heap_bytes(to);
        let bytes = moves.saturating_mul(entry_bytes).saturating_add(graph.heap_bytes(from));
        // What is kept only saves time, so it gives way at a quarter of the memory that is free.
        let room = (budget.bytes_left() + self.cache_bytes) / 4;
        if !self.lookups.is_multiple_of(LOOKUPS_PER_KEPT) || bytes > room {
            return Ok(label);
        } else if self.cache_bytes + bytes > room {
            self.caches = HashMap::default();
            budget.release(std::mem::take(&mut self.cache_bytes));
        }
        budget.reserve_bytes(bytes)?;
        self.cache_bytes += bytes;
        let mut by_child = MovesByChild::<G>::default();
        by_child.try_reserve(moves).and(self.caches.try_reserve(1)).map_err(|_| Limit::Memory)?;
        graph.edges(from, None, |Edge { label, to, cost }| {
            if by_child.get(&to).is_none_or(|&(_, least)| cost < least) {
                by_child.insert(to, (label, cost));
            }
        });
        self.caches.insert(from.clone(), by_child);
        Ok(label)
    }
}
