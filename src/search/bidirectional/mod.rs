//! Breadth-first search from both ends (Pohl, "Bi-directional search", 1971), with his rule that
//! the smaller frontier goes next.

mod side;

use super::bfs::breadth_first;
use super::both_ends::run_from_both_ends;
use crate::engine::breadth_first::Sequential;
use crate::engine::graph::{Graph, Reversible, StateId};
use crate::engine::interface::SearchDirection;
use crate::engine::path::Proved;
use crate::engine::store::StateRegistry;
use crate::search::driver::{Run, SearchResult, run_search};
use crate::search::name;
use crate::space::BROKEN_RANKING;
use crate::{Limit, Predecessors, Problem, Report, Searcher};
use side::{Meeting, Side};
use std::hash::Hash;

/// A side gets a turn, however wide its front, once the other has this many times its states.
/// Otherwise one endless corridor would hide that the other side is about to run dry.
const MAX_IMBALANCE: u64 = 1024;
/// A smaller front is stored in the time that it takes to set up a Bloom filter.
const MIN_LOOK_AHEAD_FRONT: usize = 8;
/// Looking ahead makes a layer's moves twice, which pays only if layers grow about fourfold: the
/// front is then this many times all the layers before it.
const MIN_LOOK_AHEAD_GROWTH: usize = 3;
/// The filter is built from the other front, which must not dwarf the layer that it saves.
const MAX_LOOK_AHEAD_IMBALANCE: usize = 32;

/// Bidirectional breadth-first search: finds a path with the fewest moves, and ignores their costs.
///
/// It searches forward from the starts and backward from the goals, so the space must have
/// [`Predecessors`]. Each step expands a whole layer of the smaller frontier. It ends with a path
/// when the two meet, or with a proof that there is none when either is empty. If the goals are given
/// by a test ([`Problem::until`]), it searches forward only.
///
/// In the statistics each child counts as a goal test, and the layer in which the two sides meet is
/// no part of the peak frontier, since it is not always stored.
///
/// ```
/// use searchspace::{Bidirectional, Problem, Searcher, from_fn};
///
/// let cube = from_fn(|&bits: &u16| (0..16).map(move |bit| bits ^ 1 << bit)).undirected();
/// let report = Bidirectional::new().search(&Problem::new(&cube, 0, 0b111_111));
/// assert!(report.path().is_some_and(|path| path.len() == 6 && path.has_fewest_moves()));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bidirectional;

name!(Bidirectional, "bidirectional", new);

impl<S: Predecessors> Searcher<S> for Bidirectional {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        run_search!(problem, &[], run_from_both_ends, bidirectional)
    }
}

fn bidirectional<G: Reversible>(run: &mut Run<'_, G>) -> SearchResult<G> {
    let graph = run.graph;
    bidirectional_by(run, graph, &graph.reversed())
}

/// Searches by the `ahead` moves, which are those of the run's graph, and by the `reversed` ones.
pub(super) fn bidirectional_by<G: Graph>(
    run: &mut Run<'_, G>,
    ahead: &impl Graph<Node = G::Node>,
    reversed: &impl Graph<Node = G::Node>,
) -> SearchResult<G> {
    let Some(goals) = run.goals else { return breadth_first(run, &Sequential::new()) };
    let graph = run.graph;
    let mut forward =
        Side::new(StateRegistry::small(graph, run.starts, run.store, &mut run.budget)?);
    let mut backward = Side::new(StateRegistry::small(graph, goals, run.store, &mut run.budget)?);
    loop {
        run.recorder.note_front(forward.front() + backward.front(), &mut run.budget);
        run.budget.stats_mut().states = Some(forward.states() + backward.states());
        if forward.front() == 0 || backward.front() == 0 {
            return run.exhausted_side(&forward.layers, Some(&backward.layers), reversed);
        }
        run.budget.set_depth(forward.depth() + backward.depth());
        if run.budget.depth() == run.budget.max_depth() {
            return Err(Limit::Depth);
        }
        let before = *run.budget.stats();
        let meeting = if is_turn_of(&forward, &backward) {
            advance(run, &mut forward, ahead, &mut backward, reversed, SearchDirection::Forward)
        } else {
            advance(run, &mut backward, reversed, &mut forward, ahead, SearchDirection::Backward)
                .map(|met| met.map(|Meeting { own, other }| Meeting { own: other, other: own }))
        };
        // Each child counts as tested, since a layer that is not stored cannot tell the new ones.
        let stats = run.budget.stats_mut();
        stats.goal_tests = before.goal_tests + (stats.generated - before.generated);
        if let Some(meeting) = meeting? {
            let mut nodes = Vec::new();
            run.budget.grow(&mut nodes, forward.depth() + backward.depth() + 2)?;
            run.trace_back(&forward.layers.registry.states, meeting.own, &mut nodes)?;
            nodes.reverse();
            nodes.pop();
            run.trace_back(&backward.layers.registry.states, meeting.other, &mut nodes)?;
            // No state was shared before this layer, so the first shared one is on a shortest path.
            return run.found_nodes(nodes, Proved::fewest_moves(true));
        }
    }
}

fn is_turn_of<N: Clone + Eq + Hash>(side: &Side<N>, other: &Side<N>) -> bool {
    let weight = |side: &Side<N>, other: &Side<N>| {
        let is_far_ahead = side.states() > MAX_IMBALANCE * other.states();
        (is_far_ahead, side.front(), side.states())
    };
    weight(side, other) <= weight(other, side)
}

/// Grows `side` by a layer, up to the first node that `other` holds.
fn advance<G: Graph>(
    run: &mut Run<'_, G>,
    side: &mut Side<G::Node>,
    moves: &impl Graph<Node = G::Node>,
    other: &mut Side<G::Node>,
    other_moves: &impl Graph<Node = G::Node>,
    direction: SearchDirection,
) -> Result<Option<Meeting>, Limit> {
    if G::CAN_EXPAND_AHEAD {
        side.store_sketch(moves, &mut run.budget)?;
        if is_worth_looking_ahead(run, side, other) {
            return side.look_ahead(moves, other, &mut run.budget);
        }
        other.store_sketch(other_moves, &mut run.budget)?;
    }
    let other = &other.layers.registry;
    let met = side.layers.advance(moves, &Sequential::new(), &mut run.budget, |new, budget| {
        let shared = other.first_shared(run.graph, new.registry, new.ids.clone(), new.batch);
        run.recorder.tested(&new.registry.states, new.ids, shared, direction, budget)
    })?;
    Ok(met.map(|own| Meeting { own, other: find(other, &side.layers.registry.states.nodes[own]) }))
}

/// Whether the next layer will dwarf all that `side` holds.
fn is_worth_looking_ahead<G: Graph>(
    run: &Run<'_, G>,
    side: &Side<G::Node>,
    other: &Side<G::Node>,
) -> bool {
    let front = side.front();
    !run.recorder.is_tracing()
        && front >= MIN_LOOK_AHEAD_FRONT
        && front / MIN_LOOK_AHEAD_GROWTH >= side.layers.front.start as usize
        && other.front() / MAX_LOOK_AHEAD_IMBALANCE <= front
        && run.budget.expansions_left().is_ok_and(|allowed| allowed >= front)
}

pub(super) fn find<N: Clone + Eq + Hash>(registry: &StateRegistry<N>, node: &N) -> StateId {
    registry.find(node).expect(BROKEN_RANKING)
}
