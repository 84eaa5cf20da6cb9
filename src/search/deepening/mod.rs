//! Iterative deepening: depth-first iterations under a rising bound.
//!
//! There is one IDA*. `iterations` raises the bound, `iteration` searches under one bound, `split`
//! shares that among threads, and `bounded_dfs` searches a subtree.
//!
//! Only the stack differs: `any_space` serves every space, and a built-in heuristic may bring a
//! quicker one for its own puzzle.

mod any_space;
mod bounded_dfs;
mod deferred_goal;
mod duplicates;
mod iteration;
mod iterations;
mod routes;
mod run;
mod schedule;
mod settings;
mod solutions;
mod split;
mod threaded;
mod trail;
mod transpositions;

#[cfg(feature = "puzzles")]
pub(crate) use bounded_dfs::{BoundedDfs, Branch, DfsDomain};
pub use solutions::Solutions;
pub use threaded::ThreadedIdaStar;
#[cfg(feature = "puzzles")]
pub(crate) use {
    iteration::Iteration,
    iterations::{Ending, Iterations},
};

use super::driver::run_unpacked;
use super::name;
use crate::engine::workers::Workers;
use crate::space::heuristic::{Blind, Heuristic};
use crate::{Problem, Report, SearchSpace, Searcher};
use routes::SharedRoutes;
use run::{built_in_for, deepen, deepen_built_in};
use settings::{Objective, Settings};

/// IDA*: finds a cheapest path in little memory, by depth-first searches under a rising bound on
/// f = g + h, the cost so far plus the estimate.
///
/// The path has the least cost, and says so, under a heuristic that is
/// [admissible](Heuristic::is_admissible) for the problem. Under a depth limit it is the cheapest of
/// the paths within the limit. It never expands a [dead end](crate::heuristic::DEAD_END).
///
/// The first states go into a bounded transposition table, which spares repeated work, and proves a
/// goal unreachable on a space that fits it. On a larger space the table is dropped, and only a
/// limit ends a hopeless search. A space's rules for [`may_follow`](SearchSpace::may_follow) take
/// the table's place, and a small space is still proved unreachable.
///
/// It is quickest with [`successors_where`](SearchSpace::successors_where) and
/// [`estimate_after`](Heuristic::estimate_after), which let it make only the states that it visits.
///
/// ```
/// use searchspace::heuristic::Admissible;
/// use searchspace::{IdaStar, Problem, Searcher, from_fn};
///
/// let plane = from_fn(|&(x, y): &(u64, u64)| [(x + 1, y), (x, y + 1)]);
/// let distance = Admissible(|&(x, y): &(u64, u64)| x.abs_diff(6) + y.abs_diff(4));
/// let report = IdaStar::new(distance).search(&Problem::new(&plane, (0, 0), (6, 4)));
/// assert!(report.path().is_some_and(|path| path.len() == 10 && path.has_least_cost()));
/// ```
#[doc(alias = "IDA*", alias = "idastar")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip] // The compiler quotes the next line, where it shows no note of `Heuristic`.
pub struct IdaStar<H> { // A closure must name its parameter's type: `|state: &State|`.
    heuristic: H,
}

impl<H> IdaStar<H> {
    /// Creates an IDA* searcher that runs on the calling thread.
    pub const fn new(heuristic: H) -> Self {
        Self { heuristic }
    }

    /// Shares each iteration among this many threads, up to 256. 0 means one for each core.
    #[must_use]
    pub fn threads(self, threads: usize) -> ThreadedIdaStar<H> {
        ThreadedIdaStar { heuristic: self.heuristic, threads }
    }

    /// Lists every solution with the least cost, one at a time, and on request more expensive ones.
    #[doc(alias = "all optimal solutions")]
    pub fn solutions<'a, S: SearchSpace>(
        &'a self,
        problem: &'a Problem<'a, S>,
    ) -> Solutions<'a, S, H>
    where
        H: Heuristic<S>,
    {
        Solutions::new(&self.heuristic, problem)
    }
}

name!(IdaStar<H>, "ida");

impl<S: SearchSpace, H: Heuristic<S>> Searcher<S> for IdaStar<H> {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        if let Some(built_in) = built_in_for(&self.heuristic, problem) {
            let workers = &Workers::new(1);
            return run_unpacked(problem, |run| deepen_built_in(run, problem, &built_in, workers));
        }
        let settings = Settings::new(problem, &self.heuristic, Objective::Cost);
        let routes = &SharedRoutes::new();
        run_unpacked(problem, |run| deepen(run, problem, settings, routes, None))
    }
}

/// Iterative deepening: finds a path with the fewest moves in little memory, and ignores costs.
///
/// It makes depth-first searches to depth 1, 2, 3 and so on. It proves a goal unreachable only on a
/// space that fits its bounded transposition table. On a larger one, set a limit.
///
/// ```
/// use searchspace::{Iddfs, Problem, Searcher, from_fn};
///
/// let space = from_fn(|&n: &u32| [n + 1, n * 2]);
/// assert_eq!(Iddfs::new().search(&Problem::new(&space, 1, 100)).path().unwrap().len(), 8);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Iddfs;

impl Iddfs {
    /// Creates an iterative deepening searcher.
    pub const fn new() -> Self {
        Self
    }
}

name!(Iddfs, "iddfs");

impl<S: SearchSpace> Searcher<S> for Iddfs {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        let settings = Settings::new(problem, &Blind, Objective::Moves);
        let routes = &SharedRoutes::new();
        run_unpacked(problem, |run| deepen(run, problem, settings, routes, None))
    }
}
