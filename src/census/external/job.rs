//! What the front gives to an engine for one run, and the loop over layers that all engines share.

use super::error::Failure;
use super::folder::Folder;
use super::peers::Peers;
use crate::Limit;
use crate::census::{Extent, for_each_layer};
use crate::engine::budget::Budget;
use crate::engine::interface::sweep::LayerSource;
use crate::engine::workers::Workers;

/// Where one run takes place.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub(crate) folder: Option<&'a Folder>,
    pub(crate) peers: &'a Peers<'a>,
    pub(crate) workers: &'a Workers,
    /// An upper bound on the number of states, if one is known.
    pub(crate) most: Option<u64>,
}

/// An engine that adds layers to a ledger, which may already have some from an earlier run.
pub(crate) trait ExternalLayers {
    /// Returns the size of each finished layer.
    fn counts(&self) -> &[u64];

    /// Finds the next layer, and adds its count unless it is empty. The first layer is the starts.
    fn add_layer(&mut self, budget: &mut Budget<'_>) -> Result<(), Failure>;
}

impl Job<'_> {
    /// Adds layers until one is empty, or a limit is reached.
    pub(crate) fn sweep(
        &self,
        engine: &mut dyn ExternalLayers,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        if engine.counts().is_empty() {
            engine.add_layer(budget)?;
        }
        let mut source = Source { engine, depth: 0, failure: None };
        let swept =
            for_each_layer(&mut source, Extent::at_most(self.most), budget, |_, _, _| Ok(()));
        swept.map_err(|limit| source.failure.unwrap_or(limit.into()))
    }
}

/// Passes through the layers that the engine has already, and then asks it for new ones.
struct Source<'a> {
    engine: &'a mut dyn ExternalLayers,
    depth: usize,
    /// A [`LayerSource`] can only fail with a limit, so the real failure is kept here.
    failure: Option<Failure>,
}

impl LayerSource for Source<'_> {
    fn front(&self) -> u64 {
        self.engine.counts().get(self.depth).copied().unwrap_or(0)
    }

    fn step(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.depth += 1;
        if self.depth < self.engine.counts().len() {
            return Ok(());
        }
        self.engine.add_layer(budget).map_err(|failure| {
            self.failure = Some(failure);
            Limit::Cancelled
        })
    }
}
