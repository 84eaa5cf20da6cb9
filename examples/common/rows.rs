//! Solves Perestanovka for the user's aim. With none, that is a proof if one is within reach, and
//! else any path.

use super::aim::Wish;
use super::budget::Budget;
use super::console::Failure;
use super::progress;
use searchspace::puzzles::{PairMove, Perestanovka, Row, Rule};
use searchspace::{Aim, Limits, Outcome, Path, Problem, Report, Searcher, Solver};
use std::time::{Duration, Instant};

/// Divided by the number of signs, the expansions of the first try at a proof: a fraction of a
/// second, which covers some 13 moves at any length.
const FIRST_TRY: u64 = 100_000_000;
/// The time for a proof, if the user sets no limit.
const PROOF_TIME: Duration = Duration::from_secs(25);

pub struct RowSolver {
    aim: Option<Aim>,
    budget: Budget,
    shortest: Box<dyn Searcher<Perestanovka>>,
    any: Box<dyn Searcher<Perestanovka>>,
}

impl RowSolver {
    pub fn new(wish: Wish, budget: Budget) -> Result<Self, Failure> {
        let solver = |aim| Solver::new(aim).threads(budget.threads);
        let any = Box::new(solver(Aim::Any).improve(wish.improve()?));
        Ok(Self { aim: wish.aim, budget, shortest: Box::new(solver(Aim::Shortest)), any })
    }

    pub fn solve(&self, game: &Perestanovka, target: Row) -> Report<Row, PairMove> {
        let (began, len) = (Instant::now(), target.signs().len());
        let problem = Problem::new(game, game.start(), target);
        let within = |limits: Limits| problem.clone().limits(limits);
        let at_length = |limits| within(limits).on_progress(progress::bar("solving"));
        let limits = self.budget.limits();
        match self.aim {
            Some(Aim::Any) => return self.any.search(&at_length(limits)),
            Some(_) => return self.shortest.search(&at_length(limits)),
            None => {}
        }
        let is_stopped =
            |report: &Report<_, _>| matches!(report.outcome(), Outcome::LimitReached(_));
        let time = self.budget.time_limit.unwrap_or(PROOF_TIME);
        let briefly = limits.clone().expanded(FIRST_TRY / len as u64).time(time / 2);
        let first = self.shortest.search(&within(briefly));
        if !is_stopped(&first) {
            return first;
        }
        let time_left = || limits.clone().time(time.saturating_sub(began.elapsed()));
        let any = self.any.search(&within(time_left()));
        if len > longest_provable(game.rule()) || any.path().is_some_and(Path::has_fewest_moves) {
            return any;
        }
        let proof = self.shortest.search(&at_length(time_left()));
        if is_stopped(&proof) { any } else { proof }
    }
}

/// The most signs at which a random pair is proved within seconds. Each further sign takes about
/// five times as long.
fn longest_provable(rule: Rule) -> usize {
    if rule == Rule::Both { 24 } else { 20 }
}

pub fn headline(path: &Path<Row, PairMove>) -> String {
    format!("{} {}", if path.has_fewest_moves() { "distance" } else { "length" }, path.len())
}
