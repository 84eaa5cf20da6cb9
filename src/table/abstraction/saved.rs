//! An abstraction in a file, and the test that a loaded one still fits its space.

use super::builder::rank_count;
use super::{Abstraction, AbstractionBuilder, CostTable, Width};
use crate::runtime::budget::Budget;
use crate::space::checked_rank;
use crate::table::staleness::{self, Loaded};
use crate::table::{ByteTable, FileError};
use crate::{Error, Limit, Predecessors};
use std::path::Path;

impl<A, F> Abstraction<A, F> {
    /// Writes the table for [`AbstractionBuilder::load`], whole or not at all.
    ///
    /// # Errors
    /// If the file cannot be written, or the smaller space is your own and has no
    /// [name](AbstractionBuilder::name).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        self.costs.save(path.as_ref(), &self.subject.clone()?)
    }
}

impl<A: Predecessors + Clone, F: Clone> AbstractionBuilder<'_, A, F> {
    /// Names a smaller space of your own, so that its table can be saved and loaded. A file opens
    /// only under the name that it was saved with. One file serves any map.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Reads the table that [`Abstraction::save`] wrote for this smaller space and these goals.
    /// It is tested against the space's moves and costs, as
    /// [a distance table is](crate::DistanceTableBuilder::load).
    ///
    /// # Errors
    /// If the file cannot be read, is not whole, is for something else, or does not fit in memory.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Abstraction<A, F>, FileError> {
        let ranks = rank_count(&self.space, &self.goals)?;
        let budget = &mut Budget::new(&self.options);
        let costs = CostTable::load(path.as_ref(), &self.subject()?, ranks, Width::Any, budget)?;
        let Self { space, goals, name, .. } = self;
        let loaded =
            LoadedCosts { space, goals, costs: &costs, build: &|budget| self.sweep(budget) };
        staleness::check(&loaded, space, goals, name.as_deref(), budget)?;
        Ok(self.finish(costs))
    }
}

impl CostTable {
    pub(crate) fn save(&self, path: &Path, subject: &str) -> Result<(), FileError> {
        ByteTable::save(&self.digits, path, subject)
    }

    pub(crate) fn load(
        path: &Path,
        subject: &str,
        ranks: u64,
        width: Width,
        budget: &mut Budget<'_>,
    ) -> Result<Self, FileError> {
        Ok(Self { digits: ByteTable::load(path, subject, ranks, width as usize, budget)?, width })
    }
}

struct LoadedCosts<'a, A: Predecessors> {
    space: &'a A,
    goals: &'a [A::State],
    costs: &'a CostTable,
    build: &'a dyn Fn(&mut Budget<'_>) -> Result<CostTable, Error>,
}

impl<A: Predecessors> LoadedCosts<'_, A> {
    fn entry(&self, state: &A::State) -> u64 {
        self.space.ranking().map_or(0, |ranking| self.costs.cost(checked_rank(&ranking, state)))
    }

    /// Returns whether the entry of `state` is that of a successor, plus the cost of the move.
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
