//! Optimal solving with no design work: iterative deepening under a table that grows with it.
//!
//! The method is that of Tomas Rokicki's twsearch: the states near the goal go into a table by a
//! hash of the whole state, with no keys, so it serves any puzzle, and a collision only costs time.
//! Here each distance has a Bloom filter of its own (`layer`). That takes fewer bits for the same
//! pruning than distances in one table, has no greatest depth, and is never rebuilt as it grows.
//!
//! `rows`, `moves` and `hash` are the kernels, and `puzzle` sets them up. `ball` and `fill` make the
//! layers when `growth` says so. `dfs` is the stack that `solver` gives to the one IDA*.

mod ball;
mod dfs;
mod file;
mod fill;
mod growth;
mod hash;
mod layer;
pub(super) mod moves;
mod puzzle;
pub(super) mod rows;
mod sequences;
mod solver;
mod symmetry;
#[cfg(test)]
mod tests;

use crate::graph::{Encoding, Route};
use crate::path::Proved;
use crate::perm::PieceSource;
use crate::runtime::budget::Budget;
use crate::runtime::workers::Workers;
use crate::search::run_unpacked;
use crate::table::not_covered;
use crate::{Error, FileError, Limit, Limits, Outcome, Path, Problem, Proof, Report};
use crate::{SearchSpace, Setback};
use puzzle::PreparedPuzzle;
use rows::BatchNode;
use solver::Solver;
use std::collections::HashSet;
use std::fmt;
use symmetry::PieceRenaming;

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
    /// That of a large puzzle is set up under the limits of the first search or load.
    solver: Option<Solver>,
    goal: Vec<u8>,
    threads: usize,
}

type PathVisitor<'a, S> =
    &'a mut dyn FnMut(Path<<S as SearchSpace>::State, <S as SearchSpace>::Move>);

impl PruningTable {
    /// Creates an empty table for paths to `goal`, which works on the calling thread.
    ///
    /// # Errors
    /// Unless `puzzle` is a [`PermutationPuzzle`](crate::puzzles::PermutationPuzzle), a
    /// [`Perestanovka`](crate::puzzles::Perestanovka) or a `TwistyPuzzle`, and `goal` is its own.
    pub fn new<S: SearchSpace>(puzzle: &S, goal: &S::State) -> Result<Self, Error> {
        let found = puzzle.encoding().and_then(|it| Some((it, it.family.piece_source()?)));
        let kinds = "a permutation puzzle or a twisty puzzle";
        let (encoding, source) =
            found.ok_or(Error::setting("the space of a pruning table", kinds))?;
        let goal = encoding.codec.cells(goal);
        let goal =
            goal.ok_or(Error::setting("the goal of a pruning table", "a state of its puzzle"))?;
        let solver = (source.moves * source.slots <= MAX_EAGER_SLOTS)
            .then(|| Solver::new(&source, goal, &mut Budget::unlimited()).ok());
        Ok(Self { solver: solver.flatten(), source, goal: goal.to_vec(), threads: 1 })
    }

    /// Fills and searches on this many threads; 0 means one for each core. The answers stay the
    /// same.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Returns the greatest distance from the goal that the table covers so far.
    pub fn max_depth(&self) -> usize {
        self.solver.as_ref().map_or(0, |solver| solver.table.layers.len())
    }

    /// Returns the memory that it holds. That counts against the limit of each problem. If the
    /// table has outgrown a problem's limit under a higher one, it is used as it is, and counts as
    /// half of it.
    pub fn bytes(&self) -> u64 {
        self.solver.as_ref().map_or(0, Solver::bytes) as u64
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
        self.run(problem, None)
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
        mut visit: impl FnMut(Path<S::State, S::Move>),
    ) -> Report<S::State, S::Move> {
        let report = self.run(problem, Some(&mut visit));
        // Starts that are goals take no search.
        if report.path().is_some_and(Path::is_empty) {
            let goals: HashSet<_> = problem.goals().unwrap_or_default().iter().collect();
            let mut seen = HashSet::new();
            for start in problem.starts.iter().filter(|&at| goals.contains(at) && seen.insert(at)) {
                let path = Path::new(vec![start.clone()], Vec::new(), Some(0));
                visit(path.proving(Proved::NOTHING, true));
            }
        }
        report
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
        let solver = match &self.solver {
            Some(solver) => solver,
            None => &Solver::new(&self.source, &self.goal, &mut Budget::unlimited())?,
        };
        let subject = file::subject(&solver.puzzle, &self.goal, &*self.source.family);
        file::save(path.as_ref(), &subject, &solver.table.layers)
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
        let solver = set_up(&mut self.solver, &self.source, &self.goal, &mut budget)?;
        budget.reserve_bytes(solver.bytes())?;
        let subject = file::subject(&solver.puzzle, &self.goal, &*self.source.family);
        let layers = file::load(path.as_ref(), &subject, &mut budget)?;
        solver.table.replace_layers(layers, &budget);
        Ok(())
    }

    fn run<S: SearchSpace>(
        &mut self,
        problem: &Problem<'_, S>,
        visit: Option<PathVisitor<'_, S>>,
    ) -> Report<S::State, S::Move> {
        let encoding = problem.space.encoding().filter(|its| its.is_of(&*self.source.family));
        let Some((encoding, goals)) = encoding.zip(problem.goals()) else {
            return not_covered(problem);
        };
        // The renaming of each goal, if the table serves them all.
        let cover = |solver: &Solver| -> Option<Vec<_>> {
            goals.iter().map(|goal| solver.puzzle.renaming(encoding.codec.cells(goal)?)).collect()
        };
        let renamings = match self.solver.as_ref().map(cover) {
            Some(None) => return not_covered(problem),
            renamings => renamings.flatten(),
        };
        // A limit on expansions is met exactly only by one thread.
        let is_limited = problem.options.limits.expanded < u64::MAX;
        let workers = Workers::new(if is_limited { 1 } else { self.threads });
        run_unpacked(problem, |run| {
            let budget = &mut run.budget;
            let solver = set_up(&mut self.solver, &self.source, &self.goal, budget)?;
            let Some(renamings) = renamings.or_else(|| cover(solver)) else {
                return Ok(Outcome::GaveUp(Setback::NotCovered));
            };
            let (rows, origins) = starts(&solver.puzzle, problem, encoding, &renamings, budget)?;
            let routes = solver.solve(&rows, visit.is_some(), &workers, budget)?;
            let path = |route: &Route| {
                let start = problem.starts[origins[route.start]].clone();
                encoding.path(start, &route.moves).proving(Proved::fewest_moves(true), true)
            };
            if let Some(visit) = visit {
                for route in &routes {
                    budget.tick(1)?;
                    visit(path(route));
                }
            }
            let first = routes.first().map(path);
            Ok(first.map_or(Outcome::Unreachable(Proof::Exhausted), Outcome::Found))
        })
    }
}

#[cfg_attr(not(debug_assertions), inline)]
fn set_up<'a>(
    solver: &'a mut Option<Solver>,
    source: &PieceSource,
    goal: &[u8],
    budget: &mut Budget<'_>,
) -> Result<&'a mut Solver, Limit> {
    Ok(match solver {
        Some(solver) => solver,
        None => solver.insert(Solver::new(source, goal, budget)?),
    })
}

/// Returns a row for each start as each goal renames it, and the index of that start.
fn starts<S: SearchSpace>(
    puzzle: &PreparedPuzzle,
    problem: &Problem<'_, S>,
    encoding: Encoding<'_, S::State, S::Move>,
    renamings: &[PieceRenaming],
    budget: &mut Budget<'_>,
) -> Result<(rows::RowBatch, Vec<usize>), Limit> {
    let mut rows = puzzle.batch();
    let mut origins = Vec::new();
    let mut seen = HashSet::new();
    let mut goals: Vec<_> = problem.goals().unwrap_or_default().iter().zip(renamings).collect();
    goals.retain(|&(goal, _)| seen.insert(goal));
    seen.clear();
    for (index, start) in problem.starts.iter().enumerate() {
        // No move leads from another puzzle's state to one of ours.
        let Some(cells) = encoding.codec.cells(start).filter(|_| seen.insert(start)) else {
            continue;
        };
        for &(_, renaming) in &goals {
            budget.tick(1)?;
            rows.push(&puzzle.row(cells, renaming), BatchNode::root(0), budget)?;
            budget.push(&mut origins, index)?;
        }
    }
    Ok((rows, origins))
}

impl fmt::Debug for PruningTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let symmetries = self.solver.as_ref().map_or(0, |solver| solver.puzzle.symmetries.len());
        f.debug_struct("PruningTable")
            .field("max_depth", &self.max_depth())
            .field("symmetries", &symmetries.max(1))
            .finish_non_exhaustive()
    }
}
