//! The lines of a text, parsed, with a view of those that are yet to be used.

use super::cells::Cells;
use super::lines::Lines;
use super::notation::Notation;
use super::role::{Line, Role};
use crate::Error;
use crate::puzzles::Board;
use std::collections::VecDeque;
use std::io::{self, BufRead};

/// Far more than the 256 cells of the largest board take, however they are padded.
const MAX_LINE: usize = 64 << 10;

#[derive(Debug)]
pub(super) struct Lookahead<'a, R> {
    pub(super) notation: Notation<'a>,
    lines: Lines<R>,
    pub(super) ahead: VecDeque<Line>,
}

impl<'a, R: BufRead> Lookahead<'a, R> {
    pub(super) fn new(notation: Notation<'a>, input: R) -> Self {
        Self { notation, lines: Lines::new(input, MAX_LINE), ahead: VecDeque::new() }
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

    /// Reads on until there is a line at `place` among those ahead. Returns whether there is.
    pub(super) fn fill(&mut self, place: usize) -> io::Result<bool> {
        while self.ahead.len() <= place && self.lines.advance()? {
            self.keep_line();
        }
        Ok(place < self.ahead.len())
    }

    /// Returns the first line with cells at `place` or later.
    pub(super) fn cells_from(&mut self, mut place: usize) -> io::Result<Option<&Cells>> {
        while self.fill(place)? && self.ahead[place].cells.count == 0 {
            place += 1;
        }
        Ok(self.ahead.get(place).map(|line| &line.cells))
    }

    /// Adds the line just read to those ahead, unless it says nothing new.
    fn keep_line(&mut self) {
        let mut line = Line::parse(&self.notation, &String::from_utf8_lossy(&self.lines.text));
        if self.lines.is_unfinished && !line.has_comment {
            line.cells = Cells::spoilt(self.notation.len(), Error::LineTooLong { max: MAX_LINE });
            line.role = Role::Cells;
        }
        line.cells.line = self.lines.number;
        // Two lines without cells part boards as well as any number do.
        let gap = self.ahead.iter().rev().take(2).take_while(|last| last.cells.count == 0).count();
        if line.role != Role::Filler && (line.cells.count > 0 || gap < 2) {
            self.ahead.push_back(line);
        }
    }
}
