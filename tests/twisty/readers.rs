//! Definitions: what is accepted, and the line and cause of what is not.

use crate::layers;
use searchspace::puzzles::{TwistyBuilder, TwistyError, TwistyPuzzle};

const RING: &str = "\
Name Ring
Set A 5 2
Solved
A
1 2 3 4 5
End
Move U
A
2 3 4 5 1
0 0 0 0 0
End
Move x
A
5 4 3 2 1
End
";

const RING_JSON: &str = r#"{
"orbits": [{"orbitName": "A", "numPieces": 3, "numOrientations": 4}],
"defaultPattern": {"A": {
  "pieces": [0, 1, 2],
  "orientationMod": [0, 2, 1]}},
"moves": {"U": {"A": {
  "permutation": [0, 1, 2],
  "orientationDelta": [1, 1, 1]}}},
"derivedMoves": {
  "V": "W'", "W": "U2", "Uw": "U"}
}"#;

fn tws(text: &str) -> Result<TwistyPuzzle, TwistyError> {
    TwistyBuilder::from_tws(text)?.build()
}

fn json(text: &str) -> Result<TwistyPuzzle, TwistyError> {
    TwistyBuilder::from_kpuzzle(text)?.build()
}

#[track_caller]
fn assert_fails(result: Result<TwistyPuzzle, TwistyError>, line: usize, cause: &str) {
    let error = result.unwrap_err();
    assert!(error.line() == Some(line) && error.to_string().contains(cause), "{error}");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for text in [
        RING.to_owned(),
        format!("\u{feff}{}", RING.replace('\n', "\r\n")),
        RING.replace('\n', "\r"),
        RING.replace('\n', " # a comment\n\n\t").replace(' ', "\u{a0} "),
        RING.trim_end().replace("Name Ring", "Name A ring of five"),
    ] {
        assert_eq!(tws(&text).unwrap().move_names(), ["U", "U2", "U2'", "U'"]);
    }
    assert!(json(&format!("\u{feff}{}", RING_JSON.replace('\n', "\r\n"))).is_ok());
}

#[test]
fn sequences_are_searched_and_may_refer_forward_but_aliases_and_rotations_are_not() {
    let text = format!("{RING}MoveSequence S T x\nMoveAlias T U'\nMoveSequence UFv x U");
    let puzzle = tws(&text).unwrap();
    assert_eq!(puzzle.move_names(), ["U", "U2", "U2'", "U'", "S"]);
    assert_eq!(puzzle.parse_sequence("S"), puzzle.parse_sequence("U' x"));
    let chosen = TwistyBuilder::from_tws(&text).unwrap().only_moves(["x", "T2"]).quarter_turns();
    assert_eq!(chosen.build().unwrap().move_names(), ["x", "T2", "T2'"]);
    assert_eq!(json(RING_JSON).unwrap().move_names(), ["U", "U2", "U'", "V", "W"]);
    let name_first = RING_JSON.replace(r#""V": "W'""#, r#""V": "W""#);
    assert_eq!(json(&name_first).unwrap().move_names(), ["U", "U2", "U'", "W"]);
}

#[test]
fn a_modulus_travels_with_its_piece() {
    let puzzle = json(&RING_JSON.replace("n\": [0, 1, 2]", "n\": [1, 2, 0]")).unwrap();
    let state = puzzle.parse_sequence("U7").unwrap();
    assert_eq!(puzzle.pieces(&state, "A").unwrap(), [(1, 1), (2, 0), (0, 3)]);
    assert_eq!(layers(&puzzle, 5), [1, 11]);
}

#[test]
fn a_mark_within_a_name_begins_no_comment() {
    let text = RING.replace("Move U", "Move C# # sharp").replace("End", "End# done");
    let puzzle = tws(&text.replace("0 0 0 0 0", "0 0 0 0 0# none")).unwrap();
    assert_eq!(puzzle.move_names()[..2], ["C#", "C#2"]);
    let scrambles: Vec<_> = puzzle.parse_scrambles("ScrambleAlg s\nC# x #x\nEnd").collect();
    assert_eq!(scrambles, [Ok(puzzle.parse_sequence("C# x").unwrap())]);
}

#[test]
fn json_may_have_what_cubing_js_accepts() {
    let after_u = |text: &str| {
        let puzzle = json(text).unwrap();
        (puzzle.pieces(&puzzle.parse_sequence("U").unwrap(), "A"), puzzle.move_names().to_vec())
    };
    for (old, new) in [
        ("[1, 1, 1]", "[-3, 1, -7]"),
        ("\"U\": {\"A\"", r#""U": {"SPARE": {"permutation": [1, 0]}, "A""#),
        ("\"V\":", r#""U": "no such move", "V":"#),
        ("\"orbits\"", r#""derivedFrom": "a ring", "notes": {"moves": "U"}, "orbits""#),
        ("\"pieces\"", r#""orientation": null, "pieces""#),
    ] {
        assert!(RING_JSON.contains(old));
        assert_eq!(after_u(&RING_JSON.replace(old, new)), after_u(RING_JSON), "{new}");
    }
}

#[test]
fn an_illegal_rule_is_refused_only_where_gaps_change_its_meaning() {
    let ring = |rule: &str| tws(&format!("{}{rule}", RING.replace("1 2 3 4 5", "1 2 4 4 6")));
    assert_eq!(layers(&ring("Illegal A 1 2").unwrap(), 1), [1, 3]);
    assert_fails(ring("Illegal A 1 4"), 16, "takes piece 4 for 3");
    assert_fails(ring("Illegal A 1 3"), 16, "without gaps");
}

#[test]
fn a_bad_tws_file_gets_its_line_and_cause() {
    for (old, new, line, cause) in [
        ("Name", "Nome", 1, "unknown command \"Nome\""),
        ("A 5 2", "A 5", 2, "expected \"Set NAME SLOTS TWISTS\""),
        ("A 5 2", "A 256 2", 2, "256 slots"),
        ("A 5 2", "A 5 128", 2, "128 twists"),
        ("A 5 2", "A 5 2\nSet A 1 1", 3, "defined twice"),
        ("1 2 3 4 5", "0 1 2 3 4", 5, "piece 0 is not from 1"),
        ("1 2 3 4 5", "1 1 3 4 5\n? 0 0 0 0", 6, "all or none"),
        ("5\nEnd", "5", 6, "found \"Move U\""),
        ("U\nA", "U\nB", 8, "no orbit \"B\""),
        ("2 3 4 5 1", "2 3 4 5", 9, "expected 5 slots, found 4"),
        ("2 3 4 5 1", "2 3 4 5 6", 9, "slot 6 is not from 1 to 5"),
        ("2 3 4 5 1", "2 3 4 5 -1", 9, "found \"-1\""),
        ("0 0 0 0 0", "0 0 0 0 2", 10, "twist 2"),
        ("0 0 0 0 0", "0 0 0 0 ?", 10, "found \"?\""),
        ("0 0 0 0 0", "0 0 0\n0 0", 11, "one line"),
        ("Move x", "Move U", 12, "defined twice"),
        ("2 1\nEnd", "2 1", 12, "no \"End\""),
        ("Move x", "Solved\nEnd\nMove x", 12, "given twice"),
        ("Move x", "MoveSequence S U Q\nMove x", 12, "move \"S\": the puzzle has no move \"Q\""),
        ("Move x", "MoveSequence S T\nMoveAlias T S\nMove x", 12, "circular"),
        ("Move x", "Illegal A 6 1\nMove x", 12, "slot 6"),
        ("Move x", "Illegal A 2 1 2\nMove x", 12, "the goal illegal"),
        (RING, "", 1, "without a \"Set\""),
    ] {
        assert_fails(tws(&RING.replace(old, new)), line, cause);
    }
}

#[test]
fn a_bad_json_file_gets_its_line_and_cause() {
    for (old, new, line, cause) in [
        ("4}],", "4}]", 3, "bad JSON"),
        ("\"orbits\"", "\"orbs\"", 1, "no \"orbits\""),
        (": 3,", ": 3.5,", 2, "expected a whole number"),
        ("s\": [0, 1, 2]", "s\": [0, 1]", 4, "expected 3 pieces"),
        ("[0, 2, 1]", "[0, 3, 1]", 5, "3 does not divide 4"),
        ("\"U\": {\"A\"", "\"U\": {\"B\"", 6, "no orbit \"B\""),
        ("n\": [0, 1, 2]", "n\": [0, 1, 1]", 7, "listed twice"),
        ("orientationDelta", "orientation", 8, "unknown key \"orientation\""),
        ("[1, 1, 1]", "[1, 1,\n0.5]", 9, "found \"0.5\""),
        ("[1, 1, 1]", "[1, 1, 4]", 8, "twist 4"),
        ("\"U\": {\"A\"", "\"R\": null, \"U\": {\"A\"", 6, "found \"null\""),
        ("\"U\": {\"A\"", "\"U\": {\"R\": {\"A\": {}}, \"A\"", 6, "no orbit \"R\""),
        ("\"Uw\"", "\"#1\"", 10, "would be a comment"),
        ("orientationMod", "orientationmod", 5, "unknown key"),
        ("derivedMoves", "derivedmoves", 9, "expected derivedMoves"),
        ("derivedMoves", "derived", 9, "expected derivedMoves"),
        ("derivedMoves", "dervied_move", 9, "expected derivedMoves"),
        ("derivedMoves", "experimentalDerivedMoves", 9, "expected derivedMoves"),
        ("\"W\": \"U2\"", "\"W\": \"[U, V]\"", 10, "circular"),
        ("\"Uw\"", "\"V\"", 10, "given twice"),
    ] {
        assert_fails(json(&RING_JSON.replace(old, new)), line, cause);
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let orbits: String = (0..65).map(|index| format!("Set A{index} 255 1\n")).collect();
    assert_fails(tws(&orbits), 65, "more than 16384 slots");
    let large = orbits.replace("Set A64 255 1", "Solved\nEnd\nMove U\nEnd\nMoveSequence S");
    let long = format!("{} {}", large.trim_end(), "U S ".repeat(35_000));
    assert_fails(tws(&long), 69, "steps times the slots");
    let large = tws(&format!("{} U", large.trim_end())).unwrap();
    let error = large.parse_sequence(&"U999999998 S99 ".repeat(400)).unwrap_err();
    assert!(error.to_string().contains("steps times the slots"), "{error}");
    assert_eq!(large.parse_sequence(&"U999999998 ".repeat(12_000)), Ok(large.goal()));
    let aliases: String = (0..4095).map(|index| format!("MoveAlias A{index} U\n")).collect();
    assert_fails(tws(&format!("{RING}{aliases}")), 15 + 4095, "more than 4096 moves");
    assert!(tws(&" ".repeat((16 << 20) + 1)).unwrap_err().to_string().contains("longer than"));
    let deep = format!("{{\"orbits\": {}{}}}", "[".repeat(50_000), "]".repeat(50_000));
    assert_fails(json(&deep), 1, "expected an object");

    // Its order is 127 * 125 * 121.
    let mut dials = TwistyBuilder::new();
    for (name, modulus) in [("A", 127), ("B", 125), ("C", 121)] {
        dials = dials.orbit(name, 1, modulus).unwrap();
    }
    let dials =
        dials.base_move("U", &["A", "B", "C"].map(|name| (name, &[0][..], &[1][..]))).unwrap();
    assert!(dials.clone().build().unwrap_err().to_string().contains("order 1920875"));
    assert_eq!(dials.quarter_turns().build().unwrap().move_names(), ["U", "U'"]);
}

#[test]
fn a_bad_choice_is_refused() {
    let ring = || TwistyBuilder::from_tws(RING).unwrap();
    for (builder, cause) in [
        (ring().only_moves(["Q"]), "no move \"Q\""),
        (ring().only_moves(["U", "U2"]), "two powers"),
        (ring().omit("B"), "no orbit \"B\""),
        (ring().omit("A"), "no orbit is left"),
    ] {
        assert!(builder.build().unwrap_err().to_string().contains(cause), "{cause}");
    }
}
