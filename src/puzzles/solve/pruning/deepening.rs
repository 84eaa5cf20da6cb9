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
use crate::engine::interface::{Budget, StopFlag, Workers};
use crate::search::deepening::{BoundedDfs, IterationStep, Iterations, ThreadPlan};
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
    let mut search = Deepening { targets, listing, bound: 1, index: 0, may_grow: true };
    let ended = budget.scope(|budget| search.run(budget));
    let is_outgrown = |target: &Target<'_>| target.table.table.grown_under > budget.max_bytes();
    if ended != Err(Limit::Memory) || !search.targets.iter().any(is_outgrown) {
        return ended;
    }
    // The layers were built under a higher limit. To drop them would lose that work.
    search.may_grow = false;
    budget.scope(|budget| search.run(budget))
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
    /// Goes on from where it stands.
    fn run(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let tables = || self.targets.iter().map(|target| &target.table);
        let layers: usize = tables().map(|it| it.table.bytes()).sum();
        let all: usize = tables().map(|it| it.bytes()).sum();
        budget.reserve_bytes(all - layers + self.listing.bytes)?;
        let counted = if self.may_grow { layers } else { layers.min(budget.bytes_left() / 2) };
        budget.reserve_bytes(counted)?;
        while self.targets.iter().any(|target| !target.is_exhausted) {
            if self.bound > budget.max_depth() {
                return Err(Limit::Depth);
            }
            while let Some(target) = self.targets.get(self.index) {
                if target.may_have_length(self.bound) && self.iterate(budget)? == Next::EndSearch {
                    return Ok(());
                }
                self.listing.end_iteration();
                self.index += 1;
            }
            if self.listing.wanted.is_one_length && self.listing.has_visited {
                break;
            }
            self.listing.end_length(budget);
            (self.bound, self.index) = (self.bound + 1, 0);
        }
        Ok(())
    }

    /// Searches the target at hand for solutions of just `bound` moves.
    fn iterate(&mut self, budget: &mut Budget<'_>) -> Result<Next, Limit> {
        let (bound, index) = (self.bound, self.index);
        let mut iterations = Iterations::new((0..self.targets[index].starts.len).collect());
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
            let next = self.run_leg(&mut iterations, coverage, budget);
            let work = budget.stats().generated - generated;
            let target = &mut self.targets[index];
            target.table.table.account.add(work);
            let (last_bound, last_work) = target.last_iteration;
            target.last_iteration = (bound, work + if last_bound == bound { last_work } else { 0 });
            let has_found = self.listing.last.is_some();
            target.shortest = target.shortest.or(has_found.then_some(bound));
            let next = next?;
            budget.reserve_bytes(self.listing.bytes - listed)?;
            if next != Next::Resume {
                // With no state left for later, the starts reach nothing that has not been seen.
                target.is_exhausted = !has_found && iterations.findings.next_bound.is_none();
                return Ok(next);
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
        iterations: &mut Iterations,
        coverage: Coverage,
        budget: &mut Budget<'_>,
    ) -> Result<Next, Limit> {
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
        let new_search = || BoundedDfs::new(PrunedDfs::new(context));
        let with_worker_search = &|_: &StopFlag, work: &mut dyn FnMut(&mut dyn SubtreeSearch)| {
            work(&mut new_search());
        };
        let plan = ThreadPlan { workers, with_worker_search, answer_goal_requests: None };
        let stats = *budget.stats();
        loop {
            let next = budget.scope(|budget| -> Result<_, Limit> {
                let mut search = new_search();
                iterations.begin(bound as u64, &mut search, budget);
                loop {
                    let next = match iterations.step(&mut search, Some(&plan), budget)? {
                        IterationStep::Found(route) => {
                            listing.offer(route, (targets, index), budget)?
                        }
                        IterationStep::NeedsFewerThreads => return Ok(None),
                        _ => Next::EndIteration,
                    };
                    if next != Next::GoOn {
                        return Ok(Some(next));
                    } else if iterations.may_have_shared() {
                        return Ok(Some(Next::Resume));
                    }
                }
            })?;
            match next {
                Some(next) => return Ok(next),
                None => budget.start_over(stats),
            }
        }
    }
}
