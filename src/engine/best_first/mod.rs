//! Best-first search (Hart, Nilsson and Raphael, 1968): the one loop under A*, Dijkstra's algorithm
//! and greedy search, whether they run on a space or on closures.
//!
//! A state's *g* is the cost of the cheapest known way to it, its *h* the estimate of what is left,
//! and *f* their sum. It is *open* from when its g is lowered until it is taken from the open list,
//! and then *closed*. A closed state can be opened again, so h need not be consistent.
//!
//! A [`SearchTree`] holds the states and the open list, and runs the loop. An [`Explorer`] supplies
//! the moves, the estimates and the decision to stop. The open list sees only ids, which are given
//! in the order found, so the kind of store never shows in an answer.

pub(crate) mod cost;
mod cuts;
mod error;
mod label;
pub(crate) mod numbered;
mod open_list;
mod radix_heap;
mod tree;

pub use cost::Cost;
pub(crate) use cuts::{Cuts, Guide, Order};
pub use error::SearchError;
pub(crate) use label::{Child, Label, Status};
pub(crate) use open_list::OpenList;
pub(crate) use tree::{Explorer, SearchTree};
