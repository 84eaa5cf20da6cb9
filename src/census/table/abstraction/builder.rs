//! Building or loading an [`Abstraction`].

use super::{Abstraction, CostTable, Width, weighted};
use crate::census::table::fingerprint::fingerprint;
use crate::census::table::layers::{Sweep, VisitLayer, by_moves, rank_count};
use crate::engine::breadth_first::{Executor, Parallel, Sequential};
use crate::engine::budget::{Budget, RunOptions, run_option_methods};
use crate::engine::impl_debug;
use crate::engine::workers::{Workers, threads_method};
use crate::space::promises::{Mirror, check_table};
use crate::space::{Reversed, Unpacked};
use crate::{Error, Predecessors, SearchSpace};
use std::fmt::Debug;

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
#[derive(Clone)]
pub struct AbstractionBuilder<'c, A: SearchSpace, F> {
    pub(super) space: A,
    pub(super) goals: Vec<A::State>,
    map: F,
    pub(super) name: Option<String>,
    #[cfg_attr(not(feature = "files"), expect(dead_code, reason = "only a file needs it"))]
    pub(super) is_unchanged: bool,
    pub(super) sweep: Sweep<A>,
    pub(super) threads: usize,
    pub(super) options: RunOptions<'c>,
}

impl<'c, A: Predecessors + Clone, F: Clone> AbstractionBuilder<'c, A, F> {
    pub(super) fn new(space: A, goals: Vec<A::State>, map: F) -> Self {
        let sweep: Sweep<A> = |space, goals, _, budget, visit| {
            by_cost(space, goals, &Sequential::new(), budget, visit)
        };
        let options = RunOptions::default();
        Self { space, goals, map, name: None, is_unchanged: false, sweep, threads: 1, options }
    }

    run_option_methods!('c);
    threads_method!(A, |space, goals, workers, budget, visit| {
        by_cost(space, goals, &Parallel(workers), budget, visit)
    });

    /// Builds the table, by a search backward from the goals. That takes two more bits a rank where
    /// the space declares [unit costs](SearchSpace::has_unit_costs), and else a queue.
    ///
    /// # Errors
    /// If the space has no ranking, the table cannot fit, or a limit stops it. A limit on the depth
    /// or the cost is refused unless the costs are unit costs.
    ///
    /// # Panics
    /// As [`Searcher::search`](crate::Searcher::search).
    pub fn build(&self) -> Result<Abstraction<A, F>, Error> {
        let Self { space, goals, sweep, .. } = self;
        let (workers, budget) = (&Workers::new(self.threads), &mut Budget::new(&self.options));
        let ranks = rank_count(space, goals)?;
        let costs = workers.build(budget, |budget| {
            CostTable::fill(ranks, Width::Any, budget, &|budget, visit| {
                sweep(space, goals, workers, budget, visit)
            })
        })?;
        check_table(space, goals, Mirror::EndsAndCost, budget);
        Ok(self.finish(costs))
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

/// Visits the states of `space` in layers, by their least cost to `goals`.
fn by_cost<'s, S: Predecessors>(
    space: &'s S,
    goals: &[S::State],
    executor: &impl Executor<Unpacked<Reversed<&'s S>>>,
    budget: &mut Budget<'_>,
    visit: &mut VisitLayer<'_>,
) -> Result<(), Error> {
    if space.has_unit_costs() {
        return by_moves(space, goals, executor, budget, visit);
    }
    if budget.max_depth() < usize::MAX {
        return Err(Error::Setting {
            name: "a pattern database under a limit on depth or cost",
            expected: "of a space that declares `has_unit_costs`",
        });
    }
    let ranks = rank_count(space, goals)?;
    Ok(weighted::sweep(&Unpacked(Reversed(space)), ranks, executor, goals, budget, visit)?)
}

#[cfg(feature = "puzzles")]
impl CostTable {
    /// Builds the table of a space with unit costs.
    pub(crate) fn build_unweighted<S: Predecessors<State: Send + Sync> + Sync>(
        space: &S,
        goals: &[S::State],
        width: Width,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Error> {
        Self::fill(rank_count(space, goals)?, width, budget, &|budget, visit| {
            by_moves(space, goals, &Parallel(workers), budget, visit)
        })
    }
}

impl_debug!(
    [A: SearchSpace<State: Debug>, F] AbstractionBuilder<'_, A, F>: goals, threads, options
);
