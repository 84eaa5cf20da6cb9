//! `SubtreeSearch`: the interface between IDA*'s outer loop and a depth-first search.
//!
//! The interface names no state or move, only their indexes. So the iterations and the threads
//! are compiled once, and a built-in heuristic can bring a search with its own update inlined,
//! which runs on threads without any bound on the user's types. It costs one virtual call for
//! thousands of states.

use super::{Encoding, Family};
use crate::engine::budget::Budget;
use crate::engine::impl_debug;
use crate::{Limit, Stats};
use smallvec::SmallVec;

/// A path from a start: the index of each move among those of its state. Routes are ordered as a
/// depth-first search meets them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Route {
    pub(crate) start: usize,
    pub(crate) moves: Vec<u32>,
}

/// A part of one iteration. Subtrees are ordered by their roots.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Subtree {
    pub(crate) root: Route,
    /// How many states would be waiting meanwhile, if one thread searched it all.
    pub(crate) waiting: usize,
}

impl Subtree {
    pub(crate) fn whole(start: usize) -> Self {
        Self { root: Route { start, moves: Vec::new() }, waiting: 0 }
    }
}

/// The counts, bounds and goal from the search of some subtrees.
#[derive(Clone, Debug, Default)]
pub(crate) struct SubtreeResult {
    pub(crate) expanded: u64,
    pub(crate) generated: u64,
    pub(crate) goal_tests: u64,
    pub(crate) peak_front: usize,
    /// The least f above the bound.
    pub(crate) next_bound: Option<u64>,
    /// The least f of a state that the depth limit has cut off.
    pub(crate) least_cut: Option<u64>,
    /// Whether a path was dropped because its cost passed 64 bits.
    pub(crate) has_overflowed: bool,
    /// The lowest estimate, and the first way to it.
    pub(crate) closest: Option<(u64, Route)>,
    pub(crate) goal: Option<Route>,
}

/// Lowers `least` to `value`.
#[inline]
pub(crate) fn lower(least: &mut Option<u64>, value: Option<u64>) {
    *least = least.zip(value).map(|(a, b)| a.min(b)).or(*least).or(value);
}

impl SubtreeResult {
    /// Adds the result of a later part of the tree.
    pub(crate) fn merge(&mut self, later: Self) {
        self.expanded += later.expanded;
        self.generated += later.generated;
        self.goal_tests += later.goal_tests;
        self.peak_front = self.peak_front.max(later.peak_front);
        lower(&mut self.next_bound, later.next_bound);
        lower(&mut self.least_cut, later.least_cut);
        self.has_overflowed |= later.has_overflowed;
        if later.closest.as_ref().is_some_and(|(estimate, _)| self.is_closer(*estimate)) {
            self.closest = later.closest;
        }
        self.goal = self.goal.take().or(later.goal);
    }

    pub(crate) fn is_closer(&self, estimate: u64) -> bool {
        self.closest.as_ref().is_none_or(|&(lowest, _)| estimate < lowest)
    }

    /// Moves the counts to `stats`.
    pub(crate) fn flush_counts(&mut self, stats: &mut Stats) {
        stats.expanded += std::mem::take(&mut self.expanded);
        stats.generated += std::mem::take(&mut self.generated);
        stats.goal_tests += std::mem::take(&mut self.goal_tests);
        stats.peak_front = stats.peak_front.max(self.peak_front as u64);
    }
}

/// The reason why a depth-first search has returned to its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pause {
    /// It has made the expansions that it was allowed.
    Spent,
    /// It has put a goal in the findings. Going on would find the next.
    Goal,
    /// The subtree is done.
    Exhausted,
    /// It has changed how it prunes, and the iteration must begin again.
    Restart,
}

/// The result of a background BFS that has seen the whole space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SmallSpace {
    HasGoal,
    HasNoGoal,
}

/// A depth-first search, in the order of the moves, of the states whose f is within a bound.
pub(crate) trait SubtreeSearch {
    /// Leaves the subtree at hand for this one.
    fn open(
        &mut self,
        subtree: &Subtree,
        bound: u64,
        findings: &mut SubtreeResult,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit>;

    /// Goes on for up to this many expansions. With none, it goes on until one is needed, and then
    /// fails with [`Limit::Expanded`].
    fn advance(
        &mut self,
        expansions: u64,
        findings: &mut SubtreeResult,
        budget: &mut Budget<'_>,
    ) -> Result<Pause, Limit>;

    /// Returns the moves to the state that was visited last.
    fn moves(&self) -> &[u32];

    /// Gives up the waiting states that are at most `depth` moves from the start.
    fn split(&mut self, depth: usize, budget: &mut Budget<'_>) -> Vec<Subtree>;

    /// Returns the depth of the state that has waited longest.
    fn least_waiting_depth(&self) -> Option<usize>;

    /// Returns whether an expansion can take any time at all, so that the clock must be read often.
    fn runs_user_code(&self) -> bool;

    fn pruning(&mut self) -> &mut dyn Pruning;
}

/// How a search detects duplicates, where that changes as it goes. By default it never does.
pub(crate) trait Pruning {
    /// Prepares an iteration, before its first subtree.
    fn begin_iteration(&mut self) {}

    /// Prunes, from the next iteration on, a path only for one that has no more moves, as a depth
    /// limit needs. Returns whether that is a change.
    fn prune_by_depth(&mut self, _: &mut Budget<'_>) -> bool {
        false
    }

    /// Returns whether a new search would now treat each subtree just as this one does.
    fn is_shareable(&self) -> bool {
        true
    }

    /// Returns whether the space may be small, and only the background BFS can tell.
    fn has_background_bfs(&self) -> bool {
        false
    }

    /// Advances a breadth-first search from the starts by about `work` states and moves.
    fn advance_bfs(&mut self, _work: u64, _: &mut Budget<'_>) -> Result<Option<SmallSpace>, Limit> {
        Ok(None)
    }
}

/// A built-in heuristic, as it reads its family's cells. It is admissible for its goal.
pub(crate) trait CellHeuristic: Sync {
    fn family(&self) -> &dyn Family;
    /// Returns the only state whose estimate is 0.
    fn goal(&self) -> &[u8];
    #[cfg(feature = "puzzles")]
    fn estimate_cells(&self, cells: &[u8]) -> u64;

    /// Returns a search from `starts` under the greatest of `parts`, of which this is the first.
    fn subtree_search<'a>(
        &'a self,
        parts: &'a [&'a dyn CellHeuristic],
        starts: &'a [&'a [u8]],
    ) -> Box<dyn SubtreeSearch + 'a>;
}

/// The value of the hidden hook [`Heuristic::built_in`](crate::heuristic::Heuristic::built_in):
/// the greatest of some built-in heuristics, or 0 if there are none.
#[derive(Default)]
pub struct BuiltIn<'a>(pub(crate) SmallVec<[&'a dyn CellHeuristic; 2]>);

impl_debug!(BuiltIn<'_>:);

impl<'a> BuiltIn<'a> {
    #[cfg(feature = "puzzles")]
    pub(crate) fn of(heuristic: &'a dyn CellHeuristic) -> Self {
        Self(SmallVec::from_slice(&[heuristic]))
    }

    pub(crate) fn max(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Returns whether there are parts, and each was made for this puzzle and these goals.
    pub(crate) fn serves<State, Move>(
        &self,
        encoding: Encoding<'_, State, Move>,
        goals: &[State],
    ) -> bool {
        let serves = |part: &&dyn CellHeuristic| {
            encoding.is_of(part.family())
                && goals.iter().all(|goal| encoding.codec.cells(goal) == Some(part.goal()))
        };
        !self.0.is_empty() && self.0.iter().all(serves)
    }
}
