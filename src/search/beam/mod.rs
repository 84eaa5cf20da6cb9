//! Beam search: breadth-first search that keeps only the best states of each layer.

mod candidates;
mod search;
mod selection;

use super::driver::{run_packed, run_unpacked, with_fallback};
use super::name;
use crate::graph::Graph;
use crate::heuristic::Heuristic;
use crate::layers::{Parallel, Sequential};
use crate::runtime::budget::Budget;
use crate::runtime::workers::Workers;
use crate::{Error, Limit, Problem, Report, SearchSpace, Searcher};
use search::{Settings, beam_search};

/// The most states in one call of `estimate_all`: a good batch for a neural network, and a few
/// milliseconds of an ordinary heuristic, between which the limits are checked.
const MAX_ESTIMATES: usize = 2048;
/// A shorter job is not worth handing to a thread.
const MIN_SHARED_ESTIMATES: usize = 64;

/// Beam search: each step makes all moves of the front, and keeps the new states with the lowest
/// estimates; the first of equals, unless it has a [`seed`](Self::seed).
///
/// Of the goals that one step finds it returns the one with the lowest estimate, and of equal states
/// it keeps that one. So a state may carry a score that its `Eq` ignores.
///
/// It may give up. While it has dropped no state it is breadth-first search, and proves as much.
/// It asks for a step's estimates in bulk, through [`Heuristic::estimate_all`].
///
/// ```
/// use searchspace::puzzles::{Perestanovka, Rule};
/// use searchspace::{Beam, Problem, Searcher};
///
/// let game = Perestanovka::new(24, Rule::Both)?;
/// let target = game.random_rows(1).next().unwrap();
/// let beam = Beam::new(game.broken_pairs(&target)?).width(200)?;
/// assert!(beam.search(&Problem::new(&game, game.start(), target)).path().is_some());
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beam<H> {
    heuristic: H,
    settings: Settings,
}

impl<H> Beam<H> {
    /// A beam that keeps 1,000 states a step.
    pub const fn new(heuristic: H) -> Self {
        Self { heuristic, settings: Settings { width: 1000, seed: None, window: None } }
    }

    /// Keeps this many states a step.
    ///
    /// # Errors
    /// [`Error::Setting`] if `width` is 0.
    pub fn width(mut self, width: usize) -> Result<Self, Error> {
        if width == 0 {
            return Err(Error::Setting { name: "the width of a beam", expected: "at least 1" });
        }
        self.settings.width = width;
        Ok(self)
    }

    /// Chooses at random among equal estimates. A seed always gives one search, so a beam that has
    /// given up can be tried again with another.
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

    /// Looks for repeats in only the last few steps, so that memory follows the width and not the
    /// width times the depth.
    ///
    /// The beam remembers at least the last `steps` fronts, and the paths that lead to them. It
    /// forgets the rest whenever what it holds has doubled, and may then enter those states again.
    /// No path has a loop, so it still ends on a finite space, though perhaps much later.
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
}

name!(Beam<H>, "beam");

impl<S: SearchSpace, H: Heuristic<S>> Searcher<S> for Beam<H> {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        let Self { heuristic, settings } = self;
        let executor = Sequential::new();
        match problem.packed(&[]) {
            Some(graph) => run_packed(&graph, problem, |run| {
                beam_search(run, settings, &executor, false, &in_turn(run.graph, heuristic))
            }),
            None => run_unpacked(problem, |run| {
                let is_own = problem.space.encoding().is_none();
                beam_search(run, settings, &executor, is_own, &in_turn(run.graph, heuristic))
            }),
        }
    }
}

/// [`Beam`] with each step's moves and estimates shared among threads. The path and the counts are
/// those of `Beam` with the same settings.
///
/// ```
/// use searchspace::puzzles::{Perestanovka, Rule};
/// use searchspace::{Beam, Problem, Searcher, ThreadedBeam};
///
/// let game = Perestanovka::new(12, Rule::Both)?;
/// let target = game.random_rows(1).next().unwrap();
/// let guide = game.broken_pairs(&target)?;
/// let problem = Problem::new(&game, game.start(), target);
/// let threaded = ThreadedBeam::new(&guide).width(500)?.threads(2).search(&problem);
/// assert_eq!(threaded.outcome(), Beam::new(&guide).width(500)?.search(&problem).outcome());
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThreadedBeam<H> {
    beam: Beam<H>,
    threads: usize,
}

impl<H> ThreadedBeam<H> {
    /// A beam that keeps 1,000 states a step, with a thread for each core.
    pub const fn new(heuristic: H) -> Self {
        Self { beam: Beam::new(heuristic), threads: 0 }
    }

    /// Uses this many threads, up to 256. 0 means one for each core.
    #[must_use]
    pub const fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// As [`Beam::width`].
    ///
    /// # Errors
    /// [`Error::Setting`] if `width` is 0.
    pub fn width(self, width: usize) -> Result<Self, Error> {
        Ok(Self { beam: self.beam.width(width)?, ..self })
    }

    /// As [`Beam::seed`].
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { beam: self.beam.seed(seed), ..self }
    }

    /// As [`Beam::window`].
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
        let executor = Parallel(workers);
        match problem.packed(&[]) {
            Some(graph) => run_packed(&graph, problem, |run| {
                with_fallback(run, problem, workers, |run| {
                    beam_search(
                        run,
                        settings,
                        &executor,
                        false,
                        &shared(run.graph, heuristic, workers),
                    )
                })
            }),
            None => run_unpacked(problem, |run| {
                let is_own = problem.space.encoding().is_none();
                with_fallback(run, problem, workers, |run| {
                    beam_search(
                        run,
                        settings,
                        &executor,
                        is_own,
                        &shared(run.graph, heuristic, workers),
                    )
                })
            }),
        }
    }
}

/// Cuts runs of nodes and the room for their estimates into matching pieces of at most `len`.
fn pieces<'a, N>(
    runs: &'a [&'a [N]],
    mut estimates: &'a mut [u64],
    len: usize,
) -> impl Iterator<Item = (&'a [N], &'a mut [u64])> {
    let pieces = runs.iter().flat_map(move |run| run.chunks(len));
    pieces.map_while(move |nodes| Some((nodes, estimates.split_off_mut(..nodes.len())?)))
}

/// Estimates a list of nodes on the calling thread.
fn in_turn<S: SearchSpace, G: Graph<State = S::State>>(
    graph: &G,
    heuristic: &impl Heuristic<S>,
) -> impl Fn(&[&[G::Node]], &mut [u64], &mut Budget<'_>) -> Result<(), Limit> {
    move |states, estimates, budget| {
        pieces(states, estimates, MAX_ESTIMATES).try_for_each(|(nodes, estimates)| {
            graph.with_states(nodes, |states| heuristic.estimate_all(states, estimates));
            budget.tick(nodes.len())
        })
    }
}

/// Estimates a list of nodes on all threads.
fn shared<S: SearchSpace, G: Graph<State = S::State, Node: Sync> + Sync>(
    graph: &G,
    heuristic: &(impl Heuristic<S> + Sync),
    workers: &Workers,
) -> impl Fn(&[&[G::Node]], &mut [u64], &mut Budget<'_>) -> Result<(), Limit> {
    move |states, estimates, budget| {
        // Four jobs a thread even out their speeds.
        let len = estimates.len().div_ceil(4 * workers.threads());
        let len = len.clamp(MIN_SHARED_ESTIMATES, MAX_ESTIMATES);
        // Collected, so that no more threads start than there are jobs.
        let jobs: Vec<_> = pieces(states, estimates, len).collect();
        workers.for_each_job(budget, jobs.into_iter(), |(nodes, estimates), _| {
            graph.with_states(nodes, |states| heuristic.estimate_all(states, estimates));
        })
    }
}
