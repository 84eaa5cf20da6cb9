//! [`Path`]: a sequence of states and moves, and what has been proved about it.

use crate::space::symmetry::{Unmerged, canonical};
use crate::{Error, SearchSpace};

/// The states and moves from a start to a goal, their cost, and whether they are proved optimal.
///
/// ```
/// use searchspace::{Bfs, Dfs, Problem, Searcher, from_fn};
///
/// let space = from_fn(|&n: &u8| [n.wrapping_mul(2), n.wrapping_add(1)]);
/// let problem = Problem::new(&space, 1, 16);
/// let path = Bfs::new().search(&problem).into_path().unwrap();
/// assert_eq!(path.states(), [1, 2, 4, 8, 16]);
/// assert!(path.has_fewest_moves() && path.replay(&space).is_ok());
/// assert!(!Dfs::new().search(&problem).path().unwrap().has_fewest_moves());
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path<State, Move> {
    states: Vec<State>,
    moves: Vec<Move>,
    cost: Option<u64>,
    proved: Proved,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Proved {
    pub(crate) fewest_moves: bool,
    pub(crate) least_cost: bool,
}

impl Proved {
    pub(crate) const NOTHING: Self = Self::fewest_moves(false);

    pub(crate) const fn fewest_moves(holds: bool) -> Self {
        Self { fewest_moves: holds, least_cost: false }
    }

    pub(crate) const fn least_cost(holds: bool) -> Self {
        Self { fewest_moves: false, least_cost: holds }
    }
}

impl<State, Move> Path<State, Move> {
    pub(crate) fn new(states: Vec<State>, moves: Vec<Move>, cost: Option<u64>) -> Self {
        debug_assert_eq!(states.len(), moves.len() + 1);
        Self { states, moves, cost, proved: Proved::NOTHING }
    }

    /// Records what the search proved, and what follows from that.
    pub(crate) fn proving(mut self, proved: Proved, has_unit_costs: bool) -> Self {
        let both = self.is_empty() || (has_unit_costs && proved != Proved::NOTHING);
        self.proved = Proved {
            fewest_moves: proved.fewest_moves || both,
            least_cost: proved.least_cost || both,
        };
        self
    }

    /// Builds the path that `moves` take from `start`: to scramble a puzzle, say, or to check an answer.
    /// For a space whose moves have no names, such as one of [`from_fn`](crate::from_fn), use
    /// [`from_states`](Self::from_states).
    ///
    /// ```
    /// use searchspace::{Error, Path, from_moves_fn};
    ///
    /// let space = from_moves_fn(|&n: &u32| [("+1", n + 1), ("*3", n * 3)]);
    /// let path = Path::from_moves(&space, 1, ["+1", "*3"])?;
    /// assert_eq!(path.states(), [1, 2, 6]);
    /// assert_eq!((path.cost(), path.has_fewest_moves()), (Some(2), false));
    ///
    /// let unknown = Path::from_moves(&space, 1, ["+1", "-1"]);
    /// assert!(matches!(unknown, Err(Error::BrokenPath { index: 1, .. })));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::BrokenPath`] for a move that cannot be made, and [`Error::AmbiguousMove`] for a
    /// label that leads to several states.
    pub fn from_moves<S>(
        space: &S,
        start: State,
        moves: impl IntoIterator<Item = Move>,
    ) -> Result<Self, Error>
    where
        S: SearchSpace<State = State, Move = Move>,
        Move: PartialEq,
    {
        let mut path = Self::new(vec![start], Vec::new(), Some(0));
        for step in moves {
            let (mut found, mut is_ambiguous) = (None, false);
            space.successors(path.end(), |label, next| match &found {
                _ if label != step => {}
                Some(first) => is_ambiguous |= !are_equal::<S>(first, &next),
                None => found = Some(next),
            });
            if is_ambiguous {
                return Err(Error::AmbiguousMove { index: path.len() });
            }
            let next = found.ok_or(Error::BrokenPath { index: path.len() })?;
            let cost = space.cost(path.end(), &step, &next);
            path.cost = path.cost.and_then(|total| total.checked_add(cost));
            path.states.push(next);
            path.moves.push(step);
        }
        Ok(path)
    }

    /// Builds the path through `states`: to restore one that was saved, say. Of several moves between
    /// two states it takes the first of the cheapest, as a search does.
    ///
    /// ```
    /// use searchspace::{Error, Path, from_weighted_fn};
    ///
    /// let space = from_weighted_fn(|&n: &u32| [(n + 1, 1), (n * 2, 3)]);
    /// assert_eq!(Path::from_states(&space, [1, 2, 4, 5])?.cost(), Some(5));
    ///
    /// let leap = Path::from_states(&space, [1, 2, 7]);
    /// assert!(matches!(leap, Err(Error::BrokenPath { index: 1, .. })));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::BrokenPath`] for the first state from which no move leads to the next, and
    /// [`Error::Setting`] if there is no state.
    pub fn from_states<S>(space: &S, states: impl IntoIterator<Item = State>) -> Result<Self, Error>
    where
        S: SearchSpace<State = State, Move = Move>,
    {
        let states = Vec::from_iter(states);
        if states.is_empty() {
            return Err(Error::Setting { name: "the states of a path", expected: "at least one" });
        }
        Self::through(&Unmerged(space), states).map_err(|index| Error::BrokenPath { index })
    }

    /// As `from_states`, for one state or more. A move need only lead into the next state's class.
    /// The error is the index of the state from which none does.
    #[inline]
    pub(crate) fn through<S>(space: &S, states: Vec<State>) -> Result<Self, usize>
    where
        S: SearchSpace<State = State, Move = Move>,
    {
        let mut moves = Vec::with_capacity(states.len() - 1);
        let mut total = Some(0u64);
        while let [from, to, ..] = &states[moves.len()..] {
            let mut cheapest: Option<(Move, u64)> = None;
            let class = canonical(space, to);
            space.successors(from, |step, next| {
                if are_equal::<S>(&canonical(space, &next), &class) {
                    let cost = space.cost(from, &step, &next);
                    if cheapest.as_ref().is_none_or(|&(_, least)| cost < least) {
                        cheapest = Some((step, cost));
                    }
                }
            });
            let Some((step, cost)) = cheapest else { return Err(moves.len()) };
            total = total.and_then(|total| total.checked_add(cost));
            moves.push(step);
        }
        Ok(Self::new(states, moves, total))
    }

    /// Takes the steps of an `equivalent` path, and keeps what is proved.
    pub(crate) fn replace_steps(&mut self, equivalent: Self) {
        *self = Self { proved: self.proved, ..equivalent };
    }

    /// Keeps what `other`, a solution of the same problem, has proved about the number of moves.
    pub(crate) fn inherit_fewest_moves(&mut self, other: &Self) {
        self.proved.fewest_moves |= other.proved.fewest_moves && self.len() == other.len();
    }

    /// Puts other moves between the same states, each with its cost.
    pub(crate) fn set_moves(&mut self, moves: Vec<(Move, u64)>) {
        self.cost = moves.iter().try_fold(0u64, |total, &(_, cost)| total.checked_add(cost));
        self.moves = moves.into_iter().map(|(step, _)| step).collect();
    }

    /// The same path, with its states and moves written in another way. Each old state is freed at once.
    #[cfg(feature = "puzzles")]
    pub(crate) fn translated<A, B>(
        self,
        state: &dyn Fn(&State) -> A,
        step: &dyn Fn(&Move) -> B,
    ) -> Path<A, B> {
        let states = self.states.into_iter().map(|old| state(&old)).collect();
        let moves = self.moves.iter().map(step).collect();
        Path { states, moves, cost: self.cost, proved: self.proved }
    }

    /// The first state.
    pub fn start(&self) -> &State {
        &self.states[0]
    }

    /// The last state: of several goals, the one that was reached.
    pub fn end(&self) -> &State {
        &self.states[self.len()]
    }

    /// The states, from the start to the goal: one more than there are moves.
    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// The moves. Of parallel moves between two states, a search takes the first of the cheapest.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The number of moves.
    pub fn len(&self) -> usize {
        self.moves.len()
    }

    /// Whether the start is itself the goal.
    pub fn is_empty(&self) -> bool {
        self.moves.is_empty()
    }

    /// The sum of the moves' costs, or `None` if it does not fit a `u64`.
    pub fn cost(&self) -> Option<u64> {
        self.cost
    }

    /// Whether it is proved that no path from any start to any goal has fewer moves.
    pub fn has_fewest_moves(&self) -> bool {
        self.proved.fewest_moves
    }

    /// Whether it is proved that no path from any start to any goal costs less.
    pub fn has_least_cost(&self) -> bool {
        self.proved.least_cost
    }

    /// Splits the path into its states and its moves.
    pub fn into_parts(self) -> (Vec<State>, Vec<Move>) {
        (self.states, self.moves)
    }

    /// Checks that each move is one of `space`, and leads to the next state.
    ///
    /// # Errors
    /// [`Error::BrokenPath`], with the first move that does not.
    pub fn replay<S>(&self, space: &S) -> Result<(), Error>
    where
        S: SearchSpace<State = State, Move = Move>,
        State: PartialEq,
        Move: PartialEq,
    {
        for (index, (pair, step)) in self.states.windows(2).zip(&self.moves).enumerate() {
            let mut exists = false;
            space.successors(&pair[0], |label, next| exists |= label == *step && next == pair[1]);
            if !exists {
                return Err(Error::BrokenPath { index });
            }
        }
        Ok(())
    }
}

/// Compares states by the bound that their space has, so that callers need not repeat it.
fn are_equal<S: SearchSpace>(a: &S::State, b: &S::State) -> bool {
    a == b
}
