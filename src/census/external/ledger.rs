//! The ledger of a census: the counts so far, and a record for each part of its states.
//!
//! Every process holds the same ledger, and a folder's manifest is a copy of it.

use crate::FileError;

/// The version of the manifest's payload, which `docs/formats.md` specifies.
const VERSION: u64 = 1;

/// What the ledger says about one part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PartRecord {
    /// The number of states in the part. A part without states has no file.
    pub(crate) states: u64,
    /// The depth in the name of its file.
    pub(crate) depth: u64,
    /// Sizes and checksums, which each engine defines for itself.
    pub(crate) details: [u64; 4],
}

impl PartRecord {
    pub(crate) const WORDS: usize = 6;

    pub(crate) fn to_words(self) -> [u64; Self::WORDS] {
        let [a, b, c, d] = self.details;
        [self.states, self.depth, a, b, c, d]
    }

    pub(crate) fn from_words(&[states, depth, details @ ..]: &[u64; Self::WORDS]) -> Self {
        Self { states, depth, details }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ledger {
    /// A number that each engine defines for itself.
    pub(crate) engine_word: u64,
    /// The number of states at each depth, for the layers that are finished.
    pub(crate) counts: Vec<u64>,
    pub(crate) parts: Vec<PartRecord>,
}

impl Ledger {
    /// Passes the manifest's payload to `write`, in pieces so that the counts are not copied.
    pub(super) fn with_words<R>(&self, write: impl FnOnce(&[&[u64]]) -> R) -> R {
        let head = [VERSION, self.engine_word, self.counts.len() as u64, self.parts.len() as u64];
        let records = Vec::from_iter(self.parts.iter().flat_map(|record| record.to_words()));
        write(&[&head, &self.counts, &records])
    }

    /// Returns a checksum by which processes can compare their ledgers.
    pub(super) fn checksum(&self) -> u64 {
        let mut checksum = crc32fast::Hasher::new();
        self.with_words(|pieces| {
            pieces.iter().for_each(|words| checksum.update(bytemuck::cast_slice(words)));
        });
        checksum.finalize().into()
    }

    pub(super) fn from_words(words: Vec<u64>) -> Result<Self, FileError> {
        if let Some(&version) = words.first().filter(|&&version| version > VERSION) {
            return Err(FileError::LaterVersion {
                version: version.try_into().unwrap_or(u32::MAX),
            });
        }
        Self::parse(words).ok_or(FileError::Damaged)
    }

    fn parse(mut words: Vec<u64>) -> Option<Self> {
        let (&head, body) = words.split_first_chunk()?;
        let [version, engine_word, layers, part_count] = head;
        let (counts, records) = body.split_at_checked(layers.try_into().ok()?)?;
        let (records, surplus) = records.as_chunks();
        let parts = Vec::from_iter(records.iter().map(PartRecord::from_words));
        let total = counts.iter().try_fold(0u64, |total, &count| total.checked_add(count))?;
        let held = parts.iter().try_fold(0u64, |held, record| held.checked_add(record.states))?;
        let is_sound = version == VERSION
            && surplus.is_empty()
            && parts.len() as u64 == part_count
            && !counts.contains(&0)
            && (parts.is_empty() || held == total)
            && parts.iter().all(|record| record.states == 0 || record.depth < layers);
        words.truncate(head.len() + counts.len());
        words.drain(..head.len());
        is_sound.then_some(Self { engine_word, counts: words, parts })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_version_is_not_taken_for_damage() {
        let ledger = Ledger { engine_word: 1, counts: vec![1, 3], parts: Vec::new() };
        let mut words = ledger.with_words(|pieces| pieces.concat());
        assert_eq!(Ledger::from_words(words.clone()).unwrap(), ledger);
        words[0] += 1;
        assert!(matches!(Ledger::from_words(words), Err(FileError::LaterVersion { version: 2 })));
    }
}
