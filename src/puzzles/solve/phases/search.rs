//! The search across the phases, which accepts a longer early phase for a shorter total.
//!
//! A round is a beam search with a layer for each phase. From all the positions that one phase has
//! left, the next finds a number of solutions, those with the least total length first. Each round is
//! wider than the one before. Once there is a length to beat, the last phase tries each position as
//! soon as it is found. With two phases, that is Kociemba's method.

use super::phase::{Context, Phase};
use super::views::{Premoves, View};
use crate::Limit;
use crate::engine::interface::{Budget, HasBudget, Instant};
use crate::puzzles::group::points::{Points, then};
use std::time::Duration;

/// The number of solutions that the first round takes from each phase.
const FIRST_WIDTH: usize = 8;
/// Each round is this many times as wide as the one before.
const WIDENING: usize = 4;

/// The moves of some phases, and the position that they lead to in one view of the start.
#[derive(Clone)]
pub(super) struct PartialSolution {
    view: usize,
    /// How many of the first moves are premoves.
    premoves: usize,
    word: Vec<u32>,
    places: Points,
    /// A lower bound on the total length at the end of the next phase.
    bound: usize,
}

impl PartialSolution {
    pub(super) fn new(view: usize, places: Points) -> Self {
        Self { view, premoves: 0, word: Vec::new(), places, bound: 0 }
    }

    pub(super) fn bytes(&self) -> usize {
        3 * size_of::<Self>() + (self.word.capacity() + self.places.len()) * size_of::<u32>()
    }

    /// Turns a whole solution of its view into one of the start itself.
    pub(super) fn into_moves(mut self, views: &[View]) -> Vec<u32> {
        self.word.rotate_left(self.premoves);
        views[self.view].restore(&self.word)
    }
}

pub(super) struct Search<'a> {
    context: Context<'a>,
    /// The work after which a phase gives up, if there is no solution yet.
    max_work: u64,
    pub(super) best: Option<PartialSolution>,
    /// The greatest length that is still wanted.
    max_length: usize,
    /// How many solutions of each phase the next round takes.
    width: usize,
    /// Whether the last round has left out any solution of a phase.
    pub(super) is_incomplete: bool,
    /// The index of the phase that was searched last.
    pub(super) last_phase: usize,
    /// When the improving began, and the time for it.
    improving: Option<(Instant, Duration)>,
}

impl<'a> Search<'a> {
    pub(super) fn new(context: Context<'a>, max_work: u64, max_length: usize) -> Self {
        let (best, width, improving) = (None, FIRST_WIDTH, None);
        Self {
            context,
            max_work,
            best,
            max_length,
            width,
            is_incomplete: true,
            last_phase: 0,
            improving,
        }
    }

    /// Runs rounds until one finds a solution. That is the first round, unless a limit on the
    /// length or an `Illegal` rule refuses all that it has kept.
    pub(super) fn find_first(
        &mut self,
        phases: &mut [Phase],
        starts: &[PartialSolution],
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        phases.iter_mut().for_each(|phase| phase.earlier_work = phase.work);
        while self.best.is_none() && self.is_incomplete {
            self.round(phases, starts, budget)?;
            if phases.iter().any(|phase| phase.work - phase.earlier_work >= self.max_work) {
                break;
            }
        }
        Ok(())
    }

    /// Runs wider rounds, from more starts, for up to `time`.
    pub(super) fn improve(
        &mut self,
        phases: &mut [Phase],
        mut starts: Vec<PartialSolution>,
        premoves: &[Premoves],
        time: Duration,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        // The work of earlier problems may justify larger tables. They are built only now, so that a
        // limit that stops the build does not lose the answer.
        for phase in &mut *phases {
            phase.grow(self.context, phase.work, budget)?;
            phase.earlier_work = phase.work;
        }
        if time.is_zero() {
            return Ok(());
        }
        self.improving = Some((Instant::now(), time));
        budget.within_time(time, |budget| {
            let (keys, views) = (&self.context.stickers.keys, starts.len());
            for Premoves { word, places } in premoves {
                budget.tick(views)?;
                for view in 0..views {
                    let (word, places) = (word.clone(), then(places, &starts[view].places));
                    let bound = word.len() + phases[0].lower_bound(keys, &places).unwrap_or(0);
                    let start = PartialSolution { view, premoves: word.len(), word, places, bound };
                    budget.reserve_bytes(start.bytes())?;
                    starts.push(start);
                }
            }
            while self.is_incomplete {
                self.round(phases, &starts, budget)?;
            }
            Ok(())
        })
    }

    fn round(
        &mut self,
        mut phases: &mut [Phase],
        starts: &[PartialSolution],
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.is_incomplete = false;
        let is_two_phase = phases.len() == 2;
        let mut front = Vec::new();
        let mut from = starts;
        while let [phase, later @ ..] = phases {
            let next = self.run(phase, later, from, budget)?;
            budget.release(front.iter().map(PartialSolution::bytes).sum());
            (front, phases) = (next, later);
            from = &front;
        }
        // With two phases no positions are stored between them, so the next round needs no limit.
        self.width = if is_two_phase { usize::MAX } else { self.width.saturating_mul(WIDENING) };
        Ok(())
    }

    /// Solves `phase` from each position of `front`, in the order of the total length. Returns the positions that are
    /// left for the `later` phases.
    fn run(
        &mut self,
        phase: &mut Phase,
        later: &mut [Phase],
        front: &[PartialSolution],
        budget: &mut Budget<'_>,
    ) -> Result<Vec<PartialSolution>, Limit> {
        let (context, keys) = (self.context, &self.context.stickers.keys);
        let max_work =
            if self.best.is_some() { u64::MAX } else { phase.earlier_work + self.max_work };
        let is_streaming = later.len() == 1 && self.width > FIRST_WIDTH;
        let (mut next, mut found, mut last_total) = (Vec::new(), 0, usize::MAX);
        let Some(mut total) = front.iter().map(|from| from.bound).min() else { return Ok(next) };
        self.last_phase = phase.index;
        while total <= self.max_length {
            for from in front.iter().filter(|from| from.bound <= total) {
                // Tables that are begun late would not be ready in time.
                if self.improving.is_none_or(|(began, time)| began.elapsed() < time / 2) {
                    phase.grow(context, phase.work - phase.earlier_work, budget)?;
                }
                phase.begin(keys, &from.places, total - from.word.len(), budget)?;
                while total <= self.max_length && phase.advance(context, max_work, budget)? {
                    let rest =
                        later.first().map_or(Some(0), |it| it.lower_bound(keys, phase.places()));
                    let Some(bound) = rest.map(|rest| total + rest) else {
                        phase.note_miss();
                        continue;
                    };
                    if bound <= self.max_length {
                        budget.tick(keys.len())?;
                        if !phase.is_done(context) {
                            continue;
                        }
                        let word = from.word.iter().copied().chain(phase.word(context.plan));
                        let (word, places) = (word.collect(), phase.places().to_vec());
                        let partial = PartialSolution { word, places, bound, ..*from };
                        if later.is_empty() {
                            (self.best, self.max_length) = (Some(partial), total.saturating_sub(1));
                            return Ok(next);
                        } else if is_streaming {
                            self.run(&mut later[0], &mut [], &[partial], budget)?;
                        } else {
                            budget.reserve_bytes(partial.bytes())?;
                            next.push(partial);
                        }
                    }
                    // A small phase may have few solutions, however long they get.
                    last_total = last_total.min(total + self.width.ilog2() as usize);
                    found += 1;
                    let is_answered = self.best.is_some() && self.improving.is_none();
                    if found == self.width || is_answered {
                        self.is_incomplete = true;
                        return Ok(next);
                    }
                }
            }
            if total == last_total || phase.work >= max_work {
                self.is_incomplete = true;
                break;
            }
            total += 1;
        }
        Ok(next)
    }
}
