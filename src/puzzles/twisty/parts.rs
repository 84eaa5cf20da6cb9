//! Orbits on their own. Every solution also solves each orbit, so one that cannot be solved alone
//! proves a search hopeless.
//!
//! A part is first tested in the group that the moves make on it. Where that takes too long, or
//! `Illegal` rules apply, its positions are listed. A list grows only as far as a question needs,
//! and is kept, so all the questions about one goal together cost one short search.

use super::TwistyPuzzle;
use super::row_list::RowList;
use crate::engine::interface::Budget;
use crate::puzzles::group::{Group, Transformation, add_twists};
use crate::{Limit, Limits};
use foldhash::fast::FixedState;
use hashbrown::HashSet;
use std::sync::{Mutex, OnceLock, PoisonError};

/// The work limit for computing one group before a search, in products of elements times slots. It
/// takes under 0.2 s, and is enough for a cube of 20 layers or an orbit of 50 twisted pieces.
pub(super) const QUICK_WORK: u64 = 1 << 26;
/// The memory limit for computing one group before a search.
pub(super) const QUICK_BYTES: u64 = 16 << 20;
/// The work limit for backtracking in a group for one position, in slots: about a millisecond.
pub(super) const BACKTRACKING_WORK: usize = 1 << 19;
/// The work limit for the lists of one puzzle, in slots written: about 50 ms. Each list may take half
/// of what the earlier ones have left.
const LISTING_WORK: usize = 1 << 24;
/// Listing a position takes as long as writing its own slots and this many more.
const POSITION_WORK: usize = 16;

pub(super) struct Parts {
    /// The slots of each part, the smallest part first. The last is the whole puzzle.
    slots: Vec<Vec<usize>>,
    /// The group of each part but the last, unless it takes too long to compute.
    groups: OnceLock<Vec<Option<Group>>>,
    lists: Mutex<Vec<PartBfs>>,
}

/// A breadth-first search of one part, which can go on where it stopped.
#[derive(Default)]
struct PartBfs {
    turns: Vec<Transformation>,
    /// The kind and then the twist in each slot.
    seen: RowList,
    /// The positions before this one have been expanded.
    expanded: usize,
    work: usize,
}

/// The most work and memory for one part's search.
#[derive(Clone, Copy)]
struct BfsLimits {
    work: usize,
    bytes: usize,
}

/// Restricts `steps` to these slots, which they keep together, and drops duplicates.
fn restricted<'a>(
    slots: &[usize],
    steps: impl Iterator<Item = &'a Transformation>,
) -> Vec<Transformation> {
    let mut seen = HashSet::<_, FixedState>::default();
    let steps = steps.filter(|step| slots.iter().any(|&slot| step.changes(slot)));
    steps.map(|step| step.restricted(slots)).filter(|step| seen.insert(step.clone())).collect()
}

impl Parts {
    /// Creates a part for each orbit, for each of the `components`, and for the whole puzzle.
    pub(super) fn new(puzzle: &TwistyPuzzle, components: &[Vec<usize>]) -> Self {
        let orbits = puzzle.layout.orbits.iter().map(|orbit| orbit.slots.clone().collect());
        let components = components.iter().cloned();
        let is_proper = |slots: &Vec<_>| (2..puzzle.layout.len()).contains(&slots.len());
        let mut slots: Vec<_> = components.chain(orbits).filter(is_proper).collect();
        slots.sort_by_key(|slots| (slots.len(), slots[0]));
        slots.dedup();
        slots.push((0..puzzle.layout.len()).collect());
        let lists = Mutex::new(slots.iter().map(|_| PartBfs::default()).collect());
        Self { slots, groups: OnceLock::new(), lists }
    }

    fn groups(&self, puzzle: &TwistyPuzzle) -> &[Option<Group>] {
        self.groups.get_or_init(|| {
            let mut work_left = QUICK_WORK / 4;
            let mut bytes_left = QUICK_BYTES / 4;
            let group = |slots: &Vec<usize>| {
                let len = slots.len() as u64;
                let limits = Limits::new().expanded(work_left / 2 / len).memory(bytes_left / 2);
                let mut budget = Budget::silent(&limits);
                let moduli: Vec<_> = slots.iter().map(|&slot| puzzle.layout.moduli[slot]).collect();
                let bases = puzzle.moves.bases.iter().map(|base| &base.transformation);
                let group = Group::within(&moduli, &restricted(slots, bases), &mut budget).ok();
                work_left = work_left.saturating_sub(budget.stats().expanded * len);
                bytes_left -= group.as_ref().map_or(0, |_| budget.bytes() as u64);
                group
            };
            self.slots[..self.slots.len() - 1].iter().map(group).collect()
        })
    }

    /// Tests reachability in the group of one part, with no regard to `Illegal` rules.
    fn is_reachable(
        &self,
        puzzle: &TwistyPuzzle,
        index: usize,
        (start, goal): (&[u8], &[u8]),
    ) -> Option<bool> {
        let (layout, slots) = (&puzzle.layout, &self.slots[index]);
        let row = |cells| layout.pieces(cells, slots.iter().copied());
        let modulus = |at: usize| layout.piece_modulus(slots[at], goal[slots[at]]);
        let group = self.groups(puzzle).get(index)?.as_ref()?;
        group.turns_into(&row(start), &row(goal), modulus, BACKTRACKING_WORK)
    }

    /// Returns whether the group of some part shows that `goal` is out of reach.
    pub(super) fn rule_out(&self, puzzle: &TwistyPuzzle, start: &[u8], goal: &[u8]) -> bool {
        (0..self.slots.len()).any(|at| self.is_reachable(puzzle, at, (start, goal)) == Some(false))
    }

    /// Returns whether the list of some part shows that the second of `ends` is out of reach.
    /// `only_with_rules` says that it is in reach but for the `Illegal` rules.
    pub(super) fn list(
        &self,
        puzzle: &TwistyPuzzle,
        ends: (&[u8], &[u8]),
        only_with_rules: bool,
        may_list_whole: bool,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        // The lists outlive the run, so they are not reserved, and keep to a small share.
        let bytes = (budget.bytes_left() / 4).min(QUICK_BYTES as usize / 2);
        let mut left = BfsLimits { work: LISTING_WORK, bytes };
        let count = self.slots.len() - usize::from(!may_list_whole);
        let mut lists = self.lists.lock().unwrap_or_else(PoisonError::into_inner);
        for (index, (slots, list)) in self.slots.iter().zip(&mut *lists).enumerate().take(count) {
            let has_rules = puzzle.illegal.iter().any(|it| slots.binary_search(&it.slot).is_ok());
            if has_rules || (!only_with_rules && self.is_reachable(puzzle, index, ends).is_none()) {
                let limits = BfsLimits { work: left.work / 2, ..left };
                if list.separates(puzzle, slots, ends, limits, budget)? {
                    return Ok(true);
                }
            }
            left.work = left.work.saturating_sub(list.work);
            left.bytes = left.bytes.saturating_sub(list.seen.bytes());
        }
        Ok(false)
    }
}

impl PartBfs {
    /// Returns whether the list of the part's positions is complete, and has only one of `start` and
    /// `goal`.
    fn separates(
        &mut self,
        puzzle: &TwistyPuzzle,
        slots: &[usize],
        (start, goal): (&[u8], &[u8]),
        limits: BfsLimits,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        let ends = [start, goal].map(|cells| puzzle.layout.pieces(cells, slots.iter().copied()));
        let ends = ends.map(|row| Vec::from_iter(row.into_iter().flat_map(<[u8; 2]>::from)));
        loop {
            let found = ends.iter().filter(|&row| self.seen.find(row).is_some()).count();
            let is_closed = self.expanded == self.seen.len();
            if found == 2 || (found == 1 && is_closed) {
                return Ok(found == 1);
            }
            if is_closed {
                let turns = puzzle.turns().iter().map(|turn| &turn.transformation);
                budget.tick(turns.len())?;
                *self = Self {
                    turns: restricted(slots, turns),
                    seen: RowList::new(2 * slots.len()),
                    ..Self::default()
                };
                self.add(&ends[1])?;
            }
            let work = self.work + self.turns.len() * (slots.len() + POSITION_WORK);
            if work > limits.work || 2 * self.seen.bytes() > limits.bytes {
                return Ok(false);
            }
            budget.tick(1)?;
            self.work = work;
            self.expand(puzzle, slots)?;
        }
    }

    fn expand(&mut self, puzzle: &TwistyPuzzle, slots: &[usize]) -> Result<(), Limit> {
        let layout = &puzzle.layout;
        let row = self.seen.get(self.expanded).to_vec();
        self.expanded += 1;
        let own = |rule: &'_ super::IllegalSlot| slots.binary_search(&rule.slot).ok();
        let rules: Vec<_> = puzzle.illegal.iter().filter_map(|it| Some((own(it)?, it))).collect();
        let mut next = row.clone();
        for index in 0..self.turns.len() {
            let turn = &self.turns[index];
            for (at, &slot) in slots.iter().enumerate() {
                let (kind, twist) = (row[2 * turn.source(at)], row[2 * turn.source(at) + 1]);
                let twist = add_twists(twist, turn.twists[at], layout.moduli[slot]);
                let is_reduced = twist == 0 || !layout.has_mixed_moduli();
                let reduced = || twist % layout.piece_modulus(slot, kind);
                (next[2 * at], next[2 * at + 1]) =
                    (kind, if is_reduced { twist } else { reduced() });
            }
            if rules.iter().all(|&(at, rule)| !rule.is_banned[usize::from(next[2 * at])]) {
                self.add(&next)?;
            }
        }
        Ok(())
    }

    /// The list outlives the run, so the run's budget does not count it.
    fn add(&mut self, row: &[u8]) -> Result<(), Limit> {
        self.seen.find_or_add(row, &mut Budget::unlimited()).map(drop)
    }
}
