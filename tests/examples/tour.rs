//! The `tour` example.

use crate::program::{Ended, Scratch};

/// The square 0 1 2 3 is the shortest round trip, but town 2 closes before that reaches it.
const SQUARE: &str = "4\n0 10 14 10\n10 0 10 14\n14 10 0 10\n10 14 10 0\n0 99\n0 30\n0 15\n40 50\n";

fn tour(name: &str, text: &str, flags: &str) -> Ended {
    let scratch = Scratch::new(&format!("tour-{name}"));
    std::fs::write(scratch.0.join("towns.txt"), text).unwrap();
    scratch.feed(format!("tour towns.txt {flags}").trim(), "")
}

#[test]
fn the_best_tour_keeps_the_windows_and_may_wait() {
    let ended = tour("square", SQUARE, "");
    assert_eq!(ended.lines(0), ["optimal 48", "0 2 1 3 0"]);
    ended.assert_says("found 48, bound ");
    assert_eq!(tour("late", &SQUARE.replace("0 99", "0 49"), "").quiet_lines(), ["infeasible"]);
    assert_eq!(tour("home", "1 0 0 5", "").lines(0), ["optimal 0", "0 0"]);
}

#[test]
fn decimals_are_exact_and_a_saved_file_reads_as_a_clean_one() {
    // In floats, 0.1 + 0.2 is too late for 0.3.
    let text = "\u{feff}# towns\r\n3.0\r\n\r\n0 0.1 9 # far\r9 0 2e-1\n1.05\t9 0\n0 9\n0 9\n0 0.3";
    assert_eq!(tour("decimals", text, "").lines(0), ["optimal 1.35", "0 1 2 0"]);
}

#[test]
fn a_huge_number_does_not_round_the_decimals_of_the_others() {
    for text in [
        "3  0 0.25 9  9 0 0.25  0.25 9 0  0 1e15  0 1e15  0 1e15",
        "3  1e15 0.25 1e15  1e15 1e15 0.25  0.25 1e15 1e15  0 9  0 9  0 9",
    ] {
        assert_eq!(tour("huge", text, "").lines(0), ["optimal 0.75", "0 1 2 0"]);
    }
    tour("huge", "2  0 0.25  1e15 0  0 1e15  0 9", "").assert_refused("0.25 has too many decimals");
}

/// Towns with roads of 10 to 32, each open for `span`, in the order of their numbers.
fn many_towns(count: usize, span: usize) -> String {
    let road = |at: usize| format!("{} ", 10 + (at / count * 31 + at * at) % 23);
    let window = |town: usize| {
        format!("\n{} {}", 40 * town, if town == 0 { 1 << 20 } else { 40 * town + span })
    };
    format!("{count}\n")
        + &String::from_iter((0..count * count).map(road).chain((0..count).map(window)))
}

#[test]
fn the_largest_file_is_solved_alike_on_threads_and_limits_give_the_best_so_far() {
    let text = many_towns(128, 110);
    let ended = tour("one", &text, "--threads 1");
    assert_eq!(ended.lines(0), tour("three", &text, "--threads 3").lines(0));
    let mut route =
        Vec::from_iter(ended.lines(0)[1].split(' ').map(|town| town.parse::<usize>().unwrap()));
    route.sort_unstable();
    assert!(ended.stdout.starts_with("optimal ") && route[1..].iter().copied().eq(0..128));

    let open = many_towns(40, 1 << 19);
    let cramped = tour("memory", &open, "--memory-limit 1");
    assert!(cramped.lines(0)[0].starts_with("best "));
    cramped.assert_says("the memory limit was reached, bound ");
    assert_eq!(tour("time", &open, "--time-limit 0").lines(0), ["limit reached"]);
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    for (text, cause) in [
        ("# nothing".to_owned(), "found nothing"),
        ("129".to_owned(), "line 1: expected 1 to 128 towns, found 129"),
        (SQUARE.replace("40 50", "40"), "too few numbers, 23 of 24"),
        (SQUARE.to_owned() + "7", "line 10: too many numbers"),
        (SQUARE.replace("0 15", "0 1,5"), "line 8: expected a number"),
        (SQUARE.replace("0 15", "0 NaN"), "\"NaN\""),
        (SQUARE.replace("0 15", "-1 15"), "\"-1\""),
        (SQUARE.replace("40 50", "50 40"), "line 9: town 3 closes before it opens"),
    ] {
        tour("bad", &text, "").assert_refused(cause);
    }
}
