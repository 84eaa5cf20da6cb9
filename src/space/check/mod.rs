//! A test kit for users' own spaces.

mod dominance;
mod hooks;

use crate::engine::eq_check::is_hashed_whole;
use crate::engine::impl_debug;
use crate::space::Reversed;
use crate::space::heuristic::Heuristic;
use crate::space::promises::{least_cost, unmatched_end, unmatched_move};
use crate::space::reachable::reachable;
use crate::space::symmetry::{
    Unmerged, canonical, into_canonical, may_visit_every_rank, moves_from,
};
use crate::{Predecessors, Ranking, SearchSpace};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::fmt::{self, Debug};

/// `rules_out` and `may_follow` are tried from this many states to all that they reach.
const SOURCES: usize = 16;

type Neighbours<S> = Vec<(<S as SearchSpace>::Move, <S as SearchSpace>::State)>;
type GoalTest<'a, State> = Box<dyn Fn(&State) -> bool + 'a>;

/// The moves of a space with [`Predecessors`], as seen from their ends.
struct Backward<S: SearchSpace> {
    list: fn(&S, &S::State) -> Neighbours<S>,
    /// The cost that a backward search pays to go from the first state to the second.
    cost: fn(&S, &S::State, &S::State) -> Option<u64>,
}

/// A test that a space keeps the contracts of its traits, on the states nearest to some starts.
///
/// It checks that `successors` repeats its moves, in any order, that equal states have the same
/// moves, that ranks round-trip, and that
/// `rules_out`, `is_reversible`, `has_unit_costs`, `canonical_form`, `successors_where` and
/// `may_follow` are right; on request, also predecessors, goals, dominance, and a heuristic with its
/// hooks. It covers only those states, and tests `rules_out` and `may_follow` from a few of them.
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
    predecessors: Option<Backward<S>>,
    goals: Vec<S::State>,
    goal_test: Option<GoalTest<'a, S::State>>,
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
    /// Returns the name of the trait method at fault, such as `"predecessors"`. For a fault in the
    /// goals it is `"goals"` or `"goal_test"`.
    pub fn method(&self) -> &str {
        self.method
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Either of the two may be at fault.
        let other = if self.method == "canonical_form" { " or `successors`" } else { "" };
        write!(f, "`{}`{other} is wrong: {}", self.method, self.evidence)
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
            goals: Vec::new(),
            goal_test: None,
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
        let cost = |space: &S, to: &_, from: &_| least_cost(Reversed(space), to, from);
        Self { predecessors: Some(Backward { list, cost }), ..self }
    }

    /// Checks also for a goal that no move emits, which a search can only call unreachable. It finds
    /// a wall in a reversible space, and a goal that has just the moves of another state, as when
    /// `successors` sorts the parts of a state and the goal is not sorted. It expands the goals.
    #[must_use]
    pub fn goals(self, goals: impl IntoIterator<Item = S::State>) -> Self {
        Self { goals: goals.into_iter().collect(), ..self }
    }

    /// Checks also that `is_goal` gives the same answer for each state and its
    /// [canonical form](SearchSpace::canonical_form).
    #[must_use]
    pub fn goal_test(self, is_goal: impl Fn(&S::State) -> bool + 'a) -> Self {
        Self { goal_test: Some(Box::new(is_goal)), ..self }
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
            if let Some((step, next)) = first_unpaired(&children, &successors(self.space, state)) {
                let evidence = format!("two calls for {state:?} differ, in {step:?} to {next:?}");
                return Err(Fault { method: "successors", evidence });
            }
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
                    self.check_equal(&states[to], next)?;
                    leaving[from].push((to, cost));
                    arriving[to].push((from, cost));
                }
            }
            moves.push(own_moves);
            for (step, previous) in self.arriving(state) {
                self.check_mirror(&previous, &step, state)?;
                self.check_rank(&previous)?;
            }
        }
        self.check_every_rank()?;
        self.goals.iter().try_for_each(|goal| self.check_goal(goal, &states))?;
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

    /// Checks that two equal states have the same moves.
    fn check_equal(&self, first: &S::State, second: &S::State) -> Result<(), Fault> {
        if is_hashed_whole(first) {
            return Ok(());
        }
        let moves = [first, second].map(|state| moves_from(self.space, state));
        let Some(end) = unmatched_end(&moves[0], &moves[1]) else { return Ok(()) };
        let evidence = format!(
            "it merges {first:?} with {second:?}, but their moves to {end:?} differ. Compare every \
             field that matters, and add a `dominance` rule to drop the worse state"
        );
        Err(Fault { method: "Eq", evidence })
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
        ensure!(
            self.goal_test.as_ref().is_none_or(|is_goal| is_goal(state) == is_goal(&class)),
            "goal_test",
            "it tells {state:?} from its canonical form {class:?}"
        );
        let arriving = |to: &S::State| {
            let with_cost =
                |(step, from): (_, S::State)| (from.clone(), space.cost(&from, &step, to));
            Vec::from_iter(self.arriving(to).into_iter().map(with_cost))
        };
        let unmatched = unmatched_move(space, [state, &class], |from| moves_from(space, from))
            .or_else(|| unmatched_move(space, [state, &class], arriving));
        let Some(other) = unmatched else { return Ok(()) };
        let evidence = format!(
            "{state:?} is merged with {class:?}, but their moves differ at the class of {other:?}. \
             Either they are not symmetric, or a move is forced or pruned by its place in the state"
        );
        Err(Fault { method: "canonical_form", evidence })
    }

    /// Checks that `goal` is not a state that moves only lead from.
    fn check_goal(&self, goal: &S::State, explored: &[S::State]) -> Result<(), Fault> {
        let (space, goal) = (self.space, &*canonical(self.space, goal));
        let neighbours = |state: &S::State| -> HashSet<_> {
            let children = successors(space, state).into_iter();
            children.map(|(_, next)| into_canonical(space, next)).filter(|it| it != state).collect()
        };
        let around = neighbours(goal);
        let leads_back = |next| least_cost(space, next, goal).is_some();
        let is_explored = explored.iter().any(|state| *canonical(space, state) == *goal);
        if is_explored || around.is_empty() || around.iter().any(leads_back) {
            return Ok(());
        }
        let twin = explored.iter().find(|state| neighbours(state) == around);
        let form = twin.map_or("another state".into(), |twin| format!("{twin:?}"));
        ensure!(
            twin.is_none() && !space.is_reversible(),
            "goals",
            "moves lead from {goal:?}, and none leads back. It may be a wall, or another form of \
             {form}. To merge symmetric states, give the space a `canonical_form`"
        );
        Ok(())
    }

    fn arriving(&self, state: &S::State) -> Neighbours<S> {
        self.predecessors.as_ref().map_or_else(Vec::new, |back| (back.list)(self.space, state))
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
            let is_undone = least_cost(Unmerged(self.space), to, from).is_some();
            ensure!(is_undone, "is_reversible", "no move undoes {step:?} from {from:?} to {to:?}");
        }
        self.check_mirror(from, step, to)?;
        Ok(cost)
    }

    /// Checks that a move is listed as often from one end as from the other.
    fn check_mirror(&self, from: &S::State, step: &S::Move, to: &S::State) -> Result<(), Fault> {
        let Some(back) = &self.predecessors else { return Ok(()) };
        let count = |moves: Neighbours<S>, end: &S::State| {
            moves.iter().filter(|(label, state)| label == step && state == end).count()
        };
        let forward = count(successors(self.space, from), to);
        let backward = count(self.arriving(to), from);
        ensure!(
            forward == backward,
            "predecessors",
            "of the move {step:?} from {from:?} to {to:?}, it lists {backward}, and `successors` \
             lists {forward}"
        );
        if let (Some(cost), Some(back)) =
            (least_cost(self.space, from, to), (back.cost)(self.space, to, from))
        {
            ensure!(
                cost == back,
                "predecessors",
                "the move from {from:?} to {to:?} costs {cost}, and {back} when it is made backwards"
            );
        }
        Ok(())
    }
}

fn successors<S: SearchSpace>(space: &S, state: &S::State) -> Neighbours<S> {
    let mut found = Vec::new();
    space.successors(state, |step, next| found.push((step, next)));
    found
}

/// Returns an item that one list has more often than the other.
fn first_unpaired<'t, T: PartialEq>(first: &'t [T], second: &'t [T]) -> Option<&'t T> {
    let count = |list: &[T], item: &T| list.iter().filter(|&other| other == item).count();
    // Most spaces keep one order, and that takes no search.
    let same = first.iter().zip(second).take_while(|(a, b)| a == b).count();
    let (first, second) = (&first[same..], &second[same..]);
    first.iter().chain(second).find(|item| count(first, item) != count(second, item))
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
