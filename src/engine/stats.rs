//! Statistics of a run: [`Progress`] while it goes on, and [`Stats`] at its end.

use std::time::Duration;

/// How a search remembers the states that it has seen. The choice never changes the answer.
///
/// ```
/// use searchspace::{Bfs, Problem, Searcher, Store, from_fn};
///
/// let ring = from_fn(|&n: &u64| [(n + 1) % 100]).with_ranking(100, |&n| n, |rank| rank);
/// let problem = Problem::new(&ring, 0, 50);
/// assert_eq!(Bfs::new().search(&problem).stats().store(), Some(Store::Ranked));
/// assert_eq!(Bfs::new().search(&problem.store(Store::Hashed)).stats().store(), Some(Store::Hashed));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "visited set", alias = "closed list")]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum Store {
    /// A hash table, which grows with the states seen.
    Hashed,
    /// One bit for each rank of the space's [`Ranking`](crate::Ranking), or four bytes in `AStar`
    /// and `Dijkstra`.
    Ranked,
}

/// The work that a search did.
///
/// The counts are those of a search that takes one state at a time, whatever the store and the
/// number of threads. Work that a batch or a thread did past the goal is not counted. Only a
/// [`Solver`](crate::Solver) on a sliding board counts all that it does, which varies with the threads.
///
/// The feature `serde` writes the time as `seconds`, and each count under the name of its method.
///
/// ```
/// use searchspace::{Bfs, Problem, Searcher, from_fn};
///
/// let tree = from_fn(|&n: &u32| [2 * n, 2 * n + 1]);
/// let report = Bfs::new().search(&Problem::new(&tree, 1, 6));
/// let stats = report.stats();
/// assert_eq!((stats.expanded(), stats.generated(), stats.goal_tests()), (3, 6, 6));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Stats {
    pub(crate) expanded: u64,
    pub(crate) generated: u64,
    pub(crate) goal_tests: u64,
    pub(crate) peak_front: u64,
    pub(crate) peak_bytes: u64,
    #[cfg_attr(feature = "serde", serde(rename = "seconds", with = "super::serialize::seconds"))]
    pub(crate) time: Duration,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) table_time: Duration,
    pub(crate) store: Option<Store>,
    pub(crate) states: Option<u64>,
    pub(crate) depth: Option<usize>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub(crate) lower_bound: Option<u64>,
}

impl Stats {
    /// The number of states expanded: those whose successors were listed.
    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    /// The number of moves tried, whether or not they led to a new state.
    pub fn generated(&self) -> u64 {
        self.generated
    }

    /// The number of states that were compared with the goal, or looked up in another front.
    pub fn goal_tests(&self) -> u64 {
        self.goal_tests
    }

    /// The most states that were waiting to be expanded, at the end of any step.
    #[doc(alias = "frontier", alias = "open list")]
    pub fn peak_front(&self) -> u64 {
        self.peak_front
    }

    /// The most memory that the search held, as the memory limit counts it.
    pub fn peak_bytes(&self) -> u64 {
        self.peak_bytes
    }

    /// The time taken.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// The part of the time in which a [`Solver`](crate::Solver) built or loaded pattern databases.
    pub fn table_time(&self) -> Duration {
        self.table_time
    }

    /// The store in use at the end, or `None` if the search needed none.
    pub fn store(&self) -> Option<Store> {
        self.store
    }

    /// The distinct states that the search has stored, the starts included. [`Bfs`](crate::Bfs),
    /// [`Dfs`](crate::Dfs), [`ParallelFront`](crate::ParallelFront) and the best-first searchers
    /// count them. [`Bidirectional`](crate::Bidirectional) and
    /// [`Multidirectional`](crate::Multidirectional) add up the layers that each of their searches has
    /// completed. It is `None` for another method, or if the answer took no search.
    pub fn states(&self) -> Option<u64> {
        self.states
    }

    /// The depth of the last layer that [`Bfs`](crate::Bfs) or `ExternalCensus` has completed: no state
    /// within this number of moves of a start is a goal. It is `None` for another method.
    pub fn depth(&self) -> Option<usize> {
        self.depth
    }

    /// What [`AnytimeBeam`](crate::AnytimeBeam) has proved: no path costs less. The cost of its path
    /// less this is the gap. It is `None` for another method.
    pub fn lower_bound(&self) -> Option<u64> {
        self.lower_bound
    }
}

/// How far a run has come. The callback gets one as work begins, then several a second.
///
/// ```
/// use searchspace::{Bfs, Problem, Searcher, from_fn};
///
/// let line = from_fn(|&n: &u32| [n + 1]);
/// let problem = Problem::new(&line, 0, 1000)
///     .on_progress(|progress| eprintln!("depth {}", progress.depth()));
/// assert!(Bfs::new().search(&problem).path().is_some());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub(crate) expanded: u64,
    pub(crate) total: Option<u64>,
    pub(crate) depth: usize,
    pub(crate) bytes: u64,
    pub(crate) time: Duration,
}

impl Progress {
    /// States expanded so far.
    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    /// An upper bound on the states that a sweep will expand, where one is known.
    pub fn total(&self) -> Option<u64> {
        self.total
    }

    /// The depth being worked on; for iterative deepening, the bound.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The memory now held.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The time so far.
    pub fn time(&self) -> Duration {
        self.time
    }
}
