//! Which words of a line are cells, and which tile each stands for.

use super::OtherReading;
use super::cells::Cells;
use super::error_cell::error_cell_at;
use super::words::{
    inside_bars, is_numeric, is_prose, is_rule, letters, select, whole_decimal, words,
};
use crate::Error::{CellCount, NotUtf8, UnknownTile};
use crate::puzzles::text::number;
use crate::puzzles::{Board, SlidingPuzzle};
use std::collections::BTreeSet;
use std::ops::Range;

/// Up to this many cells, each tile is one digit, so tiles may run together.
const MAX_RUN_TOGETHER: usize = 10;
/// How far into a line a board is looked for, to name its columns. Each try reads the line again.
const MAX_LEADING_COLUMNS: usize = 16;
/// The letters that stand for the blank. No number has one, so they may run together with tiles.
/// The third and fourth are Cyrillic.
const BLANK_LETTERS: [char; 5] = ['x', 'X', 'х', 'Х', '_'];
const BLANK_MARKS: [&str; 7] = ["*", ".", "-", "–", "—", "-1", "−1"];

#[derive(Debug)]
pub(super) struct Notation<'a> {
    pub(super) puzzle: &'a SlidingPuzzle,
    pub(super) width: usize,
    pub(super) height: usize,
    /// The cells of a board.
    pub(super) len: usize,
    pub(super) blank: Option<String>,
    pub(super) columns: Option<Range<usize>>,
}

impl<'a> Notation<'a> {
    pub(super) fn new(puzzle: &'a SlidingPuzzle) -> Self {
        let (width, height) = (puzzle.width(), puzzle.height());
        Self { puzzle, width, height, len: width * height, blank: None, columns: None }
    }

    pub(super) fn tile(&self, word: &str) -> Option<u8> {
        let value = number(word).or_else(|| match whole_decimal(word)? {
            -1 => Some(0),
            value => usize::try_from(value).ok(),
        });
        if let Some(tile) = value.filter(|&tile| tile < self.len) {
            return Some(tile as u8);
        }
        let is_chosen = |blank: &str| blank == word || (value.is_some() && value == number(blank));
        let is_usual = word.strip_prefix(BLANK_LETTERS) == Some("") || BLANK_MARKS.contains(&word);
        (is_usual || self.blank.as_deref().is_some_and(is_chosen)).then_some(0)
    }

    /// Quickly reads the commonest line: a whole good board, in digits and `x` between spaces or
    /// commas, or all run together. It agrees with [`cells`](Self::cells), and gives up on the
    /// rest.
    pub(super) fn plain_board(&self, line: &[u8]) -> Option<Board> {
        // Most large inputs are of small boards, and a small array costs nothing to clear.
        let mut tiles = [0u8; 32];
        let tiles = tiles.get_mut(..self.len).filter(|_| self.columns.is_none())?;
        let is_run_together = line.len() == self.len && self.len <= MAX_RUN_TOGETHER;
        let (mut at, mut count) = (0, 0);
        while let Some(&byte) = line.get(at) {
            at += 1;
            let mut tile = match byte {
                b' ' | b',' => continue,
                b'0'..=b'9' => byte - b'0',
                b'x' => 0,
                _ => return None,
            };
            if !is_run_together {
                if let (b'1'..=b'9', Some(digit @ b'0'..=b'9')) = (byte, line.get(at)) {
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
        (count == self.len).then(|| self.puzzle.board(tiles).ok())?
    }

    /// Returns the line without its comment. Error cells stay, if they stand among a board's cells.
    pub(super) fn without_comment<'l>(&self, line: &'l str) -> &'l str {
        let Some(start) = line.find('#') else { return line };
        let before = &line[..start];
        let Some(first) = error_cell_at(line, start) else { return before };
        let mut end = start + first.word.len();
        let with_errors = loop {
            let Some(next) = line[end..].find('#').map(|offset| end + offset) else { break line };
            let Some(cell) = error_cell_at(line, next) else { break &line[..next] };
            end = next + cell.word.len();
        };
        let chosen = self.chosen_text(with_errors);
        let is_cell =
            |word: &&str| is_numeric(word) || word.starts_with('#') || self.tile(word).is_some();
        let is_mostly_cells = 2 * words(&chosen).filter(is_cell).count() > words(&chosen).count();
        let is_among_cells = match self.cells_in(&self.chosen_text(before)).count {
            // Beside the chosen columns there may be anything.
            _ if first.is_field && self.columns.is_some() => true,
            count if count != self.width => count < self.len && is_mostly_cells,
            _ => {
                words(&chosen).all(|word| is_cell(&word))
                    && self.cells(with_errors).count == self.len
            }
        };
        if is_among_cells { with_errors } else { before }
    }

    /// Returns the text of the chosen columns, or the whole line.
    pub(super) fn chosen_text(&self, line: &str) -> String {
        let chosen = self.columns.as_ref().and_then(|columns| self.select(line, columns));
        chosen.map_or_else(|| line.to_owned(), |fields| fields.join(" "))
    }

    /// Selects the columns. Where as many columns could be the cells of a row or the rows of a
    /// board, rows come second.
    fn select<'l>(&self, line: &'l str, columns: &Range<usize>) -> Option<Vec<&'l str>> {
        let may_be_cells = [self.len, self.width].contains(&columns.len());
        let may_be_more = [self.height, 1].contains(&columns.len());
        let cells = may_be_cells.then(|| select(line, columns, 1)).flatten();
        cells.or_else(|| may_be_more.then(|| select(line, columns, usize::MAX))?)
    }

    /// Returns the cells of a line without its comment.
    pub(super) fn cells(&self, line: &str) -> Cells {
        if words(line).next().is_none() || is_rule(line) || line.starts_with("```") {
            return Cells::default();
        }
        if let Some(columns) = &self.columns {
            return self.cells_of_columns(line, columns);
        }
        let mut cells = self.cells_in(line);
        if cells.count > self.len || (cells.error.is_some() && self.is_labelled_board(line)) {
            cells.count = cells.count.max(self.len);
            cells.other_reading = self.columns_with_boards(line, cells.count);
        } else if [self.width, self.len].contains(&(cells.count + 1))
            && let Some(fields) = select(line, &(0..cells.count + 1), 1)
        {
            self.fill_gap(&mut cells, line, &fields);
        }
        cells
    }

    /// Fills an empty field. An empty box in a ruled grid is the blank. In a spreadsheet it may be
    /// a missing value.
    fn fill_gap(&self, cells: &mut Cells, line: &str, fields: &[&str]) {
        let mut gaps = (0..fields.len()).filter(|&place| words(fields[place]).next().is_none());
        let (Some(place), None) = (gaps.next(), gaps.next()) else { return };
        if self.blank.as_deref() == Some("") || inside_bars(line).is_some() {
            cells.tiles.insert(place.min(cells.tiles.len()), 0);
            cells.count += 1;
        } else if !cells.tiles.contains(&0) {
            cells.other_reading = Some(OtherReading::Blank { word: String::new() });
        }
    }

    fn cells_of_columns(&self, line: &str, columns: &Range<usize>) -> Cells {
        let fields = self.select(line, columns).unwrap_or_default();
        let mut cells = self.cells_in(&fields.join(" "));
        if cells.count + 1 == fields.len() {
            self.fill_gap(&mut cells, line, &fields);
        }
        // A line that is short of cells still takes its place among the rows.
        if cells.count < columns.len() {
            let due = if columns.len() == self.width { self.width } else { self.len };
            let (expected, found) = match fields.len() {
                0 => (columns.end, words(line).count()),
                _ => (due, cells.count),
            };
            cells.error.get_or_insert(CellCount { expected, found });
            cells.count = due;
        }
        cells
    }

    fn columns_with_boards(&self, line: &str, count: usize) -> Option<OtherReading> {
        if count > self.len + 4 * MAX_LEADING_COLUMNS {
            return None;
        }
        [self.len, self.height, 1].into_iter().find_map(|span| {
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
        let mut push = |word: &str| {
            cells.count += 1;
            match self.tile(word) {
                Some(tile) => cells.tiles.push(tile),
                None if cells.error.is_some() => {}
                None if text.contains(char::REPLACEMENT_CHARACTER) => cells.error = Some(NotUtf8),
                None => cells.error = Some(UnknownTile { text: word.into(), max: self.len - 1 }),
            }
        };
        let is_run_together = self.len <= MAX_RUN_TOGETHER && self.is_run_together(text);
        for word in words(text) {
            if !is_run_together {
                push(word);
            } else if word.starts_with('#') {
                // Among rows, an error cell stands for one.
                (0..self.width).for_each(|_| push(word));
            } else {
                letters(word).for_each(&mut push);
            }
        }
        cells
    }

    /// Tests for tiles without separators. Only whole rows or a whole line run together: "7 8 10"
    /// must not read as 7, 8, 1, blank. Nor is "1.0 2.0 3.0" three rows.
    fn is_run_together(&self, text: &str) -> bool {
        let is_row = |word: &str| word.chars().count() == self.width || word.starts_with('#');
        let is_plain = |word: &str| {
            word.chars().all(|letter| letter.is_ascii_digit() || BLANK_LETTERS.contains(&letter))
        };
        let mut first_words = words(text);
        match (first_words.next(), first_words.next()) {
            (Some(word), None) if word.starts_with('#') || whole_decimal(word).is_some() => false,
            // One word is a run of tiles, unless it is a single cell such as -1.
            (Some(word), None) => is_plain(word) || is_row(word) || self.tile(word).is_none(),
            _ => words(text).all(is_row) && words(text).any(is_plain),
        }
    }

    /// Returns whether a board runs together beside other words: those of a row's length or more
    /// hold most of the tiles. A date may be as long as a board, but has fewer different digits.
    pub(super) fn is_labelled_board(&self, text: &str) -> bool {
        let is_tile = |letter| self.tile(letter).is_some();
        let runs = words(text)
            .filter(|word| word.len() >= self.width.max(2) && whole_decimal(word).is_none())
            .filter(|word| (is_numeric(word) && !is_prose(word)) || letters(word).all(is_tile));
        let tiles = runs.flat_map(letters).filter_map(|letter| self.tile(letter));
        let is_labelled = self.len <= MAX_RUN_TOGETHER && !self.is_run_together(text);
        is_labelled && 4 * tiles.collect::<BTreeSet<_>>().len() >= 3 * self.len
    }
}
