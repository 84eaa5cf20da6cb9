//! The dense sweep against the moves, from some goals, by which every table is filled.

use super::bitmap::{Expand, Seed, expand_reversed};
use super::hashed::HeadStart;
use super::{EngineChoice, Extent, for_each_layer};
use crate::engine::breadth_first::{Executor, Parallel};
use crate::engine::budget::Budget;
use crate::engine::graph::{Graph, Reversible};
use crate::engine::interface::sweep::DenseSweep;
use crate::space::packed;
use crate::space::symmetry::may_visit_every_rank;
use crate::space::{Reversed, Unpacked};
use crate::{Limit, Predecessors, SearchSpace};

/// Writes one layer, at the given depth, into a table.
type WriteLayer<'a> = dyn FnMut(&dyn DenseSweep, usize, &mut Budget<'_>) -> Result<(), Limit> + 'a;

pub(crate) struct BackwardSweep<'a, 's, S: SearchSpace> {
    pub(crate) space: &'s S,
    pub(crate) goals: &'a [S::State],
    /// A dense engine for the reversed space, which is prepared.
    pub(crate) engine: &'a EngineChoice,
    /// An upper bound on the number of states, if one is known.
    pub(crate) most: Option<u64>,
    pub(crate) head_start: HeadStart,
}

impl<'s, S: Predecessors> BackwardSweep<'_, 's, S> {
    pub(crate) fn run(
        self,
        executor: &impl Executor<Unpacked<Reversed<&'s S>>>,
        budget: &mut Budget<'_>,
        write: &mut WriteLayer<'_>,
    ) -> Result<(), Limit> {
        let space = self.space;
        match packed(space, self.goals) {
            Some(graph) => graph.enter(|graph| {
                let executor = Parallel(executor.workers());
                self.run_on(&graph.reversed(), &executor, expand_reversed, budget, write)
            }),
            None => {
                let forward: Expand<Unpacked<Reversed<&S>>> =
                    |&Unpacked(Reversed(space)), parents, batch| {
                        Unpacked(space).expand(parents, batch)
                    };
                self.run_on(&Unpacked(Reversed(space)), executor, forward, budget, write)
            }
        }
    }

    fn run_on<G: Graph<State = S::State>>(
        self,
        reversed: &G,
        executor: &impl Executor<G>,
        forward: Expand<G>,
        budget: &mut Budget<'_>,
        write: &mut WriteLayer<'_>,
    ) -> Result<(), Limit> {
        let HeadStart { expanded_layers, layers } = self.head_start;
        let uses_every_rank = may_visit_every_rank(self.space);
        let roots = reversed.nodes(self.goals);
        let seed =
            Seed { roots: &roots, known: layers, backward: uses_every_rank.then_some(forward) };
        let mut sweep = self.engine.start(reversed, executor, seed, budget)?;
        let extent = Extent { most: self.most, expanded_layers };
        for_each_layer(&mut *sweep, extent, budget, |sweep, depth, budget| {
            write(sweep, depth, budget)
        })
    }
}
