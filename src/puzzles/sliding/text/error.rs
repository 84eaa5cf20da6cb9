//! What a reader gives in place of a board.

use crate::Error;
use std::ops::Range;
use std::{fmt, io};

/// Why a [`BoardReader`](super::BoardReader) has no board to give.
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
        /// What else the text may have meant. It is not displayed, since the remedy is a setting
        /// that only the calling program can name.
        other_reading: Option<OtherReading>,
        /// The lines of a run of rows that does not divide into whole boards, and else empty. Each
        /// board of that run gets the same error, which is about the first slip that shows.
        run: Range<u64>,
    },
    /// The input failed. Reading ends.
    Io(io::Error),
    /// A number before the first board has turned out to be neither the size nor the number of
    /// boards. Only [`check_count`](super::BoardReader::check_count) gives this.
    #[non_exhaustive]
    Count {
        /// The number's line, counted from 1.
        line: u64,
        /// The number.
        stated: u64,
        /// The boards that followed it, good and bad.
        found: u64,
    },
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid { line, cause, run, .. } if !run.is_empty() => {
                let (first, last) = (run.start, run.end - 1);
                let rows = format!("line {first}: the rows from here to line {last}");
                let place = if *line == first { String::new() } else { format!("line {line}: ") };
                write!(f, "{rows} do not divide into whole boards: {place}{cause}")
            }
            Self::Invalid { line, cause, .. } => write!(f, "line {line}: {cause}"),
            Self::Io(error) => write!(f, "cannot read the input: {error}"),
            Self::Count { line, stated, found } => write!(
                f,
                "line {line}: {stated} is neither the size of these boards nor their count, \
                 which is {found}"
            ),
        }
    }
}

impl std::error::Error for ReadError {}

/// A second way to read the text of an [invalid](ReadError::Invalid) board.
///
/// ```
/// use searchspace::puzzles::{OtherReading, ReadError, SlidingPuzzle};
///
/// let error = SlidingPuzzle::eight().read(&b"1 2 3 4 5 6 7 9 8"[..]).next().unwrap();
/// let Err(ReadError::Invalid { other_reading, .. }) = error else { panic!() };
/// assert!(matches!(other_reading, Some(OtherReading::Blank { word, .. }) if word == "9"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OtherReading {
    /// The board lacks only its blank, and one of its cells may be that.
    #[non_exhaustive]
    Blank {
        /// The cell, as [`blank`](super::BoardReader::blank) takes it.
        word: String,
    },
    /// The line may have further columns beside a board.
    #[non_exhaustive]
    Columns {
        /// Each holds a good board, and is as [`columns`](super::BoardReader::columns) takes it.
        choices: Vec<Range<usize>>,
    },
    /// What was read as a spreadsheet's error cell may begin a comment.
    Comment,
    /// A line that was read as cells may state a size or a count.
    #[non_exhaustive]
    SizeOrCount {
        /// That line, counted from 1.
        line: u64,
    },
}
