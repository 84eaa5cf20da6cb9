//! Search from both ends and from waypoints, until fronts that have met link the ends.
//!
//! The fronts from the starts and from the goals are whole breadth-first searches, and alone decide
//! what is proved. Those of the waypoints only offer short cuts.

mod network;
mod waypoints;

use super::bidirectional::find;
use super::both_ends::run_from_both_ends;
use crate::engine::breadth_first::{Layers, Sequential};
use crate::engine::budget::Budget;
use crate::engine::graph::{Children, Graph, NO_PARENT, Reversible, StateId};
use crate::engine::interface::SearchDirection;
use crate::engine::path::Proved;
use crate::engine::store::{HashedRegistry, StateRegistry};
use crate::search::driver::{Run, SearchResult, run_search};
use crate::search::goal::GoalTest;
use crate::search::name;
use crate::space::symmetry::all_canonical;
use crate::{Limit, Predecessors, Problem, Report, Searcher};
use network::{FrontEntry, FrontId, Link, Network};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;
use waypoints::WaypointFronts;

/// Breadth-first search from both ends and from waypoints: states that you expect to lie on the way.
///
/// Frontiers grow from the starts, from the goals, and both ways from each waypoint, so the space
/// must have [`Predecessors`]. The one with the fewest states expands its next layer. The search ends
/// when frontiers that have met link a start to a goal. It is complete, and its path need not be
/// shortest. A useless waypoint only adds work, and the work for each state is bounded, however many
/// waypoints there are.
///
/// ```
/// use searchspace::{Multidirectional, Problem, Searcher, from_fn};
///
/// let plane = from_fn(|&(x, y): &(i32, i32)| [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]);
/// let plane = plane.undirected();
/// let search = Multidirectional::new([(10, 0), (20, 0)]);
/// assert_eq!(search.search(&Problem::new(&plane, (0, 0), (30, 0))).path().unwrap().len(), 30);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Multidirectional<State> {
    waypoints: Vec<State>,
}

impl<State> Multidirectional<State> {
    /// Creates a multidirectional searcher, with any number of waypoints in any order.
    pub fn new(waypoints: impl IntoIterator<Item = State>) -> Self {
        Self { waypoints: waypoints.into_iter().collect() }
    }
}

name!(Multidirectional<State>, "multidirectional");

impl<S: Predecessors> Searcher<S> for Multidirectional<S::State> {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        let waypoints = &all_canonical(problem.space, self.waypoints.iter().cloned());
        run_search!(problem, waypoints, run_from_both_ends, |run| multidirectional(run, waypoints))
    }
}

/// A front that can grow. The one with the fewest states is least, and the first of equals.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    states: StateId,
    front: FrontId,
    /// The ids of its newest layer start here.
    first: StateId,
    len: StateId,
}

struct Search<N> {
    from_starts: Layers<N>,
    /// `None` if the goals are given by a test.
    from_goals: Option<Layers<N>>,
    waypoints: WaypointFronts<N>,
    network: Network,
    children: Children<N>,
}

fn multidirectional<G: Reversible>(
    run: &mut Run<'_, G>,
    waypoints: &[G::State],
) -> SearchResult<G> {
    let graph = run.graph;
    let reversed = graph.reversed();
    let fronts = waypoints.len().checked_mul(2).and_then(|fronts| u32::try_from(fronts + 2).ok());
    let fronts = fronts.ok_or(Limit::Memory)?;
    let mut layers = |roots| Layers::new(graph, roots, run.store, &mut run.budget);
    let mut search = Search {
        from_starts: layers(run.starts)?,
        from_goals: run.goals.map(layers).transpose()?,
        waypoints: WaypointFronts::new(),
        network: Network::new(waypoints.len(), &mut run.budget)?,
        children: Children::new(),
    };
    let mut turns = Vec::new();
    run.budget.grow(&mut turns, fronts as usize)?;
    for front in [FrontId::FROM_STARTS, FrontId::FROM_GOALS] {
        let len = search.end(front).map(|end| end.registry.len());
        turns.extend(len.map(|len| Reverse(Turn { states: len, front, first: 0, len })));
    }
    let waypoints = graph.nodes(waypoints);
    for front in (2..fronts).map(FrontId) {
        let root = waypoints[front.0 as usize / 2 - 1].clone();
        if let Some(first) = search.enter(run, front, root, NO_PARENT)? {
            turns.push(Reverse(Turn { states: 1, front, first, len: 1 }));
        }
    }
    let mut waiting: usize = turns.iter().map(|turn| turn.0.len as usize).sum();
    let mut states = waiting as u64;
    let mut turns = BinaryHeap::from(turns);
    loop {
        run.budget.stats_mut().states = Some(states);
        run.recorder.note_front(waiting, &mut run.budget);
        if search.network.is_complete() {
            return search.follow_chain(run);
        }
        let ends = || std::iter::once(&search.from_starts).chain(&search.from_goals);
        run.budget.set_depth(ends().map(|end| end.depth).sum());
        if run.budget.depth() >= run.budget.max_depth() {
            return Err(Limit::Depth);
        }
        let is_open = ends().all(|end| !end.front.is_empty());
        let Some(Reverse(turn)) = turns.pop().filter(|_| is_open) else {
            let reversed = &run.graph.reversed();
            return run.exhausted_side(&search.from_starts, search.from_goals.as_ref(), reversed);
        };
        let next = match turn.front.direction() {
            SearchDirection::Forward => search.advance(run, graph, &turn)?,
            SearchDirection::Backward => search.advance(run, &reversed, &turn)?,
        };
        waiting = waiting - turn.len as usize + next.len();
        if !search.network.is_complete() {
            states += next.len() as u64;
        }
        if !next.is_empty() {
            let len = next.len() as StateId;
            turns.push(Reverse(Turn { states: turn.states + len, first: next.start, len, ..turn }));
        }
    }
}

impl<N: Clone + Eq + Hash> Search<N> {
    fn end(&self, front: FrontId) -> Option<&Layers<N>> {
        if front == FrontId::FROM_STARTS {
            Some(&self.from_starts)
        } else {
            self.from_goals.as_ref()
        }
    }

    /// Grows a front by a layer, or until the chain is complete. Returns the new ids.
    fn advance<G: Graph<Node = N>>(
        &mut self,
        run: &mut Run<'_, G>,
        moves: &impl Graph<Node = N>,
        turn: &Turn,
    ) -> Result<std::ops::Range<StateId>, Limit> {
        let front = turn.front;
        if front.is_of_waypoint() {
            let first = self.waypoints.len();
            let mut children = std::mem::replace(&mut self.children, Children::new());
            for parent in turn.first..turn.first + turn.len {
                let nodes = children.expand(moves, self.waypoints.node(parent), &mut run.budget)?;
                run.budget.count_generated(nodes.len() as u64);
                for node in nodes.drain(..) {
                    self.enter(run, front, node, parent)?;
                    if self.network.is_complete() {
                        return Ok(first..self.waypoints.len());
                    }
                }
            }
            self.children = children;
            return Ok(first..self.waypoints.len());
        }
        let (side, other) = match &mut self.from_goals {
            Some(from_goals) if front == FrontId::FROM_GOALS => {
                (from_goals, Some(&self.from_starts))
            }
            from_goals => (&mut self.from_starts, from_goals.as_ref()),
        };
        let depth = side.depth as u32 + 1;
        side.advance(moves, &Sequential::new(), &mut run.budget, |new, budget| {
            let other = other.map(|other| &other.registry);
            let shared = other.and_then(|other| {
                other.first_shared(run.graph, new.registry, new.ids.clone(), new.batch)
            });
            let mut last = None;
            for id in new.ids.clone() {
                let node = &new.registry.states.nodes[id];
                let entry = FrontEntry { front, id, depth };
                let end = other.filter(|_| shared == Some(id));
                link(
                    &mut self.network,
                    &run.goal,
                    entry,
                    node,
                    end,
                    self.waypoints.holders(node),
                    budget,
                )?;
                if self.network.is_complete() {
                    last = Some(id);
                    break;
                }
            }
            run.recorder.tested(&new.registry.states, new.ids, last, front.direction(), budget)
        })?;
        Ok(side.front.clone())
    }

    /// Offers `node` to a waypoint's front, and returns its id there if it is taken.
    fn enter<G: Graph<Node = N>>(
        &mut self,
        run: &mut Run<'_, G>,
        front: FrontId,
        node: N,
        parent: StateId,
    ) -> Result<Option<StateId>, Limit> {
        let budget = &mut run.budget;
        budget.tick(1)?;
        let Some(entry) = self.waypoints.enter(run.graph, front, node, parent, budget)? else {
            return Ok(None);
        };
        let node = self.waypoints.node(entry.id);
        if parent != NO_PARENT {
            budget.count_goal_tests(1);
            let parent = self.waypoints.node(parent);
            match front.direction() {
                SearchDirection::Forward => run.recorder.record_move(parent, node, budget)?,
                SearchDirection::Backward => run.recorder.record_move(node, parent, budget)?,
            }
        }
        let end = match front.direction() {
            SearchDirection::Forward => self.from_goals.as_ref(),
            SearchDirection::Backward => Some(&self.from_starts),
        };
        let end = end.map(|end| &end.registry).filter(|end| end.contains_foreign(run.graph, node));
        let holders = self.waypoints.earlier_holders(entry.id);
        link(&mut self.network, &run.goal, entry, node, end, holders, budget)?;
        Ok(Some(entry.id))
    }

    /// The path along the chain of links, with its loops cut out.
    fn follow_chain<G: Graph<Node = N>>(&self, run: &mut Run<'_, G>) -> SearchResult<G> {
        // Each state keeps the parent of its first visit, which leaves out every loop.
        let mut walked = HashedRegistry::empty();
        let mut last = NO_PARENT;
        let mut nodes = Vec::new();
        for link in self.network.chain() {
            for entry in std::iter::once(link.forward).chain(link.backward) {
                match self.end(entry.front).filter(|_| !entry.front.is_of_waypoint()) {
                    Some(end) => run.trace_back(&end.registry.states, entry.id, &mut nodes)?,
                    None => run.copy_path(self.waypoints.way_back(entry.id), &mut nodes)?,
                }
                if entry.front.direction() == SearchDirection::Forward {
                    nodes.reverse();
                }
                for node in nodes.drain(..) {
                    run.budget.tick(1)?;
                    last = walked.intern(run.graph, node, last, &mut run.budget)?.0;
                }
            }
        }
        run.found(&walked.states, last, Proved::NOTHING)
    }
}

/// Adds the links through a node that a front has just entered. `end` is the opposite end, if that
/// holds the node too, and `holders` are the waypoints' fronts that do.
fn link<G: Graph>(
    network: &mut Network,
    goal: &GoalTest<'_, G>,
    entry: FrontEntry,
    node: &G::Node,
    end: Option<&StateRegistry<G::Node>>,
    holders: impl Iterator<Item = FrontEntry>,
    budget: &mut Budget<'_>,
) -> Result<(), Limit> {
    let front = entry.front.opposite_end();
    let is_goal = goal.is_closure() && front == FrontId::FROM_GOALS && goal.accepts(node);
    if (is_goal || end.is_some()) && network.lacks(entry.front, front) {
        let link = end.map_or(Link { forward: entry, backward: None }, |end| {
            let id = find(end, node);
            Link::between(
                entry,
                FrontEntry { front, id, depth: end.states.ancestry(id).count() as u32 - 1 },
            )
        });
        // Finding a node in a ranked registry takes a scan.
        budget.poll()?;
        network.add(link, budget)?;
    }
    for holder in holders.filter(|holder| holder.front.direction() != entry.front.direction()) {
        if network.lacks(entry.front, holder.front) {
            network.add(Link::between(entry, holder), budget)?;
        }
    }
    Ok(())
}
