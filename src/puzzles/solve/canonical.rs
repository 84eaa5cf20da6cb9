//! Canonical move sequences: of several that do the same, a depth-first search need try only one.
//!
//! A sequence is canonical if none that is shorter, or as long and earlier in the order of the
//! moves, has the same effect. Every part of a canonical sequence is canonical, so an automaton
//! that remembers the last few moves can refuse most others, and never a canonical one (Taylor and
//! Korf, "Pruning duplicate nodes in depth-first search", 1993). It finds by itself the moves that
//! undo, merge with or commute with each other.

use crate::Limit;
use crate::engine::interface::CanonicalSequences;
use crate::engine::interface::hasher::hash;
use crate::puzzles::group::{Perm, Transformation};
use hashbrown::HashTable;
use smallvec::SmallVec;
use std::hash::Hash;

const REFUSED: u32 = CanonicalSequences::REFUSED;
/// The most sequences of three moves or more that are tried. They take about a millisecond.
const MAX_LONG_SEQUENCES: usize = 1 << 13;
/// The most pairs that are tried, which is all pairs of 256 moves. They take tens of milliseconds.
const MAX_PAIRS: usize = 257 * 256;
/// The longest sequence that is tried. With one or two moves, no other limit would be reached soon.
const MAX_LENGTH: usize = 32;

/// A puzzle's moves, as the builder of an automaton needs them.
///
/// Which moves are legal may depend on a *mode*, such as the cell of a sliding board's blank.
pub(crate) trait MoveEffects {
    /// What a sequence of moves does. Sequences with equal effects can replace each other.
    type Effect: Clone + Eq + Hash;

    fn move_count(&self) -> usize;

    fn mode_count(&self) -> u32;

    /// Returns the effect of the empty sequence in this mode.
    fn identity(&self, mode: u32) -> Self::Effect;

    /// Writes to `after` the effect of `before` and one more move, and returns the new mode. `None`
    /// if the move is not legal.
    fn apply(&self, before: &Self::Effect, step: usize, after: &mut Self::Effect) -> Option<u32>;
}

/// Which of the sequences that have the effect of an earlier one are refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DuplicateRule {
    /// All of them.
    Every,
    /// Those that are longer, or have two commuting moves in falling order. That leaves every
    /// shortest path, up to the order of such moves.
    LongerOrSwapped,
    /// Those that one move or none can replace. The replacement passes no new state on the way, so
    /// this rule is safe where some states are forbidden.
    Shortcut,
}

/// A canonical sequence, which is named by its index. The empty ones come first, one for each mode.
#[derive(Clone, Copy)]
struct Sequence {
    /// The sequence without its last move.
    prefix: u32,
    last: u32,
    /// The sequence without its first move.
    suffix: u32,
    /// Whether a refused sequence begins with this one.
    leads_to_refusal: bool,
}

/// A breadth-first search that lists the canonical sequences, and then makes an automaton of them.
pub(crate) struct AutomatonBuilder<M> {
    moves: M,
    rule: DuplicateRule,
    sequences: Vec<Sequence>,
    /// The number of sequences that have been extended by every move.
    extended: u32,
    /// For each of those and each move, the longer sequence, or `REFUSED`.
    transitions: Vec<u32>,
    /// The first sequence with each effect, after a half of that effect's hash. Effects are computed
    /// again when they are needed, since storing them could take tens of megabytes.
    by_effect: HashTable<(u32, u32)>,
}

fn widen(tag: u32) -> u64 {
    u64::from(tag) << 32 | u64::from(tag)
}

impl<M: MoveEffects> AutomatonBuilder<M> {
    pub(crate) fn new(moves: M, rule: DuplicateRule) -> Self {
        let (mut sequences, mut by_effect) = (Vec::new(), HashTable::new());
        for mode in 0..moves.mode_count() {
            sequences.push(Sequence {
                prefix: mode,
                last: 0,
                suffix: mode,
                leads_to_refusal: true,
            });
            let tag = hash(&moves.identity(mode)) as u32;
            by_effect.insert_unique(widen(tag), (tag, mode), |entry: &(u32, u32)| widen(entry.0));
        }
        Self { moves, rule, sequences, extended: 0, transitions: Vec::new(), by_effect }
    }

    /// Returns the most memory that a sequence takes, in the builder and then in the automaton.
    pub(crate) const fn bytes_per_sequence(moves: usize) -> usize {
        size_of::<Sequence>() + 2 * size_of::<(u32, u32)>() + (2 * moves + 1) * size_of::<u32>()
    }

    /// Makes room for `count` sequences in all, or fails if the system has no memory for them.
    pub(crate) fn reserve(&mut self, count: usize) -> Result<(), Limit> {
        let more = count.saturating_sub(self.len());
        let has_room = self.sequences.try_reserve_exact(more).is_ok()
            && self.transitions.try_reserve_exact(count * self.moves.move_count()).is_ok()
            && self.by_effect.try_reserve(more, |entry| widen(entry.0)).is_ok();
        if has_room { Ok(()) } else { Err(Limit::Memory) }
    }

    /// Returns the number of canonical sequences that have been found.
    pub(crate) fn len(&self) -> usize {
        self.sequences.len()
    }

    /// Returns whether every sequence has been extended, so that there are no more to find.
    pub(crate) fn is_done(&self) -> bool {
        self.extended as usize == self.len()
    }

    /// Returns the mode in which a sequence begins, and its moves.
    fn spell(&self, mut id: u32) -> (u32, SmallVec<[u32; MAX_LENGTH]>) {
        let mut steps = SmallVec::new();
        while id >= self.moves.mode_count() {
            steps.push(self.sequences[id as usize].last);
            id = self.sequences[id as usize].prefix;
        }
        steps.reverse();
        (id, steps)
    }

    fn effect(&self, mode: u32, steps: &[u32]) -> M::Effect {
        let mut effects = [(); 2].map(|()| self.moves.identity(mode));
        let [mut before, mut after] = effects.each_mut();
        for &step in steps {
            self.moves.apply(before, step as usize, after);
            (before, after) = (after, before);
        }
        before.clone()
    }

    /// Tries each move after the first sequence that has not been extended yet.
    pub(crate) fn extend_next(&mut self) {
        let (id, move_count) = (self.extended, self.moves.move_count());
        let (mode, steps) = self.spell(id);
        let before = self.effect(mode, &steps);
        let (own, mut effect) = (self.sequences[id as usize], before.clone());
        self.extended += 1;
        for last in 0..move_count as u32 {
            let transition = self.transitions.len();
            self.transitions.push(REFUSED);
            // A sequence is refused if its suffix is. That of a single move is empty.
            let suffix = (!steps.is_empty())
                .then(|| self.transitions[own.suffix as usize * move_count + last as usize]);
            if suffix == Some(REFUSED) {
                continue;
            }
            let Some(new_mode) = self.moves.apply(&before, last as usize, &mut effect) else {
                continue;
            };
            let tag = hash(&effect) as u32;
            let earlier_length =
                self.by_effect.iter_hash(widen(tag)).find_map(|&(other_tag, other)| {
                    let (mode, steps) = (other_tag == tag).then(|| self.spell(other))?;
                    (self.effect(mode, &steps) == effect).then_some(steps.len())
                });
            let is_swapped = || matches!(steps[..], [first] if last < first && self.effect(mode, &[last, first]) == effect);
            let is_refused = earlier_length.is_some_and(|length| match self.rule {
                DuplicateRule::Every => true,
                DuplicateRule::LongerOrSwapped => length <= steps.len() || is_swapped(),
                DuplicateRule::Shortcut => length <= steps.len().min(1),
            });
            if is_refused {
                let mut at = id as usize;
                while !std::mem::replace(&mut self.sequences[at].leads_to_refusal, true) {
                    at = self.sequences[at].prefix as usize;
                }
                continue;
            }
            let (new, suffix) = (self.len() as u32, suffix.unwrap_or(new_mode));
            if earlier_length.is_none() {
                self.by_effect.insert_unique(widen(tag), (tag, new), |entry| widen(entry.0));
            }
            self.sequences.push(Sequence { prefix: id, last, suffix, leads_to_refusal: false });
            self.transitions[transition] = new;
        }
    }

    /// Returns the automaton with a state for each sequence that has been extended.
    fn finish(self) -> CanonicalSequences {
        self.finish_with(|id| id < self.extended as usize)
    }

    /// Returns the smaller automaton that has only the states which it needs to refuse the same
    /// sequences, as in Aho-Corasick. Each empty sequence must have been extended.
    pub(crate) fn finish_compact(self) -> CanonicalSequences {
        self.finish_with(|id| self.sequences[id].leads_to_refusal)
    }

    fn finish_with(&self, is_state: impl Fn(usize) -> bool) -> CanonicalSequences {
        // Each sequence stands for the longest of its suffixes that is a state.
        let (mut states, mut count) = (Vec::with_capacity(self.len()), 0);
        for (id, sequence) in self.sequences.iter().enumerate() {
            states.push(if is_state(id) { count } else { states[sequence.suffix as usize] });
            count += u32::from(is_state(id));
        }
        let moves = self.moves.move_count();
        let mut transitions = Vec::with_capacity(count as usize * moves);
        for id in (0..self.extended as usize).filter(|&id| is_state(id)) {
            let targets = self.transitions[id * moves..][..moves].iter();
            transitions.extend(targets.map(|&to| states.get(to as usize).unwrap_or(&REFUSED)));
        }
        CanonicalSequences { moves, transitions }
    }
}

/// Moves that permute and twist slots with these moduli, and are always legal.
struct SlotMoves<'a> {
    moduli: &'a [u8],
    moves: &'a [Transformation],
}

impl MoveEffects for SlotMoves<'_> {
    type Effect = Transformation;

    fn move_count(&self) -> usize {
        self.moves.len()
    }

    fn mode_count(&self) -> u32 {
        1
    }

    fn identity(&self, _: u32) -> Transformation {
        Transformation::identity(self.moduli.len())
    }

    fn apply(
        &self,
        before: &Transformation,
        step: usize,
        after: &mut Transformation,
    ) -> Option<u32> {
        after.sources.copy_from_slice(&self.moves[step].sources);
        after.twists.copy_from_slice(&self.moves[step].twists);
        after.prepend_from(0, before, self.moduli);
        Some(0)
    }
}

impl CanonicalSequences {
    /// Builds the automaton for these moves on `len` places.
    pub(crate) fn new(len: usize, moves: &[Perm]) -> Self {
        let moves: Vec<_> = moves.iter().map(Transformation::from).collect();
        Self::refusing(DuplicateRule::Every, &vec![1; len], &moves, [MAX_PAIRS, MAX_LONG_SEQUENCES])
    }

    /// Builds the automaton for moves on slots with these moduli. It tries all sequences of one length
    /// or none of them: at most `max_pairs` of two moves, and at most `max_longer` of more.
    pub(crate) fn refusing(
        rule: DuplicateRule,
        moduli: &[u8],
        moves: &[Transformation],
        [max_pairs, max_longer]: [usize; 2],
    ) -> Self {
        let mut builder = AutomatonBuilder::new(SlotMoves { moduli, moves }, rule);
        for length in 1..=MAX_LENGTH {
            (builder.extended as usize..builder.len()).for_each(|_| builder.extend_next());
            let most = if length == 1 { max_pairs } else { max_longer };
            if builder.is_done() || builder.len().saturating_mul(moves.len()) > most {
                break;
            }
        }
        builder.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::interface::{Bytes, Random};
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
