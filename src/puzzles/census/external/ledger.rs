//! The ledger, which every process has: the counts so far, and a record for each part.

use crate::FileError;
use crate::puzzles::census::blocks::parts::Partition;

/// The version of the folder's format, which `docs/formats.md` specifies.
const VERSION: u64 = 1;
const HEAD_WORDS: usize = 4;

/// The summary of a part, as of the last layer that added to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct PartRecord {
    /// The states in it. If there are none, nothing else here means anything.
    pub(super) states: u64,
    pub(super) depth: u64,
    /// The rows of the section with that layer, and of the section with the rest.
    pub(super) rows: [u64; 2],
    /// The CRC-32 of each section, if they are in a file.
    pub(super) checksums: [u64; 2],
}

impl PartRecord {
    pub(super) const WORDS: usize = 6;

    pub(super) fn to_words(self) -> [u64; Self::WORDS] {
        let Self { states, depth, rows, checksums } = self;
        [states, depth, rows[0], rows[1], checksums[0], checksums[1]]
    }

    pub(super) fn from_words(
        &[states, depth, front, rest, front_sum, rest_sum]: &[u64; Self::WORDS],
    ) -> Self {
        Self { states, depth, rows: [front, rest], checksums: [front_sum, rest_sum] }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Ledger {
    pub(super) part_blocks: u64,
    /// The states at each depth, for the layers that are finished.
    pub(super) counts: Vec<u64>,
    /// Empty once the census is complete.
    pub(super) parts: Vec<PartRecord>,
}

impl Ledger {
    /// Creates the ledger of a census with no layers.
    pub(super) fn new(partition: &Partition<'_>) -> Self {
        let parts = vec![PartRecord::default(); partition.len()];
        Self { part_blocks: partition.part_blocks() as u64, counts: Vec::new(), parts }
    }

    pub(super) fn is_complete(&self) -> bool {
        self.parts.is_empty()
    }

    /// Returns whether `part` holds some of the newest layer.
    pub(super) fn has_front(&self, part: usize) -> bool {
        let record = &self.parts[part];
        record.states > 0 && record.depth + 1 == self.counts.len() as u64
    }

    /// Returns the record of a part that has just gained some states, with the rows of its
    /// sections.
    pub(super) fn next_record(&self, part: usize, gain: u64, rows: [usize; 2]) -> PartRecord {
        PartRecord {
            states: self.parts[part].states + gain,
            depth: self.counts.len() as u64,
            rows: rows.map(|rows| rows as u64),
            checksums: [0; 2],
        }
    }

    pub(super) fn to_words(&self) -> Vec<u64> {
        let head = [VERSION, self.part_blocks, self.counts.len() as u64, self.parts.len() as u64];
        let records = self.parts.iter().flat_map(|record| record.to_words());
        head.into_iter().chain(self.counts.iter().copied()).chain(records).collect()
    }

    pub(super) fn from_words(words: &[u64]) -> Result<Self, FileError> {
        if let Some(&version) = words.first().filter(|&&version| version > VERSION) {
            return Err(FileError::LaterVersion {
                version: version.try_into().unwrap_or(u32::MAX),
            });
        }
        Self::parse(words).ok_or(FileError::Damaged)
    }

    fn parse(words: &[u64]) -> Option<Self> {
        let (&[version, part_blocks, layers, parts], body) =
            words.split_first_chunk::<HEAD_WORDS>()?;
        let (counts, records) = body.split_at_checked(layers.try_into().ok()?)?;
        let (records, surplus) = records.as_chunks();
        let records: Vec<_> = records.iter().map(PartRecord::from_words).collect();
        let total = counts.iter().try_fold(0u64, |total, &count| total.checked_add(count))?;
        let held = records.iter().try_fold(0u64, |held, record| held.checked_add(record.states))?;
        let is_sound = version == VERSION
            && surplus.is_empty()
            && records.len() as u64 == parts
            && !counts.contains(&0)
            && (records.is_empty() || held == total)
            && records.iter().all(|record| record.states == 0 || record.depth < layers);
        is_sound.then(|| Self { part_blocks, counts: counts.to_vec(), parts: records })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_version_is_not_taken_for_damage() {
        let ledger = Ledger { part_blocks: 1, counts: vec![1, 3], parts: Vec::new() };
        let mut words = ledger.to_words();
        assert_eq!(Ledger::from_words(&words).unwrap(), ledger);
        words[0] += 1;
        assert!(matches!(Ledger::from_words(&words), Err(FileError::LaterVersion { version: 2 })));
    }
}
