//! IDA* on threads, for any space that can be shared.

use super::any_space::AnySpace;
use super::bounded_dfs::BoundedDfs;
use super::deferred_goal::{DeferredGoalSearch, DeferredGoalTest, answer_goal_request};
use super::duplicates::Duplicates;
use super::routes::SharedRoutes;
use super::run::{built_in_for, deepen, deepen_built_in, is_among};
use super::settings::{Objective, Settings};
use super::split::ThreadPlan;
use crate::engine::interface::subtree::{Subtree, SubtreeSearch};
use crate::engine::workers::{StopFlag, Workers};
use crate::search::driver::run_unpacked;
use crate::search::name;
use crate::search::problem::Goal;
use crate::space::heuristic::Heuristic;
use crate::{Problem, Report, SearchSpace, Searcher};
use std::cell::RefCell;
use std::sync::mpsc::channel;

/// IDA* on several threads, from [`IdaStar::threads`](crate::IdaStar::threads): finds a cheapest
/// path in little memory, under an [admissible](Heuristic::is_admissible) heuristic.
///
/// The threads share each iteration. The space and the heuristic must be `Sync`, and the states
/// `Send + Sync`. The path and the counts are the same as on one thread.
///
/// The threads start once the search has dropped its transposition table, or at once if the space
/// has rules for [`may_follow`](SearchSpace::may_follow). A traced search first fills its trace. The
/// goal test of [`Problem::until`] runs on the calling thread, in batches, and under a limit on
/// expansions everything does.
///
/// If the threads run out of memory, the search starts over on fewer. If it is out of time or
/// cancelled when a later subtree has given a path, that path is returned: it is as cheap as the first.
///
/// ```
/// use searchspace::heuristic::Admissible;
/// use searchspace::{IdaStar, Problem, Searcher, from_fn};
///
/// let line = from_fn(|&n: &i64| [n - 1, n + 1]);
/// let search = IdaStar::new(Admissible(|n: &i64| n.abs_diff(9))).threads(2);
/// assert!(search.search(&Problem::new(&line, 0, 9)).path().unwrap().has_least_cost());
/// ```
#[doc(alias = "parallel IDA*")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThreadedIdaStar<H> {
    pub(super) heuristic: H,
    pub(super) threads: usize,
}

impl<H> ThreadedIdaStar<H> {
    /// Uses this many threads, up to 256. 0 means one for each core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }
}

name!(ThreadedIdaStar<H>, "threaded-ida");

impl<S, H> Searcher<S> for ThreadedIdaStar<H>
where
    S: SearchSpace<State: Send + Sync> + Sync,
    H: Heuristic<S> + Sync,
{
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        let workers = &Workers::new(self.threads);
        if let Some(built_in) = built_in_for(&self.heuristic, problem) {
            return run_unpacked(problem, |run| deepen_built_in(run, problem, &built_in, workers));
        }
        let settings = Settings::new(problem, &self.heuristic, Objective::Cost);
        let (is_among_goals, test) = match &problem.goal {
            Goal::States(goals) => (Some(is_among(goals)), None),
            Goal::Test(test) => (None, Some(&**test)),
        };
        let sync_test = problem.sync_test.as_deref();
        let test = test.filter(|_| sync_test.is_none());
        let routes = &SharedRoutes::new();
        let (requests, inbox) = &channel();
        let heap_bytes = problem.starts.first().map_or(0, |start| problem.space.heap_bytes(start));
        let with_worker_search =
            &|stop: &StopFlag, work: &mut dyn FnMut(&mut dyn SubtreeSearch)| {
                let goal_test =
                    &RefCell::new(DeferredGoalTest { collected: Vec::new(), goal: None });
                let is_goal = |state: &S::State| match (&is_among_goals, sync_test) {
                    (Some(is_goal), _) => is_goal(state),
                    (_, Some(is_goal)) => is_goal(state),
                    _ => goal_test.borrow_mut().is_goal(state),
                };
                let search = &mut BoundedDfs::new(AnySpace::new(
                    settings,
                    Some(routes),
                    is_goal,
                    Duplicates::Rules,
                ));
                if is_among_goals.is_some() || sync_test.is_some() {
                    return work(search);
                }
                let (state_bytes, opened) =
                    (size_of::<S::State>() + heap_bytes, (Subtree::whole(0), 0));
                work(&mut DeferredGoalSearch {
                    search,
                    goal_test,
                    requests,
                    stop,
                    state_bytes,
                    opened,
                });
            };
        let answer = test.map(|test| move || answer_goal_request(inbox, test));
        let answer_goal_requests = answer.as_ref().map(|answer| answer as _);
        let plan = ThreadPlan { workers, with_worker_search, answer_goal_requests };
        run_unpacked(problem, |run| deepen(run, problem, settings, routes, Some(&plan)))
    }
}
