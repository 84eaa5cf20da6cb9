//! Divides a run of rows into boards.
//!
//! Within a run nothing marks where a board begins, so one lost row shifts all the rest, and the
//! shifted rows can make good boards. They are therefore held until the run has ended, and given
//! only if it divides into whole boards.

use super::cells::{Cells, Fault};
use super::role::{Line, Role};
use crate::Error;
use crate::puzzles::{Board, SlidingPuzzle};
use smallvec::SmallVec;
use std::collections::VecDeque;
use std::ops::Range;

/// A queue of boards, in which a good one takes a byte for each cell.
#[derive(Clone, Debug, Default)]
pub(super) struct BoardQueue {
    /// The places of those yet to be given.
    places: Range<usize>,
    tiles: VecDeque<u8>,
    /// Each with the places of the boards that it spoils.
    faults: VecDeque<(Range<usize>, Fault)>,
}

impl BoardQueue {
    fn push(&mut self, board: Result<Board, Box<Fault>>) {
        let place = self.places.end;
        self.places.end += 1;
        match board {
            Ok(board) => self.tiles.extend(board.cells()),
            Err(fault) => self.faults.push_back((place..place + 1, *fault)),
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    pub(super) fn pop(&mut self, puzzle: &SlidingPuzzle) -> Option<Result<Board, Box<Fault>>> {
        let place = self.places.next()?;
        if self.faults.front().is_some_and(|(places, _)| places.end == place) {
            self.faults.pop_front();
        }
        if let Some((_, fault)) = self.faults.front().filter(|(places, _)| places.start <= place) {
            return Some(Err(fault.clone().into()));
        }
        let len = puzzle.width() * puzzle.height();
        let tiles: SmallVec<[u8; 16]> = self.tiles.drain(..len).collect();
        Some(Ok(puzzle.board(&tiles).expect("only good boards are held")))
    }
}

/// The lines of a board that is not yet full.
#[derive(Clone, Default)]
struct PartialBoard {
    cells: Cells,
    lines: usize,
    /// The cells that its lines fill, but for lone errors. One that is too long fills a row.
    filled: usize,
    /// Each fills as many cells as the other lines do.
    lone_errors: usize,
    /// The tiles of earlier lines that later ones have too.
    repeats: usize,
}

/// One way to divide the run.
#[derive(Clone, Default)]
struct Division {
    boards: BoardQueue,
    draft: PartialBoard,
    /// The `repeats` of the board before.
    last_repeats: usize,
    /// Whether rows are seen to be out of step. No more boards are then held.
    has_failed: bool,
}

impl Division {
    fn push(&mut self, puzzle: &SlidingPuzzle, line: &Line, per_line: usize) {
        let len = puzzle.width() * puzzle.height();
        let is_lone_error = line.role == Role::LoneError;
        let filled = |draft: &PartialBoard| draft.filled + draft.lone_errors * per_line;
        if filled(&self.draft) + per_line > len {
            self.close(puzzle, per_line);
        }
        let draft = &mut self.draft;
        let is_repeated = |tile: &&u8| line.cells.tiles.contains(tile);
        draft.repeats += draft.cells.tiles.iter().filter(is_repeated).count();
        draft.cells.append(&line.cells);
        draft.lines += 1;
        draft.lone_errors += usize::from(is_lone_error);
        draft.filled += if is_lone_error { 0 } else { per_line };
        if filled(draft) == len || draft.cells.count == len {
            self.close(puzzle, per_line);
        }
    }

    fn close(&mut self, puzzle: &SlidingPuzzle, per_line: usize) {
        let PartialBoard { cells, lines, filled, lone_errors, repeats } =
            std::mem::take(&mut self.draft);
        if lines == 0 || self.has_failed {
            return;
        }
        let (filled, len) = (filled + lone_errors * per_line, puzzle.width() * puzzle.height());
        let has_its_rows = lines == puzzle.height() && filled + 1 == len;
        let is_whole = filled == len || cells.count == len || has_its_rows;
        // One wrong cell repeats one tile. More, close together, is what shifted rows look like:
        // a row lost here and one doubled there leave the total right.
        self.has_failed = !is_whole || self.last_repeats + repeats > 1;
        self.last_repeats = repeats;
        if is_whole || cells.error.is_some() {
            self.boards.push(cells.into_board(puzzle));
        }
    }
}

/// Lines that each hold a part of a board, with nothing between them.
pub(super) struct RowRun<'a> {
    puzzle: &'a SlidingPuzzle,
    /// The division in which every line is a part of a board.
    as_rows: Division,
    /// That in which each odd line, if there is any, is a bad board by itself.
    as_boards: Option<Division>,
    first_line: u64,
    last_line: u64,
    pub(super) lines: usize,
    cells: usize,
    /// The cells of the last line that was no lone error, up to a row's.
    pub(super) per_line: usize,
}

impl<'a> RowRun<'a> {
    pub(super) fn new(puzzle: &'a SlidingPuzzle, first_line: u64) -> Self {
        let (as_rows, last_line) = (Division::default(), first_line);
        Self {
            puzzle,
            as_rows,
            as_boards: None,
            first_line,
            last_line,
            lines: 0,
            cells: 0,
            per_line: 1,
        }
    }

    pub(super) fn is_between_boards(&self) -> bool {
        self.as_rows.draft.lines == 0
    }

    /// Returns the number of boards that the run is nearest to, so that one slip shifts no later
    /// answer.
    pub(super) fn board_count(&self) -> usize {
        let len = self.puzzle.width() * self.puzzle.height();
        ((self.cells + len / 2) / len).max(1)
    }

    pub(super) fn push(&mut self, line: Line) {
        let (puzzle, count) = (self.puzzle, line.cells.count);
        if line.role == Role::LoneError {
            self.cells += self.per_line;
        } else {
            self.cells += count;
            self.per_line = count.min(puzzle.width());
        }
        self.lines += 1;
        self.last_line = line.cells.line;
        if line.cells.tiles.is_empty() || line.role == Role::Heading || count > puzzle.width() {
            let as_boards = self.as_boards.get_or_insert_with(|| self.as_rows.clone());
            as_boards.close(puzzle, self.per_line);
            if !as_boards.has_failed {
                as_boards.boards.push(line.cells.clone().into_board(puzzle));
            }
        } else if let Some(as_boards) = &mut self.as_boards {
            as_boards.push(puzzle, &line, self.per_line);
        }
        self.as_rows.push(puzzle, &line, self.per_line);
    }

    /// Returns the boards. If the run does not divide in just one way, or has fewer boards than
    /// `due`, then all are invalid.
    pub(super) fn finish(mut self, due: usize) -> BoardQueue {
        let (puzzle, count) = (self.puzzle, self.board_count());
        for division in self.as_boards.iter_mut().chain([&mut self.as_rows]) {
            division.close(puzzle, self.per_line);
        }
        let first_fault = self.as_rows.boards.faults.front().map(|(_, fault)| fault.clone());
        let boards_of = |division: Division| (!division.has_failed).then_some(division.boards);
        let boards = match (boards_of(self.as_rows), self.as_boards.and_then(boards_of)) {
            (Some(rows), Some(alone)) if rows.tiles.is_empty() => Some(alone),
            (Some(rows), Some(alone)) => {
                (alone.tiles.is_empty() || alone.tiles == rows.tiles).then_some(rows)
            }
            (rows, alone) => rows.or(alone),
        };
        boards.filter(|boards| boards.places.len() >= due).unwrap_or_else(|| {
            let len = puzzle.width() * puzzle.height();
            let (expected, found) = (count.max(due).saturating_mul(len), self.cells);
            let cause = Error::CellCount { expected, found };
            let miscount = Fault { line: self.first_line, cause, other_reading: None, run: 0..0 };
            let run = if found > len { self.first_line..self.last_line + 1 } else { 0..0 };
            let faults = [(0..count, Fault { run, ..first_fault.unwrap_or(miscount) })].into();
            BoardQueue { places: 0..count, tiles: VecDeque::new(), faults }
        })
    }
}
