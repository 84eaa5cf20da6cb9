//! The steps of one run: a layer, a look for the goal, a checkpoint, and the path.

use super::buckets::Buckets;
use super::children::Cache;
use super::exchange::exchange;
use super::shard::{Shard, Tally};
use super::spool::Storage;
use super::threads::{Crew, Function};
use crate::FileError;
use crate::census::external::{ExternalLayers, Failure, Folder, Job, Ledger, PartRecord};
use crate::engine::budget::Budget;
use crate::engine::clock::Instant;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

/// A finished layer makes a checkpoint if the last one is this old. Thin layers would otherwise
/// spend all their time waiting for the disk. The unit tests get one for each layer.
const CHECKPOINT_PERIOD: Duration = Duration::from_millis(if cfg!(test) { 0 } else { 500 });
/// Work that takes less time than this, in seconds, is not worth starting threads for.
const MIN_SHARED_SECONDS: f64 = 1e-3;

/// A space, as the engine sees it.
pub(crate) struct Model<'a> {
    pub(crate) starts: &'a [Vec<u8>],
    /// Emits the children of a state.
    pub(crate) moves: Function<'a>,
    /// Emits anything if the state is a goal. It is `None` for a census.
    pub(crate) goal_test: Option<Function<'a>>,
    pub(crate) name: &'a str,
    /// Whether the space is known to be the one that wrote the folder.
    pub(crate) is_unchanged: bool,
}

/// What the last layer took for each state that it expanded. It is the forecast for the next.
pub(super) struct Pace {
    seconds: f64,
    /// The size of the candidates. All processes have the same figure.
    load: u64,
}

impl Pace {
    /// Returns the threads for work on this number of `states`.
    pub(super) fn crew<'c>(
        &self,
        states: u64,
        storage: &Storage<'_>,
        expanded: &'c AtomicU64,
    ) -> Crew<'c> {
        let is_long = states as f64 * self.seconds >= MIN_SHARED_SECONDS;
        Crew { threads: if is_long { storage.plan.shards.len() } else { 1 }, expanded }
    }
}

pub(super) struct Search<'a> {
    pub(super) job: Job<'a>,
    pub(super) model: &'a Model<'a>,
    pub(super) storage: &'a Storage<'a>,
    /// Its engine word is 1 if the census is complete, and else 0.
    pub(super) ledger: Ledger,
    /// The sum of the counts.
    pub(super) states: u64,
    pub(super) shards: Vec<Shard<'a>>,
    /// The candidates that each shard has generated, and last those from other processes.
    candidates: Vec<Buckets<'a>>,
    cache: Cache,
    /// The first goal in the order of depth and fingerprint, and its depth.
    pub(super) goal: Option<(Vec<u8>, usize)>,
    pub(super) pace: Pace,
    pub(super) expanded: AtomicU64,
    /// The numbers of parts and of layers that earlier runs have written.
    old_parts: usize,
    old_layers: usize,
    /// When the last checkpoint was made, and whether the ledger has changed since.
    saved: Instant,
    is_saved: bool,
    /// The memory that is reserved in the budget.
    reserved: usize,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        job: Job<'a>,
        model: &'a Model<'a>,
        storage: &'a Storage<'a>,
        ledger: Ledger,
    ) -> Self {
        let shards = storage.plan.shards.clone();
        Self {
            job,
            model,
            storage,
            states: ledger.counts.iter().sum(),
            candidates: Vec::from_iter((0..=shards.len()).map(|_| Buckets::new(storage))),
            shards: Vec::from_iter(shards.map(|index| Shard::new(storage, index, &ledger))),
            cache: Cache::default(),
            goal: None,
            pace: Pace { seconds: 1e-6, load: 256 },
            expanded: AtomicU64::new(0),
            old_parts: ledger.parts.len(),
            old_layers: ledger.counts.len(),
            saved: Instant::now(),
            is_saved: true,
            reserved: 0,
            ledger,
        }
    }

    pub(super) fn is_complete(&self) -> bool {
        self.ledger.engine_word == 1
    }

    /// Fills the buckets with the children of the last layer, which has `front` states.
    fn generate(&mut self, front: u64, budget: &mut Budget<'_>) -> Result<(), Failure> {
        let Self { job, model, storage, cache, expanded, .. } = self;
        let plan = &storage.plan;
        let load = front.saturating_mul(self.pace.load) / plan.all_shards as u64;
        let buckets = plan.all_shards * plan.buckets_for(load, plan.all_shards);
        self.candidates.iter_mut().for_each(|candidates| candidates.reset(buckets));
        self.shards.iter_mut().for_each(|shard| shard.tally = Tally::default());
        cache.fit(front, plan)?;
        let (own, inbox) = self.candidates.split_at_mut(self.shards.len());
        if let Some(depth) = self.ledger.counts.len().checked_sub(1) {
            let (layer, cache, expanded) = ((depth, self.states), &*cache, &*expanded);
            self.pace.crew(front, storage, expanded).each_with(
                &model.moves,
                self.shards.iter_mut().zip(&mut *own),
                budget,
                |(shard, buckets), moves, tick| {
                    shard.expand(layer, (cache, buckets), moves, expanded, tick)
                },
            )?;
        } else if job.peers.rank() == 0 {
            self.shards[0].seed(model.starts, cache, &mut own[0])?;
        }
        // A user's function that fails cancels the token and emits nothing, so states may be missing.
        budget.check_cancelled()?;
        exchange(own, &mut inbox[0], plan.message_bytes, job.peers, budget)
    }

    /// Finds the next layer, and returns whether a checkpoint is due.
    fn advance(&mut self, budget: &mut Budget<'_>) -> Result<bool, Failure> {
        let started = Instant::now();
        let front = self.ledger.counts.last().copied().unwrap_or(self.model.starts.len() as u64);
        budget.reserve(&mut self.ledger.counts)?;
        self.generate(front, budget)?;
        let (crew, sources) =
            (self.pace.crew(front, self.storage, &self.expanded), &self.candidates);
        crew.each(self.shards.iter_mut(), budget, |shard, tick| shard.sift(sources, tick))?;
        self.reserve(budget)?;

        let now = Instant::now();
        let sum = |count: fn(&Tally) -> u64| self.shards.iter().map(|it| count(&it.tally)).sum();
        let is_due = now - self.saved >= CHECKPOINT_PERIOD;
        let mut sums =
            [sum(|it| it.states), sum(|it| it.generated), sum(|it| it.load), is_due.into()];
        // From here on nothing fails, so all processes count the layer as finished, or none does.
        self.job.peers.sum(&mut sums)?;
        let [gain, generated, load, are_due] = sums;
        for Shard { log, tally, .. } in &mut self.shards {
            tally.digests.add_to(&mut log.record);
            log.finish_layer();
        }
        match gain {
            0 => self.ledger.engine_word = 1,
            _ => self.ledger.counts.push(gain),
        }
        self.states += gain;
        self.is_saved = false;
        let front = front.max(1);
        self.pace =
            Pace { seconds: (now - started).as_secs_f64() / front as f64, load: load / front };
        budget.count_generated(generated);
        Ok(are_due > 0)
    }

    /// Brings the reservation up to date. The plan keeps it within the limit.
    pub(super) fn reserve(&mut self, budget: &mut Budget<'_>) -> Result<(), Failure> {
        let shards: usize = self.shards.iter().map(Shard::bytes).sum();
        let candidates: usize = self.candidates.iter().map(Buckets::bytes).sum();
        budget.release(self.reserved);
        self.reserved = shards + candidates + self.cache.bytes() + self.storage.bytes();
        Ok(budget.reserve_bytes(self.reserved)?)
    }

    /// Makes the finished layers the state of the folder.
    pub(super) fn checkpoint(&mut self) -> Result<(), Failure> {
        let Some(folder) = self.job.folder.filter(|_| !self.is_saved) else { return Ok(()) };
        let plan = &self.storage.plan;
        let mut words = vec![[0; PartRecord::WORDS]; plan.all_shards];
        for (shard, words) in self.shards.iter_mut().zip(&mut words[plan.shards.clone()]) {
            shard.log.sync()?;
            *words = shard.log.record.to_words();
        }
        // Only its owner has written a part's record, so the sum is that record.
        self.job.peers.sum(words.as_flattened_mut())?;
        self.ledger.parts.truncate(self.old_parts);
        self.ledger.parts.extend(words.iter().map(PartRecord::from_words));
        let keep_parts = || self.shards.iter_mut().for_each(|shard| shard.log.keep());
        folder.publish(&self.ledger, self.job.peers, keep_parts)?;
        (self.saved, self.is_saved) = (Instant::now(), true);
        Ok(())
    }

    /// Tests the states at `depth`, unless a goal is known already.
    pub(super) fn look_for_goal(
        &mut self,
        depth: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        if let (Some(goal_test), None) = (&self.model.goal_test, &self.goal) {
            self.goal = self.find(depth, goal_test, None, budget)?.map(|goal| (goal, depth));
            budget.count_goal_tests(self.ledger.counts[depth]);
            // A finished layer is not yet a tested one, so only this place may vouch for a depth.
            if self.goal.is_none() {
                budget.stats_mut().depth = Some(depth);
            }
        }
        Ok(())
    }

    /// Returns the state with the least fingerprint among those at `depth` for which `function`
    /// emits `wanted`. So the answer does not depend on the number of shards.
    fn find(
        &mut self,
        depth: usize,
        function: &Function<'_>,
        wanted: Option<&[u8]>,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Vec<u8>>, Failure> {
        let lowest = &AtomicUsize::new(usize::MAX);
        let crew = self.pace.crew(self.ledger.counts[depth], self.storage, &self.expanded);
        crew.each_with(function, self.shards.iter_mut(), budget, |shard, function, tick| {
            shard.find(depth, (function, wanted), lowest, tick)
        })?;
        budget.check_cancelled()?;
        self.job.peers.first(self.shards.iter_mut().find_map(|shard| shard.found.take()))
    }

    /// Returns the states from a start to the goal, if one was found. No state stores its parent,
    /// so each layer is expanded again until a parent turns up.
    pub(super) fn path(
        &mut self,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Vec<Vec<u8>>>, Failure> {
        let Some((goal, length)) = self.goal.take() else { return Ok(None) };
        let mut states = vec![goal];
        for depth in (0..length).rev() {
            let child = states.last().map(Vec::as_slice);
            let parent = self.find(depth, &self.model.moves, child, budget)?;
            // If an earlier run has stored the child, the folder is at fault, and not the space.
            let missing = || match self.job.folder.filter(|_| depth + 1 < self.old_layers) {
                Some(folder) => self.stale(folder),
                None => budget.missing_move().into(),
            };
            states.push(parent.ok_or_else(missing)?);
        }
        states.reverse();
        Ok(Some(states))
    }

    /// Returns the refusal of a folder whose states do not follow from the space's moves.
    pub(super) fn stale(&self, folder: &Folder) -> Failure {
        let found = format!("{}, with other moves or bytes", self.model.name);
        folder.refusal(FileError::OtherPuzzle { found })
    }
}

impl ExternalLayers for Search<'_> {
    fn counts(&self) -> &[u64] {
        &self.ledger.counts
    }

    fn add_layer(&mut self, budget: &mut Budget<'_>) -> Result<(), Failure> {
        if self.is_complete() || self.goal.is_some() {
            return Ok(());
        }
        let is_due = self.advance(budget)?;
        if is_due {
            self.checkpoint()?;
        }
        if !self.is_complete() {
            self.look_for_goal(self.ledger.counts.len() - 1, budget)?;
        }
        *self.expanded.get_mut() = 0;
        budget.set_expanded_elsewhere(0);
        Ok(())
    }
}
