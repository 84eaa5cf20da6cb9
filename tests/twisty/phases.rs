//! `Solver::phases`, against exact searches.

use crate::sticker_model::Model;
use fastrand::Rng;
use searchspace::puzzles::{PermutationPuzzle, TwistyBuilder, TwistyPuzzle, TwistyState};
use searchspace::{Aim, Error, Limit, Limits, Outcome, Problem, Report};
use searchspace::{SearchSpace, Searcher, Solver};
use std::time::Duration;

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
    assert!(report.advice()[0].starts_with("phase 1 gave up"), "{:?}", report.advice());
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

#[test]
fn a_near_goal_is_found_before_the_phases_begin() {
    let cube = TwistyBuilder::cube(3).unwrap().build().unwrap();
    let problem = Problem::new(&cube, cube.parse_sequence("R U F L D B").unwrap(), cube.goal());
    let report = in_phases(&cube, &[DOMINO]).unwrap().search(&problem);
    assert!(report.path().is_some_and(|path| path.len() == 6 && path.has_fewest_moves()));
    assert_eq!(report.method(), Some("bidirectional"));
}

#[test]
fn the_built_in_cube_has_phases_unless_it_is_changed() {
    let builder = || TwistyBuilder::cube(3).unwrap();
    let method = |cube: &TwistyPuzzle, solver: &Solver| {
        let start = cube.parse_sequence("F U R2 D' B2 U L2 D F2 U' R2").unwrap();
        let problem = Problem::new(cube, start, cube.goal());
        solver.search(&problem).method().map(str::to_owned)
    };
    let (whole, solver) = (builder().build().unwrap(), Solver::new(Aim::Any));
    assert_eq!(method(&whole, &solver).as_deref(), Some("phases"));
    assert_ne!(
        method(&builder().omit("EDGES").build().unwrap(), &solver).as_deref(),
        Some("phases")
    );
}

#[test]
fn the_pieces_of_a_puzzle_of_stickers_are_found() {
    let model = Model::cube(3);
    let colours = Vec::from_iter(model.letters().chars().map(|face| "URFDLB".find(face).unwrap()));
    let builder = TwistyBuilder::new().orbit("S", 54, 1).unwrap();
    let mut builder = builder.goal("S", &colours, &[Some(0); 54]).unwrap();
    for name in ["U", "R", "F", "D", "L", "B"] {
        builder = builder.base_move(name, &[("S", &model.sources(name), &[0; 54])]).unwrap();
    }
    let cube = builder.build().unwrap();
    // Only its inverse has a short first phase, and a position of identical stickers has no inverse.
    let start = cube.parse_sequence("F U R2 D' B2 U L2 D F2 U' R2").unwrap();
    assert!(length(&cube, &in_phases(&cube, &[DOMINO]).unwrap(), &start) <= 11);
}
