//! The traits of the engines that sweep a whole space, some of which only built-in puzzles have.

use super::Bytes;
use crate::Limit;
use crate::engine::budget::Budget;
pub(crate) use crate::engine::planes::BitPlanes;
use crate::engine::workers::{StopFlag, Workers};
use smallvec::SmallVec;
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The cells of the states that a sweep begins from. They may be too many to list for long.
#[cfg_attr(not(feature = "puzzles"), expect(dead_code, reason = "only the puzzles read it"))]
#[derive(Clone, Copy)]
pub(crate) struct Roots<'a> {
    pub(crate) len: usize,
    pub(crate) cells: &'a dyn Fn(usize) -> &'a [u8],
}

/// A breadth-first search that is advanced a layer at a time.
pub(crate) trait LayerSource {
    /// Returns the number of states in the newest layer, the frontier.
    fn front(&self) -> u64;

    /// Finds the next layer.
    fn step(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit>;
}

/// A sweep that keeps two bits for each position that a state could have: whether it has been
/// reached, and whether it had been before the newest layer. So an empty layer erases the last.
///
/// This is two-bit breadth-first search: Korf, "Minimizing disk I/O in two-bit breadth-first
/// search" (2008), after Cooperman and Finkelstein (1992).
pub(crate) trait DenseSweep: LayerSource {
    /// Calls `visit(word, bits)` for the newest layer, once for each 64 positions that hold any.
    fn visit_front(
        &self,
        budget: &mut Budget<'_>,
        visit: &(dyn Fn(usize, u64) + Sync),
    ) -> Result<(), Limit>;
}

/// Takes the cells of a state.
pub(crate) type VisitCells<'a> = dyn FnMut(Bytes, &mut Budget<'_>) -> Result<(), Limit> + 'a;

/// A sweep that hashes the last three layers of a puzzle, in a form of its own.
pub(crate) trait CellSweep: LayerSource {
    /// Visits up to `wanted` states of the last layer that has any, the same ones on any number of
    /// threads. No step may follow.
    fn visit_last(
        &mut self,
        wanted: usize,
        budget: &mut Budget<'_>,
        visit: &mut VisitCells<'_>,
    ) -> Result<(), Limit>;
}

/// A puzzle's moves as they act on its ranks, with no state formed. Each has its inverse among
/// them. They are quickest on ranks in rising order.
pub(crate) trait RankMoves: Sync {
    /// Returns the number of moves.
    fn moves(&self) -> usize;
    /// Emits the ranks of the children, some at a time. A parent stands in for an illegal child.
    fn children(&self, parents: &[u64], emit: &mut dyn FnMut(&[u64]));

    // The rest is only for puzzles with no illegal position.

    /// Returns those of `ranks` that have a `seen` neighbour.
    fn next_to_seen(&self, ranks: &[u64], seen: SeenRanks<'_>) -> Vec<u64>;
    /// Gets ready to treat all ranks at once, in *bands*, if that is quicker than this number of
    /// `states` one by one, and fits half of the free memory. Returns the words of bits that a band has.
    fn prepare_bands(
        &mut self,
        states: u64,
        threads: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Option<usize>, Limit>;
    /// Emits each of `bands`, with a bit for each of its ranks that has a `seen` neighbour.
    fn bands_next_to_seen(
        &self,
        bands: Range<usize>,
        seen: SeenRanks<'_>,
        stop: &StopFlag,
        emit: &mut dyn FnMut(usize, &[u64]),
    );
}

/// A bit for each rank, in one word of each pair.
#[derive(Clone, Copy)]
pub(crate) struct SeenRanks<'a> {
    pub(crate) words: &'a [[AtomicU64; 2]],
    pub(crate) is_second: bool,
}

impl SeenRanks<'_> {
    #[inline(always)]
    pub(crate) fn has(self, rank: u64) -> bool {
        let word = &self.words[(rank / 64) as usize][usize::from(self.is_second)];
        word.load(Relaxed) >> (rank % 64) & 1 == 1
    }
}

/// The block engine, set up for one puzzle and some roots. It numbers states by *positions*.
///
/// A finished table holds one, hence the bounds.
pub(crate) trait BlockEngine: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// Returns the number of 64-bit words that hold a bit for each position.
    fn words(&self) -> u128;
    /// Returns the memory of its tables of moves and its roots.
    fn table_bytes(&self) -> usize;
    /// Returns the memory that a sweep takes besides.
    fn sweep_bytes(&self) -> u128;
    /// Makes the tables of moves, which a sweep and a walk need.
    fn tabulate(&mut self);

    /// Returns the engine as an external census runs it: a `Box<dyn BlockCensus>`. That trait is
    /// about folders and processes, which this room cannot name.
    #[cfg(feature = "puzzles")]
    fn into_external(self: Box<Self>) -> Box<dyn std::any::Any>;

    /// Starts a sweep from the roots.
    fn sweep<'a>(
        &'a self,
        workers: &'a Workers,
        budget: &mut Budget<'_>,
    ) -> Result<Box<dyn DenseSweep + 'a>, Limit>;

    /// Returns the position, or `None` for a state that the roots certainly do not reach.
    fn position(&self, cells: &[u8]) -> Option<u64>;
    fn cells(&self, position: u64) -> Bytes;

    /// Returns the indexes of the moves from `cells` to a root, in a table that its sweep has
    /// filled. It forms no state on the way, and ends early if `watch` returns `false`.
    fn walk_back(
        &self,
        planes: &BitPlanes,
        cells: &[u8],
        watch: Option<&mut dyn FnMut(WalkStep) -> bool>,
    ) -> Option<SmallVec<[u32; 64]>>;
}

/// A step of a walk down a table.
pub(crate) struct WalkStep {
    /// Where the table keeps the state that the step leads to.
    pub(crate) position: u64,
    /// The moves that were tried to find it.
    pub(crate) tried: u64,
}
