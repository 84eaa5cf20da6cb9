//! The `twisty` example beside twsearch, as whole processes from cold.

use crate::common::timing::{median_timed, timed};
use crate::example::{build, scratch, stdout_of};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

/// twsearch gets what we get: one thread and 1 GiB.
pub const PEER_FLAGS: &str = "--nowrite -M 1024 -t 1";
/// Both programs spell these flags alike.
const CENSUSES: [(&str, &str); 4] = [
    ("3x3x3.tws", "--omit EDGE"),
    ("2x2x2.tws", "--moves U,R,F"),
    ("pyraminx.tws", "--omit CORNER2 --moves L,R,F,D"),
    ("skewb.tws", "--moves DFR,UBR,UFL,DBL"),
];
/// None has a shorter solution.
const SCRAMBLES: &str = "\
B' L' D L2 R' D B2 D L' R B2 R' D'
U' D L B2 L D' F2 U' B' L R2 F L2
U L B U R D B2 R2 B L' D' F2 U2 F
B D R U B2 D' L B' D' B' U2 B U2 L2
U D2 L' U D B2 U' F2 B U D' R U' F2
";
/// Our runs are short enough to be noisy, so the median of this many counts.
const OUR_RUNS: usize = 3;

pub fn command(program: &Path, flags: &str, file: &Path) -> Command {
    let mut command = Command::new(program);
    command.args(flags.split(' ')).arg(file);
    command
}

pub fn census(twsearch: &Path, samples: &Path, filter: &str) {
    let twisty = build("twisty", "twisty");
    for (name, flags) in CENSUSES {
        let (title, file) = (format!("{name} {flags}"), samples.join(name));
        if !title.contains(filter) {
            continue;
        }
        let mut peer = command(twsearch, &format!("{PEER_FLAGS} -g {flags}"), &file);
        let (peer_output, peer_time) = timed(|| stdout_of(&mut peer));
        let mut ours =
            command(&twisty, &format!("census --memory-limit 1024 --threads 1 {flags}"), &file);
        let (output, time) = median_timed(OUR_RUNS, || stdout_of(&mut ours));
        assert_eq!(counts(&output, "", 1), counts(&peer_output, "Dist ", 3), "{title}");
        let ratio = peer_time / time;
        println!("{title}: ours {time:.3} s, twsearch {peer_time:.3} s, ratio {ratio:.1}");
    }
}

/// The word at `column` of each line that begins with `prefix`, but for an empty last layer.
fn counts<'a>(output: &'a str, prefix: &str, column: usize) -> Vec<&'a str> {
    let lines = output.lines().filter(|line| line.starts_with(prefix));
    lines
        .filter_map(|line| line.split_whitespace().nth(column))
        .filter(|&count| count != "0")
        .collect()
}

pub fn solve(cube: &Path, twsearch: Option<&Path>) {
    let (twisty, input) = (build("twisty", "twisty"), scratch("scrambles.txt"));
    fs::write(&input, SCRAMBLES).unwrap();
    let run = |program: &Path, flags: &str| {
        stdout_of(command(program, flags, cube).stdin(File::open(&input).unwrap()))
    };
    let [one, two] = [1, 2].map(|threads| {
        let flags = format!("solve --memory-limit 1024 --threads {threads}");
        let (output, time) = median_timed(OUR_RUNS, || run(&twisty, &flags));
        assert_eq!(lengths(output.lines()), lengths(SCRAMBLES.lines()));
        time
    });
    println!("ours {one:.3} s, on two threads {two:.3} s, gain {:.2}", one / two);
    if let Some(twsearch) = twsearch {
        let (output, time) = timed(|| run(twsearch, &format!("{PEER_FLAGS} -s")));
        // Its solutions are the lines that begin with a space.
        let solutions = output.lines().filter(|line| line.starts_with(' '));
        assert_eq!(lengths(solutions), lengths(SCRAMBLES.lines()));
        println!("twsearch {time:.3} s, ratio {:.1}", time / one);
    }
}

pub fn count(cube: &Path, twsearch: &Path) {
    let (twisty, input) = (build("twisty", "twisty"), scratch("t-perm.txt"));
    fs::write(&input, "R U R' U' R' F R2 U' R' U' R U R' F'\n").unwrap();
    let run = |program: &Path, flags: &str| {
        let mut command = command(program, flags, cube);
        median_timed(OUR_RUNS, || stdout_of(command.stdin(File::open(&input).unwrap())))
    };
    let (output, time) = run(&twisty, "solve --threads 1 --moves U,R,F --count 10");
    // twsearch is fastest here with a small table.
    let (peer_output, peer_time) = run(twsearch, "--nowrite -M 4 -t 1 --moves U,R,F -c 10 -s");
    let solutions = peer_output.lines().filter(|line| line.starts_with(' '));
    assert_eq!(lengths(output.split('\t')), lengths(solutions));
    println!("ours {time:.3} s, twsearch {peer_time:.3} s, ratio {:.1}", peer_time / time);
}

fn lengths<'a>(sequences: impl Iterator<Item = &'a str>) -> Vec<usize> {
    sequences.map(|sequence| sequence.split_whitespace().count()).collect()
}
