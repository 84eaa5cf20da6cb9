//! The phases as a method of `Solver`: their set-up, their limits, and the tables that they keep.

use super::phase::{Context, Phase};
use super::plan::Plan;
use super::search::{PartialSolution, Search};
use super::stickers::Stickers;
use super::views::{Premoves, View, premoves, views};
use crate::Limit;
use crate::engine::interface::solver::{PuzzleAnswer, PuzzleTask};
use crate::engine::interface::subtree::Route;
use crate::engine::interface::{Budget, HasBudget, Instant};
use crate::puzzles::group::points::Points;
use crate::puzzles::group::{Group, PieceModel};
use crate::puzzles::solve::PuzzleMethod;
use std::sync::Arc;
use std::time::Duration;

/// The most positions that the first phase starts from: the premoves times the views.
const MAX_STARTS: usize = 1600;
/// The most work that a phase does for a first solution, which takes some seconds.
const MAX_WORK: u64 = 1 << 29;
/// The work that a phase may do for a first solution on even the smallest puzzle.
const MIN_WORK: u64 = 1 << 18;
/// On a small puzzle, a phase gives up after this much work for each move from each position. An
/// exact search is then the cheaper way.
const WORK_PER_MOVE: f64 = 4.0;
/// The memory that is reserved for the stickers, a goal and temporary values, in maps of the points.
const SPARE_MAPS: usize = 48;

pub(super) struct PhasedSolver {
    plan: Arc<Plan>,
    prepared: Option<Prepared>,
}

/// The set-up for all goals whose stickers have these `colours`. If the pieces are distinct, that is
/// every goal.
struct Prepared {
    stickers: Stickers,
    colours: Points,
    views: Vec<View>,
    premoves: Vec<Premoves>,
    phases: Vec<Phase>,
    /// The work after which a phase gives up, if there is no solution yet.
    max_work: u64,
    /// The memory of all this, without the tables and buffers that the phases gain later.
    bytes: usize,
}

impl PhasedSolver {
    pub(super) fn new(plan: Arc<Plan>) -> Self {
        Self { plan, prepared: None }
    }

    /// Sets up for `goal`, unless the kept set-up serves it. Reserves the memory in either case.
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
    ) -> Result<PuzzleAnswer, Limit> {
        let share = Share::of(budget);
        if share.run(budget, |budget| self.prepare(task.goals[0], budget))?.is_none() {
            return Ok(gave_up(1, Share::CAUSE));
        }
        let Prepared { stickers, views, premoves, phases, max_work, .. } =
            self.prepared.as_mut().expect("it is set up");
        let plan = &*self.plan;
        let goal = &stickers.goal(&plan.model, task.goals[0]);
        let Some(places) = stickers.places(&plan.model, (goal, task.goals[0]), task.starts[0])
        else {
            return Ok(PuzzleAnswer::Unreachable);
        };
        let start = |(index, view): (usize, &View)| PartialSolution::new(index, view.show(&places));
        let starts: Vec<_> = views.iter().enumerate().map(start).collect();
        budget.reserve_bytes(starts.iter().map(PartialSolution::bytes).sum())?;
        let mut search =
            Search::new(Context { plan, stickers, goal }, *max_work, budget.max_depth());
        let ended = share.run(budget, |budget| search.find_first(phases, &starts, budget))?;
        if search.best.is_none() {
            let number = plan.phases[search.last_phase].number;
            let cause = match (ended, search.is_incomplete, budget.max_depth() < usize::MAX) {
                (None, ..) => Share::CAUSE,
                (_, true, true) => "it found no solution that is short enough",
                (_, true, false) => "it found no solution quickly, so try to split it",
                (_, false, true) => return Err(budget.depth_limit()),
                (_, false, false) => "it has no solution",
            };
            return Ok(gave_up(number, cause));
        }
        // Tables of a preset size are built only because there is time to improve, so they use it.
        let spent = if plan.table_bits.is_empty() { Duration::ZERO } else { share.began.elapsed() };
        // A limit ends only the improving, and the answer stays.
        let _ =
            search.improve(phases, starts, premoves, task.improve.saturating_sub(spent), budget);
        let moves = search.best.expect("there is a solution").into_moves(views);
        Ok(PuzzleAnswer::Found { route: Route { start: 0, moves }, is_shortest: false })
    }
}

fn gave_up(phase: usize, cause: &str) -> PuzzleAnswer {
    PuzzleAnswer::GaveUp(Some(format!("phase {phase} gave up: {cause}")))
}

impl PuzzleMethod for PhasedSolver {
    fn solve(
        &mut self,
        task: &PuzzleTask<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<PuzzleAnswer, Limit> {
        let answer = budget.scope(|budget| self.search(task, budget))?;
        budget.reserve_bytes(self.bytes())?;
        Ok(answer)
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
    const CAUSE: &str = "it ran out of time or expansions";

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
