//! Symmetry: a search visits one state of each class, and its path is then replayed on real states.
//!
//! On a space without a [canonical form](SearchSpace::canonical_form) all this compiles to nothing.

use super::if_present;
use crate::{Path, Ranking, SearchSpace};
use std::convert::Infallible;
use std::ops::Deref;

/// The most real states of one class that a replay follows. A cube has 48 symmetries.
const MAX_IMAGES: usize = 64;
/// The most real states that a replay follows in all. On a long path it follows fewer of each class.
const MAX_REPLAYED: usize = 1 << 18;

/// The canonical form of a space that has none. Its type has no value, so code for it is left out.
#[inline]
pub(crate) fn no_canonical_form<State>() -> Option<impl Fn(&State) -> State> {
    None::<Infallible>.map(|never| move |_: &State| unreachable!("{never}"))
}

/// Returns the state that stands for the class of `state`.
#[inline(always)]
pub(crate) fn into_canonical<S: SearchSpace>(space: &S, state: S::State) -> S::State {
    match space.canonical_form() {
        Some(form) => form(&state),
        None => state,
    }
}

/// As `into_canonical`, for a state that is only borrowed.
#[inline(always)]
pub(crate) fn canonical<'s, S: SearchSpace>(space: &S, state: &'s S::State) -> Form<'s, S::State> {
    Form { state, form: if_present(space.canonical_form(), |form| Some(form(state))) }
}

/// A state's canonical form, or else the state itself.
pub(crate) struct Form<'s, State> {
    state: &'s State,
    form: Option<State>,
}

impl<State> Deref for Form<'_, State> {
    type Target = State;

    #[inline(always)]
    fn deref(&self) -> &State {
        self.form.as_ref().unwrap_or(self.state)
    }
}

/// Collects the states that stand for `states`.
pub(crate) fn all_canonical<S: SearchSpace>(
    space: &S,
    states: impl IntoIterator<Item = S::State>,
) -> Vec<S::State> {
    let states = Vec::from_iter(states);
    let forms = if_present(space.canonical_form(), |form| Some(states.iter().map(form).collect()));
    forms.unwrap_or(states)
}

/// Returns whether a sweep may unrank any number, and take the state for one that it could visit.
pub(crate) fn may_visit_every_rank(space: &impl SearchSpace) -> bool {
    space.canonical_form().is_none() && space.ranking().is_some_and(|all| all.uses_every_rank())
}

/// The moves of a space, with no symmetric states merged.
pub(crate) struct Unmerged<'a, S>(pub(crate) &'a S);

impl<S: SearchSpace> SearchSpace for Unmerged<'_, S> {
    type State = S::State;
    type Move = S::Move;

    #[inline]
    fn successors(&self, state: &S::State, emit: impl FnMut(S::Move, S::State)) {
        self.0.successors(state, emit);
    }
    fn cost(&self, from: &S::State, step: &S::Move, to: &S::State) -> u64 {
        self.0.cost(from, step, to)
    }
    fn heap_bytes(&self, state: &S::State) -> usize {
        self.0.heap_bytes(state)
    }
}

/// Replaces `path` with one through the same classes that can be played from one of `starts`. It
/// ends at a state that `is_wanted`, if such a path does. Returns whether there is any.
pub(crate) fn make_playable<S: SearchSpace>(
    space: &S,
    path: &mut Path<S::State, S::Move>,
    starts: &[S::State],
    is_wanted: &dyn Fn(&S::State) -> bool,
) -> bool {
    let replayed = if_present(space.canonical_form(), |form| {
        let classes = Vec::from_iter(path.states().iter().map(&form));
        let replay = |width| replay(space, &classes, starts, width, is_wanted);
        let states = match replay(1) {
            Some(states) if states.last().is_some_and(is_wanted) => Some(states),
            _ => replay((MAX_REPLAYED / classes.len()).clamp(1, MAX_IMAGES)),
        };
        let real = states.and_then(|states| Path::through(&Unmerged(space), states).ok());
        Some(real.map(|real| path.replace_steps(real)).is_some())
    });
    replayed.unwrap_or(true)
}

/// Returns real states of `classes`, each after the one before by a cheapest move into its class.
/// It follows up to `width` states of each, in case only some lead to an end that `is_wanted`.
fn replay<S: SearchSpace>(
    space: &S,
    classes: &[S::State],
    starts: &[S::State],
    width: usize,
    is_wanted: &dyn Fn(&S::State) -> bool,
) -> Option<Vec<S::State>> {
    let starts = starts.iter().filter(|start| *canonical(space, start) == classes[0]).take(width);
    // Each state, and the index of the one before it.
    let mut images = Vec::from_iter(starts.map(|start| (start.clone(), None)));
    let mut layer = 0..images.len();
    for class in &classes[1..] {
        let mut moves = Vec::new();
        for parent in layer {
            let all = moves_from(space, &images[parent].0).into_iter();
            let into_class = all.filter(|(next, _)| *canonical(space, next) == *class);
            moves.extend(into_class.map(|(next, cost)| (cost, next, parent)));
        }
        let least = moves.iter().map(|(cost, ..)| *cost).min()?;
        let first = images.len();
        for (cost, next, parent) in moves {
            let known = &images[first..];
            if cost == least && known.len() < width && known.iter().all(|image| image.0 != next) {
                images.push((next, Some(parent)));
            }
        }
        layer = first..images.len();
    }
    let end = layer.clone().find(|&end| is_wanted(&images[end].0)).or(layer.next())?;
    let way_back = std::iter::successors(Some(end), |&index| images[index].1);
    let mut states = Vec::from_iter(way_back.map(|index| images[index].0.clone()));
    states.reverse();
    Some(states)
}

/// Lists the `(successor, cost)` of each move of `state`.
pub(crate) fn moves_from<S: SearchSpace>(space: &S, state: &S::State) -> Vec<(S::State, u64)> {
    let mut moves = Vec::new();
    space.successors(state, |step, next| {
        let cost = space.cost(state, &step, &next);
        moves.push((next, cost));
    });
    moves
}
