//! Divides a run of rows into boards.
//!
//! Within a run nothing marks where a board begins, so one lost row shifts all the rest, and the
//! shifted rows can make good boards. They are therefore given only if the whole run divides.

use super::cells::{Cells, Fault, Reading};
use super::lookahead::{Line, Role};
use crate::Error;
use crate::puzzles::SlidingPuzzle;
use std::sync::Arc;

/// One way to divide the run.
#[derive(Clone, Default)]
struct Division {
    boards: Vec<Reading>,
    /// The board that is not yet full.
    draft: Cells,
    /// The cells of each of its lines, up to a row's. A lone error has none of its own.
    lines: Vec<Option<usize>>,
    /// The repeated tiles of the board before.
    last_repeats: usize,
    is_out_of_step: bool,
}

impl Division {
    fn push(&mut self, puzzle: &SlidingPuzzle, line: &Line, per_line: usize) {
        if self.is_out_of_step {
            return;
        }
        self.draft.append(&line.cells);
        self.lines.push((line.role != Role::LoneError).then_some(per_line));
        let len = puzzle.width() * puzzle.height();
        let filled: usize = self.lines.iter().map(|cells| cells.unwrap_or(per_line)).sum();
        let lacks_one_cell = self.lines.len() == puzzle.height() && filled + 1 == len;
        self.is_out_of_step = filled > len;
        if filled == len || self.draft.count == len || lacks_one_cell {
            // One wrong cell repeats one tile. More, close together, is what shifted rows look
            // like: a row lost here and one doubled there leave the total right.
            let repeats = self.draft.repeats();
            self.is_out_of_step = std::mem::replace(&mut self.last_repeats, repeats) + repeats > 1;
            self.boards.push(std::mem::take(&mut self.draft).into_board(puzzle));
            self.lines.clear();
        }
    }

    fn is_whole(&self) -> bool {
        self.lines.is_empty() && !self.is_out_of_step
    }
}

/// Lines that each hold a part of a board, with nothing between them.
pub(super) struct RowRun<'a> {
    puzzle: &'a SlidingPuzzle,
    /// The division in which every line is a part of a board.
    as_rows: Division,
    /// That in which each odd line, if there is any, is a bad board by itself.
    as_boards: Option<Division>,
    first: Cells,
    last_line: u64,
    cells: usize,
    /// The cells of the last line that was no lone error, up to a row's.
    pub(super) per_line: usize,
}

impl<'a> RowRun<'a> {
    pub(super) fn new(puzzle: &'a SlidingPuzzle, line: Line) -> Self {
        let (as_rows, first) = (Division::default(), line.cells.clone());
        let mut run =
            Self { puzzle, as_rows, as_boards: None, first, last_line: 0, cells: 0, per_line: 1 };
        run.push(line);
        run
    }

    pub(super) fn is_between_boards(&self) -> bool {
        self.as_rows.lines.is_empty()
    }

    /// Returns the number of boards that the run is nearest to, so that one slip shifts no later
    /// answer.
    pub(super) fn board_count(&self) -> usize {
        let len = self.puzzle.width() * self.puzzle.height();
        ((self.cells + len / 2) / len).max(1)
    }

    pub(super) fn push(&mut self, line: Line) {
        let (puzzle, count) = (self.puzzle, line.cells.count);
        if line.role != Role::LoneError {
            self.per_line = count.min(puzzle.width());
        }
        self.cells += count.max(self.per_line);
        self.last_line = line.cells.line;
        if line.cells.tiles.is_empty() || line.role == Role::Heading || count > puzzle.width() {
            let as_boards = self.as_boards.get_or_insert_with(|| self.as_rows.clone());
            as_boards.is_out_of_step = !as_boards.is_whole();
            as_boards.boards.push(line.cells.clone().into_board(puzzle));
        } else if let Some(as_boards) = &mut self.as_boards {
            as_boards.push(puzzle, &line, self.per_line);
        }
        self.as_rows.push(puzzle, &line, self.per_line);
    }

    /// Returns the boards. If the run does not divide in just one way, or has fewer boards than
    /// `due`, then all are invalid.
    pub(super) fn finish(mut self, due: usize) -> Vec<Reading> {
        let (count, len) = (self.board_count(), self.puzzle.width() * self.puzzle.height());
        let first_fault = self.as_rows.boards.iter().find_map(|board| board.clone().err());
        let (line, other_reading) = (self.first.line, self.first.other_reading.take());
        let expected = count.max(due).saturating_mul(len);
        let cause = Error::CellCount { expected, found: self.cells };
        let mut fault = first_fault
            .map_or(Fault { line, cause, other_reading, run: 0..0 }, Arc::unwrap_or_clone);
        if self.cells > len {
            fault.run = line..self.last_line + 1;
        }
        let boards_of = |division: Division| division.is_whole().then_some(division.boards);
        let boards = match (boards_of(self.as_rows), self.as_boards.and_then(boards_of)) {
            (Some(rows), Some(alone)) if rows.iter().all(Result::is_err) => Some(alone),
            (Some(rows), Some(alone)) => {
                let agree = alone.iter().flatten().eq(rows.iter().flatten());
                (agree || alone.iter().all(Result::is_err)).then_some(rows)
            }
            (rows, alone) => rows.or(alone),
        };
        boards.filter(|all| all.len() >= due).unwrap_or_else(|| vec![Err(fault.into()); count])
    }
}
