//! The graph as landmarks see it: its states, its components and its moves in both directions.

use super::number::Number;
use crate::engine::best_first::cost::{is_wall, valid};
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use crate::engine::store::{StateTable, StoreError};
use crate::search::costs::SearchError;
use std::hash::{BuildHasher, Hash, RandomState};

type Table<S> = StateTable<S, (), Option<fn(&S) -> usize>>;

/// What one pass over all moves has shown.
pub(super) struct Survey<S> {
    pub(super) table: Table<S>,
    /// For each state, the number of its component. A move joins its ends, whichever way it leads.
    pub(super) component: Vec<StateId>,
    /// The first state of each component.
    pub(super) firsts: Vec<StateId>,
    /// The least cost above zero, or 1 if that is less.
    pub(super) least_cost: f64,
    pub(super) has_whole_costs: bool,
    /// `(to, from, cost)` for every move, sorted. Empty if every move can be undone at its cost.
    pub(super) reversed: Vec<(StateId, StateId, f64)>,
}

impl<S: Clone + Eq + Hash> Survey<S> {
    pub(super) fn new<C: Number, I: IntoIterator<Item = (S, C)>>(
        states: impl IntoIterator<Item = S>,
        successors: &mut impl FnMut(&S) -> I,
        budget: &mut Budget<'_>,
    ) -> Result<Self, SearchError> {
        let (mut table, mut links) = (Table::numbered(None), Vec::new());
        let mut intern = |table: &mut Table<S>, links: &mut Vec<StateId>, state| {
            let id = table.intern(state, (), budget)?;
            if id as usize == links.len() {
                budget.push(links, id)?;
            }
            Ok::<_, StoreError>(id)
        };
        for state in states {
            intern(&mut table, &mut links, state)?;
        }
        let (mut least_cost, mut has_whole_costs) = (1f64, true);
        // Each move adds its hash and subtracts that of its opposite, so pairs cancel out. The
        // hash is a strong one, so that nothing else does.
        let (hasher, mut imbalance) = (RandomState::new(), 0u64);
        let mut from = 0;
        while from < table.len() {
            for (state, cost) in successors(table.state(from)) {
                if is_wall(valid(cost)?) {
                    continue;
                }
                let (to, cost) = (intern(&mut table, &mut links, state)?, cost.to_f64());
                let hash = |from: StateId, to: StateId| hasher.hash_one((from, to, cost.to_bits()));
                imbalance = imbalance.wrapping_add(hash(from, to)).wrapping_sub(hash(to, from));
                has_whole_costs &= cost as u64 as f64 == cost;
                least_cost = if cost > 0.0 { least_cost.min(cost) } else { least_cost };
                let roots = [root(&mut links, from), root(&mut links, to)];
                links[roots[0].max(roots[1]) as usize] = roots[0].min(roots[1]);
            }
            from += 1;
        }

        // A link leads to an earlier state, which by then holds its component's number.
        let (mut component, mut firsts) = (links, Vec::new());
        for id in 0..component.len() {
            let link = std::mem::replace(&mut component[id], firsts.len() as StateId);
            match link as usize == id {
                true => budget.push(&mut firsts, link).map_err(StoreError::Limit)?,
                false => component[id] = component[link as usize],
            }
        }
        let mut survey =
            Self { table, component, firsts, least_cost, has_whole_costs, reversed: Vec::new() };
        if imbalance != 0 {
            let mut reversed = Vec::new();
            for from in 0..from {
                let mut moves = survey.moves_from(from, successors);
                moves
                    .try_for_each(|(to, cost)| budget.push(&mut reversed, (to, from, cost)))
                    .map_err(StoreError::Limit)?;
            }
            reversed.sort_unstable_by_key(|&(to, from, _)| (to, from));
            survey.reversed = reversed;
        }
        Ok(survey)
    }

    pub(super) fn moves_from<C: Number, I: IntoIterator<Item = (S, C)>, F: FnMut(&S) -> I>(
        &self,
        id: StateId,
        successors: &mut F,
    ) -> impl Iterator<Item = (StateId, f64)> + use<'_, S, C, I, F> {
        let moves = successors(self.table.state(id)).into_iter().filter(|step| !is_wall(step.1));
        moves.filter_map(move |(to, cost)| Some((self.table.id(&to)?, cost.to_f64())))
    }

    pub(super) fn moves_into(&self, id: StateId) -> impl Iterator<Item = (StateId, f64)> {
        let rest = &self.reversed[self.reversed.partition_point(|step| step.0 < id)..];
        rest.iter().take_while(move |step| step.0 == id).map(|&(_, from, cost)| (from, cost))
    }
}

/// Finds the first state of a set in a union-find forest, and halves the way to it.
fn root(links: &mut [StateId], mut id: StateId) -> StateId {
    while links[id as usize] != id {
        links[id as usize] = links[links[id as usize] as usize];
        id = links[id as usize];
    }
    id
}

/// Returns `len` copies of `item`, if the system has room for them.
pub(super) fn filled<T: Clone>(
    len: usize,
    item: T,
    budget: &mut Budget<'_>,
) -> Result<Vec<T>, StoreError> {
    let mut items = Vec::new();
    budget.grow(&mut items, len)?;
    items.resize(len, item);
    Ok(items)
}
