//! What all the programs share: help, the encodings of stdin, and outputs that fail.

use crate::program::*;
use std::io::{self, BufRead, BufReader, Write};

const RUNS: [&str; 8] = [
    "eight",
    "sliding --size 3x3 --show",
    "sliding --size 3x3 --random 2 --stats",
    "perestanovka 123456 645321",
    "compare perestanovka 1234 1342",
    "compare perestanovka 1234 1342 --csv",
    "census pancake 5",
    "custom_space",
];
const BOARD: &str = "2 3 4 1 5 x 7 6 8\n";

fn closed_pipe() -> io::PipeWriter {
    io::pipe().unwrap().1
}

#[test]
fn help_lists_the_flags_on_stdout() {
    const BUDGET: &str = "--threads --time-limit --memory-limit";
    let search = format!("--method --width --seed {BUDGET} {}", METHODS.join(" "));
    for (program, words) in [
        ("eight", search.clone()),
        ("sliding", format!("--size --goal --cache --random --show {search}")),
        ("perestanovka", format!("<START> <TARGET> --rule --dot {search}")),
        ("compare", format!("perestanovka eight --random --csv --plot {search}")),
        ("compare perestanovka", "START TARGET --rule".to_owned()),
        ("census", format!("perestanovka pancake sliding moves --plot {BUDGET}")),
        ("census moves", "--start --move".to_owned()),
        ("custom_space", "LITRES".to_owned()),
    ] {
        let help = run(&format!("{program} --help")).quiet_lines().join("\n");
        assert!(help.contains(&format!("Usage: {program}")), "{help}");
        for word in words.split(' ') {
            assert!(help.contains(word), "no {word} in {help}");
        }
        run(&format!("{program} --no-such-flag")).assert_refused("--no-such-flag");
    }
}

#[test]
fn each_answer_comes_before_the_next_problem_is_typed_in_any_encoding() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let boards =
        [("1234567х8\r\n", "r"), ("123\n45x\n786\n\n", "d"), ("123\n456\nx78\n--\n", "rr")];
    for (program, turns) in [
        ("eight", &boards[..]),
        ("sliding --size 3x3", &boards),
        ("pancake", &[("1\n", ""), ("2 1\r", "2")]),
        ("perestanovka --batch", &[("абв\tавб\r\n", "distance 1\tf1"), ("1\t1\n", "distance 0")]),
    ] {
        for (encode, mark) in encodings.into_iter().zip(["", "\u{feff}", "\u{feff}"]) {
            let mut child = command(program).spawn().unwrap();
            let mut stdin = child.stdin.take().unwrap();
            let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
            stdin.write_all(&encode(mark)).unwrap();
            for (problem, answer) in turns {
                stdin.write_all(&encode(problem)).unwrap();
                assert_eq!(answers.next().expect("an answer").unwrap(), *answer, "{program}");
            }
            drop(stdin);
            assert!(child.wait().unwrap().success(), "{program}");
        }
    }
    let damaged = feed("perestanovka --batch", b"a\xe9b\ta\xe8b\n");
    assert_eq!(damaged.lines(2), ["invalid"]);
    damaged.assert_says("line 1: the text is not UTF-8");
}

#[test]
fn a_closed_stdout_is_no_failure() {
    for line in RUNS.into_iter().chain(["eight --help", "custom_space --help"]) {
        let ended = finish(command(line).stdout(closed_pipe()), BOARD);
        assert_eq!(ended.status, 0, "{line}: {ended:?}");
        assert!(!ended.stderr.contains("error"), "{line}: {ended:?}");
    }
}

#[test]
fn a_closed_stderr_loses_no_result() {
    for line in RUNS {
        let ended = finish(command(line).stderr(closed_pipe()), BOARD);
        assert_eq!(ended.lines(0).len(), feed(line, BOARD).lines(0).len(), "{line}");
    }
    let ended = finish(command("eight").stderr(closed_pipe()), "1 2 3 4\n1234567x8");
    assert_eq!(ended.lines(2), ["invalid", "r"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_a_failure() {
    for line in RUNS {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let ended = finish(command(line).stdout(full), BOARD);
        assert_eq!(ended.status, 1, "{line}: {ended:?}");
        ended.assert_says("No space left");
    }
}

#[test]
fn a_flag_means_the_same_on_either_side_of_a_subcommand() {
    let methods = |line| -> Vec<String> {
        let ended = run(line);
        ended.lines(0)[1..].iter().map(|row| row.split(',').next().unwrap().to_owned()).collect()
    };
    let line = "compare --csv --method bfs perestanovka 1234 1342 --method dfs,ray --csv";
    assert_eq!(methods(line), ["bfs", "dfs", "ray"]);
    let line = "compare --threads 1 --method bfs eight 1234567x8 --csv --threads 1";
    assert_eq!(methods(line), ["bfs"]);
    run("compare --waypoint 12 perestanovka 1234 1342 --waypoint 2143").assert_refused("\"12\"");
    // The first word that names a subcommand is a value here.
    run("compare --waypoint eight eight 1234567x8 --waypoint 12345678x")
        .assert_refused("\"eight\"");

    let compare = "--random --width --seed --weight --plot --threads --time-limit --memory-limit";
    for (program, subcommand, flags) in
        [("compare", "eight", compare), ("census", "pancake 4", "--depth --plot --threads")]
    {
        for flag in flags.split(' ') {
            let ended = run(&format!("{program} {flag} 1 {subcommand} {flag}=2"));
            ended.assert_refused("cannot be used multiple times");
            ended.assert_says(flag);
        }
    }
}
