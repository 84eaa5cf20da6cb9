//! x

mod check;
mod error;
mod file;
mod fn_space;
pub mod heuristic;
mod layout;
mod limits;
mod meter;
mod path;
mod problem;
pub mod puzzles;
mod random;
pub mod rank;
mod report;
mod search;
mod space;
mod stats;
mod store;
mod sweep;
mod trace;
mod workers;

pub use check::{Fault, SpaceCheck};
pub use error::Error;
pub use file::FileError;
pub use fn_space::{FnSpace, from_fn, from_weighted_fn};
pub use limits::{CancelToken, Limit, Limits};
pub use path::Path;
pub use problem::Problem;
pub use report::{Outcome, Proof, Report, Setback};
pub use search::{
    AStar, Beam, Bfs, Bidirectional, Dfs, Dijkstra, IdaStar, Iddfs, Multidirectional,
    ParallelFront, Ray, Searcher, ShortestPaths, ThreadedBfs,
};
pub use space::{Predecessors, Ranking, SearchSpace};
pub use stats::{Progress, Stats, Store};
pub use sweep::{Census, CensusReport, DistanceTable, DistanceTableBuilder, Engine, reachable};
pub use trace::Trace;
