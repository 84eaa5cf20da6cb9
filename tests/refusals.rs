//! Searches on a system that runs out of memory before the search's own limit does.
#![allow(unsafe_code)]

use searchspace::heuristic::Blind;
use searchspace::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::fmt::Debug;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Smaller blocks are always given, as a real allocator has them at hand.
const SMALL_BYTES: usize = 8 << 10;

static HELD: AtomicUsize = AtomicUsize::new(0);
static CEILING: AtomicUsize = AtomicUsize::new(usize::MAX);

/// Refuses a block that would take the process past the ceiling.
struct Stingy;

#[global_allocator]
static ALLOCATOR: Stingy = Stingy;

// SAFETY: every call is refused, or goes unchanged to the system allocator.
unsafe impl GlobalAlloc for Stingy {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > SMALL_BYTES {
            if HELD.load(Relaxed).saturating_add(layout.size()) > CEILING.load(Relaxed) {
                return std::ptr::null_mut();
            }
            HELD.fetch_add(layout.size(), Relaxed);
        }
        // SAFETY: the caller's contract is that of `System`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if layout.size() > SMALL_BYTES {
            HELD.fetch_sub(layout.size(), Relaxed);
        }
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// The numbers below `len`, each of which leads to `branching` larger ones.
struct Tree {
    branching: u64,
    len: u64,
    ranks: u64,
}

impl SearchSpace for Tree {
    type State = u64;
    type Move = u64;

    fn successors(&self, &state: &u64, mut emit: impl FnMut(u64, u64)) {
        let first = state * self.branching + 1;
        (first..self.len.min(first + self.branching)).for_each(|next| emit(next - first, next));
    }
    fn ranking(&self) -> Option<impl Ranking<u64>> {
        Some(self)
    }
}

impl Predecessors for Tree {
    fn predecessors(&self, &state: &u64, mut emit: impl FnMut(u64, u64)) {
        if let Some(index) = state.checked_sub(1) {
            emit(index % self.branching, index / self.branching);
        }
    }
}

impl Ranking<u64> for Tree {
    fn count(&self) -> u64 {
        self.ranks
    }
    fn rank(&self, &state: &u64) -> u64 {
        state
    }
    fn unrank(&self, rank: u64) -> u64 {
        rank
    }
}

/// Raises the ceiling until `work` has enough, so that each of its buffers is refused in turn. It
/// must then give the answer that it gives with no ceiling.
fn climb<T: PartialEq + Debug>(name: &str, work: impl Fn() -> Result<T, Limit>) {
    let unrefused = work().expect(name);
    let mut room = SMALL_BYTES;
    loop {
        CEILING.store(HELD.load(Relaxed) + room, Relaxed);
        let result = work();
        CEILING.store(usize::MAX, Relaxed);
        match result {
            Err(limit) => assert_eq!(limit, Limit::Memory, "{name}"),
            Ok(answer) => {
                assert_eq!(answer, unrefused, "{name}");
                return assert!(room > SMALL_BYTES, "{name} was never refused");
            }
        }
        room += room / 3;
    }
}

/// What stands for a value that is too large to copy under the ceiling.
fn digest(value: &impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// The searches of `costs`, with the tree's moves as closures.
fn climb_with_closures(tree: &Tree, goal: u64) {
    let moves = |&state: &u64| {
        let first = state * tree.branching + 1;
        (first..tree.len.min(first + tree.branching)).map(|next| (next, 1u64))
    };
    let is_goal = |&state: &u64| state == goal;
    let limit = |error| {
        assert_eq!(error, costs::SearchError::Memory);
        Limit::Memory
    };
    climb("dijkstra", || dijkstra(&0, moves, is_goal).map(|found| digest(&found)).map_err(limit));
    climb("cheapest paths", || {
        costs::CheapestPaths::find(&0, moves, |_| 0, is_goal).map(|all| all.count()).map_err(limit)
    });
    climb("yen", || costs::yen(&0, moves, is_goal, 1).map(|found| digest(&found)).map_err(limit));
    // A kept search goes on after each refusal.
    let kept = std::cell::RefCell::new(None);
    climb("a kept search", || {
        let mut kept = kept.borrow_mut();
        let search = kept.get_or_insert_with(|| costs::BestFirst::new([0]));
        let found = search.run_for(u64::MAX, moves, |_| 0, is_goal).map_err(limit)?;
        *kept = None;
        Ok(digest(&found))
    });
}

/// One test, since the ceiling is the whole process's.
#[test]
fn a_refused_allocation_is_a_limit() {
    const LEN: u64 = 3000;
    let guide = |&state: &u64| LEN.saturating_sub(state);
    let searchers: [&dyn Searcher<Tree>; 13] = [
        &Bfs::new(),
        &Bfs::new().threads(2),
        &Bidirectional::new(),
        &Multidirectional::new(1..600),
        &Dfs::new(),
        &ParallelFront::new(),
        &Beam::new(Blind).width(usize::MAX).unwrap().window(2).unwrap(),
        &Ray::guided(guide),
        &Dijkstra::new(),
        &Beam::new(Blind).width(usize::MAX).unwrap().window(2).unwrap().threads(2),
        &AStar::new(guide),
        &IdaStar::new(guide),
        &IdaStar::new(guide).threads(2),
    ];
    // One long path, one wide state, and a bush; whose ranks are one page, many, and too many.
    for (branching, ranks) in [(1, 1 << 19), (LEN, 1 << 24), (3, 1 << 50)] {
        let tree = Tree { branching, len: LEN, ranks };
        // The bush has no goal, so that a searcher goes through all of it.
        let goal = if branching == 3 { LEN } else { LEN - 1 };
        let plain = Problem::until(&tree, [0], |&state| state == goal).store(Store::Ranked);
        let traced = plain.clone().traced(usize::MAX).limits(Limits::new().depth(1 << 20));
        for (searcher, problem) in searchers.iter().flat_map(|all| [(all, &plain), (all, &traced)])
        {
            // The ray stops at the first leaf, and IDA* does without a table that it is refused.
            if branching == 3 && ["ray", "ida", "threaded-ida"].contains(&&*searcher.to_string()) {
                continue;
            }
            climb(&format!("{searcher}, {branching} moves"), || {
                match searcher.search(problem).outcome() {
                    Outcome::LimitReached(limit) => Err(*limit),
                    outcome => Ok((outcome.to_string(), digest(outcome))),
                }
            });
        }
        climb_with_closures(&tree, goal);
        climb("shortest paths", || ShortestPaths::find(&plain).map(|paths| paths.count()));
        for engine in [None, Some(Engine::Hashed), Some(Engine::Bitmap)] {
            if engine != Some(Engine::Bitmap) || ranks < 1 << 50 {
                let census = Census::new(&tree, [0]).keep_farthest(usize::MAX).threads(2);
                let census = engine.into_iter().fold(census, Census::engine);
                climb("census", || {
                    let report = census.run();
                    let answer = (digest(&report.counts()), digest(&report.farthest()));
                    report.stopped_by().map_or(Ok(answer), Err)
                });
            }
        }
    }
}
