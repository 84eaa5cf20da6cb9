//! The methods that grow a breadth-first search a layer at a time.

mod bfs;
mod bidirectional;
mod both_ends;
mod multidirectional;
mod shortest_paths;

pub(super) use bfs::breadth_first;
pub use bfs::{Bfs, ThreadedBfs};
pub use bidirectional::Bidirectional;
pub use multidirectional::Multidirectional;
pub use shortest_paths::ShortestPaths;
