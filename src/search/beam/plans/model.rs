//! What the search for a best plan needs to know of a problem, and the values that it works with.

use super::Plan;
use crate::engine::best_first::SearchError;
use crate::engine::hasher::StateHasher;
use crate::{Dominance, Limit};
use std::cmp::Ordering;
use std::hash::Hash;

/// States and moves with costs. A lower cost is better, and g is the cost of the moves so far.
pub(super) trait Model {
    type State: Clone + Eq + Hash;
    type Move;
    type Cost: Copy + PartialOrd;

    const ZERO: Self::Cost;

    /// Whether the type of the costs allows a move to lower g.
    fn may_gain() -> bool;

    /// Emits each move of a state that was reached at `g`, with the next state and its g.
    fn moves(
        &self,
        state: &Self::State,
        g: Self::Cost,
        emit: impl FnMut(Self::Move, Self::State, Self::Cost),
    );

    /// Estimates the whole cost of the best plan through `state`. `None` rules the state out.
    fn estimate(&self, state: &Self::State, g: Self::Cost) -> Option<Estimate<Self::Cost>>;

    fn dominance(&self) -> Option<impl Dominance<Self::State>>;

    fn heap_bytes(&self, state: &Self::State) -> usize;

    /// Adds to `margin` how far rounding may have moved the sum `g`.
    fn add_rounding(margin: Self::Cost, _g: Self::Cost) -> Self::Cost {
        margin
    }

    /// Whether `after` is below `before` by more than a `margin` from `add_rounding`.
    fn gains(before: Self::Cost, after: Self::Cost, _margin: Self::Cost) -> bool {
        after < before
    }

    /// Fails if a cost so far could not be used. The move that had it was left out.
    fn check(&self) -> Result<(), SearchError> {
        Ok(())
    }
}

/// A model whose ends any thread may test.
pub(super) trait Ends: Model {
    /// Returns the cost of the plan that ends in `state`, if one may end there.
    fn end(&self, state: &Self::State, g: Self::Cost) -> Option<Self::Cost>;

    /// Whether a path was left out because its cost is too large for its type.
    fn has_set_aside(&self) -> bool;
}

/// The f of a state: g, plus an estimate of the rest.
#[derive(Clone, Copy)]
pub(super) enum Estimate<C> {
    /// No plan through the state costs less.
    Bound(C),
    /// It serves only to rank the state.
    Guess(C),
}

/// A lower bound on the costs of a set of plans. The variants are in ascending order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Floor<C> {
    Unknown,
    At(C),
    /// The set is empty.
    NoPlan,
}

impl<C: Copy + PartialOrd> Floor<C> {
    /// Whether one of the plans may cost less than `best`.
    #[inline(always)]
    pub(super) fn may_beat(self, best: Option<C>) -> bool {
        match self {
            Self::At(floor) => best.is_none_or(|best| floor < best),
            Self::Unknown => true,
            Self::NoPlan => false,
        }
    }

    /// The floor of both sets together.
    #[inline(always)]
    pub(super) fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    pub(super) fn value(self) -> Option<C> {
        if let Self::At(floor) = self { Some(floor) } else { None }
    }
}

/// A state that waits to be expanded.
pub(super) struct Node<M: Model> {
    pub(super) state: M::State,
    pub(super) g: M::Cost,
    f: M::Cost,
    /// In a beam, the place of its parent in the layer before. In a dive, its depth.
    pub(super) origin: u32,
    is_f_a_bound: bool,
    pub(super) is_dominated: bool,
}

impl<M: Model> Clone for Node<M> {
    fn clone(&self) -> Self {
        Self { state: self.state.clone(), ..*self }
    }
}

/// The order in which a beam prefers nodes: by f, and then the one whose f rests least on the
/// estimate. That is the one whose g is nearest to f.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rank<C> {
    f: C,
    g: C,
}

impl<C: PartialOrd> PartialOrd for Rank<C> {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        if self.f != other.f {
            self.f.partial_cmp(&other.f)
        } else if self.g <= self.f && other.g <= other.f {
            other.g.partial_cmp(&self.g)
        } else {
            self.g.partial_cmp(&other.g)
        }
    }
}

impl<M: Model> Node<M> {
    /// Returns `None` if the state is ruled out, or cannot lead to a plan below `best`.
    #[inline(always)]
    pub(super) fn new(
        model: &M,
        state: M::State,
        g: M::Cost,
        origin: u32,
        best: Option<M::Cost>,
    ) -> Option<Self> {
        let (f, is_f_a_bound) = match model.estimate(&state, g)? {
            Estimate::Bound(f) => (f, true),
            Estimate::Guess(f) => (f, false),
        };
        let node = Self { state, g, f, origin, is_f_a_bound, is_dominated: false };
        node.floor().may_beat(best).then_some(node)
    }

    /// The floor of the plans through this node.
    #[inline(always)]
    pub(super) fn floor(&self) -> Floor<M::Cost> {
        match self.is_f_a_bound {
            true => Floor::At(self.f),
            false if M::may_gain() => Floor::Unknown,
            false => Floor::At(self.g),
        }
    }

    #[inline(always)]
    pub(super) fn rank(&self) -> Rank<M::Cost> {
        Rank { f: self.f, g: self.g }
    }
}

/// A model's dominance rule. If it has none, only equal states dominate each other.
pub(super) struct Rule<D> {
    rule: Option<D>,
    hasher: StateHasher,
}

impl<D> Rule<D> {
    pub(super) fn new(rule: Option<D>) -> Self {
        Self { rule, hasher: StateHasher::default() }
    }

    #[inline(always)]
    pub(super) fn hash_key<S: Hash>(&self, state: &S) -> u64
    where
        D: Dominance<S>,
    {
        match &self.rule {
            Some(rule) => self.hasher.hash(&rule.key(state)),
            None => self.hasher.hash(state),
        }
    }

    #[inline(always)]
    pub(super) fn have_one_key<S: Eq>(&self, a: &S, b: &S) -> bool
    where
        D: Dominance<S>,
    {
        self.rule.as_ref().map_or_else(|| a == b, |rule| rule.key(a) == rule.key(b))
    }

    /// Whether the first of two states with one key makes the second needless. Each has its g.
    #[inline(always)]
    pub(super) fn dominates<S, C: PartialOrd>(&self, a: (&S, C), b: (&S, C)) -> bool
    where
        D: Dominance<S>,
    {
        a.1 <= b.1 && self.rule.as_ref().is_none_or(|rule| rule.is_as_good(a.0, b.0))
    }
}

/// Why a search ends early.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    Limit(Limit),
    Error(SearchError),
    /// An interlude wants no wider beam.
    Declined,
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl From<SearchError> for Stop {
    fn from(error: SearchError) -> Self {
        Self::Error(error)
    }
}

pub(super) type PlanOf<M> = Plan<<M as Model>::State, <M as Model>::Move, <M as Model>::Cost>;

/// Plays the cheapest moves through `states`, and tells `visit` each state and its g. Returns `None`
/// if a move is gone.
///
/// It goes on from the state that each move really gives, which may differ from the stored one in a
/// field that `Eq` ignores. So the value of the plan is always that of its moves.
pub(super) fn replay<M: Model>(
    model: &M,
    mut states: Vec<M::State>,
    mut visit: impl FnMut(&M::State, M::Cost),
) -> Option<PlanOf<M>> {
    let (mut moves, mut value) = (Vec::with_capacity(states.len() - 1), M::ZERO);
    visit(&states[0], value);
    for at in 1..states.len() {
        let mut cheapest: Option<(M::Move, M::State, M::Cost)> = None;
        model.moves(&states[at - 1], value, |step, next, g| {
            if next == states[at] && cheapest.as_ref().is_none_or(|least| g < least.2) {
                cheapest = Some((step, next, g));
            }
        });
        let step;
        (step, states[at], value) = cheapest?;
        moves.push(step);
        visit(&states[at], value);
    }
    Some(Plan { states, moves, value })
}
