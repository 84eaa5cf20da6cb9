//! A built-in puzzle as a graph of packed words.

use super::{SearchSpace, if_present};
use crate::engine::graph::Packed;
use crate::engine::interface::packed::PackedMoves;

/// Returns the packed graph of `space`, if it has one that covers all of `states`.
pub(crate) fn packed<'a, 's, S: SearchSpace<State: 's>, I: IntoIterator<Item = &'s S::State>>(
    space: &'a S,
    states: I,
) -> Option<Packed<'a, impl PackedMoves + use<'a, S, I>, S::State, S::Move>> {
    if_present(space.packed_moves(), |moves| {
        Some(Packed::new(moves, space.encoding().filter(|all| all.covers(states))?))
    })
}
