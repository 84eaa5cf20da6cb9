//! `twisty census`, `order`, `scramble` and `apply`, and cubes as cubers type them.

use crate::program::{Ended, Scratch, feed};
use std::fs;

/// Four coins in a ring, and a dial that turns with them.
const COINS: &str = "Set COINS 4 2\nSet DIAL 1 3\nSolved\nEnd\n\
    Move U\nCOINS\n2 3 4 1\nDIAL\n1\n1\nEnd\n\
    Move F\nCOINS\n1 2 3 4\n1 0 0 0\nEnd\n";

const RING: &str = r#"{"orbits": [{"orbitName": "A", "numPieces": 5, "numOrientations": 1}],
    "defaultPattern": {}, "moves": {"U": {"A": {"permutation": [1, 2, 3, 4, 0]}}}}"#;

fn run(name: &str, text: impl AsRef<[u8]>, line: &str) -> Ended {
    let scratch = Scratch::new(&format!("twisty-{name}"));
    fs::write(scratch.0.join(name), text).unwrap();
    scratch.feed(&format!("twisty {line} {name}"), "")
}

#[test]
fn a_census_takes_its_moves_orbits_metric_and_depth() {
    let census = |flags: &str| run("flags.tws", COINS, &format!("census {flags}"));
    assert_eq!(census("--moves U").lines(0), ["0\t1", "1\t11"]);
    assert_eq!(census("--moves U2,F --omit DIAL --depth 1").lines(0), ["0\t1", "1\t2"]);
    assert_eq!(census("--moves U --omit DIAL --quarter").lines(0), ["0\t1", "1\t2", "2\t1"]);
    let stopped = census("--time-limit 0");
    assert_eq!(stopped.status, 3);
    stopped.assert_says("time limit");
}

#[test]
fn a_census_counts_towards_targets_and_its_farthest_positions_can_be_solved() {
    let scratch = Scratch::new("twisty-target");
    let write = |name: &str, text: &str| fs::write(scratch.0.join(name), text).unwrap();
    let target = |coins| format!("ScrambleState t\nCOINS\n{coins}\n? ? ? ?\nEnd\n");
    let run = |line| {
        let flags = "coins.tws --omit DIAL --moves U --quarter --target t";
        scratch.feed(&format!("twisty {line}").replace("FLAGS", flags), "")
    };
    write("coins.tws", COINS);
    write("t", &target("0 1 1 1"));
    let ended = run("census FLAGS --farthest 9");
    assert_eq!(ended.lines(0), ["0\t1", "1\t2", "2\t1"]);
    write("far", ended.stderr.split_once('\n').unwrap().1);
    assert_eq!(run("solve FLAGS far").lines(0)[0].split(' ').count(), 2);

    write("t", &(target("0 1 2 3") + &target("1 2 3 0")));
    assert_eq!(run("census FLAGS").lines(0), ["0\t2", "1\t2"]);
    write("t", &(target("0 1 1 1") + &target("1 0 1 1")));
    run("census FLAGS").assert_refused("same pieces");
}

#[test]
fn a_census_on_disk_goes_on_where_it_stopped() {
    let scratch = Scratch::new("twisty-disk");
    // With a swap the coins take every order, which gives the census its blocks.
    fs::write(scratch.0.join("coins.tws"), format!("{COINS}Move S\nCOINS\n2 1 3 4\nEnd\n"))
        .unwrap();
    let census = |flags: &str| scratch.feed(&format!("twisty census coins.tws {flags}"), "");
    let whole = census("");
    let begun = census("--disk d --depth 1");
    assert_eq!(begun.lines(0), whole.lines(0)[..2]);
    begun.assert_says("of disk in d");
    census("--disk d --quarter").assert_refused("another puzzle");
    assert_eq!(census("--disk d").lines(0), whole.lines(0));
}

#[test]
fn a_census_on_disk_hashes_pieces_that_only_go_round() {
    let hashed = run("round.tws", COINS, "census --disk d");
    assert_eq!(hashed.lines(0), run("round.tws", COINS, "census").lines(0));
    hashed.assert_says("by hashed");
}

#[test]
fn the_order_is_printed_alone_for_either_format_and_encoding() {
    assert_eq!(run("order.tws", COINS, "order").quiet_lines(), ["192"]);
    assert_eq!(run("order.JSON", RING, "order").quiet_lines(), ["5"]);
    let wide: Vec<_> =
        format!("\u{feff}{COINS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(run("wide.tws", wide, "order").quiet_lines(), ["192"]);
    assert_eq!(run("stopped.tws", COINS, "order --memory-limit 0").lines(3), [""; 0]);
}

#[test]
fn a_built_in_puzzle_has_a_name_unless_a_file_has_it() {
    let named = |line: &str| crate::program::run(&format!("twisty {line}"));
    assert_eq!(named("order 2x2x2").quiet_lines(), ["88179840"]);
    assert_eq!(named("order Pyraminx --omit TIPS").lines(0), ["933120"]);
    assert_eq!(named("census megaminx --depth 1").lines(0), ["0\t1", "1\t48"]);
    assert_eq!(run("3x3x3", COINS, "order").quiet_lines(), ["192"]);
    named("order 3x3x4").assert_refused("2x2x2 to 40x40x40, pyraminx and megaminx");
    named("order 41x41x41").assert_refused("2 to 40 layers");
}

#[test]
fn rotations_that_are_not_searched_are_named() {
    let text = COINS.replace("Move U", "Move Uv");
    let ended = run("rotation.tws", &text, "order");
    assert_eq!(ended.lines(0), ["2"]);
    ended.assert_says("lists them: Uv");
    assert_eq!(run("listed.tws", &text, "order --moves Uv,F").quiet_lines(), ["192"]);
}

#[test]
fn bad_input_names_the_file_the_line_and_the_cause() {
    let broken = COINS.replace("2 3 4 1", "2 3 4 4");
    run("bad.tws", broken, "census").assert_refused("bad.tws: line 7: orbit \"COINS\": slot 4");
    run("bad.json", COINS, "order").assert_refused("bad.json: line 1: bad JSON");
    run("good.tws", COINS, "census --moves U,Q").assert_refused("no move \"Q\"");
    crate::program::run("twisty order missing.tws").assert_refused("missing.tws");
}

#[test]
fn a_cube_is_solved_as_it_is_held() {
    let solve = |line: &str, input| feed(&format!("twisty solve {line}"), input);
    for flags in ["3x3x3", "3x3x3 --aim any", "5x5x5"] {
        assert_eq!(solve(flags, "x2 R U\nx y R\ny R U").quiet_lines(), ["U' R'", "R'", "U' R'"]);
    }
    assert_eq!(solve("3x3x3", "Rw U\nM").quiet_lines(), ["U' L'", "R' L"]);
    for flags in ["4x4x4", "4x4x4 --aim any"] {
        assert_eq!(solve(flags, "x y\nRw Lw'\nRw 2L'").quiet_lines(), ["", "", "L'"]);
    }
    for flags in ["2x2x2", "2x2x2 --moves U,R,F"] {
        assert_eq!(solve(flags, "L U").quiet_lines(), ["U' R'"]);
    }
    assert_eq!(solve("megaminx", "R++ U").quiet_lines(), ["U' L2'"]);
}

#[test]
fn letters_are_solved_or_told_what_is_wrong() {
    let letters = feed("twisty apply 3x3x3", "R\n// a comment\nQ").stdout;
    let turned = "UUFUUFUUFRRRRRRRRRFFDFFDFFDDDBDDBDDBLLLLLLLLLUBBUBBUBB";
    assert_eq!(letters, format!("{turned}\ninvalid\n"));
    let spaced = Vec::from_iter(turned.replace('U', "w").chars().map(String::from)).join(" ");
    let flipped = "UUUUUUUFU RRRRRRRRR FUFFFFFFF DDDDDDDDD LLLLLLLLL BBBBBBBBB";
    let ended = feed("twisty solve 3x3x3", [turned, &spaced, flipped, &turned[1..]].join("\r\n"));
    assert_eq!(ended.lines(2), ["R'", "R'", "invalid", "invalid"]);
    ended.assert_says("line 3: no turns can make this cube: an edge is flipped");
    ended.assert_says("line 4: a cube of 3 layers has 54 stickers, not 53");

    // Each of these letters is also a move.
    let apart = |letters: &str, gap| Vec::from_iter(letters.chars().map(String::from)).join(gap);
    let lines = [apart(turned, " "), apart(turned, ","), apart(&turned.to_lowercase(), " ")];
    assert_eq!(feed("twisty solve 3x3x3 --max-depth 3", lines.join("\n")).lines(0), ["R'"; 3]);
    for line in [apart(&flipped.replace('U', "w"), " "), apart(&flipped.replace('U', "0"), ",")] {
        feed("twisty solve 3x3x3", line).assert_says("an edge is flipped");
    }
}

#[test]
fn spaced_letters_that_are_no_cube_are_told_why() {
    let spaced = |letters: &str| Vec::from_iter(letters.chars().map(String::from)).join(" ");
    let twisted = spaced("UUURFRRRFUFFDDDDLLLLBBBB");
    let solve = |line: &str| feed("twisty solve 2x2x2 --moves U,R,F --aim any", line);

    // In capitals they are moves too, and stay so.
    let (ambiguous, moves) = (solve(&twisted), solve(&format!("({twisted})")));
    assert_eq!(ambiguous.lines(0), moves.quiet_lines());
    ambiguous.assert_says("line 1 is read as moves. If it is meant as stickers: no turns can");
    solve(&twisted[2..]).assert_says("has 24 stickers, not 23");
    assert_eq!(solve("U R F D L B").quiet_lines().len(), 1);

    for (line, cause) in [
        (twisted.to_lowercase(), "a corner is twisted"),
        (twisted[2..].replace('U', "W"), "has 24 stickers, not 23"),
        (twisted.replacen('U', "W", 1), "the count of colour 'W' is 1"),
    ] {
        let ended = solve(&line);
        assert_eq!(ended.lines(2), ["invalid"]);
        ended.assert_says(cause);
    }
}

#[test]
fn seven_official_rows_are_one_megaminx_scramble() {
    let row = |bits: usize| {
        let signs = |turn: usize| ["++", "--"][bits >> turn & 1];
        let turns = (0..10).map(|turn| format!("{}{} ", ["R", "D"][turn % 2], signs(turn)));
        String::from_iter(turns) + ["U", "U'"][bits >> 9 & 1]
    };
    let rows = Vec::from_iter((1..=14).map(|index| row(index * 421)));
    let (first, second) = rows.split_at(7);
    let apply = |text: String| feed("twisty apply megaminx", text);
    // Brackets keep a line from being a row.
    let each = |lines: &[String]| apply(format!("({})", lines.join(")\n("))).stdout;
    let both = each(&[first.join(" "), second.join(" ")]);
    for text in [
        rows.join("\n"),
        format!("{}\n\n# next\n{}\n\n", first.join("\n"), second.join("\n")),
        rows.join(" // a row\r\n  ").replace('\'', "’").replace('-', "–").replace(" D", "\u{a0}D"),
        format!("{}\n{}", first.join(" "), second.join("\n")),
    ] {
        let ended = apply(text);
        assert_eq!((&ended.stdout, ended.stderr.as_str()), (&both, ""));
    }

    let others = Vec::from_iter(first.iter().map(|row| row.replacen("R", "D", 1)));
    assert_eq!(apply(others.join("\n")).stdout, each(&others));
    let cut_short = apply(first[..6].join("\n") + "\nQ");
    assert_eq!(cut_short.stdout, each(&first[..6]) + "invalid\n");
    cut_short.assert_says("lines 1 to 6 are read one by one");
    cut_short.assert_says("line 7: the puzzle has no move");

    let ended = feed("twisty solve megaminx --max-depth 1", rows.join("\n") + "\nU\n\nQ");
    assert_eq!(ended.lines(2), ["limit reached", "limit reached", "U'", "", "invalid"]);
    ended.assert_says("line 17: ");
}

#[test]
fn a_scramble_file_on_stdin_may_begin_with_comments_and_settings() {
    for opening in ["# mine\n\n", "HTM\n", "// mine\r\nMaxDepth 5\r\n"] {
        let ended = feed("twisty solve 3x3x3", format!("{opening}ScrambleAlg a\nR\nU\nEnd\n"));
        assert_eq!(ended.quiet_lines(), ["U' R'"]);
    }
}

#[test]
fn solve_reads_what_scramble_and_apply_print() {
    let scratch = Scratch::new("twisty-scramble");
    fs::write(scratch.0.join("coins.tws"), COINS).unwrap();
    for puzzle in ["coins.tws", "2x2x2 --moves U,R"] {
        let run = |line: &str, input: &str| {
            let ended = scratch.feed(&format!("twisty {}", line.replace("PUZZLE", puzzle)), input);
            assert_eq!((ended.status, ended.stderr.as_str()), (0, ""));
            ended.stdout
        };
        let scrambles = run("scramble PUZZLE --count 3 --seed 5", "");
        assert_eq!(scrambles.lines().count(), 3);
        assert!(scrambles.starts_with(&run("scramble PUZZLE --seed 5", "")));
        assert_ne!(scrambles, run("scramble PUZZLE --count 3 --seed 6", ""));
        let solutions = run("solve PUZZLE", &scrambles);
        for text in [run("apply PUZZLE", &scrambles), scrambles] {
            fs::write(scratch.0.join("saved"), &text).unwrap();
            assert_eq!(run("solve PUZZLE", &text), solutions);
            assert_eq!(run("solve PUZZLE saved", ""), solutions);
        }
    }
}

#[test]
fn a_phase_that_gives_up_is_named() {
    // `U` alone would solve the ring, but for the rule. The dials put the goal past the first, exact
    // search. With a limit on its work that ignored the puzzle's size, the phase would take minutes.
    let text = "Set RING 6 1\nSet DIALS 2 60\nSolved\nEnd\nIllegal RING 1 2 6\n\
        Move U\nRING\n2 3 4 5 6 1\nEnd\nMove S\nRING\n1 5 3 4 2 6\nEnd\n\
        Move D\nDIALS\n1 2\n1 0\nEnd\nMove E\nDIALS\n1 2\n0 1\nEnd";
    let scratch = Scratch::new("twisty-phase");
    fs::write(scratch.0.join("ring.tws"), text).unwrap();
    let ended = scratch.feed("twisty solve ring.tws --quarter --aim any --phase U", "U3 D30 E30");
    assert_eq!(ended.lines(0)[0].split(' ').count(), 65);
    ended.assert_says("phase 2 gave up");
}

#[test]
#[ignore = "slow"]
fn aim_any_undoes_a_light_scramble_of_a_large_cube() {
    let ended = feed("twisty solve 4x4x4 --aim any", "D2 2U F R 2B' U 2L F2");
    assert_eq!(ended.quiet_lines(), ["F2 2L' U' 2B R' F' D2 2U'"]);
}
