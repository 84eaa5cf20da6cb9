//! Shortest paths by iterative deepening from the target, with no table.
//!
//! A move puts one sign at each end. So after `k` moves, all but the `k` outer signs on each side
//! have never been lifted. These, the *middle*, stand in the order of the start. Each move has also
//! shifted each of them by one place, which fixes the parity of its place. Few rows have such a
//! middle, so the search branches only until about half as many moves are left as there are signs.

use super::Rule;
use crate::Limit;
use crate::engine::interface::Budget;
use std::ops::Range;

/// Rows are copied in pieces of this size, which is quicker than a copy of the exact length.
const PIECE: usize = 32;

/// Undoes a move: the two end signs go back into the row, as a pair.
#[derive(Clone, Copy, Default)]
struct Undo {
    /// The number of moves from the start to the row that this makes.
    depth: u16,
    place: u8,
    is_reverse: bool,
}

/// The search for one pair of rows. A sign is named by its place in the start.
pub(super) struct Deepening {
    rule: Rule,
    target: Vec<u8>,
    is_odd: bool,
}

impl Deepening {
    pub(super) fn new(rule: Rule, start: &[u8], target: &[u8]) -> Self {
        let target = super::places_in(start, target);
        Self { rule, is_odd: crate::rank::is_odd(&target) == Ok(true), target }
    }

    fn is_move_odd(&self) -> bool {
        self.target.len().is_multiple_of(2) == (self.rule == Rule::Reverse)
    }

    pub(super) fn has_path(&self) -> bool {
        self.rule == Rule::Both || self.is_move_odd() || !self.is_odd
    }

    /// Whether the parity of the rows and the target's middle allow a path of `moves` moves.
    fn allows(&self, moves: usize) -> bool {
        let len = self.target.len();
        let middle = self.target.get(moves..len.saturating_sub(moves)).unwrap_or(&[]);
        (self.rule == Rule::Both || self.is_odd == (self.is_move_odd() && moves % 2 == 1))
            && middle.is_sorted()
            && middle.iter().enumerate().all(|(at, &sign)| has_parity(sign, at))
    }

    /// Returns the indexes of exactly `moves` moves, one or more, that lead to the target.
    pub(super) fn search(
        &self,
        moves: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Vec<u32>>, Limit> {
        if !self.allows(moves) {
            return budget.tick(1).map(|()| None);
        }
        budget.set_depth(moves);
        let len = self.target.len();
        let stride = len + 2 * PIECE;
        let most_open = moves * 2 * len;
        budget.scope(|budget| {
            budget.reserve_bytes((moves + 1) * stride + (most_open + moves) * size_of::<Undo>())?;
            let mut rows = vec![0; (moves + 1) * stride];
            let (mut open, mut route) =
                (Vec::with_capacity(most_open), vec![Undo::default(); moves]);
            rows[moves * stride..][..len].copy_from_slice(&self.target);
            let mut depth = moves;
            while depth > 0 {
                budget.expand_one()?;
                let waiting = open.len();
                self.expand(&rows[depth * stride..][..len], depth - 1, &mut open);
                budget.count_generated((open.len() - waiting) as u64);
                let Some(undo) = open.pop() else { return Ok(None) };
                depth = undo.depth.into();
                route[depth] = undo;
                let (child, parent) = rows[depth * stride..].split_at_mut(stride);
                undo.apply(parent, child, len);
            }
            let index = |undo: &Undo| self.rule.move_index(len, undo.place.into(), undo.is_reverse);
            Ok(Some(route.iter().map(index).collect()))
        })
    }

    /// Lists the ways to undo a move of `row` that leave a middle which is possible after `depth`
    /// moves. The middle of `row` is possible after one move more. The ways that lengthen the
    /// middle most come last, and so are tried first.
    #[inline(always)]
    fn expand(&self, row: &[u8], depth: usize, open: &mut Vec<Undo>) {
        let (len, rest) = (row.len(), &row[1..row.len() - 1]);
        for is_reverse in [true, false] {
            if self.rule == if is_reverse { Rule::Forward } else { Rule::Reverse } {
                continue;
            }
            let (first, second) = pair(row, is_reverse);
            let mut add = |places: Range<usize>| {
                let depth = depth as u16;
                open.extend(places.map(|place| Undo { depth, place: place as u8, is_reverse }));
            };
            if len <= 2 * depth {
                add(0..len - 1);
                continue;
            }
            // The new middle is at `depth..end`. The pair goes before it, into it or after it.
            let end = len - depth;
            let (before, after) = (0..depth.saturating_sub(1), end..len - 1);
            if end == depth + 1 {
                if depth > 1 && has_parity(rest[depth - 2], 0) {
                    add(before);
                }
                if depth > 1 && has_parity(rest[depth], 0) {
                    add(after);
                }
                if has_parity(second, 0) {
                    add(depth - 1..depth);
                }
                if has_parity(first, 0) {
                    add(depth..end);
                }
                continue;
            }
            let old = &rest[depth..end - 2];
            // Whether the old middle may take two signs at this index.
            let takes = |x: u8, y: u8, at: usize| {
                (has_parity(x, at) & has_parity(y, at + 1) & (x < y))
                    && (at == 0 || old[at - 1] < x)
                    && old.get(at).is_none_or(|&next| y < next)
            };
            if depth > 1 && takes(rest[depth - 2], rest[depth - 1], 0) {
                add(before);
            }
            if depth > 1 && takes(rest[end - 2], rest[end - 1], old.len()) {
                add(after);
            }
            if depth > 0 && takes(second, rest[depth - 1], 0) {
                add(depth - 1..depth);
            }
            if depth > 0 && takes(rest[end - 2], first, old.len()) {
                add(end - 1..end);
            }
            let at = old.partition_point(|&sign| sign < first);
            if takes(first, second, at) {
                add(depth + at..depth + at + 1);
            }
        }
    }
}

/// Whether a sign that was never lifted can be at this index of a middle.
#[inline(always)]
fn has_parity(sign: u8, index: usize) -> bool {
    usize::from(sign) % 2 == index % 2
}

/// The pair that the last move has put at the ends of `row`.
#[inline(always)]
fn pair(row: &[u8], is_reverse: bool) -> (u8, u8) {
    let (front, end) = (row[0], row[row.len() - 1]);
    if is_reverse { (end, front) } else { (front, end) }
}

impl Undo {
    /// Writes the row before the move to `child`. Both rows have spare room after `len` signs.
    #[inline(always)]
    fn apply(self, parent: &[u8], child: &mut [u8], len: usize) {
        let place = usize::from(self.place);
        let mut copy = |from: usize, to: usize, count: usize| {
            let mut at = 0;
            while at <= count {
                child[to + at..][..PIECE].copy_from_slice(&parent[from + at..][..PIECE]);
                at += PIECE;
            }
        };
        copy(1, 0, place);
        copy(place + 1, place + 2, len - 2 - place);
        (child[place], child[place + 1]) = pair(&parent[..len], self.is_reverse);
    }
}
