//! The cells of a line or of a board, as far as they have been read.

use super::OtherReading;
use crate::Error;
use crate::puzzles::{Board, SlidingPuzzle};
use crate::rank::MAX_SIGNS;
use smallvec::SmallVec;

/// Why some cells make no board.
#[derive(Debug)]
pub(super) struct Fault {
    pub(super) cause: Error,
    pub(super) other_reading: Option<OtherReading>,
}

/// An empty field in a line that is one cell short.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    pub(super) place: usize,
    /// Whether it stands for the blank, if the board has no other.
    pub(super) is_blank: bool,
}

/// Bad cells are counted too, so that one slip spoils only its own board.
#[derive(Debug, Default)]
pub(super) struct Cells {
    /// The good cells.
    pub(super) tiles: SmallVec<[u8; 16]>,
    pub(super) count: usize,
    /// Whether any cell is a number, or a spreadsheet's error in the place of one.
    pub(super) has_numbers: bool,
    /// Whether they are a whole board's tiles run together, with other words beside them.
    pub(super) is_labelled_board: bool,
    /// Whether they are just a spreadsheet's error, which may stand for a cell, a row or a board.
    pub(super) is_lone_error: bool,
    pub(super) gap: Option<Gap>,
    pub(super) error: Option<Error>,
    pub(super) other_reading: Option<OtherReading>,
}

impl Cells {
    /// A line that spoils `count` cells.
    pub(super) fn spoilt(count: usize, error: Error) -> Self {
        Self { count, has_numbers: true, error: Some(error), ..Self::default() }
    }

    /// Whether these are a heading or a stray word, and no part of the rows that follow.
    pub(super) fn is_stray(&self, width: usize) -> bool {
        let is_heading = width > 1 && !self.has_numbers;
        self.count > 0 && self.tiles.is_empty() && (self.count < width || is_heading)
    }

    /// Whether these could be part of a good board.
    pub(super) fn are_sound(&self) -> bool {
        let tiles = &self.tiles;
        self.error.is_none() && (0..tiles.len()).all(|at| !tiles[..at].contains(&tiles[at]))
    }

    /// The gap, if all that these lack of `len` cells is a blank in its place.
    pub(super) fn gap_for_blank(&self, len: usize) -> Option<Gap> {
        self.gap
            .filter(|_| self.count + 1 == len && self.error.is_none() && !self.tiles.contains(&0))
    }

    pub(super) fn append(&mut self, more: &Self) {
        self.gap = self.gap.or(more.gap.map(|gap| Gap { place: self.count + gap.place, ..gap }));
        self.count += more.count;
        if self.count <= MAX_SIGNS {
            self.tiles.extend_from_slice(&more.tiles);
        }
        self.error = self.error.take().or_else(|| more.error.clone());
        self.other_reading = self.other_reading.take().or_else(|| more.other_reading.clone());
    }

    pub(super) fn into_board(mut self, puzzle: &SlidingPuzzle) -> Result<Board, Fault> {
        let len = puzzle.width() * puzzle.height();
        match self.gap_for_blank(len) {
            Some(Gap { place, is_blank: true }) => {
                self.tiles.insert(place, 0);
                self.count += 1;
            }
            Some(_) => self.other_reading = Some(OtherReading::Blank { word: String::new() }),
            None => {}
        }
        let lacks_only_blank =
            self.count == len && self.tiles.len() + 1 == len && !self.tiles.contains(&0);
        let cause = match self.error {
            Some(error) => error,
            None if self.count != len => Error::CellCount { expected: len, found: self.count },
            None => match puzzle.board(&self.tiles) {
                Ok(board) => return Ok(board),
                Err(error) => error,
            },
        };
        let other_reading = self.other_reading.or_else(|| match &cause {
            Error::UnknownTile { text, .. } if text.starts_with('#') => Some(OtherReading::Comment),
            Error::UnknownTile { text, .. } if lacks_only_blank => {
                Some(OtherReading::Blank { word: text.clone() })
            }
            _ => None,
        });
        Err(Fault { cause, other_reading })
    }
}
