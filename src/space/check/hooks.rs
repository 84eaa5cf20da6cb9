//! Checks of the hooks that only make a search faster, against the methods that they stand in for.

use super::{AdjacencyLists, Fault, Neighbours, ensure, first_unpaired, least_costs};
use crate::SearchSpace;
use crate::space::heuristic::Heuristic;
use std::cell::{Cell, RefCell};
use std::fmt::Debug;

/// A move out of an explored state.
pub(super) struct KnownMove<Move> {
    pub(super) step: Move,
    /// The number of the state that it leads to, if that is explored too.
    pub(super) to: Option<usize>,
    pub(super) cost: u64,
}

/// A call that `successors_where` makes.
#[derive(Debug, PartialEq)]
enum Call<Move, State> {
    Keep(Move),
    Emit(Move, State),
}

/// Checks `successors_where` with every move kept, none, and every other one.
pub(super) fn check_filter<S: SearchSpace<State: Debug, Move: Debug + PartialEq>>(
    space: &S,
    state: &S::State,
    successors: &Neighbours<S>,
) -> Result<(), Fault> {
    let filters: [fn(usize) -> bool; 3] = [|_| true, |_| false, |index| index % 2 == 1];
    for is_kept in filters {
        let calls = RefCell::new(Vec::new());
        let asked = Cell::new(0);
        let keep = |step: &S::Move| {
            calls.borrow_mut().push(Call::Keep(step.clone()));
            is_kept(asked.replace(asked.get() + 1))
        };
        space.successors_where(state, keep, |step, next| {
            calls.borrow_mut().push(Call::Emit(step, next));
        });
        let calls = calls.into_inner();
        // The order of the moves may differ between calls, so the questions decide what is due.
        let (mut labels, mut emitted, mut rest) = (Vec::new(), Vec::new(), &calls[..]);
        while !rest.is_empty() {
            rest = match (rest, is_kept(labels.len())) {
                ([Call::Keep(step), rest @ ..], false) => {
                    labels.push(step);
                    rest
                }
                ([Call::Keep(step), Call::Emit(same, next), rest @ ..], true) if step == same => {
                    labels.push(step);
                    emitted.push((step.clone(), next.clone()));
                    rest
                }
                _ => break,
            };
        }
        ensure!(
            rest.is_empty(),
            "successors_where",
            "for {state:?}, it must emit each kept move, and no other, straight after asking. \
             It calls {:?}",
            &rest[..rest.len().min(2)]
        );
        let due = Vec::from_iter(successors.iter().map(|(step, _)| step));
        let stray = if emitted.len() == successors.len() {
            first_unpaired(&emitted, successors)
        } else {
            emitted.iter().find(|made| !successors.contains(made))
        };
        if let Some(step) = first_unpaired(&labels, &due).copied().or(stray.map(|it| &it.0)) {
            let evidence = format!("for {state:?}, it differs from `successors` in {step:?}");
            return Err(Fault { method: "successors_where", evidence });
        }
    }
    Ok(())
}

/// Checks `estimate_after` and `estimate_all` on the children of `state`.
pub(super) fn check_estimates<S: SearchSpace<State: Debug, Move: Debug>>(
    heuristic: &dyn Heuristic<S>,
    state: &S::State,
    successors: &Neighbours<S>,
) -> Result<(), Fault> {
    let own = heuristic.estimate(state);
    let children: Vec<_> = successors.iter().map(|(_, next)| next.clone()).collect();
    // An entry that is not written must not pass for a right one.
    let mut batch = vec![u64::MAX / 3; children.len()];
    heuristic.estimate_all(&children, &mut batch);
    for ((step, next), batched) in successors.iter().zip(batch) {
        let estimate = heuristic.estimate(next);
        let after = heuristic.estimate_after(state, own, step).unwrap_or(estimate);
        ensure!(
            after == estimate,
            "estimate_after",
            "it is {after} for {step:?} from {state:?}, where `estimate` gives {estimate}"
        );
        ensure!(
            batched == estimate,
            "estimate_all",
            "it is {batched} for {next:?}, where `estimate` gives {estimate}"
        );
    }
    Ok(())
}

/// Checks that `may_follow` leaves a cheapest path and a shortest one from `source` to each state.
pub(super) fn check_move_rules<S: SearchSpace<State: Debug>>(
    space: &S,
    states: &[S::State],
    moves: &[Vec<KnownMove<S::Move>>],
    source: usize,
) -> Result<(), Fault> {
    for (counts_moves, kind) in [(true, "the fewest moves"), (false, "the least cost")] {
        let length = |known: &KnownMove<S::Move>| if counts_moves { 1 } else { known.cost };
        if let Some(lost) = first_lost_state(space, moves, source, &length) {
            let (from, to) = (&states[source], &states[lost]);
            let evidence = format!("it refuses every path with {kind} from {from:?} to {to:?}");
            return Err(Fault { method: "may_follow", evidence });
        }
    }
    Ok(())
}

/// Returns the nearest state to which the rules allow no path of the least `length`.
fn first_lost_state<S: SearchSpace>(
    space: &S,
    moves: &[Vec<KnownMove<S::Move>>],
    source: usize,
    length: &dyn Fn(&KnownMove<S::Move>) -> u64,
) -> Option<usize> {
    let inside = |own: &Vec<KnownMove<S::Move>>| {
        own.iter().filter_map(|known| Some((known.to?, length(known)))).collect()
    };
    let edges: AdjacencyLists = moves.iter().map(inside).collect();
    let nearest_first: Vec<_> = least_costs(&edges, [source]).collect();
    let mut distances = vec![u64::MAX; moves.len()];
    nearest_first.iter().for_each(|&(state, distance)| distances[state] = distance);

    // The moves that lie on some least path, until an allowed path is found to end in them.
    let mut untaken = vec![Vec::new(); moves.len()];
    // From here on, the allowed path might run through states that are not explored.
    let mut horizon = u64::MAX;
    for &(state, distance) in &nearest_first {
        for known in &moves[state] {
            let total = distance.saturating_add(length(known));
            match known.to {
                Some(to) if distances[to] == total => untaken[state].push((to, &known.step)),
                Some(_) => {}
                None => horizon = horizon.min(total),
            }
        }
    }

    let mut is_reached = vec![false; moves.len()];
    let mut arrivals = vec![(source, None)];
    while let Some((state, previous)) = arrivals.pop() {
        is_reached[state] = true;
        untaken[state].retain(|&(to, next)| {
            let is_allowed = previous.is_none_or(|previous| space.may_follow(previous, next));
            arrivals.extend(is_allowed.then_some((to, Some(next))));
            !is_allowed
        });
    }
    let mut certain = nearest_first.into_iter().take_while(|&(_, distance)| distance < horizon);
    certain.find(|&(state, _)| !is_reached[state]).map(|(state, _)| state)
}
