//! How [`Solver`](crate::Solver) enters a built-in puzzle.
//!
//! The solver rewrites its problem in rows of cells, and calls the puzzle through `dyn`. No type of
//! the user's is left then. So the puzzles' engines, and the general searches that back them up,
//! are compiled once in the library, and not again after each edit of a program.

use super::bytes::InlineBytes;
pub(crate) use super::dyn_packed::DynPackedMoves;
use super::subtree::Route;
use super::{Codec, Family, SearchDirection};
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::impl_debug;
use std::any::Any;
use std::sync::OnceLock;
use std::time::Duration;

/// A state of any puzzle. The pieces and twists of a 3x3x3 cube need no allocation.
pub(crate) type CellRow = InlineBytes<40>;

/// The value of the hidden hook [`SearchSpace::puzzle`](crate::SearchSpace::puzzle).
pub struct Puzzle<'a, State, Move> {
    pub(crate) cells: &'a dyn CellPuzzle,
    pub(crate) codec: &'a dyn RowCodec<State, Move>,
}

impl_debug!([State, Move] Puzzle<'_, State, Move>:);

/// Translates every value of a puzzle's types, also a state that belongs to another puzzle.
pub(crate) trait RowCodec<State, Move>: Codec<State, Move> {
    /// Returns a row that no other state has. For the puzzle's own states, that is their cells.
    fn to_row(&self, state: &State) -> CellRow;

    /// Undoes `to_row`.
    fn to_state(&self, row: &[u8]) -> State;

    /// Undoes [`Codec::step`].
    fn to_index(&self, step: &Move) -> u32;
}

/// A built-in puzzle whose states are rows, and whose moves are indexes. Every move costs 1.
pub(crate) trait CellPuzzle: Sync {
    fn family(&self) -> &dyn Family;

    /// Returns whether `row` is a state of this puzzle.
    fn holds(&self, row: &[u8]) -> bool;

    /// Emits each move that leaves `row`, or each that leads to it, with the row at its other end.
    fn moves(&self, row: &[u8], direction: SearchDirection, emit: &mut dyn FnMut(u32, CellRow));

    /// Makes these moves from the last of `rows`, and appends each row on the way.
    fn walk(&self, indexes: &[u32], rows: &mut Vec<CellRow>);

    /// Returns whether every move can be undone by one move.
    fn has_inverses(&self) -> bool;

    /// Returns whether it is known without a search that no moves take `start` to `goal`.
    fn keeps_apart(&self, start: &[u8], goal: &[u8]) -> bool;

    /// Returns the number of ranks, if the puzzle has a ranking. Only then may the next two be called.
    fn rank_count(&self) -> Option<u64>;
    fn rank(&self, row: &[u8]) -> u64;
    fn unrank(&self, rank: u64) -> CellRow;

    /// Returns the moves on rows that are packed into a word, if they fit one.
    fn packed(&self) -> Option<Box<dyn DynPackedMoves + '_>>;

    /// Returns how many states a search from `start` and the goal should expand, before `solve` looks
    /// for a path that need not be shortest. Such a method makes a long path even to a near goal.
    fn near_expansions(&self, start: &[u8]) -> u64;

    /// Returns the name of the method that `solve` begins with.
    fn first_method(&self, task: &PuzzleTask<'_>, kept: &KeptData) -> &'static str;

    /// Solves `task` by the puzzle's own methods.
    fn solve(
        &self,
        task: &PuzzleTask<'_>,
        kept: &KeptData,
        log: &mut MethodLog,
        budget: &mut Budget<'_>,
    ) -> Result<PuzzleAnswer, Limit>;
}

/// What the puzzles keep in a solver from one problem to the next: tables, and their own settings.
pub(crate) type KeptData = OnceLock<Box<dyn Any + Send + Sync>>;

/// What a report tells about the methods that a puzzle has run.
pub(crate) struct MethodLog {
    /// The name of the last.
    pub(crate) name: &'static str,
    /// A sentence for each that has given up, if the user can do something about that.
    pub(crate) advice: Vec<String>,
}

/// A problem in which no start is a goal, and some pair of a start and a goal is not ruled out.
#[derive(Clone, Copy)]
pub(crate) struct PuzzleTask<'a> {
    pub(crate) starts: &'a [&'a [u8]],
    pub(crate) goals: &'a [&'a [u8]],
    /// Whether the path must be proved shortest.
    pub(crate) needs_proof: bool,
    /// 0 means one for each core.
    pub(crate) threads: usize,
    /// The most time to spend on a shorter path, once there is one.
    pub(crate) improve: Duration,
}

pub(crate) enum PuzzleAnswer {
    /// The moves are numbered as for [`Codec::walk`].
    Found {
        route: Route,
        is_shortest: bool,
    },
    Unreachable,
    /// The method has proved nothing. It may say why, in a sentence for the user.
    GaveUp(Option<String>),
}
