//! When the depth-first search pauses: to look at the limits, and for the background BFS.

use crate::engine::budget::Budget;
use crate::engine::interface::subtree::SubtreeSearch;

/// Expansions between two polls where no user code runs: a fraction of a millisecond.
const KERNEL_SLICE: u64 = 1 << 12;
/// The background BFS makes one move for this many expansions, and so takes about 5% of the time.
const EXPANSIONS_PER_BFS_MOVE: u64 = 16;
/// The background BFS first runs after this many depth-first expansions.
const FIRST_BFS: u64 = 1 << 10;

/// The background BFS advances each time that the depth-first search has doubled its work.
#[derive(Default)]
pub(super) struct BfsSchedule {
    /// Depth-first expansions so far, over all iterations.
    pub(super) searched: u64,
    advances: u32,
}

impl BfsSchedule {
    /// Returns the depth-first expansions until it is next due.
    pub(super) fn expansions_left(&self) -> u64 {
        (FIRST_BFS << self.advances) - self.searched
    }

    /// Returns the next share of work, if it is due once `more` further expansions are counted.
    pub(super) fn due(&mut self, more: u64) -> Option<u64> {
        let next = FIRST_BFS << self.advances;
        let is_due = self.searched + more >= next;
        self.advances += u32::from(is_due);
        is_due.then_some(next / 2 / EXPANSIONS_PER_BFS_MOVE)
    }
}

/// Returns how many expansions `search` may make before the limits must be looked at.
pub(super) fn slice_between_polls(search: &dyn SubtreeSearch, budget: &Budget<'_>) -> u64 {
    if search.runs_user_code() { budget.work_before_poll() as u64 + 1 } else { KERNEL_SLICE }
}
