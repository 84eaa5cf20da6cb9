//! A path on a board of any size, toward any goal.
//!
//! `plan` orders the rows and columns, and `placer` fills them one by one, which always gives a
//! path. Then `beam` looks for one of about half the length, led by `score`. Where it is stuck, the
//! placer fills one line for it. More time buys wider beams.

mod beam;
mod placer;
mod plan;
mod score;
#[cfg(test)]
mod tests;

use super::geometry::SlidingGeometry;
use crate::Limit;
use crate::engine::interface::solver::{PuzzleAnswer, PuzzleTask};
use crate::engine::interface::subtree::Route;
use crate::engine::interface::{Budget, Instant};
use crate::puzzles::solve::PuzzleMethod;
use beam::LineBeam;
use placer::Placer;
use plan::{Plan, Walk, cell_of};
use std::time::Duration;

/// Each beam is at most this many times as wide as the last, so that the last one's time predicts
/// its own.
const MAX_GROWTH: f64 = 6.0;
/// A beam is sized for this share of the time left, since a beam that runs out of time gives no
/// path.
const TIME_SHARE: f64 = 0.7;

pub(super) struct Construction(pub(super) SlidingGeometry);

impl PuzzleMethod for Construction {
    fn solve(
        &mut self,
        task: &PuzzleTask<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<PuzzleAnswer, Limit> {
        let (grid, start, goal) = (&self.0, task.starts[0], task.goals[0]);
        let (from, to) = (cell_of(start, 0), cell_of(goal, 0));
        let (moves, is_shortest) = if grid.is_line() {
            let index = 2 * u32::from(grid.height == 1) + u32::from(to > from);
            (vec![index; from.abs_diff(to).into()], true)
        } else {
            let tiles = start.iter().map(|&tile| cell_of(goal, tile)).collect();
            let mut paths = Paths { plan: &Plan::new(grid, to), tiles, best: Vec::new() };
            paths.try_width(0, None, budget)?;
            // Now that there is a path, a limit only ends the search for a better one.
            if paths.improve(task.improve, budget) == Err(Limit::Cancelled) {
                return Err(Limit::Cancelled);
            }
            let is_shortest = paths.is_shortest();
            (paths.best, is_shortest)
        };
        Ok(PuzzleAnswer::Found { route: Route { start: 0, moves }, is_shortest })
    }

    fn bytes(&self) -> usize {
        0
    }
}

/// The search for ever shorter paths from one board.
struct Paths<'a> {
    plan: &'a Plan<'a>,
    tiles: Vec<u8>,
    best: Vec<u32>,
}

impl Paths<'_> {
    fn is_shortest(&self) -> bool {
        self.best.len() == self.plan.manhattan(&self.tiles)
    }

    /// Runs a narrow beam, and then wider ones for up to `time`.
    fn improve(&mut self, time: Duration, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let cells = self.plan.grid.len();
        // Small boards have short paths, so they can afford a wider beam. A large board needs a
        // node for each cell that the blank can be in, which at any one depth is every other cell.
        let mut width = (1_000_000 / (cells * cells)).clamp(cells * 5 / 8, 512);
        let mut began = Instant::now();
        let mut has_pruned = self.try_width(width, None, budget)?;
        let improving = Instant::now();
        let until = improving.checked_add(time);
        while has_pruned && !time.is_zero() && !self.is_shortest() {
            let time_left = time.saturating_sub(improving.elapsed());
            let growth = TIME_SHARE * time_left.div_duration_f64(began.elapsed());
            let room = budget.bytes_left() / 2 / LineBeam::bytes_per_width(cells, self.best.len());
            let wider = (width as f64 * growth.min(MAX_GROWTH)) as usize;
            let wider = wider.min(room).min(LineBeam::MAX_WIDTH);
            if wider <= width {
                break;
            }
            (width, began) = (wider, Instant::now());
            has_pruned = self.try_width(width, until, budget)?;
        }
        Ok(())
    }

    /// Finds a path, with no beam if `width` is 0, and keeps it if it is the best. Returns whether a
    /// wider beam could find another.
    fn try_width(
        &mut self,
        width: usize,
        until: Option<Instant>,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        let (plan, tiles) = (self.plan, self.tiles.clone());
        let mut walk = Walk { blank: cell_of(&tiles, plan.blank), tiles, moves: Vec::new() };
        let has_pruned = budget.scope(|budget| -> Result<bool, Limit> {
            let mut placer = Placer::new(plan, budget)?;
            let mut beam = (width > 0).then(|| LineBeam::new(plan, width, budget)).transpose()?;
            while plan.open_stage(&walk.tiles, 0).is_some() {
                if let Some(beam) = &mut beam {
                    beam.advance(&mut walk, until, budget)?;
                }
                placer.fill_line(&mut walk, budget)?;
            }
            Ok(beam.is_some_and(|beam| beam.has_pruned))
        })?;
        if self.best.is_empty() || walk.moves.len() < self.best.len() {
            budget.release(4 * self.best.capacity());
            budget.reserve_bytes(4 * walk.moves.capacity())?;
            self.best = walk.moves;
        }
        Ok(has_pruned)
    }
}
