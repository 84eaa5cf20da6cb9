use super::driver::{Ending, Gaps, Run, drive};
use super::name;
use crate::path::Proved;
use crate::store::{Chunks, Graph, Id, Serial};
use crate::{Limit, Problem, Report, SearchSpace, Searcher};

/// The textbook's "parallel" search («параллельный»), which has nothing to do with threads.
///
/// In each step every state of the front tries exactly one move that it has not tried. New states
/// join the front for the next step, and a state leaves when it has no move left. The textbook
/// gives the method one sentence, and this is our reading of it. It is complete on a finite space.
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

impl ParallelFront {
    /// The method. It has no settings.
    pub const fn new() -> Self {
        Self
    }
}

name!(ParallelFront, "parallel-front");

impl<S: SearchSpace> Searcher<S> for ParallelFront {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        drive!(problem, |run| in_parallel(run))
    }
}

/// A state with at most this many moves lists them afresh for each try: that is quicker than
/// keeping them, and takes no memory.
const FEW_MOVES: usize = 64;

struct Member<N> {
    id: Id,
    depth: u32,
    tried: u32,
    /// The untried children of a state that has many, last first.
    #[allow(clippy::box_collection, reason = "few members have one, and all pay for the field")]
    kept: Option<Box<Vec<N>>>,
}

fn in_parallel<G: Graph>(run: &mut Run<'_, G>) -> Ending<G> {
    let graph = run.graph;
    let mut tree = run.tree(run.store)?;
    let (mut moves, mut gaps) = (Serial::new(graph), Gaps::default());
    let mut front = Chunks::new();
    for id in 0..tree.len() {
        front.push(Member { id, depth: 0, tried: 0, kept: None }, &mut run.meter)?;
    }
    while front.len() > 0 {
        run.scout.step(front.len() as usize, &mut run.meter);
        // Those who stay close up in place; newcomers gather behind, and follow them afterwards.
        let (members, mut staying) = (front.len(), 0);
        for index in 0..members {
            run.meter.tick(1)?;
            let Member { id, depth, tried, .. } = front[index];
            run.meter.depth = depth as usize;
            if run.meter.depth == run.meter.max_depth {
                gaps.limit = Some(Limit::Depth);
                continue;
            }
            let mut kept = front[index].kept.take();
            if tried == 0 {
                run.meter.expand_one()?;
            }
            let (child, has_more) = match &mut kept {
                Some(children) => (children.pop(), !children.is_empty()),
                None => {
                    let children = moves.list(&tree.nodes[id], &mut run.meter)?;
                    let count = children.len();
                    if count > FEW_MOVES {
                        let heap_bytes: usize =
                            children[1..].iter().map(|child| graph.heap_bytes(child)).sum();
                        run.meter.charge((count - 1) * size_of::<G::Node>() + heap_bytes)?;
                        kept = Some(Box::new(children.drain(1..).rev().collect()));
                    }
                    (children.drain(..).nth(tried as usize), tried as usize + 1 < count)
                }
            };
            let Some(child) = child else { continue };
            if let Some(children) = &kept {
                let heap_bytes = if tried > 0 { graph.heap_bytes(&child) } else { 0 };
                run.meter.release(
                    heap_bytes
                        + if has_more { 0 } else { children.capacity() * size_of::<G::Node>() },
                );
            }
            run.meter.stats.generated += 1;
            if has_more {
                front[staying] = Member { id, depth, tried: tried.saturating_add(1), kept };
                staying += 1;
            }
            if let Some(id) = tree.insert(graph, child, id, &mut run.meter)? {
                if run.scout.is_new_goal(&tree, id, &mut run.meter)? {
                    return run.found(&tree, id, Proved::NOTHING);
                }
                front
                    .push(Member { id, depth: depth + 1, tried: 0, kept: None }, &mut run.meter)?;
            }
        }
        for index in members..front.len() {
            run.meter.tick(1)?;
            front[staying] = Member { kept: None, ..front[index] };
            staying += 1;
        }
        while front.len() > staying {
            run.meter.tick(1)?;
            front.pop(&mut run.meter);
        }
    }
    gaps.ran_dry()
}
