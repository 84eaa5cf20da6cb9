//! How near a board is to the goal, as the beam judges it. Lower is better.
//!
//! One part adds up all the tiles, so that they drift home together. The other draws the blank to
//! the tile that the plan wants next. The weights were fitted on random boards of several sizes.

use super::plan::Plan;
use crate::rank::MAX_SIGNS;

/// The linear term of a tile's cost. At `d` rows or columns from home, a tile costs `(LINEAR +
/// SQUARE * d) * d` times its weight.
const LINEAR: i32 = 13;
/// The quadratic term of a tile's cost. It sends far tiles on their way first, while most moves
/// still help some tile.
const SQUARE: i32 = 8;
/// The least weight of a tile. It gets 1 more for each edge that its home lies on, since edges are
/// hard to reach.
const WEIGHT: i32 = 5;
/// The cost of two tiles that are in their home row or column, but in the wrong order.
const CONFLICT: i32 = 275;
/// The longest row or column whose conflicts count. In a longer one they take long to count and say
/// little.
const MAX_CONFLICT_LINE: usize = 24;
/// The cost of each step from the blank to the next tile of the plan.
const BLANK_STEP: i32 = 65;
/// The cost of each stage that is not done.
const STAGE: i32 = 50;
/// The cost of each line that is not done.
const LINE: i32 = 250;
/// The cost of a line that lacks only its last tile, unless the blank is there to let that tile in.
const DEAD_END: i32 = 200;

pub(super) struct Score<'a> {
    plan: &'a Plan<'a>,
    weights: [i32; MAX_SIGNS],
    /// For each stage, the cost of it and of all later ones.
    stages_left: [i32; MAX_SIGNS],
}

impl<'a> Score<'a> {
    pub(super) fn new(plan: &'a Plan<'a>) -> Self {
        let (mut weights, mut stages_left, mut left) = ([0; MAX_SIGNS], [0; MAX_SIGNS], 0);
        for (stage, &cell) in plan.order.iter().enumerate().rev() {
            weights[usize::from(cell)] = WEIGHT + 4 - plan.grid.moves(cell.into()).count() as i32;
            left += STAGE + if stage + 1 == plan.lines[stage].end { LINE } else { 0 };
            stages_left[stage] = left;
        }
        Self { plan, weights, stages_left }
    }

    /// Returns how the tiles' part changes if the tile at `from` slides along `axis` to `to`.
    #[inline]
    pub(super) fn of_slide(&self, tiles: &[u8], from: u8, to: u8, axis: usize) -> i32 {
        let (plan, tile) = (self.plan, tiles[usize::from(from)]);
        let [before, after] =
            [from, to].map(|cell| i32::from(plan.at(cell)[axis].abs_diff(plan.at(tile)[axis])));
        let cost = |away| (LINEAR + SQUARE * away) * away * self.weights[usize::from(tile)];
        let mut change = cost(after) - cost(before);
        if before + after == 1 {
            let level = if after == 0 { to } else { from };
            change += (before - after) * CONFLICT * self.conflicts(tiles, tile, level, axis);
        }
        change
    }

    /// Counts the conflicts that `tile` has at `cell`, which is level with its home on `axis`.
    #[inline]
    fn conflicts(&self, tiles: &[u8], tile: u8, cell: u8, axis: usize) -> i32 {
        let plan = self.plan;
        let (stride, len) = [(1, plan.grid.width), (plan.grid.width, plan.grid.height)][axis];
        if len > MAX_CONFLICT_LINE {
            return 0;
        }
        let (level, place) = (plan.at(tile)[axis], usize::from(plan.at(cell)[1 - axis]));
        let first = usize::from(cell) - stride * place;
        let mut count = 0;
        for other_place in 0..len {
            let other = tiles[first + stride * other_place];
            let belongs = (plan.at(other)[axis] == level) & (other != plan.blank) & (other != tile);
            count += i32::from(belongs & ((other < tile) != (other_place < place)));
        }
        count
    }

    /// Returns the plan's part, if the tile of the open `stage` is at `next`.
    #[inline]
    pub(super) fn of_stage(&self, stage: usize, next: u8, blank: u8) -> i32 {
        let plan = self.plan;
        let is_dead_end = stage + 1 == plan.lines[stage].end && blank != plan.order[stage];
        self.stages_left[stage]
            + BLANK_STEP * plan.distance(blank, next)
            + DEAD_END * i32::from(is_dead_end)
    }
}
