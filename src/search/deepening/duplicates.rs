//! Duplicate detection in iterative deepening.
//!
//! There are two ways: a transposition table, and the space's rules on which move may follow
//! which. Each keeps one of several equal paths, but they need not keep the same one, so together
//! they can lose them all (Burch and Holte, "Automatic move pruning revisited", 2012).
//!
//! A search begins with the table, and drops it for the rules at the first move that they refuse.
//! The table is also what proves a goal unreachable, and what keeps a small space with many cycles
//! from taking exponential time. So in its place a slow breadth-first search runs in the background.
//! If that ends, the space is small, and the table comes back for good.
//!
//! Both ways keep a cheapest path, but not the cheapest of each length. So once a depth limit has
//! cut off a search where costs differ, the rules are ignored and the table tells depths apart.

use super::transpositions::{TranspositionTable, Visit};
use crate::engine::budget::Budget;
use crate::engine::graph::{Graph, StateId};
use crate::engine::interface::subtree::SmallSpace;
use crate::space::Unpacked;
use crate::space::symmetry::canonical;
use crate::{Limit, SearchSpace};

pub(super) enum Duplicates<State> {
    /// The table. With `yields_to_rules`, only until a rule refuses a move.
    Table { table: TranspositionTable<State>, yields_to_rules: bool },
    /// The rules, and a breadth-first search that finds out whether the space is small.
    BackgroundBfs { seen: TranspositionTable<State>, next: StateId },
    /// The rules alone.
    Rules,
}

impl<State: Clone + Eq + std::hash::Hash> Duplicates<State> {
    pub(super) fn table(yields_to_rules: bool, budget: &Budget<'_>) -> Self {
        Self::Table { table: TranspositionTable::new(false, budget), yields_to_rules }
    }

    pub(super) fn table_by_depth(budget: &Budget<'_>) -> Self {
        Self::Table { table: TranspositionTable::new(true, budget), yields_to_rules: false }
    }

    pub(super) fn background_bfs(budget: &Budget<'_>) -> Self {
        Self::BackgroundBfs { seen: TranspositionTable::new(false, budget), next: 0 }
    }

    pub(super) fn has_table(&self) -> bool {
        matches!(self, Self::Table { .. })
    }

    pub(super) fn obeys_rules(&self) -> bool {
        !matches!(self, Self::Table { yields_to_rules: false, .. })
    }

    /// Drops the table or the background BFS.
    pub(super) fn keep_only_rules(&mut self, budget: &mut Budget<'_>) {
        if let Self::Table { table, .. } | Self::BackgroundBfs { seen: table, .. } =
            std::mem::replace(self, Self::Rules)
        {
            table.release(budget);
        }
    }

    /// Advances the background BFS by about `work` states and moves. It is dropped when it ends.
    pub(super) fn advance_bfs<S: SearchSpace<State = State>>(
        &mut self,
        space: &S,
        starts: &[State],
        [is_goal, is_dead_end]: [&mut dyn FnMut(&State) -> bool; 2],
        work: u64,
        budget: &mut Budget<'_>,
    ) -> Result<Option<SmallSpace>, Limit> {
        const ONCE: Visit = Visit { g: 0, iteration: 0 };
        let Self::BackgroundBfs { seen, next } = self else { return Ok(None) };
        let graph = Unpacked(space);
        let mut is_full = *next == 0
            && starts.iter().any(|start| {
                seen.visit(&graph, &canonical(space, start), 0, ONCE, budget).is_err()
            });
        let mut done = 0;
        while !is_full && let Some(state) = seen.get(*next).cloned() {
            if done >= work {
                return Ok(None);
            }
            *next += 1;
            if is_dead_end(&state) {
                done += 1;
                budget.tick(1)?;
                continue;
            }
            budget.expand_one()?;
            let mut moves = 0;
            graph.successors(&state, |child| {
                moves += 1;
                is_full = is_full || seen.visit(&graph, &child, 0, ONCE, budget).is_err();
            });
            budget.count_generated(moves);
            budget.tick(moves as usize)?;
            done += 1 + moves;
        }
        let verdict = (!is_full).then(|| match (0..).map_while(|id| seen.get(id)).any(is_goal) {
            true => SmallSpace::HasGoal,
            false => SmallSpace::HasNoGoal,
        });
        self.keep_only_rules(budget);
        Ok(verdict)
    }
}
