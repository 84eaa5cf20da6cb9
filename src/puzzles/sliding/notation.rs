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

/// Cells read so far. Bad ones are counted too, so that one slip spoils only its own board.
#[derive(Debug, Default)]
pub(super) struct Cells {
    tiles: SmallVec<[u8; 16]>,
    pub(super) count: usize,
    pub(super) error: Option<Error>,
}

impl Cells {
    pub(super) fn parse(puzzle: &SlidingPuzzle, line: &str) -> Self {
        let (mut cells, max) = (Self::default(), puzzle.grid.len() - 1);
        let words = words(line, is_cell_separator);
        // Only whole rows or a whole line run together: "7 8 10" must not read as 7, 8, 1, blank.
        let is_run_together = max <= 9
            && (words.clone().all(|word| word.chars().count() == puzzle.width())
                || words.clone().nth(1).is_none());
        for word in words {
            if is_run_together {
                word.split_inclusive(|_| true).for_each(|letter| cells.push(letter, max));
            } else {
                cells.push(word, max);
            }
        }
        cells
    }

    fn push(&mut self, word: &str, max: usize) {
        self.count += 1;
        let tile =
            if matches!(word, "x" | "X" | "х" | "Х" | "_") { Some(0) } else { number(word) };
        match tile.filter(|&tile| tile <= max) {
            Some(tile) if self.count <= MAX_SIGNS => self.tiles.push(tile as u8),
            Some(_) => {}
            None => {
                _ = self
                    .error
                    .get_or_insert_with(|| Error::UnknownTile { text: word.to_owned(), max })
            }
        }
    }

    pub(super) fn has_tiles(&self) -> bool {
        !self.tiles.is_empty()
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
