use super::bitmap::Bitmap;
use super::blocks::Blocks;
use super::crew::{Alone, Crew, Team};
use super::plan::{HASHED_STATE_BYTES, Plan, Reach};
use super::{CensusReport, Engine, Sweep, hashed, ones};
use crate::meter::{Controls, Meter, control_methods};
use crate::store::{Graph, Packed, Plain};
use crate::workers::Workers;
use crate::{Limit, SearchSpace};
use std::collections::BinaryHeap;
use std::fmt;
use std::sync::{Mutex, PoisonError};

/// A layer this small is noted as it passes, in case it turns out to be the last.
const SMALL_LAYER: u64 = 1 << 12;

/// Counts the states at each depth from some starts. It is right on directed spaces too.
///
/// ```
/// use searchspace::{Census, puzzles::SlidingPuzzle};
///
/// let puzzle = SlidingPuzzle::eight();
/// let report = Census::new(&puzzle, [puzzle.solved()]).keep_farthest(10).run();
/// assert_eq!((report.total(), report.max_depth()), (181_440, Some(31)));
/// assert!(report.farthest().contains(&puzzle.parse("867 254 3x1")?));
/// # Ok::<(), searchspace::Error>(())
/// ```
pub struct Census<'a, S: SearchSpace> {
    space: &'a S,
    starts: Vec<S::State>,
    engine: Option<Engine>,
    farthest: usize,
    threads: usize,
    /// Chosen where the bounds for threads are known to hold, or not to be needed.
    run: fn(&Self) -> CensusReport<S::State>,
    controls: Controls<'a>,
}

impl<'a, S: SearchSpace> Census<'a, S> {
    /// A census on the calling thread, with every one of `starts` at depth 0.
    pub fn new(space: &'a S, starts: impl IntoIterator<Item = S::State>) -> Self {
        let (starts, controls) = (starts.into_iter().collect(), Controls::default());
        Self {
            space,
            starts,
            engine: None,
            farthest: 0,
            threads: 1,
            run: |census| census.run_with(&Alone::new()),
            controls,
        }
    }

    control_methods!('a);

    /// Uses this many threads, up to 256. 0 means one for each core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self
    where
        S: Sync,
        S::State: Send + Sync,
    {
        Self { threads, run: |census| census.run_with(&Team(Workers::new(census.threads))), ..self }
    }

    /// Forces an engine. If the space does not allow it, the next plainer one runs.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// Keeps up to `max_states` of the states at the greatest depth. Which ones, and in what
    /// order, depends on the engine alone. If that layer has thousands of states, this can take a
    /// second sweep.
    #[must_use]
    pub fn keep_farthest(self, max_states: usize) -> Self {
        Self { farthest: max_states, ..self }
    }

    /// A lower bound on the memory that the census takes, where one is known beforehand: for sliding
    /// boards, and the other built-in puzzles of up to 40 distinct signs. With less, it counts the
    /// layers that fit. The dense engines take only their counts and some buffers on top.
    pub fn bytes_needed(&self) -> Option<u128> {
        let reach = Reach::new(self.space, &self.starts);
        let plan = Plan::densest(
            self.space,
            &self.starts,
            self.engine.unwrap_or(Engine::Blocks),
            usize::MAX,
        );
        let hashed = HASHED_STATE_BYTES * u128::from(reach.least);
        match (plan.engine(), self.engine) {
            _ if reach.least == 0 => None,
            (Engine::Hashed, _) => Some(hashed),
            (_, Some(_)) => Some(plan.bytes()),
            (_, None) => Some(plan.bytes().min(hashed)),
        }
    }

    /// Takes the census.
    ///
    /// # Panics
    /// As [`Searcher::search`](crate::Searcher::search).
    pub fn run(&self) -> CensusReport<S::State> {
        (self.run)(self)
    }

    fn run_with<C>(&self, crew: &C) -> CensusReport<S::State>
    where
        C: Crew<Plain<&'a S>> + Crew<Packed<'a, S::State, S::Move>>,
    {
        let meter = &mut Meter::new(&self.controls);
        let reach = Reach::new(self.space, &self.starts);
        meter.total = reach.most;
        let mut tally = Tally {
            counts: Vec::new(),
            farthest: Vec::new(),
            wanted: self.farthest,
            most: reach.most.unwrap_or(u64::MAX),
            engine: Engine::Hashed,
        };
        let result = if S::HAS_LAYOUT
            && let Some(graph) = Packed::new(self.space, &self.starts)
        {
            self.count(&graph, crew, &reach, &mut tally, meter)
        } else {
            self.count(&Plain(self.space), crew, &reach, &mut tally, meter)
        };
        let (stats, Tally { counts, farthest, engine, .. }) = (meter.finish(), tally);
        let farthest = if result.is_ok() { farthest } else { Vec::new() };
        CensusReport {
            counts,
            farthest,
            stopped_by: result.err(),
            engine,
            peak_bytes: stats.peak_bytes,
            time: stats.time,
        }
    }

    fn count<G: Graph<State = S::State>>(
        &self,
        graph: &G,
        crew: &impl Crew<G>,
        reach: &Reach,
        tally: &mut Tally<S::State>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        let roots = graph.nodes(&self.starts);
        let default = if reach.is_few() { Engine::Hashed } else { Engine::Blocks };
        let mut plan =
            Plan::densest(self.space, &self.starts, self.engine.unwrap_or(default), meter.room());
        if self.engine.is_none() {
            if plan.bytes() > meter.room() as u128 || plan.is_too_sparse(reach, meter.max_bytes) {
                plan = Plan::Hashed;
            } else if let Some(bytes) = plan.trial_bytes(meter) {
                let max_bytes = std::mem::replace(&mut meter.max_bytes, bytes);
                let trial = meter.scope(|meter| tally.hashed(graph, crew, &roots, meter));
                meter.max_bytes = max_bytes;
                if trial != Err(Limit::Memory) {
                    return trial;
                }
                meter.charge(tally.counts.capacity() * size_of::<u64>())?;
                meter.stats.expanded = 0;
            }
        }
        tally.engine = plan.engine();
        match plan {
            Plan::Hashed => tally.hashed(graph, crew, &roots, meter),
            Plan::Bitmap { ranks } => {
                let positions =
                    tally.dense(meter, |meter| Bitmap::new(graph, crew, ranks, &roots, meter))?;
                tally.keep(
                    positions.into_iter().map(|rank| graph.state(&graph.unrank(rank))),
                    |state| self.space.heap_bytes(state),
                    meter,
                )
            }
            Plan::Blocks(mut puzzle) => {
                meter.charge(puzzle.atlas.table_bytes())?;
                puzzle.atlas.tabulate();
                let positions = tally
                    .dense(meter, |meter| Blocks::new(&puzzle.atlas, crew.workers(), meter))?;
                let states = self
                    .space
                    .layout()
                    .into_iter()
                    .flat_map(|layout| positions.iter().map(move |&at| (layout, at)));
                tally.keep(
                    states.map(|(layout, at)| layout.codec.state(puzzle.cells(at))),
                    |state| self.space.heap_bytes(state),
                    meter,
                )
            }
        }
    }
}

/// The results so far. An engine that starts over adds to the counts only once it has caught up.
struct Tally<State> {
    counts: Vec<u64>,
    farthest: Vec<State>,
    wanted: usize,
    most: u64,
    engine: Engine,
}

impl<State> Tally<State> {
    fn hashed<G: Graph<State = State>>(
        &mut self,
        graph: &G,
        crew: &impl Crew<G>,
        roots: &[G::Node],
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        let tree = hashed::sweep(graph, crew, roots, self.most, meter, |count, meter| {
            meter.push(&mut self.counts, count.into())
        })?;
        let last_layer =
            tree.len() - self.counts.last().map_or(0, |&count| count as u32)..tree.len();
        for id in last_layer.take(self.wanted) {
            meter.tick(1)?;
            meter.charge_heap(graph.heap_bytes(&tree.nodes[id]))?;
            meter.push(&mut self.farthest, graph.state(&tree.nodes[id]))?;
        }
        Ok(())
    }

    /// Counts the layers, and returns the positions of the farthest states wanted.
    fn dense<W: Sweep>(
        &mut self,
        meter: &mut Meter<'_>,
        start: impl Fn(&mut Meter<'_>) -> Result<W, Limit>,
    ) -> Result<Vec<u64>, Limit> {
        self.farthest.clear();
        let (wanted, most, mut found, mut positions) = (self.wanted, self.most, 0, None);
        meter.scope(|meter| {
            start(meter)?.for_each_layer(most, meter, |sweep, depth, meter| {
                if depth == self.counts.len() {
                    meter.push(&mut self.counts, sweep.front())?;
                }
                found += sweep.front();
                let is_worth_noting = wanted > 0 && (sweep.front() <= SMALL_LAYER || found == most);
                positions =
                    is_worth_noting.then(|| front_positions(sweep, wanted, meter)).transpose()?;
                Ok(())
            })
        })?;
        if positions.is_none() && wanted > 0 {
            meter.stats.expanded = 0;
            meter.scope(|meter| {
                start(meter)?.for_each_layer(found, meter, |sweep, depth, meter| {
                    if depth + 1 == self.counts.len() {
                        positions = Some(front_positions(sweep, wanted, meter)?);
                    }
                    Ok(())
                })
            })?;
        }
        Ok(positions.unwrap_or_default())
    }

    fn keep(
        &mut self,
        states: impl Iterator<Item = State>,
        heap_bytes: impl Fn(&State) -> usize,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        for state in states {
            meter.tick(1)?;
            meter.charge(size_of::<u64>() + heap_bytes(&state))?;
            meter.push(&mut self.farthest, state)?;
        }
        Ok(())
    }
}

fn front_positions(
    sweep: &impl Sweep,
    wanted: usize,
    meter: &mut Meter<'_>,
) -> Result<Vec<u64>, Limit> {
    meter.scope(|meter| {
        let mut positions = Vec::new();
        meter.grow(&mut positions, sweep.front().min(wanted as u64) as usize)?;
        // The lowest are kept, whichever thread comes first.
        let shared = Mutex::new(BinaryHeap::from(positions));
        sweep.visit_front(meter, &|word, bits| {
            let mut lowest = shared.lock().unwrap_or_else(PoisonError::into_inner);
            for position in ones(bits.into()).map(|bit| (64 * word + bit) as u64) {
                if lowest.len() < wanted {
                    lowest.push(position);
                } else if let Some(mut highest) = lowest.peek_mut().filter(|top| **top > position) {
                    *highest = position;
                }
            }
        })?;
        let mut positions = shared.into_inner().unwrap_or_else(PoisonError::into_inner).into_vec();
        positions.sort_unstable();
        Ok(positions)
    })
}

impl<S: SearchSpace> Clone for Census<'_, S> {
    fn clone(&self) -> Self {
        Self { starts: self.starts.clone(), controls: self.controls.clone(), ..*self }
    }
}

impl<S: SearchSpace<State: fmt::Debug>> fmt::Debug for Census<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Census");
        fields
            .field("starts", &self.starts)
            .field("engine", &self.engine)
            .field("threads", &self.threads);
        fields.field("limits", &self.controls).finish_non_exhaustive()
    }
}
