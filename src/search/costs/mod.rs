//! Cheapest paths from closures, with costs of any type.
//!
//! | to find | use |
//! |---|---|
//! | one cheapest path | [`dijkstra`](crate::dijkstra), [`astar`](crate::astar), [`dijkstra_bidirectional`] |
//! | the same a little at a time, for many queries, or with closures that can fail | [`BestFirst`] |
//! | every goal, cheapest first | [`BestFirst::goals`] |
//! | the cost of every state, or of those within a bound | [`BestFirst::settle_all`], [`BestFirst::settle_within`] |
//! | the fewest moves to every state | [`distances`](crate::distances) |
//! | many paths on one graph | [`Landmarks`], [`BothEnds`] |
//! | all the cheapest paths, or the states on them | [`CheapestPaths`] |
//! | the k cheapest paths | [`yen`] |
//!
//! A [`Cost`] is an integer, a float, a tuple or a type of your own. A search runs until it knows
//! the answer, or until the system has [no more memory](SearchError::Memory) for it. For limits of
//! your own, use [`AStar`](crate::AStar) and [`Dijkstra`](crate::Dijkstra), which run on the same
//! engine; [`FixedPoint`] turns real costs into the integers that they take.

mod best_first;
mod bidirectional;
mod cheapest_paths;
mod fixed_point;
mod landmarks;
pub(crate) mod one_call;
mod precise;
mod search;
mod yen;

pub use crate::engine::best_first::{Cost, SearchError};
pub use best_first::{BestFirst, Step};
pub use bidirectional::{BothEnds, dijkstra_bidirectional};
pub use cheapest_paths::CheapestPaths;
pub use fixed_point::FixedPoint;
pub use landmarks::Landmarks;
pub use yen::yen;
