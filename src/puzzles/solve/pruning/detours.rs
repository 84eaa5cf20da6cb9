//! Which sequences a list of solutions leaves out: those with a plain detour, and all but the first
//! order of commuting moves.
//!
//! The automaton has refused most of them, but it sees only the last few moves and no state.

use super::batch::{BatchNode, RowBatch};
use super::puzzle::PreparedPuzzle;
use crate::Limit;
use crate::engine::interface::Budget;
use crate::puzzles::group::{PieceModel, Transformation};

const MAX_KNOWN_PAIRS: usize = 1024;

/// Two moves, one after the other.
#[derive(Clone, Copy)]
struct Pair {
    moves: [u32; 2],
    commutes: bool,
    /// Whether one move or none does the same.
    merges: bool,
}

/// Follows a depth-first search, and tests each move that it adds to its route.
pub(super) struct Detours<'a> {
    puzzle: &'a PreparedPuzzle,
    /// The states on the route.
    trail: RowBatch,
    /// A cache, since all pairs may be millions.
    pairs: Vec<Option<Pair>>,
}

impl<'a> Detours<'a> {
    pub(super) fn new(puzzle: &'a PreparedPuzzle) -> Self {
        Self { puzzle, trail: puzzle.batch(), pairs: Vec::new() }
    }

    /// Makes `row` the last state of the route, after `depth` moves.
    pub(super) fn enter(
        &mut self,
        depth: usize,
        row: &[u8],
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        if self.pairs.is_empty() {
            let len = self.puzzle.forward.count.saturating_pow(2).min(MAX_KNOWN_PAIRS);
            budget.grow(&mut self.pairs, len)?;
            self.pairs.resize(len, None);
        }
        self.trail.len = depth;
        self.trail.push(row, BatchNode::root(0), budget)
    }

    /// Returns whether the last of `moves`, which led to the state just entered, is a detour in a
    /// solution of `length` moves.
    pub(super) fn is_detour(&mut self, moves: &[u32], length: usize) -> bool {
        let Some((&last, earlier)) = moves.split_last() else { return false };
        let row = self.trail.row(moves.len());
        // The end is the goal, which only the start can have been before.
        if moves.len() < length
            && (row == self.puzzle.goal_row || (0..moves.len()).any(|at| self.trail.row(at) == row))
        {
            return true;
        }
        for (depth, &other) in earlier.iter().enumerate().rev() {
            let pair = self.pair([other, last]);
            if pair.merges {
                return true;
            } else if other == last || !pair.commutes || !self.is_legal_at(depth, last) {
                break;
            } else if last < other {
                return true;
            }
        }
        self.goes_the_long_way(last, moves.iter().rev().take_while(|&&it| it == last).count())
    }

    fn pair(&mut self, moves: [u32; 2]) -> Pair {
        let PieceModel { moves: all, moduli, .. } = &self.puzzle.model;
        let [first, second] = moves.map(|step| step as usize);
        let place = first.wrapping_mul(all.len()).wrapping_add(second) % self.pairs.len();
        let known = &mut self.pairs[place];
        known.take_if(|pair| pair.moves != moves);
        *known.get_or_insert_with(|| {
            let product = all[first].then(&all[second], moduli);
            let merges =
                product == Transformation::identity(moduli.len()) || all.contains(&product);
            Pair { moves, commutes: product == all[second].then(&all[first], moduli), merges }
        })
    }

    /// Returns whether `step` could be made after `depth` moves of the route.
    fn is_legal_at(&self, depth: usize, step: u32) -> bool {
        let PreparedPuzzle { model, layout, .. } = self.puzzle;
        let (row, step) = (self.trail.row(depth), &model.moves[step as usize]);
        model.illegal.iter().all(|&(slot, kind)| layout.get(row, step.source(slot)).kind != kind)
    }

    /// Returns whether fewer turns the other way do what `times` turns by `step` do.
    fn goes_the_long_way(&self, step: u32, times: usize) -> bool {
        let PieceModel { moves, moduli, illegal, .. } = &self.puzzle.model;
        let (step, times) = (&moves[step as usize], times as u64);
        // The other way may be barred, unless it is a single move.
        let is_longer =
            |order| if illegal.is_empty() { 2 * times > order } else { times + 1 == order };
        times > 2
            && step.order(moduli).is_some_and(is_longer)
            && moves.contains(&step.inverse(moduli))
    }
}
