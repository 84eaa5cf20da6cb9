//! A stream of boards.

use super::cells::Fault;
use super::lookahead::Lookahead;
use super::notation::Notation;
use super::preamble::is_preamble;
use super::role::{Line, Role};
use super::run::{BoardQueue, RowRun};
use super::{OtherReading, ReadError};
use crate::Error;
use crate::puzzles::{Board, SlidingPuzzle};
use std::io::{self, BufRead};
use std::ops::Range;

/// The boards of a text, each in the notation of [`SlidingPuzzle::parse`].
///
/// A board on one line is given as soon as it is read. Lines that each hold a part of a board form a
/// *run*, which ends at an empty line, a rule between boards, a board on one line or the end of the
/// input. Its boards are held until then, at a byte for each cell, since a lost or doubled row would
/// shift the others. If the run does not divide into whole boards, all of them are invalid.
///
/// Before the first board, these are skipped: lines of words or marks, such as a title and a header
/// row; the size, as `3`, `3 3` or `3x3`, which may then precede each board; and the number of
/// boards, which can be [checked](Self::check_count). A line that begins a good board, in lines of
/// one length, is never skipped. If no board follows, the first skipped line is invalid.
///
/// A line that is mostly tiles, or has a label beside a run-together board, is a bad board and not
/// a title. A count that could also be a row, such as `137`, is a count only if it is below 10,000
/// and exactly that many boards follow, so the first board waits for them. Where an invalid board
/// could be read another way, its error says how.
///
/// A spreadsheet's error cell, such as `#N/A`, makes its board invalid. Alone on its line, it
/// stands for a cell, a row or a board, whichever makes its run divide. After a whole row or board,
/// or among other words than cells, it is a comment.
///
/// A line may have up to 65,536 bytes before its comment; if one runs on for 64 MiB, reading ends.
///
/// ```
/// let puzzle = searchspace::puzzles::SlidingPuzzle::eight();
/// let text = "1 2 3\n4 5 6\n7 8 x\n\n1 2 3\n123456x78\n";
/// let boards: Vec<_> = puzzle.read(text.as_bytes()).collect();
/// assert!(boards[0].is_ok() && boards[2].is_ok());
/// assert_eq!(boards[1].as_ref().unwrap_err().to_string(), "line 5: expected 9 cells, found 3");
/// ```
#[derive(Debug)]
pub struct BoardReader<'a, R> {
    lines: Lookahead<'a, R>,
    /// What is left of the last run.
    ready: BoardQueue,
    /// The boards given so far, good and bad.
    given: usize,
    /// The first line that was skipped as no board.
    first_skipped: Option<Line>,
    has_size_line: bool,
    count: Option<StatedCount>,
    /// The last line that looked like a size or a count, and was read as cells.
    doubted_line: Option<u64>,
    has_ended: bool,
}

#[derive(Clone, Copy, Debug)]
struct StatedCount {
    line: u64,
    stated: usize,
}

impl<'a, R: BufRead> BoardReader<'a, R> {
    pub(crate) fn new(puzzle: &'a SlidingPuzzle, input: R) -> Self {
        Self {
            lines: Lookahead::new(Notation::new(puzzle), input),
            ready: BoardQueue::default(),
            given: 0,
            first_skipped: None,
            has_size_line: false,
            count: None,
            doubted_line: None,
            has_ended: false,
        }
    }

    /// Takes each line's cells from these columns, counted from 0, and ignores the others.
    ///
    /// Columns are the fields between tabs, semicolons, commas or bars, where an empty or a quoted
    /// field is one column. In a line without enough such fields, they are the words.
    ///
    /// ```
    /// let puzzle = searchspace::puzzles::SlidingPuzzle::new(2, 2)?;
    /// let mut boards = puzzle.read(&b"very easy,1,2,3,0,5 moves"[..]).columns(1..5)?;
    /// assert_eq!(boards.next().and_then(Result::ok), Some(puzzle.solved()));
    /// # Ok::<(), searchspace::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Setting`] unless there is a column for each cell of a board, for each cell of a row
    /// or for each row, or just one.
    pub fn columns(mut self, columns: Range<usize>) -> Result<Self, Error> {
        self.lines.notation.set_columns(columns).map(|()| self)
    }

    /// Reads `word` as the blank, beside the usual ones. An empty word stands for an empty field.
    ///
    /// ```
    /// let puzzle = searchspace::puzzles::SlidingPuzzle::new(2, 2)?;
    /// let mut boards = puzzle.read(&b"1 2 3 4"[..]).blank("4")?;
    /// assert_eq!(boards.next().and_then(Result::ok), Some(puzzle.solved()));
    /// # Ok::<(), searchspace::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Setting`] if `word` is a tile's number, or holds a separator or `#`.
    pub fn blank(mut self, word: &str) -> Result<Self, Error> {
        self.lines.notation.set_blank(word).map(|()| self)
    }

    /// Checks a number that stood before the first board against the boards, once all are read.
    ///
    /// ```
    /// let puzzle = searchspace::puzzles::SlidingPuzzle::eight();
    /// let mut boards = puzzle.read(&b"2\n1234567x8\n"[..]);
    /// assert_eq!(boards.by_ref().count(), 1);
    /// assert!(boards.check_count().is_err());
    /// ```
    ///
    /// # Errors
    /// [`ReadError::Count`] if the input has ended, and the number is neither its boards' count nor
    /// their size.
    pub fn check_count(&self) -> Result<(), ReadError> {
        match self.sure_count() {
            Some(StatedCount { line, stated }) if self.has_ended && stated != self.given => {
                Err(ReadError::Count { line, stated: stated as u64, found: self.given as u64 })
            }
            _ => Ok(()),
        }
    }

    /// Returns the count, unless it may be the size in cells or in tiles, as in "the 8-puzzle".
    fn sure_count(&self) -> Option<StatedCount> {
        let len = self.lines.notation.len();
        self.count.filter(|count| ![len, len - 1].contains(&count.stated))
    }

    fn read(&mut self) -> io::Result<Option<Result<Board, Box<Fault>>>> {
        let puzzle = self.lines.notation.puzzle;
        loop {
            if !self.ready.is_empty() {
                return Ok(self.ready.pop(puzzle));
            }
            if let Some(board) = self.lines.take_plain_board()? {
                return Ok(Some(Ok(board)));
            }
            if !self.lines.fill(0)? {
                self.has_ended = true;
                return Ok(self.complaint_at_end().map(Err));
            }
            if self.lines.ahead[0].cells.count == 0 || self.note_preamble()? {
                let skipped = self.lines.ahead.pop_front().filter(|line| line.cells.count > 0);
                self.first_skipped = self.first_skipped.take().or(skipped);
            } else if self.lines.ahead[0].stands_alone(&self.lines.notation) {
                return Ok(self.lines.ahead.pop_front().map(|line| line.cells.into_board(puzzle)));
            } else {
                let run = self.read_run()?;
                let due = self.boards_due(&run)?;
                self.ready = run.finish(due);
            }
        }
    }

    /// Returns whether the next line is a heading, the size or the count, in a place where one may
    /// be.
    fn note_preamble(&mut self) -> io::Result<bool> {
        let (role, line) = (self.lines.ahead[0].role, self.lines.ahead[0].cells.line);
        let is_size = matches!(role, Role::Size { .. });
        let is_in_place = self.given == 0 || (is_size && self.has_size_line);
        if !is_in_place || matches!(role, Role::Cells | Role::LoneError) {
            return Ok(false);
        }
        let is_second_count = matches!(role, Role::Count(_)) && self.count.is_some();
        if is_second_count || !is_preamble(&mut self.lines)? {
            self.doubted_line = Some(line);
            return Ok(false);
        }
        self.has_size_line |= is_size;
        if let Role::Count(stated) = role {
            self.count = Some(StatedCount { line, stated });
        }
        Ok(true)
    }

    fn read_run(&mut self) -> io::Result<RowRun<'a>> {
        let lines = &mut self.lines;
        let mut run = RowRun::new(lines.notation.puzzle, lines.ahead[0].cells.line);
        // A grid with a rule under its first row may have one under each. Only another rule, or a
        // second in a row, then parts boards.
        let (mut inner_rule, mut last_role) = (None, Role::Cells);
        while lines.fill(0)? && !lines.ahead[0].stands_alone(&lines.notation) {
            let Line { role, ref cells, .. } = lines.ahead[0];
            let is_like_the_rows = cells.count == run.per_line && cells.are_sound();
            let is_skipped = match role {
                Role::Empty => break,
                Role::Rule(_) => {
                    inner_rule = inner_rule.or((run.lines == 1).then_some(role));
                    if inner_rule != Some(role) || last_role == role {
                        break;
                    }
                    true
                }
                Role::Size { .. } if self.has_size_line && run.lines > 0 => {
                    let is_size =
                        (!is_like_the_rows || run.is_between_boards()) && is_preamble(lines)?;
                    if is_size && !is_like_the_rows {
                        break;
                    }
                    is_size
                }
                _ => false,
            };
            last_role = role;
            if let Some(line) = lines.ahead.pop_front().filter(|_| !is_skipped) {
                run.push(line);
            }
        }
        Ok(run)
    }

    /// Returns how many boards the count leaves for this run, if it is the last: lost rows that add
    /// up to whole boards show in no other way. One board that is set apart does not wait to find
    /// out.
    fn boards_due(&mut self, run: &RowRun<'_>) -> io::Result<usize> {
        let due = self.sure_count().map_or(0, |count| count.stated.saturating_sub(self.given));
        let is_set_apart = run.board_count() == 1 && (self.given > 0 || self.lines.fill(0)?);
        let is_short = due > run.board_count() && !is_set_apart;
        Ok(if is_short && self.lines.cells_from(0)?.is_none() { due } else { 0 })
    }

    /// Returns the first skipped line as a bad board, if the input has ended with no other.
    fn complaint_at_end(&mut self) -> Option<Box<Fault>> {
        let Line { cells, role, .. } = self.first_skipped.take().filter(|_| self.given == 0)?;
        if self.count.take().is_some_and(|count| count.stated == 0) {
            return None;
        }
        self.doubted_line = (role != Role::Heading).then_some(cells.line);
        cells.into_board(self.lines.notation.puzzle).err()
    }

    fn invalid(&self, Fault { line, cause, other_reading, run }: Fault) -> ReadError {
        let first_line = if run.is_empty() { line } else { run.start };
        let doubted_line = self.doubted_line.filter(|&line| line == first_line);
        let other_reading =
            other_reading.or(doubted_line.map(|line| OtherReading::SizeOrCount { line }));
        ReadError::Invalid { line, cause, other_reading, run }
    }
}

impl<R: BufRead> Iterator for BoardReader<'_, R> {
    type Item = Result<Board, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let item = match self.read() {
            Ok(board) => board?.map_err(|fault| self.invalid(*fault)),
            Err(error) => {
                self.has_ended = true;
                self.count = None;
                Err(ReadError::Io(error))
            }
        };
        self.given += 1;
        Some(item)
    }
}
