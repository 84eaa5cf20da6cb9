//! Naive oracles and throwaway spaces, shared by the test binaries.

#![allow(dead_code, reason = "each test binary uses a part")]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use searchspace::{Predecessors, Ranking, SearchSpace};
use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The same cases on every run, and no files left behind. They all run with the slow tests
/// (`--include-ignored` or `--ignored`), and otherwise the first tenth does.
pub fn seeded(cases: u32) -> ProptestConfig {
    let is_slow_tier = std::env::args().any(|arg| arg == "--include-ignored" || arg == "--ignored");
    ProptestConfig {
        cases: if is_slow_tier { cases } else { cases.div_ceil(10) },
        rng_seed: RngSeed::Fixed(2024),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// A linear congruential generator, for inputs that are too large to be worth shrinking.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    pub fn shuffled<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
        items
    }

    /// Where up to `moves` random moves lead from `state`.
    pub fn walk<S: SearchSpace>(&mut self, space: &S, state: &S::State, moves: usize) -> S::State {
        (0..moves).fold(state.clone(), |state, _| {
            let mut next = successors(space, &state);
            if next.is_empty() { state } else { next.swap_remove(self.below(next.len())).1 }
        })
    }
}

/// The result of `work`, or the message of its panic.
pub fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| match panic.downcast::<String>() {
        Ok(message) => *message,
        Err(panic) => panic.downcast_ref::<&str>().unwrap().to_string(),
    })
}

#[track_caller]
pub fn assert_names<T>(promise: &str, work: impl FnOnce() -> T) {
    let message = caught(work).err().expect("it was not noticed");
    assert!(message.contains(promise), "{message}");
}

pub fn successors<S: SearchSpace>(space: &S, state: &S::State) -> Vec<(S::Move, S::State)> {
    let mut list = Vec::new();
    space.successors(state, |step, next| list.push((step, next)));
    list
}

pub fn predecessors<S: Predecessors>(space: &S, state: &S::State) -> Vec<(S::Move, S::State)> {
    let mut list = Vec::new();
    space.predecessors(state, |step, previous| list.push((step, previous)));
    list
}

/// The fewest moves from any start to each state that one reaches.
pub fn depths<S: SearchSpace>(space: &S, starts: &[S::State]) -> HashMap<S::State, usize> {
    let mut depths = HashMap::new();
    let mut queue: VecDeque<_> = starts.iter().map(|start| (start.clone(), 0)).collect();
    while let Some((state, depth)) = queue.pop_front() {
        depths.entry(state).or_insert_with_key(|state| {
            space.successors(state, |_, next| queue.push_back((next, depth + 1)));
            depth
        });
    }
    depths
}

/// The least cost from any start to each state that one reaches, by relaxing until nothing changes.
pub fn costs<S: SearchSpace>(space: &S, starts: &[S::State]) -> HashMap<S::State, u128> {
    let mut costs = HashMap::new();
    let mut queue: VecDeque<_> = starts.iter().map(|start| (start.clone(), 0)).collect();
    while let Some((state, cost)) = queue.pop_front() {
        if costs.get(&state).is_none_or(|&known| cost < known) {
            space.successors(&state, |step, next| {
                let total = cost + u128::from(space.cost(&state, &step, &next));
                queue.push_back((next, total));
            });
            costs.insert(state, cost);
        }
    }
    costs
}

/// Every arrangement of `0..len`.
pub fn permutations(len: usize) -> Vec<Vec<u8>> {
    (0..len).fold(vec![Vec::new()], |rows, sign| {
        let with_sign = |row: &[u8], place| [&row[..place], &[sign as u8], &row[place..]].concat();
        rows.iter().flat_map(|row| (0..=sign).map(move |place| with_sign(row, place))).collect()
    })
}

/// A directed graph on `0..len`. A move's label is the index of its edge.
#[derive(Clone, Debug)]
pub struct Digraph {
    /// `(from, to, cost)`.
    pub edges: Vec<(u32, u32, u64)>,
    leaving: Vec<Vec<usize>>,
    entering: Vec<Vec<usize>>,
    rank_stride: Option<u64>,
}

impl Digraph {
    pub fn new(len: usize, edges: Vec<(u32, u32, u64)>) -> Self {
        let (mut leaving, mut entering) = (vec![Vec::new(); len], vec![Vec::new(); len]);
        for (index, &(from, to, _)) in edges.iter().enumerate() {
            leaving[from as usize].push(index);
            entering[to as usize].push(index);
        }
        Self { edges, leaving, entering, rank_stride: None }
    }

    /// `edges` random edges, which cost 0 to 9.
    pub fn random(len: usize, edges: usize, seed: u64) -> Self {
        let mut dice = Dice(seed);
        let edge = |_| (dice.below(len) as u32, dice.below(len) as u32, dice.below(10) as u64);
        Self::new(len, (0..edges).map(edge).collect())
    }

    /// Adds a ranking that uses one rank in `stride`. A sparse one makes a search start hashed.
    pub fn ranked(self, stride: u64) -> Self {
        Self { rank_stride: Some(stride), ..self }
    }

    pub fn reversed(&self) -> Self {
        let edges = self.edges.iter().map(|&(from, to, cost)| (to, from, cost)).collect();
        Self { rank_stride: self.rank_stride, ..Self::new(self.states() as usize, edges) }
    }

    pub fn states(&self) -> u32 {
        self.leaving.len() as u32
    }
}

/// Numbers the states backwards, so that a tie broken by rank would show.
struct Backwards {
    len: u64,
    stride: u64,
}

impl Ranking<u32> for Backwards {
    fn count(&self) -> u64 {
        self.len * self.stride
    }
    fn rank(&self, &state: &u32) -> u64 {
        (self.len - 1 - u64::from(state)) * self.stride
    }
    fn unrank(&self, rank: u64) -> u32 {
        (self.len - 1 - rank / self.stride) as u32
    }
}

impl SearchSpace for Digraph {
    type State = u32;
    type Move = usize;

    fn successors(&self, &state: &u32, mut emit: impl FnMut(usize, u32)) {
        self.leaving[state as usize].iter().for_each(|&edge| emit(edge, self.edges[edge].1));
    }
    fn cost(&self, _: &u32, &edge: &usize, _: &u32) -> u64 {
        self.edges[edge].2
    }
    fn ranking(&self) -> Option<impl Ranking<u32>> {
        self.rank_stride.map(|stride| Backwards { len: self.states().into(), stride })
    }
}

impl Predecessors for Digraph {
    fn predecessors(&self, &state: &u32, mut emit: impl FnMut(usize, u32)) {
        self.entering[state as usize].iter().for_each(|&edge| emit(edge, self.edges[edge].0));
    }
}

/// A graph with starts and goals, which may repeat and overlap.
#[derive(Clone, Debug)]
pub struct Case {
    pub graph: Digraph,
    pub starts: Vec<u32>,
    pub goals: Vec<u32>,
}

/// Small graphs with self-loops and parallel edges, most of them ranked.
pub fn cases(cost: impl Strategy<Value = u64> + Clone) -> impl Strategy<Value = Case> {
    use proptest::collection::vec;
    (1..40u32).prop_flat_map(move |len| {
        let edges = vec((0..len, 0..len, cost.clone()), 0..3 * len as usize);
        let goals = prop_oneof![4 => vec(0..len, 1..3), 1 => vec(0..len, 0..8)];
        let starts = prop_oneof![4 => vec(0..len, 1..3), 1 => vec(0..len, 0..5)];
        (edges, starts, goals, 0..4u64).prop_map(move |(edges, starts, goals, stride)| {
            let graph = Digraph::new(len as usize, edges);
            Case { graph: if stride == 0 { graph } else { graph.ranked(stride) }, starts, goals }
        })
    })
}

/// A space without its fast path, so that its states are stored as they are.
pub struct Unpacked<'a, S>(pub &'a S);

impl<S: SearchSpace> SearchSpace for Unpacked<'_, S> {
    type State = S::State;
    type Move = S::Move;

    fn successors(&self, state: &S::State, emit: impl FnMut(S::Move, S::State)) {
        self.0.successors(state, emit);
    }
    fn cost(&self, from: &S::State, step: &S::Move, to: &S::State) -> u64 {
        self.0.cost(from, step, to)
    }
    fn has_unit_costs(&self) -> bool {
        self.0.has_unit_costs()
    }
    fn is_reversible(&self) -> bool {
        self.0.is_reversible()
    }
    fn ranking(&self) -> Option<impl Ranking<S::State>> {
        self.0.ranking()
    }
    fn rules_out(&self, start: &S::State, goal: &S::State) -> bool {
        self.0.rules_out(start, goal)
    }
}

impl<S: Predecessors> Predecessors for Unpacked<'_, S> {
    fn predecessors(&self, state: &S::State, emit: impl FnMut(S::Move, S::State)) {
        self.0.predecessors(state, emit);
    }
}

/// A space with nothing but its successors: no predecessors, ranking or reachability check.
pub struct ForwardOnly<'a, S>(pub &'a S);

impl<S: SearchSpace> SearchSpace for ForwardOnly<'_, S> {
    type State = S::State;
    type Move = S::Move;

    fn successors(&self, state: &S::State, emit: impl FnMut(S::Move, S::State)) {
        self.0.successors(state, emit);
    }
}
