use crate::meter::{Controls, Meter, control_methods};
use crate::{Limit, SearchSpace, Store};
use smallvec::{SmallVec, smallvec};
use std::{fmt, rc::Rc};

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
    pub(crate) starts: SmallVec<[S::State; 1]>,
    pub(crate) goal: Goal<'a, S::State>,
    pub(crate) store: Option<Store>,
    pub(crate) traced_states: Option<usize>,
    pub(crate) controls: Controls<'a>,
}

#[derive(Clone)]
pub(crate) enum Goal<'a, State> {
    States(SmallVec<[State; 1]>),
    Test(Rc<dyn Fn(&State) -> bool + 'a>),
}

impl<'a, S: SearchSpace> Problem<'a, S> {
    /// From one start to one goal.
    pub fn new(space: &'a S, start: S::State, goal: S::State) -> Self {
        Self::with_goal(space, smallvec![start], Goal::States(smallvec![goal]))
    }

    /// From any of the starts to any of the goals.
    pub fn many(
        space: &'a S,
        starts: impl IntoIterator<Item = S::State>,
        goals: impl IntoIterator<Item = S::State>,
    ) -> Self {
        Self::with_goal(
            space,
            starts.into_iter().collect(),
            Goal::States(goals.into_iter().collect()),
        )
    }

    /// From any of the starts to any state that passes `is_goal`, which runs on the calling thread.
    pub fn until(
        space: &'a S,
        starts: impl IntoIterator<Item = S::State>,
        is_goal: impl Fn(&S::State) -> bool + 'a,
    ) -> Self {
        Self::with_goal(space, starts.into_iter().collect(), Goal::Test(Rc::new(is_goal)))
    }

    fn with_goal(space: &'a S, starts: SmallVec<[S::State; 1]>, goal: Goal<'a, S::State>) -> Self {
        Self {
            space,
            starts,
            goal,
            store: None,
            traced_states: None,
            controls: Controls::default(),
        }
    }

    control_methods!('a);

    /// Asks for a store from the start. Left alone, a search is ranked if there are few ranks, and
    /// else hashed until the bits would take at most four times the hash table's memory.
    ///
    /// A space with over 2³⁷ ranks (15 distinct signs) starts hashed regardless, and one without a
    /// ranking stays so. So do the searches that revise the way to a state: `AStar`, `Dijkstra`,
    /// `IdaStar`, `Iddfs`, and `Dfs` under a depth limit. [`Stats::store`](crate::Stats::store)
    /// tells which was used.
    #[must_use]
    pub fn store(mut self, store: Store) -> Self {
        self.store = Some(store);
        self
    }

    /// Records a [`Trace`](crate::Trace) of the search, with up to `max_states` of the states found.
    #[must_use]
    pub fn traced(mut self, max_states: usize) -> Self {
        self.traced_states = Some(max_states);
        self
    }

    /// Whether the space rules out every pair of a start and a goal.
    pub(crate) fn is_ruled_out(&self, meter: &mut Meter<'_>) -> Result<bool, Limit> {
        let Some(goals) = self.goals() else { return Ok(false) };
        let pairs =
            self.starts.iter().flat_map(|start| goals.iter().map(move |goal| (start, goal)));
        for (index, (start, goal)) in pairs.enumerate() {
            meter.tick(index.min(1))?;
            if !self.space.rules_out(start, goal) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The goals, or `None` if they are given by a test.
    pub(crate) fn goals(&self) -> Option<&[S::State]> {
        match &self.goal {
            Goal::States(goals) => Some(goals),
            Goal::Test(_) => None,
        }
    }
}

impl<S: SearchSpace> Clone for Problem<'_, S> {
    fn clone(&self) -> Self {
        Self {
            starts: self.starts.clone(),
            goal: self.goal.clone(),
            controls: self.controls.clone(),
            ..*self
        }
    }
}

impl<S: SearchSpace<State: fmt::Debug>> fmt::Debug for Problem<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Problem")
            .field("starts", &self.starts)
            .field("goals", &self.goals())
            .field("limits", &self.controls)
            .finish_non_exhaustive()
    }
}
