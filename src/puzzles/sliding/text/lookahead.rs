//! The role of each line, judged by its own text and by the lines after it.
//!
//! To take a row for a title, a size or a count would shift every later answer. So would the
//! opposite mistake.

use super::cells::Cells;
use super::lines::Lines;
use super::notation::Notation;
use super::words::{
    inside_bars, is_bracket, is_cell_separator, is_numeric, is_prose, is_rule, words,
};
use crate::Error;
use crate::puzzles::Board;
use crate::puzzles::text::number;
use std::collections::VecDeque;
use std::io::{self, BufRead};

/// The longest line, in bytes. It is far more than the 256 cells of the largest board take.
const MAX_LINE: usize = 64 << 10;
/// The most digits in a count of boards. A longer number is more likely a board that lacks a cell
/// or two.
const MAX_COUNT_DIGITS: usize = 7;
/// The largest count that may also look like cells. It is tested by reading that many boards ahead,
/// which are held in memory.
const MAX_TESTED_COUNT: usize = 9_999;
/// What programs write for a missing value. A line of these is a bad board, not a header.
const MISSING_VALUES: [&str; 5] = ["na", "n", "nan", "null", "none"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// An empty line, or a second rule in a row.
    Empty,
    Rule,
    Cells,
    /// Just a spreadsheet's error, which may stand for a cell, a row or a board.
    LoneError,
    /// A title or a header row.
    Heading,
    /// The puzzle's side, or its width and height; if turned, its height and width.
    Size {
        is_turned: bool,
    },
    OtherSize,
    Count(usize),
}

#[derive(Debug)]
pub(super) struct Line {
    pub(super) cells: Cells,
    pub(super) role: Role,
    /// Whether it is a board by itself, good or bad.
    pub(super) stands_alone: bool,
}

#[derive(Debug)]
pub(super) struct Lookahead<'a, R> {
    pub(super) notation: Notation<'a>,
    lines: Lines<R>,
    pub(super) ahead: VecDeque<Line>,
    /// The empty lines and rules since the last line with cells.
    gap: usize,
}

impl<'a, R: BufRead> Lookahead<'a, R> {
    pub(super) fn new(notation: Notation<'a>, input: R) -> Self {
        Self { notation, lines: Lines::new(input, MAX_LINE), ahead: VecDeque::new(), gap: 0 }
    }

    /// Returns the next line as a board, if it is a plain one. Any other line is kept for later.
    pub(super) fn take_plain_board(&mut self) -> io::Result<Option<Board>> {
        if !self.ahead.is_empty() || !self.lines.advance()? {
            return Ok(None);
        }
        let is_whole = !self.lines.is_unfinished;
        let board = self.notation.plain_board(&self.lines.text).filter(|_| is_whole);
        if board.is_none() {
            self.keep_line();
        }
        Ok(board)
    }

    pub(super) fn peek(&mut self, place: usize) -> io::Result<Option<&Line>> {
        while self.ahead.len() <= place && self.lines.advance()? {
            self.keep_line();
        }
        Ok(self.ahead.get(place))
    }

    pub(super) fn take(&mut self) -> Line {
        self.ahead.pop_front().expect("a line is looked at before it is taken")
    }

    /// Returns the cells of the first line that has any, at `place` or later.
    pub(super) fn cells_from(&mut self, mut place: usize) -> io::Result<usize> {
        while self.peek(place)?.is_some_and(|line| line.cells.count == 0) {
            place += 1;
        }
        Ok(self.ahead.get(place).map_or(0, |line| line.cells.count))
    }

    /// Returns whether the next line, which looks like the size, really is the size.
    pub(super) fn is_size(&mut self) -> io::Result<bool> {
        // Rows of the stated length belong to the turned puzzle.
        let is_turned = self.ahead[0].role == Role::Size { is_turned: true };
        if is_turned && self.cells_from(1)? == self.notation.height {
            return Ok(false);
        }
        let (cells, are_alike) = self.next_board()?;
        Ok(!are_alike || cells.into_board(self.notation.puzzle).is_err())
    }

    /// Returns whether the next line, which is the number `count`, is the number of boards.
    pub(super) fn is_count(&mut self, count: usize) -> io::Result<bool> {
        let Notation { puzzle, width, len, .. } = self.notation;
        let (cells, are_alike) = self.next_board()?;
        let first = self.ahead[0].cells.clone();
        let fills_board = are_alike && cells.count == len && !first.tiles.is_empty();
        let is_good = cells.into_board(puzzle).is_ok();
        if !(is_good || fills_board || (first.are_sound() && first.count >= width)) {
            return Ok(true);
        }
        if count > MAX_TESTED_COUNT || (is_good && are_alike) {
            return Ok(false);
        }
        let (mut found, mut per_line, mut place) = (0, len, 1);
        while found <= count * len
            && let Some(Line { cells, role, .. }) = self.peek(place)?
        {
            let is_like_cells = [width, first.count].contains(&cells.count) && cells.are_sound();
            match role {
                Role::Empty | Role::Rule => {}
                Role::Size { .. } if !is_like_cells => {}
                Role::LoneError => found += per_line,
                _ => {
                    per_line = if cells.count > width { len } else { cells.count };
                    found += per_line;
                }
            }
            place += 1;
        }
        Ok(found.div_ceil(len) == count)
    }

    /// Returns the board that the next line would begin, and whether its lines are of one length.
    fn next_board(&mut self) -> io::Result<(Cells, bool)> {
        let (mut cells, mut are_alike, mut place) = (self.ahead[0].cells.clone(), true, 1);
        let first_count = cells.count;
        while cells.count < self.notation.len
            && let Some(line) = self.peek(place)?
            && line.role != Role::Empty
            && !line.stands_alone
        {
            are_alike &= [0, first_count].contains(&line.cells.count);
            cells.append(&line.cells);
            place += 1;
        }
        Ok((cells, are_alike))
    }

    /// Adds the line just read to those ahead, unless it says nothing new.
    fn keep_line(&mut self) {
        let (notation, whole) = (&self.notation, String::from_utf8_lossy(&self.lines.text));
        let Notation { width, len, .. } = *notation;
        let text = notation.without_comment(&whole);
        let has_comment = text.len() < whole.len();
        let mut cells = notation.cells(text);
        let role = if self.lines.is_unfinished && !has_comment {
            (cells.count, cells.error) = (len, Some(Error::LineTooLong { max: MAX_LINE }));
            Role::Cells
        } else if cells.count > 0 {
            role_of(notation, text, &cells)
        } else if has_comment || text.contains(is_bracket) || inside_bars(text).is_some() {
            return;
        } else if is_rule(text) && self.gap == 0 {
            Role::Rule
        } else {
            Role::Empty
        };
        cells.line = self.lines.number;
        self.gap = if cells.count == 0 { self.gap + 1 } else { 0 };
        let stands_alone = cells.count >= len
            || 2 * cells.count > len + width
            || (role == Role::Heading && cells.count != width && cells.count > 1);
        if self.gap <= 2 {
            self.ahead.push_back(Line { cells, role, stands_alone });
        }
    }
}

fn role_of(notation: &Notation<'_>, line: &str, cells: &Cells) -> Role {
    let text = line.trim_matches(is_cell_separator);
    let size = (notation.width, notation.height);
    let digits = text.strip_suffix(".0").unwrap_or(text);
    if let Some(value) = number(digits).filter(|_| digits == "0" || !digits.starts_with('0')) {
        return match value {
            _ if (value, value) == size => Role::Size { is_turned: false },
            _ if digits.len() > MAX_COUNT_DIGITS || digits.len() >= notation.len => Role::Cells,
            count => Role::Count(count),
        };
    }
    let is_between = |letter| is_cell_separator(letter) || "xX×хХ*".contains(letter);
    let sides = text.split_once(is_between).and_then(|(first, second)| {
        number(first).zip(number(second.trim_start_matches(is_between)))
    });
    match sides {
        Some(sides) if sides == size => Role::Size { is_turned: false },
        Some((height, width)) if (width, height) == size => Role::Size { is_turned: true },
        Some(_) if cells.count != notation.width => Role::OtherSize,
        _ if cells.error.is_none() && text.contains(char::is_alphanumeric) => Role::Cells,
        _ if cells.count == 1 && text.contains('#') => Role::LoneError,
        None if is_heading(notation, &notation.chosen_text(line)) => Role::Heading,
        _ => Role::Cells,
    }
}

/// Returns whether `text` is words or marks, and not a board or a row with a slip in it.
fn is_heading(notation: &Notation<'_>, text: &str) -> bool {
    let cells = notation.cells_in(text);
    if cells.error.is_none() {
        // Such as "* * *", which reads as blanks.
        return cells.count > 1 && !text.contains(char::is_alphanumeric);
    }
    let lacks_values =
        words(&text.to_lowercase().replace("/a", "")).all(|word| MISSING_VALUES.contains(&word));
    if lacks_values || text.contains('#') || notation.is_labelled_board(text) {
        return false;
    }
    // A title may hold numbers: "Week 2", or "Size 4 3".
    let tiles = cells.tiles.len() - cells.repeats() - usize::from(cells.tiles.contains(&0));
    let is_no_row = cells.count != notation.width && words(text).next().is_some_and(is_prose);
    let has_few_tiles = 2 * tiles <= cells.count || (is_no_row && 2 * tiles <= notation.len);
    !words(text).any(is_numeric) || (has_few_tiles && words(text).any(is_prose))
}
