//! Dense numberings of states, and the checks that a user's numbering keeps its promises.

pub(crate) const BROKEN_RANKING: &str = "`Ranking::rank` must be one-to-one, and `unrank` must undo \
    it, but a state does not come back from its rank. The usual cause is a field of the state that \
    the rank leaves out. `SpaceCheck` names the states";

/// A one-to-one numbering of states by integers below [`count`](Self::count).
///
/// It must cover every state that the space emits, as a predecessor too. Numbers may go unused. A
/// search panics if it meets a rank that is out of range, or
/// [notices](crate::Searcher#broken-promises) a state that `unrank` does not give back.
///
/// ```
/// use searchspace::Ranking;
///
/// struct Cells { width: u64, height: u64 }
///
/// impl Ranking<(u64, u64)> for Cells {
///     fn count(&self) -> u64 { self.width * self.height }
///     fn rank(&self, &(x, y): &(u64, u64)) -> u64 { y * self.width + x }
///     fn unrank(&self, rank: u64) -> (u64, u64) { (rank % self.width, rank / self.width) }
/// }
///
/// let cells = Cells { width: 4, height: 3 };
/// assert_eq!(cells.unrank(cells.rank(&(1, 2))), (1, 2));
/// ```
#[doc(alias = "perfect hash", alias = "index", alias = "coordinate")]
pub trait Ranking<State> {
    /// One more than the greatest rank.
    fn count(&self) -> u64;
    /// The number of `state`.
    fn rank(&self, state: &State) -> u64;
    /// The state with this number. The library passes only numbers that `rank` has returned,
    /// unless the ranking [uses every rank](Self::uses_every_rank).
    fn unrank(&self, rank: u64) -> State;

    /// Whether every number below [`count`](Self::count) is the rank of some state.
    ///
    /// `true` lets the library unrank any of them, and make the moves of a state that no start
    /// reaches. A sweep then finds its last layers from the few states that are left, if it can walk
    /// against the moves: in a table, or in a [reversible](crate::SearchSpace::is_reversible) space. The
    /// default, `false`, claims nothing.
    #[doc(alias = "bijective", alias = "minimal perfect hash")]
    fn uses_every_rank(&self) -> bool {
        false
    }
}

/// The ranking of a space that has none.
pub(crate) enum Unranked {}

impl<State> Ranking<State> for Unranked {
    fn count(&self) -> u64 {
        match *self {}
    }
    fn rank(&self, _: &State) -> u64 {
        match *self {}
    }
    fn unrank(&self, _: u64) -> State {
        match *self {}
    }
}

impl<State, R: Ranking<State> + ?Sized> Ranking<State> for &R {
    fn count(&self) -> u64 {
        (**self).count()
    }
    fn rank(&self, state: &State) -> u64 {
        (**self).rank(state)
    }
    fn unrank(&self, rank: u64) -> State {
        (**self).unrank(rank)
    }
    fn uses_every_rank(&self) -> bool {
        (**self).uses_every_rank()
    }
}

/// The rank of `state`, or `None` if the ranking does not cover it.
pub(crate) fn covered_rank<State: Eq>(ranking: &impl Ranking<State>, state: &State) -> Option<u64> {
    let rank = ranking.rank(state);
    (rank < ranking.count() && ranking.unrank(rank) == *state).then_some(rank)
}

/// The rank of a state that a move has led to.
#[inline]
pub(crate) fn checked_rank<State>(ranking: &impl Ranking<State>, state: &State) -> u64 {
    let (rank, count) = (ranking.rank(state), ranking.count());
    if rank >= count {
        rank_out_of_range(rank, count);
    }
    rank
}

#[cold]
fn rank_out_of_range(rank: u64, count: u64) -> ! {
    panic!(
        "`Ranking::rank` returned {rank}, which is not below `count` ({count}). The usual cause is \
         a move that leaves the numbered states. `SpaceCheck` names the states"
    )
}

/// Panics unless `state` comes back from `rank`, which is its own.
pub(crate) fn expect_round_trip<State: Eq>(
    ranking: &impl Ranking<State>,
    state: &State,
    rank: u64,
) {
    assert!(ranking.unrank(rank) == *state, "{BROKEN_RANKING}");
}
