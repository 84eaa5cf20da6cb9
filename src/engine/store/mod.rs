//! State storage: a list with parent links, and a visited set that finds them in it.
//!
//! The names are Fast Downward's. A [`StateList`] numbers states in the order found, and a registry
//! is such a list with no state twice. A [`StateRegistry`] only tells whether a state is known, so
//! its visited set may be one bit a rank. A [`HashedRegistry`] also tells which number it has.

mod bloom;
mod hashed;
mod hashed_registry;
mod rank_index;
mod ranked;
mod registry;
mod siblings;
mod slots;
mod state_list;
mod state_table;
#[cfg(test)]
mod tests;
mod threaded;
mod undominated;

pub(crate) use bloom::BloomFilter;
pub(crate) use hashed_registry::HashedRegistry;
pub(crate) use registry::StateRegistry;
pub(crate) use state_list::StateList;
pub(crate) use state_table::{Found, Layout, Numbering, StateTable, StoreError, Unnumbered};
pub(crate) use undominated::{Group, Stored, Undominated};
