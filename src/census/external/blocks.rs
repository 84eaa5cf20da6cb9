//! The front's side of a census by the block engine, which the built-in puzzles provide.

use super::error::{ExternalError, Failure};
use super::folder::Folder;
use super::job::{Job, check_depth};
use super::ledger::Ledger;
use super::peers::Peers;
use crate::SearchSpace;
use crate::census::EngineChoice;
use crate::engine::budget::Budget;
use crate::engine::interface::numbers;
use std::cell::OnceCell;
use std::sync::Arc;

/// The block engine, set up for one puzzle and its starts, with its bitmap cut into parts.
pub(crate) trait BlockCensus {
    /// Returns an upper bound on the size of the parts on disk.
    fn disk_bytes(&self) -> Result<u128, ExternalError>;

    /// Runs to the end or a failure, and leaves the sizes of the finished layers in `counts`.
    fn run(
        &self,
        job: Job<'_>,
        counts: &mut Vec<u64>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure>;
}

/// A built-in puzzle and its starts.
pub(crate) struct Origin<'a, S: SearchSpace> {
    space: &'a S,
    /// In rising order of their cells, and each once.
    starts: Vec<S::State>,
    /// It spells out every move, which can take megabytes, so it is made only if it is needed.
    subject: OnceCell<Arc<str>>,
}

impl<'a, S: SearchSpace> Origin<'a, S> {
    pub(crate) fn new(space: &'a S, starts: &[S::State]) -> Result<Self, ExternalError> {
        let refuse = |reason| ExternalError::Unsupported { reason };
        let encoding = space.encoding().ok_or(refuse("only the built-in puzzles can be"))?;
        if !encoding.covers(starts) {
            return Err(refuse("a start is a state of another puzzle"));
        }
        let mut starts = starts.to_vec();
        starts.sort_unstable_by(|a, b| encoding.codec.cells(a).cmp(&encoding.codec.cells(b)));
        starts.dedup();
        Ok(Self { space, starts, subject: OnceCell::new() })
    }

    /// Returns the text by which a folder names the puzzle and the starts.
    pub(crate) fn subject(&self) -> &Arc<str> {
        self.subject.get_or_init(|| {
            let encoding = self.space.encoding().expect("it is a built-in puzzle");
            let cells = self.starts.iter().filter_map(|start| encoding.codec.cells(start));
            let starts = Vec::from_iter(cells.map(numbers)).join(";");
            format!("census\nstarts {starts}\n{}", encoding.family.fingerprint()).into()
        })
    }

    /// Sets up the block engine, or returns `None` if it does not take this puzzle. The memory of
    /// the result is not reserved.
    pub(super) fn engine(
        &self,
        budget: &Budget<'_>,
    ) -> Result<Option<Box<dyn BlockCensus>>, Failure> {
        let choice = EngineChoice::blocks(self.space, &self.starts, true, budget)?;
        let Some(EngineChoice::Blocks(engine)) = choice else { return Ok(None) };
        Ok(Some(*engine.into_external().downcast().expect("it is a boxed `BlockCensus`")))
    }
}

/// Gives `counts` the layers that the folder has, so that a run reports them even if a limit stops
/// it before the first new one. Returns whether nothing is left to do.
///
/// It only reads. If something is wrong with the folder, the run itself reports that later.
pub(super) fn recall(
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
    if peers.greatest(has_work.into())? > 0 {
        return Ok(false);
    }
    check_depth(counts, budget).map(|()| true)
}
