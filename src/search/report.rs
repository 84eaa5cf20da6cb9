//! The result of a search: its [`Report`], and the [`Outcome`] in it.

use crate::{Limit, Path, Stats, Trace};
use std::fmt;

/// How a search ended. It displays as one line, such as `found a path of 3 moves`.
///
/// ```
/// use searchspace::{Bfs, Outcome, Problem, Searcher, from_fn};
///
/// let evens = from_fn(|&n: &u8| [n.wrapping_add(2)]);
/// match Bfs::new().search(&Problem::new(&evens, 0, 7)).outcome() {
///     Outcome::Found(path) => panic!("found {} moves", path.len()),
///     Outcome::Unreachable(proof) => println!("impossible: {proof}"),
///     Outcome::GaveUp(setback) => panic!("gave up: {setback}"),
///     Outcome::LimitReached(limit) => panic!("stopped: {limit}"),
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum Outcome<State, Move> {
    /// A goal was reached.
    Found(Path<State, Move>),
    /// It is proved that no goal can be reached.
    Unreachable(Proof),
    /// The method has nothing left to try, and has proved nothing.
    GaveUp(Setback),
    /// A limit stopped the search, which has proved nothing.
    LimitReached(Limit),
}

/// Why no goal can be reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum Proof {
    /// The space [rules out](crate::SearchSpace::rules_out) every pair of a start and a goal.
    RuledOut,
    /// Every state that a start reaches, or every state that reaches a goal, has been seen.
    Exhausted,
}

/// Why an incomplete method gave up.
///
/// ```
/// use searchspace::{Outcome, Problem, Ray, Searcher, Setback, from_fn};
///
/// let fork = from_fn(|&n: &u8| if n == 0 { vec![1, 2] } else { vec![] });
/// let report = Ray::new().search(&Problem::new(&fork, 0, 2));
/// assert_eq!(report.outcome(), &Outcome::GaveUp(Setback::DeadEnd));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "incomplete")]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum Setback {
    /// No state is left to expand, but the method has pruned some.
    DeadEnd,
    /// The table was built for another space or other goals.
    NotCovered,
    /// A backward search has made moves out of a goal, and no move leads back to it, though the space
    /// is declared [reversible](crate::SearchSpace::is_reversible). The goal may be a wall. Or
    /// `successors` merges symmetric states, and the goal is in another form: then give the space a
    /// [canonical form](crate::SearchSpace::canonical_form) instead. A search that only goes forward
    /// proves such a goal unreachable.
    GoalNeverEmitted,
}

impl<State, Move> fmt::Display for Outcome<State, Move> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Found(path) if path.len() == 1 => f.write_str("found a path of 1 move"),
            Self::Found(path) => write!(f, "found a path of {} moves", path.len()),
            Self::Unreachable(proof) => write!(f, "unreachable: {proof}"),
            Self::GaveUp(setback) => write!(f, "gave up: {setback}"),
            Self::LimitReached(limit) => write!(f, "stopped: {limit}"),
        }
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::RuledOut => "the space rules the goal out",
            Self::Exhausted => "every state on one side has been seen",
        })
    }
}

impl fmt::Display for Setback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DeadEnd => "the search ran into a dead end",
            Self::NotCovered => "the table does not cover this problem",
            Self::GoalNeverEmitted => {
                "moves lead from the goal, but none leads back: it may be a wall, or not in the \
                 form that `successors` emits. `SpaceCheck` names the states, with `.goals(..)`"
            }
        })
    }
}

/// The outcome of a search, and the work that it took.
///
/// The feature `serde` writes `outcome`, `stats`, `closest`, and any `method` and `advice`. The outcome
/// has one key: `found` with a path, or `unreachable`, `gave_up` or `limit_reached` with a reason in `snake_case`.
///
/// ```
/// use searchspace::{Bfs, Problem, Searcher, from_fn};
///
/// let line = from_fn(|&n: &u32| [n + 1]);
/// let report = Bfs::new().search(&Problem::new(&line, 0, 3));
/// assert_eq!(report.outcome().to_string(), "found a path of 3 moves");
/// assert_eq!(report.path().unwrap().end(), &3);
/// assert_eq!(report.stats().expanded(), 3);
/// ```
#[derive(Clone, Debug)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Report<State, Move> {
    pub(crate) outcome: Outcome<State, Move>,
    pub(crate) stats: Stats,
    pub(crate) closest: Option<Path<State, Move>>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) trace: Option<Box<Trace<State, Move>>>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub(crate) method: Option<&'static str>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    pub(crate) advice: Vec<String>,
}

impl<State, Move> Report<State, Move> {
    /// How the search ended.
    pub fn outcome(&self) -> &Outcome<State, Move> {
        &self.outcome
    }

    /// The path, if one was found. `None` does not say why: see [`outcome`](Self::outcome).
    pub fn path(&self) -> Option<&Path<State, Move>> {
        match &self.outcome {
            Outcome::Found(path) => Some(path),
            _ => None,
        }
    }

    /// Takes the path out of the report, if one was found.
    pub fn into_path(self) -> Option<Path<State, Move>> {
        match self.outcome {
            Outcome::Found(path) => Some(path),
            _ => None,
        }
    }

    /// The statistics of the search: states expanded, memory and time.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// The method that a [`Solver`](crate::Solver) got its answer from, such as `bidirectional` or
    /// `construction`. It is `None` for any other searcher.
    pub fn method(&self) -> Option<&str> {
        self.method
    }

    /// A sentence for each thing that a [`Solver`](crate::Solver) was given and could not use, such as
    /// an estimate. It says what would let it be used. The wording may change between releases.
    pub fn advice(&self) -> &[String] {
        &self.advice
    }

    /// After a guided search that found no goal, the path to the state with the lowest estimate.
    /// If a limit has stopped a [`Solver`](crate::Solver)'s proof on a space with a dominance rule, it
    /// is the best path to a goal so far.
    ///
    /// It is left out if building it would break the limits: past 100,000 moves, or an eighth of
    /// the memory limit. IDA* gives the best of the states within 4,095 moves of a start.
    pub fn closest(&self) -> Option<&Path<State, Move>> {
        self.closest.as_ref()
    }

    /// What the search explored, if the problem was [`traced`](crate::Problem::traced).
    pub fn trace(&self) -> Option<&Trace<State, Move>> {
        self.trace.as_deref()
    }

    /// The same report, with its states and moves written in another way.
    #[cfg(feature = "puzzles")]
    pub(crate) fn translated<A, B>(
        self,
        state: &dyn Fn(&State) -> A,
        step: &dyn Fn(&Move) -> B,
    ) -> Report<A, B> {
        let Self { outcome, stats, closest, trace, method, advice } = self;
        let outcome = match outcome {
            Outcome::Found(path) => Outcome::Found(path.translated(state, step)),
            Outcome::Unreachable(proof) => Outcome::Unreachable(proof),
            Outcome::GaveUp(setback) => Outcome::GaveUp(setback),
            Outcome::LimitReached(limit) => Outcome::LimitReached(limit),
        };
        let closest = closest.map(|path| path.translated(state, step));
        let trace = trace.map(|trace| Box::new(trace.translated(state, step)));
        Report { outcome, stats, closest, trace, method, advice }
    }
}
