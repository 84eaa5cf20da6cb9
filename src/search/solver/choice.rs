//! Which method runs on a space that has none of its own, and why.

use super::attempts::Attempts;
use super::cores::Cores;
use super::two_way::bidirectional;
use super::{Aim, Solver, advice, guided, layered, unguided};
use crate::engine::clock::Instant;
use crate::search::shorten::DeadEndTest;
use crate::space::heuristic::{DEAD_END, Heuristic};
use crate::space::if_present;
use crate::{Dijkstra, Limit, Outcome, Path, Problem, Report, SearchSpace, Searcher};
use std::cell::Cell;
use std::time::Duration;

/// The beams get this many of every four parts of the time to improve. Shortening gets the rest.
const BEAM_QUARTERS: u32 = 3;

pub(super) fn solve<S: SearchSpace, H: Heuristic<S>, T: Cores<S, H>>(
    solver: &Solver<H, T>,
    problem: &Problem<'_, S>,
) -> Report<S::State, S::Move> {
    let (settings, attempts) = (&solver.settings, &mut Attempts::new(problem));
    let mut report = find(settings.aim, attempts, &|aim, attempts| pursue(solver, aim, attempts));
    let has_threaded_form = matches!(report.method, Some("bfs" | "ida" | "beam" | layered::NAME));
    if solver.cores.count() != 1 && !has_threaded_form {
        attempts.advise(advice::THREADS_NOT_USED);
    }
    if settings.aim == Aim::Any {
        let mut time = attempts.time_left(settings.improve);
        if_present(problem.space.dominance().filter(|_| !time.is_zero()), |_| {
            let (heuristic, time) = (solver.heuristic.as_ref(), std::mem::take(&mut time));
            layered::improve(heuristic, &solver.cores, attempts, &mut report, time);
            Some(())
        });
        if Solver::<H, T>::HAS_HEURISTIC
            && let Some(heuristic) = &solver.heuristic
            && !time.is_zero()
        {
            let (began, share) = (Instant::now(), time / 4 * BEAM_QUARTERS);
            report = guided::improve(heuristic, &solver.cores, attempts, report, share);
            time = time.saturating_sub(began.elapsed());
        }
        let is_dead_end =
            solver.heuristic.as_ref().map(|it| |state: &_| it.estimate(state) == DEAD_END);
        report = shorten(attempts, report, time, is_dead_end.as_ref().map(|test| test as _));
    }
    attempts.finish(report)
}

/// Runs the methods for an aim.
type Pursue<'f, 'p, 'a, S> =
    &'f dyn Fn(
        Aim,
        &mut Attempts<'p, 'a, S>,
    ) -> Report<<S as SearchSpace>::State, <S as SearchSpace>::Move>;

/// Finds a first path within the limits on depth and cost.
pub(super) fn find<'p, 'a, S: SearchSpace>(
    aim: Aim,
    attempts: &mut Attempts<'p, 'a, S>,
    pursue: Pursue<'_, 'p, 'a, S>,
) -> Report<S::State, S::Move> {
    let report = pursue(aim, attempts);
    match report.outcome {
        // A shorter or cheaper path may be within those limits.
        Outcome::LimitReached(Limit::Depth | Limit::Cost) if aim == Aim::Any => {
            pursue(Aim::Shortest, attempts)
        }
        _ => report,
    }
}

/// Runs the method that suits the problem, and then those that may succeed where it has failed.
fn pursue<S: SearchSpace, H: Heuristic<S>, T: Cores<S, H>>(
    solver: &Solver<H, T>,
    aim: Aim,
    attempts: &mut Attempts<'_, '_, S>,
) -> Report<S::State, S::Move> {
    let (problem, cores) = (attempts.problem, &solver.cores);
    // It returns `None` for a space with no dominance rule.
    let by_layers = |heuristic, attempts: &mut Attempts<'_, '_, S>| {
        if_present(problem.space.dominance(), |_| {
            Some(layered::solve(aim, heuristic, cores, attempts))
        })
    };
    if Solver::<H, T>::HAS_HEURISTIC
        && let Some(heuristic) = &solver.heuristic
    {
        if aim == Aim::Any {
            // Only an estimate can lead further than the memory holds whole layers.
            return guided::any(heuristic, cores, attempts);
        } else if problem.admits(heuristic) {
            let report = by_layers(Some(heuristic), attempts);
            return report.unwrap_or_else(|| guided::shortest(heuristic, cores, attempts));
        } else if solver.settings.aim == Aim::Shortest {
            attempts.advise(match heuristic.is_admissible(problem.space, problem.goals()) {
                true => advice::ESTIMATE_NOT_SYMMETRIC,
                false => advice::ESTIMATE_NOT_ADMISSIBLE,
            });
        }
    }
    if let Some(report) = by_layers(None, attempts) {
        return report;
    }
    // Counting moves proves nothing about their cost.
    if aim == Aim::Shortest && !problem.space.has_unit_costs() {
        return dijkstra(attempts);
    }
    unguided::solve(aim, [&|problem| cores.bfs(problem), &bidirectional], attempts)
}

fn dijkstra<S: SearchSpace>(attempts: &mut Attempts<'_, '_, S>) -> Report<S::State, S::Move> {
    let Problem { space, starts, .. } = attempts.problem;
    let report = attempts.run("dijkstra", &|problem| Dijkstra::new().search(problem));
    if report.stats.expanded == 0 {
        return report;
    }
    // The moves of the path are the sample, or else those of a start.
    let mut costs_are_1 = true;
    match report.path() {
        Some(path) => costs_are_1 = path.cost() == Some(path.len() as u64),
        None => space.successors(&starts[0], |step, next| {
            costs_are_1 &= space.cost(&starts[0], &step, &next) == 1;
        }),
    }
    if costs_are_1 {
        attempts.advise(advice::UNIT_COSTS_NOT_DECLARED);
    } else if advice::has_predecessors(*space) {
        attempts.advise(advice::PREDECESSORS_NEED_UNIT_COSTS);
    }
    report
}

/// Shortens the path of `report`, for up to `time`.
pub(super) fn shorten<S: SearchSpace>(
    attempts: &mut Attempts<'_, '_, S>,
    report: Report<S::State, S::Move>,
    time: Duration,
    is_dead_end: Option<DeadEndTest<'_, S::State>>,
) -> Report<S::State, S::Move> {
    // A path of the fewest moves has no loop and no short cut, though a longer one may cost less.
    let may_gain =
        |path: &Path<_, _>| !(path.has_least_cost() || (path.has_fewest_moves() && time.is_zero()));
    match (report.outcome, report.method) {
        (Outcome::Found(path), Some(name)) if may_gain(&path) => {
            let path = Cell::new(Some(path));
            let once = || path.take().expect("the search runs once");
            let shorter =
                attempts.run(name, &|problem| problem.shorten_for(once(), time, is_dead_end));
            Report { trace: report.trace, ..shorter }
        }
        (outcome, _) => Report { outcome, ..report },
    }
}
