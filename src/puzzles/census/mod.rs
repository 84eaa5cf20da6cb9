//! The census engines that serve only the built-in puzzles.

pub(crate) mod blocks;
mod external;
#[cfg(feature = "twisty")]
pub(crate) mod hashed;
mod modes;

pub(crate) use modes::{
    BlockModel, IN_PLACE, ModeGraph, ModeLink, Placement, padded, places_of_signs,
};
