//! One table's part in a search: the starts as it sees them, and what is known of them so far.

use super::batch::{BatchNode, RowBatch};
use super::goal_table::GoalTable;
use super::symmetry::PieceRenaming;
use crate::Limit;
use crate::engine::interface::{Budget, Workers};
use std::collections::HashSet;

/// The cells of states, each with its index in the problem's list.
pub(super) type Listed<'a> = Vec<(usize, &'a [u8])>;

/// Lists states without repeats. It leaves out the states of other puzzles, from which no move
/// leads to a state of this one.
pub(super) fn distinct<'a>(states: &mut dyn Iterator<Item = Option<&'a [u8]>>) -> Listed<'a> {
    let mut listed: Vec<_> =
        states.enumerate().filter_map(|(index, cells)| Some((index, cells?))).collect();
    if listed.len() > 1 {
        let mut seen = HashSet::new();
        listed.retain(|&(_, cells)| seen.insert(cells));
    }
    listed
}

pub(super) struct Target<'a> {
    pub(super) table: &'a mut GoalTable,
    pub(super) workers: Workers,
    /// Each start as each goal renames it.
    pub(super) starts: RowBatch,
    /// The index in the problem of each of `starts`, in rising order.
    pub(super) origins: Vec<usize>,
    /// Whether every solution has an odd length, or every one an even length.
    is_odd: Option<bool>,
    /// The length of its shortest solution, once that is known.
    pub(super) shortest: Option<usize>,
    /// The bound of the last iteration, and the states that it generated.
    pub(super) last_iteration: (usize, u64),
    pub(super) is_exhausted: bool,
}

impl<'a> Target<'a> {
    /// Each of `goals` turns one of the problem's goals into the table's.
    pub(super) fn new(
        table: &'a mut GoalTable,
        starts: &Listed<'_>,
        goals: &[PieceRenaming],
        threads: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let puzzle = &table.puzzle;
        let (mut rows, mut origins) = (puzzle.batch(), Vec::new());
        let (mut shortest, mut is_odd) = (None, None);
        for &(index, cells) in starts {
            for renaming in goals {
                budget.tick(1)?;
                let row = puzzle.row(cells, renaming);
                shortest = shortest.or((row == puzzle.goal_row).then_some(0));
                let own = puzzle.parity.as_ref().map(|parity| parity.is_odd(&puzzle.layout, &row));
                is_odd = own.filter(|_| rows.len == 0 || own == is_odd);
                rows.push(&row, BatchNode::root(0), budget)?;
                budget.push(&mut origins, index)?;
            }
        }
        Ok(Self {
            table,
            // A limit on expansions is met exactly only by one thread.
            workers: Workers::new(if budget.limits_expansions() { 1 } else { threads }),
            starts: rows,
            origins,
            is_odd,
            shortest,
            last_iteration: (0, 0),
            is_exhausted: false,
        })
    }

    pub(super) fn may_have_length(&self, length: usize) -> bool {
        !self.is_exhausted && self.is_odd != Some(length.is_multiple_of(2))
    }

    /// Returns whether a closed ball proves that no solution has `length` moves or more.
    pub(super) fn is_out_of_reach(&self, length: usize) -> bool {
        let (puzzle, ball) = (&self.table.puzzle, &self.table.table.ball);
        // No solution meets a state twice.
        let states = ball.states.len.saturating_mul(puzzle.symmetries.len().max(1));
        ball.is_closed() && (length > states || !ball.holds_any(puzzle, &self.starts))
    }

    /// Returns after how many of `moves` the start with index `origin` first meets a goal.
    pub(super) fn first_arrival(&self, origin: usize, moves: &[u32]) -> Option<usize> {
        let first = self.origins.partition_point(|&other| other < origin);
        let rows = (first..self.starts.len).take_while(|&row| self.origins[row] == origin);
        rows.filter_map(|row| self.table.puzzle.first_arrival(self.starts.row(row), moves)).min()
    }
}
