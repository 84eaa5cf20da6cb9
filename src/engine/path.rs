//! [`Path`]: a sequence of states and moves, and what has been proved about it.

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
}
