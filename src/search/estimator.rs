//! A heuristic's estimates for a graph's nodes.

use crate::engine::graph::Graph;
use crate::engine::interface::packed::PackedHeuristic;
use crate::space::heuristic::Heuristic;
use crate::space::if_present;
use crate::{Problem, SearchSpace};
use std::marker::PhantomData;

pub(crate) struct NodeEstimator<'a, S, H> {
    heuristic: &'a H,
    /// The same heuristic, if it is built in and can read this puzzle's packed states.
    packed: Option<&'a dyn PackedHeuristic>,
    space: PhantomData<fn(&S)>,
}

impl<'a, S: SearchSpace, H: Heuristic<S>> NodeEstimator<'a, S, H> {
    pub(crate) fn new(heuristic: &'a H, problem: &Problem<'_, S>) -> Self {
        let packed = if_present(problem.space.packed_moves(), |_| heuristic.packed(problem.space));
        Self { heuristic, packed, space: PhantomData }
    }

    /// Returns whether it reads the nodes of `graph` without forming their states.
    pub(crate) fn reads_words(&self, graph: &impl Graph) -> bool {
        self.packed.is_some() && graph.words(&[]).is_some()
    }

    #[inline(always)]
    pub(crate) fn estimate<G: Graph<State = S::State>>(&self, graph: &G, node: &G::Node) -> u64 {
        match graph.words(std::slice::from_ref(node)).zip(self.packed) {
            Some((words, packed)) => packed.estimate_word(words[0]),
            None => graph.with_state(node, |state| self.heuristic.estimate(state)),
        }
    }

    /// Writes the estimate for each of `nodes` into `estimates`, which is as long.
    #[inline]
    pub(crate) fn estimate_all<G: Graph<State = S::State>>(
        &self,
        graph: &G,
        nodes: &[G::Node],
        estimates: &mut [u64],
    ) {
        match graph.words(nodes).zip(self.packed) {
            Some((words, packed)) => packed.estimate_words(words, estimates),
            None => {
                graph.with_states(nodes, |states| self.heuristic.estimate_all(states, estimates))
            }
        }
    }
}
