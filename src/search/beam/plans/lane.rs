//! A depth-first branch and bound that can be paused.
//!
//! It recurses, which is twice as fast as a stack of its own, but only for a few levels. When it gets
//! deeper, or has to pause, each level puts its remaining children on the stack and returns.

use super::layer::STATES_PER_CHECK;
use super::model::{Ends, Floor, Model, Node};
use crate::search::beam::allowance::Allowance;

/// The most levels of recursion.
const MAX_LEVELS: usize = 48;
/// The most bytes of states in those levels, so that large states cannot fill a thread's stack.
const MAX_LEVEL_BYTES: usize = 8 << 10;

/// What all lanes are told for one round.
#[derive(Clone, Copy)]
pub(super) struct Round<C> {
    pub(super) best: Option<C>,
    /// The most states that a lane may expand.
    pub(super) expansions: u64,
    pub(super) depth_limit: usize,
    /// A lane that gets this deep may be in a cycle, and waits.
    pub(super) horizon: usize,
}

/// A search of some subtrees. Each lane has cache lines of its own.
#[repr(align(128))]
pub(super) struct Lane<M: Model> {
    /// Each node is a child of a state of the trail, and the deepest come last.
    pub(super) stack: Vec<Node<M>>,
    /// The path to the parent of the deepest node.
    pub(super) trail: Vec<M::State>,
    /// The cost and the states of the best plan of this round.
    pub(super) found: Option<(M::Cost, Vec<M::State>)>,
    pub(super) at_depth_limit: Floor<M::Cost>,
    pub(super) allowance: Allowance,
    pub(super) expanded: u64,
    pub(super) generated: u64,
    pub(super) has_met_horizon: bool,
}

impl<M: Ends> Lane<M> {
    pub(super) fn new() -> Self {
        let (stack, trail, found, allowance, expanded, generated) = Default::default();
        let (at_depth_limit, has_met_horizon) = (Floor::NoPlan, false);
        Self {
            stack,
            trail,
            found,
            at_depth_limit,
            allowance,
            expanded,
            generated,
            has_met_horizon,
        }
    }

    pub(super) fn run(
        &mut self,
        model: &M,
        round: Round<M::Cost>,
        is_stopped: &mut dyn FnMut() -> bool,
    ) {
        let levels = (MAX_LEVEL_BYTES / size_of::<Node<M>>()).clamp(1, MAX_LEVELS);
        let mut descent = Descent {
            lane: self,
            round,
            is_stopped,
            next_check: 0,
            deepest: 0,
            is_returning: false,
            is_paused: false,
        };
        while !descent.is_paused
            && !descent.lane.allowance.is_exceeded
            && let Some(node) = descent.lane.stack.pop()
        {
            if node.floor().may_beat(descent.round.best) {
                let (depth, waiting) = (node.origin as usize, descent.lane.stack.len());
                descent.lane.trail.truncate(depth);
                descent.deepest = (depth + levels).min(round.depth_limit).min(round.horizon);
                descent.is_returning = false;
                descent.visit(model, node, None);
                // The deepest level has returned first.
                descent.lane.stack[waiting..].reverse();
            }
        }
    }

    pub(super) fn bytes(&self, model: &M) -> usize {
        let states = self.stack.iter().map(|node| &node.state).chain(&self.trail);
        self.stack.capacity() * size_of::<Node<M>>()
            + self.trail.capacity() * size_of::<M::State>()
            + states.map(|state| model.heap_bytes(state)).sum::<usize>()
    }
}

/// A state that is being expanded, and the level above it. The first level follows the trail.
struct Level<'a, State> {
    state: &'a State,
    above: Option<&'a Self>,
}

/// Appends the states from the first level down to `level`.
fn extend_path<State: Clone>(path: &mut Vec<State>, level: Option<&Level<'_, State>>) {
    let len = path.len();
    path.extend(std::iter::successors(level, |it| it.above).map(|it| it.state.clone()));
    path[len..].reverse();
}

/// A lane while it runs.
struct Descent<'a, M: Model> {
    lane: &'a mut Lane<M>,
    round: Round<M::Cost>,
    is_stopped: &'a mut dyn FnMut() -> bool,
    /// The count of expansions at which it next asks whether to pause.
    next_check: u64,
    /// The depth at which this recursion ends.
    deepest: usize,
    /// Whether the levels are putting their children on the stack.
    is_returning: bool,
    is_paused: bool,
}

impl<M: Ends> Descent<'_, M> {
    fn visit(&mut self, model: &M, node: Node<M>, above: Option<&Level<'_, M::State>>) {
        let level = Level { state: &node.state, above };
        if let Some(cost) = model.end(&node.state, node.g)
            && Floor::At(cost).may_beat(self.round.best)
        {
            self.note_plan(cost, &level);
        }
        let is_due = self.lane.expanded == self.next_check || node.origin as usize >= self.deepest;
        if is_due && !self.may_expand(model, &node, above) {
            return;
        }
        self.lane.expanded += 1;
        model.moves(
            &node.state,
            node.g,
            #[inline(always)]
            |_, state, g| {
                self.lane.generated += 1;
                match Node::new(model, state, g, node.origin + 1, self.round.best) {
                    Some(child) if self.is_returning => self.put_off(model, child),
                    Some(child) => self.visit(model, child, Some(&level)),
                    None => {}
                }
            },
        );
    }

    #[cold]
    fn note_plan(&mut self, cost: M::Cost, last: &Level<'_, M::State>) {
        let mut states = self.lane.trail.clone();
        extend_path(&mut states, Some(last));
        (self.round.best, self.lane.found) = (Some(cost), Some((cost, states)));
    }

    /// Checks the limits. If the recursion has to end, it puts `node` off and records its ancestors.
    #[cold]
    fn may_expand(
        &mut self,
        model: &M,
        node: &Node<M>,
        above: Option<&Level<'_, M::State>>,
    ) -> bool {
        let (lane, depth) = (&mut *self.lane, node.origin as usize);
        if depth == self.round.depth_limit {
            lane.at_depth_limit = lane.at_depth_limit.min(node.floor());
            return false;
        }
        if lane.expanded == self.next_check {
            self.is_paused = lane.expanded == self.round.expansions || (self.is_stopped)();
            self.next_check = (lane.expanded + STATES_PER_CHECK as u64).min(self.round.expansions);
        }
        lane.has_met_horizon = depth >= self.round.horizon;
        self.is_paused |= lane.has_met_horizon;
        self.is_returning = self.is_paused || depth >= self.deepest;
        if self.is_returning {
            extend_path(&mut lane.trail, above);
            self.put_off(model, node.clone());
        }
        !self.is_returning
    }

    #[cold]
    fn put_off(&mut self, model: &M, node: Node<M>) {
        let heap_bytes = model.heap_bytes(&node.state);
        self.lane.allowance.push(&mut self.lane.stack, node, heap_bytes);
    }
}
