//! A distance table that has been loaded, against the moves that its space has today.

use super::{DistanceTable, DistanceTableBuilder, Distances};
use crate::graph::BitPlanes;
use crate::runtime::budget::Budget;
use crate::space::checked_rank;
use crate::sweep::Engine;
use crate::table::staleness::Loaded;
use crate::{Error, Limit, Predecessors};
use std::cell::Cell;

/// Depths modulo 3 hide a short cut, which only a walk to the goal shows. For each state tested,
/// the walks may take this many steps.
const STEPS_PER_STATE: i64 = 4;

pub(super) struct LoadedTable<'t, 'a, 'c, S: Predecessors> {
    pub(super) builder: &'t DistanceTableBuilder<'a, 'c, S>,
    pub(super) table: &'t DistanceTable<'a, S>,
    pub(super) planes: &'t BitPlanes,
    pub(super) spare_steps: Cell<i64>,
}

impl<S: Predecessors> LoadedTable<'_, '_, '_, S> {
    fn code(&self, state: &S::State) -> u64 {
        let rank = self.table.space.ranking().map(|ranking| checked_rank(&ranking, state));
        rank.map_or(0, |rank| self.planes.code(rank))
    }

    /// Returns whether the walks from `state` and from its `predecessors` end at goals, after as
    /// many moves as they should.
    fn fits_walks(&self, state: &S::State, predecessors: &[S::State]) -> bool {
        let walk = |state| {
            let states = self.table.states_from(state, None)?;
            self.spare_steps.set(self.spare_steps.get() - states.len() as i64);
            self.table.goals.contains(states.last()?).then_some(states.len())
        };
        walk(state).is_some_and(|len| {
            predecessors.iter().all(|previous| walk(previous).is_some_and(|own| own <= len + 1))
        })
    }
}

impl<S: Predecessors> Loaded<S> for LoadedTable<'_, '_, '_, S> {
    fn has_entry(&self, rank: u64) -> bool {
        self.planes.code(rank) != 0
    }

    fn entries(&self) -> u64 {
        self.planes.entries()
    }

    fn equals_rebuilt(&self, budget: &mut Budget<'_>) -> Result<bool, Error> {
        let builder = self.builder.clone().engine(Engine::Bitmap);
        Ok(match builder.sweep(self.planes.is_mod3, budget)? {
            Distances::Dense(_, planes) => planes.has_codes_of(self.planes),
            Distances::Hashed(_) => false,
        })
    }

    fn fits_neighbours(&self, state: &S::State, budget: &mut Budget<'_>) -> Result<bool, Limit> {
        let (space, code) = (self.table.space, self.code(state));
        let (mut has_nearer, mut predecessors) = (false, Vec::new());
        let nearer = self.planes.nearer(code);
        space.successors(state, |_, next| has_nearer |= Some(self.code(&next)) == nearer);
        space.predecessors(state, |_, previous| predecessors.push(previous));
        budget.tick(1 + predecessors.len())?;
        let farthest = if self.planes.is_mod3 { 3 } else { code + 1 };
        let fits = (has_nearer || (code == 1 && self.table.goals.contains(state)))
            && predecessors.iter().all(|previous| (1..=farthest).contains(&self.code(previous)));
        self.spare_steps.set(self.spare_steps.get() + STEPS_PER_STATE);
        let may_walk = self.planes.is_mod3 && self.spare_steps.get() > 0;
        Ok(fits && (!may_walk || self.fits_walks(state, &predecessors)))
    }
}
