//! Building a distance table.

use super::{DistanceTable, Distances, HashedDistances};
use crate::census::hashed::{HashingResult, hash_first};
use crate::census::table::layers::{Sweep, by_moves};
use crate::census::{BackwardSweep, Engine, Hashing, Purpose, select};
use crate::engine::breadth_first::{Executor, Parallel, Sequential};
use crate::engine::budget::{Budget, RunOptions, run_option_methods};
use crate::engine::impl_debug;
use crate::engine::planes::BitPlanes;
use crate::engine::workers::{Workers, threads_method};
use crate::space::promises::{Mirror, check_table};
use crate::space::{Reversed, Unpacked};
use crate::{Error, Predecessors, SearchSpace};
use std::fmt::Debug;

type Swept<State> = Result<Distances<State>, Error>;
type Build<B, State> = fn(&B, &Workers, &mut Budget<'_>) -> Swept<State>;

/// The settings for a [`DistanceTable`], which can then be built or loaded.
///
/// ```
/// use searchspace::{DistanceTable, Error, Limit, Limits, from_fn};
///
/// let endless = from_fn(|&n: &i64| [n - 1, n + 1]).undirected();
/// let builder = DistanceTable::builder(&endless, [0]).limits(Limits::new().depth(100));
/// assert!(matches!(builder.build(), Err(Error::Stopped(Limit::Depth))));
/// ```
pub struct DistanceTableBuilder<'a, 'c, S: SearchSpace> {
    pub(super) space: &'a S,
    pub(super) goals: Vec<S::State>,
    pub(super) name: Option<String>,
    #[cfg_attr(not(feature = "files"), expect(dead_code, reason = "only a file needs it"))]
    pub(super) is_unchanged: bool,
    /// The function that builds a table, and the one that tests a loaded table.
    pub(super) sweep: (Build<Self, S::State>, Sweep<S>),
    engine: Option<Engine>,
    pub(super) threads: usize,
    pub(super) options: RunOptions<'c>,
}

impl<'a, 'c, S: Predecessors> DistanceTableBuilder<'a, 'c, S> {
    pub(super) fn new(space: &'a S, goals: Vec<S::State>) -> Self {
        Self {
            space,
            goals,
            name: None,
            is_unchanged: false,
            sweep: (
                |builder, _, budget| builder.sweep_with(&Sequential::new(), budget),
                |space, goals, _, budget, visit| {
                    by_moves(space, goals, &Sequential::new(), budget, visit)
                },
            ),
            engine: None,
            threads: 1,
            options: RunOptions::default(),
        }
    }

    run_option_methods!('c);
    threads_method!(
        S,
        (
            |builder, workers, budget| builder.sweep_with(&Parallel(workers), budget),
            |space, goals, workers, budget, visit| {
                by_moves(space, goals, &Parallel(workers), budget, visit)
            }
        )
    );

    /// Forces an engine. If the space does not allow it, the next simpler one runs: `Bitmap`, or
    /// else `Hashed`.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// Builds the table, by a breadth-first search backward from the goals. Building takes about
    /// two more bits a state than the table.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if the table is known not to fit, before it is allocated, and
    /// [`Error::Stopped`] if a limit stops it later.
    ///
    /// # Panics
    /// As [`Searcher::search`](crate::Searcher::search).
    pub fn build(&self) -> Result<DistanceTable<'a, S>, Error> {
        let (workers, budget) = (&Workers::new(self.threads), &mut Budget::new(&self.options));
        budget.require_unit_costs(self.space.has_unit_costs())?;
        let distances = workers.build(budget, |budget| (self.sweep.0)(self, workers, budget))?;
        check_table(self.space, &self.goals, Mirror::Ends, budget);
        Ok(self.table(distances))
    }

    pub(super) fn table(&self, distances: Distances<S::State>) -> DistanceTable<'a, S> {
        DistanceTable {
            space: self.space,
            goals: self.goals.clone(),
            name: self.name.clone(),
            distances,
        }
    }

    fn sweep_with(
        &self,
        executor: &impl Executor<Unpacked<Reversed<&'a S>>>,
        budget: &mut Budget<'_>,
    ) -> Swept<S::State> {
        let Self { space, goals, .. } = self;
        let (reversed, is_mod3) = (Unpacked(Reversed(*space)), space.is_reversible());
        let purpose = Purpose::Table { bits: BitPlanes::count_for(is_mod3, 0) };
        let mut plan = select(&reversed.0, goals, self.engine, purpose, budget);
        budget.set_total(plan.size.most);
        if plan.hashing == Hashing::All {
            budget.require(plan.size.least_hashed_bytes())?;
        }
        let dense_fits = budget.require(plan.dense_bytes);
        let mut counts = Vec::new();
        let head_start = match hash_first(&reversed, executor, goals, &plan, &mut counts, budget)? {
            HashingResult::Outgrown(head_start) => head_start,
            HashingResult::Finished(mut registry) => {
                registry.keep();
                let is_dense = plan.dense.engine() != Engine::Hashed;
                return Ok(Distances::Hashed(Box::new(HashedDistances {
                    registry,
                    ends: running_totals(counts),
                    bytes: budget.bytes(),
                    saved_as: (is_dense && dense_fits.is_ok()).then_some(plan.dense),
                })));
            }
        };
        dense_fits?;
        budget.release(counts.capacity() * size_of::<u64>());
        drop(counts);
        let mut planes = BitPlanes::new(plan.dense.words() as u64, is_mod3, 0, budget)?;
        plan.dense.prepare(budget)?;
        let most = plan.size.most;
        BackwardSweep { space: *space, goals, engine: &plan.dense, most, head_start }.run(
            executor,
            budget,
            &mut |sweep, depth, budget| {
                let write = planes.begin_layer(depth, budget)?;
                sweep.visit_front(budget, &write)
            },
        )?;
        Ok(Distances::Dense(plan.dense, planes.kept()))
    }
}

fn running_totals(mut counts: Vec<u64>) -> Vec<u64> {
    for layer in 1..counts.len() {
        counts[layer] += counts[layer - 1];
    }
    counts
}

impl<S: SearchSpace> Clone for DistanceTableBuilder<'_, '_, S> {
    fn clone(&self) -> Self {
        Self {
            goals: self.goals.clone(),
            name: self.name.clone(),
            options: self.options.clone(),
            ..*self
        }
    }
}

impl_debug!(
    [S: SearchSpace<State: Debug>] DistanceTableBuilder<'_, '_, S>: goals, engine, threads, options
);
