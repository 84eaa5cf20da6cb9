use super::driver::{Ending, Gaps, Run, drive};
use super::name;
use crate::path::Proved;
use crate::store::{Chunks, Graph, Id, Serial};
use crate::{Limit, Problem, Report, SearchSpace, Searcher, Store};

/// Depth-first search («в глубину»): each step makes all moves of the newest state.
///
/// It is complete on a finite space, and its paths can be very long. Under a depth limit it goes
/// back to a state that it reaches by fewer moves, so it finds any goal within the limit.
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

impl Dfs {
    /// The method. It has no settings.
    pub const fn new() -> Self {
        Self
    }
}

name!(Dfs, "dfs");

impl<S: SearchSpace> Searcher<S> for Dfs {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        drive!(problem, |run| depth_first(run))
    }
}

fn depth_first<G: Graph>(run: &mut Run<'_, G>) -> Ending<G> {
    let (graph, is_limited) = (run.graph, run.meter.max_depth != usize::MAX);
    let mut tree = run.tree(if is_limited { Some(Store::Hashed) } else { run.store })?;
    let (mut moves, mut gaps) = (Serial::new(graph), Gaps::default());
    let mut stack: Chunks<(Id, u32)> = Chunks::new();
    // The fewest moves by which each state has been reached; kept only under a depth limit.
    let mut depths = Chunks::new();
    for id in 0..tree.len() {
        stack.push((id, 0), &mut run.meter)?;
        depths.push(0, &mut run.meter)?;
    }
    loop {
        run.scout.step(stack.len() as usize, &mut run.meter);
        let Some((id, depth)) = stack.pop(&mut run.meter) else { return gaps.ran_dry() };
        if is_limited && depth > depths[id] {
            continue;
        }
        run.meter.depth = depth as usize;
        if run.meter.depth == run.meter.max_depth {
            gaps.limit = Some(Limit::Depth);
            continue;
        }
        let children = moves.children(&tree.nodes[id], &mut run.meter)?;
        run.meter.stats.generated += children.len() as u64;
        for child in children.drain(..) {
            run.meter.tick(1)?;
            let child = if is_limited {
                let (child, is_new) = tree.intern(graph, child, id, &mut run.meter)?;
                if is_new {
                    depths.push(depth + 1, &mut run.meter)?;
                } else if depth + 1 < depths[child] {
                    depths[child] = depth + 1;
                    tree.set_parent(child, id);
                    stack.push((child, depth + 1), &mut run.meter)?;
                }
                is_new.then_some(child)
            } else {
                tree.insert(graph, child, id, &mut run.meter)?
            };
            if let Some(child) = child {
                if run.scout.is_new_goal(&tree, child, &mut run.meter)? {
                    return run.found(&tree, child, Proved::NOTHING);
                }
                stack.push((child, depth + 1), &mut run.meter)?;
            }
        }
    }
}
