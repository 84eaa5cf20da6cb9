//! What every best-first search in the crate shares: the list of open states (Hart, Nilsson and
//! Raphael, 1968).
//!
//! A state's *g* is the cost of the cheapest way to it that is known, its *h* the estimate of what
//! is left, and *f* their sum. It is *open* from when its g is lowered until it is taken. A closed
//! state can be opened again, so h need not be consistent. One that was improved is on the list more
//! than once: its best entry comes first, and the others find it closed.
//!
//! Every store numbers its states in the order found, and the open list sees only those numbers, so
//! the store never shows in an answer.

pub(crate) mod cost;
mod error;
mod open_list;
mod radix_heap;

pub use cost::Cost;
pub use error::SearchError;
pub(crate) use open_list::OpenList;

/// Moves are listed first and relaxed later, so that the cache misses of their ends overlap. With no
/// estimate, the moves of one state cannot overtake another of the same cost. So such states list
/// theirs together, up to this many.
pub(crate) const BATCH: usize = 48;
