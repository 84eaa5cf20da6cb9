//! The methods that a built-in puzzle offers to [`Solver`](crate::Solver).
//!
//! They work on cells and on the indexes of moves, so the core needs to know no puzzle. They are no
//! part of [`Family`](super::Family), whose functions are compiled into every puzzle program.

use super::Route;
use crate::engine::budget::Budget;
use crate::{Limit, Setback};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PuzzleMethodKind {
    /// An exact search with tables that are designed for the family, and grow with the work.
    Patterns,
    /// An exact search under a bound that needs no table. It gives up on many starts and goals.
    Deepening,
    /// An exact search for any puzzle of pieces in slots.
    PruningTable,
    /// A recipe that solves every puzzle of the family, with little or no search.
    Construction,
    /// A stabiliser chain of short words, for any puzzle of pieces in slots.
    WordChain,
    /// A search through the subgroups that the user has listed.
    Phases,
}

impl PuzzleMethodKind {
    #[inline]
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Patterns => "patterns",
            Self::Deepening => "deepening",
            Self::PruningTable => "pruning-table",
            Self::Construction => "construction",
            Self::WordChain => "word-chain",
            Self::Phases => "phases",
        }
    }
}

/// A method with its tables, which serves all problems of one puzzle. Making one is cheap.
pub(crate) trait PuzzleMethod: Send {
    /// Solves `task`, and sets up or grows its tables as that needs. All that it holds counts in
    /// `budget`. After a limit it is still fit for use.
    fn solve(
        &mut self,
        task: &PuzzleTask<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<PuzzleAnswer, Limit>;

    /// Returns the memory that it holds between problems.
    fn bytes(&self) -> usize;

    /// Offers a folder for its tables, before its first problem.
    fn keep_tables_in(&mut self, _: &TableCache) {}
}

/// A folder that keeps tables between runs.
#[derive(Clone)]
pub(crate) struct TableCache {
    pub(crate) folder: std::path::PathBuf,
    /// Gets a line for each file that cannot be read or written.
    pub(crate) warn: fn(&str),
}

/// A problem in which no start is a goal, and some pair of a start and a goal is not ruled out.
pub(crate) struct PuzzleTask<'a> {
    /// A method that proves nothing gets one start and one goal.
    pub(crate) starts: &'a [&'a [u8]],
    pub(crate) goals: &'a [&'a [u8]],
    /// 0 means one for each core.
    pub(crate) threads: usize,
    /// The most time to spend on a shorter path, once there is one.
    pub(crate) improve: Duration,
}

pub(crate) enum PuzzleAnswer {
    /// The moves are numbered as for [`Codec::walk`](super::Codec::walk).
    Found {
        route: Route,
        is_shortest: bool,
    },
    Unreachable,
    GaveUp(Setback),
}
