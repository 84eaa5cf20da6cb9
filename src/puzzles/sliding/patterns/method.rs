//! What a [`Solver`](crate::Solver) runs for a shortest path: IDA* under ever larger patterns.
//!
//! The tables change between iterations, and an iteration that has paid for larger ones is begun
//! again with them. A bound stays proved whatever the estimate, so no earlier iteration is repeated.
//! The path is always the first of the shortest, by goal, then start, then the order of the moves.

use super::schedule::PatternSchedule;
use crate::Limit;
use crate::engine::interface::solver::{PuzzleAnswer, PuzzleTask};
use crate::engine::interface::subtree::Route;
use crate::engine::interface::{Budget, Family, Instant, Workers};
use crate::puzzles::SlidingPuzzle;
use crate::puzzles::family::renaming_between;
use crate::puzzles::solve::{PuzzleMethod, TableCache};
use crate::puzzles::upper_rooms::{Ending, Iteration, Iterations};

/// An iteration is at most about this many times as large as the one before.
const MAX_GROWTH: u64 = 12;
/// Only this share of the next iteration is counted on, since the last one ends at its first goal.
const FORECAST_DIVISOR: u64 = 4;

pub(in crate::puzzles::sliding) struct GrowingPatterns {
    puzzle: SlidingPuzzle,
    cache: Option<TableCache>,
    /// One for each cell on which a goal has had its blank. By renaming the tiles, it serves all
    /// such goals.
    schedules: Vec<PatternSchedule>,
}

/// The work of the last iterations towards one goal.
#[derive(Clone, Copy, Default)]
struct Target {
    /// The size of the patterns in its last iteration, and the expansions of the last two with them.
    tiles: usize,
    last: u64,
    before_last: u64,
}

impl Target {
    fn forecast(&self) -> u64 {
        let growth = self.last.checked_div(self.before_last).unwrap_or(0).min(MAX_GROWTH);
        self.last.saturating_mul(growth) / FORECAST_DIVISOR
    }
}

impl GrowingPatterns {
    pub(in crate::puzzles::sliding) fn new(puzzle: &SlidingPuzzle) -> Self {
        Self { puzzle: puzzle.clone(), cache: None, schedules: Vec::new() }
    }

    /// Reserves what it holds. Tables that are too large for this problem's limit are dropped.
    fn make_room(&mut self, goals: &[&[u8]], budget: &mut Budget<'_>) -> Result<(), Limit> {
        if self.bytes() > budget.bytes_left() / 2 {
            self.schedules
                .retain(|schedule| goals.iter().any(|goal| goal[schedule.goal.blank()] == 0));
        }
        if self.bytes() > budget.bytes_left() {
            self.schedules.clear();
        }
        budget.reserve_bytes(self.bytes())
    }

    /// Returns the index of the schedule that serves `goal`.
    fn schedule_for(&mut self, goal: &[u8], budget: &mut Budget<'_>) -> Result<usize, Limit> {
        if let Some(index) = self.schedules.iter().position(|it| goal[it.goal.blank()] == 0) {
            return Ok(index);
        }
        let schedule = PatternSchedule::new(&self.puzzle, goal, self.cache.as_ref());
        budget.reserve_bytes(schedule.bytes())?;
        self.schedules.push(schedule);
        Ok(self.schedules.len() - 1)
    }

    /// Runs the next iteration towards a target to its end, and enlarges the patterns when that pays.
    fn deepen(
        &mut self,
        target: &mut Target,
        (starts, goal): (&[&[u8]], &[u8]),
        bound: u64,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<Ending<Route>, Limit> {
        let schedule = self.schedule_for(goal, budget)?;
        let (schedule, puzzle) = (&mut self.schedules[schedule], &self.puzzle);
        loop {
            let forecast = if target.tiles == schedule.tiles() { target.forecast() } else { 0 };
            let allowance = schedule.upgrade(puzzle, forecast, workers, budget)?;
            let (began, before) = (Instant::now(), budget.stats().expanded);
            let ending = budget.scope(|budget| {
                let starts = Starts::new(puzzle, starts, goal, schedule, budget)?;
                starts.iterate(schedule, bound, allowance, workers, budget)
            });
            let expanded = budget.stats().expanded - before;
            let is_due = ending.as_ref().is_err_and(|limit| *limit == Limit::Expanded)
                && budget.expansions_left().is_ok();
            // Threads that are stopped leave some of their work uncounted.
            schedule
                .spend(if is_due { expanded.max(allowance) } else { expanded }, began.elapsed());
            match ending {
                Err(_) if is_due => {}
                Err(Limit::Memory) if schedule.drop_tables(budget) => {}
                ending => {
                    target.before_last =
                        if target.tiles == schedule.tiles() { target.last } else { 0 };
                    (target.tiles, target.last) = (schedule.tiles(), expanded);
                    return ending;
                }
            }
        }
    }
}

/// The starts as a schedule sees them: with the tiles renamed, so that the goal is the schedule's own.
struct Starts {
    cells: Vec<u8>,
    /// The indexes of those that can reach the goal.
    solvable: Vec<usize>,
}

impl Starts {
    fn new(
        puzzle: &SlidingPuzzle,
        starts: &[&[u8]],
        goal: &[u8],
        schedule: &PatternSchedule,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        // Each also gets a slice, and two places in lists of indexes.
        budget.reserve_bytes(starts.len() * (goal.len() + 4 * size_of::<usize>()))?;
        let names = renaming_between(goal, schedule.goal.cells());
        let component = puzzle.grid.component(goal);
        let mut cells = Vec::with_capacity(starts.len() * goal.len());
        let mut solvable = Vec::with_capacity(starts.len());
        for (index, start) in starts.iter().enumerate() {
            cells.extend(start.iter().map(|&tile| names[usize::from(tile)]));
            solvable.extend((puzzle.grid.component(start) == component).then_some(index));
            budget.tick(1)?;
        }
        Ok(Self { cells, solvable })
    }

    /// Runs one iteration. It fails with [`Limit::Expanded`] soon after `allowance` expansions.
    fn iterate(
        &self,
        schedule: &PatternSchedule,
        bound: u64,
        allowance: u64,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<Ending<Route>, Limit> {
        let starts: Vec<_> = self.cells.chunks(schedule.goal.cells().len()).collect();
        let mut iteration = Iteration::new(self.solvable[..].into());
        iteration.allowance = Some(allowance);
        let new_search = &|| schedule.search(&starts);
        iteration.run(bound, new_search, workers, budget, |route, _, _| Ok(Some(route)))
    }
}

impl PuzzleMethod for GrowingPatterns {
    fn solve(
        &mut self,
        task: &PuzzleTask<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<PuzzleAnswer, Limit> {
        self.make_room(task.goals, budget)?;
        let workers = &Workers::new(task.threads);
        budget
            .reserve_bytes(task.goals.len() * (size_of::<Target>() + Iterations::TARGET_BYTES))?;
        let mut targets = vec![Target::default(); task.goals.len()];
        let mut goal: &[u8] = &[];
        let most = (budget.max_depth() as u64, budget.depth_limit());
        let found = Iterations::new(0, targets.len()).run(most, |index, bound| {
            goal = task.goals[index];
            self.deepen(&mut targets[index], (task.starts, goal), bound, workers, budget)
        })?;
        let Some(route) = found else { return Ok(PuzzleAnswer::Unreachable) };
        let mut end = task.starts[route.start].to_vec();
        self.puzzle.grid.replay(task.starts[route.start], &route.moves, &mut end);
        // An estimate of 0 stands for the goal, and only a forged table has one elsewhere.
        Ok(match end == goal {
            true => PuzzleAnswer::Found { route, is_shortest: true },
            false => PuzzleAnswer::GaveUp(None),
        })
    }

    fn bytes(&self) -> usize {
        self.schedules.iter().map(PatternSchedule::bytes).sum()
    }

    fn keep_tables_in(&mut self, cache: &TableCache) {
        self.cache = Some(cache.clone());
    }
}
