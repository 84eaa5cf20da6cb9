//! The example `lock`, run as a user runs it.

use crate::program::{Scratch, command, finish, piped, run};
use crate::snapshot;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

#[test]
fn the_lock_is_safe_and_the_broken_one_is_not() {
    let scratch = Scratch::new("lock-answers");
    for (place, flags) in ["", "--threads 1 --disk", "--memory-limit 1 --disk"].iter().enumerate() {
        let check = |model: &str| {
            let folder = format!("d{place}{}", model.replace(' ', ""));
            scratch
                .feed(&format!("lock {model} {flags} {}", if place > 0 { &folder } else { "" }), "")
        };
        assert_eq!(check("1").lines(0), ["safe 2"]);
        assert_eq!(check("3").lines(0), ["safe 1671"]);
        let broken = check("3 --broken");
        let lines = broken.lines(0);
        assert_eq!((lines[0], lines.len()), ("unsafe 10", 11));
        assert_eq!(
            lines.iter().filter(|line| line.ends_with("enters the critical section")).count(),
            2
        );
    }
}

#[test]
fn limits_and_bad_input_are_reported() {
    let scratch = Scratch::new("lock-refusals");
    for flags in ["--memory-limit 1", "--time-limit 0", "--time-limit 0 --disk d"] {
        let stopped = scratch.feed(&format!("lock 4 {flags}"), "");
        assert_eq!(stopped.lines(3), ["limit reached"]);
        stopped.assert_says("limit was reached");
    }
    for count in ["0", "9", "-1", "three"] {
        run(&format!("lock {count}")).assert_refused(count);
    }
    scratch.feed("lock 3 --disk e", "").lines(0);
    let before = snapshot(&scratch.0.join("e"));
    scratch.feed("lock 3 --broken --disk e", "").assert_refused("another puzzle");
    scratch.feed("lock 3 --disk e --memory-limit 0", "").assert_refused("memory limit");
    assert_eq!(snapshot(&scratch.0.join("e")), before);
}

#[test]
fn a_killed_check_goes_on() {
    let (scratch, line) = (Scratch::new("lock-kills"), "lock 4 --disk d --memory-limit 1");
    let written = || -> u64 {
        let entries = fs::read_dir(scratch.0.join("d")).into_iter().flatten().flatten();
        entries.filter_map(|entry| Some(entry.metadata().ok()?.len())).sum()
    };
    // The states take 6.5 MB. Each run is killed once the folder has grown to one of these sizes.
    let kills = [10_000, 1_500_000, 3_000_000, 5_000_000].into_iter().filter(|&size| {
        let mut child = command(line).current_dir(&scratch.0).spawn().unwrap();
        while written() < size && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.stdout.is_empty() || output.stdout == b"safe 99617\n", "{output:?}");
        !output.status.success()
    });
    assert!(kills.count() > 0);
    assert_eq!(scratch.feed(line, "").lines(0), ["safe 99617"]);
}

#[test]
#[cfg(unix)]
fn a_write_with_no_room_gives_status_1_and_the_same_command_goes_on() {
    let (scratch, line) = (Scratch::new("lock-no-room"), "lock 3 --disk d");
    let mut cramped = Command::new("sh");
    cramped.args(crate::with_small_files(&command(line))).current_dir(&scratch.0);
    let ended = finish(piped(&mut cramped), "");
    assert_eq!(ended.lines(1), [""; 0]);
    ended.assert_says("make room");
    assert_eq!(scratch.feed(line, "").lines(0), ["safe 1671"]);
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_part_that_fails_to_sync_or_close_is_never_named() {
    use crate::file_system::{failing, mocked, with_mock};
    let (scratch, line) = (with_mock("lock-late-errors"), "lock 3 --disk d");
    for call in ["close", "fsync"] {
        failing(mocked(&scratch, line), call, "searchspace-part-").assert_says("make room");
        assert_eq!(crate::part_files(&scratch.0.join("d")), [] as [std::path::PathBuf; 0]);
    }
    assert_eq!(scratch.feed(line, "").lines(0), ["safe 1671"]);
}
