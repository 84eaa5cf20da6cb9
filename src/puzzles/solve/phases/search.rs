//! Trading length between the phases.
//!
//! A round is a beam across the phases. From all the positions that one phase has left, the next
//! finds a number of solutions, those with the least total first. Each round is wider than the one
//! before. Once there is a length to beat, the last phase tries each position as it comes. With two
//! phases, that is Kociemba's method.

use super::phase::{Context, Phase};
use super::plan::Plan;
use super::stickers::Stickers;
use super::views::{Premoves, View, premoves, views};
use crate::Limit;
use crate::engine::budget::{Budget, HasBudget};
use crate::engine::clock::Instant;
use crate::engine::graph::{PuzzleAnswer, PuzzleTask, Route};
use crate::puzzles::group::points::{Points, then};
use crate::puzzles::group::{Group, PieceModel};
use crate::puzzles::solve::PuzzleMethod;
use std::sync::Arc;
use std::time::Duration;

const FIRST_WIDTH: usize = 8;
const WIDENING: usize = 4;
/// Premoves times views.
const MAX_STARTS: usize = 1600;
/// The most work that a phase does for a first solution, which takes some seconds.
const MAX_WORK: u64 = 1 << 29;
/// The work that a phase may do for a first solution on even the smallest puzzle.
const MIN_WORK: u64 = 1 << 18;
/// On a small puzzle, a phase gives up after this much work for each move from each position. An
/// exact search is then the cheaper way.
const WORK_PER_MOVE: f64 = 4.0;
/// The stickers, a goal, and what is made of them for a moment, in maps of the points.
const SPARE_MAPS: usize = 48;

pub(super) struct PhasedSolver {
    plan: Arc<Plan>,
    prepared: Option<Prepared>,
}

/// It serves each goal whose stickers have these colours: with distinct pieces, every goal.
struct Prepared {
    stickers: Stickers,
    colours: Points,
    views: Vec<View>,
    premoves: Vec<Premoves>,
    phases: Vec<Phase>,
    /// The work after which a phase gives up, if there is no solution yet.
    max_work: u64,
    /// Before the phases have grown.
    bytes: usize,
}

/// A view of the start, after some moves.
#[derive(Clone)]
struct Partial {
    view: usize,
    /// How many of the first moves are premoves.
    premoves: usize,
    word: Vec<u32>,
    places: Points,
    /// The least total length at the end of the next phase.
    bound: usize,
}

impl Partial {
    #[inline]
    fn bytes(&self) -> usize {
        3 * size_of::<Self>() + (self.word.capacity() + self.places.len()) * size_of::<u32>()
    }
}

impl PhasedSolver {
    #[inline]
    pub(super) fn new(plan: Arc<Plan>) -> Self {
        Self { plan, prepared: None }
    }

    /// Reserves what it holds, or else sets up anew.
    fn prepare(&mut self, goal: &[u8], budget: &mut Budget<'_>) -> Result<(), Limit> {
        let (plan, model) = (&*self.plan, &self.plan.model);
        let serves = |it: &Prepared| it.stickers.goal(model, goal).colours == it.colours;
        if self.prepared.as_ref().is_some_and(serves) && self.bytes() <= budget.bytes_left() / 8 * 7
        {
            return budget.reserve_bytes(self.bytes());
        }
        self.prepared = None;
        let held = budget.bytes();
        budget.reserve_bytes((model.moves.len() + SPARE_MAPS) * Stickers::map_bytes(model))?;
        let max_work = max_work(model, goal, budget)?;
        let stickers = Stickers::new(model);
        let goal = stickers.goal(model, goal);
        let context = Context { plan, stickers: &stickers, goal: &goal };
        let views = views(context, budget)?;
        let premoves = premoves(context, MAX_STARTS / views.len(), budget)?;
        let phases = (0..plan.phases.len()).map(|index| Phase::new(context, index, budget));
        let phases = phases.collect::<Result<_, _>>()?;
        let bytes = budget.bytes() - held;
        let colours = goal.colours;
        self.prepared =
            Some(Prepared { stickers, colours, views, premoves, phases, max_work, bytes });
        Ok(())
    }

    fn search(
        &mut self,
        task: &PuzzleTask<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Vec<u32>>, Limit> {
        let share = Share::of(budget);
        if share.run(budget, |budget| self.prepare(task.goals[0], budget))?.is_none() {
            return Ok(None);
        }
        let Prepared { stickers, views, premoves, phases, max_work, .. } =
            self.prepared.as_mut().expect("it is set up");
        let plan = &*self.plan;
        let goal = &stickers.goal(&plan.model, task.goals[0]);
        let places = stickers.places(&plan.model, goal, task.starts[0]);
        let start = |(view, it): (usize, &View)| Partial {
            view,
            premoves: 0,
            word: Vec::new(),
            places: it.show(&places),
            bound: 0,
        };
        let starts: Vec<_> = views.iter().enumerate().map(start).collect();
        budget.reserve_bytes(starts.iter().map(Partial::bytes).sum())?;
        let mut search = Search {
            context: Context { plan, stickers, goal },
            max_work: *max_work,
            best: None,
            most: budget.max_depth(),
            width: FIRST_WIDTH,
            is_cut: true,
            improving: None,
        };
        phases.iter_mut().for_each(|phase| phase.earlier_work = phase.work);
        if share.run(budget, |budget| search.find_first(phases, &starts, budget))?.is_none() {
            return Ok(None);
        }
        if search.best.is_some() {
            // No limit takes the answer away.
            let _ = search.improve(phases, starts, premoves, task.improve, budget);
        } else if !search.is_cut && budget.max_depth() < usize::MAX {
            return Err(budget.depth_limit());
        }
        Ok(search.best.map(|Partial { view, premoves, mut word, .. }| {
            word.rotate_left(premoves);
            views[view].restore(&word)
        }))
    }
}

impl PuzzleMethod for PhasedSolver {
    fn solve(
        &mut self,
        task: &PuzzleTask<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<PuzzleAnswer, Limit> {
        let moves = budget.scope(|budget| self.search(task, budget))?;
        budget.reserve_bytes(self.bytes())?;
        Ok(moves.map_or(PuzzleAnswer::GaveUp(None), |moves| PuzzleAnswer::Found {
            route: Route { start: 0, moves },
            is_shortest: false,
        }))
    }

    fn bytes(&self) -> usize {
        let grown = |it: &Prepared| it.phases.iter().map(Phase::grown_bytes).sum::<usize>();
        self.prepared.as_ref().map_or(0, |it| it.bytes + grown(it))
    }
}

/// Returns the work after which a phase gives up on a puzzle with this model and goal.
fn max_work(model: &PieceModel, goal: &[u8], budget: &mut Budget<'_>) -> Result<u64, Limit> {
    // The positions are at most the arrangements of the pieces, and at most the group's order.
    let mut log2_arrangements = 0.0;
    for orbit in &model.orbits {
        let mut counts = [0.0; 256];
        for (placed, &kind) in (1..).zip(&goal[orbit.slots.clone()]) {
            counts[usize::from(kind)] += 1.0;
            let twists = f64::from(orbit.kinds[usize::from(kind)]);
            log2_arrangements += (f64::from(placed) / counts[usize::from(kind)] * twists).log2();
        }
    }
    let group = budget.uncounted(|budget| Group::within(&model.moduli, &model.moves, budget))?;
    let moves = group.log2_order().min(log2_arrangements).exp2() * model.moves.len() as f64;
    Ok(((moves * WORK_PER_MOVE) as u64).clamp(MIN_WORK, MAX_WORK))
}

/// The part of a run's limits that the search for a first solution may use. A quarter of the time
/// and of the expansions is left for the method that takes over if it fails.
struct Share {
    began: Instant,
    time: Duration,
    max_expanded: u64,
}

impl Share {
    fn of(budget: &Budget<'_>) -> Self {
        let time = budget.deadline().time_left().map_or(Duration::MAX, |left| left - left / 4);
        let left = budget.max_expanded().saturating_sub(budget.stats().expanded);
        Self { began: Instant::now(), time, max_expanded: budget.max_expanded() - left / 4 }
    }

    /// Runs `work`. Returns `None` if it has used up this share.
    fn run(
        &self,
        budget: &mut Budget<'_>,
        work: impl FnOnce(&mut Budget<'_>) -> Result<(), Limit>,
    ) -> Result<Option<()>, Limit> {
        let expansions = self.max_expanded.saturating_sub(budget.stats().expanded);
        let time = self.time.saturating_sub(self.began.elapsed());
        match budget.within_time(time, |budget| budget.within_expansions(expansions, work)) {
            Err(Limit::Time) => budget.poll().map(|()| None),
            result => result,
        }
    }
}

struct Search<'a> {
    context: Context<'a>,
    /// The work after which a phase gives up, if there is no solution yet.
    max_work: u64,
    best: Option<Partial>,
    /// The greatest length that is still wanted.
    most: usize,
    /// How many solutions of each phase the next round takes.
    width: usize,
    /// Whether the last round has left any out.
    is_cut: bool,
    /// When the improving began, and the time for it.
    improving: Option<(Instant, Duration)>,
}

impl Search<'_> {
    /// Runs rounds until one finds a solution. That is the first round, unless a limit on the
    /// length or an `Illegal` rule refuses all that it has kept.
    fn find_first(
        &mut self,
        phases: &mut [Phase],
        starts: &[Partial],
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        while self.best.is_none() && self.is_cut {
            self.round(phases, starts, budget)?;
            if phases.iter().any(|phase| phase.work - phase.earlier_work >= self.max_work) {
                break;
            }
        }
        Ok(())
    }

    fn improve(
        &mut self,
        phases: &mut [Phase],
        mut starts: Vec<Partial>,
        premoves: &[Premoves],
        time: Duration,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        // What earlier problems have paid for is built only now, where it cannot cost the answer.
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
                    let start = Partial { view, premoves: word.len(), word, places, bound };
                    budget.reserve_bytes(start.bytes())?;
                    starts.push(start);
                }
            }
            while self.is_cut {
                self.round(phases, &starts, budget)?;
            }
            Ok(())
        })
    }

    fn round(
        &mut self,
        mut phases: &mut [Phase],
        starts: &[Partial],
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.is_cut = false;
        let is_two_phase = phases.len() == 2;
        let mut front = Vec::new();
        let mut from = starts;
        while let [phase, later @ ..] = phases {
            let next = self.run(phase, later, from, budget)?;
            budget.release(front.iter().map(Partial::bytes).sum());
            (front, phases) = (next, later);
            from = &front;
        }
        // Two phases keep nothing between them, so one more round does it all.
        self.width = if is_two_phase { usize::MAX } else { self.width.saturating_mul(WIDENING) };
        Ok(())
    }

    /// Solves `phase` from all of `front`, by rising total length. Returns the positions that are
    /// left for the `later` phases.
    fn run(
        &mut self,
        phase: &mut Phase,
        later: &mut [Phase],
        front: &[Partial],
        budget: &mut Budget<'_>,
    ) -> Result<Vec<Partial>, Limit> {
        let (context, keys) = (self.context, &self.context.stickers.keys);
        let max_work =
            if self.best.is_some() { u64::MAX } else { phase.earlier_work + self.max_work };
        let is_streaming = later.len() == 1 && self.width > FIRST_WIDTH;
        let (mut next, mut found, mut last_total) = (Vec::new(), 0, usize::MAX);
        let Some(mut total) = front.iter().map(|from| from.bound).min() else { return Ok(next) };
        while total <= self.most {
            for from in front.iter().filter(|from| from.bound <= total) {
                // Tables that are begun late would not be ready in time.
                if self.improving.is_none_or(|(began, time)| began.elapsed() < time / 2) {
                    phase.grow(context, phase.work - phase.earlier_work, budget)?;
                }
                phase.begin(keys, &from.places, total - from.word.len(), budget)?;
                while total <= self.most && phase.advance(context, max_work, budget)? {
                    let rest =
                        later.first().map_or(Some(0), |it| it.lower_bound(keys, phase.places()));
                    let Some(bound) = rest.map(|rest| total + rest) else {
                        phase.note_miss();
                        continue;
                    };
                    if bound <= self.most {
                        budget.tick(keys.len())?;
                        if !phase.is_done(context) {
                            continue;
                        }
                        let word = from.word.iter().copied().chain(phase.word(context.plan));
                        let (word, places) = (word.collect(), phase.places().to_vec());
                        let partial = Partial { word, places, bound, ..*from };
                        if later.is_empty() {
                            (self.best, self.most) = (Some(partial), total.saturating_sub(1));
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
                        self.is_cut = true;
                        return Ok(next);
                    }
                }
            }
            if total == last_total || phase.work >= max_work {
                self.is_cut = true;
                break;
            }
            total += 1;
        }
        Ok(next)
    }
}
