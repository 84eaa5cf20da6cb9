//! Sequences, scramble files, patterns and targets.

use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle, TwistyState};

fn cube() -> TwistyPuzzle {
    TwistyBuilder::cube(2).unwrap().build().unwrap()
}

fn only(puzzle: &TwistyPuzzle, text: &str) -> TwistyState {
    let [scramble] = puzzle.parse_scrambles(text).collect::<Vec<_>>().try_into().unwrap();
    scramble.unwrap()
}

#[test]
fn sequences_mean_what_they_spell_out() {
    let cube = cube();
    for (short, long) in [
        ("U2' R5 F0", "U U R"),
        ("(R U)2'", "U' R' U' R'"),
        ("[R U: F2]", "R U F F U' R'"),
        ("[R,U]2(F)'", "R U R' U' R U R' U' F'"),
        ("[[R: U], D] ()", "R U R' D R U' R' D'"),
        ("R,U’,\tF′", "R U' F'"),
        ("R . U.F ... (R)2. // U (\r\nD// F\n[R, // U\nF]", "R U F R2 D R F R' F'"),
        ("R R' R2 R5' U", "R U"),
        ("((R U)999999999)999999999", "(R U)6"),
    ] {
        assert_eq!(
            cube.parse_sequence(short).unwrap(),
            cube.parse_sequence(long).unwrap(),
            "{short}"
        );
    }
}

#[test]
fn a_bad_sequence_names_its_cause() {
    let cube = cube();
    for (text, cause) in [
        ("R Q2", "no move \"Q2\""),
        ("R++", "no move \"R++\""),
        ("R / U", "no move \"/\""),
        ("(1, 0)", "no move \"1\""),
        ("RU", "no move \"RU\""),
        ("R1234567890", "no move"),
        ("(R U", "not closed"),
        ("R U)", "unexpected \")\""),
        ("[R U]", "expected [A: B] or [A, B]"),
        ("[R, U, F]", "unexpected \",\""),
        ("(R)x", "expected an amount"),
        (&"(".repeat(65), "more than 64 deep"),
        (&"R ".repeat(1 << 20), "longer than"),
    ] {
        let error = cube.parse_sequence(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_bad_scramble_spoils_no_other() {
    let cube = cube();
    let text = "\
        Scramble a\nCORNERS\n2 1 3 4 5 6 7 8\nEnd\n\
        Scramble b\nCORNERS\n1 1 3 4 5 6 7 8\nEnd\n\
        Scramble c\nCORNERS\n1 2 3 4 5 6 7 8\n? 0 0 0 0 0 0 0\nEnd\n\
        ScrambleAlg unclosed\nR\n\
        ScrambleAlg d\n(R # two\nU)2\nEnd\n\
        stray\n\
        StartState e\nCORNERS\n1 0 2 3 4 5 6 7\nEnd";
    let scrambles: Vec<_> = cube.parse_scrambles(text).collect();
    let lines: Vec<_> = scrambles.iter().map(|read| read.as_ref().err()?.line()).collect();
    assert_eq!(lines, [None, Some(5), Some(9), Some(14), None, Some(20), None]);
    assert_eq!(scrambles[4], cube.parse_sequence("R U R U"));
    assert!(cube.parse_scrambles("ScrambleAlg f R U\nEnd").all(|read| read.is_err()));
    assert_eq!(scrambles[0], scrambles[6]);
    assert_eq!(
        scrambles[0],
        Ok(only(&cube, r#"{"CORNERS": {"pieces": [1, 0, 2, 3, 4, 5, 6, 7]}}"#))
    );
}

#[test]
fn a_power_is_its_move_made_so_often() {
    for mut naive in (0..12).map(crate::naive::Naive::random) {
        naive.illegal = None;
        let puzzle = naive.puzzle();
        let both = format!("({} {})", puzzle.move_names()[0], puzzle.move_names().last().unwrap());
        for step in [&format!("({})", puzzle.move_names()[0]), &both] {
            for count in [0, 2, 3, 7, 12, 61] {
                let power = puzzle.parse_sequence(&format!("{step}{count}")).unwrap();
                assert_eq!(Ok(power), puzzle.parse_sequence(&step.repeat(count)));
            }
        }
    }
}

#[test]
fn a_pattern_must_give_an_orbit() {
    let cube = cube();
    for text in ["{}", r#"{"CORNERS": null}"#, r#"{"$schema": "s"}"#, r#"{"CORNER": {}}"#] {
        assert!(matches!(cube.parse_scrambles(text).collect::<Vec<_>>()[..], [Err(_)]), "{text}");
        assert!(cube.with_target(text).is_err());
    }
}

#[test]
fn a_compact_position_counts_the_goals_different_pieces() {
    let builder = TwistyBuilder::new().orbit("A", 3, 5).unwrap().orbit("B", 2, 40).unwrap();
    let builder = builder.goal("A", &[7, 2, 7], &[Some(0); 3]).unwrap();
    let puzzle = builder.clone().build().unwrap();
    let state = only(&puzzle, "CPOS 9511H0a");
    assert_eq!(puzzle.pieces(&state, "A").unwrap(), [(7, 4), (7, 0), (2, 1)]);
    assert_eq!(puzzle.pieces(&state, "B").unwrap(), [(1, 39), (0, 36)]);
    let part = builder.omit("A").build().unwrap();
    assert_eq!(only(&part, "CPOS 1H0a"), only(&part, "CPOS 9511H0a"));
    let bad = "CPOS 951\nCPOS A511H0a\nCPOS 9551H0a\nCPOS 9511H0-\nCPOS\nCPOS 9511H0a";
    let lines: Vec<_> = puzzle.parse_scrambles(bad).map(|read| read.err()?.line()).collect();
    assert_eq!(lines, [Some(1), Some(2), Some(3), Some(4), Some(5), None]);
}

#[test]
fn commands_between_scrambles_apply_to_later_ones_and_shift_none() {
    let cube = cube();
    let text = "Slack 2\n@QTM\n@HTM\n// note\n@MoveLimits\nR 1\nEnd\n@MoveLimits\nEnd\n@\
        RandomScramble r\nEnd\nScrambel s\nEnd\nMaxDepth 4\n@qtm\n@";
    let text = text.replace('@', "ScrambleAlg s\nR\nEnd\n");
    let read = cube.parse_scrambles_with_settings(&text);
    let read: Vec<_> = read.map(|it| it.ok().map(|it| (it.quarter_turns, it.max_depth))).collect();
    let [free, quarter, half] = [None, Some(true), Some(false)].map(|metric| Some((metric, None)));
    let bounded = Some((Some(false), Some(4)));
    assert_eq!(read, [free, quarter, half, None, half, None, None, bounded, None]);
    // A bare position is given only where a plain search is what the file asks for.
    let is_given: Vec<_> = cube.parse_scrambles(&text).take(8).map(|it| it.is_ok()).collect();
    assert_eq!(is_given, [true, false, true, false, true, false, false, false]);
}

#[test]
fn an_orbit_left_out_has_the_goals_pieces_untwisted_and_an_omitted_one_is_skipped() {
    let builder = TwistyBuilder::new().orbit("A", 2, 3).unwrap().orbit("B", 2, 1).unwrap();
    let builder = builder.goal("A", &[7, 4], &[Some(1), Some(2)]).unwrap();
    let puzzle = builder.omit("B").build().unwrap();
    let state = only(&puzzle, "Scramble s\nB\n2 1\nEnd");
    assert_eq!(puzzle.pieces(&state, "A").unwrap(), [(7, 0), (4, 0)]);
    assert_eq!(puzzle.pieces(&state, "B"), None);
}

#[test]
fn a_target_with_the_goals_pieces_is_only_another_goal() {
    let cube = cube();
    let moved = cube.with_target("ScrambleAlg t\nR U\nEnd").unwrap();
    assert_eq!(moved.goal(), cube.parse_sequence("R U").unwrap());
    assert_eq!(moved.parse_sequence("F"), cube.parse_sequence("F"));
}

#[test]
fn a_mask_knows_a_piece_by_its_home() {
    let cube = cube();
    let sune = "R U R' U R U2 R'";
    let mask = |pieces: &str, rest: &str| {
        cube.with_target(&format!(r#"{{"CORNERS": {{"pieces": [{pieces}]{rest}}}}}"#)).unwrap()
    };
    let wild = r#", "orientationMod": [1, 1, 1, 1, 0, 0, 0, 0]"#;
    let turned = r#", "orientation": [1, 1, 1, 1, 0, 0, 0, 0]"#;
    for (step, solved, unsolved) in [
        (mask("0, 0, 0, 0, 4, 5, 6, 7", wild), sune, "D"),
        (mask("0, 0, 0, 0, 1, 2, 3, 4", wild), sune, "D"),
        (mask("0, 0, 0, 0, 4, 5, 6, 7", turned), "U", sune),
        (mask("0, 0, 0, 0, 1, 1, 1, 1", ""), "U D2", "R2"),
        (mask("0, 0, 0, 0, 7, 6, 5, 4", wild), "D2 U", ""),
    ] {
        assert_eq!(step.parse_sequence(solved), Ok(step.goal()), "{solved}");
        assert_ne!(step.parse_sequence(unsolved), Ok(step.goal()), "{unsolved}");
    }
    // A pattern may have the puzzle's pieces or the target's.
    let step = mask("0, 0, 0, 0, 1, 1, 1, 1", "");
    let own = only(&step, "ScrambleState s\nCORNERS\n4 1 2 3 0 5 6 7\nEnd");
    assert_eq!(own, only(&step, "ScrambleState s\nCORNERS\n1 0 0 0 0 1 1 1\nEnd"));
}

#[test]
fn a_target_that_cannot_be_met_in_these_terms_is_refused() {
    let builder = TwistyBuilder::new().orbit("A", 3, 1).unwrap();
    let builder = builder.base_move("U", &[("A", &[1, 2, 0], &[0; 3])]).unwrap();
    let twins = builder.clone().goal("A", &[0, 0, 1], &[Some(0); 3]).unwrap().build().unwrap();
    let blocked = builder.illegal("A", 0, &[1]).unwrap().build().unwrap();
    for (puzzle, pieces, cause) in [
        (&twins, "0 1 2", "tells apart pieces that are identical"),
        (&blocked, "0 1 1", "merges pieces"),
        (&blocked, "1 0 2", "illegal position"),
        (&twins, "0 0 1\nEnd\nScrambleState u", "one position"),
    ] {
        let error = puzzle.with_target(&format!("ScrambleState t\nA\n{pieces}\nEnd")).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert!(blocked.parse_sequence("U").unwrap_err().to_string().contains("illegal"));
}

#[test]
fn a_position_that_no_block_can_hold_is_written_as_a_pattern() {
    let puzzle = |name: &str, goal: &str| {
        let text = format!(
            r#"{{"orbits": [{{"orbitName": "{name}", "numPieces": 3, "numOrientations": 4}}],
            "defaultPattern": {{"{name}": {goal}}},
            "moves": {{"U": {{"{name}": {{"permutation": [1, 2, 0], "orientationDelta": [1, 0, 3]}}}}}}}}"#
        );
        TwistyBuilder::from_kpuzzle(&text).unwrap().build().unwrap()
    };
    let one_wild = r#"{"pieces": [0, 1, 2], "orientationMod": [1, 0, 0]}"#;
    let mut puzzles = vec![
        puzzle("A", r#"{"pieces": [0, 0, 1], "orientationMod": [2, 0, 0]}"#),
        puzzle("A", one_wild).with_target("ScrambleState t\nA\n0 0 0\nEnd").unwrap(),
    ];
    puzzles.extend(["outer ring", "End", "QTM", r##"#\"1"##].map(|name| puzzle(name, one_wild)));
    for puzzle in puzzles {
        let state = puzzle.parse_sequence("U").unwrap();
        let text = puzzle.format_position(&state).unwrap();
        assert!(text.starts_with('{'), "{text}");
        assert_eq!(Vec::from_iter(puzzle.parse_scrambles(&text)), [Ok(state)]);
    }
}
