//! Greedy best-first search.

use super::{guided, new_tree};
use crate::engine::best_first::{Guide, Order};
use crate::search::driver::run_search;
use crate::search::name;
use crate::space::heuristic::Heuristic;
use crate::{Problem, Report, SearchSpace, Searcher};

/// Greedy best-first search: finds some path quickly, by always expanding the state that looks
/// nearest to a goal.
///
/// It takes the state with the lowest estimate, and of equal ones the cheapest to reach. It stores
/// every state that it finds, so it is complete on a finite space. The path may be far from the
/// cheapest: [`Problem::shorten`] improves it, and a weighted [`AStar`](crate::AStar) bounds its cost.
///
/// It expands each state once. Under a limit on depth or cost it expands a state again if that has
/// got a cheaper way, and so finds a path within the limit if there is one.
///
/// ```
/// use searchspace::{Greedy, Problem, Searcher, from_fn};
///
/// let space = from_fn(|&n: &u64| [n + 1, n * 2]);
/// let report = Greedy::new(|n: &u64| n.abs_diff(40)).search(&Problem::new(&space, 5, 40));
/// assert_eq!(report.path().unwrap().states(), [5, 10, 20, 40]);
/// assert_eq!(report.stats().expanded(), 3);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "GBFS", alias = "best-first")]
pub struct Greedy<H /* type a closure's parameter, as in `|state: &State|` */>(H);

impl<H> Greedy<H> {
    /// Creates a greedy best-first searcher.
    pub const fn new(heuristic: H) -> Self {
        Self(heuristic)
    }
}

name!(Greedy<H>, "greedy");

impl<S: SearchSpace, H: Heuristic<S>> Searcher<S> for Greedy<H> {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        let limits = problem.get_limits();
        let guide = Guide {
            order: Order::Greedy,
            is_admissible: problem.admits(&self.0),
            reopens: limits.depth < usize::MAX || limits.cost < u64::MAX,
        };
        run_search!(problem, |run| guided(run, &mut new_tree(run), problem, &self.0, guide))
    }
}
