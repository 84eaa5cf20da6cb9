//! State storage: a list with parent links, and a visited set that finds them in it.
//!
//! The names are Fast Downward's. A [`StateList`] numbers states in the order found, and a registry
//! is such a list with no state twice. A [`StateRegistry`] only tells whether a state is known, so
//! its visited set may be one bit a rank. A [`HashedRegistry`] also tells which number it has.

mod bloom;
mod free_slots;
mod hashed;
mod hashed_registry;
mod node_table;
mod rank_index;
mod ranked;
mod registry;
mod slots;
mod state_list;
#[cfg(test)]
mod tests;
mod threaded;
mod undominated;

pub(crate) use bloom::BloomFilter;
pub(crate) use free_slots::FreeSlots;
pub(crate) use hashed_registry::HashedRegistry;
pub(crate) use node_table::{NodeStatus, NodeTable, SearchNode, Unaligned};
pub(crate) use rank_index::{Lookup, RankIndex};
pub(crate) use registry::StateRegistry;
pub(crate) use state_list::StateList;
pub(crate) use undominated::{Group, Stored, Undominated};

use crate::engine::graph::StateId;

/// A move of a best-first search that is listed, and whose end is yet to be looked up.
#[derive(Clone)]
pub(crate) struct Child<S, C> {
    pub(crate) state: S,
    pub(crate) step: C,
    pub(crate) parent: StateId,
    /// The low half of the state's hash, or its number, once that is worked out.
    pub(crate) key: u32,
}
