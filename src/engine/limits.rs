//! Limits on the depth, cost, work, memory and time of a run, and its cancellation.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// Limits on the depth, cost, work, memory and time of a search, a census or the building of a table.
///
/// By default only memory is limited: to [`DEFAULT_MEMORY`](Self::DEFAULT_MEMORY), or to less where
/// the machine, the container or a `ulimit` allows less.
///
/// ```
/// use searchspace::{Bfs, Limit, Limits, Outcome, Problem, Searcher, from_fn};
///
/// let endless = from_fn(|&n: &u64| [n + 1]);
/// let problem = Problem::new(&endless, 1, 0).limits(Limits::new().expanded(1000));
/// assert_eq!(Bfs::new().search(&problem).outcome(), &Outcome::LimitReached(Limit::Expanded));
/// ```
#[derive(Clone, Debug)]
pub struct Limits {
    pub(crate) depth: usize,
    pub(crate) cost: u64,
    pub(crate) expanded: u64,
    pub(crate) memory: Option<u64>,
    pub(crate) time: Option<Duration>,
    pub(crate) cancel: Option<CancelToken>,
}

impl Limits {
    /// The most that the default memory limit can be: 4 GiB.
    pub const DEFAULT_MEMORY: u64 = 4 << 30;

    /// Creates the default limits.
    pub const fn new() -> Self {
        Self {
            depth: usize::MAX,
            cost: u64::MAX,
            expanded: u64::MAX,
            memory: None,
            time: None,
            cancel: None,
        }
    }

    /// Goes no further than this many moves from a start.
    ///
    /// A complete method finds a goal if one lies within the limit, and a method that finds a
    /// cheapest path finds the cheapest within it. Such a path
    /// [has the least cost](crate::Path::has_least_cost) only if no longer path can be cheaper.
    ///
    /// The limit can make a search slower. Once moves of unequal cost meet it,
    /// [`AStar`](crate::AStar) and [`Dijkstra`](crate::Dijkstra) keep several ways to each state,
    /// which takes more memory too. [`Dfs`](crate::Dfs) may visit a state many times.
    #[must_use]
    pub fn depth(self, moves: usize) -> Self {
        Self { depth: moves, ..self }
    }

    /// Returns no path that costs more than this.
    ///
    /// [`Dijkstra`](crate::Dijkstra), [`AStar`](crate::AStar) and [`IdaStar`](crate::IdaStar) follow
    /// no path past it, nor one that an admissible estimate shows must pass it, and find a goal if
    /// one lies within it. In a space that declares [unit costs](crate::SearchSpace::has_unit_costs),
    /// as those of [`from_fn`](crate::from_fn) do, it is a depth limit for everything else.
    ///
    /// In other spaces, a searcher that ignores costs ends with [`Limit::Cost`] if its path costs
    /// too much. A census and `ShortestPaths` end with it at once, and a table is not built.
    ///
    /// ```
    /// use searchspace::{Dijkstra, Limit, Limits, Outcome, Problem, Searcher, from_weighted_fn};
    ///
    /// let stairs = from_weighted_fn(|&n: &u32| [(n + 1, 2), (n + 2, 5)]);
    /// let within = |cost| {
    ///     Dijkstra::new().search(&Problem::new(&stairs, 0, 4).limits(Limits::new().cost(cost)))
    /// };
    /// assert!(within(8).path().is_some());
    /// assert_eq!(within(7).outcome(), &Outcome::LimitReached(Limit::Cost));
    /// ```
    #[must_use]
    pub fn cost(self, cost: u64) -> Self {
        Self { cost, ..self }
    }

    /// Expands at most this many states. A census or the building of a table stops before the layer
    /// that would pass it. Under this limit, IDA* and a `PruningTable` use one thread.
    #[must_use]
    pub fn expanded(self, states: u64) -> Self {
        Self { expanded: states, ..self }
    }

    /// Holds at most about this many bytes, the [heap](crate::SearchSpace::heap_bytes) of the
    /// states included.
    ///
    /// The limit holds to within about 25%. The space, the lists of starts and goals, and a
    /// heuristic's tables do not count.
    ///
    /// # States that own heap
    /// Unless the space declares that heap, it is estimated from what a state hashes. On Linux the
    /// run corrects the estimate by how much the process grows, and the limit holds to within 50%:
    ///
    /// - Heap that states share, as through an `Rc`, is not counted for each of them.
    /// - What your functions allocate during the run counts. What other threads allocate mostly
    ///   does not.
    /// - Memory that the program has freed earlier shows no growth, so some runs may fill it beyond
    ///   the limit.
    ///
    /// Declare the heap if a run must always stop at the same point. If states have spare capacity
    /// or fields that are not hashed, also declare it when you run many searches, or on a system
    /// other than Linux.
    #[must_use]
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Runs for at most this long, counted afresh for each run.
    ///
    /// The run ends within about 100 ms of the limit, plus any time in your own functions, and one
    /// pass over the starts and goals. Freeing memory takes some 50 ms a gigabyte, so a large run
    /// that is stopped leaves that to a short-lived thread. A run from disk can be late by one write.
    ///
    /// `wasm32-unknown-unknown` has no clock, so there any limit but `Duration::MAX` ends a run at
    /// once.
    #[must_use]
    pub fn time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Stops once `token` is cancelled.
    #[must_use]
    pub fn cancelled_by(self, token: &CancelToken) -> Self {
        Self { cancel: Some(token.clone()), ..self }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}

/// The limit that ended a run.
///
/// ```
/// assert_eq!(searchspace::Limit::Time.to_string(), "the time limit was reached");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum Limit {
    /// [`Limits::depth`].
    Depth,
    /// [`Limits::expanded`].
    Expanded,
    /// [`Limits::memory`], the memory that the system gives, or the 2³² states that one search can
    /// store.
    Memory,
    /// [`Limits::time`].
    Time,
    /// [`Limits::cancelled_by`].
    Cancelled,
    /// [`Limits::cost`], or the most that a `u64` holds.
    Cost,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Depth => "the depth limit was reached",
            Self::Expanded => "the limit on expanded states was reached",
            Self::Memory => "the memory limit was reached",
            Self::Time => "the time limit was reached",
            Self::Cancelled => "the run was cancelled",
            Self::Cost => "the limit on cost was reached",
        })
    }
}

impl std::error::Error for Limit {}

/// Stops runs from another thread. Clones share one flag, which stays set.
///
/// ```
/// use searchspace::{Bfs, CancelToken, Limit, Limits, Outcome, Problem, Searcher, from_fn};
///
/// let token = CancelToken::new();
/// let endless = from_fn(|&n: &u64| [n + 1]);
/// let problem = Problem::new(&endless, 1, 0).limits(Limits::new().cancelled_by(&token));
/// std::thread::spawn(move || token.cancel());
/// assert_eq!(Bfs::new().search(&problem).outcome(), &Outcome::LimitReached(Limit::Cancelled));
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// Creates a token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every run that has this token in its limits.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
