//! Censuses and searches from disk, under kills and over MPI, each beside the same run in memory.

use crate::common::timing::timed;
use crate::example::{build, scratch};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

/// Shared memory and the loopback interface only.
const MPIRUN: &str = "--allow-run-as-root --oversubscribe --host localhost:3 --mca btl self,vader \
                      --mca oob_tcp_if_include lo";
/// Shares of a whole run's time.
const KILLS: [f64; 4] = [0.1, 0.25, 0.15, 0.3];
const MPI_TURNS: usize = 5;

struct Measured {
    counts: Vec<u8>,
    seconds: f64,
    /// Of the largest process.
    resident_mb: f64,
}

/// Runs `program` under `time`, and under `mpirun` if a number of `processes` is given.
fn measure(processes: Option<usize>, program: &Path, arguments: &[&str]) -> Measured {
    let mut command = Command::new(if processes.is_some() { "mpirun" } else { "time" });
    if let Some(count) = processes {
        command.args(MPIRUN.split_whitespace()).args(["-n", &count.to_string(), "time"]);
    }
    command.args(["-f", "resident %M"]).arg(program).args(arguments);
    let (output, seconds) = timed(|| command.output().unwrap());
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{stderr}");
    let kibibytes = stderr.lines().filter_map(|line| line.strip_prefix("resident ")?.parse().ok());
    let resident_mb = kibibytes.reduce(f64::max).unwrap() * 1024.0 / 1e6;
    Measured { counts: output.stdout, seconds, resident_mb }
}

pub fn disk() {
    let (program, folder) = (&build("census", ""), scratch("census-on-disk"));
    let arguments =
        ["perestanovka", "13", "--disk", folder.to_str().unwrap(), "--memory-limit", "400"];
    let in_memory = measure(None, program, &arguments[..2]);
    _ = fs::remove_dir_all(&folder);
    let whole = measure(None, program, &arguments);
    assert_eq!(whole.counts, in_memory.counts);
    for (name, run) in [("in memory", &in_memory), ("from disk", &whole)] {
        println!("13 signs {name}: {:.1} s, {:.0} MB", run.seconds, run.resident_mb);
    }

    fs::remove_dir_all(&folder).unwrap();
    for share in KILLS {
        let mut command = Command::new(program);
        let mut run =
            command.args(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(Duration::from_secs_f64(share * whole.seconds));
        run.kill().unwrap();
        assert!(!run.wait().unwrap().success(), "it had ended before the kill");
    }
    let last = measure(None, program, &arguments);
    assert_eq!(last.counts, whole.counts);
    let share = last.seconds / whole.seconds;
    println!("after four kills: {:.1} s, {share:.2} of a whole run", last.seconds);
}

pub fn any_disk() {
    let (lock, this) = (&build("lock", ""), &std::env::current_exe().unwrap());
    let folder = scratch("any-space-on-disk");
    let compare = |program: &Path, line: &str, settings: &[(&str, &str)]| {
        let words = Vec::from_iter(line.split(' '));
        let in_memory = measure(None, program, &[&words[..], &["--threads", "1"]].concat());
        println!("{line}, in memory: {:.2} s, {:.0} MB", in_memory.seconds, in_memory.resident_mb);
        for &(mib, threads) in settings {
            _ = fs::remove_dir_all(&folder);
            let flags =
                ["--disk", folder.to_str().unwrap(), "--memory-limit", mib, "--threads", threads];
            let run = measure(None, program, &[&words[..], &flags].concat());
            assert_eq!(run.counts, in_memory.counts);
            println!(
                "  in {mib} MiB on {threads}: {:.2} s, {:.0} MB",
                run.seconds, run.resident_mb
            );
        }
    };
    compare(lock, "5", &[("64", "1"), ("64", "2")]);
    for space in ["wide-lock 5", "vec-lock 5", "corridor 100"] {
        compare(this, &format!("disk-space {space}"), &[("64", "1")]);
    }
    for size in [1000, 10_000] {
        compare(this, &format!("disk-space strip {size}"), &[("16", "1")]);
    }
    fs::remove_dir_all(&folder).unwrap();
}

pub fn mpi() {
    let lock = &build("lock", "mpi");
    for count in [1, 2] {
        let run = measure(Some(count), lock, &["5", "--mpi", "--threads", "1"]);
        assert_eq!(run.counts, b"safe 7428019\n");
        println!("lock 5 on {count}: {:.2} s, {:.0} MB", run.seconds, run.resident_mb);
    }
    let program = &build("census", "mpi");
    let on = |count| measure(Some(count), program, &["pancake", "12", "--mpi", "--threads", "1"]);
    let mut turns: Vec<_> = (0..MPI_TURNS).map(|_| [1, 2].map(on)).collect();
    let gain = |[one, two]: &[Measured; 2]| one.seconds / two.seconds;
    turns.sort_by(|a, b| gain(a).total_cmp(&gain(b)));
    let ([one, two], three) = (&turns[MPI_TURNS / 2], on(3));
    for (count, run) in (1..).zip([one, two, &three]) {
        assert_eq!(run.counts, one.counts);
        println!("12 pancakes on {count}: {:.2} s, {:.0} MB", run.seconds, run.resident_mb);
    }
    println!("gain of two processes, by turn: {:.2?}", turns.iter().map(gain).collect::<Vec<_>>());
}
