//! What may stand before the first board: titles, a header row, the size and the count.
//!
//! To skip a bad board would shift every later answer, and so would taking a title for a board. So
//! a line gets a [`Role`] by its looks, and a number keeps it only if the lines after it agree.

use super::notation::Notation;
use super::rows::{Group, Rows};
use super::words::{is_cell_separator, is_numeric, is_prose, words};
use crate::puzzles::text::number;
use crate::rank::MAX_SIGNS;
use std::io::{self, BufRead};

/// A longer number is more likely a board that lacks a cell or two than a count.
const MAX_COUNT_DIGITS: usize = 7;
/// A count that could be cells too is tested by reading that many boards ahead, and holding them.
const MAX_TESTED_COUNT: u64 = 9_999;
/// What programs write for a missing value. A line of these is a bad board, not a header.
const MISSING_VALUES: [&str; 5] = ["na", "n", "nan", "null", "none"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// A title or a header row.
    Heading,
    /// The puzzle's width and height, or its side.
    Size,
    /// Its height and width.
    TurnedSize,
    /// The size of some other puzzle.
    OtherSize,
    /// One number, which is not the side.
    Count(u64),
}

impl Role {
    /// The role that a line with cells may have.
    pub(super) fn of(notation: &Notation<'_>, line: &str) -> Option<Self> {
        let line = line.trim_matches(is_cell_separator);
        let size = (notation.width(), notation.puzzle.height());
        if let Some(value) = number(line).filter(|value| value.to_string() == line) {
            let is_whole_board = notation.allows_running_together() && line.len() >= notation.len();
            if (value, value) == size {
                return Some(Self::Size);
            }
            return (line.len() <= MAX_COUNT_DIGITS && !is_whole_board)
                .then_some(Self::Count(value as u64));
        }
        match two_numbers(line) {
            Some(stated) if stated == size => Some(Self::Size),
            Some((height, width)) if (width, height) == size => Some(Self::TurnedSize),
            Some(_) => (words(line).count() != notation.width()).then_some(Self::OtherSize),
            None => is_heading(notation, &notation.chosen_text(line)).then_some(Self::Heading),
        }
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

/// Whether `text` is words or marks, and not a board or a row with a slip in it.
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

/// What the first line ahead and its followers make, if that line is read as cells.
#[derive(PartialEq, Eq)]
enum AsCells {
    Good,
    /// Rows that are alike and fill a board, with a slip in them.
    Bad,
    Other,
}

impl<R: BufRead> Rows<'_, R> {
    /// Whether the first line ahead, which has this role, is that and not cells.
    pub(super) fn confirms(&mut self, role: Role) -> io::Result<bool> {
        match role {
            Role::Heading => Ok(true),
            Role::OtherSize => Ok(false),
            Role::Size => self.confirms_size(),
            Role::TurnedSize => {
                // Rows of the stated length belong to the turned puzzle.
                let height = self.notation.puzzle.height();
                let has_turned_rows = self.group_from(1)?.is_some_and(|group| {
                    group.is_even && group.cells.count == height * group.places.len()
                });
                Ok(!has_turned_rows && self.confirms_size()?)
            }
            Role::Count(count) => self.confirms_count(count),
        }
    }

    fn confirms_size(&mut self) -> io::Result<bool> {
        Ok(match self.read_as_cells()? {
            AsCells::Good => false,
            AsCells::Bad if self.is_first_sound()? => {
                self.group_from(1)?.is_some_and(|group| self.is_good(group))
            }
            _ => true,
        })
    }

    fn confirms_count(&mut self, count: u64) -> io::Result<bool> {
        let width = self.notation.width();
        let is_like_a_row =
            self.is_first_sound()? && self.peek(0)?.is_some_and(|line| line.cells.count >= width);
        match self.read_as_cells()? {
            AsCells::Good => Ok(false),
            AsCells::Other if !is_like_a_row => Ok(true),
            _ => Ok(count <= MAX_TESTED_COUNT && self.is_followed_by(count)?),
        }
    }

    /// Whether exactly `count` boards follow the first line, and the first of them is whole.
    fn is_followed_by(&mut self, count: u64) -> io::Result<bool> {
        let mut place = 1;
        let mut found = 0;
        while let Some(group) = self.group_from(place)? {
            let Group { places, cells, is_even, .. } = group;
            if !is_even
                && self.peek(places.start)?.is_some_and(|line| line.role == Some(Role::Size))
            {
                place = places.start + 1;
                continue;
            }
            let is_short = cells.count < self.notation.len() && cells.gap.is_none();
            if found == count || (found == 0 && is_short) {
                return Ok(false);
            }
            found += 1;
            place = places.end;
        }
        Ok(found == count)
    }

    fn read_as_cells(&mut self) -> io::Result<AsCells> {
        let Some(group) = self.group_from(0)? else { return Ok(AsCells::Other) };
        // Among chosen columns, a short line takes a whole board's place without being like one.
        let is_short = matches!(group.cells.error, Some(crate::Error::CellCount { .. }));
        let is_whole = group.is_even && group.cells.count == self.notation.len() && !is_short;
        Ok(match (self.is_good(group), is_whole) {
            (true, _) => AsCells::Good,
            (false, true) => AsCells::Bad,
            (false, false) => AsCells::Other,
        })
    }

    fn is_first_sound(&mut self) -> io::Result<bool> {
        Ok(self.peek(0)?.is_some_and(|line| line.cells.are_sound()))
    }

    fn is_good(&self, group: Group) -> bool {
        group.cells.into_board(self.notation.puzzle).is_ok()
    }
}
