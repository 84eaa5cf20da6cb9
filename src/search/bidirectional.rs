use super::bfs::breadth_first;
use super::driver::{Ending, Run, drive};
use super::name;
use super::scout::Way;
use crate::path::Proved;
use crate::store::{Graph, Id, Layers, Serial, Sieve, Sighting, Tree, TwoWay};
use crate::{Limit, Outcome, Predecessors, Problem, Proof, Report, Searcher};

/// A side gets a turn, however wide its front, once the other has this many times its states.
/// Otherwise one endless corridor would hide that the other side is about to run dry.
const MAX_IMBALANCE: u64 = 1024;
const MIN_LOOK_AHEAD_FRONT: usize = 8;

/// Breadth-first search from both ends: each step expands a whole layer of the smaller front.
///
/// It ends when the fronts meet, with the fewest moves, or when either runs dry, with a proof.
/// With goals given by a test ([`Problem::until`]) there is no state to go back from, so it
/// searches forward only, as [`Bfs`](crate::Bfs) does.
///
/// Each child counts as a goal test, and the layer in which the fronts meet is no part of the
/// peak front: on the built-in puzzles that layer, the largest, is often looked through unstored.
///
/// ```
/// use searchspace::puzzles::SlidingPuzzle;
/// use searchspace::{Bidirectional, Problem, Searcher};
///
/// let puzzle = SlidingPuzzle::eight();
/// let problem = Problem::new(&puzzle, puzzle.parse("2 3 4 1 5 x 7 6 8")?, puzzle.solved());
/// assert_eq!(Bidirectional::new().search(&problem).path().unwrap().len(), 19);
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bidirectional;

impl Bidirectional {
    /// The method. It has no settings.
    pub const fn new() -> Self {
        Self
    }
}

name!(Bidirectional, "bidirectional");

impl<S: Predecessors> Searcher<S> for Bidirectional {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        drive!(problem, |run| match run.goals {
            Some(goals) => meet(run, goals),
            None => breadth_first(run, Serial::new(run.graph)),
        })
    }
}

fn meet<G: TwoWay>(run: &mut Run<'_, G>, goals: &[G::Node]) -> Ending<G> {
    let (graph, reversed) = (run.graph, run.graph.reversed());
    let mut forward = Layers::new(graph, run.starts, run.store, &mut run.meter)?;
    let mut backward = Layers::new(graph, goals, run.store, &mut run.meter)?;
    let (mut forward_moves, mut backward_moves) = (Serial::new(graph), Serial::new(&reversed));
    run.scout.step(forward.front.len() + backward.front.len(), &mut run.meter);
    while !forward.front.is_empty() && !backward.front.is_empty() {
        run.meter.depth = forward.depth + backward.depth;
        if run.meter.depth == run.meter.max_depth {
            return Err(Limit::Depth);
        }
        let (tests, generated) = (run.meter.stats.goal_tests, run.meter.stats.generated);
        let meeting = if is_turn_of(&forward, &backward) {
            advance(run, &mut forward, &mut forward_moves, &backward, Way::Forward)
        } else {
            advance(run, &mut backward, &mut backward_moves, &forward, Way::Backward)
                .map(|met| met.map(|(own, other)| (other, own)))
        };
        run.meter.stats.goal_tests = tests + (run.meter.stats.generated - generated);
        if let Some((forward_id, backward_id)) = meeting? {
            let mut nodes = Vec::with_capacity(forward.depth + backward.depth + 2);
            join(run, (&forward.tree, forward_id), (&backward.tree, backward_id), &mut nodes)?;
            // No state was shared before this layer, so the first shared one is on a shortest path.
            return run.found_nodes(nodes, Proved::fewest_moves(true));
        }
        run.scout.step(forward.front.len() + backward.front.len(), &mut run.meter);
    }
    Ok(Outcome::Unreachable(Proof::Exhausted))
}

fn is_turn_of<N: Clone + Eq + std::hash::Hash>(side: &Layers<N>, other: &Layers<N>) -> bool {
    let weight = |side: &Layers<N>, other: &Layers<N>| {
        let is_far_ahead = u64::from(side.tree.len()) > MAX_IMBALANCE * u64::from(other.tree.len());
        (is_far_ahead, side.front.len(), side.tree.len())
    };
    weight(side, other) <= weight(other, side)
}

/// Grows `side` by a layer, up to the first node that `other` holds. Returns its id in each.
fn advance<G: Graph, M: Graph<Node = G::Node>>(
    run: &mut Run<'_, G>,
    side: &mut Layers<G::Node>,
    moves: &mut Serial<'_, M>,
    other: &Layers<G::Node>,
    way: Way,
) -> Result<Option<(Id, Id)>, Limit> {
    let met = if is_worth_looking_ahead(run, side, other) {
        look_then_advance(run, side, moves, other)?
    } else {
        side.advance(run.graph, moves, &mut run.meter, |new, meter| {
            let shared = other.tree.first_shared(run.graph, new.tree, new.ids.clone(), new.batch);
            run.scout.tested(new.tree, new.ids, shared, way, meter)
        })?
    };
    Ok(met.map(|id| (id, find(&other.tree, &side.tree.nodes[id]))))
}

/// Whether moves cost next to nothing, and the next layer will dwarf all that `side` holds.
fn is_worth_looking_ahead<G: Graph>(
    run: &Run<'_, G>,
    side: &Layers<G::Node>,
    other: &Layers<G::Node>,
) -> bool {
    let front = side.front.len();
    G::IS_CHEAP
        && !run.scout.is_tracing()
        && front >= MIN_LOOK_AHEAD_FRONT
        && 4 * front >= 3 * side.tree.len() as usize
        && other.front.len() <= 32 * front
        && run.meter.allowance().is_ok_and(|allowed| allowed >= front)
}

/// Goes through the layer without storing it first. That spares storing the last and largest, and
/// tells the size of any other beforehand.
fn look_then_advance<G: Graph, M: Graph<Node = G::Node>>(
    run: &mut Run<'_, G>,
    side: &mut Layers<G::Node>,
    moves: &mut Serial<'_, M>,
    other: &Layers<G::Node>,
) -> Result<Option<Id>, Limit> {
    // The sides share no node yet, so they can only meet in the other's front.
    let mut sieve = Sieve::new(other.front.len(), &mut run.meter)?;
    for (_, nodes) in other.tree.nodes.runs(other.front.clone()) {
        nodes.iter().for_each(|node| sieve.add(node));
        run.meter.tick(nodes.len())?;
    }
    let is_shared = |node: &_| sieve.may_hold(node) && other.tree.contains(run.graph, node);
    let sighting = side.look_ahead(moves, &mut run.meter, is_shared)?;
    sieve.release(&mut run.meter);
    match sighting {
        Sighting::Child { parent, node } => {
            side.tree.insert(run.graph, node, parent, &mut run.meter)
        }
        Sighting::Nothing { children } => {
            let growth = side.front.len() / (side.tree.len() as usize - side.front.len()).max(1);
            // The table grows on demand if this falls short.
            side.tree.reserve(
                run.graph,
                children.min(side.front.len() * growth),
                &mut run.meter,
            )?;
            side.advance(run.graph, moves, &mut run.meter, |_, _| Ok(None))
        }
    }
}

pub(super) fn find<N: Clone + Eq + std::hash::Hash>(tree: &Tree<N>, node: &N) -> Id {
    tree.find(node).expect("two states have one rank: `Ranking::rank` must be one-to-one")
}

/// Appends the way from a root of a forward tree, through a shared node, to a root of a backward one.
pub(super) fn join<G: Graph>(
    run: &mut Run<'_, G>,
    forward: (&Tree<G::Node>, Id),
    backward: (&Tree<G::Node>, Id),
    nodes: &mut Vec<G::Node>,
) -> Result<(), Limit> {
    let first = nodes.len();
    run.trace_back(forward.0, forward.1, nodes)?;
    nodes[first..].reverse();
    nodes.pop();
    run.trace_back(backward.0, backward.1, nodes)
}
