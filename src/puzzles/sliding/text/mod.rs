//! Boards as text, in the forms that people type and publish.
//!
//! Each module builds only on those above it.
//!
//! | module | turns |
//! |---|---|
//! | `lines` | bytes into lines of bounded length |
//! | `words`, `columns`, `error_cell` | a line into words |
//! | `cells`, `notation` | those words into tiles |
//! | `comments`, `role` | a line into its cells, and what else it may be |
//! | `lookahead`, `preamble` | titles, sizes and counts away |
//! | `run` | the rows that follow each other into boards |
//! | `reader` | all that into an iterator |

mod cells;
mod columns;
mod comments;
mod error;
mod error_cell;
mod lines;
mod lookahead;
mod notation;
mod preamble;
mod reader;
mod role;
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
        cells.append(&role::Line::parse(&notation, line).cells);
    }
    cells.into_board(puzzle).map_err(|fault| fault.cause)
}
