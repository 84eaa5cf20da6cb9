//! From a parsed method to its searcher.
//!
//! Rust cannot ask at run time whether a space is `Sync` or has predecessors. So each such bound
//! sits on a call of its own, which makes the searcher if the method is one that needs it.

use super::{Kind, Method, MethodError};
use crate::engine::impl_debug;
use crate::space::heuristic::{Blind, Heuristic};
use crate::{
    AnytimeAStar, AnytimeBeam, Bfs, Bidirectional, Dfs, Dijkstra, Greedy, IdaStar, Iddfs,
    Multidirectional, ParallelFront, Predecessors, Ray, SearchSpace, Searcher,
};

/// Makes the searcher for a [`Method`], from what your space and your program can offer.
///
/// Offer all that you have, whatever the method: each takes only what it needs, and
/// [`build`](Self::build) names what is missing.
///
/// ```
/// use searchspace::{Method, Problem, from_fn};
///
/// let line = from_fn(|&n: &i64| [n - 1, n + 1]).undirected();
/// let searcher = |method: Method| method.without_heuristic().allow_predecessors().build();
/// let report = searcher("bidirectional".parse()?)?.search(&Problem::new(&line, 0, 9));
/// assert_eq!(report.path().unwrap().len(), 9);
/// assert!(searcher("astar".parse()?).is_err());
/// # Ok::<(), searchspace::MethodError>(())
/// ```
#[must_use]
pub struct SearcherBuilder<'a, S: SearchSpace, H> {
    method: Method,
    heuristic: Option<H>,
    searcher: Option<Box<dyn Searcher<S> + 'a>>,
}

impl Method {
    /// Begins a searcher, with `heuristic` for the methods that use one.
    pub fn with_heuristic<'a, S: SearchSpace, H: Heuristic<S>>(
        self,
        heuristic: H,
    ) -> SearcherBuilder<'a, S, H> {
        SearcherBuilder { method: self, heuristic: Some(heuristic), searcher: None }
    }

    /// Begins a searcher with no heuristic. The methods that need one are then refused, and
    /// `ray` takes the first move that it can.
    pub fn without_heuristic<'a, S: SearchSpace>(self) -> SearcherBuilder<'a, S, Blind> {
        SearcherBuilder { method: self, heuristic: None, searcher: None }
    }
}

impl<'a, S: SearchSpace + 'a, H: Heuristic<S> + 'a> SearcherBuilder<'a, S, H> {
    /// Allows the setting `threads`, and the method `threaded-bfs`.
    pub fn allow_threads(mut self) -> Self
    where
        S: SearchSpace<State: Send + Sync> + Sync,
        H: Sync,
    {
        let Some(threads) = self.method.threads() else { return self };
        match (self.method.kind, self.heuristic.take()) {
            (Kind::Bfs, _) => self.choose(Bfs::new().threads(threads)),
            (Kind::IdaStar, Some(heuristic)) => {
                self.choose(IdaStar::new(heuristic).threads(threads))
            }
            (Kind::AnytimeBeam, Some(heuristic)) => {
                self.choose(AnytimeBeam::new(heuristic).threads(threads))
            }
            (Kind::Beam, Some(heuristic)) => {
                let beam = self.method.settings.beam(heuristic).expect("parsing has checked it");
                self.choose(beam.threads(threads))
            }
            _ => self,
        }
    }

    /// Allows the methods that also search backward: `bidirectional` and `multidirectional`.
    pub fn allow_predecessors(self) -> Self
    where
        S: Predecessors,
    {
        match self.method.kind {
            Kind::Bidirectional => self.choose(Bidirectional::new()),
            _ if self.searcher.is_none() => self.waypoints([]),
            _ => self,
        }
    }

    /// Gives `multidirectional` its waypoints.
    pub fn waypoints(self, waypoints: impl IntoIterator<Item = S::State>) -> Self
    where
        S: Predecessors,
    {
        match self.method.kind {
            Kind::Multidirectional => self.choose(Multidirectional::new(waypoints)),
            _ => self,
        }
    }

    /// Gives the method `table` its [`DistanceTable`](crate::DistanceTable).
    pub fn table(self, table: &'a impl Searcher<S>) -> Self {
        if self.method.kind == Kind::Table { self.choose(table) } else { self }
    }

    fn choose(self, searcher: impl Searcher<S> + 'a) -> Self {
        Self { searcher: Some(Box::new(searcher)), ..self }
    }

    /// Makes the searcher.
    ///
    /// # Errors
    /// If the method needs a heuristic, threads, predecessors or a table, and was not offered that.
    pub fn build(self) -> Result<Box<dyn Searcher<S> + 'a>, MethodError> {
        let Self { method, heuristic, searcher } = self;
        if let Some(searcher) = searcher {
            return Ok(searcher);
        }
        let Method { kind, settings, .. } = method;
        let needs = |what| Err(MethodError(format!("{method} needs {what}")));
        Ok(match (kind, heuristic) {
            (
                Kind::AStar
                | Kind::AnytimeAStar
                | Kind::AnytimeBeam
                | Kind::Greedy
                | Kind::IdaStar
                | Kind::Beam,
                None,
            ) => {
                return needs("a heuristic (`Method::with_heuristic`)");
            }
            _ if method.threads().is_some() => {
                return needs("a space that threads can share (`allow_threads`)");
            }
            (Kind::Bidirectional | Kind::Multidirectional, _) => {
                return needs("a space with predecessors (`allow_predecessors`)");
            }
            (Kind::Table, _) => return needs("a distance table (`SearcherBuilder::table`)"),
            (Kind::Bfs, _) => Box::new(Bfs::new()),
            (Kind::Dfs, _) => Box::new(Dfs::new()),
            (Kind::Dijkstra, _) => Box::new(Dijkstra::new()),
            (Kind::Iddfs, _) => Box::new(Iddfs::new()),
            (Kind::ParallelFront, _) => Box::new(ParallelFront::new()),
            (Kind::Ray, heuristic) => Box::new(Ray::random_or_guided(settings.seed, heuristic)),
            (Kind::IdaStar, Some(heuristic)) => Box::new(IdaStar::new(heuristic)),
            (Kind::AStar, Some(heuristic)) => {
                Box::new(settings.astar(heuristic).map_err(MethodError::of_setting)?)
            }
            (Kind::AnytimeBeam, Some(heuristic)) => Box::new(AnytimeBeam::new(heuristic)),
            (Kind::AnytimeAStar, Some(heuristic)) => {
                let anytime = AnytimeAStar::new(heuristic);
                let anytime = settings.weight.into_iter().try_fold(anytime, AnytimeAStar::weight);
                Box::new(anytime.map_err(MethodError::of_setting)?)
            }
            (Kind::Greedy, Some(heuristic)) => Box::new(Greedy::new(heuristic)),
            (Kind::Beam, Some(heuristic)) => {
                Box::new(settings.beam(heuristic).map_err(MethodError::of_setting)?)
            }
        })
    }
}

impl_debug!([S: SearchSpace, H] SearcherBuilder<'_, S, H>: method);
