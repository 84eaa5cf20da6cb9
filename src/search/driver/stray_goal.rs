//! Notices a goal that no move emits, so that a slip in its form is not taken for a proof.
//!
//! The usual slip is to merge symmetric states in `successors`, and to give the goal unmerged.

use crate::graph::Graph;
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A goal has to be reached from one of its first so many successors.
const MAX_NEIGHBOURS: usize = 64;
/// With fewer, states share their successors by chance, as a maze's corner and the wall inside it do.
const MIN_SHARED: usize = 3;

/// Returns whether moves lead from `goal` and none of them can be undone. In a reversible space
/// such a state is never emitted: it is a wall, say, or is not in the form that the moves give.
pub(super) fn is_never_emitted<G: Graph>(graph: &G, goal: &G::Node) -> bool {
    let mut around = Vec::new();
    // The search has never met the goal, so it may be no state at all, such as an index out of range.
    _ = catch_unwind(AssertUnwindSafe(|| around = neighbours(graph, goal)));
    let leads_back = |next: &G::Node| {
        let mut leads_back = false;
        each_successor(graph, next, &mut |back| leads_back |= back == *goal);
        leads_back
    };
    !around.is_empty() && !around.iter().any(leads_back)
}

/// Returns whether `goal` is one of the `seen` states in another form: with the same parts in another
/// order, and with the same successors.
///
/// Of a space that declares nothing, only a goal that looks so like a state is safe to expand.
pub(super) fn has_twin<G: Graph>(
    graph: &G,
    goal: &G::Node,
    seen: &mut dyn Iterator<Item = &G::Node>,
) -> bool {
    let parts = Parts::of(goal);
    if parts.count <= 1 {
        return false;
    }
    let mut around = None;
    for state in seen.filter(|state| Parts::of(state) == parts) {
        if around.is_none() && !is_never_emitted(graph, goal) {
            break;
        }
        let around = around.get_or_insert_with(|| neighbours(graph, goal));
        let own = neighbours(graph, state);
        if own.len() == around.len() && own.iter().all(|next| around.contains(next)) {
            return around.len() >= MIN_SHARED;
        }
    }
    false
}

/// Every search has this code, so the space's moves are compiled only once for it.
#[inline(never)]
fn each_successor<G: Graph>(graph: &G, node: &G::Node, emit: &mut dyn FnMut(G::Node)) {
    graph.successors(node, emit);
}

/// Lists the first few distinct successors of `node`, but not itself.
fn neighbours<G: Graph>(graph: &G, node: &G::Node) -> Vec<G::Node> {
    let mut found = Vec::new();
    each_successor(graph, node, &mut |next| {
        if next != *node && found.len() < MAX_NEIGHBOURS && !found.contains(&next) {
            found.push(next);
        }
    });
    found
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
