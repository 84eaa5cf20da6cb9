//! A line's cells, and what the line may be, by its looks alone.

use super::cells::Cells;
use super::comments;
use super::notation::Notation;
use super::words::{
    inside_bars, is_bracket, is_cell_separator, is_numeric, is_prose, is_rule, words,
};
use crate::Error;
use crate::puzzles::text::number;
use crate::rank::MAX_SIGNS;

/// A longer number is more likely a board that lacks a cell or two than a count.
const MAX_COUNT_DIGITS: usize = 7;
/// What programs write for a missing value. A line of these is a bad board, not a header.
const MISSING_VALUES: [&str; 5] = ["na", "n", "nan", "null", "none"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// A comment, a bracket or a grid's padding, which may stand even between two rows.
    Filler,
    Empty,
    /// A line across a grid or between two, with its first mark.
    Rule(char),
    Cells,
    /// Just a spreadsheet's error, which may stand for a cell, a row or a board.
    LoneError,
    /// A title or a header row.
    Heading,
    /// The puzzle's side, or its width and height; if turned, its height and width.
    Size {
        is_turned: bool,
    },
    /// The size of some other puzzle.
    OtherSize,
    /// One number, which is not the side.
    Count(usize),
}

#[derive(Debug)]
pub(super) struct Line {
    pub(super) cells: Cells,
    pub(super) role: Role,
    pub(super) has_comment: bool,
}

impl Line {
    pub(super) fn parse(notation: &Notation<'_>, whole: &str) -> Self {
        let text = comments::strip(notation, whole);
        let has_comment = text.len() < whole.len();
        let is_rule = is_rule(text);
        let is_fence = text.starts_with("```");
        let mut cells = if is_rule || is_fence { Cells::default() } else { notation.cells(text) };
        let role = match text.trim_start().chars().next() {
            _ if cells.count > 0 => role_of_cells(notation, text, &cells),
            _ if text.contains(is_bracket) || inside_bars(text).is_some() => Role::Filler,
            Some(mark) if is_rule => Role::Rule(mark),
            _ if has_comment => Role::Filler,
            _ => Role::Empty,
        };
        if cells.error.is_some() && notation.chosen_text(text).contains(char::REPLACEMENT_CHARACTER)
        {
            cells.error = Some(Error::NotUtf8);
        }
        Self { cells, role, has_comment }
    }

    /// Returns whether the line is a board by itself, good or bad: it is nearer to a board's length
    /// than to a row's, or it is a heading that is neither a row nor a cell.
    pub(super) fn stands_alone(&self, notation: &Notation<'_>) -> bool {
        let (count, width, len) = (self.cells.count, notation.width(), notation.len());
        count >= len
            || 2 * count > len + width
            || (self.role == Role::Heading && count != width && count > 1)
    }
}

fn role_of_cells(notation: &Notation<'_>, text: &str, cells: &Cells) -> Role {
    let bare = text.trim_matches(is_cell_separator);
    let size = (notation.width(), notation.puzzle.height());
    let digits = bare.strip_suffix(".0").unwrap_or(bare);
    if let Some(value) = number(digits).filter(|value| value.to_string() == digits) {
        let is_whole_board = notation.allows_running_together() && digits.len() >= notation.len();
        return match value {
            _ if (value, value) == size => Role::Size { is_turned: false },
            _ if digits.len() > MAX_COUNT_DIGITS || is_whole_board => Role::Cells,
            count => Role::Count(count),
        };
    }
    let is_plain = cells.error.is_none() && text.contains(char::is_alphanumeric);
    match two_numbers(bare) {
        Some(stated) if stated == size => Role::Size { is_turned: false },
        Some((height, width)) if (width, height) == size => Role::Size { is_turned: true },
        Some(_) if words(bare).count() != notation.width() => Role::OtherSize,
        _ if is_plain => Role::Cells,
        _ if cells.count == 1 && text.contains('#') => Role::LoneError,
        None if is_heading(notation, &notation.chosen_text(bare)) => Role::Heading,
        _ => Role::Cells,
    }
}

/// Reads "4 3" or "4x3".
fn two_numbers(line: &str) -> Option<(usize, usize)> {
    let is_between =
        |letter| is_cell_separator(letter) || matches!(letter, 'x' | 'X' | '×' | 'х' | 'Х' | '*');
    let (first, second) = line.split_once(is_between)?;
    let side = |word| number(word).filter(|side| (1..=MAX_SIGNS).contains(side));
    side(first).zip(side(second.trim_start_matches(is_between)))
}

/// Returns whether `text` is words or marks, and not a board or a row with a slip in it.
fn is_heading(notation: &Notation<'_>, text: &str) -> bool {
    let cells = notation.cells_in(text);
    if cells.error.is_none() {
        // Such as "* * *", which reads as blanks.
        return cells.count > 1 && !text.contains(|letter: char| letter.is_alphanumeric());
    }
    let is_missing = |word: &str| MISSING_VALUES.contains(&&*word.to_lowercase());
    let lacks_values = words(&text.replace("/A", "").replace("/a", "")).all(is_missing);
    if cells.is_labelled_board || text.contains('#') || lacks_values {
        return false;
    }
    if !words(text).any(is_numeric) {
        return true;
    }
    // A title may hold numbers: "Week 2", or "Size 3 3".
    let numbers = cells.tiles.iter().filter(|&&tile| tile != 0).count();
    let is_like_a_row =
        cells.count == notation.width() && cells.tiles.windows(2).all(|pair| pair[0] != pair[1]);
    let leads_with_prose = words(text).next().is_some_and(is_prose);
    words(text).any(is_prose)
        && (2 * numbers <= cells.count
            || (leads_with_prose && !is_like_a_row && 2 * numbers <= notation.len()))
}
