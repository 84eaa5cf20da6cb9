//! Optimal solving with no design work: iterative deepening under a table that grows with it.
//!
//! The method is that of Tomas Rokicki's twsearch: the states near the goal go into a table by a
//! hash of the whole state, with no keys, so it serves any puzzle, and a collision only costs time.
//! Here each distance has a Bloom filter of its own (`layer`). That takes fewer bits for the same
//! pruning than distances in one table, has no greatest depth, and is never rebuilt as it grows.
//!
//! `batch` and `hash` are the kernels, on the rows of `piece_rows`, and `puzzle` sets them up.
//! `ball` and `fill` make the layers when `growth` says so. `goal_table` keeps all that. `dfs` is
//! the stack that `deepening` gives to IDA*, for each `target`. `detours` and `listing` choose the
//! solutions of a list.

mod ball;
mod batch;
mod deepening;
mod detours;
mod dfs;
mod file;
mod fill;
mod goal_table;
mod growth;
mod hash;
mod layer;
mod listing;
mod method;
mod parity;
mod puzzle;
mod sequences;
mod solutions;
mod symmetry;
mod target;
#[cfg(test)]
mod tests;

pub(crate) use method::puzzle_method;
pub use solutions::TableSolutions;

use crate::engine::interface::{Budget, Encoding, Proved};
use crate::puzzles::family::{PieceSource, copy_of};
use crate::puzzles::upper_rooms::{not_covered, run_unpacked};
use crate::{
    Error, FileError, Limit, Limits, Outcome, Path, Problem, Proof, Report, SearchSpace, Setback,
};
use goal_table::GoalTable;
use std::fmt;
use symmetry::PieceRenaming;
use target::{Listed, Target, distinct};

/// Up to this many moves times slots, the set-up takes milliseconds, and `new` does it at once.
const MAX_EAGER_SLOTS: usize = 1 << 16;

/// Finds shortest solutions of any permutation or twisty puzzle, with no heuristic to design.
///
/// It is IDA* under a hashed table of the states near the goal. The table starts empty, and gains a
/// layer whenever the searches have cost as much as building it would, as far as the problem's
/// memory limit allows. So keep one for many problems.
///
/// It is faster where a twisty puzzle's rotations keep its moves, goal and `Illegal` rules, as it
/// then uses them as symmetries. It also looks up the inverse position, if pieces are distinct,
/// each orbit's twists are all wild or none is, every move has its inverse, and nothing is illegal.
///
/// It serves its own goal, and any other that differs only in the names of the pieces: with
/// distinct signs, every row. Any other problem ends in [`NotCovered`](crate::Setback::NotCovered).
///
/// The path is the first of the shortest in the order of the moves, whatever the table holds,
/// unless a limit stops the search. A goal that the puzzle cannot rule out is proved unreachable if
/// all states that reach it fit well within the memory limit. Otherwise only a limit ends a
/// hopeless search.
///
/// ```
/// use searchspace::puzzles::{Perestanovka, Rule};
/// use searchspace::{Problem, PruningTable};
///
/// let game = Perestanovka::parse("123456", Rule::Forward)?;
/// let mut table = PruningTable::new(&game, &game.start())?;
/// for (target, distance) in [("645321", 4), ("134562", 1)] {
///     let problem = Problem::new(&game, game.start(), game.parse_row(target)?);
///     assert_eq!(table.search(&problem).path().unwrap().len(), distance);
/// }
/// # Ok::<(), searchspace::Error>(())
/// ```
#[doc(alias = "twsearch", alias = "optimal solver", alias = "pruning table")]
pub struct PruningTable {
    source: PieceSource,
    /// The table. That of a large puzzle is set up later, under the limits of the first search or
    /// load.
    kept: Option<GoalTable>,
    goal: Vec<u8>,
    threads: usize,
}

type Reading<'a, S> = (Encoding<'a, <S as SearchSpace>::State, <S as SearchSpace>::Move>, Ends<'a>);

/// A problem as a table reads it.
struct Ends<'a> {
    starts: Listed<'a>,
    goals: Listed<'a>,
}

impl PruningTable {
    /// Creates an empty table for paths to `goal`, which works on the calling thread.
    ///
    /// # Errors
    /// Unless `puzzle` is a [`PermutationPuzzle`](crate::puzzles::PermutationPuzzle), a
    /// [`Perestanovka`](crate::puzzles::Perestanovka) or a `TwistyPuzzle`, and `goal` is its own.
    pub fn new<S: SearchSpace>(puzzle: &S, goal: &S::State) -> Result<Self, Error> {
        let found = puzzle.encoding().and_then(|it| Some((it, copy_of(it.family).piece_source()?)));
        let kinds = "a permutation puzzle or a twisty puzzle";
        let (encoding, source) =
            found.ok_or(Error::setting("the space of a pruning table", kinds))?;
        let goal = encoding.codec.cells(goal);
        let goal =
            goal.ok_or(Error::setting("the goal of a pruning table", "a state of its puzzle"))?;
        let kept = (source.moves * source.slots <= MAX_EAGER_SLOTS)
            .then(|| GoalTable::new(&source, goal, &mut Budget::unlimited()).ok());
        Ok(Self { kept: kept.flatten(), source, goal: goal.to_vec(), threads: 1 })
    }

    /// Fills and searches on this many threads; 0 means one for each core. The answers stay the
    /// same.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Returns the greatest distance from the goal that the table covers so far.
    pub fn max_depth(&self) -> usize {
        self.kept.as_ref().map_or(0, |kept| kept.table.layers.len())
    }

    /// Returns the memory that it holds. That counts against the limit of each problem. If the
    /// table has outgrown a problem's limit under a higher one, it is used as it is, and counts as
    /// half of it.
    pub fn bytes(&self) -> u64 {
        self.kept.as_ref().map_or(0, GoalTable::bytes) as u64
    }

    /// Looks for a path with the fewest moves, and grows as that needs.
    ///
    /// The limits cover the set-up and the growth too, and a layer that is interrupted goes on
    /// later. The counts in the report are those of the search alone, where one expansion may
    /// generate the states of several moves ahead.
    pub fn search<S: SearchSpace>(
        &mut self,
        problem: &Problem<'_, S>,
    ) -> Report<S::State, S::Move> {
        let Some((encoding, ends)) = self.read(problem) else { return not_covered(problem) };
        run_unpacked(problem, |run| {
            let Some(target) = self.target(&ends, &mut run.budget)? else {
                return Ok(Outcome::GaveUp(Setback::NotCovered));
            };
            let Some(route) = deepening::first_shortest(&mut [target], &mut run.budget)? else {
                return Ok(Outcome::Unreachable(Proof::Exhausted));
            };
            let path = encoding.path(problem.starts[route.start].clone(), &route.moves);
            Ok(Outcome::Found(path.proving(Proved::fewest_moves(true), true)))
        })
    }

    /// Searches as [`search`](Self::search) does, and calls `visit` with every path that has the
    /// fewest moves, in the order of the moves. Of those that differ only in the order of commuting
    /// moves, it gets the first. If the report has no path, a limit may have cut the list short.
    ///
    /// ```
    /// use searchspace::puzzles::PermutationPuzzle;
    /// use searchspace::{Problem, PruningTable};
    ///
    /// let swaps = [("a", "(0 1)"), ("b", "(1 2)"), ("c", "(3 4)")];
    /// let puzzle = PermutationPuzzle::parse("12345", swaps)?;
    /// let problem = Problem::new(&puzzle, puzzle.parse_row("32154")?, puzzle.start());
    /// let mut table = PruningTable::new(&puzzle, &puzzle.start())?;
    /// let mut solutions = Vec::new();
    /// let report = table.search_all(&problem, |path| solutions.push(path.moves().to_vec()));
    /// assert!(report.path().is_some());
    /// assert_eq!(solutions, [[0, 1, 0, 2], [1, 0, 1, 2]]);
    /// # Ok::<(), searchspace::Error>(())
    /// ```
    #[doc(alias = "all optimal solutions")]
    pub fn search_all<S: SearchSpace>(
        &mut self,
        problem: &Problem<'_, S>,
        visit: impl FnMut(Path<S::State, S::Move>),
    ) -> Report<S::State, S::Move> {
        self.solutions(problem).shortest_only().for_each(visit)
    }

    /// Prepares a list of the problem's solutions, from the shortest up. See [`TableSolutions`].
    #[doc(alias = "count", alias = "k shortest")]
    pub fn solutions<'a, S: SearchSpace>(
        &'a mut self,
        problem: &'a Problem<'a, S>,
    ) -> TableSolutions<'a, S> {
        TableSolutions::new(self, problem)
    }

    /// Writes the layers that it has to a file, which holds either its old contents or all the new.
    ///
    /// ```
    /// use searchspace::puzzles::PermutationPuzzle;
    /// use searchspace::{Limits, Problem, PruningTable};
    ///
    /// let puzzle = PermutationPuzzle::pancakes(7)?;
    /// let mut table = PruningTable::new(&puzzle, &puzzle.start())?;
    /// let _ = table.search(&Problem::new(&puzzle, puzzle.parse_row("1375264")?, puzzle.start()));
    /// let file = std::env::temp_dir().join(format!("pancakes-{}.table", std::process::id()));
    /// table.save(&file)?;
    ///
    /// let mut later = PruningTable::new(&puzzle, &puzzle.start())?;
    /// later.load(&file, &Limits::new())?;
    /// assert_eq!(later.max_depth(), table.max_depth());
    /// # std::fs::remove_file(file)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<(), FileError> {
        let kept = match &self.kept {
            Some(kept) => kept,
            None => &GoalTable::new(&self.source, &self.goal, &mut Budget::unlimited())?,
        };
        let subject = file::subject(&kept.puzzle, &self.goal, &*self.source.family);
        file::save(path.as_ref(), &subject, &kept.table.layers)
    }

    /// Replaces its layers with those that [`save`](Self::save) wrote. It can still grow.
    ///
    /// # Errors
    /// If the file is unreadable, damaged, for another puzzle or goal, or beyond `limits`. The table
    /// then stays as it was.
    pub fn load(
        &mut self,
        path: impl AsRef<std::path::Path>,
        limits: &Limits,
    ) -> Result<(), FileError> {
        let mut budget = Budget::silent(limits);
        let kept = set_up(&mut self.kept, &self.source, &self.goal, &mut budget)?;
        budget.reserve_bytes(kept.bytes())?;
        let subject = file::subject(&kept.puzzle, &self.goal, &*self.source.family);
        let layers = file::load(path.as_ref(), &subject, &mut budget)?;
        kept.table.replace_layers(layers, &budget);
        Ok(())
    }

    /// Returns the cells of a problem's starts and goals. `None` if the problem is of another
    /// puzzle, or has a goal that the table is known not to serve.
    fn read<'a, S: SearchSpace>(&self, problem: &'a Problem<'_, S>) -> Option<Reading<'a, S>> {
        let encoding = problem.space.encoding().filter(|its| its.is_of(&*self.source.family))?;
        let goals = problem.goals().filter(|&goals| encoding.covers(goals))?;
        let [starts, goals] = [problem.starts(), goals]
            .map(|states| distinct(&mut states.iter().map(|state| encoding.codec.cells(state))));
        let is_served = self.kept.as_ref().is_none_or(|kept| renamings(kept, &goals).is_some());
        is_served.then_some((encoding, Ends { starts, goals }))
    }

    /// Sets the table up if need be, and returns the target of a search. `None` if a goal is not
    /// served.
    fn target(
        &mut self,
        ends: &Ends<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Target<'_>>, Limit> {
        let kept = set_up(&mut self.kept, &self.source, &self.goal, budget)?;
        let Some(goals) = renamings(kept, &ends.goals) else { return Ok(None) };
        Target::new(kept, &ends.starts, &goals, self.threads, budget).map(Some)
    }
}

fn renamings(table: &GoalTable, goals: &Listed<'_>) -> Option<Vec<PieceRenaming>> {
    goals.iter().map(|(_, goal)| table.puzzle.renaming(goal)).collect()
}

fn set_up<'a>(
    kept: &'a mut Option<GoalTable>,
    source: &PieceSource,
    goal: &[u8],
    budget: &mut Budget<'_>,
) -> Result<&'a mut GoalTable, Limit> {
    Ok(match kept {
        Some(kept) => kept,
        None => kept.insert(GoalTable::new(source, goal, budget)?),
    })
}

impl fmt::Debug for PruningTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let symmetries = self.kept.as_ref().map_or(0, |kept| kept.puzzle.symmetries.len());
        f.debug_struct("PruningTable")
            .field("max_depth", &self.max_depth())
            .field("symmetries", &symmetries.max(1))
            .finish_non_exhaustive()
    }
}
