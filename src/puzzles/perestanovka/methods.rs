//! What the game offers to [`Solver`](crate::Solver): a proof, or a path at any size.

use super::construction::Construction;
use super::deepening::Deepening;
use super::{Rule, pairing};
use crate::Limit;
use crate::engine::interface::solver::{PuzzleAnswer, PuzzleTask};
use crate::engine::interface::subtree::Route;
use crate::engine::interface::{Budget, HasBudget};
use crate::puzzles::solve::PuzzleMethod;
use crate::puzzles::upper_rooms::{Ending, Iterations};

/// The most pairs of a start and a goal that are searched one by one. For more, a pruning table is
/// quicker.
const MAX_PAIRS: usize = 1 << 12;
/// The expansions spent on a proof before any other work. They find a shortest path of up to about
/// 12 moves, in a row of any length.
const NEAR_EXPANSIONS: u64 = 200_000;
/// The moves that one round of openings makes in all.
const ROUND_MOVES: usize = 1 << 17;
/// A path is short enough if it has at most this many moves more than the row has signs.
const SPARE_MOVES: usize = 3;
/// The fewest rounds of openings, unless the path is proved shortest.
const LEAST_ROUNDS: usize = 2;
/// The most rounds of openings, unless `improve` gives more time.
const MOST_ROUNDS: usize = 48;
/// The rounds of openings in the first turn of `improve`. Each later turn has twice as many.
const FIRST_IMPROVING_ROUNDS: u64 = 8;
/// The memory for the linked rows of a construction and their paths.
const CONSTRUCTION_BYTES: usize = 32 << 10;

pub(super) struct Shortest(pub(super) Rule);

impl PuzzleMethod for Shortest {
    fn solve(
        &mut self,
        task: &PuzzleTask<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<PuzzleAnswer, Limit> {
        let count = task.starts.len().saturating_mul(task.goals.len());
        if count > MAX_PAIRS {
            return Ok(PuzzleAnswer::GaveUp(None));
        }
        budget.reserve_bytes(
            count
                * (size_of::<(usize, Deepening)>()
                    + Iterations::TARGET_BYTES
                    + task.starts[0].len()),
        )?;
        let mut pairs = Vec::with_capacity(count);
        for (index, start) in task.starts.iter().enumerate() {
            pairs
                .extend(task.goals.iter().map(|goal| (index, Deepening::new(self.0, start, goal))));
            budget.tick(task.goals.len())?;
        }
        pairs.retain(|(_, pair)| pair.has_path());
        let most = (budget.max_depth() as u64, Limit::Depth);
        let found = Iterations::new(1, pairs.len()).run(most, |index, bound| {
            let (start, pair) = &pairs[index];
            iterate(pair, *start, bound, budget)
        })?;
        Ok(found.map_or(PuzzleAnswer::Unreachable, |route| PuzzleAnswer::Found {
            route,
            is_shortest: true,
        }))
    }

    fn bytes(&self) -> usize {
        0
    }
}

/// Searches for a path of just `bound` moves from the start with this index.
fn iterate(
    pair: &Deepening,
    start: usize,
    bound: u64,
    budget: &mut Budget<'_>,
) -> Result<Ending<Route>, Limit> {
    let found = pair.search(bound as usize, budget)?;
    Ok(found.map_or(Ending::Raise(Some(bound + 1)), |moves| Ending::Found(Route { start, moves })))
}

pub(super) struct Any(pub(super) Rule);

impl PuzzleMethod for Any {
    fn solve(
        &mut self,
        task: &PuzzleTask<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<PuzzleAnswer, Limit> {
        budget.reserve_bytes(CONSTRUCTION_BYTES)?;
        let (rule, start, target) = (self.0, task.starts[0], task.goals[0]);
        let (exact, mut best) = (Deepening::new(rule, start, target), Vec::new());
        if !exact.has_path() {
            return Ok(PuzzleAnswer::Unreachable);
        }
        let sides = [false, true].map(|it| Construction::new(rule, start, target, it, &mut best));
        let mut bounds = Bounds { sides, exact, best, iterations: Iterations::new(1, 1) };
        // There is a path now, so a limit only ends the search for a shorter one.
        if bounds.narrow(rule, start, target, budget).is_ok() && !task.improve.is_zero() {
            let _ = budget.within_time(task.improve, |budget| bounds.improve(budget));
        }
        let is_shortest = bounds.is_shortest();
        Ok(PuzzleAnswer::Found { route: Route { start: 0, moves: bounds.best }, is_shortest })
    }

    fn bytes(&self) -> usize {
        0
    }
}

/// The best path so far, and the least length that one may have.
struct Bounds {
    /// One construction sends the signs to the end, and the other to the front. A problem is seldom
    /// hard for both.
    sides: [Construction; 2],
    exact: Deepening,
    best: Vec<u32>,
    iterations: Iterations,
}

impl Bounds {
    fn is_shortest(&self) -> bool {
        self.iterations.bound().is_none_or(|least| least >= self.best.len() as u64)
    }

    /// Narrows the bounds with a fixed amount of work, so that the answer does not depend on a
    /// clock.
    fn narrow(
        &mut self,
        rule: Rule,
        start: &[u8],
        target: &[u8],
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.deepen(NEAR_EXPANSIONS, budget)?;
        let enough = start.len() + SPARE_MOVES;
        let mut before = usize::MAX;
        for round in 0..MOST_ROUNDS {
            if round == LEAST_ROUNDS
                && self.best.len() > enough
                && let Some(moves) = pairing::search(rule, start, target, enough, budget)?
            {
                self.best = moves;
            }
            let is_gaining = std::mem::replace(&mut before, self.best.len()) > self.best.len() + 2;
            if self.is_shortest() || (round >= LEAST_ROUNDS && before <= enough && !is_gaining) {
                break;
            }
            self.try_openings(budget)?;
        }
        Ok(())
    }

    /// Shares the time between the openings and the proof.
    fn improve(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let mut rounds = FIRST_IMPROVING_ROUNDS;
        while !self.is_shortest() {
            (0..rounds).try_for_each(|_| self.try_openings(budget))?;
            self.deepen(rounds * ROUND_MOVES as u64, budget)?;
            rounds *= 2;
        }
        Ok(())
    }

    fn try_openings(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let best = &mut self.best;
        self.sides.iter_mut().try_for_each(|side| side.try_openings(ROUND_MOVES / 2, best, budget))
    }

    /// Raises the lower bound by iterative deepening, with at most `expansions` expansions.
    fn deepen(&mut self, expansions: u64, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let deepen = |budget: &mut Budget<'_>| {
            // At the length of the best path, the proof is complete.
            let most = ((self.best.len() as u64).saturating_sub(1), Limit::Depth);
            match self.iterations.run(most, |_, bound| iterate(&self.exact, 0, bound, budget)) {
                Ok(Some(route)) => self.best = route.moves,
                Ok(None) | Err(Limit::Depth) => {}
                Err(limit) => return Err(limit),
            }
            Ok(())
        };
        budget.within_expansions(expansions, deepen).map(drop)
    }
}
