//! The promises that a space makes: a test of each, and the message for when it is broken.
//!
//! A search runs a test only on states that it has reached, because a user's function may overflow
//! or panic on any other. `SpaceCheck` runs the same tests on as many states as it is asked to, and
//! names the states at fault. The built-in puzzles are never tested.

use crate::engine::budget::Budget;
use crate::engine::graph::{Children, Graph};
use crate::engine::store::StateRegistry;
use crate::space::symmetry::{Unmerged, canonical, moves_from};
use crate::space::{BROKEN_RANKING, Reversed, Unpacked, if_present};
use crate::{Limit, Predecessors, SearchSpace, Store};

/// A test on a sample of the states ends after about this many moves.
pub(crate) const SAMPLE_MOVES: usize = 1 << 11;
/// A table tests this many moves of its sweep. They are few, because many tables are small.
const TABLE_MOVES: usize = 160;
/// The test of a canonical form ends when it has compared this many moves of symmetric states.
const COMPARED_MOVES: usize = 1 << 13;

pub(crate) const ONE_WAY: &str = "a move cannot be undone, but the space is declared \
    `undirected()` or `is_reversible`. The usual cause is a one-way rule, such as a slope: then \
    declare neither, and `predecessors` must mirror each move. `SpaceCheck` names the states";
const UNMIRRORED: &str = "`predecessors` must mirror `successors`, but one lists a move that the \
    other lacks. The usual cause is a rule or a bound that only one of them applies. \
    `SpaceCheck` names the states, with `.predecessors()`";
const UNEQUAL_COSTS: &str = "`undirected()` and `predecessors` must give each move backwards at \
    the same cost, but one cost differs. The usual cause is to charge for the state that is \
    entered. `SpaceCheck` names the states, with `.predecessors()`";
pub(crate) const BROKEN_SYMMETRY: &str = "states with the same canonical form must have moves to \
    the same classes at the same costs, but two do not. Either the canonical form is wrong, or \
    `successors` forces or prunes a move by its place in the state, as in \"the first pile that \
    can move\". `SpaceCheck` names the states";
pub(crate) const ASYMMETRIC_GOAL_TEST: &str = "the goal test must give the same answer for a state \
    and its canonical form, but it does not. The usual cause is a comparison with one fixed \
    state. `SpaceCheck` names the states, with `.goal_test(..)`";

/// The properties that a move must share with its reverse.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mirror {
    Ends,
    EndsAndCost,
}

/// Returns the least cost of a move from `from` into the class of `to`, if there is such a move.
pub(crate) fn least_cost<S: SearchSpace>(space: S, from: &S::State, to: &S::State) -> Option<u64> {
    let edge = Unpacked(&space).cheapest_edge(from, &canonical(&space, to), &mut 0);
    edge.map(|(_, cost)| cost)
}

/// Returns the promise by which the moves of `space` can be walked backwards.
pub(crate) fn mirror_promise(space: &impl SearchSpace) -> &'static str {
    if space.is_reversible() { ONE_WAY } else { UNMIRRORED }
}

/// Returns a class to which one state of `pair` has a move that the other cannot match as cheaply.
/// `moves` lists the `(other end, cost)` of a state's moves.
pub(crate) fn unmatched_move<S: SearchSpace>(
    space: &S,
    pair: [&S::State; 2],
    mut moves: impl FnMut(&S::State) -> Vec<(S::State, u64)>,
) -> Option<S::State> {
    let form = space.canonical_form()?;
    let [first, second] =
        pair.map(|state| Vec::from_iter(moves(state).iter().map(|(to, cost)| (form(to), *cost))));
    unmatched_end(&first, &second).cloned()
}

/// Returns a state that one list of moves leads to, and the other does not, or not as cheaply.
pub(crate) fn unmatched_end<'m, State: Eq>(
    first: &'m [(State, u64)],
    second: &'m [(State, u64)],
) -> Option<&'m State> {
    let lacking = |wanted: &'m [(State, u64)], own: &[(State, u64)]| {
        let is_matched =
            |(end, most): &(_, u64)| own.iter().any(|it| it.0 == *end && it.1 <= *most);
        wanted.iter().find(|wanted| !is_matched(wanted)).map(|(end, _)| end)
    };
    // Most spaces keep one order, and that takes no search.
    if first == second { None } else { lacking(first, second).or_else(|| lacking(second, first)) }
}

/// Tests that `node` comes back from its rank. The graph must have a ranking.
pub(crate) fn check_rank<G: Graph>(graph: &G, node: &G::Node) {
    assert!(graph.unrank(graph.rank(node)) == *node, "{BROKEN_RANKING}");
}

/// Tests a move, given its two ends. Returns whether the state that it leads to may be expanded.
type TestMove<'a, State> = dyn FnMut(&State, &State) -> Result<bool, &'static str> + 'a;

/// Tests up to `max_moves` out of the first `layers` of a breadth-first search from `roots`. The caller
/// must have expanded those layers. The work is not counted, and a limit only cuts it short.
fn check_first_moves<S: SearchSpace>(
    space: S,
    roots: &[S::State],
    (layers, max_moves): (usize, usize),
    budget: &Budget<'_>,
    test: &mut TestMove<'_, S::State>,
) {
    let (graph, budget) = (&Unpacked(space), &mut budget.aside());
    let mut walk = || -> Result<(), Limit> {
        let roots = &roots[..roots.len().min(max_moves)];
        let mut seen = StateRegistry::small(graph, roots, Some(Store::Hashed), budget)?;
        let (mut children, mut moves) = (Children::new(), 0);
        let mut layer = 0..seen.len();
        for _ in 0..layers.min(max_moves) {
            for id in layer.clone() {
                for to in children.list(graph, &seen.states.nodes[id], budget)?.drain(..) {
                    let tested = test(&seen.states.nodes[id], &to);
                    let may_expand = tested.map_err(|promise| budget.broken_promise(promise))?;
                    moves += 1;
                    if moves == max_moves {
                        return Ok(());
                    } else if may_expand {
                        seen.insert(graph, to, id, budget)?;
                    }
                }
            }
            layer = layer.end..seen.len();
        }
        Ok(())
    };
    _ = walk();
}

type StateTest<'a, State> = &'a dyn Fn(&State) -> bool;

/// Tests that the first real states which `starts` reach are like their canonical forms, in their
/// moves and to `is_goal`. It keeps to the first `layers`, and to the classes that `is_expanded`.
///
/// # Panics
/// If a state is not like its form.
pub(crate) fn check_symmetry<S: SearchSpace>(
    space: &S,
    starts: &[S::State],
    layers: usize,
    [is_expanded, is_goal]: [StateTest<'_, S::State>; 2],
    budget: &Budget<'_>,
) {
    if_present(space.canonical_form(), |form| {
        let mut compared_moves = 0;
        let test = &mut |_: &_, state: &S::State| {
            let class = form(state);
            if compared_moves >= COMPARED_MOVES || !is_expanded(&class) {
                return Ok(false);
            }
            let moves = |state: &_| {
                let moves = moves_from(space, state);
                compared_moves += moves.len();
                moves
            };
            if class == *state {
                Ok(true)
            } else if is_goal(state) != is_goal(&class) {
                Err(ASYMMETRIC_GOAL_TEST)
            } else {
                unmatched_move(space, [state, &class], moves)
                    .map_or(Ok(true), |_| Err(BROKEN_SYMMETRY))
            }
        };
        // The test expands the states that it finds, so it stops a layer short.
        check_first_moves(
            Unmerged(space),
            starts,
            (layers.saturating_sub(1), SAMPLE_MOVES),
            budget,
            test,
        );
        Some(())
    });
}

/// Tests that the first moves of a table's backward sweep from `goals` can be made forward.
///
/// # Panics
/// If one cannot.
pub(crate) fn check_table<S: Predecessors>(
    space: &S,
    goals: &[S::State],
    mirror: Mirror,
    budget: &Budget<'_>,
) {
    if space.encoding().is_some() {
        return;
    }
    // A hashed table keeps its own links, and a flood fill may begin on a cell that is closed.
    let exempt = if space.ranking().is_none() { goals } else { &[] };
    let (back, layers) = (Reversed(space), budget.max_depth());
    check_first_moves(
        back,
        goals,
        (layers, TABLE_MOVES),
        budget,
        &mut |to, from| match least_cost(space, from, to) {
            None if !exempt.contains(to) => Err(mirror_promise(space)),
            Some(cost) if mirror == Mirror::EndsAndCost => {
                if least_cost(back, to, from) == Some(cost) { Ok(true) } else { Err(UNEQUAL_COSTS) }
            }
            _ => Ok(true),
        },
    );
    check_symmetry(&back, goals, layers, [&|_| true, &|_| false], budget);
}

/// Tests a table's proof that `starts` reach no goal: none of their children `reaches_goal`.
///
/// # Panics
/// If one does.
pub(crate) fn check_table_proof<S: SearchSpace>(
    space: &S,
    starts: &[S::State],
    reaches_goal: &dyn Fn(&S::State) -> bool,
    budget: &Budget<'_>,
) {
    if space.encoding().is_none() {
        check_first_moves(
            space,
            starts,
            (budget.max_depth().min(1), SAMPLE_MOVES),
            budget,
            &mut |_, to| {
                if reaches_goal(to) { Err(mirror_promise(space)) } else { Ok(false) }
            },
        );
    }
}
