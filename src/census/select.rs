//! The choice of the engine that sweeps a space.

use super::{Engine, EngineChoice, SizeBounds};
use crate::SearchSpace;
use crate::engine::budget::Budget;

/// A space with at most this many states is hashed, which is quicker than setting up a dense engine.
const FEW_STATES: u64 = 1000;
/// With fewer states than one in this many positions, hashing takes less memory and less time.
const SPARSE_SHARE: u128 = 1024;
/// A dense table of up to this size, one huge page, is cheap even if most of it stays empty.
const SMALL_TABLE_BYTES: u128 = 2 << 20;
/// With less memory than this, a hashing phase would not get far enough to matter.
const MIN_HASHING_BYTES: u128 = 64 << 10;
/// The most memory for hashing a table that is likely to be refused. It takes about a second to fill.
const MAX_BYTES_BEFORE_REFUSAL: u128 = 64 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A census reports the layers that it has finished, even if the rest do not fit.
    Census,
    /// A table is of use only if it is whole. A dense one takes `bits` for each position, beside
    /// those of the sweep.
    Table { bits: u32 },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hashing {
    Never,
    /// Hash first, and go over to the dense engine once that would take more than `bytes`.
    UpTo {
        bytes: usize,
    },
    /// Hash every state.
    All,
    /// Hash to the end, and forget the layers that no move can lead back to.
    ThreeLayers,
}

pub(crate) struct SweepPlan {
    pub(crate) size: SizeBounds,
    /// The dense engine that runs, or would have run; [`EngineChoice::Hashed`] if there is none.
    pub(crate) dense: EngineChoice,
    /// The memory that it needs for its purpose.
    pub(crate) dense_bytes: u128,
    pub(crate) hashing: Hashing,
}

/// Returns the densest engine that is worth trying.
fn wanted(forced: Option<Engine>, purpose: Purpose, size: &SizeBounds) -> Engine {
    let is_few = purpose == Purpose::Census && size.most.is_some_and(|most| most <= FEW_STATES);
    forced.unwrap_or(if is_few { Engine::Hashed } else { Engine::Blocks })
}

/// Picks the engine for a census or a table, unless one is `forced`.
pub(crate) fn select<S: SearchSpace>(
    space: &S,
    roots: &[S::State],
    forced: Option<Engine>,
    purpose: Purpose,
    budget: &Budget<'_>,
) -> SweepPlan {
    let size = SizeBounds::new(space, roots, budget);
    let wanted = wanted(forced, purpose, &size);
    let dense = EngineChoice::densest(space, roots, wanted, forced.is_some(), budget);
    let dense_bytes = match purpose {
        Purpose::Census => dense.bytes(),
        Purpose::Table { bits } => dense.bytes() + 8 * dense.words() * u128::from(bits),
    };
    let room = budget.bytes_left() as u128;
    let is_sparse =
        size.most.is_some_and(|most| u128::from(most) * SPARSE_SHARE < 64 * dense.words());
    let may_end_early = purpose == Purpose::Census
        && (budget.max_depth() < usize::MAX || budget.max_expanded() < u64::MAX);
    // A hashing phase is pointless if it is tiny, or sure to fail.
    let hash_up_to = |bytes: u128| {
        let may_succeed = may_end_early || size.least_hashed_bytes() <= bytes;
        if bytes > MIN_HASHING_BYTES && may_succeed {
            Hashing::UpTo { bytes: bytes as usize }
        } else {
            Hashing::Never
        }
    };
    let to_the_end = match purpose {
        Purpose::Census if space.is_reversible() => Hashing::ThreeLayers,
        _ => Hashing::All,
    };
    let hashing = match (dense.engine(), purpose) {
        (Engine::Hashed, _) => to_the_end,
        _ if forced.is_some() => Hashing::Never,
        // Dense tables are the quicker to look up.
        (_, Purpose::Table { .. }) if dense_bytes <= SMALL_TABLE_BYTES.min(room) => Hashing::Never,
        // The moves are known to reach a tiny part of the positions.
        _ if is_sparse && size.most_hashed_bytes().is_some_and(|bytes| bytes <= room) => to_the_end,
        // Hashing counts the layers that fit, and those may be all.
        (_, Purpose::Census) if dense_bytes > room => to_the_end,
        // The table is refused, unless its goals turn out to be reached from few states.
        _ if dense_bytes > room => hash_up_to(room.min(MAX_BYTES_BEFORE_REFUSAL)),
        // Few of the ranks may be reachable, or a limit may end the sweep early. If not, the hashing
        // is wasted, so it gets a small share of the time. The bitmap takes about as long for a
        // state as hashing does, and the block engine takes a thousandth of that.
        (Engine::Bitmap, _) => hash_up_to(dense_bytes / 4),
        (Engine::Blocks, _) => hash_up_to(dense_bytes / if may_end_early { 32 } else { 1024 }),
    };
    SweepPlan { size, dense, dense_bytes, hashing }
}

/// Returns a lower bound on the memory of a whole census, if that can be told within `budget`.
pub(super) fn census_bytes<S: SearchSpace>(
    space: &S,
    roots: &[S::State],
    forced: Option<Engine>,
    budget: &Budget<'_>,
) -> Option<u128> {
    let size = Some(SizeBounds::new(space, roots, budget)).filter(|size| size.least > 0)?;
    // If a limit stops the block engine's set-up, there is no bound: a simpler engine may need more.
    let dense = match wanted(forced, Purpose::Census, &size) {
        Engine::Blocks => EngineChoice::blocks(space, roots, true, budget)
            .ok()?
            .unwrap_or_else(|| EngineChoice::densest(space, roots, Engine::Bitmap, true, budget)),
        wanted => EngineChoice::densest(space, roots, wanted, true, budget),
    };
    let dense_bytes = dense.bytes();
    // Where the moves reach a quarter of all orders of up to 20 signs, three layers in the middle
    // hold a tenth of the states or more, which is far more than two bits a position.
    let fills_blocks =
        dense.engine() == Engine::Blocks && u128::from(size.least) >= 16 * dense.words();
    let hashed_bytes = if space.is_reversible() && !fills_blocks {
        size.least_windowed_bytes()
    } else {
        size.least_hashed_bytes()
    };
    Some(match (dense.engine(), forced) {
        (Engine::Hashed, _) => hashed_bytes,
        (_, Some(_)) => dense_bytes,
        (_, None) => dense_bytes.min(hashed_bytes),
    })
}
