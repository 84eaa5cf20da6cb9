//! `minimize` and `maximize`, and the builder that they return.

use super::closures::{Closures, Directed};
use super::dive::Dive;
use super::layer::Crew;
use super::model::{Ends, Floor, Model, PlanOf, Stop};
use super::search::{Host, Search};
use super::widening::prove;
use super::{Optimum, Plan, Verdict};
use crate::engine::best_first::{Cost, SearchError};
use crate::engine::budget::{Budget, RunOptions, run_option_methods};
use crate::engine::impl_debug;
use crate::engine::workers::Workers;
use crate::space::dominance::NoDominance;
use crate::{Dominance, Limit};
use std::hash::Hash;

/// Prepares a search for the plan of least cost. [`run`](Optimizer::run) carries it out.
///
/// - `start` is the state to plan from.
/// - `moves` lists a state's moves, as `(label, next state, cost)`. A [`Cost`] is an integer, a float,
///   a tuple or a type of your own, and here it may be negative.
/// - `end` gives the cost of ending the plan in a state, or `None` if it cannot end there. A plan may
///   also go on from such a state, so `moves` is called for it too.
///
/// ```
/// use searchspace::minimize;
/// use searchspace::plans::Verdict;
///
/// // Pay 6 with the fewest coins. A state is the sum that is left.
/// let coins = |&left: &u32| [1, 3, 4].into_iter().filter_map(move |coin| Some((coin, left.checked_sub(coin)?, 1)));
/// let optimum = minimize(6, coins, |&left| (left == 0).then_some(0)).run()?;
/// let Verdict::Optimal(plan) = optimum.verdict else { panic!("no limit was set") };
/// assert_eq!((plan.value, plan.moves), (2, vec![3, 3]));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
#[doc(alias = "minimise", alias = "branch and bound", alias = "dynamic programming")]
#[must_use = "call `run` to search"]
pub fn minimize<'a, State, Move, C, I, F, E>(
    start: State,
    moves: F,
    end: E,
) -> Optimizer<'a, State, C, F, E, false>
where
    F: Fn(&State) -> I,
    I: IntoIterator<Item = (Move, State, C)>,
    E: Fn(&State) -> Option<C>,
{
    Optimizer::new(start, moves, end)
}

/// Prepares a search for the plan of greatest gain. [`run`](Optimizer::run) carries it out.
///
/// - `start` is the state to plan from.
/// - `moves` lists a state's moves, as `(label, next state, gain)`. A gain has any [`Cost`] type, and
///   may be negative.
/// - `end` gives the gain of ending the plan in a state, or `None` if it cannot end there. A plan may
///   also go on from such a state, so `moves` is called for it too.
///
/// ```
/// // A knapsack. A state is the first item that may still be taken, and the room that is left.
/// let items = [(5, 10), (4, 40), (6, 30), (3, 50)];
/// let take = |&(first, room): &(usize, u32)| {
///     let fitting = (first..items.len()).filter(move |&item| items[item].0 <= room);
///     fitting.map(move |item| (item, (item + 1, room - items[item].0), items[item].1))
/// };
/// let optimum = searchspace::maximize((0, 10), take, |_| Some(0))
///     .bound(|&(first, _)| items[first..].iter().map(|item| item.1).sum::<u32>())
///     .dominance(|&(first, _)| first, |a, b| a.1 >= b.1)
///     .run()?;
/// assert_eq!((optimum.plan().unwrap().moves.as_slice(), optimum.bound), (&[1, 3][..], Some(90)));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
#[doc(alias = "maximise", alias = "longest path")]
#[must_use = "call `run` to search"]
pub fn maximize<'a, State, Move, C, I, F, E>(
    start: State,
    moves: F,
    end: E,
) -> Optimizer<'a, State, C, F, E, true>
where
    F: Fn(&State) -> I,
    I: IntoIterator<Item = (Move, State, C)>,
    E: Fn(&State) -> Option<C>,
{
    Optimizer::new(start, moves, end)
}

/// A search for the best plan, from [`minimize`] or [`maximize`].
///
/// It runs beams of growing width, as [`AnytimeBeam`](crate::AnytimeBeam) does, so it has a first plan
/// soon. If it has no dominance rule and the beams meet few states twice, it does most of its work
/// depth-first, in very little memory. It ends on any finite space, and gives the same plan on every
/// run unless a limit stops it, or the order of the moves changes.
///
/// Sums of floats are rounded, so a plan is then the best up to that rounding. A move of infinite
/// cost, or of infinite loss, counts as no move. [`Limits::cost`](crate::Limits::cost) cannot hold a
/// value of every type, so it ends the search at once.
pub struct Optimizer<
    'a,
    State,
    C,
    F,
    E,
    const MAXIMIZES: bool,
    B = fn(&State) -> C,
    D = NoDominance,
> {
    start: State,
    model: Closures<State, C, F, E, B, D, MAXIMIZES>,
    options: RunOptions<'a>,
}

impl_debug!([State, C, F, E, const MAXIMIZES: bool, B, D] Optimizer<'_, State, C, F, E, MAXIMIZES, B, D>: options);

impl<'a, State, C, F, E, const MAXIMIZES: bool, B, D>
    Optimizer<'a, State, C, F, E, MAXIMIZES, B, D>
{
    fn new(start: State, moves: F, end: E) -> Self {
        let (errors, marker, options) = Default::default();
        let model = Closures { moves, end, bound: None, dominance: None, errors, marker };
        Self { start, model, options }
    }

    /// Prunes by a bound on the rest of a plan from a state, the value of its end included. It must
    /// never be worse than the truth: at most the cost, or at least the gain. The nearer it is, the
    /// sooner comes the proof. The beams also prefer the states for which it promises most.
    ///
    /// The worst value of the type marks a dead end, as `u64::MAX` or infinity does for a cost. That
    /// does not hold for zero, or for types of one or two bytes.
    ///
    /// Without a bound, only unsigned costs allow any pruning. If costs of another type are never
    /// negative, say so with a bound of zero.
    #[must_use]
    pub fn bound<G: Fn(&State) -> C>(
        self,
        bound: G,
    ) -> Optimizer<'a, State, C, F, E, MAXIMIZES, G, D> {
        let Closures { moves, end, dominance, errors, marker, .. } = self.model;
        let model = Closures { moves, end, bound: Some(bound), dominance, errors, marker };
        Optimizer { start: self.start, model, options: self.options }
    }

    /// Drops a state `b` once a state `a` with the same `key` has been reached with a value that is
    /// no worse, if `is_as_good(a, b)`. [`Dominance`] says what that promises.
    #[must_use]
    pub fn dominance<Key, KeyOf, AsGood>(
        self,
        key: KeyOf,
        is_as_good: AsGood,
    ) -> Optimizer<'a, State, C, F, E, MAXIMIZES, B, (KeyOf, AsGood)>
    where
        Key: Eq + Hash,
        KeyOf: Fn(&State) -> Key,
        AsGood: Fn(&State, &State) -> bool,
    {
        let Closures { moves, end, bound, errors, marker, .. } = self.model;
        let model =
            Closures { moves, end, bound, dominance: Some((key, is_as_good)), errors, marker };
        Optimizer { start: self.start, model, options: self.options }
    }

    run_option_methods!('a);

    /// Shares the work among this many threads, up to 256. 0 means one for each core. Call it after
    /// the other settings.
    pub fn threads(self, threads: usize) -> ThreadedOptimizer<Self> {
        ThreadedOptimizer { optimizer: self, threads }
    }
}

impl<State, Move, C, I, F, E, const MAXIMIZES: bool, B, D>
    Optimizer<'_, State, C, F, E, MAXIMIZES, B, D>
where
    State: Clone + Eq + Hash,
    Move: Clone,
    C: Cost,
    I: IntoIterator<Item = (Move, State, C)>,
    F: Fn(&State) -> I,
    E: Fn(&State) -> Option<C>,
    B: Fn(&State) -> C,
    D: Dominance<State>,
{
    /// Searches until the best plan is proved, or a limit is reached.
    ///
    /// # Errors
    /// If a value is NaN, if a sum [overflows](SearchError::Overflow), or if the search meets a
    /// [cycle that gains](SearchError::GainfulCycle).
    ///
    /// # Panics
    /// If the moves depend on a field that `Eq` ignores, and the search sees that in the plan, or in
    /// the sample of merged states that it tests. Use [`dominance`](Self::dominance) instead.
    pub fn run(self) -> Result<Optimum<State, Move, C>, SearchError> {
        self.solve(&self.model, None, Dive::new(), None)
    }

    /// Searches as [`run`](Self::run) does, and calls `on_improved` with each plan that is better
    /// than all before, and with the [bound](Optimum::bound) so far.
    ///
    /// # Errors
    /// Those of `run`.
    pub fn run_with(
        self,
        mut on_improved: impl FnMut(&Plan<State, Move, C>, Option<C>),
    ) -> Result<Optimum<State, Move, C>, SearchError> {
        self.solve(&self.model, None, Dive::new(), Some(&mut on_improved))
    }

    fn solve<M: Ends<State = State, Move = Move, Cost = Directed<C, MAXIMIZES>>>(
        &self,
        model: &M,
        crew: Option<Crew<'_, M>>,
        mut dive: Dive<M>,
        on_improved: Option<&mut OnImproved<'_, State, Move, C>>,
    ) -> Result<Optimum<State, Move, C>, SearchError> {
        let budget = &mut Budget::new(&self.options);
        let (starts, host) = (std::slice::from_ref(&self.start), Caller { model, on_improved });
        let mut search = Search::new(model, starts, crew, host, budget);
        let accepted = budget.require_unit_costs(false).map_err(Stop::from);
        let result = accepted.and_then(|()| prove(&mut search, &mut dive, budget));
        model.check()?;
        let has_set_aside = model.has_set_aside();
        if result.is_ok() {
            search.check_merges(budget);
        }
        let plan =
            search.plan.map(|Plan { states, moves, value }| Plan { states, moves, value: value.0 });
        let verdict = match (result, plan) {
            (Err(Stop::Error(error)), _) => return Err(error),
            (Err(Stop::Declined), _) => unreachable!("a dive never declines a beam"),
            (Ok(()), Some(plan)) => Verdict::Optimal(plan),
            (Ok(()), None) if has_set_aside => return Err(SearchError::Overflow),
            (Ok(()), None) => Verdict::Infeasible,
            (Err(Stop::Limit(limit)), Some(plan)) => Verdict::Best(plan, limit),
            (Err(Stop::Limit(limit)), None) => Verdict::LimitReached(limit),
        };
        let bound = search.floor.value().map(|floor| floor.0);
        Ok(Optimum { verdict, bound, stats: budget.finish() })
    }
}

/// An [`Optimizer`] on several threads, from [`Optimizer::threads`]. The closures must be `Sync`, and
/// the states and values `Send + Sync`. It gives the plan and the counts of one thread.
#[derive(Debug)]
#[must_use = "call `run` to search"]
pub struct ThreadedOptimizer<O> {
    optimizer: O,
    threads: usize,
}

impl<State, Move, C, I, F, E, const MAXIMIZES: bool, B, D>
    ThreadedOptimizer<Optimizer<'_, State, C, F, E, MAXIMIZES, B, D>>
where
    State: Clone + Eq + Hash + Send + Sync,
    Move: Clone,
    C: Cost + Send + Sync,
    I: IntoIterator<Item = (Move, State, C)>,
    F: Fn(&State) -> I + Sync,
    E: Fn(&State) -> Option<C> + Sync,
    B: Fn(&State) -> C + Sync,
    D: Dominance<State> + Sync,
{
    /// Searches as [`Optimizer::run`] does.
    ///
    /// # Errors
    /// Those of `Optimizer::run`.
    pub fn run(self) -> Result<Optimum<State, Move, C>, SearchError> {
        self.run_with(|_, _| ())
    }

    /// Searches as [`Optimizer::run_with`] does. `on_improved` runs on the calling thread.
    ///
    /// # Errors
    /// Those of `Optimizer::run`.
    pub fn run_with(
        self,
        mut on_improved: impl FnMut(&Plan<State, Move, C>, Option<C>),
    ) -> Result<Optimum<State, Move, C>, SearchError> {
        let (optimizer, workers) = (&self.optimizer, Workers::new(self.threads));
        let crew = Some(Crew::new(&workers));
        optimizer.solve(&optimizer.model, crew, Dive::threaded(), Some(&mut on_improved))
    }
}

type OnImproved<'a, State, Move, C> = dyn FnMut(&Plan<State, Move, C>, Option<C>) + 'a;

/// Tests the ends of plans, and hands the better ones to the user's callback.
struct Caller<'a, 'b, 'c, M: Model, C> {
    model: &'a M,
    on_improved: Option<&'b mut OnImproved<'c, M::State, M::Move, C>>,
}

impl<M, C: Copy + PartialOrd, const MAXIMIZES: bool> Host<M> for Caller<'_, '_, '_, M, C>
where
    M: Ends<Cost = Directed<C, MAXIMIZES>, Move: Clone>,
{
    #[inline(always)]
    fn end(&mut self, state: &M::State, g: M::Cost, budget: &mut Budget<'_>) -> Option<M::Cost> {
        budget.count_goal_tests(1);
        self.model.end(state, g)
    }

    fn improved(&mut self, plan: &PlanOf<M>, floor: Floor<M::Cost>) -> Result<(), Limit> {
        if let Some(on_improved) = &mut self.on_improved {
            let plan = Plan {
                states: plan.states.clone(),
                moves: plan.moves.clone(),
                value: plan.value.0,
            };
            on_improved(&plan, floor.value().map(|floor| floor.0));
        }
        Ok(())
    }
}
