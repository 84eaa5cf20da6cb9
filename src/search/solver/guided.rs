//! The searches that an estimate guides.

use super::attempts::{Attempts, is_out_of_memory, needs_more_expansions};
use super::cores::{Borrowed, Cores};
use crate::engine::clock::Instant;
use crate::space::heuristic::Heuristic;
use crate::{AStar, Limit, Limits, Outcome, Path, Report, SearchSpace, Searcher, Setback};
use std::time::Duration;

/// The weight of the estimate in the first search for any path.
const WEIGHT: f64 = 3.0;
/// The most expansions of that search. One that needs more is likely to be lost on a plateau.
const WEIGHTED_EXPANSIONS: u64 = 1 << 20;
/// The width of the first beam that takes over from it.
const FIRST_RESCUE_WIDTH: usize = 1000;
/// Each of those beams is this many times as wide as the last.
const RESCUE_WIDENING: usize = 8;

/// The width of the first beam that looks for a better path.
const FIRST_IMPROVING_WIDTH: usize = 4;
/// Each of those beams is this many times as wide as the last, until the time is nearly up.
const IMPROVING_WIDENING: usize = 4;
/// The share of the time left that the last beam is sized for. One that is cut short gives nothing.
const LAST_BEAM_SHARE: f64 = 0.75;

/// Finds a cheapest path under an admissible estimate.
pub(super) fn shortest<S: SearchSpace, H: Heuristic<S>>(
    heuristic: &H,
    cores: &impl Cores<S, H>,
    attempts: &mut Attempts<'_, '_, S>,
) -> Report<S::State, S::Move> {
    // No method expands fewer states under a consistent estimate.
    let report = attempts.run("astar", &|problem| AStar::new(Borrowed(heuristic)).search(problem));
    // A front as large as what lies behind it shows a tree-like space. On a map, IDA* would walk
    // the same states again without end.
    let is_tree_like = report.stats.peak_front >= report.stats.expanded / 4;
    if is_out_of_memory(&report) && is_tree_like {
        return attempts.run("ida", &|problem| cores.ida(heuristic, problem));
    }
    report
}

/// Finds any path.
pub(super) fn any<S: SearchSpace, H: Heuristic<S>>(
    heuristic: &H,
    cores: &impl Cores<S, H>,
    attempts: &mut Attempts<'_, '_, S>,
) -> Report<S::State, S::Move> {
    // Under a good estimate it walks straight to the goal, where a beam pays its width at each step.
    let astar = AStar::new(Borrowed(heuristic)).weight(WEIGHT).expect("the weight is valid");
    let report = attempts.run_briefly("astar", WEIGHTED_EXPANSIONS, &|it| astar.search(it));
    if !needs_more_expansions(&report) && !is_out_of_memory(&report) {
        return report;
    }
    let mut width = FIRST_RESCUE_WIDTH;
    loop {
        let report = attempts.run("beam", &|problem| cores.beam(heuristic, width, problem));
        // A beam that was never full has left out only the estimate's dead ends.
        let has_given_up = matches!(report.outcome, Outcome::GaveUp(Setback::DeadEnd));
        if !has_given_up || report.stats.peak_front < width as u64 {
            return report;
        }
        width = width.saturating_mul(RESCUE_WIDENING);
    }
}

/// Runs ever wider beams for up to `time`, each for a better path than the `best` so far.
///
/// A best-first search keeps the first way that it finds out of each trouble, and shortening mends
/// only what lies near that way. A beam compares whole layers, so it finds other plans.
pub(super) fn improve<S: SearchSpace, H: Heuristic<S>>(
    heuristic: &H,
    cores: &impl Cores<S, H>,
    attempts: &mut Attempts<'_, '_, S>,
    mut best: Report<S::State, S::Move>,
    time: Duration,
) -> Report<S::State, S::Move> {
    let (began, mut width) = (Instant::now(), FIRST_IMPROVING_WIDTH);
    let time_left = || time.saturating_sub(began.elapsed());
    while let Some(path) = best.path().filter(|path| !path.has_least_cost()) {
        let (cost, depth) = (path.cost().unwrap_or(u64::MAX), depth_to_beat(path));
        let narrow = |left: &mut Limits| {
            left.depth = left.depth.min(depth);
            left.time = Some(time_left().min(left.time.unwrap_or(Duration::MAX)));
            // The rest of a limit on expansions is left for shortening.
            left.expanded -= left.expanded / 4;
        };
        let report = attempts.run_within("beam", &narrow, &|it| cores.beam(heuristic, width, it));
        let stats = report.stats;
        match &report.outcome {
            Outcome::Found(path) if path.cost().is_some_and(|new| new < cost) => best = report,
            Outcome::LimitReached(limit) if !matches!(limit, Limit::Depth | Limit::Cost) => break,
            _ => {}
        }
        let seconds_each = stats.time.as_secs_f64() / stats.expanded.max(1) as f64;
        // A wider beam finds no more than one that was never full.
        match next_width(width, seconds_each * depth as f64, time_left()) {
            Some(next) if stats.peak_front >= width as u64 => width = next,
            _ => break,
        }
    }
    best
}

/// Returns the most moves that a beam may make in search of a cheaper path than this one.
fn depth_to_beat<State, Move>(path: &Path<State, Move>) -> usize {
    match path.cost() == Some(path.len() as u64) {
        true => path.len().saturating_sub(1),
        // Where moves differ in cost, a cheaper path may be longer.
        false => 2 * path.len(),
    }
}

/// Returns the width of the next beam, given what each unit of width costs. The last beam is as wide
/// as the time allows, and after it there is `None`.
fn next_width(width: usize, seconds_per_width: f64, time_left: Duration) -> Option<usize> {
    // The cast saturates, also where no time has been measured.
    let affordable = (LAST_BEAM_SHARE * time_left.as_secs_f64() / seconds_per_width) as usize;
    let wider = width.saturating_mul(IMPROVING_WIDENING);
    let next = if affordable / IMPROVING_WIDENING >= wider { wider } else { affordable };
    (next > width).then_some(next)
}
