//! Fills a line tile by tile (Parberry, 1995). It cannot fail, but it ignores all other tiles.

use super::plan::{Plan, Walk, cell_of};
use crate::Limit;
use crate::engine::interface::Budget;
use fixedbitset::FixedBitSet;

/// The cells of the blank and of two tiles. All other tiles count as alike.
type Pattern = [u8; 3];

#[derive(Clone, Copy)]
struct Node {
    pattern: Pattern,
    /// The move that has led here.
    index: u8,
    parent: u32,
}

pub(super) struct Placer<'a> {
    plan: &'a Plan<'a>,
    queue: Vec<Node>,
    /// The patterns in the queue.
    seen: FixedBitSet,
}

impl<'a> Placer<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, budget: &mut Budget<'_>) -> Result<Self, Limit> {
        let patterns = plan.grid.len().pow(3);
        budget.reserve_bytes(patterns / 8)?;
        Ok(Self { plan, queue: Vec::new(), seen: FixedBitSet::with_capacity(patterns) })
    }

    /// Fills the first line that is not full, if there is one.
    pub(super) fn fill_line(
        &mut self,
        walk: &mut Walk,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let plan = self.plan;
        let Some(open) = plan.open_stage(&walk.tiles, 0) else { return Ok(()) };
        let line = plan.lines[open].clone();
        if line.end == plan.order.len() {
            // The last three tiles only go round, and parity has put them in the right order.
            let tile = plan.order[line.start];
            let is_done = |now| now == [plan.blank, tile, tile];
            return self.search(walk, [tile; 2], line.start, &is_done, budget);
        }
        for stage in open..line.end {
            let tile = plan.order[stage];
            // The last cell of a line is a dead end, so its tile is only brought near.
            let near = if stage + 1 == line.end { 2 } else { 0 };
            for distance in (near..plan.distance(cell_of(&walk.tiles, tile), tile)).rev() {
                let is_done = |[_, cell, _]: Pattern| plan.distance(cell, tile) == distance;
                self.search(walk, [tile; 2], stage, &is_done, budget)?;
            }
        }
        // Its neighbour makes way, and they come in together.
        let pair = [plan.order[line.end - 2], plan.order[line.end - 1]];
        self.search(walk, pair, line.end - 2, &|now| now[1..] == pair, budget)
    }

    /// Makes the fewest moves after which `is_done` holds of the blank and `tiles`. The cells of the
    /// first `fixed` stages are left alone.
    fn search(
        &mut self,
        walk: &mut Walk,
        tiles: [u8; 2],
        fixed: usize,
        is_done: &dyn Fn(Pattern) -> bool,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let Self { plan, queue, seen } = self;
        let len = plan.grid.len();
        let bit = |[a, b, c]: Pattern| usize::from(a) + len * (usize::from(b) + len * c as usize);
        queue.drain(..).for_each(|node| seen.remove(bit(node.pattern)));
        let pattern = [walk.blank, cell_of(&walk.tiles, tiles[0]), cell_of(&walk.tiles, tiles[1])];
        budget.push(queue, Node { pattern, index: 0, parent: 0 })?;
        seen.insert(bit(pattern));
        let mut head = 0;
        while !is_done(queue[head].pattern) {
            budget.expand_one()?;
            let [blank, first, second] = queue[head].pattern;
            for (index, to) in plan.grid.moves(blank.into()) {
                let after = |cell| if cell == to as u8 { blank } else { cell };
                let pattern = [to as u8, after(first), after(second)];
                budget.count_generated(1);
                if plan.stage(to as u8) >= fixed && !seen.put(bit(pattern)) {
                    budget
                        .push(queue, Node { pattern, index: index as u8, parent: head as u32 })?;
                }
            }
            head += 1;
        }
        let mut backward = std::iter::from_fn(|| {
            let node = (head > 0).then(|| queue[head])?;
            head = node.parent as usize;
            Some(node.index.into())
        });
        walk.extend(plan.grid, &mut backward, budget)
    }
}
