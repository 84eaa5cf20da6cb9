//! Building or loading an [`Abstraction`].

use super::{Abstraction, CostTable, Width, weighted};
use crate::graph::{Graph, Reversed, Unpacked};
use crate::layers::{Executor, Parallel, Sequential};
use crate::promises::{Mirror, check_table};
use crate::runtime::bits::ones;
use crate::runtime::budget::{Budget, RunOptions, run_option_methods};
use crate::runtime::impl_debug;
use crate::runtime::workers::{Workers, threads_method};
use crate::sweep::hashed::HeadStart;
use crate::sweep::{BackwardSweep, EngineChoice};
use crate::table::ByteTable;
use crate::table::fingerprint::fingerprint;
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
    /// Runs on one thread, until `threads` replaces it.
    sweep: Sweep<A>,
    threads: usize,
    pub(super) options: RunOptions<'c>,
}

type Sweep<A> =
    fn(&A, &[<A as SearchSpace>::State], &Workers, &mut Budget<'_>) -> Result<CostTable, Error>;

impl<'c, A: Predecessors + Clone, F: Clone> AbstractionBuilder<'c, A, F> {
    pub(super) fn new(space: A, goals: Vec<A::State>, map: F) -> Self {
        let sweep: Sweep<A> = |space, goals, _, budget| {
            CostTable::build(space, goals, Width::Any, &Sequential::new(), budget)
        };
        Self { space, goals, map, name: None, sweep, threads: 1, options: RunOptions::default() }
    }

    run_option_methods!('c);
    threads_method!(A, |space, goals, workers, budget| {
        workers.build(budget, |budget| {
            CostTable::build(space, goals, Width::Any, &Parallel(workers), budget)
        })
    });

    /// Builds the table, by a search backward from the goals. That takes two more bits a rank where
    /// the space declares [unit costs](SearchSpace::has_unit_costs), and else a queue.
    ///
    /// # Errors
    /// If the space has no ranking, the table cannot fit, or a limit stops it. A limit on the depth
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
        (self.sweep)(&self.space, &self.goals, &Workers::new(self.threads), budget)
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

/// Returns the number of ranks of a space that is to be tabulated.
pub(super) fn rank_count<S: SearchSpace>(space: &S, goals: &[S::State]) -> Result<u64, Error> {
    Unpacked(space).rank_count(goals).ok_or(Error::Setting {
        name: "the space of a pattern database",
        expected: "ranked, by a ranking that covers its goals",
    })
}

impl CostTable {
    /// Finds the least cost from each state of `space` to `goals`.
    pub(crate) fn build<'s, S: Predecessors>(
        space: &'s S,
        goals: &[S::State],
        width: Width,
        executor: &impl Executor<Unpacked<Reversed<&'s S>>>,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Error> {
        if space.has_unit_costs() {
            return Self::build_unweighted(space, goals, width, executor, budget);
        }
        let ranks = rank_count(space, goals)?;
        if budget.max_depth < usize::MAX {
            return Err(Error::Setting {
                name: "a pattern database under a limit on depth or cost",
                expected: "of a space that declares `has_unit_costs`",
            });
        }
        let mut table = Self::empty(ranks, width, budget)?;
        weighted::fill(&mut table, &Unpacked(Reversed(space)), executor, goals, budget)?;
        table.digits.iter_mut().for_each(ByteTable::keep);
        Ok(table)
    }

    /// Builds the table of a space with unit costs, and compiles nothing for other costs.
    pub(crate) fn build_unweighted<'s, S: Predecessors>(
        space: &'s S,
        goals: &[S::State],
        width: Width,
        executor: &impl Executor<Unpacked<Reversed<&'s S>>>,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Error> {
        let ranks = rank_count(space, goals)?;
        let mut table = Self::empty(ranks, width, budget)?;
        let (engine, head_start) = (&EngineChoice::Bitmap { ranks }, HeadStart::default());
        let sweep = BackwardSweep { space, goals, engine, most: Some(ranks), head_start };
        sweep.run(executor, budget, &mut |sweep, depth, budget| {
            let entry = table.make_room(depth as u64, budget)?;
            sweep.visit_front(budget, &|word, bits| {
                ones(bits).for_each(|bit| table.set(64 * word + bit, entry));
            })
        })?;
        table.digits.iter_mut().for_each(ByteTable::keep);
        Ok(table)
    }

    fn empty(ranks: u64, width: Width, budget: &mut Budget<'_>) -> Result<Self, Error> {
        budget.require(u128::from(ranks) + EngineChoice::Bitmap { ranks }.bytes())?;
        budget.total = Some(ranks);
        Ok(Self { digits: vec![ByteTable::new(ranks, budget)?], width })
    }
}

impl_debug!(
    [A: SearchSpace<State: Debug>, F] AbstractionBuilder<'_, A, F>: goals, threads, options
);
