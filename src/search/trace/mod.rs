//! The record of what a search explored, and its drawing for Graphviz.

pub(crate) mod builder;
pub(crate) mod recorder;

use crate::engine::impl_debug;
use std::collections::HashSet;
use std::fmt::{Debug, Display, Write};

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
    /// By number. The builder fills them in out of order, and leaves no `None`.
    states: Vec<Option<State>>,
    edges: Vec<TracedMove<Move>>,
    path: Vec<usize>,
    fronts: Vec<(u64, u64)>,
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

    /// Returns the same trace, with its states and moves written in another way.
    #[cfg(feature = "puzzles")]
    pub(crate) fn translated<A, B>(
        self,
        state: &dyn Fn(&State) -> A,
        step: &dyn Fn(&Move) -> B,
    ) -> Trace<A, B> {
        let Self { max_states, is_cut, states, edges, path, fronts } = self;
        let states = states.into_iter().map(|old| old.as_ref().map(state)).collect();
        let edge =
            |old: &TracedMove<_>| TracedMove { from: old.from, to: old.to, step: step(&old.step) };
        Trace { max_states, is_cut, states, edges: edges.iter().map(edge).collect(), path, fronts }
    }

    /// Returns the states in the order of their numbers, which is the same on every run.
    fn states(&self) -> Vec<&State> {
        self.states.iter().flatten().collect()
    }
}

impl_debug!([State: Debug, Move: Debug] Trace<State, Move>: states(), edges, path, fronts, is_cut);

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
