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
//! # The names to start with
//!
//! | to | use |
//! |---|---|
//! | 1. search in one call, from closures | [`bfs`], [`dijkstra`], [`astar`], [`distances`] |
//! | 2. have the method chosen, and set limits | [`from_fn`], [`Problem`], [`Solver`], [`Aim`], [`Report`], [`Outcome`], [`Path`], [`Limits`] |
//! | 3. implement a space, and choose a searcher | [`SearchSpace`], [`Searcher`], [`Bfs`], [`Dfs`], [`Bidirectional`], [`Beam`], [`ParallelFront`], [`AStar`], [`IdaStar`] |
//! | 4. search backwards, number the states, or count them | [`Predecessors`], [`Ranking`], [`Census`] |
//!
//! The tutorial, `docs/tutorial.md` in the package, takes them in that order. The rest of the manual
//! is beside it, and `docs/costs.md` maps the functions of `pathfinding` to ours.
//!
//! # The rest
//!
//! | module | has |
//! |---|---|
//! | [`space`] | more ways to make a space from closures; dominance; [`SpaceCheck`] |
//! | [`search`] | every searcher; statistics, traces and methods of your own |
//! | [`census`] | distance tables; counts and searches from disk |
//! | [`heuristic`] | estimates, and pattern databases |
//! | [`costs`] | float costs, searches that pause, landmarks, the k cheapest paths |
//! | [`plans`] | [`minimize`] and [`maximize`]: branch and bound, and dynamic programming |
#![cfg_attr(feature = "rank", doc = " | [`rank`] | Lehmer codes |")]
#![cfg_attr(feature = "puzzles", doc = " | [`puzzles`] | ready-made puzzles |")]
//!
//! The names of the first three modules can also be imported from the root of the crate, as the
//! manual does.
//!
//! # Features
//!
//! With `default-features = false` the crate builds quickly, and keeps every searcher, threads,
//! [`costs`], the census, tables in memory and [`SpaceCheck`].
//!
//! | feature | default | adds |
//! |---|---|---|
//! | `files` | on | `save` and `load` for tables, and `ExternalCensus` |
//! | `rank` | on | the module `rank` |
//! | `puzzles` | on | the module `puzzles` and `PruningTable`; and the two features above |
//! | `twisty` | off | `puzzles::TwistyPuzzle`: Rubik's cube and its kin, defined in code or read from `.tws` and KPuzzle JSON files |
//! | `serde` | off | `Serialize` for paths, reports, statistics and limits, and `Deserialize` for [`Path`], [`Stats`] and [`Limits`]; `ExternalCensus::with_serde` |
//! | `mpi` | off | `Cluster`, which spreads an `ExternalCensus` over processes. It needs an MPI library and libclang to build |

pub mod census;
mod engine;
#[cfg(feature = "puzzles")]
pub mod puzzles;
#[cfg(feature = "rank")]
pub mod rank;
pub mod search;
pub mod space;

// The front page shows these names.
#[doc(inline)]
pub use self::{
    census::Census,
    engine::{error::Error, limits::Limits, path::Path},
    search::{
        AStar, Aim, Beam, Bfs, Bidirectional, Dfs, IdaStar, Outcome, ParallelFront, Problem,
        Report, Searcher, Solver, astar, bfs, costs, dijkstra, distances, plans,
    },
    space::{Predecessors, Ranking, SearchSpace, from_fn},
};

// These are just as public, and their modules show them.
#[doc(hidden)]
pub use self::{
    census::{CensusReport, DistanceTable, DistanceTableBuilder, Engine},
    engine::limits::{CancelToken, Limit},
    engine::stats::{Progress, Stats, Store},
    search::plans::{maximize, minimize},
    search::{
        AnytimeAStar, AnytimeBeam, Dijkstra, Distances, FloodFill, Greedy, Guarantee, Iddfs,
        Method, MethodError, Multidirectional, Play, Proof, Ray, ScoreBeam, ScoredMoves, SearchRun,
        SearcherBuilder, Setback, ShortestPaths, Solutions, ThreadedAnytimeBeam, ThreadedBeam,
        ThreadedBfs, ThreadedIdaStar, ThreadedScoreBeam, Trace,
    },
    space::{
        Dominance, Fault, FnSpace, SpaceCheck, from_emit_fn, from_moves_fn, from_weighted_fn,
        reachable,
    },
};
#[cfg(feature = "mpi")]
#[doc(hidden)]
pub use census::Cluster;
#[cfg(feature = "files")]
#[doc(hidden)]
pub use census::{ExternalCensus, ExternalError, FileError};
#[cfg(feature = "puzzles")]
#[doc(hidden)]
pub use puzzles::{PruningTable, TableSolutions};

pub mod heuristic {
    //! Heuristics: estimates of the cost to the goal, which guide A*, IDA*, greedy search and the beams.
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
    puzzles_page: "../docs/puzzles.md",
    recipes: "../docs/recipes.md",
    tutorial: "../docs/tutorial.md",
    whole_space: "../docs/whole-space.md",
}

#[cfg(feature = "twisty")]
doctest_pages! {
    twisty: "../docs/twisty.md",
}
