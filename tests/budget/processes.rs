//! Memory as the system sees it. Each case runs in a process of its own.

use crate::own_process::{in_own_process, leave_free_blocks, peak_growth, status_bytes};
use searchspace::heuristic::Blind;
use searchspace::puzzles::PermutationPuzzle;
use searchspace::*;
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

const LIMIT: u64 = 8 << 20;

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
    fill_to(LIMIT, method, load)
}

fn fill_to(limit: u64, method: &str, load: &dyn Fn() -> Load) -> Stats {
    let space = from_fn(|&(n, _): &(u64, Load)| {
        [1, 2].map(|step| (n.wrapping_mul(3).wrapping_add(step), load()))
    });
    let problem =
        Problem::until(&space, [(0, load())], |_| false).limits(Limits::new().memory(limit));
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
    in_own_process("", &cases, |case| {
        let (method, shape) = case.split_once(' ').unwrap();
        let resident = peak_growth(|| _ = fill(method, &|| load(shape)));
        assert!((LIMIT * 6 / 10..LIMIT * 3 / 2).contains(&resident), "{resident}");
    });
}

/// Plays a game whose states own `bytes` each, in a beam that is too wide for `limit`.
fn play_to(limit: u64, bytes: usize) {
    let beam = ScoreBeam::new(5000).turns(5).limits(Limits::new().memory(limit));
    let best = beam.run(
        Vec::new(),
        0,
        |_, moves| (1..20u8).for_each(|step| moves.push(step, step)),
        |_, &step| vec![step; bytes],
    );
    assert!(best.is_ok_and(|best| best.is_complete && best.limit == Some(Limit::Memory)));
}

#[test]
fn a_score_beam_narrows_to_the_heap_that_fits() {
    in_own_process("", &["2000", "50000"], |bytes| {
        let grown = peak_growth(|| play_to(LIMIT, bytes.parse().unwrap()));
        assert!((LIMIT * 6 / 10..LIMIT * 3 / 2).contains(&grown), "{grown}");
    });
}

#[test]
fn heap_that_states_share_is_not_counted_for_each() {
    in_own_process("", &["bfs"], |method| {
        let shared = Rc::new(vec![1; 1000]);
        let stats = fill(method, &|| Load::Shared(shared.clone()));
        assert!(stats.generated() > 5 * LIMIT / 1000, "{stats:?}");
    });
}

#[test]
fn heap_that_a_path_shares_is_not_counted_for_each_step() {
    in_own_process("", &["bfs"], |_| {
        let chain = from_fn(|(n, load): &(u64, Load)| [(n + 1, load.clone())]);
        let start = (0, Load::Shared(Rc::new(vec![1; 10_000])));
        let problem = Problem::until(&chain, [start], |state| state.0 == 2000);
        let report = Bfs::new().search(&problem.limits(Limits::new().memory(LIMIT)));
        assert_eq!(report.path().map(Path::len), Some(2000), "{}", report.outcome());
    });
}

#[test]
fn pages_that_earlier_work_has_freed_do_not_raise_the_growth_that_is_allowed() {
    in_own_process("", &["spare capacity", "unhashed", "vector"], |shape| {
        let _kept = leave_free_blocks(4 * LIMIT);
        let grown = peak_growth(|| _ = fill("bfs", &|| load(shape)));
        assert!(grown < LIMIT * 3 / 2, "{grown}");
    });
}

#[test]
fn the_limit_holds_under_huge_pages() {
    const LIMIT: u64 = 32 << 20;
    in_own_process(
        "GLIBC_TUNABLES=glibc.malloc.hugetlb=1 MALLOC_ARENA_MAX=1",
        &["bfs", "beam"],
        |method| {
            let grown = peak_growth(|| match method {
                "bfs" => _ = fill_to(LIMIT, method, &|| load("unhashed")),
                _ => play_to(LIMIT, 50_000),
            });
            assert!((LIMIT * 6 / 10..LIMIT * 3 / 2).contains(&grown), "{grown}");
        },
    );
}

#[test]
fn address_space_that_earlier_work_has_freed_is_room() {
    in_own_process("export MALLOC_ARENA_MAX=1; ulimit -v 150000;", &["bfs"], |method| {
        let _kept = leave_free_blocks((140_000 << 10) - status_bytes("VmSize:"));
        let stats = fill(method, &|| load("vector"));
        assert!(stats.generated() * 2000 > LIMIT * 3 / 4, "{stats:?}");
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
    in_own_process("ulimit -v 300000;", &cases, |case| {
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
    });
}
