//! Iterative deepening under the table, which grows between iterations.

use super::dfs::{IterationContext, PrunedDfs, least_thread_bytes};
use super::growth::LayerTable;
use super::puzzle::PreparedPuzzle;
use super::rows::RowBatch;
use super::sequences::Sequences;
use crate::Limit;
use crate::graph::{Route, SubtreeSearch};
use crate::perm::{PieceSource, Transformation};
use crate::runtime::budget::Budget;
use crate::runtime::workers::{StopFlag, Workers};
use crate::search::deepening::{BoundedDfs, IterationStep, Iterations, ThreadPlan};
use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, PoisonError};

/// An iteration that has a solution ends half way, on average.
const EXPECTED_SHARE: f64 = 0.5;

/// The automaton of the last search, and what it was built for.
struct Automaton {
    wants_all: bool,
    tries: usize,
    sequences: Sequences,
}

pub(super) struct Solver {
    pub(super) puzzle: PreparedPuzzle,
    pub(super) table: LayerTable,
    automaton: Option<Automaton>,
    /// By all searches so far.
    generated: u64,
}

impl Solver {
    /// Sets up within the limits of `budget`, and leaves nothing reserved.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn new(
        source: &PieceSource,
        goal: &[u8],
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let puzzle = budget.scope(|budget| {
            // The moves and their inverses.
            budget.reserve_bytes(2 * source.moves * Transformation::bytes(source.slots))?;
            let model = source.family.piece_model().expect("a source has a model");
            PreparedPuzzle::new(model, goal, budget)
        })?;
        Ok(Self { table: LayerTable::new(&puzzle), puzzle, automaton: None, generated: 0 })
    }

    pub(super) fn bytes(&self) -> usize {
        let automaton = self.automaton.as_ref().map_or(0, |built| built.sequences.bytes());
        self.puzzle.bytes() + self.table.bytes() + automaton
    }

    /// Finds the first shortest way from one of `starts`, none of which is the goal, or else all of
    /// them in order. There is none only if that is proved.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn solve(
        &mut self,
        starts: &RowBatch,
        wants_all: bool,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<Route>, Limit> {
        let stats = budget.stats;
        let routes = budget.scope(|budget| {
            budget.reserve_bytes(self.bytes())?;
            self.deepen(starts, wants_all, true, workers, budget)
        });
        if routes != Err(Limit::Memory) || self.table.grown_under <= budget.max_bytes {
            return routes;
        }
        // The layers were built under a higher limit. To drop them would lose that work.
        budget.start_over(stats);
        budget.reserve_bytes(self.bytes() - self.table.bytes())?;
        budget.reserve_bytes(self.table.bytes().min(budget.bytes_left() / 2))?;
        self.deepen(starts, wants_all, false, workers, budget)
    }

    /// Runs the iterations. `budget` counts the solver.
    #[cfg_attr(not(debug_assertions), inline)]
    fn deepen(
        &mut self,
        starts: &RowBatch,
        wants_all: bool,
        may_grow: bool,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<Route>, Limit> {
        let mut iterations = Iterations::new((0..starts.len).collect());
        let mut last_work = 0;
        for bound in 1..=budget.max_depth {
            let sequences =
                automaton(&mut self.automaton, &self.puzzle, wants_all, self.generated, budget)?;
            let branching = sequences.branching();
            let mut forecast = last_work as f64 * branching * EXPECTED_SHARE;
            let mut depth = self.table.layers.len();
            while may_grow
                && depth < bound
                && self.table.grow(&self.puzzle, forecast, workers, budget)?
            {
                if self.table.layers.len() > depth {
                    depth += 1;
                    forecast /= branching;
                }
            }
            if self.table.ball.is_closed() && !self.table.ball.holds_any(&self.puzzle, starts) {
                return Ok(Vec::new());
            }

            // Helpers share half of the free memory.
            let bytes = budget.bytes_left() / 2;
            let threads =
                (bytes / least_thread_bytes(&self.puzzle, bound)).clamp(1, workers.threads());
            let workers = &Workers::new(threads);
            let solutions = Mutex::new(Vec::new());
            let context = IterationContext {
                puzzle: &self.puzzle,
                layers: &self.table.layers,
                sequences,
                starts,
                bytes,
                solutions: wants_all.then_some(&solutions),
            };
            let earlier_work = budget.stats.generated;
            let step = iterate(&mut iterations, bound, context, workers, budget);
            last_work = budget.stats.generated - earlier_work;
            self.generated += last_work;
            self.table.credit += last_work as f64;
            if let IterationStep::Found(route) = step? {
                return Ok(vec![route]);
            }
            let solutions = solutions.into_inner().unwrap_or_else(PoisonError::into_inner);
            // With no state left for later, the starts reach nothing that has not been seen.
            if !solutions.is_empty() || iterations.findings.next_bound.is_none() {
                return self.one_of_each_order(solutions, budget);
            }
        }
        Err(Limit::Depth)
    }

    /// Sorts `routes`, and keeps the first of those that differ only in the order of commuting
    /// moves. The automaton has refused most others, but sees only the last few moves.
    #[cfg_attr(not(debug_assertions), inline)]
    fn one_of_each_order(
        &self,
        mut routes: Vec<Route>,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<Route>, Limit> {
        routes.sort_unstable();
        let mut commuting = HashMap::new();
        let mut seen = HashSet::new();
        let mut kept = Vec::new();
        seen.try_reserve(routes.len())
            .and(kept.try_reserve(routes.len()))
            .map_err(|_| Limit::Memory)?;
        for route in routes {
            budget.tick(1)?;
            if seen.insert((route.start, self.puzzle.normal_form(&route.moves, &mut commuting))) {
                kept.push(route);
            }
        }
        Ok(kept)
    }
}

/// Returns the sequences to try, built anew if the work so far has earned a larger automaton.
#[cfg_attr(not(debug_assertions), inline)]
fn automaton<'a>(
    built: &'a mut Option<Automaton>,
    puzzle: &PreparedPuzzle,
    wants_all: bool,
    generated: u64,
    budget: &mut Budget<'_>,
) -> Result<&'a Sequences, Limit> {
    let tries = puzzle.tries(generated, budget.bytes_left());
    if let Some(old) = built.take_if(|old| old.wants_all != wants_all || old.tries < tries) {
        budget.release(old.sequences.bytes());
    }
    Ok(match built {
        Some(automaton) => &automaton.sequences,
        None => {
            let sequences = puzzle.search_sequences(wants_all, tries);
            budget.reserve_bytes(sequences.bytes())?;
            &built.insert(Automaton { wants_all, tries, sequences }).sequences
        }
    })
}

#[cfg_attr(not(debug_assertions), inline)]
fn iterate(
    iterations: &mut Iterations,
    bound: usize,
    context: IterationContext<'_>,
    workers: &Workers,
    budget: &mut Budget<'_>,
) -> Result<IterationStep, Limit> {
    let new_search = || BoundedDfs::new(PrunedDfs::new(context));
    let with_worker_search = |_: &StopFlag, work: &mut dyn FnMut(&mut dyn SubtreeSearch)| {
        work(&mut new_search());
    };
    let plan =
        ThreadPlan { workers, with_worker_search: &with_worker_search, answer_goal_requests: None };
    let stats = budget.stats;
    loop {
        let step = budget.scope(|budget| {
            let mut search = new_search();
            iterations.begin(bound as u64, &mut search, budget);
            iterations.step(&mut search, Some(&plan), budget)
        })?;
        if !matches!(step, IterationStep::NeedsFewerThreads) {
            return Ok(step);
        }
        budget.start_over(stats);
        if let Some(solutions) = context.solutions {
            *solutions.lock().unwrap_or_else(PoisonError::into_inner) = Vec::new();
        }
    }
}
