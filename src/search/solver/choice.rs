//! Which method runs, and why.

use super::attempts::Attempts;
use super::cores::{Borrowed, Cores};
use super::two_way::bidirectional;
use super::{Aim, Solver};
use crate::engine::graph::PuzzleMethodKind::{
    self, Construction, Deepening, Patterns, Phases, PruningTable, WordChain,
};
use crate::space::heuristic::Heuristic;
use crate::{
    AStar, Dfs, Dijkstra, Limit, Outcome, Path, Problem, Report, SearchSpace, Searcher, Setback,
};
use std::time::Duration;

/// The states that a first look for a near goal generates: about a millisecond's worth.
const NEAR_STATES: u64 = 10_000;
/// The expansions of an exact search on a puzzle that no recipe has solved: some seconds' worth.
const LAST_RESORT_EXPANSIONS: u64 = 10_000_000;
const GREEDY_WEIGHT: f64 = 3.0;
/// Weighted A* that needs more expansions is likely to be lost on a plateau.
const GREEDY_EXPANSIONS: u64 = 1 << 20;
const FIRST_BEAM_WIDTH: usize = 1000;

#[derive(Clone, Copy)]
enum Choice {
    Puzzle(PuzzleMethodKind),
    AStar,
    Dijkstra,
    Greedy,
    BreadthFirst,
}

/// Picks the method that runs first.
fn choose<S: SearchSpace, H: Heuristic<S>, T>(
    solver: &Solver<H, T>,
    aim: Aim,
    problem: &Problem<'_, S>,
) -> Choice {
    let offers = |kind| solver.puzzle_methods.offer(kind, problem);
    let heuristic = solver.heuristic.as_ref();
    match aim {
        // Tables that know the family prune far more than those that fit any puzzle.
        Aim::Shortest if offers(Patterns) => Choice::Puzzle(Patterns),
        // The family's own bound prunes as much as a large table does, at no price.
        Aim::Shortest if offers(Deepening) => Choice::Puzzle(Deepening),
        // It grows with the work, so an easy problem stays cheap, and it reaches deeper than a
        // search that stores its states.
        Aim::Shortest if offers(PruningTable) => Choice::Puzzle(PruningTable),
        // No method expands fewer states under a consistent estimate. One that may be too high
        // would prove nothing.
        Aim::Shortest if heuristic.is_some_and(|it| problem.admits(it)) => Choice::AStar,
        // Counting moves proves nothing about their cost.
        Aim::Shortest if !problem.space.has_unit_costs() => Choice::Dijkstra,
        // The user has asked for them, and they give far shorter paths than a chain.
        Aim::Any if offers(Phases) => Choice::Puzzle(Phases),
        // It needs no table, and its paths are shorter than a chain's.
        Aim::Any if offers(Construction) => Choice::Puzzle(Construction),
        // Its time is polynomial in the number of pieces, where a guided search may never end.
        Aim::Any if offers(WordChain) => Choice::Puzzle(WordChain),
        // Only an estimate can lead further than the memory holds whole layers.
        Aim::Any if heuristic.is_some() => Choice::Greedy,
        // The quickest for each state, and complete on an endless space too.
        _ => Choice::BreadthFirst,
    }
}

pub(super) fn solve<S: SearchSpace, H: Heuristic<S>, T: Cores<S, H>>(
    solver: &Solver<H, T>,
    problem: &Problem<'_, S>,
) -> Report<S::State, S::Move> {
    let mut attempts = Attempts::new(problem);
    let mut report = pursue(solver, solver.aim, &mut attempts);
    if solver.aim == Aim::Any {
        // A shorter or cheaper path may be within those limits.
        if matches!(report.outcome, Outcome::LimitReached(Limit::Depth | Limit::Cost)) {
            report = pursue(solver, Aim::Shortest, &mut attempts);
        }
        let time = solver.improve.saturating_sub(attempts.time_improving);
        report = shorten(&mut attempts, report, time);
    }
    attempts.finish(report)
}

/// Runs the chosen method, and then those that may succeed where it has failed.
fn pursue<S: SearchSpace, H: Heuristic<S>, T: Cores<S, H>>(
    solver: &Solver<H, T>,
    aim: Aim,
    attempts: &mut Attempts<'_, '_, S>,
) -> Report<S::State, S::Move> {
    let (heuristic, cores) = (solver.heuristic.as_ref(), &solver.cores);
    match choose(solver, aim, attempts.problem) {
        Choice::Puzzle(kind) => puzzle(solver, aim, kind, attempts),
        Choice::Dijkstra => attempts.run("dijkstra", |problem| Dijkstra::new().search(problem)),
        // The constant keeps a solver with no heuristic from compiling the guided methods.
        Choice::AStar if const { size_of::<Option<H>>() > 0 } => {
            astar(heuristic.expect("it was chosen for that"), cores, attempts)
        }
        Choice::Greedy if const { size_of::<Option<H>>() > 0 } => {
            greedy(heuristic.expect("it was chosen for that"), cores, attempts)
        }
        _ => breadth_first(aim, cores, attempts),
    }
}

fn puzzle<S: SearchSpace, H, T: Cores<S, H>>(
    solver: &Solver<H, T>,
    aim: Aim,
    kind: PuzzleMethodKind,
    attempts: &mut Attempts<'_, '_, S>,
) -> Report<S::State, S::Move> {
    let (methods, threads) = (&solver.puzzle_methods, solver.cores.count());
    // A recipe makes a long path even to a goal that is a few moves away.
    if matches!(kind, Construction | WordChain) {
        let mut moves = 1;
        attempts.problem.space.successors(&attempts.problem.starts[0], |_, _| moves += 1);
        let near = attempts.run_briefly("bidirectional", NEAR_STATES / moves, bidirectional);
        if let Some(report) = near.filter(|it| !is_out_of_memory(it)) {
            return report;
        }
    }
    let mut improving = Duration::ZERO;
    let mut run = |kind, problem: &Problem<'_, S>| {
        methods.solve(kind, problem, threads, solver.improve, &mut improving)
    };
    let mut report = attempts.run(kind.name(), |problem| run(kind, problem));
    let fallback = match kind {
        // A phase may be too large to search.
        Phases => Some(WordChain),
        // It takes the pairs of a start and a goal one by one, and they may be too many.
        Deepening => Some(PruningTable),
        _ => None,
    };
    if let (Some(next), Outcome::GaveUp(_)) = (fallback, &report.outcome)
        && methods.offer(next, attempts.problem)
    {
        report = attempts.run(next.name(), |problem| run(next, problem));
    }
    // A chain cannot keep the rules of a bandaged puzzle, and a search can.
    if aim == Aim::Any
        && matches!(report.outcome, Outcome::GaveUp(Setback::DeadEnd))
        && methods.offer(PruningTable, attempts.problem)
    {
        let exact = |problem: &Problem<'_, S>| run(PruningTable, problem);
        let name = PruningTable.name();
        report = attempts.run_briefly(name, LAST_RESORT_EXPANSIONS, exact).unwrap_or(report);
    }
    attempts.time_improving += improving;
    report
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

fn breadth_first<S: SearchSpace, H>(
    aim: Aim,
    cores: &impl Cores<S, H>,
    attempts: &mut Attempts<'_, '_, S>,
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

fn is_out_of_memory<State, Move>(report: &Report<State, Move>) -> bool {
    matches!(report.outcome, Outcome::LimitReached(Limit::Memory))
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
