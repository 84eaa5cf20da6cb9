//! The [spot check](crate::engine::eq_check) of the states that the beams merge, where there is no
//! dominance rule and `Eq` alone decides.

use super::model::{Model, Node};
use crate::engine::budget::Budget;
use crate::engine::eq_check::{EqCheck, Merger, Way};
use crate::engine::random::Random;

/// The check may expand this many states in even the smallest search. A field that `Eq` ignores can
/// make a search tiny, as a knapsack's room does, and may matter only many moves later.
const BASE: u64 = 512;

/// Two equal states that have met. The cheaper one comes first.
type Pair<M> = [Way<<M as Model>::State, <M as Model>::Cost>; 2];

/// The pairs that one step of a beam notes for the [`Sample`].
pub(super) struct Merges<M: Model> {
    /// How many more pairs to take.
    pub(super) wanted: usize,
    pairs: Vec<Pair<M>>,
}

impl<M: Model> Merges<M> {
    pub(super) fn new() -> Self {
        Self { wanted: 0, pairs: Vec::new() }
    }

    #[inline(always)]
    pub(super) fn note(&mut self, stored: (&M::State, M::Cost), new: (&M::State, M::Cost)) {
        if self.wanted > 0 {
            self.take(if stored.1 <= new.1 { [stored, new] } else { [new, stored] });
        }
    }

    #[cold]
    fn take(&mut self, pair: [(&M::State, M::Cost); 2]) {
        self.wanted -= 1;
        self.pairs.push(pair.map(|(state, g)| (state.clone(), g)));
    }
}

/// The pairs that are kept until the search has its proof.
pub(super) struct Sample<M: Model> {
    check: EqCheck,
    /// Each pair, with the number of moves that the depth limit leaves it.
    pairs: Vec<(Pair<M>, usize)>,
}

impl<M: Model> Sample<M> {
    /// Returns `None` if a search from `starts` needs no check.
    #[inline]
    pub(super) fn new(model: &M, starts: &[M::State]) -> Option<Self> {
        let start = starts.first().filter(|_| model.dominance().is_none())?;
        Some(Self { check: EqCheck::new(start, BASE)?, pairs: Vec::new() })
    }

    /// Tells `merges` how many pairs to take, of states that own about `heap_bytes`.
    pub(super) fn request(
        &mut self,
        merges: &mut Merges<M>,
        heap_bytes: usize,
        budget: &Budget<'_>,
    ) {
        self.pairs.truncate(self.check.fit::<M::State>(heap_bytes, budget));
        merges.wanted = self.check.wanted(budget).saturating_sub(self.pairs.len());
    }

    /// Takes the pairs of `merges`, which are at `depth`.
    pub(super) fn collect(&mut self, merges: &mut Merges<M>, depth: usize, budget: &Budget<'_>) {
        let depth_left = budget.max_depth() - depth;
        self.pairs.extend(merges.pairs.drain(..).map(|pair| (pair, depth_left)));
    }

    /// Checks the pairs, once it is proved that no plan costs less than `best`.
    ///
    /// It follows paths that the search had no need of, and their sums may overflow or pass the cost
    /// limit. So read what the model has noted of such sums before calling this.
    pub(super) fn check(mut self, model: &M, best: Option<M::Cost>, budget: &mut Budget<'_>) {
        let (check, search) = (&mut self.check, Bounded { model, best });
        Random::new(0).shuffle(&mut self.pairs);
        // The first difference makes the check thorough, so it then goes through all pairs again.
        for is_thorough in [false, true] {
            for (pair, depth_left) in &self.pairs {
                if check.wanted(budget) == 0 || check.has_seen_difference() != is_thorough {
                    break;
                }
                // A limit only cuts the check short, since the answer is already known.
                if check.compare(&search, pair.clone(), *depth_left, budget).is_err() {
                    return;
                }
            }
        }
    }
}

/// A model, with the cost of its best plan.
struct Bounded<'a, M: Model> {
    model: &'a M,
    best: Option<M::Cost>,
}

impl<M: Model> Merger<M::State, M::Cost> for Bounded<'_, M> {
    fn moves(&self, state: &M::State, g: M::Cost, emit: &mut dyn FnMut(M::State, M::Cost)) {
        self.model.moves(state, g, |_, end, g| emit(end, g));
    }

    fn is_needless(&self, state: &M::State, g: M::Cost) -> bool {
        Node::new(self.model, state.clone(), g, 0, self.best).is_none()
    }

    fn may_expand(&self, state: &M::State, g: M::Cost) -> bool {
        !self.is_needless(state, g)
    }
}
