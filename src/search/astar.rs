//! A* and Dijkstra's algorithm as searchers.

use super::driver::{Run, SearchResult, run_packed, run_unpacked};
use super::estimator::NodeEstimator;
use super::least_cost::least_cost;
use super::name;
use crate::graph::Graph;
use crate::heuristic::Heuristic;
use crate::{Error, Problem, Report, SearchSpace, Searcher};

/// A*: each step expands the state with the least cost so far plus estimate.
///
/// The path has the least cost, and says so, at weight 1 under a heuristic that is
/// [admissible](Heuristic::is_admissible) for the problem. A state that is reached more cheaply
/// is reopened, so the heuristic need not be consistent. Under a depth limit, the path is the
/// cheapest within the limit.
///
/// ```
/// use searchspace::puzzles::SlidingPuzzle;
/// use searchspace::{AStar, Problem, Searcher};
///
/// let puzzle = SlidingPuzzle::eight();
/// let problem = Problem::new(&puzzle, puzzle.parse("867 254 3x1")?, puzzle.solved());
/// let report = AStar::new(puzzle.manhattan(&puzzle.solved())?).search(&problem);
/// assert!(report.path().is_some_and(|path| path.len() == 31 && path.has_least_cost()));
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AStar<H> {
    heuristic: H,
    weight: f64,
}

impl<H> AStar<H> {
    /// The method, at weight 1.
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
        match problem.packed(&[]) {
            Some(graph) => run_packed(&graph, problem, |run| self.run(run, problem)),
            None => run_unpacked(problem, |run| self.run(run, problem)),
        }
    }
}

impl<H> AStar<H> {
    fn run<S: SearchSpace, G: Graph<State = S::State>>(
        &self,
        run: &mut Run<'_, G>,
        problem: &Problem<'_, S>,
    ) -> SearchResult<G>
    where
        H: Heuristic<S>,
    {
        let weight = Some(self.weight).filter(|&weight| weight != 1.0);
        let is_admissible = self.heuristic.is_admissible(problem.space, problem.goals());
        let is_exact = weight.is_none() && is_admissible;
        let estimator = NodeEstimator::new(&self.heuristic, problem);
        let graph = run.graph;
        least_cost(
            run,
            Some(
                #[inline(always)]
                |node: &G::Node| {
                    let estimate = estimator.estimate(graph, node);
                    weight.map_or(estimate, |weight| weighted(estimate, weight))
                },
            ),
            is_exact,
        )
    }
}

/// Inlined, this would be computed at weight 1 too, and delay every step.
#[inline(never)]
fn weighted(estimate: u64, weight: f64) -> u64 {
    (estimate as f64 * weight) as u64
}

/// Dijkstra's algorithm: each step expands the state with the least cost so far.
///
/// The path has the least cost, or under a depth limit the least within it. Moves may cost zero.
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

impl Dijkstra {
    /// The method. It has no settings.
    pub const fn new() -> Self {
        Self
    }
}

name!(Dijkstra, "dijkstra");

impl<S: SearchSpace> Searcher<S> for Dijkstra {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        match problem.packed(&[]) {
            Some(graph) => run_packed(&graph, problem, dijkstra),
            None => run_unpacked(problem, dijkstra),
        }
    }
}

fn dijkstra<G: Graph>(run: &mut Run<'_, G>) -> SearchResult<G> {
    // The type of an estimate that is not there, which the compiler then leaves out.
    least_cost(run, false.then_some(|_: &G::Node| 0), true)
}
