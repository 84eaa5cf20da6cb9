//! Notices a goal that no move emits, so that a slip in its form is not taken for a proof.
//!
//! The usual slip is to merge symmetric states in `successors`, and to give the goal unmerged.

use super::run::{Answer, Run};
use crate::engine::graph::Graph;
use crate::{Outcome, Proof, Setback};
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A goal has to be reached from one of its first so many successors.
const MAX_NEIGHBOURS: usize = 64;
/// With fewer, states share their successors by chance, as a maze's corner and the wall inside it do.
const MIN_SHARED: usize = 3;
/// Each takes a pass over the states, and a slip that makes one goal stray makes many so.
const MAX_TWIN_GOALS: usize = 4;

impl<G: Graph> Run<'_, G> {
    /// Withdraws a proof that rests on a goal which no move emits.
    pub(crate) fn unless_goal_never_emitted(&self, outcome: &mut Answer<G>) {
        if matches!(outcome, Outcome::Unreachable(_)) && self.has_goal_never_emitted() {
            *outcome = Outcome::GaveUp(Setback::GoalNeverEmitted);
        }
    }

    /// Ends a search that has `seen` every state which the starts reach, and no goal.
    pub(crate) fn exhausted<'n>(&self, seen: impl Iterator<Item = &'n G::Node> + Clone) -> Answer<G>
    where
        G::Node: 'n,
    {
        if const { !G::CAN_EXPAND_AHEAD } && !self.is_declared_reversible {
            let goals = self.goals.unwrap_or(&[]);
            for goal in &goals[..goals.len().min(MAX_TWIN_GOALS)] {
                if self.has_twin(goal, seen.clone()) {
                    return Outcome::GaveUp(Setback::GoalNeverEmitted);
                }
            }
        }
        Outcome::Unreachable(Proof::Exhausted)
    }

    #[cold]
    pub(super) fn has_goal_never_emitted(&self) -> bool {
        let (Some(goals), true) = (self.goals, self.is_declared_reversible) else { return false };
        for goal in goals {
            if self.budget.deadline().check().is_err() {
                break;
            } else if self.one_way_neighbours(goal).is_some() {
                return true;
            }
        }
        false
    }

    /// Returns the neighbours of `goal`, if it has some and none leads back. In a reversible space
    /// such a state is never emitted: it is a wall, say, or is not in the form that the moves give.
    #[inline(never)]
    fn one_way_neighbours(&self, goal: &G::Node) -> Option<Vec<G::Node>> {
        let mut around = Vec::new();
        // The search has never met the goal, so it may be no state at all, such as an index out of range.
        ignore_panic(&mut || around = self.neighbours(goal));
        let mut leads_back = false;
        for next in &around {
            Self::each_edge(self.graph, next, &mut |back, _| leads_back |= back == *goal);
            if leads_back {
                return None;
            }
        }
        (!around.is_empty()).then_some(around)
    }

    /// Returns whether `goal` is one of the `seen` states in another form: with the same parts in
    /// another order, and with the same successors.
    ///
    /// Of a space that declares nothing, only a goal that looks so like a state is safe to expand.
    fn has_twin<'n>(&self, goal: &G::Node, seen: impl Iterator<Item = &'n G::Node>) -> bool
    where
        G::Node: 'n,
    {
        let parts = Parts::of(goal);
        if parts.count <= 1 {
            return false;
        }
        let (mut around, mut turn) = (None, 0u8);
        for state in seen {
            if turn == 0 && self.budget.deadline().check().is_err() {
                break;
            }
            turn = turn.wrapping_add(1);
            if Parts::of(state) != parts {
                continue;
            } else if around.is_none() {
                around = self.one_way_neighbours(goal);
            }
            let Some(around) = &around else { break };
            let own = self.neighbours(state);
            if own.len() == around.len() && own.iter().all(|next| around.contains(next)) {
                return around.len() >= MIN_SHARED;
            }
        }
        false
    }

    /// Lists the first few distinct successors of `node`, but not itself.
    #[inline(never)]
    fn neighbours(&self, node: &G::Node) -> Vec<G::Node> {
        let mut found = Vec::new();
        Self::each_edge(self.graph, node, &mut |next, _| {
            if next != *node && found.len() < MAX_NEIGHBOURS && !found.contains(&next) {
                found.push(next);
            }
        });
        found
    }
}

#[inline(never)]
fn ignore_panic(work: &mut dyn FnMut()) {
    _ = catch_unwind(AssertUnwindSafe(work));
}

/// A hash of a value's parts that does not depend on their order.
#[derive(Default, PartialEq)]
struct Parts {
    count: usize,
    sum: u64,
}

impl Parts {
    fn of(value: &impl Hash) -> Self {
        let mut parts = Self::default();
        value.hash(&mut parts);
        parts
    }
}

/// An integer is one part, so that a plain index is like no other.
macro_rules! whole_parts {
    ($($method:ident: $number:ty),*) => {$(
        #[inline]
        fn $method(&mut self, number: $number) {
            self.write_u64(number as u64);
        }
    )*};
}

impl Hasher for Parts {
    #[inline]
    fn write_u64(&mut self, part: u64) {
        let mixed = (part ^ part >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.count += 1;
        self.sum = self.sum.wrapping_add(mixed ^ mixed >> 29);
    }

    whole_parts!(write_u16: u16, write_u32: u32, write_usize: usize);

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn finish(&self) -> u64 {
        self.sum
    }
}
