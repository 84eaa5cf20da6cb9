use super::driver::{Ending, Run, drive};
use super::name;
use crate::path::Proved;
use crate::store::{Expander, Graph, Layers, Serial, Threaded};
use crate::workers::Workers;
use crate::{Limit, Outcome, Problem, Proof, Report, SearchSpace, Searcher};

/// Breadth-first search («в ширину»): each step makes all moves of all states of the front.
///
/// It is complete, and its path has the fewest moves. States are tested as they are generated.
///
/// ```
/// use searchspace::{Bfs, Problem, Searcher, from_fn};
///
/// let space = from_fn(|&n: &u32| [n + 1, n * 2]);
/// let path = Bfs::new().search(&Problem::new(&space, 1, 100)).into_path().unwrap();
/// assert!(path.len() == 8 && path.has_fewest_moves());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bfs;

impl Bfs {
    /// The method. It has no settings.
    pub const fn new() -> Self {
        Self
    }
}

name!(Bfs, "bfs");

impl<S: SearchSpace> Searcher<S> for Bfs {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        drive!(problem, |run| breadth_first(run, Serial::new(run.graph)))
    }
}

/// [`Bfs`] with each layer shared among threads. The path and the counts are those of `Bfs`.
///
/// Without the `rayon` feature it runs on the calling thread.
///
/// ```
/// use searchspace::{Problem, Searcher, ThreadedBfs, from_fn};
///
/// let space = from_fn(|&n: &u64| [n + 1, n * 2, n * 3]);
/// let report = ThreadedBfs::new().threads(2).search(&Problem::new(&space, 1, 100_000));
/// assert_eq!(report.path().unwrap().len(), 18);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ThreadedBfs {
    threads: usize,
}

impl ThreadedBfs {
    /// The method, with a thread for each core.
    pub const fn new() -> Self {
        Self { threads: 0 }
    }

    /// Uses this many threads, up to 256. 0 means one for each core.
    #[must_use]
    pub const fn threads(self, threads: usize) -> Self {
        Self { threads }
    }
}

name!(ThreadedBfs, "threaded-bfs");

impl<S: SearchSpace<State: Send + Sync> + Sync> Searcher<S> for ThreadedBfs {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        let workers = Workers::new(self.threads);
        drive!(problem, |run| breadth_first(run, Threaded::new(run.graph, &workers)))
    }
}

pub(super) fn breadth_first<G: Graph>(
    run: &mut Run<'_, G>,
    mut expander: impl Expander<G::Node>,
) -> Ending<G> {
    let mut layers = Layers::new(run.graph, run.starts, run.store, &mut run.meter)?;
    run.scout.step(layers.front.len(), &mut run.meter);
    while !layers.front.is_empty() {
        if layers.depth == run.meter.max_depth {
            return Err(Limit::Depth);
        }
        run.meter.depth = layers.depth;
        let goal = layers.advance(run.graph, &mut expander, &mut run.meter, |new, meter| {
            run.scout.first_goal(new.tree, new.ids, meter)
        });
        run.scout.step(layers.front.len(), &mut run.meter);
        if let Some(goal) = goal? {
            return run.found(&layers.tree, goal, Proved::fewest_moves(true));
        }
    }
    Ok(Outcome::Unreachable(Proof::Exhausted))
}
