//! A distance table in a file. `docs/formats.md` specifies the payload.

use super::loaded::LoadedTable;
use super::{DistanceTable, DistanceTableBuilder, Distances, HashedDistances};
use crate::graph::{BitPlanes, Reversed};
use crate::runtime::bits::ones;
use crate::runtime::budget::Budget;
use crate::sweep::{Engine, EngineChoice};
use crate::table::file::{self, FileError, Reader};
use crate::table::fingerprint::{UNRANKED, fingerprint};
use crate::table::staleness;
use crate::{Error, Limit, Predecessors, SearchSpace};
use std::path::Path;
use std::sync::atomic::AtomicU64;

const KIND: &str = "distance table";
/// The engines whose tables can be saved, by their number in a file.
const SAVED_ENGINES: [Engine; 2] = [Engine::Bitmap, Engine::Blocks];

impl<S: SearchSpace> DistanceTable<'_, S> {
    /// Writes the table for [`DistanceTableBuilder::load`], whole or not at all.
    ///
    /// A file has an entry for every rank. So a table that was hashed because it has few states
    /// takes as much room there, and when it is loaded, as if it had them all.
    ///
    /// # Errors
    /// If the file cannot be written; if the space is your own and has no
    /// [name](DistanceTableBuilder::name); or if the table is hashed because you asked for that, the
    /// space has no ranking, or its ranks did not fit the memory limit.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let subject = fingerprint(KIND, self.space, &self.goals, self.name.as_deref());
        let spread;
        let (engine, is_mod3, planes): (_, _, Vec<&[AtomicU64]>) = match &self.distances {
            Distances::Dense(engine, table) => {
                (engine, table.is_mod3, table.planes.iter().map(|plane| &plane[..]).collect())
            }
            Distances::Hashed(table) => {
                let engine = table.saved_as.as_ref().ok_or(UNRANKED)?;
                spread = self.spread(table, engine)?;
                (engine, self.space.is_reversible(), spread.iter().map(Vec::as_slice).collect())
            }
        };
        let engine = SAVED_ENGINES.iter().position(|&saved| saved == engine.engine());
        let head = [engine.ok_or(UNRANKED)? as u64, is_mod3.into(), self.max_depth() as u64];
        let head = head.map(AtomicU64::new);
        let parts: Vec<_> = [&head[..]].into_iter().chain(planes).collect();
        file::save(path.as_ref(), &subject?, &parts)
    }

    /// Returns the planes that `engine` would have filled. They ask for no huge pages, so only the
    /// small ones that hold a state take memory.
    fn spread(
        &self,
        table: &HashedDistances<S::State>,
        engine: &EngineChoice,
    ) -> Result<Vec<Vec<AtomicU64>>, Error> {
        let is_mod3 = self.space.is_reversible();
        let planes = (0..BitPlanes::count_for(is_mod3, self.max_depth() as u64))
            .map(|_| bytemuck::allocation::try_zeroed_vec::<AtomicU64>(engine.words() as usize));
        let mut planes = planes.collect::<Result<Vec<_>, ()>>().map_err(|()| Limit::Memory)?;
        for id in 0..table.registry.len() {
            let depth = table.ends.partition_point(|&end| end <= id.into());
            let position =
                self.position(engine, &table.registry.states.nodes[id]).ok_or(UNRANKED)?;
            for plane in ones(BitPlanes::code_for(is_mod3, depth) as u64) {
                *planes[plane][(position / 64) as usize].get_mut() |= 1 << (position % 64);
            }
        }
        Ok(planes)
    }
}

impl<'a, S: Predecessors> DistanceTableBuilder<'a, '_, S> {
    /// Names a space of your own, so that its table can be saved and loaded. A file opens only
    /// under the name that it was saved with. The built-in puzzles describe themselves.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Reads the table that [`DistanceTable::save`] wrote for this space and these goals.
    ///
    /// The table of a space of your own is tested against its moves: all of a small table, and of a
    /// large one the goals and a sample. If the space has changed, the error is
    /// [`FileError::OtherPuzzle`].
    ///
    /// # Errors
    /// If the file cannot be read, is not whole, is for something else, or a limit steps in.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<DistanceTable<'a, S>, FileError> {
        let budget = &mut Budget::new(&self.options);
        let subject = fingerprint(KIND, self.space, &self.goals, self.name.as_deref())?;
        let mut reader = Reader::open(path.as_ref(), &subject)?;
        let mut head: [AtomicU64; 3] = Default::default();
        reader.fill(&mut head, budget)?;
        let [engine, is_mod3, max_depth] = head.map(AtomicU64::into_inner);
        let saved = usize::try_from(engine).ok().and_then(|number| SAVED_ENGINES.get(number));
        let saved = *saved.ok_or(FileError::Damaged)?;
        budget.require(reader.bytes_left().into())?;
        let reversed = &Reversed(self.space);
        let engine = match saved {
            Engine::Blocks => EngineChoice::blocks(reversed, &self.goals, true, budget)?,
            _ => Some(EngineChoice::densest(reversed, &self.goals, saved, budget)),
        };
        let mut engine = engine.ok_or(FileError::Damaged)?;
        let is_sound = engine.engine() == saved
            && is_mod3 <= self.space.is_reversible().into()
            && u128::from(max_depth) <= 64 * engine.words();
        if !is_sound {
            return Err(FileError::Damaged);
        }
        let is_mod3 = is_mod3 == 1;
        let bytes = 8 * engine.words() * u128::from(BitPlanes::count_for(is_mod3, max_depth));
        reader.expect(bytes)?;
        budget.poll()?;
        let max_depth = usize::try_from(max_depth).map_err(|_| FileError::Damaged)?;
        let mut planes = BitPlanes::new(engine.words() as u64, is_mod3, max_depth, budget)?;
        planes.planes.iter_mut().try_for_each(|plane| reader.fill(plane, budget))?;
        reader.finish()?;
        engine.prepare(budget)?;
        let table = self.table(Distances::Dense(engine, planes.kept()));
        if let Distances::Dense(_, planes) = &table.distances {
            let loaded =
                LoadedTable { builder: self, table: &table, planes, spare_steps: 0.into() };
            staleness::check(&loaded, self.space, &self.goals, self.name.as_deref(), budget)?;
        }
        Ok(table)
    }
}
