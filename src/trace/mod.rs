//! The record of what a search explored, and its drawing for Graphviz.

pub(crate) mod recorder;

use crate::runtime::hasher::StateHasher;
use crate::runtime::impl_debug;
use crate::{Limit, Path};
use std::collections::{HashMap, HashSet};
use std::fmt::{Debug, Display, Write};
use std::hash::Hash;

/// More than a chart has pixels across.
const MAX_FRONT_SAMPLES: usize = 4096;

/// The explored part of a space, for drawing. See [`Problem::traced`](crate::Problem::traced).
///
/// ```
/// use searchspace::{Bfs, Problem, Searcher, from_fn};
///
/// let tree = from_fn(|&n: &u32| [2 * n, 2 * n + 1]);
/// let report = Bfs::new().search(&Problem::new(&tree, 1, 7).traced(100));
/// let trace = report.trace().unwrap();
/// assert_eq!(trace.fronts(), [(0, 1), (1, 2), (2, 4)]);
/// assert!(trace.to_dot(|state| *state, |_| "").starts_with("digraph"));
/// ```
#[derive(Clone)]
pub struct Trace<State, Move> {
    max_states: usize,
    is_cut: bool,
    numbers: HashMap<State, usize, StateHasher>,
    edges: Vec<TracedMove<Move>>,
    drawn: HashSet<(usize, usize), StateHasher>,
    path: Vec<usize>,
    fronts: Vec<(u64, u64)>,
    steps: u64,
    steps_per_sample: u64,
}

#[derive(Clone, Debug)]
struct TracedMove<Move> {
    from: usize,
    to: usize,
    step: Move,
}

impl<State, Move> Trace<State, Move> {
    /// Returns `(step, states in the front)`, from step 0. A long search is sampled evenly.
    pub fn fronts(&self) -> &[(u64, u64)] {
        &self.fronts
    }

    /// Writes Graphviz source for the states and moves found, with the path marked.
    ///
    /// The closures give the labels, which stay text whatever they hold. The states of the path
    /// are drawn on top of the cap, up to the same number again.
    pub fn to_dot<A: Display, B: Display>(
        &self,
        state_label: impl Fn(&State) -> A,
        move_label: impl Fn(&Move) -> B,
    ) -> String {
        const MARK: &str = ", color=\"#c2410c\", penwidth=2.5";
        let mut dot = String::from(
            "digraph search {\n  rankdir=LR;\n  graph [fontname=\"sans-serif\", nodesep=0.12];\n  \
             node [shape=box, style=\"rounded,filled\", fillcolor=white, color=gray55, height=0.3, fontname=\"monospace\"];\n  \
             edge [color=gray55, arrowsize=0.7, fontname=\"sans-serif\", fontsize=11];\n",
        );
        if self.is_cut {
            let _ = writeln!(dot, "  label=\"cut at {} states\";", self.max_states);
        }
        let marked_states: HashSet<_> = self.path.iter().collect();
        let marked_edges: HashSet<_> =
            self.path.windows(2).map(|pair| (pair[0], pair[1])).collect();
        for (number, state) in self.states().into_iter().enumerate() {
            let (mark, fill) = if marked_states.contains(&number) {
                (MARK, ", fillcolor=\"#ffedd5\"")
            } else {
                ("", "")
            };
            let _ = writeln!(dot, "  {number} [label={}{mark}{fill}];", quote(state_label(state)));
        }
        for TracedMove { from, to, step } in &self.edges {
            let mark = if marked_edges.contains(&(*from, *to)) { MARK } else { "" };
            let _ = writeln!(dot, "  {from} -> {to} [label={}{mark}];", quote(move_label(step)));
        }
        dot + "}\n"
    }

    /// Returns the states in the order of their numbers, which is the same on every run.
    fn states(&self) -> Vec<&State> {
        let mut states = vec![None; self.numbers.len()];
        for (state, &number) in &self.numbers {
            states[number] = Some(state);
        }
        states.into_iter().flatten().collect()
    }

    pub(crate) fn new(max_states: usize) -> Self {
        Self {
            max_states,
            is_cut: false,
            numbers: HashMap::default(),
            edges: Vec::new(),
            drawn: HashSet::default(),
            path: Vec::new(),
            fronts: Vec::new(),
            steps: 0,
            steps_per_sample: 1,
        }
    }

    fn add_front(&mut self, states: u64) {
        if self.fronts.len() == MAX_FRONT_SAMPLES || self.fronts.try_reserve(1).is_err() {
            self.steps_per_sample *= 2;
            self.fronts.retain(|(step, _)| step % self.steps_per_sample == 0);
        }
        if self.steps.is_multiple_of(self.steps_per_sample) {
            self.fronts.push((self.steps, states));
        }
        self.steps += 1;
    }

    /// A bound on the memory that one more state and edge take, with the tables' slack.
    const BYTES_PER_EDGE: usize = 3 * (size_of::<(State, TracedMove<Move>)>() + 32);
}

impl_debug!([State: Debug, Move: Debug] Trace<State, Move>: states(), edges, path, fronts, is_cut);

impl<State: Clone + Eq + Hash, Move: Clone> Trace<State, Move> {
    /// Makes room for one more edge and its ends, on the path or off it.
    fn reserve_edge(&mut self) -> Result<(), Limit> {
        self.numbers
            .try_reserve(2)
            .and_then(|()| self.drawn.try_reserve(1))
            .and_then(|()| self.edges.try_reserve(1))
            .and_then(|()| self.path.try_reserve(1))
            .map_err(|_| Limit::Memory)
    }

    pub(crate) fn add_state(&mut self, state: &State) -> Option<usize> {
        self.number(state, self.max_states)
    }

    /// Returns whether the edge is new.
    fn add_edge(&mut self, from: &State, step: Move, to: &State) -> bool {
        let ends = self.add_state(from).zip(self.add_state(to));
        ends.is_some_and(|(from, to)| self.connect(from, step, to))
    }

    fn mark(&mut self, path: &Path<State, Move>) {
        let cap = self.max_states.saturating_mul(2);
        for (index, state) in path.states().iter().enumerate() {
            let Some(number) = self.number(state, cap) else { return };
            if let Some(&previous) = self.path.last() {
                self.connect(previous, path.moves()[index - 1].clone(), number);
            }
            self.path.push(number);
        }
    }

    /// Returns the number of `state`. If it is new and there is no room for it, the trace is cut.
    fn number(&mut self, state: &State, cap: usize) -> Option<usize> {
        let next = self.numbers.len();
        if self.reserve_edge().is_err() {
            self.max_states = self.max_states.min(next);
        } else if next < cap || self.numbers.contains_key(state) {
            return Some(*self.numbers.entry(state.clone()).or_insert(next));
        }
        self.is_cut = true;
        None
    }

    fn connect(&mut self, from: usize, step: Move, to: usize) -> bool {
        let is_new = self.drawn.insert((from, to));
        if is_new {
            self.edges.push(TracedMove { from, to, step });
        }
        is_new
    }
}

/// Returns a DOT string that shows exactly `label`.
fn quote(label: impl Display) -> String {
    // Graphviz refuses a quoted string past 16 KiB, but joins pieces with `+`.
    const PIECE: usize = 2000;
    let mut quoted = String::from('"');
    for (index, letter) in label.to_string().chars().enumerate() {
        if index % PIECE == PIECE - 1 {
            quoted.push_str("\" + \"");
        }
        match letter {
            '"' => quoted.push_str("\\\""),
            '\\' => quoted.push_str("\\\\"),
            // Graphviz reads entities even in plain labels.
            '&' => quoted.push_str("&amp;"),
            '\n' => quoted.push_str("\\n"),
            '\t' => quoted.push(' '),
            '\r' => {}
            _ if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') => {
                quoted.push('\u{fffd}')
            }
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}
