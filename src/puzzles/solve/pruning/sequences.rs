//! An automaton of canonical sequences, laid out for the expansion of a batch: each state has a
//! list of only the moves that may come next.

use crate::engine::interface::CanonicalSequences;

#[derive(Clone, Copy)]
pub(super) struct Transition {
    /// The index of the move.
    pub(super) step: u32,
    pub(super) next: u32,
}

/// An automaton whose state 0 is the empty sequence.
pub(super) struct Sequences {
    /// Where each state's transitions begin, and where the last state's end.
    starts: Vec<u32>,
    transitions: Vec<Transition>,
}

impl Sequences {
    pub(super) fn new(canonical: &CanonicalSequences) -> Self {
        let mut sequences = Self { starts: vec![0], transitions: Vec::new() };
        (0..canonical.state_count()).for_each(|state| sequences.add(canonical.successors(state)));
        sequences
    }

    /// Returns the sequences of `canonical` whose first move `entry` allows. It begins in any of
    /// the states of `entry`, which keep their numbers.
    pub(super) fn entered_from(entry: &Self, canonical: &CanonicalSequences) -> Self {
        let mut sequences = Self { starts: vec![0], transitions: Vec::new() };
        let offset = entry.starts.len() as u32 - 1;
        for state in 0..offset {
            let steps = entry.after(state).iter().map(|transition| transition.step);
            sequences.add(steps.filter_map(|step| Some((step, offset + canonical.next(0, step)?))));
        }
        for state in 0..canonical.state_count() {
            sequences.add(canonical.successors(state).map(|(step, next)| (step, offset + next)));
        }
        sequences
    }

    fn add(&mut self, successors: impl Iterator<Item = (u32, u32)>) {
        self.transitions.extend(successors.map(|(step, next)| Transition { step, next }));
        self.starts.push(self.transitions.len() as u32);
    }

    #[inline(always)]
    pub(super) fn after(&self, state: u32) -> &[Transition] {
        let state = state as usize;
        &self.transitions[self.starts[state] as usize..self.starts[state + 1] as usize]
    }

    /// Estimates how many moves may follow a long sequence, and at least 1.
    pub(super) fn branching(&self) -> f64 {
        (self.transitions.len() as f64 / (self.starts.len() - 1) as f64).max(1.0)
    }

    pub(super) fn bytes(&self) -> usize {
        self.starts.capacity() * size_of::<u32>()
            + self.transitions.capacity() * size_of::<Transition>()
    }
}
