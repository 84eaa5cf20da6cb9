//! The methods that grow a breadth-first search a layer at a time.

mod batches;
mod bfs;
mod bidirectional;
mod both_ends;
mod executor;
mod layers;
mod multidirectional;
mod shortest_paths;

pub(super) use bfs::breadth_first;
pub use bfs::{Bfs, ThreadedBfs};
pub use bidirectional::Bidirectional;
pub(crate) use executor::{Executor, Parallel, Sequential};
pub(crate) use layers::Layers;
pub use multidirectional::Multidirectional;
pub use shortest_paths::ShortestPaths;
