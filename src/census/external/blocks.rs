//! The front's side of a census by the block engine, which the built-in puzzles provide.

use super::{ExternalCensus, ExternalError, Failure, Folder, Job, Ledger, Peers};
use crate::census::{EngineChoice, SizeBounds};
use crate::engine::budget::Budget;
use crate::engine::interface::numbers;
use crate::{Limit, SearchSpace};
use std::sync::Arc;

/// No disk holds this many states, so a puzzle that has more is hashed only under a limit.
const TOO_MANY_STATES: u64 = 1 << 48;

/// The block engine, set up for one puzzle and its starts, with its bitmap cut into parts.
pub(crate) trait BlockCensus {
    /// Returns an upper bound on the size of the parts on disk.
    fn disk_bytes(&self) -> Result<u128, ExternalError>;

    /// Returns the least memory in which a process can run `job`, or `None` if there are more
    /// blocks than this processor can number.
    fn least_bytes(&self, job: Job<'_>) -> Option<u128>;

    /// Runs to the end or a failure, and leaves the sizes of the finished layers in `counts`.
    fn run(
        &self,
        job: Job<'_>,
        counts: &mut Vec<u64>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure>;
}

impl<S: SearchSpace> ExternalCensus<'_, S> {
    /// Returns the most that the files of this census will take on disk. For a twisty puzzle that
    /// takes a while to find, within the limits, and [`run`](Self::run) does not repeat the work.
    ///
    /// # Errors
    /// [`ExternalError::Unsupported`] if the block engine does not take the puzzle, since the size is
    /// then not known beforehand. [`ExternalError::Stopped`] at a limit.
    pub fn disk_bytes_needed(&self) -> Result<u128, ExternalError> {
        match self.block_engine(&Budget::new(&self.options)) {
            Ok(Some(engine)) => Ok(engine.disk_bytes()? + 2 * self.block_subject().len() as u128),
            Ok(None) => {
                let reason = "its size on disk is known only if the block engine takes the puzzle";
                Err(ExternalError::Unsupported { reason })
            }
            Err(limit) => Err(ExternalError::Stopped(limit)),
        }
    }
}

impl<S: SearchSpace, const IS_ENCODED: bool> ExternalCensus<'_, S, IS_ENCODED> {
    /// Takes the census by blocks, and returns `true`. Returns `false` if it is to be hashed. A folder
    /// with the `hashed_subject` has been begun that way.
    pub(super) fn count_blocks(
        &self,
        hashed_subject: &str,
        peers: &Peers<'_>,
        counts: &mut Vec<u64>,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Failure> {
        let folder = self.folder.as_deref().map(|path| Folder::new(path, self.block_subject()));
        if let Some(folder) = &folder {
            // The first process looks alone. NFS remembers for a while that a name was missing, and
            // would then hide a new folder from the others.
            let is_first = peers.rank() == 0;
            let hashed = Folder::new(folder.path(), hashed_subject.into());
            if peers.any(is_first && matches!(hashed.read_manifest(), Ok(Some(_))))? {
                return Ok(false);
            }
            if peers.any(is_first && folder.has_manifest())?
                && recall(folder, peers, counts, budget)?
            {
                return Ok(true);
            }
        }
        let size = SizeBounds::new(self.space, &self.starts, budget);
        let workers = &self.workers(peers);
        let job = Job { folder: folder.as_ref(), peers, workers, most: size.most };
        // The first layers can be hashed even if the blocks of the whole puzzle do not fit.
        let is_limited = budget.max_depth() < usize::MAX || budget.max_expanded() < u64::MAX;
        let may_hash = is_limited && counts.is_empty();
        let engine = match self.block_engine(budget) {
            Err(Limit::Memory) if may_hash => None,
            engine => engine?,
        };
        let fits = |bytes| !may_hash || bytes <= budget.bytes_left() as u128;
        let engine = engine.filter(|engine| engine.least_bytes(job).is_some_and(fits));
        if let (false, Some(engine)) = (peers.any(engine.is_none())?, engine) {
            budget.set_total(size.most);
            return engine.run(job, counts, budget).map(|()| true);
        }
        if size.least >= TOO_MANY_STATES && !is_limited && budget.deadline().time_left().is_none() {
            let reason = "the puzzle has too many states to count them all, so limit the depth";
            return Err(ExternalError::Unsupported { reason }.into());
        }
        counts.clear();
        Ok(false)
    }

    /// Returns the starts in rising order of their cells, each once.
    fn sorted_starts(&self) -> Vec<S::State> {
        let cells = |state| self.space.encoding()?.codec.cells(state);
        let mut starts = Vec::from_iter(&self.starts);
        starts.sort_unstable_by_key(|&start| cells(start));
        starts.dedup();
        starts.into_iter().cloned().collect()
    }

    /// Returns the text by which the block engine's folder names the puzzle and the starts.
    pub(crate) fn block_subject(&self) -> Arc<str> {
        let encoding = self.space.encoding().expect("it is a built-in puzzle");
        let starts = self.sorted_starts();
        let cells = starts.iter().filter_map(|start| encoding.codec.cells(start));
        let starts = Vec::from_iter(cells.map(numbers)).join(";");
        format!("census\nstarts {starts}\n{}", encoding.family.fingerprint()).into()
    }

    /// Sets up the block engine, unless it does not take this puzzle. Its memory is not reserved.
    fn block_engine(&self, budget: &Budget<'_>) -> Result<Option<&dyn BlockCensus>, Limit> {
        if let Some(engine) = self.blocks.get() {
            return Ok(engine.as_deref());
        }
        let engine = match EngineChoice::blocks(self.space, &self.sorted_starts(), true, budget)? {
            Some(EngineChoice::Blocks(engine)) => {
                Some(*engine.into_external().downcast().expect("it is a boxed `BlockCensus`"))
            }
            _ => None,
        };
        Ok(self.blocks.get_or_init(|| engine).as_deref())
    }
}

/// Gives `counts` the layers that the folder has, so that a run reports them even if a limit stops
/// it before the first new one. Returns whether nothing is left to do.
///
/// It only reads. If something is wrong with the folder, the run itself reports that later.
fn recall(
    folder: &Folder,
    peers: &Peers<'_>,
    counts: &mut Vec<u64>,
    budget: &Budget<'_>,
) -> Result<bool, Failure> {
    let found = folder.read_manifest().ok().flatten();
    let is_shared = peers.are_alike(found.as_ref().map_or(0, Ledger::checksum))?;
    let Some(ledger) = found.filter(|_| is_shared) else { return Ok(false) };
    *counts = ledger.counts;
    // A complete census keeps no parts.
    let has_work = !ledger.parts.is_empty() || !folder.part_files()?.is_empty();
    if peers.any(has_work)? {
        return Ok(false);
    }
    check_depth(counts, budget).map(|()| true)
}

/// Fails if the limit on depth leaves out some of the `counts` of a complete census.
pub(crate) fn check_depth(counts: &[u64], budget: &Budget<'_>) -> Result<(), Failure> {
    let is_cut = counts.len() > budget.max_depth().saturating_add(1);
    if is_cut { Err(budget.depth_limit().into()) } else { Ok(()) }
}
