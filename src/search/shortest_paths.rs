//! All paths with the fewest moves, as the edges that lead from each layer to the next.

use super::path_graph::{Parallel, PathGraph, Ways};
use crate::engine::budget::MISSING_MOVE;
use crate::engine::graph::Children;
use crate::engine::impl_debug;
use crate::engine::path::Proved;
use crate::engine::store::HashedRegistry;
use crate::search::driver::Run;
use crate::space::Unpacked;
use crate::space::symmetry::{Unmerged, canonical};
use crate::{Limit, Path, Problem, SearchSpace};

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
    graph: PathGraph<S::State>,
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
        let (mut ways, mut goals) = (Ways::new(), Vec::new());
        front.clone().try_for_each(|start| ways.reset(start, budget))?;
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
                for child in children.expand(graph, &registry.states.nodes[from], budget)?.drain(..)
                {
                    budget.tick(1)?;
                    let (to, is_new) = registry.intern(graph, child, from, budget)?;
                    if is_new {
                        ways.reset(to, budget)?;
                    }
                    if to >= front.end {
                        ways.add(from, to, budget)?;
                    }
                }
            }
            front = front.end..registry.len();
            budget.set_depth(budget.depth() + 1);
        }
        budget.check_cancelled()?;
        let (space, state) = (problem.space, |id| &registry.states.nodes[id]);
        let heap_bytes = |state: &S::State| space.heap_bytes(state);
        let graph = PathGraph::new(&ways, &goals, Parallel::Apart, state, heap_bytes, budget)?;
        Ok(Self { space, graph: graph.expect("each move leads to the next layer") })
    }

    /// The number of paths, or `None` if it does not fit a `u128`.
    pub fn count(&self) -> Option<u128> {
        self.graph.count()
    }

    /// The states that lie on any of the paths, each once and nearest first. No path is listed.
    pub fn states(&self) -> impl Iterator<Item = &S::State> {
        self.graph.states()
    }

    /// The moves that lie on any of the paths, as `(from, to)`. Each pair comes once.
    pub fn edges(&self) -> impl Iterator<Item = (&S::State, &S::State)> {
        self.graph.edges()
    }

    /// The paths, each built when it is asked for.
    pub fn iter(&self) -> impl Iterator<Item = Path<S::State, S::Move>> {
        self.graph.paths().flat_map(move |states| {
            // One call lists all moves between two states, so their order need not be fixed.
            let choices = Vec::from_iter(states.windows(2).map(|ends| self.moves_between(ends)));
            // The choices turn over like an odometer.
            let chosen = std::iter::successors(Some(vec![0; choices.len()]), {
                let counts = Vec::from_iter(choices.iter().map(Vec::len));
                move |last: &Vec<usize>| {
                    let turning =
                        last.iter().zip(&counts).position(|(at, count)| at + 1 < *count)?;
                    let mut next = last.clone();
                    next[..turning].fill(0);
                    next[turning] += 1;
                    Some(next)
                }
            });
            chosen.map(move |chosen| {
                let moves = choices.iter().zip(chosen).map(|(moves, at)| moves[at].clone());
                self.path(states.clone(), moves.collect())
            })
        })
    }

    fn moves_between(&self, ends: &[S::State]) -> Vec<S::Move> {
        let mut moves = Vec::new();
        self.space.successors(&ends[0], |step, next| {
            if next == ends[1] {
                moves.push(step);
            }
        });
        assert!(!moves.is_empty(), "{MISSING_MOVE}");
        moves
    }

    fn path(&self, states: Vec<S::State>, moves: Vec<S::Move>) -> Path<S::State, S::Move> {
        let mut costs = states.windows(2).zip(&moves);
        let total = costs.try_fold(0u64, |total, (ends, step)| {
            total.checked_add(self.space.cost(&ends[0], step, &ends[1]))
        });
        Path::new(states, moves, total)
            .proving(Proved::fewest_moves(true), self.space.has_unit_costs())
    }
}

impl_debug!([S: SearchSpace] ShortestPaths<'_, S>: count());
