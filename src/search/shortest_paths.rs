//! All paths with the fewest moves, as the edges that lead from each layer to the next.

use crate::engine::budget::Budget;
use crate::engine::graph::{Children, StateId};
use crate::engine::hasher::StateHasher;
use crate::engine::impl_debug;
use crate::engine::memory::SegmentedVec;
use crate::engine::store::HashedRegistry;
use crate::search::driver::Run;
use crate::space::Unpacked;
use crate::space::path::Proved;
use crate::space::symmetry::{Unmerged, canonical};
use crate::{Limit, Path, Problem, SearchSpace};
use std::collections::HashSet;

/// Every path with the fewest moves, from any start to any goal.
///
/// Two moves between the same states make two paths. An unreachable goal has none. Symmetric states
/// are not merged, so that every path is counted, but a listed goal stands for its
/// [class](SearchSpace::canonical_form).
///
/// ```
/// use searchspace::{Problem, ShortestPaths, from_fn};
///
/// let lattice = from_fn(|&(x, y): &(u8, u8)| [(x + 1, y), (x, y + 1)]);
/// let paths = ShortestPaths::find(&Problem::new(&lattice, (0, 0), (20, 20)))?;
/// assert_eq!(paths.count(), Some(137_846_528_820));
/// assert_eq!((paths.states().count(), paths.edges().count()), (21 * 21, 2 * 20 * 21));
/// assert!(paths.iter().take(3).all(|path| path.len() == 40));
/// # Ok::<(), searchspace::Limit>(())
/// ```
pub struct ShortestPaths<'a, S: SearchSpace> {
    space: &'a S,
    registry: HashedRegistry<S::State>,
    ways: Ways,
    /// The label of each edge. The order of the moves may differ between calls, so it cannot be
    /// looked up later.
    labels: SegmentedVec<S::Move>,
    goals: Vec<StateId>,
}

/// The shortest ways to every state.
struct Ways {
    ways_in: SegmentedVec<WaysIn>,
    edges: SegmentedVec<Edge>,
}

/// The shortest ways to one state.
#[derive(Clone, Copy)]
struct WaysIn {
    /// 0 once it has overflowed.
    count: u128,
    last_edge: Option<StateId>,
}

/// A move on a shortest way to some state.
#[derive(Clone, Copy)]
struct Edge {
    from: StateId,
    /// Its own number, under which its label is kept.
    id: StateId,
    /// The previous edge into the same state.
    sibling: Option<StateId>,
}

fn add_counts(a: u128, b: u128) -> u128 {
    if a == 0 || b == 0 { 0 } else { a.checked_add(b).unwrap_or(0) }
}

impl Ways {
    /// Adds a move into the newest layer, to a state that is known or the next to be.
    fn add(&mut self, from: StateId, to: StateId, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let count = self.ways_in[from].count;
        let id = self.edges.len();
        let last_edge = Some(id);
        if to == self.ways_in.len() {
            self.ways_in.push(WaysIn { count, last_edge }, budget)?;
            return self.edges.push(Edge { from, id, sibling: None }, budget);
        }
        let known = self.ways_in[to];
        self.ways_in[to] = WaysIn { count: add_counts(known.count, count), last_edge };
        self.edges.push(Edge { from, id, sibling: known.last_edge }, budget)
    }

    /// The states that an edge into `id` comes from, each once.
    fn parents(&self, id: StateId) -> impl Iterator<Item = StateId> {
        let edge = |id: Option<StateId>| id.map(|id| self.edges[id]);
        let edges =
            std::iter::successors(edge(self.ways_in[id].last_edge), move |e| edge(e.sibling));
        // Parallel moves lie side by side.
        let mut last = None;
        edges.map(|edge| edge.from).filter(move |&from| last.replace(from) != Some(from))
    }

    /// The states on the ways to `goals`, which lie in one layer. The nearest come first.
    fn leading_to(&self, goals: &[StateId]) -> impl Iterator<Item = StateId> + use<> {
        let (mut ids, mut seen) = (goals.to_vec(), HashSet::with_hasher(StateHasher::default()));
        let mut done = 0;
        while let Some(&id) = ids.get(done) {
            ids.extend(self.parents(id).filter(|&parent| seen.insert(parent)));
            done += 1;
        }
        ids.into_iter().rev()
    }

    /// The edges from `first` back to a start, each the last into its state.
    fn way_back(&self, first: Option<StateId>) -> impl Iterator<Item = Edge> {
        let edge = |id: Option<StateId>| id.map(|id| self.edges[id]);
        std::iter::successors(edge(first), move |last| edge(self.ways_in[last.from].last_edge))
    }
}

impl<'a, S: SearchSpace> ShortestPaths<'a, S> {
    /// Searches breadth-first to the end of the first layer that holds a goal.
    ///
    /// # Errors
    /// The limit of `problem` that stopped the search.
    pub fn find(problem: &Problem<'a, S>) -> Result<Self, Limit> {
        let graph = &Unpacked(Unmerged(problem.space));
        let mut run = Run::new(graph, problem, problem.starts(), problem.goals());
        let budget = &mut run.budget;
        budget.require_unit_costs(problem.space.has_unit_costs())?;
        run.goal.prepare(budget)?;
        let mut registry = HashedRegistry::new(graph, run.starts, budget)?;
        let (mut front, mut children) = (0..registry.len(), Children::new());
        let mut ways = Ways { ways_in: SegmentedVec::new(), edges: SegmentedVec::new() };
        for _ in front.clone() {
            ways.ways_in.push(WaysIn { count: 1, last_edge: None }, budget)?;
        }
        let (mut goals, mut labels) = (Vec::new(), SegmentedVec::new());
        while !front.is_empty() {
            for id in front.clone() {
                budget.tick(1)?;
                // A listed goal stands for its class. A test can judge the state itself.
                let state = &registry.states.nodes[id];
                let class = problem.goals().map(|_| canonical(problem.space, state));
                if run.goal.accepts(class.as_deref().unwrap_or(state)) {
                    budget.push(&mut goals, id)?;
                }
            }
            if !goals.is_empty() || (budget.depth() == 0 && problem.is_ruled_out(budget)?) {
                break;
            } else if budget.depth() == budget.max_depth() {
                return Err(budget.depth_limit());
            }
            for from in front.clone() {
                let state = &registry.states.nodes[from];
                children.expand_edges(graph, state, budget, |edge| Some((edge.label, edge.to)))?;
                for (label, child) in children.drain() {
                    budget.tick(1)?;
                    let (to, _) = registry.intern(graph, child, from, budget)?;
                    if to >= front.end {
                        ways.add(from, to, budget)?;
                        labels.push(label, budget)?;
                    }
                }
            }
            front = front.end..registry.len();
            budget.set_depth(budget.depth() + 1);
        }
        budget.check_cancelled()?;
        Ok(Self { space: problem.space, registry, ways, labels, goals })
    }

    /// The number of paths, or `None` if it does not fit a `u128`.
    pub fn count(&self) -> Option<u128> {
        let total = self.goals.iter().map(|&goal| self.ways.ways_in[goal].count).reduce(add_counts);
        total.map_or(Some(0), |total| (total > 0).then_some(total))
    }

    /// The states that lie on any of the paths, each once and nearest first. No path is listed.
    pub fn states(&self) -> impl Iterator<Item = &S::State> {
        self.ways.leading_to(&self.goals).map(|id| &self.registry.states.nodes[id])
    }

    /// The moves that lie on any of the paths, as `(from, to)`. Each pair comes once.
    pub fn edges(&self) -> impl Iterator<Item = (&S::State, &S::State)> {
        let state = |id| &self.registry.states.nodes[id];
        let moves_into = move |to| self.ways.parents(to).map(move |from| (state(from), state(to)));
        self.ways.leading_to(&self.goals).flat_map(moves_into)
    }

    /// The paths, each built when it is asked for.
    pub fn iter(&self) -> impl Iterator<Item = Path<S::State, S::Move>> {
        self.goals.iter().flat_map(move |&goal| {
            // The edges of the next path, from the goal back. They turn over like an odometer.
            let mut edges =
                Some(self.ways.way_back(self.ways.ways_in[goal].last_edge).collect::<Vec<_>>());
            std::iter::from_fn(move || {
                let current = edges.as_mut()?;
                let path = self.path(current, goal);
                match current.iter().rposition(|edge| edge.sibling.is_some()) {
                    Some(turning) => {
                        let sibling = current[turning].sibling;
                        current.truncate(turning);
                        current.extend(self.ways.way_back(sibling));
                    }
                    None => edges = None,
                }
                Some(path)
            })
        })
    }

    fn path(&self, edges: &[Edge], goal: StateId) -> Path<S::State, S::Move> {
        let ids = edges.iter().rev().map(|edge| edge.from).chain([goal]);
        let states: Vec<_> = ids.map(|id| self.registry.states.nodes[id].clone()).collect();
        let moves = Vec::from_iter(edges.iter().rev().map(|edge| self.labels[edge.id].clone()));
        let mut costs = states.windows(2).zip(&moves);
        let total = costs.try_fold(0u64, |total, (ends, step)| {
            total.checked_add(self.space.cost(&ends[0], step, &ends[1]))
        });
        Path::new(states, moves, total)
            .proving(Proved::fewest_moves(true), self.space.has_unit_costs())
    }
}

impl_debug!([S: SearchSpace] ShortestPaths<'_, S>: count());
