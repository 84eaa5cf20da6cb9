//! The `sliding` example.

use crate::boards::{assert_solves, solved};
use crate::program::*;
use std::fs;
use std::io::{BufRead, BufReader};

const HARDEST_EIGHT: &str = "8 6 7 2 5 4 3 x 1";

#[test]
fn boards_are_read_and_answered_as_by_eight() {
    let input = "1 2 3 4\n5 6 7 8\n9 10 11 x\n13 14 15 12\n\
                 1 2 3 4 5 6 7 8 9 10 11 12 13 15 14 x\n1 2 3 4 5\n";
    let ended = feed("sliding --size 4x4", input.to_owned() + &solved(16));
    assert_eq!(ended.lines(2), ["d", "unsolvable", "invalid", ""]);
    assert_eq!(ended.stderr, "line 6: expected 16 cells, found 5\n");
    let line = feed("sliding --size 4x1", "2 3 1 x\nx 1 2 3");
    assert_eq!(line.quiet_lines(), ["unsolvable", "rrr"]);
    assert_eq!(feed("sliding --size 2x3", "1 2 3 x 5 4").quiet_lines(), ["d"]);
}

#[test]
fn the_size_may_come_from_the_input_but_a_count_is_no_size() {
    for input in [
        "# made by a program\n3\n1 2 3 # top\n4 5 6\n7 0 8\n",
        "\u{feff}Week 2\r\n\r\n3x3\r\n1,2,3,4,5,6,7,x,8\r\n",
        "1\r3\r123\r456\r7x8",
        "3 2\n1 2 3\n4 0 5\n",
        "2 3\n1 2 3\n4 0 5\n",
    ] {
        assert_eq!(feed("sliding", input).quiet_lines(), ["r"], "{input:?}");
    }
    let counted = feed("sliding", "2\n3 3\n1 2 3 4 5 6 7 0 8\n1 2 3 4 5 0 7 8 6\n");
    assert_eq!(counted.quiet_lines(), ["r", "d"]);
    for input in ["", "2\n1 2 3 4 5 6 7 0 8\n1 2 3 4 5 6 7 0 8\n", "1 2 3\n4 5 6\n7 0 8\n"] {
        feed("sliding", input).assert_refused("give --size");
    }
    feed("sliding", format!("17\n{}", "1 ".repeat(17))).assert_refused("1 to 256 cells");
    run("sliding --random 1").assert_refused("--size");
}

#[test]
fn the_snail_is_a_spiral_on_any_board() {
    for (size, board, moves) in [
        ("3x3", "1 2 3 / 8 4 x / 7 6 5", "l"),
        ("4x4", "1 2 3 4 / 12 13 14 5 / 11 15 x 6 / 10 9 8 7", "l"),
        ("4x2", "1 2 3 4 / 7 x 6 5", "l"),
        ("1x3", "1 x 2", "d"),
    ] {
        assert_eq!(
            feed(&format!("sliding --size {size} --goal snail"), board).quiet_lines(),
            [moves]
        );
    }
}

#[test]
fn any_board_can_be_the_goal() {
    let line = format!("sliding --size 3x3 --goal '{HARDEST_EIGHT}'");
    for flags in [
        "",
        "--heuristic manhattan",
        "--heuristic patterns --threads 2",
        "--method astar --pattern-tiles 3",
        "--method table",
    ] {
        let ended = feed(&format!("{line} {flags}"), solved(9));
        let moves = ended.quiet_lines()[0];
        assert_solves(3, &solved(9), moves, HARDEST_EIGHT);
        assert_eq!(moves.len(), 31, "{flags}");
    }
}

/// The lengths of the answers to some random boards, once each is seen to solve its board.
fn random_lengths(width: usize, height: usize, flags: &str) -> Vec<usize> {
    let ended = run(&format!("sliding --size {width}x{height} {flags}"));
    let answers = ended.lines(0);
    assert_eq!(ended.stderr.lines().count(), answers.len(), "{ended:?}");
    for (board, moves) in ended.stderr.lines().zip(&answers) {
        assert_solves(width, board, moves, &solved(width * height));
    }
    answers.into_iter().map(str::len).collect()
}

#[test]
#[ignore = "slow"]
fn random_boards_follow_the_seed_and_get_shortest_answers() {
    let lengths = random_lengths(4, 2, "--random 30 --seed 5");
    assert_eq!(lengths.len(), 30);
    assert_eq!(lengths, random_lengths(4, 2, "--random 30 --seed 5 --method bfs"));
    assert_ne!(lengths, random_lengths(4, 2, "--random 30 --seed 6"));
}

#[test]
#[ignore = "slow"]
fn a_beam_solves_a_large_board() {
    assert_eq!(random_lengths(5, 5, "--random 1 --seed 1 --method beam").len(), 1);
}

#[test]
#[ignore = "slow"]
fn a_hard_board_gets_the_patterns_that_fit() {
    let (scratch, board) = (Scratch::new("hard"), "x 6 5 4 3 2 1 11 10 9 8 7");
    let answer = |flags| {
        let ended = scratch.feed(&format!("sliding --size 6x2 --stats {flags}"), board);
        assert_solves(6, board, ended.lines(0)[0], &solved(12));
        ended
    };
    let (default, cramped) = (answer(""), answer("--memory-limit 1"));
    assert!(!default.stderr.contains("table time 0.00ns"), "{default:?}");
    assert_eq!(default.stdout, cramped.stdout);
    assert_eq!(default.stdout, answer("--pattern-tiles 5").stdout);
    assert!(scratch.files_in(".").is_empty(), "nothing is written without --cache");
}

#[test]
fn any_aim_answers_a_large_board() {
    for flags in ["", "--improve 0.02"] {
        assert_eq!(random_lengths(6, 5, &format!("--random 1 --aim any {flags}")).len(), 1);
    }
}

#[test]
fn any_aim_is_named_once_if_none_was_given() {
    let boards = format!("{HARDEST_EIGHT}\n").repeat(2);
    for (flags, hints) in [("", 1), ("--method bfs", 1), ("--aim shortest", 0)] {
        let ended = feed(&format!("sliding --size 3x3 --time-limit 0 {flags}"), &boards);
        assert_eq!(ended.lines(0), ["limit reached"; 2]);
        assert_eq!(ended.stderr.matches("--aim any").count(), hints, "{ended:?}");
    }
}

#[test]
fn a_deep_board_gets_a_hint_while_the_search_goes_on() {
    let mut child = command("sliding --size 6x6 --random 1 --time-limit 20").spawn().unwrap();
    let hint = BufReader::new(child.stderr.take().unwrap()).lines().nth(1).unwrap().unwrap();
    let is_running = child.try_wait().unwrap().is_none();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(hint.contains("too deep") && hint.contains("--aim any") && is_running, "{hint}");
    // A long path that is found at once needs none.
    let line = "x ".to_owned() + solved(200).trim_end_matches('x');
    assert_eq!(feed("sliding --size 200x1", line).quiet_lines(), ["r".repeat(199)]);
}

#[test]
fn flags_that_a_method_has_no_use_for_get_a_warning() {
    for (flags, words) in [("--heuristic manhattan", "no estimate"), ("--cache x", "no table")] {
        let ended = feed(&format!("sliding --size 2x2 --method bfs {flags}"), "1 2 x 3");
        assert_eq!(ended.lines(0), ["r"]);
        ended.assert_says(words);
    }
}

#[test]
fn the_default_search_reads_the_file_of_forced_patterns() {
    let scratch = Scratch::new("shared");
    let solve = |flags| scratch.feed(&format!("sliding --size 3x2 --cache . {flags}"), "1234x5");
    assert_eq!(solve("--heuristic patterns").quiet_lines(), ["r"]);
    assert_eq!(solve("").quiet_lines(), ["r"]);
    assert_eq!(scratch.files_in(".").len(), 1);
}

#[test]
fn show_draws_each_step() {
    let ended = feed("sliding --size 2x2 --show", "x 1 3 2");
    let steps = "rd\n\nstart\nx 1\n3 2\n\nmove 1: r\n1 x\n3 2\n\nmove 2: d\n1 2\n3 x\n\n";
    assert_eq!((ended.status, &*ended.stdout), (0, steps));
}

/// A saved table as a later release would begin it, with the header's checksum made right.
fn as_version_two(table: &[u8]) -> Vec<u8> {
    let mut table = table.to_vec();
    table[8] = 2;
    let end = 24 + u32::from_le_bytes(table[12..16].try_into().unwrap()) as usize;
    let checksum = crc32fast::hash(&table[..end]);
    table[end..end + 4].copy_from_slice(&checksum.to_le_bytes());
    table
}

#[test]
fn the_cache_is_written_once_and_mended_when_bad() {
    for method in ["ida", "table"] {
        let scratch = Scratch::new(method);
        let line = format!("sliding --size 3x3 --method {method} --cache new/folder");
        let solve = || {
            let ended = scratch.feed(&line, HARDEST_EIGHT);
            assert_solves(3, HARDEST_EIGHT, ended.lines(0)[0], &solved(9));
            assert_eq!(ended.lines(0)[0].len(), 31);
            ended
        };
        assert_eq!(solve().stderr, "");
        let [file] = &scratch.files_in("new/folder")[..] else { panic!("one file is wanted") };
        let sound = fs::read(file).unwrap();

        let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000);
        fs::File::options().write(true).open(file).unwrap().set_modified(long_ago).unwrap();
        assert_eq!(solve().stderr, "");
        assert_eq!(file.metadata().unwrap().modified().unwrap(), long_ago);

        let changed = |at: usize| [&sound[..at], &[!sound[at]], &sound[at + 1..]].concat();
        for (bytes, cause, is_mended) in [
            (sound[..sound.len() / 2].to_vec(), "cut short", true),
            (changed(sound.len() / 2), "damaged", true),
            (changed(8), "damaged", true),
            (as_version_two(&sound), "format version 2", false),
        ] {
            fs::write(file, &bytes).unwrap();
            solve().assert_says(cause);
            assert!(fs::read(file).unwrap() == *if is_mended { &sound } else { &bytes }, "{cause}");
        }
    }
}

#[test]
fn each_goal_has_its_own_cache_file() {
    let scratch = Scratch::new("goals");
    for (goal, moves) in [("12345x", "r"), ("123x45", "l"), ("12345x", "r")] {
        let ended = scratch.feed(&format!("sliding --size 3x2 --cache . --goal {goal}"), "1234x5");
        assert_eq!(ended.quiet_lines(), [moves]);
    }
    assert_eq!(scratch.files_in(".").len(), 2);
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_a_warning() {
    let scratch = Scratch::new("unwritable");
    fs::write(scratch.0.join("file"), "").unwrap();
    let ended = scratch.feed("sliding --size 3x2 --cache file", "1234x5");
    assert_eq!(ended.lines(0), ["r"]);
    ended.assert_says("cannot write the cache");
}

#[test]
fn a_table_that_cannot_fit_is_refused_once_with_its_size() {
    let board = "1 2 3 4 5 6 7 8 9 10 11 12 13 14 x 15\n";
    let ended = feed("sliding --size 4x4 --method table", board.repeat(2));
    assert_eq!(ended.lines(0), ["limit reached"; 2]);
    assert_eq!(ended.stderr.matches("the table needs").count(), 1, "{ended:?}");
}

#[test]
fn bad_flags_are_refused() {
    for (flags, cause) in [
        ("", "--size"),
        ("--size 4", "such as 4x4"),
        ("--size 0x3", "1 to 256 cells"),
        ("--size 4294967296x4294967296", "1 to 256 cells"),
        ("--size 2x2 --goal 1123", "--goal: tile 1 is repeated"),
        ("--size 2x2 --pattern-tiles 2 --heuristic manhattan", "--pattern-tiles"),
        ("--size 2x2 --aim best", "shortest or any"),
        ("--size 2x2 --improve 1", "only with --aim any"),
        ("--size 2x2 --aim any --method beam", "cannot be used with"),
        ("--size 2x2 --aim shortest --width 5", "cannot be used with"),
        ("--size 2x2 --aim any --seed 5", "only with --random"),
        ("--size 2x2 --aim any --pattern-tiles 2", "cannot be used with --aim any"),
        ("--size 2x2 --aim any --cache x", "cannot be used with --aim any"),
    ] {
        feed(&format!("sliding {flags}"), "1 2 x 3").assert_refused(cause);
    }
}
