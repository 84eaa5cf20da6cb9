//! Best-first search on a problem whose states are known only by their numbers. Nothing here is
//! generic, so a user's program does not compile it again.
//!
//! Under a depth limit, the cheapest way to a state may use up moves that a dearer way leaves for
//! later. So the search then keeps each way that no other way to the same state dominates, by
//! costing no more and having no more moves.

use super::cost::Extended;
use super::{Child, Cuts, Explorer, Guide, Label, SearchTree};
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::graph::{NO_PARENT, StateId};
use crate::engine::hasher;
use crate::engine::memory::SegmentedVec;
use crate::engine::store::{Layout, Numbering, StateTable, StoreError};
use std::ops::ControlFlow;

/// A problem whose states have numbers.
pub(crate) trait NumberedProblem {
    /// Lists the moves of a state with their costs. Those of `NO_PARENT` lead to the starts.
    fn expand(
        &mut self,
        state: StateId,
        moves: &mut Vec<(StateId, u64)>,
        budget: &mut Budget<'_>,
    ) -> Result<(), StoreError>;

    fn estimate(&self, _state: StateId) -> u64 {
        0
    }

    /// Tests a state at `depth`, which has been taken from a `front` of this size.
    fn is_goal(&mut self, state: StateId, depth: u32, front: usize, _: &mut Budget<'_>) -> bool;
}

/// The end of a search.
pub(crate) struct Answer {
    /// The cost of the path to the goal, or `None` if the open states have run out.
    pub(crate) cost: Result<Option<u64>, StoreError>,
    /// The states from the goal back to a start. With no goal, they lead from the first state that
    /// had the lowest estimate.
    pub(crate) way_back: Vec<StateId>,
}

struct Identity;

impl Numbering<StateId> for Identity {
    #[inline(always)]
    fn number(&self, &state: &StateId) -> u64 {
        state.into()
    }
}

type Tree = SearchTree<StateId, u64, Identity, ()>;

/// Searches `problem` within the limits of `cuts`. If the numbers are dense, `count` says how many
/// there are. The memory of the search stays reserved.
pub(crate) fn search(
    problem: &mut dyn NumberedProblem,
    count: Option<StateId>,
    guide: Guide,
    cuts: &mut Cuts,
    budget: &mut Budget<'_>,
) -> Answer {
    let layout = Layout { count: count.map(u64::from), is_paged: false, ..Layout::HASHED };
    let mut tree = Tree::new(StateTable::new(Identity, layout));
    let (moves, least_depths) = (Vec::new(), SegmentedVec::new());
    let mut search = Search { problem, guide, cuts, moves, least_depths, closest: None };
    // The store that a report names is that of the problem's own states.
    let store = budget.stats().store;
    let goal = search.find_goal(&mut tree, budget);
    budget.stats_mut().store = store;

    let end = goal.ok().flatten().or(search.closest.map(|(id, _)| id));
    let mut way_back = Vec::new();
    match way_back.try_reserve_exact(tree.way_back(end).count()) {
        Ok(()) => way_back.extend(tree.way_back(end).map(|(&state, _)| state)),
        Err(_) => return Answer { cost: Err(Limit::Memory.into()), way_back },
    }
    Answer { cost: goal.map(|goal| goal.map(|id| tree.g(id))), way_back }
}

struct Search<'s> {
    problem: &'s mut dyn NumberedProblem,
    guide: Guide,
    cuts: &'s mut Cuts,
    moves: Vec<(StateId, u64)>,
    /// Under a depth limit, the fewest moves by which each state has been reached.
    least_depths: SegmentedVec<u32>,
    /// The first way with the lowest estimate, and that estimate.
    closest: Option<(StateId, u64)>,
}

impl Search<'_> {
    fn find_goal(
        &mut self,
        tree: &mut Tree,
        budget: &mut Budget<'_>,
    ) -> Result<Option<StateId>, StoreError> {
        self.problem.expand(NO_PARENT, &mut self.moves, budget)?;
        self.moves.drain(..).try_for_each(|(start, _)| tree.add_start(start, 0, budget))?;
        let goal = tree.run(self, budget)?;
        // The limit hides nothing behind a state that was also reached by fewer moves.
        let is_at_limit = |&depth: &u32| depth as usize == self.cuts.max_depth;
        let states = 0..self.least_depths.len();
        self.cuts.has_cut_by_depth = self.least_depths.position(states, is_at_limit).is_some();
        Ok(goal)
    }
}

impl Explorer<StateId, u64, Identity> for Search<'_> {
    type Step = ();
    type Error = StoreError;

    const MAY_DOMINATE: bool = true;

    fn keep_step(_: u64) {}

    fn visit(
        &mut self,
        tree: &mut Tree,
        id: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<ControlFlow<()>, StoreError> {
        budget.tick(1)?;
        let (&state, &label) = tree.table.get(id);
        if self.problem.is_goal(state, label.depth(), tree.front(), budget) {
            return Ok(ControlFlow::Break(()));
        }
        tree.close(id);
        if self.cuts.admits(label.g, label.depth(), &|| self.problem.estimate(state)) {
            self.problem.expand(state, &mut self.moves, budget)?;
            let children = self.moves.drain(..).map(|(to, step)| Child::new(to, step, id));
            tree.listed.extend(children, budget)?;
        }
        Ok(ControlFlow::Continue(()))
    }

    fn extend(&self, g: u64, step: u64) -> Result<Extended<u64>, StoreError> {
        Ok(self.cuts.extend(g, step))
    }

    fn refuse(&mut self, _: StateId, _: &mut Budget<'_>) -> Result<(), StoreError> {
        self.cuts.has_cut_by_cost = true;
        Ok(())
    }

    fn estimate(&mut self, &state: &StateId) -> Result<Option<u64>, StoreError> {
        Ok(self.cuts.unless_dead_end(self.problem.estimate(state)))
    }

    fn priority(&self, g: u64, h: u64) -> (u64, u64) {
        self.guide.priority(g, h)
    }

    fn reached(
        &mut self,
        tree: &Tree,
        id: StateId,
        h: u64,
        _: bool,
        budget: &mut Budget<'_>,
    ) -> Result<(), StoreError> {
        if self.closest.is_none_or(|(_, lowest)| h < lowest) {
            self.closest = Some((id, h));
        }
        if self.cuts.limits_depth() {
            let (&state, label) = tree.table.get(id);
            while self.least_depths.len() <= state {
                self.least_depths.push(u32::MAX, budget)?;
            }
            self.least_depths[state] = self.least_depths[state].min(label.depth());
        }
        Ok(budget.tick(1)?)
    }

    fn key_hash(&self, state: &StateId) -> Option<u64> {
        self.cuts.limits_depth().then(|| hasher::hash(state))
    }

    fn have_same_key(&self, left: &StateId, right: &StateId) -> bool {
        left == right
    }

    fn dominates(&self, a: (&StateId, &Label<u64, ()>), b: (&StateId, &Label<u64, ()>)) -> bool {
        a.1.g <= b.1.g && a.1.depth() <= b.1.depth()
    }
}
