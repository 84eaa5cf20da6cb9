//! A census or a search past one machine's memory.
//!
//! This file has the settings, and `run` chooses between two engines. Any space whose states have an
//! `encoding` as bytes can be `hashed`. The built-in puzzles also provide the far quicker `blocks`.
//! Both engines share the rest: the `folder` that is the checkpoint, with its `lock` and `ledger`,
//! and the other processes, `peers`.

#[cfg(feature = "puzzles")]
mod blocks;
#[cfg(feature = "mpi")]
mod cluster;
mod encoding;
mod error;
#[cfg(test)]
pub(crate) mod faults;
mod folder;
mod hashed;
mod job;
mod ledger;
mod lock;
mod notice;
mod peers;
mod run;

#[cfg(feature = "puzzles")]
pub(crate) use blocks::{BlockCensus, check_depth};
#[cfg(feature = "mpi")]
pub use cluster::Cluster;
pub use error::ExternalError;
pub(crate) use error::Failure;
pub(crate) use folder::{Folder, max_open_files};
pub(crate) use job::{ExternalLayers, Job};
pub(crate) use ledger::{Ledger, PartRecord};
pub(crate) use peers::{Peers, Transport};

use crate::census::CensusReport;
use crate::engine::budget::{RunOptions, run_option_methods};
use crate::engine::impl_debug;
use crate::{Report, SearchSpace};
use encoding::{Encoding, Functions};
use hashed::Function;
use run::Goal;
use std::fmt::Debug;
use std::path::PathBuf;
use std::rc::Rc;

/// A breadth-first census or search that can run from disk, survive being killed, and spread over
/// MPI. The memory limit is for each process. With a folder it holds for any number of states, and
/// only the list of counts grows, by 8 bytes a layer.
///
/// | space | constructor | `IS_ENCODED` |
/// |---|---|---|
/// | a built-in puzzle | [`new`](Self::new) | `false` |
/// | any other | [`with_bytes`](Self::with_bytes), or `with_serde` under the feature `serde` | `true` |
///
/// [`run`](Self::run) counts the states at each depth. [`search`](Self::search) and
/// [`search_until`](Self::search_until) find a path with the fewest moves, or prove that there is
/// none. Moves may be one-way, and a [canonical form](SearchSpace::canonical_form) applies. The counts
/// and the path do not depend on the threads, the processes, the memory or earlier runs.
///
/// ```
/// use searchspace::{ExternalCensus, Limits, from_fn};
///
/// let folder = std::env::temp_dir().join(format!("numbers-{}", std::process::id()));
/// let numbers = from_fn(|&n: &u32| [(n + 1) % 1000, 2 * n % 1000]);
/// let census = ExternalCensus::with_bytes(
///     &numbers,
///     [1],
///     |n, bytes| bytes.extend(n.to_le_bytes()),
///     |bytes| Some(u32::from_le_bytes(bytes.try_into().ok()?)),
/// );
/// let census = census.name("numbers").disk(&folder);
/// assert_eq!(census.clone().limits(Limits::new().depth(3)).run()?.counts(), [1, 1, 2, 3]);
///
/// // These runs go on from the layers in the folder.
/// assert_eq!(census.search([24])?.path().unwrap().states(), [1, 2, 3, 6, 12, 24]);
/// assert_eq!(census.run()?.total(), 1000);
/// std::fs::remove_dir_all(folder)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Fingerprints
/// A census of a built-in puzzle uses [`Engine::Blocks`](crate::Engine::Blocks) where it can. Any
/// other run tells states apart by a 128-bit hash of their bytes. If two states had the same hash, one
/// would be lost. Among n states the odds of that are n² / 2¹²⁹: about 10⁻²¹ for 10⁹ states, and 10⁻¹⁵
/// for 10¹². The hash is not made to withstand states that are chosen to collide.
#[doc(alias = "checkpoint", alias = "out of core", alias = "distributed", alias = "external BFS")]
pub struct ExternalCensus<'a, S: SearchSpace, const IS_ENCODED: bool = false> {
    space: &'a S,
    starts: Vec<S::State>,
    /// `None` for a built-in puzzle.
    encoding: Option<Rc<dyn Encoding<S> + 'a>>,
    /// Joins the space to its encoding. `threads` replaces it with a function that needs `Sync`.
    moves: for<'e> fn(&'e S, &'e dyn Encoding<S>) -> Function<'e>,
    name: Option<String>,
    is_unchanged: bool,
    folder: Option<PathBuf>,
    transport: Option<&'a dyn Transport>,
    threads: usize,
    options: RunOptions<'a>,
    /// Set up once for all clones, since listing the modes of a twisty puzzle takes a while.
    #[cfg(feature = "puzzles")]
    blocks: Rc<std::cell::OnceCell<Option<Box<dyn BlockCensus>>>>,
}

impl<'a, S: SearchSpace> ExternalCensus<'a, S> {
    /// Creates a census of a built-in puzzle, in this process's memory and on the calling thread,
    /// with `starts` at depth 0.
    pub fn new(space: &'a S, starts: impl IntoIterator<Item = S::State>) -> Self {
        Self::create(space, Vec::from_iter(starts), None)
    }

    /// Uses this many threads in each process, up to 256. 0 means one for each core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }
}

impl<'a, S: SearchSpace> ExternalCensus<'a, S, true> {
    /// Creates a census of any space, in this process's memory and on the calling thread, with
    /// `starts` at depth 0.
    ///
    /// `to_bytes` writes a state into an empty vector, and `from_bytes` reads it back. It returns
    /// `None` for bytes that are not a state. Equal states must have the same bytes. States may
    /// differ in length, up to 4 MiB, and up to 1/128 of the memory limit divided by the threads.
    /// Every state that is generated is read back and compared, so a mistake in the two functions
    /// ends the run with [`ExternalError::Encoding`].
    pub fn with_bytes(
        space: &'a S,
        starts: impl IntoIterator<Item = S::State>,
        to_bytes: impl Fn(&S::State, &mut Vec<u8>) + Sync + 'a,
        from_bytes: impl Fn(&[u8]) -> Option<S::State> + Sync + 'a,
    ) -> Self {
        let encoding = Rc::new(Functions { to_bytes, from_bytes });
        Self::create(space, Vec::from_iter(starts), Some(encoding))
    }

    /// Creates a census of any space whose states derive `Serialize` and `Deserialize`. It is
    /// [`with_bytes`](Self::with_bytes) with the format of the `postcard` crate.
    ///
    /// That format does not describe itself, so it cannot read `#[serde(untagged)]`, `flatten` or
    /// fields that are sometimes skipped. A state must not hold a `HashSet` or a `HashMap`, whose
    /// order varies. Each of these ends the run with [`ExternalError::Encoding`].
    #[cfg(feature = "serde")]
    pub fn with_serde(space: &'a S, starts: impl IntoIterator<Item = S::State>) -> Self
    where
        S::State: serde::Serialize + serde::de::DeserializeOwned,
    {
        Self::with_bytes(space, starts, encoding::serialize, |bytes| {
            postcard::from_bytes(bytes).ok()
        })
    }

    /// Uses this many threads in each process, up to 256. 0 means one for each core.
    ///
    /// A run uses fewer if it has under 128 KiB of memory for each, or may not open 24 files for each.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self
    where
        S: Sync,
    {
        let moves: for<'e> fn(&'e S, &'e dyn Encoding<S>) -> Function<'e> = |space, encoding| {
            Function::shared(move |state, scratch, emit| {
                encoding.expand(space, state, scratch, emit)
            })
        };
        Self { threads, moves, ..self }
    }

    /// Names the space, which a [folder](Self::disk) needs. A folder opens only under the name that it
    /// was begun with. Change the name when you change the moves or the bytes.
    ///
    /// In case you forget, a run tests the stored states against the space's moves, and refuses the
    /// folder as [`FileError::OtherPuzzle`](crate::FileError::OtherPuzzle) if they differ. If the
    /// folder already holds the answer, every state is tested. A run that has to go on tests the first
    /// layers, up to 65,536 states, and one state in 16 of the rest. If a limit stops that test, the
    /// report has no layers, and the folder keeps them.
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Promises that the space has the moves and the bytes that it had when its folder was written,
    /// so that no stored state is tested. If it has not, the answer is wrong.
    #[must_use]
    pub fn assume_unchanged(self) -> Self {
        Self { is_unchanged: true, ..self }
    }
}

impl<'a, S: SearchSpace, const IS_ENCODED: bool> ExternalCensus<'a, S, IS_ENCODED> {
    fn create(
        space: &'a S,
        starts: Vec<S::State>,
        encoding: Option<Rc<dyn Encoding<S> + 'a>>,
    ) -> Self {
        Self {
            space,
            starts,
            encoding,
            moves: |space, encoding| {
                Function::local(move |state, scratch, emit| {
                    encoding.expand(space, state, scratch, emit)
                })
            },
            name: None,
            is_unchanged: false,
            folder: None,
            transport: None,
            threads: 1,
            options: RunOptions::default(),
            #[cfg(feature = "puzzles")]
            blocks: Rc::default(),
        }
    }

    run_option_methods!('a);

    /// Keeps the states in `folder`, which is made if need be, and goes on from the layers that
    /// are there already. However a run ends, it loses at most the layer in progress and half a
    /// second's work before it.
    ///
    /// Only files whose names begin with `searchspace-` or `.searchspace-` are touched. A complete
    /// census by the block engine keeps just its counts. Any other folder keeps all states, so that
    /// it can answer further searches. Delete it when you no longer need it.
    ///
    /// With a higher memory limit, a run reads less from disk. The block engine waits for the disk
    /// after every layer, so it counts thousands of thin layers far more quickly in memory.
    #[must_use]
    pub fn disk(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Shares the work among the processes of `cluster`. Each must run the same census or search,
    /// and each gets the report. A limit or an error on one ends them all.
    ///
    /// The block engine takes about 2.4 bits a state, over all processes. With [`disk`](Self::disk),
    /// all must see the same folder, on a file system with working locks.
    #[cfg(feature = "mpi")]
    #[must_use]
    pub fn cluster(self, cluster: &'a Cluster) -> Self {
        self.over(cluster)
    }

    #[cfg(any(all(test, feature = "puzzles"), feature = "mpi"))]
    pub(crate) fn over(self, transport: &'a dyn Transport) -> Self {
        Self { transport: Some(transport), ..self }
    }

    /// Takes the census. A limit is no error: the report then has the layers that are finished.
    ///
    /// # Errors
    /// If the space has no encoding or a wrong one, or the memory limit is too low to begin. If the
    /// folder is in use, damaged or of another census, and then it is left as it was. If a write fails.
    /// In a cluster, also if another process fails or is not running the same census, or if the
    /// program has ended MPI.
    ///
    /// # Panics
    /// As [`Searcher::search`](crate::Searcher::search).
    pub fn run(&self) -> Result<CensusReport<S::State>, ExternalError> {
        self.count()
    }

    /// Finds a path with the fewest moves from a start to any of `goals`, or proves that there is none.
    ///
    /// It finishes the layer in which a goal lies. No state stores its parent, so the path is then
    /// found by expanding a part of each earlier layer again. Among equally short paths it may choose
    /// another than [`Bfs`](crate::Bfs) does.
    ///
    /// # Errors
    /// As [`run`](Self::run). The block engine's folder does not hold the layers apart, and so is
    /// refused as that of another census.
    ///
    /// # Panics
    /// As [`Searcher::search`](crate::Searcher::search).
    pub fn search(
        &self,
        goals: impl IntoIterator<Item = S::State>,
    ) -> Result<Report<S::State, S::Move>, ExternalError> {
        self.find(Goal::States(Vec::from_iter(goals)))
    }

    /// [Searches](Self::search) for any state that passes `is_goal`, which runs on the calling thread.
    /// The test is applied to the layers in the folder too, so it may change between runs.
    ///
    /// # Errors
    /// As [`search`](Self::search).
    #[doc(alias = "model checking")]
    pub fn search_until(
        &self,
        is_goal: impl Fn(&S::State) -> bool,
    ) -> Result<Report<S::State, S::Move>, ExternalError> {
        self.find(Goal::Test(&is_goal))
    }

    /// [Searches](Self::search_until) with a test that is `Sync`, and runs it on all threads.
    ///
    /// # Errors
    /// As [`search`](Self::search).
    pub fn search_until_sync(
        &self,
        is_goal: impl Fn(&S::State) -> bool + Sync,
    ) -> Result<Report<S::State, S::Move>, ExternalError> {
        self.find(Goal::SyncTest(&is_goal))
    }
}

impl<S: SearchSpace, const IS_ENCODED: bool> Clone for ExternalCensus<'_, S, IS_ENCODED> {
    fn clone(&self) -> Self {
        Self {
            starts: self.starts.clone(),
            encoding: self.encoding.clone(),
            name: self.name.clone(),
            folder: self.folder.clone(),
            options: self.options.clone(),
            #[cfg(feature = "puzzles")]
            blocks: self.blocks.clone(),
            ..*self
        }
    }
}

impl_debug!(
    [S: SearchSpace<State: Debug>, const IS_ENCODED: bool] ExternalCensus<'_, S, IS_ENCODED>:
    starts, name, folder, threads, options
);
