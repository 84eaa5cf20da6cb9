//! Every solution that IDA* meets, one at a time.

use super::any_space::AnySpace;
use super::bounded_dfs::BoundedDfs;
use super::duplicates::Duplicates;
use super::iteration::{Iteration, IterationStep};
use super::iterations::{Ending, Iterations};
use super::run::is_among;
use super::settings::{Objective, Settings};
use crate::engine::budget::Budget;
use crate::engine::impl_debug;
use crate::engine::interface::subtree::SmallSpace;
use crate::engine::path::Proved;
use crate::search::problem::Goal;
use crate::space::heuristic::Heuristic;
use crate::{Limit, Path, Problem, SearchSpace};
use std::collections::HashSet;
use std::iter::FusedIterator;
use std::ops::{Bound, RangeBounds, RangeInclusive};

type PathIn<S> = Path<<S as SearchSpace>::State, <S as SearchSpace>::Move>;

/// The solutions of a problem, from [`IdaStar::solutions`](crate::IdaStar::solutions): all the
/// cheapest, or with [`costs`](Self::costs) more expensive ones too.
///
/// A solution repeats no state, ends at its first goal, and obeys
/// [`may_follow`](SearchSpace::may_follow), unless that refuses all the cheapest that a depth limit
/// allows. Two moves between the same states make two solutions.
/// Under a heuristic that overestimates, each still comes once, but they may be out of order, and
/// some may be missed.
///
/// Each is found when it is asked for, on the calling thread. The problem's limits cover the whole
/// iteration, and a limit that is reached is its last item.
///
/// ```
/// use searchspace::heuristic::Blind;
/// use searchspace::{IdaStar, Problem, from_fn};
///
/// let stairs = from_fn(|&n: &u32| [n + 1, n + 2]);
/// let (search, problem) = (IdaStar::new(Blind), Problem::new(&stairs, 0, 5));
/// assert_eq!(search.solutions(&problem).count(), 3);
///
/// let longest = search.solutions(&problem).costs(5..=5).next().unwrap()?;
/// assert_eq!(longest.states(), [0, 1, 2, 3, 4, 5]);
/// # Ok::<(), searchspace::Limit>(())
/// ```
#[must_use]
pub struct Solutions<'a, S: SearchSpace, H> {
    problem: &'a Problem<'a, S>,
    search: BoundedDfs<AnySpace<'a, S, H>>,
    budget: Budget<'a>,
    /// `None` until the first solution is asked for.
    progress: Option<(Iterations, Iteration)>,
    /// Whether an iteration has paused at a solution.
    is_paused: bool,
    /// `None` for the cheapest only.
    costs: Option<RangeInclusive<u64>>,
    /// The bound of the iteration before this one.
    earlier_bound: Option<u64>,
    /// The bound of the first iteration that has met a goal.
    first_goal_bound: Option<u64>,
    is_admissible: bool,
    /// The background BFS that has proved this is gone, and cannot prove it again.
    has_no_goal: bool,
    has_ended: bool,
}

impl<'a, S: SearchSpace, H: Heuristic<S>> Solutions<'a, S, H> {
    pub(super) fn new(heuristic: &'a H, problem: &'a Problem<'a, S>) -> Self {
        let budget = Budget::new(&problem.options);
        let settings = Settings::new(problem, heuristic, Objective::EveryPath);
        let duplicates = Duplicates::background_bfs(&budget);
        let domain = match &problem.goal {
            Goal::States(goals) => AnySpace::new(settings, None, is_among(goals), duplicates),
            Goal::Test(test) => AnySpace::new(settings, None, |state| test(state), duplicates),
        };
        Self {
            problem,
            search: BoundedDfs::new(domain),
            budget,
            progress: None,
            is_paused: false,
            costs: None,
            earlier_bound: None,
            first_goal_bound: None,
            is_admissible: problem.admits(heuristic),
            has_no_goal: false,
            has_ended: false,
        }
    }

    /// Yields every solution whose cost is in `range`, the cheapest first: `..` goes on to ever
    /// longer ones, and `12..` starts at 12 without the iterations before it.
    ///
    /// Any solutions that were taken already come again.
    #[doc(alias = "min_depth", alias = "max_depth")]
    pub fn costs(self, range: impl RangeBounds<u64>) -> Self {
        let least = match range.start_bound() {
            Bound::Included(&least) => Some(least),
            Bound::Excluded(below) => below.checked_add(1),
            Bound::Unbounded => Some(0),
        };
        let most = match range.end_bound() {
            Bound::Included(&most) => Some(most),
            Bound::Excluded(above) => above.checked_sub(1),
            Bound::Unbounded => Some(u64::MAX),
        };
        let costs = least.zip(most).map(|(least, most)| least..=most);
        Self {
            has_ended: self.has_no_goal || costs.as_ref().is_none_or(RangeInclusive::is_empty),
            costs,
            progress: None,
            is_paused: false,
            earlier_bound: None,
            first_goal_bound: None,
            ..self
        }
    }

    fn start(&mut self) -> Result<(Iterations, Iteration), Limit> {
        let mut starts = self.problem.solvable_starts(&mut self.budget)?;
        let mut seen = HashSet::new();
        starts.retain(|&mut index| seen.insert(&self.problem.starts()[index]));
        self.search.domain.ignores_rules = false;
        let bound = self.costs.as_ref().map_or(0, |costs| *costs.start());
        Ok((Iterations::new(bound, 1), Iteration::new(starts)))
    }

    /// Goes on with the iteration under `bound`, to its next solution or its end.
    fn iterate(
        &mut self,
        iteration: &mut Iteration,
        bound: u64,
    ) -> Result<Ending<PathIn<S>>, Limit> {
        if !std::mem::take(&mut self.is_paused) {
            iteration.begin(bound, &mut self.search, &mut self.budget);
        }
        loop {
            match iteration.step(&mut self.search, None, &mut self.budget)? {
                IterationStep::Found(_) => {
                    self.first_goal_bound.get_or_insert(bound);
                    self.budget.tick(1)?;
                    if let Some(path) = self.wanted_path(iteration) {
                        self.is_paused = true;
                        return self.problem.check_end(path.end()).map(|()| Ending::Found(path));
                    }
                }
                IterationStep::Small(SmallSpace::HasNoGoal) => {
                    self.budget.check_cancelled()?;
                    self.has_no_goal = true;
                    return Ok(Ending::Raise(None));
                }
                IterationStep::Small(SmallSpace::HasGoal) | IterationStep::NeedsFewerThreads => {}
                IterationStep::Finished => break,
            }
        }
        self.search.domain.ignores_rules = self.may_have_refused_first(iteration);
        if self.search.domain.ignores_rules {
            return Ok(Ending::Raise(Some(bound)));
        }
        let most = self.costs.as_ref().map(|costs| *costs.end());
        let last_bound = most.or(self.first_goal_bound).unwrap_or(u64::MAX);
        let next = iteration.findings.next_bound.filter(|&next| next <= last_bound);
        if next.is_none() {
            self.check_nothing_is_hidden(iteration, last_bound)?;
        }
        self.earlier_bound = Some(bound);
        Ok(Ending::Raise(next))
    }

    /// Returns whether the rules may have refused each of the cheapest paths within the depth
    /// limit.
    fn may_have_refused_first(&self, iteration: &Iteration) -> bool {
        self.first_goal_bound.is_none()
            && self.costs.as_ref().is_none_or(|costs| *costs.start() == 0)
            && iteration.findings.least_cut.is_some()
            && self.search.domain.rules_may_hide_short_paths()
    }

    /// Fails after the last iteration if a limit may have hidden a solution up to `most`.
    fn check_nothing_is_hidden(&self, iteration: &Iteration, most: u64) -> Result<(), Limit> {
        let is_deep_enough =
            self.problem.space.has_unit_costs() && self.budget.max_depth() as u64 >= most;
        if iteration.findings.least_cut.is_some() && !is_deep_enough {
            Err(Limit::Depth)
        } else if iteration.findings.has_overflowed
            && (most == u64::MAX || most > self.budget.max_cost())
        {
            Err(Limit::Cost)
        } else {
            Ok(())
        }
    }

    /// Returns the path to the goal at hand, unless an earlier iteration has met it or its cost is
    /// unwanted.
    fn wanted_path(&self, iteration: &Iteration) -> Option<PathIn<S>> {
        let nodes = self.search.domain.trail.nodes();
        let cost = nodes.last()?.g;
        let greatest_f = nodes.iter().map(|node| node.g.saturating_add(node.h)).max()?;
        if self.earlier_bound.is_some_and(|earlier_bound| greatest_f <= earlier_bound)
            || self.costs.as_ref().is_some_and(|costs| !costs.contains(&cost))
        {
            return None;
        }
        // An iteration with none before it may hold cheaper solutions too.
        let is_first = self.first_goal_bound == Some(iteration.bound)
            && (self.earlier_bound.is_some() || iteration.bound == 0);
        let is_least = is_first
            && !iteration.may_have_missed_cheaper()
            && self.is_admissible
            && self.budget.check_cancelled().is_ok();
        let states = nodes.iter().map(|node| node.state.clone()).collect();
        let moves = nodes.iter().filter_map(|node| node.step.clone()).collect();
        let path = Path::new(states, moves, Some(cost));
        Some(path.proving(Proved::least_cost(is_least), self.problem.space.has_unit_costs()))
    }
}

impl<S: SearchSpace, H: Heuristic<S>> Iterator for Solutions<'_, S, H> {
    type Item = Result<Path<S::State, S::Move>, Limit>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let progress = self.progress.take().map_or_else(|| self.start(), Ok);
        let found = progress.and_then(|(mut iterations, mut iteration)| {
            let max_bound = if self.is_admissible { self.budget.max_cost() } else { u64::MAX };
            let found = iterations
                .run((max_bound, Limit::Cost), |_, bound| self.iterate(&mut iteration, bound));
            self.progress = Some((iterations, iteration));
            found
        });
        self.has_ended = !matches!(found, Ok(Some(_)));
        // A cancelled run may have missed some.
        found.transpose().or_else(|| self.budget.check_cancelled().err().map(Err))
    }
}

impl<S: SearchSpace, H: Heuristic<S>> FusedIterator for Solutions<'_, S, H> {}

impl_debug!([S: SearchSpace, H] Solutions<'_, S, H>: costs);
