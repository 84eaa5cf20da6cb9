//! An abstraction that has been loaded, against the moves and costs that its space has today.

use super::CostTable;
use crate::runtime::budget::Budget;
use crate::space::checked_rank;
use crate::table::staleness::Loaded;
use crate::{Error, Limit, Predecessors};

pub(super) struct LoadedCosts<'a, A: Predecessors> {
    pub(super) space: &'a A,
    pub(super) goals: &'a [A::State],
    pub(super) costs: &'a CostTable,
    pub(super) build: &'a dyn Fn(&mut Budget<'_>) -> Result<CostTable, Error>,
}

impl<A: Predecessors> LoadedCosts<'_, A> {
    fn entry(&self, state: &A::State) -> u64 {
        self.space.ranking().map_or(0, |ranking| self.costs.cost(checked_rank(&ranking, state)))
    }

    /// Whether the entry of `state` is that of a successor, plus the cost of the move.
    fn has_witness(&self, state: &A::State) -> bool {
        let (own, mut has_witness) = (self.entry(state), false);
        self.space.successors(state, |step, next| {
            let cost = self.space.cost(state, &step, &next);
            has_witness |= self.entry(&next).saturating_add(cost) == own;
        });
        has_witness || (own == 0 && self.goals.contains(state))
    }
}

impl<A: Predecessors> Loaded<A> for LoadedCosts<'_, A> {
    fn has_entry(&self, rank: u64) -> bool {
        self.costs.cost(rank) != 0
    }

    fn entries(&self) -> u64 {
        /// A larger table is counted from so many of its ranks.
        const COUNTED: u64 = 1 << 22;
        let step = (self.costs.len() / COUNTED) | 1;
        let ranks = (0..self.costs.len()).step_by(step as usize);
        ranks.filter(|&rank| self.has_entry(rank)).count() as u64 * step
    }

    fn equals_rebuilt(&self, budget: &mut Budget<'_>) -> Result<bool, Error> {
        let rebuilt = (self.build)(budget)?;
        Ok((0..self.costs.len()).all(|rank| rebuilt.cost(rank) == self.costs.cost(rank)))
    }

    fn fits_neighbours(&self, state: &A::State, budget: &mut Budget<'_>) -> Result<bool, Limit> {
        let (own, mut predecessors) = (self.entry(state), Vec::new());
        self.space.predecessors(state, |step, previous| predecessors.push((step, previous)));
        budget.tick(1 + predecessors.len())?;
        let fits = |(step, previous): &(A::Move, A::State)| match self.entry(previous) {
            // It may be a state that reached no goal when the table was built.
            0 => self.has_witness(previous),
            entry => entry <= own.saturating_add(self.space.cost(previous, step, state)),
        };
        Ok((own == 0 || self.has_witness(state)) && predecessors.iter().all(fits))
    }
}
