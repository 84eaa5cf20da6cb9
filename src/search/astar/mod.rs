//! The best-first searchers: A*, Dijkstra's algorithm and greedy search.

mod explorer;
mod greedy;
mod merges;
mod tree;

pub use greedy::Greedy;
pub(super) use tree::{Tree, emitted, new_tree};

use super::driver::{Run, SearchResult, run_search};
use super::estimator::NodeEstimator;
use super::name;
use crate::engine::best_first::{Guide, Order};
use crate::engine::graph::Graph;
use crate::space::heuristic::Heuristic;
use crate::{Error, Problem, Report, SearchSpace, Searcher};
use explorer::best_first;

/// A*: finds a cheapest path, guided by a heuristic that estimates the cost that is left.
///
/// It always expands the state with the least f = g + h, the cost so far plus the estimate. It is
/// complete, and stores every state that it finds.
///
/// The path has the least cost, and says so, at weight 1 under a heuristic that is
/// [admissible](Heuristic::is_admissible) for the problem. A state that is reached more cheaply
/// is reopened, so the heuristic need not be consistent. Under a depth limit, the path is the
/// cheapest within the limit. It stores no [dead end](crate::heuristic::DEAD_END), and drops the
/// states that the space's [`Dominance`](crate::Dominance) rule makes needless.
///
/// ```
/// use searchspace::heuristic::Admissible;
/// use searchspace::{AStar, Problem, Searcher, from_fn};
///
/// let plane = from_fn(|&(x, y): &(u64, u64)| [(x + 1, y), (x, y + 1)]);
/// let distance = Admissible(|&(x, y): &(u64, u64)| x.abs_diff(6) + y.abs_diff(4));
/// let report = AStar::new(distance).search(&Problem::new(&plane, (0, 0), (6, 4)));
/// assert!(report.path().is_some_and(|path| path.len() == 10 && path.has_least_cost()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AStar<H /* type a closure's parameter, as in `|state: &State|` */> {
    pub(super) heuristic: H,
    pub(super) weight: f64,
}

impl<H> AStar<H> {
    /// Creates an A* searcher, at weight 1.
    pub const fn new(heuristic: H) -> Self {
        Self { heuristic, weight: 1.0 }
    }

    /// Multiplies the estimate by `weight`. That is usually quicker, and under an admissible
    /// heuristic the path costs at most `weight` times the least.
    ///
    /// # Errors
    /// [`Error::Setting`] unless `weight` is finite and at least 1.
    pub fn weight(self, weight: f64) -> Result<Self, Error> {
        if !(1.0..f64::INFINITY).contains(&weight) {
            return Err(Error::Setting {
                name: "the weight",
                expected: "a finite number, at least 1",
            });
        }
        Ok(Self { weight, ..self })
    }
}

name!(AStar<H>, "astar");

impl<S: SearchSpace, H: Heuristic<S>> Searcher<S> for AStar<H> {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        let order = if self.weight == 1.0 { Order::Sum } else { Order::Weighted(self.weight) };
        let guide = Guide { order, is_admissible: problem.admits(&self.heuristic), reopens: true };
        run_search!(problem, |run| guided(run, &mut new_tree(run), problem, &self.heuristic, guide))
    }
}

/// Runs a best-first search under `heuristic`, and leaves its states in `tree`.
pub(super) fn guided<'a, S: SearchSpace, G: Graph<State = S::State>>(
    run: &mut Run<'a, G>,
    tree: &mut Tree<'a, G>,
    problem: &Problem<'_, S>,
    heuristic: &impl Heuristic<S>,
    guide: Guide,
) -> SearchResult<G> {
    let (graph, estimator) = (run.graph, NodeEstimator::new(heuristic, problem));
    best_first::<false, G>(
        run,
        tree,
        #[inline(always)]
        |node| estimator.estimate(graph, node),
        problem.space.dominance(),
        guide,
    )
}

/// Dijkstra's algorithm, or uniform-cost search: finds a cheapest path, with no heuristic.
///
/// It always expands the state with the least cost so far. It is complete, and stores every state
/// that it finds. Moves may cost zero. Under a depth limit, the path is the cheapest within it.
///
/// ```
/// use searchspace::{Dijkstra, Problem, Searcher, from_weighted_fn};
///
/// let stairs = from_weighted_fn(|&n: &u32| [(n + 1, 2), (n + 2, 5)]);
/// let path = Dijkstra::new().search(&Problem::new(&stairs, 0, 4)).into_path().unwrap();
/// assert!(path.cost() == Some(8) && path.has_least_cost() && !path.has_fewest_moves());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dijkstra;

name!(Dijkstra, "dijkstra", new);

impl<S: SearchSpace> Searcher<S> for Dijkstra {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        run_search!(problem, |run| {
            let (tree, rule) = (&mut new_tree(run), problem.space.dominance());
            best_first::<true, _>(run, tree, |_| 0, rule, Guide::BLIND)
        })
    }
}
