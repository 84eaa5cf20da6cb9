//! Problems, the searchers that answer them, and their reports.
//!
//! | to | use |
//! |---|---|
//! | have the method chosen for you | [`Solver`] |
//! | find the fewest moves | [`Bfs`], [`Bidirectional`], [`Iddfs`] |
//! | find the least cost | [`Dijkstra`], or [`AStar`] and [`IdaStar`] with a [`heuristic`](crate::heuristic) |
//! | find a cheap path in the time that you have | [`AnytimeAStar`], [`AnytimeBeam`] |
//! | find any path | [`Beam`], [`Greedy`], [`Ray`], [`Dfs`], [`ParallelFront`], [`Multidirectional`] |
//! | play for the highest score, with no goal | [`ScoreBeam`] |
//! | count or list all shortest paths | [`ShortestPaths`] |
//! | flood fill from a closure | [`distances`], [`FloodFill`] |
//! | stop a run, or watch it | [`Limits`](crate::Limits), [`CancelToken`], [`Progress`], [`Trace`] |
//! | search on several cores | [`Bfs::threads`], [`Beam::threads`], [`IdaStar::threads`] |
//! | choose a method from a string | [`Method`] |
//! | write a search method of your own | [`Searcher`], [`Problem::run`] |

mod anytime;
mod astar;
mod beam;
mod bfs;
mod bidirectional;
mod both_ends;
pub mod costs;
mod custom;
pub(crate) mod deepening;
mod dfs;
mod driver;
mod estimator;
pub(crate) mod flood_fill;
mod goal;
mod method;
mod multidirectional;
pub(crate) mod one_call;
mod parallel_front;
mod path_graph;
pub(crate) mod problem;
mod ray;
pub(crate) mod report;
mod shorten;
mod shortest_paths;
mod solver;
pub(crate) mod trace;

pub use crate::engine::limits::{CancelToken, Limit};
pub use crate::engine::stats::{Progress, Stats, Store};
pub use anytime::AnytimeAStar;
pub use astar::{AStar, Dijkstra, Greedy};
pub use beam::plans;
pub use beam::plans::searcher::{AnytimeBeam, ThreadedAnytimeBeam};
pub use beam::{Beam, Play, ScoreBeam, ScoredMoves, ThreadedBeam, ThreadedScoreBeam};
pub use bfs::{Bfs, ThreadedBfs};
pub use bidirectional::Bidirectional;
pub use costs::one_call::{astar, dijkstra};
pub use custom::{Guarantee, SearchRun};
pub use deepening::{IdaStar, Iddfs, Solutions, ThreadedIdaStar};
pub use dfs::Dfs;
#[cfg(feature = "puzzles")]
pub(crate) use driver::run_in_full;
pub(crate) use driver::run_unpacked;
pub use flood_fill::{Distances, FloodFill, distances};
pub use method::{Method, MethodError, SearcherBuilder};
pub use multidirectional::Multidirectional;
pub use one_call::bfs;
pub use parallel_front::ParallelFront;
pub use problem::Problem;
pub use ray::Ray;
pub use report::{Outcome, Proof, Report, Setback};
pub use shortest_paths::ShortestPaths;
pub use solver::{Aim, Solver};
pub use trace::Trace;

use crate::SearchSpace;
use std::fmt::Display;

/// A search algorithm: it takes a [`Problem`] and returns a [`Report`]. It displays as its name.
///
/// The searchers of this crate give the same path on every run, with either store and any number of
/// threads, unless a limit stops the search. If the order of a state's moves differs between calls,
/// ties between paths may be broken differently. No searcher recurses.
///
/// ```
/// use searchspace::{Bfs, Dfs, Problem, Searcher, from_fn};
///
/// let ring = from_fn(|&n: &u32| [(n + 1) % 10]);
/// let methods: [&dyn Searcher<_>; 2] = [&Bfs::new(), &Dfs::new()];
/// for method in methods {
///     let report = method.search(&Problem::new(&ring, 0, 3));
///     println!("{method} expanded {} states", report.stats().expanded());
/// }
/// ```
///
/// To write an algorithm of your own, see [`Problem::run`]. A searcher that only calls others needs
/// no more than this, and each call gets the problem's limits afresh:
///
/// ```
/// use searchspace::{Bfs, Problem, Ray, Report, SearchSpace, Searcher, from_fn};
/// use std::fmt;
///
/// struct RayThenBfs;
///
/// impl<S: SearchSpace> Searcher<S> for RayThenBfs {
///     fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
///         let quick = Ray::new().search(problem);
///         if quick.path().is_some() { quick } else { Bfs::new().search(problem) }
///     }
/// }
///
/// impl fmt::Display for RayThenBfs {
///     fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
///         f.pad("ray-then-bfs")
///     }
/// }
///
/// let fork = from_fn(|&n: &u8| if n == 0 { vec![1, 2] } else { vec![] });
/// assert!(RayThenBfs.search(&Problem::new(&fork, 0, 2)).path().is_some());
/// ```
///
/// # Broken promises
///
/// What a space declares is a promise, and if one is broken an answer may be wrong. A search calls
/// your functions only on the states that it has reached, and on their symmetric images. So it can
/// test only this much, and it panics if a test fails:
///
/// | promise | what is tested |
/// |---|---|
/// | the moves are the same on each call | the path is replayed with `successors` |
/// | equal states have the same moves | before a proof by [`Dijkstra`], [`AStar`] or [`AnytimeBeam`]: a sample of the states that were merged, which is larger under [`Solver`], and much larger in a debug build. The test fails if one that was dropped does better than the one that was kept |
/// | predecessors mirror the moves | in a search from both ends: the moves of a shortest path, and before a proof the first moves by which states were found |
/// | a ranking is one-to-one | if ranks were used: the states of the path, and before a proof every state that was made |
/// | symmetric states are alike | the path is replayed on real states, and its end is tested. Before a proof, the first states are compared with their canonical forms |
///
/// [`IdaStar`], [`Iddfs`] and your own searchers make no test before a proof.
/// [`SpaceCheck`](crate::SpaceCheck) tests every promise on as many states as you like, and names the
/// states at fault.
pub trait Searcher<S: SearchSpace>: Display {
    /// Looks for a path from a start of `problem` to a goal.
    ///
    /// # Panics
    /// If one of the caller's own functions panics, on whichever thread, or is caught
    /// [breaking a promise](Searcher#broken-promises).
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move>;
}

impl<S: SearchSpace, T: Searcher<S> + ?Sized> Searcher<S> for &T {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        (**self).search(problem)
    }
}

impl<S: SearchSpace, T: Searcher<S> + ?Sized> Searcher<S> for Box<T> {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        (**self).search(problem)
    }
}

/// Makes a searcher display as its name. With `new`, it also gets that constructor.
macro_rules! name {
    ($searcher:ident, $name:literal, new) => {
        impl $searcher {
            /// Creates the searcher, which has no settings.
            pub const fn new() -> Self {
                Self
            }
        }
        name!($searcher, $name);
    };
    ($searcher:ident $(<$parameter:ident>)?, $name:literal) => {
        impl$(<$parameter>)? std::fmt::Display for $searcher$(<$parameter>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad($name)
            }
        }
    };
}
use name;
