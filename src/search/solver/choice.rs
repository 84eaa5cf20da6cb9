//! Which method runs, and why.

use super::attempts::{Attempts, is_out_of_memory};
use super::cores::{Borrowed, Cores};
use super::two_way::bidirectional;
use super::{Aim, Settings, Solver};
use crate::space::heuristic::Heuristic;
use crate::{
    AStar, Dfs, Dijkstra, Limit, Outcome, Path, Problem, Report, SearchSpace, Searcher, Setback,
};
use std::time::Duration;

const GREEDY_WEIGHT: f64 = 3.0;
/// Weighted A* that needs more expansions is likely to be lost on a plateau.
const GREEDY_EXPANSIONS: u64 = 1 << 20;
const FIRST_BEAM_WIDTH: usize = 1000;

/// Solves a problem on a space that has no methods of its own.
pub(super) fn solve<S: SearchSpace, H: Heuristic<S>, T: Cores<S, H>>(
    solver: &Solver<H, T>,
    problem: &Problem<'_, S>,
) -> Report<S::State, S::Move> {
    solve_by(&solver.settings, problem, |aim, attempts| pursue(solver, aim, attempts))
}

/// Finds a path with `pursue`, and shortens it as the settings ask.
pub(super) fn solve_by<'p, 'a, S: SearchSpace>(
    settings: &Settings,
    problem: &'p Problem<'a, S>,
    pursue: impl Fn(Aim, &mut Attempts<'p, 'a, S>) -> Report<S::State, S::Move>,
) -> Report<S::State, S::Move> {
    let mut attempts = Attempts::new(problem);
    let mut report = pursue(settings.aim, &mut attempts);
    if settings.aim == Aim::Any {
        // A shorter or cheaper path may be within those limits.
        if matches!(report.outcome, Outcome::LimitReached(Limit::Depth | Limit::Cost)) {
            report = pursue(Aim::Shortest, &mut attempts);
        }
        let time = settings.improve.saturating_sub(attempts.time_improving);
        report = shorten(&mut attempts, report, time);
    }
    attempts.finish(report)
}

/// Runs the method that suits the problem, and then those that may succeed where it has failed.
fn pursue<S: SearchSpace, H: Heuristic<S>, T: Cores<S, H>>(
    solver: &Solver<H, T>,
    aim: Aim,
    attempts: &mut Attempts<'_, '_, S>,
) -> Report<S::State, S::Move> {
    let (problem, cores) = (attempts.problem, &solver.cores);
    if Solver::<H, T>::HAS_HEURISTIC
        && let Some(heuristic) = &solver.heuristic
    {
        match aim {
            // Only an estimate can lead further than the memory holds whole layers.
            Aim::Any => return greedy(heuristic, cores, attempts),
            // No method expands fewer states under a consistent estimate.
            Aim::Shortest if problem.admits(heuristic) => return astar(heuristic, cores, attempts),
            // An estimate that may be too high would prove nothing.
            Aim::Shortest => {}
        }
    }
    // Counting moves proves nothing about their cost.
    if aim == Aim::Shortest && !problem.space.has_unit_costs() {
        return attempts.run("dijkstra", |problem| Dijkstra::new().search(problem));
    }
    unguided(aim, cores, bidirectional, attempts)
}

fn astar<S: SearchSpace, H: Heuristic<S>>(
    heuristic: &H,
    cores: &impl Cores<S, H>,
    attempts: &mut Attempts<'_, '_, S>,
) -> Report<S::State, S::Move> {
    let report = attempts.run("astar", |it| AStar::new(Borrowed(heuristic)).search(it));
    // A front as large as what lies behind it shows a tree-like space. On a map, IDA* would walk
    // the same states again without end.
    let is_tree_like = report.stats.peak_front >= report.stats.expanded / 4;
    if is_out_of_memory(&report) && is_tree_like {
        return attempts.run("ida", |problem| cores.ida(heuristic, problem));
    }
    report
}

fn greedy<S: SearchSpace, H: Heuristic<S>>(
    heuristic: &H,
    cores: &impl Cores<S, H>,
    attempts: &mut Attempts<'_, '_, S>,
) -> Report<S::State, S::Move> {
    // Under a good estimate it walks straight to the goal, where a beam pays its width at each step.
    let astar = AStar { heuristic: Borrowed(heuristic), weight: GREEDY_WEIGHT };
    let first = attempts.run_briefly("astar", GREEDY_EXPANSIONS, |problem| astar.search(problem));
    if let Some(report) = first.filter(|it| !is_out_of_memory(it)) {
        return report;
    }
    // A beam that drops no state is complete, so this ends with an answer or at a limit.
    let mut width = FIRST_BEAM_WIDTH;
    loop {
        let report = attempts.run("beam", |problem| cores.beam(heuristic, width, problem));
        if !matches!(report.outcome, Outcome::GaveUp(Setback::DeadEnd)) {
            return report;
        }
        width = width.saturating_mul(8);
    }
}

/// Searches breadth first, which is the quickest for each state, and complete on an endless space.
pub(super) fn unguided<'a, S: SearchSpace, H>(
    aim: Aim,
    cores: &impl Cores<S, H>,
    bidirectional: impl Fn(&Problem<'a, S>) -> Report<S::State, S::Move>,
    attempts: &mut Attempts<'_, 'a, S>,
) -> Report<S::State, S::Move> {
    let problem = attempts.problem;
    // Two searches of half the depth store about the square root of the states.
    let is_two_way = problem
        .goals()
        .and_then(<[_]>::first)
        .is_some_and(|goal| problem.space.try_predecessors(goal, |_, _| ()));
    let report = match is_two_way {
        true => attempts.run("bidirectional", bidirectional),
        false => attempts.run("bfs", |problem| cores.bfs(problem)),
    };
    // Where goals are deep but many, as in a puzzle of constraints, a dive finds one.
    if aim == Aim::Any && is_out_of_memory(&report) {
        return attempts.run("dfs", |problem| Dfs::new().search(problem));
    }
    report
}

/// Shortens the path of `report`, for up to `time`.
fn shorten<S: SearchSpace>(
    attempts: &mut Attempts<'_, '_, S>,
    report: Report<S::State, S::Move>,
    time: Duration,
) -> Report<S::State, S::Move> {
    // A path of the fewest moves has no loop and no short cut, though a longer one may cost less.
    let may_gain =
        |path: &Path<_, _>| !(path.has_least_cost() || (path.has_fewest_moves() && time.is_zero()));
    match (report.outcome, report.method) {
        (Outcome::Found(path), Some(name)) if may_gain(&path) => {
            let shorter = attempts.run(name, |problem| problem.shorten_for(path, time));
            Report { trace: report.trace, ..shorter }
        }
        (outcome, _) => Report { outcome, ..report },
    }
}
