//! The examples on a file system that reports errors late, which `file_system.c` mimics.

use crate::program::{Ended, Scratch, command, finish, piped, run};
use crate::snapshot;
use std::fs::{self, File};
use std::process::Command;

/// A directory that has the mock, compiled by the C compiler that Rust links with.
pub fn with_mock(name: &str) -> Scratch {
    let scratch = Scratch::new(name);
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/external/file_system.c");
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-o", "mock.so", source]).current_dir(&scratch.0);
    assert!(cc.status().unwrap().success());
    scratch
}

pub fn mocked(scratch: &Scratch, line: &str) -> Command {
    let mut program = command(line);
    program.current_dir(&scratch.0).env("LD_PRELOAD", "./mock.so");
    program
}

/// Runs `program` so that `call` fails on the paths that have this text in them.
pub fn failing(mut program: Command, call: &str, path: &str) -> Ended {
    let ended = finish(program.env("FAILING_CALL", call).env("FAILING_PATH", path), "");
    assert_eq!(ended.status, 1, "{call} on {path}: {ended:?}");
    ended.assert_says("quota");
    ended
}

#[test]
fn an_error_on_syncing_or_closing_costs_only_the_layer_in_progress() {
    let scratch = with_mock("late-errors");
    let line = "census pancake 7 --disk d";
    scratch.feed(&format!("{line} --depth 4"), "").lines(3);
    let before = snapshot(&scratch.0.join("d"));
    // The manifest's draft has no name on most file systems, and `/proc` then shows its inode.
    let is_unnamed = |folder| {
        use std::os::unix::fs::OpenOptionsExt;
        File::options().write(true).custom_flags(libc::O_TMPFILE).open(folder).is_ok()
    };
    let draft = if is_unnamed(&scratch.0) { "/d/#" } else { "/d/.searchspace-" };
    for call in ["close", "fsync"] {
        failing(mocked(&scratch, line), call, "searchspace-part-").assert_says("make room");
        assert_eq!(snapshot(&scratch.0.join("d")), before, "{call}");
    }
    for call in ["close", "fsync"] {
        failing(mocked(&scratch, line), call, draft).assert_says("searchspace-census:");
        let after = snapshot(&scratch.0.join("d"));
        assert!(before.iter().all(|(path, bytes)| after.get(path) == Some(bytes)), "{call}");
    }
    assert_eq!(scratch.feed(line, "").lines(0), run("census pancake 7").lines(0));
}

#[test]
fn output_that_is_lost_on_closing_gives_status_1() {
    let scratch = with_mock("late-output");
    failing(mocked(&scratch, "census pancake 4 --plot plot.svg"), "close", "plot.svg");
    let mut redirected = mocked(&scratch, "census pancake 4");
    redirected.stdout(File::create(scratch.0.join("counts.txt")).unwrap());
    failing(redirected, "close", "counts.txt");
}

#[test]
fn a_plain_sync_stands_in_for_a_full_one_and_reaches_new_folders() {
    let scratch = with_mock("plain-sync");
    let mut census = mocked(&scratch, "census pancake 4 --disk new/d");
    let ended = finish(census.env("NO_FULL_SYNC", "").env("SYNC_LOG", ""), "");
    assert_eq!(ended.lines(0), run("census pancake 4").lines(0));
    let top = fs::canonicalize(&scratch.0).unwrap();
    for path in ["", "/new", "/new/d", "/new/d/searchspace-part-0-1"] {
        ended.assert_says(&format!("synced {}{path}\n", top.display()));
    }
}

#[test]
fn a_layer_may_have_more_parts_than_the_process_may_open_files() {
    let scratch = Scratch::new("few-files");
    let census = command("census pancake 7 --disk d --threads 1");
    let mut cramped = Command::new("sh");
    cramped.args(["-c", "ulimit -n 12; exec \"$@\"", "sh"]).current_dir(&scratch.0);
    let ended = finish(piped(cramped.arg(census.get_program()).args(census.get_args())), "");
    assert_eq!(ended.lines(0), run("census pancake 7").lines(0));
}

#[test]
fn a_picture_past_the_limit_on_file_size_gives_status_1() {
    let scratch = Scratch::new("large-plot");
    let mut cramped = Command::new("sh");
    cramped.args(crate::with_small_files(&command("census pancake 6 --plot plot.svg")));
    let ended = finish(piped(&mut cramped).current_dir(&scratch.0), "");
    assert_eq!(ended.lines(1).len(), 8);
    ended.assert_says("cannot write plot.svg");
}
