//! The cells on one line of text.

use super::{Board, SlidingPuzzle};
use crate::Error;
use crate::puzzles::text::{is_separator, number, words};
use crate::rank::MAX_SIGNS;
use smallvec::SmallVec;

pub(super) fn strip_comment(line: &str) -> &str {
    line.split_once('#').map_or(line, |(cells, _)| cells)
}

pub(super) fn is_bracket(letter: char) -> bool {
    matches!(letter, '(' | ')' | '[' | ']' | '{' | '}')
}

fn is_cell_separator(letter: char) -> bool {
    is_separator(letter) || is_bracket(letter) || matches!(letter, '/' | '\\' | '|' | '"' | '\'')
}

fn letters(word: &str) -> impl Iterator<Item = &str> {
    word.split_inclusive(|_| true)
}

fn tile(word: &str) -> Option<usize> {
    if matches!(word, "x" | "X" | "х" | "Х" | "_") { Some(0) } else { number(word) }
}

/// Cells read so far. Bad ones are counted too, so that one slip spoils only its own board.
#[derive(Debug, Default)]
pub(super) struct Cells {
    tiles: SmallVec<[u8; 16]>,
    has_digits: bool,
    pub(super) count: usize,
    pub(super) error: Option<Error>,
}

impl Cells {
    pub(super) fn parse(puzzle: &SlidingPuzzle, line: &str) -> Self {
        let (mut cells, max) = (Self::default(), puzzle.grid.len() - 1);
        let words = words(line, is_cell_separator);
        // Only whole rows or a whole line run together: "7 8 10" must not read as 7, 8, 1, blank.
        // Nor is "1.0 2.0 3.0" three rows.
        let are_rows = || {
            words.clone().all(|word| word.chars().count() == puzzle.width())
                && words.clone().any(|word| letters(word).all(|letter| tile(letter).is_some()))
        };
        let is_run_together = max <= 9 && (words.clone().nth(1).is_none() || are_rows());
        for word in words {
            if is_run_together {
                letters(word).for_each(|letter| cells.push(letter, max));
            } else {
                cells.push(word, max);
            }
        }
        cells
    }

    fn push(&mut self, word: &str, max: usize) {
        self.count += 1;
        self.has_digits |= word.starts_with(|letter: char| letter.is_ascii_digit());
        match tile(word).filter(|&tile| tile <= max) {
            Some(tile) if self.count <= MAX_SIGNS => self.tiles.push(tile as u8),
            Some(_) => {}
            None => {
                _ = self
                    .error
                    .get_or_insert_with(|| Error::UnknownTile { text: word.to_owned(), max })
            }
        }
    }

    /// Whether these are a heading or a stray word, and no part of the rows that follow.
    pub(super) fn is_stray(&self, width: usize) -> bool {
        let is_heading = width > 1 && !self.has_digits;
        self.count > 0 && self.tiles.is_empty() && (self.count < width || is_heading)
    }

    pub(super) fn append(&mut self, more: Self) {
        self.count += more.count;
        if self.count <= MAX_SIGNS {
            self.tiles.extend_from_slice(&more.tiles);
        }
        self.error = self.error.take().or(more.error);
    }

    pub(super) fn into_board(self, puzzle: &SlidingPuzzle) -> Result<Board, Error> {
        let expected = puzzle.grid.len();
        match self.error {
            Some(error) => Err(error),
            None if self.count != expected => Err(Error::CellCount { expected, found: self.count }),
            None => puzzle.board(&self.tiles),
        }
    }
}
