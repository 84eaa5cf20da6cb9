//! What the built-in puzzles add: canonical sequences, gaps, and threads behind wrappers.

use super::answer;
use crate::common::{Dice, Unpacked, depths};
use searchspace::heuristic::{Admissible, Blind, Heuristic, Max};
use searchspace::puzzles::{PermutationPuzzle, SlidingPuzzle};
use searchspace::*;

#[test]
fn canonical_sequences_lose_no_shortest_path() {
    let mut dice = Dice(2);
    for round in 0..40 {
        let moves: Vec<_> = (0..1 + round % 4).map(|name| (name, dice.shuffled(0..5))).collect();
        let signs = if round % 3 == 0 { "aabbc" } else { "abcde" };
        let puzzle = PermutationPuzzle::new(signs.chars(), moves).unwrap();
        let puzzle = if round % 2 == 0 { puzzle.with_inverses() } else { puzzle };
        let depths = depths(&puzzle, &[puzzle.start()]);
        let goal = puzzle.row(&dice.shuffled(puzzle.start().signs().to_vec())).unwrap();
        let report = Iddfs::new().search(&Problem::new(&puzzle, puzzle.start(), goal.clone()));
        assert_eq!(report.path().map(Path::len), depths.get(&goal).copied(), "{round}");
        assert!(matches!(report.outcome(), Outcome::Found(_) | Outcome::Unreachable(_)));
    }
}

#[test]
fn commuting_moves_are_tried_in_one_order() {
    let swaps = (0..8).map(|pair| (pair, format!("({} {})", 2 * pair, 2 * pair + 1)));
    let puzzle = PermutationPuzzle::parse("abcdefghijklmnop", swaps).unwrap();
    let goal = puzzle.parse_row("badcfehgjilknmpo").unwrap();
    let ours = Iddfs::new().search(&Problem::new(&puzzle, puzzle.start(), goal.clone()));
    let plain = Iddfs::new().search(&Problem::new(&Unpacked(&puzzle), puzzle.start(), goal));
    assert_eq!(ours.outcome(), plain.outcome());
    // Each set of swaps is made once in each of the eight iterations.
    assert!(ours.stats().generated() < 8 * 256, "{:?}", ours.stats());
    assert!(plain.stats().generated() > 4 * ours.stats().generated());
}

#[test]
fn gaps_never_exceed_the_distance() {
    let pancakes = PermutationPuzzle::pancakes(6).unwrap();
    let goal = pancakes.parse_row("425163").unwrap();
    let gaps = pancakes.gaps(&goal).unwrap();
    SpaceCheck::new(&pancakes, [goal.clone()]).heuristic(&gaps, [goal.clone()]).run().unwrap();
    assert_eq!(gaps.estimate(&pancakes.start()), 6);
    assert!(gaps.is_admissible(&pancakes, Some(std::slice::from_ref(&goal))));
    assert!(!gaps.is_admissible(&pancakes, Some(&[pancakes.start()])));

    let lrx = PermutationPuzzle::lrx(6).unwrap();
    assert!(!gaps.is_admissible(&lrx, Some(&[goal])));
    assert!(matches!(lrx.gaps(&lrx.start()), Err(Error::Setting { .. })));
}

#[test]
fn a_board_knows_a_child_s_manhattan_distance() {
    let puzzle = SlidingPuzzle::new(4, 3).unwrap();
    let goal = puzzle.solved();
    let manhattan = puzzle.manhattan(&goal).unwrap();
    let check = SpaceCheck::new(&puzzle, [goal.clone()]).max_states(300);
    check.heuristic(&manhattan, [goal.clone()]).run().unwrap();
    assert_eq!(manhattan.estimate_after(&goal, 0, &puzzles::Direction::Up), Some(1));
}

#[test]
fn wrapped_heuristics_of_a_board_still_run_on_threads() {
    let puzzle = SlidingPuzzle::new(5, 2).unwrap();
    let goal = puzzle.solved();
    let manhattan = puzzle.manhattan(&goal).unwrap();
    let conflicts = puzzle.linear_conflicts(&goal).unwrap();
    let problem = Problem::new(&puzzle, puzzle.parse("9 8 7 6 5 / 4 3 2 1 x").unwrap(), goal);
    let guides: [&(dyn Heuristic<SlidingPuzzle> + Sync); 3] =
        [&conflicts, &Admissible(Max((Blind, &conflicts))), &Max((&manhattan, &conflicts))];
    let expected = IdaStar::new(guides[0]).search(&problem);
    for guide in guides {
        let serial = IdaStar::new(guide).search(&problem);
        let threaded = IdaStar::new(guide).threads(2).search(&problem);
        assert_eq!((answer(&serial), answer(&threaded)), (answer(&expected), answer(&expected)));
        // No code of ours runs on the helper, but its stack is in the books.
        let has_second_stack = threaded.stats().peak_bytes() > serial.stats().peak_bytes();
        assert!(has_second_stack, "{:?}", serial.stats());
    }
}

#[test]
fn a_heuristic_that_is_vouched_for_another_goal_leads_to_the_right_one() {
    let puzzle = SlidingPuzzle::eight();
    let manhattan = Admissible(puzzle.manhattan(&puzzle.solved()).unwrap());
    let goal = puzzle.parse("123 456 7x8").unwrap();
    let problem = Problem::new(&puzzle, puzzle.parse("123 45x 786").unwrap(), goal.clone());
    let report = IdaStar::new(&manhattan as &dyn Heuristic<_>).search(&problem);
    assert_eq!(report.path().map(Path::end), Some(&goal));
}

#[test]
fn a_search_that_runs_out_of_memory_does_not_hold_the_solution() {
    let puzzle = SlidingPuzzle::eight();
    let manhattan = puzzle.manhattan(&puzzle.solved()).unwrap();
    let mut outcomes = Vec::new();
    for bytes in (0..4000).step_by(100) {
        let problem = Problem::new(&puzzle, puzzle.parse("123456x78").unwrap(), puzzle.solved());
        let search = IdaStar::new(&manhattan as &dyn Heuristic<_>);
        let report = search.search(&problem.limits(Limits::new().memory(bytes)));
        assert_ne!(report.closest().map(Path::end), Some(&puzzle.solved()), "{bytes}");
        outcomes.push(report.outcome().to_string());
    }
    outcomes.dedup();
    assert_eq!(outcomes, ["stopped: the memory limit was reached", "found a path of 2 moves"]);
}
