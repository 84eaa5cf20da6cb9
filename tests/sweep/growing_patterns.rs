//! `Solver` on sliding boards: patterns that grow with the work, against IDA* with no tables.

use crate::common::Dice;
use crate::support::{Scratch, boards, random_board};
use searchspace::puzzles::{Board, Direction, SlidingPuzzle};
use searchspace::{
    Aim, CancelToken, IdaStar, Limit, Limits, Outcome, Path, Problem, Report, Searcher, Solver,
};
use std::time::Duration;

fn solver(threads: usize) -> impl Searcher<SlidingPuzzle> {
    Solver::new(Aim::Shortest).threads(threads)
}

/// The first of the shortest paths, by goal, then start, then move.
fn first_shortest(problem: &Problem<'_, SlidingPuzzle>) -> Option<Path<Board, Direction>> {
    let puzzle = problem.space();
    let paths = problem.goals().unwrap().iter().flat_map(|goal| {
        let search = IdaStar::new(puzzle.linear_conflicts(goal).unwrap());
        let starts = problem.starts().iter().cloned();
        search.search(&Problem::many(puzzle, starts, [goal.clone()])).into_path()
    });
    paths.min_by_key(Path::len)
}

/// Solves `problem`, and returns whether that took new tables.
fn grows(solver: &impl Searcher<SlidingPuzzle>, problem: &Problem<'_, SlidingPuzzle>) -> bool {
    let report = solver.search(problem);
    assert_eq!(report.path(), first_shortest(problem).as_ref(), "{problem:?}");
    if let Some(path) = report.path() {
        assert!(path.has_fewest_moves() && path.replay(problem.space()).is_ok());
    }
    assert_eq!(report.method(), Some("patterns"));
    has_grown(&report)
}

fn has_grown(report: &Report<Board, Direction>) -> bool {
    report.stats().table_time() > Duration::ZERO
}

/// A board that takes linear conflicts longer than the smallest patterns take to build.
fn hard(puzzle: &SlidingPuzzle) -> Problem<'_, SlidingPuzzle> {
    Problem::new(puzzle, puzzle.parse("1 5 8 4 6 / 2 3 x 7 9").unwrap(), puzzle.solved())
}

#[test]
fn any_shape_with_several_starts_and_goals() {
    let (dice, solver) = (&mut Dice(1), solver(1));
    for puzzle in boards(6) {
        for count in [1, 2, 3] {
            let [starts, goals] =
                [(); 2].map(|()| Vec::from_iter((0..count).map(|_| random_board(&puzzle, dice))));
            grows(&solver, &Problem::many(&puzzle, starts, goals));
        }
    }
}

#[test]
fn many_easy_boards_pay_for_tables_that_serve_other_goals() {
    let (puzzle, dice, solver) = (SlidingPuzzle::eight(), &mut Dice(2), solver(1));
    let grown = Vec::from_iter((0..40).map(|_| {
        let goal = puzzle.board(&[dice.shuffled(1..9), vec![0]].concat()).unwrap();
        let starts = puzzle.random_boards(&goal, dice.0).unwrap().take(2);
        grows(&solver, &Problem::many(&puzzle, starts, [goal.clone()]))
    }));
    assert!(!grown[0] && grown[..30].contains(&true), "{grown:?}");
}

#[test]
fn tables_and_threads_change_no_path() {
    let puzzle = SlidingPuzzle::new(5, 2).unwrap();
    let (problem, alone) = (hard(&puzzle), solver(1));
    let first = alone.search(&problem);
    assert!(has_grown(&first) && first.path() == first_shortest(&problem).as_ref());
    let again = alone.search(&problem);
    assert!(again.stats().expanded() < first.stats().expanded());
    for report in [again, solver(3).search(&problem)] {
        assert_eq!(report.path(), first.path());
    }
}

#[test]
fn limits_hold_and_leave_the_solver_sound() {
    let puzzle = SlidingPuzzle::new(5, 2).unwrap();
    let solver = solver(1);
    let under = |limits: Limits| solver.search(&hard(&puzzle).limits(limits));
    let cancelled = CancelToken::new();
    cancelled.cancel();
    for (limits, limit) in [
        (Limits::new().expanded(100), Limit::Expanded),
        (Limits::new().time(Duration::ZERO), Limit::Time),
        (Limits::new().cancelled_by(&cancelled), Limit::Cancelled),
        (Limits::new().memory(100), Limit::Memory),
        (Limits::new().depth(20), Limit::Depth),
        (Limits::new().cost(20), Limit::Cost),
    ] {
        assert_eq!(*under(limits).outcome(), Outcome::LimitReached(limit));
    }
    let free = under(Limits::new());
    let len = free.path().unwrap().len();
    assert_eq!(under(Limits::new().depth(len)).path(), free.path());
    assert_eq!(*under(Limits::new().depth(len - 1)).outcome(), Outcome::LimitReached(Limit::Depth));
    assert_eq!(under(Limits::new().expanded(100)).stats().expanded(), 100);
    // Room for the tables but not for their search, and then for neither.
    assert!(has_grown(&free));
    for bytes in [35_000, 15_000] {
        let cramped = under(Limits::new().memory(bytes));
        assert!(cramped.path() == free.path() && cramped.stats().peak_bytes() <= bytes);
    }
}

#[test]
#[ignore = "slow"]
fn a_cache_keeps_the_larger_tables_and_loads_them_when_they_pay() {
    let (puzzle, scratch) = (SlidingPuzzle::eight(), Scratch::new("growing"));
    let run = || {
        let solver = Solver::new(Aim::Shortest).pattern_cache(&scratch.0, |line| panic!("{line}"));
        let search = |board| solver.search(&Problem::new(&puzzle, board, puzzle.solved()));
        let reports = puzzle.random_boards(&puzzle.solved(), 1).unwrap().take(3000).map(search);
        reports.map(|it| (it.stats().expanded(), it.into_path())).unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let (cold, paths) = run();
    assert!(std::fs::read_dir(&scratch.0).unwrap().count() > 1);
    let (warm, same_paths) = run();
    assert!(paths == same_paths && warm.iter().sum::<u64>() < cold.iter().sum());
}
