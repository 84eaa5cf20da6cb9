//! Searches inside a program that has memory and threads of its own.

use crate::own_process::{in_own_process, leave_free_blocks, peak_growth, status_bytes};
use searchspace::puzzles::PermutationPuzzle;
use searchspace::*;
use std::hint::black_box;
use std::rc::Rc;
use std::time::Duration;

const MIB: u64 = 1 << 20;

fn tree(&n: &u64) -> [u64; 2] {
    [2 * n, 2 * n + 1]
}

/// Searches a tree for `goal`. Each state has a copy of `load`. The number 0 is never reached.
fn search<T: Clone + Eq + std::hash::Hash>(load: T, goal: u64, limits: Limits) -> Option<Limit> {
    let space = from_fn(|(n, load): &(u64, T)| tree(n).map(|n| (n, load.clone())));
    let problem = Problem::until(&space, [(1, load)], |state| state.0 == goal).limits(limits);
    match Bfs::new().search(&problem).outcome() {
        Outcome::Found(_) => None,
        Outcome::LimitReached(limit) => Some(*limit),
        _ => panic!("the tree has no end"),
    }
}

#[test]
fn shared_heap_is_not_charged_in_a_large_host() {
    in_own_process("", &["full", "with holes", "after a run that was stopped"], |case| {
        let limits = || Limits::new().memory(8 * MIB);
        let _other_data = match case {
            "full" => black_box(vec![1u8; 32 << 20]),
            "with holes" => leave_free_blocks(32 * MIB),
            _ => {
                assert_eq!(search(vec![1u8; 2000], 0, limits()), Some(Limit::Memory));
                Vec::new()
            }
        };
        // By their hashes the states own 40 MB.
        let level = Rc::new(vec![0u8; 2000]);
        assert_eq!(search(level.clone(), 20_000, limits()), None);
        let fill = FloodFill::new([(1, level)]).memory(8 * MIB).within(13);
        assert!(fill.run(|(n, level)| tree(n).map(|n| (n, level.clone()))).is_ok());
    });
}

#[test]
fn runs_that_follow_each_other_share_one_limit_of_memory() {
    in_own_process("", &["bfs"], |_| {
        let grown = peak_growth(|| {
            for _ in 0..5 {
                let limit = search(vec![1u8; 2000], 0, Limits::new().memory(16 * MIB));
                assert_eq!(limit, Some(Limit::Memory));
            }
        });
        // Each run finds the pages of the one before, which show no growth.
        assert!(grown < 48 * MIB, "{grown}");
    });
}

#[test]
fn the_growth_of_another_thread_is_not_charged() {
    in_own_process("", &["bfs"], |_| {
        let cache = std::cell::RefCell::new(Vec::new());
        let space = from_fn(|state: &Vec<u64>| {
            if state[0] == 3000 {
                let other = std::thread::spawn(|| vec![vec![1u8; 1000]; 40_000]);
                cache.replace(other.join().unwrap());
            }
            tree(&state[0]).map(|n| vec![n])
        });
        let problem = Problem::new(&space, vec![1], vec![40_000]);
        let report = Bfs::new().search(&problem.limits(Limits::new().memory(32 * MIB)));
        assert!(report.path().is_some() && !cache.borrow().is_empty(), "{}", report.outcome());
    });
}

#[test]
fn the_free_pages_of_the_host_are_left_alone() {
    in_own_process("", &["bfs"], |_| {
        let _kept = leave_free_blocks(32 * MIB);
        let before = status_bytes("RssAnon:");
        assert_eq!(search(vec![1u8; 100], 20_000, Limits::new().memory(16 * MIB)), None);
        assert!(status_bytes("RssAnon:") + 4 * MIB > before, "the heap was trimmed");
    });
}

#[test]
fn a_limit_on_data_does_not_count_idle_address_space() {
    in_own_process("ulimit -d 200000;", &["bfs"], |_| {
        // glibc sets aside 64 MiB for each thread that allocates.
        let gate = std::sync::Barrier::new(5);
        let (found, address_space) = std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (black_box(vec![1u8; 100]), gate.wait(), gate.wait()));
            }
            gate.wait();
            let result = (search((), 400_000, Limits::new()), status_bytes("VmSize:"));
            gate.wait();
            result
        });
        assert!(cfg!(not(target_env = "gnu")) || address_space > 200_000 << 10);
        assert_eq!(found, None);
        assert_eq!(
            search(vec![1u8; 20_000], 0, Limits::new().memory(1 << 40)),
            Some(Limit::Memory)
        );
    });
}

#[test]
fn threads_that_run_out_of_memory_do_not_fill_it_twice() {
    in_own_process("", &["17", "200"], |signs| {
        let puzzle = PermutationPuzzle::pancakes(signs.parse().unwrap()).unwrap();
        let limits = Limits::new().memory(24 * MIB);
        let problem = Problem::until(&puzzle, [puzzle.start()], |_| false).limits(limits);
        let mut stats = None;
        let grown = peak_growth(|| stats = Some(*Bfs::new().threads(3).search(&problem).stats()));
        assert!((18 * MIB..30 * MIB).contains(&grown), "{grown}, {stats:?}");
    });
}

#[test]
#[cfg(target_env = "gnu")]
fn a_run_stops_within_what_its_container_has_left() {
    let setup = concat!(
        "folder=$(mktemp -d) && trap 'rm -r $folder' EXIT && cd $folder && echo 0::/ > cgroup && ",
        "cc -shared -fPIC -o mock.so \"$MANIFEST_DIR/tests/budget/container.c\" && LD_PRELOAD=./mock.so"
    );
    in_own_process(setup, &["high", "crowded", "cached", "resized"], |case| {
        let write = |file: &str, bytes: u64| std::fs::write(file, format!("{bytes}\n")).unwrap();
        let mut most = 40 * MIB;
        match case {
            "high" => write("memory.high", most),
            "resized" => {
                write("memory.max", 400 * MIB);
                assert_eq!(Limits::new().max_bytes(), 300 * MIB);
                write("memory.max", most);
                std::thread::sleep(Duration::from_millis(2100));
                assert_eq!(Limits::new().max_bytes(), 30 * MIB);
            }
            _ => {
                write("memory.max", most);
                write("memory.current", most - MIB);
                if case == "cached" {
                    std::fs::write("memory.stat", format!("inactive_file {}\n", most - MIB))
                        .unwrap();
                } else {
                    most = 6 * MIB;
                }
            }
        }
        let limits = Limits::new().memory(400 * MIB);
        let grown = peak_growth(|| assert!(search(vec![1u8; 5000], 0, limits).is_some()));
        assert!(grown < most && (case == "crowded" || grown > most / 2), "{grown}");
    });
}
