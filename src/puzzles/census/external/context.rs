//! What the loop over layers shares with the place where the parts live.

use crate::Limit;
use crate::engine::interface::{Budget, Workers};
use crate::puzzles::census::blocks::parts::{OpenPart, Partition};
use crate::puzzles::upper_rooms::external::{Ledger, PartRecord, Peers};

/// Some parts, each with a record.
pub(super) type Records = Vec<(usize, PartRecord)>;

/// Returns the rows of a part's two sections: the one with its newest layer, and the rest. The
/// other two details of a record are the checksums of those sections.
pub(super) fn section_rows(record: &PartRecord) -> [u64; 2] {
    [record.details[0], record.details[1]]
}

pub(super) struct CensusContext<'a> {
    pub(super) partition: Partition<'a>,
    pub(super) peers: &'a Peers<'a>,
    pub(super) workers: &'a Workers,
    pub(super) ledger: Ledger,
    /// The parts that hold some of the newest layer, in rising order.
    pub(super) front_parts: Vec<usize>,
    /// For each part, whether this layer can add to it.
    pub(super) is_active: Vec<bool>,
}

impl<'a> CensusContext<'a> {
    pub(super) fn new(
        partition: Partition<'a>,
        peers: &'a Peers<'a>,
        workers: &'a Workers,
        ledger: Ledger,
    ) -> Self {
        let is_active = vec![false; ledger.parts.len()];
        let mut cx = Self { partition, peers, workers, ledger, front_parts: Vec::new(), is_active };
        cx.front_parts = (0..cx.is_active.len()).filter(|&part| cx.has_front(part)).collect();
        cx
    }

    /// Returns the process that works on `part`. Neighbouring parts fill up together, so they go to
    /// different processes.
    pub(super) fn owner(&self, part: usize) -> usize {
        part % self.peers.size()
    }

    pub(super) fn owns(&self, part: usize) -> bool {
        self.owner(part) == self.peers.rank()
    }

    pub(super) fn own_parts(&self) -> impl Iterator<Item = usize> + use<> {
        (self.peers.rank()..self.partition.len()).step_by(self.peers.size())
    }

    /// Returns whether `part` holds some of the newest layer.
    pub(super) fn has_front(&self, part: usize) -> bool {
        let record = &self.ledger.parts[part];
        record.states > 0 && record.depth + 1 == self.ledger.counts.len() as u64
    }

    /// Returns an empty part, whose memory is reserved.
    pub(super) fn new_part(&self, part: usize, budget: &mut Budget<'_>) -> Result<OpenPart, Limit> {
        let mut open = OpenPart::new(&self.partition, part, budget)?;
        if !self.peers.allow_threads() {
            open.free_in_place();
        }
        Ok(open)
    }

    /// Puts the starts into a part, if this is the first layer. That layer has no front to pull.
    pub(super) fn seed(&self, part: &mut OpenPart) {
        if self.ledger.counts.is_empty() {
            part.add_roots(&self.partition);
        }
    }
}

/// Returns the record of a part that has just gained states, with the `rows` of its sections.
pub(super) fn next_record(ledger: &Ledger, part: usize, gain: u64, rows: [usize; 2]) -> PartRecord {
    PartRecord {
        states: ledger.parts[part].states + gain,
        depth: ledger.counts.len() as u64,
        details: [rows[0] as u64, rows[1] as u64, 0, 0],
    }
}
