//! Searches with costs: the one-call functions, `BestFirst`, its companions, and `AStar`'s stores.

mod best_first;
mod companions;
mod cost_types;
mod flood_fill;
mod graph;
mod large;
mod many_queries;
mod memory;
mod pruning;
mod questions;
mod rounding;
mod searchers;
