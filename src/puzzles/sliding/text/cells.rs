//! The cells of a line or of a board, as far as they have been read.

use super::OtherReading;
use crate::Error;
use crate::puzzles::{Board, SlidingPuzzle};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;

/// A board, or why there is none. All boards of a run may share one fault.
pub(super) type Reading = Result<Board, Arc<Fault>>;

/// The fields of a [`ReadError::Invalid`](super::ReadError::Invalid).
#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub(super) line: u64,
    pub(super) cause: Error,
    pub(super) other_reading: Option<OtherReading>,
    pub(super) run: Range<u64>,
}

/// The cells read so far. Bad cells are counted too, so that one mistake spoils only its own board.
#[derive(Clone, Debug, Default)]
pub(super) struct Cells {
    /// The line of the first bad cell, or else the first line.
    pub(super) line: u64,
    /// The good cells.
    pub(super) tiles: SmallVec<[u8; 16]>,
    pub(super) count: usize,
    pub(super) error: Option<Error>,
    pub(super) other_reading: Option<OtherReading>,
}

impl Cells {
    /// Returns how many of the tiles are the same as an earlier one.
    pub(super) fn repeats(&self) -> usize {
        let mut is_seen = [false; 256];
        let was_seen = |tile: &&u8| std::mem::replace(&mut is_seen[usize::from(**tile)], true);
        self.tiles.iter().filter(was_seen).count()
    }

    /// Returns whether these could be part of a good board.
    pub(super) fn are_sound(&self) -> bool {
        self.error.is_none() && self.repeats() == 0
    }

    pub(super) fn append(&mut self, more: &Self) {
        if self.count == 0 || (self.error.is_none() && more.error.is_some()) {
            (self.line, self.error) = (more.line, more.error.clone());
        }
        self.count += more.count;
        self.tiles.extend_from_slice(&more.tiles);
        self.other_reading = more.other_reading.clone().or(self.other_reading.take());
    }

    pub(super) fn into_board(self, puzzle: &SlidingPuzzle) -> Reading {
        let cause = match self.error.map_or_else(|| puzzle.board(&self.tiles), Err) {
            Ok(board) => return Ok(board),
            Err(cause) => cause,
        };
        let len = puzzle.width() * puzzle.height();
        let lacks_only_blank = self.tiles.len() + 1 == len && !self.tiles.contains(&0);
        let other_reading = match &cause {
            Error::UnknownTile { text, .. } if text.starts_with('#') => Some(OtherReading::Comment),
            Error::UnknownTile { text, .. } if lacks_only_blank && self.count == len => {
                Some(OtherReading::Blank { word: text.clone() })
            }
            _ => self.other_reading,
        };
        Err(Arc::new(Fault { line: self.line, cause, other_reading, run: 0..0 }))
    }
}
