//! What the names of moves mean: rotations, names that look like powers, and competition notation.

use searchspace::SearchSpace;
use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle};

type Moves<'a> = &'a [(&'a str, &'a [usize])];

/// The same permutations of one orbit, defined in code, in `.tws` and in JSON.
fn in_each_format(moves: Moves<'_>) -> [TwistyBuilder; 3] {
    let len = moves[0].1.len();
    let mut code = TwistyBuilder::new().orbit("A", len, 1).unwrap();
    let mut tws = format!("Set A {len} 1\nSolved\nEnd\n");
    let mut members = Vec::new();
    for &(name, sources) in moves {
        code = code.base_move(name, &[("A", sources, &vec![0; len])]).unwrap();
        let row = format!("{sources:?}").replace(['[', ',', ']'], "");
        tws += &format!("MoveTransformation {name}\nA\n{row}\nEnd\n");
        members.push(format!(r#""{name}": {{"A": {{"permutation": {sources:?}}}}}"#));
    }
    let json = format!(
        r#"{{"orbits": [{{"orbitName": "A", "numPieces": {len}, "numOrientations": 1}}],
        "defaultPattern": {{}}, "moves": {{{}}}}}"#,
        members.join(",")
    );
    [code, TwistyBuilder::from_tws(&tws).unwrap(), TwistyBuilder::from_kpuzzle(&json).unwrap()]
}

fn puzzles(moves: Moves<'_>) -> [TwistyPuzzle; 3] {
    in_each_format(moves).map(|builder| builder.build().unwrap())
}

#[track_caller]
fn assert_names_read_back(puzzle: &TwistyPuzzle) {
    puzzle.successors(&puzzle.goal(), |first, next| {
        assert_eq!(puzzle.parse_sequence(&puzzle.move_names()[first]).as_ref(), Ok(&next));
        puzzle.successors(&next, |second, end| {
            assert_eq!(puzzle.parse_sequence(&puzzle.format_sequence(&[first, second])), Ok(end));
        });
    });
}

const ROLL: &[usize] = &[1, 2, 3, 4, 5, 0];
const SWAP: &[usize] = &[1, 0, 2, 3, 4, 5];
const FAR_SWAP: &[usize] = &[0, 1, 2, 4, 3, 5];
const MIRROR: &[usize] = &[5, 4, 3, 2, 1, 0];
const HALF_ROLL: &[usize] = &[3, 4, 5, 0, 1, 2];

#[test]
fn x_y_and_z_are_searched_unless_they_behave_like_rotations() {
    let cases: [(Moves<'_>, &[&str]); 9] = [
        (&[("x", ROLL), ("y", SWAP)], &[]),
        (&[("x", ROLL), ("y", SWAP), ("a", FAR_SWAP)], &[]),
        (&[("x", SWAP), ("a", FAR_SWAP)], &[]),
        (&[("x", MIRROR), ("a", ROLL)], &[]),
        // Beside faces, one that moves few pieces, and two that hold the puzzle in too many ways.
        (&[("x", SWAP), ("R", ROLL)], &[]),
        (&[("x", ROLL), ("y", &[1, 2, 3, 4, 0, 5]), ("R", SWAP)], &[]),
        // These are no symmetries of the faces that the puzzle has, but the next is one.
        (&[("x", ROLL), ("y2", MIRROR), ("2R", SWAP)], &["x", "y2"]),
        (&[("z", HALF_ROLL), ("near", SWAP), ("far", FAR_SWAP)], &["z"]),
        (&[("x", SWAP), ("UFv", ROLL)], &["UFv"]),
    ];
    for (moves, rotations) in cases {
        for puzzle in puzzles(moves) {
            assert_eq!(puzzle.skipped_rotations(), rotations, "{moves:?}");
            for (name, _) in moves {
                let is_searched = puzzle.move_names().iter().any(|searched| searched == name);
                assert_ne!(is_searched, rotations.contains(name), "{moves:?}");
            }
        }
    }
}

#[test]
fn a_puzzle_of_rotations_alone_is_refused_unless_they_are_listed() {
    for builder in in_each_format(&[("Av", ROLL), ("Bv", SWAP)]) {
        assert!(builder.clone().build().unwrap_err().to_string().contains("as \"Av\" is"));
        assert_eq!(builder.only_moves(["Bv"]).build().unwrap().move_names(), ["Bv"]);
    }
}

#[test]
fn json_also_has_rotations_in_small_letters_and_under_second_names() {
    let moves: Moves<'_> = &[("u", SWAP), ("uv", ROLL), ("rev", MIRROR)];
    let [code, tws, json] = puzzles(moves);
    assert!(code.skipped_rotations().is_empty() && tws.skipped_rotations().is_empty());
    assert_eq!(json.skipped_rotations(), ["uv"]);
    let [.., json] = in_each_format(&[("U", SWAP), ("over", MIRROR)]);
    assert_eq!(json.derived_move("y2", "over").unwrap().build().unwrap().move_names(), ["U"]);
}

#[test]
fn a_word_that_other_programs_take_for_another_move_is_refused() {
    let moves: Moves<'_> = &[("U", ROLL), ("U2", SWAP)];
    let [code, files @ ..] = puzzles(moves);
    assert_eq!(code.move_names(), ["U", "(U)2", "U3", "(U)2'", "U'", "U2"]);
    assert_names_read_back(&code);
    for puzzle in files {
        assert_eq!(puzzle.move_names(), ["U", "(U)2", "U3", "(U)2'", "U'", "\"U2\""]);
        assert_names_read_back(&puzzle);
        let error = puzzle.parse_sequence("U (U2 U)").unwrap_err().to_string();
        assert!(error.ends_with("write \"U2\" or (U)2"), "{error}");
        let scramble = puzzle.parse_scrambles("ScrambleAlg s\nU\nU2'\nEnd").next().unwrap();
        assert_eq!(scramble.unwrap_err().line(), Some(3));
    }
    let [_, tws, _] = in_each_format(moves);
    assert!(tws.derived_move("S", "U2 U").unwrap().build().is_err());
    // No other program reads these as another move.
    let twice: Moves<'_> = &[("U", ROLL), ("U3", HALF_ROLL)];
    for (moves, word) in [(twice, "U3"), (&[("s1", SWAP), ("s12", ROLL)], "s12")] {
        for puzzle in puzzles(moves) {
            assert!(puzzle.move_names().iter().any(|name| name == word));
            assert_names_read_back(&puzzle);
        }
    }
}

#[test]
fn competition_notation_is_read_and_written() {
    const FIVE: &[usize] = &[0, 2, 3, 4, 5, 1];
    let square: Moves<'_> = &[("U_SQ_", ROLL), ("D_SQ_", &[0, 1, 2, 4, 5, 3]), ("_SLASH_", SWAP)];
    let [.., square] = puzzles(square);
    let [.., clock] = puzzles(&[("UR_PLUS_", ROLL), ("y2", MIRROR), ("UR", &[0, 1, 2, 3, 4, 5])]);
    let [.., minx] = puzzles(&[("R_PLUSPLUS_", FIVE), ("U", SWAP)]);
    for (puzzle, names) in [
        (&square, "(1, 0) (2, 0) (3, 0) (-2, 0) (-1, 0) (0, 1) (0, -1) /"),
        (&clock, "UR1+ UR2+ UR3+ UR2- UR1-"),
        (&minx, "R++ (R++)2 (R--)2 R-- U"),
    ] {
        assert_eq!(puzzle.move_names().join(" "), names);
        assert_names_read_back(puzzle);
    }
    assert_eq!(square.format_sequence(&[3, 5, 7, 6, 0, 1]), "(-2, 1) / (0, -1) (1, 0) (2, 0)");
    for (puzzle, text, meaning) in [
        (&square, "(1, -2) / (0,1)/( −1 , 0 )/", "U_SQ_ D_SQ_2' _SLASH_ D_SQ_ / U_SQ_' /"),
        (&square, "/(3,0) // (1,0)\n[(1, 0)/, /]2", "/ U_SQ_3 [U_SQ_ _SLASH_, _SLASH_]2"),
        (&clock, "UR4+ y2 UR0+ UR1- UR", "UR_PLUS_4 y2 UR_PLUS_'"),
        (&minx, "R++ U R-- U' R2++", "R_PLUSPLUS_ U R_PLUSPLUS_' U' R_PLUSPLUS_2"),
    ] {
        assert_eq!(puzzle.parse_sequence(text), Ok(puzzle.parse_sequence(meaning).unwrap()));
    }
    for (puzzle, text) in
        [(&square, "(1,0)//"), (&square, "(1,0)2"), (&clock, "UR+"), (&minx, "R+")]
    {
        assert!(puzzle.parse_sequence(text).is_err(), "{text}");
    }
}

#[test]
fn a_megaminx_with_rotations_needs_no_moves_for_its_notation() {
    let faces = ["U", "FL", "FR", "BL", "BR"].map(|name| (name, SWAP));
    let others = [("L", &[0, 2, 3, 4, 5, 1][..]), ("Lv", ROLL), ("Uv", &[1, 2, 0, 3, 4, 5])];
    let [.., minx] = puzzles(&[&faces[..], &others].concat());
    assert_eq!(
        minx.parse_sequence("R++ D--").unwrap(),
        minx.parse_sequence("Lv2' L2 Uv2").unwrap()
    );
}
