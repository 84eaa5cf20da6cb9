//! A row as a linked list, so that a move takes constant time however long the row is.

use super::Rule;

/// Stands before the first sign and after the last.
pub(super) const EDGE: usize = 256;

/// A move, by the first sign of its pair.
#[derive(Clone, Copy)]
pub(super) struct Lift {
    first: u8,
    is_reverse: bool,
}

/// A row, and the moves that have led to it.
pub(super) struct Linked {
    links: Links,
    pub(super) lifts: Vec<Lift>,
    start: Links,
}

#[derive(Clone, Copy)]
struct Links {
    next: [u16; EDGE + 1],
    previous: [u16; EDGE + 1],
}

impl Links {
    #[inline(always)]
    fn join(&mut self, left: usize, right: usize) {
        (self.next[left], self.previous[right]) = (right as u16, left as u16);
    }
}

impl Linked {
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn new(start: &[u8]) -> Self {
        let mut links = Links { next: [0; EDGE + 1], previous: [0; EDGE + 1] };
        let mut left = EDGE;
        for right in start.iter().map(|&sign| sign.into()).chain([EDGE]) {
            links.join(std::mem::replace(&mut left, right), right);
        }
        Self { links, lifts: Vec::new(), start: links }
    }

    #[inline]
    pub(super) fn restart(&mut self) {
        self.links = self.start;
        self.lifts.clear();
    }

    #[inline(always)]
    pub(super) fn next(&self, sign: usize) -> usize {
        self.links.next[sign].into()
    }

    #[inline(always)]
    pub(super) fn previous(&self, sign: usize) -> usize {
        self.links.previous[sign].into()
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
        self.links.join(self.previous(first), self.next(second));
        let (front, end) = if is_reverse { (second, first) } else { (first, second) };
        self.links.join(front, self.next(EDGE));
        self.links.join(EDGE, front);
        self.links.join(self.previous(EDGE), end);
        self.links.join(end, EDGE);
        self.lifts.push(Lift { first: first as u8, is_reverse });
    }

    /// Returns the indexes of the moves so far, in a game of `len` signs.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn route(&self, rule: Rule, len: usize) -> Vec<u32> {
        let mut row = Self { links: self.start, lifts: Vec::new(), start: self.start };
        let index = |lift: &Lift| {
            let place = row.signs().take_while(|&sign| sign != lift.first).count();
            row.lift(lift.first.into(), lift.is_reverse);
            rule.move_index(len, place, lift.is_reverse)
        };
        self.lifts.iter().map(index).collect()
    }
}
