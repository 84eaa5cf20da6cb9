//! A path between any two rows, with about as many moves as they have signs.
//!
//! A move sends one sign to the end. So send the target's signs there in order, but for the first
//! few, which are *left out*. The run succeeds if those happen to end in order.
//!
//! With two left out, that is certain. Their order is a matter of parity alone. Where moves are
//! even, a target that can be reached has the right one; where they are odd, one more move at the
//! start changes it. Each further sign that is left out saves a move, but the run then succeeds
//! only by chance. So it is tried after many *openings*: a few random first moves.

use super::Rule;
use super::linked::{EDGE, Linked};
use crate::Limit;
use crate::engine::interface::{Budget, Random};
use std::ops::Range;

/// The search for one pair of two or more signs. A sign is named by its place in the target.
pub(super) struct Construction {
    rule: Rule,
    len: usize,
    /// Whether both rows are read backward, which turns each rule into itself.
    is_mirrored: bool,
    row: Linked,
    random: Random,
    /// The opening that the next runs vary, by the first sign of each pair.
    opening: Vec<usize>,
    /// The moves of that opening, plus those that detours add early in its run.
    waste: usize,
    /// Signs that have lately needed a detour. An opening that lifts one may spare it that.
    stuck: [u8; 32],
}

impl Construction {
    /// Makes a path of under three moves for each sign, which replaces a `best` that is longer or
    /// empty. The target must be within reach.
    pub(super) fn new(
        rule: Rule,
        start: &[u8],
        target: &[u8],
        is_mirrored: bool,
        best: &mut Vec<u32>,
    ) -> Self {
        let (mut start, len) = (super::places_in(target, start), start.len());
        if is_mirrored {
            start = start.iter().rev().map(|&sign| (len - 1) as u8 - sign).collect();
        }
        let is_reverse = rule.builds_reverse(len);
        let mut this = Self {
            rule: if is_reverse { Rule::Reverse } else { Rule::Forward },
            len,
            is_mirrored,
            row: Linked::new(&start),
            random: Random::new(0),
            opening: Vec::new(),
            waste: usize::MAX,
            stuck: [0; 32],
        };
        this.send(2, 2..len);
        if this.row.next(EDGE) != 0 {
            this.row.restart();
            this.row.lift(this.row.next(EDGE), is_reverse);
            this.send(2, 2..len);
        }
        assert!(this.row.signs().is_sorted(), "the parity of the rows was checked");
        this.rule = rule;
        if best.is_empty() || this.row.lifts.len() < best.len() {
            *best = this.route();
        }
        this
    }

    fn route(&self) -> Vec<u32> {
        let places = self.len as u32 - 1;
        let mirrored = |index: u32| index / places * places + (places - 1 - index % places);
        let moves = self.row.route(self.rule, self.len);
        if self.is_mirrored { moves.into_iter().map(mirrored).collect() } else { moves }
    }

    /// Tries openings for a path that is shorter than `best`, until about `moves` moves have been
    /// made.
    ///
    /// A small change to the opening changes the end of a run completely, and its first part very
    /// little. So the first part is improved by hill climbing, and the end is left to chance.
    pub(super) fn try_openings(
        &mut self,
        moves: usize,
        best: &mut Vec<u32>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let (len, mut opening) = (self.len, Vec::new());
        for _ in 0..moves / len {
            budget.expand_one()?;
            budget.tick(len)?;
            self.open(&mut opening);
            // Enough are left out to beat the best path, and at times to pay for a detour too.
            let moves = len + opening.len() + self.random.below(3);
            let left_out = (moves + 1).saturating_sub(best.len()).clamp(2, len);
            let early = left_out..left_out.max(len - len / 8);
            self.send(left_out, early.clone());
            let waste = self.row.lifts.len() - early.len();
            if waste <= self.waste || (waste == self.waste + 1 && self.random.below(16) == 0) {
                self.waste = waste;
                self.opening.clone_from(&opening);
            }
            if len - left_out + waste < best.len() {
                self.send(left_out, early.end..len);
                if self.row.lifts.len() < best.len() && self.row.signs().is_sorted() {
                    *best = self.route();
                }
            }
            budget.count_generated(self.row.lifts.len() as u64);
        }
        Ok(())
    }

    /// Starts a run with a variation of the kept opening, and lists that in `opening`.
    fn open(&mut self, opening: &mut Vec<usize>) {
        opening.clone_from(&self.opening);
        if !opening.is_empty() && self.random.below(2) == 0 {
            opening.remove(self.random.below(opening.len()));
        }
        // With both rules, the run itself has choices enough.
        for _ in 0..self.random.below(if self.rule == Rule::Both { 2 } else { 4 }) {
            let stuck = self.stuck[self.random.below(self.stuck.len())].into();
            opening.push(if self.random.below(3) == 0 {
                stuck
            } else {
                self.random.below(self.len)
            });
        }
        self.row.restart();
        for &sign in &*opening {
            let first = if self.row.next(sign) == EDGE { self.row.previous(sign) } else { sign };
            self.row.lift(first, self.rule == Rule::Reverse);
        }
    }

    /// Sends `signs` to the end, one by one. The signs from `left_out` up to the first of them are
    /// already there, and stay there.
    fn send(&mut self, left_out: usize, signs: Range<usize>) {
        let (rule, row) = (self.rule, &mut self.row);
        // Where both rules would do, most runs toss a coin. Some keep to one, which suits a rotation.
        let (mut coins, style) = (0, if rule == Rule::Both { self.random.below(8) } else { 0 });
        for sign in signs {
            let (before, after) = (row.previous(sign), row.next(sign));
            let may_go_forward = rule != Rule::Reverse && before != EDGE;
            let may_reverse =
                rule != Rule::Forward && after != EDGE && (after != left_out || sign == left_out);
            if may_go_forward && may_reverse {
                if coins <= 1 {
                    coins = self.random.below(1 << 30) | 1 << 30;
                }
                let is_reverse = if style < 2 { style == 1 } else { coins % 2 == 1 };
                row.lift(if is_reverse { sign } else { before }, is_reverse);
                coins /= 2;
            } else if may_go_forward || may_reverse {
                row.lift(if may_reverse { sign } else { before }, may_reverse);
            } else {
                detour(row, sign, rule);
                if sign < self.len - self.len / 8 {
                    self.stuck[self.random.below(self.stuck.len())] = sign as u8;
                }
            }
        }
    }
}

/// Sends `sign` to the end in three moves, where one cannot. Two other signs must be free to move.
fn detour(row: &mut Linked, sign: usize, rule: Rule) {
    if rule == Rule::Forward {
        // s p q .. -> p s .. q -> p .. q s -> q p .. s
        let p = row.next(sign);
        for first in [p, p, row.next(p)] {
            row.lift(first, false);
        }
    } else {
        // .. p s .. -> s .. p -> p s .. -> .. s
        let p = row.previous(sign);
        row.lift(p, true);
        row.lift(row.previous(p), true);
        row.lift(sign, true);
    }
}
