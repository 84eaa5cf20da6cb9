//! The `perestanovka` example, run as a user runs it.

use crate::program::*;

/// Checks each printed move by the rules of the game, and returns the first line.
#[track_caller]
fn checked_answer(start: &str, target: &str, flags: &str) -> String {
    let ended = run(&format!("perestanovka '{start}' '{target}' {flags}"));
    let lines = ended.lines(0);
    let Some(("distance" | "length", len)) = lines[0].split_once(' ') else {
        assert_eq!(lines.len(), 1, "{ended:?}");
        return lines[0].to_owned();
    };
    assert_eq!((lines[1], lines.len()), (start, len.parse::<usize>().unwrap() + 2));
    let gap = if start.contains(' ') { " " } else { "" };
    let mut row: Vec<_> = start.split(gap).filter(|sign| !sign.is_empty()).collect();
    for line in &lines[2..] {
        let (printed, step) = line.split_once('\t').unwrap();
        let place = step[1..].parse::<usize>().unwrap() - 1;
        let (first, second) = (row.remove(place), row.remove(place));
        let (front, end) = match &step[..1] {
            "f" if !flags.contains("reverse") => (first, second),
            "r" if flags.contains("reverse") || flags.contains("both") => (second, first),
            _ => panic!("{step} is no move under {flags:?}"),
        };
        row = [&[front], &row[..], &[end]].concat();
        assert_eq!(printed, row.join(gap));
    }
    assert_eq!(row.join(gap), target);
    lines[0].to_owned()
}

#[test]
fn the_path_is_a_state_a_line_with_its_move() {
    assert_eq!(
        run("perestanovka 123456 312564").quiet_lines(),
        ["distance 1", "123456", "312564\tf3"]
    );
    assert_eq!(run("perestanovka 123 123").quiet_lines(), ["distance 0", "123"]);
    assert_eq!(run("perestanovka 1234 2134").quiet_lines(), ["unreachable"]);
}

#[test]
fn known_distances_under_each_rule() {
    for (start, target, distances) in [
        ("123456", "645321", [Some(4), Some(4), Some(4)]),
        ("123456", "213654", [Some(4), Some(4), Some(4)]),
        ("132456", "321465", [None, Some(5), Some(4)]),
        ("2143", "2134", [None, Some(3), Some(2)]),
        ("213", "123", [Some(1), None, Some(1)]),
        ("123456", "134562", [Some(1), Some(6), Some(1)]),
    ] {
        for (rule, distance) in ["forward", "reverse", "both"].into_iter().zip(distances) {
            let expected = distance.map_or("unreachable".into(), |len| format!("distance {len}"));
            assert_eq!(checked_answer(start, target, &format!("--rule {rule}")), expected);
        }
    }
}

#[test]
fn only_a_proved_path_is_called_a_distance() {
    for method in METHODS {
        let answer = checked_answer("134562", "123456", &format!("--method {method} --width 2"));
        if OPTIMAL.contains(&method) {
            assert_eq!(answer, "distance 4", "{method}");
        } else {
            let may_fail = ["ray", "beam"].contains(&method);
            assert!(answer.starts_with("length ") || (may_fail && answer == "gave up"), "{method}");
        }
    }
}

#[test]
fn signs_are_letters_or_words() {
    assert_eq!(checked_answer("абвгде", "егдвба", ""), "distance 4");
    assert_eq!(checked_answer("do re mi 10 11 ля", "ля 10 11 mi re do", ""), "distance 4");
    assert_eq!(run("perestanovka a,b,c 'a, c, b'").lines(0), ["distance 1", "a b c", "a c b\tf1"]);
}

#[test]
#[ignore = "slow"]
fn a_beam_solves_a_long_row() {
    let row = |stride: usize| (0..31).map(|at| (at * stride % 31).to_string()).collect::<Vec<_>>();
    let answer = checked_answer(&row(1).join(" "), &row(12).join(" "), "--method beam");
    assert!(answer.starts_with("length "), "{answer}");
}

/// The numbers below 61, in steps of `stride`.
fn long_row(stride: usize) -> String {
    Vec::from_iter((0..61).map(|at| (at * stride % 61).to_string())).join(" ")
}

#[test]
fn each_aim_and_none_prove_a_near_target_of_any_length() {
    let start = long_row(1);
    let near = format!("{} 0 1 2 3 4 5", &start["0 1 2 3 4 5 ".len()..]);
    for flags in ["", "--aim shortest", "--aim any", "--aim any --improve 9"] {
        assert_eq!(checked_answer(&start, &near, &format!("--rule both {flags}")), "distance 6");
    }
}

#[test]
#[ignore = "slow"]
fn a_far_target_gets_a_path_unless_a_proof_is_asked_for() {
    let (start, far) = (long_row(1), long_row(17));
    assert!(checked_answer(&start, &far, "").starts_with("length "));
    assert_eq!(checked_answer(&start, &far, "--aim shortest --time-limit 0.01"), "limit reached");
    let batch = feed("perestanovka --batch --aim any", format!("{start}\t{far}\n12\t12"));
    assert!(matches!(batch.lines(0)[..], [long, "distance 0"] if long.starts_with("length ")));
}

#[test]
fn flags_that_contradict_each_other_are_refused() {
    for (flags, cause) in [
        ("--aim any --method bfs", "cannot be used with"),
        ("--improve 1 --method bfs", "cannot be used with"),
        ("--aim shortest --dot x", "cannot be used with"),
        ("--aim any --width 3", "cannot be used with"),
        ("--improve 1", "only with --aim any"),
        ("--aim shortest --improve 1", "only with --aim any"),
    ] {
        run(&format!("perestanovka 123 321 {flags}")).assert_refused(cause);
    }
}

#[test]
fn an_end_without_an_answer_has_its_reason_on_stderr() {
    for (flags, answer, reason) in [
        ("--method ray --seed 4", "gave up", "dead end"),
        ("--method bfs --memory-limit 1", "limit reached", "memory limit"),
        ("--time-limit 0", "limit reached", "time limit"),
    ] {
        let rows = if answer == "gave up" { "123456 645321" } else { "abcdefghijk kjihgfedcba" };
        let ended = run(&format!("perestanovka {rows} {flags}"));
        assert_eq!(ended.lines(0), [answer]);
        ended.assert_says(reason);
    }
}

#[test]
fn bad_rows_are_refused() {
    let too_many: String = (0..257).map(|sign| format!("{sign},")).collect();
    for (arguments, cause) in [
        ("1231 1123", "START: sign \"1\" is repeated"),
        ("123 124", "TARGET: sign \"4\" is not in the start row"),
        ("123 122", "TARGET: sign \"2\" is repeated"),
        ("123 12", "TARGET: expected 3 signs, found 2"),
        ("'' ''", "1 to 256 signs"),
        (&format!("{too_many} {too_many}"), "1 to 256 signs"),
        ("123", "<TARGET>"),
        ("123 321 --rule sideways", "reverse"),
        ("123 321 --method beam --width 0", "at least 1"),
    ] {
        run(&format!("perestanovka {arguments}")).assert_refused(cause);
    }
}

#[test]
fn a_short_pair_gets_the_path_of_the_manual() {
    let lines = ["distance 4", "12345", "21453\tf2", "52143\tf4", "51432\tf1", "54321\tf1"];
    assert_eq!(run("perestanovka 12345 54321").lines(0), lines);
}
