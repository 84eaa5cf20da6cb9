//! The engines, and how the dense ones are set up.

use super::bitmap::{self, Bitmap, Seed};
use crate::engine::breadth_first::Executor;
use crate::engine::budget::Budget;
use crate::engine::graph::Graph;
use crate::engine::interface::Encoding;
use crate::engine::interface::sweep::{BlockEngine, DenseSweep, Roots};
use crate::space::Unpacked;
use crate::{Limit, SearchSpace};
use std::fmt;

/// The algorithm that visits a whole space. All engines give the same counts and distances.
///
/// ```
/// use searchspace::{Census, Engine, from_fn};
///
/// let clock = from_fn(|&n: &u64| [(n + 1) % 12]).with_ranking(12, |&n| n, |rank| rank);
/// let report = Census::new(&clock, [0]).engine(Engine::Bitmap).run();
/// assert_eq!((report.engine(), report.total()), (Engine::Bitmap, 12));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum Engine {
    /// Keeps states in a hash table: all of them, or in a census of a
    /// [reversible](SearchSpace::is_reversible) space the last three layers. It works on any space.
    Hashed,
    /// Keeps two bits a rank, and expands states one by one. It needs a [`Ranking`](crate::Ranking).
    #[doc(alias = "two-bit BFS")]
    Bitmap,
    /// Keeps about two bits a state, and moves thousands of states at once. It takes the built-in
    /// puzzles with up to 20 distinct signs, and twisty puzzles with an orbit of such pieces.
    Blocks,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Hashed => "hashed",
            Self::Bitmap => "bitmap",
            Self::Blocks => "blocks",
        })
    }
}

/// An engine, with the way that it numbers states.
pub(crate) enum EngineChoice {
    Hashed,
    Bitmap { ranks: u64 },
    Blocks(Box<dyn BlockEngine>),
}

impl EngineChoice {
    /// Returns the densest engine that the space allows, up to `wanted`. The block engine is left
    /// out if setting it up would cost more than it saves, unless the choice `is_forced`.
    pub(crate) fn densest<S: SearchSpace>(
        space: &S,
        roots: &[S::State],
        wanted: Engine,
        is_forced: bool,
        budget: &Budget<'_>,
    ) -> Self {
        let blocks =
            (wanted == Engine::Blocks).then(|| Self::blocks(space, roots, is_forced, budget));
        if let Some(Ok(Some(blocks))) = blocks {
            return blocks;
        }
        match Unpacked(space).rank_count(roots) {
            Some(ranks) if wanted != Engine::Hashed => Self::Bitmap { ranks },
            _ => Self::Hashed,
        }
    }

    /// Sets up the block engine, by [`Family::block_engine`](crate::engine::interface::Family::block_engine).
    pub(crate) fn blocks<S: SearchSpace>(
        space: &S,
        roots: &[S::State],
        is_required: bool,
        budget: &Budget<'_>,
    ) -> Result<Option<Self>, Limit> {
        let encoding = space.encoding().filter(|encoding| encoding.covers(roots));
        let Some(Encoding { family, codec, direction }) = encoding else { return Ok(None) };
        let cells = &|index| codec.cells(&roots[index]).expect("the puzzle covers the roots");
        let roots = Roots { len: roots.len(), cells };
        Ok(family.block_engine(roots, direction, is_required, budget)?.map(Self::Blocks))
    }

    pub(crate) fn engine(&self) -> Engine {
        match self {
            Self::Hashed => Engine::Hashed,
            Self::Bitmap { .. } => Engine::Bitmap,
            Self::Blocks(_) => Engine::Blocks,
        }
    }

    /// Returns the state of `space` at a position of this dense engine.
    pub(crate) fn state<S: SearchSpace>(&self, space: &S, position: u64) -> S::State {
        match (self, space.encoding()) {
            (Self::Blocks(blocks), Some(encoding)) => encoding.codec.state(blocks.cells(position)),
            _ => Unpacked(space).unrank(position),
        }
    }

    /// Returns the number of 64-bit words that hold a bit for each position.
    pub(crate) fn words(&self) -> u128 {
        match self {
            Self::Hashed => 0,
            Self::Bitmap { ranks } => ranks.div_ceil(64).into(),
            Self::Blocks(blocks) => blocks.words(),
        }
    }

    /// Returns the memory that the sweep takes from the start.
    pub(crate) fn bytes(&self) -> u128 {
        match self {
            Self::Hashed => 0,
            Self::Bitmap { ranks } => bitmap::bytes(*ranks),
            Self::Blocks(blocks) => blocks.sweep_bytes() + blocks.table_bytes() as u128,
        }
    }

    /// Makes the tables that the engine's sweeps share.
    pub(crate) fn prepare(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        if let Self::Blocks(blocks) = self {
            budget.reserve_bytes(blocks.table_bytes())?;
            blocks.tabulate();
        }
        Ok(())
    }

    /// Starts the sweep of a prepared dense engine. The block engine ignores `graph` and `seed`.
    pub(super) fn start<'a, G: Graph>(
        &'a self,
        graph: &'a G,
        executor: &'a impl Executor<G>,
        seed: Seed<'_, G>,
        budget: &mut Budget<'_>,
    ) -> Result<Box<dyn DenseSweep + 'a>, Limit> {
        Ok(match self {
            Self::Hashed => unreachable!("hashing either finishes or meets a limit"),
            Self::Bitmap { ranks } => Box::new(Bitmap::new(graph, executor, *ranks, seed, budget)?),
            Self::Blocks(blocks) => blocks.sweep(executor.workers(), budget)?,
        })
    }
}
