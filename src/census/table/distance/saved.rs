//! A distance table in a file. `docs/formats.md` specifies the payload.

use super::{DistanceTable, DistanceTableBuilder, Distances, HashedDistances};
use crate::census::table::file::{self, FileError, Reader};
use crate::census::table::fingerprint::{UNRANKED, fingerprint};
use crate::census::table::staleness::{Loaded, stale};
use crate::census::{Engine, EngineChoice};
use crate::engine::bits::ones;
use crate::engine::budget::Budget;
use crate::engine::planes::BitPlanes;
use crate::space::Reversed;
use crate::space::promises::{Mirror, check_table};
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
    /// The `save` of every table follows symbolic links, and keeps a file's permissions and, if it
    /// may, its owner. Access lists and extended attributes are not copied, and other hard links keep
    /// the old contents. Saving onto a directory, device or pipe fails.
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

    /// Returns the planes that `engine` would have filled. They do not use huge pages, so only
    /// the pages that hold a state take memory.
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

    /// Promises that your space has the moves and ranks that it had when the table was saved, so
    /// that [`load`](Self::load) only reads the file. If it has not, the table gives wrong answers.
    #[must_use]
    pub fn assume_unchanged(mut self) -> Self {
        self.is_unchanged = true;
        self
    }

    /// Reads the table that [`DistanceTable::save`] wrote for this space and these goals.
    ///
    /// A built-in puzzle is known by its moves, which the file holds. For a space of your own,
    /// every entry is tested by a sweep, which takes about the time and memory of building the
    /// table. [`assume_unchanged`](Self::assume_unchanged) skips that.
    ///
    /// # Errors
    /// If the file cannot be read or is not whole, or a limit steps in. [`FileError::OtherPuzzle`]
    /// if it is for something else, or does not fit the space as it is today.
    ///
    /// # Panics
    /// As [`build`](Self::build).
    pub fn load(&self, path: impl AsRef<Path>) -> Result<DistanceTable<'a, S>, FileError> {
        let budget = &mut Budget::new(&self.options);
        let subject = fingerprint(KIND, self.space, &self.goals, self.name.as_deref())?;
        let mut reader = Reader::open(path.as_ref(), &subject)?;
        let mut head = [0u64; 3];
        reader.fill(&mut head, budget)?;
        let [engine, is_mod3, max_depth] = head;
        let saved = usize::try_from(engine).ok().and_then(|number| SAVED_ENGINES.get(number));
        let saved = *saved.ok_or(FileError::Damaged)?;
        budget.require(reader.bytes_left().into())?;
        let reversed = &Reversed(self.space);
        let engine = match saved {
            Engine::Blocks => EngineChoice::blocks(reversed, &self.goals, true, budget)?,
            _ => Some(EngineChoice::densest(reversed, &self.goals, saved, true, budget)),
        };
        let mut engine = engine.ok_or(FileError::Damaged)?;
        let (name, is_own) = (self.name.as_deref(), self.space.encoding().is_none());
        if is_own && is_mod3 == 1 && !self.space.is_reversible() {
            return Err(stale(name));
        }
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
        if is_own && !self.is_unchanged {
            budget.require_unit_costs(self.space.has_unit_costs())?;
            let loaded = Loaded {
                name,
                holds: &|word, bits, depth| planes.holds(word, bits, depth as usize),
                entries: planes.entries(),
                least_cost: 0,
                greatest_cost: Some(max_depth as u64),
            };
            loaded.check((self.space, &self.goals), self.sweep.1, self.threads, budget)?;
            check_table(self.space, &self.goals, Mirror::Ends, budget);
        }
        Ok(self.table(Distances::Dense(engine, planes.kept())))
    }
}
