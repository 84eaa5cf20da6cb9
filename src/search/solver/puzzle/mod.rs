//! [`Solver`] on a built-in puzzle. Only the translation into rows of cells and back is generic.

mod cell_space;

use super::attempts::Attempts;
use super::cores::Cores;
use super::{Aim, Settings, Solver, advice, choice, unguided};
use crate::engine::clock::Instant;
use crate::engine::interface::solver::{CellRow, KeptData, MethodLog, PuzzleAnswer, PuzzleTask};
use crate::engine::path::Proved;
use crate::search::driver::run_unpacked;
use crate::search::problem::States;
use crate::search::trace::recorder::{Record, begin_trace};
use crate::space::heuristic::Heuristic;
use crate::{
    Bfs, Bidirectional, Limit, Limits, Outcome, Problem, Proof, Report, SearchSpace, Searcher,
    Setback,
};
use cell_space::CellSpace;
use std::cell::{Cell, RefCell};
use std::time::Duration;

type CellReport = Report<CellRow, u32>;

pub(super) fn solve<S: SearchSpace, H: Heuristic<S>, T: Cores<S, H>>(
    solver: &Solver<H, T>,
    problem: &Problem<'_, S>,
) -> Report<S::State, S::Move> {
    // The user's estimate reads the user's states, so the searches that it guides stay generic.
    if Solver::<H, T>::HAS_HEURISTIC && !suits_own_methods(problem) {
        return choice::solve(solver, problem);
    }
    let puzzle = problem.space.puzzle().expect("the space is a built-in puzzle");
    let (space, codec) = (CellSpace::new(puzzle.cells), puzzle.codec);
    let to_state = |row: &CellRow| codec.to_state(row);
    let problem = problem.translated(&space, |state| codec.to_row(state), &to_state, trace_rows);
    let mut report = solve_rows(&solver.settings, solver.cores.count(), &problem);
    if Solver::<H, T>::HAS_HEURISTIC {
        report.advice.push(advice::ESTIMATE_ON_PUZZLE.to_owned());
    }
    report.translated(&to_state, &|&index| codec.step(index))
}

/// Begins a trace. It is a function of its own so that the library compiles the recorder.
fn trace_rows<'a>(
    space: &'a CellSpace<'_>,
    starts: &[CellRow],
    max_states: usize,
) -> Box<dyn Record<CellRow, u32> + 'a> {
    begin_trace(space, starts, max_states)
}

/// A puzzle's own methods need a list of goals, and states that are all the puzzle's.
fn suits_own_methods<S: SearchSpace>(problem: &Problem<'_, S>) -> bool {
    problem.space.encoding().zip(problem.goals()).is_some_and(|(encoding, goals)| {
        !problem.starts.is_empty() && encoding.covers(problem.starts.iter().chain(goals))
    })
}

/// It is not generic and never inlined, so all that it calls is compiled once, in the library.
#[inline(never)]
fn solve_rows(
    settings: &Settings,
    threads: usize,
    problem: &Problem<'_, CellSpace<'_>>,
) -> CellReport {
    let (attempts, time_improving) = (&mut Attempts::new(problem), Cell::new(Duration::ZERO));
    let mut report = choice::find(settings.aim, attempts, &|aim, attempts| {
        if !suits_own_methods(problem) {
            let one_way = |problem: &Problem<'_, _>| Bfs::new().threads(threads).search(problem);
            return unguided::solve(aim, [&one_way, &both_ways], attempts);
        }
        (aim == Aim::Any).then(|| near_goal(attempts)).flatten().unwrap_or_else(|| {
            let began = Instant::now();
            let report = own_methods(settings, aim, threads, attempts);
            time_improving.set(time_improving.get() + began.elapsed());
            report
        })
    });
    if settings.aim == Aim::Any {
        let time = settings.improve.saturating_sub(time_improving.get());
        report = choice::shorten(attempts, report, time, None);
    }
    attempts.finish(report)
}

fn both_ways(problem: &Problem<'_, CellSpace<'_>>) -> CellReport {
    Bidirectional::new().search(problem)
}

/// Searches briefly from both ends. Returns `None` if that has settled nothing.
fn near_goal(attempts: &mut Attempts<'_, '_, CellSpace<'_>>) -> Option<CellReport> {
    let Problem { space, starts, .. } = attempts.problem;
    let expansions = space.puzzle.near_expansions(&starts[0]);
    // Most of each limit is left for the puzzle's own methods.
    let narrow = |left: &mut Limits| {
        left.expanded = expansions.min(left.expanded / 2);
        left.time = left.time.map(|time| time / 4);
    };
    let report = attempts.run_within("bidirectional", &narrow, &both_ways);
    match report.outcome {
        Outcome::LimitReached(Limit::Expanded) if starts.len() > 1 => {}
        Outcome::LimitReached(Limit::Expanded | Limit::Memory | Limit::Time) => return None,
        _ => return Some(report),
    }
    // Many starts make the search shallow. From the first alone it reaches further, but proves nothing.
    let report = attempts.run_within("bidirectional", &narrow, &|problem| {
        let mut first = problem.clone();
        first.starts = States::One(starts[0].clone());
        both_ways(&first)
    });
    let Outcome::Found(path) = report.outcome else { return None };
    Some(Report { outcome: Outcome::Found(path.proving(Proved::NOTHING, true)), ..report })
}

fn own_methods(
    settings: &Settings,
    aim: Aim,
    threads: usize,
    attempts: &mut Attempts<'_, '_, CellSpace<'_>>,
) -> CellReport {
    let problem = attempts.problem;
    let goals = problem.goals().unwrap_or_default();
    let [starts, goals] =
        [&problem.starts[..], goals].map(|rows| Vec::from_iter(rows.iter().map(|row| &row[..])));
    let (needs_proof, improve) = (aim == Aim::Shortest, settings.improve);
    let task = PuzzleTask { starts: &starts, goals: &goals, needs_proof, threads, improve };
    let name = problem.space.puzzle.first_method(&task, &settings.kept);
    let log = RefCell::new(MethodLog { name, advice: Vec::new() });
    let report =
        attempts.run(name, &|it| run_methods(it, &task, &settings.kept, &mut log.borrow_mut()));
    let MethodLog { name, advice } = log.into_inner();
    advice.iter().for_each(|sentence| attempts.advise(sentence));
    Report { method: Some(name), ..report }
}

fn run_methods(
    problem: &Problem<'_, CellSpace<'_>>,
    task: &PuzzleTask<'_>,
    kept: &KeptData,
    log: &mut MethodLog,
) -> CellReport {
    let space = problem.space;
    run_unpacked(problem, |run| match space.puzzle.solve(task, kept, log, &mut run.budget)? {
        PuzzleAnswer::Found { route, is_shortest } => {
            let start = problem.starts[route.start].clone();
            let step_bytes = size_of::<(CellRow, u32)>() + start.heap_bytes();
            run.budget.reserve_bytes(route.moves.len().saturating_mul(step_bytes))?;
            let encoding = space.encoding().expect("rows of cells have one");
            run.found_path(encoding.path(start, &route.moves), Proved::fewest_moves(is_shortest))
        }
        PuzzleAnswer::Unreachable => Ok(Outcome::Unreachable(Proof::Exhausted)),
        PuzzleAnswer::GaveUp(_) => Ok(Outcome::GaveUp(Setback::DeadEnd)),
    })
}
