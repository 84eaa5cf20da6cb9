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

/// Cells that make no whole boards: how many, and those that begin and end them.
pub(super) struct Piece<'a> {
    pub(super) cells: usize,
    pub(super) head: &'a Cells,
    pub(super) tail: &'a Cells,
}

/// The start of a board that was cut short. If the next piece fits it, as after a stray empty line
/// or line break, they are one board. A second answer for it would shift all later ones.
#[derive(Debug, Default)]
pub(super) struct Fragment {
    cells: Cells,
    is_answered: bool,
}

impl Fragment {
    /// Notes that a whole board has come between.
    pub(super) fn forget(&mut self) {
        if self.cells.count > 0 {
            *self = Self::default();
        }
    }

    /// Returns how many answers `piece` gets: `alone`, unless it continues this fragment. The cells
    /// that are left over become the new fragment.
    pub(super) fn answers(&mut self, piece: Piece<'_>, alone: usize, len: usize) -> usize {
        let Self { mut cells, is_answered } = std::mem::take(self);
        let (total, rest) = (cells.count + piece.cells, piece.cells % len);
        let mut seam = cells.clone();
        seam.append(piece.head);
        if cells.count == 0 || rest == 0 || cells.count + rest > len || !seam.are_sound() {
            if piece.tail.count == rest {
                *self = Self { cells: piece.tail.clone(), is_answered: alone * len > piece.cells };
            }
            return alone;
        }
        if total < len {
            cells.append(piece.tail);
            *self = Self { cells, is_answered: true };
        }
        total.div_ceil(len) - usize::from(is_answered)
    }
}

/// Lines that each hold a part of a board, with nothing between them.
pub(super) struct RowRun<'a> {
    puzzle: &'a SlidingPuzzle,
    /// The division in which every line is a part of a board.
    as_rows: Division,
    /// The division in which each line that looks unlike a row is a bad board by itself. `None`
    /// until there is such a line.
    as_boards: Option<Division>,
    first: Cells,
    last: Cells,
    /// Whether the first board that is bad or not full has a line that repeats the one before.
    is_doubled: bool,
    has_slipped: bool,
    cells: usize,
    /// The cells of the last line that was no lone error, up to a row's.
    pub(super) per_line: usize,
}

impl<'a> RowRun<'a> {
    pub(super) fn new(puzzle: &'a SlidingPuzzle, line: Line) -> Self {
        let mut run = Self {
            puzzle,
            as_rows: Division::default(),
            as_boards: None,
            first: line.cells.clone(),
            last: Cells::default(),
            is_doubled: false,
            has_slipped: false,
            cells: 0,
            per_line: 1,
        };
        run.push(line);
        run
    }

    pub(super) fn is_between_boards(&self) -> bool {
        self.as_rows.lines.is_empty()
    }

    /// Returns the number of boards that the run is nearest to, so that one slip shifts no later
    /// answer. Half a board is the rest of one that has lost a row, unless it is a doubled row.
    pub(super) fn board_count(&self) -> usize {
        let len = self.puzzle.width() * self.puzzle.height();
        ((self.cells + (len - usize::from(self.is_doubled)) / 2) / len).max(1)
    }

    pub(super) fn push(&mut self, line: Line) {
        let (puzzle, count) = (self.puzzle, line.cells.count);
        if line.role != Role::LoneError {
            self.per_line = count.min(puzzle.width());
        }
        self.cells += count.max(self.per_line);
        self.has_slipped |= self.as_rows.boards.last().is_some_and(Result::is_err);
        if !self.has_slipped {
            self.is_doubled &= !self.is_between_boards();
            self.is_doubled |= line.cells.are_sound() && line.cells.tiles == self.last.tiles;
        }
        if line.cells.tiles.is_empty() || line.role == Role::Heading || count > puzzle.width() {
            let as_boards = self.as_boards.get_or_insert_with(|| self.as_rows.clone());
            as_boards.is_out_of_step = !as_boards.is_whole();
            as_boards.boards.push(line.cells.clone().into_board(puzzle));
        } else if let Some(as_boards) = &mut self.as_boards {
            as_boards.push(puzzle, &line, self.per_line);
        }
        self.as_rows.push(puzzle, &line, self.per_line);
        self.last = line.cells;
    }

    /// Returns the boards. If the run does not divide in just one way, or has fewer boards than
    /// `due`, then all are invalid.
    pub(super) fn finish(mut self, due: usize, fragment: &mut Fragment) -> Vec<Reading> {
        let (count, len) = (self.board_count(), self.puzzle.width() * self.puzzle.height());
        let first_fault = self.as_rows.boards.iter().find_map(|board| board.clone().err());
        let (line, other_reading) = (self.first.line, self.first.other_reading.take());
        let expected = count.max(due).saturating_mul(len);
        let cause = Error::CellCount { expected, found: self.cells };
        let mut fault = first_fault
            .map_or(Fault { line, cause, other_reading, run: 0..0 }, Arc::unwrap_or_clone);
        if self.cells > len {
            fault.run = line..self.last.line + 1;
        }
        let tail = std::mem::take(&mut self.as_rows.draft);
        let boards_of = |division: Division| division.is_whole().then_some(division.boards);
        let boards = match (boards_of(self.as_rows), self.as_boards.and_then(boards_of)) {
            (Some(rows), Some(alone)) if rows.iter().all(Result::is_err) => Some(alone),
            (Some(rows), Some(alone)) => {
                let agree = alone.iter().flatten().eq(rows.iter().flatten());
                (agree || alone.iter().all(Result::is_err)).then_some(rows)
            }
            (rows, alone) => rows.or(alone),
        };
        if let Some(boards) = boards.filter(|all| all.len() >= due) {
            fragment.forget();
            return boards;
        }
        let piece = Piece { cells: self.cells, head: &self.first, tail: &tail };
        vec![Err(fault.into()); fragment.answers(piece, count, len)]
    }
}
