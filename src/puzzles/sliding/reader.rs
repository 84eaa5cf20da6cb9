use super::notation::{Cells, is_bracket};
use super::{Board, SlidingPuzzle};
use crate::Error;
use std::borrow::Cow;
use std::fmt;
use std::io::{self, BufRead};

const MAX_LINE: usize = 64 << 10;
/// The rest of a line that is too long is skipped, up to this much; then reading ends.
const MAX_SKIPPED: usize = 64 << 20;

/// The boards of a text, each in the notation of [`SlidingPuzzle::parse`].
///
/// A line with more cells than one row is a whole board. Shorter lines add up to one. An empty
/// line, a whole-board line or a line that would overfill it ends a partial board as invalid.
///
/// So no slip shifts a board that is on one line or follows an empty line. Where boards are written
/// a row a line with nothing between them, a row that is missing, added or too long can shift the
/// boards after it, since nothing marks where they begin.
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
    puzzle: &'a SlidingPuzzle,
    lines: Lines<R>,
    /// A line that has ended a partial board, and is still to be used.
    held: Option<Cells>,
}

/// Why a [`BoardReader`] has no board to give.
///
/// ```
/// use searchspace::puzzles::{ReadError, SlidingPuzzle};
///
/// let error = SlidingPuzzle::eight().read(&b"\n1 2 3 4"[..]).next().unwrap().unwrap_err();
/// assert!(matches!(error, ReadError::Invalid { line: 2, .. }));
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum ReadError {
    /// A bad board. Reading goes on after it.
    #[non_exhaustive]
    Invalid {
        /// The line of the bad cell, or else the board's first line, counted from 1.
        line: u64,
        /// What is wrong with the board.
        cause: Error,
    },
    /// The input failed. Reading ends.
    Io(io::Error),
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid { line, cause } => write!(f, "line {line}: {cause}"),
            Self::Io(error) => write!(f, "cannot read the input: {error}"),
        }
    }
}

impl std::error::Error for ReadError {}

impl<'a, R: BufRead> BoardReader<'a, R> {
    pub(super) fn new(puzzle: &'a SlidingPuzzle, input: R) -> Self {
        let lines = Lines {
            input,
            text: Vec::new(),
            number: 0,
            follows_return: false,
            is_unfinished: false,
            has_ended: false,
        };
        Self { puzzle, lines, held: None }
    }

    /// The cells of the next line that counts: one with cells, or an empty one.
    fn next_line(&mut self) -> io::Result<Option<Cells>> {
        while self.lines.advance()? {
            let comment = self.lines.text.iter().position(|&byte| byte == b'#');
            if comment.is_none() && self.lines.is_unfinished {
                let mut cells = Cells::default();
                (cells.count, cells.error) =
                    (self.puzzle.grid.len() + 1, Some(Error::LineTooLong { max: MAX_LINE }));
                return Ok(Some(cells));
            }
            let text = String::from_utf8_lossy(
                &self.lines.text[..comment.unwrap_or(self.lines.text.len())],
            );
            let mut cells = Cells::parse(self.puzzle, &text);
            if let Cow::Owned(_) = text {
                cells.error = Some(Error::NotUtf8);
            }
            // A comment or a lone bracket may stand between the rows of a board.
            if cells.count > 0 || (comment.is_none() && !text.contains(is_bracket)) {
                return Ok(Some(cells));
            }
        }
        Ok(None)
    }
}

impl<R: BufRead> Iterator for BoardReader<'_, R> {
    type Item = Result<Board, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let (width, len) = (self.puzzle.width(), self.puzzle.grid.len());
        let (mut board, mut line) = (Cells::default(), 0);
        while board.count < len {
            let cells =
                match self.held.take().map_or_else(|| self.next_line(), |held| Ok(Some(held))) {
                    Ok(Some(cells)) => cells,
                    Ok(None) => break,
                    Err(error) => {
                        self.lines.has_ended = true;
                        return Some(Err(ReadError::Io(error)));
                    }
                };
            let is_first = board.count == 0;
            if !is_first
                && (cells.count == 0 || cells.count > width || board.count + cells.count > len)
            {
                self.held = Some(cells);
                break;
            }
            let stands_alone = cells.count > width || (is_first && cells.is_stray(width));
            if is_first || (board.error.is_none() && cells.error.is_some()) {
                line = self.lines.number;
            }
            board.append(cells);
            if stands_alone {
                break;
            }
        }
        (board.count > 0).then(|| {
            board.into_board(self.puzzle).map_err(|cause| ReadError::Invalid { line, cause })
        })
    }
}

/// Lines of bounded length that end in LF, CRLF or CR.
#[derive(Debug)]
struct Lines<R> {
    input: R,
    text: Vec<u8>,
    number: u64,
    follows_return: bool,
    /// Whether `text` was cut at the limit, and the rest of its line is unread.
    is_unfinished: bool,
    has_ended: bool,
}

impl<R: BufRead> Lines<R> {
    /// Reads the next line into `text`, and returns whether there was one.
    fn advance(&mut self) -> io::Result<bool> {
        let mut skipped = 0;
        while self.is_unfinished && !self.has_ended {
            self.read_piece()?;
            skipped += self.text.len();
            self.has_ended |= skipped >= MAX_SKIPPED;
        }
        if self.has_ended {
            return Ok(false);
        }
        self.read_piece()?;
        self.number += 1;
        Ok(!self.has_ended || !self.text.is_empty())
    }

    fn read_piece(&mut self) -> io::Result<()> {
        self.text.clear();
        loop {
            let buffer = match self.input.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                other => other?,
            };
            if buffer.is_empty() {
                (self.has_ended, self.is_unfinished) = (true, false);
                return Ok(());
            }
            if std::mem::take(&mut self.follows_return) && buffer[0] == b'\n' {
                self.input.consume(1);
                continue;
            }
            let buffer = &buffer[..buffer.len().min(MAX_LINE + 1 - self.text.len())];
            let end = buffer.iter().position(|&byte| byte == b'\n' || byte == b'\r');
            self.text.extend_from_slice(&buffer[..end.unwrap_or(buffer.len())]);
            self.follows_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = end.map_or(buffer.len(), |end| end + 1);
            self.input.consume(used);
            self.is_unfinished = self.text.len() > MAX_LINE;
            if end.is_some() || self.is_unfinished {
                return Ok(());
            }
        }
    }
}
