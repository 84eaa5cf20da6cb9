//! Memory as the system sees it. Each case runs in a process of its own.

use searchspace::heuristic::Blind;
use searchspace::puzzles::PermutationPuzzle;
use searchspace::*;
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::process::Command;
use std::rc::Rc;

const CASE: &str = "SEARCHSPACE_TEST_CASE";
const LIMIT: u64 = 8 << 20;

/// Runs `work` on each case, in a copy of the test `name` that starts after the shell's `setup`.
fn in_own_process(name: &str, setup: &str, cases: &[&str], work: impl Fn(&str)) {
    if let Ok(case) = std::env::var(CASE) {
        return work(&case);
    }
    let _turn = crate::measure::alone();
    for case in cases {
        let output = Command::new("sh")
            .args([
                "-c",
                &format!("{setup} exec \"$0\" --include-ignored --exact processes::{name}"),
            ])
            .arg(std::env::current_exe().unwrap())
            .env(CASE, case)
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && said.contains("1 passed"), "{case}: {output:?}");
    }
}

fn status_bytes(field: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let kib = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    kib.trim_end_matches("kB").trim().parse::<u64>().unwrap() << 10
}

/// A number, and heap memory of one of several shapes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Load {
    Text(String),
    Grid(Vec<Vec<char>>),
    Set(BTreeSet<u64>),
    Numbers(Vec<u32>),
    Unhashed(Unhashed),
    Shared(Rc<Vec<u8>>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Unhashed(Vec<u8>);

impl Hash for Unhashed {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

fn load(case: &str) -> Load {
    match case {
        "string" => Load::Text("x".repeat(300)),
        "grid" => Load::Grid(vec![vec!['x'; 12]; 10]),
        "set" => Load::Set((0..12).collect()),
        "vector" => Load::Numbers(vec![1; 500]),
        "spare capacity" => {
            let mut numbers = vec![1; 500];
            numbers.truncate(10);
            Load::Numbers(numbers)
        }
        "unhashed" => Load::Unhashed(Unhashed(vec![1; 5000])),
        _ => unreachable!("{case}"),
    }
}

/// Fills the memory with an endless tree of states, each with its own `load`.
fn fill(method: &str, load: &dyn Fn() -> Load) -> Stats {
    let space = from_fn(|&(n, _): &(u64, Load)| {
        [1, 2].map(|step| (n.wrapping_mul(3).wrapping_add(step), load()))
    });
    let problem =
        Problem::until(&space, [(0, load())], |_| false).limits(Limits::new().memory(LIMIT));
    let report = match method {
        "bfs" => Bfs::new().search(&problem),
        "astar" => AStar::new(Blind).search(&problem),
        _ => Beam::new(Blind).width(300).unwrap().search(&problem),
    };
    assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Memory));
    *report.stats()
}

#[test]
fn undeclared_heap_stays_within_the_limit_and_fills_most_of_it() {
    let cases = [
        "bfs string",
        "bfs grid",
        "bfs set",
        "bfs vector",
        "bfs spare capacity",
        "bfs unhashed",
        "astar set",
        "astar unhashed",
        "beam grid",
    ];
    in_own_process(
        "undeclared_heap_stays_within_the_limit_and_fills_most_of_it",
        "",
        &cases,
        |case| {
            let (method, shape) = case.split_once(' ').unwrap();
            let before = status_bytes("RssAnon:");
            fill(method, &|| load(shape));
            let resident = status_bytes("VmHWM:") - status_bytes("RssFile:") - before;
            assert!((LIMIT * 6 / 10..LIMIT * 3 / 2).contains(&resident), "{resident}");
        },
    );
}

#[test]
fn a_score_beam_narrows_to_the_heap_that_fits() {
    in_own_process("a_score_beam_narrows_to_the_heap_that_fits", "", &["2000", "50000"], |bytes| {
        let before = status_bytes("RssAnon:");
        let beam = ScoreBeam::new(5000).turns(5).limits(Limits::new().memory(LIMIT));
        let best = beam.run(
            Vec::new(),
            0,
            |_, moves| (1..20u8).for_each(|step| moves.push(step, step)),
            |_, &step| vec![step; bytes.parse().unwrap()],
        );
        assert!(best.is_ok_and(|best| best.is_complete && best.limit == Some(Limit::Memory)));
        let resident = status_bytes("VmHWM:") - status_bytes("RssFile:") - before;
        assert!((LIMIT * 6 / 10..LIMIT * 3 / 2).contains(&resident), "{resident}");
    });
}

#[test]
fn heap_that_states_share_is_not_counted_for_each() {
    in_own_process("heap_that_states_share_is_not_counted_for_each", "", &["bfs"], |method| {
        let shared = Rc::new(vec![1; 1000]);
        let stats = fill(method, &|| Load::Shared(shared.clone()));
        assert!(stats.generated() > 5 * LIMIT / 1000, "{stats:?}");
    });
}

#[test]
fn heap_that_a_path_shares_is_not_counted_for_each_step() {
    in_own_process("heap_that_a_path_shares_is_not_counted_for_each_step", "", &["bfs"], |_| {
        let chain = from_fn(|(n, load): &(u64, Load)| [(n + 1, load.clone())]);
        let start = (0, Load::Shared(Rc::new(vec![1; 10_000])));
        let problem = Problem::until(&chain, [start], |state| state.0 == 2000);
        let report = Bfs::new().search(&problem.limits(Limits::new().memory(LIMIT)));
        assert_eq!(report.path().map(Path::len), Some(2000), "{}", report.outcome());
    });
}

/// Frees `bytes` in small blocks, which the allocator keeps while the one that is returned lives.
fn leave_free_blocks(bytes: u64) -> Vec<u8> {
    let mut blocks: Vec<_> = (0..bytes / 1000).map(|_| vec![1u8; 1000]).collect();
    blocks.pop().unwrap()
}

#[test]
fn pages_that_earlier_work_has_freed_hide_no_heap() {
    in_own_process("pages_that_earlier_work_has_freed_hide_no_heap", "", &["bfs"], |method| {
        let _kept = leave_free_blocks(4 * LIMIT);
        let stats = fill(method, &|| load("spare capacity"));
        assert!(stats.generated() * 2000 < LIMIT * 3 / 2, "{stats:?}");
    });
}

#[test]
fn address_space_that_earlier_work_has_freed_is_room() {
    let name = "address_space_that_earlier_work_has_freed_is_room";
    in_own_process(name, "export MALLOC_ARENA_MAX=1; ulimit -v 150000;", &["bfs"], |method| {
        let _kept = leave_free_blocks((140_000 << 10) - status_bytes("VmSize:"));
        let stats = fill(method, &|| load("vector"));
        assert!(stats.peak_bytes() > LIMIT * 3 / 4, "{stats:?}");
    });
}

#[test]
fn a_declared_heap_is_believed() {
    let _turn = crate::measure::alone();
    let space = from_fn(|word: &String| [format!("{word}a")]).with_heap_bytes(|_| 1 << 20);
    let problem = Problem::until(&space, [String::new()], |_| false);
    let report = Bfs::new().search(&problem.limits(Limits::new().memory(100 << 20)));
    assert_eq!(report.outcome(), &Outcome::LimitReached(Limit::Memory));
    assert!((90..100).contains(&report.stats().expanded()), "{:?}", report.stats());
}

#[test]
#[ignore = "slow"]
fn a_small_address_space_is_a_limit_and_no_abort() {
    let cases = ["default", "limit too high", "many threads"];
    in_own_process(
        "a_small_address_space_is_a_limit_and_no_abort",
        "ulimit -v 300000;",
        &cases,
        |case| {
            assert!(Limits::new().max_bytes() < 300_000 << 10);
            let pancakes = PermutationPuzzle::pancakes(200).unwrap();
            let census = Census::new(&pancakes, [pancakes.start()]);
            let census = match case {
                "default" => census,
                "limit too high" => census.limits(Limits::new().memory(u64::MAX)),
                _ => census.threads(64),
            };
            let report = census.run();
            assert_eq!((report.stopped_by(), report.counts().len()), (Some(Limit::Memory), 3));
        },
    );
}
