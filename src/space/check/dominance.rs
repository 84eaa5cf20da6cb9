//! The check of a dominance rule, against the ways to a goal among the explored states.

use super::hooks::KnownMove;
use super::{AdjacencyLists, Fault, ensure, least_costs};
use crate::{Dominance, SearchSpace};
use std::collections::HashMap;
use std::fmt::Debug;

/// Checks each pair of `states` that share a key. `starts` are indexes of states.
pub(super) fn check_dominance<S: SearchSpace<State: Debug>>(
    space: &S,
    states: &[S::State],
    moves: &[Vec<KnownMove<S::Move>>],
    starts: &[usize],
    is_goal: &dyn Fn(&S::State) -> bool,
) -> Result<(), Fault> {
    let Some(rule) = space.dominance() else {
        return Err(Fault { method: "dominance", evidence: "the space has none".into() });
    };
    let goals: Vec<_> = (0..states.len()).filter(|&state| is_goal(&states[state])).collect();
    ensure!(
        !goals.is_empty(),
        "dominance",
        "no goal is among the {} states explored, so nothing is checked",
        states.len()
    );
    let mut leaving: AdjacencyLists = vec![Vec::new(); states.len()];
    let (mut arriving, mut arriving_counted) = (leaving.clone(), leaving.clone());
    // A goal may lie just past the explored states. The better state gets the benefit of that doubt.
    let mut exits = goals.clone();
    for (from, own) in moves.iter().enumerate() {
        for known in own {
            let Some(to) = known.to else {
                exits.push(from);
                continue;
            };
            leaving[from].push((to, known.cost));
            arriving[to].push((from, known.cost));
            arriving_counted[to].push((from, 1));
        }
    }
    let distances = |edges: &AdjacencyLists, sources: &[usize]| {
        let mut all = vec![u64::MAX; states.len()];
        least_costs(edges, sources.iter().copied()).for_each(|(state, cost)| all[state] = cost);
        all
    };
    let so_far = distances(&leaving, starts);
    let [known_cost, least_cost] = [&goals, &exits].map(|ends| distances(&arriving, ends));
    let [known_moves, least_moves] =
        [&goals, &exits].map(|ends| distances(&arriving_counted, ends));

    let mut by_key = HashMap::<_, Vec<usize>>::new();
    for (number, state) in states.iter().enumerate() {
        ensure!(rule.is_as_good(state, state), "dominance", "{state:?} is not as good as itself");
        by_key.entry(rule.key(state)).or_default().push(number);
    }
    for (b, worse) in states.iter().enumerate().filter(|&(b, _)| known_moves[b] < u64::MAX) {
        let total = so_far[b].saturating_add(known_cost[b]);
        let peers = by_key.get(&rule.key(worse)).into_iter().flatten();
        for &a in peers.filter(|&&a| rule.is_as_good(&states[a], worse)) {
            let better = &states[a];
            ensure!(
                least_moves[a] <= known_moves[b],
                "dominance",
                "it takes {better:?} to be as good as {worse:?}, but only the second reaches a goal \
                 within {} moves",
                known_moves[b]
            );
            ensure!(
                so_far[a] > so_far[b] || so_far[a].saturating_add(least_cost[a]) <= total,
                "dominance",
                "it takes {better:?}, reached at cost {}, to be as good as {worse:?}, reached at \
                 cost {}, but only the second leads to a goal for {total} in all",
                so_far[a],
                so_far[b]
            );
        }
    }
    Ok(())
}
