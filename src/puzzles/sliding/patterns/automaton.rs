//! A finite automaton that refuses moves which only repeat what other moves do (Taylor and Korf,
//! "Pruning duplicate nodes in depth-first search", 1993).
//!
//! A breadth-first search from each cell of the blank finds the sequences that have the effect of a
//! shorter one, or of an earlier one in the order of the moves. No path that holds such a sequence
//! is the first of the shortest. The automaton spots them all at once, as in Aho-Corasick.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::puzzles::sliding::geometry::SlidingGeometry;
use hashbrown::HashTable;
use std::hash::BuildHasher;

/// The most cells of a board with an automaton.
pub(super) const MAX_CELLS: usize = 64;
/// In place of a state: the move is refused, or leaves the board.
pub(super) const REFUSED: u32 = u32::MAX;
/// The search needs this many sequences for each cell to see every move that undoes the last.
const MIN_SEQUENCES_PER_CELL: usize = 24;
/// A sequence, its share of the hash table, its new name, and at worst a state.
pub(super) const BYTES_PER_SEQUENCE: usize = size_of::<Sequence>() + 12 + 4 + 16;

/// For each state, the next after each move. A search begins in the state of the blank's cell.
pub(super) struct MoveAutomaton(pub(super) Vec<[u32; 4]>);

/// A sequence of moves from some cell, which no shorter or earlier one equals.
#[derive(Clone, Copy)]
struct Sequence {
    /// The same without its last move. An empty sequence names itself.
    prefix: u32,
    /// The same without its first move.
    suffix: Option<u32>,
    longer: [u32; 4],
    blank: u8,
    /// Whether a refused sequence begins with it, so that the automaton must remember it.
    is_state: bool,
}

/// Returns what a sequence does: how it permutes the cells, and where it leaves the blank.
#[inline]
fn effect(sequences: &[Sequence], mut last: Sequence) -> ([u8; MAX_CELLS], u8) {
    let (mut cells, blank) = (std::array::from_fn(|cell| cell as u8), last.blank);
    while last.suffix.is_some() {
        let prefix = sequences[last.prefix as usize];
        cells.swap(last.blank.into(), prefix.blank.into());
        last = prefix;
    }
    (cells, blank)
}

impl MoveAutomaton {
    /// Learns from about `most` of the shortest sequences.
    pub(super) fn new(
        grid: &SlidingGeometry,
        most: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let most = most.max(MIN_SEQUENCES_PER_CELL * grid.len());
        let automaton = budget.scope(|budget| {
            budget.reserve_bytes(most * BYTES_PER_SEQUENCE)?;
            Self::sequences(grid, most, budget).map(|all| Self::from_sequences(&all))
        })?;
        budget.reserve_bytes(automaton.bytes())?;
        Ok(automaton)
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<[u32; 4]>()
    }

    fn sequences(
        grid: &SlidingGeometry,
        most: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<Sequence>, Limit> {
        let hasher = foldhash::fast::FixedState::default();
        let (mut all, mut seen) = (Vec::new(), HashTable::<u32>::new());
        all.try_reserve_exact(most).map_err(|_| Limit::Memory)?;
        seen.try_reserve(most, |_| 0).map_err(|_| Limit::Memory)?;
        // Adds a sequence, unless one with its effect is there. The table never has to grow.
        let mut add = |all: &mut Vec<Sequence>, new: Sequence| {
            let (key, id) = (effect(all, new), all.len() as u32);
            let hash = hasher.hash_one(key);
            if seen.find(hash, |&old| effect(all, all[old as usize]) == key).is_some() {
                return None;
            }
            seen.insert_unique(hash, id, |_| 0);
            all.push(new);
            Some(id)
        };
        let longer = [REFUSED; 4];
        for blank in 0..grid.len() as u8 {
            let prefix = blank.into();
            add(&mut all, Sequence { prefix, suffix: None, longer, blank, is_state: true });
        }
        let mut next = 0;
        while next < all.len() && all.len() + 4 <= most {
            let old = all[next];
            for (index, cell) in grid.moves(old.blank.into()) {
                let suffix = old.suffix.map_or(cell as u32, |it| all[it as usize].longer[index]);
                if suffix == REFUSED {
                    continue;
                }
                let (prefix, suffix, blank) = (next as u32, Some(suffix), cell as u8);
                match add(&mut all, Sequence { prefix, suffix, longer, blank, is_state: false }) {
                    Some(id) => all[next].longer[index] = id,
                    None => {
                        let mut at = next;
                        while !std::mem::replace(&mut all[at].is_state, true) {
                            at = all[at].prefix as usize;
                        }
                    }
                }
            }
            next += 1;
            budget.tick(4)?;
        }
        Ok(all)
    }

    fn from_sequences(sequences: &[Sequence]) -> Self {
        // Each sequence stands for the longest of its suffixes that is a state.
        let (mut states, mut count) = (Vec::with_capacity(sequences.len()), 0);
        for sequence in sequences {
            let suffix = sequence.suffix.filter(|_| !sequence.is_state);
            states.push(suffix.map_or(count, |it| states[it as usize]));
            count += u32::from(sequence.is_state);
        }
        let state = |id: u32| states.get(id as usize).copied().unwrap_or(REFUSED);
        let mut moves = Vec::with_capacity(count as usize);
        moves.extend(sequences.iter().filter(|it| it.is_state).map(|it| it.longer.map(state)));
        Self(moves)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn it_keeps_one_sequence_for_each_effect_within_the_length_that_it_has_learnt() {
        let grid = SlidingGeometry::new(3, 3);
        let automaton = MoveAutomaton::new(&grid, 4000, &mut Budget::unlimited()).unwrap();
        for blank in [0, 1, 4] {
            let start = (Vec::from_iter(0..9), blank);
            let (mut seen, mut layer) = (HashSet::from([start.clone()]), vec![(start, blank)]);
            // The layers of a breadth-first search, in its order, are what the automaton allows.
            for _ in 0..8 {
                let mut next = Vec::new();
                for ((cells, blank), state) in layer {
                    for (index, to) in grid.moves(blank) {
                        let (mut cells, state) = (cells.clone(), automaton.0[state][index]);
                        cells.swap(blank, to);
                        assert_eq!(seen.insert((cells.clone(), to)), state != REFUSED);
                        next.extend((state != REFUSED).then_some(((cells, to), state as usize)));
                    }
                }
                layer = next;
            }
        }
    }
}
