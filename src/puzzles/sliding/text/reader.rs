//! A stream of boards.

use super::cells::{Cells, Fault, Reading};
use super::lookahead::{Lookahead, Role};
use super::notation::Notation;
use super::run::{Fragment, Piece, RowRun};
use super::words::is_cell_separator;
use super::{OtherReading, ReadError};
use crate::Error;
use crate::puzzles::{Board, SlidingPuzzle};
use std::io::{self, BufRead};
use std::ops::Range;
use std::sync::Arc;

/// The boards of a text, each in the notation of [`SlidingPuzzle::parse`].
///
/// A board on one line is given as soon as it is read. Lines that each hold a part of a board form a
/// *run*, which ends at an empty line, a rule between boards, a board on one line or the end of the
/// input. Its boards are held until then, since a lost or doubled row would shift the others. A
/// wrong cell, or a row with one cell too many or too few, makes only its own board invalid.
///
/// All boards of a run are invalid, and the error names its first line, if the run:
///
/// - does not divide into whole boards in exactly one way;
/// - repeats more tiles than one wrong cell would; or
/// - ends the input before the stated number of boards.
///
/// A board that an empty line or a line break has cut into pieces is one invalid board, if its tiles
/// show that they belong together.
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
/// A line may have up to 65,536 bytes before its comment; if one runs on for 64 MiB, reading ends.
///
/// ```
/// let puzzle = searchspace::puzzles::SlidingPuzzle::eight();
/// let text = "1 2 3\n4 5 6\n7 8 x\n\n1 2 3\n123456x78\n";
/// let boards: Vec<_> = puzzle.read(text.as_bytes()).collect();
/// assert!(boards[0].is_ok() && boards[2].is_ok());
/// assert_eq!(boards[1].as_ref().unwrap_err().to_string(), "line 5: expected 9 cells, found 3");
/// ```
///
/// # Error cells
/// A spreadsheet's error cell, such as `#N/A`, makes its board invalid. Alone on its line, it
/// stands for a cell, a row or a board, whichever makes its run divide. After a whole row or board,
/// or among other words than cells, it is a comment.
///
/// | after the `#` | as in | is an error cell |
/// |---|---|---|
/// | two capitals, or more with a final `!` or `?` | `#N/A`, `#DIV/0!` | anywhere |
/// | other capitals, or a run of `#` | `#ERROR`, `####` | beside a comma, semicolon, tab or bar |
/// | a space | `# note` | never |
#[derive(Debug)]
pub struct BoardReader<'a, R> {
    lines: Lookahead<'a, R>,
    /// What is left of the last run.
    ready: std::vec::IntoIter<Reading>,
    /// The boards given so far, good and bad.
    given: usize,
    fragment: Fragment,
    first_skipped: Option<Cells>,
    has_size_line: bool,
    /// The line that states the number of boards, and that number.
    count: Option<(u64, usize)>,
    has_ended: bool,
}

impl<'a, R: BufRead> BoardReader<'a, R> {
    pub(crate) fn new(puzzle: &'a SlidingPuzzle, input: R) -> Self {
        Self {
            lines: Lookahead::new(Notation::new(puzzle), input),
            ready: Vec::new().into_iter(),
            given: 0,
            fragment: Fragment::default(),
            first_skipped: None,
            has_size_line: false,
            count: None,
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
        let Notation { width, height, len, .. } = self.lines.notation;
        if ![len, width, height, 1].contains(&columns.len()) {
            let expected = "as many as a board's cells, a row's cells or a board's rows, or one";
            return Err(Error::Setting { name: "the columns", expected });
        }
        self.lines.notation.columns = Some(columns);
        Ok(self)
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
        let refuse = |expected| Err(Error::Setting { name: "the blank", expected });
        if word.contains(is_cell_separator) || word.contains('#') {
            return refuse("one word, with no separator, bracket, quote or #");
        }
        if self.lines.notation.tile(word).is_some_and(|tile| tile != 0) {
            return refuse("no tile's number: the tiles are numbered from 1");
        }
        self.lines.notation.blank = Some(word.to_owned());
        Ok(self)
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
            Some((line, stated)) if self.has_ended && stated != self.given => {
                Err(ReadError::Count { line, stated: stated as u64, found: self.given as u64 })
            }
            _ => Ok(()),
        }
    }

    /// Returns the count, unless it may be the size in cells or in tiles, as in "the 8-puzzle".
    fn sure_count(&self) -> Option<(u64, usize)> {
        let len = self.lines.notation.len;
        self.count.filter(|&(_, stated)| stated != len && stated != len - 1)
    }

    fn read(&mut self) -> io::Result<Option<Reading>> {
        let puzzle = self.lines.notation.puzzle;
        loop {
            if let Some(reading) = self.ready.next() {
                return Ok(Some(reading));
            }
            if let Some(board) = self.lines.take_plain_board()? {
                self.fragment.forget();
                return Ok(Some(Ok(board)));
            }
            let Some(role) = self.lines.peek(0)?.map(|line| line.role) else {
                self.has_ended = true;
                let is_due = self.given == 0 && !matches!(self.count.take(), Some((_, 0)));
                let skipped = self.first_skipped.take().filter(|_| is_due);
                return Ok(skipped.map(|cells| cells.into_board(puzzle)).filter(Result::is_err));
            };
            if matches!(role, Role::Empty | Role::Rule) {
                self.lines.take();
            } else if self.note_preamble(role)? {
                self.first_skipped.get_or_insert(self.lines.take().cells);
            } else if self.lines.ahead[0].stands_alone {
                let cells = self.lines.take().cells;
                let piece = Piece { cells: cells.count, head: &cells, tail: &cells };
                if self.fragment.answers(piece, 1, self.lines.notation.len) > 0 {
                    return Ok(Some(cells.into_board(puzzle)));
                }
            } else {
                self.ready = self.read_run()?.into_iter();
            }
        }
    }

    /// Returns whether the next line is a heading, the size or the count, in a place where one may
    /// be.
    fn note_preamble(&mut self, role: Role) -> io::Result<bool> {
        let (is_first, cells) = (self.given == 0, &mut self.lines.ahead[0].cells);
        let (line, lacks_count) = (cells.line, is_first && self.count.is_none());
        if is_first && matches!(role, Role::Size { .. } | Role::OtherSize | Role::Count(_)) {
            cells.other_reading.get_or_insert(OtherReading::SizeOrCount { line });
        }
        match role {
            Role::Heading if is_first => {}
            Role::Size { .. } if (is_first || self.has_size_line) && self.lines.is_size()? => {
                self.has_size_line = true;
            }
            Role::Count(count) if lacks_count && self.lines.is_count(count)? => {
                self.count = Some((line, count));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn read_run(&mut self) -> io::Result<Vec<Reading>> {
        let mut run = RowRun::new(self.lines.notation.puzzle, self.lines.take());
        // A grid with a rule under its first row may have one under each.
        let has_inner_rules = self.lines.peek(0)?.is_some_and(|line| line.role == Role::Rule);
        while let Some(line) = self.lines.peek(0)?.filter(|line| !line.stands_alone) {
            let (role, cells) = (line.role, &line.cells);
            let may_be_size = self.has_size_line && matches!(role, Role::Size { .. });
            let is_size = may_be_size && !(cells.count == run.per_line && cells.are_sound());
            if is_size || role == Role::Empty || (role == Role::Rule && !has_inner_rules) {
                break;
            }
            // A size that looks like a row is no sure mark, so the run goes on after it.
            let is_skipped = may_be_size && run.is_between_boards() && self.lines.is_size()?;
            let line = self.lines.take();
            if role != Role::Rule && !is_skipped {
                run.push(line);
            }
        }
        // Lost rows that add up to whole boards show only if the last run falls short of the count.
        // One board that is set apart does not wait to find out.
        let due = self.sure_count().map_or(0, |(_, stated)| stated.saturating_sub(self.given));
        let is_set_apart =
            run.board_count() == 1 && (self.given > 0 || !self.lines.ahead.is_empty());
        let is_short = due > run.board_count() && !is_set_apart && self.lines.cells_from(0)? == 0;
        Ok(run.finish(if is_short { due } else { 0 }, &mut self.fragment))
    }
}

impl<R: BufRead> Iterator for BoardReader<'_, R> {
    type Item = Result<Board, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let item = match self.read() {
            Ok(reading) => reading?.map_err(|fault| {
                let Fault { line, cause, other_reading, run } = Arc::unwrap_or_clone(fault);
                ReadError::Invalid { line, cause, other_reading, run }
            }),
            Err(error) => {
                (self.has_ended, self.count) = (true, None);
                Err(ReadError::Io(error))
            }
        };
        self.given += 1;
        Some(item)
    }
}
