//! The pattern database of a permutation puzzle: an abstraction that we make, and so can vouch for.

use super::generators::Generators;
use super::projection::{AbstractSpace, Projection};
use super::{PermutationPuzzle, Row};
use crate::engine::interface::{
    Budget, Family, RunOptions, Workers, impl_debug, numbers, run_option_methods, threads_method,
};
use crate::heuristic::Heuristic;
use crate::puzzles::upper_rooms::{CostTable, Width, forward_heuristic};
use crate::{Error, FileError, Ranking, SearchSpace};
use std::path::Path;
use std::sync::Arc;

/// A pattern database for any permutation puzzle (Culberson and Schaeffer, 1998).
///
/// For each placement of some signs, a byte holds the fewest moves that bring those to their places
/// in a goal. It is admissible for that goal. Combine several with [`Max`](crate::heuristic::Max).
/// Clones share the table.
///
/// ```
/// use searchspace::puzzles::{PatternDatabase, PermutationPuzzle};
/// use searchspace::{IdaStar, Problem, Searcher};
///
/// let pancakes = PermutationPuzzle::pancakes(9)?;
/// let pattern = PatternDatabase::builder(&pancakes, &pancakes.start(), [4, 5, 6, 7, 8]).build()?;
/// let problem = Problem::new(&pancakes, pancakes.parse_row("528174936")?, pancakes.start());
/// assert!(IdaStar::new(&pattern).search(&problem).path().unwrap().has_fewest_moves());
/// # Ok::<(), searchspace::Error>(())
/// ```
#[doc(alias = "PDB", alias = "pruning table")]
#[derive(Clone)]
pub struct PatternDatabase {
    pattern: Arc<Pattern>,
    costs: Arc<CostTable>,
}

/// The abstraction that a table is built for.
struct Pattern {
    generators: Generators,
    goal: Row,
    signs: Vec<u8>,
    projection: Projection,
}

impl Pattern {
    fn fingerprint(&self) -> String {
        let signs = numbers(&self.signs);
        let goal = numbers(self.goal.signs());
        format!("pattern {signs}\ngoals {goal}\n{}", self.generators.fingerprint())
    }

    /// Returns the index of a row's entry. That of another puzzle's row is out of range.
    #[inline]
    fn rank(&self, row: &Row) -> u64 {
        if !self.generators.holds(row.signs()) {
            return u64::MAX;
        }
        self.projection.rank(&self.projection.project(row.signs()))
    }
}

impl PatternDatabase {
    /// Creates a builder for a table of the signs with these [numbers](Row::signs), towards `goal`.
    /// The puzzle may also be a [`Perestanovka`](crate::puzzles::Perestanovka).
    pub fn builder<'a>(
        puzzle: &'a impl AsRef<PermutationPuzzle>,
        goal: &Row,
        signs: impl IntoIterator<Item = u8>,
    ) -> PatternDatabaseBuilder<'a> {
        let mut signs: Vec<_> = signs.into_iter().collect();
        signs.sort_unstable();
        signs.dedup();
        let (puzzle, goal) = (puzzle.as_ref(), goal.clone());
        PatternDatabaseBuilder { puzzle, goal, signs, threads: 1, options: RunOptions::default() }
    }

    /// Returns the memory that the entries take.
    pub fn bytes(&self) -> u64 {
        self.costs.bytes()
    }

    /// Writes the table for [`PatternDatabaseBuilder::load`], whole or not at all.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        self.costs.save(path.as_ref(), &self.pattern.fingerprint())
    }
}

impl<S: SearchSpace<State = Row> + AsRef<PermutationPuzzle>> Heuristic<S> for PatternDatabase {
    fn estimate(&self, row: &Row) -> u64 {
        self.costs.cost(self.pattern.rank(row))
    }

    fn estimate_all(&self, rows: &[Row], estimates: &mut [u64]) {
        self.costs.cost_all(rows, |row| self.pattern.rank(row), estimates);
    }

    fn is_admissible(&self, space: &S, goals: Option<&[Row]>) -> bool {
        // A user's own space may hold the puzzle and have other moves, but then it has no encoding.
        space.encoding().is_some_and(|encoding| encoding.is_of(&self.pattern.generators))
            && goals.is_some_and(|goals| goals.iter().all(|goal| *goal == self.pattern.goal))
    }
}

forward_heuristic!([S: SearchSpace<State = Row> + AsRef<PermutationPuzzle>] S: &PatternDatabase);

impl_debug!(PatternDatabase: pattern);
impl_debug!(Pattern: goal, signs);

/// The settings for a [`PatternDatabase`], which can then be built or loaded.
///
/// ```
/// use searchspace::puzzles::{PatternDatabase, Perestanovka, Rule};
///
/// let game = Perestanovka::new(12, Rule::Both)?;
/// let pattern = PatternDatabase::builder(&game, &game.start(), 0..3).threads(2).build()?;
/// assert_eq!(pattern.bytes(), 12 * 11 * 10);
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PatternDatabaseBuilder<'a> {
    puzzle: &'a PermutationPuzzle,
    goal: Row,
    signs: Vec<u8>,
    threads: usize,
    options: RunOptions<'a>,
}

impl<'a> PatternDatabaseBuilder<'a> {
    run_option_methods!('a);
    threads_method!();

    /// Builds the table, by a search backward from the goal.
    ///
    /// # Errors
    /// If the goal or a sign is not the puzzle's, the table cannot fit, or a limit stops it.
    pub fn build(&self) -> Result<PatternDatabase, Error> {
        let pattern = self.pattern()?;
        let space =
            AbstractSpace { projection: &pattern.projection, generators: &pattern.generators };
        let goal = pattern.projection.project(self.goal.signs());
        let workers = &Workers::new(self.threads);
        let budget = &mut Budget::new(&self.options);
        let costs = CostTable::build_unweighted(&space, &[goal], Width::Byte, workers, budget)?;
        Ok(PatternDatabase { pattern: pattern.into(), costs: costs.into() })
    }

    /// Reads the table that [`PatternDatabase::save`] wrote for this puzzle, goal and pattern.
    ///
    /// # Errors
    /// If the settings are bad, or the file cannot be read, is not whole, is for something else,
    /// or does not fit in memory.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<PatternDatabase, FileError> {
        let pattern = self.pattern()?;
        let ranks = pattern.projection.count();
        let budget = &mut Budget::new(&self.options);
        let costs =
            CostTable::load(path.as_ref(), &pattern.fingerprint(), ranks, Width::Byte, budget)?;
        Ok(PatternDatabase { pattern: pattern.into(), costs: costs.into() })
    }

    fn pattern(&self) -> Result<Pattern, Error> {
        let goal = self.puzzle.row(self.goal.signs())?;
        let generators = self.puzzle.places.clone();
        if let Some(sign) = self.signs.iter().find(|sign| !goal.signs().contains(sign)) {
            return Err(Error::UnknownSign { sign: format!("#{sign}") });
        }
        let too_many = |_| Error::setting("a pattern's placements", "fewer than 2^64");
        let projection = Projection::new(&generators, &self.signs).map_err(too_many)?;
        Ok(Pattern { generators, goal, signs: self.signs.clone(), projection })
    }
}
