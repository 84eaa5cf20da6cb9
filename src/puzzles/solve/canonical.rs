//! Canonical move sequences: of several that do the same, a depth-first search need try only one.
//!
//! A sequence is canonical if none that is shorter, or as long and earlier in the order of the
//! moves, has the same effect. Every part of a canonical sequence is canonical, so an automaton
//! that remembers the last few moves can refuse most others, and never a canonical one (Taylor and
//! Korf, "Pruning duplicate nodes in depth-first search", 1993). It finds by itself the moves that
//! undo, merge with or commute with each other.

use crate::engine::graph::CanonicalSequences;
use crate::engine::hasher::hash;
use crate::puzzles::group::{Perm, Transformation};
use hashbrown::HashTable;

/// Sequences of three moves and more are tried up to this many, which takes about a millisecond.
const MAX_LONG_SEQUENCES: usize = 1 << 13;
/// Pairs are tried for up to 256 moves: that takes tens of milliseconds, and a few megabytes.
const MAX_PAIRS: usize = 257 * 256;
/// With one move or two, the sequences stay few however long they get, and each is replayed.
const MAX_LENGTH: usize = 32;

/// A canonical sequence, while the automaton is built.
#[derive(Clone, Copy)]
struct Sequence {
    /// The sequence without its last move, and that move.
    prefix: u32,
    last: u32,
    /// The sequence without its first move.
    suffix: u32,
}

/// The rule for pruning sequences that have the same effect as an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DuplicateRule {
    Every,
    /// Those that are longer, or have two commuting moves in falling order. That leaves every
    /// shortest path, up to the order of such moves.
    LongerOrSwapped,
    /// Those that are longer than one move or none that would do. No new state is passed on the
    /// way, so this holds where some states are forbidden.
    Shortcut,
}

/// Returns the moves of a sequence, from the last back.
fn steps_back(sequences: &[Sequence], id: u32) -> impl Iterator<Item = usize> {
    let ids = std::iter::successors(Some(id), |&id| Some(sequences[id as usize].prefix));
    ids.take_while(|&id| id != 0).map(|id| sequences[id as usize].last as usize)
}

impl CanonicalSequences {
    /// Builds the automaton for these moves on `len` places.
    pub(crate) fn new(len: usize, moves: &[Perm]) -> Self {
        let moves: Vec<_> = moves.iter().map(Transformation::from).collect();
        Self::refusing(DuplicateRule::Every, &vec![1; len], &moves, [MAX_PAIRS, MAX_LONG_SEQUENCES])
    }

    /// Builds the automaton for moves on slots with these moduli. It tries at most so many
    /// `pairs` and `longer` sequences.
    pub(crate) fn refusing(
        rule: DuplicateRule,
        moduli: &[u8],
        moves: &[Transformation],
        [pairs, longer]: [usize; 2],
    ) -> Self {
        let identity = Transformation::identity(moduli.len());
        let mut sequences = vec![Sequence { prefix: 0, last: 0, suffix: 0 }];
        // Effects are worked out again when needed: kept, they could take tens of megabytes.
        let effect_of = |sequences: &[Sequence], id: u32| {
            let mut effect = identity.clone();
            steps_back(sequences, id).for_each(|step| effect.prepend_from(0, &moves[step], moduli));
            effect
        };
        let mut known = HashTable::new();
        known.insert_unique(hash(&identity), (hash(&identity), 0), |entry: &(u64, u32)| entry.0);
        let mut transitions = Vec::new();
        let mut effect = identity.clone();
        let mut layer = 0..1;
        for length in 1..=MAX_LENGTH {
            for id in layer.clone() {
                let before = effect_of(&sequences, id);
                let own = sequences[id as usize];
                for (last, step) in (0..).zip(moves) {
                    let suffix = match id {
                        0 => 0,
                        _ => transitions[own.suffix as usize * moves.len() + last as usize],
                    };
                    transitions.push(Self::REFUSED);
                    if suffix == Self::REFUSED {
                        continue;
                    }
                    effect.sources.copy_from_slice(&step.sources);
                    effect.twists.copy_from_slice(&step.twists);
                    effect.prepend_from(0, &before, moduli);
                    let key = hash(&effect);
                    let is_same = |&(other_key, other): &(u64, u32)| {
                        other_key == key && effect_of(&sequences, other) == effect
                    };
                    let earlier = known.find(key, is_same).map(|entry| entry.1);
                    let is_refused = earlier.is_some_and(|earlier| {
                        let earlier_length = steps_back(&sequences, earlier).count();
                        let is_swapped = || last < own.last && step.then(&before, moduli) == effect;
                        match rule {
                            DuplicateRule::Every => true,
                            DuplicateRule::LongerOrSwapped => {
                                earlier_length < length || (length == 2 && is_swapped())
                            }
                            DuplicateRule::Shortcut => earlier_length < length.min(2),
                        }
                    });
                    if !is_refused {
                        let new = sequences.len() as u32;
                        if earlier.is_none() {
                            known.insert_unique(key, (key, new), |entry| entry.0);
                        }
                        sequences.push(Sequence { prefix: id, last, suffix });
                        transitions[id as usize * moves.len() + last as usize] = new;
                    }
                }
            }
            layer = layer.end..sequences.len() as u32;
            let most = if length == 1 { pairs } else { longer };
            if layer.is_empty() || sequences.len().saturating_mul(moves.len()) > most {
                break;
            }
        }
        // The longest sequences have no state of their own, and forget their first move.
        for target in transitions.iter_mut().filter(|target| layer.contains(target)) {
            *target = sequences[*target as usize].suffix;
        }
        Self { moves: moves.len(), transitions }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::graph::Bytes;
    use crate::engine::random::Random;
    use std::collections::HashSet;

    /// For each length, the rows that the automaton's sequences reach, with repeats.
    fn layers(len: usize, moves: &[Perm], depth: usize) -> Vec<Vec<(Bytes, u32)>> {
        let automaton = CanonicalSequences::new(len, moves);
        let identity = Bytes::new(&(0..len as u8).collect::<Vec<_>>());
        let grow = |layer: &Vec<(Bytes, u32)>| {
            let mut next = Vec::new();
            for (row, state) in layer {
                for (index, places) in (0..).zip(moves) {
                    let child = |state| (row.permuted(places), state);
                    next.extend(automaton.next(*state, index).map(child));
                }
            }
            Some(next)
        };
        std::iter::successors(Some(vec![(identity, 0)]), grow).take(depth + 1).collect()
    }

    #[test]
    fn every_row_is_still_reached_at_its_distance() {
        let mut random = Random::new(1);
        for round in 0..40 {
            let len = 1 + round % 8;
            let count = [0, 1, 2, 3, 9][round % 5];
            let moves: Vec<_> = (0..count).map(|_| Perm::new(random.permutation(len))).collect();
            let layers = layers(len, &moves, if count > 3 { 4 } else { 8 });
            let mut front = HashSet::from([layers[0][0].0.clone()]);
            let mut seen = front.clone();
            for layer in &layers {
                let reached: HashSet<_> = layer.iter().map(|(row, _)| row.clone()).collect();
                assert!(front.is_subset(&reached), "{moves:?}");
                let children =
                    front.iter().flat_map(|row| moves.iter().map(|step| row.permuted(step)));
                front = children.filter(|child| seen.insert(child.clone())).collect();
            }
        }
    }

    #[test]
    fn commuting_moves_come_in_one_order_and_never_undo_each_other() {
        // Three rings of nine places, each turned either way, with the inverses listed last.
        let turn = |ring: u8, by: u8| {
            let image =
                |place: u8| if place / 9 == ring { 9 * ring + (place + by) % 9 } else { place };
            Perm::new((0..27).map(image).collect())
        };
        let moves = [turn(0, 1), turn(1, 1), turn(2, 1), turn(0, 8), turn(1, 8), turn(2, 8)];
        let sizes: Vec<_> = layers(27, &moves, 4).iter().map(Vec::len).collect();
        // The points of the cubic lattice at each taxicab distance.
        assert_eq!(sizes, [1, 6, 18, 38, 66]);
    }

    #[test]
    fn a_move_of_a_high_order_makes_a_small_automaton() {
        let mut places = Vec::new();
        for cycle in [2, 3, 5, 7, 11, 13] {
            let first = places.len();
            places.extend((0..cycle).map(|at| (first + (at + 1) % cycle) as u8));
        }
        let moves = [Perm::new(places.clone())];
        assert_eq!(CanonicalSequences::new(places.len(), &moves).transitions.len(), MAX_LENGTH);
        assert!(layers(places.len(), &moves, 100).iter().all(|layer| layer.len() == 1));
    }
}
