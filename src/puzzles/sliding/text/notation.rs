//! Which words of a line are cells, and which tile each stands for.

use super::OtherReading;
use super::cells::Cells;
use super::columns::{is_empty, only_empty_field, select};
use super::words::{
    inside_bars, is_cell_separator, is_numeric, is_prose, letters, starts_with_digit,
    whole_decimal, words,
};
use crate::Error;
use crate::puzzles::text::number;
use crate::puzzles::{Board, SlidingPuzzle};
use crate::rank::MAX_SIGNS;
use std::ops::Range;

/// Up to this many cells, each tile is one digit, so tiles may run together.
const MAX_RUN_TOGETHER: usize = 10;
/// How far into a line that is too long a board is looked for, to name its columns. Each try reads
/// the line again.
const MAX_LEADING_COLUMNS: usize = 16;

/// Tests for the blanks that no number holds. The third and fourth are Cyrillic.
fn is_blank_letter(word: &str) -> bool {
    matches!(word, "x" | "X" | "х" | "Х" | "_")
}

fn is_blank_mark(word: &str) -> bool {
    matches!(word, "*" | "." | "-" | "–" | "—" | "-1" | "−1")
}

#[derive(Debug)]
pub(super) struct Notation<'a> {
    pub(super) puzzle: &'a SlidingPuzzle,
    blank: Option<String>,
    columns: Option<Range<usize>>,
}

impl<'a> Notation<'a> {
    pub(super) fn new(puzzle: &'a SlidingPuzzle) -> Self {
        Self { puzzle, blank: None, columns: None }
    }

    pub(super) fn set_blank(&mut self, word: &str) -> Result<(), Error> {
        let refuse = |expected| Err(Error::Setting { name: "the blank", expected });
        if word.contains(is_cell_separator) || word.contains('#') {
            return refuse("one word, with no separator, bracket, quote or #");
        }
        if number(word).is_some_and(|tile| (1..self.len()).contains(&tile)) {
            return refuse("no tile's number: the tiles are numbered from 1");
        }
        self.blank = Some(word.to_owned());
        Ok(())
    }

    pub(super) fn set_columns(&mut self, columns: Range<usize>) -> Result<(), Error> {
        if ![self.len(), self.width(), self.puzzle.height(), 1].contains(&columns.len()) {
            return Err(Error::Setting {
                name: "the columns",
                expected: "as many as a board's cells, a row's cells or a board's rows, or one",
            });
        }
        self.columns = Some(columns);
        Ok(())
    }

    pub(super) fn has_columns(&self) -> bool {
        self.columns.is_some()
    }

    pub(super) fn width(&self) -> usize {
        self.puzzle.width()
    }

    /// Returns the cells of a board.
    pub(super) fn len(&self) -> usize {
        self.puzzle.width() * self.puzzle.height()
    }

    pub(super) fn allows_running_together(&self) -> bool {
        self.len() <= MAX_RUN_TOGETHER
    }

    pub(super) fn tile(&self, word: &str) -> Option<u8> {
        let value = match whole_decimal(word) {
            Some(-1) => return Some(0),
            Some(value) => usize::try_from(value).ok(),
            None => number(word),
        };
        if let Some(tile) = value.filter(|&tile| tile < self.len()) {
            return Some(tile as u8);
        }
        let is_chosen = |blank: &str| blank == word || (value.is_some() && value == number(blank));
        let is_blank = is_blank_letter(word)
            || is_blank_mark(word)
            || self.blank.as_deref().is_some_and(is_chosen);
        is_blank.then_some(0)
    }

    /// Quickly reads the commonest line: a whole good board, in digits and `x` between spaces or
    /// commas, or all run together. It agrees with [`cells`](Self::cells), and gives up on the rest.
    pub(super) fn plain_board(&self, line: &[u8]) -> Option<Board> {
        // Most large inputs are of small boards, and a small array costs nothing to clear.
        let mut tiles = [0u8; 32];
        let len = Some(self.len()).filter(|&len| len <= tiles.len() && self.columns.is_none())?;
        let is_run_together = line.len() == len && self.allows_running_together();
        let mut count = 0;
        let mut at = 0;
        while let Some(&byte) = line.get(at) {
            at += 1;
            let mut tile = match byte {
                b' ' | b',' if !is_run_together => continue,
                b'0'..=b'9' => byte - b'0',
                b'x' => 0,
                _ => return None,
            };
            if !is_run_together {
                if let (b'0'..=b'9', Some(digit @ b'0'..=b'9')) = (byte, line.get(at)) {
                    tile = 10 * tile + (digit - b'0');
                    at += 1;
                }
                if !matches!(line.get(at), None | Some(b' ' | b',')) {
                    return None;
                }
                at += 1;
            }
            *tiles.get_mut(count)? = tile;
            count += 1;
        }
        // On so narrow a board, "01" may be two cells.
        let may_be_rows = self.width() <= 2 && !is_run_together;
        (count == len && !may_be_rows).then(|| self.puzzle.board(&tiles[..len]).ok())?
    }

    /// Returns the text of the chosen columns, or the whole line.
    pub(super) fn chosen_text(&self, line: &str) -> String {
        let chosen = self.columns.as_ref().and_then(|columns| self.select(line, columns));
        chosen.map_or_else(|| line.to_owned(), |fields| fields.join(" "))
    }

    /// Returns the cells of a line without its comment.
    pub(super) fn cells(&self, line: &str) -> Cells {
        if let Some(columns) = self.columns.as_ref().filter(|_| words(line).next().is_some()) {
            return self.cells_of_columns(line, columns);
        }
        let mut cells = self.cells_in(line);
        let filled = cells.count + 1;
        if cells.count > self.len() || cells.is_labelled_board {
            cells.other_reading = self.columns_with_boards(line, cells.count);
        } else if filled > 1 && (filled == self.width() || filled == self.len()) {
            self.fill_gap(&mut cells, line, only_empty_field(line, filled));
        }
        cells
    }

    /// Fills an empty field. An empty box in a ruled grid is the blank. In a spreadsheet it may be
    /// a missing value.
    fn fill_gap(&self, cells: &mut Cells, line: &str, place: Option<usize>) {
        let Some(place) = place else { return };
        cells.has_gap = self.blank.as_deref() != Some("") && inside_bars(line).is_none();
        if !cells.has_gap {
            cells.tiles.insert(place.min(cells.tiles.len()), 0);
            cells.count += 1;
        }
    }

    /// Selects the cells' columns. Where as many columns could be the cells of a row or the rows of
    /// a board, rows come second.
    fn select<'l>(&self, line: &'l str, columns: &Range<usize>) -> Option<Vec<&'l str>> {
        let are_cells = [self.len(), self.width()].contains(&columns.len());
        let may_be_rows = columns.len() == self.puzzle.height();
        select(line, columns, are_cells)
            .or_else(|| may_be_rows.then(|| select(line, columns, false))?)
    }

    fn cells_of_columns(&self, line: &str, columns: &Range<usize>) -> Cells {
        // A line that is short of cells still takes its place among the rows.
        let due = if columns.len() == self.width() { self.width() } else { self.len() };
        let Some(fields) = self.select(line, columns) else {
            let found = words(line).count();
            return Cells::spoilt(due, Error::CellCount { expected: columns.end, found });
        };
        let mut cells = self.cells_in(&fields.join(" "));
        if cells.count + 1 == fields.len() {
            self.fill_gap(&mut cells, line, fields.iter().position(|field| is_empty(field)));
        }
        if cells.count < fields.len() {
            cells.error.get_or_insert(Error::CellCount { expected: due, found: cells.count });
            cells.count = due;
        }
        cells
    }

    fn columns_with_boards(&self, line: &str, count: usize) -> Option<OtherReading> {
        if count > self.len() + 4 * MAX_LEADING_COLUMNS {
            return None;
        }
        [self.len(), self.puzzle.height(), 1].into_iter().find_map(|span| {
            let choices: Vec<_> = (0..=MAX_LEADING_COLUMNS)
                .map(|first| first..first + span)
                .take_while(|columns| self.select(line, columns).is_some())
                .filter(|columns| {
                    self.cells_of_columns(line, columns).into_board(self.puzzle).is_ok()
                })
                .collect();
            (!choices.is_empty()).then_some(OtherReading::Columns { choices })
        })
    }

    /// Returns the cells that all the words of `text` make.
    pub(super) fn cells_in(&self, text: &str) -> Cells {
        let mut cells = Cells::default();
        let is_run_together = self.is_run_together(text);
        for word in words(text) {
            if !is_run_together {
                self.push(&mut cells, word);
            } else if word.starts_with('#') {
                // Among rows, an error cell stands for one.
                (0..self.width()).for_each(|_| self.push(&mut cells, word));
            } else {
                letters(word).for_each(|letter| self.push(&mut cells, letter));
            }
        }
        if !is_run_together && cells.error.is_some() && self.holds_run_together_board(text) {
            cells.is_labelled_board = true;
            cells.count = cells.count.max(self.len());
        }
        cells
    }

    /// Returns whether the words of a row's length or more hold most of the tiles. A date may be as
    /// long as a board, but has fewer different digits.
    fn holds_run_together_board(&self, text: &str) -> bool {
        let is_tile = |letter| self.tile(letter).is_some();
        let runs = words(text)
            .filter(|word| word.len() >= self.width().max(2) && whole_decimal(word).is_none())
            .filter(|word| (is_numeric(word) && !is_prose(word)) || letters(word).all(is_tile));
        let tiles = runs.flat_map(letters).filter_map(|letter| self.tile(letter));
        self.allows_running_together()
            && 4 * tiles.fold(0u32, |set, tile| set | 1 << tile).count_ones() as usize
                >= 3 * self.len()
    }

    /// Tests for tiles without separators. Only whole rows or a whole line run together: "7 8 10"
    /// must not read as 7, 8, 1, blank. Nor is "1.0 2.0 3.0" three rows.
    fn is_run_together(&self, text: &str) -> bool {
        let is_row_long = |word: &str| word.chars().count() == self.width();
        let is_row = |word: &str| is_row_long(word) || word.starts_with('#');
        let is_plain =
            |word| letters(word).all(|letter| starts_with_digit(letter) || is_blank_letter(letter));
        let mut first_words = words(text);
        match (first_words.next(), first_words.next()) {
            _ if !self.allows_running_together() => false,
            (Some(word), None) if word.starts_with('#') || whole_decimal(word).is_some() => false,
            // But for one cell such as -1, on a line of its own.
            (Some(word), None) => is_plain(word) || is_row_long(word) || self.tile(word).is_none(),
            _ => words(text).all(is_row) && words(text).any(is_plain),
        }
    }

    fn push(&self, cells: &mut Cells, word: &str) {
        cells.count += 1;
        match self.tile(word) {
            Some(tile) if cells.count <= MAX_SIGNS => cells.tiles.push(tile),
            None if cells.error.is_none() => {
                cells.error =
                    Some(Error::UnknownTile { text: word.to_owned(), max: self.len() - 1 });
            }
            _ => {}
        }
    }
}
