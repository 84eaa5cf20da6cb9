//! The one loop of an external census, wherever its parts live.
//!
//! For each layer, a process takes as many of its parts as fit in memory, pulls into them the
//! newest layer of the parts one move behind, a batch at a time, and puts them back. Parts that are
//! full, or have nothing new behind them, are skipped. Then all processes add up what they found.

use super::disk::Disk;
use super::error::Failure;
use super::ledger::{Ledger, PartRecord};
use super::peers::Peers;
use super::resident::Resident;
use crate::Limit;
use crate::census::{Extent, for_each_layer};
use crate::engine::budget::Budget;
use crate::engine::graph::{LayerSource, SearchDirection};
use crate::engine::workers::Workers;
use crate::puzzles::census::blocks::parts::{OpenPart, Partition};

/// The state that the layer loop shares with its [`Store`].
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
        let front_parts = (0..ledger.parts.len()).filter(|&part| ledger.has_front(part)).collect();
        let is_active = vec![false; ledger.parts.len()];
        Self { partition, peers, workers, ledger, front_parts, is_active }
    }

    pub(super) fn own_parts(&self) -> impl Iterator<Item = usize> + use<> {
        (self.peers.rank()..self.partition.len()).step_by(self.peers.size())
    }

    /// Returns an empty part, whose memory is reserved.
    pub(super) fn new_part(&self, part: usize, budget: &mut Budget<'_>) -> Result<OpenPart, Limit> {
        let mut open = OpenPart::new(&self.partition, part, budget)?;
        if !self.peers.allow_threads() {
            open.free_in_place();
        }
        Ok(open)
    }

    /// Puts the starts into a part, if this is the first layer. That has no front to pull.
    pub(super) fn seed(&self, part: &mut OpenPart) {
        if self.ledger.counts.is_empty() {
            part.add_roots(&self.partition);
        }
    }
}

/// Where a process's parts are between layers.
pub(super) enum Store<'a> {
    Resident(Resident),
    Disk(Disk<'a>),
}

/// Some parts, each with a record.
pub(super) type Records = Vec<(usize, PartRecord)>;

/// The layers of a census: first those that its ledger has already, then new ones.
struct ExternalLayers<'a> {
    cx: CensusContext<'a>,
    store: Store<'a>,
    depth: usize,
    /// An error has no place in a [`LayerSource`], so it waits here, and a limit stands in for it.
    failure: Option<Failure>,
}

/// Adds to `counts` each layer that it lacks, until no state is left or `most` are found.
pub(super) fn sweep<'a>(
    cx: CensusContext<'a>,
    store: Store<'a>,
    most: Option<u64>,
    counts: &mut Vec<u64>,
    budget: &mut Budget<'_>,
) -> Result<(), Failure> {
    let mut layers = ExternalLayers { cx, store, depth: 0, failure: None };
    if layers.cx.ledger.counts.is_empty() {
        layers.add_layer(budget)?;
    }
    let swept = for_each_layer(&mut layers, Extent::at_most(most), budget, |layers, depth, _| {
        if depth == counts.len() {
            counts.push(layers.front());
        }
        Ok(())
    });
    swept.map_err(|limit| layers.failure.take().unwrap_or(limit.into()))?;
    // A complete census needs no parts.
    let outdated = std::mem::take(&mut layers.cx.ledger.parts).into_iter().enumerate();
    layers.commit(outdated.collect(), budget)
}

impl ExternalLayers<'_> {
    /// Returns the parts that the next layer can add to, in rising order.
    fn active_parts(&self, budget: &mut Budget<'_>) -> Result<Vec<usize>, Limit> {
        let CensusContext { partition, ledger, front_parts, .. } = &self.cx;
        if ledger.counts.is_empty() {
            return Ok(partition.root_parts());
        }
        let mut active = partition.neighbours(front_parts, SearchDirection::Forward, budget)?;
        active.retain(|&part| ledger.parts[part].states < partition.capacity(part));
        Ok(active)
    }

    /// Goes by lists of parts, since a deep space has many parts, and few of them in each layer.
    fn add_layer(&mut self, budget: &mut Budget<'_>) -> Result<(), Failure> {
        let active = self.active_parts(budget)?;
        if active.is_empty() {
            return Ok(());
        }
        let Self { cx, store, .. } = self;
        active.iter().for_each(|&part| cx.is_active[part] = true);
        let own: Vec<_> = active.iter().copied().filter(|&part| cx.peers.owns(part)).collect();
        let mut words = vec![[0; PartRecord::WORDS]; active.len()];
        let mut groups =
            own.chunks(if let Store::Disk(disk) = store { disk.capacity } else { usize::MAX });
        // All processes take as many turns: one with no active part still has fronts to send.
        for _ in 0..cx.peers.greatest(groups.len() as u64)? {
            // So that a failure on one does not wait for the others to finish the layer.
            cx.peers.meet()?;
            let group = groups.next().unwrap_or_default();
            let gained = match store {
                Store::Resident(resident) => resident.advance(group, cx, budget)?,
                Store::Disk(disk) => disk.advance(group, cx, budget)?,
            };
            for (part, record) in gained {
                words[active.partition_point(|&other| other < part)] = record.to_words();
            }
        }
        // Only its owner has written a part's record, so the sum is that record.
        cx.peers.sum(words.as_flattened_mut())?;
        let (mut outdated, mut gain) = (Vec::new(), 0);
        for (&part, new) in active.iter().zip(words.iter().map(PartRecord::from_words)) {
            cx.is_active[part] = false;
            if new.states > 0 {
                let old = std::mem::replace(&mut cx.ledger.parts[part], new);
                gain += new.states - old.states;
                outdated.push((part, old));
            }
        }
        cx.front_parts = outdated.iter().map(|&(part, _)| part).collect();
        if gain > 0 {
            cx.ledger.counts.push(gain);
            self.commit(outdated, budget)?;
        }
        Ok(())
    }

    fn commit(&mut self, outdated: Records, budget: &mut Budget<'_>) -> Result<(), Failure> {
        let Store::Disk(disk) = &mut self.store else { return Ok(()) };
        disk.commit(outdated, &self.cx, budget)
    }
}

impl LayerSource for ExternalLayers<'_> {
    fn front(&self) -> u64 {
        self.cx.ledger.counts.get(self.depth).copied().unwrap_or(0)
    }

    fn step(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.depth += 1;
        if self.depth < self.cx.ledger.counts.len() {
            return Ok(());
        }
        self.add_layer(budget).map_err(|failure| {
            self.failure = Some(failure);
            Limit::Cancelled
        })
    }
}
