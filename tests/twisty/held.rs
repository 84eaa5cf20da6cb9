//! Rotations, wide moves and slices: a solution fits the puzzle as the scramble leaves it held.

use crate::sticker_model::Model;
use fastrand::Rng;
use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle};
use searchspace::{Bidirectional, Problem, PruningTable, Searcher};

fn cube(layers: usize) -> TwistyPuzzle {
    TwistyBuilder::cube(layers).unwrap().build().unwrap()
}

fn solution(puzzle: &TwistyPuzzle, scramble: &str) -> String {
    let problem = Problem::new(puzzle, puzzle.parse_sequence(scramble).unwrap(), puzzle.goal());
    puzzle.format_sequence(Bidirectional::new().search(&problem).path().unwrap().moves())
}

/// Draws two of `turns`, with some of `rotations` around each.
fn scramble(turns: &str, rotations: &str, rng: &mut Rng) -> String {
    let word = |list: &str| {
        let name = rng.choice(Vec::from_iter(list.split(' '))).unwrap();
        let amount = rng.choice(["", "'", "2"]).filter(|_| !name.ends_with(['+', '-']));
        format!("{name}{}", amount.unwrap_or(""))
    };
    [rotations, turns, rotations, rotations, turns, rotations].map(word).join(" ")
}

#[track_caller]
fn assert_solves(puzzle: &TwistyPuzzle, model: &Model, scramble: &str) {
    let (solution, scrambled) = (solution(puzzle, scramble), model.clone().after(scramble));
    assert!(scrambled.after(&solution).is_solved(), "{scramble}: {solution}");
}

#[test]
fn a_rotation_need_not_be_undone() {
    for layers in 2..=5 {
        let cube = cube(layers);
        for scramble in ["x2 R U", "y R U", "x y R U", "z R [x: B]"] {
            assert_eq!(solution(&cube, scramble), "U' R'", "{scramble}");
        }
        assert_eq!(solution(&cube, "R U y"), "U' F'");
        assert_eq!(cube.parse_sequence("(x y)5 [x, z]"), Ok(cube.goal()));
    }
    assert!(!Model::cube(3).after("x2 R U  U D2 R L' F2 B2 L'").is_solved());
}

#[test]
fn solutions_of_cubes_replay_on_stickers() {
    let mut rng = Rng::with_seed(1);
    let (outer, wide) = ("U R F D L B", "Uw Rw Fw Dw Lw Bw u r f d l b");
    for (layers, turns) in [
        (2, format!("{outer} {wide}")),
        (3, format!("{outer} {wide} M E S 2R 3Fw")),
        (4, format!("{outer} {wide} M E S 2D 3R 3Lw 3u")),
        (5, format!("{outer} {wide} M E S 2B 3Rw 3Fw 3Uw 4d")),
    ] {
        let (cube, model) = (cube(layers), Model::cube(layers));
        // A slice of a large cube is four turns already, and more would take long to solve.
        for turn in turns.split(' ') {
            let is_light = layers < 5 || !turn.contains(['M', 'E', 'S']);
            let rotation = rng.choice(["x", "y'", "z2", "x y"]).unwrap();
            let scramble = format!("{rotation} {turn} z{}", if is_light { " R" } else { "" });
            assert_solves(&cube, &model, &scramble);
        }
        for _ in 0..5 {
            assert_solves(&cube, &model, &scramble(outer, "x y z", &mut rng));
        }
    }
}

#[test]
fn solutions_of_the_megaminx_replay_on_stickers() {
    let (minx, model) = (TwistyBuilder::megaminx().build().unwrap(), Model::megaminx());
    let mut rng = Rng::with_seed(2);
    for turns in ["U F L BL BR R D B DR FR FL DL", "R++ R-- D++ D--"].repeat(8) {
        assert_solves(&minx, &model, &scramble(turns, "Uv Fv", &mut rng));
    }
    assert_solves(&minx, &model, "R++ D-- R-- U'");
    assert!(!model.after("R++").is_solved());
    assert_eq!(minx.parse_sequence("R y2'"), minx.parse_sequence("R Uv2'"));
}

#[test]
fn blocks_of_layers_have_several_names() {
    let five = cube(5);
    for (short, long) in [("2-4Rw'", "m"), ("2–3f2", "2F2 S2"), ("5Uw", "y"), ("4B", "2F'")] {
        assert_eq!(five.parse_sequence(short), Ok(five.parse_sequence(long).unwrap()), "{short}");
    }
    for word in ["6Rw", "0R", "3-2Rw", "rw", "2M", "Mw", "Rww", "-2R", "w"] {
        assert!(five.parse_sequence(word).is_err(), "{word}");
    }
    assert!(cube(2).parse_sequence("M").is_err());
    let listed = TwistyBuilder::cube(3).unwrap().only_moves(["M", "U"]).build();
    assert!(listed.unwrap_err().to_string().contains("\"M\" may be in a scramble"));
}

#[test]
fn a_move_that_the_user_defines_keeps_its_name_and_its_rotation() {
    let builder = TwistyBuilder::cube(3).unwrap().derived_move("S", "[R, U]").unwrap();
    let cube = builder.clone().derived_move("T", "r U").unwrap().only_moves(["S"]).build().unwrap();
    assert_eq!(cube.parse_sequence("S"), cube.parse_sequence("R U R' U'"));
    assert_eq!(cube.parse_sequence("T2"), cube.parse_sequence("r U r U"));
    // A rotation that is searched is a move like any other.
    assert_eq!(solution(&builder.only_moves(["x", "U"]).build().unwrap(), "x U"), "U' x'");
}

#[test]
fn an_even_cube_is_solved_in_any_orientation() {
    for (layers, scramble, expected) in [
        (2, "L U", "U' R'"),
        (2, "R L'", ""),
        (2, "D B2 L'", "R U2 F'"),
        (4, "Rw Lw'", ""),
        (4, "U Dw' 2U F", "F'"),
        (4, "Rw 2L' U", "U' L'"),
    ] {
        let cube = cube(layers);
        let starts = cube.orientations(&cube.parse_sequence(scramble).unwrap());
        assert_eq!(starts.len(), 24);
        let mut table = PruningTable::new(&cube, &cube.goal()).unwrap();
        let report = table.search(&Problem::many(&cube, starts, [cube.goal()]));
        assert_eq!(cube.format_sequence(report.path().unwrap().moves()), expected, "{scramble}");
        assert!(Model::cube(layers).after(scramble).after(expected).is_solved(), "{scramble}");
    }
    let pocket = TwistyBuilder::cube(2).unwrap().only_moves(["U", "R", "F"]).build().unwrap();
    assert_eq!(solution(&pocket, "L U"), "U' R'");
    assert_eq!(pocket.orientations(&pocket.goal()), [pocket.goal()]);
    let aimed = cube(2).with_target("ScrambleAlg t\nR\nEnd").unwrap();
    for puzzle in [cube(3), aimed] {
        assert_eq!(puzzle.orientations(&puzzle.goal()), [puzzle.goal()]);
    }
}

/// One dial on each side of a frame, with the names that cubing.js gives the moves of Clock.
const CLOCK: &str = r#"{
    "orbits": [{"orbitName": "DIALS", "numPieces": 2, "numOrientations": 12}],
    "defaultPattern": {},
    "moves": {
        "U_PLUS_": {"DIALS": {"permutation": [0, 1], "orientationDelta": [1, 0]}},
        "y2": {"DIALS": {"permutation": [1, 0]}}
    },
    "derivedMoves": {"BU_PLUS_": "[y2: U_PLUS_']"}
}"#;

#[test]
fn a_clock_is_solved_on_either_side_but_other_files_keep_their_rule() {
    let clock = TwistyBuilder::from_kpuzzle(CLOCK).unwrap().build().unwrap();
    // The dial that was turned first is now at the back, where moves count the other way.
    assert_eq!(solution(&clock, "U3+ y2 U1-"), "BU3+ U1+");
    let other = TwistyBuilder::from_kpuzzle(&CLOCK.replace("_PLUS_", "")).unwrap().build().unwrap();
    assert_eq!(other.is_solvable(&other.parse_sequence("y2").unwrap()), Some(false));
}
