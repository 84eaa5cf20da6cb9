//! The built-in heuristics never overestimate, and updating them move by move changes nothing.

use crate::common::{Dice, depths, predecessors};
use crate::judge::answer;
use crate::puzzles::RULES;
use searchspace::heuristic::{Admissible, Blind, Heuristic, Max};
use searchspace::puzzles::*;
use searchspace::*;

#[test]
#[ignore = "slow"]
fn board_estimates_never_exceed_the_distance() {
    let mut dice = Dice(1);
    for (width, height) in [(1, 1), (8, 1), (1, 8), (2, 2), (3, 2), (2, 3), (4, 2), (2, 4), (3, 3)]
    {
        let puzzle = SlidingPuzzle::new(width, height).unwrap();
        let random = puzzle.board(&dice.shuffled(0..(width * height) as u8)).unwrap();
        for goal in
            [random, puzzle.solved()].into_iter().take(if width * height > 8 { 1 } else { 2 })
        {
            let manhattan = puzzle.manhattan(&goal).unwrap();
            let conflicts = puzzle.linear_conflicts(&goal).unwrap();
            for (board, distance) in depths(&puzzle, &[goal]) {
                let (low, high) = (manhattan.estimate(&board), conflicts.estimate(&board));
                assert!(low <= high && high <= distance as u64, "{board}");
                assert_eq!((low == 0, high % 2), (distance == 0, distance as u64 % 2), "{board}");
            }
        }
    }
}

#[test]
fn a_third_of_the_broken_pairs_never_exceeds_the_distance() {
    let mut dice = Dice(2);
    for (len, rule) in (1..=7).flat_map(|len| RULES.map(|rule| (len, rule))) {
        let game = Perestanovka::new(len, rule).unwrap();
        let target = game.row(&dice.shuffled(0..len as u8)).unwrap();
        let (raw, bound) =
            (game.broken_pairs(&target).unwrap(), game.lower_bound(&target).unwrap());
        let backwards = from_fn(|row: &Row| predecessors(&game, row).into_iter().map(|way| way.1));
        for (row, distance) in depths(&backwards, std::slice::from_ref(&target)) {
            let is_broken = |pair: &&[u8]| !target.signs().windows(2).any(|whole| whole == *pair);
            let broken = row.signs().windows(2).filter(is_broken).count() as u64;
            assert_eq!((raw.estimate(&row), bound.estimate(&row)), (broken, broken.div_ceil(3)));
            assert!(bound.estimate(&row) <= distance as u64, "{row:?}");
        }
    }
}

#[test]
fn a_heuristic_is_admissible_only_for_its_own_goal() {
    let puzzle = SlidingPuzzle::eight();
    let goals = [puzzle.solved(), puzzle.parse("1234567x8").unwrap()];
    let manhattan = puzzle.manhattan(&goals[0]).unwrap();
    let conflicts = puzzle.linear_conflicts(&goals[0]).unwrap();
    let guides: [&dyn Heuristic<SlidingPuzzle>; 3] =
        [&manhattan, &conflicts, &Max((&manhattan, Blind))];
    for guide in guides {
        assert!(guide.is_admissible(&puzzle, Some(&goals[..1])));
        for others in [Some(&goals[1..]), Some(&goals[..]), None] {
            assert!(!guide.is_admissible(&puzzle, others));
        }
    }
    let with_closure = Max((&manhattan, |_: &Board| 9));
    assert!(!with_closure.is_admissible(&puzzle, Some(&goals[..1])));
    assert_eq!(with_closure.estimate(&goals[1]), 9);

    let game = Perestanovka::new(5, Rule::Both).unwrap();
    let rows = [game.start(), game.parse_row("54321").unwrap()];
    assert!(game.lower_bound(&rows[0]).unwrap().is_admissible(&game, Some(&rows[..1])));
    assert!(!game.lower_bound(&rows[0]).unwrap().is_admissible(&game, Some(&rows)));
    assert!(!game.broken_pairs(&rows[0]).unwrap().is_admissible(&game, Some(&rows[..1])));
}

/// Returns the expansions of the move-by-move search.
fn check_deepening(
    problem: &Problem<'_, SlidingPuzzle>,
    guide: &(dyn Heuristic<SlidingPuzzle> + Sync),
) -> u64 {
    // Behind a closure, nothing but the estimate is left of a heuristic.
    let generic = IdaStar::new(Admissible(|board: &Board| guide.estimate(board))).search(problem);
    let serial = IdaStar::new(guide).search(problem);
    assert_eq!(serial.outcome(), generic.outcome(), "{problem:?}");
    assert!(serial.path().is_none_or(|path| path.has_fewest_moves() && path.has_least_cost()));
    for threads in 2..=3 {
        let threaded = IdaStar::new(guide).threads(threads).search(problem);
        assert_eq!(answer(&threaded), answer(&serial), "{problem:?}");
    }
    serial.stats().expanded()
}

#[test]
#[ignore = "slow"]
fn move_by_move_deepening_finds_the_generic_path() {
    let mut dice = Dice(3);
    let sizes = [
        (2, 1),
        (1, 9),
        (2, 2),
        (3, 3),
        (4, 2),
        (4, 4),
        (2, 8),
        (5, 4),
        (6, 6),
        (7, 3),
        (7, 7),
        (16, 16),
    ];
    for (width, height) in sizes {
        let puzzle = SlidingPuzzle::new(width, height).unwrap();
        for round in 0..4 {
            let cells = dice.shuffled((0..width * height).map(|tile| tile as u8));
            let goal = puzzle.board(&cells).unwrap();
            let starts: Vec<_> = (0..=round % 2).map(|_| dice.walk(&puzzle, &goal, 41)).collect();
            let problem = Problem::many(&puzzle, starts, [goal.clone()]);
            for problem in [problem.clone().limits(Limits::new().depth(9)), problem] {
                check_deepening(&problem, &puzzle.manhattan(&goal).unwrap());
                check_deepening(&problem, &puzzle.linear_conflicts(&goal).unwrap());
            }
        }
    }
}

#[test]
#[ignore = "slow"]
fn passes_that_are_cut_into_subtrees_find_the_generic_path() {
    let puzzle = SlidingPuzzle::new(5, 2).unwrap();
    let manhattan = puzzle.manhattan(&puzzle.solved()).unwrap();
    let boards = puzzle.random_boards(&puzzle.solved(), 4).unwrap().take(5);
    let problems: Vec<_> =
        boards.map(|board| Problem::new(&puzzle, board, puzzle.solved())).collect();
    let (expanded, hardest) = problems
        .iter()
        .map(|problem| (check_deepening(problem, &manhattan), problem))
        .max_by_key(|&(expanded, _)| expanded)
        .unwrap();
    assert!(expanded > 50_000, "{expanded} expansions are too few to be shared");
    for most in [0, 1, 100, 8192, 30_000, expanded - 1] {
        let problem = hardest.clone().limits(Limits::new().expanded(most));
        let report = IdaStar::new(&manhattan).threads(2).search(&problem);
        assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Expanded), "{most}");
        assert_eq!(report.stats().expanded(), most);
        assert_eq!(report.closest().unwrap().replay(&puzzle), Ok(()), "{most}");
    }
    let just_enough = hardest.clone().limits(Limits::new().expanded(expanded));
    assert!(IdaStar::new(&manhattan).search(&just_enough).path().is_some());
}
