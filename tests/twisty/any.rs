//! Any path on twisty and permutation puzzles, by `Solver` and its chain of short words.

use fastrand::Rng;
use searchspace::puzzles::{PermutationPuzzle, Row, TwistyBuilder, TwistyPuzzle, TwistyState};
use searchspace::{Aim, Limit, Limits, Outcome, Problem, SearchSpace, Searcher, Solver};
use std::time::Duration;

fn scrambled(puzzle: &TwistyPuzzle, seed: u64) -> TwistyState {
    let (names, mut dice) = (puzzle.move_names(), Rng::with_seed(seed));
    let moves: Vec<_> = (0..300 + seed).map(|_| &*names[dice.usize(..names.len())]).collect();
    puzzle.parse_sequence(&moves.join(" ")).unwrap()
}

fn shuffled(puzzle: &PermutationPuzzle, seed: u64) -> Row {
    let mut signs = puzzle.start().signs().to_vec();
    Rng::with_seed(seed).shuffle(&mut signs);
    puzzle.row(&signs).unwrap()
}

/// Returns the moves of a path that the chain has found, once they are replayed.
#[track_caller]
fn solve<S>(solver: &Solver, space: &S, start: S::State, goal: S::State) -> Vec<usize>
where
    S: SearchSpace<Move = usize>,
{
    let report = solver.search(&Problem::new(space, start.clone(), goal.clone()));
    assert_eq!(report.method(), Some("word-chain"));
    let path = report.into_path().expect("the problem is solvable");
    assert!(path.replay(space).is_ok() && *path.start() == start && *path.end() == goal);
    assert!(!path.has_fewest_moves());
    path.moves().to_vec()
}

fn mean_length(puzzle: &TwistyPuzzle) -> usize {
    let solver = Solver::new(Aim::Any);
    let solve = |seed| solve(&solver, puzzle, scrambled(puzzle, seed), puzzle.goal()).len();
    (0..3).map(solve).sum::<usize>() / 3
}

#[test]
fn one_chain_serves_any_goal_and_gives_the_same_path_after_a_limit() {
    let cube = TwistyBuilder::cube(2).unwrap().build().unwrap();
    let (start, goal) = (scrambled(&cube, 1), scrambled(&cube, 2));
    let problem = || Problem::new(&cube, start.clone(), goal.clone());
    let solver = Solver::new(Aim::Any);
    let cut = solver.search(&problem().limits(Limits::new().expanded(3000)));
    assert_eq!(cut.outcome(), &Outcome::LimitReached(Limit::Expanded));
    let [first, second] = [(); 2].map(|()| solver.search(&problem()));
    assert!(second.stats().expanded() < first.stats().expanded() / 2);
    let moves = solve(&Solver::new(Aim::Any), &cube, start.clone(), goal.clone());
    assert!([first, second].iter().all(|report| report.path().unwrap().moves() == moves));
    assert!(moves.len() <= 24, "{moves:?}");
    // Each face has three turns.
    assert!(moves.windows(2).all(|pair| pair[0] / 3 != pair[1] / 3), "{moves:?}");
}

#[test]
fn a_one_way_ring_is_solved_in_little_memory() {
    let turn: Vec<_> = (1..16).chain([0]).collect();
    let swap: Vec<_> = [1, 0].into_iter().chain(2..16).collect();
    let puzzle = PermutationPuzzle::new(0..16, [("L", turn), ("X", swap)]).unwrap();
    let problem = Problem::new(&puzzle, shuffled(&puzzle, 1), puzzle.start());
    let report = Solver::new(Aim::Any).search(&problem.limits(Limits::new().memory(1 << 20)));
    assert_eq!(report.method(), Some("word-chain"));
    let path = report.path().unwrap();
    assert!(path.replay(&puzzle).is_ok() && *path.end() == puzzle.start() && path.len() < 200);
}

#[test]
#[ignore = "slow"]
fn cubes_get_short_paths_in_both_metrics() {
    let cube = |layers| TwistyBuilder::cube(layers).unwrap();
    // A cube whose goal has been set has no phases of its own, so the chain solves it.
    let three = cube(3).goal("CORNERS", &[0, 1, 2, 3, 4, 5, 6, 7], &[Some(0); 8]).unwrap();
    assert!(mean_length(&three.clone().build().unwrap()) <= 45);
    assert!(mean_length(&three.quarter_turns().build().unwrap()) <= 55);
    assert!(mean_length(&cube(3).only_moves(["U", "R"]).build().unwrap()) <= 35);
    assert!(mean_length(&cube(4).build().unwrap()) <= 170);
    assert!(mean_length(&TwistyBuilder::megaminx().build().unwrap()) <= 180);
}

#[test]
#[ignore = "slow"]
fn odd_edges_cost_a_large_cube_little_more_than_even_ones() {
    let cube = TwistyBuilder::cube(4).unwrap().build().unwrap();
    let solver = Solver::new(Aim::Any);
    let solve = |seed| solve(&solver, &cube, scrambled(&cube, seed), cube.goal()).len();
    let lengths: Vec<_> = (0..8).map(solve).collect();
    let (least, most) = (lengths.iter().min().unwrap(), lengths.iter().max().unwrap());
    assert!(2 * most < 3 * least, "{lengths:?}");
}

#[test]
#[ignore = "slow"]
fn a_partial_target_costs_far_less_than_the_whole() {
    let edges: Vec<_> = (0..12).map(|slot: usize| slot.min(7)).collect();
    let flips: Vec<_> = edges.iter().map(|&piece| (piece < 7).then_some(0)).collect();
    let cube = TwistyBuilder::cube(3).unwrap().goal("EDGES", &edges, &flips).unwrap();
    assert!(
        mean_length(&cube.goal("CORNERS", &[0; 8], &[None; 8]).unwrap().build().unwrap()) <= 16
    );
}

#[test]
#[ignore = "slow"]
fn more_time_gives_a_shorter_path() {
    let cube = TwistyBuilder::cube(4).unwrap().build().unwrap();
    let [quick, slow] = [0, 1].map(|seconds| {
        let solver = Solver::new(Aim::Any).improve(Duration::from_secs(seconds));
        solver.search(&Problem::new(&cube, scrambled(&cube, 1), cube.goal())).into_path().unwrap()
    });
    assert!(slow.replay(&cube).is_ok() && *slow.end() == cube.goal() && slow.len() <= quick.len());
}

#[test]
#[ignore = "slow"]
fn rows_are_solved_with_equal_signs_and_with_one_way_moves_of_high_order() {
    let solver = Solver::new(Aim::Any);
    let length = |puzzle: PermutationPuzzle| {
        solve(&solver, &puzzle, shuffled(&puzzle, 1), shuffled(&puzzle, 2)).len()
    };
    assert!(length(PermutationPuzzle::lrx(40).unwrap()) < 40 * 39 / 2);
    assert!(length(PermutationPuzzle::pancakes(40).unwrap()) < 2 * 40);
    // The first move has order 30,030.
    let cycles = [0..2, 2..5, 5..10, 10..17, 17..28, 28..41];
    let slow: Vec<_> =
        cycles.into_iter().flat_map(|it| (it.start + 1..it.end).chain([it.start])).collect();
    let mut mixing: Vec<_> = (0..41).collect();
    Rng::with_seed(1).shuffle(&mut mixing);
    let moves = [("A", slow), ("B", mixing)];
    let distinct = length(PermutationPuzzle::new(0..41, moves.clone()).unwrap());
    let alike = length(PermutationPuzzle::new((0..41).map(|sign| sign % 3), moves).unwrap());
    assert!(distinct < 30_000 && alike < distinct / 2, "{distinct} {alike}");
}

#[test]
fn a_few_turns_of_a_big_cube_are_undone_exactly() {
    for (size, scramble) in [(4, "D 2R2 F' 2U L B2"), (5, "R U F L D"), (7, "R 2U F' 3R D")] {
        let cube = TwistyBuilder::cube(size).unwrap().build().unwrap();
        let problem = Problem::new(&cube, cube.parse_sequence(scramble).unwrap(), cube.goal());
        let path = Solver::new(Aim::Any).search(&problem).into_path().unwrap();
        assert!(path.has_fewest_moves() && path.len() == scramble.split(' ').count());
    }
}

#[test]
fn of_many_starts_the_first_is_searched_as_deep_as_a_single_one() {
    let cube = TwistyBuilder::cube(3).unwrap().build().unwrap();
    let near = cube.parse_sequence("R U F L D B").unwrap();
    let starts = std::iter::once(near).chain((1..24).map(|seed| scrambled(&cube, seed)));
    let report = Solver::new(Aim::Any).search(&Problem::many(&cube, starts, [cube.goal()]));
    assert!(report.path().is_some_and(|path| path.len() == 6 && !path.has_fewest_moves()));
}

#[test]
fn a_limit_that_stops_the_search_of_a_bandaged_puzzle_is_reported() {
    let cube = TwistyBuilder::cube(3).unwrap().only_moves(["U", "R", "F"]);
    let cube = cube.illegal("CORNERS", 1, &[3]).unwrap().build().unwrap();
    let mut dice = Rng::with_seed(1);
    let start = (0..100).fold(cube.goal(), |state, _| {
        let mut next = Vec::new();
        cube.successors(&state, |_, state| next.push(state));
        dice.choice(next).unwrap()
    });
    let problem = Problem::new(&cube, start, cube.goal()).limits(Limits::new().expanded(20_000));
    let report = Solver::new(Aim::Any).search(&problem);
    assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Expanded));
    assert_eq!(report.method(), Some("pruning-table"));
}
