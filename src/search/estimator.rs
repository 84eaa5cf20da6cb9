//! A heuristic's estimates for a graph's nodes.

use crate::engine::graph::Graph;
use crate::engine::interface::subtree::CellHeuristic;
use crate::space::heuristic::Heuristic;
use crate::space::if_present;
use crate::{Problem, SearchSpace};
use std::marker::PhantomData;

pub(crate) struct NodeEstimator<'a, S, H> {
    heuristic: &'a H,
    /// A built-in heuristic that is known to be for this puzzle, and may read packed states.
    built_in: Option<&'a dyn CellHeuristic>,
    space: PhantomData<fn(&S)>,
}

impl<'a, S: SearchSpace, H: Heuristic<S>> NodeEstimator<'a, S, H> {
    pub(crate) fn new(heuristic: &'a H, problem: &Problem<'_, S>) -> Self {
        let built_in = if_present(problem.space.packed_moves(), |_| {
            let encoding = problem.space.encoding()?;
            match heuristic.built_in().filter(|built_in| built_in.serves(encoding, &[]))?.0[..] {
                [only] => Some(only),
                _ => None,
            }
        });
        Self { heuristic, built_in, space: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn estimate<G: Graph<State = S::State>>(&self, graph: &G, node: &G::Node) -> u64 {
        graph
            .word(node)
            .and_then(|word| self.built_in?.estimate_word(word))
            .unwrap_or_else(|| graph.with_state(node, |state| self.heuristic.estimate(state)))
    }
}
