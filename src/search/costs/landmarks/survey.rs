//! The graph as landmarks see it: every state, and the distances from or to a set of them.

use super::number::Number;
use crate::engine::best_first::OpenList;
use crate::engine::best_first::cost::{is_wall, valid};
use crate::engine::graph::StateId;
use crate::engine::memory::growth::{self, OutOfMemory};
use crate::search::costs::SearchError;
use crate::search::costs::table::StateTable;
use std::hash::{BuildHasher, Hash, RandomState};

/// What one pass over all moves has shown.
pub(super) struct Survey<S> {
    pub(super) table: StateTable<S, ()>,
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
    ) -> Result<Self, SearchError> {
        let (mut table, mut links) = (StateTable::hashed(), Vec::new());
        let intern = |table: &mut StateTable<S, ()>, links: &mut Vec<StateId>, state| {
            let id = table.intern(state, ())?;
            if id as usize == links.len() {
                growth::push(links, id)?;
            }
            Ok::<_, SearchError>(id)
        };
        for state in states {
            intern(&mut table, &mut links, state)?;
        }
        let (mut least_cost, mut has_whole_costs) = (1f64, true);
        // Each move adds its hash and subtracts that of its opposite, so pairs cancel out. The
        // hash is a strong one, so that nothing else does.
        let (hasher, mut imbalance) = (RandomState::new(), 0u64);
        let mut from = 0;
        while let Some((state, ())) = table.entries.get(from as usize) {
            for (state, cost) in successors(state) {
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
                true => growth::push(&mut firsts, link)?,
                false => component[id] = component[link as usize],
            }
        }
        let mut survey =
            Self { table, component, firsts, least_cost, has_whole_costs, reversed: Vec::new() };
        if imbalance != 0 {
            let mut reversed = Vec::new();
            for from in 0..from {
                let mut moves = survey.moves_from(from, successors);
                moves.try_for_each(|(to, cost)| growth::push(&mut reversed, (to, from, cost)))?;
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
pub(super) fn filled<T: Clone>(len: usize, item: T) -> Result<Vec<T>, OutOfMemory> {
    growth::require(len.saturating_mul(size_of::<T>()))?;
    Ok(vec![item; len])
}

/// Returns the distance of each of `len` states from the nearest source, where `weigh` changes the
/// costs. It is Dijkstra's algorithm on bare arrays, to need little memory beside the result.
pub(super) fn sweep<I: Iterator<Item = (StateId, f64)>>(
    len: usize,
    sources: &[StateId],
    weigh: impl Fn(f64) -> f64,
    mut moves: impl FnMut(StateId) -> I,
) -> Result<Vec<f64>, OutOfMemory> {
    let (mut distances, mut is_closed) = (filled(len, f64::INFINITY)?, filled(len, false)?);
    let mut open = OpenList::new();
    let relax = |distances: &mut [f64], open: &mut OpenList<f64>, id: StateId, distance| {
        if distance < distances[id as usize] {
            distances[id as usize] = distance;
            open.make_room()?;
            open.push(distance, 0.0, id);
        }
        Ok::<_, OutOfMemory>(())
    };
    sources.iter().try_for_each(|&source| relax(&mut distances, &mut open, source, 0.0))?;
    while let Some(from) = open.pop() {
        if !std::mem::replace(&mut is_closed[from as usize], true) {
            let before = distances[from as usize];
            moves(from).try_for_each(|(to, cost)| {
                relax(&mut distances, &mut open, to, before + weigh(cost))
            })?;
        }
    }
    Ok(distances)
}
