//! What the crate adds to a user's build: the processor time of `cargo build --release`, beside a
//! program of one A* call on `pathfinding`. Linux only.

use crate::common::timing::median_by;
use crate::example::scratch;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Odd, so that one of them is the median.
const EDITS: usize = 5;

/// The most that a first build may take without default features, in multiples of the peer's time.
const COLD_LIGHT_TARGET: f64 = 1.5;
/// The most that the first build of a puzzle program may take, in multiples of the peer's time.
const COLD_PUZZLE_TARGET: f64 = 11.0;

/// `SIDE` changes with each edit.
const GRID: &str = "
fn moves(&(x, y): &(i32, i32)) -> impl Iterator<Item = ((i32, i32), u64)> + use<> {
    let around = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)].into_iter();
    around.filter(|&(x, y)| x % 7 != 3 || y % 5 == 0).map(|cell| (cell, 1))
}

fn estimate(&(x, y): &(i32, i32)) -> u64 {
    u64::from(x.abs_diff(SIDE) + y.abs_diff(SIDE))
}
";

const SEARCHER: &str = r#"
use searchspace::{AStar, Problem, Searcher, from_weighted_fn};

fn main() {
    let space = from_weighted_fn(moves);
    let report = AStar::new(estimate).search(&Problem::new(&space, (0, 0), (SIDE, SIDE)));
    println!("{:?}", report.path().and_then(|path| path.cost()));
}
"#;

const ONE_CALL: &str = r#"
fn main() {
    let found = searchspace::astar(&(0, 0), moves, estimate, |&at| at == (SIDE, SIDE));
    println!("{:?}", found.unwrap().map(|(_, cost)| cost));
}
"#;

const SOLVER: &str = r#"
use searchspace::{Aim, Problem, Searcher, Solver, from_weighted_fn};

fn main() {
    let space = from_weighted_fn(moves);
    let report = Solver::new(Aim::Shortest).search(&Problem::new(&space, (0, 0), (SIDE, SIDE)));
    println!("{:?}", report.path().and_then(|path| path.cost()));
}
"#;

/// Each puzzle, with the code that makes it, a start and a goal.
const PUZZLES: [(&str, &str); 4] = [
    (
        "a sliding board",
        r#"let puzzle = SlidingPuzzle::new(4, 4)?;
        let (start, goal) = (puzzle.parse("1 2 3 4 5 6 7 8 9 10 11 12 x 13 14 15")?, puzzle.solved());"#,
    ),
    (
        "Perestanovka",
        r#"let puzzle = Perestanovka::parse("abcdefg", Rule::default())?;
        let (start, goal) = (puzzle.parse_row("cdefgab")?, puzzle.start());"#,
    ),
    (
        "a permutation puzzle",
        r#"let puzzle = PermutationPuzzle::parse("abcde", [("turn", "(0 1 2 3 4)"), ("swap", "(0 1)")])?;
        let (start, goal) = (puzzle.parse_row("edcba")?, puzzle.start());"#,
    ),
    (
        "a cube",
        r#"let puzzle = TwistyBuilder::cube(3)?.build()?;
        let (start, goal) = (puzzle.parse_sequence("R U F")?, puzzle.goal());"#,
    ),
];

fn puzzle_program(set_up: &str) -> String {
    format!(
        r#"
use searchspace::puzzles::*;
use searchspace::{{Aim, Limits, Problem, Searcher, Solver}};

fn main() -> Result<(), Box<dyn std::error::Error>> {{
    {set_up}
    let problem = Problem::new(&puzzle, start, goal).limits(Limits::new().depth(SIDE as usize));
    let report = Solver::new(Aim::Shortest).search(&problem);
    println!("{{:?}}", report.path().and_then(|path| path.cost()));
    Ok(())
}}
"#
    )
}

const PEER: &str = r#"
fn main() {
    let found = pathfinding::prelude::astar(&(0, 0), moves, estimate, |&at| at == (SIDE, SIDE));
    println!("{:?}", found.map(|(_, cost)| cost));
}
"#;

/// The user and system time of this process's finished children. Linux counts it in hundredths.
fn children_seconds() -> f64 {
    let status = fs::read_to_string("/proc/self/stat").expect("this benchmark needs Linux");
    let (_, after_name) = status.rsplit_once(')').unwrap();
    let user_and_system = after_name.split_whitespace().skip(13).take(2);
    user_and_system.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0
}

struct Program {
    folder: PathBuf,
}

impl Program {
    /// A package that has never been built, with the versions of this crate's lock file.
    fn new(name: &str, dependency: &str) -> Self {
        let folder = scratch("build-time").join(name);
        _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(folder.join("src")).unwrap();
        let package = "[package]\nname = \"program\"\nedition = \"2024\"\n[workspace]";
        let manifest = format!("{package}\n[dependencies]\n{dependency}\n");
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        let lock = Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.lock");
        fs::copy(lock, folder.join("Cargo.lock")).unwrap();
        Self { folder }
    }

    /// The seconds that a build takes after an edit.
    fn build(&self, main: &str, edit: usize) -> f64 {
        let source =
            format!("#![allow(dead_code)]\nconst SIDE: i32 = {};\n{GRID}{main}", 70 + 7 * edit);
        fs::write(self.folder.join("src/main.rs"), source).unwrap();
        let before = children_seconds();
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--release", "--offline", "--quiet", "--target-dir", "target"]);
        // It would turn on what a release build leaves off.
        cargo.env_remove("CARGO_INCREMENTAL");
        assert!(cargo.current_dir(&self.folder).status().unwrap().success());
        children_seconds() - before
    }

    fn output(&self) -> Vec<u8> {
        Command::new(self.folder.join("target/release/program")).output().unwrap().stdout
    }
}

fn print_row(job: &str, target: f64, (ours, peer): (f64, f64)) {
    let ratio = ours / peer;
    let verdict = if ratio <= target { "meets" } else { "MISSES" };
    println!(
        "{job:<46} {ours:>6.2} s, pathfinding {peer:>5.2} s: {ratio:.2} times, {verdict} the target of {target}"
    );
}

pub fn run() {
    let package = |name, features| {
        let path = env!("CARGO_MANIFEST_DIR");
        Program::new(name, &format!("searchspace = {{ path = {path:?}, {features} }}"))
    };
    let peer = Program::new("peer", "pathfinding = \"4\"");
    let light = package("light", "default-features = false");
    let default = package("default", "default-features = true");
    let twisty = package("twisty", "features = [\"twisty\"]");

    let cold_peer = peer.build(PEER, 0);
    let cold_light = light.build(SEARCHER, 0);
    print_row("cold: AStar, no default features", COLD_LIGHT_TARGET, (cold_light, cold_peer));
    let cold_puzzle = default.build(&puzzle_program(PUZZLES[0].1), 0);
    print_row("cold: Solver on a sliding board", COLD_PUZZLE_TARGET, (cold_puzzle, cold_peer));

    let time_edits = |job: &str, target, program: &Program, main: &str| {
        // The first build may have to compile the library.
        program.build(main, 0);
        let edits = (1..=EDITS).map(|edit| (program.build(main, edit), peer.build(PEER, edit)));
        let median = median_by(edits, |(ours, peer)| ours / peer);
        assert!(program.output().starts_with(b"Some("));
        print_row(&format!("after an edit: {job}"), target, median);
    };
    for (job, target, main) in
        [("AStar", 2.5, SEARCHER), ("astar", 2.5, ONE_CALL), ("Solver on a grid", 7.0, SOLVER)]
    {
        time_edits(job, target, &default, main);
        assert_eq!(default.output(), peer.output());
    }
    for (puzzle, set_up) in PUZZLES {
        let program = if set_up.contains("Twisty") { &twisty } else { &default };
        time_edits(&format!("Solver on {puzzle}"), 3.0, program, &puzzle_program(set_up));
    }
}
