//! Where searches keep states: a tree of parent links, with a hashed or ranked visited set.

mod batch;
mod chunks;
mod disposal;
mod edges;
mod graph;
mod hashed;
mod hasher;
mod layers;
pub(crate) mod memory;
mod packed;
mod parents;
mod ranked;
mod sieve;
mod threaded;
mod tree;
mod zeroed;

pub(crate) use batch::Batch;
pub(crate) use chunks::Chunks;
pub(crate) use edges::Edges;
pub(crate) use graph::{Graph, Plain, TwoWay};
pub(crate) use layers::{Arrivals, Expander, Layers, Serial, Sighting};
pub(crate) use packed::Packed;
pub(crate) use parents::Parents;
pub(crate) use sieve::Sieve;
pub(crate) use threaded::Threaded;
pub(crate) use tree::Tree;
pub(crate) use zeroed::Zeroed;

/// A state's number in a tree: states are numbered as they are found.
pub(crate) type Id = u32;

/// The parent of a root.
pub(crate) const NO_PARENT: Id = Id::MAX;
