//! The question that a searcher answers.

use crate::engine::breadth_first::SyncTest;
use crate::engine::budget::{Budget, RunOptions, run_option_methods};
use crate::engine::interface::{Bytes, Family};
use crate::search::trace::recorder::{BeginTrace, begin_trace};
use crate::space::heuristic::Heuristic;
use crate::space::if_present;
use crate::space::promises::{SAMPLE_MOVES, check_symmetry};
use crate::space::symmetry::canonical;
use crate::{Limit, Limits, SearchSpace, Store};
use smallvec::SmallVec;
use std::collections::HashSet;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

/// A question to put to any [`Searcher`](crate::Searcher): a space, starts, goals and limits.
///
/// Its callbacks need not be `Send`, and so it is not. To search on several threads, share the
/// space and make a problem on each.
///
/// ```
/// use searchspace::{Bfs, Problem, Searcher, from_fn};
///
/// let space = from_fn(|&n: &u32| [n + 3]);
/// let length = |problem| Bfs::new().search(&problem).path().unwrap().len();
/// assert_eq!(length(Problem::new(&space, 0, 9)), 3);
/// assert_eq!(length(Problem::many(&space, [0, 1], [7, 9])), 2);
/// assert_eq!(length(Problem::until(&space, [0], |&n| n > 10)), 4);
/// ```
pub struct Problem<'a, S: SearchSpace> {
    pub(crate) space: &'a S,
    /// The starts and the goals are in canonical form.
    pub(crate) starts: States<S::State>,
    pub(crate) goal: Goal<'a, S::State>,
    /// If the space has such a form, the starts and then the goals as they were given.
    given: Vec<S::State>,
    /// The goal test again, if any thread may call it.
    pub(crate) sync_test: Option<Rc<SyncTest<'a, S::State>>>,
    pub(crate) store: Option<Store>,
    pub(crate) traced_states: Option<usize>,
    pub(crate) begin_trace: Option<BeginTrace<S>>,
    pub(crate) options: RunOptions<'a>,
}

#[derive(Clone)]
pub(crate) enum Goal<'a, State> {
    States(States<State>),
    Test(Rc<dyn Fn(&State) -> bool + 'a>),
}

/// A list that needs no allocation for one state. It compiles far faster than a `SmallVec`.
#[derive(Clone)]
pub(crate) enum States<State> {
    One(State),
    Many(Vec<State>),
}

impl<State> Deref for States<State> {
    type Target = [State];

    #[inline]
    fn deref(&self) -> &[State] {
        match self {
            Self::One(state) => std::slice::from_ref(state),
            Self::Many(states) => states,
        }
    }
}

/// Any iterator of states. It is a trait only to give a message of its own.
#[diagnostic::on_unimplemented(
    message = "expected a list of starts, each a `{State}`",
    label = "for one start, write `[start]`"
)]
pub trait ListOf<State> {
    fn into_vec(self) -> Vec<State>;
}

#[diagnostic::do_not_recommend]
impl<State, I: IntoIterator<Item = State>> ListOf<State> for I {
    fn into_vec(self) -> Vec<State> {
        Vec::from_iter(self)
    }
}

impl<'a, S: SearchSpace> Problem<'a, S> {
    /// Creates the problem of going from one start to one goal.
    pub fn new(space: &'a S, start: S::State, goal: S::State) -> Self {
        Self::with_goal(space, States::One(start), Goal::States(States::One(goal)))
    }

    /// Creates the problem of going from any of the starts to any of the goals.
    pub fn many(
        space: &'a S,
        starts: impl IntoIterator<Item = S::State>,
        goals: impl IntoIterator<Item = S::State>,
    ) -> Self {
        Self::with_goal(
            space,
            States::Many(Vec::from_iter(starts)),
            Goal::States(States::Many(Vec::from_iter(goals))),
        )
    }

    /// Creates the problem of going from any of the starts to any state that passes `is_goal`,
    /// which runs on the calling thread. `starts` is an array such as `[start]`, or any other
    /// `IntoIterator` of states.
    pub fn until(
        space: &'a S,
        starts: impl ListOf<S::State>,
        is_goal: impl Fn(&S::State) -> bool + 'a,
    ) -> Self {
        Self::with_goal(space, States::Many(starts.into_vec()), Goal::Test(Rc::new(is_goal)))
    }

    /// Creates a problem as [`until`](Self::until) does, with a test that is `Sync`. A searcher on
    /// several threads runs the test on all of them, which pays if it is slow.
    pub fn until_sync(
        space: &'a S,
        starts: impl ListOf<S::State>,
        is_goal: impl Fn(&S::State) -> bool + Sync + 'a,
    ) -> Self {
        let (starts, test) = (States::Many(starts.into_vec()), Rc::new(is_goal));
        Self { sync_test: Some(test.clone()), ..Self::with_goal(space, starts, Goal::Test(test)) }
    }

    #[inline]
    fn with_goal(space: &'a S, mut starts: States<S::State>, mut goal: Goal<'a, S::State>) -> Self {
        let given = if_present(space.canonical_form(), |form| {
            let mut given = Vec::new();
            let goals = if let Goal::States(goals) = &mut goal { Some(goals) } else { None };
            for states in [Some(&mut starts), goals].into_iter().flatten() {
                given.extend_from_slice(states);
                *states = States::Many(states.iter().map(&form).collect());
            }
            Some(given)
        });
        Self {
            space,
            starts,
            goal,
            given: given.unwrap_or_default(),
            sync_test: None,
            store: None,
            traced_states: None,
            begin_trace: None,
            options: RunOptions::default(),
        }
    }

    run_option_methods!('a);

    /// Chooses how the search stores the states that it has seen: by hash or by rank. The answer is
    /// the same. By default the search chooses, and changes to ranks when that is faster.
    ///
    /// A space with over 2³⁷ ranks (15 distinct signs) starts hashed regardless, and one without a
    /// ranking stays so. So do `IdaStar`, `Iddfs`, and `Dfs` under a depth limit.
    /// [`Stats::store`](crate::Stats::store) tells which was used.
    ///
    /// `AStar` and `Dijkstra` need four bytes a rank, and take up to 2³¹ ranks. Even if asked for
    /// ranks, they hash where the array would be too sparse or take too much of the memory.
    #[must_use]
    pub fn store(mut self, store: Store) -> Self {
        self.store = Some(store);
        self
    }

    /// Records a [`Trace`](crate::Trace) of the search, with up to `max_states` of the states found.
    #[must_use]
    pub fn traced(mut self, max_states: usize) -> Self {
        self.traced_states = Some(max_states);
        self.begin_trace = Some(begin_trace::<S>);
        self
    }

    /// The space to search.
    pub fn space(&self) -> &'a S {
        self.space
    }

    /// The states that a path may start from.
    pub fn starts(&self) -> &[S::State] {
        if self.given.is_empty() { &self.starts } else { &self.given[..self.starts.len()] }
    }

    /// The goals, in [canonical form](SearchSpace::canonical_form) if there is one, or `None` if
    /// they are given by a test.
    pub fn goals(&self) -> Option<&[S::State]> {
        match &self.goal {
            Goal::States(goals) => Some(goals),
            Goal::Test(_) => None,
        }
    }

    /// The same problem on a `space` that writes the states in another way. Neither space may have a
    /// canonical form.
    #[cfg(feature = "puzzles")]
    pub(crate) fn translated<'b, T: SearchSpace>(
        &'b self,
        space: &'b T,
        there: impl Fn(&S::State) -> T::State,
        back: &'b (impl Fn(&T::State) -> S::State + Sync),
        begin_trace: BeginTrace<T>,
    ) -> Problem<'b, T> {
        let all = |states: &[S::State]| match states {
            [state] => States::One(there(state)),
            _ => States::Many(states.iter().map(&there).collect()),
        };
        Problem {
            space,
            starts: all(&self.starts),
            goal: match &self.goal {
                Goal::States(goals) => Goal::States(all(goals)),
                Goal::Test(test) => Goal::Test(Rc::new(move |state| test(&back(state)))),
            },
            given: Vec::new(),
            sync_test: (self.sync_test.as_deref())
                .map(|test| Rc::new(move |state: &T::State| test(&back(state))) as _),
            store: self.store,
            traced_states: self.traced_states,
            begin_trace: Some(begin_trace),
            options: self.options.clone(),
        }
    }

    /// The goals as they were given. There are none if that was by a test.
    pub(crate) fn given_goals(&self) -> &[S::State] {
        if self.given.is_empty() {
            self.goals().unwrap_or(&[])
        } else {
            &self.given[self.starts.len()..]
        }
    }

    /// Whether `state` is a goal. This compares it with each goal in turn, so within a search use
    /// [`SearchRun::is_goal`](crate::SearchRun::is_goal).
    pub fn is_goal(&self, state: &S::State) -> bool {
        match &self.goal {
            Goal::States(goals) => goals.contains(&canonical(self.space, state)),
            Goal::Test(is_goal) => is_goal(state),
        }
    }

    /// The limits that [`limits`](Self::limits) has set, or the default ones.
    pub fn get_limits(&self) -> &Limits {
        &self.options.limits
    }

    /// Whether `heuristic` never overestimates here. One that tells symmetric states apart measures
    /// the way to one goal of a class, when another may be nearer. That is tested on the goals, the
    /// starts, and the children of the first start, which every search makes.
    pub(crate) fn admits(&self, heuristic: &impl Heuristic<S>) -> bool {
        let is_asymmetric = if_present(self.space.canonical_form(), |form| {
            let differs = |state: &_| heuristic.estimate(state) != heuristic.estimate(&form(state));
            let mut is_asymmetric = self.given.iter().any(differs);
            if let Some(start) = self.starts.first().filter(|&start| !self.is_goal(start)) {
                self.space.successors(start, |_, child| is_asymmetric |= differs(&child));
            }
            Some(is_asymmetric)
        });
        is_asymmetric != Some(true) && heuristic.is_admissible(self.space, self.goals())
    }

    /// Whether the space rules out every pair of a start and a goal.
    pub(crate) fn is_ruled_out(&self, budget: &mut Budget<'_>) -> Result<bool, Limit> {
        Ok(self.goals().is_some() && !has_solvable_start(self, budget)?)
    }

    /// The indexes of all starts from which some goal is not ruled out.
    pub(crate) fn solvable_starts(
        &self,
        budget: &mut Budget<'_>,
    ) -> Result<SmallVec<[usize; 1]>, Limit> {
        solvable_starts(self, usize::MAX, budget)
    }
}

/// The test of a canonical form. It needs the real states, which a `Run` cannot get from its graph.
pub(crate) trait ClassTest<State> {
    fn check(&self, is_expanded: &dyn Fn(&State) -> bool, budget: &Budget<'_>);
}

impl<S: SearchSpace> ClassTest<S::State> for Problem<'_, S> {
    fn check(&self, is_expanded: &dyn Fn(&S::State) -> bool, budget: &Budget<'_>) {
        let is_goal = &|state: &_| self.goals().is_none() && self.is_goal(state);
        let starts = self.starts().iter().take(SAMPLE_MOVES);
        let starts = Vec::from_iter(
            starts.filter(|start| is_expanded(&canonical(self.space, start))).cloned(),
        );
        check_symmetry(self.space, &starts, usize::MAX, [is_expanded, is_goal], budget);
    }
}

/// A problem's starts and goals, by their indexes, so that the work on them is compiled only once.
trait Ends {
    /// The number of starts, and that of goals unless they are given by a test.
    fn counts(&self) -> (usize, Option<usize>);
    /// What a built-in puzzle knows.
    fn family(&self) -> Option<&dyn Family>;
    fn start_cells(&self, start: usize) -> Option<&[u8]>;
    fn goal_cells(&self, goal: usize) -> Option<&[u8]>;
    fn rules_out(&self, start: usize, goal: usize) -> bool;
}

impl<S: SearchSpace> Ends for Problem<'_, S> {
    fn counts(&self) -> (usize, Option<usize>) {
        (self.starts.len(), self.goals().map(<[_]>::len))
    }
    fn family(&self) -> Option<&dyn Family> {
        Some(self.space.encoding()?.family)
    }
    fn start_cells(&self, start: usize) -> Option<&[u8]> {
        self.space.encoding()?.codec.cells(&self.starts()[start])
    }
    fn goal_cells(&self, goal: usize) -> Option<&[u8]> {
        self.space.encoding()?.codec.cells(&self.given_goals()[goal])
    }
    fn rules_out(&self, start: usize, goal: usize) -> bool {
        self.space.rules_out(&self.starts()[start], &self.given_goals()[goal])
    }
}

#[inline(never)]
fn has_solvable_start(ends: &dyn Ends, budget: &mut Budget<'_>) -> Result<bool, Limit> {
    Ok(!solvable_starts(ends, 1, budget)?.is_empty())
}

/// The indexes of the first `wanted` starts from which some goal is not ruled out.
fn solvable_starts(
    ends: &dyn Ends,
    wanted: usize,
    budget: &mut Budget<'_>,
) -> Result<SmallVec<[usize; 1]>, Limit> {
    let ((starts, goals), family) = (ends.counts(), ends.family());
    let Some(goals) = goals else {
        return Ok((0..starts).take(wanted).collect());
    };
    if family.is_some_and(|family| !family.analysis_fits(budget)) {
        return Ok((0..starts).take(wanted).collect());
    }
    // A built-in puzzle labels its components, so that no pair of its own states is tried.
    let mut components = HashSet::<Bytes>::new();
    let mut unlabelled = SmallVec::<[usize; 1]>::new();
    let has_many_pairs = starts.min(goals) > 1;
    let component = |cells: Option<&[u8]>| family?.component(cells?);
    let rules_out = |start, goal, budget: &mut Budget<'_>| {
        let by_family = family.and_then(|family| {
            let pair = (ends.start_cells(start)?, ends.goal_cells(goal)?);
            // Only depth-first searches want every start, and they cannot exhaust a puzzle.
            family.rules_out_within(pair, wanted > 1, budget)
        });
        by_family.unwrap_or_else(|| Ok(ends.rules_out(start, goal)))
    };
    for goal in 0..goals {
        budget.tick(goal.min(1))?;
        match has_many_pairs.then(|| component(ends.goal_cells(goal))).flatten() {
            Some(label) => _ = components.insert(label),
            None => unlabelled.push(goal),
        }
    }
    let mut solvable = SmallVec::new();
    // The first pair is free, so that a plain problem is settled even with no time left.
    let mut pair_work = 0;
    let mut is_open = |start, goals: &mut dyn Iterator<Item = usize>| {
        for goal in goals {
            budget.tick(std::mem::replace(&mut pair_work, 1))?;
            if !rules_out(start, goal, budget)? {
                return Ok(true);
            }
        }
        budget.tick(usize::from(has_many_pairs)).map(|()| false)
    };
    for start in 0..starts {
        let is_solvable = match has_many_pairs.then(|| component(ends.start_cells(start))).flatten()
        {
            Some(label) if components.contains(&label) => true,
            Some(_) => is_open(start, &mut unlabelled.iter().copied())?,
            None => is_open(start, &mut (0..goals))?,
        };
        if is_solvable {
            solvable.push(start);
            if solvable.len() == wanted {
                break;
            }
        }
    }
    Ok(solvable)
}

impl<S: SearchSpace> Clone for Problem<'_, S> {
    fn clone(&self) -> Self {
        Self {
            starts: self.starts.clone(),
            goal: self.goal.clone(),
            sync_test: self.sync_test.clone(),
            given: self.given.clone(),
            options: self.options.clone(),
            ..*self
        }
    }
}

impl<S: SearchSpace<State: fmt::Debug>> fmt::Debug for Problem<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Problem")
            .field("starts", &self.starts())
            .field("goals", &self.goals())
            .field("limits", &self.options)
            .finish_non_exhaustive()
    }
}
