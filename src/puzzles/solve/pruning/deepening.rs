//! Iterative deepening toward one or more targets, whose tables grow as it goes.
//!
//! Threads can find only the first solution of a tree. So an iteration that lists solutions runs in
//! *legs*, each of which resumes after the last solution. One thread makes the same legs, and
//! the table may grow between any two.

use super::dfs::{IterationContext, ListContext, PrunedDfs, least_thread_bytes};
use super::goal_table::Coverage;
use super::listing::{Listing, Next, Solution, Visitor, Wanted};
use super::target::Target;
use crate::Limit;
use crate::engine::interface::subtree::{Route, SubtreeSearch};
use crate::engine::interface::{Budget, Workers};
use crate::puzzles::upper_rooms::{BoundedDfs, Ending, Iteration, Iterations};
use std::ops::ControlFlow;

/// An iteration that has a solution ends half way, on average.
const EXPECTED_SHARE: f64 = 0.5;

/// Finds the first shortest route from a start, none of which is a goal. There is none only if that
/// is proved.
pub(super) fn first_shortest(
    targets: &mut [Target<'_>],
    budget: &mut Budget<'_>,
) -> Result<Option<Route>, Limit> {
    let mut first = None;
    let mut visit = |solution: Solution| {
        first = Some(solution.route);
        ControlFlow::Break(())
    };
    let wanted = Wanted { is_list: false, min_depth: 0, is_one_length: true };
    deepen(targets, wanted, &mut visit, budget)?;
    Ok(first)
}

/// Gives `visit` the wanted solutions of one move or more, by length, until it breaks or none is
/// left. `budget` does not count the tables yet.
pub(super) fn deepen(
    targets: &mut [Target<'_>],
    wanted: Wanted,
    visit: Visitor<'_>,
    budget: &mut Budget<'_>,
) -> Result<(), Limit> {
    let listing = Listing::new(wanted, visit);
    let iterations = &mut Iterations::new(1, targets.len());
    let mut search = Deepening { targets, listing, bound: 1, index: 0, may_grow: true };
    let ended = budget.scope(|budget| search.run(iterations, budget));
    let is_outgrown = |target: &Target<'_>| target.table.table.grown_under > budget.max_bytes();
    if ended != Err(Limit::Memory) || !search.targets.iter().any(is_outgrown) {
        return ended;
    }
    // The layers were built under a higher limit. To drop them would lose that work.
    search.may_grow = false;
    budget.scope(|budget| search.run(iterations, budget))
}

struct Deepening<'a, 't, 'v> {
    targets: &'a mut [Target<'t>],
    listing: Listing<'v>,
    bound: usize,
    /// The target whose turn it is.
    index: usize,
    may_grow: bool,
}

impl Deepening<'_, '_, '_> {
    /// Runs the iterations that are due.
    fn run(&mut self, iterations: &mut Iterations, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let tables = || self.targets.iter().map(|target| &target.table);
        let layers: usize = tables().map(|it| it.table.bytes()).sum();
        let all: usize = tables().map(|it| it.bytes()).sum();
        budget.reserve_bytes(all - layers + self.listing.bytes)?;
        let counted = if self.may_grow { layers } else { layers.min(budget.bytes_left() / 2) };
        budget.reserve_bytes(counted)?;
        let most = (budget.max_depth() as u64, Limit::Depth);
        let ended = iterations.run(most, |index, bound| {
            if bound as usize > self.bound {
                if self.listing.wanted.is_one_length && self.listing.has_visited {
                    return Ok(Ending::Found(()));
                }
                self.listing.end_length(budget);
            }
            (self.bound, self.index) = (bound as usize, index);
            if self.targets[index].may_have_length(self.bound)
                && self.iterate(budget)? == Next::EndSearch
            {
                return Ok(Ending::Found(()));
            }
            self.listing.end_iteration();
            Ok(Ending::Raise((!self.targets[index].is_exhausted).then_some(bound + 1)))
        });
        ended.map(drop)
    }

    /// Searches the target at hand for solutions of just `bound` moves.
    fn iterate(&mut self, budget: &mut Budget<'_>) -> Result<Next, Limit> {
        let (bound, index) = (self.bound, self.index);
        let mut iteration = Iteration::new((0..self.targets[index].starts.len).collect());
        let coverage = match self.targets[index].shortest {
            _ if !self.listing.wanted.is_list => Coverage::FirstShortest,
            Some(shortest) if shortest < bound => Coverage::EveryLength,
            _ => Coverage::EveryShortest,
        };
        loop {
            self.prepare(coverage, budget)?;
            if self.targets[index].is_out_of_reach(bound) {
                self.targets[index].is_exhausted = true;
                return Ok(Next::EndIteration);
            }
            let (generated, listed) = (budget.stats().generated, self.listing.bytes);
            let next = self.run_leg(&mut iteration, coverage, budget);
            let work = budget.stats().generated - generated;
            let target = &mut self.targets[index];
            target.table.table.account.add(work);
            let (last_bound, last_work) = target.last_iteration;
            target.last_iteration = (bound, work + if last_bound == bound { last_work } else { 0 });
            let has_found = self.listing.last.is_some();
            target.shortest = target.shortest.or(has_found.then_some(bound));
            let ending = next?;
            budget.reserve_bytes(self.listing.bytes - listed)?;
            match ending {
                Ending::Found(Next::Resume) => {}
                Ending::Found(next) => return Ok(next),
                Ending::Raise(next_bound) => {
                    // With no state left for later, the starts reach nothing that has not been seen.
                    target.is_exhausted = !has_found && next_bound.is_none();
                    return Ok(Next::EndIteration);
                }
            }
            // Threads that a limit has stopped may have left out an earlier solution.
            budget.poll()?;
        }
    }

    /// Grows the automaton and the table of the target at hand, as far as the work has earned.
    fn prepare(&mut self, coverage: Coverage, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let shares = self.targets.len();
        let Target { table, workers, last_iteration: (last_bound, last_work), .. } =
            &mut self.targets[self.index];
        table.update_sequences(coverage, budget)?;
        if !self.may_grow {
            return Ok(());
        }
        let branching = table.sequences(coverage).branching();
        let forecast = match self.bound - *last_bound {
            0 => 0.0,
            1 => *last_work as f64 * branching * EXPECTED_SHARE,
            _ => *last_work as f64 * branching * branching * EXPECTED_SHARE,
        };
        // The other tables need room to grow too.
        let others = budget.allot(1, budget.bytes_left() / shares * (shares - 1));
        let grown = table.grow(self.bound, (forecast, branching), workers, budget);
        budget.take_back(&others);
        grown
    }

    /// Searches on from the last solution, and leaves nothing reserved.
    fn run_leg(
        &mut self,
        iteration: &mut Iteration,
        coverage: Coverage,
        budget: &mut Budget<'_>,
    ) -> Result<Ending<Next>, Limit> {
        let Self { ref targets, ref mut listing, bound, index, .. } = *self;
        let Target { table, starts, workers, shortest, .. } = &targets[index];
        // Helpers share half of the free memory.
        let bytes = budget.bytes_left() / 2;
        let threads = bytes / least_thread_bytes(&table.puzzle, bound);
        let workers = &Workers::new(threads.clamp(1, workers.threads()));
        let after = listing.last.clone();
        let slack = shortest.map_or(0, |shortest| bound - shortest);
        let context = IterationContext {
            puzzle: &table.puzzle,
            layers: &table.table.layers,
            sequences: table.sequences(coverage),
            starts,
            bytes,
            list: listing.wanted.is_list.then_some(ListContext { after: after.as_ref(), slack }),
        };
        let new_search =
            &|| Box::new(BoundedDfs::new(PrunedDfs::new(context))) as Box<dyn SubtreeSearch>;
        iteration.run(
            bound as u64,
            new_search,
            workers,
            budget,
            |route, may_have_shared, budget| {
                Ok(match listing.offer(route, (targets, index), budget)? {
                    Next::GoOn => may_have_shared.then_some(Next::Resume),
                    next => Some(next),
                })
            },
        )
    }
}
