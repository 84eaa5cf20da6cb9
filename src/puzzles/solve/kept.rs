//! What a [`Solver`](crate::Solver) keeps for the puzzles: the user's settings, and the methods with their tables.

use super::method::{MethodKind, PuzzleMethod, TableCache};
use crate::engine::interface::Family;
use crate::engine::interface::solver::KeptData;
use crate::puzzles::family::{PuzzleFamily, copy_of};
use std::sync::{Mutex, MutexGuard, PoisonError};

type MakePhases = Box<dyn Fn() -> Box<dyn PuzzleMethod> + Send + Sync>;

const OWN_DATA: &str = "only the puzzles fill a solver's kept data";

#[derive(Default)]
pub(crate) struct KeptMethods {
    /// Each puzzle that the user has listed phases for, with their method.
    phases: Vec<(Box<dyn PuzzleFamily>, MakePhases)>,
    cache: Option<TableCache>,
    /// A method is taken out while it runs, so that threads which share a solver never wait.
    idle: Mutex<Vec<Kept>>,
}

pub(super) struct Kept {
    family: Box<dyn PuzzleFamily>,
    kind: MethodKind,
    pub(super) method: Box<dyn PuzzleMethod>,
}

impl KeptMethods {
    pub(super) fn of(data: &KeptData) -> &Self {
        data.get_or_init(|| Box::new(Self::default())).downcast_ref().expect(OWN_DATA)
    }

    /// Drops the tables, which were built under the old settings, and returns the rest to change.
    fn reset(data: &mut KeptData) -> &mut Self {
        Self::of(data).idle().clear();
        data.get_mut().and_then(|data| data.downcast_mut()).expect(OWN_DATA)
    }

    /// Has the puzzles of `family` solved in phases, by the method that `make` makes.
    pub(super) fn set_phases(data: &mut KeptData, family: &dyn Family, make: MakePhases) {
        let phases = &mut Self::reset(data).phases;
        phases.retain(|(other, _)| !other.is_same(family));
        phases.push((copy_of(family), make));
    }

    pub(crate) fn set_cache(data: &mut KeptData, cache: TableCache) {
        Self::reset(data).cache = Some(cache);
    }

    /// Returns how to make the phases that the user has listed for `family`.
    pub(super) fn listed_phases(&self, family: &dyn Family) -> Option<&MakePhases> {
        self.phases.iter().find(|(other, _)| other.is_same(family)).map(|(_, make)| make)
    }

    /// Takes out the method of this kind, or calls `make` if none is idle.
    pub(super) fn take(
        &self,
        family: &dyn Family,
        kind: MethodKind,
        make: impl FnOnce() -> Box<dyn PuzzleMethod>,
    ) -> Kept {
        let mut idle = self.idle();
        if let Some(place) = idle.iter().position(|it| it.kind == kind && it.family.is_same(family))
        {
            return idle.swap_remove(place);
        }
        drop(idle);
        let mut method = make();
        if let Some(cache) = &self.cache {
            method.keep_tables_in(cache);
        }
        Kept { family: copy_of(family), kind, method }
    }

    pub(super) fn put_back(&self, kept: Kept) {
        self.idle().push(kept);
    }

    /// Drops the idle methods if they hold more than `most` bytes. Returns what they then hold.
    pub(super) fn make_room(&self, most: usize) -> usize {
        let mut idle = self.idle();
        let held = idle.iter().map(|it| it.family.bytes() + it.method.bytes()).sum();
        if held <= most {
            return held;
        }
        idle.clear();
        0
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Kept>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
