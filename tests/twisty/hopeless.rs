//! Searches that one orbit shows to be hopeless end before they begin.

use crate::naive::Naive;
use fastrand::Rng;
use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle};
use searchspace::{
    Bidirectional, CancelToken, IdaStar, Limit, Limits, Outcome, Problem, Proof, PruningTable,
    Searcher,
};

/// Cycles three corners, which no sequence of `U` and `R` does.
const THREE_CORNERS: &str = "R U' L' U R' U' L U";

fn two_faces() -> TwistyBuilder {
    TwistyBuilder::cube(3).unwrap().only_moves(["U", "R"])
}

#[track_caller]
fn assert_is_ruled_out(puzzle: &TwistyPuzzle, scramble: &str) {
    let problem = Problem::new(puzzle, puzzle.parse_sequence(scramble).unwrap(), puzzle.goal());
    let problem = problem.limits(Limits::new().expanded(1));
    let mut table = PruningTable::new(puzzle, &puzzle.goal()).unwrap();
    for report in [table.search(&problem), Bidirectional::new().search(&problem)] {
        assert_eq!(report.outcome(), &Outcome::Unreachable(Proof::RuledOut));
    }
}

#[test]
fn identical_pieces_and_wild_twists_hide_nothing_from_the_group() {
    for twists in [[Some(0); 8], [None, None, Some(0), None, Some(0), Some(0), Some(0), Some(0)]] {
        let cube = two_faces().goal("CORNERS", &[0, 0, 2, 3, 4, 5, 6, 7], &twists).unwrap();
        let cube = cube.build().unwrap();
        assert_is_ruled_out(&cube, THREE_CORNERS);
        assert_eq!(cube.is_solvable(&cube.parse_sequence("(R U2)9 U").unwrap()), Some(true));
    }
}

#[test]
fn a_small_orbit_is_tested_where_the_whole_group_is_too_much() {
    // `ROLL` and `SWAP` give the coins every order, and the ring turns only as a whole.
    let coins: Vec<_> = (1..24).chain([0]).collect();
    let swap: Vec<_> = [1, 0].into_iter().chain(2..24).collect();
    let flip: Vec<_> = (0..24).map(|slot| usize::from(slot == 0)).collect();
    let puzzle = TwistyBuilder::new().orbit("COINS", 24, 2).unwrap().orbit("RING", 4, 2).unwrap();
    let puzzle = puzzle.goal("COINS", &[0; 24], &[Some(0); 24]).unwrap();
    let puzzle = puzzle.goal("RING", &[0, 0, 1, 1], &[Some(0); 4]).unwrap();
    let ring = ("RING", &[1, 2, 3, 0][..], &[0; 4][..]);
    let puzzle = puzzle.base_move("ROLL", &[("COINS", &coins, &[0; 24]), ring]).unwrap();
    let puzzle = puzzle.base_move("SWAP", &[("COINS", &swap, &flip)]).unwrap();
    let puzzle = puzzle.base_move("CHEAT", &[("RING", &[0, 2, 1, 3], &[0; 4])]).unwrap();
    assert_is_ruled_out(&puzzle.only_moves(["ROLL", "SWAP"]).build().unwrap(), "SWAP CHEAT");
}

/// A cube with a dial that `U` turns by quarters, and that may not pass its second or last place.
fn blocked_dial() -> TwistyPuzzle {
    let cube = two_faces().orbit("DIAL", 4, 1).unwrap();
    let cube = cube.base_move("T", &[("DIAL", &[1, 2, 3, 0], &[0; 4])]).unwrap();
    let cube = cube.illegal("DIAL", 0, &[1, 3]).unwrap().only_moves(["U", "R", "T"]);
    cube.quarter_turns().build().unwrap()
}

#[test]
fn an_orbit_with_rules_is_listed_within_the_limits() {
    let puzzle = blocked_dial();
    let scramble = puzzle.parse_sequence("R U T2").unwrap();
    assert_eq!(puzzle.is_solvable(&scramble), None);
    let token = CancelToken::new();
    token.cancel();
    let problem =
        Problem::new(&puzzle, scramble, puzzle.goal()).limits(Limits::new().cancelled_by(&token));
    let report = Bidirectional::new().search(&problem);
    assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Cancelled));
    assert_is_ruled_out(&puzzle, "R U T2");
}

#[test]
fn lists_rule_out_exactly_what_is_out_of_reach_of_any_goal() {
    let mut only_by_lists = 0;
    for (seed, naive) in (0..120).map(Naive::random).enumerate() {
        if naive.illegal.is_none() {
            continue;
        }
        let puzzle = naive.puzzle();
        let mut dice = Rng::with_seed(seed as u64);
        let positions = (0..8).map(|_| naive.apply(&naive.goal, &naive.random_move(&mut dice)));
        let positions: Vec<_> = positions.filter(|position| naive.is_legal(position)).collect();
        for goal in positions.iter().take(2).chain([&naive.goal]) {
            let in_reach = naive.depths(goal);
            for start in &positions {
                let [from, to] = [start, goal].map(|position| naive.state(&puzzle, position));
                let by_groups = searchspace::SearchSpace::rules_out(&puzzle, &from, &to);
                let problem = Problem::new(&puzzle, from, to).limits(Limits::new().expanded(0));
                let report = IdaStar::new(|_: &_| 0).search(&problem);
                let is_ruled_out = matches!(report.outcome(), Outcome::Unreachable(_));
                assert_ne!(is_ruled_out, in_reach.contains_key(start), "seed {seed}");
                only_by_lists += usize::from(is_ruled_out && !by_groups);
            }
        }
    }
    assert!(only_by_lists > 5, "{only_by_lists}");
}
