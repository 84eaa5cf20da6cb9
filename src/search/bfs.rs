//! Breadth-first search from the starts, on one thread or several.

use crate::engine::breadth_first::{Executor, Layers, Parallel, Sequential, SyncTest};
use crate::engine::graph::Graph;
use crate::engine::interface::SearchDirection;
use crate::engine::path::Proved;
use crate::engine::workers::Workers;
use crate::search::driver::{Run, SearchResult, run_search, with_fallback};
use crate::search::name;
use crate::{Limit, Problem, Report, SearchSpace, Searcher};

/// Breadth-first search: finds a path with the fewest moves, and ignores their costs.
///
/// It expands the states layer by layer, in order of their distance from the starts, and tests each
/// for a goal when it is generated. It is complete, and stores every state that it finds.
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
    /// Creates a breadth-first searcher that runs on the calling thread.
    pub const fn new() -> Self {
        Self
    }

    /// Shares each layer among this many threads, up to 256. 0 means one for each core.
    #[must_use]
    pub const fn threads(self, threads: usize) -> ThreadedBfs {
        ThreadedBfs { threads }
    }
}

name!(Bfs, "bfs");

impl<S: SearchSpace> Searcher<S> for Bfs {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        run_search!(problem, |run| breadth_first(run, &Sequential::new()))
    }
}

/// Breadth-first search on several threads, from [`Bfs::threads`]: finds a path with the fewest moves.
///
/// The threads share each layer, which is faster if the layers are wide. The space must be `Sync`,
/// and its states `Send + Sync`. The path and the counts are the same as on one thread. They share the
/// goal test too, if it is given by [`Problem::until_sync`].
///
/// ```
/// use searchspace::{Bfs, Problem, Searcher, from_fn};
///
/// let space = from_fn(|&n: &u64| [n + 1, n * 2, n * 3]);
/// let report = Bfs::new().threads(2).search(&Problem::new(&space, 1, 100_000));
/// assert_eq!(report.path().unwrap().len(), 18);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ThreadedBfs {
    threads: usize,
}

impl ThreadedBfs {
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
        let (executor, sync_test) = (Parallel(&workers), problem.sync_test.as_deref());
        run_search!(problem, |run| {
            with_fallback(run, problem, &workers, |run| search(run, &executor, sync_test))
        })
    }
}

pub(crate) fn breadth_first<G: Graph>(
    run: &mut Run<'_, G>,
    executor: &impl Executor<G>,
) -> SearchResult<G> {
    search(run, executor, None)
}

fn search<G: Graph>(
    run: &mut Run<'_, G>,
    executor: &impl Executor<G>,
    sync_test: Option<&SyncTest<'_, G::State>>,
) -> SearchResult<G> {
    let mut layers = Layers::new(run.graph, run.starts, run.store, &mut run.budget)?;
    run.recorder.note_front(layers.front.len(), &mut run.budget);
    run.budget.stats_mut().states = Some(layers.front.end.into());
    while !layers.front.is_empty() {
        run.budget.stats_mut().depth = Some(layers.depth);
        if layers.depth == run.budget.max_depth() {
            return Err(Limit::Depth);
        }
        run.budget.set_depth(layers.depth);
        let goal = layers.advance(run.graph, executor, &mut run.budget, |new, budget| {
            let (states, ids) = (&new.registry.states, new.ids.clone());
            let goal = match sync_test {
                Some(test) if executor.shares(ids.len(), budget) => {
                    executor.position(run.graph, states, ids, test, budget)?
                }
                _ => run.goal.first_among(states, ids, budget)?,
            };
            run.recorder.tested(
                &new.registry.states,
                new.ids,
                goal,
                SearchDirection::Forward,
                budget,
            )
        });
        run.recorder.note_front(layers.front.len(), &mut run.budget);
        run.budget.stats_mut().states = Some(layers.front.end.into());
        if let Some(goal) = goal? {
            return run.found(&layers.registry.states, goal, Proved::fewest_moves(true));
        }
    }
    Ok(run.exhausted(layers.registry.states.iter()))
}
