//! A row as a linked list, so that a move takes constant time however long the row is.

use super::Rule;
use std::ops::Deref;

/// The sentinel that stands before the first sign and after the last.
pub(super) const EDGE: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Links {
    next: [u16; EDGE + 1],
    previous: [u16; EDGE + 1],
}

impl Links {
    pub(super) fn new(row: &[u8]) -> Self {
        let mut links = Self { next: [0; EDGE + 1], previous: [0; EDGE + 1] };
        let mut left = EDGE;
        for right in row.iter().map(|&sign| sign.into()).chain([EDGE]) {
            links.join(std::mem::replace(&mut left, right), right);
        }
        links
    }

    #[inline(always)]
    fn join(&mut self, left: usize, right: usize) {
        (self.next[left], self.previous[right]) = (right as u16, left as u16);
    }

    #[inline(always)]
    pub(super) fn next(&self, sign: usize) -> usize {
        self.next[sign].into()
    }

    #[inline(always)]
    pub(super) fn previous(&self, sign: usize) -> usize {
        self.previous[sign].into()
    }

    #[inline]
    pub(super) fn signs(&self) -> impl Iterator<Item = u8> {
        let sign_after = |sign: usize| u8::try_from(self.next(sign)).ok();
        std::iter::successors(sign_after(EDGE), move |&sign| sign_after(sign.into()))
    }

    /// Moves `first` and the sign after it, which must exist.
    #[inline(always)]
    pub(super) fn lift(&mut self, first: usize, is_reverse: bool) {
        let second = self.next(first);
        self.join(self.previous(first), self.next(second));
        let (front, end) = if is_reverse { (second, first) } else { (first, second) };
        self.join(front, self.next(EDGE));
        self.join(EDGE, front);
        self.join(self.previous(EDGE), end);
        self.join(end, EDGE);
    }
}

/// A row, and the moves that have led to it.
pub(super) struct Linked {
    links: Links,
    /// The first sign of each pair, and whether it went by the reverse rule.
    pub(super) lifts: Vec<(u8, bool)>,
    start: Links,
}

impl Linked {
    pub(super) fn new(start: &[u8]) -> Self {
        let links = Links::new(start);
        Self { links, lifts: Vec::new(), start: links }
    }

    pub(super) fn restart(&mut self) {
        self.links = self.start;
        self.lifts.clear();
    }

    #[inline(always)]
    pub(super) fn lift(&mut self, first: usize, is_reverse: bool) {
        self.links.lift(first, is_reverse);
        self.lifts.push((first as u8, is_reverse));
    }

    /// Returns the indexes of the moves so far, in a game of `len` signs.
    pub(super) fn route(&self, rule: Rule, len: usize) -> Vec<u32> {
        let mut row = self.start;
        let index = |&(first, is_reverse): &(u8, bool)| {
            let place = row.signs().take_while(|&sign| sign != first).count();
            row.lift(first.into(), is_reverse);
            rule.move_index(len, place, is_reverse)
        };
        self.lifts.iter().map(index).collect()
    }
}

impl Deref for Linked {
    type Target = Links;

    #[inline(always)]
    fn deref(&self) -> &Links {
        &self.links
    }
}
