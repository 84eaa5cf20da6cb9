//! `AnytimeBeam`: the search for a best plan as a searcher, on any space.

use super::layer::Crew;
use super::model::{Estimate, Floor, Model, PlanOf, Stop};
use super::search::{Host, Pass, Search};
use super::widening::{Interlude, Next, prove};
use crate::engine::budget::Budget;
use crate::engine::path::Proved;
use crate::engine::workers::Workers;
use crate::search::beam::history::History;
use crate::search::driver::run_unpacked;
use crate::search::goal::GoalTest;
use crate::search::name;
use crate::search::trace::recorder::TraceRecorder;
use crate::space::Unpacked;
use crate::space::heuristic::{DEAD_END, Heuristic};
use crate::space::symmetry::into_canonical;
use crate::{
    Dominance, Limit, Outcome, Path, Problem, Proof, Report, SearchSpace, Searcher, Setback,
};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// A space is no longer taken to fall into layers if one state in this number was in an earlier one.
const STATES_PER_REPEAT: usize = 8;

/// A beam that proves: finds a first path at once, then cheaper ones, and at last the cheapest.
///
/// It runs beams of growing width, which keep the states with the least cost so far plus estimate.
/// It prunes by the space's [dominance](SearchSpace::dominance) rule and by the best path so far,
/// and ends when no state that a beam has dropped could lead to a cheaper path. That is a proof under
/// any heuristic, but only an [admissible](Heuristic::is_admissible) one prunes.
///
/// If a limit stops it, it returns the best path so far, and
/// [`Stats::lower_bound`](crate::Stats::lower_bound) tells how far from the cheapest that may be.
///
/// It suits scheduling, routing and packing, where each move settles one more part of a plan. There
/// it holds little more than two layers. It also ends on any finite space with cycles, but on a map
/// [`AStar`](crate::AStar) is faster. For gains, or costs of other types, see
/// [`plans`](crate::plans).
///
/// ```
/// use searchspace::heuristic::Blind;
/// use searchspace::{AnytimeBeam, Problem, Searcher, from_weighted_fn};
///
/// // A state is a stop and the time. The slow road is free. At one stop, earlier is better.
/// let roads = from_weighted_fn(|&(stop, time): &(u32, u32)| {
///     [((stop + 1, time + 1), 5), ((stop + 1, time + 4), 0)].into_iter().filter(|road| road.0.1 <= 20)
/// });
/// let roads = roads.with_dominance(|&(stop, _)| stop, |a, b| a.1 <= b.1);
/// let report = AnytimeBeam::new(Blind).search(&Problem::until(&roads, [(0, 0)], |&(stop, _)| stop == 8));
/// assert!(report.path().is_some_and(|path| path.cost() == Some(20) && path.has_least_cost()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "CABS", alias = "complete anytime beam search")]
pub struct AnytimeBeam<H /* type a closure's parameter, as in `|state: &State|` */> {
    heuristic: H,
    purpose: Purpose,
}

/// What a beam is run for. The last two serve a `Solver`, and give up on a space that does not fall
/// into layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Anytime,
    /// At a limit, the best path so far is offered only as the closest one.
    Proof,
    FirstPath,
}

type OnImproved<'a, S> =
    dyn FnMut(&Path<<S as SearchSpace>::State, <S as SearchSpace>::Move>, Option<u64>) + 'a;

impl<H> AnytimeBeam<H> {
    /// Creates a searcher that runs on the calling thread.
    pub const fn new(heuristic: H) -> Self {
        Self { heuristic, purpose: Purpose::Anytime }
    }

    pub(crate) const fn purpose(mut self, purpose: Purpose) -> Self {
        self.purpose = purpose;
        self
    }

    /// Shares each layer among this many threads, up to 256. 0 means one for each core.
    #[must_use]
    pub const fn threads(self, threads: usize) -> ThreadedAnytimeBeam<H> {
        ThreadedAnytimeBeam { beam: self, threads }
    }

    /// Searches, and calls `on_improved` with each path that is cheaper than all before.
    ///
    /// With it comes a proved lower bound: no path costs less. That is `None` only once a heuristic
    /// that is not admissible has marked a dead end.
    pub fn search_with<S: SearchSpace>(
        &self,
        problem: &Problem<'_, S>,
        mut on_improved: impl FnMut(&Path<S::State, S::Move>, Option<u64>),
    ) -> Report<S::State, S::Move>
    where
        H: Heuristic<S>,
    {
        self.run(problem, None, Some(&mut on_improved))
    }

    fn run<'m, S: SearchSpace>(
        &'m self,
        problem: &Problem<'m, S>,
        crew: Option<Crew<'_, Guided<'m, S, H>>>,
        mut on_improved: Option<&mut OnImproved<'_, S>>,
    ) -> Report<S::State, S::Move>
    where
        H: Heuristic<S>,
    {
        let mut report = run_unpacked(problem, |run| {
            let model = &Guided {
                space: problem.space,
                heuristic: &self.heuristic,
                is_admissible: problem.admits(&self.heuristic),
                max_cost: run.budget.max_cost(),
                has_passed_max_cost: false.into(),
                has_trusted_dead_end: false.into(),
            };
            let (goal, recorder) = (&run.goal, &mut run.recorder);
            let on_improved = on_improved.as_deref_mut();
            let host = Driver { model, problem, goal, recorder, on_improved };
            let mut search = Search::new(model, &problem.starts, crew, host, &run.budget);
            let result = prove(&mut search, &mut { self.purpose }, &mut run.budget);
            run.budget.stats_mut().lower_bound = model.lower_bound(search.floor);
            let is_complete = !model.has_trusted_dead_end.load(Relaxed);
            let has_passed_max_cost = model.has_passed_max_cost.load(Relaxed);
            if result.is_ok() {
                search.check_merges(&mut run.budget);
            }
            let path = search.plan.take().map(into_path);
            drop(search);
            match (result, path) {
                (Ok(()), Some(path)) => run.found_path(path, Proved::least_cost(is_complete)),
                (Ok(()), None) if has_passed_max_cost => Err(Limit::Cost),
                (Ok(()), None) if is_complete => Ok(Outcome::Unreachable(Proof::Exhausted)),
                (Err(Stop::Limit(limit)), Some(path))
                    if self.purpose != Purpose::Proof || limit == run.budget.depth_limit() =>
                {
                    run.found_path(path, Proved::NOTHING)
                }
                (Err(Stop::Declined), Some(path)) if self.purpose == Purpose::FirstPath => {
                    run.found_path(path, Proved::NOTHING)
                }
                (Err(Stop::Limit(limit)), path) => {
                    run.closest = path;
                    Err(limit)
                }
                _ => Ok(Outcome::GaveUp(Setback::DeadEnd)),
            }
        });
        // A start that is a goal takes no run.
        if let Some(path) = report.path().filter(|path| path.is_empty()) {
            on_improved.into_iter().for_each(|on_improved| on_improved(path, Some(0)));
            report.stats.lower_bound = Some(0);
        }
        report
    }
}

name!(AnytimeBeam<H>, "anytime-beam");

impl<S: SearchSpace, H: Heuristic<S>> Searcher<S> for AnytimeBeam<H> {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        self.run(problem, None, None)
    }
}

/// [`AnytimeBeam`] on several threads, from [`AnytimeBeam::threads`].
///
/// The threads share each layer's moves, estimates and comparisons. The space and the heuristic must
/// be `Sync`, and the states `Send + Sync`. The paths and the counts are the same as on one thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThreadedAnytimeBeam<H> {
    beam: AnytimeBeam<H>,
    threads: usize,
}

impl<H: Sync> ThreadedAnytimeBeam<H> {
    /// Searches as [`AnytimeBeam::search_with`] does. `on_improved` runs on the calling thread.
    pub fn search_with<S: SearchSpace<State: Send + Sync> + Sync>(
        &self,
        problem: &Problem<'_, S>,
        mut on_improved: impl FnMut(&Path<S::State, S::Move>, Option<u64>),
    ) -> Report<S::State, S::Move>
    where
        H: Heuristic<S>,
    {
        let workers = Workers::new(self.threads);
        self.beam.run(problem, Some(Crew::new(&workers)), Some(&mut on_improved))
    }
}

name!(ThreadedAnytimeBeam<H>, "threaded-anytime-beam");

impl<S, H> Searcher<S> for ThreadedAnytimeBeam<H>
where
    S: SearchSpace<State: Send + Sync> + Sync,
    H: Heuristic<S> + Sync,
{
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        self.search_with(problem, |_, _| ())
    }
}

/// A space and a heuristic as a model. Its states are in canonical form.
struct Guided<'a, S, H> {
    space: &'a S,
    heuristic: &'a H,
    is_admissible: bool,
    max_cost: u64,
    /// Whether a path was left out because it would cost more than `max_cost`.
    has_passed_max_cost: AtomicBool,
    /// Whether a dead end was left out on the word of a heuristic that is not admissible.
    has_trusted_dead_end: AtomicBool,
}

impl<S, H> Guided<'_, S, H> {
    /// Adds two costs, if the sum is within the limit.
    #[inline(always)]
    fn add(&self, g: u64, more: u64) -> Option<u64> {
        let sum = g.checked_add(more).filter(|&sum| sum <= self.max_cost);
        if sum.is_none() {
            raise(&self.has_passed_max_cost);
        }
        sum
    }

    fn lower_bound(&self, floor: Floor<u64>) -> Option<u64> {
        floor.value().filter(|_| !self.has_trusted_dead_end.load(Relaxed))
    }
}

/// Sets a flag. It reads it first, since a write would take the cache line from the other threads.
#[inline]
fn raise(flag: &AtomicBool) {
    if !flag.load(Relaxed) {
        flag.store(true, Relaxed);
    }
}

impl<S: SearchSpace, H: Heuristic<S>> Model for Guided<'_, S, H> {
    type State = S::State;
    type Move = S::Move;
    type Cost = u64;

    const ZERO: u64 = 0;

    fn may_gain() -> bool {
        false
    }

    #[inline(always)]
    fn moves(&self, state: &S::State, g: u64, mut emit: impl FnMut(S::Move, S::State, u64)) {
        self.space.successors(
            state,
            #[inline(always)]
            |step, next| {
                if let Some(g) = self.add(g, self.space.cost(state, &step, &next)) {
                    emit(step, into_canonical(self.space, next), g);
                }
            },
        );
    }

    #[inline(always)]
    fn estimate(&self, state: &S::State, g: u64) -> Option<Estimate<u64>> {
        match (self.heuristic.estimate(state), self.is_admissible) {
            (DEAD_END, true) => None,
            (DEAD_END, false) => {
                raise(&self.has_trusted_dead_end);
                None
            }
            (rest, true) => self.add(g, rest).map(Estimate::Bound),
            (rest, false) => Some(Estimate::Guess(g.saturating_add(rest))),
        }
    }

    #[inline(always)]
    fn dominance(&self) -> Option<impl Dominance<S::State>> {
        self.space.dominance()
    }

    #[inline(always)]
    fn heap_bytes(&self, state: &S::State) -> usize {
        self.space.heap_bytes(state)
    }
}

fn into_path<State, Move>(plan: super::Plan<State, Move, u64>) -> Path<State, Move> {
    Path::new(plan.states, plan.moves, Some(plan.value))
}

/// Joins the search to the problem's goal test, its trace and the user's callback.
struct Driver<'a, 'r, 'p, 'c, S: SearchSpace, H> {
    model: &'a Guided<'p, S, H>,
    problem: &'a Problem<'p, S>,
    goal: &'a GoalTest<'r, Unpacked<&'p S>>,
    recorder: &'a mut TraceRecorder<'r, Unpacked<&'p S>>,
    on_improved: Option<&'a mut OnImproved<'c, S>>,
}

impl<'p, S: SearchSpace, H: Heuristic<S>> Host<Guided<'p, S, H>> for Driver<'_, '_, 'p, '_, S, H> {
    #[inline(always)]
    fn end(&mut self, state: &S::State, g: u64, budget: &mut Budget<'_>) -> Option<u64> {
        self.goal.is_goal(state, budget).then_some(g)
    }

    fn improved(
        &mut self,
        plan: &PlanOf<Guided<'p, S, H>>,
        floor: Floor<u64>,
    ) -> Result<(), Limit> {
        let Some(on_improved) = &mut self.on_improved else { return Ok(()) };
        let lower_bound = self.model.lower_bound(floor);
        let proved = Proved::least_cost(lower_bound == Some(plan.value));
        let mut path = into_path(plan.clone()).proving(proved, self.problem.space.has_unit_costs());
        self.problem.make_playable(&mut path)?;
        self.problem.check_end(path.end())?;
        on_improved(&path, lower_bound);
        Ok(())
    }

    fn watch(&mut self, history: &History<S::State>, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.recorder.note_front(history.newest().len(), budget);
        if self.recorder.wants_edges() {
            for (parent, state) in history.newest() {
                if let Some((_, parent)) = history.get(*parent) {
                    self.recorder.record_move(parent, state, budget)?;
                }
            }
        }
        Ok(())
    }
}

impl<M: Model, H: Host<M>> Interlude<M, H> for Purpose {
    fn after_beam(
        &mut self,
        search: &mut Search<'_, M, H>,
        pass: &Pass<M::Cost>,
        _: &mut Budget<'_>,
    ) -> Result<Next<M::Cost>, Stop> {
        let has_repeats = search.past.repeats * STATES_PER_REPEAT > search.past.lookups;
        // Where states come back, or the space seems endless, a best-first search is faster.
        let is_unsuited = has_repeats || pass.has_met_horizon;
        let declines = match self {
            Self::Anytime => false,
            Self::Proof => is_unsuited,
            Self::FirstPath => is_unsuited || search.best.is_some(),
        };
        if declines { Err(Stop::Declined) } else { Ok(Next::Widen) }
    }
}
