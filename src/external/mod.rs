//! A census past one machine's memory.
//!
//! The block engine's bitmap is cut into parts. One loop, in `layers`, works on them wherever they
//! live: in memory (`resident`), in files (`disk`), and either way on any number of processes
//! (`peers`).

#[cfg(feature = "mpi")]
mod cluster;
mod disk;
mod error;
mod folder;
mod layers;
mod ledger;
mod lock;
mod notice;
mod peers;
mod resident;
mod run;
mod syncer;
#[cfg(test)]
mod tests;

#[cfg(feature = "mpi")]
pub use cluster::Cluster;
pub use error::ExternalError;

use crate::SearchSpace;
use crate::graph::numbers;
use crate::runtime::budget::{Budget, RunOptions, run_option_methods};
use crate::runtime::workers::Workers;
use crate::sweep::blocks::PuzzleIndex;
use crate::sweep::{CensusReport, SizeBounds};
use error::Failure;
use peers::{Peers, Transport};
use run::Job;
use std::fmt;
use std::path::PathBuf;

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
}

impl<'a, S: SearchSpace> ExternalCensus<'a, S> {
    /// A census in this process's memory and on the calling thread, with `starts` at depth 0.
    pub fn new(space: &'a S, starts: impl IntoIterator<Item = S::State>) -> Self {
        let starts = starts.into_iter().collect();
        Self {
            space,
            starts,
            folder: None,
            transport: None,
            threads: 1,
            options: RunOptions::default(),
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
        Self { transport: Some(cluster), ..self }
    }

    /// The most that the files of this census will take on disk.
    ///
    /// # Errors
    /// [`ExternalError::Unsupported`] if the space cannot be cut into parts.
    pub fn disk_bytes_needed(&self) -> Result<u128, ExternalError> {
        self.job()?.disk_bytes()
    }

    /// Takes the census. A limit is no error: the report then has the layers that are finished.
    ///
    /// # Errors
    /// If the space cannot be cut into parts, or too few of them fit in memory. If the folder is in
    /// use, damaged or of another census, and then it is left as it was. If a write fails.
    /// In a cluster, also if another process fails, or is not running the same census.
    pub fn run(&self) -> Result<CensusReport<S::State>, ExternalError> {
        let budget = &mut Budget::new(&self.options);
        let peers = Peers::new(self.transport);
        let mut counts = Vec::new();
        let result = self.job().map_err(Failure::from).and_then(|mut job| {
            budget.total = job.most;
            job.run(
                self.folder.as_deref(),
                &peers,
                &Workers::new(self.threads),
                &mut counts,
                budget,
            )
        });
        let stopped_by = match peers.agree(result) {
            Ok(()) => None,
            Err(Failure::Limit(limit)) => Some(limit),
            Err(Failure::Error(error)) => return Err(error),
        };
        Ok(CensusReport::of_blocks(counts, stopped_by, &budget.finish()))
    }

    fn job(&self) -> Result<Job, ExternalError> {
        let refuse = |reason| ExternalError::Unsupported { reason };
        let encoding = self.space.encoding().ok_or(refuse("only the built-in puzzles can be"))?;
        let roots: Option<Vec<_>> =
            self.starts.iter().map(|start| encoding.codec.cells(start)).collect();
        let mut roots = roots.ok_or(refuse("a start is a state of another puzzle"))?;
        roots.sort_unstable();
        roots.dedup();
        // The run's own limits do not apply: they would judge the bitmap too large for memory.
        let model = encoding.family.block_model(&roots, &Budget::unlimited()).ok_or(refuse(
            "that takes up to 20 distinct signs, or in a twisty puzzle an orbit of them that the \
             moves arrange in many ways, with few enough arrangements of all else",
        ))?;
        let starts: Vec<_> = roots.iter().map(|root| numbers(root)).collect();
        Ok(Job {
            subject: format!(
                "census\nstarts {}\n{}",
                starts.join(";"),
                encoding.family.fingerprint()
            ),
            puzzle: PuzzleIndex::new(model, encoding.direction, roots.into_iter()),
            most: SizeBounds::new(self.space, &self.starts).most,
        })
    }
}

impl<S: SearchSpace> Clone for ExternalCensus<'_, S> {
    fn clone(&self) -> Self {
        Self {
            starts: self.starts.clone(),
            folder: self.folder.clone(),
            options: self.options.clone(),
            ..*self
        }
    }
}

impl<S: SearchSpace<State: fmt::Debug>> fmt::Debug for ExternalCensus<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExternalCensus")
            .field("starts", &self.starts)
            .field("folder", &self.folder)
            .field("threads", &self.threads)
            .field("limits", &self.options)
            .finish_non_exhaustive()
    }
}
