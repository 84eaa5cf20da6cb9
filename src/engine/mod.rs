//! The machinery under every search and census: the graph, the stores, the breadth-first and the
//! best-first loop, the budget, threads and memory. Users meet only its plain values, such as
//! [`Limits`](crate::Limits) and [`Stats`](crate::Stats).

pub(crate) mod best_first;
pub(crate) mod bits;
pub(crate) mod breadth_first;
pub(crate) mod budget;
pub(crate) mod clock;
mod debug;
pub(crate) mod error;
pub(crate) mod graph;
pub(crate) mod hasher;
mod helpers;
pub(crate) mod limits;
pub(crate) mod memory;
pub(crate) mod random;
pub(crate) mod stats;
pub(crate) mod store;
pub(crate) mod workers;

pub(crate) use debug::impl_debug;
