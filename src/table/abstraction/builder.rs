//! Building or loading an [`Abstraction`].

use super::{Abstraction, CostTable, Width};
use crate::layers::{Parallel, Sequential};
use crate::runtime::budget::{Budget, run_option_methods};
use crate::runtime::workers::Workers;
use crate::search::promises::{Mirror, check_table};
use crate::sweep::SweepOptions;
use crate::table::fingerprint::fingerprint;
use crate::{Error, Predecessors, SearchSpace};
use std::fmt;

/// The settings for an [`Abstraction`], which can then be built or loaded.
///
/// ```
/// use searchspace::heuristic::Abstraction;
/// use searchspace::{Error, Limits, from_fn};
///
/// let cube = from_fn(|&bits: &u64| (0..40).map(move |bit| bits ^ 1 << bit)).undirected();
/// let cube = cube.with_ranking(1 << 40, |&bits| bits, |rank| rank);
/// let builder = Abstraction::builder(&cube, [0], |&bits: &u64| bits % (1 << 40));
/// let built = builder.limits(Limits::new().memory(1 << 20)).build();
/// assert!(matches!(built, Err(Error::TooLarge { .. })));
/// ```
pub struct AbstractionBuilder<'c, A: SearchSpace, F> {
    pub(super) space: A,
    pub(super) goals: Vec<A::State>,
    map: F,
    pub(super) name: Option<String>,
    /// `threads` has the `Sync` bounds and `build` has not, so the function that needs them is stored.
    sweep: Sweep<A>,
    pub(super) options: SweepOptions<'c>,
}

type Sweep<A> =
    fn(&A, &[<A as SearchSpace>::State], &Workers, &mut Budget<'_>) -> Result<CostTable, Error>;

impl<'c, A: Predecessors + Clone, F: Clone> AbstractionBuilder<'c, A, F> {
    pub(super) fn new(space: A, goals: Vec<A::State>, map: F) -> Self {
        let sweep: Sweep<A> = |space, goals, _, budget| {
            CostTable::build(space, goals, Width::Any, &Sequential::new(), budget)
        };
        Self { space, goals, map, name: None, sweep, options: SweepOptions::default() }
    }

    run_option_methods!('c);

    /// Uses this many threads, up to 256. 0 means one for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self
    where
        A: Sync,
        A::State: Send + Sync,
    {
        self.options.threads = threads;
        self.sweep = |space, goals, workers, budget| {
            workers.build(budget, |budget| {
                CostTable::build(space, goals, Width::Any, &Parallel(workers), budget)
            })
        };
        self
    }

    /// Sweeps backward from the goals. That takes two more bits a rank where the space declares
    /// [unit costs](SearchSpace::has_unit_costs), and else a queue.
    ///
    /// # Errors
    /// If the space has no ranking, the table cannot fit, or a limit steps in. A limit on the depth
    /// is refused unless the costs are unit costs.
    ///
    /// # Panics
    /// As [`Searcher::search`](crate::Searcher::search).
    pub fn build(&self) -> Result<Abstraction<A, F>, Error> {
        let budget = &mut Budget::new(&self.options);
        let costs = self.sweep(budget)?;
        check_table(&self.space, &self.goals, Mirror::EndsAndCost, budget);
        Ok(self.finish(costs))
    }

    pub(super) fn sweep(&self, budget: &mut Budget<'_>) -> Result<CostTable, Error> {
        (self.sweep)(&self.space, &self.goals, &self.options.workers(), budget)
    }

    pub(super) fn subject(&self) -> Result<String, Error> {
        fingerprint("abstraction", &self.space, &self.goals, self.name.as_deref())
    }

    pub(super) fn finish(&self, costs: CostTable) -> Abstraction<A, F> {
        Abstraction {
            space: self.space.clone(),
            map: self.map.clone(),
            costs: costs.into(),
            subject: self.subject(),
        }
    }
}

impl<A: SearchSpace + Clone, F: Clone> Clone for AbstractionBuilder<'_, A, F> {
    fn clone(&self) -> Self {
        Self {
            space: self.space.clone(),
            goals: self.goals.clone(),
            map: self.map.clone(),
            name: self.name.clone(),
            sweep: self.sweep,
            options: self.options.clone(),
        }
    }
}

impl<A: SearchSpace<State: fmt::Debug>, F> fmt::Debug for AbstractionBuilder<'_, A, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AbstractionBuilder")
            .field("goals", &self.goals)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
