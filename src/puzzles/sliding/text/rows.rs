//! Groups lines into boards, and can look ahead without giving anything up.

use super::cells::Cells;
use super::comments;
use super::lines::{Lines, MAX_LINE};
use super::notation::Notation;
use super::preamble::Role;
use super::words::{inside_bars, is_bar, is_bracket, is_rule};
use crate::Error;
use crate::puzzles::Board;
use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, BufRead};
use std::ops::Range;

#[derive(Debug)]
pub(super) struct Line {
    pub(super) number: u64,
    /// None on an empty line or a rule.
    pub(super) cells: Cells,
    is_rule: bool,
    /// What else the line may be, beside cells.
    pub(super) role: Option<Role>,
}

/// The lines that make one board, good or bad.
pub(super) struct Group {
    /// Their places among the lines ahead.
    pub(super) places: Range<usize>,
    /// The line of the first bad cell, or else the first line.
    pub(super) line: u64,
    pub(super) cells: Cells,
    /// Whether each line has as many cells as the first.
    pub(super) is_even: bool,
}

#[derive(Debug)]
pub(super) struct Rows<'a, R> {
    pub(super) notation: Notation<'a>,
    lines: Lines<R>,
    /// Lines that have been read, and not yet used.
    ahead: VecDeque<Line>,
    /// Whether lines are given their [`Role`], which takes time.
    pub(super) finds_roles: bool,
    /// Whether the text opened with a Markdown code fence, which may then close it too.
    is_fenced: bool,
}

impl<'a, R: BufRead> Rows<'a, R> {
    pub(super) fn new(notation: Notation<'a>, input: R) -> Self {
        Self {
            notation,
            lines: Lines::new(input),
            ahead: VecDeque::new(),
            finds_roles: true,
            is_fenced: false,
        }
    }

    /// The next line as a board, if it is a plain one. Any other line is kept for later.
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

    /// The line at `place` among those ahead.
    pub(super) fn peek(&mut self, place: usize) -> io::Result<Option<&Line>> {
        while self.ahead.len() <= place && self.lines.advance()? {
            self.keep_line();
        }
        Ok(self.ahead.get(place))
    }

    /// Drops all before the next line with cells, and returns that one.
    pub(super) fn first(&mut self) -> io::Result<Option<&Line>> {
        while self.peek(0)?.is_some_and(|line| line.cells.count == 0) {
            self.ahead.pop_front();
        }
        Ok(self.ahead.front())
    }

    pub(super) fn pop(&mut self) -> Option<Line> {
        self.ahead.pop_front()
    }

    pub(super) fn consume(&mut self, group: &Group) {
        self.ahead.drain(..group.places.end);
    }

    /// The first board that begins at `place` or later.
    pub(super) fn group_from(&mut self, mut place: usize) -> io::Result<Option<Group>> {
        let width = self.notation.width();
        let len = self.notation.len();
        while self.peek(place)?.is_some_and(|line| line.cells.count == 0) {
            place += 1;
        }
        let Some(first) = self.ahead.get(place) else { return Ok(None) };
        let mut group = Group {
            places: place..place + 1,
            line: first.number,
            cells: Cells::default(),
            is_even: true,
        };
        group.cells.append(&first.cells);
        let stands_alone = if first.cells.is_lone_error {
            group.cells.count = self.cells_for_lone_error(place)?;
            false
        } else {
            first.cells.count > width || first.cells.is_stray(width)
        };
        let first_count = group.cells.count;

        let mut is_ruled = false;
        while !stands_alone && group.cells.count < len {
            let Some(line) = self.peek(group.places.end)? else { break };
            let count = if line.cells.is_lone_error { first_count } else { line.cells.count };
            // A rule may follow the first row, as in Markdown, or each one. Else it parts boards.
            if line.is_rule && (is_ruled || group.places.len() == 1) {
                is_ruled = true;
                group.places.end += 1;
                continue;
            }
            let is_filled = group.cells.gap_for_blank(len).is_some_and(|gap| gap.is_blank)
                && line.cells.tiles[..] != [0];
            if count == 0 || count > width || group.cells.count + count > len || is_filled {
                break;
            }
            if group.cells.error.is_none() && line.cells.error.is_some() {
                group.line = line.number;
            }
            group.is_even &= count == first_count;
            group.cells.append(&line.cells);
            group.cells.count += count - line.cells.count;
            group.places.end += 1;
        }
        Ok(Some(group))
    }

    /// How many cells the error at `place` stands for: as many as the next line of its board has,
    /// or all, if no part of a board follows it, or just one whole board does.
    fn cells_for_lone_error(&mut self, place: usize) -> io::Result<usize> {
        let (width, len) = (self.notation.width(), self.notation.len());
        let mut per_line = None;
        let mut followers = 0;
        while followers * per_line.unwrap_or(1) <= len {
            let next = self.peek(place + 1 + followers)?.map(|line| &line.cells);
            let Some(cells) = next.filter(|cells| (1..=width).contains(&cells.count)) else {
                break;
            };
            per_line = per_line.or((!cells.is_lone_error).then_some(cells.count));
            followers += 1;
        }
        Ok(per_line.filter(|count| followers * count != len).unwrap_or(len))
    }

    /// Adds the line just read to those ahead, unless it says nothing new.
    fn keep_line(&mut self) {
        let Some(mut line) = self.parse_line() else { return };
        if self.lines.text.starts_with(b"```") {
            if self.is_fenced {
                line.cells = Cells::default();
            }
            self.is_fenced |= line.role == Some(Role::Heading);
        }
        if let Some(last) =
            self.ahead.back().filter(|last| last.cells.count + line.cells.count == 0)
        {
            if !last.is_rule {
                return;
            }
            // The foot of one grid and the head of the next part them, as an empty line does.
            line.is_rule = false;
        }
        self.ahead.push_back(line);
    }

    /// `None` for a line that may stand anywhere, even between the rows of a board.
    fn parse_line(&self) -> Option<Line> {
        let notation = &self.notation;
        let whole = String::from_utf8_lossy(&self.lines.text);
        let text = comments::strip(notation, &whole);
        let has_comment = text.len() < whole.len();
        let mut line =
            Line { number: self.lines.number, cells: Cells::default(), is_rule: false, role: None };
        if self.lines.is_unfinished && !has_comment {
            line.cells = Cells::spoilt(notation.len() + 1, Error::LineTooLong { max: MAX_LINE });
            return Some(line);
        }
        if is_rule(text) {
            line.is_rule = true;
            return Some(line);
        }
        line.cells = notation.cells(text);
        if line.cells.count == 0 {
            // The empty boxes above and below the numbers of a tall grid.
            let is_padding = inside_bars(text).is_some_and(|inside| {
                let boxes = inside.split(is_bar).filter(|inside| !inside.is_empty());
                notation.width() > 1 && boxes.count() == notation.width()
            });
            return (!has_comment && !text.contains(is_bracket) && !is_padding).then_some(line);
        }
        if matches!(whole, Cow::Owned(_))
            && notation.chosen_text(text).contains(char::REPLACEMENT_CHARACTER)
        {
            line.cells.error = Some(Error::NotUtf8);
        }
        if self.finds_roles {
            line.role = Role::of(notation, text);
        }
        Some(line)
    }
}
