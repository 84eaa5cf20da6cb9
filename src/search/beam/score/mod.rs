//! A beam with no goal, which plays a game of one player for the highest score.

mod pace;
mod pool;
mod prune;
mod search;

pub use pool::ScoredMoves;

use crate::engine::workers::Workers;
use crate::{Error, Limit, Limits, Stats};
use prune::Share;
use std::hash::Hash;

/// A beam search that maximises a score over a number of turns, as in an optimisation contest.
///
/// Each turn it keeps the `width` moves with the highest scores, the first of equals, and makes
/// only their states. It proves nothing, and its memory follows the width, not the turns.
///
/// ```
/// use searchspace::ScoreBeam;
///
/// // Take five coins from the ends of a row. A state is the part that is left, and the sum taken.
/// let coins = [1, 1, 9, 9, 1, 1, 1, 2, 2, 2];
/// let best = ScoreBeam::new(100).turns(5).run(
///     (0, 9, 0),
///     0,
///     |&(left, right, sum), moves| {
///         moves.push_keyed('L', sum + coins[left], left + 1);
///         moves.push_keyed('R', sum + coins[right], left);
///     },
///     |&(left, right, sum), end| match end {
///         'L' => (left + 1, right, sum + coins[left]),
///         _ => (left, right - 1, sum + coins[right]),
///     },
/// )?;
/// assert_eq!((best.score, best.state), (22, (4, 8, 22)));
/// assert_eq!(best.moves.len(), 5);
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ScoreBeam {
    width: usize,
    turns: Option<usize>,
    may_end_early: bool,
    limits: Limits,
}

/// The best play that a [`ScoreBeam`] has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Play<State, Move, Score> {
    /// The score that the last move was given.
    pub score: Score,
    /// The moves from the start.
    pub moves: Vec<Move>,
    /// The state that they lead to.
    pub state: State,
    /// Whether the game is played to its end.
    pub is_complete: bool,
    /// The limit that narrowed or stopped the beam, if any.
    pub limit: Option<Limit>,
    /// The work of the whole search.
    pub stats: Stats,
}

impl<State, Move, Score> Play<State, Move, Score> {
    fn with_last_move(mut self, apply: impl FnOnce(&State, &Move) -> State) -> Self {
        if let Some(last) = self.moves.last() {
            self.state = apply(&self.state, last);
        }
        self
    }
}

impl ScoreBeam {
    /// Creates a beam that keeps `width` states a turn, and plays until none has a move.
    pub const fn new(width: usize) -> Self {
        Self { width, turns: None, may_end_early: true, limits: Limits::new() }
    }

    /// Plays at most this many turns. A state that runs out of moves earlier has ended its game,
    /// and its score competes with those of the last turn.
    pub fn turns(self, turns: usize) -> Self {
        Self { turns: Some(turns), may_end_early: true, ..self }
    }

    /// Plays exactly this many turns. A state that runs out of moves earlier is a dead end. If all are,
    /// the answer is the best of those that lasted longest, and is not complete.
    pub fn exact_turns(self, turns: usize) -> Self {
        Self { turns: Some(turns), may_end_early: false, ..self }
    }

    /// Replaces the default [`Limits`]. The beam narrows to finish the game within them.
    ///
    /// Time and expansions are shared among the [`turns`](Self::turns) that are left, so a width of
    /// `usize::MAX` is as wide as they allow. Set no turns for a game that ends by itself.
    ///
    /// If time runs out all the same, or the run is cancelled, the best state is played on greedily
    /// for a moment. If memory runs out, the beam starts again, half as wide. The heap that
    /// states own counts only on Linux, where it can be measured.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Shares each turn among this many threads, up to 256. 0 means one for each core.
    pub const fn threads(self, threads: usize) -> ThreadedScoreBeam {
        ThreadedScoreBeam { beam: self, threads }
    }

    /// Plays from `start`, which has the given `score`.
    ///
    /// - `list_moves` pushes each move of a state, with the score after it: the total, not the
    ///   gain. A score is any ordered value, such as an integer, a float or a tuple. The moves are
    ///   recorded, so they may be drawn at random.
    /// - `apply` makes the state that a move leads to.
    ///
    /// # Errors
    /// [`Error::Setting`] if the width is 0, or a score is NaN.
    pub fn run<State: Clone, Move: Clone, Score: Clone + PartialOrd, Key: Clone + Eq + Hash>(
        &self,
        start: State,
        score: Score,
        mut list_moves: impl FnMut(&State, &mut ScoredMoves<Move, Score, Key>),
        mut apply: impl FnMut(&State, &Move) -> State,
    ) -> Result<Play<State, Move, Score>, Error> {
        let play = search::play(self, (start, score), None, &mut |jobs, budget| {
            let mut result = Ok(());
            for job in jobs {
                job.run(&mut list_moves, &mut apply, |_| {
                    result = budget.tick(1);
                    result.is_err()
                });
            }
            result
        });
        Ok(play?.with_last_move(apply))
    }
}

/// A [`ScoreBeam`] on several threads, from [`ScoreBeam::threads`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ThreadedScoreBeam {
    beam: ScoreBeam,
    threads: usize,
}

impl ThreadedScoreBeam {
    /// Plays as [`ScoreBeam::run`] does, and gives the same play unless a limit is reached. For
    /// that, random moves must come from a seed in the state. Where the threads do not make it
    /// faster, it goes on without them.
    ///
    /// # Errors
    /// [`Error::Setting`] if the width is 0, or a score is NaN.
    pub fn run<State, Move, Score, Key>(
        &self,
        start: State,
        score: Score,
        list_moves: impl Fn(&State, &mut ScoredMoves<Move, Score, Key>) + Sync,
        apply: impl Fn(&State, &Move) -> State + Sync,
    ) -> Result<Play<State, Move, Score>, Error>
    where
        State: Clone + Send + Sync,
        Move: Clone + Send + Sync,
        Score: Clone + PartialOrd + Send + Sync,
        Key: Clone + Eq + Hash + Send + Sync,
    {
        /// A job reads the clock once in this many states, since that takes as long as a cheap state.
        const STATES_PER_CHECK: usize = 32;
        let workers = &Workers::new(self.threads);
        let share: Share<Move, Score, Key> = |workers, tasks, budget| {
            workers.for_each_nearby(budget, tasks, |task, stop| task.run(&|| stop.is_set()))
        };
        let play = search::play(
            &self.beam,
            (start, score),
            Some((workers, share)),
            &mut |jobs, budget| {
                workers.for_each_nearby(
                    budget,
                    jobs,
                    #[inline(never)]
                    |job, stop| {
                        job.run(&list_moves, &apply, |done| {
                            done % STATES_PER_CHECK == 0 && stop.is_set()
                        });
                    },
                )
            },
        );
        Ok(play?.with_last_move(apply))
    }
}
