use super::driver::{Closest, Ending, Gaps, Run, drive};
use super::name;
use super::scout::Way;
use crate::heuristic::Heuristic;
use crate::meter::Meter;
use crate::path::Proved;
use crate::store::{Chunks, Graph, Id, Serial, Tree};
use crate::{Error, Limit, Problem, Report, SearchSpace, Searcher, Store};
use std::collections::BTreeMap;
use std::ops::Range;

/// Beam search: each step makes all moves of the front, and keeps the new states with the lowest
/// estimates; the first of equals.
///
/// It may give up. While it has dropped no state it is breadth-first search, and proves as much.
///
/// ```
/// use searchspace::puzzles::{Perestanovka, Rule};
/// use searchspace::{Beam, Problem, Searcher};
///
/// let game = Perestanovka::new(24, Rule::Both)?;
/// let target = game.random_rows(1).next().unwrap();
/// let beam = Beam::new(game.broken_pairs(&target)?).width(200)?;
/// assert!(beam.search(&Problem::new(&game, game.start(), target)).path().is_some());
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beam<H> {
    heuristic: H,
    width: usize,
}

impl<H> Beam<H> {
    /// A beam that keeps 1,000 states a step.
    pub const fn new(heuristic: H) -> Self {
        Self { heuristic, width: 1000 }
    }

    /// Keeps this many states a step.
    ///
    /// # Errors
    /// [`Error::Setting`] if `width` is 0.
    pub fn width(self, width: usize) -> Result<Self, Error> {
        if width == 0 {
            return Err(Error::Setting { name: "the width of a beam", expected: "at least 1" });
        }
        Ok(Self { width, ..self })
    }
}

name!(Beam<H>, "beam");

impl<S: SearchSpace, H: Heuristic<S>> Searcher<S> for Beam<H> {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        drive!(problem, |run| {
            let (graph, mut tree, mut closest) =
                (run.graph, run.tree(run.store)?, Closest::default());
            let estimate =
                |node: &_| graph.with_state(node, |state| self.heuristic.estimate(state));
            let ending = sweep(run, &mut tree, self.width, estimate, &mut closest);
            run.offer(&ending, closest.nodes(&tree));
            ending
        })
    }
}

/// The new states of one step. Those that are dropped are forgotten, and may be met again.
struct Candidates<N> {
    /// Parent links point into the main tree.
    states: Tree<N>,
    estimates: Chunks<u64>,
    /// How many have each estimate, for the lowest estimates that fill the beam.
    counts: BTreeMap<u64, usize>,
    counted: usize,
}

impl<N> Candidates<N> {
    /// A generous share of a half-empty B-tree node.
    const BYTES_PER_COUNT: usize = 40;

    fn add(&mut self, estimate: u64, width: usize, meter: &mut Meter<'_>) -> Result<(), Limit> {
        self.estimates.push(estimate, meter)?;
        if self.counted == width {
            let Some(mut worst) = self.counts.last_entry().filter(|worst| estimate < *worst.key())
            else {
                return Ok(());
            };
            *worst.get_mut() -= 1;
            self.counted -= 1;
            if *worst.get() == 0 {
                worst.remove();
                meter.release(Self::BYTES_PER_COUNT);
            }
        }
        let count = self.counts.entry(estimate).or_default();
        *count += 1;
        self.counted += 1;
        if *count == 1 { meter.charge(Self::BYTES_PER_COUNT) } else { Ok(()) }
    }
}

fn sweep<G: Graph>(
    run: &mut Run<'_, G>,
    tree: &mut Tree<G::Node>,
    width: usize,
    estimate: impl Fn(&G::Node) -> u64,
    closest: &mut Closest,
) -> Ending<G> {
    let graph = run.graph;
    let (mut moves, mut gaps) = (Serial::new(graph), Gaps::default());
    let mut front: Range<Id> = 0..tree.len();
    front.clone().for_each(|id| closest.note(estimate(&tree.nodes[id]), id));
    for depth in 0.. {
        run.meter.depth = depth;
        run.scout.step(front.len(), &mut run.meter);
        if front.is_empty() {
            break;
        } else if depth == run.meter.max_depth {
            return Err(Limit::Depth);
        }
        let held = run.meter.bytes() - moves.bytes();
        let states = Tree::empty(graph, &[], Some(Store::Hashed), &mut run.meter)?;
        let mut new =
            Candidates { states, estimates: Chunks::new(), counts: BTreeMap::new(), counted: 0 };
        for parent in front {
            let children = moves.children(&tree.nodes[parent], &mut run.meter)?;
            run.meter.stats.generated += children.len() as u64;
            for child in children.drain(..) {
                run.meter.tick(1)?;
                if tree.contains(graph, &child) {
                    continue;
                }
                let Some(id) = new.states.insert(graph, child, parent, &mut run.meter)? else {
                    continue;
                };
                let child = &new.states.nodes[id];
                if run.scout.is_goal(child, &mut run.meter)
                    && let Some(goal) = tree.insert(graph, child.clone(), parent, &mut run.meter)?
                {
                    return run.found(tree, goal, Proved::fewest_moves(!gaps.has_passed_over));
                }
                new.add(estimate(child), width, &mut run.meter)?;
            }
        }
        let candidate_bytes = run.meter.bytes() - moves.bytes() - held;
        gaps.has_passed_over |= new.states.len() as usize > width;
        let first = tree.len();
        let (worst, mut places_for_worst) = new.counts.pop_last().unwrap_or_default();
        for id in 0..new.states.len() {
            run.meter.tick(1)?;
            let estimate = new.estimates[id];
            if (estimate < worst || (estimate == worst && places_for_worst > 0))
                && let Some(parent) = new.states.parent(id)
                && let Some(kept) =
                    tree.insert(graph, new.states.nodes[id].clone(), parent, &mut run.meter)?
            {
                places_for_worst -= usize::from(estimate == worst);
                closest.note(estimate, kept);
            }
        }
        run.meter.release(candidate_bytes);
        front = first..tree.len();
        run.scout.record(tree, front.clone(), Way::Forward, &mut run.meter)?;
    }
    gaps.ran_dry()
}
