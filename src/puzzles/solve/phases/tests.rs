//! The phases on puzzles so small that `Solver` would answer by its first, exact search.

use crate::engine::interface::Budget;
use crate::engine::interface::solver::{MethodLog, PuzzleAnswer, PuzzleTask};
use crate::puzzles::{PermutationPuzzle, TwistyBuilder, TwistyPuzzle, TwistyState};
use crate::{Aim, Bidirectional, Error, Limits, Problem, SearchSpace, Searcher, Solver};
use fastrand::Rng;
use std::time::Duration;

fn in_phases(puzzle: &TwistyPuzzle, phases: &[&str]) -> Result<Solver, Error> {
    Solver::new(Aim::Any).phases(puzzle, phases.iter().map(|list| list.split_whitespace()))
}

fn scrambled<S: SearchSpace>(puzzle: &S, goal: &S::State, rng: &mut Rng) -> S::State {
    (0..100).fold(goal.clone(), |state, _| {
        let mut next = Vec::new();
        puzzle.successors(&state, |_, state| next.push(state));
        rng.choice(next).unwrap_or(state)
    })
}

/// Runs the puzzle's own methods and replays their path. Returns its length and their last name.
fn solve<S: SearchSpace<Move = usize>>(
    puzzle: &S,
    solver: &Solver,
    [start, goal]: [&S::State; 2],
    improve: Duration,
    limits: Limits,
) -> (usize, &'static str) {
    let entry = puzzle.puzzle().unwrap();
    let [starts, goals] = &[start, goal].map(|state| [entry.codec.cells(state).unwrap()]);
    let task = PuzzleTask { starts, goals, needs_proof: false, threads: 1, improve };
    let mut log = MethodLog { name: "", advice: Vec::new() };
    let budget = &mut Budget::silent(&limits);
    let answer = entry.cells.solve(&task, &solver.settings.kept, &mut log, budget);
    let Ok(PuzzleAnswer::Found { route, .. }) = answer else { panic!("{} has failed", log.name) };
    let steps = route.moves.iter().map(|&index| index as usize);
    assert!(crate::Path::from_moves(puzzle, start.clone(), steps).unwrap().end() == goal);
    (route.moves.len(), log.name)
}

/// Returns the length of a path that the phases must have found.
fn by_phases<S: SearchSpace<Move = usize>>(
    puzzle: &S,
    solver: &Solver,
    ends: [&S::State; 2],
    improve: Duration,
    limits: Limits,
) -> usize {
    if ends[0] == ends[1] {
        return 0;
    }
    let (len, method) = solve(puzzle, solver, ends, improve, limits);
    assert_eq!(method, "phases");
    len
}

fn length(puzzle: &TwistyPuzzle, solver: &Solver, start: &TwistyState) -> usize {
    within_depth(puzzle, solver, start, usize::MAX)
}

/// A limit on the length drives the trading with no clock.
fn within_depth(puzzle: &TwistyPuzzle, solver: &Solver, start: &TwistyState, most: usize) -> usize {
    by_phases(puzzle, solver, [start, &puzzle.goal()], Duration::ZERO, Limits::new().depth(most))
}

/// Improves the path until the expansions are spent, which is long before the time is up.
fn improved(puzzle: &TwistyPuzzle, solver: &Solver, start: &TwistyState, expansions: u64) -> usize {
    let (time, limits) = (Duration::from_secs(3600), Limits::new().expanded(expansions));
    by_phases(puzzle, solver, [start, &puzzle.goal()], time, limits)
}

fn pocket_cube() -> TwistyBuilder {
    TwistyBuilder::cube(2).unwrap().only_moves(["U", "R", "F"])
}

/// Three moves on two orbits, with any twists. Some pieces are identical, and some are wild.
fn random_puzzle(rng: &mut Rng) -> TwistyBuilder {
    let orbits = [("A", 3, rng.usize(1..=4)), ("B", 4, rng.usize(1..=2))];
    let mut builder = TwistyBuilder::new();
    for (name, len, modulus) in orbits {
        let (kinds, wild) = (rng.usize(2..=len + 1), rng.usize(..2 * len));
        let pieces: Vec<_> = (0..len).map(|slot| slot % kinds).collect();
        let twists: Vec<_> =
            pieces.iter().map(|&piece| (piece != wild).then(|| rng.usize(..modulus))).collect();
        builder = builder.orbit(name, len, modulus).unwrap().goal(name, &pieces, &twists).unwrap();
    }
    for name in ["a", "b", "c"] {
        let [a, b] = orbits.map(|(_, len, modulus)| {
            let mut sources: Vec<_> = (0..len).collect();
            rng.shuffle(&mut sources);
            (sources, Vec::from_iter((0..len).map(|_| rng.usize(..modulus))))
        });
        builder = builder.base_move(name, &[("A", &a.0, &a.1), ("B", &b.0, &b.1)]).unwrap();
    }
    builder
}

#[test]
fn trading_ends_at_a_shortest_path_of_any_twisty_puzzle() {
    let chains: [&[&str]; 4] = [&["a b"], &["a b2"], &["a c", "a"], &["a b c", "b c3", "b2"]];
    let (mut rng, mut shortened) = (Rng::with_seed(1), 0);
    for round in 0..16 {
        let builder = random_puzzle(&mut rng);
        let builder = if round % 8 < 4 { builder.quarter_turns() } else { builder };
        let (puzzle, phases) = (builder.build().unwrap(), chains[round % 4]);
        let start = scrambled(&puzzle, &puzzle.goal(), &mut rng);
        let exact =
            Bidirectional::new().search(&Problem::new(&puzzle, start.clone(), puzzle.goal()));
        let solver = in_phases(&puzzle, phases).unwrap();
        let first = length(&puzzle, &solver, &start);
        let traded = within_depth(&puzzle, &solver, &start, exact.path().unwrap().len());
        assert_eq!(traded, exact.path().unwrap().len(), "round {round}");
        assert!(improved(&puzzle, &solver, &start, 2000) <= first);
        shortened += usize::from(traded < first);
    }
    assert!(shortened > 0);
}

#[test]
fn time_to_improve_shortens_the_first_solution() {
    let cube = pocket_cube().build().unwrap();
    let start = cube.parse_sequence("F R' U2 F' R F2 U' R U").unwrap();
    let solver = in_phases(&cube, &["U R2 F2", "U2 R2 F2"]).unwrap();
    let first = length(&cube, &solver, &start);
    assert!(improved(&cube, &solver, &start, 20_000) < first);
}

#[test]
fn the_first_path_within_a_limit_on_depth_is_enough() {
    let cube = pocket_cube().build().unwrap();
    let (solver, mut rng) = (in_phases(&cube, &["U R2 F2"]).unwrap(), Rng::with_seed(6));
    let stops_early = |_| {
        let start = scrambled(&cube, &cube.goal(), &mut rng);
        let problem = Problem::new(&cube, start.clone(), cube.goal());
        let shortest = Bidirectional::new().search(&problem).into_path().unwrap().len();
        let most = length(&cube, &solver, &start) - 1;
        most > shortest && within_depth(&cube, &solver, &start, most) > shortest
    };
    assert!((0..20).any(stops_early));
}

#[test]
fn one_solver_serves_any_goal_of_a_puzzle_with_one_way_moves() {
    let moves = [("turn", "(0 1 2 3 4 5)"), ("swap", "(0 1)"), ("back", "(5 4 3)")];
    let mut rng = Rng::with_seed(2);
    // The mask of `turn` alone tells nothing.
    for (signs, later) in [("abcdef", "turn"), ("aabbcd", "turn"), ("aabbcd", "swap back")] {
        let puzzle = PermutationPuzzle::parse(signs, moves).unwrap();
        let solver = Solver::new(Aim::Any).phases(&puzzle, [later.split(' ')]).unwrap();
        for _ in 0..4 {
            let [start, goal] = [(); 2].map(|()| scrambled(&puzzle, &puzzle.start(), &mut rng));
            by_phases(&puzzle, &solver, [&start, &goal], Duration::ZERO, Limits::new());
        }
    }
}

#[test]
fn a_target_leaves_its_other_pieces_alone() {
    let cube = TwistyBuilder::cube(3).unwrap().omit("CORNERS").build().unwrap();
    let cross = "Scramble cross\nEDGES\n1 2 3 4 5 5 5 5 5 5 5 5\n0 0 0 0 ? ? ? ? ? ? ? ?\nEnd";
    let cube = cube.with_target(cross).unwrap();
    let start = scrambled(&cube, &cube.goal(), &mut Rng::with_seed(3));
    assert!(length(&cube, &in_phases(&cube, &["U D R L"]).unwrap(), &start) <= 9);
}

#[test]
fn no_path_passes_through_an_illegal_position() {
    let free = pocket_cube().build().unwrap();
    let bandaged = pocket_cube().illegal("CORNERS", 1, &[0, 3]).unwrap().quarter_turns();
    let cube = bandaged.build().unwrap();
    assert!(cube.parse_sequence("U").is_err() && free.parse_sequence("U").is_ok());
    let solver = in_phases(&cube, &["U R F2"]).unwrap();
    let mut rng = Rng::with_seed(4);
    for _ in 0..4 {
        let start = (0..6).fold(cube.goal(), |state, _| {
            let mut next = Vec::new();
            cube.successors(&state, |_, state| next.push(state));
            rng.choice(next).unwrap()
        });
        length(&cube, &solver, &start);
    }
}

#[test]
fn another_method_takes_over_where_a_phase_is_stuck() {
    // `U` alone would solve it, but for the rule: no turn of `U` may end in the goal.
    let text = "Set RING 6 1\nSolved\nEnd\nIllegal RING 1 2 6\nMove U\nRING\n2 3 4 5 6 1\nEnd\n\
        Move S\nRING\n1 5 3 4 2 6\nEnd";
    let ring = TwistyBuilder::from_tws(text).unwrap().quarter_turns().build().unwrap();
    let start = ring.parse_sequence("U3").unwrap();
    let solver = in_phases(&ring, &["U"]).unwrap();
    let (_, method) = solve(&ring, &solver, [&start, &ring.goal()], Duration::ZERO, Limits::new());
    assert_eq!(method, "pruning-table");
}

#[test]
fn one_solver_keeps_the_phases_of_several_puzzles() {
    let cube = |moves: [&str; 2]| TwistyBuilder::cube(2).unwrap().only_moves(moves).build();
    let cubes = [cube(["U", "R2"]).unwrap(), cube(["U", "F2"]).unwrap()];
    let solver = in_phases(&cubes[0], &["U"]).unwrap().phases(&cubes[1], [["U"]]).unwrap();
    for cube in &cubes {
        let start = scrambled(cube, &cube.goal(), &mut Rng::with_seed(1));
        assert!(length(cube, &solver, &start) > 0);
    }
}
