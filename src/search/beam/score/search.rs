//! The turns of a score beam.
//!
//! A turn makes each survivor of the turn before and lists its moves at once, while it is in the
//! cache. So threads share all of the user's work. A turn is cut into rounds, between which the pool
//! of moves is pruned, and a round into jobs.

use super::pace::Pace;
use super::pool::{Pool, ScoredMoves};
use super::prune::{Candidate, Crew};
use super::{Play, ScoreBeam};
use crate::engine::budget::Budget;
use crate::search::beam::checked_width;
use crate::search::beam::history::{History, LinkId};
use crate::search::beam::selection::Selection;
use crate::{Error, Limit};
use std::cmp::Reverse;
use std::hash::Hash;
use std::mem::{needs_drop, replace, swap};
use std::time::Duration;

/// How long a run that is out of time, or cancelled, may take to finish its game greedily.
const GRACE: Duration = Duration::from_millis(50);
/// The pool holds about this many moves for each place in the beam.
const MOVES_PER_PLACE: usize = 6;
/// The pool holds this many more moves, so that a narrow beam is not pruned too often.
const MIN_MOVES: usize = 2048;
/// The history has room for this many times its live moves. Moves are small, so it can be generous.
const HISTORY_GROWTH: usize = 4;
/// Several jobs for each thread even out their speeds.
const JOBS_PER_THREAD: usize = 8;
/// A job that takes less time than this is not worth handing to a thread.
const MIN_JOB_SECONDS: f64 = 40e-6;

/// A part of a round: some states to make, and the list for their moves.
pub(super) struct Job<'a, State, Move, Score, Key> {
    parents: &'a [State],
    /// The move that leads to each of `states`. The start has none.
    survivors: &'a [Candidate<Move, Score, Key>],
    states: &'a mut [State],
    first: usize,
    moves: &'a mut ScoredMoves<Move, Score, Key>,
}

impl<State, Move, Score: PartialOrd, Key> Job<'_, State, Move, Score, Key> {
    #[inline]
    pub(super) fn run(
        self,
        mut list_moves: impl FnMut(&State, &mut ScoredMoves<Move, Score, Key>),
        mut apply: impl FnMut(&State, &Move) -> State,
        mut is_stopped: impl FnMut(usize) -> bool,
    ) {
        // Neighbours in the pool share cache lines, so each is filled on the stack.
        let mut moves = replace(self.moves, ScoredMoves::new());
        for (index, slot) in self.states.iter_mut().enumerate() {
            if let Some(Candidate { parent, step, .. }) = self.survivors.get(index) {
                *slot = apply(&self.parents[*parent as usize], step);
            }
            let before = moves.generated;
            moves.parent = (self.first + index) as u32;
            moves.expanded += 1;
            list_moves(slot, &mut moves);
            if moves.generated == before {
                moves.ended.push(moves.parent);
            }
            if is_stopped(index + 1) {
                break;
            }
        }
        *self.moves = moves;
    }
}

/// Runs the jobs of a round with the user's closures, on one thread or on several.
pub(super) type RunJobs<'a, State, Move, Score, Key> =
    dyn FnMut(Vec<Job<'_, State, Move, Score, Key>>, &mut Budget<'_>) -> Result<(), Limit> + 'a;

/// Plays the game. The state of the answer is the one before its last move.
pub(super) fn play<State: Clone, Move: Clone, Score: Clone + PartialOrd, Key: Clone + Eq + Hash>(
    beam: &ScoreBeam,
    start: (State, Score),
    crew: Crew<'_, Move, Score, Key>,
    run_jobs: &mut RunJobs<'_, State, Move, Score, Key>,
) -> Result<Play<State, Move, Score>, Error> {
    let nan = Err(Error::Setting { name: "a score", expected: "an ordered value, and not NaN" });
    if start.1.partial_cmp(&start.1).is_none() {
        return nan;
    }
    let (mut width, mut limit) = (checked_width(beam.width)?, None);
    let mut pace = Pace::new(beam.limits.time);
    let mut budget = Budget::silent(&beam.limits);
    loop {
        let mut search = Search {
            beam,
            start: &start,
            crew,
            width,
            limit,
            turn: 0,
            survivors: Vec::new(),
            parents: Vec::new(),
            front: Vec::new(),
            history: History::new(HISTORY_GROWTH),
            pool: Pool::new(),
            ended: None,
        };
        let mut result = search.play(&mut pace, run_jobs, &mut budget);
        if let Err(Limit::Time | Limit::Cancelled) = result {
            (search.width, search.limit) = (1, result.err());
            budget.grant_overtime(GRACE);
            result = search.play(&mut pace, run_jobs, &mut budget);
        } else if result == Err(Limit::Memory) && search.widest() > 1 && !search.pool.has_nan {
            (width, limit) = (search.widest() / 2, result.err());
            drop(search);
            budget = budget.afresh();
            continue;
        }
        budget.stats_mut().time = pace.started.elapsed();
        return if search.pool.has_nan { nan } else { Ok(search.into_play(result, &budget)) };
    }
}

/// The end of a play: its last move, and the state and the link before that.
struct End<State, Move, Score> {
    score: Score,
    turn: usize,
    step: Option<Move>,
    parent: State,
    link: LinkId,
}

struct Search<'a, State, Move, Score, Key> {
    beam: &'a ScoreBeam,
    start: &'a (State, Score),
    crew: Crew<'a, Move, Score, Key>,
    width: usize,
    limit: Option<Limit>,
    /// How many moves lead to each of the survivors.
    turn: usize,
    survivors: Vec<Candidate<Move, Score, Key>>,
    /// The newest layer of the history.
    parents: Vec<State>,
    /// The states of the survivors, as far as they are made. The rest are stale.
    front: Vec<State>,
    history: History<Move>,
    pool: Pool<Move, Score, Key>,
    /// The best play that has run out of moves.
    ended: Option<End<State, Move, Score>>,
}

impl<State: Clone, Move: Clone, Score: Clone + PartialOrd, Key: Clone + Eq + Hash>
    Search<'_, State, Move, Score, Key>
{
    /// Plays turns until the game is over. After a limit it can go on, from the start of the turn.
    fn play(
        &mut self,
        pace: &mut Pace,
        run_jobs: &mut RunJobs<'_, State, Move, Score, Key>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let mut selected = self.width;
        while self.len() > 0 && Some(self.turn) != self.beam.turns && !self.pool.has_nan {
            if self.turn == budget.max_depth() {
                return Err(budget.depth_limit());
            }
            let turns = self.beam.turns.map(|turns| turns.min(budget.max_depth()) - self.turn);
            let (affordable, limit) = pace.width(turns, budget.expansions_left()?);
            if self.len().min(self.width) > affordable
                || (selected < self.width && self.len() == selected)
            {
                self.limit.get_or_insert(limit);
            }
            self.narrow(affordable.min(self.width));
            // The next turn may be able to afford more.
            selected = self.width.min(affordable.saturating_mul(4));
            let width = if turns == Some(1) { 1 } else { selected };
            let min_job_len = pace.states_in(MIN_JOB_SECONDS);
            let crew = self.crew.filter(|crew| self.len() / 2 >= min_job_len && !crew.0.is_alone());
            // While the beam is still growing, the times of its turns cannot be compared.
            let is_steady = self.len() < 2 * self.parents.len();
            match crew.filter(|_| is_steady) {
                Some((workers, _)) => workers.share_if_it_pays(budget, |step, budget| {
                    let (crew, generated) =
                        (crew.filter(|_| step.is_shared), budget.stats().generated);
                    self.expand(width, crew, min_job_len, run_jobs, budget)?;
                    Ok(budget.stats().generated - generated)
                })?,
                None => self.expand(width, crew, min_job_len, run_jobs, budget)?,
            }

            let ended = self.ended.as_mut().map(|end| &mut end.link);
            self.history.reserve(self.survivors.len(), ended, budget)?;
            pace.end_turn(self.len());
            if self.turn > 0 {
                self.history.push_layer(
                    self.survivors.iter().map(|it| (it.parent, it.step.clone())),
                    budget,
                )?;
            }
            swap(&mut self.survivors, &mut self.pool.kept);
            swap(&mut self.parents, &mut self.front);
            self.turn += 1;
        }
        Ok(())
    }

    /// The number of states in this turn.
    fn len(&self) -> usize {
        self.survivors.len().max(usize::from(self.turn == 0))
    }

    fn widest(&self) -> usize {
        self.len().max(self.parents.len())
    }

    fn narrow(&mut self, width: usize) {
        if self.survivors.len() > width {
            let score = |survivor: &Candidate<_, Score, _>| Reverse(survivor.score.clone());
            let mut scores = Vec::from_iter(self.survivors.iter().map(score));
            if let Some(mut best) = Selection::by_comparison(&mut scores, width) {
                self.survivors.retain(|survivor| best.keeps(score(survivor)));
            }
        }
    }

    /// Makes the front, and leaves its best `width` moves in the pool.
    fn expand(
        &mut self,
        width: usize,
        crew: Crew<'_, Move, Score, Key>,
        min_job_len: usize,
        run_jobs: &mut RunJobs<'_, State, Move, Score, Key>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let len = self.len();
        if self.front.capacity() < len {
            budget.grow(&mut self.front, len)?;
        }
        self.front.truncate(len);
        budget.note_front(len);
        self.pool.clear();
        let most_moves = width.max(len).saturating_mul(MOVES_PER_PLACE).saturating_add(MIN_MOVES);
        let mut branching =
            budget.stats().generated.div_ceil(budget.stats().expanded.max(1)) as usize;
        let (mut first, threads) = (0, crew.map_or(1, |crew| crew.0.threads()));
        while first < len {
            let held = self.pool.len();
            let mut round = (most_moves.saturating_sub(held) / branching.max(1)).max(1);
            if needs_drop::<(State, Move, Score, Key)>() {
                // The heap is measured between rounds, so it may grow only a little in one.
                budget.measure_heap()?;
                round = round.min((self.parents.len() + first) / 8 + threads);
            }
            let round = round.min(len - first);
            self.front.resize_with(self.front.len().max(first + round), || self.start.0.clone());
            let mut job_len = round;
            if threads > 1 && round / 2 >= min_job_len {
                job_len = round.div_ceil(threads * JOBS_PER_THREAD).max(min_job_len);
            }
            let jobs = round.div_ceil(job_len);
            let lists = self.pool.open(jobs, budget.bytes_left());
            let shares = self.front[first..][..round].chunks_mut(job_len).zip(lists);
            let shares = shares.zip((first..).step_by(job_len)).map(|((states, moves), first)| {
                let (parents, survivors) = (&self.parents[..], &self.survivors[first..]);
                Job { parents, survivors, states, first, moves }
            });
            let result = run_jobs(shares.collect(), budget);
            let ended = self.pool.close(jobs, budget)?.iter().flat_map(|list| &list.ended);
            let ended = first_best(&self.survivors, ended.map(|&place| place as usize));
            result?;
            self.note_end(ended);
            first += round;
            branching = (self.pool.len() - held).div_ceil(round);
            if first == len || self.pool.len() > most_moves / 4 * 3 {
                self.pool.prune(width, crew, budget)?;
            }
        }
        Ok(())
    }

    /// Offers the state at this place in the front as the answer. Returns whether it is the best.
    fn note_end(&mut self, place: Option<usize>) -> bool {
        let Some(place) = place else { return false };
        let last = self.survivors.get(place);
        let score = last.map_or(&self.start.1, |last| &last.score);
        let is_best = self.ended.as_ref().is_none_or(|best| {
            *score > best.score || (!self.beam.may_end_early && self.turn > best.turn)
        });
        if is_best {
            let parent = last.map_or(&self.start.0, |last| &self.parents[last.parent as usize]);
            self.ended = Some(End {
                score: score.clone(),
                turn: self.turn,
                step: last.map(|last| last.step.clone()),
                parent: parent.clone(),
                link: last.map_or(0, |last| self.history.id(last.parent)),
            });
        }
        is_best
    }

    fn into_play(
        mut self,
        result: Result<(), Limit>,
        budget: &Budget<'_>,
    ) -> Play<State, Move, Score> {
        let is_alive = self.note_end(first_best(&self.survivors, 0..self.len()));
        let End { score, step, parent, link, .. } =
            self.ended.expect("a play is alive or has ended");
        let mut moves = self.history.path_to(link);
        moves.extend(step);
        Play {
            score,
            moves,
            state: parent,
            is_complete: if is_alive { result.is_ok() } else { self.beam.may_end_early },
            limit: self.limit.or(result.err()),
            stats: *budget.stats(),
        }
    }
}

/// Returns the first of these places with the highest score.
fn first_best<Move, Score: PartialOrd, Key>(
    survivors: &[Candidate<Move, Score, Key>],
    places: impl Iterator<Item = usize>,
) -> Option<usize> {
    places.reduce(
        |best, next| if survivors[next].score > survivors[best].score { next } else { best },
    )
}
