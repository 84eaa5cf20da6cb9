//! The cells of a line or of a board, as far as they have been read.

use super::OtherReading;
use crate::Error;
use crate::puzzles::{Board, SlidingPuzzle};
use crate::rank::MAX_SIGNS;
use smallvec::SmallVec;
use std::ops::Range;

/// The fields of a [`ReadError::Invalid`](super::ReadError::Invalid).
#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub(super) line: u64,
    pub(super) cause: Error,
    pub(super) other_reading: Option<OtherReading>,
    pub(super) run: Range<u64>,
}

/// Bad cells are counted too, so that one slip spoils only its own board.
#[derive(Clone, Debug, Default)]
pub(super) struct Cells {
    /// The line of the first bad cell, or else the first line.
    pub(super) line: u64,
    /// The good cells.
    pub(super) tiles: SmallVec<[u8; 16]>,
    pub(super) count: usize,
    /// Whether they are a whole board's tiles run together, with other words beside them.
    pub(super) is_labelled_board: bool,
    /// Whether a line is one cell short, and has an empty field.
    pub(super) has_gap: bool,
    pub(super) error: Option<Error>,
    pub(super) other_reading: Option<OtherReading>,
}

impl Cells {
    /// Returns a line that spoils `count` cells.
    pub(super) fn spoilt(count: usize, error: Error) -> Self {
        Self { count, error: Some(error), ..Self::default() }
    }

    /// Returns whether these could be part of a good board.
    pub(super) fn are_sound(&self) -> bool {
        let tiles = &self.tiles;
        self.error.is_none() && (0..tiles.len()).all(|at| !tiles[..at].contains(&tiles[at]))
    }

    pub(super) fn append(&mut self, more: &Self) {
        if self.count == 0 || (self.error.is_none() && more.error.is_some()) {
            (self.line, self.error) = (more.line, more.error.clone());
        }
        self.count += more.count;
        if self.count <= MAX_SIGNS {
            self.tiles.extend_from_slice(&more.tiles);
        }
        self.has_gap |= more.has_gap;
        self.other_reading = self.other_reading.take().or_else(|| more.other_reading.clone());
    }

    pub(super) fn into_board(self, puzzle: &SlidingPuzzle) -> Result<Board, Box<Fault>> {
        let len = puzzle.width() * puzzle.height();
        let cause = match self.error {
            Some(error) => error,
            None if self.count != len => Error::CellCount { expected: len, found: self.count },
            None => match puzzle.board(&self.tiles) {
                Ok(board) => return Ok(board),
                Err(error) => error,
            },
        };
        let lacks_only_blank = self.tiles.len() + 1 == len && !self.tiles.contains(&0);
        let other_reading = self.other_reading.or_else(|| match &cause {
            Error::UnknownTile { text, .. } if text.starts_with('#') => Some(OtherReading::Comment),
            Error::UnknownTile { text, .. } if lacks_only_blank && self.count == len => {
                Some(OtherReading::Blank { word: text.clone() })
            }
            Error::CellCount { .. } if lacks_only_blank && self.has_gap => {
                Some(OtherReading::Blank { word: String::new() })
            }
            _ => None,
        });
        Err(Box::new(Fault { line: self.line, cause, other_reading, run: 0..0 }))
    }
}
