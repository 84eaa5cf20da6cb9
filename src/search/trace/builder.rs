//! A trace while it grows, with the tables that keep it free of repeats.

use super::{Trace, TracedMove};
use crate::engine::hasher::StateHasher;
use crate::{Limit, Path};
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

/// More than a chart has pixels across.
const MAX_FRONT_SAMPLES: usize = 4096;

pub(crate) struct TraceBuilder<State, Move> {
    /// Its states wait in `numbers` until it is finished.
    trace: Trace<State, Move>,
    numbers: HashMap<State, usize, StateHasher>,
    drawn: HashSet<(usize, usize), StateHasher>,
    steps: u64,
    steps_per_sample: u64,
}

impl<State: Clone + Eq + Hash, Move: Clone> TraceBuilder<State, Move> {
    pub(crate) fn new(starts: &[State], max_states: usize) -> Self {
        let (states, edges, path, fronts) = Default::default();
        let mut builder = Self {
            trace: Trace { max_states, is_cut: false, states, edges, path, fronts },
            numbers: HashMap::default(),
            drawn: HashSet::default(),
            steps: 0,
            steps_per_sample: 1,
        };
        for start in starts {
            builder.add_state(start);
        }
        builder
    }

    /// Returns the trace, with `path` marked.
    pub(crate) fn finish(mut self, path: Option<&Path<State, Move>>) -> Box<Trace<State, Move>> {
        if let Some(path) = path {
            self.mark(path);
        }
        self.trace.states.resize(self.numbers.len(), None);
        for (state, number) in self.numbers {
            self.trace.states[number] = Some(state);
        }
        Box::new(self.trace)
    }

    pub(super) fn is_cut(&self) -> bool {
        self.trace.is_cut
    }

    pub(super) fn add_front(&mut self, states: u64) {
        if self.trace.fronts.len() == MAX_FRONT_SAMPLES || self.trace.fronts.try_reserve(1).is_err()
        {
            self.steps_per_sample *= 2;
            self.trace.fronts.retain(|(step, _)| step % self.steps_per_sample == 0);
        }
        if self.steps.is_multiple_of(self.steps_per_sample) {
            self.trace.fronts.push((self.steps, states));
        }
        self.steps += 1;
    }

    /// A bound on the memory that one more state and edge take, with the tables' slack.
    pub(super) const BYTES_PER_EDGE: usize = 3 * (size_of::<(State, TracedMove<Move>)>() + 32);

    /// Makes room for one more edge and its ends, on the path or off it.
    pub(super) fn reserve_edge(&mut self) -> Result<(), Limit> {
        self.numbers
            .try_reserve(2)
            .and_then(|()| self.trace.states.try_reserve(self.numbers.len() + 2))
            .and_then(|()| self.drawn.try_reserve(1))
            .and_then(|()| self.trace.edges.try_reserve(1))
            .and_then(|()| self.trace.path.try_reserve(1))
            .map_err(|_| Limit::Memory)
    }

    fn add_state(&mut self, state: &State) -> Option<usize> {
        self.number(state, self.trace.max_states)
    }

    /// Returns whether the edge is new.
    pub(super) fn add_edge(&mut self, from: &State, step: Move, to: &State) -> bool {
        let ends = self.add_state(from).zip(self.add_state(to));
        ends.is_some_and(|(from, to)| self.connect(from, step, to))
    }

    fn mark(&mut self, path: &Path<State, Move>) {
        let cap = self.trace.max_states.saturating_mul(2);
        for (index, state) in path.states().iter().enumerate() {
            let Some(number) = self.number(state, cap) else { return };
            if let Some(&previous) = self.trace.path.last() {
                self.connect(previous, path.moves()[index - 1].clone(), number);
            }
            self.trace.path.push(number);
        }
    }

    /// Returns the number of `state`. If it is new and there is no room for it, the trace is cut.
    fn number(&mut self, state: &State, cap: usize) -> Option<usize> {
        let next = self.numbers.len();
        if self.reserve_edge().is_err() {
            self.trace.max_states = self.trace.max_states.min(next);
        } else if next < cap || self.numbers.contains_key(state) {
            return Some(*self.numbers.entry(state.clone()).or_insert(next));
        }
        self.trace.is_cut = true;
        None
    }

    fn connect(&mut self, from: usize, step: Move, to: usize) -> bool {
        let is_new = self.drawn.insert((from, to));
        if is_new {
            self.trace.edges.push(TracedMove { from, to, step });
        }
        is_new
    }
}
