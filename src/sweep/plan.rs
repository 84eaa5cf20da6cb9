//! Which engine sweeps a space.

use super::bitmap;
use super::blocks::{Atlas, Blocks, PuzzleAtlas};
use crate::SearchSpace;
use crate::layout::Shape;
use crate::meter::Meter;
use crate::rank::{self, MAX_LEN};
use crate::store::{Graph, Plain};
use std::fmt;

/// A space with at most this many states is done before tables for it would be set up.
const FEW_STATES: u64 = 1000;
/// With fewer states than one in this many positions, blocks are mostly empty.
const MIN_BLOCK_SHARE: u128 = 1024;
/// With less memory than this, a trial by hashing would not get far enough to matter.
const MIN_TRIAL_BYTES: u128 = 64 << 10;
/// The least that the hashed engine takes for a state: a packed row, a parent and a bucket.
pub(super) const HASHED_STATE_BYTES: u128 = 8 + 4 + 6;

/// How a census or a table visits a whole space. All engines give the same counts and distances.
///
/// ```
/// use searchspace::{Census, Engine, puzzles::PermutationPuzzle};
///
/// let pancakes = PermutationPuzzle::pancakes(8)?;
/// let census = Census::new(&pancakes, [pancakes.start()]);
/// assert_eq!(census.run().engine(), Engine::Blocks);
/// assert_eq!(census.run().counts(), census.engine(Engine::Hashed).run().counts());
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Keeps every state in a hash table. It works on any space.
    Hashed,
    /// Keeps two bits a rank, and expands states one by one. It needs a [`Ranking`](crate::Ranking).
    Bitmap,
    /// Keeps about two bits a state, and moves thousands of states at once. It takes the built-in
    /// puzzles with up to 20 distinct signs.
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

pub(super) enum Plan {
    Hashed,
    Bitmap { ranks: u64 },
    Blocks(Box<PuzzleAtlas>),
}

impl Plan {
    /// The densest engine that the space allows, up to `wanted`. Blocks copy the roots, and need
    /// the `room` for that if they are many.
    pub(super) fn densest<S: SearchSpace>(
        space: &S,
        roots: &[S::State],
        wanted: Engine,
        room: usize,
    ) -> Self {
        let atlas = || {
            let layout = space.layout()?;
            let cells = roots.iter().map(|root| layout.codec.cells(root));
            if cells.clone().any(|cells| cells.is_none()) {
                return None;
            }
            PuzzleAtlas::new(layout.shape, layout.backward, cells.map(Option::unwrap_or_default))
        };
        if wanted == Engine::Blocks
            && roots.len() <= (room / Atlas::ROOT_BYTES).max(FEW_STATES as usize)
            && let Some(atlas) = atlas()
        {
            return Self::Blocks(Box::new(atlas));
        }
        match Plain(space).rank_count(roots) {
            Some(ranks) if wanted != Engine::Hashed => Self::Bitmap { ranks },
            _ => Self::Hashed,
        }
    }

    pub(super) fn engine(&self) -> Engine {
        match self {
            Self::Hashed => Engine::Hashed,
            Self::Bitmap { .. } => Engine::Bitmap,
            Self::Blocks(_) => Engine::Blocks,
        }
    }

    /// The number of 64-bit words that hold a bit for each position.
    pub(super) fn words(&self) -> u128 {
        match self {
            Self::Hashed => 0,
            Self::Bitmap { ranks } => ranks.div_ceil(64).into(),
            Self::Blocks(puzzle) => puzzle.atlas.words(),
        }
    }

    /// The memory that the sweep takes from the start.
    pub(super) fn bytes(&self) -> u128 {
        match self {
            Self::Hashed => 0,
            Self::Bitmap { ranks } => bitmap::bytes(*ranks),
            Self::Blocks(puzzle) => {
                Blocks::bytes(&puzzle.atlas) + puzzle.atlas.table_bytes() as u128
            }
        }
    }

    /// The memory in which to try hashing first, if any: rankable is not reachable, and a limit may
    /// end the sweep while it is small. A trial that fails costs a small share of the whole.
    pub(super) fn trial_bytes(&self, meter: &Meter<'_>) -> Option<u64> {
        let may_end_early = meter.max_depth < usize::MAX || meter.max_expanded < u64::MAX;
        let share = match self {
            Self::Blocks(_) if may_end_early => 32,
            Self::Blocks(_) => 1024,
            _ => 4,
        };
        Some(self.bytes() / share).filter(|&bytes| bytes > MIN_TRIAL_BYTES)?.try_into().ok()
    }

    /// Whether so few of the positions can be reached that hashing is the better way.
    pub(super) fn is_too_sparse(&self, reach: &Reach, max_bytes: u64) -> bool {
        reach.most.is_some_and(|most| {
            let fits = 2 * HASHED_STATE_BYTES * u128::from(most) <= max_bytes.into();
            fits && u128::from(most) * MIN_BLOCK_SHARE < 64 * self.words()
        })
    }
}

/// What is known beforehand of the number of states that some roots reach.
pub(super) struct Reach {
    pub(super) least: u64,
    pub(super) most: Option<u64>,
}

impl Reach {
    pub(super) fn new<S: SearchSpace>(space: &S, roots: &[S::State]) -> Self {
        let layout = space
            .layout()
            .filter(|layout| roots.iter().all(|root| layout.codec.cells(root).is_some()));
        let shape = layout.map(|layout| layout.shape);
        // An orbit too large to count is `u64::MAX`: a lower bound, but no upper one.
        let orbit = shape.and_then(|shape| match shape {
            Shape::Grid(grid) if grid.width() == 1 || grid.height() == 1 => Some(grid.len() as u64),
            Shape::Grid(grid) => Some(rank::count(grid.len()).map_or(u64::MAX, |count| count / 2)),
            Shape::Places(places) if places.len() <= 2 * MAX_LEN => {
                Some(places.group().order().unwrap_or(u64::MAX))
            }
            Shape::Places(_) => None,
        });
        let in_all_orbits = orbit
            .filter(|&orbit| orbit < u64::MAX)
            .and_then(|orbit| orbit.checked_mul(roots.len() as u64));
        let is_exact = !roots.is_empty() && shape.is_some_and(Shape::has_distinct_signs);
        Self {
            least: orbit.filter(|_| is_exact).unwrap_or(0),
            most: [in_all_orbits, Plain(space).rank_count(roots)].into_iter().flatten().min(),
        }
    }

    pub(super) fn is_few(&self) -> bool {
        self.most.is_some_and(|most| most <= FEW_STATES)
    }
}
