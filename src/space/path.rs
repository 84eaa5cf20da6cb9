//! The methods of [`Path`] that need a space: building one from moves or states, and replaying it.

use crate::space::symmetry::{Unmerged, canonical};
use crate::{Error, Path, SearchSpace};

impl<State, Move> Path<State, Move> {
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
        let (mut states, mut steps, mut total) = (vec![start], Vec::new(), Some(0u64));
        for (index, step) in moves.into_iter().enumerate() {
            let (mut found, mut is_ambiguous) = (None, false);
            space.successors(&states[index], |label, next| match &found {
                _ if label != step => {}
                Some(first) => is_ambiguous |= !are_equal::<S>(first, &next),
                None => found = Some(next),
            });
            if is_ambiguous {
                return Err(Error::AmbiguousMove { index });
            }
            let next = found.ok_or(Error::BrokenPath { index })?;
            let cost = space.cost(&states[index], &step, &next);
            total = total.and_then(|total| total.checked_add(cost));
            states.push(next);
            steps.push(step);
        }
        Ok(Self::new(states, steps, total))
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
        for (index, (pair, step)) in self.states().windows(2).zip(self.moves()).enumerate() {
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
