//! `Family`: the interface between a family of built-in puzzles and the engines.
//!
//! A family's states can be written as rows of bytes, their *cells*. [`Family`] is all that is
//! known of those rows, and is compiled once. [`Codec`] translates between them and a puzzle's
//! public types. No engine knows which family it serves.

use super::sweep::{BlockEngine, CellSweep, RankMoves, Roots};
use super::{Bytes, CanonicalSequences, SearchDirection};
use crate::engine::budget::Budget;
use crate::engine::impl_debug;
use crate::engine::workers::Workers;
use crate::{Limit, Path};
use std::any::Any;

/// A cell is a byte.
const MAX_SIGNS: usize = 256;

/// A new name for each sign.
pub(crate) type Renaming = [u8; MAX_SIGNS];

/// The capabilities of a family. Most are optional.
pub(crate) trait Family: Any + Sync {
    /// Describes the states and moves, in text that no other puzzle has. Files store it.
    fn fingerprint(&self) -> &str;

    /// Returns whether `other` has the same fingerprint, without writing that long text.
    fn is_same(&self, other: &dyn Family) -> bool;

    /// Returns a copy that shares the moves, in a form that only the puzzles can open.
    #[cfg(feature = "puzzles")]
    fn boxed_copy(&self) -> Box<dyn Any>;

    /// Returns whether the analysis of the moves fits the memory of `budget`, and may make it now.
    /// `orbit_size`, `max_layers`, `component` and the tests that rule a goal out rest on it.
    /// They only save work, so a run that has no room for it does without them.
    fn analysis_fits(&self, _budget: &Budget<'_>) -> bool {
        true
    }

    /// Returns how many states any one state reaches.
    fn orbit_size(&self) -> OrbitSize {
        OrbitSize::UNKNOWN
    }

    /// Returns a generous bound on the number of layers, if every move can be undone. It serves
    /// only to tell how much memory a census needs.
    fn max_layers(&self) -> Option<u64> {
        None
    }

    /// Returns a label for `cells` such that the puzzle's `rules_out` holds for two states exactly
    /// when their labels differ. It turns a test of every pair into one of every state.
    fn component(&self, _cells: &[u8]) -> Option<Bytes> {
        None
    }

    /// Returns the block engine for a sweep from `roots`, if the puzzle has a model for it. Only a
    /// caller for whom it `is_required` gets an error: any other turns to a plainer engine.
    fn block_engine(
        &self,
        roots: Roots<'_>,
        direction: SearchDirection,
        is_required: bool,
        budget: &Budget<'_>,
    ) -> Result<Option<Box<dyn BlockEngine>>, Limit>;

    /// Returns whether a block model may exist although the states are too many to rank.
    fn has_blocks_without_ranks(&self) -> bool {
        false
    }

    /// Replaces the puzzle's `rules_out` for a start and a goal. It proves more, by short searches
    /// of parts of the puzzle. `may_list_whole` allows one of the whole puzzle too.
    fn rules_out_within(
        &self,
        _ends: (&[u8], &[u8]),
        _may_list_whole: bool,
        _budget: &mut Budget<'_>,
    ) -> Option<Result<bool, Limit>> {
        None
    }

    /// Returns the renaming of signs that turns `from` into `to`, if it maps paths to paths.
    fn renaming(&self, _from: &[u8], _to: &[u8]) -> Option<Renaming> {
        None
    }

    /// Returns the move-pruning automaton, if every state has every move.
    fn canonical_sequences(&self) -> Option<&CanonicalSequences> {
        None
    }

    /// Starts a hashed sweep from `roots` that forms no states, if there is one within `budget`.
    fn cell_sweep<'a>(
        &self,
        _roots: Roots<'_>,
        _workers: &'a Workers,
        _budget: &mut Budget<'_>,
    ) -> Option<Box<dyn CellSweep + 'a>> {
        None
    }

    /// Returns the moves as they act on ranks, if that is quicker than making them on states. It
    /// reserves what it takes, and leaves half of the free memory.
    fn rank_moves(&self, _budget: &mut Budget<'_>) -> Option<Box<dyn RankMoves + '_>> {
        None
    }

    /// Gets ready to compute very many ranks.
    fn prepare_ranks(&self) {}
}

#[cfg(feature = "puzzles")]
impl dyn Family {
    /// Returns the family as its own type, if that is `F`.
    pub(crate) fn downcast<F: Family>(&self) -> Option<&F> {
        (self as &dyn Any).downcast_ref()
    }
}

/// Bounds on the number of states that one state reaches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OrbitSize {
    pub(crate) least: u64,
    pub(crate) most: Option<u64>,
}

impl OrbitSize {
    pub(crate) const UNKNOWN: Self = Self { least: 0, most: None };

    /// Creates the bounds for exactly `count`, where `None` is more than a `u64` holds.
    #[cfg(feature = "puzzles")]
    pub(crate) fn exactly(count: Option<u64>) -> Self {
        Self { least: count.unwrap_or(u64::MAX), most: count }
    }
}

/// Translates between a puzzle's own types and cells.
pub(crate) trait Codec<State, Move>: Sync {
    /// Returns the cells, or `None` for a state of some other puzzle.
    fn cells<'s>(&self, state: &'s State) -> Option<&'s [u8]>;

    fn state(&self, cells: Bytes) -> State;

    /// Returns the move with this index.
    fn step(&self, index: u32) -> Move;

    /// Calls `step` for each index, in one virtual call.
    fn steps(&self, indexes: &[u32]) -> Vec<Move> {
        indexes.iter().map(|&index| self.step(index)).collect()
    }

    /// Makes the moves with these indexes from the last of `states`, and appends each state on
    /// the way. Returns their total cost.
    fn walk(&self, indexes: &[u32], states: &mut Vec<State>) -> u64;
}

/// The value of the hidden hook [`SearchSpace::encoding`](crate::SearchSpace::encoding).
pub struct Encoding<'a, State, Move> {
    pub(crate) family: &'a dyn Family,
    pub(crate) codec: &'a dyn Codec<State, Move>,
    /// Whether the space is the puzzle with its moves turned round.
    pub(crate) direction: SearchDirection,
}

impl<'a, State, Move> Encoding<'a, State, Move> {
    pub(crate) fn new(family: &'a dyn Family, codec: &'a dyn Codec<State, Move>) -> Self {
        Self { family, codec, direction: SearchDirection::Forward }
    }

    pub(crate) fn reversed(self) -> Self {
        Self { direction: self.direction.reversed(), ..self }
    }

    /// Returns whether every one of `states` is the puzzle's own.
    pub(crate) fn covers<'s>(&self, states: impl IntoIterator<Item = &'s State>) -> bool
    where
        State: 's,
    {
        states.into_iter().all(|state| self.codec.cells(state).is_some())
    }

    /// Returns whether `family` has the same states and moves.
    pub(crate) fn is_of(&self, family: &dyn Family) -> bool {
        self.family.is_same(family)
    }

    /// Returns the path that these moves take from `start`.
    pub(crate) fn path(&self, start: State, indexes: &[u32]) -> Path<State, Move> {
        let mut states = Vec::with_capacity(indexes.len() + 1);
        states.push(start);
        let cost = self.codec.walk(indexes, &mut states);
        let moves = self.codec.steps(indexes);
        Path::new(states, moves, Some(cost))
    }
}

impl_debug!([State, Move] Encoding<'_, State, Move>: direction);

impl<State, Move> Clone for Encoding<'_, State, Move> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<State, Move> Copy for Encoding<'_, State, Move> {}

/// Formats a list as `1,2,3`, as in fingerprints.
pub(crate) fn numbers(values: &[impl ToString]) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}
