use super::planes::Planes;
use super::{Cells, DistanceTable};
use crate::file::{FileError, Reader};
use crate::meter::{Controls, Meter, control_methods};
use crate::space::Reversed;
use crate::store::{Graph, Packed, Plain};
use crate::sweep::bitmap::Bitmap;
use crate::sweep::blocks::Blocks;
use crate::sweep::crew::{Alone, Crew, Team};
use crate::sweep::plan::{HASHED_STATE_BYTES, Plan, Reach};
use crate::sweep::{Engine, hashed};
use crate::workers::Workers;
use crate::{Error, Limit, Predecessors, SearchSpace};
use std::sync::atomic::AtomicU64;
use std::{fmt, path::Path};

const SMALL_TABLE_BYTES: u128 = 16 << 20;

type Swept<State> = Result<Cells<State>, Error>;

/// The settings for a [`DistanceTable`], which can then be built or loaded.
///
/// ```
/// use searchspace::puzzles::{Perestanovka, Rule};
/// use searchspace::{DistanceTable, Error, Limits};
///
/// let game = Perestanovka::new(15, Rule::Forward)?;
/// let builder = DistanceTable::builder(&game, [game.start()]).limits(Limits::new().memory(1 << 30));
/// assert!(matches!(builder.build(), Err(Error::TooLarge { .. })));
/// # Ok::<(), Error>(())
/// ```
pub struct DistanceTableBuilder<'a, 'c, S: SearchSpace> {
    space: &'a S,
    goals: Vec<S::State>,
    name: Option<String>,
    engine: Option<Engine>,
    threads: usize,
    /// Chosen where the bounds for threads are known to hold, or not to be needed.
    sweep: fn(&Self, &mut Meter<'_>) -> Swept<S::State>,
    controls: Controls<'c>,
}

impl<'a, 'c, S: Predecessors> DistanceTableBuilder<'a, 'c, S> {
    pub(super) fn new(space: &'a S, goals: Vec<S::State>) -> Self {
        let sweep =
            |builder: &Self, meter: &mut Meter<'_>| builder.sweep_with(&Alone::new(), meter);
        Self {
            space,
            goals,
            name: None,
            engine: None,
            threads: 1,
            sweep,
            controls: Controls::default(),
        }
    }

    control_methods!('c);

    /// Uses this many threads, up to 256. 0 means one for each core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self
    where
        S: Sync,
        S::State: Send + Sync,
    {
        Self {
            threads,
            sweep: |builder, meter| builder.sweep_with(&Team(Workers::new(builder.threads)), meter),
            ..self
        }
    }

    /// Forces an engine. If the space does not allow it, the next plainer one runs.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// Names a space of your own, so that its table can be saved and loaded. A file opens only
    /// under the name that it was saved with, so change the name when the moves or ranks change.
    /// The built-in puzzles describe themselves.
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Sweeps backward from the goals. Building takes about two more bits a state than the table.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if the table is known not to fit, before anything is allocated, and
    /// [`Error::Stopped`] if a limit steps in later.
    pub fn build(&self) -> Result<DistanceTable<'a, S>, Error> {
        Ok(self.table((self.sweep)(self, &mut Meter::new(&self.controls))?))
    }

    /// Reads the table that [`DistanceTable::save`] wrote for this space and these goals.
    ///
    /// # Errors
    /// If the file cannot be read, is not whole, is for something else, or does not fit in memory.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<DistanceTable<'a, S>, FileError> {
        let meter = &mut Meter::new(&self.controls);
        let mut reader = Reader::open(
            path.as_ref(),
            &super::subject(self.space, &self.goals, self.name.as_deref())?,
        )?;
        let mut head: [AtomicU64; 3] = Default::default();
        reader.fill(&mut head, meter)?;
        let [engine, is_cyclic, max_depth] = head.map(AtomicU64::into_inner);
        let engine = *super::SAVED_ENGINES.get(engine as usize).ok_or(FileError::Damaged)?;
        let mut plan = Plan::densest(&Reversed(self.space), &self.goals, engine, usize::MAX);
        let is_sound = plan.engine() == engine
            && is_cyclic <= self.space.is_reversible().into()
            && u128::from(max_depth) <= 64 * plan.words();
        if !is_sound {
            return Err(FileError::Damaged);
        }
        let bytes = 8 * plan.words() * u128::from(Planes::count_for(is_cyclic == 1, max_depth));
        reader.expect(bytes)?;
        meter.require(bytes)?;
        let mut planes =
            Planes::new(plan.words() as u64, is_cyclic == 1, max_depth as usize, meter)?;
        planes.planes.iter_mut().try_for_each(|plane| reader.fill(plane, meter))?;
        reader.finish()?;
        if let Plan::Blocks(puzzle) = &mut plan {
            puzzle.atlas.tabulate();
        }
        Ok(self.table(Cells::Dense(plan, planes.kept())))
    }

    fn table(&self, cells: Cells<S::State>) -> DistanceTable<'a, S> {
        DistanceTable {
            space: self.space,
            goals: self.goals.clone(),
            name: self.name.clone(),
            cells,
        }
    }

    fn sweep_with<C>(&self, crew: &C, meter: &mut Meter<'_>) -> Swept<S::State>
    where
        C: Crew<Plain<Reversed<&'a S>>> + Crew<Packed<'a, S::State, S::Move>>,
    {
        let (reversed, is_cyclic) = (Plain(Reversed(self.space)), self.space.is_reversible());
        let (reach, mut plan) = (
            Reach::new(self.space, &self.goals),
            Plan::densest(
                &reversed.0,
                &self.goals,
                self.engine.unwrap_or(Engine::Blocks),
                meter.room(),
            ),
        );
        let most = reach.most.unwrap_or(u64::MAX);
        meter.total = reach.most;
        let needed = plan.bytes() + 8 * plan.words() * u128::from(Planes::count_for(is_cyclic, 0));
        // Only a dense table can be saved, so a sparse one is hashed only if it is large.
        if self.engine.is_none()
            && needed > SMALL_TABLE_BYTES.min(meter.room() as u128)
            && plan.is_too_sparse(&reach, meter.max_bytes)
        {
            plan = Plan::Hashed;
        }
        if let Plan::Hashed = plan {
            meter.require(HASHED_STATE_BYTES * u128::from(reach.least))?;
            let mut ends = Vec::new();
            let tree = hashed::sweep(&reversed, crew, &self.goals, most, meter, |count, meter| {
                let end = ends.last().unwrap_or(&0) + count;
                meter.push(&mut ends, end)
            })?;
            return Ok(Cells::Hashed { tree: Box::new(tree), ends, bytes: meter.bytes() });
        }
        meter.require(needed)?;
        let mut planes = Planes::new(plan.words() as u64, is_cyclic, 0, meter)?;
        match &mut plan {
            Plan::Blocks(puzzle) => {
                meter.charge(puzzle.atlas.table_bytes())?;
                puzzle.atlas.tabulate();
                let workers = Crew::<Plain<Reversed<&S>>>::workers(crew);
                planes.fill(Blocks::new(&puzzle.atlas, workers, meter)?, most, meter)?;
            }
            _ => {
                if S::HAS_LAYOUT
                    && let Some(packed) = Packed::new(self.space, &self.goals)
                {
                    self.fill_by_rank(&packed.backward(), crew, &mut planes, most, meter)?
                } else {
                    self.fill_by_rank(&reversed, crew, &mut planes, most, meter)?
                }
            }
        }
        Ok(Cells::Dense(plan, planes.kept()))
    }

    fn fill_by_rank<G: Graph<State = S::State>>(
        &self,
        graph: &G,
        crew: &impl Crew<G>,
        planes: &mut Planes,
        most: u64,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        let ranks = graph.rank_count(&[]).unwrap_or(0);
        planes.fill(Bitmap::new(graph, crew, ranks, &graph.nodes(&self.goals), meter)?, most, meter)
    }
}

impl<S: SearchSpace> Clone for DistanceTableBuilder<'_, '_, S> {
    fn clone(&self) -> Self {
        Self {
            goals: self.goals.clone(),
            name: self.name.clone(),
            controls: self.controls.clone(),
            ..*self
        }
    }
}

impl<S: SearchSpace<State: fmt::Debug>> fmt::Debug for DistanceTableBuilder<'_, '_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("DistanceTableBuilder");
        fields
            .field("goals", &self.goals)
            .field("engine", &self.engine)
            .field("threads", &self.threads);
        fields.field("limits", &self.controls).finish_non_exhaustive()
    }
}
