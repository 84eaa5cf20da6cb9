//! A test kit for users' own spaces.

mod dominance;
mod hooks;

use crate::engine::impl_debug;
use crate::space::heuristic::Heuristic;
use crate::space::reachable::reachable;
use crate::space::symmetry::{
    Unmerged, canonical, may_visit_every_rank, moves_from, unmatched_move,
};
use crate::{Predecessors, Ranking, SearchSpace};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::fmt::{self, Debug};

/// `rules_out` and `may_follow` are tried from this many states to all that they reach.
const SOURCES: usize = 16;

type Neighbours<S> = Vec<(<S as SearchSpace>::Move, <S as SearchSpace>::State)>;
type GoalTest<'a, State> = Box<dyn Fn(&State) -> bool + 'a>;
type ListNeighbours<S> = fn(&S, &<S as SearchSpace>::State) -> Neighbours<S>;

/// A test that a space keeps the contracts of its traits, on the states nearest to some starts.
///
/// It checks that `successors` repeats itself, that ranks are in range and round-trip, and that
/// `rules_out`, `is_reversible`, `has_unit_costs`, `canonical_form`, `successors_where` and
/// `may_follow` are right; on request, also predecessors, dominance, and a heuristic with its hooks.
/// It covers only those states, and tests `rules_out` and `may_follow` from a few of them.
///
/// ```
/// use searchspace::{SpaceCheck, from_fn};
///
/// let clock = from_fn(|&hour: &u8| [(hour + 1) % 12]).with_predecessors(|&hour| [(hour + 11) % 12]);
/// SpaceCheck::new(&clock, [0]).predecessors().heuristic(&|&hour: &u8| 11 - u64::from(hour), [11]).run()?;
/// # Ok::<(), searchspace::Fault>(())
/// ```
pub struct SpaceCheck<'a, S: SearchSpace> {
    space: &'a S,
    starts: Vec<S::State>,
    max_states: usize,
    predecessors: Option<ListNeighbours<S>>,
    heuristics: Vec<(&'a dyn Heuristic<S>, Vec<S::State>)>,
    /// The goal test against which the dominance rule is checked.
    dominance: Option<GoalTest<'a, S::State>>,
}

/// A broken contract that a [`SpaceCheck`] has found. It displays the method at fault and the
/// states that show it.
///
/// ```
/// use searchspace::{SpaceCheck, from_fn};
///
/// let one_way = from_fn(|&hour: &u8| [(hour + 1) % 12]).undirected();
/// let fault = SpaceCheck::new(&one_way, [0]).run().unwrap_err();
/// assert_eq!(fault.to_string(), "`is_reversible` is wrong: no move undoes () from 0 to 1");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "violation")]
pub struct Fault {
    method: &'static str,
    evidence: String,
}

impl Fault {
    /// Returns the name of the trait method at fault, such as `"predecessors"`.
    pub fn method(&self) -> &str {
        self.method
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is wrong: {}", self.method, self.evidence)
    }
}

impl std::error::Error for Fault {}

macro_rules! ensure {
    ($holds:expr, $method:literal, $($evidence:tt)*) => {
        if !$holds {
            return Err(Fault { method: $method, evidence: format!($($evidence)*) });
        }
    };
}
use ensure;

/// For each state, `(state at the other end, cost)` of its moves.
type AdjacencyLists = Vec<Vec<(usize, u64)>>;

impl<'a, S: SearchSpace<State: Debug, Move: Debug + PartialEq>> SpaceCheck<'a, S> {
    /// Creates a check of the 10,000 states nearest to `starts`.
    pub fn new(space: &'a S, starts: impl IntoIterator<Item = S::State>) -> Self {
        Self {
            space,
            starts: starts.into_iter().collect(),
            max_states: 10_000,
            predecessors: None,
            heuristics: Vec::new(),
            dominance: None,
        }
    }

    /// Explores up to this many states.
    #[must_use]
    pub fn max_states(self, max_states: usize) -> Self {
        Self { max_states, ..self }
    }

    /// Checks also that predecessors mirror successors, move for move.
    #[must_use]
    pub fn predecessors(self) -> Self
    where
        S: Predecessors,
    {
        // Not through `Reversed`, which may give other labels.
        let list = |space: &S, state: &S::State| {
            let mut found = Vec::new();
            space.predecessors(state, |step, previous| found.push((step, previous)));
            found
        };
        Self { predecessors: Some(list), ..self }
    }

    /// Checks also that `heuristic` never exceeds the cost to the nearest of `goals`. It is a fault
    /// if `estimate_after` or `estimate_all` differs from `estimate`, and if no goal is among the
    /// states explored, as nothing would be checked.
    #[must_use]
    pub fn heuristic(
        mut self,
        heuristic: &'a impl Heuristic<S>,
        goals: impl IntoIterator<Item = S::State>,
    ) -> Self {
        self.heuristics.push((heuristic, goals.into_iter().collect()));
        self
    }

    /// Checks also that the space's [`Dominance`](crate::Dominance) rule keeps its promise for the
    /// goals that pass `is_goal`. It is a fault if no goal is among the states explored, so use a
    /// small instance.
    #[must_use]
    pub fn dominance(self, is_goal: impl Fn(&S::State) -> bool + 'a) -> Self {
        Self { dominance: Some(Box::new(is_goal)), ..self }
    }

    /// Runs the checks.
    ///
    /// # Errors
    /// The first fault found.
    pub fn run(&self) -> Result<(), Fault> {
        let states: Vec<_> = reachable(&Unmerged(self.space), self.starts.clone())
            .take(self.max_states)
            .map(|(state, _)| state)
            .collect();
        let numbers: HashMap<_, _> = states.iter().zip(0..).collect();
        let mut leaving: AdjacencyLists = vec![Vec::new(); states.len()];
        let mut arriving = leaving.clone();
        let mut moves = Vec::new();
        for (from, state) in states.iter().enumerate() {
            self.check_rank(state)?;
            self.check_class(state)?;
            let children = successors(self.space, state);
            ensure!(
                children == successors(self.space, state),
                "successors",
                "two calls for {state:?} differ"
            );
            hooks::check_filter(self.space, state, &children)?;
            for (heuristic, _) in &self.heuristics {
                hooks::check_estimates(*heuristic, state, &children)?;
            }
            let mut own_moves = Vec::new();
            for (step, next) in &children {
                let cost = self.check_move(state, step, next)?;
                let to = numbers.get(next).copied();
                own_moves.push(hooks::KnownMove { step: step.clone(), to, cost });
                if let Some(to) = to {
                    leaving[from].push((to, cost));
                    arriving[to].push((from, cost));
                }
            }
            moves.push(own_moves);
            for (step, previous) in
                self.predecessors.map_or_else(Vec::new, |list| list(self.space, state))
            {
                self.check_mirror(&previous, &step, state)?;
                self.check_rank(&previous)?;
            }
        }
        self.check_every_rank()?;
        for from in (0..states.len()).step_by(states.len().div_ceil(SOURCES).max(1)) {
            let start = &states[from];
            for (goal, _) in least_costs(&leaving, [from]).map(|(to, cost)| (&states[to], cost)) {
                let class = &*canonical(self.space, goal);
                ensure!(
                    !self.space.rules_out(start, goal) && !self.space.rules_out(start, class),
                    "rules_out",
                    "{start:?} does reach {goal:?}"
                );
            }
            hooks::check_move_rules(self.space, &states, &moves, from)?;
        }
        if let Some(is_goal) = &self.dominance {
            let starts = self.starts.iter().filter_map(|start| numbers.get(start).copied());
            let starts = Vec::from_iter(starts);
            dominance::check_dominance(self.space, &states, &moves, &starts, is_goal)?;
        }
        for (heuristic, goals) in &self.heuristics {
            let class = |state| canonical(self.space, state).clone();
            let goals: HashSet<_> = goals.iter().map(class).collect();
            let is_goal = |&number: &usize| goals.contains(&class(&states[number]));
            let goals: Vec<_> = (0..states.len()).filter(is_goal).collect();
            ensure!(
                !goals.is_empty(),
                "heuristic",
                "no goal is among the {} states explored, so nothing is checked",
                states.len()
            );
            for (state, cost) in
                least_costs(&arriving, goals).map(|(from, cost)| (&states[from], cost))
            {
                let estimate = heuristic.estimate(state);
                ensure!(
                    estimate <= cost,
                    "estimate",
                    "it is {estimate} for {state:?}, which reaches a goal at cost {cost}"
                );
            }
        }
        Ok(())
    }

    /// Checks that `state` has the moves of its canonical form, and that this is its own form.
    fn check_class(&self, state: &S::State) -> Result<(), Fault> {
        let space = self.space;
        let Some(form) = space.canonical_form() else { return Ok(()) };
        let class = form(state);
        let again = form(&class);
        ensure!(
            again == class,
            "canonical_form",
            "it takes {state:?} to {class:?}, and that to {again:?}"
        );
        let arriving = |to: &S::State| {
            let moves = self.predecessors.map_or_else(Vec::new, |list| list(space, to));
            Vec::from_iter(
                moves.into_iter().map(|(step, from)| (from.clone(), space.cost(&from, &step, to))),
            )
        };
        let unmatched = unmatched_move(space, [state, &class], |from| moves_from(space, from))
            .or_else(|| unmatched_move(space, [state, &class], arriving));
        let Some(other) = unmatched else { return Ok(()) };
        let evidence = format!(
            "it merges {state:?} with {class:?}, but their moves differ: at the class of {other:?}"
        );
        Err(Fault { method: "canonical_form", evidence })
    }

    fn check_rank(&self, state: &S::State) -> Result<(), Fault> {
        let Some(ranking) = self.space.ranking() else { return Ok(()) };
        let state = &*canonical(self.space, state);
        let (rank, count) = (ranking.rank(state), ranking.count());
        ensure!(
            rank < count,
            "rank",
            "it is {rank} for {state:?}, which is not below the count {count}"
        );
        let back = ranking.unrank(rank);
        ensure!(back == *state, "unrank", "{state:?} has rank {rank}, which gives {back:?}");
        Ok(())
    }

    /// Tries numbers from all over the range, since those of the states explored prove nothing.
    fn check_every_rank(&self) -> Result<(), Fault> {
        let Some(ranking) = self.space.ranking().filter(|_| may_visit_every_rank(self.space))
        else {
            return Ok(());
        };
        // An odd step, lest all the numbers tried share their low digits.
        let step = (ranking.count() / self.max_states.max(1) as u64) | 1;
        for rank in (0..ranking.count().div_ceil(step)).take(self.max_states).map(|n| n * step) {
            let state = ranking.unrank(rank);
            let back = ranking.rank(&state);
            ensure!(back == rank, "uses_every_rank", "{rank} gives {state:?}, of rank {back}");
            for (step, next) in successors(self.space, &state) {
                self.check_move(&state, &step, &next)?;
                self.check_rank(&next)?;
            }
        }
        Ok(())
    }

    /// Checks one move, and returns its cost.
    fn check_move(&self, from: &S::State, step: &S::Move, to: &S::State) -> Result<u64, Fault> {
        let cost = self.space.cost(from, step, to);
        ensure!(
            cost == 1 || !self.space.has_unit_costs(),
            "has_unit_costs",
            "{step:?} from {from:?} costs {cost}"
        );
        if self.space.is_reversible() {
            let is_undone = successors(self.space, to).iter().any(|(_, back)| back == from);
            ensure!(is_undone, "is_reversible", "no move undoes {step:?} from {from:?} to {to:?}");
        }
        self.check_mirror(from, step, to)?;
        Ok(cost)
    }

    /// Checks that a move is listed as often from one end as from the other.
    fn check_mirror(&self, from: &S::State, step: &S::Move, to: &S::State) -> Result<(), Fault> {
        let Some(predecessors) = self.predecessors else { return Ok(()) };
        let count = |moves: Neighbours<S>, end: &S::State| {
            moves.iter().filter(|(label, state)| label == step && state == end).count()
        };
        let forward = count(successors(self.space, from), to);
        let backward = count(predecessors(self.space, to), from);
        ensure!(
            forward == backward,
            "predecessors",
            "of the move {step:?} from {from:?} to {to:?}, it lists {backward}, and `successors` \
             lists {forward}"
        );
        Ok(())
    }
}

fn successors<S: SearchSpace>(space: &S, state: &S::State) -> Neighbours<S> {
    let mut found = Vec::new();
    space.successors(state, |step, next| found.push((step, next)));
    found
}

/// Yields each state that `sources` reach, with the least cost, by none of the searchers' code.
fn least_costs(
    edges: &AdjacencyLists,
    sources: impl IntoIterator<Item = usize>,
) -> impl Iterator<Item = (usize, u64)> {
    let mut waiting: BinaryHeap<_> =
        sources.into_iter().map(|source| Reverse((0u64, source))).collect();
    let mut is_done = vec![false; edges.len()];
    std::iter::from_fn(move || {
        loop {
            let Reverse((cost, state)) = waiting.pop()?;
            if !std::mem::replace(&mut is_done[state], true) {
                let reach = |&(next, step): &_| Reverse((cost.saturating_add(step), next));
                waiting.extend(edges[state].iter().map(reach));
                return Some((state, cost));
            }
        }
    })
}

impl_debug!([S: SearchSpace<State: Debug>] SpaceCheck<'_, S>: starts, max_states);
