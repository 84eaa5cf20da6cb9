//! State-space search: describe a space once, then search it with any method, count its states, or
//! tabulate its distances.
//!
//! A [`Problem`] joins a space to starts, goals and [`Limits`]. Any [`Searcher`] answers it with a
//! [`Report`], whose [`Outcome`] tells a path from a proof that there is none, and both from a
//! search that proved nothing.
//!
//! ```
//! use searchspace::{Bfs, Bidirectional, Problem, Searcher, from_fn};
//!
//! let knight = from_fn(|&(x, y): &(i32, i32)| {
//!     let jumps = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];
//!     jumps.map(|(dx, dy)| (x + dx, y + dy))
//! });
//! let knight = knight.undirected();
//! let problem = Problem::new(&knight, (0, 0), (7, 7));
//! for method in [&Bfs::new() as &dyn Searcher<_>, &Bidirectional::new()] {
//!     let report = method.search(&problem);
//!     assert!(report.path().is_some_and(|path| path.len() == 6 && path.has_fewest_moves()));
//!     println!("{method} expanded {} states", report.stats().expanded());
//! }
//! ```
//!
//! | to | use |
//! |---|---|
//! | describe a space | [`from_fn`], [`from_weighted_fn`], [`from_moves_fn`], [`from_emit_fn`], or [`SearchSpace`] with [`Predecessors`] and [`Ranking`] |
#![cfg_attr(feature = "puzzles", doc = " | take a ready-made one | [`puzzles`] |")]
//! | have the method chosen for you | [`Solver`] |
//! | find the fewest moves | [`Bfs`], [`Bidirectional`], [`Iddfs`] |
//! | find the least cost | [`Dijkstra`], or [`AStar`] and [`IdaStar`] with a [`heuristic`] |
//! | find a cheap path in the time that you have | [`AnytimeAStar`] |
//! | find one path from a closure, in one call | [`bfs`], [`dijkstra`], [`astar`] |
//! | flood fill from a closure, in one call | [`distances`], [`FloodFill`] |
//! | use float costs, pause a search, or find the k cheapest paths | [`costs`] |
//! | find any path | [`Beam`], [`Ray`], [`Dfs`], [`ParallelFront`], [`Multidirectional`] |
//! | play for the highest score, with no goal | [`ScoreBeam`] |
//! | count or list all shortest paths | [`ShortestPaths`] |
//! | answer many queries on one space | [`DistanceTable`] |
#![cfg_attr(feature = "puzzles", doc = " | solve a puzzle optimally | [`PruningTable`] |")]
//! | count or list the states by depth | [`Census`], [`reachable`] |
#![cfg_attr(feature = "puzzles", doc = " | count a puzzle on disk | [`ExternalCensus`] |")]
//! | stop a run, or watch it | [`Limits`], [`CancelToken`], [`Progress`], [`Trace`] |
//! | search on several cores | [`Bfs::threads`], [`Beam::threads`], [`IdaStar::threads`] |
//! | choose a method from a string | [`Method`] |
//! | write a search method of your own | [`Searcher`], [`Problem::run`] |
//! | test a space of your own | [`SpaceCheck`] |
#![cfg_attr(feature = "rank", doc = " | number permutations | [`rank`] |")]
//!
//! The manual is in the package's `docs` directory.
//!
//! # Features
//!
//! With `default-features = false` the crate builds quickly, and keeps every searcher, threads,
//! [`costs`], the census, tables in memory and [`SpaceCheck`].
//!
//! | feature | default | adds |
//! |---|---|---|
//! | `files` | on | `save` and `load` for tables |
//! | `rank` | on | the module `rank` |
//! | `puzzles` | on | the module `puzzles`, `PruningTable` and `ExternalCensus`; and the two features above |
//! | `twisty` | off | `puzzles::TwistyPuzzle`: Rubik's cube and its kin, defined in code or read from `.tws` and KPuzzle JSON files |
//! | `serde` | off | `Serialize` for paths, reports, statistics and limits, and `Deserialize` for [`Path`], [`Stats`] and [`Limits`] |
//! | `mpi` | off | `Cluster`, which spreads an `ExternalCensus` over processes. It needs an MPI library and libclang to build |

mod census;
mod engine;
#[cfg(feature = "puzzles")]
pub mod puzzles;
#[cfg(feature = "rank")]
pub mod rank;
mod search;
mod space;

#[cfg(feature = "mpi")]
pub use census::external::Cluster;
#[cfg(feature = "files")]
pub use census::external::{ExternalCensus, ExternalError};
#[cfg(feature = "files")]
pub use census::table::FileError;
pub use census::table::{DistanceTable, DistanceTableBuilder};
pub use census::{Census, CensusReport, Engine};
pub use engine::error::Error;
pub use engine::limits::{CancelToken, Limit, Limits};
pub use engine::path::Path;
pub use engine::stats::{Progress, Stats, Store};
#[cfg(feature = "puzzles")]
pub use puzzles::solve::pruning::{PruningTable, TableSolutions};
pub use search::costs::one_call::{astar, dijkstra};
pub use search::flood_fill::{Distances, FloodFill, distances};
pub use search::one_call::bfs;
pub use search::plans;
pub use search::plans::optimizer::{maximize, minimize};
pub use search::plans::searcher::{AnytimeBeam, ThreadedAnytimeBeam};
pub use search::problem::Problem;
pub use search::report::{Outcome, Proof, Report, Setback};
pub use search::trace::Trace;
pub use search::{
    AStar, Aim, AnytimeAStar, Beam, Bfs, Bidirectional, Dfs, Dijkstra, Greedy, Guarantee, IdaStar,
    Iddfs, Method, MethodError, Multidirectional, ParallelFront, Play, Ray, ScoreBeam, ScoredMoves,
    SearchRun, Searcher, SearcherBuilder, ShortestPaths, Solutions, Solver, ThreadedBeam,
    ThreadedBfs, ThreadedIdaStar, ThreadedScoreBeam, costs,
};
pub use space::check::{Fault, SpaceCheck};
pub use space::closures::{FnSpace, from_emit_fn, from_fn, from_moves_fn, from_weighted_fn};
pub use space::reachable::reachable;
pub use space::{Dominance, Predecessors, Ranking, SearchSpace};

pub mod heuristic {
    //! Heuristics: estimates of the cost to the goal, which guide `AStar`, `IdaStar`, `Beam` and `Ray`.
    //!
    //! Any closure `|state: &State| -> u64` is a [`Heuristic`], if its parameter's type is written out.
    //! [`Admissible`] declares that one never overestimates, [`Max`] and [`Sum`] combine several, and an
    //! [`Abstraction`] computes one from a smaller space. To choose one at run time, pass a
    //! `&dyn Heuristic<_>` or a `Box<dyn Heuristic<_>>`, with `+ Sync` for threads.

    pub use crate::census::table::{Abstraction, AbstractionBuilder};
    pub use crate::space::heuristic::{Admissible, Blind, DEAD_END, Heuristic, Max, Sum};
}

/// Compiles and runs the Rust code in these pages with the doctests.
#[cfg(feature = "puzzles")]
macro_rules! doctest_pages {
    ($($name:ident: $page:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!($page)]
        mod $name {}
    )*};
}

#[cfg(feature = "puzzles")]
doctest_pages! {
    readme: "../README.md",
    costs_page: "../docs/costs.md",
    guide: "../docs/guide.md",
    limits_page: "../docs/limits.md",
    puzzles_page: "../docs/puzzles.md",
    recipes: "../docs/recipes.md",
    whole_space: "../docs/whole-space.md",
}

#[cfg(feature = "twisty")]
doctest_pages! {
    twisty: "../docs/twisty.md",
}
