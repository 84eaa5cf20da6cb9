//! Every state's distance to some goals, in two bits or a few more.

mod builder;
mod listing;
#[cfg(feature = "files")]
mod saved;
mod searcher;
mod walk;

pub use builder::DistanceTableBuilder;

use crate::census::{Engine, EngineChoice};
use crate::engine::budget::MISSING_MOVE;
use crate::engine::graph::Graph;
use crate::engine::impl_debug;
use crate::engine::path::Proved;
use crate::engine::planes::BitPlanes;
use crate::engine::store::StateRegistry;
use crate::space::promises::BROKEN_SYMMETRY;
use crate::space::symmetry::{all_canonical, canonical, make_playable};
use crate::space::{Unpacked, covered_rank};
use crate::{Path, Predecessors, SearchSpace};

/// A table of every state's distance, in moves, to the nearest of some goals. One breadth-first
/// search backward from the goals builds it.
///
/// It takes two bits a state where the space [is reversible](SearchSpace::is_reversible), and else
/// four or as many more as the depth needs. A space without a ranking is hashed, and so is
/// one where few of the ranks reach a goal. The table can be shared between threads.
///
/// As a [`Searcher`](crate::Searcher), named `table`, it answers problems on its own space and
/// goals. With one goal and distinct signs it serves every other goal too, by renaming the signs;
/// on a sliding board, those with the same blank cell. On any other problem it gives up. Each
/// further start costs about one look-up.
///
/// ```
/// use searchspace::{DistanceTable, Problem, Searcher, from_fn};
///
/// let clock = from_fn(|&hour: &u8| [(hour + 1) % 12, (hour + 11) % 12]).undirected();
/// let table = DistanceTable::builder(&clock, [0]).build()?;
/// assert_eq!(table.distance(&9), Some(3));
/// assert_eq!(table.search(&Problem::new(&clock, 2, 0)).path().unwrap().states(), [2, 1, 0]);
/// # Ok::<(), searchspace::Error>(())
/// ```
#[doc(alias = "pruning table", alias = "tablebase", alias = "retrograde analysis")]
pub struct DistanceTable<'a, S: SearchSpace> {
    space: &'a S,
    goals: Vec<S::State>,
    #[cfg_attr(not(feature = "files"), expect(dead_code, reason = "only a file needs it"))]
    name: Option<String>,
    distances: Distances<S::State>,
}

enum Distances<State> {
    Dense(EngineChoice, BitPlanes),
    Hashed(Box<HashedDistances<State>>),
}

struct HashedDistances<State> {
    /// The states in order of depth.
    registry: StateRegistry<State>,
    /// The id at which each layer ends.
    ends: Vec<u64>,
    bytes: usize,
    /// The dense engine that was passed over only to save memory. A file has that engine's form.
    #[cfg_attr(not(feature = "files"), expect(dead_code, reason = "only a file needs it"))]
    saved_as: Option<EngineChoice>,
}

impl<'a, S: Predecessors> DistanceTable<'a, S> {
    /// Starts the settings for a table of the distances to `goals`.
    pub fn builder<'c>(
        space: &'a S,
        goals: impl IntoIterator<Item = S::State>,
    ) -> DistanceTableBuilder<'a, 'c, S> {
        DistanceTableBuilder::new(space, all_canonical(space, goals))
    }
}

impl<S: SearchSpace> DistanceTable<'_, S> {
    /// Returns the fewest moves from `state` to a goal, or `None` if it reaches none.
    ///
    /// A two-bit table walks the path to count it; any other looks it up.
    pub fn distance(&self, state: &S::State) -> Option<usize> {
        let state = &*canonical(self.space, state);
        match &self.distances {
            Distances::Hashed(table) => {
                let id = table.registry.find(state)?;
                Some(table.ends.partition_point(|&end| end <= id.into()))
            }
            Distances::Dense(_, planes) if planes.is_mod3 => self.count_steps(state, None),
            Distances::Dense(engine, planes) => {
                (planes.code(self.position(engine, state)?) as usize).checked_sub(1)
            }
        }
    }

    /// Returns a path with the fewest moves from `state` to a goal, or `None` if it reaches none.
    /// On a space with a [canonical form](SearchSpace::canonical_form) it may end at any state of a
    /// goal's class.
    pub fn path(&self, state: &S::State) -> Option<Path<S::State, S::Move>> {
        let path = match &self.distances {
            Distances::Dense(EngineChoice::Blocks(engine), planes) => {
                let indexes = engine.walk_back(planes, self.cells(state)?, None)?;
                self.space.encoding()?.path(state.clone(), &indexes)
            }
            _ => {
                let states = self.states_from(&canonical(self.space, state), None)?;
                let mut path = Unpacked(self.space).path(states).expect(MISSING_MOVE);
                let starts = std::slice::from_ref(state);
                assert!(
                    make_playable(self.space, &mut path, starts, &|_| true),
                    "{BROKEN_SYMMETRY}"
                );
                path
            }
        };
        Some(path.proving(Proved::fewest_moves(true), self.space.has_unit_costs()))
    }

    /// Returns the greatest distance in the table.
    pub fn max_depth(&self) -> usize {
        match &self.distances {
            Distances::Dense(_, planes) => planes.max_depth,
            Distances::Hashed(table) => table.ends.len().saturating_sub(1),
        }
    }

    /// Returns the engine that built the table.
    pub fn engine(&self) -> Engine {
        match &self.distances {
            Distances::Dense(engine, _) => engine.engine(),
            Distances::Hashed(_) => Engine::Hashed,
        }
    }

    /// Returns the memory that the distances take.
    pub fn bytes(&self) -> u64 {
        match &self.distances {
            Distances::Dense(_, planes) => planes.bytes() as u64,
            Distances::Hashed(table) => table.bytes as u64,
        }
    }

    fn cells<'s>(&self, state: &'s S::State) -> Option<&'s [u8]> {
        self.space.encoding()?.codec.cells(state)
    }

    fn position(&self, engine: &EngineChoice, state: &S::State) -> Option<u64> {
        match engine {
            EngineChoice::Blocks(engine) => engine.position(self.cells(state)?),
            _ => covered_rank(&self.space.ranking()?, state),
        }
    }
}

impl_debug!([S: SearchSpace] DistanceTable<'_, S>: engine(), max_depth(), bytes());
