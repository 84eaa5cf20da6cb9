//! What the crate adds to a user's build: the processor time of `cargo build --release` for a
//! program of one A* call, beside the same program on `pathfinding`. Linux only.

use crate::common::timing::median_by;
use crate::example::scratch;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Odd, so that one of them is the median.
const EDITS: usize = 5;

/// The most that each build may take, in multiples of the peer's time.
const COLD_LIGHT_TARGET: f64 = 1.5;
const COLD_DEFAULT_TARGET: f64 = 4.5;
const EDIT_TARGET: f64 = 2.5;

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
    main: &'static str,
}

impl Program {
    /// A package that has never been built, with the versions of this crate's lock file.
    fn new(name: &str, dependency: &str, main: &'static str) -> Self {
        let folder = scratch("build-time").join(name);
        _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(folder.join("src")).unwrap();
        let package = "[package]\nname = \"program\"\nedition = \"2024\"\n[workspace]";
        let manifest = format!("{package}\n[dependencies]\n{dependency}\n");
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        let lock = Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.lock");
        fs::copy(lock, folder.join("Cargo.lock")).unwrap();
        Self { folder, main }
    }

    /// The seconds that a build takes after an edit.
    fn build(&self, edit: usize) -> f64 {
        let source = format!("const SIDE: i32 = {};\n{GRID}{}", 70 + 7 * edit, self.main);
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
        "{job:<34} {ours:>6.2} s, pathfinding {peer:>5.2} s: {ratio:.2} times, {verdict} the target of {target}"
    );
}

pub fn run() {
    let dependency = |defaults: bool| {
        let path = env!("CARGO_MANIFEST_DIR");
        format!("searchspace = {{ path = {path:?}, default-features = {defaults} }}")
    };
    for (call, main) in [("AStar", SEARCHER), ("astar", ONE_CALL)] {
        let light = Program::new("light", &dependency(false), main);
        let peer = Program::new("peer", "pathfinding = \"4\"", PEER);
        let default = Program::new("default", &dependency(true), main);
        let [cold_light, cold_peer, cold_default] = [&light, &peer, &default].map(|it| it.build(0));
        assert!(peer.output().starts_with(b"Some("));
        assert!(light.output() == peer.output() && default.output() == peer.output());
        print_row(
            &format!("{call}, cold, no default features"),
            COLD_LIGHT_TARGET,
            (cold_light, cold_peer),
        );
        print_row(
            &format!("{call}, cold, default features"),
            COLD_DEFAULT_TARGET,
            (cold_default, cold_peer),
        );

        let edits = (1..=EDITS).map(|edit| (default.build(edit), peer.build(edit)));
        let median = median_by(edits, |(ours, peer)| ours / peer);
        print_row(&format!("{call}, after an edit"), EDIT_TARGET, median);
    }
}
