//! The one space of these tests, so that each searcher is compiled once.

use crate::common::Digraph;
use searchspace::{Predecessors, Ranking, SearchSpace};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

type Hook<'a> = Box<dyn Fn(u32) -> bool + Sync + 'a>;

/// A graph that counts what it is asked.
pub struct Watched<'a> {
    pub graph: Digraph,
    calls: AtomicU64,
    moves: AtomicU64,
    /// Called for each state whose moves are asked for. If it says no, there are none.
    hook: Hook<'a>,
}

impl<'a> Watched<'a> {
    pub fn new(graph: Digraph) -> Self {
        Self::with_hook(graph, |_| true)
    }

    pub fn with_hook(graph: Digraph, hook: impl Fn(u32) -> bool + Sync + 'a) -> Self {
        Self { graph, calls: 0.into(), moves: 0.into(), hook: Box::new(hook) }
    }

    /// How often moves were asked for, since this was last called.
    pub fn take_calls(&self) -> u64 {
        self.calls.swap(0, Relaxed)
    }

    /// How many moves were emitted, since this was last called.
    pub fn take_moves(&self) -> u64 {
        self.moves.swap(0, Relaxed)
    }

    fn has_moves(&self, state: u32) -> bool {
        self.calls.fetch_add(1, Relaxed);
        (self.hook)(state)
    }
}

impl SearchSpace for Watched<'_> {
    type State = u32;
    type Move = usize;

    fn successors(&self, state: &u32, mut emit: impl FnMut(usize, u32)) {
        if self.has_moves(*state) {
            self.graph.successors(state, |step, next| {
                self.moves.fetch_add(1, Relaxed);
                emit(step, next);
            });
        }
    }
    fn cost(&self, from: &u32, step: &usize, to: &u32) -> u64 {
        self.graph.cost(from, step, to)
    }
    fn ranking(&self) -> Option<impl Ranking<u32>> {
        self.graph.ranking()
    }
}

impl Predecessors for Watched<'_> {
    fn predecessors(&self, state: &u32, emit: impl FnMut(usize, u32)) {
        if self.has_moves(*state) {
            self.graph.predecessors(state, emit);
        }
    }
}

pub fn graph(len: u32, edges: impl Iterator<Item = (u32, u32)>) -> Digraph {
    Digraph::new(len as usize, edges.map(|(from, to)| (from, to, 1)).collect())
}

/// Cells in rows, with moves both ways between neighbours, and one more state that has no move.
pub fn grid(width: u32, height: u32) -> Digraph {
    let len = width * height;
    let across = (1..len).filter(|cell| cell % width > 0).map(|cell| (cell - 1, cell));
    let down = (width..len).map(|cell| (cell - width, cell));
    graph(len + 1, across.chain(down).flat_map(|(a, b)| [(a, b), (b, a)]))
}

/// Each state from 1 on leads to its double and the next. State 0 has no move.
pub fn binary_tree(levels: u32) -> Digraph {
    graph(1 << levels, (2..1 << levels).map(|state| (state / 2, state)))
}
