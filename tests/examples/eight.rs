//! The `eight` example.

use crate::boards::assert_solves;
use crate::program::*;
use std::io::Write;

const GOAL: &str = "1 2 3 4 5 6 7 8 x";
const SAMPLE: &str = "2 3 4 1 5 x 7 6 8";
const HARDEST: &str = "8 6 7 2 5 4 3 x 1";

#[test]
fn known_boards_get_shortest_answers() {
    let boards = [(SAMPLE, 19), (HARDEST, 31), ("6 4 7 8 5 x 3 2 1", 31), (GOAL, 0)];
    let input = boards.map(|(board, _)| board).join("\n") + "\n1348x2765\n18743265x";
    let ended = feed("eight", input);
    let answers = ended.quiet_lines();
    for ((board, len), moves) in boards.iter().zip(&answers) {
        assert_solves(3, board, moves, GOAL);
        assert_eq!(moves.len(), *len);
    }
    assert_eq!(answers[4..], ["unsolvable"; 2]);
    assert_eq!(run("eight").quiet_lines(), [""; 0]);
}

#[test]
#[ignore = "slow"]
fn every_board_in_one_run() {
    let mut boards = vec![String::new()];
    for cell in "12345678x".chars() {
        let insert = |board: &String, at| format!("{}{cell} {}", &board[..at], &board[at..]);
        boards = boards
            .iter()
            .flat_map(|board| (0..=board.len()).step_by(2).map(move |at| insert(board, at)))
            .collect();
    }
    let ended = feed("eight", boards.join("\n"));
    let answers = ended.quiet_lines();
    assert_eq!(answers.len(), 362_880);
    let mut counts = [0; 32];
    for (board, moves) in boards.iter().zip(answers).filter(|&(_, moves)| moves != "unsolvable") {
        assert_solves(3, board, moves, GOAL);
        counts[moves.len()] += 1;
    }
    // No path beats its board's distance, so if the counts agree then every path is shortest.
    let layers = counts.iter().enumerate().map(|(depth, count)| format!("{depth}\t{count}"));
    assert_eq!(run("census sliding 3x3").lines(0), layers.collect::<Vec<_>>());
    assert_eq!((counts.iter().sum::<u32>(), counts[31]), (181_440, 2));
}

#[test]
#[ignore = "slow"]
fn every_method_answers_in_the_same_format() {
    let board = "1 3 4 8 x 2 7 5 6";
    for method in METHODS {
        let line = format!("eight --method {method} --threads 2");
        let ended = feed(&line, format!("{board}\n{GOAL}\n1 3 4 8 x 2 7 6 5\n"));
        let answers = ended.quiet_lines();
        assert_eq!(answers[1..], ["", "unsolvable"], "{method}");
        if (method, answers[0]) != ("ray", "gave up") {
            assert_solves(3, board, answers[0], GOAL);
        }
        assert!(!OPTIMAL.contains(&method) || answers[0].len() == 16, "{method}");
    }
}

#[test]
fn a_method_that_ends_without_an_answer_says_how() {
    let input = format!("{HARDEST}\n{GOAL}\n");
    for (flags, answer) in [
        ("--method ray --seed 1", "gave up"),
        ("--method bfs --time-limit 0", "limit reached"),
        ("--method bfs --memory-limit 0", "limit reached"),
        ("--memory-limit 0", "limit reached"),
    ] {
        assert_eq!(feed(&format!("eight {flags}"), &input).lines(0), [answer, ""], "{flags}");
    }
}

#[test]
fn a_file_from_windows_reads_the_same() {
    let input = "\u{feff}# boards\r\n\r\n1;2;3\r\n4;5;6\r\n7;х;8\r\n\r\n[1,\u{a0}2,3,4,5,_,7,8,6]";
    assert_eq!(feed("eight", input).quiet_lines(), ["r", "d"]);
}

#[test]
fn a_bad_board_is_invalid_in_its_place() {
    for (board, cause) in [
        (&b"1 2 3 4 5 5 7 8 x"[..], "tile 5 is repeated, and tile 6 is missing"),
        (b"1 2 3 4 5 6 7 9 x", "unknown tile \"9\": expected 1 to 8, or x for the blank"),
        (b"1 2 3 4 5 6 7 x", "expected 9 cells, found 8"),
        (b"1 2 3\n4 5 6", "expected 9 cells, found 6"),
        (b"1 2 3 4 5 6 7 8 \xf5", "the text is not UTF-8"),
        (&[b'1'; 70_000], "the line is longer than 65536 bytes"),
    ] {
        let ended = feed("eight", [b"1234567x8\n", board, b"\n12345x786\n"].concat());
        assert_eq!(ended.lines(2), ["r", "invalid", "d"]);
        assert_eq!(ended.stderr, format!("line 2: {cause}\n"));
    }
}

#[test]
fn an_endless_line_is_refused() {
    let mut child = command("eight").spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let was_cut_off = (0..1024).any(|_| stdin.write_all(&[b'1'; 1 << 17]).is_err());
    drop(stdin);
    let output = child.wait_with_output().unwrap();
    assert!(was_cut_off, "128 MiB of one line were read");
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &b"invalid\n"[..]));
    assert_eq!(output.stderr, b"line 1: the line is longer than 65536 bytes\n");
}

#[test]
fn a_lost_row_gets_no_answer_that_may_be_wrong() {
    let rows = "4 5 6\n7 x 8\n1 2 3\n4 5 6\nx 7 8\n1 2 3\n4 5 6\n7 8 x\n";
    for program in ["eight", "sliding --size 3x3"] {
        let ended = feed(program, format!("1234567x8\n{rows}\n123\n45x\n786\n"));
        assert_eq!(ended.lines(2), ["r", "invalid", "invalid", "invalid", "d"]);
        assert_eq!(
            ended.stderr,
            "line 2: the rows from here to line 9 do not divide into whole boards: expected 27 \
             cells, found 24\n"
        );
    }
}

#[test]
fn bad_flags_are_refused_before_any_board() {
    for (flags, cause) in [
        ("--method best", "bidirectional"),
        ("--method beam --width 0", "at least 1"),
        ("--method astar --weight nan", "weight"),
        ("--time-limit -1", "seconds"),
        ("--time-limit inf", "seconds"),
        ("--memory-limit 99999999999999999", "MiB"),
        ("--threads -1", "--threads"),
        ("--columns 0-8", "counted from 1"),
        ("--columns 10-2", "counted from 1"),
        ("--columns 2-9", "8 columns for 9 cells"),
        ("--blank 5", "--blank: the blank must be no tile's number"),
        ("--waypoint 123", "expected 9 cells, found 3"),
    ] {
        feed(&format!("eight {flags}"), SAMPLE).assert_refused(cause);
    }
}

#[test]
fn a_published_file_is_read_with_its_flags() {
    let file = "Set 2\nno,a,b,c,d,e,f,g,h,i,moves\n1,1,2,3,4,5,6,7,9,8,1\n2,#REF!,2,3,4,5,6,7,9,8,1\n\
                3,1,2,3,4,5,9,7,8,6,1\n";
    for program in ["eight", "sliding --size 3x3 --goal 123456789 --waypoint 123456798"] {
        let ended = feed(&format!("{program} --columns 2-10 --blank 9"), file);
        assert_eq!(ended.lines(2), ["r", "invalid", "d"]);
        ended.assert_says("line 4: unknown tile \"#REF!\"");
    }
    assert_eq!(feed("eight --blank -9", "1 2 3 4 5 6 7 -9 8").quiet_lines(), ["r"]);
}

#[test]
fn a_message_names_both_readings() {
    for (input, answers, advice) in [
        ("1 2 3 4 5 6 7 9 8", &["invalid"][..], "or else the blank: then give --blank \"9\""),
        ("1,2,3,4,5,6,7,,8", &["invalid"], "or else the blank: then give --blank ''"),
        ("7 1 2 3 4 5 6 7 0 8 1", &["invalid"], "give --columns 2-10 or --columns 3-11"),
        ("#N/A\n1234567x8", &["invalid", "r"], "error cell, or else a comment"),
        ("4 4\n1234567x8", &["invalid", "r"], "line 1 was read as cells: if it is a size"),
        ("4\n1234567x8", &["r"], "4 is neither the size of these boards nor their count"),
    ] {
        let ended = feed("eight", input);
        assert_eq!(ended.lines(2), answers);
        ended.assert_says(advice);
    }
}

#[test]
fn a_board_gets_the_same_answer_early_and_late_in_a_long_input() {
    let puzzle = searchspace::puzzles::SlidingPuzzle::eight();
    let drawn = puzzle.random_boards(&puzzle.solved(), 1).unwrap().take(300);
    let boards: String = drawn.map(|board| format!("{board}\n")).collect();
    let boards = format!("{boards}{HARDEST}\n{GOAL}\n21345678x\n");
    // Enough boards between them for `eight` to turn from its table to its sheet.
    let ended = feed("eight", format!("{boards}{}{boards}", "12345678x\n".repeat(8_000)));
    let answers = ended.quiet_lines();
    assert_eq!(answers[..303], answers[8_303..]);
    assert_eq!(answers[300].len(), 31);
}
