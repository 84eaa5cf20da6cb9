//! The hash table of one step. A slot is one word, a link and a part of the hash, so threads share
//! the table without a lock. Where those parts agree, the link's row is made again and compared.

use super::{Link, Rows};
use crate::Limit;
use crate::engine::interface::hasher::StateHasher;
use crate::engine::interface::os::prefetch;
use crate::engine::interface::{Budget, StopFlag, Workers, Zeroed};
use std::hash::{BuildHasher, Hasher};
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Progress is counted each time every thread has done this many jobs.
const JOBS_PER_ROUND: usize = 64;
/// A slot is fetched this many probes before it is needed.
const LOOK_AHEAD: usize = 24;

pub(super) struct LinkTable<'a> {
    rows: &'a Rows,
    /// The number of stored states that no child may equal. They are the first ones.
    old: usize,
    /// 0 is empty. From the lowest bit: the move, the parent plus 1, and the part of the hash.
    slots: Zeroed<AtomicU64>,
    step_bits: u32,
    tag_mask: u64,
    filled: AtomicU64,
    /// The most slots that may be filled. Past this, each thread stops after its batch, for which
    /// there is room.
    max_filled: u64,
    /// Whether the memory limit has made it smaller than was asked.
    is_cut: bool,
    threads: usize,
    batch_len: usize,
}

/// The search for one row of a batch.
#[derive(Clone, Copy)]
struct Probe {
    index: usize,
    slot: usize,
    tag: u64,
}

struct Batch {
    links: Vec<Link>,
    rows: Vec<u8>,
    is_move: Vec<bool>,
    probes: Vec<Probe>,
    /// For each probe, the link in the slot where it has stopped, and then that link's row.
    rivals: Vec<Link>,
    rival_rows: Vec<u8>,
}

impl Batch {
    fn new(len: usize, stride: usize) -> Self {
        Self {
            links: Vec::with_capacity(len),
            rows: vec![0; len * stride],
            is_move: vec![false; len],
            probes: Vec::with_capacity(len),
            rivals: Vec::with_capacity(len),
            rival_rows: vec![0; len * stride],
        }
    }

    fn bytes(len: usize, stride: usize) -> usize {
        len * (2 * (stride + size_of::<Link>()) + size_of::<Probe>() + 1)
    }
}

impl<'a> LinkTable<'a> {
    /// Creates a table for `old` stored states and about `expected` new ones.
    pub(super) fn new(
        rows: &'a Rows,
        old: usize,
        expected: u64,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let (parents, children) = (rows.frontier.len(), rows.frontier.children);
        let jobs = rows.jobs(old, old as u64).len().max(rows.jobs(parents, children).len());
        let threads = if jobs > 1 { workers.threads().min(jobs) } else { 1 };
        let batch_len = children.max(old as u64).clamp(1, rows.batch_len() as u64) as usize;
        budget.reserve_bytes(threads * Batch::bytes(batch_len, rows.stride))?;
        let slack = (threads * batch_len) as u64 + 1;
        let wanted = (old as u64 + expected + 8) * 3 / 2 + slack;
        let len = wanted.min((budget.bytes_left() / size_of::<u64>()) as u64);
        let step_bits = usize::BITS - rows.stay.leading_zeros();
        let link_bits = step_bits + usize::BITS - parents.max(old).leading_zeros();
        Ok(Self {
            rows,
            old,
            max_filled: len.checked_sub(slack).ok_or(Limit::Memory)? / 8 * 7,
            slots: Zeroed::new(len, budget)?,
            step_bits,
            tag_mask: u64::MAX << link_bits,
            filled: AtomicU64::new(0),
            is_cut: len < wanted,
            threads,
            batch_len,
        })
    }

    /// Adds the old states, and then the children of the frontier. Sets a bit in `newest` for each
    /// that is new, and returns their number. `None` if that takes a larger table.
    pub(super) fn fill(
        &self,
        newest: &[AtomicU64],
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<Option<u64>, Limit> {
        let rows = self.rows;
        let jobs = rows.jobs(self.old, self.old as u64);
        let mut result = workers.for_each_job(budget, jobs, |ids, stop| self.run(ids, None, stop));
        let old = self.filled.load(Relaxed);
        let jobs = || rows.jobs(rows.frontier.len(), rows.frontier.children);
        let (mut left, round) = (jobs(), JOBS_PER_ROUND * self.threads);
        while result.is_ok() && left.len() > 0 {
            let mut parents = 0;
            let jobs = left.by_ref().take(round).inspect(|ids| parents += ids.len() as u64);
            result =
                workers.for_each_job(budget, jobs, |ids, stop| self.run(ids, Some(newest), stop));
            budget.count_expanded(parents);
        }
        match result {
            Err(Limit::Memory) if !self.is_cut => Ok(None),
            result => result.map(|()| Some(self.filled.load(Relaxed) - old)),
        }
    }

    /// Adds the children of these states, or with no `newest` the states themselves.
    fn run(&self, ids: Range<usize>, newest: Option<&[AtomicU64]>, stop: &StopFlag) {
        let Rows { lists, frontier, stride, .. } = self.rows;
        let batch = &mut Batch::new(self.batch_len, *stride);
        for parent in ids {
            let list = newest.map_or(lists.len() - 1, |_| frontier.lists[parent].into());
            for &step in &lists[list] {
                batch.links.push(Link { parent, step: step.into() });
                if batch.links.len() == self.batch_len {
                    self.add(batch, newest, stop);
                    if stop.is_set() {
                        return;
                    }
                }
            }
        }
        self.add(batch, newest, stop);
    }

    /// Adds the links of `batch`, and empties it. It goes in stages, so that cache misses overlap.
    fn add(&self, batch: &mut Batch, newest: Option<&[AtomicU64]>, stop: &StopFlag) {
        let Batch { links, rows, is_move, probes, rivals, rival_rows } = batch;
        let Rows { stride, stay, .. } = *self.rows;
        let (slots, hasher) = (&self.slots[..], StateHasher::default());
        self.rows.make(links, rows, is_move);
        for (index, (link, row)) in links.iter().zip(rows.chunks_exact(stride)).enumerate() {
            if is_move[index] || link.step == stay {
                let hash = hash(hasher, row);
                let slot = ((u128::from(hash) * slots.len() as u128) >> u64::BITS) as usize;
                if probes.len() < LOOK_AHEAD {
                    prefetch(slots.as_ptr().wrapping_add(slot));
                }
                probes.push(Probe { index, slot, tag: hash.rotate_left(32) & self.tag_mask });
            }
        }
        let mut added = 0;
        while !probes.is_empty() {
            rivals.clear();
            for at in 0..probes.len() {
                if let Some(ahead) = probes.get(at + LOOK_AHEAD) {
                    // The probe may run on into the next cache line.
                    prefetch(slots.as_ptr().wrapping_add(ahead.slot));
                    prefetch(slots.as_ptr().wrapping_add(ahead.slot + 2));
                }
                let mut probe = probes[at];
                let link = links[probe.index];
                if let Some(rival) = self.claim(slots, &mut probe, link) {
                    prefetch(self.rows.get(rival.parent).as_ptr());
                    probes[rivals.len()] = probe;
                    rivals.push(rival);
                    continue;
                }
                added += 1;
                if let Some(newest) = newest {
                    let bit = link.parent as u64 * (stay as u64 + 1) + link.step as u64;
                    let word = &newest[(bit / 64) as usize];
                    word.store(word.load(Relaxed) | 1 << (bit % 64), Relaxed);
                }
            }
            probes.truncate(rivals.len());
            self.rows.make(rivals, rival_rows, is_move);
            let mut rival_rows = rival_rows.chunks_exact(stride);
            probes
                .retain(|probe| rival_rows.next() != Some(&rows[probe.index * stride..][..stride]));
        }
        links.clear();
        if self.filled.fetch_add(added, Relaxed) + added > self.max_filled {
            stop.set(Limit::Memory);
        }
    }

    /// Puts `link` into the next empty slot, unless a link with the same tag comes first. It then
    /// returns that one, and the probe goes on after it.
    #[inline(always)]
    fn claim(&self, slots: &[AtomicU64], probe: &mut Probe, link: Link) -> Option<Link> {
        let own = probe.tag | (link.parent as u64 + 1) << self.step_bits | link.step as u64;
        loop {
            let slot = &slots[probe.slot];
            probe.slot = if probe.slot + 1 == slots.len() { 0 } else { probe.slot + 1 };
            let held = match slot.load(Relaxed) {
                0 if self.threads == 1 => {
                    slot.store(own, Relaxed);
                    return None;
                }
                0 => slot.compare_exchange(0, own, Relaxed, Relaxed).err()?,
                held => held,
            };
            if held & self.tag_mask == probe.tag {
                let parent = ((held ^ probe.tag) >> self.step_bits) as usize - 1;
                return Some(Link { parent, step: held as usize & ((1 << self.step_bits) - 1) });
            }
        }
    }
}

#[inline(always)]
fn hash(hasher: StateHasher, row: &[u8]) -> u64 {
    let mut hasher = hasher.build_hasher();
    hasher.write(row);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::interface::sweep::{LayerSource, Roots};
    use crate::puzzles::TwistyBuilder;
    use crate::puzzles::census::hashed::RowSweep;
    use crate::puzzles::family::PuzzleFamily;

    #[test]
    fn rows_with_one_tag_are_told_apart_and_a_small_table_is_made_again() {
        let cube = TwistyBuilder::cube(3).unwrap().build().unwrap();
        let (goal, workers, budget) = (cube.goal(), &Workers::new(1), &mut Budget::unlimited());
        let roots = Roots { len: 2, cells: &|_| goal.cells() };
        let model = cube.piece_model().unwrap();
        let mut sweep = RowSweep::new(model, &|_, _| true, roots, workers, budget).unwrap();
        sweep.step(budget).unwrap();
        sweep.yields = [0.0; 2];
        sweep.step(budget).unwrap();
        assert_eq!(sweep.front(), 243);

        let mut fill = |expected| {
            let table = LinkTable::new(&sweep.rows, 19, expected, workers, budget).unwrap();
            LinkTable { tag_mask: 0, ..table }.fill(&sweep.newest, workers, budget)
        };
        assert_eq!([fill(243), fill(100)], [Ok(Some(243)), Ok(None)]);
    }
}
