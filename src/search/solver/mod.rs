//! [`Solver`]: the searcher that picks a method from the user's aim and from what the space offers.
//!
//! `choice` picks among the `guided`, the `unguided` and the `layered` searches, and `puzzle` enters
//! the built-in puzzles. `attempts` runs several methods one after another under one set of limits,
//! and `turns` runs two side by side. `advice` has what a report tells the user. `two_way` and
//! `cores` adapt the general searchers.

mod advice;
mod attempts;
mod choice;
mod cores;
mod guided;
mod layered;
#[cfg(feature = "puzzles")]
mod puzzle;
mod turns;
mod two_way;
mod unguided;

use crate::engine::clock;
#[cfg(feature = "puzzles")]
use crate::engine::interface::solver::KeptData;
use crate::space::heuristic::Heuristic;
use crate::{Error, Problem, Report, SearchSpace, Searcher};
use cores::{Cores, OneThread, Threads};
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

/// What a [`Solver`] looks for. It parses from, and displays as, `shortest` or `any`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Aim {
    /// A path that is proved to have the least cost. Where moves have no costs, that is the fewest
    /// moves.
    Shortest,
    /// Any path, soon. On a built-in puzzle of any size there is always one, if it is solvable and
    /// not bandaged.
    Any,
}

/// Finds a shortest path, or any path, by the method that suits the space. Start with this one.
///
/// [`Report::method`] names the method that gave the answer. If the solver has passed over something
/// that it was given, [`Report::advice`] says why, and what would let it be used.
///
/// | the space | [`Aim::Shortest`] | [`Aim::Any`] |
/// |---|---|---|
/// | a sliding board | IDA* under ever larger patterns | a construction |
/// | Perestanovka | iterative deepening from the target | a construction |
/// | a permutation or twisty puzzle | a growing pruning table | a stabiliser chain of short words |
/// | one with a [dominance](SearchSpace::dominance) rule | [`AnytimeBeam`](crate::AnytimeBeam); A* or Dijkstra's if states come back in later layers | weighted A* under a heuristic, or else the first path of that beam |
/// | any other, with a [`heuristic`](Self::heuristic) | A*; IDA* if a tree-like space outgrows the memory | weighted A*, then ever wider beams |
/// | with none | breadth-first search, from both ends [if it can](SearchSpace::try_predecessors); Dijkstra's if moves may have costs | breadth-first and depth-first search, in turns |
///
/// For any path on a puzzle, a short exact search comes first. On another space, the depth-first
/// turns begin only after some thousands of states. They may then go very deep, so give a space of
/// numbers a bound, or checked arithmetic.
///
/// A puzzle's tables are built as the work calls for them, and are kept, so use one solver for many
/// problems. They count against each problem's memory limit. The limits and the statistics cover all
/// the methods that a problem takes. With goals that are given by a test, a puzzle is like any other space.
///
/// ```
/// use searchspace::{Aim, Problem, Searcher, Solver, from_fn};
///
/// let cube = from_fn(|&bits: &u16| (0..16).map(move |bit| bits ^ 1 << bit)).undirected();
/// let report = Solver::new(Aim::Shortest).search(&Problem::new(&cube, 0, 0b111_111));
/// assert!(report.path().is_some_and(|path| path.len() == 6 && path.has_fewest_moves()));
/// assert_eq!(report.method(), Some("bidirectional"));
/// ```
#[doc(alias = "auto", alias = "solve")]
#[must_use]
pub struct Solver<H = Unguided, T = OneThread> {
    pub(crate) settings: Settings,
    heuristic: Option<H>,
    cores: T,
}

/// The part of a solver that is the same for every type of heuristic, with or without threads.
pub(crate) struct Settings {
    pub(crate) aim: Aim,
    improve: Duration,
    #[cfg(feature = "puzzles")]
    pub(crate) kept: KeptData,
}

/// In place of a heuristic. It has no value, so the guided methods are not compiled.
#[derive(Debug)]
pub enum Unguided {}

impl<S: SearchSpace> Heuristic<S> for Unguided {
    fn estimate(&self, _: &S::State) -> u64 {
        match *self {}
    }
}

impl Solver {
    /// Creates a solver with no heuristic, which works on the calling thread.
    pub fn new(aim: Aim) -> Self {
        let settings = Settings {
            aim,
            improve: Duration::ZERO,
            #[cfg(feature = "puzzles")]
            kept: KeptData::new(),
        };
        Self { settings, heuristic: None, cores: OneThread }
    }
}

impl<H, T> Solver<H, T> {
    /// Whether `H` is a real heuristic. [`Unguided`] has no value, so an option of it takes no room.
    /// A branch that this constant rules out is not compiled.
    const HAS_HEURISTIC: bool = size_of::<Option<H>>() > 0;

    /// Spends up to this much more time on each problem, to shorten a path that is not proved
    /// shortest. The default is none, and then the path is the same on every run.
    ///
    /// With a [`heuristic`](Self::heuristic), most of the time goes to ever wider [beams](crate::Beam).
    /// The rest, or else all of it, goes to [`Problem::shorten`].
    pub fn improve(mut self, time: Duration) -> Self {
        // Without a clock, a method that waits for the time to pass would never see it do so.
        let is_up = clock::IS_STOPPED && time < Duration::MAX;
        self.settings.improve = if is_up { Duration::ZERO } else { time };
        self
    }

    /// Offers an estimate of the cost to the nearest goal. [`Aim::Shortest`] can use only one that is
    /// [admissible](crate::heuristic::Admissible). A built-in puzzle's own methods come first.
    ///
    /// A search that uses the estimate expands no [dead end](crate::heuristic::DEAD_END).
    pub fn heuristic<G>(self, heuristic: G) -> Solver<G, T> {
        Solver { settings: self.settings, heuristic: Some(heuristic), cores: self.cores }
    }

    /// Offers this many threads to the methods that can share their work; 0 means one for each
    /// core. The space, its states and the heuristic must then be `Sync`.
    pub fn threads(self, threads: usize) -> Solver<H, Threads> {
        Solver { settings: self.settings, heuristic: self.heuristic, cores: Threads(threads) }
    }
}

impl<S: SearchSpace, H: Heuristic<S>, T: Cores<S, H>> Searcher<S> for Solver<H, T> {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        #[cfg(feature = "puzzles")]
        if S::IS_PUZZLE {
            return puzzle::solve(self, problem);
        }
        choice::solve(self, problem)
    }
}

impl<H, T> fmt::Display for Solver<H, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings.aim.fmt(f)
    }
}

impl<H, T> fmt::Debug for Solver<H, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Settings { aim, improve, .. } = &self.settings;
        f.debug_struct("Solver").field("aim", aim).field("improve", improve).finish_non_exhaustive()
    }
}

impl fmt::Display for Aim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Shortest => "shortest",
            Self::Any => "any",
        })
    }
}

impl FromStr for Aim {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim().to_ascii_lowercase().as_str() {
            "shortest" => Ok(Self::Shortest),
            "any" => Ok(Self::Any),
            _ => Err(Error::setting("the aim", "shortest or any")),
        }
    }
}
