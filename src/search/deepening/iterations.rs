//! The outer loop of iterative deepening: search to a bound, raise it to the least f that was left
//! out, and search again (Korf, "Depth-first iterative-deepening", 1985).
//!
//! Every search by deepening runs this loop. What differs is the iteration, which is a closure, and
//! so may first enlarge its tables.

use crate::Limit;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How an iteration has ended.
pub(crate) enum Ending<T> {
    Found(T),
    /// The bound of the next iteration, or `None` if nothing was left out.
    Raise(Option<u64>),
}

/// The bounds of the searches towards one or more targets, which are known by their indexes.
pub(crate) struct Iterations {
    /// The lowest bound comes next, and among equal bounds the first target.
    due: BinaryHeap<Reverse<(u64, usize)>>,
}

impl Iterations {
    /// The memory that it takes for each target.
    #[cfg(feature = "puzzles")]
    pub(crate) const TARGET_BYTES: usize = size_of::<(u64, usize)>();

    pub(crate) fn new(first_bound: u64, targets: usize) -> Self {
        Self { due: (0..targets).map(|target| Reverse((first_bound, target))).collect() }
    }

    /// Returns the bound of the next iteration. No target that is left has a cheaper path.
    #[cfg(feature = "puzzles")]
    pub(crate) fn bound(&self) -> Option<u64> {
        self.due.peek().map(|&Reverse((bound, _))| bound)
    }

    /// Calls `iterate(target, bound)` until it finds something, or no target is left. It fails with
    /// `limit` if the next bound is above `max_bound`.
    ///
    /// An iteration that finds something or fails is still due, so a later call resumes with it.
    pub(crate) fn run<T>(
        &mut self,
        (max_bound, limit): (u64, Limit),
        mut iterate: impl FnMut(usize, u64) -> Result<Ending<T>, Limit>,
    ) -> Result<Option<T>, Limit> {
        while let Some(&Reverse((bound, target))) = self.due.peek() {
            if bound > max_bound {
                return Err(limit);
            }
            match iterate(target, bound)? {
                Ending::Found(found) => return Ok(Some(found)),
                Ending::Raise(next) => {
                    self.due.pop();
                    self.due.extend(next.map(|bound| Reverse((bound, target))));
                }
            }
        }
        Ok(None)
    }
}
