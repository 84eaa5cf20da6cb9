//! A twisty puzzle for the block engine.
//!
//! One set of slots with distinct pieces gives the signs. All else is the mode: the other slots'
//! pieces, and every twist, the signs' own included. That works because twists are kept by slot, so
//! a move changes them in the same way whichever pieces carry them. The modes that the roots reach
//! are listed beforehand by a plain breadth-first search, which also gives the moves between them.

use super::row_list::RowList;
use super::{Turn, TwistyPuzzle, TwistyState};
use crate::engine::interface::sweep::Roots;
use crate::engine::interface::{Budget, Bytes, Family, SearchDirection, Workers};
use crate::puzzles::census::{BlockModel, ModeGraph, ModeLink};
use crate::puzzles::group::{Group, Perm, Transformation};
use crate::rank::{FACTORIALS, MAX_LEN};
use crate::{Limit, Ranking, SearchSpace};
use std::sync::Arc;

/// The fewest arrangements of the signs. With fewer, listing the modes is as much work as hashing the
/// states.
const MIN_ARRANGEMENTS: u64 = 6;
/// The moves must reach one in this many arrangements of the signs, or the blocks are mostly empty.
const MAX_SPARSITY: u64 = 256;
/// The most links between modes. Listing them takes some seconds, with no report of progress.
const MAX_LINKS: u64 = 1 << 24;
/// The most modes that are listed where their number is unknown, and the work may be in vain.
const FEW_MODES: u64 = 1 << 16;
/// Up to this many links are listed without asking whether another engine would be quicker.
const FEW_LINKS: u64 = 1 << 16;
/// Listing a mode takes about as long as the bitmap engine takes for this many ranks.
const RANKS_PER_MODE: u64 = 250;
/// Where few ranks are reached, listing a mode takes as long as the bitmap engine takes for this many
/// states.
const STATES_PER_MODE: u64 = 40;
/// Listing a mode takes about as long as the bitmap engine takes to skip this many unreached ranks.
const EMPTY_RANKS_PER_MODE: u64 = 5000;
/// Listing a link and sweeping along it take about as long as hashing this many states.
const STATES_PER_LINK: u64 = 8;
/// The first layers are counted up to this many states, to tell how they grow.
const SAMPLED_STATES: u64 = 1000;
/// The listing may take this much memory under any limit, so that the error for a small puzzle can
/// say how much it needs in all.
const MIN_LISTING_BYTES: usize = 1 << 20;
/// The number of moves that are made before any is looked up, so that the cache misses overlap.
const BATCH: usize = 16;

pub(super) struct TwistyBlocks {
    slots: Vec<usize>,
    /// The modes, each as the cells of its state that has the signs in rising order.
    list: RowList,
    graph: Arc<ModeGraph>,
}

/// Returns the slots whose pieces are the signs, and how many arrangements the moves make of those.
/// It is the component with the most, among those that can serve.
fn sign_slots(
    puzzle: &TwistyPuzzle,
    roots: &[&[u8]],
    budget: &mut Budget<'_>,
) -> Result<Option<(Vec<usize>, u64)>, Limit> {
    let can_serve = |slots: &&Vec<usize>| {
        let orbit = puzzle.layout.orbit_of(slots[0]);
        // Neither a twist's modulus nor a move's legality may depend on where the signs are.
        let has_plain_signs = |root: &&[u8]| {
            let modulus = |slot: usize| orbit.kinds[usize::from(root[slot])].modulus;
            slots.iter().enumerate().all(|(index, &slot)| {
                modulus(slot) == modulus(slots[0])
                    && slots[..index].iter().all(|&earlier| root[earlier] != root[slot])
            })
        };
        (2..=MAX_LEN).contains(&slots.len())
            && puzzle.illegal.iter().all(|rule| !slots.contains(&rule.slot))
            && roots.iter().all(has_plain_signs)
    };
    if !puzzle.analysis_fits(budget) {
        return Err(Limit::Memory);
    }
    let mut best = None;
    for slots in puzzle.solvability().components.iter().filter(can_serve) {
        // The base moves give the same group as their powers, which can be tens of thousands.
        let maps = puzzle.moves.bases.iter().map(|base| map_of(&base.transformation, slots));
        let generators: Vec<_> = maps.map(|map| Transformation::from(&map)).collect();
        budget.poll()?;
        let moduli = vec![1; slots.len()];
        let group = budget.scope(|budget| Group::within(&moduli, &generators, budget))?;
        let arrangements = group.order().expect("20! fits");
        let least = MIN_ARRANGEMENTS.max(FACTORIALS[slots.len()] / MAX_SPARSITY);
        if arrangements >= least.max(best.as_ref().map_or(0, |&(_, most)| most)) {
            best = Some((slots.clone(), arrangements));
        }
    }
    Ok(best)
}

/// Returns where `step` sends the sign on each place.
fn map_of(step: &Transformation, slots: &[usize]) -> Perm {
    Perm::new(step.restricted(slots).sources.iter().map(|&place| place as u8).collect()).inverse()
}

/// Returns the cells of the mode that a state lies in.
fn mode_of(slots: &[usize], cells: &[u8]) -> TwistyState {
    let kinds = &mut [0; MAX_LEN][..slots.len()];
    kinds.iter_mut().zip(slots).for_each(|(kind, &slot)| *kind = cells[slot]);
    kinds.sort_unstable();
    let mut mode = TwistyState::new(cells);
    slots.iter().zip(kinds).for_each(|(&slot, kind)| mode.cells_mut()[slot] = *kind);
    mode
}

/// Returns the most modes for which the block engine is the best choice for a census in memory.
fn worthwhile_modes(
    puzzle: &TwistyPuzzle,
    signs: usize,
    arrangements: u64,
    run: &Budget<'_>,
) -> u64 {
    let (turns, room) = (puzzle.turns().len() as u64, run.bytes_left() as u64);
    // Lists double as they grow, and the sweep keeps two bits for each arrangement.
    let listed = turns * size_of::<ModeLink>() as u64 + puzzle.layout.cell_count() as u64 + 16;
    let in_memory = room / (3 * listed + arrangements / 4);
    // If the number of modes is unknown and the signs are few, the listing is likely to be in vain.
    let may_pay = puzzle.layout.is_faithful() || FACTORIALS[signs] >= RANKS_PER_MODE;
    let beside_bitmap = match puzzle.ranking().map(|ranking| ranking.count()) {
        Some(ranks) if ranks / 2 < room => {
            let states = puzzle.reachable_bounds().most.unwrap_or(u64::MAX);
            let if_sparse = states / STATES_PER_MODE + ranks / EMPTY_RANKS_PER_MODE;
            u64::from(may_pay) * if_sparse.min(ranks / RANKS_PER_MODE)
        }
        _ => u64::MAX,
    };
    in_memory.min(beside_bitmap.max(FEW_LINKS / turns))
}

/// Returns a lower bound on the modes: the positions of all but the signs' `slots`. If those nearly
/// decide where the signs are, there are far more modes than the states divided by the arrangements.
fn other_arrangements(
    puzzle: &TwistyPuzzle,
    slots: &[usize],
    budget: &mut Budget<'_>,
) -> Result<u64, Limit> {
    let others = Vec::from_iter((0..puzzle.layout.len()).filter(|slot| !slots.contains(slot)));
    if others.is_empty() || !puzzle.layout.is_faithful() || !puzzle.illegal.is_empty() {
        return Ok(1);
    }
    let moduli = Vec::from_iter(others.iter().map(|&slot| puzzle.layout.moduli[slot]));
    let bases = puzzle.moves.bases.iter().map(|base| base.transformation.restricted(&others));
    let group = budget.scope(|budget| Group::within(&moduli, &Vec::from_iter(bases), budget))?;
    Ok(group.order().unwrap_or(u64::MAX))
}

/// Estimates how many states a run sees before a limit on depth or expansions ends it, as if its
/// layers went on growing like the first few.
fn expected_states(
    puzzle: &TwistyPuzzle,
    roots: &[&[u8]],
    run: &Budget<'_>,
    budget: &mut Budget<'_>,
) -> u64 {
    let workers = &Workers::new(1);
    let by_depth = |budget: &mut Budget<'_>| {
        let first = Roots { len: 1, cells: &|_| roots[0] };
        let mut sweep = puzzle.cell_sweep(first, workers, budget)?;
        let (mut depth, mut total, mut layers) = (0, 1, [1.0; 3]);
        while depth < run.max_depth() && total < SAMPLED_STATES && sweep.front() > 0 {
            sweep.step(budget).ok()?;
            (depth, total) = (depth + 1, total + sweep.front());
            layers = [layers[1], layers[2], sweep.front() as f64];
        }
        // Wide and narrow steps may take turns.
        let growth = (layers[2] / layers[0]).sqrt();
        let left = (run.max_depth() - depth) as f64;
        let total = (total as f64 + layers[2] * left).max(total as f64 * growth.powf(left));
        Some((total * roots.len() as f64) as u64)
    };
    let by_depth = (run.max_depth() < usize::MAX).then(|| budget.scope(by_depth)).flatten();
    by_depth.unwrap_or(u64::MAX).min(run.max_expanded().saturating_mul(puzzle.turns().len() as u64))
}

impl TwistyBlocks {
    /// Builds the model within the time and the free memory of `run`, which reserves it later. `None`
    /// if no slots can give the signs, or the modes are too many, or would not pay and the caller has
    /// another engine.
    pub(super) fn new(
        puzzle: &TwistyPuzzle,
        roots: &[&[u8]],
        is_required: bool,
        run: &Budget<'_>,
    ) -> Result<Option<Self>, Limit> {
        let budget = &mut run.aside_with(run.bytes_left().max(MIN_LISTING_BYTES) as u64);
        budget.poll()?;
        let signs = sign_slots(puzzle, roots, budget)?;
        let (Some((slots, arrangements)), [_, ..]) = (signs, roots) else { return Ok(None) };
        let turns = puzzle.turns();
        let least_states = puzzle.reachable_bounds().least;
        let wanted = if is_required {
            u64::MAX
        } else {
            worthwhile_modes(puzzle, slots.len(), arrangements, run)
        };
        let max_modes = wanted.min(MAX_LINKS / turns.len() as u64);
        let mut max_modes = if least_states == 0 { max_modes.min(FEW_MODES) } else { max_modes };
        if !is_required && least_states / arrangements <= max_modes {
            let links =
                (expected_states(puzzle, roots, run, budget) / STATES_PER_LINK).max(FEW_LINKS);
            max_modes = max_modes.min(links / turns.len() as u64);
            if other_arrangements(puzzle, &slots, budget)? > max_modes {
                return Ok(None);
            }
        }
        if least_states / arrangements > max_modes {
            return Ok(None);
        }

        let cell_count = puzzle.layout.cell_count();
        let mut list = RowList::new(cell_count);
        // Saved tables depend on the numbering, so it must not depend on the order of the roots.
        let mut first_modes: Vec<_> = roots.iter().map(|root| mode_of(&slots, root)).collect();
        first_modes.sort_unstable();
        for mode in first_modes {
            list.find_or_add(mode.cells(), budget)?;
        }
        let map = |turn: &Turn| budget.tick(1).map(|()| map_of(&turn.transformation, &slots));
        let maps: Vec<_> = turns.iter().map(map).collect::<Result<_, _>>()?;
        let mut graph = ModeGraph::new(&maps);
        let mut children = vec![0; BATCH * cell_count];
        let mut links = Vec::new();
        while graph.len() < list.len() {
            if list.len() as u64 > max_modes {
                return Ok(None);
            }
            links.clear();
            for (turns, first) in turns.chunks(BATCH).zip((0..).step_by(BATCH)) {
                budget.tick(turns.len())?;
                let cells = list.get(graph.len());
                for (turn, next) in turns.iter().zip(children.chunks_mut(cell_count)) {
                    puzzle.layout.apply(&turn.transformation, cells, next);
                    slots.iter().for_each(|&slot| next[slot] = cells[slot]);
                }
                for (next, index) in children.chunks(cell_count).take(turns.len()).zip(first..) {
                    if puzzle.is_legal(next) {
                        let mode = list.find_or_add(next, budget)?;
                        links.push(ModeLink { mode, map: index, label: index });
                    }
                }
            }
            graph.push_within(&links, budget)?;
        }
        Ok(Some(Self { slots, list, graph: Arc::new(graph) }))
    }
}

impl BlockModel for TwistyBlocks {
    fn signs(&self) -> usize {
        self.slots.len()
    }

    /// Returns the mode graph. Every turn has its inverse, so one graph serves both ways.
    fn modes(&self, _: SearchDirection) -> Arc<ModeGraph> {
        self.graph.clone()
    }

    fn locate(&self, cells: &[u8]) -> Option<(usize, [u8; MAX_LEN])> {
        let mode = self.list.find(mode_of(&self.slots, cells).cells())?;
        let mut places = [0; MAX_LEN];
        for (&slot, place) in self.slots.iter().zip(0..) {
            places[self.slots.iter().filter(|&&other| cells[other] < cells[slot]).count()] = place;
        }
        Some((mode as usize, places))
    }

    fn cells(&self, mode: usize, places: &[u8]) -> Bytes {
        let sorted = self.list.get(mode);
        let mut cells = sorted.to_vec();
        for (&slot, &place) in self.slots.iter().zip(places) {
            cells[self.slots[usize::from(place)]] = sorted[slot];
        }
        Bytes::new(&cells)
    }

    fn heap_bytes(&self) -> usize {
        self.list.bytes() + self.graph.heap_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::puzzles::TwistyBuilder;

    #[test]
    fn signs_that_another_orbit_repeats_leave_a_mode_for_each_state() {
        let orbits = |row: &str| format!("A\n{row}\nB\n{row}\nEnd\n");
        let (swap, turn) = (orbits("2 1 3 4 5"), orbits("2 3 4 5 1"));
        let text = format!("Set A 5 1\nSet B 5 1\nSolved\nEnd\nMove S\n{swap}Move T\n{turn}");
        let puzzle = TwistyBuilder::from_tws(&text).unwrap().build().unwrap();
        let budget = &mut Budget::unlimited();
        let blocks = TwistyBlocks::new(&puzzle, &[puzzle.goal.cells()], true, budget);
        let blocks = blocks.unwrap().unwrap();
        assert_eq!(blocks.list.len(), 120);
        assert_eq!(other_arrangements(&puzzle, &blocks.slots, budget), Ok(120));
    }
}
