//! The one loop of an external census, wherever its parts live.
//!
//! For each layer, a process takes as many of its parts as fit in memory, pulls into them the
//! newest layer of the parts one move behind, a batch at a time, and puts them back. Parts that are
//! full, or have nothing new behind them, are skipped. Then all processes add up what they found.

use super::error::Failure;
use super::ledger::{Ledger, PartRecord};
use super::peers::Peers;
use crate::Limit;
use crate::graph::{LayerSource, SearchDirection};
use crate::perm::blocks::parts::{OpenPart, PartFront, Partition};
use crate::runtime::budget::Budget;
use crate::runtime::workers::Workers;

/// The state that the layer loop shares with its [`PartStore`].
pub(super) struct CensusContext<'a> {
    pub(super) partition: Partition<'a>,
    pub(super) peers: &'a Peers<'a>,
    pub(super) workers: &'a Workers,
    pub(super) ledger: &'a mut Ledger,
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
        ledger: &'a mut Ledger,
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

    /// Returns a buffer for a front, whose memory is reserved.
    pub(super) fn new_front(&self, budget: &mut Budget<'_>) -> Result<PartFront, Limit> {
        budget.reserve_bytes(PartFront::bytes(&self.partition).try_into().unwrap_or(usize::MAX))?;
        PartFront::new(&self.partition).ok_or(Limit::Memory)
    }
}

/// The storage of a process's parts between layers, and its access to the others' fronts.
pub(super) trait PartStore {
    /// Returns how many parts it can have open at a time.
    fn capacity(&self) -> usize;

    fn open(
        &mut self,
        parts: &[usize],
        cx: &CensusContext<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<OpenPart>, Failure>;

    /// Pulls the newest layer of all parts into `targets`.
    fn pull(
        &mut self,
        targets: &mut [OpenPart],
        cx: &CensusContext<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure>;

    /// Takes parts back. Returns a new record for each that has gained states.
    fn close(
        &mut self,
        parts: Vec<OpenPart>,
        cx: &CensusContext<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<(usize, PartRecord)>, Failure>;

    /// Makes the context's ledger the state of the census. It has replaced the `outdated` records.
    fn commit(
        &mut self,
        _outdated: &[(usize, PartRecord)],
        _: &CensusContext<'_>,
        _: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        Ok(())
    }
}

/// The layers of a census: first those that its ledger has already, then new ones.
pub(super) struct ExternalLayers<'a> {
    cx: CensusContext<'a>,
    /// `None` if the ledger is complete.
    store: Option<Box<dyn PartStore>>,
    depth: usize,
    /// An error has no place in a [`LayerSource`], so it waits here, and a limit stands in for it.
    pub(super) failure: Option<Failure>,
}

impl<'a> ExternalLayers<'a> {
    pub(super) fn new(
        cx: CensusContext<'a>,
        store: Option<Box<dyn PartStore>>,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Failure> {
        let mut layers = Self { cx, store, depth: 0, failure: None };
        if layers.cx.ledger.counts.is_empty() {
            layers.add_layer(budget)?;
        }
        Ok(layers)
    }

    /// Notes that no layer is left, so that the parts can go.
    pub(super) fn complete(&mut self, budget: &mut Budget<'_>) -> Result<(), Failure> {
        let Some(mut store) = self.store.take() else { return Ok(()) };
        let outdated = std::mem::take(&mut self.cx.ledger.parts).into_iter().enumerate();
        store.commit(&outdated.collect::<Vec<_>>(), &self.cx, budget)
    }

    /// Goes by lists of parts, since a deep space has many parts, and few of them in each layer.
    fn add_layer(&mut self, budget: &mut Budget<'_>) -> Result<(), Failure> {
        let Some(store) = &mut self.store else { return Ok(()) };
        let active = active_parts(&self.cx, budget)?;
        if active.is_empty() {
            return Ok(());
        }
        active.iter().for_each(|&part| self.cx.is_active[part] = true);
        let cx = &self.cx;
        let own: Vec<_> = active.iter().copied().filter(|&part| cx.peers.owns(part)).collect();
        let mut words = vec![[0; PartRecord::WORDS]; active.len()];
        let mut groups = own.chunks(store.capacity().max(1));
        // All processes take as many turns: one with no active part still has fronts to send.
        for _ in 0..cx.peers.greatest(groups.len() as u64)? {
            // So that a failure on one does not wait for the others to finish the layer.
            cx.peers.meet()?;
            let group = groups.next().unwrap_or_default();
            let mut open = store.open(group, cx, budget)?;
            if cx.ledger.counts.is_empty() {
                open.iter_mut().for_each(|part| part.add_roots(&cx.partition));
            } else {
                store.pull(&mut open, cx, budget)?;
            }
            for (part, record) in store.close(open, cx, budget)? {
                words[active.partition_point(|&other| other < part)] = record.to_words();
            }
        }
        // Only its owner has written a part's record, so the sum is that record.
        cx.peers.sum(words.as_flattened_mut())?;
        let cx = &mut self.cx;
        let mut outdated = Vec::new();
        let mut gain = 0;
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
            store.commit(&outdated, cx, budget)?;
        }
        Ok(())
    }
}

/// Returns the parts that the next layer can add to, in rising order.
fn active_parts(cx: &CensusContext<'_>, budget: &mut Budget<'_>) -> Result<Vec<usize>, Limit> {
    let CensusContext { partition, ledger, front_parts, .. } = cx;
    if ledger.counts.is_empty() {
        return Ok(partition.root_parts());
    }
    let fronts = front_parts.iter().copied();
    let mut active = partition.neighbours(fronts, SearchDirection::Forward, budget)?;
    active.retain(|&part| ledger.parts[part].states < partition.capacity(part));
    Ok(active)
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
