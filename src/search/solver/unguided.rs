//! The search with no estimate: breadth first, and for any path also depth first, in turns.
//!
//! Breadth-first search is complete on an endless space, and its paths are short. Where goals are
//! deep but many, as in a game of patience, a dive finds one hundreds of times sooner. Nothing tells
//! the two cases apart beforehand. So both searches run, and get the same work in growing turns.

use super::Aim;
use super::advice;
use super::attempts::{Attempts, Search, combined, is_out_of_memory, needs_more_expansions};
use super::turns::Turns;
use crate::search::dfs::DepthFirst;
use crate::search::driver::run_unpacked;
use crate::{Limit, Problem, Report, SearchSpace, Stats};
use std::cell::Cell;

/// The expansions of a first breadth-first search alone. Most problems end there, and never pay for
/// setting up the turns.
const FIRST_EXPANSIONS: u64 = 128;

pub(super) fn solve<S: SearchSpace>(
    aim: Aim,
    [one_way, two_way]: [Search<'_, S>; 2],
    attempts: &mut Attempts<'_, '_, S>,
) -> Report<S::State, S::Move> {
    let Problem { space, .. } = attempts.problem;
    // Two searches of half the depth store about the square root of the states.
    let (name, breadth) = match attempts.problem.goals() {
        Some([goal, ..]) if space.try_predecessors(goal, |_, _| ()) => ("bidirectional", two_way),
        goals => {
            if advice::has_predecessors(*space) {
                match goals {
                    None => attempts.advise(advice::PREDECESSORS_NEED_GOALS),
                    Some([_, ..]) => attempts.advise(advice::PREDECESSORS_NOT_OFFERED),
                    Some([]) => {}
                }
            }
            ("bfs", one_way)
        }
    };
    if aim == Aim::Shortest {
        return attempts.run(name, breadth);
    }
    let mut report = attempts.run_briefly(name, FIRST_EXPANSIONS, breadth);
    if needs_more_expansions(&report) {
        let has_dive_won = Cell::new(false);
        report = attempts.run(name, &|problem| take_turns(problem, breadth, &has_dive_won));
        if has_dive_won.get() {
            report.method = Some("dfs");
        }
        // Each has had half of the memory.
        if is_out_of_memory(&report) {
            report = attempts.run(name, breadth);
        }
    }
    if is_out_of_memory(&report) {
        report = attempts.run("dfs", &|problem| dive_alone(problem));
    }
    report
}

/// Does what `Dfs` does, by the code that the turns have compiled already.
fn dive_alone<S: SearchSpace>(problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
    let never: &dyn Fn(&Stats) -> bool = &|_| false;
    run_unpacked(problem, |run| {
        Ok(DepthFirst::new(run)?.resume(run, never)?.expect("it never pauses"))
    })
}

fn take_turns<S: SearchSpace>(
    problem: &Problem<'_, S>,
    breadth: Search<'_, S>,
    has_dive_won: &Cell<bool>,
) -> Report<S::State, S::Move> {
    let state_bytes = size_of::<S::State>() + problem.space.heap_bytes(&problem.starts[0]);
    let turns = &Turns::new(state_bytes, problem.get_limits().expanded);
    let [wide, deep] = [0, 1].map(|side| {
        let mut half = problem.clone();
        turns.halve(side, &mut half.options);
        half
    });
    let mut wide_report = None;
    let deep_report = run_unpacked(&deep, |run| {
        let (mut search, mut answer) = (DepthFirst::new(run)?, None);
        let ending = turns.alternate(
            &mut |pauses| {
                answer = search.resume(run, pauses)?;
                Ok(answer.is_some())
            },
            &mut |pacer| {
                let mut paced = wide.clone();
                paced.options.pacer = Some(pacer);
                is_out_of_memory(wide_report.insert(breadth(&paced)))
            },
        );
        has_dive_won.set(ending.is_some());
        // If the other search has ended first, this outcome is never shown.
        ending.unwrap_or(Err(Limit::Expanded))?;
        answer.ok_or(Limit::Expanded)
    });
    let Some(wide_report) = wide_report else { return deep_report };
    let stats = |winner: Stats, loser: Stats| Stats {
        peak_bytes: winner.peak_bytes + loser.peak_bytes,
        ..combined(loser, winner)
    };
    match has_dive_won.get() {
        true => Report { stats: stats(deep_report.stats, wide_report.stats), ..deep_report },
        false => Report { stats: stats(wide_report.stats, deep_report.stats), ..wide_report },
    }
}
