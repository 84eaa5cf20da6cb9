//! The goal test: by comparison, by a hash table of goals, or by the user's closure.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::graph::{Graph, StateId};
use crate::engine::hasher::StateHasher;
use crate::engine::store::StateList;
use crate::search::problem::Goal;
use hashbrown::HashTable;
use std::ops::Range;

/// Up to this many comparisons cost less than one hash and look-up.
const FEW_GOALS: usize = 4;
/// Up to this many nodes, as one state has new children, are tested before a vector loop is set up.
const FEW_NODES: usize = 8;

pub(crate) struct GoalTest<'a, G: Graph> {
    graph: &'a G,
    goals: Goals<'a, G>,
}

enum Goals<'a, G: Graph> {
    Few(&'a [G::Node]),
    Many { goals: &'a [G::Node], hasher: StateHasher, index: GoalIndex },
    Closure(&'a (dyn Fn(&G::State) -> bool + 'a)),
}

/// Tells whether one of the goals with this hash passes the test, which takes its index. Every search
/// has this code, so the table is behind a type that is not generic.
type GoalIndex = Box<dyn Fn(u64, &dyn Fn(usize) -> bool) -> bool>;

/// Hashes the indexes of the distinct goals.
fn index_distinct(
    len: usize,
    key: &dyn Fn(usize) -> u64,
    are_equal: &dyn Fn(usize, usize) -> bool,
    budget: &mut Budget<'_>,
) -> Result<GoalIndex, Limit> {
    // hashbrown fills 7/8 of a power of two buckets, each with a byte beside it.
    let buckets = (len + len.div_ceil(7)).checked_next_power_of_two().ok_or(Limit::Memory)?;
    budget.reserve_bytes(buckets.saturating_mul(size_of::<usize>() + 1))?;
    let mut indexes = HashTable::new();
    let rehash = |&index: &usize| key(index);
    indexes.try_reserve(len, rehash).map_err(|_| Limit::Memory)?;
    for index in 0..len {
        indexes.entry(key(index), |&other| are_equal(index, other), rehash).or_insert(index);
        budget.tick(1)?;
    }
    Ok(Box::new(move |key, is_it| indexes.find(key, |&index| is_it(index)).is_some()))
}

impl<'a, G: Graph> GoalTest<'a, G> {
    /// Creates the test. `nodes` are the goal's states, if it has any, as the graph stores them.
    pub(crate) fn new(
        graph: &'a G,
        goal: &'a Goal<'_, G::State>,
        nodes: Option<&'a [G::Node]>,
    ) -> Self {
        let goals = match goal {
            Goal::States(_) => Goals::Few(nodes.unwrap_or_default()),
            Goal::Test(test) => Goals::Closure(&**test),
        };
        Self { graph, goals }
    }

    /// Hashes the goals, if they are many.
    pub(crate) fn prepare(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        if let Goals::Few(goals) = self.goals
            && goals.len() > FEW_GOALS
        {
            let hasher = StateHasher::default();
            let key = |index: usize| hasher.hash(&goals[index]);
            let are_equal = |a: usize, b: usize| goals[a] == goals[b];
            let index = index_distinct(goals.len(), &key, &are_equal, budget)?;
            self.goals = Goals::Many { goals, hasher, index };
        }
        Ok(())
    }

    pub(crate) fn is_closure(&self) -> bool {
        matches!(self.goals, Goals::Closure(_))
    }

    #[inline(always)]
    pub(crate) fn is_goal(&self, node: &G::Node, budget: &mut Budget<'_>) -> bool {
        budget.count_goal_tests(1);
        // The usual case is inlined, even where the rest is not.
        if let Goals::Few([goal]) = self.goals { goal == node } else { self.accepts(node) }
    }

    /// Returns whether `node` is a goal, and does not count the test.
    #[inline]
    pub(crate) fn accepts(&self, node: &G::Node) -> bool {
        match &self.goals {
            Goals::Few(goals) => goals.iter().any(|goal| goal == node),
            Goals::Many { goals, hasher, index } => Self::is_among(goals, *hasher, index, node),
            Goals::Closure(test) => self.graph.with_state(node, test),
        }
    }

    #[inline(never)]
    fn is_among(goals: &[G::Node], hasher: StateHasher, index: &GoalIndex, node: &G::Node) -> bool {
        index(hasher.hash(node), &|goal| goals[goal] == *node)
    }

    /// Returns the first of `ids` that is a goal. The tests are not counted.
    #[inline]
    pub(crate) fn first_among(
        &self,
        registry: &StateList<G::Node>,
        ids: Range<StateId>,
        budget: &Budget<'_>,
    ) -> Result<Option<StateId>, Limit> {
        if let Goals::Few([goal]) = self.goals
            && ids.len() <= FEW_NODES
        {
            return Ok(ids.into_iter().find(|&id| registry.nodes[id] == *goal));
        } else if let Goals::Closure(test) = self.goals {
            let test = |node: &_| self.graph.with_state(node, test);
            return registry.first_passing(ids, test, budget.deadline());
        }
        Ok(registry.nodes.runs(ids).find_map(|(first, run)| {
            let position = match self.goals {
                // `contains` is vectorised, and nearly always says no.
                Goals::Few([goal]) if !run.contains(goal) => None,
                _ => run.iter().position(|node| self.accepts(node)),
            };
            position.map(|index| first + index as StateId)
        }))
    }
}
