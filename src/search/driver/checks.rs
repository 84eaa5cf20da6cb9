//! The tests of a space's promises that a search makes, on the states that it has reached.

use super::run::{Answer, Run, SearchResult};
use crate::engine::breadth_first::Layers;
use crate::engine::graph::Graph;
use crate::engine::hasher::hash;
use crate::space::promises::{ONE_WAY, SAMPLE_MOVES, check_rank};
use crate::{Limit, Outcome, Proof, Setback};
use hashbrown::HashTable;

impl<G: Graph> Run<'_, G> {
    /// Ends a search that has found no goal, and has no state left to expand. First it tests the
    /// promises on the states that were `expanded`. A limit only cuts the tests short.
    pub(crate) fn exhausted<'n>(
        &self,
        expanded: impl Iterator<Item = &'n G::Node> + Clone,
    ) -> Answer<G>
    where
        G::Node: 'n,
    {
        self.check_child_ranks(self.graph, expanded.clone());
        if let Some(test) = self.class_test {
            let key = |node: &&G::Node| self.graph.with_state(node, hash);
            let mut first = HashTable::new();
            for node in expanded.take(SAMPLE_MOVES) {
                first.insert_unique(key(&node), node, key);
            }
            let is_expanded = |class: &G::State| {
                let is_class = |node: &&G::Node| self.graph.with_state(node, |it| it == class);
                first.find(hash(class), is_class).is_some()
            };
            test.check(&is_expanded, &self.budget);
        }
        Outcome::Unreachable(Proof::Exhausted)
    }

    /// Returns whether a user's ranking has told the states apart.
    fn relies_on_ranking(&self) -> bool {
        self.mirror_promise.is_some() && self.budget.has_trusted_ranks()
    }

    /// Tests the ranks of all children, because one lost state may have led to the goal.
    fn check_child_ranks<'n>(
        &self,
        graph: &impl Graph<Node = G::Node>,
        parents: impl Iterator<Item = &'n G::Node>,
    ) where
        G::Node: 'n,
    {
        if const { !G::CAN_EXPAND_AHEAD } && self.relies_on_ranking() {
            graph.if_ranked(|| {
                let mut budget = self.budget.aside();
                let mut parents = parents.peekable();
                // A start that the ranking does not cover is searched with a hash table.
                graph.rank_count(std::slice::from_ref(*parents.peek()?))?;
                parents.try_for_each(|parent| {
                    let mut work = 1;
                    graph.successors(parent, |child| {
                        check_rank(graph, &child);
                        work += 1;
                    });
                    budget.tick(work).ok()
                })
            });
        }
    }

    /// Tests the ranks of the states of a path.
    pub(super) fn check_path_ranks(&self, nodes: &[G::Node]) {
        if self.relies_on_ranking() {
            self.graph.if_ranked(|| {
                self.graph.rank_count(self.starts)?;
                nodes.iter().for_each(|node| check_rank(self.graph, node));
                Some(())
            });
        }
    }

    /// Explains a path to `goal` that cannot be played. If the backward search has walked out of a
    /// wall, no move leads back to that goal. In any other case the space has broken a promise.
    #[cold]
    pub(super) fn unplayable(&self, goal: Option<G::Node>) -> SearchResult<G> {
        let Some(goal) = goal else { return Err(self.budget.missing_move()) };
        let (mut neighbours, mut ways_back) = (0, 0);
        Self::each_edge(self.graph, &goal, &mut |next, _| {
            if next != goal {
                neighbours += 1;
                Self::each_edge(self.graph, &next, &mut |to, _| ways_back += u64::from(to == goal));
            }
        });
        if neighbours > 0u64 && ways_back == 0 {
            Ok(Outcome::GaveUp(Setback::GoalNeverEmitted))
        } else {
            Err(self.budget.broken_promise(ONE_WAY))
        }
    }

    /// Ends a search from both ends, in which one side has no state left to expand.
    pub(crate) fn exhausted_side(
        &self,
        forward: &Layers<G::Node>,
        backward: Option<&Layers<G::Node>>,
        reversed: &impl Graph<Node = G::Node>,
    ) -> SearchResult<G> {
        fn expanded<N>(side: &Layers<N>) -> impl Iterator<Item = &N> + Clone {
            side.registry.states.iter().take(side.front.start as usize)
        }
        /// The moves by which the expanded states were found. Nothing needs to lead back to a
        /// root, which may be a wall.
        fn first_moves<N>(side: &Layers<N>) -> impl Iterator<Item = [&N; 2]> {
            let states = &side.registry.states;
            let parent = |id| states.parent(id).filter(|&parent| states.parent(parent).is_some());
            (0..side.front.start)
                .filter_map(move |id| Some([&states.nodes[parent(id)?], &states.nodes[id]]))
        }
        if let Some(backward) = backward {
            self.check_predecessors(reversed, first_moves(forward))?;
            if self.mirror_promise == Some(ONE_WAY) {
                self.check_predecessors(reversed, first_moves(backward))?;
            }
            self.check_child_ranks(reversed, expanded(backward));
        }
        Ok(self.exhausted(expanded(forward)))
    }

    /// Tests that the predecessors list the first few of these `moves`, which are given by their ends.
    pub(crate) fn check_predecessors<'n>(
        &self,
        reversed: &impl Graph<Node = G::Node>,
        moves: impl Iterator<Item = [&'n G::Node; 2]>,
    ) -> Result<(), Limit>
    where
        G::Node: 'n,
    {
        let Some(promise) = self.mirror_promise else { return Ok(()) };
        let mut tried = 0;
        for [from, to] in moves {
            if tried >= SAMPLE_MOVES || self.budget.deadline().check().is_err() {
                break;
            } else if reversed.cheapest_edge(to, from, &mut tried).is_none() {
                return Err(self.budget.broken_promise(promise));
            }
        }
        Ok(())
    }
}
