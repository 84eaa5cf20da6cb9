//! Tests of what a user's space declares, before an answer rests on it.
//!
//! An answer that a search has found from both ends is wrong if a move is missing from the
//! predecessors, and one from a ranked store if two states share a rank. Each test walks the space
//! afresh, within a number of moves that keeps it cheap beside the search. It counts towards no
//! statistic, and a limit only cuts it short. The built-in puzzles are never tested.

use crate::engine::budget::Budget;
use crate::engine::graph::{Children, Graph, StateId};
use crate::engine::store::StateRegistry;
use crate::space::symmetry::{BROKEN_SYMMETRY, Unmerged, moves_from, unmatched_move};
use crate::space::{Reversed, TestCredit, Unpacked, checked_rank, expect_round_trip, if_present};
use crate::{Limit, Predecessors, SearchSpace, Store};
use std::cell::Cell;

/// Any test may make this share of the moves that the search has made.
const SHARE: u64 = 256;
/// A goal in a pit looks walled off from its own side, and only a walk from the start can find the
/// way in. So the test of such a proof makes this many times the moves.
const PIT_FACTOR: u64 = 32;
/// How far a test follows one-way moves that may have no end. A user who searches from both ends
/// may count on the goal's side to stop the search before a number overflows.
pub(crate) const MAX_ONE_WAY_DEPTH: usize = 12;

pub(crate) const ONE_WAY: &str = "a move cannot be undone, but the space is declared `undirected()` \
    or `is_reversible`. With one-way moves, remove that: `predecessors` must mirror each move";
const UNEQUAL_COSTS: &str = "a move costs more one way than the other, but `undirected()` and \
    `predecessors` must give each move backwards at the same cost";
const UNMIRRORED: &str =
    "`predecessors` must mirror `successors`, but one of them lists a move that the other lacks";

pub(crate) const LOPSIDED_GOAL: &str = "the goal test must give the same answer for a state and its \
    canonical form, since a search visits only one of them";

/// The result of a search, which decides what has to be tested.
pub(crate) enum Claim<'a, State> {
    /// That no path is better than the one through these states.
    Path(&'a [State]),
    /// That it has seen every state.
    Exhausted,
}

impl<State> Clone for Claim<'_, State> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<State> Copy for Claim<'_, State> {}

impl<State> Claim<'_, State> {
    /// Returns how many moves a test may make, after a search that has made `generated`.
    fn allowance(self, space: &impl SearchSpace, generated: u64) -> u64 {
        let (wanted, least) = match self {
            Self::Path(_) => {
                (generated.saturating_mul(4).saturating_add(64).min(TestCredit::THOROUGH), 0)
            }
            Self::Exhausted => (TestCredit::THOROUGH, 64),
        };
        let granted = space.test_credit().map_or(wanted / 32, |credit| credit.take(wanted));
        least + granted + (generated / SHARE).min(4 * TestCredit::THOROUGH)
    }

    /// Returns the depth of a test. It goes no deeper than breadth-first search would, so that it
    /// meets no state that the search would not.
    fn depth(self) -> usize {
        match self {
            Self::Path(states) => states.len() - 1,
            Self::Exhausted => usize::MAX,
        }
    }
}

/// Returns how far a test may go from the starts, where the search itself may not have gone.
fn safe_depth(space: &impl SearchSpace, budget: &Budget<'_>) -> usize {
    let may_overflow =
        budget.max_depth() == usize::MAX && !space.is_reversible() && space.ranking().is_none();
    if may_overflow { MAX_ONE_WAY_DEPTH } else { budget.max_depth() }
}

/// Tests one move, given its two ends. Returns how many more moves that took.
type TestMove<'a, N> = dyn FnMut(&N, &N, &Budget<'_>) -> Result<u64, Limit> + 'a;

/// Tests the moves within `depth` of `roots`, nearest first, until it has made `allowance` of them.
/// Returns what is left of that.
fn walk<G: Graph>(
    graph: &G,
    roots: &[G::Node],
    depth: usize,
    mut allowance: u64,
    budget: &Budget<'_>,
    test: &mut TestMove<'_, G::Node>,
) -> u64 {
    /// Fewer moves are not worth setting up a walk for.
    const MIN_ALLOWANCE: u64 = 32;
    // A limit on expansions bounds the calls of a user's functions, and each costs a move or more.
    allowance = allowance.min(budget.max_expanded().saturating_sub(budget.stats().expanded));
    if allowance < MIN_ALLOWANCE {
        return 0;
    }
    let roots = &roots[..roots.len().min(allowance.try_into().unwrap_or(usize::MAX))];
    let budget = &mut budget.aside();
    let mut run = || -> Result<(), Limit> {
        let store = (allowance <= TestCredit::THOROUGH).then_some(Store::Hashed);
        let mut seen = StateRegistry::small(graph, roots, store, budget)?;
        let mut children = Children::new();
        let (mut layers, mut layer_end): (usize, StateId) = (0, 0);
        for id in 0.. {
            if id == layer_end {
                (layers, layer_end) = (layers + 1, seen.len());
            }
            if id == seen.len() || layers > depth {
                break;
            }
            for to in children.list(graph, &seen.states.nodes[id], budget)?.drain(..) {
                allowance =
                    allowance.saturating_sub(1 + test(&seen.states.nodes[id], &to, budget)?);
                if allowance == 0 {
                    return Ok(());
                }
                seen.insert(graph, to, id, budget)?;
            }
        }
        Ok(())
    };
    run().map_or(0, |()| allowance)
}

/// Tests that the states which a ranked search from `roots` has met come back from their ranks.
///
/// Before a proof it tests them all, since one lost state may have led to the goal.
///
/// # Panics
/// If one does not.
pub(crate) fn check_ranking<S: SearchSpace>(
    space: S,
    roots: &[S::State],
    claim: Claim<'_, S::State>,
    budget: &Budget<'_>,
) {
    if_present(space.ranking().filter(|_| space.encoding().is_none()), |ranking| {
        let graph = Unpacked(&space);
        graph.rank_count(roots)?;
        let test = |state: &_| expect_round_trip(&ranking, state, checked_rank(&ranking, state));
        let generated = budget.stats().generated;
        let allowance = match claim {
            Claim::Path(states) => {
                states.iter().for_each(test);
                claim.allowance(&space, generated)
            }
            Claim::Exhausted => generated.saturating_add(64),
        };
        Some(walk(&graph, roots, claim.depth(), allowance, budget, &mut |_, to, _| {
            test(to);
            Ok(0)
        }))
    });
}

/// Tests that the real states near `starts` are like their canonical forms: in their moves, and to
/// `is_goal`.
///
/// # Panics
/// If one is not.
pub(crate) fn check_symmetry<S: SearchSpace>(
    space: &S,
    starts: &[S::State],
    is_goal: &impl Fn(&S::State) -> bool,
    claim: Claim<'_, S::State>,
    budget: &Budget<'_>,
) {
    if_present(space.canonical_form(), |form| {
        let test = &mut |_: &_, state: &S::State, budget: &Budget<'_>| {
            let class = form(state);
            if class == *state {
                return Ok(0);
            } else if is_goal(state) != is_goal(&class) {
                return Err(budget.broken_promise(LOPSIDED_GOAL));
            }
            let made = Cell::new(0);
            let moves = |state: &_| {
                let moves = moves_from(space, state);
                made.set(made.get() + moves.len() as u64);
                moves
            };
            match unmatched_move(space, [state, &class], moves) {
                Some(_) => Err(budget.broken_promise(BROKEN_SYMMETRY)),
                None => Ok(made.get()),
            }
        };
        // The test expands the states that it finds, so it stops a layer short.
        let depth = claim.depth().min(budget.max_depth()).saturating_sub(1);
        let allowance = claim.allowance(space, budget.stats().generated);
        Some(walk(&Unpacked(Unmerged(space)), starts, depth, allowance, budget, test))
    });
}

/// The properties that a move must share with its reverse.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mirror {
    Ends,
    EndsAndCost,
}

/// Returns a test that `back` has the reverse of each move of `graph`, unless it leaves `exempt`.
fn mirrored_by<'a, N: Eq>(
    graph: &'a impl Graph<Node = N>,
    back: &'a impl Graph<Node = N>,
    mirror: Mirror,
    promise: &'static str,
    exempt: &'a [N],
) -> impl FnMut(&N, &N, &Budget<'_>) -> Result<u64, Limit> {
    move |from, to, budget| {
        let (mut moves, mut is_mirrored) = (1, false);
        back.successors(to, |previous| {
            moves += 1;
            is_mirrored |= previous == *from;
        });
        if !is_mirrored {
            moves += exempt.len();
            let is_exempt = exempt.contains(from);
            return if is_exempt { Ok(moves as u64) } else { Err(budget.broken_promise(promise)) };
        }
        if mirror == Mirror::EndsAndCost
            && graph.cheapest_edge(from, to, &mut moves).map(|edge| edge.1)
                != back.cheapest_edge(to, from, &mut moves).map(|edge| edge.1)
        {
            return Err(budget.broken_promise(UNEQUAL_COSTS));
        }
        Ok(moves as u64)
    }
}

/// Returns the promise by which the moves of `space` can be walked backwards.
fn mirror_promise(space: &impl SearchSpace) -> &'static str {
    if space.is_reversible() { ONE_WAY } else { UNMIRRORED }
}

/// Tests that the predecessors list the moves near `starts`, and those from the claim's path.
///
/// # Panics
/// If one is missing.
pub(crate) fn check_predecessors<S: Predecessors>(
    space: &S,
    starts: &[S::State],
    claim: Claim<'_, S::State>,
    budget: &Budget<'_>,
) {
    if space.encoding().is_some() {
        return;
    }
    let (graph, back) = (Unpacked(space), Unpacked(Reversed(space)));
    // A lone start is expanded first, so nothing needs to lead back to it.
    let exempt = if starts.len() == 1 { starts } else { &[] };
    let test = &mut mirrored_by(&graph, &back, Mirror::Ends, mirror_promise(space), exempt);
    let mut allowance = claim.allowance(space, budget.stats().generated);
    if let Claim::Path([states @ .., _]) = claim {
        allowance = walk(&graph, states, 1, allowance, budget, test);
    } else if space.is_reversible() {
        allowance *= PIT_FACTOR;
    }
    walk(&graph, starts, claim.depth().min(safe_depth(space, budget)), allowance, budget, test);
}

/// Tests the moves that lead to the states near `goals`, from which a table has been built.
///
/// # Panics
/// If one of them cannot be made forward.
pub(crate) fn check_table<S: Predecessors>(
    space: &S,
    goals: &[S::State],
    mirror: Mirror,
    budget: &Budget<'_>,
) {
    if space.encoding().is_none() {
        let (graph, back) = (Unpacked(space), Unpacked(Reversed(space)));
        // A hashed table keeps its own links, and a flood fill may begin on a cell that is closed.
        let exempt = if space.ranking().is_none() { goals } else { &[] };
        let test = &mut mirrored_by(&back, &graph, mirror, mirror_promise(space), exempt);
        let allowance = Claim::<S::State>::Exhausted.allowance(space, 0);
        walk(&back, goals, budget.max_depth(), allowance, budget, test);
        check_symmetry(&Reversed(space), goals, &|_| false, Claim::Exhausted, budget);
    }
}

/// Tests a table's proof that `starts` reach no goal: none of the states near them `reaches_goal`.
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
        let promise = mirror_promise(space);
        let allowance = Claim::<S::State>::Exhausted.allowance(space, 0);
        let depth = safe_depth(space, budget);
        walk(&Unpacked(space), starts, depth, allowance, budget, &mut |_, to, budget| {
            if reaches_goal(to) { Err(budget.broken_promise(promise)) } else { Ok(0) }
        });
    }
}
