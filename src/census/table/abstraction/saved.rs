//! An abstraction in a file.

use super::{Abstraction, AbstractionBuilder, CostTable, Width};
use crate::census::table::layers::rank_count;
use crate::census::table::staleness::Loaded;
use crate::census::table::{ByteTable, FileError};
use crate::engine::bits::ones;
use crate::engine::budget::Budget;
use crate::space::promises::{Mirror, check_table};
use crate::{Limit, Predecessors};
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

    /// Promises that your smaller space has the moves, costs and ranks that it had when the table
    /// was saved, so that [`load`](Self::load) only reads the file. If it has not, the estimates
    /// may be too high.
    #[must_use]
    pub fn assume_unchanged(mut self) -> Self {
        self.is_unchanged = true;
        self
    }

    /// Reads the table that [`Abstraction::save`] wrote for this smaller space and these goals.
    /// It tests the table, fails and panics as
    /// [loading a distance table does](crate::DistanceTableBuilder::load), and minds costs too.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Abstraction<A, F>, FileError> {
        let Self { space, goals, .. } = self;
        let (ranks, budget) = (rank_count(space, goals)?, &mut Budget::new(&self.options));
        let costs = CostTable::load(path.as_ref(), &self.subject()?, ranks, Width::Any, budget)?;
        if space.encoding().is_none() && !self.is_unchanged {
            let loaded = Loaded {
                name: self.name.as_deref(),
                holds: &|word, bits, cost| {
                    ones(bits).all(|bit| costs.cost((64 * word + bit) as u64) == cost)
                },
                entries: costs.entries(budget)?,
                least_cost: 1,
                greatest_cost: None,
            };
            loaded.check((space, goals), self.sweep, self.threads, budget)?;
            check_table(space, goals, Mirror::EndsAndCost, budget);
        }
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
        Ok(Self { digits: ByteTable::load(path, subject, ranks, width as usize, budget)? })
    }

    /// Counts the entries that are not 0.
    fn entries(&self, budget: &mut Budget<'_>) -> Result<u64, Limit> {
        const RANKS_PER_POLL: u64 = 1 << 16;
        let mut entries = 0;
        for first in (0..self.len()).step_by(RANKS_PER_POLL as usize) {
            budget.poll()?;
            let ranks = first..self.len().min(first + RANKS_PER_POLL);
            entries += ranks.filter(|&rank| self.cost(rank) != 0).count() as u64;
        }
        Ok(entries)
    }
}
