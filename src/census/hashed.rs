//! The sweep for any space: breadth-first search over a hash table of states.
//!
//! Where every move can be undone, a child of one layer lies in that layer or one next to it. So a
//! census can forget all but three, as in Korf and others, "Frontier search" (2005).

use super::select::{Hashing, SweepPlan};
use super::{Engine, Extent, for_each_layer};
use crate::engine::breadth_first::{Executor, Layers};
use crate::engine::budget::Budget;
use crate::engine::graph::{Graph, StateId};
use crate::engine::interface::sweep::LayerSource;
use crate::engine::store::StateRegistry;
use crate::space::promises::ONE_WAY;
use crate::{Limit, Store};
use std::ops::Range;

/// A table smaller than this keeps its old layers, since it fits the cache with them too.
const MIN_FORGOTTEN_BYTES: u64 = 256 << 10;
/// Forgetting old layers means hashing the newest two again. It is done once the old layers are
/// larger than those two divided by this. A space that grows fast has little to forget.
const FORGOTTEN_SHARE: StateId = 4;
/// A hashing phase normally ends between two layers. It ends within a layer if it takes this many
/// times the memory that it was given.
const MAX_OVERRUN: usize = 4;
/// The greatest growth that is forecast for a layer. One state with very many moves says little
/// about the next layer.
const MAX_FORECAST_GROWTH: f64 = 16.0;

/// The most forgotten states that are kept, to notice a move that leads back to them.
const MAX_SENTINELS: usize = 64;

/// The states that a hashed sweep keeps in its table.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keep {
    All,
    ThreeLayers,
    /// All states, but the sweep stops before a layer that is likely to take it past this many bytes.
    Within(usize),
}

struct HashedSweep<'a, G: Graph, E> {
    graph: &'a G,
    executor: &'a E,
    /// `None` only if a limit was reached while old layers were being forgotten.
    search: Option<Layers<G::Node>>,
    keep: Keep,
    /// Where the layer before the newest begins.
    previous: StateId,
    /// Some forgotten states. Only a one-way move can lead back to one, and the sweep would then
    /// count all the old layers again.
    sentinels: Vec<G::Node>,
    /// The memory that `search` has reserved.
    bytes: usize,
}

impl<'a, G: Graph, E: Executor<G>> HashedSweep<'a, G, E> {
    fn new(graph: &'a G, executor: &'a E, keep: Keep) -> Self {
        Self { graph, executor, search: None, keep, previous: 0, sentinels: Vec::new(), bytes: 0 }
    }

    /// Starts from `states`, of which those from `front` on are the newest layer.
    fn seed(
        &mut self,
        states: &[G::Node],
        front: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let held = budget.bytes();
        let layers = Layers::new(self.graph, states, Some(Store::Hashed), budget);
        self.bytes = budget.bytes() - held;
        let mut layers = layers?;
        layers.front.start = front;
        self.search = Some(layers);
        self.previous = 0;
        Ok(())
    }

    /// Frees the table, and releases its reservation.
    fn release(&mut self, budget: &mut Budget<'_>) {
        self.search = None;
        budget.release(std::mem::take(&mut self.bytes));
    }

    fn forget_old_layers(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let Some(Layers { registry, front, .. }) = &self.search else { return Ok(()) };
        let recent = self.previous..front.end;
        let is_large = self.bytes as u64 >= MIN_FORGOTTEN_BYTES.min(budget.max_bytes() / 8);
        if !is_large || self.previous <= recent.len() as StateId / FORGOTTEN_SHARE {
            return Ok(());
        }
        self.check_sentinels(budget)?;
        if self.sentinels.len() == MAX_SENTINELS {
            // Every second one stays, so they remain spread over the whole sweep.
            let mut stays = false;
            self.sentinels.retain(|_| {
                stays = !stays;
                stays
            });
        }
        let sentinel = registry.states.nodes
            [if self.sentinels.is_empty() { self.previous / 2 } else { 0 }]
        .clone();
        let front = front.start - self.previous;
        let held = budget.bytes();
        let states = match copy(self.graph, registry, recent, budget) {
            // The table is still whole, and the rest of the sweep may fit beside it.
            Err(Limit::Memory) => {
                budget.release(budget.bytes() - held);
                return Ok(());
            }
            states => states?,
        };
        let copy_bytes = budget.bytes() - held;
        self.sentinels.push(sentinel);
        self.release(budget);
        self.seed(&states, front, budget)?;
        budget.release(copy_bytes);
        Ok(())
    }

    /// # Panics
    /// If a forgotten state has been found again.
    fn check_sentinels(&self, budget: &Budget<'_>) -> Result<(), Limit> {
        let is_known = |node| self.search.iter().any(|search| search.registry.find(node).is_some());
        let is_found = self.sentinels.iter().any(is_known);
        if is_found { Err(budget.broken_promise(ONE_WAY)) } else { Ok(()) }
    }

    /// Returns the memory after one more layer, if that grows as the last one did.
    fn forecast_bytes(&self) -> f64 {
        self.search.as_ref().map_or(0.0, |Layers { front, .. }| {
            let width = front.len() as f64;
            let growth =
                if front.start == 0 { 1.0 } else { width / f64::from(front.start - self.previous) };
            self.bytes as f64
                * (1.0 + growth.min(MAX_FORECAST_GROWTH) * width / f64::from(front.end))
        })
    }

    fn run(
        &mut self,
        roots: &[G::Node],
        most: Option<u64>,
        counts: &mut Vec<u64>,
        budget: &mut Budget<'_>,
    ) -> Result<StateRegistry<G::Node>, Limit> {
        self.seed(roots, 0, budget)?;
        let result = for_each_layer(self, Extent::at_most(most), budget, |sweep, _, budget| {
            budget.push(counts, sweep.front())
        });
        // Any other limit may have been reached while the table was being rebuilt.
        if matches!(result, Ok(()) | Err(Limit::Depth | Limit::Cost | Limit::Expanded)) {
            self.check_sentinels(budget)?;
        }
        result?;
        Ok(self.search.take().expect("no limit was reached").registry)
    }

    /// Ends a hashing phase that has found layers of these sizes.
    fn hand_over(
        &mut self,
        plan: &SweepPlan,
        counts: &[u64],
        budget: &mut Budget<'_>,
    ) -> Result<HeadStart, Limit> {
        let mut head_start = HeadStart::default();
        let rank_bytes =
            8 * counts.iter().sum::<u64>() + (size_of::<Vec<u64>>() * counts.len()) as u64;
        let room = budget.bytes_left() as u128;
        let has_room = u128::from(rank_bytes) <= room
            && u128::from(rank_bytes) + plan.dense_bytes <= room + self.bytes as u128;
        let is_bitmap = plan.dense.engine() == Engine::Bitmap;
        if let Some(layers) = self.search.as_ref().filter(|_| is_bitmap && has_room) {
            budget.grow(&mut head_start.layers, counts.len())?;
            let mut first = 0;
            for &count in counts {
                let mut ranks = Vec::new();
                budget.grow(&mut ranks, count as usize)?;
                for id in first..first + count as StateId {
                    budget.tick(1)?;
                    ranks.push(self.graph.rank(&layers.registry.states.nodes[id]));
                }
                head_start.layers.push(ranks);
                first += count as StateId;
            }
        }
        // Blocks call no function of the user's, so they need no help to pass through these layers.
        if !is_bitmap || has_room {
            head_start.expanded_layers = counts.len().saturating_sub(1);
        }
        self.release(budget);
        // Whatever else the hashing phase has expanded is expanded again, and counts twice.
        let lost =
            budget.stats().expanded - counts[..head_start.expanded_layers].iter().sum::<u64>();
        budget.set_total(budget.total().and_then(|total| total.checked_add(lost)));
        Ok(head_start)
    }
}

impl<G: Graph, E: Executor<G>> LayerSource for HashedSweep<'_, G, E> {
    fn front(&self) -> u64 {
        self.search.as_ref().map_or(0, |layers| layers.front.len() as u64)
    }

    fn step(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        match self.keep {
            Keep::ThreeLayers => self.forget_old_layers(budget)?,
            Keep::Within(bytes) if self.forecast_bytes() > bytes as f64 => {
                return Err(Limit::Memory);
            }
            Keep::All | Keep::Within(_) => {}
        }
        let Some(layers) = &mut self.search else { return Ok(()) };
        self.previous = layers.front.start;
        let others = budget.bytes() - self.bytes;
        let result = layers.advance(self.graph, self.executor, budget, |_, _| Ok(None));
        self.bytes = budget.bytes().saturating_sub(others);
        result.map(|_| ())
    }
}

fn copy<G: Graph>(
    graph: &G,
    registry: &StateRegistry<G::Node>,
    ids: Range<StateId>,
    budget: &mut Budget<'_>,
) -> Result<Vec<G::Node>, Limit> {
    let mut states = Vec::new();
    budget.grow(&mut states, ids.len())?;
    for id in ids {
        budget.tick(1)?;
        budget.reserve_heap(graph.heap_bytes(&registry.states.nodes[id]))?;
        states.push(registry.states.nodes[id].clone());
    }
    Ok(states)
}

/// The first layers of a sweep, as a hashing phase hands them to the dense engine.
#[derive(Default)]
pub(crate) struct HeadStart {
    /// See [`Extent::expanded_layers`].
    pub(crate) expanded_layers: usize,
    /// For the bitmap engine, the ranks of each layer.
    pub(crate) layers: Vec<Vec<u64>>,
}

/// The result of the hashing phase, unless one of the caller's limits has ended it.
#[allow(clippy::large_enum_variant, reason = "there is one for a whole sweep")]
pub(crate) enum HashingResult<N> {
    /// The registry ends with the last layer.
    Finished(StateRegistry<N>),
    /// The space is too large to hash, and the dense engine takes over.
    Outgrown(HeadStart),
}

/// Hashes for as long as `plan` says, and appends the size of each layer to `counts`.
pub(crate) fn hash_first<G: Graph>(
    graph: &G,
    executor: &impl Executor<G>,
    roots: &[G::Node],
    plan: &SweepPlan,
    counts: &mut Vec<u64>,
    budget: &mut Budget<'_>,
) -> Result<HashingResult<G::Node>, Limit> {
    let (keep, room) = match plan.hashing {
        Hashing::Never => return Ok(HashingResult::Outgrown(HeadStart::default())),
        // With no engine to hand over to, nothing is gained by stopping between layers.
        Hashing::UpTo { bytes } if plan.dense_bytes > budget.bytes_left() as u128 => {
            (Keep::Within(usize::MAX), bytes)
        }
        Hashing::UpTo { bytes } => (Keep::Within(bytes), bytes.saturating_mul(MAX_OVERRUN)),
        Hashing::All => (Keep::All, usize::MAX),
        Hashing::ThreeLayers => (Keep::ThreeLayers, usize::MAX),
    };
    let mut sweep = HashedSweep::new(graph, executor, keep);
    let result =
        budget.within_bytes(room, |budget| sweep.run(roots, plan.size.most, counts, budget));
    match (result, keep) {
        (Err(Limit::Memory), Keep::Within(_)) => {
            Ok(HashingResult::Outgrown(sweep.hand_over(plan, counts, budget)?))
        }
        (result, _) => result.map(HashingResult::Finished),
    }
}
