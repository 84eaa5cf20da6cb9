//! What a built-in puzzle offers to [`Solver`](crate::Solver): methods of several kinds.

use crate::Limit;
use crate::engine::interface::Budget;
use crate::engine::interface::solver::{PuzzleAnswer, PuzzleTask};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MethodKind {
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
    /// A search through a chain of subgroups. The user's own chain replaces the puzzle's.
    Phases,
}

impl MethodKind {
    /// Returns the name that a report shows.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Patterns => "patterns",
            Self::Deepening => "deepening",
            Self::PruningTable => "pruning-table",
            Self::Construction => "construction",
            Self::WordChain => "word-chain",
            Self::Phases => "phases",
        }
    }

    /// Returns whether it proves its paths shortest. Any other method gets one start and one goal.
    pub(super) fn is_exact(self) -> bool {
        matches!(self, Self::Patterns | Self::Deepening | Self::PruningTable)
    }
}

/// A puzzle with methods of its own. It has at least one that is exact, and one that is not.
pub(crate) trait HasMethods {
    /// Returns how to make the method of this kind, if the puzzle has one that is worth running
    /// with `improve` as the time to shorten a path. It is asked for every problem.
    fn method(&self, kind: MethodKind, improve: Duration) -> Option<MakeMethod<Self>>;
}

/// Makes a method. That takes little time and memory, since no limit is known yet.
pub(crate) type MakeMethod<P> = fn(&P) -> Box<dyn PuzzleMethod>;

/// A method with its tables, which serves all problems of one puzzle.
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
    pub(crate) folder: PathBuf,
    /// Gets a line for each file that cannot be read or written.
    pub(crate) warn: fn(&str),
}
