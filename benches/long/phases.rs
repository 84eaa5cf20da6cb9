//! Random cubes in Kociemba's two phases, as one whole process.

use crate::common::timing::timed;
use crate::example::{build, scratch, stdout_of};
use std::fs::{self, File};
use std::process::Command;

const CUBES: usize = 100;

pub fn run(cube: &str) {
    let (twisty, input) = (build("twisty", "twisty"), scratch("random-cubes.txt"));
    let solve = |flags: &str, lines: String| {
        fs::write(&input, lines).unwrap();
        let mut command = Command::new(&twisty);
        command.args(["solve", cube]).args(flags.split(' ')).stdin(File::open(&input).unwrap());
        timed(|| stdout_of(&mut command))
    };
    let mut rng = fastrand::Rng::with_seed(1);
    let mut step = || {
        let face = ["U", "R", "F", "D", "L", "B"][rng.usize(..6)];
        [face, [" ", "2 ", "' "][rng.usize(..3)]].concat()
    };
    let scrambles: Vec<String> = (0..CUBES).map(|_| (0..200).map(|_| step()).collect()).collect();
    for improve in ["0", "0.05"] {
        let flags = format!("--threads 1 --aim any --phase U,D,R2,L2,F2,B2 --improve {improve}");
        let (solutions, time) = solve(&flags, scrambles.join("\n"));
        let replays = scrambles.iter().zip(solutions.lines()).map(|(a, b)| format!("{a}{b}\n"));
        assert_eq!(solve("--max-depth 0", replays.collect()).0, "\n".repeat(CUBES));
        let mean = solutions.split_whitespace().count() as f64 / CUBES as f64;
        println!("--improve {improve}: mean {mean:.2} moves, {time:.1} s in all");
    }
}
