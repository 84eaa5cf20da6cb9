//! The [spot check](crate::engine::eq_check) of the states that a best-first search has merged.

use super::tree::Tree;
use crate::Limit;
use crate::engine::best_first::Status;
use crate::engine::budget::Budget;
use crate::engine::eq_check::{EqCheck, Merger};
use crate::engine::graph::{Graph, StateId};
use crate::search::driver::Run;

/// The check may expand this many states in even the smallest search. It is low, since a program
/// may run millions of small searches.
const BASE: u64 = 8;
/// Under `Solver` it may expand this many more for each state found, up to `MAX_CAREFUL`.
const CAREFUL_FACTOR: u64 = 4;
const MAX_CAREFUL: u64 = 512;
/// A prime above every id, so that its multiples visit each state once, in a scattered order.
const STRIDE: u64 = 4_294_967_311;

/// A search that has ended with a proof.
pub(super) struct Finished<'s, 'a, G: Graph> {
    pub(super) graph: &'a G,
    pub(super) tree: &'s Tree<'a, G>,
    pub(super) estimate: &'s dyn Fn(&G::Node) -> u64,
    /// The search claims that no path costs less.
    pub(super) least_cost: u64,
    /// If it is set, a state whose cost plus estimate lies above it was closed but not expanded.
    pub(super) max_f: Option<u64>,
    pub(super) goal: Option<StateId>,
}

impl<G: Graph> Finished<'_, '_, G> {
    /// Makes some moves again, and compares the states that the search has dropped with the kept ones.
    #[inline]
    pub(super) fn check_merges(&self, budget: &mut Budget<'_>) {
        let more = (CAREFUL_FACTOR * u64::from(self.tree.table.len())).min(MAX_CAREFUL);
        let base = BASE + if budget.is_careful() { more } else { 0 };
        let Some(mut check) = EqCheck::new(self.tree.table.state(0), base) else { return };
        // A limit only cuts the check short, since the answer is already known.
        for has_seen_difference in [false, true] {
            if check.has_seen_difference() == has_seen_difference
                && self.run(&mut check, budget).is_err()
            {
                return;
            }
        }
    }

    /// Goes through the moves until the check has had enough, or has seen its first difference.
    fn run(&self, check: &mut EqCheck, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let (table, mut moves) = (&self.tree.table, Vec::new());
        let had_seen_difference = check.has_seen_difference();
        let len = u64::from(table.len());
        let ids = (0..len).map(|count| (count * (STRIDE % len) % len) as StateId);
        for parent in ids.filter(|&id| self.was_expanded(id)) {
            check.fit::<G::Node>(self.graph.heap_bytes(table.state(parent)), budget);
            if check.wanted(budget) == 0 || check.has_seen_difference() != had_seen_difference {
                break;
            }
            check.list(self, (table.state(parent), self.tree.g(parent)), &mut moves, budget)?;
            for (state, g) in moves.drain(..) {
                let Some(id) = table.id(&state).filter(|&id| self.was_expanded(id)) else {
                    continue;
                };
                let (kept, label) = table.get(id);
                let was_dropped = label.g < g || (label.g == g && label.parent != parent);
                if was_dropped && check.wanted(budget) > 0 {
                    check.compare(
                        self,
                        [(kept.clone(), label.g), (state, g)],
                        usize::MAX,
                        budget,
                    )?;
                }
            }
        }
        Ok(())
    }

    fn was_expanded(&self, id: StateId) -> bool {
        let (state, label) = self.tree.table.get(id);
        let is_affordable = |max_f| label.g.saturating_add((self.estimate)(state)) <= max_f;
        label.is(Status::Closed) && Some(id) != self.goal && self.max_f.is_none_or(is_affordable)
    }
}

impl<G: Graph> Merger<G::Node, u64> for Finished<'_, '_, G> {
    fn moves(&self, state: &G::Node, g: u64, emit: &mut dyn FnMut(G::Node, u64)) {
        Run::each_edge(self.graph, state, &mut |end, step| emit(end, g.saturating_add(step)));
    }

    /// A state that was reached as cheaply in another way is needless too. So a field that only
    /// spares a move, such as the one that undoes the last, does no harm.
    fn is_needless(&self, state: &G::Node, g: u64) -> bool {
        self.tree.table.id(state).is_some_and(|id| self.tree.g(id) <= g)
            || g.saturating_add((self.estimate)(state)) >= self.least_cost
    }

    fn may_expand(&self, state: &G::Node, g: u64) -> bool {
        g < self.least_cost && self.tree.table.id(state).is_some_and(|id| self.was_expanded(id))
    }
}
