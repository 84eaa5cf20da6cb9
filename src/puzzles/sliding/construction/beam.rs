//! A beam search over single moves, which never disturbs a line that is full.
//!
//! It is not [`Beam`](crate::Beam), since it may stop short of the goal, and ranks a board among
//! those with the blank in the same cell.

use super::plan::{Plan, Walk, cell_of};
use super::score::Score;
use crate::Limit;
use crate::engine::interface::{Budget, Instant, Random};
use crate::puzzles::solve::beam::{keep_lowest, trace_back};
use crate::rank::MAX_SIGNS;

/// The slots of the cache of recent boards, for each board of a layer.
const CACHE_SLOTS: usize = 8;
/// A board is mixed if its tiles are this far from home, on average.
const MIXED_DISTANCE: usize = 4;
/// A bonus that puts a child before all others, since it is more than any two scores differ by.
const HEAD_START: i32 = 1 << 29;

/// Scores and hashes are relative to the board that the search began with.
#[derive(Clone, Copy, Default)]
struct Node {
    hash: u64,
    tile_score: i32,
    score: i32,
    /// The parent's place in its layer, times four, plus the move from there.
    link: u32,
    blank: u8,
    last_blank: u8,
    /// The first open stage, and the cell of its tile.
    stage: u8,
    next: u8,
}

pub(super) struct LineBeam<'a> {
    plan: &'a Plan<'a>,
    score: Score<'a>,
    width: usize,
    /// A board's hash is the sum of the products of the keys of each tile and its cell.
    keys: [[u64; 2]; MAX_SIGNS],
    cache: Vec<u32>,
    layer: Vec<Node>,
    children: Vec<Node>,
    ranks: Vec<u64>,
    /// The tiles of each node of the layer, and room for those of the next.
    boards: [Vec<u8>; 2],
    /// Whether a wider beam would have kept more.
    pub(super) has_pruned: bool,
}

impl<'a> LineBeam<'a> {
    /// The widest beam whose parents' places fit a link.
    pub(super) const MAX_WIDTH: usize = 1 << 28;

    /// Returns the most memory for each unit of width, on the way to a path of `moves` moves.
    pub(super) fn bytes_per_width(cells: usize, moves: usize) -> usize {
        4 * (2 * CACHE_SLOTS + moves) + 4 * size_of::<Node>() + 3 * 8 + 2 * cells
    }

    pub(super) fn new(
        plan: &'a Plan<'a>,
        width: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        budget.reserve_bytes(width * Self::bytes_per_width(plan.grid.len(), 0))?;
        let mut random = Random::new(0);
        Ok(Self {
            plan,
            score: Score::new(plan),
            width,
            keys: std::array::from_fn(|_| [random.next(), random.next()]),
            cache: vec![0; (CACHE_SLOTS * width).next_power_of_two()],
            layer: Vec::with_capacity(width),
            children: Vec::with_capacity(3 * width),
            ranks: Vec::with_capacity(3 * width),
            boards: [(); 2].map(|()| Vec::with_capacity(width * plan.grid.len())),
            has_pruned: false,
        })
    }

    /// Walks to the goal, or else to the best board that is seen before the scores stop falling.
    pub(super) fn advance(
        &mut self,
        walk: &mut Walk,
        until: Option<Instant>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let (plan, blank) = (self.plan, walk.blank);
        let Some(stage) = plan.open_stage(&walk.tiles, 0) else { return Ok(()) };
        let (next, stage) = (cell_of(&walk.tiles, plan.order[stage]), stage as u8);
        self.layer.clear();
        self.layer.push(Node { blank, last_blank: blank, stage, next, ..Node::default() });
        self.boards[0].clone_from(&walk.tiles);
        // Long enough for the blank to cross the board a few times.
        let patience = 20 + 3 * (plan.grid.width + plan.grid.height);
        let mut links: Vec<Vec<u32>> = Vec::new();
        let (mut best, mut best_depth) = (Node { score: i32::MAX, ..Node::default() }, 0);
        let mut held = 0;
        while links.len() < best_depth + patience {
            if until.is_some_and(|until| Instant::now() >= until) {
                return Err(Limit::Time);
            }
            if let Some(link) = self.expand(budget)? {
                (best.link, best_depth) = (link, links.len() + 1);
                break;
            }
            self.select(budget)?;
            let Some(&leader) = self.layer.iter().min_by_key(|node| node.score) else { break };
            let bytes = 4 * self.layer.len() + 2 * size_of::<Vec<u32>>();
            budget.reserve_bytes(bytes)?;
            held += bytes;
            links.push(self.layer.iter().map(|node| node.link).collect());
            budget.set_depth(walk.moves.len() + links.len());
            if leader.score < best.score {
                (best, best_depth) = (leader, links.len());
            }
        }
        let earlier = &links[..best_depth.saturating_sub(1)];
        let way = trace_back(earlier, best.link, |link| link as usize / 4).take(best_depth);
        let mut backward = way.map(|link| link % 4);
        walk.extend(plan.grid, &mut backward, budget)?;
        budget.release(held);
        Ok(())
    }

    /// Scores the new children of the layer. Returns the link of one that is the goal.
    fn expand(&mut self, budget: &mut Budget<'_>) -> Result<Option<u32>, Limit> {
        let Self { plan, score, keys, cache, children, .. } = self;
        let key = |cell: u8| keys[usize::from(cell)][1];
        let mask = cache.len() - 1;
        children.clear();
        let boards = self.boards[0].chunks_exact_mut(plan.grid.len());
        for (place, (node, tiles)) in self.layer.iter().zip(boards).enumerate() {
            budget.expand_one()?;
            let (last_blank, fixed) = (node.blank, plan.lines[usize::from(node.stage)].start);
            for index in 0..4 {
                let blank = plan.grid.neighbour(last_blank.into(), index) as u8;
                if blank == last_blank || blank == node.last_blank || plan.stage(blank) < fixed {
                    continue;
                }
                budget.count_generated(1);
                let tile = tiles[usize::from(blank)];
                let shift = key(last_blank).wrapping_sub(key(blank));
                let hash = node.hash.wrapping_add(keys[usize::from(tile)][0].wrapping_mul(shift));
                let (slot, tag) = ((hash >> 32) as usize & mask, hash as u32);
                if std::mem::replace(&mut cache[slot], tag) == tag {
                    continue;
                }
                let link = (4 * place + index) as u32;
                let (mut stage, mut next) = (usize::from(node.stage), node.next);
                if plan.stage(tile) <= stage {
                    tiles.swap(blank.into(), last_blank.into());
                    let Some(open) = plan.open_stage(tiles, plan.stage(tile)) else {
                        return Ok(Some(link));
                    };
                    stage = open;
                    next = match plan.order[open] {
                        wanted if wanted == tile => last_blank,
                        wanted => cell_of(tiles, wanted),
                    };
                    tiles.swap(blank.into(), last_blank.into());
                }
                let tile_score =
                    node.tile_score + score.of_slide(tiles, blank, last_blank, index / 2);
                let (score, stage) = (tile_score + score.of_stage(stage, next, blank), stage as u8);
                children.push(Node {
                    hash,
                    tile_score,
                    score,
                    link,
                    blank,
                    last_blank,
                    stage,
                    next,
                });
            }
        }
        Ok(None)
    }

    /// Makes the best children the layer.
    ///
    /// On a mixed board, scores favour some cells for the blank, and a beam that gathered there
    /// would leave the rest unsorted. So then the best child with the blank in each cell comes
    /// first, and half of its score is subtracted from the scores of the others there.
    fn select(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let Self { children, ranks, layer, boards: [parents, boards], .. } = self;
        let mut least = [i32::MAX; MAX_SIGNS];
        for child in children.iter() {
            least[usize::from(child.blank)] = least[usize::from(child.blank)].min(child.score);
        }
        let len = self.plan.grid.len();
        let is_mixed = self.plan.manhattan(&parents[..len]) > MIXED_DISTANCE * len;
        let rank = |child: &Node| {
            let least = least[usize::from(child.blank)];
            let forgiven = least / 2 + HEAD_START * i32::from(child.score == least);
            let score = child.score - forgiven * i32::from(is_mixed);
            u64::from(score.abs_diff(i32::MIN)) << 32 | u64::from(child.link)
        };
        ranks.clear();
        ranks.extend(children.iter().map(rank));
        let cut = keep_lowest(ranks, self.width).unwrap_or(u64::MAX);
        self.has_pruned |= children.len() > self.width;
        layer.clear();
        boards.clear();
        for child in children.iter().filter(|child| rank(child) < cut) {
            budget.tick(1)?;
            let first = boards.len();
            boards.extend_from_slice(&parents[child.link as usize / 4 * len..][..len]);
            boards[first..].swap(child.blank.into(), child.last_blank.into());
            layer.push(*child);
        }
        std::mem::swap(parents, boards);
        budget.note_front(layer.len());
        Ok(())
    }
}
