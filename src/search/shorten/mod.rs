//! Shortens a path by searching the states near it (Nakhost and Müller, "Action elimination and plan
//! neighborhood graph search", 2010).
//!
//! Each round collects a neighbourhood of the path, and takes the cheapest way through it. The first
//! has only the path's own states, which cuts loops and finds short cuts of one move. Then it grows.
//! A long path is also taken in windows, whose neighbourhoods reach further in the same memory.

mod neighbourhood;

use super::astar::emitted;
use super::driver::{Run, SearchResult, run_search, run_unpacked};
use crate::engine::budget::{Budget, HasBudget};
use crate::engine::eq_check::HIDDEN_FIELD;
use crate::engine::graph::Graph;
use crate::engine::path::Proved;
use crate::space::if_present;
use crate::{Error, Limit, Outcome, Path, Problem, Report, SearchSpace, Setback};
use neighbourhood::{Ends, Neighbourhood};
use std::time::Duration;

/// The states of the path in one window.
const WINDOW: usize = 96;
/// The states that a window shares with the one before.
const OVERLAP: usize = 24;
/// A window's neighbourhood has this many times the breadth of the whole path's.
const WINDOW_BREADTH: usize = 4;
/// With no time given, the first round runs only if its children take at most this many bytes.
const CHEAP_BYTES: usize = 1 << 27;

/// Tells whether an estimate calls a state a dead end.
pub(super) type DeadEndTest<'a, State> = &'a dyn Fn(&State) -> bool;

impl<S: SearchSpace> Problem<'_, S> {
    /// Makes a solution of this problem shorter, or cheaper if moves have costs. It works on any
    /// space, by searching ever more of the states near the path.
    ///
    /// It goes on until a [limit](Self::limits) stops it or no better path can exist, so set a time.
    /// The report then has the best path so far, which is never worse than `path`. That may join
    /// another start and goal, and [has the least cost](Path::has_least_cost) only if this is proved.
    /// Only if it passes the limit on depth or cost is the outcome [`Outcome::LimitReached`].
    ///
    /// ```
    /// use searchspace::{Path, Problem, from_fn};
    ///
    /// let space = from_fn(|&n: &u32| [n + 1, n * 2]);
    /// let counting = Path::from_states(&space, 1..=100)?;
    /// let report = Problem::new(&space, 1, 100).shorten(&counting)?;
    /// assert!(report.path().is_some_and(|path| path.len() == 8 && path.has_least_cost()));
    /// # Ok::<(), searchspace::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Setting`] unless `path` leads from a start to a goal, and [`Error::BrokenPath`] if it
    /// is not one of this space.
    #[doc(alias = "improve", alias = "optimize", alias = "smooth")]
    pub fn shorten(
        &self,
        path: &Path<S::State, S::Move>,
    ) -> Result<Report<S::State, S::Move>, Error> {
        if !self.starts().contains(path.start()) || !self.is_goal(path.end()) {
            return Err(Error::setting("the path", "from a start of the problem to a goal"));
        }
        // This also drops what was proved, perhaps of another problem.
        let path = Path::from_states(self.space, path.states().iter().cloned())?;
        Ok(self.shorten_for(path, Duration::MAX, None))
    }

    /// Shortens a solution by the first round, and then for up to `time`. It expands no dead end.
    pub(super) fn shorten_for(
        &self,
        path: Path<S::State, S::Move>,
        time: Duration,
        is_dead_end: Option<DeadEndTest<'_, S::State>>,
    ) -> Report<S::State, S::Move> {
        let forms = if_present(self.space.canonical_form(), |form| {
            Some(Vec::from_iter(path.states().iter().map(form)))
        });
        let states = forms.as_deref().unwrap_or(path.states());
        let has_unit_costs = self.space.has_unit_costs();
        let mut report = run_search!(self, states, run_unpacked, |run| {
            shorten(run, states, has_unit_costs, time, is_dead_end)
        });
        if let Outcome::Found(new) = &mut report.outcome {
            new.inherit_fewest_moves(&path);
        } else {
            let limits = self.get_limits();
            report.outcome = match path.cost().unwrap_or(u64::MAX) {
                _ if path.len() > limits.depth => Outcome::LimitReached(Limit::Depth),
                cost if cost > limits.cost => Outcome::LimitReached(Limit::Cost),
                _ => Outcome::Found(path),
            };
        }
        report
    }
}

/// Gives up if it has nothing to add to the path through `states`.
#[inline(never)]
fn shorten<G: Graph>(
    run: &mut Run<'_, G>,
    states: &[G::State],
    has_unit_costs: bool,
    time: Duration,
    is_dead_end: Option<DeadEndTest<'_, G::State>>,
) -> SearchResult<G> {
    let nothing = Ok(Outcome::GaveUp(Setback::DeadEnd));
    let (given, mut nodes) = (run.graph.nodes(states), Vec::new());
    if time.is_zero() && !is_cheap(run.graph, &given) {
        return nothing;
    }
    run.copy_path(given.iter(), &mut nodes)?;
    let score = Score { cost: 0, moves: 0 };
    let graph = run.graph;
    let is_dead_end = &|node: &_| is_dead_end.is_some_and(|test| graph.with_state(node, test));
    let mut search =
        Shortening { run, is_dead_end, has_unit_costs, nodes, score, is_cheapest: false };
    let first = search.measure(&given)?;
    search.score = first;
    // A limit only ends the rounds.
    if search.whole(1) == Ok(false) && !time.is_zero() {
        let _ = search.within_time(time, Shortening::rounds);
    }
    let Shortening { run, mut nodes, score, is_cheapest, .. } = search;
    if score == first && !is_cheapest {
        return nothing;
    }
    // A neighbourhood holds one of several equal states, which may differ in a field that `Eq` ignores.
    for index in (1..nodes.len()).filter(|_| !G::CAN_EXPAND_AHEAD) {
        let next = emitted(run.graph, &nodes[index - 1], &nodes[index]);
        nodes[index] = next.ok_or_else(|| run.budget.missing_move())?;
    }
    match run.found_nodes(nodes, Proved::least_cost(is_cheapest))? {
        Outcome::Found(path) if path.cost() != score.cost.try_into().ok() => {
            Err(run.budget.broken_promise(HIDDEN_FIELD))
        }
        outcome => Ok(outcome),
    }
}

fn is_cheap<G: Graph>(graph: &G, path: &[G::Node]) -> bool {
    let mut bytes = 0;
    graph.successors(&path[0], |child| bytes += size_of::<G::Node>() + graph.heap_bytes(&child));
    bytes <= CHEAP_BYTES / path.len()
}

/// The lower is the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    cost: u128,
    moves: usize,
}

struct Shortening<'r, 'a, G: Graph> {
    run: &'r mut Run<'a, G>,
    is_dead_end: &'r dyn Fn(&G::Node) -> bool,
    has_unit_costs: bool,
    /// The best path so far.
    nodes: Vec<G::Node>,
    score: Score,
    is_cheapest: bool,
}

impl<'a, G: Graph> HasBudget<'a> for Shortening<'_, 'a, G> {
    fn budget_mut(&mut self) -> &mut Budget<'a> {
        &mut self.run.budget
    }
}

impl<G: Graph> Shortening<'_, '_, G> {
    fn rounds(&mut self) -> Result<(), Limit> {
        let mut breadth: usize = 2;
        loop {
            let before = self.score.cost;
            if self.nodes.len() > 2 * WINDOW {
                self.windows(breadth.saturating_mul(WINDOW_BREADTH))?;
            }
            if self.whole(breadth)? {
                return Ok(());
            }
            // A path that has changed much has new neighbours, which are cheaper than further ones.
            if self.score.cost >= before - before / 16 {
                breadth = breadth.saturating_mul(2);
            }
        }
    }

    /// Searches `breadth` states for each of the path. Returns whether no more could be of use.
    fn whole(&mut self, breadth: usize) -> Result<bool, Limit> {
        let held = self.run.budget.bytes();
        let is_final = self.search_whole(breadth);
        self.run.budget.release(self.run.budget.bytes() - held);
        is_final
    }

    fn search_whole(&mut self, breadth: usize) -> Result<bool, Limit> {
        let mut near =
            Neighbourhood::new(self.run, &self.nodes, breadth, Ends::Problem, self.is_dead_end)?;
        let cheapest = near.cheapest_path(self.run)?;
        let max_depth = self.run.budget.max_depth();
        let is_too_deep = cheapest.as_ref().is_some_and(|nodes| nodes.len() - 1 > max_depth);
        let within_depth = match is_too_deep && !self.has_unit_costs {
            true => near.cheapest_within_depth(self.run)?,
            false => None,
        };
        let mut least_cost = u128::MAX;
        for nodes in [cheapest, within_depth].into_iter().flatten() {
            let score = self.measure(&nodes)?;
            least_cost = least_cost.min(score.cost);
            if self.adopts(score) {
                self.nodes = nodes;
            }
        }
        // If no move that was tried leaves the neighbourhood, this was a search of the whole space.
        self.is_cheapest = !near.has_exit && !near.has_dead_end && self.score.cost == least_cost;
        Ok(!near.has_exit)
    }

    /// Replaces each window of the path by the cheapest way through its neighbourhood.
    fn windows(&mut self, breadth: usize) -> Result<(), Limit> {
        let held = self.run.budget.bytes();
        self.run.budget.reserve_bytes(size_of_val(&self.nodes[..]))?;
        let mut done = Vec::with_capacity(self.nodes.len());
        let mut rest = std::mem::take(&mut self.nodes).into_iter();
        let (mut result, listed) = (Ok(()), self.run.budget.bytes());
        while result.is_ok() && rest.len() > 0 {
            let first = done.len().saturating_sub(OVERLAP);
            done.extend(rest.by_ref().take(WINDOW - OVERLAP));
            result = self.search_window(&mut done, first, breadth);
            self.run.budget.release(self.run.budget.bytes() - listed);
        }
        done.extend(rest);
        self.nodes = done;
        self.run.budget.release(listed - held);
        result
    }

    /// Searches near the nodes of `path` from `first` on.
    fn search_window(
        &mut self,
        path: &mut Vec<G::Node>,
        first: usize,
        breadth: usize,
    ) -> Result<(), Limit> {
        let mut near =
            Neighbourhood::new(self.run, &path[first..], breadth, Ends::Path, self.is_dead_end)?;
        let Some(nodes) = near.cheapest_path(self.run)? else { return Ok(()) };
        let (old, new) = (self.measure(&path[first..])?, self.measure(&nodes)?);
        let Score { cost, moves } = self.score;
        if self.adopts(Score {
            cost: cost - old.cost + new.cost,
            moves: moves - old.moves + new.moves,
        }) {
            path.truncate(first);
            path.extend(nodes);
        }
        Ok(())
    }

    /// Takes `score` as the best, if it is. A path within the depth limit beats any that is not.
    fn adopts(&mut self, score: Score) -> bool {
        let rank = |score: Score| (score.moves > self.run.budget.max_depth(), score);
        let is_better = rank(score) < rank(self.score);
        if is_better {
            self.score = score;
        }
        is_better
    }

    fn measure(&mut self, path: &[G::Node]) -> Result<Score, Limit> {
        let moves = path.len() - 1;
        if self.has_unit_costs {
            return Ok(Score { cost: moves as u128, moves });
        }
        let (Run { graph, budget, .. }, mut cost) = (&mut *self.run, 0);
        for pair in path.windows(2) {
            let mut tried = 0;
            let edge = graph.cheapest_edge(&pair[0], &pair[1], &mut tried);
            cost += u128::from(edge.ok_or_else(|| budget.missing_move())?.1);
            budget.tick(tried)?;
        }
        Ok(Score { cost, moves })
    }
}
