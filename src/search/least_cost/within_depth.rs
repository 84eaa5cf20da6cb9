//! The cheapest path within a depth limit, by a search with several labels for each state.
//!
//! The cheapest way to a state may use up moves that a more expensive way leaves for later. So this
//! keeps each way that no other *dominates*, by costing no more and having no more moves. That can
//! be many ways for a state, so it runs only once the plain search has met the limit. It knows
//! states only by their numbers, so that a user's program need not compile it again.

use super::{End, Guide};
use crate::Limit;
use crate::engine::best_first::OpenList;
use crate::engine::budget::Budget;
use crate::engine::graph::{NO_PARENT, StateId};
use crate::engine::memory::SegmentedVec;
use crate::search::driver::Incompleteness;

/// A problem whose states are numbered as they are found.
pub(in crate::search) trait NumberedProblem<'a> {
    fn budget(&mut self) -> &mut Budget<'a>;
    /// Lists the moves of `node` with their costs. Those of `NO_PARENT` lead to the starts, for free.
    fn expand(&mut self, node: StateId, moves: &mut Vec<(StateId, u64)>) -> Result<(), Limit>;
    fn estimate(&self, node: StateId) -> u64;
    /// Tests a node that has been taken from a front of this size.
    fn is_goal(&mut self, node: StateId, front: usize) -> bool;
    fn set_parent(&mut self, node: StateId, parent: StateId);
}

/// Works like `Budget::push`, and is compiled only once.
#[inline(never)]
pub(super) fn push_move(
    moves: &mut Vec<(StateId, u64)>,
    end_and_cost: (StateId, u64),
    budget: &mut Budget<'_>,
) -> Result<(), Limit> {
    budget.push(moves, end_and_cost)
}

type WayId = u32;
const NO_WAY: WayId = WayId::MAX;

/// A path from a start to a state.
#[derive(Clone, Copy)]
struct Way {
    node: StateId,
    g: u64,
    depth: u32,
    /// The way that this one extends by a move.
    parent: WayId,
    /// The next way to the same state, which has more moves and costs less.
    next: WayId,
    is_open: bool,
}

struct Ways<'p, 'a> {
    problem: &'p mut dyn NumberedProblem<'a>,
    guide: Guide,
    all: SegmentedVec<Way>,
    /// For each state, the way with the fewest moves.
    first: SegmentedVec<WayId>,
    open: OpenList<u64>,
    /// The number of open ways.
    front: usize,
    /// The goal that was found, or else the first way with the lowest estimate; and that estimate.
    best: Option<(WayId, u64)>,
}

/// Searches from the starts. Also returns the goal or the closest state, to which the parents lead.
pub(in crate::search) fn search(
    problem: &mut dyn NumberedProblem<'_>,
    guide: Guide,
) -> (Result<End, Limit>, Option<StateId>) {
    let (all, first) = (SegmentedVec::new(), SegmentedVec::new());
    let mut ways = Ways { problem, guide, all, first, open: OpenList::new(), front: 0, best: None };
    let end = ways.find_goal();
    let mut id = ways.best.map_or(NO_WAY, |(id, _)| id);
    let last = ways.best.map(|_| ways.all[id].node);
    // A way with a loop is dominated, so no state is given two parents.
    while id != NO_WAY {
        let Way { node, parent, .. } = ways.all[id];
        ways.problem
            .set_parent(node, if parent == NO_WAY { NO_PARENT } else { ways.all[parent].node });
        id = parent;
    }
    (end, last)
}

impl Ways<'_, '_> {
    fn find_goal(&mut self) -> Result<End, Limit> {
        let budget = self.problem.budget();
        let (max_depth, max_cost) = (budget.max_depth(), budget.max_cost());
        let prunes = self.guide.prunes(self.problem.budget());
        let mut moves = Vec::new();
        self.problem.expand(NO_PARENT, &mut moves)?;
        moves.drain(..).try_for_each(|(start, _)| self.add(start, 0, NO_WAY))?;
        let mut skipped = Incompleteness::default();
        let mut least_cut_f = u64::MAX;
        while let Some(id) = self.open.pop() {
            self.problem.budget().tick(1)?;
            if !std::mem::take(&mut self.all[id].is_open) {
                continue;
            }
            let Way { node, g, depth, .. } = self.all[id];
            self.problem.budget().set_depth(depth as usize);
            if self.problem.is_goal(node, self.front) {
                self.best = Some((id, 0));
                return Ok(End::Goal { id: node, is_cheapest: g <= least_cut_f });
            }
            self.front -= 1;
            if prunes && self.problem.estimate(node) > max_cost - g {
                skipped.limit = Some(Limit::Cost);
                continue;
            }
            if depth as usize == max_depth {
                least_cut_f = least_cut_f.min(g.saturating_add(self.problem.estimate(node)));
                continue;
            }
            self.problem.expand(node, &mut moves)?;
            for (to, step) in moves.drain(..) {
                match g.checked_add(step).filter(|&g| g <= max_cost) {
                    Some(g) => self.add(to, g, id)?,
                    None => skipped.limit = Some(Limit::Cost),
                }
            }
        }
        // The limit hides nothing behind a state that was also reached by fewer moves.
        for node in 0..self.first.len() {
            self.problem.budget().tick(1)?;
            let first = self.first[node];
            if first != NO_WAY && self.all[first].depth as usize == max_depth {
                skipped.limit = Some(Limit::Depth);
            }
        }
        Ok(End::Exhausted(skipped))
    }

    /// Opens a way to `node`, unless another dominates it, and drops those that it dominates.
    fn add(&mut self, node: StateId, g: u64, parent: WayId) -> Result<(), Limit> {
        let budget = self.problem.budget();
        let depth = if parent == NO_WAY { 0 } else { self.all[parent].depth + 1 };
        while self.first.len() <= node {
            budget.tick(1)?;
            self.first.push(NO_WAY, budget)?;
        }

        let (mut before, mut next) = (NO_WAY, self.first[node]);
        while next != NO_WAY {
            budget.tick(1)?;
            let other = &mut self.all[next];
            if other.depth <= depth && other.g <= g {
                return Ok(());
            } else if other.depth < depth {
                before = next;
            } else if other.g >= g {
                self.front -= usize::from(std::mem::take(&mut other.is_open));
            } else {
                break;
            }
            next = other.next;
        }
        let id = self.all.len();
        self.all.push(Way { node, g, depth, parent, next, is_open: true }, budget)?;
        match before {
            NO_WAY => self.first[node] = id,
            _ => self.all[before].next = id,
        }
        if self.open.radix.is_full() {
            self.open.radix.grow(budget)?;
        }
        budget.tick(1)?;

        let h = self.problem.estimate(node);
        if self.best.is_none_or(|(_, lowest)| h < lowest) {
            self.best = Some((id, h));
        }
        self.open.push(g, self.guide.weighted(h), id);
        self.front += 1;
        Ok(())
    }
}
