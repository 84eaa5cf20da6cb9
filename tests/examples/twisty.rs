//! `twisty census` and `twisty order`.

use crate::program::{Ended, Scratch};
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
fn a_census_on_disk_refuses_pieces_that_only_go_round() {
    run("round.tws", COINS, "census --disk d").assert_refused("arrange in many ways");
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
