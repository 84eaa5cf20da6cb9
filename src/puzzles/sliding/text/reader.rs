//! A stream of boards.

use super::cells::{Cells, Fault};
use super::notation::Notation;
use super::preamble::Role;
use super::rows::{Line, Rows};
use super::{OtherReading, ReadError};
use crate::Error;
use crate::puzzles::{Board, SlidingPuzzle};
use std::io::{self, BufRead};
use std::ops::Range;

/// The boards of a text, each in the notation of [`SlidingPuzzle::parse`].
///
/// A line with more cells than one row is a whole board. Shorter lines add up to one. An empty
/// line, a whole-board line or a line that would overfill it ends a partial board as invalid.
///
/// So no slip shifts a board that is on one line or follows an empty line. Where boards are written
/// a row a line with nothing between them, a row that is missing, added or too long can shift the
/// boards after it, since nothing marks where they begin.
///
/// Before the first board, these are skipped: lines of words or marks, such as a title and a header
/// row; the size, as `3`, `3 3` or `3x3`, which may then precede each board; and the number of
/// boards, which can be [checked](Self::check_count). A line that begins a good board is never skipped.
/// If no board follows, the first skipped line is invalid.
///
/// A line may have up to 65,536 bytes before its comment; if one runs on for 64 MiB, reading ends.
///
/// ```
/// let puzzle = searchspace::puzzles::SlidingPuzzle::eight();
/// let text = "1 2 3\n4 5 6\n7 8 x\n1 2 3\n123456x78\n";
/// let boards: Vec<_> = puzzle.read(text.as_bytes()).collect();
/// assert!(boards[0].is_ok() && boards[2].is_ok());
/// assert_eq!(boards[1].as_ref().unwrap_err().to_string(), "line 4: expected 9 cells, found 3");
/// ```
#[derive(Debug)]
pub struct BoardReader<'a, R> {
    rows: Rows<'a, R>,
    /// The boards given so far, good and bad.
    given: u64,
    /// The first line that was skipped as no board.
    first_skipped: Option<Line>,
    has_size_line: bool,
    count: Option<StatedCount>,
    /// A line that looked like a size, and was read as cells.
    doubted_size: Option<u64>,
    has_ended: bool,
}

#[derive(Debug)]
struct StatedCount {
    line: u64,
    stated: u64,
}

type Item = Result<Board, ReadError>;

impl<'a, R: BufRead> BoardReader<'a, R> {
    pub(crate) fn new(puzzle: &'a SlidingPuzzle, input: R) -> Self {
        Self {
            rows: Rows::new(Notation::new(puzzle), input),
            given: 0,
            first_skipped: None,
            has_size_line: false,
            count: None,
            doubted_size: None,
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
    /// assert_eq!(boards.next().unwrap().unwrap(), puzzle.solved());
    /// # Ok::<(), searchspace::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Setting`] unless there is a column for each cell of a board, for each cell of a row
    /// or for each row, or just one.
    pub fn columns(mut self, columns: Range<usize>) -> Result<Self, Error> {
        self.rows.notation.set_columns(columns).map(|()| self)
    }

    /// Reads `word` as the blank, beside the usual ones. An empty word stands for an empty field.
    ///
    /// ```
    /// let puzzle = searchspace::puzzles::SlidingPuzzle::new(2, 2)?;
    /// let mut boards = puzzle.read(&b"1 2 3 4"[..]).blank("4")?;
    /// assert_eq!(boards.next().unwrap().unwrap(), puzzle.solved());
    /// # Ok::<(), searchspace::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Setting`] if `word` is a tile's number, or holds a separator or `#`.
    pub fn blank(mut self, word: &str) -> Result<Self, Error> {
        self.rows.notation.set_blank(word).map(|()| self)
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
        let Some(StatedCount { line, stated }) = self.count else { return Ok(()) };
        let found = self.given;
        // The size may be given in cells or in tiles, as in "the 8-puzzle".
        let len = self.rows.notation.len() as u64;
        if !self.has_ended || [found, len, len - 1].contains(&stated) {
            return Ok(());
        }
        Err(ReadError::Count { line, stated, found })
    }

    fn read(&mut self) -> io::Result<Option<Item>> {
        if let Some(board) = self.rows.take_plain_board()? {
            return Ok(Some(Ok(board)));
        }
        let doubted = self.skip_to_board()?;
        let Some(group) = self.rows.group_from(0)? else {
            self.has_ended = true;
            return Ok(self.complaint_at_end());
        };
        self.rows.consume(&group);
        Ok(Some(self.judge(group.cells, group.line, doubted)))
    }

    /// Skips the lines before the next board. If the board's own first line looked like a size or a
    /// count, returns that line's number.
    fn skip_to_board(&mut self) -> io::Result<Option<u64>> {
        while let Some(&Line { number, role: Some(role), .. }) = self.rows.first()? {
            let is_size = matches!(role, Role::Size | Role::TurnedSize);
            if self.given > 0 && !(is_size && self.has_size_line) {
                break;
            }
            let is_second_count = matches!(role, Role::Count(_)) && self.count.is_some();
            if is_second_count || !self.rows.confirms(role)? {
                self.doubted_size = is_size.then_some(number);
                return Ok(Some(number));
            }
            self.has_size_line |= is_size;
            if let Role::Count(stated) = role {
                self.count = Some(StatedCount { line: number, stated });
            }
            let skipped = self.rows.pop();
            self.first_skipped = self.first_skipped.take().or(skipped);
        }
        Ok(None)
    }

    fn judge(&mut self, cells: Cells, line: u64, doubted: Option<u64>) -> Item {
        cells.into_board(self.rows.notation.puzzle).map_err(|Fault { cause, other_reading }| {
            // A size that was read as a row shows only when the rows do not come out even.
            let doubted = self.doubted_size.take().or(doubted);
            let other_reading =
                other_reading.or(doubted.map(|line| OtherReading::SizeOrCount { line }));
            ReadError::Invalid { line, cause, other_reading }
        })
    }

    /// The first skipped line as a bad board, if the input has ended with no other.
    fn complaint_at_end(&mut self) -> Option<Item> {
        if self.given > 0 {
            return None;
        }
        let Line { number, cells, role, .. } = self.first_skipped.take()?;
        if self.count.take().is_some_and(|count| count.stated == 0) {
            return None;
        }
        let doubted = (role != Some(Role::Heading)).then_some(number);
        Some(self.judge(cells, number, doubted)).filter(Result::is_err)
    }
}

impl<R: BufRead> Iterator for BoardReader<'_, R> {
    type Item = Result<Board, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let item = self.read().unwrap_or_else(|error| {
            self.has_ended = true;
            self.count = None;
            Some(Err(ReadError::Io(error)))
        });
        self.given += u64::from(item.is_some());
        self.rows.finds_roles = self.has_size_line;
        item
    }
}
