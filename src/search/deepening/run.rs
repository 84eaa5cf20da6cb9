//! From a problem to the search of its subtrees, and from the route that is found to a path.

use super::any_space::{AnySpace, Observer};
use super::bounded_dfs::BoundedDfs;
use super::duplicates::Duplicates;
use super::iteration::{Iteration, on_enough_threads};
use super::routes::SharedRoutes;
use super::settings::{Objective, Settings};
use super::split::ThreadPlan;
use crate::engine::budget::Budget;
use crate::engine::interface::Encoding;
use crate::engine::interface::subtree::{BuiltIn, Route, SubtreeSearch};
use crate::engine::path::Proved;
use crate::engine::workers::{StopFlag, Workers};
use crate::search::driver::{Run, SearchResult};
use crate::space::Unpacked;
use crate::space::heuristic::Heuristic;
use crate::space::symmetry::all_canonical;
use crate::{Limit, Outcome, Problem, Proof, SearchSpace, Setback, Store};
use std::collections::HashSet;

/// Up to this many comparisons cost less than one hash and look-up.
const FEW_GOALS: usize = 4;

/// A built-in heuristic, and the puzzle that it serves.
type Guided<'a, State, Move> = (BuiltIn<'a>, Encoding<'a, State, Move>);

/// Returns a test for `goals` that any thread may run.
pub(super) fn is_among<State: Eq + std::hash::Hash>(goals: &[State]) -> impl Fn(&State) -> bool {
    let many: Option<HashSet<_>> = (goals.len() > FEW_GOALS).then(|| goals.iter().collect());
    move |state| many.as_ref().map_or_else(|| goals.contains(state), |many| many.contains(state))
}

/// Returns the built-in form of `heuristic`, if it serves the problem and nothing has to be traced.
pub(super) fn built_in_for<'a, S: SearchSpace>(
    heuristic: &'a impl Heuristic<S>,
    problem: &Problem<'a, S>,
) -> Option<Guided<'a, S::State, S::Move>> {
    let encoding = problem.space.encoding().filter(|_| problem.traced_states.is_none())?;
    let goals = problem.goals()?;
    let built_in = heuristic.built_in().filter(|built_in| built_in.serves(encoding, goals))?;
    Some((built_in, encoding))
}

/// Runs the search that a built-in heuristic brings.
pub(super) fn deepen_built_in<'a, S: SearchSpace>(
    run: &mut Run<'_, Unpacked<&'a S>>,
    problem: &Problem<'a, S>,
    (BuiltIn(parts), encoding): &Guided<'_, S::State, S::Move>,
    workers: &Workers,
) -> SearchResult<Unpacked<&'a S>> {
    // A start of another puzzle is ruled out, and is never opened.
    let cells = |start| encoding.codec.cells(start).unwrap_or_default();
    let starts: Vec<_> = problem.starts.iter().map(cells).collect();
    let new_search = || parts[0].subtree_search(parts, &starts);
    let with_worker_search = |_: &StopFlag, work: &mut dyn FnMut(&mut dyn SubtreeSearch)| {
        work(&mut *new_search());
    };
    let plan =
        ThreadPlan { workers, with_worker_search: &with_worker_search, answer_goal_requests: None };
    let mut iteration = Iteration::new(problem.solvable_starts(&mut run.budget)?);
    let max_bound = run.budget.max_cost();
    let conclusion = on_enough_threads(&mut run.budget, |budget| {
        Ok(iteration.deepen(max_bound, &mut *new_search(), Some(&plan), budget)?.conclusion())
    });
    let path = |route: &Route| encoding.path(problem.starts[route.start].clone(), &route.moves);
    let result = conclusion.and_then(|conclusion| match conclusion {
        Some(route) => match path(&route) {
            // An estimate of 0 stands for the goal, and only a forged table has one elsewhere.
            path if !run.goal.accepts(path.end()) => Ok(Outcome::GaveUp(Setback::DeadEnd)),
            path => run.found_path(path, Proved::least_cost(true)),
        },
        None => Ok(Outcome::Unreachable(Proof::Exhausted)),
    });
    if let (Err(_), Some((_, route))) = (&result, &iteration.findings.closest) {
        run.set_closest(&result, path(route).states().iter().rev());
    }
    result
}

/// Runs the search that serves any space.
pub(super) fn deepen<'a, S: SearchSpace, H: Heuristic<S>>(
    run: &mut Run<'_, Unpacked<&'a S>>,
    problem: &Problem<'a, S>,
    settings: Settings<'_, S, H>,
    routes: &SharedRoutes<S::State>,
    plan: Option<&ThreadPlan<'_>>,
) -> SearchResult<Unpacked<&'a S>> {
    let mut iteration = Iteration::new(problem.solvable_starts(&mut run.budget)?);
    let heap_bytes = problem.starts.first().map_or(0, |start| problem.space.heap_bytes(start));
    iteration.state_bytes = size_of::<(S::State, u64)>() + heap_bytes;
    let bounds_cost = settings.objective == Objective::Cost;
    let is_admissible = problem.admits(settings.heuristic);
    // Only an admissible estimate shows that a higher bound would find nothing within the limit.
    let max_bound = if bounds_cost && is_admissible { run.budget.max_cost() } else { u64::MAX };
    let conclusion = iterate(run, &mut iteration, max_bound, settings, routes, plan);
    let mut routes = routes.lock();
    let result = conclusion.and_then(|conclusion| match conclusion {
        Some(route) => {
            let states = routes.goals.remove(&route).expect("each goal leaves its states");
            let proved = match settings.objective {
                Objective::Moves => Proved::fewest_moves(true),
                _ => Proved::least_cost(is_admissible && !iteration.may_have_missed_cheaper()),
            };
            run.found_nodes(all_canonical(problem.space, states), proved)
        }
        None if routes.has_dead_ends && !is_admissible => Ok(Outcome::GaveUp(Setback::DeadEnd)),
        None => Ok(Outcome::Unreachable(Proof::Exhausted)),
    });
    if settings.objective == Objective::Cost
        && !matches!(result, Ok(Outcome::Found(_)))
        && let Some((estimate, route)) = &iteration.findings.closest
    {
        // A start that is past the bound is never visited, and so leaves no states.
        let states = match routes.closest.estimate {
            own if route.moves.is_empty() && own >= *estimate => {
                vec![problem.starts[route.start].clone()]
            }
            _ => std::mem::take(&mut routes.closest.states),
        };
        run.set_closest(&result, all_canonical(problem.space, states).iter().rev());
    }
    result
}

fn iterate<S: SearchSpace, H: Heuristic<S>>(
    run: &mut Run<'_, Unpacked<&S>>,
    iteration: &mut Iteration,
    max_bound: u64,
    settings: Settings<'_, S, H>,
    routes: &SharedRoutes<S::State>,
    plan: Option<&ThreadPlan<'_>>,
) -> Result<Option<Route>, Limit> {
    let Run { goal, recorder, budget, .. } = run;
    let is_tracing = recorder.is_tracing();
    let mut record =
        |parent: Option<&S::State>, state: &S::State, waiting: usize, budget: &mut Budget<'_>| {
            recorder.note_front(waiting, budget);
            parent.map_or(Ok(()), |parent| recorder.record_move(parent, state, budget))?;
            Ok(recorder.wants_edges())
        };
    on_enough_threads(budget, |budget| {
        let duplicates = Duplicates::table(true, budget);
        let domain = AnySpace::new(settings, Some(routes), |state| goal.accepts(state), duplicates)
            .observed_by(is_tracing.then_some(&mut record as Observer<'_, S::State>));
        let mut search = BoundedDfs::new(domain);
        let step = iteration.deepen(max_bound, &mut search, plan, budget);
        budget.stats_mut().store = search.domain.duplicates.has_table().then_some(Store::Hashed);
        Ok(step?.conclusion())
    })
}
