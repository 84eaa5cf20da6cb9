//! A census past one machine's memory.
//!
//! This file has the settings. The rest is what every engine needs: the `folder` that is the
//! checkpoint, with its `lock` and `ledger`, and the other processes, `peers`. The block engine is
//! reached through `blocks`.

mod blocks;
#[cfg(feature = "mpi")]
mod cluster;
mod error;
#[cfg(test)]
pub(crate) mod faults;
mod folder;
mod job;
mod ledger;
mod lock;
mod notice;
mod peers;

pub(crate) use blocks::{BlockCensus, Origin};
#[cfg(feature = "mpi")]
pub use cluster::Cluster;
pub use error::ExternalError;
pub(crate) use error::Failure;
pub(crate) use folder::{Folder, max_open_files};
pub(crate) use job::{ExternalLayers, Job, check_depth};
pub(crate) use ledger::{Ledger, PartRecord};
pub(crate) use peers::{Peers, Transport};

use crate::SearchSpace;
use crate::census::{CensusReport, SizeBounds};
use crate::engine::budget::{Budget, RunOptions, run_option_methods};
use crate::engine::impl_debug;
use crate::engine::workers::Workers;
use std::cell::OnceCell;
use std::fmt::Debug;
use std::path::PathBuf;
use std::rc::Rc;

/// A [`Census`](crate::Census) that can run from disk, survive being killed, and spread over MPI.
///
/// It takes the puzzles that [`Engine::Blocks`](crate::Engine::Blocks) does. The memory limit is
/// for each process.
///
/// ```
/// use searchspace::{ExternalCensus, Limits, puzzles::PermutationPuzzle};
///
/// let folder = std::env::temp_dir().join(format!("pancakes-{}", std::process::id()));
/// let pancakes = PermutationPuzzle::pancakes(8)?;
/// let census = ExternalCensus::new(&pancakes, [pancakes.start()]).disk(&folder);
/// assert_eq!(census.clone().limits(Limits::new().depth(2)).run()?.counts(), [1, 7, 42]);
///
/// // This run goes on from depth 2.
/// assert_eq!(census.run()?.max_depth(), Some(9));
/// std::fs::remove_dir_all(folder)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "checkpoint", alias = "out of core", alias = "distributed")]
pub struct ExternalCensus<'a, S: SearchSpace> {
    space: &'a S,
    starts: Vec<S::State>,
    folder: Option<PathBuf>,
    transport: Option<&'a dyn Transport>,
    threads: usize,
    options: RunOptions<'a>,
    /// Made once for all clones, since listing the modes of a twisty puzzle takes a while.
    puzzle: Rc<OnceCell<Box<dyn BlockCensus>>>,
}

impl<'a, S: SearchSpace> ExternalCensus<'a, S> {
    /// Creates a census in this process's memory and on the calling thread, with `starts` at depth
    /// 0.
    pub fn new(space: &'a S, starts: impl IntoIterator<Item = S::State>) -> Self {
        let starts = starts.into_iter().collect();
        Self {
            space,
            starts,
            folder: None,
            transport: None,
            threads: 1,
            options: RunOptions::default(),
            puzzle: Rc::default(),
        }
    }

    run_option_methods!('a);

    /// Uses this many threads in each process, up to 256. 0 means one for each core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Keeps the states in `folder`, which is made if need be, and goes on from the layers that
    /// are there already. However a run ends, it loses at most the layer in progress.
    ///
    /// Only files whose names begin with `searchspace-` or `.searchspace-` are touched. A complete
    /// census keeps just its counts.
    #[must_use]
    pub fn disk(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Shares the work among the processes of `cluster`. Each must run the same census, and each
    /// gets the report. A limit or an error on one ends them all.
    ///
    /// With [`disk`](Self::disk), all must see the same folder.
    #[cfg(feature = "mpi")]
    #[must_use]
    pub fn cluster(self, cluster: &'a Cluster) -> Self {
        self.over(cluster)
    }

    #[cfg(any(test, feature = "mpi"))]
    pub(crate) fn over(self, transport: &'a dyn Transport) -> Self {
        Self { transport: Some(transport), ..self }
    }

    /// Returns the most that the files of this census will take on disk. For a twisty puzzle that
    /// takes a while to find, within the limits, and [`run`](Self::run) does not repeat the work.
    ///
    /// # Errors
    /// [`ExternalError::Unsupported`] if the space cannot be cut into parts, and
    /// [`ExternalError::Stopped`] at a limit.
    pub fn disk_bytes_needed(&self) -> Result<u128, ExternalError> {
        let origin = Origin::new(self.space, &self.starts)?;
        match self.puzzle(&origin, &Budget::new(&self.options)) {
            Ok(puzzle) => Ok(puzzle.disk_bytes()? + 2 * origin.subject().len() as u128),
            Err(Failure::Limit(limit)) => Err(ExternalError::Stopped(limit)),
            Err(Failure::Error(error)) => Err(error),
        }
    }

    /// Takes the census. A limit is no error: the report then has the layers that are finished.
    ///
    /// # Errors
    /// If the space cannot be cut into parts, or too few of them fit in memory. If the folder is in
    /// use, damaged or of another census, and then it is left as it was. If a write fails.
    /// In a cluster, also if another process fails or is not running the same census, or if the
    /// program has ended MPI.
    pub fn run(&self) -> Result<CensusReport<S::State>, ExternalError> {
        let budget = &mut Budget::new(&self.options);
        let peers = Peers::new(self.transport)?;
        let mut counts = Vec::new();
        let stopped_by = match peers.agree(self.count(&peers, &mut counts, budget)) {
            Ok(()) => None,
            Err(Failure::Limit(limit)) => Some(limit),
            Err(Failure::Error(error)) => return Err(error),
        };
        counts.truncate(budget.max_depth().saturating_add(1));
        Ok(CensusReport::of_blocks(counts, stopped_by, &budget.finish()))
    }

    /// Runs to the end or a failure. Meanwhile `counts` gets each layer that is finished.
    fn count(
        &self,
        peers: &Peers<'_>,
        counts: &mut Vec<u64>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        let origin = Origin::new(self.space, &self.starts)?;
        if peers.size() > 1 {
            // Processes that differ in any of this would wait for each other at different places.
            let subject = u64::from(crc32fast::hash(origin.subject().as_bytes()));
            if !peers.are_alike(2 * subject + u64::from(self.folder.is_some()))? {
                let reason = "differ in their puzzle, or in whether they have a folder";
                return Err(ExternalError::Mismatch { reason }.into());
            }
        }
        let folder = |path| Folder::new(path, origin.subject().clone());
        // The first process looks alone. NFS remembers for a while that a name was missing, and
        // would then hide a new folder from the others.
        if let Some(path) = &self.folder
            && peers.greatest((peers.rank() == 0 && Folder::has_manifest(path)).into())? > 0
            && blocks::recall(&folder(path), peers, counts, budget)?
        {
            return Ok(());
        }
        let puzzle = self.puzzle(&origin, budget)?;
        let most = SizeBounds::new(self.space, &self.starts, budget).most;
        budget.set_total(most);
        let workers = &Workers::new(if peers.allow_threads() { self.threads } else { 1 });
        let folder = self.folder.as_deref().map(folder);
        puzzle.run(Job { folder: folder.as_ref(), peers, workers, most }, counts, budget)
    }

    fn puzzle(
        &self,
        origin: &Origin<'_, S>,
        budget: &Budget<'_>,
    ) -> Result<&dyn BlockCensus, Failure> {
        if let Some(puzzle) = self.puzzle.get() {
            return Ok(&**puzzle);
        }
        let reason = "that takes up to 20 distinct signs, or in a twisty puzzle an orbit of them \
                      that the moves arrange in many ways, with few enough arrangements of all else";
        let puzzle = origin.engine(budget)?.ok_or(ExternalError::Unsupported { reason })?;
        Ok(&**self.puzzle.get_or_init(|| puzzle))
    }
}

impl<S: SearchSpace> Clone for ExternalCensus<'_, S> {
    fn clone(&self) -> Self {
        Self {
            starts: self.starts.clone(),
            folder: self.folder.clone(),
            options: self.options.clone(),
            puzzle: self.puzzle.clone(),
            ..*self
        }
    }
}

impl_debug!([S: SearchSpace<State: Debug>] ExternalCensus<'_, S>: starts, folder, threads, options);
