//! `Solver::phases`, against exact searches.

use fastrand::Rng;
use searchspace::puzzles::{PermutationPuzzle, TwistyBuilder, TwistyPuzzle, TwistyState};
use searchspace::{Aim, Bidirectional, Error, Limit, Limits, Outcome, Problem, Report};
use searchspace::{SearchSpace, Searcher, Solver};
use std::time::Duration;

/// A limit on expansions ends the improving long before.
const AMPLE: Duration = Duration::from_secs(3600);
const DOMINO: &str = "U D R2 L2 F2 B2";

fn in_phases(puzzle: &TwistyPuzzle, phases: &[&str]) -> Result<Solver, Error> {
    Solver::new(Aim::Any).phases(puzzle, phases.iter().map(|list| list.split_whitespace()))
}

fn after<S: SearchSpace<Move = usize>>(puzzle: &S, state: &S::State, step: usize) -> S::State {
    let mut next = None;
    puzzle.successors_where(state, |&index| index == step, |_, state| next = Some(state));
    next.expect("the move is legal")
}

fn scrambled<S: SearchSpace<Move = usize>>(puzzle: &S, goal: &S::State, rng: &mut Rng) -> S::State {
    (0..100).fold(goal.clone(), |state, _| {
        let mut next = Vec::new();
        puzzle.successors(&state, |_, state| next.push(state));
        rng.choice(next).unwrap_or(state)
    })
}

/// Replays the path, which the phases must have found, and returns its length.
fn replayed<S: SearchSpace<Move = usize>>(
    puzzle: &S,
    [start, goal]: [&S::State; 2],
    report: &Report<S::State, usize>,
) -> usize {
    let path = report.path().unwrap_or_else(|| panic!("{}", report.outcome()));
    assert!(path.is_empty() || report.method() == Some("phases"));
    let end = path.moves().iter().fold(start.clone(), |state, &step| after(puzzle, &state, step));
    assert!(end == *goal);
    path.len()
}

fn length(puzzle: &TwistyPuzzle, solver: &Solver, start: &TwistyState) -> usize {
    let report = solver.search(&Problem::new(puzzle, start.clone(), puzzle.goal()));
    replayed(puzzle, [start, &puzzle.goal()], &report)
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
        let problem = Problem::new(&puzzle, start.clone(), puzzle.goal());
        let report = solver.improve(AMPLE).search(&problem.limits(Limits::new().expanded(2000)));
        assert!(replayed(&puzzle, [&start, &puzzle.goal()], &report) <= first);
        shortened += usize::from(traded < first);
    }
    assert!(shortened > 0);
}

/// A limit on the length drives the trading with no clock.
fn within_depth(puzzle: &TwistyPuzzle, solver: &Solver, start: &TwistyState, most: usize) -> usize {
    let problem = Problem::new(puzzle, start.clone(), puzzle.goal());
    let report = solver.search(&problem.limits(Limits::new().depth(most)));
    replayed(puzzle, [start, &puzzle.goal()], &report)
}

#[test]
fn time_to_improve_shortens_the_first_solution() {
    let cube = pocket_cube().build().unwrap();
    let start = cube.parse_sequence("F R' U2 F' R F2 U' R U").unwrap();
    let solver = in_phases(&cube, &["U R2 F2", "U2 R2 F2"]).unwrap();
    let first = length(&cube, &solver, &start);
    let problem = Problem::new(&cube, start.clone(), cube.goal());
    let report = solver.improve(AMPLE).search(&problem.limits(Limits::new().expanded(20_000)));
    assert!(replayed(&cube, [&start, &cube.goal()], &report) < first);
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
            let report = solver.search(&Problem::new(&puzzle, start.clone(), goal.clone()));
            replayed(&puzzle, [&start, &goal], &report);
        }
    }
}

#[test]
fn tables_save_work_and_change_no_answer() {
    // `U` and `R` reach only a sixth of the orders of their corners, which no mask shows.
    for phases in [["U R2 F2"], ["U R"]] {
        let cube = pocket_cube().build().unwrap();
        let solver = in_phases(&cube, &phases).unwrap();
        let start = cube.parse_sequence("F R' U2 F' R F2 U' R U F'").unwrap();
        let problem = Problem::new(&cube, start.clone(), cube.goal());
        let [cold, warm] = [(); 2].map(|()| solver.search(&problem));
        replayed(&cube, [&start, &cube.goal()], &cold);
        assert_eq!(cold.path().unwrap().moves(), warm.path().unwrap().moves());
        assert!(warm.stats().expanded() < cold.stats().expanded());
    }
}

#[test]
fn it_finds_the_other_axes_and_the_inverse() {
    let cube = TwistyBuilder::cube(3).unwrap().build().unwrap();
    let solver = in_phases(&cube, &[DOMINO]).unwrap();
    // Each needs a first phase of at most one move in one view, and a long one in the others.
    for scramble in ["R U2 L' F2 R D2 L", "F R2 B' U2 F L2 B", "F U R2 D' B2 U L2 D"] {
        let start = cube.parse_sequence(scramble).unwrap();
        let report = solver.search(&Problem::new(&cube, start.clone(), cube.goal()));
        assert_eq!(replayed(&cube, [&start, &cube.goal()], &report), scramble.split(' ').count());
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
    let problem = Problem::new(&ring, start.clone(), ring.goal());
    let report = in_phases(&ring, &["U"]).unwrap().search(&problem);
    assert_ne!(report.method(), Some("phases"));
    let moves = report.path().unwrap().moves().iter();
    assert_eq!(moves.fold(start, |state, &step| after(&ring, &state, step)), ring.goal());
}

#[test]
fn limits_stop_it_and_leave_it_sound() {
    let cube = pocket_cube().build().unwrap();
    let solver = in_phases(&cube, &["U R2 F2"]).unwrap();
    let start = cube.parse_sequence("F R' U2 F' R F2 U' R U F'").unwrap();
    let under =
        |limits| solver.search(&Problem::new(&cube, start.clone(), cube.goal()).limits(limits));
    for (limits, limit) in [
        (Limits::new().time(Duration::ZERO), Limit::Time),
        (Limits::new().expanded(30), Limit::Expanded),
        (Limits::new().expanded(1000), Limit::Expanded),
        (Limits::new().memory(2000), Limit::Memory),
        (Limits::new().depth(4), Limit::Depth),
    ] {
        assert_eq!(*under(limits).outcome(), Outcome::LimitReached(limit));
    }
    let roomy = under(Limits::new());
    let most = roomy.stats().peak_bytes() / 2;
    let tight = under(Limits::new().memory(most));
    replayed(&cube, [&start, &cube.goal()], &tight);
    assert!(tight.stats().peak_bytes() <= most);
    assert_eq!(tight.path().unwrap().moves(), roomy.path().unwrap().moves());
}

#[test]
fn bad_lists_are_refused() {
    let cube = pocket_cube().build().unwrap();
    for (phases, message) in [
        (&["U X"][..], r#"the puzzle has no move "X""#),
        (&["U D"], r#"move "D" of phase 2 is no power of a move that is searched"#),
        (&["U R2", "R"], r#"move "R" of phase 3 is no power of a move of phase 2"#),
        (&[""], "a phase must be a list of at least one move"),
    ] {
        assert_eq!(in_phases(&cube, phases).unwrap_err().to_string(), message);
    }
    let error = Solver::new(Aim::Shortest).phases(&cube, [["U"]]).unwrap_err();
    assert_eq!(error.to_string(), "the aim of a search in phases must be any, not shortest");
}

#[test]
#[ignore = "slow"]
fn random_cubes_take_few_moves_in_two_phases_and_in_four() {
    let cube = TwistyBuilder::cube(3).unwrap().build().unwrap();
    let four = ["U D R L F2 B2", DOMINO, "U2 D2 R2 L2 F2 B2"];
    let mut rng = Rng::with_seed(5);
    for (phases, most) in [(&[DOMINO][..], 24), (&four, 34)] {
        let solver = in_phases(&cube, phases).unwrap();
        for _ in 0..2 {
            assert!(length(&cube, &solver, &scrambled(&cube, &cube.goal(), &mut rng)) <= most);
        }
    }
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

#[test]
fn phases_that_cannot_end_give_up_soon_on_a_small_puzzle() {
    let moves = [
        ("a", [7, 6, 5, 4, 3, 2, 1, 0]),
        ("b", [5, 4, 2, 3, 6, 7, 1, 0]),
        ("c", [6, 3, 7, 2, 5, 4, 1, 0]),
        ("d", [7, 6, 2, 3, 1, 0, 4, 5]),
        ("e", [7, 6, 3, 1, 5, 4, 0, 2]),
    ];
    let puzzle = PermutationPuzzle::new([3, 5, 0, 1, 2, 4, 4, 2], moves).unwrap();
    let solver = Solver::new(Aim::Any).phases(&puzzle, [["d", "e", "c", "a"]]).unwrap();
    let [start, goal] = [[1, 4, 2, 5, 0, 4, 3, 5], [4, 5, 5, 1, 4, 3, 0, 2]];
    let problem = Problem::new(&puzzle, puzzle.row(&start).unwrap(), puzzle.row(&goal).unwrap());
    let report = solver.search(&problem.limits(Limits::new().expanded(2_000_000)));
    assert!(matches!(report.outcome(), Outcome::Unreachable(_)), "{}", report.outcome());
    assert!(report.stats().expanded() < 200_000);
}

#[test]
fn a_phase_that_is_too_large_leaves_a_share_of_the_limit_to_the_chain() {
    let cube = TwistyBuilder::cube(3).unwrap().only_moves(["U", "R", "F"]).build().unwrap();
    let start = scrambled(&cube, &cube.goal(), &mut Rng::with_seed(7));
    let problem = Problem::new(&cube, start, cube.goal());
    let alone = Solver::new(Aim::Any).search(&problem).stats().expanded();
    let limited = problem.limits(Limits::new().expanded(5 * alone));
    let report = in_phases(&cube, &["U2"]).unwrap().search(&limited);
    assert!(report.path().is_some() && report.method() != Some("phases"), "{}", report.outcome());
}

#[test]
fn the_limit_on_expansions_is_never_passed() {
    let cube = pocket_cube().build().unwrap();
    let start = cube.parse_sequence("F R' U2 F' R F2 U' R U F'").unwrap();
    for most in (0..400).step_by(7) {
        let limits = Limits::new().expanded(most);
        let problem = Problem::new(&cube, start.clone(), cube.goal()).limits(limits);
        let report = in_phases(&cube, &["U R2 F2"]).unwrap().search(&problem);
        assert!(report.stats().expanded() <= most, "{most}: {}", report.stats().expanded());
    }
}
