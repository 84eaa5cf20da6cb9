//! A depth-first search that expands a batch of boards at a time.
//!
//! Large tables miss the cache at nearly every look-up. A search of one board at a time must wait
//! for each, while those of a batch overlap. The boards of a batch have one depth, and their children
//! keep their order. Every goal lies at the depth of the bound, so the first that this search meets
//! is the first in the order of the moves, as in the plain search.

use super::PatternTables;
use super::lookup::{Memo, PatternLookup, Probe};
use crate::Limit;
use crate::engine::interface::os::prefetch;
use crate::engine::interface::subtree::{
    Pause, Pruning, Route, Subtree, SubtreeResult, SubtreeSearch, lower,
};
use crate::engine::interface::{Budget, CanonicalSequences};
use crate::puzzles::sliding::geometry::SlidingGeometry;
use crate::puzzles::sliding::incremental::{IncrementalHeuristic, Slide, Tiles};
use std::ops::Range;

/// The boards of a batch. Their children are numbered in a byte.
const BATCH: usize = 64;

#[derive(Clone, Copy)]
struct Node<T, const P: usize, const V: usize> {
    tiles: T,
    memo: Memo<P, V>,
    /// The state of the automaton.
    state: u32,
    parent: u32,
    blank: u8,
    /// The index of the move that leads here.
    index: u8,
}

/// A board that is not made until it is known to be within the bound.
#[derive(Clone, Copy)]
struct Child<const V: usize> {
    probe: Probe<V>,
    /// Four times the parent's position in the batch, plus the index of the move.
    origin: u8,
    tile: u8,
    from: u8,
}

struct BatchedDfs<'a, T, const N: usize, const P: usize, const V: usize> {
    grid: &'a SlidingGeometry,
    lookup: PatternLookup<'a, N, P, V>,
    automaton: &'a [[u32; 4]],
    starts: &'a [&'a [u8]],
    bound: usize,
    root: Route,
    /// The root, then the children of one batch at each depth. The rest is spare.
    nodes: Vec<Node<T, P, V>>,
    /// For each depth from the root's on, the nodes that wait.
    levels: Vec<Range<usize>>,
    children: [Child<V>; 4 * BATCH],
    /// The way to the board that is next.
    moves: Vec<u32>,
}

impl<T: Tiles, const N: usize, const P: usize, const V: usize> BatchedDfs<'_, T, N, P, V> {
    fn route_to(&self, mut node: usize) -> Route {
        let mut route = self.root.clone();
        while node != 0 {
            route.moves.push(self.nodes[node].index.into());
            node = self.nodes[node].parent as usize;
        }
        route.moves[self.root.moves.len()..].reverse();
        route
    }

    /// Lists the children of a batch, starts to fetch their entries, and returns their number.
    #[inline(always)]
    fn list_children(&mut self, batch: Range<usize>) -> usize {
        let (parents, lookup, automaton) = (&self.nodes[batch], self.lookup, self.automaton);
        let mut count = 0;
        for (position, parent) in parents.iter().enumerate() {
            for (index, &state) in automaton[parent.state as usize].iter().enumerate() {
                self.children[count % (4 * BATCH)].origin = (4 * position + index) as u8;
                count += usize::from(state != CanonicalSequences::REFUSED);
            }
        }
        for child in &mut self.children[..count] {
            let (parent, index) = (&parents[usize::from(child.origin / 4)], child.origin % 4);
            let (to, index) = (usize::from(parent.blank), usize::from(index));
            let from = self.grid.neighbour(to, index);
            let slide = Slide { tile: parent.tiles.get(from % N), from, to, index };
            let probe = lookup.probe(&parent.memo, &parent.tiles, slide);
            lookup.prefetch(&probe);
            (child.probe, child.tile, child.from) = (probe, slide.tile as u8, from as u8);
        }
        count
    }

    /// Keeps those of `count` children whose estimate is at most `room`, and returns their number.
    /// Lowers `excess` to the least `estimate - room - 1` of the others.
    #[inline(always)]
    fn keep_within(&mut self, count: usize, room: u32, excess: &mut u32) -> usize {
        let (children, lookup) = (&mut self.children[..count], self.lookup);
        let mut kept = 0;
        for at in 0..count {
            let mut child = children[at];
            let estimate = lookup.read(&mut child.probe);
            // Written whether it is kept or not: a branch here would be mispredicted half the time.
            children[kept] = child;
            kept += usize::from(estimate <= room);
            *excess = estimate.wrapping_sub(room + 1).min(*excess);
        }
        kept
    }

    /// Makes the first children of the batch that begins at `first`, to fill `level`.
    #[inline(always)]
    fn make_children(&mut self, first: usize, level: Range<usize>) {
        let (lookup, automaton) = (self.lookup, self.automaton);
        let (earlier, nodes) = self.nodes[..level.end].split_at_mut(level.start);
        for (node, child) in nodes.iter_mut().zip(&self.children) {
            let (position, index) = (first + usize::from(child.origin / 4), child.origin % 4);
            let parent = &earlier[position];
            let state = automaton[parent.state as usize][usize::from(index)];
            prefetch(automaton.as_ptr().wrapping_add(state as usize));
            *node = Node { state, parent: position as u32, blank: child.from, index, ..*parent };
            let (from, to) = (usize::from(child.from) % N, usize::from(parent.blank) % N);
            node.tiles.slide(Slide { tile: child.tile.into(), from, to, index: index.into() });
            lookup.apply(&mut node.memo, child.tile.into(), &child.probe);
        }
    }
}

impl<T, const N: usize, const P: usize, const V: usize> Pruning for BatchedDfs<'_, T, N, P, V> {}

impl<T: Tiles, const N: usize, const P: usize, const V: usize> SubtreeSearch
    for BatchedDfs<'_, T, N, P, V>
{
    fn open(
        &mut self,
        subtree: &Subtree,
        bound: u64,
        findings: &mut SubtreeResult,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let cells = &mut [0; N][..self.grid.len()];
        let (start, moves) = (self.starts[subtree.root.start], &subtree.root.moves);
        let blank = self.grid.replay(start, moves, cells) as u8;
        let first_blank = start.iter().position(|&tile| tile == 0).unwrap_or(0) as u32;
        let step = |state: u32, &index: &u32| self.automaton[state as usize][index as usize];
        let (state, memo) = (moves.iter().fold(first_blank, step), self.lookup.evaluate(cells));
        self.bound = bound as usize;
        self.root.clone_from(&subtree.root);
        self.nodes.clear();
        self.levels.clear();
        let f = moves.len() as u64 + u64::from(u32::from(memo));
        if f > bound {
            lower(&mut findings.next_bound, Some(f));
            return Ok(());
        }
        let tiles = T::new(cells);
        budget.push(&mut self.nodes, Node { tiles, memo, state, parent: 0, blank, index: 0 })?;
        budget.push(&mut self.levels, 0..1)
    }

    fn advance(
        &mut self,
        expansions: u64,
        findings: &mut SubtreeResult,
        budget: &mut Budget<'_>,
    ) -> Result<Pause, Limit> {
        let mut left = expansions as usize;
        loop {
            let depth = self.root.moves.len() + self.levels.len().saturating_sub(1);
            let Some(level) = self.levels.last_mut() else { return Ok(Pause::Exhausted) };
            let (first, end) = (level.start, level.end);
            if first == end {
                self.levels.pop();
                continue;
            } else if depth == self.bound {
                level.start += 1;
                findings.goal = Some(self.route_to(first));
                return Ok(Pause::Goal);
            } else if left == 0 {
                self.moves = self.route_to(first).moves;
                return if expansions == 0 { Err(Limit::Expanded) } else { Ok(Pause::Spent) };
            }
            let len = (end - first).min(BATCH).min(left);
            level.start += len;
            left -= len;
            let count = self.list_children(first..first + len);
            // It wraps round to a huge number for a child within the bound.
            let mut excess = u32::MAX;
            let kept = self.keep_within(count, (self.bound - depth - 1) as u32, &mut excess);
            let f = (excess < u32::MAX / 2).then(|| self.bound as u64 + 1 + u64::from(excess));
            lower(&mut findings.next_bound, f);
            findings.expanded += len as u64;
            findings.goal_tests += len as u64;
            findings.generated += count as u64;
            findings.peak_front = findings.peak_front.max(end + kept);
            if end + kept > self.nodes.capacity() {
                budget.grow(&mut self.nodes, 2 * (end + kept))?;
            }
            self.nodes.resize(self.nodes.len().max(end + kept), self.nodes[0]);
            self.make_children(first, end..end + kept);
            budget.push(&mut self.levels, end..end + kept)?;
        }
    }

    fn moves(&self) -> &[u32] {
        &self.moves
    }

    fn split(&mut self, depth: usize, _: &mut Budget<'_>) -> Vec<Subtree> {
        let mut subtrees = Vec::new();
        for level in (0..self.levels.len()).take_while(|it| self.root.moves.len() + it <= depth) {
            let waiting = self.levels[level].clone();
            self.levels[level].start = waiting.end;
            subtrees.extend(waiting.map(|it| Subtree { root: self.route_to(it), waiting: 0 }));
        }
        subtrees
    }

    fn least_waiting_depth(&self) -> Option<usize> {
        Some(self.root.moves.len() + self.levels.iter().position(|level| !level.is_empty())?)
    }

    fn runs_user_code(&self) -> bool {
        false
    }

    fn pruning(&mut self) -> &mut dyn Pruning {
        self
    }
}

impl PatternTables {
    /// Returns a search that must be given only proved lower bounds. `None` if the board is so
    /// large that a batch would not stay in the cache.
    pub(super) fn search_in_batches<'a>(
        &'a self,
        automaton: &'a CanonicalSequences,
        starts: &'a [&'a [u8]],
    ) -> Option<Box<dyn SubtreeSearch + 'a>> {
        let new = match (self.deltas.stride, self.views.len()) {
            (16, 1) => new_search::<u64, 16, 4, 1>,
            (16, _) => new_search::<u64, 16, 4, 2>,
            (32, 1) => new_search::<[u8; 32], 32, 8, 1>,
            (32, _) => new_search::<[u8; 32], 32, 8, 2>,
            (64, 1) => new_search::<[u8; 64], 64, 16, 1>,
            (64, _) => new_search::<[u8; 64], 64, 16, 2>,
            _ => return None,
        };
        Some(new(self, automaton, starts))
    }
}

fn new_search<'a, T: Tiles + 'a, const N: usize, const P: usize, const V: usize>(
    tables: &'a PatternTables,
    automaton: &'a CanonicalSequences,
    starts: &'a [&'a [u8]],
) -> Box<dyn SubtreeSearch + 'a> {
    Box::new(BatchedDfs::<T, N, P, V> {
        grid: &tables.grid,
        lookup: PatternLookup::new(tables),
        automaton: automaton.transitions.as_chunks().0,
        starts,
        bound: 0,
        root: Route::default(),
        nodes: Vec::new(),
        levels: Vec::new(),
        children: [Child { probe: Probe::EMPTY, origin: 0, tile: 0, from: 0 }; 4 * BATCH],
        moves: Vec::new(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::interface::Random;
    use crate::engine::interface::subtree::CellHeuristic;
    use crate::puzzles::sliding::patterns::automaton::slide_automaton;
    use crate::puzzles::{AdditivePatterns, SlidingPuzzle};

    /// Returns the first shortest route, and the expansions that it took.
    fn deepen(search: &mut dyn SubtreeSearch) -> (Route, u64) {
        let (budget, mut findings) = (&mut Budget::unlimited(), SubtreeResult::default());
        loop {
            let bound = findings.next_bound.take().unwrap_or(0);
            search.open(&Subtree::whole(0), bound, &mut findings, budget).unwrap();
            while search.advance(100, &mut findings, budget).unwrap() == Pause::Spent {}
            if let Some(route) = findings.goal {
                return (route, findings.expanded);
            }
        }
    }

    #[test]
    fn every_size_of_node_gives_the_route_of_the_plain_search() {
        let mut random = Random::new(1);
        for (width, height, tiles) in
            [(3, 3, 2), (4, 2, 2), (4, 4, 2), (5, 3, 2), (5, 5, 2), (3, 5, 1)]
        {
            let puzzle = SlidingPuzzle::new(width, height).unwrap();
            let (grid, goal) = (&puzzle.grid, puzzle.solved());
            let tables =
                AdditivePatterns::builder(&puzzle, &goal).max_tiles(tiles).build().unwrap().0;
            let automaton = slide_automaton(grid, 2000, &mut Budget::unlimited()).unwrap();
            let (mut start, mut expanded) = (goal.cells().to_vec(), 0);
            // The boards get harder, until they fill many batches.
            while expanded < 10 * BATCH as u64 {
                let moves = [(); 20].map(|()| random.below(4) as u32);
                grid.replay(&start.clone(), &moves, &mut start);
                let starts = &[&start[..]];
                let plain = deepen(&mut *tables.subtree_search(&[], starts));
                let batched = deepen(&mut *tables.search_in_batches(&automaton, starts).unwrap());
                assert_eq!(batched.0, plain.0, "{start:?}");
                expanded = plain.1;
            }
        }
    }
}
