//! Going on from a folder: its parts are tested, and the fingerprints are computed again from them.
//!
//! The folder knows a user's space only by its name, and the name seldom changes with the space. So
//! stored states are expanded again, and their moves are compared with the digests in the ledger.
//! A run that goes on tests a sample, and so loses little time. If the answer is already in the
//! folder, all states are tested, as for a saved table.

use super::log::{check_part, trim_part};
use super::search::Search;
use super::shard::{Digests, Tested};
use crate::census::external::{Failure, Folder};
use crate::engine::budget::Budget;
use crate::{ExternalError, FileError};

impl Search<'_> {
    /// Refuses the folder if it is damaged or of another space, and looks for a goal in its layers.
    /// It changes nothing in the folder.
    pub(super) fn resume(
        &mut self,
        folder: &Folder,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        let (peers, layers) = (self.job.peers, self.ledger.counts.len());
        let depths = || self.ledger.parts.iter().map(|part| part.depth);
        let is_sound = self.ledger.engine_word <= 1
            && depths().is_sorted()
            && depths().next().map_or(layers == 0, |first| first == 0)
            && depths().all(|depth| depth <= layers as u64);
        if !is_sound {
            return Err(folder.refusal(FileError::Damaged));
        }
        let parts = self.ledger.parts.iter().enumerate().filter(|(_, record)| record.states > 0);
        let own = Vec::from_iter(parts.skip(peers.rank()).step_by(peers.size()));
        let storage = self.storage;
        let crew = self.pace.crew(self.states, storage, &self.expanded);
        crew.each(own.into_iter(), budget, |part, tick| check_part(storage, folder, part, tick))?;

        let wanted_layers = peers.least((budget.max_depth() as u64).saturating_add(1))?;
        let goes_on = !self.is_complete() && wanted_layers > layers as u64;
        self.replay(folder, if goes_on { Tested::Sample } else { Tested::All }, goes_on, budget)?;
        for depth in 0..wanted_layers.min(layers as u64) as usize {
            self.look_for_goal(depth, budget)?;
        }
        if goes_on && self.goal.is_some() {
            self.replay(folder, Tested::All, false, budget)?;
        }
        Ok(())
    }

    fn replay(
        &mut self,
        folder: &Folder,
        tested: Tested,
        goes_on: bool,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        let tested = if self.model.is_unchanged { Tested::None } else { tested };
        if tested == Tested::None && !goes_on {
            return Ok(());
        }
        let counts = &self.ledger.counts[..];
        let expanded = counts.len().saturating_sub(usize::from(!self.is_complete()));
        let crew = self.pace.crew(self.states, self.storage, &self.expanded);
        let shards = self.shards.iter_mut();
        let replayed = crew.each_with(&self.model.moves, shards, budget, |shard, moves, tick| {
            shard.replay((counts, expanded), (moves, tested), goes_on, tick)
        });
        budget.check_cancelled()?;
        match replayed {
            Err(Failure::Error(ExternalError::Encoding { .. })) => return Err(self.stale(folder)),
            replayed => replayed?,
        }

        let (mut states, mut digests, mut stored) = (0, Digests::default(), Digests::default());
        for shard in &self.shards {
            states += shard.tally.states;
            digests.add(shard.tally.digests);
        }
        let mut sums = [states, digests.0[0], digests.0[1]];
        self.job.peers.sum(&mut sums)?;
        self.ledger.parts.iter().for_each(|part| stored.add(Digests::of(part)));
        match tested {
            _ if sums[0] != self.states => Err(folder.refusal(FileError::Damaged)),
            Tested::Sample if sums[1] != stored.0[0] => Err(self.stale(folder)),
            Tested::All if sums[2] != stored.0[1] => Err(self.stale(folder)),
            _ => Ok(()),
        }
    }

    /// Frees the disk space that a killed run has used after its last checkpoint.
    pub(super) fn trim_parts(&self, folder: &Folder) -> Result<(), Failure> {
        let mut parts = self.ledger.parts.iter().enumerate().filter(|(_, part)| part.states > 0);
        parts.try_for_each(|(index, record)| trim_part(folder, index, record))
    }
}
