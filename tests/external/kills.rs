//! `census --disk`, run as a user runs it, and killed.

use crate::program::{Scratch, command, finish, piped, run};
use crate::{part_files, snapshot};
use std::process::{Child, Command};
use std::time::Instant;
use std::{fs, thread};

/// Kills the runs that `start` begins at seeded moments, until one gets to its end.
fn kill_until_done(
    scratch: &Scratch,
    folder: &str,
    seed: u64,
    mut start: impl FnMut() -> Child,
) -> usize {
    let began = Instant::now();
    assert!(start().wait_with_output().unwrap().status.success());
    let whole = began.elapsed();
    fs::remove_dir_all(scratch.0.join(folder)).unwrap();
    let mut random = fastrand::Rng::with_seed(seed);
    for kills in 0.. {
        let mut child = start();
        // The moments grow later, so that on any machine a run ends at last.
        thread::sleep(whole.mul_f64(random.f64() * (kills + 4) as f64 / 40.0));
        child.kill().unwrap();
        let output = child.wait_with_output().unwrap();
        if output.status.code().is_some() {
            assert!(output.status.success(), "{output:?}");
            return kills;
        }
    }
    unreachable!()
}

fn check_kills(puzzle: &str, seeds: std::ops::Range<u64>) {
    let expected = run(&format!("census {puzzle}")).stdout;
    let line = format!("census {puzzle} --disk states --memory-limit 1");
    let mut kills = 0;
    for seed in seeds.clone() {
        let scratch = Scratch::new(&format!("kills-{seed}"));
        kills += kill_until_done(&scratch, "states", seed, || {
            command(&line).current_dir(&scratch.0).spawn().unwrap()
        });
        assert_eq!(scratch.feed(&line, "").stdout, expected, "{seed}");
        assert_eq!(part_files(&scratch.0.join("states")), [] as [std::path::PathBuf; 0]);
    }
    assert!(kills >= 2 * seeds.count(), "{kills}");
}

#[test]
fn a_killed_census_goes_on() {
    check_kills("pancake 8", 0..2);
}

#[test]
#[ignore = "slow"]
fn a_census_that_is_killed_at_many_moments_goes_on() {
    check_kills("sliding 3x3", 2..8);
}

#[test]
fn the_example_says_what_it_needs_and_what_it_refuses() {
    let scratch = Scratch::new("example");
    let stopped = scratch.feed("census pancake 6 --disk d --depth 2", "");
    assert_eq!(stopped.lines(3), ["0\t1", "1\t5", "2\t20"]);
    stopped.assert_says("of disk in d");

    let before = snapshot(&scratch.0.join("d"));
    scratch.feed("census lrx 6 --disk d", "").assert_refused("another puzzle");
    scratch
        .feed("census moves --start aab --move '1 2 0' --disk d", "")
        .assert_refused("another puzzle");
    scratch.feed("census pancake 6 --disk d --engine hashed", "").assert_refused("--engine");
    scratch.feed("census pancake 6 --disk d --memory-limit 0", "").assert_refused("memory limit");
    assert_eq!(snapshot(&scratch.0.join("d")), before);
    assert_eq!(
        scratch.feed("census pancake 6 --disk d", "").lines(0),
        run("census pancake 6").lines(0)
    );
}

#[test]
#[cfg(unix)]
fn a_write_with_no_room_gives_status_1_and_the_same_command_goes_on() {
    let scratch = Scratch::new("no-room");
    let line = "census pancake 9 --disk d";
    let mut cramped = Command::new("sh");
    cramped.args(crate::with_small_files(&command(line))).current_dir(&scratch.0);
    let ended = finish(piped(&mut cramped), "");
    assert_eq!(ended.lines(1), [""; 0]);
    ended.assert_says("make room");
    assert!(!part_files(&scratch.0.join("d")).is_empty());
    assert_eq!(scratch.feed(line, "").lines(0), run("census pancake 9").lines(0));
}

#[test]
fn a_folder_that_another_process_holds_is_refused() {
    let scratch = Scratch::new("held");
    scratch.feed("census pancake 6 --disk d --depth 2", "").lines(3);
    let lock = fs::File::open(scratch.0.join("d/searchspace-census.lock")).unwrap();
    lock.lock().unwrap();
    scratch.feed("census pancake 6 --disk d", "").assert_refused("in use by another run");
}
