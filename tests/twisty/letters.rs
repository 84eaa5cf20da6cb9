//! A cube as a line of letters, against the model of stickers.

use crate::sticker_model::Model;
use fastrand::Rng;
use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle};
use searchspace::{Aim, Problem, Searcher, Solver};
use std::time::Duration;

fn cube(layers: usize) -> TwistyPuzzle {
    TwistyBuilder::cube(layers).unwrap().build().unwrap()
}

/// A scramble as competitions have them, with wide moves, and slices and rotations too.
fn scramble(layers: usize, rng: &mut Rng) -> String {
    let word = |_| {
        let face = rng.choice(['U', 'R', 'F', 'D', 'L', 'B']).unwrap();
        let name = match rng.usize(..5) {
            0 => format!("{}{face}w", rng.usize(2..=layers)),
            1 => format!("{face}w"),
            2 if layers > 2 => rng.choice(["M", "E", "S", "x", "y", "z"]).unwrap().to_owned(),
            _ => face.to_string(),
        };
        name + rng.choice(["", "'", "2"]).unwrap()
    };
    Vec::from_iter((0..20 * layers).map(word)).join(" ")
}

fn in_colours(letters: &str) -> String {
    letters.chars().map(|face| b"wrgyob"["URFDLB".find(face).unwrap()] as char).collect()
}

#[test]
fn letters_are_those_of_the_model_and_read_back() {
    let mut rng = Rng::with_seed(1);
    for layers in (2..=7).cycle().take(12) {
        let (cube, scramble) = (cube(layers), scramble(layers, &mut rng));
        let letters = Model::cube(layers).after(&scramble).letters();
        assert_eq!(cube.stickers_after(&scramble).as_ref(), Ok(&letters));
        let state = cube.parse_sequence(&scramble).unwrap();
        assert_eq!(
            cube.parse_stickers(&cube.format_stickers(&state).unwrap()).as_ref(),
            Ok(&state)
        );
        let orientations = cube.orientations(&state);
        for letters in [in_colours(&letters), letters] {
            assert!(orientations.contains(&cube.parse_stickers(&letters).unwrap()), "{scramble}");
        }
    }
}

#[test]
fn letters_may_be_set_out_and_coloured_in_any_way() {
    let (three, four) = (cube(3), cube(4));
    let faces = ["UUFUUFUUF", "RRRRRRRRR", "FFDFFDFFD", "DDBDDBDDB", "LLLLLLLLL", "UBBUBBUBB"];
    for text in [faces.concat(), faces.join(" "), faces.join(",\r\n"), faces.join("/") + " // R"] {
        for text in [text.replace('U', "б").replace('R', "7"), text] {
            assert_eq!(three.parse_stickers(&text), three.parse_sequence("R"), "{text}");
        }
    }
    // A light scramble of an even cube is read in the orientation that undoes it.
    let letters = in_colours(&Model::cube(4).after("x y Rw U").letters());
    assert_eq!(four.parse_stickers(&letters), four.parse_sequence("Rw U"));
    let pocket = TwistyBuilder::cube(2).unwrap().only_moves(["U", "R", "F"]).build().unwrap();
    let letters = Model::cube(2).after("L U").letters();
    assert_eq!(pocket.parse_stickers(&letters), pocket.parse_sequence("R U"));
}

#[test]
fn a_cube_that_cannot_exist_is_told_why() {
    // Each case swaps some pairs of stickers of a solved cube.
    let cases = [
        (3, &[(7, 19)][..], "an edge is flipped"),
        (3, &[(8, 9), (8, 20)], "a corner is twisted"),
        (3, &[(19, 10)], "the parity is wrong"),
        (3, &[(9, 20)], "no cube has the corner \"UFR\", which is at URF"),
        (3, &[(19, 28)], "no cube has the edge \"UD\", which is at UF"),
        (3, &[(19, 16)], "both at"),
        (3, &[(4, 10)], "the centres of U and R both have colour 'R'"),
        (2, &[(3, 4), (3, 9)], "a corner is twisted"),
        (4, &[(13, 33)], "one of them may be flipped"),
        (5, &[(6, 32)], "among the centres that can move to row"),
    ];
    for (layers, swaps, cause) in cases {
        let mut letters = Vec::from_iter(Model::cube(layers).letters().chars());
        swaps.iter().for_each(|&(a, b)| letters.swap(a, b));
        let error = cube(layers).parse_stickers(&String::from_iter(letters)).unwrap_err();
        assert!(error.to_string().contains(cause), "{swaps:?}: {error}");
    }
    let solved = Model::cube(3).letters();
    for (text, cause) in [
        (solved.replacen('U', "R", 1), "the count of colour 'R' is 10, and must be 9"),
        (solved.replacen('U', "W", 1), "the count of colour 'W' is 1, and must be 9"),
        (solved.replacen('U', "", 1), "54 stickers, not 53"),
        (solved.replacen('U', "?", 1), "found '?'"),
    ] {
        let error = cube(3).parse_stickers(&text).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn letters_that_are_accepted_can_be_solved() {
    let mut rng = Rng::with_seed(2);
    for layers in 2..=5 {
        let (cube, mut accepted) = (cube(layers), 0);
        let solved = Vec::from_iter(Model::cube(layers).letters().chars());
        for _ in 0..300 {
            let mut letters = solved.clone();
            (0..2).for_each(|_| letters.swap(rng.usize(..solved.len()), rng.usize(..solved.len())));
            let Ok(state) = cube.parse_stickers(&String::from_iter(letters)) else { continue };
            assert_eq!(cube.is_solvable(&state), Some(true));
            accepted += 1;
        }
        assert!((1..100).contains(&accepted), "{layers}: {accepted}");
    }
}

#[test]
fn only_a_cube_with_its_own_pieces_has_letters() {
    let letters = Model::cube(3).after("R").letters();
    let wild = TwistyBuilder::cube(3).unwrap().goal("CORNERS", &[0; 8], &[None; 8]).unwrap();
    for puzzle in [wild, TwistyBuilder::pyraminx()].map(|builder| builder.build().unwrap()) {
        assert!(puzzle.parse_stickers(&letters).is_err() && puzzle.stickers_after("R").is_err());
        assert_eq!(puzzle.format_stickers(&puzzle.goal()), None);
    }
    let corners = TwistyBuilder::cube(3).unwrap().omit("EDGES").build().unwrap();
    assert_eq!(corners.parse_stickers(&letters), corners.parse_sequence("R"));
    assert_eq!(corners.format_stickers(&corners.goal()), None);
}

/// Solves some scrambles from their letters, replays each, and returns the mean length.
fn mean_length(layers: usize, solver: &Solver, method: &str, count: usize) -> f64 {
    let (cube, mut rng) = (cube(layers), Rng::with_seed(3));
    let length = |_| {
        let model = Model::cube(layers).after(&scramble(layers, &mut rng));
        let starts =
            cube.orientations(&cube.parse_stickers(&in_colours(&model.letters())).unwrap());
        let report = solver.search(&Problem::many(&cube, starts, [cube.goal()]));
        assert_eq!(report.method(), Some(method), "{:?}", report.advice());
        let moves = report.path().unwrap().moves();
        assert!(model.after(&cube.format_sequence(moves)).is_solved());
        moves.len() as f64
    };
    (0..count).map(length).sum::<f64>() / count as f64
}

#[test]
#[ignore = "slow"]
fn random_cubes_are_solved_with_no_settings() {
    let solver = Solver::new(Aim::Any);
    assert!(mean_length(3, &solver, "phases", 40) <= 22.0);
    for layers in [4, 5] {
        assert!(mean_length(layers, &solver, "word-chain", 2) <= 300.0);
    }
    assert!(mean_length(4, &solver.improve(Duration::from_secs(5)), "phases", 1) <= 60.0);
}
