//! The automaton that refuses a sequence of slides which only repeats what an earlier one does.
//!
//! No path that holds such a sequence is the first of the shortest. A search begins in the state
//! whose number is the blank's cell.

use crate::Limit;
use crate::engine::interface::{Budget, CanonicalSequences};
use crate::puzzles::sliding::geometry::SlidingGeometry;
use crate::puzzles::solve::canonical::{AutomatonBuilder, DuplicateRule, MoveEffects};

/// The most cells of a board that gets an automaton.
pub(super) const MAX_CELLS: usize = 64;
/// With this many sequences for each cell, the builder sees every move that undoes the last.
const MIN_SEQUENCES_PER_CELL: usize = 24;
/// The most memory for each sequence that the automaton is built from.
pub(super) const BYTES_PER_SEQUENCE: usize =
    AutomatonBuilder::<&SlidingGeometry>::bytes_per_sequence(4);

/// The mode is the blank's cell.
impl MoveEffects for &SlidingGeometry {
    /// How a sequence permutes the cells, and where it leaves the blank.
    type Effect = ([u8; MAX_CELLS], u8);

    fn move_count(&self) -> usize {
        4
    }

    fn mode_count(&self) -> u32 {
        self.len() as u32
    }

    fn identity(&self, blank: u32) -> Self::Effect {
        (std::array::from_fn(|cell| cell as u8), blank as u8)
    }

    fn apply(&self, before: &Self::Effect, step: usize, after: &mut Self::Effect) -> Option<u32> {
        let blank = usize::from(before.1);
        let next = Some(self.neighbour(blank, step)).filter(|&next| next != blank)?;
        // Reading `before` avoids a wait for the copy to be stored.
        *after = (before.0, next as u8);
        (after.0[blank], after.0[next]) = (before.0[next], before.0[blank]);
        Some(next as u32)
    }
}

/// Builds the automaton from about `count` of the shortest sequences, and reserves its memory.
pub(super) fn slide_automaton(
    grid: &SlidingGeometry,
    count: usize,
    budget: &mut Budget<'_>,
) -> Result<CanonicalSequences, Limit> {
    let count = count.max(MIN_SEQUENCES_PER_CELL * grid.len());
    let automaton = budget.scope(|budget| -> Result<_, Limit> {
        budget.reserve_bytes(count * BYTES_PER_SEQUENCE)?;
        let mut builder = AutomatonBuilder::new(grid, DuplicateRule::Every);
        builder.reserve(count)?;
        while !builder.is_done() && builder.len() + 4 <= count {
            builder.extend_next();
            budget.tick(4)?;
        }
        Ok(builder.finish_compact())
    })?;
    budget.reserve_bytes(size_of_val(&automaton.transitions[..]))?;
    Ok(automaton)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn it_keeps_one_sequence_for_each_effect_within_the_length_that_it_has_learnt() {
        let grid = SlidingGeometry::new(3, 3);
        let automaton = slide_automaton(&grid, 4000, &mut Budget::unlimited()).unwrap();
        for blank in [0, 1, 4] {
            let start = (Vec::from_iter(0..9), blank);
            let (mut seen, mut layer) = (HashSet::from([start.clone()]), vec![(start, blank)]);
            // The layers of a breadth-first search, in its order, are what the automaton allows.
            for _ in 0..8 {
                let mut next = Vec::new();
                for ((cells, blank), state) in layer {
                    for (index, to) in grid.moves(blank) {
                        let (mut cells, state) =
                            (cells.clone(), automaton.transitions[4 * state + index]);
                        cells.swap(blank, to);
                        assert_eq!(
                            seen.insert((cells.clone(), to)),
                            state != CanonicalSequences::REFUSED
                        );
                        next.extend(
                            (state != CanonicalSequences::REFUSED)
                                .then_some(((cells, to), state as usize)),
                        );
                    }
                }
                layer = next;
            }
        }
    }
}
