//! The one loop of an external census, wherever its parts live.
//!
//! For each layer, a process takes as many of its parts as fit in memory, pulls into them the
//! newest layer of the parts one move behind, a batch at a time, and puts them back. Parts that are
//! full, or have nothing new behind them, are skipped. Then all processes add up what they found.

use super::error::Failure;
use super::ledger::{Ledger, Record};
use super::peers::Peers;
use crate::Limit;
use crate::graph::SearchDirection;
use crate::runtime::budget::Budget;
use crate::runtime::workers::Workers;
use crate::sweep::LayerSource;
use crate::sweep::blocks::parts::{Front, OpenPart, Partition};

/// What the loop and its home both work with.
pub(super) struct Context<'a> {
    pub(super) partition: Partition<'a>,
    pub(super) peers: &'a Peers<'a>,
    pub(super) workers: &'a Workers,
    pub(super) ledger: &'a mut Ledger,
    /// For each part, whether this layer can add to it.
    pub(super) is_active: Vec<bool>,
}

impl Context<'_> {
    pub(super) fn own_parts(&self) -> impl Iterator<Item = usize> + use<> {
        (self.peers.rank()..self.partition.len()).step_by(self.peers.size())
    }

    /// A buffer for a front, whose memory is booked.
    pub(super) fn new_front(&self, budget: &mut Budget<'_>) -> Result<Front, Limit> {
        budget.reserve_bytes(Front::bytes(&self.partition).try_into().unwrap_or(usize::MAX))?;
        Front::new(&self.partition).ok_or(Limit::Memory)
    }
}

/// Where a process keeps its parts between layers, and how it gets at the others' fronts.
pub(super) trait Home {
    /// How many parts it can have open at a time.
    fn capacity(&self) -> usize;

    fn open(
        &mut self,
        parts: &[usize],
        cx: &Context<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<OpenPart>, Failure>;

    /// Pulls the newest layer of all parts into `targets`.
    fn pull(
        &mut self,
        targets: &mut [OpenPart],
        cx: &Context<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure>;

    /// Takes parts back. Returns a new record for each that has gained states.
    fn close(
        &mut self,
        parts: Vec<OpenPart>,
        cx: &Context<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<(usize, Record)>, Failure>;

    /// Makes `next` the state of the census, in place of the context's ledger.
    fn commit(
        &mut self,
        _next: &Ledger,
        _: &Context<'_>,
        _: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        Ok(())
    }
}

/// The layers of a census: first those that its ledger has already, then new ones.
pub(super) struct ExternalLayers<'a> {
    cx: Context<'a>,
    /// `None` if the ledger is complete.
    home: Option<Box<dyn Home>>,
    depth: usize,
    /// An error has no place in a [`LayerSource`], so it waits here, and a limit stands in for it.
    pub(super) failure: Option<Failure>,
}

impl<'a> ExternalLayers<'a> {
    pub(super) fn new(
        cx: Context<'a>,
        home: Option<Box<dyn Home>>,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Failure> {
        let mut layers = Self { cx, home, depth: 0, failure: None };
        if layers.cx.ledger.counts.is_empty() {
            layers.add_layer(budget)?;
        }
        Ok(layers)
    }

    /// Notes that no layer is left, so that the parts can go.
    pub(super) fn complete(&mut self, budget: &mut Budget<'_>) -> Result<(), Failure> {
        let Some(mut home) = self.home.take() else { return Ok(()) };
        let complete = Ledger { parts: Vec::new(), ..self.cx.ledger.clone() };
        home.commit(&complete, &self.cx, budget)?;
        *self.cx.ledger = complete;
        Ok(())
    }

    fn add_layer(&mut self, budget: &mut Budget<'_>) -> Result<(), Failure> {
        let Some(home) = &mut self.home else { return Ok(()) };
        self.cx.is_active = active_parts(&self.cx, budget)?;
        let cx = &self.cx;
        let own: Vec<_> = cx.own_parts().filter(|&part| cx.is_active[part]).collect();
        let mut words = vec![[0; Record::WORDS]; cx.partition.len()];
        let mut groups = own.chunks(home.capacity().max(1));
        // All processes take as many turns: one with no active part still has fronts to send.
        for _ in 0..cx.peers.greatest(groups.len() as u64)? {
            // So that a failure on one does not wait for the others to finish the layer.
            cx.peers.meet()?;
            let group = groups.next().unwrap_or_default();
            let mut open = home.open(group, cx, budget)?;
            if cx.ledger.counts.is_empty() {
                open.iter_mut().for_each(|part| part.add_roots(&cx.partition));
            } else {
                home.pull(&mut open, cx, budget)?;
            }
            for (part, record) in home.close(open, cx, budget)? {
                words[part] = record.to_words();
            }
        }
        // Only its owner has written a part's record, so the sum is that record.
        cx.peers.sum(words.as_flattened_mut())?;
        let mut next = cx.ledger.clone();
        let mut gain = 0;
        for (record, new) in next.parts.iter_mut().zip(words.iter().map(Record::from_words)) {
            if new.states > 0 {
                gain += new.states - std::mem::replace(record, new).states;
            }
        }
        if gain > 0 {
            next.counts.push(gain);
            home.commit(&next, cx, budget)?;
            *self.cx.ledger = next;
        }
        Ok(())
    }
}

/// For each part, whether the next layer can add to it.
fn active_parts(cx: &Context<'_>, budget: &mut Budget<'_>) -> Result<Vec<bool>, Limit> {
    let Context { partition, ledger, .. } = cx;
    let mut is_active = vec![false; partition.len()];
    if ledger.counts.is_empty() {
        partition.root_parts().for_each(|part| is_active[part] = true);
    }
    for part in (0..partition.len()).filter(|&part| ledger.has_front(part)) {
        budget.poll()?;
        partition.for_each_neighbour(part, SearchDirection::Forward, |next| {
            is_active[next] = ledger.parts[next].states < partition.capacity(next);
        });
    }
    Ok(is_active)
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
