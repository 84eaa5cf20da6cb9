//! Beam search: breadth-first search that keeps only the best states of each layer.

mod allowance;
mod buckets;
mod expansion;
mod guide;
mod history;
mod kept;
mod order;
pub mod plans;
mod rivals;
mod score;
mod search;
mod selection;
mod threaded;
mod window;

pub use score::{Play, ScoreBeam, ScoredMoves, ThreadedScoreBeam};

use super::driver::{run_search, with_fallback};
use super::name;
use crate::engine::workers::Workers;
use crate::space::heuristic::Heuristic;
use crate::{Error, Problem, Report, SearchSpace, Searcher};
use expansion::expand_alone;
use guide::HeuristicGuide;
use search::{Settings, beam_search};
use std::cell::LazyCell;
use threaded::SharedExpansion;

/// Beam search: finds some path in a space that is too large for a proof, and ignores costs.
///
/// It is breadth-first search that keeps only the [`width`](Self::width) new states with the lowest
/// estimates in each layer. Ties go to the child whose parent has the highest estimate, and then to
/// the first, unless it has a [`seed`](Self::seed). It is not complete, so it may give up. Until it
/// has dropped a state, it proves what breadth-first search does.
///
/// Of the goals in one layer it returns the one with the lowest estimate, and of equal states it
/// keeps that one. So a state may carry a score that its `Eq` ignores. It asks for a layer's
/// estimates in bulk, through [`Heuristic::estimate_all`].
///
/// It never expands a state whose estimate is [`DEAD_END`](crate::heuristic::DEAD_END), nor one that
/// a kept state [dominates](crate::Dominance). Neither costs it a proof, if a heuristic that marks
/// dead ends is admissible.
///
/// The front is expanded in falling order of estimates. Children are estimated and tested before most
/// repeats are found among them, and each counts as one goal test. If a step has far more repeats
/// than the last, its moves are made a second time, which is not counted.
///
/// ```
/// use searchspace::{Beam, Problem, Searcher, from_fn};
///
/// let plane = from_fn(|&(x, y): &(u64, u64)| [(x + 1, y), (x, y + 1)]);
/// let distance = |&(x, y): &(u64, u64)| x.abs_diff(30) + y.abs_diff(40);
/// let report = Beam::new(distance).width(5)?.search(&Problem::new(&plane, (0, 0), (30, 40)));
/// assert_eq!(report.path().unwrap().len(), 70);
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beam<H /* type a closure's parameter, as in `|state: &State|` */> {
    heuristic: H,
    settings: Settings,
}

impl<H> Beam<H> {
    /// Creates a beam searcher of width 1,000 that runs on the calling thread.
    pub const fn new(heuristic: H) -> Self {
        Self { heuristic, settings: Settings { width: 1000, seed: None, window: None } }
    }

    /// Keeps this many states a step.
    ///
    /// # Errors
    /// [`Error::Setting`] if `width` is 0.
    pub fn width(mut self, width: usize) -> Result<Self, Error> {
        self.settings.width = checked_width(width)?;
        Ok(self)
    }

    /// Chooses at random among equal estimates. The same seed gives the same search. If a beam
    /// gives up, try another seed.
    ///
    /// ```
    /// use searchspace::heuristic::Blind;
    /// use searchspace::{Beam, Problem, Searcher, from_fn};
    ///
    /// let fork = from_fn(|&n: &u8| if n == 0 { vec![1, 2] } else if n == 2 { vec![3] } else { vec![] });
    /// let problem = Problem::new(&fork, 0, 3);
    /// let beam = Beam::new(Blind).width(1)?;
    /// assert!(beam.search(&problem).path().is_none());
    /// assert!((0..10).any(|seed| beam.seed(seed).search(&problem).path().is_some()));
    /// # Ok::<(), searchspace::Error>(())
    /// ```
    #[must_use]
    pub const fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = Some(seed);
        self
    }

    /// Looks for repeats in only the last few steps, so that a deeper search needs little more
    /// memory.
    ///
    /// The beam remembers at least the last `steps` fronts, and the paths that lead to them. It
    /// forgets the rest whenever what it holds has doubled, and may then enter those states again.
    /// No path has a loop, so it still ends on a finite space, though perhaps much later. Where
    /// every move can be undone, a window of 2 keeps the beam from turning straight back.
    ///
    /// ```
    /// use searchspace::{Beam, Limits, Problem, Searcher, from_fn};
    ///
    /// let plane = from_fn(|&(x, y): &(u64, u64)| [(x + 1, y), (x, y + 1)]);
    /// let guide = |&(x, y): &(u64, u64)| x.abs_diff(500).max(y.abs_diff(500));
    /// let problem = Problem::new(&plane, (0, 0), (500, 500)).limits(Limits::new().memory(1 << 20));
    /// let beam = Beam::new(guide).width(50)?;
    /// assert!(beam.search(&problem).path().is_none());
    /// assert_eq!(beam.window(2)?.search(&problem).path().unwrap().len(), 1000);
    /// # Ok::<(), searchspace::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Setting`] if `steps` is 0.
    #[doc(alias = "history")]
    pub fn window(mut self, steps: usize) -> Result<Self, Error> {
        if steps == 0 {
            return Err(Error::Setting { name: "the window of a beam", expected: "at least 1" });
        }
        self.settings.window = Some(steps);
        Ok(self)
    }

    /// Shares each layer among this many threads, up to 256. 0 means one for each core.
    #[must_use]
    pub const fn threads(self, threads: usize) -> ThreadedBeam<H> {
        ThreadedBeam { beam: self, threads }
    }
}

fn checked_width(width: usize) -> Result<usize, Error> {
    if width == 0 {
        return Err(Error::Setting { name: "the width of a beam", expected: "at least 1" });
    }
    Ok(width)
}

name!(Beam<H>, "beam");

impl<S: SearchSpace, H: Heuristic<S>> Searcher<S> for Beam<H> {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        let Self { heuristic, settings } = self;
        let (guide, rule) = (&HeuristicGuide::new(heuristic, problem), problem.space.dominance());
        let is_admissible = &LazyCell::new(|| problem.admits(heuristic));
        run_search!(problem, |run| {
            let graph = run.graph;
            beam_search(
                run,
                settings,
                (guide, &|| **is_admissible),
                &rule,
                &|front, ids, chunks, budget| {
                    expand_alone((graph, guide), front, ids, chunks, budget)
                },
            )
        })
    }
}

/// Beam search on several threads, from [`Beam::threads`]: keeps the best states of each layer.
///
/// The threads share each layer's moves and estimates, and the goal tests of
/// [`Problem::until_sync`]. The space and the heuristic must be `Sync`, and the states `Send + Sync`.
/// The path and the counts are the same as on one thread.
///
/// ```
/// use searchspace::{Beam, Problem, Searcher, from_fn};
///
/// let space = from_fn(|&n: &u64| [n + 1, n * 2, n * 3]);
/// let problem = Problem::new(&space, 1, 5000);
/// let beam = Beam::new(|n: &u64| n.abs_diff(5000)).width(500)?;
/// assert_eq!(beam.threads(2).search(&problem).outcome(), beam.search(&problem).outcome());
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThreadedBeam<H /* type a closure's parameter, as in `|state: &State|` */> {
    beam: Beam<H>,
    threads: usize,
}

impl<H> ThreadedBeam<H> {
    /// Uses this many threads, up to 256. 0 means one for each core.
    #[must_use]
    pub const fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Keeps this many states a step: see [`Beam::width`].
    ///
    /// # Errors
    /// [`Error::Setting`] if `width` is 0.
    pub fn width(self, width: usize) -> Result<Self, Error> {
        Ok(Self { beam: self.beam.width(width)?, ..self })
    }

    /// Chooses at random among equal estimates: see [`Beam::seed`].
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { beam: self.beam.seed(seed), ..self }
    }

    /// Looks for repeats in only the last few steps: see [`Beam::window`].
    ///
    /// # Errors
    /// [`Error::Setting`] if `steps` is 0.
    pub fn window(self, steps: usize) -> Result<Self, Error> {
        Ok(Self { beam: self.beam.window(steps)?, ..self })
    }
}

name!(ThreadedBeam<H>, "threaded-beam");

impl<S, H> Searcher<S> for ThreadedBeam<H>
where
    S: SearchSpace<State: Send + Sync> + Sync,
    H: Heuristic<S> + Sync,
{
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        let Beam { heuristic, settings } = &self.beam;
        let workers = &Workers::new(self.threads);
        let (guide, rule) = (&HeuristicGuide::new(heuristic, problem), problem.space.dominance());
        let is_admissible = &LazyCell::new(|| problem.admits(heuristic));
        run_search!(problem, |run| {
            let shared =
                SharedExpansion::new(run.graph, guide, problem.sync_test.as_deref(), workers);
            with_fallback(run, problem, workers, |run| {
                beam_search(
                    run,
                    settings,
                    (guide, &|| **is_admissible),
                    &rule,
                    &|front, ids, chunks, budget| shared.expand(front, ids, chunks, budget),
                )
            })
        })
    }
}
