//! Which of a puzzle's methods runs, and which takes over if that one fails.

use super::kept::KeptMethods;
use super::method::MethodKind::{
    self, Construction, Deepening, Patterns, Phases, PruningTable, WordChain,
};
use super::method::{HasMethods, PuzzleMethod};
use crate::Limit;
use crate::engine::interface::Budget;
use crate::engine::interface::SearchDirection;
use crate::engine::interface::solver::{CellPuzzle, MethodLog, PuzzleAnswer, PuzzleTask};
use std::time::Duration;

/// The methods for a shortest path, in the order in which they are tried.
const FOR_SHORTEST: &[MethodKind] = &[
    // Tables that know the family prune far more than those that fit any puzzle.
    Patterns,
    // The family's own bound prunes as much as a large table does, at no price.
    Deepening,
    // It grows with the work, so an easy problem stays cheap.
    PruningTable,
];

/// The methods for any path, in the order in which they are tried.
const FOR_ANY: &[MethodKind] = &[
    // They give far shorter paths than a chain, but a phase may be too large to search.
    Phases,
    // It needs no table, and its paths are shorter than a chain's.
    Construction,
    // Its time is polynomial in the number of pieces, where a guided search may never end.
    WordChain,
    // A chain cannot keep the rules of a bandaged puzzle, and a search can.
    PruningTable,
];

/// The most expansions of an exact search that stands in for a quick method: some seconds' worth.
const LAST_RESORT_EXPANSIONS: u64 = 10_000_000;

/// The least number of states that the search for a near goal generates: under a millisecond's worth.
const LEAST_NEAR_STATES: u64 = 10_000;
/// Before a word chain, that search may generate this number of states for each cell of a state. The
/// chain's own work grows with the cells too, and stays several times larger.
const NEAR_STATES_PER_CELL: u64 = 1000;
/// The most bytes of states that it generates for that.
const MOST_NEAR_BYTES: u64 = 1 << 27;

/// Returns the expansions that the search for a near goal may take. If they are cheap beside the
/// method that follows, they are enough for three moves from each end.
pub(super) fn near_expansions(puzzle: &(impl HasMethods + CellPuzzle), start: &[u8]) -> u64 {
    let (cells, mut moves) = (start.len().max(1) as u64, 0);
    puzzle.moves(start, SearchDirection::Forward, &mut |_, _| moves += 1);
    let affordable = match puzzle.method(Construction, Duration::ZERO) {
        Some(_) => 0,
        None => (NEAR_STATES_PER_CELL * cells).min(MOST_NEAR_BYTES / cells),
    };
    let three_moves = 2 * (1 + moves + moves * moves);
    three_moves.min(affordable / moves.max(1)).max(LEAST_NEAR_STATES / (moves + 1))
}

/// The methods of one puzzle, for one task.
pub(super) struct Choice<'a, P> {
    pub(super) puzzle: &'a P,
    pub(super) task: &'a PuzzleTask<'a>,
    pub(super) kept: &'a KeptMethods,
}

impl<P: HasMethods + CellPuzzle> Choice<'_, P> {
    /// Returns the kinds that are on offer, the best first.
    pub(super) fn kinds(&self) -> impl Iterator<Item = MethodKind> {
        let kinds = if self.task.needs_proof { FOR_SHORTEST } else { FOR_ANY };
        kinds.iter().copied().filter(|&kind| {
            self.puzzle.method(kind, self.task.improve).is_some()
                || (kind == Phases && self.kept.listed_phases(self.puzzle.family()).is_some())
        })
    }

    /// Runs the methods in turn, until one does not give up.
    pub(super) fn solve(
        &self,
        log: &mut MethodLog,
        budget: &mut Budget<'_>,
    ) -> Result<PuzzleAnswer, Limit> {
        for kind in self.kinds() {
            log.name = kind.name();
            let held = budget.bytes();
            match self.run(kind, budget) {
                Ok(PuzzleAnswer::GaveUp(reason)) => log.advice.extend(reason),
                Err(Limit::Memory) if kind == Phases => {
                    log.advice.push("the phases were not used: they need more memory".to_owned());
                }
                result => return result,
            }
            // The next method counts the tables that stay.
            budget.release(budget.bytes().saturating_sub(held));
        }
        Ok(PuzzleAnswer::GaveUp(None))
    }

    fn run(&self, kind: MethodKind, budget: &mut Budget<'_>) -> Result<PuzzleAnswer, Limit> {
        let mut kept = self.kept.take(self.puzzle.family(), kind, || self.make(kind));
        let answer = budget.reserve_bytes(self.kept.make_room(budget.bytes_left() / 2));
        let answer = answer.and_then(|()| match kind.is_exact() {
            true if self.task.needs_proof => kept.method.solve(self.task, budget),
            true => last_resort(&mut *kept.method, self.task, budget),
            false => first_solvable_pair(kind, &mut *kept.method, self.task, self.puzzle, budget),
        });
        self.kept.put_back(kept);
        answer
    }

    fn make(&self, kind: MethodKind) -> Box<dyn PuzzleMethod> {
        match self.kept.listed_phases(self.puzzle.family()) {
            Some(make) if kind == Phases => make(),
            _ => self.puzzle.method(kind, self.task.improve).expect("it is on offer")(self.puzzle),
        }
    }
}

/// Runs an exact method for a while. If the user's own limit stops it sooner, that is the outcome.
fn last_resort(
    method: &mut dyn PuzzleMethod,
    task: &PuzzleTask<'_>,
    budget: &mut Budget<'_>,
) -> Result<PuzzleAnswer, Limit> {
    let answer = budget.within_expansions(LAST_RESORT_EXPANSIONS, |it| method.solve(task, it))?;
    let advice = "the exact search was cut short: `Aim::Shortest` lets it go on";
    Ok(answer.unwrap_or_else(|| PuzzleAnswer::GaveUp(Some(advice.to_owned()))))
}

/// Gives a method that proves nothing one pair of a start and a goal at a time.
fn first_solvable_pair(
    kind: MethodKind,
    method: &mut dyn PuzzleMethod,
    task: &PuzzleTask<'_>,
    puzzle: &dyn CellPuzzle,
    budget: &mut Budget<'_>,
) -> Result<PuzzleAnswer, Limit> {
    let is_one_pair = task.starts.len() == 1 && task.goals.len() == 1;
    let tests_pairs = !is_one_pair && puzzle.family().analysis_fits(budget);
    let mut failure = PuzzleAnswer::Unreachable;
    for start in 0..task.starts.len() {
        for goal in 0..task.goals.len() {
            budget.tick(1)?;
            if tests_pairs && puzzle.keeps_apart(task.starts[start], task.goals[goal]) {
                continue;
            }
            let (starts, goals) = (&task.starts[start..=start], &task.goals[goal..=goal]);
            let held = budget.bytes();
            match method.solve(&PuzzleTask { starts, goals, ..*task }, budget)? {
                PuzzleAnswer::Found { mut route, is_shortest } => {
                    route.start = start;
                    let is_shortest = is_shortest && is_one_pair;
                    return Ok(PuzzleAnswer::Found { route, is_shortest });
                }
                PuzzleAnswer::Unreachable => {}
                // Phases take seconds to give up, and would most likely do so for each pair.
                gave_up @ PuzzleAnswer::GaveUp(_) if kind == Phases => return Ok(gave_up),
                gave_up @ PuzzleAnswer::GaveUp(_) => failure = gave_up,
            }
            // The next call counts the method's tables again.
            budget.release(budget.bytes().saturating_sub(held));
        }
    }
    Ok(failure)
}
