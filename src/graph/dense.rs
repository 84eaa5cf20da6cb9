//! The traits of the engines that sweep a whole space, one of which only built-in puzzles have.

use super::{BitPlanes, Bytes};
use crate::Limit;
use crate::runtime::budget::Budget;
use crate::runtime::workers::Workers;
use smallvec::SmallVec;
use std::panic::{RefUnwindSafe, UnwindSafe};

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
