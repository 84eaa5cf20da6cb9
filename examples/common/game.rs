//! What the solver needs to know about each game.

use searchspace::heuristic::Heuristic;
use searchspace::puzzles::{Board, BrokenPairs, LinearConflicts, Perestanovka, Row, SlidingPuzzle};
use searchspace::{Error, Predecessors};

pub trait Game: Predecessors<State: Send + Sync> + Sync + Sized {
    type Guide: Heuristic<Self> + Sync;

    fn read_state(&self, text: &str) -> Result<Self::State, Error>;

    /// Guides beam and ray, and may overestimate.
    fn score(&self, goal: &Self::State) -> Result<Self::Guide, Error>;

    /// Guides A* and IDA*, and never overestimates.
    fn bound(&self, goal: &Self::State) -> Result<Self::Guide, Error>;

    /// False if the answer is known at once, so that no table is worth building.
    fn needs_search(&self, start: &Self::State, goal: &Self::State) -> bool {
        start != goal && !self.rules_out(start, goal)
    }
}

impl Game for SlidingPuzzle {
    type Guide = LinearConflicts;

    fn read_state(&self, text: &str) -> Result<Board, Error> {
        self.parse(text)
    }

    fn score(&self, goal: &Board) -> Result<LinearConflicts, Error> {
        self.linear_conflicts(goal)
    }

    fn bound(&self, goal: &Board) -> Result<LinearConflicts, Error> {
        self.linear_conflicts(goal)
    }
}

impl Game for Perestanovka {
    type Guide = BrokenPairs;

    fn read_state(&self, text: &str) -> Result<Row, Error> {
        self.parse_row(text)
    }

    fn score(&self, goal: &Row) -> Result<BrokenPairs, Error> {
        self.broken_pairs(goal)
    }

    fn bound(&self, goal: &Row) -> Result<BrokenPairs, Error> {
        self.lower_bound(goal)
    }
}
