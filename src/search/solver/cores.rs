//! The methods that have a threaded form. Only that form asks the space to be `Sync`, so the choice
//! between the two is made by a type.

use crate::space::heuristic::{Heuristic, forward_heuristic};
use crate::{AnytimeBeam, Beam, Bfs, IdaStar, Problem, Report, SearchSpace, Searcher};
use std::ops::Deref;

/// Marks a [`Solver`](super::Solver) that stays on the calling thread.
#[derive(Debug)]
pub struct OneThread;

/// Marks a [`Solver`](super::Solver) that may use this number of threads.
#[derive(Debug)]
pub struct Threads(pub(super) usize);

#[diagnostic::on_unimplemented(
    message = "threads need a space, states and a heuristic that are `Sync`, and states that are `Send`"
)]
pub(super) trait Cores<S: SearchSpace, H> {
    fn count(&self) -> usize;
    fn anytime_beam(
        &self,
        beam: AnytimeBeam<OrBlind<'_, H>>,
        problem: &Problem<'_, S>,
    ) -> Report<S::State, S::Move>;
    fn bfs(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move>;
    fn ida(&self, heuristic: &H, problem: &Problem<'_, S>) -> Report<S::State, S::Move>;
    fn beam(
        &self,
        heuristic: &H,
        width: usize,
        problem: &Problem<'_, S>,
    ) -> Report<S::State, S::Move>;
}

impl<S: SearchSpace, H: Heuristic<S>> Cores<S, H> for OneThread {
    fn count(&self) -> usize {
        1
    }
    fn anytime_beam(
        &self,
        beam: AnytimeBeam<OrBlind<'_, H>>,
        problem: &Problem<'_, S>,
    ) -> Report<S::State, S::Move> {
        beam.search(problem)
    }
    fn bfs(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        Bfs::new().search(problem)
    }
    fn ida(&self, heuristic: &H, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        IdaStar::new(Borrowed(heuristic)).search(problem)
    }
    fn beam(
        &self,
        heuristic: &H,
        width: usize,
        problem: &Problem<'_, S>,
    ) -> Report<S::State, S::Move> {
        beam(heuristic, width).search(problem)
    }
}

impl<S, H> Cores<S, H> for Threads
where
    S: SearchSpace<State: Send + Sync> + Sync,
    H: Heuristic<S> + Sync,
{
    fn count(&self) -> usize {
        self.0
    }
    fn anytime_beam(
        &self,
        beam: AnytimeBeam<OrBlind<'_, H>>,
        problem: &Problem<'_, S>,
    ) -> Report<S::State, S::Move> {
        beam.threads(self.0).search(problem)
    }
    fn bfs(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        Bfs::new().threads(self.0).search(problem)
    }
    fn ida(&self, heuristic: &H, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        IdaStar::new(Borrowed(heuristic)).threads(self.0).search(problem)
    }
    fn beam(
        &self,
        heuristic: &H,
        width: usize,
        problem: &Problem<'_, S>,
    ) -> Report<S::State, S::Move> {
        beam(heuristic, width).threads(self.0).search(problem)
    }
}

fn beam<H>(heuristic: &H, width: usize) -> Beam<Borrowed<'_, H>> {
    Beam::new(Borrowed(heuristic)).width(width).expect("the width is not 0")
}

/// A reference to a heuristic, as a heuristic.
pub(super) struct Borrowed<'a, H>(pub(super) &'a H);

impl<H> Deref for Borrowed<'_, H> {
    type Target = H;

    fn deref(&self) -> &H {
        self.0
    }
}

forward_heuristic!([S: SearchSpace, H: Heuristic<S>] S: Borrowed<'_, H>);

/// A heuristic if there is one, and else the estimate 0.
pub(super) struct OrBlind<'a, H>(pub(super) Option<Borrowed<'a, H>>);

impl<S: SearchSpace, H: Heuristic<S>> Heuristic<S> for OrBlind<'_, H> {
    #[inline]
    fn estimate(&self, state: &S::State) -> u64 {
        self.0.as_ref().map_or(0, |heuristic| heuristic.estimate(state))
    }
    fn is_admissible(&self, space: &S, goals: Option<&[S::State]>) -> bool {
        self.0.as_ref().is_none_or(|heuristic| heuristic.is_admissible(space, goals))
    }
}
