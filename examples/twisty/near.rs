//! The exact search that checks a long answer of `--aim any`.
//!
//! A chain undoes even a light scramble of a large puzzle in a hundred moves. `Solver` looks about six
//! moves far before it starts one. A pruning table reaches further for a batch of scrambles, since it
//! is kept from one to the next.

use searchspace::puzzles::{TwistyPuzzle, TwistyState};
use searchspace::{Limits, Path, Problem, PruningTable};

/// An answer is checked if it has more moves than this. A shorter one has taken less time than the
/// check would.
const LONG_PATH: usize = 40;
/// The most moves that the check looks for.
const MAX_DEPTH: usize = 8;
/// The most states that it expands, times the moves from each: about a tenth of a second.
const MAX_WORK: u64 = 1 << 23;
/// The most memory that it takes.
const MAX_BYTES: u64 = 32 << 20;

#[derive(Default)]
pub struct NearSearch(Option<PruningTable>);

impl NearSearch {
    /// Returns a shortest solution, if `path` is long and a short one is quick to find. `limits` are
    /// what the first search has left.
    pub fn shorter(
        &mut self,
        puzzle: &TwistyPuzzle,
        path: &Path<TwistyState, usize>,
        limits: Limits,
    ) -> Option<Path<TwistyState, usize>> {
        if path.len() <= LONG_PATH || path.has_fewest_moves() {
            return None;
        }
        let table = match &mut self.0 {
            Some(table) => table,
            None => self.0.insert(PruningTable::new(puzzle, &puzzle.goal()).ok()?),
        };
        let bytes = limits.max_bytes().min(MAX_BYTES);
        let expansions = MAX_WORK / puzzle.move_names().len() as u64;
        let problem = Problem::many(puzzle, puzzle.orientations(path.start()), [puzzle.goal()]);
        table
            .search(&problem.limits(limits.memory(bytes).depth(MAX_DEPTH).expanded(expansions)))
            .into_path()
    }
}
