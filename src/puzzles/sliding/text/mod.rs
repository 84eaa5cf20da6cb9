//! Boards as text, in the forms that people type and publish.
//!
//! `lines` cuts the input into lines, `words` a line into words, and `notation` makes `cells` of
//! them. `lookahead` tells sizes and counts from cells, `run` divides rows into boards, and
//! `reader` gives them one by one.

mod cells;
mod error;
mod error_cell;
mod lines;
mod lookahead;
mod notation;
mod reader;
mod run;
mod words;

pub use error::{OtherReading, ReadError};
pub use reader::BoardReader;

use super::{Board, SlidingPuzzle};
use crate::Error;

/// Parses the one board that all of `text` makes.
pub(super) fn parse(puzzle: &SlidingPuzzle, text: &str) -> Result<Board, Error> {
    let notation = notation::Notation::new(puzzle);
    let mut cells = cells::Cells::default();
    for line in text.split(['\n', '\r']) {
        cells.append(&notation.cells(notation.without_comment(line)));
    }
    cells.into_board(puzzle).map_err(|fault| fault.cause.clone())
}
