//! The maximum of several heuristics.

use super::{Heuristic, forward_heuristic};
use crate::SearchSpace;
use crate::engine::interface::subtree::BuiltIn;
use smallvec::SmallVec;

/// The greatest of a pair, or of a `Vec`, of heuristics. It is admissible if they all are, and
/// knows a child's estimate beforehand if they all do. A `Max` of heuristics for sliding boards is
/// evaluated afresh for each board, so in IDA* it is seldom faster than its best part.
///
/// ```
/// use searchspace::heuristic::{Admissible, Max};
/// use searchspace::{AStar, Problem, Searcher, from_fn};
///
/// let king = from_fn(|&(x, y): &(u64, u64)| [(x + 1, y), (x, y + 1), (x + 1, y + 1)]);
/// let across = Admissible(|&(x, _): &(u64, u64)| x.abs_diff(5));
/// let down = Admissible(|&(_, y): &(u64, u64)| y.abs_diff(3));
/// let report = AStar::new(Max((across, down))).search(&Problem::new(&king, (0, 0), (5, 3)));
/// assert!(report.path().unwrap().has_least_cost());
/// ```
///
/// Parts of different types go in a `Vec` as boxes:
///
/// ```
/// use searchspace::heuristic::{Admissible, Blind, Heuristic, Max};
/// use searchspace::{AStar, Problem, Searcher, from_fn};
///
/// let line = from_fn(|&n: &i64| [n - 1, n + 1]);
/// let parts: Vec<Box<dyn Heuristic<_>>> =
///     vec![Box::new(Blind), Box::new(Admissible(|n: &i64| n.abs_diff(9)))];
/// let report = AStar::new(&Max(parts)).search(&Problem::new(&line, 0, 9));
/// assert!(report.path().unwrap().has_least_cost());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Max<Parts>(pub Parts);

impl<S: SearchSpace, A: Heuristic<S>, B: Heuristic<S>> Heuristic<S> for Max<(A, B)> {
    #[inline]
    fn estimate(&self, state: &S::State) -> u64 {
        self.0.0.estimate(state).max(self.0.1.estimate(state))
    }
    fn is_admissible(&self, space: &S, goals: Option<&[S::State]>) -> bool {
        self.0.0.is_admissible(space, goals) && self.0.1.is_admissible(space, goals)
    }
    fn estimate_after(&self, parent: &S::State, estimate: u64, step: &S::Move) -> Option<u64> {
        self.child_estimator(parent, estimate)(step)
    }
    fn estimate_all(&self, states: &[S::State], estimates: &mut [u64]) {
        self.0.0.estimate_all(states, estimates);
        raise_to(&self.0.1, states, estimates);
    }
    #[inline]
    fn child_estimator(&self, parent: &S::State, _: u64) -> impl FnMut(&S::Move) -> Option<u64> {
        let (a, b) = &self.0;
        // Made when first needed, since a search stops asking a heuristic that never answers.
        let (mut after_a, mut after_b) = (None, None);
        move |step| {
            let a =
                after_a.get_or_insert_with(|| a.child_estimator(parent, a.estimate(parent)))(step)?;
            let b =
                after_b.get_or_insert_with(|| b.child_estimator(parent, b.estimate(parent)))(step)?;
            Some(a.max(b))
        }
    }
    fn built_in(&self) -> Option<BuiltIn<'_>> {
        Some(self.0.0.built_in()?.max(self.0.1.built_in()?))
    }
}

impl<S: SearchSpace, H: Heuristic<S>> Heuristic<S> for Max<Vec<H>> {
    #[inline]
    fn estimate(&self, state: &S::State) -> u64 {
        self.0.iter().map(|part| part.estimate(state)).max().unwrap_or(0)
    }
    fn is_admissible(&self, space: &S, goals: Option<&[S::State]>) -> bool {
        self.0.iter().all(|part| part.is_admissible(space, goals))
    }
    fn estimate_after(&self, parent: &S::State, estimate: u64, step: &S::Move) -> Option<u64> {
        self.child_estimator(parent, estimate)(step)
    }
    fn estimate_all(&self, states: &[S::State], estimates: &mut [u64]) {
        estimates.fill(0);
        self.0.iter().for_each(|part| raise_to(part, states, estimates));
    }
    #[inline]
    fn child_estimator(&self, parent: &S::State, _: u64) -> impl FnMut(&S::Move) -> Option<u64> {
        let mut estimators = SmallVec::<[_; 4]>::new();
        move |step| {
            self.0.iter().enumerate().try_fold(0, |greatest, (index, part)| {
                if index == estimators.len() {
                    estimators.push(part.child_estimator(parent, part.estimate(parent)));
                }
                Some(estimators[index](step)?.max(greatest))
            })
        }
    }
    fn built_in(&self) -> Option<BuiltIn<'_>> {
        self.0.iter().try_fold(BuiltIn::default(), |all, part| Some(all.max(part.built_in()?)))
    }
}

/// Raises each of `estimates` to what `part` says of its state.
fn raise_to<S: SearchSpace>(part: &impl Heuristic<S>, states: &[S::State], estimates: &mut [u64]) {
    let mut own = SmallVec::<[u64; 32]>::from_elem(0, states.len());
    part.estimate_all(states, &mut own);
    estimates.iter_mut().zip(own).for_each(|(estimate, own)| *estimate = own.max(*estimate));
}

forward_heuristic!([S: SearchSpace, A: Heuristic<S>, B: Heuristic<S>] S: &Max<(A, B)>);
forward_heuristic!([S: SearchSpace, H: Heuristic<S>] S: &Max<Vec<H>>);
