//! The `census` example, run as a user runs it.

use crate::program::*;

/// The counts, from a stdout that holds nothing but `depth<TAB>count` lines.
#[track_caller]
fn counts(ended: &Ended, status: i32) -> Vec<u64> {
    let count = |(depth, line): (usize, &str)| {
        line.strip_prefix(&format!("{depth}\t")).and_then(|count| count.parse().ok())
    };
    let counts: Option<_> = ended.lines(status).into_iter().enumerate().map(count).collect();
    counts.unwrap_or_else(|| panic!("{ended:?}"))
}

fn census(arguments: &str) -> Vec<u64> {
    counts(&run(&format!("census {arguments}")), 0)
}

#[test]
fn each_puzzle_has_its_layers() {
    assert_eq!(census("pancake 5"), [1, 4, 12, 35, 48, 20]);
    assert_eq!(census("sliding 2x2"), [1, 2, 2, 2, 2, 2, 1]);
    assert_eq!(census("lrx 4"), [1, 3, 5, 6, 5, 3, 1]);
    for (arguments, moves, total) in [
        ("perestanovka 6", 5, 360),
        ("perestanovka 6 --rule reverse", 5, 720),
        ("perestanovka 7 --rule reverse", 6, 2520),
        ("perestanovka 6 --rule both", 10, 720),
        ("sliding 4x2", 2, 20_160),
        ("topspin 6", 3, 720),
    ] {
        let counts = census(arguments);
        assert_eq!((counts[1], counts.iter().sum::<u64>()), (moves, total), "{arguments}");
    }
}

#[test]
fn moves_are_used_as_given() {
    let lists = census("moves --start 'a b c d' --move '1 2 3 0' --move '1 0 2 3'");
    assert_eq!(lists, [1, 2, 3, 5, 5, 5, 3]);
    assert_eq!(census("moves --start abcd --move '(3 2 1 0)' --move '(0 1)'"), lists);
    assert_eq!(census("moves --start abcd --move 1,2,3,0"), [1, 1, 1, 1]);
    assert_eq!(census("moves --start abcd --move 1,2,3,0 --inverses"), [1, 2, 1]);
    assert_eq!(census("moves --start abab --move 1,2,3,0"), [1, 1]);
    assert_eq!(census("moves --start abcd"), [1]);
    // Taken the other way round, as `y[p[i]] = x[i]`, these moves give 1, 1, 1.
    assert_eq!(census("moves --start abb --move 2,0,1 --move 2,1,0"), [1, 2]);
}

#[test]
fn the_farthest_states_are_printed_as_they_are_typed() {
    let farthest = |arguments: &str, status| {
        let ended = run(&format!("census {arguments}"));
        counts(&ended, status);
        ended.stderr.lines().skip(1).map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(farthest("sliding 2x2 --farthest 5", 0), ["x 3 / 2 1"]);
    assert_eq!(farthest("--farthest 3 pancake 5", 0).len(), 3);
    let row = &farthest("moves --start abcd --move 1,2,3,0 --farthest 1", 0)[0];
    assert_eq!(row.replace(' ', ""), "dabc");
    assert!(farthest("pancake 5 --farthest 1 --depth 1", 3)[1].contains("not known"));
    run("census pancake 5 --farthest 1 --disk d").assert_refused("--farthest");
}

#[test]
fn engines_and_threads_agree_and_stderr_is_one_line() {
    let expected = census("perestanovka 8");
    for engine in ["hashed", "bitmap", "blocks"] {
        for threads in [1, 2] {
            let ended =
                run(&format!("census perestanovka 8 --engine {engine} --threads {threads}"));
            assert_eq!(counts(&ended, 0), expected);
            assert!(ended.stderr.starts_with(&format!("engine {engine}, total 20160, ")));
            assert_eq!(ended.stderr.lines().count(), 1, "a pipe gets no progress bar");
        }
    }
}

#[test]
fn a_stopped_census_gives_its_finished_layers_and_says_why() {
    let first_layers = [1, 11, 110, 1099];
    for (flags, reason, least_layers) in [
        ("--depth 2", "depth limit", 3),
        ("--memory-limit 1", "memory limit", 4),
        ("--time-limit 0", "time limit", 0),
    ] {
        let ended = run(&format!("census pancake 12 {flags}"));
        let counts = counts(&ended, 3);
        assert!(counts.len() >= least_layers, "{ended:?}");
        assert!(counts.iter().zip(&first_layers).all(|(count, truth)| count == truth));
        ended.assert_says(&format!("stopped: the {reason}"));
    }
}

#[test]
#[ignore = "slow"]
fn a_census_that_cannot_fit_says_what_it_would_need() {
    let ended = run("census pancake 18");
    assert_eq!(counts(&ended, 3)[..3], [1, 17, 272]);
    ended.assert_says("the whole census would need");
    let ended = run("census perestanovka 256");
    assert_eq!(counts(&ended, 3)[..2], [1, 255]);
    ended.assert_says("the whole census would need");
}

#[test]
#[cfg(target_os = "linux")]
fn the_default_memory_limit_follows_the_system() {
    let census = crate::program::command("census pancake 18 --depth 1");
    let mut cramped = std::process::Command::new("sh");
    cramped.args(["-c", "ulimit -v 400000; exec \"$@\"", "sh"]).arg(census.get_program());
    let ended = crate::program::finish(crate::program::piped(cramped.args(census.get_args())), "");
    ended.assert_says("but the limit is 307200000");
}

#[test]
fn bad_puzzles_are_refused() {
    for (arguments, cause) in [
        ("moves --start abc --move '0 1'", "move \"0 1\" lists 2 places, but the row has 3"),
        ("moves --start abc --move '0 1 1'", "move \"0 1 1\", entry 2 (from 0): place 1"),
        ("moves --start abc --move '0 3 1'", "move \"0 3 1\", entry 1 (from 0): \"3\" is not"),
        ("moves --start abc --move '(0 1'", "move \"(0 1\", character 4"),
        ("moves --start ''", "--start: a row must have 1 to 256 signs"),
        ("pancake 0", "1 to 256 signs"),
        ("perestanovka 4000000000", "1 to 256 signs"),
        ("sliding 17x17", "1 to 256 cells"),
        ("topspin 3", "window"),
    ] {
        run(&format!("census {arguments}")).assert_refused(cause);
    }
}
