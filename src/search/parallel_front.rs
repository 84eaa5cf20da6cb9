//! The search in which every state of the frontier tries one move a step.

use super::bfs::breadth_first;
use super::driver::{Run, SearchResult, run_search};
use super::name;
use crate::engine::breadth_first::Sequential;
use crate::engine::graph::{Children, Graph, StateId};
use crate::engine::memory::SegmentedVec;
use crate::engine::path::Proved;
use crate::{Problem, Report, SearchSpace, Searcher};

/// A search in which every state of the frontier tries one move a step. It uses no threads.
///
/// New states join the frontier for the next step, and a state leaves when it has tried all its
/// moves. It is complete on a finite space, and its path need not be shortest.
///
/// The first way to a state may not be the shortest. So if a depth limit ends the search with no
/// goal, a breadth-first search follows, which finds any goal within the limit.
///
/// ```
/// use searchspace::{ParallelFront, Problem, Searcher, from_fn};
///
/// let tree = from_fn(|&n: &u32| [2 * n, 2 * n + 1]);
/// let report = ParallelFront::new().search(&Problem::new(&tree, 1, 8));
/// assert_eq!(report.path().unwrap().states(), [1, 2, 4, 8]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParallelFront;

name!(ParallelFront, "parallel-front", new);

impl<S: SearchSpace> Searcher<S> for ParallelFront {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        run_search!(problem, parallel_front)
    }
}

/// A packed state with at most this many moves lists them afresh for each try. A user's moves are
/// listed once and kept, because their order may differ between calls.
const FEW_MOVES: usize = 64;

struct Member<N> {
    id: StateId,
    depth: u32,
    tried: u32,
    /// The untried children of a state that has many, last first.
    #[allow(clippy::box_collection, reason = "few members have one, and all pay for the field")]
    kept: Option<Box<Vec<N>>>,
}

fn parallel_front<G: Graph>(run: &mut Run<'_, G>) -> SearchResult<G> {
    let graph = run.graph;
    let mut registry = run.registry(run.store)?;
    let mut buffer = Children::new();
    let mut is_cut = false;
    let mut front = SegmentedVec::new();
    for id in 0..registry.len() {
        front.push(Member { id, depth: 0, tried: 0, kept: None }, &mut run.budget)?;
    }
    while front.len() > 0 {
        run.recorder.note_front(front.len() as usize, &mut run.budget);
        // Compacts the survivors in place, and then appends the new states, which wait at the end.
        let members = front.len();
        let mut staying = 0;
        for index in 0..members {
            run.budget.tick(1)?;
            let Member { id, depth, tried, .. } = front[index];
            run.budget.set_depth(depth as usize);
            if run.budget.depth() == run.budget.max_depth() {
                is_cut = true;
                continue;
            }
            let mut kept = front[index].kept.take();
            if tried == 0 {
                run.budget.expand_one()?;
            }
            let (child, has_more) = match &mut kept {
                Some(children) => (children.pop(), !children.is_empty()),
                None => {
                    let children =
                        buffer.list(graph, &registry.states.nodes[id], &mut run.budget)?;
                    let count = children.len();
                    if count > if G::CAN_EXPAND_AHEAD { FEW_MOVES } else { 1 } {
                        let heap_bytes: usize =
                            children[1..].iter().map(|child| graph.heap_bytes(child)).sum();
                        run.budget.reserve_heap(heap_bytes)?;
                        let mut untried = Vec::new();
                        run.budget.grow(&mut untried, count - 1)?;
                        untried.extend(children.drain(1..).rev());
                        kept = Some(Box::new(untried));
                    }
                    (children.drain(..).nth(tried as usize), tried as usize + 1 < count)
                }
            };
            let Some(child) = child else { continue };
            if let Some(children) = &kept {
                let heap_bytes = if tried > 0 { graph.heap_bytes(&child) } else { 0 };
                run.budget.release(
                    heap_bytes
                        + if has_more { 0 } else { children.capacity() * size_of::<G::Node>() },
                );
            }
            run.budget.count_generated(1);
            if has_more {
                front[staying] = Member { id, depth, tried: tried.saturating_add(1), kept };
                staying += 1;
            }
            if let Some(id) = registry.insert(graph, child, id, &mut run.budget)? {
                if run.is_new_goal(&registry.states, id)? {
                    return run.found(&registry.states, id, Proved::NOTHING);
                }
                front
                    .push(Member { id, depth: depth + 1, tried: 0, kept: None }, &mut run.budget)?;
            }
        }
        for index in members..front.len() {
            run.budget.tick(1)?;
            front[staying] = Member { kept: None, ..front[index] };
            staying += 1;
        }
        while front.len() > staying {
            run.budget.tick(1)?;
            front.pop(&mut run.budget);
        }
    }
    if !is_cut {
        return Ok(run.exhausted(registry.states.iter()));
    }
    run.budget.release(front.bytes());
    drop(front);
    registry.release(graph, &mut run.budget);
    breadth_first(run, &Sequential::new())
}
