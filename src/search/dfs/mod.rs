//! Depth-first search. It has a form of its own for a depth limit, and one for small puzzles.

mod limited;
mod small;

use super::driver::{Answer, Run, SearchResult, run_search};
use super::name;
use crate::engine::graph::{Children, Graph, StateId};
use crate::engine::memory::SegmentedVec;
use crate::engine::path::Proved;
use crate::engine::store::{HashedRegistry, StateRegistry};
use crate::{Limit, Problem, Report, SearchSpace, Searcher, Stats};
use limited::{LimitedStack, dive_within_depth};
use small::SmallDfs;
use std::ops::Range;

/// Depth-first search: finds some path, by always expanding the newest state.
///
/// It follows the move that was emitted **last** first, where a recursive search would follow the
/// first. Of several starts, too, it takes the last first. It remembers every state that it finds.
///
/// It is complete on a finite space, and its paths can be very long. Once a depth limit has cut
/// something off, it goes back to any state that it reaches by fewer moves, so it finds any goal
/// within the limit. A limit that is never reached changes neither the path nor the counts.
///
/// ```
/// use searchspace::{Dfs, Problem, Searcher, from_fn};
///
/// let ring = from_fn(|&n: &u32| [(n + 9) % 10, (n + 1) % 10]);
/// assert_eq!(Dfs::new().search(&Problem::new(&ring, 0, 8)).path().unwrap().len(), 8);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dfs;

name!(Dfs, "dfs", new);

impl<S: SearchSpace> Searcher<S> for Dfs {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        run_search!(problem, depth_first)
    }
}

fn depth_first<G: Graph>(run: &mut Run<'_, G>) -> SearchResult<G> {
    let answer = DepthFirst::new(run)?.resume(run, |_| false)?;
    Ok(answer.expect("it never pauses"))
}

/// A depth-first search that can pause, so that `Solver` can run it in turns with another.
pub(super) struct DepthFirst<G: Graph> {
    children: Children<G::Node>,
    form: Form<G>,
}

enum Form<G: Graph> {
    Small(SmallDfs<G>),
    Unlimited(StateRegistry<G::Node>, Stack),
    Limited(HashedRegistry<G::Node>, LimitedStack),
}

impl<G: Graph> DepthFirst<G> {
    pub(super) fn new(run: &mut Run<'_, G>) -> Result<Self, Limit> {
        let is_unlimited = run.budget.max_depth() == usize::MAX;
        let form = if const { G::CAN_EXPAND_AHEAD }
            && is_unlimited
            && let Some(small) = SmallDfs::new(run)?
        {
            Form::Small(small)
        } else if is_unlimited {
            let registry = run.registry(run.store)?;
            let top = Siblings { ids: 0..registry.len(), depth: 0 };
            let stack =
                Stack { len: top.ids.len(), top, below: SegmentedVec::new(), keys: Vec::new() };
            Form::Unlimited(registry, stack)
        } else {
            let registry = HashedRegistry::new(run.graph, run.starts, &mut run.budget)?;
            let stack = LimitedStack::new(registry.len(), &mut run.budget)?;
            Form::Limited(registry, stack)
        };
        Ok(Self { children: Children::new(), form })
    }

    /// Goes on until there is an answer. Returns `None` if it `pauses` first, between two expansions.
    pub(super) fn resume(
        &mut self,
        run: &mut Run<'_, G>,
        pauses: impl Fn(&Stats) -> bool,
    ) -> Result<Option<Answer<G>>, Limit> {
        let (ended, states, is_cut) = match &mut self.form {
            Form::Small(small) if const { G::CAN_EXPAND_AHEAD } => {
                return small.resume(run, pauses);
            }
            Form::Small(_) => unreachable!("only packed states have this form"),
            Form::Unlimited(registry, stack) => {
                (dive(run, registry, stack, &mut self.children, pauses), &registry.states, false)
            }
            Form::Limited(registry, stack) => {
                let ended = dive_within_depth(run, registry, stack, &mut self.children, pauses);
                (ended, &registry.states, stack.goes_back)
            }
        };
        let Some(goal) = ended.transpose() else { return Ok(None) };
        run.note_states(states, &goal);
        match goal? {
            Some(goal) => run.found(states, goal, Proved::NOTHING).map(Some),
            None if is_cut => Err(Limit::Depth),
            None => Ok(Some(run.exhausted(states.iter()))),
        }
    }
}

/// How a turn of the search has ended: `None` for a pause, and else with a goal or without one.
type Turn = Result<Option<Option<StateId>>, Limit>;

/// The children of one state that wait to be expanded, the last first.
struct Siblings {
    ids: Range<StateId>,
    depth: u32,
}

/// The stack of a search with no depth limit.
struct Stack {
    top: Siblings,
    below: SegmentedVec<Siblings>,
    /// The number of states in it.
    len: usize,
    /// A buffer for the hashes or ranks of one state's children.
    keys: Vec<u64>,
}

fn dive<G: Graph>(
    run: &mut Run<'_, G>,
    registry: &mut StateRegistry<G::Node>,
    stack: &mut Stack,
    children: &mut Children<G::Node>,
    pauses: impl Fn(&Stats) -> bool,
) -> Turn {
    let graph = run.graph;
    while !pauses(run.budget.stats()) {
        run.recorder.note_front(stack.len, &mut run.budget);
        if stack.top.ids.is_empty() {
            let Some(siblings) = stack.below.pop(&mut run.budget) else { return Ok(Some(None)) };
            stack.top = siblings;
        }
        stack.top.ids.end -= 1;
        let (id, depth, states) = (stack.top.ids.end, stack.top.depth, &registry.states);
        run.budget.set_depth(depth as usize);
        let origin = states.parent(id).filter(|_| G::CAN_EXPAND_AHEAD).map(|it| &states.nodes[it]);
        let children = children.expand_from(graph, &states.nodes[id], origin, &mut run.budget)?;
        let first = registry.len();
        registry.insert_children(graph, (children, &mut stack.keys), id, &mut run.budget)?;
        if let Some(goal) = run.first_new_goal(&registry.states, first)? {
            return Ok(Some(Some(goal)));
        }
        let new = Siblings { ids: first..registry.len(), depth: depth + 1 };
        stack.len = stack.len + new.ids.len() - 1;
        if !new.ids.is_empty() {
            let older = std::mem::replace(&mut stack.top, new);
            if !older.ids.is_empty() {
                stack.below.push(older, &mut run.budget)?;
            }
        }
    }
    Ok(None)
}
