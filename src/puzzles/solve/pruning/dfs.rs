//! The stack of an iteration, and the look-ahead that does nearly all its work.
//!
//! The bound rises by one at a time, so a solution within it is a shortest one, and each of its
//! states is *exactly* as far from the goal as there are moves left. One layer can test that. A
//! solution that is n moves longer than the shortest needs the n layers below that one too.
//!
//! A look-up misses the cache, and only many at once hide the wait. So a state a few moves above
//! the table's depth makes all its descendants there as one batch, and follows those that pass for
//! a few moves more. Only the children that still have a descendant go on the stack.
//!
//! No child is used to rule out its siblings, as in twsearch. That needs a child that is known to be
//! too far by two, and so works only below a false positive, which 0.5% of states are.

use super::batch::{BatchNode, GROUP, RowBatch};
use super::detours::Detours;
use super::layer::Layer;
use super::puzzle::PreparedPuzzle;
use super::sequences::Sequences;
use crate::Limit;
use crate::engine::interface::Budget;
use crate::engine::interface::subtree::{Pruning, Route, SubtreeResult, lower};
use crate::puzzles::upper_rooms::{Branch, DfsDomain};

/// A look-ahead goes deep enough for this many look-ups: several times what can be in flight.
const MIN_LOOK_UPS: f64 = 64.0;
/// The most moves that a look-ahead goes ahead. Where moves hardly branch, no depth would give
/// enough look-ups.
const MAX_REACH: usize = 12;
/// A look-ahead tests its states against this many layers, after which almost no false positive is
/// left.
const LAYERS_AHEAD: usize = 3;
/// A look-ahead ends before a batch grows past this, or past a small share of the free memory.
const MAX_BATCH_BYTES: usize = 1 << 20;

/// The input of an iteration, which all threads read.
#[derive(Clone, Copy)]
pub(super) struct IterationContext<'a> {
    pub(super) puzzle: &'a PreparedPuzzle,
    pub(super) layers: &'a [Layer],
    pub(super) sequences: &'a Sequences,
    pub(super) starts: &'a RowBatch,
    /// The memory that sets the size of batches. It is the same for any number of threads, so that
    /// the counts are too, and so the table's growth.
    pub(super) bytes: usize,
    pub(super) list: Option<ListContext<'a>>,
}

/// What an iteration needs to find the next solution of a list.
#[derive(Clone, Copy)]
pub(super) struct ListContext<'a> {
    /// Only routes that come after this one are wanted.
    pub(super) after: Option<&'a Route>,
    /// How many moves longer than the shortest they are.
    pub(super) slack: usize,
}

/// Estimates the least memory that a thread needs: the children of each state on a route, with
/// slack.
pub(super) fn least_thread_bytes(puzzle: &PreparedPuzzle, bound: usize) -> usize {
    let state_bytes = puzzle.layout.stride + size_of::<(BatchNode, usize)>();
    (4 * state_bytes * (puzzle.forward.count + GROUP)).saturating_mul(bound + 4)
}

pub(super) struct PrunedDfs<'a> {
    context: IterationContext<'a>,
    /// How many moves above the table's depth a look-ahead begins.
    reach: usize,
    max_batch_states: usize,
    bound: usize,
    /// Each node's first move is the one that leads to it.
    stack: RowBatch,
    depths: Vec<usize>,
    current: RowBatch,
    route: Route,
    detours: Detours<'a>,
    children: RowBatch,
    front: RowBatch,
    spare: RowBatch,
    keys: Vec<u64>,
    /// Whether each key is in any of several layers.
    passing: Vec<bool>,
    /// Whether a state has been tested, and so perhaps left for a later iteration.
    has_met_table: bool,
}

impl<'a> PrunedDfs<'a> {
    pub(super) fn new(context: IterationContext<'a>) -> Self {
        let branching = context.sequences.branching();
        let sizes = std::iter::successors(Some(branching), |size| Some(size * branching));
        let batch = || context.puzzle.batch();
        Self {
            context,
            reach: 1 + sizes.take(MAX_REACH - 1).take_while(|&size| size < MIN_LOOK_UPS).count(),
            max_batch_states: MAX_BATCH_BYTES.min(context.bytes / 16)
                / context.puzzle.layout.stride,
            bound: 0,
            stack: batch(),
            depths: Vec::new(),
            current: batch(),
            route: Route::default(),
            detours: Detours::new(context.puzzle),
            children: batch(),
            front: batch(),
            spare: batch(),
            keys: Vec::new(),
            passing: Vec::new(),
            has_met_table: false,
        }
    }

    fn expand_current(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let IterationContext { puzzle, sequences, .. } = self.context;
        self.children.expand(&puzzle.forward, sequences, self.current.all(), budget)
    }

    /// Leaves in `front` descendants of the children, which have `left` moves to go. A child that
    /// has none there leads to no solution. Returns how many states it made.
    fn look_ahead(&mut self, mut left: usize, budget: &mut Budget<'_>) -> Result<u64, Limit> {
        let IterationContext { puzzle, sequences, layers, .. } = self.context;
        // Within the table the children are few, and mostly on a solution.
        let last =
            if left < layers.len() { left } else { layers.len().saturating_sub(LAYERS_AHEAD - 1) };
        let mut generated = 0;
        self.front.expand(&puzzle.forward, sequences, self.current.all(), budget)?;
        loop {
            if left <= layers.len() {
                self.has_met_table |= self.front.len > 0;
                self.sift(left, budget)?;
            }
            let most_children = self.front.len.saturating_mul(puzzle.forward.count);
            if left == last || !(1..=self.max_batch_states).contains(&most_children) {
                return Ok(generated);
            }
            self.spare.expand(&puzzle.forward, sequences, self.front.all(), budget)?;
            std::mem::swap(&mut self.front, &mut self.spare);
            generated += self.front.len as u64;
            left -= 1;
        }
    }

    /// Keeps the states of `front` that may reach the goal in just `distance` moves.
    fn sift(&mut self, distance: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let IterationContext { puzzle, layers, list, .. } = self.context;
        let Some(layer) = distance.checked_sub(1).map(|index| &layers[index]) else {
            let is_goal = |&index: &usize| self.front.row(index) == puzzle.goal_row;
            let goals: Vec<_> = (0..self.front.len).filter(is_goal).collect();
            self.front.keep(goals);
            return Ok(());
        };
        let nearest = (distance - 1).saturating_sub(list.map_or(0, |list| list.slack));
        let stride = if puzzle.parity.is_some() { 2 } else { 1 };
        let passing = &mut self.passing;
        let mut keep_passing = |front: &mut RowBatch, keys: &[u64]| {
            if distance - nearest <= stride {
                return front.keep(layer.filter().passing(keys));
            }
            passing.clear();
            passing.resize(keys.len(), false);
            // The largest comes last, so that its words have time to arrive.
            for layer in layers[nearest..distance].iter().rev().step_by(stride).rev() {
                let filter = layer.filter();
                passing.iter_mut().zip(keys).for_each(|(it, &key)| *it |= filter.may_hold(key));
            }
            front.keep((0..keys.len()).filter(|&index| passing[index]));
        };
        puzzle.keys(&self.front, Some(layer), &mut self.keys);
        keep_passing(&mut self.front, &self.keys);
        // A false positive survives only if its inverse is one too.
        if let Some(inversion) = puzzle.inversion.as_ref().filter(|_| self.front.len > 0) {
            self.spare.reserve(self.front.len, budget)?;
            self.spare.len = self.front.len;
            for index in 0..self.front.len {
                let inverse = self.spare.row_mut(index);
                inversion.apply(&puzzle.model, &puzzle.layout, self.front.row(index), inverse);
            }
            puzzle.keys(&self.spare, Some(layer), &mut self.keys);
            keep_passing(&mut self.front, &self.keys);
        }
        Ok(())
    }

    /// Returns whether the route at hand begins no solution that the list still needs.
    fn is_unwanted(&mut self, after: Option<&Route>) -> bool {
        let Route { start, moves } = &self.route;
        let leads_to = |after: &Route| {
            *start == after.start && moves.len() < self.bound && after.moves.starts_with(moves)
        };
        after.is_some_and(|after| self.route <= *after && !leads_to(after))
            || self.detours.is_detour(moves, self.bound)
    }
}

impl Pruning for PrunedDfs<'_> {}

impl DfsDomain for PrunedDfs<'_> {
    /// No user code runs, but a look-ahead on a large puzzle can take a millisecond, so the clock
    /// must be read as often.
    const RUNS_USER_CODE: bool = true;

    fn open(&mut self, root: &Route, bound: u64, budget: &mut Budget<'_>) -> Result<u64, Limit> {
        self.bound = bound as usize;
        self.route.clone_from(root);
        self.current.len = 0;
        self.current.push(self.context.starts.row(root.start), BatchNode::root(0), budget)?;
        for (depth, &step) in root.moves.iter().enumerate() {
            if self.context.list.is_some() {
                self.detours.enter(depth, self.current.row(0), budget)?;
            }
            self.expand_current(budget)?;
            let index = self.children.all().nodes.partition_point(|node| node.first_move < step);
            self.current.len = 0;
            let node = BatchNode::root(self.children.nodes[index].sequence);
            self.current.push(self.children.row(index), node, budget)?;
        }
        let first_move = root.moves.last().copied().unwrap_or(BatchNode::NO_MOVE);
        self.stack.len = 0;
        self.depths.clear();
        let node = BatchNode { first_move, ..self.current.nodes[0] };
        self.stack.push(self.current.row(0), node, budget)?;
        budget.push(&mut self.depths, root.moves.len())?;
        Ok(bound - root.moves.len() as u64)
    }

    fn waiting(&self) -> usize {
        self.depths.len()
    }

    fn branch(&self, position: usize) -> Branch {
        Branch { depth: self.depths[position], index: self.stack.nodes[position].first_move }
    }

    fn drop_bottom(&mut self, count: usize, _: &mut Budget<'_>) {
        if count > 0 {
            self.stack.keep(count..self.stack.len);
            self.depths.drain(..count);
        }
    }

    /// Pops a state. Its estimate is the number of moves that are left.
    fn pop(&mut self, budget: &mut Budget<'_>) -> Result<Option<u64>, Limit> {
        let Some(depth) = self.depths.pop() else { return Ok(None) };
        self.stack.len -= 1;
        let node = self.stack.nodes[self.stack.len];
        self.current.len = 0;
        let row = self.stack.row(self.stack.len);
        self.current.push(row, BatchNode::root(node.sequence), budget)?;
        if depth > 0 {
            self.route.moves.truncate(depth - 1);
            self.route.moves.push(node.first_move);
        }
        if let Some(list) = self.context.list {
            self.detours.enter(depth, row, budget)?;
            if self.is_unwanted(list.after) {
                return Ok(None);
            }
        }
        Ok(Some((self.bound - depth) as u64))
    }

    fn is_goal(&mut self, left: u64) -> bool {
        left == 0
    }

    fn expand(&mut self, budget: &mut Budget<'_>) -> Result<u64, Limit> {
        let depth = self.route.moves.len() + 1;
        let left = self.bound - depth;
        self.expand_current(budget)?;
        let mut generated = self.children.len as u64;
        let looks_ahead = left < self.context.layers.len() + self.reach;
        if looks_ahead {
            generated += self.look_ahead(left, budget)?;
            if self.front.len == 0 {
                return Ok(generated);
            }
        }
        let survivors = self.front.all().nodes;
        for (index, &node) in self.children.all().nodes.iter().enumerate().rev() {
            let first_move = |survivor: &BatchNode| survivor.first_move;
            if !looks_ahead || survivors.binary_search_by_key(&node.first_move, first_move).is_ok()
            {
                self.stack.push(self.children.row(index), node, budget)?;
                budget.push(&mut self.depths, depth)?;
            }
        }
        Ok(generated)
    }

    fn report(&mut self, findings: &mut SubtreeResult) {
        let is_cut = std::mem::take(&mut self.has_met_table);
        lower(&mut findings.next_bound, is_cut.then_some(self.bound as u64 + 1));
    }
}
