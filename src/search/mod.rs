//! One file a method, around a driver that they share.

mod astar;
mod beam;
mod children;
pub(crate) mod deepening;
mod dfs;
mod driver;
mod edges;
mod estimator;
mod goal;
pub(crate) mod layered;
mod least_cost;
mod parallel_front;
pub(crate) mod promises;
mod ray;

pub use astar::{AStar, Dijkstra};
pub use beam::{Beam, ThreadedBeam};
pub use deepening::{IdaStar, Iddfs, Solutions, ThreadedIdaStar};
pub use dfs::Dfs;
pub(crate) use driver::run_unpacked;
pub use layered::{Bfs, Bidirectional, Multidirectional, ShortestPaths, ThreadedBfs};
pub use parallel_front::ParallelFront;
pub use ray::Ray;

use crate::{Problem, Report, SearchSpace};
use std::fmt::Display;

/// A search method. It displays as its name, and cannot be implemented outside this crate.
///
/// The same problem gives the same path on every run, with either store and any number of
/// threads, unless a limit steps in. No method recurses.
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
pub trait Searcher<S: SearchSpace>: Display + Sealed {
    /// Looks for a path from a start of `problem` to a goal.
    ///
    /// # Panics
    /// If one of the caller's own functions panics, on whichever thread, or is caught breaking
    /// a promise: a one-way move in an undirected space, predecessors that do not mirror the moves,
    /// or a ranking that is out of range or gives two states one rank. The message names it.
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move>;
}

mod sealed {
    pub trait Sealed {}
}
pub(crate) use sealed::Sealed;

/// Seals a searcher and gives it its name.
macro_rules! name {
    ($searcher:ident $(<$parameter:ident>)?, $name:literal) => {
        impl$(<$parameter>)? $crate::search::Sealed for $searcher$(<$parameter>)? {}

        impl$(<$parameter>)? std::fmt::Display for $searcher$(<$parameter>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad($name)
            }
        }
    };
}
use name;
