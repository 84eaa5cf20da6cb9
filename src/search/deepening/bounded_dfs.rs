//! The inner loop of iterative deepening: one depth-first search under a bound on f.
//!
//! It is written once, over a [`DfsDomain`] that keeps the stack in whatever form is quickest for
//! its states.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::interface::subtree::{
    Pause, Pruning, Route, Subtree, SubtreeResult, SubtreeSearch, lower,
};
use crate::engine::memory::probe;
use crate::space::heuristic::DEAD_END;

/// The route to the closest state is copied each time that it changes, so only a short one is kept.
const MAX_CLOSEST_DEPTH: usize = 4096;

/// The position of a waiting state in the search tree.
#[derive(Clone, Copy)]
pub(crate) struct Branch {
    pub(crate) depth: usize,
    /// The index of the move that leads to it.
    pub(crate) index: u32,
}

/// A stack of states that are within the bound, with the next to visit on top.
pub(crate) trait DfsDomain: Pruning {
    const RUNS_USER_CODE: bool;

    /// Empties the stack, and pushes `root` if it is within the bound. Returns its estimate.
    fn open(&mut self, root: &Route, bound: u64, budget: &mut Budget<'_>) -> Result<u64, Limit>;

    fn waiting(&self) -> usize;
    /// Returns the waiting state at `position`, counted from the bottom.
    fn branch(&self, position: usize) -> Branch;
    fn drop_bottom(&mut self, count: usize, budget: &mut Budget<'_>);
    /// Removes the states at the bottom, which are the roots of `subtrees`, for other threads.
    fn give_away(&mut self, subtrees: &[Subtree], budget: &mut Budget<'_>) {
        self.drop_bottom(subtrees.len(), budget);
    }

    /// Makes the top state the current one. Returns its estimate, or `None` to pass it over.
    fn pop(&mut self, budget: &mut Budget<'_>) -> Result<Option<u64>, Limit>;
    /// Returns whether the current state, which has this estimate, is a goal.
    fn is_goal(&mut self, estimate: u64) -> bool;
    /// Pushes the current state's children, last first. Returns how many moves it tried.
    fn expand(&mut self, budget: &mut Budget<'_>) -> Result<u64, Limit>;

    /// Moves what it has noted of the states that it left out to `findings`.
    fn report(&mut self, findings: &mut SubtreeResult);

    /// Is told that the current state, which `route` leads to, is a goal.
    fn note_goal(&mut self, _route: Route, _: &mut Budget<'_>) -> Result<(), Limit> {
        Ok(())
    }
    /// Is told that the state which `route` leads to has the lowest `estimate` so far. It is the
    /// current state, or the child from `nearest_left_out`.
    fn note_closest(&mut self, _estimate: u64, _route: &Route, _: &mut Budget<'_>) {}

    /// Returns whether the current state is as deep as the depth limit allows.
    fn is_cut_off(&mut self) -> bool {
        false
    }
    /// Returns, of the children that the last expansion found past the bound, the first with the
    /// lowest estimate: that estimate, and its move's index. Only an expensive move can do both.
    fn nearest_left_out(&mut self) -> Option<(u64, u32)> {
        None
    }
    /// Returns whether the last expansion has made the iteration void: see [`Pause::Restart`].
    fn must_restart(&mut self) -> bool {
        false
    }
}

pub(crate) struct BoundedDfs<D> {
    pub(crate) domain: D,
    /// The way to the current state.
    route: Route,
    /// States that count as waiting, though they belong to other subtrees.
    waiting_elsewhere: usize,
}

impl<D: DfsDomain> BoundedDfs<D> {
    pub(crate) fn new(domain: D) -> Self {
        Self { domain, route: Route::default(), waiting_elsewhere: 0 }
    }

    #[cold]
    fn note_goal(
        &mut self,
        findings: &mut SubtreeResult,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        probe(2 * size_of_val(&self.route.moves[..]))?;
        self.domain.note_goal(self.route.clone(), budget)?;
        findings.goal = Some(self.route.clone());
        Ok(())
    }
}

/// Records the state at the end of `route`, or its `child`, as the closest so far.
#[cold]
fn note_closest<'f>(
    route: &Route,
    estimate: u64,
    child: Option<u32>,
    findings: &'f mut SubtreeResult,
) -> &'f Route {
    let (lowest, closest) = findings.closest.get_or_insert_default();
    *lowest = estimate;
    closest.start = route.start;
    closest.moves.clone_from(&route.moves);
    closest.moves.extend(child);
    closest
}

/// Records a start that is past the bound, or is a dead end. Its f is its estimate.
#[inline(never)]
fn note_pruned_start(route: &Route, estimate: u64, findings: &mut SubtreeResult) {
    lower(&mut findings.next_bound, Some(estimate).filter(|&estimate| estimate != DEAD_END));
    if findings.is_closer(estimate) {
        note_closest(route, estimate, None, findings);
    }
}

/// Returns the subtrees of the first `branches` that are no deeper than `depth`.
#[inline(never)]
fn shallow_subtrees(
    route: &Route,
    branches: &mut dyn Iterator<Item = Branch>,
    depth: usize,
    waiting_elsewhere: usize,
) -> Vec<Subtree> {
    let mut subtrees = Vec::new();
    for branch in branches.take_while(|branch| branch.depth <= depth) {
        // Every waiting state is a child of a state on the route.
        let moves = [&route.moves[..branch.depth - 1], &[branch.index]].concat();
        let waiting = waiting_elsewhere + subtrees.len();
        subtrees.push(Subtree { root: Route { start: route.start, moves }, waiting });
    }
    subtrees
}

impl<D: DfsDomain> SubtreeSearch for BoundedDfs<D> {
    fn open(
        &mut self,
        subtree: &Subtree,
        bound: u64,
        findings: &mut SubtreeResult,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.route.clone_from(&subtree.root);
        self.waiting_elsewhere = subtree.waiting;
        let estimate = self.domain.open(&subtree.root, bound, budget)?;
        // Only a start can be past the bound.
        if self.domain.waiting() == 0 {
            note_pruned_start(&self.route, estimate, findings);
        }
        Ok(())
    }

    fn advance(
        &mut self,
        expansions: u64,
        findings: &mut SubtreeResult,
        budget: &mut Budget<'_>,
    ) -> Result<Pause, Limit> {
        // The counts stay in registers until the loop ends.
        let mut expanded = 0;
        let mut generated = 0;
        let mut tested = 0;
        let mut peak = 0;
        let mut lowest = findings.closest.as_ref().map_or(u64::MAX, |closest| closest.0);
        let pause = loop {
            let waiting = self.domain.waiting();
            if waiting == 0 {
                break Ok(Pause::Exhausted);
            }
            peak = waiting.max(peak);
            let Branch { depth, index } = self.domain.branch(waiting - 1);
            if depth > 0 {
                self.route.moves.truncate(depth - 1);
                self.route.moves.push(index);
            }
            let estimate = match self.domain.pop(budget) {
                Ok(Some(estimate)) => estimate,
                Ok(None) => continue,
                Err(limit) => break Err(limit),
            };
            if estimate < lowest && depth < MAX_CLOSEST_DEPTH {
                lowest = estimate;
                let route = note_closest(&self.route, estimate, None, findings);
                self.domain.note_closest(estimate, route, budget);
            }
            tested += 1;
            if self.domain.is_goal(estimate) {
                break self.note_goal(findings, budget).map(|()| Pause::Goal);
            }
            if self.domain.is_cut_off() {
                continue;
            }
            if expansions == 0 {
                break Err(Limit::Expanded);
            }
            expanded += 1;
            match self.domain.expand(budget) {
                Ok(moves) => generated += moves,
                Err(limit) => break Err(limit),
            }
            if let Some((estimate, index)) = self.domain.nearest_left_out()
                && estimate < lowest
                && depth + 1 < MAX_CLOSEST_DEPTH
            {
                lowest = estimate;
                let route = note_closest(&self.route, estimate, Some(index), findings);
                self.domain.note_closest(estimate, route, budget);
            }
            if self.domain.must_restart() {
                break Ok(Pause::Restart);
            } else if expanded == expansions {
                break Ok(Pause::Spent);
            }
        };
        findings.expanded += expanded;
        findings.generated += generated;
        findings.goal_tests += tested;
        findings.peak_front = findings.peak_front.max(self.waiting_elsewhere + peak);
        self.domain.report(findings);
        pause
    }

    fn moves(&self) -> &[u32] {
        &self.route.moves
    }

    fn split(&mut self, depth: usize, budget: &mut Budget<'_>) -> Vec<Subtree> {
        let branches = &mut (0..self.domain.waiting()).map(|position| self.domain.branch(position));
        let subtrees = shallow_subtrees(&self.route, branches, depth, self.waiting_elsewhere);
        self.domain.give_away(&subtrees, budget);
        self.waiting_elsewhere += subtrees.len();
        subtrees
    }

    fn least_waiting_depth(&self) -> Option<usize> {
        (self.domain.waiting() > 0).then(|| self.domain.branch(0).depth)
    }

    fn runs_user_code(&self) -> bool {
        D::RUNS_USER_CODE
    }

    fn pruning(&mut self) -> &mut dyn Pruning {
        &mut self.domain
    }
}
