//! The machinery under every search and census: the graph, the stores, the breadth-first and the
//! best-first loop, the budget, threads and memory. Users meet only its plain values, such as
//! [`Limits`](crate::Limits) and [`Stats`](crate::Stats). The built-in puzzles meet only `interface`.

pub(crate) mod best_first;
pub(crate) mod bits;
pub(crate) mod breadth_first;
pub(crate) mod budget;
mod buffers;
pub(crate) mod clock;
mod debug;
pub(crate) mod eq_check;
pub(crate) mod error;
pub(crate) mod graph;
pub(crate) mod hasher;
mod helpers;
pub(crate) mod interface;
pub(crate) mod limits;
pub(crate) mod memory;
pub(crate) mod path;
pub(crate) mod planes;
pub(crate) mod random;
#[cfg(feature = "serde")]
pub(crate) mod serialize;
mod sharing;
pub(crate) mod stats;
pub(crate) mod store;
mod system;
pub(crate) mod workers;

pub(crate) use debug::impl_debug;
